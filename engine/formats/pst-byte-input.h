/* The bytes of a file, a pipe or standard input, for the reader of any format. gzip and zstd are
 * known by their first bytes and unpacked; a stream that is cut short or corrupt is an error. */

#pragma once

#include <gio/gio.h>

#include "formats/pst-compression.h"

typedef struct PstByteInput PstByteInput;

/* The files that @pattern stands for, in the order of their paths' bytes, and at least one. In a
 * pattern * is any part of a name and ? one character; a path that exists is only itself. @pending
 * (nullable) has the real paths of files that are not published yet. A component asks
 * pst_settings_list_input_files() instead. */
char **pst_input_expand_wildcards (const char *pattern, const char *const *pending, GError **error);

/* @cancellable (nullable) interrupts a wait on a pipe. */
PstByteInput *pst_byte_input_open (const char *path, GCancellable *cancellable, GError **error);
void pst_byte_input_free (PstByteInput *self);
const char *pst_byte_input_get_path (const PstByteInput *self);
PstCompression pst_byte_input_get_compression (const PstByteInput *self);

/* The size on disk when it was opened; 0 for a pipe. */
guint64 pst_byte_input_get_size (const PstByteInput *self);

/* The share of the file read so far, or -1 when unknown. Any thread. */
double pst_byte_input_get_fraction (const PstByteInput *self);

/* The next bytes, for one thread at a time. Fewer than @size_bytes only at the end; -1 on error. */
gssize pst_byte_input_read (PstByteInput *self, char *out, gsize size_bytes, GError **error);

/* Whether it is an ordinary file that is not compressed. Any number of threads may then read
 * anywhere in it. Only a read that @is_progress moves the fraction. */
gboolean pst_byte_input_is_seekable (const PstByteInput *self);
gssize pst_byte_input_read_at (PstByteInput *self,
                               guint64 offset,
                               char *out,
                               gsize size_bytes,
                               gboolean is_progress,
                               GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstByteInput, pst_byte_input_free)

/* Whether @pattern has wildcards that would find a file at @real_path, were there one. */
gboolean pst_input_wildcards_match (const char *pattern, const char *real_path);
