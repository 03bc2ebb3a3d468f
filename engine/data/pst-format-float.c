/* The shortest decimal that reads back as the same float.
 *
 * Between about 10^-11 and 10^15 the ends of a double's rounding interval, scaled by a power of
 * ten, fit 128 bits exactly, and the answer is one of four candidates (the choice among them is
 * that of Giulietti's Schubfach method). The others are left to the library.
 */

#include "config.h"

#include <float.h>
#include <math.h>

#include "data/pst-cxx-calls.h"
#include "data/pst-format-quick.h"

/* Numbers from 10^-6 up to, but without, 10^21 are written with no exponent. */
#define SMALLEST_PLAIN 1e-6
#define LARGEST_PLAIN 1e21

typedef struct
{
  guint64 digits;
  int exponent;
} Decimal;

/* The lowest bit of the result says whether anything was shifted out. */
static inline guint64
scale_to_odd (guint64 value, guint64 factor, int shift)
{
  PstUint128 product = (PstUint128) value * factor;

  return (guint64) (product >> (shift & 63))
         | (((guint64) product & ((G_GUINT64_CONSTANT (1) << shift) - 1)) != 0);
}

static inline gboolean
find_by_arithmetic (double value, int n_bits, Decimal *decimal)
{
  const guint64 top_bit = G_GUINT64_CONSTANT (1) << (DBL_MANT_DIG - 1);
  guint64 bits, significand, factor, lower, middle, upper, floor_digits, shorter;
  gboolean narrow_below, down_fits, up_fits, round_up;
  int power_of_two, n_decimals, shift;

  memcpy (&bits, &value, sizeof bits);
  narrow_below = (bits & (top_bit - 1)) == 0;
  significand = ((bits & (top_bit - 1)) | top_bit) >> (DBL_MANT_DIG - n_bits);
  power_of_two = (int) (bits >> (DBL_MANT_DIG - 1)) - 1022 - n_bits;
  n_decimals = -((power_of_two * 1262611 - narrow_below * 524031) >> 22);
  if (power_of_two >= 0 || n_decimals > PST_MAX_POWER_OF_FIVE)
    return FALSE;

  /* All three are in quarters of the last digit. */
  factor = pst_powers_of_five[n_decimals];
  shift = -power_of_two - n_decimals;
  lower = scale_to_odd (4 * significand - 2 + narrow_below, factor, shift) + (significand & 1);
  middle = scale_to_odd (4 * significand, factor, shift);
  upper = scale_to_odd (4 * significand + 2, factor, shift) - (significand & 1);

  floor_digits = middle / 4;
  shorter = floor_digits / 10;
  down_fits = lower <= 40 * shorter;
  up_fits = 40 * shorter + 40 <= upper;
  if (down_fits != up_fits)
    {
      *decimal = (Decimal){ shorter + up_fits, 1 - n_decimals };
      return TRUE;
    }
  down_fits = lower <= 4 * floor_digits;
  up_fits = 4 * floor_digits + 4 <= upper;
  round_up = middle + (floor_digits & 1) > 4 * floor_digits + 2;
  *decimal = (Decimal){ floor_digits + (down_fits != up_fits ? up_fits : round_up), -n_decimals };
  return TRUE;
}

static Decimal
find_by_library (double value, gboolean single)
{
  char text[PST_FORMAT_MAX_SIZE];
  const char *end =
    single ? pst_float_to_chars (text, text + sizeof text, (float) value, PST_CHARS_SCIENTIFIC).end
           : pst_double_to_chars (text, text + sizeof text, value, PST_CHARS_SCIENTIFIC).end;
  const char *next = text + 1;
  Decimal decimal = { text[0] - '0', 0 };
  int exponent = 0;

  for (next += *next == '.'; *next != 'e'; next++, decimal.exponent--)
    decimal.digits = decimal.digits * 10 + (guint) (*next - '0');
  for (const char *digit = next + 2; digit < end; digit++)
    exponent = exponent * 10 + (*digit - '0');
  decimal.exponent += next[1] == '-' ? -exponent : exponent;
  return decimal;
}

static inline void
drop_zeros (Decimal *decimal, guint64 power, int count)
{
  guint64 quotient = decimal->digits / power;
  guint64 divides = -(guint64) (quotient * power == decimal->digits);

  decimal->digits ^= (decimal->digits ^ quotient) & divides;
  decimal->exponent += count & (int) divides;
}

static char *
write_with_exponent (Decimal decimal, char *out)
{
  char *end = pst_format_unsigned_quick (decimal.digits, out + 1);
  int exponent = decimal.exponent + (int) (end - out) - 2;

  out[0] = out[1];
  out[1] = '.';
  if (end == out + 2)
    end--;
  *end++ = 'e';
  if (exponent > 0)
    *end++ = '+';
  return pst_format_integer_quick (exponent, end);
}

PST_ALWAYS_INLINE char *
write_shortest (double value, gboolean single, char *out)
{
  Decimal decimal;

  *out = '-';
  out += signbit (value) != 0;
  value = fabs (value);
  if (value == 0)
    return pst_format_unsigned_quick (0, out);
  if (!find_by_arithmetic (value, single ? FLT_MANT_DIG : DBL_MANT_DIG, &decimal))
    {
      g_return_val_if_fail (isfinite (value), out);
      decimal = find_by_library (value, single);
    }
  if (decimal.digits % 10 == 0)
    {
      drop_zeros (&decimal, PST_EIGHT_DIGITS, 8);
      drop_zeros (&decimal, PST_EIGHT_DIGITS, 8);
      drop_zeros (&decimal, 10000, 4);
      drop_zeros (&decimal, 100, 2);
      drop_zeros (&decimal, 10, 1);
    }
  if (value < (single ? (float) SMALLEST_PLAIN : SMALLEST_PLAIN) || value >= LARGEST_PLAIN)
    return write_with_exponent (decimal, out);
  if (decimal.exponent < 0)
    return pst_format_decimal_quick ((gint64) decimal.digits, (guint) -decimal.exponent, out);
  out = pst_format_unsigned_quick (decimal.digits, out);
  memset (out, '0', 24);
  return out + decimal.exponent;
}

char *
pst_format_float64 (double value, char *out)
{
  return write_shortest (value, FALSE, out);
}

char *
pst_format_float32 (double value, char *out)
{
  return write_shortest ((float) value, TRUE, out);
}
