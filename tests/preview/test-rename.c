#include "config.h"

#include "package/pst-column-graph.h"
#include "package/pst-rename.h"
#include "package/pst-sheet.h"
#include "preview/preview-support.h"

/* It needs brackets in an expression. */
#define MARK " é"

static const char *
read_source_file (const char *folder, const char *name)
{
  char *text = NULL;

  g_assert_true (
    g_file_get_contents (g_test_get_filename (G_TEST_DIST, folder, name, NULL), &text, NULL, NULL));
  g_test_queue_free (text);
  return text;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* Runs the package, and takes away the files that it wrote. A rejected row names the column that
 * failed, by its new name. */
static const char *
run_for_outputs (PstDocument *document)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GString) all = g_string_new (NULL);
  g_autoptr (GDir) folder = NULL;

  run (document);
  folder = g_dir_open (scenario_path ("out"), 0, NULL);
  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    g_ptr_array_add (names, (gpointer) scenario_printf ("out/%s", name));
  g_ptr_array_sort (names, compare_names);
  for (guint i = 0; i < names->len; i++)
    {
      g_autoptr (GString) text = g_string_new (scenario_read (names->pdata[i]));
      const char *header_end = strchrnul (text->str, '\n');

      g_string_append_printf (all, "%s: %.*s", (char *) names->pdata[i],
                              (int) (header_end - text->str), text->str);
      if (strstr (text->str, "ErrorColumn") != NULL)
        g_string_replace (text, MARK, "", 0);
      g_string_append (all, strchrnul (text->str, '\n'));
      g_assert_cmpint (g_remove (scenario_path (names->pdata[i])), ==, 0);
    }
  g_assert_cmpuint (names->len, >, 0);
  return scenario_printf ("%s", all->str);
}

static guint
count_problems (PstDocument *document)
{
  g_autoptr (PstValidation) validation = pst_validation_new (pst_snapshot_new (document));
  const GPtrArray *problems = pst_validation_get_problems (validation);

  for (guint i = 0; i < problems->len; i++)
    if (((PstProblem *) problems->pdata[i])->severity == PST_SEVERITY_ERROR)
      g_error ("%s in %s", ((PstProblem *) problems->pdata[i])->message, get_xml (document));
  return problems->len;
}

/* The names that the package gives, apart from those of columns. */
static void
list_names (PstElement *element, GPtrArray *names)
{
  const PstElementInfo *info = pst_element_get_info (element);
  const PstElement *parent = pst_element_get_parent (element);
  const PstComponentInfo *owner =
    parent != NULL ? pst_registry_find_component (pst_element_get_tag (parent)) : NULL;

  if (pst_element_is_node (element) || pst_element_info_is_declaration (info)
      || pst_element_info_is_connection (info)
      || (owner != NULL && pst_element_has_tag (element, owner->output_tag)))
    g_ptr_array_add (names, element);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    list_names (pst_element_get_child (element, i), names);
}

typedef struct
{
  PstDocument *document;
  const char *outputs; /* NULL when it cannot be run */
  guint n_problems;
  guint n_renamed;
  gboolean is_thorough; /* each renaming is run and undone, rather than all of them together */
} Sweep;

static void
check_step (Sweep *self)
{
  g_assert_cmpuint (count_problems (self->document), ==, self->n_problems);
  self->n_renamed++;
  if (!self->is_thorough)
    return;
  if (self->outputs != NULL)
    g_assert_cmpstr (run_for_outputs (self->document), ==, self->outputs);
  pst_document_undo (self->document);
  self->n_renamed--;
}

static gboolean
rename_nth_column (Sweep *self, PstElement *flow, guint index)
{
  g_autoptr (PstColumnGraph) graph = pst_column_graph_new (flow, NULL);
  const PstGraphColumn *column = index < graph->columns->len ? graph->columns->pdata[index] : NULL;
  g_autoptr (GError) error = NULL;
  g_autofree char *name = NULL;

  if (column == NULL || column->namer == NULL)
    return column != NULL;

  /* Different for each, so that names which must agree cannot do so by chance. */
  name = g_strconcat (column->name, MARK, NULL);
  for (guint i = 0; i < graph->columns->len; i++)
    if (g_strcmp0 (((PstGraphColumn *) graph->columns->pdata[i])->name, name) == 0)
      {
        g_autofree char *taken = name;

        name = g_strconcat (taken, MARK, NULL);
        i = -1;
      }
  if (g_str_equal (column->key, "name"))
    pst_edit_rename (self->document, column->namer, name, &error);
  else
    pst_edit_rename_column (self->document, flow, column->maker->name, column->name, name, &error);
  g_assert_no_error (error);
  check_step (self);
  return TRUE;
}

/* The graph must say what the planner says, wherever that knows. */
static void
compare_with_plan (PstDocument *document, const PstElement *flow)
{
  g_autoptr (PstColumnGraph) graph = pst_column_graph_new (flow, NULL);
  g_autofree char *path = pst_element_dup_path (flow);
  const PstPlan *plan = pst_validation_get_plan (validate (document), path);

  for (guint i = 0; plan != NULL && i < graph->nodes->len; i++)
    {
      const PstGraphNode *node = graph->nodes->pdata[i];

      for (guint output = 0; output < node->n_outputs; output++)
        {
          const PstSchema *schema = pst_plan_get_output_schema (plan, node->name, output);
          const GPtrArray *columns = node->outputs[output].columns;

          if (schema == NULL || node->outputs[output].is_uncertain)
            continue;
          g_assert_cmpuint (columns->len, ==, schema->n_columns);
          for (guint j = 0; j < columns->len; j++)
            {
              const PstGraphColumn *column = columns->pdata[j];

              g_assert_cmpstr (column->name, ==, schema->columns[j]->name);
              g_assert_cmpstr (column->maker->name, ==, schema->columns[j]->component);
            }
        }
    }
}

static void
sweep (PstDocument *document, gboolean can_run, gboolean is_thorough)
{
  const char *xml = get_xml (document);
  Sweep self = { document, can_run ? run_for_outputs (document) : NULL, count_problems (document),
                 0, is_thorough };
  g_autoptr (GPtrArray) named = g_ptr_array_new ();

  list_names (pst_document_get_root (document), named);
  for (guint i = 0; i < named->len; i++)
    {
      PstElement *element = named->pdata[i];
      g_autoptr (GError) error = NULL;

      if (pst_element_is_data_flow (element))
        compare_with_plan (document, element);
      pst_edit_rename (document, element,
                       scenario_printf ("%s" MARK, pst_element_get (element, "name")), &error);
      g_assert_no_error (error);
      check_step (&self);
      for (guint index = 0;
           pst_element_is_data_flow (element) && rename_nth_column (&self, element, index); index++)
        continue;
    }
  if (can_run)
    g_assert_cmpstr (run_for_outputs (document), ==, self.outputs);
  while (self.n_renamed-- > 0)
    pst_document_undo (document);
  g_assert_cmpstr (get_xml (document), ==, xml);
}

static void
test_everything (void)
{
  const char *xml = read_source_file ("preview", "everything.penstock");

  scenario_write ("people.csv", "id,name,city,score\n1,Ann,rome,5\n2,Bo,oslo,20\n3,Cy,lima,x\n"
                                "4,Di,bern,30\n5,Ed,rome,7\n");
  scenario_write ("cities.csv", "city,name,size,file\nrome,Roma,3,more.csv\noslo,Oslo,1,more.csv\n"
                                "kyiv,Kyiv,2,more.csv\n");
  scenario_write (
    "model.pmml",
    "<PMML><DataDictionary><DataField name='score' dataType='double'/></DataDictionary>"
    "<RegressionModel functionName='regression'><MiningSchema><MiningField name='score'/>"
    "</MiningSchema><RegressionTable intercept='1'><NumericPredictor name='score' "
    "coefficient='2'/></RegressionTable></RegressionModel></PMML>");
  scenario_write ("base.xml", "<knowledge-base format='1'><domain name='city'><value name='Rome'/>"
                              "</domain></knowledge-base>");
  scenario_write ("people.xml", "<people><person id='1'><name>Ann</name></person></people>");
  scenario_write ("more.csv", "id,name\n2,Bob\n9,Flo\n");
  sweep (open_package (xml), TRUE, g_test_slow ());
}

static void
test_example (gconstpointer name)
{
  static const char *const inputs[] = { "counts.csv", "ledger.csv", "orders.csv", "products.csv" };

  for (gsize i = 0; i < G_N_ELEMENTS (inputs); i++)
    scenario_write (inputs[i], read_source_file ("../data/examples", inputs[i]));
  sweep (open_package (read_source_file ("../data/examples", name)), TRUE, g_test_slow ());
}

/* Rows 1 to 4 of every source hold the same numbers, so that keys match. */
static void
invent_input (const PstElement *source)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint row = 0; row <= 4; row++)
    for (guint i = 0, n = pst_element_get_n_children (source); i < n; i++)
      {
        const PstElement *column = pst_element_get_child (source, i);
        const char *type = pst_element_get (column, "type");

        if (row == 0)
          g_string_append (text, pst_element_get (column, "name"));
        else if (g_str_has_prefix (type, "date") || g_str_has_prefix (type, "timestamp"))
          g_string_append_printf (text, "2024-01-0%u", row);
        else
          g_string_append_printf (text, "%u", g_str_equal (type, "bool") ? row % 2 : row);
        g_string_append_c (text, i + 1 < n ? ',' : '\n');
      }
  scenario_write (pst_element_get (source, "Path"), text->str);
}

static void
test_benchmark (gconstpointer name)
{
  PstDocument *document = open_package (
    read_source_file ("bench/packages", scenario_printf ("%s.penstock", (char *) name)));
  const PstElement *flow =
    pst_element_find_child (pst_document_get_root (document), "data-flow", NULL);

  for (guint i = 0; i < pst_element_get_n_children (flow); i++)
    if (pst_element_has_tag (pst_element_get_child (flow, i), "flat-file-source"))
      invent_input (pst_element_get_child (flow, i));
  sweep (document, !g_str_has_prefix (name, "postgres"), g_test_slow ());
}

#define SOURCE                                                                                     \
  "<flat-file-source name='In' Path='in.csv'><column name='a'/><column "                           \
  "name='b'/></flat-file-source>"
#define UNDECLARED "<flat-file-source name='In' Path='in.csv'/>"
#define DERIVE(text)                                                                               \
  "<derived-column name='D' from='In'><column name='c'>" text "</column></derived-column>"
#define OUT(from) "<flat-file-destination name='Out' from='" from "' Path='out.csv'/>"

typedef struct
{
  const char *name;
  const char *declarations;
  const char *flow;
  const char *renamed;
  const char *new_name;
  const char *expected; /* a part of the package afterwards */
  const char *refusal;  /* or of the error */
} Case;

static const Case cases[] = {
  { "only-columns-change", "", SOURCE DERIVE ("a + \"a [a]\" + [a] + In.a + a(a) + @a + ab"),
    "Flow/In/a", "x", "x + 'a [a]' + [x] + In.x + a(x) + @a + ab" },
  { "a-keyword-gets-brackets", "", SOURCE DERIVE ("a"), "Flow/In/a", "true", ">[true]<" },
  { "a-type-gets-brackets", "", SOURCE DERIVE ("(a)"), "Flow/In/a", "DT_I4", ">([DT_I4])<" },
  { "a-broken-expression", "", SOURCE DERIVE ("a ' + a + \"a"), "Flow/In/a", "x", "x ' + x + 'a<" },
  { "the-header-stays", "", SOURCE, "Flow/In/a", "x", "<column name='x' header='a'/>" },
  { "and-goes-again", "",
    "<flat-file-source name='In'><column name='x' header='a'/></flat-file-source>", "Flow/In/x",
    "a", "<column name='a'/>" },
  { "a-destination-lists-its-columns", "", SOURCE DERIVE ("a") OUT ("D"), "Flow/D/c", "x",
    "<column name='x' header='c'/>" },
  { "past-a-server", "<postgresql-connection name='P' ConnectionString='dbname=x'/>",
    SOURCE "<lookup name='L' from='In' Connection='P' Table='t'><key column='a'/></lookup>"
           "<sort name='S' from='L'><key column='a'/></sort>",
    "Flow/In/a", "x",
    "<key column='x' reference='a'/></lookup><sort name='S' from='L'><key column='x'/>" },
  { "a-clash-downstream", "", SOURCE DERIVE ("a"), "Flow/In/a", "c", .refusal = "already has" },
  { "a-closing-bracket", "", SOURCE DERIVE ("a"), "Flow/In/a", "x]", .refusal = "contains" },
  { "a-maker-with-a-bracket", "", SOURCE DERIVE ("In.a"), "Flow/In", "x]", .refusal = "contains" },
  { "an-empty-name", "", SOURCE, "Flow/In/a", " ", .refusal = "empty" },
  { "unknown-columns", "", UNDECLARED DERIVE ("a") OUT ("D"), "Flow/D/c", "x",
    .refusal = "List its" },
  { "hidden-keys", "", SOURCE "<lookup name='L' from='In' CacheFile='c'/>", "Flow/In/a", "x",
    .refusal = "List its keys" },
  { "a-shadowed-variable", "<variable name='v'>1</variable><variable name='w'>@v</variable>",
    "<variable name='v'/>" SOURCE DERIVE ("@v"), "v", "x",
    "@x</variable><data-flow name='Flow'><variable name='v'/>" SOURCE DERIVE ("@v") },
  { "a-parameter-meets-a-variable", "<parameter name='p'/><variable name='v'/>",
    SOURCE DERIVE ("@p + @v"), "p", "v", "@[$Package::v] + @[User::v]" },
  { "a-variable-meets-the-system", "<variable name='v'/>", SOURCE DERIVE ("@v + @StartTime"), "v",
    "StartTime", "@[User::StartTime] + @[System::StartTime]" },
  { "hidden-by-an-inner-one", "<variable name='v'/>", "<variable name='x'/>" SOURCE DERIVE ("@v"),
    "v", "x", .refusal = "hide" },
  { "hiding-an-outer-one", "<variable name='x'/>", "<variable name='v'/>" SOURCE DERIVE ("@x"),
    "Flow/v", "x", .refusal = "hide" },
  { "a-script",
    "<variable name='v'/><script name='S' ReadWriteVariables='vv, v ,User::v'><lua>"
    "variables.v = a.variables.v .. variables [ 'v' ] .. 'variables.v' .. variables.vv "
    "--[[\nvariables.v]] "
    "x = [=[]] variables.v]=]..variables.v -- variables.v</lua></script>",
    "", "v", "end",
    "'vv, end ,User::end'><lua>"
    "variables['end'] = a.variables.v .. variables ['end'] .. 'variables.v' .. variables.vv "
    "--[[\nvariables.v]] "
    "x = [=[]] variables.v]=]..variables['end'] -- variables.v<" },
  { "a-script-file", "<variable name='v'/><script name='S' ReadWriteVariables='v' Path='s.lua'/>",
    "", "v", "x", .refusal = "s.lua" },
  { "a-mail-connection", "<smtp-connection name='c'/><send-mail name='M' Connection='c'/>", "", "c",
    "x", "Connection='x'" },
  { "a-namespace-in-the-name", "<variable name='v'/>", "", "v", "a::b",
    .refusal = "cannot contain" },
};

static void
test_case (gconstpointer data)
{
  const Case *self = data;
  PstDocument *document = open_flow (self->declarations, self->flow);
  const char *before = get_xml (document);
  g_autoptr (GError) error = NULL;

  if (pst_edit_rename (document, at (document, self->renamed), self->new_name, &error))
    {
      g_assert_null (self->refusal);
      assert_xml_has (document, self->expected);
      pst_document_undo (document);
    }
  else if (self->refusal == NULL || strstr (error->message, self->refusal) == NULL)
    g_error ("%s", error->message);
  g_assert_false (pst_document_can_undo (document));
  g_assert_cmpstr (get_xml (document), ==, before);
}

static void
test_first_name (void)
{
  PstDocument *document = open_flow ("", SOURCE OUT ("In"));
  PstElement *source = at (document, "Flow/In");
  PstElement *column =
    pst_edit_add_child (document, source, pst_element_get_info (at (document, "Flow/In/a")));

  g_assert_true (pst_edit_rename (document, column, "price", NULL));
  g_assert_null (pst_element_get (column, "header"));
  g_assert_cmpuint (pst_element_get_n_children (at (document, "Flow/Out")), ==, 0);
}

static void
test_group_key (void)
{
  PstDocument *document =
    open_flow ("", SOURCE "<aggregate name='G' from='In'><key column='a'/></aggregate>"
                          "<sort name='S' from='G'><key column='a'/></sort>");

  g_assert_true (
    pst_edit_rename (document, pst_element_get_child (at (document, "Flow/G"), 0), "x", NULL));
  assert_xml_has (document, SOURCE "<aggregate name='G' from='In'><key name='x' column='a'/>"
                                   "</aggregate><sort name='S' from='G'><key column='x'/>");
  g_assert_true (pst_edit_set_naming (document, pst_element_get_child (at (document, "Flow/G"), 0),
                                      "name", NULL, NULL));
  assert_xml_has (document,
                  "<key column='a'/></aggregate><sort name='S' from='G'><key column='a'/>");
}

int
main (int argc, char **argv)
{
  static const char *const examples[] = { "orders.penstock", "stocktake.penstock",
                                          "warehouse.penstock" };
  static const char *const benchmarks[] = { "group", "lookup",  "merge-join", "postgres-upsert",
                                            "split", "summary", "transform" };

  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/rename/everything", test_everything);
  g_test_add_func ("/rename/first-name", test_first_name);
  g_test_add_func ("/rename/group-key", test_group_key);
  for (gsize i = 0; i < G_N_ELEMENTS (examples); i++)
    {
      g_autofree char *path = g_strconcat ("/rename/example/", examples[i], NULL);

      g_test_add_data_func (path, examples[i], test_example);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (benchmarks); i++)
    {
      g_autofree char *path = g_strconcat ("/rename/benchmark/", benchmarks[i], NULL);

      g_test_add_data_func (path, benchmarks[i], test_benchmark);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *path = g_strconcat ("/rename/", cases[i].name, NULL);

      g_test_add_data_func (path, &cases[i], test_case);
    }
  return g_test_run ();
}
