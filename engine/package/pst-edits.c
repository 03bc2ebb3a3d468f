/* Adding, removing and connecting. Edits that change a flow's shape pin its layout
 * first, since automatic positions follow the shape and would otherwise jump. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "package/pst-edits-private.h"
#include "package/pst-layout-private.h"
#include "package/pst-spacing.h"
#include "package/pst-xml-private.h"
#include "pst-error.h"

typedef struct
{
  PstLink link;
  const PstElement *source;
  guint output;
} Path;

gboolean
pst_edit_refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (PST_ERROR, PST_ERROR_INVALID, format, arguments));
  va_end (arguments);
  return FALSE;
}

/* Appends the paths that reach @target. A link that names nothing is no path. */
static void
add_paths_into (GArray *paths, const PstElement *target)
{
  g_autoptr (GArray) links = pst_component_list_links (target);

  for (guint i = 0; i < links->len; i++)
    {
      Path path = { g_array_index (links, PstLink, i) };

      path.source =
        pst_flow_resolve_link (pst_element_get_parent (target), path.link.from, &path.output, NULL);
      if (path.source != NULL)
        g_array_append_val (paths, path);
    }
}

static GArray *
list_paths (const PstElement *flow)
{
  GArray *paths = g_array_new (FALSE, FALSE, sizeof (Path));

  for (guint i = 0; i < pst_element_get_n_children (flow); i++)
    add_paths_into (paths, pst_element_get_child (flow, i));
  return paths;
}

void
pst_edit_remove_link (PstDocument *document, const PstLink *link)
{
  if (pst_element_has_tag (link->holder, "input"))
    pst_document_remove (document, link->holder);
  else
    pst_document_set (document, link->holder, link->input->key, NULL);
}

int
pst_edit_find_output (const PstElement *child)
{
  const PstElement *component = pst_element_get_parent (child);
  const PstComponentInfo *info = NULL;
  int output = 0;

  if (component != NULL && pst_element_is_component (component))
    info = pst_registry_find_component (pst_element_get_tag (component));
  if (info == NULL || !pst_element_has_tag (child, info->output_tag))
    return -1;
  for (guint i = pst_element_get_index (child); i > 0; i--)
    output += pst_element_has_tag (pst_element_get_child (component, i - 1), info->output_tag);
  return output;
}

static char *
dup_numbered_name (const PstElement *parent, const char *stem, char separator)
{
  char *name = g_strdup (stem);

  for (guint number = 2; pst_element_find_child (parent, NULL, name) != NULL; number++)
    {
      g_free (name);
      name = g_strdup_printf ("%s%c%u", stem, separator, number);
    }
  return name;
}

char *
pst_edit_dup_unique_name (const PstElement *parent, const char *base)
{
  g_autofree char *stem = g_strdelimit (g_strdup (base), "/", '-');

  return dup_numbered_name (parent, stem, ' ');
}

static PstElement *
append_named (PstDocument *document, PstElement *parent, const char *tag, const char *base)
{
  g_autofree char *name = pst_edit_dup_unique_name (parent, base);
  PstElement *element = pst_document_insert (document, parent, -1, tag);

  pst_document_set (document, element, "name", name);
  pst_layout_forget (document, &element, 1);
  pst_spacing_place (document, element);
  return element;
}

PstElement *
pst_edit_add_named_node (PstDocument *document,
                         PstElement *parent,
                         const char *tag,
                         const char *name,
                         const PstPoint *position)
{
  PstElement *node;

  pst_document_begin_edit (document);
  pst_layout_pin (document, parent);
  node = append_named (document, parent, tag, name);
  if (position != NULL)
    pst_layout_set_position (document, node, *position);
  else
    pst_spacing_pin (document, parent);
  pst_layout_make_room (document, pst_element_is_frame (parent) ? parent : NULL);
  pst_document_end_edit (document);
  return node;
}

PstElement *
pst_edit_add_node (PstDocument *document,
                   PstElement *parent,
                   const PstElementInfo *info,
                   const PstPoint *position)
{
  return pst_edit_add_named_node (document, parent, info->tag, info->title, position);
}

PstElement *
pst_edit_add_component (PstDocument *document,
                        PstElement *flow,
                        const PstComponentInfo *info,
                        const PstPoint *position)
{
  return pst_edit_add_node (document, flow, &info->element, position);
}

void
pst_edit_remove_components (PstDocument *document,
                            PstElement *const *components,
                            guint n_components)
{
  g_autoptr (GHashTable) doomed = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) paths = NULL;
  const PstElement *flow;

  if (n_components == 0)
    return;
  flow = pst_element_get_parent (components[0]);
  paths = list_paths (flow);
  for (guint i = 0; i < n_components; i++)
    g_hash_table_add (doomed, components[i]);

  pst_document_begin_edit (document);
  pst_layout_pin (document, flow);
  pst_layout_forget (document, components, n_components);
  for (guint i = 0; i < paths->len; i++)
    if (g_hash_table_contains (doomed, g_array_index (paths, Path, i).source))
      pst_edit_remove_link (document, &g_array_index (paths, Path, i).link);
  for (guint i = 0; i < n_components; i++)
    if (g_hash_table_remove (doomed, components[i]))
      pst_document_remove (document, components[i]);
  pst_document_end_edit (document);
}

/* NULL when @target has no such input. */
static const PstInputInfo *
choose_input (const PstElement *target, const PstInputInfo *wanted)
{
  const PstComponentInfo *info = pst_registry_find_component (pst_element_get_tag (target));
  const PstInputInfo *first = info != NULL ? info->inputs : NULL;

  if (first == NULL || first->key == NULL)
    return NULL;
  for (const PstInputInfo *input = first; input->key != NULL; input++)
    if (wanted != NULL ? input == wanted
                       : input->is_repeated || pst_element_get (target, input->key) == NULL)
      return input;
  return wanted == NULL ? first : NULL;
}

char *
pst_edit_dup_link_text (const PstElement *source, guint output)
{
  g_autoptr (GArray) ports = pst_component_list_outputs (source);
  const PstComponentInfo *info = pst_registry_find_component (pst_element_get_tag (source));
  const PstPort *port;

  if (info == NULL || output >= ports->len)
    return NULL;
  port = &g_array_index (ports, PstPort, output);

  /* Beside "Split/Large", a bare "Split" would read as all of its rows. */
  if (port->is_main && info->output_tag == NULL)
    return g_strdup (pst_element_get_label (source));
  return g_strjoin ("/", pst_element_get_label (source), port->name, NULL);
}

static gboolean
has_path (const PstElement *source,
          guint output,
          const PstElement *target,
          const PstInputInfo *input)
{
  g_autoptr (GArray) paths = g_array_new (FALSE, FALSE, sizeof (Path));

  add_paths_into (paths, target);
  for (guint i = 0; i < paths->len; i++)
    {
      const Path *path = &g_array_index (paths, Path, i);

      if (path->source == source && path->output == output && path->link.input == input)
        return TRUE;
    }
  return FALSE;
}

gboolean
pst_edit_can_connect (const PstElement *source,
                      guint output,
                      const PstElement *target,
                      const PstInputInfo *input,
                      GError **error)
{
  const PstElement *flow = pst_element_get_parent (source);
  const PstInputInfo *chosen = choose_input (target, input);
  g_autofree char *from = pst_edit_dup_link_text (source, output);
  guint named_output = 0;

  if (flow == NULL || flow != pst_element_get_parent (target))
    return pst_edit_refuse (error, _ ("A path can only join components of the same data flow."));
  if (from == NULL)
    return pst_edit_refuse (error, _ ("\"%s\" has no such output."),
                            pst_element_get_label (source));
  if (chosen == NULL)
    return pst_edit_refuse (
      error, input == NULL ? _ ("\"%s\" takes no input.") : _ ("\"%s\" has no such input."),
      pst_element_get_label (target));
  if (pst_flow_resolve_link (flow, from, &named_output, NULL) != source || named_output != output)
    return pst_edit_refuse (
      error, _ ("Give \"%s\" and its outputs names of their own before connecting it."),
      pst_element_get_label (source));
  if (source == target)
    return pst_edit_refuse (error, _ ("\"%s\" cannot feed itself: that would make a cycle."),
                            pst_element_get_label (source));
  if (pst_element_leads_to (target, source))
    return pst_edit_refuse (
      error, _ ("Rows already flow from \"%s\" to \"%s\", so this would make a cycle."),
      pst_element_get_label (target), pst_element_get_label (source));
  if (has_path (source, output, target, chosen))
    return pst_edit_refuse (error, _ ("\"%s\" is already connected to \"%s\"."), from,
                            pst_element_get_label (target));
  return TRUE;
}

/* After the other <input> children, or else first. */
static void
add_input_child (PstDocument *document, PstElement *target, const char *key, const char *from)
{
  guint index = pst_element_get_n_children (target);

  while (index > 0 && !pst_element_has_tag (pst_element_get_child (target, index - 1), "input"))
    index--;
  pst_document_set (document, pst_document_insert (document, target, (int) index, "input"), key,
                    from);
}

gboolean
pst_edit_connect (PstDocument *document,
                  PstElement *source,
                  guint output,
                  PstElement *target,
                  const PstInputInfo *input,
                  GError **error)
{
  g_autofree char *from = pst_edit_dup_link_text (source, output);
  const PstInputInfo *chosen = choose_input (target, input);
  const char *short_form;

  if (!pst_edit_can_connect (source, output, target, input, error) || chosen == NULL)
    return FALSE;

  pst_document_begin_edit (document);
  pst_layout_pin (document, pst_element_get_parent (target));
  short_form = pst_element_get (target, chosen->key);
  if (chosen->is_repeated && short_form != NULL)
    {
      /* It was the first input, and the order of inputs is the order of rows. */
      pst_document_set (document, pst_document_insert (document, target, 0, "input"), chosen->key,
                        short_form);
      pst_document_set (document, target, chosen->key, NULL);
    }
  if (chosen->is_repeated)
    add_input_child (document, target, chosen->key, from);
  else
    pst_document_set (document, target, chosen->key, from);
  pst_spacing_place (document, target);
  pst_document_end_edit (document);
  return TRUE;
}

static gboolean
redirects (const PstElement *element, const char *const *keys)
{
  for (const char *const *key = keys; *key != NULL; key++)
    if (g_strcmp0 (pst_element_get (element, *key), "redirect") == 0
        || pst_element_find_bind (element, *key) != NULL)
      return TRUE;
  return FALSE;
}

/* Those of the component's properties that can send rows to the output, ending with NULL. */
static GPtrArray *
list_opening_keys (const PstElement *component, guint output)
{
  static const char *const error_keys[] = { "OnError", "OnTruncation", NULL };
  const PstComponentInfo *info = pst_registry_find_component (pst_element_get_tag (component));
  g_autoptr (GArray) ports = pst_component_list_outputs (component);
  GPtrArray *keys = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  if (info == NULL || output >= ports->len)
    return keys;
  for (const PstOutputInfo *each = info->outputs; each != NULL && each->name != NULL; each++)
    {
      if (g_strcmp0 (each->name, g_array_index (ports, PstPort, output).name) != 0)
        continue;
      if (each->opened_by != NULL)
        g_ptr_array_add (keys, (gpointer) each->opened_by);
      for (const char *const *key = error_keys; each->is_error && *key != NULL; key++)
        if (pst_element_info_find_property (&info->element, *key) != NULL)
          g_ptr_array_add (keys, (gpointer) *key);
    }
  return keys;
}

const char **
pst_edit_open_output (PstDocument *document, PstElement *component, guint output)
{
  g_autoptr (GPtrArray) candidates = list_opening_keys (component, output);
  const char *const *keys = (const char *const *) candidates->pdata;
  const char **changed = g_new0 (const char *, candidates->len + 1);
  gboolean is_open = redirects (component, keys);
  guint n_changed = 0;

  for (guint i = 0; i < pst_element_get_n_children (component); i++)
    is_open |= redirects (pst_element_get_child (component, i), keys);

  pst_document_begin_edit (document);
  for (; !is_open && *keys != NULL; keys++)
    if (pst_element_get (component, *keys) == NULL)
      {
        pst_document_set (document, component, *keys, "redirect");
        changed[n_changed++] = *keys;
      }
  pst_document_end_edit (document);
  return changed;
}

void
pst_edit_disconnect (PstDocument *document, const PstLink *link)
{
  const PstElement *flow = link->holder;

  while (flow != NULL && !pst_element_has_tag (flow, "data-flow"))
    flow = pst_element_get_parent (flow);

  /* It went with its component, earlier in the same edit. */
  if (flow == NULL)
    return;
  pst_document_begin_edit (document);
  pst_layout_pin (document, flow);
  pst_edit_remove_link (document, link);
  pst_document_end_edit (document);
}

void
pst_edit_rewrite_constraints (PstDocument *document, const PstElement *task, const char *name)
{
  const PstElement *parent = pst_element_get_parent (task);
  const char *old_name = pst_element_get (task, "name");

  for (guint i = 0; old_name != NULL && i < pst_element_get_n_children (parent); i++)
    {
      PstElement *sibling = pst_element_get_child (parent, i);

      if (g_strcmp0 (pst_element_get (sibling, "after"), old_name) == 0)
        pst_document_set (document, sibling, "after", name);
      for (guint j = pst_element_get_n_children (sibling); j > 0; j--)
        {
          PstElement *after = pst_element_get_child (sibling, j - 1);

          if (!pst_element_has_tag (after, "after")
              || g_strcmp0 (pst_element_get (after, "task"), old_name) != 0)
            continue;
          if (name != NULL)
            pst_document_set (document, after, "task", name);
          else
            pst_document_remove (document, after);
        }
    }
}

void
pst_edit_rewrite_output (PstDocument *document,
                         const PstElement *component,
                         guint output,
                         const char *name)
{
  g_autoptr (GArray) paths = list_paths (pst_element_get_parent (component));
  g_autofree char *from = g_strjoin ("/", pst_element_get_label (component), name, NULL);

  for (guint i = 0; i < paths->len; i++)
    {
      const Path *path = &g_array_index (paths, Path, i);

      if (path->source != component || path->output != output)
        continue;
      if (name != NULL)
        pst_document_set (document, path->link.holder, path->link.input->key, from);
      else
        pst_edit_disconnect (document, &path->link);
    }
}

int
pst_edit_find_place (const PstElement *parent, const char *tag)
{
  for (guint i = pst_element_get_n_children (parent); i > 0; i--)
    if (pst_element_has_tag (pst_element_get_child (parent, i - 1), tag))
      return (int) i;
  for (guint i = 0; i < pst_element_get_n_children (parent); i++)
    if (pst_element_is_node (pst_element_get_child (parent, i)))
      return (int) i;
  return -1;
}

PstElement *
pst_edit_add_child (PstDocument *document, PstElement *parent, const PstElementInfo *info)
{
  /* With underscores, so that an expression can use the name without brackets. */
  g_autofree char *stem = g_strdelimit (g_strdup (info->tag), "-", '_');
  g_autofree char *name = dup_numbered_name (parent, stem, '_');
  PstElement *child;

  pst_document_begin_edit (document);
  child =
    pst_document_insert (document, parent, pst_edit_find_place (parent, info->tag), info->tag);
  for (const PstPropertyInfo *each = info->properties; each != NULL && each->key != NULL; each++)
    {
      if (!(each->flags & PST_PROPERTY_REQUIRED))
        continue;
      if (each->kind == PST_PROPERTY_TEXT && g_str_equal (each->key, "name"))
        pst_document_set (document, child, each->key, name);
      else if (each->kind == PST_PROPERTY_TYPE)
        pst_document_set (document, child, each->key, "string");
    }
  pst_document_end_edit (document);
  return child;
}

void
pst_edit_remove_child (PstDocument *document, PstElement *child)
{
  int output = pst_edit_find_output (child);

  pst_document_begin_edit (document);
  if (output >= 0)
    pst_edit_rewrite_output (document, pst_element_get_parent (child), output, NULL);
  pst_document_remove (document, child);
  pst_document_end_edit (document);
}

PstElement *
pst_edit_add_data_flow (PstDocument *document)
{
  PstElement *flow;

  pst_document_begin_edit (document);
  flow = append_named (document, pst_document_get_root (document), "data-flow", "Data Flow");
  pst_document_end_edit (document);
  return flow;
}

PstElement *
pst_element_find_bind (const PstElement *element, const char *key)
{
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    {
      PstElement *child = pst_element_get_child (element, i);

      if (pst_element_has_tag (child, "bind")
          && g_strcmp0 (pst_element_get (child, "property"), key) == 0)
        return child;
    }
  return NULL;
}

void
pst_edit_set_bind (PstDocument *document,
                   PstElement *element,
                   const char *key,
                   const char *expression)
{
  PstElement *bind = pst_element_find_bind (element, key);
  guint index = 0;

  if (expression == NULL || pst_xml_is_blank (expression))
    {
      if (bind != NULL)
        pst_document_remove (document, bind);
      return;
    }

  pst_document_begin_edit (document);
  if (bind == NULL)
    {
      while (index < pst_element_get_n_children (element)
             && pst_element_has_tag (pst_element_get_child (element, index), "bind"))
        index++;
      bind = pst_document_insert (document, element, (int) index, "bind");
      pst_document_set (document, bind, "property", key);
    }
  pst_document_set (document, bind, PST_TEXT_KEY, expression);
  pst_document_end_edit (document);
}
