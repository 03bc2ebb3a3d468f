#include "config.h"

#include "window/pst-examples.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "export/pst-installation.h"
#include "pst-error.h"

#include "window/pst-folders.h"

const PstExample pst_examples[] = {
  { "orders.penstock", "Orders", N_ ("Revenue by region, with bad rows set aside") },
  { "stocktake.penstock", "Stocktake", N_ ("Sort, Merge Join and Lookup") },
  { "warehouse.penstock", "Warehouse", N_ ("Loading and querying a database") },
  { "inbox.penstock", "Inbox", N_ ("A loop over files into a star schema") },
  { "spreadsheet.penstock", "Spreadsheet", N_ ("An untidy file with German numbers and dates") },
  { "shipments.penstock", "Shipments", N_ ("XML, JSON and Excel") },
  { "cleansing.penstock", "Cleansing", N_ ("Fuzzy matching and a knowledge base") },
  { "profile.penstock", "Profile", N_ ("Profiling a file before loading it") },
  { "scripts.penstock", "Scripts", N_ ("Lua in a data flow") },
  { "returns.penstock", "Returns", N_ ("Scoring rows with a PMML model") },
  { NULL },
};

/* A program that has not been installed has its checkout's. */
static char *
dup_originals (void)
{
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *installed = pst_installation_dup_data_folder ();

  if (program && g_str_has_prefix (program, BUILD_ROOT G_DIR_SEPARATOR_S))
    return g_strdup (SOURCE_ROOT "/data/examples");
  return g_build_filename (installed, "examples", NULL);
}

static gboolean
copy_file (const char *from, const char *to, GError **error)
{
  g_autoptr (GFile) original = g_file_new_for_path (from);
  g_autoptr (GFile) copy = g_file_new_for_path (to);

  return g_file_query_exists (copy, NULL)
         || g_file_copy (original, copy, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, error);
}

static gboolean
copy_folder (const char *from, const char *to, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (from, 0, error);

  if (!dir)
    return FALSE;
  if (g_mkdir_with_parents (to, 0700) != 0)
    return pst_fail (error, "%s: %s", to, g_strerror (errno));
  for (const char *name = g_dir_read_name (dir); name; name = g_dir_read_name (dir))
    {
      g_autofree char *original = g_build_filename (from, name, NULL);
      g_autofree char *copy = g_build_filename (to, name, NULL);

      if (g_file_test (original, G_FILE_TEST_IS_DIR) ? !copy_folder (original, copy, error)
                                                     : !copy_file (original, copy, error))
        return FALSE;
    }
  return TRUE;
}

char *
pst_examples_copy (const char *name, GError **error)
{
  g_autofree char *folder = g_build_filename (g_get_user_data_dir (), "penstock", "examples", NULL);
  g_autofree char *originals = dup_originals ();

  return copy_folder (originals, folder, error) ? g_build_filename (folder, name, NULL) : NULL;
}
