/* Takes one piece through its tree: a small state machine, so that it can stop at any step and go
 * on later on another thread. */

#include "config.h"

#include <time.h>

#include "dataflow/pst-flow-private.h"
#include "dataflow/pst-stage-language.h"
#include "pst-language.h"

/* How many buffers' worth of bytes one step may make out of one buffer. */
#define ALLOWED_GROWTH 4

/* Rows that a step held back, with the step that they start from. */
struct PstDeferral
{
  const PstBuffer **slots;
  guint step;
  PstRegion *region; /* that they lie in, when each part is to have a region of its own; borrowed */
  PstDeferral *next;
};

static guint64
get_time_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (guint64) now.tv_sec * 1000000000 + now.tv_nsec;
}

static PstFlow *
get_flow (const PstJob *self)
{
  return self->tree->flow;
}

static PstFlowStep *
get_step (const PstJob *self)
{
  return self->tree->steps->pdata[self->step];
}

static gboolean
is_in_steps (const PstJob *self)
{
  return self->phase >= PST_PHASE_PUSH;
}

PstStage *
pst_job_get_stage (const PstJob *self)
{
  return is_in_steps (self) ? get_step (self)->stage : self->tree->root;
}

/* Whether the rows of a stage's inputs come out in another tree. */
static gboolean
joins_trees (const PstStage *stage)
{
  return stage->observed == NULL && stage->node->started_tree != NULL && stage->node->n_inputs > 0;
}

static gboolean
feeds_abandoned_tree (const PstStage *stage)
{
  return joins_trees (stage) && stage->node->started_tree->index >= stage->flow->failed_tree;
}

PstJob *
pst_job_new (PstTreeRun *tree, guint64 piece)
{
  PstJob *self = g_new0 (PstJob, 1);
  PstArena *arena;

  self->tree = tree;
  self->piece = piece;
  self->piece_region = pst_region_new (tree->flow->budget);
  arena = pst_region_get_arena (self->piece_region);
  self->piece_state = pst_arena_alloc0 (arena, tree->root->operator_class->piece_size);
  self->n_rows_seen = pst_arena_new0 (arena, guint64, tree->steps->len);
  return self;
}

void
pst_job_free (PstJob *self)
{
  g_clear_pointer (&self->region, pst_region_unref);
  g_clear_pointer (&self->piece_region, pst_region_unref);
  g_free (self->failure.message);
  g_free (self);
}

PstMoment
pst_job_get_moment (const PstJob *self, guint32 rank)
{
  return (PstMoment){ self->tree->plan->index, self->piece, self->n_buffers, rank,
                      is_in_steps (self) ? self->step + 1 : 0 };
}

gboolean
pst_job_is_ready (const PstJob *self)
{
  const PstWait *wait = &self->wait;

  /* Such a step is skipped, also by the job whose turn this one was waiting for. */
  if (is_in_steps (self) && feeds_abandoned_tree (pst_job_get_stage (self)))
    return TRUE;
  return (*wait->counter == wait->value) != wait->is_for_change;
}

static gboolean
reaches (PstJob *self, const PstCounter *counter, guint64 value)
{
  if (*counter != value)
    self->wait = (PstWait){ counter, value };
  return self->wait.counter == NULL;
}

static void
pass_turn (const PstJob *self, PstCounter *turn)
{
  *turn = self->piece + 1;
  pst_workers_notify (get_flow (self)->workers);
}

/* One call to an operator, from its start to what its outcome means for the job. */
typedef struct
{
  PstCall call;
  guint64 generation;
  guint64 start_ns;
  gboolean was_plain;
} Attempt;

static Attempt
begin (PstJob *self)
{
  PstStage *stage = pst_job_get_stage (self);
  PstRegion *region = self->phase < PST_PHASE_PRODUCE ? self->piece_region : self->region;

  return (Attempt){ pst_stage_make_call (stage, region, self), stage->generation, get_time_ns (),
                    pst_stage_set_language (stage) };
}

/* Returns whether the job goes on. */
static gboolean
conclude (PstJob *self, Attempt *attempt, PstOutcome outcome)
{
  PstStage *stage = attempt->call.stage;

  pst_language_set_plain (attempt->was_plain);
  stage->busy_ns += get_time_ns () - attempt->start_ns;
  if (outcome == PST_OUTCOME_FAILED)
    {
      pst_incident_offer (&self->failure, pst_job_get_moment (self, G_MAXUINT32), stage,
                          g_strdup (attempt->call.error->message));
      g_clear_error (&attempt->call.error);
      self->phase = PST_PHASE_OVER;
      return FALSE;
    }
  if (outcome >= PST_OUTCOME_BLOCKED)
    {
      self->wait = (PstWait){ &stage->generation, attempt->generation, TRUE, outcome };
      return FALSE;
    }
  if (joins_trees (stage))
    pst_stage_wake (stage);
  return TRUE;
}

static gboolean
call_simply (PstJob *self, gboolean (*function) (PstCall *))
{
  Attempt attempt;

  if (function == NULL)
    return TRUE;
  attempt = begin (self);
  return conclude (self, &attempt,
                   function (&attempt.call) ? PST_OUTCOME_DONE : PST_OUTCOME_FAILED);
}

static void
claim (PstJob *self)
{
  PstStage *root = self->tree->root;
  Attempt attempt = begin (self);
  PstOutcome outcome = root->operator_class->claim (&attempt.call);

  if (outcome == PST_OUTCOME_DONE && self->piece > 0 && self->piece == self->tree->max_pieces)
    {
      self->tree->was_cut = TRUE;
      outcome = PST_OUTCOME_END;
    }
  root->n_claims += outcome == PST_OUTCOME_DONE;
  if (!conclude (self, &attempt, outcome))
    return;
  self->is_final = outcome == PST_OUTCOME_END;
  self->phase = self->is_final ? PST_PHASE_PRODUCE : PST_PHASE_PREPARE;
  pst_flow_end_claim (get_flow (self), self);
}

static void
confirm (PstJob *self)
{
  gboolean (*function) (PstCall *) = self->tree->root->operator_class->confirm;

  if (function != NULL)
    {
      if (!reaches (self, &self->tree->confirm_turn, self->piece) || !call_simply (self, function))
        return;
      pass_turn (self, &self->tree->confirm_turn);
    }
  self->phase = PST_PHASE_PRODUCE;
}

/* Lets go of the job's region, for a new one that keeps @outer. */
static void
renew_region (PstJob *self, PstRegion *outer)
{
  PstRegion *previous = self->region;

  self->region = pst_region_new (get_flow (self)->budget);
  pst_region_keep (self->region, outer);
  g_clear_pointer (&previous, pst_region_unref);
}

/* Moves on to @step, or after the last one to whatever the job has left. */
static void
go_to_step (PstJob *self, guint step)
{
  self->phase = PST_PHASE_PUSH;
  self->step = step;
  self->staged = NULL;
  if (step < self->tree->steps->len)
    return;
  if (self->deferred != NULL)
    {
      if (self->deferred->region != NULL)
        renew_region (self, self->deferred->region);
      self->slots = self->deferred->slots;
      self->step = self->deferred->step;
      self->deferred = self->deferred->next;
      return;
    }
  g_clear_pointer (&self->region, pst_region_unref);
  self->phase =
    self->has_more && self->failure.message == NULL ? PST_PHASE_PRODUCE : PST_PHASE_OVER;
  self->n_buffers++;
}

static void
produce (PstJob *self)
{
  if (self->is_final && !reaches (self, &self->tree->n_jobs, 1))
    return;
  if (self->region == NULL)
    {
      renew_region (self, self->piece_region);
      self->slots = pst_arena_new0 (pst_region_get_arena (self->region), const PstBuffer *,
                                    self->tree->plan->n_slots);
    }
  if (!self->is_final)
    {
      Attempt attempt = begin (self);
      PstOutcome outcome = self->tree->root->operator_class->produce (&attempt.call);

      if (!conclude (self, &attempt, outcome))
        return;
      self->has_more = outcome == PST_OUTCOME_MORE;
    }
  go_to_step (self, 0);
}

static guint
count_inputs (const PstStage *stage)
{
  return stage->observed != NULL ? 1 : stage->node->n_inputs;
}

/* NULL when that input is in another tree. */
static const PstPath *
get_input_path (const PstJob *self, guint input)
{
  const PstStage *stage = pst_job_get_stage (self);
  const PstPath *path = stage->observed != NULL ? stage->observed : stage->node->inputs[input].path;

  return path->tree == self->tree->plan ? path : NULL;
}

static const PstBuffer *
get_input (const PstJob *self, guint input)
{
  const PstPath *path = get_input_path (self, input);

  return path != NULL ? self->slots[path->slot] : NULL;
}

static gsize
count_arriving_rows (const PstJob *self)
{
  gsize n_rows = 0;

  for (guint input = 0; input < count_inputs (pst_job_get_stage (self)); input++)
    n_rows += get_input (self, input) != NULL ? get_input (self, input)->n_rows : 0;
  return n_rows;
}

static void
hand_inputs (const PstJob *self, PstCall *call)
{
  guint n_inputs = count_inputs (call->stage);
  const PstBuffer **inputs = pst_arena_new (call->arena, const PstBuffer *, n_inputs);

  for (guint input = 0; input < n_inputs; input++)
    inputs[input] = get_input (self, input);
  call->inputs = inputs;
}

/* What is made of the first half is freed before the second starts. */
static void
halve (PstJob *self, PstCall *call)
{
  gsize n_rows = call->inputs[0]->n_rows;

  if (pst_call_defer (call, n_rows / 2) == n_rows)
    pst_call_defer (call, n_rows - 1);
  self->deferred->region = self->region;
  renew_region (self, self->region);
}

static gboolean
push_with (PstJob *self, PstOutcome (*function) (PstCall *))
{
  const PstFlowStep *step = get_step (self);
  Attempt attempt;
  PstOutcome outcome;

  if (function == NULL || count_arriving_rows (self) == 0)
    return TRUE;
  attempt = begin (self);
  hand_inputs (self, &attempt.call);
  attempt.call.sequence = (self->piece << 32) + self->n_rows_seen[self->step];
  attempt.call.staged = self->staged;
  attempt.call.must_accept = step->stage->n_claims < step->accept_until;
  outcome = function (&attempt.call);
  self->staged = attempt.call.staged;
  if (outcome == PST_OUTCOME_HALVE)
    halve (self, &attempt.call);
  return conclude (self, &attempt, outcome) && outcome != PST_OUTCOME_HALVE;
}

static void
push_in_order (PstJob *self)
{
  PstFlowStep *step = get_step (self);
  PstOutcome (*function) (PstCall *) = step->stage->operator_class->push_in_order;
  gsize n_rows;

  if (function != NULL
      && (!reaches (self, &step->turn, self->piece) || !push_with (self, function)))
    return;
  n_rows = count_arriving_rows (self);
  self->n_rows_seen[self->step] += n_rows;
  step->stage->counts[PST_COUNT_IN] += n_rows;
  if (self->has_more || self->deferred != NULL)
    go_to_step (self, self->step + 1);
  else if (self->is_final)
    self->phase = PST_PHASE_FINISH;
  else
    {
      if (function != NULL)
        pass_turn (self, &step->turn);
      go_to_step (self, self->step + 1);
    }
}

static void
finish (PstJob *self)
{
  const PstStage *stage = pst_job_get_stage (self);

  for (guint input = 0; stage->operator_class->finish != NULL && input < count_inputs (stage);
       input++)
    if (get_input_path (self, input) != NULL)
      {
        Attempt attempt = begin (self);

        if (!conclude (self, &attempt,
                       stage->operator_class->finish (&attempt.call, input) ? PST_OUTCOME_DONE
                                                                            : PST_OUTCOME_FAILED))
          return;
      }
  go_to_step (self, self->step + 1);
}

static void
advance (PstJob *self)
{
  if (is_in_steps (self) && feeds_abandoned_tree (pst_job_get_stage (self)))
    {
      const PstStage *stage = pst_job_get_stage (self);

      if (stage->operator_class->fails_late
          && stage->node->started_tree->index == stage->flow->failed_tree)
        stage->flow->n_rows_in_vain += count_arriving_rows (self);
      go_to_step (self, self->step + 1);
      return;
    }
  switch (self->phase)
    {
    case PST_PHASE_CLAIM:
      claim (self);
      break;
    case PST_PHASE_PREPARE:
      if (call_simply (self, self->tree->root->operator_class->prepare))
        self->phase = PST_PHASE_CONFIRM;
      break;
    case PST_PHASE_CONFIRM:
      confirm (self);
      break;
    case PST_PHASE_PRODUCE:
      produce (self);
      break;
    case PST_PHASE_PUSH:
      if (push_with (self, pst_job_get_stage (self)->operator_class->push))
        self->phase = PST_PHASE_PUSH_IN_ORDER;
      break;
    case PST_PHASE_PUSH_IN_ORDER:
      push_in_order (self);
      break;
    default:
      finish (self);
    }
}

void
pst_job_run (PstJob *self)
{
  while (self->phase != PST_PHASE_OVER && self->wait.counter == NULL)
    if (get_flow (self)->is_cancelled)
      self->phase = PST_PHASE_OVER;
    else
      advance (self);
  /* Giving memory back can take a while, so it is done before the lock is. */
  if (self->phase == PST_PHASE_OVER)
    g_clear_pointer (&self->piece_region, pst_region_unref);
}

gsize
pst_call_get_allowance (const PstCall *call)
{
  const PstBuffer *input = call->inputs[0];

  if (pst_buffer_get_rank (input, 0) == pst_buffer_get_rank (input, input->n_rows - 1))
    return 0;
  return ALLOWED_GROWTH * call->job->tree->plan->max_bytes;
}

/* Cuts every path of the tree at one rank, so that branches which meet again stay in step. */
gsize
pst_call_defer (PstCall *call, gsize row)
{
  PstJob *self = call->job;
  guint n_slots = self->tree->plan->n_slots;
  guint32 rank = pst_buffer_get_rank (call->inputs[0], row);
  PstDeferral *deferral;

  if (rank == pst_buffer_get_rank (call->inputs[0], 0))
    return call->inputs[0]->n_rows;
  deferral = pst_arena_new (call->arena, PstDeferral, 1);
  *deferral = (PstDeferral){ pst_arena_new0 (call->arena, const PstBuffer *, n_slots), self->step,
                             NULL, self->deferred };
  self->deferred = deferral;
  for (guint slot = 0; slot < n_slots; slot++)
    {
      const PstBuffer *whole = self->slots[slot];
      gsize n_before = whole != NULL ? pst_buffer_count_before (whole, rank) : 0;

      if (whole != NULL && n_before < whole->n_rows)
        deferral->slots[slot] =
          pst_buffer_slice (call->region, whole, n_before, whole->n_rows - n_before);
      self->slots[slot] = n_before > 0 ? pst_buffer_slice (call->region, whole, 0, n_before) : NULL;
    }
  hand_inputs (self, call);
  return call->inputs[0]->n_rows;
}
