#include "config.h"

#include "diagram/pst-geometry.h"

#include <math.h>

#define VIEW_MARGIN 20.0F
#define N_CURVE_SEGMENTS 32

graphene_point_t
pst_place_port (const graphene_rect_t *node, PstEdge edge, guint index, guint n)
{
  float share = ((float) index + 0.5F) / (float) n;
  graphene_point_t point = node->origin;

  if (edge == PST_EDGE_RIGHT)
    return GRAPHENE_POINT_INIT (point.x + node->size.width, point.y + node->size.height * share);
  point.x += node->size.width * share;
  if (edge == PST_EDGE_BOTTOM)
    point.y += node->size.height;
  return point;
}

float
pst_snap_to_grid (float value)
{
  return roundf (value / PST_GRID_STEP) * PST_GRID_STEP;
}

gboolean
pst_rect_holds (const graphene_rect_t *outer, const graphene_rect_t *inner)
{
  graphene_point_t corners[2];

  graphene_rect_get_top_left (inner, &corners[0]);
  graphene_rect_get_bottom_right (inner, &corners[1]);
  return graphene_rect_contains_point (outer, &corners[0])
         && graphene_rect_contains_point (outer, &corners[1]);
}

PstCurve
pst_curve_between (graphene_point_t start, PstEdge edge, graphene_point_t end)
{
  float pull = CLAMP (fabsf (end.y - start.y) * (end.y < start.y ? 1.5F : 0.6F), 24, 140);
  PstCurve curve = { { start, start, end, end } };

  if (edge == PST_EDGE_RIGHT)
    curve.points[1].x += MAX ((end.x - start.x) * 0.7F, 60);
  else
    curve.points[1].y += pull;
  curve.points[2].y -= pull;
  /* One that has to climb does so midway, between its two nodes rather than behind them. */
  if (edge == PST_EDGE_BOTTOM && end.y < start.y)
    {
      float share = MIN ((start.y - end.y) / 200, 0.9F);

      curve.points[1].x += (end.x - start.x) * share;
      curve.points[2].x -= (end.x - start.x) * share;
    }
  return curve;
}

graphene_point_t
pst_curve_get_point (const PstCurve *self, float t)
{
  float u = 1 - t;
  float weights[] = { u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t };
  graphene_point_t point = { 0, 0 };

  for (guint i = 0; i < G_N_ELEMENTS (weights); i++)
    {
      point.x += weights[i] * self->points[i].x;
      point.y += weights[i] * self->points[i].y;
    }
  return point;
}

graphene_rect_t
pst_curve_get_bounds (const PstCurve *self)
{
  graphene_rect_t bounds = { self->points[0], { 0, 0 } };

  for (guint i = 1; i < G_N_ELEMENTS (self->points); i++)
    graphene_rect_expand (&bounds, &self->points[i], &bounds);
  return bounds;
}

static float
distance_to_segment (graphene_point_t point, graphene_point_t a, graphene_point_t b)
{
  float dx = b.x - a.x;
  float dy = b.y - a.y;
  float t = ((point.x - a.x) * dx + (point.y - a.y) * dy) / MAX (dx * dx + dy * dy, 1e-6F);

  t = CLAMP (t, 0, 1);
  return hypotf (a.x + t * dx - point.x, a.y + t * dy - point.y);
}

gboolean
pst_curve_is_near (const PstCurve *self, graphene_point_t point, float reach)
{
  graphene_rect_t bounds = pst_curve_get_bounds (self);
  graphene_point_t previous = self->points[0];

  if (!graphene_rect_contains_point (graphene_rect_inset (&bounds, -reach, -reach), &point))
    return FALSE;
  for (int i = 1; i <= N_CURVE_SEGMENTS; i++)
    {
      graphene_point_t next = pst_curve_get_point (self, (float) i / N_CURVE_SEGMENTS);

      if (distance_to_segment (point, previous, next) <= reach)
        return TRUE;
      previous = next;
    }
  return FALSE;
}

graphene_point_t
pst_view_to_scene (const PstView *self, graphene_point_t widget_point)
{
  return GRAPHENE_POINT_INIT ((widget_point.x - self->offset.x) / self->zoom,
                              (widget_point.y - self->offset.y) / self->zoom);
}

static void
pin (PstView *self, graphene_point_t scene_point, graphene_point_t widget_point)
{
  self->offset.x = widget_point.x - scene_point.x * (float) self->zoom;
  self->offset.y = widget_point.y - scene_point.y * (float) self->zoom;
}

void
pst_view_zoom_at (PstView *self, double zoom, graphene_point_t widget_point)
{
  graphene_point_t scene_point = pst_view_to_scene (self, widget_point);

  self->zoom = CLAMP (zoom, PST_MIN_ZOOM, PST_MAX_ZOOM);
  pin (self, scene_point, widget_point);
}

PstView
pst_view_fit (const graphene_rect_t *content, float width, float height)
{
  double zoom = MIN ((width - 2 * VIEW_MARGIN) / MAX (content->size.width, 1),
                     (height - 2 * VIEW_MARGIN) / MAX (content->size.height, 1));
  PstView view = { .zoom = CLAMP (zoom, PST_MIN_ZOOM, 1) };
  graphene_point_t centre;

  graphene_rect_get_center (content, &centre);
  pin (&view, centre, GRAPHENE_POINT_INIT (width / 2, height / 2));
  return view;
}

static float
reveal_span (float offset, float start, float length, float room)
{
  return MAX (MIN (offset, room - VIEW_MARGIN - start - length), VIEW_MARGIN - start);
}

void
pst_view_reveal (PstView *self, const graphene_rect_t *content, float width, float height)
{
  graphene_rect_t scaled;

  graphene_rect_scale (content, (float) self->zoom, (float) self->zoom, &scaled);
  self->offset.x = reveal_span (self->offset.x, scaled.origin.x, scaled.size.width, width);
  self->offset.y = reveal_span (self->offset.y, scaled.origin.y, scaled.size.height, height);
}
