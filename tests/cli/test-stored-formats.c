/* What the first release stored opens whole, and what a later one stores is left alone. The samples
 * are in tests/format-1/, which says why they never change. */

#include "config.h"

#include "cli/cli-support.h"
#include "controlflow/pst-report-reader.h"
#include "controlflow/pst-run-report.h"
#include "debug/pst-breakpoint.h"
#include "formats/pst-raw-file.h"
#include "package/pst-descriptor.h"
#include "package/pst-layout.h"
#include "pst-error.h"
#include "pst-strings.h"

#define RESUME                                                                                     \
  "run", "resumed.penstock", "--set", "Day=2024-03-02", "--set", "Keep.DefaultBufferMaxRows=2"
#define STORE "<sqlite-connection name='Db' Path='store.db'/>"

static const char *
get_sample (const char *name)
{
  return g_test_get_filename (G_TEST_DIST, "format-1", name, NULL);
}

static GString *
read_bytes (const char *path)
{
  g_autofree char *bytes = NULL;
  gsize size_bytes = 0;

  g_assert_true (g_file_get_contents (path, &bytes, &size_bytes, NULL));
  return g_string_new_len (bytes, (gssize) size_bytes);
}

static void
write_bytes (const char *path, const GString *bytes)
{
  g_assert_true (g_file_set_contents_full (path, bytes->str, (gssize) bytes->len,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void
copy_folder (const char *from, const char *to)
{
  g_autoptr (GDir) entries = g_dir_open (from, 0, NULL);
  g_autofree char *here = g_get_current_dir ();

  g_assert_no_errno (g_mkdir_with_parents (to, 0700));
  for (const char *name; (name = g_dir_read_name (entries)) != NULL;)
    {
      const char *source = scenario_printf ("%s/%s", from, name);
      const char *target = scenario_printf ("%s/%s", to, name);
      g_autoptr (GString) bytes = NULL;

      if (g_file_test (source, G_FILE_TEST_IS_DIR))
        {
          copy_folder (source, target);
          continue;
        }
      bytes = read_bytes (source);
      g_string_replace (bytes, "/FOLDER", here, 0);
      write_bytes (target, bytes);
    }
}

static void
run_tasks (int status, const char *part, const char *tasks)
{
  scenario_write ("p.penstock", scenario_printf (PACKAGE ("%s"), tasks));
  expect (status, part, "run", "p.penstock");
}

/* Moves to a copy of a folder of samples, with a database made from its store.sql. */
static void
enter_samples (const char *name)
{
  g_assert_no_errno (g_chdir (scenario_path (".")));
  g_setenv ("XDG_STATE_HOME", scenario_path ("state"), TRUE);
  copy_folder (get_sample (name), ".");
  if (scenario_read ("store.sql") != NULL)
    run_tasks (
      0, "succeeded",
      scenario_printf (STORE "<execute-sql name='Make' Connection='Db'><sql>%s</sql></execute-sql>",
                       scenario_read ("store.sql")));
}

/* With @version in the file replaced by @later, the program fails with @part, and leaves the file
 * as it is. The file is then put back. */
static void
expect_later_refused (const char *path,
                      const char *version,
                      const char *later,
                      const char *part,
                      const char *const *arguments)
{
  g_autoptr (GString) original = read_bytes (path);
  g_autoptr (GString) changed = read_bytes (path);
  g_autoptr (GString) left = NULL;
  g_auto (Outcome) outcome = { 0 };

  g_assert_cmpuint (g_string_replace (changed, version, later, 1), ==, 1);
  write_bytes (path, changed);
  outcome = call (arguments);
  assert_holds (scenario_printf ("%s%s", outcome.err, outcome.out), part);
  g_assert_cmpint (outcome.code, !=, 0);
  left = read_bytes (path);
  g_assert_true (g_string_equal (left, changed));
  write_bytes (path, original);
}

static void
test_project (void)
{
  const char *log;

  enter_samples ("project");
  log = scenario_read ("log.csv");
  expect (0, "succeeded", "run", "job.penstock", "--report", "report.json");
  assert_file ("out/result.csv", "id,country,price,_Status\n1,France,1.00,Correct\n2,France,4.20,"
                                 "Corrected\n3,Germany,5.20,Corrected\n4,n/"
                                 "a,6.20,Invalid\n5,Germany,7.20,Invalid\n6,Germany,8.20,"
                                 "Invalid\n7,Peru,9.20,Invalid\n8,,10.20,Invalid\n");
  assert_file ("out/[  kept = blanks ].csv", "Record\n\"9,France,75001,dear\"\n");
  assert_report ("$.variables['User::Rows']", "[8]");
  assert_report ("$.tasks[*].state",
                 "[\"succeeded\",\"succeeded\",\"succeeded\",\"skipped\",\"skipped\"]");
  g_assert_true (g_str_has_prefix (scenario_read ("log.csv"), scenario_printf ("%s1,", log)));

  g_auto (Outcome) tested = penstock ("test", "job.pstest");
  assert_holds (tested.out, "3 passed, 0 failed, 0 could not run");
}

static void
test_later_project (void)
{
  const char *const *run = ARGUMENTS ("run", "job.penstock");

  enter_samples ("project");
  expect_later_refused ("job.penstock", "format=\"1\"", "format=\"2\"", "newer Penstock",
                        ARGUMENTS ("format", "job.penstock"));
  expect_later_refused ("shared.penstock", "format=\"1\"", "format=\"2\"", "newer Penstock", run);
  expect_later_refused ("local.parameters", "format 1", "format 2", "newer Penstock", run);
  expect_later_refused ("places.xml", "format=\"1\"", "format=\"2\"", "its format is 2", run);
  expect_later_refused ("job.pstest", "format=\"1\"", "format=\"2\"", "it has format 2",
                        ARGUMENTS ("test", "job.pstest"));
  assert_file ("out/result.csv", NULL);
}

static void
test_layout_and_spelling (void)
{
  g_autoptr (GString) xml = read_bytes (get_sample ("project/job.penstock"));
  g_autoptr (PstDocument) document = parse (xml->str);
  g_autoptr (GArray) top = pst_layout_list_placements (pst_document_get_root (document));
  g_autoptr (GArray) notes = pst_layout_list_notes (at (document, "Box"));
  const PstPlacement *box = &g_array_index (top, PstPlacement, 0);
  const PstPlacement *note = &g_array_index (notes, PstPlacement, 0);
  PstPoint source;

  assert_xml (document, xml->str);
  g_assert_true (box->is_collapsed && box->position.x == 40 && box->position.y == -20);
  g_assert_true (pst_layout_get_position (at (document, "Box/Load/In"), &source));
  g_assert_true (source.x == 10 && source.y == 30);
  g_assert_true (note->position.x == 300 && note->position.y == 50);
  g_assert_cmpstr (pst_element_get (note->element, PST_TEXT_KEY), ==, "A note & more");
}

static void
add_fact (
  GHashTable *facts, const char *element, const char *key, const char *sign, const char *value)
{
  g_hash_table_add (facts, g_strconcat (element, " ", key, sign, value, NULL));
}

static void
list_own_facts (const PstElementInfo *info, const char *name, GHashTable *facts)
{
  const PstComponentInfo *component = pst_element_info_get_component (info);
  const PstInputInfo *input = component != NULL ? component->inputs : NULL;
  const PstOutputInfo *output = component != NULL ? component->outputs : NULL;

  for (const PstPropertyInfo *row = info->properties; row != NULL && row->key != NULL; row++)
    {
      const char *owner = row->flags & PST_PROPERTY_COMMON ? "*" : name;

      add_fact (facts, owner, row->key, row->default_text != NULL ? "=" : "", row->default_text);
      for (const char *const *choice = row->choices; choice != NULL && *choice != NULL; choice++)
        add_fact (facts, owner, row->key, ":", *choice);
    }
  for (; input != NULL && input->key != NULL; input++)
    add_fact (facts, name, "input", ":", input->key);
  for (; output != NULL && output->name != NULL; output++)
    add_fact (facts, name, output->is_main ? "main-output" : "output", ":", output->name);
}

/* What may stand in many places goes by its tag alone, and the rest by its parent's too. */
static void
list_facts (const PstElementInfo *info, const char *name, GHashTable *facts)
{
  g_autoptr (GPtrArray) children = NULL;

  if (!g_hash_table_add (facts, g_strdup (name)))
    return;
  list_own_facts (info, name, facts);
  children = pst_element_info_list_children (info);
  for (guint i = 0; i < children->len; i++)
    {
      const PstElementInfo *child = children->pdata[i];
      gboolean is_general = pst_element_info_is_executable (child)
                            || pst_element_info_get_component (child) != NULL
                            || pst_element_info_is_declaration (child) || child == &pst_bind_info
                            || child == &pst_after_info;
      g_autofree char *child_name =
        is_general ? g_strdup (child->tag) : g_strconcat (name, "/", child->tag, NULL);

      list_facts (child, child_name, facts);
    }
}

static GHashTable *
collect_facts (void)
{
  GHashTable *facts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  list_facts (&pst_package_info, pst_package_info.tag, facts);
  return facts;
}

static void
print_facts (void)
{
  g_autoptr (GHashTable) facts = collect_facts ();
  guint n_lines = 0;
  g_autofree gpointer *lines = g_hash_table_get_keys_as_array (facts, &n_lines);

  qsort (lines, n_lines, sizeof *lines, pst_strings_compare);
  for (guint i = 0; i < n_lines; i++)
    g_print ("%s\n", (const char *) lines[i]);
}

/* A package leaves defaults out, so a changed default would change what it does. */
static void
test_properties (void)
{
  g_autoptr (GHashTable) facts = collect_facts ();
  g_autoptr (GString) text = read_bytes (get_sample ("properties.txt"));
  g_auto (GStrv) lines = g_strsplit (text->str, "\n", -1);

  g_assert_cmpuint (g_strv_length (lines), >, 1000);
  for (char **line = lines; *line != NULL; line++)
    if (**line != '\0' && !g_hash_table_contains (facts, *line))
      g_test_fail_printf ("Packages of format 1 rely on \"%s\"", *line);
}

static const char *
describe_raw_columns (const char *path)
{
  g_autoptr (PstRawReader) reader = pst_raw_reader_open (path, NULL);
  const PstRawLayout *layout = pst_raw_reader_get_layout (reader);
  const char *text = "";

  for (const PstRawColumn *column = layout->columns; column < layout->columns + layout->n_columns;
       column++)
    {
      g_autofree char *type = pst_type_to_string (&column->type);

      text = scenario_printf ("%s%s%s ", text, type, column->key_position > 0 ? "!" : "");
      if (column->type.ssis != PST_SSIS_USUAL)
        text = scenario_printf ("%s%d/%d ", text, column->type.ssis, column->type.code_page);
    }
  return text;
}

static void
test_rows (void)
{
  enter_samples ("rows");
  scenario_write ("keys.csv", "k\n1\n2\n3\n");
  run_tasks (
    0, "succeeded",
    FLOW ("name='Raw'", "<raw-file-source name='In' Path='appended.raw'/>" WRITE ("In", "raw.csv"))
      FLOW ("name='Cache'",
            "<raw-file-source name='In' Path='types.cache'/>" WRITE ("In", "cache.csv"))
        FLOW (
          "name='Find'",
          "<flat-file-source name='In' Path='keys.csv'><column name='k' "
          "type='int32'/></flat-file-source>"
          "<lookup name='L' from='In' CacheFile='types.cache'><column name='s'/></lookup>" WRITE (
            "L", "found.csv")));
  assert_file ("raw.csv", scenario_read ("appended.csv"));
  assert_file ("cache.csv", scenario_read ("types.csv"));
  assert_file ("found.csv", "k,s\n1,Ö😀\n2,\"\"\n3,\n");
  g_assert_cmpstr (describe_raw_columns ("appended.raw"), ==,
                   "int32 string(5) 1/1252 string 2/1252 string 3/0 binary 4/0 decimal(29,2) 5/0 "
                   "time(0) 6/0 timestamp(3) 7/0 timestamp(3) 8/0 timestamp(3) 9/0 ");
  g_assert_cmpstr (
    describe_raw_columns ("types.cache"), ==,
    "int32! string(3) bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 "
    "decimal(12,2) decimal(38,0) currency binary date time(3) timestamp timestamptz(0) guid ");

  expect_later_refused ("appended.raw", "RAW\n\1", "RAW\n\2", "newer Penstock",
                        ARGUMENTS ("run", "p.penstock"));
  scenario_write (
    "p.penstock",
    scenario_printf (
      PACKAGE (FLOW ("name='F'", "<raw-file-source name='In' Path='%s'/><raw-file-destination "
                                 "name='Out' from='In' Path='appended.raw' Overwrite='false'/>")),
      get_sample ("rows/appended.raw")));
  expect_later_refused ("appended.raw", "RAW\n\1", "RAW\n\2", "newer Penstock",
                        ARGUMENTS ("run", "p.penstock"));
  expect (0, "6 written", "run", "p.penstock");
}

/* The run was killed as the second pass committed, and the first task's input has gone since. */
static void
test_checkpoint (void)
{
  g_autoptr (GString) rows = read_bytes (get_sample ("rows/types.csv"));

  enter_samples ("checkpoint");
  expect_later_refused ("resumed.checkpoint", "checkpoint 1", "checkpoint 2",
                        "another version of Penstock", ARGUMENTS (RESUME));
  expect (0, "resuming", RESUME, "--report", "report.json");
  assert_file ("out.csv", rows->str);
  assert_report ("$.variables.*", "[\"2024-03-02\",\"b\",\"ab\",3]");
  assert_report (
    "$.tasks[*].state",
    "[\"skipped\",\"skipped\",\"skipped\",\"succeeded\",\"skipped\",\"skipped\",\"succeeded\"]");
}

/* The run was killed after its database had committed, with an append, a replacement and a set of
 * files unpublished. */
static void
test_journal (void)
{
  const char *const *run = ARGUMENTS ("run", "p.penstock");

  enter_samples ("journal");
  scenario_write ("in.csv", "k\n4\n");
  scenario_write (
    "p.penstock",
    PACKAGE (FLOW ("name='F'", "<flat-file-source name='In' Path='in.csv'/><flat-file-destination "
                               "name='Out' from='In' Path='added.csv' Overwrite='false'/>")));
  expect_later_refused (".added.csv.penstock-journal", "journal 1", "journal 2",
                        "version of Penstock", run);
  expect_later_refused (".added.csv.penstock-witness", "witness 1", "witness 2",
                        "another version of Penstock", run);
  assert_file ("replaced.csv", "earlier\n");

  expect (0, "succeeded", "run", "p.penstock");
  assert_file ("added.csv", "k\n0\n1\n2\n3\n4\n");
  assert_file ("replaced.csv", "k\n1\n2\n3\n");
  for (int i = 1; i <= 3; i++)
    assert_file (scenario_printf ("set/%d.txt", i), scenario_printf ("%d", i));
  assert_file (".added.csv.penstock-journal", NULL);
}

/* A note is found by a digest of the package's folder and name. */
static void
test_transaction_note (void)
{
  g_autofree char *here = NULL;
  g_autofree char *owner = NULL;
  const char *path;

  enter_samples ("transaction");
  here = g_get_current_dir ();
  owner = g_compute_checksum_for_string (G_CHECKSUM_SHA1, scenario_printf ("%s/P", here), -1);
  path = scenario_printf ("state/penstock/transactions/%s-1", owner);
  g_assert_no_errno (g_mkdir_with_parents ("state/penstock/transactions", 0700));
  g_assert_no_errno (g_rename ("note", path));
  scenario_write ("p.penstock", PACKAGE (STORE));
  expect_later_refused (path, "transaction 1", "transaction 2", "another version of Penstock",
                        ARGUMENTS ("run", "p.penstock"));
  expect (0, "left in doubt is now committed", "run", "p.penstock");
  assert_file (path, NULL);
}

/* What pst_saved_run_read() does not keep. */
static gboolean
is_dropped (const char *member)
{
  return g_strv_contains (
    (const char *const[]){ "variables", "trees", "peak_buffers_in_use", NULL }, member);
}

static void
assert_kept (JsonNode *stored, JsonNode *written, const char *name)
{
  if (JSON_NODE_HOLDS_OBJECT (stored))
    {
      JsonObjectIter members;
      const char *member;
      JsonNode *value;

      json_object_iter_init (&members, json_node_get_object (stored));
      while (json_object_iter_next (&members, &member, &value))
        if (!is_dropped (member))
          assert_kept (value, json_object_get_member (json_node_get_object (written), member),
                       member);
    }
  else if (JSON_NODE_HOLDS_ARRAY (stored))
    for (guint i = 0; i < json_array_get_length (json_node_get_array (stored)); i++)
      assert_kept (json_array_get_element (json_node_get_array (stored), i),
                   json_array_get_element (json_node_get_array (written), i), name);
  else if (written == NULL || !json_node_equal (stored, written))
    g_test_fail_printf ("The report's \"%s\" was lost", name);
}

static void
test_report (void)
{
  g_autoptr (GString) text = read_bytes (get_sample ("reports/failed.json"));
  g_autoptr (PstSavedRun) saved = pst_saved_run_read (get_sample ("reports/failed.json"), NULL);
  g_autofree char *again = pst_run_report_to_json (saved->name, saved->path, saved->progress);
  g_autoptr (JsonNode) stored = json_from_string (text->str, NULL);
  g_autoptr (JsonNode) written = json_from_string (again, NULL);

  assert_kept (stored, written, "");
}

static void
test_breakpoints (void)
{
  g_autoptr (GString) text = read_bytes (get_sample ("designer/breakpoints"));
  g_autoptr (PstDocument) document = pst_document_load (get_sample ("project/job.penstock"), NULL);
  g_autoptr (GPtrArray) breakpoints = pst_breakpoints_parse (text->str, document, NULL);
  g_autofree char *again =
    pst_breakpoints_serialize (breakpoints, pst_document_get_root (document));
  const PstBreakKind kinds[] = { PST_BREAK_TASK,  PST_BREAK_BUFFER,    PST_BREAK_ROW,
                                 PST_BREAK_MATCH, PST_BREAK_ERROR_ROW, PST_BREAK_VIEWER };
  const PstHitRule rules[G_N_ELEMENTS (kinds)] = { PST_HIT_EQUAL,    PST_HIT_AT_LEAST,
                                                   PST_HIT_MULTIPLE, PST_HIT_ALWAYS,
                                                   PST_HIT_ALWAYS,   PST_HIT_ALWAYS };
  g_autoptr (GError) error = NULL;

  g_assert_cmpstr (again, ==, text->str);
  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_assert_cmpint (((PstBreakpoint *) breakpoints->pdata[i])->kind, ==, kinds[i]);
      g_assert_cmpint (((PstBreakpoint *) breakpoints->pdata[i])->rule, ==, rules[i]);
    }
  g_string_replace (text, "Format=1", "Format=2", 1);
  g_assert_null (pst_breakpoints_parse (text->str, document, &error));
  g_assert_error (error, PST_ERROR, PST_ERROR_NOT_LOADABLE);
}

int
main (int argc, char **argv)
{
  if (g_strcmp0 (argv[1], "--print-properties") == 0)
    {
      print_facts ();
      return 0;
    }
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/stored-formats/project", test_project);
  g_test_add_func ("/stored-formats/later-project", test_later_project);
  g_test_add_func ("/stored-formats/layout-and-spelling", test_layout_and_spelling);
  g_test_add_func ("/stored-formats/properties", test_properties);
  g_test_add_func ("/stored-formats/rows", test_rows);
  g_test_add_func ("/stored-formats/checkpoint", test_checkpoint);
  g_test_add_func ("/stored-formats/journal", test_journal);
  g_test_add_func ("/stored-formats/transaction-note", test_transaction_note);
  g_test_add_func ("/stored-formats/report", test_report);
  g_test_add_func ("/stored-formats/breakpoints", test_breakpoints);
  return g_test_run ();
}
