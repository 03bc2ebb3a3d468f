/* What a component implements, and what it may call while rows flow. README.md in this folder
 * follows a buffer through these steps.
 *
 * Operators never call one another and never wait: one that cannot go on says why, and is called
 * again with the same arguments when that may have changed. Every function is optional but `bind`.
 */

#pragma once

#include "data/pst-buffer.h"
#include "data/pst-spill.h"
#include "dataflow/pst-binder.h"
#include "formats/pst-publisher.h"

typedef enum
{
  PST_OUTCOME_DONE,
  PST_OUTCOME_FAILED,  /* with call->error set */
  PST_OUTCOME_MORE,    /* produce: this piece has another buffer */
  PST_OUTCOME_HALVE,   /* push: over pst_call_get_allowance(); nothing was emitted or counted */
  PST_OUTCOME_END,     /* claim: there are no more pieces */
  PST_OUTCOME_BLOCKED, /* until another of this operator's calls succeeds, or it is woken */
  PST_OUTCOME_WAITING, /* blocked on a server or the like, which will wake it whatever rows do */
  PST_OUTCOME_FULL,    /* push: blocked by choice, as back-pressure; see `must_accept` */
  PST_OUTCOME_PAUSED,  /* push: blocked until woken, and the whole flow is to come to rest */
} PstOutcome;

/* One operator in one run. */
typedef struct PstStage PstStage;
typedef struct PstJob PstJob;
typedef struct PstDatabases PstDatabases;

typedef struct
{
  gconstpointer config; /* what `bind` returned */
  gpointer shared;      /* zeroed at first, like the next two */
  gpointer local;       /* no other call has it meanwhile */
  gpointer piece;       /* from `claim` to the last `produce` */

  /* Freed once this buffer has passed the whole tree; in `claim`, `prepare` and `confirm`, once the
   * whole piece has; in `open` and `succeed`, after `close`. */
  PstRegion *region;
  PstArena *arena;        /* the region's */
  PstBudget *budget;      /* for rows in flight */
  PstBudget *held_budget; /* for rows that it holds; its limit is this operator's share */
  PstSpill *spill;
  GCancellable *cancellable;
  guint n_locals;

  /* Limits for the buffers of the tree that this operator starts. */
  gsize max_rows;
  gsize max_bytes;

  /* By input; NULL where no rows arrive. Inputs in one execution tree arrive together. */
  const PstBuffer *const *inputs;
  guint64 sequence;     /* plus a row's index, this orders all the rows that arrive from one tree */
  gpointer staged;      /* handed from `push` to `push_in_order` */
  gboolean must_accept; /* nothing else can move, so FULL would deadlock: hold the rows */
  GError *error;

  /*< private >*/
  PstStage *stage;
  PstJob *job;
} PstCall;

struct PstOperatorClass
{
  gsize shared_size;
  gsize local_size;
  gsize piece_size;
  gboolean passes_refused_rows; /* under OnError=ignore, a row that a database refused goes on */
  gboolean only_watches; /* its side effect aside, output 0 is input 0, so a preview can skip it */
  gboolean fails_late;   /* a bad input row fails only in the tree that the operator starts */

  /* Works out the outputs' columns, and returns what the run needs, or NULL when it cannot. */
  gconstpointer (*bind) (PstBinder *binder);

  /* On the task's thread, before and after the rows. `succeed` comes just before outputs are
   * published. `close` follows every `open`, even a failed one. */
  gboolean (*open) (PstCall *call);
  gboolean (*succeed) (PstCall *call);
  void (*close) (PstCall *call);

  /* Taking rows: `push` on many threads in any order, then `push_in_order` one at a time in the
   * order of the rows. `finish` follows an input's last rows, and may emit to the same tree. */
  PstOutcome (*push) (PstCall *call);
  PstOutcome (*push_in_order) (PstCall *call);
  gboolean (*finish) (PstCall *call, guint input);

  /* Starting a tree: pieces are claimed one at a time, prepared on many threads, confirmed in the
   * order of claiming, and then each `produce` emits at most one buffer on each output. */
  PstOutcome (*claim) (PstCall *call);
  gboolean (*prepare) (PstCall *call);
  gboolean (*confirm) (PstCall *call);
  PstOutcome (*produce) (PstCall *call);
};

typedef enum
{
  PST_COUNT_IN, /* counted for you, except in a source */
  PST_COUNT_WRITTEN,
  PST_COUNT_SENT, /* those written that stay so if the flow fails, as in a pipe */
  PST_COUNT_SKIPPED,
  PST_COUNT_DUPLICATES, /* removed on request; they count as skipped, and get a note */
  PST_COUNT_REDIRECTED,
  PST_COUNT_DISCARDED,
  PST_COUNT_IGNORED,
  PST_N_COUNTS,
} PstCount;

/* For each column of an output or input, whether it must have data. */
const guint8 *pst_call_get_output_needs (const PstCall *call, guint output);
const guint8 *pst_call_get_input_needs (const PstCall *call, guint input);

/* Whether an output's rows go anywhere. Those that do not are still emitted, to be counted. */
gboolean pst_call_is_connected (const PstCall *call, guint output);

/* @buffer lies in call->region, or is an input. An empty one is dropped. */
void pst_call_emit (PstCall *call, guint output, const PstBuffer *buffer);

/* Emits some of @buffer's rows: those listed, in call->arena and in rising order, or those that
 * @keep marks, where NULL is all. */
void pst_call_emit_rows (
  PstCall *call, guint output, const PstBuffer *buffer, const guint32 *rows, gsize n_rows);
void pst_call_emit_kept (PstCall *call, guint output, const PstBuffer *buffer, const guint8 *keep);

/* Applies OnError and OnTruncation to @faults, whose subjects are checks. @data has the rows and
 * the data columns of the error output. Returns which rows go on, or NULL for all. */
const guint8 *pst_call_settle (PstCall *call, const PstFaults *faults, const PstBuffer *data);

/* Fails the flow because of one row, unless an earlier row does too. The operator carries on with
 * its buffer, since a later step may yet fail on an earlier row. @column is nullable. */
void pst_call_fail_row (
  PstCall *call, const PstBuffer *buffer, gsize row, const char *column, const char *reason);

/* In `push_in_order`: holds back @row of input 0 and all that follows it in the tree, to arrive in
 * the next call. Returns how many rows are left in call->inputs[0]; all of them if no cut can be
 * made above the first. */
gsize pst_call_defer (PstCall *call, gsize row);

/* In `push`, for an operator with one input that learns only from the values how much it makes of
 * them: the most bytes to make before it answers HALVE, to be given fewer rows at a time. 0 when
 * there cannot be fewer. */
gsize pst_call_get_allowance (const PstCall *call);

/* For an operator that makes rows far wider than their types say: lowers the rows per buffer of the
 * tree of input 0. Only before that tree starts: in `open`, or the `finish` of an awaited input. */
void pst_call_limit_rows (PstCall *call, gsize max_rows);

/* "orders.csv, line 7" in call->arena, or NULL when @position is nowhere. */
const char *pst_call_describe_position (const PstCall *call, guint64 position);

void pst_call_count (PstCall *call, PstCount count, guint64 n_rows);
guint64 pst_call_get_count (const PstCall *call, PstCount count);
void pst_call_set_fraction (PstCall *call, double fraction);

/* For a loop that takes long: when TRUE, return FAILED or FALSE. It sets call->error. */
gboolean pst_call_check_cancelled (PstCall *call);

/* In `close`: whether the flow has failed, which it still can after `succeed`. */
gboolean pst_call_has_flow_failed (const PstCall *call);

/* Whether what it has charged to call->held_budget is more than its share. */
gboolean pst_call_must_spill (const PstCall *call);

/* Only in `open`. An origin is a file's number in PST_POSITION. */
guint pst_call_add_origin (PstCall *call, const char *path);
PstPublisher *pst_call_get_publisher (const PstCall *call);
PstDatabases *pst_call_get_databases (const PstCall *call);

/* The shared state of the source that pst_binder_add_source() made for @input. It opens first. */
gpointer pst_call_get_source (const PstCall *call, guint input);

/* Only in `open` and `succeed`. */
PstSettings *pst_call_get_settings (const PstCall *call);

/* Retries what is blocked or paused at call->stage. Any thread, from `open` to `close`. */
void pst_stage_wake (PstStage *stage);
