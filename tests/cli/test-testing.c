/* Test files: running them, and recording one from a preview. */

#include "config.h"

#include <libxml/parser.h>
#include <sqlite3.h>

#include "cli/cli-support.h"
#include "testing/pst-test-record.h"
#include "testing/pst-test.h"

#define ROOT(content) "<package format='1'>" content "</package>"
#define IN_FLOW(content) "<data-flow name='F'>" content "</data-flow>"
#define TESTS(content) "<tests package='p.penstock' format='1'>" content "</tests>"
#define DECLARED "<column name='id' type='int32'/><column name='text'/>"
#define READER "<flat-file-source name='S' Path='absent.csv'>" DECLARED "</flat-file-source>"
#define WRITER(from) "<flat-file-destination name='Out' from='" from "' Path='out.csv'/>"
#define FIXTURE "<source name='S'>\n  id,text\n  1,\n  2,\"\"\n  3,\"a,\n  b\"\n</source>"
#define EXPECT(attributes, rows) "<expect name='Out' " attributes ">" rows "</expect>"

/* A socket in a folder that does not exist, so that nothing can answer. */
#define SERVER                                                                                     \
  "<postgresql-connection name='Db' ConnectionString='host=/nonexistent/penstock-test' "           \
  "RetainSameConnection='true'/>"

/* Runs one test of p.penstock, and asserts that its details hold @part. */
static void
assert_verdict (const char *attributes,
                const char *content,
                PstTestVerdict verdict,
                const char *part)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PstTestFile) file = pst_test_file_parse (
    scenario_printf (TESTS ("<test name='t' %s>%s</test>"), attributes, content), "t.pstest",
    &error);
  g_autoptr (PstTestResult) result = NULL;

  g_assert_no_error (error);
  result = pst_test_run (file, pst_element_get_child (file->root, 0), FALSE);
  if (verdict == PST_VERDICT_PASSED)
    g_assert_cmpstr (result->details->str, ==, "");
  assert_holds (result->details->str, part);
  g_assert_cmpint (result->verdict, ==, verdict);
  g_assert_cmpstr (scenario_read ("out.csv"), ==, "earlier\n");
}

#define assert_passes(content) assert_verdict ("", content, PST_VERDICT_PASSED, "")
#define assert_fails(content, part) assert_verdict ("", content, PST_VERDICT_FAILED, part)
#define assert_broken(content, part) assert_verdict ("", content, PST_VERDICT_BROKEN, part)

static void
test_compares_rows (void)
{
  prepare (ROOT (IN_FLOW (READER WRITER ("S"))));
  assert_passes (FIXTURE EXPECT ("", "text,id\n,01\n\"\",2\n\"a,\nb\",3"));
  assert_fails (
    FIXTURE EXPECT ("", "id,text\n1,\"\"\n2,\"\"\n3,\"a,\nb\""),
    "1 missing (-), 1 not expected (+)\n    id,text\n  - 1,\"\"    (line 8)\n  + 1,    (row 1)\n");
  assert_fails (FIXTURE EXPECT ("", "id\n1\n2\n3"), "also have a column \"text\"");
  assert_passes (FIXTURE EXPECT ("columns='listed'", "id\n1\n2\n3"));
  assert_fails (FIXTURE EXPECT ("columns='listed'", "id\n1\n3\n2"),
                "order differs, first at row 2");
  assert_passes (FIXTURE EXPECT ("columns='listed' order='any'", "id\n3\n1\n2"));
  assert_fails (FIXTURE EXPECT ("columns='listed' order='any'", "id\n3\n1\n2\n2"), "- 2 ");
  assert_fails (FIXTURE EXPECT ("columns='listed'", "di\n1"), "\"di\"");
  scenario_write ("rows.csv", "\xEF\xBB\xBFtext\r\n\r\nx\r\n");
  assert_passes ("<source name='F/S' file='rows.csv'/>" EXPECT ("", "id,text\n,\n,x"));
  assert_passes (
    "<source name='S'>text\n\nx\n\n</source>" EXPECT ("columns='listed'", "text\n\nx\n\n"));
}

static void
test_expects_failure (void)
{
  prepare (ROOT (IN_FLOW (READER WRITER ("S"))));
  assert_fails ("<source name='S'>id\n1\nx</source>", "t.pstest, line 3");
  assert_passes ("<source name='S'>id\n1\nx</source><expect-failure>\"x\"</expect-failure>" EXPECT (
    "", "id,text"));
  assert_fails ("<source name='S'>id\nx</source><expect-failure>other</expect-failure>",
                "no error says");
  assert_fails (FIXTURE "<expect-failure/>", "expected to fail");
  assert_passes ("<source name='S'>id\nx</source><expect-failure/>");
  assert_fails ("<source "
                "name='S'>id\nx</source><expect-failure>id</expect-failure><expect-failure>other</"
                "expect-failure>",
                "no error says \"other\"");
  assert_fails (FIXTURE "<set name='F/S.Connection' value='None'/><expect-failure/>",
                "before any task ran");
  assert_fails (FIXTURE "<set name='F.Disable' value='true'/>" EXPECT ("", "id,text\n1,a"),
                "data flow did not run");
  assert_fails (FIXTURE "<set name='F.Disable' value='true'/>" EXPECT ("", "id,text"),
                "data flow did not run");
  assert_passes (FIXTURE
                 "<set name='F.Disable' value='true'/>" EXPECT ("flow='skipped'", "id,text"));
  assert_fails ("<source name='S'>id</source>" EXPECT ("flow='skipped'", "id,text"), "flow ran");
  assert_broken ("<source name='S'>txet\nx</source><expect-failure/>", "did you mean \"text\"");
  assert_broken ("<source name='T'>id</source>", "\"T\"");
  assert_broken ("<source name='Out'>id</source>", "reads nothing itself");
  assert_broken ("<source name='S'>id,text\n1</source>", "line 2: the row has 1 field");
  assert_broken ("<source name='S' file='none.csv'/>", "no file");
  assert_broken ("<set name='N' value='1'/>", "\"N\"");
}

static void
test_replaces_every_source (void)
{
  static const char *const sources[] = {
    "json-source Path='absent'",
    "xml-source Path='absent' RowPath='/a/b'",
    "excel-source Path='absent'",
    "raw-file-source Path='absent'",
    "recordset-source Recordset='R'",
    "database-source Connection='Db' Table='t'",
    "script-source AllowSystemAccess='true' Path='absent.lua'",
  };

  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    {
      prepare (scenario_printf (ROOT (SERVER "<recordset name='R'/>" IN_FLOW (
                                  "<%s name='S'>" DECLARED "</%.*s>" WRITER ("S"))),
                                sources[i], (int) strcspn (sources[i], " "), sources[i]));
      assert_passes ("<source name='S'>id,text\n07,a</source>" EXPECT ("", "id,text\n7,a"));
    }
}

static void
test_replaces_references (void)
{
  static const char *const references[] = { "Connection='Db' Table='t'",
                                            "Connection='Db' Table='t' CacheType='partial'",
                                            "CacheFile='absent'" };

  for (guint i = 0; i < G_N_ELEMENTS (references); i++)
    {
      prepare (scenario_printf (
        ROOT (SERVER IN_FLOW (READER "<lookup name='L' from='S' %s OnError='ignore'><key "
                                     "column='id'/><column name='price'/></lookup>" WRITER ("L"))),
        references[i]));
      assert_passes (FIXTURE
                     "<source name='L'>id:int32,\"price:decimal(4,2)\"\n2,1.5</source>" EXPECT (
                       "columns='listed'", "id,price\n1,\n2,1.50\n3,"));
    }
  prepare (ROOT (SERVER IN_FLOW (
    READER
    "<slowly-changing-dimension name='D' from='S' Connection='Db' Table='t'><key column='id'/>"
    "<attribute column='text' ColumnType='changing'/></slowly-changing-dimension>" WRITER (
      "D/New"))));
  assert_passes (
    FIXTURE "<source name='D'>text,ID:int32\n,1\nold,3</source>" EXPECT ("", "id,text\n2,\"\""));
  assert_broken (FIXTURE "<source name='D'>id:int32</source>", "needs a column \"text\"");
  assert_broken (FIXTURE "<expect-failure/>", "database server of \"Db\"");
}

static void
test_changes_nothing (void)
{
  g_autoptr (GDir) entries = NULL;
  guint n_files = 0;

  prepare (
    "<package format='1' CheckpointFileName='checkpoint' TransactionOption='Required'>" SERVER
    "<parameter name='Key' Sensitive='true' KeyringEntry='absent'/><parameter name='Open' "
    "type='bool' value='true'/>"
    "<variable name='Rows' type='int64'/><variable name='Twice' type='int64'/>"
    "<sqlite-connection name='File' Path='new.db'/><text-log Path='log'/><database-log "
    "Connection='Db'/>"
    "<execute-sql name='Clear' Connection='Db'><sql>DELETE FROM t</sql></execute-sql>"
    "<file-system name='Delete' Operation='delete-file' Source='out.csv'/>"
    "<script name='Write'><bind "
    "property='AllowSystemAccess'>@[$Package::Open]</bind><lua>io.open('made', 'w')</lua></script>"
    "<execute-package name='Child' Path='child.penstock'/>" IN_FLOW (
      READER
      "<database-command name='C' from='S' Connection='Db'><sql>DELETE FROM "
      "t</sql></database-command>"
      "<cache-transform name='K' from='C' Path='cache'><key column='id'/></cache-transform>"
      "<row-count name='N' from='K' VariableName='Rows'/><multicast name='M' from='N'/>"
      "<database-destination name='Out' from='M' Connection='Db' Table='t'><column name='id' "
      "target='key'/></database-destination>"
      "<upsert name='U' from='M' Connection='File' Table='t'><key column='id'/></upsert>"
      "<excel-destination name='X' from='M' Path='new/a.xlsx'/>") "<script name='Double' after='F' "
                                                                  "ReadWriteVariables='Twice'><lua>"
                                                                  "variables.Twice = 2 * "
                                                                  "variables.Rows</lua></script></"
                                                                  "package>");
  scenario_write (
    "child.penstock",
    ROOT ("<json-log Path='child-log'/><execute-process name='P' Executable='touch'><argument "
          "Value='touched'/></execute-process>" IN_FLOW (READER WRITER ("S"))));
  assert_passes (FIXTURE "<set name='Delete.Disable' value='false'/><source name='S' "
                         "package='child.penstock'>id\n9</source>" EXPECT ("", "key\n1\n2\n3")
                           EXPECT ("package='child.penstock'",
                                   "id,text\n9,") "<expect-variable name='Twice' value='6'/>");
  assert_fails (
    FIXTURE
    "<source name='S' package='child.penstock'>id</source><expect-variable name='Rows' value='4'/>",
    "Rows is \"3\", not \"4\"\ntasks that the test left out: Clear, Delete, Write");
  assert_verdict ("task='F'", FIXTURE "<expect-variable name='Twice' value='0'/>",
                  PST_VERDICT_PASSED, "");
  entries = g_dir_open (".", 0, NULL);
  while (g_dir_read_name (entries) != NULL)
    n_files++;
  g_assert_cmpuint (n_files, ==, 4);

  prepare (ROOT (
    IN_FLOW (READER "<script-transform name='T' from='S' AllowSystemAccess='true'><lua>function "
                    "process (row) emit (row) end</lua></script-transform>" WRITER ("T"))));
  assert_broken (FIXTURE, "outside the package");
  prepare (ROOT (
    IN_FLOW ("<flat-file-source name='S' Path='-'>" DECLARED "</flat-file-source>" WRITER ("S"))));
  assert_broken ("", "pipe");
}

static void
test_gathers_passes (void)
{
  prepare (ROOT (
    "<parameter name='N' type='int32' value='1'/><variable name='i' type='int32'/>"
    "<for-loop name='L' EvalExpression='@i &lt; @[$Package::N]' AssignExpression='@i = @i + "
    "1'>" IN_FLOW (
      READER
      "<derived-column name='D' from='S'><column name='pass'>@i</column></derived-column>" WRITER (
        "D")) "</for-loop>"));
  assert_passes ("<set name='N' value='2'/><source name='S'>id\n5</source>" EXPECT (
    "", "id,text,pass\n5,,0\n5,,1"));
}

static void
test_command (void)
{
  g_auto (Outcome) outcome = { 0 };
  xmlDoc *report;

  prepare (ROOT (IN_FLOW (READER WRITER ("S"))));
  expect (4, "no tests", "test", "p.penstock");
  scenario_write ("other.pstest",
                  "<tests package='q.penstock' format='1'><test name='t'/></tests>");
  scenario_write ("a.pstest", TESTS (FIXTURE "<test name='good'/><test name='bad &lt;'>" EXPECT (
                                "", "id,text") "</test><test name='odd' task='G'/>"));
  outcome = penstock ("test", "p.penstock", "--junit", "junit.xml");
  g_assert_cmpint (outcome.code, ==, 1);
  assert_holds (outcome.out, "PASS  a.pstest: good\nFAIL  a.pstest: bad <\n");
  assert_holds (outcome.out, "Tests: 1 passed, 1 failed, 1 could not run.\n");
  assert_holds (scenario_read ("junit.xml"),
                "<testsuite name=\"a.pstest\" tests=\"3\" failures=\"1\" errors=\"1\"");
  assert_holds (scenario_read ("junit.xml"), "<failure message=\"Out: the rows differ");
  g_assert_nonnull (report = xmlReadFile ("junit.xml", NULL, XML_PARSE_NONET));
  xmlFreeDoc (report);
  expect (0, "", "test", "a.pstest", "--only", "good");
  expect (6, "no test has", "test", "a.pstest", "--only", "none");
  expect (6, "name another file", "test", "a.pstest", "--junit", "a.pstest");
  expect (4, "", "test", ".");
  scenario_write ("b.pstest", "<tests");
  expect (5, "", "test", "p.penstock");
  expect (0, "", "test", g_test_get_filename (G_TEST_DIST, "..", "data", "examples", NULL));
}

static void
test_refuses_wrong_files (void)
{
  static const char *const files[][2] = {
    { "<package/>", "not a test file" },
    { "<tests package='p' format='2'/>", "format 2" },
    { "<tests package='p'/>", "\"format\"" },
    { TESTS (""), "no <test>" },
    { TESTS ("<test name='t'><expcet/></test>"), "did you mean \"expect\"" },
    { TESTS ("<test name='t'>" EXPECT ("order='none'", "a") "</test>"), "same or any" },
    { TESTS ("<test name='t'>" EXPECT ("", "") "</test>"), "either rows" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (pst_test_file_parse (files[i][0], "t.pstest", &error));
      assert_holds (error->message, files[i][1]);
    }
}

static PstRecorded
record (const char *port, const char *const *values)
{
  PstRecording recording = { (char *) scenario_path ("p.penstock"),
                             (char *) scenario_path ("tests/t.pstest"), (char *) port,
                             (char **) values };
  g_autoptr (GError) error = NULL;
  PstRecorded recorded;

  g_assert_no_errno (g_mkdir_with_parents ("tests", 0700));
  pst_test_record (&recording, &recorded, NULL, &error);
  g_assert_no_error (error);
  return recorded;
}

static void
test_records_preview (void)
{
  sqlite3 *database = NULL;
  PstRecorded recorded;

  prepare (ROOT (
    "<parameter name='Add' type='int32' value='0'/><parameter name='Key' "
    "Sensitive='true'/><sqlite-connection name='Db' Path='a.db'/>" IN_FLOW (
      "<flat-file-source name='S' Path='in.csv' OnError='redirect'>" DECLARED "</flat-file-source>"
      "<lookup name='L' from='S' Connection='Db' Table='t' CacheType='partial'><key "
      "column='id'/><column name='price'/></lookup>"
      "<derived-column name='D' from='L'><column name='sum'>price + @[$Package::Add]</column>"
      "<column name='day'>(DT_DBDATE) @[System::StartTime]</column><column "
      "name='run'>@[System::ExecutionInstanceGUID]</column></derived-column>")));
  scenario_write ("in.csv", "id,text\n1,\n2,\"\"\nx,bad\n1,\" <&\"\"\r\n\n  ]]>\"\n");
  g_assert_cmpint (sqlite3_open ("a.db", &database), ==, SQLITE_OK);
  g_assert_cmpint (
    sqlite3_exec (
      database, "CREATE TABLE t (id INTEGER, price INTEGER); INSERT INTO t VALUES (1, 10), (2, 20)",
      NULL, NULL, NULL),
    ==, SQLITE_OK);
  sqlite3_close (database);

  g_assert_cmpuint (record ("F/S/Error", NULL).n_rows, ==, 1);
  assert_holds (scenario_read ("tests/t.pstest"), "<source name=\"F/S/Error\">");
  recorded = record ("F/D/Output", (const char *const[]){ "Add", "5", "Key", "hunter2", NULL });
  g_assert_cmpuint (recorded.n_rows, ==, 3);
  g_assert_true (recorded.omits_columns && !recorded.is_cut);
  assert_holds (scenario_read ("tests/t.pstest"),
                "      id,text,price,sum\n      1,,10,15\n      2,\"\",20,25\n");
  g_assert_null (strstr (scenario_read ("tests/t.pstest"), "hunter2"));

  g_assert_no_errno (g_remove ("in.csv"));
  g_assert_no_errno (g_remove ("a.db"));
  expect (0, "", "test", "p.penstock");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/testing/compares-rows", test_compares_rows);
  g_test_add_func ("/testing/expects-failure", test_expects_failure);
  g_test_add_func ("/testing/replaces-every-source", test_replaces_every_source);
  g_test_add_func ("/testing/replaces-references", test_replaces_references);
  g_test_add_func ("/testing/changes-nothing", test_changes_nothing);
  g_test_add_func ("/testing/gathers-passes", test_gathers_passes);
  g_test_add_func ("/testing/command", test_command);
  g_test_add_func ("/testing/refuses-wrong-files", test_refuses_wrong_files);
  g_test_add_func ("/testing/records-preview", test_records_preview);
  return g_test_run ();
}
