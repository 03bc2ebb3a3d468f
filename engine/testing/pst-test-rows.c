#include "config.h"

#include "testing/pst-test-rows.h"

#include <glib/gi18n-lib.h>

#include "formats/pst-delimited-scanner.h"
#include "pst-error.h"
#include "pst-strings.h"

static const char *
read_field (PstTestRows *self, const PstRecords *records, gsize record, guint field)
{
  gboolean is_quoted = FALSE;
  PstText text = pst_records_get_field (records, record, field, &self->arena, &is_quoted);

  return text.size > 0 || is_quoted ? pst_arena_copy (&self->arena, text.data, text.size) : NULL;
}

static gboolean
read_header (PstTestRows *self, const PstRecords *records, guint line, GError **error)
{
  if (records->n_records == 0 || (records->flags[0] & PST_RECORD_BAD_QUOTE))
    return pst_fail (error, _ ("%s, line %u: the rows need a header that names their columns"),
                     self->file, line);
  self->n_columns = (guint) pst_records_count_fields (records, 0);
  self->names = pst_arena_new0 (&self->arena, const char *, self->n_columns + 1);
  for (guint i = 0; i < self->n_columns; i++)
    {
      const char *name = read_field (self, records, 0, i);

      if (name == NULL || g_strv_contains (self->names, name))
        return pst_fail (error, _ ("%s, line %u: column %u needs a name of its own"), self->file,
                         line, i + 1);
      self->names[i] = name;
    }
  return TRUE;
}

/* With one column an empty line is a NULL; with more it is only a gap. */
static gboolean
read_row (PstTestRows *self, const PstRecords *records, gsize record, guint line, GError **error)
{
  gulong n_fields = pst_records_count_fields (records, record);

  if (records->flags[record] & PST_RECORD_BAD_QUOTE)
    return pst_fail (error, _ ("%s, line %u: a quoted field is not closed just before a comma"),
                     self->file, line);
  if (n_fields == 1 && self->n_columns > 1 && pst_records_is_blank (records, record))
    return TRUE;
  if (n_fields != self->n_columns)
    return pst_fail (error,
                     g_dngettext (GETTEXT_PACKAGE,
                                  "%s, line %u: the row has %lu field instead of %u",
                                  "%s, line %u: the row has %lu fields instead of %u", n_fields),
                     self->file, line, n_fields, self->n_columns);
  for (guint i = 0; i < self->n_columns; i++)
    self->cells[self->n_rows * self->n_columns + i] = read_field (self, records, record, i);
  self->lines[self->n_rows++] = line;
  return TRUE;
}

static PstTestRows *
parse (const char *text, const char *file, guint line, GError **error)
{
  g_autoptr (PstTestRows) self = g_new0 (PstTestRows, 1);
  gsize size = strlen (text);
  PstRecords records =
    pst_records_scan ((PstTextDialect){ ',', '"' }, pst_arena_copy (&self->arena, text, size), size,
                      TRUE, &self->arena);

  self->file = g_strdup (file);
  if (!read_header (self, &records, line, error))
    return NULL;
  self->cells = pst_arena_new (&self->arena, const char *, records.fields[records.n_records]);
  self->lines = pst_arena_new (&self->arena, guint, records.n_records);
  for (gsize record = 1; record < records.n_records; record++)
    if (!read_row (self, &records, record, line + records.lines[record], error))
      return NULL;
  return g_steal_pointer (&self);
}

PstTestRows *
pst_test_rows_parse (const char *text, const char *file, GError **error)
{
  return parse (pst_string_skip_byte_order_mark (text), file, 1, error);
}

PstTestRows *
pst_test_rows_parse_indented (const char *text, const char *file, guint line, GError **error)
{
  g_autoptr (GString) plain = g_string_new (NULL);
  gsize indent;

  for (; text[indent = strspn (text, " \t")] == '\n'; line++)
    text += indent + 1;
  while (*text != '\0')
    {
      gsize length = strcspn (text, "\n");
      gsize n_blanks = strspn (text, " \t");

      /* The end tag's own indentation. */
      if (text[n_blanks] == '\0')
        break;
      length += text[length] == '\n';
      g_string_append_len (plain, text + MIN (indent, n_blanks),
                           (gssize) (length - MIN (indent, n_blanks)));
      text += length;
    }
  return parse (plain->str, file, line, error);
}

void
pst_test_rows_free (PstTestRows *self)
{
  pst_arena_clear (&self->arena);
  g_free (self->file);
  g_free (self);
}

void
pst_test_rows_append_field (GString *line, guint column, const char *text)
{
  if (column > 0)
    g_string_append_c (line, ',');
  if (text == NULL)
    return;
  if (*text != '\0' && strpbrk (text, ",\"\r\n") == NULL && !g_ascii_isspace (*text)
      && !g_ascii_isspace (text[strlen (text) - 1]))
    {
      g_string_append (line, text);
      return;
    }
  g_string_append_c (line, '"');
  for (; *text != '\0'; text++)
    g_string_append_len (line, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
  g_string_append_c (line, '"');
}
