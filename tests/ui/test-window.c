#include "config.h"

#include <glib/gstdio.h>

#include "canvas/pst-scene.h"
#include "harness.h"
#include "pst-files.h"
#include "run/pst-report-view.h"
#include "window/pst-examples.h"

#define COPY_PACKAGE                                                                               \
  "<package format='1'><data-flow name='F'><flat-file-source name='In' Path='in.csv'>"             \
  "<column name='n' type='int32'/></flat-file-source>"                                             \
  "<flat-file-destination name='Out' from='In' Path='out.csv'/></data-flow></package>"

static PstWindow *window;
static PstWorkspace *workspace;

static void
write_file (const char *folder, const char *name, const char *contents)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents (path, contents, -1, NULL));
}

static void
open_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  window = harness_window_new (NULL);
  workspace = pst_window_get_workspace (window);
  pst_window_open (window, path);
  harness_settle (window);
}

static char *
open_copy_package (const char *input)
{
  char *folder = harness_dup_folder ();

  write_file (folder, "in.csv", input);
  write_file (folder, "copy.penstock", COPY_PACKAGE);
  open_file (folder, "copy.penstock");
  return folder;
}

static const PstRunProgress *
run (void)
{
  PstRunner *runner = pst_window_get_runner (window);

  harness_settle (window);
  harness_activate (window);
  harness_press ("F5");
  WAIT_UNTIL (pst_runner_get_progress (runner) && !pst_runner_is_running (runner));
  harness_settle (window);
  return pst_runner_get_progress (runner);
}

static void
answer (const char *label)
{
  GtkWidget *dialog = NULL;

  WAIT_UNTIL ((dialog = harness_find_toplevel (ADW_TYPE_MESSAGE_DIALOG)));
  harness_click (harness_find_text (dialog, label));
  WAIT_UNTIL (!harness_find_toplevel (ADW_TYPE_MESSAGE_DIALOG));
}

static gboolean
is_listed (const char *file_name)
{
  const PstExample *example = pst_examples;

  while (example->file_name && !g_str_equal (example->file_name, file_name))
    example++;
  return example->file_name != NULL;
}

static void
test_every_example_runs (void)
{
  g_autofree char *examples =
    g_test_build_filename (G_TEST_DIST, "..", "data", "examples", ".", NULL);
  g_autofree char *folder = harness_dup_folder ();
  g_autoptr (GSubprocess) copy =
    g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, NULL, "cp", "-r", examples, folder, NULL);
  g_autoptr (GDir) dir = g_dir_open (examples, 0, NULL);
  guint n_examples = 0;

  g_assert_true (g_subprocess_wait_check (copy, NULL, NULL));
  for (const char *name = g_dir_read_name (dir); name; name = g_dir_read_name (dir))
    {
      if (!g_str_has_suffix (name, ".penstock"))
        continue;
      open_file (folder, name);

      const GPtrArray *problems = pst_workspace_get_problems (
        workspace, pst_document_get_root (pst_workspace_get_document (workspace)));
      g_assert_true (!problems
                     || pst_problems_count (problems, PST_SEVERITY_NOTE) == problems->len);

      const PstRunProgress *progress = run ();
      g_assert_cmpint (progress->state, ==, PST_STATE_SUCCEEDED);
      g_assert_cmpuint (pst_run_progress_sum_rows (progress).n_written, >, 0);
      g_assert_false (pst_document_get_modified (pst_workspace_get_document (workspace)));
      gtk_window_destroy (GTK_WINDOW (window));
      g_assert_true (is_listed (name));
      n_examples++;
    }
  g_assert_null (pst_examples[n_examples].file_name);
}

/* How far the first node's middle is below the top of the canvas. */
static float
measure_depth (PstScene *scene)
{
  return harness_locate_centre (pst_scene_get_nodes (scene)->pdata[0]).y
         - harness_locate (gtk_widget_get_parent (GTK_WIDGET (scene)), GRAPHENE_POINT_INIT (0, 0))
             .y;
}

static void
test_failure_is_shown_as_text (void)
{
  g_autofree char *folder = open_copy_package ("n\n1\n<b>&\n");
  PstScene *scene = harness_find (window, PST_TYPE_SCENE, NULL);
  graphene_point_t centre = harness_locate_centre (gtk_widget_get_parent (GTK_WIDGET (scene)));

  /* What fails comes back into view. */
  harness_xdotool ("mousemove %d %d click --repeat 10 --delay 1 5", (int) centre.x, (int) centre.y);
  WAIT_UNTIL (measure_depth (scene) < 0);
  g_assert_cmpint (run ()->state, ==, PST_STATE_FAILED);
  WAIT_UNTIL (measure_depth (scene) > 0);
  g_assert_nonnull (harness_find_text (harness_find (window, PST_TYPE_REPORT_VIEW, NULL), "<b>&"));

  /* No bottleneck draws the eye from what failed. */
  const GPtrArray *boxes = pst_scene_get_diagram (scene)->boxes;

  g_assert_cmpint (((PstBox *) boxes->pdata[0])->state, ==, PST_STATE_FAILED);
  for (guint i = 0; i < boxes->len; i++)
    g_assert_false (((PstBox *) boxes->pdata[i])->is_bottleneck);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_problem_is_fixed_by_a_click (void)
{
  g_autofree char *folder = open_copy_package ("n,extra\n1,2\n");
  PstDocument *document = pst_workspace_get_document (workspace);
  PstElement *sink = pst_element_get_child (pst_workspace_get_flow (workspace), 1);
  PstElement *source = pst_element_get_child (pst_workspace_get_flow (workspace), 0);

  pst_document_set (document, pst_document_insert (document, sink, -1, "column"), "name", "n");
  pst_document_set (document, pst_document_insert (document, source, -1, "column"), "name",
                    "extra");
  harness_settle (window);

  GtkWidget *problems = harness_find (window, PST_TYPE_REPORT_VIEW, NULL);
  WAIT_UNTIL (harness_find_text (problems, "Remove Unused Columns"));
  harness_click (harness_find_text (problems, "Remove Unused Columns"));
  WAIT_UNTIL (harness_find_text (problems, "No problems found"));
  g_assert_cmpuint (pst_element_get_n_children (source), ==, 1);
  pst_document_undo (document);
  g_assert_nonnull (pst_element_find_child (source, "column", "extra"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_save_as_keeps_the_same_files (void)
{
  g_autofree char *folder = open_copy_package ("n\n1\n");
  g_autofree char *below = g_build_filename (folder, "below", NULL);
  g_autofree char *path = g_build_filename (below, "moved", NULL);

  g_assert_no_errno (g_mkdir (below, 0700));
  harness_press ("ctrl+shift+s");
  harness_answer_file_chooser (window, path, TRUE);
  WAIT_UNTIL (g_str_equal (gtk_window_get_title (GTK_WINDOW (window)), "moved.penstock"));
  g_assert_cmpstr (
    pst_element_get (pst_element_get_child (pst_workspace_get_flow (workspace), 0), "Path"), ==,
    "../in.csv");
  g_assert_false (pst_document_can_undo (pst_workspace_get_document (workspace)));
  g_assert_cmpint (run ()->state, ==, PST_STATE_SUCCEEDED);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_changes_are_not_lost_unasked (void)
{
  g_autofree char *folder = open_copy_package ("n\n1\n");
  g_autofree char *path = g_build_filename (folder, "copy.penstock", NULL);
  g_autofree char *saved = NULL;

  pst_document_set (pst_workspace_get_document (workspace), pst_workspace_get_flow (workspace),
                    "EngineThreads", "1");
  harness_press ("ctrl+w");
  answer ("Cancel");
  g_assert_cmpstr (pst_document_get_path (pst_workspace_get_document (workspace)), ==, path);

  harness_activate (window);
  harness_press ("F2");
  harness_type ("Still being typed");
  harness_press ("ctrl+q");
  harness_answer ("copy.penstock", "save");
  WAIT_UNTIL (!harness_find_toplevel (PST_TYPE_WINDOW));
  g_assert_true (g_file_get_contents (path, &saved, NULL, NULL));
  g_assert_nonnull (strstr (saved, "Still being typed"));
}

static void
test_bad_file_says_why (void)
{
  g_autofree char *folder = harness_dup_folder ();

  write_file (folder, "bad.penstock", "<package format='1'><b></package>");
  open_file (folder, "bad.penstock");
  answer ("Close");
  g_assert_null (pst_document_get_path (pst_workspace_get_document (workspace)));
  gtk_window_destroy (GTK_WINDOW (window));
}

static guint
count_files (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n_files = 0;

  while (g_dir_read_name (dir))
    n_files++;
  return n_files;
}

static gboolean
has_read_rows (const PstRunProgress *progress)
{
  return pst_run_progress_sum_rows (progress).n_read > 0;
}

static void
test_stopping_and_closing_mid_run (void)
{
  g_autoptr (GString) input = g_string_new ("n\n");

  for (int i = 0; i < 10000000; i++)
    g_string_append (input, "1\n");

  g_autofree char *folder = open_copy_package (input->str);
  PstRunner *runner = pst_window_get_runner (window);

  /* A row at a time, so that it is still going. */
  pst_document_set (pst_workspace_get_document (workspace), pst_workspace_get_flow (workspace),
                    "DefaultBufferMaxRows", "1");
  harness_press ("ctrl+s");
  WAIT_UNTIL (g_str_equal (gtk_window_get_title (GTK_WINDOW (window)), "copy.penstock"));
  gtk_widget_activate_action (GTK_WIDGET (window), "win.run", NULL);
  gtk_widget_activate_action (GTK_WIDGET (window), "win.stop", NULL);
  WAIT_UNTIL (!pst_runner_is_running (runner));
  g_assert_cmpint (pst_runner_get_progress (runner)->state, ==, PST_STATE_CANCELLED);

  gtk_widget_activate_action (GTK_WIDGET (window), "win.run", NULL);
  WAIT_UNTIL (has_read_rows (pst_runner_get_progress (runner)));
  g_assert_true (pst_runner_is_running (runner));
  gtk_window_close (GTK_WINDOW (window));
  g_assert_null (harness_find_toplevel (PST_TYPE_WINDOW));
  WAIT_UNTIL (count_files (folder) == 2);
}

static void
test_folders_are_rebased (void)
{
  static const char xml[] =
    "<package format='1'><data-flow name='F' BufferTempStoragePath='spill; /var/tmp'>"
    "<import-column name='I' Folder='below'/></data-flow></package>";
  g_autoptr (GBytes) bytes = g_bytes_new_static (xml, strlen (xml));
  g_autoptr (PstDocument) document = pst_document_parse (bytes, "/a/b/c.penstock", NULL);
  PstElement *flow = pst_element_get_child (pst_document_get_root (document), 0);

  pst_document_rebase_files (document, "/a/b/below");
  g_assert_cmpstr (pst_element_get (flow, "BufferTempStoragePath"), ==, "../spill;/var/tmp");
  g_assert_cmpstr (pst_element_get (pst_element_get_child (flow, 0), "Folder"), ==, ".");
}

static void
test_clicks_beside_a_divider_arrive (void)
{
  PstWindow *divided = harness_window_new (NULL);
  GtkWidget *tab =
    gtk_widget_get_ancestor (harness_find_text (divided, "Preview"), GTK_TYPE_TOGGLE_BUTTON);

  harness_click_at (harness_locate (tab, GRAPHENE_POINT_INIT (10, 5)));
  WAIT_UNTIL (gtk_toggle_button_get_active (GTK_TOGGLE_BUTTON (tab)));
  gtk_window_destroy (GTK_WINDOW (divided));
}

static void
test_icons_outlive_their_widgets (void)
{
  GtkIconTheme *theme = gtk_icon_theme_get_for_display (gdk_display_get_default ());
  GtkIconPaintable *icon =
    gtk_icon_theme_lookup_icon (theme, "folder-symbolic", NULL, 300, 1, GTK_TEXT_DIR_LTR, 0);

  g_object_add_weak_pointer (G_OBJECT (icon), (gpointer *) &icon);
  g_object_unref (icon);
  g_assert_nonnull (icon);
  g_object_remove_weak_pointer (G_OBJECT (icon), (gpointer *) &icon);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/window/every-example-runs", test_every_example_runs);
  g_test_add_func ("/window/failure-is-shown-as-text", test_failure_is_shown_as_text);
  g_test_add_func ("/window/problem-is-fixed-by-a-click", test_problem_is_fixed_by_a_click);
  g_test_add_func ("/window/save-as-keeps-the-same-files", test_save_as_keeps_the_same_files);
  g_test_add_func ("/window/changes-are-not-lost-unasked", test_changes_are_not_lost_unasked);
  g_test_add_func ("/window/bad-file-says-why", test_bad_file_says_why);
  g_test_add_func ("/window/stopping-and-closing-mid-run", test_stopping_and_closing_mid_run);
  g_test_add_func ("/window/folders-are-rebased", test_folders_are_rebased);
  g_test_add_func ("/window/clicks-beside-a-divider-arrive", test_clicks_beside_a_divider_arrive);
  g_test_add_func ("/window/icons-outlive-their-widgets", test_icons_outlive_their_widgets);
  return g_test_run ();
}
