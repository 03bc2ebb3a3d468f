/* Tabs, the start page, and all that stands between a user and lost work. */

#include "config.h"

#include <glib/gstdio.h>

#include "harness.h"
#include "window/pst-notice.h"
#include "window/pst-shortcuts.h"

#define PACKAGE(flow) "<package format=\"1\"><data-flow name=\"" flow "\"/></package>"

static PstWindow *window;

static char *
write_package (const char *name, const char *xml)
{
  g_autofree char *folder = harness_dup_folder ();
  char *path = g_build_filename (folder, name, NULL);

  g_assert_true (g_file_set_contents (path, xml, -1, NULL));
  return path;
}

static gboolean
file_holds (const char *path, const char *text)
{
  g_autofree char *contents = NULL;

  return g_file_get_contents (path, &contents, NULL, NULL) && strstr (contents, text);
}

static gboolean
has_title (const char *title)
{
  return g_str_equal (gtk_window_get_title (GTK_WINDOW (window)), title);
}

static PstDocument *
get_document (void)
{
  return pst_page_get_document (pst_window_get_page (window));
}

static PstElement *
get_flow (void)
{
  return pst_element_get_child (pst_document_get_root (get_document ()), 0);
}

static int
count_tabs (void)
{
  return adw_tab_view_get_n_pages (harness_find (window, ADW_TYPE_TAB_VIEW, NULL));
}

static void
act (const char *action)
{
  g_assert_true (gtk_widget_activate_action (GTK_WIDGET (window), action, NULL));
}

static void
open_package (const char *path)
{
  window = harness_window_new (NULL);
  pst_window_open (window, path);
  harness_settle (window);
}

static void
test_start_page (void)
{
  window = harness_window_new (NULL);
  harness_press ("ctrl+w");
  WAIT_UNTIL (harness_find_text (window, "Cleansing"));
  harness_click (harness_find_text (window, "Cleansing"));
  WAIT_UNTIL (has_title ("cleansing.penstock"));
  g_assert_true (
    g_str_has_prefix (pst_document_get_path (get_document ()), g_get_user_data_dir ()));

  pst_document_set (get_document (), pst_document_get_root (get_document ()), "name", "Mine");
  act ("win.save");
  WAIT_UNTIL (has_title ("cleansing.penstock") && !g_main_context_pending (NULL));
  act ("win.close-tab");
  WAIT_UNTIL (harness_find_text (window, g_get_user_data_dir ()));

  /* The copy is the user's now. */
  gtk_widget_activate_action (GTK_WIDGET (window), "win.open-example", "s", "cleansing.penstock");
  WAIT_UNTIL (has_title ("cleansing.penstock"));
  g_assert_cmpstr (pst_element_get (pst_document_get_root (get_document ()), "name"), ==, "Mine");
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_tabs (void)
{
  g_autofree char *first = write_package ("a<b&.penstock", PACKAGE ("A"));
  g_autofree char *second = write_package ("b.penstock", PACKAGE ("B"));
  g_autoptr (PstWorkspace) closed = NULL;

  open_package (first);
  pst_window_open (window, second);
  pst_window_open (window, first);
  harness_settle (window);
  g_assert_cmpint (count_tabs (), ==, 2);
  g_assert_true (has_title ("a<b&.penstock"));
  closed = g_object_ref (pst_window_get_workspace (window));
  pst_document_set (get_document (), get_flow (), "name", "A2");

  harness_press ("ctrl+Next");
  WAIT_UNTIL (has_title ("b.penstock"));
  g_assert_false (g_action_group_get_action_enabled (G_ACTION_GROUP (window), "undo"));
  pst_document_set (get_document (), get_flow (), "name", "B2");

  gtk_window_close (GTK_WINDOW (window));
  harness_answer ("a<b&.penstock", "save");
  harness_answer ("b.penstock", "close");
  g_assert_true (file_holds (first, "A2"));
  g_assert_cmpint (count_tabs (), ==, 1);
  g_assert_true (has_title ("• b.penstock"));
  WAIT_UNTIL (G_OBJECT (closed)->ref_count == 1);

  gtk_window_close (GTK_WINDOW (window));
  harness_answer ("b.penstock", "discard");
  WAIT_UNTIL (!harness_find_toplevel (PST_TYPE_WINDOW));
  g_assert_false (file_holds (second, "B2"));
}

static void
test_changed_on_disk (void)
{
  g_autofree char *path = write_package ("p.penstock", PACKAGE ("First"));

  open_package (path);
  g_assert_true (g_file_set_contents (path, PACKAGE ("Second"), -1, NULL));
  WAIT_UNTIL (harness_find_text (window, "has changed on disk"));
  harness_click (harness_find_action (window, "win.reload"));
  WAIT_UNTIL (g_str_equal (pst_element_get (get_flow (), "name"), "Second"));
  g_assert_null (harness_find (window, PST_TYPE_NOTICE, NULL));

  /* Saved before any monitor could tell. */
  pst_document_set (get_document (), get_flow (), "name", "Mine");
  g_assert_true (g_file_set_contents (path, "half a merge <<<<<<<", -1, NULL));
  act ("win.save");
  harness_answer ("has changed on disk", "close");
  g_assert_true (file_holds (path, "half a merge"));
  act ("win.reload");
  harness_answer ("unsaved changes", "close");
  act ("win.save");
  harness_answer ("has changed on disk", "overwrite");
  WAIT_UNTIL (has_title ("p.penstock"));
  g_assert_true (file_holds (path, "Mine"));

  g_assert_no_errno (g_unlink (path));
  WAIT_UNTIL (harness_find_text (window, "deleted or moved"));
  act ("win.save");
  WAIT_UNTIL (!harness_find (window, PST_TYPE_NOTICE, NULL));
  g_assert_true (file_holds (path, "Mine"));
  gtk_window_destroy (GTK_WINDOW (window));
}

/* The folder of the one complete draft, or NULL. */
static char *
find_draft (void)
{
  g_autofree char *drafts = g_build_filename (g_get_user_state_dir (), "penstock", "drafts", NULL);
  g_autoptr (GDir) dir = g_dir_open (drafts, 0, NULL);
  const char *name = dir ? g_dir_read_name (dir) : NULL;
  g_autofree char *note = name ? g_build_filename (drafts, name, "draft.ini", NULL) : NULL;

  return note && file_holds (note, "format=1") ? g_path_get_dirname (note) : NULL;
}

static void
counted_cb (GObject *source, GAsyncResult *result, gpointer count)
{
  g_autoptr (GPtrArray) orphans = pst_autosaves_find_orphans_finish (result);

  *(int *) count = (int) orphans->len;
}

static int
count_orphans (void)
{
  int count = -1;

  pst_autosaves_find_orphans_async (counted_cb, &count);
  WAIT_UNTIL (count >= 0);
  return count;
}

/* Returns the folder of the draft that the killed designer leaves. */
static char *
edit_and_crash (const char *path)
{
  g_autofree char *program =
    g_test_build_filename (G_TEST_BUILT, "..", "app", "penstock-designer", NULL);
  g_autoptr (GSubprocess) designer =
    g_subprocess_new (G_SUBPROCESS_FLAGS_NONE, NULL, program, path, NULL);
  char *draft = NULL;

  harness_xdotool ("search --sync --onlyvisible --name crash.penstock windowfocus --sync");
  harness_press ("ctrl+k");
  harness_type ("Multicast\n");
  WAIT_UNTIL ((draft = find_draft ()));
  g_assert_cmpint (count_orphans (), ==, 0);
  g_subprocess_force_exit (designer);
  g_assert_true (g_subprocess_wait (designer, NULL, NULL));
  return draft;
}

static void
test_recovery (void)
{
  g_autofree char *path = write_package ("crash.penstock", PACKAGE ("F"));
  GStatBuf status;

  pst_autosaves_flush ();

  g_autofree char *draft = edit_and_crash (path);
  g_assert_no_errno (g_stat (draft, &status));
  g_assert_cmpuint (status.st_mode & 0777, ==, 0700);

  open_package (path);
  pst_window_offer_recovery (window);
  harness_answer ("crash.penstock", "close");
  pst_window_offer_recovery (window);
  harness_answer ("crash.penstock", "recover");
  g_assert_cmpint (count_tabs (), ==, 1);
  g_assert_true (has_title ("• crash.penstock"));
  g_assert_false (file_holds (path, "multicast"));

  act ("win.save");
  WAIT_UNTIL (!g_file_test (draft, G_FILE_TEST_EXISTS));
  g_assert_true (file_holds (path, "multicast"));
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
found_cb (GObject *source, GAsyncResult *result, gpointer orphans)
{
  *(GPtrArray **) orphans = pst_autosaves_find_orphans_finish (result);
}

static char *
copy_draft_sample (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  char *text = NULL;

  g_assert_true (g_file_get_contents (
    g_test_get_filename (G_TEST_DIST, "format-1", "designer", "draft", name, NULL), &text, NULL,
    NULL));
  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  g_assert_true (g_file_set_contents (path, text, -1, NULL));
  return text;
}

static void
test_draft_of_format_1 (void)
{
  g_autofree char *folder =
    g_build_filename (g_get_user_state_dir (), "penstock", "drafts", "sample", NULL);
  g_autofree char *note_path = g_build_filename (folder, "draft.ini", NULL);
  g_autofree char *xml = copy_draft_sample (folder, "package.xml");
  g_autofree char *note = NULL;
  g_autoptr (GPtrArray) orphans = NULL;
  g_autoptr (GBytes) saved = NULL;
  PstDocument *document;

  pst_autosaves_flush ();
  g_assert_true (g_file_set_contents (note_path, "[Draft]\nformat=2\n", -1, NULL));
  g_assert_cmpint (count_orphans (), ==, 0);
  g_assert_true (file_holds (note_path, "format=2"));

  note = copy_draft_sample (folder, "draft.ini");
  pst_autosaves_find_orphans_async (found_cb, &orphans);
  WAIT_UNTIL (orphans);
  g_assert_cmpuint (orphans->len, ==, 1);
  document = pst_autosave_get_document (orphans->pdata[0]);
  saved = pst_document_serialize (document);
  g_assert_cmpmem (g_bytes_get_data (saved, NULL), g_bytes_get_size (saved), xml, strlen (xml));
  g_assert_cmpstr (pst_document_get_path (document), ==, "/srv/job/café.penstock");
  g_assert_nonnull (strstr (note, pst_autosave_get_digest (orphans->pdata[0])));
  pst_autosave_discard (g_ptr_array_steal_index (orphans, 0));
  pst_autosaves_flush ();
}

static void
test_drop (void)
{
  g_autofree char *path = write_package ("dropped.penstock", PACKAGE ("F"));
  g_autoptr (GFile) file = g_file_new_for_path (path);
  GSList files = { file };
  g_autoptr (GdkContentProvider) content =
    gdk_content_provider_new_typed (GDK_TYPE_FILE_LIST, &files);
  GtkWidget *handle = gtk_label_new ("A file");
  GtkWindow *other = g_object_new (GTK_TYPE_WINDOW, "child", handle, "decorated", FALSE, NULL);

  window = harness_window_new (NULL);
  gtk_widget_add_controller (handle, g_object_new (GTK_TYPE_DRAG_SOURCE, "content", content, NULL));
  gtk_window_present (other);
  harness_activate (other);
  harness_drag (window, harness_locate_centre (handle), GRAPHENE_POINT_INIT (560, 300));
  WAIT_UNTIL (has_title ("dropped.penstock"));
  gtk_window_destroy (other);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_shortcuts_are_real (void)
{
  GtkWindow *list = NULL;

  window = harness_window_new (NULL);
  harness_press ("ctrl+question");
  WAIT_UNTIL ((list = harness_find_toplevel (ADW_TYPE_WINDOW)));
  g_assert_nonnull (harness_find_text (list, "Check against databases"));
  for (const PstShortcut *each = pst_shortcuts_get (); each->title; each++)
    if (each->action && g_str_has_prefix (each->action, "win."))
      g_assert_true (g_action_group_has_action (G_ACTION_GROUP (window), each->action + 4));
  gtk_window_destroy (list);
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_state_is_remembered (void)
{
  g_autofree char *path =
    g_build_filename (g_get_user_state_dir (), "penstock", "window.ini", NULL);
  PstPaneState before[PST_N_PANES];
  PstPaneState after[PST_N_PANES];

  window = harness_window_new (NULL);
  harness_press ("ctrl+j");
  gtk_paned_set_position (harness_find (window, GTK_TYPE_PANED, NULL), 300);
  harness_settle (window);
  pst_page_get_panes (pst_window_get_page (window), before);
  g_assert_cmpint (before[PST_PANE_SIDE].size, ==, 300);
  gtk_window_close (GTK_WINDOW (window));

  window = harness_window_new (NULL);
  pst_page_get_panes (pst_window_get_page (window), after);
  g_assert_false (after[PST_PANE_PANEL].is_shown);
  g_assert_cmpmem (before, sizeof before, after, sizeof after);
  gtk_window_destroy (GTK_WINDOW (window));
  g_assert_no_errno (g_unlink (path));
}

static GtkWidget *
wait_for_dialog (const char *text)
{
  GtkWidget *dialog = NULL;

  WAIT_UNTIL ((dialog = harness_find_toplevel (ADW_TYPE_MESSAGE_DIALOG))
              && harness_find_text (dialog, text));
  return dialog;
}

static void
test_export (void)
{
  g_autofree char *path = write_package (
    "a.penstock",
    "<package format='1'><parameter name='P' EnvironmentVariable='A&lt;b>'/></package>");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *output = g_build_filename (folder, "bundle", NULL);
  g_autofree char *timer = g_build_filename (output, "penstock-a.timer", NULL);
  g_autofree char *copy = g_build_filename (output, "package", "a.penstock", NULL);
  GtkWidget *dialog;

  window = harness_window_new (NULL);
  pst_window_open (window, path);
  WAIT_UNTIL (!pst_window_is_opening (window));
  pst_document_set (get_document (), pst_document_get_root (get_document ()), "name", "Unsaved");
  harness_settle (window);
  act ("win.export");
  dialog = wait_for_dialog ("Include Data");
  gtk_switch_set_active (harness_find (dialog, GTK_TYPE_SWITCH, "systemd"), TRUE);
  WAIT_UNTIL (harness_find (dialog, ADW_TYPE_ENTRY_ROW, "schedule"));
  gtk_editable_set_text (harness_find (dialog, ADW_TYPE_ENTRY_ROW, "schedule"), "hourly");
  harness_answer ("Include Data", "export");
  harness_answer_file_chooser (NULL, output, TRUE);
  wait_for_dialog ("Package Exported");
  harness_answer ("Environment variables: A<b>", "close");
  g_assert_true (file_holds (timer, "OnCalendar=hourly"));
  g_assert_true (file_holds (copy, "Unsaved"));
  pst_document_undo (get_document ());
  gtk_window_destroy (GTK_WINDOW (window));
}

static void
test_export_in_shards (void)
{
  g_autofree char *path = write_package (
    "a.penstock",
    "<package format='1'><data-flow name='Load'>"
    "<flat-file-source name='In' Path='in.csv'><column name='id'/></flat-file-source>"
    "<sort name='Sort' from='In'><key column='id'/></sort>"
    "<flat-file-destination name='Out' from='Sort' Path='out.csv'/></data-flow></package>");
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *output = g_build_filename (folder, "sharded", NULL);
  g_autofree char *jobs = g_build_filename (output, "kubernetes", "shards.yaml", NULL);
  PstElement *flow;
  GtkWidget *dialog;

  window = harness_window_new (NULL);
  pst_window_open (window, path);
  WAIT_UNTIL (!pst_window_is_opening (window));
  harness_settle (window);
  act ("win.export");
  dialog = wait_for_dialog ("Include Data");
  gtk_switch_set_active (harness_find (dialog, GTK_TYPE_SWITCH, "spark"), TRUE);
  wait_for_dialog ("Load/Sort: cannot run in shards");
  WAIT_UNTIL (!adw_message_dialog_get_response_enabled (ADW_MESSAGE_DIALOG (dialog), "export"));
  harness_answer ("Include Data", "close");

  flow = pst_element_get_child (pst_document_get_root (get_document ()), 0);
  pst_document_set (get_document (), pst_element_get_child (flow, 2), "from", "In");
  pst_document_set (get_document (), pst_element_get_child (flow, 1), "Disable", "true");
  harness_settle (window);
  act ("win.export");
  dialog = wait_for_dialog ("Include Data");
  gtk_switch_set_active (harness_find (dialog, GTK_TYPE_SWITCH, "kubernetes"), TRUE);
  WAIT_UNTIL (harness_find (dialog, GTK_TYPE_SPIN_BUTTON, "shards"));
  gtk_spin_button_set_value (harness_find (dialog, GTK_TYPE_SPIN_BUTTON, "shards"), 12);
  harness_answer ("Include Data", "export");
  harness_answer_file_chooser (NULL, output, TRUE);
  wait_for_dialog ("Package Exported");
  harness_answer ("Package Exported", "close");
  g_assert_true (file_holds (jobs, "completions: 12"));
  pst_document_undo (get_document ());
  pst_document_undo (get_document ());
  gtk_window_destroy (GTK_WINDOW (window));
}

int
main (int argc, char **argv)
{
  /* The designer looks for the runner beside itself, and then on the PATH. */
  g_autofree char *path =
    g_strconcat (g_getenv ("G_TEST_BUILDDIR"), "/../app:", g_getenv ("PATH"), NULL);

  g_setenv ("PATH", path, TRUE);
  harness_init (&argc, &argv);
  g_test_add_func ("/files/start-page", test_start_page);
  g_test_add_func ("/files/tabs", test_tabs);
  g_test_add_func ("/files/changed-on-disk", test_changed_on_disk);
  g_test_add_func ("/files/recovery", test_recovery);
  g_test_add_func ("/files/draft-of-format-1", test_draft_of_format_1);
  g_test_add_func ("/files/export", test_export);
  g_test_add_func ("/files/export-in-shards", test_export_in_shards);
  g_test_add_func ("/files/drop", test_drop);
  g_test_add_func ("/files/shortcuts-are-real", test_shortcuts_are_real);
  g_test_add_func ("/files/state-is-remembered", test_state_is_remembered);
  return g_test_run ();
}
