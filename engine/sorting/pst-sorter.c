/* Runs stay in memory until three quarters of the share are in use. The last quarter is for the
 * rows that are being gathered and sorted, and later for the blocks that a merge reads. */

#include "config.h"

#include "sorting/pst-sorter.h"

#include <pthread.h>
#include <stdatomic.h>

#include "pst-error.h"
#include "sorting/pst-repeat-filter.h"
#include "sorting/pst-tuple-radix.h"
#include "sorting/pst-tuple-rows.h"

#define KIB ((gsize) 1 << 10)
#define MIB ((gsize) 1 << 20)

/* A tuple takes at least this much room while it is gathered. */
#define MIN_TUPLE_ROOM 56

/* Runs of the usual size are sorted within the cache. Larger ones keep their number down, which
 * matters from the start when the share is so small that they may well go to disk. */
#define FIRST_RUN_BYTES (256 * KIB)
#define USUAL_RUN_BYTES (2 * MIB)
#define DISK_RUN_BYTES (8 * MIB)
#define AMPLE_SHARE_BYTES (1024 * MIB)
#define MAX_RUN_BYTES (128 * MIB)
#define USUAL_N_RUNS 128

#define MIN_BLOCK_BYTES (4 * KIB)
#define MAX_SLAB_BYTES (8 * MIB)
#define MAX_RANGE_BYTES (4 * MIB)
#define MAX_FILTER_BYTES (4 * MIB)

/* What one thread gathers and writes. */
typedef struct PstSorterLane
{
  PstArena arena; /* for the next two */
  guint8 *tuples;
  PstTupleEntry *entries;
  gsize capacity_bytes;
  gsize used_bytes;
  gsize n_entries;
  gsize total_bytes; /* of its earlier runs */
  PstTupleWriter writer;
  PstRepeatFilter filter;
} Lane;

struct PstSorter
{
  const PstTupleLayout *layout;
  const PstOrder *order;
  gboolean is_distinct;
  PstKeyLayout key_layout;
  guint n_columns;
  guint8 *is_read; /* by column */
  PstBudget *budget;
  PstSpill *spill;
  gsize share_bytes;
  gsize lane_share_bytes;
  atomic_bool is_finished;
  atomic_uint n_busy_pieces; /* that are writing runs */

  pthread_mutex_t lock; /* for this group, until rows and busy pieces have ended */
  GPtrArray *lanes;
  GQueue memory_runs;
  GQueue disk_runs;
  gsize read_bytes; /* what it takes to read all of those at once */

  /* Only `claim` uses these. */
  guint n_lanes_emptied;
  PstTupleMerge *merge;
  gboolean is_last_merge;
  GQueue parts; /* what the pieces of an earlier merge write, in order */
};

static gsize
round_down_to_power (gsize size_bytes)
{
  return (gsize) 1 << (g_bit_storage (size_bytes) - 1);
}

static void
free_lane (gpointer data)
{
  Lane *lane = data;

  pst_tuple_writer_clear (&lane->writer);
  pst_repeat_filter_clear (&lane->filter);
  pst_arena_clear (&lane->arena);
  g_free (lane);
}

PstSorter *
pst_sorter_new (PstCall *call,
                const PstSchema *schema,
                const PstOrder *order,
                const guint8 *needs,
                gboolean is_distinct)
{
  PstSorter *self = g_new0 (PstSorter, 1);

  self->layout = pst_tuple_layout_new (call->arena, schema, order, needs);
  self->order = order;
  self->is_distinct = is_distinct;
  pst_repeat_filter_init_layout (&self->key_layout, schema, order, call->arena);
  self->n_columns = schema->n_columns;
  self->is_read = (guint8 *) pst_arena_copy (call->arena, needs, schema->n_columns);
  for (guint i = 0; i < order->n_keys; i++)
    self->is_read[order->keys[i].column] = TRUE;
  self->budget = call->held_budget;
  self->spill = call->spill;
  self->share_bytes = pst_budget_get_limit (call->held_budget);
  self->lane_share_bytes =
    round_down_to_power (MAX (self->share_bytes / 6 / call->n_locals, 2 * MIN_BLOCK_BYTES));
  self->lanes = g_ptr_array_new_with_free_func (free_lane);
  pthread_mutex_init (&self->lock, NULL);
  return self;
}

static void
free_run (gpointer run)
{
  if (run != NULL)
    pst_tuple_run_free (run);
}

void
pst_sorter_free (PstSorter *self)
{
  g_clear_pointer (&self->merge, pst_tuple_merge_free);
  g_queue_clear_full (&self->parts, free_run);
  g_queue_clear_full (&self->memory_runs, free_run);
  g_queue_clear_full (&self->disk_runs, free_run);
  g_ptr_array_unref (self->lanes);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

static Lane *
get_lane (PstSorter *self, PstSorterLocal *local)
{
  gsize block_bytes = CLAMP (round_down_to_power (self->share_bytes / 512), MIN_BLOCK_BYTES,
                             PST_MAX_TUPLE_BLOCK_BYTES);

  if (*local != NULL)
    return *local;
  *local = g_new0 (Lane, 1);
  (*local)->arena = PST_ARENA_INIT (self->budget);
  (*local)->writer = (PstTupleWriter){ self->budget, self->spill, self->share_bytes / 4 * 3,
                                       block_bytes, block_bytes };
  pst_repeat_filter_init (&(*local)->filter, &self->key_layout,
                          MIN (self->lane_share_bytes / 4, MAX_FILTER_BYTES), self->budget);
  pthread_mutex_lock (&self->lock);
  g_ptr_array_add (self->lanes, *local);
  pthread_mutex_unlock (&self->lock);
  return *local;
}

static void
keep_run (PstSorter *self, PstTupleRun *run)
{
  pthread_mutex_lock (&self->lock);
  g_queue_push_tail (run->read_bytes > 0 ? &self->disk_runs : &self->memory_runs, run);
  self->read_bytes += run->read_bytes;
  pthread_mutex_unlock (&self->lock);
}

/* Returns how many of the sorted entries are left. */
static gsize
remove_duplicates (const PstSorter *self, PstCall *call, PstTupleEntry *entries, gsize n_entries)
{
  gsize n_kept = self->is_distinct ? pst_tuples_remove_duplicates (entries, n_entries) : n_entries;

  pst_call_count (call, PST_COUNT_DUPLICATES, n_entries - n_kept);
  return n_kept;
}

static gboolean
make_run (PstSorter *self, PstCall *call, Lane *lane)
{
  PstTupleRun *run;

  if (lane->n_entries == 0)
    return TRUE;
  pst_tuples_sort (lane->entries, lane->n_entries, self->budget);
  lane->n_entries = remove_duplicates (self, call, lane->entries, lane->n_entries);
  lane->total_bytes += lane->used_bytes;
  lane->writer.slab_bytes =
    CLAMP (round_down_to_power (MIN (lane->total_bytes, self->lane_share_bytes / 4)),
           lane->writer.block_bytes, MAX_SLAB_BYTES);
  run = pst_tuple_writer_write (&lane->writer, lane->entries, lane->n_entries, &call->error);
  if (run == NULL)
    return FALSE;
  keep_run (self, run);
  lane->n_entries = lane->used_bytes = 0;
  return !pst_call_check_cancelled (call);
}

/* Gives an empty lane the room for its next run, which starts with a row of @row_bytes. */
static void
size_lane (const PstSorter *self, Lane *lane, gsize row_bytes)
{
  gsize least = self->share_bytes >= AMPLE_SHARE_BYTES ? USUAL_RUN_BYTES : DISK_RUN_BYTES;
  gsize wanted = lane->total_bytes == 0
                   ? FIRST_RUN_BYTES
                   : CLAMP (lane->total_bytes / USUAL_N_RUNS, least, MAX_RUN_BYTES);
  gsize usual =
    MIN (round_down_to_power (wanted), self->lane_share_bytes) - 2 * (gsize) PST_PADDING;
  gsize capacity = MAX (usual, row_bytes);

  if (capacity == lane->capacity_bytes)
    return;
  pst_arena_clear (&lane->arena);
  lane->capacity_bytes = capacity;
  lane->entries = pst_arena_new (&lane->arena, PstTupleEntry, capacity / MIN_TUPLE_ROOM);
  lane->tuples = pst_arena_alloc (&lane->arena, capacity);
}

/* Returns how many rows there was room for. */
static gsize
gather_rows (const PstSorter *self, Lane *lane, const PstTupleBatch *batch, gsize first_row)
{
  gsize used_bytes = lane->used_bytes;
  gsize end = first_row;

  while (end < batch->buffer->n_rows && used_bytes + batch->sizes[end] <= lane->capacity_bytes)
    used_bytes += batch->sizes[end++];
  pst_tuple_layout_pack (self->layout, batch, first_row, end - first_row,
                         lane->tuples + lane->used_bytes, lane->entries + lane->n_entries);
  lane->used_bytes = used_bytes;
  lane->n_entries += end - first_row;
  return end - first_row;
}

static const PstBuffer *
drop_repeats (const PstSorter *self, PstCall *call, Lane *lane, const PstBuffer *buffer)
{
  guint32 *kept = pst_arena_new (call->arena, guint32, buffer->n_rows);
  gsize n_kept =
    pst_repeat_filter_apply (&lane->filter, self->order, buffer, call->sequence, kept, call->arena);

  pst_call_count (call, PST_COUNT_DUPLICATES, buffer->n_rows - n_kept);
  return n_kept < buffer->n_rows
           ? pst_buffer_select (call->region, buffer, self->n_columns, self->is_read, kept, n_kept)
           : buffer;
}

gboolean
pst_sorter_add (PstSorter *self, PstCall *call, PstSorterLocal *local, const PstBuffer *buffer)
{
  Lane *lane = get_lane (self, local);
  PstTupleBatch batch;

  if (self->is_distinct && !lane->filter.has_given_up)
    buffer = drop_repeats (self, call, lane, buffer);
  batch = pst_tuple_layout_measure (self->layout, buffer, call->sequence, call->arena);

  for (gsize row = 0; row < buffer->n_rows;)
    {
      if (batch.sizes[row] > G_MAXINT32)
        {
          pst_call_fail_row (
            call, buffer, row, NULL,
            _ ("the row is too large to sort: with its keys it takes more than 2 GiB"));
          break;
        }
      if (lane->n_entries == 0)
        size_lane (self, lane, batch.sizes[row]);
      row += gather_rows (self, lane, &batch, row);
      if (row < buffer->n_rows && !make_run (self, call, lane))
        return FALSE;
    }
  return TRUE;
}

void
pst_sorter_finish (PstSorter *self)
{
  self->is_finished = TRUE;
}

/* Makes one run of what the last merge's pieces wrote. */
static void
end_merge (PstSorter *self)
{
  PstTupleRun *run = pst_tuple_run_new ();

  for (const GList *part = self->parts.head; part != NULL; part = part->next)
    pst_tuple_run_extend (run, part->data);
  g_queue_clear_full (&self->parts, free_run);
  g_clear_pointer (&self->merge, pst_tuple_merge_free);
  keep_run (self, run);
}

/* Merges all runs if they can be read at once, or else just enough of the oldest on disk. */
static void
start_merge (PstSorter *self)
{
  PstTupleMergeFlags flags = self->is_distinct ? PST_TUPLE_MERGE_WHOLE_KEYS : 0;
  gsize room_bytes = self->share_bytes / 4;
  GQueue runs = G_QUEUE_INIT;
  gsize taken_bytes = 0;

  self->is_last_merge = self->read_bytes <= room_bytes || self->disk_runs.length <= 2;
  while (self->disk_runs.length > 0)
    {
      const PstTupleRun *run = g_queue_peek_head (&self->disk_runs);

      if (!self->is_last_merge && runs.length >= 2
          && (taken_bytes + run->read_bytes > room_bytes
              || self->read_bytes + run->read_bytes <= room_bytes))
        break;
      taken_bytes += run->read_bytes;
      self->read_bytes -= run->read_bytes;
      g_queue_push_tail (&runs, g_queue_pop_head (&self->disk_runs));
    }
  while (self->is_last_merge && self->memory_runs.length > 0)
    g_queue_push_tail (&runs, g_queue_pop_head (&self->memory_runs));
  self->merge =
    pst_tuple_merge_new (&runs, self->is_last_merge ? flags : flags | PST_TUPLE_MERGE_DISCARD,
                         self->spill, self->budget);
}

static PstOutcome
claim_range (PstSorter *self, PstCall *call, PstSorterPiece *piece)
{
  /* A piece that gives one buffer never keeps a later piece waiting for its turn. */
  gsize n_tuples = MAX (call->max_rows / 4 * 3, KIB);
  gsize size_bytes = MIN (self->lane_share_bytes / 4, MAX_RANGE_BYTES);

  piece->is_output = self->is_last_merge;
  if (!piece->is_output)
    {
      g_queue_push_tail (&self->parts, NULL);
      piece->written = (PstTupleRun **) &self->parts.tail->data;
      self->n_busy_pieces++;
    }
  return pst_tuple_merge_cut (self->merge, size_bytes, n_tuples, call->region, &piece->range,
                              &call->error)
           ? PST_OUTCOME_DONE
           : PST_OUTCOME_FAILED;
}

PstOutcome
pst_sorter_claim (PstSorter *self, PstCall *call, PstSorterPiece *piece)
{
  if (!self->is_finished)
    return PST_OUTCOME_BLOCKED;
  if (self->merge == NULL && self->n_lanes_emptied < self->lanes->len)
    {
      piece->lane = self->lanes->pdata[self->n_lanes_emptied++];
      self->n_busy_pieces++;
      return PST_OUTCOME_DONE;
    }
  if (!self->is_last_merge && (self->merge == NULL || pst_tuple_merge_is_over (self->merge)))
    {
      if (self->n_busy_pieces > 0)
        return PST_OUTCOME_BLOCKED;
      if (self->merge != NULL)
        end_merge (self);
      start_merge (self);
      /* Their memory would outlast the rows in it, which another component may need. */
      for (guint i = 0; i < self->lanes->len; i++)
        pst_tuple_writer_clear (&((Lane *) self->lanes->pdata[i])->writer);
    }
  return pst_tuple_merge_is_over (self->merge) ? PST_OUTCOME_END : claim_range (self, call, piece);
}

gboolean
pst_sorter_prepare (PstSorter *self, PstCall *call, PstSorterLocal *local, PstSorterPiece *piece)
{
  if (piece->lane != NULL)
    {
      if (!make_run (self, call, piece->lane))
        return FALSE;
      pst_arena_clear (&piece->lane->arena);
      pst_repeat_filter_clear (&piece->lane->filter);
    }
  else
    {
      PstTupleEntry *entries = pst_tuple_range_sort (&piece->range, call->arena);
      gsize n_entries = remove_duplicates (self, call, entries, piece->range.n_tuples);

      if (piece->is_output)
        {
          piece->entries = entries;
          piece->n_entries = n_entries;
          return TRUE;
        }
      *piece->written =
        pst_tuple_writer_write (&get_lane (self, local)->writer, entries, n_entries, &call->error);
      if (*piece->written == NULL)
        return FALSE;
    }
  self->n_busy_pieces--;
  return TRUE;
}

PstOutcome
pst_sorter_produce (PstSorter *self, PstCall *call, PstSorterPiece *piece, const PstBuffer **buffer)
{
  gsize max_rows = MIN (piece->n_entries, call->max_rows);
  gsize n_rows = 0;

  for (gsize size_bytes = 0; n_rows < max_rows && (n_rows == 0 || size_bytes < call->max_bytes);
       n_rows++)
    size_bytes += piece->entries[n_rows].tuple->size_bytes;
  *buffer = pst_tuple_layout_unpack (self->layout, piece->entries, n_rows, call->region);
  piece->n_entries -= n_rows;
  if (piece->n_entries == 0)
    return PST_OUTCOME_DONE;
  piece->entries += n_rows;
  return PST_OUTCOME_MORE;
}
