/* Rows are copied into an open group until it is full by a measure of the values alone, which is
 * what keeps the file's bytes apart from the sizes of buffers. Full groups wait a little for
 * another thread to pack them, and are written in order. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "data/pst-packed.h"
#include "data/pst-short-copy.h"
#include "formats/pst-raw-private.h"
#include "pst-error.h"

#define SHORT_CHUNK_BYTES 4096
#define JOINED_BYTES 65536
#define GROUP_ROWS ((gsize) 8192)
/* A value weighs 8 bytes and its text. */
#define GROUP_WEIGHT ((gsize) 1 << 20)
#define VALUE_WEIGHT ((gsize) 8)
#define MAX_UNPACKED_GROUPS 2
#define SHORT_TEXT_BYTES 32

typedef struct
{
  PstArena arena;
  PstVector *columns; /* the slot of a NULL holds zero or no text */
  guint64 first_row;
  gsize n_rows;
  gsize weight;

  _Atomic gboolean is_packed; /* hands over the rest */
  GByteArray *block;
  PstText *chunks;
  const char *unfit_column;
} Group;

struct PstRawWriter
{
  const PstRawLayout *layout;
  PstOutputFile *file;
  PstBudget *budget;
  PstRawTotals totals; /* the rows of full groups, the bytes of written ones */
  gsize max_rows;
  Group *open;
  GQueue unwritten; /* owns the full groups */

  pthread_mutex_t lock;
  GQueue unpacked; /* under the lock: those of them that no thread has taken */
};

/* Fills in the frame that starts at @start, for a body that runs to the end. */
static void
seal_block (GByteArray *bytes, gsize start, const char *tag)
{
  gsize body = start + sizeof (PstRawFrame);
  PstRawFrame frame = { .size_bytes = bytes->len - body,
                        .checksum = XXH3_64bits (bytes->data + body, bytes->len - body) };

  memcpy (frame.tag, tag, sizeof frame.tag);
  memcpy (bytes->data + start, &frame, sizeof frame);
}

static void
put (GByteArray *bytes, gconstpointer data, gsize size_bytes)
{
  g_byte_array_append (bytes, data, size_bytes);
}

static GByteArray *
new_block (void)
{
  return g_byte_array_set_size (g_byte_array_new (), sizeof (PstRawFrame));
}

static char *
describe_column (const PstRawLayout *layout, guint index)
{
  g_autofree char *type = NULL;

  if (index >= layout->n_columns)
    return g_strdup (_ ("absent"));
  type = pst_type_to_string (&layout->columns[index].type);
  return g_strdup_printf ("\"%s\" (%s)", layout->columns[index].name, type);
}

/* The publisher compares the headers again when it commits; this says what differs. */
static gboolean
check_existing (const char *path, const PstRawLayout *layout, GError **error)
{
  g_autoptr (PstRawReader) reader = NULL;
  g_autofree char *name = g_filename_display_name (path);
  struct stat status;

  if (stat (path, &status) != 0 || !S_ISREG (status.st_mode) || status.st_size == 0)
    return TRUE;
  reader = pst_raw_reader_open (path, error);
  for (guint i = 0; reader != NULL && i <= layout->n_columns; i++)
    {
      g_autofree char *found = describe_column (pst_raw_reader_get_layout (reader), i);
      g_autofree char *given = describe_column (layout, i);

      if (!g_str_equal (found, given))
        return pst_fail (error,
                         _ ("Cannot append to %s: column %u is %s in the file but %s here; write "
                            "the same columns, or write to another file"),
                         name, i + 1, found, given);
    }
  return reader != NULL;
}

static gboolean
write_header (PstRawWriter *self, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();
  PstRawStart start = { .version = PST_RAW_VERSION };

  memcpy (start.magic, PST_RAW_MAGIC, sizeof start.magic);
  put (bytes, &start, sizeof start);
  g_byte_array_set_size (bytes, sizeof start + sizeof (PstRawFrame));
  pst_raw_append_columns (bytes, self->layout);
  seal_block (bytes, sizeof start, PST_RAW_COLUMNS);
  pst_output_file_set_binary (self->file);
  return pst_output_file_set_header (self->file, bytes->data, bytes->len, error);
}

PstRawWriter *
pst_raw_writer_new (PstPublisher *publisher,
                    const char *path,
                    gboolean append,
                    const PstRawLayout *layout,
                    PstBudget *budget,
                    GError **error)
{
  g_autoptr (PstRawWriter) self = g_new (PstRawWriter, 1);

  *self = (PstRawWriter){
    .layout = layout,
    .file = pst_publisher_open (publisher, path, append, error),
    .max_rows = CLAMP (GROUP_WEIGHT / (VALUE_WEIGHT * layout->n_columns), 1, GROUP_ROWS),
    .budget = budget,
    .lock = PTHREAD_MUTEX_INITIALIZER,
  };
  if (self->file == NULL || (append && !check_existing (path, layout, error))
      || !write_header (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

static Group *
new_group (const PstRawWriter *self)
{
  Group *group = g_new0 (Group, 1);

  group->arena = PST_ARENA_INIT (self->budget);
  group->block = new_block ();
  group->first_row = self->totals.n_rows;
  group->columns = pst_arena_new (&group->arena, PstVector, self->layout->n_columns);
  for (guint i = 0; i < self->layout->n_columns; i++)
    group->columns[i] = pst_vector_new (
      &group->arena, pst_type_get_storage (&self->layout->columns[i].type), self->max_rows);
  return group;
}

static void
free_group (gpointer data)
{
  Group *group = data;

  pst_arena_clear (&group->arena);
  g_byte_array_unref (group->block);
  g_free (group);
}

void
pst_raw_writer_free (PstRawWriter *self)
{
  g_clear_pointer (&self->open, free_group);
  g_queue_clear (&self->unpacked);
  g_queue_clear_full (&self->unwritten, free_group);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

static void
pack_group (const PstRawLayout *layout, Group *group)
{
  group->chunks = pst_arena_new (&group->arena, PstText, layout->n_columns);
  put (group->block, &(PstRawDirectory){ group->first_row, group->n_rows },
       sizeof (PstRawDirectory));
  for (guint i = 0; i < layout->n_columns; i++)
    {
      const PstType *type = &layout->columns[i].type;
      PstVector values = group->columns[i];
      PstText *chunk = &group->chunks[i];

      if (type->kind == PST_TYPE_DECIMAL)
        values = pst_vector_narrow (&values, &group->arena, group->n_rows);
      if (!pst_raw_values_fit (&values, type, group->n_rows))
        group->unfit_column = layout->columns[i].name;
      *chunk = pst_vector_pack (&values, group->n_rows, &group->arena);
      put (group->block, (guint64[]){ chunk->size, XXH3_64bits (chunk->data, chunk->size) },
           2 * sizeof (guint64));
    }
  seal_block (group->block, 0, PST_RAW_ROWS);
  group->is_packed = TRUE;
}

static void
pack_all_but (PstRawWriter *self, guint n_left)
{
  for (;;)
    {
      Group *group;

      pthread_mutex_lock (&self->lock);
      group = self->unpacked.length > n_left ? g_queue_pop_head (&self->unpacked) : NULL;
      pthread_mutex_unlock (&self->lock);
      if (group == NULL)
        return;
      pack_group (self->layout, group);
    }
}

void
pst_raw_writer_help (PstRawWriter *self)
{
  pack_all_but (self, 0);
}

static gboolean
write_bytes (PstRawWriter *self, gconstpointer data, gsize size_bytes, GError **error)
{
  self->totals.size_bytes += size_bytes;
  return pst_output_file_write (self->file, data, size_bytes, error);
}

/* Thousands of columns make short chunks, and a system call for each would outweigh them. */
static gboolean
write_chunks (PstRawWriter *self, const PstText *chunks, GError **error)
{
  g_autoptr (GByteArray) joined = g_byte_array_new ();

  for (guint i = 0; i < self->layout->n_columns; i++)
    {
      gboolean is_short = chunks[i].size < SHORT_CHUNK_BYTES;

      if (is_short)
        put (joined, chunks[i].data, chunks[i].size);
      if (joined->len > 0
          && (!is_short || i + 1 == self->layout->n_columns || joined->len >= JOINED_BYTES))
        {
          if (!write_bytes (self, joined->data, joined->len, error))
            return FALSE;
          g_byte_array_set_size (joined, 0);
        }
      if (!is_short && !write_bytes (self, chunks[i].data, chunks[i].size, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
write_packed_groups (PstRawWriter *self, GError **error)
{
  const Group *group;

  while ((group = g_queue_peek_head (&self->unwritten)) != NULL && group->is_packed)
    {
      /* A file that could not be read back would lose every row. */
      if (group->unfit_column != NULL)
        return pst_fail (error,
                         _ ("the column \"%s\" holds a value that its type does not allow; convert "
                            "it to a wider type"),
                         group->unfit_column);
      if (!write_bytes (self, group->block->data, group->block->len, error)
          || !write_chunks (self, group->chunks, error))
        return FALSE;
      free_group (g_queue_pop_head (&self->unwritten));
    }
  return TRUE;
}

static void
close_group (PstRawWriter *self)
{
  gboolean is_memory_short = self->budget != NULL && pst_budget_is_exceeded (self->budget);

  self->totals.n_rows += self->open->n_rows;
  g_queue_push_tail (&self->unwritten, self->open);
  pthread_mutex_lock (&self->lock);
  g_queue_push_tail (&self->unpacked, g_steal_pointer (&self->open));
  pthread_mutex_unlock (&self->lock);
  pack_all_but (self, is_memory_short ? 0 : MAX_UNPACKED_GROUPS);
}

static gsize
count_text_bytes (const PstVector *values, gsize n_rows)
{
  gsize size_bytes = 0;

  for (gsize row = 0; values->storage == PST_STORAGE_TEXT && row < n_rows; row++)
    size_bytes += pst_vector_is_null (values, row) ? 0 : values->texts[row].size;
  return size_bytes;
}

static gsize
weigh (const PstRawWriter *self, const PstVector *columns, gsize first_row, gsize n_rows)
{
  gsize weight = VALUE_WEIGHT * n_rows * self->layout->n_columns;

  for (guint i = 0; i < self->layout->n_columns; i++)
    {
      PstVector rest = pst_vector_slice (&columns[i], first_row);

      weight += count_text_bytes (&rest, n_rows);
    }
  return weight;
}

/* How many of the rows the open group takes: up to the first one that fills it. */
static gsize
admit (PstRawWriter *self, const PstVector *columns, gsize first_row, gsize n_rows)
{
  gsize n_taken = 0;

  n_rows = MIN (n_rows, self->max_rows - self->open->n_rows);
  for (gsize step = 256; n_taken < n_rows && self->open->weight < GROUP_WEIGHT;)
    {
      gsize n_tried = MIN (step, n_rows - n_taken);
      gsize weight = weigh (self, columns, first_row + n_taken, n_tried);

      if (n_tried > 1 && self->open->weight + weight >= GROUP_WEIGHT)
        {
          step = n_tried / 2;
          continue;
        }
      self->open->weight += weight;
      n_taken += n_tried;
    }
  return n_taken;
}

static void
copy_texts (PstText *out, const PstVector *from, gsize n_rows, PstArena *arena)
{
  char *end = pst_arena_alloc (arena, count_text_bytes (from, n_rows) + SHORT_TEXT_BYTES);

  for (gsize row = 0; row < n_rows; row++)
    {
      PstText text = pst_vector_is_null (from, row) ? PST_EMPTY_TEXT : from->texts[row];

      if (text.size <= SHORT_TEXT_BYTES)
        pst_copy_short (end, text.data, SHORT_TEXT_BYTES);
      else
        memcpy (end, text.data, text.size);
      out[row] = (PstText){ end, text.size };
      end += text.size;
    }
}

static void
copy_values (PstRawWriter *self, PstVector *column, PstVector from, gsize n_rows)
{
  PstVector to = pst_vector_slice (column, self->open->n_rows);

  if (to.storage == PST_STORAGE_TEXT)
    copy_texts (to.texts, &from, n_rows, &self->open->arena);
  else if (to.storage == from.storage)
    memcpy (to.data, from.data, n_rows * pst_storage_get_size (to.storage));
  else
    for (gsize row = 0; row < n_rows; row++)
      if (to.storage == PST_STORAGE_WIDE)
        to.wides[row] = from.integers[row];
      else
        to.integers[row] = (gint64) from.wides[row];
  for (gsize row = 0; from.nulls != NULL && row < n_rows; row++)
    if (from.nulls[row])
      pst_vector_set_null (column, &self->open->arena, self->max_rows, self->open->n_rows + row);
}

gboolean
pst_raw_writer_add (PstRawWriter *self, const PstVector *columns, gsize n_rows, GError **error)
{
  for (gsize row = 0, n_taken; row < n_rows; row += n_taken)
    {
      if (self->open == NULL)
        self->open = new_group (self);
      n_taken = admit (self, columns, row, n_rows - row);
      for (guint i = 0; i < self->layout->n_columns; i++)
        copy_values (self, &self->open->columns[i], pst_vector_slice (&columns[i], row), n_taken);
      self->open->n_rows += n_taken;
      if (self->open->n_rows == self->max_rows || self->open->weight >= GROUP_WEIGHT)
        close_group (self);
      if (!write_packed_groups (self, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
pst_raw_writer_finish (PstRawWriter *self, GError **error)
{
  g_autoptr (GByteArray) block = new_block ();
  PstRawTail tail;

  if (self->open != NULL)
    close_group (self);
  pack_all_but (self, 0);
  if (!write_packed_groups (self, error))
    return FALSE;
  put (block, &self->totals, sizeof self->totals);
  pst_raw_append_order (block, &self->layout->order);
  tail.block_bytes = block->len + sizeof tail;
  memcpy (tail.magic, PST_RAW_END_MAGIC, sizeof tail.magic);
  put (block, &tail, sizeof tail);
  seal_block (block, 0, PST_RAW_END);
  return pst_output_file_write (self->file, block->data, block->len, error);
}
