/* A flow's life on the task's thread: open, run on the workers, publish, close, report. */

#include "config.h"

#include "connections/pst-transaction.h"
#include "database/pst-databases.h"
#include "dataflow/pst-flow-private.h"
#include "dataflow/pst-stage-language.h"
#include "dataflow/pst-timing.h"
#include "formats/pst-witness.h"
#include "pst-language.h"

#define CACHE_LINE_BYTES ((gsize) 64)
#define MAX_SAMPLE_ROW_BYTES 512

/* Three quarters of the limit, shared equally; the rest is for the rows in flight. */
static gsize
get_held_share (const PstFlow *self)
{
  guint n_holders = 0;

  for (guint i = 0; i < self->plan->nodes->len; i++)
    {
      const PstNode *node = self->plan->nodes->pdata[i];

      n_holders += node->runs && node->holds_rows;
    }
  return pst_budget_get_limit (self->budget) / 4 * 3 / MAX (n_holders, 1);
}

static PstSpill *
make_spill (const PstSettings *settings)
{
  g_auto (GStrv) buffer_folders = pst_settings_dup_folders (settings, "BufferTempStoragePath");
  g_auto (GStrv) blob_folders = pst_settings_dup_folders (settings, "BLOBTempStoragePath");

  return pst_spill_new ((const char *const *) buffer_folders, (const char *const *) blob_folders);
}

static PstStage *
add_stage (PstFlow *self,
           const PstNode *node,
           const PstOperatorClass *operator_class,
           gconstpointer config)
{
  PstArena *arena = pst_region_get_arena (self->region);
  PstStage *stage = pst_arena_new0 (arena, PstStage, 1);

  stage->flow = self;
  stage->node = node;
  stage->operator_class = operator_class;
  stage->config = config;
  stage->shared = pst_arena_alloc0 (arena, operator_class->shared_size);
  /* Threads that write to one cache line slow each other down. */
  stage->local_stride = operator_class->local_size > 0
                          ? (operator_class->local_size / CACHE_LINE_BYTES + 2) * CACHE_LINE_BYTES
                          : 0;
  stage->locals = pst_arena_alloc0 (arena, stage->local_stride * self->plan->n_threads);
  stage->output_rows = pst_arena_new0 (arena, PstCounter, node->n_outputs);
  stage->output_buffers = pst_arena_new0 (arena, PstCounter, node->n_outputs);
  stage->fraction = -1;
  stage->held_budget = pst_budget_new (self->budget, self->held_share_bytes);
  g_ptr_array_add (self->stages, stage);
  return stage;
}

static void
add_step (PstTreeRun *tree, int index, PstStage *stage)
{
  PstFlowStep *step = pst_arena_new0 (pst_region_get_arena (tree->flow->region), PstFlowStep, 1);

  step->stage = stage;
  g_ptr_array_insert (tree->steps, index, step);
}

PstFlow *
pst_flow_new (PstPlan *plan, PstWorkers *workers, PstBudget *budget)
{
  PstFlow *self = g_new0 (PstFlow, 1);

  self->plan = plan;
  self->workers = workers;
  self->budget = pst_budget_new (budget, plan->memory_limit_bytes);
  self->held_share_bytes = get_held_share (self);
  self->spill = make_spill (plan->settings);
  self->region = pst_region_new (NULL);
  self->cancellable = g_cancellable_new ();
  self->origins = g_array_new (FALSE, FALSE, sizeof (PstText));
  self->stages = g_ptr_array_new ();
  self->trees = g_new0 (PstTreeRun, plan->trees->len);
  self->busy_lanes = g_new0 (guint8, plan->n_threads);
  self->failed_tree = G_MAXUINT;
  self->activity = PST_ACTIVITY_PREPARING;

  for (guint i = 0; i < plan->nodes->len; i++)
    {
      const PstNode *node = plan->nodes->pdata[i];

      add_stage (self, node, node->operator_class, node->config);
    }
  for (guint i = 0; i < plan->trees->len; i++)
    {
      const PstTree *tree = plan->trees->pdata[i];

      self->trees[i] =
        (PstTreeRun){ self, tree, self->stages->pdata[tree->root->index], g_ptr_array_new () };
      self->trees[i].max_rows = tree->max_rows;
      for (guint step = 0; step < tree->nodes->len; step++)
        add_step (&self->trees[i], -1,
                  self->stages->pdata[((const PstNode *) tree->nodes->pdata[step])->index]);
    }
  return self;
}

void
pst_flow_free (PstFlow *self)
{
  /* The stages lie in the region, which may keep rows that are charged to their budgets. */
  GPtrArray *held_budgets = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_budget_free);

  for (guint i = 0; i < self->stages->len; i++)
    {
      PstStage *stage = self->stages->pdata[i];

      g_ptr_array_add (held_budgets, stage->held_budget);
      for (guint count = 0; count < PST_N_COUNTS; count++)
        g_free (stage->first_handled[count].message);
    }
  for (guint i = 0; i < self->plan->trees->len; i++)
    g_ptr_array_unref (self->trees[i].steps);
  g_free (self->failure.message);
  g_free (self->busy_lanes);
  g_free (self->trees);
  g_ptr_array_unref (self->stages);
  g_array_unref (self->origins);
  g_object_unref (self->cancellable);
  pst_region_unref (self->region);
  g_ptr_array_unref (held_budgets);
  pst_spill_free (self->spill);
  pst_budget_free (self->budget);
  g_free (self);
}

gboolean
pst_flow_observe (PstFlow *self,
                  const char *component,
                  guint output,
                  const PstOperatorClass *observer,
                  gconstpointer config)
{
  const PstNode *node = g_hash_table_lookup (self->plan->nodes_by_name, component);
  PstTreeRun *tree;
  PstStage *stage;
  guint index = 0;

  if (node == NULL || output >= node->n_outputs
      || !(node->outputs[output].is_connected || node->outputs[output].is_watched))
    return FALSE;
  tree = &self->trees[node->outputs[output].tree->index];
  while (node != tree->plan->root
         && ((PstFlowStep *) tree->steps->pdata[index++])->stage->node != node)
    continue;
  stage = add_stage (self, node, observer, config);
  stage->observed = &node->outputs[output];
  add_step (tree, (int) index, stage);
  return TRUE;
}

static gboolean
is_awaited (const PstPlan *plan, const PstTree *source)
{
  for (guint i = 0; i < plan->trees->len; i++)
    {
      const GPtrArray *awaited = ((const PstTree *) plan->trees->pdata[i])->awaited;

      for (guint j = 0; j < awaited->len; j++)
        if (pst_tree_depends_on (awaited->pdata[j], source))
          return TRUE;
    }
  return FALSE;
}

void
pst_flow_limit_sources (PstFlow *self, guint64 n_rows)
{
  for (PstTreeRun *tree = self->trees; tree < self->trees + self->plan->trees->len; tree++)
    if (tree->plan->root->n_inputs == 0 && !is_awaited (self->plan, tree->plan))
      {
        guint64 n_wanted =
          n_rows * MAX_SAMPLE_ROW_BYTES / MAX (tree->plan->row_width_bytes, MAX_SAMPLE_ROW_BYTES);

        tree->max_pieces = n_wanted / tree->plan->max_rows + 1;
      }
}

static void
fail (PstFlow *self, PstStage *stage, GError *error)
{
  pst_workers_lock (self->workers);
  pst_incident_offer (&self->failure, (PstMoment){ 0 }, stage, g_strdup (error->message));
  pst_workers_unlock (self->workers);
  g_error_free (error);
}

static gboolean
is_going_well (const PstFlow *self)
{
  return self->failure.message == NULL && !self->is_cancelled;
}

static void
call_stage (PstFlow *self, PstStage *stage, gboolean (*function) (PstCall *))
{
  PstCall call = pst_stage_make_call (stage, self->region, NULL);
  gboolean was_plain;

  if (function == NULL)
    return;
  pst_stage_take_time (stage);
  was_plain = pst_stage_set_language (stage);
  if (!function (&call))
    fail (self, stage, call.error);
  pst_language_set_plain (was_plain);
}

/* Sources open first, so that a missing input is found before any output is touched. */
static void
open_stages (PstFlow *self, gboolean sources)
{
  for (guint i = 0; i < self->stages->len && is_going_well (self); i++)
    {
      PstStage *stage = self->stages->pdata[i];

      if (!stage->node->runs || (stage->node->n_inputs == 0) != sources)
        continue;
      stage->is_open = TRUE;
      call_stage (self, stage, stage->operator_class->open);
    }
}

static void
close_stages (PstFlow *self)
{
  for (guint i = self->stages->len; i-- > 0;)
    {
      PstStage *stage = self->stages->pdata[i];
      PstCall call = pst_stage_make_call (stage, self->region, NULL);

      if (stage->is_open && stage->operator_class->close != NULL)
        {
          pst_stage_take_time (stage);
          stage->operator_class->close (&call);
        }
    }
}

static void
start_databases (PstFlow *self)
{
  PstStage *culprit = NULL;
  GError *error = NULL;

  if (is_going_well (self) && !pst_databases_start (self->databases, &culprit, &error))
    fail (self, culprit, error);
}

static void
turn_to (PstFlow *self, PstActivity activity, gint64 *account)
{
  pst_workers_lock (self->workers);
  self->activity = activity;
  pst_flow_charge (self, account);
  pst_workers_unlock (self->workers);
}

static gboolean
publish_files (PstFlow *self, GError **error)
{
  g_autofree char *committed = pst_databases_list_committed (self->databases);

  turn_to (self, PST_ACTIVITY_COMMITTING, &self->publishing_us);
  if (self->is_in_transaction)
    return TRUE;
  if (committed != NULL)
    pst_publisher_owe (self->publisher);
  return pst_publisher_commit (self->publisher, error);
}

static gboolean
prepare (PstFlow *self, GError **error)
{
  const PstRecorder *recorder = self->recorder;
  g_autoptr (PstEvidence) evidence = NULL;

  if (self->is_in_transaction)
    return TRUE;
  turn_to (self, PST_ACTIVITY_COMMITTING, &self->publishing_us);
  if (!pst_publisher_prepare (self->publisher, error))
    return FALSE;
  if (recorder == NULL || self->is_cancelled)
    return TRUE;
  evidence = pst_evidence_new (recorder, self->publisher);
  if (!pst_databases_add_evidence (self->databases, evidence, error)
      || !pst_evidence_record (evidence, error))
    return FALSE;
  self->is_recorded = !recorder->is_only_for_files;
  return TRUE;
}

/* Whatever can fail is done first, so that little stands between the first commit and the last. */
static PstState
commit (PstFlow *self)
{
  g_autofree char *committed = NULL;
  PstStage *culprit = NULL;
  GError *error = NULL;

  if (!pst_databases_finish (self->databases, &culprit, &error) || !prepare (self, &error)
      || (self->is_cancelled && !self->is_recorded))
    {
      if (error != NULL)
        fail (self, culprit, error);
      return self->is_cancelled ? PST_STATE_CANCELLED : PST_STATE_FAILED;
    }
  if (pst_databases_commit (self->databases, &culprit, &error) && publish_files (self, &error))
    {
      turn_to (self, PST_ACTIVITY_CLEANING_UP, NULL);
      if (!self->is_in_transaction)
        pst_databases_count_indexes (self->databases);
      return PST_STATE_SUCCEEDED;
    }
  committed = pst_databases_list_committed (self->databases);
  self->may_have_committed =
    !self->is_in_transaction && (committed != NULL || !pst_commit_was_refused (error));
  if (self->may_have_committed && !pst_commit_was_refused (error)
      && pst_publisher_leave_in_doubt (self->publisher))
    g_prefix_error (&error, _ ("its files wait for the next run, which will ask the database: "));
  if (committed != NULL)
    g_prefix_error (&error, _ ("the rows for %s were committed, but the rest was not published: "),
                    committed);
  /* After a cancel too, the user must learn what was, or may have been, committed. */
  if (self->is_cancelled && (committed != NULL || culprit != NULL))
    pst_settings_report (self->plan->settings, PST_SEVERITY_WARNING, NULL, "%s", error->message);
  fail (self, culprit, error);
  return self->is_cancelled ? PST_STATE_CANCELLED : PST_STATE_FAILED;
}

static PstState
publish (PstFlow *self)
{
  for (guint i = 0; i < self->stages->len && is_going_well (self); i++)
    {
      PstStage *stage = self->stages->pdata[i];

      if (stage->is_open)
        call_stage (self, stage, stage->operator_class->succeed);
    }
  if (is_going_well (self))
    return commit (self);
  return self->is_cancelled ? PST_STATE_CANCELLED : PST_STATE_FAILED;
}

/* A component with a side effect may end a path, like a destination. */
static gboolean
leads_nowhere (const PstNode *node, const PstPath *output)
{
  return !output->is_connected && (output->is_error || !node->has_side_effects);
}

static void
report_rows (const PstStage *stage)
{
  const PstNode *node = stage->node;
  gulong n_rows;

  if ((n_rows = stage->counts[PST_COUNT_REDIRECTED]) > 0)
    pst_settings_report (node->settings, PST_SEVERITY_NOTE, NULL,
                         g_dngettext (GETTEXT_PACKAGE, "%lu row was redirected: %s",
                                      "%lu rows were redirected; the first: %s", n_rows),
                         n_rows, stage->first_handled[PST_COUNT_REDIRECTED].message);
  if ((n_rows = stage->counts[PST_COUNT_DUPLICATES]) > 0)
    pst_settings_report (node->settings, PST_SEVERITY_NOTE, NULL,
                         g_dngettext (GETTEXT_PACKAGE, "%lu duplicate row was removed",
                                      "%lu duplicate rows were removed", n_rows),
                         n_rows);
  if ((n_rows = stage->counts[PST_COUNT_DISCARDED]) > 0)
    pst_settings_report (node->settings, PST_SEVERITY_WARNING, NULL,
                         g_dngettext (GETTEXT_PACKAGE, "%lu row was discarded: %s",
                                      "%lu rows were discarded; the first: %s", n_rows),
                         n_rows, stage->first_handled[PST_COUNT_DISCARDED].message);
  if ((n_rows = stage->counts[PST_COUNT_IGNORED]) > 0)
    pst_settings_report (
      node->settings, PST_SEVERITY_WARNING, NULL,
      stage->operator_class->passes_refused_rows
        ? g_dngettext (GETTEXT_PACKAGE, "%lu row went on in spite of an error: %s",
                       "%lu rows went on in spite of errors; the first: %s", n_rows)
        : g_dngettext (GETTEXT_PACKAGE, "%lu row went on with a NULL or a cut value: %s",
                       "%lu rows went on with a NULL or a cut value; the first: %s", n_rows),
      n_rows, stage->first_handled[PST_COUNT_IGNORED].message);
  for (guint output = 0; output < node->n_outputs && node->n_outputs > 1; output++)
    if ((n_rows = stage->output_rows[output]) > 0 && leads_nowhere (node, &node->outputs[output]))
      pst_settings_report (
        node->settings, PST_SEVERITY_NOTE, NULL,
        g_dngettext (GETTEXT_PACKAGE, "%lu row left by the output \"%s\", which leads nowhere",
                     "%lu rows left by the output \"%s\", which leads nowhere", n_rows),
        n_rows, node->outputs[output].name);
}

static void
set_state (PstFlow *self, PstState state)
{
  pst_workers_lock (self->workers);
  self->state = state;
  *(state == PST_STATE_RUNNING ? &self->start_time_us : &self->end_time_us) = g_get_real_time ();
  pst_flow_charge (self, NULL);
  pst_workers_unlock (self->workers);
}

PstState
pst_flow_execute (PstFlow *self)
{
  const PstIncident *failure = &self->failure;
  PstSessionPool *pool = pst_settings_get_sessions (self->plan->settings);
  PstPublisher *shared =
    pool != NULL ? pst_transaction_get_publisher (pst_session_pool_get_transaction (pool)) : NULL;
  PstState state;

  set_state (self, PST_STATE_RUNNING);
  self->is_in_transaction = shared != NULL;
  self->publisher = shared != NULL ? shared : pst_publisher_new (self->cancellable);
  self->databases = pst_databases_new (pool);
  open_stages (self, TRUE);
  open_stages (self, FALSE);
  start_databases (self);
  turn_to (self, PST_ACTIVITY_RUNNING, NULL);
  if (is_going_well (self) && self->plan->trees->len > 0)
    pst_workers_run (self->workers, self);
  turn_to (self, PST_ACTIVITY_COMMITTING, NULL);
  state = publish (self);
  turn_to (self, PST_ACTIVITY_CLEANING_UP, NULL);
  g_clear_pointer (&self->databases, pst_databases_free);
  close_stages (self);
  if (shared == NULL)
    pst_publisher_free (self->publisher);
  self->publisher = NULL;

  if (state == PST_STATE_FAILED)
    pst_settings_report (failure->stage != NULL ? failure->stage->node->settings
                                                : self->plan->settings,
                         PST_SEVERITY_ERROR, NULL, "%s", failure->message);
  for (guint i = 0; state == PST_STATE_SUCCEEDED && i < self->plan->nodes->len; i++)
    report_rows (self->stages->pdata[i]);
  set_state (self, state);
  return state;
}

void
pst_flow_hold (PstFlow *self, gboolean is_held)
{
  self->is_held = is_held;
  pst_workers_notify (self->workers);
}

void
pst_flow_set_recorder (PstFlow *self, const PstRecorder *recorder)
{
  self->recorder = recorder;
}

void
pst_flow_cancel (PstFlow *self)
{
  self->is_cancelled = TRUE;
  g_cancellable_cancel (self->cancellable);
  pst_workers_notify (self->workers);
}
