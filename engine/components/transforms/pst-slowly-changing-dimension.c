/* The dimension is the right side of a join, read by a source of the component's own. Its query
 * gives the keys, then the attributes, then the inferred flag if there is one, and then, if old
 * versions are read too, a column that is NULL in those. */

#include "config.h"

#include "components/database/pst-attribute.h"
#include "components/reference/pst-reference.h"
#include "components/sources/pst-database-source.h"
#include "connections/pst-sql-text.h"
#include "pst-error.h"
#include "testing/pst-stand-ins.h"

/* How much of the dimension is unpacked at a time. */
#define MAX_COMPARED_ROWS 2048
#define MAX_COMPARED_BYTES ((gsize) 128 * 1024)

typedef enum
{
  OUTPUT_UNCHANGED,
  OUTPUT_NEW,
  OUTPUT_FIXED,
  OUTPUT_CHANGING,
  OUTPUT_HISTORICAL,
  OUTPUT_INFERRED,
  N_OUTPUTS,
} Output;

typedef struct
{
  const PstSchema *input;
  const PstSchema *dimension;
  PstJoinKeys keys;
  PstJoinKeys attributes;
  PstAttributeChange *changes; /* by attribute */
  gboolean infers;
  gboolean has_indicator;
  gboolean has_history;
  gboolean refuses_fixed;
  gboolean refuses_new;
} Config;

typedef struct
{
  PstReference *reference;
  PstReferenceInfo info;
  _Atomic guint64 n_fixed;
} Shared;

/* What the versions of one input row's key have shown. */
typedef struct
{
  guint8 n_current; /* up to 2 */
  guint8 changes;   /* a bit for each PstAttributeChange */
  guint8 is_inferred;
  guint fixed; /* the first such attribute that differs */
} Finding;

static const char *
get_text (const PstSettings *settings, const char *key)
{
  const char *text = pst_settings_get_text (settings, key);

  return text != NULL && *text != '\0' ? text : NULL;
}

static gboolean
reads_history (const PstSettings *settings)
{
  return pst_settings_get_integer (settings, "UpdateChangingAttributeHistory")
         && get_text (settings, "CurrentRowWhere") != NULL;
}

static const char *
get_indicator (const PstSettings *settings)
{
  return pst_settings_is_set (settings, "EnableInferredMember")
             && !pst_settings_get_integer (settings, "EnableInferredMember")
           ? NULL
           : get_text (settings, "InferredMemberIndicator");
}

static gboolean
select_column (GPtrArray *names, const PstTable *result, const char *name, GError **error)
{
  guint index;

  if (!pst_table_find_column (result, name, &index, error))
    return FALSE;
  if (g_ptr_array_find (names, result->columns[index].name, NULL))
    return pst_fail (error,
                     _ ("its column \"%s\" can be only one of a key, an attribute and the "
                        "inferred flag"),
                     result->columns[index].name);
  g_ptr_array_add (names, (gpointer) result->columns[index].name);
  return TRUE;
}

static const char *
get_reference_name (const PstSettings *child)
{
  return pst_settings_get_text (child,
                                pst_settings_is_set (child, "reference") ? "reference" : "column");
}

static gboolean
select_children (
  GPtrArray *names, PstBinder *binder, const char *tag, const PstTable *result, GError **error)
{
  guint n_children;
  PstSettings **children = pst_binder_list_children (binder, tag, &n_children);

  for (guint i = 0; i < n_children; i++)
    {
      if (!select_column (names, result, get_reference_name (children[i]), error))
        return FALSE;
    }
  return TRUE;
}

/* Names follow the tables that a text mentions, so the condition goes behind its @query. */
static const char *
follow_condition (PstBinder *binder, const char *query)
{
  const char *separator = "\n;\n";
  const char *condition = get_text (pst_binder_get_settings (binder), "CurrentRowWhere");
  const char *both, *end;

  if (condition == NULL || !pst_binder_get_connection (binder).has_foreign_sql)
    return condition;
  both = pst_binder_own (binder, g_strconcat (query, separator, condition, NULL), g_free);
  end = g_strrstr (pst_binder_follow_sql (binder, both), separator);
  return end != NULL ? end + strlen (separator) : condition;
}

/* The user's SQL is followed by a line break, in case it ends with a comment. */
static char *
narrow_query (PstBinder *binder, const PstSourceDescription *source, GError **error)
{
  const PstSettings *settings = pst_binder_get_settings (binder);
  const char *indicator = get_indicator (settings);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  g_autofree char *query =
    g_strndup (source->sql, pst_sql_find_end (source->dialect, source->sql) - source->sql);
  const char *condition = follow_condition (binder, query);
  GString *sql;

  if (!select_children (names, binder, "key", source->result, error)
      || !select_children (names, binder, "attribute", source->result, error)
      || (indicator != NULL && !select_column (names, source->result, indicator, error)))
    return NULL;
  sql = g_string_new (NULL);
  pst_sql_append (sql, source->dialect, "SELECT %L", names->pdata);
  if (reads_history (settings))
    g_string_append_printf (sql, ", CASE WHEN (%s\n) THEN 1 END AS penstock_current", condition);
  g_string_append_printf (sql, " FROM (%s\n) AS dimension", query);
  if (condition != NULL && !reads_history (settings))
    g_string_append_printf (sql, " WHERE (%s\n)", condition);
  return g_string_free (sql, FALSE);
}

/* A test's fixture stands for the result of that query. */
static gconstpointer
bind_fixture (PstBinder *binder)
{
  static const char *const tags[] = { "key", "attribute" };
  const PstSettings *settings = pst_binder_get_settings (binder);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0, n_children; i < G_N_ELEMENTS (tags); i++)
    for (PstSettings **child = pst_binder_list_children (binder, tags[i], &n_children);
         *child != NULL; child++)
      g_ptr_array_add (names, (gpointer) get_reference_name (*child));
  if (get_indicator (settings) != NULL)
    g_ptr_array_add (names, (gpointer) get_indicator (settings));
  if (reads_history (settings))
    g_ptr_array_add (names, "penstock_current");
  return pst_fixture_bind_reference (binder, (const char *const *) names->pdata);
}

static gconstpointer
bind_source (PstBinder *binder)
{
  if (pst_binder_get_fixture (binder, PST_OUTPUT_REFERENCE) != NULL)
    return bind_fixture (binder);
  return pst_database_source_bind_inner (binder, narrow_query);
}

static void
pair_column (
  const Config *config, PstBinder *binder, PstSettings *child, guint right, PstJoinKey *pair)
{
  const PstColumn *other =
    right < config->dimension->n_columns ? config->dimension->columns[right] : NULL;
  PstType type;
  guint left;

  /* Without its database, validation knows no column of the dimension. */
  if (!pst_binder_find_column (binder, PST_LEFT, child, "column", &left))
    return;
  if (other == NULL)
    {
      pst_binder_use (binder, NULL, PST_LEFT, left);
      return;
    }
  type = config->input->columns[left]->type;
  if (pst_type_unify (&type, &other->type))
    {
      pst_join_key_bind (pair, binder, child, left, right);
      return;
    }

  g_autofree char *own_type = pst_type_to_string (&config->input->columns[left]->type);
  g_autofree char *other_type = pst_type_to_string (&other->type);

  pst_settings_report (
    child, PST_SEVERITY_ERROR, NULL,
    _ ("\"%s\" is %s, but \"%s\" in the dimension is %s; convert one of them first"),
    config->input->columns[left]->name, own_type, other->name, other_type);
}

static PstSettings **
pair_children (
  const Config *config, PstBinder *binder, const char *tag, guint first, PstJoinKeys *pairs)
{
  PstSettings **children = pst_binder_list_children (binder, tag, &pairs->n_keys);

  pairs->keys = pst_binder_new (binder, PstJoinKey, pairs->n_keys);
  for (guint i = 0; i < pairs->n_keys; i++)
    pair_column (config, binder, children[i], first + i, &pairs->keys[i]);
  return children;
}

static void
bind_comparisons (Config *config, PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  PstSettings **attributes;
  guint n_paired;

  pair_children (config, binder, "key", 0, &config->keys);
  attributes =
    pair_children (config, binder, "attribute", config->keys.n_keys, &config->attributes);
  config->changes = pst_binder_new (binder, PstAttributeChange, config->attributes.n_keys);
  for (guint i = 0; i < config->attributes.n_keys; i++)
    config->changes[i] = pst_settings_get_integer (attributes[i], "ColumnType");
  n_paired = config->keys.n_keys + config->attributes.n_keys;
  for (guint i = n_paired; i < config->dimension->n_columns; i++)
    pst_binder_use (binder, NULL, PST_RIGHT, i);
  if (config->has_indicator && n_paired < config->dimension->n_columns
      && config->dimension->columns[n_paired]->type.kind != PST_TYPE_BOOL
      && !pst_type_is_integer (&config->dimension->columns[n_paired]->type))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "InferredMemberIndicator",
                         _ ("\"%s\" must be a bool or an integer to mark inferred members"),
                         config->dimension->columns[n_paired]->name);
}

static gboolean
has_historical_attribute (PstBinder *binder)
{
  guint n_children;
  PstSettings **children = pst_binder_list_children (binder, "attribute", &n_children);

  for (guint i = 0; i < n_children; i++)
    if (pst_settings_get_integer (children[i], "ColumnType") == PST_CHANGE_HISTORICAL)
      return TRUE;
  return FALSE;
}

static gboolean
read_properties (Config *config, PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  guint n_keys;

  config->has_indicator = get_indicator (settings) != NULL;
  config->infers =
    config->has_indicator || pst_settings_get_integer (settings, "EnableInferredMember");
  config->has_history = reads_history (settings);
  config->refuses_new = pst_settings_get_integer (settings, "FailOnLookupFailure") != 0;
  config->refuses_fixed = pst_settings_is_set (settings, "FailOnFixedAttributeChange")
                            ? pst_settings_get_integer (settings, "FailOnFixedAttributeChange") != 0
                            : !pst_binder_output_has_links (binder, OUTPUT_FIXED);
  pst_binder_list_children (binder, "key", &n_keys);
  if (n_keys == 0)
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL,
                         _ ("it needs a business key to find members by"));
  if (has_historical_attribute (binder) && !pst_settings_is_set (settings, "CurrentRowWhere"))
    pst_settings_report (settings, PST_SEVERITY_WARNING, "CurrentRowWhere",
                         _ ("it has a historical attribute, so unless its query gives only current "
                            "versions, it needs CurrentRowWhere"));
  if (config->refuses_new && pst_settings_get_integer (settings, "IncomingRowChangeType") != 0)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "FailOnLookupFailure",
                         _ ("nothing is looked up while IncomingRowChangeType is new"));
  return pst_settings_is_valid (settings);
}

static PstOutcome
pass_as_new (PstCall *call)
{
  pst_call_emit (call, OUTPUT_NEW, call->inputs[0]);
  return PST_OUTCOME_DONE;
}

static gconstpointer
bind_dimension (PstBinder *binder)
{
  static const PstOperatorClass source_class = { .bind = bind_source };
  static const PstOperatorClass all_new_class = { .push = pass_as_new };
  Config *config = pst_binder_new (binder, Config, 1);

  if (!read_properties (config, binder))
    return NULL;
  if (pst_settings_get_integer (pst_binder_get_settings (binder), "IncomingRowChangeType") != 0)
    pst_binder_set_operator (binder, &all_new_class);
  else if (pst_binder_add_source (binder, &source_class) == NULL)
    return NULL;
  else
    {
      pst_binder_await (binder, PST_RIGHT);
      config->input = pst_binder_get_input (binder, PST_LEFT);
      config->dimension = pst_binder_get_input (binder, PST_RIGHT);
      bind_comparisons (config, binder);
      pst_binder_hold_rows (binder);
    }
  for (Output output = 0; output < N_OUTPUTS; output++)
    pst_binder_pass (binder, output, 0);
  return config;
}

static gboolean
open_dimension (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;

  shared->info = (PstReferenceInfo){ PST_REFERENCE_ALL, &config->keys, FALSE,
                                     config->dimension->n_columns - config->keys.n_keys };
  shared->reference = pst_reference_new (&shared->info, call);
  return TRUE;
}

static void
close_dimension (PstCall *call)
{
  pst_reference_clear (((Shared *) call->shared)->reference);
}

/* The rows of the dimension in @pairs, without their keys. */
static const PstBuffer *
read_versions (PstCall *call, const PstPairs *pairs)
{
  const Config *config = call->config;
  const PstSchema *dimension = config->dimension;
  const guint8 **cursors = pst_reference_get_cursors (
    ((Shared *) call->shared)->reference, pairs->records, pairs->n_pairs, TRUE, call->arena);
  PstBuffer *versions = pst_buffer_new (call->region, dimension->n_columns, pairs->n_pairs);

  for (guint i = config->keys.n_keys; i < dimension->n_columns; i++)
    versions->columns[i] =
      pst_cells_read (cursors, pairs->n_pairs, &dimension->columns[i]->type, call->arena);
  return versions;
}

static gboolean
is_inferred (const Config *config, const PstBuffer *versions, gsize row)
{
  const PstVector *attributes = versions->columns + config->keys.n_keys;
  const PstVector *indicator = attributes + config->attributes.n_keys;

  if (config->has_indicator)
    return !pst_vector_is_null (indicator, row) && indicator->integers[row] != 0;
  for (guint i = 0; i < config->attributes.n_keys; i++)
    if (!pst_vector_is_null (&attributes[i], row))
      return FALSE;
  return config->attributes.n_keys > 0;
}

/* Of an old version, only the changing attributes matter. */
static void
compare_versions (PstCall *call,
                  const PstVector *incoming,
                  const PstPairs *pairs,
                  Finding *findings)
{
  const Config *config = call->config;
  const PstBuffer *versions = read_versions (call, pairs);
  const PstVector *held =
    pst_join_keys_evaluate (&config->attributes, PST_RIGHT, versions, call->arena);

  for (gsize i = 0; i < pairs->n_pairs; i++)
    {
      Finding *finding = &findings[pairs->rows[i]];
      gboolean is_current = !config->has_history
                            || !pst_vector_is_null (&versions->columns[versions->n_columns - 1], i);

      finding->n_current += is_current && finding->n_current < 2;
      finding->is_inferred |= is_current && config->infers && is_inferred (config, versions, i);
      for (guint column = config->attributes.n_keys; column-- > 0;)
        {
          PstAttributeChange change = config->changes[column];

          if ((!is_current && change != PST_CHANGE_CHANGING)
              || pst_order_compare_values (&incoming[column], pairs->rows[i], &held[column], i)
                   == 0)
            continue;
          finding->changes |= 1U << change;
          if (change == PST_CHANGE_FIXED)
            finding->fixed = config->attributes.keys[column].columns[PST_LEFT];
        }
    }
}

static const Finding *
examine (PstCall *call)
{
  const Config *config = call->config;
  PstReference *reference = ((Shared *) call->shared)->reference;
  const PstBuffer *input = call->inputs[PST_LEFT];
  const PstVector *incoming =
    pst_join_keys_evaluate (&config->attributes, PST_LEFT, input, call->arena);
  Finding *findings = pst_arena_new0 (call->arena, Finding, input->n_rows);
  PstSearch search = pst_reference_search (reference, input, call->arena);

  search.weights = pst_arena_new0 (call->arena, gsize, input->n_rows);
  while (search.row < search.n_rows)
    {
      g_autoptr (PstRegion) region = pst_region_new (call->budget);
      PstCall part = *call;
      PstPairs pairs;

      part.max_rows = MAX_COMPARED_ROWS;
      part.max_bytes = MAX_COMPARED_BYTES;
      part.region = region;
      part.arena = pst_region_get_arena (region);
      if (!pst_reference_find_pairs (reference, &part, &search, FALSE, &pairs))
        {
          call->error = part.error;
          return NULL;
        }
      if (pairs.n_pairs > 0)
        compare_versions (&part, incoming, &pairs, findings);
    }
  return findings;
}

static Output
choose_output (const Finding *finding)
{
  if (finding->n_current == 0)
    return OUTPUT_NEW;
  if (finding->is_inferred)
    return OUTPUT_INFERRED;
  if (finding->changes & 1U << PST_CHANGE_FIXED)
    return OUTPUT_FIXED;
  if (finding->changes & 1U << PST_CHANGE_HISTORICAL)
    return OUTPUT_HISTORICAL;
  return finding->changes != 0 ? OUTPUT_CHANGING : OUTPUT_UNCHANGED;
}

static gboolean
has_null_key (const Config *config, const PstBuffer *input, gsize row)
{
  for (guint i = 0; i < config->keys.n_keys; i++)
    if (pst_vector_is_null (&input->columns[config->keys.keys[i].columns[PST_LEFT]], row))
      return TRUE;
  return FALSE;
}

/* Why the row fails the run, or NULL. */
static const char *
object (const PstCall *call, gsize row, const Finding *finding, Output output)
{
  const Config *config = call->config;

  if (finding->n_current > 1)
    return _ ("the dimension has more than one current row with this key; check CurrentRowWhere");
  if (output == OUTPUT_NEW && has_null_key (config, call->inputs[PST_LEFT], row))
    return _ ("a business key cannot be NULL");
  if (output == OUTPUT_NEW && config->refuses_new)
    return _ ("the dimension has no current row with this key (FailOnLookupFailure)");
  if (output == OUTPUT_FIXED && config->refuses_fixed)
    return pst_arena_printf (
      call->arena,
      _ ("the fixed attribute \"%s\" has changed (to carry on past such rows, connect the Fixed "
         "Attribute output and leave FailOnFixedAttributeChange off)"),
      config->input->columns[finding->fixed]->name);
  return NULL;
}

static void
fail_row (PstCall *call, gsize row, const char *reason)
{
  const Config *config = call->config;
  const PstBuffer *input = call->inputs[PST_LEFT];
  PstSortKey *keys = pst_arena_new0 (call->arena, PstSortKey, config->keys.n_keys);
  g_autofree char *key = NULL;

  for (guint i = 0; i < config->keys.n_keys; i++)
    keys[i].column = config->keys.keys[i].columns[PST_LEFT];
  key = pst_order_spell_row (&(PstOrder){ config->keys.n_keys, keys }, config->input,
                             input->columns, row);
  pst_call_fail_row (call, input, row, NULL,
                     pst_arena_printf (call->arena, _ ("key %s: %s"), key, reason));
}

static gboolean
route (PstCall *call)
{
  const PstBuffer *input = call->inputs[PST_LEFT];
  const Finding *findings = examine (call);
  guint32 *rows[N_OUTPUTS];
  gsize n_rows[N_OUTPUTS] = { 0 };
  const char *objection = NULL;

  if (findings == NULL)
    return FALSE;
  for (Output output = 0; output < N_OUTPUTS; output++)
    rows[output] = pst_arena_new (call->arena, guint32, input->n_rows);
  for (gsize row = 0; row < input->n_rows && objection == NULL; row++)
    {
      Output output = choose_output (&findings[row]);

      if ((objection = object (call, row, &findings[row], output)) != NULL)
        fail_row (call, row, objection);
      else
        rows[output][n_rows[output]++] = (guint32) row;
    }
  for (Output output = 0; output < N_OUTPUTS; output++)
    pst_call_emit_rows (call, output, input, rows[output], n_rows[output]);
  ((Shared *) call->shared)->n_fixed += n_rows[OUTPUT_FIXED];
  return TRUE;
}

static PstOutcome
push (PstCall *call)
{
  const Config *config = call->config;
  const PstBuffer *versions = call->inputs[PST_RIGHT];
  gboolean is_done =
    versions == NULL ? route (call)
                     : pst_reference_add (((Shared *) call->shared)->reference, call, versions,
                                          versions->columns + config->keys.n_keys, call->sequence);

  return is_done ? PST_OUTCOME_DONE : PST_OUTCOME_FAILED;
}

static gboolean
finish (PstCall *call, guint input)
{
  return input != PST_RIGHT || pst_reference_finish (((Shared *) call->shared)->reference, call);
}

static gboolean
succeed (PstCall *call)
{
  gulong n_rows = ((Shared *) call->shared)->n_fixed;

  if (n_rows > 0 && !pst_call_is_connected (call, OUTPUT_FIXED))
    pst_settings_report (
      pst_call_get_settings (call), PST_SEVERITY_WARNING, "FailOnFixedAttributeChange",
      g_dngettext (GETTEXT_PACKAGE, "%lu row changed a fixed attribute, and was dropped",
                   "%lu rows changed a fixed attribute, and were dropped", n_rows),
      n_rows);
  return TRUE;
}

static const PstOperatorClass operator_class = {
  .shared_size = sizeof (Shared),
  .bind = bind_dimension,
  .open = open_dimension,
  .succeed = succeed,
  .close = close_dimension,
  .push = push,
  .finish = finish,
};

#define REFERENCE_PROPERTY                                                                         \
  {                                                                                                \
    "reference", PST_PROPERTY_TEXT, N_ ("Dimension column"),                                       \
      N_ ("The column of the dimension, if its name differs"), .hint = PST_HINT_TABLE_COLUMN       \
  }

static const PstElementInfo key_info = {
  "key",
  N_ ("Business Keys"),
  N_ ("A column by which a member is found in the dimension."),
  (const PstPropertyInfo[]){
    { "column", PST_PROPERTY_COLUMN, N_ ("Column"), N_ ("The input column"),
      .flags = PST_PROPERTY_REQUIRED },
    REFERENCE_PROPERTY,
    PST_CHILD_COMPARISON_PROPERTIES,
    { NULL },
  },
};

static const PstElementInfo attribute_info = {
  "attribute",
  N_ ("Attributes"),
  N_ ("A column to compare with the member's current version."),
  (const PstPropertyInfo[]){
    PST_ATTRIBUTE_PROPERTIES, REFERENCE_PROPERTY, PST_CHILD_COMPARISON_PROPERTIES, { NULL } },
};

static const PstPropertyInfo properties[] = {
  PST_DATABASE_CONNECTION_PROPERTY,
  PST_QUERY_PROPERTIES,
  { "CurrentRowWhere", PST_PROPERTY_TEXT, N_ ("Current row"),
    N_ ("A SQL condition that holds for a member's current version, such as valid_to IS NULL") },
  { "InferredMemberIndicator", PST_PROPERTY_TEXT, N_ ("Inferred flag"),
    N_ ("The dimension's column that marks a placeholder"), .hint = PST_HINT_TABLE_COLUMN },
  { "EnableInferredMember", PST_PROPERTY_BOOLEAN, N_ ("Detect inferred members"),
    N_ ("By default, whether there is an inferred flag; without one, a member is inferred when all "
        "its attributes are NULL"),
    .flags = PST_PROPERTY_ADVANCED },
  { "FailOnFixedAttributeChange", PST_PROPERTY_BOOLEAN, N_ ("Fail on a fixed change"),
    N_ ("Whether a changed fixed attribute fails the run; by default it does unless the Fixed "
        "Attribute output is connected") },
  { "FailOnLookupFailure", PST_PROPERTY_BOOLEAN, N_ ("Fail on a new key"),
    N_ ("Whether a key that the dimension lacks fails the run"), "false", PST_PROPERTY_ADVANCED },
  PST_UPDATE_HISTORY_PROPERTY,
  { "IncomingRowChangeType", PST_PROPERTY_CHOICE, N_ ("Incoming rows"),
    N_ ("Whether changes are detected, or every row is new and the dimension is not read"),
    "detect", PST_PROPERTY_ADVANCED, .choices = (const char *const[]){ "detect", "new", NULL } },
  PST_COMPARISON_PROPERTIES_WITH (PST_PROPERTY_ADVANCED),
  { NULL },
};

static const PstOutputInfo outputs[] = {
  { "Unchanged" },
  { "New", .is_main = TRUE },
  { "Fixed Attribute" },
  { "Changing Attribute Updates" },
  { "Historical Attribute Inserts" },
  { "Inferred Member Updates" },
  { NULL },
};

const PstComponentInfo pst_slowly_changing_dimension_info = {
  { "slowly-changing-dimension", N_ ("Slowly Changing Dimension"),
    N_ ("Compares each row with its member in a dimension, and routes it by what has changed."),
    properties,
    (const PstElementInfo *const[]){ &pst_query_info, &pst_query_parameter_info, &key_info,
                                     &attribute_info, NULL } },
  PST_CATEGORY_TRANSFORM,
  "pst-slowly-changing-dimension-symbolic",
  N_ ("scd type 1 2 history version warehouse compare changes"),
  pst_one_input,
  outputs,
  .operator_class = &operator_class,
  .blocking = PST_BLOCKING_PARTLY,
};
