#include "config.h"

#include "formats/pst-delimited-reader.h"

#include <glib/gi18n-lib.h>

#include "formats/pst-delimited-footer.h"
#include "pst-error.h"

#define MAX_RECORD_BYTES (PST_MAX_SCAN_BYTES / 2)
#define MAX_PIECE_BYTES (PST_MAX_SCAN_BYTES / 4)
#define MAX_GUESSES 16
#define LOOK_AHEAD_BYTES ((gsize) 64 << 10)

struct PstDelimitedReader
{
  PstTextInput *input;
  const PstHeader *header;
  gsize piece_bytes;
  gsize look_bytes; /* how far a guess looks to each side of a piece's start */
  guint64 start_offset;
  guint64 end_offset;
  gboolean has_footer;

  /* Claiming. */
  guint64 next_offset;
  gboolean is_at_end;
  GString *recent; /* the end of the piece before, for text that cannot be read again */

  /* Confirming. */
  guint64 next_line;
  GString *unfinished;     /* the text after the last whole record */
  gsize n_bytes_to_gather; /* before scanning it again, which keeps a huge record linear */
  guint64 closing_offset;  /* of the latest quote that was seen ahead to close its field */
  GString *held;           /* whole records that may be the footer */
  guint64 held_line;
};

static PstRecords
scan (
  const PstDelimitedReader *self, char *data, gsize size_bytes, gboolean is_last, PstArena *arena)
{
  if (self->header->by_column != NULL)
    return pst_column_layout_scan (self->header->by_column, data, size_bytes, is_last, arena);
  return pst_records_scan (self->header->dialect, data, size_bytes, is_last, arena);
}

static gboolean
could_start_record (const PstDelimitedReader *self, char *start, gsize size_bytes)
{
  g_auto (PstArena) scratch = PST_ARENA_INIT (NULL);
  PstRecords records = scan (self, start, size_bytes, FALSE, &scratch);

  return records.n_records > 0 && !(records.flags[0] & PST_RECORD_BAD_QUOTE)
         && (pst_dialect_is_lines (&records.dialect)
             || pst_records_count_fields (&records, 0) == self->header->n_fields);
}

/* The nearest line start from which a record of the right shape follows, else the nearest. */
static gsize
guess_bytes_before (const PstDelimitedReader *self,
                    const PstDelimitedPiece *piece,
                    gsize n_available)
{
  gsize n_ahead = MIN (piece->size_bytes, self->look_bytes);
  gsize nearest = n_available;
  guint n_guesses = 0;

  for (gsize n_before = 0; n_before < n_available && n_guesses < MAX_GUESSES; n_before++)
    {
      char *start = piece->data - n_before;

      if (start[-1] != '\n' && (start[-1] != '\r' || n_before == 0 || start[0] == '\n'))
        continue;
      if (could_start_record (self, start, n_before + n_ahead))
        return n_before;
      if (n_guesses++ == 0)
        nearest = n_before;
    }
  return nearest;
}

PstDelimitedReader *
pst_delimited_reader_new (PstTextInput *input, const PstHeader *header, gsize piece_bytes)
{
  PstDelimitedReader *self = g_new0 (PstDelimitedReader, 1);

  self->input = input;
  self->header = header;
  self->piece_bytes = CLAMP (piece_bytes, 1, MAX_PIECE_BYTES);
  self->look_bytes = MIN (8 * header->record_bytes, self->piece_bytes);
  self->next_offset = self->start_offset = header->data_offset;
  self->end_offset = pst_text_input_get_size (input);
  self->has_footer = header->n_footer_rows != 0;
  self->next_line = header->data_line;
  self->recent = g_string_new (NULL);
  self->unfinished = g_string_new (NULL);
  self->held = g_string_new (NULL);
  return self;
}

void
pst_delimited_reader_free (PstDelimitedReader *self)
{
  g_string_free (self->recent, TRUE);
  g_string_free (self->unfinished, TRUE);
  g_string_free (self->held, TRUE);
  g_free (self);
}

void
pst_delimited_reader_start_at (PstDelimitedReader *self, guint64 offset, guint64 line)
{
  self->next_offset = self->start_offset = MIN (offset, self->end_offset);
  self->next_line = line;
}

void
pst_delimited_reader_end_at (PstDelimitedReader *self, guint64 offset)
{
  self->end_offset = CLAMP (offset, self->start_offset, self->end_offset);
  self->has_footer = FALSE;
}

gboolean
pst_delimited_reader_is_at_end (const PstDelimitedReader *self)
{
  return self->is_at_end;
}

gboolean
pst_delimited_reader_claim (PstDelimitedReader *self,
                            PstDelimitedPiece *piece,
                            PstArena *arena,
                            GError **error)
{
  *piece = (PstDelimitedPiece){ .offset = self->next_offset };
  if (pst_text_input_is_seekable (self->input))
    {
      guint64 n_left = self->end_offset - piece->offset;

      piece->size_bytes = MIN (n_left, self->piece_bytes);
      piece->is_last = piece->size_bytes == n_left;
    }
  else
    {
      GString *recent = self->recent;
      gssize n_read;

      piece->n_bytes_at_hand = recent->len;
      piece->data = mempcpy (pst_arena_alloc (arena, recent->len + self->piece_bytes + 1),
                             recent->str, recent->len);
      n_read =
        pst_text_input_read (self->input, piece->offset, piece->data, self->piece_bytes, error);
      if (n_read < 0)
        return FALSE;
      piece->size_bytes = n_read;
      piece->is_last = piece->size_bytes < self->piece_bytes;
      if (!piece->is_last)
        g_string_append_len (g_string_truncate (recent, 0), piece->data + n_read - self->look_bytes,
                             (gssize) self->look_bytes);
    }
  self->next_offset += piece->size_bytes;
  self->is_at_end = piece->is_last;
  return TRUE;
}

gboolean
pst_delimited_reader_scan (const PstDelimitedReader *self,
                           PstDelimitedPiece *piece,
                           PstArena *arena,
                           GError **error)
{
  if (piece->data == NULL)
    {
      gsize n_before = MIN (self->look_bytes, piece->offset - self->start_offset);
      char *block = pst_arena_alloc (arena, n_before + piece->size_bytes + 1);

      if (pst_text_input_read (self->input, piece->offset - n_before, block,
                               n_before + piece->size_bytes, error)
          < 0)
        return FALSE;
      piece->data = block + n_before;
      piece->n_bytes_at_hand = n_before;
    }
  piece->n_bytes_before = guess_bytes_before (self, piece, piece->n_bytes_at_hand);
  piece->records = scan (self, piece->data - piece->n_bytes_before,
                         piece->n_bytes_before + piece->size_bytes, piece->is_last, arena);
  return TRUE;
}

/* From @offset, which is inside quotes: moves `closing_offset` to the quote that ends the field,
 * unless there is none or no separator follows it. */
static gboolean
find_closing_quote (PstDelimitedReader *self, guint64 offset, GError **error)
{
  const PstTextDialect *dialect = &self->header->dialect;
  g_autofree char *block = g_malloc (LOOK_AHEAD_BYTES + 1);

  for (;;)
    {
      gssize n_read = pst_text_input_peek (self->input, offset, block, LOOK_AHEAD_BYTES, error);
      const char *at = block;
      const char *end;

      if (n_read <= 0)
        return n_read == 0;
      /* The last byte waits for the next block, which says what follows it. */
      end = block + MIN ((gsize) n_read, LOOK_AHEAD_BYTES - 1);
      block[n_read] = '\n';
      for (const char *quote; at < end && (quote = memchr (at, dialect->quote, end - at)) != NULL;
           at = quote + 2)
        if (quote[1] != dialect->quote)
          {
            if (quote[1] == dialect->delimiter || quote[1] == '\n' || quote[1] == '\r')
              self->closing_offset = offset + (quote - block);
            return TRUE;
          }
      offset += MAX (at, end) - block;
    }
}

/* One stray quote must not make the rest of the file pile up in memory as a single field. */
static gboolean
end_unclosed_field (PstDelimitedReader *self,
                    PstDelimitedPiece *piece,
                    gsize size_bytes,
                    PstArena *arena,
                    GError **error)
{
  PstRecords *records = &piece->records;
  guint64 end_offset = piece->offset + piece->size_bytes;

  if (!records->ends_in_quotes || size_bytes - records->size_bytes < LOOK_AHEAD_BYTES
      || !pst_text_input_is_seekable (self->input) || self->closing_offset >= end_offset)
    return TRUE;
  if (!find_closing_quote (self, end_offset, error))
    return FALSE;
  if (self->closing_offset < end_offset)
    *records =
      pst_records_scan_unclosed (records->dialect, (char *) records->data, size_bytes, arena);
  return TRUE;
}

/* A line end that the scanner adds is not the file's, and must not count towards later offsets. */
static PstRecords
scan_held (const PstDelimitedReader *self, PstArena *arena)
{
  PstRecords records = scan (self, pst_arena_copy (arena, self->held->str, self->held->len),
                             self->held->len, TRUE, arena);

  records.size_bytes = MIN (records.size_bytes, self->held->len);
  return records;
}

/* Gives the held records back: apart if they cannot be the footer, else joined to the piece's. */
static PstFooter
release_held (PstDelimitedReader *self, PstDelimitedPiece *piece, PstFooter footer, PstArena *arena)
{
  if (footer.is_settled)
    {
      piece->earlier = scan_held (self, arena);
      piece->earlier_first_line = self->held_line;
    }
  else
    {
      g_string_append_len (self->held, piece->records.data, (gssize) piece->records.size_bytes);
      piece->records = scan_held (self, arena);
      piece->first_line = self->held_line;
      footer = pst_footer_find (&piece->records, self->header->n_footer_rows);
    }
  g_string_truncate (self->held, 0);
  return footer;
}

static void
hold_footer (PstDelimitedReader *self, PstDelimitedPiece *piece, PstArena *arena)
{
  PstRecords *records = &piece->records;
  PstFooter footer = pst_footer_find (records, self->header->n_footer_rows);
  gsize start;

  if (self->held->len > 0)
    footer = release_held (self, piece, footer, arena);
  if (footer.first_record == records->n_records)
    return;
  start = records->starts[records->fields[footer.first_record]];
  self->held_line = piece->first_line + records->lines[footer.first_record];
  if (piece->is_last && self->header->n_footer_rows == PST_FOOTER_UNKNOWN)
    {
      /* With no row above it, it is not their total. */
      if (self->held_line > self->header->data_line)
        records->flags[footer.first_record] |= PST_RECORD_TOTALS;
      return;
    }
  if (piece->is_last)
    piece->n_footer_records = records->n_records - footer.first_record;
  else
    g_string_append_len (self->held, records->data + start, (gssize) (records->size_bytes - start));
  records->n_records = footer.first_record;
  records->size_bytes = start;
}

gboolean
pst_delimited_reader_confirm (PstDelimitedReader *self,
                              PstDelimitedPiece *piece,
                              PstArena *arena,
                              GError **error)
{
  GString *unfinished = self->unfinished;
  gsize size_bytes = unfinished->len + piece->size_bytes;
  const PstRecords *records = &piece->records;

  if (unfinished->len > MAX_RECORD_BYTES)
    return pst_fail (
      error,
      _ ("%s, line %lu: the record is longer than 512 MiB; a quote in it may never be closed"),
      pst_text_input_get_path (self->input), (gulong) self->next_line);
  if (piece->n_bytes_before != unfinished->len)
    {
      char *text;

      if (size_bytes < self->n_bytes_to_gather && !piece->is_last)
        {
          g_string_append_len (unfinished, piece->data, (gssize) piece->size_bytes);
          piece->records = (PstRecords){ 0 };
          return TRUE;
        }
      text = pst_arena_alloc (arena, size_bytes + 1);
      memcpy (mempcpy (text, unfinished->str, unfinished->len), piece->data, piece->size_bytes);
      piece->records = scan (self, text, size_bytes, piece->is_last, arena);
    }
  if (!end_unclosed_field (self, piece, size_bytes, arena, error))
    return FALSE;

  piece->first_line = self->next_line;
  self->next_line += records->lines[records->n_records];
  g_string_truncate (unfinished, 0);
  if (records->size_bytes < size_bytes)
    g_string_append_len (unfinished, records->data + records->size_bytes,
                         (gssize) (size_bytes - records->size_bytes));
  self->n_bytes_to_gather = MIN (2 * unfinished->len, MAX_RECORD_BYTES);
  if (self->held->len + records->size_bytes >= PST_MAX_SCAN_BYTES)
    return pst_fail (error, _ ("%s, line %lu: the footer is longer than 1 GiB; check FooterRows"),
                     pst_text_input_get_path (self->input), (gulong) self->held_line);
  if (self->has_footer)
    hold_footer (self, piece, arena);
  return TRUE;
}
