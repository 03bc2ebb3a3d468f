#include "config.h"

#include "preview/pst-profile.h"

#include "data/pst-key-table.h"
#include "data/pst-order.h"
#include "preview/pst-summary.h"

#define MAX_SHOWN_BYTES 100

typedef struct
{
  PstType type;
  PstArena arena;
  PstKeyLayout layout;
  PstKeyTable table; /* each entry ends with its count */
  guint64 n_rows;
  guint64 n_nulls;
} Profiler;

/* A profiler's distinct values, in the order of first appearance. */
typedef struct
{
  const Profiler *profiler;
  gsize n_values;
  PstVector values;
  PstVector comparable;
} Values;

/* Some of those values. */
typedef struct
{
  gsize least, greatest;
  guint64 n_rows;
} Group;

static Profiler *
profiler_new (const PstType *type)
{
  Profiler *self = g_new0 (Profiler, 1);

  self->type = *type;
  pst_key_layout_init (&self->layout, &self->arena, &self->type, 1, FALSE);
  pst_key_table_init (&self->table, &self->layout, 1, NULL);
  return self;
}

static void
profiler_free (Profiler *self)
{
  pst_key_table_clear (&self->table);
  pst_arena_clear (&self->arena);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Profiler, profiler_free)

static guint64 *
get_count (const Profiler *self, gsize entry)
{
  return pst_key_table_get_entry (&self->table, entry) + self->layout.n_words;
}

static void
profiler_add (Profiler *self, const PstVector *values, gsize n_rows)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  guint32 *rows = pst_arena_new (&arena, guint32, n_rows);
  guint32 *entries = pst_arena_new (&arena, guint32, n_rows);
  gsize n_values = 0;

  for (guint32 row = 0; row < n_rows; row++)
    if (!pst_vector_is_null (values, row))
      rows[n_values++] = row;
  self->n_rows += n_rows;
  self->n_nulls += n_rows - n_values;
  if (n_values == 0)
    return;
  pst_key_table_add (&self->table, pst_keys_encode (&self->layout, values, n_rows, &arena), rows,
                     n_values, entries);
  for (gsize i = 0; i < n_values; i++)
    ++*get_count (self, entries[i]);
}

static Values
list_values (const Profiler *self, PstArena *arena)
{
  Values list = { self, self->table.n_entries };
  const guint64 **keys = pst_arena_new (arena, const guint64 *, list.n_values);

  for (gsize i = 0; i < list.n_values; i++)
    keys[i] = pst_key_table_get_entry (&self->table, i);
  list.values = pst_keys_decode (&self->layout, 0, keys, list.n_values, arena);
  list.comparable =
    pst_order_make_comparable (&self->type, NULL, &list.values, arena, list.n_values);
  return list;
}

static gboolean
is_less (const Values *list, gsize a, gsize b)
{
  return pst_order_compare_values (&list->comparable, a, &list->comparable, b) < 0;
}

static char *
dup_text (const Values *list, gsize value)
{
  return pst_vector_dup_text (&list->values, &list->profiler->type, value, MAX_SHOWN_BYTES);
}

static void
join_group (Group *group, const Values *list, gsize value)
{
  if (group->n_rows == 0 || is_less (list, value, group->least))
    group->least = value;
  if (group->n_rows == 0 || is_less (list, group->greatest, value))
    group->greatest = value;
  group->n_rows += *get_count (list->profiler, value);
}

static void
add_bar (PstProfile *profile, const Values *list, Group group)
{
  profile->bars[profile->n_bars++] = (PstProfileBar){
    group.n_rows > 0 ? dup_text (list, group.least) : NULL,
    group.least != group.greatest ? dup_text (list, group.greatest) : NULL,
    group.n_rows,
  };
}

/* There is room for a bar for each. */
static void
add_values_in_order (PstProfile *profile, const Values *list)
{
  gsize leaders[PST_MAX_BARS];
  guint n_leaders = 0;

  for (gsize value = 0; value < list->n_values; value++)
    {
      guint place = n_leaders;

      for (; place > 0 && is_less (list, value, leaders[place - 1]); place--)
        leaders[place] = leaders[place - 1];
      leaders[place] = value;
      n_leaders++;
    }
  for (guint i = 0; i < n_leaders; i++)
    add_bar (profile, list,
             (Group){ leaders[i], leaders[i], *get_count (list->profiler, leaders[i]) });
}

static void
add_commonest (PstProfile *profile, const GArray *ranked)
{
  for (guint i = 0; i < ranked->len; i++)
    {
      const PstRanked *entry = &g_array_index (ranked, PstRanked, i);

      profile->bars[profile->n_bars++] =
        (PstProfileBar){ g_strdup (entry->texts[0]), NULL, entry->n_rows };
    }
}

/* Halved where the whole could overflow. */
static double
measure_distance (const PstVector *values, gsize from, gsize to)
{
  if (values->storage == PST_STORAGE_REAL)
    return values->reals[to] / 2 - values->reals[from] / 2;
  if (values->storage == PST_STORAGE_WIDE)
    return (double) ((PstUint128) values->wides[to] - (PstUint128) values->wides[from]);
  return (double) ((guint64) values->integers[to] - (guint64) values->integers[from]);
}

static void
add_ranges (PstProfile *profile, const Values *list, Group all)
{
  double width = measure_distance (&list->comparable, all.least, all.greatest);
  Group groups[PST_MAX_BARS] = { 0 };

  for (gsize value = 0; value < list->n_values; value++)
    {
      guint bar =
        (guint) (measure_distance (&list->comparable, all.least, value) / width * PST_MAX_BARS);

      join_group (&groups[MIN (bar, PST_MAX_BARS - 1)], list, value);
    }
  for (guint i = 0; i < PST_MAX_BARS; i++)
    add_bar (profile, list, groups[i]);
}

static PstProfile *
profiler_dup_profile (const Profiler *self)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  PstProfile *profile = g_new0 (PstProfile, 1);
  g_auto (PstSummary) summary = pst_summary_new (&self->type, PST_MAX_BARS, MAX_SHOWN_BYTES);
  guint64 *counts = pst_arena_new (&arena, guint64, self->table.n_entries);
  Values list;

  profile->n_rows = self->n_rows;
  profile->n_nulls = self->n_nulls;
  profile->n_distinct = self->table.n_entries;
  profile->is_ordered = pst_type_is_number (&self->type) || pst_type_is_temporal (&self->type);
  if (profile->n_distinct == 0)
    return profile;

  list = list_values (self, &arena);
  for (gsize value = 0; value < list.n_values; value++)
    counts[value] = *get_count (self, value);
  pst_summary_add (&summary, &list.values, counts, list.n_values);
  profile->minimum = g_strdup (summary.least.text);
  profile->maximum = g_strdup (summary.greatest.text);
  profile->n_empty = summary.n_empty;
  if (!profile->is_ordered)
    add_commonest (profile, summary.commonest.entries);
  else if (list.n_values > PST_MAX_BARS)
    add_ranges (profile, &list, (Group){ summary.least.index, summary.greatest.index });
  else
    add_values_in_order (profile, &list);
  return profile;
}

PstProfile *
pst_profile_new_for_column (const PstRowTable *table, guint column)
{
  g_autoptr (Profiler) profiler =
    profiler_new (&pst_row_table_get_schema (table)->columns[column]->type);

  for (guint i = 0; i < pst_row_table_get_n_chunks (table); i++)
    {
      gsize n_rows;
      const PstVector *columns = pst_row_table_get_chunk (table, i, &n_rows);

      profiler_add (profiler, &columns[column], n_rows);
    }
  return profiler_dup_profile (profiler);
}

void
pst_profile_free (PstProfile *self)
{
  for (guint i = 0; i < self->n_bars; i++)
    {
      g_free (self->bars[i].first);
      g_free (self->bars[i].last);
    }
  g_free (self->minimum);
  g_free (self->maximum);
  g_free (self);
}
