/* How the bytes that tasks handle get into and out of variables and files. */

#pragma once

#include "tasks/pst-task-work.h"
#include "tasks/pst-tasks.h"

/* clang-format off */
#define PST_OVERWRITE_PROPERTY \
  { "OverwriteDestination", PST_PROPERTY_BOOLEAN, N_ ("Overwrite"), \
    N_ ("Replaces a file that exists already; otherwise that is an error"), "false" }

#define PST_TIME_OUT_PROPERTY \
  { "TimeOut", PST_PROPERTY_INTEGER, N_ ("Time-out"), \
    N_ ("The seconds after which it is stopped and fails; 0 is no limit"), "0", \
    .maximum = G_MAXINT32 }
/* clang-format on */

/* Reports an error if several of the @keys have a value or, when @is_required, none has. */
void pst_task_check_one_of (PstSettings *settings, gboolean is_required, const char *const *keys);

/* The monotonic time at which TimeOut runs out, counted from now. */
gint64 pst_task_get_deadline (const PstSettings *settings);

/* If @error is G_IO_ERROR_TIMED_OUT, makes it name that property. Returns FALSE. */
gboolean pst_task_explain_time_out (const PstSettings *settings, GError **error);

/* The variable that @key names: binary as it is, anything else as text. NULL is an error. */
GBytes *pst_task_read_variable (const PstSettings *settings, const char *key, GError **error);

/* These do nothing if @key names no variable. A binary variable takes @bytes as they are, and any
 * other reads them as text in @charset (NULL for UTF-8). */
gboolean pst_task_store_bytes (const PstSettings *settings,
                               const char *key,
                               const GString *bytes,
                               const char *charset,
                               GError **error);
gboolean
pst_task_store_integer (const PstSettings *settings, const char *key, gint64 n, GError **error);

/* The ordinary file at @path, as the task is to see it. */
GInputStream *pst_task_open_input (PstTask *task, const char *path, GError **error);

/* Fails if @path exists, unless OverwriteDestination allows that. */
gboolean pst_task_check_output (const PstSettings *settings, const char *path, GError **error);

/* Starts a file that is published with the task's work. Fails if @path exists, unless
 * OverwriteDestination allows that. */
PstOutputFile *pst_task_open_output (PstTask *task, const char *path, GError **error);
