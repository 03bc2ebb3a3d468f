#include "config.h"

#include "formats/pst-file-set-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/pst-files-private.h"
#include "pst-error.h"

struct PstFileSet
{
  PstOutputs *outputs;
  char *prefix; /* the folder, with a slash at its end */
  dev_t device;
  PstIfExists if_exists;
  PstFileChange *lock; /* the journal's */

  char *temporary_path; /* NULL once it is staged */
  int temporary_fd;     /* locked, to show that the run is alive */

  GPtrArray *paths;    /* of the files, by their numbers */
  GHashTable *numbers; /* the reverse, plus one */
  GHashTable *folders; /* all between the set's folder and a file */
};

static gboolean
open_temporary (PstFileSet *self, GError **error)
{
  g_autofree char *start = pst_files_name_beside (self->lock->path, "part-");
  struct stat status;

  pst_files_remove_abandoned (start);
  /* Another run may take it for abandoned before it is locked. */
  do
    {
      pst_files_close (&self->temporary_fd);
      g_free (self->temporary_path);
      self->temporary_path = g_strconcat (start, "XXXXXX", NULL);
      if (g_mkdtemp (self->temporary_path) == NULL)
        {
          pst_files_fail (self->prefix, error);
          g_clear_pointer (&self->temporary_path, g_free);
          return FALSE;
        }
      self->temporary_fd = open (self->temporary_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
      if (self->temporary_fd >= 0)
        flock (self->temporary_fd, LOCK_EX);
    }
  while (access (self->temporary_path, F_OK) != 0);
  if (fstat (self->temporary_fd, &status) != 0)
    return pst_files_fail (self->prefix, error);
  self->device = status.st_dev;
  return TRUE;
}

PstFileSet *
pst_file_set_new (PstOutputs *outputs, const char *folder, PstIfExists if_exists, GError **error)
{
  g_autoptr (PstFileSet) self = g_new (PstFileSet, 1);
  g_autofree char *lock_path = NULL;
  guint number = 0;

  *self = (PstFileSet){
    .outputs = outputs,
    .prefix = g_build_filename (folder, "/", NULL),
    .if_exists = if_exists,
    .temporary_fd = -1,
    .paths = g_ptr_array_new_with_free_func (g_free),
    .numbers = g_hash_table_new (g_str_hash, g_str_equal),
    .folders = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
  };
  /* Every run with a set in this folder takes the first lock, whatever others it needs. */
  do
    {
      g_free (lock_path);
      lock_path = g_strdup_printf ("%spenstock-export-%u", self->prefix, ++number);
    }
  while (!g_hash_table_add (outputs->claimed, g_strdup (lock_path)));
  if (!pst_files_make_folders (lock_path, outputs->made_folders, error)
      || !pst_journal_recover (lock_path, outputs->cancellable, error))
    return NULL;
  self->lock = pst_journal_add (outputs->journal, lock_path);
  self->lock->offset = PST_CHANGE_SET;
  return open_temporary (self, error) ? g_steal_pointer (&self) : NULL;
}

void
pst_file_set_free (PstFileSet *self)
{
  if (self->temporary_path != NULL)
    pst_files_remove (self->temporary_path);
  pst_files_close (&self->temporary_fd);
  g_hash_table_unref (self->numbers);
  g_hash_table_unref (self->folders);
  g_ptr_array_unref (self->paths);
  g_free (self->temporary_path);
  g_free (self->prefix);
  g_free (self);
}

void
pst_file_set_withdraw (PstFileSet *self)
{
  pst_journal_remove (self->outputs->journal, self->lock);
  pst_file_set_free (self);
}

static gboolean
fail_with (int code, const char *path, GError **error)
{
  errno = code;
  return pst_files_fail (path, error);
}

/* Every link was followed already, so one that is met here dangles or was made since. */
static gboolean
check_folders (const PstFileSet *self, const char *path, GError **error)
{
  gboolean is_writable = TRUE;

  for (const char *slash = strchr (path + strlen (self->prefix), '/'); slash != NULL;
       slash = strchr (slash + 1, '/'))
    {
      g_autofree char *folder = g_strndup (path, (gsize) (slash - path));
      struct stat status;

      if (g_hash_table_contains (self->numbers, folder)
          || g_hash_table_contains (self->outputs->claimed, folder))
        return fail_with (ENOTDIR, path, error);
      if (lstat (folder, &status) != 0)
        {
          if (errno != ENOENT)
            return pst_files_fail (path, error);
          continue;
        }
      if (!S_ISDIR (status.st_mode))
        return fail_with (ENOTDIR, path, error);
      if (status.st_dev != self->device)
        {
          g_autofree char *name = g_filename_display_name (path);

          return pst_fail (
            error,
            _ ("%s is on another file system than Folder; set Folder to a folder on the same one"),
            name);
        }
      is_writable = faccessat (AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS) == 0;
    }
  return is_writable || fail_with (EACCES, path, error);
}

/* The mode in @status is 0 for a file that does not exist. */
static gboolean
check_target (const PstFileSet *self, const char *path, struct stat *status, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  status->st_mode = 0;
  if (!check_folders (self, path, error))
    return FALSE;
  if (lstat (path, status) != 0 && errno != ENOENT)
    return pst_files_fail (path, error);
  if (S_ISDIR (status->st_mode) || g_hash_table_contains (self->folders, path))
    return fail_with (EISDIR, path, error);
  if (status->st_mode == 0)
    return TRUE;
  if (!S_ISREG (status->st_mode))
    return pst_fail (error, _ ("%s exists and is not a regular file"), name);
  if (self->if_exists == PST_IF_EXISTS_REFUSE)
    return pst_fail (
      error, _ ("%s exists already; set AllowAppend to add to it, or ForceTruncate to replace it"),
      name);
  return faccessat (AT_FDCWD, path, W_OK, AT_EACCESS) == 0 || pst_files_fail (path, error);
}

/* The system would only say so when the missing folders above have been made. */
static gboolean
has_long_name (const char *path)
{
  for (const char *slash = path; *slash != '\0'; slash = strchrnul (slash + 1, '/'))
    if (strcspn (slash + 1, "/") > NAME_MAX)
      return TRUE;
  return FALSE;
}

static gboolean
check_resolved (const PstFileSet *self, const char *given, const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (given);
  g_autofree char *folder = g_filename_display_name (self->prefix);
  struct stat status;

  if (!g_str_has_prefix (path, self->prefix))
    return pst_fail (
      error,
      _ ("\"%s\" leads outside %s; change the path, or set Folder to a folder that holds it"), name,
      folder);
  if (*given == '\0' || g_str_has_suffix (given, "/") || g_str_has_suffix (path, "/.")
      || g_str_has_suffix (path, "/.."))
    return pst_fail (error, _ ("\"%s\" names a folder; add the name of a file"), name);
  if (strstr (path + strlen (self->prefix), ".penstock-") != NULL)
    return pst_fail (
      error, _ ("\"%s\" holds \".penstock-\", which is kept for Penstock's own files"), name);
  if (has_long_name (path))
    return fail_with (ENAMETOOLONG, path, error);
  if (g_hash_table_contains (self->outputs->claimed, path))
    return pst_fail (error, _ ("\"%s\" is written by a destination of this data flow too"), name);
  if (self->if_exists == PST_IF_EXISTS_REFUSE && g_hash_table_contains (self->numbers, path))
    return pst_fail (error,
                     _ ("an earlier row writes \"%s\" too; set AllowAppend to add to it, or "
                        "ForceTruncate to keep the last"),
                     name);
  return check_target (self, path, &status, error);
}

char *
pst_file_set_resolve (const PstFileSet *self, const char *name, GError **error)
{
  g_autofree char *joined = g_strconcat (g_path_is_absolute (name) ? "" : self->prefix, name,
                                         *name == '\0' ? "." : "", NULL);
  int own_fd;
  g_autofree char *path = pst_files_resolve (joined, &own_fd);

  if (path == NULL)
    pst_files_fail (joined, error);
  return path != NULL && check_resolved (self, name, path, error) ? g_steal_pointer (&path) : NULL;
}

static int
open_numbered (const PstFileSet *self, guint number, int flags)
{
  char name[16];

  g_snprintf (name, sizeof name, "%u", number);
  return openat (self->temporary_fd, name, flags | O_CLOEXEC, 0666);
}

static guint
add_file (PstFileSet *self, const char *path)
{
  char *own = g_strdup (path);

  g_ptr_array_add (self->paths, own);
  g_hash_table_insert (self->numbers, own, GUINT_TO_POINTER (self->paths->len));
  for (const char *slash = strchr (path + strlen (self->prefix), '/'); slash != NULL;
       slash = strchr (slash + 1, '/'))
    g_hash_table_add (self->folders, g_strndup (path, (gsize) (slash - path)));
  return self->paths->len - 1;
}

gboolean
pst_file_set_write (
  PstFileSet *self, const char *path, const void *data, gsize size_bytes, GError **error)
{
  guint known = GPOINTER_TO_UINT (g_hash_table_lookup (self->numbers, path));
  g_auto (PstFd) fd =
    open_numbered (self, known > 0 ? known - 1 : add_file (self, path),
                   O_WRONLY | O_CREAT | (self->if_exists == PST_IF_EXISTS_APPEND ? 0 : O_TRUNC));

  return (fd >= 0
          && pst_files_write_at (fd, data, size_bytes, known > 0 ? lseek (fd, 0, SEEK_END) : 0))
         || pst_files_fail (path, error);
}

static gboolean
check_cancelled (const PstFileSet *self, GError **error)
{
  return !g_cancellable_is_cancelled (self->outputs->cancellable)
         || fail_with (ECANCELED, self->prefix, error);
}

gboolean
pst_file_set_sync (PstFileSet *self, GError **error)
{
  for (guint i = 0; i < self->paths->len; i++)
    if (!check_cancelled (self, error) || !check_folders (self, self->paths->pdata[i], error)
        || !pst_files_make_folders (self->paths->pdata[i], self->outputs->made_folders, error))
      return FALSE;
  /* One call, where a sync of each file would wait for the disk each time. */
  return self->paths->len == 0 || syncfs (self->temporary_fd) == 0
         || pst_files_fail (self->prefix, error);
}

static gboolean
stage_file (PstFileSet *self, guint number, GError **error)
{
  const char *path = self->paths->pdata[number];
  g_auto (PstFd) fd = -1;
  struct stat status;
  gboolean appends;
  PstFileChange *change;

  if (!check_cancelled (self, error) || !check_target (self, path, &status, error))
    return FALSE;
  appends = status.st_mode != 0 && self->if_exists == PST_IF_EXISTS_APPEND;
  if (!pst_files_claim (self->outputs->claimed, path, appends ? &status : NULL, error))
    return FALSE;
  change = pst_journal_add_member (self->lock, path, number);
  if (appends)
    change->offset = status.st_size;
  if (appends || status.st_mode == 0)
    return TRUE;
  fd = open_numbered (self, number, O_RDONLY);
  if (fd >= 0)
    pst_files_copy_permissions (path, &status, fd);
  return fd >= 0 || pst_files_fail (path, error);
}

gboolean
pst_file_set_stage (PstFileSet *self, GError **error)
{
  for (guint i = 0; i < self->paths->len; i++)
    if (!stage_file (self, i, error))
      return FALSE;
  if (rename (self->temporary_path, self->lock->staged_path) != 0)
    return pst_files_fail (self->prefix, error);
  g_clear_pointer (&self->temporary_path, g_free);
  return TRUE;
}
