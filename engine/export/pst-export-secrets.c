/* Refuses to export SQL or Lua that has a password written in it. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "export/pst-export-private.h"
#include "package/pst-secret-text.h"
#include "pst-error.h"

/* A shorter one may be in the code by chance. */
#define MIN_SECRET_BYTES 6

void
pst_export_know_secret (PstSecrets *known, const char *value)
{
  if (value != NULL && strlen (value) >= MIN_SECRET_BYTES)
    pst_secrets_add (known, value);
}

void
pst_export_know_environment (const PstExport *self, PstSecrets *known)
{
  for (guint i = 0; i < self->requirements->len; i++)
    {
      const PstRequirement *each = self->requirements->pdata[i];

      if (each->kind == PST_REQUIRES_VARIABLE && each->is_secret)
        pst_export_know_secret (known, g_getenv (each->name));
    }
}

gboolean
pst_export_check_code (
  PstSecrets *known, const char *code, const char *path, guint line, GError **error)
{
  gsize start = 0;
  gsize end;

  if (!pst_code_find_password (code, &start, &end))
    {
      g_autofree char *masked = pst_secrets_mask (known, code);

      if (g_str_equal (masked, code))
        return TRUE;
      while (masked[start] == code[start])
        start++;
    }
  for (gsize i = 0; i < start; i++)
    line += code[i] == '\n';
  return pst_fail (error,
                   _ ("%s, line %u, has a password or the value of a secret; take it from a "
                      "sensitive parameter instead"),
                   path, line);
}

gboolean
pst_export_check_element (PstSecrets *known,
                          const PstElement *element,
                          const char *path,
                          GError **error)
{
  const char *const keys[] = { PST_TEXT_KEY, "SqlCommand", "value" };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (!pst_export_check_code (known, pst_element_get (element, keys[i]) ?: "", path,
                                pst_element_get_line (element), error))
      return FALSE;
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    if (!pst_export_check_element (known, pst_element_get_child (element, i), path, error))
      return FALSE;
  return TRUE;
}
