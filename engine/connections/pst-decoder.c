#include "config.h"

#include "connections/pst-decoder.h"

#include <glib/gi18n-lib.h>

#include "data/pst-digits.h"
#include "data/pst-parse.h"
#include "data/pst-utf8.h"

static inline gboolean
is_utf8 (PstText text)
{
  const char *at = text.data, *end = text.data + text.size;
  guint64 seen = pst_word_load (end - 8) & pst_last_bytes_masks[MIN (text.size, sizeof (guint64))];

  for (gsize i = 0; i + 8 < text.size; i += 8)
    seen |= pst_word_load (at + i);
  return (seen & PST_EACH_BYTE (0x80)) == 0 || pst_text_is_utf8 (text);
}

void
pst_decoder_start (const PstDecoder *self, const guint8 *needed)
{
  for (guint i = 0; i < self->result->n_columns; i++)
    if (needed[i])
      self->columns[i] = pst_vector_new (
        self->arena, pst_type_get_storage (&self->result->columns[i].type), self->n_rows);
}

void
pst_decoder_put_null (const PstDecoder *self, guint column, gsize row)
{
  pst_vector_set_null (&self->columns[column], self->arena, self->n_rows, row);
}

void
pst_decoder_refuse (
  const PstDecoder *self, guint column, gsize row, PstFaultKind kind, const char *reason)
{
  self->faults->subject = column;
  pst_faults_add (self->faults, row, kind, "%s", reason);
  if (kind != PST_FAULT_TRUNCATION)
    pst_decoder_put_null (self, column, row);
}

void
pst_decoder_put_text (const PstDecoder *self, guint column, gsize row, PstText text)
{
  const PstType *type = &self->result->columns[column].type;

  if (!is_utf8 (text))
    pst_decoder_refuse (self, column, row, PST_FAULT_ENCODING,
                        _ ("The database holds text that is not valid UTF-8"));
  else if (type->kind == PST_TYPE_STRING)
    self->columns[column].texts[row] = text;
  else
    {
      PstDatum datum = { 0 };
      PstFaultKind fault = pst_parse (type, text, self->arena, &datum);

      pst_vector_set (&self->columns[column], type, row, datum);
      if (fault != PST_FAULT_NONE)
        {
          g_autofree char *reason = pst_parse_explain (type, text, fault);

          pst_decoder_refuse (self, column, row, fault, reason);
        }
    }
}
