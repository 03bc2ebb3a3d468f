/* Each session has a second thread, its guard, which opens it and then waits to interrupt it. So
 * neither a connection that hangs nor a slow `interrupt` ever holds up whoever cancels. */

#include "config.h"

#include "connections/pst-session.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>
#include <stdatomic.h>

#include "connections/pst-exit.h"
#include "data/pst-format.h"
#include "pst-error.h"

#define ASK_MAX_ROWS 256
#define ASK_MAX_BYTES ((gsize) 64 * 1024)

/* PQcancel() waits without limit for a server that has stopped answering. */
#define INTERRUPT_PATIENCE_US ((gint64) 10 * G_USEC_PER_SEC)

typedef struct PstSessionGuard
{
  const PstDriver *driver;
  PstSessionOptions options;
  GStringChunk *texts;
  pthread_t thread;
  GCancellable *cancellable;
  gulong cancel_handler;
  gboolean is_lost;
  gboolean is_in_transaction;
  gboolean is_shared;
  atomic_bool is_ready; /* ThreadSanitizer cannot see that GLib orders a cancel after the setup */

  pthread_mutex_t lock; /* for the rest */
  pthread_cond_t changed;
  PstSession *session;
  GError *open_error;
  gboolean has_answered;
  gboolean must_interrupt;
  gboolean has_interrupted;
  gboolean is_released;  /* by its owner */
  gboolean is_abandoned; /* who did not wait for the thread, which then frees it */
  gboolean has_timed_out;
  gboolean is_in_call;
  guint timeout_s;
  gint64 deadline_us;       /* of the call in progress, or 0 */
  gint64 stop_deadline_us;  /* while a cursor that has had its query stopped is closing, or 0 */
  gboolean must_stop_query; /* until the server has heard */
  gboolean is_unanswered;   /* that was not in time */
} Guard;

/* G_DEFINE_QUARK caches the value in a variable that threads would race for. */
GQuark
pst_database_error_quark (void)
{
  return g_quark_from_static_string ("pst-database-error");
}

char *
pst_chunk_reserve (PstChunk *self, gsize n_bytes)
{
  if (self->data == NULL || n_bytes > self->capacity - self->size)
    {
      self->capacity = MAX (2 * self->capacity, self->size + n_bytes);
      char *data = pst_arena_alloc (self->arena, self->capacity);

      if (self->data != NULL)
        memcpy (data, self->data, self->size);
      self->data = data;
    }
  return self->data + self->size;
}

static void
guard_free (Guard *self)
{
  if (self->session != NULL)
    self->driver->close (self->session);
  g_clear_error (&self->open_error);
  g_string_chunk_free (self->texts);
  pthread_cond_destroy (&self->changed);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
  pst_exit_release ();
}

/* With the lock held. FALSE once @until_us has passed. */
static gboolean
wait_until (Guard *self, gint64 until_us)
{
  struct timespec until = { until_us / G_USEC_PER_SEC, until_us % G_USEC_PER_SEC * 1000 };

  return pthread_cond_clockwait (&self->changed, &self->lock, CLOCK_MONOTONIC, &until) == 0;
}

/* With the lock held, which it gives up meanwhile. */
static void
stop_query (Guard *self)
{
  pthread_mutex_unlock (&self->lock);
  self->driver->interrupt (self->session);
  pthread_mutex_lock (&self->lock);
  self->must_stop_query = FALSE;
  pthread_cond_broadcast (&self->changed);
}

/* With the lock held. Returns whether to interrupt. */
static gboolean
await_trouble (Guard *self)
{
  while (!self->is_released && !self->must_interrupt)
    {
      gint64 now_us = g_get_monotonic_time ();
      gint64 until_us = self->deadline_us != 0 ? self->deadline_us : now_us + G_USEC_PER_SEC;

      if (self->must_stop_query)
        stop_query (self);
      else if (self->stop_deadline_us > now_us)
        wait_until (self, self->stop_deadline_us);
      else if (self->stop_deadline_us != 0)
        self->is_unanswered = self->must_interrupt = TRUE;
      else if (until_us <= now_us)
        self->has_timed_out = self->must_interrupt = TRUE;
      else if (self->timeout_s == 0)
        pthread_cond_wait (&self->changed, &self->lock);
      else
        wait_until (self, until_us);
    }
  return self->must_interrupt;
}

/* Returns whether the guard was abandoned meanwhile. */
static gboolean
interrupt (Guard *self)
{
  self->session->is_interrupted = TRUE;
  if (self->driver->interrupt != NULL)
    self->driver->interrupt (self->session);

  pthread_mutex_lock (&self->lock);
  gboolean is_abandoned = self->is_abandoned;
  self->has_interrupted = TRUE;
  pthread_cond_broadcast (&self->changed);
  pthread_mutex_unlock (&self->lock);
  return is_abandoned;
}

static void *
guard_main (void *data)
{
  Guard *self = data;
  GError *error = NULL;
  PstSession *session = self->driver->open (&self->options, &error);

  pthread_mutex_lock (&self->lock);
  gboolean is_abandoned = self->is_abandoned;
  self->session = session;
  self->open_error = error;
  self->has_answered = TRUE;
  pthread_cond_broadcast (&self->changed);
  gboolean must_interrupt = session != NULL && !is_abandoned && await_trouble (self);
  pthread_mutex_unlock (&self->lock);

  if (is_abandoned || (must_interrupt && interrupt (self)))
    guard_free (self);
  return NULL;
}

static void
raise_flag (Guard *self, gboolean *flag)
{
  pthread_mutex_lock (&self->lock);
  *flag = TRUE;
  pthread_cond_broadcast (&self->changed);
  pthread_mutex_unlock (&self->lock);
}

static void
cancelled_cb (GCancellable *cancellable, gpointer data)
{
  Guard *self = data;

  if (self->is_ready)
    raise_flag (self, &self->must_interrupt);
}

static void
guard_watch (Guard *self, GCancellable *cancellable)
{
  if (self->cancellable != NULL)
    g_cancellable_disconnect (self->cancellable, self->cancel_handler);
  g_set_object (&self->cancellable, cancellable);
  if (cancellable != NULL)
    self->cancel_handler =
      g_cancellable_connect (cancellable, G_CALLBACK (cancelled_cb), self, NULL);
}

static const char *
keep_text (Guard *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert (self->texts, text) : NULL;
}

static Guard *
guard_new (const PstDriver *driver, const PstSessionOptions *options)
{
  Guard *self = g_new0 (Guard, 1);

  pst_exit_hold ();
  self->driver = driver;
  self->texts = g_string_chunk_new (256);
  self->options = *options;
  self->options.address = keep_text (self, options->address);
  self->options.password = keep_text (self, options->password);
  self->options.dialect = keep_text (self, options->dialect);
  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->changed, NULL);
  self->is_ready = TRUE;
  return self;
}

static void
hide_password (const Guard *self, GError *error)
{
  g_assert (error != NULL); /* a driver that fails says why */

  const char *password = self->options.password;
  GString *message = g_string_new (error->message);

  if (password != NULL && *password != '\0')
    g_string_replace (message, password, "***", 0);
  g_free (error->message);
  error->message = g_utf8_make_valid (message->str, -1);
  g_string_free (message, TRUE);
}

static gboolean
fail_cancelled (GError **error)
{
  g_set_error_literal (error, PST_ERROR, PST_ERROR_CANCELLED, _ ("The run was cancelled"));
  return FALSE;
}

/* FALSE after a cancel, when the guard has been left to its thread. */
static gboolean
await_answer (Guard *self, GCancellable *cancellable)
{
  pthread_t thread = self->thread;

  guard_watch (self, cancellable);
  pthread_mutex_lock (&self->lock);
  while (!self->has_answered && !self->must_interrupt)
    pthread_cond_wait (&self->changed, &self->lock);
  pthread_mutex_unlock (&self->lock);
  guard_watch (self, NULL);

  pthread_mutex_lock (&self->lock);
  gboolean has_answered = self->has_answered;
  self->is_abandoned = !has_answered;
  pthread_mutex_unlock (&self->lock);
  if (!has_answered)
    pthread_detach (thread);
  return has_answered;
}

PstSession *
pst_session_open (const PstDriver *driver,
                  const PstSessionOptions *options,
                  GCancellable *cancellable,
                  GError **error)
{
  if (g_cancellable_is_cancelled (cancellable))
    {
      fail_cancelled (error);
      return NULL;
    }

  Guard *guard = guard_new (driver, options);
  int code = pthread_create (&guard->thread, NULL, guard_main, guard);

  if (code != 0)
    {
      pst_fail (error, _ ("A thread could not be started: %s"), g_strerror (code));
      guard_free (guard);
      return NULL;
    }
  if (!await_answer (guard, cancellable))
    {
      fail_cancelled (error);
      return NULL;
    }
  if (guard->session == NULL)
    {
      pthread_join (guard->thread, NULL);
      hide_password (guard, guard->open_error);
      g_propagate_error (error, g_steal_pointer (&guard->open_error));
      guard_free (guard);
      return NULL;
    }
  guard->session->driver = driver;
  guard->session->guard = guard;
  guard_watch (guard, cancellable);
  return guard->session;
}

/* FALSE when the guard has been left to its thread, which is stuck in interrupting. */
static gboolean
release (Guard *self)
{
  gint64 until_us = g_get_monotonic_time () + INTERRUPT_PATIENCE_US;

  pthread_mutex_lock (&self->lock);
  self->is_released = TRUE;
  pthread_cond_broadcast (&self->changed);
  /* The thread may not yet have woken to an interruption that was asked for. */
  while (self->must_interrupt && !self->has_interrupted
         && !(self->is_unanswered && self->must_stop_query) && wait_until (self, until_us))
    continue;
  gboolean is_abandoned = self->is_abandoned = self->must_interrupt && !self->has_interrupted;
  pthread_mutex_unlock (&self->lock);
  return !is_abandoned;
}

void
pst_session_close (PstSession *self)
{
  Guard *guard = self->guard;
  pthread_t thread = guard->thread;

  guard_watch (guard, NULL);
  if (release (guard))
    {
      pthread_join (thread, NULL);
      guard_free (guard);
    }
  else
    pthread_detach (thread);
}

void
pst_session_watch (PstSession *self, GCancellable *cancellable, guint timeout_s)
{
  Guard *guard = self->guard;

  if (cancellable != guard->cancellable)
    guard_watch (guard, cancellable);
  pthread_mutex_lock (&guard->lock);
  if (timeout_s != guard->timeout_s)
    pthread_cond_broadcast (&guard->changed);
  guard->timeout_s = timeout_s;
  pthread_mutex_unlock (&guard->lock);
}

void
pst_session_interrupt (PstSession *self)
{
  raise_flag (self->guard, &self->guard->must_interrupt);
}

void
pst_session_stop_query (PstSession *self)
{
  Guard *guard = self->guard;

  pthread_mutex_lock (&guard->lock);
  guard->stop_deadline_us = g_get_monotonic_time () + INTERRUPT_PATIENCE_US;
  guard->must_stop_query = TRUE;
  pthread_cond_broadcast (&guard->changed);
  while (guard->must_stop_query && !guard->must_interrupt)
    if (!wait_until (guard, guard->stop_deadline_us) && guard->must_stop_query)
      guard->is_unanswered = guard->must_interrupt = TRUE;
  /* The guard may be stuck where it cannot say so itself. */
  if (guard->must_interrupt)
    self->is_interrupted = TRUE;
  pthread_mutex_unlock (&guard->lock);
}

gboolean
pst_session_is_usable (const PstSession *self)
{
  Guard *guard = self->guard;

  pthread_mutex_lock (&guard->lock);
  gboolean is_usable = !guard->must_interrupt && !guard->is_lost;
  pthread_mutex_unlock (&guard->lock);
  return is_usable;
}

gboolean
pst_session_is_busy (const PstSession *self)
{
  Guard *guard = self->guard;

  pthread_mutex_lock (&guard->lock);
  gboolean is_busy = guard->is_in_call;
  pthread_mutex_unlock (&guard->lock);
  return is_busy;
}

static void
set_busy (PstSession *self, gboolean is_busy)
{
  pthread_mutex_lock (&self->guard->lock);
  self->guard->is_in_call = is_busy;
  if (self->guard->stop_deadline_us != 0)
    pthread_cond_broadcast (&self->guard->changed);
  self->guard->stop_deadline_us = 0;
  pthread_mutex_unlock (&self->guard->lock);
}

/* Every call to the driver stands between these two. The guard looks at the deadline each second,
 * so setting one wakes nobody. */
static gboolean
enter (PstSession *self)
{
  Guard *guard = self->guard;

  pthread_mutex_lock (&guard->lock);
  gboolean may_call = !guard->must_interrupt;
  guard->is_in_call = TRUE;
  if (guard->timeout_s != 0)
    guard->deadline_us = g_get_monotonic_time () + (gint64) guard->timeout_s * G_USEC_PER_SEC;
  pthread_mutex_unlock (&guard->lock);
  return may_call;
}

static gboolean
leave (PstSession *self, gboolean has_succeeded, GError **cause, GError **error)
{
  Guard *guard = self->guard;

  pthread_mutex_lock (&guard->lock);
  gboolean is_interrupted = guard->must_interrupt;
  gboolean has_timed_out = guard->has_timed_out;
  gboolean is_unanswered = guard->is_unanswered;
  guard->deadline_us = 0;
  guard->is_in_call = FALSE;
  guard->is_lost |= g_error_matches (*cause, PST_DATABASE_ERROR, PST_DATABASE_ERROR_LOST);
  pthread_mutex_unlock (&guard->lock);

  if (has_succeeded)
    return TRUE;
  if (is_unanswered)
    return pst_fail (error, _ ("The database did not answer a request to stop a query"));
  if (has_timed_out)
    return pst_fail (error,
                     ngettext ("The database did not answer within %u second (CommandTimeout)",
                               "The database did not answer within %u seconds (CommandTimeout)",
                               guard->timeout_s),
                     guard->timeout_s);
  if (is_interrupted)
    return fail_cancelled (error);
  hide_password (guard, *cause);
  g_propagate_error (error, g_steal_pointer (cause));
  return FALSE;
}

/* The whole body of a function that passes its arguments on to the driver. */
#define RETURN_CALL(session, function, ...)                                                        \
  g_autoptr (GError) cause = NULL;                                                                 \
  __auto_type result = enter (session) ? (session)->driver->function (__VA_ARGS__, &cause) : 0;    \
  leave (session, result != 0, &cause, error);                                                     \
  return result

gboolean
pst_session_execute (PstSession *self, const PstQuery *query, guint64 *n_changed, GError **error)
{
  RETURN_CALL (self, execute, self, query, n_changed);
}

gboolean
pst_session_transact (PstSession *self, PstTransactionStep step, GError **error)
{
  self->guard->is_in_transaction = step == PST_TRANSACTION_BEGIN;
  RETURN_CALL (self, transact, self, step);
}

gboolean
pst_session_is_in_transaction (const PstSession *self)
{
  return self->guard->is_in_transaction;
}

void
pst_session_set_shared (PstSession *self, gboolean is_shared)
{
  self->guard->is_shared = is_shared;
}

gboolean
pst_session_is_shared (const PstSession *self)
{
  return self->guard->is_shared;
}

void
pst_session_set_in_transaction (PstSession *self, gboolean is_in_transaction)
{
  self->guard->is_in_transaction = is_in_transaction;
}

PstTable *
pst_session_describe_query (PstSession *self,
                            const PstQuery *query,
                            PstArena *arena,
                            GError **error)
{
  RETURN_CALL (self, describe_query, self, query, arena);
}

PstTable *
pst_session_describe_table (PstSession *self,
                            const PstTableName *name,
                            PstArena *arena,
                            GError **error)
{
  RETURN_CALL (self, describe_table, self, name, arena);
}

PstCursor *
pst_session_open_cursor (PstSession *self, const PstQuery *query, PstArena *arena, GError **error)
{
  RETURN_CALL (self, open_cursor, self, query, arena);
}

gboolean
pst_cursor_fetch (PstCursor *self, gsize max_rows, gsize max_bytes, PstChunk *chunk, GError **error)
{
  RETURN_CALL (self->session, fetch, self, max_rows, max_bytes, chunk);
}

void
pst_cursor_close (PstCursor *self)
{
  PstSession *session = self->session;

  set_busy (session, TRUE);
  session->driver->close_cursor (self);
  set_busy (session, FALSE);
}

PstWriter *
pst_session_open_load (PstSession *self, const PstLoad *load, GError **error)
{
  RETURN_CALL (self, open_load, self, load);
}

PstWriter *
pst_session_open_statement (
  PstSession *self, const char *sql, const PstType *types, guint n_types, GError **error)
{
  RETURN_CALL (self, open_statement, self, sql, types, n_types);
}

static void
forget_failure (PstWriter *self)
{
  self->failed_row = PST_UNKNOWN_ROW;
  self->kept_earlier_rows = FALSE;
}

gboolean
pst_writer_send (
  PstWriter *self, gconstpointer encoded, gsize first_row, gsize n_rows, GError **error)
{
  forget_failure (self);
  RETURN_CALL (self->session, send, self, encoded, first_row, n_rows);
}

gboolean
pst_writer_flush (PstWriter *self, GError **error)
{
  forget_failure (self);
  RETURN_CALL (self->session, flush, self);
}

void
pst_writer_close (PstWriter *self)
{
  self->session->driver->close_writer (self);
}

gboolean
pst_session_run (PstSession *self, GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *sql = pst_sql_vformat (self->dialect, format, arguments);
  va_end (arguments);
  return pst_session_execute (self, &(PstQuery){ .sql = sql }, NULL, error);
}

static gboolean
append_texts (const PstCursor *cursor, const PstChunk *chunk, GPtrArray *rows, GError **error)
{
  const PstTable *result = cursor->result;
  PstVector *columns = pst_arena_new0 (chunk->arena, PstVector, result->n_columns);
  guint8 *needed = pst_arena_new (chunk->arena, guint8, result->n_columns);
  PstFaults faults = PST_FAULTS_INIT (chunk->arena);

  memset (needed, 1, result->n_columns);
  cursor->session->driver->decode (result, chunk, needed, chunk->arena, columns, &faults);
  if (faults.n_items > 0)
    return pst_fail (error, "%s", faults.items[0].reason);

  for (gsize row = 0; row < chunk->n_rows; row++)
    {
      char **texts = g_new0 (char *, result->n_columns + 1);

      for (guint i = 0; i < result->n_columns; i++)
        {
          g_autoptr (PstValue) value =
            pst_value_new_from_row (&result->columns[i].type, &columns[i], row);

          texts[i] = value->is_null ? g_strdup ("") : pst_value_to_string (value);
        }
      g_ptr_array_add (rows, texts);
    }
  return TRUE;
}

GPtrArray *
pst_session_ask (PstSession *self, const char *sql, const char *const *parameters, GError **error)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_value_free);

  for (gsize i = 0; parameters != NULL && parameters[i] != NULL; i++)
    g_ptr_array_add (values, pst_value_new_string (parameters[i]));
  return pst_session_ask_query (
    self, &(PstQuery){ sql, values->len, (const PstValue *const *) values->pdata }, error);
}

GPtrArray *
pst_session_ask_query (PstSession *self, const PstQuery *query, GError **error)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_autoptr (PstCursor) cursor = pst_session_open_cursor (self, query, &arena, error);

  while (cursor != NULL)
    {
      PstChunk chunk = { .arena = &arena };

      if (!pst_cursor_fetch (cursor, ASK_MAX_ROWS, ASK_MAX_BYTES, &chunk, error))
        return NULL;
      if (chunk.n_rows == 0)
        return g_steal_pointer (&rows);
      if (!append_texts (cursor, &chunk, rows, error))
        return NULL;
    }
  return NULL;
}
