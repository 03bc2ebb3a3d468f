/* The life of one executable in a run: attempts, the events around each, and the outcome. */

#include "config.h"

#include "controlflow/pst-run-private.h"
#include "package/pst-scope-family.h"
#include "pst-error.h"
#include "shard/pst-shard-hooks.h"

#define MAX_PACKAGE_DEPTH 32
#define SPARE_SLOTS 2

static gboolean
is_stopping (PstRun *run)
{
  gboolean is_so;

  pthread_mutex_lock (&run->lock);
  is_so = pst_run_is_stopping (run);
  pthread_mutex_unlock (&run->lock);
  return is_so;
}

static gint64
get_integer (const PstTask *self, const char *key)
{
  return pst_container_get_integer (self->container, key);
}

static void
forget_problems (PstTask *self)
{
  g_ptr_array_unref (pst_problem_log_steal_problems (self->log));
}

static PstContainer *
new_container (PstTask *self)
{
  if (self->package == NULL)
    return pst_container_new (self->parent->container, self->executable->element, self->event,
                              self->log);
  if (self->parent == NULL)
    return pst_container_new_package (self->run->snapshot, PST_PURPOSE_RUN, self->log);
  return pst_container_new_child_package (&self->parent->container->context, self->package,
                                          PST_PURPOSE_RUN, self->arguments, self->log);
}

/* Warnings are raised when their task runs, so here they are only shown. */
static gboolean
validate_package (PstTask *self)
{
  g_autoptr (PstValidation) validation =
    self->parent == NULL
      ? pst_validation_new_for (self->run->snapshot, PST_PURPOSE_PREPARE)
      : pst_validation_new_for_child (&self->parent->container->context, self->package,
                                      PST_PURPOSE_PREPARE, self->arguments);
  const GPtrArray *problems = pst_validation_get_problems (validation);
  gboolean is_valid = pst_problems_count (problems, PST_SEVERITY_ERROR) == 0;

  for (guint i = 0; i < problems->len; i++)
    if (((const PstProblem *) problems->pdata[i])->severity == PST_SEVERITY_ERROR)
      pst_problem_log_take (self->log, pst_problem_copy (problems->pdata[i]));
    else
      pst_task_show (self, pst_problem_copy (problems->pdata[i]));
  return is_valid;
}

static void
start_package (PstTask *self, PstSlots *slots)
{
  gint64 n_slots = get_integer (self, "MaxConcurrentExecutables");
  gsize limit_bytes = (gsize) get_integer (self, "MemoryLimit");

  *slots = (PstSlots){ self->slots, n_slots > 0 ? n_slots : g_get_num_processors () + SPARE_SLOTS };
  self->slots = slots;
  if (self->parent == NULL)
    self->run->budget =
      pst_budget_new (NULL, limit_bytes > 0 ? limit_bytes : pst_budget_get_default_limit ());
}

/* A clock that stands still while the task is at a breakpoint or waits for a handler. */
static gint64
get_own_time (const PstTask *self)
{
  return g_get_monotonic_time () - self->aside_us;
}

static gboolean
execute_class (PstTask *self, const PstTaskClass *task_class, GError **error)
{
  gint64 start_us = get_own_time (self);
  gboolean has_succeeded = pst_task_record_start (self, error) && task_class->execute (self, error);

  /* Flows, and the tasks inside others, keep their own time. */
  if (!self->has_run_flow && !task_class->runs_package
      && !pst_element_info_holds_tasks (self->executable->info))
    self->record->own_time_us += get_own_time (self) - start_us;
  return has_succeeded;
}

static gboolean
end_work (PstTask *self, gboolean has_succeeded, GError **error)
{
  gint64 start_us = get_own_time (self);

  self->record->activity = has_succeeded ? PST_ACTIVITY_COMMITTING : PST_ACTIVITY_CLEANING_UP;
  has_succeeded = pst_task_end_work (self, has_succeeded, error);
  self->record->own_time_us += get_own_time (self) - start_us;
  self->record->activity = PST_ACTIVITY_CLEANING_UP;
  return has_succeeded;
}

static gboolean
execute (PstTask *self)
{
  const PstTaskClass *task_class = self->container->task_class;
  g_autoptr (GError) error = NULL;
  PstScope *scope = self->container->context.scope;
  gboolean has_succeeded = TRUE;
  gboolean has_worked;

  self->record->activity = PST_ACTIVITY_RUNNING;
  pst_task_set_progress (self, 0);
  if (pst_task_has_failed (self))
    return pst_task_end_work (self, FALSE, NULL);
  if (self->holds_slot)
    pst_scope_begin_writes (scope);
  if (task_class != NULL)
    has_succeeded = execute_class (self, task_class, &error);
  else
    pst_task_run_pass (self, NULL);
  /* A task that a handler has failed meanwhile must not commit. */
  has_worked = has_succeeded && !(self->holds_slot && pst_task_has_failed (self));
  has_succeeded = end_work (self, has_worked, &error);
  /* What it stored before its commit tells of work that is undone. An exit code or the like stays.
   */
  if (self->holds_slot)
    pst_scope_end_writes (scope, has_succeeded || !(has_worked || self->has_run_flow));

  /* Whatever a cancelled task says is only the echo of that. */
  if (!has_succeeded && g_cancellable_is_cancelled (pst_task_get_cancellable (self)))
    self->is_cut_short = TRUE;
  else if (error != NULL)
    pst_settings_report (self->container->settings, PST_SEVERITY_ERROR, NULL, "%s", error->message);
  pst_task_announce (self);
  if (has_succeeded && !self->is_cut_short && !pst_task_has_failed (self))
    pst_task_set_progress (self, 1);
  return has_succeeded;
}

/* Whether its own work, as opposed to what is inside it, went well. */
static gboolean
bind_and_execute (PstTask *self)
{
  gboolean has_handled = pst_task_raise (self, PST_EVENT_ON_QUERY_CANCEL, NULL, 0);

  has_handled |= pst_task_raise (self, PST_EVENT_ON_EXEC_STATUS_CHANGED,
                                 pst_state_get_name (PST_STATE_RUNNING), 0);
  has_handled |= pst_task_raise (self, PST_EVENT_ON_PRE_EXECUTE, NULL, 0);
  has_handled |= pst_task_raise (self, PST_EVENT_ON_PRE_VALIDATE, NULL, 0);
  /* A handler may have set what a <bind> reads. */
  if (has_handled)
    {
      forget_problems (self);
      pst_container_refresh (self->container);
      pst_task_take_place (self);
    }
  pst_task_begin_work (self);
  if (!is_stopping (self->run))
    {
      pst_container_bind (self->container);
      pst_turn_claim_files (self->turn, self->container);
    }
  if (!pst_settings_is_valid (self->container->settings))
    pst_task_end_work (self, FALSE, NULL);
  if (is_stopping (self->run))
    forget_problems (self);
  pst_task_announce (self);
  pst_task_raise (self, PST_EVENT_ON_POST_VALIDATE, NULL, 0);
  self->is_cut_short = is_stopping (self->run);
  if (pst_settings_is_valid (self->container->settings) && !self->is_cut_short
      && !pst_task_has_failed (self))
    return execute (self);
  return pst_task_end_work (self, FALSE, NULL);
}

static PstResult
decide (PstTask *self, gboolean went_well)
{
  PstResult forced = (PstResult) get_integer (self, "ForceExecutionResult");

  if (self->is_cut_short)
    return PST_RESULT_NONE;
  if (!went_well || pst_task_has_failed (self))
    return forced != PST_RESULT_NONE && !self->will_retry ? forced : PST_RESULT_FAILURE;
  if (forced == PST_RESULT_FAILURE)
    {
      pst_settings_report (self->container->settings, PST_SEVERITY_WARNING, "ForceExecutionResult",
                           _ ("it counts as failed, as this property says"));
      pst_task_announce (self);
    }
  return forced != PST_RESULT_NONE ? forced : PST_RESULT_SUCCESS;
}

static PstState
get_state (PstTask *self, PstResult result)
{
  gboolean is_cancelled;

  pthread_mutex_lock (&self->run->lock);
  is_cancelled = self->run->is_cancelled;
  pthread_mutex_unlock (&self->run->lock);
  if (result == PST_RESULT_NONE)
    return is_cancelled ? PST_STATE_CANCELLED : PST_STATE_FAILED;
  return result == PST_RESULT_FAILURE ? PST_STATE_FAILED : PST_STATE_SUCCEEDED;
}

/* A container that will be tried again takes the failure instead of the package. */
static void
pass_failure_on (PstTask *self)
{
  PstTask *package = self->parent;

  if (package == NULL)
    return;
  while (package->package == NULL && !package->will_retry)
    package = package->parent;
  pthread_mutex_lock (&self->run->lock);
  for (PstTask *outer = self->parent; outer != package->parent; outer = outer->parent)
    outer->n_failures_inside++;
  self->parent->is_failed_from_inside |= get_integer (self, "FailParentOnFailure") != 0;
  package->is_failed_from_inside |= get_integer (self, "FailPackageOnFailure") != 0;
  pthread_mutex_unlock (&self->run->lock);
}

static gboolean
read_flag (PstTask *self, const char *name)
{
  g_autoptr (PstValue) value = pst_scope_read (self->container->context.scope, name, NULL);

  return value != NULL && !value->is_null && value->datum.integer != 0;
}

static void
obey_handler (PstTask *self)
{
  PstEvent event = self->event->event;

  self->stops_event = !read_flag (self, "System::Propagate");
  if ((event == PST_EVENT_ON_ERROR || event == PST_EVENT_ON_WARNING
       || event == PST_EVENT_ON_QUERY_CANCEL)
      && read_flag (self, "System::Cancel"))
    pst_run_cancel (self->run);
}

static PstResult
conclude (PstTask *self, gboolean went_well)
{
  PstResult result = decide (self, went_well);
  const char *state = pst_state_get_name (get_state (self, result));

  if (result == PST_RESULT_FAILURE && !self->will_retry)
    {
      pass_failure_on (self);
      if (self->holds_slot || pst_task_runs_package (self))
        pst_task_raise (self, PST_EVENT_ON_TASK_FAILED, NULL, 0);
    }
  pst_task_raise (self, PST_EVENT_ON_POST_EXECUTE, state, 0);
  pst_task_raise (self, PST_EVENT_ON_EXEC_STATUS_CHANGED, state, 0);
  if (self->event != NULL)
    obey_handler (self);
  /* Nothing around a package would count the errors of its last handlers. */
  return self->package != NULL && result == PST_RESULT_SUCCESS ? decide (self, TRUE) : result;
}

static PstResult
run_enabled (PstTask *self, gboolean is_valid)
{
  PstSlots *outer_slots = self->slots;
  PstSlots slots;
  PstResult result = PST_RESULT_FAILURE;
  gboolean is_finished;
  PstState state;
  GPtrArray *variables;

  pthread_mutex_lock (&self->run->lock);
  pst_record_begin (self->record);
  pthread_mutex_unlock (&self->run->lock);

  if (self->package != NULL)
    start_package (self, &slots);
  if (self->parent == NULL)
    pst_task_begin_marking (self);
  is_valid &= pst_task_begin_logging (self);
  if (is_valid && pst_task_begin_remembering (self, &is_finished) && pst_shard_enter (self))
    result = conclude (self, is_finished || bind_and_execute (self));
  else if (is_stopping (self->run))
    {
      /* A cancel fails whatever was being read, and that is no fault of the package. */
      forget_problems (self);
      result = PST_RESULT_NONE;
    }
  else
    pst_task_announce (self);
  result = pst_task_end_remembering (self, pst_shard_leave (self, result));
  self->slots = outer_slots;
  if (self->parent == NULL)
    pst_task_end_marking (self);

  if (!pst_task_end_logging (self, get_state (self, result)))
    result = PST_RESULT_FAILURE;
  state = get_state (self, result);
  variables = pst_container_dup_variables (self->container);
  pthread_mutex_lock (&self->run->lock);
  pst_record_end (self->record, state, variables);
  pthread_mutex_unlock (&self->run->lock);
  return result;
}

static PstResult
attempt (PstTask *self, guint n_earlier, gint64 *delay_s)
{
  gboolean is_valid = self->package == NULL || validate_package (self);
  PstResult result = PST_RESULT_SUCCESS;

  self->container = new_container (self);
  pst_task_take_place (self);
  self->will_retry = n_earlier < get_integer (self, "RetryCount");
  self->has_handlers_off = !is_valid || get_integer (self, "DisableEventHandlers");
  self->max_errors = (guint) get_integer (self, "MaximumErrorCount");
  self->percentage = -1;
  self->n_errors = self->n_failures_inside = 0;
  self->is_failed_from_inside = FALSE;
  *delay_s = get_integer (self, "RetryDelay");

  if (!get_integer (self, "Disable"))
    result = run_enabled (self, is_valid);
  else
    {
      pthread_mutex_lock (&self->run->lock);
      self->record->is_disabled = TRUE;
      pst_record_skip (self->record);
      pthread_mutex_unlock (&self->run->lock);
    }
  g_clear_pointer (&self->container, pst_container_free);
  return result;
}

/* FALSE when the run is to stop. */
static gboolean
pause_before_retry (PstRun *run, gint64 delay_s)
{
  gint64 deadline_us = g_get_monotonic_time () + delay_s * G_USEC_PER_SEC;

  pthread_mutex_lock (&run->lock);
  while (!pst_run_is_stopping (run) && pst_run_wait_until (run, &run->changed, deadline_us))
    continue;
  pthread_mutex_unlock (&run->lock);
  return !is_stopping (run);
}

static PstResult
run_attempts (PstTask *self)
{
  g_autoptr (PstProblemLog) log = pst_problem_log_new ();
  PstResult result;
  gint64 delay_s;

  self->log = log;
  for (guint i = 0;
       (result = attempt (self, i, &delay_s)) == PST_RESULT_FAILURE && self->will_retry; i++)
    if (!pause_before_retry (self->run, delay_s) || !pst_task_record_retry (self))
      return PST_RESULT_NONE;
  return result;
}

PstResult
pst_task_run (PstTask *self)
{
  PstResult result;

  if (pst_shard_skips (self))
    return PST_RESULT_SUCCESS;
  if (!pst_task_recall (self, &result))
    result = run_attempts (self);
  pst_task_forget (self);
  return result;
}

gboolean
pst_task_has_failed (PstTask *self)
{
  gboolean has_failed;

  pthread_mutex_lock (&self->run->lock);
  has_failed =
    self->is_failed_from_inside || (self->max_errors > 0 && self->n_errors >= self->max_errors);
  pthread_mutex_unlock (&self->run->lock);
  return has_failed;
}

gboolean
pst_task_run_package (PstTask *self,
                      PstPackage *package,
                      const PstArguments *arguments,
                      GError **error)
{
  PstTask child = { .run = self->run,
                    .parent = self,
                    .executable = package->executable,
                    .slots = self->slots,
                    .n_beside = 1,
                    .package = package,
                    .arguments = arguments,
                    .turn = self->turn };
  guint depth = 0;
  PstResult result;

  for (const PstTask *outer = self; outer != NULL; outer = outer->parent)
    depth += outer->package != NULL;
  pthread_mutex_lock (&self->run->lock);
  /* Failing this task alone would let a package that calls itself twice go on for ever. */
  self->run->is_aborted |= depth >= MAX_PACKAGE_DEPTH;
  child.record = pst_record_get_package (self->record, package->executable);
  pthread_cond_broadcast (&self->run->changed);
  pthread_mutex_unlock (&self->run->lock);
  if (depth >= MAX_PACKAGE_DEPTH)
    {
      self->will_retry = FALSE;
      return pst_fail (error,
                       _ ("packages run one another more than %d deep, so the run is stopped"),
                       MAX_PACKAGE_DEPTH);
    }

  result = pst_task_run (&child);
  self->is_cut_short = result == PST_RESULT_NONE;
  return result != PST_RESULT_FAILURE
         || pst_fail (error, _ ("the package \"%s\" failed"), package->name);
}

PstSettings *
pst_task_get_settings (const PstTask *self)
{
  return self->container->settings;
}

gpointer
pst_task_get_config (const PstTask *self)
{
  return self->container->config;
}

GCancellable *
pst_task_get_cancellable (const PstTask *self)
{
  return self->run->snapshot->cancellable;
}
