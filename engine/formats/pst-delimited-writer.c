/* Text is made a tile of rows at a time. Each row of the tile gets a slot that is sure to be large
 * enough; every column is then appended to all the slots in one loop that knows its type, and at
 * last the slots are packed into the output. So no value costs a bounds check or a choice of type,
 * and the rows of a loop do not wait for each other's lengths. */

#include "config.h"

#include "formats/pst-delimited-writer.h"

#include <glib/gi18n-lib.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "data/pst-format-quick.h"
#include "formats/pst-formulas.h"

#define TILE_ROWS 64
#define TILE_BYTES ((gsize) 96 << 10)
#define CHUNK_BYTES ((gsize) 16)
#define MAX_CHUNKS 4
#define SHORT_ROW_BYTES (16 * CHUNK_BYTES)

/* Room for what a writer scribbles after its value. */
#define SLACK_BYTES ((gsize) PST_FORMAT_MAX_SIZE + 8)

typedef guint8 Chunk __attribute__ ((vector_size (CHUNK_BYTES)));

typedef struct
{
  PstType type;
  PstText separator; /* what follows its values */
  gboolean is_text;
  gboolean unusual; /* the separators are such that each value needs a careful look */
} Column;

struct PstDelimitedWriter
{
  PstArena arena;
  PstText delimiter;
  PstText quote;
  PstText line_end;
  PstText null_text;
  gboolean quote_all_text;
  gboolean escapes_formulas;
  Column *columns;
  guint n_columns;
};

/* One call of pst_delimited_writer_format(). */
typedef struct
{
  const PstDelimitedWriter *writer;
  const PstVector *vectors;
  PstArena *arena;
  PstFaults *faults;
  gsize fixed_bytes; /* the most that a row takes, apart from its strings and binaries */
  gsize *text_bytes; /* for each row: its strings and binaries, before any quote is doubled */
  gsize *widths;     /* for each string column: no value is longer */

  char *output;
  char *output_end;
  gsize capacity;
  gsize bytes_to_come; /* the most that the remaining rows take, unless quotes are doubled */

  gsize first_row; /* of the tile */
  gsize n_rows;
  char *starts[TILE_ROWS];
  char *ends[TILE_ROWS];
  guint64 left_out; /* a bit for each row */
} Job;

static gboolean
contains (PstText text, PstText part)
{
  return part.size > 0 && memmem (text.data, text.size, part.data, part.size) != NULL;
}

/* Also when its end and the separator after it would be read as one, like "a|" before "||". */
static gboolean
holds_separator (PstText text, PstText separator, PstText following)
{
  for (gsize size = 1; size < separator.size && size <= text.size; size++)
    if (memcmp (text.data + text.size - size, separator.data, size) == 0
        && strncmp (following.data, separator.data + size, separator.size - size) == 0)
      return TRUE;
  return contains (text, separator);
}

static gboolean
needs_quotes (const PstDelimitedWriter *self, PstText text, PstText following)
{
  return holds_separator (text, self->delimiter, following)
         || holds_separator (text, self->line_end, following) || contains (text, self->quote)
         || memchr (text.data, '\n', text.size) != NULL
         || memchr (text.data, '\r', text.size) != NULL;
}

static char *
write_quoted (PstText text, PstText quote, char *out)
{
  const char *end = text.data + text.size;
  const char *next = text.data;
  const char *found;

  out = mempcpy (out, quote.data, quote.size);
  while ((found = memmem (next, (gsize) (end - next), quote.data, quote.size)) != NULL)
    {
      out = mempcpy (out, next, (gsize) (found - next) + quote.size);
      out = mempcpy (out, quote.data, quote.size);
      next = found + quote.size;
    }
  out = mempcpy (out, next, (gsize) (end - next));
  return mempcpy (out, quote.data, quote.size);
}

/* The general way to write a field. NULL if it needs quotes and there are none. */
static char *
write_field (
  const PstDelimitedWriter *self, guint index, PstText text, gboolean is_string, char *out)
{
  gboolean wanted = self->quote.size > 0 && (text.size == 0 || (is_string && self->quote_all_text));
  gboolean looks_null = text.size > 0 && text.size == self->null_text.size
                        && memcmp (text.data, self->null_text.data, text.size) == 0;

  if (!wanted && !looks_null && !needs_quotes (self, text, self->columns[index].separator))
    return mempcpy (out, text.data, text.size);
  return self->quote.size > 0 ? write_quoted (text, self->quote, out) : NULL;
}

static char *
write_carefully (Job *job, guint index, gsize row, char *out)
{
  const PstType *type = &job->writer->columns[index].type;
  char buffer[PST_FORMAT_MAX_SIZE];
  g_autofree char *digits = NULL;
  g_autofree char *shown = NULL;
  PstDatum datum;
  PstText text;
  char *end;

  if (pst_vector_is_null (&job->vectors[index], row))
    return mempcpy (out, job->writer->null_text.data, job->writer->null_text.size);
  datum = pst_vector_get (&job->vectors[index], type, row);
  if (type->kind == PST_TYPE_STRING)
    text = datum.text;
  else if (type->kind == PST_TYPE_BINARY)
    {
      digits = g_malloc (2 * datum.text.size + 1);
      text = (PstText){ digits, (gsize) (pst_format_binary (datum.text, digits) - digits) };
    }
  else if (job->writer->columns[index].unusual)
    text = (PstText){ buffer, (gsize) (pst_format (type, datum, buffer) - buffer) };
  else
    return pst_format (type, datum, out);
  end = write_field (job->writer, index, text, job->writer->columns[index].is_text, out);
  if (end != NULL)
    return end;
  shown = pst_text_quote (text);
  job->left_out |= G_GUINT64_CONSTANT (1) << (row - job->first_row);
  job->faults->subject = index;
  pst_faults_add (
    job->faults, row, PST_FAULT_CONVERSION,
    _ (
      "%s holds the delimiter or a line break, or is the NullText, so it cannot be written without "
      "quotes; set a quote character or choose another delimiter"),
    shown);
  return out;
}

static void
append_column_carefully (Job *job, guint index)
{
  PstText separator = job->writer->columns[index].separator;

  for (gsize i = 0; i < job->n_rows; i++)
    job->ends[i] = mempcpy (write_carefully (job, index, job->first_row + i, job->ends[i]),
                            separator.data, separator.size);
}

/* Copies whole chunks. Returns a bit for each byte that may call for quotes. */
PST_ALWAYS_INLINE guint64
copy_chunks (const char *data, guint n_chunks, Chunk delimiters, Chunk quotes, char *out)
{
  guint64 found = 0;

  for (guint i = 0; i < n_chunks; i++)
    {
      Chunk chunk, special;

      memcpy (&chunk, data + i * CHUNK_BYTES, CHUNK_BYTES);
      memcpy (out + i * CHUNK_BYTES, &chunk, CHUNK_BYTES);
      special = (Chunk) ((chunk == delimiters) | (chunk == quotes) | (chunk <= '\r'));
#ifdef __SSE2__
      found |= (guint64) (guint) _mm_movemask_epi8 ((__m128i) special) << (i * CHUNK_BYTES);
#else
      for (guint k = 0; k < CHUNK_BYTES; k++)
        found |= (guint64) (special[k] & 1) << (i * CHUNK_BYTES + k);
#endif
    }
  return found;
}

/* FALSE when the text is empty or may need quotes. */
PST_ALWAYS_INLINE gboolean
copy_plain_text (PstText text, guint n_chunks, Chunk delimiters, Chunk quotes, char *out)
{
  const gsize step = MAX_CHUNKS * CHUNK_BYTES;

  for (; n_chunks == MAX_CHUNKS && text.size > step;
       text.size -= step, text.data += step, out += step)
    if (copy_chunks (text.data, n_chunks, delimiters, quotes, out) != 0)
      return FALSE;
  return text.size > 0
         && copy_chunks (text.data, n_chunks, delimiters, quotes, out) << (64 - text.size) == 0;
}

PST_ALWAYS_INLINE const guint8 *
get_tile_nulls (const Job *job, guint index)
{
  static const guint8 none[TILE_ROWS];
  const guint8 *nulls = job->vectors[index].nulls;

  return nulls != NULL ? nulls + job->first_row : none;
}

PST_ALWAYS_INLINE void
append_strings (Job *job, guint index, guint n_chunks)
{
  const PstDelimitedWriter *self = job->writer;
  const PstText *texts = job->vectors[index].texts + job->first_row;
  const guint8 *nulls = get_tile_nulls (job, index);
  const Chunk delimiters = (Chunk){ 0 } + (guint8) self->delimiter.data[0];
  const Chunk quotes = (Chunk){ 0 } + (guint8) self->quote.data[0];
  const guint64 separator = pst_word_load (self->columns[index].separator.data);
  const gsize separator_size = self->columns[index].separator.size;

  for (gsize i = 0, n_rows = job->n_rows; i < n_rows; i++)
    {
      PstText text = texts[i];
      char *out = job->ends[i];

      if (G_LIKELY (!nulls[i]))
        out = G_LIKELY (copy_plain_text (text, n_chunks, delimiters, quotes, out))
                ? out + text.size
                : write_carefully (job, index, job->first_row + i, out);
      pst_word_store (out, separator);
      job->ends[i] = out + separator_size;
    }
}

/* @kind is a constant, so each caller gets a loop of its own. */
PST_ALWAYS_INLINE void
append_numbers (Job *job, guint index, PstTypeKind kind)
{
  const Column *column = &job->writer->columns[index];
  const gint64 *integers = job->vectors[index].integers + job->first_row;
  const double *reals = job->vectors[index].reals + job->first_row;
  const guint8 *nulls = get_tile_nulls (job, index);
  const guint64 separator = pst_word_load (column->separator.data);
  const gsize separator_size = column->separator.size;
  const guint scale = column->type.scale;
  const gboolean free_scale = column->type.free_scale;

  for (gsize i = 0, n_rows = job->n_rows; i < n_rows; i++)
    {
      /* A NULL is written as zero and then taken back, which is cheaper than a wrong branch. */
      gint64 present = (gint64) nulls[i] - 1;
      char *out = job->ends[i];
      char *end;

      if (kind == PST_TYPE_INT64)
        end = pst_format_integer_quick (integers[i] & present, out);
      else if (kind == PST_TYPE_DECIMAL)
        end = pst_format_decimal_quick (integers[i] & present, scale, out);
      else if (kind == PST_TYPE_BOOL)
        {
          pst_word_store (out,
                          integers[i] ? pst_word_load ("true    ") : pst_word_load ("false   "));
          end = out + strlen ("false") - (integers[i] != 0);
        }
      else if (kind == PST_TYPE_DATE)
        end = pst_format_date_quick (integers[i], out);
      else if (kind == PST_TYPE_TIMESTAMP)
        end = pst_format_timestamp_quick (integers[i] & present, scale, free_scale, out);
      else
        end = pst_format_float_quick (nulls[i] ? 0 : reals[i], out);
      out += (end - out) & present;
      pst_word_store (out, separator);
      job->ends[i] = out + separator_size;
    }
}

static inline gboolean
is_scaled_integer (const PstType *type, const PstVector *vector)
{
  return pst_type_is_number (type) && vector->storage == PST_STORAGE_INTEGER
         && type->kind != PST_TYPE_UINT64;
}

PST_ALWAYS_INLINE void
append_column (Job *job, guint index)
{
  const Column *column = &job->writer->columns[index];
  PstTypeKind kind = column->unusual ? PST_N_TYPE_KINDS : column->type.kind;
  gboolean is_scaled = !column->unusual && is_scaled_integer (&column->type, &job->vectors[index]);

  if (kind == PST_TYPE_STRING && job->widths[index] < CHUNK_BYTES)
    append_strings (job, index, 1);
  else if (kind == PST_TYPE_STRING && job->widths[index] < 2 * CHUNK_BYTES)
    append_strings (job, index, 2);
  else if (kind == PST_TYPE_STRING)
    append_strings (job, index, MAX_CHUNKS);
  else if (is_scaled && column->type.scale == 0)
    append_numbers (job, index, PST_TYPE_INT64);
  else if (is_scaled)
    append_numbers (job, index, PST_TYPE_DECIMAL);
  else if (kind == PST_TYPE_FLOAT64)
    append_numbers (job, index, PST_TYPE_FLOAT64);
  else if (kind == PST_TYPE_BOOL)
    append_numbers (job, index, PST_TYPE_BOOL);
  else if (kind == PST_TYPE_DATE)
    append_numbers (job, index, PST_TYPE_DATE);
  else if (kind == PST_TYPE_TIMESTAMP)
    append_numbers (job, index, PST_TYPE_TIMESTAMP);
  else
    append_column_carefully (job, index);
}

#ifdef __x86_64__
/* The same code, with the shorter instructions for shifts and vectors. */
__attribute__ ((target ("avx2,bmi,bmi2"))) static void
append_column_avx2 (Job *job, guint index)
{
  append_column (job, index);
}
#endif

static void
fill_tile (Job *job)
{
  job->left_out = 0;
  for (guint index = 0; index < job->writer->n_columns; index++)
#ifdef __x86_64__
    if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("bmi2"))
      append_column_avx2 (job, index);
    else
#endif
      append_column (job, index);
}

/* The most that a value takes which is neither a string nor a binary. */
static gsize
measure_values (const PstType *type, const PstVector *vector, gsize n_rows)
{
  static const guint8 widths[PST_N_TYPE_KINDS] = {
    [PST_TYPE_BOOL] = 5,     [PST_TYPE_UINT64] = 20,    [PST_TYPE_FLOAT32] = 25,
    [PST_TYPE_FLOAT64] = 25, [PST_TYPE_DECIMAL] = 41,   [PST_TYPE_DATE] = 10,
    [PST_TYPE_TIME] = 16,    [PST_TYPE_TIMESTAMP] = 27, [PST_TYPE_TIMESTAMPTZ] = 33,
    [PST_TYPE_GUID] = 36,
  };
  guint64 changes = 1;
  gsize n_digits;

  if (!is_scaled_integer (type, vector))
    return widths[type->kind];
  /* The highest bit that differs from its neighbour bounds the magnitude, whatever the sign. */
  for (gsize row = 0; row < n_rows; row++)
    changes |= (guint64) vector->integers[row] ^ (guint64) vector->integers[row] << 1;
  n_digits = (gsize) (64 - __builtin_clzll (changes)) * 31 / 100 + 1;
  return MAX (n_digits, type->scale + 1U) + strlen ("-.");
}

static void
measure_texts (Job *job, guint index, gsize n_rows)
{
  const PstText *texts = job->vectors[index].texts;
  const guint8 *nulls = job->vectors[index].nulls;
  guint shift = job->writer->columns[index].type.kind == PST_TYPE_BINARY;
  gsize *restrict text_bytes = job->text_bytes;
  gsize size_bits = 0;

  for (gsize row = 0; row < n_rows; row++)
    {
      gsize size = nulls != NULL ? texts[row].size & ((gsize) nulls[row] - 1) : texts[row].size;

      text_bytes[row] += size << shift;
      size_bits |= size;
    }
  job->widths[index] = size_bits;
}

static void
measure (Job *job, gsize n_rows)
{
  const PstDelimitedWriter *self = job->writer;

  job->text_bytes = pst_arena_new0 (job->arena, gsize, n_rows);
  job->widths = pst_arena_new (job->arena, gsize, self->n_columns);
  for (guint index = 0; index < self->n_columns; index++)
    {
      const Column *column = &self->columns[index];
      gboolean is_text = job->vectors[index].storage == PST_STORAGE_TEXT;

      if (is_text)
        measure_texts (job, index, n_rows);
      else
        job->fixed_bytes +=
          measure_values (&column->type, &job->vectors[index], n_rows) * (column->unusual ? 2 : 1);
      job->fixed_bytes += column->separator.size + self->null_text.size
                          + (is_text || column->unusual ? 2 * self->quote.size : 0);
    }
  job->bytes_to_come = n_rows * job->fixed_bytes;
  for (gsize row = 0; row < n_rows; row++)
    job->bytes_to_come += job->text_bytes[row];
}

/* Only text that is full of quotes outgrows the first block, and then only once. */
static void
reserve (Job *job, gsize size_bytes)
{
  gsize used = (gsize) (job->output_end - job->output);
  const char *earlier = job->output;

  if (used + size_bytes + SHORT_ROW_BYTES <= job->capacity)
    return;
  job->capacity = used + size_bytes + 2 * job->bytes_to_come + SHORT_ROW_BYTES;
  job->output = pst_arena_alloc (job->arena, job->capacity);
  job->output_end = mempcpy (job->output, earlier, used);
}

/* Gives slots to as many rows as fit, which may be none. */
static void
start_tile (Job *job, char *slots, gsize n_rows_left)
{
  gsize used = 0, i = 0;

  for (; i < MIN (n_rows_left, TILE_ROWS); i++)
    {
      gsize text_bytes = job->text_bytes[job->first_row + i];

      job->starts[i] = job->ends[i] = slots + used;
      used += job->fixed_bytes + 2 * text_bytes + SLACK_BYTES;
      if (used > TILE_BYTES)
        break;
      job->bytes_to_come -= job->fixed_bytes + text_bytes;
    }
  job->n_rows = i;
}

/* Short rows are all copied as if they were the longest, so the loop's length is predictable. */
static void
pack_tile (Job *job)
{
  const gsize n_rows = job->n_rows;
  gsize size_bytes = 0, longest = 0;
  char *out;

  for (gsize i = 0; job->left_out != 0 && i < n_rows; i++)
    if (job->left_out >> i & 1)
      job->ends[i] = job->starts[i];
  for (gsize i = 0; i < n_rows; i++)
    {
      size_bytes += (gsize) (job->ends[i] - job->starts[i]);
      longest = MAX (longest, (gsize) (job->ends[i] - job->starts[i]));
    }
  reserve (job, size_bytes);
  out = job->output_end;
  for (gsize i = 0; i < n_rows; i++)
    {
      const char *start = job->starts[i];
      gsize size = (gsize) (job->ends[i] - start);

      if (longest > SHORT_ROW_BYTES)
        memcpy (out, start, size);
      else
        for (gsize done = 0; done < longest; done += 4 * CHUNK_BYTES)
          memcpy (out + done, start + done, 4 * CHUNK_BYTES);
      out += size;
    }
  job->output_end = out;
}

/* What doubling the quotes of the first row of the tile adds at most. */
static gsize
count_doubled_bytes (const Job *job)
{
  const PstDelimitedWriter *self = job->writer;
  gsize count = 0;

  for (guint index = 0; index < self->n_columns; index++)
    {
      const PstVector *vector = &job->vectors[index];
      PstText text;

      if (vector->storage != PST_STORAGE_TEXT || pst_vector_is_null (vector, job->first_row))
        continue;
      text = vector->texts[job->first_row];
      if (self->columns[index].type.kind == PST_TYPE_BINARY)
        count += g_ascii_isxdigit (self->quote.data[0]) ? 2 * text.size : 0;
      else
        for (gsize i = 0; i < text.size; i++)
          count += text.data[i] == self->quote.data[0];
    }
  return count * self->quote.size;
}

/* A row too large for a slot goes straight to the output. */
static void
write_large_row (Job *job)
{
  gsize size_bytes = job->fixed_bytes + job->text_bytes[job->first_row];

  job->bytes_to_come -= size_bytes;
  reserve (job, size_bytes + count_doubled_bytes (job));
  job->n_rows = 1;
  job->ends[0] = job->output_end;
  fill_tile (job);
  if (job->left_out == 0)
    job->output_end = job->ends[0];
}

static gboolean
is_unusual (const PstDelimitedWriter *self, const PstType *type)
{
  const char firsts[] = { self->delimiter.data[0], self->line_end.data[0], self->quote.data[0], 0 };
  const char *alphabet = pst_type_is_temporal (type) ? "0123456789+-.: "
                         : pst_type_is_number (type) ? "0123456789+-.e"
                                                     : "0123456789-abcdeflrstu";

  if (MAX (self->delimiter.size, self->line_end.size) > sizeof (guint64)
      || self->null_text.size > 0)
    return TRUE;
  if (type->kind == PST_TYPE_STRING)
    return self->quote_all_text || (guint8) self->line_end.data[0] > '\r';
  return strpbrk (alphabet, firsts) != NULL;
}

static PstText
copy_text (PstArena *arena, const char *text)
{
  return (PstText){ pst_arena_copy (arena, text, strlen (text)), strlen (text) };
}

PstDelimitedWriter *
pst_delimited_writer_new (const PstDelimitedOutput *options, const PstType *types, guint n_columns)
{
  PstDelimitedWriter *self = g_new0 (PstDelimitedWriter, 1);

  self->delimiter = copy_text (&self->arena, options->delimiter);
  self->quote = copy_text (&self->arena, options->quote != NULL ? options->quote : "");
  self->line_end = copy_text (&self->arena, options->line_end);
  self->null_text = copy_text (&self->arena, options->null_text != NULL ? options->null_text : "");
  self->quote_all_text = options->quote_all_text;
  self->escapes_formulas = options->escapes_formulas;
  self->n_columns = n_columns;
  self->columns = pst_arena_new (&self->arena, Column, n_columns);
  for (guint i = 0; i < n_columns; i++)
    self->columns[i] = (Column){ types[i], i + 1 < n_columns ? self->delimiter : self->line_end,
                                 types[i].kind == PST_TYPE_STRING
                                   && (options->is_spelt == NULL || !options->is_spelt[i]),
                                 is_unusual (self, &types[i]) };
  return self;
}

void
pst_delimited_writer_free (PstDelimitedWriter *self)
{
  if (self != NULL)
    pst_arena_clear (&self->arena);
  g_free (self);
}

static const PstVector *
escape_formulas (const PstDelimitedWriter *self,
                 const PstVector *columns,
                 gsize n_rows,
                 PstArena *arena)
{
  PstVector *escaped = pst_arena_new (arena, PstVector, self->n_columns);

  for (guint i = 0; i < self->n_columns; i++)
    escaped[i] = self->columns[i].is_text ? pst_vector_escape_formulas (&columns[i], n_rows, arena)
                                          : columns[i];
  return escaped;
}

PstText
pst_delimited_writer_format (const PstDelimitedWriter *self,
                             const PstVector *columns,
                             gsize n_rows,
                             PstArena *arena,
                             PstFaults *faults)
{
  Job job = { .writer = self, .vectors = columns, .arena = arena, .faults = faults };
  char *slots = pst_arena_alloc (arena, TILE_BYTES + SHORT_ROW_BYTES);

  if (self->escapes_formulas)
    job.vectors = escape_formulas (self, columns, n_rows, arena);
  measure (&job, n_rows);
  job.capacity = job.bytes_to_come + job.bytes_to_come / 64 + SHORT_ROW_BYTES;
  job.output = job.output_end = pst_arena_alloc (arena, job.capacity);
  for (; job.first_row < n_rows; job.first_row += job.n_rows)
    {
      start_tile (&job, slots, n_rows - job.first_row);
      if (job.n_rows == 0)
        write_large_row (&job);
      else
        {
          fill_tile (&job);
          pack_tile (&job);
        }
    }
  return (PstText){ job.output, (gsize) (job.output_end - job.output) };
}

PstText
pst_delimited_writer_format_header (const PstDelimitedWriter *self,
                                    const char *const *names,
                                    PstArena *arena)
{
  gsize capacity = 0;
  char *start, *out;

  for (guint i = 0; i < self->n_columns; i++)
    capacity += (self->escapes_formulas ? 4 : 2) * (strlen (names[i]) + self->quote.size)
                + self->columns[i].separator.size;
  start = out = pst_arena_alloc (arena, capacity);
  for (guint i = 0; i < self->n_columns; i++)
    {
      PstText name = { names[i], strlen (names[i]) };

      out = write_field (self, i, self->escapes_formulas ? pst_escape_formulas (name, arena) : name,
                         TRUE, out);
      if (out == NULL)
        return PST_EMPTY_TEXT;
      out = mempcpy (out, self->columns[i].separator.data, self->columns[i].separator.size);
    }
  return (PstText){ start, (gsize) (out - start) };
}
