/* The pointer on the canvas. A drag shows its effect as it goes and edits the document once, when
 * it ends; any other edit meanwhile cancels it, so it never holds a box that is gone. */

#include "config.h"

#include <math.h>

#include "canvas/pst-canvas-private.h"

#define REACH_PIXELS 11.0
#define MAX_REACH 16.0 /* zoomed far out, ports must still leave some of the box to grab */
#define DRAG_THRESHOLD_PIXELS 4
#define SCROLL_STEP_PIXELS 48
#define MAX_EDGE_SCROLL_PIXELS 10 /* a frame */
#define WHEEL_ZOOM_STEP 1.1

PstHit
pst_canvas_hit (PstCanvas *self, graphene_point_t widget_point)
{
  if (pst_canvas_is_on_map (self, widget_point))
    return (PstHit){ PST_HIT_NOTHING };
  return pst_diagram_hit (self->diagram, pst_view_to_scene (&self->view, widget_point),
                          (float) MIN (REACH_PIXELS / self->view.zoom, MAX_REACH));
}

static gboolean
is_on_ground (const PstHit *hit)
{
  return hit->kind == PST_HIT_NOTHING || hit->kind == PST_HIT_INSIDE;
}

static void
select_box (PstCanvas *self, const PstBox *box, gboolean toggles)
{
  g_autoptr (GPtrArray) selection = toggles ? pst_canvas_list_selection (self) : g_ptr_array_new ();

  if (!g_ptr_array_remove (selection, box->element))
    g_ptr_array_add (selection, box->element);
  pst_canvas_select (self, (PstElement **) selection->pdata, selection->len);
}

/* A frame must lie wholly in the band, so that one can be drawn inside it. */
static void
select_band (PstCanvas *self, const PstDrag *drag)
{
  g_autoptr (GPtrArray) selection = pst_canvas_list_selection (self);
  graphene_rect_t band = { drag->start, { 0, 0 } };

  graphene_rect_expand (&band, &drag->now, &band);
  for (guint i = 0; i < self->diagram->boxes->len; i++)
    {
      const PstBox *box = self->diagram->boxes->pdata[i];
      gboolean is_caught = pst_box_is_open_frame (box)
                             ? pst_rect_holds (&band, &box->rect)
                             : graphene_rect_intersection (&band, &box->rect, NULL);

      if (is_caught && !box->is_selected)
        g_ptr_array_add (selection, box->element);
    }
  pst_canvas_select (self, (PstElement **) selection->pdata, selection->len);
}

/* Pressing a selected box keeps the others selected, so that they can be moved together. */
static void
select_pressed (PstCanvas *self, const PstHit *hit, gboolean extends)
{
  if (hit->path)
    pst_workspace_select_path (self->workspace, &hit->path->arrow);
  else if (!is_on_ground (hit) && (extends || !hit->box->is_selected))
    select_box (self, hit->box, extends);
  else if (is_on_ground (hit) && !extends)
    pst_canvas_select (self, NULL, 0);
}

/* A task's constraint ends at the sibling that holds what the pointer is on. */
static PstHit
find_target (PstCanvas *self, const PstDrag *drag)
{
  const PstBox *source = drag->origin.box;
  PstHit hit = pst_diagram_hit (self->diagram, drag->now, REACH_PIXELS);
  PstBox *sibling = hit.box;

  if (!hit.box || hit.box->kind == PST_BOX_NOTE
      || (hit.kind == PST_HIT_INSIDE && hit.box == source->frame))
    return (PstHit){ PST_HIT_NOTHING };
  while (sibling && sibling->frame != source->frame)
    sibling = sibling->frame;
  return sibling && sibling != hit.box ? (PstHit){ PST_HIT_BOX, sibling } : hit;
}

static void
update_draft (PstCanvas *self)
{
  PstDrag *drag = &self->drag;
  const PstBox *source = drag->origin.box;
  PstHit hit = find_target (self, drag);
  graphene_point_t end = drag->now;

  g_clear_error (&drag->refusal);

  gboolean fits = hit.box && hit.box != source
                  && pst_canvas_can_connect (source, drag->origin.port, &hit, &drag->refusal);

  if (fits && (hit.kind == PST_HIT_INPUT || hit.box->n_inputs <= 1))
    end = pst_box_locate_input (hit.box, hit.kind == PST_HIT_INPUT ? hit.port : 0);
  drag->draft = pst_curve_between (pst_box_locate_output (source, drag->origin.port),
                                   pst_box_get_output_edge (source, drag->origin.port), end);
  pst_canvas_show_taker (self, fits ? hit.box : NULL, NULL);
}

static void
finish_connecting (PstCanvas *self, const PstDrag *drag)
{
  PstHit hit = find_target (self, drag);

  if (!hit.box)
    pst_canvas_offer (self, drag->origin.box, drag->origin.port, drag->now);
  else if (hit.box != drag->origin.box)
    pst_canvas_connect (self, drag->origin.box, drag->origin.port, &hit);
}

static PstDragKind
choose_drag (PstCanvas *self, const PstDrag *drag, guint button)
{
  if (button == GDK_BUTTON_MIDDLE || self->is_space_held)
    return PST_DRAG_PAN;
  if (pst_canvas_is_on_map (self, drag->widget_start))
    return PST_DRAG_MAP;
  if (drag->origin.kind == PST_HIT_OUTPUT)
    return PST_DRAG_CONNECT;
  select_pressed (self, &drag->origin, drag->extends);
  if (is_on_ground (&drag->origin))
    return PST_DRAG_BAND;
  return drag->origin.box && drag->origin.box->is_selected ? PST_DRAG_MOVE : PST_DRAG_NONE;
}

static void
drag_begin_cb (GtkGestureDrag *gesture, double x, double y, PstCanvas *self)
{
  guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));
  GdkModifierType state =
    gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  PstDrag drag = { .widget_start = GRAPHENE_POINT_INIT (x, y),
                   .extends = (state & (GDK_SHIFT_MASK | GDK_CONTROL_MASK)) != 0 };

  /* Before the hit, because committing may change the diagram. */
  pst_workspace_commit (self->workspace);
  gtk_widget_grab_focus (GTK_WIDGET (self));
  pst_canvas_cancel_drag (self);
  drag.start = drag.now = pst_view_to_scene (&self->view, drag.widget_start);
  drag.origin = pst_canvas_hit (self, drag.widget_start);

  if (button == GDK_BUTTON_SECONDARY)
    {
      select_pressed (self, &drag.origin, FALSE);
      gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_DENIED);
      pst_canvas_show_menu (self, drag.start);
      return;
    }
  drag.kind = choose_drag (self, &drag, button);
  if (drag.kind == PST_DRAG_PAN)
    drag.offset = self->view.offset;
  self->drag = drag;
}

static void
follow_pointer (PstCanvas *self)
{
  self->drag.now = pst_view_to_scene (&self->view, self->drag.widget_now);
  if (self->drag.kind == PST_DRAG_MOVE)
    pst_canvas_update_move (self);
  else if (self->drag.kind == PST_DRAG_CONNECT)
    update_draft (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static float
get_edge_scroll (float position, int length)
{
  float beyond = position - CLAMP (position, 0, (float) length);

  return CLAMP (beyond / 5, -MAX_EDGE_SCROLL_PIXELS, MAX_EDGE_SCROLL_PIXELS);
}

/* Dragging past an edge brings what is there into view. */
static gboolean
edge_scroll_cb (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  PstCanvas *self = PST_CANVAS (widget);
  PstView view = self->view;

  if (gtk_widget_contains (widget, self->drag.widget_now.x, self->drag.widget_now.y))
    {
      self->drag.scroll_tick = 0;
      return G_SOURCE_REMOVE;
    }
  view.offset.x -= get_edge_scroll (self->drag.widget_now.x, gtk_widget_get_width (widget));
  view.offset.y -= get_edge_scroll (self->drag.widget_now.y, gtk_widget_get_height (widget));
  pst_canvas_set_view (self, view);
  follow_pointer (self);
  return G_SOURCE_CONTINUE;
}

static void
drag_update_cb (GtkGestureDrag *gesture, double dx, double dy, PstCanvas *self)
{
  PstDrag *drag = &self->drag;

  drag->widget_now = GRAPHENE_POINT_INIT (drag->widget_start.x + dx, drag->widget_start.y + dy);
  drag->has_moved |= hypot (dx, dy) > DRAG_THRESHOLD_PIXELS;
  if (drag->kind == PST_DRAG_MAP)
    pst_canvas_pan_by_map (self, drag->widget_now);
  else if (drag->kind == PST_DRAG_PAN && drag->has_moved)
    pst_canvas_set_view (
      self,
      (PstView){ GRAPHENE_POINT_INIT (drag->offset.x + dx, drag->offset.y + dy), self->view.zoom });
  else if (drag->kind != PST_DRAG_NONE && drag->has_moved)
    {
      follow_pointer (self);
      if (!drag->scroll_tick)
        drag->scroll_tick =
          gtk_widget_add_tick_callback (GTK_WIDGET (self), edge_scroll_cb, NULL, NULL);
    }
}

static void
finish_click (PstCanvas *self, const PstDrag *drag)
{
  if (drag->kind == PST_DRAG_BAND && drag->origin.box)
    select_box (self, drag->origin.box, drag->extends);
  else if (drag->kind == PST_DRAG_CONNECT || (drag->kind == PST_DRAG_MOVE && !drag->extends))
    select_box (self, drag->origin.box, FALSE);
  if (drag->kind == PST_DRAG_MOVE && drag->origin.kind == PST_HIT_EXPANDER && !drag->extends)
    pst_canvas_activate (self, "open");
}

static void
drag_end_cb (GtkGestureDrag *gesture, double dx, double dy, PstCanvas *self)
{
  drag_update_cb (gesture, dx, dy, self);

  PstDrag drag = self->drag;

  if (drag.has_moved && drag.kind == PST_DRAG_MOVE)
    pst_canvas_finish_move (self);
  pst_canvas_cancel_drag (self);
  if (!drag.has_moved)
    finish_click (self, &drag);
  else if (drag.kind == PST_DRAG_CONNECT)
    finish_connecting (self, &drag);
  else if (drag.kind == PST_DRAG_BAND)
    select_band (self, &drag);
}

static void
released_cb (PstCanvas *self, int n_presses, double x, double y)
{
  graphene_point_t widget_point = GRAPHENE_POINT_INIT (x, y);
  PstHit hit = pst_canvas_hit (self, widget_point);

  if (n_presses != 2 || hit.kind == PST_HIT_EXPANDER || pst_canvas_is_on_map (self, widget_point))
    return;
  pst_canvas_cancel_drag (self);
  if (is_on_ground (&hit))
    pst_canvas_offer (self, NULL, 0, pst_view_to_scene (&self->view, widget_point));
  else
    pst_canvas_activate (self, "open");
}

static void
motion_cb (GtkEventControllerMotion *controller, double x, double y, PstCanvas *self)
{
  self->widget_pointer = GRAPHENE_POINT_INIT (x, y);
  if (self->drag.kind != PST_DRAG_NONE)
    return;

  const char *name =
    pst_canvas_hit (self, self->widget_pointer).kind == PST_HIT_OUTPUT ? "crosshair" : NULL;
  GdkCursor *cursor = gtk_widget_get_cursor (GTK_WIDGET (self));

  if (g_strcmp0 (name, cursor ? gdk_cursor_get_name (cursor) : NULL) != 0)
    gtk_widget_set_cursor_from_name (GTK_WIDGET (self), name);
}

static gboolean
scroll_cb (GtkEventControllerScroll *controller, double dx, double dy, PstCanvas *self)
{
  GdkModifierType state =
    gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  double step = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL
                  ? SCROLL_STEP_PIXELS
                  : 1;
  PstView view = self->view;

  if (state & GDK_CONTROL_MASK)
    pst_view_zoom_at (&view, view.zoom * pow (WHEEL_ZOOM_STEP, -dy * step / SCROLL_STEP_PIXELS),
                      self->widget_pointer);
  else
    {
      view.offset.x -= (float) (step * (state & GDK_SHIFT_MASK ? dy : dx));
      view.offset.y -= (float) (step * (state & GDK_SHIFT_MASK ? dx : dy));
    }
  pst_canvas_set_view (self, view);
  return TRUE;
}

static void
pinch_begin_cb (PstCanvas *self)
{
  self->pinch_zoom = self->view.zoom;
}

static void
pinch_cb (GtkGestureZoom *gesture, double scale, PstCanvas *self)
{
  pst_canvas_zoom_at (self, self->pinch_zoom * scale, self->widget_pointer);
}

static gboolean
key_pressed_cb (PstCanvas *self, guint keyval)
{
  self->is_space_held |= keyval == GDK_KEY_space && pst_canvas_has_keyboard (self);
  return FALSE;
}

static void
release_space_cb (PstCanvas *self)
{
  self->is_space_held = FALSE;
}

/* Only what happens on the canvas itself, and not in one of its popovers. */
static gpointer
add_controller (PstCanvas *self, gpointer controller)
{
  gtk_event_controller_set_propagation_limit (controller, GTK_LIMIT_SAME_NATIVE);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

void
pst_canvas_add_gestures (PstCanvas *self)
{
  GtkGestureSingle *drag = add_controller (self, gtk_gesture_drag_new ());
  GtkGesture *pinch = add_controller (self, gtk_gesture_zoom_new ());
  GtkEventController *keys = add_controller (self, gtk_event_controller_key_new ());

  gtk_gesture_single_set_button (drag, 0);
  g_signal_connect (drag, "drag-begin", G_CALLBACK (drag_begin_cb), self);
  g_signal_connect (drag, "drag-update", G_CALLBACK (drag_update_cb), self);
  g_signal_connect (drag, "drag-end", G_CALLBACK (drag_end_cb), self);
  g_signal_connect_swapped (drag, "cancel", G_CALLBACK (pst_canvas_cancel_drag), self);
  g_signal_connect_swapped (add_controller (self, gtk_gesture_click_new ()), "released",
                            G_CALLBACK (released_cb), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (pinch_begin_cb), self);
  g_signal_connect (pinch, "scale-changed", G_CALLBACK (pinch_cb), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_pressed_cb), self);
  g_signal_connect_swapped (keys, "key-released", G_CALLBACK (release_space_cb), self);
  g_signal_connect_swapped (add_controller (self, gtk_event_controller_focus_new ()), "leave",
                            G_CALLBACK (release_space_cb), self);
  g_signal_connect (add_controller (self, gtk_event_controller_motion_new ()), "motion",
                    G_CALLBACK (motion_cb), self);
  g_signal_connect (
    add_controller (self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES)),
    "scroll", G_CALLBACK (scroll_cb), self);
}

void
pst_canvas_cancel_drag (PstCanvas *self)
{
  if (self->drag.kind == PST_DRAG_MOVE && self->drag.has_moved)
    pst_canvas_shift_selection (self, -self->drag.offset.x, -self->drag.offset.y);
  if (self->drag.scroll_tick)
    gtk_widget_remove_tick_callback (GTK_WIDGET (self), self->drag.scroll_tick);
  g_clear_error (&self->drag.refusal);
  self->drag = (PstDrag){ PST_DRAG_NONE };
  pst_canvas_show_taker (self, NULL, NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}
