/* A receipt names a prepared commit of files, and tells afterwards whether it took place. Since the
 * commit is all or nothing, one change speaks for it. The fields, with tabs between, are the path
 * of the first journal's target, the commit's id, that change's path and its trace. */

#include "config.h"

#include <fcntl.h>
#include <stdint.h>
#include <unistd.h>

#include "formats/pst-files-private.h"
#include "formats/pst-journal-private.h"

#define TAIL_BYTES 4096

enum
{
  FIELD_FIRST,
  FIELD_ID,
  FIELD_PATH,
  FIELD_END,
  FIELD_LENGTH,
  FIELD_TRACE,
  N_FIELDS,
};

/* A rename keeps a file's identity. An append is known by its last @length bytes before @end. */
static char *
trace (const char *path, goffset end, goffset length)
{
  g_auto (PstFd) fd = length > 0 ? open (path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
  guchar tail[TAIL_BYTES];
  struct stat status;

  if (length == 0 && stat (path, &status) == 0)
    return g_strdup_printf ("%ju %jd.%ld", (uintmax_t) status.st_ino,
                            (intmax_t) status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  if (fd >= 0 && length <= TAIL_BYTES && pread (fd, tail, (gsize) length, end - length) == length)
    return g_compute_checksum_for_data (G_CHECKSUM_SHA1, tail, (gsize) length);
  return g_strdup ("");
}

/* NULL for an append of nothing. */
static char *
describe (const PstFileChange *change)
{
  g_autofree char *path = g_strescape (change->path, NULL);
  g_autofree char *traced = NULL;
  struct stat staged = { 0 };
  goffset added = 0;

  if (change->offset != PST_CHANGE_REPLACE
      && (stat (change->staged_path, &staged) != 0
          || (added = staged.st_size - change->skip_bytes) <= 0))
    return NULL;
  traced = trace (change->staged_path, staged.st_size, MIN (added, TAIL_BYTES));
  return g_strdup_printf ("%s\t%" G_GOFFSET_FORMAT "\t%" G_GOFFSET_FORMAT "\t%s", path,
                          change->offset + (goffset) g_bytes_get_size (change->glue) + added,
                          MIN (added, TAIL_BYTES), traced);
}

char *
pst_journal_dup_receipt (const PstJournal *self)
{
  g_autoptr (GPtrArray) targets = pst_journal_list_targets (self);
  g_autofree char *described = NULL;
  g_autofree char *first = NULL;

  for (guint i = 0; i < targets->len && described == NULL; i++)
    described = describe (targets->pdata[i]);
  if (described == NULL)
    return g_strdup ("");
  first = g_strescape (pst_journal_get_first_path (self), NULL);
  return g_strjoin ("\t", first, pst_journal_get_id (self), described, NULL);
}

gboolean
pst_journal_redeem (const char *receipt,
                    gboolean completes,
                    GCancellable *cancellable,
                    gboolean *is_published,
                    GError **error)
{
  g_auto (GStrv) fields = g_strsplit (receipt, "\t", -1);
  g_autofree char *first = NULL;
  g_autofree char *path = NULL;
  g_autofree char *traced = NULL;

  *is_published = FALSE;
  if (g_strv_length (fields) != N_FIELDS)
    return TRUE;
  first = g_strcompress (fields[FIELD_FIRST]);
  path = g_strcompress (fields[FIELD_PATH]);
  if (first[0] != '/')
    return TRUE;
  if (!pst_journal_force (first, fields[FIELD_ID], completes, cancellable, error)
      || !pst_journal_recover (first, cancellable, error))
    return FALSE;
  traced = trace (path, g_ascii_strtoll (fields[FIELD_END], NULL, 10),
                  g_ascii_strtoll (fields[FIELD_LENGTH], NULL, 10));
  *is_published = *traced != '\0' && g_str_equal (traced, fields[FIELD_TRACE]);
  return TRUE;
}
