#include "config.h"

#include "durable-support.h"

/* clang-format off */
#define WORK \
  SQL ("Insert", "", "INSERT INTO t VALUES (0)") \
  FLOW ("Load", "after='Insert'", READ ("in.csv") LOAD ("Db", "t", "")) \
  FLOW ("Copy", "after='Load'", \
        QUERY ("Db", "SELECT id + 10 AS id FROM t ORDER BY id") LOAD ("Db", "t", "") WRITE ("out.csv"))

static void
test_all_or_nothing (Database *database)
{
  const PstRunProgress *run;

  prepare_table (database);
  run = run_on (database, "", TRANSACTION ("", WORK FAIL ("Fail", "after='Copy'")));
  job_assert_states (run, "failed: T failed, T/Insert succeeded, T/Load succeeded, T/Copy succeeded, "
                          "T/Fail failed");
  job_assert_problem (run->problems, "note: T: its transaction was rolled back");
  assert_ids (database, "");
  g_assert_null (scenario_read ("out.csv"));

  scenario_assert_success (run_on (database, "TransactionOption='Required'", WORK));
  assert_ids (database, "0\n1\n2\n10\n11\n12\n");
  g_assert_cmpstr (scenario_read ("out.csv"), ==, "id\n10\n11\n12\n");
}

static void
test_tolerated_failure_leaves_no_half (Database *database)
{
  prepare_table (database);
  scenario_write ("bad.csv", "id\n7\n8\nnine\n");
  job_assert_states (
    run_on (database, "MaximumErrorCount='0'", TRANSACTION ("MaximumErrorCount='0'",
      SQL ("A", "", "INSERT INTO t VALUES (1)")
      SQL ("B", "RetryCount='1' RetryDelay='0'", "INSERT INTO t VALUES (2); INSERT INTO nowhere VALUES (1)")
      FLOW ("C", "DefaultBufferMaxRows='1'", READ ("bad.csv") LOAD ("Db", "t", "") WRITE ("out.csv"))
      SQL ("D", "ForceExecutionResult='failure'", "INSERT INTO t VALUES (4)")
      SQL ("E", "", "INSERT INTO t VALUES (5)"))),
    "succeeded: T succeeded, T/A succeeded, T/B failed, T/C failed, T/D failed, T/E succeeded");
  assert_ids (database, "1\n5\n");
  g_assert_null (scenario_read ("out.csv"));
}

static void
assert_written (const PstRunProgress *run, guint64 n_rows)
{
  g_assert_cmpuint (pst_run_progress_sum_rows (run).n_written, ==, n_rows);
}

static void
test_undone_rows_do_not_count (Database *database)
{
#define TWICE(attributes, tasks) \
  "<foreach-item name='Each' " attributes "><item Value='a'/><item Value='b'/>" tasks "</foreach-item>"
#define LOAD_TWO FLOW ("Load", "", READ ("in.csv") LOAD ("Db", "t", ""))
#define FAIL_IF(condition) \
  "<execute-sql name='Fail' Connection='Db'><after task='Load'>" condition "</after><sql>INSERT INTO nowhere VALUES (1)</sql></execute-sql>"
  const PstRunProgress *run;

  prepare_table (database);
  run = run_on (database, "", TRANSACTION ("", TWICE ("", WORK) FAIL ("Fail", "after='Each'")));
  assert_written (run, 0);
  g_assert_cmpuint (job_get_task (run, "T/Each/Load")->flow_total->n_rows_read, ==, 4);
  g_assert_cmpuint (job_get_task (run, "T/Each/Load")->flow->n_rows_written, ==, 0);
  g_assert_cmpuint (job_get_task (run, "T/Each/Load")->flow_total->components[1].n_rows_written, ==, 0);

  /* A pipe's rows stay, and so do those of a task that takes no part. */
  assert_written (run_on (database, "", TRANSACTION ("",
    FLOW ("A", "", READ ("in.csv") WRITE ("/dev/null"))
    FLOW ("B", "after='A' TransactionOption='NotSupported'", READ ("in.csv") WRITE ("out.csv")) FAIL ("Fail", "after='B'"))), 4);
  assert_written (run_on (database, "", "<variable name='i'/>" TWICE ("Variable='i'", TRANSACTION ("", LOAD_TWO FAIL_IF ("@i == \"b\"")))), 2);
  assert_written (run_on (database, "", "<variable name='n' type='int32' value='0'/>" TRANSACTION ("",
    "<sequence name='S' RetryCount='1' RetryDelay='0'>" SET ("Count", "", "@n = @n + 1") FLOW ("Load", "after='Count'", READ ("in.csv") LOAD ("Db", "t", "")) FAIL_IF ("@n == 1") "</sequence>")), 2);
  assert_ids (database, "1\n1\n2\n2\n");
}

static void
test_unordered_writers (void)
{
#define PUT(name, attributes) FLOW (name, attributes, READ ("in.csv") WRITE ("out.csv"))
#define PUT_IF(name, condition) FLOW (name, "", "<after task='S'>" condition "</after>" READ ("in.csv") WRITE ("out.csv"))
#define PUT_BOUND(name) \
  FLOW (name, "after='S'", READ ("in.csv") "<flat-file-destination name='Out' from='In'><bind property='Path'>@path</bind></flat-file-destination>")
#define START "<variable name='path' value='x'/>" SET ("S", "", "@path = \"./out.csv\"")
#define LOST "error: *Out.Path: \"*Out\" replaces this file too*"
  static const char *const allowed[] = {
    PUT ("A", "") "<sequence name='S' after='A'/>" PUT ("B", "after='S'") "<sequence name='Beside'/>",
    PUT ("A", "") PUT ("B", "Disable='true'"),
    FLOW ("A", "", READ ("in.csv") APPEND ("out.csv")) FLOW ("B", "", READ ("in.csv") APPEND ("out.csv")),
    FLOW ("A", "", READ ("in.csv") WRITE ("/dev/null")) FLOW ("B", "", READ ("in.csv") WRITE ("/dev/null")),
    START PUT ("A", "after='S'") FLOW ("B", "", "<after task='S' on='failure'/>" READ ("in.csv") WRITE ("out.csv")),
    "<variable name='i'/>" TWICE ("Variable='i'", START PUT_IF ("A", "@i == \"a\"") PUT_IF ("B", "@i == \"b\"")),
  };

  scenario_write ("in.csv", "id\n1\n2\n");
  job_assert_problem (job_validate ("", PUT ("A", "") "<sequence name='S'>" PUT ("B", "") "</sequence>"), LOST);
  job_assert_problem (job_validate ("", PUT ("A", "") "<execute-process name='B' Executable='true' StandardOutputFile='out.csv'/>"),
                      "error: B.StandardOutputFile: \"A/Out\" replaces*");
  job_assert_problem (job_validate ("", PUT ("A", "") FLOW ("B", "", READ ("in.csv") APPEND ("out.csv"))), "warning: *may undo the append*");
  job_assert_problem (job_run ("", START PUT_BOUND ("A") PUT_BOUND ("B"))->problems, LOST);
  job_assert_problem (job_run ("", START PUT_IF ("A", "TRUE") PUT_IF ("B", "TRUE"))->problems, LOST);
  scenario_write ("child.penstock", "<package format='1'>" PUT ("B", "") "</package>");
  job_assert_problem (job_run ("", PUT ("A", "") "<execute-package name='C' Path='child.penstock'/>")->problems, LOST);
  for (gsize i = 0; i < G_N_ELEMENTS (allowed); i++)
    scenario_assert_success (job_run ("", allowed[i]));
}

static void
test_append_continues_line_ends (void)
{
#define ADD_ROW FLOW ("Add", "", READ ("in.csv") APPEND ("out.csv"))
#define PUT_WITH(name, after, attributes) FLOW (name, after, READ ("in.csv") "<flat-file-destination name='Out' from='In' " attributes "/>")
#define PUT_THEN_ADD(attributes) \
  PUT_WITH ("A", "", "RowDelimiter='\\r\\n' " attributes) PUT_WITH ("B", "after='A'", "Overwrite='false' " attributes)
  static const char *const cases[][3] = {
    { ADD_ROW, "id\r\n1\r\n", "id\r\n1\r\n7\r\n" },
    { ADD_ROW, "id\r\n1", "id\r\n1\r\n7\r\n" },
    { ADD_ROW, "id\r1\r", "id\r1\r7\r" },
    { ADD_ROW, "id\n\"\r\n\"", "id\n\"\r\n\"\n7\n" },
    { ADD_ROW, "id", "id\n7\n" },
    { PUT_WITH ("A", "", "Path='out.csv' Overwrite='false' RowDelimiter='\\n'"), "id\r\n", "id\r\n7\n" },
    { PUT_WITH ("A", "", "Path='out.csv'"), "id\r\n", "id\n7\n" },
    { TRANSACTION ("", PUT_THEN_ADD ("Path='out.csv'")), "id\n", "id\r\n7\r\n7\r\n" },
    { FLOW ("A", "", READ ("in.csv") "<json-destination name='Out' from='In' Path='out.csv' Layout='lines' Overwrite='false'/>"),
      "{}\r\n", "{}\r\n{\"id\":7}\r\n" },
  };

  scenario_write ("in.csv", "id\n7\n");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      scenario_write ("out.csv", cases[i][1]);
      scenario_assert_success (job_run ("", cases[i][0]));
      g_assert_cmpstr (scenario_read ("out.csv"), ==, cases[i][2]);
    }
  /* A compressed file takes an append only under the very same header. */
  scenario_assert_success (job_run ("", PUT_THEN_ADD ("Path='out.gz'")));
  scenario_assert_success (job_run ("", PUT_THEN_ADD ("Path='wide.csv' Encoding='UTF-16LE'")));
  g_assert_cmpmem (scenario_read ("wide.csv") + 8, 12, "7\0\r\0\n\0" "7\0\r\0\n\0", 12);
}

static void
test_handler_outlives_the_rollback (Database *database)
{
  prepare_table (database);
  run_on (database, "",
          TRANSACTION ("ForceExecutionResult='success'",
                       SQL ("A", "", "INSERT INTO t VALUES (1)") FAIL ("B", "after='A'"))
          "<event-handler name='OnError'>" SQL ("Log", "", "INSERT INTO t VALUES (99)") "</event-handler>");
  assert_ids (database, "99\n");
}

static void
test_child_package_joins (Database *database)
{
  prepare_table (database);
  scenario_write ("child.penstock",
                  scenario_printf ("<package format='1' TransactionOption='Required'>%s%s</package>",
                                   database_connection (database, ""),
                                   SQL ("A", "", "INSERT INTO t VALUES (1)")));
#define CHILD "<execute-package name='Child' Path='child.penstock'/>"
  run_on (database, "", TRANSACTION ("", CHILD FAIL ("B", "after='Child'")));
  assert_ids (database, "");
  scenario_assert_success (run_on (database, "", TRANSACTION ("", CHILD)));
  assert_ids (database, "1\n");
}

static void
test_new_table_and_upsert (Database *database)
{
  prepare_table (database);
#define MAKE \
  FLOW ("Make", "", READ ("in.csv") LOAD ("Db", "made", "CreateIfMissing='true'")) \
  FLOW ("Merge", "after='Make'", QUERY ("Db", "SELECT id + 1 AS id FROM made") \
        "<upsert name='Up' from='In' Connection='Db' Table='k'><key column='id'/></upsert>")
  database_query (database, "CREATE TABLE k (id INT PRIMARY KEY)");
  run_on (database, "", TRANSACTION ("", MAKE FAIL ("Fail", "after='Merge'")));
  g_assert_null (observer_try (database->observer, "SELECT * FROM made"));
  scenario_assert_success (run_on (database, "", TRANSACTION ("", MAKE)));
  database_assert_rows (database, "SELECT id FROM k ORDER BY id", "2\n3\n");
}

static void
test_isolation_level (Database *database)
{
#define ASK_LEVEL(attributes) \
  TRANSACTION (attributes, FLOW ("Ask", "", \
    QUERY ("Db", "SELECT current_setting('transaction_isolation') AS level") WRITE ("out.csv")))
  scenario_assert_success (run_on (database, "", ASK_LEVEL ("")));
  g_assert_cmpstr (scenario_read ("out.csv"), ==, "level\nserializable\n");
  scenario_assert_success (run_on (database, "", ASK_LEVEL ("IsolationLevel='Snapshot'")));
  g_assert_cmpstr (scenario_read ("out.csv"), ==, "level\nrepeatable read\n");
}

static void
test_files_show_to_later_tasks (void)
{
  scenario_write ("in.csv", "id\n1\n2\n");
  scenario_write ("all.csv", "id\n0");
#define FILES \
  FLOW ("A", "", READ ("in.csv") WRITE ("stage.csv")) \
  FLOW ("B", "after='A'", READ ("stage.csv") APPEND ("all.csv")) \
  FLOW ("C", "after='B'", READ ("all.csv") APPEND ("stage.csv")) \
  FLOW ("D", "after='C'", READ ("in.csv") APPEND ("all.csv"))
  job_run ("", TRANSACTION ("ForceExecutionResult='failure'", FILES));
  g_assert_null (scenario_read ("stage.csv"));
  g_assert_cmpstr (scenario_read ("all.csv"), ==, "id\n0");
  scenario_assert_success (job_run ("", TRANSACTION ("", FILES)));
  g_assert_cmpstr (scenario_read ("stage.csv"), ==, "id\n1\n2\n0\n1\n2\n");
  g_assert_cmpstr (scenario_read ("all.csv"), ==, "id\n0\n1\n2\n1\n2\n");
}

/* Fails the first time that it runs. */
#define STUMBLE(attributes) \
  "<sequence name='Stumble' " attributes ">" SET ("Count", "", "@n = @n + 1") \
  SET ("Fall", "after='Count'", "@n = @n / (@n - 1)") "</sequence>"
#define RETRIED "RetryCount='1' RetryDelay='0'"
#define COUNTER "<variable name='n' type='int32'/>"

static void
test_retried_container_starts_afresh (Database *database)
{
  prepare_table (database);
  scenario_write ("other.csv", "id\n7\n");
  scenario_assert_success (run_on (database, "", COUNTER TRANSACTION ("",
    FLOW ("Start", "", READ ("other.csv") WRITE ("all.csv"))
    FLOW ("Stage", "after='Start'", READ ("other.csv") WRITE ("stage.csv"))
    "<sequence name='S' after='Stage' " RETRIED ">"
    FLOW ("A", "", READ ("stage.csv") LOAD ("Db", "t", "") APPEND ("all.csv"))
    FLOW ("B", "after='A'", READ ("in.csv") WRITE ("stage.csv"))
    FLOW ("C", "after='B'", READ ("in.csv") APPEND ("new.csv"))
    STUMBLE ("after='C'") "</sequence>")));
  assert_ids (database, "7\n");
  g_assert_cmpstr (scenario_read ("all.csv"), ==, "id\n7\n7\n");
  g_assert_cmpstr (scenario_read ("stage.csv"), ==, "id\n1\n2\n");
  g_assert_cmpstr (scenario_read ("new.csv"), ==, "id\n1\n2\n");
}

static void
test_retried_child_leaves_nothing (Database *database)
{
  prepare_table (database);
  scenario_write ("child.penstock",
                  scenario_printf ("<package format='1'>%s%s</package>", database_connection (database, ""),
                                   SQL ("A", "", "INSERT INTO t VALUES (1)")
                                   FLOW ("B", "after='A'", READ ("late.csv") WRITE ("out.csv"))));
  scenario_assert_success (run_on (database, "", TRANSACTION ("",
    "<execute-package name='Child' Path='child.penstock' " RETRIED "><event-handler name='OnWarning'>"
    "<file-system name='Mend' Source='in.csv' Destination='late.csv' OverwriteDestination='true'/>"
    "</event-handler></execute-package>")));
  assert_ids (database, "1\n");
}

static void
test_tolerated_child_leaves_no_half (Database *database)
{
  prepare_table (database);
  scenario_write ("child.penstock",
                  scenario_printf ("<package format='1'>%s%s</package>", database_connection (database, ""),
                                   SQL ("A", "", "INSERT INTO t VALUES (1)") FAIL ("B", "after='A'")));
  run_on (database, "", TRANSACTION ("MaximumErrorCount='0'",
    "<execute-package name='Child' Path='child.penstock'/>" SQL ("C", "", "INSERT INTO t VALUES (2)")));
  assert_ids (database, "2\n");
}

static void
test_retries_hide_no_failure (Database *database)
{
  prepare_table (database);
  run_on (database, "", TRANSACTION ("", SQL ("A", "", "INSERT INTO t VALUES (1)")
    "<sequence name='S' after='A' MaximumErrorCount='0' " RETRIED ">" FAIL ("B", "") "</sequence>"));
  assert_ids (database, "");
}

static void
test_committed_work_is_not_retried (Database *database)
{
  prepare_table (database);
  run_on (database, "",
    "<execute-sql name='A' Connection='Db' " RETRIED "><sql>INSERT INTO t VALUES (1)</sql>"
    "<event-handler name='OnProgress'><variable name='x' type='int32'/>"
    SET ("Fall", "", "@x = 1 / (100 - @PercentComplete)") "</event-handler></execute-sql>");
  assert_ids (database, "1\n");
}

static void
test_half_committed_flow_is_not_retried (Database *database)
{
  const PstRunProgress *run;

  scenario_write ("in.csv", "id\n1\n1\n");
  database_query (database, "CREATE TABLE t (id INT UNIQUE DEFERRABLE INITIALLY DEFERRED)");
  /* So that only the commit fails, although a load asks for its checks at once. */
  database_query (database, "CREATE FUNCTION put_off () RETURNS trigger LANGUAGE plpgsql AS "
                            "'BEGIN SET CONSTRAINTS ALL DEFERRED; RETURN NEW; END'");
  database_query (database, "CREATE TRIGGER put_off BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION put_off ()");
  run = run_on (database, "", OTHER_FILE
    FLOW ("A", RETRIED, READ ("in.csv") LOAD ("Other", "u", "CreateIfMissing='true'") LOAD ("Db", "t", "")));
  job_assert_problem (run->problems, "error: A*the rows for \"Other\" were committed*");
  scenario_assert_success (job_run ("", OTHER_FILE FLOW ("A", "", QUERY ("Other", "SELECT id FROM u") WRITE ("out.csv"))));
  g_assert_cmpstr (scenario_read ("out.csv"), ==, "id\n1\n1\n");
}

static void
test_failed_commit_stores_nothing (Database *database)
{
  const PstRunProgress *run;

  database_query (database, "CREATE TABLE k (id INT PRIMARY KEY)");
  database_query (database, "CREATE TABLE t (id INT REFERENCES k DEFERRABLE INITIALLY DEFERRED)");
  run = run_on (database, "", COUNTER "<recordset name='r'/>"
    "<execute-sql name='A' Connection='Db' Recordset='r'><sql>INSERT INTO t VALUES (7) RETURNING id</sql>"
    "<result Variable='n'/></execute-sql>"
    "<foreach-row name='L' Recordset='r' Variable='n'><after task='A' on='failure'/></foreach-row>");
  job_assert_states (run, "failed: A failed, L succeeded");
  g_assert_cmpstr (job_get_variable (run, "User::n"), ==, "0");
}

static void
test_waiting_files_keep_their_names (void)
{
  static const char *const readers[] = {
    "<xml name='B' after='A' OperationType='xpath' Source='stage.csv' XPath='1' Destination='x'/>",
    "<xml name='B' after='A' OperationType='xslt' Source='in.xml' Stylesheet='stage.csv' Destination='x'/>",
    "<xml name='B' after='A' Source='in.xml' Schema='stage.csv'/>",
    FLOW ("B", "after='A'", "<raw-file-source name='In' Path='stage.csv'/>" WRITE ("out.csv")),
  };

  scenario_write ("in.csv", "id\n1\n");
  scenario_write ("in.xml", "<a/>");
  for (gsize i = 0; i < G_N_ELEMENTS (readers); i++)
    job_assert_problem (job_run ("TransactionOption='Required'",
                                 scenario_printf ("%s%s", FLOW ("A", "", READ ("in.csv") WRITE ("stage.csv")), readers[i]))->problems,
                        i < 3 ? "error: B: */stage.csv, line 1*" : "error: B/In.Path: */stage.csv is not*");
}

static void
assert_refused (const char *tasks, const char *pattern)
{
  job_assert_problem (job_validate ("TransactionOption='Required'", tasks), pattern);
}

static void
test_validation (void)
{
#define DB "<sqlite-connection name='Db' Path='a.db'/>"
#define ODBC(dialect) "<odbc-connection name='Db' ConnectionString='DSN=none' Dialect='" dialect "'/>"
#define TWO SQL ("A", "", "DELETE FROM t") FLOW ("B", "", READ ("in.csv") LOAD ("Other", "t", ""))
  scenario_write ("in.csv", "id\n1\n");
  assert_refused (DB OTHER_FILE TWO, "error: B/Load Other: *two SQLite files cannot commit together*");
  assert_refused (ODBC ("sql-server") OTHER_FILE TWO, "error: B/Load Other: *no two-phase commit for SQL Server*");
  assert_refused (DB FLOW ("B", "", READ ("in.csv") LOAD ("Db", "t", "MaximumInsertCommitSize='5'")),
                  "error: B/Load Db.MaximumInsertCommitSize: *cannot be part of a transaction*");
  assert_refused (ODBC ("mariadb") SQL ("A", "", "CREATE TABLE x (id INT)"), "error: A.TransactionOption: a rollback could not undo*");
  assert_refused ("<file-system name='A' Operation='delete-file' Source='x'/>",
                  "error: A.TransactionOption: a rollback could not undo*");
  g_assert_cmpuint (pst_problems_count (job_validate ("TransactionOption='Required'",
    DB OTHER_FILE SQL ("A", "", "SELECT 1") FLOW ("B", "", READ ("in.csv") LOAD ("Other", "t", ""))
    "<file-system name='C' Operation='delete-file' Source='x' TransactionOption='NotSupported'/>"),
    PST_SEVERITY_ERROR), ==, 0);
}

static void
test_outsider_does_not_wait_for_ever (Database *database)
{
  const PstRunProgress *run;

  prepare_table (database);
  run = job_run ("", scenario_printf ("%s%s", database_connection (database, "LockTimeout='0'"),
    TRANSACTION ("", SQL ("A", "", "INSERT INTO t VALUES (1)")
                     SQL ("B", "after='A' TransactionOption='NotSupported'", "INSERT INTO t VALUES (2)"))));
  job_assert_problem (run->problems, "error: T/B: *is held by a transaction*");
  assert_ids (database, "");
}

/* Two slots, which those that wait for the transaction's file could fill. */
static void
test_parallel_tasks_queue (Database *database)
{
  prepare_table (database);
  scenario_assert_success (job_run ("", OTHER_FILE FLOW ("A", "", READ ("in.csv") LOAD ("Other", "t", "CreateIfMissing='true'"))));
#define REPEAT(name, tasks) \
  "<for-loop name='" name "' InitExpression='@i = 0' EvalExpression='@i &lt; 5' AssignExpression='@i = @i + 1'>" \
  "<variable name='i' type='int32' value='0'/>" tasks "</for-loop>"
  for (guint n_slots = 2; n_slots <= 6; n_slots += 4)
    scenario_assert_success (run_on (database, scenario_printf ("MaxConcurrentExecutables='%u'", n_slots), OTHER_FILE
      REPEAT ("A", TRANSACTION ("", SQL ("One", "", "INSERT INTO t VALUES (1)")
                                    FLOW ("Two", "", QUERY ("Other", "SELECT id FROM t LIMIT 1") LOAD ("Db", "t", ""))))
      REPEAT ("B", TRANSACTION ("", FLOW ("One", "", READ ("in.csv") LOAD ("Other", "t", ""))
                                    FLOW ("Two", "", QUERY ("Db", "SELECT id FROM t LIMIT 1") LOAD ("Other", "t", ""))))
      REPEAT ("C", FLOW ("One", "", READ ("in.csv") LOAD ("Db", "t", "") LOAD ("Other", "t", "") APPEND ("all.csv")))
      REPEAT ("D", FLOW ("One", "", READ ("in.csv") LOAD ("Other", "t", "") LOAD ("Db", "t", "") APPEND ("all.csv")))
      REPEAT ("E", FLOW ("One", "", READ ("in.csv") APPEND ("all.csv")))));
  database_assert_rows (database, "SELECT count(*) FROM t", "60\n");
  g_assert_cmpuint (strlen (scenario_read ("all.csv")), ==, strlen ("id\n") + 30 * strlen ("1\n2\n"));
}

static void
test_session_state (Database *database)
{
#define USE(name) FLOW (name, "after='Make'", READ ("in.csv") LOAD ("Db", "scratch", ""))
#define TEMPORARY \
  SQL ("Make", "", "CREATE TEMPORARY TABLE scratch (id INT)") USE ("A") USE ("B") \
  "<execute-sql name='Keep' Connection='Db' after='A'><after task='B'/>" \
  "<sql>INSERT INTO t SELECT id FROM scratch</sql></execute-sql>"
  prepare_table (database);
  job_assert_states (run_on (database, "", TEMPORARY), "failed: Make succeeded, A failed, B failed, Keep skipped");
  scenario_assert_success (job_run ("", scenario_printf ("%s%s", database_connection (database, "RetainSameConnection='true'"), TEMPORARY)));
  assert_ids (database, "1\n1\n2\n2\n");
}

static void
test_kept_session_sees_changed_table (Database *database)
{
  prepare_table (database);
  scenario_assert_success (run_on (database, "",
    FLOW ("A", "", QUERY ("Db", "SELECT * FROM t") WRITE ("out.csv"))
    SQL ("B", "after='A'", "ALTER TABLE t ADD COLUMN note TEXT")
    FLOW ("C", "after='B'", QUERY ("Db", "SELECT * FROM t") WRITE ("out.csv"))));
  g_assert_cmpstr (scenario_read ("out.csv"), ==, "id,note\n");
}

static void
test_cancel_while_queueing (Database *database)
{
  PstRun *run;

  prepare_table (database);
  run = pst_run_start (job_new_snapshot ("", scenario_printf ("%s%s", database_connection (database, ""),
    "<variable name='held' type='bool' value='false'/>"
    TRANSACTION ("", SQL ("A", "", "INSERT INTO t VALUES (1)") SET ("B", "after='A'", "@held = TRUE")
                     FAIL ("C", "after='B' RetryCount='1' RetryDelay='3600'"))
    "<for-loop name='Wait' EvalExpression='!@held'/>"
    SQL ("Outside", "after='Wait'", "INSERT INTO t VALUES (2)"))));
  job_await_state (run, "Outside", PST_STATE_RUNNING);
  pst_run_cancel (run);
  g_assert_cmpint (job_finish (run)->state, ==, PST_STATE_CANCELLED);
  database_assert_rows (database, "SELECT id FROM t WHERE id = 1", "");
}
/* clang-format on */

int
main (int argc, char **argv)
{
  Target native = TARGET_SQLITE | TARGET_POSTGRESQL;

  g_test_init (&argc, &argv, NULL);
  database_add_test ("/transactions/all-or-nothing", TARGETS_ALL, test_all_or_nothing);
  database_add_test ("/transactions/tolerated-failure-leaves-no-half", native | TARGET_ODBC_MARIADB,
                     test_tolerated_failure_leaves_no_half);
  database_add_test ("/transactions/handler-outlives-the-rollback", TARGET_SQLITE,
                     test_handler_outlives_the_rollback);
  database_add_test ("/transactions/child-package-joins", TARGET_SQLITE, test_child_package_joins);
  database_add_test ("/transactions/new-table-and-upsert", native, test_new_table_and_upsert);
  database_add_test ("/transactions/isolation-level", TARGET_POSTGRESQL, test_isolation_level);
  g_test_add_func ("/transactions/files-show-to-later-tasks", test_files_show_to_later_tasks);
  database_add_test ("/transactions/retried-container-starts-afresh", native,
                     test_retried_container_starts_afresh);
  database_add_test ("/transactions/retried-child-leaves-nothing", TARGET_SQLITE,
                     test_retried_child_leaves_nothing);
  database_add_test ("/transactions/tolerated-child-leaves-no-half", TARGET_SQLITE,
                     test_tolerated_child_leaves_no_half);
  database_add_test ("/transactions/retries-hide-no-failure", TARGET_SQLITE,
                     test_retries_hide_no_failure);
  database_add_test ("/transactions/committed-work-is-not-retried", TARGET_SQLITE,
                     test_committed_work_is_not_retried);
  database_add_test ("/transactions/half-committed-flow-is-not-retried", TARGET_POSTGRESQL,
                     test_half_committed_flow_is_not_retried);
  database_add_test ("/transactions/failed-commit-stores-nothing", TARGET_SQLITE,
                     test_failed_commit_stores_nothing);
  g_test_add_func ("/transactions/waiting-files-keep-their-names",
                   test_waiting_files_keep_their_names);
  g_test_add_func ("/transactions/validation", test_validation);
  database_add_test ("/transactions/outsider-does-not-wait-for-ever", TARGET_SQLITE,
                     test_outsider_does_not_wait_for_ever);
  database_add_test ("/sessions/parallel-tasks-queue", TARGET_SQLITE, test_parallel_tasks_queue);
  database_add_test ("/sessions/state", native, test_session_state);
  database_add_test ("/sessions/kept-session-sees-changed-table", native,
                     test_kept_session_sees_changed_table);
  database_add_test ("/sessions/cancel-while-queueing", TARGET_SQLITE, test_cancel_while_queueing);
  database_add_test ("/transactions/undone-rows-do-not-count", TARGET_SQLITE,
                     test_undone_rows_do_not_count);
  g_test_add_func ("/files/unordered-writers", test_unordered_writers);
  g_test_add_func ("/files/append-continues-line-ends", test_append_continues_line_ends);
  return g_test_run ();
}
