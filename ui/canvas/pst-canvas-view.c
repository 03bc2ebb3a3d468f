/* Panning, zooming and drawing, with the minimap and the export of pictures. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "canvas/pst-canvas-private.h"
#include "diagram/pst-paint.h"
#include "diagram/pst-picture.h"
#include "pst-files.h"

#define ZOOM_STEP 1.25
#define MAP_WIDTH 150
#define MAP_HEIGHT 100
#define MAP_MARGIN 8
#define GUIDE_OVERHANG 16
#define REFUSAL_WIDTH 300
#define LABEL_ROOM 24

typedef struct
{
  PstPicture *picture;
  char *path;
} Export;

static graphene_size_t
get_size (PstCanvas *self)
{
  return GRAPHENE_SIZE_INIT (gtk_widget_get_width (GTK_WIDGET (self)),
                             gtk_widget_get_height (GTK_WIDGET (self)));
}

static gboolean
is_on (PstCanvas *self, const char *action)
{
  g_autoptr (GVariant) state =
    g_action_group_get_action_state (G_ACTION_GROUP (self->actions), action);

  return g_variant_get_boolean (state);
}

graphene_rect_t
pst_canvas_get_visible_area (PstCanvas *self)
{
  graphene_point_t corner = pst_view_to_scene (&self->view, GRAPHENE_POINT_INIT (0, 0));

  return GRAPHENE_RECT_INIT (corner.x, corner.y, get_size (self).width / self->view.zoom,
                             get_size (self).height / self->view.zoom);
}

static void
apply_view (cairo_t *cr, const PstView *view)
{
  cairo_translate (cr, view->offset.x, view->offset.y);
  cairo_scale (cr, view->zoom, view->zoom);
}

static graphene_rect_t
get_map_rect (PstCanvas *self)
{
  return GRAPHENE_RECT_INIT (MAP_MARGIN, get_size (self).height - MAP_HEIGHT - MAP_MARGIN,
                             MAP_WIDTH, MAP_HEIGHT);
}

/* From the scene to the widget, for the minimap. FALSE when all is in view, and none is needed. */
static gboolean
get_map_view (PstCanvas *self, PstView *view)
{
  graphene_rect_t extent = pst_diagram_get_extent (self->diagram);
  graphene_rect_t visible = pst_canvas_get_visible_area (self);
  graphene_rect_t map = get_map_rect (self);
  graphene_point_t centre;

  if (self->diagram->boxes->len == 0 || !is_on (self, "show-minimap")
      || (self->drag.kind != PST_DRAG_MAP && pst_rect_holds (&visible, &extent)))
    return FALSE;
  graphene_rect_get_center (&extent, &centre);
  view->zoom = fmin (fmin ((MAP_WIDTH - 2.0 * MAP_MARGIN) / extent.size.width,
                           (MAP_HEIGHT - 2.0 * MAP_MARGIN) / extent.size.height),
                     0.15);
  view->offset = GRAPHENE_POINT_INIT (map.origin.x + MAP_WIDTH / 2.0 - centre.x * view->zoom,
                                      map.origin.y + MAP_HEIGHT / 2.0 - centre.y * view->zoom);
  return TRUE;
}

gboolean
pst_canvas_is_on_map (PstCanvas *self, graphene_point_t widget_point)
{
  graphene_rect_t map = get_map_rect (self);
  PstView view;

  return graphene_rect_contains_point (&map, &widget_point) && get_map_view (self, &view);
}

void
pst_canvas_pan_by_map (PstCanvas *self, graphene_point_t widget_point)
{
  PstView view = self->view;
  PstView map;

  if (!get_map_view (self, &map))
    return;

  graphene_point_t centre = pst_view_to_scene (&map, widget_point);

  view.offset = GRAPHENE_POINT_INIT (get_size (self).width / 2 - centre.x * view.zoom,
                                     get_size (self).height / 2 - centre.y * view.zoom);
  pst_canvas_set_view (self, view);
}

static void
paint_region (PstInk *ink, graphene_rect_t rect, double line_width)
{
  cairo_t *cr = pst_ink_get_cairo (ink);

  cairo_rectangle (cr, rect.origin.x, rect.origin.y, rect.size.width, rect.size.height);
  pst_ink_choose (ink, PST_TONE_BLUE, 0.12);
  cairo_fill_preserve (cr);
  pst_ink_choose (ink, PST_TONE_BLUE, 1);
  cairo_set_line_width (cr, line_width);
  cairo_stroke (cr);
}

static void
snapshot_map (PstCanvas *self, GtkSnapshot *snapshot)
{
  graphene_rect_t rect = get_map_rect (self);
  PstView view;

  if (!get_map_view (self, &view))
    return;

  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &rect);

  pst_ink_begin (self->ink, cr, view.zoom);
  pst_ink_trace_box (self->ink, *graphene_rect_inset (&rect, 0.5F, 0.5F), 8);
  pst_ink_choose (self->ink, PST_TONE_CARD, 0.95);
  cairo_fill_preserve (cr);
  pst_ink_choose (self->ink, PST_TONE_BORDER, 1);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
  apply_view (cr, &view);
  for (guint i = 0; i < self->diagram->boxes->len; i++)
    pst_paint_box (self->ink, self->diagram->boxes->pdata[i]);
  paint_region (self->ink, pst_canvas_get_visible_area (self), 1 / view.zoom);
  cairo_destroy (cr);
}

static void
paint_guide (PstCanvas *self, const PstBox *other, gboolean is_upright)
{
  const graphene_rect_t *moved = &self->drag.origin.box->rect;
  cairo_t *cr = pst_ink_get_cairo (self->ink);
  graphene_rect_t both;

  graphene_rect_union (moved, &other->rect, &both);
  graphene_rect_inset (&both, -GUIDE_OVERHANG, -GUIDE_OVERHANG);
  if (is_upright)
    cairo_rectangle (cr, moved->origin.x + moved->size.width / 2, both.origin.y,
                     1 / self->view.zoom, both.size.height);
  else
    cairo_rectangle (cr, both.origin.x, moved->origin.y, both.size.width, 1 / self->view.zoom);
  pst_ink_choose (self->ink, PST_TONE_ORANGE, 0.8);
  cairo_fill (cr);
}

static void
paint_drag (PstCanvas *self)
{
  const PstDrag *drag = &self->drag;
  graphene_rect_t band = { drag->start, { 0, 0 } };

  graphene_rect_expand (&band, &drag->now, &band);
  if (drag->kind == PST_DRAG_BAND)
    paint_region (self->ink, band, 1 / self->view.zoom);
  if (drag->column)
    paint_guide (self, drag->column, TRUE);
  if (drag->row)
    paint_guide (self, drag->row, FALSE);
  if (drag->kind != PST_DRAG_CONNECT)
    return;

  gboolean is_error =
    pst_box_get_output_edge (drag->origin.box, drag->origin.port) == PST_EDGE_RIGHT;

  pst_paint_arrow (self->ink, &drag->draft, is_error ? PST_TONE_RED : PST_TONE_BLUE, 2, 6);
  if (drag->refusal)
    pst_paint_pill (self->ink,
                    (PstLabel){ drag->refusal->message, PST_FONT_BODY, REFUSAL_WIDTH, 3 },
                    GRAPHENE_POINT_INIT (drag->now.x, drag->now.y + PST_NODE_HEIGHT), PST_TONE_RED);
}

static void
snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PstCanvas *self = PST_CANVAS (widget);
  graphene_rect_t visible = pst_canvas_get_visible_area (self);
  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &(graphene_rect_t){ .size = get_size (self) });

  apply_view (cr, &self->view);
  pst_ink_begin (self->ink, cr, self->view.zoom * gtk_widget_get_scale_factor (widget));
  pst_paint_diagram (self->ink, self->diagram, &visible);
  if (self->drag.has_moved)
    paint_drag (self);
  cairo_destroy (cr);
  snapshot_map (self, snapshot);
  if (self->empty_state)
    gtk_widget_snapshot_child (widget, GTK_WIDGET (self->empty_state), snapshot);
}

static gboolean
announce_zoom_cb (gpointer data)
{
  PST_CANVAS (data)->zoom_source = 0;
  g_object_notify (data, "zoom");
  return G_SOURCE_REMOVE;
}

/* On whole pixels, so that borders and text stay sharp at normal size. The zoom is announced
 * later, since a label may not change while sizes are being allocated. */
static void
store_view (PstCanvas *self, PstView view)
{
  if (view.zoom != self->view.zoom && !self->zoom_source)
    self->zoom_source = g_idle_add (announce_zoom_cb, self);
  self->view =
    (PstView){ GRAPHENE_POINT_INIT (roundf (view.offset.x), roundf (view.offset.y)), view.zoom };
}

static void
size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PstCanvas *self = PST_CANVAS (widget);
  graphene_rect_t extent = pst_diagram_get_extent (self->diagram);
  GtkRequisition size;

  graphene_rect_inset (&extent, -LABEL_ROOM, 0);
  if (self->is_fitted)
    store_view (self, self->diagram->boxes->len > 0
                        ? pst_view_fit (&extent, (float) width, (float) height)
                        : (PstView){ .zoom = 1 });

  float zoom = (float) self->view.zoom;

  gtk_widget_get_preferred_size (GTK_WIDGET (self->scene), &size, NULL);
  gtk_widget_allocate (
    GTK_WIDGET (self->scene), 1, 1, -1,
    gsk_transform_scale (gsk_transform_translate (NULL, &self->view.offset), zoom, zoom));
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    if (GTK_IS_POPOVER (child))
      gtk_popover_present (GTK_POPOVER (child));
    else if (ADW_IS_STATUS_PAGE (child) && gtk_widget_get_visible (child))
      {
        gtk_widget_get_preferred_size (child, &size, NULL);
        gtk_widget_allocate (child, MAX (width, size.width), MAX (height, size.height), -1, NULL);
      }
}

void
pst_canvas_install_view (GtkWidgetClass *klass)
{
  klass->snapshot = snapshot;
  klass->size_allocate = size_allocate;
}

static void
queue_view (PstCanvas *self)
{
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
pst_canvas_set_view (PstCanvas *self, PstView view)
{
  store_view (self, view);
  self->is_fitted = FALSE;
  queue_view (self);
}

void
pst_canvas_zoom_at (PstCanvas *self, double zoom, graphene_point_t widget_point)
{
  PstView view = self->view;

  pst_view_zoom_at (&view, zoom, widget_point);
  pst_canvas_set_view (self, view);
}

void
pst_canvas_zoom_to_fit (PstCanvas *self)
{
  self->is_fitted = TRUE;
  queue_view (self);
}

void
pst_canvas_switch_view (PstCanvas *self, guint sheet_id)
{
  gpointer old_key = GUINT_TO_POINTER (self->sheet_id);
  const PstView *view = g_hash_table_lookup (self->views, GUINT_TO_POINTER (sheet_id));

  /* An edit must not move the view under the pointer. */
  if (sheet_id == self->sheet_id)
    {
      self->is_fitted &= !gtk_widget_get_mapped (GTK_WIDGET (self));
      return;
    }
  if (self->is_fitted || self->sheet_id == 0)
    g_hash_table_remove (self->views, old_key);
  else
    g_hash_table_insert (self->views, old_key, g_memdup2 (&self->view, sizeof self->view));
  self->sheet_id = sheet_id;
  if (view)
    pst_canvas_set_view (self, *view);
  else
    pst_canvas_zoom_to_fit (self);
}

void
pst_canvas_bring_into_view (PstCanvas *self, graphene_rect_t rect)
{
  PstView view = self->view;

  if (self->is_fitted && view.zoom > PST_MIN_ZOOM)
    return;
  pst_view_reveal (&view, &rect, get_size (self).width, get_size (self).height);
  pst_canvas_set_view (self, view);
}

void
pst_canvas_pop_up (PstCanvas *self, GtkPopover *popover, graphene_point_t spot)
{
  GdkRectangle at = {
    (int) CLAMP (spot.x * self->view.zoom + self->view.offset.x, 0, get_size (self).width),
    (int) CLAMP (spot.y * self->view.zoom + self->view.offset.y, 0, get_size (self).height), 1, 1
  };

  if (!gtk_widget_get_parent (GTK_WIDGET (popover)))
    gtk_widget_set_parent (GTK_WIDGET (popover), GTK_WIDGET (self));
  self->spot = spot;
  gtk_popover_set_pointing_to (popover, &at);
  gtk_popover_popup (popover);
}

static void
zoom_by (PstCanvas *self, double factor)
{
  pst_canvas_zoom_at (self, self->view.zoom * factor,
                      GRAPHENE_POINT_INIT (get_size (self).width / 2, get_size (self).height / 2));
}

static void
zoom_in_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  zoom_by (self, ZOOM_STEP);
}

static void
zoom_out_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  zoom_by (self, 1 / ZOOM_STEP);
}

static void
zoom_reset_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  zoom_by (self, 1 / PST_CANVAS (self)->view.zoom);
}

static void
zoom_fit_action (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  pst_canvas_zoom_to_fit (self);
}

static void
toggled_cb (GSimpleAction *action, GVariant *state, gpointer data)
{
  PstCanvas *self = data;

  g_simple_action_set_state (action, state);
  self->diagram->shows_trees = is_on (self, "show-trees");
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
export_free (gpointer data)
{
  Export *job = data;

  pst_picture_free (job->picture);
  g_free (job->path);
  g_free (job);
}

static void
export_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Export *job = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *name = g_filename_display_basename (job->path);

  g_task_return_pointer (task,
                         pst_picture_save (job->picture, job->path, &error)
                           ? g_strdup_printf (_ ("The picture is in %s."), name)
                           : g_strdup_printf (_ ("Cannot export %s: %s"), name, error->message),
                         g_free);
}

static void
exported_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (PstWorkspace) workspace = data;
  g_autofree char *message = g_task_propagate_pointer (G_TASK (result), NULL);

  pst_workspace_tell (workspace, message);
}

/* From a diagram of its own: in the light style, with nothing selected. */
static void
export_to (GtkWidget *widget, const char *path)
{
  PstCanvas *self = PST_CANVAS (widget);

  if (!path)
    return;

  g_autoptr (GTask) task = g_task_new (NULL, NULL, exported_cb, g_object_ref (self->workspace));
  g_autoptr (PstInk) ink = pst_ink_new (NULL, FALSE);
  g_autoptr (PstDiagram) diagram = pst_diagram_new (pst_workspace_get_shown (self->workspace), ink);
  Export *job = g_new (Export, 1);

  diagram->shows_trees = self->diagram->shows_trees;
  pst_diagram_show_plan (
    diagram, pst_workspace_get_plan (self->workspace, pst_workspace_get_flow (self->workspace)));
  *job = (Export){ pst_picture_new (diagram, ink), g_strdup (path) };
  g_task_set_task_data (task, job, export_free);
  g_task_run_in_thread (task, export_thread);
}

static void
export_action (GSimpleAction *action, GVariant *extension, gpointer data)
{
  PstCanvas *self = data;
  const PstElement *sheet = pst_workspace_get_shown (self->workspace);
  g_autofree char *folder = pst_document_dup_folder (pst_canvas_get_document (self));
  g_autofree char *name =
    g_strjoin (".", pst_element_get_label (sheet), g_variant_get_string (extension, NULL), NULL);

  pst_choose_file (GTK_WIDGET (self),
                   &(PstFileRequest){ _ ("Export a Picture"), GTK_FILE_CHOOSER_ACTION_SAVE,
                                      .folder = folder, .name = g_strdelimit (name, "/", '-') },
                   export_to);
}

void
pst_canvas_add_view_actions (PstCanvas *self)
{
  static const GActionEntry actions[] = {
    { "zoom-in", zoom_in_action },
    { "zoom-out", zoom_out_action },
    { "zoom-reset", zoom_reset_action },
    { "zoom-fit", zoom_fit_action },
    { "show-minimap", NULL, NULL, "true", toggled_cb },
    { "show-trees", NULL, NULL, "false", toggled_cb },
    { "export", export_action, "s" },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), actions, G_N_ELEMENTS (actions),
                                   self);
}
