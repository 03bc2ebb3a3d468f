/* Binding reads the knowledge base only to check it. The run reads it again, into its own budget.
 */

#include "config.h"

#include <stdatomic.h>

#include "cleansing/pst-knowledge-base.h"
#include "components/transforms/pst-cleansing.h"
#include "connections/pst-transaction-input.h"
#include "pst-error.h"

#define N_STATUSES (PST_STATUS_INVALID + 1)

/* Values of a column, and so the same in every language. */
static const char *const status_names[] = { "Correct", "Corrected", "New", "Suggested", "Invalid" };

typedef struct
{
  PstSettings *settings;
  const char *domain;
  guint source;
  guint target, status, reason, confidence; /* in the output */
} Column;

typedef struct
{
  Column *columns;
  guint n_columns;
  guint status, reason, n_output_columns;
} Config;

typedef struct
{
  PstKnowledgeBase *base;
  const PstDomain **domains; /* by column */
  PstText statuses[N_STATUSES];
  _Atomic guint64 n_rows[N_STATUSES];
} Shared;

static PstKnowledgeBase *
read_base (const PstSettings *settings, PstBudget *budget, GError **error)
{
  PstNames names = pst_settings_get_names (settings);
  g_autofree char *path =
    pst_settings_locate_input (settings, pst_settings_get_text (settings, "KnowledgeBase"), error);

  return path != NULL ? pst_knowledge_base_read (path, &names, budget,
                                                 pst_settings_get_cancellable (settings), error)
                      : NULL;
}

static void
check_base (const Config *config, PstSettings *settings)
{
  g_autoptr (PstBudget) budget = pst_budget_new (NULL, pst_budget_get_default_limit ());
  g_autoptr (GError) error = NULL;
  g_autoptr (PstKnowledgeBase) base = read_base (settings, budget, &error);

  if (g_error_matches (error, PST_ERROR, PST_ERROR_NOT_FOUND))
    pst_settings_report (settings, PST_SEVERITY_WARNING, "KnowledgeBase",
                         _ ("%s; it will fail unless an earlier step writes one"), error->message);
  else if (base == NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "KnowledgeBase", "%s", error->message);
  for (guint i = 0; base != NULL && i < config->n_columns; i++)
    if (pst_knowledge_base_find (base, config->columns[i].domain, &error) == NULL)
      {
        pst_settings_report (config->columns[i].settings, PST_SEVERITY_ERROR, "domain", "%s",
                             error->message);
        g_clear_error (&error);
      }
}

/* Without a name of its own, the corrected value takes the place of its source in @passed. */
static void
bind_source (Column *column, PstBinder *binder, const PstColumn **passed)
{
  const PstType type = pst_type_of (PST_TYPE_STRING);
  const PstColumn *source;

  if (!pst_binder_find_text (binder, 0, column->settings, "source", &column->source))
    return;
  source = pst_binder_get_input (binder, 0)->columns[column->source];
  column->domain = pst_settings_get_text (column->settings, "domain");
  if (column->domain == NULL)
    column->domain = source->name;
  if (pst_settings_is_set (column->settings, "name"))
    return;
  if (passed[column->source] != source)
    pst_settings_report (column->settings, PST_SEVERITY_ERROR, "source",
                         _ ("the column \"%s\" is replaced twice"), source->name);
  passed[column->source] = pst_binder_make_column (binder, NULL, source->name, &type);
}

static void
add_columns (Column *column, PstBinder *binder, guint *n_columns)
{
  PstSettings *child = column->settings;

  column->target = pst_binder_add_named_column (binder, child, "name", PST_TYPE_STRING, n_columns);
  if (column->target == PST_NO_COLUMN)
    column->target = column->source;
  column->status =
    pst_binder_add_named_column (binder, child, "status", PST_TYPE_STRING, n_columns);
  column->reason =
    pst_binder_add_named_column (binder, child, "reason", PST_TYPE_STRING, n_columns);
  column->confidence =
    pst_binder_add_named_column (binder, child, "confidence", PST_TYPE_FLOAT32, n_columns);
}

static gconstpointer
bind_data_cleansing (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  const PstSchema *input = pst_binder_get_input (binder, 0);
  Config *config = pst_binder_new (binder, Config, 1);
  PstSettings **children = pst_binder_list_children (binder, "column", &config->n_columns);
  const PstColumn **passed = pst_binder_new (binder, const PstColumn *, input->n_columns);

  if (config->n_columns == 0)
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL, _ ("it needs a column to cleanse"));
  config->columns = pst_binder_new (binder, Column, config->n_columns);
  for (guint i = 0; i < input->n_columns; i++)
    passed[i] = input->columns[i];
  for (guint i = 0; i < config->n_columns; i++)
    {
      config->columns[i].settings = children[i];
      bind_source (&config->columns[i], binder, passed);
    }
  if (!pst_settings_is_valid (settings))
    return NULL;
  if (!pst_settings_is_for_run (settings)
      && !pst_settings_is_provisional (settings, "KnowledgeBase"))
    check_base (config, settings);
  for (; config->n_output_columns < input->n_columns; config->n_output_columns++)
    pst_binder_append (binder, 0, passed[config->n_output_columns]);
  for (guint i = 0; i < config->n_columns; i++)
    add_columns (&config->columns[i], binder, &config->n_output_columns);
  config->status = pst_binder_add_named_column (binder, settings, "StatusColumn", PST_TYPE_STRING,
                                                &config->n_output_columns);
  config->reason = pst_binder_add_named_column (binder, settings, "ReasonColumn", PST_TYPE_STRING,
                                                &config->n_output_columns);
  pst_binder_hold_rows (binder);
  return pst_settings_is_valid (settings) ? config : NULL;
}

static PstText
copy_string (const char *string, PstArena *arena)
{
  return (PstText){ pst_arena_copy (arena, string, strlen (string)), strlen (string) };
}

static gboolean
open_data_cleansing (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;

  for (guint i = 0; i < N_STATUSES; i++)
    shared->statuses[i] = copy_string (status_names[i], call->arena);
  shared->base = read_base (pst_call_get_settings (call), call->held_budget, &call->error);
  shared->domains = pst_arena_new (call->arena, const PstDomain *, config->n_columns);
  for (guint i = 0; call->error == NULL && i < config->n_columns; i++)
    shared->domains[i] =
      pst_knowledge_base_find (shared->base, config->columns[i].domain, &call->error);
  return call->error == NULL;
}

static gboolean
succeed (PstCall *call)
{
  const _Atomic guint64 *n_rows = ((Shared *) call->shared)->n_rows;

  pst_settings_report (
    pst_call_get_settings (call), PST_SEVERITY_NOTE, NULL,
    _ ("rows by status: Correct %lu, Corrected %lu, New %lu, Suggested %lu, Invalid %lu"),
    (gulong) n_rows[PST_STATUS_CORRECT], (gulong) n_rows[PST_STATUS_CORRECTED],
    (gulong) n_rows[PST_STATUS_NEW], (gulong) n_rows[PST_STATUS_SUGGESTED],
    (gulong) n_rows[PST_STATUS_INVALID]);
  return TRUE;
}

static void
close_data_cleansing (PstCall *call)
{
  g_clear_pointer (&((Shared *) call->shared)->base, pst_knowledge_base_free);
}

static void
report (PstCall *call, PstBuffer *output, const Column *places, const PstDomainVerdict *verdicts)
{
  PstText *statuses = pst_call_add_values (call, output, places->status, PST_STORAGE_TEXT);
  PstText *reasons = pst_call_add_values (call, output, places->reason, PST_STORAGE_TEXT);
  double *confidences = pst_call_add_values (call, output, places->confidence, PST_STORAGE_REAL);

  for (gsize row = 0; row < output->n_rows; row++)
    {
      if (statuses != NULL)
        statuses[row] = ((Shared *) call->shared)->statuses[verdicts[row].status];
      if (confidences != NULL)
        confidences[row] = (float) verdicts[row].confidence;
      if (reasons != NULL && verdicts[row].reason != NULL)
        reasons[row] = copy_string (verdicts[row].reason, call->arena);
      else if (reasons != NULL)
        pst_vector_set_null (&output->columns[places->reason], call->arena, output->n_rows, row);
    }
}

/* A row has the worst status of its columns, and all their reasons. */
static void
merge (PstDomainVerdict *whole, const PstDomainVerdict *part, const char *domain, PstArena *arena)
{
  whole->status = MAX (whole->status, part->status);
  if (part->reason != NULL)
    whole->reason =
      pst_arena_printf (arena, "%s%s%s: %s", whole->reason != NULL ? whole->reason : "",
                        whole->reason != NULL ? "; " : "", domain, part->reason);
}

static PstOutcome
push (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;
  const PstBuffer *input = call->inputs[0];
  PstBuffer *output = pst_buffer_derive (call->region, input, config->n_output_columns);
  PstDomainVerdict *rows = pst_arena_new0 (call->arena, PstDomainVerdict, input->n_rows);
  guint64 n_rows[N_STATUSES] = { 0 };

  for (guint i = 0; i < config->n_columns; i++)
    {
      const Column *column = &config->columns[i];
      PstVector values = input->columns[column->source];
      const PstDomainVerdict *verdicts = pst_domain_apply (
        shared->domains[i], &values, input->n_rows, call->arena, call->cancellable, &call->error);

      if (verdicts == NULL)
        return PST_OUTCOME_FAILED;
      output->columns[column->target] = values;
      report (call, output, column, verdicts);
      for (gsize row = 0; row < input->n_rows; row++)
        merge (&rows[row], &verdicts[row], column->domain, call->arena);
    }
  report (
    call, output,
    &(Column){ .status = config->status, .reason = config->reason, .confidence = PST_NO_COLUMN },
    rows);
  for (gsize row = 0; row < input->n_rows; row++)
    n_rows[rows[row].status]++;
  for (guint i = 0; i < N_STATUSES; i++)
    shared->n_rows[i] += n_rows[i];
  pst_call_emit (call, 0, output);
  return PST_OUTCOME_DONE;
}

static const PstOperatorClass operator_class = {
  .shared_size = sizeof (Shared),
  .bind = bind_data_cleansing,
  .open = open_data_cleansing,
  .succeed = succeed,
  .close = close_data_cleansing,
  .push = push,
};

static const PstPropertyInfo column_properties[] = {
  { "source", PST_PROPERTY_COLUMN, N_ ("Column"), N_ ("The string column to cleanse"),
    .flags = PST_PROPERTY_REQUIRED },
  { "domain", PST_PROPERTY_TEXT, N_ ("Domain"),
    N_ ("The domain of the knowledge base, if its name differs from the column's") },
  { "name", PST_PROPERTY_TEXT, N_ ("Corrected column"),
    N_ ("The name of a new column for the corrected value; without one it replaces the source") },
  { "status", PST_PROPERTY_TEXT, N_ ("Status column"),
    N_ ("The name of a new column for the status of this value alone"),
    .flags = PST_PROPERTY_ADVANCED },
  { "reason", PST_PROPERTY_TEXT, N_ ("Reason column"),
    N_ ("The name of a new column for the reason for that status"),
    .flags = PST_PROPERTY_ADVANCED },
  { "confidence", PST_PROPERTY_TEXT, N_ ("Confidence column"),
    N_ ("The name of a new column for how like a valid value it is, from 0 to 1"),
    .flags = PST_PROPERTY_ADVANCED },
  { NULL },
};

static const PstElementInfo column_info = {
  "column",
  N_ ("Columns"),
  N_ ("A column to check and correct by a domain."),
  column_properties,
};

static const PstPropertyInfo properties[] = {
  { "KnowledgeBase", PST_PROPERTY_INPUT_FILE, N_ ("Knowledge base"),
    N_ ("The XML file of domains, with their values, synonyms and rules"),
    .flags = PST_PROPERTY_REQUIRED | PST_PROPERTY_PART },
  { "StatusColumn", PST_PROPERTY_TEXT, N_ ("Status"),
    N_ ("The name of the column for the worst status in the row: Correct, Corrected, New, "
        "Suggested or Invalid"),
    "_Status", PST_PROPERTY_FIXED, .group = N_ ("New Columns") },
  { "ReasonColumn", PST_PROPERTY_TEXT, N_ ("Reason"),
    N_ ("The name of the column for the reasons of all the values that are not correct"), "_Reason",
    PST_PROPERTY_FIXED },
  { NULL },
};

static const PstElementInfo *const children[] = { &column_info, NULL };

const PstComponentInfo pst_data_cleansing_info = {
  { "data-cleansing", N_ ("Data Cleansing"),
    N_ ("Checks and corrects values by a knowledge base, and says what it found in each row."),
    properties, children },
  PST_CATEGORY_TRANSFORM,
  "pst-data-cleansing-symbolic",
  N_ ("dqs quality validate standardise synonyms rules domain correct"),
  pst_one_input,
  pst_one_output,
  .operator_class = &operator_class,
  .heading = PST_HEADING_COLUMNS,
};
