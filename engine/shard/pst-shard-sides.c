/* On which side of the cut each node of a flow is. Whatever is left to the last step gets all of
 * its rows in the order of a single run, so that is never wrong. */

#include "config.h"

#include "components/pst-file-options.h"
#include "shard/pst-shard-plan.h"

/* They treat each row by itself, and keep the order. */
static const char *const row_by_row[] = {
  "audit",
  "character-map",
  "conditional-split",
  "copy-column",
  "data-cleansing",
  "data-conversion",
  "data-mining-query",
  "derived-column",
  "flat-file-destination",
  "import-column",
  "multicast",
  "row-count",
  "unpivot",
  NULL,
};

/* So do these with input 0, given all of the other. */
static const char *const matchers[] = { "fuzzy-lookup", "join", "lookup", "term-lookup", NULL };

/* Transforms that change something outside the flow, as destinations do. */
static const char *const writers[] = { "cache-transform", "database-command", "export-column",
                                       NULL };

/* Within a pass, which one shard has to itself, only these must be left to the last step too. */
static const char *const unrepeatable[] = { "script-source", "script-transform",
                                            "slowly-changing-dimension", NULL };

static gboolean
is_among (const PstNode *node, const char *const *tags)
{
  return node->info != NULL && g_strv_contains (tags, node->info->element.tag);
}

gboolean
pst_node_is (const PstNode *node, const char *tag)
{
  return is_among (node, (const char *const[]){ tag, NULL });
}

PstShardPlacement *
pst_divided_flow_get (PstDividedFlow *self, const PstNode *node)
{
  PstShardPlacement *placement = g_hash_table_lookup (self->placements, node);

  if (placement == NULL)
    g_hash_table_insert (self->placements, (gpointer) node,
                         placement = pst_arena_new0 (&self->plan->arena, PstShardPlacement, 1));
  return placement;
}

void
pst_divided_flow_refuse (PstDividedFlow *self,
                         const PstNode *node,
                         const char *key,
                         const char *reason)
{
  if (self->shard->refusals != NULL)
    pst_refuse_shards (self->shard->refusals, pst_settings_get_element (node->settings), key, "%s",
                       reason);
  else
    pst_settings_report (node->settings, PST_SEVERITY_ERROR, key, _ ("cannot run in shards: %s"),
                         reason);
}

static const PstNode *
get_upstream (const PstNode *node, guint input)
{
  return node->inputs[input].path != NULL ? node->inputs[input].path->node : NULL;
}

/* Those whose main rows come from a source without passing an Aggregate. The links may form a
 * cycle, which is reported later. */
static GHashTable *
list_uncombined (const GPtrArray *nodes)
{
  GHashTable *found = g_hash_table_new (NULL, NULL);

  for (gboolean has_grown = TRUE; has_grown;)
    {
      has_grown = FALSE;
      for (guint i = 0; i < nodes->len; i++)
        {
          PstNode *node = nodes->pdata[i];
          gboolean is_so = node->n_inputs == 0;

          for (guint input = 0;
               input < (is_among (node, matchers) ? MIN (node->n_inputs, 1) : node->n_inputs);
               input++)
            is_so |= g_hash_table_contains (found, get_upstream (node, input));
          if (is_so && !pst_node_is (node, "aggregate"))
            has_grown |= g_hash_table_add (found, node);
        }
    }
  return found;
}

static void
mark_references (PstDividedFlow *self, const PstNode *matcher)
{
  g_autoptr (GPtrArray) pending = g_ptr_array_new ();

  for (guint input = 1; input < matcher->n_inputs; input++)
    g_ptr_array_add (pending, (gpointer) get_upstream (matcher, input));
  while (pending->len > 0)
    {
      const PstNode *node = g_ptr_array_remove_index (pending, pending->len - 1);

      if (node == NULL || pst_divided_flow_get (self, node)->is_reference)
        continue;
      pst_divided_flow_get (self, node)->is_reference = TRUE;
      for (guint input = 0; input < node->n_inputs; input++)
        g_ptr_array_add (pending, (gpointer) get_upstream (node, input));
    }
}

void
pst_divided_flow_find_references (PstDividedFlow *self, const GPtrArray *nodes)
{
  g_autoptr (GHashTable) uncombined = list_uncombined (nodes);
  const PstNode *matcher = NULL;
  gboolean has_rows = FALSE;

  for (guint i = 0; i < nodes->len; i++)
    {
      const PstNode *node = nodes->pdata[i];

      if (is_among (node, matchers) && node->n_inputs > 1
          && g_hash_table_contains (uncombined, node))
        mark_references (self, matcher = node);
    }
  for (guint i = 0; i < nodes->len; i++)
    has_rows |= ((const PstNode *) nodes->pdata[i])->n_inputs == 0
                && !pst_divided_flow_get (self, nodes->pdata[i])->is_reference;
  if (matcher != NULL && !has_rows)
    pst_divided_flow_refuse (
      self, matcher, NULL,
      _ ("it matches rows against others from the same source, so every shard would need them all; "
         "read the reference with a source of its own"));
}

static gboolean
has_side_effects (const PstNode *node)
{
  return is_among (node, writers)
         || (node->info->category == PST_CATEGORY_DESTINATION && !is_among (node, row_by_row));
}

static const char *
find_unknown (const PstDividedFlow *self, const PstNode *node)
{
  return pst_unknowns_find (self->shard->division->unknowns,
                            pst_settings_get_element (node->settings));
}

static gboolean
reads_standard_input (const PstNode *source)
{
  return pst_element_info_find_property (&source->info->element, "Path") != NULL
         && g_strcmp0 (pst_settings_get_input_path (source->settings), "/dev/stdin") == 0;
}

/* Why shards cannot read its rows, or NULL. */
static char *
find_obstacle (const PstDividedFlow *self, const PstNode *source, gboolean is_cut)
{
  const char *unknown = find_unknown (self, source);
  g_autoptr (GError) error = NULL;

  if (unknown != NULL)
    return g_strdup_printf (
      _ ("it depends on %s, which a task changes that only the last step runs"), unknown);
  if (is_among (source, unrepeatable))
    return g_strdup (
      _ ("a script's rows cannot be divided; write them to a file in an earlier data flow"));
  if (reads_standard_input (source))
    return g_strdup (_ ("only one process can read standard input; save it to a file first"));
  if (is_cut && pst_node_is (source, "database-source"))
    return pst_key_ranges_check (source->settings, &error) ? NULL : g_strdup (error->message);
  if (is_cut && pst_element_info_find_property (&source->info->element, "Path") == NULL)
    return g_strdup (_ ("only the rows of files and databases can be divided"));
  return NULL;
}

/* In a loop it is no error by itself, and is told only if no source at all is left. */
static PstSide
place_source (PstDividedFlow *self, const PstNode *source)
{
  gboolean is_loop = self->shard->division->is_loop;
  gboolean is_whole = !is_loop && pst_divided_flow_get (self, source)->is_reference;
  g_autofree char *obstacle = find_obstacle (self, source, !is_loop && !is_whole);

  if (obstacle == NULL && !is_whole && self->shard->refusals != NULL)
    self->shard->has_any_rows = TRUE;
  if (obstacle == NULL)
    return is_whole ? PST_SIDE_WHOLE : PST_SIDE_DIVIDED;
  if (!is_whole && !is_loop)
    pst_divided_flow_refuse (self, source, NULL, obstacle);
  else if (is_loop && self->shard->obstacles != NULL)
    pst_refuse_shards (self->shard->obstacles, pst_settings_get_element (source->settings), NULL,
                       "%s", obstacle);
  return PST_SIDE_LAST;
}

/* An Aggregate gives its rows in the last step. */
static PstSide
get_input_side (PstDividedFlow *self, const PstNode *node, guint input)
{
  const PstNode *upstream = get_upstream (node, input);
  PstSide side = upstream != NULL ? pst_divided_flow_get (self, upstream)->side : PST_SIDE_WHOLE;

  return side > PST_SIDE_DIVIDED ? PST_SIDE_LAST : side;
}

static gboolean
has_one_tree (const PstNode *node)
{
  for (guint i = 1; i < node->n_inputs; i++)
    if (node->inputs[i].path == NULL || node->inputs[0].path == NULL
        || node->inputs[i].path->tree != node->inputs[0].path->tree)
      return FALSE;
  return TRUE;
}

/* For a component that gets divided rows and none from the last step. */
static PstSide
place_transform (PstDividedFlow *self, const PstNode *node)
{
  gboolean is_full_join =
    pst_node_is (node, "join")
    && g_strcmp0 (pst_settings_get_text (node->settings, "JoinType"), "full") == 0;

  if (is_among (node, row_by_row))
    return PST_SIDE_DIVIDED;
  if (pst_node_is (node, "aggregate"))
    return PST_SIDE_COMBINING;
  /* Rows of several trees come input by input, and not shard by shard. */
  if (pst_node_is (node, "union-all"))
    return has_one_tree (node) ? PST_SIDE_DIVIDED : PST_SIDE_LAST;
  if (is_among (node, matchers) && !is_full_join)
    return node->n_inputs == 1 || get_input_side (self, node, 1) == PST_SIDE_WHOLE
             ? PST_SIDE_DIVIDED
             : PST_SIDE_LAST;
  pst_divided_flow_refuse (
    self, node, is_full_join ? "JoinType" : NULL,
    _ ("what it gives depends on rows that other shards have; move it below an Aggregate or into a "
       "later data flow, or divide a Foreach loop around the flow"));
  return PST_SIDE_LAST;
}

PstSide
pst_divided_flow_choose_side (PstDividedFlow *self, const PstNode *node)
{
  gboolean is_loop = self->shard->division->is_loop;
  PstSide side = PST_SIDE_WHOLE;

  for (guint i = 0; i < node->n_inputs; i++)
    side = MAX (side, get_input_side (self, node, i));
  /* The check of a claimed order, which has no output, must see the rows on both sides of a cut. */
  if (node->info == NULL)
    return side == PST_SIDE_DIVIDED && node->n_outputs == 0 && !is_loop ? PST_SIDE_LAST : side;
  if (node->info->category == PST_CATEGORY_SOURCE)
    return place_source (self, node);
  if (side == PST_SIDE_LAST || has_side_effects (node) || find_unknown (self, node) != NULL)
    return PST_SIDE_LAST;
  if (side == PST_SIDE_DIVIDED && !is_loop)
    return place_transform (self, node);
  return is_among (node, unrepeatable) ? PST_SIDE_LAST : side;
}
