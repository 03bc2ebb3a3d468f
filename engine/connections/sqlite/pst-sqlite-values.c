/* Values into and out of SQLite. It converts what goes in by the column's affinity, and any column
 * can hold anything, so each value is checked in both directions. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "connections/pst-decoder.h"
#include "connections/sqlite/pst-sqlite-private.h"
#include "data/pst-digits.h"
#include "data/pst-format.h"
#include "data/pst-parse.h"

#define FLOAT_DIGITS 15 /* any decimal of so many comes back from a double */
#define SPELLING_BLOCK_SIZE 4096

static const PstType int64_type = { .kind = PST_TYPE_INT64 };
static const PstType float64_type = { .kind = PST_TYPE_FLOAT64 };

/* Packs spellings closely, though each needs much room while it is written. */
typedef struct
{
  PstArena *arena;
  char *next;
  gsize free_bytes;
} Speller;

static inline PstText
spell (Speller *self, const PstType *type, PstDatum datum)
{
  if (self->free_bytes < PST_FORMAT_MAX_SIZE)
    self->next = pst_arena_alloc (self->arena, self->free_bytes = SPELLING_BLOCK_SIZE);

  PstText text = { self->next, pst_format (type, datum, self->next) - self->next };

  self->next += text.size;
  self->free_bytes -= text.size;
  return text;
}

static inline PstSqliteCell
make_bytes (guint32 storage, PstText text)
{
  /* SQLite refuses what is this long, so nothing is cut. */
  return (PstSqliteCell){ storage, MIN (text.size, G_MAXINT32), .data = text.data };
}

/* A number that reads back as the @decimal, if SQLite has one. */
static inline gboolean
make_number (
  Speller *speller, PstInt128 decimal, guint scale, gboolean must_be_real, PstSqliteCell *cell)
{
  const gint64 limit = (gint64) pst_powers_of_ten[FLOAT_DIGITS];

  if (scale > 0 && scale < G_N_ELEMENTS (pst_exact_powers_of_ten) && decimal > -limit
      && decimal < limit)
    {
      *cell = (PstSqliteCell){ SQLITE_FLOAT,
                               .real = (double) (gint64) decimal / pst_exact_powers_of_ten[scale] };
      return TRUE;
    }

  PstInt128 whole = scale == 0 ? decimal : decimal / pst_power_of_ten (scale);

  *cell = (PstSqliteCell){ SQLITE_INTEGER, .integer = (gint64) whole };
  if (whole * pst_power_of_ten (scale) == decimal
      && (must_be_real ? whole > -limit && whole < limit : whole == (gint64) whole))
    return TRUE;

  PstType type = pst_type_decimal (PST_MAX_PRECISION, scale);
  PstDatum real = { 0 }, back;

  pst_parse (&float64_type, spell (speller, &type, (PstDatum){ .wide = decimal }), NULL, &real);
  *cell = (PstSqliteCell){ SQLITE_FLOAT, .real = real.real };
  return pst_parse (&type, spell (speller, &float64_type, real), NULL, &back) == PST_FAULT_NONE
         && back.wide == decimal;
}

/* SQLite would turn text that looks like a number into one, so we do, and see what is lost. */
static gboolean
make_number_or_text (Speller *speller,
                     PstText text,
                     PstSqliteAffinity affinity,
                     PstSqliteCell *cell)
{
  PstText digits = text;
  PstDatum datum;

  while (digits.size > 0 && g_ascii_isspace (digits.data[digits.size - 1]))
    digits.size--;
  for (; digits.size > 0 && g_ascii_isspace (*digits.data); digits.size--)
    digits.data++;
  *cell = make_bytes (SQLITE_TEXT, text);
  if (digits.size == 0 || pst_parse (&float64_type, digits, NULL, &datum) == PST_FAULT_CONVERSION)
    return TRUE;

  for (guint scale = 0; scale <= PST_MAX_PRECISION; scale++)
    {
      PstType type = pst_type_decimal (PST_MAX_PRECISION, scale);

      if (pst_parse (&type, digits, NULL, &datum) != PST_FAULT_NONE)
        continue;

      PstText back = spell (speller, &type, datum);

      return make_number (speller, datum.wide, scale, FALSE, cell)
             && (affinity == PST_SQLITE_NUMBER || pst_texts_are_equal (back, text));
    }
  return FALSE;
}

static inline gboolean
make_decimal (
  Speller *speller, PstInt128 decimal, guint scale, PstSqliteAffinity affinity, PstSqliteCell *cell)
{
  if (affinity >= PST_SQLITE_REAL)
    return make_number (speller, decimal, scale, affinity == PST_SQLITE_REAL, cell);

  PstType type = pst_type_decimal (PST_MAX_PRECISION, scale);

  if (affinity != PST_SQLITE_TEXT && scale == 0 && decimal == (gint64) decimal)
    *cell = (PstSqliteCell){ SQLITE_INTEGER, .integer = (gint64) decimal };
  else
    *cell = make_bytes (SQLITE_TEXT, spell (speller, &type, (PstDatum){ .wide = decimal }));
  return TRUE;
}

/* FALSE when the column would not give the value back. */
PST_ALWAYS_INLINE gboolean
make_cell (Speller *speller,
           const PstType *type,
           PstDatum datum,
           PstSqliteAffinity affinity,
           PstSqliteCell *cell)
{
  switch (type->kind)
    {
    case PST_TYPE_UINT64:
      return make_decimal (speller, (guint64) datum.integer, 0, affinity, cell);
    case PST_TYPE_DECIMAL:
      return make_decimal (speller, datum.wide, type->scale, affinity, cell);
    case PST_TYPE_CURRENCY:
      return make_decimal (speller, datum.integer, PST_CURRENCY_SCALE, affinity, cell);
    case PST_TYPE_FLOAT32:
    case PST_TYPE_FLOAT64:
      *cell = (PstSqliteCell){ SQLITE_FLOAT, .real = datum.real };
      return TRUE;
    case PST_TYPE_STRING:
      if (affinity >= PST_SQLITE_NUMBER)
        return make_number_or_text (speller, datum.text, affinity, cell);
      *cell = make_bytes (SQLITE_TEXT, datum.text);
      return TRUE;
    case PST_TYPE_BINARY:
      *cell = make_bytes (SQLITE_BLOB, datum.text);
      return TRUE;
    case PST_TYPE_DATE:
    case PST_TYPE_TIME:
    case PST_TYPE_TIMESTAMP:
    case PST_TYPE_TIMESTAMPTZ:
    case PST_TYPE_GUID:
      *cell = make_bytes (SQLITE_TEXT, spell (speller, type, datum));
      return TRUE;
    default:
      *cell = (PstSqliteCell){ SQLITE_INTEGER, .integer = datum.integer };
      return affinity != PST_SQLITE_REAL || make_number (speller, datum.integer, 0, TRUE, cell);
    }
}

static void
refuse_inexact (const PstType *type, const PstVector *vector, gsize row, PstFaults *faults)
{
  g_autoptr (PstValue) value = pst_value_new_from_row (type, vector, row);
  g_autofree char *text = pst_value_to_string (value);
  g_autofree char *quoted = pst_text_quote ((PstText){ text, strlen (text) });

  pst_faults_add (faults, row, PST_FAULT_CONVERSION,
                  _ ("SQLite would store %s in this column as a number that does not read back "
                     "the same. Declare the column as TEXT or DECIMAL_TEXT(p,s), or convert the "
                     "value first"),
                  quoted);
}

void
pst_sqlite_encode_column (const PstType *type,
                          PstSqliteAffinity affinity,
                          const PstVector *vector,
                          gsize n_rows,
                          PstSqliteCell *cells,
                          gsize stride,
                          PstArena *arena,
                          PstFaults *faults)
{
  Speller speller = { arena };

  for (gsize row = 0; row < n_rows; row++, cells += stride)
    if (pst_vector_is_null (vector, row))
      cells->storage = SQLITE_NULL;
    else if (!make_cell (&speller, type, pst_vector_get (vector, type, row), affinity, cells))
      refuse_inexact (type, vector, row, faults);
}

gboolean
pst_sqlite_is_exact_number (const PstValue *value)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  PstSqliteCell cell;

  return !value->is_null && value->type.scale > 0 && pst_type_is_number (&value->type)
         && make_cell (&(Speller){ &arena }, &value->type, value->datum, PST_SQLITE_NUMBER, &cell);
}

PstSqliteCell
pst_sqlite_encode_parameter (const PstValue *value, PstArena *arena)
{
  PstSqliteCell cell = { SQLITE_NULL };

  if (!value->is_null)
    make_cell (&(Speller){ arena }, &value->type, value->datum,
               pst_sqlite_is_exact_number (value) ? PST_SQLITE_NUMBER : PST_SQLITE_PARAMETER,
               &cell);
  if (!value->is_null && pst_type_get_storage (&value->type) == PST_STORAGE_TEXT)
    cell.data = pst_arena_copy (arena, cell.data, cell.size);
  return cell;
}

int
pst_sqlite_bind (sqlite3_stmt *statement, const PstSqliteCell *cells, gsize n_cells)
{
  int code = SQLITE_OK;

  for (int i = 1; code == SQLITE_OK && i <= (int) n_cells; i++, cells++)
    if (cells->storage == SQLITE_TEXT)
      code = sqlite3_bind_text (statement, i, cells->data, (int) cells->size, SQLITE_STATIC);
    else if (cells->storage == SQLITE_INTEGER)
      code = sqlite3_bind_int64 (statement, i, cells->integer);
    else if (cells->storage == SQLITE_FLOAT)
      code = sqlite3_bind_double (statement, i, cells->real);
    else if (cells->storage == SQLITE_BLOB)
      code = sqlite3_bind_blob (statement, i, cells->data, (int) cells->size, SQLITE_STATIC);
    else
      code = sqlite3_bind_null (statement, i);
  return code;
}

/* In a chunk, a value is a byte for its storage class, eight for the number or a size, and then
 * that many bytes. */
#define HEAD_SIZE (1 + sizeof (gint64))

void
pst_sqlite_append_row (sqlite3_stmt *statement, guint n_columns, PstChunk *chunk)
{
  for (guint i = 0; i < n_columns; i++)
    {
      sqlite3_value *value = sqlite3_column_value (statement, (int) i);
      PstSqliteCell cell = { sqlite3_value_type (value) };
      const void *bytes = NULL;

      if (cell.storage == SQLITE_INTEGER)
        cell.integer = sqlite3_value_int64 (value);
      else if (cell.storage == SQLITE_FLOAT)
        cell.real = sqlite3_value_double (value);
      else if (cell.storage != SQLITE_NULL)
        {
          bytes =
            cell.storage == SQLITE_TEXT ? sqlite3_value_text (value) : sqlite3_value_blob (value);
          cell.integer = cell.size = sqlite3_value_bytes (value);
        }

      char *out = pst_chunk_reserve (chunk, HEAD_SIZE + cell.size);

      *out = (char) cell.storage;
      memcpy (out + 1, &cell.integer, sizeof cell.integer);
      if (bytes != NULL)
        memcpy (out + HEAD_SIZE, bytes, cell.size);
      chunk->size += HEAD_SIZE + cell.size;
    }
  chunk->n_rows++;
}

static void
decode_number (
  const PstDecoder *decoder, guint column, gsize row, PstSqliteCell cell, Speller *speller)
{
  const PstType *type = &decoder->result->columns[column].type;
  gboolean is_real = cell.storage == SQLITE_FLOAT;
  PstDatum datum = { .integer = cell.integer };

  if (is_real && isinf (cell.real))
    pst_decoder_refuse (decoder, column, row, PST_FAULT_OVERFLOW,
                        _ ("The database holds an infinite number"));
  else if (type->kind == (is_real ? PST_TYPE_FLOAT64 : PST_TYPE_INT64)
           || (is_real && type->kind == PST_TYPE_FLOAT32 && (float) cell.real == cell.real))
    decoder->columns[column].integers[row] = cell.integer;
  else if (type->kind <= PST_TYPE_STRING && type->kind != PST_TYPE_FLOAT32)
    pst_decoder_put_text (decoder, column, row,
                          spell (speller, is_real ? &float64_type : &int64_type, datum));
  else
    {
      PstText text = spell (speller, is_real ? &float64_type : &int64_type, datum);

      pst_decoder_refuse (decoder, column, row, PST_FAULT_CONVERSION,
                          pst_arena_printf (decoder->arena,
                                            _ ("The database holds the number %.*s, which is no "
                                               "value of the type %s. Convert it in a query"),
                                            (int) text.size, text.data,
                                            pst_type_kind_get_name (type->kind)));
    }
}

static void
decode_bytes (const PstDecoder *decoder, guint column, gsize row, guint storage, PstText bytes)
{
  if (decoder->result->columns[column].type.kind == PST_TYPE_BINARY)
    decoder->columns[column].texts[row] = bytes;
  else if (storage == SQLITE_TEXT)
    pst_decoder_put_text (decoder, column, row, bytes);
  else
    pst_decoder_refuse (decoder, column, row, PST_FAULT_CONVERSION,
                        _ ("The database holds a BLOB in a column that is not declared as one. "
                           "Read it with hex() or CAST in a query"));
}

void
pst_sqlite_decode (const PstTable *result,
                   const PstChunk *chunk,
                   const guint8 *needed,
                   PstArena *arena,
                   PstVector *columns,
                   PstFaults *faults)
{
  const PstDecoder decoder = { result, chunk->n_rows, arena, columns, faults };
  Speller speller = { arena };
  const char *at = chunk->data;

  pst_decoder_start (&decoder, needed);
  for (gsize row = 0; row < chunk->n_rows; row++)
    for (guint i = 0; i < result->n_columns; i++)
      {
        PstSqliteCell cell = { (guint8) *at };
        gboolean has_bytes = cell.storage == SQLITE_TEXT || cell.storage == SQLITE_BLOB;

        memcpy (&cell.integer, at + 1, sizeof cell.integer);

        PstText bytes = { at + HEAD_SIZE, has_bytes ? cell.integer : 0 };

        at = bytes.data + bytes.size;
        if (!needed[i])
          continue;
        if (has_bytes)
          decode_bytes (&decoder, i, row, cell.storage, bytes);
        else if (cell.storage == SQLITE_NULL)
          pst_decoder_put_null (&decoder, i, row);
        else
          decode_number (&decoder, i, row, cell, &speller);
      }
}
