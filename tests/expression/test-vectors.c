/* Every operator, function and conversion over every type must give a vector the values and faults
 * that it gives each row alone. The slots of NULL rows hold rubbish, and one bad row sends a whole
 * vector down the general path while the rows alone mostly take the quick one. */

#include "config.h"

#include "expression/pst-functions.h"
#include "table.h"

#define N_ROWS 37

static const struct
{
  const char *name;
  const char *type;
  const char *values;
} columns[] = {
  { "b", "bool", "true|false|NULL" },
  { "i", "int32", "0|1|2|3|-7|NULL" },
  { "j", "int8", "-128|127|5|-1" },
  { "l", "int64", "9223372036854775807|-9223372036854775808|3000000000|-1|2|NULL" },
  { "u", "uint64", "18446744073709551615|3|0|NULL" },
  { "f", "float32", "0.1|-2.5|3e38|NULL" },
  { "r", "float64", "0|0.29|-2.5|1e308|1e-300|42000.5|NULL" },
  { "d", "decimal(12,2)", "0|9999999999.99|-2.50|0.35|NULL" },
  { "w", "decimal(38,6)", "1.5|-0.000001|99999999999999999999999999999999.999999|7|NULL" },
  { "c", "currency", "1.5|-922337203685477.5808|0.0001|NULL" },
  { "s", "string", "|a|a;b; c |é😀;ß|12|-1.50|2024-02-29|0123456789abcdef;0123456789abcdef;x|NULL" },
  { "y", "binary", "00|01020304|000102030405060708090a0b0c0d0e0f|NULL" },
  { "e", "date", "0001-01-01|2024-02-29|9999-12-31|NULL" },
  { "h", "time", "00:00:00|23:59:59.9999999|NULL" },
  { "t", "timestamp", "2024-01-31 23:59:59.999|1970-01-01 00:00:00|NULL" },
  { "z", "timestamptz", "2024-01-01 00:30:00+01:00|2023-12-31 23:30:00Z|NULL" },
  { "g", "guid", "ffffffff-8b86-d011-b42d-00c04fc964ff|NULL" },
};

static void
spoil_null_slots (PstVector *vector, GRand *random)
{
  for (gsize row = 0; row < N_ROWS; row++)
    if (!pst_vector_is_null (vector, row))
      continue;
    else if (vector->storage == PST_STORAGE_TEXT)
      vector->texts[row].size = 3;
    else if (vector->storage == PST_STORAGE_WIDE)
      vector->wides[row] = (PstInt128) ((PstUint128) g_rand_int (random) << 96);
    else if (vector->storage == PST_STORAGE_REAL)
      vector->reals[row] = -1e300;
    else
      vector->integers[row] = (gint64) ((guint64) g_rand_int (random) * 0x100000001);
}

static void
fill_table (Table *table)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
    {
      g_auto (GStrv) choices = g_strsplit (columns[i].values, "|", -1);
      char *values[N_ROWS + 1] = { NULL };

      for (gsize row = 0; row < N_ROWS; row++)
        values[row] = choices[g_rand_int_range (random, 0, (int) g_strv_length (choices))];
      spoil_null_slots (table_add (table, columns[i].name, columns[i].type, values), random);
    }
}

static void
compare_with_rows (const Table *table, const PstExpression *expression, const char *label)
{
  g_autofree char *together = evaluate_and_describe (expression, table->vectors, N_ROWS);
  g_autoptr (GString) alone = g_string_new (NULL);

  for (gsize row = 0; row < N_ROWS; row++)
    {
      PstVector vectors[MAX_COLUMNS];
      g_autofree char *one = NULL;

      for (guint i = 0; i < table->n_columns; i++)
        vectors[i] = pst_vector_slice (&table->vectors[i], row);
      one = evaluate_and_describe (expression, vectors, 1);
      g_string_append_printf (alone, "%s%s", row > 0 ? "|" : "", one);
    }
  if (!g_str_equal (together, alone->str))
    g_test_message ("%s", label);
  g_assert_cmpstr (together, ==, alone->str);
}

/* Tries every operand in place of each $. Returns how many of the results compiled. */
static guint
check_pattern (Table *table, const char *pattern, const char *const *operands)
{
  const char *hole = strchr (pattern, '$');
  g_autoptr (PstExpression) expression = NULL;
  guint n_compiled = 0;

  for (guint i = 0; hole != NULL && operands[i] != NULL; i++)
    {
      g_autofree char *text =
        g_strdup_printf ("%.*s%s%s", (int) (hole - pattern), pattern, operands[i], hole + 1);

      n_compiled += check_pattern (table, text, operands);
    }
  if (hole == NULL)
    expression = pst_expression_compile (pattern, &(PstNames){ table_find, table }, NULL);
  if (expression == NULL)
    return n_compiled;
  compare_with_rows (table, expression, pattern);
  return 1;
}

static void
check_patterns (const char *patterns, const char *operands)
{
  g_auto (Table) table = { 0 };
  g_auto (GStrv) each = g_strsplit (patterns, "#", -1);
  g_auto (GStrv) fillings = g_strsplit (operands, " ", -1);

  fill_table (&table);
  for (char **pattern = each; *pattern != NULL; pattern++)
    g_assert_cmpuint (check_pattern (&table, *pattern, (const char *const *) fillings), >, 0);
}

#define EVERYTHING "b i j l u f r d w c s y e h t z g 2 0.5 \"a\""

static void
test_operators (void)
{
  check_patterns ("$ + $#$ - $#$ * $#$ / $#$ % $#$ & $#$ ^ $#$ | $#$ == $#$ != $#$ < $#$ >= $#"
                  "$ > $#$ <= $#-$#~$#!$#b ? $ : $#i > 0 ? $ : i < 0 ? $ : NULL(DT_I4)",
                  EVERYTHING);
}

static void
test_logic (void)
{
  check_patterns ("$ && $#$ || $#$ && ($ || $)#$ ? $ : $#$ ? 6 / i : $ ? j * j : 1",
                  "b !b i>1 6/i>2 ISNULL(s) TRUE NULL(DT_BOOL)");
}

/* The first case takes no row, so the others are tested on all rows while they are cheap. */
static void
test_long_choices (void)
{
  check_patterns ("j == 9 ? $ : j == 5 ? $ : i == 1 ? NULL(DT_I4) : b ? 6 / i : j < 0 ? d : 7#"
                  "j == 9 ? 0 : j == 8 ? 1 : $ == 2 ? 2 : 6 / i > 2 ? 3 : j == 5 ? $ : 5#"
                  "b ? (j == 9 ? s : j == 5 ? \"x\" : $ == 1 ? s + s : j < 0 ? \"y\" : s) : s",
                  "i l d w 6/i");
}

static void
test_functions (void)
{
  const PstFunctionInfo *info;

  for (guint i = 0; (info = pst_function_info_get (i)) != NULL; i++)
    {
      g_auto (GStrv) parameters = g_strsplit (info->parameters, ",", -1);
      guint count = g_strv_length (parameters);
      g_autofree char *pattern = NULL;

      if (count == 0 || g_str_equal (info->name, "NULL") || g_str_equal (parameters[0], "part"))
        continue;
      pattern = g_strdup_printf ("%s(%.*s)", info->name, (int) (2 * count - 1), "$,$,$");
      check_patterns (pattern, count < 3 ? EVERYTHING : "s i l 2 \";\" \"abc\"");
    }
  check_patterns ("DATEPART($,$)#DATEADD($,$,$)#DATEDIFF($,$,$)",
                  "\"yy\" \"q\" \"wk\" \"y\" \"ms\" i l e t z");
}

static void
test_casts (void)
{
  check_patterns ("(DT_BOOL)$#(DT_I2)$#(DT_I8)$#(DT_UI8)$#(DT_R4)$#(DT_R8)$#(DT_CY)$#"
                  "(DT_NUMERIC,9,1)$#(DT_NUMERIC,38,25)$#(DT_WSTR,9)$#(DT_STR,50,1252)$#"
                  "(DT_NTEXT)$#(DT_IMAGE)$#(DT_BYTES,4)$#(DT_GUID)$#(DT_DBDATE)$#(DT_DBTIME)$#"
                  "(DT_DBTIME2,2)$#(DT_WSTR,30)(DT_DATE)$#(DT_R8)(DT_DATE)$#(DT_I8)(DT_FILETIME)$",
                  EVERYTHING);
}

static void
test_conversions (void)
{
  g_auto (Table) table = { 0 };

  fill_table (&table);
  for (guint from = 0; from < table.n_columns; from++)
    for (guint to = 0; to < table.n_columns; to++)
      {
        g_autoptr (PstExpression) expression = pst_expression_new_column (from, &table.types[from]);

        if (!pst_expression_convert (expression, &table.types[to], NULL))
          continue;
        g_assert_true (pst_type_equal (pst_expression_get_type (expression), &table.types[to]));
        compare_with_rows (&table, expression, columns[to].type);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/expression/vectors/operators", test_operators);
  g_test_add_func ("/expression/vectors/logic", test_logic);
  g_test_add_func ("/expression/vectors/long-choices", test_long_choices);
  g_test_add_func ("/expression/vectors/functions", test_functions);
  g_test_add_func ("/expression/vectors/casts", test_casts);
  g_test_add_func ("/expression/vectors/conversions", test_conversions);
  return g_test_run ();
}
