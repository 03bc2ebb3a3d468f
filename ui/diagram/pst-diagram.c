/* Reads a sheet into boxes and paths, and finds what lies where. */

#include "config.h"

#include "diagram/pst-diagram.h"
#include "package/pst-placeholders.h"

#include <glib/gi18n-lib.h>

#define MAX_NOTE_LINES 120
#define EXPANDER_REACH 14

static void
box_free (gpointer data)
{
  PstBox *box = data;

  pst_element_unref (box->element);
  g_array_unref (box->outputs);
  g_free (box->status);
  g_free (box);
}

static void
path_clear (gpointer data)
{
  PstDrawnPath *path = data;

  g_free (path->caption);
  g_free (path->count);
  g_free (path->order);
}

const char *
pst_element_info_get_icon_name (const PstElementInfo *info)
{
  static const char *const by_category[] = {
    [PST_CATEGORY_SOURCE] = "pst-source-symbolic",
    [PST_CATEGORY_TRANSFORM] = "pst-transform-symbolic",
    [PST_CATEGORY_DESTINATION] = "pst-destination-symbolic",
  };
  const PstComponentInfo *component = info ? pst_element_info_get_component (info) : NULL;
  g_autofree char *by_tag = info ? g_strdup_printf ("pst-%s-symbolic", info->tag) : NULL;

  if (pst_element_info_is_placeholder (info))
    return pst_placeholder_info.icon_name;
  if (component && pst_icon_exists (component->icon_name))
    return component->icon_name;
  if (pst_icon_exists (by_tag))
    return g_intern_string (by_tag);
  return by_category[component ? component->category : PST_CATEGORY_TRANSFORM];
}

PstTone
pst_element_info_get_tone (const PstElementInfo *info)
{
  static const PstTone by_category[] = {
    [PST_CATEGORY_SOURCE] = PST_TONE_GREEN,
    [PST_CATEGORY_TRANSFORM] = PST_TONE_BLUE,
    [PST_CATEGORY_DESTINATION] = PST_TONE_PURPLE,
  };
  static const PstTone by_heading[] = {
    [PST_TASK_HEADING_DATA] = PST_TONE_BLUE,
    [PST_TASK_HEADING_CONTAINERS] = PST_TONE_ORANGE,
    [PST_TASK_HEADING_FILES] = PST_TONE_GREEN,
    [PST_TASK_HEADING_OTHER] = PST_TONE_PURPLE,
  };
  const PstComponentInfo *component = info ? pst_element_info_get_component (info) : NULL;
  const PstTaskInfo *task = pst_element_info_get_task (info);

  if (pst_element_info_is_placeholder (info))
    return PST_TONE_QUIET;
  if (component)
    return by_category[component->category];
  return task ? by_heading[task->heading] : PST_TONE_QUIET;
}

static PstBox *
add_box (PstDiagram *self, const PstPlacement *placement, PstBox *frame)
{
  PstBox *box = g_new0 (PstBox, 1);

  box->element = pst_element_ref (placement->element);
  box->frame = frame;
  box->rect = GRAPHENE_RECT_INIT (placement->position.x, placement->position.y,
                                  placement->size.width, placement->size.height);
  if (frame)
    graphene_rect_offset (&box->rect, frame->rect.origin.x, frame->rect.origin.y);
  box->outputs = pst_component_list_outputs (box->element);
  g_ptr_array_add (self->boxes, box);
  g_hash_table_insert (self->boxes_by_element, box->element, box);
  return box;
}

static void
read_node (PstBox *box)
{
  const char *tag = pst_element_get_tag (box->element);
  const PstElementInfo *info = NULL;

  if (pst_element_is_component (box->element))
    {
      box->component = pst_registry_find_component (tag);
      info = box->component ? &box->component->element : NULL;
      while (info && box->component->inputs && box->component->inputs[box->n_inputs].key)
        box->n_inputs++;
    }
  else
    {
      info = &pst_registry_find_task (tag)->element;
      box->kind = pst_element_is_frame (box->element) ? PST_BOX_FRAME : PST_BOX_TASK;
      box->has_handlers = pst_element_find_handler (box->element, NULL) != NULL;
      box->is_disabled =
        pst_element_is_disabled (box->element) || (box->frame && box->frame->is_disabled);
      g_array_append_val (box->outputs, ((PstPort){ "", .is_main = TRUE }));
    }
  for (guint i = 0; i < box->outputs->len; i++)
    box->n_outputs_below += !g_array_index (box->outputs, PstPort, i).is_error;
  box->subtitle = info ? _ (info->title) : tag;
  if (pst_element_info_is_placeholder (info) && pst_element_get (box->element, "kind"))
    box->subtitle = g_intern_string (pst_element_get (box->element, "kind"));
  box->icon_name = pst_element_info_get_icon_name (info);
  box->tone = pst_element_info_get_tone (info);
}

static void
add_nodes (PstDiagram *self, const PstElement *parent, PstBox *frame)
{
  g_autoptr (GArray) placements = pst_layout_list_placements (parent);
  g_autoptr (GHashTable) disabled = pst_flow_dup_disabled (parent);

  for (guint i = 0; i < placements->len; i++)
    {
      const PstPlacement *placement = &g_array_index (placements, PstPlacement, i);
      PstBox *box = add_box (self, placement, frame);

      read_node (box);
      box->is_collapsed = placement->is_collapsed && box->kind == PST_BOX_FRAME;
      box->is_disabled |= g_hash_table_contains (disabled, box->element);
      if (pst_box_is_open_frame (box))
        add_nodes (self, box->element, box);
    }
}

PstLabel
pst_note_get_label (const PstElement *note)
{
  const char *text = pst_element_get (note, PST_TEXT_KEY);
  const char *written = pst_element_get (note, "width");
  gint64 width = PST_NOTE_WIDTH;

  if (written)
    g_ascii_string_to_signed (written, 10, PST_NODE_HEIGHT, PST_NOTE_MAX_WIDTH, &width, NULL);

  return (PstLabel){ text ? text : "", PST_FONT_BODY, (float) width - 2 * PST_NOTE_PADDING,
                     MAX_NOTE_LINES };
}

static void
add_notes (PstDiagram *self, const PstElement *sheet, PstInk *ink)
{
  g_autoptr (GArray) notes = pst_layout_list_notes (sheet);

  for (guint i = 0; i < notes->len; i++)
    {
      PstBox *box = add_box (self, &g_array_index (notes, PstPlacement, i), NULL);
      graphene_size_t text = pst_ink_measure (ink, pst_note_get_label (box->element));

      box->kind = PST_BOX_NOTE;
      box->subtitle = _ ("Note");
      box->rect.size = GRAPHENE_SIZE_INIT (MAX (text.width, 40) + 2 * PST_NOTE_PADDING,
                                           text.height + 2 * PST_NOTE_PADDING);
    }
}

static void
read_constraint (PstDrawnPath *path, guint n_constraints)
{
  const PstElement *after = path->arrow.holder != path->arrow.target ? path->arrow.holder : NULL;
  const char *outcome = after ? pst_element_get (after, "on") : NULL;
  const char *word = NULL;

  path->tone = PST_TONE_GREEN;
  if (g_strcmp0 (outcome, "failure") == 0)
    {
      path->tone = PST_TONE_RED;
      word = _ ("Failure");
    }
  else if (g_strcmp0 (outcome, "completion") == 0)
    {
      path->tone = PST_TONE_BLUE;
      word = _ ("Completion");
    }
  path->is_dotted = n_constraints > 1
                    && g_strcmp0 (pst_element_get (path->arrow.target, "LogicalAnd"), "false") == 0;
  if (after && pst_element_get (after, PST_TEXT_KEY))
    path->caption = word ? g_strconcat (word, " ƒx", NULL) : g_strdup ("ƒx");
  else
    path->caption = g_strdup (word);
}

static void
add_paths_into (PstDiagram *self, PstBox *target)
{
  g_autoptr (GArray) arrows = pst_element_list_arrows (target->element);

  for (guint i = 0; i < arrows->len; i++)
    {
      PstDrawnPath path = { g_array_index (arrows, PstArrow, i), .target = target };

      path.source = pst_diagram_find_box (self, path.arrow.source);
      if (target->kind != PST_BOX_COMPONENT)
        read_constraint (&path, arrows->len);
      else if (pst_box_get_output_edge (path.source, path.arrow.output) == PST_EDGE_RIGHT)
        path.tone = PST_TONE_RED;
      else
        path.tone = PST_TONE_PATH;
      path.source->has_error_path |= target->kind == PST_BOX_COMPONENT && path.tone == PST_TONE_RED;
      g_array_append_val (self->paths, path);
    }
}

PstDiagram *
pst_diagram_new (const PstElement *sheet, PstInk *ink)
{
  PstDiagram *self = g_new0 (PstDiagram, 1);

  self->boxes = g_ptr_array_new_with_free_func (box_free);
  self->boxes_by_element = g_hash_table_new (NULL, NULL);
  self->paths = g_array_new (FALSE, FALSE, sizeof (PstDrawnPath));
  g_array_set_clear_func (self->paths, path_clear);
  if (!sheet)
    return self;
  add_nodes (self, sheet, NULL);
  for (guint i = 0; i < self->boxes->len; i++)
    add_paths_into (self, self->boxes->pdata[i]);
  add_notes (self, sheet, ink);
  return self;
}

void
pst_diagram_free (PstDiagram *self)
{
  g_array_unref (self->paths);
  g_hash_table_unref (self->boxes_by_element);
  g_ptr_array_unref (self->boxes);
  g_free (self);
}

PstBox *
pst_diagram_find_box (const PstDiagram *self, const PstElement *element)
{
  return g_hash_table_lookup (self->boxes_by_element, element);
}

graphene_rect_t
pst_diagram_get_extent (const PstDiagram *self)
{
  graphene_rect_t extent = GRAPHENE_RECT_INIT (0, 0, 0, 0);

  for (guint i = 0; i < self->boxes->len; i++)
    {
      const PstBox *box = self->boxes->pdata[i];

      graphene_rect_union (i == 0 ? &box->rect : &extent, &box->rect, &extent);
    }
  return extent;
}

gboolean
pst_box_is_open_frame (const PstBox *self)
{
  return self->kind == PST_BOX_FRAME && !self->is_collapsed;
}

PstLayer
pst_box_get_layer (const PstBox *self)
{
  if (pst_box_is_open_frame (self))
    return PST_LAYER_FRAMES;
  return pst_box_is_in_selection (self) ? PST_LAYER_SELECTED : PST_LAYER_NODES;
}

gboolean
pst_box_is_in_selection (const PstBox *self)
{
  while (self && !self->is_selected)
    self = self->frame;
  return self != NULL;
}

PstEdge
pst_box_get_output_edge (const PstBox *self, guint output)
{
  return g_array_index (self->outputs, PstPort, output).is_error ? PST_EDGE_RIGHT : PST_EDGE_BOTTOM;
}

graphene_point_t
pst_box_locate_input (const PstBox *self, guint input)
{
  return pst_place_port (&self->rect, PST_EDGE_TOP, input, MAX (self->n_inputs, 1));
}

graphene_point_t
pst_box_locate_output (const PstBox *self, guint output)
{
  PstEdge edge = pst_box_get_output_edge (self, output);
  guint index = 0;

  for (guint i = 0; i < output; i++)
    index += pst_box_get_output_edge (self, i) == edge;
  return pst_place_port (&self->rect, edge, index,
                         edge == PST_EDGE_BOTTOM ? self->n_outputs_below
                                                 : self->outputs->len - self->n_outputs_below);
}

graphene_point_t
pst_box_locate_expander (const PstBox *self)
{
  return GRAPHENE_POINT_INIT (self->rect.origin.x + self->rect.size.width - 18,
                              self->rect.origin.y + PST_NODE_HEIGHT / 2.0);
}

PstCurve
pst_drawn_path_get_curve (const PstDrawnPath *self)
{
  return pst_curve_between (pst_box_locate_output (self->source, self->arrow.output),
                            pst_box_get_output_edge (self->source, self->arrow.output),
                            pst_box_locate_input (self->target, self->arrow.input));
}

static gboolean
is_near (graphene_point_t a, graphene_point_t b, float reach)
{
  return graphene_point_distance (&a, &b, NULL, NULL) <= reach;
}

static PstHit
hit_box (PstBox *box, graphene_point_t point, float reach)
{
  graphene_rect_t around;

  graphene_rect_inset_r (&box->rect, -reach, -reach, &around);
  if (!graphene_rect_contains_point (&around, &point))
    return (PstHit){ PST_HIT_NOTHING };
  for (guint i = 0; i < box->outputs->len; i++)
    if (is_near (point, pst_box_locate_output (box, i), reach))
      return (PstHit){ PST_HIT_OUTPUT, box, i };
  for (guint i = 0; i < box->n_inputs; i++)
    if (is_near (point, pst_box_locate_input (box, i), reach))
      return (PstHit){ PST_HIT_INPUT, box, i };
  if (!graphene_rect_contains_point (&box->rect, &point))
    return (PstHit){ PST_HIT_NOTHING };
  if (box->kind == PST_BOX_FRAME && is_near (point, pst_box_locate_expander (box), EXPANDER_REACH))
    return (PstHit){ PST_HIT_EXPANDER, box };
  if (pst_box_is_open_frame (box) && point.y > box->rect.origin.y + PST_NODE_HEIGHT)
    return (PstHit){ PST_HIT_INSIDE, box };
  return (PstHit){ PST_HIT_BOX, box };
}

PstDrawnPath *
pst_diagram_find_path_at (const PstDiagram *self, graphene_point_t point, float reach)
{
  for (guint i = 0; i < self->paths->len; i++)
    {
      PstDrawnPath *path = &g_array_index (self->paths, PstDrawnPath, i);
      PstCurve curve = pst_drawn_path_get_curve (path);

      if (pst_curve_is_near (&curve, point, reach))
        return path;
    }
  return NULL;
}

PstHit
pst_diagram_hit (const PstDiagram *self, graphene_point_t point, float reach)
{
  PstHit top = { PST_HIT_NOTHING };
  PstDrawnPath *path = NULL;

  for (guint i = 0; i < self->boxes->len; i++)
    {
      PstHit hit = hit_box (self->boxes->pdata[i], point, reach);

      if (hit.box && (!top.box || pst_box_get_layer (hit.box) >= pst_box_get_layer (top.box)))
        top = hit;
    }
  if (top.kind == PST_HIT_NOTHING || top.kind == PST_HIT_INSIDE)
    path = pst_diagram_find_path_at (self, point, reach);
  return path ? (PstHit){ PST_HIT_PATH, .path = path } : top;
}

PstBox *
pst_diagram_find_frame_at (const PstDiagram *self, graphene_point_t point, gboolean skips_selected)
{
  for (guint i = self->boxes->len; i-- > 0;)
    {
      PstBox *box = self->boxes->pdata[i];

      if (pst_box_is_open_frame (box) && graphene_rect_contains_point (&box->rect, &point)
          && !(skips_selected && pst_box_is_in_selection (box)))
        return box;
    }
  return NULL;
}
