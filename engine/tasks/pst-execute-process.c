#include "config.h"

#include <sys/wait.h>

#include "package/pst-folder-map.h"
#include "package/pst-secret-parts.h"
#include "tasks/pst-process.h"
#include "tasks/pst-task-values.h"

#define TAIL_BYTES 2000

static const char *const variable_keys[] = { "StandardOutputVariable", "StandardErrorVariable" };

typedef struct
{
  PstSettings *settings;
  PstOutputFile *file; /* nullable */
  GString *texts[2];   /* output and error; only their ends unless a variable takes them */
} Output;

static const PstElementInfo argument_info = {
  "argument",
  N_ ("Arguments"),
  N_ ("One argument, which reaches the program as it is."),
  (const PstPropertyInfo[]){
    { "Value", PST_PROPERTY_TEXT, N_ ("Value"), N_ ("No shell reads it, so it needs no quotes"),
      "" },
    { NULL },
  },
};

static const PstElementInfo environment_info = {
  "environment",
  N_ ("Environment"),
  N_ ("Sets one environment variable for the program."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Name"), N_ ("Such as LANG"), .flags = PST_PROPERTY_REQUIRED },
    { "Value", PST_PROPERTY_TEXT, N_ ("Value"), N_ ("Its value"), "" },
    { NULL },
  },
};

static gpointer
bind_task (PstSettings *settings)
{
  g_autoptr (GPtrArray) entries = pst_settings_list_children (settings, &environment_info);

  for (guint i = 0; i < entries->len; i++)
    {
      const char *name = pst_settings_get_text (entries->pdata[i], "name");

      if (name != NULL && strchr (name, '=') != NULL)
        pst_settings_report (entries->pdata[i], PST_SEVERITY_ERROR, "name",
                             _ ("the name of an environment variable cannot hold \"=\""));
    }
  return NULL;
}

static gboolean
take_cb (gpointer data, gboolean is_error, const char *bytes, gsize n, GError **error)
{
  Output *self = data;
  GString *text = self->texts[is_error];

  if (!is_error && self->file != NULL && !pst_output_file_write (self->file, bytes, n, error))
    return FALSE;
  g_string_append_len (text, bytes, (gssize) n);
  if (!pst_settings_is_set (self->settings, variable_keys[is_error]))
    g_string_erase (text, 0, MAX ((gssize) text->len - TAIL_BYTES, 0));
  else if (text->len > (gsize) pst_settings_get_integer (self->settings, "MaximumOutputSize"))
    return pst_fail (error, _ ("the program wrote more for %s than MaximumOutputSize allows"),
                     variable_keys[is_error]);
  return TRUE;
}

static char **
dup_environment (const PstSettings *settings)
{
  g_autoptr (GPtrArray) entries = pst_settings_list_children (settings, &environment_info);
  char **environment = pst_settings_get_integer (settings, "InheritEnvironment")
                         ? g_environ_unsetenv (g_get_environ (), "PWD")
                         : g_new0 (char *, 1);

  for (guint i = 0; i < entries->len; i++)
    environment = g_environ_setenv (environment, pst_settings_get_text (entries->pdata[i], "name"),
                                    pst_settings_get_text (entries->pdata[i], "Value"), TRUE);
  return environment;
}

/* As a Windows program does: a backslash is special only in a run of them before a quote. */
static void
split_line (GStrvBuilder *builder, const char *at)
{
  while (*(at += strspn (at, " \t\r\n")) != '\0')
    {
      g_autoptr (GString) word = g_string_new (NULL);
      gboolean is_quoted = FALSE;

      while (*at != '\0' && (is_quoted || strchr (" \t\r\n", *at) == NULL))
        {
          gsize n_slashes = strspn (at, "\\");

          if (at[n_slashes] != '"')
            {
              g_string_append_c (word, *at++);
              continue;
            }
          g_string_append_len (word, at, (gssize) n_slashes / 2);
          at += n_slashes + 1;
          if (n_slashes % 2 == 1)
            g_string_append_c (word, '"');
          else if (is_quoted && *at == '"')
            g_string_append_c (word, *at++);
          else
            is_quoted = !is_quoted;
        }
      g_strv_builder_add (builder, word->str);
    }
}

static char **
dup_arguments (const PstSettings *settings, GError **error)
{
  const char *name = pst_settings_get_text (settings, "Executable");
  g_autoptr (GPtrArray) arguments = pst_settings_list_children (settings, &argument_info);
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  gboolean is_path = strpbrk (name, "/\\") != NULL;
  g_autofree char *path =
    is_path ? pst_settings_resolve_path (settings, pst_settings_get_folder (settings), name, error)
            : g_find_program_in_path (name);

  if (path == NULL && is_path)
    return NULL;
  if (path == NULL)
    {
      pst_fail (error,
                _ ("there is no program \"%s\" on the PATH; write ./NAME for one beside the "
                   "package, and give each argument an <argument>"),
                name);
      return NULL;
    }
  g_strv_builder_add (builder, path);
  pst_scope_expect_pieces (pst_settings_get_scope (settings),
                           pst_settings_get_text (settings, "Arguments") ?: "");
  split_line (builder, pst_settings_get_text (settings, "Arguments") ?: "");
  for (guint i = 0; i < arguments->len; i++)
    {
      const char *value = pst_settings_get_text (arguments->pdata[i], "Value");
      /* An argument may be any text, so one that is not in a mapped folder stays as it is. */
      g_autofree char *local =
        pst_path_is_windows (value) ? pst_settings_resolve_path (settings, "/", value, NULL) : NULL;

      g_strv_builder_add (builder, local != NULL ? local : value);
    }
  return g_strv_builder_end (builder);
}

static gboolean
store_output (const Output *self, gboolean is_error, GError **error)
{
  const char *key = variable_keys[is_error];
  GString *text = self->texts[is_error];

  if (pst_settings_get_variable_type (self->settings, key).kind != PST_TYPE_BINARY)
    {
      while (text->len > 0 && (text->str[text->len - 1] == '\n' || text->str[text->len - 1] == '\r')
             && pst_settings_get_integer (self->settings, "TrimOutput"))
        g_string_truncate (text, text->len - 1);
    }
  return pst_task_store_bytes (self->settings, key, text, NULL, error);
}

static gboolean
judge (const Output *self, int status, GError **error)
{
  const PstSettings *settings = self->settings;
  const char *name = pst_settings_get_text (settings, "Executable");

  if (WIFSIGNALED (status))
    return pst_fail (error, _ ("%s was ended by signal %d (%s)"), name, WTERMSIG (status),
                     g_strsignal (WTERMSIG (status)));
  if (!pst_task_store_integer (settings, "ExitCodeVariable", WEXITSTATUS (status), error))
    return FALSE;
  if (WEXITSTATUS (status) == pst_settings_get_integer (settings, "SuccessValue")
      || !pst_settings_get_integer (settings, "FailTaskIfReturnCodeIsNotSuccessValue"))
    return store_output (self, FALSE, error) && store_output (self, TRUE, error);
  /* For whatever handles the failure. */
  store_output (self, FALSE, NULL);
  store_output (self, TRUE, NULL);
  return pst_fail (error, _ ("%s ended with exit code %d"), name, WEXITSTATUS (status));
}

static void
add_last_words (const GString *text, GError **error)
{
  gsize size = MIN (text->len, TAIL_BYTES);
  g_autofree char *tail = g_utf8_make_valid (text->str + text->len - size, (gssize) size);
  g_autoptr (GError) cause = g_steal_pointer (error);

  if (*g_strstrip (tail) == '\0')
    *error = g_steal_pointer (&cause);
  else
    pst_fail (error, _ ("%s; its standard error ends: %s"), cause->message, tail);
}

static void
log_start (PstTask *task, char **arguments)
{
  const PstSettings *settings = pst_task_get_settings (task);
  const char *const keys[] = { "StandardInputVariable", variable_keys[0], variable_keys[1] };
  g_autofree char *line = g_strjoinv (" ", arguments);

  pst_task_log (task, PST_EVENT_EXECUTE_PROCESS_EXECUTING_PROCESS, "%s", line);
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (pst_settings_is_set (settings, keys[i]))
      pst_task_log (task, PST_EVENT_EXECUTE_PROCESS_VARIABLE_ROUTING, "%s: %s", keys[i],
                    pst_settings_get_text (settings, keys[i]));
}

static gboolean
execute (PstTask *task, GError **error)
{
  PstSettings *settings = pst_task_get_settings (task);
  const char *folder = pst_settings_get_text (settings, "WorkingDirectory");
  const char *path = pst_settings_get_text (settings, "StandardOutputFile");
  g_auto (GStrv) arguments = dup_arguments (settings, error);
  g_auto (GStrv) environment = dup_environment (settings);
  g_autoptr (GString) output_text = g_string_new (NULL);
  g_autoptr (GString) error_text = g_string_new (NULL);
  g_autoptr (GBytes) input = NULL;
  Output output = { settings, NULL, { output_text, error_text } };
  PstProcess process = { .arguments = arguments,
                         .environment = environment,
                         .folder = folder != NULL ? folder : pst_settings_get_folder (settings),
                         .deadline_us = pst_task_get_deadline (settings),
                         .cancellable = pst_task_get_cancellable (task),
                         .take = take_cb,
                         .data = &output };
  int status = 0;

  if (arguments == NULL
      || (pst_settings_is_set (settings, "StandardInputVariable")
          && (input = pst_task_read_variable (settings, "StandardInputVariable", error)) == NULL)
      || (path != NULL && (output.file = pst_task_open_output (task, path, error)) == NULL))
    return FALSE;
  process.input = input;
  log_start (task, arguments);
  if (pst_process_run (&process, &status, error) && judge (&output, status, error))
    return TRUE;
  pst_task_explain_time_out (settings, error);
  add_last_words (error_text, error);
  return FALSE;
}

static const PstPropertyInfo properties[] = {
  PST_TASK_NAME_PROPERTY,
  { "Executable", PST_PROPERTY_TEXT, N_ ("Program"),
    N_ ("A name on the PATH, or a path, which starts at the package's folder"),
    .flags = PST_PROPERTY_REQUIRED | PST_PROPERTY_PROGRAM },
  { "Arguments", PST_PROPERTY_TEXT, N_ ("Argument line"),
    N_ ("Arguments before those listed, split at blanks outside double quotes; no shell reads it"),
    .flags = PST_PROPERTY_ADVANCED },
  { "WorkingDirectory", PST_PROPERTY_FOLDER, N_ ("Working folder"),
    N_ ("Where it runs; the package's folder unless set") },
  PST_TIME_OUT_PROPERTY,
  { "InheritEnvironment", PST_PROPERTY_BOOLEAN, N_ ("Inherit the environment"),
    N_ ("Otherwise it gets only the environment variables listed here"), "true",
    PST_PROPERTY_ADVANCED },
  { "StandardInputVariable", PST_PROPERTY_VARIABLE, N_ ("Input from"),
    N_ ("The variable that it reads as standard input"), .flags = PST_PROPERTY_ONLY_READ,
    .group = N_ ("Input and Output") },
  { "StandardOutputVariable", PST_PROPERTY_VARIABLE, N_ ("Output to"),
    N_ ("The variable that takes its standard output") },
  { "StandardErrorVariable", PST_PROPERTY_VARIABLE, N_ ("Errors to"),
    N_ ("The variable that takes its standard error") },
  { "StandardOutputFile", PST_PROPERTY_OUTPUT_FILE, N_ ("Output file"),
    N_ ("Takes its standard output, and appears if the task succeeds") },
  PST_OVERWRITE_PROPERTY,
  { "TrimOutput", PST_PROPERTY_BOOLEAN, N_ ("Trim output"),
    N_ ("Leaves the line breaks at the end out of the variables"), "true", PST_PROPERTY_ADVANCED },
  { "MaximumOutputSize", PST_PROPERTY_SIZE, N_ ("Most output"),
    N_ ("Writing more than this for a variable is an error"), "16 MiB", PST_PROPERTY_ADVANCED, 1,
    1 << 30 },
  { "SuccessValue", PST_PROPERTY_INTEGER, N_ ("Success value"),
    N_ ("The exit code that means success"), "0", .maximum = 255, .group = N_ ("Exit Code") },
  { "FailTaskIfReturnCodeIsNotSuccessValue", PST_PROPERTY_BOOLEAN, N_ ("Fail on other codes"),
    N_ ("Whether any other exit code fails the task"), "true" },
  { "ExitCodeVariable", PST_PROPERTY_VARIABLE, N_ ("Exit code to"),
    N_ ("The variable that takes its exit code") },
  PST_TASK_PROPERTIES,
  { NULL },
};

const PstTaskInfo pst_execute_process_info = {
  { "execute-process", N_ ("Execute Process"), N_ ("Runs a program with a list of arguments."),
    properties, (const PstElementInfo *const[]){ &argument_info, &environment_info, NULL } },
  &(const PstTaskClass){ .bind = bind_task, .execute = execute },
  PST_TASK_HEADING_OTHER,
  N_ ("command shell executable run"),
};
