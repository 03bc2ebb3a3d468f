#include "config.h"

#include "components/reference/pst-reference-private.h"

#include "data/pst-huge-pages.h"
#include "pst-error.h"

/* Charged with each row from the start, so that rows which fit have room for their index. */
#define INDEX_BYTES_PER_ROW 16
/* Sorting a run is one stretch of work during which no rows are added. */
#define MAX_RUN_BYTES ((gsize) 32 << 20)
#define ROWS_PER_CANCEL_CHECK 256
#define WARMED_ROWS 64
#define MAX_WARMED_DEPTH 256
#define SLAB_BYTES (4 * PST_HUGE_PAGE_BYTES)
/* A slab's unused end is not charged, so it must be small beside the share. */
#define MIN_SLABS_PER_SHARE 16

struct PstSlab
{
  guint8 *memory;
  gsize size_bytes;
  gsize used_bytes;
  guint n_users;
};

static void
release_slab (PstSlab *slab)
{
  if (--slab->n_users > 0)
    return;
  g_aligned_free (slab->memory);
  g_free (slab);
}

/* A small reference gives each chunk a slab of just its size. */
static void
allocate_records (PstReference *self, PstReferenceChunk *chunk)
{
  gsize size_bytes = chunk->size_bytes + 2 * (gsize) PST_PADDING;

  if (self->slab == NULL || self->slab->size_bytes - self->slab->used_bytes < size_bytes)
    {
      gboolean is_large =
        self->chunk_bytes >= PST_HUGE_PAGE_BYTES / 2
        && pst_budget_get_limit (self->budget) >= MIN_SLABS_PER_SHARE * SLAB_BYTES;
      gsize slab_bytes = is_large ? MAX (size_bytes, SLAB_BYTES) : size_bytes;

      g_clear_pointer (&self->slab, release_slab);
      self->slab = g_new (PstSlab, 1);
      *self->slab = (PstSlab){ g_aligned_alloc (1, (slab_bytes + 15) & ~(gsize) 15,
                                                is_large ? PST_HUGE_PAGE_BYTES : 16),
                               slab_bytes, 0, 1 };
      pst_prefer_huge_pages (self->slab->memory, slab_bytes);
    }
  chunk->slab = self->slab;
  chunk->records = self->slab->memory + self->slab->used_bytes + PST_PADDING;
  self->slab->used_bytes += size_bytes;
  self->slab->n_users++;
}

static gsize
measure_index (const PstReferenceChunk *chunk)
{
  return sizeof *chunk + chunk->n_rows * (sizeof (PstChunkItem) + INDEX_BYTES_PER_ROW);
}

static void
drop_items (PstReference *self, PstReferenceChunk *chunk)
{
  if (chunk->items != NULL)
    pst_budget_release (self->budget, measure_index (chunk));
  g_clear_pointer (&chunk->items, g_free);
}

static void
drop_chunks (PstReference *self)
{
  for (guint i = 0; i < self->chunks->len; i++)
    {
      PstReferenceChunk *chunk = self->chunks->pdata[i];

      drop_items (self, chunk);
      pst_budget_release (self->budget, chunk->size_bytes);
      release_slab (chunk->slab);
      g_free (chunk);
    }
  g_ptr_array_set_size (self->chunks, 0);
  self->chunk_bytes = 0;
  g_clear_pointer (&self->slab, release_slab);
}

PstReference *
pst_reference_new (const PstReferenceInfo *info, PstCall *call)
{
  PstReference *self = pst_arena_new0 (call->arena, PstReference, 1);
  PstType *types = pst_arena_new (call->arena, PstType, info->keys->n_keys);

  /* Made comparable, a timestamptz is just its ticks. */
  for (guint i = 0; i < info->keys->n_keys; i++)
    types[i] = info->keys->keys[i].type.kind == PST_TYPE_TIMESTAMPTZ ? pst_type_of (PST_TYPE_INT64)
                                                                     : info->keys->keys[i].type;
  self->info = *info;
  self->header_bytes =
    info->mode == PST_REFERENCE_FIRST ? offsetof (PstRecord, number) : sizeof (PstRecord);
  self->budget = call->held_budget;
  self->chunks = g_ptr_array_new ();
  self->parts = g_array_new (FALSE, FALSE, sizeof (PstPart));
  self->memory = PST_ARENA_INIT (self->budget);
  pst_key_layout_init (&self->layout, call->arena, types, info->keys->n_keys, info->do_nulls_match);
  pthread_mutex_init (&self->lock, NULL);
  return self;
}

void
pst_reference_clear (PstReference *self)
{
  drop_chunks (self);
  g_ptr_array_unref (self->chunks);
  g_array_unref (self->parts);
  g_free (self->conflict[0]);
  g_free (self->conflict[1]);
  g_clear_pointer (&self->runs, pst_runs_free);
  pst_arena_clear (&self->memory);
  pthread_mutex_destroy (&self->lock);
}

int
pst_records_compare (const PstReference *reference,
                     const PstRecord *a,
                     const PstRecord *b,
                     guint n_cells)
{
  return pst_cells_compare (pst_record_get_cells (reference, a),
                            pst_record_get_cells (reference, b), n_cells);
}

gboolean
pst_records_conflict (const PstReference *reference, const PstRecord *a, const PstRecord *b)
{
  const PstReferenceInfo *info = &reference->info;

  return info->n_compared > 0
         && pst_records_compare (reference, a, b, reference->layout.n_columns + info->n_compared)
              != 0;
}

void
pst_reference_offer_conflict (PstReference *self, PstConflict conflict)
{
  const PstRecord *records[] = { conflict.first, conflict.later };

  if (self->conflict[1] != NULL && self->conflict[1]->sequence < conflict.later->sequence)
    return;
  for (guint i = 0; i < G_N_ELEMENTS (records); i++)
    {
      g_free (self->conflict[i]);
      self->conflict[i] = memcpy (g_malloc0 (records[i]->size_bytes + (gsize) PST_PADDING),
                                  records[i], records[i]->size_bytes);
    }
}

gsize
pst_reference_get_widest (const PstReference *self)
{
  return self->widest_bytes;
}

gboolean
pst_reference_get_conflict (const PstReference *self, const PstRecord *pair[2])
{
  pair[0] = self->conflict[0];
  pair[1] = self->conflict[1];
  return pair[1] != NULL;
}

/* Equal keys must have equal cells, which -0 and 0 would not. */
const PstVector *
pst_reference_evaluate_keys (const PstReference *self,
                             guint side,
                             const PstBuffer *rows,
                             PstArena *arena)
{
  PstVector *keys = pst_join_keys_evaluate (self->info.keys, side, rows, arena);

  for (PstVector *key = keys; key < keys + self->layout.n_columns; key++)
    if (key->storage == PST_STORAGE_REAL)
      {
        const double *reals = key->reals;

        key->reals = pst_arena_new (arena, double, rows->n_rows);
        for (gsize row = 0; row < rows->n_rows; row++)
          key->reals[row] = reals[row] == 0 ? 0 : reals[row];
      }
  return keys;
}

gboolean
pst_reference_can_match (const PstReference *self, const PstVector *keys, gsize row)
{
  for (guint i = 0; i < self->layout.n_columns; i++)
    if (pst_vector_is_null (&keys[i], row))
      return self->info.do_nulls_match;
  return TRUE;
}

static guint
get_shard (guint32 hash)
{
  return hash >> (32 - PST_SHARD_BITS);
}

static void
fill_chunk (PstReference *self,
            PstReferenceChunk *chunk,
            const PstVector *keys,
            const PstVector *values,
            PstArena *arena)
{
  const guint64 *hashes = pst_keys_encode (&self->layout, keys, chunk->n_rows, arena).hashes;
  guint64 first_number = atomic_fetch_add (&self->n_rows, chunk->n_rows);
  guint8 *out = chunk->records;
  guint32 places[PST_N_SHARDS];

  for (gsize row = 0; row < chunk->n_rows; row++)
    chunk->starts[get_shard ((guint32) hashes[row]) + 1] +=
      pst_reference_can_match (self, keys, row);
  for (guint shard = 0; shard < PST_N_SHARDS; shard++)
    {
      places[shard] = chunk->starts[shard];
      chunk->starts[shard + 1] += chunk->starts[shard];
    }
  for (gsize row = 0; row < chunk->n_rows; row++)
    {
      PstRecord *record = (PstRecord *) out;
      guint32 hash = (guint32) hashes[row];

      if (pst_reference_can_match (self, keys, row))
        chunk->items[places[get_shard (hash)]++] =
          (PstChunkItem){ hash, (guint32) (out - chunk->records) };
      /* The cells overwrite whatever part of the header this mode leaves out. */
      *record = (PstRecord){ chunk->sequence + row, hash, 0, first_number + row };
      out = pst_cells_write (out + self->header_bytes, keys, self->layout.n_columns, row);
      out = pst_cells_write (out, values, self->info.n_values, row);
      record->size_bytes = (guint32) (out - (guint8 *) record);
      chunk->widest_bytes = MAX (chunk->widest_bytes, record->size_bytes);
    }
}

static gboolean
add_part (PstReference *self, PstCall *call, const PstReferenceChunk *chunk)
{
  PstPart part = { chunk->sequence,
                   chunk->n_rows,
                   self->runs == NULL ? chunk->records : NULL,
                   { .size_bytes = chunk->size_bytes } };

  if (self->info.mode != PST_REFERENCE_UNMATCHED)
    return TRUE;
  if (part.records == NULL
      && !pst_spill_write (call->spill, chunk->records, chunk->size_bytes,
                           chunk->size_bytes / chunk->n_rows >= PST_BLOB_BYTES, &part.extent,
                           &call->error))
    return FALSE;
  g_array_append_val (self->parts, part);
  return TRUE;
}

static gboolean
spill_chunks (PstReference *self, PstCall *call)
{
  PstReferenceChunk **chunks = (PstReferenceChunk **) self->chunks->pdata;
  gsize run_bytes = 0;

  if (self->runs == NULL)
    self->runs = pst_runs_new (self, call);
  for (guint i = 0, first = 0; i < self->chunks->len; i++)
    {
      if (!add_part (self, call, chunks[i]))
        return FALSE;
      run_bytes += chunks[i]->size_bytes;
      if (run_bytes < MAX_RUN_BYTES && i + 1 < self->chunks->len)
        continue;
      if (!pst_runs_add (self->runs, call, chunks + first, i + 1 - first))
        return FALSE;
      first = i + 1;
      run_bytes = 0;
    }
  drop_chunks (self);
  return TRUE;
}

gboolean
pst_reference_add (PstReference *self,
                   PstCall *call,
                   const PstBuffer *rows,
                   const PstVector *values,
                   guint64 sequence)
{
  const PstVector *keys = pst_reference_evaluate_keys (self, PST_RIGHT, rows, call->arena);
  gsize n_rows = rows->n_rows;
  gsize size_bytes = n_rows * self->header_bytes
                     + pst_cells_measure (keys, self->layout.n_columns, n_rows)
                     + pst_cells_measure (values, self->info.n_values, n_rows);
  gboolean is_added = TRUE;
  PstReferenceChunk *chunk;

  if (size_bytes > G_MAXUINT32)
    return pst_fail (&call->error, _ ("a buffer of the rows that it must hold exceeds 4 GiB; lower "
                                      "the data flow's DefaultBufferMaxRows"));
  chunk = g_new (PstReferenceChunk, 1);
  *chunk =
    (PstReferenceChunk){ sequence, n_rows, size_bytes, .items = g_new (PstChunkItem, n_rows) };
  pthread_mutex_lock (&self->lock);
  allocate_records (self, chunk);
  pthread_mutex_unlock (&self->lock);
  pst_budget_charge (self->budget, size_bytes + measure_index (chunk));
  fill_chunk (self, chunk, keys, values, call->arena);

  pthread_mutex_lock (&self->lock);
  g_ptr_array_add (self->chunks, chunk);
  self->chunk_bytes += size_bytes;
  self->widest_bytes = MAX (self->widest_bytes, chunk->widest_bytes);
  if (pst_call_must_spill (call) || (self->runs != NULL && self->chunk_bytes >= MAX_RUN_BYTES))
    is_added = spill_chunks (self, call);
  pthread_mutex_unlock (&self->lock);
  return is_added;
}

static int
compare_chunks (gconstpointer a, gconstpointer b)
{
  return (*(PstReferenceChunk *const *) a)->sequence < (*(PstReferenceChunk *const *) b)->sequence
           ? -1
           : 1;
}

static int
compare_parts (gconstpointer a, gconstpointer b)
{
  return ((const PstPart *) a)->sequence < ((const PstPart *) b)->sequence ? -1 : 1;
}

static gsize
count_matched_words (const PstReference *self)
{
  return self->n_rows / 64 + 1;
}

gboolean
pst_reference_finish (PstReference *self, PstCall *call)
{
  if (self->info.mode != PST_REFERENCE_FIRST)
    self->matched = pst_arena_alloc0 (&self->memory, count_matched_words (self) * sizeof (guint64));
  if (self->runs != NULL)
    {
      if (!spill_chunks (self, call))
        return FALSE;
      g_array_sort (self->parts, compare_parts);
      return pst_runs_merge (self->runs, call);
    }
  g_ptr_array_sort (self->chunks, compare_chunks);
  if (!pst_index_build (self, call))
    return FALSE;
  for (guint i = 0; i < self->chunks->len; i++)
    {
      drop_items (self, self->chunks->pdata[i]);
      add_part (self, call, self->chunks->pdata[i]);
    }
  return TRUE;
}

const guint8 **
pst_reference_get_cursors (const PstReference *self,
                           const PstRecord *const *records,
                           gsize n_records,
                           gboolean skips_keys,
                           PstArena *arena)
{
  const guint8 **cursors = pst_arena_new (arena, const guint8 *, n_records);
  guint n_skipped = skips_keys ? self->layout.n_columns : 0;

  for (gsize i = 0; i < n_records; i++)
    cursors[i] = records[i] != NULL
                   ? pst_cells_skip (pst_record_get_cells (self, records[i]), n_skipped)
                   : NULL;
  return cursors;
}

PstVector
pst_reference_list_positions (const PstBuffer *rows, PstArena *arena)
{
  PstVector positions = pst_vector_new (arena, PST_STORAGE_INTEGER, rows->n_rows);

  for (gsize row = 0; row < rows->n_rows; row++)
    positions.integers[row] = (gint64) pst_buffer_get_position (rows, row);
  return positions;
}

const guint64 *
pst_reference_read_positions (const guint8 **cursors, gsize n_rows, PstArena *arena)
{
  PstType type = pst_type_of (PST_TYPE_INT64);

  return pst_cells_read (cursors, n_rows, &type, arena).data;
}

PstSearch
pst_reference_search (const PstReference *self, const PstBuffer *rows, PstArena *arena)
{
  const PstVector *keys = pst_reference_evaluate_keys (self, PST_LEFT, rows, arena);
  gsize n_rows = rows->n_rows;
  PstSearch search = { .n_rows = n_rows,
                       .keys = keys,
                       .hashes = pst_keys_encode (&self->layout, keys, n_rows, arena).hashes,
                       .found = pst_arena_new (arena, const PstRecord *, n_rows) };

  if (self->runs == NULL)
    pst_index_find (self, &search, arena);
  return search;
}

const PstRecord **
pst_reference_find_first (PstReference *self, PstCall *call, PstSearch *search)
{
  g_auto (PstPageReader) reader = { call->arena };

  for (; self->runs != NULL && search->row < search->n_rows; search->row++)
    if ((search->row % ROWS_PER_CANCEL_CHECK == 0 && pst_call_check_cancelled (call))
        || !pst_runs_find (self->runs, call, &reader, search, &search->found[search->row]))
      return NULL;
  for (gsize row = 0; row < search->n_rows; row++)
    search->n_misses += search->found[row] == NULL;
  return search->found;
}

static gboolean
is_matched (const PstReference *self, const PstRecord *record)
{
  return (atomic_load_explicit (&self->matched[record->number / 64], memory_order_relaxed)
            >> record->number % 64
          & 1)
         != 0;
}

static void
mark_matched (PstReference *self, const PstRecord *record)
{
  if (!is_matched (self, record))
    atomic_fetch_or_explicit (&self->matched[record->number / 64],
                              G_GUINT64_CONSTANT (1) << record->number % 64, memory_order_relaxed);
}

__attribute__ ((always_inline)) static inline void
prefetch_record (const PstRecord *record)
{
  __builtin_prefetch (record);
  __builtin_prefetch ((const char *) (record + 1) + 16);
}

/* Each record of a key is a cache miss. Those of several keys can overlap, if they take turns. */
__attribute__ ((always_inline)) static inline void
warm_chains (const PstReference *self, const PstRecord *const *firsts, gsize n_rows)
{
  const PstRecord *chains[WARMED_ROWS];
  gsize n_chains = 0;

  for (gsize i = 0; i < n_rows; i++)
    {
      chains[n_chains] = firsts[i];
      n_chains += firsts[i] != NULL;
    }
  for (guint depth = 0; n_chains > 1 && depth < MAX_WARMED_DEPTH; depth++)
    {
      gsize n_longer = 0;

      for (gsize i = 0; i < n_chains; i++)
        {
          // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only those not NULL were counted
          const PstRecord *next = chains[i]->next;

          __builtin_prefetch (&self->matched[chains[i]->number / 64]);
          prefetch_record (next != NULL ? next : chains[i]);
          chains[n_longer] = next;
          n_longer += next != NULL;
        }
      n_chains = n_longer;
    }
}

/* In memory the end of a row's records is known along with the last of them. */
static const PstRecord *
take_found (const PstReference *self, PstSearch *search, gboolean *is_last)
{
  const PstRecord *record = search->found[search->row];

  if (search->row % WARMED_ROWS == 0 && !search->has_matched)
    warm_chains (self, search->found + search->row,
                 MIN (search->n_rows - search->row, WARMED_ROWS));
  search->found[search->row] = record != NULL ? record->next : NULL;
  *is_last = search->found[search->row] == NULL;
  return record;
}

gboolean
pst_reference_find_pairs (
  PstReference *self, PstCall *call, PstSearch *search, gboolean keeps_misses, PstPairs *pairs)
{
  g_auto (PstPageReader) reader = { call->arena };
  PstPairs made = { 0, pst_arena_new (call->arena, guint32, call->max_rows),
                    pst_arena_new (call->arena, const PstRecord *, call->max_rows) };
  gsize size_bytes = 0;

  while (search->row < search->n_rows && made.n_pairs < call->max_rows
         && size_bytes < call->max_bytes)
    {
      const PstRecord *record = NULL;
      gboolean is_last = FALSE;

      if (self->runs == NULL)
        record = take_found (self, search, &is_last);
      else if (pst_call_check_cancelled (call)
               || !pst_runs_find (self->runs, call, &reader, search, &record))
        return FALSE;
      made.rows[made.n_pairs] = (guint32) search->row;
      made.records[made.n_pairs] = record;
      if (record != NULL)
        {
          mark_matched (self, record);
          size_bytes += record->size_bytes - self->header_bytes + search->weights[search->row];
          made.n_pairs++;
        }
      else if (!search->has_matched)
        {
          search->n_misses++;
          made.n_pairs += keeps_misses;
        }
      search->has_matched = record != NULL && !is_last;
      search->row += !search->has_matched;
    }
  *pairs = made;
  return TRUE;
}

guint64
pst_reference_count_unmatched (const PstReference *self)
{
  guint64 n_rows = self->n_rows;

  for (gsize i = 0; i < count_matched_words (self); i++)
    n_rows -= __builtin_popcountll (self->matched[i]);
  return n_rows;
}

gsize
pst_reference_count_parts (const PstReference *self)
{
  return self->parts->len;
}

gboolean
pst_reference_list_unmatched (const PstReference *self, PstCall *call, gsize part, PstPairs *pairs)
{
  const PstPart *listed = &g_array_index (self->parts, PstPart, part);
  const guint8 *records = listed->records;

  if (records == NULL)
    {
      guint8 *memory = pst_arena_alloc (call->arena, listed->extent.size_bytes);

      if (!pst_spill_read (call->spill, &listed->extent, 0, memory, listed->extent.size_bytes,
                           &call->error))
        return FALSE;
      records = memory;
    }
  *pairs = (PstPairs){ .records = pst_arena_new (call->arena, const PstRecord *, listed->n_rows) };
  for (gsize offset = 0; offset < listed->extent.size_bytes;
       offset += pst_record_at (records, offset)->size_bytes)
    if (!is_matched (self, pst_record_at (records, offset)))
      pairs->records[pairs->n_pairs++] = pst_record_at (records, offset);
  return TRUE;
}

gsize
pst_records_count_fitting (const PstRecord *const *records, gsize n_records, const PstCall *call)
{
  gsize count = 0;

  for (gsize size_bytes = 0;
       count < MIN (n_records, call->max_rows) && size_bytes < call->max_bytes;)
    size_bytes += records[count++]->size_bytes;
  return count;
}
