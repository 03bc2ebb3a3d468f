/* Takes the measurements that designer.py prints, each as a line of a name and a number.
 *
 *   bench-designer test|default DESIGNER FOLDER
 *   bench-designer package FILE open|edit
 *   bench-designer runs
 *
 * FOLDER holds the packages that designer.py made. The first frame and the memory are those of the
 * real program, watched from outside; the rest are of the same code in this process.
 * The second form is for limits.py, whose packages have a task or component called S2. The
 * third runs each package that a line of its input names. */

#include "config.h"

#include <X11/Xutil.h>
#include <gdk/x11/gdkx.h>
#include <stdio.h>

#include "canvas/pst-canvas.h"
#include "debug/pst-breakpoint-list.h"
#include "harness.h"
#include "package/pst-layout.h"
#include "preview/pst-preview-view.h"

#define N_REPEATS 5
#define N_MOVES 40
#define HEADER_Y 16

static const char *folder;
static PstWindow *window;
static PstWorkspace *workspace;

static gint64 waiting_us; /* that the main loop has spent with nothing to do */
static gint64 woken_us;
static gint64 longest_stall_us;
static gint64 last_frame_us;
static gint64 last_busy_us;
static GArray *frames_ms; /* while they are being recorded */

static double
elapsed_ms (gint64 since_us)
{
  return (double) (g_get_monotonic_time () - since_us) / 1000;
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static void
print_median (const char *name, double *samples, guint n_samples)
{
  g_assert_cmpuint (n_samples, >, 0);
  qsort (samples, n_samples, sizeof *samples, compare_doubles);
  printf ("%s %.1f\n", name, samples[n_samples / 2]);
}

/* The blue Run button is drawn only in a frame that has a package. */
static gboolean
shows_run_button (void)
{
  Display *display = gdk_x11_display_get_xdisplay (gdk_display_get_default ());
  int width = DisplayWidth (display, DefaultScreen (display));
  XImage *line =
    XGetImage (display, DefaultRootWindow (display), 0, HEADER_Y, width, 1, AllPlanes, ZPixmap);
  gboolean is_found = FALSE;

  for (int x = 0; x < width; x++)
    is_found |= (XGetPixel (line, x, 0) & 0xff) > (XGetPixel (line, x, 0) >> 16 & 0xff) + 100;
  XDestroyImage (line);
  return is_found;
}

static double
read_resident_mib (GSubprocess *process)
{
  g_autofree char *path =
    g_strdup_printf ("/proc/%s/status", g_subprocess_get_identifier (process));
  g_autofree char *status = NULL;

  g_assert_true (g_file_get_contents (path, &status, NULL, NULL));
  return g_ascii_strtod (strstr (status, "VmHWM:") + strlen ("VmHWM:"), NULL) / 1024;
}

static void
wait_for_run_button (gboolean is_shown)
{
  for (gint64 start_us = g_get_monotonic_time (); shows_run_button () != is_shown; g_usleep (2000))
    g_assert_cmpfloat (elapsed_ms (start_us), <, 60000);
}

static void
measure_start (const char *designer)
{
  g_autofree char *path = g_build_filename (folder, "orders.penstock", NULL);
  double times_ms[N_REPEATS];
  double sizes_mib[N_REPEATS];

  for (int i = 0; i < N_REPEATS; i++)
    {
      gint64 start_us = g_get_monotonic_time ();
      g_autoptr (GSubprocess) process =
        g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, NULL, designer, path, NULL);

      wait_for_run_button (TRUE);
      times_ms[i] = elapsed_ms (start_us);
      g_usleep (G_USEC_PER_SEC);
      sizes_mib[i] = read_resident_mib (process);
      g_subprocess_force_exit (process);
      g_subprocess_wait (process, NULL, NULL);
      wait_for_run_button (FALSE);
    }
  print_median ("first-frame", times_ms, N_REPEATS);
  print_median ("memory", sizes_mib, N_REPEATS);
}

static int
poll_and_count (GPollFD *fds, guint n_fds, int timeout_ms)
{
  gint64 start_us = g_get_monotonic_time ();
  int result = g_poll (fds, n_fds, timeout_ms);

  longest_stall_us = MAX (longest_stall_us, start_us - woken_us);
  woken_us = g_get_monotonic_time ();
  waiting_us += woken_us - start_us;
  return result;
}

/* Returns the time. */
static gint64
start_counting_stalls (void)
{
  longest_stall_us = 0;
  return woken_us = g_get_monotonic_time ();
}

/* A frame costs all that the main loop did since the one before, its input included. */
static void
painted_cb (void)
{
  last_frame_us = g_get_monotonic_time ();

  double cost_ms = (double) (last_frame_us - waiting_us - last_busy_us) / 1000;
  last_busy_us = last_frame_us - waiting_us;
  if (frames_ms)
    g_array_append_val (frames_ms, cost_ms);
}

/* Until the first frame that is drawn from now on. */
static double
time_frame (gint64 since_us)
{
  gint64 before_us = last_frame_us;

  gdk_frame_clock_request_phase (gtk_widget_get_frame_clock (GTK_WIDGET (window)),
                                 GDK_FRAME_CLOCK_PHASE_AFTER_PAINT);
  WAIT_UNTIL (last_frame_us != before_us);
  return elapsed_ms (since_us);
}

static void
wait_for_validation (void)
{
  WAIT_UNTIL (!pst_workspace_is_busy (workspace));
}

/* Until it is validated and drawn, in a window that has no other package. */
static double
open_package (const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  if (window)
    gtk_window_destroy (GTK_WINDOW (window));
  window = harness_window_new (NULL);
  gtk_widget_activate_action (GTK_WIDGET (window), "win.close-tab", NULL);
  harness_settle (window);
  g_signal_connect (gtk_widget_get_frame_clock (GTK_WIDGET (window)), "after-paint", painted_cb,
                    NULL);

  gint64 start_us = start_counting_stalls ();
  pst_window_open (window, path);
  WAIT_UNTIL ((workspace = pst_window_get_workspace (window)));
  wait_for_validation ();
  return time_frame (start_us);
}

static PstElement *
find_component (const char *name)
{
  return pst_element_find_child (pst_workspace_get_flow (workspace), NULL, name);
}

static void
measure_gesture (const char *name, int button, graphene_point_t from)
{
  g_autoptr (GString) moves = g_string_new (NULL);

  for (int i = 0; i < N_MOVES; i++)
    g_string_append_printf (moves, " mousemove_relative -- %d 2 sleep 0.1",
                            i < N_MOVES / 2 ? 6 : -6);
  harness_xdotool ("mousemove %d %d mousedown %d sleep 0.3 mousemove_relative 12 0 sleep 0.5",
                   (int) from.x, (int) from.y, button);
  frames_ms = g_array_new (FALSE, FALSE, sizeof (double));
  harness_xdotool ("%s", moves->str);
  g_assert_cmpuint (frames_ms->len, >, N_MOVES / 4);
  print_median (name, (double *) frames_ms->data, frames_ms->len);
  g_clear_pointer (&frames_ms, g_array_unref);
  harness_xdotool ("mouseup %d", button);
  harness_settle (window);
}

static void
measure_edits (const char *name,
               PstElement *element,
               const char *key,
               const char *const *values,
               gboolean waits_for_frame)
{
  double times_ms[N_REPEATS];

  for (int i = 0; i < N_REPEATS; i++)
    {
      harness_settle (window);

      gint64 start_us = g_get_monotonic_time ();
      pst_document_set (pst_workspace_get_document (workspace), element, key, values[i % 2]);
      wait_for_validation ();
      times_ms[i] = waits_for_frame ? time_frame (start_us) : elapsed_ms (start_us);
    }
  print_median (name, times_ms, N_REPEATS);
}

static void
measure_large_flow (void)
{
  double times_ms[N_REPEATS];

  for (int i = 0; i < N_REPEATS; i++)
    times_ms[i] = open_package ("large.penstock");
  print_median ("open", times_ms, N_REPEATS);

  PstElement *component = find_component ("Total 25");
  GtkWidget *canvas = harness_find (window, PST_TYPE_CANVAS, NULL);
  harness_press ("ctrl+0");
  pst_workspace_reveal (workspace, pst_element_get_id (component), NULL);
  harness_settle (window);
  measure_edits ("revalidate", pst_element_get_child (component, 0), PST_TEXT_KEY,
                 (const char *[]){ "quantity * 2", "quantity * 3" }, FALSE);
  measure_gesture ("drag", 1,
                   harness_locate_centre (
                     pst_scene_find_node (pst_canvas_get_scene (PST_CANVAS (canvas)), component)));
  measure_gesture ("pan", 2, harness_locate_centre (canvas));
}

static void
measure_wide_source (void)
{
  double times_ms[N_REPEATS];

  open_package ("wide.penstock");

  PstElement *source = find_component ("Wide");
  for (int i = 0; i < N_REPEATS; i++)
    {
      pst_workspace_set_selection (workspace, NULL, 0);
      harness_settle (window);

      gint64 start_us = g_get_monotonic_time ();
      pst_workspace_set_selection (workspace, &source, 1);
      times_ms[i] = time_frame (start_us);
    }
  print_median ("wide-select", times_ms, N_REPEATS);
  measure_edits ("wide-edit", pst_element_get_child (source, 500), "type",
                 (const char *[]){ "int64", "int32" }, TRUE);
}

static void
measure_preview (void)
{
  double times_ms[N_REPEATS];

  for (int i = 0; i < N_REPEATS; i++)
    {
      open_package ("huge.penstock");
      pst_workspace_reveal (workspace, pst_element_get_id (find_component ("Huge")), NULL);
      harness_settle (window);

      gint64 start_us = g_get_monotonic_time ();
      g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window), "win.preview", NULL));
      PstPreviewView *view = harness_find (window, PST_TYPE_PREVIEW_VIEW, NULL);
      WAIT_UNTIL (pst_preview_view_get_preview (view));
      g_assert_null (pst_preview_view_get_preview (view)->problem);
      times_ms[i] = time_frame (start_us);
    }
  print_median ("preview", times_ms, N_REPEATS);
}

static double
time_headless_run (const char *designer)
{
  g_autofree char *programs = g_path_get_dirname (designer);
  g_autofree char *program = g_build_filename (programs, "penstock", NULL);
  g_autofree char *path = g_build_filename (folder, "run.penstock", NULL);
  gint64 start_us = g_get_monotonic_time ();
  g_autoptr (GSubprocess) process =
    g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL,
                      program, "run", path, NULL);

  g_assert_true (g_subprocess_wait_check (process, NULL, NULL));
  return elapsed_ms (start_us);
}

/* Until the window knows that it has ended. */
static double
time_run (void)
{
  PstRunner *runner = pst_window_get_runner (window);

  harness_settle (window);

  gint64 start_us = start_counting_stalls ();
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window), "win.run", NULL));
  WAIT_UNTIL (!pst_runner_is_running (runner));

  double time_ms = elapsed_ms (start_us);
  g_assert_cmpint (pst_runner_get_progress (runner)->state, ==, PST_STATE_SUCCEEDED);
  harness_settle (window);
  return time_ms;
}

/* The three kinds of run take turns, so that a change in the machine's load meets them all. */
static void
measure_run (const char *designer)
{
  double percents[N_REPEATS];
  double stalls_ms[N_REPEATS];
  double added_percents[N_REPEATS];

  open_package ("run.penstock");
  for (int i = 0; i < N_REPEATS; i++)
    {
      PstBreakpoint *never =
        pst_breakpoint_new (PST_BREAK_MATCH, find_component ("Total"), "Output");
      double headless_ms = time_headless_run (designer);
      double plain_ms = time_run ();

      percents[i] = 100 * plain_ms / headless_ms;
      stalls_ms[i] = (double) longest_stall_us / 1000;
      never->expression = g_strdup ("total < 0 && region == \"nowhere\"");
      pst_breakpoint_list_take (pst_breakpoint_list_get (workspace), never);
      added_percents[i] = 100 * time_run () / plain_ms - 100;
      pst_breakpoint_list_clear (pst_breakpoint_list_get (workspace));
    }
  print_median ("run", percents, N_REPEATS);
  print_median ("stall", stalls_ms, N_REPEATS);
  print_median ("breakpoint", added_percents, N_REPEATS);
}

static void
measure_import (void)
{
  double times_ms[N_REPEATS];
  double stalls_ms[N_REPEATS];
  double exports_ms[N_REPEATS];

  for (int i = 0; i < N_REPEATS; i++)
    {
      times_ms[i] = open_package ("large.dtsx");
      harness_settle (window);
      stalls_ms[i] = (double) longest_stall_us / 1000;

      open_package ("large.penstock");
      harness_settle (window);
      start_counting_stalls ();
      g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window), "win.export", NULL));
      harness_settle (window);
      harness_answer ("The export runs", "close");
      exports_ms[i] = (double) longest_stall_us / 1000;
    }
  print_median ("import", times_ms, N_REPEATS);
  print_median ("import-stall", stalls_ms, N_REPEATS);
  print_median ("export-stall", exports_ms, N_REPEATS);
}

/* The edit selects and moves a step. As the first, it also stores the place of every other. */
static void
measure_package (const char *path, const char *figure)
{
  double time_ms;

  folder = "/";
  time_ms = open_package (path);
  if (g_str_equal (figure, "edit"))
    {
      PstDocument *document = pst_workspace_get_document (workspace);
      PstElement *step = pst_element_find_child (pst_document_get_root (document), NULL, "S2");
      gint64 start_us;

      if (step == NULL)
        step = find_component ("S2");
      harness_settle (window);
      start_us = g_get_monotonic_time ();
      pst_workspace_set_selection (workspace, &step, 1);
      pst_layout_set_position (document, step, (PstPoint){ 400, 400 });
      wait_for_validation ();
      time_ms = time_frame (start_us);
    }
  print_median (figure, &time_ms, 1);
}

static void
measure_runs (void)
{
  char path[PATH_MAX];

  folder = "/";
  while (fgets (path, sizeof path, stdin) != NULL)
    {
      open_package (g_strchomp (path));

      double time_ms = time_run ();
      printf ("run %.1f %.1f\n", time_ms, (double) longest_stall_us / 1000);
      g_assert_cmpint (fflush (stdout), ==, 0);
    }
}

int
main (int argc, char **argv)
{
  g_assert_true (argc == 4 || (argc == 2 && g_str_equal (argv[1], "runs")));
  if (g_str_equal (argv[1], "default"))
    harness_use_default_renderer ();
  folder = argv[argc - 1];
  harness_init (&argc, &argv);
  g_main_context_set_poll_func (NULL, poll_and_count);
  if (argc == 2)
    {
      measure_runs ();
      return 0;
    }
  if (g_str_equal (argv[1], "package"))
    {
      measure_package (argv[2], argv[3]);
      return 0;
    }
  measure_start (argv[2]);
  measure_large_flow ();
  measure_import ();
  measure_wide_source ();
  measure_preview ();
  measure_run (argv[2]);
  return 0;
}
