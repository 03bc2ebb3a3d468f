#include "config.h"

#include "support/scenario.h"

#define MONTHS                                                                                     \
  "<key column='id'/><pass column='note'/><column name='jan' source='v' PivotKeyValue='1'/>"       \
  "<column name='feb' source='v' PivotKeyValue='02'/>"

static const char *
pivot (const char *attributes, const char *children)
{
  return scenario_printf ("%s<pivot name='P' from='in' PivotKey='m' %s>%s</pivot>%s",
                          scenario_source ("in", "", "id m:int32 v:decimal(30,1) note"), attributes,
                          children, scenario_output ("P"));
}

static const char *
unpivot (const char *attributes, const char *children)
{
  return scenario_printf ("%s<unpivot name='U' from='in' %s>%s</unpivot>%s",
                          scenario_source ("in", "", "id a:int32 b:decimal(4,1) s t"), attributes,
                          children, scenario_output ("U"));
}

static void
test_sets (void)
{
  scenario_write (
    "in.csv", "id,m,v,note\nb,2,1,a note of more than 15 bytes\nb,1,2,y\n,1,3,\n,2,,z\na,2,5,w\n");
  scenario_assert_output (
    pivot ("", MONTHS "<column name='text' source='note' PivotKeyValue='2'/>"),
    "id,note,jan,feb,text\nb,a note of more than 15 bytes,2.0,1.0,a note of more than 15 "
    "bytes\n,,3.0,,z\na,w,,5.0,w\n");
  scenario_write ("in.csv", "id,m,v,note\nAb,1,1,x\naB,2,2,y\n");
  scenario_assert_output (pivot ("IgnoreCase='true'", MONTHS), "id,note,jan,feb\nAb,x,1.0,2.0\n");
  scenario_assert_output (
    pivot ("", "<column name='2' source='id'/><column name='1' source='id'/>"), "2,1\naB,Ab\n");
  scenario_write ("in.csv", "id,m,v,note\n");
  scenario_assert_output (pivot ("", MONTHS), "id,note,jan,feb\n");
}

static void
test_bad_pivot_keys (void)
{
  const char *expected = "id,note,jan,feb\na,x,1.0,\nb,z,,\n";
  const PstRunProgress *run;

  scenario_write ("in.csv", "id,m,v,note\na,1,1,x\na,7,2,y\na,1,3,y\nb,,4,z\n");
  scenario_assert_failure (
    pivot ("", MONTHS), "P: *in.csv, line 3, column \"m\": no column is for the pivot key \"7\"*");
  scenario_assert_failure (pivot ("PassThroughUnmatchedPivotKeys='true'", MONTHS),
                           "P: *line 4, column \"m\": this set has had the pivot key \"1\"*");
  run = scenario_assert_output (
    pivot ("PassThroughUnmatchedPivotKeys='true' OnError='discard'", MONTHS), expected);
  g_assert_cmpuint (scenario_get_component (run, "P")->n_rows_skipped, ==, 2);
  g_assert_cmpuint (scenario_get_component (run, "P")->n_rows_discarded, ==, 1);
  scenario_assert_output (
    scenario_printf ("%s<flat-file-destination name='Bad' from='P/Error' Path='bad.csv'/>",
                     pivot ("OnError='redirect'", MONTHS)),
    expected);
  g_assert_true (g_pattern_match_simple ("*\na,7,2.0,y,*,3\na,1,3.0,y,*,4\nb,,4.0,z,*NULL*,5\n",
                                         scenario_read ("bad.csv")));
}

static void
test_repeated_set (void)
{
  scenario_write ("in.csv", "id,m,v,note\na,1,1,\nb,1,2,\nc,1,3,\nb,2,4,\na,2,5,\nb,1,6,\n");
  scenario_assert_failure (pivot ("", MONTHS), "P: *in.csv, line 5: the set (\"b\") begins again*");
  scenario_assert_output (
    pivot ("AllowRepeatedSets='true'", MONTHS),
    "id,note,jan,feb\na,,1.0,\nb,,2.0,\nc,,3.0,\nb,,,4.0\na,,,5.0\nb,,6.0,\n");
}

static void
test_rising_sets (void)
{
  const char *flow = scenario_printf (
    "%s<pivot name='P' from='in' PivotKey='m'>" MONTHS "</pivot>%s",
    scenario_source ("in", "", "id:int32 m:int32 v:int32 note"), scenario_output ("P"));

  scenario_write ("in.csv", "id,m,v,note\n1,1,1,\n2,1,2,\n3,1,3,\n3,2,4,\n0,2,5,\n");
  scenario_assert_output (flow, "id,note,jan,feb\n1,,1,\n2,,2,\n3,,3,4\n0,,,5\n");
  scenario_write ("in.csv", "id,m,v,note\n1,1,1,\n2,1,2,\n3,1,3,\n3,2,4,\n2,2,5,\n");
  scenario_assert_failure (flow, "P: *in.csv, line 6: the set (*2*) begins again*");
}

static void
test_many_sets (void)
{
  const char *limit = "MemoryLimit='1 MiB' EngineThreads='2'";
  g_autoptr (GString) input = g_string_new ("id,m,v,note\n");
  const PstRunProgress *run;

  for (int i = 0; i < 60000; i++)
    g_string_append_printf (input, "a rather long key %06d,1,1,\n", i);
  scenario_write ("in.csv", input->str);
  run = scenario_run (limit, pivot ("", MONTHS));
  scenario_assert_success (run);
  g_assert_cmpuint (scenario_get_component (run, "P")->outputs[0].n_rows, ==, 60000);
  g_assert_cmpuint (run->tasks[0].flow->spill.n_bytes_spooled, >, 0);
  g_assert_cmpuint (run->tasks[0].flow->peak_memory_bytes, <, 4 << 20);

  run = scenario_run (
    limit, scenario_printf ("<flat-file-source name='in' Path='in.csv' IsSorted='true'><column "
                            "name='id' type='string' SortKeyPosition='1'/>"
                            "<column name='m' type='int32'/></flat-file-source>"
                            "<pivot name='P' from='in' PivotKey='m'><key column='id'/><column "
                            "name='1' source='m'/></pivot>%s",
                            scenario_output ("P")));
  scenario_assert_success (run);
  g_assert_cmpuint (run->tasks[0].flow->spill.n_bytes_spooled, ==, 0);

  scenario_write ("in.csv", g_string_append (input, "a rather long key 000005,2,1,\n")->str);
  scenario_assert_problem (scenario_run (limit, pivot ("", MONTHS))->problems, PST_SEVERITY_ERROR,
                           "P: *line 60002: the set (\"a rather long key 000005\")*");
}

static void
test_invalid (void)
{
  scenario_write ("in.csv", "id,m,v,note,a,b,s,t\n");
  scenario_assert_invalid (pivot ("", "<column name='jan' source='v'/>"),
                           "P: PivotKeyValue must be *jan*");
  scenario_assert_invalid (pivot ("", MONTHS "<pass column='id'/>"), "P: *listed twice");
  scenario_assert_invalid (pivot ("", ""), "P: it needs a column*");
  scenario_assert_invalid (unpivot ("", ""), "U: it needs a column*");
  scenario_assert_invalid (unpivot ("", "<column source='a'/><column source='s'/>"),
                           "U: \"s\" is string, but * int32*");
  scenario_assert_invalid (
    unpivot ("", "<column source='a'/><column source='b' PivotKeyValue='a'/>"),
    "U: two columns go to*");
}

static void
test_unpivot (void)
{
  const char *pairs = "<column source='b' destination='n' PivotKeyValue='2'/><column source='a' "
                      "destination='n' PivotKeyValue='1'/>"
                      "<column source='s' destination='w' PivotKeyValue='1'/><column source='t' "
                      "destination='w' PivotKeyValue='3'/>";
  const PstRunProgress *run;

  scenario_write ("in.csv", "id,a,b,s,t\nx,1,2.5,p,q\ny,,,,\nz,,,r,\n");
  scenario_assert_output (
    unpivot ("", "<column source='a'/><column source='b'/>"),
    "id,s,t,Key,Value\nx,p,q,a,1.0\nx,p,q,b,2.5\ny,,,a,\ny,,,b,\nz,r,,a,\nz,r,,b,\n");
  run = scenario_assert_output (unpivot ("SkipNulls='true' PivotKey='k'", pairs),
                                "id,k,n,w\nx,2,2.5,\nx,1,1.0,p\nx,3,,q\nz,1,,r\n");
  g_assert_cmpuint (scenario_get_component (run, "U")->n_rows_skipped, ==, 1);

  run = scenario_run ("DefaultBufferMaxRows='2'", unpivot ("", pairs));
  g_assert_cmpuint (scenario_get_component (run, "U")->outputs[0].n_rows, ==, 9);
  g_assert_cmpuint (scenario_get_component (run, "U")->outputs[0].n_buffers, >=, 5);
}

static void
test_unpivot_long_text (void)
{
  g_autofree char *text = g_strnfill (200000, 'x');
  const char *columns = "";
  const PstRunProgress *run;

  for (guint i = 0; i < 100; i++)
    columns = scenario_printf ("%s<column source='a' PivotKeyValue='%u'/>", columns, i);
  scenario_write ("in.csv", scenario_printf ("id,a,b,s,t\nx,1,2,%s,q\n", text));
  run = scenario_run ("MemoryLimit='8 MiB' EngineThreads='1'", unpivot ("", columns));
  g_assert_cmpuint (run->tasks[0].flow->n_rows_written, ==, 100);
  g_assert_cmpuint (run->tasks[0].flow->peak_memory_bytes, <, 8 << 20);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pivot/sets", test_sets);
  g_test_add_func ("/pivot/bad-pivot-keys", test_bad_pivot_keys);
  g_test_add_func ("/pivot/repeated-set", test_repeated_set);
  g_test_add_func ("/pivot/rising-sets", test_rising_sets);
  g_test_add_func ("/pivot/many-sets", test_many_sets);
  g_test_add_func ("/pivot/invalid", test_invalid);
  g_test_add_func ("/unpivot/values", test_unpivot);
  g_test_add_func ("/unpivot/long-text-stays-in-memory-limit", test_unpivot_long_text);
  return g_test_run ();
}
