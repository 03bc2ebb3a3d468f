#include "config.h"

#include "data/pst-exact-sum.h"

#include "data/pst-digits.h"

#define LOWEST_EXPONENT (-1074)

void
pst_exact_sum_raise (PstExactSum *self, gint64 top_bin)
{
  gint64 shift = top_bin - self->top_bin;

  for (gint64 i = PST_SUM_BINS - 1; i >= 0; i--)
    self->bins[i] = i >= shift ? self->bins[i - shift] : 0;
  self->top_bin = top_bin;
}

void
pst_exact_sum_merge (PstExactSum *self, PstExactSum other)
{
  pst_exact_sum_raise (self, MAX (self->top_bin, other.top_bin));
  pst_exact_sum_raise (&other, self->top_bin);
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
