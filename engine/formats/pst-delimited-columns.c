#include "config.h"

#include "formats/pst-delimited-columns.h"

#include <glib/gi18n-lib.h>

#include "data/pst-parse-local.h"
#include "data/pst-parse-quick.h"
#include "data/pst-parse.h"
#include "data/pst-utf8.h"

/* Columns are read one at a time over about this much text, which stays in the nearest cache. */
#define TILE_BYTES 16384
#define MIN_TILE_RECORDS 32

typedef enum
{
  QUICK_STRING,
  QUICK_BOOL,
  QUICK_INTEGER,
  QUICK_DECIMAL,
  QUICK_FLOAT,
  QUICK_DATE,
  QUICK_TIME,
  QUICK_TIMESTAMP,
  QUICK_COMMA_DECIMAL,
  QUICK_COMMA_FLOAT,
  QUICK_LOCAL_DATE,
  QUICK_LOCAL_TIMESTAMP,
  QUICK_NONE
} Quick;

/* A column's reader with what the loops need worked out. */
typedef struct
{
  const PstFieldReader *reader;
  Quick quick;
  gint64 minimum;
  guint64 span; /* the greatest value less the least; for a string, its length */
  gboolean is_single;
} Column;

static Quick
adapt_to_notation (Quick quick, const PstNotation *notation)
{
  gboolean is_local = notation->date_separator != '\0';

  if (notation->point == '\0')
    return QUICK_NONE;
  if (notation->point == ',' && (quick == QUICK_DECIMAL || quick == QUICK_FLOAT))
    return quick == QUICK_DECIMAL ? QUICK_COMMA_DECIMAL : QUICK_COMMA_FLOAT;
  if (is_local && (quick == QUICK_DATE || quick == QUICK_TIMESTAMP))
    return quick == QUICK_DATE ? QUICK_LOCAL_DATE : QUICK_LOCAL_TIMESTAMP;
  return notation->reads_plain_dates ? quick : QUICK_NONE;
}

static Column
describe (const PstFieldReader *reader)
{
  const PstType *type = &reader->type;
  Column column = { reader, QUICK_NONE };
  PstInt128 minimum, maximum;

  if (pst_type_is_number (type) && !pst_type_is_float (type))
    {
      pst_type_get_range (type, &minimum, &maximum);
      column.quick = pst_type_is_integer (type) ? QUICK_INTEGER : QUICK_DECIMAL;
      column.minimum = (gint64) MAX (minimum, G_MININT64);
      column.span = (guint64) (MIN (maximum, G_MAXINT64) - column.minimum);
    }
  else if (type->kind == PST_TYPE_STRING)
    column = (Column){ reader, QUICK_STRING, 0, type->length > 0 ? type->length : G_MAXUINT32 };
  else if (pst_type_is_float (type))
    column = (Column){ reader, QUICK_FLOAT, .is_single = type->kind == PST_TYPE_FLOAT32 };
  else if (type->kind == PST_TYPE_BOOL && reader->notation == NULL)
    column.quick = QUICK_BOOL;
  else if (type->kind == PST_TYPE_DATE)
    column.quick = QUICK_DATE;
  else if (type->kind == PST_TYPE_TIME)
    column.quick = QUICK_TIME;
  else if (type->kind == PST_TYPE_TIMESTAMP)
    column.quick = QUICK_TIMESTAMP;
  if (reader->notation != NULL)
    column.quick = adapt_to_notation (column.quick, reader->notation);
  return column;
}

PstText
pst_text_escape_invalid (PstText text, PstArena *arena)
{
  g_autoptr (GString) escaped = g_string_new (NULL);

  for (gsize at = 0; at < text.size;)
    {
      gsize n_valid = pst_text_count_valid_bytes ((PstText){ text.data + at, text.size - at });

      g_string_append_len (escaped, text.data + at, (gssize) n_valid);
      at += n_valid;
      if (at < text.size)
        g_string_append_printf (escaped, "\\x%02X", (guint8) text.data[at++]);
    }
  return (PstText){ pst_arena_copy (arena, escaped->str, escaped->len), escaped->len };
}

static void
store (const PstRecordRun *run, const PstFieldReader *reader, gsize row, PstDatum datum)
{
  PstVector *vector = reader->vector;

  if (reader->type.kind == PST_TYPE_DECIMAL && vector->storage == PST_STORAGE_INTEGER
      && datum.wide != (gint64) datum.wide)
    {
      PstVector narrow = *vector;

      *vector = pst_vector_new (run->arena, PST_STORAGE_WIDE, run->n_rows_in_all);
      vector->nulls = narrow.nulls;
      for (gsize earlier = 0; earlier < row; earlier++)
        vector->wides[earlier] = narrow.integers[earlier];
    }
  pst_vector_set (vector, &reader->type, row, datum);
}

/* In quotes, such a word is a string like any other. */
static gboolean
is_null_word (const PstFieldReader *reader, PstText text, gboolean is_quoted)
{
  return reader->notation != NULL && !(is_quoted && reader->type.kind == PST_TYPE_STRING)
         && pst_notation_is_null_word (reader->notation, text);
}

/* The general way, for the values that the loops below do not take. */
G_GNUC_NO_INLINE static void
read_field (const PstRecordRun *run, const PstFieldReader *reader, gsize index)
{
  gsize record = run->first_record + index;
  gsize row = run->first_row + index;
  gboolean is_quoted;
  PstText text =
    pst_records_get_field (run->records, record, reader->field, run->arena, &is_quoted);
  gboolean is_text = pst_type_get_storage (&reader->type) == PST_STORAGE_TEXT;
  PstFaultKind fault = PST_FAULT_NONE;
  PstDatum datum;

  run->faults->subject = reader->subject;
  if ((run->records->flags[record] & PST_RECORD_BAD_ENCODING) && !pst_text_is_utf8 (text))
    {
      g_autofree char *shown = pst_text_quote (pst_text_escape_invalid (text, run->arena));

      pst_faults_add (run->faults, row, PST_FAULT_ENCODING,
                      _ ("%s has bytes that are not valid text; set Encoding to the file's own, "
                         "such as windows-1252"),
                      shown);
    }
  else if ((is_text ? is_quoted || text.size > 0 : text.size > 0 && pst_text_trim (text).size > 0)
           && !is_null_word (reader, text, is_quoted))
    {
      fault = reader->notation != NULL
                ? pst_notation_parse (reader->notation, text, run->arena, &datum)
                : pst_parse (&reader->type, text, run->arena, &datum);
      if (fault != PST_FAULT_NONE
          && (reader->hush == NULL
              || !pst_faults_add_hushed (run->faults, reader->hush, row, fault)))
        {
          g_autofree char *reason = reader->notation != NULL
                                      ? pst_notation_explain (reader->notation, text, fault)
                                      : pst_parse_explain (&reader->type, text, fault);

          pst_faults_add (run->faults, row, fault, "%s", reason);
        }
      if (fault == PST_FAULT_NONE || fault == PST_FAULT_TRUNCATION)
        {
          store (run, reader, row, datum);
          return;
        }
    }
  pst_vector_set_null (reader->vector, run->arena, run->n_rows_in_all, row);
}

PST_ALWAYS_INLINE gboolean
read_local_date (PstText text, const PstNotation *notation, gint64 *days)
{
  return (text.size == 10
          && pst_parse_year_last_quick (text.data, notation->date_separator,
                                        notation->is_month_first, days))
         || (notation->reads_plain_dates && pst_parse_date_quick (text, days));
}

PST_ALWAYS_INLINE gboolean
read_local_timestamp (PstText text, const PstNotation *notation, guint scale, gint64 *ticks)
{
  gint64 days, time;

  /* A Format that has none refuses a fraction. SSIS writes nine digits, whatever the type keeps. */
  if (text.size < 19 || text.size > (notation->reads_plain_dates ? 29 : 19))
    return FALSE;
  while (text.size > 21 && text.data[text.size - 1] == '0')
    text.size--;
  if (text.data[10] != ' ' || !read_local_date ((PstText){ text.data, 10 }, notation, &days)
      || !pst_parse_time_quick ((PstText){ text.data + 11, text.size - 11 }, scale, &time))
    return FALSE;
  *ticks = days * PST_TICKS_PER_DAY + time;
  return TRUE;
}

PST_ALWAYS_INLINE gboolean
narrow (double *value)
{
  gboolean is_exact = !pst_is_float32_tie (*value);

  *value = (float) *value;
  return is_exact;
}

PST_ALWAYS_INLINE gboolean
read_quickly (
  Quick quick, PstText text, const Column *column, guint scale, gpointer values, gsize index)
{
  gint64 *integer = (gint64 *) values + index;

  switch (quick)
    {
    case QUICK_STRING:
      ((PstText *) values)[index] = text;
      return text.size - 1 < column->span;
    case QUICK_BOOL:
      return pst_parse_bool_quick (text, integer);
    case QUICK_INTEGER:
      return pst_parse_integer_quick (text, integer)
             && (guint64) *integer - (guint64) column->minimum <= column->span;
    case QUICK_DECIMAL:
    case QUICK_COMMA_DECIMAL:
      return pst_parse_marked_decimal_quick (text, quick == QUICK_DECIMAL ? '.' : ',', scale,
                                             integer)
             && (guint64) *integer - (guint64) column->minimum <= column->span;
    case QUICK_FLOAT:
    case QUICK_COMMA_FLOAT:
      return pst_parse_marked_float_quick (text, quick == QUICK_FLOAT ? '.' : ',',
                                           (double *) values + index)
             && (!column->is_single || narrow ((double *) values + index));
    case QUICK_LOCAL_DATE:
      return read_local_date (text, column->reader->notation, integer)
             || pst_parse_local_date (text, column->reader->notation, integer);
    case QUICK_LOCAL_TIMESTAMP:
      return read_local_timestamp (text, column->reader->notation, scale, integer)
             || pst_parse_local_timestamp (text, column->reader->notation, integer);
    case QUICK_DATE:
      return pst_parse_date_quick (text, integer);
    case QUICK_TIME:
      return pst_parse_time_quick (text, scale, integer);
    default:
      return pst_parse_timestamp_quick (text, scale, integer);
    }
}

/* Such are the fields that have a width in the by-column layout. */
G_GNUC_NO_INLINE static gboolean
read_padded (PstText text, Column column, gpointer values, gsize index)
{
  return read_quickly (column.quick, pst_text_trim (text), &column, column.reader->type.scale,
                       values, index);
}

/* Returns where it stopped, which is before the end only when the vector's storage changed.
 * With @is_plain no field needs quotes, a space or a carriage return taken off. */
PST_ALWAYS_INLINE gsize
read_values (const PstRecordRun *run, Column column, Quick quick, gboolean is_plain)
{
  const PstRecords *records = run->records;
  const PstFieldReader *reader = column.reader;
  guint32 tail_size = is_plain || reader->field == 0 ? 0 : strlen (records->dialect.delimiter_tail);
  const char *data = records->data + tail_size;
  const guint32 *start = records->starts + records->fields[run->first_record] + reader->field;
  const guint8 *flags = records->flags + run->first_record;
  gsize stride = pst_records_count_fields (records, run->first_record);
  gsize n_records = run->n_records;
  int quote = records->dialect.quote != '\0' ? records->dialect.quote : G_MAXINT;
  int space = records->dialect.skips_space && reader->field > 0 ? ' ' : G_MAXINT;
  guint scale = reader->type.scale;
  PstVector out = pst_vector_slice (reader->vector, run->first_row);

  for (gsize i = 0; i < n_records; i++, start += stride)
    {
      PstText text = { data + start[0], start[1] - start[0] - (1 + tail_size) };

      if (!is_plain)
        {
          gsize has_space = text.data[0] == space;
          gsize is_quoted = text.data[has_space] == quote;

          text = (PstText){ text.data + has_space, text.size - has_space };
          text.size -= (text.size > 0) & ((text.data + text.size)[-1] == '\r');
          text = (PstText){ text.data + is_quoted, text.size - 2 * is_quoted };
        }
      if (G_LIKELY (read_quickly (quick, text, &column, scale, out.data, i)
                    && (quick != QUICK_STRING || flags[i] == 0)
                    && (quick != QUICK_STRING || !is_plain || text.data[0] != quote)))
        continue;
      if (start[1] - start[0] == 1 + tail_size && out.nulls != NULL)
        {
          out.nulls[i] = 1;
          if (quick != QUICK_STRING)
            out.integers[i] = 0;
          continue;
        }
      if (quick != QUICK_STRING && (gssize) text.size > 0
          && (text.data[0] == ' ' || text.data[text.size - 1] == ' ')
          && read_padded (text, column, out.data, i))
        continue;
      read_field (run, reader, i);
      if (reader->vector->storage != out.storage)
        return i + 1;
      out = pst_vector_slice (reader->vector, run->first_row);
    }
  return n_records;
}

PST_ALWAYS_INLINE gsize
read_values_of_kind (const PstRecordRun *run, const Column *column, Quick quick, gboolean is_plain)
{
  return is_plain ? read_values (run, *column, quick, TRUE)
                  : read_values (run, *column, quick, FALSE);
}

/* A column that has no quotes near the top of a tile seldom has any; those go the general way. */
static gboolean
looks_plain (const PstRecordRun *run, const PstFieldReader *reader)
{
  const PstRecords *records = run->records;

  for (gsize record = run->first_record; record < run->first_record + MIN (run->n_records, 4);
       record++)
    if (records->data[records->starts[records->fields[record] + reader->field]]
        == records->dialect.quote)
      return FALSE;
  return !records->dialect.skips_space && records->dialect.delimiter_tail[0] == '\0'
         && reader->field + 1 < pst_records_count_fields (records, run->first_record);
}

/* The loops above take a word such as -999 for a value. */
static void
clear_null_words (const PstRecordRun *run, const PstFieldReader *reader, gsize n_records)
{
  for (gsize i = 0; i < n_records; i++)
    {
      gboolean is_quoted;
      PstText text = pst_records_get_field (run->records, run->first_record + i, reader->field,
                                            run->arena, &is_quoted);

      if (is_null_word (reader, text, is_quoted))
        pst_vector_set_null (reader->vector, run->arena, run->n_rows_in_all, run->first_row + i);
    }
}

static void
read_column (const PstRecordRun *run, const Column *column)
{
  gboolean is_plain = looks_plain (run, column->reader);
  gsize n_done = 0;

  switch (column->reader->vector->storage == PST_STORAGE_WIDE ? QUICK_NONE : column->quick)
    {
    case QUICK_STRING:
      n_done = read_values_of_kind (run, column, QUICK_STRING, is_plain);
      break;
    case QUICK_BOOL:
      n_done = read_values_of_kind (run, column, QUICK_BOOL, is_plain);
      break;
    case QUICK_INTEGER:
      n_done = read_values_of_kind (run, column, QUICK_INTEGER, is_plain);
      break;
    case QUICK_DECIMAL:
      n_done = read_values_of_kind (run, column, QUICK_DECIMAL, is_plain);
      break;
    case QUICK_FLOAT:
      n_done = read_values_of_kind (run, column, QUICK_FLOAT, is_plain);
      break;
    case QUICK_DATE:
      n_done = read_values_of_kind (run, column, QUICK_DATE, is_plain);
      break;
    case QUICK_TIME:
      n_done = read_values_of_kind (run, column, QUICK_TIME, is_plain);
      break;
    case QUICK_TIMESTAMP:
      n_done = read_values_of_kind (run, column, QUICK_TIMESTAMP, is_plain);
      break;
    case QUICK_COMMA_DECIMAL:
      n_done = read_values_of_kind (run, column, QUICK_COMMA_DECIMAL, is_plain);
      break;
    case QUICK_COMMA_FLOAT:
      n_done = read_values_of_kind (run, column, QUICK_COMMA_FLOAT, is_plain);
      break;
    case QUICK_LOCAL_DATE:
      n_done = read_values_of_kind (run, column, QUICK_LOCAL_DATE, is_plain);
      break;
    case QUICK_LOCAL_TIMESTAMP:
      n_done = read_values_of_kind (run, column, QUICK_LOCAL_TIMESTAMP, is_plain);
      break;
    default:
      break;
    }
  if (column->reader->notation != NULL && column->reader->notation->n_null_words > 0)
    clear_null_words (run, column->reader, n_done);
  for (; n_done < run->n_records; n_done++)
    read_field (run, column->reader, n_done);
}

void
pst_field_reader_make_vector (const PstFieldReader *self, PstArena *arena, gsize n_rows)
{
  /* Decimals start narrow whatever their precision, since most values are. */
  *self->vector = pst_vector_new (
    arena,
    self->type.kind == PST_TYPE_DECIMAL ? PST_STORAGE_INTEGER : pst_type_get_storage (&self->type),
    n_rows);
}

void
pst_record_run_read (const PstRecordRun *run, const PstFieldReader *readers, guint n_readers)
{
  const PstRecords *records = run->records;
  gsize tile_records =
    MAX (TILE_BYTES * records->n_records / records->size_bytes, MIN_TILE_RECORDS);
  g_autofree Column *columns = g_new (Column, n_readers);
  PstRecordRun tile = *run;

  for (guint i = 0; i < n_readers; i++)
    columns[i] = describe (&readers[i]);
  for (gsize done = 0; done < run->n_records; done += tile.n_records)
    {
      tile.first_record = run->first_record + done;
      tile.first_row = run->first_row + done;
      tile.n_records = MIN (tile_records, run->n_records - done);
      for (guint i = 0; i < n_readers; i++)
        read_column (&tile, &columns[i]);
    }
}
