/* The lines of the Progress tab. They only point into a sample, and are put into words one at a
 * time, so that a long list costs little. No widgets. */

#pragma once

#include "controlflow/pst-run.h"

typedef enum
{
  PST_CELL_STATE,
  PST_CELL_PERCENTAGE, /* done while it runs; afterwards, its share of the time */
  PST_CELL_START,
  PST_CELL_FINISH, /* or the time left */
  PST_CELL_ELAPSED,
  PST_CELL_ROWS_IN,
  PST_CELL_ROWS_OUT,
  PST_CELL_REJECTED,
  PST_CELL_RATE,
  PST_N_CELLS,
} PstProgressCell;

typedef enum
{
  PST_LINE_PACKAGE,
  PST_LINE_TASK,
  PST_LINE_COMPONENT,
  PST_LINE_MEMORY, /* this one and the next have no cells */
  PST_LINE_PROBLEM,
} PstLineKind;

typedef struct
{
  PstLineKind kind;
  guint depth;
  const PstTaskProgress *task;           /* that it is, or stands under; nullable */
  const PstComponentProgress *component; /* likewise */
  const PstProblem *problem;
} PstProgressLine;

typedef struct
{
  const PstRunProgress *run;
  char *name;
  double all_time_us;
  guint n_lines;
  PstProgressLine *lines;
} PstProgressLines;

/* Borrows @run (nullable). Keeps the lines whose name or message holds @filter, with what is above
 * and below them. @name is the package's. */
PstProgressLines *pst_progress_lines_new (const PstRunProgress *run,
                                          const char *name,
                                          const char *filter,
                                          gboolean has_only_tasks);
void pst_progress_lines_free (PstProgressLines *self);

char *pst_progress_line_dup_title (const PstProgressLines *self, const PstProgressLine *line);

/* NULL for an empty one. */
char *pst_progress_line_dup_cell (const PstProgressLines *self,
                                  const PstProgressLine *line,
                                  PstProgressCell cell);
PstState pst_progress_line_get_state (const PstProgressLines *self, const PstProgressLine *line);
const char *pst_progress_lines_get_heading (const PstProgressLines *self, PstProgressCell cell);

/* With tabs between the cells. */
char *pst_progress_lines_to_text (const PstProgressLines *self);

/* How much of the whole run is done. */
double pst_run_progress_get_fraction (const PstRunProgress *self);

/* "950", "12k" or "1.2M". */
char *pst_format_roughly (double number);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstProgressLines, pst_progress_lines_free)
