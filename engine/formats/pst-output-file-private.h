/* One output of a publisher: a pipe or device that is written directly, or data that waits in a
 * temporary file beside its target. */

#pragma once

#include "formats/pst-journal-private.h"
#include "formats/pst-output-basis.h"

struct PstOutputFile
{
  GCancellable *cancellable; /* the publisher's */
  char *path;                /* with links followed */
  gboolean append;
  gboolean direct;
  gboolean is_binary;
  int fd;
  char *temporary_path;  /* NULL when the file has no name */
  gsize most_per_write;  /* direct: what can be written without blocking once there is room */
  goffset size_bytes;    /* written so far, the header included */
  goffset flushed_bytes; /* handed to the disk so far */
  GBytes *header;
  GBytes *line_end;
  PstFileChange *change; /* the journal's */
  gboolean has_basis;
  struct stat basis;

  /* In a transaction. */
  gboolean is_kept;       /* its task has succeeded */
  PstOutputFile *earlier; /* nullable: a kept one for the same path */
  PstOutputFile *whole;   /* nullable: the target with this append, made for a reader */
};

PstOutputFile *pst_output_file_new (const char *path, gboolean append, GCancellable *cancellable);
void pst_output_file_free (PstOutputFile *self);

/* One of these comes first. @own_fd is the descriptor of ours that the path stands for, or -1. */
gboolean
pst_output_file_open_direct (PstOutputFile *self, const char *path, int own_fd, GError **error);
gboolean pst_output_file_open_temporary (PstOutputFile *self, GError **error);

/* Adds @later, an append to the same path. */
gboolean pst_output_file_add (PstOutputFile *self, const PstOutputFile *later, GError **error);

/* Where the target can be read as it will be, until this file changes. (transfer full) */
char *pst_output_file_locate (PstOutputFile *self, GError **error);

/* With the target locked: decides what the change is, and gives the data its staged name. */
gboolean pst_output_file_stage (PstOutputFile *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstOutputFile, pst_output_file_free)
