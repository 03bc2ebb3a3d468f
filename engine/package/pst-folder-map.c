#include "config.h"

#include "package/pst-folder-map.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>

#include "package/pst-settings-private.h"
#include "pst-error.h"
#include "pst-strings.h"

typedef struct
{
  char *windows; /* as written, with backslashes and none at the end */
  char **parts;  /* of that, without regard to case */
  char *local;
  PstMappedBy origin;
} Entry;

struct PstFolderMap
{
  pthread_mutex_t lock;
  GPtrArray *entries; /* of two with one folder and origin, the earlier counts */
};

const PstElementInfo pst_folder_map_info = {
  .tag = "folder-map",
  .title = N_ ("Windows Folders"),
  .title_of_one = N_ ("Windows Folder"),
  .summary = N_ ("Says where a folder of a Windows machine is on this one, for every path in it."),
  .properties =
    (const PstPropertyInfo[]){
      { "Windows", PST_PROPERTY_TEXT, N_ ("On Windows"),
        N_ ("A drive, folder or share, such as C:\\Data or \\\\files\\sales"),
        .flags = PST_PROPERTY_REQUIRED | PST_PROPERTY_FIXED },
      { "Local", PST_PROPERTY_FOLDER, N_ ("Here"),
        N_ ("A relative path starts at the package's folder"),
        .flags = PST_PROPERTY_REQUIRED | PST_PROPERTY_FIXED },
      { NULL },
    },
};

gboolean
pst_path_is_windows (const char *path)
{
  return g_str_has_prefix (path, "\\\\")
         || (g_ascii_isalpha (path[0]) && path[1] == ':' && strchr ("\\/", path[2]) != NULL);
}

static char *
fold (const char *name)
{
  return g_utf8_validate (name, -1, NULL) ? g_utf8_casefold (name, -1) : g_strdup (name);
}

/* Without the empty parts. */
static char **
split (const char *path)
{
  char **parts = g_strsplit_set (path, "\\/", -1);
  guint n_kept = 0;

  for (char **part = parts; *part != NULL; part++)
    if (**part != '\0')
      parts[n_kept++] = *part;
    else
      g_free (*part);
  parts[n_kept] = NULL;
  return parts;
}

static void
entry_free (gpointer data)
{
  Entry *entry = data;

  g_free (entry->windows);
  g_strfreev (entry->parts);
  g_free (entry->local);
  g_free (entry);
}

char **
pst_folder_map_list_environment (void)
{
  return g_strsplit (g_getenv (PST_FOLDERS_VARIABLE) ?: "", ";", -1);
}

PstFolderMap *
pst_folder_map_new (void)
{
  PstFolderMap *self = g_new0 (PstFolderMap, 1);

  pthread_mutex_init (&self->lock, NULL);
  self->entries = g_ptr_array_new_with_free_func (entry_free);
  return self;
}

PstFolderMap *
pst_folder_map_copy (PstFolderMap *self)
{
  PstFolderMap *copy = pst_folder_map_new ();

  pthread_mutex_lock (&self->lock);
  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = self->entries->pdata[i];
      Entry same = { g_strdup (entry->windows), g_strdupv (entry->parts), g_strdup (entry->local),
                     entry->origin };

      g_ptr_array_add (copy->entries, g_memdup2 (&same, sizeof same));
    }
  pthread_mutex_unlock (&self->lock);
  return copy;
}

void
pst_folder_map_free (PstFolderMap *self)
{
  g_ptr_array_unref (self->entries);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

gboolean
pst_folder_map_add (PstFolderMap *self,
                    const char *windows,
                    const char *local,
                    const char *folder,
                    PstMappedBy origin,
                    GError **error)
{
  g_autofree char *folded = fold (windows);
  g_auto (GStrv) written = split (windows);
  g_autofree char *joined = g_strjoinv ("\\", written);
  Entry *entry;

  if (!pst_path_is_windows (windows) || written[0] == NULL)
    return pst_fail (
      error, _ ("\"%s\" is not a Windows folder such as C:\\Data or \\\\files\\sales"), windows);
  if (*local == '\0' || pst_path_is_windows (local))
    return pst_fail (error, _ ("\"%s\" is not a folder of this machine"), local);
  entry = g_new (Entry, 1);
  *entry = (Entry){ g_strconcat (*windows == '\\' ? "\\\\" : "", joined, NULL), split (folded),
                    g_canonicalize_filename (local, folder), origin };
  pthread_mutex_lock (&self->lock);
  g_ptr_array_insert (self->entries, origin <= PST_MAPPED_BY_ITS_FILE ? -1 : 0, entry);
  pthread_mutex_unlock (&self->lock);
  return TRUE;
}

/* The entry for the deepest folder that holds @path. Entries stay as long as the map. */
static const Entry *
find_entry (PstFolderMap *self, const char *path, guint *n_parts)
{
  g_autofree char *folded = fold (path);
  g_auto (GStrv) parts = split (folded);
  const Entry *best = NULL;

  pthread_mutex_lock (&self->lock);
  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = self->entries->pdata[i];
      guint n_same = 0;

      while (entry->parts[n_same] != NULL && g_strcmp0 (entry->parts[n_same], parts[n_same]) == 0)
        n_same++;
      if (entry->parts[n_same] == NULL
          && (n_same > *n_parts
              || (best != NULL && n_same == *n_parts && entry->origin > best->origin)))
        {
          best = entry;
          *n_parts = n_same;
        }
    }
  pthread_mutex_unlock (&self->lock);
  return best;
}

/* @name in @folder, spelt like the one entry there that differs only in case, if there is one. */
static char *
find_child (const char *folder, const char *name)
{
  char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GDir) entries =
    g_file_test (path, G_FILE_TEST_EXISTS) ? NULL : g_dir_open (folder, 0, NULL);
  g_autofree char *wanted = fold (name);
  g_autofree char *found = NULL;
  const char *entry;

  while (entries != NULL && (entry = g_dir_read_name (entries)) != NULL)
    {
      g_autofree char *folded = fold (entry);

      if (!g_str_equal (folded, wanted))
        continue;
      if (found != NULL)
        return path;
      found = g_strdup (entry);
    }
  if (found == NULL)
    return path;
  g_free (path);
  return g_build_filename (folder, found, NULL);
}

static char *
descend (const char *folder, const char *path, guint n_parts_to_skip)
{
  g_auto (GStrv) parts = split (path);
  g_autofree char *reached = g_strdup (folder);

  for (char **part = parts + n_parts_to_skip; *part != NULL; part++)
    {
      g_autofree char *parent = reached;

      reached = find_child (parent, *part);
    }
  return g_build_filename (
    reached, g_str_has_suffix (path, "\\") || g_str_has_suffix (path, "/") ? "/" : "", NULL);
}

static gboolean
has_windows_style (const PstElement *element)
{
  const char *style;

  while (pst_element_get_parent (element) != NULL)
    element = pst_element_get_parent (element);
  style = pst_element_get (element, "PathStyle");
  return style != NULL && g_ascii_strcasecmp (style, "windows") == 0;
}

char *
pst_folder_map_resolve (PstFolderMap *self,
                        const PstElement *element,
                        const char *folder,
                        const char *path,
                        GError **error)
{
  g_autofree char *shown = NULL;
  g_autofree char *root = NULL;
  const Entry *entry;
  guint n_parts = 0;

  if (g_str_equal (path, "~") || g_str_has_prefix (path, "~/"))
    {
      pst_fail (error, _ ("only a shell reads ~ as the home folder; write the whole path, or ./~ "
                          "for a folder of that name"));
      return NULL;
    }
  if (!pst_path_is_windows (path) && has_windows_style (element))
    return descend (*path == '/' || *path == '\\' ? "/" : folder, path, 0);
  if (!pst_path_is_windows (path))
    return pst_path_dup_from (folder, path);
  entry = find_entry (self, path, &n_parts);
  if (entry != NULL)
    return descend (entry->local, path, n_parts);
  shown = g_utf8_make_valid (path, -1);
  root =
    g_strndup (shown, strrchr (shown, '\\') > shown + 1 ? (gsize) (strrchr (shown, '\\') - shown)
                                                        : 2 + strcspn (shown + 2, "/"));
  pst_fail (
    error,
    _ ("%s is a Windows path; say where its folder is on this machine, with a <folder-map> or "
       "with --folder '%s=FOLDER'"),
    shown, root);
  return NULL;
}

char *
pst_settings_resolve_path (const PstSettings *settings,
                           const char *folder,
                           const char *path,
                           GError **error)
{
  return pst_folder_map_resolve (
    pst_overrides_get_folders (pst_settings_get_context (settings)->overrides),
    pst_settings_get_element (settings), folder, path, error);
}

char *
pst_settings_dup_shown_path (const PstSettings *settings, const char *path)
{
  PstFolderMap *self = pst_overrides_get_folders (pst_settings_get_context (settings)->overrides);
  const Entry *best = NULL;
  char *shown;

  pthread_mutex_lock (&self->lock);
  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = self->entries->pdata[i];

      if (g_str_has_prefix (path, entry->local) && path[strlen (entry->local)] == '/'
          && (best == NULL || strlen (entry->local) > strlen (best->local)))
        best = entry;
    }
  pthread_mutex_unlock (&self->lock);
  if (best == NULL || !has_windows_style (pst_settings_get_element (settings)))
    return g_strdup (path);
  shown = g_strconcat (best->windows, path + strlen (best->local), NULL);
  return g_strdelimit (shown, "/", '\\');
}
