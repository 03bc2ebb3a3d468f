#include "config.h"

#include "formats/pst-output-file-private.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/pst-files-private.h"
#include "pst-error.h"
#include "pst-strings.h"

/* The disk is set to work after this much, so that little is left for the last sync. */
#define FLUSH_BYTES ((goffset) 4 << 20)
#define COPY_BYTES ((gsize) 1 << 16)

/* For file systems that have no unnamed files, such as NFS and FAT. */
static void
open_named (PstOutputFile *self, int mode)
{
  g_autofree char *prefix = pst_files_name_beside (self->path, "part-");

  pst_files_remove_abandoned (prefix);
  /* Another run may take it for abandoned before it is locked. */
  do
    {
      pst_files_close (&self->fd);
      g_free (self->temporary_path);
      self->temporary_path = g_strconcat (prefix, "XXXXXX", NULL);
      self->fd = g_mkstemp_full (self->temporary_path, O_RDWR | O_CLOEXEC, mode);
    }
  while (self->fd >= 0 && flock (self->fd, LOCK_EX) == 0
         && access (self->temporary_path, F_OK) != 0);
  if (self->fd < 0)
    g_clear_pointer (&self->temporary_path, g_free);
}

/* A reader that has gone must be an error here, not a signal that ends the program. */
static gssize
write_without_signal (int fd, const void *data, gsize size_bytes)
{
  sigset_t broken_pipe, before;
  gssize written;
  int code;

  sigemptyset (&broken_pipe);
  sigaddset (&broken_pipe, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &broken_pipe, &before);
  written = write (fd, data, size_bytes);
  code = errno;
  if (written != (gssize) size_bytes)
    sigtimedwait (&broken_pipe, NULL, &(struct timespec){ 0 });
  pthread_sigmask (SIG_SETMASK, &before, NULL);
  errno = code;
  return written;
}

static gboolean
write_directly (PstOutputFile *self, const char *data, gsize size_bytes)
{
  for (gsize done = 0; done < size_bytes;)
    {
      gssize written;

      if (!pst_files_wait (self->fd, self->cancellable))
        return FALSE;
      written =
        write_without_signal (self->fd, data + done, MIN (size_bytes - done, self->most_per_write));
      if (written < 0 && errno != EAGAIN && errno != EINTR)
        return FALSE;
      done += (gsize) MAX (written, 0);
    }
  return TRUE;
}

static gboolean
starts_with (const char *data, gsize size_bytes, GBytes *start)
{
  gsize size = g_bytes_get_size (start);

  return size == 0
         || (size <= size_bytes && memcmp (data, g_bytes_get_data (start, NULL), size) == 0);
}

/* The first line of @data without what does not change its names: a UTF-8 mark and quotes. */
static GString *
get_bare_line (const PstOutputFile *self, const char *data, gsize size_bytes)
{
  GString *line = g_string_new (NULL);
  gboolean quoted = FALSE;
  gsize i = size_bytes >= 3 && memcmp (data, PST_BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;

  for (; i < size_bytes; i++)
    if (data[i] == '"')
      quoted = !quoted;
    else if (!quoted
             && (data[i] == '\r' || data[i] == '\n'
                 || starts_with (data + i, size_bytes - i, self->line_end)))
      break;
    else
      g_string_append_c (line, data[i]);
  return line;
}

static gboolean
check_header (const PstOutputFile *self, int target, GError **error)
{
  gsize header_size;
  const char *header = g_bytes_get_data (self->header, &header_size);
  gsize capacity = 3 * header_size + 16;
  g_autofree char *start = g_malloc (capacity);
  gssize size = pread (target, start, capacity, 0);
  g_autoptr (GString) expected = get_bare_line (self, header, header_size);
  g_autoptr (GString) found = get_bare_line (self, start, (gsize) MAX (size, 0));
  g_autofree char *name = g_filename_display_name (self->path);

  if (size < 0)
    return pst_files_fail (self->path, error);
  if (self->is_binary)
    return size == 0 || starts_with (start, (gsize) size, self->header)
           || pst_fail (error,
                        _ ("Cannot append to %s: its columns are not exactly these; write the same "
                           "columns, or write to another file"),
                        name);
  if (size == 0 || expected->len == 0 || starts_with (start, (gsize) size, self->header)
      || g_string_equal (found, expected))
    return TRUE;
  return pst_fail (
    error,
    _ ("Cannot append to %s: its first line is not the header of these columns; write the same "
       "columns with the same delimiter and encoding, or write to another file"),
    name);
}

static gboolean
ends_a_line (const PstOutputFile *self, int target, goffset size_bytes)
{
  gsize size = MIN (g_bytes_get_size (self->line_end), (gsize) size_bytes);
  g_autofree char *end = g_malloc (size);

  if (size == 0 || pread (target, end, size, size_bytes - (goffset) size) != (gssize) size)
    return TRUE;
  return end[size - 1] == '\n' || starts_with (end, size, self->line_end);
}

/* Leaves the change a replacement when there is no file yet. */
static gboolean
plan_append (PstOutputFile *self, GError **error)
{
  g_auto (PstFd) target = open (self->path, O_RDWR | O_CLOEXEC);
  PstFileChange *change = self->change;
  struct stat status;
  goffset added_bytes;

  if (target < 0 || fstat (target, &status) != 0)
    return errno == ENOENT || pst_files_fail (self->path, error);
  if (!check_header (self, target, error))
    return FALSE;
  change->offset = status.st_size;
  change->skip_bytes = status.st_size > 0 ? (goffset) g_bytes_get_size (self->header) : 0;
  added_bytes = self->size_bytes - change->skip_bytes;
  if (added_bytes == 0)
    return TRUE;
  if (!self->is_binary && !ends_a_line (self, target, status.st_size))
    {
      g_bytes_unref (change->glue);
      change->glue = g_bytes_ref (self->line_end);
      added_bytes += (goffset) g_bytes_get_size (change->glue);
    }
  if (fallocate (target, FALLOC_FL_KEEP_SIZE, status.st_size, added_bytes) == 0
      || (errno != ENOSPC && errno != EDQUOT))
    return TRUE;
  return pst_files_fail (self->path, error);
}

PstOutputFile *
pst_output_file_new (const char *path, gboolean append, GCancellable *cancellable)
{
  PstOutputFile *self = g_new (PstOutputFile, 1);

  *self = (PstOutputFile){
    .cancellable = cancellable,
    .path = g_strdup (path),
    .append = append,
    .fd = -1,
    .header = g_bytes_new (NULL, 0),
    .line_end = g_bytes_new_static ("\n", 1),
  };
  return self;
}

void
pst_output_file_free (PstOutputFile *self)
{
  g_clear_pointer (&self->whole, pst_output_file_free);
  if (self->temporary_path != NULL)
    unlink (self->temporary_path);
  pst_files_close (&self->fd);
  g_free (self->temporary_path);
  g_free (self->path);
  g_bytes_unref (self->header);
  g_bytes_unref (self->line_end);
  g_free (self);
}

gboolean
pst_output_file_open_direct (PstOutputFile *self, const char *path, int own_fd, GError **error)
{
  struct stat status;
  gboolean is_pipe;

  g_free (self->path);
  self->path = g_strdup (path);
  self->direct = TRUE;
  self->most_per_write = G_MAXINT;
  if (stat (path, &status) != 0)
    return pst_files_fail (path, error);
  if (own_fd >= 0 && (fcntl (own_fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
    {
      errno = EBADF;
      return pst_files_fail (path, error);
    }

  /* A pipe is opened anew, since making our own descriptor non-blocking would affect the shell. */
  is_pipe = S_ISFIFO (status.st_mode);
  while ((own_fd < 0 || is_pipe)
         && (self->fd = open (path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) < 0)
    if (own_fd >= 0 || !is_pipe || errno != ENXIO || !pst_files_wait (-1, self->cancellable))
      break;
  if (self->fd < 0 && own_fd >= 0)
    {
      self->fd = fcntl (own_fd, F_DUPFD_CLOEXEC, 0);
      if (!S_ISREG (status.st_mode))
        self->most_per_write = PIPE_BUF;
    }
  return self->fd >= 0 || pst_files_fail (path, error);
}

gboolean
pst_output_file_open_temporary (PstOutputFile *self, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (self->path);
  struct stat old;
  gboolean exists = stat (self->path, &old) == 0;
  int mode = exists ? 0600 : 0666;

  if (exists ? faccessat (AT_FDCWD, self->path, W_OK, AT_EACCESS) != 0 : errno != ENOENT)
    return pst_files_fail (self->path, error);
  /* An unnamed file can only be given its name through /proc. */
  if (access ("/proc/self/fd", X_OK) == 0)
    self->fd = open (folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (self->fd < 0)
    open_named (self, mode);
  if (self->fd < 0)
    return pst_files_fail (self->path, error);
  if (exists)
    pst_files_copy_permissions (self->path, &old, self->fd);
  return TRUE;
}

void
pst_output_file_set_basis (PstOutputFile *self, const struct stat *basis)
{
  /* In a transaction, what was read is what an earlier task wrote. */
  self->has_basis = self->earlier == NULL || self->earlier->has_basis;
  self->basis = self->earlier != NULL ? self->earlier->basis : *basis;
}

static gboolean
check_basis (const PstOutputFile *self, GError **error)
{
  g_autofree char *name = g_filename_display_name (self->path);
  struct stat now = { 0 };

  stat (self->path, &now);
  return (now.st_ino == self->basis.st_ino && now.st_size == self->basis.st_size
          && now.st_mtim.tv_sec == self->basis.st_mtim.tv_sec
          && now.st_mtim.tv_nsec == self->basis.st_mtim.tv_nsec)
         || pst_fail (error,
                      _ ("%s was changed while rows were added to it; let the tasks that write it "
                         "run one after another"),
                      name);
}

gboolean
pst_output_file_stage (PstOutputFile *self, GError **error)
{
  g_autofree char *unnamed = g_strdup_printf ("/proc/self/fd/%d", self->fd);
  const char *staged = self->change->staged_path;

  if ((self->has_basis && !check_basis (self, error))
      || (self->append && !plan_append (self, error)))
    return FALSE;
  if ((self->temporary_path != NULL
         ? rename (self->temporary_path, staged)
         : linkat (AT_FDCWD, unnamed, AT_FDCWD, staged, AT_SYMLINK_FOLLOW))
      != 0)
    return pst_files_fail (self->path, error);
  g_clear_pointer (&self->temporary_path, g_free);
  return TRUE;
}

void
pst_output_file_set_line_end (PstOutputFile *self, const void *data, gsize size_bytes)
{
  g_return_if_fail (size_bytes > 0);

  g_bytes_unref (self->line_end);
  self->line_end = g_bytes_new (data, size_bytes);
}

void
pst_output_file_set_binary (PstOutputFile *self)
{
  self->is_binary = TRUE;
}

gboolean
pst_output_file_set_header (PstOutputFile *self, const void *data, gsize size_bytes, GError **error)
{
  /* Checked again under the lock; this spares the user the wait for the whole run. */
  g_auto (PstFd) target = self->append && !self->direct && self->earlier == NULL
                            ? open (self->path, O_RDONLY | O_CLOEXEC)
                            : -1;

  g_return_val_if_fail (self->size_bytes == 0, FALSE);

  g_bytes_unref (self->header);
  self->header = g_bytes_new (data, size_bytes);
  return (target < 0 || check_header (self, target, error))
         && pst_output_file_write (self, data, size_bytes, error);
}

gboolean
pst_output_file_is_direct (const PstOutputFile *self)
{
  return self->direct;
}

gboolean
pst_output_file_is_at (const PstOutputFile *self, const char *path)
{
  int own_fd;
  g_autofree char *resolved = pst_files_resolve (path, &own_fd);
  struct stat own;
  struct stat other;

  if (self->direct)
    return FALSE;
  if (stat (self->path, &own) == 0 && stat (path, &other) == 0)
    return own.st_dev == other.st_dev && own.st_ino == other.st_ino;
  return g_strcmp0 (resolved, self->path) == 0;
}

gboolean
pst_output_file_write (PstOutputFile *self, const void *data, gsize size_bytes, GError **error)
{
  if (!(self->direct ? write_directly (self, data, size_bytes)
                     : pst_files_write_at (self->fd, data, size_bytes, self->size_bytes)))
    return pst_files_fail (self->path, error);
  self->size_bytes += (goffset) size_bytes;
  if (!self->direct && self->size_bytes - self->flushed_bytes >= FLUSH_BYTES)
    {
      /* Whole blocks only: writing into one that is on its way to the disk would wait for it. */
      goffset end = self->size_bytes / FLUSH_BYTES * FLUSH_BYTES;

      sync_file_range (self->fd, self->flushed_bytes, end - self->flushed_bytes,
                       SYNC_FILE_RANGE_WRITE);
      self->flushed_bytes = end;
    }
  return TRUE;
}

static gboolean
copy_from (PstOutputFile *self, int fd, goffset offset, GError **error)
{
  char buffer[COPY_BYTES];
  gssize size;

  for (; (size = pread (fd, buffer, sizeof buffer, offset)) > 0; offset += size)
    if (!pst_output_file_write (self, buffer, (gsize) size, error))
      return FALSE;
  return size == 0 || pst_files_fail (self->path, error);
}

gboolean
pst_output_file_add (PstOutputFile *self, const PstOutputFile *later, GError **error)
{
  gboolean is_empty = self->size_bytes == 0;
  goffset skip_bytes = is_empty ? 0 : (goffset) g_bytes_get_size (later->header);

  g_clear_pointer (&self->whole, pst_output_file_free);
  if (!check_header (later, self->fd, error))
    return FALSE;
  if (is_empty)
    {
      g_bytes_unref (self->header);
      self->header = g_bytes_ref (later->header);
    }
  if (later->size_bytes > skip_bytes && !later->is_binary
      && !ends_a_line (later, self->fd, self->size_bytes)
      && !pst_output_file_write (self, g_bytes_get_data (later->line_end, NULL),
                                 g_bytes_get_size (later->line_end), error))
    return FALSE;
  return copy_from (self, later->fd, skip_bytes, error);
}

char *
pst_output_file_locate (PstOutputFile *self, GError **error)
{
  g_auto (PstFd) target =
    self->append && self->whole == NULL ? open (self->path, O_RDONLY | O_CLOEXEC) : -1;
  g_autoptr (PstOutputFile) whole = NULL;
  const PstOutputFile *shown;

  if (target >= 0)
    {
      whole = pst_output_file_new (self->path, FALSE, self->cancellable);
      if (!pst_output_file_open_temporary (whole, error) || !copy_from (whole, target, 0, error)
          || !pst_output_file_add (whole, self, error))
        return NULL;
      self->whole = g_steal_pointer (&whole);
    }
  shown = self->whole != NULL ? self->whole : self;
  return shown->temporary_path != NULL ? g_strdup (shown->temporary_path)
                                       : g_strdup_printf ("/proc/self/fd/%d", shown->fd);
}
