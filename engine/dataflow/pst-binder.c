#include "config.h"

#include "dataflow/pst-expression-options.h"
#include "dataflow/pst-ordering.h"
#include "dataflow/pst-plan-private.h"
#include "package/pst-secret-parts.h"
#include "pst-limits.h"
#include "testing/pst-stand-ins.h"

const char *const pst_disposition_names[] = { "fail", "redirect", "discard", "ignore", NULL };

PstSettings *
pst_binder_get_settings (const PstBinder *self)
{
  return self->node->settings;
}

PstArena *
pst_binder_get_arena (const PstBinder *self)
{
  return &self->plan->arena;
}

gpointer
pst_binder_own (PstBinder *self, gpointer data, GDestroyNotify destroy)
{
  return pst_plan_own (self->plan, data, destroy);
}

PstSettings **
pst_binder_list_children (PstBinder *self, const char *tag, guint *n_children)
{
  gboolean is_hidden =
    self->plan->is_undeclared && self->node->n_inputs == 0 && g_str_equal (tag, "column");
  guint n_all = is_hidden ? 0 : pst_settings_get_n_children (self->node->settings);
  PstSettings **children = pst_binder_new (self, PstSettings *, n_all + 1);

  *n_children = 0;
  for (guint i = 0; i < n_all; i++)
    {
      PstSettings *child = pst_settings_get_child (self->node->settings, i);

      if (g_str_equal (pst_settings_get_info (child)->tag, tag))
        children[(*n_children)++] = child;
    }
  return children;
}

guint
pst_binder_get_n_inputs (const PstBinder *self)
{
  return self->node->n_inputs;
}

const PstSchema *
pst_binder_get_input (const PstBinder *self, guint input)
{
  return &self->node->inputs[input].path->schema;
}

const char *
pst_binder_get_input_name (const PstBinder *self, guint input)
{
  return self->node->inputs[input].name;
}

gboolean
pst_binder_output_has_links (const PstBinder *self, guint output)
{
  return self->node->outputs[output].has_links;
}

gboolean
pst_binder_find_column (
  PstBinder *self, guint input, PstSettings *where, const char *key, guint *index)
{
  g_autoptr (GError) error = NULL;

  if (pst_schema_resolve (pst_binder_get_input (self, input), pst_settings_get_text (where, key),
                          index, &error))
    return TRUE;
  pst_settings_report_coded (where, PST_SEVERITY_ERROR, PST_PROBLEM_COLUMN_USE, key, "%s",
                             error->message);
  return FALSE;
}

static gboolean
has_setting (const PstSettings *settings, const char *key)
{
  return pst_settings_has (settings, key) && pst_settings_is_set (settings, key);
}

PstConventions
pst_binder_read_conventions (PstBinder *self, PstSettings *where)
{
  const PstSettings *settings = self->node->settings;
  const PstType string = pst_type_of (PST_TYPE_STRING);
  const PstSettings *setter = pst_binder_find_setter (self, where, "Locale");
  const char *locale = setter != NULL ? pst_settings_get_text (setter, "Locale") : "";
  PstConventions conventions = { NULL };

  if (!pst_settings_has (settings, "Spelling"))
    return conventions;
  if (pst_settings_get_integer (settings, "Spelling") != 0)
    conventions.locale = *locale != '\0' ? locale : "en-US";
  pst_binder_read_collation (self, NULL, &string, &conventions.collation);
  return conventions;
}

PstExpression *
pst_binder_compile (PstBinder *self, PstSettings *where)
{
  gboolean is_computed = has_setting (where, "FriendlyExpression")
                         && !pst_settings_is_provisional (where, "FriendlyExpression");

  return pst_binder_compile_property (self, where,
                                      is_computed ? "FriendlyExpression" : PST_TEXT_KEY);
}

PstExpression *
pst_binder_compile_property (PstBinder *self, PstSettings *where, const char *key)
{
  PstNames names = pst_settings_get_names (where);
  g_autoptr (GError) error = NULL;
  PstExpression *expression;

  pst_names_set_schema (&names, pst_binder_get_input (self, 0));
  expression =
    pst_scope_compile (pst_settings_get_scope (where), pst_settings_get_text (where, key), &names,
                       pst_binder_read_conventions (self, where), &error);
  if (expression == NULL)
    pst_settings_report_coded (where, PST_SEVERITY_ERROR, PST_PROBLEM_COLUMN_USE, key, "%s",
                               error->message);
  return pst_binder_own (self, expression, (GDestroyNotify) pst_expression_free);
}

PstExpression *
pst_binder_widen_column (PstBinder *self, guint input, guint index, const PstType *type)
{
  PstExpression *column =
    pst_expression_new_column (index, &pst_binder_get_input (self, input)->columns[index]->type);
  gboolean converts = pst_expression_convert (column, type, NULL);

  g_assert (converts);
  return pst_binder_own (self, column, (GDestroyNotify) pst_expression_free);
}

const PstColumn *
pst_binder_make_column (PstBinder *self, PstSettings *where, const char *name, const PstType *type)
{
  PstPlanColumn *made = pst_binder_new (self, PstPlanColumn, 1);

  *made = (PstPlanColumn){ { name, self->node->name, *type }, where };
  g_ptr_array_add (self->node->made_columns, made);
  return &made->column;
}

void
pst_binder_append (PstBinder *self, guint output, const PstColumn *column)
{
  g_ptr_array_add (self->node->outputs[output].columns, (gpointer) column);
}

void
pst_binder_pass (PstBinder *self, guint output, guint input)
{
  g_ptr_array_extend (self->node->outputs[output].columns, self->node->inputs[input].path->columns,
                      NULL, NULL);
}

void
pst_binder_use (PstBinder *self, const PstColumn *purpose, guint input, guint index)
{
  g_array_append_val (self->node->uses, ((PstUse){ purpose, input, index }));
}

void
pst_binder_use_expression (PstBinder *self,
                           const PstColumn *purpose,
                           const PstExpression *expression)
{
  guint n_columns;
  const guint *columns = pst_expression_get_columns (expression, &n_columns);

  for (guint i = 0; i < n_columns; i++)
    pst_binder_use (self, purpose, 0, columns[i]);
}

PstSettings *
pst_binder_find_setter (const PstBinder *self, PstSettings *where, const char *key)
{
  if (where != NULL && has_setting (where, key))
    return where;
  return has_setting (self->node->settings, key) ? self->node->settings : NULL;
}

static PstDisposition
read_disposition (const PstBinder *self, PstSettings *where, const char *key)
{
  const PstSettings *setter = pst_binder_find_setter (self, where, key);

  /* What the planner adds only borrows a component's settings, and has no way to set rows aside. */
  return setter != NULL && self->node->info != NULL
           ? (PstDisposition) pst_settings_get_integer (setter, key)
           : PST_DISPOSITION_FAIL;
}

guint
pst_binder_add_check (PstBinder *self, PstSettings *where, const char *column_name)
{
  PstCheck check = { column_name, read_disposition (self, where, "OnError"),
                     read_disposition (self, where, "OnTruncation"), where };

  g_array_append_val (self->node->checks, check);
  return self->node->checks->len - 1;
}

gboolean
pst_binder_check_is_handled (const PstBinder *self, guint check)
{
  const PstCheck *found = &g_array_index (self->node->checks, PstCheck, check);

  return found->on_error != PST_DISPOSITION_FAIL || found->on_truncation != PST_DISPOSITION_FAIL;
}

void
pst_binder_set_side_effects (PstBinder *self)
{
  self->node->has_side_effects = TRUE;
}

void
pst_binder_set_operator (PstBinder *self, const PstOperatorClass *operator_class)
{
  self->node->operator_class = operator_class;
}

void
pst_binder_hold_rows (PstBinder *self)
{
  self->node->holds_rows = TRUE;
}

void
pst_binder_start_tree (PstBinder *self)
{
  PstTree *tree = pst_binder_new (self, PstTree, 1);

  tree->root = self->node;
  tree->awaited = pst_binder_own (self, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
  tree->nodes = pst_binder_own (self, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
  self->node->started_tree = tree;
}

gboolean
pst_binder_inputs_share_tree (const PstBinder *self, guint input, guint other)
{
  return self->node->inputs[input].path->tree == self->node->inputs[other].path->tree;
}

void
pst_binder_await (PstBinder *self, guint input)
{
  PstInlet *waiting = &self->node->inputs[0];
  PstTree *awaited = self->node->inputs[input].path->tree;

  /* The awaited rows depend on the waiting ones, so those must wait in a spool. */
  if (pst_tree_depends_on (awaited, waiting->path->tree))
    {
      PstNode *spool = pst_plan_make_node (self->plan, self->node->settings, 1, 1);

      spool->operator_class = &pst_spool_class;
      spool->inputs[0] = *waiting;
      spool->outputs[0].has_links = TRUE;
      pst_plan_bind_node (self->plan, spool);
      waiting->path = &spool->outputs[0];
    }
  g_ptr_array_add (waiting->path->tree->awaited, awaited);
}

gconstpointer
pst_binder_add_source (PstBinder *self, const PstOperatorClass *operator_class)
{
  PstNode *node = self->node;
  PstNode *source = pst_plan_make_node (self->plan, node->settings, 0, 1);
  PstInlet *inputs = pst_binder_new (self, PstInlet, node->n_inputs + 1);

  source->operator_class = operator_class;
  source->outputs[0].has_links = TRUE;
  pst_plan_bind_node (self->plan, source);
  node->inputs = memcpy (inputs, node->inputs, node->n_inputs * sizeof *inputs);
  node->inputs[node->n_inputs++] = (PstInlet){ &source->outputs[0], node->name };
  return source->config;
}

static void
finish_error_output (PstBinder *self, PstPath *path)
{
  static const struct
  {
    const char *name;
    PstTypeKind kind;
  } columns[PST_N_ERROR_COLUMNS] = {
    { "ErrorCode", PST_TYPE_INT32 },    { "ErrorColumn", PST_TYPE_STRING },
    { "ErrorReason", PST_TYPE_STRING }, { "ErrorFile", PST_TYPE_STRING },
    { "ErrorLine", PST_TYPE_INT64 },
  };
  const PstNode *node = self->node;
  guint output = (guint) (path - node->outputs);
  const char *redirecting = NULL;

  if (path->columns->len == 0)
    pst_binder_pass (self, output, 0);
  for (guint i = 0; i < PST_N_ERROR_COLUMNS; i++)
    {
      PstType type = pst_type_of (columns[i].kind);

      pst_binder_append (self, output, pst_binder_make_column (self, NULL, columns[i].name, &type));
    }

  for (guint i = 0; i < node->checks->len; i++)
    if (g_array_index (node->checks, PstCheck, i).on_error == PST_DISPOSITION_REDIRECT)
      redirecting = "OnError";
    else if (g_array_index (node->checks, PstCheck, i).on_truncation == PST_DISPOSITION_REDIRECT)
      redirecting = "OnTruncation";
  if (redirecting != NULL && !path->has_links)
    pst_settings_report (node->settings, PST_SEVERITY_ERROR, redirecting,
                         _ ("%s is redirect, but the %s output is not connected, so those rows "
                            "would be lost; connect it, or choose discard"),
                         redirecting, path->name);
  else if (redirecting == NULL && path->has_links)
    pst_settings_report (
      node->settings, PST_SEVERITY_WARNING, "OnError",
      _ ("no row can reach the %s output until OnError or OnTruncation is redirect"), path->name);
}

static gboolean
can_bind (const PstNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i].path == NULL || node->inputs[i].path->node->config == NULL)
      return FALSE;
  return node->info == NULL || pst_settings_is_valid (node->settings);
}

/* A repeated name could not be told apart even as [Component].[Name]. */
static void
check_column_names (const PstNode *node)
{
  for (guint output = 0; output < node->n_outputs; output++)
    {
      g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
      const GPtrArray *columns = node->outputs[output].columns;

      for (guint i = 0; i < columns->len; i++)
        {
          const PstPlanColumn *made = columns->pdata[i];

          if (made->where != NULL && made->column.component == node->name
              && !g_hash_table_add (names, (gpointer) made->column.name))
            {
              pst_settings_report (made->where, PST_SEVERITY_ERROR, NULL,
                                   _ ("it has two columns named \"%s\""), made->column.name);
              return;
            }
        }
    }
}

static gboolean
check_width (const PstNode *node)
{
  for (guint output = 0; output < node->n_outputs; output++)
    if (node->outputs[output].columns->len > PST_MAX_COLUMNS)
      {
        pst_settings_report (node->settings, PST_SEVERITY_ERROR, NULL,
                             _ ("it gives %u columns, and the limit is %d; keep fewer"),
                             node->outputs[output].columns->len, PST_MAX_COLUMNS);
        return FALSE;
      }
  return TRUE;
}

void
pst_plan_bind_node (PstPlan *self, PstNode *node)
{
  PstBinder binder = { self, node };

  if (self->divider != NULL)
    self->divider->before_bind (self->divider, node);
  if (can_bind (node))
    {
      if (node->n_inputs == 0)
        pst_binder_start_tree (&binder);
      node->config = pst_stand_ins_bind (&binder);
    }
  if (node->config != NULL && !check_width (node))
    node->config = NULL;
  if (node->config != NULL)
    check_column_names (node);
  for (guint i = 0; node->config != NULL && i < node->n_outputs; i++)
    {
      PstPath *path = &node->outputs[i];

      if (path->is_error)
        finish_error_output (&binder, path);
      path->schema.n_columns = path->columns->len;
      path->schema.columns = (const PstColumn **) path->columns->pdata;
      path->schema.index = pst_plan_own (self, pst_schema_index_new (), pst_schema_index_free);
      pst_plan_inherit_order (self, path);
      path->tree = node->started_tree != NULL ? node->started_tree : node->inputs[0].path->tree;
      path->slot = path->tree->n_slots++;
    }
  node->index = self->nodes->len;
  g_ptr_array_add (self->nodes, node);
  for (guint i = 0; node->config != NULL && i < node->n_outputs; i++)
    if (node->outputs[i].claims_order)
      pst_plan_check_order (self, &node->outputs[i]);
}
