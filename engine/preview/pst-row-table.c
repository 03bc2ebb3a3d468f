#include "config.h"

#include "preview/pst-row-table.h"

#include <stdatomic.h>

#include "data/pst-format.h"
#include "formats/pst-delimited-writer.h"
#include "formats/pst-publisher.h"

typedef struct
{
  gsize first_row;
  gsize n_rows;
  PstVector *columns;
} Chunk;

struct PstRowTable
{
  atomic_uint n_references;
  PstRowTable *owner; /* of the values, when it only shares them */
  PstArena arena;
  PstSchema schema;
  PstType *types;
  const char **names; /* as a property would name each column */
  GArray *chunks;
  gsize n_rows;
};

static const char *
keep_text (PstRowTable *self, const char *text)
{
  return pst_arena_copy (&self->arena, text, strlen (text));
}

PstRowTable *
pst_row_table_new (const PstSchema *schema)
{
  PstRowTable *self = g_new0 (PstRowTable, 1);
  PstColumn *columns = pst_arena_new (&self->arena, PstColumn, schema->n_columns);

  self->n_references = 1;
  self->chunks = g_array_new (FALSE, FALSE, sizeof (Chunk));
  self->schema.n_columns = schema->n_columns;
  self->schema.columns = pst_arena_new (&self->arena, const PstColumn *, schema->n_columns);
  self->types = pst_arena_new (&self->arena, PstType, schema->n_columns);
  self->names = pst_arena_new (&self->arena, const char *, schema->n_columns);
  for (guint i = 0; i < schema->n_columns; i++)
    {
      const PstColumn *column = schema->columns[i];
      g_autofree char *reference = pst_schema_dup_reference (schema, i);

      columns[i] = (PstColumn){ keep_text (self, column->name), keep_text (self, column->component),
                                column->type };
      self->schema.columns[i] = &columns[i];
      self->types[i] = column->type;
      self->names[i] = keep_text (self, reference);
    }
  return self;
}

PstRowTable *
pst_row_table_share (PstRowTable *self)
{
  PstRowTable *copy = g_new (PstRowTable, 1);

  *copy = (PstRowTable){ 1,
                         pst_row_table_ref (self),
                         .schema = self->schema,
                         .types = self->types,
                         .names = self->names,
                         .chunks = g_array_copy (self->chunks),
                         .n_rows = self->n_rows };
  return copy;
}

PstRowTable *
pst_row_table_ref (PstRowTable *self)
{
  self->n_references++;
  return self;
}

void
pst_row_table_unref (PstRowTable *self)
{
  if (--self->n_references > 0)
    return;
  g_array_unref (self->chunks);
  g_clear_pointer (&self->owner, pst_row_table_unref);
  pst_arena_clear (&self->arena);
  g_free (self);
}

static void
own_texts (PstVector *vector, gsize n_rows, PstArena *arena)
{
  gsize size_bytes = 0;
  char *next;

  for (gsize row = 0; row < n_rows; row++)
    {
      if (pst_vector_is_null (vector, row))
        vector->texts[row] = PST_EMPTY_TEXT;
      size_bytes += vector->texts[row].size;
    }
  next = pst_arena_alloc (arena, size_bytes + 1);
  for (gsize row = 0; row < n_rows; row++)
    {
      PstText *text = &vector->texts[row];

      text->data = memcpy (next, text->data, text->size);
      next += text->size;
    }
}

static PstVector
copy_vector (const PstVector *from, gsize n_rows, PstArena *arena)
{
  PstVector copy = pst_vector_new (arena, from->storage, n_rows);

  memcpy (copy.data, from->data, n_rows * pst_storage_get_size (from->storage));
  if (from->nulls != NULL)
    copy.nulls = (guint8 *) pst_arena_copy (arena, from->nulls, n_rows);
  if (copy.storage == PST_STORAGE_TEXT)
    own_texts (&copy, n_rows, arena);
  return copy;
}

void
pst_row_table_append (PstRowTable *self, const PstVector *columns, gsize n_rows)
{
  Chunk chunk = { self->n_rows, n_rows };

  if (n_rows == 0)
    return;
  chunk.columns = pst_arena_new (&self->arena, PstVector, self->schema.n_columns);
  for (guint i = 0; i < self->schema.n_columns; i++)
    chunk.columns[i] = copy_vector (&columns[i], n_rows, &self->arena);
  g_array_append_val (self->chunks, chunk);
  self->n_rows += n_rows;
}

static Chunk *
find_chunk (const PstRowTable *self, gsize row)
{
  Chunk *chunks = (Chunk *) self->chunks->data;
  guint low = 0;
  guint high = self->chunks->len;

  while (high - low > 1)
    {
      guint middle = low + (high - low) / 2;

      if (chunks[middle].first_row <= row)
        low = middle;
      else
        high = middle;
    }
  return &chunks[low];
}

void
pst_row_table_truncate (PstRowTable *self, gsize n_rows)
{
  Chunk *last;

  if (n_rows >= self->n_rows)
    return;
  last = find_chunk (self, n_rows);
  last->n_rows = n_rows - last->first_row;
  g_array_set_size (self->chunks, last - (Chunk *) self->chunks->data + (last->n_rows > 0));
  self->n_rows = n_rows;
}

const PstSchema *
pst_row_table_get_schema (const PstRowTable *self)
{
  return &self->schema;
}

gsize
pst_row_table_get_n_rows (const PstRowTable *self)
{
  return self->n_rows;
}

gsize
pst_row_table_get_size_bytes (const PstRowTable *self)
{
  return self->arena.size_bytes;
}

guint
pst_row_table_get_n_chunks (const PstRowTable *self)
{
  return self->chunks->len;
}

const PstVector *
pst_row_table_get_chunk (const PstRowTable *self, guint index, gsize *n_rows)
{
  const Chunk *chunk = &g_array_index (self->chunks, Chunk, index);

  *n_rows = chunk->n_rows;
  return chunk->columns;
}

char *
pst_vector_dup_text (const PstVector *vector, const PstType *type, gsize row, gsize max_bytes)
{
  char spelling[PST_FORMAT_MAX_SIZE];
  g_autofree char *start = NULL;
  PstDatum datum;
  PstText shown;

  if (pst_vector_is_null (vector, row))
    return NULL;
  datum = pst_vector_get (vector, type, row);
  if (vector->storage != PST_STORAGE_TEXT)
    return g_strndup (spelling, pst_format (type, datum, spelling) - spelling);
  shown = (PstText){ datum.text.data, MIN (datum.text.size, max_bytes) };
  if (type->kind == PST_TYPE_BINARY)
    {
      start = g_malloc (2 * shown.size + 1);
      *pst_format_binary (shown, start) = '\0';
    }
  else
    {
      while (shown.size < datum.text.size && (shown.data[shown.size] & 0xC0) == 0x80)
        shown.size++;
      start = g_utf8_make_valid (shown.data, (gssize) shown.size);
    }
  return shown.size < datum.text.size ? g_strconcat (start, "…", NULL) : g_steal_pointer (&start);
}

char *
pst_row_table_dup_text (const PstRowTable *self, gsize row, guint column, gsize max_bytes)
{
  const Chunk *chunk = find_chunk (self, row);

  return pst_vector_dup_text (&chunk->columns[column], &self->types[column], row - chunk->first_row,
                              max_bytes);
}

typedef gboolean (*TextSink) (gpointer data, PstText text, GError **error);

/* @range has no rows when its last comes before its first. */
static gboolean
write_range (const PstRowTable *self,
             PstCellRange range,
             const char *delimiter,
             gboolean has_header,
             TextSink sink,
             gpointer data,
             GError **error)
{
  guint n_columns = range.last_column + 1 - range.first_column;
  g_autoptr (PstDelimitedWriter) writer = pst_delimited_writer_new (
    &(PstDelimitedOutput){ delimiter, "\"", "\n", .escapes_formulas = TRUE },
    self->types + range.first_column, n_columns);
  g_autofree PstVector *columns = g_new (PstVector, n_columns);
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  const char *const *names = self->names + range.first_column;

  if (has_header && !sink (data, pst_delimited_writer_format_header (writer, names, &arena), error))
    return FALSE;
  for (gsize row = range.first_row, n_rows; row < range.last_row + 1; row += n_rows)
    {
      const Chunk *chunk = find_chunk (self, row);
      PstFaults faults = PST_FAULTS_INIT (&arena);

      n_rows = MIN (chunk->first_row + chunk->n_rows, range.last_row + 1) - row;
      for (guint i = 0; i < n_columns; i++)
        columns[i] =
          pst_vector_slice (&chunk->columns[range.first_column + i], row - chunk->first_row);
      if (!sink (data, pst_delimited_writer_format (writer, columns, n_rows, &arena, &faults),
                 error))
        return FALSE;
      pst_arena_clear (&arena);
    }
  return TRUE;
}

static gboolean
append_to_string (gpointer string, PstText text, GError **error)
{
  g_string_append_len (string, text.data, (gssize) text.size);
  return TRUE;
}

static gboolean
write_to_file (gpointer file, PstText text, GError **error)
{
  return pst_output_file_write (file, text.data, text.size, error);
}

char *
pst_row_table_dup_range (const PstRowTable *self, PstCellRange range, gboolean has_header)
{
  g_autoptr (GString) text = g_string_new (NULL);

  /* One value is wanted as it is, not as a line of a table. */
  if (!has_header && range.first_row == range.last_row && range.first_column == range.last_column)
    {
      char *value = pst_row_table_dup_text (self, range.first_row, range.first_column, G_MAXSIZE);

      return value != NULL ? value : g_strdup ("");
    }
  write_range (self, range, "\t", has_header, append_to_string, text, NULL);
  return g_utf8_make_valid (text->str, (gssize) text->len);
}

gboolean
pst_row_table_save_csv (const PstRowTable *self,
                        const char *path,
                        GCancellable *cancellable,
                        GError **error)
{
  g_autoptr (PstPublisher) publisher = pst_publisher_new (cancellable);
  PstOutputFile *file = pst_publisher_open (publisher, path, FALSE, error);
  PstCellRange all = { 0, self->n_rows - 1, 0, self->schema.n_columns - 1 };

  return file != NULL && write_range (self, all, ",", TRUE, write_to_file, file, error)
         && pst_publisher_prepare (publisher, error) && pst_publisher_commit (publisher, error);
}
