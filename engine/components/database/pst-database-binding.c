#include "config.h"

#include "components/database/pst-database-binding.h"

#include "components/database/pst-tables-to-come.h"
#include "connections/pst-foreign-names.h"
#include "pst-error.h"

/* The designer validates after every edit, so a locked file must not hold it up. */
#define OFFLINE_LOCK_TIMEOUT_S 1

PstConnection
pst_binder_get_connection (const PstBinder *binder)
{
  const PstSettings *settings = pst_binder_get_settings (binder);
  const PstSessionPool *pool = pst_settings_get_sessions (settings);
  PstConnection connection =
    pst_connection_from_settings (pst_settings_get_connection (settings, "Connection"));

  /* A retained session can write, and a preview's must not. */
  if (pst_settings_is_for_run (settings) && pst_session_pool_get_reach (pool) != PST_REACH_RUN)
    connection.is_retained = FALSE;
  return connection;
}

/* NULL when the database is out of reach, which whatever uses it next reports. */
static PstSession *
take_session (PstSessionPool *pool, PstConnection connection)
{
  gboolean is_offline = pool != NULL && pst_session_pool_get_reach (pool) == PST_REACH_FILES;

  if (pool == NULL || connection.is_provisional || (is_offline && !connection.is_file)
      || !pst_connection_check_exists (&connection, NULL))
    return NULL;
  if (is_offline)
    connection.options.lock_timeout_s = OFFLINE_LOCK_TIMEOUT_S;
  return pst_session_pool_take (pool, &connection, TRUE, NULL);
}

static PstTableName
follow_table (PstBinder *binder, PstTableName name)
{
  PstSessionPool *pool = pst_settings_get_sessions (pst_binder_get_settings (binder));
  PstConnection connection = pst_binder_get_connection (binder);
  PstSession *session;

  if (!connection.is_foreign || name.name == NULL)
    return name;
  session = take_session (pool, connection);
  name = pst_table_name_follow (&name, connection.dialect, session, pst_binder_get_arena (binder));
  if (session != NULL)
    pst_session_pool_give_back (pool, session);
  return name;
}

const char *
pst_binder_follow_sql (PstBinder *binder, const char *sql)
{
  PstSessionPool *pool = pst_settings_get_sessions (pst_binder_get_settings (binder));
  PstConnection connection = pst_binder_get_connection (binder);
  PstSession *session =
    connection.has_foreign_sql && sql != NULL ? take_session (pool, connection) : NULL;

  if (session == NULL)
    return sql;
  sql = pst_binder_own (binder, pst_sql_follow_names (sql, session), g_free);
  pst_session_pool_give_back (pool, session);
  return sql;
}

PstTableName
pst_binder_read_table_name (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  PstTableName name = { pst_settings_find_text (settings, "Schema"),
                        pst_settings_find_text (settings, "Table") };

  if (pst_settings_find_text (settings, "TableName") != NULL)
    name = pst_table_name_parse (pst_settings_find_text (settings, "TableName"), NULL,
                                 pst_binder_get_arena (binder));
  else if (name.schema == NULL && name.name != NULL && strchr (name.name, '.') != NULL)
    pst_settings_report (settings, PST_SEVERITY_WARNING, "Table",
                         _ ("the dot in \"%s\" is taken as part of the table's name; a schema "
                            "belongs in Schema"),
                         name.name);
  return follow_table (binder, name);
}

static gboolean
is_provisional (const PstSettings *settings,
                const PstConnection *connection,
                const char *const *keys)
{
  for (; *keys != NULL; keys++)
    if (pst_settings_is_provisional (settings, *keys))
      return TRUE;
  if (pst_settings_has (settings, "TableName")
      && pst_settings_is_provisional (settings, "TableName"))
    return TRUE;
  return connection->is_provisional || pst_settings_is_provisional (settings, "Connection");
}

/* Whether what @error misses is to be made by another task. */
static gboolean
is_made_elsewhere (const PstSettings *settings,
                   const PstConnection *connection,
                   const GError *error)
{
  const char *complaint = pst_connection_check_exists (connection, NULL) ? error->message : NULL;

  return !pst_settings_is_for_run (settings)
         && g_error_matches (error, PST_DATABASE_ERROR, PST_DATABASE_ERROR_NO_TABLE)
         && pst_package_may_create (pst_settings_get_element (settings), connection->name,
                                    complaint);
}

/* Whether what @error finds wrong with a table may be put right by an Execute SQL task. */
static gboolean
is_altered_elsewhere (const PstSettings *settings,
                      const PstConnection *connection,
                      const GError *error)
{
  return !pst_settings_is_for_run (settings)
         && !g_error_matches (error, PST_DATABASE_ERROR, PST_DATABASE_ERROR_LOST)
         && pst_package_may_alter (pst_settings_get_element (settings), connection->name,
                                   pst_settings_find_text (settings, "Table"));
}

/* A source that declares its columns holds up no check of what follows it. */
static void
report_table_to_come (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  guint n_columns;

  pst_binder_list_children (binder, "column", &n_columns);
  if (n_columns == 0
      || pst_element_info_get_component (pst_settings_get_info (settings))->inputs != NULL)
    pst_settings_report (
      settings, PST_SEVERITY_NOTE, NULL,
      _ ("another task creates its table, so the checks that need it wait for the run"));
}

gboolean
pst_binder_inspect_database (PstBinder *binder,
                             const char *const *keys,
                             gboolean may_be_missing,
                             PstInspection inspect,
                             gpointer data)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  PstSessionPool *pool = pst_settings_get_sessions (settings);
  PstConnection connection = pst_binder_get_connection (binder);
  gboolean is_offline = pool != NULL && pst_session_pool_get_reach (pool) == PST_REACH_FILES;
  g_autoptr (GError) error = NULL;
  PstSession *session;

  if (pool == NULL || (may_be_missing && !pst_connection_check_exists (&connection, NULL)))
    return FALSE;
  if (is_provisional (settings, &connection, keys) || (is_offline && !connection.is_file))
    {
      pst_settings_report (settings, PST_SEVERITY_NOTE, NULL, "%s",
                           is_provisional (settings, &connection, keys)
                             ? _ ("the checks that need its database wait for the run")
                             : _ ("the checks that need its database wait for the run, or for "
                                  "validate --connect"));
      return FALSE;
    }
  if (is_offline)
    connection.options.lock_timeout_s = OFFLINE_LOCK_TIMEOUT_S;
  session = pst_session_pool_take (pool, &connection, TRUE, &error);
  if (session != NULL)
    {
      inspect (binder, session, data, &error);
      pst_session_pool_give_back (pool, session);
    }
  if (error == NULL)
    return pst_settings_is_valid (settings);
  if (is_made_elsewhere (settings, &connection, error))
    {
      report_table_to_come (binder);
      return FALSE;
    }

  pst_connection_blame (&connection,
                        pst_settings_find_text (settings, "TableName")
                          ?: pst_settings_find_text (settings, "Table"),
                        &error);
  /* An earlier task may yet make what is missing. */
  if ((is_offline && !pst_settings_is_for_run (settings) && error->domain == PST_DATABASE_ERROR)
      || is_altered_elsewhere (settings, &connection, error))
    pst_settings_report (settings, PST_SEVERITY_WARNING, NULL,
                         _ ("the checks that need its database wait for the run: %s"),
                         error->message);
  else
    pst_settings_report_coded (settings, PST_SEVERITY_ERROR,
                               g_error_matches (error, PST_ERROR, PST_ERROR_NO_COLUMN)
                                 ? PST_PROBLEM_SOURCE_COLUMNS
                                 : PST_PROBLEM_OTHER,
                               NULL, "%s", error->message);
  return FALSE;
}

PstChannel *
pst_call_open_channel (PstCall *call,
                       const PstConnection *connection,
                       gboolean may_be_missing,
                       PstSession **session)
{
  PstChannel *channel =
    pst_databases_get_channel (pst_call_get_databases (call), connection, &call->error);

  if (channel == NULL)
    return NULL;
  if ((may_be_missing || pst_connection_check_exists (connection, &call->error))
      && (*session = pst_channel_get_session (channel, &call->error)) != NULL)
    return channel;
  pst_connection_blame (connection, NULL, &call->error);
  return NULL;
}

gboolean
pst_table_find_column (const PstTable *table, const char *name, guint *index, GError **error)
{
  g_autofree const char **names = g_new0 (const char *, table->n_columns + 1);
  g_autofree char *folded = g_utf8_casefold (name, -1);
  guint n_found = 0;

  for (guint i = 0; i < table->n_columns; i++)
    if (g_str_equal (names[i] = table->columns[i].name, name) && n_found++ == 0)
      *index = i;
  for (guint i = 0, n_exact = n_found; n_exact == 0 && i < table->n_columns; i++)
    {
      g_autofree char *other = g_utf8_casefold (names[i], -1);

      if (g_str_equal (other, folded) && n_found++ == 0)
        *index = i;
    }
  if (n_found == 0)
    return pst_fail_with_hint (error, name, names, _ ("it has no column \"%s\""), name);
  return n_found == 1 || pst_fail (error, _ ("it has several columns named \"%s\""), name);
}

/* A name that several columns have, but for its case, leads to NULL. */
GHashTable *
pst_table_index_columns (const PstTable *table)
{
  GHashTable *columns = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < table->n_columns; i++)
    {
      char *folded = g_utf8_casefold (table->columns[i].name, -1);
      gboolean is_shared = g_hash_table_contains (columns, folded);

      g_hash_table_insert (columns, folded, is_shared ? NULL : GUINT_TO_POINTER (i + 1));
    }
  return columns;
}

gboolean
pst_table_find_indexed_column (
  const PstTable *table, GHashTable *columns, const char *name, guint *index, GError **error)
{
  g_autofree char *folded = g_utf8_casefold (name, -1);
  guint number = GPOINTER_TO_UINT (g_hash_table_lookup (columns, folded));

  if (number == 0)
    return pst_table_find_column (table, name, index, error);
  *index = number - 1;
  return TRUE;
}
