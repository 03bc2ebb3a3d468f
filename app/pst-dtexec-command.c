/* Runs or validates a package from a command line that was written for SSIS's dtexec. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "dtsx/pst-dtsx-loader.h"
#include "dtsx/pst-dtsx-project.h"
#include "pst-command.h"
#include "pst-dtexec-values.h"
#include "pst-error.h"
#include "pst-terminal.h"

/* These are printed as problems anyway. */
#define PROBLEM_EVENTS                                                                             \
  (PST_EVENT_BIT (PST_EVENT_ON_ERROR) | PST_EVENT_BIT (PST_EVENT_ON_WARNING)                       \
   | PST_EVENT_BIT (PST_EVENT_ON_INFORMATION))
#define EVENTS_FROM(event) (PST_EVENTS_ALL & ~(PST_EVENT_BIT (event) - 1))
#define TASK_EVENTS EVENTS_FROM (PST_EVENT_FIRST_OF_TASKS)
#define FLOW_EVENTS (EVENTS_FROM (PST_EVENT_BUFFER_SIZE_TUNING) & ~TASK_EVENTS)

/* A name that is no event here, such as a GUID, picks none. */
static PstEventSet
find_events (char **names)
{
  PstEventSet events = 0;

  for (; *names != NULL; names++)
    for (PstEvent event = 0; event < PST_N_EVENTS; event++)
      if (g_ascii_strcasecmp (*names, pst_event_get_name (event)) == 0)
        events |= PST_EVENT_BIT (event);
  return events;
}

static gboolean
read_reporting (const char *value, PstReporting *reporting, GError **error)
{
  g_autofree char *levels = g_ascii_strup (value, (gssize) strcspn (value, ";"));
  g_auto (GStrv) parts = g_strsplit (value, ";", -1);
  gboolean is_none = g_str_equal (levels, "N");

  if (g_str_equal (levels, "V"))
    {
      reporting->events = PST_EVENTS_ALL & ~PROBLEM_EVENTS & ~find_events (parts + 1);
      return TRUE;
    }
  if (!is_none && (*levels == '\0' || levels[strspn (levels, "EWICDP")] != '\0'))
    return pst_fail (error, _ ("/Reporting takes N, or V, or any of the letters EWICDP"));
  reporting->hides[PST_SEVERITY_ERROR] = strchr (levels, 'E') == NULL;
  reporting->hides[PST_SEVERITY_WARNING] = strchr (levels, 'W') == NULL;
  reporting->hides[PST_SEVERITY_NOTE] = strchr (levels, 'I') == NULL;
  reporting->hides_progress = strchr (levels, 'P') == NULL;
  reporting->hides_summary = is_none;
  reporting->events = ((strchr (levels, 'C') != NULL ? TASK_EVENTS : 0)
                       | (strchr (levels, 'D') != NULL ? FLOW_EVENTS : 0))
                      & ~find_events (parts + 1);
  return TRUE;
}

/* Each value is [columns][;I or E;names]. An entry is always printed whole. */
static PstEventSet
read_console_logs (const GArray *line)
{
  PstEventSet included = 0;
  PstEventSet excluded = 0;
  gboolean has_inclusions = FALSE;

  if (pst_dtexec_line_find (line, PST_DTEXEC_CONSOLE_LOG) == NULL)
    return 0;
  for (guint i = 0; i < line->len; i++)
    {
      const PstDtexecOption *option = &g_array_index (line, PstDtexecOption, i);
      gboolean has_list = option->kind == PST_DTEXEC_CONSOLE_LOG && option->value != NULL;
      g_auto (GStrv) parts = g_strsplit (has_list ? option->value : "", ";", -1);

      for (guint j = 0; j < 2 && parts[j] != NULL; j++)
        if (g_ascii_strcasecmp (parts[j], "E") == 0)
          excluded |= find_events (parts + j);
        else if (g_ascii_strcasecmp (parts[j], "I") == 0)
          {
            included |= find_events (parts + j);
            has_inclusions = TRUE;
          }
    }
  return (has_inclusions ? included : PST_EVENTS_ALL) & ~excluded;
}

/* The file that /Package would be if the project were a folder. */
static char *
dup_member_path (const char *path, const char *name, GError **error)
{
  g_autofree char *dtsx = g_strconcat (name, pst_dtsx_is_package_path (name) ? "" : ".dtsx", NULL);
  g_autoptr (PstDtsxProject) project = NULL;
  g_autoptr (GPtrArray) members = NULL;
  g_autofree char *converted = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    g_set_error (error, PST_ERROR, PST_ERROR_NOT_FOUND, _ ("The project %s does not exist."), path);
  else
    project = pst_dtsx_project_open (path, error);
  if (project == NULL)
    return NULL;
  members = pst_dtsx_project_list (project, ".dtsx");
  for (guint i = 0; i < members->len; i++)
    if (g_ascii_strcasecmp (members->pdata[i], dtsx) == 0)
      return g_build_filename (pst_dtsx_project_get_folder (project), members->pdata[i], NULL);
  *strrchr (dtsx, '.') = '\0';
  converted =
    g_strconcat (path, "/", dtsx, g_str_has_suffix (dtsx, ".penstock") ? "" : ".penstock", NULL);
  if (g_file_test (converted, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer (&converted);
  g_set_error (error, PST_ERROR, PST_ERROR_NOT_FOUND, _ ("The project %s has no package %s."), path,
               name);
  return NULL;
}

/* @project is set when the package is to be taken from one. */
static char *
dup_package_path (const GArray *line, char **project, GError **error)
{
  const PstDtexecOption *file = pst_dtexec_line_find (line, PST_DTEXEC_FILE);
  const PstDtexecOption *archive = pst_dtexec_line_find (line, PST_DTEXEC_PROJECT);
  const PstDtexecOption *member = pst_dtexec_line_find (line, PST_DTEXEC_PACKAGE);
  g_autofree char *local = NULL;

  if (file != NULL && archive == NULL && member == NULL)
    return pst_dtexec_line_dup_path (line, file->value, error);
  if (file != NULL || archive == NULL || member == NULL)
    {
      pst_fail (error, _ ("name the package either with /File, or with /Project and /Package"));
      return NULL;
    }
  local = pst_dtexec_line_dup_path (line, archive->value, error);
  if (local == NULL)
    return NULL;
  *project = g_canonicalize_filename (local, NULL);
  return dup_member_path (*project, member->value, error);
}

/* Whether the package may run. Prints nothing when it may, and is going to. */
static gboolean
validate (PstSnapshot *snapshot,
          const char *path,
          const GArray *line,
          const PstReporting *reporting)
{
  g_autoptr (PstValidation) validation = pst_validation_new (snapshot);
  const GPtrArray *problems = pst_validation_get_problems (validation);
  gboolean is_strict = pst_dtexec_line_find (line, PST_DTEXEC_WARN_AS_ERROR) != NULL;
  guint n_errors = pst_problems_count (problems, PST_SEVERITY_ERROR)
                   + (is_strict ? pst_problems_count (problems, PST_SEVERITY_WARNING) : 0);

  if (n_errors == 0 && pst_dtexec_line_find (line, PST_DTEXEC_VALIDATE) == NULL)
    return TRUE;
  for (guint i = 0; i < problems->len; i++)
    {
      PstSeverity severity = ((const PstProblem *) problems->pdata[i])->severity;

      if (!reporting
             ->hides[is_strict && severity == PST_SEVERITY_WARNING ? PST_SEVERITY_ERROR : severity])
        pst_print_problem (stdout, path, problems->pdata[i]);
    }
  if (!reporting->hides_summary && n_errors > 0)
    pst_print_line (stdout, ngettext ("%s has %u error.", "%s has %u errors.", n_errors), path,
                    n_errors);
  else if (!reporting->hides_summary)
    pst_print_line (stdout, _ ("%s is valid."), path);
  return n_errors == 0;
}

static PstExit
fail (const GError *error)
{
  return pst_command_fail (pst_command_get_exit_for (error), "%s", error->message);
}

static PstExit
execute (const GArray *line, const char *path, const PstReporting *reporting)
{
  gboolean only_validates = pst_dtexec_line_find (line, PST_DTEXEC_VALIDATE) != NULL;
  g_autoptr (GError) error = NULL;
  g_autoptr (PstDtexecValues) values =
    pst_dtexec_values_new (line, path, !reporting->hides[PST_SEVERITY_WARNING], &error);
  PstSnapshot *snapshot = values != NULL ? pst_dtexec_values_make_snapshot (values, &error) : NULL;

  if (snapshot == NULL)
    return fail (error);
  if (only_validates || pst_dtexec_line_find (line, PST_DTEXEC_WARN_AS_ERROR) != NULL)
    {
      if (!validate (snapshot, path, line, reporting))
        return PST_EXIT_FAILURE;
      if (only_validates)
        return PST_EXIT_SUCCESS;
      snapshot = pst_dtexec_values_make_snapshot (values, &error);
    }
  return snapshot != NULL ? pst_command_run (snapshot, path, reporting) : fail (error);
}

static PstExit
dtexec_command (const PstCommand *self, char **arguments)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) line = pst_dtexec_line_parse (arguments + 1, &error);
  const PstDtexecOption *levels =
    line != NULL ? pst_dtexec_line_find (line, PST_DTEXEC_REPORTING) : NULL;
  g_autofree char *project = NULL;
  g_autofree char *path = NULL;
  PstReporting reporting = { 0 };

  if (line != NULL && pst_dtexec_line_find (line, PST_DTEXEC_HELP) != NULL)
    {
      pst_dtexec_print_help ();
      return PST_EXIT_SUCCESS;
    }
  if (line == NULL || (levels != NULL && !read_reporting (levels->value, &reporting, &error)))
    return pst_command_fail (PST_EXIT_USAGE, _ ("%s\nSee \"%s --help\"."), error->message,
                             "penstock dtexec");
  reporting.events |= read_console_logs (line);
  path = dup_package_path (line, &project, &error);
  if (path == NULL || !pst_dtexec_line_share_folders (line, &error))
    return fail (error);
  pst_dtsx_install_loader (project);
  return execute (line, path, &reporting);
}

const PstCommand pst_dtexec_command = { "dtexec", N_ ("/OPTION..."),
                                        N_ ("Run a package with the options of SSIS's dtexec"),
                                        dtexec_command };
