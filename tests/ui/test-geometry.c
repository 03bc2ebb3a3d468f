#include "config.h"

#include "diagram/pst-geometry.h"
#include "pst-files.h"

#define POINT(x, y) GRAPHENE_POINT_INIT (x, y)

static void
assert_point (graphene_point_t point, float x, float y)
{
  g_assert_cmpfloat_with_epsilon (point.x, x, 0.01);
  g_assert_cmpfloat_with_epsilon (point.y, y, 0.01);
}

static void
test_ports_share_an_edge (void)
{
  graphene_rect_t node = GRAPHENE_RECT_INIT (100, 50, 200, 60);

  assert_point (pst_place_port (&node, PST_EDGE_TOP, 0, 1), 200, 50);
  assert_point (pst_place_port (&node, PST_EDGE_BOTTOM, 0, 2), 150, 110);
  assert_point (pst_place_port (&node, PST_EDGE_BOTTOM, 1, 2), 250, 110);
  assert_point (pst_place_port (&node, PST_EDGE_RIGHT, 0, 1), 300, 80);
  assert_point (POINT (pst_snap_to_grid (14), pst_snap_to_grid (-16)), 10, -20);
}

static void
test_curves_are_hit_only_nearby (void)
{
  PstCurve curve = pst_curve_between (POINT (0, 0), PST_EDGE_BOTTOM, POINT (400, 200));

  assert_point (pst_curve_get_point (&curve, 0), 0, 0);
  assert_point (pst_curve_get_point (&curve, 0.5F), 200, 100);
  assert_point (pst_curve_get_point (&curve, 1), 400, 200);
  g_assert_true (pst_curve_is_near (&curve, POINT (200, 104), 5));
  g_assert_false (pst_curve_is_near (&curve, POINT (200, 112), 5));
  g_assert_false (pst_curve_is_near (&curve, POINT (390, 10), 5));

  curve = pst_curve_between (POINT (0, 0), PST_EDGE_BOTTOM, POINT (0, 200));
  g_assert_true (pst_curve_is_near (&curve, POINT (-4, 100), 5));
}

static void
test_bounds_hold_a_curve_that_climbs (void)
{
  PstCurve curve = pst_curve_between (POINT (50, 300), PST_EDGE_RIGHT, POINT (0, 0));
  graphene_rect_t bounds = pst_curve_get_bounds (&curve);

  for (int i = 0; i <= 16; i++)
    {
      graphene_point_t point = pst_curve_get_point (&curve, (float) i / 16);

      g_assert_true (graphene_rect_contains_point (&bounds, &point));
    }
}

static void
test_zoom_keeps_the_pointer_in_place (void)
{
  PstView view = { { 30, -10 }, 1 };

  pst_view_zoom_at (&view, 2, POINT (130, 90));
  assert_point (pst_view_to_scene (&view, POINT (130, 90)), 100, 100);
  pst_view_zoom_at (&view, 1000, POINT (130, 90));
  g_assert_cmpfloat (view.zoom, ==, PST_MAX_ZOOM);
  assert_point (pst_view_to_scene (&view, POINT (130, 90)), 100, 100);
}

static void
test_fit_centres_and_only_shrinks (void)
{
  PstView view = pst_view_fit (&GRAPHENE_RECT_INIT (-100, 0, 200, 100), 800, 600);

  g_assert_cmpfloat (view.zoom, ==, 1);
  assert_point (pst_view_to_scene (&view, POINT (400, 300)), 0, 50);
  view = pst_view_fit (&GRAPHENE_RECT_INIT (0, 0, 1520, 100), 800, 600);
  g_assert_cmpfloat_with_epsilon (view.zoom, 0.5, 0.001);
}

static void
test_reveal_pans_only_when_it_must (void)
{
  PstView view = { { 0, 0 }, 1 };

  pst_view_reveal (&view, &GRAPHENE_RECT_INIT (100, 100, 200, 60), 800, 600);
  assert_point (view.offset, 0, 0);
  pst_view_reveal (&view, &GRAPHENE_RECT_INIT (-100, 1000, 200, 60), 800, 600);
  assert_point (view.offset, 120, -480);
}

static void
test_near_files_are_relative (void)
{
  static const char *const cases[][3] = {
    { "/data/etl/in/a.csv", "/data/etl", "in/a.csv" },
    { "/data/inbox/a.csv", "/data/etl", "../inbox/a.csv" },
    { "/data/etl2/a.csv", "/data/etl", "../etl2/a.csv" },
    { "/data/a.csv", "/data/etl/nightly", "/data/a.csv" },
    { "/mnt/a.csv", "/data", "/mnt/a.csv" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *related = pst_path_relate (cases[i][0], cases[i][1]);

      g_assert_cmpstr (related, ==, cases[i][2]);
    }
}

static void
test_holding_ignores_rounding (void)
{
  graphene_rect_t inner = GRAPHENE_RECT_INIT (0, 0, 500, 600);

  for (int i = 1; i <= 100; i++)
    {
      float margin = (float) i / 0.62F;
      graphene_rect_t outer = GRAPHENE_RECT_INIT (-margin, -margin, 1163.7F, 903.3F);

      g_assert_true (pst_rect_holds (&outer, &inner));
      g_assert_false (pst_rect_holds (&inner, &outer));
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/geometry/ports-share-an-edge", test_ports_share_an_edge);
  g_test_add_func ("/geometry/curves-are-hit-only-nearby", test_curves_are_hit_only_nearby);
  g_test_add_func ("/geometry/bounds-hold-a-curve-that-climbs",
                   test_bounds_hold_a_curve_that_climbs);
  g_test_add_func ("/geometry/zoom-keeps-the-pointer-in-place",
                   test_zoom_keeps_the_pointer_in_place);
  g_test_add_func ("/geometry/fit-centres-and-only-shrinks", test_fit_centres_and_only_shrinks);
  g_test_add_func ("/geometry/reveal-pans-only-when-it-must", test_reveal_pans_only_when_it_must);
  g_test_add_func ("/geometry/holding-ignores-rounding", test_holding_ignores_rounding);
  g_test_add_func ("/files/near-files-are-relative", test_near_files_are_relative);
  return g_test_run ();
}
