#include "config.h"

#include "dtsx/pst-dtsx-migration.h"

#include <errno.h>
#include <string.h>

#include "dtsx/pst-dtsx-private.h"
#include "package/pst-package-file.h"
#include "package/pst-spacing.h"
#include "pst-error.h"
#include "pst-strings.h"

#define MAX_FOLDER_DEPTH 64

typedef struct
{
  PstDtsxOutcome outcome;
  char *project; /* nullable: `member` is then a path */
  char *member;  /* NULL for the shared file */
  char *shared;  /* nullable: its name */
} Job;

static void
job_free (gpointer data)
{
  Job *self = data;

  g_free (self->outcome.source);
  g_free (self->outcome.output);
  g_free (self->outcome.problem);
  g_ptr_array_unref (self->outcome.notes);
  g_free (self->project);
  g_free (self->member);
  g_free (self->shared);
  g_free (self);
}

static Job *
add_job (GPtrArray *jobs, const char *project, const char *member, char *output_to_take)
{
  g_autofree char *path = g_build_filename (project ?: "", member, NULL);
  Job *job = g_new0 (Job, 1);

  job->outcome = (PstDtsxOutcome){ g_filename_display_name (path), output_to_take,
                                   .notes = g_ptr_array_new (), .is_shared = member == NULL };
  job->project = g_strdup (project);
  job->member = g_strdup (member);
  g_ptr_array_add (jobs, job);
  return job;
}

static char *
dup_output (const char *folder, const char *package)
{
  if (folder == NULL)
    return NULL;
  return g_strdup_printf ("%s/%.*s.penstock", folder, (int) (strlen (package) - strlen (".dtsx")),
                          package);
}

/* Visual Studio writes an empty Project.params for every project. */
static gboolean
has_anything_to_share (PstDtsxProject *project)
{
  g_autoptr (GPtrArray) connections = pst_dtsx_project_list (project, ".conmgr");
  g_autoptr (PstDtsxForest) forest = pst_dtsx_forest_new ();
  g_autoptr (GBytes) xml = pst_dtsx_project_read (project, "Project.params", NULL);

  return connections->len > 0
         || (xml != NULL
             && pst_dtsx_first (pst_dtsx_forest_parse (forest, xml, FALSE, "", NULL), "Parameter")
                  != NULL);
}

static void
plan_project (GPtrArray *jobs, PstDtsxProject *project, const char *path, const char *output)
{
  g_autoptr (GPtrArray) packages = pst_dtsx_project_list (project, ".dtsx");
  g_autoptr (GString) shared = g_string_new ("project.dtsx");
  g_autofree char *name = NULL;

  while (pst_dtsx_project_find (project, shared->str) != NULL)
    g_string_prepend (shared, "shared-");
  if (packages->len > 0 && has_anything_to_share (project))
    {
      name = dup_output (".", shared->str);
      add_job (jobs, path, NULL, dup_output (output, shared->str));
    }
  for (guint i = 0; i < packages->len; i++)
    add_job (jobs, path, packages->pdata[i], dup_output (output, packages->pdata[i]))->shared =
      name != NULL ? g_path_get_basename (name) : NULL;
}

/* bin and obj hold the copies that a build makes. */
static gboolean
plan (GPtrArray *jobs, const char *path, const char *output, guint depth, GError **error)
{
  g_autoptr (PstDtsxProject) project = pst_dtsx_project_open (path, error);
  g_autoptr (GPtrArray) names = project != NULL ? pst_dtsx_project_list (project, "") : NULL;

  if (project == NULL)
    return FALSE;
  plan_project (jobs, project, path, output);
  for (guint i = 0; depth < MAX_FOLDER_DEPTH && i < names->len; i++)
    {
      const char *name = names->pdata[i];
      g_autofree char *inner = g_build_filename (path, name, NULL);
      g_autofree char *inner_output = output != NULL ? g_build_filename (output, name, NULL) : NULL;

      if (g_file_test (inner, G_FILE_TEST_IS_DIR) && !g_file_test (inner, G_FILE_TEST_IS_SYMLINK)
          && g_ascii_strcasecmp (name, "bin") != 0 && g_ascii_strcasecmp (name, "obj") != 0
          && !plan (jobs, inner, inner_output, depth + 1, error))
        return FALSE;
    }
  return TRUE;
}

static void
plan_package (GPtrArray *jobs, const char *path, const char *output)
{
  g_autofree char *name = g_path_get_basename (path);
  gboolean is_into_folder =
    output != NULL && pst_dtsx_is_package_path (name)
    && (g_str_has_suffix (output, "/") || g_file_test (output, G_FILE_TEST_IS_DIR));

  add_job (jobs, NULL, path, is_into_folder ? dup_output (output, name) : g_strdup (output));
}

static gboolean
check_output (const Job *job, GHashTable *seen, gboolean replaces, GError **error)
{
  const char *path = job->outcome.output;
  g_autofree char *shown = g_filename_display_name (path);
  g_autofree char *target = realpath (path, NULL);
  g_autofree char *source = job->project == NULL ? realpath (job->member, NULL) : NULL;

  if (g_regex_match_simple ("\\.(dtsx|ispac|conmgr|params|dtproj|dtsConfig)$", target ?: path,
                            G_REGEX_CASELESS | G_REGEX_RAW, 0)
      || (target != NULL && g_strcmp0 (target, source) == 0))
    return pst_fail (error, _ ("%s would be written over an SSIS file; name a .penstock file"),
                     shown);
  if (!g_hash_table_add (seen, (char *) path))
    return pst_fail (error, _ ("two packages would both become %s; rename one"), shown);
  return target == NULL || replaces
         || pst_fail (error, _ ("%s exists already; use --force to replace it"), shown);
}

static gboolean
write_package (PstDtsxImport *import, const char *path, GError **error)
{
  g_autoptr (GBytes) xml = pst_document_serialize_spaced (pst_dtsx_import_get_document (import));
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *shown = g_filename_display_name (folder);

  if (g_mkdir_with_parents (folder, 0777) != 0)
    return pst_fail (error, _ ("cannot create the folder %s: %s"), shown, g_strerror (errno));
  return pst_package_file_write (path, xml, error);
}

static void
run_job (Job *job, const char *const *config_files)
{
  const char *output = job->outcome.output;
  PstDtsxOptions options = { job->project, config_files, output, .shared_path = job->shared };
  g_autoptr (GError) error = NULL;
  g_autoptr (PstDtsxImport) import = job->member != NULL
                                       ? pst_dtsx_import (job->member, &options, &error)
                                       : pst_dtsx_import_shared (job->project, output, &error);

  if (import != NULL && (output == NULL || write_package (import, output, &error)))
    {
      g_ptr_array_unref (job->outcome.notes);
      job->outcome.notes = g_ptr_array_ref (pst_dtsx_import_get_notes (import));
      return;
    }
  job->outcome.problem = g_strdup (error->message);
  job->outcome.error_code = error->domain == PST_ERROR ? error->code : PST_ERROR_FAILED;
}

gboolean
pst_dtsx_is_project_path (const char *path)
{
  return g_file_test (path, G_FILE_TEST_IS_DIR) || pst_path_has_suffix (path, ".ispac")
         || pst_path_has_suffix (path, ".dtproj");
}

GPtrArray *
pst_dtsx_migrate (const char *source,
                  const char *output,
                  const char *const *config_files,
                  gboolean replaces,
                  GError **error)
{
  g_autoptr (GPtrArray) jobs = g_ptr_array_new_with_free_func (job_free);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree char *shown = g_filename_display_name (source);

  if (!pst_dtsx_is_project_path (source))
    plan_package (jobs, source, output);
  else if (!plan (jobs, source, output, 0, error))
    return NULL;
  if (jobs->len == 0)
    {
      g_set_error (error, PST_ERROR, PST_ERROR_NOT_FOUND, _ ("%s holds no .dtsx package."), shown);
      return NULL;
    }
  for (guint i = 0; output != NULL && i < jobs->len; i++)
    if (!check_output (jobs->pdata[i], seen, replaces, error))
      return NULL;
  for (guint i = 0; i < jobs->len; i++)
    run_job (jobs->pdata[i], config_files);
  return g_steal_pointer (&jobs);
}

/* How many kinds of placeholder it has: none, one, or 2 for several. */
static guint
count_obstacles (const PstDtsxOutcome *self)
{
  const char *subject = NULL;

  for (guint i = 0; i < self->notes->len; i++)
    {
      const PstDtsxNote *note = self->notes->pdata[i];

      if (note->kind != PST_DTSX_NOTE_PLACEHOLDER)
        continue;
      if (subject != NULL && !g_str_equal (subject, note->subject))
        return 2;
      subject = note->subject;
    }
  return subject != NULL;
}

gboolean
pst_dtsx_outcome_has_placeholder (const PstDtsxOutcome *self)
{
  return count_obstacles (self) > 0;
}

static guint
find_tally (GArray *tallies, const PstDtsxNote *note)
{
  PstDtsxTally fresh = { note->kind, note->subject };

  for (guint i = 0; i < tallies->len; i++)
    if (g_array_index (tallies, PstDtsxTally, i).kind == note->kind
        && g_str_equal (g_array_index (tallies, PstDtsxTally, i).subject, note->subject))
      return i;
  return g_array_append_val (tallies, fresh)->len - 1;
}

static int
compare_tallies (gconstpointer left, gconstpointer right)
{
  const PstDtsxTally *a = left;
  const PstDtsxTally *b = right;

  if (a->kind != b->kind)
    return (int) a->kind - (int) b->kind;
  if (a->n_packages != b->n_packages)
    return a->n_packages > b->n_packages ? -1 : 1;
  return a->n_notes != b->n_notes ? (a->n_notes > b->n_notes ? -1 : 1)
                                  : strcmp (a->subject, b->subject);
}

GArray *
pst_dtsx_tally (const GPtrArray *outcomes)
{
  GArray *tallies = g_array_new (FALSE, FALSE, sizeof (PstDtsxTally));

  for (guint i = 0; i < outcomes->len; i++)
    {
      const PstDtsxOutcome *outcome = outcomes->pdata[i];
      g_autoptr (GHashTable) counted = g_hash_table_new (g_str_hash, g_str_equal);

      for (guint j = 0; j < outcome->notes->len; j++)
        {
          const PstDtsxNote *note = outcome->notes->pdata[j];
          guint index = find_tally (tallies, note);
          PstDtsxTally *tally = &g_array_index (tallies, PstDtsxTally, index);

          tally->n_notes++;
          if (!g_hash_table_add (counted, note->subject) && tally->n_packages > 0)
            continue;
          tally->n_packages++;
          tally->n_alone +=
            note->kind == PST_DTSX_NOTE_PLACEHOLDER && count_obstacles (outcome) == 1;
        }
    }
  g_array_sort (tallies, compare_tallies);
  return tallies;
}
