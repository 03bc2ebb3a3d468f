/* The debugger's marks: a red dot for a breakpoint, an eye for a viewer, and yellow for a stop.
 * They lie above all else, and show from afar too. */

#include "config.h"

#include "diagram/pst-paint.h"

#define DOT_RADIUS 6.5
#define BADGE_RADIUS 9
#define PATH_PLACE 0.42F

/* Brighter than the yellow that text and badges can have. */
static void
choose_amber (cairo_t *cr)
{
  cairo_set_source_rgb (cr, 0.96, 0.76, 0.07);
}

static void
paint_eye (PstInk *ink, graphene_point_t at)
{
  cairo_t *cr = pst_ink_get_cairo (ink);

  pst_ink_fill_dot (ink, at, BADGE_RADIUS, PST_TONE_TEAL);
  cairo_move_to (cr, at.x - 7, at.y);
  cairo_rel_curve_to (cr, 4, -5.5, 10, -5.5, 14, 0);
  cairo_rel_curve_to (cr, -4, 5.5, -10, 5.5, -14, 0);
  pst_ink_choose (ink, PST_TONE_BACKGROUND, 1);
  cairo_fill (cr);
  pst_ink_fill_dot (ink, at, 2.5, PST_TONE_TEAL);
}

/* With its tip at @tip, pointing right. */
static void
paint_pointer (PstInk *ink, graphene_point_t tip)
{
  static const graphene_point_t outline[] = { { -11, -10 },  { -11, -4.5F }, { -24, -4.5F },
                                              { -24, 4.5F }, { -11, 4.5F },  { -11, 10 } };
  cairo_t *cr = pst_ink_get_cairo (ink);

  cairo_move_to (cr, tip.x, tip.y);
  for (guint i = 0; i < G_N_ELEMENTS (outline); i++)
    cairo_line_to (cr, tip.x + outline[i].x, tip.y + outline[i].y);
  cairo_close_path (cr);
  choose_amber (cr);
  cairo_fill_preserve (cr);
  pst_ink_choose (ink, PST_TONE_TEXT, 0.7);
  cairo_set_line_width (cr, 1);
  cairo_stroke (cr);
}

static void
paint_marks (PstInk *ink, PstDebugMarks marks, graphene_point_t at)
{
  gboolean has_dot = (marks & (PST_DEBUG_MARK_BREAKPOINT | PST_DEBUG_MARK_DISABLED)) != 0;

  if (has_dot)
    {
      pst_ink_fill_dot (ink, at, DOT_RADIUS + 1.5, PST_TONE_BACKGROUND);
      pst_ink_fill_dot (ink, at, DOT_RADIUS, PST_TONE_RED);
    }
  if (has_dot && !(marks & PST_DEBUG_MARK_BREAKPOINT))
    pst_ink_fill_dot (ink, at, DOT_RADIUS - 1.5, PST_TONE_BACKGROUND);
  if (marks & PST_DEBUG_MARK_VIEWER)
    paint_eye (ink, GRAPHENE_POINT_INIT (at.x + (has_dot ? 2 * BADGE_RADIUS : 0), at.y));
  if (marks & PST_DEBUG_MARK_STOP)
    paint_pointer (ink, GRAPHENE_POINT_INIT (at.x - BADGE_RADIUS - 1, at.y));
}

void
pst_paint_stop_halo (PstInk *ink, graphene_rect_t rect)
{
  cairo_t *cr = pst_ink_get_cairo (ink);

  pst_ink_trace_box (ink, *graphene_rect_inset (&rect, -3, -3), 13);
  choose_amber (cr);
  cairo_set_line_width (cr, 6);
  cairo_stroke (cr);
}

void
pst_paint_debug_marks (PstInk *ink, const PstDiagram *diagram)
{
  for (guint i = 0; i < diagram->boxes->len; i++)
    {
      const PstBox *box = diagram->boxes->pdata[i];

      paint_marks (ink, box->debug_marks,
                   GRAPHENE_POINT_INIT (box->rect.origin.x + 3, box->rect.origin.y + 3));
    }
  for (guint i = 0; i < diagram->paths->len; i++)
    {
      const PstDrawnPath *path = &g_array_index (diagram->paths, PstDrawnPath, i);

      if (path->debug_marks != 0)
        {
          PstCurve curve = pst_drawn_path_get_curve (path);

          paint_marks (ink, path->debug_marks, pst_curve_get_point (&curve, PATH_PLACE));
        }
    }
}
