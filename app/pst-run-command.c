#include "config.h"

#include <glib/gi18n-lib.h>

#include "controlflow/pst-run-report.h"
#include "dtsx/pst-dtsx.h"
#include "formats/pst-publisher.h"
#include "pst-command.h"
#include "pst-error.h"
#include "pst-interrupts.h"
#include "pst-live-view.h"
#include "pst-shard-options.h"
#include "pst-strings.h"
#include "pst-terminal.h"
#include "pst-trial-options.h"

/* Between samples. The end of the run cuts the wait short. */
#define SAMPLE_INTERVAL_MS 100

typedef struct
{
  PstPublisher *publisher; /* NULL without --report */
  PstOutputFile *file;
  PstTaps *taps;                  /* nullable */
  _Atomic gboolean is_in_package; /* as an input or an output, so none of these must be written */
} Report;

/* Prints problems and progress until the end, and returns the last sample. */
static PstRunProgress *
watch (PstRun *run, const char *package_path, const PstReporting *reporting)
{
  guint n_printed = 0;
  PstLiveView view;

  pst_live_view_init (&view);
  for (;;)
    {
      g_autoptr (PstRunProgress) progress = NULL;

      pst_run_wait (run, SAMPLE_INTERVAL_MS);
      progress = pst_run_sample (run);
      for (; n_printed < progress->problems->len; n_printed++)
        {
          const PstProblem *problem = progress->problems->pdata[n_printed];

          if (reporting->hides[problem->severity])
            continue;
          pst_live_view_erase (&view);
          pst_print_problem (stderr, package_path, problem);
        }
      /* Log entries arrive at any moment, and would land in the middle of a live view. */
      if (!reporting->hides_progress
          && (reporting->events == 0 || progress->state != PST_STATE_RUNNING))
        pst_live_view_draw (&view, progress);
      if (progress->state != PST_STATE_RUNNING)
        return g_steal_pointer (&progress);
    }
}

/* A run that succeeds has skipped only what its constraints meant it to. */
static void
print_task (const PstRunProgress *progress, const PstTaskProgress *task)
{
  gboolean had_a_chance =
    task->parent == PST_NO_PARENT || progress->tasks[task->parent].state != PST_STATE_SKIPPED;

  if (task->n_recalled_passes > 0)
    pst_print_line (stderr,
                    ngettext ("Task \"%s\" skipped %u pass that an earlier run had finished.",
                              "Task \"%s\" skipped %u passes that an earlier run had finished.",
                              task->n_recalled_passes),
                    task->path, task->n_recalled_passes);
  if (task->state == PST_STATE_SKIPPED && task->n_recalled > 0)
    pst_print_line (stderr, _ ("Task \"%s\" was skipped, since an earlier run had finished it."),
                    task->path);
  else if (task->state == PST_STATE_SKIPPED)
    {
      if (progress->state != PST_STATE_SUCCEEDED && had_a_chance && !task->is_disabled
          && task->info != &pst_event_handler_info)
        pst_print_line (stderr, _ ("Task \"%s\" did not run."), task->path);
    }
  else if (task->flow != NULL && task->flow->state != PST_STATE_SUCCEEDED)
    pst_print_line (
      stderr, _ ("Task \"%s\" did not finish, so the rows that it wrote to files were not kept."),
      task->path);
  else if (task->n_failures > 0 && task->n_runs > 1)
    pst_print_line (stderr,
                    ngettext ("Task \"%s\" failed in %u of its %u run.",
                              "Task \"%s\" failed in %u of its %u runs.", task->n_runs),
                    task->path, task->n_failures, task->n_runs);
  else if (task->state == PST_STATE_FAILED && !pst_element_info_holds_tasks (task->info))
    pst_print_line (stderr, _ ("Task \"%s\" failed."), task->path);
}

static void
print_summary (const char *name, const PstRunProgress *progress)
{
  double seconds = (double) progress->elapsed_us / G_USEC_PER_SEC;
  PstRowTotals rows = pst_run_progress_sum_rows (progress);

  for (guint i = 0; i < progress->n_tasks; i++)
    print_task (progress, &progress->tasks[i]);

  if (progress->state == PST_STATE_SUCCEEDED)
    pst_print_line (stderr, _ ("Package \"%s\" succeeded in %.3f s."), name, seconds);
  else if (progress->state == PST_STATE_CANCELLED)
    pst_print_line (stderr, _ ("Package \"%s\" was cancelled after %.3f s."), name, seconds);
  else
    pst_print_line (stderr, _ ("Package \"%s\" failed after %.3f s."), name, seconds);
  pst_print_line (stderr,
                  _ ("Rows: %llu read, %llu written, %llu redirected, %llu discarded, %llu "
                     "ignored, %llu skipped."),
                  (unsigned long long) rows.n_read, (unsigned long long) rows.n_written,
                  (unsigned long long) rows.n_redirected, (unsigned long long) rows.n_discarded,
                  (unsigned long long) rows.n_ignored, (unsigned long long) rows.n_skipped);
}

static void
report_clear (Report *self)
{
  g_clear_pointer (&self->publisher, pst_publisher_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Report, report_clear)

/* Before the run, so that a path that cannot be written costs no work. */
static gboolean
report_open (Report *self, const char *path, const char *package_path, GError **error)
{
  g_autofree char *absolute = pst_path_dup_from (NULL, path);
  g_autofree char *package = pst_path_dup_from (NULL, package_path);

  self->publisher = pst_publisher_new (NULL);
  self->file = pst_publisher_open (self->publisher, absolute, FALSE, error);
  if (self->file == NULL)
    return FALSE;
  if (g_str_has_suffix (path, ".penstock") || pst_dtsx_is_package_path (path)
      || pst_output_file_is_at (self->file, package))
    return pst_fail (error, _ ("%s names a package; name another file"), path);
  return TRUE;
}

static gboolean
check_not_report_cb (gpointer data, const char *path, GError **error)
{
  Report *self = data;
  gboolean is_tap = self->taps != NULL && pst_taps_write_to (self->taps, path);

  if (!is_tap && (self->file == NULL || !pst_output_file_is_at (self->file, path)))
    return TRUE;
  self->is_in_package = TRUE;
  if (is_tap)
    return pst_fail (error, _ ("--tap would replace this file; give the tap another name"));
  return pst_fail (error, _ ("--report would replace this file; give the report another name"));
}

/* Both are nullable. */
static gboolean
check_taps_spare_report (PstTaps *taps, const char *report_path, GError **error)
{
  g_autofree char *absolute = report_path != NULL ? pst_path_dup_from (NULL, report_path) : NULL;

  return taps == NULL || absolute == NULL || !pst_taps_write_to (taps, absolute)
         || pst_fail (error, "%s: %s", report_path,
                      _ ("--tap would replace this file; give the tap another name"));
}

/* Whether there is a file at @path with something in it that does not start as a report does. */
static gboolean
holds_other_data (const char *path)
{
  FILE *file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? fopen (path, "re") : NULL;
  int first;

  if (file == NULL)
    return FALSE;
  first = fgetc (file);
  fclose (file);
  return first != EOF && first != '{';
}

/* Returns @status, unless that is success and the report could not be written. (transfer full)
 * @json */
static PstExit
report_finish (Report *self, char *json, PstExit status)
{
  g_autofree char *owned = json;
  g_autoptr (GError) error = NULL;

  if (pst_output_file_write (self->file, owned, strlen (owned), &error)
      && pst_publisher_prepare (self->publisher, &error)
      && pst_publisher_commit (self->publisher, &error))
    return status;
  return pst_command_fail (status == PST_EXIT_SUCCESS ? PST_EXIT_FAILURE : status, "--report: %s",
                           error->message);
}

static void
print_entry_cb (const PstLogEntry *entry, gpointer data)
{
  g_autofree char *line = pst_log_entry_to_line (entry);

  pst_print_line (stderr, "%s", line);
}

static PstExit
run_snapshot (PstSnapshot *snapshot,
              const char *path,
              Report *report,
              const PstReporting *reporting)
{
  g_autofree char *name = g_strdup (pst_snapshot_get_name (snapshot));
  g_autoptr (PstRun) run = NULL;
  g_autoptr (PstRunProgress) progress = NULL;
  g_autoptr (GError) error = NULL;
  PstExit status = PST_EXIT_FAILURE;

  if (report->file != NULL || report->taps != NULL)
    pst_snapshot_guard_files (snapshot, (PstFileGuard){ check_not_report_cb, report });
  pst_snapshot_watch_log (snapshot, (PstLogWatcher){ reporting->events, print_entry_cb });
  pst_interrupts_catch ();
  run = pst_run_start (snapshot);
  pst_interrupts_forward (run);
  progress = watch (run, path, reporting);
  pst_interrupts_stop_forwarding ();
  if (!reporting->hides_summary)
    print_summary (name, progress);
  if (report->is_in_package)
    return PST_EXIT_USAGE;
  if (progress->state != PST_STATE_FAILED)
    status = progress->state == PST_STATE_SUCCEEDED ? PST_EXIT_SUCCESS : PST_EXIT_CANCELLED;
  if (report->taps != NULL && !pst_taps_publish (report->taps, &error))
    status = pst_command_fail (status == PST_EXIT_SUCCESS ? PST_EXIT_FAILURE : status, "--tap: %s",
                               error->message);
  return report->file != NULL
           ? report_finish (report, pst_run_report_to_json (name, path, progress), status)
           : status;
}

PstExit
pst_command_run (PstSnapshot *snapshot, const char *path, const PstReporting *reporting)
{
  return run_snapshot (snapshot, path, &(Report){ 0 }, reporting);
}

static PstExit
run_command (const PstCommand *self, char **arguments)
{
  g_auto (PstPackageOptions) options = { 0 };
  g_auto (PstTrialOptions) trial = { 0 };
  g_auto (PstShardOptions) shard = { 0 };
  g_autofree char *report_path = NULL;
  g_auto (GStrv) event_lists = NULL;
  const GOptionEntry entries[] = {
    PST_PACKAGE_OPTION_ENTRIES (options),
    { "report", 0, 0, G_OPTION_ARG_FILENAME, &report_path,
      N_ ("Write the outcome and every counter as JSON"), N_ ("FILE") },
    { "log", 0, 0, G_OPTION_ARG_STRING_ARRAY, &event_lists,
      N_ ("Print the log entries of these events; basic and all name several"), N_ ("EVENT,...") },
    PST_TRIAL_OPTION_ENTRIES (trial),
    PST_SHARD_OPTION_ENTRIES (shard),
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *path = pst_command_parse (self, entries, arguments);
  g_auto (Report) report = { 0 };
  g_autoptr (GError) error = NULL;
  PstEventSet events = 0;
  PstSnapshot *snapshot;
  PstExit status;

  if (path == NULL)
    return PST_EXIT_USAGE;
  for (guint i = 0; event_lists != NULL && event_lists[i] != NULL; i++)
    if (!pst_event_set_parse (event_lists[i], &events, &error))
      return pst_command_fail (PST_EXIT_USAGE, "--log: %s", error->message);
  if (report_path != NULL && !report_open (&report, report_path, path, &error))
    return pst_command_fail (PST_EXIT_USAGE, "--report: %s", error->message);
  snapshot = pst_command_load_package (path, &options, &error);
  if (snapshot != NULL
      && (!pst_trial_options_apply (&trial, snapshot, &error)
          || !pst_shard_options_apply (&shard, &trial, path, snapshot, &error)))
    g_clear_pointer (&snapshot, pst_snapshot_free);
  if (snapshot != NULL && !check_taps_spare_report (trial.taps, report_path, &error))
    g_clear_pointer (&snapshot, pst_snapshot_free);
  report.taps = trial.taps;
  if (snapshot != NULL)
    return run_snapshot (snapshot, path, &report, &(PstReporting){ .events = events });

  /* An earlier run's report must not pass for this one's. Anything else may be a file of the
   * package. */
  status = pst_command_fail (pst_command_get_exit_for (error), "%s", error->message);
  return report.file != NULL && !holds_other_data (report_path)
           ? report_finish (&report, pst_run_report_refusal_to_json (path, error), status)
           : status;
}

const PstCommand pst_run_command = { "run", N_ ("PACKAGE"), N_ ("Validate a package and run it"),
                                     run_command };
