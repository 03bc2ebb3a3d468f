#include "config.h"

#include <glib/gstdio.h>
#include <xxhash.h>

#include "formats/pst-raw-private.h"
#include "support/scenario.h"

/* What format-1/rows/sorted.raw holds. That file must never be written again. */
#define EVERY_COLUMN                                                                               \
  "b:bool i8:int8 i16:int16 i32:int32 i64:int64 u8:uint8 u16:uint16 u32:uint32 u64:uint64 "        \
  "f:float32 g:float64 d:decimal(12,2) w:decimal(38,0) c:currency bin:binary day:date t:time(3) "  \
  "ts:timestamp tz:timestamptz(0) id:guid"
#define EVERY_TYPE                                                                                    \
  "s,b,i8,i16,i32,i64,u8,u16,u32,u64,f,g,d,w,c,bin,day,t,ts,tz,id\n"                                  \
  "Ö😀,true,127,32767,2147483647,9223372036854775807,255,65535,4294967295,18446744073709551615,0." \
  "1,1.5,9999999999.99,99999999999999999999999999999999999999,1.2345,00FF,9999-12-31,23:59:59."       \
  "999,9999-12-31 23:59:59.9999999,2024-03-01 "                                                       \
  "17:05:00+05:30,ffffffff-0000-1111-2222-333333333333\n"                                             \
  "z,false,-128,-32768,-2147483648,-9223372036854775808,0,0,0,0,-2.5,-0.25,-0.01,-1,-0.0001,\"\","    \
  "0001-01-01,00:00:00.000,0001-01-01 00:00:00,0001-01-01 "                                           \
  "00:00:00-14:00,00000000-0000-0000-0000-000000000001\n"                                             \
  "\"\",,,,,,,,,,,,,,,,,,,,\n"

static const char *
read_flow (const char *path, const char *columns)
{
  return scenario_printf ("<raw-file-source name='Raw' Path='%s'>%s</raw-file-source>%s", path,
                          columns, scenario_output ("Raw"));
}

static const char *
write_flow (const char *source, const char *attributes, const char *columns)
{
  return scenario_printf (
    "%s<raw-file-destination name='Keep' from='In' Path='f.raw' %s>%s</raw-file-destination>",
    source, attributes, columns);
}

static GByteArray *
load (const char *path)
{
  GByteArray *bytes;
  char *data = NULL;
  gsize size = 0;

  g_assert_true (g_file_get_contents (path, &data, &size, NULL));
  bytes = g_byte_array_new_take ((guint8 *) data, size);
  g_test_queue_destroy ((GDestroyNotify) g_byte_array_unref, bytes);
  return bytes;
}

static void
store (const guint8 *data, gsize size)
{
  g_remove (scenario_path ("f.raw"));
  g_assert_true (g_file_set_contents_full (scenario_path ("f.raw"), (const char *) data,
                                           (gssize) size, G_FILE_SET_CONTENTS_NONE, 0666, NULL));
}

static const char *
get_fixture (void)
{
  return g_test_get_filename (G_TEST_DIST, "format-1", "rows", "sorted.raw", NULL);
}

static const char *
describe_order (const char *path)
{
  g_autoptr (PstRawReader) reader = pst_raw_reader_open (path, NULL);
  const PstOrder *order = &pst_raw_reader_get_layout (reader)->order;

  return order->n_keys == 0
           ? ""
           : scenario_printf ("%u %d %s", order->keys->column, order->keys->is_descending,
                              pst_collation_describe (order->keys->collation));
}

static const GByteArray *
write_alike (const char *flow)
{
  const GByteArray *first = NULL;

  for (const char *const *variation = scenario_variations; *variation != NULL; variation++)
    {
      const GByteArray *bytes;

      scenario_assert_success (scenario_run (*variation, flow));
      bytes = load (scenario_path ("f.raw"));
      first = first != NULL ? first : bytes;
      g_assert_cmpmem (bytes->data, bytes->len, first->data, first->len);
    }
  return first;
}

static void
test_version_1 (void)
{
  g_autoptr (GString) source = g_string_new (
    scenario_source ("In", "IsSorted='true' Collation='sv' IgnoreCase='true'", EVERY_COLUMN));
  const GByteArray *written, *fixture;

  g_string_insert (source, strstr (source->str, "<column") - source->str,
                   "<column name='s' type='string(3)' SortKeyPosition='-1'/>");
  scenario_write ("In.csv", EVERY_TYPE);
  written = write_alike (write_flow (source->str, "", ""));
  fixture = load (get_fixture ());
  scenario_assert_output (read_flow (get_fixture (), ""), EVERY_TYPE);
  g_assert_cmpstr (describe_order (get_fixture ()), ==, "0 1 with Collation sv, IgnoreCase");
  g_assert_cmpmem (written->data, written->len, fixture->data, fixture->len);
}

static void
test_groups_ignore_buffers (void)
{
  g_autoptr (GString) rows = g_string_new ("d,s\n");

  for (guint i = 0; i < 9000; i++)
    g_string_append_printf (rows, i % 7 == 0 ? "%u%s,\n" : "%u%s,%0*u\n", i,
                            i == 8000 ? "000000000000000000000" : "",
                            i == 8501  ? 1500000
                            : i > 8300 ? 1000
                                       : 1,
                            i);
  scenario_write ("In.csv", rows->str);
  write_alike (write_flow (scenario_source ("In", "", "d:decimal(30,0) s"), "", ""));
  scenario_assert_output (read_flow ("f.raw", ""), rows->str);
  scenario_write ("In.csv", "d,s\n");
  write_alike (write_flow (scenario_source ("In", "", "d s"), "", "<column name='s' header='t'/>"));
  scenario_assert_output (read_flow ("f.raw", ""), "t\n");
}

static void
test_declared_columns (void)
{
  const char *declared = "<column name='day' type='date'/><column name='i8' type='int8'/>";
  const char *typo =
    "<copy-column name='C' from='Raw'><column name='c' source='typo'/></copy-column>";

  scenario_assert_output (read_flow (get_fixture (), declared),
                          "day,i8\n9999-12-31,127\n0001-01-01,-128\n,\n");
  scenario_assert_failure (read_flow (get_fixture (), "<column name='i8' type='date'/>"),
                           "*\"i8\" is int8 in the file, not date*");
  scenario_assert_failure (read_flow (get_fixture (), "<column name='q'/>"),
                           "*no column \"q\"; it has \"s\", \"b\"*");
  scenario_assert_problem (scenario_validate ("", read_flow ("f.raw", "")), PST_SEVERITY_NOTE,
                           "Raw: *checked when it runs");
  scenario_assert_invalid (scenario_printf ("%s%s", read_flow ("f.raw", declared), typo),
                           "C: *typo*");
  scenario_assert_invalid (scenario_printf ("%s%s", read_flow (get_fixture (), ""), typo),
                           "C: *typo*");
  scenario_assert_failure (read_flow ("f.raw", declared), "Raw: *f.raw: No such file*");
}

static void
test_append (void)
{
  const char *sorted = "<flat-file-source name='In' Path='In.csv' IsSorted='true'><column name='n' "
                       "type='int32' SortKeyPosition='1'/></flat-file-source>";
  const char *flow = write_flow (sorted, "Overwrite='false'", "");

  scenario_write ("In.csv", "n\n1\n2\n");
  scenario_assert_success (scenario_run ("", flow));
  g_assert_cmpstr (describe_order (scenario_path ("f.raw")), ==, "0 0 by code point");
  scenario_assert_success (scenario_run ("", flow));
  g_assert_cmpstr (describe_order (scenario_path ("f.raw")), ==, "");
  scenario_assert_failure (
    write_flow (scenario_source ("In", "", "n:int64"), "Overwrite='false'", ""),
    "*column 1 is \"n\" (int32) in the file but \"n\" (int64) here*");
  scenario_assert_output (read_flow ("f.raw", ""), "n\n1\n2\n1\n2\n");
  scenario_write ("f.raw", "n\n1\n");
  scenario_assert_failure (flow, "*not a Penstock raw file*");
}

static void
test_false_order (void)
{
  const PstRawLayout layout = { 1,
                                &(PstRawColumn){ "n", { PST_TYPE_INT64 } },
                                { 1, &(PstSortKey){ 0 } } };
  g_autoptr (PstPublisher) publisher = pst_publisher_new (NULL);
  g_autoptr (PstRawWriter) writer =
    pst_raw_writer_new (publisher, scenario_path ("f.raw"), FALSE, &layout, NULL, NULL);

  g_assert_true (pst_raw_writer_add (
    writer, &(PstVector){ PST_STORAGE_INTEGER, { (gint64[]){ 1, 3, 2 } } }, 3, NULL));
  g_assert_true (pst_raw_writer_finish (writer, NULL) && pst_publisher_prepare (publisher, NULL)
                 && pst_publisher_commit (publisher, NULL));
  scenario_assert_failure (read_flow ("f.raw", ""), "Raw: *line 3*2 follows 3*");
}

/* The error's message, or NULL. */
static const char *
read_all (const guint8 *needs)
{
  g_autoptr (PstRegion) region = pst_region_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (PstRawReader) reader = pst_raw_reader_open (scenario_path ("f.raw"), &error);
  PstRawGroup group;

  while (error == NULL
         && pst_raw_reader_next (reader, &group, pst_region_get_arena (region), &error)
         && group.n_rows > 0)
    pst_raw_reader_read (reader, &group, needs, region, &error);
  return error != NULL ? scenario_printf ("%s", error->message) : NULL;
}

static void
assert_unreadable (const GByteArray *bytes, gsize size, const char *reason)
{
  const char *message;

  store (bytes->data, size);
  message = read_all (NULL);
  g_assert_nonnull (message);
  g_assert_nonnull (strstr (message, reason));
}

static void
test_every_cut_and_flip_is_noticed (void)
{
  GByteArray *bytes = load (get_fixture ());

  for (gsize i = 0; i < bytes->len; i++)
    {
      assert_unreadable (bytes, i, "cut off");
      bytes->data[i] ^= 0x10;
      assert_unreadable (bytes, bytes->len,
                         i < 8                ? "not a Penstock raw file"
                         : i < 16             ? "newer Penstock"
                         : i < bytes->len - 8 ? "damaged"
                                              : "cut off");
      bytes->data[i] ^= 0x10;
    }
}

static gsize
get_block_size (const guint8 *block)
{
  PstRawFrame frame;

  memcpy (&frame, block, sizeof frame);
  return sizeof frame + frame.size_bytes;
}

static void
put_checksum (guint8 *place, const guint8 *data, gsize size)
{
  memcpy (place, &(guint64){ XXH3_64bits (data, size) }, sizeof (guint64));
}

/* Corrects the checksums of @copy, which has the structure of the one-group file @original. */
static void
reseal (guint8 *copy, const guint8 *original)
{
  gsize rows = sizeof (PstRawStart) + get_block_size (original + sizeof (PstRawStart));
  gsize chunk = rows + get_block_size (original + rows);
  gsize blocks[] = { sizeof (PstRawStart), rows, chunk };

  for (gsize entry = rows + sizeof (PstRawFrame) + sizeof (PstRawDirectory); entry < chunk;
       entry += 16)
    {
      guint64 size;

      memcpy (&size, original + entry, sizeof size);
      put_checksum (copy + entry + 8, copy + blocks[2], size);
      blocks[2] += size;
    }
  for (guint i = 0; i < G_N_ELEMENTS (blocks); i++)
    put_checksum (copy + blocks[i] + 8, copy + blocks[i] + sizeof (PstRawFrame),
                  get_block_size (original + blocks[i]) - sizeof (PstRawFrame));
}

static void
test_checksums_are_not_trusted (void)
{
  const GByteArray *original = load (get_fixture ());
  GByteArray *bytes = load (get_fixture ());
  guint8 *letter = memmem (bytes->data, bytes->len, "😀z", 5);
  guint n_refused = 0;

  letter[4] = 0xC3;
  reseal (bytes->data, original->data);
  assert_unreadable (bytes, bytes->len, "damaged in column \"s\", between rows 1 and 3");
  g_assert_null (read_all ((guint8[21]){ FALSE, TRUE }));
  for (gsize i = 0; i < bytes->len; i++)
    {
      memcpy (bytes->data, original->data, bytes->len);
      bytes->data[i] ^= 0xC1;
      reseal (bytes->data, original->data);
      store (bytes->data, bytes->len);
      n_refused += read_all (NULL) != NULL;
    }
  g_assert_cmpuint (n_refused, >, bytes->len / 2);
}

static void
test_value_ranges (void)
{
  static const struct
  {
    const char *type;
    gint64 last_good, first_bad;
  } cases[] = {
    { "bool", 1, 2 },
    { "int8", -128, -129 },
    { "uint32", 0, -1 },
    { "decimal(3,1)", 999, 1000 },
    { "date", 3652058, 3652059 },
    { "time", PST_TICKS_PER_DAY - 1, PST_TICKS_PER_DAY },
    { "time(6)", 10, 11 },
    { "timestamp", 0, -1 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      PstVector values = { PST_STORAGE_INTEGER,
                           { (gint64[]){ cases[i].last_good, cases[i].first_bad } } };
      PstType type;

      g_assert_true (pst_type_parse (cases[i].type, &type, NULL));
      g_assert_true (pst_raw_values_fit (&values, &type, 1));
      g_assert_false (pst_raw_values_fit (&values, &type, 2));
    }
}

static void
test_widest_decimals_of_64_bits (void)
{
  static const char rows[] = "v\n90000000000000000.00\n-90000000000000000.00\n";

  scenario_write ("In.csv", rows);
  scenario_assert_success (
    scenario_run ("", write_flow (scenario_source ("In", "", "v:decimal(38,2)"), "", "")));
  scenario_assert_output (read_flow ("f.raw", ""), rows);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/raw-file/version-1", test_version_1);
  g_test_add_func ("/raw-file/groups-ignore-buffers", test_groups_ignore_buffers);
  g_test_add_func ("/raw-file/declared-columns", test_declared_columns);
  g_test_add_func ("/raw-file/append", test_append);
  g_test_add_func ("/raw-file/false-order", test_false_order);
  g_test_add_func ("/raw-file/every-cut-and-flip-is-noticed", test_every_cut_and_flip_is_noticed);
  g_test_add_func ("/raw-file/checksums-are-not-trusted", test_checksums_are_not_trusted);
  g_test_add_func ("/raw-file/value-ranges", test_value_ranges);
  g_test_add_func ("/raw-file/widest-decimals-of-64-bits", test_widest_decimals_of_64_bits);
  return g_test_run ();
}
