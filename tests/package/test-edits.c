/* Ports, paths, and the operations that keep them consistent. */

#include "config.h"

#include "package-support.h"
#include "package/pst-edits.h"
#include "pst-error.h"

static const char sample[] =
  PACKAGE ("\n"
           "  <data-flow name='F'>\n"
           "    <flat-file-source name='In'/>\n"
           "    <conditional-split name='Split' from='In'>\n"
           "      <case name='Big'>[In].[n] > 9 || \"[In].\" == s</case>\n"
           "      <case name='Small'>n &lt; 2</case>\n"
           "    </conditional-split>\n"
           "    <union-all name='All'>\n"
           "      <input from='Split/Big'/>\n"
           "      <input from='Split/Small'/>\n"
           "    </union-all>\n"
           "    <flat-file-destination name='Out' from='All'/>\n"
           "    <flat-file-destination name='Bad' from='In/Error'/>\n"
           "  </data-flow>\n"
           "  <data-flow name='G' after='F'><multicast name='Other'/></data-flow>\n");

static void
assert_links (PstDocument *document, const char *path, const char *expected)
{
  g_autoptr (GArray) links = pst_component_list_links (at (document, path));
  g_autoptr (GString) actual = g_string_new (NULL);

  for (guint i = 0; i < links->len; i++)
    g_string_append_printf (actual, "%s%s", i > 0 ? ", " : "",
                            g_array_index (links, PstLink, i).from);
  g_assert_cmpstr (actual->str, ==, expected);
}

static void
assert_undoes_in_one_step (PstDocument *document)
{
  g_assert_true (pst_document_can_undo (document));
  pst_document_undo (document);
  g_assert_false (pst_document_can_undo (document));
  assert_xml (document, sample);
}

static gboolean
mentions (PstDocument *document, const char *text)
{
  g_autofree char *xml = dup_xml (document);

  return strstr (xml, text) != NULL;
}

static void
assert_invalid (const GError *error, const char *words)
{
  g_assert_error (error, PST_ERROR, PST_ERROR_INVALID);
  if (strstr (error->message, words) == NULL)
    g_assert_cmpstr (error->message, ==, words);
}

static void
test_links_resolve_or_explain (void)
{
  static const char *const cases[][2] = {
    { "Splitt/Big", "Did you mean \"Split\"?" },
    { "Split/Smal", "Did you mean \"Small\"?" },
    { "Out/Rows", "\"Out\" has no" },
    { "Other", "no component named \"Other\"" },
  };
  g_autoptr (PstDocument) document = parse (sample);
  guint output = 0;

  g_assert_true (pst_flow_resolve_link (at (document, "F"), "Split/Small", &output, NULL)
                 == at (document, "F/Split"));
  g_assert_cmpuint (output, ==, 1);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (pst_flow_resolve_link (at (document, "F"), cases[i][0], &output, &error));
      assert_invalid (error, cases[i][1]);
    }
}

static void
test_added_components_get_unique_names (void)
{
  g_autoptr (PstDocument) document = parse (sample);
  const PstComponentInfo *info = pst_registry_find_component ("multicast");

  pst_edit_add_component (document, at (document, "F"), info, &(PstPoint){ 7, -8 });
  g_assert_true (mentions (document, "<node path=\"F/Multicast\" x=\"7\" y=\"-8\"/>"));
  assert_undoes_in_one_step (document);

  pst_edit_add_component (document, at (document, "F"), info, NULL);
  g_assert_cmpstr (
    pst_element_get (pst_edit_add_component (document, at (document, "F"), info, NULL), "name"), ==,
    "Multicast 2");
}

static void
test_removal_takes_paths_and_positions (void)
{
  g_autoptr (PstDocument) document = parse (sample);
  PstElement *doomed[] = { at (document, "F/Split"), at (document, "F/In") };

  pst_edit_remove_components (document, doomed, G_N_ELEMENTS (doomed));
  g_assert_false (mentions (document, "Split") || mentions (document, "In"));
  assert_links (document, "F/Out", "All");
  assert_undoes_in_one_step (document);

  pst_edit_remove_child (document, at (document, "F/Split/Big"));
  assert_links (document, "F/All", "Split/Small");
  assert_undoes_in_one_step (document);
}

static void
test_connecting_replaces_or_adds (void)
{
  g_autoptr (PstDocument) document = parse (sample);

  g_assert_true (
    pst_edit_connect (document, at (document, "F/In"), 0, at (document, "F/Out"), NULL, NULL));
  assert_links (document, "F/Out", "In");
  assert_undoes_in_one_step (document);

  g_assert_true (
    pst_edit_connect (document, at (document, "F/Split"), 2, at (document, "F/All"), NULL, NULL));
  assert_links (document, "F/All", "Split/Big, Split/Small, Split/Default");
  assert_undoes_in_one_step (document);

  pst_document_set (document, at (document, "F/All"), "from", "In");
  g_assert_true (
    pst_edit_connect (document, at (document, "F/Split"), 2, at (document, "F/All"), NULL, NULL));
  assert_links (document, "F/All", "In, Split/Big, Split/Small, Split/Default");
}

static void
test_refused_connections_give_the_reason (void)
{
  static const struct
  {
    const char *source;
    guint output;
    const char *target;
    const char *reason;
  } cases[] = {
    { "F/All", 0, "F/Split", "cycle" },
    { "F/All", 0, "F/All", "cycle" },
    { "F/Split", 0, "F/All", "already connected" },
    { "F/In", 9, "F/Out", "no such output" },
    { "F/All", 0, "F/In", "takes no input" },
    { "F/In", 0, "G/Other", "same data flow" },
  };
  g_autoptr (PstDocument) document = parse (sample);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (pst_edit_connect (document, at (document, cases[i].source), cases[i].output,
                                        at (document, cases[i].target), NULL, &error));
      assert_invalid (error, cases[i].reason);
    }
  g_assert_false (pst_document_get_modified (document));
}

static void
test_disconnecting (void)
{
  const char *paths[] = { "F/All", "F/Out" };
  g_autoptr (PstDocument) document = parse (sample);

  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (GArray) links = pst_component_list_links (at (document, paths[i]));

      pst_edit_disconnect (document, &g_array_index (links, PstLink, 0));
      assert_links (document, paths[i], i == 0 ? "Split/Small" : "");
      assert_undoes_in_one_step (document);
    }
}

static void
test_references_follow_a_rename (void)
{
  g_autoptr (PstDocument) document = parse (sample);
  PstPoint position = { 0 };

  g_assert_true (pst_edit_rename (document, at (document, "F/In"), " Orders ", NULL));
  assert_links (document, "F/Split", "Orders");
  assert_links (document, "F/Bad", "Orders/Error");
  g_assert_true (mentions (document, "[Orders].[n] > 9 || \"[In].\" == s"));
  assert_undoes_in_one_step (document);

  g_assert_true (pst_edit_rename (document, at (document, "F/Split/Small"), "Tiny", NULL));
  assert_links (document, "F/All", "Split/Big, Split/Tiny");
  assert_undoes_in_one_step (document);

  pst_layout_set_position (document, at (document, "F/In"), (PstPoint){ 5, 6 });
  g_assert_true (pst_edit_rename (document, at (document, "F/In"), "Orders", NULL));
  g_assert_true (pst_edit_rename (document, at (document, "F"), "Load", NULL));
  g_assert_cmpstr (pst_element_get (at (document, "G"), "after"), ==, "Load");
  g_assert_true (pst_layout_get_position (at (document, "Load/Orders"), &position));
  g_assert_cmpint (position.y, ==, 6);
}

static void
test_bad_names_are_refused (void)
{
  static const char *const cases[][3] = {
    { "F/In", " ", "empty" },
    { "F/In", "a/b", "\"/\"" },
    { "F/In", "Out", "in use" },
    { "F", "G", "in use" },
    { "F/Split/Big", "Small", "in use" },
    { "F/Split/Big", "Default", "in use" },
  };
  g_autoptr (PstDocument) document = parse (sample);

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_false (pst_edit_rename (document, at (document, cases[i][0]), cases[i][1], &error));
      assert_invalid (error, cases[i][2]);
    }
  g_assert_true (pst_edit_rename (document, at (document, "F/In"), "In", NULL));
  g_assert_false (pst_document_get_modified (document));
}

static void
test_data_flows_come_and_go (void)
{
  g_autoptr (PstDocument) document = parse (sample);

  pst_edit_add_data_flow (document);
  g_assert_true (mentions (document, "\n  <data-flow name=\"Data Flow\"/>\n</package>"));
  assert_undoes_in_one_step (document);

  pst_layout_pin (document, at (document, "F"));
  pst_edit_remove_nodes (document, (PstElement *[]){ at (document, "F") }, 1);
  pst_layout_reset (document, pst_document_get_root (document));
  assert_xml (document,
              PACKAGE ("\n  <data-flow name='G'><multicast name='Other'/></data-flow>\n"));
}

static void
test_binds (void)
{
  g_autoptr (PstDocument) document = parse (sample);

  pst_edit_set_bind (document, at (document, "F/In"), "Path", "@A");
  assert_undoes_in_one_step (document);
  pst_document_redo (document);
  pst_edit_set_bind (document, at (document, "F/In"), "Path", "@B");
  g_assert_true (
    mentions (document, "'In'>\n      <bind property=\"Path\">@B</bind>\n    </flat-file-source>"));
  pst_edit_set_bind (document, at (document, "F/In"), "Path", " ");
  assert_xml (document, sample);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/edits/links-resolve-or-explain", test_links_resolve_or_explain);
  g_test_add_func ("/edits/added-components-get-unique-names",
                   test_added_components_get_unique_names);
  g_test_add_func ("/edits/removal-takes-paths-and-positions",
                   test_removal_takes_paths_and_positions);
  g_test_add_func ("/edits/connecting-replaces-or-adds", test_connecting_replaces_or_adds);
  g_test_add_func ("/edits/refused-connections-give-the-reason",
                   test_refused_connections_give_the_reason);
  g_test_add_func ("/edits/disconnecting", test_disconnecting);
  g_test_add_func ("/edits/references-follow-a-rename", test_references_follow_a_rename);
  g_test_add_func ("/edits/bad-names-are-refused", test_bad_names_are_refused);
  g_test_add_func ("/edits/data-flows-come-and-go", test_data_flows_come_and_go);
  g_test_add_func ("/edits/binds", test_binds);
  return g_test_run ();
}
