/* Comparing and merging packages, with real git, and the schema. */

#include "config.h"

#include <libxml/xmlschemas.h>

#include "cli/cli-support.h"
#include "package/pst-edits.h"
#include "package/pst-spacing.h"
#include "review/pst-diff.h"
#include "review/pst-xsd.h"
#include "support/documents.h"
#include "xml/pst-libxml.h"

#define ROOT(content) "<package format='1'>" content "</package>"
#define IN_FLOW(content) ROOT ("<data-flow name='F'>" content "</data-flow>")
#define READER "<flat-file-source name='S' Path='in.csv'><column name='a'/></flat-file-source>"

static const char *
diff (const char *old_xml, const char *new_xml)
{
  g_autoptr (PstDocument) old = old_xml != NULL ? parse_at (old_xml, NULL) : NULL;
  g_autoptr (PstDocument) new = new_xml != NULL ? parse_at (new_xml, NULL) : NULL;
  g_autofree char *text = pst_diff_packages (old != NULL ? pst_document_get_root (old) : NULL,
                                             new != NULL ? pst_document_get_root (new) : NULL);

  return scenario_printf ("%s", text);
}

static void
test_diff_ignores_spelling (void)
{
  g_assert_cmpstr (
    diff (
      ROOT ("<execute-sql name='A'><sql>SELECT 1\nFROM t</sql></execute-sql>"
            "<data-flow name='F' after='A' DefaultBufferSize='1 MiB'>" READER
            "<derived-column name='D' from='S' OnError='fail'><column name='b' "
            "type='decimal(4,2)'>a+\" x\"</column></derived-column>"
            "<union-all name='U' from='D'/></data-flow>"),
      ROOT (
        "<!-- note --><data-flow DefaultBufferSize=\"1048576\" name=\"F\"><after task='A' "
        "on='Success'/>"
        "<union-all name='U'><input from='D/Output'/></union-all>"
        "<derived-column from='S' name='D' Disable='false'><column name='b' type='DECIMAL(4, "
        "2)'><![CDATA[ a +\n \" x\"]]></column></derived-column>" READER
        "</data-flow><execute-sql name='A'><sql>\n    SELECT 1\n    FROM t\n  </sql></execute-sql>"
        "<layout><node path='F' x='1' y='2'/></layout>")),
    ==, "");
  assert_holds (
    diff (IN_FLOW ("<derived-column name='D'><column name='b'>\"a b\"</column></derived-column>"),
          IN_FLOW ("<derived-column name='D'><column name='b'>\"ab\"</column></derived-column>")),
    "Expression: \"a b\" -> \"ab\"");
  assert_holds (diff (ROOT ("<execute-sql name='A'><sql>SELECT 'a\nb'</sql></execute-sql>"),
                      ROOT ("<execute-sql name='A'><sql>SELECT 'a\n  b'</sql></execute-sql>")),
                "+               b'");
}

static void
test_diff_lists_changes (void)
{
  g_assert_cmpstr (
    diff (IN_FLOW (READER "<sort name='Old' from='S'><key column='a'/><key column='b'/></sort>"
                          "<multicast name='Kept' from='Old'/><audit name='Gone' from='S'/>"
                          "<flat-file-destination name='Out' from='Kept' Path='a.csv'/>"),
          IN_FLOW (
            READER
            "<sort name='New' from='S'><key column='b'/><key column='a' order='descending'/></sort>"
            "<multicast name='Kept' from='New'/><row-count name='Count' from='Kept'/>"
            "<flat-file-destination name='Out' from='Count' Overwrite='false'><bind "
            "property='Path'>@p</bind></flat-file-destination>")),
    ==,
    "- audit \"F/Gone\": removed\n"
    "-     from: S\n"
    "~ sort \"F/New\": renamed from \"Old\"\n"
    "~     key \"a\"\n"
    "~         order: ascending (default) -> descending\n"
    "~     order of each key: a, b -> b, a\n"
    "+ row-count \"F/Count\": added\n"
    "+     from: Kept\n"
    "~ flat-file-destination \"F/Out\"\n"
    "~     from: rewired, Kept -> Count\n"
    "~     Overwrite: true (default) -> false\n"
    "~     Path (bound): (none) -> @p\n"
    "~     Path: a.csv -> (none)\n");
}

static void
test_diff_follows_moves_and_lines (void)
{
  g_assert_cmpstr (
    diff (ROOT ("<execute-sql name='A'><sql>1\n2\n3\n4\n5\n6\n7\n8</sql></execute-sql>"
                "<sequence name='X'/><sequence name='Y'/><expression name='E' after='X'/>"),
          ROOT ("<sequence name='X'><execute-sql "
                "name='A'><sql>1\n2\n3\n4\nfive\n6\n7\n8</sql></execute-sql></sequence>"
                "<sequence name='Y'/><expression name='E' after='Y'/>")),
    ==,
    "~ execute-sql \"X/A\": moved from \"A\"\n"
    "~     sql\n"
    "~         SQL:\n"
    "              ...\n"
    "              3\n"
    "              4\n"
    "-             5\n"
    "+             five\n"
    "              6\n"
    "              7\n"
    "              ...\n"
    "~ expression \"E\"\n"
    "-     after \"X\"\n"
    "+     after \"Y\"\n");
}

static void
test_diff_hides_secrets (void)
{
  static const char *const leaks[] = {
    "<parameter name='P' Sensitive='true' value='#'/>",
    "<parameter name='ApiToken' value='#'/>",
    "<postgresql-connection name='C' ConnectionString='host=h password=#'/>",
    "<postgresql-connection name='C' ConnectionString='postgres://u:#@h/d'/>",
    "<odbc-connection name='C' Password='#'/>",
    "<parameter name='Blob' value='Endpoint=e;SharedAccessSignature=#'/>",
    "<odbc-connection><bind property='ConnectionString'>\"PWD=#\"</bind></odbc-connection>",
    "<odbc-connection><bind property='ConnectionString'>\"PWD=\" + \"#\"</bind></odbc-connection>",
    "<execute-process name='A'><argument Value='--token'/><argument Value='#'/></execute-process>",
    "<http-connection name='C' Url='https://u:#@h/'/>",
    "<web-request name='W' Resource='a?api_key=#'/>",
    "<web-request name='W'><header name='Authorization' Value='Basic #'/></web-request>",
    "<execute-sql name='A'><sql>SELECT 1;\nCREATE ROLE r PASSWORD '#'</sql></execute-sql>",
    "<script name='A'><lua>local secret = \"#\"</lua></script>",
    "<execute-process name='A'><argument Value='--password=#'/></execute-process>",
  };

  for (guint i = 0; i < G_N_ELEMENTS (leaks); i++)
    {
      g_auto (GStrv) parts = g_strsplit (leaks[i], "#", 2);
      const char *one = scenario_printf (ROOT ("%shunter1%s"), parts[0], parts[1]);
      const char *two = scenario_printf (ROOT ("%shunter2%s"), parts[0], parts[1]);

      g_assert_cmpstr (diff (one, two), !=, "");
      g_assert_null (strstr (
        scenario_printf ("%s%s%s", diff (one, two), diff (NULL, one), diff (one, NULL)), "hunter"));
    }
  g_assert_null (strstr (diff (ROOT ("<parameter name='P' value='hunter'/>"),
                               ROOT ("<parameter name='P' Sensitive='true'/>")),
                         "hunter"));
}

/* With none of the user's settings. */
static Outcome
shell (const char *script)
{
  const char *whole = scenario_printf (
    "unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_EXTERNAL_DIFF\n"
    "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 EMAIL=test@example.invalid "
    "GIT_AUTHOR_NAME=test GIT_COMMITTER_NAME=test\n%s",
    script);

  return call ((const char *const[]){ "sh", "-ec", whole, NULL });
}

static const char *
run_shell (const char *script)
{
  g_auto (Outcome) outcome = shell (script);

  if (outcome.code != 0)
    g_error ("%s\n%s%s", script, outcome.out, outcome.err);
  return scenario_printf ("%s", outcome.out);
}

static void
test_diff_command (void)
{
  g_auto (Outcome) outcome = { 0 };

  prepare (IN_FLOW (READER));
  scenario_write ("q.penstock", IN_FLOW (""));
  outcome = penstock ("diff", "p.penstock", "q.penstock");
  assert_holds (outcome.out, "- flat-file-source \"F/S\": removed");
  g_assert_cmpint (outcome.code, ==, 0);
  expect (1, "", "diff", "--exit-code", "p.penstock", "q.penstock");
  expect (0, "", "diff", "--exit-code", "p.penstock", "p.penstock");
  expect (4, "does not exist", "diff", "p.penstock", "r.penstock");
  expect (6, "two packages", "diff", "p.penstock");
}

static void
test_diff_drives_git (void)
{
  const char *log;

  prepare (IN_FLOW (READER));
  log = run_shell (
    "git init -q --template=; echo '*.penstock diff=penstock' > .gitattributes\n"
    "git config diff.penstock.command '\"$PENSTOCK_PROGRAM\" diff --'\n"
    "git add p.penstock; git commit -qm add\n"
    "sed -i s/in.csv/other.csv/ p.penstock; git commit -qam change\n"
    "git mv p.penstock ./-q.penstock; git commit -qm rename\n"
    "echo '<package' > broken.penstock; git add broken.penstock; git rm -q ./-q.penstock\n"
    "git commit -qm remove; git log -p --ext-diff --reverse --format=%s");
  assert_holds (log, "penstock diff a/p.penstock b/p.penstock\n+ package: added");
  assert_holds (log, "~     Path: in.csv -> other.csv\n");
  assert_holds (log, "a/p.penstock b/-q.penstock\nOnly the layout");
  assert_holds (log, "- flat-file-source \"F/S\": removed");
  assert_holds (log, "git diff --no-ext-diff");
}

/* Edits are a letter and a digit, which picks the component to work on. */
#define N_COMPONENTS 4

static PstElement *
get_flow (PstDocument *document)
{
  return pst_element_find_child (pst_document_get_root (document), "data-flow", NULL);
}

static PstElement *
add (PstDocument *document, const char *tag, const char *name, PstElement *source)
{
  PstElement *added =
    pst_edit_add_component (document, get_flow (document), pst_registry_find_component (tag),
                            &(PstPoint){ 300, 10 * name[strlen (name) - 1] });

  g_assert_true (pst_edit_rename (document, added, name, NULL));
  if (source != NULL)
    g_assert_true (pst_edit_connect (document, source, 0, added, NULL, NULL));
  return added;
}

static void
edit (PstDocument *document, char kind, guint number)
{
  PstElement *component =
    pst_element_find_child (get_flow (document), NULL, scenario_printf ("C%u", number));
  PstElement *root = pst_document_get_root (document);

  if (kind == 'p')
    pst_document_set (document, component, "OnError", "discard");
  else if (kind == 'c')
    pst_edit_add_child (document, component, pst_element_get_info (component)->children[0]);
  else if (kind == 'm')
    pst_layout_set_position (document, component, (PstPoint){ 700, 10 * (int) number });
  else if (kind == 'a')
    add (document, "sort", scenario_printf ("After %u", number), component);
  else
    pst_edit_add_node (document, root, &pst_registry_find_task ("sequence")->element,
                       &(PstPoint){ 400, 0 });
}

static const char *
spell (PstDocument *document)
{
  char *xml = dup_xml (document);

  g_test_queue_free (xml);
  return xml;
}

static const char *
after_edit (const char *xml, char kind, guint number)
{
  g_autoptr (PstDocument) document = parse_at (xml, "p.penstock");
  const char *edited;

  g_assert_cmpstr (spell (document), ==, xml);
  edit (document, kind, number);
  edited = spell (document);
  while (pst_document_can_undo (document))
    pst_document_undo (document);
  g_assert_cmpstr (spell (document), ==, xml);
  return edited;
}

static const char *
make_designed (void)
{
  g_autoptr (PstDocument) document = pst_document_new ();
  PstElement *last = NULL;

  for (guint i = 0; i < N_COMPONENTS; i++)
    last = add (document, i == 0 ? "flat-file-source" : "derived-column",
                scenario_printf ("C%u", i), last);
  return spell (document);
}

static const char *
make_formatted (void)
{
  prepare (
    "<package format='1'>\r\n  <data-flow name='F'>\r\n    <flat-file-source name='C0'/>\r\n"
    "    <!-- A remark. -->\r\n    <derived-column name='C1' from='C0'/>\r\n"
    "    <derived-column name='C2' from='C1'/>\r\n    <derived-column name='C3' from='C2'/>\r\n"
    "  </data-flow>\r\n</package>\r\n");
  expect (1, "", "format", "--check", "p.penstock");
  expect (0, "", "format", "p.penstock");
  expect (0, "", "format", "--check", "p.penstock");
  assert_holds (scenario_read ("p.penstock"),
                "\r\n\r\n    <!-- A remark. -->\r\n    <derived-column name='C1'\r\n");
  return scenario_read ("p.penstock");
}

/* One file for each pair of edits, so that one merge tries them all. */
static void
assert_merges (const char *base)
{
  static const char kinds[] = "pcmat";
  g_autoptr (GPtrArray) wanted = g_ptr_array_new ();

  run_shell ("mkdir base ours theirs");
  for (guint i = 0; i < N_COMPONENTS * N_COMPONENTS; i++)
    for (const char *own = kinds; *own != '\0' && i / N_COMPONENTS + 1 == i % N_COMPONENTS; own++)
      for (const char *other = kinds; *other != '\0' && !(*own == 't' && *other == 't'); other++)
        {
          const char *ours = after_edit (base, *own, i / N_COMPONENTS);

          scenario_write (scenario_printf ("base/%u", wanted->len), base);
          scenario_write (scenario_printf ("ours/%u", wanted->len), ours);
          scenario_write (scenario_printf ("theirs/%u", wanted->len),
                          after_edit (base, *other, i % N_COMPONENTS));
          g_ptr_array_add (wanted, (gpointer) after_edit (ours, *other, i % N_COMPONENTS));
        }
  run_shell (
    "cd base; git init -q --template= -b ours; git add .; git commit -qm base; git branch theirs\n"
    "cp ../ours/* .; git commit -qam ours; git switch -q theirs\n"
    "cp ../theirs/* .; git commit -qam theirs; git merge --no-edit ours");
  for (guint i = 0; i < wanted->len; i++)
    g_assert_cmpstr (scenario_read (scenario_printf ("base/%u", i)), ==, wanted->pdata[i]);
}

static void
test_merge_designed (void)
{
  enter_scratch_folder ();
  assert_merges (make_designed ());
}

static void
test_merge_arranged (void)
{
  g_autoptr (PstDocument) document = parse_at (make_designed (), "p.penstock");

  enter_scratch_folder ();
  pst_layout_reset (document, get_flow (document));
  assert_merges (spell (document));
}

static void
test_merge_formatted (void)
{
  assert_merges (make_formatted ());
}

/* Their names pick among the five places, so only those that pick the same one conflict. */
static void
test_merge_unconnected (void)
{
  static const char *const tags[] = { "sort",  "lookup", "join",     "audit",
                                      "pivot", "merge",  "multicast" };
  const char *base = make_designed ();
  guint places[G_N_ELEMENTS (tags)];
  guint n_merged = 0;

  enter_scratch_folder ();
  scenario_write ("base", base);
  for (guint i = 0; i < G_N_ELEMENTS (tags); i++)
    {
      g_autoptr (PstDocument) document = parse_at (base, "p.penstock");

      places[i] = pst_element_get_index (add (document, tags[i], tags[i], NULL));
      scenario_write (tags[i], spell (document));
      if (places[i] == places[0])
        continue;
      g_assert_cmpstr (diff (scenario_read ("sort"), run_shell (scenario_printf (
                                                       "git merge-file -p sort base %s", tags[i]))),
                       ==, scenario_printf ("+ %s \"Data Flow/%s\": added\n", tags[i], tags[i]));
      n_merged++;
    }
  g_assert_cmpuint (n_merged, >=, 3);
}

static void
note_error_cb (void *errors, PstXmlError *error)
{
  g_string_append (errors, error->message);
}

/* Empty for a valid package. */
static const char *
check_against (xmlSchema *schema, const char *xml)
{
  g_autoptr (GString) errors = g_string_new (NULL);
  xmlSchemaValidCtxt *context = xmlSchemaNewValidCtxt (schema);
  xmlDoc *document = xmlReadMemory (xml, (int) strlen (xml), NULL, NULL, XML_PARSE_NONET);

  g_assert_nonnull (document);
  xmlSchemaSetValidStructuredErrors (context, (xmlStructuredErrorFunc) note_error_cb, errors);
  xmlSchemaValidateDoc (context, document);
  xmlFreeDoc (document);
  xmlSchemaFreeValidCtxt (context);
  return scenario_printf ("%s", errors->str);
}

static guint
check_folder (xmlSchema *schema, const char *name)
{
  g_autofree char *folder = g_test_build_filename (G_TEST_DIST, name, NULL);
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  guint n_packages = 0;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL)
    {
      g_autofree char *xml = NULL;

      if (!g_str_has_suffix (name, ".penstock"))
        continue;
      g_assert_true (
        g_file_get_contents (scenario_printf ("%s/%s", folder, name), &xml, NULL, NULL));
      g_assert_cmpstr (check_against (schema, xml), ==, "");
      n_packages++;
    }
  return n_packages;
}

static void
test_schema (void)
{
  static const char *const mistakes[][2] = {
    { "<package/>", "format" },
    { IN_FLOW ("<srot name='S'/>"), "srot" },
    { IN_FLOW ("<sort/>"), "'name' is required" },
    { IN_FLOW ("<sort name='a/b'/>"), "a/b" },
    { IN_FLOW ("<sort name='S'/><multicast name='S'/>"), "Duplicate" },
    { IN_FLOW ("<sort name='S' IgnoreKase='true'/>"), "IgnoreKase" },
    { IN_FLOW ("<sort name='S' IgnoreCase='yes'/>"), "yes" },
    { IN_FLOW ("<sort name='S'><key/></sort>"), "'column' is required" },
    { IN_FLOW ("<sort name='S'>text</sort>"), "Character content" },
    { IN_FLOW ("<flat-file-source name='S' OnError='skip'/>"), "skip" },
    { IN_FLOW (
        "<flat-file-source name='S'><column name='a' type='varchar(9)'/></flat-file-source>"),
      "varchar" },
    { IN_FLOW ("<flat-file-source name='S'><column name='a' type='decimal'/></flat-file-source>"),
      "decimal" },
    { IN_FLOW ("<flat-file-source name='S'><bind property='File'>1</bind></flat-file-source>"),
      "File" },
    { ROOT ("<sort name='S'/>"), "sort" },
    { ROOT ("<data-flow name='F' EngineThreads='0'/>"), "EngineThreads" },
    { ROOT ("<data-flow name='F' MemoryLimit='big'/>"), "big" },
  };
  g_autofree char *text = pst_xsd_generate ();
  xmlSchemaParserCtxt *parser = xmlSchemaNewMemParserCtxt (text, (int) strlen (text));
  xmlSchema *schema = xmlSchemaParse (parser);

  g_assert_nonnull (schema);
  assert_holds (text, "The most rows that a buffer holds. Default: 10000</xs:documentation>");
  g_assert_null (strstr (text, "(null)"));
  g_assert_cmpuint (check_folder (schema, "../data/examples"), >, 0);
  g_assert_cmpuint (check_folder (schema, "bench/packages"), >, 0);
  g_assert_cmpuint (check_folder (schema, "preview"), >, 0);
  g_assert_cmpstr (check_against (schema, make_designed ()), ==, "");
  g_assert_cmpstr (
    check_against (
      schema,
      ROOT ("<variable name='a' type='DT_STR(9,850)'/><variable name='b' type='dt_date'/>")),
    ==, "");
  for (guint i = 0; i < G_N_ELEMENTS (mistakes); i++)
    assert_holds (check_against (schema, mistakes[i][0]), mistakes[i][1]);
  xmlSchemaFree (schema);
  xmlSchemaFreeParserCtxt (parser);
}

static void
test_schema_location (void)
{
  prepare ("<package format='1' xmlns:xsi='http://www.w3.org/2001/XMLSchema-instance' "
           "xsi:noNamespaceSchemaLocation='penstock.xsd'/>");
  expect (0, "", "validate", "p.penstock");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/diff/ignores-spelling", test_diff_ignores_spelling);
  g_test_add_func ("/diff/lists-changes", test_diff_lists_changes);
  g_test_add_func ("/diff/follows-moves-and-lines", test_diff_follows_moves_and_lines);
  g_test_add_func ("/diff/hides-secrets", test_diff_hides_secrets);
  g_test_add_func ("/diff/command", test_diff_command);
  g_test_add_func ("/diff/drives-git", test_diff_drives_git);
  g_test_add_func ("/merge/designed", test_merge_designed);
  g_test_add_func ("/merge/arranged", test_merge_arranged);
  g_test_add_func ("/merge/formatted", test_merge_formatted);
  g_test_add_func ("/merge/unconnected", test_merge_unconnected);
  g_test_add_func ("/schema/checks-packages", test_schema);
  g_test_add_func ("/schema/may-be-named", test_schema_location);
  return g_test_run ();
}
