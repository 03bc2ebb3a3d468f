/* Data waits in temporary files, which cost no lock and vanish with the process. Only from
 * pst_publisher_prepare() on are the targets locked, and the journal then puts the data in place.
 */

#include "config.h"

#include "formats/pst-publisher.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/pst-file-set-private.h"
#include "formats/pst-files-private.h"
#include "formats/pst-line-ends.h"
#include "formats/pst-output-file-private.h"
#include "formats/pst-publisher-marks.h"

/* A kept file as a mark found it. */
typedef struct
{
  PstOutputFile *file;
  goffset size_bytes;
  GBytes *header;
} Marked;

struct PstPublisher
{
  PstOutputs outputs;
  GPtrArray *files;
  GPtrArray *sets;
  GPtrArray *marks;    /* each an array of Marked */
  GPtrArray *replaced; /* the files that only a mark still needs */
  gboolean prepared;
};

static PstOutputFile *
find_kept (const PstPublisher *self, const char *resolved)
{
  for (guint i = 0; i < self->files->len; i++)
    {
      PstOutputFile *file = self->files->pdata[i];

      if (file->is_kept && g_str_equal (file->path, resolved))
        return file;
    }
  return NULL;
}

static gboolean
open_file (PstPublisher *self, PstOutputFile *file, const char *path, int own_fd, GError **error)
{
  struct stat status;
  gboolean exists = stat (path, &status) == 0;

  if (g_str_has_suffix (path, "/") || (exists && S_ISDIR (status.st_mode)))
    {
      errno = EISDIR;
      return pst_files_fail (path, error);
    }
  file->earlier = find_kept (self, file->path);
  if (!pst_files_claim (self->outputs.claimed, file->path, exists ? &status : NULL, error))
    return FALSE;
  if (own_fd >= 0 || (exists && !S_ISREG (status.st_mode)))
    return pst_output_file_open_direct (file, path, own_fd, error);
  return (exists || pst_files_make_folders (file->path, self->outputs.made_folders, error))
         && pst_journal_recover (file->path, self->outputs.cancellable, error)
         && pst_output_file_open_temporary (file, error);
}

static gboolean
sync_files (PstPublisher *self, GError **error)
{
  guint n_made_folders;

  for (guint i = 0; i < self->files->len; i++)
    {
      PstOutputFile *file = g_ptr_array_index (self->files, i);

      if (file->direct)
        pst_files_close (&file->fd);
      else if (fsync (file->fd) != 0)
        return pst_files_fail (file->path, error);
      /* Another run that failed may have removed a folder of its own that looked empty. */
      else if (!pst_files_make_folders (file->path, self->outputs.made_folders, error))
        return FALSE;
    }
  /* A set syncs those that it makes. */
  n_made_folders = self->outputs.made_folders->len;
  for (guint i = 0; i < self->sets->len; i++)
    if (!pst_file_set_sync (g_ptr_array_index (self->sets, i), error))
      return FALSE;
  for (guint i = 0; i < n_made_folders; i++)
    if (!pst_files_sync_folder (g_ptr_array_index (self->outputs.made_folders, i), NULL))
      return pst_files_fail (g_ptr_array_index (self->outputs.made_folders, i), error);
  return TRUE;
}

PstPublisher *
pst_publisher_new (GCancellable *cancellable)
{
  PstPublisher *self = g_new0 (PstPublisher, 1);

  g_set_object (&self->outputs.cancellable, cancellable);
  self->files = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_output_file_free);
  self->sets = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_file_set_free);
  self->marks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->replaced = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_output_file_free);
  self->outputs.claimed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->outputs.made_folders = g_ptr_array_new_with_free_func (g_free);
  self->outputs.journal = pst_journal_new (cancellable);
  return self;
}

void
pst_publisher_free (PstPublisher *self)
{
  if (self == NULL)
    return;
  pst_journal_free (self->outputs.journal);
  g_ptr_array_unref (self->files);
  g_ptr_array_unref (self->sets);
  g_ptr_array_unref (self->marks);
  g_ptr_array_unref (self->replaced);
  for (guint i = self->outputs.made_folders->len; i-- > 0;)
    rmdir (g_ptr_array_index (self->outputs.made_folders, i));
  g_ptr_array_unref (self->outputs.made_folders);
  g_hash_table_unref (self->outputs.claimed);
  g_clear_object (&self->outputs.cancellable);
  g_free (self);
}

PstOutputFile *
pst_publisher_open (PstPublisher *self, const char *path, gboolean append, GError **error)
{
  g_autoptr (PstOutputFile) file = NULL;
  g_autofree char *resolved = NULL;
  int own_fd;

  g_return_val_if_fail (g_path_is_absolute (path) && !self->prepared, NULL);

  resolved = pst_files_resolve (path, &own_fd);
  if (resolved == NULL)
    {
      pst_files_fail (path, error);
      return NULL;
    }
  file = pst_output_file_new (resolved, append, self->outputs.cancellable);
  if (!open_file (self, file, path, own_fd, error))
    return NULL;
  g_ptr_array_add (self->files, file);
  return g_steal_pointer (&file);
}

PstFileSet *
pst_publisher_open_set (PstPublisher *self,
                        const char *folder,
                        PstIfExists if_exists,
                        GError **error)
{
  g_autofree char *resolved = NULL;
  PstFileSet *set = NULL;

  g_return_val_if_fail (g_path_is_absolute (folder) && !self->prepared, NULL);

  resolved = pst_files_resolve_folder (folder);
  if (resolved == NULL)
    pst_files_fail (folder, error);
  else if ((set = pst_file_set_new (&self->outputs, resolved, if_exists, error)) != NULL)
    g_ptr_array_add (self->sets, set);
  return set;
}

gboolean
pst_publisher_prepare (PstPublisher *self, GError **error)
{
  g_return_val_if_fail (!self->prepared, FALSE);

  for (guint i = 0; i < self->files->len; i++)
    {
      PstOutputFile *file = g_ptr_array_index (self->files, i);

      if (!file->direct)
        file->change = pst_journal_add (self->outputs.journal, file->path);
      /* So that no set has it too. */
      if (file->is_kept)
        g_hash_table_add (self->outputs.claimed, g_strdup (file->path));
    }
  if (!sync_files (self, error) || !pst_journal_lock (self->outputs.journal, error))
    return FALSE;
  for (guint i = 0; i < self->files->len; i++)
    {
      PstOutputFile *file = g_ptr_array_index (self->files, i);

      if (!file->direct && !pst_output_file_stage (file, error))
        return FALSE;
    }
  for (guint i = 0; i < self->sets->len; i++)
    if (!pst_file_set_stage (g_ptr_array_index (self->sets, i), error))
      return FALSE;
  self->prepared = pst_journal_prepare (self->outputs.journal, error);
  return self->prepared;
}

gboolean
pst_publisher_commit (PstPublisher *self, GError **error)
{
  g_return_val_if_fail (self->prepared, FALSE);

  if (!pst_journal_commit (self->outputs.journal, error))
    return FALSE;
  g_ptr_array_set_size (self->outputs.made_folders, 0);
  return TRUE;
}

gboolean
pst_publisher_recover (const char *path, GCancellable *cancellable, GError **error)
{
  int own_fd;
  g_autofree char *resolved = pst_files_resolve (path, &own_fd);

  return resolved == NULL || own_fd >= 0 || pst_journal_recover (resolved, cancellable, error);
}

gboolean
pst_publisher_is_empty (const PstPublisher *self)
{
  return self->files->len == 0 && self->sets->len == 0;
}

guint
pst_publisher_begin_part (const PstPublisher *self)
{
  return self->sets->len;
}

static gboolean
is_marked (const PstPublisher *self, const PstOutputFile *file)
{
  for (guint i = 0; i < self->marks->len; i++)
    {
      const GArray *mark = self->marks->pdata[i];

      for (guint k = 0; k < mark->len; k++)
        if (g_array_index (mark, Marked, k).file == file)
          return TRUE;
    }
  return FALSE;
}

static void
move_file (GPtrArray *from, GPtrArray *to, PstOutputFile *file)
{
  guint index;

  if (g_ptr_array_find (from, file, &index))
    g_ptr_array_add (to, g_ptr_array_steal_index (from, index));
}

static void
drop_kept (PstPublisher *self, PstOutputFile *file)
{
  if (is_marked (self, file))
    move_file (self->files, self->replaced, file);
  else
    g_ptr_array_remove (self->files, file);
}

/* (transfer full) @file */
static gboolean
keep_file (PstPublisher *self, PstOutputFile *file, GError **error)
{
  g_autoptr (PstOutputFile) own = file;
  PstOutputFile *earlier = find_kept (self, file->path);

  if (earlier != NULL && file->append)
    return pst_output_file_add (earlier, file, error);
  drop_kept (self, earlier);
  file->is_kept = TRUE;
  g_ptr_array_add (self->files, g_steal_pointer (&own));
  return TRUE;
}

/* The next part may write the same files, but needs locks of its own for sets. */
static gboolean
is_file_claim (gpointer key, gpointer value, gpointer data)
{
  return strstr (key, "/penstock-export-") == NULL;
}

gboolean
pst_publisher_end_part (PstPublisher *self, guint part, gboolean keeps, GError **error)
{
  gboolean is_done = TRUE;

  for (guint i = self->files->len; i-- > 0;)
    {
      PstOutputFile *file;

      if (i >= self->files->len || ((PstOutputFile *) self->files->pdata[i])->is_kept)
        continue;
      file = g_ptr_array_steal_index (self->files, i);
      if (keeps && is_done && !file->direct)
        is_done = keep_file (self, file, error);
      else
        pst_output_file_free (file);
    }
  while (!keeps && self->sets->len > part)
    pst_file_set_withdraw (g_ptr_array_steal_index (self->sets, self->sets->len - 1));
  g_hash_table_foreach_remove (self->outputs.claimed, is_file_claim, NULL);
  return is_done;
}

static void
clear_marked (gpointer data)
{
  g_bytes_unref (((Marked *) data)->header);
}

void
pst_publisher_begin_mark (PstPublisher *self)
{
  GArray *mark = g_array_new (FALSE, FALSE, sizeof (Marked));

  g_array_set_clear_func (mark, clear_marked);
  for (guint i = 0; i < self->files->len; i++)
    {
      PstOutputFile *file = self->files->pdata[i];

      if (file->is_kept)
        g_array_append_vals (mark, &(Marked){ file, file->size_bytes, g_bytes_ref (file->header) },
                             1);
    }
  g_ptr_array_add (self->marks, mark);
}

static gboolean
return_to_mark (PstPublisher *self, const GArray *mark, GError **error)
{
  for (guint i = self->files->len; i-- > 0;)
    if (((PstOutputFile *) self->files->pdata[i])->is_kept)
      drop_kept (self, self->files->pdata[i]);
  for (guint i = 0; i < mark->len; i++)
    {
      const Marked *marked = &g_array_index (mark, Marked, i);
      PstOutputFile *file = marked->file;

      move_file (self->replaced, self->files, file);
      g_clear_pointer (&file->whole, pst_output_file_free);
      g_bytes_unref (file->header);
      file->header = g_bytes_ref (marked->header);
      file->size_bytes = marked->size_bytes;
      file->flushed_bytes = MIN (file->flushed_bytes, file->size_bytes);
      if (ftruncate (file->fd, file->size_bytes) != 0)
        return pst_files_fail (file->path, error);
    }
  return TRUE;
}

gboolean
pst_publisher_end_mark (PstPublisher *self, gboolean keeps, GError **error)
{
  guint last = self->marks->len - 1;
  gboolean is_done = keeps || return_to_mark (self, self->marks->pdata[last], error);

  g_ptr_array_remove_index (self->marks, last);
  for (guint i = self->replaced->len; i-- > 0;)
    if (!is_marked (self, self->replaced->pdata[i]))
      g_ptr_array_remove_index (self->replaced, i);
  return is_done;
}

char *
pst_publisher_locate (PstPublisher *self,
                      const char *path,
                      GCancellable *cancellable,
                      GError **error)
{
  int own_fd;
  g_autofree char *resolved = self != NULL ? pst_files_resolve (path, &own_fd) : NULL;
  PstOutputFile *file = resolved != NULL ? find_kept (self, resolved) : NULL;

  if (file != NULL)
    return pst_output_file_locate (file, error);
  return pst_publisher_recover (path, cancellable, error) ? g_strdup (path) : NULL;
}

char *
pst_publisher_locate_start (const PstPublisher *self, const char *path)
{
  int own_fd;
  g_autofree char *resolved = self != NULL ? pst_files_resolve (path, &own_fd) : NULL;
  const PstOutputFile *file = resolved != NULL ? find_kept (self, resolved) : NULL;
  struct stat status;

  if (file == NULL || file->direct
      || (file->append && stat (path, &status) == 0 && status.st_size > 0))
    return g_strdup (path);
  return file->temporary_path != NULL ? g_strdup (file->temporary_path)
                                      : g_strdup_printf ("/proc/self/fd/%d", file->fd);
}

const char **
pst_publisher_list_kept (const PstPublisher *self)
{
  const char **paths = g_new0 (const char *, self->files->len + 1);

  for (guint i = 0, n_kept = 0; i < self->files->len; i++)
    if (((const PstOutputFile *) self->files->pdata[i])->is_kept)
      paths[n_kept++] = ((const PstOutputFile *) self->files->pdata[i])->path;
  return paths;
}

char *
pst_publisher_dup_receipt (PstPublisher *self, gboolean may_be_completed, GError **error)
{
  g_return_val_if_fail (self->prepared, NULL);

  if (may_be_completed && !pst_journal_record (self->outputs.journal, TRUE, error))
    return NULL;
  return pst_journal_dup_receipt (self->outputs.journal);
}

gboolean
pst_publisher_redeem (const char *receipt,
                      gboolean completes,
                      GCancellable *cancellable,
                      gboolean *is_published,
                      GError **error)
{
  return pst_journal_redeem (receipt, completes, cancellable, is_published, error);
}

char *
pst_publisher_dup_witness_path (PstPublisher *self)
{
  g_autofree char *receipt = pst_journal_dup_receipt (self->outputs.journal);

  return *receipt != '\0' ? pst_journal_dup_witness_path (self->outputs.journal) : NULL;
}

gboolean
pst_publisher_leave_witness (PstPublisher *self,
                             const char *testimony,
                             const char *link_prefix,
                             GError **error)
{
  g_return_val_if_fail (self->prepared, FALSE);

  return pst_journal_leave_witness (self->outputs.journal, testimony, link_prefix, error);
}

gboolean
pst_publisher_leave_in_doubt (PstPublisher *self)
{
  if (self->outputs.journal->witness_path == NULL)
    return FALSE;
  pst_journal_abandon (self->outputs.journal);
  return TRUE;
}

void
pst_publisher_owe (PstPublisher *self)
{
  self->outputs.journal->is_owed = TRUE;
}
