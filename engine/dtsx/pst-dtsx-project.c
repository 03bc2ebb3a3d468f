#include "config.h"

#include "dtsx/pst-dtsx-project.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "excel/pst-zip.h"
#include "package/pst-xml-private.h"
#include "pst-error.h"
#include "pst-strings.h"

#define MAX_ARCHIVE_BYTES ((guint64) 2 << 30)

struct PstDtsxProject
{
  char *path;
  char *folder;
  PstZipReader *archive; /* nullable */
  GHashTable *parts;     /* from a member's name to that of its part in the archive */
  GPtrArray *names;
};

static GBytes *
steal_bounded (GString *text, const char *path, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);

  if (text->len <= PST_XML_MAX_SIZE_BYTES)
    return g_string_free_to_bytes (text);
  g_string_free (text, TRUE);
  g_set_error (error, PST_ERROR, PST_ERROR_NOT_LOADABLE,
               _ ("%s is larger than the limit of 64 MiB."), shown);
  return NULL;
}

GBytes *
pst_dtsx_read_file (const char *path, GError **error)
{
  GString *text = pst_package_file_read (path, error);

  return text != NULL ? steal_bounded (text, path, error) : NULL;
}

/* Part names are escaped as in a URI. One that could lead out of a folder is no member. */
static gboolean
list_archive (PstDtsxProject *self, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GPtrArray) parts = NULL;

  self->archive = pst_zip_reader_open (self->path, MAX_ARCHIVE_BYTES, NULL, &cause);
  if (self->archive == NULL)
    {
      g_set_error_literal (error, PST_ERROR, PST_ERROR_NOT_LOADABLE, cause->message);
      return FALSE;
    }
  parts = pst_zip_reader_dup_names (self->archive);
  for (guint i = 0; i < parts->len; i++)
    {
      g_autofree char *name =
        g_uri_unescape_string (parts->pdata[i], NULL) ?: g_strdup (parts->pdata[i]);

      if (strpbrk (name, "/\\") != NULL || g_hash_table_contains (self->parts, name))
        continue;
      g_hash_table_insert (self->parts, name, parts->pdata[i]);
      g_ptr_array_add (self->names, g_steal_pointer (&name));
    }
  return TRUE;
}

static void
list_folder (PstDtsxProject *self)
{
  g_autoptr (GDir) listing = g_dir_open (self->folder, 0, NULL);

  for (const char *name; listing != NULL && (name = g_dir_read_name (listing)) != NULL;)
    if (*name != '.')
      g_ptr_array_add (self->names, g_strdup (name));
}

PstDtsxProject *
pst_dtsx_project_open (const char *path, GError **error)
{
  g_autoptr (PstDtsxProject) self = g_new0 (PstDtsxProject, 1);
  g_autofree char *shown = g_filename_display_name (path);
  gboolean is_folder = g_file_test (path, G_FILE_TEST_IS_DIR);

  self->path = g_strdup (path);
  self->folder = is_folder ? g_strdup (path) : g_path_get_dirname (path);
  self->names = g_ptr_array_new_with_free_func (g_free);
  self->parts = g_hash_table_new (g_str_hash, g_str_equal);
  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    {
      g_set_error (error, PST_ERROR, PST_ERROR_NOT_FOUND, _ ("The project %s does not exist."),
                   shown);
      return NULL;
    }
  if (is_folder || pst_path_has_suffix (path, ".dtproj"))
    list_folder (self);
  else if (!list_archive (self, error))
    return NULL;
  g_ptr_array_sort (self->names, pst_strings_compare);
  return g_steal_pointer (&self);
}

void
pst_dtsx_project_free (PstDtsxProject *self)
{
  g_clear_pointer (&self->archive, pst_zip_reader_free);
  g_hash_table_unref (self->parts);
  g_ptr_array_unref (self->names);
  g_free (self->folder);
  g_free (self->path);
  g_free (self);
}

const char *
pst_dtsx_project_find (PstDtsxProject *self, const char *name)
{
  const char *found = NULL;

  for (guint i = 0; i < self->names->len; i++)
    {
      const char *member = self->names->pdata[i];

      if (g_str_equal (member, name) || (found == NULL && g_ascii_strcasecmp (member, name) == 0))
        found = member;
    }
  return found;
}

static GBytes *
read_part (PstDtsxProject *self, const char *part, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) cause = NULL;
  char piece[16384];
  gssize size = pst_zip_reader_select (self->archive, part, &cause) ? 1 : -1;

  while (size > 0 && text->len <= PST_XML_MAX_SIZE_BYTES
         && (size = pst_zip_reader_read (self->archive, piece, sizeof piece, &cause)) > 0)
    g_string_append_len (text, piece, size);
  if (size >= 0)
    return steal_bounded (g_steal_pointer (&text), part, error);
  g_set_error_literal (error, PST_ERROR, PST_ERROR_NOT_LOADABLE, cause->message);
  return NULL;
}

GPtrArray *
pst_dtsx_project_list (PstDtsxProject *self, const char *suffix)
{
  GPtrArray *names = g_ptr_array_new ();

  for (guint i = 0; i < self->names->len; i++)
    if (pst_path_has_suffix (self->names->pdata[i], suffix))
      g_ptr_array_add (names, self->names->pdata[i]);
  return names;
}

GBytes *
pst_dtsx_project_read (PstDtsxProject *self, const char *name, GError **error)
{
  g_autofree char *longer = g_strconcat (name, ".dtsx", NULL);
  const char *member = pst_dtsx_project_find (self, name) ?: pst_dtsx_project_find (self, longer);
  g_autofree char *path =
    g_build_filename (self->archive != NULL ? self->path : self->folder, member ?: name, NULL);

  if (self->archive != NULL && member != NULL)
    return read_part (self, g_hash_table_lookup (self->parts, member), error);
  return pst_dtsx_read_file (path, error);
}

const char *
pst_dtsx_project_get_folder (const PstDtsxProject *self)
{
  return self->folder;
}
