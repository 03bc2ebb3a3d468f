#include "config.h"

#include "review/pst-outline.h"

#include <glib/gi18n-lib.h>

#include "package/pst-property.h"
#include "package/pst-secret-text.h"
#include "package/pst-sheet.h"
#include "package/pst-xml-private.h"

static void
fact_free (gpointer data)
{
  PstFact *fact = data;

  g_free (fact->key);
  g_free (fact->shown);
  g_free (fact->meaning);
  g_free (fact);
}

/* Takes all three texts. */
static PstFact *
add_fact (PstOutline *self, char *key, char *shown, char *meaning)
{
  PstFact *fact = g_new (PstFact, 1);

  *fact = (PstFact){ key, shown, meaning };
  g_ptr_array_add (self->facts, fact);
  return fact;
}

static gboolean
is_word (char c)
{
  return g_ascii_isalnum (c) || c == '_' || (guchar) c >= 0x80;
}

/* Without the white space that parts no words and is in no string or [name]. */
static char *
dup_squeezed (const char *expression)
{
  GString *out = g_string_new (NULL);
  char closer = '\0';

  for (const char *p = expression; *p != '\0'; p++)
    if (closer != '\0' || !g_ascii_isspace (*p))
      {
        g_string_append_c (out, *p);
        if (closer == '"' && *p == '\\' && p[1] != '\0')
          g_string_append_c (out, *++p);
        else if (closer != '\0')
          closer = *p == closer ? '\0' : closer;
        else if (*p == '"' || *p == '[')
          closer = *p == '"' ? '"' : ']';
      }
    else if (out->len > 0 && is_word (out->str[out->len - 1]) && is_word (p[1]))
      g_string_append_c (out, ' ');
  return g_string_free (out, FALSE);
}

/* If a string may go on in the next line, white space there is data. */
static gboolean
may_leave_string_open (const char *line)
{
  guint n_quotes = 0;

  for (const char *p = line; *p != '\0'; p++)
    n_quotes += *p == '\'' || *p == '"';
  return n_quotes % 2 == 1 || strstr (line, "[[") != NULL || strstr (line, "[=") != NULL
         || g_regex_match_simple ("\\$\\w*\\$", line, 0, 0);
}

/* Without the indentation that all its lines have, and without blanks at their ends. */
static char *
dup_dedented (const char *code)
{
  g_auto (GStrv) lines = g_strsplit (code, "\n", -1);
  g_autoptr (GString) out = g_string_new (NULL);
  gsize indent = G_MAXSIZE;

  /* The first line follows the tag, so its indentation says nothing. */
  for (guint i = 0; lines[i] != NULL; i++)
    if (may_leave_string_open (lines[i]))
      return g_strstrip (g_strdup (code));
    else if (*g_strchomp (lines[i]) != '\0' && i > 0)
      indent = MIN (indent, strspn (lines[i], " \t"));
  for (guint i = 0; lines[i] != NULL; i++)
    g_string_append_printf (out, "%s\n", lines[i] + MIN (indent, strspn (lines[i], " \t")));
  return g_strstrip (g_strdup (out->str));
}

static char *
dup_usual_spelling (const PstPropertyInfo *property, const char *text)
{
  g_auto (PstPropertyValue) value = { 0 };

  if (property == NULL || !pst_property_parse (property, text, &value, NULL))
    return g_strdup (text);
  if (property->kind == PST_PROPERTY_EXPRESSION || property->kind == PST_PROPERTY_SQL
      || property->kind == PST_PROPERTY_LUA)
    return dup_dedented (text);
  return pst_property_format (property, &value);
}

static gboolean
holds_secret (const PstOutline *self,
              const PstPropertyInfo *property,
              const char *key,
              const char *text)
{
  g_auto (PstPropertyValue) value = { 0 };

  if (self->is_secret
      && (g_ascii_strcasecmp (key, "value") == 0 || g_str_equal (key, PST_TEXT_KEY)))
    return TRUE;
  if (property == NULL)
    return pst_name_suggests_secret (key);
  return (property->flags & PST_PROPERTY_NO_PASSWORD)
         && !pst_property_parse (property, text, &value, NULL);
}

static const PstPropertyInfo *
find_property (const PstOutline *self, const char *key)
{
  static const PstPropertyInfo disable = { "Disable", PST_PROPERTY_BOOLEAN,
                                           .default_text = "false" };

  if (pst_element_is_component (self->element) && g_str_equal (key, disable.key))
    return &disable;
  return self->info != NULL ? pst_element_info_find_property (self->info, key) : NULL;
}

static void
add_property (PstOutline *self, const char *key, const char *text)
{
  const PstPropertyInfo *property = find_property (self, key);
  g_autofree char *usual = dup_usual_spelling (property, text);
  g_autofree char *standard = property != NULL && property->default_text != NULL
                                ? dup_usual_spelling (property, property->default_text)
                                : NULL;

  if (g_strcmp0 (usual, standard) != 0)
    add_fact (self, g_strdup (key),
              holds_secret (self, property, key, text) ? NULL : g_strdup (usual),
              property != NULL && property->kind == PST_PROPERTY_EXPRESSION ? dup_squeezed (usual)
                                                                            : g_strdup (usual));
}

static void
add_bind (PstOutline *self, const PstElement *bind)
{
  const char *key = pst_element_get (bind, "property");
  const char *text = pst_element_get (bind, PST_TEXT_KEY);

  add_fact (self, g_strdup_printf (_ ("%s (bound)"), key),
            holds_secret (self, find_property (self, key), key, text) ? NULL : dup_dedented (text),
            dup_squeezed (text));
}

static gboolean
is_input_key (const PstOutline *self, const char *key)
{
  const PstComponentInfo *component = pst_element_info_get_component (self->info);

  for (const PstInputInfo *input = component != NULL ? component->inputs : NULL;
       input != NULL && input->key != NULL; input++)
    if (g_str_equal (input->key, key))
      return TRUE;
  return FALSE;
}

static PstOutline *
outline_new (PstOutline *parent, const PstElement *element, const PstElementInfo *info)
{
  PstOutline *self = g_new0 (PstOutline, 1);

  self->element = element;
  self->info = info;
  self->tag = info != NULL ? info->tag : pst_element_get_tag (element);
  self->facts = g_ptr_array_new_with_free_func (fact_free);
  self->children = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_outline_free);
  self->parent = parent;
  if (parent != NULL)
    g_ptr_array_add (parent->children, self);
  return self;
}

/* As an argument does that comes after one such as --password. */
static gboolean
follows_secret_option (const PstOutline *self)
{
  guint index = pst_element_get_index (self->element);
  const char *earlier =
    index > 0 ? pst_element_get (
      pst_element_get_child (pst_element_get_parent (self->element), index - 1), "Value")
              : NULL;

  return earlier != NULL && *earlier == '-' && strchr (earlier, '=') == NULL
         && pst_name_suggests_secret (earlier);
}

static void
identify (PstOutline *self)
{
  static const char *const keys[] = { "name", "task", "column", "source" };
  const char *sensitive = pst_element_get (self->element, "Sensitive");

  for (guint i = 0; i < G_N_ELEMENTS (keys) && self->name == NULL && self->parent != NULL; i++)
    if ((self->name = pst_element_get (self->element, keys[i])) != NULL)
      self->name_key = keys[i];
  self->is_entity =
    pst_element_is_component (self->element) || pst_element_info_is_executable (self->info)
    || pst_element_info_is_connection (self->info) || pst_element_info_is_declaration (self->info);
  self->is_secret = (sensitive != NULL && g_ascii_strcasecmp (sensitive, "false") != 0
                     && !g_str_equal (sensitive, "0"))
                    || pst_name_suggests_secret (self->name) || follows_secret_option (self);
}

static void
read_attributes (PstOutline *self)
{
  for (guint i = 0; i < pst_element_get_n_attributes (self->element); i++)
    {
      const char *key = pst_element_get_attribute_key (self->element, i);
      const char *text = pst_element_get (self->element, key);

      if (g_str_equal (key, "after") && pst_element_info_get_task (self->info) != NULL)
        outline_new (self, self->element, &pst_after_info)->name = text;
      else if (g_strcmp0 (key, self->name_key) != 0 && !is_input_key (self, key)
               && !pst_key_names_schema (key))
        add_property (self, key, text);
    }
  if (pst_element_get (self->element, PST_TEXT_KEY) != NULL)
    add_property (self, PST_TEXT_KEY, pst_element_get (self->element, PST_TEXT_KEY));
}

static PstOutline *
read_element (PstOutline *parent, const PstElement *element)
{
  PstOutline *self = outline_new (parent, element, pst_element_get_info (element));

  identify (self);
  read_attributes (self);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    {
      const PstElement *child = pst_element_get_child (element, i);
      const PstElementInfo *info = pst_element_get_info (child);

      if (info == &pst_bind_info && pst_element_get (child, "property") != NULL
          && pst_element_get (child, PST_TEXT_KEY) != NULL)
        add_bind (self, child);
      else if (info != &pst_layout_info && info != &pst_input_info)
        read_element (self, child);
    }
  return self;
}

const PstOutline *
pst_outline_find_child (const PstOutline *self, const char *tag, const char *name)
{
  const PstOutline *child = name != NULL && self->first_children != NULL
                              ? g_hash_table_lookup (self->first_children, name)
                              : NULL;

  while (child != NULL
         && !(tag != NULL ? g_str_equal (child->tag, tag)
                          : pst_element_is_node (child->element) && child->is_entity))
    child = child->next_namesake;
  return child;
}

static void
index_children (PstOutline *self)
{
  for (guint i = self->children->len; i-- > 0;)
    {
      PstOutline *child = self->children->pdata[i];

      index_children (child);
      if (child->name == NULL)
        continue;
      if (self->first_children == NULL)
        self->first_children = g_hash_table_new (g_str_hash, g_str_equal);
      child->next_namesake = g_hash_table_lookup (self->first_children, child->name);
      g_hash_table_insert (self->first_children, (gpointer) child->name, child);
    }
}

/* @number counts the links of a repeated input, whose order is that of the rows. */
static void
add_link (PstOutline *self, const PstLink *link, guint number)
{
  const char *slash = strchr (link->from, '/');
  guint output = 0;
  const PstElement *source =
    pst_flow_resolve_link (self->parent->element, link->from, slash == NULL ? &output : NULL, NULL);
  g_autoptr (GArray) ports =
    source != NULL && slash == NULL ? pst_component_list_outputs (source) : NULL;
  const char *output_name = ports != NULL    ? g_array_index (ports, PstPort, output).name
                            : source != NULL ? slash + 1
                                             : link->from;
  const PstComponentInfo *info =
    source != NULL ? pst_registry_find_component (pst_element_get_tag (source)) : NULL;
  PstFact *fact = add_fact (self,
                            link->input->is_repeated ? g_strdup_printf (_ ("input %u"), number)
                                                     : g_strdup (link->input->key),
                            g_strdup (link->from), g_strdup (output_name));

  if (info != NULL)
    fact->target = pst_outline_find_child (self->parent, NULL, pst_element_get (source, "name"));
  if (info != NULL && fact->target != NULL && info->output_tag != NULL)
    fact->output = pst_outline_find_child (fact->target, info->output_tag, fact->meaning);
  g_ptr_array_insert (self->facts, (int) number - 1,
                      g_ptr_array_steal_index (self->facts, self->facts->len - 1));
}

static const PstOutline *
find_connection (const PstOutline *self, const char *name)
{
  while (self->parent != NULL)
    self = self->parent;
  for (guint i = 0; i < self->children->len; i++)
    {
      const PstOutline *child = self->children->pdata[i];

      if (pst_element_info_is_connection (child->info) && g_strcmp0 (child->name, name) == 0)
        return child;
    }
  return NULL;
}

static void
resolve_names (PstOutline *self)
{
  g_autoptr (GArray) links = pst_element_info_get_component (self->info) != NULL
                               ? pst_component_list_links (self->element)
                               : NULL;
  PstFact *connection = (PstFact *) pst_outline_find_fact (self, "Connection");

  for (guint i = 0; links != NULL && i < links->len; i++)
    add_link (self, &g_array_index (links, PstLink, i), i + 1);
  if (connection != NULL
      && (connection->target = find_connection (self, connection->meaning)) != NULL)
    *connection->meaning = '\0';
  if (self->info == &pst_after_info && self->name != NULL)
    {
      PstFact *task =
        add_fact (self, g_strdup ("task"), g_strdup (self->name), g_strdup (self->name));

      self->name_key = "task";
      task->target = pst_outline_find_child (self->parent->parent, NULL, self->name);
      if (task->target != NULL)
        *task->meaning = '\0';
    }
  for (guint i = 0; i < self->children->len; i++)
    resolve_names (self->children->pdata[i]);
}

PstOutline *
pst_outline_new (const PstElement *root)
{
  PstOutline *self = read_element (NULL, root);

  index_children (self);
  resolve_names (self);
  return self;
}

void
pst_outline_free (PstOutline *self)
{
  g_clear_pointer (&self->first_children, g_hash_table_unref);
  g_ptr_array_unref (self->facts);
  g_ptr_array_unref (self->children);
  g_free (self);
}

const PstFact *
pst_outline_find_fact (const PstOutline *self, const char *key)
{
  for (guint i = 0; i < self->facts->len; i++)
    if (g_str_equal (((const PstFact *) self->facts->pdata[i])->key, key))
      return self->facts->pdata[i];
  return NULL;
}
