/* SSIS's transforms that match rows with a table or with each other, imported and run. */

#include "config.h"

#include "dtsx/flow-support.h"

/* An <input> whose columns go to external ones. @columns is like "S.id:key:Property=1 ...". */
static const char *
mapped_input (const char *name, const char *columns)
{
  g_auto (GStrv) list = g_strsplit (columns, " ", -1);
  const char *content = "";

  for (guint i = 0; list[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (list[i], ":", -1);

      content = JOIN (
        content, in_column (parts[0], F ("externalMetadataColumnId='%s#%u'", name, i), parts[2]));
    }
  for (guint i = 0; list[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (list[i], ":", -1);

      content =
        F ("%s<externalMetadataColumn refId='%s#%u' name='%s'/>", content, name, i, parts[1]);
    }
  return F ("<input refId='%s.in'>%s</input>", name, content);
}

#define TOWNS                                                                                      \
  "CREATE TABLE towns (note TEXT, code TEXT, town TEXT); INSERT INTO towns VALUES ('', 'Ann', "    \
  "'Oslo'), ('', 'Ann', 'Bern'), ('', 'BOB ', 'Rome'), ('', NULL, 'Nowhere');"

static const char *
lookup (const char *connection, const char *list, const char *disposition)
{
  return JOIN (
    people (),
    component (
      "L", "Lookup", connection,
      F ("%s|MaxMemoryUsage=25%s", list,
         strstr (list, "SqlCommand=") != NULL ? "" : "|SqlCommand=select * from [dbo].[towns]"),
      input ("L.in", "",
             in_column ("S.name", "", "JoinToReferenceColumn=code|CopyFromReferenceColumn=")),
      JOIN (output ("L.out", F ("%s errorRowDisposition='%s'", passing ("L"), disposition), "",
                    out_column ("L.name", "wstr,20", "", "CopyFromReferenceColumn=town")),
            output ("L.misses", passing ("L"), "", ""), error_output ("L"))),
    path ("S.out", "L.in"), sink ("out", "L.out", "S.id,L.name"));
}

static void
test_lookup_with_full_cache (void)
{
  const char *flow;

  add_database (TOWNS);
  run (import_flow (lookup ("Db", "NoMatchBehavior=0", "IgnoreFailure")));
  assert_rows ("out", "1;Oslo\n2;\n3;Nowhere\n");
  add_database ("");
  run (import_flow (lookup ("Db", "NoMatchBehavior=1", "NotUsed")));
  assert_rows ("out", "1;Oslo\n3;Nowhere\n");
  add_database ("");
  flow = lookup ("Db", "NoMatchBehavior=1", "NotUsed");
  run (import_flow (JOIN (flow, sink ("misses", "L.misses", "S.name"))));
  assert_rows ("misses", "bob\n");
  add_database ("");
  flow = lookup ("Db", "NoMatchBehavior=0", "RedirectRow");
  run (import_flow (JOIN (flow, sink ("bad", "L.error", "S.name,L.ErrorCode,L.ErrorColumn"))));
  assert_rows ("bad", "bob;-1071607778;0\n");
}

static void
test_lookup_without_full_cache (void)
{
  const char *query =
    "SqlCommandParam=select * from (select * from towns) [refTable]\nwhere [refTable].[code]";

  for (guint type = 1; type <= 2; type++)
    {
      add_database (type == 1 ? TOWNS : "");
      run (import_flow (lookup ("Db", F ("CacheType=%u|%s = ?", type, query), "IgnoreFailure")));
      assert_rows ("out", "1;Oslo\n2;Rome\n3;\n");
    }
}

/* The flow also writes to that database, as one that loads facts does. */
static void
test_lookup_with_own_condition (void)
{
  const char *flow;

  add_database (TOWNS "CREATE TABLE seen (id INTEGER)");
  flow = lookup (
    "Db",
    "CacheType=1|ParameterMap=#{S.id};#{S.name};|SqlCommandParam=select * from (select * from "
    "[dbo].[towns]) [refTable] where ? < 3 and [refTable].[code] <= ? order by town desc",
    "IgnoreFailure");
  run (import_flow (
    JOIN (flow, source ("T", "id:i4", "7\n"),
          component ("C", "OLEDBCommand", "Db", "SqlCommand=INSERT INTO seen VALUES (?)",
                     mapped_input ("C", "T.id:Param_0:"), ""),
          path ("T.out", "C.in"))));
  assert_rows ("out", "1;Oslo\n2;Rome\n3;\n");
}

static void
test_lookup_in_a_workbook (void)
{
  scenario_write ("towns.csv", "code,town\nAnn,Oslo\n");
  scenario_assert_success (scenario_run (
    "", JOIN (scenario_source ("towns", "", "code:string town:string"),
              "<excel-destination name='X' from='towns' Path='towns.xlsx' Sheet='Towns'/>")));
  for (guint i = 0; i < 2; i++)
    {
      add_connection ("Book", "OLEDB",
                      "DTS:ConnectionString='Provider=Microsoft.ACE.OLEDB.12.0;Data "
                      "Source=towns.xlsx;Extended Properties=&quot;Excel 12.0 XML;HDR=YES&quot;;'",
                      "");
      run (import_flow (lookup ("Book",
                                i == 0 ? "SqlCommand=select * from [Towns$]"
                                       : "SqlCommand=SELECT town, [code] FROM [Towns$]",
                                "IgnoreFailure")));
      assert_rows ("out", "1;Oslo\n2;\n3;\n");
    }
}

/* A procedure's parameter that could give a value back only does so when it is asked to. */
static void
test_output_parameters (void)
{
  for (guint asks = 0; asks < 2; asks++)
    {
      const char *in =
        F ("<input refId='C.in'><inputColumns>%s</inputColumns><externalMetadataColumns>"
           "<externalMetadataColumn refId='C.r' name='@RETURN_VALUE'/><externalMetadataColumn "
           "refId='C.n' name='@n'>%s</externalMetadataColumn>"
           "</externalMetadataColumns></input>",
           in_column ("T.id", "externalMetadataColumnId='C.n'", ""),
           properties ("DBParamInfoFlags=67"));
      PstDtsxImport *import;

      add_database ("");
      import = import_flow (
        JOIN (source ("T", "id:i4", "7\n"),
              component ("C", "OLEDBCommand", "Db",
                         asks ? "SQLCommand=EXEC p ? OUTPUT" : "SQLCommand=EXEC p ?", in, ""),
              path ("T.out", "C.in")));
      g_assert_cmpuint (pst_dtsx_import_count (import, PST_DTSX_NOTE_PLACEHOLDER), ==, asks);
      g_assert_cmpuint (pst_dtsx_import_count (import, PST_DTSX_NOTE_BROKEN), ==, 0);
    }
}

static void
test_properties_are_computed (void)
{
  const char *computed =
    "<DTS:PropertyExpression DTS:Name='[D].[out].[x].[FriendlyExpression]'>\"id * \" + "
    "\"3\"</DTS:PropertyExpression>"
    "<DTS:PropertyExpression DTS:Name='[L].[SqlCommand]'>\"select 'bob' as code, 'Riga' as "
    "town\"</DTS:PropertyExpression>";
  const char *flow;
  g_autoptr (GString) task = NULL;

  add_database (TOWNS);
  flow = lookup ("Db", "NoMatchBehavior=1", "NotUsed");
  task = g_string_new (
    data_flow ("Flow", "",
               JOIN (flow, row_transform ("D", "DerivedColumn", "", derived ("D.x", "i4", "0")),
                     path ("L.misses", "D.in"), sink ("misses", "D.out", "D.x"))));
  g_string_replace (task, "<DTS:ObjectData>", F ("%s<DTS:ObjectData>", computed), 1);
  run (import_tasks (1033, task->str));
  assert_rows ("out", "2;Riga\n");
  assert_rows ("misses", "3\n9\n");
}

static void
test_lookup_columns_are_checked_offline (void)
{
  const char *flow;

  add_database (TOWNS);
  flow = lookup ("Db", "NoMatchBehavior=1", "NotUsed");
  job_assert_problem (
    validate (import_flow (
      JOIN (flow, row_transform ("D", "DerivedColumn", "", derived ("D.x", "i4", "#{S.name} * 2")),
            path ("L.misses", "D.in")))),
    "error: Flow/D*");
}

static void
add_cache (void)
{
  add_connection ("Towns", "CACHE", "",
                  "<DTS:CacheColumns><DTS:CacheColumn DTS:ObjectName='town'/><DTS:CacheColumn "
                  "DTS:ObjectName='code' DTS:IndexPosition='1'/></DTS:CacheColumns>");
}

static void
test_cache (void)
{
  add_cache ();
  run (import_flow (JOIN (source ("T", "a:wstr,9 b:wstr,9", "Oslo;Ann\nBern;Ann\n"),
                          component ("C", "Cache", "Towns", "TreatDuplicateKeysAsError=false",
                                     input ("C.in", "",
                                            JOIN (in_column ("T.a", "", "CacheColumnName=town"),
                                                  in_column ("T.b", "", "CacheColumnName=code"))),
                                     output ("C.out", passing ("C"), "", "")),
                          path ("T.out", "C.in"))));
  add_cache ();
  run (import_flow (lookup ("Towns", "ConnectionType=1", "IgnoreFailure")));
  assert_rows ("out", "1;Oslo\n2;\n3;\n");
}

static void
test_dimension_and_command (void)
{
  const char *outputs = "";

  for (guint i = 0; i < 6; i++)
    outputs = JOIN (outputs, output (F ("D.%u", i), passing ("D"), "", ""));
  add_database (
    "CREATE TABLE dim (k INTEGER, name TEXT, town TEXT, ended TEXT); INSERT INTO dim VALUES (1, "
    "'a', 'x', NULL), (2, 'b', 'x', NULL), (3, 'c', 'y', 'old'), (3, 'c', 'x', NULL)");
  run (import_flow (JOIN (
    source ("S", "id:i4 name:wstr,9 town:wstr,9", "1;a;x\n2;B;x\n3;c;y\n4;d;z\n"),
    component (
      "D", "SCD", "Db",
      "SqlCommand=SELECT [k], [name], [town], [ended] FROM [dbo].[dim]|CurrentRowWhere=[ended] IS "
      "NULL|EnableInferredMember=false|IncomingRowChangeType=1|DefaultCodePage=1252",
      mapped_input ("D", "S.id:k:ColumnType=1 S.name:name:ColumnType=2 S.town:town:ColumnType=3"),
      outputs),
    component ("C", "OLEDBCommand", "Db",
               "SqlCommand=UPDATE [dbo].[dim] SET [name] = ? WHERE [k] = ?|CommandTimeout=0",
               mapped_input ("C", "S.id:Param_1: S.name:Param_0:"),
               JOIN (output ("C.out", passing ("C"), "", ""), error_output ("C"))),
    path ("S.out", "D.in"), path ("D.3", "C.in"), sink ("same", "D.0", "S.id"),
    sink ("new", "D.1", "S.id"), sink ("moved", "D.4", "S.id"))));
  assert_rows ("same", "1\n");
  assert_rows ("new", "4\n");
  assert_rows ("moved", "3\n");
  add_database ("CREATE TABLE checked (n CHECK (n = 2)); INSERT INTO checked SELECT coalesce (max "
                "(k), 0) FROM dim WHERE name = 'B'");
  connections = "";
}

static void
test_fuzzy_lookup (void)
{
  add_database ("CREATE TABLE towns (name TEXT, land TEXT); INSERT INTO towns VALUES "
                "('Copenhagen', 'DK'), ('Stockholm', 'SE')");
  run (import_flow (JOIN (
    source ("S", "name:wstr,20", "stockholm\nCopenhagn\n12345\n"),
    component (
      "F", "FuzzyLookup", "Db",
      "ReferenceTableName=_x005B_dbo_x005D_._x005B_towns_x005D_|MinSimilarity=0.6|"
      "MatchIndexOptions=1|Delimiters=_x0020__x002C_",
      input (
        "F.in", "",
        in_column ("S.name", "",
                   "JoinToReferenceColumn=name|JoinType=2|MinSimilarity=0|FuzzyComparisonFlags=1")),
      output (
        "F.out", "", "",
        JOIN (out_column ("F.given", "wstr,20", "",
                          "SourceInputColumnLineageID=#{S.name}|ColumnType=0"),
              out_column ("F.country", "wstr,2", "", "CopyFromReferenceColumn=land|ColumnType=0"),
              out_column ("F.like", "r4", "", "ColumnType=1"),
              out_column ("F.sure", "r4", "", "ColumnType=2"),
              out_column ("F.like_name", "r4", "",
                          "SourceInputColumnLineageID=#{S.name}|ColumnType=3")))),
    path ("S.out", "F.in"), sink ("out", "F.out", "F.given,F.country,F.like,F.like_name"))));
  g_assert_true (g_pattern_match_simple ("stockholm;SE;1;1\nCopenhagn;DK;0.*;0.*\n12345;;0;0\n",
                                         scenario_read ("out.csv")));
}

static void
test_fuzzy_grouping (void)
{
  run (import_flow (JOIN (
    source ("S", "name:wstr,20", "Stockholm\nOslo\nStockholm\nStokholm\n"),
    component (
      "F", "FuzzyGrouping", NULL, "MinSimilarity=0.7",
      input ("F.in", "",
             in_column ("S.name", "",
                        "ToBeCleaned=true|ExactFuzzy=2|LeadingTrailingNumeralsSignificant=0|"
                        "FuzzyComparisonFlags=1")),
      output ("F.out", "", "",
              JOIN (out_column ("F.row", "i4", "", "ColumnType=1|InputId=#{-1:invalid}"),
                    out_column ("F.group", "i4", "", "ColumnType=2"),
                    out_column ("F.name", "wstr,20", "", "ColumnType=5|InputId=#{S.name}"),
                    out_column ("F.clean", "wstr,20", "", "ColumnType=6|InputId=#{S.name}")))),
    path ("S.out", "F.in"), sink ("out", "F.out", "F.row,F.group,F.name,F.clean"))));
  assert_rows (
    "out",
    "1;1;Stockholm;Stockholm\n2;2;Oslo;Oslo\n3;1;Stockholm;Stockholm\n4;1;Stokholm;Stockholm\n");
}

static void
test_terms (void)
{
  add_database ("CREATE TABLE terms (word TEXT); INSERT INTO terms VALUES ('pump')");
  run (import_flow (JOIN (
    source ("S", "id:i4 body:wstr,99", "1;The pump and the pumps.\n2;A valve is a valve.\n"),
    fan_out ("M", "Multicast"),
    component ("E", "TermExtraction", "Db",
               "NeedReferenceData=true|OutTermTable=[terms]|OutTermColumn=word|WordOrPhrase=0|"
               "FrequencyThreshold=2",
               input ("E.in", "", in_column ("S.body", "", "")),
               output ("E.out", "errorRowDisposition='IgnoreFailure'", "",
                       JOIN (out_column ("E.Begriff", "wstr,128", "", ""),
                             out_column ("E.Wert", "r8", "", "")))),
    component ("L", "TermLookup", "Db", "RefTermTable=[dbo].[terms]|RefTermColumn=word",
               input ("L.in", "",
                      JOIN (in_column ("S.id", "", "InputColumnType=0"),
                            in_column ("S.body", "", "InputColumnType=1"))),
               JOIN (error_output ("L"),
                     output ("L.out", "", "",
                             JOIN (out_column ("L.Term", "wstr,128", "", ""),
                                   out_column ("L.n", "i4", "", ""),
                                   out_column ("L.id", "i4", "", "CustomLineageID=#{S.id}"))))),
    sink ("bad", "L.error", "S.id,L.ErrorCode"), path ("S.out", "M.in"), path ("M.a", "E.in"),
    path ("M.b", "L.in"), sink ("terms", "E.out", "E.Begriff,E.Wert"),
    sink ("found", "L.out", "L.id,L.Term,L.n"))));
  assert_rows ("bad", "");
  assert_rows ("terms", "valve;2\n");
  assert_rows ("found", "1;pump;2\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/dtsx-references/lookup-with-full-cache", test_lookup_with_full_cache);
  g_test_add_func ("/dtsx-references/lookup-without-full-cache", test_lookup_without_full_cache);
  g_test_add_func ("/dtsx-references/lookup-with-own-condition", test_lookup_with_own_condition);
  g_test_add_func ("/dtsx-references/lookup-in-a-workbook", test_lookup_in_a_workbook);
  g_test_add_func ("/dtsx-references/output-parameters", test_output_parameters);
  g_test_add_func ("/dtsx-references/properties-are-computed", test_properties_are_computed);
  g_test_add_func ("/dtsx-references/lookup-columns-are-checked-offline",
                   test_lookup_columns_are_checked_offline);
  g_test_add_func ("/dtsx-references/cache", test_cache);
  g_test_add_func ("/dtsx-references/dimension-and-command", test_dimension_and_command);
  g_test_add_func ("/dtsx-references/fuzzy-lookup", test_fuzzy_lookup);
  g_test_add_func ("/dtsx-references/fuzzy-grouping", test_fuzzy_grouping);
  g_test_add_func ("/dtsx-references/terms", test_terms);
  return g_test_run ();
}
