#include "config.h"

#include "diagram/pst-paint.h"

#define ARROW_LENGTH 8
#define ARROW_GAP 4 /* the arrow points at the port and does not hide under it */
#define MAX_LABEL_WIDTH 120
#define CULL_MARGIN 160 /* labels reach beyond what they belong to */
#define DIMMED_STRENGTH 0.3

void
pst_paint_arrow (PstInk *ink, const PstCurve *curve, PstTone tone, double width, double dash)
{
  cairo_t *cr = pst_ink_get_cairo (ink);
  const graphene_point_t *p = curve->points;
  double tip_y = p[3].y - ARROW_GAP;

  pst_ink_choose (ink, tone, 1);
  cairo_set_line_width (cr, width);
  cairo_set_dash (cr, (double[]){ dash, 4 }, dash > 0 ? 2 : 0, 0);
  cairo_move_to (cr, p[0].x, p[0].y);
  cairo_curve_to (cr, p[1].x, p[1].y, p[2].x, p[2].y - ARROW_LENGTH, p[3].x, tip_y - ARROW_LENGTH);
  cairo_stroke (cr);
  cairo_set_dash (cr, NULL, 0, 0);
  cairo_move_to (cr, p[3].x, tip_y);
  cairo_rel_line_to (cr, -5, -ARROW_LENGTH);
  cairo_rel_line_to (cr, 10, 0);
  cairo_fill (cr);
}

void
pst_paint_pill (PstInk *ink, PstLabel label, graphene_point_t centre, PstTone tone)
{
  cairo_t *cr = pst_ink_get_cairo (ink);
  graphene_size_t size = pst_ink_measure (ink, label);
  graphene_point_t at = { centre.x - size.width / 2, centre.y - size.height / 2 };
  graphene_rect_t ground = { at, size };

  pst_ink_trace_box (ink, *graphene_rect_inset (&ground, -7, -2), 8);
  pst_ink_choose (ink, PST_TONE_CARD, 1);
  cairo_fill_preserve (cr);
  pst_ink_choose (ink, tone, 0.4);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
  pst_ink_write (ink, label, at, tone);
}

static PstTone
get_path_tone (const PstDiagram *diagram, const PstDrawnPath *path)
{
  if (path->debug_marks & PST_DEBUG_MARK_STOP)
    return PST_TONE_YELLOW;
  if (path->tone != PST_TONE_PATH)
    return path->tone;
  if (diagram->shows_trees && path->tree > 0)
    return PST_TONE_BLUE + (path->tree - 1) % PST_N_TREE_TONES;
  if (path->is_marked)
    return PST_TONE_PURPLE;
  return path->is_selected ? PST_TONE_BLUE : PST_TONE_PATH;
}

/* There is room for one label, so a count leaves of the sort order only its first arrow. It stands
 * aside for the debugger's marks. */
static void
paint_path_label (PstInk *ink, const PstDrawnPath *path, const PstCurve *curve)
{
  graphene_point_t middle = pst_curve_get_point (curve, 0.5F);
  PstTone tone = path->tone == PST_TONE_PATH ? PST_TONE_TEXT : path->tone;
  const char *news = path->count ? path->count : path->caption;
  g_autofree char *both =
    path->count && path->order
      ? g_strdup_printf ("%s %.*s", path->count, (int) strcspn (path->order, " "), path->order)
      : NULL;
  PstLabel label = { news ? news : path->order, PST_FONT_SMALL, MAX_LABEL_WIDTH, 1 };

  if (both)
    label.text = both;
  if (!label.text)
    return;
  middle.y -= ARROW_GAP;
  if (path->debug_marks != 0)
    middle.x += pst_ink_measure (ink, label).width / 2
                + (path->debug_marks & PST_DEBUG_MARK_VIEWER ? 38 : 20);
  pst_paint_pill (ink, label, middle, news ? tone : PST_TONE_QUIET);
}

static gboolean
is_in_view (graphene_rect_t rect, const graphene_rect_t *area, float margin)
{
  return rect.origin.x - margin < area->origin.x + area->size.width
         && rect.origin.x + rect.size.width + margin > area->origin.x
         && rect.origin.y - margin < area->origin.y + area->size.height
         && rect.origin.y + rect.size.height + margin > area->origin.y;
}

static void
paint_paths (PstInk *ink, const PstDiagram *diagram, const graphene_rect_t *area, gboolean labels)
{
  for (guint i = 0; i < diagram->paths->len; i++)
    {
      const PstDrawnPath *path = &g_array_index (diagram->paths, PstDrawnPath, i);
      graphene_rect_t ends;

      graphene_rect_union (&path->source->rect, &path->target->rect, &ends);
      if (!is_in_view (ends, area, CULL_MARGIN))
        continue;

      PstCurve curve = pst_drawn_path_get_curve (path);
      gboolean is_faint =
        path->is_dimmed || (path->target->is_disabled && path->target->kind == PST_BOX_COMPONENT);

      pst_ink_set_strength (ink, is_faint ? DIMMED_STRENGTH : 1);
      if (labels)
        paint_path_label (ink, path, &curve);
      else
        pst_paint_arrow (ink, &curve, get_path_tone (diagram, path),
                         path->is_selected || path->is_marked ? 4 : 2, path->is_dotted ? 3 : 0);
    }
}

static void
paint_boxes (PstInk *ink, const PstDiagram *diagram, const graphene_rect_t *area, PstLayer layer)
{
  for (guint i = 0; i < diagram->boxes->len; i++)
    {
      const PstBox *box = diagram->boxes->pdata[i];
      double strength = box->is_disabled ? 0.5 : 1;

      if (pst_box_get_layer (box) != layer || !is_in_view (box->rect, area, CULL_MARGIN / 3.0F))
        continue;
      pst_ink_set_strength (ink, box->is_dimmed ? DIMMED_STRENGTH : strength);
      if (box->debug_marks & PST_DEBUG_MARK_STOP)
        pst_paint_stop_halo (ink, box->rect);
      pst_paint_box (ink, box);
    }
}

void
pst_paint_diagram (PstInk *ink, const PstDiagram *diagram, const graphene_rect_t *area)
{
  paint_boxes (ink, diagram, area, PST_LAYER_FRAMES);
  paint_paths (ink, diagram, area, FALSE);
  paint_boxes (ink, diagram, area, PST_LAYER_NODES);
  if (!pst_ink_is_far (ink))
    paint_paths (ink, diagram, area, TRUE);
  paint_boxes (ink, diagram, area, PST_LAYER_SELECTED);
  pst_ink_set_strength (ink, 1);
  pst_paint_debug_marks (ink, diagram);
}
