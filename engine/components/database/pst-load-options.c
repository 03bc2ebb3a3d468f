#include "config.h"

#include "components/database/pst-load-options.h"

#include "components/database/pst-database-binding.h"
#include "components/pst-text-properties.h"
#include "pst-error.h"

enum
{
  STAGING_NONE,
  STAGING_SWAP,
  STAGING_ATTACH,
};

/* The value of a property that asks for each feature, and what that cannot be combined with. */
static const struct
{
  const char *key;
  gint64 value;
  const char *refusal;
  gboolean needs_one_transaction;
  gboolean needs_one_session;
} features[PST_N_FEATURES] = {
  [PST_FEATURE_SWAP] = { "Staging", STAGING_SWAP, N_ ("%s cannot swap a staging table in"), TRUE,
                         TRUE },
  [PST_FEATURE_ATTACH] = { "Staging", STAGING_ATTACH,
                           N_ ("%s cannot attach a staging table as a partition"), TRUE, TRUE },
  [PST_FEATURE_LOCK] = { "TableLock", TRUE, N_ ("%s cannot lock a table for a load"), FALSE, TRUE },
  [PST_FEATURE_TRUNCATE] = { "Truncate", TRUE, N_ ("%s cannot empty a table inside a transaction"),
                             FALSE, TRUE },
  [PST_FEATURE_DROP_INDEXES] = { "RebuildIndexes", TRUE,
                                 N_ ("%s cannot drop and rebuild indexes inside a transaction"),
                                 TRUE, TRUE },
  [PST_FEATURE_SKIP_CONSTRAINTS] = { "CheckConstraints", FALSE,
                                     N_ ("%s cannot leave constraints unchecked") },
  [PST_FEATURE_SKIP_TRIGGERS] = { "FireTriggers", FALSE,
                                  N_ ("%s cannot keep triggers from firing") },
};

const PstPropertyInfo pst_load_properties[] = {
  PST_DATABASE_CONNECTION_PROPERTY,
  { "Table", PST_PROPERTY_TEXT, N_ ("Table"), N_ ("The table to load, by its name without quotes"),
    .flags = PST_PROPERTY_REQUIRED, .hint = PST_HINT_TABLE },
  PST_SCHEMA_PROPERTY,
  PST_TABLE_NAME_PROPERTY,
  { "CreateIfMissing", PST_PROPERTY_BOOLEAN, N_ ("Create if missing"),
    N_ ("Whether a table that does not exist is made from the input's columns"), "false",
    .group = N_ ("Table") },
  { "Truncate", PST_PROPERTY_BOOLEAN, N_ ("Empty first"),
    N_ ("Whether the rows replace those in the table; a failed run keeps the old ones"), "false" },
  { "TableLock", PST_PROPERTY_BOOLEAN, N_ ("Lock the table"),
    N_ ("Whether other writers are kept out until the commit"), "false" },
  { "CheckConstraints", PST_PROPERTY_BOOLEAN, N_ ("Check constraints"),
    N_ ("Whether CHECK constraints and foreign keys apply to the rows"), "true" },
  { "FireTriggers", PST_PROPERTY_BOOLEAN, N_ ("Fire triggers"),
    N_ ("Whether the table's triggers run for the rows"), "true" },
  { "KeepNulls", PST_PROPERTY_BOOLEAN, N_ ("Keep NULLs"),
    N_ ("Whether a NULL stays NULL, or becomes the column's default"), "true" },
  PST_KEEP_IDENTITY_PROPERTY,
  { "CutToFit", PST_PROPERTY_BOOLEAN, N_ ("Cut numbers and times"),
    N_ ("Whether digits, or a time of day, for which a column has no room are dropped rather than "
        "being a truncation"),
    "false", PST_PROPERTY_ADVANCED },
  PST_SPELLING_PROPERTY,
  { "Locale", PST_PROPERTY_TEXT, N_ ("Locale"),
    N_ ("Whose numbers and dates the ssis Spelling has; unless set, those of en-US"),
    .flags = PST_PROPERTY_ADVANCED },
  { "RowsPerBatch", PST_PROPERTY_INTEGER, N_ ("Rows per batch"),
    N_ ("The most rows in one bulk operation; 0 is a few buffers"), "0", PST_PROPERTY_ADVANCED, 0,
    G_MAXINT32, .group = N_ ("Batches") },
  { "MaximumInsertCommitSize", PST_PROPERTY_INTEGER, N_ ("Rows per commit"),
    N_ ("Commits after so many rows, which then stay even if the run fails; 0 commits once, at the "
        "end"),
    "0", PST_PROPERTY_ADVANCED, 0, G_MAXINT32 },
  { "FirstRow", PST_PROPERTY_INTEGER, N_ ("First row"),
    N_ ("The first input row to load; earlier ones count as skipped"), "1", PST_PROPERTY_ADVANCED,
    1, G_MAXINT64 },
  { "LastRow", PST_PROPERTY_INTEGER, N_ ("Last row"),
    N_ ("The last input row to load; later ones count as skipped"), NULL, PST_PROPERTY_ADVANCED, 1,
    G_MAXINT64 },
  PST_MAX_ERRORS_PROPERTY,
  { "RebuildIndexes", PST_PROPERTY_BOOLEAN, N_ ("Rebuild indexes"),
    N_ ("Whether indexes that enforce nothing are dropped first and built again after the rows"),
    "false", PST_PROPERTY_ADVANCED },
  { "Staging", PST_PROPERTY_CHOICE, N_ ("Staging"),
    N_ ("Loads a new table, and then swaps it for the table, or attaches it as a partition"),
    "none", PST_PROPERTY_ADVANCED,
    .choices = (const char *const[]){ "none", "swap", "attach", NULL },
    .group = N_ ("Staging and Sessions") },
  { "Partition", PST_PROPERTY_TEXT, N_ ("Partition"), N_ ("The name of the partition to attach"),
    .flags = PST_PROPERTY_ADVANCED },
  { "PartitionFrom", PST_PROPERTY_TEXT, N_ ("Partition from"),
    N_ ("The least value of a range partition"), .flags = PST_PROPERTY_ADVANCED },
  { "PartitionTo", PST_PROPERTY_TEXT, N_ ("Partition to"),
    N_ ("The first value above a range partition"), .flags = PST_PROPERTY_ADVANCED },
  { "PartitionValue", PST_PROPERTY_TEXT, N_ ("Partition value"),
    N_ ("The value of a list partition"), .flags = PST_PROPERTY_ADVANCED },
  { "Sessions", PST_PROPERTY_INTEGER, N_ ("Sessions"),
    N_ ("How many sessions load at once; several need prepared transactions or a commit size"), "1",
    PST_PROPERTY_ADVANCED, 1, 64 },
  PST_DISPOSITION_PROPERTIES,
  { NULL },
};

static guint64
read_limit (const PstSettings *settings, const char *key)
{
  return pst_settings_is_set (settings, key) ? (guint64) pst_settings_get_integer (settings, key)
                                             : G_MAXUINT64;
}

void
pst_load_rules_read_errors (PstLoadRules *rules, PstSettings *settings)
{
  rules->max_errors = read_limit (settings, "MaxErrors");
  rules->on_error = pst_settings_get_integer (settings, "OnError");
  rules->on_truncation = pst_settings_get_integer (settings, "OnTruncation");
  if (rules->max_errors != G_MAXUINT64 && rules->on_error == PST_DISPOSITION_FAIL
      && rules->on_truncation == PST_DISPOSITION_FAIL)
    pst_settings_report (settings, PST_SEVERITY_WARNING, "MaxErrors",
                         _ ("MaxErrors has no effect, because the first bad row fails the run; set "
                            "OnError to redirect or discard"));
}

static void
read_rules (PstLoadRules *rules, PstSettings *settings)
{
  *rules = (PstLoadRules){
    .first_row = pst_settings_get_integer (settings, "FirstRow"),
    .last_row = read_limit (settings, "LastRow"),
    .rows_per_batch = pst_settings_get_integer (settings, "RowsPerBatch"),
    .commit_size = pst_settings_get_integer (settings, "MaximumInsertCommitSize"),
    .n_sessions = pst_settings_get_integer (settings, "Sessions"),
  };
  /* This is how SSIS writes "once, at the end". */
  if (rules->commit_size == G_MAXINT32)
    rules->commit_size = 0;
  if (rules->last_row < rules->first_row)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "LastRow", _ ("LastRow is before FirstRow"));
  pst_load_rules_read_errors (rules, settings);
}

static void
read_partition (PstLoad *load, PstSettings *settings)
{
  gboolean is_range;
  guint n_bounds;

  load->partition = pst_settings_get_text (settings, "Partition");
  load->partition_from = pst_settings_get_text (settings, "PartitionFrom");
  load->partition_to = pst_settings_get_text (settings, "PartitionTo");
  load->partition_value = pst_settings_get_text (settings, "PartitionValue");
  is_range = load->partition_value == NULL;
  n_bounds = (load->partition_from != NULL) + (load->partition_to != NULL) + !is_range;
  if (!load->wants[PST_FEATURE_ATTACH] && (load->partition != NULL || n_bounds > 0))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Staging",
                         _ ("a partition is described, but Staging is not attach"));
  else if (load->wants[PST_FEATURE_ATTACH]
           && (load->partition == NULL || n_bounds != (is_range ? 2 : 1)))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Partition",
                         _ ("attaching needs a Partition, and either PartitionFrom and PartitionTo "
                            "or a PartitionValue"));
}

static void
refuse_pair (PstSettings *settings, const char *key, const char *other)
{
  pst_settings_report (settings, PST_SEVERITY_ERROR, key,
                       _ ("%s cannot be combined with %s; remove one of them"), key, other);
}

static void
check_combinations (const PstLoadOptions *self, PstSettings *settings)
{
  const gboolean *wants = self->load.wants;
  gboolean is_parallel = self->rules.n_sessions > 1;

  for (guint i = 0; i < PST_N_FEATURES; i++)
    if (wants[i] && features[i].needs_one_transaction && self->rules.commit_size > 0)
      refuse_pair (settings, features[i].key, "MaximumInsertCommitSize");
    else if (wants[i] && features[i].needs_one_session && is_parallel)
      refuse_pair (settings, features[i].key, "Sessions");
  if (self->creates && is_parallel)
    refuse_pair (settings, "CreateIfMissing", "Sessions");
  if (self->creates && wants[PST_FEATURE_ATTACH])
    refuse_pair (settings, "CreateIfMissing", "Staging");
  if (wants[PST_FEATURE_TRUNCATE] && (wants[PST_FEATURE_SWAP] || wants[PST_FEATURE_ATTACH]))
    refuse_pair (settings, "Truncate", "Staging");
  if (is_parallel
      && pst_settings_get_integer (pst_settings_get_connection (settings, "Connection"),
                                   "RetainSameConnection"))
    refuse_pair (settings, "Sessions", "RetainSameConnection");
}

gboolean
pst_load_options_read (PstLoadOptions *self, PstSettings *settings)
{
  for (guint i = 0; i < PST_N_FEATURES; i++)
    self->load.wants[i] =
      features[i].key != NULL
      && pst_settings_get_integer (settings, features[i].key) == features[i].value;
  self->creates = pst_settings_get_integer (settings, "CreateIfMissing") != 0;
  self->column_rules = (PstColumnRules){ pst_settings_get_integer (settings, "KeepIdentity") != 0,
                                         pst_settings_get_integer (settings, "KeepNulls") != 0 };
  if (pst_settings_check_ssis_locale (settings) && pst_settings_spell_like_ssis (settings))
    self->column_rules.ssis_locale = pst_settings_get_text (settings, "Locale") ?: "en-US";
  read_rules (&self->rules, settings);
  read_partition (&self->load, settings);
  check_combinations (self, settings);
  return pst_settings_is_valid (settings);
}

static const char *
refuse (const char *key, const char *reason, const PstDialect *dialect, GError **error)
{
  g_autoptr (GString) message = g_string_new (_ (reason));

  g_string_replace (message, "%s", dialect->title, 1);
  pst_fail (error, _ ("%s, so %s cannot be used as it is set"), message->str, key);
  return key;
}

const char *
pst_load_options_check (const PstLoadOptions *self, const PstDialect *dialect, GError **error)
{
  const PstLoadRules *rules = &self->rules;

  for (guint i = 0; i < PST_N_FEATURES; i++)
    if (self->load.wants[i] && dialect->features[i] == NULL)
      return refuse (features[i].key, features[i].refusal, dialect, error);
  if (rules->n_sessions > 1 && dialect->has_one_writer)
    return refuse ("Sessions", N_ ("%s takes one writer at a time"), dialect, error);
  if (rules->n_sessions > 1 && rules->commit_size == 0 && dialect->two_phase == NULL)
    return refuse ("Sessions",
                   N_ ("%s cannot commit several sessions as one, and there is no "
                       "MaximumInsertCommitSize"),
                   dialect, error);
  if (rules->on_error != PST_DISPOSITION_FAIL && dialect->savepoint == NULL)
    return refuse ("OnError", N_ ("%s has no savepoints with which to single out a bad row"),
                   dialect, error);
  return NULL;
}
