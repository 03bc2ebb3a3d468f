/* An entry is the key, the place of the group's first row (inverted, so that zero is none), and the
 * states of the measures. */

#include "config.h"

#include "components/transforms/pst-groups.h"

#include <stdatomic.h>

#include "components/transforms/pst-streaks.h"
#include "data/pst-format.h"

typedef struct
{
  const PstMeasure *measure;
  PstKeyLayout value_layout;
  PstKeyLayout pair_layout;
  PstKeyStore *pairs;
  PstGroups *groups;
} Distinct;

struct PstGroups
{
  const PstGrouping *grouping;
  const guint8 *needs;
  guint n_measures;
  PstMeasure *measures;        /* those in use, with their offsets */
  const PstMeasure **computed; /* by column; NULL for one that has none */
  guint n_distinct;
  Distinct *distinct;
  PstKeyStore *store;
  PstStreaks *streaks; /* nullable */
  atomic_uint_least64_t end_place;
  PstLineup *lineup;
  gboolean has_given_total;
};

/* Rows on their way in. */
typedef struct
{
  const PstGroups *groups;
  const PstMeasureInput *inputs; /* by measure in use */
  guint64 sequence;
} Arrival;

/* Runs of distinct values on their way into their groups. */
typedef struct
{
  const PstMeasure *measure;
  const guint32 *ends; /* 0, then where each run ends */
} Tally;

guint
pst_grouping_count_stores (const PstGrouping *self, const guint8 *needs)
{
  guint count = 1;

  for (guint i = 0; i < self->n_measures; i++)
    count += needs[i] && self->measures[i].kind == PST_MEASURE_COUNT_DISTINCT;
  return count;
}

static void
merge_entries (gconstpointer owner, guint64 *entry, const guint64 *other, PstArena *arena)
{
  const PstGroups *self = owner;
  guint place = self->grouping->layout.n_words;

  entry[place] = MAX (entry[place], other[place]);
  for (guint i = 0; i < self->n_measures; i++)
    pst_measure_merge (&self->measures[i], entry, other, arena);
}

static void
add_distinct (PstGroups *self, PstCall *call, const PstMeasure *measure, guint n_stores)
{
  const PstKeyLayout *layout = &self->grouping->layout;
  Distinct *distinct = &self->distinct[self->n_distinct++];

  *distinct = (Distinct){ measure, .groups = self };
  pst_key_layout_init (&distinct->value_layout, call->arena, &measure->source_type, 1, FALSE);
  pst_key_layout_join (&distinct->pair_layout, call->arena, layout, &distinct->value_layout);
  distinct->pairs = pst_key_store_new (call, &(PstStoreFormat){ &distinct->pair_layout }, n_stores);
  pst_key_store_cluster (distinct->pairs, layout);
  pst_key_store_reserve (distinct->pairs, measure->n_expected_values);
}

PstGroups *
pst_groups_new (PstCall *call, const PstGrouping *grouping, const guint8 *needs, guint n_stores)
{
  PstGroups *self = pst_arena_new0 (call->arena, PstGroups, 1);
  guint *text_offsets = pst_arena_new (call->arena, guint, (gsize) 2 * grouping->n_measures);
  PstStoreFormat format = { &grouping->layout, 1, 0, text_offsets, merge_entries, self };

  self->grouping = grouping;
  self->needs = needs;
  self->measures = pst_arena_new (call->arena, PstMeasure, grouping->n_measures);
  self->computed = pst_arena_new0 (call->arena, const PstMeasure *, grouping->n_measures);
  self->distinct = pst_arena_new (call->arena, Distinct, grouping->n_measures);
  for (guint i = 0; i < grouping->n_measures; i++)
    {
      PstMeasure *measure = &self->measures[self->n_measures];

      *measure = grouping->measures[i];
      if (!needs[i]
          || (measure->kind == PST_MEASURE_FIRST && measure->collation == NULL
              && measure->type.kind != PST_TYPE_TIMESTAMPTZ))
        continue;
      self->computed[i] = &self->measures[self->n_measures++];
      measure->offset = grouping->layout.n_words + format.n_owner_words;
      format.n_owner_words += measure->n_words;
      format.n_texts += pst_measure_list_texts (measure, text_offsets + format.n_texts);
      if (measure->kind == PST_MEASURE_COUNT_DISTINCT)
        add_distinct (self, call, measure, n_stores);
    }
  self->store = pst_key_store_new (call, &format, n_stores);
  pst_key_store_reserve (self->store, grouping->n_expected_groups);
  /* Distinct values are counted into their groups by key. */
  if (self->n_distinct == 0)
    self->streaks = pst_streaks_new (call, self->store, &format);
  return self;
}

void
pst_groups_free (PstGroups *self)
{
  g_clear_pointer (&self->lineup, pst_lineup_free);
  g_clear_pointer (&self->streaks, pst_streaks_free);
  for (guint i = 0; i < self->n_distinct; i++)
    pst_key_store_free (self->distinct[i].pairs);
  pst_key_store_free (self->store);
}

static void
update_groups (gconstpointer data, const PstFound *found)
{
  const Arrival arrival = *(const Arrival *) data;
  const PstFound rows = *found;
  gsize stride = rows.table->entry_words;
  guint64 *places = rows.table->entries + rows.table->layout->n_words;

  for (gsize i = 0; i < rows.n_rows; i++)
    if (~(arrival.sequence + rows.rows[i]) > places[rows.entries[i] * stride])
      places[rows.entries[i] * stride] = ~(arrival.sequence + rows.rows[i]);
  for (guint i = 0; i < arrival.groups->n_measures; i++)
    pst_measure_update (&arrival.groups->measures[i], &arrival.inputs[i], found, arrival.sequence);
}

static gboolean
add_pairs (const Distinct *distinct,
           PstCall *call,
           guint lane,
           PstKeys keys,
           const PstVector *column,
           gsize n_rows,
           PstArena *scratch)
{
  PstKeys values = pst_keys_encode (&distinct->value_layout, column, n_rows, scratch);
  gsize n_value_words = distinct->value_layout.n_words;
  gsize n_key_words = distinct->pair_layout.n_words - n_value_words;
  guint64 *words = pst_arena_new (scratch, guint64, n_rows * distinct->pair_layout.n_words);
  guint64 *next = words;
  gsize n_pairs = 0;

  for (gsize row = 0; row < n_rows; row++)
    if (!pst_vector_is_null (column, row))
      {
        for (gsize word = 0; word < n_key_words; word++)
          *next++ = keys.words[row * n_key_words + word];
        *next++ = values.words[row * n_value_words];
        if (n_value_words > 1)
          *next++ = values.words[row * n_value_words + 1];
        n_pairs++;
      }
  return pst_key_store_add (distinct->pairs, call, lane,
                            pst_keys_extract (&distinct->pair_layout, words,
                                              distinct->pair_layout.n_words, n_pairs, scratch),
                            n_pairs, NULL, NULL);
}

static gboolean
add_batch (PstGroups *self, PstCall *call, guint lane, gsize first_row, gsize n_rows)
{
  g_auto (PstArena) scratch = PST_ARENA_INIT (call->budget);
  const PstGrouping *grouping = self->grouping;
  const PstBuffer *buffer = call->inputs[0];
  PstVector *columns = pst_arena_new (&scratch, PstVector, grouping->layout.n_columns);
  PstMeasureInput *inputs = pst_arena_new (&scratch, PstMeasureInput, self->n_measures);
  Arrival arrival = { self, inputs, call->sequence + first_row };
  PstKeys keys;

  for (guint i = 0; i < grouping->layout.n_columns; i++)
    columns[i] =
      pst_measure_read (&grouping->measures[i], buffer, first_row, n_rows, &scratch).keys;
  for (guint i = 0; i < grouping->n_measures; i++)
    if (self->computed[i] != NULL)
      inputs[self->computed[i] - self->measures] =
        i < grouping->layout.n_columns
          ? (PstMeasureInput){ pst_vector_slice (&buffer->columns[grouping->measures[i].source],
                                                 first_row) }
          : pst_measure_read (self->computed[i], buffer, first_row, n_rows, &scratch);
  keys = pst_keys_encode (&grouping->layout, columns, n_rows, &scratch);
  for (const Distinct *distinct = self->distinct; distinct < self->distinct + self->n_distinct;
       distinct++)
    if (!add_pairs (distinct, call, lane, keys, &inputs[distinct->measure - self->measures].keys,
                    n_rows, &scratch))
      return FALSE;
  if (self->streaks != NULL)
    return pst_streaks_add (self->streaks, call, lane, arrival.sequence, keys, n_rows,
                            update_groups, &arrival);
  return pst_key_store_add (self->store, call, lane, keys, n_rows, update_groups, &arrival);
}

gboolean
pst_groups_add (PstGroups *self, PstCall *call, guint lane)
{
  gsize n_rows = call->inputs[0]->n_rows;
  guint64 end = self->end_place;

  while (end < call->sequence + n_rows
         && !atomic_compare_exchange_weak (&self->end_place, &end, call->sequence + n_rows))
    continue;
  for (gsize done = 0; done < n_rows; done += PST_STORE_BATCH_ROWS)
    if (!add_batch (self, call, lane, done, MIN (n_rows - done, PST_STORE_BATCH_ROWS))
        || pst_call_check_cancelled (call))
      return FALSE;
  return TRUE;
}

static void
count_found (gconstpointer data, const PstFound *found)
{
  const Tally *tally = data;
  guint64 *counts = found->table->entries + tally->measure->offset;
  gsize stride = found->table->entry_words;

  for (gsize i = 0; i < found->n_rows; i++)
    counts[found->entries[i] * stride] +=
      tally->ends[found->rows[i] + 1] - tally->ends[found->rows[i]];
}

/* Neighbours of one group are counted together. */
static gboolean
count_batch (const Distinct *distinct, PstCall *call, const guint64 *pairs, gsize n_pairs)
{
  g_auto (PstArena) scratch = PST_ARENA_INIT (call->budget);
  const PstKeyLayout *layout = &distinct->groups->grouping->layout;
  gsize n_words = layout->n_words, stride = distinct->pair_layout.n_words;
  guint64 *keys = pst_arena_new (&scratch, guint64, n_pairs * n_words);
  guint32 *ends = pst_arena_new0 (&scratch, guint32, n_pairs + 1);
  gsize n_runs = 0;

  for (gsize i = 0; i < n_pairs; i++, pairs += stride)
    {
      const guint64 *next = i + 1 < n_pairs ? pairs + stride : pairs;
      guint64 difference = next == pairs;

      for (gsize word = 0; word < n_words; word++)
        {
          keys[n_runs * n_words + word] = pairs[word];
          difference |= pairs[word] ^ next[word];
        }
      ends[n_runs + 1] = (guint32) i + 1;
      n_runs += difference != 0;
    }
  return pst_key_store_add (distinct->groups->store, call, G_MAXUINT,
                            pst_keys_extract (layout, keys, n_words, n_runs, &scratch), n_runs,
                            count_found, &(Tally){ distinct->measure, ends });
}

static gboolean
count_pairs (gpointer distinct, PstCall *call, PstKeyTable *pairs)
{
  for (gsize done = 0; done < pairs->n_entries; done += PST_STORE_BATCH_ROWS)
    if (!count_batch (distinct, call, pst_key_table_get_entry (pairs, done),
                      MIN (pairs->n_entries - done, PST_STORE_BATCH_ROWS))
        || pst_call_check_cancelled (call))
      return FALSE;
  return TRUE;
}

guint
pst_groups_begin_round (PstGroups *self, PstCall *call, PstRound round)
{
  guint n_partitions = pst_key_store_get_n_partitions (self->store);

  if (round == PST_ROUND_FLUSH && self->streaks != NULL)
    pst_streaks_finish (self->streaks);
  if (round != PST_ROUND_LINE_UP)
    return round == PST_ROUND_FLUSH ? call->n_locals : self->n_distinct * n_partitions;
  self->lineup =
    pst_lineup_new (pst_key_store_get_pile_format (self->store), self->grouping->layout.n_words,
                    self->end_place, pst_key_store_has_spilled (self->store));
  return n_partitions + (self->streaks != NULL ? call->n_locals : 0);
}

gboolean
pst_groups_run_task (PstGroups *self, PstCall *call, PstRound round, guint task)
{
  guint n_partitions = pst_key_store_get_n_partitions (self->store);

  if (round == PST_ROUND_LINE_UP && task >= n_partitions)
    return pst_streaks_read (self->streaks, call, task - n_partitions, pst_lineup_add,
                             self->lineup);
  if (round == PST_ROUND_LINE_UP)
    return pst_key_store_fold (self->store, call, task, pst_lineup_add, self->lineup);
  if (round == PST_ROUND_COUNT_DISTINCT)
    return pst_key_store_fold (self->distinct[task / n_partitions].pairs, call, task % n_partitions,
                               count_pairs, &self->distinct[task / n_partitions]);
  for (guint i = 0; i < self->n_distinct; i++)
    if (!pst_key_store_flush (self->distinct[i].pairs, call, task))
      return FALSE;
  return self->streaks != NULL ? pst_streaks_flush (self->streaks, call, task)
                               : pst_key_store_flush (self->store, call, task);
}

PstOutcome
pst_groups_claim (PstGroups *self, PstCall *call, PstLineupBatch *batch)
{
  if (self->grouping->layout.n_columns > 0 || self->end_place > 0 || self->has_given_total)
    return pst_lineup_claim (self->lineup, call, batch);
  self->has_given_total = TRUE;
  *batch = (PstLineupBatch){ pst_arena_new0 (call->arena, PstPlaced, 1), 1 };
  batch->items->entry =
    pst_arena_new0 (call->arena, guint64, pst_key_store_get_pile_format (self->store)->n_words);
  return PST_OUTCOME_DONE;
}

static void
name_group (const PstGroups *self, const guint64 *entry, PstFault *fault, PstArena *arena)
{
  const PstKeyLayout *layout = &self->grouping->layout;
  g_autoptr (GString) values = g_string_new (NULL);

  for (guint i = 0; i < layout->n_columns; i++)
    {
      PstVector value = self->computed[i] != NULL
                          ? pst_measure_finish (self->computed[i], &entry, 1, arena, NULL)
                          : pst_keys_decode (layout, i, &entry, 1, arena);
      gboolean is_spelled =
        self->computed[i] != NULL || self->grouping->measures[i].collation == NULL;

      g_string_append_printf (values, "%s%s", i > 0 ? ", " : "",
                              is_spelled ? pst_format_quoted (&layout->types[i], &value, 0, arena)
                                         : "…");
    }
  fault->reason = pst_arena_printf (arena, _ ("in the group (%s), %s"), values->str, fault->reason);
}

PstBuffer *
pst_groups_make_rows (
  const PstGroups *self, PstCall *call, const PstPlaced *items, gsize n_rows, PstFaults *faults)
{
  const PstGrouping *grouping = self->grouping;
  PstBuffer *buffer = pst_buffer_new (call->region, grouping->n_measures, n_rows);
  const guint64 **entries = pst_arena_new (call->arena, const guint64 *, n_rows);

  for (gsize row = 0; row < n_rows; row++)
    {
      entries[row] = items[row].entry;
      __builtin_prefetch (entries[row], 0, 2);
    }
  for (guint i = 0; i < grouping->n_measures; i++, faults->subject++)
    if (self->computed[i] != NULL)
      buffer->columns[i] =
        pst_measure_finish (self->computed[i], entries, n_rows, call->arena, faults);
    else if (self->needs[i])
      buffer->columns[i] = pst_keys_decode (&grouping->layout, i, entries, n_rows, call->arena);
  for (gsize i = 0; i < faults->n_items && grouping->layout.n_columns > 0; i++)
    name_group (self, entries[faults->items[i].row], &faults->items[i], call->arena);
  return buffer;
}
