#include "config.h"

#include "components/reference/pst-answers.h"

#include <xxhash.h>

#include "data/pst-cells.h"

/* The hash table's slot, and the allocator's headers. */
#define OVERHEAD_BYTES 64

struct PstAnswers
{
  PstBudget *budget;
  GHashTable *answers;
  GQueue by_use; /* the latest first */
  gsize size_bytes;
};

static guint
hash_key (gconstpointer key)
{
  return ((const PstAnswerKey *) key)->hash;
}

static gboolean
equal_keys (gconstpointer a, gconstpointer b)
{
  PstText left = ((const PstAnswerKey *) a)->cells, right = ((const PstAnswerKey *) b)->cells;

  return pst_texts_are_equal (left, right);
}

PstAnswers *
pst_answers_new (PstBudget *budget)
{
  PstAnswers *self = g_new (PstAnswers, 1);

  *self = (PstAnswers){ budget, g_hash_table_new (hash_key, equal_keys) };
  return self;
}

void
pst_answers_free (PstAnswers *self)
{
  pst_answers_trim (self, 0);
  g_hash_table_unref (self->answers);
  g_free (self);
}

PstAnswerKey *
pst_answer_keys_make (const PstVector *columns, guint n_columns, gsize n_rows, PstArena *arena)
{
  PstAnswerKey *keys = pst_arena_new (arena, PstAnswerKey, n_rows);
  guint8 *next =
    pst_arena_alloc (arena, pst_cells_measure (columns, n_columns, n_rows) + PST_PADDING);

  for (gsize row = 0; row < n_rows; row++)
    {
      const guint8 *start = next;

      next = pst_cells_write (next, columns, n_columns, row);
      keys[row] = (PstAnswerKey){ { (const char *) start, next - start },
                                  (guint) XXH3_64bits (start, next - start) };
    }
  return keys;
}

static gsize
measure (const PstAnswer *answer)
{
  return sizeof *answer + answer->key.cells.size + answer->values.size + OVERHEAD_BYTES;
}

static void
charge (PstAnswers *self, gsize size_bytes)
{
  self->size_bytes += size_bytes;
  pst_budget_charge (self->budget, size_bytes);
}

PstAnswer *
pst_answers_find (const PstAnswers *self, const PstAnswerKey *key)
{
  return g_hash_table_lookup (self->answers, key);
}

PstAnswer *
pst_answers_use (PstAnswers *self, const PstAnswerKey *key)
{
  PstAnswer *answer = pst_answers_find (self, key);

  if (answer != NULL)
    g_queue_unlink (&self->by_use, &answer->link);
  else
    {
      answer = g_malloc (sizeof *answer + key->cells.size);
      *answer = (PstAnswer){ *key, .is_pending = TRUE, .link.data = answer };
      answer->key.cells.data = memcpy (answer + 1, key->cells.data, key->cells.size);
      g_hash_table_add (self->answers, answer);
      charge (self, measure (answer));
    }
  g_queue_push_head_link (&self->by_use, &answer->link);
  return answer;
}

void
pst_answers_fill (PstAnswers *self, PstAnswer *answer, PstText values)
{
  answer->values =
    (PstText){ memcpy (g_malloc (values.size + 1), values.data, values.size), values.size };
  charge (self, values.size);
}

void
pst_answers_trim (PstAnswers *self, gsize max_bytes)
{
  while (self->size_bytes > max_bytes)
    {
      PstAnswer *answer = g_queue_pop_tail_link (&self->by_use)->data;

      g_hash_table_remove (self->answers, answer);
      self->size_bytes -= measure (answer);
      pst_budget_release (self->budget, measure (answer));
      g_free ((char *) answer->values.data);
      g_free (answer->problem);
      g_free (answer);
    }
}
