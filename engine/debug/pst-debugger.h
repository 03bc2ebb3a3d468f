/* Stops one run at its breakpoints, and lets a person look around. A breakpoint stops only its own
 * task, so several stops can wait at once. Nothing calls back, and any thread may ask. */

#pragma once

#include "controlflow/pst-run.h"
#include "debug/pst-breakpoint.h"
#include "preview/pst-row-table.h"

typedef struct PstDebugger PstDebugger;

/* One executable around a stop. */
typedef struct
{
  char *name;
  char *path;
  guint element_id;
  const PstElementInfo *info;
  char *pass; /* what a loop's pass is about; nullable */
} PstStackFrame;

/* Rows on one path. Where rows know their file and line, the table has one more column for them. */
typedef struct
{
  guint component_id;
  char *component;
  char *output;
  PstRowTable *rows;
  guint n_unused_columns; /* that are left out, since they were not computed */
} PstPathRows;

/* It never changes. */
typedef struct
{
  guint id;
  guint breakpoint_id; /* 0 after a step or a pause */
  char *reason;        /* for people */
  GPtrArray *stack;    /* of PstStackFrame, from the stopped task out to the package */

  /* At a path; otherwise `path` is NULL. */
  PstPathRows *path;  /* what is left of the buffer that waits */
  gsize row;          /* in that table: the row that has not gone on */
  guint64 row_number; /* on the path, counted from 1 */
  GPtrArray *trail;   /* of PstPathRows: that row on the paths before, the nearest first */
} PstStop;

typedef enum
{
  PST_STEP_TASK,   /* to the start of whichever task or container comes next */
  PST_STEP_ROW,    /* to the path's next row; this and the rest only from a stop at a path */
  PST_STEP_BUFFER, /* to its next buffer */
  PST_STEP_ALONG,  /* to where this row is after the next component, or else to the next row */
} PstStepKind;

typedef struct
{
  char *name;  /* "User::x" */
  char *scope; /* the name of the executable that declares it */
  char *type;
  char *text; /* NULL for NULL; a secret is masked, and a failing expression gives its error */
  gboolean is_writable;
} PstVariableView;

/* For the run that @snapshot is about to be given to. Keep it until that run is freed. */
PstDebugger *pst_debugger_new (PstSnapshot *snapshot);
PstDebugger *pst_debugger_ref (PstDebugger *self);
void pst_debugger_unref (PstDebugger *self);

/* Of PstBreakpoint, which are copied; each keeps its hits by its id. At any time, but a data flow
 * that started with none on its paths heeds new ones only when it next starts. */
void pst_debugger_set_breakpoints (PstDebugger *self, const GPtrArray *breakpoints);

/* Whether the data flow with that id is executing, and started in that way. */
gboolean pst_debugger_is_deaf_in (PstDebugger *self, guint flow_id);

/* Of PstStop, the oldest first. */
GPtrArray *pst_debugger_dup_stops (PstDebugger *self);

/* Data flows come to rest, and no task or pass starts. A statement or program runs to its end. */
void pst_debugger_pause (PstDebugger *self);

/* Ends every stop, and a pause. */
void pst_debugger_continue (PstDebugger *self);

/* Ends one stop, if it is still there. The others stay. */
void pst_debugger_step (PstDebugger *self, guint stop_id, PstStepKind kind);

/* Of PstVariableView: all that the stopped task can see, the nearest first. Empty after the stop.
 */
GPtrArray *pst_debugger_list_variables (PstDebugger *self, guint stop_id);

/* @text is written as in a package. A data flow that has started does not see the change. */
gboolean pst_debugger_set_variable (
  PstDebugger *self, guint stop_id, const char *name, const char *text, GError **error);

/* As `penstock eval` would print it. At a path it may name the columns of the row. */
char *
pst_debugger_evaluate (PstDebugger *self, guint stop_id, const char *expression, GError **error);

/* What a viewer has kept so far of its flow's latest run, up to a million rows or 256 MiB, and how
 * many rows have passed it. NULL before the first row. */
PstPathRows *
pst_debugger_dup_viewed_rows (PstDebugger *self, guint breakpoint_id, guint64 *n_rows_passed);

void pst_path_rows_free (PstPathRows *self);
PstStop *pst_stop_ref (PstStop *self);
void pst_stop_unref (PstStop *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstDebugger, pst_debugger_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstPathRows, pst_path_rows_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstStop, pst_stop_unref)
