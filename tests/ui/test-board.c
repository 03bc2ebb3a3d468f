/* The control flow, the clipboard and the other tools of the board, with real input. */

#include "config.h"

#include "canvas/pst-canvas.h"
#include "canvas/pst-chooser.h"
#include "harness.h"
#include "preview/pst-highlight.h"

#define POINT(x, y) GRAPHENE_POINT_INIT (x, y)

static const char job[] =
  "<package format='1'><sequence name='Box'/><data-flow name='Load'>"
  "<flat-file-source name='In' Path='in.csv'><column name='id' type='int32'/></flat-file-source>"
  "<sort name='Order' from='In'><key column='id'/></sort>"
  "<flat-file-destination name='Out' from='Order' Path='out.csv'/><multicast name='Apart'/>"
  "</data-flow><expression name='Last'/><layout><node path='Box' x='0' y='0'/>"
  "<node path='Load' x='320' y='0'/><node path='Last' x='320' y='250'/>"
  "<node path='Load/In' x='0' y='0'/><node path='Load/Order' x='0' y='120'/>"
  "<node path='Load/Out' x='0' y='240'/><node path='Load/Apart' x='320' "
  "y='120'/></layout></package>";

static PstWindow *window;
static PstWorkspace *workspace;
static PstScene *scene;

static PstElement *
find (const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  PstElement *element = pst_document_get_root (pst_workspace_get_document (workspace));

  for (char **name = names; element && *name; name++)
    element = pst_element_find_child (element, NULL, *name);
  return element;
}

static const PstBox *
get_box (const char *path)
{
  const PstBox *box = pst_diagram_find_box (pst_scene_get_diagram (scene), find (path));

  g_assert_nonnull (box);
  return box;
}

static const PstDrawnPath *
get_path (guint index)
{
  g_assert_cmpuint (index, <, pst_scene_get_paths (scene)->len);
  return &g_array_index (pst_scene_get_paths (scene), PstDrawnPath, index);
}

static graphene_point_t
get_heading (const char *path)
{
  return POINT (get_box (path)->rect.origin.x + 100, get_box (path)->rect.origin.y + 28);
}

/* @sheet is nullable. */
static void
open_job (const char *sheet)
{
  window = harness_window_new (job);
  workspace = pst_window_get_workspace (window);
  scene = pst_canvas_get_scene (harness_find (window, PST_TYPE_CANVAS, NULL));
  if (sheet)
    pst_workspace_show (workspace, find (sheet));
  harness_settle (window);
}

static void
close_job (void)
{
  PstDocument *document = pst_workspace_get_document (workspace);

  while (pst_document_can_undo (document))
    pst_document_undo (document);

  g_autoptr (GBytes) bytes = pst_document_serialize (document);

  g_assert_cmpmem (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), job, strlen (job));
  g_object_add_weak_pointer (G_OBJECT (workspace), (gpointer *) &workspace);
  gtk_window_destroy (GTK_WINDOW (window));
  WAIT_UNTIL (workspace == NULL);
}

static void
drag (graphene_point_t from, graphene_point_t to)
{
  harness_drag (window, harness_locate (scene, from), harness_locate (scene, to));
}

static void
click (graphene_point_t point)
{
  harness_click_at (harness_locate (scene, point));
}

static gpointer
wait_for_popover (GType type)
{
  gpointer popover = NULL;

  WAIT_UNTIL ((popover = harness_find (harness_find (window, PST_TYPE_CANVAS, NULL), type, NULL)));
  harness_locate_centre (popover);
  return popover;
}

static void
wait_until_closed (GtkWidget *popover)
{
  WAIT_UNTIL (!gtk_widget_get_mapped (popover));
  harness_activate (window);
}

static void
choose (const char *text)
{
  GtkWidget *chooser = wait_for_popover (PST_TYPE_CHOOSER);

  WAIT_UNTIL (harness_find_text (chooser, text));
  harness_click (harness_find_text (chooser, text));
  wait_until_closed (chooser);
}

static void
test_tasks_go_in_and_out_of_containers (void)
{
  open_job (NULL);
  g_assert_cmpint (pst_workspace_get_tab (workspace), ==, PST_TAB_CONTROL_FLOW);
  drag (get_heading ("Load"), POINT (120, 100));
  g_assert_true (get_box ("Box/Load")->is_selected);
  g_assert_true (graphene_rect_contains_rect (&get_box ("Box")->rect, &get_box ("Box/Load")->rect));

  pst_workspace_set_selection (workspace, (PstElement *[]){ find ("Box") }, 1);
  pst_workspace_add (workspace, "sequence");
  g_assert_true (get_box ("Box/Sequence")->frame == get_box ("Box"));

  harness_press ("ctrl+9");
  drag (get_heading ("Box/Load"), POINT (460, 28));
  g_assert_null (get_box ("Load")->frame);

  click (pst_box_locate_expander (get_box ("Box")));
  g_assert_null (pst_diagram_find_box (pst_scene_get_diagram (scene), find ("Box/Sequence")));
  close_job ();
}

static void
test_constraints_are_drawn_and_changed (void)
{
  open_job (NULL);
  drag (pst_box_locate_output (get_box ("Load"), 0), get_heading ("Last"));
  g_assert_cmpstr (pst_element_get (find ("Last"), "after"), ==, "Load");
  g_assert_cmpint (get_path (0)->tone, ==, PST_TONE_GREEN);

  click (get_heading ("Box"));
  harness_press ("ctrl+l");
  choose ("Last");
  g_assert_cmpuint (pst_scene_get_paths (scene)->len, ==, 2);

  click (POINT (420, 150));
  harness_press ("Menu");

  GtkWidget *menu = wait_for_popover (GTK_TYPE_POPOVER_MENU);

  harness_click (harness_find_text (menu, "On Failure"));
  wait_until_closed (menu);
  g_assert_cmpint (get_path (1)->tone, ==, PST_TONE_RED);
  g_assert_true (pst_element_is_constraint (pst_workspace_get_selection (workspace)->pdata[0]));
  gtk_widget_activate_action (GTK_WIDGET (scene), "canvas.any", NULL);
  g_assert_true (get_path (0)->is_dotted && get_path (1)->is_dotted);
  harness_press ("Delete");
  g_assert_true (get_path (0)->source == get_box ("Box"));
  g_assert_false (get_path (0)->is_dotted);
  close_job ();
}

static void
test_tabs_and_find (void)
{
  open_job (NULL);
  click (get_heading ("Load"));
  harness_press ("Return");
  g_assert_true (pst_workspace_get_flow (workspace) == find ("Load"));
  g_assert_nonnull (harness_find_text (window, "Flat File Source"));
  harness_press ("alt+Up");
  g_assert_true (get_box ("Load")->is_selected);
  g_assert_nonnull (harness_find_text (window, "For Loop"));

  gtk_widget_activate_action (GTK_WIDGET (scene), "canvas.handlers", NULL);
  g_assert_null (pst_workspace_get_shown (workspace));
  pst_workspace_add (workspace, "expression");
  g_assert_true (get_box ("Load/OnError/Expression")->is_selected);

  harness_press ("ctrl+1 ctrl+f");
  harness_type ("OUT.csv\n");
  g_assert_true (get_box ("Load/Out")->is_selected);
  g_assert_false (get_box ("Load/In")->is_marked);
  harness_press ("Escape");
  g_assert_false (get_box ("Load/Out")->is_marked);
  close_job ();
}

static void
test_components_go_into_and_after_paths (void)
{
  open_job ("Load");
  drag (get_heading ("Load/Apart"), POINT (100, 88));
  g_assert_cmpstr (pst_element_get (find ("Load/Apart"), "from"), ==, "In");
  g_assert_cmpstr (pst_element_get (find ("Load/Order"), "from"), ==, "Apart");

  drag (pst_box_locate_output (get_box ("Load/In"), 1), POINT (380, 90));
  g_assert_null (harness_find_text (wait_for_popover (PST_TYPE_CHOOSER), "Flat File Source"));
  harness_type ("flat file");
  choose ("Flat File Destination");
  g_assert_cmpstr (pst_element_get (find ("Load/Flat File Destination"), "from"), ==, "In/Error");
  close_job ();
}

static void
test_marks (void)
{
  open_job ("Load");
  g_assert_null (get_path (0)->order);
  g_assert_cmpstr (get_path (1)->order, ==, "↑ id");
  g_assert_cmpuint (get_path (0)->tree, ==, 1);
  g_assert_cmpuint (get_path (1)->tree, ==, 2);

  pst_highlight_select (pst_highlight_get (workspace), "In", "id");
  WAIT_UNTIL (get_box ("Load/Apart")->is_dimmed);
  g_assert_true (get_path (1)->is_marked);

  click (get_heading ("Load/Order"));
  g_assert_false (get_box ("Load/Apart")->is_dimmed);
  g_assert_true (
    gtk_widget_is_focus (GTK_WIDGET (pst_scene_find_node (scene, find ("Load/Order")))));
  harness_press ("ctrl+e");
  g_assert_true (get_box ("Load/Out")->is_disabled);
  g_assert_false (get_box ("Load/In")->is_disabled);
  close_job ();
}

static void
test_clipboard_notes_and_alignment (void)
{
  open_job ("Load");
  harness_press ("F7 ctrl+m");

  GtkWidget *editor = wait_for_popover (GTK_TYPE_POPOVER);

  gtk_text_buffer_set_text (
    gtk_text_view_get_buffer (harness_find (editor, GTK_TYPE_TEXT_VIEW, NULL)), "Why <b>", -1);
  gtk_popover_popdown (GTK_POPOVER (editor));
  wait_until_closed (editor);
  harness_press ("ctrl+a ctrl+x");
  g_assert_cmpuint (pst_scene_get_nodes (scene)->len, ==, 0);
  harness_press ("ctrl+v");
  WAIT_UNTIL (pst_scene_get_nodes (scene)->len == 5);
  g_assert_cmpstr (
    pst_element_get (pst_node_get_element (pst_scene_get_nodes (scene)->pdata[4]), PST_TEXT_KEY),
    ==, "Why <b>");

  harness_press ("ctrl+d");
  g_assert_cmpstr (pst_element_get (find ("Load/Out 2"), "from"), ==, "Order 2");
  gtk_widget_activate_action (GTK_WIDGET (scene), "canvas.align", "(bi)", FALSE, 0);
  g_assert_cmpfloat (get_box ("Load/Apart 2")->rect.origin.x, ==,
                     get_box ("Load/In 2")->rect.origin.x);
  close_job ();
}

static void
open_in_folder (const char *base, const char *folder)
{
  g_autofree char *path = g_build_filename (base, folder, "job.penstock", NULL);
  g_autoptr (GBytes) bytes = g_bytes_new_static (job, strlen (job));
  g_autoptr (PstDocument) document = pst_document_parse (bytes, path, NULL);

  pst_workspace_set_document (workspace, document);
  pst_workspace_show (workspace, find ("Load"));
  harness_settle (window);
}

static void
test_pasted_paths_name_the_same_files (void)
{
  g_autofree char *base = harness_dup_folder ();

  open_job ("Load");
  open_in_folder (base, "a --- b");
  harness_press ("F7 ctrl+a ctrl+c");
  open_in_folder (base, "other");
  harness_press ("F7 ctrl+v");
  WAIT_UNTIL (find ("Load/In 2"));
  g_assert_cmpstr (pst_element_get (find ("Load/In 2"), "Path"), ==, "../a --- b/in.csv");
  close_job ();
}

static void
test_a_dropped_file_is_read (void)
{
  g_autofree char *folder = harness_dup_folder ();
  g_autofree char *path = g_build_filename (folder, "sales.csv", NULL);
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_auto (GValue) files = G_VALUE_INIT;
  gboolean is_taken = FALSE;

  g_assert_true (g_file_set_contents (path, "id;total\n1;2.50\n", -1, NULL));
  g_value_set_boxed (g_value_init (&files, GDK_TYPE_FILE_LIST), &(GSList){ file });
  open_job (NULL);

  g_autoptr (GListModel) controllers =
    gtk_widget_observe_controllers (harness_find (window, PST_TYPE_CANVAS, NULL));

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++)
    {
      g_autoptr (GObject) controller = g_list_model_get_item (controllers, i);

      if (GTK_IS_DROP_TARGET (controller))
        g_signal_emit_by_name (controller, "drop", &files, 5.0, 5.0, &is_taken);
    }
  g_assert_true (is_taken);
  harness_settle (window);
  g_assert_cmpstr (pst_element_get (find ("Data Flow/sales/total"), "type"), !=, "string");
  g_assert_true (get_box ("Data Flow/sales")->is_selected);
  close_job ();
}

static int
render (const char *folder, const char *arguments, char **message)
{
  g_autofree char *program = g_test_build_filename (G_TEST_BUILT, "..", "app", "penstock", NULL);
  g_auto (GStrv) environment = g_environ_unsetenv (g_get_environ (), "DISPLAY");
  g_autofree char *line = g_strconcat ("penstock render job.penstock ", arguments, NULL);
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  int status = 0;

  g_free (words[0]);
  words[0] = g_canonicalize_filename (program, NULL);
  g_free (*message);
  g_assert_true (
    g_spawn_sync (folder, words, environment, 0, NULL, NULL, NULL, message, &status, NULL));
  return WIFEXITED (status) ? WEXITSTATUS (status) : -1;
}

static void
test_render_needs_no_display (void)
{
  g_autofree char *folder = harness_dup_folder ();
  g_autofree char *package = g_build_filename (folder, "job.penstock", NULL);
  g_autofree char *message = NULL;

  g_assert_true (g_file_set_contents (package, job, -1, NULL));
  g_assert_cmpint (render (folder, "-o a.png", &message), ==, 0);
  g_assert_cmpint (render (folder, "--task Load --trees -o a.svg", &message), ==, 0);
  g_assert_cmpint (render (folder, "--task Lood -o b.svg", &message), ==, 6);
  g_assert_nonnull (strstr (message, "\"Load\""));
  g_assert_cmpint (render (folder, "-o b.gif", &message), ==, 6);
  g_assert_cmpint (render (folder, "-o missing/b.png", &message), ==, 1);

  /* The nodes span 520 by 306, and each picture adds a margin of 48. */
  g_autofree char *png_path = g_build_filename (folder, "a.png", NULL);
  g_autofree char *svg_path = g_build_filename (folder, "a.svg", NULL);
  g_autoptr (GdkPixbuf) png = gdk_pixbuf_new_from_file (png_path, NULL);
  g_autoptr (GdkPixbuf) svg = gdk_pixbuf_new_from_file (svg_path, NULL);

  g_assert_cmpint (gdk_pixbuf_get_width (png), ==, 1232);
  g_assert_cmpint (gdk_pixbuf_get_width (svg), ==, 616);

  /* The path from In to Order, in the first tree's blue. */
  const guchar *pixel = gdk_pixbuf_read_pixels (svg) + (gsize) 120 * gdk_pixbuf_get_rowstride (svg)
                        + (gsize) 148 * gdk_pixbuf_get_n_channels (svg);

  g_assert_cmpint (pixel[2] - pixel[0], >, 150);
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/board/tasks-go-in-and-out-of-containers",
                   test_tasks_go_in_and_out_of_containers);
  g_test_add_func ("/board/constraints-are-drawn-and-changed",
                   test_constraints_are_drawn_and_changed);
  g_test_add_func ("/board/tabs-and-find", test_tabs_and_find);
  g_test_add_func ("/board/components-go-into-and-after-paths",
                   test_components_go_into_and_after_paths);
  g_test_add_func ("/board/marks", test_marks);
  g_test_add_func ("/board/clipboard-notes-and-alignment", test_clipboard_notes_and_alignment);
  g_test_add_func ("/board/pasted-paths-name-the-same-files",
                   test_pasted_paths_name_the_same_files);
  g_test_add_func ("/board/a-dropped-file-is-read", test_a_dropped_file_is_read);
  g_test_add_func ("/board/render-needs-no-display", test_render_needs_no_display);
  return g_test_run ();
}
