/* What a run shows of one executable. Everything here is under the run's lock. */

#pragma once

#include <stdatomic.h>

#include "controlflow/pst-run.h"
#include "controlflow/pst-schedule.h"
#include "dataflow/pst-flow.h"

typedef struct
{
  const PstExecutable *executable;
  char *path;
  GPtrArray *children; /* as the executable's; then the child packages that it has run */
  PstState state;
  gboolean is_disabled;
  guint n_active; /* an event handler can run for several tasks at once */
  guint n_runs;
  guint n_failures;
  guint n_passes;
  guint n_recalled;
  guint n_recalled_passes;
  char *pass;
  gint64 first_start_us; /* on the monotonic clock */
  gint64 latest_start_us;
  gint64 elapsed_us; /* of the runs that have ended */
  GPtrArray *variables;
  GPtrArray *flows;       /* of PstFlow: those running now */
  GPtrArray *ended_flow;  /* of PstFlowProgress: the latest, then the total if that differs */
  guint n_earlier_passes; /* before its latest run */
  GArray *spans;          /* of PstTimeSpan, on the monotonic clock: the runs that have ended */
  guint runs_per_span;
  GPtrArray *clues; /* from its first flow; nullable */

  /* Set without the lock. */
  _Atomic PstActivity activity;
  _Atomic double fraction;
  atomic_uint n_all_passes;
  _Atomic gint64
    own_time_us; /* that it worked, apart from flows, tasks inside it and breakpoints */
} PstRecord;

PstRecord *pst_record_new (const PstExecutable *executable, const char *path);
void pst_record_free (PstRecord *self);

/* Of the child package that this task runs; made when first asked for. */
PstRecord *pst_record_get_package (PstRecord *self, const PstExecutable *package);

void pst_record_begin (PstRecord *self);

/* (transfer full) @variables */
void pst_record_end (PstRecord *self, PstState state, GPtrArray *variables);

/* Marks it, and all inside it, as skipped where they are still waiting. */
void pst_record_skip (PstRecord *self);
void pst_record_end_flow (PstRecord *self, PstFlow *flow);

/* Rows that @component no longer counts as written: in all runs, and in the latest. */
void pst_record_take_back_rows (PstRecord *self,
                                const char *component,
                                guint64 n_rows,
                                guint64 n_latest_rows);
void pst_record_cancel_flows (PstRecord *self);

/* All of a sample of a package's record, except its state and problems. */
PstRunProgress *pst_record_sample (const PstRecord *self, gint64 start_us);

/* For a sample that is read from a report. It takes @flow (nullable) and what @task holds. */
PstRunProgress *pst_run_progress_new (void);
void pst_run_progress_add_task (PstRunProgress *self,
                                const PstTaskProgress *task,
                                PstFlowProgress *flow);
