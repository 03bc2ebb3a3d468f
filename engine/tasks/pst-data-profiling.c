#include "config.h"

#include "components/database/pst-database-binding.h"
#include "components/pst-text-properties.h"
#include "components/sources/pst-database-source.h"
#include "package/pst-path-connection.h"
#include "profiling/pst-profile-flow.h"
#include "tasks/pst-hidden-flow.h"
#include "tasks/pst-task-values.h"

/* A property of the other kind of source would do nothing. */
static void
check_source (PstSettings *settings)
{
  gboolean is_file = pst_settings_is_set (settings, "Path");
  const PstElement *element = pst_settings_get_element (settings);

  pst_task_check_one_of (settings, TRUE, (const char *const[]){ "Path", "Connection", NULL });
  for (const char *const *key = (is_file ? pst_profile_table_keys : pst_profile_file_keys) + 1;
       *key != NULL; key++)
    if (pst_settings_has (settings, *key) && pst_settings_is_set (settings, *key))
      pst_settings_report (settings, PST_SEVERITY_ERROR, *key,
                           is_file ? _ ("%s is for a database, not a file")
                                   : _ ("%s is for a file, not a database"),
                           *key);
  if (is_file
      && (pst_element_find_child (element, "sql", NULL) != NULL
          || pst_element_find_child (element, "parameter", NULL) != NULL))
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL,
                         _ ("a query is for a database, not a file"));
}

static gpointer
bind_task (PstSettings *settings)
{
  check_source (settings);
  for (guint i = 0; i < pst_settings_get_n_children (settings); i++)
    if (g_str_equal (pst_settings_get_info (pst_settings_get_child (settings, i))->tag,
                     "inclusion"))
      check_source (pst_settings_get_child (settings, i));
  if (!pst_settings_is_set (settings, "Destination") && !pst_settings_is_set (settings, "Variable"))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Destination",
                         _ ("it needs a Destination or a Variable for the profile"));
  if (pst_settings_is_valid (settings) && pst_settings_is_set (settings, "Variable")
      && pst_settings_get_variable_type (settings, "Variable").kind != PST_TYPE_STRING)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Variable",
                         _ ("the variable must be a string"));
  return pst_settings_is_valid (settings) && !pst_hidden_must_wait (settings)
           ? pst_profile_flow_new (settings)
           : NULL;
}

static gboolean
execute (PstTask *task, GError **error)
{
  return pst_profile_flow_execute (pst_task_get_config (task), task);
}

static gboolean
only_reads (const PstSettings *settings)
{
  return TRUE;
}

/* clang-format off */
#define SOURCE_PROPERTIES \
  { "Connection", PST_PROPERTY_DATABASE, N_ ("Connection"), N_ ("The database to read from") }, \
  { "Table", PST_PROPERTY_TEXT, N_ ("Table"), N_ ("The table or view, by its name without quotes"), \
    .flags = PST_PROPERTY_FOLLOWS, .hint = PST_HINT_TABLE }, \
  PST_SCHEMA_PROPERTY, \
  { "Path", PST_PROPERTY_INPUT_FILE, N_ ("File"), N_ ("A delimited text file to read instead") }, \
  { "Delimiter", PST_PROPERTY_CHARACTERS, N_ ("Separator"), \
    N_ ("Between the file's fields; found from the file unless set"), .flags = PST_PROPERTY_ADVANCED }, \
  { "Encoding", PST_PROPERTY_TEXT, N_ ("Encoding"), N_ ("How the file stores text"), "UTF-8", \
    PST_PROPERTY_ADVANCED }

#define COLUMNS_PROPERTY \
  { "Columns", PST_PROPERTY_TEXT, N_ ("Columns"), N_ ("One or more, with commas between"), \
    .flags = PST_PROPERTY_REQUIRED }
/* clang-format on */

static const PstElementInfo column_info = {
  "column",
  N_ ("Columns"),
  N_ ("A column to profile. With none declared all are: those of a file as text."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Name"), N_ ("In the table, the query or the header"),
      .flags = PST_PROPERTY_REQUIRED },
    { "type", PST_PROPERTY_TYPE, N_ ("Type"), N_ ("What its values are read as"), "string" },
    PST_COLUMN_NOTATION_PROPERTIES,
    { NULL },
  },
};

static const PstElementInfo key_info = {
  "key",
  N_ ("Candidate keys"),
  N_ ("Columns whose values together should be unique."),
  (const PstPropertyInfo[]){ COLUMNS_PROPERTY, { NULL } },
};

static const PstElementInfo dependency_info = {
  "dependency",
  N_ ("Dependencies"),
  N_ ("Columns whose values should settle that of another."),
  (const PstPropertyInfo[]){
    COLUMNS_PROPERTY,
    { "Dependent", PST_PROPERTY_TEXT, N_ ("Dependent column"),
      N_ ("The column that they should settle"), .flags = PST_PROPERTY_REQUIRED },
    { NULL },
  },
};

static const PstElementInfo inclusion_info = {
  "inclusion",
  N_ ("Inclusions"),
  N_ ("Columns whose values should all be in another table or file."),
  (const PstPropertyInfo[]){
    COLUMNS_PROPERTY,
    { "In", PST_PROPERTY_TEXT, N_ ("Columns there"),
      N_ ("Their names in the other table or file, if those differ") },
    SOURCE_PROPERTIES,
    { NULL },
  },
};

static const PstPropertyInfo properties[] = {
  PST_TASK_NAME_PROPERTY,
  SOURCE_PROPERTIES,
  { "TextQualifier", PST_PROPERTY_CHARACTERS, N_ ("Quote"),
    N_ ("Around the file's fields; empty for none"), "\"", PST_PROPERTY_ADVANCED },
  { "ColumnNamesInFirstDataRow", PST_PROPERTY_BOOLEAN, N_ ("Has a header"),
    N_ ("Whether the file's first line names the columns"), "true", PST_PROPERTY_ADVANCED },
  { "HeaderRowsToSkip", PST_PROPERTY_INTEGER, N_ ("Lines to skip"),
    N_ ("Lines above the file's header or first row"), "0", PST_PROPERTY_ADVANCED, 0, G_MAXINT32 },
  PST_TEXT_BODY_PROPERTIES,
  PST_LOCALE_PROPERTY,
  { "SqlCommand", PST_PROPERTY_TEXT, N_ ("Computed query"),
    N_ ("A query that replaces the one in <sql>, for <bind> and --set to give"),
    .flags = PST_PROPERTY_ADVANCED },
  { "OnError", PST_PROPERTY_CHOICE, N_ ("On error"),
    N_ ("What becomes of a row that cannot be read as declared: fail the task, discard it, or "
        "ignore the error and use NULL or the cut value"),
    "fail", .choices = (const char *const[]){ "fail", "discard", "ignore", NULL } },
  { "Destination", PST_PROPERTY_OUTPUT_FILE, N_ ("Profile file"), N_ ("Takes the profile, as JSON"),
    .group = N_ ("Profile") },
  PST_PATH_CONNECTION_PROPERTY ("Destination", N_ ("Destination connection")),
  PST_OVERWRITE_PROPERTY,
  { "Variable", PST_PROPERTY_VARIABLE, N_ ("Variable"),
    N_ ("A string variable that takes the same text") },
  { "MaxValues", PST_PROPERTY_INTEGER, N_ ("Longest list"),
    N_ ("The most values, patterns or violations that a profile lists"), "20", 0, 0, 10000 },
  { "MemoryLimit", PST_PROPERTY_SIZE, N_ ("Memory limit"),
    N_ ("Beyond it, values go to temporary files; a share of the package's unless set"), NULL,
    PST_PROPERTY_ADVANCED, 1 << 20, G_MAXINT64 },
  PST_TASK_PROPERTIES,
  { NULL },
};

const PstTaskInfo pst_data_profiling_info = {
  { "data-profiling", N_ ("Data Profiling"),
    N_ (
      "Describes the values of a table, a query or a file, and checks its keys and dependencies."),
    properties,
    (const PstElementInfo *const[]){ &pst_query_info, &pst_query_parameter_info, &column_info,
                                     &key_info, &dependency_info, &inclusion_info, NULL } },
  &(const PstTaskClass){ bind_task, (GDestroyNotify) pst_profile_flow_free, execute,
                         .moves_rows = TRUE, .is_undoable = TRUE, .only_reads = only_reads },
  PST_TASK_HEADING_DATA,
  N_ ("statistics quality nulls distinct pattern candidate key json"),
};
