/* The usual spellings of numbers and dates, for loops over a column. Each function takes padded
 * text of any bytes, and answers FALSE for whatever is unusual, empty or wrong: pst_parse() then
 * decides. After FALSE the result may hold anything. */

#pragma once

#include "data/pst-calendar.h"
#include "data/pst-digits.h"

/* The double nearest to @digits over 10^@n_decimals, up to PST_MAX_POWER_OF_FIVE of them. */
double pst_float_from_decimal (guint64 digits, int n_decimals);

/* Skips a sign. Returns -1 for a minus, else 0. The size of empty text may wrap round. */
PST_ALWAYS_INLINE gint64
pst_quick_take_sign (PstText *text)
{
  char first = text->data[0];
  gsize has_sign = ((guint8) (first - '+') & ~2U) == 0;

  text->data += has_sign;
  text->size -= has_sign;
  return -(gint64) (first == '-');
}

PST_ALWAYS_INLINE gboolean
pst_quick_read_long_number (PstText text, char mark, guint64 *digits, gsize *n_decimals)
{
  gsize n_whole = 0;
  guint64 others, whole, fraction;

  if (text.size - 1 >= 32)
    return FALSE;
  while ((others = pst_digits_find_others (pst_digits_load (text.data + n_whole + 8, 8))) == 0
         && n_whole < 24)
    n_whole += 8;
  n_whole += (gsize) __builtin_ctzll (others | G_GUINT64_CONSTANT (1) << 63) / 8;
  *n_decimals = 0;
  if (n_whole >= text.size)
    return pst_digits_read (text.data + text.size, text.size, digits);
  *n_decimals = text.size - n_whole - 1;
  if (text.data[n_whole] != mark || text.size == 1
      || !pst_digits_read (text.data + n_whole, n_whole, &whole)
      || !pst_digits_read (text.data + text.size, *n_decimals, &fraction))
    return FALSE;
  if (*n_decimals >= G_N_ELEMENTS (pst_powers_of_ten))
    {
      *digits = fraction;
      return whole == 0;
    }
  return !__builtin_mul_overflow (whole, pst_powers_of_ten[*n_decimals], &whole)
         && !__builtin_add_overflow (whole, fraction, digits);
}

/* Digits with at most one decimal @mark among them, as @digits / 10^@n_decimals. */
PST_ALWAYS_INLINE gboolean
pst_quick_read_number (PstText text, char mark, guint64 *digits, gsize *n_decimals)
{
  guint64 word, point, has_point, before;

  if (text.size - 1 >= 8)
    return pst_quick_read_long_number (text, mark, digits, n_decimals);
  word = pst_digits_load (text.data + text.size, text.size);
  point = pst_digits_find_others (word) >> 7;
  has_point = point != 0;
  if (((point & (point - 1)) | ((word & point * 0xFF) ^ point * (guint8) (mark ^ '0'))
       | (text.size == has_point))
      != 0)
    return FALSE;
  /* The digits before the point move up by one byte, over it. */
  before = point - has_point;
  *digits = pst_digits_join ((word & before) << 8 | (word & ~(before | point * 0xFF)));
  *n_decimals = 7 - (gsize) __builtin_ctzll (point | G_GUINT64_CONSTANT (1) << 56) / 8;
  return TRUE;
}

/* The caller checks the range of its type. */
PST_ALWAYS_INLINE gboolean
pst_parse_integer_quick (PstText text, gint64 *value)
{
  gint64 sign = pst_quick_take_sign (&text);
  guint64 digits;

  if (text.size == 0 || !pst_digits_read (text.data + text.size, text.size, &digits)
      || digits > G_MAXINT64)
    return FALSE;
  *value = ((gint64) digits ^ sign) - sign;
  return TRUE;
}

/* @value is the number times 10^@scale. The caller checks the precision. */
PST_ALWAYS_INLINE gboolean
pst_parse_marked_decimal_quick (PstText text, char mark, guint scale, gint64 *value)
{
  gint64 sign = pst_quick_take_sign (&text);
  guint64 digits;
  gsize n_decimals;

  if (!pst_quick_read_number (text, mark, &digits, &n_decimals)
      || scale - n_decimals >= G_N_ELEMENTS (pst_powers_of_ten)
      || __builtin_mul_overflow (digits, pst_powers_of_ten[scale - n_decimals], &digits)
      || digits > G_MAXINT64)
    return FALSE;
  *value = ((gint64) digits ^ sign) - sign;
  return TRUE;
}

/* Halfway between two float32s, where the digits that the double lost decide the direction. */
PST_ALWAYS_INLINE gboolean
pst_is_float32_tie (double value)
{
  guint64 bits;

  memcpy (&bits, &value, sizeof bits);
  return (bits & 0x1FFFFFFF) == 0x10000000;
}

/* For float64. Narrowing the result rounds twice, which is wrong only at such a tie. */
PST_ALWAYS_INLINE gboolean
pst_parse_marked_float_quick (PstText text, char mark, double *value)
{
  gint64 sign = pst_quick_take_sign (&text);
  guint64 digits;
  gsize n_decimals;
  double magnitude;

  if (!pst_quick_read_number (text, mark, &digits, &n_decimals))
    return FALSE;
  if (digits >> 53 == 0 && n_decimals < G_N_ELEMENTS (pst_exact_powers_of_ten))
    magnitude = (double) (gint64) digits / pst_exact_powers_of_ten[n_decimals];
  else
    magnitude = pst_float_from_decimal (digits, (int) n_decimals);
  *value = __builtin_copysign (magnitude, (double) sign);
  return TRUE;
}

PST_ALWAYS_INLINE gboolean
pst_parse_decimal_quick (PstText text, guint scale, gint64 *value)
{
  return pst_parse_marked_decimal_quick (text, '.', scale, value);
}

PST_ALWAYS_INLINE gboolean
pst_parse_float_quick (PstText text, double *value)
{
  return pst_parse_marked_float_quick (text, '.', value);
}

/* For 0, 1, true and false, in any case. Without a branch, since either value is as likely. */
PST_ALWAYS_INLINE gboolean
pst_parse_bool_quick (PstText text, gint64 *value)
{
  guint64 lowered = pst_word_load (text.data) | PST_EACH_BYTE (0x20);
  gboolean is_digit = (text.size == 1) & ((text.data[0] | 1) == '1');
  gboolean is_true = (text.size == 4) & ((guint32) lowered == (guint32) pst_word_load ("true   "));
  gboolean is_false = (text.size == 5) & (lowered << 24 == pst_word_load ("false  ") << 24);

  *value = is_true | (is_digit & text.data[0]);
  return is_digit | is_true | is_false;
}

/* Reads eight characters like "12:34:56" into bytes 0, 3 and 6 of @pairs. */
PST_ALWAYS_INLINE gboolean
pst_quick_read_pairs (const char *data, char separator, guint64 *pairs)
{
  const guint64 separators = G_GUINT64_CONSTANT (0x0000FF0000FF0000);
  guint64 word = pst_word_load (data) ^ (PST_EACH_BYTE ('0') & ~separators)
                 ^ (PST_EACH_BYTE (separator) & separators);

  *pairs = word * 10 + (word >> 8);
  return (pst_digits_find_others (word) | (word & separators)) == 0;
}

PST_ALWAYS_INLINE gboolean
pst_parse_date_quick (PstText text, gint64 *days)
{
  guint thousands, hundreds;
  guint64 pairs;
  int year, month, day;

  if (text.size != 10 || !pst_quick_read_pairs (text.data + 2, '-', &pairs))
    return FALSE;
  thousands = (guint8) (text.data[0] - '0');
  hundreds = (guint8) (text.data[1] - '0');
  year = (int) (thousands * 1000 + hundreds * 100 + (guint8) pairs);
  month = (guint8) (pairs >> 24);
  day = (guint8) (pairs >> 48);
  /* Two bits for each month: its days beyond 28. Only February 29 needs a look at the year. */
  if (hundreds > 9 || (guint) year - 1 >= 9999 || (guint) month - 1 >= 12
      || ((guint) day - 1 >= 28 + (0x3BBEECCU >> 2 * month & 3)
          && !pst_civil_is_valid (year, month, day)))
    return FALSE;
  *days = pst_days_from_civil (year, month, day);
  return TRUE;
}

/* For 31.01.2024, or with @is_month_first 01/31/2024, at @data. */
PST_ALWAYS_INLINE gboolean
pst_parse_year_last_quick (const char *data, char separator, gboolean is_month_first, gint64 *days)
{
  guint tens = (guint8) (data[8] - '0'), ones = (guint8) (data[9] - '0');
  guint64 pairs;
  int year, month, day;

  if (!pst_quick_read_pairs (data, separator, &pairs) || tens > 9 || ones > 9)
    return FALSE;
  year = (int) ((guint8) (pairs >> 48) * 100 + tens * 10 + ones);
  month = (guint8) (is_month_first ? pairs : pairs >> 24);
  day = (guint8) (is_month_first ? pairs >> 24 : pairs);
  *days = pst_days_from_civil (year, month, day);
  return pst_civil_is_valid (year, month, day);
}

PST_ALWAYS_INLINE gboolean
pst_parse_time_quick (PstText text, guint scale, gint64 *ticks)
{
  guint64 pairs, hour, minute, second, fraction = 0;

  if (text.size < 8 || !pst_quick_read_pairs (text.data, ':', &pairs))
    return FALSE;
  if (text.size > 8)
    {
      gsize n_decimals = text.size - 9;

      if (text.data[8] != '.' || n_decimals - 1 >= MIN (scale, PST_MAX_TIME_SCALE)
          || !pst_digits_read (text.data + text.size, n_decimals, &fraction))
        return FALSE;
      fraction *= pst_powers_of_ten[PST_MAX_TIME_SCALE - n_decimals];
    }
  hour = (guint8) pairs;
  minute = (guint8) (pairs >> 24);
  second = (guint8) (pairs >> 48);
  *ticks = (gint64) ((hour * 3600 + minute * 60 + second) * PST_TICKS_PER_SECOND + fraction);
  return hour < 24 && minute < 60 && second < 60;
}

PST_ALWAYS_INLINE gboolean
pst_parse_timestamp_quick (PstText text, guint scale, gint64 *ticks)
{
  gint64 days, time;

  text.size -= text.size > 19 && text.data[text.size - 1] == 'Z';
  if (text.size < 19 || (text.data[10] != ' ' && text.data[10] != 'T')
      || !pst_parse_date_quick ((PstText){ text.data, 10 }, &days)
      || !pst_parse_time_quick ((PstText){ text.data + 11, text.size - 11 }, scale, &time))
    return FALSE;
  *ticks = days * PST_TICKS_PER_DAY + time;
  return TRUE;
}
