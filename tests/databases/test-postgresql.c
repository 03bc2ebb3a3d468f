/* What is peculiar to PostgreSQL: its types, the ways of loading, and what its dialect alters. */

#include "config.h"

#include "connections/pst-session.h"
#include "databases/exchange.h"

#define PAIR "id:int32 v:int32"

/* All that the catalog says about the table t, in an order that does not depend on its history. */
static const char *
describe_table (const Database *db)
{
  return database_query (
    db,
    "SELECT relowner, relacl, reloptions, relreplident, obj_description(oid) FROM pg_class"
    " WHERE relname = 't';"
    "SELECT attname, attacl, attnotnull, attidentity, pg_get_serial_sequence('t', attname)"
    " FROM pg_attribute WHERE attrelid = 't'::regclass AND attnum > 0 ORDER BY attnum;"
    "SELECT pg_get_indexdef(indexrelid), indisvalid, indisclustered,"
    " obj_description(indexrelid) FROM pg_index WHERE indrelid = 't'::regclass ORDER BY 1;"
    "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint"
    " WHERE conrelid = 't'::regclass ORDER BY 1;"
    "SELECT pg_get_triggerdef(oid), tgenabled FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1;"
    "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace ORDER BY 1");
}

static void
add_doubling_trigger (const Database *db)
{
  database_query (db,
                  "CREATE FUNCTION twice() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
                  " RAISE WARNING 'unseen'; new.v = 2 * new.v; RETURN new; END $$;"
                  "CREATE TRIGGER twice BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION twice()");
}

static void
test_values_that_we_cannot_hold (Database *db)
{
  database_query (
    db, "CREATE TABLE t (id int, f float8, n numeric(5,2), d date, s timestamptz, c time);"
        "INSERT INTO t (id, f) VALUES (1, 'NaN'), (2, '-Infinity'), (3, 1);"
        "INSERT INTO t (id, n) VALUES (4, 'NaN');"
        "INSERT INTO t (id, d) VALUES (5, 'infinity'), (6, '10000-01-01'), (7, '0001-12-31 BC');"
        "INSERT INTO t (id, s) VALUES (8, '-infinity'), (9, '294276-01-01');"
        "INSERT INTO t (id, c) VALUES (10, '24:00')");
  assert_extracts (db, "TABLE t", "id,f,n,d,s,c\n3,1,,,,\n");
  assert_reading_fails (db, "SELECT d FROM t", "*outside the years 1 to 9999*");
}

static void
test_values_that_it_cannot_hold (Database *db)
{
  const char *csv = "id,at,s,n\n1,2024-03-01 10:00:00.0000009+02:00,,\n2,,abc,\n3,,,0.125\n"
                    "4,2024-03-01 10:00:00+02:00,😀😀,1.250\n5,,\"ab \",\n";
  const char *columns = "id:int32 at:timestamptz s:string n:string";

  database_query (db, "CREATE TABLE t (id int, at timestamptz, s varchar(2), n numeric(50,2))");
  g_assert_cmpstr (load_for_rejects (db, csv, columns, ""), ==, "1\n2\n3\n5\n");
  assert_extracts (db, "TABLE t", "id,at,s,n\n4,2024-03-01 08:00:00+00:00,😀😀,1.25\n");

  assert_loads (db, csv, columns, "Truncate='true' OnTruncation='ignore' OnError='discard'");
  database_assert_rows (db, "SELECT at, s FROM t WHERE id < 3",
                        "2024-03-01 08:00:00+00|NULL\nNULL|ab\n");
}

static void
test_nul_in_text (Database *db)
{
  const char *flow = load_of ("", "s:string", "CreateIfMissing='true'");

  g_assert_true (g_file_set_contents (scenario_path ("in.csv"), "s\na\0b\n", 6, NULL));
  assert_failed (package_run (package_of (db, "", flow)), "*line 2*character NUL*");
}

static void
test_unconstrained_numeric (Database *db)
{
  database_query (db, "CREATE TABLE t (v numeric)");
  assert_loads (db, "v\n1.50\n-0.01\n0\n", "v:decimal(9,2)", "");
  assert_loads (db, "v\n18446744073709551615\n", "v:uint64", "");
  assert_loads (db, "v\n1e45\n0.000000001\nNaN\n10000\n", "v:string", "");
  assert_extracts (db, "TABLE t",
                   "v\n1.50\n-0.01\n0.00\n18446744073709551615\n"
                   "1000000000000000000000000000000000000000000000\n0.000000001\nNaN\n10000\n");
}

static void
test_other_types_are_text (Database *db)
{
  const char *csv =
    "j,a,e,i,p,w\n\"{\"\"a\"\": \"\"\\n\"\"}\",\"{1,NULL}\",sad,1 day 02:00:00,1.50,{ok}\n"
    ",,,,2.00,\n";
  const char *columns = "j:string a:string e:string i:string p:decimal(4,2) w:string";

  database_query (
    db, "CREATE TYPE mood AS ENUM ('sad', 'ok');"
        "CREATE DOMAIN amount AS numeric(4,2); CREATE DOMAIN price AS amount CHECK (VALUE > 0);"
        "CREATE DOMAIN moods AS mood[];"
        "CREATE TABLE t (j jsonb, a int[], e mood, i interval, p price, w moods)");
  assert_loads (db, csv, columns, "");
  assert_extracts (db, "SELECT * FROM t; -- all", csv);
  assert_failed (load_run (db, "e\nok\nangry\n", "e:string", ""), "*line 3*invalid input*angry*");
  assert_extracts (db, "SELECT e FROM t WHERE j ? 'a'", "e\nsad\n");
  g_assert_cmpstr (extract (db,
                            "SELECT e, $x$?$x$ AS q, E'\\'?' AS r FROM t WHERE j ?? ? AND e = ?",
                            "<parameter>\"a\"</parameter><parameter>\"sad\"</parameter>"),
                   ==, "e,q,r\nsad,?,'?\n");
  assert_extracts (db, "SHOW wal_level", "wal_level\nminimal\n");
}

static void
test_error_in_the_middle_of_a_result (Database *db)
{
  assert_reading_fails (db, "SELECT 1 / (50000 - i) AS v FROM generate_series(1, 60000) i",
                        "*division by zero*");
  assert_reading_fails (db, "VALUES (1), (1 / (random() * 0)::int)", "*division by zero*");
}

static void
test_defaults (Database *db)
{
  database_query (db, "CREATE TABLE t (id int, v numeric(30,1) DEFAULT 2.5, s text DEFAULT 'it''s',"
                      " n bigint GENERATED ALWAYS AS IDENTITY (START 70), CHECK (id <> 4))");
  scenario_assert_success (package_run (package_of (
    db, "DefaultBufferMaxRows='1'",
    load_of ("id,v,s,n\n1,,,1\n2,1,a,\n3,1,,3\n4,,,4\n5,,b,\n",
             "id:int32 v:decimal(30,1) s:string n:int64", "KeepNulls='false' OnError='discard'"))));
  database_assert_rows (db, "SELECT id, v, s, n >= 70 FROM t ORDER BY id",
                        "1|2.5|it's|f\n2|1.0|a|t\n3|1.0|it's|f\n5|2.5|b|t\n");
}

static void
test_view (Database *db)
{
  database_query (db, "CREATE TABLE base (id int, v int, a int[]);"
                      "CREATE VIEW t AS SELECT * FROM base WHERE v > 0 WITH CHECK OPTION");
  g_assert_cmpstr (load_for_rejects (db, numbered_rows (2500, 1200), PAIR, ""), ==, "1200\n2400\n");
  assert_loads (db, "id,v,a\n0,1,{7}\n", PAIR " a:string", "");
  database_assert_rows (db, "SELECT count(*), max(a[1]) FROM base", "2499|7\n");
}

static void
test_freeze (Database *db)
{
  database_query (db,
                  "CREATE EXTENSION pg_visibility; CREATE TABLE t (id int, v int CHECK (v > 0))");
  assert_loads (db, numbered_rows (1000, 0), PAIR, "Truncate='true' RowsPerBatch='400'");
  database_assert_rows (db, "SELECT bool_and(all_frozen) FROM pg_visibility_map('t')", "t\n");
  assert_failed (load_run (db, numbered_rows (1000, 300), PAIR, "Truncate='true'"),
                 "*line 301*check constraint*");
  database_assert_rows (db, "SELECT count(*) FROM t", "1000\n");
  assert_loads (db, numbered_rows (1000, 0), PAIR, "Truncate='true' OnError='discard'");
  database_assert_rows (db, "SELECT bool_or(all_frozen) FROM pg_visibility_map('t')", "f\n");
  assert_loads (db, numbered_rows (1000, 0), PAIR, "Staging='swap'");
  database_assert_rows (db, "SELECT bool_and(all_frozen) FROM pg_visibility_map('t')", "t\n");
  database_query (db, "DROP TABLE t");
  assert_loads (db, numbered_rows (1000, 0), PAIR, "CreateIfMissing='true'");
  database_assert_rows (db, "SELECT bool_and(all_frozen) FROM pg_visibility_map('t')", "t\n");
}

/* The server has wal_level = minimal. */
static gboolean
is_load_logged (const Database *db, const char *attributes)
{
  g_autofree char *before =
    g_strchomp (g_strdup (database_query (db, "SELECT pg_current_wal_insert_lsn()")));

  assert_loads (db, numbered_rows (80000, 0), PAIR, attributes);
  return *database_query (
           db, scenario_printf ("SELECT pg_current_wal_insert_lsn() - '%s' > 500000", before))
         == 't';
}

static void
test_cheap_logging (Database *db)
{
  Observer *earlier = database_observe (db);

  database_query (db, "CREATE TABLE t (id integer, v integer)");
  g_assert_false (is_load_logged (db, "TableLock='true'"));
  database_query (db, "DELETE FROM t");
  g_assert_false (is_load_logged (db, "TableLock='true'"));

  database_query (db, "DELETE FROM t WHERE id < 80000");
  assert_loads (db, "id,v\n1,1\n", PAIR, "TableLock='true'");
  observer_query (earlier, "BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
  database_query (db, "DELETE FROM t");
  g_assert_true (is_load_logged (db, "TableLock='true'"));
  g_assert_cmpstr (observer_query (earlier, "SELECT count(*) FROM t"), ==, "2\n");
}

static void
test_empty_table_stays_open_unless_locked (Database *db)
{
  OpenLoad load;

  database_query (db, "CREATE TABLE t (id integer, v integer)");
  load = open_load_start (db, "");
  database_assert_rows (db, "INSERT INTO t VALUES (0, 0); TABLE t", "0|0\n");
  scenario_assert_success (open_load_end (&load));
}

static void
create_elaborate_table (const Database *db)
{
  database_query (
    db,
    "CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1), (2), (3);"
    "CREATE TABLE t (id int PRIMARY KEY REFERENCES parent DEFERRABLE INITIALLY DEFERRED,"
    " v int UNIQUE CHECK (v > 0), s serial, g int GENERATED BY DEFAULT AS IDENTITY)"
    " WITH (fillfactor = 70);"
    "CREATE INDEX plain ON t (v DESC) WHERE v > 1; CREATE UNIQUE INDEX sole ON t ((v + 1));"
    "CREATE INDEX clustering ON t (s); ALTER TABLE t CLUSTER ON clustering;"
    "COMMENT ON INDEX plain IS 'it''s'; COMMENT ON TABLE t IS 'ours';"
    "ALTER TABLE t REPLICA IDENTITY USING INDEX t_pkey; ALTER TABLE t OWNER TO pg_monitor;"
    "GRANT SELECT ON t TO PUBLIC; GRANT UPDATE (v) ON t TO pg_signal_backend WITH GRANT OPTION");
  database_query (db, "INSERT INTO t VALUES (3, 30)");
  add_doubling_trigger (db);
  database_query (db, "ALTER TABLE t ENABLE ALWAYS TRIGGER twice");
}

static void
test_swap_keeps_the_definition (Database *db)
{
  create_elaborate_table (db);

  const char *before = describe_table (db);

  g_assert_cmpstr (load_for_rejects (db, "id,v\n1,1\n2,2\n3,2\n", PAIR, "Staging='swap'"), ==,
                   "3\n");
  database_assert_rows (db, "SELECT id, v, s > 1, g > 1 FROM t ORDER BY id", "1|2|t|t\n2|4|t|t\n");
  g_assert_cmpstr (describe_table (db), ==, before);

  database_query (db, "CREATE VIEW w AS SELECT * FROM t");
  assert_failed (load_run (db, "id,v\n", PAIR, "Staging='swap'"), "*view w*");
}

static void
test_what_is_set_aside_comes_back (Database *db)
{
  create_elaborate_table (db);

  const char *before = describe_table (db);

  assert_loads (db, "id,v\n1,1\n", PAIR, "RebuildIndexes='true' FireTriggers='false'");
  g_assert_cmpstr (describe_table (db), ==, before);
  assert_loads (db, "id,v\n9,-1\n", PAIR, "CheckConstraints='false'");
  assert_loads (db, "id,v\n8,-2\n", PAIR, "CheckConstraints='false'");
  database_assert_rows (db, "SELECT v FROM t ORDER BY id", "1\n30\n-4\n-2\n");
  database_assert_rows (db, "SELECT conname FROM pg_constraint WHERE NOT convalidated ORDER BY 1",
                        "t_id_fkey\nt_v_check\n");
  assert_failed (load_run (db, "id,v\n", PAIR, "FireTriggers='false' Sessions='2'"),
                 "*other Sessions*");
}

static void
test_partitions (Database *db)
{
  database_query (db, "CREATE TABLE t (id int, v int, g int GENERATED ALWAYS AS IDENTITY)"
                      " PARTITION BY RANGE (id); CREATE INDEX plain ON t (v)");
  add_doubling_trigger (db);
  g_assert_cmpstr (
    load_for_rejects (db, numbered_rows (4, 0), PAIR,
                      "Staging='attach' Partition='p' PartitionFrom='2' PartitionTo='4'"),
    ==, "1\n4\n");

  const char *before = describe_table (db);

  assert_loads (db, "id,v\n2,7\n", PAIR, "RebuildIndexes='true' FireTriggers='false'");
  g_assert_cmpstr (describe_table (db), ==, before);
  database_assert_rows (db, "SELECT id, v FROM p ORDER BY g", "2|4\n3|6\n2|7\n");
  assert_failed (load_run (db, "id,v\n", PAIR,
                           "Staging='attach' Partition='q' PartitionFrom='3' PartitionTo='9'"),
                 "*would overlap*");
}

static void
test_types_that_the_server_would_fit (Database *db)
{
  database_query (db, "CREATE TABLE t (id int, m money, n name, c \"char\")");
  g_assert_cmpstr (
    load_for_rejects (
      db,
      scenario_printf ("id,m,n,c\n1,1.239,,\n2,,%064d,\n3,,,ab\n4,\"$1,000.50\",n,c\n5,,é%062d,\n",
                       0, 0),
      "id:int32 m:string n:string c:string", ""),
    ==, "1\n2\n3\n5\n");
  database_assert_rows (db, "TABLE t", "4|$1,000.50|n|c\n");
}

static void
test_nothing_is_rounded_inside_text (Database *db)
{
  const char *columns = "id:int32 i y n s z m w d";
  const char *csv = "id,i,y,n,s,z,m,w,d\n1,1.5 s,,,,,,,\n2,,14 mon,,,,,,\n3,,,\"{1,2.25}\",,,,,\n"
                    "4,,,,\"{\"\"ab \"\"}\",,,,\n5,,,,,10:00:00.0000001+01,,,\n6,,,,,,1.239,,\n"
                    "7,,,,,,,0.125,\n8,,,,,,,,0.5 s\n"
                    "9,1.5 days,24 mon,{2.50},{ab},10:00:00.0000010+01,\"$1,000.500\",1.250,2 s\n"
                    "10,,,,,,,,\n";

  database_query (db, "CREATE DOMAIN span AS interval(0); CREATE TABLE t (id int PRIMARY KEY,"
                      " i interval(0) DEFAULT '1 s', y interval year, n numeric(4,1)[],"
                      " s varchar(2)[], z timetz, m money, w numeric(50,2), d span)");
  g_assert_cmpstr (load_for_rejects (db, csv, columns, "KeepNulls='false'"), ==,
                   "1\n2\n3\n4\n5\n6\n7\n8\n");
  database_assert_rows (
    db, "TABLE t",
    "9|1 day 12:00:00|2 years|{2.5}|{ab}|10:00:00.000001+01|$1,000.50|1.25|00:00:02\n"
    "10|00:00:01|NULL|NULL|NULL|NULL|NULL|NULL|NULL\n");
  assert_failed (load_run (db, csv, columns, ""), "*line 2*would round or cut 00:00:01.5*");
  assert_failed (package_run (package_of (
                   db, "",
                   scenario_printf ("%s<upsert name='Load' from='in' Connection='Db' Table='t'>"
                                    "<key column='id'/></upsert>",
                                    scenario_source ("in", "", columns)))),
                 "*line 2*would round or cut*");
}

static void
test_triggers_and_policies_refuse_rows (Database *db)
{
  Database limited = *db;

  database_query (db, "CREATE TABLE t (id serial, v int); CREATE FUNCTION judge() RETURNS trigger "
                      "LANGUAGE plpgsql AS $$BEGIN RAISE 'no' USING ERRCODE = 'U0001'; END$$;"
                      "CREATE TRIGGER judge BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 2) "
                      "EXECUTE FUNCTION judge();"
                      "ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id <> "
                      "4); GRANT ALL ON t TO PUBLIC");
  limited.connection_string =
    scenario_printf ("%s%s", db->connection_string,
                     db->target == TARGET_POSTGRESQL ? " options=-crole=pg_monitor"
                                                     : ";pqopt={options=-crole=pg_monitor}");
  assert_failed (load_run (&limited, numbered_rows (1, 0), PAIR, ""),
                 "*KeepIdentity*permission denied*");
  database_query (db, "GRANT ALL ON t_id_seq TO PUBLIC");
  g_assert_cmpstr (load_for_rejects (&limited, numbered_rows (5, 0), PAIR, ""), ==, "2\n4\n");
  database_assert_rows (db, "SELECT id FROM t ORDER BY id", "1\n3\n5\n");
}

/* On a query without end, of which one row has been read. */
static PstCursor *
open_endless_cursor (const Database *db, PstArena *arena, GPid *backend)
{
  PstSessionOptions options = { db->connection_string, SERVER_PASSWORD };
  PstSession *session = pst_session_open (&pst_postgresql_driver, &options, NULL, NULL);
  g_autoptr (GPtrArray) rows =
    pst_session_ask (session, "SELECT pg_backend_pid()::text", NULL, NULL);
  PstCursor *cursor = pst_session_open_cursor (
    session, &(PstQuery){ "SELECT generate_series(1, 9000000000000)" }, arena, NULL);

  *backend = (GPid) g_ascii_strtoll (*(char **) rows->pdata[0], NULL, 10);
  g_assert_cmpint (*backend, >, 1);
  g_assert_true (pst_cursor_fetch (cursor, 1, G_MAXUINT16, &(PstChunk){ .arena = arena }, NULL));
  return cursor;
}

static void
test_cursor_closed_early (Database *db)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  GPid backend;
  PstCursor *cursor = open_endless_cursor (db, &arena, &backend);
  g_autoptr (PstSession) session = cursor->session;

  pst_cursor_close (cursor);
  g_assert_true (pst_session_is_usable (session));
  g_assert_true (pst_session_run (session, NULL, "SELECT 1"));
}

/* With the whole server frozen the request to stop gets no answer; with only the session's process
 * frozen it does, but the rows never end. */
static void
test_cursor_closed_on_frozen_server (Database *db)
{
  for (int is_whole = FALSE; is_whole <= TRUE; is_whole++)
    {
      g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
      g_autoptr (GError) error = NULL;
      GPid backend;
      PstCursor *cursor = open_endless_cursor (db, &arena, &backend);
      PstSession *session = cursor->session;
      gboolean is_usable;

      g_assert_no_errno (kill (backend, SIGSTOP));
      server_set_frozen (db->server, is_whole);
      pst_cursor_close (cursor);
      is_usable = pst_session_is_usable (session);
      pst_session_run (session, &error, "SELECT 1");
      pst_session_close (session);
      server_set_frozen (db->server, FALSE);
      g_assert_no_errno (kill (backend, SIGCONT));
      g_assert_false (is_usable);
      g_assert_cmpstr (error->message, ==, "The database did not answer a request to stop a query");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
#define ADD(name, test) database_add_test ("/postgresql/" name, TARGET_POSTGRESQL, test)
  ADD ("values-that-we-cannot-hold", test_values_that_we_cannot_hold);
  ADD ("values-that-it-cannot-hold", test_values_that_it_cannot_hold);
  ADD ("nul-in-text", test_nul_in_text);
  ADD ("unconstrained-numeric", test_unconstrained_numeric);
  ADD ("other-types-are-text", test_other_types_are_text);
  ADD ("error-in-the-middle-of-a-result", test_error_in_the_middle_of_a_result);
  ADD ("cursor-closed-early", test_cursor_closed_early);
  if (g_test_slow ())
    ADD ("cursor-closed-on-frozen-server", test_cursor_closed_on_frozen_server);
  ADD ("defaults", test_defaults);
  ADD ("view", test_view);
  ADD ("freeze", test_freeze);
  ADD ("swap-keeps-the-definition", test_swap_keeps_the_definition);
  ADD ("what-is-set-aside-comes-back", test_what_is_set_aside_comes_back);
  ADD ("partitions", test_partitions);
  ADD ("types-that-the-server-would-fit", test_types_that_the_server_would_fit);
  ADD ("cheap-logging", test_cheap_logging);
  ADD ("empty-table-stays-open-unless-locked", test_empty_table_stays_open_unless_locked);
  database_add_test ("/postgresql/nothing-is-rounded-inside-text", TARGETS_POSTGRESQL,
                     test_nothing_is_rounded_inside_text);
  database_add_test ("/postgresql/triggers-and-policies-refuse-rows", TARGETS_POSTGRESQL,
                     test_triggers_and_policies_refuse_rows);
  return g_test_run ();
}
