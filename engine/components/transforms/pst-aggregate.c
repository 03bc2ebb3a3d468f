#include "config.h"

#include <stdatomic.h>

#include "components/pst-components.h"
#include "components/transforms/pst-aggregate-parts.h"
#include "dataflow/pst-ordering.h"
#include "expression/pst-conventions.h"

typedef PstAggregateConfig Config;

/* The outputs are finished and emitted one after the other. */
typedef struct
{
  PstGroups **groups; /* NULL for an output that nothing uses */
  atomic_uint n_lanes_given;
  atomic_uint n_inputs_finished;
  guint output;
  guint n_rounds_begun;
  guint n_tasks;
  guint next_task;
  atomic_uint n_tasks_done;
} Shared;

typedef struct
{
  guint lane; /* from 1 */
} Local;

/* A task, or a batch of groups to emit. */
typedef struct
{
  guint output;
  PstRound round;
  guint task;
  PstLineupBatch batch;
} Piece;

static const char *const operations[] = { "count",   "count-all", "count-distinct", "sum",
                                          "average", "minimum",   "maximum",        NULL };
static const char *const scales[] = { "low", "medium", "high", NULL };

/* An exact count wins over a scale, and a child over its component. */
static gsize
read_size_hint (PstBinder *binder, PstSettings *where, const char *count_key, const char *scale_key)
{
  static const gsize counts[] = { 500000, 5000000, 25000000 };
  const PstSettings *candidates[] = { where, pst_binder_get_settings (binder) };

  for (guint i = 0; i < G_N_ELEMENTS (candidates); i++)
    {
      if (pst_settings_is_set (candidates[i], count_key))
        return pst_settings_get_integer (candidates[i], count_key);
      if (pst_settings_is_set (candidates[i], scale_key))
        return counts[pst_settings_get_integer (candidates[i], scale_key)];
    }
  return 0;
}

static gboolean
bind_source (PstBinder *binder, PstSettings *child, const char *key, PstMeasure *measure)
{
  if (!pst_binder_find_column (binder, 0, child, key, &measure->source))
    return FALSE;
  measure->source_type = pst_binder_get_input (binder, 0)->columns[measure->source]->type;
  return pst_binder_read_collation (binder, child, &measure->source_type, &measure->collation);
}

static gboolean
bind_measure (PstBinder *binder, PstSettings *child, PstMeasure *measure)
{
  PstMeasureKind kind = pst_settings_get_integer (child, "operation");
  g_autofree char *type_name = NULL;

  if (pst_settings_is_set (child, "source") == (kind == PST_MEASURE_COUNT_ALL))
    {
      pst_settings_report (child, PST_SEVERITY_ERROR, "source",
                           kind == PST_MEASURE_COUNT_ALL
                             ? _ ("%s counts every row, so it takes no source")
                             : _ ("%s needs a source column"),
                           operations[kind]);
      return FALSE;
    }
  if (kind != PST_MEASURE_COUNT_ALL && !bind_source (binder, child, "source", measure))
    return FALSE;
  measure->n_expected_values =
    read_size_hint (binder, child, "CountDistinctKeys", "CountDistinctScale");
  if (pst_measure_init (measure, kind))
    return TRUE;
  type_name = pst_type_to_string (&measure->source_type);
  pst_settings_report (child, PST_SEVERITY_ERROR, "source",
                       _ ("%s needs numbers, but \"%s\" is %s"), operations[kind],
                       pst_settings_get_text (child, "source"), type_name);
  return FALSE;
}

/* NULL unless the result is to have another type than its own. */
static PstExpression *
bind_cast (PstBinder *binder, PstSettings *child, const PstMeasure *measure)
{
  g_autoptr (GError) error = NULL;
  PstExpression *cast;
  PstType type;

  if (!pst_settings_is_set (child, "type"))
    return NULL;
  type = pst_settings_get_type (child, "type");
  cast = pst_binder_own (binder, pst_expression_new_column (0, &measure->type),
                         (GDestroyNotify) pst_expression_free);
  if (!pst_expression_cast (cast, &type, (PstConventions){ NULL }, &error))
    pst_settings_report (child, PST_SEVERITY_ERROR, "type", "%s", error->message);
  return cast;
}

static void
bind_column (PstBinder *binder,
             GPtrArray *casts,
             guint output,
             PstSettings *child,
             gboolean is_key,
             PstMeasure *measure)
{
  const char *name = pst_settings_get_text (child, "name");
  const PstColumn *column;
  PstExpression *cast;

  if (is_key ? !bind_source (binder, child, "column", measure)
                 || !pst_measure_init (measure, PST_MEASURE_FIRST)
             : !bind_measure (binder, child, measure))
    return;
  if (name == NULL)
    name = pst_binder_get_input (binder, 0)->columns[measure->source]->name;
  cast = is_key ? NULL : bind_cast (binder, child, measure);
  g_ptr_array_add (casts, cast);
  column = pst_binder_make_column (binder, child, name,
                                   cast != NULL ? pst_expression_get_type (cast) : &measure->type);
  pst_binder_append (binder, output, column);
  pst_binder_add_check (binder, child, name);
  if (measure->kind != PST_MEASURE_COUNT_ALL)
    pst_binder_use (binder, is_key && pst_binder_output_has_links (binder, output) ? NULL : column,
                    0, measure->source);
}

static void
bind_grouping (
  PstBinder *binder, GPtrArray *casts, guint output, PstSettings *where, PstGrouping *grouping)
{
  static const char *const tags[] = { "key", "column" };
  guint n_children = pst_settings_get_n_children (where);
  PstType *key_types = pst_binder_new (binder, PstType, n_children);
  guint n_keys = 0;

  grouping->measures = pst_binder_new (binder, PstMeasure, n_children);
  grouping->n_expected_groups = read_size_hint (binder, where, "Keys", "KeysScale");
  for (guint tag = 0; tag < G_N_ELEMENTS (tags); tag++)
    for (guint i = 0; i < n_children; i++)
      {
        PstSettings *child = pst_settings_get_child (where, i);
        PstMeasure *measure = &grouping->measures[grouping->n_measures];

        if (!g_str_equal (pst_settings_get_info (child)->tag, tags[tag]))
          continue;
        bind_column (binder, casts, output, child, tag == 0, measure);
        grouping->n_measures++;
        if (tag == 0)
          key_types[n_keys++] = measure->source_type;
      }
  pst_key_layout_init (&grouping->layout, pst_binder_get_arena (binder), key_types, n_keys, TRUE);
}

static gconstpointer
bind_aggregate (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  Config *config = pst_binder_new (binder, Config, 1);
  guint n_named;
  PstSettings **named = pst_binder_list_children (binder, "aggregation", &n_named);

  config->n_outputs = n_named + 1;
  config->casts = pst_binder_own (binder, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
  config->groupings = pst_binder_new (binder, PstGrouping, config->n_outputs);
  config->first_checks = pst_binder_new (binder, guint, config->n_outputs + 1);
  for (guint output = 0; output < config->n_outputs; output++)
    {
      PstSettings *where = output < n_named ? named[output] : settings;
      PstGrouping *grouping = &config->groupings[output];

      bind_grouping (binder, config->casts, output, where, grouping);
      config->first_checks[output + 1] = config->first_checks[output] + grouping->n_measures;
      if (grouping->n_measures == 0
          && (where != settings || n_named == 0 || pst_binder_output_has_links (binder, output)))
        pst_settings_report (where, PST_SEVERITY_ERROR, NULL,
                             _ ("it needs a key to group by or a column to compute"));
    }
  pst_binder_start_tree (binder);
  pst_binder_hold_rows (binder);
  return pst_settings_is_valid (settings) ? config : NULL;
}

static gboolean
open_aggregate (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;
  guint n_stores = 0;

  shared->groups = pst_arena_new0 (call->arena, PstGroups *, config->n_outputs);
  for (guint i = 0; i < config->n_outputs; i++)
    if (pst_call_is_connected (call, i))
      n_stores +=
        pst_grouping_count_stores (&config->groupings[i], pst_call_get_output_needs (call, i));
  for (guint i = 0; i < config->n_outputs; i++)
    if (pst_call_is_connected (call, i))
      shared->groups[i] =
        pst_groups_new (call, &config->groupings[i], pst_call_get_output_needs (call, i), n_stores);
  return TRUE;
}

static void
close_aggregate (PstCall *call)
{
  for (guint i = 0; i < ((const Config *) call->config)->n_outputs; i++)
    g_clear_pointer (&((Shared *) call->shared)->groups[i], pst_groups_free);
}

static PstOutcome
push (PstCall *call)
{
  const Config *config = call->config;
  const PstBuffer *const *inputs = call->inputs;
  Shared *shared = call->shared;
  Local *local = call->local;

  if (local->lane == 0)
    local->lane = ++shared->n_lanes_given;
  for (guint i = 0; i < config->n_outputs; i++)
    {
      call->inputs = config->takes_parts ? &inputs[i] : inputs;
      if (shared->groups[i] != NULL && call->inputs[0] != NULL
          && !pst_groups_add (shared->groups[i], call, local->lane - 1))
        return PST_OUTCOME_FAILED;
    }
  return PST_OUTCOME_DONE;
}

static gboolean
finish (PstCall *call, guint input)
{
  ((Shared *) call->shared)->n_inputs_finished++;
  return TRUE;
}

static PstOutcome
claim_from_output (PstCall *call, PstGroups *groups)
{
  Shared *shared = call->shared;
  Piece *piece = call->piece;

  piece->output = shared->output;
  while (shared->next_task == shared->n_tasks)
    {
      if (shared->n_tasks_done < shared->n_tasks)
        return PST_OUTCOME_BLOCKED;
      if (shared->n_rounds_begun == PST_N_ROUNDS)
        return pst_groups_claim (groups, call, &piece->batch);
      shared->n_tasks = pst_groups_begin_round (groups, call, shared->n_rounds_begun++);
      shared->n_tasks_done = shared->next_task = 0;
    }
  piece->round = shared->n_rounds_begun - 1;
  piece->task = shared->next_task++;
  return PST_OUTCOME_DONE;
}

static PstOutcome
claim (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;

  if (shared->n_inputs_finished < (config->takes_parts ? config->n_outputs : 1))
    return PST_OUTCOME_BLOCKED;
  for (; shared->output < config->n_outputs; shared->output++)
    {
      PstGroups *groups = shared->groups[shared->output];
      PstOutcome outcome = groups != NULL ? claim_from_output (call, groups) : PST_OUTCOME_END;

      if (outcome != PST_OUTCOME_END)
        return outcome;
      shared->n_rounds_begun = 0;
    }
  return PST_OUTCOME_END;
}

static gboolean
prepare (PstCall *call)
{
  Shared *shared = call->shared;
  Piece *piece = call->piece;

  if (piece->batch.n_items > 0)
    pst_lineup_batch_sort (&piece->batch, call->budget);
  else if (pst_groups_run_task (shared->groups[piece->output], call, piece->round, piece->task))
    shared->n_tasks_done++;
  return call->error == NULL;
}

static const PstBuffer *
cast_columns (PstCall *call, guint output, const PstBuffer *rows, PstFaults *faults)
{
  const Config *config = call->config;
  PstBuffer *result = pst_buffer_derive (call->region, rows, rows->n_columns);

  for (guint i = 0; i < rows->n_columns; i++)
    {
      const PstExpression *cast = config->casts->pdata[config->first_checks[output] + i];

      faults->subject = config->first_checks[output] + i;
      if (cast != NULL && pst_call_get_output_needs (call, output)[i])
        result->columns[i] =
          pst_expression_evaluate (cast, &rows->columns[i], rows->n_rows, call->arena, faults);
    }
  return result;
}

static PstOutcome
produce (PstCall *call)
{
  Piece *piece = call->piece;
  gsize n_rows = MIN (piece->batch.n_items, call->max_rows);
  PstFaults faults = PST_FAULTS_INIT (call->arena);
  const PstBuffer *buffer;

  if (n_rows == 0)
    return PST_OUTCOME_DONE;
  faults.subject = ((const Config *) call->config)->first_checks[piece->output];
  buffer = pst_groups_make_rows (((Shared *) call->shared)->groups[piece->output], call,
                                 piece->batch.items, n_rows, &faults);
  if (((const Config *) call->config)->casts != NULL)
    buffer = cast_columns (call, piece->output, buffer, &faults);
  pst_call_emit_kept (call, piece->output, buffer, pst_call_settle (call, &faults, buffer));
  piece->batch.items += n_rows;
  piece->batch.n_items -= n_rows;
  return piece->batch.n_items > 0 ? PST_OUTCOME_MORE : PST_OUTCOME_DONE;
}

static const PstOperatorClass operator_class = {
  .shared_size = sizeof (Shared),
  .local_size = sizeof (Local),
  .piece_size = sizeof (Piece),
  .bind = bind_aggregate,
  .open = open_aggregate,
  .close = close_aggregate,
  .push = push,
  .finish = finish,
  .claim = claim,
  .prepare = prepare,
  .produce = produce,
};

/* clang-format off */
#define KEYS_PROPERTIES \
  { "Keys", PST_PROPERTY_INTEGER, N_ ("Expected groups"), \
    N_ ("How many groups to make room for at the start, within the memory limit; more still fit"), \
    .flags = PST_PROPERTY_ADVANCED, .minimum = 0, .maximum = G_MAXINT32, .group = N_ ("Memory") }, \
  { "KeysScale", PST_PROPERTY_CHOICE, N_ ("Scale of groups"), \
    N_ ("Without Keys, makes room for 500,000 groups (low), 5 million (medium) or 25 million (high)"), \
    .flags = PST_PROPERTY_ADVANCED, .choices = scales }

#define COUNT_DISTINCT_PROPERTIES \
  { "CountDistinctKeys", PST_PROPERTY_INTEGER, N_ ("Expected distinct values"), \
    N_ ("How many values a count-distinct makes room for, over all groups and within the memory limit"), \
    .flags = PST_PROPERTY_ADVANCED, .minimum = 0, .maximum = G_MAXINT32 }, \
  { "CountDistinctScale", PST_PROPERTY_CHOICE, N_ ("Scale of distinct values"), \
    N_ ("Without CountDistinctKeys, makes room for 500,000 values (low), 5 million (medium) or 25 million (high)"), \
    .flags = PST_PROPERTY_ADVANCED, .choices = scales }
/* clang-format on */

static const PstElementInfo key_info = {
  "key",
  N_ ("Group by"),
  N_ ("A column whose values make the groups. With none, all rows are one group."),
  (const PstPropertyInfo[]){
    { "column", PST_PROPERTY_COLUMN, N_ ("Column"),
      N_ ("The input column; its NULLs form one group"), .flags = PST_PROPERTY_REQUIRED },
    { "name", PST_PROPERTY_TEXT, N_ ("Name"), N_ ("Its name in the output, if that differs"),
      .flags = PST_PROPERTY_ADVANCED },
    PST_CHILD_COMPARISON_PROPERTIES,
    { NULL },
  },
};

static const PstElementInfo column_info = {
  "column",
  N_ ("Columns"),
  N_ ("A value to compute for each group."),
  (const PstPropertyInfo[]){
    PST_COLUMN_NAME_PROPERTY,
    { "operation", PST_PROPERTY_CHOICE, N_ ("Operation"),
      N_ ("What to compute; all but count-all pass over NULLs"), .flags = PST_PROPERTY_REQUIRED,
      .choices = operations },
    { "source", PST_PROPERTY_COLUMN, N_ ("Source"), N_ ("The input column; count-all has none") },
    { "type", PST_PROPERTY_TYPE, N_ ("Type"),
      N_ ("What the result is cast to; unless set, it keeps its own type"),
      .flags = PST_PROPERTY_ADVANCED },
    PST_CHILD_COMPARISON_PROPERTIES,
    COUNT_DISTINCT_PROPERTIES,
    { NULL },
  },
  .editor = PST_EDITOR_MEASURES,
};

static const PstElementInfo aggregation_info = {
  "aggregation",
  N_ ("More aggregations"),
  N_ ("Another grouping of the same rows, with an output of its own."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Output"), N_ ("The name of the output"),
      .flags = PST_PROPERTY_REQUIRED },
    KEYS_PROPERTIES,
    { NULL },
  },
  (const PstElementInfo *const[]){ &key_info, &column_info, NULL },
};

const PstComponentInfo pst_aggregate_info = {
  { "aggregate", N_ ("Aggregate"),
    N_ ("Groups rows, and counts, sums, averages or finds the extremes of each group."),
    (const PstPropertyInfo[]){
      PST_COMPARISON_PROPERTIES, KEYS_PROPERTIES, COUNT_DISTINCT_PROPERTIES, { NULL } },
    (const PstElementInfo *const[]){ &key_info, &column_info, &aggregation_info, NULL } },
  PST_CATEGORY_TRANSFORM,
  "pst-aggregate-symbolic",
  N_ ("group by total summarise distinct min max mean"),
  pst_one_input,
  pst_one_output,
  "aggregation",
  &operator_class,
  .heading = PST_HEADING_RESHAPE,
  .blocking = PST_BLOCKING_FULLY,
};
