/* Where ports and paths lie, and what a point touches. Plain functions: no widget, no document. */

#pragma once

#include <graphene.h>

#include "package/pst-layout.h"

#define PST_MIN_ZOOM 0.1
#define PST_MAX_ZOOM 3.0

/* Data flows downward: in at the top, out at the bottom, and rejected rows out at the side. */
typedef enum
{
  PST_EDGE_TOP,
  PST_EDGE_BOTTOM,
  PST_EDGE_RIGHT,
} PstEdge;

typedef struct
{
  graphene_point_t points[4]; /* a cubic Bézier curve */
} PstCurve;

/* widget = scene * zoom + offset */
typedef struct
{
  graphene_point_t offset;
  double zoom;
} PstView;

graphene_point_t pst_place_port (const graphene_rect_t *node, PstEdge edge, guint index, guint n);
float pst_snap_to_grid (float value);

/* graphene_rect_contains_rect() compares sums for equality, so rounding decides its answer. */
gboolean pst_rect_holds (const graphene_rect_t *outer, const graphene_rect_t *inner);

/* Leaves @start through @edge and arrives at @end from above. */
PstCurve pst_curve_between (graphene_point_t start, PstEdge edge, graphene_point_t end);
graphene_point_t pst_curve_get_point (const PstCurve *self, float t);
graphene_rect_t pst_curve_get_bounds (const PstCurve *self);
gboolean pst_curve_is_near (const PstCurve *self, graphene_point_t point, float reach);

graphene_point_t pst_view_to_scene (const PstView *self, graphene_point_t widget_point);

/* Keeps what is under @widget_point in place. */
void pst_view_zoom_at (PstView *self, double zoom, graphene_point_t widget_point);

/* Centres @content, shrinking it if need be but never enlarging it. */
PstView pst_view_fit (const graphene_rect_t *content, float width, float height);

/* Pans as little as shows @content. */
void pst_view_reveal (PstView *self, const graphene_rect_t *content, float width, float height);
