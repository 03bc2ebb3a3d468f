/* Validating and running a whole package, for the command line and the designer alike.
 *
 * A run works on its own copy of the package, on its own threads. Nothing calls back: whoever
 * watches takes a sample when it suits them, so a fast run cannot flood a window. */

#pragma once

#include "dataflow/pst-plan.h"
#include "dataflow/pst-progress.h"
#include "logging/pst-log-entry.h"
#include "package/pst-document.h"
#include "package/pst-scope.h"

/* A package as it was at one moment, with the values that --set gave. Made on the document's
 * thread; any one thread may use it afterwards. */
typedef struct PstSnapshot PstSnapshot;
PstSnapshot *pst_snapshot_new (PstDocument *document);
void pst_snapshot_free (PstSnapshot *self);

/* @name is a parameter, a variable or Task/Component.Property. */
gboolean pst_snapshot_set (PstSnapshot *self, const char *name, const char *value, GError **error);

/* Sets what a parameter file says. */
gboolean pst_snapshot_set_from_file (PstSnapshot *self, const char *path, GError **error);

/* Lets validation ask the package's database servers for their tables and columns. */
void pst_snapshot_allow_connecting (PstSnapshot *self);

/* Replaces the path or the connection string of the connection called @name. */
gboolean pst_snapshot_set_connection (PstSnapshot *self,
                                      const char *name,
                                      const char *value,
                                      GError **error);

typedef enum
{
  PST_OPTIMIZE_AS_SET,
  PST_OPTIMIZE_ALWAYS,
  PST_OPTIMIZE_NEVER,
} PstOptimize;

/* Ways to run a package while working on it. */
typedef struct
{
  /* Not 0: only that task or container runs, in one pass of each loop around it. */
  guint only_element_id;

  /* Destinations only count their rows, and no task runs that could change anything. */
  gboolean is_without_destinations;
  PstOptimize optimize; /* overrides RunInOptimizedMode */
} PstTrial;

/* @path is like "Loop/Load". */
gboolean
pst_snapshot_find_task (PstSnapshot *self, const char *path, guint *element_id, GError **error);

/* A run of a part, or without destinations, neither reads nor writes a checkpoint. */
gboolean pst_snapshot_set_trial (PstSnapshot *self, const PstTrial *trial, GError **error);

/* A file that @guard refuses is an error. It is called on the thread that validates or runs. */
void pst_snapshot_guard_files (PstSnapshot *self, PstFileGuard guard);

/* Gives @watcher the log entries of a run, whether or not the package has a log. */
void pst_snapshot_watch_log (PstSnapshot *self, PstLogWatcher watcher);

/* The package's name attribute, or else its file's name without the extension. */
const char *pst_snapshot_get_name (const PstSnapshot *self);

/* Calls the `suggest` of the component with that element id. May be slow. */
PstSuggestion *pst_snapshot_suggest (PstSnapshot *self, guint element_id, GError **error);

/* The system variables, for an expression outside any package. Its names are empty. */
PstScope *pst_system_scope_new (void);

typedef struct PstValidation PstValidation;

/* Runs nothing and writes nothing. (transfer full) @snapshot */
PstValidation *pst_validation_new (PstSnapshot *snapshot);
void pst_validation_free (PstValidation *self);

/* Of PstProblem. */
const GPtrArray *pst_validation_get_problems (const PstValidation *self);

/* The variables inside the package, container, task or event handler with that id, else NULL. */
PstScope *pst_validation_get_scope (const PstValidation *self, guint element_id);

/* @task is a path, as pst_element_dup_path() gives it. NULL when there is no such data flow. */
const PstPlan *pst_validation_get_plan (const PstValidation *self, const char *task);

typedef struct
{
  char *name;      /* "User::x" or "$Package::p" */
  PstValue *value; /* NULL when its expression fails */
} PstVariableValue;

#define PST_NO_PARENT G_MAXUINT

/* One run of a task, or several in a row once it has run very often. */
typedef struct
{
  gint64 start_us; /* since the package started */
  gint64 end_us;
  guint n_runs;
  PstState state; /* FAILED if any of them did */
} PstTimeSpan;

/* The whole run's counters at one moment. */
typedef struct
{
  gint64 time_us; /* since the package started */
  guint64 n_rows_read;
  guint64 n_rows_written;
  guint64 memory_bytes; /* the most that was seen since the reading before */
  guint64 n_buffers_spooled;
} PstReading;

/* A task, a container or an event handler. One that runs again keeps its entry. */
typedef struct
{
  char *name;
  char *path;
  guint element_id; /* in a child package, an id that the document does not have */
  const PstElementInfo *info;
  guint parent; /* an index into the tasks, or PST_NO_PARENT */
  guint depth;
  PstState state; /* of its latest run */
  gboolean is_disabled;
  guint n_runs; /* retries included */
  guint n_failures;
  guint n_passes;    /* of a loop, over all its runs */
  char *pass;        /* what a loop's latest pass is about; nullable */
  gint64 start_us;   /* of its first run, since the package started */
  gint64 elapsed_us; /* over all its runs */

  /* How often it, or one of its passes, was skipped since a checkpoint had it as finished. */
  guint n_recalled;
  guint n_recalled_passes;

  /* A data flow's counters in its latest run, and over all. NULL until it starts; lent by the
   * sample. */
  PstFlowProgress *flow;
  PstFlowProgress *flow_total;
  GPtrArray *variables; /* of PstVariableValue: its own; NULL until it has ended */

  PstActivity activity;
  double fraction;    /* of its latest run; negative when unknown */
  guint pass_number;  /* within a loop's latest run, from 1 */
  guint n_all_passes; /* that this run is to make; 0 when unknown */
  gint64 time_us;     /* that it and all inside it worked, without stops at breakpoints */
  GArray *spans;      /* of PstTimeSpan, in order */
  GPtrArray *clues;   /* of PstClue (pst-clues.h); nullable */
} PstTaskProgress;

typedef struct
{
  PstState state;
  gint64 start_time_us; /* since 1970, in UTC */
  gint64 elapsed_us;
  GPtrArray *variables; /* of PstVariableValue: the package's; NULL until the run has ended */
  guint n_tasks;
  PstTaskProgress *tasks; /* each before what is inside it, and after what it waits for */
  GPtrArray *problems;    /* of PstProblem: all so far, so a later sample only adds to the end */
  PstActivity activity;
  gboolean is_without_destinations;
  GArray *readings;  /* of PstReading, in order. Sampling takes them. Nullable. */
  GPtrArray *advice; /* of PstAdvice (pst-advice.h); NULL until the run has ended */
} PstRunProgress;

typedef struct
{
  guint64 n_read, n_written, n_redirected, n_discarded, n_ignored, n_skipped;
} PstRowTotals;

/* Over every task and component. */
PstRowTotals pst_run_progress_sum_rows (const PstRunProgress *self);

typedef struct PstRun PstRun;

/* Returns at once; validation is the run's first step. (transfer full) @snapshot */
PstRun *pst_run_start (PstSnapshot *snapshot);

/* Cancels, and waits for the threads. */
void pst_run_free (PstRun *self);
void pst_run_cancel (PstRun *self);

/* Whether it has ended. Waits up to @timeout_ms for that; -1 is for ever. */
gboolean pst_run_wait (PstRun *self, int timeout_ms);
PstRunProgress *pst_run_sample (PstRun *self);
void pst_run_progress_free (PstRunProgress *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstSnapshot, pst_snapshot_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstValidation, pst_validation_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstRun, pst_run_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstRunProgress, pst_run_progress_free)
