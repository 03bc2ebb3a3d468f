#include "config.h"

#include "formats/pst-text-input.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "data/pst-digits.h"
#include "formats/pst-byte-input.h"
#include "pst-error.h"
#include "pst-strings.h"

#define RAW_BYTES ((gsize) 64 << 10)
#define MAX_GROWTH 4 /* of text, when decoded to UTF-8 */
#define UNDECODABLE '\xFF'
#define N_ASCII 128
#define N_CONTROLS 32 /* just above ASCII */

/* What the decoder makes of one byte. */
typedef struct
{
  char bytes[MAX_GROWTH];
  guint32 size;
} Letter;

struct PstTextInput
{
  PstByteInput *bytes;

  /* For reading in sequence. */
  gboolean has_decoder;
  GIConv decoder;
  gsize unit_bytes; /* what to pass over when it cannot be decoded: 2 for UTF-16 */
  gboolean has_letters;
  Letter letters[N_ASCII]; /* the bytes beyond ASCII */
  char raw[RAW_BYTES + sizeof (guint64)];
  gsize n_raw_bytes;
  gsize line_length;    /* 0, or after how many characters a line feed is put in */
  gsize n_line_letters; /* since the last one */
  GString *text;        /* decoded, and not yet handed out for good */
  guint64 text_offset;  /* of its first byte */
  gboolean is_at_end;
};

/* Where each byte is a character by itself, the decoder's answers are remembered: asking it again
 * takes longer than all the rest of reading a file. */
static gboolean
learn_letters (PstTextInput *self)
{
  for (guint byte = 0; byte < 2 * N_ASCII; byte++)
    {
      Letter letter = { { UNDECODABLE }, 1 };
      char *in = &(char){ (char) byte };
      char *out = letter.bytes;
      gsize in_bytes = 1, room = sizeof letter.bytes;

      if (g_iconv (self->decoder, &in, &in_bytes, &out, &room) != (gsize) -1)
        letter.size = (guint32) (out - letter.bytes);
      else if (errno != EILSEQ)
        return FALSE;
      if (letter.size == 0 || (byte < N_ASCII && (guint8) letter.bytes[0] != byte))
        return FALSE;
      if (byte >= N_ASCII)
        self->letters[byte - N_ASCII] = letter;
    }
  return TRUE;
}

static void
decode_letters (PstTextInput *self)
{
  gsize length = self->text->len;
  char *out =
    g_string_set_size (self->text, length + MAX_GROWTH * self->n_raw_bytes + sizeof (guint64))->str
    + length;
  const char *end = self->raw + self->n_raw_bytes;

  /* A last byte beyond ASCII stops the inner loop; its letter is not written. */
  self->raw[self->n_raw_bytes] = UNDECODABLE;
  for (const char *in = self->raw;; in++)
    {
      const Letter *letter;
      guint64 word;
      guint n_ascii;

      for (;; in += sizeof word, out += sizeof word)
        {
          word = pst_word_load (in);
          pst_word_store (out, word);
          if ((word & PST_EACH_BYTE (0x80)) != 0)
            break;
        }
      n_ascii = (guint) __builtin_ctzll (word & PST_EACH_BYTE (0x80)) / 8;
      in += n_ascii;
      out += n_ascii;
      if (in == end)
        break;
      letter = &self->letters[(guint8) *in - N_ASCII];
      memcpy (out, letter->bytes, sizeof letter->bytes);
      out += letter->size;
    }
  g_string_truncate (self->text, out - self->text->str);
  self->n_raw_bytes = 0;
}

static void
decode (PstTextInput *self)
{
  char *in = self->raw;

  while (self->n_raw_bytes > 0)
    {
      gsize length = self->text->len;
      gsize room = MAX_GROWTH * self->n_raw_bytes + MAX_GROWTH;
      char *out = g_string_set_size (self->text, length + room)->str + length;
      int problem =
        g_iconv (self->decoder, &in, &self->n_raw_bytes, &out, &room) == (gsize) -1 ? errno : 0;

      g_string_truncate (self->text, out - self->text->str);
      if (problem == EINVAL && !self->is_at_end)
        break;
      if (problem == EINVAL || problem == EILSEQ)
        {
          gsize n_skipped = MIN (self->unit_bytes, self->n_raw_bytes);

          g_string_append_c (self->text, UNDECODABLE);
          in += n_skipped;
          self->n_raw_bytes -= n_skipped;
        }
    }
  memmove (self->raw, in, self->n_raw_bytes);
}

/* Some decoders hold a letter back to see whether an accent follows. */
static void
flush_decoder (PstTextInput *self)
{
  char held[4 * MAX_GROWTH];
  char *out = held;
  gsize room = sizeof held;

  g_iconv (self->decoder, NULL, NULL, &out, &room);
  g_string_append_len (self->text, held, out - held);
}

/* A difference, so that a byte order mark does not count. */
static gsize
measure_unit (const char *encoding)
{
  gsize sizes[2] = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    g_free (g_convert ("\n\n", i + 1, encoding, "UTF-8", NULL, &sizes[i], NULL));
  return sizes[1] > sizes[0] ? sizes[1] - sizes[0] : 1;
}

static void
break_lines (PstTextInput *self, gsize from)
{
  gsize size_bytes = self->text->len - from;
  g_autofree char *added = g_memdup2 (self->text->str + from, size_bytes + 1);
  char *out = g_string_set_size (self->text, from + 2 * size_bytes)->str + from;
  gboolean has_mark =
    self->text_offset + from == 0 && g_str_has_prefix (added, PST_BYTE_ORDER_MARK);

  for (gsize i = 0; i < size_bytes; i++)
    {
      if ((added[i] & 0xC0) != 0x80 && (i > 0 || !has_mark)
          && self->n_line_letters++ == self->line_length)
        {
          *out++ = '\n';
          self->n_line_letters = 1;
        }
      *out++ = added[i];
    }
  g_string_truncate (self->text, out - self->text->str);
}

static gboolean
read_more (PstTextInput *self, GError **error)
{
  gsize length = self->text->len;
  gsize room = RAW_BYTES - self->n_raw_bytes;
  gssize n_read = pst_byte_input_read (self->bytes, self->raw + self->n_raw_bytes, room, error);

  if (n_read < 0)
    return FALSE;
  self->is_at_end = (gsize) n_read < room;
  if (self->has_decoder)
    {
      self->n_raw_bytes += n_read;
      (self->has_letters ? decode_letters : decode) (self);
      if (self->is_at_end)
        flush_decoder (self);
    }
  else
    g_string_append_len (self->text, self->raw, n_read);
  if (self->line_length > 0)
    break_lines (self, length);
  return TRUE;
}

static gboolean
open_decoder (PstTextInput *self, const char *encoding, GError **error)
{
  if (!pst_encoding_check (encoding, error))
    return FALSE;
  self->decoder = g_iconv_open ("UTF-8", encoding);
  self->has_decoder = (gintptr) self->decoder != -1;
  if (!self->has_decoder)
    return pst_fail (error, _ ("%s cannot be read: %s"), pst_text_input_get_path (self),
                     g_strerror (errno));
  self->unit_bytes = measure_unit (encoding);
  self->has_letters = self->unit_bytes == 1 && learn_letters (self);
  g_iconv (self->decoder, NULL, NULL, NULL, NULL);
  return TRUE;
}

/* To iconv the empty name is the locale's encoding, which a package must not depend on. What
 * follows a slash would make it drop or change characters. */
gboolean
pst_encoding_check (const char *encoding, GError **error)
{
  g_autofree char *converted = NULL;

  /* Without the time that it takes to load the list of encodings. */
  if (g_ascii_strcasecmp (encoding, "UTF-8") == 0)
    return TRUE;
  converted = g_convert ("", 0, "UTF-8", encoding, NULL, NULL, NULL);
  return (converted != NULL && *encoding != '\0' && strchr (encoding, '/') == NULL)
         || pst_fail (
           error,
           _ ("\"%s\" is not a known encoding; write one such as UTF-8, UTF-16 or windows-1252"),
           encoding);
}

PstTextInput *
pst_text_input_open (const char *path,
                     const char *encoding,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autoptr (PstTextInput) self = g_new0 (PstTextInput, 1);

  self->text = g_string_new (NULL);
  self->bytes = pst_byte_input_open (path, cancellable, error);
  if (self->bytes == NULL
      || (g_ascii_strcasecmp (encoding, "UTF-8") != 0 && !open_decoder (self, encoding, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
pst_text_input_free (PstTextInput *self)
{
  if (self->has_decoder)
    g_iconv_close (self->decoder);
  g_clear_pointer (&self->bytes, pst_byte_input_free);
  g_string_free (self->text, TRUE);
  g_free (self);
}

void
pst_text_input_break_lines (PstTextInput *self, gsize n_characters)
{
  self->line_length = n_characters;
}

void
pst_text_input_keep_controls (PstTextInput *self)
{
  for (guint i = 0; i < N_CONTROLS; i++)
    if (self->letters[i].bytes[0] == UNDECODABLE)
      self->letters[i].size = g_unichar_to_utf8 (N_ASCII + i, self->letters[i].bytes);
}

const char *
pst_text_input_get_path (const PstTextInput *self)
{
  return pst_byte_input_get_path (self->bytes);
}

gboolean
pst_text_input_is_seekable (const PstTextInput *self)
{
  return pst_byte_input_is_seekable (self->bytes) && !self->has_decoder && self->line_length == 0;
}

guint64
pst_text_input_get_size (const PstTextInput *self)
{
  return pst_byte_input_get_size (self->bytes);
}

double
pst_text_input_get_fraction (const PstTextInput *self)
{
  return pst_byte_input_get_fraction (self->bytes);
}

gssize
pst_text_input_peek (
  PstTextInput *self, guint64 offset, char *out, gsize size_bytes, GError **error)
{
  if (pst_text_input_is_seekable (self))
    return pst_byte_input_read_at (self->bytes, offset, out, size_bytes, FALSE, error);
  g_assert (offset == 0 && self->text_offset == 0);
  while (self->text->len < size_bytes && !self->is_at_end)
    if (!read_more (self, error))
      return -1;
  size_bytes = MIN (size_bytes, self->text->len);
  memcpy (out, self->text->str, size_bytes);
  return (gssize) size_bytes;
}

gssize
pst_text_input_read (
  PstTextInput *self, guint64 offset, char *out, gsize size_bytes, GError **error)
{
  gsize done = 0;

  if (pst_text_input_is_seekable (self))
    return pst_byte_input_read_at (self->bytes, offset, out, size_bytes, TRUE, error);
  for (;;)
    {
      gsize skipped = MIN (offset + done - self->text_offset, self->text->len);
      gsize n_copied = MIN (size_bytes - done, self->text->len - skipped);

      memcpy (out + done, self->text->str + skipped, n_copied);
      done += n_copied;
      if (done == size_bytes || self->is_at_end)
        return (gssize) done;
      self->text_offset += self->text->len;
      g_string_truncate (self->text, 0);
      if (!read_more (self, error))
        return -1;
    }
}
