/* Numbers under a Locale or a Format such as "#,##0.00 €". Reading asks only that the text can mean
 * one number: its thousands marks must stand in the right places, but may be left out. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "data/pst-notation-private.h"
#include "data/pst-parse-private.h"
#include "pst-error.h"

#define GROUP_SIZE 3
#define PERCENT_DIGITS 2

/* The text around the digits. */
typedef struct
{
  PstText before, after;
} Affixes;

typedef struct
{
  PstPattern base;
  gboolean has_format;
  gboolean has_groups;
  gboolean is_percent;
  int min_whole, min_fraction, max_fraction;
  Affixes positive, negative;
  Affixes bare_positive, bare_negative; /* without blanks at their ends */
  gboolean has_negative;
} Pattern;

/* Also without no-break spaces. */
static PstText
trim (PstText text)
{
  for (gsize size = 0; size != text.size;)
    {
      size = text.size;
      text = pst_text_trim (text);
      pst_text_take_start (&text, "\u00A0");
      pst_text_take_end (&text, "\u00A0");
      pst_text_take_end (&text, "\u202F");
    }
  return text;
}

static gboolean
take_affix (PstText *text, PstText affix, gboolean is_at_end)
{
  if (text->size < affix.size
      || memcmp (text->data + (is_at_end ? text->size - affix.size : 0), affix.data, affix.size)
           != 0)
    return FALSE;
  *text = trim ((PstText){ text->data + (is_at_end ? 0 : affix.size), text->size - affix.size });
  return TRUE;
}

static gboolean
take_minus (PstText *text)
{
  return pst_text_take (text, '-') || pst_text_take_start (text, PST_MINUS_SIGN);
}

/* Leaves the digits. Returns how many signs of a negative number there were. */
static guint
take_decoration (const Pattern *self, PstText *text, gboolean *has_affixes)
{
  PstText rest = *text;
  guint n_signs = 0;

  if (self->has_negative && take_affix (&rest, self->bare_negative.before, FALSE)
      && take_affix (&rest, self->bare_negative.after, TRUE))
    {
      *text = rest;
      *has_affixes = TRUE;
      return 1;
    }
  if (text->size > 2 && text->data[0] == '(' && text->data[text->size - 1] == ')')
    {
      *text = (PstText){ text->data + 1, text->size - 2 };
      n_signs++;
    }
  if (!pst_text_take (text, '+'))
    n_signs += take_minus (text);
  n_signs += pst_text_take_end (text, "-");
  *text = trim (*text);
  *has_affixes = take_affix (text, self->bare_positive.before, FALSE);
  *has_affixes &= take_affix (text, self->bare_positive.after, TRUE);
  return n_signs + take_minus (text) + pst_text_take_end (text, "-");
}

/* Programs disagree on which blank and which apostrophe it is. */
static gboolean
take_thousands_mark (const Pattern *self, PstText *text)
{
  const char *mark = self->base.locale->thousands_mark;

  if (!self->has_groups && self->has_format)
    return FALSE;
  return pst_text_take_start (text, mark) || pst_text_take (text, ' ')
         || pst_text_take_start (text, "\u00A0") || pst_text_take_start (text, "\u202F")
         || (g_str_equal (mark, "’") && pst_text_take (text, '\''));
}

static char *
copy_whole_digits (const Pattern *self, PstText *text, char *out)
{
  PstText group = pst_text_take_digits (text);
  gboolean is_first = TRUE;

  for (; take_thousands_mark (self, text); is_first = FALSE)
    {
      if (is_first ? group.size == 0 || group.size > GROUP_SIZE || group.data[0] == '0'
                   : group.size != GROUP_SIZE && group.size != self->base.locale->upper_group_size)
        return NULL;
      out = mempcpy (out, group.data, group.size);
      group = pst_text_take_digits (text);
    }
  return is_first || group.size == GROUP_SIZE ? mempcpy (out, group.data, group.size) : NULL;
}

static char *
read_number (const PstPattern *pattern, PstText text, char *out)
{
  const Pattern *self = (const Pattern *) pattern;
  gboolean has_affixes;
  guint n_signs = take_decoration (self, &text, &has_affixes);
  PstText fraction;

  /* Without its sign, 0.5 could be a half or half a per cent. */
  if (n_signs > 1 || (self->is_percent && !has_affixes))
    return NULL;
  *out = '-';
  out = copy_whole_digits (self, &text, out + n_signs);
  if (out == NULL)
    return NULL;
  if (pst_text_take (&text, pattern->locale->point))
    {
      fraction = pst_text_take_digits (&text);
      *out++ = '.';
      out = mempcpy (out, fraction.data, fraction.size);
    }
  if (text.size > 0 && (self->is_percent || g_ascii_tolower (text.data[0]) != 'e'))
    return NULL;
  return self->is_percent ? g_stpcpy (out, "e-2") : mempcpy (out, text.data, text.size);
}

/* A plain number without its sign and the zeros at both ends. */
typedef struct
{
  char digits[PST_RESPELT_MAX_SIZE];
  int n_digits;
  int n_whole; /* where the point is; may lie outside the digits */
} Digits;

static void
split_digits (const char *plain, Digits *out)
{
  gboolean is_whole = TRUE;

  out->n_digits = out->n_whole = 0;
  for (plain += *plain == '-'; *plain != '\0' && *plain != 'e'; plain++)
    if (*plain == '.')
      is_whole = FALSE;
    else if (*plain == '0' && out->n_digits == 0)
      out->n_whole -= !is_whole;
    else
      {
        out->digits[out->n_digits++] = *plain;
        out->n_whole += is_whole;
      }
  if (*plain == 'e')
    out->n_whole += (int) strtol (plain + 1, NULL, 10);
  while (out->n_digits > 0 && out->digits[out->n_digits - 1] == '0')
    out->n_digits--;
}

/* Counted from the first digit of the fraction; whole digits have negative places. */
static char
get_digit (const Digits *number, int place)
{
  int index = number->n_whole + place;

  return index >= 0 && index < number->n_digits ? number->digits[index] : '0';
}

static void
write_digits (const Pattern *self, const Digits *number, GString *out)
{
  const PstLocale *locale = self->base.locale;
  int n_fraction =
    CLAMP (number->n_digits - number->n_whole, self->min_fraction, self->max_fraction);

  for (int n_left = MAX (MAX (number->n_whole, self->min_whole), n_fraction == 0); n_left-- > 0;)
    {
      g_string_append_c (out, get_digit (number, -n_left - 1));
      if (self->has_groups && n_left >= GROUP_SIZE
          && (n_left - GROUP_SIZE) % locale->upper_group_size == 0)
        g_string_append (out, locale->thousands_mark);
    }
  if (n_fraction > 0)
    g_string_append_c (out, locale->point);
  for (int place = 0; place < n_fraction; place++)
    g_string_append_c (out, get_digit (number, place));
}

static gboolean
write_number (const PstPattern *pattern, const char *plain, GString *out)
{
  const Pattern *self = (const Pattern *) pattern;
  const Affixes *affixes = *plain == '-' && self->has_negative ? &self->negative : &self->positive;
  Digits number;

  if (!self->has_format)
    {
      for (; *plain != '\0'; plain++)
        g_string_append_c (out, *plain == '.' ? pattern->locale->point : *plain);
      return TRUE;
    }
  split_digits (plain, &number);
  number.n_whole = number.n_digits == 0 ? 0 : number.n_whole + self->is_percent * PERCENT_DIGITS;
  if (*plain == '-' && !self->has_negative)
    g_string_append_c (out, '-');
  g_string_append_len (out, affixes->before.data, (gssize) affixes->before.size);
  write_digits (self, &number, out);
  g_string_append_len (out, affixes->after.data, (gssize) affixes->after.size);
  return number.n_digits - number.n_whole <= self->max_fraction;
}

static gboolean
compile_affix (Pattern *self, const char **format, PstText *affix, PstArena *arena, GError **error)
{
  g_autoptr (GString) literal = g_string_new (NULL);

  while (strchr ("#0;", **format) == NULL && !g_str_has_prefix (*format, ".0")
         && !g_str_has_prefix (*format, ".#"))
    {
      self->is_percent |= **format == '%';
      if (!pst_format_take_literal (format, literal, error))
        return FALSE;
    }
  *affix = (PstText){ pst_arena_copy (arena, literal->str, literal->len), literal->len };
  return TRUE;
}

static gboolean
compile_digits (Pattern *self, const char **format)
{
  const char *start = *format;

  for (; **format == '#' || **format == '0' || **format == ','; (*format)++)
    {
      self->has_groups |= **format == ',';
      self->min_whole += **format == '0';
    }
  /* In "0,00" the comma was meant for a decimal mark. */
  if (self->has_groups && (*format - start <= GROUP_SIZE || (*format)[-GROUP_SIZE - 1] != ','))
    return FALSE;
  if (**format == '.')
    {
      self->min_fraction = (int) strspn (++*format, "0");
      self->max_fraction = self->min_fraction + (int) strspn (*format + self->min_fraction, "#");
      *format += self->max_fraction;
    }
  return *format > start;
}

static gboolean
fail_format (GError **error)
{
  return pst_fail (
    error, _ ("the format of a number is written as in #,##0.00 or 0.## or 0000, with any text "
              "around it in 'quotes'. Its point and comma stand for the marks of the Locale"));
}

static gboolean
compile_section (
  Pattern *self, const char **format, Affixes *affixes, PstArena *arena, GError **error)
{
  if (!compile_affix (self, format, &affixes->before, arena, error))
    return FALSE;
  if (!compile_digits (self, format))
    return fail_format (error);
  return compile_affix (self, format, &affixes->after, arena, error);
}

static gboolean
compile_format (Pattern *self, const char *format, PstArena *arena, GError **error)
{
  Pattern second = { 0 };

  if (!compile_section (self, &format, &self->positive, arena, error))
    return FALSE;
  self->bare_positive = (Affixes){ trim (self->positive.before), trim (self->positive.after) };
  if (*format != ';')
    return *format == '\0' || fail_format (error);
  format++;
  if (!compile_section (&second, &format, &self->negative, arena, error))
    return FALSE;
  self->has_negative = TRUE;
  self->bare_negative = (Affixes){ trim (self->negative.before), trim (self->negative.after) };
  if (*format != '\0')
    return fail_format (error);
  /* Or a positive number would be read as a negative one. */
  return (self->bare_negative.before.size + self->bare_negative.after.size > 0
          && self->bare_negative.before.size >= self->bare_positive.before.size
          && self->bare_negative.after.size >= self->bare_positive.after.size
          && !(pst_texts_are_equal (self->bare_negative.before, self->bare_positive.before)
               && pst_texts_are_equal (self->bare_negative.after, self->bare_positive.after)))
         || pst_fail (error, _ ("the part of the format after the semicolon must mark a negative "
                                "number, as in 0.00;(0.00)"));
}

gboolean
pst_number_pattern_compile (PstNotation *notation,
                            const PstLocale *locale,
                            PstArena *arena,
                            GError **error)
{
  Pattern *self = pst_arena_new (arena, Pattern, 1);

  *self = (Pattern){ { locale, read_number, write_number },
                     notation->options.format != NULL,
                     .bare_positive = { PST_EMPTY_TEXT, PST_EMPTY_TEXT } };
  if (self->has_format && !compile_format (self, notation->options.format, arena, error))
    return FALSE;
  notation->pattern = &self->base;
  notation->point = self->is_percent ? '\0' : locale->point;
  return TRUE;
}
