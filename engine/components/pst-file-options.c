#include "config.h"

#include "components/pst-file-options.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "components/destinations/pst-appending.h"
#include "connections/pst-transaction-input.h"
#include "connections/pst-transaction.h"
#include "formats/pst-byte-input.h"
#include "formats/pst-line-ends.h"
#include "pst-error.h"

/* After the first, in the order of PstCompression. */
const char *const pst_compression_choices[] = { "auto", "none", "gzip", "zstd", NULL };

/* The path is absolute by now; "./-" still names a file. */
static const char *
get_path_or_stream (const PstSettings *settings, const char *stream)
{
  const char *path = pst_settings_get_text (settings, "Path");
  g_autofree char *dash = g_build_filename (pst_settings_get_folder (settings), "-", NULL);

  return g_strcmp0 (path, dash) == 0 ? stream : path;
}

const char *
pst_settings_get_input_path (const PstSettings *settings)
{
  return get_path_or_stream (settings, "/dev/stdin");
}

static char **
expand_paths (const PstSettings *settings, const char *const *pending, GError **error)
{
  const char *path = pst_settings_get_input_path (settings);
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  g_auto (GStrv) parts = NULL;

  if (!pst_settings_has (settings, "MultipleFiles")
      || !pst_settings_get_integer (settings, "MultipleFiles"))
    return pst_input_expand_wildcards (path, pending, error);
  parts = g_strsplit (path, "|", -1);
  for (char **part = parts; *part != NULL; part++)
    {
      g_autofree char *absolute =
        g_build_filename (**part == '/' ? "" : pst_settings_get_folder (settings), *part, NULL);
      g_auto (GStrv) matches = pst_input_expand_wildcards (absolute, pending, error);

      if (matches == NULL)
        return NULL;
      g_strv_builder_addv (paths, (const char **) matches);
    }
  return g_strv_builder_end (paths);
}

/* The text is UTF-8 by now, whatever its XML declaration says. */
static gboolean
hold_text (PstInputFiles *self, const char *text, GError **error)
{
  if (g_str_has_prefix (text, "<?xml ") && strstr (text, "?>") != NULL)
    text = strstr (text, "?>") + strlen ("?>");
  self->text_fd = memfd_create ("text", MFD_CLOEXEC);
  if (self->text_fd < 0 || write (self->text_fd, text, strlen (text)) != (gssize) strlen (text))
    return pst_fail (error, _ ("cannot hold the Text: %s"), g_strerror (errno));
  self->n_files = 1;
  self->paths = g_strdupv ((char *[]){ "Text", NULL });
  self->locations = g_new0 (char *, 2);
  self->locations[0] = g_strdup_printf ("/proc/self/fd/%d", self->text_fd);
  return TRUE;
}

PstInputFiles *
pst_settings_list_input_files (const PstSettings *settings, GError **error)
{
  g_autofree const char **pending = pst_settings_list_pending_files (settings);
  g_autoptr (PstInputFiles) self = g_new0 (PstInputFiles, 1);

  self->text_fd = -1;
  if (pst_settings_get_input_path (settings) == NULL)
    return hold_text (self, pst_settings_get_text (settings, "Text"), error)
             ? g_steal_pointer (&self)
             : NULL;
  self->paths = expand_paths (settings, pending, error);
  if (self->paths == NULL)
    return NULL;
  self->n_files = g_strv_length (self->paths);
  self->locations = g_new0 (char *, self->n_files + 1);
  for (guint i = 0; i < self->n_files; i++)
    if ((self->locations[i] = pst_settings_locate_input (settings, self->paths[i], error)) == NULL)
      return NULL;
  return g_steal_pointer (&self);
}

void
pst_input_files_free (PstInputFiles *self)
{
  if (self->text_fd >= 0)
    close (self->text_fd);
  g_strfreev (self->paths);
  g_strfreev (self->locations);
  g_free (self);
}

gboolean
pst_binder_add_file_columns (PstBinder *binder, guint *record_check)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  const char *name = pst_settings_get_text (settings, "FileNameColumnName");
  gboolean has_file_name = name != NULL && *name != '\0';
  PstType text_type = pst_type_of (PST_TYPE_STRING);

  if (has_file_name)
    pst_binder_append (binder, 0, pst_binder_make_column (binder, settings, name, &text_type));
  *record_check = pst_binder_add_check (binder, NULL, NULL);
  pst_binder_append (binder, 1, pst_binder_make_column (binder, NULL, "Record", &text_type));
  return has_file_name;
}

PstByteOutputOptions
pst_settings_get_output_options (const PstSettings *settings)
{
  gint64 choice = pst_settings_get_integer (settings, "Compression");
  PstByteOutputOptions options = { get_path_or_stream (settings, "/dev/stdout"),
                                   !pst_settings_get_integer (settings, "Overwrite"),
                                   .header = PST_EMPTY_TEXT, .line_end = PST_EMPTY_TEXT };

  if (choice > 0)
    options.compression = (PstCompression) (choice - 1);
  else if (options.path != NULL)
    options.compression = pst_compression_from_extension (options.path);
  return options;
}

const char *
pst_settings_find_line_end (const PstSettings *settings,
                            const PstByteOutputOptions *file,
                            const PstEncoder *encoder,
                            const char *quote)
{
  const PstSessionPool *pool = pst_settings_get_sessions (settings);
  g_autofree char *start = NULL;

  if (!file->appends || file->path == NULL || !pst_settings_is_for_run (settings))
    return NULL;
  start = pst_publisher_locate_start (
    pool != NULL ? pst_transaction_get_publisher (pst_session_pool_get_transaction (pool)) : NULL,
    file->path);
  return pst_file_find_line_end (start, encoder, quote);
}
