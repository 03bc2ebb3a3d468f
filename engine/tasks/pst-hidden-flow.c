#include "config.h"

#include "tasks/pst-hidden-flow.h"

#include "package/pst-element-private.h"
#include "package/pst-settings-private.h"

void
pst_hidden_set (PstElement *element, const char *key, const char *text)
{
  pst_element_take_attribute (element, pst_element_get_n_attributes (element),
                              &(PstAttribute){ g_strdup (key), g_strdup (text) });
}

PstElement *
pst_hidden_add (PstElement *parent, const char *tag, const char *name)
{
  PstElement *child = pst_element_new (tag);

  if (name != NULL)
    pst_hidden_set (child, "name", name);
  pst_element_append_child (parent, child);
  return child;
}

void
pst_hidden_copy (PstElement *element, const PstSettings *task, const char *const *keys)
{
  for (; *keys != NULL; keys++)
    if (pst_settings_has (task, *keys) && pst_settings_is_set (task, *keys))
      {
        g_autoptr (GString) text = g_string_new (pst_settings_get_text (task, *keys));

        /* Its escapes have been resolved, and will be again. */
        if (pst_element_info_find_property (pst_settings_get_info (task), *keys)->kind
            == PST_PROPERTY_CHARACTERS)
          g_string_replace (text, "\\", "\\\\", 0);
        pst_hidden_set (element, *keys, text->str);
      }
}

/* It looks up to the task's container, for the connections, though that does not hold it. */
PstHiddenFlow *
pst_hidden_flow_new (PstSettings *task)
{
  PstHiddenFlow *self = g_new0 (PstHiddenFlow, 1);

  self->task = task;
  self->log = pst_problem_log_new ();
  self->element = pst_element_new (pst_data_flow_info.element.tag);
  self->element->parent = pst_element_get_parent (pst_settings_get_element (task));
  pst_hidden_set (self->element, "name", "Load");
  return self;
}

void
pst_hidden_flow_free (PstHiddenFlow *self)
{
  g_clear_pointer (&self->plan, pst_plan_free);
  g_clear_pointer (&self->settings, pst_settings_free);
  pst_element_unref (self->element);
  pst_problem_log_free (self->log);
  g_free (self);
}

void
pst_hidden_flow_pass_problems_on (PstHiddenFlow *self, PstSeverity least)
{
  g_autoptr (GPtrArray) problems = pst_problem_log_steal_problems (self->log);
  const PstElementInfo *info = pst_settings_get_info (self->task);

  for (guint i = 0; i < problems->len; i++)
    {
      const PstProblem *problem = problems->pdata[i];
      gboolean is_ours =
        problem->key != NULL && pst_element_info_find_property (info, problem->key) != NULL;

      if (problem->severity >= least)
        pst_settings_report (self->task, problem->severity, is_ours ? problem->key : NULL, "%s",
                             problem->message);
    }
}

void
pst_hidden_flow_plan (PstHiddenFlow *self, PstSeverity least)
{
  PstSettingsContext context = *pst_settings_get_context (self->task);

  context.log = self->log;
  self->settings = pst_settings_new (&context, self->element);
  self->plan = pst_plan_new (self->settings);
  pst_hidden_flow_pass_problems_on (self, least);
}

gboolean
pst_hidden_must_wait (const PstSettings *settings)
{
  for (const PstPropertyInfo *each = pst_settings_get_info (settings)->properties;
       each->key != NULL; each++)
    if (pst_settings_is_provisional (settings, each->key))
      return TRUE;
  for (guint i = 0; i < pst_settings_get_n_children (settings); i++)
    if (pst_hidden_must_wait (pst_settings_get_child (settings, i)))
      return TRUE;
  return FALSE;
}
