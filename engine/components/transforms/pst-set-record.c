#include "config.h"

#include "components/transforms/pst-set-record.h"

#include "components/transforms/pst-streaks.h"

typedef struct
{
  guint64 place; /* inverted, so that zero is none */
  guint64 position;
} Start;

/* An entry is the key, then the set's two earliest starts. */
struct PstSetRecord
{
  const PstKeyLayout *layout;
  PstKeyStore *store;
  PstStreaks *streaks;
  Start repeat;
  guint64 *repeated_key;
};

typedef struct
{
  const PstCall *call;
  const guint32 *rows;
} Arrival;

static void
note_start (Start *earliest, Start start)
{
  if (start.place > earliest[0].place)
    {
      earliest[1] = earliest[0];
      earliest[0] = start;
    }
  else if (start.place > earliest[1].place)
    earliest[1] = start;
}

static void
merge_starts (gconstpointer owner, guint64 *entry, const guint64 *other, PstArena *arena)
{
  guint offset = ((const PstKeyLayout *) owner)->n_words;

  for (guint i = 0; i < 2; i++)
    note_start ((Start *) (entry + offset), ((const Start *) (other + offset))[i]);
}

PstSetRecord *
pst_set_record_new (PstCall *call, const PstKeyLayout *layout)
{
  PstSetRecord *self = g_new0 (PstSetRecord, 1);
  const PstStoreFormat format = { layout, 2 * sizeof (Start) / sizeof (guint64),
                                  .merge = merge_starts, .owner = layout };

  self->layout = layout;
  self->store = pst_key_store_new (call, &format, 1);
  self->streaks = pst_streaks_new (call, self->store, &format);
  return self;
}

void
pst_set_record_free (PstSetRecord *self)
{
  pst_streaks_free (self->streaks);
  pst_key_store_free (self->store);
  g_free (self);
}

static void
note_found (gconstpointer data, const PstFound *found)
{
  const Arrival *arrival = data;

  for (gsize i = 0; i < found->n_rows; i++)
    {
      guint32 row = arrival->rows[found->rows[i]];

      note_start ((Start *) (pst_key_table_get_entry (found->table, found->entries[i])
                             + found->table->layout->n_words),
                  (Start){ ~(arrival->call->sequence + row),
                           pst_buffer_get_position (arrival->call->inputs[0], row) });
    }
}

gboolean
pst_set_record_add (
  PstSetRecord *self, PstCall *call, PstKeys keys, const guint32 *rows, gsize n_rows)
{
  gsize n_words = self->layout->n_words;
  PstKeys batch = { pst_arena_new (call->arena, guint64,
                                   MIN (n_rows, PST_STORE_BATCH_ROWS) * n_words),
                    pst_arena_new (call->arena, guint64, MIN (n_rows, PST_STORE_BATCH_ROWS)) };

  for (gsize done = 0; done < n_rows; done += PST_STORE_BATCH_ROWS)
    {
      gsize count = MIN (n_rows - done, PST_STORE_BATCH_ROWS);

      for (gsize i = 0; i < count; i++)
        {
          memcpy (batch.words + i * n_words, keys.words + rows[done + i] * n_words,
                  n_words * sizeof (guint64));
          batch.hashes[i] = keys.hashes[rows[done + i]];
        }
      if (!pst_streaks_add (self->streaks, call, 0, call->sequence + rows[done], batch, count,
                            note_found, &(Arrival){ call, rows + done }))
        return FALSE;
    }
  return TRUE;
}

static gboolean
look_for_repeat (gpointer data, PstCall *call, PstKeyTable *table)
{
  PstSetRecord *self = data;
  const guint64 *best = NULL;

  for (gsize i = 0; i < table->n_entries; i++)
    {
      const guint64 *entry = pst_key_table_get_entry (table, i);
      Start second = ((const Start *) (entry + self->layout->n_words))[1];

      if (second.place > self->repeat.place)
        {
          self->repeat = second;
          best = entry;
        }
    }
  if (best != NULL)
    {
      self->repeated_key =
        (guint64 *) pst_arena_copy (call->arena, best, self->layout->n_words * sizeof (guint64));
      pst_key_copy_text (self->layout, self->repeated_key, call->arena);
    }
  return !pst_call_check_cancelled (call);
}

gboolean
pst_set_record_find_repeat (PstSetRecord *self,
                            PstCall *call,
                            const guint64 **key,
                            guint64 *position)
{
  /* Sets whose keys only ever rose cannot repeat, so those that stay streaks need no look. */
  pst_streaks_finish (self->streaks);
  if (!pst_streaks_flush (self->streaks, call, 0))
    return FALSE;
  for (guint i = 0; i < pst_key_store_get_n_partitions (self->store); i++)
    if (!pst_key_store_fold (self->store, call, i, look_for_repeat, self))
      return FALSE;
  *key = self->repeated_key;
  *position = self->repeat.position;
  return TRUE;
}
