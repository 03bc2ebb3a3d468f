/* The hash index of a reference that fits in memory. It is built once all rows are in, so it has
 * its final size from the start and sees the rows of a key in their order. */

#include "config.h"

#include "components/reference/pst-reference-private.h"
#include "data/pst-huge-pages.h"

#define TAG_SHIFT 48
#define ADDRESS_MASK ((G_GUINT64_CONSTANT (1) << TAG_SHIFT) - 1)
#define MIN_ROWS_PER_THREAD 50000
/* A small index can afford to be sparse, which spares most searches a second slot. */
#define MAX_SPARSE_ROWS 65536
/* How many rows each step of a search runs ahead of the next, so that cache misses overlap. */
#define LEAD_ROWS ((gsize) 16)
#define CACHE_LINE_BYTES 64

typedef struct
{
  PstReference *reference;
  GCancellable *cancellable;
  atomic_uint next_shard;
  PstConflict conflicts[PST_N_SHARDS];
} Build;

static const PstReferenceShard *
get_shard (const PstReference *reference, guint32 hash)
{
  return &reference->shards[hash >> (32 - PST_SHARD_BITS)];
}

static guint64 *
get_home (const PstReferenceShard *shard, guint32 hash)
{
  return shard->slots + ((guint32) (hash << PST_SHARD_BITS) * shard->n_slots >> 32);
}

static guint64 *
get_following (const PstReferenceShard *shard, guint64 *slot)
{
  return slot + 1 < shard->slots + shard->n_slots ? slot + 1 : shard->slots;
}

static const PstRecord *
get_record (guint64 slot)
{
  return (const PstRecord *) (guintptr) (slot & ADDRESS_MASK); // NOLINT(performance-no-int-to-ptr)
}

/* The first slot from @slot on that is empty or may have the hash. */
static guint64 *
find_candidate (const PstReferenceShard *shard, guint64 *slot, guint32 hash)
{
  while (*slot >> TAG_SHIFT != (guint16) hash && *slot != 0)
    slot = get_following (shard, slot);
  return slot;
}

static guint64 *
find_place (const PstReference *reference, const PstRecord *record, guint32 hash)
{
  const PstReferenceShard *shard = get_shard (reference, hash);
  guint64 *slot = find_candidate (shard, get_home (shard, hash), hash);

  while (*slot != 0
         && pst_records_compare (reference, get_record (*slot), record, reference->layout.n_columns)
              != 0)
    slot = find_candidate (shard, get_following (shard, slot), hash);
  return slot;
}

static void
fill_slot (guint64 *slot, const PstRecord *record, guint32 hash)
{
  *slot = (guint64) hash << TAG_SHIFT | (guintptr) record;
}

/* A record is read only when its key repeats, and then so is the one that has its slot. */
__attribute__ ((always_inline)) static inline void
prefetch_repeats (const PstReference *reference, const PstReferenceChunk *chunk, guint shard)
{
  for (guint32 i = chunk->starts[shard]; i < chunk->starts[shard + 1]; i++)
    {
      guint32 hash = chunk->items[i].hash;
      guint64 slot = *get_home (&reference->shards[shard], hash);

      if (slot >> TAG_SHIFT == (guint16) hash)
        {
          __builtin_prefetch (get_record (slot) + 1);
          __builtin_prefetch (pst_record_at (chunk->records, chunk->items[i].offset) + 1);
        }
    }
}

static void
index_firsts (const PstReference *reference,
              const PstReferenceChunk *chunk,
              guint shard,
              PstConflict *conflict)
{
  for (guint32 i = chunk->starts[shard]; i < chunk->starts[shard + 1]; i++)
    {
      const PstRecord *record = pst_record_at (chunk->records, chunk->items[i].offset);
      guint64 *slot = find_place (reference, record, chunk->items[i].hash);

      if (*slot == 0)
        fill_slot (slot, record, chunk->items[i].hash);
      else if (conflict->later == NULL
               && pst_records_conflict (reference, get_record (*slot), record))
        *conflict = (PstConflict){ get_record (*slot), record };
    }
}

/* From the last row back, so that putting each in front leaves its key's rows in order. */
static void
index_all (const PstReference *reference, const PstReferenceChunk *chunk, guint shard)
{
  prefetch_repeats (reference, chunk, shard);
  for (guint32 i = chunk->starts[shard + 1]; i-- > chunk->starts[shard];)
    {
      PstRecord *record = (PstRecord *) (chunk->records + chunk->items[i].offset);
      guint64 *slot = find_place (reference, record, chunk->items[i].hash);

      if (*slot != 0)
        record->next = get_record (*slot);
      fill_slot (slot, record, chunk->items[i].hash);
    }
}

static gpointer
build_shards (gpointer data)
{
  Build *build = data;
  const PstReference *reference = build->reference;
  const GPtrArray *chunks = reference->chunks;

  for (guint shard = build->next_shard++; shard < PST_N_SHARDS; shard = build->next_shard++)
    {
      memset (reference->shards[shard].slots, 0,
              reference->shards[shard].n_slots * sizeof (guint64));
      for (guint i = 0; i < chunks->len; i++)
        if (g_cancellable_is_cancelled (build->cancellable))
          return NULL;
        else if (reference->info.mode == PST_REFERENCE_FIRST)
          index_firsts (reference, chunks->pdata[i], shard, &build->conflicts[shard]);
        else
          index_all (reference, chunks->pdata[chunks->len - 1 - i], shard);
    }
  return NULL;
}

static void
allocate_shards (PstReference *reference)
{
  gsize slots_per_row = reference->n_rows <= MAX_SPARSE_ROWS ? 4 : 2;
  gsize max_slots = reference->n_rows * slots_per_row + PST_N_SHARDS;
  guint64 *slots = pst_arena_new (&reference->memory, guint64, max_slots);

  pst_prefer_huge_pages (slots, max_slots * sizeof *slots);
  for (guint shard = 0; shard < PST_N_SHARDS; shard++)
    {
      gsize n_slots = 1;

      for (guint i = 0; i < reference->chunks->len; i++)
        {
          const PstReferenceChunk *chunk = reference->chunks->pdata[i];

          n_slots += (chunk->starts[shard + 1] - chunk->starts[shard]) * slots_per_row;
        }
      reference->shards[shard] = (PstReferenceShard){ slots, n_slots };
      slots += n_slots;
    }
}

/* `finish` is a single call, and the rows that follow wait for it, so it borrows the processors of
 * the idle workers. A thread that cannot start leaves its shards to the others. */
gboolean
pst_index_build (PstReference *reference, PstCall *call)
{
  Build build = { reference, call->cancellable };
  gsize n_wanted =
    MIN (reference->n_rows / MIN_ROWS_PER_THREAD, MIN (call->n_locals, PST_N_SHARDS));
  pthread_t helpers[PST_N_SHARDS];
  guint n_helpers = 0;

  allocate_shards (reference);
  while (n_helpers + 1 < n_wanted
         && pthread_create (&helpers[n_helpers], NULL, build_shards, &build) == 0)
    n_helpers++;
  build_shards (&build);
  while (n_helpers > 0)
    pthread_join (helpers[--n_helpers], NULL);
  for (guint shard = 0; shard < PST_N_SHARDS; shard++)
    if (build.conflicts[shard].later != NULL)
      pst_reference_offer_conflict (reference, build.conflicts[shard]);
  return !pst_call_check_cancelled (call);
}

static inline guint64 *
fetch_home (const PstReference *reference, guint32 hash)
{
  guint64 *slot = get_home (get_shard (reference, hash), hash);

  __builtin_prefetch (slot);
  return slot;
}

static inline guint64 *
fetch_candidate (const PstReference *reference, guint64 *slot, guint32 hash)
{
  slot = find_candidate (get_shard (reference, hash), slot, hash);
  if (*slot != 0)
    {
      const guint8 *cells = pst_record_get_cells (reference, get_record (*slot));

      __builtin_prefetch (cells);
      __builtin_prefetch (cells + CACHE_LINE_BYTES - 1);
    }
  return slot;
}

static inline const PstRecord *
confirm (const PstReference *reference, guint64 *slot, const PstSearch *search, gsize row)
{
  while (*slot != 0 && !pst_record_has_key (reference, get_record (*slot), search, row))
    {
      guint32 hash = (guint32) search->hashes[row];
      const PstReferenceShard *shard = get_shard (reference, hash);

      slot = find_candidate (shard, get_following (shard, slot), hash);
    }
  return get_record (*slot);
}

/* Before the first row the steps' row numbers wrap around, and so fail the same test as after the
 * last. */
void
pst_index_find (const PstReference *reference, const PstSearch *search, PstArena *arena)
{
  const PstSearch rows = *search;
  guint64 **slots = pst_arena_new (arena, guint64 *, rows.n_rows);

  for (gsize first = 0; first < rows.n_rows + 2 * LEAD_ROWS; first++)
    {
      gsize second = first - LEAD_ROWS;
      gsize third = second - LEAD_ROWS;

      if (first < rows.n_rows)
        slots[first] = fetch_home (reference, (guint32) rows.hashes[first]);
      if (second < rows.n_rows)
        slots[second] = fetch_candidate (reference, slots[second], (guint32) rows.hashes[second]);
      if (third < rows.n_rows)
        rows.found[third] = confirm (reference, slots[third], &rows, third);
    }
}
