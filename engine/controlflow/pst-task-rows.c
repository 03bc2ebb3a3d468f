/* The rows that flows have written in a transaction, which stop counting if it takes them back.
 * Each step holds those of the flows inside it until it ends, and then hands them outwards. */

#include "config.h"

#include "controlflow/pst-run-private.h"
#include "dataflow/pst-flow-private.h"

typedef struct
{
  PstRecord *record;
  char *component;
  guint64 n_rows;
  guint64 n_latest_rows; /* the part of those that the record's run `latest_run` wrote */
  guint latest_run;
} Unsettled;

static void
clear_unsettled (gpointer data)
{
  g_free (((Unsettled *) data)->component);
}

/* The nearest from @self outwards whose work is kept or undone as a whole. */
static PstTask *
find_step (PstTask *self)
{
  while (self != NULL
         && !(self->is_working && (self->holds_slot || self->is_step || self->transaction != NULL)))
    self = pst_task_get_waiter (self);
  return self;
}

/* Under the lock. */
static void
add (PstTask *step, Unsettled rows)
{
  if (step->unsettled == NULL)
    {
      step->unsettled = g_array_new (FALSE, FALSE, sizeof (Unsettled));
      g_array_set_clear_func (step->unsettled, clear_unsettled);
    }
  for (guint i = 0; i < step->unsettled->len; i++)
    {
      Unsettled *known = &g_array_index (step->unsettled, Unsettled, i);

      if (known->record != rows.record || !g_str_equal (known->component, rows.component))
        continue;
      rows.component = known->component;
      rows.n_rows += known->n_rows;
      *known = rows;
      return;
    }
  rows.component = g_strdup (rows.component);
  g_array_append_val (step->unsettled, rows);
}

/* What went to a pipe, a recordset or a script stays. */
static guint64
count_undoable (const PstStage *stage)
{
  for (const PstPropertyInfo *property = stage->node->info->element.properties;
       property != NULL && property->key != NULL; property++)
    if (property->kind == PST_PROPERTY_DATABASE)
      return stage->counts[PST_COUNT_WRITTEN];
    else if (property->kind == PST_PROPERTY_OUTPUT_FILE || property->kind == PST_PROPERTY_FOLDER
             || property->kind == PST_PROPERTY_FILE_CONNECTION)
      return stage->counts[PST_COUNT_WRITTEN] - stage->counts[PST_COUNT_SENT];
  return 0;
}

void
pst_task_hold_rows (PstTask *self, const PstFlow *flow)
{
  for (guint i = 0; i < flow->plan->nodes->len; i++)
    {
      const PstStage *stage = flow->stages->pdata[i];
      guint64 n_rows = stage->node->info != NULL ? count_undoable (stage) : 0;

      if (n_rows > 0)
        add (self, (Unsettled){ self->record, (char *) stage->node->name, n_rows, n_rows,
                                self->record->n_runs });
    }
}

void
pst_task_settle_rows (PstTask *self, gboolean are_kept)
{
  g_autoptr (GArray) list = NULL;
  PstTask *outer;

  pthread_mutex_lock (&self->run->lock);
  list = g_steal_pointer (&self->unsettled);
  outer = list != NULL && self->transaction == NULL ? find_step (pst_task_get_waiter (self)) : NULL;
  for (guint i = 0; list != NULL && i < list->len; i++)
    {
      const Unsettled *rows = &g_array_index (list, Unsettled, i);

      if (!are_kept)
        pst_record_take_back_rows (rows->record, rows->component, rows->n_rows,
                                   rows->latest_run == rows->record->n_runs ? rows->n_latest_rows
                                                                            : 0);
      else if (outer != NULL)
        add (outer, *rows);
    }
  pthread_mutex_unlock (&self->run->lock);
}
