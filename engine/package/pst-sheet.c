#include "config.h"

#include "package/pst-sheet.h"

/* A task's tag may also be that of a component's child, such as <expression>. */
static const PstTaskInfo *
find_task (const PstElement *element)
{
  const PstElement *parent = element != NULL ? pst_element_get_parent (element) : NULL;
  const PstTaskInfo *task =
    parent != NULL ? pst_registry_find_task (pst_element_get_tag (element)) : NULL;
  const PstTaskInfo *outer =
    task != NULL ? pst_registry_find_task (pst_element_get_tag (parent)) : NULL;

  if (task == NULL || pst_element_get_parent (parent) == NULL || pst_element_is_handler (parent))
    return task;
  return outer != NULL && outer->is_container ? task : NULL;
}

gboolean
pst_element_is_data_flow (const PstElement *element)
{
  return find_task (element) == &pst_data_flow_info;
}

gboolean
pst_element_is_handler (const PstElement *element)
{
  return pst_element_has_tag (element, pst_event_handler_info.tag);
}

gboolean
pst_element_is_constraint (const PstElement *element)
{
  return pst_element_has_tag (element, pst_after_info.tag);
}

gboolean
pst_element_is_frame (const PstElement *element)
{
  const PstTaskInfo *task = find_task (element);

  return task != NULL && task->is_container;
}

gboolean
pst_element_is_node (const PstElement *element)
{
  return element != NULL && (pst_element_is_component (element) || find_task (element) != NULL);
}

PstElement *
pst_element_get_sheet (const PstElement *node)
{
  PstElement *sheet = pst_element_get_parent (node);

  while (pst_element_is_frame (sheet))
    sheet = pst_element_get_parent (sheet);
  return sheet;
}

PstElement *
pst_element_find_handler (const PstElement *owner, const char *event)
{
  return pst_element_find_child (owner, pst_event_handler_info.tag, event);
}

static void
add_tasks (GPtrArray *tasks, const PstElement *parent)
{
  for (guint i = 0; i < pst_element_get_n_children (parent); i++)
    {
      PstElement *child = pst_element_get_child (parent, i);
      gboolean is_task = pst_element_is_node (child) && !pst_element_is_component (child);

      if (is_task)
        g_ptr_array_add (tasks, child);
      if (is_task || pst_element_is_handler (child))
        add_tasks (tasks, child);
    }
}

GPtrArray *
pst_element_list_all_tasks (const PstElement *parent)
{
  GPtrArray *tasks = g_ptr_array_new ();

  add_tasks (tasks, parent);
  return tasks;
}

PstElement *
pst_package_get_first_sheet (const PstElement *package)
{
  g_autoptr (GPtrArray) tasks = pst_element_list_all_tasks (package);

  return tasks->len == 1 && pst_element_is_data_flow (tasks->pdata[0]) ? tasks->pdata[0]
                                                                       : (PstElement *) package;
}

PstElement *
pst_element_find_node (const PstElement *parent, const char *name)
{
  return name != NULL ? pst_element_find_named (parent, name, pst_element_is_node) : NULL;
}

static void
add_paths (GArray *arrows, PstElement *component)
{
  const PstComponentInfo *info = pst_registry_find_component (pst_element_get_tag (component));
  g_autoptr (GArray) links = pst_component_list_links (component);

  for (guint i = 0; i < links->len; i++)
    {
      const PstLink *link = &g_array_index (links, PstLink, i);
      PstArrow arrow = { NULL, 0, component, link->input - info->inputs, link->holder };

      arrow.source =
        pst_flow_resolve_link (pst_element_get_parent (component), link->from, &arrow.output, NULL);
      if (arrow.source != NULL)
        g_array_append_val (arrows, arrow);
    }
}

static void
add_constraint (GArray *arrows, PstElement *task, PstElement *holder, const char *key)
{
  PstArrow arrow = { .target = task, .holder = holder };

  arrow.source =
    pst_element_find_node (pst_element_get_parent (task), pst_element_get (holder, key));
  if (arrow.source != NULL)
    g_array_append_val (arrows, arrow);
}

GArray *
pst_element_list_arrows (const PstElement *node)
{
  GArray *arrows = g_array_new (FALSE, FALSE, sizeof (PstArrow));
  PstElement *target = (PstElement *) node;

  if (pst_element_is_component (node))
    {
      add_paths (arrows, target);
      return arrows;
    }
  add_constraint (arrows, target, target, "after");
  for (guint i = 0; i < pst_element_get_n_children (node); i++)
    if (pst_element_is_constraint (pst_element_get_child (node, i)))
      add_constraint (arrows, target, pst_element_get_child (node, i), "task");
  return arrows;
}

const PstInputInfo *
pst_arrow_get_input (const PstArrow *self)
{
  if (!pst_element_is_component (self->target))
    return NULL;
  return &pst_registry_find_component (pst_element_get_tag (self->target))->inputs[self->input];
}

gboolean
pst_element_leads_to (const PstElement *earlier, const PstElement *later)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) arrows = pst_element_list_arrows (later);

  for (guint i = 0; i < arrows->len; i++)
    {
      PstElement *source = g_array_index (arrows, PstArrow, i).source;
      g_autoptr (GArray) more = NULL;

      if (source == earlier)
        return TRUE;
      if (!g_hash_table_add (seen, source))
        continue;
      more = pst_element_list_arrows (source);
      g_array_append_vals (arrows, more->data, more->len);
    }
  return FALSE;
}

const char *
pst_element_get_label (const PstElement *element)
{
  const char *name = pst_element_get (element, "name");

  return name != NULL ? name : pst_element_get_tag (element);
}

gboolean
pst_element_is_disabled (const PstElement *element)
{
  return g_strcmp0 (pst_element_get (element, "Disable"), "true") == 0;
}

GHashTable *
pst_flow_dup_disabled (const PstElement *flow)
{
  GHashTable *disabled = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) arrows = g_array_new (FALSE, FALSE, sizeof (PstArrow));

  for (guint i = 0; i < pst_element_get_n_children (flow); i++)
    if (pst_element_is_disabled (pst_element_get_child (flow, i))
        && pst_element_is_component (pst_element_get_child (flow, i)))
      g_hash_table_add (disabled, pst_element_get_child (flow, i));
  for (guint i = 0; g_hash_table_size (disabled) > 0 && i < pst_element_get_n_children (flow); i++)
    if (pst_element_is_component (pst_element_get_child (flow, i)))
      add_paths (arrows, pst_element_get_child (flow, i));

  for (gboolean has_grown = TRUE; has_grown;)
    {
      has_grown = FALSE;
      for (guint i = 0; i < arrows->len; i++)
        if (g_hash_table_contains (disabled, g_array_index (arrows, PstArrow, i).source))
          has_grown |= g_hash_table_add (disabled, g_array_index (arrows, PstArrow, i).target);
    }
  return disabled;
}
