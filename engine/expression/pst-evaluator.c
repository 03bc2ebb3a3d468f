/* Runs steps: gathers their operands, merges their NULLs and recycles their scratch memory, so a
 * long expression works in the same few cache-warm buffers as a short one. */

#include "config.h"

#include "expression/pst-expression.h"
#include "expression/pst-step.h"

#define MAX_USUAL_OPERANDS 4
#define LONG_SCALAR_BYTES 256

struct PstScratch
{
  PstScratch *next;
  gpointer data;
  gsize size_bytes;
};

gpointer
pst_frame_take (const PstFrame *self, gsize size_bytes)
{
  PstEvaluation *evaluation = self->evaluation;
  PstScratch **link = &evaluation->spare;
  PstScratch *scratch;

  /* A small request must not use up a buffer that the next large one needs. */
  while (*link != NULL
         && ((*link)->size_bytes < size_bytes || (*link)->size_bytes / 4 > size_bytes))
    link = &(*link)->next;
  scratch = *link;
  if (scratch != NULL)
    *link = scratch->next;
  else
    {
      scratch = pst_arena_new (evaluation->arena, PstScratch, 1);
      *scratch = (PstScratch){ NULL, pst_arena_alloc (evaluation->arena, size_bytes), size_bytes };
    }
  scratch->next = evaluation->taken;
  evaluation->taken = scratch;
  return scratch->data;
}

void
pst_frame_release (const PstFrame *self, const PstScratch *mark, const PstVector *kept)
{
  PstEvaluation *evaluation = self->evaluation;
  PstScratch **link = &evaluation->taken;

  while (*link != mark)
    {
      PstScratch *scratch = *link;

      if (scratch->data == kept->data || scratch->data == kept->nulls)
        link = &scratch->next;
      else
        {
          *link = scratch->next;
          scratch->next = evaluation->spare;
          evaluation->spare = scratch;
        }
    }
}

PstVector
pst_frame_broadcast (const PstFrame *self, const PstOperand *operand)
{
  const gsize n_rows = self->n_rows;
  const gsize size = pst_storage_get_size (operand->vector.storage);
  PstVector vector = operand->vector;

  if (operand->mask != 0 || n_rows == 1)
    return vector;
  vector.data = pst_frame_take (self, n_rows * size);
  if (size == sizeof (gint64))
    for (gsize row = 0; row < n_rows; row++)
      vector.integers[row] = operand->vector.integers[0];
  else
    for (gsize row = 0; row < n_rows; row++)
      vector.wides[row] = operand->vector.wides[0];
  if (vector.nulls != NULL)
    vector.nulls = memset (pst_frame_take (self, n_rows), vector.nulls[0], n_rows);
  return vector;
}

gpointer
pst_step_call_allocate (PstStepCall *self, PstStorage storage)
{
  self->result.storage = storage;
  self->result.data = pst_frame_take (self->frame, self->n_rows * pst_storage_get_size (storage));
  return self->result.data;
}

static guint8 *
own_nulls (PstStepCall *self)
{
  const guint8 *shared = self->result.nulls;

  if (self->owns_nulls)
    return self->result.nulls;
  self->owns_nulls = TRUE;
  self->result.nulls = pst_frame_take (self->frame, self->n_rows);
  if (shared == NULL)
    return memset (self->result.nulls, 0, self->n_rows);
  return memcpy (self->result.nulls, shared, self->n_rows);
}

void
pst_step_call_set_null (PstStepCall *self, gsize row)
{
  own_nulls (self);
  pst_vector_set_null (&self->result, pst_step_call_get_arena (self), self->n_rows, row);
}

gboolean
pst_step_call_fault_hushed (PstStepCall *self, gsize row, PstFaultKind kind)
{
  const PstFrame *frame = self->frame;

  if (!pst_faults_add_hushed (frame->evaluation->faults, &frame->evaluation->hush,
                              frame->rows != NULL ? frame->rows[row] : row, kind))
    return FALSE;
  if (kind != PST_FAULT_TRUNCATION)
    pst_step_call_set_null (self, row);
  return TRUE;
}

void
pst_step_call_fault_aloud (PstStepCall *self, gsize row, PstFaultKind kind, const char *format, ...)
{
  const PstFrame *frame = self->frame;
  g_autofree char *reason = NULL;
  va_list arguments;

  va_start (arguments, format);
  reason = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  pst_faults_add (frame->evaluation->faults, frame->rows != NULL ? frame->rows[row] : row, kind,
                  "%s", reason);
  if (kind != PST_FAULT_TRUNCATION)
    pst_step_call_set_null (self, row);
}

const char *
pst_step_call_spell (const PstStepCall *self, guint operand, gsize row)
{
  const PstOperand *source = &self->operands[operand];
  g_autoptr (PstValue) value =
    pst_value_new_from_row (source->type, &source->vector, row & source->mask);
  g_autofree char *text = pst_expression_spell_value (value);

  if (source->vector.storage == PST_STORAGE_TEXT)
    {
      g_autofree char *whole = g_steal_pointer (&text);

      text = pst_text_quote ((PstText){ whole, strlen (whole) });
    }
  return pst_arena_copy (pst_step_call_get_arena (self), text, strlen (text));
}

const char *
pst_step_call_spell_type (const PstStepCall *self)
{
  g_autofree char *text = pst_type_to_string (&self->step->type);

  return pst_arena_copy (pst_step_call_get_arena (self), text, strlen (text));
}

void
pst_step_call_narrow (PstStepCall *self)
{
  const PstInt128 *wides = self->result.wides;
  const gsize n_rows = self->n_rows;
  gint64 *integers;

  if (self->step->type.kind == PST_TYPE_DECIMAL)
    for (gsize row = 0; row < n_rows; row++)
      if (wides[row] != (gint64) wides[row] && !pst_step_call_is_null (self, row))
        return;
  integers = pst_step_call_allocate (self, PST_STORAGE_INTEGER);
  for (gsize row = 0; row < n_rows; row++)
    integers[row] = (gint64) wides[row];
}

void
pst_kernel_constant (PstStepCall *call)
{
  call->result = call->step->constant;
  call->is_scalar = TRUE;
}

void
pst_kernel_column (PstStepCall *call)
{
  const PstVector column = call->frame->evaluation->columns[call->step->variant];
  const guint32 *rows = call->frame->rows;
  const gsize n_rows = call->n_rows;
  PstVector chosen = column;

  if (rows != NULL)
    {
      chosen.data = pst_step_call_allocate (call, column.storage);
      chosen.nulls = column.nulls != NULL ? pst_frame_take (call->frame, n_rows) : NULL;
      pst_vector_gather_into (&column, &chosen, rows, n_rows);
    }
  call->result = chosen;
}

void
pst_kernel_identity (PstStepCall *call)
{
  call->result = call->operands[0].vector;
}

static void
merge_nulls (PstStepCall *call, guint8 *nulls)
{
  const gsize n_rows = call->n_rows;
  guint8 *merged;

  if (nulls == NULL || nulls == call->result.nulls)
    return;
  if (call->result.nulls == NULL)
    {
      call->result.nulls = nulls;
      return;
    }
  merged = own_nulls (call);
  for (gsize row = 0; row < n_rows; row++)
    merged[row] |= nulls[row];
}

static PstOperand
call_kernel (const PstStep *step, const PstFrame *frame, const PstOperand *operands, guint count)
{
  PstStepCall call = {
    .step = step, .frame = frame, .n_rows = frame->n_rows, .operands = operands
  };

  for (guint i = 0; i < count; i++)
    merge_nulls (&call, operands[i].vector.nulls);
  step->kernel (&call);
  return (PstOperand){ call.result, call.is_scalar ? 0 : PST_EVERY_ROW, &step->type };
}

/* Computes once what is the same in every row, as in DATEADD("d", -30, GETDATE()). Fails if that
 * faults, because each row must then get its own fault. */
static gboolean
call_once (const PstStep *step, const PstFrame *frame, const PstOperand *operands, PstOperand *out)
{
  PstFaults *faults = frame->evaluation->faults;
  const gsize n_faults = faults->n_items;
  const PstHush hush = frame->evaluation->hush;
  gboolean succeeded;

  *out = call_kernel (step, &(PstFrame){ frame->evaluation, NULL, 1 }, operands, step->n_operands);
  out->mask = 0;
  succeeded = faults->n_items == n_faults;
  faults->n_items = n_faults;
  frame->evaluation->hush = hush;
  return succeeded;
}

static void
spread (const PstFrame *frame, PstOperand *operand)
{
  operand->vector = pst_frame_broadcast (frame, operand);
  operand->mask = PST_EVERY_ROW;
}

/* A long text that is the same in every row is held once, until it is joined on or written. */
static void
account_for_scalar (const PstFrame *frame, PstVector *scalar)
{
  if (scalar->storage != PST_STORAGE_TEXT || scalar->texts[0].size < LONG_SCALAR_BYTES
      || pst_faults_allow_text (frame->evaluation->faults, scalar->texts[0].size * frame->n_rows))
    return;
  scalar->texts = pst_frame_take (frame, sizeof (PstText));
  scalar->texts[0] = PST_EMPTY_TEXT;
}

static PstOperand
run_step (const PstStep *step, const PstFrame *frame, PstOperand first)
{
  const guint count = step->is_lazy ? 1 : step->n_operands;
  PstOperand usual[MAX_USUAL_OPERANDS];
  PstOperand *operands =
    count <= MAX_USUAL_OPERANDS ? usual : pst_frame_take (frame, count * sizeof (PstOperand));
  gsize any_mask = first.mask;
  PstOperand result;

  operands[0] = first;
  for (guint i = 1; i < count; i++)
    {
      operands[i] = pst_step_evaluate (step->operands[i], frame);
      any_mask |= operands[i].mask;
    }
  if (count == 0 || any_mask != 0)
    result = call_kernel (step, frame, operands, count);
  else if (step->is_lazy || !call_once (step, frame, operands, &result))
    {
      spread (frame, &operands[0]);
      result = call_kernel (step, frame, operands, count);
    }
  if (result.mask == 0 && pst_vector_is_null (&result.vector, 0))
    spread (frame, &result);
  else if (result.mask == 0)
    {
      result.vector.nulls = NULL;
      account_for_scalar (frame, &result.vector);
    }
  return result;
}

PstOperand
pst_step_evaluate (const PstStep *self, const PstFrame *frame)
{
  const PstScratch *mark = frame->evaluation->taken;
  PstOperand value = { 0 };

  for (const PstStep *step = self->first;; step = step->consumer)
    {
      value = run_step (step, frame, value);
      pst_frame_release (frame, mark, &value.vector);
      if (step == self)
        return value;
    }
}
