/* A hash table of keys, each followed by words that are its owner's. Entries are numbered as they
 * are added and lie in one array, which moves as it grows. One thread at a time may add. */

#pragma once

#include "data/pst-keys.h"

typedef struct
{
  const PstKeyLayout *layout;
  gsize entry_words; /* the key's and the owner's */
  gsize n_entries;
  gsize capacity;
  guint64 *entries;
  guint64 *slots; /* the low half of a hash, above an entry's number plus one */
  gsize slot_mask;
  char *entry_memory;
  gsize entry_bytes;
  PstArena slot_memory;
  PstArena text_memory; /* long keys, and whatever else the owner wants to keep */
} PstKeyTable;

void pst_key_table_init (PstKeyTable *self,
                         const PstKeyLayout *layout,
                         gsize n_owner_words,
                         PstBudget *budget);
void pst_key_table_clear (PstKeyTable *self);

/* For a table that its owner fills and nobody searches: room for entries, but no slots. */
void pst_key_table_resize_entries (PstKeyTable *self, gsize capacity);

/* Makes room for that many entries in all. */
void pst_key_table_reserve (PstKeyTable *self, gsize n_entries);

/* Gives the entry of each of the listed @rows of @keys, adding those that are new with the owner's
 * words zeroed. Only the low half of a hash is used, which leaves the rest to choose a table. */
void pst_key_table_add (
  PstKeyTable *self, PstKeys keys, const guint32 *rows, gsize n_rows, guint32 *entries);

#define PST_NO_ENTRY G_MAXUINT32

/* Gives the entry of each row, or PST_NO_ENTRY. Any number of threads, while none adds. */
void pst_key_table_find_all (const PstKeyTable *self, PstKeys keys, gsize n_rows, guint32 *entries);

static inline guint64 *
pst_key_table_get_entry (const PstKeyTable *self, gsize entry)
{
  return self->entries + entry * self->entry_words;
}

/* The bytes of memory that it holds. */
static inline gsize
pst_key_table_measure (const PstKeyTable *self)
{
  return self->entry_bytes + self->slot_memory.size_bytes + self->text_memory.size_bytes;
}
