/* The two sorted inputs of a Merge or a Merge Join. Keys are made on any thread as rows arrive, and
 * wait with them in a queue for each side, from which `claim` cuts pieces.
 *
 * A false IsSorted fails the run, but its rows may get here first: on unsorted rows, cutting and
 * joining must still stay within bounds and come to an end. */

#pragma once

#include "components/transforms/pst-join-columns.h"
#include "dataflow/pst-queue.h"

/* An operator's config starts with this. */
typedef struct
{
  PstJoinKeys keys; /* in the order of the sort */
  PstOrder order;   /* of those keys; its columns are the left input's */
} PstSortedKeys;

/* Takes the <key> children, or else the leading sort keys that have the same names on both sides,
 * and checks that both inputs are sorted by them in the same way. Starts a tree. */
gboolean pst_sorted_keys_bind (PstSortedKeys *self, PstBinder *binder);

/* The rows from `first` to before `end`, of a buffer whose last columns are its `keys`. */
typedef struct
{
  const PstBuffer *buffer;
  const PstVector *keys;
  guint32 first;
  guint32 end;
} PstRowSpan;

static inline PstRowSpan
pst_span_of (const PstBuffer *buffer, guint n_keys)
{
  return (PstRowSpan){ buffer, buffer->columns + buffer->n_columns - n_keys, 0, buffer->n_rows };
}

static inline gboolean
pst_span_is_empty (const PstRowSpan *self)
{
  return self->first == self->end;
}

/* The first row whose key comes after that of @other's @row, or with @stops_at_tie, ties with it.
 */
guint32 pst_span_search (const PstRowSpan *self,
                         const PstOrder *order,
                         const PstRowSpan *other,
                         guint32 row,
                         gboolean stops_at_tie);

/* An operator's shared state starts with this. */
typedef struct
{
  PstQueue *queues[PST_N_SIDES];
  guint8 *needs[PST_N_SIDES];   /* by column of a queued buffer */
  guint n_columns[PST_N_SIDES]; /* before the keys */
  PstRowSpan rest[PST_N_SIDES]; /* of the buffer being cut, whose region it keeps */
} PstSortedPair;

/* For `open`: a side's rows will have @n_columns, of which @needs marks those to keep. */
void pst_sorted_pair_open (PstCall *call, guint side, guint n_columns, const guint8 *needs);

/* For `push`: @rows are those that arrived at @side, with the columns to keep. */
void pst_sorted_pair_stage (PstCall *call, guint side, const PstBuffer *rows);

PstOutcome pst_sorted_pair_push_in_order (PstCall *call);
gboolean pst_sorted_pair_finish (PstCall *call, guint side);
void pst_sorted_pair_close (PstCall *call);

/* For `claim`: DONE once the side's `rest` has rows, or is empty for good; else BLOCKED or FAILED.
 */
PstOutcome pst_sorted_pair_fill (PstCall *call, guint side);

/* The same for both sides, or END when neither has rows left. */
PstOutcome pst_sorted_pair_fill_both (PstCall *call);

/* For `claim`: cuts the rows before @end off the side's `rest`. call->region keeps them. */
PstRowSpan pst_sorted_pair_take (PstCall *call, guint side, guint32 end);
