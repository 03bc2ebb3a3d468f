#include "config.h"

#include "components/pst-text-options.h"
#include "dataflow/pst-dispositions.h"
#include "dataflow/pst-expression-options.h"
#include "expression/pst-expression-hush.h"

/* Outputs and checks are numbered like the cases; the default output comes next. */
typedef struct
{
  guint n_cases;
  PstExpression **conditions;
} Config;

typedef struct
{
  guint32 *rows;
  gsize n_rows;
} RowList;

static gconstpointer
bind_split (PstBinder *binder)
{
  Config *config = pst_binder_new (binder, Config, 1);
  PstSettings **cases = pst_binder_list_children (binder, "case", &config->n_cases);

  pst_settings_check_ssis_locale (pst_binder_get_settings (binder));
  config->conditions = pst_binder_new (binder, PstExpression *, config->n_cases);
  for (guint i = 0; i < config->n_cases; i++)
    {
      PstExpression *condition = pst_binder_compile (binder, cases[i]);
      g_autofree char *type = NULL;

      config->conditions[i] = condition;
      pst_binder_add_check (binder, cases[i], pst_settings_get_text (cases[i], "name"));
      if (condition == NULL)
        continue;
      pst_binder_use_expression (binder, NULL, condition);
      type = pst_type_to_string (pst_expression_get_type (condition));
      if (pst_expression_get_type (condition)->kind != PST_TYPE_BOOL)
        pst_settings_report (
          cases[i], PST_SEVERITY_ERROR, PST_TEXT_KEY,
          _ ("a condition must be true or false, but this is %s; compare it with something"), type);
    }
  for (guint output = 0; output <= config->n_cases; output++)
    pst_binder_pass (binder, output, 0);
  return pst_settings_is_valid (pst_binder_get_settings (binder)) ? config : NULL;
}

/* Evaluates @condition for the @open rows alone, since an earlier case may be its guard. */
static PstVector
evaluate_some (PstCall *call, const PstExpression *condition, RowList open, PstFaults *faults)
{
  const PstBuffer *input = call->inputs[0];
  PstVector *columns = pst_arena_new (call->arena, PstVector, input->n_columns);
  gsize first_fault = faults->n_items;
  guint n_used;
  const guint *used = pst_expression_get_columns (condition, &n_used);
  PstVector result;

  for (guint i = 0; i < n_used; i++)
    columns[used[i]] =
      pst_vector_gather (&input->columns[used[i]], call->arena, open.rows, open.n_rows);
  result = pst_expression_evaluate_hushed (condition, columns, open.n_rows, call->arena, faults,
                                           pst_call_get_hush (call, faults->subject));
  for (gsize i = first_fault; i < faults->n_items; i++)
    faults->items[i].row = open.rows[faults->items[i].row];
  return result;
}

/* Moves the rows for which @condition is true out of @open. */
static RowList
take_matches (PstCall *call, const PstExpression *condition, RowList *open, PstFaults *faults)
{
  const PstBuffer *input = call->inputs[0];
  RowList before = *open;
  PstHush hush = pst_call_get_hush (call, faults->subject);
  PstVector truth = before.n_rows == input->n_rows
                      ? pst_expression_evaluate_hushed (condition, input->columns, input->n_rows,
                                                        call->arena, faults, hush)
                      : evaluate_some (call, condition, before, faults);
  RowList taken = { pst_arena_new (call->arena, guint32, before.n_rows) };
  gsize n_left = 0;

  for (gsize i = 0; i < before.n_rows; i++)
    {
      guint32 row = before.rows[i];
      gsize is_true = truth.integers[i] != 0;

      if (G_UNLIKELY (pst_vector_is_null (&truth, i)))
        {
          is_true = FALSE;
          if (!pst_faults_add_hushed (faults, &hush, row, PST_FAULT_NULL_CONDITION))
            pst_faults_add (faults, row, PST_FAULT_NULL_CONDITION,
                            _ ("the condition is NULL, neither true nor false; test for NULL first "
                               "with ISNULL or REPLACENULL"));
        }
      taken.rows[taken.n_rows] = before.rows[n_left] = row;
      taken.n_rows += is_true;
      n_left += 1 - is_true;
    }
  open->n_rows = n_left;
  return taken;
}

static PstOutcome
push (PstCall *call)
{
  const Config *config = call->config;
  const PstBuffer *input = call->inputs[0];
  RowList *lists = pst_arena_new0 (call->arena, RowList, config->n_cases + 1);
  RowList *open = &lists[config->n_cases];
  PstFaults faults = { call->arena, .allowed_text_bytes = pst_call_get_allowance (call) };
  const guint8 *keep;

  *open = (RowList){ pst_arena_new (call->arena, guint32, input->n_rows), input->n_rows };
  for (gsize row = 0; row < open->n_rows; row++)
    open->rows[row] = (guint32) row;
  for (guint i = 0; i < config->n_cases && open->n_rows > 0; i++)
    {
      faults.subject = i;
      lists[i] = take_matches (call, config->conditions[i], open, &faults);
      if (pst_faults_are_over_allowance (&faults))
        return PST_OUTCOME_HALVE;
    }

  keep = pst_call_settle (call, &faults, input);
  for (guint output = 0; output <= config->n_cases; output++)
    {
      RowList list = lists[output];
      gsize n_kept = keep != NULL ? 0 : list.n_rows;

      for (gsize i = 0; keep != NULL && i < list.n_rows; i++)
        if (keep[list.rows[i]])
          list.rows[n_kept++] = list.rows[i];
      pst_call_emit_rows (call, output, input, list.rows, n_kept);
    }
  return PST_OUTCOME_DONE;
}

static const PstElementInfo case_info = {
  "case",
  N_ ("Cases"),
  N_ ("An output, and the condition that sends a row to it."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Output"), N_ ("The name of the output"),
      .flags = PST_PROPERTY_REQUIRED },
    { PST_TEXT_KEY, PST_PROPERTY_EXPRESSION, N_ ("Condition"),
      N_ ("True for the rows that go there; NULL is an error, which counts as false when ignored"),
      .flags = PST_PROPERTY_REQUIRED },
    PST_CHILD_DISPOSITION_PROPERTIES,
    PST_COMPUTED_EXPRESSION_PROPERTY,
    { NULL },
  },
};

const PstComponentInfo pst_conditional_split_info = {
  { "conditional-split", N_ ("Conditional Split"),
    N_ ("Sends each row to the first case that is true for it, or else to Default."),
    (const PstPropertyInfo[]){ PST_CONVENTION_PROPERTIES, PST_DISPOSITION_PROPERTIES, { NULL } },
    (const PstElementInfo *const[]){ &case_info, NULL } },
  PST_CATEGORY_TRANSFORM,
  "pst-conditional-split-symbolic",
  N_ ("filter where if route switch"),
  pst_one_input,
  (const PstOutputInfo[]){
    { "Default", .is_main = TRUE }, { "Error", .is_error = TRUE }, { NULL } },
  "case",
  &(const PstOperatorClass){ .bind = bind_split, .push = push },
  .heading = PST_HEADING_SPLIT,
};
