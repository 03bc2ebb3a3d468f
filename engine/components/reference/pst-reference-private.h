#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "components/reference/pst-reference.h"
#include "data/pst-keys.h"

/* The top bits of a hash choose a shard, which one thread can index or sort within its cache. */
#define PST_SHARD_BITS 6
#define PST_N_SHARDS (1 << PST_SHARD_BITS)

/* A row: this header, then the cells of its keys and values. Records follow one another. */
struct __attribute__ ((packed, may_alias)) PstRecord
{
  guint64 sequence;
  guint32 hash;
  guint32 size_bytes;

  /* PST_REFERENCE_FIRST leaves these out. */
  guint64 number;        /* its bit in `matched` */
  const PstRecord *next; /* in memory: with the same key */
};

typedef struct
{
  guint32 hash;
  guint32 offset; /* of a record in its chunk */
} PstChunkItem;

/* Memory that chunks share, counted under the lock of their reference. */
typedef struct PstSlab PstSlab;

/* The rows of one buffer. */
typedef struct
{
  guint64 sequence;
  gsize n_rows;
  gsize size_bytes;
  guint8 *records;
  PstSlab *slab;
  guint32 widest_bytes;
  PstChunkItem *items; /* the rows that can be found, by shard and then in order */
  guint32 starts[PST_N_SHARDS + 1];
} PstReferenceChunk;

/* Where a chunk lies in its own order, for listing unmatched rows. */
typedef struct
{
  guint64 sequence;
  gsize n_rows;
  const guint8 *records; /* NULL if spilled */
  PstExtent extent;
} PstPart;

typedef struct
{
  guint64 *slots; /* 16 bits of a hash above the address of a record */
  gsize n_slots;
} PstReferenceShard;

typedef struct
{
  const PstRecord *first;
  const PstRecord *later;
} PstConflict;

typedef struct PstRuns PstRuns;

struct PstReference
{
  PstReferenceInfo info;
  PstKeyLayout layout;
  gsize header_bytes;
  PstBudget *budget;
  _Atomic guint64 n_rows;

  pthread_mutex_t lock; /* guards what follows until the end of pst_reference_finish() */
  GPtrArray *chunks;
  gsize chunk_bytes;
  gsize widest_bytes;
  PstSlab *slab; /* that is being filled; nullable */
  GArray *parts;
  PstRecord *conflict[2];
  PstRuns *runs; /* NULL until something spills */

  PstReferenceShard shards[PST_N_SHARDS];
  _Atomic guint64 *matched;
  PstArena memory; /* of the last two */
};

static inline const guint8 *
pst_record_get_cells (const PstReference *reference, const PstRecord *record)
{
  return (const guint8 *) record + reference->header_bytes;
}

static inline const PstRecord *
pst_record_at (const guint8 *records, gsize offset)
{
  return (const PstRecord *) (records + offset);
}

static inline gboolean
pst_record_has_key (const PstReference *reference,
                    const PstRecord *record,
                    const PstSearch *search,
                    gsize row)
{
  return pst_cells_equal_row (pst_record_get_cells (reference, record), search->keys,
                              reference->layout.n_columns, row);
}

/* Some order of the first @n_cells, in which only equal ones tie. */
int pst_records_compare (const PstReference *reference,
                         const PstRecord *a,
                         const PstRecord *b,
                         guint n_cells);

/* Whether two records of one key differ in a compared value. */
gboolean
pst_records_conflict (const PstReference *reference, const PstRecord *a, const PstRecord *b);

/* Keeps copies, unless it knows of an earlier conflict. */
void pst_reference_offer_conflict (PstReference *self, PstConflict conflict);

gboolean pst_index_build (PstReference *reference, PstCall *call);
void pst_index_find (const PstReference *reference, const PstSearch *search, PstArena *arena);

/* A reader of pages for the span of one call. */
typedef struct
{
  PstArena *arena;
  guint8 *memory;
  gsize capacity;
  gconstpointer page; /* that is in memory */
  GHashTable *copies; /* of large records, by sequence */
} PstPageReader;

void pst_page_reader_clear (PstPageReader *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PstPageReader, pst_page_reader_clear)

PstRuns *pst_runs_new (PstReference *reference, PstCall *call);
void pst_runs_free (PstRuns *self);

/* Writes the rows of @chunks that can be found as one sorted run. */
gboolean
pst_runs_add (PstRuns *self, PstCall *call, PstReferenceChunk *const *chunks, gsize n_chunks);
gboolean pst_runs_merge (PstRuns *self, PstCall *call);

/* Gives the next record of search->row, or NULL. */
gboolean pst_runs_find (const PstRuns *self,
                        PstCall *call,
                        PstPageReader *reader,
                        PstSearch *search,
                        const PstRecord **record);
