#include "config.h"

#include "support/scenario.h"

#include <ftw.h>

#include "support/documents.h"

const char *const scenario_variations[] = {
  "DefaultBufferMaxRows='1' EngineThreads='4'",
  "DefaultBufferMaxRows='3' EngineThreads='1'",
  "DefaultBufferMaxRows='3' EngineThreads='4' MemoryLimit='1 MiB'",
  "EngineThreads='1' MemoryLimit='1 MiB'",
  "EngineThreads='4'",
  NULL,
};

/* G_TEST_OPTION_ISOLATE_DIRS would do, but leaks in GLib 2.74. */
static char *folder;

static int
remove_entry_cb (const char *path, const struct stat *status, int kind, struct FTW *position)
{
  return g_remove (path);
}

static void
remove_folder (gpointer unused)
{
  g_assert_cmpint (nftw (folder, remove_entry_cb, 8, FTW_DEPTH | FTW_PHYS), ==, 0);
  g_clear_pointer (&folder, g_free);
}

const char *
scenario_path (const char *name)
{
  char *path;

  if (folder == NULL)
    {
      folder = g_dir_make_tmp ("penstock-test-XXXXXX", NULL);
      g_test_queue_destroy (remove_folder, NULL);
    }
  path = g_build_filename (folder, name, NULL);
  g_test_queue_free (path);
  return path;
}

const char *
scenario_printf (const char *format, ...)
{
  va_list arguments;
  char *text;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  g_test_queue_free (text);
  return text;
}

const char *
scenario_read (const char *name)
{
  char *text = NULL;

  if (g_file_get_contents (scenario_path (name), &text, NULL, NULL))
    g_test_queue_free (text);
  return text;
}

void
scenario_write (const char *name, const char *text)
{
  /* Without the sync of a replacement, and so without its truncation. */
  g_remove (scenario_path (name));
  g_assert_true (g_file_set_contents_full (scenario_path (name), text, -1, G_FILE_SET_CONTENTS_NONE,
                                           0666, NULL));
}

const char *
scenario_source (const char *name, const char *attributes, const char *columns)
{
  g_auto (GStrv) declared = g_strsplit (columns, " ", -1);
  g_autoptr (GString) children = g_string_new (NULL);

  for (char **column = declared; *column != NULL; column++)
    {
      g_auto (GStrv) parts = g_strsplit (*column, ":", 2);

      g_string_append_printf (children, "<column name='%s' type='%s'/>", parts[0],
                              parts[1] != NULL ? parts[1] : "string");
    }
  return scenario_printf ("<flat-file-source name='%s' Path='%s.csv' %s>%s</flat-file-source>",
                          name, name, attributes, children->str);
}

const char *
scenario_output (const char *from)
{
  return scenario_printf ("<flat-file-destination name='Out' from='%s' Path='out.csv'/>", from);
}

PstSnapshot *
scenario_new_snapshot (const char *attributes, const char *flow)
{
  const char *xml = scenario_printf (
    "<package name='Test' format='1'><data-flow name='Flow' %s>%s</data-flow></package>",
    attributes, flow);
  g_autoptr (PstDocument) document = parse_at (xml, scenario_path ("test.penstock"));

  return pst_snapshot_new (document);
}

const PstRunProgress *
scenario_run (const char *attributes, const char *flow)
{
  g_autoptr (PstRun) run = pst_run_start (scenario_new_snapshot (attributes, flow));
  PstRunProgress *progress;

  pst_run_wait (run, -1);
  progress = pst_run_sample (run);
  g_test_queue_destroy ((GDestroyNotify) pst_run_progress_free, progress);
  return progress;
}

const GPtrArray *
scenario_validate (const char *attributes, const char *flow)
{
  PstValidation *validation = pst_validation_new (scenario_new_snapshot (attributes, flow));

  g_test_queue_destroy ((GDestroyNotify) pst_validation_free, validation);
  return pst_validation_get_problems (validation);
}

const PstComponentProgress *
scenario_get_component (const PstRunProgress *run, const char *name)
{
  const PstFlowProgress *flow = run->tasks[0].flow;

  for (guint i = 0; i < flow->n_components; i++)
    if (g_str_equal (flow->components[i].name, name))
      return &flow->components[i];
  g_error ("no component is named %s", name);
}

static const char *
describe (const PstProblem *problem)
{
  return scenario_printf ("%s: %s", problem->component != NULL ? problem->component : "",
                          problem->message);
}

static const char *
describe_all (const GPtrArray *problems)
{
  const char *text = "";

  for (guint i = 0; i < problems->len; i++)
    text = scenario_printf ("%s\n  %s", text, describe (problems->pdata[i]));
  return text;
}

void
scenario_assert_problem (const GPtrArray *problems, PstSeverity severity, const char *pattern)
{
  for (guint i = 0; i < problems->len; i++)
    {
      const PstProblem *problem = problems->pdata[i];

      if (problem->severity == severity && g_pattern_match_simple (pattern, describe (problem)))
        return;
    }
  g_error ("no problem of severity %d matches %s among:%s", severity, pattern,
           describe_all (problems));
}

void
scenario_assert_success (const PstRunProgress *run)
{
  if (run->state != PST_STATE_SUCCEEDED)
    g_error ("the run did not succeed:%s", describe_all (run->problems));
}

const PstRunProgress *
scenario_assert_output (const char *flow, const char *expected)
{
  const PstRunProgress *run = NULL;

  for (const char *const *variation = scenario_variations; *variation != NULL; variation++)
    {
      g_remove (scenario_path ("out.csv"));
      run = scenario_run (*variation, flow);
      scenario_assert_success (run);
      if (g_strcmp0 (scenario_read ("out.csv"), expected) != 0)
        g_error ("with %s the output is\n%.2000s\nrather than\n%.2000s", *variation,
                 scenario_read ("out.csv"), expected);
    }
  return run;
}

void
scenario_assert_failure (const char *flow, const char *pattern)
{
  scenario_write ("out.csv", "earlier\n");
  for (const char *const *variation = scenario_variations; *variation != NULL; variation++)
    {
      const PstRunProgress *run = scenario_run (*variation, flow);

      g_assert_cmpint (run->state, ==, PST_STATE_FAILED);
      scenario_assert_problem (run->problems, PST_SEVERITY_ERROR, pattern);
      g_assert_cmpstr (scenario_read ("out.csv"), ==, "earlier\n");
    }
}

void
scenario_assert_invalid (const char *flow, const char *pattern)
{
  scenario_assert_problem (scenario_validate ("", flow), PST_SEVERITY_ERROR, pattern);
}
