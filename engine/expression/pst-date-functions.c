/* The functions of dates. Each loop is compiled once for every date part, so that it divides by
 * constants and computes no more of the calendar than it needs. The arithmetic is unsigned or
 * checked, because the slot of a NULL row may hold any number. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "data/pst-calendar.h"
#include "expression/pst-casts.h"
#include "expression/pst-function-kernels.h"

#define MONTHS_TO_YEAR_10000 (G_GINT64_CONSTANT (10000) * 12)

/* Calls `loop (call, part)` with a constant part. */
#define PART_CASE(loop, call, part)                                                                \
  case part:                                                                                       \
    loop (call, part);                                                                             \
    break
#define FOR_THE_PART(loop, call)                                                                   \
  switch ((call)->step->variant)                                                                   \
    {                                                                                              \
      PART_CASE (loop, call, PST_PART_YEAR);                                                       \
      PART_CASE (loop, call, PST_PART_QUARTER);                                                    \
      PART_CASE (loop, call, PST_PART_MONTH);                                                      \
      PART_CASE (loop, call, PST_PART_DAY_OF_YEAR);                                                \
      PART_CASE (loop, call, PST_PART_DAY);                                                        \
      PART_CASE (loop, call, PST_PART_WEEK);                                                       \
      PART_CASE (loop, call, PST_PART_WEEKDAY);                                                    \
      PART_CASE (loop, call, PST_PART_HOUR);                                                       \
      PART_CASE (loop, call, PST_PART_MINUTE);                                                     \
      PART_CASE (loop, call, PST_PART_SECOND);                                                     \
    default:                                                                                       \
      loop (call, PST_PART_MILLISECOND);                                                           \
    }

gboolean
pst_date_part_find (PstText name, PstDatePart *part)
{
  static const char *const names[PST_N_PARTS][3] = {
    { "year", "yy", "yyyy" },   { "quarter", "qq", "q" },      { "month", "mm", "m" },
    { "dayofyear", "dy", "y" }, { "day", "dd", "d" },          { "week", "wk", "ww" },
    { "weekday", "dw", "w" },   { "hour", "hh", "hh" },        { "minute", "mi", "n" },
    { "second", "ss", "s" },    { "millisecond", "ms", "ms" },
  };

  for (PstDatePart candidate = 0; candidate < PST_N_PARTS; candidate++)
    for (guint i = 0; i < G_N_ELEMENTS (names[0]); i++)
      if (strlen (names[candidate][i]) == name.size
          && g_ascii_strncasecmp (name.data, names[candidate][i], name.size) == 0)
        {
          *part = candidate;
          return TRUE;
        }
  return FALSE;
}

void
pst_kernel_now (PstStepCall *call)
{
  call->result = pst_vector_new (pst_step_call_get_arena (call), PST_STORAGE_INTEGER, 1);
  call->result.integers[0] = pst_step_call_get_now (call, (gboolean) call->step->variant);
  call->is_scalar = TRUE;
}

/* For the parts from a day downwards, and the week. */
PST_ALWAYS_INLINE gint64
get_unit (PstDatePart part)
{
  return part == PST_PART_WEEK          ? 7 * PST_TICKS_PER_DAY
         : part == PST_PART_HOUR        ? 3600 * PST_TICKS_PER_SECOND
         : part == PST_PART_MINUTE      ? 60 * PST_TICKS_PER_SECOND
         : part == PST_PART_SECOND      ? PST_TICKS_PER_SECOND
         : part == PST_PART_MILLISECOND ? PST_TICKS_PER_MILLISECOND
                                        : PST_TICKS_PER_DAY;
}

PST_ALWAYS_INLINE guint32
get_months (PstDatePart part)
{
  return part == PST_PART_YEAR ? 12 : part == PST_PART_QUARTER ? 3 : 1;
}

static inline guint64
get_ticks (const PstOperand *operand, gboolean is_date, gsize row)
{
  return (guint64) pst_operand_get_integer (operand, row) * (is_date ? PST_TICKS_PER_DAY : 1);
}

/* SSIS computes in steps of 1/300 s, and shows the nearest millisecond. The last moments of the
 * year 9999 stay in it. */
static inline guint64
snap (guint64 ticks)
{
  guint64 fraction = ticks % PST_TICKS_PER_SECOND;
  guint64 steps = (fraction * 300 + PST_TICKS_PER_SECOND / 2) / PST_TICKS_PER_SECOND;

  return MIN (ticks - fraction + (steps * 10 + 1) / 3 * PST_TICKS_PER_MILLISECOND,
              (guint64) PST_END_OF_TIME - 3 * PST_TICKS_PER_MILLISECOND);
}

/* Day 0 is a Monday, and weeks start on Sunday. */
PST_ALWAYS_INLINE gint64
get_part_of_day (guint32 days, PstDatePart part)
{
  int year, month, day;

  pst_civil_from_days (days, &year, &month, &day);
  switch (part)
    {
    case PST_PART_YEAR:
      return year;
    case PST_PART_QUARTER:
      return (month + 2) / 3;
    case PST_PART_MONTH:
      return month;
    case PST_PART_DAY_OF_YEAR:
      return days - pst_days_from_civil (year, 1, 1) + 1;
    case PST_PART_DAY:
      return day;
    case PST_PART_WEEK:
      return (days + 1) / 7 - (pst_days_from_civil (year, 1, 1) + 1) / 7 + 1;
    case PST_PART_WEEKDAY:
      return (days + 1) % 7 + 1;
    default:
      return 0;
    }
}

PST_ALWAYS_INLINE void
extract_rows (PstStepCall *call, PstDatePart part)
{
  const gint64 *restrict in = call->operands[0].vector.integers;
  const gboolean snaps = call->step->kernel == pst_kernel_datepart;
  const gsize n_rows = call->n_rows;
  gint64 *restrict out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  if (call->operands[0].type->kind == PST_TYPE_DATE)
    for (gsize row = 0; row < n_rows; row++)
      out[row] = get_part_of_day ((guint32) in[row], part);
  else
    for (gsize row = 0; row < n_rows; row++)
      {
        guint64 ticks = snaps ? snap (in[row]) : (guint64) in[row];

        if (part < PST_PART_HOUR)
          out[row] = get_part_of_day ((guint32) (ticks / PST_TICKS_PER_DAY), part);
        else
          out[row] = (gint64) (ticks % get_unit (part - 1) / get_unit (part));
      }
}

PST_VECTORISED void
extract (PstStepCall *call)
{
  FOR_THE_PART (extract_rows, call);
}

void
pst_kernel_calendar_part (PstStepCall *call)
{
  extract (call);
}

void
pst_kernel_datepart (PstStepCall *call)
{
  extract (call);
}

/* Returns -1 outside the calendar. A day that the month lacks becomes its last. */
PST_ALWAYS_INLINE gint64
add_parts (guint64 ticks, gint64 count, PstDatePart part)
{
  int year, month, day;
  gint64 sum;

  if (part > PST_PART_MONTH)
    return __builtin_mul_overflow (count, get_unit (part), &sum)
               || __builtin_add_overflow (sum, ticks, &sum)
             ? -1
             : sum;
  pst_civil_from_days ((gint64) (ticks / PST_TICKS_PER_DAY), &year, &month, &day);
  sum = CLAMP (count, G_MININT32, G_MAXINT32) * get_months (part) + (gint64) year * 12 + month - 1;
  if (sum < 12 || sum >= MONTHS_TO_YEAR_10000)
    return -1;
  year = (int) sum / 12;
  month = (int) sum % 12 + 1;
  return pst_days_from_civil (year, month, MIN (day, pst_days_in_month (year, month)))
           * PST_TICKS_PER_DAY
         + (gint64) (ticks % PST_TICKS_PER_DAY);
}

PST_ALWAYS_INLINE void
add_rows (PstStepCall *call, PstDatePart part)
{
  const PstOperand counts = call->operands[0];
  const PstOperand dates = call->operands[1];
  const gboolean is_date = dates.type->kind == PST_TYPE_DATE;
  const gint64 earliest = pst_type_get_earliest (&call->step->type);
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  for (gsize row = 0; row < n_rows; row++)
    {
      guint64 ticks = get_ticks (&dates, is_date, row);

      out[row] =
        add_parts (is_date ? ticks : snap (ticks), pst_operand_get_integer (&counts, row), part);
      if (G_UNLIKELY (out[row] < earliest || out[row] >= PST_END_OF_TIME)
          && !pst_step_call_is_null (call, row))
        pst_step_call_fault (
          call, row, PST_FAULT_OVERFLOW, _ ("DATEADD of %s to %s leaves the years 1753 to 9999"),
          pst_step_call_spell (call, 0, row), pst_step_call_spell (call, 1, row));
    }
}

void
pst_kernel_dateadd (PstStepCall *call)
{
  FOR_THE_PART (add_rows, call);
}

/* How many boundaries of the part lie between the start of the calendar and @ticks. */
PST_ALWAYS_INLINE gint64
count_boundaries (guint64 ticks, PstDatePart part)
{
  int year, month, day;

  if (part > PST_PART_MONTH)
    return (gint64) ((ticks + (part == PST_PART_WEEK ? PST_TICKS_PER_DAY : 0)) / get_unit (part));
  pst_civil_from_days ((gint64) (ticks / PST_TICKS_PER_DAY), &year, &month, &day);
  return ((guint32) year * 12 + month - 1) / get_months (part);
}

PST_ALWAYS_INLINE void
subtract_rows (PstStepCall *call, PstDatePart part)
{
  const PstOperand starts = call->operands[0];
  const PstOperand ends = call->operands[1];
  const gboolean starts_are_dates = starts.type->kind == PST_TYPE_DATE;
  const gboolean ends_are_dates = ends.type->kind == PST_TYPE_DATE;
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  for (gsize row = 0; row < n_rows; row++)
    {
      out[row] = count_boundaries (get_ticks (&ends, ends_are_dates, row), part)
                 - count_boundaries (get_ticks (&starts, starts_are_dates, row), part);
      if (G_UNLIKELY (out[row] != (gint32) out[row]) && !pst_step_call_is_null (call, row))
        pst_step_call_fault (
          call, row, PST_FAULT_OVERFLOW,
          _ ("DATEDIFF from %s to %s does not fit int32; use a larger date part"),
          pst_step_call_spell (call, 0, row), pst_step_call_spell (call, 1, row));
    }
}

void
pst_kernel_datediff (PstStepCall *call)
{
  FOR_THE_PART (subtract_rows, call);
}
