/* One execution of a divided flow. The first step finds the cuts, a shard notes what it has
 * counted, and the last step starts from the sum of that, so its report is that of a single run. */

#include "config.h"

#include "components/sources/pst-flat-file-tally.h"
#include "components/sources/pst-row-findings.h"
#include "controlflow/pst-run-private.h"
#include "pst-error.h"
#include "shard/pst-shard-folder.h"
#include "shard/pst-shard-hooks.h"
#include "shard/pst-shard-plan.h"

typedef struct
{
  PstDividedFlow *divided;
  PstShard *shard;
  PstFlow *flow;
  PstArena *arena;
  const char *key; /* of this flow in this pass; its files' names start with it */
  guint first;     /* the shards whose results count here: this one, or in the last step */
  guint end;       /* all, or the one that had the pass */
  GVariant *inputs;
  const PstNode *culprit; /* nullable */
} Execution;

static PstNode *
get_node (const Execution *self, guint index)
{
  return self->divided->plan->nodes->pdata[index];
}

static PstShardPlacement *
get_placement (const Execution *self, guint index)
{
  return pst_divided_flow_get (self->divided, get_node (self, index));
}

static gboolean
is_cut (const Execution *self, guint index)
{
  return !self->shard->division->is_loop && get_node (self, index)->n_inputs == 0
         && get_placement (self, index)->side == PST_SIDE_DIVIDED && get_node (self, index)->runs;
}

static GVariant *
list_inputs (Execution *self, GError **error)
{
  g_auto (GVariantBuilder) inputs = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (PST_INPUTS_TYPE));

  for (guint i = 0; i < self->divided->n_bound; i++)
    if (get_placement (self, i)->is_in_shards && get_node (self, i)->info != NULL
        && !pst_inputs_add (&inputs, get_node (self, i)->settings, error))
      {
        self->culprit = get_node (self, i);
        return NULL;
      }
  return g_variant_ref_sink (g_variant_builder_end (&inputs));
}

static gboolean
survey (Execution *self, GError **error)
{
  g_auto (GVariantBuilder) all = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a{s" PST_CUTS_TYPE "}"));

  for (guint i = 0; i < self->divided->n_bound; i++)
    {
      const PstNode *source = get_node (self, i);
      GVariant *cuts;

      if (!is_cut (self, i))
        continue;
      self->culprit = source;
      cuts = pst_node_is (source, "database-source")
               ? pst_key_ranges_survey (source, self->shard->n_shards, error)
               : pst_file_cuts_survey (source, self->shard->n_shards, error);
      if (cuts == NULL)
        return FALSE;
      g_variant_builder_add (&all, "{s@*}", source->name, cuts);
    }
  pst_shard_add_to_note (self->shard, "cuts", g_variant_builder_end (&all));
  pst_shard_add_to_note (self->shard, "inputs", self->inputs);
  return TRUE;
}

/* Of the files with those @names, shard by shard. */
static const char **
list_paths (const Execution *self, const char *const *names)
{
  gsize n_names = g_strv_length ((char **) names);
  const char **paths =
    pst_arena_new0 (self->arena, const char *, n_names *(self->end - self->first) + 1);
  const char **next = paths;

  for (guint index = self->first; index < self->end; index++)
    {
      g_autofree char *folder = self->shard->attempt != NULL
                                  ? g_strdup (self->shard->attempt)
                                  : pst_shard_folder_dup_results (self->shard->folder, index);

      for (gsize i = 0; i < n_names; i++)
        *next++ = pst_arena_printf (self->arena, "%s/%s-%s", folder, self->key, names[i]);
    }
  return paths;
}

static void
name_files (const Execution *self, const char *const *origins)
{
  for (guint i = 0; i < self->divided->handovers->len; i++)
    {
      const PstHandoverFiles *files =
        &g_array_index (self->divided->handovers, PstHandoverFiles, i);

      files->config->paths = list_paths (self, files->names);
      files->config->origins = origins;
    }
  for (guint i = 0; i < self->divided->n_bound; i++)
    {
      PstShare *share = &get_placement (self, i)->share;
      const char **paths;

      if (get_placement (self, i)->side != PST_SIDE_DIVIDED
          || !pst_node_is (get_node (self, i), "flat-file-destination"))
        continue;
      paths = list_paths (
        self, (const char *const[]){ pst_arena_printf (self->arena, "%u.text", i), NULL });
      *share = self->shard->step == PST_STEP_LAST ? (PstShare){ .parts = paths }
                                                  : (PstShare){ .part = paths[0] };
      get_node (self, i)->share = share;
    }
}

/* (nullable) */
static GVariant *
dup_cuts (const Execution *self, const PstNode *source)
{
  g_autoptr (GVariant) all = pst_note_dup_array (self->shard->job, "cuts", "a{s" PST_CUTS_TYPE "}");

  return g_variant_lookup_value (all, source->name, NULL);
}

static gboolean
cut_source (Execution *self, guint index, GError **error)
{
  PstNode *source = get_node (self, index);
  g_autoptr (GVariant) cuts = dup_cuts (self, source);
  PstShare *share = &get_placement (self, index)->share;

  if (cuts == NULL)
    return pst_fail (
      error, _ ("the first step of the job did not come to this data flow; start the job again"));
  *share =
    (PstShare){ self->shard->index, self->shard->n_shards,
                .findings = pst_arena_alloc0 (self->arena, source->outputs[0].schema.n_columns) };
  source->share = share;
  if (pst_node_is (source, "database-source"))
    return pst_key_ranges_apply (cuts, source, self->divided->plan, share, error);
  pst_file_cuts_apply (cuts, share);
  return TRUE;
}

static gboolean
prepare_shard (Execution *self, GError **error)
{
  g_autoptr (GVariant) surveyed = pst_note_dup_array (self->shard->job, "inputs", PST_INPUTS_TYPE);

  if (!self->shard->division->is_loop && !pst_inputs_compare (surveyed, self->inputs, error))
    return FALSE;
  for (guint i = 0; i < self->divided->n_bound; i++)
    if (is_cut (self, i) && !cut_source (self, i, error))
      return FALSE;
  name_files (self, NULL);
  return TRUE;
}

static GVariant *
list_counters (const PstCounter *counters, guint n_counters)
{
  g_auto (GVariantBuilder) list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("at"));

  for (guint i = 0; i < n_counters; i++)
    g_variant_builder_add (&list, "t", (guint64) counters[i]);
  return g_variant_builder_end (&list);
}

/* Of the rows that came to a node: those that another step counts too. */
static guint64
count_repeated_rows (const Execution *self, const PstNode *node)
{
  gboolean is_first = self->shard->division->is_loop || self->shard->index == 0;
  guint64 n_rows = 0;

  for (const PstInlet *inlet = node->inputs; inlet < node->inputs + node->n_inputs; inlet++)
    {
      const PstNode *upstream = inlet->path->node;
      const PstShardPlacement *placement = get_placement (self, upstream->index);

      if (placement->side == PST_SIDE_WHOLE && (placement->is_in_last || !is_first))
        n_rows += ((const PstStage *) self->flow->stages->pdata[upstream->index])
                    ->output_rows[inlet->path - upstream->outputs];
    }
  return n_rows;
}

static GVariant *
describe_stage (const Execution *self, const PstStage *stage, PstSecrets *secrets)
{
  gboolean has_read_text = pst_node_is (stage->node, "flat-file-source")
                           && get_placement (self, stage->node->index)->is_in_shards;
  PstCounter counts[PST_N_COUNTS];
  const PstShare *share = stage->node->share;
  const guint8 *findings = share != NULL ? share->findings : NULL;
  g_auto (GVariantBuilder) messages = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_STRING_ARRAY);

  for (guint i = 0; i < PST_N_COUNTS; i++)
    {
      const char *message = stage->first_handled[i].message;
      g_autofree char *masked = pst_secrets_mask (secrets, message != NULL ? message : "");

      counts[i] =
        stage->counts[i]
        - (i == PST_COUNT_IN && stage->node->runs ? count_repeated_rows (self, stage->node) : 0);
      g_variant_builder_add_value (&messages,
                                   g_variant_new_take_string (g_utf8_make_valid (masked, -1)));
    }
  return g_variant_new (
    "(@at@atas@ayut)", list_counters (counts, PST_N_COUNTS),
    list_counters (stage->output_rows, stage->node->n_outputs), &messages,
    g_variant_new_fixed_array (G_VARIANT_TYPE_BYTE, findings,
                               findings != NULL ? stage->node->outputs[0].schema.n_columns : 0, 1),
    has_read_text ? pst_flat_file_count_unended (stage->shared) : 0,
    (guint64) get_placement (self, stage->node->index)->digest);
}

/* A file that changed while it was being read may have given rows of both versions. */
static gboolean
note_work (Execution *self, PstSecrets *secrets, GError **error)
{
  g_auto (GVariantBuilder) origins = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE_STRING_ARRAY);
  g_auto (GVariantBuilder) stages = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" PST_COUNTERS_TYPE));

  if (!pst_inputs_check (self->inputs, error))
    return FALSE;
  for (guint i = 0; i < self->flow->origins->len; i++)
    g_variant_builder_add (&origins, "s", g_array_index (self->flow->origins, PstText, i).data);
  for (guint i = 0; i < self->divided->n_bound; i++)
    g_variant_builder_add_value (&stages,
                                 describe_stage (self, self->flow->stages->pdata[i], secrets));
  pthread_mutex_lock (&self->shard->lock);
  g_hash_table_insert (self->shard->works, g_strdup (self->key),
                       g_variant_ref_sink (g_variant_new ("(@*asa" PST_COUNTERS_TYPE ")",
                                                          self->inputs, &origins, &stages)));
  pthread_mutex_unlock (&self->shard->lock);
  return TRUE;
}

static void
add_counters (PstCounter *counters, guint n_counters, GVariant *stage, guint member)
{
  g_autoptr (GVariant) list = g_variant_get_child_value (stage, member);
  gsize n_listed;
  const guint64 *listed = g_variant_get_fixed_array (list, &n_listed, sizeof *listed);

  for (gsize i = 0; i < MIN (n_counters, n_listed); i++)
    counters[i] += listed[i];
}

static void
add_to_stage (const Execution *self, guint index, GVariant *counted)
{
  PstStage *stage = self->flow->stages->pdata[index];
  PstShare *share = &get_placement (self, index)->share;
  g_autoptr (GVariant) found = g_variant_get_child_value (counted, 3);
  g_auto (GStrv) messages = NULL;
  guint n_unended;
  gsize n_findings;
  const guint8 *findings = g_variant_get_fixed_array (found, &n_findings, 1);

  add_counters (stage->counts, PST_N_COUNTS, counted, 0);
  add_counters (stage->output_rows, stage->node->n_outputs, counted, 1);
  g_variant_get_child (counted, 4, "u", &n_unended);
  get_placement (self, index)->n_unended += n_unended;
  g_variant_get_child (counted, 2, "^as", &messages);
  for (guint i = 0; i < PST_N_COUNTS && messages[i] != NULL; i++)
    if (stage->first_handled[i].message == NULL && *messages[i] != '\0')
      stage->first_handled[i].message = g_strdup (messages[i]);
  if (!is_cut (self, index))
    return;
  if (share->findings == NULL)
    share->findings = pst_arena_alloc0 (self->arena, stage->node->outputs[0].schema.n_columns);
  for (gsize i = 0; i < MIN (n_findings, stage->node->outputs[0].schema.n_columns); i++)
    share->findings[i] = MAX (share->findings[i], findings[i]);
}

static gboolean
check_table (Execution *self, guint shard, const PstNode *node, GVariant *counted, GError **error)
{
  g_autoptr (GVariant) cuts = is_cut (self, node->index) && pst_node_is (node, "database-source")
                                ? dup_cuts (self, node)
                                : NULL;
  PstCounter counts[PST_N_COUNTS] = { 0 };
  guint64 digest;

  add_counters (counts, PST_N_COUNTS, counted, 0);
  if (cuts != NULL)
    pst_key_ranges_check_count (cuts, node, shard, counts[PST_COUNT_IN]);
  g_variant_get_child (counted, 5, "t", &digest);
  if (pst_digest_compare (get_placement (self, node->index), shard, digest, error))
    return TRUE;
  self->culprit = node;
  return FALSE;
}

/* What every shard read whole counts once. */
static gboolean
take_work (Execution *self, guint index, GVariant *work, GError **error)
{
  g_autoptr (GVariant) inputs = g_variant_get_child_value (work, 0);
  g_autoptr (GVariant) stages = g_variant_get_child_value (work, 2);

  if (!pst_inputs_compare (inputs, self->inputs, error))
    return FALSE;
  if (g_variant_n_children (stages) != self->divided->n_bound)
    return pst_fail (
      error, _ ("a shard planned the flow in another way than this step; start the job again"));
  for (guint i = 0; i < self->divided->n_bound; i++)
    {
      const PstShardPlacement *placement = get_placement (self, i);
      g_autoptr (GVariant) counted = g_variant_get_child_value (stages, i);

      if (!check_table (self, index, get_node (self, i), counted, error))
        return FALSE;
      if (placement->side == PST_SIDE_COMBINING)
        add_counters (&get_placement (self, i)->n_combined, 1, counted, 0);
      else if (placement->is_in_shards && !placement->is_in_last
               && (placement->side == PST_SIDE_DIVIDED || index == self->first))
        add_to_stage (self, i, counted);
    }
  return TRUE;
}

/* Only a source of JSON, XML or sheets finds a column absent. */
static gboolean
check_findings (Execution *self, GError **error)
{
  for (guint i = 0; i < self->divided->n_bound; i++)
    if (is_cut (self, i)
        && memchr (get_placement (self, i)->share.findings, PST_FINDING_ABSENT,
                   get_node (self, i)->outputs[0].schema.n_columns)
             != NULL
        && !pst_row_source_check_findings (get_node (self, i)->config,
                                           get_placement (self, i)->share.findings, error))
      {
        self->culprit = get_node (self, i);
        return FALSE;
      }
  return TRUE;
}

static gboolean
prepare_last (Execution *self, GError **error)
{
  char **origins = NULL;

  for (guint index = self->first; index < self->end; index++)
    {
      g_autofree char *key = g_strdup_printf ("%u/%s", index, self->key);
      GVariant *work = g_hash_table_lookup (self->shard->works, key);

      if (work == NULL)
        return pst_fail (error,
                         _ ("shard %u/%u did not run this data flow, so it saw other values than "
                            "this step; start the job again"),
                         index + 1, self->shard->n_shards);
      if (!take_work (self, index, work, error))
        return FALSE;
      if (origins == NULL)
        g_variant_get_child (work, 1, "^as", &origins);
      if (index == self->first)
        pst_plan_own (self->divided->plan, origins, (GDestroyNotify) g_strfreev);
    }
  name_files (self, (const char *const *) origins);
  return check_findings (self, error);
}

static gboolean
prepare (Execution *self, GError **error)
{
  const PstShard *shard = self->shard;
  gboolean takes_all = shard->step == PST_STEP_LAST && !shard->division->is_loop;

  self->key = pst_arena_printf (self->arena, "%u-%u", shard->pass, self->divided->number);
  self->first = shard->division->is_loop ? shard->pass % shard->n_shards : shard->index;
  self->end = takes_all ? shard->n_shards : self->first + 1;
  self->inputs =
    pst_plan_own (self->divided->plan, list_inputs (self, error), (GDestroyNotify) g_variant_unref);
  if (self->inputs == NULL)
    return FALSE;
  if (shard->step == PST_STEP_FIRST)
    return survey (self, error);
  return shard->step == PST_STEP_SHARD ? prepare_shard (self, error) : prepare_last (self, error);
}

/* An Aggregate has counted the shards' groups as its rows. */
static void
complete_report (const Execution *self, PstState state)
{
  for (guint i = 0; i < self->divided->n_bound; i++)
    {
      const PstShardPlacement *placement = get_placement (self, i);

      if (placement->side == PST_SIDE_COMBINING)
        ((PstStage *) self->flow->stages->pdata[i])->counts[PST_COUNT_IN] = placement->n_combined;
      if (state == PST_STATE_SUCCEEDED)
        pst_flat_file_warn_of_unended (get_node (self, i)->settings, placement->n_unended);
    }
}

PstState
pst_shard_execute_flow (PstTask *task, PstFlow *flow)
{
  PstDividedFlow *divided = (PstDividedFlow *) flow->plan->divider;
  Execution self = { divided, divided->shard, flow, &divided->plan->arena };
  g_autoptr (GError) error = NULL;
  PstState state = prepare (&self, &error) ? pst_flow_execute (flow) : PST_STATE_FAILED;

  if (self.shard->step == PST_STEP_LAST)
    complete_report (&self, state);
  if (state == PST_STATE_SUCCEEDED && self.shard->step == PST_STEP_SHARD)
    note_work (&self, task->run->snapshot->secrets, &error);
  if (error == NULL)
    return state;
  if (flow->is_cancelled || g_cancellable_is_cancelled (pst_task_get_cancellable (task)))
    return PST_STATE_CANCELLED;
  pst_settings_report (self.culprit != NULL ? self.culprit->settings : divided->plan->settings,
                       PST_SEVERITY_ERROR, NULL, "%s", error->message);
  return PST_STATE_FAILED;
}
