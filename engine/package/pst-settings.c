#include "config.h"

#include "package/pst-settings-slots.h"

PstSettingSlot *
pst_settings_find_slot (const PstSettings *self, const char *key)
{
  const PstPropertyInfo *property =
    key != NULL ? pst_element_info_find_property (self->info, key) : NULL;

  return property != NULL ? &self->slots[property - self->info->properties] : NULL;
}

PstSettingSlot *
pst_settings_get_slot (const PstSettings *self, const char *key)
{
  PstSettingSlot *slot = pst_settings_find_slot (self, key);

  g_assert (slot != NULL);
  return slot;
}

void
pst_settings_invalidate (PstSettings *self)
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
  const PstSettingSlot *slot = pst_settings_find_slot (self, key);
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
      pst_settings_invalidate (pst_settings_get_child (self, i));
  pst_settings_invalidate (self);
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
  return pst_settings_find_slot (self, key) != NULL;
}

gboolean
pst_settings_is_set (const PstSettings *self, const char *key)
{
  return pst_settings_get_slot (self, key)->is_set;
}

gboolean
pst_settings_is_provisional (const PstSettings *self, const char *key)
{
  return pst_settings_get_slot (self, key)->is_provisional;
}

const char *
pst_settings_get_text (const PstSettings *self, const char *key)
{
  return pst_settings_get_slot (self, key)->value.text;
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
  return pst_settings_get_slot (self, key)->value.integer;
}

PstType
pst_settings_get_type (const PstSettings *self, const char *key)
{
  return pst_settings_get_slot (self, key)->value.type;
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
  const PstSettingSlot *slot = pst_settings_find_slot (self, key);
  g_autofree char *message = NULL;

  if (severity == PST_SEVERITY_ERROR)
    pst_settings_invalidate (self);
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
  return pst_settings_get_slot (self, key)->connection;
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
