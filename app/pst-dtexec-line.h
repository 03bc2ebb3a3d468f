/* Reads a command line as SSIS's dtexec does: options start with / or -, in any case, and may be
 * cut short; values may be quoted once more than the shell takes away. */

#pragma once

#include "pst-command.h"

typedef enum
{
  PST_DTEXEC_HELP,
  PST_DTEXEC_FILE,
  PST_DTEXEC_PROJECT,
  PST_DTEXEC_PACKAGE,
  PST_DTEXEC_SET,
  PST_DTEXEC_PARAMETER,
  PST_DTEXEC_CONNECTION,
  PST_DTEXEC_CONFIG_FILE,
  PST_DTEXEC_VALIDATE,
  PST_DTEXEC_WARN_AS_ERROR,
  PST_DTEXEC_MAX_CONCURRENT,
  PST_DTEXEC_CHECKPOINTING,
  PST_DTEXEC_CHECK_FILE,
  PST_DTEXEC_RESTART,
  PST_DTEXEC_REPORTING,
  PST_DTEXEC_CONSOLE_LOG,
  PST_DTEXEC_LOGGER,
  PST_DTEXEC_VERBOSE_LOG,
  PST_DTEXEC_FOLDER,
  PST_DTEXEC_COMMAND_FILE, /* never among the results: its options are */
  PST_DTEXEC_IDLE,         /* has nothing to do here; `remark` may say why */
  PST_DTEXEC_REFUSED,      /* fails the reading */
} PstDtexecKind;

typedef struct
{
  PstDtexecKind kind;
  const char *option; /* in full, as in "/ConfigFile" */
  const char *remark; /* nullable; translated */
  char *name;         /* before the semicolon, for an option that takes a pair */
  char *value;        /* without quotes; NULL when an optional one was left out */
} PstDtexecOption;

/* Of PstDtexecOption, in order, with one for each pair of a /Connection. No message repeats a
 * value, which may be a password. @arguments ends with NULL. */
GArray *pst_dtexec_line_parse (char **arguments, GError **error);

/* The last of that kind, which is the one that counts; NULL when there is none. */
const PstDtexecOption *pst_dtexec_line_find (const GArray *line, PstDtexecKind kind);

/* Calls @map with each Windows folder that PENSTOCK_FOLDERS or /Folder names, and its place
 * here. */
gboolean pst_dtexec_line_map_folders (const GArray *line,
                                      PstAssignFunc map,
                                      gpointer target,
                                      GError **error);

/* Where the file that an option names is on this machine. */
char *pst_dtexec_line_dup_path (const GArray *line, const char *written, GError **error);
void pst_dtexec_print_help (void);

/* Tells the importer of those folders, for configuration files. */
gboolean pst_dtexec_line_share_folders (const GArray *line, GError **error);
