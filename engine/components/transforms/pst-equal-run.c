#include "config.h"

#include "components/transforms/pst-equal-run.h"

#include "data/pst-packed.h"

PstEqualRun *
pst_equal_run_new (const PstRowSpan *span)
{
  PstEqualRun *self = g_new0 (PstEqualRun, 1);

  self->key = (PstRowSpan){ span->buffer, span->keys, span->first, span->first + 1 };
  self->region = pst_region_ref (span->buffer->region);
  self->parts = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_held_free);
  return self;
}

void
pst_equal_run_free (PstEqualRun *self)
{
  g_clear_pointer (&self->region, pst_region_unref);
  g_ptr_array_unref (self->parts);
  g_free (self);
}

gboolean
pst_equal_run_add (PstEqualRun *self, PstCall *call, const PstRowSpan *span, const guint8 *needs)
{
  PstHeld *part;

  if (pst_span_is_empty (span))
    return TRUE;
  part = pst_held_new (
    pst_buffer_rerank (call->region, span->buffer, span->first, span->end - span->first), needs,
    call->held_budget);
  g_ptr_array_add (self->parts, part);
  self->n_rows += part->n_rows;
  /* Most runs are a few rows on either side of a buffer's end, which are not worth a write. */
  return self->parts->len <= 2 || !pst_call_must_spill (call)
         || pst_held_spill (part, call->spill, &call->error);
}

/* The part after those that fit in a buffer with @first. */
static guint
find_end_of_load (const PstEqualRun *self, const PstCall *call, guint first)
{
  gsize n_rows = 0, size_bytes = 0;
  guint end = first;

  for (; end < self->parts->len; end++)
    {
      const PstHeld *part = self->parts->pdata[end];

      n_rows += part->n_rows;
      size_bytes += part->size_bytes;
      if (end > first && (n_rows > call->max_rows || size_bytes > call->max_bytes))
        break;
    }
  return end;
}

gboolean
pst_equal_run_is_small (const PstEqualRun *self, const PstCall *call)
{
  return find_end_of_load (self, call, 0) == self->parts->len;
}

const PstBuffer *
pst_equal_run_load (const PstEqualRun *self, PstCall *call, guint *next)
{
  guint n_parts = find_end_of_load (self, call, *next) - *next;
  const PstBuffer **parts = pst_arena_new (call->arena, const PstBuffer *, n_parts);
  guint32 **places = pst_arena_new (call->arena, guint32 *, n_parts);
  guint32 n_rows = 0;

  for (guint i = 0; i < n_parts; i++)
    {
      parts[i] = pst_held_load (self->parts->pdata[(*next)++], call->region, &call->error);
      if (parts[i] == NULL || n_parts == 1)
        return parts[i];
      places[i] = pst_arena_new (call->arena, guint32, parts[i]->n_rows);
      for (gsize row = 0; row < parts[i]->n_rows; row++)
        places[i][row] = n_rows++;
    }
  return pst_buffer_combine (call->region, parts, n_parts, places);
}
