/* The column rules of the components that combine inputs: joins, Union All and Merge. */

#include "config.h"

#include "package/pst-edits.h"
#include "package/pst-rule-private.h"

/* Keys of one name become one column. @merged alternates left and right ones. */
static gboolean
merge_keys (GPtrArray *merged, PstGraphColumn *left, PstGraphColumn *right)
{
  if (left == NULL || right == NULL || g_strcmp0 (left->name, right->name) != 0)
    return FALSE;
  pst_graph_column_tie (right, left);
  g_ptr_array_add (merged, left);
  g_ptr_array_add (merged, right);
  return TRUE;
}

/* Without listed keys, they are the leading sort keys that have the same names. */
static void
merge_sort_keys (const PstRuleContext *self, GPtrArray *merged, const PstGraphPath *right)
{
  const GPtrArray *own = self->input->order;

  if (own != NULL && right->order != NULL)
    {
      for (guint i = 0; i < MIN (own->len, right->order->len); i++)
        if (!merge_keys (
              merged,
              pst_column_graph_resolve (self->graph, self->input, NULL,
                                        ((PstGraphColumn *) own->pdata[i])->name),
              pst_column_graph_resolve (self->graph, right, NULL,
                                        ((PstGraphColumn *) right->order->pdata[i])->name)))
          return;
      return;
    }
  self->output->is_uncertain = TRUE;
  for (guint i = 0; i < right->columns->len; i++)
    {
      PstGraphColumn *column = right->columns->pdata[i];

      if (column->name != NULL)
        pst_graph_column_tie (
          column, pst_column_graph_resolve (self->graph, self->input, NULL, column->name));
    }
}

/* FALSE when the join lists none. */
static gboolean
read_joined_columns (const PstRuleContext *self)
{
  FOR_EACH_CHILD (child, self, self->node->element, "column")
    {
      PstGraphColumn *column = pst_rule_make_named (self, child, "name");
      const char *side = pst_element_get (child, "right") != NULL ? "right" : "left";

      pst_rule_append (self->output->columns,
                       column != NULL
                         ? column
                         : pst_rule_make_namesake (self, pst_rule_get_used (self, child, side)));
    }
  return pst_element_find_child (self->node->element, "column", NULL) != NULL;
}

void
pst_rule_read_join (const PstRuleContext *self)
{
  const PstGraphPath *right = pst_graph_node_get_input (self->node, PST_RULE_RIGHT);
  GPtrArray *merged = pst_column_graph_new_array (self->graph);
  gboolean is_full = g_strcmp0 (pst_element_get (self->node->element, "JoinType"), "full") == 0;
  g_autoptr (GHashTable) dropped = g_hash_table_new (NULL, NULL);
  gboolean is_uncertain;

  FOR_EACH_CHILD (key, self, self->node->element, "key")
    {
      PstGraphColumn *own = pst_rule_get_used (self, key, "column");
      PstGraphColumn *other = pst_rule_get_used (self, key, "right");

      if (own != NULL && pst_element_get (key, "right") == NULL)
        other = pst_column_graph_resolve (self->graph, right, NULL, own->name);
      merge_keys (merged, own, other);
    }
  if (pst_element_find_child (self->node->element, "key", NULL) == NULL)
    merge_sort_keys (self, merged, right);
  if (read_joined_columns (self))
    return;
  is_uncertain = self->output->is_uncertain || right->is_uncertain;
  pst_rule_pass (self->output, self->input);
  self->output->is_uncertain |= is_uncertain;
  for (guint i = 0; i < merged->len; i += 2)
    {
      PstGraphColumn *column = is_full ? pst_rule_make_namesake (self, merged->pdata[i]) : NULL;

      g_hash_table_add (dropped, merged->pdata[i + 1]);
      if (column == NULL)
        continue;
      pst_rule_append (column->sources, merged->pdata[i + 1]);
      pst_rule_put_in_place (self->output, merged->pdata[i], column);
    }
  for (guint i = 0; i < right->columns->len; i++)
    {
      PstGraphColumn *column = right->columns->pdata[i];

      if (!g_hash_table_contains (dropped, column))
        pst_rule_append (self->output->columns, pst_graph_path_carries (self->input, column)
                                                  ? pst_rule_make_namesake (self, column)
                                                  : column);
    }
}

/* Makes the output column for @original, unless it is there, and joins @original to it. */
static void
align_column (const PstRuleContext *self, GHashTable *by_name, PstGraphColumn *original)
{
  PstGraphColumn *column;

  if (original->name == NULL)
    {
      pst_rule_append (self->output->columns, original);
      return;
    }
  column = g_hash_table_lookup (by_name, original->name);
  if (column != NULL)
    {
      pst_graph_column_tie (original, column);
      pst_rule_append (column->sources, original);
      return;
    }
  column = pst_rule_make_namesake (self, original);
  g_hash_table_insert (by_name, (gpointer) column->name, column);
  pst_rule_append (self->output->columns, column);
}

/* The column of @input that a child of @listed names instead, or NULL. */
static PstGraphColumn *
find_other_name (const PstRuleContext *self, PstElement *listed, const PstGraphPath *input)
{
  FOR_EACH_CHILD (alias, self, listed, "alias")
    if (pst_element_get (alias, "source") != NULL && pst_element_get (alias, "input") == NULL
        && pst_column_graph_resolve (self->graph, input, NULL, pst_element_get (alias, "source")))
      return pst_column_graph_add_use (self->graph, self->node, alias, "source", input);
  return NULL;
}

/* The child of @listed that is for the input @link alone, or NULL. */
static PstElement *
find_pinned_alias (const PstRuleContext *self, PstElement *listed, guint link)
{
  g_autoptr (GArray) links = pst_component_list_links (self->node->element);

  FOR_EACH_CHILD (alias, self, listed, "alias")
    if (link < links->len
        && g_strcmp0 (pst_element_get (alias, "input"), g_array_index (links, PstLink, link).from)
             == 0)
      return alias;
  return NULL;
}

/* Inputs that go by the same name, be it the column's own or an alias, must go on doing so. */
static void
align_listed_column (const PstRuleContext *self, PstElement *listed)
{
  PstGraphColumn *column = pst_rule_make_named (self, listed, "name");

  for (guint i = 0; column != NULL && i < self->node->n_inputs; i++)
    {
      const PstGraphPath *input = self->node->inputs[i].path;
      PstElement *pinned = find_pinned_alias (self, listed, i);
      PstGraphColumn *source =
        pinned != NULL ? NULL
                       : pst_column_graph_add_use (self->graph, self->node, listed, "name", input);

      if (pinned != NULL)
        source = pst_column_graph_add_use (self->graph, self->node, pinned, "source", input);
      else if (source != NULL)
        {
          column->name = source->name;
          column->namer = NULL;
          pst_graph_column_tie (column, source);
        }
      else if ((source = find_other_name (self, listed, input)) != NULL)
        for (guint j = 0; j < column->sources->len; j++)
          if (g_str_equal (((PstGraphColumn *) column->sources->pdata[j])->name, source->name))
            pst_graph_column_tie (source, column->sources->pdata[j]);
      pst_rule_append (column->sources, source);
    }
  pst_rule_append (self->output->columns, column);
}

void
pst_rule_read_aligned_columns (const PstRuleContext *self)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  const GPtrArray *listed = pst_rule_list_children (self, self->node->element, "column");
  const PstGraphInput *end = self->node->inputs + self->node->n_inputs;

  self->node->aligns_inputs = TRUE;
  FOR_EACH_CHILD (key, self, self->node->element, "key")
    {
      const PstGraphPath *right = pst_graph_node_get_input (self->node, PST_RULE_RIGHT);
      PstGraphColumn *own =
        pst_column_graph_add_use (self->graph, self->node, key, "column", self->input);
      PstGraphColumn *other =
        pst_column_graph_add_use (self->graph, self->node, key, "right", right);

      if (own != NULL && pst_element_get (key, "right") == NULL)
        other = pst_column_graph_resolve (self->graph, right, NULL, own->name);
      pst_rule_add_alias (self, (PstColumnAlias){ key, "right", own, other });
    }
  self->output->order = self->input->order;
  for (guint i = 0; i < listed->len; i++)
    align_listed_column (self, listed->pdata[i]);
  for (const PstGraphInput *input = self->node->inputs; input < end && listed->len == 0; input++)
    {
      self->output->is_uncertain |= input->path->is_uncertain;
      for (guint i = 0; i < input->path->columns->len; i++)
        align_column (self, by_name, input->path->columns->pdata[i]);
    }

  /* An input that declares no columns may have any of them. */
  for (const PstGraphInput *input = self->node->inputs; input < end && listed->len == 0; input++)
    for (guint i = 0; input->path->is_uncertain && i < self->output->columns->len; i++)
      {
        PstGraphColumn *column = self->output->columns->pdata[i];

        if (column->name != NULL)
          pst_graph_column_tie (
            column, pst_column_graph_resolve (self->graph, input->path, NULL, column->name));
      }
}
