/* NAME=VALUE, as options and environment variables give it. */

#pragma once

#include <glib.h>

typedef gboolean (*PstAssignFunc) (gpointer target,
                                   const char *name,
                                   const char *value,
                                   GError **error);

/* @origin is the option or variable that an error names. */
gboolean pst_pair_assign (
  const char *origin, const char *pair, PstAssignFunc assign, gpointer target, GError **error);
