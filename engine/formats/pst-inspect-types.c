/* Chooses a column's type from some of its values. A type is suggested only if it keeps every value
 * as it was meant, and it is wide, because most of the file has not been seen. */

#include "config.h"

#include "data/pst-parse.h"
#include "formats/pst-inspect-private.h"

#define KIND(name) (1U << PST_TYPE_##name)
#define QUICK_PRECISION 18 /* fits 64 bits */
#define SPARE_DIGITS 4
#define USUAL_SCALE 6
#define EXACT_FLOAT_DIGITS 15
#define PRINTED_FLOAT_DIGITS 17

static gsize
count_characters (PstText text, gsize from, const char *set)
{
  gsize count = 0;

  for (gsize i = from; i < text.size; i++)
    count += text.data[i] != '\0' && strchr (set, text.data[i]) != NULL;
  return count;
}

/* @text is a valid number. A plus or a zero in front marks a code, and so does "12E3". */
static PstTypeKind
add_number (PstTypeEvidence *self, PstText text)
{
  const char *next =
    text.data + ((guint8) text.data[0] >= 0x80 ? strlen ("\u2212") : text.data[0] == '-');
  const char *end = text.data + text.size;
  gsize n_whole = 0, scale = 0, n_significant = 0, n_zeros = 0;
  gboolean has_point = FALSE;

  if (*next == '+' || (*next == '0' && next + 1 < end && g_ascii_isdigit (next[1])))
    return PST_TYPE_STRING;
  for (; next < end && g_ascii_tolower (*next) != 'e'; next++)
    {
      if (*next == '.')
        {
          has_point = TRUE;
          continue;
        }
      *(has_point ? &scale : &n_whole) += 1;
      n_zeros += n_significant > 0 || *next != '0';
      if (*next != '0')
        n_significant = n_zeros;
    }
  if (next < end ? !has_point && g_ascii_isdigit (next[1])
                 : !has_point && n_whole > QUICK_PRECISION)
    return PST_TYPE_STRING;
  self->has_exponent |= next < end;
  self->n_whole_digits = MAX (self->n_whole_digits, n_whole);
  self->n_significant_digits = MAX (self->n_significant_digits, n_significant);
  self->n_at_scale = (scale > self->scale ? 0 : self->n_at_scale) + (scale >= self->scale);
  self->scale = MAX (self->scale, scale);
  self->n_fractions += scale > 0;
  self->n_numbers++;
  return has_point || next < end ? PST_TYPE_DECIMAL : PST_TYPE_INT64;
}

/* Spellings that a type accepts but that are as likely something else (2024.1.5, 3:10, Y) are text.
 */
static PstTypeKind
classify (PstText text)
{
  const gsize date_size = strlen ("2024-03-01");
  const char *colon;

  if (text.size >= strlen ("true") && pst_parses_as (PST_TYPE_BOOL, text))
    return PST_TYPE_BOOL;
  if (count_characters (text, 0, "-") == 4 && pst_parses_as (PST_TYPE_GUID, text))
    return PST_TYPE_GUID;
  if (count_characters (text, 0, ":") == 2 && pst_parses_as (PST_TYPE_TIME, text))
    return PST_TYPE_TIME;
  if (text.size < strlen ("2024-3-1") || (text.size < date_size && text.data[4] == '.')
      || !pst_parses_as (PST_TYPE_TIMESTAMPTZ, text))
    return PST_TYPE_STRING;
  colon = memchr (text.data, ':', text.size);
  if (colon == NULL)
    return PST_TYPE_DATE;
  return count_characters (text, colon - text.data, "+-ZzUu") > 0 ? PST_TYPE_TIMESTAMPTZ
                                                                  : PST_TYPE_TIMESTAMP;
}

/* A decimal when the scale looks settled, as for money; a float for measurements of any scale. */
static PstType
conclude_fractions (const PstTypeEvidence *self)
{
  gsize precision = self->n_whole_digits + self->scale + SPARE_DIGITS;
  gboolean float_keeps = self->n_significant_digits <= PRINTED_FLOAT_DIGITS
                         && self->n_whole_digits <= EXACT_FLOAT_DIGITS;
  gboolean is_settled =
    self->scale <= USUAL_SCALE
      ? 4 * self->n_at_scale >= self->n_fractions
      : self->n_at_scale == self->n_numbers
          && (self->n_numbers >= 10 || self->n_significant_digits <= EXACT_FLOAT_DIGITS);

  if (!self->has_exponent && precision <= PST_MAX_PRECISION && (is_settled || !float_keeps))
    return pst_type_decimal (precision <= QUICK_PRECISION ? QUICK_PRECISION : PST_MAX_PRECISION,
                             (guint) self->scale);
  /* Where exponents are written the numbers were floats already, however many digits they show. */
  return pst_type_of (float_keeps
                          || (self->has_exponent && self->n_whole_digits <= EXACT_FLOAT_DIGITS)
                        ? PST_TYPE_FLOAT64
                        : PST_TYPE_STRING);
}

void
pst_type_evidence_rule_out (PstTypeEvidence *self)
{
  self->kinds |= KIND (STRING);
}

gboolean
pst_type_evidence_is_text (const PstTypeEvidence *self)
{
  return (self->kinds & KIND (STRING)) != 0;
}

void
pst_type_evidence_add (PstTypeEvidence *self, PstText text)
{
  if (text.size == 0 || pst_type_evidence_is_text (self))
    return;
  text = pst_text_trim (text);
  if (text.size > 0)
    self->kinds |=
      1U << (pst_parses_as (PST_TYPE_FLOAT64, text) ? add_number (self, text) : classify (text));
}

PstType
pst_type_evidence_conclude (const PstTypeEvidence *self)
{
  if ((self->kinds & ~KIND (INT64)) == KIND (DECIMAL))
    return conclude_fractions (self);
  if ((self->kinds & ~KIND (DATE)) == KIND (TIMESTAMP))
    return pst_type_of (PST_TYPE_TIMESTAMP);
  for (guint kind = 0; kind < PST_N_TYPE_KINDS; kind++)
    if (self->kinds == 1U << kind)
      return pst_type_of (kind);
  return pst_type_of (PST_TYPE_STRING);
}
