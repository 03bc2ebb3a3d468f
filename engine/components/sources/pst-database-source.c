#include "config.h"

#include "components/sources/pst-database-source.h"

#include "components/database/pst-exact-conversion.h"
#include "components/sources/pst-database-suggest.h"
#include "components/sources/pst-sort-claim.h"
#include "connections/pst-sql-text.h"
#include "database/pst-databases.h"
#include "dataflow/pst-share.h"
#include "package/pst-secret-parts.h"
#include "pst-error.h"

enum
{
  OUTPUT_MAIN,
  OUTPUT_ERROR,
};

/* Checks are numbered like the columns. */
typedef struct
{
  PstType type;
  guint field; /* among those of the described result */
  PstExactConversion conversion;
  gboolean is_always_read; /* its faults change which rows go on */
} Column;

typedef struct
{
  PstConnection connection;
  PstTableName table; /* without a name for a query */
  PstQuery query;
  PstReadOptions options;
  PstSettings **declared;
  PstQueryRewriter rewrite; /* nullable */
  gboolean is_inner;        /* part of another component, and so without an error output */
  guint n_columns;
  Column *columns;
  const PstDialect *dialect; /* these two are from the database */
  const PstTable *result;
} Config;

struct PstDatabaseSource
{
  const Config *config;
  PstReader *reader;
  PstTable result;    /* of the query that runs */
  guint8 *is_fetched; /* by its fields: whether to decode it */
  guint *owners;      /* by its fields: the column */
  guint origin;
  guint64 n_rows; /* claimed so far */
  char *remark;   /* the reader's, which is gone by the time that the flow succeeds */
};

typedef struct
{
  PstChunk chunk;
  guint64 first_row;
  PstBuffer *buffer;
  PstFaults faults;
  gsize next_row;
} Piece;

static const PstValue *
evaluate_parameter (PstBinder *binder, PstSettings *parameter)
{
  PstNames names = pst_settings_get_names (parameter);
  g_autoptr (GError) error = NULL;
  g_autoptr (PstExpression) expression = pst_scope_compile (
    pst_settings_get_scope (parameter), pst_settings_get_text (parameter, PST_TEXT_KEY), &names,
    (PstConventions){ NULL }, &error);
  PstValue *value = NULL;

  /* Describing a query takes only the types. */
  if (expression != NULL && !pst_settings_is_for_run (parameter))
    value = pst_value_new (pst_expression_get_type (expression), NULL);
  else if (expression != NULL)
    value = pst_expression_evaluate_value (expression, &error);
  if (value == NULL)
    pst_settings_report (parameter, PST_SEVERITY_ERROR, PST_TEXT_KEY, "%s", error->message);
  return pst_binder_own (binder, value, (GDestroyNotify) pst_value_free);
}

static gboolean
read_query (PstBinder *binder, Config *config)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  guint n_texts;
  PstSettings **texts = pst_binder_list_children (binder, "sql", &n_texts);
  PstSettings **parameters =
    pst_binder_list_children (binder, "parameter", &config->query.n_parameters);
  const PstValue **values = pst_binder_new (binder, const PstValue *, config->query.n_parameters);
  const char *command = pst_settings_get_text (settings, "SqlCommand");
  gboolean has_table = config->table.name != NULL || pst_settings_is_provisional (settings, "Table")
                       || pst_settings_is_provisional (settings, "TableName");
  gboolean has_command = command != NULL || pst_settings_is_provisional (settings, "SqlCommand");

  if (n_texts > 1 || has_table == (has_command || n_texts > 0))
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL,
                         _ ("it needs either a Table or one query, in <sql> or SqlCommand"));
  else if (has_table && parameters[0] != NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL,
                         _ ("only a query takes a <parameter>; write one instead of Table"));
  else if (!has_table && config->table.schema != NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Schema",
                         _ ("Schema goes with Table; a query names its own"));
  config->query.sql = pst_binder_follow_sql (
    binder, has_command || n_texts == 0 ? command : pst_settings_get_text (texts[0], PST_TEXT_KEY));
  for (guint i = 0; parameters[i] != NULL; i++)
    values[i] = evaluate_parameter (binder, parameters[i]);
  config->query.parameters = values;
  return pst_settings_is_valid (settings);
}

static gboolean
match_declared (PstBinder *binder, Config *config, GError **error)
{
  g_autoptr (GHashTable) fields = pst_table_index_columns (config->result);
  g_autofree gboolean *is_taken = g_new0 (gboolean, config->result->n_columns);

  for (guint i = 0; i < config->n_columns; i++)
    {
      gboolean is_renamed =
        !config->is_inner && pst_settings_is_set (config->declared[i], "source");
      const char *name =
        pst_settings_get_text (config->declared[i], is_renamed ? "source" : "name");
      Column *column = &config->columns[i];

      if (!pst_table_find_indexed_column (config->result, fields, name, &column->field, error))
        {
          (*error)->code = PST_ERROR_NO_COLUMN;
          return FALSE;
        }
      if (is_taken[column->field]++)
        return pst_fail (error, _ ("its column \"%s\" is declared twice"), name);
      pst_binder_own (binder, &column->conversion, (GDestroyNotify) pst_exact_conversion_clear);
      if (!pst_exact_conversion_init (&column->conversion,
                                      &config->result->columns[column->field].type, &column->type,
                                      error))
        {
          g_prefix_error (error, _ ("column \"%s\": "), name);
          return FALSE;
        }
    }
  return TRUE;
}

static gboolean
take_all_columns (PstBinder *binder, Config *config, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);

  config->n_columns = config->result->n_columns;
  config->columns = pst_binder_new (binder, Column, config->n_columns);
  for (guint i = 0; i < config->n_columns; i++)
    {
      const PstTableColumn *field = &config->result->columns[i];

      if (*field->name == '\0' || !g_hash_table_add (names, (gpointer) field->name))
        return pst_fail (error,
                         _ ("column %u of the query, \"%s\", needs a name of its own; give "
                            "it one with AS"),
                         i + 1, field->name);
      config->columns[i] = (Column){ field->type, i };
    }
  return TRUE;
}

static gboolean
rewrite_query (PstBinder *binder, PstSession *session, Config *config, GError **error)
{
  PstSourceDescription first = { config->dialect, config->result, config->query.sql };

  config->table = (PstTableName){ 0 };
  config->query.sql = pst_binder_own (binder, config->rewrite (binder, &first, error), g_free);
  if (config->query.sql == NULL)
    return FALSE;
  config->result =
    pst_session_describe_query (session, &config->query, pst_binder_get_arena (binder), error);
  return config->result != NULL;
}

static gboolean
describe (PstBinder *binder, PstSession *session, gpointer data, GError **error)
{
  Config *config = data;

  config->dialect = session->dialect;
  if (config->table.name != NULL)
    config->query.sql = pst_binder_own (
      binder, pst_sql_format (session->dialect, "SELECT * FROM %T", &config->table), g_free);
  if (pst_sql_changes_rows (session->dialect, config->query.sql))
    return pst_fail (error, _ ("the query changes rows, which a failed run could not undo; read "
                               "them with a SELECT, and change them with a Database Command"));
  config->result =
    pst_session_describe_query (session, &config->query, pst_binder_get_arena (binder), error);
  if (config->result == NULL)
    return FALSE;
  if (config->result->n_columns == 0)
    return pst_fail (error, _ ("the statement gives no rows; write a query"));
  if (config->rewrite != NULL && !rewrite_query (binder, session, config, error))
    return FALSE;
  return config->n_columns > 0 ? match_declared (binder, config, error)
                               : take_all_columns (binder, config, error);
}

static void
add_outputs (PstBinder *binder, Config *config)
{
  for (guint i = 0; i < config->n_columns; i++)
    {
      PstSettings *where = config->declared[0] != NULL ? config->declared[i] : NULL;
      const char *name =
        where != NULL ? pst_settings_get_text (where, "name") : config->result->columns[i].name;
      const PstColumn *column =
        pst_binder_make_column (binder, where, name, &config->columns[i].type);

      pst_binder_append (binder, OUTPUT_MAIN, column);
      if (!config->is_inner)
        pst_binder_append (binder, OUTPUT_ERROR, column);
      config->columns[i].is_always_read =
        pst_binder_check_is_handled (binder, pst_binder_add_check (binder, where, name));
    }
}

static void
read_options (PstBinder *binder, Config *config)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  const PstDialect *dialect = config->connection.dialect;

  config->options.allows_changes = pst_settings_get_integer (settings, "AllowChanges") != 0;
  config->options.n_sessions =
    config->is_inner ? 1 : pst_settings_get_integer (settings, "Sessions");
  if (config->options.n_sessions > 1 && dialect != NULL && dialect->scan == NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Sessions",
                         _ ("%s cannot share a snapshot between sessions"), dialect->title);
}

/* Whoever rewrites the query only compares with its rows, so validation can go on past it. */
static gboolean
can_go_without_columns (PstBinder *binder, Config *config)
{
  const PstSettings *settings = pst_binder_get_settings (binder);

  config->n_columns = 0;
  return config->rewrite != NULL && !pst_settings_is_for_run (settings)
         && pst_settings_is_valid (settings);
}

static gconstpointer
bind_query (PstBinder *binder, gboolean is_inner, PstQueryRewriter rewrite)
{
  Config *config = pst_binder_new (binder, Config, 1);
  guint n_declared = 0;

  config->is_inner = is_inner;
  config->rewrite = rewrite;
  config->connection = pst_binder_get_connection (binder);
  config->table = pst_binder_read_table_name (binder);
  read_options (binder, config);
  config->declared = pst_binder_list_children (
    binder, is_inner ? pst_reference_column_info.tag : "column", &n_declared);
  config->n_columns = n_declared;
  config->columns = pst_binder_new (binder, Column, n_declared);
  for (guint i = 0; i < n_declared; i++)
    config->columns[i].type = pst_settings_get_type (config->declared[i], "type");
  if (!read_query (binder, config)
      || (!is_inner && !pst_sort_claim_bind (binder, OUTPUT_MAIN, config->declared, n_declared)))
    return NULL;
  if (!pst_binder_inspect_database (binder,
                                    (const char *const[]){ "Table", "Schema", "SqlCommand", NULL },
                                    FALSE, describe, config)
      && n_declared == 0 && !can_go_without_columns (binder, config))
    return NULL;
  add_outputs (binder, config);
  return config;
}

static gconstpointer
bind_source (PstBinder *binder)
{
  return bind_query (binder, FALSE, NULL);
}

static gconstpointer
bind_inner_source (PstBinder *binder)
{
  return bind_query (binder, TRUE, NULL);
}

/* A query gives all its fields, and of a table only those in use are asked for. */
static void
choose_fields (PstCall *call)
{
  const Config *config = call->config;
  PstDatabaseSource *shared = call->shared;
  PstTable *result = &shared->result;
  const guint8 *needs = pst_call_get_output_needs (call, OUTPUT_MAIN);
  const guint8 *error_needs =
    config->is_inner ? needs : pst_call_get_output_needs (call, OUTPUT_ERROR);
  guint n_fields = config->result->n_columns;
  gboolean is_table = config->table.name != NULL;

  *result = (PstTable){ config->table, is_table ? 0 : n_fields,
                        pst_arena_new (call->arena, PstTableColumn, n_fields) };
  memcpy (result->columns, config->result->columns, n_fields * sizeof (PstTableColumn));
  shared->is_fetched = pst_arena_new0 (call->arena, guint8, n_fields);
  shared->owners = pst_arena_new0 (call->arena, guint, n_fields);
  for (guint i = 0; i < config->n_columns; i++)
    if (needs[i] || error_needs[i] || config->columns[i].is_always_read)
      {
        guint field = is_table ? result->n_columns++ : config->columns[i].field;

        result->columns[field] = config->result->columns[config->columns[i].field];
        shared->is_fetched[field] = TRUE;
        shared->owners[field] = i;
      }
  /* The rows must still be counted. */
  result->n_columns = MAX (result->n_columns, 1);
}

static const char *
spell_select (const Config *config, const PstTable *result, const PstShare *share, PstArena *arena)
{
  const char **names = pst_arena_new0 (arena, const char *, result->n_columns + 1);
  g_autofree char *sql = NULL;

  for (guint i = 0; i < result->n_columns; i++)
    names[i] = result->columns[i].name;
  if (share == NULL)
    sql = pst_sql_format (config->dialect, "SELECT %L FROM %T", names, &config->table);
  else if (config->table.name != NULL)
    sql = pst_sql_format (config->dialect, "SELECT %L FROM %s", names, share->rows);
  else
    sql = g_strconcat ("SELECT * FROM ", share->rows, NULL);
  return pst_arena_copy (arena, sql, strlen (sql));
}

static gboolean
open_source (PstCall *call)
{
  const Config *config = call->config;
  PstDatabaseSource *shared = call->shared;
  const PstShare *share = pst_call_get_share (call);
  PstQuery query =
    share != NULL ? (PstQuery){ NULL, share->n_parameters, share->parameters } : config->query;
  PstChannel *channel =
    pst_databases_get_channel (pst_call_get_databases (call), &config->connection, &call->error);

  if (channel == NULL)
    return FALSE;
  shared->config = config;
  choose_fields (call);
  if (config->table.name != NULL || share != NULL)
    query.sql = spell_select (config, &shared->result, share, call->arena);
  shared->n_rows = share != NULL ? share->n_rows_before : 0;
  shared->origin =
    pst_call_add_origin (call, config->table.name != NULL ? config->table.name : _ ("the query"));
  shared->reader =
    pst_reader_new (call, &config->connection, &query, &shared->result, config->options);
  pst_channel_add_reader (channel, shared->reader);
  return TRUE;
}

static PstOutcome
claim (PstCall *call)
{
  PstDatabaseSource *shared = call->shared;
  Piece *piece = call->piece;
  PstOutcome outcome = pst_reader_claim (shared->reader, call, &piece->chunk);

  if (outcome == PST_OUTCOME_END && shared->remark == NULL)
    shared->remark = pst_reader_steal_remark (shared->reader);
  piece->first_row = shared->n_rows;
  shared->n_rows += piece->chunk.n_rows;
  return outcome;
}

static gboolean
report_sessions (PstCall *call)
{
  const PstDatabaseSource *shared = call->shared;

  if (shared->remark != NULL && shared->config->options.n_sessions > 1)
    pst_settings_report (pst_call_get_settings (call), PST_SEVERITY_NOTE, "Sessions",
                         _ ("it read with fewer Sessions: %s"), shared->remark);
  return TRUE;
}

static void
close_source (PstCall *call)
{
  g_free (((PstDatabaseSource *) call->shared)->remark);
}

PstSourceDescription
pst_database_source_describe (gconstpointer config,
                              PstConnection *connection,
                              PstQuery *query,
                              PstTableName *table)
{
  const Config *self = config;

  *connection = self->connection;
  *query = self->query;
  *table = self->table;
  return (PstSourceDescription){ self->dialect, self->result, self->query.sql };
}

PstReader *
pst_database_source_get_reader (const PstDatabaseSource *self)
{
  return self->reader;
}

PstBuffer *
pst_database_source_decode (const PstDatabaseSource *self,
                            const PstChunk *chunk,
                            PstRegion *region,
                            PstFaults *faults)
{
  PstArena *arena = pst_region_get_arena (region);
  PstVector *fields = pst_arena_new0 (arena, PstVector, self->result.n_columns);
  PstBuffer *buffer = pst_buffer_new (region, self->config->n_columns, chunk->n_rows);

  *faults = PST_FAULTS_INIT (arena);
  pst_reader_decode (self->reader, chunk, self->is_fetched, arena, fields, faults);
  for (gsize i = 0; i < faults->n_items; i++)
    faults->items[i].subject = self->owners[faults->items[i].subject];

  for (guint field = 0; field < self->result.n_columns; field++)
    if (self->is_fetched[field])
      {
        guint column = faults->subject = self->owners[field];

        buffer->columns[column] = pst_exact_conversion_apply (
          &self->config->columns[column].conversion, &fields[field], chunk->n_rows, arena, faults);
      }
  return buffer;
}

static gboolean
decode (PstCall *call)
{
  const PstDatabaseSource *shared = call->shared;
  Piece *piece = call->piece;
  guint64 *positions = pst_arena_new (call->arena, guint64, piece->chunk.n_rows);

  for (gsize row = 0; row < piece->chunk.n_rows; row++)
    positions[row] = PST_POSITION (shared->origin, piece->first_row + row + 1);
  piece->buffer = pst_database_source_decode (shared, &piece->chunk, call->region, &piece->faults);
  piece->buffer->positions = positions;
  return TRUE;
}

/* A chunk is one buffer, unless the limit on rows was lowered after it was fetched. */
static PstOutcome
produce (PstCall *call)
{
  Piece *piece = call->piece;
  gsize first = piece->next_row;
  gsize n_rows = MIN (call->max_rows, piece->buffer->n_rows - first);
  const PstBuffer *buffer = pst_buffer_rerank (call->region, piece->buffer, first, n_rows);
  PstFaults faults = { .items = pst_arena_new (call->arena, PstFault, piece->faults.n_items) };

  for (gsize i = 0; i < piece->faults.n_items; i++)
    {
      PstFault fault = piece->faults.items[i];

      if (fault.row < first || (fault.row -= (guint32) first) >= n_rows)
        continue;
      faults.items[faults.n_items++] = fault;
    }
  pst_call_count (call, PST_COUNT_IN, n_rows);
  pst_call_emit_kept (call, OUTPUT_MAIN, buffer, pst_call_settle (call, &faults, buffer));
  piece->next_row += n_rows;
  return piece->next_row < piece->buffer->n_rows ? PST_OUTCOME_MORE : PST_OUTCOME_DONE;
}

#define SOURCE_MEMBERS                                                                             \
  .shared_size = sizeof (PstDatabaseSource), .piece_size = sizeof (Piece), .open = open_source,    \
  .succeed = report_sessions, .close = close_source, .claim = claim, .prepare = decode,            \
  .produce = produce

static const PstOperatorClass operator_class = { SOURCE_MEMBERS, .bind = bind_source };
static const PstOperatorClass inner_class = { SOURCE_MEMBERS, .bind = bind_inner_source };

gconstpointer
pst_database_source_bind_inner (PstBinder *binder, PstQueryRewriter rewrite)
{
  pst_binder_set_operator (binder, &inner_class);
  return bind_query (binder, TRUE, rewrite);
}

/* The fields of the result in the order of the columns. */
static const PstTable *
list_fields (PstBinder *binder, const Config *config)
{
  PstTable *fields = pst_binder_new (binder, PstTable, 1);

  if (config->result == NULL || config->result->n_columns == 0)
    return NULL;
  *fields = (PstTable){ config->table, config->n_columns,
                        pst_binder_new (binder, PstTableColumn, config->n_columns) };
  for (guint i = 0; i < config->n_columns; i++)
    fields->columns[i] = config->result->columns[config->columns[i].field];
  return fields;
}

const PstElementInfo pst_reference_column_info = {
  "reference-column",
  N_ ("Reference Columns"),
  N_ ("A column of the table, query or cache file, which validation then knows without them. With "
      "none declared, all are known when it runs."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Name"), N_ ("Its name in the reference"),
      .flags = PST_PROPERTY_REQUIRED },
    { "type", PST_PROPERTY_TYPE, N_ ("Type"),
      N_ ("What a database's values are converted to, exactly or not at all"), "string" },
    { NULL },
  },
};

gboolean
pst_binder_add_database_source (PstBinder *binder, PstSourceDescription *description)
{
  const Config *config = pst_binder_add_source (binder, &inner_class);

  if (config != NULL)
    *description =
      (PstSourceDescription){ config->dialect, list_fields (binder, config), config->query.sql };
  return config != NULL;
}

const PstElementInfo pst_query_info = {
  "sql",
  N_ ("Query"),
  N_ ("The query to run instead of reading a Table."),
  (const PstPropertyInfo[]){
    { PST_TEXT_KEY, PST_PROPERTY_SQL, N_ ("SQL"), N_ ("One statement, with ? for each parameter"),
      .flags = PST_PROPERTY_REQUIRED },
    { NULL },
  },
};

const PstElementInfo pst_query_parameter_info = {
  "parameter",
  N_ ("Parameters"),
  N_ ("The value for the query's next question mark."),
  (const PstPropertyInfo[]){
    { PST_TEXT_KEY, PST_PROPERTY_EXPRESSION, N_ ("Expression"),
      N_ ("Computed from parameters and variables when the task starts"),
      .flags = PST_PROPERTY_REQUIRED, .hint = PST_HINT_NO_COLUMNS },
    { NULL },
  },
};

static const PstElementInfo column_info = {
  "column",
  N_ ("Columns"),
  N_ ("A column to read, which validation then knows without the database. With none declared, "
      "every column is read, with the database's type."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Name"), N_ ("Its name in the data flow"),
      .flags = PST_PROPERTY_REQUIRED },
    { "type", PST_PROPERTY_TYPE, N_ ("Type"),
      N_ ("What its values are converted to, exactly or not at all"), "string" },
    { "source", PST_PROPERTY_TEXT, N_ ("Source"),
      N_ ("Its name in the table or the query, if that differs"), .flags = PST_PROPERTY_ADVANCED },
    PST_CHILD_DISPOSITION_PROPERTIES,
    PST_COLUMN_SORT_CLAIM_PROPERTIES,
    { NULL },
  },
};

static const PstPropertyInfo properties[] = {
  PST_DATABASE_CONNECTION_PROPERTY,
  PST_QUERY_PROPERTIES,
  { "Sessions", PST_PROPERTY_INTEGER, N_ ("Sessions"),
    N_ ("How many sessions read a whole PostgreSQL table at once; 0 chooses by its size"), "0",
    PST_PROPERTY_ADVANCED, 0, 64 },
  { "ShardKey", PST_PROPERTY_TEXT, N_ ("Shard key"),
    N_ ("The column by whose ranges a job in shards divides the rows; best the primary key"),
    .flags = PST_PROPERTY_ADVANCED },
  PST_DISPOSITION_PROPERTIES,
  PST_SORT_CLAIM_PROPERTIES,
  { NULL },
};

const PstComponentInfo pst_database_source_info = {
  { "database-source", N_ ("Database Source"), N_ ("Reads a table, a view or a query."), properties,
    (const PstElementInfo *const[]){ &pst_query_info, &pst_query_parameter_info, &column_info,
                                     NULL } },
  PST_CATEGORY_SOURCE,
  "pst-database-source-symbolic",
  N_ ("sql select table view query extract sqlite postgresql odbc server mariadb mysql ole db"),
  .outputs = pst_output_and_error,
  .operator_class = &operator_class,
  .suggest = pst_database_suggest,
};
