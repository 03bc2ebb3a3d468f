/* Opening packages and projects of SSIS in the designer. */

#include "config.h"

#include <gtksourceview/gtksource.h>

#include "contents/pst-access.h"
#include "diagram/pst-diagram.h"
#include "harness.h"
#include "migration/pst-folders-dialog.h"
#include "migration/pst-migration-pane.h"
#include "migration/pst-project-window.h"

#define TASK(name, kind, payload)                                                                  \
  "<DTS:Executable DTS:refId='Package\\" name "' DTS:ObjectName='" name                            \
  "' DTS:ExecutableType='" kind "'><DTS:ObjectData>" payload "</DTS:ObjectData></DTS:Executable>"
#define SCRIPT(name)                                                                               \
  TASK (name, "Microsoft.ScriptTask",                                                              \
        "<ScriptProject Name='S' Language='CSharp'><ProjectItem Name='ScriptMain.cs'>class mauve " \
        "{}</ProjectItem></ScriptProject>")
#define PACKAGE(content)                                                                           \
  "<DTS:Executable xmlns:DTS='www.microsoft.com/SqlServer/Dts' DTS:refId='Package' "               \
  "DTS:ObjectName='Old' DTS:ExecutableType='Microsoft.Package'>"                                   \
  "<DTS:Property DTS:Name='PackageFormatVersion'>8</DTS:Property>" content "</DTS:Executable>"

static const char blocked[] = PACKAGE ("<DTS:Executables>" TASK (
  "One", "Acme.Task", "<Acme/>") SCRIPT ("Two") SCRIPT ("a &lt;b&gt;") "</DTS:Executables>");

/* clang-format off */
#define CONNECTION(kind, string) \
  "<DTS:ConnectionManager DTS:CreationName='" kind "' DTS:ObjectName='" kind "'><DTS:ObjectData>" \
  "<DTS:ConnectionManager DTS:ConnectionString='" string "'/></DTS:ObjectData></DTS:ConnectionManager>"
#define PLACED(name, corner) "&lt;NodeLayout Id='Package\\" name "' TopLeft='" corner "' Size='120,42'/>"

static const char needy[] = PACKAGE (
  "<DTS:ConnectionManagers>" CONNECTION ("FILE", "C:\\Data\\in.csv")
  CONNECTION ("OLEDB", "Data Source=db;User ID=etl;Provider=SQLOLEDB") "</DTS:ConnectionManagers>");
static const char cramped[] = PACKAGE (
  "<DTS:Executables>" SCRIPT ("A") SCRIPT ("B") SCRIPT ("C") SCRIPT ("D") "</DTS:Executables>"
  "<DTS:DesignTimeProperties>&lt;Objects>" PLACED ("A", "0,0") PLACED ("B", "125,4")
  PLACED ("C", "9,50") PLACED ("D", "9,50")
  "&lt;AnnotationLayout TopLeft='0,95' Size='400,30' ParentId='Package' Text='A line that is far "
  "longer than the usual note is wide'/>&lt;/Objects></DTS:DesignTimeProperties>");
/* clang-format on */

static PstWindow *window;

static char *
write_file (const char *folder, const char *name, const char *text)
{
  char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return path;
}

static void
assert_file (const char *path, const char *expected)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_assert_cmpstr (text, ==, expected);
}

static gboolean
is_selected (const char *name)
{
  const GPtrArray *selection = pst_workspace_get_selection (pst_window_get_workspace (window));

  return selection->len == 1
         && g_strcmp0 (pst_element_get (selection->pdata[0], "name"), name) == 0;
}

static GtkWidget *
find_dialog (const char *title)
{
  g_autoptr (GList) windows = gtk_window_list_toplevels ();

  for (GList *link = windows; link; link = link->next)
    if (gtk_widget_get_mapped (link->data)
        && g_strcmp0 (gtk_window_get_title (link->data), title) == 0)
      return link->data;
  return NULL;
}

static void
open_and_wait (const char *path)
{
  window = harness_window_new (NULL);
  g_assert_null (harness_find_text (window, "Migration"));
  pst_window_open (window, path);
  WAIT_UNTIL (!pst_window_is_opening (window));
  harness_settle (window);
}

static void
test_report_leads_to_the_source (void)
{
  g_autofree char *folder = harness_dup_folder ();
  g_autofree char *path = write_file (folder, "Old.dtsx", blocked);

  open_and_wait (path);

  GtkWidget *pane = harness_find (window, PST_TYPE_MIGRATION_PANE, NULL);
  g_assert_nonnull (harness_find_text (pane, "0 of 3 tasks and components converted"));
  g_assert_cmpfloat (harness_locate_centre (harness_find_text (pane, "Two")).y, <,
                     harness_locate_centre (harness_find_text (pane, "a <b>")).y);
  g_assert_cmpfloat (harness_locate_centre (harness_find_text (pane, "a <b>")).y, <,
                     harness_locate_centre (harness_find_text (pane, "One · ")).y);
  harness_click (harness_find_text (pane, "Two"));
  WAIT_UNTIL (is_selected ("Two") && harness_find (window, GTK_SOURCE_TYPE_VIEW, NULL));

  GtkTextView *view = harness_find (window, GTK_SOURCE_TYPE_VIEW, NULL);
  GtkSourceBuffer *buffer = GTK_SOURCE_BUFFER (gtk_text_view_get_buffer (view));
  g_autofree char *text = NULL;

  g_object_get (buffer, "text", &text, NULL);
  g_assert_nonnull (strstr (text, "mauve"));
  g_assert_false (gtk_text_view_get_editable (view));
  g_assert_cmpstr (gtk_source_language_get_id (gtk_source_buffer_get_language (buffer)), ==,
                   "c-sharp");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_nothing_is_overwritten (void)
{
  g_autofree char *folder = harness_dup_folder ();
  g_autofree char *path = write_file (folder, "Old.dtsx", blocked);
  g_autofree char *earlier = write_file (folder, "Old.penstock", "worked on");
  g_autofree char *refused = g_build_filename (folder, "Other.dtsx", NULL);
  g_autofree char *saved = g_build_filename (folder, "New.penstock", NULL);

  open_and_wait (path);

  PstDocument *document = pst_workspace_get_document (pst_window_get_workspace (window));
  g_assert_true (pst_document_get_modified (document));
  g_assert_true (g_str_has_suffix (pst_document_get_path (document), "/Old 2.penstock"));
  if (g_test_slow ())
    {
      harness_press ("ctrl+s");
      harness_answer_file_chooser (NULL, refused, TRUE);
      harness_answer ("SSIS files are only read", "close");
      harness_activate (window);
    }
  harness_press ("ctrl+s");
  harness_answer_file_chooser (window, saved, TRUE);
  WAIT_UNTIL (g_str_equal (gtk_window_get_title (GTK_WINDOW (window)), "New.penstock"));
  g_assert_false (g_file_test (refused, G_FILE_TEST_EXISTS));
  assert_file (path, blocked);
  assert_file (earlier, "worked on");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_project (void)
{
  g_autofree char *folder = harness_dup_folder ();

  g_free (write_file (folder, "Blocked.dtsx", blocked));
  g_free (write_file (folder, "Empty.dtsx", PACKAGE ("")));
  g_free (write_file (folder, "Torn.dtsx", "<DTS"));
  open_and_wait (folder);
  WAIT_UNTIL (harness_find_toplevel (PST_TYPE_PROJECT_WINDOW));

  GtkWidget *report = harness_find_toplevel (PST_TYPE_PROJECT_WINDOW);
  WAIT_UNTIL (harness_find_text (report, "Does not open")
              && harness_find_text (report, "Blocked.dtsx: One · ")
              && gtk_widget_get_width (harness_find_text (report, "Blocked.dtsx: One · ")) > 0);
  harness_activate (report);
  harness_settle (window);
  g_assert_nonnull (harness_find_text (report, "1 of 3 packages convert whole"));
  harness_click (harness_find_text (report, "Blocked.dtsx: One · "));
  WAIT_UNTIL (is_selected ("One"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
map_folder (GtkWidget *dialog)
{
  gtk_widget_activate (gtk_widget_get_parent (harness_find_text (dialog, "Choose…")));
  harness_answer_file_chooser (NULL, "/usr", FALSE);

  PstElement *package =
    pst_document_get_root (pst_workspace_get_document (pst_window_get_workspace (window)));
  WAIT_UNTIL (pst_element_find_child (package, "folder-map", NULL));
  g_assert_cmpstr (pst_element_get (pst_element_find_child (package, "folder-map", NULL), "Local"),
                   ==, "/usr");
  g_assert_cmpstr (
    pst_element_get (pst_element_find_child (package, "folder-map", NULL), "Windows"), ==,
    "C:\\Data");
}

static void
test_folders_and_passwords (void)
{
  g_autofree char *folder = harness_dup_folder ();
  g_autofree char *path = write_file (folder, "Old.dtsx", needy);
  GtkWidget *dialog;

  open_and_wait (path);
  g_assert_nonnull (harness_find_text (window, "1 password could not be imported"));
  harness_click (harness_find_action (window, "win.enter-passwords"));
  WAIT_UNTIL ((dialog = find_dialog ("Passwords")) && harness_find (dialog, PST_TYPE_ACCESS, NULL));
  gtk_window_destroy (GTK_WINDOW (dialog));
  harness_settle (window);
  g_assert_nonnull (harness_find_action (window, "win.map-folders"));

  /* A package that was saved has no Migration tab, so the problem leads there too. */
  harness_click (harness_find_text (window, "Problems"));
  WAIT_UNTIL (!harness_find_action (window, "win.map-folders")
              && harness_find_text (window, "Windows Folders…"));
  harness_click (harness_find_text (window, "Windows Folders…"));
  WAIT_UNTIL ((dialog = find_dialog ("Windows Folders")) && harness_find_text (dialog, "C:\\Data"));
  if (g_test_slow ())
    map_folder (dialog);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_folders_are_found (void)
{
  static const char xml[] =
    "<package format='1'><folder-map Windows='E:\\' Local='e'/><variable name='a' "
    "value='e:\\x\\y.csv'/>"
    "<variable name='b' value='c:\\in\\deep\\'/><variable name='c' value='C:\\Inbox'/>"
    "<variable name='d'>\"C:\\\\In\\\\day_\" + \"\\\\\\\\nas\\\\sales\\\\\"</variable></package>";
  g_autoptr (GBytes) bytes = g_bytes_new_static (xml, strlen (xml));
  g_autoptr (PstDocument) document = pst_document_parse (bytes, NULL, NULL);
  g_autoptr (GPtrArray) folders =
    pst_package_list_windows_folders (pst_document_get_root (document));
  g_autofree char *joined = NULL;

  g_ptr_array_add (folders, NULL);
  joined = g_strjoinv (" ", (char **) folders->pdata);
  g_assert_cmpstr (joined, ==, "E:\\ \\\\nas\\sales C:\\In C:\\Inbox");
}

static guint
count_overlaps (const PstElement *element, PstInk *ink)
{
  gboolean is_sheet = !pst_element_get_parent (element) || pst_element_is_data_flow (element)
                      || pst_element_is_handler (element);
  g_autoptr (PstDiagram) diagram = is_sheet ? pst_diagram_new (element, ink) : NULL;
  guint count = 0;

  for (guint i = 0; diagram && i < diagram->boxes->len; i++)
    for (guint j = 0; j < i; j++)
      {
        const PstBox *a = diagram->boxes->pdata[i];
        const PstBox *b = diagram->boxes->pdata[j];

        count += a->frame == b->frame && graphene_rect_intersection (&a->rect, &b->rect, NULL);
      }
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    count += count_overlaps (pst_element_get_child (element, i), ink);
  return count;
}

static void
assert_roomy (const char *path)
{
  g_autoptr (PstInk) ink = pst_ink_new (NULL, FALSE);
  g_autoptr (PstDtsxImport) import =
    pst_dtsx_is_package_path (path) ? pst_dtsx_import (path, NULL, NULL) : NULL;
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);

  if (import
      && count_overlaps (pst_document_get_root (pst_dtsx_import_get_document (import)), ink) > 0)
    g_test_fail_printf ("boxes overlap in %s", path);
  for (const char *name; folder && (name = g_dir_read_name (folder));)
    {
      g_autofree char *inner = g_build_filename (path, name, NULL);

      assert_roomy (inner);
    }
}

static void
test_layout_has_room (void)
{
  g_autofree char *folder = harness_dup_folder ();
  g_autofree char *path = write_file (folder, "Old.dtsx", cramped);
  g_autoptr (PstDtsxImport) import = pst_dtsx_import (path, NULL, NULL);
  PstElement *package = pst_document_get_root (pst_dtsx_import_get_document (import));
  PstElement *note =
    pst_element_find_child (pst_element_find_child (package, "layout", NULL), "note", NULL);
  PstPoint a, b, c;

  assert_roomy (path);
  pst_layout_get_position (pst_element_find_node (package, "A"), &a);
  pst_layout_get_position (pst_element_find_node (package, "B"), &b);
  pst_layout_get_position (pst_element_find_node (package, "C"), &c);
  g_assert_cmpint (a.y, ==, b.y);
  g_assert_cmpint (a.x, ==, c.x);
  g_assert_nonnull (pst_element_get (note, "width"));
  if (g_test_slow ())
    assert_roomy (g_test_get_filename (G_TEST_DIST, "..", "..", "shared", "dtsx", NULL));
}

int
main (int argc, char **argv)
{
  harness_init (&argc, &argv);
  g_test_add_func ("/migration/report-leads-to-the-source", test_report_leads_to_the_source);
  g_test_add_func ("/migration/nothing-is-overwritten", test_nothing_is_overwritten);
  g_test_add_func ("/migration/project", test_project);
  g_test_add_func ("/migration/folders-and-passwords", test_folders_and_passwords);
  g_test_add_func ("/migration/folders-are-found", test_folders_are_found);
  g_test_add_func ("/migration/layout-has-room", test_layout_has_room);
  return g_test_run ();
}
