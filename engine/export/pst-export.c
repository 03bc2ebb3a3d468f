#include "config.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "export/pst-export-private.h"
#include "pst-error.h"
#include "pst-strings.h"
#include "shard/pst-shard.h"

#define MAX_NAME_BYTES 40
#define BLOCK_BYTES ((gsize) 256 << 10)

static void
free_file (gpointer data)
{
  PstExportFile *file = data;

  g_free (file->place);
  g_free (file->source);
  g_bytes_unref (file->bytes);
  g_free (file);
}

static void
free_requirement (gpointer data)
{
  PstRequirement *requirement = data;

  g_free (requirement->name);
  g_free (requirement->user);
  g_free (requirement);
}

static void
clear_settable (gpointer data)
{
  pst_element_unref (((PstSettable *) data)->element);
}

/* What systemd and Kubernetes both take as a name. */
static char *
make_name (const char *path)
{
  g_autofree char *stem = g_filename_display_basename (path);
  char *dot = strrchr (stem, '.');
  g_autofree char *ascii = NULL;
  GString *name = g_string_new (NULL);

  if (dot != NULL)
    *dot = '\0';
  ascii = g_str_to_ascii (stem, "C");
  for (const char *cursor = ascii; *cursor != '\0'; cursor++)
    if (g_ascii_isalnum (*cursor))
      g_string_append_c (name, g_ascii_tolower (*cursor));
    else if (name->len > 0 && name->str[name->len - 1] != '-')
      g_string_append_c (name, '-');
  if (!g_ascii_isalpha (name->str[0]))
    g_string_prepend (name, "package-");
  g_string_truncate (name, MAX_NAME_BYTES);
  if (name->str[name->len - 1] == '-')
    g_string_truncate (name, name->len - 1);
  return g_string_free (name, FALSE);
}

static gboolean
check_target (const char *name, GError **error)
{
  g_autofree char *list = pst_export_dup_target_names ();

  for (const PstExportTarget *target = pst_export_get_targets (); target->name != NULL; target++)
    if (g_str_equal (target->name, name))
      return TRUE;
  g_set_error (error, PST_ERROR, PST_ERROR_INVALID,
               _ ("there is no target \"%s\"; the targets are: %s"), name, list);
  return FALSE;
}

static gboolean
has_target (const PstExportOptions *options, const char *name)
{
  return options->targets != NULL && g_strv_contains (options->targets, name);
}

static gboolean
check_shards (const PstExportOptions *options, GError **error)
{
  gboolean has_shards = FALSE;

  for (const PstExportTarget *target = pst_export_get_targets (); target->name != NULL; target++)
    has_shards |= target->has_shards && has_target (options, target->name);
  if (options->n_shards > PST_MAX_SHARDS)
    g_set_error (error, PST_ERROR, PST_ERROR_INVALID, _ ("a job has 1 to %d shards"),
                 PST_MAX_SHARDS);
  else if (options->n_shards > 0 && !has_shards)
    g_set_error_literal (error, PST_ERROR, PST_ERROR_INVALID,
                         _ ("shards are for the targets spark and kubernetes; add one of them"));
  else
    return TRUE;
  return FALSE;
}

gboolean
pst_export_options_check (const PstExportOptions *options, GError **error)
{
  for (guint i = 0; options->targets != NULL && options->targets[i] != NULL; i++)
    if (!check_target (options->targets[i], error))
      return FALSE;
  if (options->schedule != NULL && !has_target (options, PST_EXPORT_SCHEDULED_TARGET))
    {
      g_set_error_literal (error, PST_ERROR, PST_ERROR_INVALID,
                           _ ("a schedule is for the target systemd; add that target"));
      return FALSE;
    }
  return check_shards (options, error)
         && (options->schedule == NULL || pst_export_check_schedule (options->schedule, error));
}

PstDocument *
pst_export_load_package (const char *path, GError **error)
{
  if (!pst_path_has_suffix (path, ".dtsx") || !g_file_test (path, G_FILE_TEST_EXISTS))
    return pst_document_load (path, error);
  g_set_error (error, PST_ERROR, PST_ERROR_NOT_LOADABLE,
               _ ("%s may hold passwords, so it is not exported as it is; convert it with "
                  "\"penstock import\" first"),
               path);
  return NULL;
}

static gboolean
gather (PstExport *self, GError **error)
{
  g_auto (PstSurvey) survey = { 0 };

  if (!pst_export_survey (self, &survey, error) || !pst_export_add_parts (self, &survey, error)
      || !pst_export_add_runtime (self, error))
    return FALSE;
  pst_export_add_starter (self);
  for (const PstExportTarget *target = pst_export_get_targets (); target->name != NULL; target++)
    if (has_target (self->options, target->name) && !target->add_files (self, error))
      return FALSE;
  pst_export_add_readme (self);
  return TRUE;
}

PstExport *
pst_export_new (PstDocument *document,
                const PstExportOptions *options,
                GCancellable *cancellable,
                GError **error)
{
  const char *path = pst_document_get_path (document);
  g_autoptr (PstExport) self = NULL;

  g_return_val_if_fail (path != NULL, NULL);
  if (!pst_export_options_check (options, error))
    return NULL;
  self = g_new0 (PstExport, 1);
  self->options = options;
  g_set_object (&self->cancellable, cancellable);
  self->document = g_object_ref (document);
  self->name = make_name (path);
  self->files = g_ptr_array_new_with_free_func (free_file);
  self->requirements = g_ptr_array_new_with_free_func (free_requirement);
  self->warnings = g_ptr_array_new_with_free_func (g_free);
  self->instructions = g_string_new (NULL);
  self->settable = g_array_new (FALSE, FALSE, sizeof (PstSettable));
  g_array_set_clear_func (self->settable, clear_settable);
  return gather (self, error) ? g_steal_pointer (&self) : NULL;
}

void
pst_export_free (PstExport *self)
{
  g_clear_object (&self->cancellable);
  g_object_unref (self->document);
  g_free (self->title);
  g_free (self->name);
  g_free (self->package_place);
  g_ptr_array_unref (self->files);
  g_ptr_array_unref (self->requirements);
  g_ptr_array_unref (self->warnings);
  g_array_unref (self->settable);
  g_string_free (self->instructions, TRUE);
  g_free (self);
}

const GPtrArray *
pst_export_get_warnings (const PstExport *self)
{
  return self->warnings;
}

PstDocument *
pst_export_get_document (const PstExport *self)
{
  return self->document;
}

const char *
pst_export_get_title (const PstExport *self)
{
  return self->title;
}

static PstExportFile *
add_file (PstExport *self, const char *place)
{
  PstExportFile *file = g_new0 (PstExportFile, 1);

  file->place = g_strdup (place);
  file->mode = 0644;
  g_ptr_array_add (self->files, file);
  return file;
}

/* What only its owner could read stays so. */
PstExportFile *
pst_export_add_copy (PstExport *self, const char *place, const char *source)
{
  PstExportFile *file = add_file (self, place);
  struct stat status;

  file->source = g_strdup (source);
  if (stat (source, &status) == 0)
    file->mode = (status.st_mode & 0755) | 0600;
  return file;
}

static PstExportFile *
add_bytes (PstExport *self, const char *place, GBytes *bytes)
{
  PstExportFile *file = add_file (self, place);

  file->bytes = g_bytes_ref (bytes);
  return file;
}

void
pst_export_add_text (PstExport *self, const char *place, const char *text, gboolean is_executable)
{
  g_autoptr (GBytes) bytes = g_bytes_new (text, strlen (text));

  add_bytes (self, place, bytes)->mode = is_executable ? 0755 : 0644;
}

void
pst_export_add_instructions (PstExport *self, const char *heading, const char *text)
{
  g_autofree char *rule = g_strnfill (g_utf8_strlen (heading, -1), '-');

  g_string_append_printf (self->instructions, "\n%s\n%s\n%s%s", heading, rule, text,
                          g_str_has_suffix (text, "\n") ? "" : "\n");
}

void
pst_export_require (PstExport *self, const PstRequirement *requirement)
{
  PstRequirement *copy;

  for (guint i = 0; i < self->requirements->len; i++)
    {
      PstRequirement *known = self->requirements->pdata[i];

      if (known->kind == requirement->kind && g_str_equal (known->name, requirement->name))
        {
          known->is_secret |= requirement->is_secret;
          known->is_optional &= requirement->is_optional;
          return;
        }
    }
  copy = g_memdup2 (requirement, sizeof *requirement);
  copy->name = g_strdup (requirement->name);
  copy->user = g_strdup (requirement->user);
  g_ptr_array_add (self->requirements, copy);
}

void
pst_export_warn (PstExport *self, const char *format, ...)
{
  g_autofree char *warning = NULL;
  va_list arguments;

  va_start (arguments, format);
  warning = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (!g_ptr_array_find_with_equal_func (self->warnings, warning, g_str_equal, NULL))
    g_ptr_array_add (self->warnings, g_steal_pointer (&warning));
}

static GInputStream *
open_file (const PstExportFile *file, GError **error)
{
  g_autoptr (GFile) source = NULL;

  if (file->bytes != NULL)
    return g_memory_input_stream_new_from_bytes (file->bytes);
  /* GFile would resolve ".." without regard to links. */
  g_autofree char *real = realpath (file->source, NULL);

  source = g_file_new_for_path (real != NULL ? real : file->source);
  return (GInputStream *) g_file_read (source, NULL, error);
}

gboolean
pst_export_read_file (
  PstExport *self, const PstExportFile *file, PstBlockWriter write, gpointer data, GError **error)
{
  g_autoptr (GInputStream) stream = open_file (file, error);
  g_autofree char *block = g_malloc (BLOCK_BYTES);
  gssize n_read = -1;

  while (stream != NULL
         && (n_read = g_input_stream_read (stream, block, BLOCK_BYTES, self->cancellable, error))
              > 0)
    if (!write (data, block, n_read, error))
      break;
  if (n_read != 0)
    g_prefix_error (error, "%s: ", file->place);
  return n_read == 0;
}

char *
pst_export_dup_line (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *line = g_string_new (NULL);

  for (const char *cursor = valid; *cursor != '\0'; cursor = g_utf8_next_char (cursor))
    {
      gunichar character = g_utf8_get_char (cursor);

      g_string_append_unichar (line, g_unichar_isprint (character) ? character : ' ');
    }
  return g_string_free (line, FALSE);
}

gboolean
pst_export_fail_on (const char *path, GError **error)
{
  return pst_fail (error, "%s: %s", path, g_strerror (errno));
}
