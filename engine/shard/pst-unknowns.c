#include "config.h"

#include "shard/pst-unknowns.h"

#include "controlflow/pst-later-writes.h"
#include "package/pst-binds.h"
#include "package/pst-edits.h"
#include "tasks/pst-task.h"

/* Among the variables: a task may store in any of them. */
#define ANY_VARIABLE "*"

struct PstUnknowns
{
  const PstElement *package;
  PstOverrides *overrides;
  GHashTable *variables; /* and recordsets, without their namespace */
  GHashTable *places;    /* connections' names, paths, and expressions for paths */
  gboolean has_any_database;
};

static const PstPropertyInfo no_properties[] = { { NULL } };

static const PstPropertyInfo *
get_properties (const PstElement *element)
{
  const PstElementInfo *info = pst_element_get_info (element);

  return info != NULL && info->properties != NULL ? info->properties : no_properties;
}

static gboolean
has_property_of (const PstElement *element, PstPropertyKind kind)
{
  for (const PstPropertyInfo *property = get_properties (element); property->key != NULL;
       property++)
    if (property->kind == kind)
      return TRUE;
  return FALSE;
}

/* What it does is not in the package. */
static gboolean
is_opaque (const PstElement *element)
{
  return g_str_has_prefix (pst_element_get_tag (element), "script")
         || pst_element_has_tag (element, "execute-process")
         || pst_element_has_tag (element, "execute-package");
}

static void
add_variable (gpointer variables, const char *name)
{
  if (name == NULL || *name != '\0')
    g_hash_table_add (variables,
                      g_strdup (name != NULL ? pst_variable_get_bare_name (name) : ANY_VARIABLE));
}

static gboolean
only_reads (const PstElement *element)
{
  const PstElementInfo *info = pst_element_get_info (element);
  const PstComponentInfo *component = info != NULL ? pst_element_info_get_component (info) : NULL;
  const PstTaskInfo *task = pst_element_info_get_task (info);

  if (component == NULL)
    return task != NULL && task->is_container;
  return component->category != PST_CATEGORY_DESTINATION
         && !pst_element_has_tag (element, "database-command")
         && !has_property_of (element, PST_PROPERTY_OUTPUT_FILE);
}

static void
add_recordsets (GHashTable *variables, const PstElement *element)
{
  const char *recordsets = pst_element_get (element, "ReadWriteRecordsets");
  g_auto (GStrv) names = g_strsplit (recordsets != NULL ? recordsets : "", ",", -1);

  for (char **name = names; *name != NULL; name++)
    add_variable (variables, g_strstrip (*name));
  if (pst_element_get (element, "Recordset") != NULL && !only_reads (element))
    add_variable (variables, pst_element_get (element, "Recordset"));
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    add_recordsets (variables, pst_element_get_child (element, i));
}

static void
add_variables (const PstUnknowns *self, GHashTable *variables, const PstElement *element)
{
  pst_element_list_writes (element, self->overrides, add_variable, variables);
  add_recordsets (variables, element);
}

static const PstElement *
find_connection (const PstUnknowns *self, const char *name)
{
  g_autofree const char **names = NULL;

  return pst_package_find_connection (self->package, name, pst_element_info_is_connection, &names);
}

/* Appends the value of @key, and the expression that is bound to it. */
static void
list_spellings (const PstUnknowns *self,
                const PstElement *element,
                const char *key,
                GPtrArray *places)
{
  const PstElement *bind = pst_element_find_bind (element, key);
  const char *spellings[] = { pst_element_get (element, key),
                              pst_overrides_get (self->overrides, element, key),
                              bind != NULL ? pst_element_get (bind, PST_TEXT_KEY) : NULL };

  for (gsize i = 0; i < G_N_ELEMENTS (spellings); i++)
    if (spellings[i] != NULL)
      g_ptr_array_add (places, (gpointer) spellings[i]);
}

/* All that may stand for its databases, and for its files of that @kind. */
static GPtrArray *
list_places (const PstUnknowns *self, const PstElement *element, PstPropertyKind kind)
{
  GPtrArray *places = g_ptr_array_new ();

  for (const PstPropertyInfo *property = get_properties (element); property->key != NULL;
       property++)
    {
      gboolean is_connection =
        property->kind == PST_PROPERTY_DATABASE || property->kind == PST_PROPERTY_FILE_CONNECTION;
      const char *name = is_connection ? pst_element_get (element, property->key) : NULL;
      const PstElement *connection = name != NULL ? find_connection (self, name) : NULL;

      if (is_connection || property->kind == kind)
        list_spellings (self, element, property->key, places);
      if (connection == NULL)
        continue;
      list_spellings (self, connection, "Path", places);
      list_spellings (self, connection, "ConnectionString", places);
    }
  return places;
}

static void
add_places (PstUnknowns *self, const PstElement *element)
{
  g_autoptr (GPtrArray) places = list_places (self, element, PST_PROPERTY_OUTPUT_FILE);

  self->has_any_database |=
    is_opaque (element) && !pst_element_info_get_component (pst_element_get_info (element));
  for (guint i = 0; i < places->len && !only_reads (element); i++)
    g_hash_table_add (self->places, places->pdata[i]);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    if (pst_element_get_info (pst_element_get_child (element, i)) != NULL)
      add_places (self, pst_element_get_child (element, i));
}

static gboolean
mentions (const char *text, const char *name)
{
  for (const char *at = text; (at = strstr (at, name)) != NULL; at++)
    {
      char next = at[strlen (name)];

      if (at > text
          && (at[-1] == '@' || at[-1] == ':' || (at[-1] == '[' && at > text + 1 && at[-2] == '@'))
          && !g_ascii_isalnum (next) && next != '_')
        return TRUE;
    }
  return FALSE;
}

const char *
pst_unknowns_find_in_text (const PstUnknowns *self, const char *text)
{
  GHashTableIter iter;
  gpointer name;

  g_hash_table_iter_init (&iter, self->variables);
  while (text != NULL && g_hash_table_iter_next (&iter, &name, NULL))
    if (mentions (text, name))
      return name;
  return NULL;
}

static const char *
find_variable (const PstUnknowns *self, const PstElement *element)
{
  const char *recordset = only_reads (element) ? pst_element_get (element, "Recordset") : NULL;
  const char *found = pst_unknowns_find_in_text (self, pst_element_get (element, PST_TEXT_KEY));

  if (recordset != NULL
      && g_hash_table_contains (self->variables, pst_variable_get_bare_name (recordset)))
    return recordset;
  for (guint i = 0; i < pst_element_get_n_attributes (element) && found == NULL; i++)
    found = pst_unknowns_find_in_text (
      self, pst_element_get (element, pst_element_get_attribute_key (element, i)));
  for (guint i = 0; i < pst_element_get_n_children (element) && found == NULL; i++)
    found = find_variable (self, pst_element_get_child (element, i));
  return found;
}

/* Variables that are computed, and connections that are bound. */
static void
add_dependents (PstUnknowns *self, const PstElement *element)
{
  const PstElementInfo *info = pst_element_get_info (element);
  const char *name = pst_element_get (element, "name");

  if (name != NULL && (info == &pst_variable_info || info == &pst_recordset_info)
      && (g_hash_table_contains (self->variables, ANY_VARIABLE)
          || find_variable (self, element) != NULL))
    add_variable (self->variables, name);
  else if (name != NULL && pst_element_info_is_connection (info)
           && find_variable (self, element) != NULL)
    g_hash_table_add (self->places, (gpointer) name);
  for (guint i = 0;
       pst_element_info_is_executable (info) && i < pst_element_get_n_children (element); i++)
    add_dependents (self, pst_element_get_child (element, i));
}

static guint
count (const PstUnknowns *self)
{
  return g_hash_table_size (self->variables) + g_hash_table_size (self->places)
         + self->has_any_database;
}

gboolean
pst_unknowns_add_writes (PstUnknowns *self, const PstElement *element)
{
  guint n_at_first = count (self);

  add_variables (self, self->variables, element);
  add_places (self, element);
  for (guint n_before = n_at_first; n_before < count (self);)
    {
      n_before = count (self);
      add_dependents (self, self->package);
    }
  return count (self) > n_at_first;
}

const char *
pst_unknowns_find (const PstUnknowns *self, const PstElement *element)
{
  g_autoptr (GPtrArray) places = list_places (self, element, PST_PROPERTY_INPUT_FILE);

  if (self->has_any_database && has_property_of (element, PST_PROPERTY_DATABASE)
      && pst_element_get (element, "Connection") != NULL)
    return pst_element_get (element, "Connection");
  for (guint i = 0; i < places->len && only_reads (element); i++)
    if (g_hash_table_contains (self->places, places->pdata[i]))
      return places->pdata[i];
  return find_variable (self, element);
}

gboolean
pst_element_may_write_files (const PstElement *element)
{
  const PstTaskInfo *task = pst_element_info_get_task (pst_element_get_info (element));
  gboolean may = is_opaque (element) || has_property_of (element, PST_PROPERTY_OUTPUT_FILE)
                 || pst_element_has_tag (element, "export-column");

  may |= task != NULL && task != &pst_data_flow_info && !task->is_container
         && !task->task_class->is_harmless && !has_property_of (element, PST_PROPERTY_DATABASE);
  for (guint i = 0; i < pst_element_get_n_children (element) && !may; i++)
    may = pst_element_may_write_files (pst_element_get_child (element, i));
  return may;
}

gboolean
pst_unknowns_may_store (const PstUnknowns *self, const PstElement *element)
{
  g_autoptr (GHashTable) variables = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  add_variables (self, variables, element);
  return g_hash_table_size (variables) > 0;
}

PstUnknowns *
pst_unknowns_new (const PstElement *package, PstOverrides *overrides)
{
  PstUnknowns *self = g_new (PstUnknowns, 1);

  *self = (PstUnknowns){ package, overrides,
                         g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new (g_str_hash, g_str_equal) };
  return self;
}

void
pst_unknowns_free (PstUnknowns *self)
{
  g_hash_table_unref (self->variables);
  g_hash_table_unref (self->places);
  g_free (self);
}
