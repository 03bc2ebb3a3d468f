#include "config.h"

#include "components/transforms/pst-key-store.h"

#include <pthread.h>
#include <stdatomic.h>

#define MAX_PARTITION_BITS 6
#define MAX_PARTITIONS (1 << MAX_PARTITION_BITS)
#define MIN_PARTITION_BYTES ((gsize) 256 << 10)
#define MAX_LANE_BYTES ((gsize) 1 << 20)
/* A lane may grow beyond that if all the keys look like fitting in this. */
#define MAX_FULL_LANE_BYTES ((gsize) 24 << 20)
#define MIN_FOLD_BYTES ((gsize) 64 << 10)
#define MIN_PILE_BYTES_TO_DRAIN ((gsize) 3 << 20)
#define MAX_LEAP_BYTES ((gsize) 512 << 10)
/* So few entries are still in the nearest cache when they are updated. */
#define UPDATE_ROWS ((gsize) 192)
#define FAN_BITS 4
#define FAN (1 << FAN_BITS)
#define MAX_FOLD_DEPTH 12
/* A lane's table pays if it meets a key this often. If not, it rests for a multiple of its rows, or
 * until one partition gets so many that threads would queue for it. */
#define MIN_ROWS_PER_KEY 8
#define REST_FACTOR 64
#define HOT_FACTOR 8

typedef struct
{
  PstKeyTable table;
  gsize n_rows_added;
  gsize n_rows_to_rest;
  char padding[64]; /* keeps two lanes off one cache line */
} Lane;

typedef struct
{
  pthread_mutex_t lock;
  PstKeyTable table;
  PstPile pile; /* what is not merged into the table yet */
  gboolean has_spilled;
} Partition;

struct PstKeyStore
{
  PstStoreFormat format;
  PstPileFormat pile_format;
  const PstKeyLayout *cluster; /* nullable */
  atomic_int spread;           /* a Spread */
  gsize share_bytes, lane_bytes, full_lane_bytes, fold_bytes;
  guint partition_bits;
  guint n_lanes;
  Lane *lanes;
  Partition *partitions;
  atomic_bool has_spilled;
  guint32 all_rows[PST_STORE_BATCH_ROWS]; /* 0, 1, 2... */
};

typedef enum
{
  SPREAD_UNDECIDED,
  SPREAD_BY_KEY,
  SPREAD_BY_CLUSTER,
} Spread;

/* Keys on their way in, and what to do with their entries. */
typedef struct
{
  PstKeys keys;
  gsize n_rows;
  PstStoreUpdate update;
  gconstpointer data;
} Arrival;

/* Entries of another table, or from a pile. */
typedef struct
{
  const PstKeyStore *store;
  const guint64 *entries;
} Merger;

static gboolean
is_set (const PstKeyStore *self)
{
  return self->format.n_owner_words == 0;
}

static PstPileFormat
make_pile_format (PstCall *call, const PstStoreFormat *format, gsize room_bytes)
{
  const PstKeyLayout *layout = format->layout;
  PstPileFormat pile = {
    .n_words = layout->n_words + format->n_owner_words,
    .text_offsets = pst_arena_new (call->arena, guint, layout->n_columns + format->n_texts),
    .block_bytes = (gsize) 1 << CLAMP (g_bit_storage (room_bytes / FAN / 4), 12, 16),
    .budget = call->held_budget,
    .spill = call->spill,
  };

  for (guint i = 0; i < layout->n_columns; i++)
    if (pst_type_get_storage (&layout->types[i]) == PST_STORAGE_TEXT)
      pile.text_offsets[pile.n_texts++] = layout->offsets[i];
  for (guint i = 0; i < format->n_texts; i++)
    pile.text_offsets[pile.n_texts++] = format->text_offsets[i];
  return pile;
}

PstKeyStore *
pst_key_store_new (PstCall *call, const PstStoreFormat *format, guint n_stores)
{
  PstKeyStore *self = g_new0 (PstKeyStore, 1);
  gsize limit = pst_budget_get_limit (call->held_budget);

  self->format = *format;
  self->share_bytes = limit / n_stores;
  self->n_lanes = call->n_locals;
  self->lane_bytes = MIN (self->share_bytes / 4 / self->n_lanes, MAX_LANE_BYTES);
  self->full_lane_bytes = MIN (self->share_bytes / 8 / self->n_lanes, MAX_FULL_LANE_BYTES);
  self->fold_bytes = MAX (limit / 4 / self->n_lanes, MIN_FOLD_BYTES);
  self->partition_bits =
    MIN (g_bit_storage (self->share_bytes / MIN_PARTITION_BYTES), MAX_PARTITION_BITS);
  self->pile_format =
    make_pile_format (call, format, MIN (self->fold_bytes, self->share_bytes / 4));
  self->lanes = g_new0 (Lane, self->n_lanes);
  self->partitions = g_new0 (Partition, pst_key_store_get_n_partitions (self));
  for (guint i = 0; i < self->n_lanes; i++)
    pst_key_table_init (&self->lanes[i].table, format->layout, format->n_owner_words,
                        call->held_budget);
  for (guint i = 0; i < pst_key_store_get_n_partitions (self); i++)
    {
      pthread_mutex_init (&self->partitions[i].lock, NULL);
      self->partitions[i].table = self->lanes[0].table;
      self->partitions[i].pile.format = &self->pile_format;
    }
  for (guint32 row = 0; row < PST_STORE_BATCH_ROWS; row++)
    self->all_rows[row] = row;
  return self;
}

void
pst_key_store_free (PstKeyStore *self)
{
  for (guint i = 0; i < self->n_lanes; i++)
    pst_key_table_clear (&self->lanes[i].table);
  for (guint i = 0; i < pst_key_store_get_n_partitions (self); i++)
    {
      pthread_mutex_destroy (&self->partitions[i].lock);
      pst_key_table_clear (&self->partitions[i].table);
      pst_pile_clear (&self->partitions[i].pile);
    }
  g_free (self->lanes);
  g_free (self->partitions);
  g_free (self);
}

void
pst_key_store_reserve (PstKeyStore *self, gsize n_keys)
{
  /* A table rounds its size up, to nearly double at worst, and has two slots for an entry. */
  gsize most = self->share_bytes / 4 / ((self->pile_format.n_words + 2) * sizeof (guint64));

  for (guint i = 0; i < pst_key_store_get_n_partitions (self); i++)
    pst_key_table_reserve (&self->partitions[i].table, MIN (n_keys, most) >> self->partition_bits);
}

void
pst_key_store_cluster (PstKeyStore *self, const PstKeyLayout *leading_columns)
{
  self->cluster = leading_columns;
}

static void
add_to_table (PstKeyTable *table, const Arrival *arrival, const guint32 *rows, gsize n_rows)
{
  gsize step = table->n_entries > UPDATE_ROWS ? UPDATE_ROWS : PST_STORE_BATCH_ROWS;

  for (gsize done = 0; done < n_rows; done += step)
    {
      guint32 entries[PST_STORE_BATCH_ROWS];
      gsize count = MIN (n_rows - done, step);

      pst_key_table_add (table, arrival->keys, rows + done, count, entries);
      if (arrival->update != NULL)
        arrival->update (arrival->data, &(PstFound){ table, rows + done, entries, count });
    }
}

static void
merge_found (gconstpointer data, const PstFound *found)
{
  const Merger *merger = data;
  const PstStoreFormat *format = &merger->store->format;

  for (gsize i = 0; i < found->n_rows; i++)
    format->merge (format->owner, pst_key_table_get_entry (found->table, found->entries[i]),
                   merger->entries + found->rows[i] * found->table->entry_words,
                   &found->table->text_memory);
}

static Arrival
prepare_merge (const Merger *merger, gsize n_left, PstArena *arena)
{
  const PstKeyStore *self = merger->store;
  gsize n_rows = MIN (n_left, PST_STORE_BATCH_ROWS);

  return (Arrival){ pst_keys_extract (self->format.layout, merger->entries,
                                      self->pile_format.n_words, n_rows, arena),
                    n_rows, is_set (self) ? NULL : merge_found, merger };
}

/* Merges the top block of @pile into @table. */
static gboolean
absorb_block (const PstKeyStore *self, PstCall *call, PstKeyTable *table, PstPile *pile)
{
  g_auto (PstArena) scratch = PST_ARENA_INIT (call->budget);
  gsize n_left;
  Merger merger = { self, pst_pile_take (pile, &scratch, &n_left, &call->error) };

  if (merger.entries == NULL)
    return FALSE;
  while (n_left > 0)
    {
      Arrival arrival = prepare_merge (&merger, n_left, &scratch);

      add_to_table (table, &arrival, self->all_rows, arrival.n_rows);
      merger.entries += arrival.n_rows * table->entry_words;
      n_left -= arrival.n_rows;
    }
  return !pst_call_check_cancelled (call);
}

static gboolean
spill_partition (PstKeyStore *self, PstCall *call, Partition *partition)
{
  self->has_spilled = TRUE;
  partition->has_spilled = TRUE;
  for (gsize i = 0; i < partition->table.n_entries; i++)
    if (!pst_pile_write (&partition->pile, pst_key_table_get_entry (&partition->table, i),
                         &call->error)
        || pst_call_check_cancelled (call))
      return FALSE;
  pst_key_table_clear (&partition->table);
  return pst_pile_spill (&partition->pile, &call->error);
}

/* Each doubling fills new slots, so a small table skips one while memory is plentiful. */
static void
grow_ahead (const PstKeyStore *self, PstKeyTable *table, gsize n_rows)
{
  if (table->n_entries + n_rows > table->capacity
      && pst_key_table_measure (table)
           < MIN (MAX_LEAP_BYTES, self->share_bytes / 16 >> self->partition_bits))
    pst_key_table_reserve (table, 3 * table->capacity);
}

static gboolean
add_to_partition (PstKeyStore *self,
                  PstCall *call,
                  Partition *partition,
                  const Arrival *arrival,
                  const guint32 *rows,
                  gsize n_rows)
{
  PstPile *pile = &partition->pile;

  if (is_set (self))
    pst_pile_add (pile, arrival->keys.words, rows, n_rows);
  else
    {
      grow_ahead (self, &partition->table, n_rows);
      add_to_table (&partition->table, arrival, rows, n_rows);
    }
  if (!partition->has_spilled
      && pile->held_bytes
           > MAX (MIN_PILE_BYTES_TO_DRAIN, pst_key_table_measure (&partition->table) / 2))
    while (pile->top != NULL)
      if (!absorb_block (self, call, &partition->table, pile))
        return FALSE;
  /* When the share is used up, some partition has more than its part. */
  return pst_key_table_measure (&partition->table) + pile->held_bytes < self->share_bytes / 2
           >> self->partition_bits
         || !pst_call_must_spill (call) || spill_partition (self, call, partition);
}

/* The hashes that choose partitions. The first keys to arrive settle which those are. */
static const guint64 *
get_spreading_hashes (PstKeyStore *self, const Arrival *arrival, guint64 *room)
{
  int undecided = SPREAD_UNDECIDED;
  guint64 partitions_met = 0;

  if (self->cluster == NULL || self->spread == SPREAD_BY_KEY)
    return arrival->keys.hashes;
  pst_keys_hash (self->cluster, arrival->keys.words, self->format.layout->n_words, arrival->n_rows,
                 room);
  if (self->spread == SPREAD_UNDECIDED)
    {
      for (gsize row = 0; row < arrival->n_rows; row++)
        partitions_met |= G_GUINT64_CONSTANT (1) << (room[row] >> (64 - MAX_PARTITION_BITS));
      atomic_compare_exchange_strong (&self->spread, &undecided,
                                      partitions_met == G_MAXUINT64 ? SPREAD_BY_CLUSTER
                                                                    : SPREAD_BY_KEY);
    }
  return self->spread == SPREAD_BY_CLUSTER ? room : arrival->keys.hashes;
}

static void
sort_by_partition (PstKeyStore *self, const Arrival *arrival, guint32 *rows, guint32 *starts)
{
  guint64 room[PST_STORE_BATCH_ROWS];
  const guint64 *hashes = get_spreading_hashes (self, arrival, room);
  guint shift = 64 - self->partition_bits;
  guint32 next[MAX_PARTITIONS] = { 0 };

  for (gsize row = 0; row < arrival->n_rows; row++)
    next[hashes[row] >> shift]++;
  for (guint i = 0; i < MAX_PARTITIONS; i++)
    {
      starts[i + 1] = starts[i] + next[i];
      next[i] = starts[i];
    }
  for (gsize row = 0; row < arrival->n_rows; row++)
    rows[next[hashes[row] >> shift]++] = (guint32) row;
}

static gboolean
distribute (PstKeyStore *self, PstCall *call, const Arrival *arrival, Lane *resting)
{
  guint32 rows[PST_STORE_BATCH_ROWS];
  guint32 starts[MAX_PARTITIONS + 1] = { 0 };
  gboolean is_done[MAX_PARTITIONS] = { FALSE };

  sort_by_partition (self, arrival, rows, starts);
  /* The first round passes over the partitions that another thread is in. */
  for (guint round = 0; round < 2; round++)
    for (guint i = 0; i < pst_key_store_get_n_partitions (self); i++)
      {
        Partition *partition = &self->partitions[i];
        gsize count = starts[i + 1] - starts[i];

        if (count == 0 || is_done[i]
            || (round == 0 ? pthread_mutex_trylock : pthread_mutex_lock) (&partition->lock) != 0)
          continue;
        if (resting != NULL
            && count << self->partition_bits
                 > HOT_FACTOR * MAX (arrival->n_rows, PST_STORE_BATCH_ROWS / 8))
          resting->n_rows_to_rest = 0;
        is_done[i] = add_to_partition (self, call, partition, arrival, rows + starts[i], count);
        pthread_mutex_unlock (&partition->lock);
        if (!is_done[i])
          return FALSE;
      }
  return TRUE;
}

gboolean
pst_key_store_absorb (PstKeyStore *self, PstCall *call, PstKeyTable *table)
{

  for (gsize done = 0; done < table->n_entries; done += PST_STORE_BATCH_ROWS)
    {
      g_auto (PstArena) scratch = PST_ARENA_INIT (call->budget);
      Merger merger = { self, pst_key_table_get_entry (table, done) };
      Arrival arrival = prepare_merge (&merger, table->n_entries - done, &scratch);

      if (!distribute (self, call, &arrival, NULL) || pst_call_check_cancelled (call))
        return FALSE;
    }
  pst_key_table_clear (table);
  return TRUE;
}

gboolean
pst_key_store_flush (PstKeyStore *self, PstCall *call, guint lane)
{
  return pst_key_store_absorb (self, call, &self->lanes[lane].table);
}

gboolean
pst_key_store_add (PstKeyStore *self,
                   PstCall *call,
                   guint lane,
                   PstKeys keys,
                   gsize n_rows,
                   PstStoreUpdate update,
                   gconstpointer data)
{
  const Arrival arrival = { keys, n_rows, update, data };
  Lane *own = lane < self->n_lanes ? &self->lanes[lane] : NULL;

  if (n_rows == 0)
    return TRUE;
  if (own != NULL && own->n_rows_to_rest == 0)
    {
      gsize n_entries_if_all_new = own->table.n_entries + n_rows;
      gsize n_known;

      add_to_table (&own->table, &arrival, self->all_rows, n_rows);
      own->n_rows_added += n_rows;
      n_known = n_entries_if_all_new - own->table.n_entries;
      if (pst_key_table_measure (&own->table)
          <= MAX (self->lane_bytes, self->full_lane_bytes / n_rows * n_known))
        return TRUE;
      if (own->n_rows_added < MIN_ROWS_PER_KEY * own->table.n_entries)
        own->n_rows_to_rest = REST_FACTOR * own->n_rows_added;
      own->n_rows_added = 0;
      return pst_key_store_flush (self, call, lane);
    }
  if (own != NULL)
    own->n_rows_to_rest -= MIN (own->n_rows_to_rest, n_rows);
  return distribute (self, call, &arrival, own);
}

static gboolean
scatter (const PstKeyStore *self,
         PstCall *call,
         const guint64 *entries,
         gsize n_entries,
         PstPile *fan,
         guint depth)
{
  for (gsize i = 0; i < n_entries; i++, entries += self->pile_format.n_words)
    {
      guint64 hash;

      pst_keys_hash (self->format.layout, entries, 0, 1, &hash);
      if (!pst_pile_write (&fan[pst_hash_words (hash, depth) % FAN], entries, &call->error)
          || pst_call_check_cancelled (call))
        return FALSE;
    }
  return TRUE;
}

/* Moves all of @table and @pile to the piles of @fan, on disk. */
static gboolean
split (const PstKeyStore *self,
       PstCall *call,
       PstKeyTable *table,
       PstPile *pile,
       PstPile *fan,
       guint depth)
{
  if (!scatter (self, call, table->entries, table->n_entries, fan, depth))
    return FALSE;
  pst_key_table_clear (table);
  while (pile->top != NULL)
    {
      g_auto (PstArena) scratch = PST_ARENA_INIT (call->budget);
      gsize n_entries;
      const guint64 *entries = pst_pile_take (pile, &scratch, &n_entries, &call->error);

      if (entries == NULL || !scatter (self, call, entries, n_entries, fan, depth))
        return FALSE;
    }
  for (guint i = 0; i < FAN; i++)
    if (!pst_pile_spill (&fan[i], &call->error))
      return FALSE;
  return TRUE;
}

typedef struct
{
  PstKeyTable *table;
  PstStoreReader reader;
  gpointer data;
} Fold;

static gboolean
fold (const PstKeyStore *self, PstCall *call, const Fold *how, PstPile *pile, guint depth)
{
  PstKeyTable *table = how->table;
  PstPile fan[FAN];
  gboolean is_ok = TRUE;

  while (is_ok && pile->top != NULL
         && (pst_key_table_measure (table) <= self->fold_bytes || table->n_entries < 2
             || depth == MAX_FOLD_DEPTH))
    is_ok = absorb_block (self, call, table, pile);
  if (!is_ok || pile->top == NULL)
    {
      pst_pile_clear (pile);
      is_ok = is_ok && how->reader (how->data, call, table);
      pst_key_table_clear (table);
      return is_ok;
    }
  for (guint i = 0; i < FAN; i++)
    fan[i] = (PstPile){ &self->pile_format };
  is_ok = split (self, call, table, pile, fan, depth);
  for (guint i = 0; i < FAN; i++)
    {
      is_ok = is_ok && fold (self, call, how, &fan[i], depth + 1);
      pst_pile_clear (&fan[i]);
    }
  return is_ok;
}

gboolean
pst_key_store_fold (
  PstKeyStore *self, PstCall *call, guint partition, PstStoreReader reader, gpointer data)
{
  Partition *own = &self->partitions[partition];
  gsize entry_bytes = self->pile_format.n_words * sizeof (guint64);

  /* Growing step by step would cost as much again as filling it. */
  if (own->table.n_entries == 0)
    pst_key_table_reserve (&own->table,
                           MIN (own->pile.held_bytes, self->fold_bytes / 8) / entry_bytes);
  return fold (self, call, &(Fold){ &own->table, reader, data }, &own->pile, 0);
}

guint
pst_key_store_get_n_partitions (const PstKeyStore *self)
{
  return 1U << self->partition_bits;
}

gsize
pst_key_store_get_share (const PstKeyStore *self)
{
  return self->share_bytes;
}

const guint32 *
pst_key_store_get_rows (const PstKeyStore *self)
{
  return self->all_rows;
}

gboolean
pst_key_store_has_spilled (const PstKeyStore *self)
{
  return self->has_spilled;
}

const PstPileFormat *
pst_key_store_get_pile_format (const PstKeyStore *self)
{
  return &self->pile_format;
}
