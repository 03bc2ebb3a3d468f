/* Finds the connections that an element names, and the paths that file connections give it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "package/pst-edits.h"
#include "package/pst-placeholders.h"
#include "package/pst-scope-family.h"
#include "package/pst-settings-slots.h"
#include "pst-error.h"

gboolean
pst_property_lends_path (const PstPropertyInfo *property)
{
  return property->key != NULL && property->kind == PST_PROPERTY_FILE_CONNECTION
         && !g_str_equal (property->key, "Connection");
}

static gboolean
is_file_connection (const PstElementInfo *info)
{
  return info == &pst_file_connection_info;
}

static gboolean
refuse_placeholder (PstSettings *self, const char *key, const PstElement *package)
{
  const PstElement *found = pst_element_find_child (package, pst_placeholder_connection_info.tag,
                                                    pst_settings_get_text (self, key));
  g_autofree char *message = found != NULL ? pst_placeholder_explain_connection (found) : NULL;

  if (found != NULL)
    pst_settings_refuse (self, key, message);
  return found != NULL;
}

/* The connection that @key names. Its faults make @self invalid too. */
static PstSettings *
connection_new (PstSettings *self, const char *key, gboolean (*is_wanted) (const PstElementInfo *))
{
  PstSettingsContext context = self->context;
  const char *name = pst_settings_get_text (self, key);
  const PstElement *package = self->element;
  const PstElement *element;
  g_autofree const char **names = NULL;
  g_autoptr (GError) error = NULL;

  while (pst_element_get_parent (package) != NULL)
    package = pst_element_get_parent (package);
  element = pst_package_find_connection (package, name, is_wanted, &names);
  context.scope = pst_scope_get_root (context.scope);
  for (guint i = 0; element == NULL && context.shared != NULL && i < context.shared->len; i++)
    {
      const PstSharedSettings *shared = &g_array_index (context.shared, PstSharedSettings, i);
      g_autofree const char **shared_names = NULL;

      element = pst_package_find_connection (shared->root, name, is_wanted, &shared_names);
      context.file = shared->file;
      context.folder = shared->folder;
      context.scope = shared->scope;
    }
  if (element != NULL)
    return pst_settings_new_within (&context, element, self);
  if (refuse_placeholder (self, key, package))
    return NULL;
  for (guint i = 0; context.shared != NULL && i < context.shared->len; i++)
    if (refuse_placeholder (self, key, g_array_index (context.shared, PstSharedSettings, i).root))
      return NULL;
  if (is_wanted == pst_element_info_is_server)
    pst_fail_with_hint (&error, name, names, _ ("there is no connection to a server named \"%s\""),
                        name);
  else if (is_wanted == pst_element_info_is_database)
    pst_fail_with_hint (&error, name, names, _ ("there is no database connection named \"%s\""),
                        name);
  else
    pst_fail_with_hint (&error, name, names, _ ("there is no <file-connection> named \"%s\""),
                        name);
  pst_settings_refuse (self, key, error->message);
  return NULL;
}

static void
find_connection (PstSettings *self, const PstPropertyInfo *property, PstSettingSlot *slot)
{
  const PstElementInfo *const *kind = property->servers;

  if (property->kind == PST_PROPERTY_DATABASE)
    slot->connection = connection_new (self, property->key, pst_element_info_is_database);
  /* With no kinds it names any connection, for the record only. */
  if (kind == NULL || *kind == NULL)
    return;
  slot->connection = connection_new (self, property->key, pst_element_info_is_server);
  if (slot->connection == NULL)
    return;
  while (*kind != NULL && *kind != slot->connection->info)
    kind++;
  if (*kind == NULL)
    pst_settings_report (self, PST_SEVERITY_ERROR, property->key, _ ("<%s> cannot use <%s>"),
                         self->info->tag, slot->connection->info->tag);
}

static void
take_path_from_connection (PstSettings *self, const char *key, PstSettingSlot *path)
{
  g_autoptr (PstSettings) connection = connection_new (self, key, is_file_connection);

  if (connection == NULL)
    return;
  pst_property_value_clear (&path->value);
  *path = *pst_settings_get_slot (connection, "Path");
  path->value.text = g_strdup (path->value.text);
  path->is_provisional |= pst_settings_get_slot (self, key)->is_provisional;
}

/* A file component names its file with either Path or Connection, and reads only Path. */
static void
resolve_connection (PstSettings *self)
{
  PstSettingSlot *path = pst_settings_find_slot (self, "Path");
  const PstSettingSlot *connection = pst_settings_find_slot (self, "Connection");
  gboolean has_path;
  gboolean has_connection;

  if (path == NULL || connection == NULL
      || self->info->properties[connection - self->slots].kind != PST_PROPERTY_FILE_CONNECTION)
    return;
  has_path = pst_overrides_get (self->context.overrides, self->element, "Path") != NULL;
  has_connection = pst_overrides_get (self->context.overrides, self->element, "Connection") != NULL;
  if (!has_path && !has_connection)
    {
      has_path = path->is_given;
      has_connection = connection->is_given;
    }

  /* A source may be given its document instead. */
  if (pst_settings_find_slot (self, "Text") != NULL
      && pst_settings_find_slot (self, "Text")->is_given)
    {
      if (has_path || has_connection)
        pst_settings_refuse (self, "Text", _ ("it has both a Text and a file; remove one of them"));
    }
  else if (has_path && has_connection)
    pst_settings_refuse (self, "Connection",
                         _ ("both Path and Connection name the file; remove one of them"));
  else if (!has_path && !has_connection)
    pst_settings_refuse (self, "Path", _ ("a file is required; set Path, or name a Connection"));
  else if (has_connection && connection->is_set)
    take_path_from_connection (self, "Connection", path);
  else if (has_connection)
    pst_settings_invalidate (self);
}

static void
lend_path (PstSettings *self, const PstPropertyInfo *property, PstSettingSlot *slot)
{
  const char *key = property[-1].key;

  if (pst_overrides_get (self->context.overrides, self->element, key) != NULL)
    return;
  if (slot[-1].is_given)
    pst_settings_report (self, PST_SEVERITY_ERROR, property->key,
                         _ ("both %s and %s name the file; remove one of them"), key,
                         property->key);
  else
    take_path_from_connection (self, property->key, slot - 1);
}

void
pst_settings_find_connections (PstSettings *self)
{
  for (guint i = 0; i < self->n_slots; i++)
    if (self->slots[i].value.text != NULL)
      find_connection (self, &self->info->properties[i], &self->slots[i]);
}

void
pst_settings_take_paths (PstSettings *self)
{
  resolve_connection (self);
  for (guint i = 1; i < self->n_slots; i++)
    if (pst_property_lends_path (&self->info->properties[i]) && self->slots[i].is_set)
      lend_path (self, &self->info->properties[i], &self->slots[i]);
}
