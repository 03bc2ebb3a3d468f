/* Every type comes back exactly from a table that we create, on both native drivers. */

#include "config.h"

#include "connections/pst-session.h"
#include "databases/exchange.h"

#define NATIVE (TARGET_SQLITE | TARGET_POSTGRESQL)
#define NINES "99999999999999999999999999999999999999"

static const struct
{
  const char *type;
  const char *values;
} cases[] = {
  { "bool", "true\nfalse" },
  { "int8", "-128\n127" },
  { "int16", "-32768\n32767" },
  { "int32", "-2147483648\n2147483647" },
  { "int64", "-9223372036854775808\n9223372036854775807" },
  { "uint8", "0\n255" },
  { "uint16", "0\n65535" },
  { "uint32", "0\n4294967295" },
  { "uint64", "0\n18446744073709551615" },
  { "float32", "0.1\n3.4028235e+38\n-1e-45" },
  { "float64", "0.1\n1.7976931348623157e+308\n-5e-324\n3" },
  { "decimal(38,0)", NINES "\n-" NINES "\n0\n10000\n100000000000000000000" },
  { "decimal(38,38)", "0." NINES "\n-0.00000000000000000000000000000000000001" },
  { "decimal(38,9)", "12345678901234567890123456789.123456789\n-0.000000001\n0.000000000" },
  { "decimal(18,1)", "99999999999999999.9\n-10000.0" },
  { "decimal(12,2)", "0.10\n-9999999999.99\n100.00" },
  { "currency", "922337203685477.5807\n-922337203685477.5808" },
  { "string", "\"\"\n😀 '; DROP TABLE t; --\n\"a\tb\\N\r\n\\.\n\"\"\"\n007" },
  { "string(2)", "😀\nab" },
  { "binary", "\"\"\n00FF5C" },
  { "date", "0001-01-01\n9999-12-31\n1999-12-31" },
  { "time", "00:00:00\n23:59:59.999999" },
  { "time(3)", "12:00:00.500" },
  { "timestamp", "0001-01-01 00:00:00\n9999-12-31 23:59:59.999999\n1999-12-31 23:59:59.000001" },
  { "timestamptz", "0001-01-01 00:00:00+00:00\n9999-12-31 23:59:59.999999+00:00" },
  { "guid", "ffffffff-8b86-d011-b42d-00c04fc964ff\n12345678-1234-1234-1234-123456789012" },
};

static const char *
number_lines (const char *values)
{
  g_autoptr (GString) csv = g_string_new ("id,v\n0,\n1,");
  gboolean is_quoted = FALSE;
  guint id = 1;

  for (const char *at = values; *at != '\0'; at++)
    {
      g_string_append_c (csv, *at);
      is_quoted ^= *at == '"';
      if (*at == '\n' && !is_quoted)
        g_string_append_printf (csv, "%u,", ++id);
    }
  return scenario_printf ("%s\n", csv->str);
}

static void
test_every_type (Database *db)
{
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const char *csv = number_lines (cases[i].values);
      const char *columns = scenario_printf ("id:int32 v:%s", cases[i].type);

      assert_loads (db, csv, columns, "CreateIfMissing='true'");
      assert_extracts (db, "SELECT id, v FROM t ORDER BY id", csv);

      /* On PostgreSQL, an oid turns the COPY to text, and a parameter reads row by row. */
      if (db->target == TARGET_POSTGRESQL)
        {
          database_query (db, "DELETE FROM t; ALTER TABLE t ALTER id TYPE oid");
          assert_loads (db, csv, columns, "");
          g_assert_cmpstr (
            extract (db, "SELECT id, v FROM t WHERE ? ORDER BY id", "<parameter>TRUE</parameter>"),
            ==, csv);
        }
      database_query (db, "DROP TABLE t");
    }
}

static void
test_large_values (Database *db)
{
  g_autofree char *large = g_strnfill ((gsize) 6 * 1024 * 1024, 'A');
  const char *csv = scenario_printf ("b,s\n%s,%s\n", large, large);

  assert_loads (db, csv, "b:binary s:string", "CreateIfMissing='true'");
  database_assert_rows (db, "SELECT length(b), length(s) FROM t", "3145728|6291456\n");
  g_assert_true (g_str_equal (extract (db, "SELECT * FROM t", ""), csv));
}

static void
test_field_of_100_mb (Database *db)
{
  g_autofree char *large = g_strnfill (100000000, 'A');
  const char *csv = scenario_printf ("id,s\n1,%s\n2,short\n", large);

  if (db->target == TARGET_ODBC_MARIADB)
    database_query (db, "SET GLOBAL max_allowed_packet = 1073741824");
  assert_loads (db, csv, "id:int32 s:string", "CreateIfMissing='true'");
  database_assert_rows (db, "SELECT length(s) FROM t ORDER BY id", "100000000\n5\n");
  g_assert_true (g_str_equal (extract (db, "SELECT * FROM t ORDER BY id", ""), csv));
}

/* As many columns as PostgreSQL allows, or InnoDB. */
static void
test_widest_table (Database *db)
{
  guint n_columns = db->target == TARGET_ODBC_MARIADB ? 1017 : 1600;
  g_autoptr (GString) columns = g_string_new ("c0:int32");
  g_autoptr (GString) csv = g_string_new ("c0");

  for (guint i = 1; i < n_columns; i++)
    {
      g_string_append_printf (columns, " c%u:int32", i);
      g_string_append_printf (csv, ",c%u", i);
    }
  for (guint value = 0; value < 300 * n_columns; value++)
    g_string_append_printf (csv, "%c%u", value % n_columns == 0 ? '\n' : ',', value);
  g_string_append_c (csv, '\n');
  assert_loads (db, csv->str, columns->str, "CreateIfMissing='true'");
  g_assert_true (g_str_equal (extract (db, "SELECT * FROM t ORDER BY c0", ""), csv->str));
}

static void
test_parameters (Database *db)
{
  assert_loads (db, "d,day,s\n12.50,2024-03-01,it's?\n9.00,2024-03-02,b\n",
                "d:decimal(9,2) day:date s:string", "CreateIfMissing='true'");
  g_assert_cmpstr (
    extract (
      db, "SELECT s AS \"?\" /* ? */ FROM t WHERE d > ? AND day = ? AND s = ? AND s <> '?'; -- ?",
      "<parameter>(DT_NUMERIC,5,1) 9.5</parameter>"
      "<parameter>(DT_DBDATE) \"2024-03-01\"</parameter><parameter>\"it's?\"</parameter>"),
    ==, "?\nit's?\n");
  assert_reading_fails (db, "SELECT s FROM t; DELETE FROM t", "*");
  database_assert_rows (db, "SELECT count(*) FROM t", "2\n");
}

static void
test_awkward_names (Database *db)
{
  const char *flow = "<flat-file-source name='in' Path='in.csv'><column name='a`?;&quot;b'/>"
                     "</flat-file-source><database-destination name='Load' from='in' "
                     "Connection='Db' Table='x`?;&quot;&apos;%y' %s/>";
  g_autoptr (GString) xml = g_string_new (flow);

  scenario_write ("in.csv", "\"a`?;\"\"b\"\nv\n");
  g_string_replace (xml, "%s", "CreateIfMissing='true' Staging='swap' RebuildIndexes='true'", 1);
  scenario_assert_success (package_run (package_of (db, "", xml->str)));
  database_query (db, "CREATE INDEX \"i\"\"?\" ON \"x`?;\"\"'%y\" (\"a`?;\"\"b\")");
  scenario_assert_success (package_run (package_of (db, "", xml->str)));
  database_assert_rows (db, "SELECT * FROM \"x`?;\"\"'%y\"; DROP INDEX \"i\"\"?\"", "v\n");
}

/* One statement for each row, as Database Command runs it. */
static void
test_statement_names_its_bad_row (Database *db)
{
  PstSessionOptions options = { db->connection_string, SERVER_PASSWORD };
  const PstDriver *driver =
    db->target == TARGET_SQLITE ? &pst_sqlite_driver : &pst_postgresql_driver;
  g_autoptr (GError) error = NULL;
  g_autoptr (PstSession) session = pst_session_open (driver, &options, NULL, &error);
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  PstFaults faults = PST_FAULTS_INIT (&arena);
  PstType type = pst_type_of (PST_TYPE_INT32);
  PstVector values = { PST_STORAGE_INTEGER, .integers = (gint64[]){ 1, 2, 3, -99, 4 } };

  database_query (db, "CREATE TABLE t (v int CHECK (v >= 0)); INSERT INTO t VALUES (0), (10)");
  g_assert_true (pst_session_transact (session, PST_TRANSACTION_BEGIN, &error));

  g_autoptr (PstWriter) writer =
    pst_session_open_statement (session, "UPDATE t SET v = v + ?", &type, 1, &error);
  gconstpointer encoded = driver->encode (writer, &values, 5, &arena, &faults);

  g_assert_true (pst_writer_send (writer, encoded, 0, 2, &error));
  g_assert_true (pst_writer_flush (writer, &error));
  g_assert_cmpuint (writer->n_changed, ==, 4);
  g_assert_true (pst_session_transact (session, PST_TRANSACTION_COMMIT, &error));
  g_assert_true (pst_session_transact (session, PST_TRANSACTION_BEGIN, &error));
  g_assert_false (pst_writer_send (writer, encoded, 2, 3, &error));
  g_assert_error (error, PST_DATABASE_ERROR, PST_DATABASE_ERROR_ROW);
  g_assert_cmpuint (writer->failed_row, ==, 1);
  g_assert_true (pst_session_transact (session, PST_TRANSACTION_ROLLBACK, NULL));
  database_assert_rows (db, "SELECT v FROM t ORDER BY v", "3\n13\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  database_add_test ("/round-trips/every-type", NATIVE, test_every_type);
  database_add_test ("/round-trips/large-values", NATIVE, test_large_values);
  database_add_test ("/round-trips/parameters", NATIVE, test_parameters);
  database_add_test ("/round-trips/awkward-names", NATIVE, test_awkward_names);
  database_add_test ("/round-trips/statement-names-its-bad-row", NATIVE,
                     test_statement_names_its_bad_row);
  if (g_test_slow ())
    {
      database_add_test ("/round-trips/field-of-100-mb", TARGETS_ALL, test_field_of_100_mb);
      database_add_test ("/round-trips/widest-table", TARGETS_ALL, test_widest_table);
    }
  return g_test_run ();
}
