/* A witness is text: the magic line, a line with the commit's id, and the testimony. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <unistd.h>

#include "formats/pst-files-private.h"
#include "formats/pst-journal-private.h"
#include "pst-error.h"

#define HEADING "penstock-witness "
#define MAGIC HEADING "1\n"
#define MAX_WITNESS_BYTES (1 << 20)
#define MAX_NAMED_FILES 20

char *
pst_journal_dup_witness_path (const PstJournal *self)
{
  return pst_files_name_beside (pst_journal_get_first_path (self), "witness");
}

static char *
make_link (const char *target, const char *prefix, const char *id)
{
  g_autofree char *link = g_strconcat (prefix, id, NULL);
  g_autofree char *folder = g_path_get_dirname (link);

  if (symlink (target, link) == 0
      || (g_mkdir_with_parents (folder, 0700) == 0 && symlink (target, link) == 0))
    return g_steal_pointer (&link);
  return NULL;
}

gboolean
pst_journal_leave_witness (PstJournal *self,
                           const char *testimony,
                           const char *link_prefix,
                           GError **error)
{
  const char *first = pst_journal_get_first_path (self);
  g_autofree char *text = NULL;
  g_auto (PstFd) fd = -1;

  if (!pst_journal_record (self, FALSE, error))
    return FALSE;
  text = g_strconcat (MAGIC, self->id, "\n", testimony, NULL);
  self->link_path = make_link (first, link_prefix, self->id);
  self->witness_path = pst_journal_dup_witness_path (self);
  /* One that is there has lost its journal. */
  while ((fd = open (self->witness_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)) < 0
         && errno == EEXIST && unlink (self->witness_path) == 0)
    continue;
  return (fd >= 0 && pst_files_write_at (fd, text, strlen (text), 0))
         || pst_files_fail (first, error);
}

/* It names a server and a password's variable, so only one that nobody else wrote is believed. */
static char *
read_witness (int fd)
{
  g_autofree char *text = NULL;
  struct stat status;

  if (fd < 0 || fstat (fd, &status) != 0 || !S_ISREG (status.st_mode) || status.st_uid != geteuid ()
      || (status.st_mode & (S_IWGRP | S_IWOTH)) || status.st_size > MAX_WITNESS_BYTES)
    return NULL;
  text = g_malloc0 ((gsize) status.st_size + 1);
  return pread (fd, text, (gsize) status.st_size, 0) == status.st_size ? g_steal_pointer (&text)
                                                                       : NULL;
}

static void
add_name (GString *names, guint *n_names, const char *path)
{
  g_autofree char *name = g_filename_display_name (path);

  if (++*n_names <= MAX_NAMED_FILES + 1)
    g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "",
                            *n_names <= MAX_NAMED_FILES ? name : "…");
}

char *
pst_journal_name_targets (const PstJournal *self)
{
  g_autoptr (GPtrArray) targets = pst_journal_list_targets (self);
  GString *names = g_string_new (NULL);

  for (guint i = 0, n_names = 0; i < targets->len; i++)
    add_name (names, &n_names, ((const PstFileChange *) targets->pdata[i])->path);
  return g_string_free (names, FALSE);
}

gboolean
pst_journal_hear_witness (PstJournal *self, PstVerdict *verdict, GError **error)
{
  g_autofree char *heading = g_strconcat (MAGIC, self->id, "\n", NULL);
  g_autofree char *path = pst_journal_dup_witness_path (self);
  g_auto (PstFd) fd = open (path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  g_autoptr (GError) cause = NULL;
  g_autofree char *text = NULL;
  g_autofree char *names = NULL;
  g_autofree char *shown = NULL;

  *verdict = PST_VERDICT_DISCARD;
  if (fd < 0 && errno == ENOENT)
    return TRUE;
  text = read_witness (fd);
  shown = g_filename_display_name (path);
  if (text != NULL && g_str_has_prefix (text, HEADING) && strchr (text, '\n') != NULL
      && !g_str_has_prefix (text, MAGIC))
    return pst_fail (error, _ ("%s was written by another version of Penstock"), shown);
  if (text == NULL || (*text != '\0' && !g_str_has_prefix (text, MAGIC)))
    *verdict = PST_VERDICT_KEEP;
  /* No database commits before it is written, and one with another id has lost its journal. */
  if (text == NULL || !g_str_has_prefix (text, heading)
      || pst_witness_judge (text + strlen (heading), self->package, self->cancellable, verdict,
                            &cause))
    return TRUE;
  names = pst_journal_name_targets (self);
  return pst_fail (error,
                   _ ("An interrupted run left %s unpublished, and its database cannot be asked "
                      "whether it had committed: %s. Put that right, or discard the new data by "
                      "deleting %s"),
                   names, cause->message, shown);
}

gboolean
pst_journal_set_aside (PstJournal *self, char **news, GError **error)
{
  g_autoptr (GPtrArray) targets = pst_journal_list_targets (self);
  g_autoptr (GString) names = g_string_new (NULL);
  guint n_names = 0;

  for (guint i = 0; i < targets->len; i++)
    {
      const PstFileChange *change = targets->pdata[i];
      g_autofree char *aside = g_strdup_printf (
        "%s.%s-%.8s", change->path,
        change->offset == PST_CHANGE_REPLACE ? "unpublished" : "unappended", self->id);

      if (rename (change->staged_path, aside) != 0 && errno != ENOENT)
        return pst_files_fail (aside, error);
      if (access (aside, F_OK) == 0)
        add_name (names, &n_names, aside);
    }
  if (n_names > 0)
    *news = g_strdup_printf (
      ngettext ("An earlier run stopped while it was committing, and it cannot be learnt whether "
                "its rows are in the database. Look there; the file that belongs with them was "
                "kept as %s",
                "An earlier run stopped while it was committing, and it cannot be learnt whether "
                "its rows are in the database. Look there; the files that belong with them were "
                "kept as %s",
                n_names),
      names->str);
  return TRUE;
}

gboolean
pst_witness_follow (
  const char *link, gconstpointer package, GCancellable *cancellable, char **news, GError **error)
{
  g_autofree char *path = g_file_read_link (link, NULL);
  g_autoptr (PstJournal) journal = pst_journal_new (cancellable);

  if (path == NULL || !g_path_is_absolute (path))
    return TRUE;
  journal->package = package;
  journal->news = news;
  if (!pst_journal_visit (journal, path, error))
    return FALSE;
  unlink (link);
  return TRUE;
}
