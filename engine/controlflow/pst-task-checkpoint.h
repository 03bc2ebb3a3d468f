/* An executable's part in a checkpoint.
 *
 * A rerun goes through the package as the first run did. Where it comes to something finished, it
 * stores what that had stored, and goes on: so conditions and loops come out as they did then. */

#pragma once

#include "controlflow/pst-checkpoint.h"
#include "package/pst-task-properties.h"
#include "tasks/pst-task.h"

typedef struct PstWrites PstWrites;

typedef struct
{
  PstCheckpoint *checkpoint; /* nullable */
  gboolean owns_checkpoint;
  guint depth;          /* below the owner */
  char *place;          /* NULL when it runs every time */
  gboolean is_reaction; /* to a failure that a rerun may not repeat */
  gboolean is_recorded;
  gboolean has_effect; /* it has been about to commit, or cannot be undone */
  gboolean is_witnessed;
  gboolean was_interrupted;
  gboolean is_retried; /* it or something around it, so what earlier runs did there is done anew */
  PstRecorder recorder;
  PstWrites *writes;

  /* Of a loop. */
  guint n_passes;
  char *pass_place;
  guint n_troubles_before; /* this pass */
  GHashTable *gone_passes; /* the numbers of those whose items have gone */
} PstTaskMemory;

/* pst-task-checkpoint.c. First: whether an earlier run has finished it, with that @result. */
gboolean pst_task_recall (PstTask *self, PstResult *result);
gboolean pst_task_recalls_child (const PstTask *self, const PstExecutable *child);

/* Around an attempt, once it has its container. Both report their errors. A package may turn out
 * to have been finished. */
gboolean pst_task_begin_remembering (PstTask *self, gboolean *is_finished);
PstResult pst_task_end_remembering (PstTask *self, PstResult result);

/* Between attempts: what the last one finished no longer counts. FALSE when the run is to stop. */
gboolean pst_task_record_retry (PstTask *self);

/* Last. */
void pst_task_forget (PstTask *self);

/* Before `execute`, for its commit, and after a commit that succeeded. */
gboolean pst_task_record_start (PstTask *self, GError **error);
const PstRecorder *pst_task_get_recorder (PstTask *self);
void pst_task_record_commit (PstTask *self);

/* Around a loop's pass; the first says whether to skip it. */
gboolean pst_task_recall_pass (PstTask *self, const char *pass);
void pst_task_record_pass (PstTask *self);

/* pst-task-writes.c: what an executable, and all that it waits for, has stored in variables. */
PstWrites *pst_writes_new (void);
void pst_writes_free (PstWrites *self);
void pst_task_watch_writes (PstTask *self);
void pst_task_clear_pass_writes (PstTask *self);
void pst_task_end_pass_writes (PstTask *self);

/* Those to variables outside it, or else all in this pass. (transfer floating) */
GVariant *pst_task_list_writes (const PstTask *self, gboolean of_pass, gboolean *has_secret);
gboolean pst_task_replay_writes (PstTask *self, GVariant *writes, GError **error);
