/* Eight decimal digits at a time in one 64-bit word, the first digit in the lowest byte. Lengths
 * of fields vary unpredictably, so a loop over digits would mispredict once for each value. */

#pragma once

#include "data/pst-vector.h"

#define PST_ALWAYS_INLINE static inline __attribute__ ((always_inline))
#define PST_EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (guint8) (byte))
#define PST_EIGHT_DIGITS G_GUINT64_CONSTANT (100000000)
#define PST_MAX_POWER_OF_FIVE 27

extern const guint64 pst_powers_of_five[PST_MAX_POWER_OF_FIVE + 1];
extern const guint64 pst_powers_of_ten[20];
extern const double pst_exact_powers_of_ten[23];
extern const guint32 pst_four_digits[10000];
extern const guint64 pst_last_bytes_masks[9];

PST_ALWAYS_INLINE guint64
pst_word_load (const char *data)
{
  guint64 word;

  memcpy (&word, data, sizeof word);
  return GUINT64_FROM_LE (word);
}

PST_ALWAYS_INLINE void
pst_word_store (char *out, guint64 word)
{
  word = GUINT64_TO_LE (word);
  memcpy (out, &word, sizeof word);
}

/* For the @exponent of a normal double. */
PST_ALWAYS_INLINE double
pst_power_of_two (int exponent)
{
  guint64 bits = (guint64) (exponent + 1023) << 52;
  double value;

  memcpy (&value, &bits, sizeof value);
  return value;
}

/* The @count (at most 8) characters before @end, with zeros in front. */
PST_ALWAYS_INLINE guint64
pst_digits_load (const char *end, gsize count)
{
  return (pst_word_load (end - 8) ^ PST_EACH_BYTE ('0')) & pst_last_bytes_masks[count];
}

/* Not zero when some byte is no digit. The lowest bit set lies in the first such byte. */
PST_ALWAYS_INLINE guint64
pst_digits_find_others (guint64 digits)
{
  return ((digits + PST_EACH_BYTE (0x80 - 10)) | digits) & PST_EACH_BYTE (0x80);
}

PST_ALWAYS_INLINE guint64
pst_digits_join (guint64 digits)
{
  digits = (digits * (1 + (10 << 8)) >> 8) & G_GUINT64_CONSTANT (0x00FF00FF00FF00FF);
  digits = (digits * (1 + (100 << 16)) >> 16) & G_GUINT64_CONSTANT (0x0000FFFF0000FFFF);
  return digits * (1 + (G_GUINT64_CONSTANT (10000) << 32)) >> 32;
}

/* The inverse of pst_digits_join(), for a @value below 10^8. */
PST_ALWAYS_INLINE guint64
pst_digits_split (guint64 value)
{
  guint64 high = value * 109951163 >> 40;

  return pst_four_digits[high] | (guint64) pst_four_digits[value - high * 10000] << 32;
}

/* The number in the @count characters before @end. FALSE unless they are at most 24 digits that
 * make less than 10^19. */
PST_ALWAYS_INLINE gboolean
pst_digits_read (const char *end, gsize count, guint64 *value)
{
  guint64 low, middle, high;

  if (count <= 8)
    {
      low = pst_digits_load (end, count);
      *value = pst_digits_join (low);
      return pst_digits_find_others (low) == 0;
    }
  if (count > 24)
    return FALSE;
  low = pst_digits_load (end, 8);
  middle = pst_digits_load (end - 8, MIN (count, 16) - 8);
  high = pst_digits_load (end - 16, MAX (count, 16) - 16);
  if ((pst_digits_find_others (low) | pst_digits_find_others (middle)
       | pst_digits_find_others (high))
      != 0)
    return FALSE;
  high = pst_digits_join (high);
  *value =
    (high * PST_EIGHT_DIGITS + pst_digits_join (middle)) * PST_EIGHT_DIGITS + pst_digits_join (low);
  return high < 1000;
}
