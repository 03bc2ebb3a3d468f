/* Looking at scanned records. */

#include "config.h"

#include "formats/pst-delimited-scanner.h"

gboolean
pst_dialect_set_delimiter (PstTextDialect *self, const char *delimiter)
{
  if (strlen (delimiter) > PST_MAX_DELIMITER_BYTES || strpbrk (delimiter, "\r\n") != NULL)
    return FALSE;
  self->delimiter = *delimiter;
  g_strlcpy (self->delimiter_tail, delimiter + (*delimiter != '\0'), sizeof self->delimiter_tail);
  return TRUE;
}

char *
pst_dialect_dup_delimiter (const PstTextDialect *self)
{
  return g_strdup_printf ("%c%s", self->delimiter, self->delimiter_tail);
}

static PstText
get_fields (const PstRecords *self, gsize first, gsize after_last)
{
  PstText text = { self->data + self->starts[first],
                   self->starts[after_last] - self->starts[first] - 1 };

  text.size -= text.size > 0 && text.data[text.size - 1] == '\r';
  return text;
}

/* With its quotes. */
static PstText
get_raw_field (const PstRecords *self, gsize record, gsize field)
{
  PstText text = get_fields (self, self->fields[record] + field, self->fields[record] + field + 1);
  gsize tail_size = field > 0 && self->dialect.delimiter_tail[0] != '\0'
                      ? strlen (self->dialect.delimiter_tail)
                      : 0;

  return (PstText){ text.data + tail_size, text.size - tail_size };
}

PstText
pst_records_get_raw (const PstRecords *self, gsize record)
{
  return get_fields (self, self->fields[record], self->fields[record + 1]);
}

PstText
pst_records_get_field (
  const PstRecords *self, gsize record, gsize field, PstArena *arena, gboolean *is_quoted)
{
  char quote = self->dialect.quote;
  PstText text = get_raw_field (self, record, field);
  gboolean has_quotes;
  char *copy;
  gsize size = 0;

  if (self->dialect.skips_space && field > 0 && text.size > 0 && text.data[0] == ' ')
    text = (PstText){ text.data + 1, text.size - 1 };
  has_quotes = quote != '\0' && text.size >= 2 && text.data[0] == quote
               && !(self->flags[record] & PST_RECORD_BAD_QUOTE);

  if (is_quoted != NULL)
    *is_quoted = has_quotes;
  if (!has_quotes)
    return text;
  text = (PstText){ text.data + 1, text.size - 2 };
  if (memchr (text.data, quote, text.size) == NULL)
    return text;
  copy = pst_arena_alloc (arena, text.size);
  for (gsize i = 0; i < text.size; i += 1 + (text.data[i] == quote))
    copy[size++] = text.data[i];
  return (PstText){ copy, size };
}

gboolean
pst_records_is_field_blank (const PstRecords *self, gsize record, gsize field)
{
  PstText raw = get_raw_field (self, record, field);

  for (gsize i = 0; i < raw.size; i++)
    if (raw.data[i] != ' ' && raw.data[i] != '\t')
      return FALSE;
  return TRUE;
}

gboolean
pst_records_is_blank (const PstRecords *self, gsize record)
{
  for (gsize field = 0; field < pst_records_count_fields (self, record); field++)
    if (!pst_records_is_field_blank (self, record, field))
      return FALSE;
  return TRUE;
}

gboolean
pst_records_ends_with_separator (const PstRecords *self, gsize record)
{
  gsize n_fields = pst_records_count_fields (self, record);

  return n_fields > 1 && get_raw_field (self, record, n_fields - 1).size == 0;
}
