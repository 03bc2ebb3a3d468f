#include "config.h"

#include "formats/pst-delimited-footer.h"

/* Lines such as "Source: our own survey" that may follow the totals. */
#define MAX_NOTES 8

static const char *const totals_words[] = {
  "total",       "totals",        "grand total", "subtotal",    "sum",
  "overall",     "summe",         "gesamt",      "gesamtsumme", "gesamtergebnis",
  "insgesamt",   "total général", "totaux",      "somme",       "total general",
  "total geral", "totales",       "suma",        "totale",      "totale complessivo",
  "totaal",      "eindtotaal",    "totalt",      "summa",       "i alt",
  "yhteensä",    "razem",         "celkem",      "összesen",    "toplam",
  "итого",       "всего",         "合計",        "合计",        "总计",
  "総計",        "합계",
};

static gboolean
is_padding (const PstTextDialect *dialect, char byte)
{
  return byte == ' ' || byte == '\t' || byte == dialect->quote || byte == dialect->delimiter
         || strchr (dialect->delimiter_tail, byte) != NULL;
}

/* @rest follows the word. It must end the word's cell, and have digits but no letters. */
static gboolean
has_only_numbers (const PstTextDialect *dialect, const char *rest)
{
  const char *start = rest;
  gboolean has_digit = FALSE;

  while (*rest != '\0' && *rest != dialect->delimiter
         && (strchr (" :*", *rest) != NULL || *rest == dialect->quote))
    rest++;
  if (pst_dialect_is_lines (dialect) ? rest == start : *rest != dialect->delimiter)
    return FALSE;
  for (; *rest != '\0'; rest = g_utf8_next_char (rest))
    {
      gboolean is_exponent = *rest == 'e' && rest > start && g_ascii_isdigit (rest[-1]);

      if (g_unichar_isalpha (g_utf8_get_char (rest)) && !is_exponent)
        return FALSE;
      has_digit |= g_ascii_isdigit (*rest);
    }
  return has_digit;
}

gboolean
pst_text_is_totals_word (PstText text)
{
  g_autofree char *lower = g_utf8_strdown (text.data, (gssize) text.size);

  g_strstrip (g_strdelimit (lower, ":*", ' '));
  for (gsize i = 0; i < G_N_ELEMENTS (totals_words); i++)
    if (g_str_equal (lower, totals_words[i]))
      return TRUE;
  return FALSE;
}

gboolean
pst_records_is_totals (const PstRecords *self, gsize record)
{
  PstText raw = pst_records_get_raw (self, record);
  g_autofree char *lower = NULL;

  while (raw.size > 0 && is_padding (&self->dialect, raw.data[0]))
    raw = (PstText){ raw.data + 1, raw.size - 1 };
  if (raw.size == 0 || raw.size > G_MAXUINT16 || g_ascii_isdigit (raw.data[0])
      || !g_utf8_validate_len (raw.data, raw.size, NULL))
    return FALSE;
  lower = g_utf8_strdown (raw.data, (gssize) raw.size);
  for (gsize i = 0; i < G_N_ELEMENTS (totals_words); i++)
    if (g_str_has_prefix (lower, totals_words[i])
        && has_only_numbers (&self->dialect, lower + strlen (totals_words[i])))
      return TRUE;
  return FALSE;
}

gboolean
pst_records_is_note (const PstRecords *self, gsize record)
{
  if (pst_dialect_is_lines (&self->dialect))
    return FALSE;
  for (gsize field = 1; field < pst_records_count_fields (self, record); field++)
    if (!pst_records_is_field_blank (self, record, field))
      return FALSE;
  return TRUE;
}

PstFooter
pst_footer_find (const PstRecords *records, gint64 n_rows)
{
  gint64 n_seen = 0;

  for (gsize record = records->n_records; record-- > 0;)
    {
      if (pst_records_is_blank (records, record))
        continue;
      n_seen++;
      if (n_rows == PST_FOOTER_UNKNOWN ? pst_records_is_totals (records, record) : n_seen == n_rows)
        return (PstFooter){ record, TRUE };
      if (n_rows == PST_FOOTER_UNKNOWN
          && (n_seen > MAX_NOTES || !pst_records_is_note (records, record)))
        return (PstFooter){ records->n_records, TRUE };
    }
  return (PstFooter){ n_rows == PST_FOOTER_UNKNOWN ? records->n_records : 0, FALSE };
}
