#include "config.h"

#include "debug/pst-debugger.h"
#include "support/job.h"
#include "support/numbers.h"
#include "support/small-package.h"

#define FIRST 1000000
#define VARIABLES "<variable name='i' type='int32'/><variable name='t'/>"
#define TASK(name, attributes, expression)                                                         \
  "<expression name='" name "' " attributes " Expression='" expression "'/>"
#define LOOP(content)                                                                              \
  "<for-loop name='L' InitExpression='@i = 1' EvalExpression='@i &lt;= 6' AssignExpression='@i = " \
  "@i + 1'>" content "</for-loop>"
#define NOTE_I TASK ("A", "", "@t = @t + (DT_WSTR, 9) @i")
#define SPLIT_AND_REJOIN                                                                           \
  "<conditional-split name='S' from='In'><case name='Odd'>n % 2 == 1</case></conditional-split>"   \
  "<derived-column name='D' from='S/Odd'><column name='n' replace='true'>n + "                     \
  "0</column></derived-column>"                                                                    \
  "<union-all name='U'><input from='D'/><input from='S/Default'/></union-all>"

typedef struct
{
  PstDocument *document;
  PstSnapshot *snapshot;
  PstDebugger *debugger;
  GPtrArray *breakpoints;
  PstRun *run;
  guint n_stops_seen;
} Session;

static void
session_free (gpointer data)
{
  Session *self = data;

  g_clear_pointer (&self->run, pst_run_free);
  pst_debugger_unref (self->debugger);
  g_ptr_array_unref (self->breakpoints);
  g_object_unref (self->document);
  g_free (self);
}

static Session *
session_new (const char *attributes, const char *content)
{
  Session *self = g_new0 (Session, 1);

  g_assert_no_errno (g_chdir (scenario_path (".")));
  self->document =
    parse (scenario_printf ("<package name='Job' format='1' %s>%s</package>", attributes, content));
  self->snapshot = pst_snapshot_new (self->document);
  self->debugger = pst_debugger_new (self->snapshot);
  self->breakpoints = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_breakpoint_free);
  g_test_queue_destroy (session_free, self);
  return self;
}

static Session *
session_new_flow (const char *attributes, guint n_rows, const char *components, const char *last)
{
  return session_new (
    "", scenario_printf (
          "<data-flow name='F' %s>%s</data-flow>", attributes,
          numbers_flow (n_rows, scenario_printf ("%s%s", components, scenario_output (last)))));
}

static PstBreakpoint *
add (Session *self, PstBreakKind kind, const char *path, const char *output)
{
  g_ptr_array_add (self->breakpoints, pst_breakpoint_new (kind, at (self->document, path), output));
  return self->breakpoints->pdata[self->breakpoints->len - 1];
}

static void
start (Session *self)
{
  pst_debugger_set_breakpoints (self->debugger, self->breakpoints);
  self->run = pst_run_start (self->snapshot);
}

/* NULL when the run ends first. */
static const PstStop *
next_stop (Session *self)
{
  for (;;)
    {
      g_autoptr (GPtrArray) stops = pst_debugger_dup_stops (self->debugger);

      for (guint i = 0; i < stops->len; i++)
        if (((PstStop *) stops->pdata[i])->id == self->n_stops_seen + 1)
          {
            self->n_stops_seen++;
            g_test_queue_destroy ((GDestroyNotify) pst_stop_unref, pst_stop_ref (stops->pdata[i]));
            return stops->pdata[i];
          }
      if (pst_run_wait (self->run, 1))
        return NULL;
    }
}

static const PstRunProgress *
finish (Session *self)
{
  pst_debugger_continue (self->debugger);
  g_assert_null (next_stop (self));
  return job_finish (g_steal_pointer (&self->run));
}

static const char *
evaluate (Session *self, const PstStop *stop, const char *expression)
{
  g_autoptr (GError) error = NULL;
  char *text = pst_debugger_evaluate (self->debugger, stop->id, expression, &error);

  g_assert_no_error (error);
  g_test_queue_free (text);
  return text;
}

/* The value of @expression at each stop, to the end of the run. */
static const char *
collect (Session *self, const char *expression)
{
  const char *values = "";

  start (self);
  for (const PstStop *stop; (stop = next_stop (self)) != NULL;
       pst_debugger_continue (self->debugger))
    values = scenario_printf ("%s%s ", values, evaluate (self, stop, expression));
  return values;
}

static const char *
get_path (const PstStop *stop)
{
  return ((const PstStackFrame *) stop->stack->pdata[0])->path;
}

static const char *
get_cell (const PstPathRows *rows, gsize row, guint column)
{
  char *text = pst_row_table_dup_text (rows->rows, row, column, G_MAXSIZE);

  g_test_queue_free (text);
  return text;
}

/* Once the flow has come to rest. */
static guint64
count_arrived (Session *self)
{
  for (;;)
    {
      g_autoptr (PstRunProgress) progress = pst_run_sample (self->run);

      if (progress->tasks[0].flow->state == PST_STATE_PAUSED)
        return scenario_get_component (progress, "Out")->n_rows_in;
      g_assert_false (pst_run_wait (self->run, 1));
    }
}

static void
test_hit_counts_and_conditions (void)
{
  static const struct
  {
    PstHitRule rule;
    const char *condition;
    const char *expected;
  } cases[] = {
    { PST_HIT_ALWAYS, NULL, "1 2 3 4 5 6 " },      { PST_HIT_EQUAL, NULL, "3 " },
    { PST_HIT_AT_LEAST, NULL, "3 4 5 6 " },        { PST_HIT_MULTIPLE, NULL, "3 6 " },
    { PST_HIT_ALWAYS, "@i > 4", "5 6 " },          { PST_HIT_EQUAL, "@i % 2 == 0", "6 " },
    { PST_HIT_ALWAYS, "1 / (@i - 2) == 9", "2 " },
  };

  for (gsize i = 0; i < 2 * G_N_ELEMENTS (cases); i++)
    {
      Session *session = session_new ("", VARIABLES LOOP (NOTE_I));
      PstBreakpoint *breakpoint = add (session, PST_BREAK_TASK, i % 2 ? "L" : "L/A", NULL);

      breakpoint->whens = 1 << (i % 2 ? PST_WHEN_PASS : PST_WHEN_POST_EXECUTE);
      breakpoint->rule = cases[i / 2].rule;
      breakpoint->hit_count = 3;
      breakpoint->expression = g_strdup (cases[i / 2].condition);
      g_assert_cmpstr (collect (session, "@i"), ==, cases[i / 2].expected);
    }
}

static void
test_every_condition_stops (void)
{
  static const char *const expected[PST_WHEN_PASS] = {
    [PST_WHEN_PRE_EXECUTE] = "S ",      [PST_WHEN_POST_EXECUTE] = "S ",
    [PST_WHEN_ERROR] = "Bad ",          [PST_WHEN_WARNING] = "None ",
    [PST_WHEN_INFORMATION] = "F ",      [PST_WHEN_TASK_FAILED] = "Bad ",
    [PST_WHEN_PROGRESS] = "S ",         [PST_WHEN_QUERY_CANCEL] = "S ",
    [PST_WHEN_VARIABLE_CHANGED] = "S ", [PST_WHEN_CUSTOM_EVENT] = "Folder ",
  };

  scenario_write ("in.csv", ROWS "1,a\n");
  for (guint when = 0; when < PST_WHEN_PASS; when++)
    {
      Session *session = session_new (
        "MaxConcurrentExecutables='1'", VARIABLES
        "<sequence name='S'><variable name='w' RaiseChangedEvent='true'/>" TASK ("Set", "",
                                                                                 "@w = \"x\"")
          TASK ("Bad", "",
                "@i = 1 / @i") "<foreach-file name='None' Folder='.' Pattern='none'/>"
                               "<file-system name='Folder' Operation='create-folder' "
                               "Source='made'/>" FLOW (
                                 "name='F'", SOURCE
                                 "<sort name='Sort' from='In' EliminateDuplicates='true'><key "
                                 "column='id'/></sort>" WRITE ("Sort", "out.csv")) "</sequence>");

      add (session, PST_BREAK_TASK, "S", NULL)->whens = 1 << when;
      g_assert_cmpstr (collect (session, "@TaskName"), ==, expected[when]);
    }
}

static void
test_variables_can_be_changed (void)
{
  Session *session = session_new ("", VARIABLES "<parameter name='key' Sensitive='true'/>" LOOP (
                                        "<foreach-item name='Each' Variable='t'><item><bind "
                                        "property='Value'>@t</bind></item></foreach-item>"));
  g_autoptr (GPtrArray) variables = NULL;
  g_autoptr (GError) error = NULL;
  const PstStop *stop;

  pst_snapshot_set (session->snapshot, "key", "sesame", NULL);
  add (session, PST_BREAK_TASK, "L/Each", NULL)->expression = g_strdup ("@i == 6");
  start (session);
  stop = next_stop (session);
  g_assert_cmpuint (stop->stack->len, ==, 3);
  g_assert_cmpstr (((const PstStackFrame *) stop->stack->pdata[1])->pass, ==, "iteration 6");
  g_assert_cmpstr (evaluate (session, stop, "\"a\" + @key"), ==, "a***");
  variables = pst_debugger_list_variables (session->debugger, stop->id);
  for (guint i = 0; i < variables->len; i++)
    {
      const PstVariableView *view = variables->pdata[i];

      g_assert_cmpint (view->is_writable, ==, g_str_has_prefix (view->name, "User::"));
      g_assert_cmpstr (view->text, !=, "sesame");
    }
  g_assert_false (pst_debugger_set_variable (session->debugger, stop->id, "User::i", "x", &error));
  assert_holds (error->message, "\"x\"");
  g_assert_true (
    pst_debugger_set_variable (session->debugger, stop->id, "User::t", "edited", NULL));
  g_assert_cmpstr (job_get_task (finish (session), "L/Each")->pass, ==, "edited");
}

static void
test_steps_through_tasks (void)
{
  Session *session =
    session_new ("", VARIABLES NOTE_I "<sequence name='S' after='A'>" NOTE_I
                                      "</sequence>" TASK ("Z", "after='S'", "@i = 1"));
  const char *paths = "";

  add (session, PST_BREAK_TASK, "A", NULL);
  start (session);
  for (const PstStop *stop; (stop = next_stop (session)) != NULL;
       pst_debugger_step (session->debugger, stop->id, PST_STEP_TASK))
    paths = scenario_printf ("%s%s ", paths, get_path (stop));
  g_assert_cmpstr (paths, ==, "A S S/A Z ");
}

static void
test_a_stop_keeps_its_slot (void)
{
  Session *session =
    session_new ("MaxConcurrentExecutables='2'",
                 COPY ("name='A'", "a.csv") COPY ("name='B'", "b.csv") COPY ("name='C'", "c.csv"));
  g_autoptr (PstRunProgress) progress = NULL;
  const PstStop *first;

  scenario_write ("in.csv", ROWS);
  add (session, PST_BREAK_TASK, "A", NULL);
  add (session, PST_BREAK_TASK, "B", NULL);
  add (session, PST_BREAK_TASK, "C", NULL);
  start (session);
  first = next_stop (session);
  g_assert_cmpstr (get_path (first), !=, get_path (next_stop (session)));
  progress = pst_run_sample (session->run);
  job_assert_states (progress, "running: A running, B running, C waiting");
  pst_debugger_step (session->debugger, first->id, PST_STEP_TASK);
  g_assert_cmpstr (get_path (next_stop (session)), ==, "C");
  job_assert_states (finish (session), "succeeded: A succeeded, B succeeded, C succeeded");
}

static void
test_stops_at_the_same_row (void)
{
  for (const char *const *variation = scenario_variations; *variation != NULL; variation++)
    {
      Session *session = session_new_flow (*variation, 500, SPLIT_AND_REJOIN, "U");

      add (session, PST_BREAK_ROW, "F/U", "Output")->row = 124;
      start (session);
      for (guint row = 123; row < 127; row++)
        {
          const PstStop *stop = next_stop (session);

          g_assert_cmpuint (stop->row_number, ==, row + 1);
          g_assert_cmpstr (get_cell (stop->path, stop->row, 0), ==,
                           scenario_printf ("%u", FIRST + row));
          g_assert_cmpstr (get_cell (stop->path, stop->row, 2), ==,
                           scenario_printf ("In.csv:%u", row + 2));
          g_assert_cmpuint (count_arrived (session), ==, row);
          if (row < 126)
            pst_debugger_step (session->debugger, stop->id, PST_STEP_ROW);
        }
      scenario_assert_success (finish (session));
      assert_file ("out.csv", numbers_text (500));
    }
}

static void
test_stops_at_matching_rows (void)
{
  for (const char *const *variation = scenario_variations; *variation != NULL; variation++)
    {
      Session *session = session_new_flow (*variation, 500, SPLIT_AND_REJOIN, "U");
      PstBreakpoint *breakpoint = add (session, PST_BREAK_MATCH, "F/S", "Odd");

      breakpoint->expression = g_strdup ("n % 100 == 7 || n % 100 == 9");
      breakpoint->rule = PST_HIT_MULTIPLE;
      breakpoint->hit_count = 3;
      g_assert_cmpstr (collect (session, "n % 1000"), ==, "107 209 407 ");
      assert_file ("out.csv", numbers_text (500));
    }
}

static void
test_steps_by_buffer (void)
{
  Session *session = session_new_flow ("DefaultBufferMaxRows='100'", 300, "", "In");
  const PstStop *stop;
  guint64 n_rows = 0;

  add (session, PST_BREAK_BUFFER, "F/In", "Output")->rule = PST_HIT_EQUAL;
  start (session);
  for (; (stop = next_stop (session)) != NULL;
       pst_debugger_step (session->debugger, stop->id, PST_STEP_BUFFER))
    {
      g_assert_cmpuint (stop->row_number, ==, n_rows + 1);
      g_assert_cmpuint (pst_row_table_get_n_rows (stop->path->rows), <=, 100);
      n_rows += pst_row_table_get_n_rows (stop->path->rows);
    }
  g_assert_cmpuint (n_rows, ==, 300);
}

static void
test_follows_a_row (void)
{
  Session *session = session_new_flow ("", 50, SPLIT_AND_REJOIN, "U");
  const char *places = "";
  const PstStop *stop = NULL;

  add (session, PST_BREAK_ROW, "F/In", "Output")->row = 10;
  start (session);
  for (guint i = 0; i < 5; i++)
    {
      if (stop != NULL)
        pst_debugger_step (session->debugger, stop->id, PST_STEP_ALONG);
      stop = next_stop (session);
      places = scenario_printf ("%s%s/%s:%s:%u ", places, stop->path->component, stop->path->output,
                                evaluate (session, stop, "n % 100"), stop->trail->len);
      if (i == 2)
        g_assert_cmpstr (get_cell (stop->trail->pdata[1], 0, 0), ==, "1000009");
    }
  g_assert_cmpstr (places, ==, "In/Output:9:0 S/Odd:9:1 D/Output:9:2 U/Output:9:3 U/Output:10:2 ");
  scenario_assert_success (finish (session));
}

static Session *
session_new_with_bad_rows (const char *attributes, const char *rest)
{
  scenario_write ("In.csv", "id,n\n1,1\n2,x\n3,3\n4,y\n");
  return session_new ("", scenario_printf ("<data-flow name='F'>%s%s</data-flow>",
                                           scenario_source ("In", attributes, "id:int32 n:int32"),
                                           rest));
}

static void
test_stops_at_error_rows (void)
{
  static const char *const cases[][3] = {
    { "OnError='redirect'", "<flat-file-destination name='Bad' from='In/Error' Path='bad.csv'/>",
      "x3 y5 " },
    { "OnError='discard'", "", "x3 y5 " },
    { "", "", "x3 y5 " },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      Session *session = session_new_with_bad_rows (
        cases[i][0], scenario_printf (WRITE ("In", "out.csv") "%s", cases[i][1]));

      add (session, PST_BREAK_ERROR_ROW, "F/In", "Output");
      g_assert_cmpstr (collect (session, "RIGHT(Record, 1) + (DT_WSTR, 9) ErrorLine"), ==,
                       cases[i][2]);
      g_assert_cmpint (finish (session)->state, ==, i < 2 ? PST_STATE_SUCCEEDED : PST_STATE_FAILED);
    }
}

static void
test_a_viewer_changes_nothing (void)
{
  Session *session = session_new_with_bad_rows (
    "",
    "<derived-column name='D' from='In'><column name='q'>10 / (id - 3)</column></derived-column>"
    "<flat-file-destination name='Out' from='D' Path='out.csv'><column "
    "name='id'/></flat-file-destination>");
  guint viewer = add (session, PST_BREAK_VIEWER, "F/D", "Output")->id;
  g_autoptr (PstPathRows) rows = NULL;
  g_autofree char *text = NULL;
  guint64 n_rows;

  start (session);
  scenario_assert_success (finish (session));
  assert_file ("out.csv", "id\n1\n2\n3\n4\n");
  rows = pst_debugger_dup_viewed_rows (session->debugger, viewer, &n_rows);
  text = pst_row_table_dup_range (rows->rows, (PstCellRange){ 0, n_rows - 1, 0, 3 }, TRUE);
  g_assert_cmpstr (text, ==,
                   "id\tn\tq\t(from)\n1\t1\t-5\tIn.csv:2\n2\t\t-10\tIn.csv:3\n3\t3\t\tIn.csv:"
                   "4\n4\t\t10\tIn.csv:5\n");
}

static void
test_pauses_anywhere (void)
{
  Session *session;
  const PstStop *stop;

  scenario_write ("in.csv", ROWS);
  session = session_new ("", VARIABLES "<for-loop name='L' EvalExpression='@i == 0'>" COPY (
                               "name='F'", "/dev/null") "</for-loop>");
  start (session);
  for (guint i = 0; i < 50; i++)
    {
      pst_debugger_continue (session->debugger);
      g_usleep (i * 20);
      pst_debugger_pause (session->debugger);
      for (g_autoptr (GPtrArray) stops = NULL; stops == NULL || stops->len == 0;)
        {
          g_clear_pointer (&stops, g_ptr_array_unref);
          stops = pst_debugger_dup_stops (session->debugger);
          stop = stops->len > 0 ? stops->pdata[0] : NULL;
          g_assert_true (stop == NULL || stop->breakpoint_id == 0);
          g_assert_false (pst_run_wait (session->run, stop == NULL));
        }
    }
  pst_run_cancel (session->run);
  g_assert_cmpint (job_finish (g_steal_pointer (&session->run))->state, ==, PST_STATE_CANCELLED);
}

static void
test_cancels_while_stopped (void)
{
  for (guint i = 0; i < 2; i++)
    {
      Session *session = session_new_flow ("DefaultBufferMaxRows='10'", 500, "", "In");

      scenario_write ("out.csv", "earlier\n");
      add (session, i ? PST_BREAK_ROW : PST_BREAK_TASK, i ? "F/In" : "F", i ? "Output" : NULL)
        ->row = 250;
      start (session);
      g_assert_nonnull (next_stop (session));
      pst_run_cancel (session->run);
      job_assert_states (finish (session), "cancelled: F cancelled");
      assert_file ("out.csv", "earlier\n");
    }
}

static void
test_runs_a_task_alone (void)
{
  Session *session = session_new ("", VARIABLES TASK ("First", "", "@t = \"no\"") LOOP (
                                        TASK ("B", "", "@t = \"no\"")
                                          TASK ("A", "after='B'", "@t = @t + (DT_WSTR, 9) @i")));
  const PstRunProgress *run;

  g_assert_true (pst_snapshot_set_trial (
    session->snapshot, &(PstTrial){ pst_element_get_id (at (session->document, "L/A")) }, NULL));
  start (session);
  run = finish (session);
  job_assert_states (run, "succeeded: L succeeded, L/A succeeded");
  g_assert_cmpstr (job_get_variable (run, "User::t"), ==, "1");
}

static void
test_runs_without_destinations (void)
{
  Session *session = session_new (
    "",
    "<sqlite-connection name='Db' Path='new.db'/>" FLOW (
      "name='F'",
      SOURCE WRITE ("In", "out.csv") "<database-destination name='Db' from='In' Connection='Db' "
                                     "Table='t'/>") "<file-system name='Remove' after='F' "
                                                    "Operation='delete-file' Source='in.csv'/>");
  const PstRunProgress *run;

  scenario_write ("in.csv", ROWS);
  pst_snapshot_set_trial (session->snapshot, &(PstTrial){ .is_without_destinations = TRUE }, NULL);
  start (session);
  run = finish (session);
  job_assert_states (run, "succeeded: F succeeded, Remove skipped");
  g_assert_cmpuint (scenario_get_component (run, "Db")->n_rows_in, ==, 3);
  assert_file ("out.csv", NULL);
  assert_file ("new.db", NULL);
  assert_file ("in.csv", ROWS);
}

/* The checkpoint of a failed run would skip A, and a success would remove it. */
static void
test_trials_leave_checkpoints_alone (void)
{
  const char *attributes = "CheckpointFileName='job.checkpoint'";
  const char *tasks =
    VARIABLES TASK ("A", "", "@t = \"a\"") TASK ("Bad", "after='A'", "@i = 1 / @i");
  const char *checkpoint = NULL;

  for (int round = 0; round < 2; round++)
    {
      Session *alone = session_new (attributes, tasks);
      Session *dry = session_new (attributes, tasks);
      Session *whole = session_new (attributes, tasks);

      pst_snapshot_set_trial (alone->snapshot,
                              &(PstTrial){ pst_element_get_id (at (alone->document, "A")) }, NULL);
      start (alone);
      job_assert_states (finish (alone), "succeeded: A succeeded");
      pst_snapshot_set_trial (dry->snapshot, &(PstTrial){ .is_without_destinations = TRUE }, NULL);
      start (dry);
      job_assert_states (finish (dry), "failed: A succeeded, Bad failed");
      assert_file ("job.checkpoint", checkpoint);

      start (whole);
      g_assert_cmpuint (job_get_task (finish (whole), "A")->state == PST_STATE_SUCCEEDED, ==,
                        round == 0);
      checkpoint = scenario_read ("job.checkpoint");
      g_assert_nonnull (checkpoint);
    }
}

static void
test_overrides_optimized_mode (void)
{
  Session *session =
    session_new_with_bad_rows ("", "<flat-file-destination name='Out' from='In' "
                                   "Path='out.csv'><column name='id'/></flat-file-destination>");

  pst_snapshot_set_trial (session->snapshot, &(PstTrial){ .optimize = PST_OPTIMIZE_NEVER }, NULL);
  start (session);
  job_assert_problem (finish (session)->problems, "error: F/In: *line 3, column \"n\"*");
}

static void
test_breakpoints_are_stored (void)
{
  static const char stored[] =
    "[Breakpoints]\nFormat=1\n\n"
    "[1]\nPath=F/In\nOutput=Output\nKind=match\nWhens=pre-execute;\nRow=1\nExpression=a == "
    "\"\\\\\"\\n\n"
    "Rule=at-least\nHitCount=4\nDisabled=true\nUnusedColumns=false\n";
  g_autoptr (PstDocument) document =
    parse (PACKAGE ("<variable name='F'/>" COPY ("name='F'", "a")));
  g_autoptr (GPtrArray) breakpoints =
    pst_breakpoints_parse (scenario_printf ("%s[2]\nPath=Gone\n", stored), document, NULL);
  g_autofree char *text = pst_breakpoints_serialize (breakpoints, pst_document_get_root (document));

  g_assert_cmpstr (((PstBreakpoint *) breakpoints->pdata[0])->expression, ==, "a == \"\\\"\n");
  g_assert_cmpstr (text, ==, stored);
  g_assert_null (pst_breakpoints_parse ("[Breakpoints]\nFormat=2\n", document, NULL));
}

static void
test_stops_take_no_time (void)
{
  Session *session = session_new_flow ("", 9, "", "In");
  g_autoptr (PstRunProgress) before = NULL;
  g_autoptr (PstRunProgress) after = NULL;

  add (session, PST_BREAK_BUFFER, "F/In", "Output");
  start (session);
  next_stop (session);
  count_arrived (session);
  before = pst_run_sample (session->run);
  g_assert_false (pst_run_wait (session->run, 5));
  after = pst_run_sample (session->run);
  g_assert_cmpint (after->tasks[0].elapsed_us, >, before->tasks[0].elapsed_us);
  g_assert_cmpint (after->tasks[0].time_us, ==, before->tasks[0].time_us);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/debugger/hit-counts-and-conditions", test_hit_counts_and_conditions);
  g_test_add_func ("/debugger/every-condition-stops", test_every_condition_stops);
  g_test_add_func ("/debugger/variables-can-be-changed", test_variables_can_be_changed);
  g_test_add_func ("/debugger/steps-through-tasks", test_steps_through_tasks);
  g_test_add_func ("/debugger/a-stop-keeps-its-slot", test_a_stop_keeps_its_slot);
  g_test_add_func ("/debugger/stops-at-the-same-row", test_stops_at_the_same_row);
  g_test_add_func ("/debugger/stops-at-matching-rows", test_stops_at_matching_rows);
  g_test_add_func ("/debugger/steps-by-buffer", test_steps_by_buffer);
  g_test_add_func ("/debugger/follows-a-row", test_follows_a_row);
  g_test_add_func ("/debugger/stops-at-error-rows", test_stops_at_error_rows);
  g_test_add_func ("/debugger/a-viewer-changes-nothing", test_a_viewer_changes_nothing);
  g_test_add_func ("/debugger/pauses-anywhere", test_pauses_anywhere);
  g_test_add_func ("/debugger/cancels-while-stopped", test_cancels_while_stopped);
  g_test_add_func ("/debugger/runs-a-task-alone", test_runs_a_task_alone);
  g_test_add_func ("/debugger/runs-without-destinations", test_runs_without_destinations);
  g_test_add_func ("/debugger/trials-leave-checkpoints-alone", test_trials_leave_checkpoints_alone);
  g_test_add_func ("/debugger/overrides-optimized-mode", test_overrides_optimized_mode);
  g_test_add_func ("/debugger/breakpoints-are-stored", test_breakpoints_are_stored);
  g_test_add_func ("/debugger/stops-take-no-time", test_stops_take_no_time);
  return g_test_run ();
}
