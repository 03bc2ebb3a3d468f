/* A buffer of short paths can stand for gigabytes, so the rows leave in a tree of their own, in
 * buffers that close when their files fill them. */

#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "components/transforms/pst-path-column.h"
#include "data/pst-utf8.h"
#include "dataflow/pst-ordering.h"
#include "dataflow/pst-queue.h"
#include "formats/pst-delimited-scanner.h"
#include "formats/pst-files-private.h"
#include "formats/pst-text-input.h"
#include "package/pst-folder-map.h"
#include "pst-error.h"
#include "pst-language.h"

#define MAX_FILE_BYTES ((gsize) G_MAXINT32)
#define READ_BYTES ((gsize) 8 << 20)

typedef struct
{
  guint path;
  PstType type;
  const char *encoding; /* NULL for binary */
  gboolean is_checked;  /* even when unused */
} Import;

typedef struct
{
  const char *folder;
  guint n_imports;
  Import *imports; /* checks are numbered like them */
} Config;

static gboolean
read_encoding (PstSettings *child, Import *import)
{
  g_autoptr (GError) error = NULL;

  if (import->type.kind == PST_TYPE_STRING)
    {
      import->encoding = pst_settings_get_text (child, "Encoding");
      if (!pst_encoding_check (import->encoding, &error))
        pst_settings_report (child, PST_SEVERITY_ERROR, "Encoding", "%s", error->message);
    }
  else if (import->type.kind != PST_TYPE_BINARY)
    pst_settings_report (child, PST_SEVERITY_ERROR, "type",
                         _ ("the type must be a string or binary"));
  else if (pst_settings_is_set (child, "Encoding"))
    pst_settings_report (child, PST_SEVERITY_ERROR, "Encoding",
                         _ ("a binary column has no Encoding; remove it, or make the type string"));
  return pst_settings_is_valid (child);
}

static gconstpointer
bind_import (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  Config *config = pst_binder_new (binder, Config, 1);
  PstSettings **children = pst_binder_list_children (binder, "column", &config->n_imports);

  config->folder = pst_settings_get_text (settings, "Folder");
  config->imports = pst_binder_new (binder, Import, config->n_imports);
  pst_binder_start_tree (binder);
  pst_binder_hold_rows (binder);
  pst_binder_keep_order (binder);
  pst_binder_pass (binder, 0, 0);
  for (guint i = 0; i < config->n_imports; i++)
    {
      Import *import = &config->imports[i];
      const char *name = pst_settings_get_text (children[i], "name");
      const PstColumn *column;

      import->type = pst_settings_get_type (children[i], "type");
      if (!pst_path_column_bind (binder, children[i], &import->path)
          || !read_encoding (children[i], import))
        continue;
      column = pst_binder_make_column (binder, children[i], name, &import->type);
      import->is_checked =
        pst_binder_check_is_handled (binder, pst_binder_add_check (binder, children[i], name));
      pst_binder_append (binder, 0, column);
      pst_binder_use (binder, import->is_checked ? NULL : column, 0, import->path);
    }
  return pst_settings_is_valid (settings) ? config : NULL;
}

/* The size is only a hint, since a file may be growing. Leaves the cause in errno. */
static gboolean
read_all (PstCall *call, int fd, gsize expected_bytes, PstText *bytes)
{
  gsize capacity = expected_bytes + 1, size = 0;
  char *data = pst_arena_alloc (call->arena, capacity);

  for (;;)
    {
      gssize n_read = read (fd, data + size, MIN (capacity - size, READ_BYTES));

      if (n_read == 0 || pst_call_check_cancelled (call))
        break;
      if (n_read < 0 && errno != EINTR)
        return FALSE;
      size += (gsize) MAX (n_read, 0);
      errno = EFBIG;
      if (size > MAX_FILE_BYTES)
        return FALSE;
      if (size == capacity)
        data = memcpy (pst_arena_alloc (call->arena, capacity *= 2), data, size);
    }
  *bytes = (PstText){ data, size };
  return TRUE;
}

static gboolean
read_file (PstCall *call, const char *path, PstText *bytes, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_auto (PstFd) fd = -1;
  struct stat status;

  /* Merely opening a device or a pipe can have effects, so it is looked at first. */
  if (stat (path, &status) == 0)
    {
      if (!S_ISREG (status.st_mode))
        return pst_fail (error, _ ("%s is not a regular file"), name);
      if ((gsize) status.st_size > MAX_FILE_BYTES)
        return pst_fail (error, _ ("%s is too large for one value, which holds less than 2 GiB"),
                         name);
      fd = open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    }
  if (fd < 0 || !read_all (call, fd, status.st_size, bytes))
    {
      const char *cause = pst_language_describe_errno (errno);

      return pst_fail (error, _ ("cannot read %s: %s"), name, cause);
    }
  pst_spill_count_blobs (call->spill, bytes->size, 0);
  return TRUE;
}

static gboolean
decode (PstCall *call, const char *path, const char *encoding, PstText *text, GError **error)
{
  gsize size = 0;
  g_autofree char *decoded =
    g_convert (text->data, (gssize) text->size, "UTF-8", encoding, NULL, &size, NULL);
  g_autofree char *name = g_filename_display_name (path);

  if (decoded == NULL || !pst_text_is_utf8 ((PstText){ decoded, size }))
    return pst_fail (error, _ ("%s is not text in %s; set Encoding, or make the type binary"), name,
                     encoding);
  if (size != text->size || memcmp (decoded, text->data, size) != 0)
    *text = (PstText){ pst_arena_copy (call->arena, decoded, size), size };
  return TRUE;
}

static gboolean
import_value (PstCall *call,
              const Import *import,
              const PstVector *paths,
              gsize row,
              PstText *value,
              PstFaults *faults)
{
  g_autoptr (GError) error = NULL;
  const char *name = pst_path_column_get (paths, row, call->arena, &error);
  g_autofree char *path =
    name == NULL
      ? NULL
      : pst_settings_resolve_path (pst_call_get_settings (call),
                                   ((const Config *) call->config)->folder, name, &error);

  if (path == NULL || !read_file (call, path, value, &error))
    pst_faults_add (faults, row, PST_FAULT_FILE, "%s", error->message);
  else if (import->encoding != NULL && !decode (call, path, import->encoding, value, &error))
    pst_faults_add (faults, row, PST_FAULT_ENCODING, "%s", error->message);
  else
    pst_text_fit (value, &import->type, row, faults);
  return error == NULL;
}

/* Fills the new columns of @buffer until it is full, and returns how many rows that was. */
static gsize
import_rows (PstCall *call, PstBuffer *buffer, PstFaults *faults)
{
  const Config *config = call->config;
  guint first = buffer->n_columns - config->n_imports;
  const guint8 *needs = pst_call_get_output_needs (call, 0) + first;
  PstVector *added = buffer->columns + first;
  gsize max_bytes =
    MIN (call->max_bytes, pst_budget_get_limit (call->held_budget) / call->n_locals / 2);
  gsize row = 0, end_bytes;

  for (guint i = 0; i < config->n_imports; i++)
    added[i] = pst_vector_new_nulls (call->arena, PST_STORAGE_TEXT, buffer->n_rows);
  end_bytes = call->arena->size_bytes + max_bytes;
  for (; row < buffer->n_rows && call->arena->size_bytes <= end_bytes; row++)
    for (guint i = 0; i < config->n_imports; i++)
      {
        const Import *import = &config->imports[i];
        const PstVector *paths = &buffer->columns[import->path];

        faults->subject = i;
        if (call->error != NULL || pst_call_check_cancelled (call))
          return 0;
        if ((needs[i] || import->is_checked) && !pst_vector_is_null (paths, row))
          added[i].nulls[row] =
            !import_value (call, import, paths, row, &added[i].texts[row], faults);
        if (added[i].nulls[row])
          added[i].texts[row] = PST_EMPTY_TEXT;
      }
  return row;
}

static PstOutcome
produce (PstCall *call)
{
  const Config *config = call->config;
  PstQueuePiece *piece = call->piece;
  PstBuffer *input =
    pst_buffer_rerank (call->region, piece->buffer, piece->next_row,
                       MIN (call->max_rows, piece->buffer->n_rows - piece->next_row));
  PstBuffer *output = pst_buffer_derive (call->region, input, input->n_columns + config->n_imports);
  PstFaults faults = PST_FAULTS_INIT (call->arena);

  input->n_rows = output->n_rows = import_rows (call, output, &faults);
  if (call->error != NULL)
    return PST_OUTCOME_FAILED;
  pst_call_emit_kept (call, 0, output, pst_call_settle (call, &faults, input));
  piece->next_row += output->n_rows;
  return piece->next_row < piece->buffer->n_rows ? PST_OUTCOME_MORE : PST_OUTCOME_DONE;
}

static const PstElementInfo column_info = {
  "column",
  N_ ("Columns"),
  N_ ("A new column with the contents of each row's file."),
  (const PstPropertyInfo[]){
    PST_COLUMN_NAME_PROPERTY,
    PST_PATH_COLUMN_PROPERTY,
    { "type", PST_PROPERTY_TYPE, N_ ("Type"),
      N_ ("A string for text, or binary for the bytes as they are"), "binary" },
    { "Encoding", PST_PROPERTY_TEXT, N_ ("Encoding"),
      N_ ("For a string: how the files store text, such as UTF-8, UTF-16 or windows-1252"),
      "UTF-8" },
    PST_CHILD_DISPOSITION_PROPERTIES,
    { NULL },
  },
};

static const PstPropertyInfo properties[] = {
  { "Folder", PST_PROPERTY_FOLDER, N_ ("Folder"),
    N_ ("Where relative paths start; unless set, the package's folder"), "." },
  PST_DISPOSITION_PROPERTIES,
  { NULL },
};

const PstComponentInfo pst_import_column_info = {
  { "import-column", N_ ("Import Column"), N_ ("Reads the file that each row names into a column."),
    properties, (const PstElementInfo *const[]){ &column_info, NULL } },
  PST_CATEGORY_TRANSFORM,
  "pst-import-column-symbolic",
  N_ ("blob image document attach load file"),
  pst_one_input,
  pst_output_and_error,
  .operator_class =
    &(const PstOperatorClass){ PST_RELAY_MEMBERS, .bind = bind_import, .produce = produce },
};
