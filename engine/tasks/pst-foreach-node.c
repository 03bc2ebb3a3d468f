#include "config.h"

#include "tasks/pst-foreach.h"
#include "tasks/pst-xml-source.h"

static gpointer
bind_task (PstSettings *settings)
{
  g_autoptr (GPtrArray) mappings = pst_settings_list_children (settings, &pst_foreach_mapping_info);

  pst_xml_source_check (settings);
  for (guint i = 0; i < mappings->len; i++)
    pst_xml_source_check_xpath (mappings->pdata[i], "Field");
  return NULL;
}

/* Each column after the first is named by its XPath, which is how its mapping finds it. */
static gboolean
add_node (PstRecordset *rows, PstXPath *xpath, xmlNode *node, gboolean as_xml, GError **error)
{
  g_autofree char *own = pst_xml_node_dup_text (node, as_xml);

  pst_recordset_add_value (rows, pst_value_new_string (own));
  for (guint i = 1; i < pst_recordset_get_n_columns (rows); i++)
    {
      g_autofree char *text = NULL;

      if (!pst_xpath_read (xpath, pst_recordset_get_names (rows)[i], node, &text, error))
        return FALSE;
      pst_recordset_add_value (rows, text != NULL
                                       ? pst_value_new_string (text)
                                       : pst_value_new (pst_recordset_get_type (rows, i), NULL));
    }
  return TRUE;
}

static gboolean
list_nodes (PstTask *task, PstRecordset *rows, GError **error)
{
  PstSettings *settings = pst_task_get_settings (task);
  g_autoptr (PstXmlSession) session = pst_xml_session_new (pst_task_get_cancellable (task));
  g_autoptr (xmlDoc) document = pst_xml_source_read (task, session, error);
  g_autoptr (PstXPath) xpath = NULL;
  g_autoptr (xmlXPathObject) found = NULL;

  if (document == NULL)
    return FALSE;
  xpath = pst_xml_source_new_xpath (settings, session, document);
  found = pst_xpath_select (xpath, pst_settings_get_text (settings, "XPath"), error);
  if (found == NULL)
    return FALSE;
  if (found->nodesetval->nodeNr == 0)
    pst_xml_source_warn_of_no_match (settings, document);
  for (int i = 0; i < found->nodesetval->nodeNr; i++)
    if (g_cancellable_set_error_if_cancelled (pst_task_get_cancellable (task), error)
        || !add_node (rows, xpath, found->nodesetval->nodeTab[i],
                      pst_settings_get_integer (settings, "Retrieve") != 0, error))
      {
        g_prefix_error (error, _ ("item %u: "), (guint) i + 1);
        return FALSE;
      }
  return TRUE;
}

static gboolean
execute (PstTask *task, GError **error)
{
  g_autoptr (GPtrArray) mappings =
    pst_settings_list_children (pst_task_get_settings (task), &pst_foreach_mapping_info);
  g_autoptr (PstRecordset) rows = pst_recordset_new ();
  PstType text_type = pst_type_of (PST_TYPE_STRING);

  pst_recordset_add_column (rows, "", &text_type);
  for (guint i = 0; i < mappings->len; i++)
    pst_recordset_add_column (rows, pst_settings_get_text (mappings->pdata[i], "Field"),
                              &text_type);
  return list_nodes (task, rows, error) && pst_foreach_run (task, rows, error);
}

static const PstPropertyInfo properties[] = {
  PST_TASK_NAME_PROPERTY,
  PST_XML_SOURCE_PROPERTIES,
  { "XPath", PST_PROPERTY_TEXT, N_ ("XPath"),
    N_ ("Selects the nodes. The field of a mapping is an XPath that starts at the node"),
    .flags = PST_PROPERTY_REQUIRED },
  PST_FOREACH_VARIABLE_PROPERTY (N_ ("Takes each node")),
  { "Retrieve", PST_PROPERTY_CHOICE, N_ ("Variable takes"), N_ ("The node's text, or its markup"),
    "text", .choices = (const char *const[]){ "text", "xml", NULL } },
  PST_TASK_PROPERTIES,
  { NULL },
};

const PstTaskInfo pst_foreach_node_info = {
  { "foreach-node", N_ ("Foreach Node"),
    N_ ("Runs its tasks for each node that an XPath finds in an XML document."), properties,
    (const PstElementInfo *const[]){ &pst_xml_namespace_info, &pst_foreach_mapping_info, NULL } },
  &(const PstTaskClass){ .bind = bind_task, .execute = execute },
  PST_TASK_HEADING_CONTAINERS,
  N_ ("loop xml nodelist enumerator"),
  .is_container = TRUE,
  .is_loop = TRUE,
};
