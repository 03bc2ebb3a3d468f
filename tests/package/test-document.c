/* History, notifications, files and suggestions. */

#include "config.h"

#include <glib/gstdio.h>
#include <unistd.h>

#include "package-support.h"
#include "package/pst-suggestion.h"
#include "pst-error.h"
#include "support/scenario.h"

#define SMALL PACKAGE ("<data-flow name=\"F\"/>")

static void
log_notify_cb (GObject *object, GParamSpec *pspec, GString *log)
{
  g_string_append_printf (log, "%s ", pspec->name);
}

static void
log_changed_cb (PstDocument *document, GString *log)
{
  g_string_append (log, "changed; ");
}

static void
keep_result_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  *(GAsyncResult **) user_data = g_object_ref (result);
}

static gboolean
finish_save (PstDocument *document, GAsyncResult **result, GError **error)
{
  gboolean is_saved;

  while (*result == NULL)
    g_main_context_iteration (NULL, TRUE);
  is_saved = pst_document_save_finish (document, *result, error);
  g_clear_object (result);
  return is_saved;
}

static gboolean
save (PstDocument *document, const char *path, GError **error)
{
  GAsyncResult *result = NULL;

  pst_document_save_async (document, path, NULL, keep_result_cb, &result);
  return finish_save (document, &result, error);
}

static void
assert_file_holds (const char *path, const char *xml)
{
  g_autoptr (PstDocument) document = pst_document_load (path, NULL);

  g_assert_nonnull (document);
  assert_xml (document, xml);
}

static void
test_signals_only_real_changes (void)
{
  PstDocument *document = pst_document_new ();
  g_autoptr (GString) log = g_string_new (NULL);
  PstElement *root = pst_document_get_root (document);

  g_signal_connect (document, "notify", G_CALLBACK (log_notify_cb), log);
  g_signal_connect (document, "changed", G_CALLBACK (log_changed_cb), log);
  pst_document_set (document, root, "format", "1");
  pst_document_set (document, root, PST_TEXT_KEY, " ");
  pst_document_reorder (document, pst_element_get_child (root, 0), 0);
  pst_document_undo (document);
  g_assert_cmpstr (log->str, ==, "");

  pst_document_begin_edit (document);
  pst_document_set (document, root, "name", "A");
  pst_document_set (document, root, "name", "B");
  pst_document_end_edit (document);
  pst_document_undo (document);
  g_assert_cmpstr (log->str, ==, "modified can-undo changed; modified can-undo can-redo changed; ");
  g_assert_finalize_object (document);
}

static void
test_elements_keep_their_identity (void)
{
  PstDocument *document = parse (SMALL);
  PstElement *flow = at (document, "F");
  g_autoptr (PstElement) copy = pst_element_copy (pst_document_get_root (document));
  guint id = pst_element_get_id (pst_element_get_child (copy, 0));

  g_assert_true (pst_document_find_by_id (document, id) == flow);
  pst_document_set (document, flow, "name", "G");
  pst_document_remove (document, flow);
  g_assert_null (pst_document_find_by_id (document, id));
  pst_document_undo (document);
  g_assert_true (pst_document_find_by_id (document, id) == flow);
  g_assert_true (at (document, "G") == flow);
  g_assert_finalize_object (document);
  g_assert_nonnull (pst_element_find_child (copy, "data-flow", "F"));
}

static void
test_missing_file_and_folder (void)
{
  const char *path = scenario_path ("missing.penstock");
  g_autoptr (GError) missing = NULL;
  g_autoptr (GError) folder = NULL;

  g_assert_null (pst_document_load (path, &missing));
  g_assert_error (missing, PST_ERROR, PST_ERROR_NOT_FOUND);
  g_assert_nonnull (strstr (missing->message, path));
  g_assert_null (pst_document_load (scenario_path ("."), &folder));
  g_assert_error (folder, PST_ERROR, PST_ERROR_NOT_LOADABLE);
  g_assert_nonnull (strstr (folder->message, "is a folder"));
}

static void
test_modified_follows_the_saved_state (void)
{
  g_autoptr (PstDocument) document = parse (SMALL);
  const char *path = scenario_path ("p.penstock");
  GAsyncResult *result = NULL;

  pst_document_set (document, at (document, "F"), "x", "saved");
  pst_document_save_async (document, path, NULL, keep_result_cb, &result);
  pst_document_set (document, at (document, "F"), "x", "typed during the save");
  g_assert_true (finish_save (document, &result, NULL));
  g_assert_cmpstr (pst_document_get_path (document), ==, path);
  g_assert_true (pst_document_get_modified (document));
  pst_document_undo (document);
  g_assert_false (pst_document_get_modified (document));
  pst_document_undo (document);
  pst_document_set (document, at (document, "F"), "x", "another branch");
  g_assert_true (pst_document_get_modified (document));
}

static void
test_the_last_save_wins (void)
{
  g_autoptr (PstDocument) document = parse (SMALL);
  const char *path = scenario_path ("p.penstock");
  g_autofree char *long_value = g_strnfill (1000000, 'x');
  GAsyncResult *results[2] = { NULL };

  pst_document_set (document, at (document, "F"), "x", long_value);
  pst_document_save_async (document, path, NULL, keep_result_cb, &results[0]);
  pst_document_undo (document);
  pst_document_save_async (document, path, NULL, keep_result_cb, &results[1]);
  g_assert_true (finish_save (document, &results[1], NULL));
  g_assert_true (finish_save (document, &results[0], NULL));
  assert_file_holds (path, SMALL);
  g_assert_false (pst_document_get_modified (document));
}

static void
test_save_keeps_links_and_permissions (void)
{
  g_autoptr (PstDocument) document = parse (SMALL);
  const char *real = scenario_path ("real.penstock");
  const char *link = scenario_path ("link.penstock");
  GStatBuf before;
  GStatBuf after;

  g_assert_no_errno (symlink ("real.penstock", link));
  g_assert_true (save (document, link, NULL));
  g_assert_no_errno (g_chmod (real, 0662));
  g_assert_no_errno (g_stat (real, &before));

  pst_document_remove (document, at (document, "F"));
  g_assert_true (save (document, link, NULL));
  g_assert_true (g_file_test (link, G_FILE_TEST_IS_SYMLINK));
  assert_file_holds (real, PACKAGE (""));
  g_assert_no_errno (g_stat (real, &after));
  g_assert_cmpuint (after.st_mode, ==, before.st_mode);
  g_assert_cmpuint (after.st_ino, !=, before.st_ino); /* replaced, not overwritten */
}

static void
test_failed_save_changes_nothing (void)
{
  g_autoptr (PstDocument) document = parse (SMALL);
  const char *nowhere = scenario_path ("missing/p.penstock");
  const char *paths[] = { nowhere, scenario_path (".") };

  pst_document_set (document, at (document, "F"), "x", "1");
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (save (document, paths[i], &error));
      g_assert_true (g_str_has_prefix (error->message, "Cannot save"));
      g_assert_true (pst_document_get_modified (document));
      g_assert_null (pst_document_get_path (document));
    }
}

static void
test_suggestion_replaces_children_in_one_step (void)
{
  const char *xml = PACKAGE (
    "<s name='S' Old='1'><bind/><column name='a'/><column name='x'/><column name='y'/></s>");
  g_autoptr (PstDocument) document = parse (xml);
  g_autoptr (PstSuggestion) suggestion = pst_suggestion_new ();

  pst_suggestion_set (suggestion, "Old", NULL);
  pst_suggestion_set (suggestion, "New", ";");
  pst_suggestion_add_child (suggestion, "column", "name", "a", NULL);
  pst_suggestion_add_child (suggestion, "column", "name", "b", "type", "date", NULL);
  pst_suggestion_apply (suggestion, document, at (document, "S"));
  pst_suggestion_apply (suggestion, document, at (document, "S"));
  assert_xml (
    document,
    PACKAGE (
      "<s name='S' New=';'><bind/><column name='a'/><column name=\"b\" type=\"date\"/></s>"));
  pst_document_undo (document);
  assert_xml (document, xml);
}

static void
assert_children_are_found (const PstElement *parent, const char *name)
{
  const PstElement *first = NULL;

  for (guint i = pst_element_get_n_children (parent); i-- > 0;)
    {
      const PstElement *child = pst_element_get_child (parent, i);

      g_assert_cmpuint (pst_element_get_index (child), ==, i);
      if (g_strcmp0 (pst_element_get (child, "name"), name) == 0)
        first = child;
    }
  g_assert_true (pst_element_find_child (parent, NULL, name) == first);
}

/* Many children have an index of their names. */
static void
test_many_children_are_found_through_edits (void)
{
  g_autoptr (PstDocument) document = parse (PACKAGE ("<a/>"));
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  PstElement *root = pst_document_get_root (document);

  for (guint step = 0; step < 3000; step++)
    {
      int n_children = (int) pst_element_get_n_children (root);
      int index = g_rand_int_range (random, 0, n_children);
      PstElement *child = pst_element_get_child (root, g_rand_int_range (random, 0, n_children));
      g_autofree char *earlier = g_strdup (pst_element_get (child, "name"));
      g_autofree char *name = g_strdup_printf ("n%d", g_rand_int_range (random, 0, 400));
      int action = n_children < 60 ? 0 : g_rand_int_range (random, 1, 7);

      if (action == 0)
        pst_document_set (document, pst_document_insert (document, root, index, "a"), "name", name);
      else if (action <= 2)
        pst_document_set (document, child, "name", action == 1 ? name : NULL);
      else if (action == 3)
        pst_document_remove (document, child);
      else if (action == 4)
        pst_document_reorder (document, child, (guint) index);
      else
        pst_document_undo (document);
      assert_children_are_found (root, name);
      assert_children_are_found (root, earlier != NULL ? earlier : name);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/document/signals-only-real-changes", test_signals_only_real_changes);
  g_test_add_func ("/document/elements-keep-their-identity", test_elements_keep_their_identity);
  g_test_add_func ("/document/missing-file-and-folder", test_missing_file_and_folder);
  g_test_add_func ("/document/modified-follows-the-saved-state",
                   test_modified_follows_the_saved_state);
  g_test_add_func ("/document/the-last-save-wins", test_the_last_save_wins);
  g_test_add_func ("/document/save-keeps-links-and-permissions",
                   test_save_keeps_links_and_permissions);
  g_test_add_func ("/document/failed-save-changes-nothing", test_failed_save_changes_nothing);
  g_test_add_func ("/document/suggestion-replaces-children-in-one-step",
                   test_suggestion_replaces_children_in_one_step);
  g_test_add_func ("/document/many-children-are-found-through-edits",
                   test_many_children_are_found_through_edits);
  return g_test_run ();
}
