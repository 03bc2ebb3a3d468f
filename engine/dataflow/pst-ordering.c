#include "config.h"

#include "dataflow/pst-ordering.h"

#include "dataflow/pst-plan-private.h"

/* The first three are in the order of their flags. */
static const char *const option_keys[] = { "IgnoreCase", "IgnoreAccents", "IgnorePadding",
                                           "Collation" };

void
pst_warn_of_idle_comparison (PstSettings *where, const char *reason)
{
  for (guint i = 0; i < G_N_ELEMENTS (option_keys); i++)
    if (pst_settings_has (where, option_keys[i]) && pst_settings_is_set (where, option_keys[i]))
      pst_settings_report (where, PST_SEVERITY_WARNING, option_keys[i],
                           _ ("%s has no effect, because %s"), option_keys[i], reason);
}

gboolean
pst_binder_read_collation (PstBinder *self,
                           PstSettings *where,
                           const PstType *type,
                           const PstCollation **collation)
{
  PstSettings *setter = pst_binder_find_setter (self, where, "Collation");
  const char *locale = setter != NULL ? pst_settings_get_text (setter, "Collation") : NULL;
  g_autoptr (GError) error = NULL;
  PstCollation *opened = NULL;
  guint flags = 0;

  *collation = NULL;
  for (guint i = 0; i < G_N_ELEMENTS (option_keys) - 1; i++)
    {
      const PstSettings *flag_setter = pst_binder_find_setter (self, where, option_keys[i]);

      if (flag_setter != NULL && pst_settings_get_integer (flag_setter, option_keys[i]) != 0)
        flags |= 1U << i;
    }
  if (locale != NULL && (*locale == '\0' || g_str_equal (locale, "none")))
    locale = NULL;
  if (!pst_collation_open (locale, flags, &opened, &error))
    {
      /* The component's own is met once for each key. */
      if (setter == where || pst_settings_is_valid (setter))
        pst_settings_report (setter, PST_SEVERITY_ERROR, "Collation", "%s", error->message);
      return FALSE;
    }
  pst_binder_own (self, opened, (GDestroyNotify) pst_collation_free);
  if (type->kind == PST_TYPE_STRING)
    *collation = opened;
  else if (where != NULL && where != self->node->settings)
    pst_warn_of_idle_comparison (where, _ ("this column is not a string"));
  return TRUE;
}

void
pst_binder_set_order (PstBinder *self, guint output, PstOrder order)
{
  self->node->outputs[output].schema.order = order;
  self->node->outputs[output].has_own_order = TRUE;
}

void
pst_binder_claim_order (PstBinder *self, guint output, PstOrder order)
{
  pst_binder_set_order (self, output, order);
  self->node->outputs[output].claims_order = TRUE;
}

void
pst_binder_keep_order (PstBinder *self)
{
  self->node->keeps_order = TRUE;
}

void
pst_plan_inherit_order (PstPlan *self, PstPath *path)
{
  const PstNode *node = path->node;
  const PstSchema *input;
  PstSortKey *keys;
  guint n_keys = 0;

  if (path->has_own_order || (node->started_tree != NULL && !node->keeps_order))
    return;
  input = &node->inputs[0].path->schema;
  keys = pst_arena_new (&self->arena, PstSortKey, input->order.n_keys);
  for (; n_keys < input->order.n_keys; n_keys++)
    {
      keys[n_keys] = input->order.keys[n_keys];
      if (!g_ptr_array_find (path->columns, input->columns[keys[n_keys].column],
                             &keys[n_keys].column))
        break;
    }
  path->schema.order = (PstOrder){ n_keys, keys };
}
