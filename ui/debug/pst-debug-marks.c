#include "config.h"

#include "debug/pst-debug-marks.h"

/* An output that leads nowhere has no path, so its component takes the mark. */
static void
mark_place (PstDiagram *diagram, PstDebugPlace place, PstDebugMarks mark)
{
  PstBox *box = place.element ? pst_diagram_find_box (diagram, place.element) : NULL;
  int output = box ? pst_debug_place_find_output (place, NULL) : -1;
  gboolean has_path = FALSE;

  for (guint i = 0; output >= 0 && i < diagram->paths->len; i++)
    {
      PstDrawnPath *path = &g_array_index (diagram->paths, PstDrawnPath, i);

      if (path->source == box && (int) path->arrow.output == output)
        {
          path->debug_marks |= mark;
          has_path = TRUE;
        }
    }
  if (box && !has_path)
    box->debug_marks |= mark;
}

/* A stop inside a data flow, a handler or a closed container shows on the box that holds it. */
static void
mark_stop (PstDiagram *diagram, PstDebugPlace place)
{
  while (place.element && !pst_diagram_find_box (diagram, place.element))
    place = (PstDebugPlace){ pst_element_get_parent (place.element) };
  mark_place (diagram, place, PST_DEBUG_MARK_STOP);
}

static PstDebugMarks
get_mark (const PstBreakpoint *breakpoint)
{
  if (breakpoint->is_disabled)
    return PST_DEBUG_MARK_DISABLED;
  return breakpoint->kind == PST_BREAK_VIEWER ? PST_DEBUG_MARK_VIEWER : PST_DEBUG_MARK_BREAKPOINT;
}

void
pst_diagram_show_debugging (PstDiagram *diagram, PstDebugSession *session)
{
  PstWorkspace *workspace = pst_debug_session_get_workspace (session);
  PstDocument *document = pst_workspace_get_document (workspace);
  const GPtrArray *breakpoints = pst_breakpoint_list_get_all (pst_breakpoint_list_get (workspace));
  const GPtrArray *stops = pst_runner_get_stops (pst_debug_session_get_runner (session));

  for (guint i = 0; i < diagram->boxes->len; i++)
    ((PstBox *) diagram->boxes->pdata[i])->debug_marks = 0;
  for (guint i = 0; i < diagram->paths->len; i++)
    g_array_index (diagram->paths, PstDrawnPath, i).debug_marks = 0;
  for (guint i = 0; i < breakpoints->len; i++)
    mark_place (diagram, pst_debug_place_of_breakpoint (breakpoints->pdata[i], document),
                get_mark (breakpoints->pdata[i]));
  for (guint i = 0; i < stops->len; i++)
    mark_stop (diagram, pst_stop_get_place (stops->pdata[i], document));
}
