#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "dataflow/pst-flow.h"
#include "dataflow/pst-plan-private.h"

typedef atomic_uint_fast64_t PstCounter;
typedef struct PstTreeRun PstTreeRun;

/* Orders what happens to rows in the same way whatever the threads and buffers are. */
typedef struct
{
  guint tree;
  guint64 piece;
  guint64 buffer; /* within the piece */
  guint32 rank;
  guint step;
} PstMoment;

/* The earliest of some kind of event. */
typedef struct
{
  char *message; /* NULL until there is one */
  PstMoment moment;
  PstStage *stage;
} PstIncident;

struct PstStage
{
  PstFlow *flow;
  const PstNode *node; /* for an observer, the one whose output it sees */
  const PstOperatorClass *operator_class;
  gconstpointer config;
  const PstPath *observed; /* nullable */
  gpointer shared;
  char *locals;
  gsize local_stride;
  PstBudget *held_budget;
  gboolean is_open;

  PstCounter generation; /* rises whenever what was blocked here might go on */
  PstCounter n_claims;
  PstCounter counts[PST_N_COUNTS];
  PstCounter *output_rows;
  PstCounter *output_buffers;
  PstCounter busy_ns;
  _Atomic double fraction;

  /* Under the workers' lock. */
  PstIncident first_handled[PST_N_COUNTS];
  _Atomic guint ways; /* of its checks, for pst_call_get_hush(); 0 until that first asks */
  gint64 wait_us;
  guint n_indexes;
};

/* A stage as one tree meets it. */
typedef struct
{
  PstStage *stage;
  PstCounter turn;         /* the piece that may pass in order */
  PstCounter accept_until; /* must_accept holds while the stage has had fewer claims than this */
} PstFlowStep;

typedef enum
{
  PST_PHASE_CLAIM,
  PST_PHASE_PREPARE,
  PST_PHASE_CONFIRM,
  PST_PHASE_PRODUCE,
  PST_PHASE_PUSH,
  PST_PHASE_PUSH_IN_ORDER,
  PST_PHASE_FINISH,
  PST_PHASE_OVER,
} PstPhase;

/* Why a job is parked. */
typedef struct
{
  const PstCounter *counter;
  guint64 value;
  gboolean is_for_change; /* else for the counter to reach the value */
  PstOutcome outcome;
} PstWait;

typedef struct PstDeferral PstDeferral;

/* One piece on its way through one tree. The job after the last piece finishes the inputs. */
struct PstJob
{
  PstTreeRun *tree;
  guint64 piece;
  guint64 n_buffers;
  gboolean is_claimed; /* it has a piece */
  gboolean is_final;
  gboolean has_more;
  PstPhase phase;
  guint step;
  guint lane; /* which local state its worker has */
  PstWait wait;

  PstRegion *piece_region;
  gpointer piece_state;
  guint64 *n_rows_seen; /* by step */

  PstRegion *region;
  const PstBuffer **slots; /* by path */
  gpointer staged;
  PstDeferral *deferred;
  PstIncident failure;
};

struct PstTreeRun
{
  PstFlow *flow;
  const PstTree *plan;
  PstStage *root;
  GPtrArray *steps;
  PstCounter confirm_turn;
  PstCounter n_jobs;
  PstCounter max_rows; /* the plan's, unless an operator has lowered it */
  guint64 max_pieces;  /* 0 is no limit */
  gboolean was_cut;    /* by that limit; set by the job that claims */

  /* Under the workers' lock. */
  GQueue parked; /* by piece */
  guint64 n_pieces;
  gboolean is_claiming; /* a job is at its claim, or parked there */
  gboolean is_exhausted;
  gboolean is_done;
  gint64 start_time_us; /* of its first piece, since 1970 */
  gint64 end_time_us;
};

struct PstFlow
{
  const PstPlan *plan;
  PstWorkers *workers;
  PstBudget *budget;
  gsize held_share_bytes;
  PstSpill *spill;
  PstRegion *region;
  GCancellable *cancellable;
  const PstRecorder *recorder;
  gboolean is_recorded;        /* so it is too late for a cancel */
  gboolean may_have_committed; /* in part, although it failed */
  gboolean is_in_transaction;  /* whose publisher it has */
  PstPublisher *publisher;
  PstDatabases *databases;
  GArray *origins;   /* of PstText */
  GPtrArray *stages; /* by node, then the observers */
  PstTreeRun *trees;
  atomic_bool is_cancelled;
  atomic_bool is_held;
  atomic_uint failed_tree;   /* G_MAXUINT until one fails */
  PstCounter n_rows_in_vain; /* that reached an operator after it had failed late */

  /* Under the workers' lock. */
  PstState state;
  PstIncident failure;
  guint8 *busy_lanes;
  guint n_active;
  guint n_jobs; /* that have a piece */
  guint peak_jobs;
  guint n_paused_jobs;
  gboolean is_over;

  /* Under the lock too. Each moment of the flow's time goes to one account, or to none while it is
   * stopped: a stage's `wait_us`, or one of these two. */
  gint64 working_us;    /* a worker was at it */
  gint64 publishing_us; /* its files were being synced and renamed */
  gint64 *account;
  gint64 account_since_us;
  PstActivity activity;
  gint64 start_time_us;
  gint64 end_time_us;
};

/* Under the lock: the time from now on goes to @account (nullable). */
void pst_flow_charge (PstFlow *self, gint64 *account);

void pst_workers_lock (PstWorkers *self);
void pst_workers_unlock (PstWorkers *self);

/* Tells idle workers that a parked job may be ready. */
void pst_workers_notify (PstWorkers *self);

/* Runs the flow's trees, and returns when no worker is in it any longer. */
void pst_workers_run (PstWorkers *self, PstFlow *flow);

/* Under the lock: the next job to run, or NULL, and what follows when a job stops running. */
PstJob *pst_flow_take_job (PstFlow *self);
void pst_flow_return_job (PstFlow *self, PstJob *job);

/* Takes the lock. A claim has succeeded, so another may start. */
void pst_flow_end_claim (PstFlow *self, PstJob *job);

PstJob *pst_job_new (PstTreeRun *tree, guint64 piece);
void pst_job_free (PstJob *self);

/* Runs until its phase is OVER, or it has to wait. */
void pst_job_run (PstJob *self);
gboolean pst_job_is_ready (const PstJob *self);
PstStage *pst_job_get_stage (const PstJob *self);
PstMoment pst_job_get_moment (const PstJob *self, guint32 rank);

PstCall pst_stage_make_call (PstStage *self, PstRegion *region, PstJob *job);

gboolean pst_incident_is_after (const PstIncident *self, PstMoment moment);

/* Keeps the earlier of the two. (transfer full) @message */
void pst_incident_offer (PstIncident *self, PstMoment moment, PstStage *stage, char *message);

/* "file, line 3, column "x": reason", leaving out what is unknown. */
char *pst_flow_describe_row (const PstFlow *self,
                             guint64 position,
                             const char *column,
                             const char *reason);
