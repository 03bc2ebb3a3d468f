/* Reading. Text in which every row is regular means the same to the vector scanner, which is
 * several times as fast, so that is tried first for each piece. */

#include "config.h"

#include "formats/pst-column-layout.h"

#include "data/pst-digits.h"
#include "data/pst-utf8.h"

#define N_UNITS 0x10000
#define MAX_CHARACTER_BYTES 4

typedef enum
{
  STOP_COLUMN,
  STOP_ROW,
  STOP_TEXT,      /* the text ended */
  STOP_BAD_QUOTE, /* the cursor is then still at the start of the field */
} Stop;

typedef struct
{
  const PstColumnLayout *layout;
  PstText row_end;
  const char *at, *end;
  gboolean is_last;
  PstText field; /* the latest, without its qualifiers */
  gboolean is_quoted;
} Cursor;

const guint8 *
pst_encoding_measure_characters (const char *encoding, PstArena *arena)
{
  GIConv encoder;
  guint8 *sizes;

  if (g_ascii_strcasecmp (encoding, "UTF-8") == 0
      || (gintptr) (encoder = g_iconv_open (encoding, "UTF-8")) == -1)
    return NULL;
  sizes = pst_arena_alloc (arena, N_UNITS);
  for (gunichar unit = 0; unit < N_UNITS; unit++)
    {
      char character[2 * MAX_CHARACTER_BYTES], bytes[2 * MAX_CHARACTER_BYTES];
      char *in = character, *out = bytes;
      gsize in_bytes = g_unichar_to_utf8 (unit, character), room = sizeof bytes;

      g_iconv (encoder, &in, &in_bytes, &out, &room);
      sizes[unit] = (guint8) MAX (out - bytes, 1);
    }
  g_iconv_close (encoder);
  return sizes;
}

PstText
pst_column_layout_take_width (const PstColumnLayout *self,
                              PstText text,
                              gsize width,
                              gsize *n_missing)
{
  gsize at = 0;

  while (at < text.size && width > 0)
    {
      gsize size = 1, cost = 1;

      if (text.size - at >= sizeof (guint64)
          && (pst_word_load (text.data + at) & PST_EACH_BYTE (0x80)) == 0)
        size = cost = MIN (width, sizeof (guint64));
      else if ((guint8) text.data[at] >= 0x80)
        {
          gunichar character =
            g_utf8_get_char_validated (text.data + at, (gssize) (text.size - at));

          size = character <= 0x10FFFF ? g_unichar_to_utf8 (character, NULL) : 1;
          if (self->counts_bytes)
            cost = self->sizes != NULL && character < N_UNITS ? self->sizes[character] : size;
        }
      if (cost > width)
        break;
      at += size;
      width -= cost;
    }
  *n_missing = width;
  return (PstText){ text.data, at };
}

static inline gsize
match (const Cursor *self, const char *at, PstText word)
{
  return word.size > 0 && word.size <= (gsize) (self->end - at) && *at == word.data[0]
             && memcmp (at, word.data, word.size) == 0
           ? word.size
           : 0;
}

static inline gsize
match_row_end (const Cursor *self, const char *at)
{
  if (!self->layout->takes_any_line_end)
    return match (self, at, self->row_end);
  if (at == self->end || *at != '\r')
    return at < self->end && *at == '\n';
  return at + 1 < self->end ? 1 + (at[1] == '\n') : (gsize) self->is_last;
}

/* Moves past what ends the field of @column at @at, if anything does. */
static inline Stop
take_delimiter (Cursor *self, guint column, const char *at)
{
  gboolean is_final = column + 1 == self->layout->n_columns;
  gsize own = is_final ? 0 : match (self, at, self->layout->columns[column].delimiter);
  gsize row = is_final || self->layout->checks_rows ? match_row_end (self, at) : 0;

  if (own == 0 && row == 0)
    return STOP_TEXT;
  self->at = at + MAX (own, row);
  return own >= row ? STOP_COLUMN : STOP_ROW;
}

/* Marks the first byte of @word that is less than @bound, and perhaps later ones. */
static inline guint64
mark_below (guint64 word, guint8 bound)
{
  return (word - PST_EACH_BYTE (bound)) & ~word & PST_EACH_BYTE (0x80);
}

/* The next byte that may start a delimiter, or else @limit. */
static inline const char *
find_possible_stop (const Cursor *self, const char *at, const char *limit, char own)
{
  const char row = self->row_end.data[0];

  for (; at < limit && (gsize) (self->end - at) >= sizeof (guint64); at += sizeof (guint64))
    {
      guint64 word = pst_word_load (at);
      guint64 marks = mark_below (word ^ PST_EACH_BYTE ((guint8) own), 1)
                      | mark_below (word ^ PST_EACH_BYTE ((guint8) row), 1)
                      | mark_below (word, '\r' + 1);

      if (marks != 0)
        return MIN (at + __builtin_ctzll (marks) / 8, limit);
    }
  while (at < limit && *at != own && *at != row && (guint8) *at > '\r')
    at++;
  return MIN (at, limit);
}

static Stop
read_bare (Cursor *self, guint column, const char *limit)
{
  const char *start = self->at;
  const char own = self->layout->columns[column].delimiter.data[0];

  for (const char *at = start; (at = find_possible_stop (self, at, limit, own)) < limit; at++)
    {
      Stop stop = take_delimiter (self, column, at);

      self->field = (PstText){ start, at - start };
      if (stop != STOP_TEXT)
        return stop;
    }
  self->field = (PstText){ start, limit - start };
  self->at = limit;
  return STOP_TEXT;
}

static Stop
read_quoted (Cursor *self, guint column)
{
  const PstText mark = self->layout->qualifier;
  const char *start = self->at + mark.size;
  const char *at = start;
  Stop stop;

  while ((at = memmem (at, self->end - at, mark.data, mark.size)) != NULL
         && match (self, at + mark.size, mark) > 0)
    at += 2 * mark.size;
  if (at == NULL)
    return self->is_last ? STOP_BAD_QUOTE : STOP_TEXT;
  self->field = (PstText){ start, at - start };
  self->is_quoted = TRUE;
  at += mark.size;
  stop = take_delimiter (self, column, at);
  if (stop != STOP_TEXT)
    return stop;
  if (self->is_last ? at < self->end : self->end - at > PST_MAX_DELIMITER_BYTES)
    return STOP_BAD_QUOTE;
  self->at = self->end;
  return STOP_TEXT;
}

static Stop
read_fixed (Cursor *self, guint column)
{
  gsize n_missing;
  PstText text =
    pst_column_layout_take_width (self->layout, (PstText){ self->at, self->end - self->at },
                                  self->layout->columns[column].width, &n_missing);
  const char *limit = text.data + text.size;

  if (read_bare (self, column, limit) == STOP_ROW)
    return STOP_ROW;
  /* The end of a piece may have cut a character. */
  if (self->is_last ? n_missing > 0 && limit == self->end : self->end - limit < MAX_CHARACTER_BYTES)
    return STOP_TEXT;
  return column + 1 < self->layout->n_columns ? STOP_COLUMN : STOP_ROW;
}

static Stop
read_field (Cursor *self, guint column)
{
  const PstLaidColumn *laid = &self->layout->columns[column];

  self->field = PST_EMPTY_TEXT;
  self->is_quoted = FALSE;
  if (laid->width > 0)
    return read_fixed (self, column);
  if (laid->is_qualified && match (self, self->at, self->layout->qualifier) > 0)
    return read_quoted (self, column);
  return read_bare (self, column, self->end);
}

/* FALSE when the row may go on after the text. */
static gboolean
pass_row (Cursor *self, guint8 *flags)
{
  const PstColumnLayout *layout = self->layout;
  const char *start = self->at;
  guint last = layout->n_columns - 1, column = 0;
  Stop stop;

  while ((stop = read_field (self, column)) == STOP_COLUMN)
    column++;
  if (stop == STOP_BAD_QUOTE)
    {
      *flags = PST_RECORD_BAD_QUOTE;
      return read_bare (self, last, self->end) == STOP_ROW || self->is_last;
    }
  /* A width may be too small for its first character, and reading must move on. */
  if (stop == STOP_ROW && self->at == start)
    self->at++;
  *flags = stop == STOP_TEXT && (column < last || layout->columns[last].width > 0)
             ? PST_RECORD_UNENDED
             : 0;
  return stop == STOP_ROW || self->is_last;
}

static guint32
count_lines (PstText row)
{
  guint32 n_lines = 1;

  for (const char *at = row.data, *end = row.data + row.size - 1;
       (at = memchr (at, '\n', end - at)) != NULL; at++)
    n_lines++;
  return n_lines;
}

typedef struct
{
  guint32 end, n_lines;
  guint8 flags;
} Row;

static PstRecords
scan_rows (const PstColumnLayout *self,
           const char *data,
           gsize size_bytes,
           gboolean is_last,
           PstArena *arena)
{
  Cursor cursor = { self, pst_column_layout_get_row_end (self), data, data + size_bytes, is_last };
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Row));
  PstRecords rows = { PST_LINES_DIALECT, data };
  Row row = { 0 };

  while (cursor.at < cursor.end && pass_row (&cursor, &row.flags))
    {
      PstText text = { data + row.end, cursor.at - data - row.end };

      row.end += text.size;
      row.n_lines += count_lines (text);
      if (!pst_text_is_utf8 (text))
        row.flags |= PST_RECORD_BAD_ENCODING;
      g_array_append_val (found, row);
    }
  rows.n_records = found->len;
  rows.size_bytes = row.end;
  rows.starts = pst_arena_new0 (arena, guint32, found->len + 1);
  rows.fields = pst_arena_new0 (arena, guint32, found->len + 1);
  rows.lines = pst_arena_new0 (arena, guint32, found->len + 1);
  rows.flags = pst_arena_new0 (arena, guint8, found->len + 1);
  for (guint i = 0; i < found->len; i++)
    {
      rows.starts[i + 1] = g_array_index (found, Row, i).end;
      rows.fields[i + 1] = i + 1;
      rows.lines[i + 1] = g_array_index (found, Row, i).n_lines;
      rows.flags[i] = g_array_index (found, Row, i).flags;
    }
  return rows;
}

static gboolean
is_text (PstText text, const char *word)
{
  return text.size == strlen (word) && memcmp (text.data, word, text.size) == 0;
}

/* FALSE when the vector scanner has none like it. */
static gboolean
find_dialect (const PstColumnLayout *self, PstTextDialect *dialect)
{
  const char *delimiter = self->columns[0].delimiter.data;

  *dialect = (PstTextDialect){ .quote = self->qualifier.data[0] };
  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i].width > 0 || !self->columns[i].is_qualified
        || (i + 1 < self->n_columns && !is_text (self->columns[i].delimiter, delimiter)))
      return FALSE;
  return self->qualifier.size <= 1 && pst_dialect_set_delimiter (dialect, delimiter)
         && (self->takes_any_line_end || is_text (pst_column_layout_get_row_end (self), "\r\n")
             || is_text (pst_column_layout_get_row_end (self), "\n"));
}

static gboolean
are_regular (const PstColumnLayout *self, const PstRecords *records)
{
  gboolean wants_return = pst_column_layout_get_row_end (self).size == strlen ("\r\n");

  for (gsize record = 0; record < records->n_records; record++)
    {
      const char *end = records->data + records->starts[records->fields[record + 1]];

      if (pst_records_count_fields (records, record) != self->n_columns
          || (records->flags[record] & PST_RECORD_BAD_QUOTE)
          || (!self->takes_any_line_end && (end[-1] != '\n' || (end[-2] == '\r') != wants_return)))
        return FALSE;
    }
  return TRUE;
}

PstRecords
pst_column_layout_scan (
  const PstColumnLayout *self, char *data, gsize size_bytes, gboolean is_last, PstArena *arena)
{
  PstTextDialect dialect;

  if (find_dialect (self, &dialect))
    {
      PstRecords records = pst_records_scan (dialect, data, size_bytes, is_last, arena);

      records.ends_in_quotes = FALSE;
      /* The scanner ends the last line itself, which must not pass for the row's delimiter. */
      if (are_regular (self, &records) && records.size_bytes <= size_bytes)
        return records;
    }
  return scan_rows (self, data, size_bytes, is_last, arena);
}

static char *
copy_field (const Cursor *self, char *out)
{
  PstText mark = self->layout->qualifier, text = self->field;
  const char *found;

  while (self->is_quoted && (found = memmem (text.data, text.size, mark.data, mark.size)) != NULL)
    {
      gsize size = found - text.data + mark.size;

      out = mempcpy (out, text.data, size);
      text = (PstText){ text.data + size + mark.size, text.size - size - mark.size };
    }
  return mempcpy (out, text.data, text.size);
}

PstRecords
pst_column_layout_split (const PstColumnLayout *self, const PstRecords *rows, PstArena *arena)
{
  gsize n_fields = rows->n_records * self->n_columns;
  PstRecords split = *rows;
  guint32 field = 0;
  char *out;

  if (!pst_dialect_is_lines (&rows->dialect))
    return split;
  split.data = out = pst_arena_alloc (arena, rows->size_bytes + n_fields + PST_PADDING);
  split.starts = pst_arena_new0 (arena, guint32, n_fields + 1);
  split.fields = pst_arena_new0 (arena, guint32, rows->n_records + 1);
  for (gsize record = 0; record < rows->n_records; record++)
    {
      Cursor cursor = { self, pst_column_layout_get_row_end (self),
                        rows->data + rows->starts[record], rows->data + rows->starts[record + 1],
                        TRUE };
      gboolean has_more = !(rows->flags[record] & PST_RECORD_BAD_QUOTE);

      for (guint column = 0; column < self->n_columns; column++)
        {
          if (has_more)
            {
              has_more = read_field (&cursor, column) == STOP_COLUMN;
              out = copy_field (&cursor, out);
            }
          *out++ = '\n';
          split.starts[++field] = (guint32) (out - split.data);
        }
      split.fields[record + 1] = field;
    }
  split.size_bytes = split.starts[field];
  return split;
}

PstText
pst_column_layout_get_raw (const PstColumnLayout *self, const PstRecords *rows, gsize record)
{
  guint32 start = rows->starts[rows->fields[record]];
  PstText text = { rows->data + start, rows->starts[rows->fields[record + 1]] - start };
  PstText end = pst_column_layout_get_row_end (self);

  if (self->takes_any_line_end)
    {
      text.size -= text.data[text.size - 1] == '\n';
      text.size -= text.size > 0 && text.data[text.size - 1] == '\r';
    }
  else if (text.size >= end.size
           && memcmp (text.data + text.size - end.size, end.data, end.size) == 0)
    text.size -= end.size;
  return text;
}
