#include "config.h"

#include <fnmatch.h>

#include "package/pst-folder-map.h"
#include "pst-strings.h"
#include "tasks/pst-foreach.h"

#define MAX_DEPTH 100
#define OFFICE_LOCK_PREFIX "~$"

enum
{
  FIELD_PATH,
  FIELD_NAME,
  FIELD_STEM,
  N_FIELDS,
};

static const char *const field_names[] = { "path", "name", "stem", NULL };

typedef struct
{
  char **patterns;
  int flags;
  gboolean recurses;
  GCancellable *cancellable;
  GPtrArray *paths;
} Search;

static gboolean
matches (const Search *self, const char *name)
{
  for (char **pattern = self->patterns; *pattern != NULL; pattern++)
    if (fnmatch (g_strstrip (*pattern), name, self->flags) == 0
        && (**pattern == '~' || !g_str_has_prefix (name, OFFICE_LOCK_PREFIX)))
      return TRUE;
  return FALSE;
}

/* A link to a folder is not followed, since it may lead back. */
static gboolean
search_folder (Search *self, const char *folder, guint depth, GError **error)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, error);
  const char *name;

  if (entries == NULL || g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (depth > MAX_DEPTH)
    return pst_fail (error, _ ("the folders lie more than %d deep"), MAX_DEPTH);
  while ((name = g_dir_read_name (entries)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (!g_file_test (path, G_FILE_TEST_IS_DIR))
        {
          if (matches (self, name))
            g_ptr_array_add (self->paths, g_steal_pointer (&path));
        }
      else if (self->recurses && name[0] != '.' && !g_file_test (path, G_FILE_TEST_IS_SYMLINK)
               && !search_folder (self, path, depth + 1, error))
        return FALSE;
    }
  return TRUE;
}

/* The field that Variable takes comes first, and the others follow in a ring. */
static gboolean
add_file (PstRecordset *rows,
          const PstSettings *settings,
          const char *path,
          guint first_field,
          GError **error)
{
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *stem = g_strdup (name);
  g_autofree char *shown = pst_settings_dup_shown_path (settings, path);
  const char *fields[] = { [FIELD_PATH] = shown, [FIELD_NAME] = name, [FIELD_STEM] = stem };

  if (!g_utf8_validate (path, -1, NULL))
    return pst_fail (error, _ ("the name of %s is not UTF-8; rename it"), path);
  pst_file_name_cut_extension (stem);
  for (guint i = 0; i < N_FIELDS; i++)
    pst_recordset_add_value (rows, pst_value_new_string (fields[(first_field + i) % N_FIELDS]));
  return TRUE;
}

static gboolean
execute (PstTask *task, GError **error)
{
  PstSettings *settings = pst_task_get_settings (task);
  const char *folder = pst_settings_get_text (settings, "Folder");
  const char *pattern = pst_settings_get_text (settings, "Pattern");
  guint first_field = (guint) pst_settings_get_integer (settings, "Retrieve");
  g_auto (GStrv) patterns = g_strsplit (pattern, ";", -1);
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PstRecordset) rows = pst_recordset_new ();
  PstType text_type = pst_type_of (PST_TYPE_STRING);
  Search search = {
    patterns, FNM_PERIOD | (pst_settings_get_integer (settings, "MatchCase") ? 0 : FNM_CASEFOLD),
    pst_settings_get_integer (settings, "Recurse") != 0, pst_task_get_cancellable (task), paths
  };

  if (!search_folder (&search, folder, 0, error))
    return FALSE;
  g_ptr_array_sort (paths, pst_strings_compare);
  for (guint i = 0; i < N_FIELDS; i++)
    pst_recordset_add_column (rows, field_names[(first_field + i) % N_FIELDS], &text_type);
  for (guint i = 0; i < paths->len; i++)
    if (!add_file (rows, settings, paths->pdata[i], first_field, error))
      return FALSE;
  if (paths->len == 0 && !pst_task_has_earlier_items (task))
    pst_settings_report (settings, PST_SEVERITY_WARNING, NULL, _ ("no file in %s matches %s"),
                         folder, pattern);
  return pst_foreach_run (task, rows, error);
}

static const PstPropertyInfo properties[] = {
  PST_TASK_NAME_PROPERTY,
  { "Folder", PST_PROPERTY_FOLDER, N_ ("Folder"),
    N_ ("A relative path starts at the package's folder"), .flags = PST_PROPERTY_REQUIRED },
  { "Pattern", PST_PROPERTY_TEXT, N_ ("Pattern"),
    N_ ("Such as *.csv, or several with semicolons; a name that starts with a dot needs one here "
        "too"),
    "*", PST_PROPERTY_REQUIRED },
  PST_FOREACH_VARIABLE_PROPERTY (N_ ("Takes each file")),
  { "Retrieve", PST_PROPERTY_CHOICE, N_ ("Variable takes"),
    N_ ("The whole path, the name, or the name without its extension; mappings name these fields "
        "too"),
    "path", .choices = field_names },
  { "Recurse", PST_PROPERTY_BOOLEAN, N_ ("Include subfolders"),
    N_ ("Also looks in the folders inside, except hidden and linked ones"), "false" },
  { "MatchCase", PST_PROPERTY_BOOLEAN, N_ ("Match case"), N_ ("Whether *.csv passes over A.CSV"),
    "false", PST_PROPERTY_ADVANCED },
  PST_TASK_PROPERTIES,
  { NULL },
};

const PstTaskInfo pst_foreach_file_info = {
  { "foreach-file", N_ ("Foreach File"),
    N_ ("Runs its tasks for each file in a folder, in order of path."), properties,
    pst_foreach_children },
  &(const PstTaskClass){ .execute = execute },
  PST_TASK_HEADING_CONTAINERS,
  N_ ("loop folder directory inbox wildcard enumerator"),
  .is_container = TRUE,
  .is_loop = TRUE,
};
