/* Conversions among bool, integers, currency, decimals and floats.
 *
 * A cast rounds to an integer or currency, ties to even, and cuts to a decimal. A declared type
 * always cuts, and reports it. A float stands for its shortest spelling. */

#include "config.h"

#include <math.h>

#include "data/pst-digits.h"
#include "data/pst-parse.h"
#include "expression/pst-casts.h"

#define MAX_NARROW_SHIFT 18
#define LARGEST_WIDE ((PstInt128) (~(PstUint128) 0 >> 1))
#define LARGEST_EXACT_DOUBLE (G_GINT64_CONSTANT (1) << 53)

typedef struct
{
  gboolean rounds;
  gboolean reports;
} Dropping;

static Dropping
get_dropping (const PstStep *step)
{
  return (Dropping){ step->variant == PST_CONVERSION_CAST && step->type.kind != PST_TYPE_DECIMAL,
                     step->variant == PST_CONVERSION_DECLARED };
}

/* What to add to a quotient that was cut towards zero. */
static inline int
round_to_even (gint64 quotient, PstInt128 remainder, PstInt128 divisor)
{
  PstInt128 magnitude = remainder < 0 ? -remainder : remainder;

  return (magnitude + (quotient & 1) > divisor / 2) * (remainder < 0 ? -1 : 1);
}

PST_ALWAYS_INLINE gboolean
lower_narrow (PstStepCall *call, gint64 divisor, gint64 minimum, gint64 maximum)
{
  const Dropping dropping = get_dropping (call->step);
  const gint64 *in = call->operands[0].vector.integers;
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);
  gboolean wrong = FALSE;

  for (gsize row = 0; row < n_rows; row++)
    {
      gint64 value = in[row] / divisor;
      gint64 remainder = in[row] % divisor;

      if (dropping.rounds)
        value += round_to_even (value, remainder, divisor);
      wrong |= (value < minimum) | (value > maximum) | (dropping.reports & (remainder != 0));
      out[row] = value;
    }
  return !wrong;
}

PST_VECTORISED gboolean
rescale_narrow (PstStepCall *call, int shift)
{
  const gint64 *in = call->operands[0].vector.integers;
  const gint64 power = (gint64) pst_power_of_ten (ABS (shift));
  const gsize n_rows = call->n_rows;
  gint64 wrong = 0;
  gint64 minimum;
  gint64 maximum;
  gint64 *out;

  pst_type_get_narrow_range (&call->step->type, &minimum, &maximum);
  /* Dividing by a constant is a multiplication. */
  if (shift == -2)
    return lower_narrow (call, 100, minimum, maximum);
  if (shift < 0)
    return lower_narrow (call, power, minimum, maximum);
  minimum /= power;
  maximum /= power;
  for (gsize row = 0; row < n_rows; row++)
    wrong |= (gint64) (in[row] < minimum) | (gint64) (in[row] > maximum);
  if (wrong != 0)
    return FALSE;
  if (shift == 0)
    {
      pst_kernel_identity (call);
      return TRUE;
    }
  out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);
  for (gsize row = 0; row < n_rows; row++)
    out[row] = in[row] * power;
  return TRUE;
}

static PstFaultKind
rescale_one (PstInt128 *value, int shift, gboolean rounds)
{
  PstInt128 power = pst_power_of_ten (ABS (shift));
  PstInt128 remainder;

  if (shift >= 0)
    return __builtin_mul_overflow (*value, power, value) ? PST_FAULT_OVERFLOW : PST_FAULT_NONE;
  remainder = *value % power;
  *value /= power;
  if (rounds)
    *value += round_to_even ((gint64) *value, remainder, power);
  return remainder != 0 ? PST_FAULT_TRUNCATION : PST_FAULT_NONE;
}

/* Has @convert fill a WIDE vector, and checks each value against the type's range. */
PST_ALWAYS_INLINE void
convert_to_exact (PstStepCall *call,
                  PstFaultKind (*convert) (const PstStepCall *, gsize, PstInt128 *))
{
  const gboolean reports = get_dropping (call->step).reports;
  PstInt128 *out = pst_step_call_allocate (call, PST_STORAGE_WIDE);
  PstInt128 minimum;
  PstInt128 maximum;

  pst_type_get_range (&call->step->type, &minimum, &maximum);
  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstFaultKind fault;

      out[row] = 0;
      if (pst_step_call_is_null (call, row))
        continue;
      fault = convert (call, row, &out[row]);
      if (out[row] < minimum || out[row] > maximum)
        fault = PST_FAULT_OVERFLOW;
      if (fault == PST_FAULT_OVERFLOW && call->step->variant == PST_CONVERSION_COMPARED)
        out[row] = pst_operand_get_exact (call->operands, row) < 0 ? -LARGEST_WIDE : LARGEST_WIDE;
      else if (fault == PST_FAULT_OVERFLOW || (fault == PST_FAULT_TRUNCATION && reports))
        pst_step_call_fault_conversion (call, row, fault);
    }
  pst_step_call_narrow (call);
}

static inline PstFaultKind
rescale_row (const PstStepCall *call, gsize row, PstInt128 *value)
{
  *value = pst_operand_get_exact (call->operands, row);
  return rescale_one (value, call->step->type.scale - call->operands[0].type->scale,
                      get_dropping (call->step).rounds);
}

static void
rescale (PstStepCall *call)
{
  int shift = call->step->type.scale - call->operands[0].type->scale;

  if (!pst_operand_is_narrow (call->operands) || ABS (shift) > MAX_NARROW_SHIFT
      || !rescale_narrow (call, shift))
    convert_to_exact (call, rescale_row);
}

/* Exact for any number, and slow. */
static PstFaultKind
convert_by_spelling (const PstType *from, PstDatum datum, const PstType *to, PstDatum *result)
{
  char padded[PST_FORMAT_MAX_SIZE + 2 * PST_PADDING] = { 0 };
  char *text = padded + PST_PADDING;

  return pst_parse (to, (PstText){ text, pst_format (from, datum, text) - text }, NULL, result);
}

static inline PstFaultKind
read_real_row (const PstStepCall *call, gsize row, PstInt128 *value)
{
  const PstType *from = call->operands[0].type;
  const gboolean is_single = from->kind == PST_TYPE_FLOAT32;
  const guint scale = call->step->type.scale;
  const double real = call->operands[0].vector.reals[row];
  const gboolean has_power = scale < G_N_ELEMENTS (pst_exact_powers_of_ten);
  const double power = has_power ? pst_exact_powers_of_ten[scale] : 1;
  const double nearest = rint (real * power);
  PstType widest;
  PstDatum datum = { .wide = 0 };
  PstFaultKind fault;

  if (get_dropping (call->step).rounds
      || (pst_type_is_integer (&call->step->type) && real == nearest))
    {
      if (fabs (nearest) >= 0x1p64)
        return PST_FAULT_OVERFLOW;
      *value = fabs (nearest) < 0x1p63 ? (gint64) nearest : (PstInt128) nearest;
      return PST_FAULT_NONE;
    }
  /* So few digits name one float only, so if they read back as it they are its spelling. */
  if (has_power && fabs (nearest) < (is_single ? 1e6 : 1e15))
    {
      double back = is_single ? (float) (nearest / power) : nearest / power;

      *value = (gint64) nearest - (fabs (back) > fabs (real)) * (real < 0 ? -1 : 1);
      return back == real ? PST_FAULT_NONE : PST_FAULT_TRUNCATION;
    }
  widest = pst_type_decimal (PST_MAX_PRECISION, scale);
  fault = convert_by_spelling (from, (PstDatum){ .real = real }, &widest, &datum);
  *value = datum.wide;
  return fault;
}

PST_VECTORISED void
real_to_exact (PstStepCall *call)
{
  convert_to_exact (call, read_real_row);
}

/* An integer that a float cannot hold loses digits. */
static void
wide_to_real (PstStepCall *call, gsize row)
{
  const PstOperand *operand = call->operands;
  const PstInt128 value = pst_operand_get_exact (operand, row);
  PstDatum datum = { .real = 0 };

  convert_by_spelling (operand->type, pst_vector_get (&operand->vector, operand->type, row),
                       &call->step->type, &datum);
  call->result.reals[row] = datum.real;
  if (call->step->variant == PST_CONVERSION_DECLARED && operand->type->scale == 0
      && (PstInt128) datum.real != value)
    pst_step_call_fault_conversion (call, row, PST_FAULT_TRUNCATION);
}

static void
exact_to_real (PstStepCall *call)
{
  const PstOperand operand = call->operands[0];
  const gboolean is_single = call->step->type.kind == PST_TYPE_FLOAT32;
  const gboolean has_power = operand.type->scale < G_N_ELEMENTS (pst_exact_powers_of_ten);
  const double power = has_power ? pst_exact_powers_of_ten[operand.type->scale] : 1;
  const gboolean is_checked =
    is_single && operand.type->scale == 0 && call->step->variant == PST_CONVERSION_DECLARED;
  const gint64 limit = !has_power ? 0 : is_checked ? 1 << 24 : LARGEST_EXACT_DOUBLE;
  const gsize n_rows = call->n_rows;
  double *out = pst_step_call_allocate (call, PST_STORAGE_REAL);

  for (gsize row = 0; row < n_rows; row++)
    {
      PstInt128 value = pst_operand_get_exact (&operand, row);
      double real = (double) (gint64) value;

      real = power == 1 ? real : real / power;
      out[row] = is_single ? (float) real : real;
      if (G_UNLIKELY (value > limit || value < -limit) && !pst_step_call_is_null (call, row))
        wide_to_real (call, row);
    }
}

static void
real_to_single (PstStepCall *call)
{
  const double *in = call->operands[0].vector.reals;
  double *out = pst_step_call_allocate (call, PST_STORAGE_REAL);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      out[row] = pst_step_call_is_null (call, row) ? 0 : (float) in[row];
      if (isinf (out[row]))
        pst_step_call_fault_conversion (call, row, PST_FAULT_OVERFLOW);
      else if (out[row] == 0 && in[row] != 0 && get_dropping (call->step).reports
               && !pst_step_call_is_null (call, row))
        pst_step_call_fault_conversion (call, row, PST_FAULT_TRUNCATION);
    }
}

static void
number_to_bool (PstStepCall *call)
{
  const PstOperand operand = call->operands[0];
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  for (gsize row = 0; row < n_rows; row++)
    out[row] = operand.vector.storage == PST_STORAGE_REAL
                 ? operand.vector.reals[row] != 0
                 : pst_operand_get_exact (&operand, row) != 0;
}

static void
plan_rescaling (const PstType *from, PstStep *model, PstConversion how)
{
  const PstType *to = &model->type;
  int shift = to->scale - from->scale;
  PstInt128 least, greatest, minimum, maximum;
  gboolean always_fits;

  pst_type_get_range (from, &least, &greatest);
  pst_type_get_range (to, &minimum, &maximum);
  always_fits = rescale_one (&least, shift, TRUE) != PST_FAULT_OVERFLOW && least >= minimum
                && rescale_one (&greatest, shift, TRUE) != PST_FAULT_OVERFLOW
                && greatest <= maximum;
  model->kernel = rescale;
  model->can_fault = how != PST_CONVERSION_COMPARED
                     && (!always_fits || (shift < 0 && how == PST_CONVERSION_DECLARED));
  if (always_fits && shift == 0 && from->kind != PST_TYPE_UINT64
      && (from->kind != PST_TYPE_DECIMAL || to->kind == PST_TYPE_DECIMAL))
    model->kernel = pst_kernel_identity;
}

PstStep *
pst_convert_number (PstCompiler *self, PstStep *operand, const PstType *to, PstConversion how)
{
  PstStep model = { .type = *to, .can_fault = TRUE };

  if (operand->type.kind == PST_TYPE_BOOL)
    {
      operand = pst_add_conversion (
        self, operand, &(PstStep){ pst_kernel_identity, pst_type_of (PST_TYPE_INT8) }, how);
      if (how == PST_CONVERSION_CAST)
        operand = pst_compile_unary (self, PST_OPERATOR_SUBTRACT, operand);
    }
  if (to->kind == PST_TYPE_BOOL)
    model = (PstStep){ number_to_bool, *to };
  else if (pst_type_is_float (&operand->type))
    model.kernel = to->kind == PST_TYPE_FLOAT64   ? pst_kernel_identity
                   : to->kind == PST_TYPE_FLOAT32 ? real_to_single
                                                  : real_to_exact;
  else if (pst_type_is_float (to))
    model = (PstStep){ exact_to_real, *to, .can_fault = how == PST_CONVERSION_DECLARED };
  else
    plan_rescaling (&operand->type, &model, how);
  return pst_add_conversion (self, operand, &model, how);
}
