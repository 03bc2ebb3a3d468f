/* The File System task. */

#include "config.h"

#include <sys/stat.h>
#include <unistd.h>

#include "formats/pst-file-operations.h"
#include "support/job.h"

static const PstRunProgress *
operate (const char *operation, const char *source, const char *more)
{
  return job_run ("", scenario_printf ("<file-system name='T' Operation='%s' Source='%s' %s/>",
                                       operation, source, more));
}

static void
succeed (const char *operation, const char *source, const char *more)
{
  job_assert_states (operate (operation, source, more), "succeeded: T succeeded");
}

static void
refuse (const char *operation, const char *source, const char *more, const char *pattern)
{
  const PstRunProgress *run = operate (operation, source, more);

  g_assert_cmpint (run->state, ==, PST_STATE_FAILED);
  job_assert_problem (run->problems, pattern);
}

static GStatBuf
get_status (const char *name)
{
  GStatBuf status;

  g_assert_no_errno (g_lstat (scenario_path (name), &status));
  return status;
}

static void
make_tree (void)
{
  succeed ("create-folder", "tree/inner", "");
  succeed ("create-folder", "kept", "");
  scenario_write ("tree/a", "a");
  scenario_write ("tree/inner/b", "b");
  scenario_write ("kept/c", "c");
  g_assert_no_errno (symlink (scenario_path ("kept"), scenario_path ("tree/link")));
}

static void
test_files (void)
{
  scenario_write ("a", "one");
  succeed ("set-attributes", "a", "Permissions='600'");
  succeed ("copy-file", "a", "Destination='new/deep/'");
  g_assert_cmpstr (scenario_read ("new/deep/a"), ==, "one");
  g_assert_cmpint (get_status ("new/deep/a").st_mode & 0777, ==, 0600);
  g_assert_cmpint (get_status ("new/deep/a").st_mtime, ==, get_status ("a").st_mtime);

  scenario_write ("a", "two");
  refuse ("copy-file", "a", "Destination='new/deep'", "*exists already; set Overwrite*");
  refuse ("move-file", "a", "Destination='new/deep'", "*exists already; set Overwrite*");
  g_assert_cmpstr (scenario_read ("new/deep/a"), ==, "one");
  succeed ("copy-file", "a", "Destination='new/deep/a' OverwriteDestination='true'");
  g_assert_cmpstr (scenario_read ("new/deep/a"), ==, "two");
  refuse ("move-file", "a", "Destination='.' OverwriteDestination='true'", "*the same file");

  succeed ("move-file", "a", "Destination='archive'");
  succeed ("rename-file", "archive/a", "Destination='b'");
  g_assert_cmpstr (scenario_read ("b"), ==, "two");
  g_assert_null (scenario_read ("a"));
  g_assert_null (scenario_read ("archive/a"));
  succeed ("set-attributes", "b", "ReadOnly='true'");
  g_assert_cmpint (get_status ("b").st_mode & 0222, ==, 0);
  succeed ("delete-file", "b", "");
  g_assert_null (scenario_read ("b"));
  job_assert_problem (operate ("delete-file", "b", "")->problems, "note: *nothing to delete");
  refuse ("copy-file", "b", "Destination='c'", "*cannot read*No such file*");
  refuse ("copy-file", "archive", "Destination='c'", "*is a folder*");
  refuse ("copy-file", "b", "Destination=''", "*T.Destination: *");
  refuse ("delete-file", "b", "Destination='c'", "*acts on Source alone*");
  refuse ("copy-file", "b", "Destination='c' Permissions='600'", "*only set-attributes*");
}

static void
test_folders (void)
{
  make_tree ();
  refuse ("create-folder", "tree", "UseDirectoryIfExists='false'", "*exists already");
  refuse ("copy-folder", "tree", "Destination='tree/inner/new'", "*cannot go into itself");
  refuse ("copy-folder", "kept", "Destination='tree/link/new'", "*cannot go into itself");
  succeed ("copy-folder", "tree", "Destination='copy/'");
  g_assert_cmpstr (scenario_read ("copy/inner/b"), ==, "b");
  g_assert_true (S_ISLNK (get_status ("copy/link").st_mode));

  scenario_write ("tree/new", "new");
  refuse ("move-folder", "tree", "Destination='copy'", "*exists already*");
  g_assert_null (scenario_read ("copy/new"));
  succeed ("move-folder", "tree", "Destination='copy' OverwriteDestination='true'");
  succeed ("move-folder", "copy", "Destination='tree'");
  g_assert_cmpstr (scenario_read ("tree/new"), ==, "new");

  refuse ("delete-folder", "tree/link/", "", "*is a link*");
  succeed ("delete-folder-content", "tree", "");
  g_assert_null (scenario_read ("tree/inner/b"));
  g_assert_cmpstr (scenario_read ("kept/c"), ==, "c");
  succeed ("delete-folder", "tree", "");
  g_assert_false (g_file_test (scenario_path ("tree"), G_FILE_TEST_EXISTS));
}

static void
test_across_file_systems (void)
{
  char other[] = "/dev/shm/penstock-test-XXXXXX";

  if (g_mkdtemp (other) == NULL)
    {
      g_test_skip ("there is no second file system");
      return;
    }
  make_tree ();
  succeed ("move-folder", "tree", scenario_printf ("Destination='%s/tree'", other));
  g_assert_false (g_file_test (scenario_path ("tree"), G_FILE_TEST_EXISTS));
  succeed ("move-file", scenario_printf ("%s/tree/inner/b", other), "Destination='back'");
  g_assert_cmpstr (scenario_read ("back/b"), ==, "b");
  g_assert_false (g_file_test (scenario_printf ("%s/tree/inner/b", other), G_FILE_TEST_EXISTS));
  succeed ("delete-folder", other, "");
  g_assert_cmpstr (scenario_read ("kept/c"), ==, "c");
}

static void
test_resuming_replaces_only_its_own_copy (void)
{
  PstFileOperation resuming = { .replaces_copies = TRUE };

  scenario_write ("a", "one");
  scenario_write ("other", "other");
  succeed ("copy-file", "a", "Destination='b'");
  g_assert_false (pst_file_move (&resuming, scenario_path ("a"), scenario_path ("other"), NULL));
  g_assert_true (pst_file_move (&resuming, scenario_path ("a"), scenario_path ("b"), NULL));
  g_assert_null (scenario_read ("a"));
  g_assert_cmpstr (scenario_read ("b"), ==, "one");
}

/* Only the check itself ever sees a folder that matters. */
static void
test_guards (void)
{
  const char *const refused[] = { "/", "//.", g_get_home_dir (), scenario_path ("."),
                                  scenario_path ("..") };

  for (guint i = 0; i < G_N_ELEMENTS (refused); i++)
    if (g_file_test (refused[i], G_FILE_TEST_IS_DIR))
      g_assert_false (pst_folder_check_expendable (refused[i], scenario_path ("."), NULL));
  make_tree ();
  g_assert_true (pst_folder_check_expendable (scenario_path ("tree"), scenario_path ("."), NULL));
  refuse ("delete-folder-content", "tree/..", "", "*holds the package's folder*");
  job_assert_problem (job_run ("", "<variable name='v' type='string' value=''/>"
                                   "<file-system name='T' Operation='delete-folder-content'>"
                                   "<bind property='Source'>@v</bind></file-system>")
                        ->problems,
                      "error: T.Source: *empty*");
  g_assert_cmpstr (scenario_read ("tree/a"), ==, "a");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/file-system/files", test_files);
  g_test_add_func ("/file-system/folders", test_folders);
  g_test_add_func ("/file-system/across-file-systems", test_across_file_systems);
  g_test_add_func ("/file-system/resuming-replaces-only-its-own-copy",
                   test_resuming_replaces_only_its_own_copy);
  g_test_add_func ("/file-system/guards", test_guards);
  return g_test_run ();
}
