/* A new user's first packages, made with nothing but the pointer and the keyboard. */

#include "config.h"

#include <glib/gstdio.h>

#include "canvas/pst-canvas.h"
#include "editors/pst-field.h"
#include "harness.h"
#include "inspector/pst-child-list.h"
#include "package/pst-layout.h"
#include "run/pst-progress-view.h"
#include "window/pst-palette.h"

#define INPUT                                                                                      \
  "item,quantity,price,remark\nbolt,4,0.25,zinc\n\"nut, hex\",10,0.10,<b>\nwasher,3,0.05,flat\n"
#define OUTPUT "item,total\nbolt,1.00\n\"nut, hex\",1.00\nwasher,0.15\n"

#define ANY_INPUT G_MAXUINT

static PstWindow *window;
static PstWorkspace *workspace;
static PstScene *scene;

static void
open_window (const char *xml)
{
  window = harness_window_new (xml);
  workspace = pst_window_get_workspace (window);
  scene = pst_canvas_get_scene (harness_find (window, PST_TYPE_CANVAS, NULL));
}

static PstNode *
get_node (guint index)
{
  return pst_scene_get_nodes (scene)->pdata[index];
}

static PstElement *
get_component (guint index)
{
  return pst_node_get_element (get_node (index));
}

static void
drag_from_palette (const char *title, float canvas_y)
{
  GtkWidget *palette = harness_find (window, PST_TYPE_PALETTE, NULL);
  GtkWidget *canvas = harness_find (window, PST_TYPE_CANVAS, NULL);
  guint n_nodes = pst_scene_get_nodes (scene)->len;

  harness_press ("ctrl+k ctrl+a");
  harness_type (title);
  harness_drag (window, harness_locate_centre (harness_find_text (palette, title)),
                harness_locate (canvas, GRAPHENE_POINT_INIT (300, canvas_y)));
  WAIT_UNTIL (pst_scene_get_nodes (scene)->len == n_nodes + 1);
  g_assert_cmpstr (pst_element_get (get_component (n_nodes), "name"), ==, title);
  g_assert_cmpfloat_with_epsilon (pst_node_get_bounds (get_node (n_nodes)).origin.y
                                    + PST_NODE_HEIGHT / 2.0,
                                  canvas_y, PST_GRID_STEP);
  harness_activate (window);
}

static void
drag_path (guint from, guint output, guint to, guint input)
{
  guint n_paths = pst_scene_get_paths (scene)->len;

  harness_settle (window);
  harness_drag (window, harness_locate (scene, pst_node_locate_output (get_node (from), output)),
                input == ANY_INPUT
                  ? harness_locate_centre (get_node (to))
                  : harness_locate (scene, pst_node_locate_input (get_node (to), input)));
  WAIT_UNTIL (pst_scene_get_paths (scene)->len == n_paths + 1);
}

static void
select_node (guint index)
{
  harness_click (get_node (index));
  WAIT_UNTIL (pst_workspace_is_selected (workspace, get_component (index)));
  harness_settle (window);
}

static void
choose_input (const char *path)
{
  select_node (0);
  harness_click (
    harness_find (harness_find (window, PST_TYPE_FIELD, "Path"), GTK_TYPE_BUTTON, NULL));
  harness_answer_file_chooser (window, path, FALSE);
  WAIT_UNTIL (pst_element_find_child (get_component (0), "column", "remark"));
  g_assert_true (g_str_has_prefix (
    pst_element_get (pst_element_find_child (get_component (0), "column", "price"), "type"),
    "decimal"));
}

static GtkWidget *
add_child (const char *tag)
{
  GtkWidget *list = harness_find (window, PST_TYPE_CHILD_LIST, tag);

  harness_click (harness_find_action (list, "children.add"));
  harness_settle (window);
  return list;
}

static void
derive_total (void)
{
  select_node (1);

  GtkWidget *list = add_child ("column");
  harness_type ("total");

  GtkWidget *expression = harness_find (list, GTK_TYPE_TEXT_VIEW, NULL);
  harness_click (expression);
  harness_type ("quantity * pri");
  /* The pause commits it, validation objects, and typing goes on where it was. */
  WAIT_UNTIL (harness_find_text (list, "no column \"pri\""));
  g_assert_true (gtk_widget_has_focus (expression));
  harness_type ("ce");
}

static void
pick_column (const char *name)
{
  harness_pick (add_child ("column"), "name", name, NULL);
  WAIT_UNTIL (pst_element_find_child (get_component (2), "column", name));
}

static void
describe_output (const char *path)
{
  select_node (2);
  pick_column ("item");
  pick_column ("total");
  harness_click (
    harness_find (harness_find (window, PST_TYPE_FIELD, "Path"), GTK_TYPE_ENTRY, NULL));
  harness_type (path); /* and no Enter: saving must commit it */
}

static void
assert_file (const char *path, const char *expected)
{
  g_autofree char *contents = NULL;

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  g_assert_cmpstr (contents, ==, expected);
}

static void
assert_saved (const char *path)
{
  g_autoptr (PstDocument) saved = pst_document_load (path, NULL);
  PstElement *flow = pst_element_find_child (pst_document_get_root (saved), "data-flow", NULL);
  PstElement *derived = pst_element_find_child (flow, "derived-column", NULL);
  PstElement *destination = pst_element_find_child (flow, "flat-file-destination", NULL);

  g_assert_cmpstr (
    pst_element_get (pst_element_find_child (flow, "flat-file-source", NULL), "Path"), ==,
    "parts.csv");
  g_assert_cmpstr (pst_element_get (derived, "from"), ==, "Flat File Source");
  g_assert_cmpstr (
    pst_element_get (pst_element_find_child (derived, "column", "total"), PST_TEXT_KEY), ==,
    "quantity * price");
  g_assert_cmpstr (pst_element_get (destination, "from"), ==, "Derived Column");
  g_assert_cmpstr (pst_element_get (destination, "Path"), ==, "out/totals.csv");
}

static void
run (void)
{
  PstRunner *runner = pst_window_get_runner (window);

  harness_click (harness_find_action (window, "win.run"));
  WAIT_UNTIL (pst_runner_get_progress (runner) && !pst_runner_is_running (runner));
  harness_settle (window);
  g_assert_cmpint (pst_runner_get_progress (runner)->state, ==, PST_STATE_SUCCEEDED);
}

static void
run_and_watch (void)
{
  run ();
  for (guint i = 0; i < 2; i++)
    g_assert_cmpstr (g_array_index (pst_scene_get_paths (scene), PstDrawnPath, i).count, ==,
                     "3 rows");

  GtkWidget *progress = harness_find (window, PST_TYPE_PROGRESS_VIEW, NULL);
  g_assert_nonnull (harness_find_text (progress, "Succeeded"));

  /* The warning of the unused column leads to its component. */
  harness_click (harness_find_text (progress, "remark"));
  WAIT_UNTIL (pst_workspace_is_selected (workspace, get_component (0)));
}

static void
run_headless (const char *package)
{
  g_autoptr (GSubprocess) process = g_subprocess_new (
    G_SUBPROCESS_FLAGS_STDOUT_SILENCE, NULL,
    g_test_get_filename (G_TEST_BUILT, "..", "app", "penstock", NULL), "run", package, NULL);

  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
}

static void
test_first_package (void)
{
  g_autofree char *folder = harness_dup_folder ();
  g_autofree char *input = g_build_filename (folder, "parts.csv", NULL);
  g_autofree char *output = g_build_filename (folder, "out", "totals.csv", NULL);
  g_autofree char *package = g_build_filename (folder, "totals.penstock", NULL);

  g_assert_true (g_file_set_contents (input, INPUT, -1, NULL));
  open_window (NULL);

  drag_from_palette ("Flat File Source", 70);
  drag_from_palette ("Derived Column", 200);
  drag_from_palette ("Flat File Destination", 330);
  drag_path (0, 0, 1, ANY_INPUT);
  drag_path (1, 0, 2, ANY_INPUT);
  choose_input (input);
  derive_total ();
  describe_output (output);

  harness_press ("ctrl+s");
  harness_answer_file_chooser (window, package, TRUE);
  WAIT_UNTIL (g_str_equal (gtk_window_get_title (GTK_WINDOW (window)), "totals.penstock"));
  assert_saved (package);

  run_and_watch ();
  assert_file (output, OUTPUT);
  g_assert_no_errno (g_unlink (output));
  run_headless (package);
  assert_file (output, OUTPUT);

  harness_press ("ctrl+q");
  WAIT_UNTIL (!harness_find_toplevel (PST_TYPE_WINDOW));
}

/* The ends of a flow, in the order of the enumeration, with room between them. */
#define ENDS                                                                                       \
  "<package format='1'><data-flow name='F'>"                                                       \
  "<flat-file-source name='Orders' Path='%1$s/orders.csv'><column "                                \
  "name='item'/></flat-file-source>"                                                               \
  "<flat-file-source name='Parts' Path='%1$s/parts.csv'>"                                          \
  "<column name='code'/><column name='label'/></flat-file-source>"                                 \
  "<flat-file-destination name='Found' Path='%1$s/found.csv'/>"                                    \
  "<flat-file-destination name='Missed' Path='%1$s/missed.csv'/></data-flow><layout>"              \
  "<node path='F/Orders' x='0' y='0'/><node path='F/Parts' x='300' y='0'/>"                        \
  "<node path='F/Found' x='0' y='300'/><node path='F/Missed' x='300' y='300'/></layout></package>"

enum
{
  ORDERS,
  PARTS,
  FOUND,
  MISSED,
  LOOKUP,
};

static void
test_two_inputs (void)
{
  g_autofree char *folder = harness_dup_folder ();
  g_autofree char *orders = g_build_filename (folder, "orders.csv", NULL);
  g_autofree char *parts = g_build_filename (folder, "parts.csv", NULL);
  g_autofree char *found = g_build_filename (folder, "found.csv", NULL);
  g_autofree char *missed = g_build_filename (folder, "missed.csv", NULL);
  g_autofree char *xml = g_strdup_printf (ENDS, folder);

  g_assert_true (g_file_set_contents (orders, "item\nb\nx\na\n", -1, NULL));
  g_assert_true (g_file_set_contents (parts, "code,label\na,axle\nb,bolt\n", -1, NULL));
  open_window (xml);
  harness_press ("ctrl+k");
  harness_type ("lookup\n");
  WAIT_UNTIL (pst_scene_get_nodes (scene)->len == LOOKUP + 1);
  pst_layout_set_position (pst_workspace_get_document (workspace), get_component (LOOKUP),
                           (PstPoint){ 150, 120 });
  harness_settle (window);
  harness_press ("ctrl+9");

  /* The second input is connected first, so it is the first link. */
  drag_path (PARTS, 0, LOOKUP, 1);
  select_node (LOOKUP);

  GtkWidget *keys = add_child ("key");
  harness_pick (keys, "reference", "code", NULL);
  drag_path (ORDERS, 0, LOOKUP, ANY_INPUT);
  harness_settle (window);
  harness_pick (keys, "column", "item", "code");
  harness_pick (add_child ("column"), "name", "label", "item");

  drag_path (LOOKUP, 0, FOUND, ANY_INPUT);
  drag_path (LOOKUP, 1, MISSED, ANY_INPUT);
  run ();
  assert_file (found, "item,label\nb,bolt\na,axle\n");
  assert_file (missed, "item\nx\n");
  g_assert_nonnull (harness_find_text (window, "0 spooled"));
  gtk_window_destroy (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/journey/first-package", test_first_package);
  g_test_add_func ("/journey/two-inputs", test_two_inputs);
  return g_test_run ();
}
