#include "config.h"

#include "formats/pst-byte-input.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glib/gi18n-lib.h>
#include <glob.h>
#include <poll.h>
#include <stdatomic.h>
#include <unistd.h>

#include "formats/pst-files-private.h"
#include "pst-error.h"

#define PACKED_BYTES (4 * PST_FRAME_HEADER_BYTES)
#define MAX_STEP_BYTES ((gsize) 16 << 20)
#define CANCEL_CHECK_MS 100
/* A row's position has 20 bits for its file, and a flow may have several sources. */
#define MAX_FILES 250000

struct PstByteInput
{
  char *path;
  int descriptor;
  GCancellable *cancellable;
  guint64 size_bytes;
  atomic_uint_fast64_t n_bytes_read;
  gboolean is_at_end; /* of the descriptor */

  PstCompression compression;
  PstCodec *codec;
  char magic[PST_COMPRESSION_MAGIC_BYTES];
  char *packed;
  const char *held; /* in one of those two: read, and not yet used */
  gsize held_bytes;
};

static gboolean
fail_to_read (const char *path, GError **error)
{
  return pst_fail (error, _ ("%s cannot be read: %s"), path, g_strerror (errno));
}

static int
stop_at_unreadable_folder_cb (const char *path, int code)
{
  return code != ENOENT && code != ENOTDIR;
}

static int
compare_paths_cb (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* Brackets are far more often part of a folder's name than a set of characters. */
static char *
escape_brackets (const char *pattern)
{
  GString *escaped = g_string_new (pattern);

  g_string_replace (escaped, "\\", "\\\\", 0);
  g_string_replace (escaped, "[", "\\[", 0);
  return g_string_free (escaped, FALSE);
}

gboolean
pst_input_wildcards_match (const char *pattern, const char *real_path)
{
  g_autofree char *resolved = NULL;
  g_autofree char *escaped = NULL;

  if (strpbrk (pattern, "*?") == NULL || access (pattern, F_OK) == 0)
    return FALSE;
  resolved = pst_files_resolve_folder (pattern);
  escaped = escape_brackets (resolved != NULL ? resolved : pattern);
  return fnmatch (escaped, real_path, FNM_PATHNAME | FNM_PERIOD) == 0;
}

static void
add_pending_matches (const char *pattern, const char *const *pending, GPtrArray *paths)
{

  for (; *pending != NULL; pending++)
    if (access (*pending, F_OK) != 0 && pst_input_wildcards_match (pattern, *pending))
      g_ptr_array_add (paths, g_strdup (*pending));
}

/* Office keeps such a file, hidden on Windows, beside each document that is open. */
static gboolean
is_lock_file (const char *path)
{
  const char *slash = strrchr (path, '/');

  return g_str_has_prefix (slash != NULL ? slash + 1 : path, "~$");
}

static gboolean
add_matches (const char *pattern, const char *const *pending, GPtrArray *paths, GError **error)
{
  g_autofree char *escaped = escape_brackets (pattern);
  glob_t found = { 0 };
  int status = glob (escaped, GLOB_MARK | GLOB_NOSORT, stop_at_unreadable_folder_cb, &found);

  if (pending != NULL)
    add_pending_matches (pattern, pending, paths);
  for (gsize i = 0; status == 0 && i < found.gl_pathc; i++)
    if (!g_str_has_suffix (found.gl_pathv[i], "/")
        && (!is_lock_file (found.gl_pathv[i]) || is_lock_file (pattern)))
      g_ptr_array_add (paths, g_strdup (found.gl_pathv[i]));
  globfree (&found);
  g_ptr_array_sort (paths, compare_paths_cb);
  if (status != 0 && status != GLOB_NOMATCH)
    return pst_fail (error, _ ("a folder in %s cannot be read; check its permissions"), pattern);
  if (paths->len > MAX_FILES)
    return pst_fail (error, _ ("more than 250,000 files match %s; read them in parts"), pattern);
  return paths->len > 0 || pst_fail (error, _ ("no file matches %s"), pattern);
}

char **
pst_input_expand_wildcards (const char *pattern, const char *const *pending, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);

  if (strpbrk (pattern, "*?") == NULL || access (pattern, F_OK) == 0)
    g_ptr_array_add (paths, g_strdup (pattern));
  else if (!add_matches (pattern, pending, paths, error))
    return NULL;
  g_ptr_array_add (paths, NULL);
  return (char **) g_ptr_array_steal (paths, NULL);
}

static gssize
read_stored (PstByteInput *self, char *out, gsize size_bytes, GError **error)
{
  gsize done = 0;

  while (done < size_bytes && !self->is_at_end)
    {
      gssize n_read;

      if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
        return -1;
      /* Polling first also waits for a named pipe's writer to arrive. */
      if (self->size_bytes == 0
          && poll (&(struct pollfd){ self->descriptor, POLLIN }, 1, CANCEL_CHECK_MS) <= 0)
        continue;
      n_read = read (self->descriptor, out + done, size_bytes - done);
      if (n_read < 0 && errno != EINTR && errno != EAGAIN)
        {
          fail_to_read (self->path, error);
          return -1;
        }
      self->is_at_end = n_read == 0;
      done += MAX (n_read, 0);
    }
  self->n_bytes_read += done;
  return (gssize) done;
}

/* One of our own descriptors is shared, not opened again: standard input may be a socket, or a file
 * of which the caller has read a part. */
static gboolean
open_descriptor (PstByteInput *self, GError **error)
{
  int own_fd = -1;
  struct stat status;

  if (g_str_has_prefix (self->path, "/dev/"))
    g_free (pst_files_resolve (self->path, &own_fd));
  self->descriptor = own_fd >= 0 ? fcntl (own_fd, F_DUPFD_CLOEXEC, 0)
                                 : open (self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (self->descriptor < 0 || fstat (self->descriptor, &status) != 0)
    return fail_to_read (self->path, error);
  if (S_ISREG (status.st_mode) && lseek (self->descriptor, 0, SEEK_CUR) == 0)
    self->size_bytes = status.st_size;
  return TRUE;
}

PstByteInput *
pst_byte_input_open (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (PstByteInput) self = g_new0 (PstByteInput, 1);
  gssize n_read;

  self->path = g_strdup (path);
  self->cancellable = cancellable != NULL ? g_object_ref (cancellable) : NULL;
  if (!open_descriptor (self, error))
    return NULL;
  n_read = read_stored (self, self->magic, sizeof self->magic, error);
  if (n_read < 0)
    return NULL;
  self->held = self->magic;
  self->held_bytes = n_read;
  self->compression = pst_compression_from_magic (self->magic, n_read);
  if (self->compression == PST_COMPRESSION_NONE)
    return g_steal_pointer (&self);
  self->packed = g_malloc (PACKED_BYTES);
  self->codec = pst_codec_new_decompressor (self->compression, error);
  return self->codec != NULL ? g_steal_pointer (&self) : NULL;
}

void
pst_byte_input_free (PstByteInput *self)
{
  pst_files_close (&self->descriptor);
  g_clear_object (&self->cancellable);
  g_clear_pointer (&self->codec, pst_codec_free);
  g_free (self->packed);
  g_free (self->path);
  g_free (self);
}

const char *
pst_byte_input_get_path (const PstByteInput *self)
{
  return self->path;
}

PstCompression
pst_byte_input_get_compression (const PstByteInput *self)
{
  return self->compression;
}

guint64
pst_byte_input_get_size (const PstByteInput *self)
{
  return self->size_bytes;
}

double
pst_byte_input_get_fraction (const PstByteInput *self)
{
  double n_read = (double) self->n_bytes_read;

  return self->size_bytes > 0 ? MIN (n_read / (double) self->size_bytes, 1) : -1;
}

gboolean
pst_byte_input_is_seekable (const PstByteInput *self)
{
  return self->size_bytes > 0 && self->codec == NULL;
}

static gboolean
top_up (PstByteInput *self, GError **error)
{
  gssize n_read;

  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (self->held_bytes >= (pst_codec_is_in_frame (self->codec) ? 1 : PST_FRAME_HEADER_BYTES)
      && self->held != self->magic)
    return TRUE;
  self->held = memmove (self->packed, self->held, self->held_bytes);
  n_read =
    read_stored (self, self->packed + self->held_bytes, PACKED_BYTES - self->held_bytes, error);
  self->held_bytes += MAX (n_read, 0);
  return n_read >= 0;
}

static gssize
unpack (PstByteInput *self, char *out, gsize size_bytes, GError **error)
{
  const char *name = pst_compression_get_name (self->compression);
  gsize done = 0;

  while (done < size_bytes)
    {
      PstTransfer transfer;
      const char *damage;
      gboolean is_stuck;

      if (!top_up (self, error))
        return -1;
      if (self->held_bytes == 0 && !pst_codec_is_in_frame (self->codec))
        break;
      transfer = (PstTransfer){ self->held, self->held_bytes, out + done,
                                MIN (size_bytes - done, MAX_STEP_BYTES) };
      damage = pst_codec_decompress (self->codec, &transfer);
      is_stuck = transfer.in == self->held && transfer.out == out + done
                 && pst_codec_is_in_frame (self->codec);
      if (damage != NULL)
        pst_fail (error, _ ("%s is a damaged %s file: %s; get it again"), self->path, name, damage);
      else if (is_stuck)
        pst_fail (error, _ ("%s is cut short: its %s data stops in the middle; get it again"),
                  self->path, name);
      if (damage != NULL || is_stuck)
        return -1;
      self->held = transfer.in;
      self->held_bytes = transfer.in_bytes;
      done = transfer.out - out;
    }
  return (gssize) done;
}

gssize
pst_byte_input_read (PstByteInput *self, char *out, gsize size_bytes, GError **error)
{
  gsize n_held = MIN (self->held_bytes, size_bytes);
  gssize n_read;

  if (self->codec != NULL)
    return unpack (self, out, size_bytes, error);
  memcpy (out, self->held, n_held);
  self->held += n_held;
  self->held_bytes -= n_held;
  n_read = read_stored (self, out + n_held, size_bytes - n_held, error);
  return n_read < 0 ? -1 : n_read + (gssize) n_held;
}

gssize
pst_byte_input_read_at (PstByteInput *self,
                        guint64 offset,
                        char *out,
                        gsize size_bytes,
                        gboolean is_progress,
                        GError **error)
{
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return -1;
  size_bytes = offset < self->size_bytes ? MIN (size_bytes, self->size_bytes - offset) : 0;
  if (is_progress)
    self->n_bytes_read = offset + size_bytes;
  for (gsize done = 0; done < size_bytes;)
    {
      gssize n_read =
        pread (self->descriptor, out + done, size_bytes - done, (off_t) (offset + done));

      if (n_read == 0)
        pst_fail (error, _ ("%s became shorter while it was being read"), self->path);
      else if (n_read < 0)
        fail_to_read (self->path, error);
      if (n_read <= 0)
        return -1;
      done += n_read;
    }
  return (gssize) size_bytes;
}
