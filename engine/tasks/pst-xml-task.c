#include "config.h"

#include "package/pst-edits.h"
#include "package/pst-path-connection.h"
#include "tasks/pst-xml-source.h"
#include "xml/pst-xml-compare.h"
#include "xml/pst-xslt.h"

typedef enum
{
  VALIDATE,
  XSLT,
  XPATH,
  MERGE,
  DIFF,
  N_OPERATIONS,
} Operation;

typedef enum
{
  EVALUATION,
  VALUES,
  NODE_LIST,
} XPathOperation;

static const struct
{
  const char *keys[3]; /* either of which gives it */
  guint used_by;       /* a bit for each operation */
  guint optional_for;
} operands[] = {
  { { "Schema" }, 1U << VALIDATE },
  { { "Stylesheet" }, 1U << XSLT },
  { { "XPath" }, 1U << XPATH | 1U << MERGE, 1U << MERGE },
  { { "SecondSource", "SecondSourceVariable" }, 1U << MERGE | 1U << DIFF },
};

typedef struct
{
  PstTask *task;
  PstSettings *settings;
  PstXmlSession *session;
  xmlDoc *document;
} Job;

static const PstElementInfo parameter_info = {
  "with-param",
  N_ ("Stylesheet Parameters"),
  N_ ("Sets an xsl:param of the stylesheet."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Name"), N_ ("As the stylesheet declares it"),
      .flags = PST_PROPERTY_REQUIRED },
    { "Value", PST_PROPERTY_TEXT, N_ ("Value"), N_ ("Passed as text, never read as an XPath"), "" },
    { NULL },
  },
};

static void
refuse_operand (PstSettings *settings, const char *const *keys)
{
  for (; *keys != NULL; keys++)
    if (pst_settings_is_set (settings, *keys))
      pst_settings_report (settings, PST_SEVERITY_ERROR, *keys,
                           _ ("OperationType is %s, which does not use this"),
                           pst_settings_get_text (settings, "OperationType"));
}

static gpointer
bind_task (PstSettings *settings)
{
  Operation operation = (Operation) pst_settings_get_integer (settings, "OperationType");
  gboolean varies =
    pst_element_find_bind (pst_settings_get_element (settings), "OperationType") != NULL;

  pst_xml_source_check (settings);
  if (!pst_settings_is_valid (settings) || pst_settings_is_provisional (settings, "OperationType"))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (operands); i++)
    if (operands[i].used_by & (1U << operation))
      pst_task_check_one_of (settings, !(operands[i].optional_for & (1U << operation)),
                             operands[i].keys);
    else if (!varies)
      refuse_operand (settings, operands[i].keys);
  pst_task_check_one_of (settings, operation != VALIDATE && operation != DIFF,
                         (const char *[]){ "Destination", "DestinationVariable", NULL });
  return NULL;
}

static gboolean
deliver (const Job *self, const GString *result, const char *charset, GError **error)
{
  const char *path = pst_settings_get_text (self->settings, "Destination");
  PstOutputFile *file;

  if (path == NULL)
    return pst_task_store_bytes (self->settings, "DestinationVariable", result, charset, error);
  file = pst_task_open_output (self->task, path, error);
  return file != NULL && pst_output_file_write (file, result->str, result->len, error);
}

static gboolean
validate (const Job *self, GError **error)
{
  g_autofree char *path =
    pst_task_locate_input (self->task, pst_settings_get_text (self->settings, "Schema"), error);
  gboolean is_dtd = pst_settings_get_integer (self->settings, "ValidationType") != 0;
  g_autoptr (GString) result = NULL;
  g_autoptr (GError) fault = NULL;
  gboolean is_valid = FALSE;

  if (path == NULL
      || !(is_dtd ? pst_xml_check_dtd : pst_xml_check_xsd) (self->session, self->document, path,
                                                            &is_valid, error))
    return FALSE;
  if (!is_valid)
    {
      pst_xml_session_fail (self->session, _ ("the document is not valid"), &fault);
      if (pst_settings_get_integer (self->settings, "FailOnValidationFail"))
        return pst_fail (error, "%s", fault->message);
      pst_settings_report (self->settings, PST_SEVERITY_WARNING, NULL, "%s", fault->message);
    }
  result = g_string_new (is_valid ? "true" : "false");
  return deliver (self, result, NULL, error);
}

static gboolean
transform (const Job *self, GError **error)
{
  g_autoptr (GPtrArray) children = pst_settings_list_children (self->settings, &parameter_info);
  g_autofree const char **parameters = g_new0 (const char *, 2 * children->len + 1);
  g_autoptr (GString) result = NULL;
  g_autofree char *charset = NULL;
  g_autofree char *messages = NULL;
  g_autofree char *path =
    pst_task_locate_input (self->task, pst_settings_get_text (self->settings, "Stylesheet"), error);

  if (path == NULL)
    return FALSE;
  for (gsize i = 0; i < children->len; i++)
    {
      parameters[2 * i] = pst_settings_get_text (children->pdata[i], "name");
      parameters[2 * i + 1] = pst_settings_get_text (children->pdata[i], "Value");
    }
  result = pst_xslt_transform (self->session, self->document, path, parameters, &charset, error);
  messages = pst_xml_session_take_messages (self->session);
  if (*messages != '\0')
    pst_settings_report (self->settings, PST_SEVERITY_NOTE, NULL, "%s", messages);
  return result != NULL && deliver (self, result, charset, error);
}

static gboolean
evaluate (const Job *self, PstXPath *xpath, GError **error)
{
  const char *variable = pst_settings_get_text (self->settings, "DestinationVariable");
  PstType type = pst_settings_get_variable_type (self->settings, "DestinationVariable");
  g_autoptr (PstValue) nothing = NULL;
  g_autoptr (GString) result = NULL;
  g_autofree char *text = NULL;

  if (!pst_xpath_read (xpath, pst_settings_get_text (self->settings, "XPath"), NULL, &text, error))
    return FALSE;
  if (text == NULL)
    pst_xml_source_warn_of_no_match (self->settings, self->document);
  result = g_string_new (text);
  if (text != NULL || variable == NULL)
    return deliver (self, result, NULL, error);
  nothing = pst_value_new (&type, NULL);
  return pst_scope_store (pst_settings_get_scope (self->settings), variable, nothing, error);
}

static gboolean
query (const Job *self, GError **error)
{
  XPathOperation kind =
    (XPathOperation) pst_settings_get_integer (self->settings, "XPathOperation");
  g_autoptr (PstXPath) xpath =
    pst_xml_source_new_xpath (self->settings, self->session, self->document);
  gboolean wraps =
    kind == NODE_LIST && pst_settings_get_integer (self->settings, "PutResultInOneNode");
  g_autoptr (GString) result = g_string_new (wraps ? "<ResultRootNode>" : "");
  g_autoptr (xmlXPathObject) found = NULL;

  if (kind == EVALUATION)
    return evaluate (self, xpath, error);
  found = pst_xpath_select (xpath, pst_settings_get_text (self->settings, "XPath"), error);
  if (found == NULL)
    return FALSE;
  if (found->nodesetval->nodeNr == 0)
    pst_xml_source_warn_of_no_match (self->settings, self->document);
  for (int i = 0; i < found->nodesetval->nodeNr; i++)
    {
      g_autofree char *text = pst_xml_node_dup_text (found->nodesetval->nodeTab[i], kind != VALUES);

      if (g_cancellable_set_error_if_cancelled (pst_task_get_cancellable (self->task), error))
        return FALSE;
      g_string_append (result, i > 0 ? pst_settings_get_text (self->settings, "Separator") : "");
      g_string_append (result, text);
    }
  return deliver (self, g_string_append (result, wraps ? "</ResultRootNode>" : ""), NULL, error);
}

static xmlDoc *
read_second (const Job *self, GError **error)
{
  return pst_xml_source_read_other (self->task, self->session, "SecondSource",
                                    "SecondSourceVariable", error);
}

static xmlNode *
find_merge_place (const Job *self, GError **error)
{
  const char *text = pst_settings_get_text (self->settings, "XPath");
  g_autoptr (PstXPath) xpath =
    pst_xml_source_new_xpath (self->settings, self->session, self->document);
  g_autoptr (xmlXPathObject) found = pst_xpath_select (xpath, text != NULL ? text : "/*", error);

  if (found == NULL)
    return NULL;
  if (found->nodesetval->nodeNr == 0)
    pst_xml_source_warn_of_no_match (self->settings, self->document);
  else if (found->nodesetval->nodeTab[0]->type == XML_ELEMENT_NODE)
    return found->nodesetval->nodeTab[0];
  pst_fail (error, _ ("XPath must find the element that is to take the second document"));
  return NULL;
}

/* Or it would be read as part of the default namespace around its new place. */
static void
keep_out_of_namespace (xmlNode *node)
{
  const xmlNs *around = xmlSearchNs (node->doc, node, NULL);

  if (around != NULL && around->href != NULL && *around->href != '\0')
    xmlNewNs (node, BAD_CAST "", NULL);
}

static gboolean
merge (const Job *self, GError **error)
{
  g_autoptr (xmlDoc) second = read_second (self, error);
  xmlNode *place = second != NULL ? find_merge_place (self, error) : NULL;
  g_autoptr (GString) result = NULL;
  xmlChar *text = NULL;
  int size_bytes = 0;

  if (place == NULL)
    return FALSE;
  keep_out_of_namespace (
    xmlAddChild (place, xmlDocCopyNode (xmlDocGetRootElement (second), self->document, 1)));
  xmlDocDumpMemoryEnc (self->document, &text, &size_bytes, "UTF-8");
  if (text == NULL)
    return pst_xml_session_fail (self->session, _ ("the result cannot be written"), error);
  result = g_string_new_len ((const char *) text, size_bytes);
  xmlFree (text);
  return deliver (self, result, NULL, error);
}

static gboolean
is_on (const Job *self, const char *key)
{
  return pst_settings_get_integer (self->settings, key) != 0;
}

static gboolean
compare (const Job *self, GError **error)
{
  PstXmlLeniency leniency = {
    is_on (self, "IgnoreChildOrder"),
    is_on (self, "IgnoreComments"),
    is_on (self, "IgnoreProcessingInstructions"),
    is_on (self, "IgnoreWhiteSpace"),
    is_on (self, "IgnoreNamespaces"),
    is_on (self, "IgnorePrefixes"),
  };
  g_autoptr (xmlDoc) second = read_second (self, error);
  g_autoptr (GString) result = NULL;
  g_autofree char *difference = NULL;

  if (second == NULL)
    return FALSE;
  difference =
    pst_xml_compare (self->document, second, &leniency, pst_task_get_cancellable (self->task));
  if (difference != NULL && is_on (self, "FailOnDifference"))
    return pst_fail (error, "%s", difference);
  if (difference != NULL)
    pst_settings_report (self->settings, PST_SEVERITY_NOTE, NULL, "%s", difference);
  result = g_string_new (difference == NULL ? "true" : "false");
  return !g_cancellable_set_error_if_cancelled (pst_task_get_cancellable (self->task), error)
         && deliver (self, result, NULL, error);
}

static gboolean
execute (PstTask *task, GError **error)
{
  static gboolean (*const operations[N_OPERATIONS]) (
    const Job *, GError **) = { validate, transform, query, merge, compare };
  g_autoptr (PstXmlSession) session = pst_xml_session_new (pst_task_get_cancellable (task));
  g_autoptr (xmlDoc) document = pst_xml_source_read (task, session, error);
  Job job = { task, pst_task_get_settings (task), session, document };

  pst_task_log (task, PST_EVENT_XML_OPERATION, "%s",
                pst_settings_get_text (job.settings, "OperationType"));
  return document != NULL
         && operations[pst_settings_get_integer (job.settings, "OperationType")](&job, error)
         && !g_cancellable_set_error_if_cancelled (pst_task_get_cancellable (task), error);
}

static const PstPropertyInfo properties[] = {
  PST_TASK_NAME_PROPERTY,
  { "OperationType", PST_PROPERTY_CHOICE, N_ ("Operation"), N_ ("What is done with the document"),
    "validate",
    .choices = (const char *const[]){ "validate", "xslt", "xpath", "merge", "diff", NULL } },
  PST_XML_SOURCE_PROPERTIES,
  { "Schema", PST_PROPERTY_INPUT_FILE, N_ ("Schema"), N_ ("The XSD or DTD to validate against"),
    .group = N_ ("Validation"), .flags = PST_PROPERTY_PART },
  PST_PATH_CONNECTION_PROPERTY ("Schema", N_ ("Schema connection")),
  { "ValidationType", PST_PROPERTY_CHOICE, N_ ("Kind of schema"), N_ ("What the schema's file is"),
    "xsd", .choices = (const char *const[]){ "xsd", "dtd", NULL } },
  { "FailOnValidationFail", PST_PROPERTY_BOOLEAN, N_ ("Fail if invalid"),
    N_ ("Otherwise an invalid document is a warning, and the result is false"), "true" },
  { "Stylesheet", PST_PROPERTY_INPUT_FILE, N_ ("Stylesheet"), N_ ("An XSLT 1.0 file"),
    .group = N_ ("XSLT"), .flags = PST_PROPERTY_PART },
  PST_PATH_CONNECTION_PROPERTY ("Stylesheet", N_ ("Stylesheet connection")),
  { "XPath", PST_PROPERTY_TEXT, N_ ("XPath"),
    N_ ("An XPath 1.0 expression; in a merge, the element to add to"), .group = N_ ("XPath") },
  { "XPathOperation", PST_PROPERTY_CHOICE, N_ ("Result"),
    N_ ("One value, the text of each node, or the markup of each node"), "evaluation",
    .choices = (const char *const[]){ "evaluation", "values", "node-list", NULL } },
  { "Separator", PST_PROPERTY_CHARACTERS, N_ ("Separator"), N_ ("Stands between the nodes"),
    "\\n" },
  { "PutResultInOneNode", PST_PROPERTY_BOOLEAN, N_ ("Wrap the nodes"),
    N_ ("Makes a node list a document, whose root is ResultRootNode"), "false" },
  { "SecondSource", PST_PROPERTY_INPUT_FILE, N_ ("Second XML file"),
    N_ ("The document to add, or to compare with"), .group = N_ ("Merge and Diff") },
  PST_PATH_CONNECTION_PROPERTY ("SecondSource", N_ ("Second connection")),
  { "SecondSourceVariable", PST_PROPERTY_VARIABLE, N_ ("Second XML variable"),
    N_ ("Holds the second document, instead of a file"), .flags = PST_PROPERTY_ONLY_READ },
  { "FailOnDifference", PST_PROPERTY_BOOLEAN, N_ ("Fail if different"),
    N_ ("Otherwise a difference is a note, and the result is false"), "true" },
  { "IgnoreChildOrder", PST_PROPERTY_BOOLEAN, N_ ("Ignore order"),
    N_ ("The children of an element may come in any order"), "false" },
  { "IgnoreComments", PST_PROPERTY_BOOLEAN, N_ ("Ignore comments"),
    N_ ("Comments are not compared"), "false" },
  { "IgnoreProcessingInstructions", PST_PROPERTY_BOOLEAN, N_ ("Ignore instructions"),
    N_ ("Processing instructions are not compared"), "false" },
  { "IgnoreWhiteSpace", PST_PROPERTY_BOOLEAN, N_ ("Ignore white space"),
    N_ ("Blanks around a text do not count, and several inside it count as one"), "false" },
  { "IgnoreNamespaces", PST_PROPERTY_BOOLEAN, N_ ("Ignore namespaces"),
    N_ ("Names are compared without their namespaces and prefixes"), "false" },
  { "IgnorePrefixes", PST_PROPERTY_BOOLEAN, N_ ("Ignore prefixes"),
    N_ ("A namespace may have another prefix in each document"), "false" },
  { "Destination", PST_PROPERTY_OUTPUT_FILE, N_ ("Result file"), N_ ("Takes the result"),
    .group = N_ ("Result") },
  PST_PATH_CONNECTION_PROPERTY ("Destination", N_ ("Destination connection")),
  { "DestinationVariable", PST_PROPERTY_VARIABLE, N_ ("Result variable"),
    N_ ("Takes the result, instead of a file") },
  PST_OVERWRITE_PROPERTY,
  PST_TASK_PROPERTIES,
  { NULL },
};

const PstTaskInfo pst_xml_task_info = {
  { "xml", N_ ("XML"), N_ ("Validates, transforms, queries, merges or compares XML documents."),
    properties, (const PstElementInfo *const[]){ &pst_xml_namespace_info, &parameter_info, NULL },
    .loads = PST_LOADS_XSLT },
  &(const PstTaskClass){ .bind = bind_task, .execute = execute, .is_undoable = TRUE },
  PST_TASK_HEADING_FILES,
  N_ ("xsd dtd schema xslt xpath diff"),
};
