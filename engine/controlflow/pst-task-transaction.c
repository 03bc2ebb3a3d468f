/* An executable's part in a transaction: starting or joining one, and ending its work. */

#include "config.h"

#include "connections/pst-transaction-log.h"
#include "connections/pst-transaction.h"
#include "controlflow/pst-run-private.h"
#include "controlflow/pst-transaction-check.h"
#include "pst-error.h"

static PstSessionPool *
get_view (const PstTask *self)
{
  return self->container->context.sessions;
}

static gint64
get_integer (const PstTask *self, const char *key)
{
  return pst_container_get_integer (self->container, key);
}

PstTransaction *
pst_task_get_transaction (const PstTask *self)
{
  return pst_session_pool_get_transaction (get_view (self));
}

void
pst_task_take_place (PstTask *self)
{
  const PstTask *waiter = pst_task_get_waiter (self);
  const PstTransaction *around = waiter != NULL ? pst_task_get_transaction (waiter) : NULL;

  /* A handler that logs the failure must not be rolled back with it. */
  pst_session_pool_place (get_view (self), waiter != NULL ? get_view (waiter) : NULL,
                          around != NULL
                            && self->container->transaction_option != PST_OPTION_NOT_SUPPORTED
                            && pst_container_is_undoable (self->container)
                            && (self->event == NULL || pst_transaction_is_open (around)));
}

/* Its tasks take turns in one slot, which it keeps: or those that wait for the transaction's
 * databases could fill them all. */
static gboolean
reserve_slot (PstTask *self)
{
  PstRun *run = self->run;
  gboolean is_stopping;

  pthread_mutex_lock (&run->lock);
  while (!(is_stopping = pst_run_is_stopping (run)) && !pst_slots_have_room (self->slots))
    pthread_cond_wait (&run->changed, &run->lock);
  if (!is_stopping)
    {
      pst_slots_take (self->slots, 1);
      self->outer_slots = self->slots;
      self->turns = (PstSlots){ NULL, 1 };
      self->slots = &self->turns;
    }
  pthread_mutex_unlock (&run->lock);
  return !is_stopping;
}

static void
return_slot (PstTask *self)
{
  if (self->slots != &self->turns)
    return;
  pthread_mutex_lock (&self->run->lock);
  self->slots = self->outer_slots;
  pst_slots_take (self->slots, -1);
  pthread_cond_broadcast (&self->run->changed);
  pthread_mutex_unlock (&self->run->lock);
}

/* Removing each marker at once would cost a loop a commit a pass. */
static gboolean
note_marked_files (gpointer data, GVariant *evidence, GError **error)
{
  PstRun *run = data;

  pthread_mutex_lock (&run->lock);
  pst_evidence_list_marked (evidence, run->marked_files);
  pthread_mutex_unlock (&run->lock);
  return TRUE;
}

/* While no other task runs. */
static void
remove_markers (PstRun *run, guint timeout_s)
{
  GHashTableIter iter;
  gpointer path;

  g_hash_table_iter_init (&iter, run->marked_files);
  while (g_hash_table_iter_next (&iter, &path, NULL))
    if (pst_evidence_forget (path, run->owner, timeout_s, NULL))
      g_hash_table_iter_remove (&iter);
}

/* A database that is copied or sent should hold no table of ours. */
static void
tidy_databases (PstTask *self)
{
  gboolean is_alone;

  pst_session_pool_trim (get_view (self));
  for (const PstTask *task = self; task != NULL; task = pst_task_get_waiter (task))
    if (task->pass != NULL || task->transaction != NULL)
      return;
  pthread_mutex_lock (&self->run->lock);
  is_alone = self->run->n_threads == 0;
  pthread_mutex_unlock (&self->run->lock);
  if (is_alone)
    remove_markers (self->run, 1);
}

void
pst_task_begin_marking (PstTask *self)
{
  PstRun *run = self->run;

  run->marked_files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  run->owner = pst_transaction_log_dup_owner (self->container->settings);
  run->link_prefix = pst_transaction_log_dup_link_prefix (run->owner);
  run->recorder = (PstRecorder){ note_marked_files, run,
                                 run->owner,        run->snapshot->secrets,
                                 run->link_prefix,  .is_only_for_files = TRUE };
}

void
pst_task_end_marking (PstTask *self)
{
  PstRun *run = self->run;

  remove_markers (run, PST_EVIDENCE_TIMEOUT_S);
  g_clear_pointer (&run->marked_files, g_hash_table_unref);
  g_clear_pointer (&run->owner, g_free);
  g_clear_pointer (&run->link_prefix, g_free);
}

void
pst_task_begin_work (PstTask *self)
{
  PstTransaction *transaction = pst_task_get_transaction (self);

  self->is_working = TRUE;
  if (transaction == NULL && self->container->transaction_option == PST_OPTION_REQUIRED
      && (self->holds_slot || reserve_slot (self)))
    transaction = self->transaction =
      pst_transaction_new (get_view (self), (PstIsolation) get_integer (self, "IsolationLevel"),
                           pst_task_get_cancellable (self));
  self->is_step = transaction != NULL && self->transaction == NULL && !self->holds_slot
                  && (self->will_retry || pst_task_runs_package (self));
  self->holds_failure = FALSE;
  if (self->is_step || (transaction != NULL && self->holds_slot))
    pst_transaction_begin_step (transaction, self->is_step);
  /* It may copy or replace a database's file. */
  if (!pst_container_is_undoable (self->container))
    tidy_databases (self);
}

/* Brings down the transaction around @self, unless that allows errors or something between them
 * will be tried again. At once, so that the handlers of the error do not meet its locks. */
static void
fail_transaction (PstTask *self)
{
  PstTask *task = self;

  while (task != NULL && task->transaction == NULL && !task->will_retry
         && (task == self || !task->holds_slot))
    task = pst_task_get_waiter (task);
  if (task != NULL && task->transaction != NULL && task->max_errors == 1)
    pst_transaction_roll_back (task->transaction);
  else if (task != NULL && task->is_step)
    task->holds_failure = TRUE;
}

static const PstSettings *
get_package_settings (const PstTask *self)
{
  while (self->parent != NULL)
    self = self->parent;
  return self->container->settings;
}

static gboolean
end_transaction (PstTask *self, gboolean keeps, GError **error)
{
  PstTransaction *transaction = self->transaction;
  gboolean is_done = TRUE;

  keeps = keeps && !self->is_cut_short && !pst_task_has_failed (self);
  if (keeps && !pst_transaction_is_open (transaction))
    is_done = pst_fail (error, _ ("its transaction was rolled back, because a task in it failed"));
  else if (keeps)
    is_done = pst_transaction_commit (transaction, pst_task_get_recorder (self),
                                      get_package_settings (self), error);
  else if (pst_transaction_has_work (transaction))
    pst_settings_report (self->container->settings, PST_SEVERITY_NOTE, NULL,
                         _ ("its transaction was rolled back"));
  self->will_retry &= !pst_transaction_may_have_committed (transaction);
  pst_task_settle_rows (self,
                        (keeps && is_done) || pst_transaction_may_have_committed (transaction));
  g_clear_pointer (&self->transaction, pst_transaction_free);
  return_slot (self);
  return is_done;
}

static gboolean
end_own_work (PstTask *self, gboolean has_succeeded, gboolean keeps, GError **error)
{
  PstTransaction *transaction = pst_task_get_transaction (self);
  gboolean is_done =
    !has_succeeded || pst_task_commit_work (self, pst_task_get_recorder (self), error);

  pst_task_drop_work (self);
  keeps &= is_done;
  if (transaction != NULL && !pst_transaction_end_step (transaction, keeps, keeps ? error : NULL))
    is_done &= !keeps;
  if (self->transaction == NULL)
    pst_task_settle_rows (self, keeps && is_done);
  if (!(keeps && is_done))
    fail_transaction (self);
  /* An event handler may still fail it, and another attempt would do the work twice. */
  else if (self->transaction == NULL)
    self->will_retry = FALSE;
  return is_done;
}

static gboolean
end_attempt (PstTask *self, gboolean keeps, GError **error)
{
  keeps = keeps && !self->is_cut_short && !pst_task_has_failed (self);
  pst_task_settle_rows (self, keeps);
  if (!pst_transaction_end_step (pst_task_get_transaction (self), keeps, keeps ? error : NULL))
    return !keeps;
  self->will_retry &= !keeps;
  if (keeps && self->holds_failure)
    fail_transaction (self);
  return TRUE;
}

gboolean
pst_task_end_work (PstTask *self, gboolean has_succeeded, GError **error)
{
  gboolean keeps =
    has_succeeded && get_integer (self, "ForceExecutionResult") != PST_RESULT_FAILURE;
  gboolean is_done = TRUE;

  if (!self->is_working)
    return has_succeeded;
  self->is_working = FALSE;
  if (self->holds_slot)
    is_done = end_own_work (self, has_succeeded, keeps, error);
  else if (self->is_step)
    is_done = end_attempt (self, keeps, error);
  if (self->transaction != NULL)
    is_done = end_transaction (self, keeps && is_done, error) && is_done;
  if (keeps && is_done)
    pst_task_record_commit (self);
  pst_session_pool_release (get_view (self));
  if (has_succeeded && is_done)
    pst_session_pool_trim_stale (get_view (self));
  else
    pst_session_pool_trim (get_view (self));
  return has_succeeded && is_done;
}
