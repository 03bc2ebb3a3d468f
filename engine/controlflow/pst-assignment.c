/* Values given to a snapshot from outside. Everything that can be set is listed under each of its
 * spellings, so that finding a name and suggesting the nearest one cannot disagree. */

#include "config.h"

#include "controlflow/pst-assignment.h"

#include <glib/gi18n-lib.h>

#include "controlflow/pst-declarations.h"
#include "package/pst-addresses.h"
#include "package/pst-folder-map.h"
#include "pst-error.h"

/* A variable of a task, or a property of the package, answers to its bare name only where the
 * package declares nothing of that name. */
typedef enum
{
  RANK_EXACT,
  RANK_INNER,
} Rank;

typedef struct
{
  char *spelling;
  char *full_name; /* the spelling that only this target has */
  Rank rank;
  const PstElement *element;
  const char *key;
} Target;

static void
clear_target (gpointer data)
{
  Target *target = data;

  g_free (target->spelling);
  g_free (target->full_name);
}

static void
add_variable (GArray *targets,
              const PstElement *element,
              const char *prefix,
              const char *name_space,
              const char *name)
{
  char *spellings[] = {
    g_strconcat (prefix, name, NULL),
    g_strconcat (prefix, name_space, "::", name, NULL),
    g_strdup (name),
    g_strconcat (name_space, "::", name, NULL),
  };

  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++)
    {
      Target target = { spellings[i], g_strdup (spellings[1]), i < 2 ? RANK_EXACT : RANK_INNER,
                        element, "value" };

      g_array_append_val (targets, target);
    }
}

static void
add_properties (GArray *targets, const PstElement *element, const char *path)
{
  g_autofree const char **keys =
    pst_element_info_list_bindable_keys (pst_element_get_info (element));

  for (guint i = 0; keys[i] != NULL; i++)
    {
      char *spelling = g_strconcat (path, *path != '\0' ? "." : "", keys[i], NULL);
      Target target = { spelling, g_strdup (spelling), *path != '\0' ? RANK_EXACT : RANK_INNER,
                        element, keys[i] };

      g_array_append_val (targets, target);
    }
}

static void
add_children (GArray *targets, const PstElement *parent, const char *prefix)
{
  for (guint i = 0; i < pst_element_get_n_children (parent); i++)
    {
      const PstElement *child = pst_element_get_child (parent, i);
      const PstElementInfo *info = pst_element_get_info (child);
      const char *name = pst_element_get (child, "name");

      if (info == NULL || name == NULL)
        continue;
      if (info == &pst_parameter_info)
        add_variable (targets, child, prefix, PST_NAMESPACE_PARAMETER, name);
      else if (info == &pst_variable_info)
        add_variable (targets, child, prefix, PST_NAMESPACE_USER, name);
      else
        {
          g_autofree char *path = g_strconcat (prefix, name, NULL);
          g_autofree char *inner_prefix = g_strconcat (path, "/", NULL);

          add_properties (targets, child, path);
          add_children (targets, child, inner_prefix);
        }
    }
}

static const Target *
find_target (const GArray *targets, const char *name, GError **error)
{
  g_autofree const char **spellings = g_new0 (const char *, targets->len + 1);
  const Target *found = NULL;

  for (Rank rank = RANK_EXACT; rank <= RANK_INNER && found == NULL; rank++)
    for (guint i = 0; i < targets->len; i++)
      {
        const Target *target = &g_array_index (targets, Target, i);

        spellings[i] = target->spelling;
        if (target->rank != rank || !g_str_equal (target->spelling, name))
          continue;
        /* Two with one full name are a fault of the package, which validation reports. */
        if (found != NULL && !g_str_equal (found->full_name, target->full_name))
          {
            pst_fail (error, _ ("\"%s\" could be %s or %s; write the one that you mean in full"),
                      name, found->full_name, target->full_name);
            return NULL;
          }
        found = target;
      }
  if (found == NULL)
    pst_fail_with_hint (
      error, name, spellings,
      _ ("the package has no parameter, variable or Task/Component.Property \"%s\""), name);
  return found;
}

static gboolean
check_variable (const PstElement *element, const char *text, GError **error)
{
  const char *type_name = pst_element_get (element, "type");
  gboolean is_variable = pst_element_get_info (element) == &pst_variable_info;
  gboolean is_sensitive = !is_variable && pst_element_get_integer (element, "Sensitive");
  PstType type = pst_type_of (PST_TYPE_STRING);
  g_autoptr (PstValue) value = NULL;

  if (is_variable && pst_element_get (element, PST_TEXT_KEY) != NULL)
    return pst_fail (error,
                     _ ("the variable is computed by its expression; set what that reads instead"));
  if (is_variable && pst_element_get_integer (element, "ReadOnly"))
    return pst_fail (error, _ ("the variable is read-only"));
  /* Validation reports a type that is wrong. */
  if (type_name != NULL && !pst_type_parse (type_name, &type, NULL))
    return TRUE;
  value = pst_parameter_parse (&type, text, is_sensitive, error);
  return value != NULL;
}

static gboolean
assign (const PstAssigner *self,
        const PstElement *element,
        const char *key,
        const char *text,
        GError **error)
{
  const PstPropertyInfo *property =
    pst_element_info_find_property (pst_element_get_info (element), key);
  g_auto (PstPropertyValue) value = { 0 };

  if (!pst_property_is_file (property) && !g_utf8_validate (text, -1, NULL))
    return pst_fail (error, _ ("the value is not valid UTF-8"));
  if (pst_property_is_bindable (property) ? !pst_property_parse (property, text, &value, error)
                                          : !check_variable (element, text, error))
    return FALSE;
  pst_overrides_set (self->overrides, element, key, text, self->is_weak);
  return TRUE;
}

static void
add_shared (GArray *targets, const PstElement *root)
{
  for (guint i = 0; i < pst_element_get_n_children (root); i++)
    {
      const PstElement *child = pst_element_get_child (root, i);
      const PstElementInfo *info = pst_element_get_info (child);
      const char *name = pst_element_get (child, "name");

      if (name != NULL && info == &pst_parameter_info)
        add_variable (targets, child, "", PST_NAMESPACE_PROJECT, name);
      else if (name != NULL && pst_element_info_is_connection (info))
        add_properties (targets, child, name);
    }
}

gboolean
pst_assigner_set (const PstAssigner *self, const char *name, const char *value, GError **error)
{
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (Target));
  const Target *target;

  g_array_set_clear_func (targets, clear_target);
  /* Of two with one full name the last is found, so the package's own hides a shared one. */
  for (guint i = self->package->shared->len; i-- > 0;)
    add_shared (targets, ((const PstPackage *) self->package->shared->pdata[i])->root);
  add_children (targets, self->package->root, "");
  add_properties (targets, self->package->root, "");
  target = find_target (targets, name, error);
  return target != NULL && assign (self, target->element, target->key, value, error);
}

/* To a database that has a server, a value that is only a path means an SQLite file. */
static char *
add_scheme (const PstElementInfo *info, const char *value)
{
  const char *rest;
  gboolean is_path =
    pst_address_get_kind (value, &rest) == NULL && strchr (value, '=') == NULL && *value != '\0'
    && (info == &pst_odbc_connection_info
        || (info == &pst_postgresql_connection_info && strchr (value, '/') != NULL));

  return g_strconcat (is_path ? PST_SQLITE_SCHEME : "", value, NULL);
}

gboolean
pst_assigner_set_connection (const PstAssigner *self,
                             const char *name,
                             const char *value,
                             GError **error)
{
  const GPtrArray *shared = self->package->shared;
  g_autofree const char **names = NULL;
  const PstElement *element =
    pst_package_find_connection (self->package->root, name, pst_element_info_is_connection, &names);
  g_autofree char *address = NULL;
  const char *rest;

  for (guint i = 0; i < shared->len && element == NULL; i++)
    {
      g_autofree const char **shared_names = NULL;

      element = pst_package_find_connection (((const PstPackage *) shared->pdata[i])->root, name,
                                             pst_element_info_is_connection, &shared_names);
    }
  if (element == NULL)
    return pst_fail_with_hint (error, name, names, _ ("the package has no connection \"%s\""),
                               name);
  if (pst_element_get_info (element) == &pst_file_connection_info
      && pst_address_get_kind (value, &rest) != NULL)
    return pst_fail (error,
                     _ ("the connection is to a file and not to a database; give it a path"));
  if (pst_element_info_find_property (pst_element_get_info (element), "Path") != NULL)
    return assign (self, element, "Path", value, error);
  if (pst_element_info_is_server (pst_element_get_info (element)))
    return assign (self, element, "Url", value, error);
  address = add_scheme (pst_element_get_info (element), value);
  return assign (self, element, "ConnectionString", address, error);
}

gboolean
pst_assigner_map_folder (const PstAssigner *self,
                         const char *windows,
                         const char *local,
                         GError **error)
{
  return pst_folder_map_add (
    pst_overrides_get_folders (self->overrides), windows, local, self->package->folder,
    self->is_weak ? PST_MAPPED_BY_ITS_FILE : PST_MAPPED_BY_GIVEN_FILE, error);
}

static PstAssigner
make_assigner (PstSnapshot *snapshot)
{
  pst_package_prepare (snapshot->package, snapshot);
  return (PstAssigner){ snapshot->package, snapshot->overrides };
}

gboolean
pst_snapshot_set (PstSnapshot *self, const char *name, const char *value, GError **error)
{
  PstAssigner assigner = make_assigner (self);

  return pst_assigner_set (&assigner, name, value, error);
}

gboolean
pst_snapshot_set_connection (PstSnapshot *self, const char *name, const char *value, GError **error)
{
  PstAssigner assigner = make_assigner (self);

  return pst_assigner_set_connection (&assigner, name, value, error);
}

/* It does not prepare the package, whose own files may lie in that folder. */
gboolean
pst_snapshot_map_folder (PstSnapshot *self, const char *windows, const char *local, GError **error)
{
  return pst_folder_map_add (pst_overrides_get_folders (self->overrides), windows, local,
                             self->package->folder, PST_MAPPED_BY_OPTION, error);
}

PstFolderMap *
pst_snapshot_get_folders (PstSnapshot *self)
{
  return pst_overrides_get_folders (self->overrides);
}

gboolean
pst_snapshot_set_from_file (PstSnapshot *self, const char *path, GError **error)
{
  PstAssigner assigner = make_assigner (self);

  return pst_assigner_read_file (&assigner, path, error);
}
