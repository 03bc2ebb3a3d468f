#include "config.h"

#include "controlflow/pst-package.h"

#include <glib/gi18n-lib.h>

#include "controlflow/pst-assignment.h"
#include "controlflow/pst-snapshot-private.h"
#include "package/pst-document-loader.h"
#include "package/pst-folder-map.h"
#include "pst-error.h"
#include "pst-strings.h"

static char *
dup_name (PstDocument *document)
{
  const char *name = pst_element_get (pst_document_get_root (document), "name");
  const char *path = pst_document_get_path (document);
  char *file_name;

  if (name != NULL || path == NULL)
    return g_strdup (name != NULL ? name : "");
  file_name = g_filename_display_basename (path);
  pst_file_name_cut_extension (file_name);
  return file_name;
}

static gboolean
is_same_file (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size
         && a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static PstPackage *
find_or_load (PstSnapshot *snapshot, const char *path, GError **error)
{
  g_autoptr (PstDocument) document = NULL;
  struct stat identity = { 0 };
  PstPackage *package;

  /* Opening a pipe would hang the designer. */
  if (stat (path, &identity) == 0 && !S_ISREG (identity.st_mode) && !S_ISDIR (identity.st_mode))
    {
      pst_fail (error, _ ("%s is not an ordinary file"), path);
      return NULL;
    }
  for (guint i = 0; i < snapshot->others->len; i++)
    {
      package = snapshot->others->pdata[i];
      /* A loader may find a package that has no file of its own. */
      if (is_same_file (&package->identity, &identity)
          && (identity.st_nlink > 0 || g_str_equal (package->file, path)))
        return package;
    }
  document = pst_document_open_part (path, error);
  if (document == NULL)
    return NULL;
  package = pst_package_new (document);
  package->file = g_strdup (pst_document_get_path (document));
  package->identity = identity;
  g_ptr_array_add (snapshot->others, package);
  return package;
}

/* NULL when @element is of another kind or names no file, which validation reports. */
static char *
dup_file (const PstPackage *self,
          PstSnapshot *snapshot,
          const PstElement *element,
          const PstElementInfo *info)
{
  const char *path =
    pst_element_has_tag (element, info->tag) ? pst_element_get (element, "Path") : NULL;

  if (path == NULL || *path == '\0')
    return NULL;
  return pst_folder_map_resolve (pst_overrides_get_folders (snapshot->overrides), element,
                                 self->folder, path, NULL);
}

static void
report (PstPackage *self, const PstElement *element, const GError *error)
{
  pst_problem_log_take (self->log,
                        pst_problem_new (PST_SEVERITY_ERROR, element, "Path", error->message));
}

static void
load_shared (PstPackage *self, PstSnapshot *snapshot, const PstElement *element)
{
  g_autofree char *path = dup_file (self, snapshot, element, &pst_shared_info);
  g_autoptr (GError) error = NULL;
  PstPackage *shared = path != NULL ? find_or_load (snapshot, path, &error) : NULL;

  if (shared != NULL && pst_element_find_child (shared->root, pst_shared_info.tag, NULL) != NULL)
    pst_fail (&error, _ ("%s has a <shared> of its own; name both files here instead"), path);
  if (error != NULL)
    report (self, element, error);
  else if (shared != NULL && !g_ptr_array_find (self->shared, shared, NULL))
    g_ptr_array_add (self->shared, shared);
}

static void
read_parameters (PstPackage *self, PstSnapshot *snapshot, const PstElement *element)
{
  g_autofree char *path = dup_file (self, snapshot, element, &pst_parameter_file_info);
  g_autoptr (GError) error = NULL;

  if (path == NULL)
    return;
  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    pst_assigner_read_file (&(PstAssigner){ self, snapshot->overrides, TRUE }, path, &error);
  else if (g_file_test (path, G_FILE_TEST_EXISTS))
    pst_fail (&error, _ ("%s is not an ordinary file"), path);
  else if (!pst_element_get_integer (element, "Optional"))
    pst_fail (&error, _ ("the parameter file %s does not exist; create it, or set Optional"), path);
  if (error != NULL)
    report (self, element, error);
}

static void
map_folder (PstPackage *self, PstSnapshot *snapshot, const PstElement *element)
{
  const char *windows = pst_element_get (element, "Windows");
  const char *local = pst_element_get (element, "Local");
  g_autoptr (GError) error = NULL;

  if (pst_element_has_tag (element, pst_folder_map_info.tag) && windows != NULL && local != NULL
      && !pst_folder_map_add (pst_overrides_get_folders (snapshot->overrides), windows, local,
                              self->folder, PST_MAPPED_BY_PACKAGE, &error))
    pst_problem_log_take (self->log,
                          pst_problem_new (PST_SEVERITY_ERROR, element, "Windows", error->message));
}

PstPackage *
pst_package_new (PstDocument *document)
{
  const GPtrArray *remarks = pst_document_get_remarks (document);
  PstPackage *self = g_new0 (PstPackage, 1);

  self->root = pst_element_copy (pst_document_get_root (document));
  self->name = dup_name (document);
  self->folder = pst_document_dup_folder (document);
  if (pst_document_get_path (document) != NULL)
    self->path = g_canonicalize_filename (pst_document_get_path (document), NULL);
  self->log = pst_problem_log_new ();
  self->shared = g_ptr_array_new ();
  for (guint i = 0; remarks != NULL && i < remarks->len; i++)
    pst_problem_log_take (self->log, pst_problem_copy (remarks->pdata[i]));
  return self;
}

void
pst_package_free (PstPackage *self)
{
  g_clear_pointer (&self->executable, pst_executable_free);
  g_ptr_array_unref (self->shared);
  pst_problem_log_free (self->log);
  pst_element_unref (self->root);
  g_free (self->name);
  g_free (self->folder);
  g_free (self->path);
  g_free (self->file);
  g_free (self);
}

void
pst_package_schedule (PstPackage *self)
{
  if (self->executable == NULL)
    self->executable = pst_executable_new (self->root, self->log);
}

void
pst_package_prepare (PstPackage *self, PstSnapshot *snapshot)
{
  guint n_children = pst_element_get_n_children (self->root);

  pthread_mutex_lock (&snapshot->lock);
  if (!self->is_prepared)
    {
      self->is_prepared = TRUE;
      pst_package_schedule (self);
      for (guint i = 0; i < n_children; i++)
        map_folder (self, snapshot, pst_element_get_child (self->root, i));
      for (guint i = 0; i < n_children; i++)
        load_shared (self, snapshot, pst_element_get_child (self->root, i));
      /* The first value given stays, and a later file is to win. */
      for (guint i = n_children; i-- > 0;)
        read_parameters (self, snapshot, pst_element_get_child (self->root, i));
      for (guint i = 0; i < self->shared->len; i++)
        pst_package_prepare (self->shared->pdata[i], snapshot);
      pst_package_apply_trial (self, snapshot);
    }
  pthread_mutex_unlock (&snapshot->lock);
}

PstPackage *
pst_package_load (PstSnapshot *snapshot, const char *path, GError **error)
{
  PstPackage *package;

  pthread_mutex_lock (&snapshot->lock);
  package = find_or_load (snapshot, path, error);
  if (package != NULL)
    pst_package_prepare (package, snapshot);
  pthread_mutex_unlock (&snapshot->lock);
  return package;
}
