#include "config.h"

#include "shard/pst-shard-plan.h"

#include "components/transforms/pst-aggregate-parts.h"
#include "dataflow/pst-ordering.h"
#include "shard/pst-shard-hooks.h"

static PstOutcome
claim_nothing (PstCall *call)
{
  return PST_OUTCOME_END;
}

static const PstOperatorClass idle_class = { .claim = claim_nothing };

static gconstpointer
bind_handover (PstBinder *binder)
{
  pst_binder_start_tree (binder);
  pst_binder_keep_order (binder);
  pst_binder_pass (binder, 0, 0);
  return pst_binder_new (binder, PstHandover, 1);
}

static const PstOperatorClass unbound_handover_class = { .bind = bind_handover };

static void
begin (PstDivider *divider, PstPlan *plan, const GPtrArray *nodes)
{
  PstDividedFlow *self = (PstDividedFlow *) divider;

  self->plan = plan;
  if (!self->shard->division->is_loop)
    pst_divided_flow_find_references (self, nodes);
}

static gboolean
is_divided (PstDividedFlow *self, const PstInlet *inlet)
{
  return inlet->path != NULL
         && pst_divided_flow_get (self, inlet->path->node)->side == PST_SIDE_DIVIDED;
}

static void
insert_handover (PstDividedFlow *self, const PstNode *node, PstInlet *inlet)
{
  PstNode *handover = pst_plan_make_node (self->plan, node->settings, 1, 1);

  handover->operator_class = &unbound_handover_class;
  handover->inputs[0] = *inlet;
  handover->outputs[0].has_links = TRUE;
  pst_divided_flow_get (self, handover)->side = PST_SIDE_HANDOVER;
  pst_plan_bind_node (self->plan, handover);
  if (handover->config != NULL)
    g_hash_table_insert (self->handed, handover->started_tree, inlet->path->tree);
  inlet->path = &handover->outputs[0];
}

static const PstTree *
get_tree (const PstNode *node, guint input)
{
  return node->inputs[input].path != NULL ? node->inputs[input].path->tree : NULL;
}

static const PstTree *
get_undivided_tree (const PstDividedFlow *self, const PstTree *tree)
{
  const PstTree *left = g_hash_table_lookup (self->handed, tree);

  return left != NULL ? left : tree;
}

/* Branches of one tree meet again in source order, which is lost if they are handed over apart. */
static void
check_union (PstDividedFlow *self, const PstNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    for (guint j = 0; j < i; j++)
      if (get_tree (node, i) != get_tree (node, j)
          && get_undivided_tree (self, get_tree (node, i))
               == get_undivided_tree (self, get_tree (node, j)))
        {
          pst_divided_flow_refuse (
            self, node, NULL,
            _ ("it would run in the last step, where the branches of one source cannot be put back "
               "in order; unite those in a Union All of their own, above anything that writes"));
          return;
        }
}

static void
before_bind (PstDivider *divider, PstNode *node)
{
  PstDividedFlow *self = (PstDividedFlow *) divider;
  PstShardPlacement *placement = pst_divided_flow_get (self, node);

  if (placement->side == PST_SIDE_HANDOVER)
    return;
  placement->side = pst_divided_flow_choose_side (self, node);
  for (PstInlet *inlet = node->inputs;
       placement->side == PST_SIDE_LAST && inlet < node->inputs + node->n_inputs; inlet++)
    if (is_divided (self, inlet))
      {
        /* Nothing else takes rows from its handover. */
        node->has_side_effects |= node->is_watcher;
        insert_handover (self, node, inlet);
      }
  if (pst_node_is (node, "union-all"))
    check_union (self, node);
}

/* A whole node runs in each step that has a use for it. */
static void
find_uses (PstDividedFlow *self)
{
  PstNode **nodes = (PstNode **) self->plan->nodes->pdata;

  for (guint i = self->n_bound; i-- > 0;)
    {
      PstShardPlacement *placement = pst_divided_flow_get (self, nodes[i]);

      placement->is_in_shards |= nodes[i]->runs && placement->side == PST_SIDE_DIVIDED;
      placement->is_in_last |=
        nodes[i]->runs
        && (placement->side > PST_SIDE_DIVIDED
            || (placement->side == PST_SIDE_WHOLE && nodes[i]->has_side_effects));
      for (guint input = 0; input < nodes[i]->n_inputs; input++)
        {
          PstShardPlacement *upstream =
            pst_divided_flow_get (self, nodes[i]->inputs[input].path->node);

          if (upstream->side != PST_SIDE_WHOLE)
            continue;
          upstream->is_in_shards |= placement->is_in_shards;
          upstream->is_in_last |= placement->is_in_last;
        }
    }
}

/* A node for a plan that has been pruned already. */
static PstNode *
add_node (PstDividedFlow *self,
          const PstNode *owner,
          guint n_inputs,
          guint n_outputs,
          const PstOperatorClass *operator_class,
          gconstpointer config)
{
  PstNode *node = pst_plan_make_node (self->plan, owner->settings, n_inputs, n_outputs);

  node->operator_class = operator_class;
  node->config = config;
  node->runs = TRUE;
  node->index = self->plan->nodes->len;
  g_ptr_array_add (self->plan->nodes, node);
  if (n_outputs > 0)
    pst_binder_start_tree (&(PstBinder){ self->plan, node });
  return node;
}

static PstInlet
lay_path (PstDividedFlow *self, PstPath *path, const PstGrouping *grouping)
{
  PstBinder binder = { self->plan, path->node };

  for (guint i = 0; i < grouping->n_measures; i++)
    {
      PstType type = pst_measure_get_part_type (&grouping->measures[i]);

      g_ptr_array_add (path->columns, (gpointer) pst_binder_make_column (&binder, NULL, "", &type));
    }
  path->schema = (PstSchema){ path->columns->len, (const PstColumn **) path->columns->pdata };
  path->needs =
    memset (pst_arena_alloc (&self->plan->arena, path->columns->len), TRUE, path->columns->len);
  path->is_connected = TRUE;
  path->tree = path->node->started_tree;
  path->slot = path->tree->n_slots++;
  return (PstInlet){ path, path->node->name, path->needs };
}

static const char *
name_file (PstDividedFlow *self, const PstNode *node, guint part)
{
  return pst_arena_printf (&self->plan->arena, "%u-%u.raw", node->index, part);
}

/* With room for @n_names. */
static PstHandoverFiles
list_handover (PstDividedFlow *self, PstHandover *config, guint n_names)
{
  PstHandoverFiles files = { config != NULL ? config
                                            : pst_arena_new0 (&self->plan->arena, PstHandover, 1),
                             pst_arena_new0 (&self->plan->arena, const char *, n_names + 1) };

  g_array_append_val (self->handovers, files);
  return files;
}

static void
give_parts (PstDividedFlow *self, const PstNode *aggregate, const GArray *parts)
{
  PstNode *giver = add_node (self, aggregate, 1, parts->len, aggregate->operator_class,
                             pst_aggregate_config_new_giving (parts, &self->plan->arena));

  giver->inputs[0] = aggregate->inputs[0];
  giver->holds_rows = TRUE;
  for (guint i = 0; i < parts->len; i++)
    {
      const PstAggregatePart *part = &g_array_index (parts, PstAggregatePart, i);
      PstHandoverFiles files = list_handover (self, NULL, 1);

      files.config->places = part->places;
      files.names[0] = name_file (self, aggregate, i);
      add_node (self, aggregate, 1, 0, &pst_handover_writer_class, files.config)->inputs[0] =
        lay_path (self, &giver->outputs[i], &part->grouping);
    }
}

static void
take_parts (PstDividedFlow *self, PstNode *aggregate, const GArray *parts)
{
  const PstAggregateConfig *config = aggregate->config;

  aggregate->n_inputs = config->n_outputs;
  aggregate->inputs = pst_arena_new (&self->plan->arena, PstInlet, config->n_outputs);
  aggregate->config = pst_aggregate_config_new_taking (config, &self->plan->arena);
  for (guint output = 0; output < config->n_outputs; output++)
    {
      PstHandoverFiles files = list_handover (self, NULL, parts->len);

      files.config->has_gaps = TRUE;
      for (guint i = 0; i < parts->len; i++)
        if (g_array_index (parts, PstAggregatePart, i).output == output)
          *files.names++ = name_file (self, aggregate, i);
      aggregate->inputs[output] = lay_path (
        self, add_node (self, aggregate, 0, 1, &pst_handover_reader_class, files.config)->outputs,
        &config->groupings[output]);
    }
}

static void
split_aggregate (PstDividedFlow *self, PstNode *aggregate)
{
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (PstAggregatePart));

  for (guint i = 0; i < aggregate->n_outputs; i++)
    if (aggregate->outputs[i].is_connected)
      pst_aggregate_list_parts (aggregate->config, i, aggregate->outputs[i].needs,
                                &self->plan->arena, parts);
  if (self->shard->step == PST_STEP_LAST)
    take_parts (self, aggregate, parts);
  else if (parts->len > 0)
    give_parts (self, aggregate, parts);
}

/* In the last step, a Row Count still stores its count and a destination still writes its file. */
static gboolean
is_active (PstDividedFlow *self, const PstNode *node)
{
  const PstShardPlacement *placement = pst_divided_flow_get (self, node);

  if (node->is_watcher && placement->side == PST_SIDE_WHOLE)
    return is_active (self, node->inputs[0].path->node);
  if (self->shard->step == PST_STEP_LAST)
    return placement->is_in_last || (placement->is_in_shards && node->has_side_effects);
  return self->shard->step == PST_STEP_SHARD && placement->is_in_shards;
}

static void
add_digest (PstDividedFlow *self, const PstNode *source)
{
  gconstpointer config = pst_digest_config_new (self, source);

  if (config != NULL)
    add_node (self, source, 1, 0, &pst_digest_class, config)->inputs[0] =
      (PstInlet){ source->outputs, source->name, source->outputs->needs };
}

static void
after_prune (PstDivider *divider)
{
  PstDividedFlow *self = (PstDividedFlow *) divider;
  PstShardStep step = self->shard->step;

  self->n_bound = self->plan->nodes->len;
  find_uses (self);
  for (guint i = 0; i < self->n_bound; i++)
    {
      PstNode *node = self->plan->nodes->pdata[i];
      PstSide side = pst_divided_flow_get (self, node)->side;

      add_digest (self, node);
      if (node->runs && side == PST_SIDE_COMBINING && step != PST_STEP_FIRST)
        split_aggregate (self, node);
      if (node->runs && side == PST_SIDE_HANDOVER && step != PST_STEP_FIRST)
        {
          node->operator_class =
            step == PST_STEP_LAST ? &pst_handover_reader_class : &pst_handover_writer_class;
          list_handover (self, (PstHandover *) node->config, 1).names[0] =
            name_file (self, node, 0);
        }
      else if (!is_active (self, node))
        node->operator_class = &idle_class;
    }
}

static void
divided_flow_free (gpointer data)
{
  PstDividedFlow *self = data;

  g_hash_table_unref (self->placements);
  g_hash_table_unref (self->handed);
  g_array_unref (self->handovers);
  g_free (self);
}

PstPlan *
pst_shard_plan_flow (PstSettings *flow)
{
  PstShard *shard = pst_settings_get_context (flow)->snapshot->shard;
  PstDividedFlow *self;
  PstPlan *plan;
  guint number = 0;

  while (shard != NULL && number < shard->division->flows->len
         && ((const PstExecutable *) shard->division->flows->pdata[number])->element
              != pst_settings_get_element (flow))
    number++;
  if (shard == NULL || number == shard->division->flows->len)
    return pst_plan_new (flow);
  self = g_new (PstDividedFlow, 1);
  *self = (PstDividedFlow){ { begin, before_bind, after_prune },
                            shard,
                            number,
                            .placements = g_hash_table_new (NULL, NULL),
                            .handed = g_hash_table_new (NULL, NULL),
                            .handovers = g_array_new (FALSE, FALSE, sizeof (PstHandoverFiles)) };
  plan = pst_plan_new_divided (flow, &self->divider);
  pst_plan_own (plan, self, divided_flow_free);
  return plan;
}
