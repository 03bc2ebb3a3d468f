/* What each kind of component does with columns and their names: the outline of its `bind`. A test
 * compares these rules with the planner. */

#include "config.h"

#include "package/pst-edits.h"
#include "package/pst-rule-private.h"

typedef struct
{
  const char *tag;
  void (*read) (const PstRuleContext *self);
} Rule;

const char *
pst_element_info_get_stored_key (const PstElementInfo *info)
{
  static const char *const keys[] = { "header", "target", "source" };

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (pst_element_info_find_property (info, keys[i]) != NULL)
      return keys[i];
  return NULL;
}

static void
pass_to_all (const PstRuleContext *self)
{
  for (guint i = 0; i < self->node->n_outputs; i++)
    pst_rule_pass (&self->node->outputs[i], self->input);
}

gboolean
pst_source_finds_columns_by_name (const PstElement *source)
{
  return pst_rule_get_text (source, "Binding") == NULL
         || pst_element_find_bind (source, "Binding") != NULL
         || pst_element_find_bind (source, "ColumnNamesInFirstDataRow") != NULL
         || (pst_rule_get_integer (source, "Binding") == 0
             && pst_rule_get_integer (source, "ColumnNamesInFirstDataRow") != 0);
}

static void
read_claimed_order (const PstRuleContext *self)
{
  const GPtrArray *columns = self->output->columns;
  GPtrArray *order = pst_column_graph_new_array (self->graph);

  for (guint position = 1; order->len + 1 == position; position++)
    for (guint i = 0; i < columns->len && order->len < position; i++)
      if (ABS (
            pst_rule_get_integer (((PstGraphColumn *) columns->pdata[i])->namer, "SortKeyPosition"))
          == position)
        g_ptr_array_add (order, columns->pdata[i]);
  self->output->order = order->len > 0 ? order : NULL;
}

static void
read_source (const PstRuleContext *self)
{
  gboolean is_by_name = pst_source_finds_columns_by_name (self->node->element);

  FOR_EACH_CHILD (child, self, self->node->element, "column")
    {
      PstGraphColumn *column = pst_rule_make_named (self, child, "name");

      pst_rule_append (self->output->columns, column);
      if (is_by_name)
        pst_rule_add_alias (
          self, (PstColumnAlias){
                  child, pst_element_info_get_stored_key (pst_element_get_info (child)), column });
    }
  read_claimed_order (self);
  self->node->needs_every_child = !is_by_name;
  self->output->is_uncertain = self->output->columns->len == 0;
  if (self->output->is_uncertain)
    pst_rule_append (self->output->columns, pst_rule_make_fixed (self, NULL));
}

static void
read_flat_file_source (const PstRuleContext *self)
{
  PstGraphColumn *file_name = pst_rule_make_named (self, self->node->element, "FileNameColumnName");

  read_source (self);
  if (file_name != NULL)
    pst_rule_append (self->output->columns, file_name);
  pst_rule_append (self->node->outputs[1].columns, pst_rule_make_fixed (self, "Record"));
}

static void
read_typed_source (const PstRuleContext *self)
{
  read_source (self);
  for (guint i = 1; i < self->node->n_outputs; i++)
    pst_rule_pass (&self->node->outputs[i], self->output);
}

static void
read_stored_columns (const PstRuleContext *self)
{
  const PstElementInfo *const *info = self->node->info->element.children;
  gboolean has_listed = FALSE;

  pass_to_all (self);
  while (info != NULL && *info != NULL && !g_str_equal ((*info)->tag, "column"))
    info++;
  if (info == NULL || *info == NULL)
    return;
  self->node->stored_key = pst_element_info_get_stored_key (*info);
  FOR_EACH_CHILD (child, self, self->node->element, "column")
    {
      has_listed = TRUE;
      pst_rule_add_alias (self, (PstColumnAlias){ child, self->node->stored_key,
                                                  pst_rule_get_used (self, child, "name") });
    }
  self->node->unlisted = has_listed ? NULL : *info;
}

static void
read_cache (const PstRuleContext *self)
{
  read_stored_columns (self);
  FOR_EACH_CHILD (key, self, self->node->element, "key")
    pst_rule_add_alias (self,
                        (PstColumnAlias){ key, "header", pst_rule_get_used (self, key, "column") });
}

/* Adds the column of @child, or with @replaces puts it in the place of the one that it names. */
static PstGraphColumn *
add_or_replace (const PstRuleContext *self, PstElement *child, gboolean replaces)
{
  PstGraphColumn *column = pst_rule_make_named (self, child, "name");
  PstGraphColumn *replaced =
    replaces ? pst_column_graph_add_use (self->graph, self->node, child, "name", self->input)
             : NULL;

  if (column != NULL && replaces)
    {
      column->name = replaced != NULL ? replaced->name : column->name;
      column->namer = NULL;
      column->tie = replaced;
    }
  pst_rule_put_in_place (self->output, replaced, column);
  return column;
}

/* A child without a name of its own replaces its source. */
static void
read_computed_columns (const PstRuleContext *self)
{
  gboolean converts = pst_element_has_tag (self->node->element, "data-conversion");

  pass_to_all (self);
  FOR_EACH_CHILD (child, self, self->node->element, "column")
    {
      const char *name = pst_element_get (child, "name");
      PstGraphColumn *source = pst_rule_get_used (self, child, "source");
      gboolean keeps_name = converts && source != NULL && g_strcmp0 (name, source->name) == 0;

      if (name != NULL && *name != '\0' && !keeps_name)
        add_or_replace (self, child, pst_rule_get_integer (child, "replace") != 0);
      else if (source != NULL)
        pst_rule_put_in_place (self->output, source, pst_rule_make_namesake (self, source));
      if (keeps_name)
        pst_column_graph_add_use (
          self->graph, self->node, child, "name",
          &(PstGraphPath){ pst_column_graph_list_used (self->graph, child, "source") });
    }
}

static void
read_lookup (const PstRuleContext *self)
{
  const PstGraphPath *reference = pst_graph_node_get_input (self->node, PST_RULE_RIGHT);

  pass_to_all (self);
  self->node->has_hidden_keys =
    pst_element_find_child (self->node->element, "key", NULL) == NULL
    && (pst_element_get (self->node->element, "CacheFile") != NULL
        || pst_element_get (self->node->element, "CacheConnection") != NULL);
  FOR_EACH_CHILD (key, self, self->node->element, "key")
    {
      PstGraphColumn *own = pst_rule_get_used (self, key, "column");
      PstGraphColumn *other = pst_rule_get_used (self, key, "reference");

      if (own != NULL && pst_element_get (key, "reference") == NULL)
        other = pst_column_graph_resolve (self->graph, reference, NULL, own->name);
      pst_rule_add_alias (self, (PstColumnAlias){ key, "reference", own, other });
    }
  FOR_EACH_CHILD (child, self, self->node->element, "column")
    {
      PstGraphColumn *column =
        add_or_replace (self, child, pst_rule_get_integer (child, "replace") != 0);
      PstGraphColumn *source = pst_rule_get_used (self, child, "source");

      if (column != NULL && pst_element_get (child, "source") == NULL)
        {
          source = pst_column_graph_resolve (self->graph, reference, NULL, column->name);
          pst_rule_append (column->sources, source);
        }
      pst_rule_add_alias (self, (PstColumnAlias){ child, "source", column, source });
    }
}

/* The columns that @element's properties name, for each of @keys that it has. */
static void
add_named_columns (const PstRuleContext *self, PstElement *element, const char *const *keys)
{
  for (; *keys != NULL; keys++)
    pst_rule_append (self->output->columns, pst_rule_make_named (self, element, *keys));
}

static void
add_named_by_children (const PstRuleContext *self, const char *tag, const char *key)
{
  FOR_EACH_CHILD (child, self, self->node->element, tag)
    pst_rule_append (self->output->columns, pst_rule_make_named (self, child, key));
}

static void
read_fuzzy_lookup (const PstRuleContext *self)
{
  read_lookup (self);
  add_named_columns (self, self->node->element,
                     (const char *[]){ "SimilarityColumn", "ConfidenceColumn", NULL });
  add_named_by_children (self, "key", "similarity");
}

static void
read_fuzzy_grouping (const PstRuleContext *self)
{
  pass_to_all (self);
  add_named_by_children (self, "key", "clean");
  add_named_columns (self, self->node->element,
                     (const char *[]){ "KeyInColumn", "KeyOutColumn", "ScoreColumn", NULL });
  add_named_by_children (self, "key", "similarity");
}

static void
read_data_cleansing (const PstRuleContext *self)
{
  pass_to_all (self);
  FOR_EACH_CHILD (child, self, self->node->element, "column")
    {
      PstGraphColumn *source = pst_rule_get_used (self, child, "source");

      pst_rule_add_alias (self, (PstColumnAlias){ child, "domain", source });
      if (source != NULL && pst_element_get (child, "name") == NULL)
        pst_rule_put_in_place (self->output, source, pst_rule_make_namesake (self, source));
      add_named_columns (self, child,
                         (const char *[]){ "name", "status", "reason", "confidence", NULL });
    }
  add_named_columns (self, self->node->element,
                     (const char *[]){ "StatusColumn", "ReasonColumn", NULL });
}

static void
read_term_extraction (const PstRuleContext *self)
{
  add_named_columns (self, self->node->element,
                     (const char *[]){ "TermColumn", "ScoreColumn", NULL });
}

static void
read_term_lookup (const PstRuleContext *self)
{
  pass_to_all (self);
  add_named_columns (self, self->node->element,
                     (const char *[]){ "TermColumn", "FrequencyColumn", NULL });
}

static void
read_dimension (const PstRuleContext *self)
{
  static const char *const tags[] = { "key", "attribute" };

  pass_to_all (self);
  for (gsize i = 0; i < G_N_ELEMENTS (tags); i++)
    FOR_EACH_CHILD (child, self, self->node->element, tags[i])
      pst_rule_add_alias (
        self, (PstColumnAlias){ child, "reference", pst_rule_get_used (self, child, "column") });
}

static void
read_sort (const PstRuleContext *self)
{
  pass_to_all (self);
  self->output->order = pst_column_graph_new_array (self->graph);
  FOR_EACH_CHILD (key, self, self->node->element, "key")
    pst_rule_append (self->output->order, pst_rule_get_used (self, key, "column"));
}

static void
read_grouping (const PstRuleContext *self, const PstElement *parent, PstGraphPath *output)
{
  FOR_EACH_CHILD (key, self, parent, "key")
    {
      PstGraphColumn *column = pst_rule_make_named (self, key, "name");

      if (column == NULL)
        column = pst_rule_make_namesake (self, pst_rule_get_used (self, key, "column"));
      if (column != NULL && key == self->graph->naming)
        *column =
          (PstGraphColumn){ column->name, self->node, key, "name", .sources = column->sources };
      pst_rule_append (output->columns, column);
    }
  FOR_EACH_CHILD (child, self, parent, "column")
    pst_rule_append (output->columns, pst_rule_make_named (self, child, "name"));
}

static void
read_aggregate (const PstRuleContext *self)
{
  PstGraphPath *output = self->output;

  FOR_EACH_CHILD (child, self, self->node->element, self->node->info->output_tag)
    read_grouping (self, child, output++);
  read_grouping (self, self->node->element, output);
}

static void
read_pivot (const PstRuleContext *self)
{
  FOR_EACH_CHILD (key, self, self->node->element, "key")
    pst_rule_append (self->output->columns, pst_rule_get_used (self, key, "column"));
  FOR_EACH_CHILD (passed, self, self->node->element, "pass")
    pst_rule_append (self->output->columns, pst_rule_get_used (self, passed, "column"));
  FOR_EACH_CHILD (child, self, self->node->element, "column")
    {
      PstGraphColumn *column = pst_rule_make_named (self, child, "name");

      pst_rule_append (self->output->columns, column);
      pst_rule_add_alias (self, (PstColumnAlias){ child, "PivotKeyValue", column });
    }
  self->output->order = self->input->order;
  pst_rule_pass (&self->node->outputs[1], self->input);
  self->node->needs_every_child = TRUE;
}

/* Each child that goes to a destination names it, so it has a column; only the first is carried. */
static void
read_unpivot (const PstRuleContext *self)
{
  g_autoptr (GHashTable) destinations = g_hash_table_new (g_str_hash, g_str_equal);

  pass_to_all (self);
  self->node->needs_every_child = TRUE;
  pst_rule_append (self->output->columns,
                   pst_rule_make_named (self, self->node->element, "PivotKey"));
  FOR_EACH_CHILD (child, self, self->node->element, "column")
    {
      PstGraphColumn *source = pst_rule_get_used (self, child, "source");
      PstGraphColumn *column = pst_rule_make_named (self, child, "destination");
      PstGraphColumn *first = g_hash_table_lookup (destinations, column->name);

      g_ptr_array_remove (self->output->columns, source);
      pst_rule_add_alias (self, (PstColumnAlias){ child, "PivotKeyValue", source });
      pst_graph_column_tie (column, first);
      if (first != NULL)
        pst_rule_append (first->sources, source);
      else if (g_hash_table_insert (destinations, (gpointer) column->name, column))
        pst_rule_append (self->output->columns, column);
    }
}

/* A script or a model knows columns by their fields, which a renaming leaves as they are. */
static void
read_fields (const PstRuleContext *self)
{
  const PstElementInfo *const *info = self->node->info->element.children;

  while (!g_str_equal ((*info)->tag, "read"))
    info++;
  self->node->stored_key = "field";
  self->node->unlisted = *info;
  FOR_EACH_CHILD (child, self, self->node->element, "read")
    {
      self->node->unlisted = NULL;
      pst_rule_add_alias (
        self, (PstColumnAlias){ child, "field", pst_rule_get_used (self, child, "name") });
    }
}

/* Any of the fields that it reads may go into such a column. */
static PstGraphColumn *
make_from_fields (const PstRuleContext *self, PstElement *namer)
{
  PstGraphColumn *column = pst_rule_make_named (self, namer, "name");

  if (column == NULL)
    return NULL;
  if (self->node->unlisted != NULL)
    g_ptr_array_extend (column->sources, self->input->columns, NULL, NULL);
  FOR_EACH_CHILD (child, self, self->node->element, "read")
    pst_rule_append (column->sources, pst_rule_get_used (self, child, "name"));
  return column;
}

static void
read_script_output (const PstRuleContext *self, const PstElement *parent, PstGraphPath *output)
{
  if (pst_rule_get_integer (self->node->element, "PassColumns") != 0)
    pst_rule_pass (output, self->input);
  output->order = NULL;
  FOR_EACH_CHILD (child, self, parent, "column")
    {
      PstGraphColumn *column = make_from_fields (self, child);

      pst_rule_append (output->columns, column);
      pst_rule_add_alias (self, (PstColumnAlias){ child, "field", column });
    }
}

static void
read_script (const PstRuleContext *self)
{
  const GPtrArray *others = pst_rule_list_children (self, self->node->element, "output");
  PstGraphPath *main_output = self->output + others->len;

  self->node->needs_every_child = TRUE;
  if (self->node->info->category != PST_CATEGORY_SOURCE)
    {
      read_fields (self);
      pst_rule_pass (&self->node->outputs[self->node->n_outputs - 1], self->input);
      self->node->outputs[self->node->n_outputs - 1].order = NULL;
    }
  if (self->node->info->category == PST_CATEGORY_DESTINATION)
    return;
  read_script_output (self, self->node->element, main_output);
  for (guint i = 0; i < others->len; i++)
    if (pst_element_find_child (others->pdata[i], "column", NULL) != NULL)
      read_script_output (self, others->pdata[i], &self->output[i]);
    else
      pst_rule_pass (&self->output[i], main_output);
}

static void
read_model_query (const PstRuleContext *self)
{
  pass_to_all (self);
  read_fields (self);
  FOR_EACH_CHILD (child, self, self->node->element, "column")
    pst_rule_append (self->output->columns, make_from_fields (self, child));
}

static void
read_placeholder (const PstRuleContext *self)
{
  const GPtrArray *outputs = pst_rule_list_children (self, self->node->element, "output");

  for (guint i = 0; i < outputs->len; i++)
    {
      gint64 passed = pst_rule_get_integer (outputs->pdata[i], "passes");

      if (passed > 0 && passed <= self->node->n_inputs)
        pst_rule_pass (&self->output[i], self->node->inputs[passed - 1].path);
      FOR_EACH_CHILD (child, self, outputs->pdata[i], "column")
        pst_rule_append (self->output[i].columns, pst_rule_make_named (self, child, "name"));
    }
}

/* For a transform without a rule, which may make columns. A renaming that needs all the columns of
 * a path is refused from here on. */
static void
read_unknown (const PstRuleContext *self)
{
  pass_to_all (self);
  for (guint i = 0; i < self->node->n_outputs; i++)
    self->node->outputs[i].is_uncertain = TRUE;
}

static const Rule rules[] = {
  { "flat-file-source", read_flat_file_source },
  { "json-source", read_flat_file_source },
  { "xml-source", read_flat_file_source },
  { "excel-source", read_flat_file_source },
  { "conditional-split", pass_to_all },
  { "multicast", pass_to_all },
  { "balanced-data-distributor", pass_to_all },
  { "percentage-sampling", pass_to_all },
  { "row-sampling", pass_to_all },
  { "row-count", pass_to_all },
  { "database-command", pass_to_all },
  { "export-column", pass_to_all },
  { "derived-column", read_computed_columns },
  { "data-conversion", read_computed_columns },
  { "copy-column", read_computed_columns },
  { "character-map", read_computed_columns },
  { "audit", read_computed_columns },
  { "import-column", read_computed_columns },
  { "lookup", read_lookup },
  { "fuzzy-lookup", read_fuzzy_lookup },
  { "fuzzy-grouping", read_fuzzy_grouping },
  { "data-cleansing", read_data_cleansing },
  { "term-extraction", read_term_extraction },
  { "term-lookup", read_term_lookup },
  { "cache-transform", read_cache },
  { "slowly-changing-dimension", read_dimension },
  { "sort", read_sort },
  { "join", pst_rule_read_join },
  { "merge-join", pst_rule_read_join },
  { "union-all", pst_rule_read_aligned_columns },
  { "merge", pst_rule_read_aligned_columns },
  { "aggregate", read_aggregate },
  { "pivot", read_pivot },
  { "unpivot", read_unpivot },
  { "data-mining-query", read_model_query },
  { "placeholder", read_placeholder },
  { "script-source", read_script },
  { "script-transform", read_script },
  { "script-destination", read_script },
};

static Rule
find_rule (const PstGraphNode *node)
{
  for (gsize i = 0; i < G_N_ELEMENTS (rules); i++)
    if (g_str_equal (rules[i].tag, node->info->element.tag))
      return rules[i];
  if (node->info->category == PST_CATEGORY_SOURCE)
    return (Rule){ .read = read_typed_source };
  return (Rule){ .read = node->info->category == PST_CATEGORY_DESTINATION ? read_stored_columns
                                                                          : read_unknown };
}

gboolean
pst_column_rules_take_over (const PstGraphNode *node, const PstPropertyInfo *property)
{
  return property->kind == PST_PROPERTY_COLUMN
         && (find_rule (node).read == pst_rule_read_aligned_columns
             || ((find_rule (node).read == read_lookup
                  || find_rule (node).read == read_fuzzy_lookup)
                 && g_str_equal (property->key, "name")));
}

void
pst_column_rules_apply (PstColumnGraph *graph, PstGraphNode *node)
{
  static const char *const error_names[] = { "ErrorCode", "ErrorColumn", "ErrorReason", "ErrorFile",
                                             "ErrorLine" };
  PstRuleContext self = { graph, node, pst_graph_node_get_input (node, PST_RULE_LEFT),
                          node->outputs };
  g_autoptr (GArray) ports = pst_component_list_outputs (node->element);

  find_rule (node).read (&self);
  for (guint output = 0; output < ports->len; output++)
    for (gsize i = 0;
         g_array_index (ports, PstPort, output).is_error && i < G_N_ELEMENTS (error_names); i++)
      pst_rule_append (node->outputs[output].columns, pst_rule_make_fixed (&self, error_names[i]));
}
