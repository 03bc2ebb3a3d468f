#include "config.h"

#include "sorting/pst-repeat-filter.h"

#define CHUNK_ROWS ((gsize) 256)
#define MIN_ROWS_PER_KEY 3

void
pst_repeat_filter_init_layout (PstKeyLayout *layout,
                               const PstSchema *schema,
                               const PstOrder *order,
                               PstArena *arena)
{
  PstType *types = pst_arena_new (arena, PstType, order->n_keys);

  for (guint i = 0; i < order->n_keys; i++)
    types[i] = schema->columns[order->keys[i].column]->type;
  pst_key_layout_init (layout, arena, types, order->n_keys, TRUE);
}

void
pst_repeat_filter_init (PstRepeatFilter *self,
                        const PstKeyLayout *layout,
                        gsize max_bytes,
                        PstBudget *budget)
{
  *self = (PstRepeatFilter){ .max_bytes = max_bytes };
  pst_key_table_init (&self->seen, layout, 1, budget);
}

void
pst_repeat_filter_clear (PstRepeatFilter *self)
{
  pst_key_table_clear (&self->seen);
  self->n_rows = 0;
}

/* Buffers need not reach a thread in order, so a row can be earlier than the one that is known. */
static gboolean
is_earliest (PstRepeatFilter *self, guint32 entry, guint64 place)
{
  guint64 *known = pst_key_table_get_entry (&self->seen, entry) + self->seen.layout->n_words;

  if (~place < *known)
    return FALSE;
  *known = ~place;
  return TRUE;
}

gsize
pst_repeat_filter_apply (PstRepeatFilter *self,
                         const PstOrder *order,
                         const PstBuffer *buffer,
                         guint64 sequence,
                         guint32 *kept,
                         PstArena *arena)
{
  PstVector *columns = pst_arena_new (arena, PstVector, order->n_keys);
  gsize n_kept = 0, done = 0;
  PstKeys keys;

  for (guint i = 0; i < order->n_keys; i++)
    columns[i] = buffer->columns[order->keys[i].column];
  keys = pst_keys_encode (self->seen.layout, columns, buffer->n_rows, arena);
  while (done < buffer->n_rows && !self->has_given_up)
    {
      guint32 rows[CHUNK_ROWS], entries[CHUNK_ROWS];
      gsize count = MIN (buffer->n_rows - done, CHUNK_ROWS);

      for (gsize i = 0; i < count; i++)
        rows[i] = (guint32) done++;
      pst_key_table_add (&self->seen, keys, rows, count, entries);
      for (gsize i = 0; i < count; i++)
        if (is_earliest (self, entries[i], sequence + rows[i]))
          kept[n_kept++] = rows[i];
      self->n_rows += count;
      if (pst_key_table_measure (&self->seen) > self->max_bytes)
        {
          self->has_given_up = self->n_rows < MIN_ROWS_PER_KEY * self->seen.n_entries;
          pst_repeat_filter_clear (self);
        }
    }
  while (done < buffer->n_rows)
    kept[n_kept++] = (guint32) done++;
  return n_kept;
}
