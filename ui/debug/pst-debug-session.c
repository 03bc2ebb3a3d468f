#include "config.h"

#include "debug/pst-debug-session.h"

#include <glib/gi18n-lib.h>

/* So long the stop that a step leads to is awaited, before the view turns to another or to none. */
#define STEP_PATIENCE_US 500000

struct _PstDebugSession
{
  GObject parent_instance;

  PstWorkspace *workspace; /* which owns this */
  PstRunner *runner;
  PstStop *stop;
  guint n_stops;
  guint newest_id;   /* of all stops seen in this run */
  gint64 stepped_us; /* 0 unless a step's stop is awaited */
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (PstDebugSession, pst_debug_session, G_TYPE_OBJECT)

static PstDebugPlace
get_frame_place (const PstStop *stop, guint frame, PstDocument *document)
{
  PstDebugPlace place = { NULL };

  for (; !place.element && frame < stop->stack->len; frame++)
    place.element =
      pst_document_find_by_id (document, ((PstStackFrame *) stop->stack->pdata[frame])->element_id);
  return place;
}

/* Stepping along one path should not select it again at every row. */
static void
reveal_stop (PstDebugSession *self)
{
  PstDebugPlace place =
    pst_stop_get_place (self->stop, pst_workspace_get_document (self->workspace));
  PstDebugPlace selected = pst_debug_place_of_selection (self->workspace);

  /* A pause in the flow on show is for looking at that flow, not at its box. */
  if (self->stop->breakpoint_id == 0 && place.element == pst_workspace_get_flow (self->workspace))
    return;
  if (!place.output || place.element != selected.element
      || g_strcmp0 (place.output, selected.output) != 0)
    pst_debug_place_reveal (place, self->workspace);
}

static void
set_stop (PstDebugSession *self, PstStop *stop)
{
  g_autoptr (PstStop) earlier = self->stop;

  self->stop = stop ? pst_stop_ref (stop) : NULL;
  if (stop)
    self->stepped_us = 0;
  g_signal_emit (self, changed_signal, 0);
}

static PstStop *
pick_stop (PstDebugSession *self, const GPtrArray *stops)
{
  if (g_ptr_array_find ((GPtrArray *) stops, self->stop, NULL))
    return self->stop;
  for (guint i = 0; i < stops->len; i++)
    if (self->stepped_us == 0 || ((PstStop *) stops->pdata[i])->id > self->newest_id)
      return stops->pdata[i];
  return NULL;
}

static void
sampled_cb (PstDebugSession *self)
{
  const GPtrArray *stops = pst_runner_get_stops (self->runner);
  gboolean is_running = pst_runner_is_running (self->runner);
  guint last_id = stops->len > 0 ? ((PstStop *) stops->pdata[stops->len - 1])->id : 0;
  gboolean gives_up =
    self->stepped_us != 0
    && (!is_running || g_get_monotonic_time () - self->stepped_us > STEP_PATIENCE_US);
  gboolean has_news = gives_up || stops->len != self->n_stops || last_id > self->newest_id;

  if (gives_up)
    self->stepped_us = 0;

  PstStop *stop = pick_stop (self, stops);
  gboolean has_moved = stop != self->stop;

  self->n_stops = stops->len;
  self->newest_id = is_running ? MAX (self->newest_id, last_id) : 0;
  if (has_moved || has_news)
    set_stop (self, stop);
  if (has_moved && self->stop)
    reveal_stop (self);
}

static void
breakpoints_changed_cb (PstDebugSession *self, PstBreakpointList *list)
{
  pst_runner_set_breakpoints (self->runner, pst_breakpoint_list_get_all (list));
}

static void
pst_debug_session_finalize (GObject *object)
{
  PstDebugSession *self = PST_DEBUG_SESSION (object);

  g_clear_pointer (&self->stop, pst_stop_unref);
  g_object_unref (self->runner);
  G_OBJECT_CLASS (pst_debug_session_parent_class)->finalize (object);
}

static void
pst_debug_session_class_init (PstDebugSessionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pst_debug_session_finalize;
  changed_signal = g_signal_new ("changed", PST_TYPE_DEBUG_SESSION, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
pst_debug_session_init (PstDebugSession *self)
{
}

PstDebugSession *
pst_debug_session_get (PstWorkspace *workspace, PstRunner *runner)
{
  PstDebugSession *self = g_object_get_data (G_OBJECT (workspace), "pst-debug-session");
  PstBreakpointList *list = pst_breakpoint_list_get (workspace);

  if (self)
    return self;
  self = g_object_new (PST_TYPE_DEBUG_SESSION, NULL);
  self->workspace = workspace;
  self->runner = g_object_ref (runner);
  g_object_set_data_full (G_OBJECT (workspace), "pst-debug-session", self, g_object_unref);
  g_signal_connect_object (runner, "sampled", G_CALLBACK (sampled_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (list, "changed", G_CALLBACK (breakpoints_changed_cb), self,
                           G_CONNECT_SWAPPED);
  breakpoints_changed_cb (self, list);
  return self;
}

PstWorkspace *
pst_debug_session_get_workspace (PstDebugSession *self)
{
  return self->workspace;
}

PstRunner *
pst_debug_session_get_runner (PstDebugSession *self)
{
  return self->runner;
}

PstStop *
pst_debug_session_get_stop (PstDebugSession *self)
{
  return self->stop;
}

gboolean
pst_debug_session_is_stepping (PstDebugSession *self)
{
  return self->stepped_us != 0;
}

void
pst_debug_session_choose (PstDebugSession *self, PstStop *stop, guint frame)
{
  PstDocument *document = pst_workspace_get_document (self->workspace);

  pst_workspace_commit (self->workspace);
  if (stop != self->stop)
    set_stop (self, stop);
  pst_debug_place_reveal (frame > 0 ? get_frame_place (stop, frame - 1, document)
                                    : pst_stop_get_place (stop, document),
                          self->workspace);
}

void
pst_debug_session_step (PstDebugSession *self, PstStepKind kind)
{
  pst_workspace_commit (self->workspace);
  if (!self->stop)
    return;
  self->stepped_us = g_get_monotonic_time ();
  pst_runner_step (self->runner, self->stop, self->stop->path ? kind : PST_STEP_TASK);
}

void
pst_debug_session_continue (PstDebugSession *self)
{
  pst_workspace_commit (self->workspace);
  self->stepped_us = g_get_monotonic_time ();
  pst_runner_continue (self->runner);
}

void
pst_debug_session_take_breakpoint (PstDebugSession *self, PstBreakpoint *breakpoint)
{
  PstDebugger *debugger = pst_runner_get_debugger (self->runner);
  PstDebugPlace place =
    pst_debug_place_of_breakpoint (breakpoint, pst_workspace_get_document (self->workspace));

  if (debugger && place.output && !breakpoint->is_disabled
      && pst_debugger_is_deaf_in (debugger,
                                  pst_element_get_id (pst_element_get_parent (place.element))))
    pst_workspace_tell (self->workspace, _ ("This data flow started with no breakpoint or viewer, "
                                            "so it heeds this one from its next start."));
  pst_breakpoint_list_take (pst_breakpoint_list_get (self->workspace), breakpoint);
}

PstDebugPlace
pst_stop_get_place (const PstStop *stop, PstDocument *document)
{
  PstElement *component =
    stop->path ? pst_document_find_by_id (document, stop->path->component_id) : NULL;

  return component ? (PstDebugPlace){ component, stop->path->output }
                   : get_frame_place (stop, 0, document);
}
