/* Decides which job of a flow runs next. All of it runs under the workers' lock.
 *
 * After a failure, whatever could still fail at an earlier moment runs on, so the error that is
 * reported does not depend on timing. */

#include "config.h"

#include "dataflow/pst-flow-private.h"

/* Jobs in flight beyond one for each thread, so that a parked job does not idle its worker. */
#define SPARE_JOBS 2

/* After a database has refused a row, the trees before it run on for only so many rows: more than
 * can be on their way to it, so that timing does not choose between two errors near each other. */
#define MAX_ROWS_IN_VAIN 1000000

static gboolean
is_given_up (const PstFlow *self)
{
  return self->is_cancelled || self->n_rows_in_vain > MAX_ROWS_IN_VAIN;
}

static guint
count_trees (const PstFlow *self)
{
  return self->plan->trees->len;
}

static gboolean
is_doomed (const PstFlow *self, const PstTreeRun *tree, guint64 piece)
{
  const PstMoment *failed = &self->failure.moment;

  return is_given_up (self) || tree->plan->index > self->failed_tree
         || (tree->plan->index == self->failed_tree && piece > failed->piece);
}

static void
drop_job (PstJob *job)
{
  job->tree->n_jobs--;
  job->tree->flow->n_jobs -= job->is_claimed;
  pst_job_free (job);
}

static PstJob *
unpark (PstFlow *self, PstTreeRun *tree, GList *link)
{
  PstJob *job = link->data;

  g_queue_delete_link (&tree->parked, link);
  self->n_paused_jobs -= job->wait.outcome == PST_OUTCOME_PAUSED;
  job->wait = (PstWait){ 0 };
  return job;
}

static PstJob *
find_parked (PstFlow *self, PstTreeRun *tree)
{
  for (GList *link = tree->parked.head, *next; link != NULL; link = next)
    {
      const PstJob *job = link->data;

      next = link->next;
      if (is_doomed (self, tree, job->piece))
        drop_job (unpark (self, tree, link));
      else if (pst_job_is_ready (job))
        return unpark (self, tree, link);
    }
  return NULL;
}

static gboolean
may_claim (const PstFlow *self, const PstTreeRun *tree)
{
  guint max_jobs = self->plan->n_threads + (pst_budget_is_exceeded (self->budget) ? 0 : SPARE_JOBS);

  if (tree->is_claiming || tree->is_exhausted || tree->n_jobs >= max_jobs || self->n_paused_jobs > 0
      || is_doomed (self, tree, tree->n_pieces))
    return FALSE;
  for (guint i = 0; i < tree->plan->awaited->len; i++)
    {
      const PstTree *awaited = tree->plan->awaited->pdata[i];

      if (awaited->root->runs && !self->trees[awaited->index].is_done)
        return FALSE;
    }
  return TRUE;
}

static PstJob *
start_claim (PstTreeRun *tree)
{
  tree->is_claiming = TRUE;
  tree->n_jobs++;
  return pst_job_new (tree, tree->n_pieces);
}

/* The one furthest downstream, or NULL. */
static const PstJob *
find_waiting (const PstFlow *self, PstOutcome outcome)
{
  for (guint i = count_trees (self); i-- > 0;)
    for (const GList *link = self->trees[i].parked.head; link != NULL; link = link->next)
      if (((const PstJob *) link->data)->wait.outcome == outcome)
        return link->data;
  return NULL;
}

/* While rows are piling up, one more source starts only if nothing else moves. Otherwise every
 * input of a Union All would fill its queue long before its turn. */
static PstJob *
claim_from_source (PstFlow *self)
{
  gboolean may_start = self->n_active == 0 || find_waiting (self, PST_OUTCOME_FULL) == NULL;

  for (PstTreeRun *tree = self->trees; tree < self->trees + count_trees (self); tree++)
    if ((may_start || tree->n_pieces > 0) && may_claim (self, tree))
      return start_claim (tree);
  return NULL;
}

/* Rows already in the flow move before new ones are read, which keeps memory low and caches warm.
 */
static PstJob *
find_job (PstFlow *self)
{
  for (guint i = count_trees (self); i-- > 0;)
    {
      PstTreeRun *tree = &self->trees[i];
      PstJob *job = find_parked (self, tree);

      if (job != NULL)
        return job;
      if (tree->plan->root->n_inputs > 0 && may_claim (self, tree))
        return start_claim (tree);
    }
  return claim_from_source (self);
}

/* Back-pressure has stopped everything, so one queue has to grow until its reader moves again. */
static PstJob *
lift_back_pressure (PstFlow *self)
{
  for (PstTreeRun *tree = self->trees; tree < self->trees + count_trees (self); tree++)
    for (GList *link = tree->parked.head; link != NULL; link = link->next)
      {
        const PstJob *job = link->data;

        if (job->wait.outcome == PST_OUTCOME_FULL)
          {
            PstFlowStep *step = tree->steps->pdata[job->step];

            step->accept_until = step->stage->n_claims + 1;
            return unpark (self, tree, link);
          }
      }
  return NULL;
}

static gboolean
has_work_left (const PstFlow *self)
{
  for (const PstTreeRun *tree = self->trees; tree < self->trees + count_trees (self); tree++)
    if (tree->n_jobs > 0
        || (!tree->is_done && !is_given_up (self) && tree->plan->index < self->failed_tree))
      return TRUE;
  return FALSE;
}

static void
come_to_rest (PstFlow *self)
{
  self->state = PST_STATE_PAUSED;
  pst_flow_charge (self, NULL);
}

PstJob *
pst_flow_take_job (PstFlow *self)
{
  PstJob *job;

  if (self->is_over || self->n_active == self->plan->n_threads)
    return NULL;
  if (self->is_held && !self->is_cancelled)
    {
      if (self->n_active == 0)
        come_to_rest (self);
      return NULL;
    }
  job = find_job (self);
  if (job == NULL && self->n_active == 0)
    {
      const PstJob *waiting = find_waiting (self, PST_OUTCOME_WAITING);

      if (self->n_paused_jobs > 0)
        come_to_rest (self);
      else if (waiting != NULL)
        pst_flow_charge (self, &pst_job_get_stage (waiting)->wait_us);
      else
        job = lift_back_pressure (self);
      self->is_over = !has_work_left (self);
    }
  if (job == NULL)
    return NULL;
  job->lane = 0;
  while (self->busy_lanes[job->lane])
    job->lane++;
  self->busy_lanes[job->lane] = TRUE;
  self->n_active++;
  pst_flow_charge (self, &self->working_us);
  self->state = PST_STATE_RUNNING;
  return job;
}

static int
compare_pieces (gconstpointer a, gconstpointer b, gpointer data)
{
  return ((const PstJob *) a)->piece < ((const PstJob *) b)->piece ? -1 : 1;
}

void
pst_flow_return_job (PstFlow *self, PstJob *job)
{
  PstIncident *failure = &job->failure;

  self->busy_lanes[job->lane] = FALSE;
  self->n_active--;
  if (job->phase != PST_PHASE_OVER)
    {
      self->n_paused_jobs += job->wait.outcome == PST_OUTCOME_PAUSED;
      g_queue_insert_sorted (&job->tree->parked, job, compare_pieces, NULL);
      return;
    }
  if (failure->message != NULL)
    {
      pst_incident_offer (&self->failure, failure->moment, failure->stage,
                          g_steal_pointer (&failure->message));
      self->failed_tree = self->failure.moment.tree;
    }
  else if (job->is_final && !self->is_cancelled)
    {
      job->tree->is_done = TRUE;
      job->tree->end_time_us = g_get_real_time ();
    }
  drop_job (job);
}

void
pst_flow_end_claim (PstFlow *self, PstJob *job)
{
  pst_workers_lock (self->workers);
  job->tree->is_claiming = FALSE;
  if (job->tree->n_pieces == 0)
    job->tree->start_time_us = g_get_real_time ();
  job->tree->is_exhausted = job->is_final;
  job->tree->n_pieces += !job->is_final;
  job->is_claimed = !job->is_final;
  self->n_jobs += job->is_claimed;
  self->peak_jobs = MAX (self->peak_jobs, self->n_jobs);
  pst_workers_unlock (self->workers);
  pst_workers_notify (self->workers);
}

gboolean
pst_incident_is_after (const PstIncident *self, PstMoment moment)
{
  const PstMoment *own = &self->moment;

  if (self->message == NULL)
    return TRUE;
  if (own->tree != moment.tree)
    return own->tree > moment.tree;
  if (own->piece != moment.piece)
    return own->piece > moment.piece;
  if (own->buffer != moment.buffer)
    return own->buffer > moment.buffer;
  return own->rank != moment.rank ? own->rank > moment.rank : own->step > moment.step;
}

void
pst_incident_offer (PstIncident *self, PstMoment moment, PstStage *stage, char *message)
{
  if (!pst_incident_is_after (self, moment))
    {
      g_free (message);
      return;
    }
  g_free (self->message);
  *self = (PstIncident){ message, moment, stage };
}
