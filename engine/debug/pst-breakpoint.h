/* Where a person wants a run to stop, or rows to be kept for viewing. Not part of the package. */

#pragma once

#include "expression/pst-expression.h"
#include "package/pst-document.h"

typedef enum
{
  PST_BREAK_TASK,   /* on the package, a container, a handler or a task; the others are on a path */
  PST_BREAK_BUFFER, /* before the first row of every buffer */
  PST_BREAK_ROW,
  PST_BREAK_MATCH,
  PST_BREAK_ERROR_ROW, /* that the path's component redirects, or would fail on or pass over */
  PST_BREAK_VIEWER,    /* keeps the first rows, and never stops */
} PstBreakKind;

typedef enum
{
  PST_WHEN_PRE_EXECUTE,
  PST_WHEN_POST_EXECUTE,
  PST_WHEN_ERROR,
  PST_WHEN_WARNING,
  PST_WHEN_INFORMATION,
  PST_WHEN_TASK_FAILED,
  PST_WHEN_PROGRESS,
  PST_WHEN_QUERY_CANCEL,
  PST_WHEN_VARIABLE_CHANGED,
  PST_WHEN_CUSTOM_EVENT,
  PST_WHEN_PASS, /* of a loop */
  PST_N_WHENS,
} PstWhen;

typedef enum
{
  PST_HIT_ALWAYS,
  PST_HIT_EQUAL,
  PST_HIT_AT_LEAST,
  PST_HIT_MULTIPLE,
} PstHitRule;

typedef struct
{
  guint id;         /* unique in the process, and kept by copies */
  guint element_id; /* the executable, or the component that the path leaves */
  char *output;     /* the name of that output; NULL for PST_BREAK_TASK */
  guint output_id;  /* the child of the component that makes that output, if one does */
  PstBreakKind kind;
  guint whens; /* TASK: a bit for each PstWhen */
  guint64 row; /* ROW: counted from 1 */
  char
    *expression; /* MATCH: of the path's columns. TASK: nullable, and a hit counts only if true */
  PstHitRule rule;
  guint64 hit_count;
  gboolean is_disabled;

  /* On a path: also computes the columns that nothing uses, which takes time. */
  gboolean shows_unused_columns;
} PstBreakpoint;

/* On a task it stops before the task runs. On a path it shows unused columns, unless it is a MATCH,
 * which should cost little until it stops. */
PstBreakpoint *
pst_breakpoint_new (PstBreakKind kind, const PstElement *element, const char *output);
PstBreakpoint *pst_breakpoint_copy (const PstBreakpoint *self);

/* Another breakpoint, with the same settings. */
PstBreakpoint *
pst_breakpoint_copy_to (const PstBreakpoint *self, const PstElement *element, const char *output);
void pst_breakpoint_free (PstBreakpoint *self);

/* What its output is called in @component, which may be a copy from before or after a rename. NULL
 * when the output has gone. */
const char *pst_breakpoint_get_output (const PstBreakpoint *self, const PstElement *component);

/* Fails unless @text (nullable) is true or false. */
PstExpression *
pst_breakpoint_compile_condition (const char *text, const PstNames *names, GError **error);

/* Whether it stops at its @nth hit, counted from 1. */
gboolean pst_breakpoint_stops_at (const PstBreakpoint *self, guint64 nth);

/* Translated, as in "before it runs". */
const char *pst_when_get_label (PstWhen when);

/* Arrays of PstBreakpoint to text and back, for remembering them beside a package. Elements are
 * named by their path in @package, and a breakpoint whose element has gone is left out. Text of
 * a later format is PST_ERROR_NOT_LOADABLE. */
char *pst_breakpoints_serialize (const GPtrArray *breakpoints, const PstElement *package);
GPtrArray *pst_breakpoints_parse (const char *text, PstDocument *document, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstBreakpoint, pst_breakpoint_free)
