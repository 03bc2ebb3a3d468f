#include "config.h"

#include <json-glib/json-glib.h>

#include "support/job.h"

#define TEXT_LOG "<text-log Path='logs/run.csv'/>"
#define COUNTER "<variable name='n' type='int32' value='0'/>"
#define STEP(attributes) "<expression " attributes " Expression='@n = @n + 1'/>"
#define FAILING "<expression name='Bad' Expression='@n = 1 / @n'/>"

static void
take_cb (const PstLogEntry *entry, gpointer lines)
{
  g_string_append_printf (lines, "%s %s|%s\n", pst_event_get_name (entry->event), entry->source,
                          entry->message);
}

/* What a watcher of those @events is given. */
static const char *
watch (PstSnapshot *snapshot, const char *events)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  PstLogWatcher watcher = { 0, take_cb, lines };

  g_assert_true (pst_event_set_parse (events, &watcher.events, NULL));
  pst_snapshot_watch_log (snapshot, watcher);
  job_finish (pst_run_start (snapshot));
  return scenario_printf ("%s", lines->str);
}

/* Those @members of each entry of a JSON log, whose every line must be one object. */
static const char *
read_json (const char *name, const char *const *members)
{
  g_auto (GStrv) lines = g_strsplit (scenario_read (name), "\n", -1);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; lines[i + 1] != NULL; i++)
    {
      g_autoptr (JsonNode) node = json_from_string (lines[i], NULL);
      JsonObject *entry = json_node_get_object (node);

      g_assert_cmpint (json_object_get_int_member (entry, "format"), ==, 1);
      for (guint k = 0; members[k] != NULL; k++)
        g_string_append_printf (text, "%s%c", json_object_get_string_member (entry, members[k]),
                                members[k + 1] != NULL ? '|' : '\n');
    }
  return scenario_printf ("%s", text->str);
}

#define READ_JSON(name, ...) read_json (name, (const char *const[]){ __VA_ARGS__, NULL })

static void
assert_matches (const char *text, const char *pattern)
{
  if (!g_pattern_match_simple (pattern, text))
    g_assert_cmpstr (text, ==, pattern);
}

static void
test_appends_each_run (void)
{
  const char *run = "1,2*Z,PackageStart,Job,,0,,{*},1,*\n"
                    "1,2*Z,OnPreExecute,Job,,0,,{*},2,*\n"
                    "1,2*Z,OnPreExecute,Job,A,0,,{*},3,*\n"
                    "1,2*Z,OnPostExecute,Job,A,0,succeeded,{*},4,*\n"
                    "1,2*Z,OnPostExecute,Job,,0,succeeded,{*},5,*\n"
                    "1,2*Z,PackageEnd,Job,,0,succeeded,{*},6,*\n";

  scenario_assert_success (job_run ("", TEXT_LOG COUNTER STEP ("name='A'")));
  scenario_write ("logs/run.csv", scenario_printf ("%s1,torn", scenario_read ("logs/run.csv")));
  scenario_assert_success (job_run ("", TEXT_LOG COUNTER STEP ("name='A'")));
  assert_matches (scenario_read ("logs/run.csv"),
                  scenario_printf (PST_LOG_CSV_HEADER "\n%s1,torn\n%s", run, run));
}

static void
test_runs_share_a_log (void)
{
  const char *content = "<json-log Path='run.jsonl'/>" COUNTER
                        "<for-loop name='Loop' EvalExpression='@n &lt; 50'>" STEP (
                          "name='A' LogEvents='OnPreExecute'") "</for-loop>";
  PstRun *first = pst_run_start (job_new_snapshot ("LogEvents='OnError'", content));
  PstRun *second = pst_run_start (job_new_snapshot ("LogEvents='OnError'", content));

  scenario_assert_success (job_finish (first));
  scenario_assert_success (job_finish (second));
  g_assert_cmpuint (strlen (READ_JSON ("run.jsonl", "package")), ==, strlen ("Job\n") * 2 * 52);
}

static void
test_containers_choose (void)
{
  scenario_assert_success (
    job_run ("LogEvents='OnPostExecute' MaxConcurrentExecutables='1'",
             "<json-log Path='run.jsonl'/>" COUNTER
             "<sequence name='Quiet' LoggingMode='disabled'>" STEP ("name='A'")
               STEP ("name='B' after='A' LoggingMode='enabled'") "</sequence>" STEP (
                 "name='C' after='Quiet' LogEvents='onpreexecute, OnPreValidate'")));
  g_assert_cmpstr (READ_JSON ("run.jsonl", "event", "source"), ==,
                   "PackageStart|\nOnPostExecute|Quiet/B\nOnPreExecute|C\nOnPreValidate|C\n"
                   "OnPostExecute|\nPackageEnd|\n");
  job_assert_problem (job_validate ("", COUNTER STEP ("name='A' LogEvents='OnEror'")),
                      "error: A.LogEvents: there is no event named \"OnEror\"*OnError*");
}

static void
test_child_reaches_parent (void)
{
  scenario_write ("child.penstock", "<package name='Child' format='1'><json-log Path='own.jsonl'/>"
                                    "<json-log Path='run.jsonl'/>" COUNTER FAILING "</package>");
  job_run ("LogEvents='OnError'",
           "<json-log Path='run.jsonl'/><execute-package name='Call' Path='child.penstock'/>");
  g_assert_cmpstr (READ_JSON ("run.jsonl", "event", "package", "source"), ==,
                   "PackageStart|Job|\nPackageStart|Child|Call\nOnError|Child|Call/Bad\n"
                   "PackageEnd|Child|Call\nOnError|Job|Call\nPackageEnd|Job|\n");
  g_assert_cmpstr (READ_JSON ("own.jsonl", "event"), ==, "PackageStart\nOnError\nPackageEnd\n");
}

static void
test_invalid_package_says_why (void)
{
  job_run ("", "<json-log Path='run.jsonl'/><expression name='A' Expression='@missing = 1'/>");
  assert_matches (READ_JSON ("run.jsonl", "event", "message"),
                  "PackageStart|\nOnError|A.Expression: *missing*\nPackageEnd|failed\n");
}

static void
test_masks_secrets (void)
{
  PstSnapshot *snapshot = job_new_snapshot (
    "", TEXT_LOG "<parameter name='Key' Sensitive='true'/>" COUNTER
                 "<variable name='s'/><expression name='A' Expression='@s = @[$Package::Key]'/>"
                 "<expression name='B' after='A' Expression='@n = (DT_I4) @s'/>");

  g_assert_true (pst_snapshot_set (snapshot, "Key", "opensesame", NULL));
  g_assert_null (strstr (watch (snapshot, "all"), "opensesame"));
  g_assert_nonnull (strstr (scenario_read ("logs/run.csv"), PST_SECRET_MASK));
  g_assert_null (strstr (scenario_read ("logs/run.csv"), "opensesame"));
}

static void
test_masks_changed_secrets (void)
{
#define CAST_IN_FLOW(text)                                                                         \
  "<data-flow name='F'><flat-file-source name='In' Path='in.csv'><column name='c'/>"               \
  "</flat-file-source><derived-column name='D' from='In'><column name='n'>(DT_I4) (" text ")"      \
  "</column></derived-column><flat-file-destination name='Out' from='D' Path='out.csv'/>"          \
  "</data-flow>"
#define BOUND_SQL(key) "<bind property='" key "'>\"SELECT '\" + @Key + \"'\"</bind>"
#define DATABASE "<sqlite-connection name='Db' Path='my.db'/>"
  /* The secret, the tasks, and what the log then says. */
  static const char *const cases[][3] = {
    { "opensesame", CAST_IN_FLOW ("UPPER(@Key) + c"), "\"***row\"" },
    { "opensesame", CAST_IN_FLOW ("UPPER(c + @Key)"), "\"ROW***\"" },
    { "emasesnepo", CAST_IN_FLOW ("c + REVERSE(@Key)"), "\"row***\"" },
    { "sesame-street", CAST_IN_FLOW ("REPLICATE(c, 25) + @Key"), "row***…" },
    { "emasesnepo", COUNTER "<expression name='E' Expression='@n = (DT_I4) REVERSE(@Key)'/>",
      "\"***\"" },
    { "open\"sesame",
      "<execute-process name='P' Executable='false'><bind property='Arguments'>\"-p \" + "
      "@Key</bind></execute-process>",
      "-p ***" },
    { "open' || sesame || '",
      DATABASE "<execute-sql name='Q' Connection='Db'>" BOUND_SQL ("SqlCommand") "</execute-sql>",
      "no such column: ***" },
  };

  scenario_write ("in.csv", "c\nrow\n");
  scenario_write ("my.db", "");
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PstSnapshot *snapshot = job_new_snapshot (
        "", scenario_printf ("<parameter name='Key' Sensitive='true'/>%s", cases[i][1]));
      const char *log;

      g_assert_true (pst_snapshot_set (snapshot, "Key", cases[i][0], NULL));
      log = watch (snapshot, "all");
      g_assert_cmpstr (strstr (log, cases[i][2]) != NULL ? cases[i][2] : log, ==, cases[i][2]);
      g_assert_null (strcasestr (log, "sesa"));
    }
}

static void
test_text_stays_text (void)
{
  PstLogEntry entry = { 7,      1500000, PST_EVENT_ON_ERROR,
                        -1,     0,       "id",
                        "=1+1", " @a",   "a\n\"b\",\x1b\x1f\\;=c\u2028" };
  g_autofree char *csv = pst_log_entry_to_csv (&entry);
  g_autofree char *line = pst_log_entry_to_line (&entry);
  g_autofree char *json = pst_log_entry_to_json (&entry);
  g_autoptr (JsonNode) node = json_from_string (json, NULL);

  assert_matches (csv, "1,1970-01-01T00:00:01.500000Z,OnError,'=1+1,' @a,-1,"
                       "\"a\\n\"\"b\"\",\\u001b\\u001f\\\\;'=c\\u2028\",id,7,*");
  g_assert_cmpstr (
    line, ==, "1970-01-01T00:00:01.500000Z OnError  @a: a\\n\"b\",\\u001b\\u001f\\\\;=c\\u2028");
  g_assert_null (strchr (json, '\n'));
  g_assert_cmpstr (json_object_get_string_member (json_node_get_object (node), "message"), ==,
                   entry.message);
}

static void
test_unwritable_log_fails (void)
{
  const PstRunProgress *run;

  scenario_write ("data.csv", "id\n1\n");
  run = job_run ("", "<text-log Path='data.csv'/>" COUNTER STEP ("name='A'"));
  job_assert_states (run, "failed: A skipped");
  job_assert_problem (run->problems, "error: *data.csv holds something other than a log*");
  g_assert_cmpstr (scenario_read ("data.csv"), ==, "id\n1\n");

  run = job_run ("", "<text-log Path='data.csv/run.csv'/>" COUNTER STEP ("name='A'"));
  job_assert_problem (run->problems, "error: *cannot write the log *run.csv: Not a directory");

  run = job_run ("", "<json-log Path='/dev/full'/>" COUNTER STEP ("name='A'"));
  job_assert_states (run, "failed: A succeeded");
  job_assert_problem (run->problems, "error: *cannot write the log /dev/full: No space left*");

  job_validate ("", TEXT_LOG);
  g_assert_null (scenario_read ("logs/run.csv"));
}

static PstSnapshot *
new_flow (const char *attributes)
{
  scenario_write ("In.csv", "id\n3\n1\n2\n");
  return scenario_new_snapshot (
    attributes, scenario_printf ("%s<sort name='Sort' from='In'><key column='id'/></sort>"
                                 "<flat-file-destination name='Out' from='Sort' Path='out.csv'/>",
                                 scenario_source ("In", "", "id:int64")));
}

static void
test_pipeline_events (void)
{
  const char *two_rows = "DefaultBufferMaxRows='2' EngineThreads='1'";

  g_assert_cmpstr (watch (new_flow (""), "PipelineExecutionTrees"), ==,
                   "PipelineExecutionTrees Flow|tree 1: In, Sort\n"
                   "PipelineExecutionTrees Flow|tree 2: Sort, Out\n");
  g_assert_cmpstr (watch (new_flow (two_rows), "OnPipelineRowsSent"), ==,
                   "OnPipelineRowsSent Flow|\"In\" to \"Sort\": 2 rows\n"
                   "OnPipelineRowsSent Flow|\"In\" to \"Sort\": 1 row\n"
                   "OnPipelineRowsSent Flow|\"Sort\" to \"Out\": 2 rows\n"
                   "OnPipelineRowsSent Flow|\"Sort\" to \"Out\": 1 row\n");
  assert_matches (watch (new_flow ("DefaultBufferSize='64 KiB'"), "BufferSizeTuning"),
                  "*\"In\": bytes per row 8, bytes per buffer 65536, rows per buffer 8192 (fewer "
                  "than DefaultBufferMaxRows, to fit DefaultBufferSize)*");
  assert_matches (watch (new_flow (two_rows), "PipelineInitialization"),
                  "*DefaultBufferMaxRows=2 *EngineThreads=1 *BufferTempStoragePath=*");
  assert_matches (watch (new_flow (""), "PipelineComponentTime"),
                  "*\"In\": * ms*rows in 3\n*\"Sort\": * ms*\n*\"Out\": * ms*\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/logging/appends-each-run", test_appends_each_run);
  g_test_add_func ("/logging/runs-share-a-log", test_runs_share_a_log);
  g_test_add_func ("/logging/containers-choose", test_containers_choose);
  g_test_add_func ("/logging/child-reaches-parent", test_child_reaches_parent);
  g_test_add_func ("/logging/invalid-package-says-why", test_invalid_package_says_why);
  g_test_add_func ("/logging/masks-secrets", test_masks_secrets);
  g_test_add_func ("/logging/text-stays-text", test_text_stays_text);
  g_test_add_func ("/logging/unwritable-log-fails", test_unwritable_log_fails);
  g_test_add_func ("/logging/pipeline-events", test_pipeline_events);
  g_test_add_func ("/logging/masks-changed-secrets", test_masks_changed_secrets);
  return g_test_run ();
}
