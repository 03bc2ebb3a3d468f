/* Spares a sort without duplicates the rows whose keys one thread has met lately. It is only a
 * short cut: it forgets when it is full, and gives up when few rows repeat. */

#pragma once

#include "data/pst-buffer.h"
#include "data/pst-key-table.h"
#include "data/pst-order.h"
#include "data/pst-schema.h"

typedef struct
{
  PstKeyTable seen; /* each key with the earliest sequence that brought it, inverted */
  gsize max_bytes;
  gsize n_rows; /* since it last forgot */
  gboolean has_given_up;
} PstRepeatFilter;

void pst_repeat_filter_init_layout (PstKeyLayout *layout,
                                    const PstSchema *schema,
                                    const PstOrder *order,
                                    PstArena *arena);
void pst_repeat_filter_init (PstRepeatFilter *self,
                             const PstKeyLayout *layout,
                             gsize max_bytes,
                             PstBudget *budget);
void pst_repeat_filter_clear (PstRepeatFilter *self);

/* Lists in @kept the rows that no earlier row is known to repeat, and returns their number. */
gsize pst_repeat_filter_apply (PstRepeatFilter *self,
                               const PstOrder *order,
                               const PstBuffer *buffer,
                               guint64 sequence,
                               guint32 *kept,
                               PstArena *arena);
