#include "config.h"

#include "data/pst-key-table.h"

#include "data/pst-huge-pages.h"

/* Rows are added in batches, so that the cache misses of a batch overlap. */
#define BATCH_ROWS ((gsize) 64)
#define MIN_ENTRIES_TO_PREFETCH 512
#define LINE_WORDS 8

void
pst_key_table_init (PstKeyTable *self,
                    const PstKeyLayout *layout,
                    gsize n_owner_words,
                    PstBudget *budget)
{
  *self = (PstKeyTable){
    .layout = layout,
    .entry_words = layout->n_words + n_owner_words,

    .slot_memory = PST_ARENA_INIT (budget),
    .text_memory = PST_ARENA_INIT (budget),
  };
}

void
pst_key_table_clear (PstKeyTable *self)
{
  pst_budget_release (self->slot_memory.budget, self->entry_bytes);
  g_clear_pointer (&self->entry_memory, g_free);
  pst_arena_clear (&self->slot_memory);
  pst_arena_clear (&self->text_memory);
  self->entries = self->slots = NULL;
  self->n_entries = self->entry_bytes = self->capacity = self->slot_mask = 0;
}

static void
grow_slots (PstKeyTable *self, gsize n_slots)
{
  g_auto (PstArena) old_memory = self->slot_memory;
  const guint64 *old = self->slots;
  gsize n_old = old != NULL ? self->slot_mask + 1 : 0;

  self->slot_memory = PST_ARENA_INIT (old_memory.budget);
  self->slots = pst_arena_new0 (&self->slot_memory, guint64, n_slots);
  self->slot_mask = n_slots - 1;
  for (gsize i = 0; i < n_old; i++)
    if (old[i] != 0)
      {
        gsize slot = old[i] >> 32 & self->slot_mask;

        while (self->slots[slot] != 0)
          slot = (slot + 1) & self->slot_mask;
        self->slots[slot] = old[i];
      }
}

/* Not in an arena, because realloc() can grow a large block without touching new pages twice. */
void
pst_key_table_resize_entries (PstKeyTable *self, gsize capacity)
{
  gsize size_bytes = capacity * self->entry_words * sizeof (guint64) + 2 * (gsize) PST_PADDING;

  pst_budget_charge (self->slot_memory.budget, size_bytes - self->entry_bytes);
  self->entry_memory = g_realloc (self->entry_memory, size_bytes);
  pst_prefer_huge_pages (self->entry_memory, size_bytes);
  self->entry_bytes = size_bytes;
  self->entries = (guint64 *) (self->entry_memory + PST_PADDING);
  self->capacity = capacity;
}

void
pst_key_table_reserve (PstKeyTable *self, gsize n_entries)
{
  gsize n_slots;

  if (n_entries <= self->capacity)
    return;
  n_slots = (gsize) 1 << g_bit_storage (n_entries * 8 / 5);
  grow_slots (self, n_slots);
  pst_key_table_resize_entries (self, MAX (n_slots * 5 / 8, n_entries));
}

__attribute__ ((always_inline)) static inline guint32
add_entry (PstKeyTable *self, const guint64 *key, guint32 hash, gsize slot, gsize n_key_words)
{
  gsize index = self->n_entries++;
  guint64 *entry = pst_key_table_get_entry (self, index);
  gboolean may_be_long = FALSE;

  self->slots[slot] = (guint64) hash << 32 | (index + 1);
  for (gsize word = 0; word < n_key_words; word++)
    {
      entry[word] = key[word];
      may_be_long |= key[word] >> PST_KEY_TAG_SHIFT == PST_KEY_TAG_LONG;
    }
  if (self->entry_words > n_key_words)
    memset (entry + n_key_words, 0, (self->entry_words - n_key_words) * sizeof (guint64));
  if (may_be_long && self->layout->has_text)
    pst_key_copy_text (self->layout, entry, &self->text_memory);
  return (guint32) index;
}

/* Notes in @slots where the search for each row can start, and fetches the entry that it will need.
 * Slots only ever fill, so those places hold while the rows are added. */
static void
prefetch (
  const PstKeyTable *self, const guint64 *hashes, const guint32 *rows, gsize n_rows, gsize *slots)
{
  const PstKeyTable table = *self;
  gsize n_new = 0;

  for (gsize i = 0; i < n_rows; i++)
    __builtin_prefetch (&table.slots[slots[i]]);
  for (gsize i = 0; i < n_rows; i++)
    {
      guint32 hash = (guint32) hashes[rows[i]];
      gsize slot = slots[i];
      guint64 found = table.slots[slot];
      const guint64 *entry;

      while ((found != 0) & (found >> 32 != hash))
        {
          slot = (slot + 1) & table.slot_mask;
          found = table.slots[slot];
        }
      slots[i] = slot;
      entry = pst_key_table_get_entry (&table,
                                       found != 0 ? (guint32) found - 1 : table.n_entries + n_new);
      n_new += found == 0;
      __builtin_prefetch (entry);
      for (gsize word = LINE_WORDS; word + 1 < table.entry_words; word += LINE_WORDS)
        __builtin_prefetch (entry + word);
      __builtin_prefetch (entry + table.entry_words - 1);
    }
}

/* From @slot on, the one that has @key, or the empty one where it belongs. */
__attribute__ ((always_inline)) static inline gsize
find_slot (const PstKeyTable *self, const guint64 *key, guint32 hash, gsize slot, gsize n_words)
{

  for (; self->slots[slot] != 0; slot = (slot + 1) & self->slot_mask)
    {
      const guint64 *entry;
      guint64 difference = 0;

      if (self->slots[slot] >> 32 != hash)
        continue;
      entry = pst_key_table_get_entry (self, (guint32) self->slots[slot] - 1);
      for (gsize word = 0; word < n_words; word++)
        difference |= key[word] ^ entry[word];
      if (G_LIKELY (difference == 0) || pst_key_equal_slowly (self->layout, key, entry))
        break;
    }
  return slot;
}

void
pst_key_table_find_all (const PstKeyTable *self, PstKeys keys, gsize n_rows, guint32 *entries)
{
  gsize n_words = self->layout->n_words;

  for (gsize row = 0; row < n_rows; row++)
    entries[row] =
      self->slots != NULL
        ? (guint32)
              self->slots[find_slot (self, keys.words + row * n_words, (guint32) keys.hashes[row],
                                     (guint32) keys.hashes[row] & self->slot_mask, n_words)]
            - 1
        : PST_NO_ENTRY;
}

__attribute__ ((always_inline)) static inline void
add_batch (PstKeyTable *self,
           PstKeys keys,
           const guint32 *rows,
           gsize n_rows,
           const gsize *slots,
           guint32 *entries,
           gsize n_words)
{
  const PstKeyTable table = *self;

  for (gsize i = 0; i < n_rows; i++)
    {
      const guint64 *key = keys.words + rows[i] * n_words;
      guint32 hash = (guint32) keys.hashes[rows[i]];
      gsize slot = find_slot (&table, key, hash, slots[i], n_words);

      entries[i] = table.slots[slot] != 0 ? (guint32) table.slots[slot] - 1
                                          : add_entry (self, key, hash, slot, n_words);
    }
}

void
pst_key_table_add (
  PstKeyTable *self, PstKeys keys, const guint32 *rows, gsize n_rows, guint32 *entries)
{
  for (gsize done = 0; done < n_rows; done += BATCH_ROWS)
    {
      gsize count = MIN (BATCH_ROWS, n_rows - done);
      gsize slots[BATCH_ROWS];

      pst_key_table_reserve (self, self->n_entries + count);
      for (gsize i = 0; i < count; i++)
        slots[i] = (guint32) keys.hashes[rows[done + i]] & self->slot_mask;
      if (self->n_entries >= MIN_ENTRIES_TO_PREFETCH)
        prefetch (self, keys.hashes, rows + done, count, slots);
      if (self->layout->n_words == 3)
        add_batch (self, keys, rows + done, count, slots, entries + done, 3);
      else if (self->layout->n_words == 2)
        add_batch (self, keys, rows + done, count, slots, entries + done, 2);
      else if (self->layout->n_words == 4)
        add_batch (self, keys, rows + done, count, slots, entries + done, 4);
      else
        add_batch (self, keys, rows + done, count, slots, entries + done, self->layout->n_words);
    }
}
