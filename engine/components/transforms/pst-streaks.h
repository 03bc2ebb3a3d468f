/* Groups whose keys never fall from one row to the next, as those of order lines or a log do. Each
 * is one stretch of rows, so no key has to be looked up. Nobody promises that order: when a key
 * does fall, or memory is short, the groups so far move to the store, which takes all further rows.
 */

#pragma once

#include "components/transforms/pst-key-store.h"

typedef struct PstStreaks PstStreaks;

/* Keys are compared as their words, so those with text go straight to @store. */
PstStreaks *pst_streaks_new (PstCall *call, PstKeyStore *store, const PstStoreFormat *format);
void pst_streaks_free (PstStreaks *self);

/* As pst_key_store_add(). @place is that of the first row in the input. */
gboolean pst_streaks_add (PstStreaks *self,
                          PstCall *call,
                          guint lane,
                          guint64 place,
                          PstKeys keys,
                          gsize n_rows,
                          PstStoreUpdate update,
                          gconstpointer data);

/* Once, after the last rows. A group that several calls met is then whole in its first entry, and
 * its other entries have the owner's words zeroed. */
void pst_streaks_finish (PstStreaks *self);

/* Then for every lane, in place of the store's own flush. */
gboolean pst_streaks_flush (PstStreaks *self, PstCall *call, guint lane);

/* Then for every lane, to hand over the groups that did not move to the store. */
gboolean pst_streaks_read (
  PstStreaks *self, PstCall *call, guint lane, PstStoreReader reader, gpointer data);
