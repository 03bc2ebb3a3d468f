/* Keeps the diagram in step with the workspace and the run. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "canvas/pst-canvas-private.h"
#include "debug/pst-debug-marks.h"
#include "preview/pst-highlight.h"
#include "pst-look.h"

#define MAX_TOOLTIP_PROBLEMS 6

enum
{
  PROP_ZOOM = 1,
};

G_DEFINE_FINAL_TYPE (PstCanvas, pst_canvas, GTK_TYPE_WIDGET)

static gpointer
get_key (const PstElement *element)
{
  return GUINT_TO_POINTER (pst_element_get_id (element));
}

static char *
describe_box (PstCanvas *self, const PstBox *box)
{
  PstSeverity worst = PST_SEVERITY_NOTE;
  g_autofree char *description = pst_box_describe (box);
  g_autofree char *problems = pst_problems_summarize (
    pst_workspace_get_problems (self->workspace, box->element), MAX_TOOLTIP_PROBLEMS, &worst);

  return g_strjoin ("\n", description, problems, NULL);
}

static void
show_marks (PstCanvas *self)
{
  const PstLineage *lineage = pst_highlight_get_lineage (pst_highlight_get (self->workspace));

  for (guint i = 0; i < self->diagram->boxes->len; i++)
    {
      PstBox *box = self->diagram->boxes->pdata[i];
      PstLineageRole role =
        lineage ? pst_lineage_get_role (lineage, box->element) : PST_LINEAGE_NONE;

      box->is_dimmed = lineage && role == PST_LINEAGE_NONE && !box->is_selected;
      box->is_marked =
        box == self->taker || role > PST_LINEAGE_CARRIES
        || (self->found && g_hash_table_contains (self->found, get_key (box->element)));
    }
  for (guint i = 0; i < self->diagram->paths->len; i++)
    {
      PstDrawnPath *path = &g_array_index (self->diagram->paths, PstDrawnPath, i);
      gboolean is_traced = lineage
                           && pst_lineage_has_path (lineage, path->arrow.source, path->arrow.output,
                                                    path->arrow.target);

      path->is_dimmed = lineage && !is_traced;
      path->is_marked = path == self->split || is_traced;
    }
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

/* The keyboard follows the selection, which is how a screen reader hears of it. */
static void
follow_with_focus (PstCanvas *self)
{
  g_autoptr (GPtrArray) selection = pst_canvas_list_selection (self);
  const PstDrawnPath *path = pst_canvas_get_selected_path (self);
  const PstBox *box = selection->len > 0
                        ? pst_diagram_find_box (self->diagram, selection->pdata[selection->len - 1])
                        : NULL;
  g_autofree char *description = NULL;

  if (!pst_canvas_has_keyboard (self))
    return;
  if (!box && !path)
    {
      gtk_widget_grab_focus (GTK_WIDGET (self));
      return;
    }
  description = box ? describe_box (self, box) : pst_drawn_path_describe (path);
  pst_scene_focus (self->scene, box, description);
}

/* An <after> that is selected by itself, as from a problem, counts as its path. */
static gboolean
is_path_selected (PstCanvas *self, const PstArrow *arrow)
{
  const PstArrow *selected = pst_workspace_get_selected_path (self->workspace);

  if (selected)
    return selected->holder == arrow->holder && selected->input == arrow->input;
  return pst_element_is_constraint (arrow->holder)
         && pst_workspace_is_selected (self->workspace, arrow->holder);
}

static void
show_selection (PstCanvas *self)
{
  g_autoptr (GPtrArray) selection = pst_canvas_list_selection (self);

  for (guint i = 0; i < self->diagram->boxes->len; i++)
    ((PstBox *) self->diagram->boxes->pdata[i])->is_selected = FALSE;
  for (guint i = 0; i < selection->len; i++)
    pst_diagram_find_box (self->diagram, selection->pdata[i])->is_selected = TRUE;
  for (guint i = 0; i < self->diagram->paths->len; i++)
    {
      PstDrawnPath *path = &g_array_index (self->diagram->paths, PstDrawnPath, i);

      path->is_selected = is_path_selected (self, &path->arrow);
    }
  pst_canvas_update_actions (self);
  follow_with_focus (self);
  show_marks (self);
}

static void
selection_changed_cb (PstCanvas *self)
{
  if (self->drag.kind == PST_DRAG_MOVE)
    pst_canvas_cancel_drag (self);
  g_hash_table_remove_all (self->selected_notes);
  show_selection (self);
}

static void
validated_cb (PstCanvas *self)
{
  for (guint i = 0; i < self->diagram->boxes->len; i++)
    {
      PstBox *box = self->diagram->boxes->pdata[i];
      const GPtrArray *problems = pst_workspace_get_problems (self->workspace, box->element);

      box->severity = PST_SEVERITY_NOTE;
      for (guint j = 0; problems && j < problems->len; j++)
        box->severity = MAX (box->severity, ((PstProblem *) problems->pdata[j])->severity);
    }
  pst_diagram_show_plan (
    self->diagram,
    pst_workspace_get_plan (self->workspace, pst_workspace_get_flow (self->workspace)));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
show_debugging (PstCanvas *self)
{
  pst_diagram_show_debugging (self->diagram, pst_debug_session_get (self->workspace, self->runner));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
sampled_cb (PstCanvas *self)
{
  pst_diagram_show_progress (self->diagram, pst_runner_get_progress (self->runner));
  show_debugging (self);
}

/* Once for each run that fails, so that the user can scroll away again. */
static void
reveal_failure (PstCanvas *self)
{
  const PstRunProgress *progress = pst_runner_get_progress (self->runner);

  if (!progress || progress->state != PST_STATE_FAILED
      || progress->start_time_us == self->revealed_run_us || self->drag.kind != PST_DRAG_NONE)
    return;
  self->revealed_run_us = progress->start_time_us;
  for (guint i = 0; i < self->diagram->boxes->len; i++)
    {
      const PstBox *box = self->diagram->boxes->pdata[i];

      if (box->has_state && box->state == PST_STATE_FAILED && !pst_box_is_open_frame (box))
        {
          pst_canvas_bring_into_view (self, box->rect);
          return;
        }
    }
}

static void
show_empty_state (PstCanvas *self)
{
  static const char *const texts[][3] = {
    [PST_TAB_CONTROL_FLOW] = { "pst-sequence-symbolic", N_ ("Start with a Task"),
                               N_ ("Drag tasks here from the palette, then drag from the dot below "
                                   "one to the task that must wait for it.") },
    [PST_TAB_DATA_FLOW] = { "pst-data-flow-symbolic", N_ ("Start with a Source"),
                            N_ ("Drop a data file here, or drag components from the palette. Then "
                                "drag from the dot below one to the next. Rows flow downward.") },
    [PST_TAB_EVENT_HANDLERS] = { "pst-event-handler-symbolic", N_ ("Nothing Runs on This Event"),
                                 N_ ("Drag tasks here from the palette to handle it.") },
  };
  const char *const *text = texts[pst_workspace_get_tab (self->workspace)];
  gboolean is_empty = self->diagram->boxes->len == 0;

  if (is_empty && !self->empty_state)
    {
      self->empty_state =
        g_object_new (ADW_TYPE_STATUS_PAGE, "can-target", FALSE, "can-focus", FALSE, NULL);
      gtk_widget_add_css_class (GTK_WIDGET (self->empty_state), "compact");
      gtk_widget_set_parent (GTK_WIDGET (self->empty_state), GTK_WIDGET (self));
    }
  if (self->empty_state)
    g_object_set (self->empty_state, "visible", is_empty, "icon-name", text[0], "title",
                  _ (text[1]), "description", _ (text[2]), NULL);
}

static void
changed_cb (PstCanvas *self)
{
  PstElement *sheet = pst_workspace_get_shown (self->workspace);
  gboolean shows_trees = self->diagram->shows_trees;

  pst_canvas_cancel_drag (self);
  pst_canvas_switch_view (self, sheet ? pst_element_get_id (sheet) : 0);
  self->diagram = pst_diagram_new (sheet, self->ink);
  self->diagram->shows_trees = shows_trees;
  pst_scene_take_diagram (self->scene, self->diagram);
  show_empty_state (self);
  validated_cb (self);
  sampled_cb (self);
  show_selection (self);
}

static void
reveal_cb (PstCanvas *self, guint element_id)
{
  const PstElement *element = pst_document_find_by_id (pst_canvas_get_document (self), element_id);

  while (element && !pst_diagram_find_box (self->diagram, element))
    element = pst_element_get_parent (element);
  if (element)
    pst_canvas_bring_into_view (self, pst_diagram_find_box (self->diagram, element)->rect);
}

static void
renew_ink (PstCanvas *self)
{
  const PangoFontDescription *font =
    pango_context_get_font_description (gtk_widget_get_pango_context (GTK_WIDGET (self)));

  g_clear_pointer (&self->ink, pst_ink_free);
  self->ink = pst_ink_new (pango_font_description_get_family (font),
                           adw_style_manager_get_dark (adw_style_manager_get_default ()));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static gboolean
pst_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
  PstCanvas *self = PST_CANVAS (widget);
  PstHit hit = pst_canvas_hit (self, GRAPHENE_POINT_INIT (x, y));
  g_autofree char *text = NULL;

  if (by_key || self->drag.kind != PST_DRAG_NONE
      || GTK_IS_POPOVER (gtk_widget_get_focus_child (widget)))
    return FALSE;
  if (hit.path)
    text = pst_drawn_path_describe (hit.path);
  else if (hit.kind == PST_HIT_OUTPUT
           && pst_box_get_output_edge (hit.box, hit.port) == PST_EDGE_RIGHT)
    text = g_strdup (_ ("Drag from here to send the rows with errors elsewhere."));
  else if (hit.box && hit.kind != PST_HIT_INSIDE && hit.box->kind != PST_BOX_NOTE)
    {
      const char *name = pst_element_get_label (hit.box->element);
      g_autofree char *description = describe_box (self, hit.box);

      text = g_strcmp0 (name, hit.box->subtitle) == 0 ? g_strdup (description)
                                                      : g_strjoin ("\n", name, description, NULL);
    }
  else
    return FALSE;

  g_autofree char *valid = g_utf8_make_valid (text, -1); /* a loop's pass may be a file name */

  gtk_tooltip_set_text (tooltip, valid);
  return TRUE;
}

/* One stop for Tab, however many nodes there are. */
static gboolean
pst_canvas_focus (GtkWidget *widget, GtkDirectionType direction)
{
  GtkWidget *child = gtk_widget_get_focus_child (widget);

  if (GTK_IS_POPOVER (child))
    return gtk_widget_child_focus (child, direction);
  return !pst_canvas_has_keyboard (PST_CANVAS (widget)) && gtk_widget_grab_focus (widget);
}

static void
pst_canvas_get_property (GObject *object, guint property, GValue *value, GParamSpec *pspec)
{
  g_value_set_double (value, PST_CANVAS (object)->view.zoom);
}

static void
pst_canvas_dispose (GObject *object)
{
  PstCanvas *self = PST_CANVAS (object);

  if (self->workspace)
    {
      pst_canvas_cancel_drag (self);
      g_signal_handlers_disconnect_by_data (self->workspace, self);
      g_signal_handlers_disconnect_by_data (pst_highlight_get (self->workspace), self);
      g_signal_handlers_disconnect_by_data (pst_breakpoint_list_get (self->workspace), self);
      g_signal_handlers_disconnect_by_data (self->runner, self);
    }
  self->is_editing_note = FALSE;
  g_clear_handle_id (&self->zoom_source, g_source_remove);
  pst_widget_unparent_children (GTK_WIDGET (self));
  g_clear_object (&self->actions);
  g_clear_object (&self->workspace);
  g_clear_object (&self->runner);
  G_OBJECT_CLASS (pst_canvas_parent_class)->dispose (object);
}

static void
pst_canvas_finalize (GObject *object)
{
  PstCanvas *self = PST_CANVAS (object);

  g_clear_pointer (&self->found, g_hash_table_unref);
  g_hash_table_unref (self->selected_notes);
  g_hash_table_unref (self->views);
  pst_ink_free (self->ink);
  G_OBJECT_CLASS (pst_canvas_parent_class)->finalize (object);
}

static void
pst_canvas_class_init (PstCanvasClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = pst_canvas_get_property;
  object_class->dispose = pst_canvas_dispose;
  object_class->finalize = pst_canvas_finalize;
  widget_class->focus = pst_canvas_focus;
  widget_class->query_tooltip = pst_canvas_query_tooltip;
  pst_canvas_install_view (widget_class);
  g_object_class_install_property (object_class, PROP_ZOOM,
                                   g_param_spec_double ("zoom", NULL, NULL, 0, PST_MAX_ZOOM, 1,
                                                        G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));
  gtk_widget_class_set_css_name (widget_class, "canvas");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
pst_canvas_init (PstCanvas *self)
{
  self->view.zoom = 1;
  self->is_fitted = TRUE;
  self->views = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->selected_notes = g_hash_table_new (NULL, NULL);
  self->actions = g_simple_action_group_new ();
  self->scene = pst_scene_new ();
  self->diagram = pst_scene_get_diagram (self->scene);
  gtk_widget_set_parent (GTK_WIDGET (self->scene), GTK_WIDGET (self));
  pst_widget_set_label (GTK_WIDGET (self), _ ("Canvas"));
  renew_ink (self);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (renew_ink),
                           self, G_CONNECT_SWAPPED);
}

PstCanvas *
pst_canvas_new (PstWorkspace *workspace, PstRunner *runner)
{
  PstCanvas *self = g_object_new (PST_TYPE_CANVAS, "focusable", TRUE, "has-tooltip", TRUE,
                                  "overflow", GTK_OVERFLOW_HIDDEN, NULL);

  self->workspace = g_object_ref (workspace);
  self->runner = g_object_ref (runner);
  pst_canvas_add_gestures (self);
  pst_canvas_add_commands (self);
  pst_canvas_add_view_actions (self);
  pst_canvas_add_moving_actions (self);
  pst_canvas_add_clipboard_actions (self);
  pst_canvas_set_up_adding (self);
  pst_workspace_listen (workspace, "commit", G_CALLBACK (pst_canvas_commit_note), self);
  pst_workspace_listen (workspace, "changed", G_CALLBACK (changed_cb), self);
  pst_workspace_listen (workspace, "selection-changed", G_CALLBACK (selection_changed_cb), self);
  pst_workspace_listen (workspace, "validated", G_CALLBACK (validated_cb), self);
  pst_workspace_listen (workspace, "reveal", G_CALLBACK (reveal_cb), self);
  g_signal_connect_swapped (pst_highlight_get (workspace), "changed", G_CALLBACK (show_marks),
                            self);
  g_signal_connect_swapped (pst_breakpoint_list_get (workspace), "changed",
                            G_CALLBACK (show_debugging), self);
  g_signal_connect_swapped (runner, "sampled", G_CALLBACK (sampled_cb), self);
  g_signal_connect_swapped (runner, "sampled", G_CALLBACK (reveal_failure), self);
  changed_cb (self);
  return self;
}

PstScene *
pst_canvas_get_scene (PstCanvas *self)
{
  return self->scene;
}

GActionGroup *
pst_canvas_get_actions (PstCanvas *self)
{
  return G_ACTION_GROUP (self->actions);
}

gboolean
pst_canvas_has_keyboard (PstCanvas *self)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));
  GtkWidget *focus = root ? gtk_root_get_focus (root) : NULL;

  return focus == GTK_WIDGET (self)
         || (focus && gtk_widget_get_parent (focus) == GTK_WIDGET (self->scene));
}

void
pst_canvas_take_found (PstCanvas *self, GHashTable *ids)
{
  g_clear_pointer (&self->found, g_hash_table_unref);
  self->found = ids;
  show_marks (self);
}

void
pst_canvas_go_to (PstCanvas *self, PstElement *element)
{
  pst_canvas_select (self, &element, 1);
  reveal_cb (self, pst_element_get_id (element));
}

PstDocument *
pst_canvas_get_document (PstCanvas *self)
{
  return pst_workspace_get_document (self->workspace);
}

PstElement *
pst_canvas_ensure_sheet (PstCanvas *self)
{
  PstElement *sheet = pst_workspace_get_shown (self->workspace);
  const char *event = NULL;
  PstElement *owner = pst_workspace_get_event (self->workspace, &event);

  if (sheet)
    return sheet;
  if (pst_workspace_get_tab (self->workspace) == PST_TAB_DATA_FLOW)
    return pst_edit_add_data_flow (pst_canvas_get_document (self));
  return pst_edit_add_handler (pst_canvas_get_document (self), owner, event);
}

GPtrArray *
pst_canvas_list_selection (PstCanvas *self)
{
  const GPtrArray *nodes = pst_workspace_get_selection (self->workspace);
  GPtrArray *selection = g_ptr_array_new ();

  if (pst_workspace_get_selected_path (self->workspace))
    return selection;
  for (guint i = 0; i < nodes->len; i++)
    if (pst_diagram_find_box (self->diagram, nodes->pdata[i]))
      g_ptr_array_add (selection, nodes->pdata[i]);
  for (guint i = 0; i < self->diagram->boxes->len; i++)
    {
      const PstBox *box = self->diagram->boxes->pdata[i];

      if (box->kind == PST_BOX_NOTE
          && g_hash_table_contains (self->selected_notes, get_key (box->element)))
        g_ptr_array_add (selection, box->element);
    }
  return selection;
}

GArray *
pst_canvas_list_outermost (PstCanvas *self)
{
  GArray *placements = g_array_new (FALSE, FALSE, sizeof (PstPlacement));

  for (guint i = 0; i < self->diagram->boxes->len; i++)
    {
      const PstBox *box = self->diagram->boxes->pdata[i];
      PstPlacement placement = { box->element,
                                 { (int) box->rect.origin.x, (int) box->rect.origin.y },
                                 .size = { (int) box->rect.size.width,
                                           (int) box->rect.size.height } };

      if (box->is_selected && !pst_box_is_in_selection (box->frame))
        g_array_append_val (placements, placement);
    }
  return placements;
}

PstBox *
pst_canvas_get_selected_box (PstCanvas *self)
{
  g_autoptr (GPtrArray) selection = pst_canvas_list_selection (self);

  return selection->len == 1 ? pst_diagram_find_box (self->diagram, selection->pdata[0]) : NULL;
}

PstDrawnPath *
pst_canvas_get_selected_path (PstCanvas *self)
{
  for (guint i = 0; i < self->diagram->paths->len; i++)
    if (g_array_index (self->diagram->paths, PstDrawnPath, i).is_selected)
      return &g_array_index (self->diagram->paths, PstDrawnPath, i);
  return NULL;
}

void
pst_canvas_select (PstCanvas *self, PstElement *const *elements, guint n_elements)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  for (guint i = 0; i < n_elements; i++)
    if (!pst_element_is_note (elements[i]))
      g_ptr_array_add (nodes, elements[i]);
  pst_workspace_set_selection (self->workspace, (PstElement **) nodes->pdata, nodes->len);
  g_hash_table_remove_all (self->selected_notes);
  for (guint i = 0; i < n_elements; i++)
    if (pst_element_is_note (elements[i]))
      g_hash_table_add (self->selected_notes, get_key (elements[i]));
  show_selection (self);
}

void
pst_canvas_show_taker (PstCanvas *self, PstBox *taker, PstDrawnPath *split)
{
  if (taker == self->taker && split == self->split)
    return;
  self->taker = taker;
  self->split = split;
  show_marks (self);
}
