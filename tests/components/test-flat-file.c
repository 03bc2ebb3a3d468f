#include "config.h"

#include <sys/stat.h>

#include "support/scenario.h"

#define COLUMNS "id:int32 name:string"
#define CLEAN "id,name\n1,a\n2,b\n"

static const char *
copy (const char *text, const char *attributes, const char *columns)
{
  scenario_write ("In.csv", text);
  return scenario_printf ("%s%s", scenario_source ("In", attributes, columns),
                          scenario_output ("In"));
}

static void
test_files_as_people_save_them (void)
{
  static const char *const files[] = {
    CLEAN,
    "id,name\r\n1,a\r\n2,b\r\n",
    "id,name\r1,a\r2,b",
    "id,name\n1,a\r\n2,b\r",
    "\uFEFFid,name\n1,a\n2,b",
    "id;name\n1;a\n2;b\n",
    "id\tname\n1\ta\n2\tb\n",
    "id|name\n1|a\n2|b\n",
    "sep=:\r\nid:name\n1:a\n2:b\n",
    "\"id\",\"name\"\n\"1\",\"a\"\n\"2\",\"b\"\n",
    " ID , Name\u00A0\n 1 ,a\n+2,b\n",
    "name,id\na,1\nb,2\n",
    "id,extra,name\n1,x,a\n2,y,b\n",
    "Orders, by id\n\nid,name\n1,a\n2,b\n",
    "id,name\n\n1,a\n,\n  \n2,b\n\n\n",
    "id, name\n1, a\n2, b\n",
    "\"name\"; \"id\"\r\n\"a\"; \"1\"\r\nb; 2\r\n",
    "id, name\n1,\"a\"\n2, b\n",
    "id,name,\n1,a,\n2,b,\n",
    "id,name,\n1,a\n2,b\n",
    "id,name\n1,a,\n2,b,\n",
  };

  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    scenario_assert_output (copy (files[i], "", COLUMNS), CLEAN);
}

static void
test_quotes (void)
{
  scenario_assert_output (
    copy ("id,name\n1,\"a\nb\"\n2,\"a \"\"nice\"\" b\"\n3,5\" nail\n4,\"\"\n5,\n\"\",\",\"\n", "",
          COLUMNS),
    "id,name\n1,\"a\nb\"\n2,\"a \"\"nice\"\" b\"\n3,\"5\"\" nail\"\n4,\"\"\n5,\n,\",\"\n");
  scenario_assert_output (copy ("id,name\n1,'a,b'\n2,\"c\n", "TextQualifier=\"'\"", COLUMNS),
                          "id,name\n1,\"a,b\"\n2,\"\"\"c\"\n");
  scenario_assert_output (copy ("id,name\n1,\"a\n", "TextQualifier=''", COLUMNS),
                          "id,name\n1,\"\"\"a\"\n");
}

static void
test_every_type_comes_back (void)
{
  const char *text =
    "a,b,c,d,e,f,g,h,i,j,k,l,m,n\n"
    "true,-128,18446744073709551615,0.1,1e+300,0.50,1.00,-1.2345,CAFE,0001-01-01,23:59:59.999,9999-"
    "12-31 23:59:59.9999999,2024-03-01 17:05:00-06:30,0a1b2c3d-1111-2222-3333-444455556666\n"
    ",1,,,,,,,,,,,,\n"
    "false,127,0,-2.5,0.001,-99.99,123456789012345678901234567890123456.78,0.0000,00,2024-02-29,00:"
    "00:00.000,2024-03-01 17:05:00,2024-03-01 "
    "17:05:00+00:00,00000000-0000-0000-0000-000000000000\n";
  const char *columns = "a:bool b:int8 c:uint64 d:float32 e:float64 f:decimal(4,2) g:decimal(38,2) "
                        "h:currency i:binary j:date k:time(3) l:timestamp m:timestamptz n:guid";

  scenario_assert_output (copy (text, "", columns), text);
}

static void
test_bad_values_are_errors (void)
{
  static const char *const cases[][2] = {
    { "date", "2025-05-55" },    { "date", "2025-200-12" }, { "date", "2023-02-29" },
    { "int8", "128" },           { "uint8", "-1" },         { "decimal(4,2)", "100.00" },
    { "decimal(4,2)", "1.005" }, { "string(3)", "abcd" },   { "float64", "12x" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    scenario_assert_failure (
      copy (scenario_printf ("id,v\n1,\n2,%s\n", cases[i][1]), "",
            scenario_printf ("id:int32 v:%s", cases[i][0])),
      scenario_printf ("In: *In.csv, line 3, column \"v\": *%s*", cases[i][1]));
}

static void
test_bad_files_name_the_cause (void)
{
  static const char *const cases[][2] = {
    { "", "*is empty*" },
    { "1,a\n2,b\n", "*no header line*ColumnNamesInFirstDataRow*" },
    { "id,nane\n1,a\n", "*line 1*no column \"name\"*did you mean \"nane\"*" },
    { "id,name,name\n1,a,b\n", "*several columns named \"name\"*" },
    { "id,name\n1,a\n2\n3,c\n", "*line 3: the record has 1 field instead of 2*" },
    { "id,name\n1,\"a\nb\"\n2,b,\n3,c\n", "*line 4: the record has 3 fields instead of 2*" },
    { "id,name\n1,\"a\n2,b\n", "*line 2: a quoted field is not closed*" },
    { "id,name\n1,caf\xE9\n", "*line 2, column \"name\": \"caf\\xE9\"*Encoding*" },
    { "\xFF\xFEi", "*UTF-16*" },
    { "PK\x03\x04", "*workbook*" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    scenario_assert_failure (copy (cases[i][0], "", COLUMNS), cases[i][1]);
  scenario_assert_failure (
    scenario_printf ("%s%s", scenario_source ("Absent", "", COLUMNS), scenario_output ("Absent")),
    "*Absent.csv cannot be read: No such file*");
  scenario_assert_failure (copy (CLEAN, "HeaderRowsToSkip='5'", COLUMNS), "*HeaderRowsToSkip");
  scenario_assert_invalid (copy (CLEAN, "Encoding=''", COLUMNS), "*not a known encoding*");
  scenario_assert_invalid (copy (CLEAN, "Delimiter='a\\n'", COLUMNS), "*no line end*");
}

static void
test_source_properties (void)
{
  scenario_assert_output (copy ("id,name\n1,caf\xE9\n", "Encoding='windows-1252'", COLUMNS),
                          "id,name\n1,café\n");
  scenario_assert_failure (copy ("id,name\n1,\x81\n", "Encoding='windows-1252'", COLUMNS),
                           "*line 2*not valid text*");
  scenario_assert_failure (copy (CLEAN, "Encoding='klingon'", COLUMNS),
                           "*\"klingon\" is not a known encoding*");
  scenario_assert_output (copy ("1;a\n2;b\n", "ColumnNamesInFirstDataRow='false'", COLUMNS), CLEAN);
  scenario_assert_output (copy ("", "ColumnNamesInFirstDataRow='false'", COLUMNS), "id,name\n");
  scenario_assert_output (
    copy ("a \"title\nx,x\n1,a\n2,b\n", "Binding='position' HeaderRowsToSkip='1'", COLUMNS), CLEAN);
  scenario_assert_output (copy ("id\037name\n1\037a\n2\037b\n", "Delimiter='\\x1F'", COLUMNS),
                          CLEAN);
  scenario_assert_output (copy ("id, name\n1, \"a, b\"\n2, \n3,  c\n", "", COLUMNS),
                          "id,name\n1,\"a, b\"\n2,\n3, c\n");
  scenario_assert_output (copy ("id, name\n1, a\n", "SkipSpaceAfterDelimiter='false'", COLUMNS),
                          "id,name\n1, a\n");
  scenario_assert_output (copy ("id,name\n1, a\n2,b\n", "SkipSpaceAfterDelimiter='true'", COLUMNS),
                          CLEAN);
  scenario_assert_output (copy ("id,name\n1, a\n", "", COLUMNS), "id,name\n1, a\n");
  scenario_assert_output (copy ("id name\n1 a\n2 b\n", "Delimiter=' '", COLUMNS), CLEAN);
  scenario_assert_output (copy ("id,name\n\n1,a\n", "SkipEmptyRows='false'", COLUMNS),
                          "id,name\n,\n1,a\n");
  scenario_assert_output (copy ("id\n\n1\n", "", "id:int32"), "id\n\n1\n");
  scenario_assert_output (copy ("id,name", "", COLUMNS), "id,name\n");
}

static void
test_only_columns_in_use_need_exist (void)
{
  const char *output = "<flat-file-destination name='Out' from='In' Path='out.csv'><column "
                       "name='id'/></flat-file-destination>";

  scenario_write ("In.csv", "id\n1\n");
  scenario_assert_failure (scenario_printf ("%s%s", scenario_source ("In", "", COLUMNS), output),
                           "*no column \"name\"*");
  scenario_assert_output (
    scenario_printf ("%s%s", scenario_source ("In", "ValidateExternalMetadata='false'", COLUMNS),
                     output),
    "id\n1\n");
}

static void
test_undeclared_columns_are_text (void)
{
  const char *flow = copy ("code;;n\n0870;x;1.50\n", "", "");

  scenario_assert_output (flow, "code,Column 2,n\n0870,x,1.50\n");
  scenario_assert_problem (scenario_validate ("", flow), PST_SEVERITY_NOTE,
                           "In: *checked when it runs*");
  scenario_assert_output (copy ("a,b,a\n1,2,3\n", "", ""), "a,b,a_2\n1,2,3\n");
}

static void
test_waiting_for_a_pipe_can_be_cancelled (void)
{
  g_assert_no_errno (mkfifo (scenario_path ("In.csv"), 0600));
  for (guint declares = 0; declares < 2; declares++)
    {
      g_autoptr (PstRun) run = pst_run_start (scenario_new_snapshot (
        "", scenario_printf ("%s%s", scenario_source ("In", "", declares ? COLUMNS : ""),
                             scenario_output ("In"))));
      g_autoptr (PstRunProgress) progress = NULL;

      g_assert_false (pst_run_wait (run, 50));
      pst_run_cancel (run);
      pst_run_wait (run, -1);
      progress = pst_run_sample (run);
      g_assert_cmpint (progress->state, ==, PST_STATE_CANCELLED);
    }
}

#define BROKEN "title\nid,name\n1,a\nx,b\n3,toolong\n4\n\n5,\"e\n6,f\n"

static void
test_dispositions (void)
{
  const char *columns = "id:int32 name:string(3)";
  const PstComponentProgress *source;

  source = scenario_get_component (
    scenario_assert_output (copy (BROKEN, "OnError='discard' OnTruncation='discard'", columns),
                            "id,name\n1,a\n6,f\n"),
    "In");
  g_assert_cmpuint (source->n_rows_in, ==, 6);
  g_assert_cmpuint (source->n_rows_discarded, ==, 4);
  g_assert_cmpuint (source->n_rows_skipped, ==, 2);

  source = scenario_get_component (
    scenario_assert_output (copy (BROKEN, "OnError='ignore' OnTruncation='ignore'", columns),
                            "id,name\n1,a\n,b\n3,too\n6,f\n"),
    "In");
  g_assert_cmpuint (source->n_rows_ignored, ==, 2);
  g_assert_cmpuint (source->n_rows_discarded, ==, 2);

  scenario_assert_failure (copy (BROKEN, "OnError='discard'", columns),
                           "*line 5, column \"name\"*OnTruncation*");
  scenario_assert_invalid (copy (BROKEN, "OnError='redirect'", columns),
                           "In: OnError is redirect, but the Error output is not connected*");
}

static void
test_redirected_rows_keep_their_text (void)
{
  const char *flow = scenario_printf (
    "%s<flat-file-destination name='Rejects' from='In/Error' Path='rejects.csv'/>",
    copy (BROKEN, "OnError='redirect' OnTruncation='redirect'", "id:int32 name:string(3)"));
  const PstRunProgress *run = scenario_assert_output (flow, "id,name\n1,a\n6,f\n");

  g_assert_true (
    g_pattern_match_simple ("Record,ErrorCode,ErrorColumn,ErrorReason,ErrorFile,ErrorLine\n"
                            "\"x,b\",-1071607676,id,*x*,*In.csv,4\n"
                            "\"3,toolong\",-1071607675,name,*toolong*,*In.csv,5\n"
                            "4,-1071607677,,*1 field*,*In.csv,6\n"
                            "\"5,\"\"e\",-1071607677,,*not closed*,*In.csv,8\n",
                            scenario_read ("rejects.csv")));
  scenario_assert_problem (run->problems, PST_SEVERITY_NOTE,
                           "In: 4 rows were redirected; the first: *line 4*");
}

static void
test_counts_add_up_in_a_large_file (void)
{
  g_autoptr (GString) text = g_string_new ("id,name\n");
  g_autoptr (GString) good = g_string_new ("id,name\n");
  static const char *const broken[] = { "1,\"open\n", "1,2,3\n", "one,a\n" };
  const PstComponentProgress *source;

  for (guint i = 0; i < 3000; i++)
    {
      const char *line =
        scenario_printf (i % 7 == 0 ? "%u,\"two\nlines, quoted\"\n" : "%u,plain\n", i);

      g_string_append (text, i % 100 == 50 ? broken[i % 3] : line);
      g_string_append (good, i % 100 == 50 ? "" : line);
    }
  source = scenario_get_component (
    scenario_assert_output (copy (text->str, "OnError='discard'", COLUMNS), good->str), "In");
  g_assert_cmpuint (source->n_rows_in, ==, 3000);
  g_assert_cmpuint (source->n_rows_discarded, ==, 30);
  g_assert_cmpuint (source->outputs[0].n_rows, ==, 2970);
}

static void
test_a_field_larger_than_many_buffers (void)
{
  g_autofree char *field = g_strnfill (3 << 20, '\n');
  const char *text = scenario_printf ("id,name\n1,a\n2,\"%s\"\n3,c\n", field);

  scenario_assert_success (
    scenario_run ("DefaultBufferSize='64 KiB' EngineThreads='3'", copy (text, "", COLUMNS)));
  g_assert_true (g_str_equal (scenario_read ("out.csv"), text));
}

static const char *
write_with (const char *attributes, const char *children)
{
  scenario_write ("In.csv", "id,name\n1,a;b\n2,\n");
  return scenario_printf (
    "%s<flat-file-destination name='Out' from='In' Path='out.csv' %s>%s</flat-file-destination>",
    scenario_source ("In", "", COLUMNS), attributes, children);
}

static void
test_escapes_formulas (void)
{
  const char *escaping =
    write_with ("EscapeFormulas='true'", "<column name='id' header='=id'/><column name='name'/>");

  scenario_write ("In.csv", "id,name\n-1,=A1\n2,-2.5\n3,-2+3\n4, @a\n5,\"a;+b,c\"\n6,a=b\n7,\n");
  scenario_assert_output (
    escaping, "'=id,name\n-1,'=A1\n2,-2.5\n3,'-2+3\n4,' @a\n5,\"a;'+b,c\"\n6,a=b\n7,\n");
  scenario_assert_invalid (write_with ("EscapeFormulas='true' Layout='by-column'", ""),
                           "*only when Layout is delimited*");
}

static void
test_destination_properties (void)
{
  scenario_assert_output (write_with ("Delimiter=';' RowDelimiter='\\r\\n'", ""),
                          "id;name\r\n1;\"a;b\"\r\n2;\r\n");
  scenario_assert_output (
    write_with ("ColumnNamesInFirstDataRow='false' QuoteAllText='true' TextQualifier='~'", ""),
    "1,~a;b~\n2,\n");
  scenario_assert_output (
    write_with ("", "<column name='name' header='Who, really'/><column name='id'/>"),
    "\"Who, really\",id\na;b,1\n,2\n");
  scenario_assert_failure (write_with ("Delimiter=';' TextQualifier=''", ""),
                           "Out: *line 2, column \"name\"*");
  scenario_assert_invalid (write_with ("", "<column name='nane'/>"),
                           "Out: *no column \"nane\"; did you mean \"name\"*");
  scenario_assert_invalid (write_with ("Delimiter=''", ""), "Out: *Delimiter*");

  scenario_write ("out.csv", "id,name\n0,z\n");
  scenario_assert_success (scenario_run ("", write_with ("Overwrite='false'", "")));
  g_assert_cmpstr (scenario_read ("out.csv"), ==, "id,name\n0,z\n1,a;b\n2,\n");
}

static void
test_decoding_loses_nothing (void)
{
  /* Half a surrogate pair in the second of three rows. */
  static const char utf16[] = "\xFF\xFEv\0\n\0a\0\n\0\0\xD8\n\0c\0\n\0";
  const char *flow = copy ("", "Encoding='UTF-16' OnError='discard'", "v");

  g_assert_true (g_file_set_contents (scenario_path ("In.csv"), utf16, sizeof utf16 - 1, NULL));
  scenario_assert_output (flow, "v\na\nc\n");
  scenario_assert_output (copy ("v\nHanoi", "Encoding='windows-1258'", "v"), "v\nHanoi\n");
}

static void
test_stray_quote_holds_no_rows (void)
{
  /* What ends the file, and how many of its rows are then good. */
  static const struct
  {
    const char *end;
    guint n_rows;
  } cases[] = { { "", 50000 }, { "3,\"c\"\n", 50001 }, { "\"", 1 }, { "\"\r\n3,c", 2 } };
  g_autofree char *padding = g_strnfill (100, 'x');
  g_autoptr (GString) text = g_string_new ("id,name\n1,\"a\n");

  for (guint i = 0; i < 50000; i++)
    g_string_append_printf (text, i % 7 == 0 ? "2,\"\"\n" : "2,%s\n", padding);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const PstRunProgress *run = scenario_run (
        "MemoryLimit='4 MiB' EngineThreads='2'",
        copy (scenario_printf ("%s%s", text->str, cases[i].end), "OnError='discard'", COLUMNS));
      gboolean is_stray = cases[i].n_rows > 2;

      g_assert_cmpuint (run->tasks[0].flow->n_rows_written, ==, cases[i].n_rows);
      g_assert_cmpuint (scenario_get_component (run, "In")->n_rows_discarded, ==, is_stray);
      if (is_stray)
        g_assert_cmpuint (run->tasks[0].flow->peak_memory_bytes, <, 4 << 20);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/flat-file/files-as-people-save-them", test_files_as_people_save_them);
  g_test_add_func ("/flat-file/quotes", test_quotes);
  g_test_add_func ("/flat-file/every-type-comes-back", test_every_type_comes_back);
  g_test_add_func ("/flat-file/bad-values-are-errors", test_bad_values_are_errors);
  g_test_add_func ("/flat-file/bad-files-name-the-cause", test_bad_files_name_the_cause);
  g_test_add_func ("/flat-file/source-properties", test_source_properties);
  g_test_add_func ("/flat-file/only-columns-in-use-need-exist",
                   test_only_columns_in_use_need_exist);
  g_test_add_func ("/flat-file/undeclared-columns-are-text", test_undeclared_columns_are_text);
  g_test_add_func ("/flat-file/waiting-for-a-pipe-can-be-cancelled",
                   test_waiting_for_a_pipe_can_be_cancelled);
  g_test_add_func ("/flat-file/dispositions", test_dispositions);
  g_test_add_func ("/flat-file/redirected-rows-keep-their-text",
                   test_redirected_rows_keep_their_text);
  g_test_add_func ("/flat-file/counts-add-up-in-a-large-file", test_counts_add_up_in_a_large_file);
  g_test_add_func ("/flat-file/a-field-larger-than-many-buffers",
                   test_a_field_larger_than_many_buffers);
  g_test_add_func ("/flat-file/destination-properties", test_destination_properties);
  g_test_add_func ("/flat-file/escapes-formulas", test_escapes_formulas);
  g_test_add_func ("/flat-file/decoding-loses-nothing", test_decoding_loses_nothing);
  g_test_add_func ("/flat-file/stray-quote-holds-no-rows", test_stray_quote_holds_no_rows);
  return g_test_run ();
}
