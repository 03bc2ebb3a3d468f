#include "config.h"

#include "dtsx/pst-dtsx-loader.h"

#include "dtsx/pst-dtsx-private.h"
#include "package/pst-document-loader.h"
#include "package/pst-edits.h"
#include "package/pst-element-private.h"
#include "package/pst-sheet.h"

/* Stands for all that a project shares, whether or not there is such a file. */
#define SHARED_NAME "Project.params"

static const char *installed_project;

static void
set_lines (PstElement *element, GHashTable *lines, guint line)
{
  gpointer own = g_hash_table_lookup (lines, element);

  element->line = own != NULL ? ((const PstDtsxNode *) own)->line : line;
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    set_lines (pst_element_get_child (element, i), lines, element->line);
}

/* The text that the document's lines count is in no file. */
static void
point_at_original (PstDtsxImport *self)
{
  g_autoptr (GHashTable) lines = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->named->len; i++)
    {
      PstDtsxNode *node = self->named->pdata[i];
      const PstDtsxNode *top = node;

      while (top->parent != NULL)
        top = top->parent;
      if (top == self->root)
        g_hash_table_insert (lines, g_hash_table_lookup (self->finished, node->element), node);
    }
  set_lines (pst_document_get_root (self->result), lines, 0);
}

static gboolean
never_runs (const PstElement *element)
{
  for (; element != NULL; element = pst_element_get_parent (element))
    if (pst_element_is_disabled (element) && pst_element_find_bind (element, "Disable") == NULL)
      return TRUE;
  return FALSE;
}

/* The run fails by itself if such a secret is missing, so a job that has it need not be warned. */
static gboolean
is_asked_for_later (const PstDtsxNote *note, const PstElement *element)
{
  return note->kind == PST_DTSX_NOTE_SECRET
         && (pst_element_get (element, "PasswordVariable") != NULL
             || pst_element_get (element, "EnvironmentVariable") != NULL);
}

/* Validation itself tells of the placeholders that matter. */
static GPtrArray *
list_remarks (PstDtsxImport *self)
{
  GPtrArray *remarks = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_problem_free);

  for (guint i = 0; i < self->notes->len; i++)
    {
      const PstDtsxNote *note = self->notes->pdata[i];
      const PstElement *element = pst_document_find_by_id (self->result, note->element_id);
      PstSeverity severity = never_runs (element) || is_asked_for_later (note, element)
                               ? PST_SEVERITY_NOTE
                               : note->severity;

      if (note->kind != PST_DTSX_NOTE_PLACEHOLDER)
        g_ptr_array_add (remarks, pst_problem_new (severity, element, NULL, note->message));
    }
  return remarks;
}

/* The installed project if @path is in its folder, or else that folder. */
static char *
dup_project (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *beside = g_path_get_dirname (installed_project != NULL ? installed_project : "");
  gboolean is_member = installed_project != NULL && g_str_equal (folder, beside)
                       && !g_file_test (installed_project, G_FILE_TEST_IS_DIR);

  return g_strdup (is_member ? installed_project : folder);
}

static gboolean
has_shared_part (const char *path)
{
  g_autoptr (PstDtsxProject) project = pst_dtsx_project_open (path, NULL);
  g_autoptr (GPtrArray) connections =
    project != NULL ? pst_dtsx_project_list (project, ".conmgr") : NULL;
  g_autoptr (GPtrArray) parameters =
    project != NULL ? pst_dtsx_project_list (project, ".params") : NULL;

  return project != NULL && connections->len + parameters->len > 0;
}

/* @self is nullable. */
static PstDtsxImport *
annotate (PstDtsxImport *self)
{
  if (self == NULL)
    return NULL;
  point_at_original (self);
  pst_document_take_remarks (self->result, list_remarks (self));
  return self;
}

static PstDtsxImport *
import_package (const char *path, gboolean shares, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *project = dup_project (absolute);
  g_autofree char *name = g_path_get_basename (path);
  PstDtsxOptions options = {
    .project = g_file_test (project, G_FILE_TEST_IS_REGULAR) ? project : NULL,
    .output_path = absolute,
    .is_in_place = TRUE,
    .shared_path = shares && has_shared_part (project) ? SHARED_NAME : NULL,
  };

  return annotate (pst_dtsx_import (options.project != NULL ? name : path, &options, error));
}

/* @path is that of any file of the project. */
static PstDtsxImport *
import_shared (const char *path, GError **error)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);
  g_autofree char *project = dup_project (absolute);

  return annotate (pst_dtsx_import_shared (project, absolute, error));
}

static gboolean
runs_others (const PstElement *package)
{
  g_autoptr (GPtrArray) tasks = pst_element_list_all_tasks (package);

  for (guint i = 0; i < tasks->len; i++)
    if (pst_element_has_tag (tasks->pdata[i], "execute-package"))
      return TRUE;
  return FALSE;
}

/* Alone, a package takes only what it uses of its project, and is not held up by the rest. */
static PstDtsxImport *
import_first (const char *path, GError **error)
{
  g_autoptr (PstDtsxImport) alone = import_package (path, FALSE, error);

  if (alone == NULL || !runs_others (alone->package))
    return g_steal_pointer (&alone);
  return import_package (path, TRUE, error);
}

PstDtsxImport *
pst_dtsx_import_in_place (const char *path, PstDtsxImport **shared, GError **error)
{
  PstDtsxImport *self = import_first (path, error);

  if (self != NULL && pst_element_find_child (self->package, pst_shared_info.tag, NULL) != NULL)
    *shared = import_shared (path, NULL);
  return self;
}

static gboolean
claims_cb (const char *path, gpointer data)
{
  return pst_dtsx_is_package_path (path) || g_str_has_suffix (path, "/" SHARED_NAME);
}

static PstDocument *
load_cb (const char *path, gboolean is_part, gpointer data, GError **error)
{
  g_autoptr (PstDtsxImport) import = NULL;

  if (!pst_dtsx_is_package_path (path))
    import = import_shared (path, error);
  else
    import = is_part ? import_package (path, TRUE, error) : import_first (path, error);
  return import != NULL ? g_object_ref (import->result) : NULL;
}

void
pst_dtsx_install_loader (const char *project)
{
  installed_project = project;
  pst_document_loader_install ((PstDocumentLoader){ claims_cb, load_cb });
}
