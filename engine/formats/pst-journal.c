/* A journal is text: the magic line, a line with the mark, a line with the commit's id, a line for
 * each change (offset, bytes to skip, glue in base64, escaped path; tabs between), and "end".
 * After a set come its members (offset, number, escaped path). */

#include "config.h"

#include "formats/pst-journal-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/pst-files-private.h"
#include "pst-error.h"

#define MAGIC "penstock-journal 1\n"
#define MARK_OFFSET (sizeof MAGIC - 1)
#define PREPARED "P"
#define COMMITTED "C"
#define END "\nend\n"
#define MAX_JOURNAL_BYTES ((goffset) 4 << 30)

static void
change_free (gpointer data)
{
  PstFileChange *change = data;

  pst_files_close (&change->journal_fd);
  g_free (change->path);
  g_free (change->staged_path);
  g_free (change->journal_path);
  g_bytes_unref (change->glue);
  g_clear_pointer (&change->members, g_ptr_array_unref);
  g_free (change);
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(PstFileChange *const *) a)->path, (*(PstFileChange *const *) b)->path);
}

static PstFileChange *
get_change (const PstJournal *self, guint index)
{
  return g_ptr_array_index (self->changes, index);
}

static void
remove_trace (char **path)
{
  if (*path != NULL)
    unlink (*path);
  g_clear_pointer (path, g_free);
}

static void
unlock_all (PstJournal *self)
{
  remove_trace (&self->witness_path);
  for (guint i = self->changes->len; i-- > 0;)
    {
      PstFileChange *change = get_change (self, i);

      if (change->owned)
        {
          pst_files_remove (change->staged_path);
          unlink (change->journal_path);
        }
      change->owned = FALSE;
      pst_files_close (&change->journal_fd);
    }
  remove_trace (&self->link_path);
}

static gboolean
lock_change (PstFileChange *change, GCancellable *cancellable)
{
  struct stat held = { 0 }, named = { 0 };

  /* The run before us removes the file while it holds the lock, so ours may be on a dead one. */
  do
    {
      pst_files_close (&change->journal_fd);
      change->journal_fd =
        open (change->journal_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
      if (change->journal_fd < 0)
        return FALSE;
      while (flock (change->journal_fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        if (!pst_files_wait (-1, cancellable))
          return FALSE;
      if (fstat (change->journal_fd, &held) != 0)
        return FALSE;
    }
  while (lstat (change->journal_path, &named) != 0 || named.st_ino != held.st_ino);
  return TRUE;
}

static gboolean
fail_to_recover (const PstFileChange *change, GError **error)
{
  g_autofree char *name = g_filename_display_name (change->path);
  g_autofree char *journal =
    g_filename_display_name ((change->set != NULL ? change->set : change)->journal_path);

  return pst_fail (error,
                   _ ("An interrupted run left %s half published, and this run cannot finish that: "
                      "the file was changed or moved since, or another user or version of Penstock "
                      "wrote it. Check the file, then delete %s"),
                   name, journal);
}

/* The text of a locked journal. One that was cut short was never committed, and reads as empty. */
static char *
read_record (const PstFileChange *change, GError **error)
{
  g_autofree char *text = NULL;
  struct stat status;

  if (fstat (change->journal_fd, &status) == 0 && status.st_size <= MAX_JOURNAL_BYTES)
    {
      text = g_malloc0 ((gsize) status.st_size + 1);
      if (status.st_size == 0)
        return g_steal_pointer (&text);
      /* Someone else's list of renames is not carried out with our rights. */
      if ((status.st_uid == geteuid () || geteuid () != 0)
          && pread (change->journal_fd, text, (gsize) status.st_size, 0) == status.st_size
          && strncmp (text, MAGIC, MIN (strlen (text), strlen (MAGIC))) == 0)
        return g_strdup (g_str_has_suffix (text, END) ? text : "");
    }
  fail_to_recover (change, error);
  return NULL;
}

static GString *
write_record (const PstJournal *self)
{
  GString *text = g_string_new (MAGIC PREPARED "\n");

  g_string_append (text, self->id);
  for (guint i = 0; i < self->changes->len; i++)
    {
      const PstFileChange *change = get_change (self, i);
      g_autofree char *path = g_strescape (change->path, NULL);
      g_autofree char *glue =
        g_base64_encode (g_bytes_get_data (change->glue, NULL), g_bytes_get_size (change->glue));

      g_string_append_printf (text, "\n%" G_GOFFSET_FORMAT "\t%" G_GOFFSET_FORMAT "\t%s\t%s",
                              change->offset, change->skip_bytes, glue, path);
      for (guint k = 0; k < change->members->len; k++)
        {
          const PstFileChange *member = change->members->pdata[k];
          g_autofree char *member_path = g_strescape (member->path, NULL);

          g_string_append_printf (text, "\n%" G_GOFFSET_FORMAT "\t%s\t%s", member->offset,
                                  strrchr (member->staged_path, '/') + 1, member_path);
        }
    }
  return g_string_append (text, END);
}

/* FALSE unless it is well formed and lists @own_path. */
static gboolean
parse_record (PstJournal *self, const char *record, const char *own_path)
{
  g_auto (GStrv) lines = g_strsplit (record, "\n", -1);
  guint n_lines = g_strv_length (lines);
  gboolean listed = FALSE;

  for (guint i = 3; i + 2 < n_lines; i++)
    {
      g_auto (GStrv) fields = g_strsplit (lines[i], "\t", -1);
      guint n_fields = g_strv_length (fields);
      g_autofree char *path =
        n_fields == 3 || n_fields == 4 ? g_strcompress (fields[n_fields - 1]) : NULL;
      PstFileChange *change = i > 3 ? get_change (self, self->changes->len - 1) : NULL;
      guchar *glue;
      gsize glue_size;

      if (path == NULL || path[0] != '/')
        return FALSE;
      if (n_fields == 3 && change != NULL && change->offset == PST_CHANGE_SET)
        {
          change =
            pst_journal_add_member (change, path, (guint) g_ascii_strtoull (fields[1], NULL, 10));
          change->offset = g_ascii_strtoll (fields[0], NULL, 10);
          continue;
        }
      if (n_fields == 3 || (change != NULL && strcmp (change->path, path) >= 0))
        return FALSE;
      change = pst_journal_add (self, path);
      change->offset = g_ascii_strtoll (fields[0], NULL, 10);
      change->skip_bytes = g_ascii_strtoll (fields[1], NULL, 10);
      glue = g_base64_decode (fields[2], &glue_size);
      g_bytes_unref (change->glue);
      change->glue = g_bytes_new_take (glue, glue_size);
      listed = listed || g_str_equal (path, own_path);
    }
  if (listed)
    self->id = g_strdup (lines[2]);
  self->recorded = self->is_synced = TRUE;
  return listed;
}

static gboolean
set_mark (PstJournal *self, const char *mark)
{
  int fd = get_change (self, 0)->journal_fd;

  return !self->recorded
         || (pst_files_write_at (fd, mark, 1, MARK_OFFSET)
             && (!self->is_synced || fdatasync (fd) == 0));
}

GPtrArray *
pst_journal_list_targets (const PstJournal *self)
{
  GPtrArray *targets = g_ptr_array_new ();

  for (guint i = 0; i < self->changes->len; i++)
    {
      PstFileChange *change = get_change (self, i);

      if (change->owned && change->offset == PST_CHANGE_SET)
        g_ptr_array_extend (targets, change->members, NULL, NULL);
      else if (change->owned)
        g_ptr_array_add (targets, change);
    }
  return targets;
}

/* The members of a set are synced all at once, with their file system. */
static gboolean
sync_folders (const PstJournal *self, GError **error)
{
  const char *synced = NULL;

  for (guint i = 0; i < self->changes->len; i++)
    {
      const PstFileChange *change = get_change (self, i);

      if (!change->owned)
        continue;
      if (change->members->len > 0 ? syncfs (change->journal_fd) != 0
                                   : !pst_files_sync_folder (change->path, synced))
        return pst_files_fail (change->path, error);
      synced = change->path;
    }
  return TRUE;
}

/* Locks every file of the commit that wrote @record, and notes which still belong to it. */
static gboolean
reclaim (PstJournal *self, const char *record, gboolean *committed, GError **error)
{
  for (guint i = 0; i < self->changes->len; i++)
    {
      PstFileChange *change = get_change (self, i);
      g_autofree char *found = NULL;

      if (!lock_change (change, self->cancellable))
        {
          if (errno == ENOENT)
            continue;
          return pst_files_fail (change->path, error);
        }
      found = read_record (change, error);
      if (found == NULL)
        return FALSE;
      if (found[0] == '\0')
        pst_files_remove (change->staged_path);
      else if (!g_str_equal (found + MARK_OFFSET + 1, record + MARK_OFFSET + 1))
        continue;
      else if (i == 0)
        *committed = found[MARK_OFFSET] == COMMITTED[0];
      change->owned = TRUE;
    }
  return TRUE;
}

static gboolean
complete (PstJournal *self, GError **error)
{
  g_autoptr (GPtrArray) targets = pst_journal_list_targets (self);

  for (guint i = 0; i < targets->len; i++)
    {
      const PstFileChange *change = targets->pdata[i];

      /* Without its staged file it is done; without its target there is nothing to add to. */
      if (!pst_file_change_apply (change) && errno != ENOENT)
        return errno == ESTALE ? fail_to_recover (change, error)
                               : pst_files_fail (change->path, error);
    }
  return sync_folders (self, error);
}

static gboolean
conclude (PstJournal *self, const char *record, char **news, GError **error)
{
  PstVerdict verdict = PST_VERDICT_DISCARD;
  g_autofree char *names = NULL;
  gboolean committed = FALSE;

  if (!reclaim (self, record, &committed, error))
    return FALSE;
  /* The first journal is the last to go, unless its folder was removed. */
  if (!get_change (self, 0)->owned)
    return TRUE;
  self->witness_path = pst_journal_dup_witness_path (self);
  if (!committed && !pst_journal_hear_witness (self, &verdict, error))
    return FALSE;
  if (!committed && verdict != PST_VERDICT_PUBLISH)
    return verdict == PST_VERDICT_DISCARD || pst_journal_set_aside (self, news, error);
  if (self->news != NULL)
    {
      names = pst_journal_name_targets (self);
      *news = g_strdup_printf (
        _ ("An earlier run had committed its rows when it stopped, so this one has published %s"),
        names);
    }
  /* From here on, the witness is not needed. */
  return (committed || set_mark (self, COMMITTED)
          || pst_files_fail (get_change (self, 0)->path, error))
         && complete (self, error);
}

/* Settles the @record that @finder found beside @found. The caller holds no lock. */
static gboolean
settle (const PstJournal *finder, const PstFileChange *found, const char *record, GError **error)
{
  g_autoptr (PstJournal) self = pst_journal_new (finder->cancellable);
  g_autofree char *news = NULL;

  self->package = finder->package;
  self->news = finder->news;
  if (!parse_record (self, record, found->path))
    return fail_to_recover (found, error);
  if (!conclude (self, record, &news, error))
    {
      pst_journal_abandon (self);
      return FALSE;
    }
  if (self->news == NULL)
    return news == NULL || pst_fail (error, "%s", news);
  if (*self->news == NULL)
    *self->news = g_steal_pointer (&news);
  return TRUE;
}

PstJournal *
pst_journal_new (GCancellable *cancellable)
{
  PstJournal *self = g_new0 (PstJournal, 1);

  g_set_object (&self->cancellable, cancellable);
  self->changes = g_ptr_array_new_with_free_func (change_free);
  return self;
}

void
pst_journal_free (PstJournal *self)
{
  unlock_all (self);
  g_ptr_array_unref (self->changes);
  g_clear_object (&self->cancellable);
  g_free (self->id);
  g_free (self);
}

PstFileChange *
pst_journal_add (PstJournal *self, const char *path)
{
  PstFileChange *change = g_new (PstFileChange, 1);

  *change = (PstFileChange){
    .path = g_strdup (path),
    .staged_path = pst_files_name_beside (path, "new"),
    .offset = PST_CHANGE_REPLACE,
    .glue = g_bytes_new (NULL, 0),
    .members = g_ptr_array_new_with_free_func (change_free),
    .journal_path = pst_files_name_beside (path, "journal"),
    .journal_fd = -1,
  };
  g_ptr_array_add (self->changes, change);
  return change;
}

PstFileChange *
pst_journal_add_member (PstFileChange *set, const char *path, guint number)
{
  PstFileChange *member = g_new (PstFileChange, 1);

  *member = (PstFileChange){
    .path = g_strdup (path),
    .staged_path = g_strdup_printf ("%s/%u", set->staged_path, number),
    .offset = PST_CHANGE_REPLACE,
    .glue = g_bytes_ref (set->glue),
    .set = set,
    .journal_fd = -1,
  };
  g_ptr_array_add (set->members, member);
  return member;
}

gboolean
pst_journal_lock (PstJournal *self, GError **error)
{
  g_ptr_array_sort (self->changes, compare_changes);
  for (guint i = 0; i < self->changes->len;)
    {
      PstFileChange *change = get_change (self, i++);
      g_autofree char *record = NULL;

      if (!lock_change (change, self->cancellable))
        return pst_files_fail (change->path, error);
      record = read_record (change, error);
      if (record == NULL)
        return FALSE;
      change->owned = record[0] == '\0';
      if (change->owned)
        {
          pst_files_remove (change->staged_path);
          continue;
        }
      unlock_all (self);
      if (!settle (self, change, record, error))
        return FALSE;
      i = 0;
    }
  return TRUE;
}

gboolean
pst_journal_prepare (PstJournal *self, GError **error)
{
  return (self->changes->len == 1 && get_change (self, 0)->offset == PST_CHANGE_REPLACE)
         || pst_journal_record (self, TRUE, error);
}

gboolean
pst_journal_record (PstJournal *self, gboolean syncs, GError **error)
{
  g_autoptr (GString) record = NULL;
  guint n_changes = self->changes->len;

  if (self->recorded || n_changes == 0)
    return TRUE;
  self->recorded = TRUE;
  self->is_synced = syncs;
  self->id = g_uuid_string_random ();
  record = write_record (self);
  for (guint i = 0; i < n_changes; i++)
    {
      int fd = get_change (self, i)->journal_fd;

      if (ftruncate (fd, 0) != 0 || !pst_files_write_at (fd, record->str, record->len, 0)
          || (syncs && fsync (fd) != 0))
        return pst_files_fail (get_change (self, i)->path, error);
    }
  return !syncs || sync_folders (self, error);
}

gboolean
pst_journal_commit (PstJournal *self, GError **error)
{
  g_autoptr (GPtrArray) targets = pst_journal_list_targets (self);
  gboolean done;

  if (self->changes->len == 0)
    return TRUE;
  done = (set_mark (self, COMMITTED) || pst_files_fail (get_change (self, 0)->path, error))
         && pst_file_changes_apply (targets, error) && sync_folders (self, error);
  if (!done && self->is_owed && self->recorded)
    {
      g_prefix_error (error, _ ("the files wait for the next run: "));
      pst_journal_abandon (self);
      return FALSE;
    }
  if (!done)
    set_mark (self, PREPARED);
  unlock_all (self);
  return done;
}

gboolean
pst_journal_recover (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (PstJournal) self = pst_journal_new (cancellable);

  return pst_journal_visit (self, path, error);
}

void
pst_journal_abandon (PstJournal *self)
{
  g_clear_pointer (&self->witness_path, g_free);
  g_clear_pointer (&self->link_path, g_free);
  for (guint i = 0; i < self->changes->len; i++)
    get_change (self, i)->owned = FALSE;
  unlock_all (self);
}

gboolean
pst_journal_visit (PstJournal *self, const char *path, GError **error)
{
  const PstFileChange *change = pst_journal_add (self, path);

  /* Who may not write here could not repair anything either. */
  return faccessat (AT_FDCWD, change->journal_path, W_OK, AT_EACCESS) != 0
         || pst_journal_lock (self, error);
}

void
pst_journal_remove (PstJournal *self, PstFileChange *change)
{
  g_ptr_array_remove (self->changes, change);
}

const char *
pst_journal_get_id (const PstJournal *self)
{
  return self->id != NULL ? self->id : "";
}

const char *
pst_journal_get_first_path (const PstJournal *self)
{
  return get_change (self, 0)->path;
}

gboolean
pst_journal_force (const char *first_path,
                   const char *id,
                   gboolean completes,
                   GCancellable *cancellable,
                   GError **error)
{
  g_autoptr (PstJournal) self = pst_journal_new (cancellable);
  PstFileChange *change = pst_journal_add (self, first_path);
  g_autofree char *record = NULL;

  if (*id == '\0' || access (change->journal_path, F_OK) != 0)
    return TRUE;
  if (!lock_change (change, cancellable))
    return pst_files_fail (first_path, error);
  if ((record = read_record (change, error)) == NULL)
    return FALSE;
  self->recorded = *record != '\0' && g_str_has_prefix (record + MARK_OFFSET + 2, id);
  self->is_synced = TRUE;
  if (self->recorded && !completes)
    self->witness_path = pst_journal_dup_witness_path (self);
  return !completes || set_mark (self, COMMITTED) || pst_files_fail (first_path, error);
}
