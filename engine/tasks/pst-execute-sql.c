#include "config.h"

#include "components/database/pst-database-binding.h"
#include "components/destinations/pst-recordset-destination.h"
#include "formats/pst-text-input.h"
#include "package/pst-path-connection.h"
#include "pst-strings.h"
#include "tasks/pst-sql-results.h"
#include "tasks/pst-sql-run.h"
#include "tasks/pst-task-work.h"

#define READ_BYTES ((gsize) 64 << 10)
#define MAX_SCRIPT_MIB 256

static const PstElementInfo sql_info = {
  "sql",
  N_ ("SQL"),
  N_ ("The statements to run."),
  (const PstPropertyInfo[]){
    { PST_TEXT_KEY, PST_PROPERTY_SQL, N_ ("SQL"),
      N_ ("Statements with semicolons or GO lines between, and ? for each parameter"),
      .flags = PST_PROPERTY_REQUIRED },
    { NULL },
  },
};

static const PstElementInfo parameter_info = {
  "parameter",
  N_ ("Parameters"),
  N_ ("Stands for the next question mark: an expression gives its value, and on ODBC a Variable "
      "takes an output or a return code."),
  (const PstPropertyInfo[]){
    { PST_TEXT_KEY, PST_PROPERTY_EXPRESSION, N_ ("Expression"),
      N_ ("Computed from parameters and variables when the task starts") },
    { "Variable", PST_PROPERTY_VARIABLE, N_ ("Output variable"),
      N_ ("Takes what a procedure leaves in the parameter"), .flags = PST_PROPERTY_ADVANCED },
    { NULL },
  },
};

static gboolean
is_given (const PstSettings *settings, const char *key)
{
  return pst_settings_is_set (settings, key) || pst_settings_is_provisional (settings, key);
}

static guint
count_sql_children (const PstSettings *settings, const char **text)
{
  guint n_children = 0;

  for (guint i = 0; i < pst_settings_get_n_children (settings); i++)
    if (pst_settings_get_info (pst_settings_get_child (settings, i)) == &sql_info)
      {
        *text = pst_settings_get_text (pst_settings_get_child (settings, i), PST_TEXT_KEY);
        n_children++;
      }
  return n_children;
}

/* NULL when it comes from a file or a variable, or is not known yet. */
static const char *
get_written_sql (const PstSettings *settings)
{
  const char *text = NULL;

  if (pst_settings_is_provisional (settings, "SqlCommand"))
    return NULL;
  count_sql_children (settings, &text);
  return pst_settings_get_text (settings, "SqlCommand") ?: text;
}

static void
check_sources (PstSettings *settings)
{
  const char *text = NULL;
  guint n_written =
    count_sql_children (settings, &text) ?: (guint) is_given (settings, "SqlCommand");
  g_autoptr (GError) error = NULL;

  if (n_written + is_given (settings, "SqlFile") + is_given (settings, "SqlVariable") != 1)
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL,
                         _ ("it needs its SQL from one place: an <sql>, SqlFile or SqlVariable"));
  if (pst_settings_is_set (settings, "SqlVariable")
      && pst_settings_get_variable_type (settings, "SqlVariable").kind != PST_TYPE_STRING)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "SqlVariable",
                         _ ("the variable must be a string"));
  if (!pst_encoding_check (pst_settings_get_text (settings, "Encoding"), &error))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Encoding", "%s", error->message);
}

static PstValue *
evaluate_parameter (PstSettings *parameter, const char *text)
{
  PstType type = pst_type_of (PST_TYPE_STRING);
  g_autoptr (GError) error = NULL;
  gboolean is_provisional = FALSE;
  PstValue *value = NULL;

  if (text != NULL)
    value =
      pst_scope_evaluate (pst_settings_get_scope (parameter), text, NULL, &is_provisional, &error);
  else if (pst_settings_is_set (parameter, "Variable"))
    type = pst_settings_get_variable_type (parameter, "Variable");
  else if (pst_settings_is_valid (parameter) && !is_given (parameter, "Variable"))
    pst_fail (&error, _ ("a <parameter> needs an expression, or for an output a Variable"));
  if (error != NULL && (!is_provisional || pst_settings_is_for_run (parameter)))
    pst_settings_report (parameter, PST_SEVERITY_ERROR, PST_TEXT_KEY, "%s", error->message);
  return value != NULL ? value : pst_value_new (&type, NULL);
}

static void
bind_parameter (PstSqlCall *self, PstSettings *parameter)
{
  const char *text = pst_settings_get_text (parameter, PST_TEXT_KEY);
  PstDirection *direction = &self->directions[self->parameters->len];

  g_ptr_array_add (self->parameters, parameter);
  g_ptr_array_add (self->values, evaluate_parameter (parameter, text));
  if (!pst_settings_is_set (parameter, "Variable"))
    return;
  *direction = text != NULL ? PST_DIRECTION_BOTH : PST_DIRECTION_OUTPUT;
  if (self->connection.driver != NULL && self->connection.driver != &pst_odbc_driver)
    pst_settings_report (parameter, PST_SEVERITY_ERROR, "Variable",
                         _ ("only ODBC has output parameters; here a procedure's outputs come as a "
                            "row, for a <result>"));
}

static PstConnection
get_connection (const PstSettings *settings)
{
  const PstSettings *connection = pst_settings_get_connection (settings, "Connection");

  return connection != NULL && pst_settings_is_valid (connection)
           ? pst_connection_from_settings (connection)
           : (PstConnection){ 0 };
}

static gpointer
bind_task (PstSettings *settings)
{
  PstSqlCall *self = g_new0 (PstSqlCall, 1);
  const char *sql = get_written_sql (settings);
  g_autoptr (PstSqlScript) script = NULL;
  g_autoptr (GError) error = NULL;

  self->connection = get_connection (settings);
  self->parameters = g_ptr_array_new ();
  self->values = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_value_free);
  self->directions = g_new0 (PstDirection, pst_settings_get_n_children (settings));
  if (pst_settings_is_valid (settings))
    check_sources (settings);
  for (guint i = 0; i < pst_settings_get_n_children (settings); i++)
    if (pst_settings_get_info (pst_settings_get_child (settings, i)) == &parameter_info)
      bind_parameter (self, pst_settings_get_child (settings, i));
  if (sql != NULL && self->connection.dialect != NULL && !pst_settings_is_for_run (settings))
    script = pst_sql_call_split (self, self->connection.dialect, sql, &error);
  if (error != NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL, "%s", error->message);
  return self;
}

static void
free_config (gpointer data)
{
  PstSqlCall *self = data;

  g_ptr_array_unref (self->parameters);
  g_ptr_array_unref (self->values);
  g_free (self->directions);
  g_free (self);
}

static gboolean
is_undoable_with (const PstSettings *settings)
{
  const PstDialect *dialect = get_connection (settings).dialect;
  const char *sql = get_written_sql (settings);
  g_autoptr (PstSqlScript) script =
    sql != NULL && dialect != NULL ? pst_sql_script_new (dialect, sql, FALSE, NULL) : NULL;

  /* What is not known yet is refused when it asks for its session. */
  return !pst_settings_get_integer (settings, "AutoCommit")
         && (script == NULL || pst_sql_script_is_guarded (script));
}

/* On a server, a function in a query may write. */
static gboolean
only_reads (const PstSettings *settings)
{
  const PstDialect *dialect = get_connection (settings).dialect;
  const char *sql = get_written_sql (settings);
  g_autoptr (PstSqlScript) script = sql != NULL && dialect == &pst_sqlite_dialect
                                      ? pst_sql_script_new (dialect, sql, FALSE, NULL)
                                      : NULL;

  return script != NULL && !(script->traits & PST_SQL_MAY_WRITE);
}

static gboolean
read_text (PstTextInput *input, GString *text, GError **error)
{
  g_autofree char *block = g_malloc (READ_BYTES);
  gssize size;

  do
    {
      size = pst_text_input_read (input, text->len, block, READ_BYTES, error);
      if (size < 0)
        return FALSE;
      g_string_append_len (text, block, size);
      if (text->len > (gsize) MAX_SCRIPT_MIB << 20)
        return pst_fail (error, _ ("the script is larger than %d MiB; split it"), MAX_SCRIPT_MIB);
    }
  while ((gsize) size == READ_BYTES);
  return TRUE;
}

static gboolean
run_file (PstTask *task, const char *path, GError **error)
{
  const char *encoding = pst_settings_get_text (pst_task_get_settings (task), "Encoding");
  g_autofree char *located = pst_task_locate_input (task, path, error);
  g_autofree char *shown = g_filename_display_name (path);
  g_autoptr (PstTextInput) input =
    located != NULL
      ? pst_text_input_open (located, encoding, pst_task_get_cancellable (task), error)
      : NULL;
  g_autoptr (GString) text = g_string_new (NULL);

  if (input == NULL || !read_text (input, text, error))
    return FALSE;
  if (!g_utf8_validate_len (text->str, text->len, NULL))
    return pst_fail (error, _ ("%s is not text in %s; set Encoding"), shown, encoding);
  if (g_str_has_prefix (text->str, PST_BYTE_ORDER_MARK))
    g_string_erase (text, 0, strlen (PST_BYTE_ORDER_MARK));
  /* With old Mac line ends, the first comment would swallow the rest. */
  if (strchr (text->str, '\n') == NULL)
    g_strdelimit (text->str, "\r", '\n');
  return pst_sql_call_run (pst_task_get_config (task), task, text->str, shown, error);
}

static gboolean
run_variable (PstTask *task, const char *name, GError **error)
{
  g_autoptr (PstValue) value =
    pst_scope_read (pst_settings_get_scope (pst_task_get_settings (task)), name, error);

  if (value == NULL)
    return FALSE;
  if (value->is_null || strlen (value->datum.text.data) != value->datum.text.size)
    return pst_fail (error, _ ("the variable %s is NULL, or holds a NUL character"), name);
  return pst_sql_call_run (pst_task_get_config (task), task, value->datum.text.data, NULL, error);
}

static gboolean
execute (PstTask *task, GError **error)
{
  const PstSettings *settings = pst_task_get_settings (task);

  if (pst_settings_is_set (settings, "SqlFile"))
    return run_file (task, pst_settings_get_text (settings, "SqlFile"), error);
  if (pst_settings_is_set (settings, "SqlVariable"))
    return run_variable (task, pst_settings_get_text (settings, "SqlVariable"), error);
  return pst_sql_call_run (pst_task_get_config (task), task, get_written_sql (settings), NULL,
                           error);
}

static const PstPropertyInfo properties[] = {
  PST_TASK_NAME_PROPERTY,
  PST_DATABASE_CONNECTION_PROPERTY,
  { "SqlFile", PST_PROPERTY_INPUT_FILE, N_ ("SQL file"), N_ ("A script to run instead of <sql>"),
    .flags = PST_PROPERTY_PART },
  PST_PATH_CONNECTION_PROPERTY ("SqlFile", N_ ("File connection")),
  { "Encoding", PST_PROPERTY_TEXT, N_ ("Encoding"), N_ ("How that file stores text"), "UTF-8",
    PST_PROPERTY_ADVANCED },
  { "SqlVariable", PST_PROPERTY_VARIABLE, N_ ("SQL variable"),
    N_ ("A variable or parameter that holds the script"),
    .flags = PST_PROPERTY_ONLY_READ | PST_PROPERTY_ADVANCED },
  { "SqlCommand", PST_PROPERTY_TEXT, N_ ("Computed SQL"),
    N_ ("Replaces the script in <sql>, for <bind> and --set to give"),
    .flags = PST_PROPERTY_ADVANCED },
  { "TimeOut", PST_PROPERTY_INTEGER, N_ ("Time limit"),
    N_ ("The seconds that the whole script may take; 0 is no limit"), "0", PST_PROPERTY_ADVANCED, 0,
    G_MAXINT32 },
  { "AutoCommit", PST_PROPERTY_BOOLEAN, N_ ("Commit each statement"),
    N_ ("Runs the script without a transaction around it, as a procedure that commits needs"),
    "false", PST_PROPERTY_ADVANCED },
  { "Recordset", PST_PROPERTY_RECORDSET, N_ ("Recordset"),
    N_ ("Takes all the rows of the last statement"), .group = N_ ("Results") },
  { "RowCountVariable", PST_PROPERTY_VARIABLE, N_ ("Changed rows"),
    N_ ("Takes the number of rows that the statements inserted, updated or deleted") },
  { "OnNoRow", PST_PROPERTY_CHOICE, N_ ("On no row"),
    N_ ("When a <result> gets no row: fail, keep the variables as they are, or make them NULL"),
    "fail", PST_PROPERTY_ADVANCED,
    .choices = (const char *const[]){ "fail", "keep", "null", NULL } },
  { "OnSeveralRows", PST_PROPERTY_CHOICE, N_ ("On several rows"),
    N_ ("When a <result> gets several rows: fail, or take the first"), "fail",
    PST_PROPERTY_ADVANCED, .choices = (const char *const[]){ "fail", "first", NULL } },
  PST_RECORDSET_LIMIT_PROPERTY,
  PST_TASK_PROPERTIES,
  { NULL },
};

const PstTaskInfo pst_execute_sql_info = {
  { "execute-sql", N_ ("Execute SQL"), N_ ("Runs SQL statements, and keeps what they return."),
    properties,
    (const PstElementInfo *const[]){ &sql_info, &parameter_info, &pst_sql_result_info, NULL } },
  &(const PstTaskClass){ bind_task, free_config, execute, .is_undoable_with = is_undoable_with,
                         .only_reads = only_reads },
  PST_TASK_HEADING_DATA,
  N_ ("query statement script procedure truncate create table database"),
};
