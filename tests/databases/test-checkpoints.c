#include "config.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "durable-support.h"

/* clang-format off */
#define CHECKPOINT "CheckpointFileName='job.checkpoint' "

/* Fails until the gate has been opened. */
#define GATE(attributes) FLOW ("Gate", attributes " DelayValidation='true'", READ ("gate.csv") WRITE ("/dev/null"))
#define ADD(name, attributes) FLOW (name, attributes, READ ("in.csv") APPEND ("all.csv"))
#define VARIABLE(name, type, value) "<variable name='" name "' type='" type "' value='" value "'/>"
#define STEPS ADD ("A", "") GATE ("after='A'")
#define ONCE "id\n1\n2\n"

static void
open_gate (void)
{
  scenario_write ("gate.csv", "id\n");
}

static const PstRunProgress *
assert_fails (const char *attributes, const char *content)
{
  const PstRunProgress *run;

  scenario_write ("in.csv", ONCE);
  run = job_run (attributes, content);
  g_assert_cmpint (run->state, ==, PST_STATE_FAILED);
  return run;
}

/* After failing twice at the gate. */
static const PstRunProgress *
resume (const char *content)
{
  const PstRunProgress *run;

  assert_fails (CHECKPOINT, content);
  assert_fails (CHECKPOINT, content);
  open_gate ();
  run = job_run (CHECKPOINT, content);
  scenario_assert_success (run);
  g_assert_null (scenario_read ("job.checkpoint"));
  return run;
}

static void
test_skips_and_restores (void)
{
  const PstRunProgress *run = resume (
    VARIABLE ("n", "int32", "0") VARIABLE ("text", "string", "") VARIABLE ("real", "float64", "0")
    VARIABLE ("none", "date", "2020-01-01") VARIABLE ("id", "int32", "0") "<recordset name='Rows'/>"
    SET ("One", "", "@n = 1")
    "<expression name='Two' Expression='@n = @n + 1'><after task='One'>@n == 1</after></expression>"
    SET ("Text", "after='Two'", "@text = \"é\\n\\\"&apos;\"")
    SET ("Real", "after='Text'", "@real = 0.1e0 + 0.2e0")
    SET ("None", "after='Real'", "@none = NULL(DT_DBDATE)")
    FLOW ("A", "after='None'", READ ("in.csv") APPEND ("all.csv") "<recordset-destination name='Keep' from='In' Recordset='Rows'/>")
    GATE ("after='A'")
    "<foreach-row name='Sum' after='Gate' Recordset='Rows' Variable='id'>" SET ("Add", "", "@n = @n + @id") "</foreach-row>");

  g_assert_cmpstr (scenario_read ("all.csv"), ==, ONCE);
  g_assert_cmpstr (job_get_variable (run, "User::n"), ==, "5");
  g_assert_cmpstr (job_get_variable (run, "User::text"), ==, "é\n\"'");
  g_assert_cmpstr (job_get_variable (run, "User::real"), ==, "0.30000000000000004");
  g_assert_null (job_get_variable (run, "User::none"));
  g_assert_cmpint (job_get_task (run, "A")->state, ==, PST_STATE_SKIPPED);
  g_assert_cmpuint (job_get_task (run, "A")->n_recalled, ==, 1);
}

#define LOOP(name, variable, tasks) \
  "<for-loop name='" name "' InitExpression='@" variable " = 0' EvalExpression='@" variable " &lt; 3' " \
  "AssignExpression='@" variable " = @" variable " + 1'>" VARIABLE (variable, "int32", "0") tasks "</for-loop>"

static void
test_nested_loops_and_child (void)
{
  const PstRunProgress *run;

  scenario_write ("child.penstock",
    "<package format='1'><parameter name='n' type='int32' value='0'/>" ADD ("A", "")
    "<sequence name='Stop'><after task='A'>@[$Package::n] == 5</after>" GATE ("") "</sequence></package>");
  run = resume (VARIABLE ("n", "int32", "0") VARIABLE ("seen", "int32", "0") LOOP ("Outer", "i", LOOP ("Inner", "j",
    SET ("Count", "", "@n = @n + 1")
    "<execute-package name='Child' after='Count' Path='child.penstock'><argument parameter='n'>@n</argument></execute-package>"))
    "<event-handler name='OnPostExecute'>" SET ("See", "", "@seen = @seen + (@[System::SourceName] == \"Count\" ? 1 : 0)") "</event-handler>");
  g_assert_cmpuint (strlen (scenario_read ("all.csv")), ==, strlen ("id\n") + 9 * strlen ("1\n2\n"));
  g_assert_cmpstr (job_get_variable (run, "User::n"), ==, "9");
  g_assert_cmpstr (job_get_variable (run, "User::seen"), ==, "9");
  g_assert_cmpuint (job_get_task (run, "Outer")->n_recalled_passes, ==, 1);
}

#define INBOX(attributes) \
  VARIABLE ("File", "string", "") "<foreach-file name='Each' Folder='.' Pattern='?.csv' Variable='File' " attributes ">" \
  FLOW ("Load", "", "<flat-file-source name='In'><bind property='Path'>@File</bind><column name='id' type='int32'/></flat-file-source>" APPEND ("all.csv")) \
  "<file-system name='Archive' after='Load' Operation='move-file' Destination='done'><bind property='Source'>@File</bind></file-system></foreach-file>"

static void
fill_inbox (void)
{
  scenario_write ("a.csv", "id\n1\n");
  scenario_write ("b.csv", "id\ntwo\n");
  scenario_write ("c.csv", "id\n3\n");
}

static void
test_bad_file_is_taken_away (void)
{
  const PstRunProgress *run;

  fill_inbox ();
  assert_fails (CHECKPOINT, INBOX (""));
  g_assert_cmpint (g_unlink (scenario_path ("b.csv")), ==, 0);
  run = job_run (CHECKPOINT, INBOX (""));
  job_assert_problem (run->problems, "warning: Each: *b.csv has gone since the earlier run*");
  g_assert_cmpstr (scenario_read ("all.csv"), ==, "id\n1\n3\n");
}

static void
test_pass_that_failed_the_package_runs_again (void)
{
  fill_inbox ();
  assert_fails (CHECKPOINT, INBOX ("MaximumErrorCount='0'"));
  scenario_write ("b.csv", "id\n2\n");
  scenario_assert_success (job_run (CHECKPOINT, INBOX ("MaximumErrorCount='0'")));
  g_assert_cmpstr (scenario_read ("all.csv"), ==, "id\n1\n3\n2\n");
}

/* The second of three passes fails, and is mended. */
static const PstRunProgress *
resume_middle_pass (const char *tasks)
{
  const char *content = scenario_printf (
    VARIABLE ("File", "string", "") VARIABLE ("n", "int32", "0") VARIABLE ("rows", "int32", "0") VARIABLE ("last", "string", "")
    "<foreach-file name='Each' Folder='.' Pattern='?.csv' Variable='File' MaximumErrorCount='0'>"
    FLOW ("Load", "", "<flat-file-source name='In'><bind property='Path'>@File</bind><column name='id' type='int32'/></flat-file-source>"
          "<row-count name='Count' from='In' VariableName='rows'/>" APPEND ("all.csv")) "%s</foreach-file>" GATE ("after='Each'"), tasks);

  g_unlink (scenario_path ("job.checkpoint"));
  g_unlink (scenario_path ("all.csv"));
  g_unlink (scenario_path ("gate.csv"));
  fill_inbox ();
  assert_fails (CHECKPOINT, content);
  scenario_write ("b.csv", "id\n2\n2\n");
  assert_fails (CHECKPOINT, content);
  open_gate ();
  return job_run (CHECKPOINT, content);
}

static void
test_later_pass_builds_on_the_mended_one (void)
{
  const PstRunProgress *run = resume_middle_pass (SET ("Add", "after='Load'", "@n = @n + 1") SET ("Note", "after='Add'", "@last = @last + (DT_WSTR, 1) @n"));

  scenario_assert_success (run);
  g_assert_cmpstr (job_get_variable (run, "User::n"), ==, "3");
  g_assert_cmpstr (job_get_variable (run, "User::last"), ==, "123");
  g_assert_cmpstr (job_get_variable (run, "User::rows"), ==, "1");
  g_assert_cmpstr (scenario_read ("all.csv"), ==, "id\n1\n3\n2\n2\n");
  run = resume_middle_pass (TRANSACTION ("after='Load'", SET ("Add", "", "@[User::n] = @[User::n] + @rows")));
  g_assert_cmpstr (job_get_variable (run, "User::n"), ==, "4");
  run = resume_middle_pass (SET ("Add", "", "@n = @n + 1"));
  g_assert_cmpstr (job_get_variable (run, "User::n"), ==, "3");
  run = resume_middle_pass ("<script name='Add' after='Load' ReadWriteVariables='n'><lua>variables.n = variables.n + 1</lua></script>");
  g_assert_cmpint (run->state, ==, PST_STATE_FAILED);
  job_assert_problem (run->problems, "error: Each: *a later pass made User::n*");
  g_assert_cmpstr (scenario_read ("all.csv"), ==, "id\n1\n3\n2\n2\n");
}

static void
test_failure_paths (void)
{
#define ON_FAILURE(name, source, path) \
  FLOW (name, "", "<after task='" source "' on='failure'/>" READ ("in.csv") APPEND (path))
  resume (FLOW ("Bad", "DelayValidation='true'", READ ("missing.csv") WRITE ("x.csv")
                "<event-handler name='OnError'>" SET ("Stop", "", "@[System::Propagate] = FALSE") "</event-handler>")
          ON_FAILURE ("Mend", "Bad", "all.csv") GATE ("after='Mend'") ON_FAILURE ("Alarm", "Gate", "alarms.csv"));
  g_assert_cmpstr (scenario_read ("all.csv"), ==, ONCE);
  g_assert_cmpstr (scenario_read ("alarms.csv"), ==, ONCE "1\n2\n");
}

/* The second attempt undoes the work of the first, and then fails sooner. */
static void
test_retry_forgets_the_attempt_before (void)
{
  resume (VARIABLE ("n", "int32", "0") "<sequence name='S' RetryCount='1' RetryDelay='0'>"
    FLOW ("Clear", "", READ ("in.csv") WRITE ("all.csv")) SET ("Count", "after='Clear'", "@n = @n + 1")
    "<sequence name='Early' after='Count' DelayValidation='true'><bind property='Disable'>@n == 1</bind>" GATE ("") "</sequence>"
    ADD ("A", "after='Early'") GATE ("after='A'") "</sequence>");
  g_assert_cmpstr (scenario_read ("all.csv"), ==, ONCE "1\n2\n");
}

static void
test_stale_work_is_named (void)
{
  const PstRunProgress *run = resume (GATE ("") FLOW ("A", "", "<after task='Gate' on='completion'/>" READ ("in.csv") APPEND ("all.csv")));

  job_assert_problem (run->problems, "warning: A: *skipped, although \"Gate\" before it has run again");
  g_assert_cmpstr (scenario_read ("all.csv"), ==, ONCE);
}

static void
test_transaction_is_one_step (void)
{
  resume (TRANSACTION ("", STEPS));
  g_assert_cmpstr (scenario_read ("all.csv"), ==, ONCE);
}

static void
test_secrets_stay_out (void)
{
#define SECRET \
  "<parameter name='Key' type='string' Sensitive='true' EnvironmentVariable='PENSTOCK_TEST_KEY'/>" \
  VARIABLE ("token", "string", "") VARIABLE ("n", "int32", "0") \
  "<sequence name='S'>" SET ("Make", "", "@token = \"x\" + UPPER(@[$Package::Key])") ADD ("A", "after='Make'") "</sequence>" \
  GATE ("after='S'") SET ("Use", "after='Gate'", "@n = FINDSTRING(@token, \"SESAME\", 1)")
  struct stat status;

  assert_fails (CHECKPOINT, SECRET);
  g_assert_null (strcasestr (scenario_read ("job.checkpoint"), "sesame"));
  g_assert_cmpint (stat (scenario_path ("job.checkpoint"), &status), ==, 0);
  g_assert_cmpuint (status.st_mode & 0777, ==, 0600);
  scenario_assert_success (resume (SECRET));
  g_assert_cmpstr (scenario_read ("all.csv"), ==, ONCE);
}

static void
test_secrets_stay_out_of_children_and_lists (void)
{
  const PstRunProgress *run;

  scenario_write ("child.penstock", "<package format='1'><parameter name='x'/><variable name='y'/>"
                  SET ("Make", "", "@y = UPPER(@x)") GATE ("after='Make'") "</package>");
  run = assert_fails (CHECKPOINT,
    "<parameter name='Key' Sensitive='true' EnvironmentVariable='PENSTOCK_TEST_KEY'/>"
    "<execute-package name='Child' Path='child.penstock'><argument parameter='x'>@Key</argument></execute-package>");
  g_assert_null (strcasestr (scenario_read ("job.checkpoint"), "sesa"));
  g_assert_cmpint (job_get_task (run, "Child")->state, ==, PST_STATE_FAILED);
  g_unlink (scenario_path ("job.checkpoint"));
  assert_fails (CHECKPOINT,
    "<parameter name='Key' Sensitive='true' EnvironmentVariable='PENSTOCK_TEST_KEY'/>"
    "<foreach-value name='L' SourceVariable='Key' Separator='m'>" GATE ("") "</foreach-value>");
  g_assert_null (strcasestr (scenario_read ("job.checkpoint"), "sesa"));
}

static void
assert_refused (const char *attributes, const char *content, const char *pattern)
{
  job_assert_problem (assert_fails (attributes, content)->problems, pattern);
}

static void
test_refusals (void)
{
#define PARAMETER "<parameter name='Day' type='int32' value='1'/>"
  PstSnapshot *snapshot = job_new_snapshot (CHECKPOINT, PARAMETER STEPS);
  int fd;

  assert_refused (CHECKPOINT "CheckpointUsage='Always'", STEPS, "error: *does not exist, and CheckpointUsage is Always");
  assert_refused ("CheckpointFileName='in.csv' CheckpointUsage='Never'", STEPS, "error: *holds something else*");
  assert_fails (CHECKPOINT, PARAMETER STEPS);
  open_gate ();
  assert_refused (CHECKPOINT, PARAMETER STEPS ADD ("B", ""), "error: *from a different version of the package*");
  g_assert_true (pst_snapshot_set (snapshot, "Day", "2", NULL));
  job_assert_problem (job_finish (pst_run_start (snapshot))->problems, "error: *another value for $Package::Day*");
  fd = open (scenario_path ("job.checkpoint"), O_RDONLY);
  g_assert_cmpint (flock (fd, LOCK_EX), ==, 0);
  assert_refused (CHECKPOINT, PARAMETER STEPS, "error: *another run is using*");
  close (fd);
  scenario_assert_success (job_run (CHECKPOINT "CheckpointUsage='Always'",
    "<!-- moved -->" PARAMETER STEPS "<layout><node path='A' x='1' y='2'/></layout>"));
  g_assert_cmpstr (scenario_read ("all.csv"), ==, ONCE);
}

static void
test_usage (void)
{
  assert_fails (CHECKPOINT "SaveCheckpoints='false'", STEPS);
  g_assert_null (scenario_read ("job.checkpoint"));
  assert_fails (CHECKPOINT, STEPS);
  assert_fails (CHECKPOINT "CheckpointUsage='Never'", STEPS);
  assert_fails (CHECKPOINT "SaveCheckpoints='false'", STEPS);
  g_assert_cmpstr (scenario_read ("all.csv"), ==, ONCE "1\n2\n1\n2\n");
}

#define COUNTED VARIABLE ("n", "int32", "0") VARIABLE ("item", "int32", "0") \
  "<foreach-item name='Each' Variable='item'><item Value='3'/><item Value='4'/>" SET ("Add", "", "@n = @n + @item") "</foreach-item>" \
  GATE ("after='Each'")
/* clang-format on */

static void
test_torn_and_damaged (void)
{
  char *text;

  assert_fails (CHECKPOINT, COUNTED);
  text = (char *) scenario_read ("job.checkpoint");
  open_gate ();
  for (int size = 0; size < (int) strlen (text); size += g_test_slow () ? 1 : 23)
    {
      scenario_write ("job.checkpoint", scenario_printf ("%.*s", size, text));
      g_assert_cmpstr (job_get_variable (job_run (CHECKPOINT, COUNTED), "User::n"), ==, "7");
    }
  *strstr (text, "Each") = 'e';
  scenario_write ("job.checkpoint", text);
  assert_refused (CHECKPOINT, COUNTED, "error: *is damaged*");
  scenario_write ("job.checkpoint", "penstock-checkpoint 2\n");
  assert_refused (CHECKPOINT, COUNTED, "error: *another version of Penstock*");
}

static void
test_version_1 (void)
{
  g_autofree char *text = NULL;
  const PstRunProgress *run;

  g_assert_true (g_file_get_contents (
    g_test_get_filename (G_TEST_DIST, "format-1", "checkpoint", "loop.checkpoint", NULL), &text,
    NULL, NULL));
  scenario_write ("job.checkpoint", text);
  open_gate ();
  run = job_run (CHECKPOINT, COUNTED);
  job_assert_states (run, "succeeded: Each skipped, Each/Add skipped, Gate succeeded");
  g_assert_cmpstr (job_get_variable (run, "User::n"), ==, "7");
}

int
main (int argc, char **argv)
{
  g_setenv ("PENSTOCK_TEST_KEY", "open sesame", TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/checkpoints/skips-and-restores", test_skips_and_restores);
  g_test_add_func ("/checkpoints/nested-loops-and-child", test_nested_loops_and_child);
  g_test_add_func ("/checkpoints/bad-file-is-taken-away", test_bad_file_is_taken_away);
  g_test_add_func ("/checkpoints/pass-that-failed-the-package-runs-again",
                   test_pass_that_failed_the_package_runs_again);
  g_test_add_func ("/checkpoints/failure-paths", test_failure_paths);
  g_test_add_func ("/checkpoints/transaction-is-one-step", test_transaction_is_one_step);
  g_test_add_func ("/checkpoints/secrets-stay-out", test_secrets_stay_out);
  g_test_add_func ("/checkpoints/secrets-stay-out-of-children-and-lists",
                   test_secrets_stay_out_of_children_and_lists);
  g_test_add_func ("/checkpoints/retry-forgets-the-attempt-before",
                   test_retry_forgets_the_attempt_before);
  g_test_add_func ("/checkpoints/stale-work-is-named", test_stale_work_is_named);
  g_test_add_func ("/checkpoints/refusals", test_refusals);
  g_test_add_func ("/checkpoints/usage", test_usage);
  g_test_add_func ("/checkpoints/torn-and-damaged", test_torn_and_damaged);
  g_test_add_func ("/checkpoints/version-1", test_version_1);
  g_test_add_func ("/checkpoints/later-pass-builds-on-the-mended-one",
                   test_later_pass_builds_on_the_mended_one);
  return g_test_run ();
}
