/* == != < > <= >=. Each is one of three relations or its opposite. Text compares by code point,
 * which is the order of UTF-8's bytes. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "expression/pst-compiler.h"
#include "expression/pst-text-kernels.h"
#include "expression/pst-type-rules.h"

/* The sign of a - b for which the relation holds. */
typedef enum
{
  LESS = -1,
  EQUAL,
  GREATER,
} Relation;

typedef struct
{
  PstOperand a; /* a scalar only when there is one row */
  PstOperand b;
  Relation relation;
  gint64 opposite;
  gint64 *out;
  gsize n_rows;
} Comparison;

#define RELATE(relation, a, b)                                                                     \
  ((relation) == EQUAL ? (a) == (b) : (relation) == LESS ? (a) < (b) : (a) > (b))

static Comparison
prepare (PstStepCall *call)
{
  const PstOperator operation = call->step->variant;
  const gboolean swap = call->operands[0].mask == 0;
  Relation relation = EQUAL;

  if (operation == PST_OPERATOR_LESS || operation == PST_OPERATOR_GREATER_OR_EQUAL)
    relation = swap ? GREATER : LESS;
  else if (operation == PST_OPERATOR_GREATER || operation == PST_OPERATOR_LESS_OR_EQUAL)
    relation = swap ? LESS : GREATER;
  return (Comparison){
    .a = call->operands[swap],
    .b = call->operands[!swap],
    .relation = relation,
    .opposite = operation == PST_OPERATOR_NOT_EQUAL || operation >= PST_OPERATOR_LESS_OR_EQUAL,
    .out = pst_step_call_allocate (call, PST_STORAGE_INTEGER),
    .n_rows = call->n_rows,
  };
}

PST_ALWAYS_INLINE void
run (Comparison loop, Relation relation, gsize mask)
{
  const PstVector a = loop.a.vector;
  const PstVector b = loop.b.vector;
  gint64 *restrict out = loop.out;

  if (a.storage == PST_STORAGE_REAL)
    for (gsize row = 0; row < loop.n_rows; row++)
      out[row] = RELATE (relation, a.reals[row], b.reals[row & mask]) ^ loop.opposite;
  else
    for (gsize row = 0; row < loop.n_rows; row++)
      out[row] = RELATE (relation, a.integers[row], b.integers[row & mask]) ^ loop.opposite;
}

PST_ALWAYS_INLINE void
run_shapes (Comparison loop, Relation relation)
{
  if (loop.b.mask == 0)
    run (loop, relation, 0);
  else
    run (loop, relation, PST_EVERY_ROW);
}

PST_VECTORISED void
compare_numbers (PstStepCall *call)
{
  const Comparison loop = prepare (call);

  if (loop.a.vector.storage != PST_STORAGE_REAL
      && !(pst_operand_is_narrow (&loop.a) && pst_operand_is_narrow (&loop.b)))
    for (gsize row = 0; row < loop.n_rows; row++)
      {
        PstInt128 a = pst_operand_get_exact (&loop.a, row);
        PstInt128 b = pst_operand_get_exact (&loop.b, row);

        loop.out[row] = RELATE (loop.relation, a, b) ^ loop.opposite;
      }
  else if (loop.relation == EQUAL)
    run_shapes (loop, EQUAL);
  else if (loop.relation == LESS)
    run_shapes (loop, LESS);
  else
    run_shapes (loop, GREATER);
}

static void
match_short_constant (Comparison loop, PstText constant)
{
  static const guint64 ones[2] = { G_MAXUINT64, G_MAXUINT64 };
  const PstWords mask = pst_text_load_short ((PstText){ (const char *) ones, constant.size });
  const PstWords wanted = pst_text_load_short (constant);
  const PstText *texts = loop.a.vector.texts;

  if (constant.size <= sizeof (guint64))
    for (gsize row = 0; row < loop.n_rows; row++)
      loop.out[row] = ((((pst_words_load (texts[row].data)[0] & mask[0]) ^ wanted[0])
                        | (texts[row].size ^ constant.size))
                       == 0)
                      ^ loop.opposite;
  else
    for (gsize row = 0; row < loop.n_rows; row++)
      {
        PstWords different = (pst_words_load (texts[row].data) & mask) ^ wanted;

        loop.out[row] =
          ((different[0] | different[1] | (texts[row].size ^ constant.size)) == 0) ^ loop.opposite;
      }
}

static inline int
get_order (PstText a, PstText b)
{
  const PstWords x = pst_text_load_short (a);
  const PstWords y = pst_text_load_short (b);
  const PstUint128 p = (PstUint128) GUINT64_TO_BE (x[0]) << 64 | GUINT64_TO_BE (x[1]);
  const PstUint128 q = (PstUint128) GUINT64_TO_BE (y[0]) << 64 | GUINT64_TO_BE (y[1]);
  int order = (p > q) - (p < q);

  if (MIN (a.size, b.size) > PST_SHORT_TEXT_SIZE && order == 0)
    order = memcmp (a.data, b.data, MIN (a.size, b.size));
  order = 2 * ((order > 0) - (order < 0)) + (a.size > b.size) - (a.size < b.size);
  return (order > 0) - (order < 0);
}

static inline gboolean
are_equal (PstText a, PstText b)
{
  PstWords different;

  if (a.size > PST_SHORT_TEXT_SIZE)
    return a.size == b.size && memcmp (a.data, b.data, a.size) == 0;
  different = pst_text_load_short (a) ^ pst_text_load_short (b);
  return (different[0] | different[1] | (a.size ^ b.size)) == 0;
}

static void
compare_texts (PstStepCall *call)
{
  const Comparison loop = prepare (call);
  const PstText *texts = loop.a.vector.texts;

  if (loop.relation != EQUAL)
    for (gsize row = 0; row < loop.n_rows; row++)
      loop.out[row] = (get_order (texts[row], pst_operand_get_text (&loop.b, row)) == loop.relation)
                      ^ loop.opposite;
  else if (loop.b.mask == 0 && loop.b.vector.texts[0].size <= PST_SHORT_TEXT_SIZE)
    match_short_constant (loop, loop.b.vector.texts[0]);
  else
    for (gsize row = 0; row < loop.n_rows; row++)
      loop.out[row] = are_equal (texts[row], pst_operand_get_text (&loop.b, row)) ^ loop.opposite;
}

PstStep *
pst_compile_comparison (PstCompiler *self, PstOperator operation, PstStep *a, PstStep *b)
{
  PstStep model = { compare_numbers, pst_type_of (PST_TYPE_BOOL), operation, .cost = 1 };
  PstStep *operands[] = { a, b };
  PstType common;

  if (!pst_type_find_common (&a->type, &b->type, &common))
    return pst_compiler_fail_operands (self, pst_operator_get_symbol (operation), &a->type,
                                       &b->type);
  if (operation > PST_OPERATOR_NOT_EQUAL && !pst_type_is_number (&common)
      && !pst_type_is_temporal (&common) && !pst_type_is_string (&common))
    return pst_compiler_fail (self, _ ("%s has no order; compare it with == or !="),
                              pst_compiler_spell_type (self, &common));
  /* Instants are equal whatever their offsets. */
  if (common.kind == PST_TYPE_TIMESTAMPTZ)
    common = pst_type_of (PST_TYPE_TIMESTAMP);
  for (guint i = 0; i < 2 && operation > PST_OPERATOR_NOT_EQUAL && pst_type_is_string (&common);
       i++)
    operands[i] = pst_compile_collated (self, operands[i]);
  if (pst_type_get_storage (&common) == PST_STORAGE_TEXT)
    model.kernel = compare_texts;
  else
    for (guint i = 0; i < 2; i++)
      operands[i] = pst_compile_conversion (self, operands[i], &common, PST_CONVERSION_COMPARED);
  return pst_compiler_add (self, &model, operands, 2);
}
