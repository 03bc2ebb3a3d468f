/* Measures nodes, and finds room for those that the <layout> block leaves out. */

#include "config.h"

#include "package/pst-layers-private.h"
#include "package/pst-layout-private.h"
#include "package/pst-sheet.h"
#include "package/pst-spacing.h"

#define CLEARANCE 16
#define PORT_WIDTH 80
#define MIN_FRAME_WIDTH (PST_NODE_WIDTH + 2 * PST_FRAME_PADDING)
#define MIN_FRAME_HEIGHT (PST_FRAME_TOP + PST_NODE_HEIGHT + PST_FRAME_PADDING)

static GArray *list_placements (const PstElement *parent, GHashTable *entries);

static PstSize
measure_component (const PstElement *component)
{
  const PstComponentInfo *info = pst_registry_find_component (pst_element_get_tag (component));
  g_autoptr (GArray) ports = pst_component_list_outputs (component);
  int n_below = 0;
  PstSize size = { PST_NODE_WIDTH, PST_NODE_HEIGHT };

  for (guint i = 0; i < ports->len; i++)
    n_below += !g_array_index (ports, PstPort, i).is_error;
  if (info != NULL && info->inputs != NULL && info->inputs[0].key != NULL
      && info->inputs[1].key != NULL)
    size.height += PST_INPUT_LABELS_HEIGHT;
  if (n_below > 1)
    size.height += PST_OUTPUT_LABELS_HEIGHT;
  size.width = MAX (size.width, n_below * PORT_WIDTH);
  return size;
}

static PstSize
measure_frame (const PstElement *frame, GHashTable *entries)
{
  g_autoptr (GArray) inside = list_placements (frame, entries);
  PstSize size = { MIN_FRAME_WIDTH, MIN_FRAME_HEIGHT };

  for (guint i = 0; i < inside->len; i++)
    {
      const PstPlacement *each = &g_array_index (inside, PstPlacement, i);

      size.width = MAX (size.width, each->position.x + each->size.width + PST_FRAME_PADDING);
      size.height = MAX (size.height, each->position.y + each->size.height + PST_FRAME_PADDING);
    }
  return size;
}

static PstSize
measure (const PstPlacement *placement, GHashTable *entries)
{
  if (pst_element_is_component (placement->element))
    return measure_component (placement->element);
  if (pst_element_is_frame (placement->element) && !placement->is_collapsed)
    return measure_frame (placement->element, entries);
  return (PstSize){ PST_NODE_WIDTH, PST_NODE_HEIGHT };
}

static GArray *
list_edges (GArray *placements)
{
  g_autoptr (GHashTable) by_element = g_hash_table_new (NULL, NULL);
  PstPlacement *all = (PstPlacement *) placements->data;
  GArray *edges = g_array_new (FALSE, FALSE, sizeof (PstLayerEdge));

  for (guint i = 0; i < placements->len; i++)
    g_hash_table_insert (by_element, all[i].element, &all[i]);
  for (guint target = 0; target < placements->len; target++)
    {
      g_autoptr (GArray) arrows = pst_element_list_arrows (all[target].element);

      for (guint i = 0; i < arrows->len; i++)
        {
          const PstArrow *arrow = &g_array_index (arrows, PstArrow, i);
          PstLayerEdge edge = { (PstPlacement *) g_hash_table_lookup (by_element, arrow->source)
                                  - all,
                                target, arrow->output };

          g_array_append_val (edges, edge);
        }
    }
  return edges;
}

static int
get_right (const PstPlacement *placement)
{
  return placement->position.x + placement->size.width;
}

static int
get_bottom (const PstPlacement *placement)
{
  return placement->position.y + placement->size.height;
}

static gboolean
are_too_close (const PstPlacement *a, const PstPlacement *b)
{
  return a->position.x < get_right (b) + CLEARANCE && b->position.x < get_right (a) + CLEARANCE
         && a->position.y < get_bottom (b) + CLEARANCE
         && b->position.y < get_bottom (a) + CLEARANCE;
}

/* @taken is sorted by x, so one pass finds the first gap to the right. */
static void
move_to_room (const GPtrArray *taken, PstPlacement *placement)
{
  for (guint i = 0; i < taken->len; i++)
    if (are_too_close (taken->pdata[i], placement))
      placement->position.x = get_right (taken->pdata[i]) + PST_COLUMN_GAP;
}

static void
take_room (GPtrArray *taken, PstPlacement *placement)
{
  guint index = taken->len;

  while (index > 0
         && ((PstPlacement *) taken->pdata[index - 1])->position.x > placement->position.x)
    index--;
  g_ptr_array_insert (taken, (int) index, placement);
}

static int
compare_reading_order (gconstpointer a, gconstpointer b)
{
  PstPoint first = (*(PstPlacement *const *) a)->position;
  PstPoint second = (*(PstPlacement *const *) b)->position;

  return first.y != second.y ? first.y - second.y : first.x - second.x;
}

/* Below the lowest node that leads to it; where it is now if none does. */
static PstPoint
find_place_below_sources (const PstPlacement *all, guint target, const GArray *edges)
{
  PstPoint place = { 0, G_MININT };

  for (guint i = 0; i < edges->len; i++)
    {
      const PstLayerEdge *edge = &g_array_index (edges, PstLayerEdge, i);
      const PstPlacement *source = &all[edge->source];

      if (edge->target == target && get_bottom (source) + PST_LAYER_GAP > place.y)
        place = (PstPoint){ source->position.x + (source->size.width - all[target].size.width) / 2,
                            get_bottom (source) + PST_LAYER_GAP };
    }
  return place.y != G_MININT ? place : all[target].position;
}

static void
fit_among_stored (GArray *placements, const GArray *edges)
{
  PstPlacement *all = (PstPlacement *) placements->data;
  g_autoptr (GPtrArray) taken = g_ptr_array_new ();
  g_autoptr (GPtrArray) automatic = g_ptr_array_new ();

  for (guint i = 0; i < placements->len; i++)
    if (all[i].is_automatic)
      g_ptr_array_add (automatic, &all[i]);
    else
      take_room (taken, &all[i]);

  g_ptr_array_sort (automatic, compare_reading_order);
  for (guint i = 0; i < automatic->len; i++)
    {
      PstPlacement *placement = automatic->pdata[i];

      placement->position = find_place_below_sources (all, placement - all, edges);
      move_to_room (taken, placement);
      take_room (taken, placement);
    }
}

static void
place_automatically (GArray *placements, PstPoint origin)
{
  PstPlacement *all = (PstPlacement *) placements->data;
  g_autoptr (GArray) edges = list_edges (placements);
  g_autofree PstPoint *positions = pst_layers_arrange (all, placements->len, edges);
  gboolean has_stored = FALSE;

  for (guint i = 0; i < placements->len; i++)
    if (all[i].is_automatic)
      all[i].position = (PstPoint){ origin.x + positions[i].x, origin.y + positions[i].y };
    else
      has_stored = TRUE;
  if (has_stored)
    fit_among_stored (placements, edges);
}

/* A frame grows only to the right and down, so what lies before @origin pushes the rest along. */
static void
keep_inside (GArray *placements, PstPoint origin)
{
  PstPlacement *all = (PstPlacement *) placements->data;
  PstPoint shift = { 0, 0 };

  for (guint i = 0; i < placements->len; i++)
    shift = (PstPoint){ MAX (shift.x, origin.x - all[i].position.x),
                        MAX (shift.y, origin.y - all[i].position.y) };
  for (guint i = 0; i < placements->len; i++)
    {
      all[i].position = (PstPoint){ all[i].position.x + shift.x, all[i].position.y + shift.y };
      all[i].is_automatic |= shift.x > 0 || shift.y > 0;
    }
}

static GArray *
list_placements (const PstElement *parent, GHashTable *entries)
{
  GArray *placements = g_array_new (FALSE, FALSE, sizeof (PstPlacement));
  gboolean is_frame = pst_element_is_frame (parent);
  PstPoint origin = is_frame ? (PstPoint){ PST_FRAME_PADDING, PST_FRAME_TOP }
                             : (PstPoint){ PST_LAYOUT_MARGIN, PST_LAYOUT_MARGIN };
  gboolean has_automatic = FALSE;

  for (guint i = 0; i < pst_element_get_n_children (parent); i++)
    {
      PstPlacement placement = { pst_element_get_child (parent, i) };

      if (!pst_element_is_node (placement.element))
        continue;
      pst_layout_take_entry (entries, &placement);
      placement.size = measure (&placement, entries);
      has_automatic |= placement.is_automatic;
      g_array_append_val (placements, placement);
    }
  if (has_automatic)
    place_automatically (placements, origin);
  if (is_frame)
    keep_inside (placements, origin);
  return placements;
}

GArray *
pst_layout_list_placements (const PstElement *parent)
{
  g_autoptr (GHashTable) entries = pst_layout_index_entries (parent);

  return list_placements (parent, entries);
}

static void
pin_children (PstDocument *document, const PstElement *parent)
{
  g_autoptr (GArray) placements = pst_layout_list_placements (parent);
  g_autoptr (GHashTable) entries = pst_layout_index_entries (parent);

  for (guint i = 0; i < placements->len; i++)
    if (g_array_index (placements, PstPlacement, i).is_automatic)
      pst_layout_store (document, entries, &g_array_index (placements, PstPlacement, i));
}

static void
pin_outer_sheet (PstDocument *document, const PstElement *sheet)
{
  const PstElement *outer = pst_element_get_parent (sheet);

  while (pst_element_get_parent (outer) != NULL
         && !pst_element_info_holds_tasks (pst_element_get_info (outer)))
    outer = pst_element_get_parent (outer);
  pst_layout_pin (document, outer);
}

void
pst_layout_pin (PstDocument *document, const PstElement *parent)
{
  pst_document_begin_edit (document);
  for (; pst_element_is_frame (parent); parent = pst_element_get_parent (parent))
    pin_children (document, parent);
  pin_children (document, parent);

  /* Or two branches would later both store the sheets around it, on the same lines. */
  if (pst_element_get_parent (parent) != NULL
      && pst_package_is_spaced (pst_document_get_root (document)))
    pin_outer_sheet (document, parent);
  pst_document_end_edit (document);
}

void
pst_layout_set_positions (PstDocument *document, const PstPlacement *placements, guint n_placements)
{
  g_autoptr (GHashTable) parents = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) entries = NULL;

  pst_document_begin_edit (document);
  for (guint i = 0; i < n_placements; i++)
    if (g_hash_table_add (parents, pst_element_get_parent (placements[i].element)))
      pst_layout_pin (document, pst_element_get_parent (placements[i].element));
  entries = pst_layout_index_entries (pst_document_get_root (document));
  for (guint i = 0; i < n_placements; i++)
    pst_layout_store (document, entries, &placements[i]);
  pst_document_end_edit (document);
}

void
pst_layout_set_position (PstDocument *document, PstElement *node, PstPoint position)
{
  pst_layout_set_positions (document, &(PstPlacement){ node, position }, 1);
}

/* Moves @blocker clear of @grown, the shorter way unless it follows it, and with it all that lies
 * beyond it, so that they keep their distances. */
static void
push_aside (GArray *placements, const PstPlacement *grown, PstPlacement blocker)
{
  int dx = pst_round_up_to_grid (get_right (grown) + PST_COLUMN_GAP - blocker.position.x);
  int dy = pst_round_up_to_grid (get_bottom (grown) + PST_COLUMN_GAP - blocker.position.y);
  gboolean is_below = blocker.position.y > grown->position.y;
  gboolean is_beside = blocker.position.x > grown->position.x;
  gboolean goes_down =
    is_below && (!is_beside || dy <= dx || pst_element_leads_to (grown->element, blocker.element));

  for (guint i = 0; (is_below || is_beside) && i < placements->len; i++)
    {
      PstPoint *position = &g_array_index (placements, PstPlacement, i).position;

      if (goes_down && position->y >= blocker.position.y)
        position->y += dy;
      else if (!goes_down && position->x >= blocker.position.x)
        position->x += dx;
    }
}

static void
make_room_among_siblings (PstDocument *document, const PstElement *node)
{
  g_autoptr (GArray) placements = pst_layout_list_placements (pst_element_get_parent (node));
  PstPlacement *all = (PstPlacement *) placements->data;
  PstPlacement grown = { NULL };
  gboolean has_moved = FALSE;

  for (guint i = 0; i < placements->len; i++)
    if (all[i].element == node)
      grown = all[i];
  for (guint i = 0; i < placements->len; i++)
    if (all[i].element != node && are_too_close (&grown, &all[i]))
      {
        push_aside (placements, &grown, all[i]);
        has_moved = TRUE;
      }
  if (has_moved)
    pst_layout_set_positions (document, all, placements->len);
}

void
pst_layout_make_room (PstDocument *document, const PstElement *node)
{
  pst_document_begin_edit (document);
  for (gboolean is_first = TRUE;
       is_first ? pst_element_is_node (node) : pst_element_is_frame (node);
       is_first = FALSE, node = pst_element_get_parent (node))
    make_room_among_siblings (document, node);
  pst_document_end_edit (document);
}

static void
drop_positions (PstDocument *document, GHashTable *entries, const PstElement *parent)
{
  /* Backwards, since the block itself may go from the end of the package. */
  for (guint i = pst_element_get_n_children (parent); i > 0; i--)
    {
      const PstElement *child = pst_element_get_child (parent, i - 1);

      if (pst_element_is_frame (child))
        drop_positions (document, entries, child);
      if (pst_element_is_node (child))
        pst_layout_drop_position (document, entries, child);
    }
}

void
pst_layout_reset (PstDocument *document, const PstElement *parent)
{
  g_autoptr (GHashTable) entries = pst_layout_index_entries (parent);

  pst_document_begin_edit (document);
  drop_positions (document, entries, parent);
  pst_spacing_pin (document, parent);
  pst_document_end_edit (document);
}
