/* Finds two tasks that write one file with no order between them, so that which output is left
 * would be a matter of chance. Validation and the run both use it. */

#pragma once

#include "controlflow/pst-container.h"
#include "controlflow/pst-schedule.h"

/* A task's place in one pass over its container, and that container's place further out. */
typedef struct PstTurn PstTurn;
struct PstTurn
{
  const PstTurn *outer; /* nullable */
  GHashTable *writers;  /* the pass's; NULL when its tasks run one after the other */
  const PstExecutable *task;
};

/* For one pass over the tasks of @container. (nullable) */
GHashTable *pst_writers_new (const PstExecutable *container);

/* @self, or the first further out at which a task can have a rival. (nullable) */
static inline const PstTurn *
pst_turn_settle (const PstTurn *self)
{
  return self->writers != NULL ? self : self->outer;
}

/* Notes the files that @task is about to write, as far as they are known, and reports those that
 * have a rival. @self is nullable. Any thread. */
void pst_turn_claim_files (const PstTurn *self, const PstContainer *task);

/* By index, whether each task of @container runs whenever nothing fails. (transfer full) */
gboolean *pst_executable_list_certain (const PstExecutable *container);
