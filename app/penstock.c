/* The command line: finds the command and hands it the rest. */

#include "config.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <signal.h>

#include "connections/pst-exit.h"
#include "dtsx/pst-dtsx-loader.h"
#include "export/pst-installation.h"
#include "pst-command.h"
#include "pst-error.h"
#include "pst-terminal.h"

static const PstCommand *const commands[] = {
  &pst_run_command,    &pst_validate_command, &pst_eval_command,   &pst_inspect_command,
  &pst_import_command, &pst_dtexec_command,   &pst_export_command, &pst_render_command,
  &pst_test_command,   &pst_diff_command,     &pst_format_command, &pst_schema_command,
};

static const char *const help_words[] = { "--help", "-h", "help", NULL };

static void
print_help (FILE *stream)
{
  pst_print_line (
    stream,
    _ ("Usage:\n  penstock COMMAND [OPTION...] ARGUMENT\n  penstock --version\n\nCommands:"));
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    pst_print_line (stream, "  %-9s %-12s %s", commands[i]->name, _ (commands[i]->operand),
                    _ (commands[i]->summary));
  pst_print_line (stream, _ ("\n\"penstock COMMAND --help\" lists a command's options."));
  pst_print_line (stream, _ ("\nExit status: 0 success, 1 failure, 3 cancelled, 4 package not "
                             "found,\n5 package not loadable, 6 bad command line."));
}

static PstExit
refuse (const char *name, const char *const *names)
{
  g_autoptr (GError) error = NULL;

  if (g_str_has_suffix (name, ".penstock") || g_str_has_suffix (name, ".dtsx"))
    pst_fail (&error, _ ("a command must come before the package, as in: penstock run %s"), name);
  else
    pst_fail_with_hint (&error, name, names, _ ("unknown command \"%s\""), name);
  return pst_command_fail (PST_EXIT_USAGE, _ ("%s\nSee \"%s --help\"."), error->message,
                           "penstock");
}

static PstExit
dispatch (char **arguments)
{
  const char *names[G_N_ELEMENTS (commands) + 3] = { "--help", "--version" };
  gboolean asks_about_command =
    arguments[0] != NULL && g_strv_contains (help_words, arguments[0]) && arguments[1] != NULL;
  char *name = arguments[asks_about_command ? 1 : 0];
  char *asking[] = { name, (char *) "--help", NULL };

  if (name == NULL || g_strv_contains (help_words, name))
    {
      print_help (name == NULL ? stderr : stdout);
      return name == NULL ? PST_EXIT_USAGE : PST_EXIT_SUCCESS;
    }
  if (g_str_equal (name, "--version"))
    {
      puts ("penstock " PACKAGE_VERSION);
      return PST_EXIT_SUCCESS;
    }
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      if (g_str_equal (name, commands[i]->name))
        return commands[i]->run (commands[i], asks_about_command ? asking : arguments);
      names[i + 2] = commands[i]->name;
    }
  return refuse (name, names);
}

static gboolean
is_called_dtexec (const char *program)
{
  g_autofree char *name = g_path_get_basename (program);

  return g_ascii_strcasecmp (name, "dtexec") == 0 || g_ascii_strcasecmp (name, "dtexec.exe") == 0;
}

int
main (int argc, char **argv)
{
  PstExit status;

  pst_installation_init ();

  /* A closed pipe or a limit on file size then fails the write, which is reported and undone. */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);

  pst_dtsx_install_loader (NULL);
  if (argc > 0 && is_called_dtexec (argv[0]))
    status = pst_dtexec_command.run (&pst_dtexec_command, argv);
  else
    status = dispatch (argv + MIN (argc, 1));
  if (fflush (stdout) != 0 || ferror (stdout))
    status = pst_command_fail (MAX (status, PST_EXIT_FAILURE),
                               _ ("cannot write to standard output: %s"), g_strerror (errno));
  return pst_exit_safely (status);
}
