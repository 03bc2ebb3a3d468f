/* An import from end to end. */

#include "config.h"

#include <string.h>

#include "dtsx/pst-dtsx-private.h"
#include "package/pst-descriptor.h"
#include "package/pst-spacing.h"
#include "pst-error.h"
#include "pst-language.h"
#include "pst-strings.h"

gboolean
pst_dtsx_is_package_path (const char *path)
{
  return pst_path_has_suffix (path, ".dtsx");
}

static PstDtsxImport *
import_new (const PstDtsxOptions *options)
{
  static const char empty[] =
    "<package name=\"\" format=\"" G_STRINGIFY (PST_FORMAT_VERSION) "\"/>\n";
  g_autoptr (GBytes) xml = g_bytes_new_static (empty, strlen (empty));
  PstDtsxImport *self = g_new0 (PstDtsxImport, 1);

  if (options != NULL)
    self->options = *options;
  self->forest = pst_dtsx_forest_new ();
  self->draft = pst_document_parse (xml, NULL, NULL);
  self->package = pst_document_get_root (self->draft);
  self->finished = g_hash_table_new (NULL, NULL);
  self->strings = g_ptr_array_new_with_free_func (g_free);
  self->notes = g_ptr_array_new_with_free_func (pst_dtsx_note_free);
  self->note_elements = g_ptr_array_new ();
  self->connections = g_ptr_array_new_with_free_func (g_free);
  self->named = g_ptr_array_new ();
  self->nodes_by_id = g_hash_table_new (g_str_hash, g_str_equal);
  self->mappings =
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  self->stand_ins = g_hash_table_new (g_str_hash, g_str_equal);
  self->secret_names = g_hash_table_new (g_str_hash, g_str_equal);
  self->parts = g_hash_table_new (NULL, NULL);
  return self;
}

void
pst_dtsx_import_free (PstDtsxImport *self)
{
  g_clear_pointer (&self->project, pst_dtsx_project_free);
  g_clear_object (&self->result);
  g_object_unref (self->draft);
  pst_dtsx_forest_free (self->forest);
  g_hash_table_unref (self->finished);
  g_hash_table_unref (self->nodes_by_id);
  g_hash_table_unref (self->mappings);
  g_hash_table_unref (self->stand_ins);
  g_hash_table_unref (self->parts);
  g_hash_table_unref (self->secret_names);
  g_ptr_array_unref (self->strings);
  g_ptr_array_unref (self->notes);
  g_ptr_array_unref (self->note_elements);
  g_ptr_array_unref (self->connections);
  g_ptr_array_unref (self->named);
  g_free (self);
}

static gboolean
read_package (PstDtsxImport *self, const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GBytes) xml = NULL;

  if (self->options.project == NULL && (xml = pst_dtsx_read_file (path, error)) == NULL)
    return FALSE;
  self->project = pst_dtsx_project_open (xml == NULL ? self->options.project : folder, error);
  if (self->project == NULL
      || (xml == NULL && (xml = pst_dtsx_project_read (self->project, path, error)) == NULL))
    return FALSE;
  self->folder = pst_dtsx_project_get_folder (self->project);
  self->root = pst_dtsx_forest_parse (self->forest, xml, FALSE, name, error);
  if (self->root == NULL)
    return FALSE;
  if (g_str_equal (self->root->tag, "Executable"))
    return TRUE;
  if (g_str_equal (self->root->tag, "EncryptedData")
      || pst_dtsx_first (self->root, "CipherData") != NULL)
    g_set_error (error, PST_ERROR, PST_ERROR_NOT_LOADABLE,
                 _ ("%s is encrypted as a whole. Save it in SSIS with the protection level "
                    "DontSaveSensitive, and import that."),
                 name);
  else
    g_set_error (error, PST_ERROR, PST_ERROR_NOT_LOADABLE,
                 _ ("%s is not an SSIS package: its root element is <%s>."), name, self->root->tag);
  return FALSE;
}

static void
pair_elements (PstDtsxImport *self, PstElement *drafted, PstElement *finished)
{
  g_hash_table_insert (self->finished, drafted, finished);
  for (guint i = 0; i < pst_element_get_n_children (drafted); i++)
    pair_elements (self, pst_element_get_child (drafted, i), pst_element_get_child (finished, i));
}

/* Reading the draft's text again gives it line numbers, and no history. */
static gboolean
finish (PstDtsxImport *self, const char *path, GError **error)
{
  g_autoptr (GBytes) xml = pst_xml_write_spaced (self->package);

  self->result = pst_document_parse (xml, path, error);
  if (self->result == NULL)
    return FALSE;
  pst_document_mark_modified (self->result);
  pair_elements (self, self->package, pst_document_get_root (self->result));
  for (guint i = 0; i < self->notes->len; i++)
    {
      PstDtsxNote *note = self->notes->pdata[i];
      PstElement *element = g_hash_table_lookup (self->finished, self->note_elements->pdata[i]);

      note->element_id =
        pst_element_get_id (element != NULL ? element : pst_document_get_root (self->result));
      note->path = pst_element_dup_path (element != NULL ? element : self->note_elements->pdata[i]);
    }
  return TRUE;
}

static gboolean
convert (PstDtsxImport *self, const char *name, const char *output_path, GError **error)
{
  g_autoptr (GPtrArray) parameters = pst_dtsx_project_list (self->project, "Project.params");
  gboolean is_configured;

  self->format = (guint) pst_dtsx_get_integer (self->root, "PackageFormatVersion", 8);
  self->root->element = self->package;
  g_ptr_array_add (self->named, self->root);
  pst_document_begin_edit (self->draft);
  pst_dtsx_set (self, self->package, "name", pst_dtsx_get_or (self->root, "ObjectName", name));
  pst_dtsx_set (self, self->package, "PathStyle", "windows");
  if (parameters->len > 0)
    self->project_parameters = pst_dtsx_parse_member (self, parameters->pdata[0]);
  pst_dtsx_import_package (self);
  is_configured = pst_dtsx_import_configurations (self, error);
  pst_dtsx_finish_variables (self, self->root);
  pst_dtsx_finish_connections (self);
  pst_dtsx_move_sql_passwords (self);
  pst_dtsx_import_layout (self);
  pst_dtsx_tidy (self);
  pst_dtsx_report_unread (self, self->root);
  pst_document_end_edit (self->draft);
  self->options = (PstDtsxOptions){ .is_in_place = self->options.is_in_place };
  return is_configured && finish (self, output_path, error);
}

static PstDtsxImport *
import_package (const char *path, const PstDtsxOptions *options, GError **error)
{
  g_autoptr (PstDtsxImport) self = import_new (options);
  g_autofree char *stem = g_path_get_basename (path);
  const char *output = self->options.output_path;

  if (!read_package (self, path, error))
    return NULL;
  if (pst_dtsx_is_package_path (stem))
    *strrchr (stem, '.') = '\0';
  if (output == NULL)
    output = pst_dtsx_printf (self, "%s/%s.penstock", self->folder, stem);
  return convert (self, stem, output, error) ? g_steal_pointer (&self) : NULL;
}

static PstDtsxImport *
import_project (const char *project, const PstDtsxOptions *options, GError **error)
{
  g_autoptr (PstDtsxImport) self = import_new (NULL);

  self->project = pst_dtsx_project_open (project, error);
  if (self->project == NULL)
    return NULL;
  self->is_project = TRUE;
  self->folder = pst_dtsx_project_get_folder (self->project);
  self->root = pst_dtsx_parse_text (self, "<Executable/>");
  return convert (self, "Project", options->output_path, error) ? g_steal_pointer (&self) : NULL;
}

typedef PstDtsxImport *(*Importer) (const char *path,
                                    const PstDtsxOptions *options,
                                    GError **error);

/* A placeholder's reason is both stored and told. So in another language than English there are two
 * imports: one gives the document, which is the same for everyone, and the other the notes' words.
 */
static PstDtsxImport *
import_plainly (Importer import, const char *path, const PstDtsxOptions *options, GError **error)
{
  g_autoptr (PstDtsxImport) told = import (path, options, error);
  PstDtsxImport *self;
  gboolean was_plain;

  if (told == NULL || !pst_language_is_translated ())
    return g_steal_pointer (&told);
  was_plain = pst_language_set_plain (TRUE);
  self = import (path, options, error);
  pst_language_set_plain (was_plain);
  if (self == NULL || self->notes->len != told->notes->len)
    return self;
  for (guint i = 0; i < self->notes->len; i++)
    {
      PstDtsxNote *note = self->notes->pdata[i];
      PstDtsxNote *translated = told->notes->pdata[i];

      g_free (note->subject);
      g_free (note->message);
      note->subject = g_steal_pointer (&translated->subject);
      note->message = g_steal_pointer (&translated->message);
    }
  return self;
}

PstDtsxImport *
pst_dtsx_import (const char *path, const PstDtsxOptions *options, GError **error)
{
  return import_plainly (import_package, path, options, error);
}

PstDtsxImport *
pst_dtsx_import_shared (const char *project, const char *output_path, GError **error)
{
  return import_plainly (import_project, project, &(PstDtsxOptions){ .output_path = output_path },
                         error);
}

PstDocument *
pst_dtsx_import_get_document (PstDtsxImport *self)
{
  return self->result;
}

GPtrArray *
pst_dtsx_import_get_notes (PstDtsxImport *self)
{
  return self->notes;
}

guint
pst_dtsx_import_count (PstDtsxImport *self, PstDtsxNoteKind kind)
{
  guint n_notes = 0;

  for (guint i = 0; i < self->notes->len; i++)
    n_notes += ((PstDtsxNote *) self->notes->pdata[i])->kind == kind;
  return n_notes;
}
