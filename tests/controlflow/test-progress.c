/* What a run measures, the advice drawn from it, and reading its report back. */

#include "config.h"

#include <unistd.h>

#include "controlflow/pst-readings.h"
#include "controlflow/pst-report-reader.h"
#include "controlflow/pst-run-report.h"
#include "support/advice.h"
#include "support/job.h"
#include "support/numbers.h"

#define SORT(name, from, key) "<sort name='" name "' from='" from "'><key " key "/></sort>"
#define FLOW(components) "<data-flow name='F'>" components "</data-flow>"

static const PstRunProgress *
run_numbers (const char *attributes, guint n_rows, const char *components, const char *last)
{
  const PstRunProgress *run = scenario_run (
    attributes,
    numbers_flow (n_rows, scenario_printf ("%s%s", components, scenario_output (last))));

  scenario_assert_success (run);
  return run;
}

static const PstRunProgress *
run_loop (guint n_passes, const char *content)
{
  return job_run ("", scenario_printf ("<variable name='i' type='int32'/><for-loop name='L' "
                                       "InitExpression='@i = 0' EvalExpression='@i &lt; %u' "
                                       "AssignExpression='@i = @i + 1'>%s</for-loop>",
                                       n_passes, content));
}

static void
test_bottleneck_has_the_most_time (void)
{
  const PstRunProgress *run = run_numbers ("", 5000, SORT ("S", "In", "column='n'"), "S");
  const PstFlowProgress *flow = run->tasks[0].flow_total;
  const PstAdvice *bottleneck = pst_run_progress_get_bottleneck (run);
  gint64 sum_us = 0;

  for (guint i = 0; i < flow->n_components; i++)
    {
      const PstComponentProgress *component = &flow->components[i];

      g_assert_cmpint (component->time_us, <=, bottleneck->time_us);
      g_assert_cmpint (component->start_time_us, !=, 0);
      g_assert_cmpint (component->end_time_us, !=, 0);
      sum_us += component->time_us;
    }
  g_assert_cmpint (sum_us, ==, flow->time_us);
  g_assert_cmpint (sum_us, >, 0);
  g_assert_cmpint (sum_us, <=, run->tasks[0].elapsed_us);
  g_assert_cmpuint (
    g_array_index (run->readings, PstReading, run->readings->len - 1).n_rows_written, ==, 5000);
  assert_advice (run->advice, "");
}

static void
test_sorts (void)
{
  assert_advice (
    run_numbers ("", 9, SORT ("A", "In", "column='n'") SORT ("B", "A", "column='n'"), "B")->advice,
    "unnecessary-sort B");
  assert_advice (
    run_numbers (
      "", 9, SORT ("A", "In", "column='n'") SORT ("B", "A", "column='n' order='descending'"), "B")
      ->advice,
    "repeated-sort A");
  assert_advice (run_numbers ("", 9,
                              "<multicast name='M' from='In'/>" SORT ("A", "M", "column='n'") SORT (
                                "B", "M", "column='n'") "<union-all name='U'><input "
                                                        "from='A'/><input from='B'/></union-all>",
                              "U")
                   ->advice,
                 "repeated-sort B");
  assert_advice (
    run_numbers ("", 9,
                 "<conditional-split name='C' from='In'><case name='Odd'>n % 2 == "
                 "1</case></conditional-split>" SORT ("A", "C/Odd", "column='n'")
                   SORT ("B", "C/Default", "column='n'") "<union-all name='U'><input "
                                                         "from='A'/><input from='B'/></union-all>",
                 "U")
      ->advice,
    "");
}

static void
test_spilling (void)
{
  const PstRunProgress *run = run_numbers ("MemoryLimit='1 MiB'", 100000,
                                           SORT ("S", "In", "column='n' order='descending'"), "S");

  assert_advice (run->advice, "spilling S");
}

static void
test_unused_columns (void)
{
  const PstRunProgress *run;
  const PstProblem *problem;

  scenario_write ("in.csv", "a,b,c\n1,2,3\n");
  run =
    scenario_run ("", scenario_printf ("%s<flat-file-destination name='Out' from='in' "
                                       "Path='out.csv'><column name='a'/></flat-file-destination>",
                                       scenario_source ("in", "", "a b c")));
  assert_advice (run->advice, "unused-columns in");
  problem = ((PstAdvice *) run->advice->pdata[1])->problem;
  g_assert_true (g_str_has_prefix (problem->message, "2 columns are unused (rows: 1,"));
  g_assert_cmpint (problem->code, ==, PST_PROBLEM_UNUSED_COLUMN);
}

static void
test_timeline_is_bounded (void)
{
  const PstRunProgress *run = run_loop (1001, "<expression name='E' Expression='@i = @i'/>");
  const GArray *spans = job_get_task (run, "L/E")->spans;
  guint n_runs = 0;
  gint64 end_us = 0;

  g_assert_cmpuint (spans->len, ==, 251);
  for (const PstTimeSpan *span = (PstTimeSpan *) spans->data;
       span < (PstTimeSpan *) spans->data + spans->len; span++)
    {
      g_assert_cmpint (span->start_us, >=, end_us);
      end_us = span->end_us;
      n_runs += span->n_runs;
    }
  g_assert_cmpuint (n_runs, ==, 1001);
  g_assert_cmpuint (job_get_task (run, "L")->pass_number, ==, 1001);
}

static void
test_readings_are_bounded (void)
{
  PstReadings readings = { 0 };
  PstRunProgress progress = { 0 };

  for (guint i = 1; i <= 5000; i++)
    {
      g_autoptr (GArray) taken = NULL;

      progress.elapsed_us = (gint64) i * 100000;
      taken = pst_readings_take (&readings, &progress);
      g_assert_cmpuint (taken->len, <=, 257);
      g_assert_cmpuint (taken->len, >, MIN (i - 1, 128));
      g_assert_cmpint (g_array_index (taken, PstReading, 0).time_us, ==, 0);
      g_assert_cmpint (g_array_index (taken, PstReading, taken->len - 1).time_us, ==,
                       progress.elapsed_us);
    }
  pst_readings_clear (&readings);
}

static void
test_cost_of_destinations (void)
{
  g_autoptr (PstBaseline) baseline = pst_baseline_new ();
  PstFlowProgress flow = { .n_rows_read = 7 };
  PstTaskProgress task = { .path = "F", .state = PST_STATE_SUCCEEDED, .flow_total = &flow };
  PstRunProgress run = { .n_tasks = 1, .tasks = &task };
  static const struct
  {
    gboolean is_without;
    gint64 time_us;
    const char *pattern;
  } runs[] = {
    { TRUE, 1000000, "it took 1.0 s without its destinations; to see*" },
    { FALSE, 4000000, NULL },
    { TRUE, 1000000, "its destinations cost 3.0 s, or 75% of its time*" },
    { TRUE, 5000000, "its destinations cost nothing measurable*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (runs); i++)
    {
      g_autoptr (GPtrArray) advice = NULL;

      run.is_without_destinations = runs[i].is_without;
      task.time_us = runs[i].time_us;
      advice = pst_baseline_compare (baseline, &run);
      g_assert_cmpuint (advice->len, ==, runs[i].pattern != NULL);
      g_assert_true (advice->len == 0
                     || g_pattern_match_simple (
                       runs[i].pattern, ((PstAdvice *) advice->pdata[0])->problem->message));
    }
}

static void
test_report_reads_back (void)
{
  const PstRunProgress *run = run_loop (
    3, scenario_printf (FLOW ("%s"),
                        numbers_flow (9, scenario_printf (SORT ("A", "In", "column='n'")
                                                            SORT ("B", "A", "column='n'") "%s",
                                                          scenario_output ("B")))));
  g_autofree char *json = pst_run_report_to_json ("Job", "job.penstock", run);
  g_autoptr (GError) error = NULL;
  g_autoptr (PstSavedRun) saved = NULL;
  const PstTaskProgress *task;

  scenario_write ("report.json", json);
  saved = pst_saved_run_read (scenario_path ("report.json"), &error);
  g_assert_no_error (error);
  task = job_get_task (saved->progress, "L/F");
  g_assert_cmpstr (saved->name, ==, "Job");
  g_assert_cmpint (saved->progress->start_time_us, ==, run->start_time_us);
  g_assert_cmpuint (task->parent, ==, 0);
  g_assert_cmpuint (task->spans->len, ==, 3);
  g_assert_cmpint (task->time_us, ==, run->tasks[1].time_us);
  g_assert_cmpint (task->flow->components[1].time_us, ==,
                   run->tasks[1].flow_total->components[1].time_us);
  g_assert_cmpuint (pst_run_progress_sum_rows (saved->progress).n_written, ==, 27);
  g_assert_cmpuint (saved->progress->readings->len, ==, run->readings->len);
  assert_advice (saved->progress->advice, "unnecessary-sort B");
}

/* It was written before reports had times, a timeline, samples or advice. */
static void
test_first_reports_still_open (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PstSavedRun) saved = pst_saved_run_read (
    g_test_get_filename (G_TEST_DIST, "format-1", "reports", "least.json", NULL), &error);

  g_assert_no_error (error);
  job_assert_states (saved->progress, "succeeded: Twice succeeded, Twice/Load succeeded");
  g_assert_cmpuint (pst_run_progress_sum_rows (saved->progress).n_discarded, ==, 2);
  g_assert_cmpuint (saved->progress->tasks[1].spans->len, ==, 1);
  g_assert_cmpstr (pst_run_progress_get_bottleneck (saved->progress)->problem->component, ==, "In");
}

static void
assert_refused (const char *path, const char *pattern)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (pst_saved_run_read (path, &error));
  if (!g_pattern_match_simple (pattern, error->message))
    g_assert_cmpstr (error->message, ==, pattern);
}

static void
test_bad_reports (void)
{
#define START "{\"format\":1,\"state\":\"failed\",\"start_time\":\"2026-01-02T03:04:05Z\","
  g_autofree char *deep = g_strnfill (100000, '[');
  const char *path = scenario_path ("bad.json");
  const char *const cases[][2] = {
    { "", "it is not the report of a run*" },
    { " ", "*not*report*" },
    { "[1]", "it is not the report of a run*" },
    { deep, "it is not the report of a run*" },
    { START "\"tasks\":[{", "it is damaged, cut short*" },
    { "{\"format\":2}", "the report has format 2*newer*" },
    { START "\"tasks\":[3]}", "*damaged: \"tasks\"*" },
    { START "\"tasks\":[{}]}", "*damaged: *" },
    { START "\"tasks\":[],\"elapsed_us\":-1}", "*damaged: \"elapsed_us\"*" },
    { START "\"tasks\":[],\"samples\":[{\"time_us\":\"x\"}]}", "*damaged: \"time_us\"*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      scenario_write ("bad.json", cases[i][0]);
      assert_refused (path, cases[i][1]);
    }
  g_assert_no_errno (truncate (path, 33 << 20));
  assert_refused (path, "it is larger than 32 MiB*");
  assert_refused (scenario_path ("."), "it is not an ordinary file");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/progress/bottleneck-has-the-most-time", test_bottleneck_has_the_most_time);
  g_test_add_func ("/progress/sorts", test_sorts);
  g_test_add_func ("/progress/spilling", test_spilling);
  g_test_add_func ("/progress/unused-columns", test_unused_columns);
  g_test_add_func ("/progress/timeline-is-bounded", test_timeline_is_bounded);
  g_test_add_func ("/progress/readings-are-bounded", test_readings_are_bounded);
  g_test_add_func ("/progress/cost-of-destinations", test_cost_of_destinations);
  g_test_add_func ("/progress/report-reads-back", test_report_reads_back);
  g_test_add_func ("/progress/first-reports-still-open", test_first_reports_still_open);
  g_test_add_func ("/progress/bad-reports", test_bad_reports);
  return g_test_run ();
}
