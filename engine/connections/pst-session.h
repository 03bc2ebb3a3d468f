/* A session with a database, for dialects and components: the driver's calls, made cancellable and
 * timed, with no password in their errors. Every call may wait, so none is for a worker's thread.
 */

#pragma once

#include <gio/gio.h>

#include "connections/pst-dialect.h"

/* A cancel ends the wait at once. @options is copied. */
PstSession *pst_session_open (const PstDriver *driver,
                              const PstSessionOptions *options,
                              GCancellable *cancellable,
                              GError **error);
void pst_session_close (PstSession *self);

/* From now on a cancel of @cancellable (nullable), or a call that takes more than @timeout_s (0 is
 * no limit), interrupts the session, which is then good only for closing. */
void pst_session_watch (PstSession *self, GCancellable *cancellable, guint timeout_s);

/* The same at once, from any thread. */
void pst_session_interrupt (PstSession *self);

/* For a driver's `close_cursor`: has its `interrupt` called, which must leave the session usable.
 * Unless that and the rest of the closing end within ten seconds, the session is interrupted. */
void pst_session_stop_query (PstSession *self);

/* FALSE once it has been interrupted or lost. */
gboolean pst_session_is_usable (const PstSession *self);

/* From any thread: whether a call, or the closing of a cursor, is in progress. */
gboolean pst_session_is_busy (const PstSession *self);

/* Whether the last step given to pst_session_transact() was to begin. */
gboolean pst_session_is_in_transaction (const PstSession *self);

/* Whether it holds the work of other tasks too, which an interruption would lose. */
void pst_session_set_shared (PstSession *self, gboolean is_shared);
gboolean pst_session_is_shared (const PstSession *self);

/* For a transaction that is begun and ended by statements of its own. */
void pst_session_set_in_transaction (PstSession *self, gboolean is_in_transaction);

/* Runs one statement, written as for pst_sql_format(). */
gboolean pst_session_run (PstSession *self, GError **error, const char *format, ...);

/* For small results, such as a catalog's. @parameters (nullable) are strings and end with NULL.
 * Returns rows of `char **`, each with one text for every column, in which NULL reads as "" and a
 * bool as pst_format() writes it. (transfer full) */
GPtrArray *
pst_session_ask (PstSession *self, const char *sql, const char *const *parameters, GError **error);

/* The same with parameters of any type. */
GPtrArray *pst_session_ask_query (PstSession *self, const PstQuery *query, GError **error);

/* These are the driver's functions of the same names. */
gboolean
pst_session_execute (PstSession *self, const PstQuery *query, guint64 *n_changed, GError **error);
gboolean pst_session_transact (PstSession *self, PstTransactionStep step, GError **error);
PstTable *pst_session_describe_query (PstSession *self,
                                      const PstQuery *query,
                                      PstArena *arena,
                                      GError **error);
PstTable *pst_session_describe_table (PstSession *self,
                                      const PstTableName *name,
                                      PstArena *arena,
                                      GError **error);
PstCursor *
pst_session_open_cursor (PstSession *self, const PstQuery *query, PstArena *arena, GError **error);
gboolean pst_cursor_fetch (
  PstCursor *self, gsize max_rows, gsize max_bytes, PstChunk *chunk, GError **error);
void pst_cursor_close (PstCursor *self);
PstWriter *pst_session_open_load (PstSession *self, const PstLoad *load, GError **error);
PstWriter *pst_session_open_statement (
  PstSession *self, const char *sql, const PstType *types, guint n_types, GError **error);
gboolean pst_writer_send (
  PstWriter *self, gconstpointer encoded, gsize first_row, gsize n_rows, GError **error);
gboolean pst_writer_flush (PstWriter *self, GError **error);
void pst_writer_close (PstWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstSession, pst_session_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstCursor, pst_cursor_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstWriter, pst_writer_close)
