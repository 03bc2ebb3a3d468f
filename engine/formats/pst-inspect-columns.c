/* Works out how each column's values are spelt. Every value is tried in a few notations at once; a
 * column that fits several follows what the file's other columns have settled. */

#include "config.h"

#include "data/pst-parse.h"
#include "formats/pst-inspect-private.h"

#define MAX_VALUE_SIZE 80
#define MAX_NULL_WORDS_SIZE 40
#define DATE_SEPARATORS "./-"
#define N_DATE_SEPARATORS 3

typedef enum
{
  STYLE_POINT, /* 1,234.5 */
  STYLE_COMMA, /* 1.234,5 */
  STYLE_SWISS, /* 1'234.5 */
  N_STYLES
} Style;

static const char *const style_locales[] = { "en-US", "de-DE", "de-CH" };
static const char *const date_formats[N_DATE_SEPARATORS][2] = { { "dd.MM.yyyy", "MM.dd.yyyy" },
                                                                { "dd/MM/yyyy", "MM/dd/yyyy" },
                                                                { "dd-MM-yyyy", "MM-dd-yyyy" } };

typedef struct
{
  PstTypeEvidence plain;
  PstTypeEvidence numbers[N_STYLES];
  PstTypeEvidence dates[2]; /* the day first, and the month first */
  gboolean has_values;
  int date_separator; /* its index; this and the currency are those of the first value */
  gunichar currency;
  gboolean is_currency_first;
  char null_words[MAX_NULL_WORDS_SIZE];
} Column;

struct PstColumnJudge
{
  char *respelt;
  const PstNotation *numbers[N_STYLES];
  const PstNotation *dates[N_DATE_SEPARATORS][2];
  guint n_columns;
  Column *columns;
};

PstColumnJudge *
pst_column_judge_new (guint n_columns, PstArena *arena)
{
  PstColumnJudge *self = pst_arena_new0 (arena, PstColumnJudge, 1);
  PstType number = pst_type_of (PST_TYPE_FLOAT64), date = pst_type_of (PST_TYPE_TIMESTAMP);

  self->respelt = pst_arena_alloc (arena, PST_RESPELT_MAX_SIZE);
  self->n_columns = n_columns;
  self->columns = pst_arena_new0 (arena, Column, n_columns);
  for (guint i = 0; i < N_STYLES; i++)
    self->numbers[i] =
      pst_notation_new (&number, &(PstNotationOptions){ style_locales[i] }, arena, NULL);
  for (guint i = 0; i < 2 * N_DATE_SEPARATORS; i++)
    self->dates[i / 2][i % 2] = pst_notation_new (
      &date, &(PstNotationOptions){ .format = date_formats[i / 2][i % 2] }, arena, NULL);
  return self;
}

static void
add_respelt (const PstColumnJudge *self,
             const PstNotation *notation,
             PstTypeEvidence *evidence,
             PstText text)
{
  char *end;

  if (pst_type_evidence_is_text (evidence))
    return;
  end = notation != NULL && text.data[0] != '+'
          ? pst_notation_respell (notation, text, self->respelt)
          : NULL;
  if (end != NULL && end > self->respelt)
    pst_type_evidence_add (evidence, (PstText){ self->respelt, end - self->respelt });
  else
    pst_type_evidence_rule_out (evidence);
}

static gboolean
add_null_word (Column *column, PstText text)
{
  g_autofree char *entry = g_strdup_printf (";%.*s;", (int) text.size, text.data);
  gsize length = strlen (column->null_words);

  return strstr (column->null_words, entry) != NULL
         || g_strlcat (column->null_words, entry + (length > 0), sizeof column->null_words)
              < sizeof column->null_words;
}

/* Copies @text to @bare without a currency sign at either end. Returns the sign, or 0. */
static gunichar
take_currency (PstText *text, char *bare, gboolean *is_first)
{
  const char *end = text->data + text->size;
  const char *places[] = { text->data + (text->data[0] == '-' && text->size > 1),
                           g_utf8_prev_char (end) };

  for (guint i = 0; i < G_N_ELEMENTS (places); i++)
    if (g_unichar_type (g_utf8_get_char (places[i])) == G_UNICODE_CURRENCY_SYMBOL)
      {
        const char *after = g_utf8_next_char (places[i]);
        char *bare_end =
          mempcpy (mempcpy (bare, text->data, places[i] - text->data), after, end - after);

        *is_first = i == 0;
        *text = (PstText){ bare, bare_end - bare };
        return g_utf8_get_char (places[i]);
      }
  return 0;
}

static void
add_other_spellings (const PstColumnJudge *self, Column *column, PstText text)
{
  char bare[MAX_VALUE_SIZE] = "";
  gboolean is_first = FALSE;
  gunichar currency;

  if (!column->has_values)
    for (int i = 0; i < N_DATE_SEPARATORS; i++)
      if (memchr (text.data, DATE_SEPARATORS[i], MIN (text.size, strlen ("31."))) != NULL)
        column->date_separator = i;
  for (guint order = 0; order < 2; order++)
    add_respelt (self,
                 text.size < MAX_VALUE_SIZE ? self->dates[column->date_separator][order] : NULL,
                 &column->dates[order], text);
  currency = text.size < MAX_VALUE_SIZE ? take_currency (&text, bare, &is_first) : 0;
  if (!column->has_values)
    {
      column->currency = currency;
      column->is_currency_first = is_first;
    }
  for (guint style = 0; style < N_STYLES; style++)
    add_respelt (self,
                 currency == column->currency && is_first == column->is_currency_first
                   ? self->numbers[style]
                   : NULL,
                 &column->numbers[style], text);
}

void
pst_column_judge_add (PstColumnJudge *self, guint index, PstText text)
{
  Column *column = &self->columns[index];

  text = pst_text_trim (text);
  if (text.size == 0 || (pst_text_is_null_word (text) && add_null_word (column, text)))
    return;
  pst_type_evidence_add (&column->plain, text);
  add_other_spellings (self, column, text);
  column->has_values = TRUE;
}

static gboolean
fits (const Column *column, Style style)
{
  PstType type = pst_type_evidence_conclude (&column->numbers[style]);

  return pst_type_is_number (&type);
}

/* Digits in groups may be a phone number or a list, so it takes a fraction or a currency. */
static gboolean
shows (const Column *column, Style style)
{
  return fits (column, style) && (column->numbers[style].n_fractions > 0 || column->currency != 0)
         && !fits (column, style == STYLE_COMMA ? STYLE_POINT : STYLE_COMMA);
}

/* The style that @column alone settles, or N_STYLES. */
static Style
find_own_style (const Column *column)
{
  Style style = 0;

  while (style < N_STYLES && !shows (column, style))
    style++;
  return style;
}

/* The style of all the columns that show one, or N_STYLES. */
static Style
find_file_style (const PstColumnJudge *self)
{
  gboolean is_shown[N_STYLES + 1] = { FALSE };

  for (guint i = 0; i < self->n_columns; i++)
    is_shown[find_own_style (&self->columns[i])] = TRUE;
  if (is_shown[STYLE_COMMA])
    return is_shown[STYLE_POINT] || is_shown[STYLE_SWISS] ? N_STYLES : STYLE_COMMA;
  return is_shown[STYLE_SWISS] ? STYLE_SWISS : is_shown[STYLE_POINT] ? STYLE_POINT : N_STYLES;
}

static char *
make_number_format (const Column *column, const PstType *type)
{
  g_autofree char *zeros = g_strnfill (type->scale, '0');
  const char *fraction = pst_type_is_float (type) ? "######" : zeros;
  char sign[8] = "";

  if (column->currency != 0)
    g_unichar_to_utf8 (column->currency, sign);
  return g_strdup_printf ("%s#,##0%s%s%s%s", column->is_currency_first ? sign : "",
                          *fraction != '\0' ? "." : "", fraction,
                          column->currency != 0 && !column->is_currency_first ? " " : "",
                          column->is_currency_first ? "" : sign);
}

/* Thousands commas get a Format, since a Locale would also settle the order of day and month. */
static void
conclude_number (
  const Column *column, Style style, Style file_style, PstType *type, PstInspectedColumn *found)
{
  gboolean is_plain = pst_type_is_number (type);

  if (is_plain && style != STYLE_COMMA)
    return;
  *type = pst_type_evidence_conclude (&column->numbers[style]);
  if (style != file_style && (style != STYLE_POINT || file_style == STYLE_SWISS))
    found->locale = style_locales[style];
  if (style == STYLE_POINT || column->currency != 0)
    found->format = make_number_format (column, type);
}

static void
conclude_date (const Column *column, PstType *type, PstInspectedColumn *found)
{
  PstType types[] = { pst_type_evidence_conclude (&column->dates[0]),
                      pst_type_evidence_conclude (&column->dates[1]) };
  gboolean is_month_first = pst_type_is_temporal (&types[1]);

  if (pst_type_is_temporal (&types[0]) == is_month_first)
    found->has_unsure_dates = is_month_first;
  else
    {
      *type = types[is_month_first];
      found->format = g_strdup (date_formats[column->date_separator][is_month_first]);
    }
}

void
pst_column_judge_conclude (const PstColumnJudge *self, PstInspection *inspection)
{
  Style file_style = find_file_style (self);

  inspection->locale =
    file_style == STYLE_COMMA || file_style == STYLE_SWISS ? style_locales[file_style] : NULL;
  for (guint i = 0; i < self->n_columns; i++)
    {
      const Column *column = &self->columns[i];
      PstInspectedColumn *found = &inspection->columns[i];
      PstType *type = &inspection->types[i];
      Style style =
        file_style < N_STYLES && fits (column, file_style) ? file_style : find_own_style (column);

      pst_inspected_column_clear (found);
      *type = pst_type_evidence_conclude (&column->plain);
      if (style < N_STYLES)
        conclude_number (column, style, file_style, type, found);
      else if (type->kind == PST_TYPE_STRING)
        conclude_date (column, type, found);
      if (type->kind != PST_TYPE_STRING && column->null_words[0] != '\0')
        found->null_text = g_strndup (column->null_words + 1, strlen (column->null_words) - 2);
    }
}

void
pst_inspected_column_clear (PstInspectedColumn *self)
{
  g_free (self->format);
  g_free (self->null_text);
  *self = (PstInspectedColumn){ .width = self->width };
}
