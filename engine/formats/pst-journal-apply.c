/* Carries out a journal's changes on their targets. Each can be repeated after a kill. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/pst-files-private.h"
#include "formats/pst-journal-private.h"
#include "pst-error.h"

#define MAX_LISTED_FILES 20
#define COPY_BYTES ((gsize) 1 << 16)

/* Writes @data at *@offset and advances. What a killed run already wrote there must be the same;
 * anything else is another program's, and is not overwritten. */
static gboolean
extend (int fd, const char *data, gsize size_bytes, goffset *offset, goffset old_size)
{
  gsize n_present = (gsize) CLAMP (old_size - *offset, 0, (goffset) size_bytes);
  g_autofree char *present = g_malloc (n_present);

  if (n_present > 0
      && (pread (fd, present, n_present, *offset) != (gssize) n_present
          || memcmp (present, data, n_present) != 0))
    {
      errno = ESTALE;
      return FALSE;
    }
  *offset += (goffset) size_bytes;
  return size_bytes == 0
         || pst_files_write_at (fd, data, size_bytes, *offset - (goffset) size_bytes);
}

static gboolean
apply_append (const PstFileChange *change)
{
  g_auto (PstFd) staged = open (change->staged_path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
  g_auto (PstFd) target = staged < 0 ? -1 : open (change->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
  char buffer[COPY_BYTES];
  goffset from = change->skip_bytes, to = change->offset;
  struct stat status;
  gssize size;

  if (target < 0 || fstat (target, &status) != 0)
    return FALSE;
  errno = ESTALE;
  if (status.st_size < to
      || !extend (target, g_bytes_get_data (change->glue, NULL), g_bytes_get_size (change->glue),
                  &to, status.st_size))
    return FALSE;
  for (; (size = pread (staged, buffer, COPY_BYTES, from)) > 0; from += size)
    if (!extend (target, buffer, (gsize) size, &to, status.st_size))
      return FALSE;
  return size == 0 && (change->set != NULL || fsync (target) == 0);
}

gboolean
pst_file_change_apply (const PstFileChange *change)
{
  if (change->offset == PST_CHANGE_REPLACE)
    return rename (change->staged_path, change->path) == 0;
  return apply_append (change);
}

static void
undo_appends (const GPtrArray *targets, guint n_targets)
{
  for (guint i = 0; i < n_targets; i++)
    {
      const PstFileChange *change = targets->pdata[i];
      g_auto (PstFd) fd = change->offset == PST_CHANGE_REPLACE
                            ? -1
                            : open (change->path, O_WRONLY | O_NOFOLLOW | O_CLOEXEC);

      if (fd >= 0 && ftruncate (fd, change->offset) == 0)
        fsync (fd);
    }
}

/* Appends go first because they can be taken back. */
static gboolean
commit_appends (const GPtrArray *targets, GError **error)
{
  for (guint i = 0; i < targets->len; i++)
    {
      const PstFileChange *change = targets->pdata[i];
      gboolean foreign;

      if (change->offset == PST_CHANGE_REPLACE || pst_file_change_apply (change))
        continue;
      foreign = errno == ESTALE;
      if (foreign)
        {
          g_autofree char *name = g_filename_display_name (change->path);

          pst_fail (
            error,
            _ ("Cannot append to %s: another program changed it meanwhile; run the package again"),
            name);
        }
      else
        pst_files_fail (change->path, error);
      undo_appends (targets, i + !foreign);
      return FALSE;
    }
  return TRUE;
}

/* Fails over the change at @index. Once a file is replaced there is no way back, only the truth. */
static gboolean
fail_to_replace (const GPtrArray *targets, guint index, gboolean any_replaced, GError **error)
{
  g_autoptr (GString) published = g_string_new (NULL);
  g_autoptr (GError) cause = NULL;
  guint n_published = 0;

  pst_files_fail (((PstFileChange *) targets->pdata[index])->path, any_replaced ? &cause : error);
  if (!any_replaced)
    {
      undo_appends (targets, targets->len);
      return FALSE;
    }
  for (guint i = 0; i < targets->len; i++)
    {
      const PstFileChange *change = targets->pdata[i];
      g_autofree char *name = g_filename_display_name (change->path);

      if ((i < index || change->offset != PST_CHANGE_REPLACE) && n_published++ < MAX_LISTED_FILES)
        g_string_append_printf (published, "%s%s", published->len > 0 ? ", " : "", name);
    }
  if (n_published > MAX_LISTED_FILES)
    return pst_fail (error, _ ("%s. Already published (%u in all): %s, …"), cause->message,
                     n_published, published->str);
  return pst_fail (error, _ ("%s. Already published: %s"), cause->message, published->str);
}

static gboolean
commit_replacements (const GPtrArray *targets, GError **error)
{
  gboolean any_replaced = FALSE;

  for (guint i = 0; i < targets->len; i++)
    {
      const PstFileChange *change = targets->pdata[i];

      if (change->offset != PST_CHANGE_REPLACE)
        continue;
      if (!pst_file_change_apply (change))
        return fail_to_replace (targets, i, any_replaced, error);
      any_replaced = TRUE;
    }
  return TRUE;
}

gboolean
pst_file_changes_apply (const GPtrArray *targets, GError **error)
{
  return commit_appends (targets, error) && commit_replacements (targets, error);
}
