#include "config.h"

#include "controlflow/pst-later-writes.h"

#include "package/pst-binds.h"
#include "package/pst-edits.h"
#include "package/pst-scope-family.h"

/* The value may read variables that are declared further in, so it cannot be compiled here. */
static void
list_assignment (const char *text, PstWriteFunc function, gpointer data)
{
  g_autofree char *target = g_strstrip (g_strndup (text, strcspn (text, "=")));

  if (target[0] == '@')
    function (data, g_strstrip (g_strdelimit (target + 1, "[]", ' ')));
}

static void
list_names (const char *text, PstWriteFunc function, gpointer data)
{
  g_auto (GStrv) names = g_strsplit (text, ",", -1);

  for (char **name = names; *name != NULL; name++)
    function (data, g_strstrip (*name));
}

static void
list_property (const PstElement *element,
               const PstPropertyInfo *property,
               PstOverrides *overrides,
               PstWriteFunc function,
               gpointer data)
{
  const char *given = pst_overrides_get (overrides, element, property->key);
  const char *text = given != NULL ? given : pst_element_get (element, property->key);
  gboolean is_bound = given == NULL && pst_element_find_bind (element, property->key) != NULL;
  gboolean shares = property->kind == PST_PROPERTY_BOOLEAN
                    && (given != NULL || pst_element_get_integer (element, property->key) != 0);

  if (is_bound || shares)
    function (data, NULL);
  else if (text == NULL || property->kind == PST_PROPERTY_BOOLEAN)
    return;
  else if (property->kind == PST_PROPERTY_VARIABLE)
    function (data, text);
  else if (property->hint == PST_HINT_ASSIGNMENT)
    list_assignment (text, function, data);
  else
    list_names (text, function, data);
}

void
pst_element_list_writes (const PstElement *element,
                         PstOverrides *overrides,
                         PstWriteFunc function,
                         gpointer data)
{
  const PstElementInfo *info = pst_element_get_info (element);

  for (const PstPropertyInfo *property = info != NULL ? info->properties : NULL;
       property != NULL && property->key != NULL; property++)
    if (pst_property_names_targets (property) || g_str_equal (property->key, "ShareVariables"))
      list_property (element, property, overrides, function, data);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    pst_element_list_writes (pst_element_get_child (element, i), overrides, function, data);
}

/* What is wrong with a name is reported when its own task is checked. */
static void
expect_write (gpointer scope, const char *name)
{
  PstType type;

  if (name != NULL)
    pst_scope_claim (scope, name, &type, NULL);
  else
    pst_scope_claim_all (scope);
}

static void
expect_writes (const PstSettingsContext *context, const PstElement *element)
{
  pst_element_list_writes (element, context->overrides, expect_write, context->scope);
}

void
pst_expect_writes_of_handlers (const PstSettingsContext *context, const PstElement *element)
{
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    if (pst_element_has_tag (pst_element_get_child (element, i), pst_event_handler_info.tag))
      expect_writes (context, pst_element_get_child (element, i));
}

void
pst_expect_writes_of_passes (const PstSettingsContext *context, const PstElement *element)
{
  const PstTaskInfo *task = pst_element_info_get_task (pst_element_get_info (element));

  if (task != NULL && task->is_loop)
    expect_writes (context, element);
}

const char *
pst_variable_get_bare_name (const char *name)
{
  const char *colons = g_strrstr (name, "::");

  return colons != NULL ? colons + 2 : name;
}
