/* Stops at tasks, and the commands that end any stop. */

#include "config.h"

#include "debug/pst-debugger-private.h"

/* These also stop at a container around the task that raises them. */
#define CLIMBING_WHENS                                                                             \
  (1 << PST_WHEN_ERROR | 1 << PST_WHEN_WARNING | 1 << PST_WHEN_INFORMATION                         \
   | 1 << PST_WHEN_TASK_FAILED | 1 << PST_WHEN_VARIABLE_CHANGED | 1 << PST_WHEN_CUSTOM_EVENT)

static void
free_frame (gpointer data)
{
  PstStackFrame *self = data;

  g_free (self->name);
  g_free (self->path);
  g_free (self->pass);
  g_free (self);
}

static void
clear_stop (gpointer data)
{
  PstStop *self = data;

  g_free (self->reason);
  g_ptr_array_unref (self->stack);
  g_clear_pointer (&self->path, pst_path_rows_free);
  g_ptr_array_unref (self->trail);
}

static void
free_halt (gpointer data)
{
  pst_stop_unref (((PstHalt *) data)->stop);
  g_free (data);
}

static void
free_trap (gpointer data)
{
  PstTrap *self = data;

  pst_breakpoint_free (self->breakpoint);
  g_clear_pointer (&self->viewed, pst_path_rows_free);
  g_free (self);
}

static void
clear_debugger (gpointer data)
{
  PstDebugger *self = data;

  g_ptr_array_unref (self->traps);
  g_ptr_array_unref (self->halts);
  g_ptr_array_unref (self->flows);
  pthread_cond_destroy (&self->resumed);
  pthread_mutex_destroy (&self->lock);
}

static GPtrArray *
list_frames (const PstTask *task)
{
  PstSecrets *secrets = task->run->snapshot->secrets;
  GPtrArray *frames = g_ptr_array_new_with_free_func (free_frame);

  for (; task != NULL; task = task->parent)
    {
      PstStackFrame frame = {
        g_strdup (task->package != NULL ? task->package->name : task->executable->name),
        g_strdup (task->record->path), pst_element_get_id (task->executable->element),
        task->executable->info, task->pass != NULL ? pst_secrets_mask (secrets, task->pass) : NULL
      };

      g_ptr_array_add (frames, g_memdup2 (&frame, sizeof frame));
    }
  return frames;
}

/* A condition that cannot be worked out stops too, so that it does not pass for false. */
static gboolean
is_sprung (PstTrap *trap, const PstTask *task, PstWhen when, GError **error)
{
  const PstBreakpoint *breakpoint = trap->breakpoint;
  const PstTask *owner = task;
  gboolean holds = TRUE;

  if (!trap->is_active || breakpoint->kind != PST_BREAK_TASK || !(breakpoint->whens & 1U << when))
    return FALSE;
  while (owner != NULL && pst_element_get_id (owner->executable->element) != breakpoint->element_id)
    owner = CLIMBING_WHENS & 1U << when ? owner->parent : NULL;
  if (owner == NULL)
    return FALSE;
  if (breakpoint->expression != NULL
      && !pst_scope_test (owner->container->context.scope, breakpoint->expression, &holds, error))
    return TRUE;
  return holds && pst_breakpoint_stops_at (breakpoint, ++trap->n_hits);
}

static PstHalt *
halt_task (PstDebugger *self, PstTask *task, PstWhen when, const char *text)
{
  gboolean is_start = when == PST_WHEN_PRE_EXECUTE || when == PST_WHEN_PASS;
  const char *label = pst_when_get_label (when);
  g_autoptr (GError) error = NULL;
  const PstTrap *sprung = NULL;

  for (guint i = 0; i < self->traps->len; i++)
    if (is_sprung (self->traps->pdata[i], task, when, sprung == NULL ? &error : NULL)
        && sprung == NULL)
      sprung = self->traps->pdata[i];
  if (sprung == NULL && !(is_start && (self->is_paused || self->is_stepping)))
    return NULL;
  self->is_stepping = FALSE;
  if (error != NULL)
    return pst_debugger_add_halt (
      self, task, sprung,
      g_strdup_printf (_ ("The breakpoint's condition failed: %s"), error->message));
  return pst_debugger_add_halt (self, task, sprung, g_strjoin (": ", label, text, NULL));
}

static void
hold_flow (PstDebugger *self, PstWatchedFlow *flow)
{
  for (guint i = 0; i < self->halts->len; i++)
    if (((PstHalt *) self->halts->pdata[i])->flow == flow)
      return;
  pst_debugger_add_halt (self, flow->task, NULL, g_strdup (_ ("Paused")))->flow = flow;
  pst_flow_hold (flow->flow, TRUE);
}

static void
end_halt (PstDebugger *self, PstHalt *halt, PstStepKind kind)
{
  if (halt->probe != NULL)
    pst_probe_resume (halt->probe, kind);
  else if (halt->flow != NULL)
    pst_flow_hold (halt->flow->flow, FALSE);
  g_ptr_array_remove (self->halts, halt);
  pthread_cond_broadcast (&self->resumed);
}

static PstTrap *
find_trap (PstDebugger *self, guint breakpoint_id)
{
  for (guint i = 0; i < self->traps->len; i++)
    if (((PstTrap *) self->traps->pdata[i])->breakpoint->id == breakpoint_id)
      return self->traps->pdata[i];
  return NULL;
}

PstHalt *
pst_debugger_add_halt (PstDebugger *self, PstTask *task, const PstTrap *trap, char *reason)
{
  g_autofree char *unmasked = reason;
  PstStop *stop = g_atomic_rc_box_new0 (PstStop);
  PstHalt *halt = g_new0 (PstHalt, 1);

  stop->id = ++self->n_stops;
  stop->breakpoint_id = trap != NULL ? trap->breakpoint->id : 0;
  stop->reason = pst_secrets_mask (task->run->snapshot->secrets, unmasked);
  stop->stack = list_frames (task);
  stop->trail = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_path_rows_free);
  halt->stop = stop;
  halt->task = task;
  g_ptr_array_add (self->halts, halt);
  return halt;
}

PstHalt *
pst_debugger_find_halt (PstDebugger *self, guint stop_id)
{
  for (guint i = 0; i < self->halts->len; i++)
    if (((PstHalt *) self->halts->pdata[i])->stop->id == stop_id)
      return self->halts->pdata[i];
  return NULL;
}

gboolean
pst_debugger_notice (PstTask *task, PstWhen when, const char *text)
{
  PstDebugger *self = task->run->snapshot->debugger;
  const PstHalt *halt;
  guint stop_id;

  if (self == NULL)
    return FALSE;
  pthread_mutex_lock (&self->lock);
  halt = self->is_cancelled ? NULL : halt_task (self, task, when, text);
  stop_id = halt != NULL ? halt->stop->id : 0;
  while (pst_debugger_find_halt (self, stop_id) != NULL)
    pthread_cond_wait (&self->resumed, &self->lock);
  pthread_mutex_unlock (&self->lock);
  return stop_id != 0;
}

gboolean
pst_debugger_notice_event (PstTask *task, PstEvent event, const char *text)
{
  static const PstEvent events[] = {
    [PST_WHEN_PRE_EXECUTE] = PST_EVENT_ON_PRE_EXECUTE,
    [PST_WHEN_POST_EXECUTE] = PST_EVENT_ON_POST_EXECUTE,
    [PST_WHEN_ERROR] = PST_EVENT_ON_ERROR,
    [PST_WHEN_WARNING] = PST_EVENT_ON_WARNING,
    [PST_WHEN_INFORMATION] = PST_EVENT_ON_INFORMATION,
    [PST_WHEN_TASK_FAILED] = PST_EVENT_ON_TASK_FAILED,
    [PST_WHEN_PROGRESS] = PST_EVENT_ON_PROGRESS,
    [PST_WHEN_QUERY_CANCEL] = PST_EVENT_ON_QUERY_CANCEL,
    [PST_WHEN_VARIABLE_CHANGED] = PST_EVENT_ON_VARIABLE_VALUE_CHANGED,
  };

  for (guint when = 0; when < G_N_ELEMENTS (events); when++)
    if (events[when] == event)
      return pst_debugger_notice (task, when, text);
  return FALSE;
}

void
pst_debugger_cancel (PstDebugger *self)
{
  if (self == NULL)
    return;
  pthread_mutex_lock (&self->lock);
  self->is_cancelled = TRUE;
  pthread_mutex_unlock (&self->lock);
  pst_debugger_continue (self);
}

PstWatchedFlow *
pst_debugger_begin_flow (PstTask *task, PstPlan *plan, PstFlow *flow)
{
  PstDebugger *self = task->run->snapshot->debugger;
  PstWatchedFlow *watched;

  if (self == NULL)
    return NULL;
  watched = g_new (PstWatchedFlow, 1);
  *watched = (PstWatchedFlow){ self, task, flow,
                               g_ptr_array_new_with_free_func ((GDestroyNotify) pst_probe_free) };
  pthread_mutex_lock (&self->lock);
  g_ptr_array_add (self->flows, watched);
  pst_probes_attach (watched, plan);
  if (self->is_paused)
    hold_flow (self, watched);
  pthread_mutex_unlock (&self->lock);
  return watched;
}

void
pst_debugger_end_flow (PstWatchedFlow *flow)
{
  PstDebugger *self;

  if (flow == NULL)
    return;
  self = flow->debugger;
  pthread_mutex_lock (&self->lock);
  for (guint i = self->halts->len; i-- > 0;)
    if (((PstHalt *) self->halts->pdata[i])->flow == flow)
      g_ptr_array_remove_index (self->halts, i);
  g_ptr_array_remove (self->flows, flow);
  pthread_mutex_unlock (&self->lock);
  g_ptr_array_unref (flow->probes);
  g_free (flow);
}

PstDebugger *
pst_debugger_new (PstSnapshot *snapshot)
{
  PstDebugger *self = g_atomic_rc_box_new0 (PstDebugger);

  pthread_mutex_init (&self->lock, NULL);
  pthread_cond_init (&self->resumed, NULL);
  self->traps = g_ptr_array_new_with_free_func (free_trap);
  self->halts = g_ptr_array_new_with_free_func (free_halt);
  self->flows = g_ptr_array_new ();
  snapshot->debugger = self;
  return self;
}

PstDebugger *
pst_debugger_ref (PstDebugger *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
pst_debugger_unref (PstDebugger *self)
{
  g_atomic_rc_box_release_full (self, clear_debugger);
}

void
pst_debugger_set_breakpoints (PstDebugger *self, const GPtrArray *breakpoints)
{
  pthread_mutex_lock (&self->lock);
  for (guint i = 0; i < self->traps->len; i++)
    ((PstTrap *) self->traps->pdata[i])->is_active = FALSE;
  for (guint i = 0; i < breakpoints->len; i++)
    {
      const PstBreakpoint *breakpoint = breakpoints->pdata[i];
      PstTrap *trap = find_trap (self, breakpoint->id);

      if (trap == NULL)
        g_ptr_array_add (self->traps, trap = g_new0 (PstTrap, 1));
      g_clear_pointer (&trap->breakpoint, pst_breakpoint_free);
      trap->breakpoint = pst_breakpoint_copy (breakpoint);
      trap->is_active = !breakpoint->is_disabled;
    }
  self->version++;
  pthread_mutex_unlock (&self->lock);
}

gboolean
pst_debugger_is_deaf_in (PstDebugger *self, guint flow_id)
{
  gboolean is_deaf = FALSE;

  pthread_mutex_lock (&self->lock);
  for (guint i = 0; i < self->flows->len; i++)
    {
      const PstWatchedFlow *flow = self->flows->pdata[i];

      is_deaf |=
        flow->probes->len == 0 && pst_element_get_id (flow->task->executable->element) == flow_id;
    }
  pthread_mutex_unlock (&self->lock);
  return is_deaf;
}

GPtrArray *
pst_debugger_dup_stops (PstDebugger *self)
{
  GPtrArray *stops = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_stop_unref);

  pthread_mutex_lock (&self->lock);
  for (guint i = 0; i < self->halts->len; i++)
    g_ptr_array_add (stops, pst_stop_ref (((PstHalt *) self->halts->pdata[i])->stop));
  pthread_mutex_unlock (&self->lock);
  return stops;
}

void
pst_debugger_pause (PstDebugger *self)
{
  pthread_mutex_lock (&self->lock);
  self->is_paused = !self->is_cancelled;
  for (guint i = 0; i < self->flows->len && self->is_paused; i++)
    hold_flow (self, self->flows->pdata[i]);
  pthread_mutex_unlock (&self->lock);
}

void
pst_debugger_continue (PstDebugger *self)
{
  pthread_mutex_lock (&self->lock);
  self->is_paused = self->is_stepping = FALSE;
  while (self->halts->len > 0)
    end_halt (self, self->halts->pdata[0], PST_STEP_TASK);
  pthread_mutex_unlock (&self->lock);
}

void
pst_debugger_step (PstDebugger *self, guint stop_id, PstStepKind kind)
{
  PstHalt *halt;

  pthread_mutex_lock (&self->lock);
  halt = pst_debugger_find_halt (self, stop_id);
  if (halt != NULL)
    {
      self->is_paused = FALSE;
      /* After its last row, a path's step too ends at whatever starts next. */
      self->is_stepping = TRUE;
      end_halt (self, halt, kind);
    }
  pthread_mutex_unlock (&self->lock);
}

PstPathRows *
pst_debugger_dup_viewed_rows (PstDebugger *self, guint breakpoint_id, guint64 *n_rows_passed)
{
  PstPathRows *rows = NULL;
  const PstTrap *trap;

  pthread_mutex_lock (&self->lock);
  trap = find_trap (self, breakpoint_id);
  *n_rows_passed = trap != NULL ? trap->n_rows_viewed : 0;
  if (trap != NULL && trap->viewed != NULL)
    {
      rows = g_memdup2 (trap->viewed, sizeof *rows);
      rows->component = g_strdup (rows->component);
      rows->output = g_strdup (rows->output);
      rows->rows = pst_row_table_share (rows->rows);
    }
  pthread_mutex_unlock (&self->lock);
  return rows;
}

PstStop *
pst_stop_ref (PstStop *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
pst_stop_unref (PstStop *self)
{
  g_atomic_rc_box_release_full (self, clear_stop);
}
