#include "config.h"

#include "controlflow/pst-record.h"

#define MAX_SPANS 256

typedef struct
{
  PstRunProgress progress;
  GArray *tasks;
  GPtrArray *kept; /* the arrays that hold the flows' counters */
  gint64 start_us;
} Sample;

static GPtrArray *
ref_nullable (GPtrArray *array)
{
  return array != NULL ? g_ptr_array_ref (array) : NULL;
}

static PstFlowProgress *
get_total (const GPtrArray *counters)
{
  return counters->pdata[counters->len - 1];
}

/* In the form of `ended_flow`. */
static GPtrArray *
sample_flow (const PstRecord *self, PstFlow *flow)
{
  GPtrArray *counters = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_flow_progress_free);

  g_ptr_array_add (counters, pst_flow_sample (flow));
  if (self->ended_flow != NULL)
    {
      g_ptr_array_add (counters, pst_flow_sample (flow));
      pst_flow_progress_add (get_total (counters), get_total (self->ended_flow));
    }
  return counters;
}

static void
join_spans (PstTimeSpan *span, const PstTimeSpan *next)
{
  span->end_us = next->end_us;
  span->n_runs += next->n_runs;
  if (span->state != PST_STATE_FAILED)
    span->state = next->state;
}

/* When there are too many, each comes to stand for twice as many runs. */
static void
add_span (PstRecord *self, PstTimeSpan span)
{
  PstTimeSpan *spans = (PstTimeSpan *) self->spans->data;

  if (self->spans->len > 0 && spans[self->spans->len - 1].n_runs < self->runs_per_span)
    {
      join_spans (&spans[self->spans->len - 1], &span);
      return;
    }
  if (self->spans->len == MAX_SPANS)
    {
      for (gsize i = 0; i < MAX_SPANS / 2; i++)
        {
          spans[i] = spans[2 * i];
          join_spans (&spans[i], &spans[2 * i + 1]);
        }
      g_array_set_size (self->spans, MAX_SPANS / 2);
      self->runs_per_span *= 2;
    }
  g_array_append_val (self->spans, span);
}

static GArray *
sample_spans (const PstRecord *self, gint64 start_us)
{
  GArray *spans = g_array_copy (self->spans);

  if (self->n_active > 0)
    {
      PstTimeSpan span = { self->latest_start_us, g_get_monotonic_time (), 1, PST_STATE_RUNNING };

      g_array_append_val (spans, span);
    }
  for (guint i = 0; i < spans->len; i++)
    {
      g_array_index (spans, PstTimeSpan, i).start_us -= start_us;
      g_array_index (spans, PstTimeSpan, i).end_us -= start_us;
    }
  return spans;
}

static void
sample_children (const PstRecord *parent, guint parent_index, guint depth, Sample *sample);

static void
sample_task (const PstRecord *self, guint parent_index, guint depth, Sample *sample)
{
  GPtrArray *counters = self->flows->len > 0 ? sample_flow (self, self->flows->pdata[0])
                                             : ref_nullable (self->ended_flow);
  PstTaskProgress task = {
    .name = g_strdup (self->executable->name),
    .path = g_strdup (self->path),
    .element_id = pst_element_get_id (self->executable->element),
    .info = self->executable->info,
    .parent = parent_index,
    .depth = depth,
    .state = self->state,
    .is_disabled = self->is_disabled,
    .n_runs = self->n_runs,
    .n_failures = self->n_failures,
    .n_passes = self->n_passes,
    .n_recalled = self->n_recalled,
    .n_recalled_passes = self->n_recalled_passes,
    .pass = g_strdup (self->pass),
    .start_us = self->n_runs > 0 ? self->first_start_us - sample->start_us : 0,
    .elapsed_us =
      self->elapsed_us + (self->n_active > 0 ? g_get_monotonic_time () - self->latest_start_us : 0),
    .flow = counters != NULL ? counters->pdata[0] : NULL,
    .flow_total = counters != NULL ? get_total (counters) : NULL,
    .variables = ref_nullable (self->variables),
    .activity = self->activity,
    .fraction = self->fraction,
    .pass_number = self->n_passes - self->n_earlier_passes,
    .n_all_passes = self->n_all_passes,
    .time_us = self->own_time_us + (counters != NULL ? get_total (counters)->time_us : 0),
    .spans = sample_spans (self, sample->start_us),
    .clues = ref_nullable (self->clues),
  };
  guint index = sample->tasks->len;

  if (task.flow != NULL && (self->flows->len > 0 || self->n_active == 0))
    {
      task.activity = task.flow->activity;
      task.fraction = task.flow->fraction;
    }
  if (counters != NULL)
    g_ptr_array_add (sample->kept, counters);
  g_array_append_val (sample->tasks, task);
  sample_children (self, index, depth + 1, sample);
  if (parent_index != PST_NO_PARENT)
    g_array_index (sample->tasks, PstTaskProgress, parent_index).time_us +=
      g_array_index (sample->tasks, PstTaskProgress, index).time_us;
}

/* The tasks of a child package stand directly below the task that runs it. */
static void
sample_children (const PstRecord *parent, guint parent_index, guint depth, Sample *sample)
{
  for (guint i = 0; i < parent->children->len; i++)
    {
      const PstRecord *child = parent->children->pdata[i];

      if (child->executable->info == &pst_package_info)
        sample_children (child, parent_index, depth, sample);
      else
        sample_task (child, parent_index, depth, sample);
    }
}

PstRecord *
pst_record_new (const PstExecutable *executable, const char *path)
{
  PstRecord *self = g_new0 (PstRecord, 1);

  self->executable = executable;
  self->path = g_strdup (path);
  self->flows = g_ptr_array_new ();
  self->spans = g_array_new (FALSE, FALSE, sizeof (PstTimeSpan));
  self->runs_per_span = 1;
  self->activity = PST_ACTIVITY_VALIDATING;
  self->fraction = -1;
  self->children = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_record_free);
  for (guint i = 0; i < executable->children->len; i++)
    {
      const PstExecutable *child = executable->children->pdata[i];
      g_autofree char *child_path = g_strconcat (path, *path != '\0' ? "/" : "", child->name, NULL);

      g_ptr_array_add (self->children, pst_record_new (child, child_path));
    }
  return self;
}

void
pst_record_free (PstRecord *self)
{
  g_ptr_array_unref (self->children);
  g_ptr_array_unref (self->flows);
  g_array_unref (self->spans);
  g_clear_pointer (&self->clues, g_ptr_array_unref);
  g_clear_pointer (&self->ended_flow, g_ptr_array_unref);
  g_clear_pointer (&self->variables, g_ptr_array_unref);
  g_free (self->pass);
  g_free (self->path);
  g_free (self);
}

PstRecord *
pst_record_get_package (PstRecord *self, const PstExecutable *package)
{
  for (guint i = self->executable->children->len; i < self->children->len; i++)
    if (((PstRecord *) self->children->pdata[i])->executable == package)
      return self->children->pdata[i];
  g_ptr_array_add (self->children, pst_record_new (package, self->path));
  return self->children->pdata[self->children->len - 1];
}

void
pst_record_begin (PstRecord *self)
{
  if (self->n_active++ == 0)
    self->latest_start_us = g_get_monotonic_time ();
  if (self->n_runs++ == 0)
    self->first_start_us = self->latest_start_us;
  self->state = PST_STATE_RUNNING;
  self->is_disabled = FALSE;
  self->activity = PST_ACTIVITY_VALIDATING;
  self->fraction = -1;
  self->n_earlier_passes = self->n_passes;
  self->n_all_passes = 0;
}

void
pst_record_end (PstRecord *self, PstState state, GPtrArray *variables)
{
  PstTimeSpan span = { self->latest_start_us, g_get_monotonic_time (), 1, state };

  self->n_failures += state == PST_STATE_FAILED;
  g_clear_pointer (&self->variables, g_ptr_array_unref);
  self->variables = variables;
  if (--self->n_active > 0)
    return;
  self->elapsed_us += span.end_us - span.start_us;
  add_span (self, span);
  self->state = state;
  pst_record_skip (self);
}

void
pst_record_skip (PstRecord *self)
{
  if (self->state == PST_STATE_WAITING)
    self->state = PST_STATE_SKIPPED;
  for (guint i = 0; i < self->children->len; i++)
    if (((PstRecord *) self->children->pdata[i])->state == PST_STATE_WAITING)
      pst_record_skip (self->children->pdata[i]);
}

void
pst_record_end_flow (PstRecord *self, PstFlow *flow)
{
  GPtrArray *counters = sample_flow (self, flow);

  g_ptr_array_remove (self->flows, flow);
  g_clear_pointer (&self->ended_flow, g_ptr_array_unref);
  self->ended_flow = counters;
}

static PstFlowProgress *
copy_without_rows (const PstFlowProgress *flow, const char *name, guint64 n_rows)
{
  PstFlowProgress *copy = g_memdup2 (flow, sizeof *flow);

  copy->components = g_memdup2 (flow->components, flow->n_components * sizeof *flow->components);
  for (guint i = 0; i < copy->n_components; i++)
    {
      PstComponentProgress *each = &copy->components[i];
      guint64 n_undone = g_str_equal (each->name, name) ? MIN (n_rows, each->n_rows_written) : 0;

      each->n_rows_written -= n_undone;
      copy->n_rows_written -= n_undone;
      each->name = g_strdup (each->name);
      each->outputs = g_memdup2 (each->outputs, each->n_outputs * sizeof *each->outputs);
      for (guint k = 0; k < each->n_outputs; k++)
        each->outputs[k].name = g_strdup (each->outputs[k].name);
    }
  copy->trees = g_memdup2 (flow->trees, flow->n_trees * sizeof *flow->trees);
  for (guint i = 0; i < copy->n_trees; i++)
    copy->trees[i].components = g_strdupv (copy->trees[i].components);
  return copy;
}

/* Samples share the counters, so they are replaced rather than changed. */
void
pst_record_take_back_rows (PstRecord *self,
                           const char *component,
                           guint64 n_rows,
                           guint64 n_latest_rows)
{
  g_autoptr (GPtrArray) former = self->ended_flow;

  self->ended_flow = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_flow_progress_free);
  for (guint i = 0; i < former->len; i++)
    g_ptr_array_add (self->ended_flow,
                     copy_without_rows (former->pdata[i], component,
                                        i + 1 < former->len ? n_latest_rows : n_rows));
}

void
pst_record_cancel_flows (PstRecord *self)
{
  for (guint i = 0; i < self->flows->len; i++)
    pst_flow_cancel (self->flows->pdata[i]);
  for (guint i = 0; i < self->children->len; i++)
    pst_record_cancel_flows (self->children->pdata[i]);
}

PstRunProgress *
pst_run_progress_new (void)
{
  Sample *sample = g_new0 (Sample, 1);

  sample->tasks = g_array_new (FALSE, FALSE, sizeof (PstTaskProgress));
  sample->kept = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  return &sample->progress;
}

void
pst_run_progress_add_task (PstRunProgress *self, const PstTaskProgress *task, PstFlowProgress *flow)
{
  Sample *sample = (Sample *) self;

  g_array_append_vals (sample->tasks, task, 1);
  self->tasks = (PstTaskProgress *) sample->tasks->data;
  self->tasks[self->n_tasks].flow = self->tasks[self->n_tasks].flow_total = flow;
  self->n_tasks++;
  if (flow != NULL)
    {
      GPtrArray *counters = g_ptr_array_new_full (1, (GDestroyNotify) pst_flow_progress_free);

      g_ptr_array_add (counters, flow);
      g_ptr_array_add (sample->kept, counters);
    }
}

PstRunProgress *
pst_record_sample (const PstRecord *self, gint64 start_us)
{
  Sample *sample = (Sample *) pst_run_progress_new ();

  sample->start_us = start_us;
  sample->progress.activity = self->activity;
  sample_children (self, PST_NO_PARENT, 0, sample);
  sample->progress.n_tasks = sample->tasks->len;
  sample->progress.tasks = (PstTaskProgress *) sample->tasks->data;
  sample->progress.variables = ref_nullable (self->variables);
  return &sample->progress;
}

void
pst_run_progress_free (PstRunProgress *self)
{
  Sample *sample = (Sample *) self;

  for (guint i = 0; i < self->n_tasks; i++)
    {
      g_free (self->tasks[i].name);
      g_free (self->tasks[i].path);
      g_free (self->tasks[i].pass);
      g_array_unref (self->tasks[i].spans);
      g_clear_pointer (&self->tasks[i].clues, g_ptr_array_unref);
      g_clear_pointer (&self->tasks[i].variables, g_ptr_array_unref);
    }
  g_clear_pointer (&self->variables, g_ptr_array_unref);
  g_clear_pointer (&self->problems, g_ptr_array_unref);
  g_clear_pointer (&self->readings, g_array_unref);
  g_clear_pointer (&self->advice, g_ptr_array_unref);
  g_array_unref (sample->tasks);
  g_ptr_array_unref (sample->kept);
  g_free (sample);
}

PstRowTotals
pst_run_progress_sum_rows (const PstRunProgress *self)
{
  PstRowTotals totals = { 0 };

  for (guint i = 0; i < self->n_tasks; i++)
    {
      const PstFlowProgress *flow = self->tasks[i].flow_total;

      if (flow == NULL)
        continue;
      totals.n_read += flow->n_rows_read;
      totals.n_written += flow->n_rows_written;
      for (guint j = 0; j < flow->n_components; j++)
        {
          totals.n_redirected += flow->components[j].n_rows_redirected;
          totals.n_discarded += flow->components[j].n_rows_discarded;
          totals.n_ignored += flow->components[j].n_rows_ignored;
          totals.n_skipped += flow->components[j].n_rows_skipped;
        }
    }
  return totals;
}
