/* Edits of a control flow, and those that treat tasks and components alike. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "package/pst-edits-private.h"
#include "package/pst-layers-private.h"
#include "package/pst-layout-private.h"
#include "package/pst-spacing.h"

static gboolean
has_arrow (const PstElement *source, const PstElement *target)
{
  g_autoptr (GArray) arrows = pst_element_list_arrows (target);

  for (guint i = 0; i < arrows->len; i++)
    if (g_array_index (arrows, PstArrow, i).source == source)
      return TRUE;
  return FALSE;
}

gboolean
pst_edit_can_constrain (const PstElement *source, const PstElement *target, GError **error)
{
  const PstElement *parent = pst_element_get_parent (source);
  const char *earlier = pst_element_get_label (source);
  const char *later = pst_element_get_label (target);

  if (parent != pst_element_get_parent (target))
    return pst_edit_refuse (error, _ ("A constraint can only join tasks of the same container."));
  if (pst_element_find_node (parent, earlier) != source)
    return pst_edit_refuse (error, _ ("Give \"%s\" a name of its own before connecting it."),
                            earlier);
  if (source == target)
    return pst_edit_refuse (error, _ ("\"%s\" cannot wait for itself."), earlier);
  if (has_arrow (source, target))
    return pst_edit_refuse (error, _ ("\"%s\" already waits for \"%s\"."), later, earlier);
  if (pst_element_leads_to (target, source))
    return pst_edit_refuse (
      error, _ ("\"%s\" already runs after \"%s\", so this would make a cycle."), earlier, later);
  return TRUE;
}

/* After the task's other constraints, or else first. */
static PstElement *
add_constraint_child (PstDocument *document, PstElement *task, const char *earlier)
{
  guint index = pst_element_get_n_children (task);
  PstElement *constraint;

  while (index > 0 && !pst_element_is_constraint (pst_element_get_child (task, index - 1)))
    index--;
  constraint = pst_document_insert (document, task, (int) index, pst_after_info.tag);
  pst_document_set (document, constraint, "task", earlier);
  return constraint;
}

gboolean
pst_edit_constrain (PstDocument *document, PstElement *source, PstElement *target, GError **error)
{
  if (!pst_edit_can_constrain (source, target, error))
    return FALSE;

  pst_document_begin_edit (document);
  pst_layout_pin (document, pst_element_get_parent (target));
  if (pst_element_get (target, "after") == NULL)
    pst_document_set (document, target, "after", pst_element_get (source, "name"));
  else
    add_constraint_child (document, target, pst_element_get (source, "name"));
  pst_spacing_place (document, target);
  pst_document_end_edit (document);
  return TRUE;
}

PstElement *
pst_edit_expand_constraint (PstDocument *document, const PstArrow *arrow)
{
  PstElement *task = arrow->target;
  PstElement *constraint = arrow->holder;

  if (constraint != task)
    return constraint;
  pst_document_begin_edit (document);
  constraint = add_constraint_child (document, task, pst_element_get (task, "after"));
  pst_document_set (document, task, "after", NULL);
  pst_document_end_edit (document);
  return constraint;
}

static const char *
get_arrow_key (const PstArrow *arrow)
{
  if (pst_element_is_component (arrow->target))
    return pst_arrow_get_input (arrow)->key;
  return arrow->holder == arrow->target ? "after" : "task";
}

void
pst_edit_remove_arrow (PstDocument *document, const PstArrow *arrow)
{
  pst_document_begin_edit (document);
  pst_layout_pin (document, pst_element_get_parent (arrow->target));
  if (arrow->holder == arrow->target)
    pst_document_set (document, arrow->holder, get_arrow_key (arrow), NULL);
  else
    pst_document_remove (document, arrow->holder);
  pst_document_end_edit (document);
}

/* The one that carries most rows on: the main output, or else the last that is not for errors. */
static int
choose_output (const PstElement *component)
{
  g_autoptr (GArray) ports = pst_component_list_outputs (component);
  int chosen = -1;

  for (guint i = 0; i < ports->len; i++)
    if (g_array_index (ports, PstPort, i).is_main)
      return (int) i;
    else if (!g_array_index (ports, PstPort, i).is_error)
      chosen = (int) i;
  return chosen;
}

gboolean
pst_edit_can_insert (const PstElement *node, const PstArrow *arrow)
{
  g_autoptr (GArray) arrows = pst_element_list_arrows (node);

  if (arrows->len > 0 || pst_element_get_parent (node) != pst_element_get_parent (arrow->target)
      || node == arrow->source || pst_element_leads_to (node, arrow->target))
    return FALSE;
  if (!pst_element_is_component (node))
    return pst_edit_can_constrain (arrow->source, node, NULL)
           && pst_edit_can_constrain (node, arrow->target, NULL);
  return choose_output (node) >= 0
         && pst_edit_can_connect (arrow->source, arrow->output, node, NULL, NULL)
         && pst_edit_can_connect (node, choose_output (node), arrow->target,
                                  pst_arrow_get_input (arrow), NULL);
}

/* Lowers @later, and all that is as low, until an arrow from @earlier has its usual length. */
static void
open_gap (PstDocument *document, const PstElement *earlier, const PstElement *later)
{
  g_autoptr (GArray) placements = pst_layout_list_placements (pst_element_get_parent (later));
  PstPlacement *all = (PstPlacement *) placements->data;
  int wanted = 0;
  int top = 0;

  for (guint i = 0; i < placements->len; i++)
    if (all[i].element == earlier)
      wanted = all[i].position.y + all[i].size.height + PST_LAYER_GAP;
    else if (all[i].element == later)
      top = all[i].position.y;
  if (top >= wanted - PST_LAYER_GAP / 4)
    return;
  for (guint i = 0; i < placements->len; i++)
    if (all[i].element != earlier && all[i].position.y >= top)
      all[i].position.y += pst_round_up_to_grid (wanted - top);
  pst_layout_set_positions (document, all, placements->len);
}

gboolean
pst_edit_insert (PstDocument *document, PstElement *node, const PstArrow *arrow)
{
  PstArrow old = *arrow;
  g_autofree char *from = NULL;

  if (!pst_edit_can_insert (node, &old))
    return FALSE;

  pst_document_begin_edit (document);
  if (pst_element_is_component (node))
    {
      /* In place, since the order of inputs is the order of rows. */
      from = pst_edit_dup_link_text (node, choose_output (node));
      pst_edit_connect (document, old.source, old.output, node, NULL, NULL);
      pst_document_set (document, old.holder, get_arrow_key (&old), from);
    }
  else
    {
      /* The outcome and the condition are about the earlier task, so they stay with it. */
      if (old.holder == old.target)
        pst_edit_constrain (document, old.source, node, NULL);
      else
        pst_edit_copy_element (document, node, 0, old.holder);
      pst_edit_remove_arrow (document, &old);
      pst_edit_constrain (document, node, old.target, NULL);
    }
  open_gap (document, old.source, node);
  open_gap (document, node, old.target);
  pst_layout_make_room (document, pst_element_get_parent (node));
  pst_document_end_edit (document);
  return TRUE;
}

static void
remove_task (PstDocument *document, PstElement *task)
{
  PstElement *parent = pst_element_get_parent (task);

  pst_layout_pin (document, parent);
  if (pst_element_find_node (parent, pst_element_get (task, "name")) == task)
    {
      pst_edit_rewrite_constraints (document, task, NULL);
      pst_layout_forget (document, &task, 1);
    }
  pst_document_remove (document, task);
}

/* Those that are not inside another of them. */
static GPtrArray *
list_outermost (PstElement *const *elements, guint n_elements)
{
  g_autoptr (GHashTable) all = g_hash_table_new (NULL, NULL);
  GPtrArray *outermost = g_ptr_array_new ();

  for (guint i = 0; i < n_elements; i++)
    g_hash_table_add (all, elements[i]);
  for (guint i = 0; i < n_elements; i++)
    {
      const PstElement *parent = pst_element_get_parent (elements[i]);

      while (parent != NULL && !g_hash_table_contains (all, parent))
        parent = pst_element_get_parent (parent);
      if (parent == NULL)
        g_ptr_array_add (outermost, elements[i]);
    }
  return outermost;
}

void
pst_edit_remove_nodes (PstDocument *document, PstElement *const *elements, guint n_elements)
{
  g_autoptr (GPtrArray) doomed = list_outermost (elements, n_elements);
  g_autoptr (GPtrArray) components = g_ptr_array_new ();

  pst_document_begin_edit (document);
  for (guint i = 0; i < doomed->len; i++)
    {
      PstElement *element = doomed->pdata[i];

      if (pst_element_is_note (element))
        pst_layout_forget (document, &element, 1);
      else if (pst_element_is_component (element))
        g_ptr_array_add (components, element);
      else if (pst_element_is_node (element))
        remove_task (document, element);
    }
  pst_edit_remove_components (document, (PstElement **) components->pdata, components->len);
  pst_document_end_edit (document);
}

PstElement *
pst_edit_add_handler (PstDocument *document, PstElement *owner, const char *event)
{
  PstElement *handler = pst_element_find_handler (owner, event);

  if (handler != NULL)
    return handler;
  pst_document_begin_edit (document);
  handler = pst_document_insert (document, owner, -1, pst_event_handler_info.tag);
  pst_document_set (document, handler, "name", event);
  pst_document_end_edit (document);
  return handler;
}

void
pst_edit_remove_handler (PstDocument *document, PstElement *handler)
{
  pst_document_begin_edit (document);
  pst_layout_forget (document, &handler, 1);
  pst_document_remove (document, handler);
  pst_document_end_edit (document);
}
