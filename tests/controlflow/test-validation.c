#include "config.h"

#include "controlflow/pst-run.h"
#include "support/small-package.h"

#define BOUND_FLOW(property, expression)                                                           \
  FLOW ("name='F'",                                                                                \
        "<bind property='" property "'>" expression "</bind>" SOURCE WRITE ("In", "o.csv"))
#define IN_FLOW(content) FLOW ("name='F'", content)
#define SOURCE_WITH(attributes, content)                                                           \
  IN_FLOW ("<flat-file-source name='In' " attributes ">" COLUMNS content                           \
           "</flat-file-source>" WRITE ("In", "o.csv"))
#define COUNTER "<variable name='n' type='int64'/>"
#define COUNTING FLOW ("name='Counting'", SOURCE COUNT_INTO ("n") WRITE ("Count", "c.csv"))

/* @errors is a pattern for all of them, a line each. */
static const struct
{
  const char *name;
  const char *content;
  const char *errors;
} cases[] = {
  { "valid", COPY ("name='F' MemoryLimit='1 GiB'", "o.csv") "<layout><any thing='1'/></layout>",
    "" },
  { "replaces-its-log", "<text-log Path='./o.csv'/>" COPY ("name='F'", "o.csv"),
    "F/*.Path: *database, log or checkpoint*" },
  { "replaces-its-database",
    "<sqlite-connection name='D' Path='o.csv'/>" COPY ("name='F'", "o.csv"),
    "F/*.Path: *database, log or checkpoint*" },
  { "reads-its-own-output", SOURCE_WITH ("Path='*.csv'", ""),
    "F/*.Path: the wildcards of \"In\" match*" },
  { "reads-beside-its-output", SOURCE_WITH ("Path='i*.csv'", ""), "" },

  { "unknown-element", "<dataflow name='F'/>",
    "*unknown element <dataflow>*did you mean \"data-flow\"?\n" },
  { "unknown-component", IN_FLOW ("<flat-file-sorce name='In'/>"),
    "F/In: *did you mean \"flat-file-source\"?\n" },
  { "misplaced-component", SOURCE, "*inside a <data-flow>\n" },
  { "unknown-child", SOURCE_WITH ("Path='in.csv'", "<colum/>"),
    "F/In: *did you mean \"column\"?\n" },
  { "wrong-case", COPY ("name='F' enginethreads='2'", "o.csv"),
    "F: *did you mean \"EngineThreads\"?\n" },
  { "stray-text", SOURCE_WITH ("Path='in.csv'", "oops"), "F/In: *remove \"oops\"\n" },
  { "out-of-range", COPY ("name='F' DefaultBufferSize='1 KiB'", "o.csv"),
    "F.DefaultBufferSize: *64 KiB to 2147483647\n" },
  { "bad-choice", SOURCE_WITH ("Path='in.csv' OnError='skip'", ""),
    "F/In.OnError: \"skip\" is not one of*" },
  { "bad-type", SOURCE_WITH ("Path='in.csv'", "<column name='x' type='int'/>"),
    "F/In: column \"x\": type: \"int\" is not a type*" },
  { "nameless-task", "<data-flow/>", ": <data-flow>: name: a value is required\n" },
  { "nameless-component", IN_FLOW (SOURCE "<multicast from='In'/>"),
    "F: <multicast> needs a name\n" },
  { "slash-in-name", "<data-flow name='a/b'/>", "*holds a slash*" },
  { "duplicate-task", "<data-flow name='F'/><data-flow name='F'/>",
    "F: the name \"F\" is used twice*" },
  { "duplicate-component", IN_FLOW (SOURCE SOURCE WRITE ("In", "o.csv")),
    "F/In: the name \"In\" is used twice*" },
  { "duplicate-output",
    IN_FLOW (
      SOURCE
      "<conditional-split name='S' from='In'><case name='Default'>TRUE</case></conditional-split>"),
    "F/S: two outputs are named \"Default\"\n" },
  { "no-file", SOURCE_WITH ("", ""), "F/In.Path: a file is required*" },
  { "two-files",
    "<file-connection name='C' Path='in.csv'/>" SOURCE_WITH ("Path='in.csv' Connection='C'", ""),
    "*both Path and Connection*" },
  { "unknown-connection",
    "<file-connection name='Sales' Path='in.csv'/>" SOURCE_WITH ("Connection='sales'", ""),
    "F/In.Connection: *did you mean \"Sales\"?\n" },
  { "pathless-connection", "<file-connection name='C'/>" SOURCE_WITH ("Connection='C'", ""),
    "C.Path: a value is required\n" },
  { "unknown-predecessor", "<data-flow name='First'/><data-flow name='B' after='Frist'/>",
    "B: *did you mean \"First\"?\n" },
  { "task-cycle",
    "<data-flow name='C' after='A'/><data-flow name='A' after='B'/><data-flow name='B' after='A'/>",
    "A: *cycle (A → B → A); remove one \"after\"\n" },
  { "task-after-itself", "<data-flow name='A' after='A'/>", "A: *cycle (A → A)*" },
  { "bind-converts-a-number", BOUND_FLOW ("DefaultBufferMaxRows", "2.5 * 4"), "" },
  { "bind-keeps-every-digit", BOUND_FLOW ("DefaultBufferMaxRows", "2.5"),
    "F.DefaultBufferMaxRows: in its <bind>: *" },
  { "bind-out-of-range", BOUND_FLOW ("EngineThreads", "1 - 1"),
    "F.EngineThreads: *use 1 to 256\n" },
  { "bind-null", BOUND_FLOW ("EngineThreads", "NULL(DT_I4)"), "*the result is NULL*" },
  { "bind-structure", BOUND_FLOW ("name", "\"x\""), "*name is needed before the package runs*\n" },
  { "bind-misspelt", BOUND_FLOW ("EngineThread", "1"), "*did you mean \"EngineThreads\"?\n" },
  { "bind-empty", BOUND_FLOW ("EngineThreads", ""), "*an expression is required\n" },
  { "bind-twice",
    IN_FLOW ("<bind property='EngineThreads'>1</bind><bind property='EngineThreads'>2</bind>"),
    "*bound twice*" },
  { "bind-wrong-namespace", "<parameter name='p'/>" BOUND_FLOW ("EngineThreads", "@[User::p]"),
    "*did you mean \"$Package::p\"?*" },
  { "bind-to-a-settled-variable", COUNTER BOUND_FLOW ("EngineThreads", "@n"), "*use 1 to 256\n" },
  { "bind-to-a-later-count", COUNTER COUNTING BOUND_FLOW ("EngineThreads", "6 / @n"), "" },
  { "bind-through-a-computed-variable",
    COUNTER
    "<variable name='m' type='int64'>6 / @n</variable>" COUNTING BOUND_FLOW ("EngineThreads", "@m"),
    "" },
  { "bind-to-a-required-parameter",
    "<parameter name='p' Required='true'/>" SOURCE_WITH ("", "<bind property='Path'>@p</bind>"),
    "" },
  { "bind-syntax-is-checked-regardless", COUNTER COUNTING BOUND_FLOW ("EngineThreads", "@n +"),
    "F.EngineThreads: in its <bind>: *" },
  { "bad-initial-value", "<variable name='v' type='date' value='2023-02-29'/>",
    "v: value: *2023-02-29*" },
  { "variable-twice", COUNTER COUNTER, "n: User::n is declared twice*" },
  { "value-and-expression", "<variable name='v' value='a'>\"b\"</variable>",
    "*both a value and an expression*" },
  { "variable-cycle", "<variable name='a'>@b</variable><variable name='b'>@a</variable>",
    "a: *User::a depends on itself*" },
  { "ambiguous-name", "<parameter name='n'/>" COUNTER "<variable name='v'>@n</variable>",
    "*could be $Package::n or User::n*" },
  { "variable-out-of-scope", FLOW ("name='A'", COUNTER) COUNTING,
    "Counting/Count.VariableName: there is no variable*" },
  { "count-into-a-parameter", "<parameter name='n' type='int64'/>" COUNTING,
    "*$Package::n is read-only*" },
  { "count-into-a-read-only-variable", "<variable name='n' type='int64' ReadOnly='true'/>" COUNTING,
    "*User::n is read-only*" },
  { "count-into-a-computed-variable", "<variable name='n' type='int64'>1</variable>" COUNTING,
    "*computed by its expression*" },
};

static char *
list_errors (const char *content)
{
  g_autofree char *xml = g_strdup_printf (PACKAGE ("%s"), content);
  g_autoptr (PstDocument) document = parse (xml);
  g_autoptr (PstValidation) validation = pst_validation_new (pst_snapshot_new (document));
  const GPtrArray *problems = pst_validation_get_problems (validation);
  GString *errors = g_string_new (NULL);

  for (guint i = 0; i < problems->len; i++)
    {
      const PstProblem *problem = problems->pdata[i];
      g_autofree char *place = pst_problem_dup_place (problem);

      if (problem->severity == PST_SEVERITY_ERROR)
        g_string_append_printf (errors, "%s: %s\n", place, problem->message);
    }
  return g_string_free (errors, FALSE);
}

static void
test_case (gconstpointer data)
{
  guint index = GPOINTER_TO_UINT (data);
  g_autofree char *errors = NULL;

  enter_scratch_folder ();
  errors = list_errors (cases[index].content);
  if (!g_pattern_match_simple (cases[index].errors, errors))
    g_test_fail_printf ("expected %s\nbut got %s", cases[index].errors, errors);
  assert_file ("o.csv", NULL);
}

/* Each variable reads the next one twice. */
static char *
list_errors_of_chain (guint length)
{
  g_autoptr (GString) content = g_string_new (NULL);

  for (guint i = 0; i < length; i++)
    g_string_append_printf (content, "<variable name='v%u' type='int64'>@v%u + @v%u</variable>", i,
                            i + 1, i + 1);
  g_string_append_printf (content, "<variable name='v%u' type='int64' value='1'/>", length);
  return list_errors (content->str);
}

static void
test_chains_of_variables_are_bounded (void)
{
  g_autofree char *allowed = list_errors_of_chain (32);
  g_autofree char *refused = list_errors_of_chain (33);

  g_assert_cmpstr (allowed, ==, "");
  assert_holds (refused, "more than 32 deep");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/validation/", cases[i].name, NULL);

      g_test_add_data_func (path, GUINT_TO_POINTER (i), test_case);
    }
  g_test_add_func ("/validation/chains-of-variables-are-bounded",
                   test_chains_of_variables_are_bounded);
  return g_test_run ();
}
