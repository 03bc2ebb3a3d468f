#include "config.h"

#include <math.h>
#include <stdlib.h>

#include "data/pst-format-quick.h"
#include "data/pst-parse-quick.h"
#include "data/pst-parse.h"

#define N_RANDOM 200000

typedef struct
{
  const char *type;
  const char *text;
  const char *written; /* NULL when the row holds no value */
  PstFaultKind fault;
  const char *explanation;
} Case;

#define CUT PST_FAULT_TRUNCATION
#define BAD NULL, PST_FAULT_CONVERSION
#define OVER NULL, PST_FAULT_OVERFLOW
#define NINES "99999999999999999999999999999999999999"
#define GUID "6f9619ff-8b86-d011-b42d-00c04fc964ff"

static const Case cases[] = {
  { "bool", " YES ", "true" },
  { "bool", "0", "false" },
  { "bool", "2", BAD, "true or false" },
  { "int8", "-128", "-128" },
  { "int8", "128", OVER, "-128 to 127" },
  { "uint8", "-1", OVER, "0 to 255" },
  { "int32", " +12.0 ", "12" },
  { "int32", "1.5e3", "1500" },
  { "int32", "0e99999999999999999999", "0" },
  { "int32", "1e99999999999999999999", OVER },
  { "int32", "-1.5", "-1", CUT, "fraction" },
  { "int32", "", BAD, "blank" },
  { "int32", "+", BAD },
  { "int32", ".", BAD },
  { "int32", "1e", BAD },
  { "int32", "+-1", BAD },
  { "int32", "0x10", BAD },
  { "int32", "NULL", BAD, "stand for NULL" },
  { "int32", "1,234,567", BAD, "thousands marks" },
  { "int32", "1,234", BAD, "may be a thousands mark or" },
  { "int64", "-9223372036854775808", "-9223372036854775808" },
  { "int64", "9223372036854775808", OVER },
  { "uint64", "18446744073709551615", "18446744073709551615" },
  { "uint64", "18446744073709551616", OVER },
  { "decimal(5,2)", ".5", "0.50" },
  { "decimal(5,2)", "-0.00", "0.00" },
  { "decimal(5,2)", "1.2300000", "1.23" },
  { "decimal(5,2)", "1.239", "1.23", CUT, "scale" },
  { "decimal(5,2)", "1e-9", "0.00", CUT },
  { "decimal(5,2)", "1000", OVER, "-999.99 to 999.99" },
  { "decimal(5,2)", "12,5", BAD, "a decimal comma;" },
  { "decimal(5,2)", "€3.50", BAD, "currency" },
  { "decimal(5,2)", "(3.50)", BAD, "minus sign" },
  { "decimal(5,2)", "1.2.3", BAD },
  { "decimal(38,0)", "-" NINES, "-" NINES },
  { "decimal(38,0)", "1" NINES, OVER },
  { "decimal(38,38)", "0." NINES, "0." NINES },
  { "decimal(38,38)", "1e-38", "0.00000000000000000000000000000000000001" },
  { "decimal(38,30)", "1e-10", "0.000000000100000000000000000000" },
  { "currency", "-922337203685477.5808", "-922337203685477.5808" },
  { "float64", "1.0", "1" },
  { "float64", "-0.0", "-0" },
  { "float64", "1E20", "100000000000000000000" },
  { "float64", "1e21", "1e+21" },
  { "float64", "0.000001", "0.000001" },
  { "float64", "1.5e-7", "1.5e-7" },
  { "float64", "4.9e-324", "5e-324" },
  { "float64", "1e-400", "0", CUT },
  { "float64", "1e400", OVER },
  { "float64", "-0.001e312", OVER },
  { "float64", "-1000e-330", "-0", CUT },
  { "float64", "0e999999999999999999999", "0" },
  { "float64", "+2.5E+30", "2.5e+30" },
  { "float64", "\u22122.5e\u221230", "-2.5e-30" },
  { "float64", "1e", BAD },
  { "float64", "0x10", BAD },
  { "float64", "-infinity", BAD },
  { "float32", "1e-45", "1e-45" },
  { "float32", "1e-46", "0", CUT },
  { "float64", "5.6843418860808015e-14", "5.684341886080802e-14" },
  { "float64", "9007199254740993", "9007199254740992" },
  { "float64", "9007199254740993.001", "9007199254740994" },
  { "float64", "NaN", BAD, "NaN and infinity" },
  { "float32", "0.1", "0.1" },
  { "float32", "1e39", OVER },
  { "float32", "1.000000059604644776", "1.0000001" },
  { "string(3)", " a😀", " a", CUT, "too long" },
  { "string(3)", "äöü", "äöü" },
  { "binary", "0x00ff", "00FF" },
  { "binary(1)", "0102", "01", CUT },
  { "binary", "123", BAD },
  { "binary", "09afAF", "09AFAF" },
  { "binary", "0:", BAD },
  { "binary", "é", BAD },
  { "date", "2024/3/1", "2024-03-01" },
  { "date", "20240229", "2024-02-29" },
  { "date", "2024.03.01 00:00:00.000", "2024-03-01" },
  { "date", "2024-03-01 10:00", "2024-03-01", CUT, "time of day" },
  { "date", "2025-05-55", BAD, "no such date" },
  { "date", "2025-200-12", BAD, "no such date" },
  { "date", "2023-02-29", BAD, "no such date" },
  { "date", "0000-01-01", BAD },
  { "date", "2024-03/01", BAD },
  { "date", "01/03/2024", BAD, "never guessed" },
  { "time", "7:05", "07:05:00" },
  { "time", "12:30 am", "00:30:00" },
  { "time", "24:00:00", BAD, "no such time" },
  { "time(3)", "01:02:03.5", "01:02:03.500" },
  { "time", "01:02:03.50", "01:02:03.5" },
  { "time(0)", "01:02:03.5", "01:02:03", CUT },
  { "time", "01:02:03.123456789", "01:02:03.1234567", CUT, "second" },
  { "timestamp", "2024-03-01T17:05Z", "2024-03-01 17:05:00" },
  { "timestamp", "2024-03-01", "2024-03-01 00:00:00" },
  { "timestamp", "2024-03-01 17:05:00+01", "2024-03-01 17:05:00", CUT, "timestamptz" },
  { "timestamp", "9999-12-31 23:59:59.9999999", "9999-12-31 23:59:59.9999999" },
  { "timestamptz", "2024-03-01T00:05:00.25 -0530", "2024-03-01 00:05:00.25-05:30" },
  { "timestamptz", "2024-03-01 17:05:00+15:00", BAD },
  { "timestamptz", "0001-01-01 00:00+01", OVER },
  { "guid", "{6F9619FF-8B86-D011-B42D-00C04FC964FF}", GUID },
  { "guid", "6f9619ff8b86d011b42d00c04fc964ff", GUID },
  { "guid", "{" GUID, BAD },
  { "guid", "6f9619ff-8b86-d011-b42d-00c04fc964fg", BAD },
  { "guid", "6f9619ff-8b86-d011-b42d000c04fc964ff", BAD },
};

/* Valid until the next call. The digits around it show when a reader strays. */
static PstText
pad (const char *text)
{
  static char buffer[4 * PST_PADDING];
  PstText padded = { buffer + PST_PADDING, strlen (text) };

  memset (buffer, '7', sizeof buffer);
  memcpy (buffer + PST_PADDING, text, padded.size);
  return padded;
}

static guint64
random_bits (GRand *random)
{
  guint64 high = g_rand_int (random);

  return high << 32 | g_rand_int (random);
}

static void
test_spellings (void)
{
  for (const Case *item = cases; item < cases + G_N_ELEMENTS (cases); item++)
    {
      g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
      g_autofree char *written = NULL;
      g_autofree char *explanation = NULL;
      PstValue value = { 0 };

      g_test_message ("%s %s", item->type, item->text);
      g_assert_true (pst_type_parse (item->type, &value.type, NULL));
      g_assert_cmpint (pst_parse (&value.type, pad (item->text), &arena, &value.datum), ==,
                       item->fault);
      value.is_null = item->written == NULL;
      written = pst_value_to_string (&value);
      g_assert_cmpstr (written, ==, item->written);
      if (item->explanation == NULL)
        continue;
      explanation = pst_parse_explain (&value.type, pad (item->text), item->fault);
      g_assert_nonnull (strstr (explanation, item->explanation));
    }
}

static void
test_every_day (void)
{
  GDate date;

  g_date_clear (&date, 1);
  for (gint64 days = 0; days <= PST_LAST_DAY; days++)
    {
      char text[PST_FORMAT_MAX_SIZE];
      int year, month, day;
      gint64 read = 0;

      g_date_set_julian (&date, (guint32) days + 1);
      pst_civil_from_days (days, &year, &month, &day);
      g_assert_cmpint (year, ==, g_date_get_year (&date));
      g_assert_cmpint (month, ==, g_date_get_month (&date));
      g_assert_cmpint (day, ==, g_date_get_day (&date));
      g_assert_cmpint (pst_days_in_month (year, month), ==, g_date_get_days_in_month (month, year));
      *pst_format_date_quick (days, text) = '\0';
      g_assert_true (pst_parse_date_quick (pad (text), &read));
      g_assert_cmpint (read, ==, days);
    }
}

static void
test_integers_and_decimals (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < N_RANDOM; i++)
    {
      gint64 value = (gint64) random_bits (random) >> i % 64, read = 0;
      guint scale = i / 64 % 19;
      gint64 unit = (gint64) pst_power_of_ten (scale);
      char text[PST_FORMAT_MAX_SIZE], expected[PST_FORMAT_MAX_SIZE];

      g_snprintf (expected, sizeof expected, "%" G_GINT64_FORMAT, value);
      *pst_format_integer_quick (value, text) = '\0';
      g_assert_cmpstr (text, ==, expected);
      g_assert_true (pst_parse_integer_quick (pad (text), &read));
      g_assert_cmpint (read, ==, value);

      g_snprintf (expected, sizeof expected, "%s%" G_GINT64_FORMAT "%s%.*" G_GINT64_FORMAT,
                  value < 0 ? "-" : "", ABS (value / unit), scale > 0 ? "." : "", (int) scale,
                  ABS (value % unit));
      *pst_format_decimal_quick (value, scale, text) = '\0';
      g_assert_cmpstr (text, ==, expected);
      g_assert_true (pst_parse_decimal_quick (pad (text), scale, &read));
      g_assert_cmpint (read, ==, value);
    }
}

static int
count_significant_digits (const char *text)
{
  int count = 0, zeros = 0;

  for (text += strspn (text, "-0."); *text != '\0' && *text != 'e'; text++)
    if (*text == '0')
      zeros++;
    else if (*text != '.')
      {
        count += zeros + 1;
        zeros = 0;
      }
  return count;
}

static double
read_by_library (const PstType *type, const char *text)
{
  return type->kind == PST_TYPE_FLOAT32 ? strtof (text, NULL) : strtod (text, NULL);
}

static void
check_float_reading (const PstType *type, const char *text)
{
  PstDatum datum;

  g_assert_cmpint (pst_parse (type, pad (text), NULL, &datum), ==, PST_FAULT_NONE);
  g_assert_cmpfloat (datum.real, ==, read_by_library (type, text));
}

static void
check_float (PstTypeKind kind, double value)
{
  PstType type = pst_type_of (kind);
  char text[PST_FORMAT_MAX_SIZE], other[PST_FORMAT_MAX_SIZE];
  int n_digits;

  if (value == 0 || isinf (value))
    return;
  *pst_format (&type, (PstDatum){ .real = value }, text) = '\0';
  g_assert_cmpfloat (read_by_library (&type, text), ==, value);
  check_float_reading (&type, text);
  n_digits = count_significant_digits (text);
  g_snprintf (other, sizeof other, "%.*e", n_digits - 1, value);
  if (read_by_library (&type, other) == value)
    g_assert_cmpfloat (strtold (other, NULL), ==, strtold (text, NULL));
  g_snprintf (other, sizeof other, "%.*e", n_digits - 2, value);
  g_assert_true (n_digits == 1 || read_by_library (&type, other) != value);
  g_snprintf (other, sizeof other, "%.19g", value);
  check_float_reading (&type, other);
}

static void
test_quick_bools (void)
{
  static const char *const refused[] = { "",     "2",     "10",   "tru", "truer",
                                         "fals", "falsy", "\x10", "\x11" };
  static const char *const taken[] = { "0", "1", "false", "true", "FALSE", "True" };
  gint64 value;

  for (gsize i = 0; i < G_N_ELEMENTS (refused); i++)
    g_assert_false (pst_parse_bool_quick (pad (refused[i]), &value));
  for (gsize i = 0; i < G_N_ELEMENTS (taken); i++)
    {
      g_assert_true (pst_parse_bool_quick (pad (taken[i]), &value));
      g_assert_cmpint (value, ==, i % 2);
    }
}

static void
test_floats (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (int exponent = -1074; exponent < 1024; exponent++)
    {
      check_float (PST_TYPE_FLOAT64, ldexp (1, exponent));
      check_float (PST_TYPE_FLOAT32, (float) ldexp (1, exponent));
    }
  for (guint i = 0; i < N_RANDOM; i++)
    {
      int span = i % 16 == 0 ? 1000 : 70;
      double value = (double) ((gint64) random_bits (random) >> i % 61);

      value =
        i % 3 == 0 ? value / 100 : ldexp (value, g_rand_int_range (random, -span - 30, span - 30));
      check_float (PST_TYPE_FLOAT64, value);
      check_float (PST_TYPE_FLOAT32, (float) value);
    }
}

/* Whatever a quick path accepts, the C library reads whole and to the same value. */
static void
test_quick_paths_on_any_bytes (void)
{
  static const char alphabet[] = "0000111234567899..-+,/: e\xae\xb0\xff";
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  for (guint i = 0; i < 5 * N_RANDOM; i++)
    {
      char text[40] = { 0 }, *end;
      double real, expected;
      gint64 integer;

      for (guint k = 0; k < i % 36; k++)
        text[k] = alphabet[g_rand_int_range (random, 0, i % 5 < 3 ? 17 : sizeof alphabet - 1)];
      expected = strtod (text, &end);
      if (pst_parse_float_quick (pad (text), &real))
        g_assert_true (end > text && *end == '\0' && real == expected);
      if (pst_parse_decimal_quick (pad (text), 3, &integer))
        g_assert_true (end > text && *end == '\0'
                       && fabs ((double) integer / 1000 - expected) <= fabs (expected) * 1e-15);
      if (pst_parse_integer_quick (pad (text), &integer))
        g_assert_true (integer == strtoll (text, &end, 10) && end > text && *end == '\0');
    }
}

static void
test_typed_values (void)
{
  PstType type = pst_type_decimal (4, 1);
  g_autoptr (GError) error = NULL;
  g_autoptr (PstValue) value = pst_value_parse (&type, "1.5", &error);

  g_assert_no_error (error);
  g_assert_cmpint (value->datum.wide, ==, 15);
  g_assert_null (pst_value_parse (&type, "1.55", &error));
  g_assert_true (g_str_has_prefix (error->message, "\"1.55\" does not fit decimal(4,1)"));
}

static void
test_units_of_text (void)
{
  static const char *const characters[] = { "a", "é", "水", "😀" };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < 2000; round++)
    {
      g_autoptr (GString) text = g_string_new (NULL);
      gsize sizes[2 * 20 + 1] = { 0 }; /* of the whole characters within so many units */
      gsize n_units = 0;

      for (guint i = 0; i < round % 20; i++)
        {
          const char *character = characters[g_rand_int_range (random, 0, 4)];

          if (strlen (character) == 4)
            sizes[++n_units] = text->len;
          sizes[++n_units] = g_string_append (text, character)->len;
        }
      g_assert_cmpuint (pst_text_count_units ((PstText){ text->str, text->len }), ==, n_units);
      for (gsize i = 0; i <= n_units + 1; i++)
        g_assert_cmpuint (pst_text_cut_to_units ((PstText){ text->str, text->len }, i).size, ==,
                          sizes[MIN (i, n_units)]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/values/spellings", test_spellings);
  g_test_add_func ("/values/every-day", test_every_day);
  g_test_add_func ("/values/integers-and-decimals", test_integers_and_decimals);
  g_test_add_func ("/values/quick-bools", test_quick_bools);
  g_test_add_func ("/values/floats", test_floats);
  g_test_add_func ("/values/quick-paths-on-any-bytes", test_quick_paths_on_any_bytes);
  g_test_add_func ("/values/typed-values", test_typed_values);
  g_test_add_func ("/values/units-of-text", test_units_of_text);
  return g_test_run ();
}
