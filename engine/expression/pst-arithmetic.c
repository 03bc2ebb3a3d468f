/* + - * / % & ^ | and the unary operators.
 *
 * Integers, currency and decimals are all scaled integers. A vector is first computed in 64 bits,
 * noting only whether anything went wrong; if so it is computed again in 128, row by row, which
 * finds the faults and the decimals that merely need more room. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "expression/pst-compiler.h"
#include "expression/pst-type-rules.h"
#include "expression/pst-wide.h"

#define MIN_QUOTIENT_SCALE 6
/* A product whose precision is capped keeps this many digits after the point, if it has them. */
#define MIN_PRODUCT_SCALE 18
#define MAX_NARROW_SHIFT 18
/* Multiplication that is right only for operands of 32 bits, but which a vector unit can do. */
#define MULTIPLY_HALVES PST_N_OPERATORS

typedef struct
{
  const gint64 *a;
  const gint64 *b;
  gint64 *out;
  gsize n_rows;
  gint64 minimum;
  gint64 maximum;
} Narrow;

/* The power of ten by which the dividend is raised, or the product lowered. */
static guint
get_shift (const PstStepCall *call)
{
  guint a = call->operands[0].type->scale;
  guint b = call->operands[1].type->scale;

  if (call->step->variant == PST_OPERATOR_DIVIDE)
    return call->step->type.scale + b - a;
  return call->step->variant == PST_OPERATOR_MULTIPLY ? a + b - call->step->type.scale : 0;
}

static void
explain (PstStepCall *call, gsize row, PstFaultKind kind)
{
  const char *a = pst_step_call_spell (call, 0, row);
  const char *b = pst_step_call_spell (call, 1, row);
  const char *symbol = pst_operator_get_symbol (call->step->variant);

  if (kind == PST_FAULT_DIVISION_BY_ZERO)
    pst_step_call_fault_aloud (call, row, kind,
                               _ ("%s %s %s divides by zero; test the divisor first with ? :"), a,
                               symbol, b);
  else
    pst_step_call_fault_aloud (
      call, row, kind,
      kind == PST_FAULT_OVERFLOW
        ? _ ("%s %s %s does not fit %s; cast an operand to a wider type")
        : _ ("%s %s %s has more digits after the point than %s keeps; cast an operand to a "
             "decimal of another scale"),
      a, symbol, b, pst_step_call_spell_type (call));
}

static void
report (PstStepCall *call, gsize row, PstFaultKind kind)
{
  if (!pst_step_call_fault_hushed (call, row, kind))
    explain (call, row, kind);
}

PST_ALWAYS_INLINE gboolean
run_narrow (Narrow loop, PstOperator operation, gsize a_mask, gsize b_mask)
{
  const gint64 *restrict as = loop.a;
  const gint64 *restrict bs = loop.b;
  gint64 *restrict out = loop.out;
  gint64 wrong = 0;

  for (gsize row = 0; row < loop.n_rows; row++)
    {
      gint64 a = as[row & a_mask];
      gint64 b = bs[row & b_mask];
      gint64 value;

      if (operation == PST_OPERATOR_ADD)
        {
          value = (gint64) ((guint64) a + (guint64) b);
          wrong |= ((a ^ value) & (b ^ value)) < 0;
        }
      else if (operation == PST_OPERATOR_SUBTRACT)
        {
          value = (gint64) ((guint64) a - (guint64) b);
          wrong |= ((a ^ b) & (a ^ value)) < 0;
        }
      else if (operation == PST_OPERATOR_MULTIPLY)
        wrong |= __builtin_mul_overflow (a, b, &value);
      else
        {
          value = (gint64) (gint32) a * (gint32) b;
          wrong |= (gint64) ((((guint64) a - G_MININT32) | ((guint64) b - G_MININT32)) >> 32);
        }
      wrong |= (gint64) (value < loop.minimum) | (gint64) (value > loop.maximum);
      out[row] = value;
    }
  return wrong == 0;
}

PST_ALWAYS_INLINE gboolean
run_narrow_shapes (const PstStepCall *call, Narrow loop, PstOperator operation)
{
  if (call->operands[0].mask == 0)
    return run_narrow (loop, operation, 0, PST_EVERY_ROW);
  if (call->operands[1].mask == 0)
    return run_narrow (loop, operation, PST_EVERY_ROW, 0);
  return run_narrow (loop, operation, PST_EVERY_ROW, PST_EVERY_ROW);
}

static gboolean
divide_narrow (const PstStepCall *call, Narrow loop, gint64 factor)
{
  const gboolean is_remainder = call->step->variant == PST_OPERATOR_REMAINDER;
  const gsize a_mask = call->operands[0].mask;
  const gsize b_mask = call->operands[1].mask;

  for (gsize row = 0; row < loop.n_rows; row++)
    {
      gint64 b = loop.b[row & b_mask];
      gint64 value = 0;
      gint64 a;
      gboolean wrong =
        __builtin_mul_overflow (loop.a[row & a_mask], factor, &a) || b == 0 || a == G_MININT64;

      /* Many processors divide 32 bits several times faster than 64. */
      if (!wrong && (guint64) (a | b) <= G_MAXUINT32)
        value = is_remainder ? (guint32) a % (guint32) b : (guint32) a / (guint32) b;
      else if (!wrong)
        value = is_remainder ? a % b : a / b;
      if ((wrong || value < loop.minimum || value > loop.maximum)
          && !pst_step_call_is_null (call, row))
        return FALSE;
      loop.out[row] = value;
    }
  return TRUE;
}

PST_VECTORISED gboolean
compute_narrow (PstStepCall *call)
{
  const guint shift = get_shift (call);
  Narrow loop = { call->operands[0].vector.integers, call->operands[1].vector.integers,
                  pst_step_call_allocate (call, PST_STORAGE_INTEGER), call->n_rows };

  pst_type_get_narrow_range (&call->step->type, &loop.minimum, &loop.maximum);
  switch (call->step->variant)
    {
    case PST_OPERATOR_ADD:
      return run_narrow_shapes (call, loop, PST_OPERATOR_ADD);
    case PST_OPERATOR_SUBTRACT:
      return run_narrow_shapes (call, loop, PST_OPERATOR_SUBTRACT);
    case PST_OPERATOR_MULTIPLY:
      return shift == 0
             && (run_narrow_shapes (call, loop, MULTIPLY_HALVES)
                 || run_narrow_shapes (call, loop, PST_OPERATOR_MULTIPLY));
    default:
      return shift <= MAX_NARROW_SHIFT
             && divide_narrow (call, loop, (gint64) pst_power_of_ten (shift));
    }
}

static inline PstFaultKind
compute_one (PstOperator operation, PstInt128 a, PstInt128 b, guint shift, PstInt128 *value)
{
  switch (operation)
    {
    case PST_OPERATOR_ADD:
      return __builtin_add_overflow (a, b, value) ? PST_FAULT_OVERFLOW : PST_FAULT_NONE;
    case PST_OPERATOR_SUBTRACT:
      return __builtin_sub_overflow (a, b, value) ? PST_FAULT_OVERFLOW : PST_FAULT_NONE;
    case PST_OPERATOR_MULTIPLY:
      if (shift > 0)
        return pst_wide_multiply (a, b, shift, value);
      return __builtin_mul_overflow (a, b, value) ? PST_FAULT_OVERFLOW : PST_FAULT_NONE;
    default:
      if (b == 0)
        return PST_FAULT_DIVISION_BY_ZERO;
      if (operation == PST_OPERATOR_DIVIDE && shift > 0)
        return pst_wide_divide (a, b, shift, value);
      *value = operation == PST_OPERATOR_DIVIDE ? a / b : a % b;
      return PST_FAULT_NONE;
    }
}

static void
compute_exact (PstStepCall *call)
{
  const PstOperand a = call->operands[0];
  const PstOperand b = call->operands[1];
  const guint shift = get_shift (call);
  PstInt128 minimum;
  PstInt128 maximum;
  PstInt128 *out;

  if (pst_operand_is_narrow (&a) && pst_operand_is_narrow (&b) && compute_narrow (call))
    return;
  out = pst_step_call_allocate (call, PST_STORAGE_WIDE);
  pst_type_get_range (&call->step->type, &minimum, &maximum);
  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstFaultKind fault;

      out[row] = 0;
      if (pst_step_call_is_null (call, row))
        continue;
      fault = compute_one (call->step->variant, pst_operand_get_exact (&a, row),
                           pst_operand_get_exact (&b, row), shift, &out[row]);
      if (out[row] < minimum || out[row] > maximum)
        fault = PST_FAULT_OVERFLOW;
      if (fault != PST_FAULT_NONE && (fault != PST_FAULT_TRUNCATION || !call->step->is_inexact))
        report (call, row, fault);
    }
  pst_step_call_narrow (call);
}

PST_ALWAYS_INLINE gboolean
run_real (const PstStepCall *call, PstOperator operation, gsize a_mask, gsize b_mask)
{
  const double *restrict as = call->operands[0].vector.reals;
  const double *restrict bs = call->operands[1].vector.reals;
  double *restrict out = call->result.reals;
  const gsize n_rows = call->n_rows;
  gint64 wrong = 0;

  for (gsize row = 0; row < n_rows; row++)
    {
      double a = as[row & a_mask];
      double b = bs[row & b_mask];
      double value = operation == PST_OPERATOR_ADD        ? a + b
                     : operation == PST_OPERATOR_SUBTRACT ? a - b
                     : operation == PST_OPERATOR_MULTIPLY ? a * b
                                                          : a / b;

      /* Adding zero turns -0 into 0. */
      out[row] = value + 0.0;
      wrong |= value * 0.0 != 0.0;
    }
  return wrong == 0;
}

PST_ALWAYS_INLINE gboolean
run_real_shapes (const PstStepCall *call, PstOperator operation)
{
  if (call->operands[0].mask == 0)
    return run_real (call, operation, 0, PST_EVERY_ROW);
  if (call->operands[1].mask == 0)
    return run_real (call, operation, PST_EVERY_ROW, 0);
  return run_real (call, operation, PST_EVERY_ROW, PST_EVERY_ROW);
}

PST_VECTORISED void
compute_real (PstStepCall *call)
{
  const PstOperator operation = call->step->variant;
  const gboolean is_single = call->step->type.kind == PST_TYPE_FLOAT32;
  double *out = pst_step_call_allocate (call, PST_STORAGE_REAL);
  gboolean is_finite =
    operation == PST_OPERATOR_ADD        ? run_real_shapes (call, PST_OPERATOR_ADD)
    : operation == PST_OPERATOR_SUBTRACT ? run_real_shapes (call, PST_OPERATOR_SUBTRACT)
    : operation == PST_OPERATOR_MULTIPLY ? run_real_shapes (call, PST_OPERATOR_MULTIPLY)
                                         : run_real_shapes (call, PST_OPERATOR_DIVIDE);

  if (is_finite && !is_single)
    return;
  for (gsize row = 0; row < call->n_rows; row++)
    {
      out[row] = is_single ? (float) out[row] : out[row];
      if (isfinite (out[row]))
        continue;
      out[row] = 0;
      if (!pst_step_call_is_null (call, row))
        report (call, row,
                pst_operand_get_real (&call->operands[1], row) == 0 ? PST_FAULT_DIVISION_BY_ZERO
                                                                    : PST_FAULT_OVERFLOW);
    }
}

static void
combine_bits (PstStepCall *call)
{
  const PstOperand a = call->operands[0];
  const PstOperand b = call->operands[1];
  /* a | b is (a & b) | (a ^ b), so two masks choose the operator without a branch. */
  const gint64 both = -(gint64) (call->step->variant != PST_OPERATOR_BIT_XOR);
  const gint64 either = -(gint64) (call->step->variant != PST_OPERATOR_BIT_AND);
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  for (gsize row = 0; row < n_rows; row++)
    {
      gint64 x = pst_operand_get_integer (&a, row);
      gint64 y = pst_operand_get_integer (&b, row);

      out[row] = (x & y & both) | ((x ^ y) & either);
    }
}

/* Transact-SQL's formulas. Past 38 digits, a quotient gives up its last digits as it does there,
 * but a sum or a product keeps them and is checked for overflow value by value. */
static PstType
get_decimal_type (PstOperator operation, const PstType *a, const PstType *b)
{
  int scale = MAX (a->scale, b->scale);
  int whole = MAX (a->precision - a->scale, b->precision - b->scale) + 1;

  if (operation == PST_OPERATOR_MULTIPLY)
    {
      whole = a->precision - a->scale + b->precision - b->scale + 1;
      scale = MIN (a->scale + b->scale, MAX (PST_MAX_PRECISION - whole, MIN_PRODUCT_SCALE));
      scale = MAX (scale, MAX (a->scale, b->scale));
    }
  else if (operation == PST_OPERATOR_DIVIDE)
    {
      whole = a->precision - a->scale + b->scale;
      scale = MIN (a->scale + b->precision + 1, PST_MAX_PRECISION - whole);
      scale = MAX (scale, MIN_QUOTIENT_SCALE);
    }
  return pst_type_decimal (MIN (whole + scale, PST_MAX_PRECISION), scale);
}

static gboolean
find_operand_type (PstOperator operation, const PstType *a, const PstType *b, PstType *common)
{
  if (!pst_type_is_number (a) || !pst_type_is_number (b) || !pst_type_find_common (a, b, common))
    return FALSE;
  if (operation >= PST_OPERATOR_REMAINDER && !pst_type_is_integer (common))
    return FALSE;
  return operation < PST_OPERATOR_BIT_AND || pst_type_is_unsigned (a) == pst_type_is_unsigned (b);
}

PstStep *
pst_compile_arithmetic (PstCompiler *self, PstOperator operation, PstStep *a, PstStep *b)
{
  gboolean is_scaling = operation == PST_OPERATOR_MULTIPLY || operation == PST_OPERATOR_DIVIDE;
  PstStep model = { .variant = operation, .cost = 1 };
  PstStep *operands[] = { a, b };
  PstType met[2];

  if (pst_type_is_temporal (&a->type) && operation <= PST_OPERATOR_SUBTRACT)
    return pst_compiler_fail (self, _ ("dates have no %s; use DATEADD or DATEDIFF"),
                              pst_operator_get_symbol (operation));
  if (!find_operand_type (operation, &a->type, &b->type, &model.type))
    return pst_compiler_fail_operands (self, pst_operator_get_symbol (operation), &a->type,
                                       &b->type);
  met[0] = met[1] = model.type;
  if (model.type.kind == PST_TYPE_DECIMAL)
    {
      PstType own[] = { pst_type_as_decimal (&a->type), pst_type_as_decimal (&b->type) };

      model.type = get_decimal_type (operation, &own[0], &own[1]);
      if (is_scaling)
        memcpy (met, own, sizeof met);
    }
  for (guint i = 0; i < 2; i++)
    operands[i] = pst_compile_conversion (self, operands[i], &met[i], PST_CONVERSION_IMPLICIT);
  model.is_inexact = operation == PST_OPERATOR_DIVIDE && !pst_type_is_integer (&model.type);
  model.can_fault = operation < PST_OPERATOR_BIT_AND;
  model.kernel = !model.can_fault                  ? combine_bits
                 : pst_type_is_float (&model.type) ? compute_real
                                                   : compute_exact;
  return pst_compiler_add (self, &model, operands, 2);
}

/* Both ! and ~: flips the bits that the type has. */
static void
flip_bits (PstStepCall *call)
{
  const PstType *type = &call->step->type;
  const gint64 *in = call->operands[0].vector.integers;
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);
  gint64 bits = type->kind == PST_TYPE_BOOL ? 1 : -1;

  if (pst_type_is_unsigned (type))
    bits = (gint64) (G_MAXUINT64 >> (64 - 8 * pst_type_get_width (type)));
  for (gsize row = 0; row < n_rows; row++)
    out[row] = in[row] ^ bits;
}

PstStep *
pst_compile_unary (PstCompiler *self, PstOperator operation, PstStep *operand)
{
  const PstType *type = &operand->type;

  if (operation == PST_OPERATOR_SUBTRACT && pst_type_is_number (type)
      && !pst_type_is_unsigned (type))
    {
      PstStep *operands[] = { pst_compiler_add_constant (self, type, &(PstDatum){ .wide = 0 }),
                              operand };
      PstStep model = { pst_type_is_float (type) ? compute_real : compute_exact, *type, operation,
                        .cost = 1, .can_fault = !pst_type_is_float (type) };

      return pst_compiler_add (self, &model, operands, 2);
    }
  if ((operation == PST_OPERATOR_NOT && type->kind == PST_TYPE_BOOL)
      || (operation == PST_OPERATOR_BIT_NOT && pst_type_is_integer (type)))
    return pst_compiler_add (self, &(PstStep){ flip_bits, *type, .cost = 1 }, &operand, 1);
  return pst_compiler_fail (self,
                            operation == PST_OPERATOR_NOT ? _ ("! needs a bool, not %s")
                            : operation == PST_OPERATOR_BIT_NOT
                              ? _ ("~ needs an integer, not %s")
                              : _ ("- needs a signed number, not %s"),
                            pst_compiler_spell_type (self, type));
}
