/* How a component, a task, a frame and a note look. Nothing has a blurred shadow: one costs more
 * than everything else in a frame. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "diagram/pst-paint.h"

#define CORNER_RADIUS 10
#define PORT_RADIUS 5
#define BADGE_RADIUS 10
#define TILE_SIZE 30
#define TEXT_LEFT 48
#define MARK_WIDTH 28

typedef struct
{
  const char *icon_name;
  PstTone tone;
} Badge;

static const Badge state_badges[] = {
  [PST_STATE_WAITING] = { "pst-mark-waiting-symbolic", PST_TONE_PATH },
  [PST_STATE_RUNNING] = { "pst-mark-running-symbolic", PST_TONE_BLUE },
  [PST_STATE_PAUSED] = { "pst-mark-paused-symbolic", PST_TONE_YELLOW },
  [PST_STATE_SUCCEEDED] = { "pst-mark-succeeded-symbolic", PST_TONE_GREEN },
  [PST_STATE_FAILED] = { "pst-mark-failed-symbolic", PST_TONE_RED },
  [PST_STATE_CANCELLED] = { "pst-mark-cancelled-symbolic", PST_TONE_PATH },
  [PST_STATE_SKIPPED] = { "pst-mark-skipped-symbolic", PST_TONE_PATH },
};

static const Badge blocking_marks[] = {
  [PST_BLOCKING_NONE] = { "pst-mark-streams-symbolic", PST_TONE_PATH },
  [PST_BLOCKING_PARTLY] = { "pst-mark-partly-blocks-symbolic", PST_TONE_YELLOW },
  [PST_BLOCKING_FULLY] = { "pst-mark-blocks-symbolic", PST_TONE_ORANGE },
};

static PstTone
get_border_tone (const PstBox *box)
{
  if (box->is_selected || (box->has_state && box->state == PST_STATE_RUNNING))
    return PST_TONE_BLUE;
  if (box->is_marked)
    return PST_TONE_PURPLE;
  if (box->is_bottleneck)
    return PST_TONE_ORANGE;
  return box->has_state && box->state == PST_STATE_FAILED ? PST_TONE_RED : PST_TONE_BORDER;
}

static void
paint_ground (PstInk *ink, const PstBox *box, PstTone tone, double radius)
{
  cairo_t *cr = pst_ink_get_cairo (ink);
  PstTone border = get_border_tone (box);
  double width = border == PST_TONE_BORDER ? 1 : 2;
  graphene_rect_t inner;

  graphene_rect_inset_r (&box->rect, (float) width / 2, (float) width / 2, &inner);
  pst_ink_trace_box (ink, inner, radius);
  if (box->is_selected || box->is_marked)
    {
      pst_ink_choose (ink, border, 0.2);
      cairo_set_line_width (cr, 9);
      cairo_stroke_preserve (cr);
    }
  pst_ink_choose (ink, tone, 1);
  cairo_fill_preserve (cr);
  pst_ink_choose (ink, border, 1);
  cairo_set_line_width (cr, width);
  cairo_set_dash (cr, (double[]){ 5, 4 }, pst_element_is_disabled (box->element) ? 2 : 0, 0);
  cairo_stroke (cr);
  cairo_set_dash (cr, NULL, 0, 0);
}

static void
paint_rule (PstInk *ink, const PstBox *box, double y)
{
  pst_ink_choose (ink, PST_TONE_BORDER, 0.6);
  cairo_rectangle (pst_ink_get_cairo (ink), box->rect.origin.x + 2, y, box->rect.size.width - 4, 1);
  cairo_fill (pst_ink_get_cairo (ink));
}

/* A name too long for its line takes that of the subtitle too, unless a run has news there. */
static void
paint_names (PstInk *ink, const PstBox *box, graphene_point_t start)
{
  int width = (int) box->rect.size.width - TEXT_LEFT - (box->kind == PST_BOX_FRAME ? 32 : 8);
  PstLabel title = { pst_element_get_label (box->element), PST_FONT_TITLE, G_MAXINT16, 1 };
  gboolean is_long = !box->status && pst_ink_measure (ink, title).width > (float) width;
  int lower_width = box->kind == PST_BOX_COMPONENT ? width - MARK_WIDTH / 2 : width;

  title.max_width = is_long ? lower_width : width;
  title.max_lines = is_long ? 2 : 1;

  float height = pst_ink_measure (ink, title).height;

  start.y -= is_long ? height / 2 : height;
  pst_ink_write (ink, title, start, PST_TONE_TEXT);
  start.y += height + 1;
  if (!is_long)
    pst_ink_write (
      ink, (PstLabel){ box->status ? box->status : box->subtitle, PST_FONT_SMALL, lower_width, 1 },
      start, PST_TONE_QUIET);
}

static void
paint_heading (PstInk *ink, const PstBox *box)
{
  graphene_point_t corner = box->rect.origin;
  float middle =
    corner.y + PST_NODE_HEIGHT / 2.0F + (box->n_inputs > 1 ? PST_INPUT_LABELS_HEIGHT : 0);
  graphene_rect_t tile =
    GRAPHENE_RECT_INIT (corner.x + 10, middle - TILE_SIZE / 2.0F, TILE_SIZE, TILE_SIZE);

  pst_ink_trace_box (ink, tile, 7);
  pst_ink_choose (ink, box->tone, 0.15);
  cairo_fill (pst_ink_get_cairo (ink));
  pst_ink_stamp_icon (ink, box->icon_name,
                      GRAPHENE_POINT_INIT (tile.origin.x + TILE_SIZE / 2.0F, middle), box->tone);
  paint_names (ink, box, GRAPHENE_POINT_INIT (corner.x + TEXT_LEFT, middle));
  if (box->component)
    pst_ink_stamp_icon (
      ink, blocking_marks[box->component->blocking].icon_name,
      GRAPHENE_POINT_INIT (corner.x + box->rect.size.width - MARK_WIDTH / 2.0F, middle + 14),
      blocking_marks[box->component->blocking].tone);
  if (box->kind == PST_BOX_FRAME)
    pst_ink_stamp_icon (
      ink, box->is_collapsed ? "pst-mark-expand-symbolic" : "pst-mark-collapse-symbolic",
      pst_box_locate_expander (box), PST_TONE_QUIET);
}

/* A lone port needs no label. */
static void
paint_port_label (
  PstInk *ink, const PstBox *box, const char *text, guint n_ports, graphene_point_t top)
{
  if (n_ports < 2)
    return;

  PstLabel label = { text, PST_FONT_SMALL, (int) (box->rect.size.width / (float) n_ports) - 6, 1 };

  top.x -= pst_ink_measure (ink, label).width / 2;
  pst_ink_write (ink, label, top, PST_TONE_QUIET);
}

static void
paint_inputs (PstInk *ink, const PstBox *box)
{
  for (guint i = 0; i < box->n_inputs; i++)
    {
      const PstInputInfo *input = &box->component->inputs[i];
      graphene_point_t at = pst_box_locate_input (box, i);

      pst_ink_fill_dot (ink, at, PORT_RADIUS - 1, PST_TONE_PATH);
      if (input->is_optional)
        pst_ink_fill_dot (ink, at, PORT_RADIUS - 2.5, PST_TONE_CARD);
      paint_port_label (ink, box, input->label ? _ (input->label) : "", box->n_inputs,
                        GRAPHENE_POINT_INIT (at.x, at.y + PORT_RADIUS + 1));
    }
}

/* One that is not in use stays quiet, or every component would seem to have an error. */
static void
paint_error_port (PstInk *ink, const PstBox *box, graphene_point_t at)
{
  pst_ink_fill_dot (ink, at, PORT_RADIUS, PST_TONE_RED);
  if (!box->has_error_path)
    pst_ink_fill_dot (ink, at, PORT_RADIUS - 1.5, PST_TONE_CARD);
  if (box->has_error_path || box->is_selected)
    pst_ink_write (ink, (PstLabel){ _ ("Error rows"), PST_FONT_SMALL, PST_NODE_WIDTH, 1 },
                   GRAPHENE_POINT_INIT (at.x + PORT_RADIUS + 2, at.y - 17), PST_TONE_RED);
}

static void
paint_outputs (PstInk *ink, const PstBox *box)
{
  float rule = box->rect.origin.y + box->rect.size.height - PST_OUTPUT_LABELS_HEIGHT - 3;

  if (box->n_outputs_below > 1)
    paint_rule (ink, box, rule);
  for (guint i = 0; i < box->outputs->len; i++)
    {
      const PstPort *port = &g_array_index (box->outputs, PstPort, i);
      graphene_point_t at = pst_box_locate_output (box, i);

      if (port->is_error)
        {
          paint_error_port (ink, box, at);
          continue;
        }
      pst_ink_fill_dot (ink, at, PORT_RADIUS, PST_TONE_BLUE);
      paint_port_label (ink, box, port->name, box->n_outputs_below,
                        GRAPHENE_POINT_INIT (at.x, rule + 3));
    }
}

static void
paint_badges (PstInk *ink, const PstBox *box)
{
  graphene_point_t at = { box->rect.origin.x + box->rect.size.width - 18, box->rect.origin.y };
  Badge badges[3];
  guint n_badges = 0;

  if (box->has_state)
    badges[n_badges++] = state_badges[box->state];
  if (box->severity > PST_SEVERITY_NOTE)
    badges[n_badges++] =
      (Badge){ "pst-mark-problem-symbolic",
               box->severity == PST_SEVERITY_ERROR ? PST_TONE_RED : PST_TONE_YELLOW };
  if (box->has_handlers)
    badges[n_badges++] = (Badge){ "pst-mark-event-symbolic", PST_TONE_PURPLE };
  for (guint i = 0; i < n_badges; i++)
    {
      pst_ink_fill_dot (ink, at, BADGE_RADIUS, badges[i].tone);
      pst_ink_stamp_icon (ink, badges[i].icon_name, at, PST_TONE_BACKGROUND);
      at.x -= 2 * BADGE_RADIUS + 2;
    }
}

/* The box fills from the left by its share of the run's time. */
static void
paint_share (PstInk *ink, const PstBox *box)
{
  cairo_t *cr = pst_ink_get_cairo (ink);

  cairo_save (cr);
  cairo_rectangle (cr, box->rect.origin.x, box->rect.origin.y, box->rect.size.width * box->share,
                   pst_box_is_open_frame (box) ? PST_NODE_HEIGHT - 2 : box->rect.size.height);
  cairo_clip (cr);
  pst_ink_trace_box (ink, box->rect, CORNER_RADIUS);
  pst_ink_choose (ink, box->is_bottleneck ? PST_TONE_ORANGE : PST_TONE_BLUE, 0.16);
  cairo_fill (cr);
  cairo_restore (cr);
}

static void
paint_from_afar (PstInk *ink, const PstBox *box)
{
  PstTone tone = box->is_bottleneck          ? PST_TONE_ORANGE
                 : box->kind == PST_BOX_NOTE ? PST_TONE_YELLOW
                                             : box->tone;
  double alpha = box->is_selected || box->is_marked || box->is_bottleneck ? 1 : 0.5;

  pst_ink_choose (ink, box->severity == PST_SEVERITY_ERROR ? PST_TONE_RED : tone,
                  pst_box_is_open_frame (box) ? alpha / 4 : alpha);
  cairo_rectangle (pst_ink_get_cairo (ink), box->rect.origin.x, box->rect.origin.y,
                   box->rect.size.width, box->rect.size.height);
  cairo_fill (pst_ink_get_cairo (ink));
}

void
pst_paint_box (PstInk *ink, const PstBox *box)
{
  graphene_point_t corner = box->rect.origin;

  if (pst_ink_is_far (ink))
    {
      paint_from_afar (ink, box);
      return;
    }
  if (box->kind == PST_BOX_NOTE)
    {
      paint_ground (ink, box, PST_TONE_NOTE, 3);
      pst_ink_write (ink, pst_note_get_label (box->element),
                     GRAPHENE_POINT_INIT (corner.x + PST_NOTE_PADDING, corner.y + PST_NOTE_PADDING),
                     PST_TONE_TEXT);
      return;
    }
  paint_ground (ink, box, box->kind == PST_BOX_FRAME ? PST_TONE_FRAME : PST_TONE_CARD,
                CORNER_RADIUS);
  if (box->share > 0)
    paint_share (ink, box);
  if (pst_box_is_open_frame (box))
    paint_rule (ink, box, corner.y + PST_NODE_HEIGHT - 2);
  paint_heading (ink, box);
  paint_inputs (ink, box);
  paint_outputs (ink, box);
  paint_badges (ink, box);
}
