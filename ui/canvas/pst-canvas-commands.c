/* The commands that work on the selection, and which of all commands are possible now. */

#include "config.h"

#include "canvas/pst-canvas-private.h"

static GSimpleAction *
get_action (PstCanvas *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self->actions), name));
}

void
pst_canvas_activate (PstCanvas *self, const char *action)
{
  g_action_activate (G_ACTION (get_action (self, action)), NULL);
}

static graphene_point_t
get_middle (const PstDrawnPath *path)
{
  PstCurve curve = pst_drawn_path_get_curve (path);

  return pst_curve_get_point (&curve, 0.5F);
}

graphene_point_t
pst_canvas_get_keyboard_spot (PstCanvas *self)
{
  const PstDrawnPath *path = pst_canvas_get_selected_path (self);
  const PstBox *box = pst_canvas_get_selected_box (self);
  graphene_rect_t area = box ? box->rect : pst_canvas_get_visible_area (self);
  graphene_point_t centre;

  graphene_rect_get_center (&area, &centre);
  return path ? get_middle (path) : centre;
}

static void
delete_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;

  pst_workspace_commit (self->workspace);

  g_autoptr (GPtrArray) selection = pst_canvas_list_selection (self);
  const PstDrawnPath *path = pst_canvas_get_selected_path (self);

  if (path)
    pst_edit_remove_arrow (pst_canvas_get_document (self), &path->arrow);
  else
    pst_edit_remove_nodes (pst_canvas_get_document (self), (PstElement **) selection->pdata,
                           selection->len);
}

static void
select_all_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;
  g_autoptr (GPtrArray) all = g_ptr_array_new ();

  for (guint i = 0; i < self->diagram->boxes->len; i++)
    g_ptr_array_add (all, ((PstBox *) self->diagram->boxes->pdata[i])->element);
  pst_canvas_select (self, (PstElement **) all->pdata, all->len);
}

static void
escape_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;

  if (self->drag.kind == PST_DRAG_NONE)
    pst_canvas_select (self, NULL, 0);
  pst_canvas_cancel_drag (self);
}

/* As one reads: from the top, then from the left. */
static int
compare_places (gconstpointer first, gconstpointer second)
{
  graphene_point_t a = (*(const PstBox *const *) first)->rect.origin;
  graphene_point_t b = (*(const PstBox *const *) second)->rect.origin;

  return a.y != b.y ? (a.y > b.y) - (a.y < b.y) : (a.x > b.x) - (a.x < b.x);
}

/* Selects the next or previous box in file order. Extending keeps all but the last one reached, so
 * that any two can be picked. */
static void
step_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;
  g_autoptr (GPtrArray) boxes = g_ptr_array_new ();
  g_autoptr (GPtrArray) selection = pst_canvas_list_selection (self);
  int step = 0;
  gboolean extends = FALSE;
  guint index = 0;

  g_ptr_array_extend (boxes, self->diagram->boxes, NULL, NULL);
  g_ptr_array_sort (boxes, compare_places);
  g_variant_get (parameter, "(ib)", &step, &extends);
  if (selection->len > 0
      && g_ptr_array_find (
        boxes, pst_diagram_find_box (self->diagram, selection->pdata[selection->len - 1]), &index))
    index = (index + boxes->len + step) % boxes->len;

  const PstBox *next = boxes->pdata[index];

  pst_canvas_bring_into_view (self, next->rect);
  g_ptr_array_set_size (selection, extends ? (int) (selection->len - (selection->len > 1)) : 0);
  g_ptr_array_remove (selection, next->element);
  g_ptr_array_add (selection, next->element);
  pst_canvas_select (self, (PstElement **) selection->pdata, selection->len);
}

/* From a selected box, to the first path that leaves or reaches it. */
static void
step_path_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;
  PstDrawnPath *paths = (PstDrawnPath *) self->diagram->paths->data;
  guint n_paths = self->diagram->paths->len;
  const PstDrawnPath *selected = pst_canvas_get_selected_path (self);
  const PstBox *box = pst_canvas_get_selected_box (self);
  int step = g_variant_get_int32 (parameter);
  guint index = selected ? (selected - paths + n_paths + step) % n_paths : 0;

  for (guint i = n_paths; box && i-- > 0;)
    if ((step > 0 ? paths[i].source : paths[i].target) == box)
      index = i;
  pst_canvas_bring_into_view (self, (graphene_rect_t){ get_middle (&paths[index]), { 1, 1 } });
  pst_workspace_select_path (self->workspace, &paths[index].arrow);
}

static const PstDrawnPath *
get_selected_constraint (PstCanvas *self)
{
  const PstDrawnPath *path = pst_canvas_get_selected_path (self);

  return path && path->source->kind != PST_BOX_COMPONENT ? path : NULL;
}

/* Only an <after> has properties, so an after= becomes one. @key is nullable. */
static PstElement *
set_on_constraint (PstCanvas *self, const char *key, const char *value)
{
  PstDocument *document = pst_canvas_get_document (self);
  PstArrow arrow = get_selected_constraint (self)->arrow;

  pst_document_begin_edit (document);
  arrow.holder = pst_edit_expand_constraint (document, &arrow);
  if (key)
    pst_document_set (document, arrow.holder, key, value);
  pst_document_end_edit (document);
  pst_workspace_select_path (self->workspace, &arrow);
  return arrow.holder;
}

static void
outcome_cb (GSimpleAction *action, GVariant *state, gpointer data)
{
  const char *outcome = g_variant_get_string (state, NULL);
  g_autoptr (GVariant) present = g_action_get_state (G_ACTION (action));

  if (!g_variant_equal (state, present))
    set_on_constraint (data, "on", g_str_equal (outcome, "success") ? NULL : outcome);
}

static void
any_cb (GSimpleAction *action, GVariant *state, gpointer data)
{
  pst_document_set (pst_canvas_get_document (data), get_selected_constraint (data)->arrow.target,
                    "LogicalAnd", g_variant_get_boolean (state) ? "false" : NULL);
}

static void
open_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;

  pst_workspace_commit (self->workspace);

  const PstBox *box = pst_canvas_get_selected_box (self);

  if (get_selected_constraint (self))
    pst_workspace_reveal (self->workspace,
                          pst_element_get_id (set_on_constraint (self, NULL, NULL)), PST_TEXT_KEY);
  else if (!box)
    gtk_widget_activate_action (GTK_WIDGET (self), "win.preview", NULL);
  else if (box->kind == PST_BOX_NOTE)
    pst_canvas_edit_note (self, box->element, pst_canvas_get_keyboard_spot (self));
  else if (box->kind == PST_BOX_FRAME)
    pst_layout_set_collapsed (pst_canvas_get_document (self), box->element, !box->is_collapsed);
  else if (pst_element_is_data_flow (box->element))
    pst_workspace_show (self->workspace, box->element);
  else
    gtk_widget_activate_action (GTK_WIDGET (self), "win.edit", NULL);
}

/* Back to where the data flow, or the owner of the event, stands. */
static void
leave_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;
  const char *event = NULL;
  PstElement *task = pst_workspace_get_tab (self->workspace) == PST_TAB_EVENT_HANDLERS
                       ? pst_workspace_get_event (self->workspace, &event)
                       : pst_workspace_get_flow (self->workspace);

  if (!pst_element_is_node (task))
    {
      pst_workspace_show_tab (self->workspace, PST_TAB_CONTROL_FLOW);
      return;
    }
  pst_workspace_show (self->workspace, pst_element_get_sheet (task));
  pst_canvas_go_to (self, task);
}

static void
handlers_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;
  PstElement *task = pst_canvas_get_selected_box (self)->element;
  const PstElement *handler = pst_element_find_handler (task, NULL);

  pst_workspace_show_event (self->workspace, task,
                            handler ? pst_element_get (handler, "name") : NULL);
}

static void
disabled_cb (GSimpleAction *action, GVariant *state, gpointer data)
{
  PstDocument *document = pst_canvas_get_document (data);
  g_autoptr (GArray) nodes = pst_canvas_list_outermost (data);

  pst_document_begin_edit (document);
  for (guint i = 0; i < nodes->len; i++)
    if (!pst_element_is_note (g_array_index (nodes, PstPlacement, i).element))
      pst_document_set (document, g_array_index (nodes, PstPlacement, i).element, "Disable",
                        g_variant_get_boolean (state) ? "true" : NULL);
  pst_document_end_edit (document);
}

static void
add_note_action (GSimpleAction *action, GVariant *is_at_menu, gpointer data)
{
  PstCanvas *self = data;
  graphene_rect_t rect = { pst_canvas_get_keyboard_spot (self),
                           { PST_NODE_WIDTH, PST_NODE_HEIGHT } };

  pst_canvas_edit_note (self, NULL,
                        g_variant_get_boolean (is_at_menu)
                          ? self->spot
                          : pst_canvas_find_room (self, NULL, rect, GTK_ORIENTATION_HORIZONTAL));
}

static void
menu_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  pst_canvas_show_menu (data, pst_canvas_get_keyboard_spot (data));
}

static void
enable (PstCanvas *self, const char *names, gboolean is_enabled)
{
  g_auto (GStrv) each = g_strsplit (names, " ", -1);

  for (char **name = each; *name; name++)
    g_simple_action_set_enabled (get_action (self, *name), is_enabled);
}

static void
update_constraint_actions (PstCanvas *self)
{
  const PstDrawnPath *path = get_selected_constraint (self);
  const char *outcome = path ? pst_element_get (path->arrow.holder, "on") : NULL;
  const char *all = path ? pst_element_get (path->arrow.target, "LogicalAnd") : NULL;

  enable (self, "outcome any", path != NULL);
  g_simple_action_set_state (get_action (self, "outcome"),
                             g_variant_new_string (outcome ? outcome : "success"));
  g_simple_action_set_state (get_action (self, "any"),
                             g_variant_new_boolean (g_strcmp0 (all, "false") == 0));
}

void
pst_canvas_update_actions (PstCanvas *self)
{
  g_autoptr (GPtrArray) selection = pst_canvas_list_selection (self);
  const PstBox *box = pst_canvas_get_selected_box (self);
  gboolean has_path = pst_canvas_get_selected_path (self) != NULL;
  guint n_nodes = 0;

  for (guint i = 0; i < selection->len; i++)
    n_nodes += !pst_element_is_note (selection->pdata[i]);
  enable (self, "step select-all arrange export", self->diagram->boxes->len > 0);
  enable (self, "step-path", self->diagram->paths->len > 0);
  enable (self, "cut copy duplicate", selection->len > 0);
  enable (self, "delete", selection->len > 0 || has_path);
  enable (self, "open", box || has_path);
  enable (self, "align", selection->len > 1);
  enable (self, "connect", box ? box->outputs->len > 0 : n_nodes == 2 && selection->len == 2);
  enable (self, "handlers", box && (box->kind == PST_BOX_TASK || box->kind == PST_BOX_FRAME));
  enable (self, "disabled", n_nodes > 0);
  enable (self, "leave", pst_workspace_get_tab (self->workspace) != PST_TAB_CONTROL_FLOW);
  g_simple_action_set_state (
    get_action (self, "disabled"),
    g_variant_new_boolean (n_nodes > 0 && pst_element_is_disabled (selection->pdata[0])));
  update_constraint_actions (self);
}

void
pst_canvas_add_commands (PstCanvas *self)
{
  static const GActionEntry actions[] = {
    { "delete", delete_action },
    { "select-all", select_all_action },
    { "escape", escape_action },
    { "step", step_action, "(ib)" },
    { "step-path", step_path_action, "i" },
    { "open", open_action },
    { "leave", leave_action },
    { "handlers", handlers_action },
    { "outcome", NULL, "s", "'success'", outcome_cb },
    { "any", NULL, NULL, "false", any_cb },
    { "disabled", NULL, NULL, "false", disabled_cb },
    { "add-note", add_note_action, "b" },
    { "menu", menu_action },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), actions, G_N_ELEMENTS (actions),
                                   self);
}
