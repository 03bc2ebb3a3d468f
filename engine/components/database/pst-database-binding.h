/* What the components that use a database share while they bind. */

#pragma once

#include "components/pst-components.h"
#include "database/pst-databases.h"

/* From the component's Connection. */
PstConnection pst_binder_get_connection (const PstBinder *binder);

/* From Table, which may be unset, and Schema; as the connection's database has it. */
PstTableName pst_binder_read_table_name (PstBinder *binder);

/* The user's @sql (nullable), with its names as the connection's database has them. */
const char *pst_binder_follow_sql (PstBinder *binder, const char *sql);

/* Something that needs the database. */
typedef gboolean (*PstInspection) (PstBinder *binder,
                                   PstSession *session,
                                   gpointer data,
                                   GError **error);

/* Runs @inspect on a session, if this run or validation may reach the database, and reports its
 * failure, or that the checks must wait. Returns whether it succeeded. @keys, which end with NULL,
 * are the properties that it rests on. With @may_be_missing the database need not exist yet. */
gboolean pst_binder_inspect_database (PstBinder *binder,
                                      const char *const *keys,
                                      gboolean may_be_missing,
                                      PstInspection inspect,
                                      gpointer data);

/* In the `open` of a component that writes: the flow's channel, and its writing @session. */
PstChannel *pst_call_open_channel (PstCall *call,
                                   const PstConnection *connection,
                                   gboolean may_be_missing,
                                   PstSession **session);

/* By its exact name, or else the only one that differs just in case. */
gboolean
pst_table_find_column (const PstTable *table, const char *name, guint *index, GError **error);

/* The same for many names, without going through the table for each. */
GHashTable *pst_table_index_columns (const PstTable *table);
gboolean pst_table_find_indexed_column (
  const PstTable *table, GHashTable *columns, const char *name, guint *index, GError **error);

/* clang-format off */
#define PST_DATABASE_CONNECTION_PROPERTY \
  { "Connection", PST_PROPERTY_DATABASE, N_ ("Connection"), \
    N_ ("The name of a SQLite, PostgreSQL or ODBC connection"), .flags = PST_PROPERTY_REQUIRED }

#define PST_SCHEMA_PROPERTY \
  { "Schema", PST_PROPERTY_TEXT, N_ ("Schema"), \
    N_ ("The schema that has the table, if it is not where the database looks by default"), \
    .flags = PST_PROPERTY_FOLLOWS, .hint = PST_HINT_SCHEMA }

#define PST_TABLE_NAME_PROPERTY \
  { "TableName", PST_PROPERTY_TEXT, N_ ("Computed table"), \
    N_ ("A name as in SQL, such as [dbo].[Orders], that replaces Table and Schema; for <bind> and --set to give"), \
    .flags = PST_PROPERTY_ADVANCED }
/* clang-format on */
