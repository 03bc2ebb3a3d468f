#include "config.h"

#include "components/transforms/pst-streaks.h"

#include <stdatomic.h>

#define MAX_TABLE_BYTES ((gsize) 16 << 20)

/* The entries of one call. */
typedef struct
{
  guint64 place;
  guint64 *first, *last;
} Span;

typedef struct
{
  GArray *tables; /* of PstKeyTable, without slots, and never grown */
  GArray *spans;
  gsize full_bytes; /* of the tables before the last */
} Lane;

struct PstStreaks
{
  PstKeyStore *store;
  PstStoreFormat format;
  gsize lane_bytes;
  atomic_bool is_broken;
  guint n_lanes;
  Lane lanes[];
};

PstStreaks *
pst_streaks_new (PstCall *call, PstKeyStore *store, const PstStoreFormat *format)
{
  PstStreaks *self = g_malloc0 (sizeof *self + call->n_locals * sizeof (Lane));

  self->store = store;
  self->format = *format;
  self->lane_bytes = pst_key_store_get_share (store) / 4 / call->n_locals;
  self->is_broken = format->layout->n_words == 0 || format->layout->has_text;
  self->n_lanes = call->n_locals;
  for (Lane *lane = self->lanes; lane < self->lanes + self->n_lanes; lane++)
    {
      lane->tables = g_array_new (FALSE, FALSE, sizeof (PstKeyTable));
      lane->spans = g_array_new (FALSE, FALSE, sizeof (Span));
      g_array_set_clear_func (lane->tables, (GDestroyNotify) pst_key_table_clear);
    }
  return self;
}

void
pst_streaks_free (PstStreaks *self)
{
  for (guint i = 0; i < self->n_lanes; i++)
    {
      g_array_unref (self->lanes[i].tables);
      g_array_unref (self->lanes[i].spans);
    }
  g_free (self);
}

static inline int
compare_keys (const guint64 *a, const guint64 *b, gsize n_words)
{
  int order = 0;

  for (gsize word = n_words; word-- > 0;)
    {
      int here = ((gint64) a[word] > (gint64) b[word]) - ((gint64) a[word] < (gint64) b[word]);

      order = here != 0 ? here : order;
    }
  return order;
}

/* Numbers each row's streak, and notes the first row of each. Returns 0 if a key falls. */
static gsize
find_streaks (const guint64 *keys, gsize n_words, gsize n_rows, guint32 *streaks, guint32 *heads)
{
  guint32 last = 0;

  streaks[0] = heads[0] = 0;
  for (guint32 row = 1; row < n_rows; row++, keys += n_words)
    {
      int order = compare_keys (keys + n_words, keys, n_words);

      if (order < 0)
        return 0;
      heads[last + 1] = row;
      last += order;
      streaks[row] = last;
    }
  return last + 1;
}

/* A table with room for @n_entries more, or NULL if that takes too much memory. */
static PstKeyTable *
make_room (const PstStreaks *self, PstCall *call, Lane *lane, gsize n_entries)
{
  PstKeyTable *last = lane->tables->len > 0
                        ? &g_array_index (lane->tables, PstKeyTable, lane->tables->len - 1)
                        : NULL;
  gsize last_bytes = last != NULL ? pst_key_table_measure (last) : 0;
  gsize used_bytes = lane->full_bytes + last_bytes + lane->spans->len * sizeof (Span);
  gsize entry_bytes =
    (self->format.layout->n_words + self->format.n_owner_words) * sizeof (guint64);
  gboolean fits = last != NULL && last->n_entries + n_entries <= last->capacity;
  gsize capacity = fits ? 0 : MAX (n_entries, MIN (2 * used_bytes, MAX_TABLE_BYTES) / entry_bytes);
  PstKeyTable table;

  if (used_bytes + capacity * entry_bytes > self->lane_bytes)
    return NULL;
  if (fits)
    return last;
  lane->full_bytes += last_bytes;
  pst_key_table_init (&table, self->format.layout, self->format.n_owner_words, call->held_budget);
  pst_key_table_resize_entries (&table, capacity);
  g_array_append_val (lane->tables, table);
  return &g_array_index (lane->tables, PstKeyTable, lane->tables->len - 1);
}

static gboolean
follows (const PstStreaks *self, const Span *span, const guint64 *key)
{
  return compare_keys (key, span->last, self->format.layout->n_words) >= 0;
}

/* Gives the rows new entries, or returns NULL if they do not carry the streaks on. */
static PstKeyTable *
extend (const PstStreaks *self,
        PstCall *call,
        Lane *lane,
        guint64 place,
        PstKeys keys,
        gsize n_rows,
        guint32 *entries)
{
  guint32 heads[PST_STORE_BATCH_ROWS];
  gsize n_words = self->format.layout->n_words;
  gsize n_streaks = find_streaks (keys.words, n_words, n_rows, entries, heads);
  PstKeyTable *table;
  Span span = { place };

  if (n_streaks == 0
      || (lane->spans->len > 0
          && !follows (self, &g_array_index (lane->spans, Span, lane->spans->len - 1), keys.words))
      || (table = make_room (self, call, lane, n_streaks)) == NULL)
    return NULL;
  span.first = pst_key_table_get_entry (table, table->n_entries);
  span.last = pst_key_table_get_entry (table, table->n_entries + n_streaks - 1);
  g_array_append_val (lane->spans, span);
  memset (span.first, 0, n_streaks * table->entry_words * sizeof (guint64));
  for (gsize word = 0; word < n_words; word++)
    for (gsize i = 0; i < n_streaks; i++)
      span.first[i * table->entry_words + word] = keys.words[heads[i] * n_words + word];
  for (gsize row = 0; row < n_rows; row++)
    entries[row] += (guint32) table->n_entries;
  table->n_entries += n_streaks;
  return table;
}

static gboolean
move_to_store (PstStreaks *self, PstCall *call, guint lane)
{
  GArray *tables = self->lanes[lane].tables;

  for (; tables->len > 0; g_array_set_size (tables, tables->len - 1))
    if (!pst_key_store_absorb (self->store, call,
                               &g_array_index (tables, PstKeyTable, tables->len - 1)))
      return FALSE;
  return TRUE;
}

gboolean
pst_streaks_add (PstStreaks *self,
                 PstCall *call,
                 guint lane,
                 guint64 place,
                 PstKeys keys,
                 gsize n_rows,
                 PstStoreUpdate update,
                 gconstpointer data)
{
  if (!self->is_broken)
    {
      guint32 entries[PST_STORE_BATCH_ROWS];
      PstKeyTable *table = extend (self, call, &self->lanes[lane], place, keys, n_rows, entries);

      if (table != NULL)
        {
          update (data,
                  &(PstFound){ table, pst_key_store_get_rows (self->store), entries, n_rows });
          return TRUE;
        }
      self->is_broken = TRUE;
    }
  return move_to_store (self, call, lane)
         && pst_key_store_add (self->store, call, lane, keys, n_rows, update, data);
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  guint64 first = ((const Span *) a)->place, second = ((const Span *) b)->place;

  return (first > second) - (first < second);
}

static void
join_spans (const PstStreaks *self, Span *spans, gsize n_spans, PstArena *text_memory)
{
  gsize n_words = self->format.layout->n_words;

  for (Span *span = spans + 1; span < spans + n_spans; span++)
    if (compare_keys (span[-1].last, span->first, n_words) == 0)
      {
        self->format.merge (self->format.owner, span[-1].last, span->first, text_memory);
        memset (span->first + n_words, 0, self->format.n_owner_words * sizeof (guint64));
        if (span->last == span->first)
          span->last = span[-1].last;
      }
}

void
pst_streaks_finish (PstStreaks *self)
{
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof (Span));
  PstKeyTable *any_table = NULL;

  if (self->is_broken)
    return;
  for (const Lane *lane = self->lanes; lane < self->lanes + self->n_lanes; lane++)
    if (lane->spans->len > 0)
      {
        g_array_append_vals (all, lane->spans->data, lane->spans->len);
        any_table = (PstKeyTable *) lane->tables->data;
      }
  g_array_sort (all, compare_places);
  for (guint i = 1; i < all->len && !self->is_broken; i++)
    self->is_broken =
      !follows (self, &g_array_index (all, Span, i - 1), g_array_index (all, Span, i).first);
  if (any_table != NULL && !self->is_broken)
    join_spans (self, (Span *) all->data, all->len, &any_table->text_memory);
}

gboolean
pst_streaks_flush (PstStreaks *self, PstCall *call, guint lane)
{
  return !self->is_broken
         || (move_to_store (self, call, lane) && pst_key_store_flush (self->store, call, lane));
}

gboolean
pst_streaks_read (PstStreaks *self, PstCall *call, guint lane, PstStoreReader reader, gpointer data)
{
  GArray *tables = self->lanes[lane].tables;

  for (guint i = 0; i < tables->len; i++)
    if (!reader (data, call, &g_array_index (tables, PstKeyTable, i)))
      return FALSE;
  return TRUE;
}
