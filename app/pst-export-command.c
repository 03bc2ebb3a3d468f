#include "config.h"

#include <glib-unix.h>
#include <glib/gi18n-lib.h>
#include <pthread.h>

#include "export/pst-export.h"
#include "pst-command.h"
#include "pst-strings.h"
#include "pst-terminal.h"

typedef struct
{
  PstDocument *document;
  PstExportOptions options;
  const char *output;
  PstExport *export; /* once it is written */
  GError *error;
  GCancellable *cancellable;
  _Atomic gboolean has_ended;
} Job;

static void *
export_thread (void *data)
{
  Job *job = data;
  g_autoptr (PstExport) export =
    pst_export_new (job->document, &job->options, job->cancellable, &job->error);

  if (export != NULL && pst_export_write (export, job->output, &job->error))
    job->export = g_steal_pointer (&export);
  job->has_ended = TRUE;
  g_main_context_wakeup (NULL);
  return NULL;
}

static gboolean
interrupted_cb (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_CONTINUE;
}

/* On a thread, so that Ctrl+C cancels it and nothing half written stays. */
static void
carry_out (Job *job)
{
  static const int signals[] = { SIGINT, SIGTERM, SIGHUP };
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  pthread_t thread;
  guint handlers[G_N_ELEMENTS (signals)];

  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    handlers[i] = g_unix_signal_add (signals[i], interrupted_cb, cancellable);
  job->cancellable = cancellable;
  if (pthread_create (&thread, NULL, export_thread, job) != 0)
    export_thread (job);
  else
    {
      while (!job->has_ended)
        g_main_context_iteration (NULL, TRUE);
      pthread_join (thread, NULL);
    }
  for (guint i = 0; i < G_N_ELEMENTS (signals); i++)
    g_source_remove (handlers[i]);
}

static void
print_outcome (const PstExport *export, const Job *job)
{
  const GPtrArray *warnings = pst_export_get_warnings (export);

  for (guint i = 0; i < warnings->len; i++)
    pst_print_line (stderr, "%s: %s", pst_severity_get_label (PST_SEVERITY_WARNING),
                    (const char *) warnings->pdata[i]);
  pst_print_line (stdout, _ ("Exported \"%s\" to %s."), pst_export_get_title (export), job->output);
  for (PstRequirementKind kind = 0; kind < PST_N_REQUIREMENT_KINDS; kind++)
    {
      g_autofree char *names = pst_export_dup_required_names (export, kind);

      if (names != NULL)
        pst_print_line (stdout, "%s: %s", pst_requirement_kind_get_title (kind), names);
      if (names != NULL && kind == PST_REQUIRES_DATA && !job->options.has_data)
        pst_print_line (stdout, _ ("--with-data copies those that are read by relative paths."));
    }
}

static PstExit
export_package (const char *path, Job *job)
{
  g_autoptr (PstDocument) document = NULL;
  g_autoptr (PstExport) export = NULL;
  g_autoptr (GError) error = NULL;

  if (job->output == NULL || *job->output == '\0')
    return pst_command_fail (PST_EXIT_USAGE, _ ("name the folder or archive to make with -o"));
  if (!pst_export_options_check (&job->options, &error))
    return pst_command_fail (PST_EXIT_USAGE, "%s", error->message);
  job->document = document = pst_export_load_package (path, &error);
  if (document == NULL)
    return pst_command_fail (pst_command_get_exit_for (error), "%s", error->message);
  carry_out (job);
  export = job->export;
  error = job->error;
  if (export == NULL)
    return pst_command_fail (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED)
                               ? PST_EXIT_CANCELLED
                               : PST_EXIT_FAILURE,
                             _ ("nothing was exported: %s"), error->message);
  print_outcome (export, job);
  return PST_EXIT_SUCCESS;
}

static PstExit
export_command (const PstCommand *self, char **arguments)
{
  g_autofree char *output = NULL;
  g_autofree char *schedule = NULL;
  g_autofree char *shards = NULL;
  guint64 n_shards = 0;
  g_auto (GStrv) targets = NULL;
  g_auto (GStrv) includes = NULL;
  g_autofree char *names = pst_export_dup_target_names ();
  g_autofree char *about_target = g_strdup_printf (_ ("Add the files for one of: %s"), names);
  Job job = { 0 };
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
      N_ ("The new folder, or an archive such as NAME.tar.gz or NAME.zip"), N_ ("PATH") },
    { "target", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &targets, about_target, N_ ("TARGET") },
    { "schedule", 0, 0, G_OPTION_ARG_FILENAME, &schedule,
      N_ ("When the systemd timer starts it; daily unless set"), N_ ("WHEN") },
    { "shards", 0, 0, G_OPTION_ARG_FILENAME, &shards,
      N_ ("Into how many shards Spark or Kubernetes divides it; 4 unless set"), "N" },
    { "with-data", 0, 0, G_OPTION_ARG_NONE, &job.options.has_data,
      N_ ("Also copy the data that the package reads by relative paths") },
    { "include", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &includes, N_ ("Also copy this file or folder"),
      N_ ("PATH") },
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *path = pst_command_parse (self, entries, arguments);

  if (path == NULL)
    return PST_EXIT_USAGE;
  if (shards != NULL && !g_ascii_string_to_unsigned (shards, 10, 1, G_MAXUINT, &n_shards, NULL))
    return pst_command_fail (PST_EXIT_USAGE, _ ("--shards takes a number from 1"));
  for (guint i = 0; includes != NULL && includes[i] != NULL; i++)
    {
      g_autofree char *given = includes[i];

      includes[i] = pst_path_dup_from (NULL, given);
    }
  job.output = output;
  job.options.targets = (const char *const *) targets;
  job.options.includes = (const char *const *) includes;
  job.options.schedule = schedule;
  job.options.n_shards = (guint) n_shards;
  return export_package (path, &job);
}

const PstCommand pst_export_command = {
  "export", N_ ("PACKAGE"), N_ ("Bundle a package with a runner, for a machine without Penstock"),
  export_command
};
