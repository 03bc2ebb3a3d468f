#include "config.h"

#include <sqlite3.h>
#include <sys/stat.h>

#include "preview/preview-support.h"
#include "preview/pst-preview.h"

#define NUMBERS                                                                                    \
  "<flat-file-source name='In' Path='in.csv'><column name='n' type='int32'/></flat-file-source>"
#define STORE "<sqlite-connection name='Db' Path='store.db' RetainSameConnection='true'/>"

/* From 1 to @n_rows, with "x" in the place of @bad_row. */
static void
write_numbers (const char *name, guint n_rows, guint bad_row)
{
  g_autoptr (GString) text = g_string_new ("n\n");

  for (guint row = 1; row <= n_rows; row++)
    g_string_append_printf (text, row == bad_row ? "x\n" : "%u\n", row);
  scenario_write (name, text->str);
}

static const PstPreview *
preview_with (PstDocument *document, const PstPreviewRequest *request)
{
  g_autoptr (PstSnapshot) snapshot = pst_snapshot_new (document);
  PstPreview *result = pst_preview_new (snapshot, request, NULL);

  g_test_queue_destroy ((GDestroyNotify) pst_preview_free, result);
  return result;
}

/* Three rows at most, from about a thousand of each source. */
static const PstPreview *
preview (PstDocument *document, const char *component, guint output)
{
  PstPreviewRequest request =
    pst_preview_request_for_output (at (document, scenario_printf ("Flow/%s", component)), output);

  request.max_rows = 3;
  request.max_source_rows = 1000;
  return preview_with (document, &request);
}

static const char *
get_csv (const PstPreview *result)
{
  g_assert_nonnull (result->rows);
  g_assert_true (pst_row_table_save_csv (result->rows, scenario_path ("saved.csv"), NULL, NULL));
  return scenario_read ("saved.csv");
}

static void
assert_rows (const PstPreview *result, const char *csv, gboolean has_more)
{
  g_assert_cmpstr (result->problem != NULL ? result->problem->message : NULL, ==, NULL);
  g_assert_cmpstr (get_csv (result), ==, csv);
  g_assert_cmpint (result->has_more, ==, has_more);
}

static void
assert_stopped (const PstPreview *result, const char *component, const char *pattern)
{
  g_assert_nonnull (result->problem);
  g_assert_cmpstr (result->problem->component, ==, component);
  if (!g_pattern_match_simple (pattern, result->problem->message))
    g_error ("%s", result->problem->message);
}

static void
test_first_rows (void)
{
  PstDocument *document = open_flow (
    "<variable name='k' type='int32' value='10'/>",
    NUMBERS "<derived-column name='D' from='In'><column name='m'>n * @k</column></derived-column>"
            "<sort name='Broken' from='In'/>");

  write_numbers ("in.csv", 3, 0);
  assert_rows (preview (document, "D", 0), "n,m\n1,10\n2,20\n3,30\n", FALSE);
  write_numbers ("in.csv", 50000, 5);
  assert_rows (preview (document, "D", 0), "n,m\n1,10\n2,20\n3,30\n", TRUE);
  g_assert_null (preview (document, "D", 0)->sampled_source);
  write_numbers ("in.csv", 0, 0);
  assert_rows (preview (document, "D", 0), "n,m\n", FALSE);
  assert_stopped (preview (document, "Broken", 0), "Broken", "it needs a key*");
  g_assert_nonnull (preview (document, "D", 7)->problem);
}

static void
test_failing_row (void)
{
  PstDocument *document = open_flow ("", NUMBERS);
  const PstPreview *result;

  write_numbers ("in.csv", 50000, 3);
  result = preview (document, "In", 0);
  assert_stopped (result, "In", "*line 4*");
  g_assert_cmpstr (get_csv (result), ==, "n\n1\n2\n");

  pst_document_set (document, at (document, "Flow/In"), "OnError", "redirect");
  assert_rows (preview (document, "In", 0), "n\n1\n2\n4\n", TRUE);
  result = preview (document, "In", 1);
  g_assert_true (g_str_has_prefix (strchr (get_csv (result), '\n'), "\nx,"));
  g_assert_cmpstr (result->sampled_source, ==, "In");
}

static void
test_sample (void)
{
  PstDocument *document = open_flow (
    "",
    NUMBERS "<aggregate name='G' from='In'><column name='c' operation='count-all'/></aggregate>");
  PstPreviewRequest all = pst_preview_request_for_output (at (document, "Flow/G"), 0);
  const PstPreview *result;

  write_numbers ("in.csv", 50000, 0);
  result = preview (document, "G", 0);
  g_assert_cmpstr (result->sampled_source, ==, "In");
  g_assert_cmpuint (result->n_source_rows, <, 50000);
  assert_rows (result, scenario_printf ("c\n%u\n", (guint) result->n_source_rows), FALSE);

  all.max_source_rows = 0;
  result = preview_with (document, &all);
  assert_rows (result, "c\n50000\n", FALSE);
  g_assert_null (result->sampled_source);
}

static void
test_whole_reference (void)
{
  PstDocument *document = open_flow (
    "", scenario_printf (NUMBERS
                         "%s<lookup name='L' from='In' reference='Ref'><key column='n'/></lookup>",
                         scenario_source ("Ref", "", "n:int32")));

  write_numbers ("Ref.csv", 50000, 0);
  scenario_write ("in.csv", "n\n50000\n");
  assert_rows (preview (document, "L", 0), "n\n50000\n", FALSE);
}

static void
test_no_side_effects (void)
{
  PstDocument *document = open_flow (
    STORE "<file-system name='Task' Operation='create-folder' Source='made'/>", NUMBERS
    "<cache-transform name='Cache' from='In' Path='made.cache'><key column='n'/></cache-transform>"
    "<row-count name='Count' from='Cache'/>"
    "<flat-file-destination name='Out' from='Count' Path='made.csv'/>"
    "<database-destination name='Load' from='In' Connection='Db' Table='t' CreateIfMissing='true'/>"
    "<data-conversion name='Text' from='In'><column source='n' type='string'/></data-conversion>"
    "<export-column name='Export' from='Text'><column source='n' path='n'/></export-column>"
    "<multicast name='After' from='Export'/>");
  g_autoptr (GDir) folder = NULL;
  guint n_files = 0;

  write_numbers ("in.csv", 2, 0);
  assert_rows (preview (document, "Count", 0), "n\n1\n2\n", FALSE);
  assert_stopped (preview (document, "After", 0), "Export", "it changes files or databases*");
  assert_stopped (preview (document, "Load", 0), "Load", "it changes files or databases*");
  folder = g_dir_open (scenario_path ("."), 0, NULL);
  while (g_dir_read_name (folder) != NULL)
    n_files++;
  g_assert_cmpuint (n_files, ==, 2); /* in.csv and saved.csv */
}

static void
test_scripts (void)
{
  PstDocument *document = open_flow (
    "", "<script-source name='Endless'><lua>for n = 1, math.huge do emit { n = n } end</lua>"
        "<column name='n' type='int64'/></script-source>"
        "<script-source name='Granted' AllowSystemAccess='true'><column name='n'/>"
        "<lua>io.open (package_folder .. '/made', 'w'):close (); emit {}</lua></script-source>"
        "<multicast name='After' from='Granted'/>");

  assert_rows (preview (document, "Endless", 0), "n\n1\n2\n3\n", TRUE);
  assert_stopped (preview (document, "After", 0), "Granted", "it changes files or databases*");
  g_assert_null (scenario_read ("made"));
}

static void
test_databases (void)
{
  PstDocument *document =
    open_flow (STORE "<postgresql-connection name='Server' ConnectionString='host=/nowhere'/>",
               "<database-source name='In' Connection='Db' Table='t'/>"
               "<sort name='S' from='In'><key column='n' order='descending'/></sort>"
               "<database-source name='Far' Connection='Server' Table='t'><column "
               "name='n'/></database-source>");
  const PstPreview *result;
  sqlite3 *database;

  assert_stopped (preview (document, "In", 0), "In", "*store.db*");
  g_assert_null (scenario_read ("store.db"));
  sqlite3_open (scenario_path ("store.db"), &database);
  g_assert_cmpint (
    sqlite3_exec (database,
                  "CREATE TABLE t (n INTEGER); WITH RECURSIVE c (n) AS (SELECT 1 UNION "
                  "ALL SELECT n + 1 FROM c LIMIT 100000) INSERT INTO t SELECT * FROM c",
                  NULL, NULL, NULL),
    ==, SQLITE_OK);
  sqlite3_close (database);
  assert_rows (preview (document, "In", 0), "n\n1\n2\n3\n", TRUE);
  g_assert_cmpstr (preview (document, "S", 0)->sampled_source, ==, "In");

  result = preview (document, "Far", 0);
  assert_stopped (result, "Far", "*\"Server\"*");
  g_assert_true (result->needs_server);
}

static void
test_pipe (void)
{
  g_assert_cmpint (mkfifo (scenario_path ("in.csv"), 0600), ==, 0);
  assert_stopped (preview (open_flow ("", NUMBERS), "In", 0), "In", "*is a pipe*");
}

static void
test_cancelled (void)
{
  PstDocument *document = open_flow ("", NUMBERS);
  PstPreviewRequest request = pst_preview_request_for_output (at (document, "Flow/In"), 0);
  g_autoptr (PstSnapshot) snapshot = pst_snapshot_new (document);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  write_numbers ("in.csv", 3, 0);
  g_cancellable_cancel (cancellable);
  g_assert_null (pst_preview_new (snapshot, &request, cancellable));
}

static const PstPreview *
profile (const char *columns, const char *csv)
{
  PstDocument *document = open_flow ("", scenario_source ("In", "SkipEmptyRows='false'", columns));
  PstPreviewRequest request = pst_preview_request_for_output (at (document, "Flow/In"), 0);

  pst_document_set (document, at (document, "Flow"), "DefaultBufferMaxRows", "2");
  scenario_write ("In.csv", csv);
  request.wants_profiles = TRUE;
  return preview_with (document, &request);
}

static const char *
describe (const PstPreview *result, guint column)
{
  const PstProfile *found = result->profiles->pdata[column];
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_printf (text, "%u null, %u empty, %u distinct, %s..%s:", (guint) found->n_nulls,
                   (guint) found->n_empty, (guint) found->n_distinct,
                   found->minimum != NULL ? found->minimum : "-",
                   found->maximum != NULL ? found->maximum : "-");
  for (const PstProfileBar *bar = found->bars; bar < found->bars + found->n_bars; bar++)
    g_string_append_printf (text, " %s%s%s=%u", bar->first != NULL ? bar->first : "",
                            bar->last != NULL ? ".." : "", bar->last != NULL ? bar->last : "",
                            (guint) bar->n_rows);
  return scenario_printf ("%s", text->str);
}

static void
test_profiles (void)
{
  const PstPreview *result =
    profile ("s d:decimal(38,2) u:uint64 t:date",
             "s,d,u,t\nb,1.5,18446744073709551615,\n\"\",-999999999999999999999999999999999999,1,\n"
             "b,1.50,1,\n,,2,\na long text that is no key,2,1,\n");

  g_assert_cmpstr (describe (result, 0), ==,
                   "1 null, 1 empty, 3 distinct, ..b: b=2 =1 a long text that is no key=1");
  g_assert_cmpstr (describe (result, 1), ==,
                   "1 null, 0 empty, 3 distinct, -999999999999999999999999999999999999.00..2.00: "
                   "-999999999999999999999999999999999999.00=1 1.50=2 2.00=1");
  g_assert_cmpstr (
    describe (result, 2), ==,
    "0 null, 0 empty, 3 distinct, 1..18446744073709551615: 1=3 2=1 18446744073709551615=1");
  g_assert_cmpstr (describe (result, 3), ==, "5 null, 0 empty, 0 distinct, -..-:");
  g_assert_cmpstr (
    describe (profile ("n:int32", "n\n0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n60\n120\n120\n"), 0),
    ==,
    "0 null, 0 empty, 14 distinct, 0..120: 0..9=10 10..11=2 =0 =0 =0 =0 60=1 =0 =0 =0 =0 120=2");
}

static void
test_table (void)
{
  const PstRowTable *rows = profile ("s n:int32", "s,n\néé,1\n,2\n\"\",3\n\"a\tb\",4\n")->rows;
  g_autofree char *cut = pst_row_table_dup_text (rows, 0, 0, 1);
  g_autofree char *empty = pst_row_table_dup_text (rows, 2, 0, 9);
  g_autofree char *range = pst_row_table_dup_range (rows, (PstCellRange){ 1, 3, 0, 1 }, TRUE);
  g_autofree char *cell = pst_row_table_dup_range (rows, (PstCellRange){ 3, 3, 0, 0 }, FALSE);

  g_assert_cmpstr (cut, ==, "é…");
  g_assert_null (pst_row_table_dup_text (rows, 1, 0, 9));
  g_assert_cmpstr (empty, ==, "");
  g_assert_cmpstr (range, ==, "s\tn\n\t2\n\"\"\t3\n\"a\tb\"\t4\n");
  g_assert_cmpstr (cell, ==, "a\tb");
  g_assert_cmpstr (get_csv (profile ("s", "s\n=A1\n-5\n")), ==, "s\n'=A1\n-5\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/preview/first-rows", test_first_rows);
  g_test_add_func ("/preview/failing-row", test_failing_row);
  g_test_add_func ("/preview/sample", test_sample);
  g_test_add_func ("/preview/whole-reference", test_whole_reference);
  g_test_add_func ("/preview/no-side-effects", test_no_side_effects);
  g_test_add_func ("/preview/scripts", test_scripts);
  g_test_add_func ("/preview/databases", test_databases);
  g_test_add_func ("/preview/pipe", test_pipe);
  g_test_add_func ("/preview/cancelled", test_cancelled);
  g_test_add_func ("/preview/profiles", test_profiles);
  g_test_add_func ("/preview/table", test_table);
  return g_test_run ();
}
