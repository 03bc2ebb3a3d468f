#include "config.h"

#include "xml/pst-xml-input.h"

#include <glib/gi18n-lib.h>
#include <libxml/parserInternals.h>
#include <libxml/xmlschemas.h>
#include <libxml/xmlschemastypes.h>
#include <pthread.h>

#include "pst-error.h"
#include "xml/pst-libxml.h"

#define MAX_MESSAGE_BYTES 4000
#define READ_OPTIONS                                                                               \
  (XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_DTDATTR | XML_PARSE_NOCDATA | XML_PARSE_BIG_LINES)

struct PstXmlSession
{
  GCancellable *cancellable;
  GString *messages;
  guint n_errors;
};

typedef struct
{
  PstXmlSession *session;
  GInputStream *stream;
  xmlParserCtxt *parser; /* nullable */
  guint n_declared_attributes;
} Reader;

static _Thread_local PstXmlSession *current;
static xmlExternalEntityLoader usual_loader;

void
pst_xml_collect_message (void *unused, const char *format, ...)
{
  va_list arguments;

  if (current == NULL || current->messages->len > MAX_MESSAGE_BYTES)
    return;
  va_start (arguments, format);
  g_string_append_vprintf (current->messages, format, arguments);
  va_end (arguments);
}

static void
add_error (const char *file, int line, const char *message)
{
  g_autofree char *name = file != NULL ? g_uri_unescape_string (file, NULL) : NULL;

  current->n_errors++;
  if (file != NULL && line > 0)
    pst_xml_collect_message (NULL, _ ("%s, line %d: "), name != NULL ? name : file, line);
  pst_xml_collect_message (NULL, "%s\n", message);
}

/* An entity that is not declared would leave a hole in the text, though the parser goes on. */
static void
collect_error_cb (void *unused, PstXmlError *error)
{
  if (error->level >= XML_ERR_ERROR || error->code == XML_WAR_UNDECLARED_ENTITY)
    add_error (error->file, error->line, error->message != NULL ? error->message : "");
}

static gboolean
refuse_crowd (xmlParserCtxt *parser, guint n_attributes)
{
  g_autofree char *message = NULL;

  if (!pst_libxml_is_crowded (parser, n_attributes, PST_MAX_DATA_ATTRIBUTES))
    return FALSE;
  message = pst_libxml_explain_crowd (PST_MAX_DATA_ATTRIBUTES);
  add_error (parser->input->filename, parser->input->line, message);
  return TRUE;
}

static void
start_element_cb (void *parser,
                  const xmlChar *name,
                  const xmlChar *prefix,
                  const xmlChar *uri,
                  int n_namespaces,
                  const xmlChar **namespaces,
                  int n_attributes,
                  int n_defaulted,
                  const xmlChar **attributes)
{
  if (refuse_crowd (parser, (guint) n_attributes))
    xmlStopParser (parser);
  else
    xmlSAX2StartElementNs (parser, name, prefix, uri, n_namespaces, namespaces, n_attributes,
                           n_defaulted, attributes);
}

/* Each may have a default, which every such element then gets. */
static void
declare_attribute_cb (void *data,
                      const xmlChar *element,
                      const xmlChar *name,
                      int type,
                      int presence,
                      const xmlChar *value,
                      xmlEnumeration *choices)
{
  xmlParserCtxt *parser = data;
  Reader *reader = parser->_private;

  xmlSAX2AttributeDecl (parser, element, name, type, presence, value, choices);
  if (value != NULL && refuse_crowd (parser, ++reader->n_declared_attributes))
    xmlStopParser (parser);
}

/* At most. An entity's text is parsed all at once, where nothing can stop it. */
static guint
count_attributes_in (const xmlChar *content)
{
  guint most = 0;

  for (const char *tag = content != NULL ? strchr ((const char *) content, '<') : NULL;
       tag != NULL && *tag != '\0';)
    {
      guint count = 0;

      for (tag++; *tag != '\0' && *tag != '<'; tag++)
        count += *tag == '=';
      most = MAX (most, count);
    }
  return most;
}

static void
declare_entity_cb (void *data,
                   const xmlChar *name,
                   int type,
                   const xmlChar *public_id,
                   const xmlChar *system_id,
                   xmlChar *content)
{
  xmlParserCtxt *parser = data;

  if (refuse_crowd (parser, count_attributes_in (content)))
    xmlStopParser (parser);
  else if (type == XML_INTERNAL_GENERAL_ENTITY || type == XML_INTERNAL_PARAMETER_ENTITY)
    xmlSAX2EntityDecl (parser, name, type, public_id, system_id, content);
  else
    {
      g_autofree char *message =
        g_strdup_printf (_ ("the entity \"%s\" is external, and those are never read"), name);

      add_error (parser->input->filename, parser->input->line, message);
      xmlStopParser (parser);
    }
}

/* A file that our own reader accepts has no external entity, so libxml2 may read it again. */
static xmlParserInput *
load_cb (const char *address, const char *id, xmlParserCtxt *parser)
{
  g_autofree char *path = NULL;
  g_autoptr (xmlDoc) checked = NULL;
  g_autoptr (GError) error = NULL;

  if (current == NULL)
    return usual_loader (address, id, parser);
  if (parser != NULL && parser->inputNr > 0) /* the DTD of a document that is being read */
    return xmlNewStringInputStream (parser, BAD_CAST " ");
  if (address == NULL)
    return NULL;
  if (*address == '/' && g_file_test (address, G_FILE_TEST_EXISTS))
    path = g_strdup (address);
  else
    path = *address == '/' ? g_uri_unescape_string (address, NULL)
                           : g_filename_from_uri (address, NULL, NULL);
  if (path == NULL)
    pst_fail (&error, _ ("%s is not a local file; download it, and refer to the copy"), address);
  else
    checked = pst_xml_read_file (current, path, &error);
  if (checked != NULL)
    return xmlNewInputFromFile (parser, path);
  add_error (NULL, 0, error->message);
  return NULL;
}

static void
install_loader (void)
{
  pst_libxml_init ();
  xmlSchemaInitTypes ();
  usual_loader = xmlGetExternalEntityLoader ();
  xmlSetExternalEntityLoader (load_cb);
}

PstXmlSession *
pst_xml_session_new (GCancellable *cancellable)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  g_assert (current == NULL);
  pthread_once (&once, install_loader);
  current = g_new (PstXmlSession, 1);
  *current = (PstXmlSession){ cancellable, g_string_new (NULL) };
  xmlSetStructuredErrorFunc (NULL, collect_error_cb);
  xmlSetGenericErrorFunc (NULL, pst_xml_collect_message);
  return current;
}

void
pst_xml_session_free (PstXmlSession *self)
{
  xmlSetStructuredErrorFunc (NULL, NULL);
  xmlSetGenericErrorFunc (NULL, NULL);
  xmlResetLastError ();
  g_string_free (self->messages, TRUE);
  g_free (self);
  current = NULL;
}

GCancellable *
pst_xml_session_get_cancellable (const PstXmlSession *self)
{
  return self->cancellable;
}

guint
pst_xml_session_get_n_errors (const PstXmlSession *self)
{
  return self->n_errors;
}

char *
pst_xml_session_take_messages (PstXmlSession *self)
{
  g_autofree char *text = g_utf8_make_valid (self->messages->str, -1);
  g_auto (GStrv) lines = g_regex_split_simple ("\\.?\\s*\\n\\s*", g_strstrip (text), 0, 0);

  g_string_truncate (self->messages, 0);
  return g_strjoinv ("; ", lines);
}

gboolean
pst_xml_session_fail (PstXmlSession *self, const char *what, GError **error)
{
  g_autofree char *messages = pst_xml_session_take_messages (self);

  return pst_fail (error, "%s%s%s", what, *messages != '\0' ? ": " : "", messages);
}

static int
read_cb (void *data, char *buffer, int size_bytes)
{
  Reader *reader = data;
  g_autoptr (GError) error = NULL;
  gssize size = g_input_stream_read (reader->stream, buffer, (gsize) size_bytes,
                                     reader->session->cancellable, &error);

  if (size < 0)
    add_error (NULL, 0, error->message);
  else if (reader->parser != NULL && reader->parser->input != NULL
           && refuse_crowd (reader->parser, 0))
    return -1;
  return (int) size;
}

static GInputStream *
open_file (PstXmlSession *self, const char *path, GError **error)
{
  g_autoptr (GFile) file = g_vfs_get_file_for_path (g_vfs_get_local (), path);

  return G_INPUT_STREAM (g_file_read (file, self->cancellable, error));
}

static xmlDoc *
read_stream (
  PstXmlSession *self, GInputStream *stream, gboolean is_text, const char *name, GError **error)
{
  xmlParserCtxt *parser = xmlNewParserCtxt ();
  Reader reader = { self, stream, parser };
  guint n_errors = self->n_errors;
  g_autofree char *address = g_uri_escape_string (name, "/", FALSE);
  g_autoptr (xmlDoc) document = NULL;

  parser->_private = &reader;
  parser->sax->startElementNs = start_element_cb;
  parser->sax->attributeDecl = declare_attribute_cb;
  parser->sax->entityDecl = declare_entity_cb;
  parser->sax->externalSubset = NULL;
  document = xmlCtxtReadIO (parser, read_cb, NULL, &reader, address, NULL,
                            READ_OPTIONS | (is_text ? XML_PARSE_IGNORE_ENC : 0));
  xmlFreeParserCtxt (parser);
  if (document != NULL && self->n_errors == n_errors)
    return g_steal_pointer (&document);
  pst_xml_session_fail (self, _ ("the XML cannot be read"), error);
  return NULL;
}

xmlDoc *
pst_xml_read_file (PstXmlSession *self, const char *path, GError **error)
{
  g_autoptr (GInputStream) stream = open_file (self, path, error);

  return stream != NULL ? read_stream (self, stream, FALSE, path, error) : NULL;
}

xmlDoc *
pst_xml_read_bytes (
  PstXmlSession *self, GBytes *bytes, gboolean is_text, const char *name, GError **error)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_bytes (bytes);

  return read_stream (self, stream, is_text, name, error);
}

gboolean
pst_xml_check_xsd (
  PstXmlSession *self, xmlDoc *document, const char *path, gboolean *is_valid, GError **error)
{
  g_autoptr (xmlDoc) source = pst_xml_read_file (self, path, error);
  guint n_errors = self->n_errors;
  xmlSchemaParserCtxt *parser;
  xmlSchema *schema;
  gboolean is_usable;

  if (source == NULL)
    return FALSE;
  parser = xmlSchemaNewDocParserCtxt (source);
  schema = xmlSchemaParse (parser);
  xmlSchemaFreeParserCtxt (parser);
  is_usable = schema != NULL && self->n_errors == n_errors;
  if (is_usable)
    {
      xmlSchemaValidCtxt *checker = xmlSchemaNewValidCtxt (schema);

      *is_valid = xmlSchemaValidateDoc (checker, document) == 0;
      xmlSchemaFreeValidCtxt (checker);
    }
  xmlSchemaFree (schema);
  return is_usable || pst_xml_session_fail (self, _ ("the schema cannot be used"), error);
}

gboolean
pst_xml_check_dtd (
  PstXmlSession *self, xmlDoc *document, const char *path, gboolean *is_valid, GError **error)
{
  g_autoptr (GInputStream) stream = open_file (self, path, error);
  Reader reader = { self, stream };
  guint n_errors = self->n_errors;
  xmlSAXHandler handler = { 0 };
  gboolean is_usable;
  xmlDtd *dtd;

  if (stream == NULL)
    return FALSE;
  xmlSAXVersion (&handler, 2);
  handler.entityDecl = declare_entity_cb;
  dtd = xmlIOParseDTD (
    &handler, xmlParserInputBufferCreateIO (read_cb, NULL, &reader, XML_CHAR_ENCODING_NONE),
    XML_CHAR_ENCODING_NONE);
  is_usable = dtd != NULL && self->n_errors == n_errors;
  if (is_usable)
    {
      xmlValidCtxt *checker = xmlNewValidCtxt ();

      *is_valid = xmlValidateDtd (checker, document, dtd) == 1;
      xmlFreeValidCtxt (checker);
    }
  xmlFreeDtd (dtd);
  return is_usable || pst_xml_session_fail (self, _ ("the schema cannot be used"), error);
}
