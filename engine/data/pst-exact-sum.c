#include "config.h"

#include "data/pst-exact-sum.h"

#include <string.h>

#include "data/pst-digits.h"

#define FRACTION_BITS 52
#define LOWEST_EXPONENT (-1074)

static void
raise_top (PstExactSum *self, gint64 top_bin)
{
  gint64 shift = top_bin - self->top_bin;

  for (gint64 i = PST_SUM_BINS - 1; i >= 0; i--)
    self->bins[i] = i >= shift ? self->bins[i - shift] : 0;
  self->top_bin = top_bin;
}

void
pst_exact_sum_add (PstExactSum *self, double value)
{
  guint64 bits, exponent, significand;
  PstUint128 spread;
  PstInt128 sign;
  gint64 bin, depth;

  memcpy (&bits, &value, sizeof bits);
  sign = (gint64) bits >> 63;
  exponent = bits >> FRACTION_BITS & 0x7FF;
  significand = (bits & ((G_GUINT64_CONSTANT (1) << FRACTION_BITS) - 1))
                | (guint64) (exponent > 0) << FRACTION_BITS;
  exponent -= exponent > 0;
  spread = (PstUint128) significand << exponent % 64;
  bin = (gint64) (exponent / 64) + 1;

  /* A sum without a top bin is empty, which is too common in small groups for a branch. */
  self->top_bin |= bin & -(gint64) (self->top_bin == 0);
  if (G_UNLIKELY (bin > self->top_bin))
    raise_top (self, bin);
  depth = self->top_bin - bin;
  if (depth < PST_SUM_BINS)
    self->bins[depth] += ((PstInt128) (spread >> 64) ^ sign) - sign;
  if (depth + 1 < PST_SUM_BINS)
    self->bins[depth + 1] += ((PstInt128) (guint64) spread ^ sign) - sign;
}

void
pst_exact_sum_merge (PstExactSum *self, PstExactSum other)
{
  raise_top (self, MAX (self->top_bin, other.top_bin));
  raise_top (&other, self->top_bin);
  for (guint i = 0; i < PST_SUM_BINS; i++)
    self->bins[i] += other.bins[i];
}

double
pst_exact_sum_divide (const PstExactSum *self, guint64 divisor)
{
  PstInt128 middle = self->bins[1] + (self->bins[2] >> 64);
  PstInt128 high = self->bins[0] + (middle >> 64);
  long double total = high == (gint64) high ? (long double) (gint64) high : (long double) high;
  /* The scale of the lowest bin can lie below any double's, but half of it cannot. */
  long double root = pst_power_of_two ((int) (self->top_bin - 2) * 32 + LOWEST_EXPONENT / 2);

  /* With the carries done, cancellation between bins is exact. */
  total = total * 0x1p64L + (long double) (guint64) middle;
  total = total * 0x1p64L + (long double) (guint64) self->bins[2];
  return (double) (total / (long double) divisor * root * root);
}
