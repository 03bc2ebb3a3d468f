/* Adding and connecting: from the palette, from a list of what fits, and from dropped files. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "canvas/pst-canvas-private.h"
#include "package/pst-placeholders.h"
#include "pst-files.h"

#define PATH_REACH 20
#define BOX_GAP 60

static PstBox *
find_box_by_id (PstCanvas *self, guint id)
{
  return pst_diagram_find_box (self->diagram,
                               pst_document_find_by_id (pst_canvas_get_document (self), id));
}

PstDrawnPath *
pst_canvas_find_path_near (PstCanvas *self, graphene_point_t point)
{
  return pst_diagram_find_path_at (self->diagram, point, PATH_REACH);
}

static const PstInputInfo *
get_hit_input (const PstHit *hit)
{
  return hit->kind == PST_HIT_INPUT ? &hit->box->component->inputs[hit->port] : NULL;
}

gboolean
pst_canvas_can_connect (const PstBox *source, guint output, const PstHit *target, GError **error)
{
  if (source->kind != PST_BOX_COMPONENT)
    return pst_edit_can_constrain (source->element, target->box->element, error);
  return pst_edit_can_connect (source->element, output, target->box->element,
                               get_hit_input (target), error);
}

static void
join (
  PstCanvas *self, PstElement *source, guint output, PstElement *target, const PstInputInfo *input)
{
  g_autoptr (GError) error = NULL;

  if (pst_element_is_component (source))
    pst_workspace_connect (self->workspace, source, output, target, input);
  else if (!pst_edit_constrain (pst_canvas_get_document (self), source, target, &error))
    pst_workspace_tell (self->workspace, error->message);
}

void
pst_canvas_connect (PstCanvas *self, const PstBox *source, guint output, const PstHit *target)
{
  join (self, source->element, output, target->box->element, get_hit_input (target));
}

static gboolean
takes_input (const PstElementInfo *info)
{
  const PstComponentInfo *component = pst_element_info_get_component (info);

  return !component || component->inputs;
}

static gboolean
goes_between (const PstElementInfo *info)
{
  const PstComponentInfo *component = pst_element_info_get_component (info);

  return !component || component->category == PST_CATEGORY_TRANSFORM;
}

static graphene_rect_t
get_rect_around (graphene_point_t centre)
{
  return GRAPHENE_RECT_INIT (centre.x - PST_NODE_WIDTH / 2.0F, centre.y - PST_NODE_HEIGHT / 2.0F,
                             PST_NODE_WIDTH, PST_NODE_HEIGHT);
}

static graphene_point_t
find_room_below (PstCanvas *self, const PstBox *box)
{
  graphene_rect_t rect =
    get_rect_around (GRAPHENE_POINT_INIT (box->rect.origin.x + box->rect.size.width / 2, 0));

  rect.origin.y = box->rect.origin.y + box->rect.size.height + BOX_GAP;
  return pst_canvas_find_room (self, box->frame, rect, GTK_ORIENTATION_HORIZONTAL);
}

/* Where a new node goes. Everything is nullable. */
typedef struct
{
  const PstBox *frame;
  const graphene_point_t *corner;
  const PstDrawnPath *split;
  const PstBox *source;
  guint output;
} Place;

static void
add (PstCanvas *self, const PstElementInfo *info, Place place)
{
  PstDocument *document = pst_canvas_get_document (self);
  PstPoint position =
    place.corner ? pst_frame_relate (place.frame, *place.corner) : (PstPoint){ 0 };

  pst_document_begin_edit (document);

  PstElement *node = pst_edit_add_node (
    document, place.frame ? place.frame->element : pst_canvas_ensure_sheet (self), info,
    place.corner ? &position : NULL);

  if (place.split)
    pst_edit_insert (document, node, &place.split->arrow);
  else if (place.source)
    join (self, place.source->element, place.output, node, NULL);
  pst_document_end_edit (document);
  pst_canvas_go_to (self, node);
}

static void
add_on_path (PstCanvas *self, const PstElementInfo *info, const PstDrawnPath *path)
{
  PstCurve curve = pst_drawn_path_get_curve (path);
  graphene_point_t corner = get_rect_around (pst_curve_get_point (&curve, 0.5F)).origin;

  corner.x = get_rect_around (curve.points[3]).origin.x;
  add (self, info, (Place){ path->target->frame, &corner, path });
}

static void
add_at (PstCanvas *self, const PstElementInfo *info, graphene_point_t centre)
{
  const PstDrawnPath *path = goes_between (info) ? pst_canvas_find_path_near (self, centre) : NULL;
  const PstBox *frame = pst_diagram_find_frame_at (self->diagram, centre, FALSE);
  graphene_rect_t rect = get_rect_around (centre);

  if (frame)
    rect.origin = pst_canvas_find_room (self, frame, rect, GTK_ORIENTATION_VERTICAL);
  if (path)
    add_on_path (self, info, path);
  else
    add (self, info, (Place){ frame, &rect.origin });
}

static gboolean
belongs_on_tab (PstCanvas *self, const PstElementInfo *info)
{
  return (pst_element_info_get_component (info) != NULL)
         == (pst_workspace_get_tab (self->workspace) == PST_TAB_DATA_FLOW);
}

/* Without a pointer the selection says where: into a path or a frame, or below a node. */
static void
add_cb (PstCanvas *self, const char *tag)
{
  const PstComponentInfo *component = pst_registry_find_component (tag);
  const PstTaskInfo *task = pst_registry_find_task (tag);
  const PstElementInfo *info = component ? &component->element : &task->element;

  pst_workspace_commit (self->workspace);
  if (!belongs_on_tab (self, info))
    pst_workspace_show_tab (self->workspace, component ? PST_TAB_DATA_FLOW : PST_TAB_CONTROL_FLOW);

  const PstBox *box = pst_canvas_get_selected_box (self);
  const PstDrawnPath *path = pst_canvas_get_selected_path (self);
  graphene_point_t corner;

  if (path && goes_between (info))
    {
      add_on_path (self, info, path);
      return;
    }
  if (!box || !takes_input (info))
    {
      add (self, info, (Place){ NULL });
      return;
    }
  corner = pst_box_is_open_frame (box) ? pst_canvas_find_room (
             self, box, get_rect_around (box->rect.origin), GTK_ORIENTATION_VERTICAL)
                                       : find_room_below (self, box);
  add (self, info, (Place){ pst_box_is_open_frame (box) ? box : box->frame, &corner });
}

static void
take_new (gpointer data, const PstChoice *choice)
{
  PstCanvas *self = data;

  pst_workspace_commit (self->workspace);

  const PstBox *source = find_box_by_id (self, choice->source_id);
  graphene_rect_t rect = get_rect_around (self->spot);

  if (!belongs_on_tab (self, choice->info))
    return;
  if (!source)
    {
      add_at (self, choice->info, self->spot);
      return;
    }
  rect.origin.y = self->spot.y; /* the arrow ends where it was let go */
  rect.origin = pst_canvas_find_room (self, source->frame, rect, GTK_ORIENTATION_HORIZONTAL);
  add (self, choice->info, (Place){ source->frame, &rect.origin, NULL, source, choice->output });
}

static void
take_for_path (gpointer data, const PstChoice *choice)
{
  add_cb (data, choice->info->tag);
}

static void
start_chooser (PstCanvas *self, const char *prompt, PstChooserCalls calls)
{
  if (!self->chooser)
    self->chooser = pst_chooser_new (self);
  pst_chooser_start (self->chooser, prompt, calls);
}

/* @fits is nullable. */
static void
list_kinds (PstCanvas *self, PstChoice pattern, gboolean (*fits) (const PstElementInfo *))
{
  gboolean is_flow = pst_workspace_get_tab (self->workspace) == PST_TAB_DATA_FLOW;

  for (guint i = 0;
       is_flow ? pst_registry_get_components ()[i] != NULL : pst_registry_get_tasks ()[i] != NULL;
       i++)
    {
      pattern.info = is_flow ? &pst_registry_get_components ()[i]->element
                             : &pst_registry_get_tasks ()[i]->element;
      if (pst_element_info_is_placeholder (pattern.info) || (fits && !fits (pattern.info)))
        continue;
      pattern.title = g_strdup (_ (pattern.info->title));
      pst_chooser_add (self->chooser, pattern);
    }
}

void
pst_canvas_offer (PstCanvas *self, const PstBox *source, guint output, graphene_point_t spot)
{
  start_chooser (self, source ? _ ("Add the next step") : _ ("Add"),
                 (PstChooserCalls){ NULL, take_new });
  list_kinds (
    self,
    (PstChoice){ .source_id = source ? pst_element_get_id (source->element) : 0, .output = output },
    source ? takes_input : NULL);
  pst_canvas_pop_up (self, GTK_POPOVER (self->chooser), spot);
}

/* The first that has no path yet and is not for errors; else the first. */
static guint
choose_output (PstCanvas *self, const PstBox *box)
{
  for (guint output = 0; output < box->outputs->len; output++)
    {
      gboolean is_free = pst_box_get_output_edge (box, output) == PST_EDGE_BOTTOM;

      for (guint i = 0; i < self->diagram->paths->len; i++)
        {
          const PstDrawnPath *path = &g_array_index (self->diagram->paths, PstDrawnPath, i);

          is_free &= path->source != box || path->arrow.output != output;
        }
      if (is_free)
        return output;
    }
  return 0;
}

static graphene_point_t
find_free_centre (PstCanvas *self, graphene_point_t centre)
{
  graphene_rect_t rect = get_rect_around (centre);

  rect.origin = pst_canvas_find_room (self, NULL, rect, GTK_ORIENTATION_HORIZONTAL);
  graphene_rect_get_center (&rect, &centre);
  return centre;
}

static void
add_action (GSimpleAction *action, GVariant *is_at_menu, gpointer data)
{
  PstCanvas *self = data;
  const PstBox *box = pst_canvas_get_selected_box (self);
  graphene_point_t spot =
    g_variant_get_boolean (is_at_menu) ? self->spot : pst_canvas_get_keyboard_spot (self);

  if (pst_canvas_get_selected_path (self))
    {
      start_chooser (self, _ ("Insert"), (PstChooserCalls){ NULL, take_for_path });
      list_kinds (self, (PstChoice){ NULL }, goes_between);
      pst_canvas_pop_up (self, GTK_POPOVER (self->chooser), spot);
    }
  else if (box && box->outputs->len > 0)
    {
      spot = find_room_below (self, box);
      spot.x += PST_NODE_WIDTH / 2.0F;
      pst_canvas_offer (self, box, choose_output (self, box), spot);
    }
  else
    pst_canvas_offer (self, NULL, 0,
                      g_variant_get_boolean (is_at_menu) ? spot : find_free_centre (self, spot));
}

static PstHit
get_chosen_target (PstCanvas *self, const PstChoice *choice)
{
  PstBox *box = find_box_by_id (self, choice->target_id);

  return (PstHit){ box && box->n_inputs > 1 ? PST_HIT_INPUT : PST_HIT_BOX, box, choice->input };
}

static gboolean
fits_connection (gpointer data, const PstChoice *choice)
{
  const PstBox *source = find_box_by_id (data, choice->source_id);
  PstHit target = get_chosen_target (data, choice);

  return source && target.box && pst_canvas_can_connect (source, choice->output, &target, NULL);
}

static void
take_connection (gpointer data, const PstChoice *choice)
{
  PstHit target = get_chosen_target (data, choice);

  if (target.box && fits_connection (data, choice))
    pst_canvas_connect (data, find_box_by_id (data, choice->source_id), choice->output, &target);
}

static void
list_connections (PstCanvas *self, const PstBox *source, guint output, const PstBox *target)
{
  const PstElementInfo *info =
    target->component ? &target->component->element : pst_element_get_info (target->element);

  for (guint input = 0; input < MAX (target->n_inputs, 1); input++)
    {
      GString *title = g_string_new (pst_element_get_label (target->element));

      if (target->component && target->n_inputs > 1)
        g_string_append_printf (title, " (%s)", _ (target->component->inputs[input].label));
      if (source->outputs->len > 1)
        g_string_append_printf (title, " ← %s",
                                g_array_index (source->outputs, PstPort, output).name);
      pst_chooser_add (self->chooser, (PstChoice){ g_string_free (title, FALSE), info,
                                                   pst_element_get_id (source->element), output,
                                                   pst_element_get_id (target->element), input });
    }
}

/* Two selected nodes are joined at once. For one, every way to go on from it is offered. */
static void
connect_action (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  PstCanvas *self = data;
  g_autoptr (GPtrArray) selection = pst_canvas_list_selection (self);
  const PstBox *source = pst_diagram_find_box (self->diagram, selection->pdata[0]);

  if (selection->len == 2)
    {
      join (self, source->element, choose_output (self, source), selection->pdata[1], NULL);
      return;
    }
  start_chooser (self, _ ("Connect to"), (PstChooserCalls){ fits_connection, take_connection });
  for (guint output = 0; output < source->outputs->len; output++)
    for (guint i = 0; i < self->diagram->boxes->len; i++)
      {
        const PstBox *target = self->diagram->boxes->pdata[i];

        if (target->kind != PST_BOX_NOTE && target->frame == source->frame)
          list_connections (self, source, output, target);
      }
  pst_canvas_pop_up (self, GTK_POPOVER (self->chooser), pst_canvas_get_keyboard_spot (self));
}

/* Outside a data flow the sources get a new one, which is put where they were dropped. */
static PstElement *
ensure_flow_at (PstCanvas *self, graphene_point_t centre)
{
  const PstBox *frame = pst_diagram_find_frame_at (self->diagram, centre, FALSE);
  PstElement *sheet = pst_canvas_ensure_sheet (self);
  PstPoint position = pst_frame_relate (
    frame, pst_canvas_find_room (self, frame, get_rect_around (centre), GTK_ORIENTATION_VERTICAL));

  if (pst_element_is_data_flow (sheet))
    return sheet;
  return pst_edit_add_node (pst_canvas_get_document (self), frame ? frame->element : sheet,
                            &pst_data_flow_info.element, &position);
}

static gboolean
is_data_file (GFile *file)
{
  const char *path = g_file_peek_path (file);

  return path && g_utf8_validate (path, -1, NULL) && !g_str_has_suffix (path, ".penstock");
}

/* Packages are left to the window, which opens them. */
static void
drop_loaded_cb (GtkDropTarget *target)
{
  const GValue *value = gtk_drop_target_get_value (target);

  if (!value || !G_VALUE_HOLDS (value, GDK_TYPE_FILE_LIST))
    return;
  for (GSList *files = g_value_get_boxed (value); files; files = files->next)
    if (is_data_file (files->data))
      return;
  gtk_drop_target_reject (target);
}

static gboolean
drop_files (PstCanvas *self, GSList *files, graphene_point_t centre)
{
  PstDocument *document = pst_canvas_get_document (self);
  g_autofree char *folder = pst_document_dup_folder (document);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  PstPoint position = pst_frame_relate (NULL, get_rect_around (centre).origin);
  PstElement *flow = NULL;

  pst_document_begin_edit (document);
  for (; files; files = files->next)
    {
      if (!is_data_file (files->data))
        continue;

      g_autofree char *stored = pst_path_relate (g_file_peek_path (files->data), folder);

      flow = flow ? flow : ensure_flow_at (self, centre);
      g_ptr_array_add (sources, pst_edit_add_file_source (document, flow, stored, &position));
      position.x += PST_NODE_WIDTH + BOX_GAP;
    }
  pst_document_end_edit (document);
  if (!flow)
    return FALSE;
  pst_workspace_show (self->workspace, flow);
  pst_canvas_select (self, (PstElement **) sources->pdata, sources->len);
  for (guint i = 0; i < sources->len; i++)
    if (pst_element_get (sources->pdata[i], "Path"))
      pst_workspace_suggest (self->workspace, sources->pdata[i]);
  return TRUE;
}

static gboolean
drop_cb (PstCanvas *self, const GValue *value, double x, double y)
{
  graphene_point_t centre = pst_view_to_scene (&self->view, GRAPHENE_POINT_INIT (x, y));

  pst_canvas_show_taker (self, NULL, NULL);
  pst_workspace_commit (self->workspace);
  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (G_VALUE_HOLDS (value, GDK_TYPE_FILE_LIST))
    return drop_files (self, g_value_get_boxed (value), centre);
  if (!belongs_on_tab (self, g_value_get_pointer (value)))
    return FALSE;
  add_at (self, g_value_get_pointer (value), centre);
  return TRUE;
}

static GdkDragAction
drop_motion_cb (PstCanvas *self, double x, double y, GtkDropTarget *target)
{
  const GValue *value = gtk_drop_target_get_value (target);
  graphene_point_t point = pst_view_to_scene (&self->view, GRAPHENE_POINT_INIT (x, y));
  gboolean splits =
    value && G_VALUE_HOLDS_POINTER (value) && goes_between (g_value_get_pointer (value));
  PstDrawnPath *path = splits ? pst_canvas_find_path_near (self, point) : NULL;

  pst_canvas_show_taker (
    self, path ? NULL : pst_diagram_find_frame_at (self->diagram, point, FALSE), path);
  return GDK_ACTION_COPY;
}

static void
drop_leave_cb (PstCanvas *self)
{
  pst_canvas_show_taker (self, NULL, NULL);
}

void
pst_canvas_set_up_adding (PstCanvas *self)
{
  static const GActionEntry actions[] = { { "add", add_action, "b" },
                                          { "connect", connect_action } };
  GtkDropTarget *target = gtk_drop_target_new (G_TYPE_INVALID, GDK_ACTION_COPY);

  g_action_map_add_action_entries (G_ACTION_MAP (self->actions), actions, G_N_ELEMENTS (actions),
                                   self);
  gtk_drop_target_set_gtypes (target, (GType[]){ G_TYPE_POINTER, GDK_TYPE_FILE_LIST }, 2);
  gtk_drop_target_set_preload (target, TRUE);
  g_signal_connect (target, "notify::value", G_CALLBACK (drop_loaded_cb), NULL);
  g_signal_connect_swapped (target, "drop", G_CALLBACK (drop_cb), self);
  g_signal_connect_swapped (target, "motion", G_CALLBACK (drop_motion_cb), self);
  g_signal_connect_swapped (target, "leave", G_CALLBACK (drop_leave_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));
  pst_workspace_listen (self->workspace, "add", G_CALLBACK (add_cb), self);
}
