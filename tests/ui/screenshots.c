/* Takes the manual's pictures: screenshots EXAMPLES OUTPUT, where EXAMPLES is a writable copy of
 * data/examples. It builds the tutorial's package step by step, and fails if that does not run. */

#include "config.h"

#include <X11/Xutil.h>
#include <gdk/x11/gdkx.h>

#include "editors/pst-editor-window.h"
#include "harness.h"
#include "package/pst-edits.h"
#include "preview/pst-preview-view.h"

static const char *examples;
static const char *output;
static PstWindow *window;
static PstWorkspace *workspace;
static PstDocument *document;

static void
act (const char *action)
{
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window), action, NULL));
  harness_settle (window);
}

/* Of what the X server shows of @toplevel, once late arrivals such as fixes are there. */
static void
take_picture (gpointer toplevel, const char *name)
{
  Display *display = gdk_x11_display_get_xdisplay (gdk_display_get_default ());
  GdkSurface *surface = gtk_native_get_surface (toplevel);
  g_autofree char *path = g_strdup_printf ("%s/%s.png", output, name);

  harness_xdotool ("mousemove 1279 719 sleep 1");
  harness_settle (window);

  XImage *image =
    XGetImage (display, gdk_x11_surface_get_xid (surface), 0, 0, gdk_surface_get_width (surface),
               gdk_surface_get_height (surface), AllPlanes, ZPixmap);
  cairo_surface_t *picture = cairo_image_surface_create_for_data (
    (guchar *) image->data, CAIRO_FORMAT_RGB24, image->width, image->height, image->bytes_per_line);
  g_assert_cmpint (cairo_surface_write_to_png (picture, path), ==, CAIRO_STATUS_SUCCESS);
  cairo_surface_destroy (picture);
  XDestroyImage (image);
}

/* The header shows the package's folder, which here is only a scratch one. */
static void
shoot (const char *name)
{
  harness_settle (window);
  adw_window_title_set_subtitle (harness_find (window, ADW_TYPE_WINDOW_TITLE, NULL), "");
  take_picture (window, name);
}

static void
open_package (const char *name)
{
  g_autofree char *path = g_build_filename (examples, name, NULL);

  window = harness_window_new (NULL);
  pst_window_open (window, path);
  harness_settle (window);
  workspace = pst_window_get_workspace (window);
  document = pst_workspace_get_document (workspace);
}

static void
fit (void)
{
  harness_settle (window);
  harness_press ("ctrl+9");
}

static void
run (PstState expected)
{
  PstRunner *runner = pst_window_get_runner (window);

  act ("win.run");
  WAIT_UNTIL (!pst_runner_is_running (runner));
  g_assert_cmpint (pst_runner_get_progress (runner)->state, ==, expected);
}

static PstElement *
add (const char *tag, const char *name, PstElement *source, guint source_output, PstPoint position)
{
  PstElement *component = pst_edit_add_component (document, pst_workspace_get_flow (workspace),
                                                  pst_registry_find_component (tag), &position);

  g_assert_true (pst_edit_rename (document, component, name, NULL));
  if (source)
    g_assert_true (pst_edit_connect (document, source, source_output, component, NULL, NULL));
  pst_workspace_set_selection (workspace, &component, 1);
  return component;
}

/* Keys and values alternate, and NULL ends them. */
static void
add_child (PstElement *parent, const char *tag, const char *const *properties)
{
  PstElement *child = pst_document_insert (document, parent, -1, tag);

  for (; *properties; properties += 2)
    pst_document_set (document, child, properties[0], properties[1]);
}

static PstElement *
read_orders (void)
{
  PstElement *source = add ("flat-file-source", "orders", NULL, 0, (PstPoint){ 0, 0 });
  PstPreviewView *view = NULL;

  pst_document_set (document, source, "Path", "orders.csv");
  pst_workspace_suggest (workspace, source);
  harness_settle (window);
  act ("win.preview");
  WAIT_UNTIL ((view = harness_find (window, PST_TYPE_PREVIEW_VIEW, NULL))
              && pst_preview_view_get_preview (view));
  fit ();
  shoot ("tutorial-source");
  pst_document_set (document, pst_element_find_child (source, "column", "quantity"), "type",
                    "int32");
  return source;
}

static PstElement *
compute_total (PstElement *source)
{
  PstElement *derived = add ("derived-column", "Add total", source, 0, (PstPoint){ 0, 100 });
  GtkWindow *editor = NULL;

  add_child (derived, "column",
             (const char *[]){ "name", "total", PST_TEXT_KEY,
                               "quantity * unit_price * (1 - discount)", NULL });
  harness_settle (window);
  act ("win.edit");
  WAIT_UNTIL ((editor = harness_find_toplevel (PST_TYPE_EDITOR_WINDOW)));
  take_picture (editor, "tutorial-expression");
  gtk_window_close (editor);
  harness_activate (window);
  return derived;
}

static void
follow_tutorial (void)
{
  g_autofree char *path = g_build_filename (examples, "revenue.penstock", NULL);

  g_assert_true (g_file_set_contents (
    path, "<package format='1'><data-flow name='Data Flow'/></package>", -1, NULL));
  open_package ("revenue.penstock");

  PstElement *source = read_orders ();
  PstElement *sum = add ("aggregate", "By region", compute_total (source), 0, (PstPoint){ 0, 200 });
  add_child (sum, "key", (const char *[]){ "column", "region", NULL });
  add_child (sum, "column",
             (const char *[]){ "name", "revenue", "operation", "sum", "source", "total", NULL });
  pst_document_set (document,
                    add ("flat-file-destination", "Revenue", sum, 0, (PstPoint){ 0, 300 }), "Path",
                    "out/revenue.csv");
  fit ();
  harness_click (harness_find_text (window, "Problems"));
  WAIT_UNTIL (harness_find_text (window, "Remove Unused Columns"));
  shoot ("tutorial-problems");
  harness_click (harness_find_text (window, "Remove Unused Columns"));
  run (PST_STATE_FAILED);

  PstElement *rejects = add ("flat-file-destination", "Rejects", source, 1, (PstPoint){ 280, 100 });
  g_free ((gpointer) pst_edit_open_output (document, source, 1));
  pst_document_set (document, rejects, "Path", "out/rejects.csv");
  act ("win.save");
  run (PST_STATE_SUCCEEDED);
  fit ();
  act ("win.show-package");
  shoot ("tutorial-run");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
show_example (void)
{
  open_package ("orders.penstock");

  PstElement *derived =
    pst_element_find_child (pst_workspace_get_flow (workspace), NULL, "Add tax");
  pst_workspace_set_selection (workspace, &derived, 1);
  run (PST_STATE_SUCCEEDED);
  fit ();
  shoot ("designer");
}

int
main (int argc, char **argv)
{
  g_assert_cmpint (argc, ==, 3);
  examples = argv[1];
  output = argv[2];
  harness_init (&argc, &argv);
  g_object_set (gtk_settings_get_default (), "gtk-font-name", "Cantarell 11", NULL);
  follow_tutorial ();
  show_example ();
  return 0;
}
