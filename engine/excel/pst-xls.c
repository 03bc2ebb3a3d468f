/* BIFF8, the format of Excel 97 to 2003, which is held in memory: a sheet has at most 65,536 rows.
 * FreeXL is not used because it reads a formula's result as an empty cell, and an error as 1. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <unicode/utf16.h>

#include "data/pst-format.h"
#include "excel/pst-sheet-range.h"
#include "excel/pst-workbook-private.h"
#include "pst-error.h"

#define BIFF8 0x0600
#define CELLS_PER_STEP 512

enum
{
  RECORD_FORMULA = 0x0006,
  RECORD_END = 0x000A,
  RECORD_DATE_SYSTEM = 0x0022,
  RECORD_PASSWORD = 0x002F,
  RECORD_CONTINUE = 0x003C,
  RECORD_SHEET = 0x0085,
  RECORD_SHORT_NUMBERS = 0x00BD,
  RECORD_RICH_LABEL = 0x00D6,
  RECORD_STYLE = 0x00E0,
  RECORD_STRINGS = 0x00FC,
  RECORD_SHARED_LABEL = 0x00FD,
  RECORD_NUMBER = 0x0203,
  RECORD_LABEL = 0x0204,
  RECORD_BOOLEAN_OR_ERROR = 0x0205,
  RECORD_FORMULA_TEXT = 0x0207,
  RECORD_SHORT_NUMBER = 0x027E,
  RECORD_FORMAT = 0x041E,
  RECORD_BEGIN = 0x0809,
};

typedef struct
{
  PstWorkbook *book;
  GByteArray *stream;
  gsize at, end; /* in the current record */
  guint type;
  gboolean is_damaged; /* all reads then give zeros */
  GString *text;
  GStringChunk *texts;
  GArray *cells; /* of PstSheetCell */
  guint next_cell;
} Xls;

static gboolean
next_record (Xls *self)
{
  const guint8 *data = self->stream->data;

  self->is_damaged |= self->end + 4 > self->stream->len
                      || self->end + 4 + pst_read_le16 (data + self->end + 2) > self->stream->len;
  if (self->is_damaged)
    return FALSE;
  self->type = pst_read_le16 (data + self->end);
  self->at = self->end + 4;
  self->end = self->at + pst_read_le16 (data + self->end + 2);
  return TRUE;
}

/* A long record goes on in others. */
static guint64
take (Xls *self, guint n_bytes)
{
  guint64 value = 0;

  for (guint i = 0; i < n_bytes; i++)
    {
      while (self->at == self->end && next_record (self))
        self->is_damaged |= self->type != RECORD_CONTINUE;
      if (self->is_damaged)
        return 0;
      value |= (guint64) self->stream->data[self->at++] << 8 * i;
    }
  return value;
}

/* Each record that a string goes on in says anew whether its characters take one byte or two. */
static void
take_string (Xls *self, guint length_bytes, GString *out)
{
  guint length = (guint) take (self, length_bytes);
  guint flags = (guint) take (self, 1);
  guint64 extra_bytes = (flags & 8) != 0 ? 4 * take (self, 2) : 0;
  gunichar high = 0;

  extra_bytes += (flags & 4) != 0 ? take (self, 4) : 0;
  for (; length > 0 && !self->is_damaged; length--)
    {
      gunichar unit;

      if (self->at == self->end)
        flags = (guint) take (self, 1);
      unit = (gunichar) take (self, 1 + (flags & 1));
      if (high != 0 && U16_IS_TRAIL (unit))
        unit = U16_GET_SUPPLEMENTARY (high, unit);
      else if (high != 0)
        g_string_append (out, "\uFFFD");
      high = U16_IS_LEAD (unit) && length > 1 ? unit : 0;
      if (high == 0)
        g_string_append_unichar (out, g_unichar_validate (unit) ? unit : 0xFFFD);
    }
  for (; extra_bytes > 0 && !self->is_damaged; extra_bytes--)
    take (self, 1);
}

static PstText
take_text (Xls *self, guint length_bytes)
{
  take_string (self, length_bytes, g_string_truncate (self->text, 0));
  return (
    PstText){ g_string_chunk_insert_len (self->texts, self->text->str, (gssize) self->text->len),
              self->text->len };
}

static void
take_sheet (Xls *self)
{
  PstSheetEntry sheet = { .offset = take (self, 4) };

  sheet.is_hidden = (take (self, 1) & 3) != 0;
  if (take (self, 1) != 0) /* a chart or macros */
    return;
  sheet.name = g_strdup (take_text (self, 1).data);
  g_array_append_val (self->book->sheets, sheet);
}

/* Some programs count more strings than they write. */
static void
take_strings (Xls *self)
{
  for (guint64 count = take (self, 8) >> 32; count > 0 && !self->is_damaged; count--)
    {
      if (self->at == self->end && self->end + 2 <= self->stream->len
          && pst_read_le16 (self->stream->data + self->end) != RECORD_CONTINUE)
        return;
      take_string (self, 2, self->book->strings);
      pst_workbook_end_string (self->book);
    }
}

static void
take_global (Xls *self)
{
  guint id;

  switch (self->type)
    {
    case RECORD_DATE_SYSTEM:
      self->book->counts_from_1904 = take (self, 2) != 0;
      break;
    case RECORD_SHEET:
      take_sheet (self);
      break;
    case RECORD_FORMAT:
      id = (guint) take (self, 2);
      pst_workbook_add_format (self->book, id, take_text (self, 2).data);
      break;
    case RECORD_STYLE:
      pst_workbook_add_style (self->book, (guint) (take (self, 4) >> 16));
      break;
    case RECORD_STRINGS:
      take_strings (self);
      break;
    default:
      break;
    }
}

static void
set_word (PstSheetCell *cell, PstSheetKind kind, const char *word)
{
  cell->kind = kind;
  cell->text = (PstText){ word, strlen (word) };
}

static void
set_flag (PstSheetCell *cell, guint8 value, gboolean is_error)
{
  static const char *const errors[G_MAXUINT8 + 1] = {
    [0x00] = "#NULL!", [0x07] = "#DIV/0!", [0x0F] = "#VALUE!", [0x17] = "#REF!",
    [0x1D] = "#NAME?", [0x24] = "#NUM!",   [0x2A] = "#N/A",
  };

  if (is_error)
    set_word (cell, PST_SHEET_ERROR, errors[value] != NULL ? errors[value] : "#?");
  else
    set_word (cell, PST_SHEET_BOOLEAN, value != 0 ? "1" : "0");
}

static double
as_double (guint64 bits)
{
  return (PstDatum){ .integer = (gint64) bits }.real;
}

static void
set_number (Xls *self, PstSheetCell *cell, double number)
{
  PstType type = pst_type_of (PST_TYPE_FLOAT64);
  char text[PST_FORMAT_MAX_SIZE + 1];

  if (!isfinite (number))
    {
      set_word (cell, PST_SHEET_ERROR, "#NUM!");
      return;
    }
  *pst_format (&type, (PstDatum){ .real = number }, text) = '\0';
  set_word (cell, cell->kind, g_string_chunk_insert (self->texts, text));
}

/* 30 bits of an integer or of a double, perhaps in hundredths. */
static void
take_short_number (Xls *self, PstSheetCell *cell)
{
  guint64 bits = take (self, 4);
  double number = (bits & 2) != 0 ? (gint32) bits >> 2 : as_double ((bits & ~3U) << 32);

  set_number (self, cell, (bits & 1) != 0 ? number / 100 : number);
}

/* A result that is not a number is marked as no double can be. Text follows in its own record. */
static void
take_result (Xls *self, PstSheetCell *cell)
{
  guint64 bits = take (self, 8);
  guint8 kind = (guint8) bits;

  if (bits >> 48 != G_MAXUINT16)
    set_number (self, cell, as_double (bits));
  else if (kind == 1 || kind == 2)
    set_flag (cell, (guint8) (bits >> 16), kind == 2);
  else
    set_word (cell, kind == 0 ? PST_SHEET_UNCALCULATED : PST_SHEET_STRING, "");
}

static void
take_value (Xls *self, guint type, PstSheetCell *cell)
{
  guint64 bits;

  cell->kind = pst_workbook_get_style (self->book, take (self, 2));
  switch (type)
    {
    case RECORD_NUMBER:
      set_number (self, cell, as_double (take (self, 8)));
      break;
    case RECORD_FORMULA:
      take_result (self, cell);
      break;
    case RECORD_BOOLEAN_OR_ERROR:
      bits = take (self, 2);
      set_flag (cell, (guint8) bits, bits >> 8 != 0);
      break;
    case RECORD_SHARED_LABEL:
    case RECORD_LABEL:
    case RECORD_RICH_LABEL:
      cell->kind = PST_SHEET_STRING;
      cell->text = type == RECORD_SHARED_LABEL
                     ? pst_workbook_get_string (self->book, take (self, 4))
                     : take_text (self, 2);
      break;
    default:
      take_short_number (self, cell);
    }
  self->is_damaged |= cell->text.data == NULL || cell->column >= PST_SHEET_COLUMNS;
}

static void
take_cells (Xls *self)
{
  static const guint types[] = { RECORD_NUMBER,        RECORD_FORMULA,     RECORD_BOOLEAN_OR_ERROR,
                                 RECORD_SHARED_LABEL,  RECORD_LABEL,       RECORD_RICH_LABEL,
                                 RECORD_SHORT_NUMBERS, RECORD_SHORT_NUMBER };
  guint type = self->type;
  gboolean has_cells = FALSE;
  PstSheetCell cell = { 0 };

  if (type == RECORD_FORMULA_TEXT && self->cells->len > 0)
    {
      PstSheetCell *last = &g_array_index (self->cells, PstSheetCell, self->cells->len - 1);

      if (last->kind == PST_SHEET_UNCALCULATED)
        *last = (PstSheetCell){ last->row, last->column, PST_SHEET_STRING, take_text (self, 2) };
    }
  for (gsize i = 0; i < G_N_ELEMENTS (types); i++)
    has_cells |= type == types[i];
  if (!has_cells)
    return;
  cell.row = (guint) take (self, 2);
  for (cell.column = (guint) take (self, 2); has_cells && !self->is_damaged; cell.column++)
    {
      take_value (self, type, &cell);
      g_array_append_val (self->cells, cell);
      has_cells = type == RECORD_SHORT_NUMBERS && self->end - self->at > 2;
    }
}

static gboolean
refuse_damage (const PstWorkbook *book, GError **error)
{
  return pst_fail (error, _ ("%s is damaged or cut short, or is not a workbook"), book->path);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return (int) ((const PstSheetCell *) a)->row - (int) ((const PstSheetCell *) b)->row;
}

/* A chart on the sheet has a beginning, an end and numbers of its own. */
static gboolean
select_sheet (PstWorkbook *book, const PstSheetEntry *sheet, GError **error)
{
  Xls *self = book->state;

  self->end = sheet->offset;
  self->is_damaged |= next_record (self) && self->type != RECORD_BEGIN;
  for (guint depth = 1; depth > 0 && next_record (self);)
    if (self->type == RECORD_BEGIN || self->type == RECORD_END)
      depth += self->type == RECORD_BEGIN ? 1 : -1;
    else if (depth == 1)
      take_cells (self);
  g_array_sort (self->cells, compare_rows);
  return !self->is_damaged || refuse_damage (book, error);
}

static gboolean
step (PstWorkbook *book, GError **error)
{
  Xls *self = book->state;

  for (guint i = 0; i < CELLS_PER_STEP && self->next_cell < self->cells->len; i++)
    book->take_cell (book->data, &g_array_index (self->cells, PstSheetCell, self->next_cell++));
  book->is_at_end = self->next_cell == self->cells->len;
  book->fraction = (double) self->next_cell / MAX (self->cells->len, 1);
  return TRUE;
}

static void
free_state (gpointer data)
{
  Xls *self = data;

  g_byte_array_unref (self->stream);
  g_string_free (self->text, TRUE);
  g_string_chunk_free (self->texts);
  g_array_unref (self->cells);
  g_free (self);
}

static gboolean
refuse_encrypted (const PstWorkbook *book, GError **error)
{
  return pst_fail (error, _ ("%s is encrypted; save a copy without a password"), book->path);
}

static gboolean
refuse_old_format (const PstWorkbook *book, GError **error)
{
  return pst_fail (error, _ ("%s is in the format of Excel 95 or before; save it as .xlsx"),
                   book->path);
}

static gboolean
refuse_other_content (const PstWorkbook *book, GBytes *file, GError **error)
{
  g_autoptr (GByteArray) keys = pst_compound_file_read (file, "EncryptionInfo");
  g_autoptr (GByteArray) old = pst_compound_file_read (file, "Book");

  if (keys != NULL)
    return refuse_encrypted (book, error);
  return old != NULL ? refuse_old_format (book, error) : refuse_damage (book, error);
}

gboolean
pst_xls_open (PstWorkbook *book, GBytes *file, GError **error)
{
  GByteArray *stream = pst_compound_file_read (file, "Workbook");
  Xls *self;

  if (stream == NULL)
    return refuse_other_content (book, file, error);
  self = book->state = g_new (Xls, 1);
  *self = (Xls){ book, stream, .text = g_string_new (NULL),
                 .texts = g_string_chunk_new (PST_WORKBOOK_STEP_BYTES),
                 .cells = g_array_new (FALSE, FALSE, sizeof (PstSheetCell)) };
  book->free_state = free_state;
  book->select = select_sheet;
  book->step = step;
  if (next_record (self) && self->type == RECORD_BEGIN && take (self, 2) != BIFF8)
    return refuse_old_format (book, error);
  while (next_record (self) && self->type != RECORD_END)
    {
      if (self->type == RECORD_PASSWORD)
        return refuse_encrypted (book, error);
      take_global (self);
    }
  return !self->is_damaged || refuse_damage (book, error);
}
