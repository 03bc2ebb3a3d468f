#include "config.h"

#include <unistd.h>

#include "cli-support.h"

#define SIMPLE PACKAGE (COPY ("name='F'", "out.csv"))
#define BAD_ROWS "id,name\n1,a\nx7,b\n\n3,c\n"

static void
test_runs_a_package (void)
{
  g_auto (Outcome) outcome = { 0 };

  prepare (SIMPLE);
  /* Paths start at the package, wherever it is run from. */
  g_assert_no_errno (g_mkdir ("elsewhere", 0700));
  g_assert_no_errno (g_chdir ("elsewhere"));
  outcome = penstock ("run", "../p.penstock");
  assert_holds (outcome.err,
                "Rows: 3 read, 3 written, 0 redirected, 0 discarded, 0 ignored, 0 skipped.\n");
  g_assert_null (strchr (outcome.err, '\033'));
  g_assert_cmpstr (outcome.out, ==, "");
  g_assert_cmpint (outcome.code, ==, 0);
  assert_file ("out.csv", ROWS);
}

static void
test_refuses_bad_command_lines (void)
{
  prepare (SIMPLE);
  expect (6, "Usage:", NULL);
  expect (6, "did you mean \"validate\"?", "valdate", "p.penstock");
  expect (6, "did you mean \"--report\"?", "run", "p.penstock", "--reprot=r.json");
  expect (6, "PACKAGE is missing", "run");
  expect (6, "one argument too many", "run", "p.penstock", "other");
  expect (6, "--set", "run", "p.penstock", "--set");
  expect (6, "NAME=VALUE", "run", "p.penstock", "--set", "x");
  expect (6, "put -- before", "eval", "-1");
  expect (6, "put --set before", "run", "p.penstock", "Rate=2");
  expect (6, "penstock run p.penstock", "p.penstock");
  assert_file ("out.csv", "earlier\n");
}

static void
test_describes_itself (void)
{
  g_auto (Outcome) version = penstock ("--version");
  g_auto (Outcome) help = penstock ("--help");
  g_auto (Outcome) run_help = penstock ("run", "--help");
  g_auto (Outcome) help_run = penstock ("help", "run");

  g_assert_cmpstr (version.out, ==, "penstock " PACKAGE_VERSION "\n");
  assert_holds (help.out, "validate");
  assert_holds (run_help.out, "--report=FILE");
  g_assert_cmpstr (help_run.out, ==, run_help.out);
  g_assert_cmpint (version.code | help.code | run_help.code, ==, 0);
}

static void
test_failures_name_the_cause_and_lose_nothing (void)
{
  static const struct
  {
    const char *xml;
    int code;
    const char *cause;
  } cases[] = {
    { "<package format='1'>\n<data-flow></package>", 5, "line 2" },
    { "<package format='2'/>", 5, "format" },
    { PACKAGE (FLOW ("name='F'",
                     "<flat-file-source name='In' Path='absent.csv'/>" WRITE ("In", "out.csv"))),
      1, "absent.csv" },
    { PACKAGE (FLOW (
        "name='F'",
        "<multicast name='A' from='B'/><multicast name='B' from='A'/>" WRITE ("B", "out.csv"))),
      1, "cycle" },
    { PACKAGE (FLOW ("name='F'", SOURCE "<derived-column name='D' from='In'><column name='x'>price "
                                        "* 2</column></derived-column>" WRITE ("D", "out.csv"))),
      1, "\"price\"" },
    { SIMPLE, 1, "\"x7\"" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      prepare (cases[i].xml);
      scenario_write ("in.csv", BAD_ROWS);
      scenario_write ("report.json", "{\"state\": \"succeeded\"}");
      expect (cases[i].code, cases[i].cause, "run", "p.penstock", "--report", "report.json");
      assert_file ("out.csv", "earlier\n");
      assert_report ("$.state", "[\"failed\"]");
    }
  expect (4, "absent.penstock", "run", "absent.penstock");
  expect (4, "absent.penstock", "validate", "absent.penstock");
}

static void
test_validate_lists_problems_and_runs_nothing (void)
{
  g_auto (Outcome) valid = { 0 };
  g_auto (Outcome) invalid = { 0 };

  prepare (PACKAGE (FLOW ("name='F'", SOURCE
                          "<flat-file-destination name='Out' from='In' Path='out.csv'><column "
                          "name='id'/></flat-file-destination>")));
  valid = penstock ("validate", "p.penstock");
  assert_holds (valid.out, "p.penstock:1: warning: F/In: ");
  assert_holds (valid.out, "\"name\"");
  g_assert_cmpint (valid.code, ==, 0);
  assert_file ("out.csv", "earlier\n");

  prepare (PACKAGE ("\n" COPY ("name='F' EngineThreads='0' Colour='red'", "out.csv")));
  invalid = penstock ("validate", "p.penstock");
  assert_holds (invalid.out, "p.penstock:2: error: F.EngineThreads: \"0\" is out of range");
  assert_holds (invalid.out, "has 2 errors");
  g_assert_cmpstr (invalid.err, ==, "");
  g_assert_cmpint (invalid.code, ==, 1);
}

static void
test_sets_parameters_and_variables (void)
{
  prepare (PACKAGE (
    "<parameter name='Stem' value='unused' Required='true'/>"
    "<variable name='Step' type='int32' value='1'/>"
    "<variable name='Fixed' ReadOnly='true'/><variable name='Computed'>@Stem</variable>" FLOW (
      "name='F'",
      "<variable name='Tail' value='.txt'/>" SOURCE
      "<derived-column name='D' from='In'><column name='x'>id * "
      "@[User::Step]</column></derived-column>" WRITE_BOUND ("D", "@[$Package::Stem] + @Tail"))));
  expect (1, "--set Stem=VALUE", "run", "p.penstock");
  expect (0, "", "run", "p.penstock", "--set", "Stem=é=1", "--set=Step=10", "--set", "Tail=.csv");
  assert_file ("é=1.csv", "id,name,x\n1,a,10\n2,b,20\n3,c,30\n");
  expect (0, "", "run", "p.penstock", "--set", "$Package::Stem=b", "--set", "F/User::Tail=");
  assert_file ("b", "id,name,x\n1,a,1\n2,b,2\n3,c,3\n");

  expect (6, "\"ten\"", "run", "p.penstock", "--set", "Step=ten");
  expect (6, "did you mean \"Step\"?", "validate", "p.penstock", "--set", "step=1");
  expect (6, "read-only", "run", "p.penstock", "--set", "Fixed=1");
  expect (6, "computed", "run", "p.penstock", "--set", "Computed=1");
  expect (6, "UTF-8", "run", "p.penstock", "--set", "Stem=\xff");
}

static void
test_sets_properties_and_connections (void)
{
  prepare (PACKAGE ("<file-connection name='Sales' Path='in.csv'/>" FLOW (
    "name='v1.0'",
    "<flat-file-source name='In' Connection='Sales'/>" WRITE_BOUND ("In", "\"bound.csv\""))));
  scenario_write ("other.csv", "k,v\n9,z\n");
  expect (0, "", "run", "p.penstock", "--connection", "Sales=other.csv");
  assert_file ("bound.csv", "k,v\n9,z\n");
  expect (0, "", "run", "p.penstock", "--set", "v1.0/In.Path=other.csv", "--set",
          "v1.0/Out.Path=out.csv", "--set", "v1.0/Out.Delimiter=\\t", "--set",
          "v1.0.EngineThreads=1", "--report", "report.json");
  assert_file ("out.csv", "k\tv\n9\tz\n");
  assert_report ("$.tasks[0].threads", "[1]");

  expect (6, "use 1 to 256", "run", "p.penstock", "--set", "v1.0.EngineThreads=0");
  expect (6, "did you mean \"v1.0/Out.Path\"?", "run", "p.penstock", "--set", "v1.0/Out.Pth=x");
  expect (6, "did you mean \"Sales\"?", "run", "p.penstock", "--connection", "Sale=x");
}

static void
test_reports_every_row (void)
{
  prepare (PACKAGE (
    "<variable name='n' type='int64'/><parameter name='rate' type='decimal(4,2)' "
    "value='0.5'/>" FLOW ("name='F' DefaultBufferMaxRows='7'",
                          "<flat-file-source name='In' Path='in.csv' OnError='discard'>" COLUMNS
                          "</flat-file-source>" COUNT_INTO ("n") WRITE ("Count", "out.csv"))));
  scenario_write ("in.csv", BAD_ROWS);
  expect (0, "2 written, 0 redirected, 1 discarded, 0 ignored, 1 skipped", "run", "p.penstock",
          "--report", "report.json");
  assert_report ("$.format", "[1]");
  assert_report ("$.state", "[\"succeeded\"]");
  assert_report ("$.variables", "[{\"$Package::rate\":\"0.50\",\"User::n\":2}]");
  assert_report ("$.rows_discarded", "[1]");
  assert_report ("$.tasks[0].components[*].name", "[\"In\",\"Count\",\"Out\"]");
  assert_report ("$.tasks[0].components[*].rows_written", "[0,0,2]");
  assert_report ("$.tasks[0].components[0].outputs[0].rows", "[2]");
  assert_report ("$.tasks[0].trees[0].rows_per_buffer", "[7]");
}

static void
test_checks_the_report_path_first (void)
{
  prepare (SIMPLE);
  expect (6, "in.csv/report.json", "run", "p.penstock", "--report", "in.csv/report.json");
  expect (6, "names a package", "run", "--report", "p.penstock", "report.json");
  assert_file ("out.csv", "earlier\n");
  assert_file ("p.penstock", SIMPLE);
}

static void
test_eval_defines_variables (void)
{
  g_auto (Outcome) outcome =
    penstock ("eval", "--set", "a=é", "--set", "$Package::b=2", "--", "@[User::a] + @b");

  g_assert_cmpstr (outcome.out, ==, "é2\n");
  expect (1, "position", "eval", "1 +");
  expect (1, "UTF-8", "eval", "\"\xff\"");
}

/* A sanitized program is slow to start, and tests/expression has every case without one. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CASES_PER_EVAL 20
#else
#define CASES_PER_EVAL 1
#endif

static void
test_eval_agrees_with_every_case (void)
{
  g_autofree char *path =
    g_test_build_filename (G_TEST_DIST, "expression", "expression-cases.tsv", NULL);
  g_autofree char *contents = NULL;
  g_auto (GStrv) lines = NULL;
  guint n_cases = 0;

  g_assert_true (g_file_get_contents (path, &contents, NULL, NULL));
  lines = g_strsplit (contents, "\n", -1);
  for (char **line = lines; *line != NULL; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, "\t", -1);
      g_auto (Outcome) outcome = { 0 };
      g_autofree char *expected = NULL;
      gboolean is_error;

      if (**line == '#' || **line == '\0' || g_str_equal (fields[1], "expected")
          || n_cases++ % CASES_PER_EVAL != 0)
        continue;
      is_error = g_str_equal (fields[1], "ERROR");
      expected = is_error ? g_strdup ("") : g_strconcat (fields[1], "\n", NULL);
      outcome = penstock ("eval", "--", fields[0]);
      if (outcome.code != is_error || (*outcome.err != '\0') != is_error
          || !g_str_equal (outcome.out, expected))
        g_test_fail_printf ("%s gave %s%s, not %s", fields[0], outcome.out, outcome.err, fields[1]);
    }
  g_assert_cmpuint (n_cases, >, 400);
}

static void
test_counts_only_rows_that_stay_as_written (void)
{
  prepare (PACKAGE (COPY ("name='F' DefaultBufferMaxRows='1'", "out.csv")));
  scenario_write ("in.csv", "id,name\n1,a\n2,b\nx7,c\n");
  expect (1, "3 read, 0 written", "run", "p.penstock", "--report", "report.json");
  assert_report ("$.rows_written", "[0]");
  assert_report ("$.tasks..rows_written", "[0,0,0]");
  expect (1, "3 read, 2 written", "run", "p.penstock", "--set", "F/Out.Path=/dev/stdout");
}

static void
test_report_replaces_no_file_of_the_package (void)
{
  prepare (SIMPLE);
  g_assert_no_errno (symlink ("in.csv", "link"));
  expect (6, "F/In.Path: --report would replace", "run", "p.penstock", "--report", "link");
  expect (6, "F/Out.Path: --report would replace", "run", "p.penstock", "--report", "./out.csv");
  expect (6, "F/Out.Path", "run", "p.penstock", "--set", "F/Out.Path=a/b", "--report", "a/b");
  expect (6, "NAME=VALUE", "run", "p.penstock", "--set", "x", "--report", "in.csv");
  assert_file ("out.csv", "earlier\n");
  assert_file ("a/b", NULL);
  expect (0, "", "run", "p.penstock", "--set", "F/Out.Path=/dev/null", "--report", "/dev/null");

  /* A name that only the run can work out. */
  scenario_write (
    "p.penstock",
    PACKAGE ("<variable name='n' type='int32'/>" FLOW ("name='A'", SOURCE COUNT_INTO ("n"))
               FLOW ("name='B' after='A'", SOURCE WRITE_BOUND ("In", "(DT_WSTR,1)@n"))));
  expect (6, "B/Out.Path: --report would replace", "run", "p.penstock", "--report", "3");
  assert_file ("3", NULL);
  assert_file ("in.csv", ROWS);
}

static void
test_eval_has_system_variables (void)
{
  const char *expression = "@PackageName + @TaskName + (DT_WSTR,2)LEN(@ExecutionInstanceGUID) + "
                           "(DT_WSTR,5)(@[System::StartTime] <= GETDATE())";
  g_auto (Outcome) outcome = penstock ("eval", "--set", "System::PackageName=P", expression);

  g_assert_cmpstr (outcome.out, ==, "P38True\n");
}

static void
test_prints_log_entries (void)
{
  prepare (PACKAGE (COPY ("name='Load&#x9b;'", "out.csv")));
  expect (6, "did you mean \"OnError\"?", "run", "p.penstock", "--log", "PackageEnd,OnEror");
  assert_file ("out.csv", "earlier\n");
  expect (0, "Z PipelineExecutionTrees Load\\u009b: tree 1: In, Out\n", "run", "p.penstock",
          "--log", "PipelineExecutionTrees", "--log", "OnError");
  expect (0, "\"In\" to \"Out\": 3 rows\n", "run", "p.penstock", "--log=all");
}

static void
test_taps_copy_rows (void)
{
  prepare (PACKAGE ("<foreach-item name='L'><item/><item/>" FLOW (
    "name='F'", SOURCE
    "<conditional-split name='S' from='In'><case name='One'>id == 1</case></conditional-split>"
    "<flat-file-destination name='Out' from='S/One' Path='out.csv'><column "
    "name='id'/></flat-file-destination>") "</foreach-item>"));
  expect (0, "", "run", "p.penstock", "--tap", "Out=a.csv", "--tap", "L/F/S/Default=b.csv");
  assert_file ("a.csv", "id,name\n1,a\n1,a\n");
  assert_file ("b.csv", "id,name\n2,b\n3,c\n2,b\n3,c\n");
  assert_file ("out.csv", "id\n1\n");
  expect (6, "did you mean \"S/One\"", "run", "p.penstock", "--tap", "S/Oen=a.csv");
  expect (6, "--tap would replace this file", "run", "p.penstock", "--tap", "In=in.csv");
  assert_file ("in.csv", ROWS);
  expect (6, "--tap would replace this file", "run", "p.penstock", "--tap", "In=r", "--report",
          "r");
}

static void
test_keeps_its_own_files (void)
{
  prepare (PACKAGE (COPY ("name='F'", "p.penstock")));
  expect (1, "the package itself", "run", "p.penstock");
  prepare (PACKAGE (COPY ("name='F'", "out.csv")));
  expect (1, "log or checkpoint", "run", "p.penstock", "--set", "CheckpointFileName=out.csv");
  assert_file ("out.csv", "earlier\n");
}

static void
test_reads_files_as_they_are_typed (void)
{
  prepare ("<package format='1'><parameter name='Name'/>" FLOW (
    "name='F'", SOURCE WRITE_BOUND ("In", "@Name")) "</package>");
  scenario_write ("a", "Name\u00A0=\u00A0x#1.csv\u00A0\n");
  scenario_write ("b", "Name = \"x #2.csv\"\n");
  scenario_write ("c", "Name = x.csv # the live one\n");
  expect (0, "", "run", "p.penstock", "--parameters", "a");
  assert_file ("x#1.csv", ROWS);
  expect (0, "", "run", "p.penstock", "--parameters", "b");
  assert_file ("x #2.csv", ROWS);
  expect (6, "line 1: a comment needs a line of its own", "run", "p.penstock", "--parameters", "c");
  expect (6, "\"postgresql://a:***@b\"", "run", "p.penstock", "--connection",
          "postgresql://a:word@b");
  expect (1, "only a shell reads ~", "run", "p.penstock", "--set", "Name=~/x.csv");
  prepare (PACKAGE ("<script name='S' Path='s.lua'/>"));
  scenario_write ("s.lua", "print ('K\xF6ln')");
  expect (1, "s.lua is not UTF-8", "run", "p.penstock");
}

static void
test_trial_runs (void)
{
  prepare (
    PACKAGE (COPY ("name='First'", "out.csv") COPY ("name='Second' after='First'", "b.csv")));
  expect (0, "6 read, 0 written", "run", "p.penstock", "--without-destinations");
  expect (0, "3 read, 3 written", "run", "p.penstock", "--only", "Second", "--optimize", "false");
  assert_file ("out.csv", "earlier\n");
  assert_file ("b.csv", ROWS);
  expect (6, "did you mean \"Second\"", "run", "p.penstock", "--only", "Secnod");
}

static void
test_inspects_each_kind_of_file (void)
{
  g_auto (Outcome) text = { 0 };
  g_auto (Outcome) json = { 0 };
  g_auto (Outcome) xml = { 0 };

  prepare (SIMPLE);
  scenario_write ("a.json", "{\"rows\": [{\"id\": 1, \"label\": \"x\"}]}");
  scenario_write ("a.xml", "<rows><row id='1'/><row id='2'/></rows>");
  text = penstock ("inspect", "in.csv");
  json = penstock ("inspect", "a.json");
  xml = penstock ("inspect", "--json", "a.xml");
  assert_holds (text.out, "\nid    int64\nname  string\n");
  g_assert_true (
    g_pattern_match_simple ("JSON Source*rows*\nid     int*\nlabel  string*", json.out));
  scenario_write ("report.json", xml.out);
  assert_report ("$.source", "[\"xml-source\"]");
  assert_report ("$.columns[*].name", "[\"id\"]");
  expect (1, "Database Source", "inspect", "a.sqlite");
  expect (1, "absent.json", "inspect", "absent.json");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/commands/runs-a-package", test_runs_a_package);
  g_test_add_func ("/commands/refuses-bad-command-lines", test_refuses_bad_command_lines);
  g_test_add_func ("/commands/prints-log-entries", test_prints_log_entries);
  g_test_add_func ("/commands/describes-itself", test_describes_itself);
  g_test_add_func ("/commands/failures-name-the-cause-and-lose-nothing",
                   test_failures_name_the_cause_and_lose_nothing);
  g_test_add_func ("/commands/validate-lists-problems-and-runs-nothing",
                   test_validate_lists_problems_and_runs_nothing);
  g_test_add_func ("/commands/sets-parameters-and-variables", test_sets_parameters_and_variables);
  g_test_add_func ("/commands/sets-properties-and-connections",
                   test_sets_properties_and_connections);
  g_test_add_func ("/commands/reports-every-row", test_reports_every_row);
  g_test_add_func ("/commands/checks-the-report-path-first", test_checks_the_report_path_first);
  g_test_add_func ("/commands/eval-defines-variables", test_eval_defines_variables);
  g_test_add_func ("/commands/eval-agrees-with-every-case", test_eval_agrees_with_every_case);
  g_test_add_func ("/commands/counts-only-rows-that-stay-as-written",
                   test_counts_only_rows_that_stay_as_written);
  g_test_add_func ("/commands/report-replaces-no-file-of-the-package",
                   test_report_replaces_no_file_of_the_package);
  g_test_add_func ("/commands/eval-has-system-variables", test_eval_has_system_variables);
  g_test_add_func ("/commands/taps-copy-rows", test_taps_copy_rows);
  g_test_add_func ("/commands/keeps-its-own-files", test_keeps_its_own_files);
  g_test_add_func ("/commands/reads-files-as-they-are-typed", test_reads_files_as_they_are_typed);
  g_test_add_func ("/commands/trial-runs", test_trial_runs);
  g_test_add_func ("/commands/inspects-each-kind-of-file", test_inspects_each_kind_of_file);
  return g_test_run ();
}
