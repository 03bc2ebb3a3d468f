#include "config.h"

#include "components/transforms/pst-lineup.h"

#include <pthread.h>

#define DIGIT_BITS 11
#define MAX_DENSE_PLACES_PER_ITEM 8
/* A run is sorted only into cells of so many places, and a batch takes whole cells. */
#define CELL_BITS 12
#define CELL_PLACES ((guint64) 1 << CELL_BITS)
#define FAN 16

typedef struct
{
  PstKeyTable table;
  PstPlaced *items; /* in the table's text memory */
  gsize n_items;
  gsize next;
} Run;

typedef struct
{
  PstPile pile;
  guint64 first, last; /* the least and greatest place in it */
} Range;

/* Of some places, once they are squeezed. */
typedef struct
{
  guint n_row_bits;
  guint64 first; /* the start of a cell */
  guint64 last_offset;
} Extent;

struct PstLineup
{
  const PstPileFormat *format;
  guint place_offset;
  guint64 end_place;
  pthread_mutex_t lock;
  GArray *runs;
  GArray *ranges; /* the earliest last; none when in memory */
};

/* A place is a piece's number above a row's, which seldom needs many of its 32 bits. */
static inline guint64
squeeze (guint64 place, guint n_row_bits)
{
  return place >> 32 << n_row_bits | (guint32) place;
}

static Extent
measure_places (const PstPlaced *items, gsize n_items)
{
  guint64 first = G_MAXUINT64, last = 0;
  guint32 row_bits = CELL_PLACES - 1;
  guint n_row_bits;

  for (gsize i = 0; i < n_items; i++)
    {
      first = MIN (first, items[i].place);
      last = MAX (last, items[i].place);
      row_bits |= (guint32) items[i].place;
    }
  n_row_bits = g_bit_storage (row_bits);
  first = squeeze (first, n_row_bits) & ~(CELL_PLACES - 1);
  return (Extent){ n_row_bits, first, n_items > 0 ? squeeze (last, n_row_bits) - first : 0 };
}

static inline guint64
get_offset (Extent extent, PstPlaced item)
{
  return squeeze (item.place, extent.n_row_bits) - extent.first;
}

/* By the bits of their places from @first_bit up. */
static void
sort_by_digits (PstPlaced *items, gsize n_items, Extent extent, guint first_bit, PstArena *scratch)
{
  PstPlaced *from = items;
  PstPlaced *to = pst_arena_new (scratch, PstPlaced, n_items);
  const guint64 mask = (1 << DIGIT_BITS) - 1;

  for (guint shift = first_bit; shift < 64 && extent.last_offset >> shift != 0; shift += DIGIT_BITS)
    {
      guint32 next[(1 << DIGIT_BITS) + 1] = { 0 };
      PstPlaced *sorted = to;

      for (gsize i = 0; i < n_items; i++)
        next[(get_offset (extent, from[i]) >> shift & mask) + 1]++;
      for (guint digit = 0; digit < mask; digit++)
        next[digit + 1] += next[digit];
      for (gsize i = 0; i < n_items; i++)
        sorted[next[get_offset (extent, from[i]) >> shift & mask]++] = from[i];
      to = from;
      from = sorted;
    }
  if (from != items)
    memcpy (items, from, n_items * sizeof *items);
}

/* Places are unique, so each can be an index. */
static void
sort_dense (PstPlaced *items, gsize n_items, Extent extent, PstArena *scratch)
{
  const guint64 **entries = pst_arena_new0 (scratch, const guint64 *, extent.last_offset + 1);
  gsize n_sorted = 0;

  for (gsize i = 0; i < n_items; i++)
    entries[get_offset (extent, items[i])] = items[i].entry;
  for (gsize i = 0; i <= extent.last_offset; i++)
    {
      items[n_sorted].entry = entries[i];
      n_sorted += entries[i] != NULL;
    }
}

void
pst_lineup_batch_sort (PstLineupBatch *self, PstBudget *budget)
{
  g_auto (PstArena) scratch = PST_ARENA_INIT (budget);
  Extent extent = measure_places (self->items, self->n_items);

  if (extent.last_offset < MAX_DENSE_PLACES_PER_ITEM * self->n_items)
    sort_dense (self->items, self->n_items, extent, &scratch);
  else
    sort_by_digits (self->items, self->n_items, extent, 0, &scratch);
}

static void
init_fan (const PstLineup *self, Range *fan)
{
  for (guint i = 0; i < FAN; i++)
    fan[i] = (Range){ { self->format }, G_MAXUINT64, 0 };
}

PstLineup *
pst_lineup_new (const PstPileFormat *format,
                guint place_offset,
                guint64 end_place,
                gboolean is_on_disk)
{
  PstLineup *self = g_new (PstLineup, 1);

  *self = (PstLineup){ format,
                       place_offset,
                       end_place,
                       PTHREAD_MUTEX_INITIALIZER,
                       g_array_new (FALSE, FALSE, sizeof (Run)),
                       g_array_new (FALSE, FALSE, sizeof (Range)) };
  if (is_on_disk)
    init_fan (self, (Range *) g_array_set_size (self->ranges, FAN)->data);
  return self;
}

void
pst_lineup_free (PstLineup *self)
{
  for (guint i = 0; i < self->runs->len; i++)
    pst_key_table_clear (&g_array_index (self->runs, Run, i).table);
  for (guint i = 0; i < self->ranges->len; i++)
    pst_pile_clear (&g_array_index (self->ranges, Range, i).pile);
  g_array_unref (self->runs);
  g_array_unref (self->ranges);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

/* Returns how many of the entries have a place. */
static gsize
list_places (const PstLineup *self, const guint64 *entries, gsize n_entries, PstPlaced *items)
{
  gsize n_items = 0;

  for (gsize i = 0; i < n_entries; i++, entries += self->format->n_words)
    if (entries[self->place_offset] != 0)
      items[n_items++] = (PstPlaced){ ~entries[self->place_offset], entries };
  return n_items;
}

static gboolean
is_in_cells (const PstPlaced *items, gsize n_items)
{
  for (gsize i = 1; i < n_items; i++)
    if (items[i].place >> CELL_BITS < items[i - 1].place >> CELL_BITS)
      return FALSE;
  return TRUE;
}

static void
add_run (PstLineup *self, PstKeyTable *table)
{
  g_auto (PstArena) scratch = PST_ARENA_INIT (self->format->budget);
  Run run = { *table };

  pst_key_table_init (table, table->layout, table->entry_words - table->layout->n_words,
                      self->format->budget);
  pst_arena_clear (&run.table.slot_memory);
  run.items = pst_arena_new (&run.table.text_memory, PstPlaced, run.table.n_entries);
  run.n_items = list_places (self, run.table.entries, run.table.n_entries, run.items);
  if (!is_in_cells (run.items, run.n_items))
    sort_by_digits (run.items, run.n_items, measure_places (run.items, run.n_items), CELL_BITS,
                    &scratch);
  pthread_mutex_lock (&self->lock);
  g_array_append_val (self->runs, run);
  pthread_mutex_unlock (&self->lock);
}

static gboolean
scatter (const PstLineup *self,
         PstCall *call,
         const guint64 *entries,
         gsize n_entries,
         const Range *whole,
         Range *fan)
{
  guint64 width = (whole->last - whole->first) / FAN + 1;

  for (gsize i = 0; i < n_entries; i++, entries += self->format->n_words)
    {
      guint64 place = ~entries[self->place_offset];
      Range *range = &fan[FAN - 1 - (place - whole->first) / width];

      range->first = MIN (range->first, place);
      range->last = MAX (range->last, place);
      if (!pst_pile_write (&range->pile, entries, &call->error) || pst_call_check_cancelled (call))
        return FALSE;
    }
  return TRUE;
}

static gboolean
spill_fan (PstCall *call, Range *fan)
{
  for (guint i = 0; i < FAN; i++)
    if (!pst_pile_spill (&fan[i].pile, &call->error))
      return FALSE;
  return TRUE;
}

gboolean
pst_lineup_add (gpointer lineup, PstCall *call, PstKeyTable *table)
{
  PstLineup *self = lineup;
  Range fan[FAN];
  gboolean is_ok;

  if (table->n_entries == 0)
    return TRUE;
  if (self->ranges->len == 0)
    {
      add_run (self, table);
      return TRUE;
    }
  init_fan (self, fan);
  is_ok =
    scatter (self, call, table->entries, table->n_entries, &(Range){ .last = self->end_place }, fan)
    && spill_fan (call, fan);
  pthread_mutex_lock (&self->lock);
  for (guint i = 0; i < FAN; i++)
    {
      Range *range = &g_array_index (self->ranges, Range, i);

      range->first = MIN (range->first, fan[i].first);
      range->last = MAX (range->last, fan[i].last);
      pst_pile_join (&range->pile, &fan[i].pile);
    }
  pthread_mutex_unlock (&self->lock);
  return is_ok;
}

static PstOutcome
claim_from_runs (PstLineup *self, PstCall *call, PstLineupBatch *batch)
{
  Run *runs = (Run *) self->runs->data;
  gsize most = MAX (call->max_rows / MAX (self->runs->len, 1), 1);
  guint64 last = G_MAXUINT64;

  for (const Run *run = runs; run < runs + self->runs->len; run++)
    if (run->next + most < run->n_items)
      last = MIN (last, run->items[run->next + most].place | (CELL_PLACES - 1));
  *batch = (PstLineupBatch){ pst_arena_new (call->arena, PstPlaced,
                                            most * self->runs->len + CELL_PLACES) };
  for (Run *run = runs; run < runs + self->runs->len; run++)
    while (run->next < run->n_items && run->items[run->next].place <= last)
      batch->items[batch->n_items++] = run->items[run->next++];
  return batch->n_items > 0 ? PST_OUTCOME_DONE : PST_OUTCOME_END;
}

static gboolean
split_range (PstLineup *self, PstCall *call, Range *whole)
{
  Range *fan;

  g_array_set_size (self->ranges, self->ranges->len + FAN);
  fan = &g_array_index (self->ranges, Range, self->ranges->len - FAN);
  init_fan (self, fan);
  while (whole->pile.top != NULL)
    {
      g_auto (PstArena) scratch = PST_ARENA_INIT (call->budget);
      gsize n_entries;
      const guint64 *entries = pst_pile_take (&whole->pile, &scratch, &n_entries, &call->error);

      if (entries == NULL || !scatter (self, call, entries, n_entries, whole, fan))
        return FALSE;
    }
  return spill_fan (call, fan);
}

static gboolean
load_range (const PstLineup *self, PstCall *call, PstPile *pile, PstLineupBatch *batch)
{
  batch->items = pst_arena_new (call->arena, PstPlaced,
                                pile->size_bytes / sizeof (guint64) / self->format->n_words);
  while (pile->top != NULL)
    {
      gsize n_entries;
      const guint64 *entries = pst_pile_take (pile, call->arena, &n_entries, &call->error);

      if (entries == NULL)
        return FALSE;
      batch->n_items += list_places (self, entries, n_entries, batch->items + batch->n_items);
    }
  return TRUE;
}

PstOutcome
pst_lineup_claim (PstLineup *self, PstCall *call, PstLineupBatch *batch)
{
  /* The tables are gone by now, so the batches in flight can have their share. */
  gsize most_bytes =
    MAX (call->max_bytes, pst_budget_get_limit (call->held_budget) / 8 / call->n_locals);

  *batch = (PstLineupBatch){ NULL };
  while (self->ranges->len > 0)
    {
      Range range = g_array_index (self->ranges, Range, self->ranges->len - 1);
      gboolean is_ok;

      g_array_set_size (self->ranges, self->ranges->len - 1);
      is_ok = range.pile.size_bytes > most_bytes && range.first < range.last
                ? split_range (self, call, &range)
                : load_range (self, call, &range.pile, batch);
      pst_pile_clear (&range.pile);
      if (!is_ok)
        return PST_OUTCOME_FAILED;
      if (batch->n_items > 0)
        return PST_OUTCOME_DONE;
    }
  return claim_from_runs (self, call, batch);
}
