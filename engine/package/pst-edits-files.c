/* Turns a data file into a source that reads it. */

#include "config.h"

#include <string.h>

#include "package/pst-edits-private.h"
#include "pst-strings.h"

/* The one that the package has for @path, or else a new one. */
static const PstElement *
ensure_database (PstDocument *document, const char *path, const char *stem)
{
  PstElement *root = pst_document_get_root (document);
  const char *tag = pst_sqlite_connection_info.tag;
  g_autofree char *name = pst_edit_dup_unique_name (root, stem);
  PstElement *connection;

  for (guint i = 0; i < pst_element_get_n_children (root); i++)
    {
      connection = pst_element_get_child (root, i);
      if (pst_element_has_tag (connection, tag)
          && g_strcmp0 (pst_element_get (connection, "Path"), path) == 0)
        return connection;
    }
  connection = pst_document_insert (document, root, pst_edit_find_place (root, tag), tag);
  pst_document_set (document, connection, "name", name);
  pst_document_set (document, connection, "Path", path);
  return connection;
}

static const char *
choose_source (const char *name)
{
  static const char *const sources[][2] = {
    { "\\.raw$", "raw-file-source" },
    { "\\.(json|jsonl|ndjson)(\\.gz|\\.zst)?$", "json-source" },
    { "\\.xls[xm]?$", "excel-source" },
    { "\\.xml(\\.gz|\\.zst)?$", "xml-source" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (sources); i++)
    if (g_regex_match_simple (sources[i][0], name, G_REGEX_CASELESS, 0))
      return sources[i][1];
  return "flat-file-source";
}

PstElement *
pst_edit_add_file_source (PstDocument *document,
                          PstElement *flow,
                          const char *path,
                          const PstPoint *position)
{
  static const char *const databases[] = { "db", "db3", "sqlite", "sqlite3", NULL };
  g_autofree char *stem = g_filename_display_basename (path);
  const char *tag = choose_source (stem);
  g_autofree char *extension = g_ascii_strdown (pst_file_name_cut_extension (stem), -1);
  gboolean is_database = g_strv_contains (databases, extension);
  PstElement *source;

  pst_document_begin_edit (document);
  source =
    pst_edit_add_named_node (document, flow, is_database ? "database-source" : tag, stem, position);
  if (is_database)
    pst_document_set (document, source, "Connection",
                      pst_element_get (ensure_database (document, path, stem), "name"));
  else
    pst_document_set (document, source, "Path", path);
  pst_document_end_edit (document);
  return source;
}
