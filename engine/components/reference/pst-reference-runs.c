/* A reference on disk: runs of records sorted by hash, key and sequence, merged into one. That run
 * is cut into small pages whose last hashes stay in memory, so a search reads a single page, and
 * the rows of one key, however many, follow one another. */

#include "config.h"

#include "components/reference/pst-reference-private.h"

#define MIN_BLOCK_BYTES ((gsize) 8 << 10)
#define MAX_BLOCK_BYTES ((gsize) 256 << 10)
#define BLOCKS_PER_SHARE 128
#define MIN_PAGE_BYTES ((gsize) 512)
/* From this size on, a call shares one copy of a record among the rows that find it. */
#define LARGE_RECORD_BYTES 1024

/* Whole records, written at once. */
typedef struct
{
  PstExtent extent;
  const guint8 *resident; /* a copy in memory; nullable */
} Block;

typedef struct
{
  guint32 last_hash;
  guint32 block;
  guint32 offset;
  guint32 size_bytes;
} Page;

struct PstRuns
{
  PstReference *reference;
  gsize share_bytes;
  gsize block_bytes;
  gsize largest_block_bytes;
  gsize total_bytes;
  GPtrArray *runs;      /* each an array of Block */
  GArray *pages;        /* of the last run, once it is the only one */
  guint32 *first_pages; /* by bucket: an even slice of the hashes, with one page on average */
  gsize charged_bytes;
  PstArena resident;
};

typedef struct
{
  PstRuns *runs;
  GArray *blocks;
  GByteArray *pending;
  gboolean has_blobs;
  gsize last_offset; /* of the newest record in `pending` */
  gsize page_bytes;  /* 0 unless this is the last run */
} Writer;

typedef struct
{
  const GArray *blocks;
  guint next_block;
  guint8 *memory;
  gsize size_bytes;
  gsize offset;
} Reader;

PstRuns *
pst_runs_new (PstReference *reference, PstCall *call)
{
  PstRuns *self = g_new0 (PstRuns, 1);

  self->reference = reference;
  self->share_bytes = pst_budget_get_limit (call->held_budget);
  self->block_bytes =
    CLAMP (self->share_bytes / BLOCKS_PER_SHARE, MIN_BLOCK_BYTES, MAX_BLOCK_BYTES);
  self->largest_block_bytes = self->block_bytes;
  self->runs = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->pages = g_array_new (FALSE, FALSE, sizeof (Page));
  self->resident = PST_ARENA_INIT (call->held_budget);
  return self;
}

void
pst_runs_free (PstRuns *self)
{
  pst_budget_release (self->resident.budget, self->charged_bytes);
  pst_arena_clear (&self->resident);
  g_array_unref (self->pages);
  g_ptr_array_unref (self->runs);
  g_free (self);
}

static int
compare_keys (const PstReference *reference, const PstRecord *a, const PstRecord *b)
{
  if (a->hash != b->hash)
    return a->hash < b->hash ? -1 : 1;
  return pst_records_compare (reference, a, b, reference->layout.n_columns);
}

static int
compare_records (const PstReference *reference, const PstRecord *a, const PstRecord *b)
{
  int order = compare_keys (reference, a, b);

  return order != 0 ? order : (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static Writer
start_run (PstRuns *self, gsize page_bytes)
{
  Writer writer = { self, g_array_new (FALSE, FALSE, sizeof (Block)),
                    g_byte_array_sized_new (self->block_bytes), .page_bytes = page_bytes };

  g_ptr_array_add (self->runs, writer.blocks);
  return writer;
}

static void
clear_writer (Writer *self)
{
  g_byte_array_unref (self->pending);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Writer, clear_writer)

static gboolean
flush (Writer *self, PstCall *call)
{
  Block block = { 0 };

  if (self->pending->len == 0)
    return TRUE;
  if (pst_call_check_cancelled (call)
      || !pst_spill_write (call->spill, self->pending->data, self->pending->len, self->has_blobs,
                           &block.extent, &call->error))
    return FALSE;
  g_array_append_val (self->blocks, block);
  self->runs->largest_block_bytes = MAX (self->runs->largest_block_bytes, self->pending->len);
  g_byte_array_set_size (self->pending, 0);
  self->has_blobs = FALSE;
  return TRUE;
}

static void
add_to_page (const Writer *self, const PstRecord *record)
{
  GArray *pages = self->runs->pages;
  Page *page;

  if (self->pending->len == 0
      || g_array_index (pages, Page, pages->len - 1).size_bytes >= self->page_bytes)
    g_array_append_val (pages, ((Page){ 0, self->blocks->len, self->pending->len }));
  page = &g_array_index (pages, Page, pages->len - 1);
  page->last_hash = record->hash;
  page->size_bytes += record->size_bytes;
}

static gboolean
write_record (Writer *self, PstCall *call, const PstRecord *record)
{
  if ((gsize) self->pending->len + record->size_bytes > self->runs->block_bytes
      && !flush (self, call))
    return FALSE;
  if (self->page_bytes > 0)
    add_to_page (self, record);
  self->last_offset = self->pending->len;
  self->has_blobs |= record->size_bytes >= PST_BLOB_BYTES;
  g_byte_array_append (self->pending, (const guint8 *) record, record->size_bytes);
  return TRUE;
}

typedef struct
{
  guint32 hash; /* spares most comparisons a visit to the record */
  const PstRecord *record;
} Entry;

static int
compare_entries (gconstpointer a, gconstpointer b, gpointer reference)
{
  const Entry *left = a;
  const Entry *right = b;

  if (left->hash != right->hash)
    return left->hash < right->hash ? -1 : 1;
  return compare_records (reference, left->record, right->record);
}

gboolean
pst_runs_add (PstRuns *self, PstCall *call, PstReferenceChunk *const *chunks, gsize n_chunks)
{
  g_auto (Writer) writer = start_run (self, 0);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  for (guint shard = 0; shard < PST_N_SHARDS; shard++)
    {
      g_array_set_size (entries, 0);
      for (PstReferenceChunk *const *at = chunks; at < chunks + n_chunks; at++)
        for (guint32 i = (*at)->starts[shard]; i < (*at)->starts[shard + 1]; i++)
          {
            Entry entry = { (*at)->items[i].hash,
                            pst_record_at ((*at)->records, (*at)->items[i].offset) };

            __builtin_prefetch (entry.record);
            g_array_append_val (entries, entry);
          }
      g_array_sort_with_data (entries, compare_entries, self->reference);
      for (guint i = 0; i < entries->len; i++)
        {
          const PstRecord *record = g_array_index (entries, Entry, i).record;

          self->total_bytes += record->size_bytes;
          if (!write_record (&writer, call, record))
            return FALSE;
        }
    }
  return flush (&writer, call);
}

static const PstRecord *
peek (const Reader *reader)
{
  return pst_record_at (reader->memory, reader->offset);
}

/* A run is read once, so its space on disk goes back block by block. */
static gboolean
refill (Reader *self, PstCall *call)
{
  const PstExtent *extent;

  if (self->offset < self->size_bytes || self->next_block == self->blocks->len)
    return TRUE;
  extent = &g_array_index (self->blocks, Block, self->next_block++).extent;
  self->offset = 0;
  self->size_bytes = extent->size_bytes;
  if (pst_call_check_cancelled (call)
      || !pst_spill_read (call->spill, extent, 0, self->memory, extent->size_bytes, &call->error))
    return FALSE;
  pst_spill_discard (call->spill, extent);
  return TRUE;
}

static void
sift_down (const PstReference *reference, Reader **heap, gsize n_readers, gsize parent)
{
  for (gsize child; (child = 2 * parent + 1) < n_readers; parent = child)
    {
      Reader *moved = heap[parent];

      child += child + 1 < n_readers
               && compare_records (reference, peek (heap[child + 1]), peek (heap[child])) < 0;
      if (compare_records (reference, peek (moved), peek (heap[child])) < 0)
        return;
      heap[parent] = heap[child];
      heap[child] = moved;
    }
}

/* Only the last run can tell that a record is not the first of its key. */
static gboolean
write_unless_repeated (Writer *self, PstCall *call, const PstRecord *record)
{
  PstReference *reference = self->runs->reference;
  const PstRecord *last = pst_record_at (self->pending->data, self->last_offset);

  if (reference->info.mode != PST_REFERENCE_FIRST || self->page_bytes == 0
      || self->pending->len == 0 || compare_keys (reference, last, record) != 0)
    return write_record (self, call, record);
  if (pst_records_conflict (reference, last, record))
    pst_reference_offer_conflict (reference, (PstConflict){ last, record });
  return TRUE;
}

/* Replaces the first @n_runs with one at the end. */
static gboolean
merge (PstRuns *self, PstCall *call, guint n_runs, gsize page_bytes)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (call->held_budget);
  g_auto (Writer) writer = start_run (self, page_bytes);
  Reader *readers = pst_arena_new (&arena, Reader, n_runs);
  Reader **heap = pst_arena_new (&arena, Reader *, n_runs);
  gsize n_readers = 0;

  for (guint i = 0; i < n_runs; i++)
    {
      readers[i] =
        (Reader){ self->runs->pdata[i], 0, pst_arena_alloc (&arena, self->largest_block_bytes) };
      if (!refill (&readers[i], call))
        return FALSE;
      if (readers[i].size_bytes > 0)
        heap[n_readers++] = &readers[i];
    }
  for (gsize i = n_readers / 2; i-- > 0;)
    sift_down (self->reference, heap, n_readers, i);
  while (n_readers > 0)
    {
      Reader *least = heap[0];

      if (!write_unless_repeated (&writer, call, peek (least)))
        return FALSE;
      least->offset += peek (least)->size_bytes;
      if (!refill (least, call))
        return FALSE;
      if (least->offset == least->size_bytes)
        heap[0] = heap[--n_readers];
      sift_down (self->reference, heap, n_readers, 0);
    }
  g_ptr_array_remove_range (self->runs, 0, n_runs);
  return flush (&writer, call);
}

/* Hashes are even, so any part of the run spares its share of the reads. */
static gboolean
load_what_fits (PstRuns *self, PstCall *call)
{
  const GArray *blocks = self->runs->pdata[0];

  for (guint i = 0; i < blocks->len; i++)
    {
      Block *block = &g_array_index (blocks, Block, i);
      guint8 *memory;

      if (pst_budget_get_used (call->held_budget) + block->extent.size_bytes
          > self->share_bytes / 4 * 3)
        break;
      block->resident = memory = pst_arena_alloc (&self->resident, block->extent.size_bytes);
      if (pst_call_check_cancelled (call)
          || !pst_spill_read (call->spill, &block->extent, 0, memory, block->extent.size_bytes,
                              &call->error))
        return FALSE;
    }
  return TRUE;
}

static gsize
get_bucket (const PstRuns *self, guint32 hash)
{
  return (guint64) hash * self->pages->len >> 32;
}

static void
index_pages (PstRuns *self)
{
  gsize n_buckets = self->pages->len + 2;
  guint32 page = 0;

  self->first_pages = pst_arena_new (&self->resident, guint32, n_buckets);
  for (gsize bucket = 0; bucket < n_buckets; bucket++)
    {
      while (page < self->pages->len
             && get_bucket (self, g_array_index (self->pages, Page, page).last_hash) < bucket)
        page++;
      self->first_pages[bucket] = page;
    }
}

gboolean
pst_runs_merge (PstRuns *self, PstCall *call)
{
  guint max_runs = MAX (self->share_bytes / 2 / self->largest_block_bytes, 2);
  gsize max_pages = self->share_bytes / 4 / sizeof (Page) + 1;

  while (self->runs->len > max_runs)
    if (!merge (self, call, MIN (max_runs, self->runs->len - max_runs + 1), 0))
      return FALSE;
  if (!merge (self, call, self->runs->len, MAX (self->total_bytes / max_pages, MIN_PAGE_BYTES)))
    return FALSE;
  self->charged_bytes = self->pages->len * sizeof (Page);
  pst_budget_charge (call->held_budget, self->charged_bytes);
  index_pages (self);
  return load_what_fits (self, call);
}

void
pst_page_reader_clear (PstPageReader *self)
{
  g_clear_pointer (&self->copies, g_hash_table_unref);
}

static void
prefetch_directory (const PstRuns *self, const PstSearch *search)
{
  const guint64 *hashes = search->hashes + search->row;

  if (search->row + 2 >= search->n_rows || self->pages->len == 0)
    return;
  __builtin_prefetch (&self->first_pages[get_bucket (self, (guint32) hashes[2])]);
  __builtin_prefetch ((const Page *) self->pages->data
                      + self->first_pages[get_bucket (self, (guint32) hashes[1])]);
}

/* The first page that reaches @hash. */
static gsize
find_page (const PstRuns *self, guint32 hash)
{
  const Page *pages = (const Page *) self->pages->data;
  const guint32 *range = &self->first_pages[get_bucket (self, hash)];
  gsize first = range[0];

  for (gsize count = range[1] - range[0] + 1; count > 1; count -= count / 2)
    first += pages[first + count / 2 - 1].last_hash < hash ? count / 2 : 0;
  return first;
}

static const Block *
get_block (const PstRuns *self, const Page *page)
{
  return &g_array_index ((GArray *) self->runs->pdata[0], Block, page->block);
}

static const guint8 *
read_page (const PstRuns *self, PstCall *call, PstPageReader *reader, const Page *page)
{
  const Block *block = get_block (self, page);

  if (block->resident != NULL)
    return block->resident + page->offset;
  if (reader->page == page)
    return reader->memory;
  if (reader->capacity < page->size_bytes)
    {
      reader->capacity = MAX (page->size_bytes, 2 * reader->capacity);
      reader->memory = pst_arena_alloc (reader->arena, reader->capacity);
    }
  reader->page = page;
  return pst_spill_read (call->spill, &block->extent, page->offset, reader->memory,
                         page->size_bytes, &call->error)
           ? reader->memory
           : NULL;
}

static const PstRecord *
keep_record (PstPageReader *reader, const PstRecord *record)
{
  gpointer key = GSIZE_TO_POINTER (record->sequence); // NOLINT(performance-no-int-to-ptr)
  gpointer copy;

  if (record->size_bytes < LARGE_RECORD_BYTES)
    return (const PstRecord *) pst_arena_copy (reader->arena, record, record->size_bytes);
  if (reader->copies == NULL)
    reader->copies = g_hash_table_new (NULL, NULL);
  if ((copy = g_hash_table_lookup (reader->copies, key)) == NULL)
    {
      copy = pst_arena_copy (reader->arena, record, record->size_bytes);
      g_hash_table_insert (reader->copies, key, copy);
    }
  return copy;
}

gboolean
pst_runs_find (const PstRuns *self,
               PstCall *call,
               PstPageReader *reader,
               PstSearch *search,
               const PstRecord **record)
{
  guint32 hash = (guint32) search->hashes[search->row];

  *record = NULL;
  if (!search->has_matched)
    {
      prefetch_directory (self, search);
      search->page = find_page (self, hash);
      search->offset = 0;
    }
  for (; search->page < self->pages->len; search->page++, search->offset = 0)
    {
      const Page *page = &g_array_index (self->pages, Page, search->page);
      const guint8 *records = NULL;

      if (search->offset < page->size_bytes
          && (records = read_page (self, call, reader, page)) == NULL)
        return FALSE;
      while (search->offset < page->size_bytes)
        {
          const PstRecord *next = pst_record_at (records, search->offset);

          if (next->hash > hash)
            return TRUE;
          search->offset += next->size_bytes;
          if (next->hash == hash && pst_record_has_key (self->reference, next, search, search->row))
            {
              *record =
                get_block (self, page)->resident != NULL ? next : keep_record (reader, next);
              return TRUE;
            }
        }
    }
  return TRUE;
}
