#include "config.h"

#include "package/pst-pairs.h"

#include <glib/gi18n-lib.h>

#include "package/pst-secret-text.h"
#include "pst-error.h"

gboolean
pst_pair_assign (
  const char *origin, const char *pair, PstAssignFunc assign, gpointer target, GError **error)
{
  g_auto (GStrv) halves = g_strsplit (pair, "=", 2);

  if (g_strv_length (halves) != 2 || halves[0][0] == '\0')
    {
      g_autofree char *valid = g_utf8_make_valid (pair, -1);
      g_autofree char *shown = pst_redact (valid);

      return pst_fail (error, _ ("%s takes NAME=VALUE, not \"%s\""), origin, shown);
    }
  if (assign (target, halves[0], halves[1], error))
    return TRUE;
  g_prefix_error (error, "%s %s: ", origin, halves[0]);
  return FALSE;
}
