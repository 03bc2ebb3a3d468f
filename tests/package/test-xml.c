/* What loading refuses, and which bytes an edit changes. */

#include "config.h"

#include "package-support.h"
#include "pst-error.h"

static const char untidy[] =
  "\xEF\xBB\xBF<?xml version='1.0' encoding='utf-8'?>\r\n"
  "<!-- <package> in a comment -->\r\n"
  "<package name = 'P'\r\n         format=\"1\" >\r\n"
  "\r\n"
  "\t<!-- about F -->\r\n"
  "\t<data-flow name='F' note='a &amp; b &#65; > /'> <!-- first line -->\r\n"
  "\t\t<a name='A' x=\"'\" />  <!-- about A -->\r\n"
  "\t\t<?tool <b> ?>\r\n"
  "\t\t<b name='B'><![CDATA[1 < 2\r\n</b>]]></b >\r\n"
  "\t\t<c name='C'>one <!-- inside --> &lt;two<d name='D'/> three</c><e name='E'></e>\r\n"
  "\t\t<ns:f xmlns:ns='urn:f' name='Zürich'>\r\n\t\t</ns:f>\r\n"
  "\t</data-flow>\r\n"
  "\t<layout/>\r\n"
  "</package>\r\n<!-- the end -->";

static const char *const awkward_texts[] = {
  "plain",
  "  padded  ",
  "a\nb",
  "a\r\nb\r",
  "\ta\t",
  "]]>",
  "]]]>>",
  "<a b=\"c\" d='e'>",
  "&amp;&",
  "<!-- x -->",
  "東京 \xF0\x9F\x9A\xB0",
  "\xC2\x85\xE2\x80\xA8",
};

/* Asserts that the document reads as `untidy` with one piece replaced, then undoes the edit. */
static void
assert_only_change (PstDocument *document, const char *before, const char *after)
{
  g_autoptr (GString) expected = g_string_new (untidy);

  g_assert_cmpuint (g_string_replace (expected, before, after, 0), ==, 1);
  assert_xml (document, expected->str);
  while (pst_document_can_undo (document))
    pst_document_undo (document);
  assert_xml (document, untidy);
}

static void
assert_same_tree (const PstElement *a, const PstElement *b)
{
  g_assert_cmpstr (pst_element_get_tag (a), ==, pst_element_get_tag (b));
  g_assert_cmpstr (pst_element_get (a, PST_TEXT_KEY), ==, pst_element_get (b, PST_TEXT_KEY));
  g_assert_cmpuint (pst_element_get_n_attributes (a), ==, pst_element_get_n_attributes (b));
  for (guint i = 0; i < pst_element_get_n_attributes (a); i++)
    {
      const char *key = pst_element_get_attribute_key (a, i);

      g_assert_cmpstr (key, ==, pst_element_get_attribute_key (b, i));
      g_assert_cmpstr (pst_element_get (a, key), ==, pst_element_get (b, key));
    }
  g_assert_cmpuint (pst_element_get_n_children (a), ==, pst_element_get_n_children (b));
  for (guint i = 0; i < pst_element_get_n_children (a); i++)
    assert_same_tree (pst_element_get_child (a, i), pst_element_get_child (b, i));
}

static void
assert_reloads (PstDocument *document)
{
  g_autofree char *xml = dup_xml (document);
  g_autoptr (PstDocument) reloaded = parse (xml);

  assert_same_tree (pst_document_get_root (document), pst_document_get_root (reloaded));
  assert_xml (reloaded, xml);
}

static void
assert_refused (const char *xml, gssize length, const char *pattern)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (xml, length < 0 ? strlen (xml) : (gsize) length);
  g_autoptr (GError) error = NULL;

  g_assert_null (pst_document_parse (bytes, "p.penstock", &error));
  g_assert_error (error, PST_ERROR, PST_ERROR_NOT_LOADABLE);
  if (!g_pattern_match_simple (pattern, error->message))
    g_assert_cmpstr (error->message, ==, pattern);
}

static void
test_reads_values (void)
{
  g_autoptr (PstDocument) document = parse (untidy);

  g_assert_cmpstr (pst_element_get (at (document, "F"), "note"), ==, "a & b A > /");
  g_assert_cmpstr (pst_element_get (at (document, "F/C"), PST_TEXT_KEY), ==, "one  <two three");
  g_assert_cmpstr (pst_element_get (at (document, "F/B"), PST_TEXT_KEY), ==, "1 < 2\n</b>");
  g_assert_null (pst_element_get (at (document, "F/Zürich"), PST_TEXT_KEY));
  g_assert_cmpuint (pst_element_get_line (at (document, "")), ==, 3);
  g_assert_cmpuint (pst_element_get_line (at (document, "F/C")), ==, 12);
  assert_xml (document, untidy);
}

static void
test_value_edits_are_local (void)
{
  g_autoptr (PstDocument) document = parse (untidy);

  pst_document_set (document, at (document, ""), "name", "it's");
  assert_only_change (document, "= 'P'", "= 'it&apos;s'");
  pst_document_set (document, at (document, "F"), "more", "x");
  assert_only_change (document, "> /'>", "> /' more='x'>");
  pst_document_set (document, at (document, "F/A"), "x", NULL);
  assert_only_change (document, " x=\"'\"", "");
  pst_document_set (document, at (document, "F/B"), PST_TEXT_KEY, "3 <\n4");
  assert_only_change (document, "1 < 2\r\n</b>]]>", "3 <\r\n4]]>");
  pst_document_set (document, at (document, "F/C"), PST_TEXT_KEY, "new");
  assert_only_change (document, "one <!-- inside --> &lt;two<d name='D'/> three",
                      "new<!-- inside --><d name='D'/>");
}

static void
test_structure_edits_are_local (void)
{
  g_autoptr (PstDocument) document = parse (untidy);

  pst_document_insert (document, at (document, "F"), 0, "n");
  assert_only_change (document, "first line -->", "first line -->\r\n\t\t<n/>");
  pst_document_insert (document, at (document, "F"), 1, "n");
  assert_only_change (document, "about A -->", "about A -->\r\n\t\t<n/>");
  pst_document_insert (document, at (document, ""), -1, "n");
  assert_only_change (document, "\t<layout/>", "\t<n/>\r\n\t<layout/>");
  pst_document_insert (document, pst_document_insert (document, at (document, "F/A"), -1, "m"), 0,
                       "n");
  assert_only_change (document, "\" />",
                      "\" >\r\n\t\t\t<m>\r\n\t\t\t\t<n/>\r\n\t\t\t</m>\r\n\t\t</a>");
  pst_document_remove (document, at (document, "F/A"));
  assert_only_change (document, "<a name='A' x=\"'\" />  ", "");
  pst_document_remove (document, at (document, "F/B"));
  assert_only_change (document, "\t\t<b name='B'><![CDATA[1 < 2\r\n</b>]]></b >\r\n", "");
}

static void
test_reordering_carries_comments (void)
{
  g_autoptr (PstDocument) document =
    parse (PACKAGE ("\n <!-- 1 -->\n <a name='A'/> <!-- 2 -->\n <b/>\n <layout/>\n"));

  pst_document_reorder (document, at (document, "A"), 9);
  assert_xml (document, PACKAGE ("\n <b/>\n <!-- 1 -->\n <a name='A'/> <!-- 2 -->\n <layout/>\n"));
}

static void
test_attributes_follow_the_descriptor (void)
{
  g_autoptr (PstDocument) document = parse (PACKAGE ("<data-flow name=\"F\"/>"));
  PstElement *element =
    pst_document_insert (document, at (document, "F"), -1, "flat-file-destination");
  const char *keys[] = { "Unknown", "Delimiter", "from", "Path", "name" };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    pst_document_set (document, element, keys[i], "");
  assert_xml (document, PACKAGE ("<data-flow name=\"F\"><flat-file-destination name=\"\" from=\"\" "
                                 "Path=\"\" Delimiter=\"\" Unknown=\"\"/></data-flow>"));
}

static void
test_any_text_round_trips (void)
{
  g_autoptr (PstDocument) document = parse (untidy);
  const char *paths[] = { "F", "F/A", "F/B", "F/C", "F/E" };

  for (gsize i = 0; i < G_N_ELEMENTS (awkward_texts); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (paths); j++)
      {
        PstElement *element = at (document, paths[j]);

        pst_document_set (document, element, "x", awkward_texts[i]);
        pst_document_set (document, element, PST_TEXT_KEY, awkward_texts[i]);
        g_assert_cmpstr (pst_element_get (element, "x"), ==, awkward_texts[i]);
        g_assert_cmpstr (pst_element_get (element, PST_TEXT_KEY), ==, awkward_texts[i]);
        assert_reloads (document);
      }
}

static void
test_impossible_characters_are_replaced (void)
{
  g_autoptr (PstDocument) document = parse (untidy);

  pst_document_set (document, at (document, "F"), "x", "a\001z\377z\xEF\xBF\xBF");
  pst_document_set (document, at (document, "F/B"), PST_TEXT_KEY, "\033\f");
  g_assert_cmpstr (pst_element_get (at (document, "F"), "x"), ==, "a\uFFFDz\uFFFDz\uFFFD");
  assert_reloads (document);
}

static void
test_refusals_explain (void)
{
  static const char *const cases[][2] = {
    { "", "p.penstock is empty*" },
    { " \n", "p.penstock is empty*" },
    { "a,b\n1,2\n", "p.penstock, line 1: The XML is not well formed*" },
    { PACKAGE ("\n<a>\n</b>"), "*line 3: *expected </a>*line 2." },
    { "<package format='1'>\n<a>", "*line 2: *expected </a>*" },
    { PACKAGE ("\n<a>x < 1</a>"), "*line 2: *write < as &lt;*" },
    { PACKAGE ("<a>x && y</a>"), "*& as &amp;*" },
    { PACKAGE ("<a b='1' b='2'/>"), "*Attribute b redefined*" },
    { PACKAGE ("&secret;"), "*Entity 'secret' not defined*" },
    { PACKAGE ("") PACKAGE (""), "*Extra content*" },
    { PACKAGE ("\n\n\xE9"), "*line 3: *not UTF-8*" },
    { "<?xml version='1.0' encoding='ISO-8859-1'?>" PACKAGE (""), "*must be UTF-8*" },
    { "<!DOCTYPE package>" PACKAGE (""), "*DOCTYPE*" },
    { "<!DOCTYPE package SYSTEM 'other.dtd'>" PACKAGE (""), "*DOCTYPE*" },
    { "\n<!DOCTYPE package [<!ENTITY e 'x'>]>" PACKAGE ("&e;"), "*line 2: *DOCTYPE*" },
    { "<html/>", "*not a Penstock package*<html>*" },
    { "<package/>", "*Add format=\"1\"*" },
    { "<package format='one'/>", "*\"one\" is not a format version*" },
    { "<package format='2'/>", "*format 2*newer Penstock*" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (cases[i][0], -1, cases[i][1]);
  assert_refused ("\xFF\xFE<\0p\0", 6, "*not UTF-8*");
  assert_refused (PACKAGE (""), sizeof PACKAGE (""), "*not UTF-8*");
}

static void
test_limits (void)
{
  gsize too_many_bytes = 64 * 1024 * 1024 + 1;
  g_autofree char *large = g_malloc0 (too_many_bytes);
  g_autoptr (GString) deep = g_string_new ("<package format='1'>");

  for (int i = 0; i < 100000; i++)
    g_string_append (deep, "<a>");
  assert_refused (deep->str, -1, "*nested too deeply*");
  assert_refused (large, (gssize) too_many_bytes, "*too large*");
}

/* Whatever a cut or a changed byte makes of a file, it is refused or kept exactly. */
static void
test_damaged_files (void)
{
  static const char damage[] = { '\0', '<', '>', '/', '"', '\'', '&', ' ', '\r', '!', '?', ']' };

  for (gsize offset = 0; offset < strlen (untidy); offset++)
    for (gsize i = 0; i < sizeof damage; i++)
      {
        g_autofree char *xml = g_strdup (untidy);
        g_autoptr (GBytes) bytes = NULL;
        g_autoptr (GError) error = NULL;
        g_autoptr (PstDocument) document = NULL;

        xml[offset] = damage[i];
        bytes = g_bytes_new (xml, strlen (xml));
        document = pst_document_parse (bytes, NULL, &error);
        if (document != NULL)
          assert_xml (document, xml);
        else
          g_assert_error (error, PST_ERROR, PST_ERROR_NOT_LOADABLE);
      }
}

static guint
pick (GRand *random, gsize n_choices)
{
  return g_rand_int_range (random, 0, (int) n_choices);
}

static void
edit_at_random (PstDocument *document, GRand *random)
{
  static const char *const keys[] = { "name", "x", "note", PST_TEXT_KEY };
  const char *key = keys[pick (random, G_N_ELEMENTS (keys))];
  PstElement *element = pst_document_get_root (document);
  guint kind = pick (random, 7);

  while (pst_element_get_n_children (element) > 0 && pick (random, 4) > 0)
    element = pst_element_get_child (element, pick (random, pst_element_get_n_children (element)));

  if (kind == 0)
    pst_document_set (document, element, key, NULL);
  else if (kind <= 2)
    pst_document_set (document, element, key,
                      awkward_texts[pick (random, G_N_ELEMENTS (awkward_texts))]);
  else if (kind <= 4 || pst_element_get_parent (element) == NULL)
    pst_document_insert (document, element, (int) pick (random, 5) - 1, "n");
  else if (kind == 5)
    pst_document_reorder (document, element, pick (random, 6));
  else
    pst_document_remove (document, element);
}

static void
count_cb (guint *count)
{
  (*count)++;
}

static void
play_random_session (guint seed)
{
  GRand *random = g_rand_new_with_seed (seed);
  g_autoptr (PstDocument) document = parse (untidy);
  g_autoptr (GPtrArray) states = g_ptr_array_new_with_free_func (g_free);
  guint n_steps = 0;

  g_signal_connect_swapped (document, "changed", G_CALLBACK (count_cb), &n_steps);
  g_ptr_array_add (states, dup_xml (document));
  for (int round = 0; round < 40; round++)
    {
      n_steps = 0;
      pst_document_begin_edit (document);
      for (guint i = pick (random, 3) + 1; i > 0; i--)
        edit_at_random (document, random);
      pst_document_end_edit (document);
      if (n_steps == 0)
        continue;
      g_ptr_array_add (states, dup_xml (document));
      assert_reloads (document);

      pst_document_undo (document);
      assert_xml (document, states->pdata[states->len - 2]);
      if (pick (random, 4) > 0)
        pst_document_redo (document);
      else
        g_ptr_array_remove_index (states, states->len - 1);
    }
  for (guint i = states->len; i > 0; i--)
    {
      assert_xml (document, states->pdata[i - 1]);
      g_assert_cmpint (pst_document_get_modified (document), ==, i > 1);
      pst_document_undo (document);
    }
  g_rand_free (random);
}

static void
test_random_edits (void)
{
  for (guint seed = 0; seed < (g_test_slow () ? 5000U : 200U); seed++)
    play_random_session (seed);
}

/* The parser takes the text in parts, which may end anywhere. */
static void
test_long_files_are_read_exactly (void)
{
  static const char piece[] =
    "<a name='é&amp;😀'>€\r\n&#xE9;<!-- 😀\r\n- -->x<![CDATA[]]😀\r\n]]><?p é?></a>\r\n";

  for (int shift = 0; shift < (int) sizeof piece; shift++)
    {
      g_autoptr (GString) xml = g_string_new (NULL);
      g_autoptr (PstDocument) document = NULL;

      g_string_printf (xml, "<package format='1'>%*s", shift, "");
      for (guint i = 0; i < 120; i++)
        g_string_append (xml, piece);
      document = parse (g_string_append (xml, "</package>")->str);
      assert_xml (document, xml->str);
      for (guint i = 0; i < 120; i++)
        {
          const PstElement *child = pst_element_get_child (pst_document_get_root (document), i);

          g_assert_cmpstr (pst_element_get (child, "name"), ==, "é&😀");
          g_assert_cmpstr (pst_element_get (child, PST_TEXT_KEY), ==, "€\néx]]😀\n");
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/xml/reads-values", test_reads_values);
  g_test_add_func ("/xml/value-edits-are-local", test_value_edits_are_local);
  g_test_add_func ("/xml/structure-edits-are-local", test_structure_edits_are_local);
  g_test_add_func ("/xml/reordering-carries-comments", test_reordering_carries_comments);
  g_test_add_func ("/xml/attributes-follow-the-descriptor", test_attributes_follow_the_descriptor);
  g_test_add_func ("/xml/any-text-round-trips", test_any_text_round_trips);
  g_test_add_func ("/xml/impossible-characters-are-replaced",
                   test_impossible_characters_are_replaced);
  g_test_add_func ("/xml/refusals-explain", test_refusals_explain);
  g_test_add_func ("/xml/long-files-are-read-exactly", test_long_files_are_read_exactly);
  g_test_add_func ("/xml/limits", test_limits);
  g_test_add_func ("/xml/damaged-files", test_damaged_files);
  g_test_add_func ("/xml/random-edits", test_random_edits);
  return g_test_run ();
}
