/* The services that an operator has during a call. */

#include "config.h"

#include "dataflow/pst-flow-private.h"
#include "pst-error.h"

PstCall
pst_stage_make_call (PstStage *self, PstRegion *region, PstJob *job)
{
  const PstFlow *flow = self->flow;
  const PstTree *tree = self->node->started_tree;

  return (PstCall){
    .config = self->config,
    .shared = self->shared,
    .local = job != NULL ? self->locals + job->lane * self->local_stride : NULL,
    .piece = job != NULL ? job->piece_state : NULL,
    .region = region,
    .arena = pst_region_get_arena (region),
    .budget = flow->budget,
    .held_budget = self->held_budget,
    .spill = flow->spill,
    .cancellable = flow->cancellable,
    .n_locals = flow->plan->n_threads,
    .max_rows = tree != NULL && self->node->runs ? flow->trees[tree->index].max_rows : 0,
    .max_bytes = tree != NULL ? tree->max_bytes : 0,
    .stage = self,
    .job = job,
  };
}

void
pst_stage_wake (PstStage *stage)
{
  stage->generation++;
  pst_workers_notify (stage->flow->workers);
}

static const PstPath *
get_output (const PstCall *call, guint output)
{
  return &call->stage->node->outputs[output];
}

const guint8 *
pst_call_get_output_needs (const PstCall *call, guint output)
{
  return get_output (call, output)->needs;
}

const guint8 *
pst_call_get_input_needs (const PstCall *call, guint input)
{
  return call->stage->node->inputs[input].needs;
}

gboolean
pst_call_is_connected (const PstCall *call, guint output)
{
  return get_output (call, output)->is_connected;
}

static void
count_output (const PstCall *call, guint output, gsize n_rows)
{
  call->stage->output_rows[output] += n_rows;
  call->stage->output_buffers[output] += n_rows > 0;
}

void
pst_call_emit (PstCall *call, guint output, const PstBuffer *buffer)
{
  const PstBuffer **slot = &call->job->slots[get_output (call, output)->slot];

  if (buffer->n_rows == 0)
    return;
  count_output (call, output, buffer->n_rows);
  /* Rows made by `finish` come from no buffer: they all rank alike, and follow one another. */
  if (call->job->phase == PST_PHASE_FINISH)
    {
      PstBuffer *last = pst_buffer_derive (call->region, buffer, buffer->n_columns);
      const PstBuffer *parts[] = { *slot, last };

      last->ranks = pst_arena_new0 (call->arena, guint32, buffer->n_rows);
      last->positions = NULL;
      buffer = *slot != NULL ? pst_buffer_interleave (call->region, parts, 2) : last;
    }
  *slot = buffer;
}

void
pst_call_emit_rows (
  PstCall *call, guint output, const PstBuffer *buffer, const guint32 *rows, gsize n_rows)
{
  const PstPath *path = get_output (call, output);

  if ((!path->is_connected && !path->is_watched) || n_rows == 0)
    count_output (call, output, n_rows);
  else if (n_rows == buffer->n_rows)
    pst_call_emit (call, output, buffer);
  else
    pst_call_emit (
      call, output,
      pst_buffer_select (call->region, buffer, path->schema.n_columns, path->needs, rows, n_rows));
}

void
pst_call_emit_kept (PstCall *call, guint output, const PstBuffer *buffer, const guint8 *keep)
{
  gsize n_kept = 0;
  guint32 *rows;

  if (keep == NULL)
    {
      pst_call_emit (call, output, buffer);
      return;
    }
  rows = pst_arena_new (call->arena, guint32, buffer->n_rows);
  for (gsize row = 0; row < buffer->n_rows; row++)
    {
      rows[n_kept] = (guint32) row;
      n_kept += keep[row] != 0;
    }
  pst_call_emit_rows (call, output, buffer, rows, n_kept);
}

void
pst_call_fail_row (
  PstCall *call, const PstBuffer *buffer, gsize row, const char *column, const char *reason)
{
  PstMoment moment = pst_job_get_moment (call->job, pst_buffer_get_rank (buffer, row));

  if (pst_incident_is_after (&call->job->failure, moment))
    pst_incident_offer (&call->job->failure, moment, call->stage,
                        pst_flow_describe_row (call->stage->flow,
                                               pst_buffer_get_position (buffer, row), column,
                                               reason));
}

void
pst_call_limit_rows (PstCall *call, gsize max_rows)
{
  PstFlow *flow = call->stage->flow;
  PstTreeRun *tree = &flow->trees[call->stage->node->inputs[0].path->tree->index];

  pst_workers_lock (flow->workers);
  tree->max_rows = CLAMP (max_rows, 1, tree->max_rows);
  pst_workers_unlock (flow->workers);
}

const char *
pst_call_describe_position (const PstCall *call, guint64 position)
{
  guint origin = PST_POSITION_ORIGIN (position);

  if (origin == 0)
    return NULL;
  return pst_arena_printf (call->arena, _ ("%s, line %lu"),
                           g_array_index (call->stage->flow->origins, PstText, origin - 1).data,
                           (gulong) PST_POSITION_LINE (position));
}

void
pst_call_count (PstCall *call, PstCount count, guint64 n_rows)
{
  call->stage->counts[count] += n_rows;
}

guint64
pst_call_get_count (const PstCall *call, PstCount count)
{
  return call->stage->counts[count];
}

void
pst_call_set_fraction (PstCall *call, double fraction)
{
  call->stage->fraction = fraction;
}

gboolean
pst_call_check_cancelled (PstCall *call)
{
  return call->stage->flow->is_cancelled && !pst_fail (&call->error, _ ("the run was cancelled"));
}

gboolean
pst_call_has_flow_failed (const PstCall *call)
{
  return call->stage->flow->failure.message != NULL;
}

gboolean
pst_call_must_spill (const PstCall *call)
{
  return pst_budget_get_used (call->held_budget) > pst_budget_get_limit (call->held_budget);
}

guint
pst_call_add_origin (PstCall *call, const char *path)
{
  GArray *origins = call->stage->flow->origins;
  g_autofree char *shown = g_filename_display_name (path);
  PstText text = { pst_arena_copy (call->arena, shown, strlen (shown)), strlen (shown) };

  g_array_append_val (origins, text);
  return origins->len;
}

PstPublisher *
pst_call_get_publisher (const PstCall *call)
{
  return call->stage->flow->publisher;
}

PstDatabases *
pst_call_get_databases (const PstCall *call)
{
  return call->stage->flow->databases;
}

const PstShare *
pst_call_get_share (const PstCall *call)
{
  return call->stage->node->share;
}

PstSettings *
pst_call_get_settings (const PstCall *call)
{
  return call->stage->node->settings;
}

char *
pst_flow_describe_row (const PstFlow *self,
                       guint64 position,
                       const char *column,
                       const char *reason)
{
  guint origin = PST_POSITION_ORIGIN (position);
  const char *file = origin > 0 ? g_array_index (self->origins, PstText, origin - 1).data : NULL;
  gulong line = PST_POSITION_LINE (position);

  if (file != NULL && column != NULL)
    return g_strdup_printf (_ ("%s, line %lu, column \"%s\": %s"), file, line, column, reason);
  if (file != NULL)
    return g_strdup_printf (_ ("%s, line %lu: %s"), file, line, reason);
  if (column != NULL)
    return g_strdup_printf (_ ("column \"%s\": %s"), column, reason);
  return g_strdup (reason);
}

gpointer
pst_call_get_source (const PstCall *call, guint input)
{
  const PstNode *source = call->stage->node->inputs[input].path->node;

  return ((const PstStage *) call->stage->flow->stages->pdata[source->index])->shared;
}
