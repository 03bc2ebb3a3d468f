/* One fault for a huge page costs a fraction of the 512 that it stands for. */

#pragma once

#include <glib.h>
#include <sys/mman.h>

#define PST_HUGE_PAGE_BYTES ((gsize) 2 << 20)

/* For the whole ones that lie within @memory. */
static inline void
pst_prefer_huge_pages (gpointer memory, gsize size_bytes)
{
  gsize skipped_bytes = -(guintptr) memory % PST_HUGE_PAGE_BYTES;

  if (size_bytes >= skipped_bytes + PST_HUGE_PAGE_BYTES)
    madvise ((char *) memory + skipped_bytes,
             (size_bytes - skipped_bytes) & ~(PST_HUGE_PAGE_BYTES - 1), MADV_HUGEPAGE);
}
