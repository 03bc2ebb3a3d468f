/* The inside of an import, for the files of this folder. */

#pragma once

#include <glib/gi18n-lib.h>

#include "dtsx/pst-dtsx-context.h"
#include "dtsx/pst-dtsx-project.h"

struct PstDtsxImport
{
  PstDtsxOptions options; /* lent until pst_dtsx_import() returns */
  PstDtsxForest *forest;
  PstDtsxProject *project;
  PstDtsxNode *root;
  PstDtsxNode *project_parameters; /* nullable */
  const char *folder;              /* of the original */
  guint format;
  gboolean is_project; /* it makes the file that a project's packages share */

  PstDocument *draft;
  PstElement *package;  /* the draft's root */
  PstDocument *result;  /* the draft, read again from its text; NULL until the end */
  GHashTable *finished; /* from an element of the draft to that of the result */

  GPtrArray *strings;
  GPtrArray *notes;         /* PstDtsxNote */
  GPtrArray *note_elements; /* of the draft, one for each note */
  GPtrArray *connections;   /* PstDtsxConnection */
  GPtrArray *named;         /* the nodes that became named elements, in that order */
  GHashTable *nodes_by_id;  /* from a GUID in capitals to a variable, parameter or executable */
  GHashTable *mappings;     /* from "node:key" to a GArray of PstDtsxMapping */
  GHashTable *stand_ins;    /* from "System::Name" or "$Project::Name" to the element made for it */
  GHashTable *secret_names;
  GHashTable *parts; /* from a database's PstDtsxConnection to its present string */
};

/* pst-dtsx.c */

/* The project's connections and parameters, as a package without tasks. */
PstDtsxImport *
pst_dtsx_import_shared (const char *project, const char *output_path, GError **error);

/* pst-dtsx-context.c */

void pst_dtsx_note_free (gpointer note);
gboolean pst_dtsx_is_blank (const char *text); /* or NULL */
const char *pst_dtsx_normalize_guid (PstDtsxImport *self, const char *text);
void pst_dtsx_remember_id (PstDtsxImport *self, PstDtsxNode *node);
PstDtsxNode *pst_dtsx_find_by_id (PstDtsxImport *self, const char *guid);

/* As a string literal of the expression language. */
const char *pst_dtsx_quote (PstDtsxImport *self, const char *text);

/* What follows the last slash or backslash. */
const char *pst_dtsx_get_file_name (const char *path);

/* A project file's root. NULL, with a note, when it cannot be read. */
PstDtsxNode *pst_dtsx_parse_member (PstDtsxImport *self, const char *name);

/* pst-dtsx-unread.c */

void pst_dtsx_report_unread (PstDtsxImport *self, PstDtsxNode *root);

/* pst-dtsx-secrets.c */

gboolean pst_dtsx_is_secret_name (const char *name);
gboolean pst_dtsx_is_secret_node (const PstDtsxNode *node);

/* @text with *** for the values of Password=, AccountKey= and their like, and a URL's password. */
const char *pst_dtsx_scrub (PstDtsxImport *self, const char *text);

/* @text, such as a connection string, without those pairs. Notes it if there were any. */
const char *pst_dtsx_strip_secrets (PstDtsxImport *self, PstDtsxNode *node, const char *text);

/* The same for a command line, in which sqlcmd and bcp take a password after -U and -P. */
const char *pst_dtsx_strip_arguments (PstDtsxImport *self, PstDtsxNode *node, const char *text);

const char *
pst_dtsx_strip_computed_arguments (PstDtsxImport *self, PstDtsxNode *node, const char *expression);

/* Makes each password that is written in SQL a sensitive parameter. */
void pst_dtsx_move_sql_passwords (PstDtsxImport *self);

/* "Sales DB" and "password" give SALES_DB_PASSWORD. @suffix is nullable. */
const char *
pst_dtsx_make_environment_name (PstDtsxImport *self, const char *name, const char *suffix);

/* pst-dtsx-placeholder.c */

void pst_dtsx_fill_placeholder (PstDtsxImport *self,
                                PstDtsxNode *node,
                                const char *what,
                                const char *reason);

/* pst-dtsx-properties.c */

/* Of PstDtsxMapping; NULL when nothing stands for the property. */
const GArray *pst_dtsx_find_mappings (PstDtsxImport *self, PstDtsxNode *node, const char *ssis_key);

/* NULL when our property would refuse it. */
const char *
pst_dtsx_convert_value (PstDtsxImport *self, const PstDtsxMapping *mapping, const char *value);

/* Binds all that stands for the property. FALSE if nothing does, or something cannot be bound. */
gboolean pst_dtsx_bind_property (PstDtsxImport *self,
                                 PstDtsxNode *node,
                                 const char *ssis_key,
                                 const char *expression);

/* The converted property expression for @ssis_key, or NULL. It is then the caller's to bind. */
const char *pst_dtsx_take_expression (PstDtsxImport *self, PstDtsxNode *node, const char *ssis_key);
void pst_dtsx_import_property_expressions (PstDtsxImport *self, PstDtsxNode *node);

/* pst-dtsx-paths.c */

typedef struct
{
  PstDtsxNode *node;
  const char *key;
} PstDtsxAddress;

gboolean pst_dtsx_follow_path (PstDtsxImport *self, const char *path, PstDtsxAddress *address);

/* Of a data flow, [Component].[Property] is the component's. */
PstDtsxAddress pst_dtsx_follow_key (PstDtsxImport *self, PstDtsxNode *node, const char *key);

/* Whether the original has that very @value there. */
gboolean pst_dtsx_restates (PstDtsxAddress address, const char *value);

/* What setting it to @value means; the target's element is the draft's, or NULL for no change. */
gboolean pst_dtsx_find_target (PstDtsxImport *self,
                               PstDtsxAddress address,
                               const char *value,
                               PstDtsxTarget *target);

/* pst_dtsx_import_resolve_further() in the draft. The value is NULL where it is refused. */
gboolean pst_dtsx_find_further_target (PstDtsxImport *self,
                                       PstDtsxAddress address,
                                       const char *value,
                                       guint number,
                                       PstDtsxTarget *target);

/* pst-dtsx-values.c */

/* Our type for a variable's type code; NULL for an object. */
const char *pst_dtsx_get_variable_type (gint64 code, gboolean is_of_project);

/* @text as Penstock spells a value of the type named @type; NULL if it is none. */
const char *pst_dtsx_convert_literal (PstDtsxImport *self, const char *type, const char *text);

/* pst-dtsx-variables.c */

void pst_dtsx_import_declarations (PstDtsxImport *self, PstDtsxNode *owner);

/* Adds a <variable>, <recordset> or <parameter> of about that name to @owner. */
PstElement *
pst_dtsx_declare (PstDtsxImport *self, PstElement *owner, const char *tag, const char *wanted);

/* As an expression writes it between @[ and ]. */
const char *pst_dtsx_spell_variable (PstDtsxImport *self, const PstElement *declaration);
PstDtsxNode *
pst_dtsx_find_declaration (PstDtsxImport *self, PstDtsxNode *user, const char *reference);

/* As pst_dtsx_variable(), but an Object becomes a variable that holds text. */
const char *
pst_dtsx_scalar_variable (PstDtsxImport *self, PstDtsxNode *user, const char *reference);

/* @[User::Name] */
const char *pst_dtsx_read_variable (PstDtsxImport *self, PstDtsxNode *user, const char *reference);

/* pst-dtsx-assignments.c */

/* A variable or a parameter holds a secret if its name says so, or a password is taken from it.
 * Asking for it makes the environment give it. */
void pst_dtsx_mark_secret (PstDtsxImport *self, const char *name);
void pst_dtsx_ask_for (PstDtsxImport *self, PstDtsxNode *node);

/* Lets an environment variable give @node, a variable or a parameter, its value. */
gboolean pst_dtsx_feed_from_environment (PstDtsxImport *self,
                                         PstDtsxNode *node,
                                         const char *name,
                                         gboolean is_secret);

/* For when all tasks are there. */
void pst_dtsx_finish_variables (PstDtsxImport *self, PstDtsxNode *owner);

/* pst-dtsx-system-variables.c */

/* How to write @reference at @user; NULL if it is no system variable. */
const char *
pst_dtsx_system_variable (PstDtsxImport *self, PstDtsxNode *user, const char *reference);

/* pst-dtsx-connections.c, pst-dtsx-logins.c */

void pst_dtsx_import_connections (PstDtsxImport *self);
void pst_dtsx_finish_connections (PstDtsxImport *self);
PstDtsxConnection *pst_dtsx_get_connection_of (PstDtsxImport *self, const PstDtsxNode *node);
void pst_dtsx_import_database (PstDtsxImport *self, PstDtsxConnection *connection);
void pst_dtsx_import_server (PstDtsxImport *self, PstDtsxConnection *connection);

/* The whole connection string after setting ServerName, InitialCatalog, UserName or
 * ConnectionString; NULL for any other @key. */
const char *pst_dtsx_change_database (PstDtsxImport *self,
                                      PstDtsxConnection *connection,
                                      const char *key,
                                      const char *value);

const char *
pst_dtsx_get_database_part (PstDtsxImport *self, PstDtsxConnection *connection, const char *key);

/* The same for an expression; FALSE for any other @key. */
gboolean pst_dtsx_bind_database (PstDtsxImport *self,
                                 PstDtsxConnection *connection,
                                 const char *key,
                                 const char *expression);

/* Makes the file connection @reference give @key of @element its path. */
void pst_dtsx_use_file (PstDtsxImport *self,
                        PstDtsxNode *user,
                        const char *reference,
                        PstElement *element,
                        const char *key);

/* pst-dtsx-executables.c, pst-dtsx-constraints.c, pst-dtsx-logging.c, pst-dtsx-configurations.c */

void pst_dtsx_import_package (PstDtsxImport *self);
void pst_dtsx_import_constraints (PstDtsxImport *self, PstDtsxNode *container);
void pst_dtsx_import_logging (PstDtsxImport *self);
gboolean pst_dtsx_import_configurations (PstDtsxImport *self, GError **error);

/* pst-dtsx-layout.c, pst-dtsx-tidy.c */

void pst_dtsx_import_layout (PstDtsxImport *self);

/* Puts children in the order that people read them in, and descriptions above them as comments. */
void pst_dtsx_tidy (PstDtsxImport *self);
