#include "config.h"

#include <glib/gi18n-lib.h>

#include "dtsx/pst-dtsx-migration.h"
#include "pst-command.h"
#include "pst-error.h"
#include "pst-terminal.h"

static void
print_notes (const PstDtsxOutcome *outcome)
{
  for (guint i = 0; i < outcome->notes->len; i++)
    {
      const PstDtsxNote *note = outcome->notes->pdata[i];
      PstProblem problem = { note->severity, .line = note->line,
                             .task = *note->path != '\0' ? note->path : NULL,
                             .message = note->message };

      pst_print_problem (stderr, outcome->source, &problem);
    }
}

static void
print_tallies (const GPtrArray *outcomes)
{
  static const char *const headings[] = {
    [PST_DTSX_NOTE_PLACEHOLDER] = N_ ("What needs a placeholder"),
    [PST_DTSX_NOTE_PROPERTY] = N_ ("Settings that were not carried over"),
    [PST_DTSX_NOTE_SECRET] = N_ ("Secrets to supply"),
    [PST_DTSX_NOTE_BROKEN] = N_ ("What the originals lack"),
    [PST_DTSX_NOTE_DIFFERENCE] = N_ ("What differs from SSIS"),
  };
  g_autoptr (GArray) tallies = pst_dtsx_tally (outcomes);

  for (guint i = 0; i < tallies->len; i++)
    {
      const PstDtsxTally *tally = &g_array_index (tallies, PstDtsxTally, i);
      g_autofree char *alone =
        g_strdup_printf (ngettext ("  (all that blocks %u package)",
                                   "  (all that blocks %u packages)", tally->n_alone),
                         tally->n_alone);

      if (i == 0 || tally[-1].kind != tally->kind)
        pst_print_line (stdout, "\n%s:\n%10s %7s", _ (headings[tally->kind]), _ ("packages"),
                        _ ("times"));
      pst_print_line (stdout, "%10u %7u  %s%s", tally->n_packages, tally->n_notes, tally->subject,
                      tally->n_alone > 0 ? alone : "");
    }
}

static char *
list_obstacles (const PstDtsxOutcome *outcome)
{
  g_autoptr (GPtrArray) subjects = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; i < outcome->notes->len; i++)
    {
      const PstDtsxNote *note = outcome->notes->pdata[i];

      if (note->kind == PST_DTSX_NOTE_PLACEHOLDER
          && !g_ptr_array_find_with_equal_func (subjects, note->subject, g_str_equal, NULL))
        g_ptr_array_add (subjects, note->subject);
    }
  return g_strjoinv (", ", (char **) subjects->pdata);
}

static void
print_verdict (const PstDtsxOutcome *outcome, const char *obstacles)
{
  if (outcome->problem != NULL)
    pst_print_line (stdout, "%-13s %s", _ ("failed"), outcome->source);
  else if (*obstacles != '\0')
    pst_print_line (stdout, "%-13s %s: %s", _ ("placeholders"), outcome->source, obstacles);
  else if (!outcome->is_shared)
    pst_print_line (stdout, "%-13s %s", _ ("converted"), outcome->source);
}

static void
print_report (const GPtrArray *outcomes)
{
  guint n_whole = 0;
  guint n_partial = 0;
  guint n_failed = 0;

  for (guint i = 0; i < outcomes->len; i++)
    {
      const PstDtsxOutcome *outcome = outcomes->pdata[i];
      g_autofree char *obstacles = list_obstacles (outcome);

      print_verdict (outcome, obstacles);
      n_failed += outcome->problem != NULL;
      n_partial += *obstacles != '\0';
      n_whole += outcome->problem == NULL && *obstacles == '\0' && !outcome->is_shared;
    }
  print_tallies (outcomes);
  pst_print_line (stdout, _ ("\nConverted: %u. With placeholders: %u. Failed: %u."), n_whole,
                  n_partial, n_failed);
}

static void
print_ending (const GPtrArray *outcomes, gboolean is_single, const char *output)
{
  const PstDtsxOutcome *first = is_single ? outcomes->pdata[0] : NULL;
  g_autofree char *obstacles = is_single ? list_obstacles (first) : NULL;

  if (is_single && first->problem != NULL)
    return;
  if (is_single)
    print_verdict (first, obstacles);
  else
    print_report (outcomes);
  /* The two streams may go to one pipe. */
  fflush (stdout);
  if (output == NULL)
    pst_print_line (stderr, _ ("Nothing was written; -o says where to."));
  else
    pst_print_line (stdout,
                    _ ("\"penstock validate\" lists what a package still needs on this machine."));
}

static PstExit
get_exit (int error_code)
{
  if (error_code == PST_ERROR_NOT_FOUND)
    return PST_EXIT_NOT_FOUND;
  return error_code == PST_ERROR_NOT_LOADABLE ? PST_EXIT_NOT_LOADABLE : PST_EXIT_FAILURE;
}

static PstExit
import_command (const PstCommand *self, char **arguments)
{
  g_autofree char *output = NULL;
  g_auto (GStrv) config_files = NULL;
  gboolean is_strict = FALSE;
  gboolean replaces = FALSE;
  gboolean is_verbose = FALSE;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
      N_ ("The file or folder to write; without one, only report"), N_ ("PATH") },
    { "strict", 0, 0, G_OPTION_ARG_NONE, &is_strict, N_ ("Fail if a placeholder was needed") },
    { "force", 0, 0, G_OPTION_ARG_NONE, &replaces, N_ ("Replace packages that exist already") },
    { "config", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &config_files,
      N_ ("Also take the values of a .dtsConfig file"), N_ ("FILE") },
    { "verbose", 'v', 0, G_OPTION_ARG_NONE, &is_verbose,
      N_ ("For a project or a folder, also print each package's notes") },
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *path = pst_command_parse (self, entries, arguments);
  g_autoptr (GPtrArray) outcomes = NULL;
  g_autoptr (GError) error = NULL;
  PstExit status = PST_EXIT_SUCCESS;
  gboolean is_single;

  if (path == NULL)
    return PST_EXIT_USAGE;
  outcomes = pst_dtsx_migrate (path, output, (const char *const *) config_files, replaces, &error);
  if (outcomes == NULL)
    return pst_command_fail (get_exit (error->code), "%s", error->message);
  is_single = !pst_dtsx_is_project_path (path);
  for (guint i = 0; i < outcomes->len; i++)
    {
      const PstDtsxOutcome *outcome = outcomes->pdata[i];

      if (is_single || is_verbose)
        print_notes (outcome);
      if (outcome->problem != NULL)
        status = pst_command_fail (get_exit (outcome->error_code), "%s", outcome->problem);
      else if (is_strict && pst_dtsx_outcome_has_placeholder (outcome))
        status = MAX (status, PST_EXIT_FAILURE);
    }
  print_ending (outcomes, is_single, output);
  return status;
}

const PstCommand pst_import_command = {
  .name = "import",
  .operand = N_ ("PATH"),
  .summary = N_ ("Convert an SSIS package, project folder or .ispac"),
  .run = import_command,
};
