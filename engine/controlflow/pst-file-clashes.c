#include "config.h"

#include "controlflow/pst-file-clashes.h"

#include <glib/gi18n-lib.h>

#include "formats/pst-byte-input.h"
#include "formats/pst-files-private.h"

/* NULL unless the property @key is a file of that @kind, and known by now. */
static const char *
get_file (const PstSettings *settings, const char *key, PstPropertyKind kind)
{
  const PstPropertyInfo *property =
    pst_element_info_find_property (pst_settings_get_info (settings), key);

  return property != NULL && property->kind == kind && !pst_settings_is_provisional (settings, key)
           ? pst_settings_get_text (settings, key)
           : NULL;
}

/* NULL for a stream or a device, which any number may share. */
static char *
dup_real_path (const char *path)
{
  int own_fd = -1;
  g_autofree char *real = path != NULL ? pst_files_resolve (path, &own_fd) : NULL;

  if (real == NULL || own_fd >= 0
      || (g_file_test (real, G_FILE_TEST_EXISTS) && !g_file_test (real, G_FILE_TEST_IS_REGULAR)))
    return NULL;
  return g_steal_pointer (&real);
}

char *
pst_settings_dup_real_output (const PstSettings *settings, const char *key)
{
  const char *path = get_file (settings, key, PST_PROPERTY_OUTPUT_FILE);
  g_autofree char *dash = g_build_filename (pst_settings_get_folder (settings), "-", NULL);

  return g_strcmp0 (path, dash) != 0 ? dup_real_path (path) : NULL;
}

static void
add_file (GHashTable *files, const char *path)
{
  char *real = dup_real_path (path);

  if (real != NULL)
    g_hash_table_add (files, real);
}

static void
add_databases (GHashTable *files, const PstContainer *root)
{
  PstSettingsContext quiet = root->context;

  /* Their problems are reported later. */
  quiet.log = pst_problem_log_new ();
  quiet.file_guard = (PstFileGuard){ 0 };
  for (guint i = 0; i < pst_element_get_n_children (root->element); i++)
    {
      const PstElement *child = pst_element_get_child (root->element, i);
      g_autoptr (PstSettings) connection =
        pst_element_has_tag (child, "sqlite-connection") ? pst_settings_new (&quiet, child) : NULL;

      if (connection != NULL)
        add_file (files, get_file (connection, "Path", PST_PROPERTY_INPUT_FILE));
    }
  pst_problem_log_free (quiet.log);
}

GHashTable *
pst_package_list_own_files (const PstPackage *package, const PstContainer *root)
{
  GHashTable *files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  add_file (files, package->path);
  add_file (files, get_file (root->settings, "CheckpointFileName", PST_PROPERTY_OUTPUT_FILE));
  for (guint i = 0; i < pst_settings_get_n_children (root->settings); i++)
    add_file (files, get_file (pst_settings_get_child (root->settings, i), "Path",
                               PST_PROPERTY_OUTPUT_FILE));
  add_databases (files, root);
  return files;
}

static const PstSettings *
find_wildcard_for (const PstSettings *flow, const char *path)
{
  for (guint i = 0; i < pst_settings_get_n_children (flow); i++)
    {
      const PstSettings *source = pst_settings_get_child (flow, i);
      const char *pattern = get_file (source, "Path", PST_PROPERTY_INPUT_FILE);

      if (pattern != NULL && pst_input_wildcards_match (pattern, path))
        return source;
    }
  return NULL;
}

void
pst_flow_check_file_clashes (PstSettings *flow, GHashTable *own_files)
{
  for (guint i = 0; i < pst_settings_get_n_children (flow); i++)
    {
      PstSettings *writer = pst_settings_get_child (flow, i);
      g_autofree char *path = pst_settings_dup_real_output (writer, "Path");
      const PstSettings *source = path != NULL ? find_wildcard_for (flow, path) : NULL;

      if (path != NULL && g_hash_table_contains (own_files, path))
        pst_settings_report (writer, PST_SEVERITY_ERROR, "Path",
                             _ ("this file is the package itself, or its database, log or "
                                "checkpoint; name another"));
      else if (source != NULL)
        pst_settings_report (
          writer, PST_SEVERITY_ERROR, "Path",
          _ ("the wildcards of \"%s\" match this file, so the next run would read "
             "these rows again; write it to another folder"),
          pst_element_get (pst_settings_get_element (source), "name"));
    }
}
