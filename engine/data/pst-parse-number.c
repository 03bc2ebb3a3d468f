/* Numbers in every accepted spelling. */

#include "config.h"

#include <math.h>

#include "data/pst-cxx-calls.h"
#include "data/pst-parse-private.h"
#include "data/pst-parse-quick.h"

/* Beyond the length of any text, so that capping an exponent changes no result. */
#define MAX_EXPONENT (G_GINT64_CONSTANT (1) << 48)

/* The digits of @whole and @fraction as one integer, times 10^@exponent. */
typedef struct
{
  gboolean negative;
  PstText whole;
  PstText fraction;
  gint64 exponent;
} Number;

static gboolean
take_sign (PstText *text)
{
  return !pst_text_take (text, '+')
         && (pst_text_take (text, '-') || pst_text_take_start (text, PST_MINUS_SIGN));
}

static gboolean
scan_number (PstText text, Number *number)
{
  *number = (Number){ .negative = take_sign (&text), .fraction = PST_EMPTY_TEXT };
  number->whole = pst_text_take_digits (&text);
  if (pst_text_take (&text, '.'))
    number->fraction = pst_text_take_digits (&text);
  if (pst_text_take (&text, 'e'))
    {
      gboolean negative = take_sign (&text);
      PstText digits = pst_text_take_digits (&text);

      if (digits.size == 0)
        return FALSE;
      for (gsize i = 0; i < digits.size; i++)
        number->exponent = MIN (number->exponent * 10 + (digits.data[i] - '0'), MAX_EXPONENT);
      if (negative)
        number->exponent = -number->exponent;
    }
  number->exponent -= (gint64) number->fraction.size;
  return text.size == 0 && number->whole.size + number->fraction.size > 0;
}

/* The magnitude times 10^@scale, cut towards zero. */
static PstFaultKind
scale_number (const Number *number, gint64 scale, PstInt128 *magnitude)
{
  const PstInt128 full = pst_power_of_ten (PST_MAX_PRECISION - 1);
  gint64 n_whole = (gint64) number->whole.size;
  gint64 n_digits = n_whole + (gint64) number->fraction.size;
  gint64 n_kept = n_digits + number->exponent + scale;

  *magnitude = 0;
  for (gint64 i = 0; i < n_digits || (i < n_kept && *magnitude != 0); i++)
    {
      int digit = 0;

      if (i < n_digits)
        digit = (i < n_whole ? number->whole.data[i] : number->fraction.data[i - n_whole]) - '0';
      if (i >= n_kept)
        {
          if (digit != 0)
            return PST_FAULT_TRUNCATION;
        }
      else if (*magnitude >= full)
        return PST_FAULT_OVERFLOW;
      else
        *magnitude = *magnitude * 10 + digit;
    }
  return PST_FAULT_NONE;
}

/* FALSE unless all of @text is a number that is within the type's range. */
static gboolean
read_float (PstText text, gboolean single, double *value)
{
  const char *end = text.data + text.size;
  float narrow = 0;
  PstCharsResult result = single ? pst_float_from_chars (text.data, end, &narrow, PST_CHARS_GENERAL)
                                 : pst_double_from_chars (text.data, end, value, PST_CHARS_GENERAL);

  if (single)
    *value = narrow;
  return result.error == 0 && result.end == end && isfinite (*value);
}

/* For the signs that the library does not know, and to tell why a number is out of range. */
static PstFaultKind
respell_float (const Number *number, gboolean single, double *value)
{
  g_autoptr (GString) text = g_string_new_len (number->whole.data, (gssize) number->whole.size);
  gint64 n_digits;

  g_string_append_len (text, number->fraction.data, (gssize) number->fraction.size);
  n_digits = (gint64) (text->len - strspn (text->str, "0"));
  g_string_append_printf (text, "e%" G_GINT64_FORMAT, number->exponent);
  if (read_float ((PstText){ text->str, text->len }, single, value))
    return PST_FAULT_NONE;
  *value = 0;
  return n_digits + number->exponent > 0 ? PST_FAULT_OVERFLOW : PST_FAULT_TRUNCATION;
}

double
pst_float_from_decimal (guint64 digits, int n_decimals)
{
  guint64 power = pst_powers_of_five[n_decimals];
  int digits_shift, power_shift;
  PstUint128 dividend;
  guint64 quotient;

  if (n_decimals == 0 || digits == 0)
    return (double) digits;

  /* A quotient of 62 or 63 bits, made odd when inexact, rounds to 53 bits as the true one does. */
  digits_shift = __builtin_clzll (digits);
  power_shift = __builtin_clzll (power);
  dividend = (PstUint128) (digits << digits_shift) << 62;
  power <<= power_shift;
  quotient = (guint64) (dividend / power);
  quotient |= (guint64) dividend != quotient * power;
  return (double) (gint64) quotient
         * pst_power_of_two (power_shift - digits_shift - n_decimals - 62);
}

PstFaultKind
pst_parse_exact_number (const PstType *type, PstText text, PstDatum *datum)
{
  PstFaultKind fault = PST_FAULT_NONE;
  PstInt128 value, minimum, maximum;
  Number number;
  gint64 quick;

  if (pst_parse_decimal_quick (text, type->scale, &quick))
    value = quick;
  else if (scan_number (text, &number))
    {
      fault = scale_number (&number, type->scale, &value);
      value = number.negative ? -value : value;
    }
  else
    return PST_FAULT_CONVERSION;
  pst_type_get_range (type, &minimum, &maximum);
  if (value < minimum || value > maximum)
    return PST_FAULT_OVERFLOW;
  if (type->kind == PST_TYPE_DECIMAL)
    datum->wide = value;
  else
    datum->integer = (gint64) value;
  return fault;
}

PstFaultKind
pst_parse_float (const PstType *type, PstText text, PstDatum *datum)
{
  gboolean single = type->kind == PST_TYPE_FLOAT32;
  PstFaultKind fault;
  Number number;
  double value = 0;

  if ((pst_parse_float_quick (text, &value) && !(single && pst_is_float32_tie (value)))
      || read_float (text, single, &value))
    {
      datum->real = single ? (float) value : value;
      return PST_FAULT_NONE;
    }
  if (!scan_number (text, &number))
    return PST_FAULT_CONVERSION;
  fault = respell_float (&number, single, &value);
  datum->real = number.negative ? -value : value;
  return fault;
}
