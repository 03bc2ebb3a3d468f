/* A property's value comes from the first of these that has one: --set, a <bind>, the attribute,
 * the descriptor's default. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "data/pst-format.h"
#include "package/pst-addresses.h"
#include "package/pst-binds.h"
#include "package/pst-edits.h"
#include "package/pst-folder-map.h"
#include "package/pst-placeholders.h"
#include "package/pst-scope-family.h"
#include "package/pst-sheet.h"
#include "pst-error.h"

typedef struct
{
  PstPropertyValue value;  /* a VARIABLE keeps the variable's type in it */
  const PstElement *bind;  /* nullable */
  PstSettings *connection; /* of a DATABASE */
  gboolean is_given;       /* even if wrongly */
  gboolean is_set;
  gboolean is_provisional;
} Slot;

struct PstSettings
{
  PstSettingsContext context;
  const PstElement *element;
  const PstElementInfo *info;
  PstSettings *parent;
  GPtrArray *children;
  Slot *slots; /* one for each property of `info` */
  guint n_slots;
  gboolean is_valid;
};

static PstSettings *
settings_new (const PstSettingsContext *context, const PstElement *element, PstSettings *parent);

static Slot *
find_slot (const PstSettings *self, const char *key)
{
  const PstPropertyInfo *property =
    key != NULL ? pst_element_info_find_property (self->info, key) : NULL;

  return property != NULL ? &self->slots[property - self->info->properties] : NULL;
}

static Slot *
get_slot (const PstSettings *self, const char *key)
{
  Slot *slot = find_slot (self, key);

  g_assert (slot != NULL);
  return slot;
}

static void
invalidate (PstSettings *self)
{
  for (; self != NULL; self = self->parent)
    self->is_valid = FALSE;
}

static void
add_problem (PstSettings *self, PstProblem *problem, PstProblemCode code)
{
  problem->code = code;
  problem->file = g_strdup (self->context.file);
  pst_problem_log_take (self->context.log, problem);
}

static gboolean
check_name (PstScope *scope,
            const PstPropertyInfo *property,
            PstPropertyValue *value,
            GError **error)
{
  if (property->kind == PST_PROPERTY_RECORDSET)
    return pst_scope_check_recordset (scope, value->text, error);
  if (property->kind != PST_PROPERTY_VARIABLE)
    return TRUE;
  if (property->flags & PST_PROPERTY_ONLY_READ)
    return pst_scope_get_type (scope, value->text, &value->type, error);
  return pst_scope_claim (scope, value->text, &value->type, error);
}

static gboolean
store (PstSettings *self, const PstPropertyInfo *property, const char *text, GError **error)
{
  g_auto (PstPropertyValue) value = { 0 };
  Slot *slot = get_slot (self, property->key);

  if (!pst_property_parse (property, text, &value, error)
      || !check_name (self->context.scope, property, &value, error))
    return FALSE;
  if (pst_property_holds_address (self->info, property))
    {
      g_autofree char *written = g_steal_pointer (&value.text);

      value.text = pst_settings_resolve_address (self, property, written, error);
      if (value.text == NULL)
        return FALSE;
    }
  pst_property_value_clear (&slot->value);
  slot->value = value;
  value.text = NULL;
  return TRUE;
}

/* A Windows path that is not mapped stops whatever is about to use it. Until then it is a file
 * that only the run can know, so that all else is still checked. */
static gboolean
defer_path (PstSettings *self, const PstPropertyInfo *property, Slot *slot, const GError *error)
{
  gboolean is_about_to_run = self->context.sessions == NULL || pst_settings_is_for_run (self);
  gboolean is_used = self->parent != NULL || !pst_element_info_is_connection (self->info);

  if (!g_error_matches (error, PST_ERROR, PST_ERROR_NOT_FOUND)
      || !pst_property_holds_address (self->info, property)
      || (is_about_to_run && is_used && !slot->is_provisional))
    return FALSE;
  if (!is_about_to_run)
    pst_settings_report (self, PST_SEVERITY_WARNING, property->key, "%s", error->message);
  slot->is_provisional = TRUE;
  return slot->is_set = store (self, property, _ ("(not known yet)"), NULL);
}

/* The result of a <bind>, as it would be written in an attribute. */
static char *
evaluate_bind (PstSettings *self, const PstPropertyInfo *property, Slot *slot, GError **error)
{
  const char *expression = pst_element_get (slot->bind, PST_TEXT_KEY);
  gboolean is_count = property->kind == PST_PROPERTY_INTEGER || property->kind == PST_PROPERTY_SIZE;
  PstType whole = pst_type_of (PST_TYPE_INT64);
  g_autoptr (PstValue) value =
    pst_scope_evaluate (self->context.scope, expression, NULL, &slot->is_provisional, error);

  if (value != NULL && is_count && pst_type_is_number (&value->type))
    {
      pst_value_free (value);
      value =
        pst_scope_evaluate (self->context.scope, expression, &whole, &slot->is_provisional, error);
    }
  if (value == NULL)
    return NULL;
  if (value->is_null)
    pst_fail (error, _ ("the result is NULL; give it a value with REPLACENULL"));
  else if (value->type.kind == PST_TYPE_STRING
           && strlen (value->datum.text.data) != value->datum.text.size)
    pst_fail (error, _ ("the result holds a NUL character"));
  else
    return pst_value_to_string (value);
  return NULL;
}

static void
apply_bind (PstSettings *self, const PstPropertyInfo *property, Slot *slot)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = evaluate_bind (self, property, slot, &error);

  if (slot->is_provisional && pst_property_names_targets (property))
    pst_scope_claim_all (self->context.scope);
  if (text != NULL && store (self, property, text, &error))
    slot->is_set = TRUE;
  else if (text != NULL && defer_path (self, property, slot, error))
    return;
  else if (!slot->is_provisional)
    {
      g_prefix_error (&error, _ ("in its <bind>: "));
      pst_settings_refuse (self, property->key, error->message);
    }
  /* Any path will do to let the columns downstream be checked. */
  else if (pst_property_is_file (property))
    slot->is_set = store (self, property, _ ("(not known yet)"), NULL);
  else if (slot->value.text == NULL && (property->flags & PST_PROPERTY_REQUIRED))
    invalidate (self);
}

static void
apply_text (PstSettings *self, const PstPropertyInfo *property, Slot *slot, const char *text)
{
  g_autoptr (GError) error = NULL;

  if (store (self, property, text, &error))
    slot->is_set = TRUE;
  else if (!defer_path (self, property, slot, error))
    pst_settings_refuse (self, property->key, error->message);
}

/* Such a property, as SourceConnection, may give the one before it its path. */
static gboolean
lends_path (const PstPropertyInfo *property)
{
  return property->key != NULL && property->kind == PST_PROPERTY_FILE_CONNECTION
         && !g_str_equal (property->key, "Connection");
}

static void
resolve_property (PstSettings *self, const PstPropertyInfo *property, Slot *slot)
{
  const char *override = pst_overrides_get (self->context.overrides, self->element, property->key);
  const char *written = pst_element_get (self->element, property->key);

  slot->is_given = override != NULL || slot->bind != NULL || written != NULL;
  if (property->default_text != NULL)
    store (self, property, property->default_text, NULL);
  /* Validation goes on with this if the <bind> cannot be worked out yet. */
  if (slot->bind != NULL && written != NULL)
    store (self, property, written, NULL);
  if (override != NULL)
    apply_text (self, property, slot, override);
  else if (slot->bind != NULL)
    apply_bind (self, property, slot);
  else if (written != NULL)
    apply_text (self, property, slot, written);
  else if (slot->value.text == NULL && (property->flags & PST_PROPERTY_REQUIRED)
           && !(lends_path (property + 1)
                && pst_element_get (self->element, property[1].key) != NULL))
    pst_settings_refuse (self, property->key,
                         property->kind == PST_PROPERTY_EXPRESSION ? _ ("an expression is required")
                                                                   : _ ("a value is required"));
}

static void
guard_file (PstSettings *self, const PstPropertyInfo *property, const Slot *slot)
{
  const PstFileGuard *guard = &self->context.file_guard;
  g_autoptr (GError) error = NULL;

  if (guard->check != NULL && pst_property_is_file (property) && slot->is_set
      && !slot->is_provisional && !guard->check (guard->data, slot->value.text, &error))
    pst_settings_refuse (self, property->key, error->message);
}

static void
note_bind (PstSettings *self, const PstElement *element)
{
  g_autoptr (PstSettings) bind = settings_new (&self->context, element, self);
  g_autofree const char **keys = pst_element_info_list_bindable_keys (self->info);
  const char *key = pst_settings_get_text (bind, "property");
  g_autoptr (GError) error = NULL;

  if (!bind->is_valid)
    return;
  if (!g_strv_contains (keys, key) && find_slot (self, key) != NULL)
    pst_binds_explain_refusal (self->info, key, &error);
  else if (!g_strv_contains (keys, key))
    pst_fail_with_hint (&error, key, keys, _ ("<%s> has no property \"%s\" to bind"),
                        self->info->tag, key);
  else if (get_slot (self, key)->bind != NULL)
    pst_fail (&error, _ ("%s is bound twice; remove one <bind>"), key);
  else
    get_slot (self, key)->bind = element;
  if (error != NULL)
    pst_settings_refuse_child (self, element, "property", error->message);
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
    return settings_new (&context, element, self);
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
find_connection (PstSettings *self, const PstPropertyInfo *property, Slot *slot)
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
take_path_from_connection (PstSettings *self, const char *key, Slot *path)
{
  g_autoptr (PstSettings) connection = connection_new (self, key, is_file_connection);

  if (connection == NULL)
    return;
  pst_property_value_clear (&path->value);
  *path = *get_slot (connection, "Path");
  path->value.text = g_strdup (path->value.text);
  path->is_provisional |= get_slot (self, key)->is_provisional;
}

/* A file component names its file with either Path or Connection, and reads only Path. */
static void
resolve_connection (PstSettings *self)
{
  Slot *path = find_slot (self, "Path");
  const Slot *connection = find_slot (self, "Connection");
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
  if (find_slot (self, "Text") != NULL && find_slot (self, "Text")->is_given)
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
    invalidate (self);
}

static void
lend_path (PstSettings *self, const PstPropertyInfo *property, Slot *slot)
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

static gboolean
is_left_out (const PstElementInfo *info)
{
  return info == NULL || info == &pst_layout_info || pst_element_info_is_executable (info)
         || pst_element_info_is_declaration (info) || pst_element_info_is_connection (info);
}

static PstSettings *
blank_new (const PstSettingsContext *context, const PstElement *element, PstSettings *parent)
{
  PstSettings *self = g_new0 (PstSettings, 1);

  self->context = *context;
  self->element = element;
  self->info = pst_element_get_info (element);
  self->parent = parent;
  self->children = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_settings_free);
  self->is_valid = TRUE;
  while (self->info->properties != NULL && self->info->properties[self->n_slots].key != NULL)
    self->n_slots++;
  self->slots = g_new0 (Slot, self->n_slots);
  return self;
}

static PstSettings *
settings_new (const PstSettingsContext *context, const PstElement *element, PstSettings *parent)
{
  PstSettings *self = blank_new (context, element, parent);
  g_autoptr (GHashTable) disabled =
    self->info == &pst_data_flow_info.element ? pst_flow_dup_disabled (element) : NULL;

  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    {
      const PstElement *child = pst_element_get_child (element, i);
      const PstElementInfo *info = pst_element_get_info (child);

      if (info == &pst_bind_info)
        note_bind (self, child);
      else if (info == &pst_input_info || info == &pst_after_info || info == &pst_shared_info
               || info == &pst_parameter_file_info || info == &pst_folder_map_info)
        pst_settings_free (settings_new (context, child, self));
      else if (!is_left_out (info)
               && (disabled == NULL || !g_hash_table_contains (disabled, child)))
        g_ptr_array_add (self->children, settings_new (context, child, self));
    }
  pst_settings_check_structure (self);
  for (guint i = 0; i < self->n_slots; i++)
    resolve_property (self, &self->info->properties[i], &self->slots[i]);
  for (guint i = 0; i < self->n_slots; i++)
    if (self->slots[i].value.text != NULL)
      find_connection (self, &self->info->properties[i], &self->slots[i]);
  for (guint i = 0; i < self->n_slots; i++)
    guard_file (self, &self->info->properties[i], &self->slots[i]);
  resolve_connection (self);
  for (guint i = 1; i < self->n_slots; i++)
    if (lends_path (&self->info->properties[i]) && self->slots[i].is_set)
      lend_path (self, &self->info->properties[i], &self->slots[i]);
  return self;
}

PstSettings *
pst_settings_new (const PstSettingsContext *context, const PstElement *element)
{
  return settings_new (context, element, NULL);
}

PstSettings *
pst_settings_new_for_key (const PstSettingsContext *context,
                          const PstElement *element,
                          const char *key)
{
  PstSettings *self = blank_new (context, element, NULL);
  Slot *slot = get_slot (self, key);

  slot->bind = pst_element_find_bind (element, key);
  if (slot->bind != NULL && pst_element_get (slot->bind, PST_TEXT_KEY) == NULL)
    slot->bind = NULL;
  resolve_property (self, &self->info->properties[slot - self->slots], slot);
  return self;
}

void
pst_settings_free (PstSettings *self)
{
  for (guint i = 0; i < self->n_slots; i++)
    {
      pst_property_value_clear (&self->slots[i].value);
      g_clear_pointer (&self->slots[i].connection, pst_settings_free);
    }
  g_free (self->slots);
  g_ptr_array_unref (self->children);
  g_free (self);
}

void
pst_settings_refuse (PstSettings *self, const char *key, const char *message)
{
  const char *name = pst_element_get (self->element, "name");
  gboolean is_part = self->parent != NULL && self->parent->parent != NULL
                     && !pst_element_info_is_connection (self->info);
  const Slot *slot = find_slot (self, key);
  g_autoptr (GString) prefix = g_string_new (NULL);

  if (is_part && name != NULL)
    g_string_append_printf (prefix, "%s \"%s\": ", self->info->tag, name);
  else if (is_part || name == NULL)
    g_string_append_printf (prefix, "<%s>: ", self->info->tag);
  if (g_ascii_islower (key[0]))
    g_string_append_printf (prefix, "%s: ", key);
  g_string_append (prefix, message);
  if (slot != NULL && (slot->bind != NULL || slot->is_provisional))
    pst_settings_report (self, PST_SEVERITY_ERROR, key, "%s", prefix->str);
  else
    pst_settings_refuse_child (self, self->element, key, prefix->str);
}

void
pst_settings_refuse_child (PstSettings *self,
                           const PstElement *child,
                           const char *key,
                           const char *message)
{
  PstProblem *problem = pst_problem_new (PST_SEVERITY_ERROR, child, key, message);

  for (guint i = 0; i < self->children->len; i++)
    if (pst_settings_get_child (self, i)->element == child)
      invalidate (pst_settings_get_child (self, i));
  invalidate (self);
  problem->is_as_written = TRUE;
  add_problem (self, problem, PST_PROBLEM_OTHER);
}

const PstElement *
pst_settings_get_element (const PstSettings *self)
{
  return self->element;
}

const PstElementInfo *
pst_settings_get_info (const PstSettings *self)
{
  return self->info;
}

gboolean
pst_settings_is_valid (const PstSettings *self)
{
  return self->is_valid;
}

gboolean
pst_settings_has (const PstSettings *self, const char *key)
{
  return find_slot (self, key) != NULL;
}

gboolean
pst_settings_is_set (const PstSettings *self, const char *key)
{
  return get_slot (self, key)->is_set;
}

gboolean
pst_settings_is_provisional (const PstSettings *self, const char *key)
{
  return get_slot (self, key)->is_provisional;
}

const char *
pst_settings_get_text (const PstSettings *self, const char *key)
{
  return get_slot (self, key)->value.text;
}

const char *
pst_settings_find_text (const PstSettings *self, const char *key)
{
  const char *text = pst_settings_has (self, key) ? pst_settings_get_text (self, key) : NULL;

  return text != NULL && *text != '\0' ? text : NULL;
}

gint64
pst_settings_get_integer (const PstSettings *self, const char *key)
{
  return get_slot (self, key)->value.integer;
}

PstType
pst_settings_get_type (const PstSettings *self, const char *key)
{
  return get_slot (self, key)->value.type;
}

guint
pst_settings_get_n_children (const PstSettings *self)
{
  return self->children->len;
}

PstSettings *
pst_settings_get_child (const PstSettings *self, guint index)
{
  return g_ptr_array_index (self->children, index);
}

GPtrArray *
pst_settings_list_children (const PstSettings *self, const PstElementInfo *info)
{
  GPtrArray *children = g_ptr_array_new ();

  for (guint i = 0; i < pst_settings_get_n_children (self); i++)
    if (pst_settings_get_info (pst_settings_get_child (self, i)) == info)
      g_ptr_array_add (children, pst_settings_get_child (self, i));
  return children;
}

static void G_GNUC_PRINTF (5, 0) report (PstSettings *self,
                                         PstSeverity severity,
                                         PstProblemCode code,
                                         const char *key,
                                         const char *format,
                                         va_list arguments)
{
  const Slot *slot = find_slot (self, key);
  g_autofree char *message = NULL;

  if (severity == PST_SEVERITY_ERROR)
    invalidate (self);
  if (slot != NULL && slot->is_provisional)
    return;
  message = g_strdup_vprintf (format, arguments);
  add_problem (self, pst_problem_new (severity, self->element, key, message), code);
}

void
pst_settings_report (
  PstSettings *self, PstSeverity severity, const char *key, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  report (self, severity, PST_PROBLEM_OTHER, key, format, arguments);
  va_end (arguments);
}

void
pst_settings_report_coded (PstSettings *self,
                           PstSeverity severity,
                           PstProblemCode code,
                           const char *key,
                           const char *format,
                           ...)
{
  va_list arguments;

  va_start (arguments, format);
  report (self, severity, code, key, format, arguments);
  va_end (arguments);
}

const PstSettingsContext *
pst_settings_get_context (const PstSettings *self)
{
  return &self->context;
}

const char *
pst_settings_get_folder (const PstSettings *self)
{
  return self->context.folder;
}

PstScope *
pst_settings_get_scope (const PstSettings *self)
{
  return self->context.scope;
}

gboolean
pst_settings_is_for_run (const PstSettings *self)
{
  return pst_scope_is_for_run (self->context.scope);
}

PstNames
pst_settings_get_names (const PstSettings *self)
{
  return pst_scope_get_names (self->context.scope);
}

PstType
pst_settings_get_variable_type (const PstSettings *self, const char *key)
{
  return pst_settings_get_type (self, key);
}

void
pst_settings_assign_variable (PstSettings *self, const char *key, const PstValue *value)
{
  pst_scope_assign (self->context.scope, pst_settings_get_text (self, key), value);
}

char **
pst_settings_dup_folders (const PstSettings *self, const char *key)
{
  const char *text = pst_settings_get_text (self, key);
  g_auto (GStrv) parts = g_strsplit (text != NULL ? text : "", ";", -1);
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();

  for (char **part = parts; *part != NULL; part++)
    {
      g_autofree char *folder = g_canonicalize_filename (g_strstrip (*part), self->context.folder);

      if (**part != '\0')
        g_strv_builder_add (folders, folder);
    }
  return g_strv_builder_end (folders);
}

GCancellable *
pst_settings_get_cancellable (const PstSettings *self)
{
  return self->context.cancellable;
}

const PstSettings *
pst_settings_get_connection (const PstSettings *self, const char *key)
{
  return get_slot (self, key)->connection;
}

PstSessionPool *
pst_settings_get_sessions (const PstSettings *self)
{
  return self->context.sessions;
}

gboolean
pst_settings_is_in_transaction (const PstSettings *self)
{
  return self->context.is_in_transaction;
}
