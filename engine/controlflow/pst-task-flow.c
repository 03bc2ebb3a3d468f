/* A data flow's place in a run: the workers, its share of the memory, and its counters. */

#include "config.h"

#include "connections/pst-transaction.h"
#include "controlflow/pst-run-private.h"
#include "controlflow/pst-transaction-check.h"
#include "dataflow/pst-flow-private.h"
#include "debug/pst-clues.h"
#include "debug/pst-debugger-private.h"
#include "debug/pst-taps.h"
#include "shard/pst-shard-hooks.h"

#define MIN_SHARE_BYTES ((gsize) 1 << 20)

/* Flows that start together divide the limit, so that none is starved. One that joins later is
 * still held to the whole by the budget that they share. */
static gsize
get_share (const PstTask *self)
{
  gsize limit_bytes = pst_budget_get_limit (self->run->budget);
  guint n_slots = G_MAXUINT;
  guint64 n_beside = 1;

  for (const PstSlots *slots = self->slots; slots != NULL; slots = slots->parent)
    n_slots = MIN (n_slots, slots->n_all);
  for (const PstTask *task = self; task != NULL; task = task->parent)
    {
      gsize own_bytes = task->package != NULL
                          ? (gsize) pst_container_get_integer (task->container, "MemoryLimit")
                          : 0;

      n_beside = MIN (n_beside * task->n_beside, n_slots);
      if (own_bytes > 0 || task->parent == NULL)
        limit_bytes =
          MIN (limit_bytes,
               (own_bytes > 0 ? own_bytes : pst_budget_get_limit (self->run->budget)) / n_beside);
    }
  return MAX (limit_bytes, MIN_SHARE_BYTES);
}

/* A limit that a flow states stands even above the default, but not above the package's. */
static PstBudget *
new_budget (const PstTask *self, gsize limit_bytes)
{
  const PstTask *package = self;

  if (limit_bytes == 0)
    return pst_budget_new (self->run->budget, get_share (self));
  while (package->parent != NULL)
    package = package->parent;
  if (limit_bytes > pst_budget_get_limit (self->run->budget)
      && !pst_settings_is_set (package->container->settings, "MemoryLimit"))
    return pst_budget_new (NULL, limit_bytes);
  return pst_budget_new (self->run->budget, limit_bytes);
}

/* All of its databases at once, so that two flows never wait for each other. */
static gboolean
await_databases (PstTask *self, const PstPlan *plan)
{
  const PstTransaction *transaction = pst_task_get_transaction (self);
  g_autoptr (GArray) claims = pst_plan_list_claims (plan);
  g_autoptr (GError) error = NULL;

  if ((transaction == NULL || pst_transaction_check (transaction, &error))
      && pst_session_pool_claim (self->container->context.sessions, (PstClaim *) claims->data,
                                 claims->len, &error))
    return TRUE;
  if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    pst_settings_report (self->container->settings, PST_SEVERITY_ERROR, NULL, "%s", error->message);
  return FALSE;
}

gboolean
pst_task_execute_flow (PstTask *self, PstPlan *plan, gsize memory_limit_bytes)
{
  PstRun *run = self->run;
  g_autoptr (PstBudget) budget = new_budget (self, memory_limit_bytes);
  g_autoptr (PstFlow) flow = pst_flow_new (plan, run->workers, budget);
  g_autoptr (PstFlowLog) log = pst_flow_log_begin (self, plan, flow);
  PstWatchedFlow *watched;
  PstState state;

  self->has_run_flow = TRUE;
  self->record->activity = PST_ACTIVITY_PREPARING;
  if (!await_databases (self, plan))
    return FALSE;
  pst_flow_set_recorder (flow, pst_task_get_recorder (self));
  pthread_mutex_lock (&run->lock);
  g_ptr_array_add (self->record->flows, flow);
  if (self->record->clues == NULL)
    self->record->clues = pst_clues_list (plan);
  if (run->is_cancelled)
    pst_flow_cancel (flow);
  pthread_mutex_unlock (&run->lock);

  pst_taps_attach (run->snapshot->taps, plan, flow);
  watched = pst_debugger_begin_flow (self, plan, flow);
  state = plan->divider != NULL ? pst_shard_execute_flow (self, flow) : pst_flow_execute (flow);
  pst_debugger_end_flow (watched);
  pst_flow_log_end (self, flow);

  pthread_mutex_lock (&run->lock);
  pst_record_end_flow (self->record, flow);
  if (state == PST_STATE_SUCCEEDED && flow->is_in_transaction)
    pst_task_hold_rows (self, flow);
  pthread_mutex_unlock (&run->lock);
  self->will_retry &= !flow->may_have_committed;
  self->is_cut_short |= state == PST_STATE_CANCELLED;
  return state == PST_STATE_SUCCEEDED;
}
