/* The commands of the penstock program, and what they share. */

#pragma once

#include "controlflow/pst-run.h"
#include "package/pst-pairs.h"

/* As SSIS's dtexec has them. */
typedef enum
{
  PST_EXIT_SUCCESS = 0,
  PST_EXIT_FAILURE = 1,
  PST_EXIT_CANCELLED = 3,
  PST_EXIT_NOT_FOUND = 4,
  PST_EXIT_NOT_LOADABLE = 5,
  PST_EXIT_USAGE = 6,
} PstExit;

typedef struct PstCommand PstCommand;
struct PstCommand
{
  const char *name;
  const char *operand; /* what its one argument is, as in "PACKAGE" */
  const char *summary;

  /* @arguments starts with the command's name and ends with NULL. */
  PstExit (*run) (const PstCommand *self, char **arguments);
};

extern const PstCommand pst_run_command;
extern const PstCommand pst_validate_command;
extern const PstCommand pst_dtexec_command;
extern const PstCommand pst_eval_command;
extern const PstCommand pst_export_command;
extern const PstCommand pst_inspect_command;
extern const PstCommand pst_import_command;
extern const PstCommand pst_render_command;
extern const PstCommand pst_diff_command;
extern const PstCommand pst_format_command;
extern const PstCommand pst_schema_command;
extern const PstCommand pst_test_command;

/* Reads the options and returns the operand, or says what is wrong and returns NULL. Options take
 * G_OPTION_ARG_FILENAME, which passes their bytes through whatever the locale. */
char *pst_command_parse (const PstCommand *self, const GOptionEntry *options, char **arguments);

/* The same for a command that takes from one to @max_operands, or with 0 none. */
char **pst_command_parse_several (const PstCommand *self,
                                  const GOptionEntry *options,
                                  char **arguments,
                                  guint max_operands);

/* Prints the message on standard error and returns @status. */
PstExit pst_command_fail (PstExit status, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Each is a NAME=VALUE. */
gboolean pst_command_assign (
  const char *option, char **assignments, PstAssignFunc assign, gpointer target, GError **error);

/* What --parameters, --set, --connection and --folder gave. */
typedef struct
{
  char **files;
  char **values;
  char **connections;
  char **folders;
} PstPackageOptions;

/* clang-format off */
#define PST_PACKAGE_OPTION_ENTRIES(options) \
  { "set", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(options).values, \
    N_ ("Set a parameter, a variable or Task/Component.Property"), N_ ("NAME=VALUE") }, \
  { "connection", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(options).connections, \
    N_ ("Point a connection to a path, sqlite:FILE, postgresql://URI or odbc:STRING"), N_ ("NAME=VALUE") }, \
  { "folder", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(options).folders, \
    N_ ("Say where a Windows folder is on this machine"), N_ ("WINDOWS=LOCAL") }, \
  { "parameters", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(options).files, \
    N_ ("Read NAME=VALUE lines from a file"), N_ ("FILE") }
/* clang-format on */

void pst_package_options_clear (PstPackageOptions *self);
PstSnapshot *
pst_command_load_package (const char *path, const PstPackageOptions *options, GError **error);

/* What a run prints. All zero is the usual. */
typedef struct
{
  gboolean hides[PST_SEVERITY_ERROR + 1]; /* by the severity of a problem */
  gboolean hides_progress;
  gboolean hides_summary;
  PstEventSet events; /* whose log entries it prints */
} PstReporting;

/* Runs to the end, or until it is interrupted. (transfer full) @snapshot */
PstExit pst_command_run (PstSnapshot *snapshot, const char *path, const PstReporting *reporting);

/* For an error of pst_command_load_package(). */
PstExit pst_command_get_exit_for (const GError *error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PstPackageOptions, pst_package_options_clear)
