/* Conversions among dates and times, and between them and numbers: days from 1899-12-30, or for
 * DT_FILETIME, ticks from 1601. */

#include "config.h"

#include <math.h>
#include <time.h>

#include "data/pst-calendar.h"
#include "expression/pst-casts.h"

#define MILLISECONDS_PER_DAY 86400000

static gint64
get_new_year (int year)
{
  return pst_days_from_civil (year, 1, 1) * PST_TICKS_PER_DAY;
}

gint64
pst_type_get_earliest (const PstType *type)
{
  return get_new_year (type->ssis == PST_SSIS_DBTIMESTAMP ? 1753
                       : type->ssis == PST_SSIS_FILETIME  ? 1601
                       : type->ssis == PST_SSIS_DATE      ? 100
                                                          : 1);
}

gint64
pst_step_call_get_now (const PstStepCall *call, gboolean is_local)
{
  _Atomic gint64 *clock_us = call->frame->evaluation->clock_us;
  gint64 unset = 0;
  struct tm parts = { 0 };
  time_t seconds;

  if (atomic_load (clock_us) == 0)
    atomic_compare_exchange_strong (clock_us, &unset, g_get_real_time ());
  seconds = atomic_load (clock_us) / G_USEC_PER_SEC;
  if (is_local)
    localtime_r (&seconds, &parts);
  return get_new_year (1970) + atomic_load (clock_us) / 1000 * PST_TICKS_PER_MILLISECOND
         + parts.tm_gmtoff * PST_TICKS_PER_SECOND;
}

static gboolean
lacks_date (const PstType *from, const PstType *to)
{
  return from->kind == PST_TYPE_TIME && to->kind != PST_TYPE_TIME;
}

/* A cast to a type without fractions of a second is there to drop them. */
static gboolean
reports_cuts (const PstType *to, PstConversion how)
{
  return how == PST_CONVERSION_DECLARED
         || (to->kind != PST_TYPE_DATE && to->ssis != PST_SSIS_DBTIME && to->ssis != PST_SSIS_DATE);
}

static gint64
get_checked_earliest (const PstType *to, PstConversion how)
{
  return how >= PST_CONVERSION_CAST ? pst_type_get_earliest (to) : 0;
}

static void
date_to_ticks (PstStepCall *call)
{
  const gint64 *days = call->operands[0].vector.integers;
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  for (gsize row = 0; row < n_rows; row++)
    out[row] = (gint64) ((guint64) days[row] * PST_TICKS_PER_DAY);
}

static void
convert_moments (PstStepCall *call)
{
  const PstOperand in = call->operands[0];
  const PstType from = *in.type;
  const PstType to = call->step->type;
  const gboolean reports = reports_cuts (&to, call->step->variant);
  const guint64 earliest = get_checked_earliest (&to, call->step->variant);
  const guint64 factor = from.kind == PST_TYPE_DATE ? PST_TICKS_PER_DAY : 1;
  const guint64 unit = to.scale < from.scale ? pst_power_of_ten (PST_MAX_TIME_SCALE - to.scale) : 1;
  const guint64 today = lacks_date (&from, &to) ? pst_step_call_get_now (call, TRUE)
                                                    / PST_TICKS_PER_DAY * PST_TICKS_PER_DAY
                                                : 0;
  const gsize n_rows = call->n_rows;
  const PstVector out = { .data = pst_step_call_allocate (call, pst_type_get_storage (&to)) };

  for (gsize row = 0; row < n_rows; row++)
    {
      PstInt128 instant = from.kind == PST_TYPE_TIMESTAMPTZ ? in.vector.wides[row] : 0;
      guint64 ticks = from.kind == PST_TYPE_TIMESTAMPTZ
                        ? (guint64) pst_instant_get_utc_ticks (instant)
                        : (guint64) in.vector.integers[row] * factor + today;
      guint64 cut = to.kind == PST_TYPE_DATE ? ticks % PST_TICKS_PER_DAY
                    : unit > 1               ? ticks % unit
                                             : 0;

      ticks -= cut;
      if (to.kind == PST_TYPE_TIMESTAMPTZ)
        out.wides[row] =
          pst_instant_pack ((gint64) ticks, pst_instant_get_offset_minutes (instant));
      else
        out.integers[row] = (gint64) (to.kind == PST_TYPE_DATE   ? ticks / PST_TICKS_PER_DAY
                                      : to.kind == PST_TYPE_TIME ? ticks % PST_TICKS_PER_DAY
                                                                 : ticks);
      if (G_UNLIKELY (ticks < earliest || (reports && cut != 0))
          && !pst_step_call_is_null (call, row))
        pst_step_call_fault_conversion (
          call, row, ticks < earliest ? PST_FAULT_OVERFLOW : PST_FAULT_TRUNCATION);
    }
}

/* Before the epoch, the fraction still counts forward from midnight. */
static gint64
read_serial (double serial)
{
  double days = trunc (serial);

  if (fabs (days) > PST_LAST_DAY)
    return -1;
  return (pst_days_from_civil (1899, 12, 30) + (gint64) days) * PST_TICKS_PER_DAY
         + llrint (fabs (serial - days) * MILLISECONDS_PER_DAY) * PST_TICKS_PER_MILLISECOND;
}

static void
number_to_moment (PstStepCall *call)
{
  const PstOperand *in = call->operands;
  const gint64 earliest = pst_type_get_earliest (&call->step->type);
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstInt128 ticks = earliest;

      if (!pst_step_call_is_null (call, row))
        ticks = in->vector.storage == PST_STORAGE_REAL ? read_serial (in->vector.reals[row])
                                                       : earliest + pst_operand_get_exact (in, row);
      out[row] = (gint64) ticks;
      if (ticks < earliest || ticks >= PST_END_OF_TIME)
        pst_step_call_fault_conversion (call, row, PST_FAULT_OVERFLOW);
    }
}

static void
moment_to_number (PstStepCall *call)
{
  const gint64 *in = call->operands[0].vector.integers;
  const guint64 earliest = pst_type_get_earliest (call->operands[0].type);
  const PstStorage storage = pst_type_get_storage (&call->step->type);
  const PstVector out = { .data = pst_step_call_allocate (call, storage) };

  for (gsize row = 0; row < call->n_rows; row++)
    {
      gint64 days = in[row] / PST_TICKS_PER_DAY - pst_days_from_civil (1899, 12, 30);
      double fraction = (double) (in[row] % PST_TICKS_PER_DAY) / (double) PST_TICKS_PER_DAY;

      if (storage == PST_STORAGE_REAL)
        out.reals[row] = (double) days + (days < 0 ? -fraction : fraction);
      else
        out.integers[row] = (gint64) ((guint64) in[row] - earliest);
    }
}

static PstStep *
convert_from_number (PstCompiler *self, PstStep *operand, const PstType *to, PstConversion how)
{
  const PstType real = pst_type_of (PST_TYPE_FLOAT64);
  PstStep model = { number_to_moment, *to, .cost = 5, .can_fault = TRUE };

  if (to->ssis != PST_SSIS_FILETIME || !pst_type_is_integer (&operand->type))
    {
      operand = pst_compile_conversion (self, operand, &real, PST_CONVERSION_CAST);
      model.type = pst_ssis_type_to_type (PST_DT_DATE);
    }
  return pst_compile_conversion (self, pst_add_conversion (self, operand, &model, how), to, how);
}

PstStep *
pst_convert_time (PstCompiler *self, PstStep *operand, const PstType *to, PstConversion how)
{
  const PstType *from = &operand->type;
  PstStep model = { convert_moments, *to, .cost = 2, .reads_clock = lacks_date (from, to) };
  gboolean is_bounded = get_checked_earliest (to, how) > 0;
  gboolean cuts = to->scale < from->scale || to->kind == PST_TYPE_DATE;

  if (!pst_type_is_temporal (from))
    return convert_from_number (self, operand, to, how);
  if (!pst_type_is_temporal (to))
    {
      model = (PstStep){ moment_to_number,
                         pst_type_of (from->ssis == PST_SSIS_FILETIME ? PST_TYPE_INT64
                                                                      : PST_TYPE_FLOAT64) };
      return pst_compile_conversion (self, pst_add_conversion (self, operand, &model, how), to,
                                     how);
    }
  if (!is_bounded && !cuts && from->kind == to->kind)
    model = (PstStep){ pst_kernel_identity, *to };
  else if (!is_bounded && from->kind == PST_TYPE_DATE && to->kind == PST_TYPE_TIMESTAMP)
    model = (PstStep){ date_to_ticks, *to };
  model.can_fault = is_bounded || (cuts && reports_cuts (to, how));
  return pst_add_conversion (self, operand, &model, how);
}
