/* The right rows of one key in a Merge Join, which may span any number of buffers. They are packed
 * as they come, and spill beyond the join's share of memory. Once complete, any thread may load. */

#pragma once

#include <stdatomic.h>

#include "components/transforms/pst-sorted-pair.h"

typedef struct
{
  PstRowSpan key;   /* one row */
  GPtrArray *parts; /* of PstHeld */
  guint64 n_rows;
  gboolean is_complete;
  atomic_uint n_users; /* pieces that may still load from it */
  PstRegion *region;   /* of the key */
} PstEqualRun;

/* An empty run for the key of @span's first row. */
PstEqualRun *pst_equal_run_new (const PstRowSpan *span);
void pst_equal_run_free (PstEqualRun *self);

gboolean
pst_equal_run_add (PstEqualRun *self, PstCall *call, const PstRowSpan *span, const guint8 *needs);

/* About a buffer of rows in call->region, from the part @next on, which it advances. NULL with
 * call->error set when they cannot be read. */
const PstBuffer *pst_equal_run_load (const PstEqualRun *self, PstCall *call, guint *next);

/* Whether one load gives all of it. */
gboolean pst_equal_run_is_small (const PstEqualRun *self, const PstCall *call);
