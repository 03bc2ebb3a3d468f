/* Nothing in the file is believed: each size is checked against the file's before memory is taken
 * for it, and each value against its type, since a checksum only shows accidents. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "data/pst-packed.h"
#include "data/pst-utf8.h"
#include "formats/pst-files-private.h"
#include "formats/pst-raw-private.h"
#include "pst-error.h"

/* A constant column takes a few bytes however many rows it has, so these bound the memory. */
#define MAX_GROUP_ROWS 65536
#define MAX_GROUP_VALUES ((gsize) 1 << 20)

struct PstRawReader
{
  char *name;
  int fd;
  guint64 size_bytes;
  PstArena arena;
  GPtrArray *collations;
  PstRawLayout layout;

  guint64 offset; /* of the next block */
  guint64 n_rows;
  PstRawTotals part; /* since the last DONE block */
};

static gboolean
fail_damaged (const PstRawReader *self, guint64 offset, GError **error)
{
  return pst_fail (error, _ ("%s is damaged near byte %lu; write it again, or restore a copy"),
                   self->name, (gulong) offset);
}

static gboolean
fail_cut_off (const PstRawReader *self, GError **error)
{
  return pst_fail (
    error,
    _ (
      "%s lacks the end mark of a raw file, so it was cut off or added to; copy or write it again"),
    self->name);
}

static gboolean
fail_system (const PstRawReader *self, GError **error)
{
  int code = errno;

  g_set_error (error, PST_ERROR, code == ENOENT ? PST_ERROR_NOT_FOUND : PST_ERROR_FAILED,
               _ ("Cannot read %s: %s"), self->name, g_strerror (code));
  return FALSE;
}

static gboolean
holds (const PstRawReader *self, guint64 offset, guint64 size_bytes)
{
  return offset <= self->size_bytes && size_bytes <= self->size_bytes - offset;
}

static gboolean
check_extent (const PstRawReader *self, guint64 offset, guint64 size_bytes, GError **error)
{
  return holds (self, offset, size_bytes) || fail_damaged (self, offset, error);
}

static gboolean
read_at (const PstRawReader *self, guint64 offset, gpointer out, gsize size_bytes, GError **error)
{
  for (gsize done = 0; done < size_bytes;)
    {
      gssize size =
        pread (self->fd, (char *) out + done, size_bytes - done, (goffset) (offset + done));

      if (size == 0)
        return fail_cut_off (self, error);
      if (size < 0 && errno != EINTR)
        return fail_system (self, error);
      done += (gsize) MAX (size, 0);
    }
  return TRUE;
}

static gboolean
has_tag (const PstRawFrame *frame, const char *tag)
{
  return memcmp (frame->tag, tag, sizeof frame->tag) == 0;
}

/* The body, aligned; its data is NULL on failure. */
static PstText
read_block (
  const PstRawReader *self, guint64 offset, PstRawFrame *frame, PstArena *arena, GError **error)
{
  char *body;

  if (!check_extent (self, offset, sizeof *frame, error)
      || !read_at (self, offset, frame, sizeof *frame, error)
      || !check_extent (self, offset, sizeof *frame + frame->size_bytes, error))
    return (PstText){ NULL };
  body = pst_arena_alloc (arena, frame->size_bytes);
  if (!read_at (self, offset + sizeof *frame, body, frame->size_bytes, error))
    return (PstText){ NULL };
  if (XXH3_64bits (body, frame->size_bytes) == frame->checksum)
    return (PstText){ body, frame->size_bytes };
  fail_damaged (self, offset, error);
  return (PstText){ NULL };
}

static gboolean
read_start (PstRawReader *self, const char *path, GError **error)
{
  PstRawStart start = { 0 };
  struct stat status;

  self->fd = open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (self->fd < 0 || fstat (self->fd, &status) != 0)
    return fail_system (self, error);
  if (!S_ISREG (status.st_mode))
    return pst_fail (
      error,
      _ ("%s is not a regular file; a raw file cannot be read from a pipe, device or folder"),
      self->name);
  self->size_bytes = status.st_size;
  if (!read_at (self, 0, &start, MIN (sizeof start, self->size_bytes), error))
    return FALSE;
  if (memcmp (start.magic, PST_RAW_MAGIC, MIN (sizeof start.magic, self->size_bytes)) != 0)
    return pst_fail (error,
                     _ ("%s is not a Penstock raw file; read text with a Flat File Source. The raw "
                        "files of SSIS have another format"),
                     self->name);
  if (self->size_bytes < sizeof start + sizeof (PstRawTail))
    return fail_cut_off (self, error);
  if (start.version > PST_RAW_VERSION)
    return pst_fail (error,
                     _ ("%s has version %lu of the raw format, and this Penstock reads up to "
                        "version %d; use a newer Penstock"),
                     self->name, (gulong) start.version, PST_RAW_VERSION);
  return start.version > 0 || fail_damaged (self, sizeof start.magic, error);
}

static gboolean
read_columns (PstRawReader *self, GError **error)
{
  PstRawFrame frame;
  PstText body = read_block (self, sizeof (PstRawStart), &frame, &self->arena, error);

  self->offset = sizeof (PstRawStart) + sizeof frame + body.size;
  return body.data != NULL
         && ((has_tag (&frame, PST_RAW_COLUMNS)
              && pst_raw_parse_columns (body, &self->layout, &self->arena))
             || fail_damaged (self, sizeof (PstRawStart), error));
}

static gboolean
is_end_block (const PstRawFrame *frame)
{
  return has_tag (frame, PST_RAW_END)
         && frame->size_bytes >= sizeof (PstRawTotals) + sizeof (PstRawTail);
}

static gboolean
read_order (PstRawReader *self, const PstRawTail *tail, GError **error)
{
  guint64 offset = self->size_bytes - MIN (tail->block_bytes, self->size_bytes);
  PstRawFrame frame;
  PstText body = read_block (self, offset, &frame, &self->arena, error);
  const PstRawTotals *totals = (gconstpointer) body.data;

  if (body.data == NULL)
    return FALSE;
  if (!is_end_block (&frame) || sizeof frame + body.size != tail->block_bytes
      || !pst_raw_parse_order (
        (PstText){ body.data + sizeof *totals, body.size - sizeof *totals - sizeof *tail },
        &self->layout, &self->arena, self->collations))
    return fail_damaged (self, offset, error);
  /* The keys speak only of the last part. */
  if (self->offset + totals->size_bytes != offset)
    self->layout.order.n_keys = 0;
  return TRUE;
}

PstRawReader *
pst_raw_reader_open (const char *path, GError **error)
{
  g_autoptr (PstRawReader) self = g_new0 (PstRawReader, 1);
  PstRawTail tail;

  self->name = g_filename_display_name (path);
  self->collations = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_collation_free);
  if (!read_start (self, path, error)
      || !read_at (self, self->size_bytes - sizeof tail, &tail, sizeof tail, error)
      || (memcmp (tail.magic, PST_RAW_END_MAGIC, sizeof tail.magic) != 0
          && !fail_cut_off (self, error))
      || !read_columns (self, error) || !read_order (self, &tail, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
pst_raw_reader_free (PstRawReader *self)
{
  pst_files_close (&self->fd);
  g_ptr_array_unref (self->collations);
  pst_arena_clear (&self->arena);
  g_free (self->name);
  g_free (self);
}

const PstRawLayout *
pst_raw_reader_get_layout (const PstRawReader *self)
{
  return &self->layout;
}

/* Moves past the ROWS block that has @body, and its columns, if it is sound. */
static gboolean
take_group (PstRawReader *self, PstText body, PstRawGroup *group)
{
  const PstRawDirectory *directory = (gconstpointer) body.data;
  gsize n_columns = self->layout.n_columns;
  guint64 start = self->offset + sizeof (PstRawFrame) + body.size;
  guint64 end = start;

  if (body.size != sizeof *directory + n_columns * sizeof directory->columns[0]
      || directory->first_row != self->part.n_rows || directory->n_rows == 0
      || directory->n_rows > CLAMP (MAX_GROUP_VALUES / n_columns, 1, MAX_GROUP_ROWS))
    return FALSE;
  for (guint i = 0; i < n_columns; end += directory->columns[i++].size_bytes)
    if (!holds (self, end, directory->columns[i].size_bytes))
      return FALSE;
  if (end == self->size_bytes)
    return FALSE;
  *group = (PstRawGroup){ directory->n_rows, self->n_rows, (double) end / (double) self->size_bytes,
                          (goffset) start, directory };
  self->n_rows += directory->n_rows;
  self->part.n_rows += directory->n_rows;
  self->part.size_bytes += end - self->offset;
  self->offset = end;
  return TRUE;
}

gboolean
pst_raw_reader_next (PstRawReader *self, PstRawGroup *group, PstArena *arena, GError **error)
{
  *group = (PstRawGroup){ .first_row = self->n_rows, .fraction = 1 };
  while (self->offset < self->size_bytes)
    {
      PstRawFrame frame;
      PstText body = read_block (self, self->offset, &frame, arena, error);

      if (body.data == NULL)
        return FALSE;
      if (has_tag (&frame, PST_RAW_ROWS) && take_group (self, body, group))
        return TRUE;
      if (!is_end_block (&frame) || memcmp (body.data, &self->part, sizeof self->part) != 0)
        return fail_damaged (self, self->offset, error);
      self->offset += sizeof frame + body.size;
      self->part = (PstRawTotals){ 0 };
    }
  return TRUE;
}

/* Unpacked strings lie end to end, so they are checked as one, and then where each starts. */
static gboolean
are_utf8 (const PstText *texts, gsize n_rows)
{
  PstText all = { texts[0].data, texts[n_rows - 1].data + texts[n_rows - 1].size - texts[0].data };
  gboolean starts_midway = FALSE;

  for (gsize row = 0; row < n_rows; row++)
    starts_midway |= (texts[row].size > 0) & ((texts[row].data[0] & 0xC0) == 0x80);
  return !starts_midway && pst_text_is_utf8 (all);
}

static gboolean
decode (PstText bytes, const PstType *type, PstVector *values, gsize n_rows, PstArena *arena)
{
  return pst_vector_unpack (values, &bytes, n_rows, arena) && bytes.size == 0
         && pst_raw_values_fit (values, type, n_rows)
         && (type->kind != PST_TYPE_STRING || are_utf8 (values->texts, n_rows));
}

PstBuffer *
pst_raw_reader_read (const PstRawReader *self,
                     const PstRawGroup *group,
                     const guint8 *needs,
                     PstRegion *region,
                     GError **error)
{
  const PstRawDirectory *directory = group->directory;
  PstBuffer *buffer = pst_buffer_new (region, self->layout.n_columns, group->n_rows);
  PstArena *arena = pst_region_get_arena (region);
  guint64 offset = group->offset;
  PstText unread = { NULL };

  for (guint i = 0; i < buffer->n_columns; offset += directory->columns[i++].size_bytes)
    {
      PstText bytes = { unread.data, directory->columns[i].size_bytes };

      if (needs != NULL && !needs[i])
        continue;
      /* Neighbours are fetched together. */
      if (unread.size == 0)
        {
          char *run;

          for (guint k = i; k < buffer->n_columns && (needs == NULL || needs[k]); k++)
            unread.size += directory->columns[k].size_bytes;
          bytes.data = run = pst_arena_alloc (arena, unread.size);
          if (!read_at (self, offset, run, unread.size, error))
            return NULL;
        }
      unread = (PstText){ bytes.data + bytes.size, unread.size - bytes.size };
      if (XXH3_64bits (bytes.data, bytes.size) != directory->columns[i].checksum
          || !decode (bytes, &self->layout.columns[i].type, &buffer->columns[i], group->n_rows,
                      arena))
        {
          pst_fail (error,
                    _ ("%s is damaged in column \"%s\", between rows %lu and %lu; write it again, "
                       "or restore a copy"),
                    self->name, self->layout.columns[i].name, (gulong) group->first_row + 1,
                    (gulong) (group->first_row + group->n_rows));
          return NULL;
        }
    }
  return buffer;
}
