/* Why a text is not a value of its type, and what to change. A run that redirects errors may ask
 * for every row, so the patterns are compiled once. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>

#include "data/pst-format.h"
#include "data/pst-parse.h"

/* Longer text is none of the known mistakes. */
#define MAX_MATCHED_SIZE 80

typedef enum
{
  NUMBERS,
  DATES,
  TIMES,
} Family;

/* The first that matches is the cause. */
static const struct
{
  Family family;
  const char *pattern;
  const char *advice;
} causes[] = {
  { NUMBERS, "^[-+]?(nan|inf|infinity|∞)$",
    N_ ("NaN and infinity cannot be stored; leave the field empty, or list the word in the "
        "source's NullText") },
  { NUMBERS, "^#[a-z/0]+[!?]$",
    N_ ("it is a spreadsheet's error; correct the formula, or list the word in the source's "
        "NullText") },
  { NUMBERS, "^[-+]?[1-9]\\d{0,2},\\d{3}$",
    N_ ("its comma may be a thousands mark or a decimal comma; say which with a Locale, such as "
        "en-US or de-DE") },
  { NUMBERS, "^[-+]?(\\d*|\\d{1,3}([.\\p{Zs}]\\d{3})+),\\d+$",
    N_ (
      "it seems to have a decimal comma; write a point, or read it with a Locale such as de-DE") },
  { NUMBERS, "^[-+]?\\d{1,3}([,.'’_\\p{Zs}]\\d{2,3})+([.,]\\d+)?$",
    N_ ("it seems to have thousands marks; remove them, or read it with a Locale such as en-US, "
        "de-DE or de-CH") },
  { NUMBERS, "\\p{Sc}",
    N_ ("it has a currency sign; remove it, or read it with a Format that has the sign, such as "
        "$#,##0.00") },
  { NUMBERS, "\\d ?%$", N_ ("it has a percent sign; remove it, or read it with the Format 0.##%") },
  { NUMBERS, "^(\\([\\d.,]+\\)|[\\d.,]+-)$",
    N_ ("it seems to be negative; write a minus sign in front, as in -12.5, or read it with a "
        "Locale such as en-US") },
  { NUMBERS, "^[-+]?[0-9][0-9.,]*\\p{Zs}?[\\p{L}°]\\p{L}*$",
    N_ ("it seems to have a unit; remove it, or read it with a Format that has the unit, such as "
        "0.## 'kg'") },
  { NUMBERS, "[０-９]", N_ ("it has full-width digits; write the digits 0 to 9") },
  { DATES, "^\\d{1,2}[-/.]\\d{1,2}[-/.]\\d{2,4}\\b",
    N_ ("the order of day and month is never guessed; write the year first, as in 2024-03-01, or "
        "read it with a Format such as dd/MM/yyyy or MM/dd/yyyy, or with a Locale") },
  { DATES, "^\\d{5}([.,]\\d+)?$",
    N_ ("it seems to be a spreadsheet's count of days; read it with the Format serial") },
  { DATES, "^\\d{4}[-/.]\\d+[-/.]\\d+([ T]\\d+:\\d\\d[-+:.\\d Z]*)?$",
    N_ ("there is no such date or time; correct it, keeping the order year, month, day") },
  { TIMES, "^\\d+:\\d\\d(:\\d\\d(\\.\\d+)?)?$",
    N_ ("there is no such time of day; times run from 00:00:00 to 23:59:59") },
};

static GRegex *patterns[G_N_ELEMENTS (causes)];

static void
compile_patterns (void)
{
  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++)
    patterns[i] = g_regex_new (causes[i].pattern, G_REGEX_CASELESS, 0, NULL);
}

static const char *
find_cause (Family family, PstText text, const char *otherwise)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  if (text.size > MAX_MATCHED_SIZE || !g_utf8_validate_len (text.data, text.size, NULL))
    return otherwise;
  pthread_once (&once, compile_patterns);
  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++)
    if (causes[i].family == family
        && g_regex_match_full (patterns[i], text.data, (gssize) text.size, 0, 0, NULL, NULL))
      return _ (causes[i].advice);
  return otherwise;
}

static const char *
advise_on_conversion (const PstType *type, PstText text)
{
  if (text.size == 0)
    return _ ("it is blank; give a value, or read it as a string");
  if (pst_text_is_null_word (text))
    return _ ("it seems to stand for NULL; leave the field empty, or list the word in the source's "
              "NullText");
  if (pst_type_is_number (type))
    return find_cause (
      NUMBERS, text,
      pst_type_is_integer (type)
        ? _ ("write a whole number in digits, as in 1234, or read it as a string")
        : _ ("write a number in digits, as in -1234 or 12.5, or read it as a string"));
  switch (type->kind)
    {
    case PST_TYPE_BOOL:
      return _ ("write true or false, yes or no, or 1 or 0");
    case PST_TYPE_BINARY:
      return _ ("write two hexadecimal digits for each byte");
    case PST_TYPE_GUID:
      return _ ("write 32 hexadecimal digits, as in 6f9619ff-8b86-d011-b42d-00c04fc964ff");
    case PST_TYPE_TIME:
      return find_cause (TIMES, text, _ ("write a time as in 17:05:00, or read it with a Format"));
    case PST_TYPE_DATE:
      return find_cause (DATES, text,
                         _ ("write a date as in 2024-03-01, or read it with a Format"));
    default:
      return find_cause (
        DATES, text,
        _ ("write a date and time as in 2024-03-01 17:05:00, or read it with a Format"));
    }
}

static const char *
advise_on_truncation (const PstType *type, PstText text)
{
  if (pst_type_get_storage (type) == PST_STORAGE_TEXT)
    return _ ("it is too long; give the type a greater length, or none");
  if (pst_type_is_float (type))
    return _ ("it is so small that it would become zero; use float64 or a string");
  if (pst_type_is_integer (type))
    return _ ("its fraction would be lost; use a decimal or float64");
  if (pst_type_is_number (type))
    return _ ("digits after the point would be lost; use a decimal with a greater scale");
  if (!pst_parses_as (PST_TYPE_TIMESTAMP, text) && pst_parses_as (PST_TYPE_TIMESTAMPTZ, text))
    return _ ("its offset from UTC would be lost; use timestamptz");
  if (type->kind == PST_TYPE_DATE)
    return _ ("its time of day would be lost; use timestamp");
  if (type->kind == PST_TYPE_TIME
      && (memchr (text.data, '+', text.size) != NULL || memchr (text.data, '-', text.size) != NULL))
    return _ ("its offset from UTC would be lost; read it as a string");
  return _ (
    "digits of its second would be lost; allow more of them (7 at most), or read it as a string");
}

static char *
format_limit (const PstType *type, PstInt128 limit)
{
  PstValue value = { .type = pst_type_decimal (PST_MAX_PRECISION, type->scale),
                     .datum.wide = limit };

  return pst_value_to_string (&value);
}

static char *
advise_on_overflow (const PstType *type)
{
  g_autofree char *least = NULL;
  g_autofree char *greatest = NULL;
  PstInt128 minimum, maximum;

  if (pst_type_is_temporal (type))
    return g_strdup (_ ("in UTC it lies outside the years 1 to 9999; read it as a string"));
  if (pst_type_is_float (type))
    return g_strdup (_ ("it is too large; use a wider type or a string"));
  pst_type_get_range (type, &minimum, &maximum);
  least = format_limit (type, minimum);
  greatest = format_limit (type, maximum);
  return g_strdup_printf (_ ("the type holds %s to %s; use a wider one"), least, greatest);
}

char *
pst_parse_explain (const PstType *type, PstText text, PstFaultKind fault)
{
  g_autofree char *value = pst_text_quote (text);
  g_autofree char *name = pst_type_to_string (type);
  g_autofree char *advice = NULL;

  text = pst_text_trim (text);
  if (fault == PST_FAULT_ENCODING)
    return g_strdup_printf (_ ("%s is not valid UTF-8; check the encoding of the text"), value);
  if (fault != PST_FAULT_OVERFLOW && fault != PST_FAULT_TRUNCATION)
    return g_strdup_printf (_ ("%s is not a valid %s: %s"), value, name,
                            advise_on_conversion (type, text));
  advice = fault == PST_FAULT_OVERFLOW ? advise_on_overflow (type)
                                       : g_strdup (advise_on_truncation (type, text));
  return g_strdup_printf (_ ("%s does not fit %s: %s"), value, name, advice);
}
