#include "config.h"

#include "components/database/pst-attribute.h"
#include "components/database/pst-staged-destination.h"
#include "data/pst-parse.h"
#include "pst-error.h"

/* The columns of the table that the component fills in itself. */
typedef enum
{
  ROLE_SURROGATE_KEY,
  ROLE_CURRENT,
  ROLE_START,
  ROLE_END,
  ROLE_INFERRED,
  N_ROLES,
} Role;

static const char *const role_keys[N_ROLES] = { "SurrogateKey", "CurrentColumn", "StartColumn",
                                                "EndColumn", "InferredMemberIndicator" };

typedef struct
{
  PstStagedDestination parent;
  const PstSettings *settings;
  const PstExpression *effective_date; /* nullable */
  gboolean *is_attribute;              /* these by written column */
  gboolean *is_of_kind[PST_N_CHANGES];
} Config;

/* Finds the column with that role, if there is one, which no other may have and no input fill. */
static gboolean
claim_column (
  const Config *config, PstTable *table, Role role, const PstTableColumn **columns, GError **error)
{
  const char *name = pst_settings_get_text (config->settings, role_keys[role]);
  guint index, other;

  if (name == NULL)
    return TRUE;
  if (!pst_table_find_column (table, name, &index, error))
    return FALSE;
  columns[role] = &table->columns[index];
  table->columns[index].refuses_null = FALSE;
  for (Role earlier = 0; earlier < role; earlier++)
    if (columns[earlier] == columns[role])
      return pst_fail (error, _ ("its column \"%s\" is both %s and %s"), name, role_keys[earlier],
                       role_keys[role]);
  for (const char **written = config->parent.written.names; *written != NULL; written++)
    if (pst_table_find_column (table, *written, &other, NULL) && other == index)
      return pst_fail (error,
                       _ ("its column \"%s\" is the %s, so no input column may go there; list the "
                          "others as <column> children"),
                       name, role_keys[role]);
  return TRUE;
}

/* @text is NULL for NULL. */
static PstValue *
make_value (const PstTableColumn *column, const char *text, GError **error)
{
  PstValue *value = text != NULL ? pst_value_parse (&column->type, text, error)
                                 : pst_value_new (&column->type, NULL);

  if (value == NULL)
    g_prefix_error (error, _ ("column \"%s\": "), column->name);
  return value;
}

static gboolean
add_constant (PstStagedLayout *layout,
              const PstTableColumn *column,
              const char *text,
              GError **error)
{
  PstAddedColumn *added = &layout->added[layout->n_added++];

  *added = (PstAddedColumn){ column, .value = make_value (column, text, error) };
  return added->value != NULL;
}

/* The present, with no more digits than @type holds. */
static const char *
spell_now (const PstType *type, PstArena *arena)
{
  gboolean has_zone = type->kind == PST_TYPE_TIMESTAMPTZ;
  g_autoptr (GDateTime) now = has_zone ? g_date_time_new_now_utc () : g_date_time_new_now_local ();
  g_autofree char *text = g_date_time_format (now, "%Y-%m-%d %H:%M:%S.%f");
  gsize size = type->kind == PST_TYPE_DATE ? strlen ("2000-01-01") : strlen ("2000-01-01 00:00:00");

  if (type->scale > 0)
    size += 1 + type->scale;
  return pst_arena_printf (arena, "%.*s%s", (int) size, text, has_zone ? "+00:00" : "");
}

static gboolean
add_start (const Config *config,
           PstStagedLayout *layout,
           const PstTableColumn *column,
           GError **error)
{
  PstAddedColumn *added = &layout->added[layout->n_added];

  if (config->effective_date == NULL)
    return add_constant (layout, column, spell_now (&column->type, layout->arena), error);
  layout->n_added++;
  *added = (PstAddedColumn){ column, config->effective_date };
  if (pst_exact_conversion_init (&added->conversion, pst_expression_get_type (added->expression),
                                 &column->type, error))
    return TRUE;
  g_prefix_error (error, _ ("column \"%s\": "), column->name);
  return FALSE;
}

static gboolean
add_current (const Config *config,
             PstStagedLayout *layout,
             const PstTableColumn *column,
             GError **error)
{
  const PstSettings *settings = config->settings;
  PstDimension *dimension = layout->data;
  g_autoptr (PstValue) expired = NULL;
  PstValue *kept = pst_arena_new (layout->arena, PstValue, 1);

  /* A wrong guess would find no row current, and insert every member again. */
  if (column->type.kind == PST_TYPE_STRING
      && !(pst_settings_is_set (settings, "CurrentValue")
           && pst_settings_is_set (settings, "ExpiredValue")))
    return pst_fail (error, _ ("its column \"%s\" holds text; set CurrentValue and ExpiredValue"),
                     column->name);
  expired = make_value (column, pst_settings_get_text (settings, "ExpiredValue"), error);
  if (expired == NULL)
    return FALSE;
  *kept = *expired;
  if (pst_type_get_storage (&kept->type) == PST_STORAGE_TEXT)
    kept->datum.text.data =
      pst_arena_copy (layout->arena, kept->datum.text.data, kept->datum.text.size);
  dimension->expired = kept;
  return add_constant (layout, column, pst_settings_get_text (settings, "CurrentValue"), error);
}

static gboolean
add_column (const Config *config,
            PstStagedLayout *layout,
            Role role,
            const PstTableColumn *column,
            GError **error)
{
  PstDimension *dimension = layout->data;

  switch (role)
    {
    case ROLE_SURROGATE_KEY:
      dimension->surrogate_key = column->is_identity ? NULL : column->name;
      return pst_type_is_number (&column->type)
             || pst_fail (error, _ ("the surrogate key \"%s\" is not a number"), column->name);
    case ROLE_CURRENT:
      dimension->current = column->name;
      return add_current (config, layout, column, error);
    case ROLE_START:
      dimension->start = column->name;
      return add_start (config, layout, column, error);
    case ROLE_END:
      dimension->end = column->name;
      return add_constant (layout, column, pst_settings_get_text (config->settings, "OpenEnd"),
                           error);
    default:
      dimension->inferred = column->name;
      if (column->type.kind != PST_TYPE_BOOL && !pst_type_is_number (&column->type))
        return pst_fail (
          error, _ ("its column \"%s\" must be a bool or a number to mark inferred members"),
          column->name);
      return add_constant (layout, column, "0", error);
    }
}

static gboolean
lay_out (const PstStagedDestination *self, PstStagedLayout *layout, GError **error)
{
  const Config *config = (const Config *) self;
  const PstTableColumn *columns[N_ROLES] = { NULL };

  layout->data = pst_arena_new0 (layout->arena, PstDimension, 1);
  for (Role role = 0; role < N_ROLES; role++)
    if (!claim_column (config, &layout->table, role, columns, error)
        || (columns[role] != NULL && !add_column (config, layout, role, columns[role], error)))
      return FALSE;
  return TRUE;
}

static void
write_script (const PstStagedDestination *self, const PstStagedLayout *layout, PstScript *script)
{
  const Config *config = (const Config *) self;
  PstDimension *dimension = layout->data;

  dimension->fixed = pst_staged_layout_list (layout, config->is_of_kind[PST_CHANGE_FIXED]);
  dimension->changing = pst_staged_layout_list (layout, config->is_of_kind[PST_CHANGE_CHANGING]);
  dimension->historical =
    pst_staged_layout_list (layout, config->is_of_kind[PST_CHANGE_HISTORICAL]);
  dimension->attributes = pst_staged_layout_list (layout, config->is_attribute);
  dimension->updates_history =
    pst_settings_get_integer (config->settings, "UpdateChangingAttributeHistory") != 0;
  pst_script_write_dimension (script, dimension);
}

static void
report (PstCall *call, const guint64 *tallies)
{
  pst_settings_report (pst_call_get_settings (call), PST_SEVERITY_NOTE, NULL,
                       _ ("new members: %lu, new versions: %lu, rows overwritten: %lu, inferred "
                          "members completed: %lu"),
                       (gulong) (tallies[PST_TALLY_INSERTED] - tallies[PST_TALLY_EXPIRED]),
                       (gulong) tallies[PST_TALLY_EXPIRED], (gulong) tallies[PST_TALLY_OVERWRITTEN],
                       (gulong) tallies[PST_TALLY_COMPLETED]);
}

/* Returns whether any is historical. */
static gboolean
bind_attributes (Config *config, PstBinder *binder)
{
  guint n_written = config->parent.written.n_columns;
  guint n_children, written;
  PstSettings **children = pst_binder_list_children (binder, "attribute", &n_children);
  gboolean *is_listed = pst_binder_new (binder, gboolean, n_written);
  gboolean has_history = FALSE;

  config->is_attribute = pst_binder_new (binder, gboolean, n_written);
  for (guint i = 0; i < n_written; i++)
    config->is_attribute[i] = !config->parent.is_key[i];
  for (PstAttributeChange change = 0; change < PST_N_CHANGES; change++)
    config->is_of_kind[change] = pst_binder_new (binder, gboolean, n_written);
  for (guint i = 0; i < n_children; i++)
    {
      PstAttributeChange change = pst_settings_get_integer (children[i], "ColumnType");

      if (!pst_staged_destination_find (&config->parent, binder, children[i], &written))
        continue;
      if (is_listed[written]++)
        pst_settings_report (children[i], PST_SEVERITY_ERROR, "column",
                             _ ("\"%s\" is listed twice"),
                             pst_settings_get_text (children[i], "column"));
      config->is_of_kind[change][written] = TRUE;
      has_history |= change == PST_CHANGE_HISTORICAL;
    }
  if (n_children == 0)
    config->is_of_kind[PST_CHANGE_CHANGING] = config->is_attribute;
  return has_history;
}

static void
check_properties (PstSettings *settings, gboolean has_history)
{
  static const char *const needs[][2] = {
    { "CurrentValue", "CurrentColumn" }, { "ExpiredValue", "CurrentColumn" },
    { "EndColumn", "StartColumn" },      { "EffectiveDate", "StartColumn" },
    { "OpenEnd", "EndColumn" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (needs); i++)
    if (pst_settings_is_set (settings, needs[i][0]) && !pst_settings_is_set (settings, needs[i][1]))
      pst_settings_report (settings, PST_SEVERITY_ERROR, needs[i][0],
                           _ ("%s needs %s; set that too"), needs[i][0], needs[i][1]);
  if (has_history && !pst_settings_is_set (settings, "CurrentColumn")
      && !pst_settings_is_set (settings, "EndColumn"))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "CurrentColumn",
                         _ ("a historical attribute needs a way to tell the current version; set "
                            "CurrentColumn, or StartColumn and EndColumn"));
  if (g_strcmp0 (pst_settings_get_text (settings, "CurrentValue"),
                 pst_settings_get_text (settings, "ExpiredValue"))
      == 0)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "ExpiredValue",
                         _ ("CurrentValue and ExpiredValue must differ"));
}

static gconstpointer
bind_dimension (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  Config *config = pst_binder_new (binder, Config, 1);

  *config = (Config){ { lay_out, write_script, report, TRUE }, settings };
  if (!pst_staged_destination_bind (&config->parent, binder))
    return NULL;
  check_properties (settings, bind_attributes (config, binder));
  if (pst_settings_get_text (settings, "EffectiveDate") != NULL)
    config->effective_date = pst_binder_compile_property (binder, settings, "EffectiveDate");
  if (config->effective_date != NULL)
    pst_binder_use_expression (binder, NULL, config->effective_date);
  return pst_staged_destination_inspect (&config->parent, binder);
}

static const PstElementInfo attribute_info = {
  "attribute",
  N_ ("Attributes"),
  N_ ("A column whose changes matter; others are written only to new rows. With none listed, every "
      "column is a changing attribute."),
  (const PstPropertyInfo[]){ PST_ATTRIBUTE_PROPERTIES, { NULL } },
};

static const PstPropertyInfo properties[] = {
  PST_STAGED_PROPERTIES ("true"),
  { "SurrogateKey", PST_PROPERTY_TEXT, N_ ("Surrogate key"),
    N_ ("The table's column in which new rows count on from the highest number; an identity column "
        "need not be named"),
    .hint = PST_HINT_TABLE_COLUMN, .group = N_ ("Versions") },
  { "CurrentColumn", PST_PROPERTY_TEXT, N_ ("Current flag"),
    N_ ("The table's column that marks a member's current version"),
    .hint = PST_HINT_TABLE_COLUMN },
  { "CurrentValue", PST_PROPERTY_TEXT, N_ ("Current value"), N_ ("The flag of a current version"),
    "1" },
  { "ExpiredValue", PST_PROPERTY_TEXT, N_ ("Expired value"), N_ ("The flag of an earlier version"),
    "0" },
  { "StartColumn", PST_PROPERTY_TEXT, N_ ("Start date"),
    N_ ("The table's column for when a version takes effect"), .hint = PST_HINT_TABLE_COLUMN },
  { "EndColumn", PST_PROPERTY_TEXT, N_ ("End date"),
    N_ ("The table's column for when the next version takes effect"),
    .hint = PST_HINT_TABLE_COLUMN },
  { "OpenEnd", PST_PROPERTY_TEXT, N_ ("Open end"),
    N_ ("The end date of a current version, such as 9999-12-31, if it is not NULL") },
  { "EffectiveDate", PST_PROPERTY_EXPRESSION, N_ ("Effective date"),
    N_ ("When a row takes effect, from its columns or from variables; by default, when the data "
        "flow starts") },
  { "InferredMemberIndicator", PST_PROPERTY_TEXT, N_ ("Inferred flag"),
    N_ ("The table's column that marks a placeholder, which the first real row fills in"),
    .hint = PST_HINT_TABLE_COLUMN },
  PST_UPDATE_HISTORY_PROPERTY,
  PST_DISPOSITION_PROPERTIES,
  { NULL },
};

const PstComponentInfo pst_dimension_destination_info = {
  { "dimension-destination", N_ ("Dimension Destination"),
    N_ ("Applies rows to a slowly changing dimension in bulk: adds members, overwrites attributes "
        "and keeps versions."),
    properties,
    (const PstElementInfo *const[]){ &pst_staged_key_info, &attribute_info, &pst_loaded_column_info,
                                     NULL } },
  PST_CATEGORY_DESTINATION,
  "pst-dimension-destination-symbolic",
  N_ ("scd slowly changing type 1 2 history version surrogate warehouse merge"),
  pst_one_input,
  (const PstOutputInfo[]){ { "Error", .is_error = TRUE }, { NULL } },
  .operator_class = &(const PstOperatorClass){ .bind = bind_dimension },
};
