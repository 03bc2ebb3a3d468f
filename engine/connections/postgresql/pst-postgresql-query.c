/* Statements and reading. A query without parameters comes as a binary COPY, any other row by row
 * in the same encoding, so memory does not grow with the result. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <poll.h>

#include "connections/postgresql/pst-postgresql-private.h"
#include "connections/pst-sql-text.h"

#define BINARY_FORMAT 1
#define NAP_US 200
/* While a worker is busy with a larger chunk, the socket can fill up and stall the server. */
#define MAX_CHUNK_BYTES ((gsize) 256 << 10)

typedef struct
{
  PstCursor parent;
  gboolean is_copy;
  gboolean is_at_end;
  gboolean is_in_transaction; /* somebody else's */
  gboolean has_own_transaction;

  gsize header_size; /* still to be skipped */
  gsize last_chunk_size;
} Cursor;

/* A query as libpq takes it. */
typedef struct
{
  char *sql;
  PstPgParameters parameters;
  PstArena arena;
} Request;

static void
request_clear (Request *self)
{
  g_free (self->sql);
  pst_pg_parameters_clear (&self->parameters);
  pst_arena_clear (&self->arena);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Request, request_clear)

static gboolean
fail_statement (GError **error, const char *message)
{
  g_set_error_literal (error, PST_DATABASE_ERROR, PST_DATABASE_ERROR_STATEMENT, message);
  return FALSE;
}

/* Without parameters, ? is left to be jsonb's operator. With them, that is written ??. */
char *
pst_pg_number_marks (const char *sql, guint n_parameters, GError **error)
{
  const PstDialect *dialect = &pst_postgresql_dialect;
  g_autoptr (GString) numbered = g_string_new (NULL);
  guint n_marks = 0;

  for (const char *mark; n_parameters > 0 && *(mark = pst_sql_find_mark (dialect, sql, '?')) != 0;)
    {
      g_string_append_len (numbered, sql, mark - sql);
      if (mark[1] == '?')
        g_string_append_c (numbered, *mark++);
      else
        g_string_append_printf (numbered, " $%u ", ++n_marks);
      sql = mark + 1;
    }
  if (n_marks != n_parameters)
    {
      pst_sql_fail_marks (n_marks, n_parameters, error);
      return NULL;
    }

  const char *end = pst_sql_find_mark (dialect, sql, ';'), *rest = end;

  while (*rest == ';')
    rest = pst_sql_skip_blanks (dialect, rest + 1);
  g_string_append_len (numbered, sql, *rest == '\0' ? end - sql : -1);
  return g_string_free (g_steal_pointer (&numbered), FALSE);
}

static gboolean
request_init (Request *self, const PstQuery *query, GError **error)
{
  guint count = query->n_parameters;
  PstPgField *fields = pst_arena_new (&self->arena, PstPgField, count + 1);
  PstVector *vectors = pst_arena_new (&self->arena, PstVector, count + 1);
  PstFaults faults = PST_FAULTS_INIT (&self->arena);

  for (guint i = 0; i < count; i++)
    {
      const PstValue *value = query->parameters[i];

      fields[i] = pst_pg_choose_field (&value->type, NULL);
      vectors[i] = pst_vector_new (&self->arena, pst_type_get_storage (&value->type), 1);
      pst_vector_set (&vectors[i], &value->type, 0, value->datum);
      if (value->is_null)
        pst_vector_set_null (&vectors[i], &self->arena, 1, 0);
    }

  const PstPgRows *row =
    pst_pg_encode_rows (fields, count, FALSE, vectors, 1, &self->arena, &faults);

  if (faults.n_items > 0)
    return fail_statement (error, faults.items[0].reason);
  pst_pg_parameters_init (&self->parameters, fields, count);
  pst_pg_parameters_fill (&self->parameters, row->data);
  return (self->sql = pst_pg_number_marks (query->sql, count, error)) != NULL;
}

static gboolean
request_send (const Request *self, PGconn *connection, const char *sql, int result_format)
{
  const PstPgParameters *parameters = &self->parameters;

  return pst_pq.PQsendQueryParams (connection, sql, parameters->count, parameters->oids,
                                   parameters->values, parameters->sizes, parameters->formats,
                                   result_format)
         && pst_pq.PQsetSingleRowMode (connection);
}

static gboolean
starts_with (const char *sql, const char *const *words)
{
  sql = pst_sql_skip_blanks (&pst_postgresql_dialect, sql);
  for (gsize i = 0; words[i] != NULL; i++)
    if (g_ascii_strncasecmp (sql, words[i], strlen (words[i])) == 0)
      return TRUE;
  return FALSE;
}

/* A COPY that a user wrote has nobody to talk to. */
static gboolean
refuse_copy (PstSession *session, ExecStatusType status, GError **error)
{
  PGconn *connection = pst_pg_get_connection (session);
  char *data;

  if (status == PGRES_COPY_IN)
    pst_pq.PQputCopyEnd (connection, "no data");
  else
    for (int size; (size = pst_pq.PQgetCopyData (connection, &data, TRUE)) >= 0;)
      if (size > 0)
        pst_pq.PQfreemem (data);
      else if (!pst_pg_wait (session, error))
        return FALSE;
  pst_pq.PQclear (pst_pg_collect (session, TRUE, NULL));
  return fail_statement (error, _ ("COPY FROM STDIN and COPY TO STDOUT cannot be run here. Use a "
                                   "Database Source or a Database Destination"));
}

static gboolean
hold_back (PstPgSession *self, const char *sql)
{
  const PstDialect *dialect = self->parent.dialect;

  if (pst_pq.PQtransactionStatus (self->connection) == PQTRANS_IDLE)
    return FALSE;
  if (g_str_equal (sql, dialect->savepoint))
    self->n_savepoints++;
  else if (g_str_equal (sql, dialect->release_savepoint))
    self->n_savepoints--;
  else if (!g_str_equal (sql, dialect->rollback_to_savepoint))
    return FALSE;
  g_string_append_c (g_string_append (self->held_sql, sql), ';');
  return TRUE;
}

gboolean
pst_pg_execute (PstSession *session, const PstQuery *query, guint64 *n_changed, GError **error)
{
  PstPgSession *self = (PstPgSession *) session;
  g_auto (Request) request = { 0 };

  if (n_changed == NULL && hold_back (self, query->sql))
    return TRUE;
  if (!request_init (&request, query, error) || !pst_pg_run (session, "", error))
    return FALSE;

  g_autoptr (PGresult) result =
    pst_pg_finish (session, request_send (&request, self->connection, request.sql, 0), error);

  if (result == NULL)
    return FALSE;

  ExecStatusType status = pst_pq.PQresultStatus (result);
  const char *command = pst_pq.PQcmdStatus (result);

  if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT)
    return refuse_copy (session, status, error);

  /* In a transaction that has failed, these two roll back and report success. */
  if (g_str_equal (command, "ROLLBACK")
      && starts_with (request.sql, (const char *[]){ "COMMIT", "PREPARE", NULL }))
    return fail_statement (error, _ ("The transaction was rolled back after an earlier error"));
  if (g_str_equal (command, "SAVEPOINT"))
    self->n_savepoints++;
  else if (g_str_equal (command, "RELEASE"))
    self->n_savepoints--;
  else if (g_str_equal (command, "BEGIN"))
    self->n_savepoints = 0;
  if (n_changed != NULL)
    *n_changed = pst_pg_count_changed (result);
  return TRUE;
}

guint64
pst_pg_count_changed (PGresult *result)
{
  return g_str_has_prefix (pst_pq.PQcmdStatus (result), "SELECT")
           ? 0
           : g_ascii_strtoull (pst_pq.PQcmdTuples (result), NULL, 10);
}

static PstTable *
describe (PstSession *session, const Request *request, PstArena *arena, GError **error)
{
  PGconn *connection = pst_pg_get_connection (session);

  if (!pst_pg_run (session, "", error))
    return NULL;

  g_autoptr (PGresult) prepared =
    pst_pg_finish (session,
                   pst_pq.PQsendPrepare (connection, "", request->sql, request->parameters.count,
                                         request->parameters.oids),
                   error);

  if (prepared == NULL)
    return NULL;

  g_autoptr (PGresult) result =
    pst_pg_finish (session, pst_pq.PQsendDescribePrepared (connection, ""), error);

  if (result == NULL)
    return NULL;

  PstTable *table = pst_arena_new0 (arena, PstTable, 1);

  table->n_columns = pst_pq.PQnfields (result);
  table->columns = pst_arena_new0 (arena, PstTableColumn, table->n_columns + 1);
  for (int i = 0; i < (int) table->n_columns; i++)
    {
      table->columns[i].name = pst_arena_printf (arena, "%s", pst_pq.PQfname (result, i));
      pst_pg_describe_column (&table->columns[i], pst_pq.PQftype (result, i),
                              pst_pq.PQfmod (result, i));
    }
  return table;
}

PstTable *
pst_pg_describe_query (PstSession *session, const PstQuery *query, PstArena *arena, GError **error)
{
  g_auto (Request) request = { 0 };

  return request_init (&request, query, error) ? describe (session, &request, arena, error) : NULL;
}

/* libpq asks for all columns in binary or none, so the others are cast to text by the server. */
static char *
cast_to_native (const char *sql, const PstTable *result)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autoptr (GString) values = g_string_new (NULL);
  gboolean needs_cast = FALSE;

  for (guint i = 0; i < result->n_columns; i++)
    {
      gboolean is_native = pst_pg_is_native (&result->columns[i]);

      g_string_append_printf (names, ",c%u", i);
      g_string_append_printf (values, ",c%u%s", i, is_native ? "" : "::text");
      needs_cast |= !is_native;
    }
  return needs_cast ? g_strdup_printf ("WITH penstock (%s) AS (%s\n) SELECT %s FROM penstock",
                                       names->str + 1, sql, values->str + 1)
                    : g_strdup (sql);
}

static gboolean
has_only_strings (const PstTable *result)
{
  for (guint i = 0; i < result->n_columns; i++)
    if (result->columns[i].type.kind != PST_TYPE_STRING
        || (Oid) result->columns[i].native_code == PST_PG_OID_NUMERIC)
      return FALSE;
  return TRUE;
}

static gboolean
start (Cursor *self, const Request *request, gboolean is_read_only, GError **error)
{
  PstSession *session = self->parent.session;
  PGconn *connection = pst_pg_get_connection (session);
  g_autofree char *sql = cast_to_native (request->sql, self->parent.result);

  self->is_in_transaction = pst_pq.PQtransactionStatus (connection) != PQTRANS_IDLE;
  self->has_own_transaction = is_read_only && !self->is_in_transaction;
  if (self->has_own_transaction && !pst_pg_run (session, "BEGIN READ ONLY", error))
    return FALSE;
  self->is_copy =
    request->parameters.count == 0
    && starts_with (request->sql, (const char *[]){ "SELECT", "WITH", "TABLE", "(", NULL });
  if (self->is_copy)
    {
      g_autofree char *copy = g_strdup_printf ("COPY (%s\n) TO STDOUT (FORMAT binary)", sql);

      self->header_size = sizeof PST_PG_COPY_HEADER - 1;
      return pst_pg_run (session, copy, error);
    }

  /* Text needs no cast, which SHOW and EXPLAIN would not allow. */
  return (has_only_strings (self->parent.result)
            ? request_send (request, connection, request->sql, 0)
            : request_send (request, connection, sql, BINARY_FORMAT))
         || pst_pg_fail (session, NULL, error);
}

/* After an error, the commit rolls back. */
static gboolean
end_own_transaction (Cursor *self, GError **error)
{
  gboolean must_end = self->has_own_transaction;

  self->has_own_transaction = FALSE;
  return !must_end || pst_pg_run (self->parent.session, "COMMIT", error);
}

PstCursor *
pst_pg_open_cursor (PstSession *session, const PstQuery *query, PstArena *arena, GError **error)
{
  g_auto (Request) request = { 0 };
  g_autofree Cursor *self = g_new0 (Cursor, 1);

  self->parent.session = session;
  if (!request_init (&request, query, error)
      || (self->parent.result = describe (session, &request, arena, error)) == NULL)
    return NULL;
  if (self->parent.result->n_columns == 0)
    fail_statement (error, _ ("The statement returns no columns"));
  else if (start (self, &request, query->is_read_only, error))
    return (PstCursor *) g_steal_pointer (&self);
  end_own_transaction (self, NULL);
  return NULL;
}

static gboolean
end (Cursor *self, GError **error)
{
  g_autoptr (PGresult) result = pst_pg_finish (self->parent.session, TRUE, error);

  self->is_at_end = TRUE;
  return result != NULL;
}

static gboolean
fail_columns (GError **error)
{
  return fail_statement (error, _ ("The query's columns changed as it started"));
}

/* Waking us for each 8 KiB that it sends costs the server, which is the bottleneck, more than a
 * short nap costs us. The socket's buffer takes several times as long to fill. */
static gboolean
await_more_rows (PstSession *session, GError **error)
{
  struct pollfd watched = { pst_pq.PQsocket (pst_pg_get_connection (session)), POLLIN };

  if (poll (&watched, 1, 0) == 0)
    g_usleep (NAP_US);
  return pst_pg_wait (session, error);
}

/* Each message is one row, with the header before the first, or else the trailer. */
static gboolean
fetch_copy_row (Cursor *self, PstChunk *chunk, GError **error)
{
  char *data;
  int size = pst_pq.PQgetCopyData (pst_pg_get_connection (self->parent.session), &data, TRUE);

  if (size <= 0)
    return size == 0 ? await_more_rows (self->parent.session, error) : end (self, error);

  const guint8 *row = (const guint8 *) data + self->header_size;
  gsize row_size = size - self->header_size;
  guint n_fields = row[0] << 8 | row[1];

  if (n_fields == self->parent.result->n_columns)
    {
      memcpy (pst_chunk_reserve (chunk, row_size), row, row_size);
      chunk->size += row_size;
      chunk->n_rows++;
    }
  self->header_size = 0;
  pst_pq.PQfreemem (data);
  return n_fields == self->parent.result->n_columns || n_fields == G_MAXUINT16
         || fail_columns (error);
}

static void
append_result_row (const PGresult *result, guint n_columns, PstChunk *chunk)
{
  memset (pst_chunk_reserve (chunk, sizeof (gint16)), 0, sizeof (gint16));
  chunk->size += sizeof (gint16);
  for (int i = 0; i < (int) n_columns; i++)
    {
      gint32 size = pst_pq.PQgetlength (result, 0, i);
      gint32 head = pst_pq.PQgetisnull (result, 0, i) ? -1 : GINT32_TO_BE (size);
      char *out = pst_chunk_reserve (chunk, sizeof head + size);

      memcpy (out, &head, sizeof head);
      memcpy (out + sizeof head, pst_pq.PQgetvalue (result, 0, i), size);
      chunk->size += sizeof head + size;
    }
  chunk->n_rows++;
}

static gboolean
fetch_single_row (Cursor *self, PstChunk *chunk, GError **error)
{
  PstSession *session = self->parent.session;
  g_autoptr (PGresult) result = NULL;

  if (!pst_pg_next_result (session, &result, error))
    return FALSE;
  self->is_at_end = result == NULL;
  if (result == NULL || pst_pq.PQresultStatus (result) == PGRES_TUPLES_OK)
    return TRUE;
  if (pst_pq.PQresultStatus (result) != PGRES_SINGLE_TUPLE)
    {
      pst_pg_fail (session, result, error);
      end (self, NULL);
      return FALSE;
    }
  if (pst_pq.PQnfields (result) != (int) self->parent.result->n_columns)
    return fail_columns (error);
  append_result_row (result, self->parent.result->n_columns, chunk);
  return TRUE;
}

gboolean
pst_pg_fetch (PstCursor *cursor, gsize max_rows, gsize max_bytes, PstChunk *chunk, GError **error)
{
  Cursor *self = (Cursor *) cursor;

  /* A chunk that has to grow is copied, and its arena keeps both. */
  if (!self->is_at_end && self->last_chunk_size > 0)
    pst_chunk_reserve (chunk, MIN (self->last_chunk_size, MAX_CHUNK_BYTES) * 9 / 8);
  while (!self->is_at_end && chunk->n_rows < max_rows
         && chunk->size <= MIN (max_bytes, MAX_CHUNK_BYTES))
    if (!(self->is_copy ? fetch_copy_row : fetch_single_row) (self, chunk, error))
      return FALSE;
  self->last_chunk_size = chunk->size;
  return !self->is_at_end || end_own_transaction (self, error);
}

/* The rest of the rows must be read, and a cancel would undo a transaction around them. */
void
pst_pg_close_cursor (PstCursor *cursor)
{
  Cursor *self = (Cursor *) cursor;
  gboolean may_go_on = !cursor->session->is_interrupted;

  if (may_go_on && !self->is_at_end && !self->is_in_transaction)
    pst_session_stop_query (cursor->session);
  while (may_go_on && !self->is_at_end)
    {
      g_auto (PstArena) arena = PST_ARENA_INIT (NULL);

      may_go_on =
        pst_pg_fetch (cursor, G_MAXSIZE, G_MAXUINT16, &(PstChunk){ .arena = &arena }, NULL);
    }
  if (self->is_at_end)
    end_own_transaction (self, NULL);
  g_free (self);
}
