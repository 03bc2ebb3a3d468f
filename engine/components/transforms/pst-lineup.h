/* Finished groups, put in the order in which they first appeared and handed out in batches.
 *
 * In memory each table is sorted apart, and a batch is what all have up to some place. On disk the
 * entries are split by ranges of places until a range fits in memory. */

#pragma once

#include "components/transforms/pst-key-store.h"

typedef struct PstLineup PstLineup;

typedef struct
{
  guint64 place;
  const guint64 *entry;
} PstPlaced;

typedef struct
{
  PstPlaced *items;
  gsize n_items;
} PstLineupBatch;

/* Word @place_offset of an entry is its place, inverted: unique, and below @end_place. In
 * memory, an entry in which that word is zero is left out. */
PstLineup *pst_lineup_new (const PstPileFormat *format,
                           guint place_offset,
                           guint64 end_place,
                           gboolean is_on_disk);
void pst_lineup_free (PstLineup *self);

/* A PstStoreReader, for any number of threads. */
gboolean pst_lineup_add (gpointer lineup, PstCall *call, PstKeyTable *table);

/* For `claim`, once all is added. The batch lies in call->arena, and is not in order yet. */
PstOutcome pst_lineup_claim (PstLineup *self, PstCall *call, PstLineupBatch *batch);

/* Puts the entries in order. Their places mean nothing afterwards. */
void pst_lineup_batch_sort (PstLineupBatch *self, PstBudget *budget);
