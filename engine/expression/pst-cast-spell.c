/* Values to text: as output files spell them, or for a cast, as SSIS does. */

#include "config.h"

#include "data/pst-format-quick.h"
#include "expression/pst-casts.h"
#include "expression/pst-text-kernels.h"

#define TICKS_PER_MINUTE (60 * PST_TICKS_PER_SECOND)

static char *
spell_two_digits (char before, gint64 number, char *out)
{
  *out = before;
  return pst_quick_write_last (pst_digits_split (number), 2, out + 1);
}

/* As in the United States: 4/5/2017 7:08:09 AM, without the time at midnight. */
static char *
spell_local_date (gint64 ticks, char *out)
{
  gint64 seconds = ticks % PST_TICKS_PER_DAY / PST_TICKS_PER_SECOND;
  int year, month, day;

  pst_civil_from_days (ticks / PST_TICKS_PER_DAY, &year, &month, &day);
  out = stpcpy (pst_format_integer_quick (month, out), "/");
  out = stpcpy (pst_format_integer_quick (day, out), "/");
  out = pst_quick_write_last (pst_digits_split (year), 4, out);
  if (seconds == 0)
    return out;
  out = pst_format_integer_quick ((seconds / 3600 + 11) % 12 + 1, stpcpy (out, " "));
  out = spell_two_digits (':', seconds % 60, spell_two_digits (':', seconds / 60 % 60, out));
  return stpcpy (out, seconds / 3600 < 12 ? " AM" : " PM");
}

static char *
spell_timestamp (const PstType *type, gint64 ticks, char *out)
{
  switch (type->ssis)
    {
    case PST_SSIS_DATE:
      return spell_local_date (ticks, out);
    case PST_SSIS_FILETIME:
      out = pst_format_timestamp_quick (ticks, 3, FALSE, out);
      out[-4] = ':';
      return out;
    case PST_SSIS_DBTIMESTAMP:
      if (ticks % PST_TICKS_PER_SECOND == 0)
        return pst_format_timestamp_quick (ticks, 0, FALSE, out);
      return stpcpy (pst_format_timestamp_quick (ticks, PST_MAX_TIME_SCALE, FALSE, out), "00");
    default:
      return pst_format_timestamp_quick (ticks, type->scale, type->free_scale, out);
    }
}

static char *
spell_instant (const PstType *type, PstInt128 instant, char *out)
{
  int offset = pst_instant_get_offset_minutes (instant);

  out =
    spell_timestamp (type, pst_instant_get_utc_ticks (instant) + offset * TICKS_PER_MINUTE, out);
  out = spell_two_digits (offset < 0 ? '-' : '+', ABS (offset) / 60, stpcpy (out, " "));
  return spell_two_digits (':', ABS (offset) % 60, out);
}

static inline char *
drop_leading_zero (char *start, char *end)
{
  start += *start == '-';
  if (*start != '0' || end - start == 1)
    return end;
  memmove (start, start + 1, end - start - 1);
  return end - 1;
}

char *
pst_spell (const PstType *type, PstDatum datum, char *out)
{
  char *end;

  switch (pst_ssis_type_of (type))
    {
    case PST_DT_BOOL:
      return stpcpy (out, datum.integer ? "True" : "False");
    case PST_DT_NUMERIC:
      return drop_leading_zero (out, pst_format (type, datum, out));
    case PST_DT_DBTIMESTAMPOFFSET:
      return spell_instant (type, datum.wide, out);
    case PST_DT_GUID:
      end = pst_format (type, datum, stpcpy (out, "{"));
      for (; out < end; out++)
        *out = (char) (*out - g_ascii_islower (*out) * ('a' - 'A'));
      return stpcpy (end, "}");
    default:
      return type->kind == PST_TYPE_TIMESTAMP ? spell_timestamp (type, datum.integer, out)
                                              : pst_format (type, datum, out);
    }
}

PST_ALWAYS_INLINE char *
spell_row (const PstOperand *in, PstTypeKind family, gboolean is_cast, gsize row, char *out)
{
  const PstType *type = in->type;
  char *end;

  switch (family)
    {
    case PST_TYPE_INT64:
      return pst_format_integer_quick (in->vector.integers[row], out);
    case PST_TYPE_DECIMAL:
      end = pst_format_decimal_quick (in->vector.integers[row], type->scale, out);
      return is_cast && type->ssis == PST_SSIS_USUAL ? drop_leading_zero (out, end) : end;
    case PST_TYPE_FLOAT64:
      return pst_format_float_quick (in->vector.reals[row], out);
    case PST_TYPE_DATE:
      return pst_format_date_quick (in->vector.integers[row], out);
    case PST_TYPE_TIMESTAMP:
      if (is_cast)
        return spell_timestamp (type, in->vector.integers[row], out);
      return pst_format_timestamp_quick (in->vector.integers[row], type->scale, type->free_scale,
                                         out);
    case PST_TYPE_BINARY:
      return pst_format_binary (in->vector.texts[row], out);
    default:
      return (is_cast ? pst_spell : pst_format) (type, pst_vector_get (&in->vector, type, row),
                                                 out);
    }
}

PST_ALWAYS_INLINE void
spell_rows (PstStepCall *call, PstTypeKind family)
{
  const PstOperand in = call->operands[0];
  const gboolean is_cast = call->step->variant == PST_CONVERSION_CAST;
  const gsize limit = call->step->type.length > 0 ? call->step->type.length : G_MAXSIZE;
  PstTextWriter writer = PST_TEXT_WRITER_INIT (call);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      char *end = pst_text_writer_reserve (
        &writer, family == PST_TYPE_BINARY ? 2 * in.vector.texts[row].size : PST_SPELLING_MAX_SIZE);

      if (!pst_step_call_is_null (call, row))
        end = spell_row (&in, family, is_cast, row, end);
      out[row] = pst_text_writer_finish (&writer, end);
      if (G_LIKELY (out[row].size <= limit))
        continue;
      /* The start of a number would be another number. */
      out[row].size = limit;
      pst_step_call_fault_conversion (
        call, row, pst_type_is_number (in.type) ? PST_FAULT_OVERFLOW : PST_FAULT_TRUNCATION);
    }
}

void
pst_kernel_spell (PstStepCall *call)
{
  const PstOperand *in = call->operands;
  const PstTypeKind kind = in->type->kind;

  if (pst_type_is_integer (in->type) && pst_operand_is_narrow (in))
    spell_rows (call, PST_TYPE_INT64);
  else if (kind == PST_TYPE_DECIMAL && pst_operand_is_narrow (in))
    spell_rows (call, PST_TYPE_DECIMAL);
  else if (kind == PST_TYPE_FLOAT64)
    spell_rows (call, PST_TYPE_FLOAT64);
  else if (kind == PST_TYPE_DATE)
    spell_rows (call, PST_TYPE_DATE);
  else if (kind == PST_TYPE_TIMESTAMP)
    spell_rows (call, PST_TYPE_TIMESTAMP);
  else if (kind == PST_TYPE_BINARY)
    spell_rows (call, PST_TYPE_BINARY);
  else
    spell_rows (call, PST_TYPE_GUID);
}
