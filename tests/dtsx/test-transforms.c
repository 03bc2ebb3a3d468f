/* SSIS's transforms, imported and run; test-references.c has the rest. */

#include "config.h"

#include "dtsx/flow-support.h"

#define REDIRECT "errorRowDisposition='RedirectRow' truncationRowDisposition='RedirectRow'"

static void
test_derived_column (void)
{
  PstDtsxImport *import = import_flow (JOIN (
    sink ("out", "D.out", "S.id,S.name,D.name,D.half,D.cut"),
    row_transform ("D", "DerivedColumn",
                   in_column ("S.id", "usageType='readWrite'", "Expression=#{S.id} * 10"),
                   JOIN (derived ("D.name", "wstr,30", "[UPPER](#{S.name}) + \"#1\""),
                         derived ("D.half", "i4", "#{S.id} * 2.5"),
                         out_column ("D.cut", "wstr,2", "truncationRowDisposition='IgnoreFailure'",
                                     "Expression=#{S.name}"))),
    people (), path ("S.out", "D.in")));

  run (import);
  assert_rows ("out", "10;Ann;ANN#1;2;An\n20;bob;BOB#1;5;bo\n30;;;8;\n");
  g_assert_cmpstr (pst_element_get (pst_element_get_child (find (import, "D"), 1), PST_TEXT_KEY),
                   ==, "UPPER(name) + \"#1\"");
  g_assert_cmpuint (pst_element_get_index (find (import, "S")), <,
                    pst_element_get_index (find (import, "D")));
}

static void
test_casts_follow_the_locale (void)
{
  run (import_tasks (
    1031,
    data_flow (
      "Flow", "",
      JOIN (source ("S", "n:wstr,20 day:wstr,20", "1.234,5;3.4.2024\n1.500;2024-04-03\n"),
            row_transform (
              "D", "DerivedColumn", "",
              JOIN (derived ("D.n", "wstr,30", "(DT_WSTR,30)((DT_CY)#{S.n} * (DT_CY)2)"),
                    derived ("D.month", "i4", "[MONTH]((DT_DBDATE)#{S.day})"),
                    derived ("D.text", "wstr,30", "(DT_WSTR,30)(DT_DATE)#{S.day}"),
                    derived ("D.old", "i4",
                             "YEAR((DT_DBTIMESTAMP)\"1500-01-01\") + YEAR((DT_DATE)\"12:30\")"))),
            path ("S.out", "D.in"), sink ("out", "D.out", "D.n,D.month,D.text,D.old")))));
  assert_rows ("out", "2469;4;03.04.2024;3399\n3000;4;03.04.2024;3399\n");
}

static void
test_start_time_is_cast_as_in_ssis (void)
{
  run (import_flow (
    JOIN (people (),
          row_transform ("D", "DerivedColumn", "",
                         derived ("D.when", "wstr,30", "(DT_WSTR,30)@[System::StartTime]")),
          path ("S.out", "D.in"), sink ("out", "D.out", "D.when"))));
  g_assert_true (g_regex_match_simple ("^\\d+/\\d+/\\d{4}", scenario_read ("out.csv"), 0, 0));
}

static const char *
conversion (const char *id, const char *type, const char *attributes, const char *from)
{
  return out_column (id, type, attributes,
                     F ("SourceInputColumnLineageID=#{%s}|FastParse=false", from));
}

static void
test_data_conversion (void)
{
  run (import_flow (JOIN (
    source ("S", "n:r8 when:wstr,30 name:wstr,9", "2.5;3/4/2024 5:05 PM;é\n3.5;12/31/1999;Ω\n"),
    row_transform (
      "C", "DataConvert", "",
      JOIN (conversion ("C.n", "i4", "", "S.n"), conversion ("C.day", "dbDate", "", "S.when"),
            conversion ("C.local", "date", "", "S.when"),
            conversion ("C.narrow", "str,5",
                        "codePage='1252' truncationRowDisposition='IgnoreFailure'", "S.name"))),
    path ("S.out", "C.in"), sink ("out", "C.out", "S.n,C.n,C.day,C.local,C.narrow"))));
  assert_rows ("out", "2.5;2;2024-03-04;3/4/2024 5:05:00 PM;é\n3.5;4;1999-12-31;12/31/1999;?\n");
}

/* The parts are numbered from 2: C, its input, two columns, its output, then a and its two
 * properties, and b. */
static const char *
failing_conversion (void)
{
  return JOIN (row_transform ("C", "DataConvert",
                              JOIN (in_column ("S.a", "", ""), in_column ("S.b", "", "")),
                              JOIN (conversion ("C.x", "i4", REDIRECT, "S.a"),
                                    conversion ("C.y", "i1", REDIRECT, "S.b"))),
               source ("S", "a:wstr,9 b:wstr,9", "1;2\nx;2\n3;no\n4;999\n"), path ("S.out", "C.in"),
               sink ("out", "C.out", "C.x,C.y"));
}

static void
test_error_output_has_ssis_numbers (void)
{
  const char *flow = failing_conversion ();

  run (import_flow (JOIN (flow, sink ("bad", "C.error", "S.a,C.ErrorCode,C.ErrorColumn"))));
  assert_rows ("out", "1;2\n");
  assert_rows ("bad", "x;-1071607681;7\n3;-1071607681;10\n4;-1071607678;10\n");
}

static void
test_rows_redirected_to_nowhere_are_discarded (void)
{
  PstDtsxImport *import = import_flow (failing_conversion ());

  run (import);
  assert_rows ("out", "1;2\n");
  g_assert_cmpstr (pst_element_get (find (import, "C"), "OnError"), ==, "discard");
}

static void
test_copy_map_and_audit (void)
{
  run (import_flow (
    JOIN (people (),
          row_transform ("C", "CopyMap", "",
                         out_column ("C.name", "wstr,20", "", "copyColumnId=#{S.name}")),
          row_transform (
            "M", "CharacterMap", in_column ("S.name", "usageType='readWrite'", "MapFlags=512"),
            out_column ("M.low", "wstr,20", "", "MapFlags=256|InputColumnLineageID=#{C.name}")),
          row_transform ("A", "Lineage", "",
                         JOIN (out_column ("A.package", "wstr,64", "", "LineageItemSelected=2"),
                               out_column ("A.id", "guid", "", "LineageItemSelected=1"),
                               out_column ("A.task", "wstr,64", "", "LineageItemSelected=7"),
                               out_column ("A.run", "guid", "", "LineageItemSelected=0"),
                               out_column ("A.start", "date", "", "LineageItemSelected=4"))),
          path ("S.out", "C.in"), path ("C.out", "M.in"), path ("M.out", "A.in"),
          sink ("out", "A.out", "S.name,C.name,M.low,A.package,A.task,A.id"))));
  g_assert_true (g_str_has_prefix (
    scenario_read ("out.csv"),
    "ANN;Ann;ann;Test;Flow;{00000000-0000-0000-0000-00000000000A}\nBOB;bob;bob;"));
}

static void
test_conditional_split (void)
{
  const char *ignoring = F ("%s errorRowDisposition='IgnoreFailure'", passing ("P"));

  run (import_flow (JOIN (
    source ("S", "id:i4 name:wstr,20", "1;Ann\n2;bob\n3;\n4;Zoe\n"),
    component (
      "P", "ConditionalSplit", NULL, "", input ("P.in", "", in_column ("S.name", "", "")),
      JOIN (output ("P.Default", ignoring, "Expression=#{S.name} < \"N\"|EvaluationOrder=1", ""),
            output ("P.one/first", passing ("P"), "Expression=#{S.id} == 1|EvaluationOrder=0", ""),
            output ("P.rest", passing ("P"), "IsDefaultOut=true", ""), error_output ("P"))),
    path ("S.out", "P.in"), sink ("early", "P.Default", "S.id"),
    sink ("first", "P.one/first", "S.id"), sink ("rest", "P.rest", "S.id"))));
  assert_rows ("first", "1\n");
  assert_rows ("early", "2\n");
  assert_rows ("rest", "3\n4\n");
}

static void
test_multicast_distributor_and_row_count (void)
{
  const PstRunProgress *progress;

  package_extras =
    "<DTS:Variables><DTS:Variable DTS:Namespace='User' DTS:ObjectName='n'><DTS:VariableValue "
    "DTS:DataType='3'>0</DTS:VariableValue></DTS:Variable></DTS:Variables>";
  progress = run (import_tasks (
    1033,
    data_flow ("Flow", "defaultBufferMaxRows='2'",
               JOIN (people (), fan_out ("M", "Multicast"), fan_out ("B", "BDD"),
                     component ("N", "RowCount", NULL, "VariableName=User::n",
                                input ("N.in", "", ""), output ("N.out", passing ("N"), "", "")),
                     path ("S.out", "M.in"), path ("M.a", "N.in"), path ("M.b", "B.in"),
                     sink ("a", "B.a", "S.id"), sink ("b", "B.b", "S.id")))));
  g_assert_cmpstr (job_get_variable (progress, "User::n"), ==, "3");
  assert_rows ("a", "1\n2\n");
  assert_rows ("b", "3\n");
}

static void
test_samplings (void)
{
  run (import_flow (JOIN (
    people (),
    component ("P", "PctSampling", NULL, "SamplingValue=100|SamplingSeed=0", input ("P.in", "", ""),
               JOIN (output ("P.no", passing ("P"), "Selected=false", ""),
                     output ("P.yes", passing ("P"), "Selected=true", ""))),
    component ("R", "RowSampling", NULL, "SamplingValue=2|SamplingSeed=7", input ("R.in", "", ""),
               JOIN (output ("R.yes", "", "Selected=true",
                             out_column ("R.yes.id", "i4", "", "InputColumnLineageID=#{S.id}")),
                     output ("R.no", "", "Selected=false",
                             out_column ("R.no.id", "i4", "", "InputColumnLineageID=#{S.id}")))),
    path ("S.out", "P.in"), path ("P.yes", "R.in"), sink ("none", "P.no", "S.id"),
    sink ("two", "R.yes", "R.yes.id"), sink ("one", "R.no", "R.no.id"))));
  assert_rows ("none", "");
  g_assert_cmpuint (strlen (scenario_read ("two.csv")), ==, strlen ("1\n2\n"));
  g_assert_cmpuint (strlen (scenario_read ("one.csv")), ==, strlen ("3\n"));
}

static const char *
sort (const char *list, const char *key)
{
  return JOIN (
    component (
      "O", "Sort", NULL, list,
      input ("O.in", "",
             JOIN (in_column ("S.id", "", "NewSortKeyPosition=0"), in_column ("S.name", "", key))),
      output ("O.out", "isSorted='true'", "",
              JOIN (out_column ("O.id", "wstr,20", "sortKeyPosition='1'", "SortColumnId=#{S.name}"),
                    out_column ("O.name", "i4", "", "SortColumnId=#{S.id}")))),
    source ("S", "id:i4 name:wstr,20", "1;co-op\n2;Cope\n3;coop\n4;con\n5;COOP\n6;co_\n7;co.\n"),
    path ("S.out", "O.in"), sink ("out", "O.out", "O.id,O.name"));
}

/* The Sort also exchanges the two names. */
static void
test_sort (void)
{
  run (import_flow (sort ("EliminateDuplicates=false|MaximumThreads=-1",
                          "NewSortKeyPosition=1|NewComparisonFlags=0")));
  assert_rows ("out", "co.;7\nco_;6\ncon;4\ncoop;3\nco-op;1\nCOOP;5\nCope;2\n");
  run (
    import_flow (sort ("EliminateDuplicates=true", "NewSortKeyPosition=-1|NewComparisonFlags=1")));
  assert_rows ("out", "Cope;2\nco-op;1\ncoop;3\ncon;4\nco_;6\nco.;7\n");
  run (
    import_flow (sort ("EliminateDuplicates=true", "NewSortKeyPosition=1|NewComparisonFlags=5")));
  assert_rows ("out", "co_;6\ncon;4\nco-op;1\nCope;2\n");
}

static const char *
goes_to (const char *from, const char *to)
{
  return in_column (from, "", F ("OutputColumnLineageID=#{%s}", to));
}

static void
test_union_all (void)
{
  run (import_flow (JOIN (
    source ("S", "a:wstr,9 b:wstr,9", "1;2\n"), source ("T", "x:wstr,9", "3\n"),
    fan_out ("M", "Multicast"),
    component (
      "U", "UnionAll", NULL, "",
      JOIN (input ("U.1", "", JOIN (goes_to ("S.b", "U.a"), goes_to ("S.a", "U.b"))),
            input ("U.2", "", goes_to ("S.a", "U.a")), input ("U.3", "", goes_to ("T.x", "U.b")),
            input ("U.4", "dangling='true'", "")),
      output ("U.out", "", "",
              JOIN (out_column ("U.a", "wstr,9", "", ""), out_column ("U.b", "wstr,9", "", ""),
                    out_column ("U.none", "i4", "", "")))),
    path ("S.out", "M.in"), path ("M.a", "U.1"), path ("M.b", "U.2"), path ("T.out", "U.3"),
    sink ("out", "U.out", "U.a,U.b,U.none"))));
  assert_rows ("out", "2;1;\n1;;\n;3;\n");
}

static const char *
merge (const char *left_rows)
{
  return JOIN (source ("L", "name:wstr,9:1", left_rows), source ("R", "other:wstr,9:1", "B\nd\n"),
               component ("M", "Merge", NULL, "",
                          JOIN (input ("M.l", "", goes_to ("L.name", "M.name")),
                                input ("M.r", "", goes_to ("R.other", "M.name"))),
                          output ("M.out", "isSorted='true'", "",
                                  out_column ("M.name", "wstr,9", "sortKeyPosition='1'", ""))),
               path ("L.out", "M.l"), path ("R.out", "M.r"), sink ("out", "M.out", "M.name"));
}

static void
test_merge_verifies_is_sorted (void)
{
  run (import_flow (merge ("a\nC\n")));
  assert_rows ("out", "a\nB\nC\nd\n");
  job_assert_problem (try_run (import_flow (merge ("C\na\n")))->problems,
                      "error: Flow/L*not sorted*");
}

/* Its columns are NAME.l and NAME.r, the keys of its inputs. */
static const char *
merge_join (const char *name, const char *type, const char *left, const char *right)
{
  return component (
    name, "MergeJoin", NULL,
    F ("JoinType=%s|NumKeyColumns=1|TreatNullsAsEqual=true|MaxBuffersPerInput=5", type),
    JOIN (input (F ("%s.left", name), "", in_column (left, F ("refId='%s-l'", name), "")),
          input (F ("%s.right", name), "", in_column (right, F ("refId='%s-r'", name), ""))),
    output (F ("%s.out", name), "isSorted='true'", "",
            JOIN (out_column (F ("%s.l", name), "i4", "sortKeyPosition='1'",
                              F ("InputColumnID=#{%s-l}", name)),
                  out_column (F ("%s.r", name), "i4", "", F ("InputColumnID=#{%s-r}", name)))));
}

static const char *
joined (const char *type)
{
  return JOIN (
    source ("L", "id:i4:1 x:i4", ";0\n1;0\n3;0\n"), source ("R", "id:i4:1 x:i4", ";0\n2;0\n3;0\n"),
    merge_join ("J", type, "L.id", "R.id"), path ("L.out", "J.left"), path ("R.out", "J.right"));
}

static void
test_merge_join (void)
{
  static const char *const expected[] = { ";\n1;\n;2\n3;3\n", ";\n1;\n3;3\n", ";\n3;3\n" };

  for (guint type = 0; type < G_N_ELEMENTS (expected); type++)
    {
      const char *flow = joined (F ("%u", type));

      run (import_flow (JOIN (flow, sink ("out", "J.out", "J.l,J.r"))));
      assert_rows ("out", expected[type]);
    }
}

static void
test_join_after_join (void)
{
  for (guint type = 0; type < 2; type++)
    {
      const char *flow = joined (F ("%u", type));

      run (import_flow (JOIN (flow, source ("T", "id:i4:1", "1\n3\n"),
                              merge_join ("K", "2", "J.l", "T.id"), path ("J.out", "K.left"),
                              path ("T.out", "K.right"), sink ("out", "K.out", "K.l,K.r"))));
      assert_rows ("out", "1;1\n3;3\n");
    }
}

static const char *
aggregated (const char *id, const char *type, int operation, const char *from)
{
  return out_column (
    id, type, "",
    F ("AggregationType=%d|AggregationColumnId=#{%s}|IsBig=1|AggregationComparisonFlags=%d",
       operation, from, operation == 0));
}

static void
test_aggregate (void)
{
  run (import_flow (
    JOIN (source ("S", "city:wstr,9 price:cy n:numeric,9,2",
                  "Oslo;1.5;1\nOSLO;2;1\nRome;;2\nOslo;1.5;2\n"),
          component ("G", "Aggregate", NULL, "KeyScale=1|Keys=|AutoExtendFactor=25",
                     input ("G.in", "", ""),
                     JOIN (output ("G.out", "", "",
                                   JOIN (aggregated ("G.town", "wstr,9", 0, "S.city"),
                                         aggregated ("G.sum", "cy", 4, "S.price"),
                                         aggregated ("G.mean", "numeric,9,2", 5, "S.n"),
                                         aggregated ("G.count", "ui8", 1, "S.price"))),
                           output ("G.all", "", "",
                                   JOIN (aggregated ("G.rows", "ui8", 2, "0:invalid"),
                                         aggregated ("G.kinds", "ui4", 3, "S.price"),
                                         aggregated ("G.least", "cy", 6, "S.price"),
                                         aggregated ("G.most", "cy", 7, "S.price"))))),
          path ("S.out", "G.in"), sink ("out", "G.out", "G.town,G.sum,G.mean,G.count"),
          sink ("all", "G.all", "G.rows,G.kinds,G.least,G.most"))));
  assert_rows ("out", "Oslo;5;1.33;3\nRome;;2.00;0\n");
  assert_rows ("all", "4;2;1.5;2\n");
}

static void
test_pivot (void)
{
  run (import_flow (JOIN (
    source ("S", "who:wstr,9 month:i4 n:i4 note:wstr,9",
            "a;1;10;x\na;2;20;y\nb;3;30;z\na;1;40;w\n"),
    component (
      "P", "Pivot", NULL, "PassThroughUnmatchedPivotKeys=true",
      input ("P.in", "",
             JOIN (in_column ("S.who", "", "PivotUsage=1"),
                   in_column ("S.month", "", "PivotUsage=2"), in_column ("S.n", "", "PivotUsage=3"),
                   in_column ("S.note", "", "PivotUsage=0"))),
      JOIN (
        output ("P.out", "", "",
                JOIN (out_column ("P.name", "wstr,9", "", "SourceColumn=#{S.who}|PivotKeyValue="),
                      out_column ("P.note", "wstr,9", "", "SourceColumn=#{S.note}"),
                      out_column ("P.jan", "i4", "", "SourceColumn=#{S.n}|PivotKeyValue=1"),
                      out_column ("P.2", "i4", "", "SourceColumn=#{S.n}|PivotKeyValue=2"))),
        error_output ("P"))),
    path ("S.out", "P.in"), sink ("out", "P.out", "P.name,P.note,P.jan,P.2"))));
  assert_rows ("out", "a;x;10;20\nb;z;;\na;w;40;\n");
}

static void
test_unpivot (void)
{
  run (import_flow (JOIN (
    source ("S", "n:wstr,9 jan:i4 feb:i4", "a;1;2\nb;;3\n"),
    component ("U", "UnPivot", NULL, "",
               input ("U.in", "",
                      JOIN (in_column ("S.n", "", "DestinationColumn=#{U.who}|PivotKeyValue="),
                            in_column ("S.jan", "", "DestinationColumn=#{U.n}|PivotKeyValue=01"),
                            in_column ("S.feb", "", "DestinationColumn=#{U.n}|PivotKeyValue=02"))),
               output ("U.out", "", "",
                       JOIN (out_column ("U.month", "i4", "", "PivotKey=true"),
                             out_column ("U.who", "wstr,9", "", "PivotKey=false"),
                             out_column ("U.n", "i4", "", "PivotKey=false")))),
    path ("S.out", "U.in"), sink ("out", "U.out", "U.who,U.month,U.n"))));
  assert_rows ("out", "a;1;1\na;2;2\nb;2;3\n");
}

static void
test_export_and_import_column (void)
{
  run (import_flow (
    JOIN (source ("S", "file:wstr,20 body:nText", "a.txt;é\n"),
          row_transform (
            "E", "Extractor",
            JOIN (in_column (
                    "S.file", "",
                    "FileDataColumnID=#{body}|AllowAppend=false|ForceTruncate=true|WriteBOM=false"),
                  in_column ("S.body", "refId='body'", "FileDataColumnID=#{0:invalid}")),
            ""),
          path ("S.out", "E.in"))));
  g_assert_cmpstr (scenario_read ("a.txt"), ==, "\xE9");
  run (import_flow (
    JOIN (source ("S", "file:wstr,20", "a.txt\n"),
          row_transform ("I", "Inserter",
                         in_column ("S.file", "", "FileDataColumnID=#{I.body}|ExpectBOM=false"),
                         out_column ("I.body", "nText", "", "")),
          path ("S.out", "I.in"), sink ("out", "I.out", "I.body"))));
  assert_rows ("out", "é\n");
}

static void
test_dangling_reference_fails_validation (void)
{
  PstDtsxImport *import =
    import_flow (JOIN (people (),
                       row_transform ("D", "DerivedColumn",
                                      in_column ("Package\\Flow\\9:invalid", "cachedName='id'", ""),
                                      derived ("D.x", "i4", "#{Package\\Flow\\9:invalid} + 1")),
                       path ("S.out", "D.in"), sink ("out", "D.out", "D.x")));

  assert_note (import, PST_DTSX_NOTE_BROKEN, "*\"id\"*");
  g_assert_cmpuint (pst_dtsx_import_count (import, PST_DTSX_NOTE_PLACEHOLDER), ==, 0);
  job_assert_problem (validate (import), "error: Flow/D*there is no column \"id:invalid\"*");
}

static void
test_unknown_property_is_reported (void)
{
  assert_note (import_flow (sort ("Shuffle=7", "NewSortKeyPosition=1")), PST_DTSX_NOTE_PROPERTY,
               "*Shuffle is \"7\"*");
  assert_note (import_flow (sort ("", "NewSortKeyPosition=1|NewComparisonFlags=131072")),
               PST_DTSX_NOTE_PROPERTY, "*comparison flags*");
}

static void
test_placeholder_keeps_columns (void)
{
  PstDtsxImport *import = import_flow (JOIN (
    people (), row_transform ("X", "Mystery", "", out_column ("X.name", "i4", "", "")),
    row_transform ("D", "DerivedColumn", "", derived ("D.x", "i4", "#{X.name} + LEN(#{S.name})")),
    path ("S.out", "X.in"), path ("X.out", "D.in"), sink ("out", "D.out", "D.x")));
  const GPtrArray *problems = validate (import);

  assert_note (import, PST_DTSX_NOTE_PLACEHOLDER, "Mystery*");
  g_assert_cmpstr (pst_element_get (pst_element_get_child (find (import, "D"), 0), PST_TEXT_KEY),
                   ==, "[X].[name] + LEN([S].[name])");
  job_assert_problem (problems, "error: Flow/X*");
  for (guint i = 0; i < problems->len; i++)
    g_assert_null (strstr (((PstProblem *) problems->pdata[i])->message, "no column"));
}

static void
test_loose_ends (void)
{
  PstDtsxImport *import =
    import_flow (JOIN (people (), sink ("out", "S.out", "S.id"), fan_out ("A", "Multicast"),
                       fan_out ("B", "Multicast"), path ("A.a", "B.in")));

  run (import);
  assert_rows ("out", "1\n2\n3\n");
  import = import_flow (JOIN (fan_out ("A", "Multicast"), fan_out ("B", "Multicast"),
                              path ("A.a", "B.in"), path ("B.a", "A.in"), path ("A.b", "nowhere")));
  assert_note (import, PST_DTSX_NOTE_BROKEN, "*cycle*");
  assert_note (import, PST_DTSX_NOTE_BROKEN, "*does not join*");
}

/* Integer ids, unknown GUIDs and translated titles. */
static void
test_old_format_is_recognised_by_properties (void)
{
  const char *head = "componentClassID='{12345678-0000-0000-0000-000000000000}' "
                     "contactInfo='Étape;Microsoft Corporation;x'";
  PstDtsxImport *import = import_tasks (
    1033,
    data_flow (
      "Flow", "defaultBufferSize='3145728' engineThreads='2' autoAdjustBufferSize='true'",
      JOIN (
        F ("<component id='1' name='Trier' %s>%s<input id='2'><inputColumn id='3' name='' "
           "lineageId='13'>%s</inputColumn></input>"
           "<output id='4' synchronousInputId='0' isSorted='true'><outputColumn id='5' "
           "lineageId='5' name='m' dataType='i4' "
           "sortKeyPosition='-1'>%s</outputColumn></output></component>",
           head, properties ("EliminateDuplicates=false"), properties ("NewSortKeyPosition=-1"),
           properties ("SortColumnId=13")),
        F ("<component id='10' name='Dériver' %s><input id='11'/><output id='12' "
           "synchronousInputId='11'><outputColumn id='13' lineageId='13' name='n' "
           "dataType='i4'>%s</outputColumn></output></component>",
           head, properties ("Expression=[ABS](#7) * 2|FriendlyExpression=x")),
        "<component id='20' name='Lire' componentClassID='DTSAdapter.FlatFileSource.2'><connection "
        "id='21' connectionManagerID='S'/>"
        "<output id='22'><outputColumn id='7' lineageId='7' name='f0' dataType='i4' "
        "externalMetadataColumnId='23'/><externalMetadataColumn id='23' "
        "name='f0'/></output></component>",
        (scenario_write ("S.csv", "1\n-3\n"), add_file ("S", 1), ""), path ("22", "11"),
        path ("12", "2"), sink ("out", "4", "5"))));

  run (import);
  assert_rows ("out", "6\n2\n");
  g_assert_cmpstr (pst_element_get (find (import, NULL), "DefaultBufferSize"), ==, "3145728");
  g_assert_cmpstr (pst_element_get (find (import, NULL), "EngineThreads"), ==, "2");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/dtsx-transforms/derived-column", test_derived_column);
  g_test_add_func ("/dtsx-transforms/casts-follow-the-locale", test_casts_follow_the_locale);
  g_test_add_func ("/dtsx-transforms/start-time-is-cast-as-in-ssis",
                   test_start_time_is_cast_as_in_ssis);
  g_test_add_func ("/dtsx-transforms/data-conversion", test_data_conversion);
  g_test_add_func ("/dtsx-transforms/error-output-has-ssis-numbers",
                   test_error_output_has_ssis_numbers);
  g_test_add_func ("/dtsx-transforms/rows-redirected-to-nowhere-are-discarded",
                   test_rows_redirected_to_nowhere_are_discarded);
  g_test_add_func ("/dtsx-transforms/copy-map-and-audit", test_copy_map_and_audit);
  g_test_add_func ("/dtsx-transforms/conditional-split", test_conditional_split);
  g_test_add_func ("/dtsx-transforms/multicast-distributor-and-row-count",
                   test_multicast_distributor_and_row_count);
  g_test_add_func ("/dtsx-transforms/samplings", test_samplings);
  g_test_add_func ("/dtsx-transforms/sort", test_sort);
  g_test_add_func ("/dtsx-transforms/union-all", test_union_all);
  g_test_add_func ("/dtsx-transforms/merge-verifies-is-sorted", test_merge_verifies_is_sorted);
  g_test_add_func ("/dtsx-transforms/merge-join", test_merge_join);
  g_test_add_func ("/dtsx-transforms/join-after-join", test_join_after_join);
  g_test_add_func ("/dtsx-transforms/aggregate", test_aggregate);
  g_test_add_func ("/dtsx-transforms/pivot", test_pivot);
  g_test_add_func ("/dtsx-transforms/unpivot", test_unpivot);
  g_test_add_func ("/dtsx-transforms/export-and-import-column", test_export_and_import_column);
  g_test_add_func ("/dtsx-transforms/dangling-reference-fails-validation",
                   test_dangling_reference_fails_validation);
  g_test_add_func ("/dtsx-transforms/unknown-property-is-reported",
                   test_unknown_property_is_reported);
  g_test_add_func ("/dtsx-transforms/placeholder-keeps-columns", test_placeholder_keeps_columns);
  g_test_add_func ("/dtsx-transforms/loose-ends", test_loose_ends);
  g_test_add_func ("/dtsx-transforms/old-format-is-recognised-by-properties",
                   test_old_format_is_recognised_by_properties);
  return g_test_run ();
}
