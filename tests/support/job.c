#include "config.h"

#include "support/job.h"

#include "data/pst-format.h"
#include "support/documents.h"

static const PstTaskProgress *
find_task (const PstRunProgress *run, const char *path)
{
  for (guint i = 0; i < run->n_tasks; i++)
    if (g_str_equal (run->tasks[i].path, path))
      return &run->tasks[i];
  return NULL;
}

static const char *
describe (const PstProblem *problem)
{
  g_autofree char *place = pst_problem_dup_place (problem);

  return scenario_printf ("%s: %s: %s", pst_severity_get_name (problem->severity), place,
                          problem->message);
}

static void
show_problems (const GPtrArray *problems)
{
  for (guint i = 0; i < problems->len; i++)
    g_printerr ("%s\n", describe (problems->pdata[i]));
}

PstSnapshot *
job_new_snapshot (const char *attributes, const char *content)
{
  const char *xml =
    scenario_printf ("<package name='Job' format='1' %s>%s</package>", attributes, content);
  g_autoptr (PstDocument) document = parse_at (xml, scenario_path ("job.penstock"));

  return pst_snapshot_new (document);
}

const PstRunProgress *
job_finish (PstRun *run)
{
  PstRunProgress *progress;

  pst_run_wait (run, -1);
  progress = pst_run_sample (run);
  pst_run_free (run);
  g_test_queue_destroy ((GDestroyNotify) pst_run_progress_free, progress);
  return progress;
}

const PstRunProgress *
job_run (const char *attributes, const char *content)
{
  return job_finish (pst_run_start (job_new_snapshot (attributes, content)));
}

const GPtrArray *
job_validate (const char *attributes, const char *content)
{
  PstValidation *validation = pst_validation_new (job_new_snapshot (attributes, content));

  g_test_queue_destroy ((GDestroyNotify) pst_validation_free, validation);
  return pst_validation_get_problems (validation);
}

void
job_await_state (PstRun *run, const char *path, PstState state)
{
  for (;;)
    {
      gboolean has_ended = pst_run_wait (run, 1);
      g_autoptr (PstRunProgress) progress = pst_run_sample (run);
      const PstTaskProgress *task = find_task (progress, path);

      if (task != NULL && task->state == state)
        return;
      if (has_ended)
        show_problems (progress->problems);
      g_assert_false (has_ended);
    }
}

const PstTaskProgress *
job_get_task (const PstRunProgress *run, const char *path)
{
  const PstTaskProgress *task = find_task (run, path);

  g_assert_nonnull (task);
  return task;
}

const char *
job_get_variable (const PstRunProgress *run, const char *name)
{
  for (guint i = 0; i < run->variables->len; i++)
    {
      const PstVariableValue *variable = run->variables->pdata[i];

      if (g_str_equal (variable->name, name))
        {
          char *text = pst_value_to_string (variable->value);

          g_test_queue_free (text);
          return text;
        }
    }
  g_error ("no variable is named %s", name);
}

void
job_assert_states (const PstRunProgress *run, const char *expected)
{
  g_autoptr (GString) states = g_string_new (pst_state_get_name (run->state));

  for (guint i = 0; i < run->n_tasks; i++)
    g_string_append_printf (states, "%s %s %s", i > 0 ? "," : ":", run->tasks[i].path,
                            pst_state_get_name (run->tasks[i].state));
  if (!g_str_equal (states->str, expected))
    show_problems (run->problems);
  g_assert_cmpstr (states->str, ==, expected);
}

void
job_assert_problem (const GPtrArray *problems, const char *pattern)
{
  for (guint i = 0; i < problems->len; i++)
    if (g_pattern_match_simple (pattern, describe (problems->pdata[i])))
      return;
  show_problems (problems);
  g_error ("no problem matches \"%s\"", pattern);
}
