/* Where variables get their values from: tasks, or the environment, as secrets must. */

#include "config.h"

#include "dtsx/pst-dtsx-private.h"
#include "package/pst-descriptor.h"

void
pst_dtsx_mark_secret (PstDtsxImport *self, const char *name)
{
  g_hash_table_add (self->secret_names, (char *) name);
}

static gboolean
looks_secret (PstDtsxImport *self, const PstDtsxNode *node)
{
  const char *name = pst_dtsx_peek (node, "Name") ?: pst_dtsx_get_name (node);

  return pst_element_get (node->element, "type") == NULL
         && (pst_dtsx_is_secret_name (name) || g_hash_table_contains (self->secret_names, name));
}

void
pst_dtsx_ask_for (PstDtsxImport *self, PstDtsxNode *node)
{
  const char *name = pst_element_get (node->element, "EnvironmentVariable");

  name = name != NULL
           ? pst_dtsx_printf (self, "%s", name)
           : pst_dtsx_make_environment_name (self, pst_element_get (node->element, "name"), NULL);

  pst_dtsx_set (self, node->element, "value", NULL);
  if (pst_dtsx_feed_from_environment (self, node, name, TRUE))
    pst_dtsx_note (
      self, node, PST_SEVERITY_WARNING, PST_DTSX_NOTE_SECRET, _ ("Secret value"),
      _ ("its value is a secret and was not copied; put it in the environment variable %s"), name);
  else
    pst_dtsx_note (self, node, PST_SEVERITY_WARNING, PST_DTSX_NOTE_SECRET, _ ("Secret value"),
                   _ ("its first value is a secret and was not copied, so it starts empty"));
}

static gboolean
assigns (const PstElement *element, const char *name, const char *bracketed)
{
  const PstElementInfo *info = pst_element_get_info (element);

  for (const PstPropertyInfo *property = info != NULL ? info->properties : NULL;
       property != NULL && property->key != NULL; property++)
    {
      const char *value = pst_element_get (element, property->key) ?: "";

      if (property->kind == PST_PROPERTY_VARIABLE && !(property->flags & PST_PROPERTY_ONLY_READ)
          && g_str_equal (value, name))
        return TRUE;
      if (g_str_has_suffix (property->key, "Expression")
          && !g_str_equal (property->key, "EvalExpression") && g_str_has_prefix (value, bracketed))
        return TRUE;
    }
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    if (assigns (pst_element_get_child (element, i), name, bracketed))
      return TRUE;
  return FALSE;
}

/* Whether a task, a loop or a component stores a value in it. */
static gboolean
is_assigned (PstDtsxImport *self, const PstElement *variable)
{
  const char *name = pst_dtsx_spell_variable (self, variable);

  return assigns (pst_element_get_parent (variable), name, pst_dtsx_printf (self, "@[%s]", name));
}

/* Only a parameter can be fed, so a variable reads one, which it cannot if anything assigns it. */
gboolean
pst_dtsx_feed_from_environment (PstDtsxImport *self,
                                PstDtsxNode *node,
                                const char *name,
                                gboolean is_secret)
{
  PstElement *variable = node->element;
  PstElement *parameter = variable;

  if (pst_element_has_tag (variable, "variable") && pst_element_get (variable, PST_TEXT_KEY) == NULL
      && !is_assigned (self, variable))
    {
      parameter =
        pst_dtsx_declare (self, self->package, "parameter", pst_element_get (variable, "name"));
      pst_dtsx_set (self, parameter, "type", pst_element_get (variable, "type"));
      pst_dtsx_set (self, parameter, "value", pst_element_get (variable, "value"));
      pst_dtsx_set (self, variable, "value", NULL);
      pst_dtsx_set (self, variable, "RaiseChangedEvent", NULL);
      pst_dtsx_set (self, variable, "ParentVariable", NULL);
      pst_dtsx_set (self, variable, PST_TEXT_KEY,
                    pst_dtsx_printf (self, "@[%s]", pst_dtsx_spell_variable (self, parameter)));
      node->element = parameter;
    }
  if (!pst_element_has_tag (parameter, "parameter"))
    return FALSE;
  pst_dtsx_set (self, parameter, "EnvironmentVariable", name);
  pst_dtsx_set_boolean (self, parameter, "Sensitive", is_secret);

  /* With a value of its own, it does not insist on the environment's. */
  if (!is_secret && pst_element_get (parameter, "value") == NULL)
    pst_dtsx_set (self, parameter, "value", pst_element_get (parameter, "type") != NULL ? "0" : "");
  return TRUE;
}

/* SSIS lets a task assign a computed variable, to no effect. Such a task gets one of its own. */
static void
redirect_assignments (PstDtsxImport *self, PstElement *element, const char *name, const char *other)
{
  const PstElementInfo *info = pst_element_get_info (element);

  for (const PstPropertyInfo *property = info != NULL ? info->properties : NULL;
       property != NULL && property->key != NULL; property++)
    if (property->kind == PST_PROPERTY_VARIABLE && !(property->flags & PST_PROPERTY_ONLY_READ)
        && g_strcmp0 (pst_element_get (element, property->key), name) == 0)
      pst_dtsx_set (self, element, property->key, other);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    redirect_assignments (self, pst_element_get_child (element, i), name, other);
}

static void
finish_variable (PstDtsxImport *self, PstDtsxNode *owner, PstDtsxNode *node)
{
  PstElement *other;

  if (looks_secret (self, node)
      && g_regex_match_simple ("^\"[^\"]+\"$", pst_element_get (node->element, PST_TEXT_KEY) ?: "",
                               0, 0))
    {
      pst_dtsx_set (self, node->element, PST_TEXT_KEY, NULL);
      node->data = NULL;
      pst_dtsx_ask_for (self, node);
    }
  else if (looks_secret (self, node)
           && !pst_dtsx_is_blank (pst_element_get (node->element, "value")))
    pst_dtsx_ask_for (self, node);
  if (node->data == NULL || !is_assigned (self, node->element))
    return;
  other = pst_dtsx_declare (self, owner->element, "variable",
                            pst_dtsx_printf (self, "%s_ignored", pst_dtsx_get_name (node)));
  pst_dtsx_set (self, other, "type", pst_element_get (node->element, "type"));
  redirect_assignments (self, owner->element, pst_dtsx_spell_variable (self, node->element),
                        pst_dtsx_spell_variable (self, other));
  pst_dtsx_note (self, node, PST_SEVERITY_WARNING, PST_DTSX_NOTE_DIFFERENCE,
                 _ ("Assignment to a computed variable"),
                 _ ("SSIS ignores what is stored in a computed variable; here it goes to %s"),
                 pst_dtsx_spell_variable (self, other));
}

void
pst_dtsx_finish_variables (PstDtsxImport *self, PstDtsxNode *owner)
{
  PST_DTSX_FOREACH (node, owner->element != NULL ? owner : NULL, "Variable")
    if (node->element != NULL)
      finish_variable (self, owner, node);
  PST_DTSX_FOREACH (node, owner, "PackageParameter")
    finish_variable (self, owner, node);
  PST_DTSX_FOREACH (node, owner == self->root ? self->project_parameters : NULL, "Parameter")
    if (node->element != NULL)
      finish_variable (self, owner, node);
  PST_DTSX_FOREACH (node, owner, "Executable")
    pst_dtsx_finish_variables (self, node);
  PST_DTSX_FOREACH (node, owner, "EventHandler")
    pst_dtsx_finish_variables (self, node);
}
