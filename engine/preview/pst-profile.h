/* What the values of one column are like. Every figure is exact: a profiler keeps each distinct
 * value once, with its count, so its memory follows those and not the rows. */

#pragma once

#include "preview/pst-row-table.h"

#define PST_MAX_BARS 12

typedef struct
{
  char *first;
  char *last; /* NULL when the bar is one value; both are for a range that no value is in */
  guint64 n_rows;
} PstProfileBar;

typedef struct
{
  guint64 n_rows;
  guint64 n_nulls;
  guint64 n_distinct; /* without NULL */
  guint64 n_empty;    /* strings and binaries without a byte */
  char *minimum;      /* this and the next are NULL when every value is; long ones are cut */
  char *maximum;

  /* Numbers, dates and times have bars in their own order: one for each value if they are few, else
   * ranges of equal width. Other types have their commonest values, the commonest first. */
  gboolean is_ordered;
  guint n_bars;
  PstProfileBar bars[PST_MAX_BARS];
} PstProfile;

PstProfile *pst_profile_new_for_column (const PstRowTable *table, guint column);
void pst_profile_free (PstProfile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstProfile, pst_profile_free)
