/* Builds elements from a package's text. libxml2 checks the XML and decodes it, but does not say
 * how anything was spelled, so a cursor follows it from tag to tag and records the spans. The
 * cursor only crosses text that libxml2 has accepted. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <libxml/parserInternals.h>
#include <string.h>

#include "package/pst-descriptor.h"
#include "package/pst-document.h"
#include "package/pst-xml-private.h"
#include "pst-error.h"
#include "pst-limits.h"
#include "xml/pst-libxml.h"

#define MAX_DEPTH 200
#define MAX_NODES 20000

typedef struct
{
  xmlParserCtxt *parser;
  const char *file_name;
  const char *cursor;  /* just past the last tag */
  const char *counted; /* `line` is the line of this byte */
  guint line;
  guint depth;
  guint n_elements;
  PstElement *root;
  PstElement *open;      /* the innermost element whose end has not been seen */
  PstSpan *rest_of_line; /* where the rest of the last tag's line belongs */
  GString *text;         /* of all open elements, outermost first */
  gsize text_starts[MAX_DEPTH];
  GError *error;
} Reader;

const char *
pst_xml_skip (const char *cursor)
{
  static const char *const brackets[][2] = { { "<!--", "-->" },
                                             { "<![CDATA[", "]]>" },
                                             { "<?", "?>" } };

  for (gsize i = 0; *cursor == '<' && i < G_N_ELEMENTS (brackets); i++)
    if (strncmp (cursor, brackets[i][0], strlen (brackets[i][0])) == 0)
      {
        const char *end = strstr (cursor + strlen (brackets[i][0]), brackets[i][1]);

        return end != NULL ? end + strlen (brackets[i][1]) : cursor + strlen (cursor);
      }
  return cursor + 1;
}

gboolean
pst_xml_is_blank (const char *text)
{
  return text[strspn (text, PST_XML_BLANKS)] == '\0';
}

static PstSpan
span_between (const char *start, const char *end)
{
  return (PstSpan){ start, end - start };
}

static guint
count_lines_to (Reader *self, const char *position)
{
  for (; self->counted < position; self->counted++)
    self->line += *self->counted == '\n';
  return self->line;
}

/* Keeps the first fault only: later ones follow from it. */
static void
refuse (Reader *self, guint line, const char *cause)
{
  if (self->error == NULL)
    g_set_error (&self->error, PST_ERROR, PST_ERROR_NOT_LOADABLE, _ ("%s, line %u: %s"),
                 self->file_name, line, cause);
}

static void
stop (Reader *self, const char *cause)
{
  refuse (self, self->parser->input->line, cause);
  xmlStopParser (self->parser);
}

/* Moves to the next tag, and shares out what lies between the last tag and that one. */
static PstLead
read_lead (Reader *self)
{
  const char *start = self->cursor;
  const char *first_break = NULL;
  const char *last_break = NULL;
  const char *blanks = start;
  const char *p = start;

  for (; *p != '\0' && (*p != '<' || p[1] == '!' || p[1] == '?'); p = pst_xml_skip (p))
    if (*p == '\r' || (*p == '\n' && (p == start || p[-1] != '\r')))
      {
        blanks = last_break = p;
        first_break = first_break != NULL ? first_break : p;
      }
    else if (!g_ascii_isspace (*p))
      blanks = pst_xml_skip (p);

  if (last_break != NULL && self->rest_of_line != NULL)
    {
      *self->rest_of_line = span_between (start, first_break);
      start = first_break;
    }
  self->cursor = p;
  return (PstLead){ span_between (start, blanks), span_between (blanks, p) };
}

static void
read_attribute (Reader *self, PstElement *element, const char *key, const char *value)
{
  const char *quote = self->cursor + strcspn (self->cursor, "\"'");
  const char *end = strchrnul (quote + 1, *quote);
  PstAttribute attribute = { g_strdup (key), g_strdup (value),
                             span_between (self->cursor, quote + 1),
                             span_between (quote + 1, end) };

  pst_element_take_attribute (element, element->attributes->len, &attribute);
  self->cursor = end + 1;
}

static gboolean
refuse_crowd (Reader *self, guint n_attributes)
{
  g_autofree char *cause = NULL;

  if (!pst_libxml_is_crowded (self->parser, n_attributes, PST_MAX_DOCUMENT_ATTRIBUTES))
    return FALSE;
  cause = pst_libxml_explain_crowd (PST_MAX_DOCUMENT_ATTRIBUTES);
  refuse (self, self->parser->input->line, cause);
  return TRUE;
}

/* Why there is no room for another element, or NULL. */
static const char *
explain_excess (const Reader *self)
{
  if (self->depth == MAX_DEPTH)
    return _ ("Elements are nested too deeply: the limit is 200 levels.");
  if (self->n_elements == PST_MAX_XML_ELEMENTS)
    return _ ("There are more than 1,000,000 elements. Move some tasks to a child package.");
  if (self->open != NULL && pst_element_get_n_children (self->open) == MAX_NODES
      && pst_element_info_is_executable (pst_element_get_info (self->open)))
    return _ ("There are more than 20,000 components, tasks or variables side by side. Divide them "
              "among several data flows or containers.");
  return NULL;
}

static void
start_element_cb (void *user_data, const xmlChar *tag, const xmlChar **attributes)
{
  Reader *self = user_data;
  const char *excess = explain_excess (self);
  PstElement *element;

  if (excess != NULL)
    {
      stop (self, excess);
      return;
    }

  if (attributes != NULL && refuse_crowd (self, g_strv_length ((char **) attributes) / 2))
    {
      xmlStopParser (self->parser);
      return;
    }

  self->n_elements++;
  element = pst_element_new ((const char *) tag);
  element->lead = read_lead (self);
  element->line = count_lines_to (self, self->cursor);
  self->cursor += 1 + strlen (element->tag);
  for (; attributes != NULL && attributes[0] != NULL; attributes += 2)
    read_attribute (self, element, (const char *) attributes[0], (const char *) attributes[1]);
  element->start_tag_end = (PstSpan){ self->cursor, strspn (self->cursor, PST_XML_BLANKS) };
  self->cursor += element->start_tag_end.length;
  self->cursor += *self->cursor == '>';

  if (self->open != NULL)
    pst_element_append_child (self->open, element);
  else
    self->root = element;
  self->open = element;
  self->rest_of_line = &element->first_line;
  self->text_starts[self->depth++] = self->text->len;
}

static void
end_element_cb (void *user_data, const xmlChar *tag)
{
  Reader *self = user_data;
  PstElement *element = self->open;
  gsize text_start = self->text_starts[--self->depth];

  if (element->start_tag_end.start[element->start_tag_end.length] == '/')
    self->cursor += strlen ("/>");
  else
    {
      element->end_lead = read_lead (self);
      element->end_tag = (PstSpan){ self->cursor, strcspn (self->cursor, ">") + 1 };
      self->cursor += element->end_tag.length;
    }

  element->had_text = !pst_xml_is_blank (self->text->str + text_start);
  if (element->had_text)
    element->text = g_strdup (self->text->str + text_start);
  g_string_truncate (self->text, text_start);
  self->rest_of_line = &element->last_line;
  self->open = element->parent;
}

static void
characters_cb (void *user_data, const xmlChar *text, int length)
{
  Reader *self = user_data;

  g_string_append_len (self->text, (const char *) text, length);
}

static void
cdata_cb (void *user_data, const xmlChar *text, int length)
{
  Reader *self = user_data;

  self->open->had_cdata = TRUE;
  characters_cb (self, text, length);
}

/* Edits are written as UTF-8 among the bytes that were read, so those must be UTF-8 too. */
static void
start_document_cb (void *user_data)
{
  Reader *self = user_data;

  if (self->parser->input->buf != NULL && self->parser->input->buf->encoder != NULL)
    stop (self, _ ("A package must be UTF-8. Convert the file, and declare encoding=\"UTF-8\"."));
}

/* Called before the declaration's body is read, so no entity is ever defined or fetched. */
static void
doctype_cb (void *user_data, const xmlChar *name, const xmlChar *public_id, const xmlChar *uri)
{
  stop (user_data,
        _ ("A package cannot have a DOCTYPE or define entities. Remove the declaration."));
}

static void
error_cb (void *user_data, const char *format, ...)
{
  Reader *self = user_data;
  const xmlError *error = xmlCtxtGetLastError (self->parser);
  g_autofree char *detail = NULL;
  g_autofree char *cause = NULL;

  if (error == NULL || error->message == NULL || refuse_crowd (self, 0))
    return;

  detail = g_strstrip (g_strdelimit (g_utf8_make_valid (error->message, -1), "\n", ' '));
  if (self->open != NULL
      && (error->code == XML_ERR_TAG_NAME_MISMATCH || error->code == XML_ERR_TAG_NOT_FINISHED))
    cause = g_strdup_printf (
      _ (
        "The XML is not well formed: expected </%s>, to close the element that starts on line %u."),
      self->open->tag, self->open->line);
  else if (error->code == XML_ERR_NAME_REQUIRED || error->code == XML_ERR_LT_IN_ATTRIBUTE
           || error->code == XML_ERR_ENTITYREF_SEMICOL_MISSING)
    cause = g_strdup_printf (
      _ ("The XML is not well formed: %s. In text and values, write < as &lt; and & as &amp;."),
      detail);
  else
    cause = g_strdup_printf (_ ("The XML is not well formed: %s"), detail);
  refuse (self, error->line, cause);
}

static void
parse (Reader *self, gsize length)
{
  PstLibxmlFeed feed = { NULL, self->cursor, length };

  pst_libxml_init ();
  feed.parser = self->parser =
    xmlCreateIOParserCtxt (NULL, NULL, pst_libxml_feed, NULL, &feed, XML_CHAR_ENCODING_NONE);
  if (self->parser == NULL)
    g_error ("Out of memory");

  /* NOENT decodes &amp; and its like, the only entities there can be. Our limits replace
   * libxml2's. With SAX1 callbacks, names and attributes arrive as they are written. */
  xmlCtxtUseOptions (self->parser, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE);
  *self->parser->sax = (xmlSAXHandler){
    .startDocument = start_document_cb,
    .internalSubset = doctype_cb,
    .startElement = start_element_cb,
    .endElement = end_element_cb,
    .characters = characters_cb,
    .ignorableWhitespace = characters_cb,
    .cdataBlock = cdata_cb,
    .error = error_cb,
  };
  self->parser->userData = self;
  self->text = g_string_new (NULL);
  if (xmlParseDocument (self->parser) != 0 || self->root == NULL)
    refuse (self, self->line, _ ("The XML is not well formed."));
  g_string_free (self->text, TRUE);
  xmlFreeParserCtxt (self->parser);
}

/* (transfer full) (nullable) */
static char *
dup_fault_of_root (const PstElement *root)
{
  const char *format = pst_element_get (root, "format");
  guint64 version = 0;

  if (!pst_element_has_tag (root, "package"))
    return g_strdup_printf (
      _ ("This is not a Penstock package: it starts with <%s>, not <package>."), root->tag);
  if (format == NULL)
    return g_strdup_printf (
      _ ("The package has no format version. Add format=\"%d\" to <package>."), PST_FORMAT_VERSION);
  if (!g_ascii_string_to_unsigned (format, 10, 1, G_MAXUINT64, &version, NULL))
    return g_strdup_printf (_ ("\"%s\" is not a format version. Write format=\"%d\"."), format,
                            PST_FORMAT_VERSION);
  if (version > PST_FORMAT_VERSION)
    return g_strdup_printf (_ ("The package has format %s, and this version of Penstock reads up "
                               "to format %d. Open it with a newer Penstock."),
                            format, PST_FORMAT_VERSION);
  return NULL;
}

static PstElement *
read_root (
  const char *text, gsize length, const char *file_name, gboolean is_package, GError **error)
{
  Reader self = { .file_name = file_name, .cursor = text, .counted = text, .line = 1 };
  const char *invalid = NULL;
  g_autofree char *fault = NULL;

  if (length > PST_XML_MAX_SIZE_BYTES)
    g_set_error (&self.error, PST_ERROR, PST_ERROR_NOT_LOADABLE,
                 _ ("%s is too large to be a package: the limit is 64 MiB."), file_name);
  else if (strspn (text, PST_XML_BLANKS) == length)
    g_set_error (&self.error, PST_ERROR, PST_ERROR_NOT_LOADABLE,
                 _ ("%s is empty, so it is not a package."), file_name);
  else if (!g_utf8_validate_len (text, length, &invalid))
    refuse (&self, count_lines_to (&self, invalid),
            _ ("This is not UTF-8 text. If the file is a package, save it as UTF-8."));
  else
    parse (&self, length);

  if (self.error == NULL && self.root != NULL)
    {
      self.root->last_line = span_between (self.cursor, text + length);
      fault = is_package ? dup_fault_of_root (self.root) : NULL;
      if (fault != NULL)
        refuse (&self, self.root->line, fault);
    }
  if (self.error != NULL)
    {
      g_propagate_error (error, self.error);
      g_clear_pointer (&self.root, pst_element_unref);
    }
  return self.root;
}

PstElement *
pst_xml_read (const char *text, gsize length, const char *file_name, GError **error)
{
  return read_root (text, length, file_name, TRUE, error);
}

PstElement *
pst_xml_read_any (const char *text, gsize length, const char *file_name, GError **error)
{
  return read_root (text, length, file_name, FALSE, error);
}
