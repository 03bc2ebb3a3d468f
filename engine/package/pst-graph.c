/* Reads ports and paths from a data flow's elements. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "package/pst-element-private.h"
#include "package/pst-graph.h"
#include "package/pst-problem.h"
#include "pst-error.h"

gboolean
pst_element_is_component (const PstElement *element)
{
  static const char *const structure[] = { "bind",  "variable",      "recordset", "parameter",
                                           "after", "event-handler", NULL };

  return pst_element_has_tag (pst_element_get_parent (element), "data-flow")
         && !g_strv_contains (structure, pst_element_get_tag (element));
}

GArray *
pst_component_list_outputs (const PstElement *component)
{
  const PstComponentInfo *info = pst_registry_find_component (pst_element_get_tag (component));
  GArray *ports = g_array_new (FALSE, FALSE, sizeof (PstPort));

  if (info == NULL)
    return ports;

  for (guint i = 0; info->output_tag != NULL && i < pst_element_get_n_children (component); i++)
    {
      const PstElement *child = pst_element_get_child (component, i);
      const char *name = pst_element_get (child, "name");
      PstPort port = { name != NULL ? name : "" };

      if (pst_element_has_tag (child, info->output_tag))
        g_array_append_val (ports, port);
    }
  for (const PstOutputInfo *output = info->outputs; output != NULL && output->name != NULL;
       output++)
    {
      PstPort port = { output->name, output->is_main, output->is_error };

      g_array_append_val (ports, port);
    }
  return ports;
}

static void
add_link (GArray *links, const PstElement *holder, const PstInputInfo *input)
{
  PstLink link = { (PstElement *) holder, input, pst_element_get (holder, input->key) };

  if (link.from != NULL)
    g_array_append_val (links, link);
}

GArray *
pst_component_list_links (const PstElement *component)
{
  const PstComponentInfo *info = pst_registry_find_component (pst_element_get_tag (component));
  const PstInputInfo *input = info != NULL ? info->inputs : NULL;
  GArray *links = g_array_new (FALSE, FALSE, sizeof (PstLink));

  for (; input != NULL && input->key != NULL; input++)
    {
      add_link (links, component, input);
      for (guint i = 0; input->is_repeated && i < pst_element_get_n_children (component); i++)
        if (pst_element_has_tag (pst_element_get_child (component, i), "input"))
          add_link (links, pst_element_get_child (component, i), input);
    }
  return links;
}

static void
explain_missing_component (const PstElement *flow, const char *name, GError **error)
{
  g_autofree const char **names = g_new0 (const char *, pst_element_get_n_children (flow) + 1);
  const char *nearest;
  guint n_names = 0;

  for (guint i = 0; i < pst_element_get_n_children (flow); i++)
    {
      const PstElement *child = pst_element_get_child (flow, i);

      if (pst_element_is_component (child) && pst_element_get (child, "name") != NULL)
        names[n_names++] = pst_element_get (child, "name");
    }

  nearest = pst_find_nearest_name (name, names);
  if (nearest != NULL)
    g_set_error (error, PST_ERROR, PST_ERROR_INVALID,
                 _ ("There is no component named \"%s\". Did you mean \"%s\"?"), name, nearest);
  else
    g_set_error (error, PST_ERROR, PST_ERROR_INVALID,
                 _ ("There is no component named \"%s\" in this data flow."), name);
}

/* @wanted is NULL for the main output. */
static void
explain_missing_output (const char *name, const GArray *ports, const char *wanted, GError **error)
{
  g_autofree const char **names = g_new0 (const char *, ports->len + 1);
  g_autofree char *list = NULL;
  const char *nearest;

  for (guint i = 0; i < ports->len; i++)
    names[i] = g_array_index (ports, PstPort, i).name;
  list = g_strjoinv (", ", (char **) names);
  nearest = wanted != NULL ? pst_find_nearest_name (wanted, names) : NULL;

  if (ports->len == 0)
    g_set_error (error, PST_ERROR, PST_ERROR_INVALID, _ ("\"%s\" has no outputs."), name);
  else if (wanted == NULL)
    g_set_error (error, PST_ERROR, PST_ERROR_INVALID,
                 _ ("\"%s\" has no main output. Name one, as in \"%s/%s\". Its outputs are: %s."),
                 name, name, names[0], list);
  else if (nearest != NULL)
    g_set_error (error, PST_ERROR, PST_ERROR_INVALID,
                 _ ("\"%s\" has no output named \"%s\". Did you mean \"%s\"?"), name, wanted,
                 nearest);
  else
    g_set_error (error, PST_ERROR, PST_ERROR_INVALID,
                 _ ("\"%s\" has no output named \"%s\". Its outputs are: %s."), name, wanted, list);
}

/* How many of the outputs that children make come before that of @stop, which may be NULL. */
static guint
count_made_outputs (const PstElement *component, const char *tag, const PstElement *stop)
{
  guint end = stop != NULL ? pst_element_get_index (stop) : pst_element_get_n_children (component);

  return tag != NULL ? pst_element_count_tagged (component, tag, end) : 0;
}

/* Without listing the outputs, of which a split may have thousands, each with a link. */
static gboolean
find_output (const PstElement *component, const char *wanted, guint *output)
{
  const PstComponentInfo *info = pst_registry_find_component (pst_element_get_tag (component));
  const PstElement *maker = NULL;
  guint n_fixed = 0;

  if (info == NULL)
    return FALSE;
  if (wanted != NULL && info->output_tag != NULL)
    maker = pst_element_find_child (component, info->output_tag, wanted);
  for (const PstOutputInfo *fixed = info->outputs; maker == NULL; fixed++, n_fixed++)
    if (fixed == NULL || fixed->name == NULL)
      return FALSE;
    else if (wanted != NULL ? g_str_equal (fixed->name, wanted) : fixed->is_main)
      break;
  if (output != NULL)
    *output = count_made_outputs (component, info->output_tag, maker) + n_fixed;
  return TRUE;
}

PstElement *
pst_flow_resolve_link (const PstElement *flow, const char *from, guint *output, GError **error)
{
  const char *slash = strchrnul (from, '/');
  const char *wanted = *slash == '/' ? slash + 1 : NULL;
  g_autofree char *name = g_strndup (from, slash - from);
  PstElement *component = pst_flow_find_component (flow, name);
  g_autoptr (GArray) ports = NULL;

  if (component != NULL && find_output (component, wanted, output))
    return component;

  /* Finding the nearest name is slow in a large flow. */
  if (error == NULL)
    return NULL;
  ports = component != NULL ? pst_component_list_outputs (component) : NULL;
  if (ports == NULL)
    explain_missing_component (flow, name, error);
  else
    explain_missing_output (name, ports, wanted, error);
  return NULL;
}

PstElement *
pst_element_find_named (const PstElement *parent,
                        const char *name,
                        gboolean (*is_wanted) (const PstElement *))
{
  PstElement *child = pst_element_find_child (parent, NULL, name);

  if (child == NULL || is_wanted (child))
    return child;

  /* A variable or a connection may share its name. */
  for (guint i = 0; i < pst_element_get_n_children (parent); i++)
    {
      child = pst_element_get_child (parent, i);
      if (g_strcmp0 (pst_element_get (child, "name"), name) == 0 && is_wanted (child))
        return child;
    }
  return NULL;
}

PstElement *
pst_flow_find_component (const PstElement *flow, const char *name)
{
  return pst_element_find_named (flow, name, pst_element_is_component);
}
