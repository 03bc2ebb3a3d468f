#include "config.h"

#include "formats/pst-inspect-private.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <uchardet.h>

#include "data/pst-utf8.h"
#include "formats/pst-byte-input.h"
#include "formats/pst-delimited-header.h"
#include "pst-error.h"
#include "pst-strings.h"

#define HEAD_BYTES ((gsize) 2 << 20)
#define TAIL_BYTES ((gsize) 256 << 10)
#define LAYOUT_BYTES ((gsize) 256 << 10)
#define MAX_STREAMED_BYTES ((gsize) 256 << 20)
#define MAGIC_BYTES ((gsize) 16)
#define UTF8 "UTF-8"

typedef struct
{
  PstTextInput *input;
  PstSample head;
  PstSample tail; /* empty when the head is everything, or the end is out of reach */
} Samples;

static void
samples_clear (Samples *self)
{
  g_clear_pointer (&self->input, pst_text_input_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Samples, samples_clear)

static PstSample
skip_bytes (PstSample sample, gsize size_bytes)
{
  size_bytes = MIN (size_bytes, sample.size_bytes);
  return (PstSample){ sample.data + size_bytes, sample.size_bytes - size_bytes,
                      sample.reaches_end };
}

static PstSample
skip_lines (PstSample sample, guint64 n_lines, PstArena *arena)
{
  PstRecords lines;

  if (n_lines == 0)
    return sample;
  lines = pst_records_scan ((PstTextDialect){ ',', '\0' }, sample.data, sample.size_bytes,
                            sample.reaches_end, arena);
  return skip_bytes (sample, lines.starts[lines.fields[MIN (n_lines, lines.n_records)]]);
}

/* The last TAIL_BYTES of text that can only be read in sequence. Returns 0 when that would take too
 * long, and -1 on error. */
static gssize
stream_to_tail (const char *path, const char *encoding, char *out, GError **error)
{
  g_autoptr (PstTextInput) input = pst_text_input_open (path, encoding, NULL, error);
  g_autofree char *block = g_malloc (TAIL_BYTES);

  if (input == NULL)
    return -1;
  for (gsize offset = 0;
       offset < MAX_STREAMED_BYTES && pst_text_input_get_size (input) < MAX_STREAMED_BYTES;
       offset += TAIL_BYTES)
    {
      gssize n_read = pst_text_input_read (input, offset, block, TAIL_BYTES, error);

      if (n_read < 0)
        return -1;
      memcpy ((char *) memmove (out, out + n_read, TAIL_BYTES - n_read) + TAIL_BYTES - n_read,
              block, n_read);
      if ((gsize) n_read < TAIL_BYTES)
        return TAIL_BYTES;
    }
  return 0;
}

static gboolean
take_samples (
  Samples *self, const char *path, const char *encoding, PstArena *arena, GError **error)
{
  char *data = pst_arena_alloc (arena, HEAD_BYTES + 1);
  guint64 file_bytes;
  gssize size;

  samples_clear (self);
  self->input = pst_text_input_open (path, encoding, NULL, error);
  size = self->input != NULL ? pst_text_input_peek (self->input, 0, data, HEAD_BYTES, error) : -1;
  if (size < 0)
    return FALSE;
  self->head = (PstSample){ data, (gsize) size, (gsize) size < HEAD_BYTES };
  self->tail = (PstSample){ data, 0, FALSE };
  file_bytes = pst_text_input_get_size (self->input);
  if (self->head.reaches_end)
    return TRUE;
  data = pst_arena_alloc (arena, TAIL_BYTES + 1);
  size = pst_text_input_is_seekable (self->input)
           ? pst_text_input_read (self->input, file_bytes - TAIL_BYTES, data, TAIL_BYTES, error)
           : stream_to_tail (path, encoding, data, error);
  if (size > 0)
    self->tail = skip_lines ((PstSample){ data, (gsize) size, TRUE }, 1, arena);
  return size >= 0;
}

/* A sample may stop in the middle of a character. */
static gboolean
is_utf8 (PstSample sample)
{
  gsize n_valid = pst_text_count_valid_bytes ((PstText){ sample.data, sample.size_bytes });

  return sample.size_bytes - n_valid <= (sample.reaches_end ? 0 : 3);
}

/* Without a believable answer the default stands, and reading the header then says what is wrong.
 * Only text in UTF-16 or UTF-32 is full of NULs; workbooks and archives are too. */
static char *
detect_encoding (const Samples *samples)
{
  PstSample sample = is_utf8 (samples->head) ? samples->tail : samples->head;
  uchardet_t detector;
  const char *charset;
  gboolean is_binary;
  char *encoding;

  if (is_utf8 (sample))
    return g_strdup (UTF8);
  detector = uchardet_new ();
  uchardet_handle_data (detector, sample.data, sample.size_bytes);
  uchardet_data_end (detector);
  charset = uchardet_get_charset (detector);
  is_binary = memchr (sample.data, '\0', MIN (sample.size_bytes, MAGIC_BYTES)) != NULL
              && !g_str_has_prefix (charset, "UTF");
  /* Where Latin-1 has only control characters, the unseen part may have a euro sign. */
  if (g_str_equal (charset, "ISO-8859-1"))
    charset = "WINDOWS-1252";
  encoding = g_strdup (*charset == '\0' || is_binary ? UTF8 : charset);
  uchardet_delete (detector);
  return encoding;
}

static PstSample
skip_mark (PstSample sample)
{
  gsize size = strlen (PST_BYTE_ORDER_MARK);

  return sample.size_bytes >= size && strncmp (sample.data, PST_BYTE_ORDER_MARK, size) == 0
           ? skip_bytes (sample, size)
           : sample;
}

static void
find_layout (PstInspection *self, PstSample sample, const PstInspectHints *hints)
{
  if (sample.size_bytes > LAYOUT_BYTES && memchr (sample.data, '\n', LAYOUT_BYTES / 8) != NULL)
    sample = (PstSample){ sample.data, LAYOUT_BYTES, FALSE };
  pst_inspect_layout (self, sample, hints);
}

/* On one line, and with nothing that XML cannot hold. */
static char *
tidy_name (const char *name)
{
  GString *tidy = g_string_new (NULL);

  for (; *name != '\0'; name = g_utf8_next_char (name))
    {
      gunichar character = g_utf8_get_char (name);

      g_string_append_unichar (
        tidy, g_unichar_iscntrl (character) || !g_unichar_isdefined (character) ? ' ' : character);
    }
  return g_strstrip (g_string_free (tidy, FALSE));
}

static void
name_columns (PstInspection *self, const PstHeader *header)
{
  self->n_columns = header->n_named_fields;
  self->names = g_new0 (char *, self->n_columns + 1);
  self->types = g_new (PstType, self->n_columns);
  self->columns = g_new0 (PstInspectedColumn, self->n_columns);
  for (guint i = 0; i < self->n_columns; i++)
    {
      g_autofree char *tidy = tidy_name (header->names[i]);

      self->names[i] = *tidy != '\0' ? g_strdup (tidy) : g_strdup_printf ("Column %u", i + 1);
    }
  pst_names_make_unique (self->names);
  self->binds_by_name =
    self->has_header && g_strv_equal ((const char *const *) self->names, header->names);
}

/* @fixed is nullable. */
static PstRecords
scan (const PstInspection *self, PstSample sample, const PstFixedLayout *fixed, PstArena *arena)
{
  PstRecords records =
    pst_records_scan (self->dialect, sample.data, sample.size_bytes, sample.reaches_end, arena);

  return fixed != NULL ? pst_fixed_layout_split (fixed, &records, arena) : records;
}

static void
weigh_rows (PstInspection *self,
            PstSample rows,
            PstSample tail,
            const PstFixedLayout *fixed,
            guint n_fields,
            PstArena *arena)
{
  PstRecords head = scan (self, rows, fixed, arena);
  PstRecords end = scan (self, tail, fixed, arena);

  pst_inspect_rows (self, &head,
                    rows.reaches_end   ? &head
                    : tail.reaches_end ? &end
                                       : NULL,
                    n_fields, arena);
}

static gboolean
find_fixed_columns (PstInspection *self, const Samples *samples, PstArena *arena, GError **error)
{
  PstSample top = skip_mark (samples->head);
  PstRecords records =
    pst_records_scan (PST_LINES_DIALECT, top.data, top.size_bytes, top.reaches_end, arena);
  PstFixedLayout fixed = pst_inspect_widths (&records, arena);
  const char **names = pst_arena_new0 (arena, const char *, fixed.n_fields + 1);

  if (fixed.n_fields < 2)
    return pst_fail (
      error,
      _ ("%s has no columns with blanks between them in every line; give each column its Width"),
      pst_text_input_get_path (samples->input));
  self->dialect = PST_LINES_DIALECT;
  records = pst_fixed_layout_split (&fixed, &records, arena);
  self->has_header =
    !(records.flags[0] & PST_RECORD_BAD_ENCODING) && pst_inspect_is_header (&records, arena);
  for (guint i = 0; i < fixed.n_fields; i++)
    {
      PstText name =
        self->has_header ? pst_records_get_field (&records, 0, i, arena, NULL) : PST_EMPTY_TEXT;

      names[i] = pst_arena_copy (arena, name.data, name.size);
    }
  name_columns (self, &(PstHeader){ .n_named_fields = fixed.n_fields, .names = names });
  for (guint i = 0; i < fixed.n_fields; i++)
    self->columns[i].width = fixed.fields[i].width;
  weigh_rows (self, skip_lines (top, self->has_header, arena), samples->tail, &fixed,
              fixed.n_fields, arena);
  return TRUE;
}

/* The header is read as a run will read it, so the two agree on the names and the first row. */
static gboolean
find_columns (PstInspection *self, const Samples *samples, PstArena *arena, GError **error)
{
  PstHeaderRequest request = { .dialect = self->dialect,
                               .has_header = self->has_header,
                               .finds_spaces = TRUE,
                               .n_lines_to_skip = self->n_lines_to_skip };
  PstHeader header;

  if (!pst_header_read (&header, samples->input, &request, arena, error))
    return FALSE;
  self->dialect = header.dialect;
  name_columns (self, &header);
  weigh_rows (self, skip_bytes (samples->head, header.data_offset), samples->tail, NULL,
              header.n_fields, arena);
  return TRUE;
}

static gboolean
inspect (PstInspection *self, const char *path, const PstInspectHints *hints, GError **error)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  g_auto (Samples) samples = { 0 };
  struct stat status;

  /* Reading a pipe would wait for its writer, and take rows away from the run. */
  if (stat (path, &status) == 0 && !S_ISREG (status.st_mode))
    return pst_fail (error,
                     _ ("%s is not an ordinary file, so it cannot be inspected; choose a file, or "
                        "declare the columns yourself"),
                     path);
  if (!take_samples (&samples, path, UTF8, &arena, error))
    return FALSE;
  self->encoding =
    hints->encoding != NULL ? g_strdup (hints->encoding) : detect_encoding (&samples);
  if (g_ascii_strcasecmp (self->encoding, UTF8) != 0
      && !take_samples (&samples, path, self->encoding, &arena, error))
    return FALSE;
  if (hints->has_widths)
    return find_fixed_columns (self, &samples, &arena, error);
  find_layout (self, skip_mark (samples.head), hints);
  return find_columns (self, &samples, &arena, error);
}

PstInspection *
pst_inspect_file (const char *path, const PstInspectHints *hints, GError **error)
{
  static const PstInspectHints no_hints;
  g_autoptr (PstInspection) self = g_new0 (PstInspection, 1);
  g_auto (GStrv) paths = pst_input_expand_wildcards (path, NULL, error);

  return paths != NULL && inspect (self, paths[0], hints != NULL ? hints : &no_hints, error)
           ? g_steal_pointer (&self)
           : NULL;
}

void
pst_inspection_free (PstInspection *self)
{
  g_free (self->encoding);
  g_strfreev (self->names);
  for (guint i = 0; i < self->n_columns; i++)
    pst_inspected_column_clear (&self->columns[i]);
  g_free (self->columns);
  g_free (self->types);
  g_free (self);
}
