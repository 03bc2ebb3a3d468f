/* libxml2's push parser, which builds no tree and knows the line of every element. */

#include "config.h"

#include "xml/pst-xml-stream.h"

#include <glib/gi18n-lib.h>

#include "formats/pst-row-reader.h"
#include "pst-error.h"
#include "xml/pst-libxml.h"

/* libxml2 gives each attribute as five pointers. */
G_STATIC_ASSERT (sizeof (PstXmlAttribute) == 5 * sizeof (xmlChar *));

/* How much of a start tag that the parser is waiting to see whole has been looked at. */
typedef struct
{
  gsize size_bytes;
  guint n_attributes;
  xmlChar quote; /* of the value that is open, or 0 */
} PendingTag;

struct PstXmlStream
{
  char *name;
  PstXmlReadFunc read;
  gpointer input;
  PstXmlHandlers handlers;
  gpointer data;
  xmlParserCtxt *parser;
  PendingTag pending;
  guint n_declared_attributes;
  guint depth;
  gboolean has_root;
  gboolean is_at_end;
  GError *error;
  char block[PST_XML_STEP_BYTES];
};

guint64
pst_xml_stream_get_line (const PstXmlStream *self)
{
  return self->parser->input != NULL ? (guint) self->parser->input->line : 1;
}

void
pst_xml_stream_fail (PstXmlStream *self, const char *format, ...)
{
  g_autofree char *reason = NULL;
  g_autofree char *valid = NULL;
  va_list arguments;

  if (self->error != NULL)
    return;
  va_start (arguments, format);
  reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  valid = g_strdelimit (g_strchomp (g_utf8_make_valid (reason, -1)), "\n", ' ');
  pst_fail (&self->error, _ ("%s, line %lu: %s"), self->name,
            (gulong) pst_xml_stream_get_line (self), valid);
}

void
pst_xml_stream_collect (PstXmlStream *self, GString *value, const char *text, gsize size)
{
  if (value->len + size > PST_MAX_ROW_BYTES)
    pst_xml_stream_fail (self, _ ("a value is longer than %d MiB"), PST_MAX_ROW_MIB);
  else
    g_string_append_len (value, text, (gssize) size);
}

static void
check_crowd (PstXmlStream *self, guint n_attributes)
{
  g_autofree char *reason = NULL;

  if (!pst_libxml_is_crowded (self->parser, n_attributes, PST_MAX_DATA_ATTRIBUTES))
    return;
  reason = pst_libxml_explain_crowd (PST_MAX_DATA_ATTRIBUTES);
  pst_xml_stream_fail (self, "%s", reason);
  xmlStopParser (self->parser);
}

/* The parser's input is UTF-8 by now, whatever the file's encoding. */
static void
check_pending_tag (PstXmlStream *self)
{
  const xmlParserInput *input = self->parser->input;
  PendingTag *tag = &self->pending;

  if (self->error != NULL || self->parser->instate != XML_PARSER_START_TAG)
    return;
  for (; tag->size_bytes < (gsize) (input->end - input->cur); tag->size_bytes++)
    {
      xmlChar byte = input->cur[tag->size_bytes];

      if (tag->quote == 0 && (byte == '"' || byte == '\''))
        {
          tag->quote = byte;
          tag->n_attributes++;
        }
      else if (byte == tag->quote)
        tag->quote = 0;
    }
  check_crowd (self, tag->n_attributes);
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
  PstXmlStream *self = data;

  xmlFreeEnumeration (choices);
  if (value != NULL)
    check_crowd (self, ++self->n_declared_attributes);
}

static void
start_cb (void *data,
          const xmlChar *local,
          const xmlChar *prefix,
          const xmlChar *uri,
          int n_namespaces,
          const xmlChar **namespaces,
          int n_attributes,
          int n_defaulted,
          const xmlChar **attributes)
{
  PstXmlStream *self = data;
  PstXmlTag tag = { { (const char *) local, (const char *) prefix, (const char *) uri },
                    (const PstXmlAttribute *) attributes,
                    (guint) n_attributes };

  self->has_root = TRUE;
  self->pending = (PendingTag){ 0 };
  check_crowd (self, tag.n_attributes);
  if (++self->depth > PST_MAX_NESTING)
    pst_xml_stream_fail (self, _ ("elements are nested more than %d deep"), PST_MAX_NESTING);
  if (self->error == NULL && self->handlers.start != NULL)
    self->handlers.start (self->data, &tag, self->depth);
}

static void
end_cb (void *data, const xmlChar *local, const xmlChar *prefix, const xmlChar *uri)
{
  PstXmlStream *self = data;

  if (self->error == NULL && self->handlers.end != NULL)
    self->handlers.end (self->data, (const char *) local, self->depth);
  self->depth--;
}

static void
text_cb (void *data, const xmlChar *text, int size)
{
  PstXmlStream *self = data;

  if (self->error == NULL && self->handlers.text != NULL)
    self->handlers.text (self->data, (const char *) text, (gsize) size);
}

static void
declare_entity_cb (void *data,
                   const xmlChar *name,
                   int type,
                   const xmlChar *public_id,
                   const xmlChar *system_id,
                   xmlChar *content)
{
  PstXmlStream *self = data;

  pst_xml_stream_fail (self, _ ("it declares the entity \"%s\", and entities are never expanded"),
                       name);
  xmlStopParser (self->parser);
}

/* An entity that is not declared would leave a hole in the text, though the parser goes on. */
static void
error_cb (void *data, PstXmlError *error)
{
  PstXmlStream *self = data;
  gboolean is_odd_address = error->code == XML_WAR_NS_URI;
  /* Newer versions of libxml2 give the second code. */
  gboolean is_early_end =
    error->code == XML_ERR_DOCUMENT_END || error->code == XML_ERR_TAG_NOT_FINISHED;

  if (is_early_end && self->depth > 0)
    pst_xml_stream_fail (self, _ ("the file ends before the XML does; it may be cut short"));
  else if (!self->has_root
           && (error->code == XML_ERR_DOCUMENT_EMPTY || error->code == XML_ERR_DOCUMENT_END))
    pst_xml_stream_fail (self, _ ("it is not XML, since it does not start with an element"));
  else if ((error->level >= XML_ERR_ERROR && !is_odd_address)
           || error->code == XML_WAR_UNDECLARED_ENTITY)
    pst_xml_stream_fail (self, _ ("the XML cannot be read: %s"),
                         error->message != NULL ? error->message : "");
}

PstXmlStream *
pst_xml_stream_new (const char *name,
                    PstXmlReadFunc read,
                    gpointer input,
                    const PstXmlHandlers *handlers,
                    gpointer data)
{
  PstXmlStream *self = g_new0 (PstXmlStream, 1);
  xmlSAXHandler sax = { .initialized = XML_SAX2_MAGIC,
                        .startElementNs = start_cb,
                        .endElementNs = end_cb,
                        .characters = text_cb,
                        .ignorableWhitespace = text_cb,
                        .cdataBlock = text_cb,
                        .entityDecl = declare_entity_cb,
                        .attributeDecl = declare_attribute_cb,
                        .serror = error_cb };

  pst_libxml_init ();
  self->name = g_filename_display_name (name);
  self->read = read;
  self->input = input;
  self->handlers = *handlers;
  self->data = data;
  self->parser = xmlCreatePushParserCtxt (&sax, self, NULL, 0, NULL);

  /* With none declared, NOENT only has &amp; in an attribute come as itself. */
  xmlCtxtUseOptions (self->parser, XML_PARSE_NONET | XML_PARSE_NOENT);
  return self;
}

void
pst_xml_stream_free (PstXmlStream *self)
{
  xmlFreeDoc (self->parser->myDoc);
  xmlFreeParserCtxt (self->parser);
  g_clear_error (&self->error);
  g_free (self->name);
  g_free (self);
}

gboolean
pst_xml_stream_step (PstXmlStream *self, GError **error)
{
  gssize size = self->read (self->input, self->block, sizeof self->block, error);
  int code;

  if (size < 0)
    return FALSE;
  self->is_at_end = size < (gssize) sizeof self->block;

  /* Errors in decoding go to the thread's handler rather than the parser's. */
  xmlSetStructuredErrorFunc (self, error_cb);
  code = xmlParseChunk (self->parser, self->block, (int) size, FALSE);
  check_pending_tag (self);
  if (self->is_at_end && self->error == NULL)
    code = xmlParseChunk (self->parser, NULL, 0, TRUE);
  xmlSetStructuredErrorFunc (NULL, NULL);
  xmlResetLastError ();
  if ((code != XML_ERR_OK && !self->parser->wellFormed)
      || (self->is_at_end && (self->depth > 0 || !self->has_root)))
    pst_xml_stream_fail (self, _ ("the XML cannot be read to its end"));
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}

gboolean
pst_xml_stream_is_at_end (const PstXmlStream *self)
{
  return self->is_at_end;
}

PstText
pst_xml_tag_get (const PstXmlTag *self, const char *name)
{
  for (guint i = 0; i < self->n_attributes; i++)
    {
      const PstXmlAttribute *attribute = &self->attributes[i];

      if (*attribute->name.local == *name && g_str_equal (attribute->name.local, name))
        return (PstText){ attribute->value, attribute->value_end - attribute->value };
    }
  return (PstText){ 0 };
}
