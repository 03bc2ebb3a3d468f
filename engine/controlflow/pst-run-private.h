/* The insides of a run. README.md tells how they work together. */

#pragma once

#include "controlflow/pst-file-rivals.h"
#include "controlflow/pst-readings.h"
#include "controlflow/pst-record.h"
#include "controlflow/pst-task-checkpoint.h"
#include "controlflow/pst-task-log.h"
#include "controlflow/pst-validation.h"
#include "package/pst-task-properties.h"
#include "tasks/pst-task-work.h"

typedef struct PstWork PstWork;

struct PstRun
{
  PstSnapshot *snapshot;
  PstProblemLog *log;
  PstLogbook *logbook;
  PstWorkers *workers;
  PstBudget *budget; /* once the package has started */
  gint64 start_us;   /* on the monotonic clock */
  pthread_t thread;
  gboolean has_thread;
  char *owner; /* these three once the package has started */
  char *link_prefix;
  PstRecorder recorder; /* for the commits that no checkpoint records */

  pthread_mutex_t writes_lock; /* guards `n_writes`, and the tasks' PstWrites */
  guint64 n_writes;

  pthread_mutex_t lock; /* guards the rest, the records, and what is marked so in tasks and slots */
  pthread_cond_t changed; /* a task has ended, or the run is to stop */
  pthread_cond_t ended;
  PstRecord *record;
  PstReadings readings;
  guint n_threads;
  GHashTable *marked_files; /* the SQLite files in which `recorder` has left markers */
  gboolean is_cancelled;
  gboolean is_aborted; /* no further task starts, and the run fails */
  PstState state;
  gint64 elapsed_us; /* once it has ended */
};

/* Bounds how many tasks run at once. A task takes a slot here and in each parent. */
typedef struct PstSlots PstSlots;
struct PstSlots
{
  PstSlots *parent;
  guint n_all;
  guint n_taken; /* under the lock */
};

struct PstTask
{
  PstRun *run;
  PstTask *parent; /* of an event handler, its owner; of a child package, the task that runs it */
  const PstExecutable *executable;
  PstRecord *record;
  PstSlots *slots; /* for what runs inside it, and for itself if it takes one */
  gboolean holds_slot;
  guint n_beside; /* how many that move rows started together with it, itself included */
  const PstEventDetails *event;  /* of an event handler */
  PstPackage *package;           /* of a package */
  const PstArguments *arguments; /* of a child package */
  PstTask *waiter;               /* of an event handler: the one that waits for it */
  PstTaskMemory memory;
  const PstTurn *turn; /* nullable */

  /* For one attempt. */
  PstContainer *container;
  PstProblemLog *log; /* what has not been announced yet */
  PstTaskLogging logging;
  gboolean will_retry;
  gboolean has_handlers_off;
  gboolean is_cut_short; /* the run stopped before all inside it had had their turn */
  gboolean stops_event;  /* an event handler has cleared System::Propagate */
  guint max_errors;
  int percentage;
  gboolean has_run_flow;
  gint64 aside_us; /* spent at breakpoints and in event handlers */
  const char *pass;
  PstWork *work; /* its sessions and files; nullable */
  gboolean is_working;
  gboolean is_step;            /* it holds tasks, and its transaction can undo them together */
  gboolean holds_failure;      /* such a one has kept a task's failure from the transaction */
  PstTransaction *transaction; /* that it has started; nullable */
  PstSlots turns;              /* for the tasks in that */
  PstSlots *outer_slots;

  /* Under the lock. */
  guint n_errors;
  guint n_failures_inside;
  gboolean is_failed_from_inside;
  GArray *unsettled; /* the rows that its transaction may yet take back; nullable */
};

/* Under the lock. */
static inline gboolean
pst_run_is_stopping (const PstRun *self)
{
  return self->is_cancelled || self->is_aborted;
}

static inline gboolean
pst_task_runs_package (const PstTask *self)
{
  return self->container->task_class != NULL && self->container->task_class->runs_package;
}

/* What cannot end before it has; NULL for the package that was asked for. */
static inline PstTask *
pst_task_get_waiter (const PstTask *self)
{
  return self->waiter != NULL ? self->waiter : self->parent;
}

/* pst-pass.c. Both under the lock. A negative @n_slots gives them back. */
gboolean pst_slots_have_room (const PstSlots *self);
void pst_slots_take (PstSlots *self, int n_slots);

/* Under the lock: waits for @condition. FALSE once the monotonic clock has passed @deadline_us. */
gboolean pst_run_wait_until (PstRun *self, pthread_cond_t *condition, gint64 deadline_us);

/* pst-task.c. Runs it to its end, retries included. PST_RESULT_NONE when the run cut it short. */
PstResult pst_task_run (PstTask *self);

/* Whether its errors, or a failure inside it, have decided its outcome already. */
gboolean pst_task_has_failed (PstTask *self);

/* Runs a child package for @self. */
gboolean pst_task_run_package (PstTask *self,
                               PstPackage *package,
                               const PstArguments *arguments,
                               GError **error);

/* pst-task-transaction.c. Once it has its container: joins the transaction around it, or not. */
void pst_task_take_place (PstTask *self);
PstTransaction *pst_task_get_transaction (const PstTask *self);

/* Around binding and executing. Ending commits or undoes, once, and says whether all went well. */
void pst_task_begin_work (PstTask *self);
gboolean pst_task_end_work (PstTask *self, gboolean has_succeeded, GError **error);

/* At the start and the end of the package that was asked for. */
void pst_task_begin_marking (PstTask *self);
void pst_task_end_marking (PstTask *self);

/* pst-task-work.c. @recorder is nullable. Dropping undoes what it has not committed. */
gboolean pst_task_commit_work (PstTask *self, const PstRecorder *recorder, GError **error);
void pst_task_drop_work (PstTask *self);

/* pst-task-rows.c. Under the lock, for a flow that has succeeded in a transaction. */
void pst_task_hold_rows (PstTask *self, const PstFlow *flow);

/* When its step, or the transaction that it still has, is over. */
void pst_task_settle_rows (PstTask *self, gboolean are_kept);

/* pst-events.c. Runs the handlers from @self outwards, and says whether there was one. */
gboolean pst_task_raise (PstTask *self, PstEvent event, const char *text, int number);

/* Shows a problem without raising an event. (transfer full) @problem */
void pst_task_show (PstTask *self, PstProblem *problem);

/* Shows and raises the problems in its log, and raises the changes to variables that it can see. */
void pst_task_announce (PstTask *self);
