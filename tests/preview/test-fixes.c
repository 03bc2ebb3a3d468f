#include "config.h"

#include <sqlite3.h>

#include "package/pst-fixes.h"
#include "preview/preview-support.h"
#include "preview/pst-lineage.h"

#define IN(attributes)                                                                             \
  "<flat-file-source name='In' Path='in.csv'" attributes "><column name='id' type='int32'/>"       \
  "<column name='price'/><column name='note'/></flat-file-source>"
#define OUT(from, columns)                                                                         \
  "<flat-file-destination name='Out' from='" from "' Path='out.csv'>" columns                      \
  "</flat-file-destination>"
#define ID "<column name='id'/>"

static const PstProblem *
find_problem (const GPtrArray *problems, PstProblemCode code)
{
  for (guint i = 0; i < problems->len; i++)
    if (((PstProblem *) problems->pdata[i])->code == code)
      return problems->pdata[i];
  return NULL;
}

static void
apply (PstDocument *document, const PstProblem *problem, const GPtrArray *problems)
{
  PstElement *source = pst_fix_get_source (document, problem);
  g_autoptr (PstSnapshot) snapshot = pst_snapshot_new (document);
  g_autoptr (PstSuggestion) suggestion =
    source != NULL ? pst_snapshot_suggest (snapshot, pst_element_get_id (source), NULL) : NULL;

  if (suggestion != NULL)
    pst_suggestion_refresh (suggestion, document, source);
  else
    g_assert_true (pst_fix_apply (document, problem, problems));
}

typedef struct
{
  const char *name;
  PstProblemCode code;
  const char *flow;
  const char *label;  /* NULL when no fix is to be offered */
  const char *part;   /* of the package afterwards */
  const char *output; /* of its run */
} Case;

static const Case cases[] = {
  { "unused", PST_PROBLEM_UNUSED_COLUMN, IN ("") OUT ("In", ID), "Remove Unused Columns",
    "type='int32'/></flat-file-source>", "id\n1\n2\n" },
  { "unused-but-counted", PST_PROBLEM_UNUSED_COLUMN, IN ("") "<row-count name='C' from='In'/>",
    "Remove Unused Columns", "Path='in.csv'><column name='note'/></flat-file-source>" },
  { "unused-by-position", PST_PROBLEM_UNUSED_COLUMN, IN (" Binding='position'") OUT ("In", ID) },
  { "unused-but-named", PST_PROBLEM_UNUSED_COLUMN,
    IN ("") "<copy-column name='C' from='In'><column name='x' source='price'/>"
            "<column name='y' source='note'/></copy-column>" OUT ("C", ID) },
  { "unused-group-key", PST_PROBLEM_UNUSED_COLUMN,
    "<flat-file-source name='In' Path='in.csv'>" ID "</flat-file-source>"
    "<aggregate name='G' from='In'><key column='id' name='k'/><column name='id' "
    "operation='count-all'/>"
    "</aggregate>" OUT ("G", ID) },
  { "misspelt", PST_PROBLEM_COLUMN_USE,
    IN (
      "") "<derived-column name='D' from='In'><column name='x'>prise + \"prise\" + [prise]</column>"
          "</derived-column>" OUT ("D", "<column name='x'/>"),
    "Use “price”", "price + 'prise' + [price]", "x\n5prise5\n7prise7\n" },
  { "misspelt-property", PST_PROBLEM_COLUMN_USE, IN ("") OUT ("In", "<column name='Note'/>"),
    "Use “note”", "<column name='note'/></flat-file-destination>", "note\nb\nA\n" },
  { "like-nothing", PST_PROBLEM_COLUMN_USE, IN ("") OUT ("In", "<column name='weight'/>") },
  { "second-column", PST_PROBLEM_SECOND_COLUMN,
    IN ("") "<derived-column name='D' from='In'><column name='id'>id * "
            "2</column></derived-column>" OUT ("D", ID),
    "Replace the First", "replace='true'", "id\n2\n4\n" },
  { "sort-like-the-other", PST_PROBLEM_UNSORTED_INPUT,
    IN ("") "<sort name='S' from='In' IgnoreCase='true'><key column='note' "
            "order='descending'/></sort>"
            "<merge name='M' left='S' right='In'/>" OUT ("M", ID),
    "Insert a Sort", "<key column='note' order='descending' IgnoreCase='true'/>",
    "id\n1\n1\n2\n2\n" },
  { "sort-by-the-joins-key", PST_PROBLEM_UNSORTED_INPUT,
    IN (
      "") "<flat-file-source name='R' Path='in.csv' IsSorted='true'>"
          "<column name='k' header='id' type='int32' SortKeyPosition='1'/></flat-file-source>"
          "<merge-join name='J' left='In' right='R'><key column='id' right='k'/></merge-join>" OUT (
            "J", "<column name='k'/>"),
    "Insert a Sort", "left='Sort'", "k\n1\n2\n" },
  { "sort-by-nothing", PST_PROBLEM_UNSORTED_INPUT,
    IN ("") "<merge name='M' left='In' right='In'/>" OUT ("M", ID) },
  { "unnecessary-sort", PST_PROBLEM_UNNECESSARY_SORT,
    IN ("") "<sort name='A' from='In'><key column='note'/></sort>"
            "<sort name='B' from='A'><key column='note'/></sort>" OUT ("B", ID),
    "Remove the Sort", "name='Out' from='A'", "id\n2\n1\n" },
  { "stale-file", PST_PROBLEM_SOURCE_COLUMNS,
    "<flat-file-source name='In' Path='in.csv'><column name='note' header='ID' "
    "type='decimal(4,1)'/>"
    "<column name='gone'/></flat-file-source>" OUT ("In", ""),
    "Refresh Columns", "<column name='note' header='ID' type='decimal(4,1)'/>",
    "note,price,note 2\n1.0,5,b\n2.0,7,A\n" },
  { "undeclared", PST_PROBLEM_SOURCE_COLUMNS,
    "<flat-file-source name='In' Path='in.csv'/>" OUT ("In", ID), "Declare Columns", "name='price'",
    "id\n1\n2\n" },
  { "stale-table", PST_PROBLEM_SOURCE_COLUMNS,
    "<database-source name='In' Connection='Db' Table='t'><column name='k' source='id' "
    "type='int8'/>"
    "<column name='gone'/></database-source>" OUT ("In", ""),
    "Refresh Columns", "<column name='k' source='id' type='int8'/>", "k,note\n1,x\n" },
};

static void
test_fix (gconstpointer data)
{
  const Case *self = data;
  PstDocument *document = open_flow ("<sqlite-connection name='Db' Path='store.db'/>", self->flow);
  const char *before = get_xml (document);
  g_autofree char *label = NULL;
  const GPtrArray *problems;
  const PstProblem *problem;
  sqlite3 *database;

  scenario_write ("in.csv", "id,price,note\n1,5,b\n2,7,A\n");
  sqlite3_open (scenario_path ("store.db"), &database);
  sqlite3_exec (database,
                "PRAGMA synchronous = OFF; CREATE TABLE t (id INTEGER, note TEXT); "
                "INSERT INTO t VALUES (1, 'x')",
                NULL, NULL, NULL);
  sqlite3_close (database);
  problems = pst_validation_get_problems (validate (document));
  problem = find_problem (problems, self->code);
  g_assert_nonnull (problem);
  label = pst_fix_dup_label (document, problem);
  g_assert_cmpstr (label, ==, self->label);
  if (label == NULL)
    return;

  apply (document, problem, problems);
  assert_xml_has (document, self->part);
  run (document);
  g_assert_cmpstr (scenario_read ("out.csv"), ==, self->output);
  pst_document_undo (document);
  g_assert_cmpstr (get_xml (document), ==, before);
}

static void
test_another_file_keeps_renames (void)
{
  PstDocument *document = open_flow (
    "",
    "<flat-file-source name='In' Path='in.csv'><column name='k' header='id'/></flat-file-source>");
  PstElement *source = at (document, "Flow/In");
  g_autoptr (PstSnapshot) snapshot = pst_snapshot_new (document);
  g_autoptr (PstSuggestion) suggestion = NULL;

  scenario_write ("in.csv", "note,id\na,1\nb,2\n");
  suggestion = pst_snapshot_suggest (snapshot, pst_element_get_id (source), NULL);
  pst_suggestion_apply (suggestion, document, source);
  g_assert_cmpstr (pst_element_get (at (document, "Flow/In/k"), "header"), ==, "id");
}

/* A letter for the role of each component, in order. */
static const char *
trace (PstDocument *document, const char *maker, const char *name)
{
  const PstElement *flow = at (document, "Flow");
  g_autoptr (PstLineage) lineage = pst_lineage_new (flow, maker, name);
  g_autoptr (GString) roles = g_string_new (NULL);
  g_autofree char *origins = g_strjoinv (" ", (char **) pst_lineage_get_origins (lineage));

  for (guint i = 0; i < pst_element_get_n_children (flow); i++)
    g_string_append_c (roles,
                       "-cUM"[pst_lineage_get_role (lineage, pst_element_get_child (flow, i))]);
  return scenario_printf ("%s %s", roles->str, origins);
}

static void
test_lineage (void)
{
  PstDocument *document = open_flow (
    "", IN ("") "<flat-file-source name='Rates' Path='rates.csv'/>"
                "<lookup name='L' from='In' reference='Rates'><key column='id'/><column "
                "name='rate'/></lookup>"
                "<derived-column name='D' from='L'><column name='total'>price * "
                "rate</column></derived-column>"
                "<aggregate name='G' from='D'><column name='sum' operation='sum' "
                "source='total'/></aggregate>" OUT ("G", "") "<row-count name='Aside' from='In'/>");
  g_autoptr (PstLineage) lineage = pst_lineage_new (at (document, "Flow"), "D", "total");

  g_assert_cmpstr (trace (document, "D", "total"), ==, "MMMMMU- In.price Rates.rate");
  g_assert_cmpstr (trace (document, "In", "id"), ==, "M-Ucc-c In.id");
  g_assert_cmpstr (trace (document, "Rates", "rate"), ==, "-MMMMU- Rates.rate");
  g_assert_true (
    pst_lineage_has_path (lineage, at (document, "Flow/In"), 0, at (document, "Flow/L")));
  g_assert_false (
    pst_lineage_has_path (lineage, at (document, "Flow/In"), 0, at (document, "Flow/Aside")));
  g_assert_null (pst_lineage_new (at (document, "Flow"), "D", "nothing"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lineage/roles-and-paths", test_lineage);
  g_test_add_func ("/fixes/another-file-keeps-renames", test_another_file_keeps_renames);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/fixes/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_fix);
    }
  return g_test_run ();
}
