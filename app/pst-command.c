#include "config.h"

#include "pst-command.h"

#include <glib/gi18n-lib.h>

#include "controlflow/pst-assignment.h"
#include "dtsx/pst-dtsx-loader.h"
#include "package/pst-document-loader.h"
#include "pst-error.h"
#include "pst-terminal.h"

/* GOption names an unknown option, but not the one that was probably meant. */
static void
add_option_hint (const GOptionEntry *options, char **arguments, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) known = NULL;

  g_strv_builder_add (builder, "--help");
  for (; options->long_name != NULL; options++)
    {
      g_autofree char *option = g_strconcat ("--", options->long_name, NULL);

      g_strv_builder_add (builder, option);
    }
  known = g_strv_builder_end (builder);
  for (; *arguments != NULL; arguments++)
    {
      g_autofree char *option = g_strndup (*arguments, strcspn (*arguments, "="));

      if (option[0] != '-' || g_strv_contains ((const char *const *) known, option))
        continue;
      g_clear_error (error);
      if (option[1] != '-' && pst_find_nearest_name (option, (const char *const *) known) == NULL)
        pst_fail (error, _ ("unknown option %s; put -- before an argument that starts with a dash"),
                  option);
      else
        pst_fail_with_hint (error, option, (const char *const *) known, _ ("unknown option %s"),
                            option);
      return;
    }
}

static void
refuse_surplus (const GOptionEntry *options, const char *argument, GError **error)
{
  while (options->long_name != NULL && !g_str_equal (options->long_name, "set"))
    options++;
  if (options->long_name != NULL && g_ascii_isalpha (argument[*argument == '$'])
      && strchr (argument, '=') != NULL)
    pst_fail (error, _ ("\"%s\" is one argument too many; put --set before a value"), argument);
  else
    pst_fail (error, _ ("\"%s\" is one argument too many; put quotes around one that holds blanks"),
              argument);
}

static gboolean
set_value_cb (gpointer snapshot, const char *name, const char *value, GError **error)
{
  return pst_snapshot_set (snapshot, name, value, error);
}

static gboolean
set_connection_cb (gpointer snapshot, const char *name, const char *value, GError **error)
{
  return pst_snapshot_set_connection (snapshot, name, value, error);
}

static gboolean
map_folder_cb (gpointer snapshot, const char *name, const char *value, GError **error)
{
  return pst_snapshot_map_folder (snapshot, name, value, error);
}

static gboolean
read_parameter_files (PstSnapshot *snapshot, char **paths, GError **error)
{
  for (; paths != NULL && *paths != NULL; paths++)
    if (!pst_snapshot_set_from_file (snapshot, *paths, error))
      {
        g_prefix_error (error, "--parameters: ");
        return FALSE;
      }
  return TRUE;
}

char **
pst_command_parse_several (const PstCommand *self,
                           const GOptionEntry *options,
                           char **arguments,
                           guint max_operands)
{
  g_autofree char *program = g_strconcat ("penstock ", self->name, NULL);
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) unread = g_strdupv (arguments);
  g_auto (GStrv) operands = NULL;
  g_autoptr (GError) error = NULL;
  const GOptionEntry operand_entries[] = {
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, NULL, self->operand },
    G_OPTION_ENTRY_NULL,
  };

  g_set_prgname (program);
  g_option_context_set_summary (context, _ (self->summary));
  g_option_context_add_main_entries (context, options, GETTEXT_PACKAGE);
  g_option_context_add_main_entries (context, operand_entries, GETTEXT_PACKAGE);
  if (!g_option_context_parse_strv (context, &unread, &error))
    {
      if (error->code == G_OPTION_ERROR_UNKNOWN_OPTION)
        add_option_hint (options, arguments, &error);
    }
  else if (operands == NULL && max_operands == 0)
    return g_new0 (char *, 1);
  else if (operands == NULL)
    pst_fail (&error, _ ("%s is missing"), _ (self->operand));
  else if (g_strv_length (operands) > max_operands)
    refuse_surplus (options, operands[max_operands], &error);
  else
    return g_steal_pointer (&operands);
  pst_command_fail (PST_EXIT_USAGE, _ ("%s\nSee \"%s --help\"."), error->message, program);
  return NULL;
}

char *
pst_command_parse (const PstCommand *self, const GOptionEntry *options, char **arguments)
{
  g_auto (GStrv) operands = pst_command_parse_several (self, options, arguments, 1);

  return operands != NULL ? g_strdup (operands[0]) : NULL;
}

PstExit
pst_command_fail (PstExit status, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  pst_print_line (stderr, "penstock: %s", message);
  return status;
}

gboolean
pst_command_assign (
  const char *option, char **assignments, PstAssignFunc assign, gpointer target, GError **error)
{
  for (; assignments != NULL && *assignments != NULL; assignments++)
    if (!pst_pair_assign (option, *assignments, assign, target, error))
      return FALSE;
  return TRUE;
}

void
pst_package_options_clear (PstPackageOptions *self)
{
  g_strfreev (self->files);
  g_strfreev (self->values);
  g_strfreev (self->connections);
  g_strfreev (self->folders);
}

static PstSnapshot *
load_package (const char *path, const PstPackageOptions *options, GError **error)
{
  g_autoptr (PstDocument) document = pst_document_open (path, error);
  g_autoptr (PstSnapshot) snapshot = document != NULL ? pst_snapshot_new (document) : NULL;

  if (snapshot == NULL
      || !pst_command_assign ("--folder", options->folders, map_folder_cb, snapshot, error)
      || !read_parameter_files (snapshot, options->files, error)
      || !pst_command_assign ("--set", options->values, set_value_cb, snapshot, error)
      || !pst_command_assign ("--connection", options->connections, set_connection_cb, snapshot,
                              error))
    return NULL;
  return g_steal_pointer (&snapshot);
}

/* A .dtsx reads its configuration files as it loads, and the folders that hold them are known only
 * once it has. */
PstSnapshot *
pst_command_load_package (const char *path, const PstPackageOptions *options, GError **error)
{
  g_autoptr (PstSnapshot) snapshot = load_package (path, options, error);

  if (snapshot == NULL || (options->folders == NULL && options->files == NULL))
    return g_steal_pointer (&snapshot);
  pst_dtsx_use_folders (pst_snapshot_get_folders (snapshot));
  return pst_dtsx_is_package_path (path) ? load_package (path, options, error)
                                         : g_steal_pointer (&snapshot);
}

PstExit
pst_command_get_exit_for (const GError *error)
{
  if (g_error_matches (error, PST_ERROR, PST_ERROR_NOT_FOUND))
    return PST_EXIT_NOT_FOUND;
  return g_error_matches (error, PST_ERROR, PST_ERROR_NOT_LOADABLE) ? PST_EXIT_NOT_LOADABLE
                                                                    : PST_EXIT_USAGE;
}
