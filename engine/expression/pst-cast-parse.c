/* Text to values. The usual spellings take the quick readers, the rest pst_parse(); a cast adds
 * the forms that SSIS reads and refuses those that it does not. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <stdio.h>

#include "data/pst-notation.h"
#include "data/pst-parse-quick.h"
#include "data/pst-parse.h"
#include "expression/pst-casts.h"

#define MAX_RESPELLED_SIZE 64

static gboolean
is_word (PstText text, const char *word)
{
  return text.size == strlen (word) && g_ascii_strncasecmp (text.data, word, text.size) == 0;
}

static gsize
count_digits (PstText text, gsize from)
{
  gsize end = from;

  while (end < text.size && g_ascii_isdigit (text.data[end]))
    end++;
  return end - from;
}

static PstFaultKind
cast_to_bool (PstText text, PstDatum *datum)
{
  const PstType real = pst_type_of (PST_TYPE_FLOAT64);
  PstDatum number = { .real = is_word (text, "true") };

  if (number.real == 0 && !is_word (text, "false")
      && pst_parse (&real, text, NULL, &number) != PST_FAULT_NONE)
    return PST_FAULT_CONVERSION;
  datum->integer = number.real != 0;
  return PST_FAULT_NONE;
}

/* Rewrites 4/5/2017, a colon before the fraction and a blank after the offset's sign. */
static PstText
respell_moment (const PstType *type, PstText text, char *out)
{
  gsize month = count_digits (text, 0);
  gsize day = count_digits (text, month + 1);
  gsize year = month + day + 2;
  guint n_colons = 0;
  char *end = out;
  gsize i = 0;

  if ((type->ssis == PST_SSIS_DBTIMESTAMP || type->ssis == PST_SSIS_DATE) && month <= 2
      && count_digits (text, year) == 4 && text.data[month] == '/' && text.data[year - 1] == '/')
    {
      end = mempcpy (mempcpy (mempcpy (end, text.data + year, 4), "/", 1), text.data, year - 1);
      i = year + 4;
    }
  for (; i < text.size; i++)
    {
      char character = text.data[i];

      n_colons += character == ':';
      if (character == ':' && n_colons == 3 && type->ssis == PST_SSIS_FILETIME)
        character = '.';
      if (character != ' ' || n_colons == 0 || (end[-1] != '+' && end[-1] != '-'))
        *end++ = character;
    }
  return (PstText){ out, end - out };
}

static PstFaultKind
cast_to_moment (const PstType *type, PstText text, PstDatum *datum)
{
  char padded[MAX_RESPELLED_SIZE + 2 * PST_PADDING] = { 0 };
  PstFaultKind fault;

  if (text.size > MAX_RESPELLED_SIZE || count_digits (text, 0) > 4)
    return PST_FAULT_CONVERSION;
  fault = pst_parse (type, respell_moment (type, text, padded + PST_PADDING), NULL, datum);
  return fault == PST_FAULT_TRUNCATION && type->kind == PST_TYPE_DATE ? PST_FAULT_NONE : fault;
}

static PstFaultKind
cast_text (const PstType *type, PstText text, PstArena *arena, PstDatum *datum)
{
  PstFaultKind fault;

  text = pst_text_trim (text);
  if (type->kind == PST_TYPE_BOOL)
    return cast_to_bool (text, datum);
  if (pst_type_is_temporal (type))
    return cast_to_moment (type, text, datum);
  if (type->kind == PST_TYPE_GUID && text.size != strlen ("{00000000-0000-0000-0000-000000000000}"))
    return PST_FAULT_CONVERSION;
  if (pst_type_is_integer (type)
      && (memchr (text.data, 'e', text.size) != NULL || memchr (text.data, 'E', text.size) != NULL))
    return PST_FAULT_CONVERSION;
  fault = pst_parse (type, text, arena, datum);
  return fault == PST_FAULT_TRUNCATION && type->precision > 0 ? PST_FAULT_NONE : fault;
}

/* Windows puts a time without a date on the day from which it counts. */
static gboolean
read_bare_time (const PstType *type, PstText text, PstDatum *datum)
{
  const PstType time = pst_type_of (PST_TYPE_TIME);

  if (type->kind != PST_TYPE_TIMESTAMP || pst_parse (&time, text, NULL, datum) != PST_FAULT_NONE)
    return FALSE;
  datum->integer += pst_days_from_civil (1899, 12, 30) * PST_TICKS_PER_DAY;
  return TRUE;
}

/* A date may also have one of the forms that every locale reads. */
static PstFaultKind
read_text (const PstStep *step, PstText text, PstArena *arena, PstDatum *datum)
{
  if (step->data != NULL)
    {
      PstFaultKind fault = pst_notation_parse (step->data, text, arena, datum);

      if (fault != PST_FAULT_CONVERSION || !pst_type_is_temporal (&step->type))
        return fault;
      if (read_bare_time (&step->type, text, datum))
        return PST_FAULT_NONE;
    }
  return (step->variant == PST_CONVERSION_CAST ? cast_text : pst_parse) (&step->type, text, arena,
                                                                         datum);
}

static void
report (PstStepCall *call, gsize row, PstFaultKind fault)
{
  const PstType *type = &call->step->type;
  const PstText text = call->operands[0].vector.texts[row];
  const gboolean is_cast = call->step->variant == PST_CONVERSION_CAST;
  g_autofree char *reason = NULL;

  if (pst_step_call_fault_hushed (call, row, fault))
    return;
  if (is_cast && type->kind == PST_TYPE_BOOL)
    reason = g_strdup_printf (_ ("%s cannot be cast to DT_BOOL; write true, false or a number"),
                              pst_step_call_spell (call, 0, row));
  else if (is_cast && type->kind == PST_TYPE_GUID)
    reason = g_strdup_printf (_ ("%s cannot be cast to DT_GUID; write it with braces, as in "
                                 "{6F9619FF-8B86-D011-B42D-00C04FC964FF}"),
                              pst_step_call_spell (call, 0, row));
  else if (call->step->data != NULL)
    reason = pst_notation_explain (call->step->data, text, fault);
  else
    reason = pst_parse_explain (type, text, fault);
  pst_step_call_fault_aloud (call, row, fault, "%s", reason);
}

static void
parse_row (PstStepCall *call, gsize row)
{
  const PstType *type = &call->step->type;
  PstDatum datum = { .wide = 0 };
  PstFaultKind fault;

  if (pst_step_call_is_null (call, row))
    {
      pst_step_call_set_null (call, row);
      return;
    }
  fault = read_text (call->step, call->operands[0].vector.texts[row],
                     pst_step_call_get_arena (call), &datum);
  if (type->kind == PST_TYPE_DECIMAL && call->result.storage == PST_STORAGE_INTEGER
      && datum.wide != (gint64) datum.wide)
    call->result = pst_vector_widen (&call->result, pst_step_call_get_arena (call), call->n_rows);
  pst_vector_set (&call->result, type, row, datum);
  /* SSIS itself leaves it to SQL Server to refuse the years before 1753. */
  if (type->kind == PST_TYPE_TIMESTAMP && fault <= PST_FAULT_TRUNCATION
      && (call->step->data == NULL || type->ssis != PST_SSIS_DBTIMESTAMP)
      && datum.integer < pst_type_get_earliest (type))
    pst_step_call_fault_conversion (call, row, PST_FAULT_OVERFLOW);
  else if (fault != PST_FAULT_NONE)
    report (call, row, fault);
}

/* Only true and false, in any case: a cast and a declared type differ on the other words. */
static inline gboolean
parse_bool_quick (PstText text, gint64 *value)
{
  const guint64 word = pst_word_load (text.data) | PST_EACH_BYTE (0x20);

  *value = text.size == strlen ("true");
  return (*value & ((guint32) word == (guint32) pst_word_load ("true   ")))
         | ((text.size == strlen ("false")) & (word << 24 == pst_word_load ("false  ") << 24));
}

PST_ALWAYS_INLINE gboolean
parse_quickly (PstTypeKind family, PstText text, guint scale, gint64 *value)
{
  switch (family)
    {
    case PST_TYPE_BOOL:
      return parse_bool_quick (text, value);
    case PST_TYPE_INT64:
      return pst_parse_integer_quick (text, value);
    case PST_TYPE_DECIMAL:
      return pst_parse_decimal_quick (text, scale, value);
    case PST_TYPE_FLOAT64:
      return pst_parse_float_quick (text, (double *) value);
    case PST_TYPE_DATE:
      return pst_parse_date_quick (text, value);
    case PST_TYPE_TIME:
      return pst_parse_time_quick (text, scale, value);
    default:
      return pst_parse_timestamp_quick (text, scale, value);
    }
}

/* Returns how many rows it did: all, unless a decimal made the result WIDE. */
PST_ALWAYS_INLINE gsize
parse_narrow (PstStepCall *call, PstTypeKind family)
{
  const PstType type = call->step->type;
  const PstText *texts = call->operands[0].vector.texts;
  const gsize n_rows = call->n_rows;
  gint64 *out = call->result.integers;
  gint64 minimum = family == PST_TYPE_TIMESTAMP ? pst_type_get_earliest (&type) : G_MININT64;
  gint64 maximum = G_MAXINT64;

  if (family == PST_TYPE_INT64 || family == PST_TYPE_DECIMAL)
    pst_type_get_narrow_range (&type, &minimum, &maximum);
  for (gsize row = 0; row < n_rows; row++)
    {
      gint64 value;

      if (G_LIKELY (parse_quickly (family, texts[row], type.scale, &value) && value >= minimum
                    && value <= maximum))
        {
          out[row] = value;
          continue;
        }
      parse_row (call, row);
      if (call->result.storage == PST_STORAGE_WIDE)
        return row + 1;
    }
  return n_rows;
}

void
pst_kernel_parse (PstStepCall *call)
{
  const PstType *type = &call->step->type;
  const PstNotation *notation = call->step->data;
  gsize row = 0;

  pst_step_call_allocate (call,
                          type->precision > 0 ? PST_STORAGE_INTEGER : pst_type_get_storage (type));
  if (pst_type_is_integer (type))
    row = parse_narrow (call, PST_TYPE_INT64);
  else if (type->kind == PST_TYPE_BOOL)
    row = parse_narrow (call, PST_TYPE_BOOL);
  else if (notation != NULL && notation->point != '.' && pst_type_is_number (type))
    row = 0; /* the quick readers would take a thousands mark for the point */
  else if (type->precision > 0)
    row = parse_narrow (call, PST_TYPE_DECIMAL);
  else if (type->kind == PST_TYPE_FLOAT64)
    row = parse_narrow (call, PST_TYPE_FLOAT64);
  else if (type->kind == PST_TYPE_DATE)
    row = parse_narrow (call, PST_TYPE_DATE);
  else if (type->kind == PST_TYPE_TIME)
    row = parse_narrow (call, PST_TYPE_TIME);
  else if (type->kind == PST_TYPE_TIMESTAMP)
    row = parse_narrow (call, PST_TYPE_TIMESTAMP);
  for (; row < call->n_rows; row++)
    parse_row (call, row);
}
