/* && || ? : and REPLACENULL: the steps that evaluate an operand for some rows only.
 *
 * An operand that is cheap and cannot fault is evaluated for every row all the same, because
 * choosing rows costs more. Any other runs in a frame of just the rows that need it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "expression/pst-compiler.h"
#include "expression/pst-type-rules.h"

/* A blend passes over every row once for each branch. */
#define MAX_BLENDED_PARTS 7

/* A branch is rare when it takes less than one row in so many. */
#define RARE_SHARE 16

typedef struct
{
  guint32 *rows; /* indexes in the call's frame */
  gsize n_rows;
} Selection;

static gboolean
is_cheap (const PstStep *step)
{
  return !step->can_fault && step->cost <= PST_CHEAP_COST;
}

static Selection
selection_new (const PstStepCall *call)
{
  return (Selection){ pst_frame_take (call->frame, call->n_rows * sizeof (guint32)), 0 };
}

static PstOperand
evaluate_selected (const PstStepCall *call, const PstStep *step, Selection selection)
{
  const guint32 *outer = call->frame->rows;
  guint32 *rows = selection.rows;

  if (selection.n_rows == call->n_rows)
    return pst_step_evaluate (step, call->frame);
  if (outer != NULL)
    {
      rows = selection_new (call).rows;
      for (gsize i = 0; i < selection.n_rows; i++)
        rows[i] = outer[selection.rows[i]];
    }
  return pst_step_evaluate (step, &(PstFrame){ call->frame->evaluation, rows, selection.n_rows });
}

static PstVector
evaluate_all (const PstStepCall *call, const PstStep *step)
{
  PstOperand operand = pst_step_evaluate (step, call->frame);

  return pst_frame_broadcast (call->frame, &operand);
}

static guint8 *
take_zeros (const PstStepCall *call)
{
  return memset (pst_frame_take (call->frame, call->n_rows), 0, call->n_rows);
}

static const guint8 *
get_nulls (const PstStepCall *call, const PstVector *vector)
{
  return vector->nulls != NULL ? vector->nulls : take_zeros (call);
}

/* Evaluates @step for the selected rows, into those rows of @target. */
static void
fill (const PstStepCall *call, PstVector *target, const PstStep *step, Selection selection)
{
  const PstFrame frame = { call->frame->evaluation, NULL, selection.n_rows };
  PstArena *arena = pst_step_call_get_arena (call);
  PstOperand operand;
  PstVector values;

  if (selection.n_rows == 0)
    return;
  operand = evaluate_selected (call, step, selection);
  values = pst_frame_broadcast (&frame, &operand);
  if (values.storage != target->storage)
    {
      values = pst_vector_widen (&values, arena, selection.n_rows);
      *target = pst_vector_widen (target, arena, call->n_rows);
    }
  pst_vector_scatter (target, arena, call->n_rows, &values, selection.rows, selection.n_rows);
}

/* The right side of && or ||, wherever the left is not @decisive. */
static PstVector
evaluate_undecided (const PstStepCall *call, gint64 decisive)
{
  const PstVector left = call->operands[0].vector;
  const gsize n_rows = call->n_rows;
  Selection undecided = selection_new (call);
  PstVector right = { PST_STORAGE_INTEGER };

  for (gsize row = 0; row < n_rows; row++)
    {
      undecided.rows[undecided.n_rows] = (guint32) row;
      undecided.n_rows += (left.integers[row] != decisive) | pst_vector_is_null (&left, row);
    }
  if (undecided.n_rows == 0)
    return left;
  if (undecided.n_rows == n_rows)
    return evaluate_all (call, call->step->operands[1]);
  right.data =
    memset (pst_frame_take (call->frame, n_rows * sizeof (gint64)), 0, n_rows * sizeof (gint64));
  right.nulls = take_zeros (call);
  fill (call, &right, call->step->operands[1], undecided);
  if (memchr (right.nulls, 1, n_rows) == NULL)
    right.nulls = NULL;
  return right;
}

PST_VECTORISED void
connect_sides (PstStepCall *call)
{
  const gint64 decisive = call->step->variant == PST_OPERATOR_OR;
  const PstStep *step = call->step->operands[1];
  const PstVector a = call->operands[0].vector;
  const PstVector b =
    is_cheap (step) ? evaluate_all (call, step) : evaluate_undecided (call, decisive);
  const gsize n_rows = call->n_rows;
  gint64 *restrict out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);
  const guint8 *a_nulls;
  const guint8 *b_nulls;
  guint8 *restrict nulls;

  if (a.nulls == NULL && b.nulls == NULL)
    {
      for (gsize row = 0; row < n_rows; row++)
        out[row] =
          (a.integers[row] & b.integers[row]) | ((a.integers[row] | b.integers[row]) & decisive);
      return;
    }
  a_nulls = get_nulls (call, &a);
  b_nulls = get_nulls (call, &b);
  nulls = call->result.nulls = pst_frame_take (call->frame, n_rows);
  for (gsize row = 0; row < n_rows; row++)
    {
      gint64 undecided = ((a.integers[row] ^ decisive) | a_nulls[row])
                         & ((b.integers[row] ^ decisive) | b_nulls[row]) & 1;

      out[row] = decisive ^ undecided;
      nulls[row] = (guint8) (undecided & (a_nulls[row] | b_nulls[row]));
    }
}

PstStep *
pst_compile_logic (PstCompiler *self, PstOperator operation, PstStep *a, PstStep *b)
{
  PstStep model = { connect_sides, a->type, operation, .cost = 1, .is_lazy = TRUE };
  PstDatum left;

  if (a->type.kind != PST_TYPE_BOOL || b->type.kind != PST_TYPE_BOOL)
    return pst_compiler_fail_operands (self, pst_operator_get_symbol (operation), &a->type,
                                       &b->type);
  if (a->is_constant && pst_compiler_peek (self, a, &left))
    return left.integer == (operation == PST_OPERATOR_OR) ? a : b;
  return pst_compiler_add (self, &model, (PstStep *[]){ a, b }, 2);
}

/* Where @condition is true, replaces the result with @value; where it is NULL, with NULL. */
static void
blend_branch (PstStepCall *call, const PstVector *condition, const PstOperand *value)
{
  const gsize n_rows = call->n_rows;
  const gsize mask = value->mask;
  const gint64 *truths = condition->integers;
  const PstVector chosen = value->vector;
  const PstVector other = call->result;
  PstVector out = { other.storage, .data = pst_step_call_allocate (call, other.storage) };

  if (pst_storage_get_size (other.storage) == sizeof (gint64))
    for (gsize row = 0; row < n_rows; row++)
      out.integers[row] =
        other.integers[row]
        ^ ((other.integers[row] ^ chosen.integers[row & mask]) & -(truths[row] & 1));
  else
    for (gsize row = 0; row < n_rows; row++)
      {
        /* Indexing, because the compiler would make a branch of a choice between two values. */
        const PstInt128 *sources[] = { &other.wides[row], &chosen.wides[row & mask] };

        out.wides[row] = *sources[truths[row] & 1];
      }
  if (condition->nulls != NULL || chosen.nulls != NULL || other.nulls != NULL)
    {
      const guint8 *unknown = get_nulls (call, condition);
      const guint8 *if_true = get_nulls (call, &chosen);
      const guint8 *if_false = get_nulls (call, &other);
      guint8 *restrict nulls = call->result.nulls = pst_frame_take (call->frame, n_rows);

      for (gsize row = 0; row < n_rows; row++)
        nulls[row] =
          (guint8) (unknown[row] | (truths[row] & if_true[row]) | (~truths[row] & if_false[row]));
    }
}

static void
blend (PstStepCall *call)
{
  PstStep *const *parts = call->step->operands;
  PstArena *arena = pst_step_call_get_arena (call);

  call->result = evaluate_all (call, parts[call->step->n_operands - 1]);
  for (guint i = call->step->n_operands - 1; i > 0; i -= 2)
    {
      PstVector condition = i == 2 ? call->operands[0].vector : evaluate_all (call, parts[i - 2]);
      PstOperand value = pst_step_evaluate (parts[i - 1], call->frame);

      if (value.vector.storage != call->result.storage)
        {
          value.vector = pst_vector_widen (&value.vector, arena, value.mask ? call->n_rows : 1);
          call->result = pst_vector_widen (&call->result, arena, call->n_rows);
        }
      blend_branch (call, &condition, &value);
    }
}

/* Moves the rows where @condition is true from @waiting to @chosen, and settles the NULL ones. */
static void
partition (PstStepCall *call, PstOperand condition, Selection *waiting, Selection *chosen)
{
  const Selection all = *waiting;
  guint32 *true_rows = chosen->rows;
  gsize n_true = 0;
  gsize n_false = 0;

  for (gsize i = 0; i < all.n_rows; i++)
    {
      gsize truth = pst_operand_get_integer (&condition, i) & 1;
      guint32 row = all.rows[i];

      if (pst_vector_is_null (&condition.vector, i))
        {
          pst_vector_set_null (&call->result, pst_step_call_get_arena (call), call->n_rows, row);
          continue;
        }
      true_rows[n_true] = all.rows[n_false] = row;
      n_true += truth;
      n_false += truth ^ 1;
    }
  waiting->n_rows = n_false;
  chosen->n_rows = n_true;
}

/* Like partition(), with a @condition for every row and a byte for each that @is_waiting. */
PST_VECTORISED void
sift (PstStepCall *call, PstVector condition, guint8 *restrict is_waiting, Selection *chosen)
{
  const gsize n_rows = call->n_rows;
  const guint8 *unknown = get_nulls (call, &condition);
  guint8 *restrict is_settled = pst_frame_take (call->frame, n_rows);

  for (gsize row = 0; row < n_rows; row++)
    {
      is_settled[row] = is_waiting[row] & ((guint8) condition.integers[row] | unknown[row]);
      is_waiting[row] ^= is_settled[row];
    }
  chosen->n_rows = 0;
  for (const guint8 *at = is_settled; (at = memchr (at, 1, is_settled + n_rows - at)) != NULL; at++)
    if (unknown[at - is_settled])
      pst_vector_set_null (&call->result, pst_step_call_get_arena (call), n_rows, at - is_settled);
    else
      chosen->rows[chosen->n_rows++] = (guint32) (at - is_settled);
}

/* In a long list of cases each takes few rows, and testing all beats choosing those that are left.
 * It starts at the second case, and returns the first operand that it has not tried. */
static guint
choose_rare (PstStepCall *call, Selection *waiting, Selection *chosen)
{
  const PstStep *step = call->step;
  guint8 *is_waiting = take_zeros (call);
  const PstScratch *mark = call->frame->evaluation->taken;
  gsize n_waiting = waiting->n_rows;
  guint i = 2;

  for (gsize k = 0; k < waiting->n_rows; k++)
    is_waiting[waiting->rows[k]] = 1;
  for (; i < step->n_operands - 1 && is_cheap (step->operands[i]) && n_waiting > call->n_rows / 3;
       i += 2)
    {
      sift (call, evaluate_all (call, step->operands[i]), is_waiting, chosen);
      fill (call, &call->result, step->operands[i + 1], *chosen);
      n_waiting -= chosen->n_rows;
      pst_frame_release (call->frame, mark, &call->result);
    }
  waiting->n_rows = 0;
  for (guint32 row = 0; row < call->n_rows; row++)
    {
      waiting->rows[waiting->n_rows] = row;
      waiting->n_rows += is_waiting[row];
    }
  return i;
}

static void
choose (PstStepCall *call)
{
  const PstStep *step = call->step;
  const guint last = step->n_operands - 1;
  Selection waiting = selection_new (call);
  Selection chosen = selection_new (call);
  const PstScratch *mark;

  pst_step_call_allocate (call, step->type.kind == PST_TYPE_DECIMAL
                                  ? PST_STORAGE_INTEGER
                                  : pst_type_get_storage (&step->type));
  call->result.nulls = NULL;
  mark = call->frame->evaluation->taken;
  for (; waiting.n_rows < call->n_rows; waiting.n_rows++)
    waiting.rows[waiting.n_rows] = (guint32) waiting.n_rows;
  for (guint i = 0; i < last && waiting.n_rows > 0; i += 2)
    {
      partition (call,
                 i == 0 ? call->operands[0] : evaluate_selected (call, step->operands[i], waiting),
                 &waiting, &chosen);
      fill (call, &call->result, step->operands[i + 1], chosen);
      if (i == 0 && last > MAX_BLENDED_PARTS && chosen.n_rows < call->n_rows / RARE_SHARE)
        i = choose_rare (call, &waiting, &chosen) - 2;
      pst_frame_release (call->frame, mark, &call->result);
    }
  fill (call, &call->result, step->operands[last], waiting);
}

static gboolean
find_choice_type (PstCompiler *self, PstStep **parts, guint count, const gsize *at, PstType *type)
{
  *type = parts[count - 1]->type;
  for (guint i = count - 1; i > 0; i -= 2)
    {
      PstType later = *type;

      self->offset = at[i / 2 - 1];
      if (parts[i - 2]->type.kind != PST_TYPE_BOOL)
        pst_compiler_fail (self, _ ("the condition before ? must be a bool, not %s"),
                           pst_compiler_spell_type (self, &parts[i - 2]->type));
      else if (!pst_type_find_common (&parts[i - 1]->type, &later, type))
        pst_compiler_fail_operands (self, "? :", &parts[i - 1]->type, &later);
    }
  return self->error == NULL;
}

/* Drops the branches that a constant condition rules out. Returns how many parts are left. */
static guint
prune (PstCompiler *self, PstStep **parts, guint count, const PstType *type)
{
  PstStep *otherwise = parts[count - 1];
  guint n_kept = 0;

  for (guint i = 0; i + 1 < count; i += 2)
    {
      PstDatum truth = { .integer = 1 };

      if (!parts[i]->is_constant)
        {
          parts[n_kept++] = parts[i];
          parts[n_kept++] = parts[i + 1];
          continue;
        }
      if (!pst_compiler_peek (self, parts[i], &truth))
        parts[i + 1] = pst_compiler_add_constant (self, type, NULL);
      if (truth.integer)
        {
          otherwise = parts[i + 1];
          break;
        }
    }
  parts[n_kept] = otherwise;
  return n_kept + 1;
}

PstStep *
pst_compile_choice (PstCompiler *self, PstStep **parts, guint count, const gsize *offsets)
{
  PstStep model = { .cost = 2, .is_lazy = TRUE };

  if (!find_choice_type (self, parts, count, offsets, &model.type))
    return NULL;
  count = prune (self, parts, count, &model.type);
  model.kernel = count <= MAX_BLENDED_PARTS ? blend : choose;
  for (guint i = 0; i < count; i++)
    {
      if (i % 2 == 1 || i == count - 1)
        parts[i] = pst_compile_conversion (self, parts[i], &model.type, PST_CONVERSION_IMPLICIT);
      if (i > 0 && !is_cheap (parts[i]))
        model.kernel = choose;
    }
  return count == 1 ? parts[0] : pst_compiler_add (self, &model, parts, count);
}

static void
replace_nulls (PstStepCall *call)
{
  const PstVector values = call->operands[0].vector;
  const gsize n_rows = call->n_rows;
  Selection missing;

  if (values.nulls == NULL)
    {
      call->result = values;
      return;
    }
  missing = selection_new (call);
  for (gsize row = 0; row < n_rows; row++)
    {
      missing.rows[missing.n_rows] = (guint32) row;
      missing.n_rows += values.nulls[row];
    }
  memcpy (pst_step_call_allocate (call, values.storage), values.data,
          n_rows * pst_storage_get_size (values.storage));
  call->result.nulls = NULL;
  fill (call, &call->result, call->step->operands[1], missing);
}

PstStep *
pst_compile_replace_null (PstCompiler *self, PstStep *value, PstStep *replacement)
{
  PstType type = value->type;
  PstDatum datum;

  if (pst_type_is_blob (&type) || pst_type_is_blob (&replacement->type)
      || !pst_type_can_cast (&replacement->type, &type))
    return pst_compiler_fail_operands (self, "REPLACENULL", &type, &replacement->type);
  /* A replacement that is longer than the value can be is not cut. */
  if (pst_type_is_string (&type) && !pst_type_find_common (&value->type, &replacement->type, &type))
    type = pst_type_of (PST_TYPE_STRING);
  value = pst_compile_conversion (self, value, &type, PST_CONVERSION_IMPLICIT);
  replacement = pst_compile_conversion (self, replacement, &type, PST_CONVERSION_CAST);
  if (value->is_constant)
    return pst_compiler_peek (self, value, &datum) ? value : replacement;
  return pst_compiler_add (self, &(PstStep){ replace_nulls, type, .cost = 2, .is_lazy = TRUE },
                           (PstStep *[]){ value, replacement }, 2);
}
