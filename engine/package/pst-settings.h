/* An element's properties as they stand for one validation or run: defaults filled in, <bind> and
 * --set applied, each checked against its descriptor. Components read only this, never the XML.
 * Getters assert that the key is in the descriptor, and any thread may call them. */

#pragma once

#include <gio/gio.h>

#include "package/pst-descriptor.h"
#include "package/pst-problem.h"
#include "package/pst-scope.h"

typedef struct PstSessionPool PstSessionPool;
/* Has a say on the absolute path of every file that a package names. */
typedef struct
{
  gboolean (*check) (gpointer data, const char *path, GError **error); /* nullable */
  gpointer data;
} PstFileGuard;

const PstElement *pst_settings_get_element (const PstSettings *self);
const PstElementInfo *pst_settings_get_info (const PstSettings *self);

/* FALSE when an error has been reported for it or a child, or while validating when it lacks a
 * value that only the run can give. Bad values then read as unset. */
gboolean pst_settings_is_valid (const PstSettings *self);

/* Whether its descriptor has @key, for code that serves several kinds of element. */
gboolean pst_settings_has (const PstSettings *self, const char *key);

/* Whether the package, a <bind> or --set gave it a value. */
gboolean pst_settings_is_set (const PstSettings *self, const char *key);

/* Whether this is validation and the value is bound to something that only the run will know.
 * Errors reported about such a key are held back until then. */
gboolean pst_settings_is_provisional (const PstSettings *self, const char *key);

/* NULL when unset without a default. Escapes are resolved; a file is absolute. */
const char *pst_settings_get_text (const PstSettings *self, const char *key);

/* The same, but also NULL when it is empty or the descriptor lacks @key. */
const char *pst_settings_find_text (const PstSettings *self, const char *key);

/* The folders of a TEXT property that lists them with semicolons, each absolute. */
char **pst_settings_dup_folders (const PstSettings *self, const char *key);

/* An INTEGER, a SIZE in bytes, a BOOLEAN as 0 or 1, or the index of a CHOICE; 0 when unset. */
gint64 pst_settings_get_integer (const PstSettings *self, const char *key);
PstType pst_settings_get_type (const PstSettings *self, const char *key);

/* A data flow's components, or a component's columns and the like, in file order. Elements that
 * are only structure (<bind>, <input>, <after>, declarations, connections), tasks, event handlers
 * and unknown ones are left out. */
guint pst_settings_get_n_children (const PstSettings *self);
PstSettings *pst_settings_get_child (const PstSettings *self, guint index);

/* Those of one kind. (transfer container) */
GPtrArray *pst_settings_list_children (const PstSettings *self, const PstElementInfo *info);

/* Adds a problem about this element and @key (nullable). Only while binding. */
void pst_settings_report (PstSettings *self,
                          PstSeverity severity,
                          const char *key,
                          const char *format,
                          ...) G_GNUC_PRINTF (4, 5);

/* The same, for a problem that the designer can fix. */
void pst_settings_report_coded (PstSettings *self,
                                PstSeverity severity,
                                PstProblemCode code,
                                const char *key,
                                const char *format,
                                ...) G_GNUC_PRINTF (5, 6);

/* Whether rows are about to flow. If not, this is validation, which must run nothing. */
gboolean pst_settings_is_for_run (const PstSettings *self);

/* For whatever has to wait while binding: cancelled with the run. Nullable. */
GCancellable *pst_settings_get_cancellable (const PstSettings *self);

/* The connection that the DATABASE property @key names, as this task sees it. */
const PstSettings *pst_settings_get_connection (const PstSettings *self, const char *key);

/* NULL in the validation with which a run begins, which leaves databases to their tasks. */
PstSessionPool *pst_settings_get_sessions (const PstSettings *self);

/* Whether its task runs in the transaction of a TransactionOption; known while validating too. */
gboolean pst_settings_is_in_transaction (const PstSettings *self);

/* Where the package's relative paths start. */
const char *pst_settings_get_folder (const PstSettings *self);
PstScope *pst_settings_get_scope (const PstSettings *self);

/* The variables and parameters that this element can see, without columns. */
PstNames pst_settings_get_names (const PstSettings *self);

/* The type of the writable variable that the VARIABLE property @key names. */
PstType pst_settings_get_variable_type (const PstSettings *self, const char *key);

/* Stores @value, which has that type, in the variable. pst_scope_store() converts. */
void pst_settings_assign_variable (PstSettings *self, const char *key, const PstValue *value);
