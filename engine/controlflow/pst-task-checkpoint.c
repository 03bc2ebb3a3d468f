#include "config.h"

#include "connections/pst-transaction-log.h"
#include "controlflow/pst-run-private.h"
#include "controlflow/pst-transaction-check.h"
#include "data/pst-format.h"
#include "shard/pst-shard-hooks.h"

static gboolean
is_finished (const PstTrace *trace)
{
  return trace->mark == PST_MARK_DONE || trace->mark == PST_MARK_FAILED;
}

static const PstTrace *
find_trace (const PstTask *self, const char *place)
{
  static const PstTrace none = { PST_MARK_NONE };

  return self->memory.is_retried ? &none : pst_checkpoint_find (self->memory.checkpoint, place);
}

static gboolean
saves (const PstTask *self)
{
  return self->memory.place != NULL && pst_checkpoint_saves (self->memory.checkpoint);
}

/* What is inside a transaction is finished only with it. */
static gboolean
remembers_inside (const PstTask *self)
{
  return self->memory.place != NULL && self->transaction == NULL;
}

static char *
dup_inner_place (const PstTask *self, const char *name)
{
  const PstTaskMemory *memory = &self->memory;

  if (!remembers_inside (self))
    return NULL;
  return g_strconcat (memory->pass_place != NULL ? memory->pass_place : memory->place, "/", name,
                      NULL);
}

/* Without its checkpoint a run would do what it could not account for, so it goes no further. */
static void
abort_run (PstTask *self, const GError *error)
{
  g_autofree char *message = pst_secrets_mask (self->run->snapshot->secrets, error->message);

  pst_task_show (self,
                 pst_problem_new (PST_SEVERITY_ERROR, self->executable->element, NULL, message));
  pthread_mutex_lock (&self->run->lock);
  self->run->is_aborted = TRUE;
  pthread_cond_broadcast (&self->run->changed);
  pthread_mutex_unlock (&self->run->lock);
}

static gboolean
replay (PstTask *self, const PstTrace *trace)
{
  g_autoptr (GError) error = NULL;

  if (pst_task_replay_writes (self, trace->writes, &error))
    return TRUE;
  abort_run (self, error);
  return FALSE;
}

gboolean
pst_task_recalls_child (const PstTask *self, const PstExecutable *child)
{
  const PstCheckpoint *checkpoint = self->memory.checkpoint;
  g_autofree char *place = checkpoint != NULL && pst_checkpoint_is_resumed (checkpoint)
                             ? dup_inner_place (self, child->name)
                             : NULL;

  return place != NULL && is_finished (find_trace (self, place));
}

gboolean
pst_task_recall (PstTask *self, PstResult *result)
{
  PstTaskMemory *memory = &self->memory;
  const PstTrace *trace;

  if (self->parent == NULL || self->parent->memory.checkpoint == NULL)
    return FALSE;
  memory->checkpoint = self->parent->memory.checkpoint;
  memory->depth = self->parent->memory.depth + 1;
  memory->is_retried = self->parent->memory.is_retried;
  if (self->event == NULL)
    memory->place =
      dup_inner_place (self->parent, self->package != NULL ? "" : self->executable->name);
  if (memory->place == NULL)
    return FALSE;
  trace = find_trace (self, memory->place);
  memory->was_interrupted = trace->mark == PST_MARK_BEGUN;
  if (memory->is_reaction && !trace->has_progress)
    g_clear_pointer (&memory->place, g_free);
  if (!is_finished (trace))
    return FALSE;
  *result = trace->mark == PST_MARK_DONE ? PST_RESULT_SUCCESS : PST_RESULT_FAILURE;
  if (!replay (self, trace))
    *result = PST_RESULT_NONE;
  memory->is_recorded = TRUE;
  pthread_mutex_lock (&self->run->lock);
  self->record->n_recalled++;
  pst_record_skip (self->record);
  pthread_mutex_unlock (&self->run->lock);
  return TRUE;
}

/* Such a run must neither count as the real one, nor take its checkpoint away. */
static gboolean
is_partial (const PstTrial *trial)
{
  return trial->only_element_id != 0 || trial->is_without_destinations;
}

static gboolean
open_package (PstTask *self, GError **error)
{
  PstTaskMemory *memory = &self->memory;
  PstSettings *settings = self->container->settings;
  PstCheckpoint *checkpoint = NULL;

  if (memory->place != NULL)
    return pst_checkpoint_enter_child (memory->checkpoint, memory->place, self->package, settings,
                                       error);
  if (pst_task_get_transaction (self) == NULL && !is_partial (&self->run->snapshot->trial)
      && pst_shard_has_checkpoint (self)
      && !pst_checkpoint_open (&checkpoint, self->package, settings, error))
    return FALSE;
  if (checkpoint != NULL)
    *memory = (PstTaskMemory){ checkpoint, TRUE, .place = g_strdup ("") };
  /* Second, since a checkpoint may know of a decision that the note does not have yet. */
  return self->parent != NULL || self->run->snapshot->stand_ins != NULL
         || pst_transaction_logs_recover (settings, error);
}

gboolean
pst_task_begin_remembering (PstTask *self, gboolean *is_finished_already)
{
  PstTaskMemory *memory = &self->memory;
  g_autoptr (GError) error = NULL;

  if (self->package != NULL && !open_package (self, &error))
    {
      pst_settings_report (self->container->settings, PST_SEVERITY_ERROR, NULL, "%s",
                           error->message);
      return FALSE;
    }
  *is_finished_already =
    memory->owns_checkpoint && is_finished (pst_checkpoint_find (memory->checkpoint, ""));
  memory->n_passes = 0;
  memory->has_effect = memory->is_witnessed = memory->is_recorded = FALSE;
  if (memory->place != NULL && memory->writes == NULL)
    memory->writes = pst_writes_new ();
  if (memory->checkpoint != NULL)
    pst_task_watch_writes (self);
  return TRUE;
}

gboolean
pst_task_record_start (PstTask *self, GError **error)
{
  PstTaskMemory *memory = &self->memory;
  gboolean is_undoable = pst_container_is_undoable (self->container);

  if (memory->checkpoint == NULL || !self->holds_slot
      || (is_undoable && (memory->place != NULL || pst_task_get_transaction (self) != NULL)))
    return TRUE;
  /* What is recorded so far may rest on a witness that this task is about to change. */
  memory->has_effect = saves (self);
  return (!saves (self)
          || pst_checkpoint_mark (memory->checkpoint, memory->place, PST_MARK_BEGUN, NULL, NULL,
                                  error))
         && pst_checkpoint_sync (memory->checkpoint, error);
}

static gboolean
record_evidence (gpointer data, GVariant *evidence, GError **error)
{
  PstTask *self = data;
  PstTaskMemory *memory = &self->memory;
  gboolean has_secret;

  if (pst_evidence_is_empty (evidence))
    return TRUE;
  memory->is_witnessed = pst_evidence_is_conclusive (evidence);
  memory->has_effect = TRUE;
  if (pst_checkpoint_mark (memory->checkpoint, memory->place, PST_MARK_PENDING,
                           pst_task_list_writes (self, FALSE, &has_secret), evidence, error)
      && pst_checkpoint_sync (memory->checkpoint, error))
    return TRUE;
  pst_checkpoint_mark (memory->checkpoint, memory->place, PST_MARK_NONE, NULL, NULL, NULL);
  return FALSE;
}

const PstRecorder *
pst_task_get_recorder (PstTask *self)
{
  PstTaskMemory *memory = &self->memory;

  if (!saves (self)
      || pst_container_get_integer (self->container, "ForceExecutionResult") == PST_RESULT_FAILURE)
    return &self->run->recorder;
  memory->recorder =
    (PstRecorder){ record_evidence, self, pst_checkpoint_get_owner (memory->checkpoint),
                   self->run->snapshot->secrets, self->run->link_prefix };
  return &memory->recorder;
}

/* What has stored a secret, and done nothing else, runs again to make it anew. */
static void
record (PstTask *self, PstMark mark, gboolean of_pass, gboolean syncs)
{
  PstTaskMemory *memory = &self->memory;
  gboolean has_secret;
  g_autoptr (GVariant) writes =
    g_variant_ref_sink (pst_task_list_writes (self, of_pass, &has_secret));
  g_autoptr (GError) error = NULL;

  if (has_secret && !memory->has_effect)
    return;
  if (pst_checkpoint_mark (memory->checkpoint, of_pass ? memory->pass_place : memory->place, mark,
                           writes, NULL, &error)
      && (!syncs || pst_checkpoint_sync (memory->checkpoint, &error)))
    memory->is_recorded |= !of_pass;
  else
    abort_run (self, error);
}

void
pst_task_record_commit (PstTask *self)
{
  if (!self->memory.has_effect)
    return;
  record (self, PST_MARK_DONE, FALSE, !self->memory.is_witnessed);
  pst_task_clear_pass_writes (self);
}

static guint
count_troubles (PstTask *self)
{
  guint n_troubles;

  pthread_mutex_lock (&self->run->lock);
  n_troubles = self->n_errors + self->n_failures_inside;
  pthread_mutex_unlock (&self->run->lock);
  return n_troubles;
}

/* Whether nothing from @self outwards has failed so far, so that a rerun has nothing to mend. */
static gboolean
is_tolerant (PstTask *self)
{
  for (; !pst_task_has_failed (self); self = self->parent)
    if (self->memory.owns_checkpoint)
      return TRUE;
  return FALSE;
}

static gboolean
has_failure_path (const PstTask *self)
{
  const GPtrArray *outgoing = self->executable->outgoing;

  for (guint i = 0; i < outgoing->len; i++)
    if (((const PstConstraint *) outgoing->pdata[i])->on == PST_ON_FAILURE)
      return TRUE;
  return FALSE;
}

static gboolean
has_stored_since_commit (const PstTask *self)
{
  gboolean has_secret;
  g_autoptr (GVariant) writes = g_variant_ref_sink (pst_task_list_writes (self, TRUE, &has_secret));

  return g_variant_n_children (writes) > 0;
}

static void
record_result (PstTask *self, PstResult result)
{
  PstTaskMemory *memory = &self->memory;
  gboolean has_failed = result == PST_RESULT_FAILURE;

  if (memory->is_recorded)
    {
      if (has_stored_since_commit (self))
        record (self, PST_MARK_DONE, FALSE, FALSE);
      memory->is_recorded = !has_failed;
    }
  else if (result == PST_RESULT_NONE || (has_failed && self->will_retry))
    return;
  else if (has_failed ? has_failure_path (self) && is_tolerant (self->parent)
                      : count_troubles (self) == 0 || is_tolerant (self->parent))
    record (self, has_failed ? PST_MARK_FAILED : PST_MARK_DONE, FALSE, FALSE);
  else if (memory->has_effect && !memory->was_interrupted && !memory->is_witnessed
           && !pst_container_is_undoable (self->container))
    pst_checkpoint_mark (memory->checkpoint, memory->place, PST_MARK_NONE, NULL, NULL, NULL);
}

PstResult
pst_task_end_remembering (PstTask *self, PstResult result)
{
  PstTaskMemory *memory = &self->memory;
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&memory->pass_place, g_free);
  g_clear_pointer (&memory->gone_passes, g_hash_table_unref);
  if (!memory->owns_checkpoint)
    {
      if (saves (self) && memory->writes != NULL)
        record_result (self, result);
      return result;
    }
  pst_checkpoint_close (memory->checkpoint,
                        result != PST_RESULT_NONE && result != PST_RESULT_FAILURE, &error);
  pst_task_forget (self);
  if (error == NULL)
    return result;
  abort_run (self, error);
  return PST_RESULT_FAILURE;
}

gboolean
pst_task_record_retry (PstTask *self)
{
  PstTaskMemory *memory = &self->memory;
  g_autoptr (GError) error = NULL;

  memory->is_retried = TRUE;
  if (self->holds_slot || !saves (self)
      || pst_checkpoint_mark (memory->checkpoint, memory->place, PST_MARK_NONE, NULL, NULL, &error))
    return TRUE;
  abort_run (self, error);
  return FALSE;
}

void
pst_task_forget (PstTask *self)
{
  PstTaskMemory *memory = &self->memory;

  g_clear_pointer (&memory->place, g_free);
  g_clear_pointer (&memory->writes, pst_writes_free);
  memory->checkpoint = NULL;
  memory->owns_checkpoint = FALSE;
}

gboolean
pst_task_was_interrupted (const PstTask *self)
{
  return self->memory.was_interrupted;
}

static char *
dup_pass_place (const PstTask *self, guint number)
{
  return g_strdup_printf ("%s/%u", self->memory.place, number);
}

gboolean
pst_task_recall_pass (PstTask *self, const char *pass)
{
  PstTaskMemory *memory = &self->memory;
  const PstTrace *trace;

  if (!remembers_inside (self))
    return FALSE;
  g_free (memory->pass_place);
  memory->pass_place = dup_pass_place (self, ++memory->n_passes);
  memory->n_troubles_before = count_troubles (self);
  pst_task_clear_pass_writes (self);
  if (memory->gone_passes != NULL
      && g_hash_table_contains (memory->gone_passes, GUINT_TO_POINTER (memory->n_passes)))
    {
      pst_settings_report (self->container->settings, PST_SEVERITY_WARNING, NULL,
                           _ ("%s has gone since the earlier run, so it has no pass"), pass);
      return TRUE;
    }
  trace = find_trace (self, memory->pass_place);
  if (!is_finished (trace))
    return FALSE;
  self->is_cut_short |= !replay (self, trace);
  pst_task_end_pass_writes (self);
  pthread_mutex_lock (&self->run->lock);
  self->record->n_recalled_passes++;
  pthread_mutex_unlock (&self->run->lock);
  return TRUE;
}

void
pst_task_record_pass (PstTask *self)
{
  if (remembers_inside (self))
    pst_task_end_pass_writes (self);
  if (remembers_inside (self) && saves (self) && !self->is_cut_short
      && (count_troubles (self) == self->memory.n_troubles_before || is_tolerant (self)))
    record (self, PST_MARK_DONE, TRUE, FALSE);
}

static char *
spell_row (const PstRecordset *rows, guint row)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < pst_recordset_get_n_columns (rows); i++)
    {
      g_autofree char *field = pst_value_to_string (pst_recordset_get_value (rows, row, i));

      g_string_append_printf (text, "%s\n", field != NULL ? field : "");
    }
  return g_string_free (text, FALSE);
}

/* Someone may have taken a bad file out of the way. */
static GHashTable *
list_gone_passes (const PstTask *self, const PstRecordset *earlier, const PstRecordset *listed)
{
  g_autoptr (GHashTable) present = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTable *gone = g_hash_table_new (NULL, NULL);

  for (guint row = 0; row < pst_recordset_get_n_rows (listed); row++)
    g_hash_table_add (present, spell_row (listed, row));
  for (guint row = 0; row < pst_recordset_get_n_rows (earlier); row++)
    {
      g_autofree char *text = spell_row (earlier, row);
      g_autofree char *place = dup_pass_place (self, row + 1);

      if (!g_hash_table_contains (present, text)
          && !pst_checkpoint_find (self->memory.checkpoint, place)->has_progress)
        g_hash_table_add (gone, GUINT_TO_POINTER (row + 1));
    }
  return gone;
}

gboolean
pst_task_has_earlier_items (const PstTask *self)
{
  const PstTrace *trace = remembers_inside (self) ? find_trace (self, self->memory.place) : NULL;

  return trace != NULL && trace->has_progress && trace->items != NULL;
}

PstRecordset *
pst_task_settle_items (PstTask *self, const PstRecordset *listed, GError **error)
{
  PstTaskMemory *memory = &self->memory;
  PstRecordset *earlier;
  GVariant *items = NULL;

  if (pst_task_has_earlier_items (self))
    {
      earlier = pst_stored_rows_to_recordset (
        pst_checkpoint_find (memory->checkpoint, memory->place)->items, error);
      if (earlier != NULL)
        memory->gone_passes = list_gone_passes (self, earlier, listed);
      return earlier;
    }
  if (remembers_inside (self) && saves (self))
    items = pst_stored_rows_from_recordset (listed, self->run->snapshot->secrets);
  if (items != NULL && !pst_checkpoint_keep_items (memory->checkpoint, memory->place, items, error))
    return NULL;
  return pst_recordset_ref ((PstRecordset *) listed);
}
