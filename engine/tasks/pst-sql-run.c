#include "config.h"

#include "tasks/pst-sql-run.h"

#include "connections/pst-foreign-names.h"
#include "connections/pst-sql-text.h"
#include "controlflow/pst-snapshot-private.h"
#include "package/pst-secret-parts.h"
#include "package/pst-secret-text.h"
#include "tasks/pst-sql-results.h"
#include "tasks/pst-task-work.h"

#define CONTROL_TRAITS (PST_SQL_BEGINS | PST_SQL_ENDS)

typedef struct
{
  const PstSqlCall *call;
  PstTask *task;
  PstSettings *settings;
  const char *origin;
  gboolean is_secret; /* a statement may spell the secret in a way that no mask would find */
  PstSession *session;
  const PstSqlScript *script;
  PstSqlResults *results;
  const PstSqlStatement *query; /* the one that gives the rows; nullable */
  gint64 deadline_us;           /* 0 is none */
  guint64 n_changed;
} Run;

PstSqlScript *
pst_sql_call_split (const PstSqlCall *self,
                    const PstDialect *dialect,
                    const char *sql,
                    GError **error)
{
  guint n_values = self->values->len;
  g_autoptr (PstSqlScript) script = pst_sql_script_new (dialect, sql, n_values > 0, error);

  if (script == NULL)
    return NULL;
  if (script->n_parameters != n_values)
    pst_sql_fail_marks (script->n_parameters, n_values, error);
  else if (script->leaves_transaction_open)
    pst_fail (error, _ ("the SQL begins a transaction and does not end it; add COMMIT, or for a "
                        "transaction across tasks set TransactionOption on their container"));
  else
    return g_steal_pointer (&script);
  return NULL;
}

gboolean
pst_sql_script_is_guarded (const PstSqlScript *script)
{
  return (script->traits & (CONTROL_TRAITS | PST_SQL_SHUNS_TRANSACTION)) == 0;
}

static PstAccess
choose_access (const PstDialect *dialect, const char *sql)
{
  g_autoptr (PstSqlScript) script = pst_sql_script_new (dialect, sql, FALSE, NULL);

  if (script != NULL && !pst_sql_script_is_guarded (script))
    return PST_ACCESS_UNGUARDED;
  /* On a server, a function in a query may write. */
  return script != NULL && dialect == &pst_sqlite_dialect && !(script->traits & PST_SQL_MAY_WRITE)
           ? PST_ACCESS_READ
           : PST_ACCESS_WRITE;
}

/* Behind ODBC may be any database, which is asked only if they would not all read @sql alike. */
static gboolean
find_access (const Run *self, const char *sql, PstAccess *access, GError **error)
{
  const PstConnection *connection = &self->call->connection;
  const PstDialect *const dialects[] = { &pst_postgresql_dialect, &pst_mariadb_dialect,
                                         &pst_sql_server_dialect, &pst_generic_dialect };
  g_autoptr (PstSession) session = NULL;
  gboolean is_clear = TRUE;

  *access = pst_settings_get_integer (self->settings, "AutoCommit")
              ? PST_ACCESS_UNGUARDED
              : choose_access (connection->dialect ?: dialects[0], sql);
  if (connection->dialect != NULL || pst_settings_get_integer (self->settings, "AutoCommit"))
    return TRUE;
  for (gsize i = 1; i < G_N_ELEMENTS (dialects); i++)
    is_clear &= choose_access (dialects[i], sql) == *access;
  if (is_clear)
    return TRUE;
  session = pst_connection_open (connection, TRUE, pst_task_get_cancellable (self->task), error);
  if (session != NULL)
    *access = choose_access (session->dialect, sql);
  return session != NULL;
}

static void
watch_session (const Run *self, gint64 deadline_us)
{
  guint timeout_s = self->call->connection.command_timeout_s;
  gint64 left_s = MAX (deadline_us - g_get_monotonic_time (), 0) / G_USEC_PER_SEC + 1;

  if (deadline_us != 0 && (timeout_s == 0 || left_s < timeout_s))
    timeout_s = (guint) left_s;
  pst_session_watch (self->session, pst_task_get_cancellable (self->task), timeout_s);
}

static gboolean
is_late (const Run *self)
{
  return self->deadline_us != 0 && g_get_monotonic_time () >= self->deadline_us;
}

static const char *
show_statement (const Run *self, const PstSqlStatement *statement)
{
  return self->is_secret ? PST_SECRET_MASK : statement->sql;
}

static gboolean
read_rows (Run *self, const PstQuery *query, GError **error)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  g_autoptr (PstCursor) cursor = pst_session_open_cursor (self->session, query, &arena, error);
  guint64 n_rows = 0;

  if (cursor == NULL || !pst_sql_results_read (self->results, cursor, &n_rows, error))
    return FALSE;
  if (pst_sql_changes_rows (self->session->dialect, query->sql))
    self->n_changed += n_rows;
  return TRUE;
}

static gboolean
has_outputs (const Run *self, const PstSqlStatement *statement)
{
  for (guint i = 0; i < statement->n_parameters; i++)
    if (self->call->directions[statement->first_parameter + i] != PST_DIRECTION_INPUT)
      return TRUE;
  return FALSE;
}

static gboolean
execute (Run *self, const PstSqlStatement *statement, PstQuery *query, GError **error)
{
  g_autofree PstValue **outputs = g_new0 (PstValue *, query->n_parameters);
  guint64 n_changed = 0;
  gboolean is_well;

  if (has_outputs (self, statement))
    {
      query->directions = self->call->directions + statement->first_parameter;
      query->outputs = outputs;
    }
  is_well = pst_session_execute (self->session, query, &n_changed, error);
  /* Some drivers count the rows of a query too. */
  if (statement->traits & PST_SQL_MAY_WRITE)
    self->n_changed += n_changed;
  for (guint i = 0; i < query->n_parameters; i++)
    {
      g_autoptr (PstValue) value = outputs[i];

      if (is_well && value != NULL)
        is_well = pst_sql_results_add (
          self->results, self->call->parameters->pdata[statement->first_parameter + i], "Variable",
          value, error);
    }
  return is_well;
}

static gboolean
send_statement (Run *self, const PstSqlStatement *statement, gboolean is_last_time, GError **error)
{
  PstQuery query = { statement->sql, statement->n_parameters };

  if (query.n_parameters > 0)
    query.parameters =
      (const PstValue *const *) self->call->values->pdata + statement->first_parameter;
  if (self->deadline_us != 0)
    watch_session (self, self->deadline_us);
  pst_task_log (self->task, PST_EVENT_EXECUTE_SQL_EXECUTING_QUERY, "%s",
                show_statement (self, statement));
  if (statement != self->query || !is_last_time)
    return execute (self, statement, &query, error);
  if (has_outputs (self, statement))
    return pst_fail (error, _ ("one statement cannot give both rows and output parameters"));
  return read_rows (self, &query, error);
}

static gboolean
run_statement (Run *self, guint index, gboolean is_last_time, GError **error)
{
  const PstSqlStatement *statement =
    &g_array_index (self->script->statements, PstSqlStatement, index);
  guint timeout_s = pst_settings_get_integer (self->settings, "TimeOut");
  const char *shown = show_statement (self, statement);
  g_autofree char *quoted = NULL;

  if (!is_late (self) && send_statement (self, statement, is_last_time, error))
    return TRUE;
  if (is_late (self))
    {
      g_clear_error (error);
      pst_fail (error,
                ngettext ("the task did not finish within %u second (TimeOut)",
                          "the task did not finish within %u seconds (TimeOut)", timeout_s),
                timeout_s);
    }
  quoted = pst_text_quote ((PstText){ shown, strlen (shown) });
  if (self->origin != NULL)
    g_prefix_error (error, _ ("statement %u, at line %u of %s, %s: "), index + 1, statement->line,
                    self->origin, quoted);
  else
    g_prefix_error (error, _ ("statement %u, at line %u of the SQL, %s: "), index + 1,
                    statement->line, quoted);
  return FALSE;
}

static gboolean
run_batches (Run *self, GError **error)
{
  for (guint i = 0; i < self->script->batches->len; i++)
    {
      const PstSqlBatch *batch = &g_array_index (self->script->batches, PstSqlBatch, i);

      for (guint n_left = batch->n_times; n_left > 0; n_left--)
        for (guint k = 0; k < batch->n_statements; k++)
          if (!run_statement (self, batch->first + k, n_left == 1, error))
            return FALSE;
    }
  return TRUE;
}

/* The last statement, unless that only ends a transaction. */
static gboolean
find_query (Run *self, GError **error)
{
  const GArray *statements = self->script->statements;

  for (guint i = statements->len; i-- > 0;)
    {
      self->query = &g_array_index (statements, PstSqlStatement, i);
      if (!(self->query->traits & CONTROL_TRAITS)
          || self->session->dialect == &pst_sql_server_dialect)
        break;
    }
  return self->query != NULL || pst_fail (error, _ ("the SQL holds no statement to give rows"));
}

static gboolean
add_row_count (const Run *self, GError **error)
{
  PstValue count = { pst_type_of (PST_TYPE_INT64), .datum.integer = (gint64) self->n_changed };

  return !pst_settings_is_set (self->settings, "RowCountVariable")
         || pst_sql_results_add (self->results, self->settings, "RowCountVariable", &count, error);
}

static gboolean
run_script (Run *self, GError **error)
{
  gint64 timeout_s = pst_settings_get_integer (self->settings, "TimeOut");
  gboolean is_well;

  if (pst_sql_results_want_rows (self->settings) && !find_query (self, error))
    return FALSE;
  if (self->script->statements->len == 0)
    pst_settings_report (self->settings, PST_SEVERITY_WARNING, NULL,
                         _ ("the SQL holds no statement"));
  if (timeout_s > 0)
    self->deadline_us = g_get_monotonic_time () + timeout_s * G_USEC_PER_SEC;
  is_well = run_batches (self, error);
  watch_session (self, 0);
  /* The session may serve another task. */
  if (!is_well && (self->script->traits & PST_SQL_BEGINS))
    pst_session_run (self->session, NULL, "ROLLBACK");
  return is_well && add_row_count (self, error);
}

gboolean
pst_sql_call_run (
  const PstSqlCall *self, PstTask *task, const char *sql, const char *origin, GError **error)
{
  Run run = { self, task, pst_task_get_settings (task), origin };
  g_autoptr (PstSqlResults) results = pst_sql_results_new (run.settings);
  g_autoptr (PstSqlScript) script = NULL;
  g_autofree char *followed = NULL;
  PstAccess access;

  run.results = results;
  pst_scope_expect_pieces (pst_settings_get_scope (run.settings), sql);
  run.is_secret =
    pst_secrets_occur_in (pst_settings_get_context (run.settings)->snapshot->secrets, sql)
    || pst_code_find_password (sql, &(gsize){ 0 }, &(gsize){ 0 });
  if (!find_access (&run, sql, &access, error)
      || (run.session = pst_task_get_session (task, &self->connection, access, error)) == NULL)
    return pst_connection_blame (&self->connection, NULL, error);
  if (self->connection.has_foreign_sql)
    sql = followed = pst_sql_follow_names (sql, run.session);
  run.script = script = pst_sql_call_split (self, run.session->dialect, sql, error);
  if (script == NULL || !run_script (&run, error))
    return FALSE;
  pst_sql_results_store (results);
  return TRUE;
}
