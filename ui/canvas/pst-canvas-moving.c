/* Moving boxes: by dragging, into and out of frames and onto paths; by keys; and into line. */

#include "config.h"

#include <math.h>

#include "canvas/pst-canvas-private.h"
#include "debug/pst-breakpoint-list.h"

#define GUIDE_REACH_PIXELS 7
#define FRAME_HOLD 40 /* how far from its frame a task may go and still stretch it */
#define BOX_GAP 60
#define PAN_STEP_PIXELS 48

void
pst_canvas_shift_selection (PstCanvas *self, float dx, float dy)
{
  self->is_fitted = FALSE;
  for (guint i = 0; i < self->diagram->boxes->len; i++)
    {
      PstBox *box = self->diagram->boxes->pdata[i];

      if (pst_box_is_in_selection (box))
        graphene_rect_offset (&box->rect, dx, dy);
    }
}

static PstPoint
relate (const PstBox *frame, PstPoint corner)
{
  if (!frame)
    return corner;
  return (PstPoint){ MAX (corner.x - (int) frame->rect.origin.x, PST_FRAME_PADDING),
                     MAX (corner.y - (int) frame->rect.origin.y, PST_FRAME_TOP) };
}

PstPoint
pst_frame_relate (const PstBox *frame, graphene_point_t corner)
{
  return relate (
    frame, (PstPoint){ (int) pst_snap_to_grid (corner.x), (int) pst_snap_to_grid (corner.y) });
}

graphene_point_t
pst_canvas_find_room (PstCanvas *self,
                      const PstBox *frame,
                      graphene_rect_t rect,
                      GtkOrientation direction)
{
  if (frame)
    rect.origin =
      GRAPHENE_POINT_INIT (MAX (rect.origin.x, frame->rect.origin.x + PST_FRAME_PADDING),
                           MAX (rect.origin.y, frame->rect.origin.y + PST_FRAME_TOP));
  for (gboolean has_moved = TRUE; has_moved;)
    {
      has_moved = FALSE;
      for (guint i = 0; i < self->diagram->boxes->len; i++)
        {
          const PstBox *box = self->diagram->boxes->pdata[i];
          graphene_rect_t taken;

          graphene_rect_inset_r (&box->rect, -PST_GRID_STEP, -PST_GRID_STEP, &taken);
          if (box->frame != frame || !graphene_rect_intersection (&taken, &rect, NULL))
            continue;
          if (direction == GTK_ORIENTATION_VERTICAL)
            rect.origin.y = box->rect.origin.y + box->rect.size.height + BOX_GAP;
          else
            rect.origin.x = box->rect.origin.x + box->rect.size.width + BOX_GAP;
          has_moved = TRUE;
        }
    }
  return rect.origin;
}

/* Onto the grid, or into line with the middle or the top of a box in view. */
static graphene_point_t
snap (PstCanvas *self, graphene_rect_t wanted)
{
  graphene_rect_t visible = pst_canvas_get_visible_area (self);
  graphene_point_t corner = { pst_snap_to_grid (wanted.origin.x),
                              pst_snap_to_grid (wanted.origin.y) };
  float nearest_x = (float) (GUIDE_REACH_PIXELS / self->view.zoom);
  float nearest_y = nearest_x;

  self->drag.column = self->drag.row = NULL;
  for (guint i = 0; i < self->diagram->boxes->len; i++)
    {
      const PstBox *box = self->diagram->boxes->pdata[i];
      float x = roundf (box->rect.origin.x + (box->rect.size.width - wanted.size.width) / 2);

      if (pst_box_is_in_selection (box) || !graphene_rect_intersection (&box->rect, &visible, NULL))
        continue;
      if (fabsf (x - wanted.origin.x) < nearest_x)
        {
          nearest_x = fabsf (x - wanted.origin.x);
          corner.x = x;
          self->drag.column = box;
        }
      if (fabsf (box->rect.origin.y - wanted.origin.y) < nearest_y)
        {
          nearest_y = fabsf (box->rect.origin.y - wanted.origin.y);
          corner.y = box->rect.origin.y;
          self->drag.row = box;
        }
    }
  return corner;
}

/* The pressed box, or the outermost selected frame around it. */
static const PstBox *
get_leader (PstCanvas *self)
{
  const PstBox *box = self->drag.origin.box;

  while (pst_box_is_in_selection (box->frame))
    box = box->frame;
  return box;
}

static PstBox *
find_new_frame (PstCanvas *self, const PstBox *leader)
{
  PstBox *frame = pst_diagram_find_frame_at (self->diagram, self->drag.now, TRUE);
  graphene_rect_t hold;

  if (leader->kind == PST_BOX_NOTE)
    return NULL;
  if (!leader->frame)
    return frame;

  /* A frame grows to the right and down only, so only there does it hold on. */
  hold = leader->frame->rect;
  hold.size.width += FRAME_HOLD;
  hold.size.height += FRAME_HOLD;
  if (frame == leader->frame->frame && graphene_rect_contains_point (&hold, &leader->rect.origin))
    return leader->frame;
  return frame;
}

static PstDrawnPath *
find_split (PstCanvas *self, const PstBox *leader)
{
  PstDrawnPath *path = pst_canvas_find_path_near (self, self->drag.now);

  for (guint i = 0; path && i < self->diagram->paths->len; i++)
    if (g_array_index (self->diagram->paths, PstDrawnPath, i).source == leader)
      return NULL;
  return path && pst_canvas_get_selected_box (self) == leader
             && pst_edit_can_insert (leader->element, &path->arrow)
           ? path
           : NULL;
}

/* The pressed box snaps, and the others keep their distance from it. */
void
pst_canvas_update_move (PstCanvas *self)
{
  PstDrag *drag = &self->drag;
  graphene_rect_t now = drag->origin.box->rect;
  graphene_rect_t wanted;

  graphene_rect_offset_r (&now, drag->now.x - drag->start.x - drag->offset.x,
                          drag->now.y - drag->start.y - drag->offset.y, &wanted);

  graphene_point_t corner = snap (self, wanted);

  pst_canvas_shift_selection (self, corner.x - now.origin.x, corner.y - now.origin.y);
  drag->offset.x += corner.x - now.origin.x;
  drag->offset.y += corner.y - now.origin.y;
  pst_canvas_show_taker (self, find_new_frame (self, get_leader (self)),
                         find_split (self, get_leader (self)));
}

/* @placements are in the scene's coordinates, and each box stays in its frame. */
static void
store_positions (PstCanvas *self, GArray *placements)
{
  PstDocument *document = pst_canvas_get_document (self);
  PstPlacement *all = (PstPlacement *) placements->data;
  g_autoptr (GHashTable) frames = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < placements->len; i++)
    all[i].position =
      relate (pst_diagram_find_box (self->diagram, all[i].element)->frame, all[i].position);
  pst_document_begin_edit (document);
  pst_layout_set_positions (document, all, placements->len);
  for (guint i = 0; i < placements->len; i++)
    {
      PstElement *parent = pst_element_get_parent (all[i].element);

      if (pst_element_is_frame (parent) && g_hash_table_add (frames, parent))
        pst_layout_make_room (document, parent);
    }
  pst_document_end_edit (document);
}

/* Takes out of @placements the tasks that are not in @frame yet, and places them for it. */
static GArray *
steal_newcomers (PstCanvas *self, GArray *placements, const PstBox *frame)
{
  GArray *newcomers = g_array_new (FALSE, FALSE, sizeof (PstPlacement));
  graphene_rect_t all = { 0 };

  for (guint i = placements->len; i-- > 0;)
    {
      const PstBox *box =
        pst_diagram_find_box (self->diagram, g_array_index (placements, PstPlacement, i).element);

      if (box->kind == PST_BOX_NOTE || box->frame == frame)
        continue;
      graphene_rect_union (newcomers->len == 0 ? &box->rect : &all, &box->rect, &all);
      g_array_prepend_val (newcomers, g_array_index (placements, PstPlacement, i));
      g_array_remove_index (placements, i);
    }

  graphene_point_t corner =
    frame ? pst_canvas_find_room (self, frame, all, GTK_ORIENTATION_VERTICAL) : all.origin;

  for (guint i = 0; i < newcomers->len; i++)
    {
      PstPoint *position = &g_array_index (newcomers, PstPlacement, i).position;

      *position =
        pst_frame_relate (frame, GRAPHENE_POINT_INIT (position->x + corner.x - all.origin.x,
                                                      position->y + corner.y - all.origin.y));
    }
  return newcomers;
}

void
pst_canvas_finish_move (PstCanvas *self)
{
  PstDocument *document = pst_canvas_get_document (self);
  const PstBox *leader = get_leader (self);
  const PstBox *frame = self->taker;
  g_autoptr (GArray) placements = pst_canvas_list_outermost (self);
  g_autoptr (GArray) newcomers =
    frame != leader->frame ? steal_newcomers (self, placements, frame) : NULL;
  g_autoptr (GPtrArray) moved = NULL;

  pst_document_begin_edit (document);
  store_positions (self, placements);
  if (newcomers)
    moved = pst_edit_move_tasks (
      document, newcomers, frame ? frame->element : pst_workspace_get_shown (self->workspace));
  else if (self->split)
    pst_edit_insert (document, leader->element, &self->split->arrow);
  pst_document_end_edit (document);
  for (guint i = 0; moved && i < moved->len; i++)
    pst_breakpoint_list_follow_move (pst_breakpoint_list_get (self->workspace),
                                     g_array_index (newcomers, PstPlacement, i).element,
                                     moved->pdata[i]);
  if (moved)
    pst_canvas_select (self, (PstElement **) moved->pdata, moved->len);
}

/* With nothing selected the view moves instead. */
static void
nudge_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;
  g_autoptr (GArray) placements = pst_canvas_list_outermost (self);
  PstView view = self->view;
  int dx = 0;
  int dy = 0;

  g_variant_get (parameter, "(ii)", &dx, &dy);
  for (guint i = 0; i < placements->len; i++)
    {
      g_array_index (placements, PstPlacement, i).position.x += dx * PST_GRID_STEP;
      g_array_index (placements, PstPlacement, i).position.y += dy * PST_GRID_STEP;
    }
  view.offset.x -= (float) dx * PAN_STEP_PIXELS;
  view.offset.y -= (float) dy * PAN_STEP_PIXELS;
  if (placements->len > 0)
    store_positions (self, placements);
  else
    pst_canvas_set_view (self, view);
}

static int *
get_start (PstPlacement *placement, gboolean is_vertical)
{
  return is_vertical ? &placement->position.y : &placement->position.x;
}

static int
get_length (const PstPlacement *placement, gboolean is_vertical)
{
  return is_vertical ? placement->size.height : placement->size.width;
}

static int
compare_starts (gconstpointer a, gconstpointer b, gpointer is_vertical)
{
  return *get_start ((PstPlacement *) a, GPOINTER_TO_INT (is_vertical))
         - *get_start ((PstPlacement *) b, GPOINTER_TO_INT (is_vertical));
}

/* Along one axis: 0 lines up the starts, 1 the middles, 2 the ends, and 3 evens out the gaps. */
static void
align_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  g_autoptr (GArray) placements = pst_canvas_list_outermost (data);
  PstPlacement *all = (PstPlacement *) placements->data;
  gboolean is_vertical = FALSE;
  int way = 0;
  int end = G_MININT;
  int taken = 0;

  g_variant_get (parameter, "(bi)", &is_vertical, &way);
  if (placements->len < 2)
    return;
  g_array_sort_with_data (placements, compare_starts, GINT_TO_POINTER (is_vertical));
  for (guint i = 0; i < placements->len; i++)
    {
      end = MAX (end, *get_start (&all[i], is_vertical) + get_length (&all[i], is_vertical));
      taken += get_length (&all[i], is_vertical);
    }

  int start = *get_start (&all[0], is_vertical);
  int gap = MAX ((end - start - taken) / MAX ((int) placements->len - 1, 1), PST_GRID_STEP);

  for (int i = 0, next = start; i < (int) placements->len; i++)
    {
      int length = get_length (&all[i], is_vertical);

      *get_start (&all[i], is_vertical) =
        way == 3 ? next : start + (end - start - length) * way / 2;
      next += length + gap;
    }
  store_positions (data, placements);
}

static void
arrange_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;

  pst_workspace_commit (self->workspace);
  pst_layout_reset (pst_canvas_get_document (self), pst_workspace_get_shown (self->workspace));
  pst_canvas_zoom_to_fit (self);
}

void
pst_canvas_add_moving_actions (PstCanvas *self)
{
  static const GActionEntry actions[] = {
    { "nudge", nudge_action, "(ii)" },
    { "align", align_action, "(bi)" },
    { "arrange", arrange_action },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), actions, G_N_ELEMENTS (actions),
                                   self);
}
