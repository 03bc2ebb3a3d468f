#include "config.h"

#include "dtsx/pst-dtsx-node.h"

#include <glib/gi18n-lib.h>
#include <libxml/SAX2.h>
#include <string.h>

#include "data/pst-escapes.h"
#include "pst-error.h"
#include "pst-limits.h"
#include "xml/pst-libxml.h"

#define MAX_DEPTH 256

struct PstDtsxForest
{
  GStringChunk *strings;
  GPtrArray *blocks;
};

typedef struct
{
  char *problem; /* the first */
  int line;
  guint n_elements;
} Parse;

PstDtsxForest *
pst_dtsx_forest_new (void)
{
  PstDtsxForest *self = g_new (PstDtsxForest, 1);

  *self = (PstDtsxForest){ g_string_chunk_new (65536), g_ptr_array_new_with_free_func (g_free) };
  return self;
}

void
pst_dtsx_forest_free (PstDtsxForest *self)
{
  g_string_chunk_free (self->strings);
  g_ptr_array_unref (self->blocks);
  g_free (self);
}

static const char *
keep_text (PstDtsxForest *self, const xmlNode *first)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (const xmlNode *piece = first; piece != NULL; piece = piece->next)
    if (piece->type == XML_TEXT_NODE || piece->type == XML_CDATA_SECTION_NODE)
      g_string_append (text, (const char *) piece->content);
  return g_string_chunk_insert (self->strings, text->str);
}

/* NULL unless @node is a property. */
static const char *
get_property_key (const PstDtsxNode *node)
{
  if (g_str_equal (node->tag, "Property"))
    return pst_dtsx_peek (node, "Name");
  return g_str_equal (node->tag, "property") ? pst_dtsx_peek (node, "name") : NULL;
}

static PstDtsxNode *convert (PstDtsxForest *self, const xmlNode *source, PstDtsxNode *parent);

static void
convert_children (PstDtsxForest *self,
                  const xmlNode *source,
                  PstDtsxNode *node,
                  GArray *settings,
                  PstDtsxNode ***link)
{
  for (const xmlNode *child = source->children; child != NULL; child = child->next)
    {
      PstDtsxNode *converted;
      PstDtsxSetting property;

      if (child->type != XML_ELEMENT_NODE)
        continue;
      if (g_ascii_strcasecmp ((const char *) child->name, "properties") == 0)
        {
          convert_children (self, child, node, settings, link);
          continue;
        }
      converted = convert (self, child, node);
      property = (PstDtsxSetting){ get_property_key (converted), converted->text, converted };
      if (property.key != NULL)
        g_array_append_val (settings, property);
      else
        {
          **link = converted;
          *link = &converted->next_sibling;
        }
    }
}

static PstDtsxNode *
convert (PstDtsxForest *self, const xmlNode *source, PstDtsxNode *parent)
{
  PstDtsxNode *node = g_new0 (PstDtsxNode, 1);
  GArray *settings = g_array_new (FALSE, FALSE, sizeof (PstDtsxSetting));
  PstDtsxNode **link = &node->first_child;

  node->tag = g_string_chunk_insert_const (self->strings, (const char *) source->name);
  node->text = keep_text (self, source->children);
  node->line = (guint) MAX (xmlGetLineNo (source), 0);
  node->parent = parent;
  for (const xmlAttr *attribute = source->properties; attribute; attribute = attribute->next)
    {
      PstDtsxSetting setting = {
        g_string_chunk_insert_const (self->strings, (const char *) attribute->name),
        keep_text (self, attribute->children),
      };

      g_array_append_val (settings, setting);
    }
  convert_children (self, source, node, settings, &link);
  node->n_settings = settings->len;
  node->settings = (gpointer) g_array_free (settings, FALSE);
  g_ptr_array_add (self->blocks, node);
  g_ptr_array_add (self->blocks, node->settings);
  return node;
}

static void
refuse (xmlParserCtxt *parser, const char *problem)
{
  Parse *parse = parser->_private;

  if (parse->problem == NULL)
    {
      parse->problem = g_strchomp (g_utf8_make_valid (problem, -1));
      parse->line = parser->input != NULL ? parser->input->line : 0;
    }
}

static gboolean
refuse_crowd (xmlParserCtxt *parser, guint n_attributes)
{
  g_autofree char *problem = NULL;

  if (!pst_libxml_is_crowded (parser, n_attributes, PST_MAX_DOCUMENT_ATTRIBUTES))
    return FALSE;
  problem = pst_libxml_explain_crowd (PST_MAX_DOCUMENT_ATTRIBUTES);
  refuse (parser, problem);
  return TRUE;
}

/* A namespace that is no URI, as SSIS's are not, is a lesser error. */
static void
error_cb (void *parser, PstXmlError *error)
{
  if (error->level == XML_ERR_FATAL && error->message != NULL && !refuse_crowd (parser, 0))
    refuse (parser, error->message);
}

static void
doctype_cb (void *parser, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
  refuse (parser, _ ("It has a DOCTYPE, which SSIS never writes. Remove it"));
  xmlStopParser (parser);
}

/* Refuses a tree before it has filled the memory. */
static void
start_element_cb (void *data,
                  const xmlChar *name,
                  const xmlChar *prefix,
                  const xmlChar *uri,
                  int n_namespaces,
                  const xmlChar **namespaces,
                  int n_attributes,
                  int n_defaulted,
                  const xmlChar **attributes)
{
  xmlParserCtxt *parser = data;
  Parse *parse = parser->_private;
  gboolean is_too_deep = parser->nodeNr >= MAX_DEPTH;

  if (!refuse_crowd (parser, (guint) n_attributes) && !is_too_deep
      && parse->n_elements++ < PST_MAX_XML_ELEMENTS)
    {
      xmlSAX2StartElementNs (parser, name, prefix, uri, n_namespaces, namespaces, n_attributes,
                             n_defaulted, attributes);
      return;
    }
  refuse (parser, is_too_deep ? _ ("Its elements are nested more than 256 deep")
                              : _ ("It has more than 1,000,000 elements"));
  xmlStopParser (parser);
}

PstDtsxNode *
pst_dtsx_forest_parse (
  PstDtsxForest *self, GBytes *xml, gboolean is_text, const char *name, GError **error)
{
  PstLibxmlFeed feed = { NULL, g_bytes_get_data (xml, NULL), g_bytes_get_size (xml) };
  xmlParserCtxt *parser;
  Parse parse = { 0 };
  PstDtsxNode *root = NULL;
  xmlDoc *document;

  pst_libxml_init ();
  feed.parser = parser = xmlNewParserCtxt ();
  parser->_private = &parse;
  parser->sax->serror = error_cb;
  parser->sax->internalSubset = doctype_cb;
  parser->sax->startElementNs = start_element_cb;
  document = xmlCtxtReadIO (parser, pst_libxml_feed, NULL, &feed, NULL, NULL,
                            XML_PARSE_NONET | XML_PARSE_BIG_LINES | XML_PARSE_HUGE
                              | (is_text ? XML_PARSE_IGNORE_ENC : 0));
  if (document == NULL || xmlDocGetRootElement (document) == NULL)
    refuse (parser, _ ("It is not XML"));
  if (parse.problem == NULL)
    root = convert (self, xmlDocGetRootElement (document), NULL);
  else
    g_set_error (error, PST_ERROR, PST_ERROR_NOT_LOADABLE, _ ("Cannot read %s, line %d: %s"), name,
                 MAX (parse.line, 1), parse.problem);
  g_free (parse.problem);
  xmlFreeDoc (document);
  xmlFreeParserCtxt (parser);
  if (root != NULL)
    root->is_visited = TRUE;
  return root;
}

static PstDtsxSetting *
find_setting (const PstDtsxNode *node, const char *key)
{
  for (guint i = 0; node != NULL && i < node->n_settings; i++)
    if (g_str_equal (node->settings[i].key, key))
      return &node->settings[i];
  /* Versions of a component differ in the case of a property's name, as in SQLCommand. */
  for (guint i = 0; node != NULL && i < node->n_settings; i++)
    if (node->settings[i].node != NULL && g_str_equal (node->settings[i].node->tag, "property")
        && g_ascii_isupper (*key) && g_ascii_strcasecmp (node->settings[i].key, key) == 0)
      return &node->settings[i];
  return NULL;
}

const char *
pst_dtsx_peek (const PstDtsxNode *node, const char *key)
{
  const PstDtsxSetting *setting = find_setting (node, key);

  return setting != NULL ? setting->value : NULL;
}

const char *
pst_dtsx_get (PstDtsxNode *node, const char *key)
{
  PstDtsxSetting *setting = find_setting (node, key);

  if (setting == NULL)
    return NULL;
  setting->is_read = TRUE;
  return setting->value;
}

const char *
pst_dtsx_get_or (PstDtsxNode *node, const char *key, const char *fallback)
{
  const char *value = pst_dtsx_get (node, key);

  return value != NULL && *value != '\0' ? value : fallback;
}

PstDtsxNode *
pst_dtsx_get_property (PstDtsxNode *node, const char *key)
{
  return pst_dtsx_get (node, key) != NULL ? find_setting (node, key)->node : NULL;
}

gboolean
pst_dtsx_parse_boolean (const char *text, gboolean *value)
{
  g_autofree char *word = g_strstrip (g_ascii_strdown (text != NULL ? text : "", -1));

  *value = g_str_equal (word, "true") || g_str_equal (word, "-1") || g_str_equal (word, "1");
  return *value || g_str_equal (word, "false") || g_str_equal (word, "0");
}

gboolean
pst_dtsx_get_boolean (PstDtsxNode *node, const char *key, gboolean fallback)
{
  gboolean value;

  if (!pst_dtsx_parse_boolean (pst_dtsx_peek (node, key), &value))
    return fallback;
  pst_dtsx_get (node, key);
  return value;
}

gint64
pst_dtsx_get_integer (PstDtsxNode *node, const char *key, gint64 fallback)
{
  g_autofree char *text = g_strdup (pst_dtsx_peek (node, key));
  gint64 value = 0;

  if (text == NULL
      || !g_ascii_string_to_signed (g_strstrip (text), 10, G_MININT64, G_MAXINT64, &value, NULL))
    return fallback;
  pst_dtsx_get (node, key);
  return value;
}

const char *
pst_dtsx_get_name (const PstDtsxNode *node)
{
  const char *name = pst_dtsx_peek (node, "ObjectName");

  if (name == NULL)
    name = pst_dtsx_peek (node, "name");
  return name != NULL ? name : "";
}

guint
pst_dtsx_get_locale_id (PstDtsxNode *node)
{
  for (; node != NULL; node = node->parent)
    {
      gint64 id =
        pst_dtsx_get_integer (node, "LocaleID", pst_dtsx_get_integer (node, "localeId", 0));

      if (id > 0 && id <= G_MAXINT)
        return (guint) id;
    }
  return 0;
}

void
pst_dtsx_expect (PstDtsxNode *node, const char *key, const char *value)
{
  const char *actual = pst_dtsx_peek (node, key);
  gboolean is_boolean = g_ascii_isalpha (*value) || (actual != NULL && g_ascii_isalpha (*actual));
  gboolean left, right;

  if (actual == NULL)
    return;
  if (g_ascii_strcasecmp (actual, value) == 0
      || (is_boolean && pst_dtsx_parse_boolean (actual, &left)
          && pst_dtsx_parse_boolean (value, &right) && left == right))
    pst_dtsx_get (node, key);
  else
    find_setting (node, key)->is_unexpected = TRUE;
}

void
pst_dtsx_ignore (PstDtsxNode *node, ...)
{
  va_list keys;

  va_start (keys, node);
  for (const char *key = va_arg (keys, const char *); key; key = va_arg (keys, const char *))
    pst_dtsx_get (node, key);
  va_end (keys);
}

void
pst_dtsx_skip (PstDtsxNode *node)
{
  if (node != NULL)
    node->is_skipped = TRUE;
}

static gboolean
is_plural (const char *wrapper, const char *tag)
{
  return g_str_has_prefix (wrapper, tag) && g_str_equal (wrapper + strlen (tag), "s");
}

static PstDtsxNode *
visit (PstDtsxNode *node)
{
  if (node != NULL)
    node->is_visited = TRUE;
  return node;
}

static PstDtsxNode *
find_from (PstDtsxNode *node, const char *tag)
{
  while (node != NULL && !g_str_equal (node->tag, tag))
    node = node->next_sibling;
  return visit (node);
}

PstDtsxNode *
pst_dtsx_first (PstDtsxNode *node, const char *tag)
{
  for (PstDtsxNode *child = node != NULL ? node->first_child : NULL; child != NULL;
       child = child->next_sibling)
    {
      if (g_str_equal (child->tag, tag))
        return visit (child);
      if (is_plural (child->tag, tag) && find_from (visit (child)->first_child, tag) != NULL)
        return find_from (child->first_child, tag);
    }
  return NULL;
}

PstDtsxNode *
pst_dtsx_next (PstDtsxNode *node)
{
  return node != NULL ? find_from (node->next_sibling, node->tag) : NULL;
}

PstDtsxNode *
pst_dtsx_get_owner (const PstDtsxNode *node)
{
  if (node == NULL || node->parent == NULL)
    return NULL;
  return is_plural (node->parent->tag, node->tag) ? node->parent->parent : node->parent;
}

PstDtsxNode *
pst_dtsx_get_payload (PstDtsxNode *node)
{
  PstDtsxNode *holder = pst_dtsx_first (node, "ObjectData");

  return holder != NULL ? visit (holder->first_child) : NULL;
}

char *
pst_dtsx_unescape (const char *text)
{
  GString *plain = g_string_new (NULL);

  while (text != NULL && *text != '\0')
    {
      gunichar character;
      gsize size = pst_escape_read_microsoft (text, &character);

      if (size > 0 && character != 0)
        {
          g_string_append_unichar (plain, character);
          text += size;
        }
      else
        g_string_append_c (plain, *text++);
    }
  return g_string_free (plain, FALSE);
}
