/* Keys, each with words of its owner's, that many threads add to in bounded memory.
 *
 * A thread first tries a small table of its own, so that a few hot keys need no lock. When that
 * does not pay, keys go to partitions that all share, by hash. A partition spills when memory is
 * short, so one key can have several entries, which are merged when the partition is folded. */

#pragma once

#include "data/pst-key-table.h"
#include "data/pst-pile.h"
#include "dataflow/pst-operator.h"

/* The most keys that one call adds: their working arrays stay in the cache. */
#define PST_STORE_BATCH_ROWS ((gsize) 4096)

typedef struct PstKeyStore PstKeyStore;

typedef struct
{
  const PstKeyLayout *layout;
  guint n_owner_words; /* with none it is a set, whose keys pile up and are looked up in bulk */
  guint n_texts;
  const guint *text_offsets; /* in an entry, of the owner's text, which has the form of a key's */

  /* Adds the owner's words of @other to those of @entry, with any text copied to @arena. */
  void (*merge) (gconstpointer owner, guint64 *entry, const guint64 *other, PstArena *arena);
  gconstpointer owner;
} PstStoreFormat;

/* Some of the keys being added, each with its entry in @table. */
typedef struct
{
  PstKeyTable *table;
  const guint32 *rows;
  const guint32 *entries;
  gsize n_rows;
} PstFound;

typedef void (*PstStoreUpdate) (gconstpointer data, const PstFound *found);

/* Gets a table whose entries are whole. It may take the table, leaving a fresh one in its place. */
typedef gboolean (*PstStoreReader) (gpointer data, PstCall *call, PstKeyTable *table);

/* In `open`. It is one of @n_stores that divide the operator's share of memory. */
PstKeyStore *pst_key_store_new (PstCall *call, const PstStoreFormat *format, guint n_stores);
void pst_key_store_free (PstKeyStore *self);

/* Makes room for that many keys, as far as memory allows. */
void pst_key_store_reserve (PstKeyStore *self, gsize n_keys);

/* Keys that agree in their first @n_columns are to share a partition, unless those take few values.
 * That only helps the cache. */
void pst_key_store_cluster (PstKeyStore *self, const PstKeyLayout *leading_columns);

/* @update (nullable) is called under a lock. @lane, below call->n_locals, is the caller's own for
 * the time being; with G_MAXUINT the keys go straight to the partitions. */
gboolean pst_key_store_add (PstKeyStore *self,
                            PstCall *call,
                            guint lane,
                            PstKeys keys,
                            gsize n_rows,
                            PstStoreUpdate update,
                            gconstpointer data);

/* Merges the entries of @table into the store, and clears it. */
gboolean pst_key_store_absorb (PstKeyStore *self, PstCall *call, PstKeyTable *table);

/* After the last keys, every lane is flushed; after that, every partition is folded. */
gboolean pst_key_store_flush (PstKeyStore *self, PstCall *call, guint lane);
gboolean pst_key_store_fold (
  PstKeyStore *self, PstCall *call, guint partition, PstStoreReader reader, gpointer data);

guint pst_key_store_get_n_partitions (const PstKeyStore *self);

/* The bytes of memory that it may use. */
gsize pst_key_store_get_share (const PstKeyStore *self);

/* 0, 1, 2... for every row of a batch. */
const guint32 *pst_key_store_get_rows (const PstKeyStore *self);

/* If not, a fold of anything but a set calls its reader once. */
gboolean pst_key_store_has_spilled (const PstKeyStore *self);
const PstPileFormat *pst_key_store_get_pile_format (const PstKeyStore *self);
