#include "config.h"

#include "support/scenario.h"

#define EXTREMES                                                                                   \
  "<column name='n' operation='count' source='v'/>"                                                \
  "<column name='d' operation='count-distinct' source='v'/>"                                       \
  "<column name='min' operation='minimum' source='v'/>"                                            \
  "<column name='max' operation='maximum' source='v'/>"
#define TOTALS                                                                                     \
  "<column name='sum' operation='sum' source='v'/>"                                                \
  "<column name='avg' operation='average' source='v'/>"
#define ROWS "<column name='rows' operation='count-all'/>"

static const char *
aggregate (const char *columns, const char *attributes, const char *children)
{
  return scenario_printf ("%s<aggregate name='A' from='in' %s>%s</aggregate>%s",
                          scenario_source ("in", "SkipEmptyRows='false'", columns), attributes,
                          children, scenario_output ("A"));
}

static void
test_every_type (void)
{
  static const char *const cases[][3] = {
    { "bool", "false", "true" },
    { "int8", "-128", "127" },
    { "int16", "-5", "-4" },
    { "int32", "0", "7" },
    { "int64", "-9223372036854775808", "9223372036854775807" },
    { "uint8", "0", "255" },
    { "uint16", "1", "65535" },
    { "uint32", "1", "4294967295" },
    { "uint64", "1", "18446744073709551615" },
    { "float32", "-2.5", "-0.1" },
    { "float64", "-0.25", "0.5" },
    { "decimal(5,2)", "-1.50", "0.00" },
    { "decimal(38,1)", "-1.5", "1234567890123456789012345678901234567.8" },
    { "currency", "-1.0001", "2.5000" },
    { "string", "Z", "a text of more than fifteen bytes" },
    { "string", "\"\"", "é" },
    { "binary", "01", "0100" },
    { "date", "0001-01-01", "9999-12-31" },
    { "time", "00:00:01", "23:59:59.5" },
    { "timestamp", "1999-12-31 23:59:59", "2000-01-01 00:00:00" },
    { "timestamptz", "2024-01-01 12:00:00+05:00", "2024-01-01 08:00:00-01:00" },
    { "guid", "00000000-0000-0000-0000-000000000001", "90000000-0000-0000-0000-000000000000" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *columns = scenario_printf ("k v:%s", cases[i][0]);
      const char *low = cases[i][1], *high = cases[i][2];

      scenario_write ("in.csv",
                      scenario_printf ("k,v\nb,%s\na,\nb,\nb,%s\nb,%s\n", high, low, high));
      scenario_assert_output (
        aggregate (columns, "", "<key column='k'/>" ROWS EXTREMES),
        scenario_printf ("k,rows,n,d,min,max\nb,4,3,2,%s,%s\na,1,0,0,,\n", low, high));
      scenario_assert_output (aggregate (columns, "", "<key column='v'/>" ROWS),
                              scenario_printf ("v,rows\n%s,2\n,2\n%s,1\n", high, low));
    }
}

static void
test_totals (void)
{
  static const char *const cases[][3] = {
    { "int8", "127\n127\n126\n1", "381,95.25" },
    { "int64", "9223372036854775807\n9\n-9223372036854775807", "9,3" },
    { "uint64", "9223372036854775808\n0", "9223372036854775808,4611686018427388000" },
    { "decimal(5,2)", "-1.00\n-1.00\n0.00", "-2.00,-0.666667" },
    { "currency", "1.0001\n2", "3.0001,1.500050" },
    { "float32", "0.5\n0.25", "0.75,0.375" },
    { "float64", "1e20\n1\n-1e20\n1", "2,0.5" },
    { "float64", "0.1\n0.1\n0.1\n0.1\n0.1\n0.1\n0.1\n0.1\n0.1\n0.1", "1,0.1" },
    { "float64", "1.7e308\n1.7e308\n-1.7e308\n-1.7e308", "0,0" },
    { "decimal(38,0)", "9e37\n9e37\n9e37\n-9e37\n-9e37\n-9e37\n7", "7,1.000000" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      scenario_write ("in.csv", scenario_printf ("v\n%s\n", cases[i][1]));
      scenario_assert_output (aggregate (scenario_printf ("v:%s", cases[i][0]), "", TOTALS),
                              scenario_printf ("sum,avg\n%s\n", cases[i][2]));
    }
}

static void
test_overflow (void)
{
  static const char *const cases[][2] = {
    { "int64", "9223372036854775807" },
    { "uint64", "18446744073709551615" },
    { "float64", "1.7e308" },
    { "decimal(38,0)", "90000000000000000000000000000000000000" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *large = cases[i][1];

      scenario_write ("in.csv", scenario_printf ("k,v\na,1\nb,%s\nb,%s\nb,%s\nb,%s\n", large, large,
                                                 large, large));
      scenario_assert_failure (
        aggregate (scenario_printf ("k v:%s", cases[i][0]), "",
                   "<key column='k'/><column name='s' operation='sum' source='v'/>"),
        "A: column \"s\": in the group (\"b\"), the total is too large for *");
    }
}

static void
test_no_rows (void)
{
  scenario_write ("in.csv", "k,v\n");
  scenario_assert_output (aggregate ("k v:int32", "", ROWS EXTREMES TOTALS),
                          "rows,n,d,min,max,sum,avg\n0,0,0,,,,\n");
  scenario_assert_output (aggregate ("k v:int32", "", "<key column='k'/>" ROWS), "k,rows\n");
}

static void
test_null_keys (void)
{
  scenario_write ("in.csv", "k,v\n,0\n\"\",0\n,\n\"\",\n,0\n,\n");
  scenario_assert_output (
    aggregate ("k v:int32", "", "<key column='k'/><key column='v' name='w'/>" ROWS EXTREMES),
    "k,w,rows,n,d,min,max\n,0,2,2,1,0,0\n\"\",0,1,1,1,0,0\n,,2,0,0,,\n\"\",,1,0,0,,\n");
}

static void
test_comparison (void)
{
  scenario_write ("in.csv", "k,v\nAbc,b\nabc ,A\nABC,a\nx,é\nabc,B\nX,f\n");
  scenario_assert_output (
    aggregate ("k v", "IgnoreCase='true' IgnorePadding='true'", "<key column='k'/>" EXTREMES),
    "k,n,d,min,max\nAbc,4,2,A,b\nx,2,2,f,é\n");
  scenario_assert_output (aggregate ("k v", "",
                                     "<key column='k' IgnoreCase='true'/><column name='m' "
                                     "operation='minimum' source='v' Collation='fr'/>"),
                          "k,m\nAbc,a\nabc ,A\nx,é\n");
  scenario_write ("in.csv", "v\n2024-01-01 12:00:00+01:00\n2024-01-01 11:00:00+00:00\n");
  scenario_assert_output (aggregate ("v:timestamptz", "", "<key column='v'/>" EXTREMES),
                          "v,n,d,min,max\n2024-01-01 12:00:00+01:00,2,1,2024-01-01 "
                          "12:00:00+01:00,2024-01-01 12:00:00+01:00\n");
}

static void
test_several_aggregations (void)
{
  const char *flow =
    aggregate ("k v:int32 bad:int32", "",
               "<aggregation name='By k'><key column='k'/>" TOTALS "</aggregation>"
               "<aggregation name='Unused'><key column='bad'/>" ROWS "</aggregation>" ROWS);
  const PstRunProgress *run;

  scenario_write ("in.csv", "k,v,bad\nb,1,x\na,5,x\nb,2,x\n");
  run = scenario_assert_output (
    scenario_printf ("%s<flat-file-destination name='K' from='A/By k' Path='k.csv'/>", flow),
    "rows\n3\n");
  g_assert_cmpstr (scenario_read ("k.csv"), ==, "k,sum,avg\nb,3,1.5\na,5,5\n");
  g_assert_cmpuint (scenario_get_component (run, "A")->outputs[1].n_rows, ==, 0);
}

static void
test_invalid (void)
{
  scenario_write ("in.csv", "v\n");
  scenario_assert_invalid (aggregate ("v", "", TOTALS),
                           "A: sum needs numbers, but \"v\" is string");
  scenario_assert_invalid (aggregate ("v", "", ""), "A: it needs a key*");
  scenario_assert_invalid (aggregate ("v", "", "<aggregation name='X'>" ROWS "</aggregation>"),
                           "A: it needs a key*");
  scenario_assert_invalid (aggregate ("v", "", "<column name='c' operation='count'/>"),
                           "A: count needs a source*");
  scenario_assert_invalid (
    aggregate ("v", "", "<aggregation name='X'><key column='w'/></aggregation>" ROWS),
    "A: *\"w\"*");
}

static gsize
measure_peak (const char *flow_attributes, const char *hint)
{
  const PstRunProgress *run = scenario_run (
    flow_attributes,
    aggregate ("k v", hint,
               "<key column='k'/><column name='d' operation='count-distinct' source='v'/>"));

  scenario_assert_success (run);
  g_assert_cmpstr (scenario_read ("out.csv"), ==, "k,d\na,2\n");
  return run->tasks[0].flow->peak_memory_bytes;
}

static void
test_size_hints (void)
{
  static const char *const hints[] = { "Keys='500000'", "KeysScale='low'",
                                       "CountDistinctKeys='500000'", "CountDistinctScale='low'" };
  const gsize least = (gsize) 500000 * 32;

  scenario_write ("in.csv", "k,v\na,1\na,2\n");
  g_assert_cmpuint (measure_peak ("", ""), <, least);
  g_assert_cmpuint (measure_peak ("", "Keys='10' KeysScale='high'"), <, least);
  for (gsize i = 0; i < G_N_ELEMENTS (hints); i++)
    g_assert_cmpuint (measure_peak ("MemoryLimit='1 GiB'", hints[i]), >, least);
  g_assert_cmpuint (
    measure_peak ("MemoryLimit='8 MiB'", "KeysScale='high' CountDistinctScale='medium'"), <,
    8 << 20);
}

static void
assert_spills (const char *flow, const char *expected, gsize most_bytes)
{
  static const char *const limits[] = {
    "EngineThreads='4'", "EngineThreads='1' MemoryLimit='1 MiB'",
    "EngineThreads='3' MemoryLimit='2 MiB' DefaultBufferMaxRows='100'"
  };

  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    {
      const PstRunProgress *run = scenario_run (limits[i], flow);

      scenario_assert_success (run);
      g_assert_true (g_str_equal (scenario_read ("out.csv"), expected));
      g_assert_cmpint (run->tasks[0].flow->spill.n_bytes_spooled > 0, ==, i > 0);
      if (i > 0)
        g_assert_cmpuint (run->tasks[0].flow->peak_memory_bytes, <, most_bytes);
    }
}

static void
test_spill_groups (void)
{
  const int n_groups = 10000;
  g_autoptr (GString) input = g_string_new ("k,v,t\n");
  g_autoptr (GString) expected = g_string_new ("k,sum,avg,d,top\n");

  for (int round = 0; round < 3; round++)
    for (int i = 0; i < n_groups; i++)
      g_string_append_printf (input, "%s %0*d,%d,%s with some more words %d\n",
                              round ? "KEY" : "Key", i % 20, i * 7919 % n_groups,
                              round == 1 ? 4 * i : i, round == 2 ? "TEXT" : "text", round > 0);
  for (int i = 0; i < n_groups; i++)
    g_string_append_printf (expected, "Key %0*d,%d,%d,%d,text with some more words 1\n", i % 20,
                            i * 7919 % n_groups, 6 * i, 2 * i, i > 0 ? 2 : 1);
  scenario_write ("in.csv", input->str);
  assert_spills (aggregate ("k v:float64 t", "IgnoreCase='true'",
                            "<key column='k'/>" TOTALS
                            "<column name='d' operation='count-distinct' source='v'/><column "
                            "name='top' operation='maximum' source='t'/>"),
                 expected->str, 6 << 20);
}

static void
test_spill_one_group (void)
{
  g_autoptr (GString) input = g_string_new ("k,v\n");

  for (int i = 0; i < 300000; i++)
    g_string_append_printf (input, "a,%d\n", i % 250000);
  scenario_write ("in.csv", input->str);
  assert_spills (aggregate ("k v:int32", "", "<key column='k'/>" EXTREMES),
                 "k,n,d,min,max\na,300000,250000,0,249999\n", 5 << 20);
}

static void
test_spill_large_values (void)
{
  g_autofree char *filler = g_strnfill (40000, 'x');
  g_autoptr (GString) input = g_string_new ("k,v\n");
  g_autoptr (GString) expected = g_string_new ("k,n,d,min,max\n");

  for (int i = 0; i < 60; i++)
    g_string_append_printf (input, "%s%d,%s%d\n", filler, i % 30, filler, i / 30);
  for (int i = 0; i < 30; i++)
    g_string_append_printf (expected, "%s%d,2,2,%s0,%s1\n", filler, i, filler, filler);
  scenario_write ("in.csv", input->str);
  assert_spills (aggregate ("k v", "", "<key column='k'/>" EXTREMES), expected->str, 8 << 20);
}

/* Group i has i % 5 + 1 rows, but for one that outlasts several buffers. */
static void
append_rising_groups (GString *input, GString *expected, int n_groups)
{
  for (int i = 0; i < n_groups; i++)
    {
      int n_rows = i == 100 ? 9000 : i % 5 + 1;

      for (int row = 0; row < n_rows; row++)
        g_string_append_printf (input, "%d,%d,text that is not short %05d\n", i - 50, row + 1, row);
      g_string_append_printf (expected, "%d,%d,text that is not short %05d\n", i - 50,
                              n_rows * (n_rows + 1) / 2, n_rows - 1);
    }
}

static void
test_rising_keys (void)
{
  static const char *const endings[][2] = { { "", "" },
                                            { "-60,7,a\n,1,b\n", "-60,7,a\n,1,b\n" },
                                            { "3,0,a\n3949,0,a\n", "" } };
  const char *flow = aggregate ("k:int64 v:int32 t", "",
                                "<key column='k'/><column name='sum' operation='sum' source='v'/>"
                                "<column name='top' operation='maximum' source='t'/>");

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    {
      g_autoptr (GString) input = g_string_new ("k,v,t\n");
      g_autoptr (GString) expected = g_string_new ("k,sum,top\n");

      append_rising_groups (input, expected, 4000);
      scenario_write ("in.csv", g_string_append (input, endings[i][0])->str);
      scenario_assert_output (flow, g_string_append (expected, endings[i][1])->str);
    }
}

/* Each buffer is in order, and so may be all that one thread sees. */
static void
test_keys_that_rise_again (void)
{
  scenario_write ("in.csv", "k\n1\n2\n3\n2\n3\n4\n4\n4\n4\n4\n5\n6\n");
  scenario_assert_output (aggregate ("k:int8", "", "<key column='k'/>" ROWS),
                          "k,rows\n1,1\n2,2\n3,2\n4,5\n5,1\n6,1\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/aggregate/every-type", test_every_type);
  g_test_add_func ("/aggregate/totals", test_totals);
  g_test_add_func ("/aggregate/overflow", test_overflow);
  g_test_add_func ("/aggregate/no-rows", test_no_rows);
  g_test_add_func ("/aggregate/null-keys", test_null_keys);
  g_test_add_func ("/aggregate/comparison", test_comparison);
  g_test_add_func ("/aggregate/several-aggregations", test_several_aggregations);
  g_test_add_func ("/aggregate/invalid", test_invalid);
  g_test_add_func ("/aggregate/size-hints", test_size_hints);
  g_test_add_func ("/aggregate/rising-keys", test_rising_keys);
  g_test_add_func ("/aggregate/keys-that-rise-again", test_keys_that_rise_again);
  g_test_add_func ("/aggregate/spill-groups", test_spill_groups);
  g_test_add_func ("/aggregate/spill-one-group", test_spill_one_group);
  g_test_add_func ("/aggregate/spill-large-values", test_spill_large_values);
  return g_test_run ();
}
