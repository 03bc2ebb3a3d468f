/* Breakpoints, stops and viewers in the real window. */

#include "config.h"

#include "canvas/pst-canvas.h"
#include "debug/pst-debug-pane.h"
#include "editor-support.h"
#include "preview/pst-row-grid.h"

#define LOAD                                                                                       \
  "<data-flow name='Load' after='Prepare'>"                                                        \
  "<flat-file-source name='In' Path='in.csv'>"                                                     \
  "<column name='n' type='int32'/><column name='note' type='string'/></flat-file-source>"          \
  "<derived-column name='Scale' from='In'><column name='m'>n * @factor</column></derived-column>"  \
  "<conditional-split name='Split' from='Scale'><case name='All'>n > 0</case></conditional-split>" \
  "<flat-file-destination name='Out' from='Split/All' Path='out.csv'/></data-flow>"
#define JOB                                                                                        \
  "<variable name='factor' type='int32' value='2'/><variable name='t'/>"                           \
  "<expression name='Prepare' Expression='@t = \"ready\"'/>" LOAD

static PstWindow *window;
static PstWorkspace *workspace;
static PstRunner *runner;
static PstDebugSession *session;
static char *folder;

static void
open_again (void)
{
  g_autofree char *path = g_build_filename (folder, "job.penstock", NULL);

  window = harness_window_new (NULL);
  pst_window_open (window, path);
  harness_settle (window);
  workspace = pst_window_get_workspace (window);
  runner = pst_window_get_runner (window);
  session = pst_debug_session_get (workspace, runner);
}

static void
open_package (const char *content)
{
  g_autofree char *xml = g_strdup_printf (
    "<package name='Job' format='1' MaxConcurrentExecutables='2'>%s</package>", content);

  g_free (folder);
  folder = harness_dup_folder ();
  g_free (write_file (folder, "in.csv", "n,note\n1,a\n2,\n3,\"\"\n4,d\n"));
  g_free (write_file (folder, "job.penstock", xml));
  open_again ();
}

static void
assert_output (const char *expected)
{
  g_autofree char *path = g_build_filename (folder, "out.csv", NULL);
  g_autofree char *text = NULL;

  g_file_get_contents (path, &text, NULL, NULL);
  g_assert_cmpstr (text, ==, expected);
}

static guint
count_files (void)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  guint n_files = 0;

  while (g_dir_read_name (dir))
    n_files++;
  return n_files;
}

static PstDocument *
get_document (void)
{
  return pst_workspace_get_document (workspace);
}

static PstElement *
at (const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  PstElement *element = pst_document_get_root (get_document ());

  for (char **name = names; *name; name++)
    element = pst_element_find_child (element, NULL, *name);
  g_assert_nonnull (element);
  return element;
}

static PstScene *
get_scene (void)
{
  return pst_canvas_get_scene (harness_find (window, PST_TYPE_CANVAS, NULL));
}

static PstDebugMarks
get_box_marks (const char *path)
{
  return pst_diagram_find_box (pst_scene_get_diagram (get_scene ()), at (path))->debug_marks;
}

static PstDebugMarks
get_path_marks (guint index)
{
  return g_array_index (pst_scene_get_paths (get_scene ()), PstDrawnPath, index).debug_marks;
}

static void
select_node (const char *path)
{
  pst_workspace_show (workspace, pst_element_get_sheet (at (path)));
  harness_settle (window);
  harness_click (pst_scene_find_node (get_scene (), at (path)));
  WAIT_UNTIL (pst_workspace_is_selected (workspace, at (path)));
}

static const GPtrArray *
get_breakpoints (void)
{
  return pst_breakpoint_list_get_all (pst_breakpoint_list_get (workspace));
}

static void
set_breakpoint (const char *path, const char *output)
{
  pst_debug_session_take_breakpoint (
    session, pst_debug_place_new_breakpoint ((PstDebugPlace){ at (path), output }));
}

static GtkWidget *
get_pane (void)
{
  return harness_find (window, PST_TYPE_DEBUG_PANE, NULL);
}

/* Until the Debug tab shows the chosen stop, and that has @text. */
static void
await_stop (const char *text)
{
  WAIT_UNTIL (pst_debug_session_get_stop (session) && get_pane ()
              && harness_find_text (get_pane (), text));
  harness_settle (window);
}

static void
await_end (PstState state)
{
  WAIT_UNTIL (pst_runner_get_progress (runner) && !pst_runner_is_running (runner));
  g_assert_cmpint (pst_runner_get_progress (runner)->state, ==, state);
}

/* In the grid on show. */
static void
assert_cell (gsize row, guint column, const char *expected)
{
  PstRowGrid *grid = NULL;

  WAIT_UNTIL ((grid = harness_find (get_pane (), PST_TYPE_ROW_GRID, NULL))
              && pst_row_grid_get_table (grid));

  g_autofree char *text = pst_row_table_dup_text (pst_row_grid_get_table (grid), row, column, 100);

  g_assert_cmpstr (text, ==, expected);
}

static gpointer
await_value (const char *name, const char *text)
{
  GtkEditable *value = NULL;

  WAIT_UNTIL ((value = harness_find (get_pane (), GTK_TYPE_TEXT, name))
              && g_str_equal (gtk_editable_get_text (value), text));
  return value;
}

static void
set_row_condition (void)
{
  GtkWidget *dialog = NULL;

  harness_press ("ctrl+b");
  WAIT_UNTIL ((dialog = harness_find_toplevel (ADW_TYPE_MESSAGE_DIALOG)));
  harness_activate (dialog);
  harness_type ("n");
  WAIT_FOR_TEXT (dialog, "must be true or false");
  g_assert_false (adw_message_dialog_get_response_enabled (ADW_MESSAGE_DIALOG (dialog), "set"));
  harness_type (" == 2");
  harness_answer ("Load/In", "set");
  harness_activate (window);
}

static void
test_from_breakpoints_to_output (void)
{
  open_package (JOB);
  select_node ("Prepare");
  harness_press ("F9");
  g_assert_cmpint (get_box_marks ("Prepare"), ==, PST_DEBUG_MARK_BREAKPOINT);
  select_node ("Load/In");
  set_row_condition ();
  g_assert_cmpint (get_path_marks (0), ==, PST_DEBUG_MARK_BREAKPOINT);
  select_node ("Load/Out");
  harness_press ("ctrl+shift+b");
  g_assert_false (pst_document_get_modified (get_document ()));

  harness_press ("F5");
  await_stop ("Prepare · Before it runs");
  g_assert_true (get_box_marks ("Prepare") & PST_DEBUG_MARK_STOP);
  harness_click (harness_find (get_pane (), GTK_TYPE_ENTRY, "watch"));
  harness_type ("@factor + 1\n");
  await_value ("@factor + 1", "3");
  harness_click (await_value ("User::factor", "2"));
  harness_press ("ctrl+a");
  harness_type ("10");
  harness_press ("F10");
  await_stop ("Load · Before it runs");
  await_value ("@factor + 1", "11");

  /* The run has its own copy of the package. */
  pst_document_set (get_document (), at ("Load/Scale/m"), PST_TEXT_KEY, "0");
  harness_press ("F5");
  await_stop ("Row 2 from In");
  g_assert_true (get_path_marks (0) & PST_DEBUG_MARK_STOP);
  assert_cell (pst_debug_session_get_stop (session)->row, 1, NULL);
  assert_cell (pst_debug_session_get_stop (session)->row, 2, "in.csv:3");
  harness_press ("F10");
  await_stop ("Row 3 from In");
  assert_cell (pst_debug_session_get_stop (session)->row, 1, "");
  harness_press ("F11");
  await_stop ("Row 3 from Scale");
  click_text (get_pane (), "Changes");
  harness_settle (window);
  assert_cell (0, 0, "m (added)");
  assert_cell (0, 2, "30");
  assert_output (NULL);

  harness_press ("F5");
  await_end (PST_STATE_SUCCEEDED);
  assert_output ("n,note,m\n1,a,10\n2,,20\n3,\"\",30\n4,d,40\n");
  WAIT_FOR_TEXT (get_pane (), "4 rows");
  assert_cell (3, 2, "40");
  g_assert_cmpint (get_path_marks (0), ==, PST_DEBUG_MARK_BREAKPOINT);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
assert_places (const char *expected)
{
  g_autoptr (GString) places = g_string_new (NULL);

  for (guint i = 0; i < get_breakpoints ()->len; i++)
    {
      const PstBreakpoint *breakpoint = get_breakpoints ()->pdata[i];
      g_autofree char *place =
        pst_debug_place_describe (pst_debug_place_of_breakpoint (breakpoint, get_document ()));

      g_string_append_printf (places, "%s%s; ", place, breakpoint->is_disabled ? " off" : "");
    }
  g_assert_cmpstr (places->str, ==, expected);
}

static void
test_breakpoints_follow_and_are_remembered (void)
{
  open_package (JOB "<sequence name='Box'/>");
  pst_document_set (get_document (), at ("Prepare"), "name", "Unsaved");
  set_breakpoint ("Unsaved", NULL);
  set_breakpoint ("Load/Split", "All");
  pst_document_set (get_document (), at ("Load/Split/All"), "name", "Kept");
  assert_places ("Unsaved; Load/Split → Kept; ");
  pst_document_remove (get_document (), at ("Load"));
  assert_places ("Unsaved; ");
  harness_press ("ctrl+z");
  assert_places ("Unsaved; Load/Split → Kept; ");
  gtk_window_destroy (GTK_WINDOW (window));

  open_again ();
  assert_places ("Prepare; Load/Split → All; ");
  select_node ("Load");
  harness_drag (window, harness_locate_centre (pst_scene_find_node (get_scene (), at ("Load"))),
                harness_locate_centre (pst_scene_find_node (get_scene (), at ("Box"))));
  WAIT_UNTIL (pst_element_find_child (at ("Box"), NULL, "Load"));
  harness_press ("F12");
  WAIT_UNTIL (get_pane () && harness_find (get_pane (), GTK_TYPE_CHECK_BUTTON, NULL));
  harness_click (harness_find (get_pane (), GTK_TYPE_CHECK_BUTTON, NULL));
  harness_press ("ctrl+s");
  WAIT_UNTIL (!pst_document_get_modified (get_document ()));
  gtk_window_destroy (GTK_WINDOW (window));

  open_again ();
  assert_places ("Prepare off; Box/Load/Split → All; ");
  g_assert_cmpuint (count_files (), ==, 2);
  harness_press ("ctrl+shift+F9");
  assert_places ("");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_stopping_and_closing_while_stopped (void)
{
  open_package (JOB);
  set_breakpoint ("Load/Split", "All");
  harness_press ("F5");
  await_stop ("Row 1 from Split");
  harness_press ("F10");
  await_stop ("Row 2 from Split");
  harness_press ("shift+F5");
  await_end (PST_STATE_CANCELLED);
  g_assert_cmpuint (count_files (), ==, 2);

  for (int closes_window = 0; closes_window < 2; closes_window++)
    {
      harness_press ("F5");
      await_stop ("Row 1 from Split");
      g_object_add_weak_pointer (G_OBJECT (runner), (gpointer *) &runner);
      if (!closes_window)
        harness_press ("ctrl+w");
      gtk_window_close (GTK_WINDOW (window));
      WAIT_UNTIL (count_files () == 2 && (!runner || !pst_runner_is_running (runner)));
      g_clear_weak_pointer (&runner);
      open_again ();
    }
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_several_stops_and_a_pause (void)
{
  open_package (
    "<variable name='i' type='int64'/>"
    "<expression name='A' Expression='@i = 1'/><expression name='B' Expression='@i = 1'/>"
    "<for-loop name='Endless' EvalExpression='true'><after task='A'/><after task='B'/>"
    "<expression name='Count' Expression='@i = @i + 1'/></for-loop>");
  set_breakpoint ("A", NULL);
  set_breakpoint ("B", NULL);
  harness_press ("F5");
  await_stop ("A · Before it runs");
  await_stop ("B · Before it runs");

  /* The later stop's line goes while it has the keyboard. */
  gboolean is_a_first = pst_workspace_is_selected (workspace, at ("A"));
  click_text (get_pane (), is_a_first ? "B · Before it runs" : "A · Before it runs");
  WAIT_UNTIL (pst_workspace_is_selected (workspace, at (is_a_first ? "B" : "A")));
  harness_press ("F10");
  WAIT_UNTIL (pst_workspace_is_selected (workspace, at (is_a_first ? "A" : "B")));
  g_assert_cmpuint (pst_runner_get_stops (runner)->len, ==, 1);

  harness_press ("F5");
  WAIT_UNTIL (pst_runner_get_progress (runner)->tasks[2].n_passes > 1);
  harness_press ("F8");
  await_stop ("Endless · iteration");
  harness_press ("F5");
  set_breakpoint ("Endless/Count", NULL);
  await_stop ("Count · Before it runs");
  harness_press ("shift+F5");
  await_end (PST_STATE_CANCELLED);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_viewing_a_flow (void)
{
  g_autoptr (GString) csv = g_string_new ("n,note\n");
  PstRowGrid *grid = NULL;

  open_package (JOB);
  for (int n = 1; n < 100; n++)
    g_string_append_printf (csv, "%d,a\n", n);
  g_free (write_file (folder, "in.csv",
                      g_string_append (csv, "100,a far longer note than any before\n")->str));
  set_breakpoint ("Prepare", NULL);
  select_node ("Load/Out");
  harness_press ("ctrl+shift+b");
  harness_press ("F5");
  await_stop ("Prepare · Before it runs");
  pst_workspace_show (workspace, at ("Load"));
  harness_press ("F10");
  await_stop ("Load · Before it runs");
  g_assert_true (pst_workspace_get_flow (workspace) == at ("Load"));

  harness_press ("F5");
  await_end (PST_STATE_SUCCEEDED);
  WAIT_FOR_TEXT (get_pane (), "100 rows");
  grid = harness_find (get_pane (), PST_TYPE_ROW_GRID, NULL);
  g_assert_cmpfloat (pst_row_grid_locate (grid, 0, 1).size.width, >,
                     2 * pst_row_grid_locate (grid, 0, 0).size.width);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_trial_runs (void)
{
  open_package (JOB);
  harness_click (harness_find (window, GTK_TYPE_MENU_BUTTON, "run-menu"));
  click_text (window, "Run Without Destinations");
  await_end (PST_STATE_SUCCEEDED);
  assert_output (NULL);

  harness_activate (window);
  select_node ("Load");
  harness_press ("ctrl+shift+F5");
  await_end (PST_STATE_SUCCEEDED);
  g_assert_cmpuint (pst_runner_get_progress (runner)->n_tasks, ==, 1);
  assert_output ("n,note,m\n1,a,2\n2,,4\n3,\"\",6\n4,d,8\n");
  gtk_window_destroy (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/debugger/from-breakpoints-to-output", test_from_breakpoints_to_output);
  g_test_add_func ("/debugger/breakpoints-follow-and-are-remembered",
                   test_breakpoints_follow_and_are_remembered);
  g_test_add_func ("/debugger/stopping-and-closing-while-stopped",
                   test_stopping_and_closing_while_stopped);
  g_test_add_func ("/debugger/several-stops-and-a-pause", test_several_stops_and_a_pause);
  g_test_add_func ("/debugger/viewing-a-flow", test_viewing_a_flow);
  g_test_add_func ("/debugger/trial-runs", test_trial_runs);
  return g_test_run ();
}
