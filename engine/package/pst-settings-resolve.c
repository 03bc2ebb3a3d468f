/* Makes settings. A property's value comes from the first of these that has one: --set, a <bind>,
 * the attribute, the descriptor's default. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "data/pst-format.h"
#include "package/pst-addresses.h"
#include "package/pst-binds.h"
#include "package/pst-edits.h"
#include "package/pst-folder-map.h"
#include "package/pst-scope-family.h"
#include "package/pst-secret-parts.h"
#include "package/pst-settings-slots.h"
#include "package/pst-sheet.h"
#include "pst-error.h"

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
  PstSettingSlot *slot = pst_settings_get_slot (self, property->key);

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
defer_path (PstSettings *self,
            const PstPropertyInfo *property,
            PstSettingSlot *slot,
            const GError *error)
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
evaluate_bind (PstSettings *self,
               const PstPropertyInfo *property,
               PstSettingSlot *slot,
               GError **error)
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
apply_bind (PstSettings *self, const PstPropertyInfo *property, PstSettingSlot *slot)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = evaluate_bind (self, property, slot, &error);

  if (text != NULL
      && (property->kind == PST_PROPERTY_SQL || g_str_equal (property->key, "SqlCommand")))
    pst_scope_expect_pieces (self->context.scope, text);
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
    pst_settings_invalidate (self);
}

static void
apply_text (PstSettings *self,
            const PstPropertyInfo *property,
            PstSettingSlot *slot,
            const char *text)
{
  g_autoptr (GError) error = NULL;

  if (store (self, property, text, &error))
    slot->is_set = TRUE;
  else if (!defer_path (self, property, slot, error))
    pst_settings_refuse (self, property->key, error->message);
}

static void
resolve_property (PstSettings *self, const PstPropertyInfo *property, PstSettingSlot *slot)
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
           && !(pst_property_lends_path (property + 1)
                && pst_element_get (self->element, property[1].key) != NULL))
    pst_settings_refuse (self, property->key,
                         property->kind == PST_PROPERTY_EXPRESSION ? _ ("an expression is required")
                                                                   : _ ("a value is required"));
}

static void
guard_file (PstSettings *self, const PstPropertyInfo *property, const PstSettingSlot *slot)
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
  g_autoptr (PstSettings) bind = pst_settings_new_within (&self->context, element, self);
  g_autofree const char **keys = pst_element_info_list_bindable_keys (self->info);
  const char *key = pst_settings_get_text (bind, "property");
  g_autoptr (GError) error = NULL;

  if (!bind->is_valid)
    return;
  if (!g_strv_contains (keys, key) && pst_settings_find_slot (self, key) != NULL)
    pst_binds_explain_refusal (self->info, key, &error);
  else if (!g_strv_contains (keys, key))
    pst_fail_with_hint (&error, key, keys, _ ("<%s> has no property \"%s\" to bind"),
                        self->info->tag, key);
  else if (pst_settings_get_slot (self, key)->bind != NULL)
    pst_fail (&error, _ ("%s is bound twice; remove one <bind>"), key);
  else
    pst_settings_get_slot (self, key)->bind = element;
  if (error != NULL)
    pst_settings_refuse_child (self, element, "property", error->message);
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
  self->slots = g_new0 (PstSettingSlot, self->n_slots);
  return self;
}

PstSettings *
pst_settings_new_within (const PstSettingsContext *context,
                         const PstElement *element,
                         PstSettings *parent)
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
        pst_settings_free (pst_settings_new_within (context, child, self));
      else if (!is_left_out (info)
               && (disabled == NULL || !g_hash_table_contains (disabled, child)))
        g_ptr_array_add (self->children, pst_settings_new_within (context, child, self));
    }
  pst_settings_check_structure (self);
  for (guint i = 0; i < self->n_slots; i++)
    resolve_property (self, &self->info->properties[i], &self->slots[i]);
  pst_settings_find_connections (self);
  for (guint i = 0; i < self->n_slots; i++)
    guard_file (self, &self->info->properties[i], &self->slots[i]);
  pst_settings_take_paths (self);
  return self;
}

PstSettings *
pst_settings_new (const PstSettingsContext *context, const PstElement *element)
{
  return pst_settings_new_within (context, element, NULL);
}

PstSettings *
pst_settings_new_for_key (const PstSettingsContext *context,
                          const PstElement *element,
                          const char *key)
{
  PstSettings *self = blank_new (context, element, NULL);
  PstSettingSlot *slot = pst_settings_get_slot (self, key);

  slot->bind = pst_element_find_bind (element, key);
  if (slot->bind != NULL && pst_element_get (slot->bind, PST_TEXT_KEY) == NULL)
    slot->bind = NULL;
  resolve_property (self, &self->info->properties[slot - self->slots], slot);
  return self;
}
