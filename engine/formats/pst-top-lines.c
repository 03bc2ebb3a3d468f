#include "config.h"

#include "formats/pst-top-lines.h"

#include <glib/gi18n-lib.h>

#include "pst-error.h"

#define FIRST_SAMPLE_BYTES ((gsize) 32 << 10)
#define MAX_SAMPLE_BYTES ((gsize) 64 << 20)
#define MIN_SAMPLE_LINES 8

static gsize
measure_line (const char *data, gsize size_bytes)
{
  for (gsize i = 0; i < size_bytes; i++)
    if (data[i] == '\n' || (data[i] == '\r' && i + 1 < size_bytes && data[i + 1] != '\n'))
      return i + 1;
  return size_bytes;
}

static void
skip_bytes (PstTopLines *sample, gsize size_bytes)
{
  sample->data += size_bytes;
  sample->size_bytes -= size_bytes;
  sample->offset += size_bytes;
}

static void
skip_lines (PstTopLines *sample, guint64 n_lines)
{
  for (; n_lines > 0 && sample->size_bytes > 0; n_lines--, sample->n_lines_before++)
    skip_bytes (sample, measure_line (sample->data, sample->size_bytes));
}

static gboolean
sample_starts_with (const PstTopLines *sample, const char *prefix)
{
  return sample->size_bytes >= strlen (prefix)
         && g_ascii_strncasecmp (sample->data, prefix, strlen (prefix)) == 0;
}

static gboolean
take_sample (PstTopLines *sample, PstTextInput *input, guint64 n_lines, GError **error)
{
  for (gsize wanted = FIRST_SAMPLE_BYTES; wanted <= MAX_SAMPLE_BYTES; wanted *= 2)
    {
      PstTopLines rest;
      gssize n_read;

      sample->data = pst_arena_alloc (sample->arena, wanted + 1);
      n_read = pst_text_input_peek (input, 0, sample->data, wanted, error);
      if (n_read < 0)
        return FALSE;
      sample->size_bytes = n_read;
      sample->is_whole = sample->size_bytes < wanted;
      rest = *sample;
      /* Rows help to tell the dialect, but huge ones are not waited for. */
      skip_lines (&rest, n_lines + (wanted < MAX_SAMPLE_BYTES / 16 ? MIN_SAMPLE_LINES : 0));
      if (sample->is_whole || rest.size_bytes > 0)
        return TRUE;
    }
  return pst_fail (error, _ ("%s has no header line in its first 64 MiB"), sample->path);
}

gboolean
pst_header_check_is_text (const char *path, PstText top, GError **error)
{
  const PstTopLines *sample =
    &(PstTopLines){ path, .data = (char *) top.data, .size_bytes = top.size };

  if (sample_starts_with (sample, "PK\x03\x04") || sample_starts_with (sample, "\xD0\xCF\x11\xE0"))
    return pst_fail (error,
                     _ ("%s is a workbook or an archive, not delimited text; read a workbook with "
                        "an Excel Source, or save it as CSV"),
                     sample->path);
  if (sample_starts_with (sample, "\x1F\x8B") || sample_starts_with (sample, "BZh91AY&SY")
      || sample_starts_with (sample, "\xFD"
                                     "7zXZ"))
    return pst_fail (error, _ ("%s is compressed twice, or with bzip2 or xz; unpack it first"),
                     sample->path);
  if (sample_starts_with (sample, "\xFF\xFE") || sample_starts_with (sample, "\xFE\xFF")
      || memchr (sample->data, '\0', MIN (sample->size_bytes, 2)) != NULL)
    return pst_fail (error,
                     _ ("%s is not UTF-8 text; if it was saved as Unicode, set Encoding to UTF-16"),
                     sample->path);
  return TRUE;
}

static gboolean
check_is_text (const PstTopLines *sample, GError **error)
{
  if (!pst_header_check_is_text (sample->path, (PstText){ sample->data, sample->size_bytes },
                                 error))
    return FALSE;
  /* UTF-8's byte order mark, decoded as a Western encoding. */
  if (sample_starts_with (sample, "\u00EF\u00BB\u00BF"))
    return pst_fail (error,
                     _ ("%s starts with the byte order mark of UTF-8; set Encoding to UTF-8"),
                     sample->path);
  return TRUE;
}

gboolean
pst_top_lines_read (PstTopLines *sample,
                    PstTextInput *input,
                    guint64 n_lines_to_skip,
                    guint64 n_lines,
                    GError **error)
{
  if (!take_sample (sample, input, n_lines_to_skip + n_lines, error)
      || !check_is_text (sample, error))
    return FALSE;
  if (sample_starts_with (sample, "\uFEFF"))
    skip_bytes (sample, strlen ("\uFEFF"));
  skip_lines (sample, n_lines_to_skip);
  return TRUE;
}

/* A quoted value may go without: a space before its quote would spoil it for most readers. */
static gboolean
has_space_after_every_separator (const PstRecords *records)
{
  gboolean has_any = FALSE;

  for (gsize record = 0; record < records->n_records; record++)
    for (gsize field = records->fields[record] + 1; field < records->fields[record + 1]; field++)
      {
        char first =
          records->data[records->starts[field] + strlen (records->dialect.delimiter_tail)];

        if (record > 0 && has_any && first == records->dialect.quote)
          continue;
        if (first != ' ' && first != '\r' && first != '\n')
          return FALSE;
        has_any |= first == ' ';
      }
  return has_any;
}

PstRecords
pst_top_lines_scan (const PstTopLines *sample,
                    const char *delimiter,
                    const PstHeaderRequest *request)
{
  PstTextDialect dialect = { .quote = request->dialect.quote,
                             .skips_space = (request->dialect.skips_space || request->finds_spaces)
                                            && *delimiter != ' ' };
  PstRecords records;

  pst_dialect_set_delimiter (&dialect, delimiter);
  records =
    pst_records_scan (dialect, sample->data, sample->size_bytes, sample->is_whole, sample->arena);
  if (!request->finds_spaces || has_space_after_every_separator (&records))
    return records;
  dialect.skips_space = FALSE;
  return pst_records_scan (dialect, sample->data, sample->size_bytes, sample->is_whole,
                           sample->arena);
}

char *
pst_top_lines_take_separator (PstTopLines *sample)
{
  gsize size = measure_line (sample->data, MIN (sample->size_bytes, PST_MAX_DELIMITER_BYTES));
  g_autofree char *line = g_strndup (sample->data, size);
  char *start = line + (*line == '"');
  char *separator;

  if (g_ascii_strncasecmp (start, "sep=", 4) != 0 || !g_utf8_validate (line, -1, NULL))
    return NULL;
  separator = start + strlen ("sep=");
  if (strchr ("\r\n", *separator) != NULL
      || strchr (*line == '"' ? "\"" : "\r\n", *g_utf8_next_char (separator)) == NULL)
    return NULL;
  skip_lines (sample, 1);
  return g_utf8_substring (separator, 0, 1);
}
