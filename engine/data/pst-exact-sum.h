/* A sum of doubles that is the same in whatever order they are added.
 *
 * The range of doubles is cut into bins of 64 bits, and the three highest bins in use are summed as
 * integers. What lies below them, far under the largest value's last digit, is dropped from each
 * value alike. All zero bytes is the empty sum. */

#pragma once

#include <string.h>

#include "data/pst-type.h"

#define PST_SUM_BINS 3
#define PST_FRACTION_BITS 52

typedef PstInt128 __attribute__ ((aligned (8))) PstPackedInt128;

typedef struct
{
  PstPackedInt128 bins[PST_SUM_BINS]; /* the highest first */
  gint64 top_bin;
} PstExactSum;

/* Makes @top_bin, which is no lower, the highest. */
void pst_exact_sum_raise (PstExactSum *self, gint64 top_bin);

static inline void
pst_exact_sum_add (PstExactSum *self, double value)
{
  guint64 bits, exponent, significand;
  PstUint128 spread;
  PstInt128 sign;
  gint64 bin, depth;

  memcpy (&bits, &value, sizeof bits);
  sign = (gint64) bits >> 63;
  exponent = bits >> PST_FRACTION_BITS & 0x7FF;
  significand = (bits & ((G_GUINT64_CONSTANT (1) << PST_FRACTION_BITS) - 1))
                | (guint64) (exponent > 0) << PST_FRACTION_BITS;
  exponent -= exponent > 0;
  spread = (PstUint128) significand << exponent % 64;
  bin = (gint64) (exponent / 64) + 1;

  /* A sum without a top bin is empty, which is too common in small groups for a branch. */
  self->top_bin |= bin & -(gint64) (self->top_bin == 0);
  if (G_UNLIKELY (bin > self->top_bin))
    pst_exact_sum_raise (self, bin);
  depth = self->top_bin - bin;
  if (depth < PST_SUM_BINS)
    self->bins[depth] += ((PstInt128) (spread >> 64) ^ sign) - sign;
  if (depth + 1 < PST_SUM_BINS)
    self->bins[depth + 1] += ((PstInt128) (guint64) spread ^ sign) - sign;
}

void pst_exact_sum_merge (PstExactSum *self, PstExactSum other);

/* The sum over @divisor. May be infinite. */
double pst_exact_sum_divide (const PstExactSum *self, guint64 divisor);
