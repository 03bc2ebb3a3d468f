/* What docs/limits.md promises, of the real program under a cap on memory and processor time. The
 * caps are many times what a case needs: they catch what is unbounded or quadratic, and no more. */

#include "config.h"

#include <sys/resource.h>

#include "cli/cli-support.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define MAX_ADDRESS_BYTES RLIM_INFINITY
#define MAX_CPU_SECONDS 120
#else
#define MAX_ADDRESS_BYTES ((rlim_t) 4 << 30)
#define MAX_CPU_SECONDS 30
#endif

/* Each thread takes address space, so their number must not follow the machine's. */
#define SMALL_FLOW(content) FLOW ("name='F' EngineThreads='2'", content)
#define UNDECLARED "<flat-file-source name='In' Path='in.csv'/>"
#define XML_SOURCE "<xml-source name='In' Path='in.xml' RowPath='row'>" COLUMNS "</xml-source>"
#define XML_TASK                                                                                   \
  "<xml name='X' OperationType='xpath' Source='in.xml' XPath='count(/*)' Destination='n'/>"
#define DTSX(content) "<DTS:Executable xmlns:DTS='www.microsoft.com/SqlServer/Dts'>" content

static void
cap_cb (gpointer data)
{
  struct rlimit memory;

  getrlimit (RLIMIT_AS, &memory);
  memory.rlim_cur = MIN (memory.rlim_cur, MAX_ADDRESS_BYTES);
  setrlimit (RLIMIT_AS, &memory);
  setrlimit (RLIMIT_CPU, &(struct rlimit){ MAX_CPU_SECONDS, MAX_CPU_SECONDS });
}

/* @part is in what it prints, on either stream. */
static void
expect_capped (int status, const char *part, const char *command, const char *file)
{
  g_autoptr (GSubprocessLauncher) launcher =
    g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_MERGE);
  g_autoptr (GSubprocess) process = NULL;
  g_auto (Outcome) outcome = { 0 };

  g_subprocess_launcher_setenv (launcher, "MALLOC_ARENA_MAX", "2", TRUE);
  g_subprocess_launcher_set_child_setup (launcher, cap_cb, NULL, NULL);
  process = g_subprocess_launcher_spawnv (launcher, ARGUMENTS (command, file), NULL);
  outcome = collect (process);
  assert_holds (outcome.out, part);
  g_assert_cmpint (outcome.code, ==, status);
}

static void
expect_run (int status, const char *part, const char *package)
{
  scenario_write ("p.penstock", package);
  expect_capped (status, part, "run", "p.penstock");
}

/* @count copies of @pattern, in which # is the number of the copy. */
static const char *
repeat (const char *pattern, guint count)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < count; i++)
    for (const char *at = pattern; *at != '\0'; at++)
      if (*at == '#')
        g_string_append_printf (text, "%u", i);
      else
        g_string_append_c (text, *at);
  return scenario_printf ("%s", text->str);
}

/* Of NUL bytes after @start, and taking no room on the disk. */
static void
write_sparse (const char *name, const char *start, off_t size_mib)
{
  scenario_write (name, start);
  g_assert_no_errno (truncate (name, size_mib << 20));
}

static gboolean
skip_unless_slow (void)
{
  if (!g_test_slow ())
    g_test_skip ("only with -m slow");
  return !g_test_slow ();
}

static void
test_large_files (void)
{
  enter_scratch_folder ();
  write_sparse ("large", "", 8192);
  write_sparse ("large.dtsx", "", 8192);
  expect_capped (5, "the limit is 64 MiB", "validate", "large");
  expect_capped (5, "limit of 64 MiB", "validate", "large.dtsx");
  expect_run (1, "limit of 64 MiB", PACKAGE ("<script name='S' Path='large'/>"));
  expect_run (1, "limit of 16 MiB", PACKAGE ("<parameter-file Path='large'/>"));
}

static void
test_nesting (void)
{
  enter_scratch_folder ();
  expect_run (0, "succeeded",
              scenario_printf (PACKAGE ("%s%s"), repeat ("<sequence name='S'>", 199),
                               repeat ("</sequence>", 199)));
  expect_run (5, "the limit is 200 levels",
              scenario_printf (PACKAGE ("%s"), repeat ("<sequence name='S'>", 100000)));
  expect_run (
    1, "200",
    scenario_printf (PACKAGE ("<variable name='v'>%s1</variable>"), repeat ("(", 100000)));
  expect_run (1, "32 deep", PACKAGE ("<execute-package name='Again' Path='p.penstock'/>"));
  scenario_write ("p.dtsx", scenario_printf (DTSX ("%s"), repeat ("<a>", 100000)));
  expect_capped (5, "more than 256 deep", "validate", "p.dtsx");

  scenario_write ("in.jsonl", scenario_printf ("{\"id\":%s\n", repeat ("[", 100000)));
  expect_run (1, "more than 256 deep",
              PACKAGE (SMALL_FLOW ("<json-source name='In' Path='in.jsonl'>" COLUMNS
                                   "</json-source>" WRITE ("In", "out.csv"))));
  scenario_write ("in.xml", repeat ("<a>", 100000));
  expect_run (1, "256",
              PACKAGE (SMALL_FLOW ("<xml-source name='In' Path='in.xml' RowPath='row'>" COLUMNS
                                   "</xml-source>" WRITE ("In", "out.csv"))));
}

static void
test_long_expression (void)
{
  enter_scratch_folder ();
  expect_run (
    1, "limit of 1 MiB",
    scenario_printf (PACKAGE ("<variable name='v'>%s1</variable>"), repeat ("1+", 1 << 19)));
}

static void
test_too_many_nodes (void)
{
  enter_scratch_folder ();
  expect_run (
    5, "more than 20,000 components",
    scenario_printf (PACKAGE (SMALL_FLOW ("%s")), repeat ("<multicast name='#'/>", 20001)));
  expect_run (5, "more than 20,000 components",
              scenario_printf (PACKAGE ("%s"), repeat ("<sequence name='#'/>", 20001)));
}

static void
test_too_many_fields (void)
{
  enter_scratch_folder ();
  scenario_write ("in.csv", scenario_printf ("%sid,name\n", repeat (",", 49999)));
  expect_run (1, "line 1: there are more than 50000 fields",
              PACKAGE (SMALL_FLOW (UNDECLARED WRITE ("In", "out.csv"))));
  expect_run (1, "line 1: there are more than 50000 fields",
              PACKAGE (SMALL_FLOW (SOURCE WRITE ("In", "out.csv"))));
  expect_capped (1, "more than 50000 fields", "inspect", "in.csv");
}

static void
write_utf16 (const char *name, const char *text)
{
  gsize size_bytes = 0;
  g_autofree char *bytes = g_convert (text, -1, "UTF-16", "UTF-8", NULL, &size_bytes, NULL);

  g_assert_true (g_file_set_contents_full (name, bytes, (gssize) size_bytes,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void
expect_crowded_data (const char *text)
{
  write_utf16 ("in.xml", text);
  expect_run (1, "more than 10000 attributes",
              PACKAGE (SMALL_FLOW (XML_SOURCE WRITE ("In", "out.csv"))));
  expect_run (1, "more than 10000 attributes", PACKAGE (XML_TASK));
}

static void
expect_crowded_packages (const char *attributes)
{
  expect_run (5, "line 1: an element has more than 256 attributes",
              scenario_printf (PACKAGE ("<a%s/>"), attributes));
  scenario_write ("p.dtsx", scenario_printf (DTSX ("<a%s/></DTS:Executable>"), attributes));
  expect_capped (5, "more than 256 attributes", "validate", "p.dtsx");
}

/* Unchecked, the parser takes minutes over each of these. */
static void
test_too_many_attributes (void)
{
  const char *attributes = repeat (" a#='>'", 300000);

  enter_scratch_folder ();
  expect_crowded_packages (attributes);
  expect_crowded_data (scenario_printf ("<rows><row%s/></rows>", attributes));
}

static void
test_edges_of_attributes (void)
{
  const char *spaces;

  if (skip_unless_slow ())
    return;
  spaces = repeat (" xmlns:n#='urn:n'", 300000);
  enter_scratch_folder ();
  expect_crowded_packages (spaces);
  expect_crowded_data (scenario_printf ("<rows><row%s/></rows>", spaces));
  expect_crowded_data (scenario_printf ("<!DOCTYPE rows [<!ATTLIST row%s>]><rows><row/></rows>",
                                        repeat (" a# CDATA 'x'", 300000)));
  scenario_write ("in.xml", scenario_printf ("<!DOCTYPE a [<!ENTITY e \"<b%s/>\">]><a>&e;</a>",
                                             repeat (" a#=''", 300000)));
  expect_run (1, "more than 10000 attributes", PACKAGE (XML_TASK));
  expect_crowded_packages (repeat (" a#=''", 257));
  expect_run (1, "a255", scenario_printf (PACKAGE ("<sequence%s/>"), repeat (" a#=''", 256)));
  expect_crowded_data (scenario_printf ("<rows><row%s/></rows>", repeat (" a#=''", 10001)));
  scenario_write (
    "in.xml",
    scenario_printf ("<rows><row%s><id>1</id><name>a</name></row><row%s><id>2</id></row></rows>",
                     repeat (" a#='\"'", 10000), repeat (" b#=\"'\"", 10000)));
  expect_run (0, "succeeded", PACKAGE (SMALL_FLOW (XML_SOURCE WRITE ("In", "out.csv"))));
  assert_file ("out.csv", "id,name\n1,a\n2,\n");
  expect_run (0, "succeeded", PACKAGE (XML_TASK));
}

static const char *
derive (const char *expression, const char *handling)
{
  return scenario_printf (
    PACKAGE ("<variable name='v'>REPLICATE(\"x\", 1000000)</variable>" SMALL_FLOW (
      SOURCE "<derived-column name='D' from='In' %s><column name='name' replace='true'>%s</column>"
             "</derived-column>" WRITE ("D", "out.csv"))),
    handling, expression);
}

static void
test_joined_text (void)
{
  const char *huge = scenario_printf ("name%s", repeat (" + name", 5000));

  enter_scratch_folder ();
  scenario_write ("in.csv",
                  scenario_printf ("id,name\n1,\n2,%s\n", repeat (repeat ("x", 1000), 1000)));
  expect_run (1, "+ makes is over the limit of 512 MiB", derive (huge, ""));
  expect_run (1, "+ makes is over the limit of 512 MiB",
              derive (scenario_printf ("name%s", repeat (" + @v", 5000)), ""));
  expect_run (0, "succeeded", derive (huge, "OnError='discard'"));
  assert_file ("out.csv", "id,name\n1,\n");
}

/* No row is too long, but a buffer of them is more than the cap. */
static void
test_joined_text_of_many_rows (void)
{
  const char *rows = scenario_printf ("id,name\n%s", repeat ("#,n#\n", 5000));

  if (skip_unless_slow ())
    return;
  enter_scratch_folder ();
  scenario_write ("in.csv", rows);
  expect_run (0, "succeeded", derive ("LEFT(name + @v, LEN(name))", ""));
  assert_file ("out.csv", rows);
}

/* Wide enough to be searched by index, with keys in another order than the columns. */
static void
test_columns_are_found_by_name (void)
{
  const char *columns = repeat ("<column name='c#'/>", 100);
  const char *expected =
    scenario_printf ("%slast,second\n%s!,b\n", repeat ("c#,", 100), repeat ("#,", 100));

  enter_scratch_folder ();
  scenario_write ("in.jsonl",
                  scenario_printf ("{\"list\":[\"a\",\"b\"],\"last\":\"!\",%s\"end\":0}\n",
                                   repeat ("\"x#\":{\"c#\":0},\"c#\":#,", 100)));
  expect_run (
    0, "succeeded",
    scenario_printf (
      PACKAGE (SMALL_FLOW ("<json-source name='In' Path='in.jsonl'>%s<column name='last'/><column "
                           "name='second' source='list[1]'/></json-source><derived-column name='D' "
                           "from='In'>%s</derived-column>" WRITE ("D", "out.csv"))),
      columns, repeat ("<column name='c#' replace='true'>TRIM([In].[c#])</column>", 100)));
  assert_file ("out.csv", expected);

  scenario_write ("in.xml",
                  scenario_printf ("<rows><row last='!'><list><any>b</any></list>%s</row></rows>",
                                   repeat ("<x><c#>0</c#></x><c#>#</c#>", 100)));
  expect_run (0, "succeeded",
              scenario_printf (
                PACKAGE (SMALL_FLOW (
                  "<xml-source name='In' Path='in.xml' RowPath='row'>%s<column name='last' "
                  "source='@last'/><column name='second' source='list/*'/></xml-source>" WRITE (
                    "In", "xml.csv"))),
                columns));
  assert_file ("xml.csv", expected);

  expect_run (
    1, "write [In].[c99] or [D].[c99]",
    scenario_printf (
      PACKAGE (SMALL_FLOW ("<json-source name='In' Path='in.jsonl'>%s</json-source><derived-column "
                           "name='D' from='In'><column name='c99'>1</column></derived-column><sort "
                           "name='S' from='D'>%s</sort>" WRITE ("S", "out.csv"))),
      columns, repeat ("<key column='c#'/>", 100)));
}

static void
test_variables_are_found_by_name (void)
{
  const char *variables = repeat ("<variable name='v#' type='int32' value='#'/>", 100);

  enter_scratch_folder ();
  expect_run (0, "succeeded",
              scenario_printf (
                PACKAGE ("%s" FLOW ("name='F' EngineThreads='2'",
                                    SOURCE WRITE_BOUND ("In", "(DT_WSTR,9) (@v1 + @[User::v99])"))),
                variables));
  assert_file ("100", ROWS);
  expect_run (
    1, "could be",
    scenario_printf (
      PACKAGE ("%s<parameter name='v7' value='x'/><variable name='w'>@v7</variable>"), variables));
  expect_run (1, "twice", scenario_printf (PACKAGE ("%s<variable name='v7'/>"), variables));
}

static void
test_widest_paths (void)
{
  const char *rows;

  if (skip_unless_slow ())
    return;
  enter_scratch_folder ();
  rows = scenario_printf ("%slast\n%s!\n", repeat ("c#,", 49999), repeat ("#,", 49999));
  scenario_write ("in.csv", rows);
  expect_run (0, "succeeded",
              scenario_printf (
                PACKAGE (SMALL_FLOW (
                  UNDECLARED
                  "<derived-column name='D' from='In'>%s</derived-column>" WRITE ("D", "out.csv"))),
                repeat ("<column name='c#' replace='true'>TRIM(c#)</column>", 49999)));
  assert_file ("out.csv", rows);
  expect_run (
    1, "it gives 50001 columns, and the limit is 50000",
    PACKAGE (SMALL_FLOW (
      UNDECLARED
      "<derived-column name='D' from='In'><column name='more'>1</column></derived-column>" WRITE (
        "D", "out.csv"))));
  expect_run (
    1, "no column \"d4999\"",
    scenario_printf (
      PACKAGE (SMALL_FLOW (UNDECLARED "<sort name='S' from='In'>%s</sort>" WRITE ("S", "out.csv"))),
      repeat ("<key column='d#'/>", 5000)));
}

static void
test_too_many_elements (void)
{
  const char *elements;

  if (skip_unless_slow ())
    return;
  enter_scratch_folder ();
  elements = repeat ("<a/>", 15000000);
  expect_run (5, "more than 1,000,000 elements",
              scenario_printf (PACKAGE ("<layout>%s</layout>"), elements));
  scenario_write ("p.dtsx", scenario_printf (DTSX ("%s"), elements));
  expect_capped (5, "more than 1,000,000 elements", "validate", "p.dtsx");
}

static void
test_long_values (void)
{
  if (skip_unless_slow ())
    return;
  enter_scratch_folder ();
  write_sparse ("in.csv", "id,name\n0,", 8192);
  expect_run (1, "longer than 512 MiB", PACKAGE (SMALL_FLOW (SOURCE WRITE ("In", "out.csv"))));
  write_sparse ("in.jsonl", "{\"name\":\"", 8192);
  expect_run (1, "more than 256 MiB",
              PACKAGE (SMALL_FLOW ("<json-source name='In' Path='in.jsonl'>" COLUMNS
                                   "</json-source>" WRITE ("In", "out.csv"))));
  scenario_write ("in.xml", scenario_printf ("<rows><row><name>%s</name></row></rows>",
                                             repeat (repeat ("x", 1 << 20), 257)));
  expect_run (1, "256 MiB",
              PACKAGE (SMALL_FLOW ("<xml-source name='In' Path='in.xml' RowPath='row'>" COLUMNS
                                   "</xml-source>" WRITE ("In", "out.csv"))));
  expect_run (
    1, "limit of 256 MiB",
    PACKAGE ("<variable name='v' value='x'/><for-loop name='L' EvalExpression='TRUE'><expression "
             "name='E' Expression='@v = @v + @v'/></for-loop>"));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/limits/large-files", test_large_files);
  g_test_add_func ("/limits/nesting", test_nesting);
  g_test_add_func ("/limits/long-expression", test_long_expression);
  g_test_add_func ("/limits/too-many-nodes", test_too_many_nodes);
  g_test_add_func ("/limits/too-many-fields", test_too_many_fields);
  g_test_add_func ("/limits/too-many-attributes", test_too_many_attributes);
  g_test_add_func ("/limits/edges-of-attributes", test_edges_of_attributes);
  g_test_add_func ("/limits/joined-text", test_joined_text);
  g_test_add_func ("/limits/joined-text-of-many-rows", test_joined_text_of_many_rows);
  g_test_add_func ("/limits/columns-are-found-by-name", test_columns_are_found_by_name);
  g_test_add_func ("/limits/variables-are-found-by-name", test_variables_are_found_by_name);
  g_test_add_func ("/limits/widest-paths", test_widest_paths);
  g_test_add_func ("/limits/too-many-elements", test_too_many_elements);
  g_test_add_func ("/limits/long-values", test_long_values);
  return g_test_run ();
}
