/* A table has no size and time that would show a change, and each shard sees it at a moment of its
 * own. So the steps compare what was read: a digest of a reference, and the rows of a key range. */

#include "config.h"

#include "data/pst-keys.h"
#include "pst-error.h"
#include "shard/pst-shard-plan.h"

typedef struct
{
  PstKeyLayout layout;
  guint *columns;
  PstCounter *sum;
} Digest;

/* A sum, since a database may give the same rows in another order. */
static PstOutcome
add_rows (PstCall *call)
{
  const Digest *self = call->config;
  const PstKeyLayout *layout = &self->layout;
  const PstBuffer *rows = call->inputs[0];
  PstVector *vectors = pst_arena_new (call->arena, PstVector, layout->n_columns);
  guint64 sum = 0;
  PstKeys keys;

  for (guint i = 0; i < layout->n_columns; i++)
    vectors[i] = rows->columns[self->columns[i]];
  keys = pst_keys_encode (layout, vectors, rows->n_rows, call->arena);
  for (gsize row = 0; row < rows->n_rows; row++)
    {
      guint64 hash = keys.hashes[row];

      /* A key's hash does not tell NULL from 0. */
      for (guint word = layout->null_offset; word < layout->n_words; word++)
        hash = pst_hash_words (hash, keys.words[row * layout->n_words + word]);
      sum += hash;
    }
  *self->sum += sum;
  return PST_OUTCOME_DONE;
}

const PstOperatorClass pst_digest_class = { .push = add_rows };

/* A source that the planner added is a Lookup's table or query. */
gconstpointer
pst_digest_config_new (PstDividedFlow *self, const PstNode *node)
{
  PstShardPlacement *placement = pst_divided_flow_get (self, node);
  PstArena *arena = &self->plan->arena;
  const PstPath *path = node->outputs;
  guint n_columns = 0;
  PstType *types;
  Digest *digest;

  if (self->shard->step != PST_STEP_SHARD || self->shard->division->is_loop || node->n_inputs > 0
      || placement->side != PST_SIDE_WHOLE || !placement->is_in_shards || !path->is_connected
      || (node->info != NULL && !pst_node_is (node, "database-source")))
    return NULL;
  types = pst_arena_new (arena, PstType, path->schema.n_columns);
  digest = pst_arena_new (arena, Digest, 1);
  digest->columns = pst_arena_new (arena, guint, path->schema.n_columns);
  digest->sum = &placement->digest;
  for (guint i = 0; i < path->schema.n_columns; i++)
    if (path->needs[i])
      {
        types[n_columns] = path->schema.columns[i]->type;
        digest->columns[n_columns++] = i;
      }
  pst_key_layout_init (&digest->layout, arena, types, n_columns, TRUE);
  return n_columns > 0 ? digest : NULL;
}

gboolean
pst_digest_compare (PstShardPlacement *placement, guint index, guint64 digest, GError **error)
{
  if (index == 0)
    placement->digest = digest;
  return placement->digest == digest
         || pst_fail (error,
                      _ ("shards 1 and %u read different rows from its database, so it changed "
                         "during the job; start the job again, or have an earlier task copy the "
                         "rows to a file"),
                      index + 1);
}

/* Only a warning: rows may arrive during a job, and a count cannot tell those from moved ones. */
void
pst_key_ranges_check_count (GVariant *cuts, const PstNode *source, guint index, guint64 n_read)
{
  gsize n_cuts = g_variant_n_children (cuts);
  guint64 n_before = 0;
  guint64 n_up_to = 0;

  if (n_cuts == 0 || index > n_cuts)
    return;
  if (index > 0)
    g_variant_get_child (cuts, index - 1, "(ttts)", NULL, &n_up_to, &n_before, NULL);
  if (index < n_cuts)
    g_variant_get_child (cuts, index, "(ttts)", NULL, NULL, &n_up_to, NULL);
  if (n_read != n_up_to - n_before)
    pst_settings_report (source->settings, PST_SEVERITY_WARNING, "ShardKey",
                         _ ("the table changed during the job: the rows of shard %u went from %llu "
                            "to %llu. A row whose key was changed may be missing, or read twice"),
                         index + 1, (unsigned long long) (n_up_to - n_before),
                         (unsigned long long) n_read);
}
