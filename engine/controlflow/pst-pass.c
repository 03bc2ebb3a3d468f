/* One pass over a container's tasks. The container's thread judges the constraints and starts what
 * is ready, in schedule order; a task that nothing could run beside runs on that thread itself. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "controlflow/pst-run-private.h"
#include "debug/pst-debugger-private.h"
#include "package/pst-binds.h"
#include "shard/pst-shard-hooks.h"

/* Containers take no slot, so their number alone would bound the threads. */
#define MAX_THREADS 512

typedef enum
{
  PHASE_WAITING,
  PHASE_READY,
  PHASE_RUNNING,
  PHASE_ENDED,
  PHASE_OVER, /* its constraints have been judged */
} Phase;

typedef struct
{
  PstTask task;
  PstTurn turn;
  Phase phase; /* under the lock from RUNNING to ENDED */
  PstResult result;
  guint n_holding; /* of its constraints */
  guint n_failing;
  pthread_t thread;
  gboolean has_thread;
  gboolean is_recalled; /* from a checkpoint: first, so that the others find its variables */
} Child;

typedef struct
{
  PstTask *container;
  PstRun *run;
  Child *children;
  guint n_children;
  guint first_open; /* all before it are over */
  guint n_ready;
  guint n_running;
  guint n_moving_rows; /* among both */
} Pass;

static gboolean
takes_slot (const PstExecutable *executable)
{
  const PstTaskInfo *info = pst_element_info_get_task (executable->info);

  return !info->is_container && !info->task_class->runs_package;
}

gboolean
pst_slots_have_room (const PstSlots *self)
{
  return self == NULL || (self->n_taken < self->n_all && pst_slots_have_room (self->parent));
}

void
pst_slots_take (PstSlots *self, int n_slots)
{
  for (; self != NULL; self = self->parent)
    self->n_taken += n_slots;
}

static gboolean
is_serial (const PstSlots *slots)
{
  return slots != NULL && (slots->n_all == 1 || is_serial (slots->parent));
}

static void
make_ready (Pass *self, Child *child)
{
  child->phase = PHASE_READY;
  self->n_ready++;
  self->n_moving_rows += child->task.executable->moves_rows;
}

static gboolean
test_condition (Pass *self, const PstConstraint *constraint)
{
  const PstSettingsContext *context = &self->container->container->context;
  g_autoptr (GError) error = NULL;
  PstProblem *problem;
  gboolean holds;

  if (pst_scope_test (context->scope, constraint->condition, &holds, &error))
    return holds;
  problem = pst_problem_new (PST_SEVERITY_ERROR, constraint->element, PST_TEXT_KEY, error->message);
  problem->file = g_strdup (context->file);
  pst_problem_log_take (context->log, problem);
  pst_task_announce (self->container);
  return FALSE;
}

/* As it stands now that a constraint is judged, with the container's variables. */
static gboolean
read_logic (Pass *self, const PstElement *element, const char *key, gint64 *value)
{
  if (pst_binds_read_integer (&self->container->container->context, element, key, value))
    return TRUE;
  pst_task_announce (self->container);
  return FALSE;
}

static gboolean
holds (Pass *self, const PstConstraint *constraint, PstResult result)
{
  gboolean has_outcome =
    constraint->on == PST_ON_COMPLETION
    || result == (constraint->on == PST_ON_SUCCESS ? PST_RESULT_SUCCESS : PST_RESULT_FAILURE);
  gint64 needs_either;

  if (result == PST_RESULT_NONE)
    return FALSE;
  if (constraint->condition == NULL)
    return has_outcome;
  if (!read_logic (self, constraint->element, "EvalOp", &needs_either))
    return FALSE;
  return has_outcome == needs_either ? has_outcome : test_condition (self, constraint);
}

static void
add_holding (Child *target, const PstConstraint *constraint, const Child *source)
{
  const PstTaskMemory *memory = &source->task.memory;

  target->n_holding++;
  target->task.memory.is_reaction |=
    memory->is_reaction
    || (constraint->on == PST_ON_FAILURE && source->result == PST_RESULT_FAILURE
        && !memory->is_recorded);
}

/* What @target made then may lack what @source has done now, and only the user can tell. */
static void
warn_if_stale (Pass *self, const Child *source, const Child *target)
{
  const PstSettingsContext *context = &self->container->container->context;
  g_autofree char *message = NULL;
  PstProblem *problem;

  if (!target->is_recalled || !source->task.memory.is_recorded || source->is_recalled)
    return;
  message = g_strdup_printf (
    _ ("it finished in the earlier run and is skipped, although \"%s\" before it has run again"),
    source->task.executable->name);
  problem = pst_problem_new (PST_SEVERITY_WARNING, target->task.executable->element, NULL, message);
  problem->file = g_strdup (context->file);
  pst_problem_log_take (context->log, problem);
  pst_task_announce (self->container);
}

/* A task that is skipped ends without a result, so no constraint from it holds. */
static void
judge (Pass *self, Child *source)
{
  const GPtrArray *outgoing = source->task.executable->outgoing;

  for (guint i = 0; i < outgoing->len; i++)
    {
      const PstConstraint *constraint = outgoing->pdata[i];
      const PstExecutable *executable = constraint->target;
      Child *target = &self->children[executable->index];
      gint64 needs_all = TRUE;
      guint n_needed;
      gboolean is_waiting;
      gboolean is_held;

      pthread_mutex_lock (&self->run->lock);
      is_waiting = target->phase == PHASE_WAITING;
      pthread_mutex_unlock (&self->run->lock);
      if (!is_waiting)
        continue;
      if (executable->incoming->len > 1
          && !read_logic (self, executable->element, "LogicalAnd", &needs_all))
        {
          target->phase = PHASE_ENDED;
          continue;
        }
      n_needed = needs_all ? executable->incoming->len : 1;
      if (!pst_shard_judges (self->run, constraint, source->result, &is_held))
        is_held = holds (self, constraint, source->result);
      pst_shard_note_constraint (self->run, constraint, is_held);
      if (is_held)
        add_holding (target, constraint, source);
      else
        target->n_failing++;
      if (target->n_holding >= n_needed)
        {
          warn_if_stale (self, source, target);
          make_ready (self, target);
        }
      else if (executable->incoming->len - target->n_failing < n_needed)
        target->phase = PHASE_ENDED;
    }
}

static void *
run_child (void *data)
{
  Child *child = data;
  PstRun *run = child->task.run;

  child->result = pst_task_run (&child->task);
  pthread_mutex_lock (&run->lock);
  pst_slots_take (child->task.slots, -child->task.holds_slot);
  child->phase = PHASE_ENDED;
  pthread_cond_broadcast (&run->changed);
  pthread_mutex_unlock (&run->lock);
  return NULL;
}

/* Under the lock, which it lets go of meanwhile. */
static void
start (Pass *self, Child *child)
{
  PstRun *run = self->run;
  gboolean is_alone =
    child->is_recalled || self->n_ready + self->n_running == 1 || is_serial (child->task.slots);

  child->phase = PHASE_RUNNING;
  child->task.n_beside = MAX (self->n_moving_rows, 1);
  child->task.holds_slot = !child->is_recalled && takes_slot (child->task.executable);
  pst_slots_take (child->task.slots, child->task.holds_slot);
  self->n_ready--;
  self->n_running++;
  child->has_thread = !is_alone && run->n_threads < MAX_THREADS
                      && pthread_create (&child->thread, NULL, run_child, child) == 0;
  run->n_threads += child->has_thread;
  if (child->has_thread)
    return;
  pthread_mutex_unlock (&run->lock);
  run_child (child);
  pthread_mutex_lock (&run->lock);
}

/* Likewise. */
static void
finish (Pass *self, Child *child)
{
  gboolean has_run = child->task.n_beside > 0;

  child->phase = PHASE_OVER;
  self->n_running -= has_run;
  self->n_moving_rows -= has_run && child->task.executable->moves_rows;
  self->container->is_cut_short |= has_run && child->result == PST_RESULT_NONE;
  self->run->n_threads -= child->has_thread;
  if (!has_run)
    pst_record_skip (child->task.record);
  pthread_mutex_unlock (&self->run->lock);
  if (child->has_thread)
    pthread_join (child->thread, NULL);
  judge (self, child);
  pthread_mutex_lock (&self->run->lock);
}

/* One that has ended, or else one that can start. */
static Child *
find_work (Pass *self)
{
  gboolean has_slot = pst_slots_have_room (self->container->slots);
  gboolean may_start = !pst_run_is_stopping (self->run);
  Child *ready = NULL;

  while (self->first_open < self->n_children
         && self->children[self->first_open].phase == PHASE_OVER)
    self->first_open++;
  for (Child *child = self->children + self->first_open; child < self->children + self->n_children;
       child++)
    if (child->phase == PHASE_ENDED
        || (child->phase == PHASE_READY && child->is_recalled && may_start))
      return child;
    else if (child->phase == PHASE_READY && ready == NULL && may_start
             && (has_slot || !takes_slot (child->task.executable)))
      ready = child;
  return ready;
}

static void
dispatch (Pass *self)
{
  for (;;)
    {
      Child *child = find_work (self);

      if (child != NULL && child->phase == PHASE_ENDED)
        finish (self, child);
      else if (child != NULL)
        start (self, child);
      else if (self->n_running > 0 || (self->n_ready > 0 && !pst_run_is_stopping (self->run)))
        pthread_cond_wait (&self->run->changed, &self->run->lock);
      else
        break;
    }
  self->container->is_cut_short |= self->n_ready > 0;
}

gboolean
pst_task_run_pass (PstTask *self, const char *pass)
{
  guint n_children = self->executable->n_tasks;
  g_autofree Child *children = g_new0 (Child, n_children);
  g_autoptr (GHashTable) writers = pst_writers_new (self->executable);
  Pass state = { self, self->run, children, n_children };

  if (pass != NULL && pst_task_recall_pass (self, pass))
    return !self->is_cut_short;
  self->pass = pass;
  pst_task_announce (self);
  if (pass != NULL)
    pst_debugger_notice (self, PST_WHEN_PASS, pass);
  pthread_mutex_lock (&self->run->lock);
  for (guint i = 0; i < n_children; i++)
    {
      children[i].task = (PstTask){ self->run, self, self->executable->children->pdata[i],
                                    self->record->children->pdata[i], self->slots };
      children[i].turn = (PstTurn){ self->turn, writers, children[i].task.executable };
      children[i].task.turn = pst_turn_settle (&children[i].turn);
      children[i].is_recalled = pst_task_recalls_child (self, children[i].task.executable);
      if (children[i].task.executable->incoming->len == 0)
        make_ready (&state, &children[i]);
    }
  self->is_cut_short |= pst_run_is_stopping (self->run);
  if (pass != NULL && !self->is_cut_short)
    {
      self->record->n_passes++;
      g_free (self->record->pass);
      self->record->pass = pst_secrets_mask (self->run->snapshot->secrets, pass);
    }
  dispatch (&state);
  pthread_mutex_unlock (&self->run->lock);
  self->pass = NULL;
  if (pass != NULL)
    pst_task_record_pass (self);
  return !self->is_cut_short && !pst_task_has_failed (self) && !self->executable->makes_one_pass;
}
