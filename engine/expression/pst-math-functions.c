/* The functions of numbers. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "data/pst-digits.h"
#include "expression/pst-function-kernels.h"

#define MAX_NARROW_SCALE 18
/* From here on a double has no fraction. */
#define WHOLE_DOUBLES 0x1p52
#define MAX_DOUBLE_EXPONENT 308

/* What to add to a number whose @remainder after dividing by @unit is to be dropped. A macro, so
 * that it works in 64 bits and in 128. */
#define ROUNDING_STEP(function, remainder, unit)                                                   \
  ((function) == PST_MATH_CEILING ? ((remainder) > 0) * (unit) - (remainder)                       \
   : (function) == PST_MATH_FLOOR                                                                  \
     ? -((remainder) < 0) * (unit) - (remainder)                                                   \
     : (((remainder) > ((unit) -1) / 2) - (-(remainder) > ((unit) -1) / 2)) * (unit)               \
         - (remainder))

static void
report_overflow (PstStepCall *call, gsize row)
{
  pst_step_call_fault (call, row, PST_FAULT_OVERFLOW, _ ("the result for %s does not fit %s"),
                       pst_step_call_spell (call, 0, row), pst_step_call_spell_type (call));
}

/* The digits after the point that are kept. */
static inline gint64
get_digits (PstStepCall *call, gsize row)
{
  gint64 digits =
    call->step->variant == PST_MATH_ROUND ? pst_operand_get_integer (&call->operands[1], row) : 0;

  if (G_UNLIKELY (digits < 0))
    pst_step_call_reject_argument (call, row, 1,
                                   _ ("the number of digits of ROUND must be 0 or more"));
  return MAX (digits, 0);
}

static inline double
round_real (double value, gint64 digits)
{
  double power = digits < (gint64) G_N_ELEMENTS (pst_exact_powers_of_ten)
                   ? pst_exact_powers_of_ten[digits]
                   : pow (10, (double) MIN (digits, MAX_DOUBLE_EXPONENT));
  double scaled = value * power;

  /* The addend is the double just below a half, which rounds ties away without a call. */
  return fabs (scaled) >= WHOLE_DOUBLES
           ? value
           : trunc (scaled + copysign (0x1.fffffffffffffp-2, scaled)) / power;
}

PST_VECTORISED void
reshape_reals (PstStepCall *call)
{
  const PstOperand in = call->operands[0];
  const PstMath function = call->step->variant;
  const gboolean is_single = call->step->type.kind == PST_TYPE_FLOAT32;
  const gsize n_rows = call->n_rows;
  double *out = pst_step_call_allocate (call, PST_STORAGE_REAL);

  for (gsize row = 0; row < n_rows; row++)
    {
      double value = pst_operand_get_real (&in, row);

      value = function == PST_MATH_ABS       ? fabs (value)
              : function == PST_MATH_CEILING ? ceil (value)
              : function == PST_MATH_FLOOR   ? floor (value)
                                             : round_real (value, get_digits (call, row));
      out[row] = (is_single ? (float) value : value) + 0.0;
    }
}

PST_ALWAYS_INLINE gboolean
reshape_narrow_by (PstStepCall *call, PstMath function, gint64 unit)
{
  const gint64 *in = call->operands[0].vector.integers;
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);
  gboolean wrong = FALSE;
  gint64 minimum;
  gint64 maximum;

  pst_type_get_narrow_range (&call->step->type, &minimum, &maximum);
  for (gsize row = 0; row < n_rows; row++)
    {
      gint64 value = in[row];
      gint64 remainder = value % unit;

      if (function == PST_MATH_ABS)
        {
          value = (gint64) (value < 0 ? -(guint64) value : (guint64) value);
          wrong |= value < 0;
        }
      else
        wrong |= __builtin_add_overflow (value, ROUNDING_STEP (function, remainder, unit), &value);
      wrong |= (value < minimum) | (value > maximum);
      out[row] = value;
    }
  return !wrong;
}

PST_VECTORISED gboolean
reshape_narrow (PstStepCall *call)
{
  const gboolean is_round = call->step->variant == PST_MATH_ROUND;
  const gint64 scale = call->step->type.scale;
  const gint64 digits = is_round ? call->operands[1].vector.integers[0] : 0;

  if (!pst_operand_is_narrow (call->operands) || scale > MAX_NARROW_SCALE || digits < 0
      || (is_round && call->operands[1].mask != 0))
    return FALSE;
  if (call->step->variant == PST_MATH_ABS)
    return reshape_narrow_by (call, PST_MATH_ABS, 1);
  /* Dividing by a constant is a multiplication. */
  if (digits >= scale)
    return reshape_narrow_by (call, PST_MATH_ROUND, 1);
  if (is_round && scale - digits == 1)
    return reshape_narrow_by (call, PST_MATH_ROUND, 10);
  if (is_round && scale - digits == 2)
    return reshape_narrow_by (call, PST_MATH_ROUND, 100);
  return reshape_narrow_by (call, call->step->variant, (gint64) pst_power_of_ten (scale - digits));
}

static void
reshape_wide (PstStepCall *call)
{
  const PstMath function = call->step->variant;
  const gint64 scale = call->step->type.scale;
  PstInt128 *out = pst_step_call_allocate (call, PST_STORAGE_WIDE);
  PstInt128 minimum;
  PstInt128 maximum;

  pst_type_get_range (&call->step->type, &minimum, &maximum);
  for (gsize row = 0; row < call->n_rows; row++)
    {
      gint64 digits = get_digits (call, row);
      PstInt128 unit = pst_power_of_ten (scale - MIN (digits, scale));
      PstInt128 value =
        pst_step_call_is_null (call, row) ? 0 : pst_operand_get_exact (call->operands, row);
      PstInt128 remainder = value % unit;

      out[row] =
        function == PST_MATH_ABS ? ABS (value) : value + ROUNDING_STEP (function, remainder, unit);
      if (out[row] < minimum || out[row] > maximum)
        report_overflow (call, row);
    }
  pst_step_call_narrow (call);
}

void
pst_kernel_reshape (PstStepCall *call)
{
  if (pst_type_is_float (&call->step->type))
    reshape_reals (call);
  else if (!reshape_narrow (call))
    reshape_wide (call);
}

void
pst_kernel_sign (PstStepCall *call)
{
  const PstOperand in = call->operands[0];
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  if (in.vector.storage == PST_STORAGE_REAL)
    for (gsize row = 0; row < n_rows; row++)
      out[row] = (in.vector.reals[row] > 0) - (in.vector.reals[row] < 0);
  else
    for (gsize row = 0; row < n_rows; row++)
      out[row] = (pst_operand_get_exact (&in, row) > 0) - (pst_operand_get_exact (&in, row) < 0);
}

static void
report_not_finite (PstStepCall *call, gsize row)
{
  const PstMath function = call->step->variant;

  if (function == PST_MATH_SQRT)
    pst_step_call_reject_argument (call, row, 0, _ ("the argument of SQRT must be 0 or more"));
  else if (function == PST_MATH_LN || function == PST_MATH_LOG)
    pst_step_call_reject_argument (call, row, 0, _ ("the argument of LN or LOG must be above 0"));
  else if (function == PST_MATH_POWER
           && (isnan (call->result.reals[row]) || pst_operand_get_real (call->operands, row) == 0))
    pst_step_call_fault (call, row, PST_FAULT_ARGUMENT, _ ("POWER(%s, %s) is not defined"),
                         pst_step_call_spell (call, 0, row), pst_step_call_spell (call, 1, row));
  else
    report_overflow (call, row);
}

void
pst_kernel_math (PstStepCall *call)
{
  const PstOperand in = call->operands[0];
  const PstMath function = call->step->variant;
  const gsize n_rows = call->n_rows;
  double *out = pst_step_call_allocate (call, PST_STORAGE_REAL);

  for (gsize row = 0; row < n_rows; row++)
    {
      double value = pst_operand_get_real (&in, row);

      out[row] = function == PST_MATH_SQUARE ? value * value
                 : function == PST_MATH_SQRT ? sqrt (value)
                 : function == PST_MATH_EXP  ? exp (value)
                 : function == PST_MATH_LN   ? log (value)
                 : function == PST_MATH_LOG
                   ? log10 (value)
                   : pow (value, pst_operand_get_real (&call->operands[1], row));
      if (G_LIKELY (isfinite (out[row])))
        continue;
      if (!pst_step_call_is_null (call, row))
        report_not_finite (call, row);
      out[row] = 0;
    }
}
