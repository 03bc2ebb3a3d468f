/* The Progress tab, the shares on the canvas, and reports in the same view. */

#include "config.h"

#include "canvas/pst-scene.h"
#include "controlflow/pst-report-reader.h"
#include "harness.h"
#include "run/pst-progress-table.h"
#include "run/pst-progress-view.h"

#define PACKAGE                                                                                    \
  "<package name='Job' format='1'><variable name='i' type='int32' value='0'/>"                     \
  "<for-loop name='Thrice' EvalExpression='@i &lt; 3' AssignExpression='@i = @i + 1'>"             \
  "<data-flow name='Load'><flat-file-source name='In' Path='in.csv'>"                              \
  "<column name='n' type='int32'/><column name='spare'/></flat-file-source>"                       \
  "<flat-file-destination name='Out' from='In' Path='out.csv'><column name='n'/>"                  \
  "</flat-file-destination></data-flow></for-loop>"                                                \
  "<event-handler name='OnError'><sequence name='Idle'/></event-handler></package>"

static PstWindow *window;
static PstWorkspace *workspace;
static GtkWidget *view;

static char *
write_file (const char *folder, const char *name, const char *contents)
{
  char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents (path, contents, -1, NULL));
  return path;
}

static const PstRunProgress *
open_and_run (const char *folder)
{
  g_autofree char *input = write_file (folder, "in.csv", "n,spare\n1,a\n2,b\n");
  g_autofree char *package = write_file (folder, "job.penstock", PACKAGE);
  PstRunner *runner;

  window = harness_window_new (NULL);
  workspace = pst_window_get_workspace (window);
  runner = pst_window_get_runner (window);
  pst_window_open (window, package);
  harness_settle (window);
  gtk_widget_activate_action (GTK_WIDGET (window), "win.run", NULL);
  WAIT_UNTIL (pst_runner_get_progress (runner) && !pst_runner_is_running (runner));
  harness_settle (window);
  view = harness_find (window, PST_TYPE_PROGRESS_VIEW, NULL);
  return pst_runner_get_progress (runner);
}

static void
assert_outline (const PstRunProgress *run,
                const char *filter,
                gboolean has_only_tasks,
                const char *pattern)
{
  g_autoptr (PstProgressLines) lines = pst_progress_lines_new (run, "Job", filter, has_only_tasks);
  g_autoptr (GString) outline = g_string_new (NULL);

  for (guint i = 0; i < lines->n_lines; i++)
    {
      g_autofree char *title = pst_progress_line_dup_title (lines, &lines->lines[i]);

      g_string_append_printf (outline, "%u %s|", lines->lines[i].depth, title);
    }
  if (!g_pattern_match_simple (pattern, outline->str))
    g_assert_cmpstr (outline->str, ==, pattern);
}

static gboolean
is_selected (const char *name)
{
  const GPtrArray *selection = pst_workspace_get_selection (workspace);

  return selection->len == 1 && g_str_equal (pst_element_get_label (selection->pdata[0]), name);
}

static gpointer
find_table (void)
{
  return harness_find (view, PST_TYPE_PROGRESS_TABLE, NULL);
}

static void
test_steps (void)
{
  g_autofree char *folder = harness_dup_folder ();
  const PstRunProgress *run = open_and_run (folder);
  g_autoptr (PstProgressLines) lines = pst_progress_lines_new (run, "Job", "Out", FALSE);
  g_autofree char *text = pst_progress_lines_to_text (lines);
  const GArray *paths;

  assert_outline (
    run, "", FALSE,
    "0 Job|1 Thrice · 3 passes|2 Load · 3 runs|3 In|4 the column \"spare\" is unused*|"
    "3 Out|3 Peak memory*spooled|");
  assert_outline (run, "SPARE", FALSE,
                  "0 Job|1 Thrice · 3 passes|2 Load · 3 runs|3 In|4 *checked|");
  assert_outline (run, "", TRUE, "0 Job|1 Thrice · 3 passes|2 Load · 3 runs|");
  g_assert_true (g_pattern_match_simple (
    "Name\tState\tShare\t*\n      Out\tSucceeded\t*%\t*\t6\t6\t0\t*\n", text));
  g_assert_nonnull (harness_find_text (view, "this is the bottleneck"));

  harness_click (harness_find_text (find_table (), "\"spare\" is unused"));
  WAIT_UNTIL (is_selected ("In"));
  harness_settle (window);
  paths = pst_scene_get_paths (harness_find (window, PST_TYPE_SCENE, NULL));
  g_assert_cmpstr (g_array_index (paths, PstDrawnPath, 0).count, ==, "6 rows");
  g_assert_cmpfloat (g_array_index (paths, PstDrawnPath, 0).target->share, >, 0);

  harness_click (harness_find_text (view, "Timeline"));
  WAIT_UNTIL (find_table () && !harness_find_text (find_table (), "Rows In")
              && harness_find_text (find_table (), "Thrice"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_advice_has_its_fix (void)
{
  g_autofree char *folder = harness_dup_folder ();
  GtkWidget *fix;

  open_and_run (folder);
  harness_click (harness_find_text (view, "Advice (2)"));
  WAIT_UNTIL ((fix = harness_find_text (view, "Remove Unused Columns")));
  harness_settle (window);
  g_assert_nonnull (harness_find_text (view, "In: 1 column is unused (rows: 6,"));
  harness_click (fix);
  harness_settle (window);

  PstDocument *document = pst_workspace_get_document (workspace);
  WAIT_UNTIL (!harness_find_text (view, "Remove Unused Columns"));
  g_assert_true (pst_document_get_modified (document));
  g_assert_null (pst_workspace_get_problems (workspace, pst_document_get_root (document)));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_reporting_can_be_off (void)
{
  g_autofree char *folder = harness_dup_folder ();
  const PstRunProgress *ended = open_and_run (folder);
  PstRunProgress running = *ended;

  running.state = PST_STATE_RUNNING;
  harness_click (harness_find (view, GTK_TYPE_TOGGLE_BUTTON, "reporting"));
  pst_progress_view_show (PST_PROGRESS_VIEW (view), &running, "Job", NULL);
  g_assert_nonnull (harness_find_text (view, "Reporting is off"));
  g_assert_null (find_table ());
  pst_progress_view_show (PST_PROGRESS_VIEW (view), ended, "Job", NULL);
  g_assert_nonnull (find_table ());
  gtk_window_destroy (GTK_WINDOW (window));
}

static gboolean
is_whole_report (const char *path)
{
  g_autoptr (PstSavedRun) saved = pst_saved_run_read (path, NULL);

  return saved != NULL;
}

static void
test_report_opens (void)
{
  g_autofree char *folder = harness_dup_folder ();
  g_autofree char *report = g_build_filename (folder, "run.json", NULL);
  g_autofree char *newer = write_file (folder, "newer.json", "{\"format\": 2}");
  GtkWidget *shown;

  open_and_run (folder);
  harness_click (harness_find_action (view, "progress.save"));
  harness_answer_file_chooser (window, report, TRUE);
  WAIT_UNTIL (is_whole_report (report));
  pst_window_open (window, report);
  WAIT_UNTIL ((shown = harness_find_toplevel (ADW_TYPE_WINDOW))
              && (view = harness_find (shown, PST_TYPE_PROGRESS_VIEW, NULL))
              && harness_find_text (view, "\"spare\" is unused"));
  g_assert_nonnull (harness_find_text (view, "this is the bottleneck"));
  harness_click (harness_find_text (view, "\"spare\" is unused"));
  WAIT_UNTIL (is_selected ("In"));
  gtk_window_destroy (GTK_WINDOW (shown));

  pst_window_open (window, newer);
  harness_answer ("has format 2", "close");
  gtk_window_destroy (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/progress/steps", test_steps);
  g_test_add_func ("/progress/advice-has-its-fix", test_advice_has_its_fix);
  g_test_add_func ("/progress/reporting-can-be-off", test_reporting_can_be_off);
  g_test_add_func ("/progress/report-opens", test_report_opens);
  return g_test_run ();
}
