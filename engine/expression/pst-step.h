/* A compiled expression is a tree of typed steps, and a kernel runs one step over a vector.
 *
 * The evaluator walks the chain of first operands in a loop and recurses only into the others, so
 * `a + b + c + ...` needs no stack however long it is. Steps never change once compiled. */

#pragma once

#include <stdatomic.h>

#include "data/pst-digits.h"
#include "data/pst-hush.h"
#include "data/pst-value.h"

/* SSE2 cannot compare 64-bit integers. A clone is chosen before a sanitizer has started. */
#if defined(__x86_64__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)         \
  && !defined(__clang__)
#define PST_VECTORISED static __attribute__ ((target_clones ("avx2", "default")))
#else
#define PST_VECTORISED static
#endif

#define PST_EVERY_ROW G_MAXSIZE

typedef struct PstStep PstStep;
typedef struct PstStepCall PstStepCall;
typedef struct PstScratch PstScratch;
typedef void PstKernel (PstStepCall *call);

struct PstStep
{
  PstKernel *kernel;
  PstType type;
  guint variant;      /* the kernel's own: an operator, a date part, a column's index */
  PstVector constant; /* one row, for constants and variables */
  gconstpointer data; /* the kernel's own too: a notation, a locale, a collation */
  PstStep **operands;
  guint n_operands;
  PstStep *first;    /* the leaf at the end of the chain of first operands */
  PstStep *consumer; /* the step whose first operand this is */

  guint cost; /* roughly nanoseconds a row, operands included */
  gboolean can_fault;
  gboolean reads_columns;
  gboolean reads_clock;
  gboolean is_inexact; /* comes from a quotient, so its last digits were cut already */

  gboolean is_lazy; /* the kernel evaluates all operands but the first, and decides on NULLs */
  gboolean is_constant;
  gboolean is_cast_literal;

  const char *certain_fault; /* why a constant part that is always evaluated fails */
  gsize fault_offset;
};

typedef struct
{
  PstVector vector;
  gsize mask; /* to apply to a row's index: PST_EVERY_ROW, or 0 for a scalar, which is not NULL */
  const PstType *type;
} PstOperand;

typedef struct
{
  const PstVector *columns;
  PstArena *arena;
  PstFaults *faults;
  _Atomic gint64 *clock_us; /* 0 until a step first asks for the time */
  PstScratch *taken;        /* newest first */
  PstScratch *spare;
  PstHush hush;
} PstEvaluation;

/* The rows that a step runs over: all of them, or those that reach a branch. */
typedef struct
{
  PstEvaluation *evaluation;
  const guint32 *rows; /* their indexes in the columns; NULL for all */
  gsize n_rows;
} PstFrame;

/* Unless there is just one row, at least one operand is not a scalar. */
struct PstStepCall
{
  const PstStep *step;
  const PstFrame *frame;
  gsize n_rows;
  const PstOperand *operands;
  PstVector result; /* starts NULL wherever an operand is */
  gboolean owns_nulls;
  gboolean is_scalar;
};

PstOperand pst_step_evaluate (const PstStep *self, const PstFrame *frame);

/* Scratch memory is used again once its step has finished, unless it holds the step's result.
 * The bytes of text therefore belong in the arena. */
gpointer pst_frame_take (const PstFrame *self, gsize size_bytes);
void pst_frame_release (const PstFrame *self, const PstScratch *mark, const PstVector *kept);
PstVector pst_frame_broadcast (const PstFrame *self, const PstOperand *operand);

/* Gives the result uninitialised values, and returns them. */
gpointer pst_step_call_allocate (PstStepCall *self, PstStorage storage);
void pst_step_call_set_null (PstStepCall *self, gsize row);

/* The row becomes NULL, unless this is a truncation. The caller has skipped NULL rows. The format
 * and its arguments are evaluated only if the reason is wanted. */
#define pst_step_call_fault(self, row, kind, ...)                                                  \
  (pst_step_call_fault_hushed (self, row, kind)                                                    \
     ? (void) 0                                                                                    \
     : pst_step_call_fault_aloud (self, row, kind, __VA_ARGS__))

/* Its two halves, for a reason that takes more work: if the first returns FALSE, call the second.
 */
gboolean pst_step_call_fault_hushed (PstStepCall *self, gsize row, PstFaultKind kind);
void
pst_step_call_fault_aloud (PstStepCall *self, gsize row, PstFaultKind kind, const char *format, ...)
  G_GNUC_PRINTF (4, 5);

/* For reasons. Both lie in the arena. */
const char *pst_step_call_spell (const PstStepCall *self, guint operand, gsize row);
const char *pst_step_call_spell_type (const PstStepCall *self);

/* Makes a WIDE result of an integer, currency or decimal type INTEGER if all its values fit. */
void pst_step_call_narrow (PstStepCall *self);

PstKernel pst_kernel_constant, pst_kernel_column, pst_kernel_identity;

static inline gboolean
pst_step_call_is_null (const PstStepCall *self, gsize row)
{
  return pst_vector_is_null (&self->result, row);
}

static inline PstArena *
pst_step_call_get_arena (const PstStepCall *self)
{
  return self->frame->evaluation->arena;
}

static inline gint64
pst_operand_get_integer (const PstOperand *self, gsize row)
{
  return self->vector.integers[row & self->mask];
}

static inline double
pst_operand_get_real (const PstOperand *self, gsize row)
{
  return self->vector.reals[row & self->mask];
}

static inline PstText
pst_operand_get_text (const PstOperand *self, gsize row)
{
  return self->vector.texts[row & self->mask];
}

/* The stored value of anything that is INTEGER or WIDE. */
static inline PstInt128
pst_operand_get_exact (const PstOperand *self, gsize row)
{
  if (self->vector.storage == PST_STORAGE_WIDE)
    return self->vector.wides[row & self->mask];
  if (self->type->kind == PST_TYPE_UINT64)
    return (guint64) pst_operand_get_integer (self, row);
  return pst_operand_get_integer (self, row);
}

/* Whether its values can be computed with as gint64. */
static inline gboolean
pst_operand_is_narrow (const PstOperand *self)
{
  return self->vector.storage == PST_STORAGE_INTEGER && self->type->kind != PST_TYPE_UINT64;
}

/* A type's range as far as it lies within gint64. */
static inline void
pst_type_get_narrow_range (const PstType *type, gint64 *minimum, gint64 *maximum)
{
  PstInt128 least;
  PstInt128 greatest;

  pst_type_get_range (type, &least, &greatest);
  *minimum = (gint64) MAX (least, G_MININT64);
  *maximum = (gint64) MIN (greatest, G_MAXINT64);
}
