#include "config.h"

#include "formats/pst-row-reader.h"

#include <glib/gi18n-lib.h>

#include "data/pst-parse-quick.h"
#include "data/pst-parse.h"

#define USUAL_LINE_BYTES 96

static void
reserve (PstTextRows *self, gsize capacity)
{
  PstTextRow *rows = pst_arena_new (self->arena, PstTextRow, capacity);

  if (self->n_rows > 0)
    memcpy (rows, self->rows, self->n_rows * sizeof *rows);
  self->rows = rows;
  self->capacity = capacity;
}

PstTextRow *
pst_text_rows_add (PstTextRows *self, guint64 line, guint n_cells)
{
  if (self->n_rows == self->capacity)
    reserve (self, 2 * self->capacity + 16);
  self->rows[self->n_rows] = (PstTextRow){
    .line = line, .cells = n_cells > 0 ? pst_arena_new0 (self->arena, PstTextCell, n_cells) : NULL
  };
  return &self->rows[self->n_rows++];
}

void
pst_text_rows_split_lines (PstTextRows *self)
{
  char *end;

  if (self->lines_size == 0)
    return;
  end = self->lines + self->lines_size;
  reserve (self, MIN (self->lines_size, self->wanted_bytes) / USUAL_LINE_BYTES + 1);
  for (char *at = self->lines, *feed; at < end; at = feed + 1)
    {
      PstText text;

      feed = rawmemchr (at, '\n');
      text = (PstText){ at, feed - at - (feed > at && feed[-1] == '\r') };
      at[text.size] = '\0';
      self->n_lines++;
      if ((guint8) *at <= ' ' && strspn (at, " \t\r") == text.size)
        self->n_skipped++;
      else
        pst_text_rows_add (self, self->n_lines, 0)->text = text;
    }
}

PstTextCell
pst_text_cell_copy (PstTextCellKind kind, PstText text, PstArena *arena)
{
  return (PstTextCell){ pst_arena_copy (arena, text.data, text.size), (guint32) text.size, kind };
}

PstTextCell
pst_text_cell_fail (PstArena *arena, const char *format, ...)
{
  va_list arguments;
  const char *reason;

  va_start (arguments, format);
  reason = pst_arena_vprintf (arena, format, arguments);
  va_end (arguments);
  return (PstTextCell){ reason, (guint32) strlen (reason), PST_TEXT_CELL_ERROR };
}

/* Digits can pass for a date or for hexadecimal, but a file that knows numbers meant a number. */
static gboolean
suits (const PstType *type, PstTextCellKind kind)
{
  if (type->kind == PST_TYPE_STRING || kind <= PST_TEXT_CELL_STRING)
    return TRUE;
  if (kind == PST_TEXT_CELL_MOMENT)
    return pst_type_is_temporal (type);
  return kind != PST_TEXT_CELL_NESTED && (type->kind == PST_TYPE_BOOL || pst_type_is_number (type));
}

static void
report_mismatch (const PstCellColumn *self, PstText text, gsize row)
{
  g_autofree char *shown = pst_text_quote (text);
  g_autofree char *type = pst_type_to_string (self->type);

  pst_faults_add (
    self->faults, row, PST_FAULT_CONVERSION,
    _ ("%s is not a value of type %s; check the column's source, or make it a string"), shown,
    type);
}

/* A marker such as -999 means NULL also where the file holds it as a number. */
static gboolean
has_null_number (const PstNotation *notation)
{
  for (guint i = 0; notation != NULL && i < notation->n_null_words; i++)
    {
      PstText word = notation->null_words[i];

      if (word.size > 0 && g_ascii_isdigit (word.data[word.size - 1]))
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_null_word (const PstNotation *notation, const PstTextCell *cell)
{
  return notation != NULL
         && (cell->kind <= PST_TEXT_CELL_STRING || cell->kind == PST_TEXT_CELL_NUMBER)
         && pst_notation_is_null_word (notation, pst_text_cell_get_text (cell));
}

G_GNUC_NO_INLINE static void
convert_carefully (const PstCellColumn *self, const PstTextCell *cell, gsize row)
{
  PstArena *arena = self->faults->arena;
  PstText text = pst_text_cell_get_text (cell);
  const PstNotation *notation = cell->kind <= PST_TEXT_CELL_STRING ? self->notation : NULL;
  PstFaultKind fault = PST_FAULT_CONVERSION;
  PstDatum datum;

  self->faults->subject = self->cell;
  if (cell->kind == PST_TEXT_CELL_ERROR)
    pst_faults_add (self->faults, row, fault, "%s", cell->data);
  else if (!suits (self->type, cell->kind))
    {
      if (!pst_faults_add_hushed (self->faults, self->hush, row, fault))
        report_mismatch (self, text, row);
    }
  else if (cell->kind > PST_TEXT_CELL_NULL && !is_null_word (self->notation, cell)
           && (pst_type_get_storage (self->type) == PST_STORAGE_TEXT
               || pst_text_trim (text).size > 0))
    {
      fault = notation != NULL ? pst_notation_parse (notation, text, arena, &datum)
                               : pst_parse (self->type, text, arena, &datum);
      if (fault != PST_FAULT_NONE && !pst_faults_add_hushed (self->faults, self->hush, row, fault))
        {
          g_autofree char *reason = notation != NULL ? pst_notation_explain (notation, text, fault)
                                                     : pst_parse_explain (self->type, text, fault);

          pst_faults_add (self->faults, row, fault, "%s", reason);
        }
    }
  if (fault == PST_FAULT_NONE || fault == PST_FAULT_TRUNCATION)
    pst_vector_set (self->vector, self->type, row, datum);
  else
    pst_vector_set_null (self->vector, arena, self->n_rows, row);
}

PST_ALWAYS_INLINE gboolean
convert_quickly (const PstType *type, PstText text, PstVector *vector, gsize row)
{
  switch (type->kind)
    {
    case PST_TYPE_STRING:
      vector->texts[row] = text;
      return type->length == 0 || text.size <= type->length;
    case PST_TYPE_BOOL:
      return pst_parse_bool_quick (text, &vector->integers[row]);
    case PST_TYPE_FLOAT64:
      return pst_parse_float_quick (text, &vector->reals[row]);
    case PST_TYPE_DATE:
      return pst_parse_date_quick (text, &vector->integers[row]);
    case PST_TYPE_TIMESTAMP:
      return pst_parse_timestamp_quick (text, type->scale, &vector->integers[row]);
    case PST_TYPE_DECIMAL:
    case PST_TYPE_CURRENCY:
      return vector->storage == PST_STORAGE_INTEGER
             && pst_parse_decimal_quick (text, type->scale, &vector->integers[row]);
    default:
      return pst_type_is_integer (type) && pst_parse_integer_quick (text, &vector->integers[row]);
    }
}

gboolean
pst_cell_column_fill (const PstCellColumn *self, const PstTextRow *rows, gsize first, gsize end)
{
  const PstType type = *self->type;
  PstVector vector = *self->vector;
  gboolean has_range = pst_type_is_number (&type) && vector.storage == PST_STORAGE_INTEGER;
  PstInt128 minimum = 0, maximum = 0;
  guint quick_kinds = 0, kinds = 0;

  if (has_range)
    pst_type_get_range (&type, &minimum, &maximum);
  for (guint kind = self->notation != NULL ? PST_TEXT_CELL_MOMENT : PST_TEXT_CELL_UNTYPED;
       kind < PST_TEXT_CELL_ERROR; kind++)
    quick_kinds |= (guint) suits (&type, kind) << kind;
  if (has_null_number (self->notation))
    quick_kinds &= ~(1U << PST_TEXT_CELL_NUMBER);
  for (gsize row = first; row < end; row++)
    {
      const PstTextCell *cell = &rows[row].cells[self->cell];

      kinds |= cell->kind;
      if (G_UNLIKELY (
            !(quick_kinds >> cell->kind & 1)
            || !convert_quickly (&type, pst_text_cell_get_text (cell), &vector, row)
            || (has_range && (vector.integers[row] < minimum || vector.integers[row] > maximum))))
        convert_carefully (self, cell, row);
    }
  return kinds != PST_TEXT_CELL_ABSENT;
}
