#include "config.h"

#include "migration/pst-opening.h"

#include <glib/gi18n-lib.h>

#include "dtsx/pst-dtsx-project.h"
#include "pst-error.h"
#include "pst-strings.h"

#define NOTES "pst-import-notes"

gboolean
pst_path_is_of_ssis (const char *path)
{
  return pst_dtsx_is_package_path (path) || pst_path_has_suffix (path, ".ispac")
         || pst_path_has_suffix (path, ".dtproj");
}

/* An earlier conversion may have been worked on since, so its name is never proposed. */
static char *
dup_free_path (const char *folder, const char *original)
{
  g_autofree char *stem = g_path_get_basename (original);
  char *path;

  *strrchr (stem, '.') = '\0';
  path = g_strdup_printf ("%s/%s.penstock", folder, stem);
  for (guint number = 2; g_file_test (path, G_FILE_TEST_EXISTS); number++)
    {
      g_free (path);
      path = g_strdup_printf ("%s/%s %u.penstock", folder, stem, number);
    }
  return path;
}

/* Child packages run from their originals wherever those are files. */
static PstDocument *
import (const char *path, const char *project, const char *folder, GError **error)
{
  g_autofree char *output = dup_free_path (folder, path);
  PstDtsxOptions options = { .project = project,
                             .output_path = output,
                             .is_in_place = !project || !pst_path_has_suffix (project, ".ispac") };
  g_autoptr (PstDtsxImport) result = pst_dtsx_import (path, &options, error);

  if (!result)
    return NULL;

  PstDocument *document = g_object_ref (pst_dtsx_import_get_document (result));
  g_object_set_data_full (G_OBJECT (document), NOTES,
                          g_ptr_array_ref (pst_dtsx_import_get_notes (result)),
                          (GDestroyNotify) g_ptr_array_unref);
  return document;
}

static void
surveyed_free (gpointer data)
{
  PstSurveyed *self = data;

  g_ptr_array_unref (self->notes);
  g_free (self->failure);
  g_free (self->name);
  g_free (self);
}

static GPtrArray *
survey (const char *project, const char *folder, const GPtrArray *names, GCancellable *cancellable)
{
  GPtrArray *packages = g_ptr_array_new_with_free_func (surveyed_free);

  for (guint i = 0; i < names->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (PstDocument) document = import (names->pdata[i], project, folder, &error);
      PstSurveyed package = { g_strdup (names->pdata[i]), error ? g_strdup (error->message) : NULL,
                              document ? g_ptr_array_ref (pst_document_get_import_notes (document))
                                       : g_ptr_array_new () };

      g_ptr_array_add (packages, g_memdup2 (&package, sizeof package));
    }
  return packages;
}

static void
open_project (PstOpened *self, const char *member, GCancellable *cancellable, GError **error)
{
  g_autoptr (PstDtsxProject) project = pst_dtsx_project_open (self->path, error);

  if (!project)
    return;

  const char *folder = pst_dtsx_project_get_folder (project);
  g_autoptr (GPtrArray) names = pst_dtsx_project_list (project, ".dtsx");

  if (member || names->len == 1)
    self->document = import (member ? member : names->pdata[0], self->path, folder, error);
  else if (names->len > 0)
    self->survey = survey (self->path, folder, names, cancellable);
  else
    pst_fail (error, _ ("%s holds no SSIS package. Choose a project's folder, or a package."),
              self->path);
}

static void
open_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const char *path = ((char **) data)[0];
  g_autoptr (PstOpened) self = g_new0 (PstOpened, 1);
  GError *error = NULL;

  self->path = g_canonicalize_filename (path, NULL);

  g_autofree char *folder = g_path_get_dirname (self->path);
  if (pst_dtsx_is_package_path (self->path))
    self->document = import (self->path, NULL, folder, &error);
  else if (pst_path_is_of_ssis (self->path) || g_file_test (path, G_FILE_TEST_IS_DIR))
    open_project (self, ((char **) data)[1], cancellable, &error);
  else
    self->document = pst_document_load (path, &error);
  if (error)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, g_steal_pointer (&self), (GDestroyNotify) pst_opened_free);
}

void
pst_open_async (const char *path,
                const char *member,
                GCancellable *cancellable,
                GAsyncReadyCallback callback,
                gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

  g_task_set_task_data (task, g_strdupv ((char *[]){ (char *) path, (char *) member, NULL }),
                        (GDestroyNotify) g_strfreev);
  g_task_run_in_thread (task, open_thread);
}

PstOpened *
pst_open_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
pst_opened_free (PstOpened *self)
{
  g_clear_pointer (&self->survey, g_ptr_array_unref);
  g_clear_object (&self->document);
  g_free (self->path);
  g_free (self);
}

GPtrArray *
pst_document_get_import_notes (PstDocument *document)
{
  return g_object_get_data (G_OBJECT (document), NOTES);
}
