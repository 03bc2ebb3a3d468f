#include "config.h"

#include "tasks/pst-xml-source.h"

const PstElementInfo pst_xml_namespace_info = {
  "namespace",
  N_ ("Namespaces"),
  N_ ("Gives a namespace a prefix for use in XPath."),
  (const PstPropertyInfo[]){
    { "Prefix", PST_PROPERTY_TEXT, N_ ("Prefix"), N_ ("Need not be the one in the document"),
      .flags = PST_PROPERTY_REQUIRED },
    { "Uri", PST_PROPERTY_TEXT, N_ ("Namespace"), N_ ("As in the document's xmlns attribute"),
      .flags = PST_PROPERTY_REQUIRED },
    { NULL },
  },
};

void
pst_xml_source_check (PstSettings *settings)
{
  pst_task_check_one_of (settings, TRUE, (const char *[]){ "Source", "SourceVariable", NULL });
  pst_xml_source_check_xpath (settings, "XPath");
}

void
pst_xml_source_check_xpath (PstSettings *settings, const char *key)
{
  const char *text = pst_settings_get_text (settings, key);
  g_autoptr (PstXmlSession) session = pst_xml_session_new (NULL);
  g_autoptr (GError) error = NULL;

  if (text != NULL && !pst_xpath_check_syntax (session, text, &error))
    pst_settings_report (settings, PST_SEVERITY_ERROR, key, "%s", error->message);
}

xmlDoc *
pst_xml_source_read (PstTask *task, PstXmlSession *session, GError **error)
{
  return pst_xml_source_read_other (task, session, "Source", "SourceVariable", error);
}

xmlDoc *
pst_xml_source_read_other (PstTask *task,
                           PstXmlSession *session,
                           const char *file_key,
                           const char *variable_key,
                           GError **error)
{
  const PstSettings *settings = pst_task_get_settings (task);
  const char *variable = pst_settings_get_text (settings, variable_key);
  PstType type = pst_settings_get_variable_type (settings, variable_key);
  g_autoptr (GBytes) bytes = NULL;
  g_autofree char *path = NULL;

  if (variable == NULL)
    {
      path = pst_task_locate_input (task, pst_settings_get_text (settings, file_key), error);
      return path != NULL ? pst_xml_read_file (session, path, error) : NULL;
    }
  bytes = pst_task_read_variable (settings, variable_key, error);
  if (bytes == NULL)
    return NULL;
  return pst_xml_read_bytes (session, bytes, type.kind != PST_TYPE_BINARY, variable, error);
}

PstXPath *
pst_xml_source_new_xpath (const PstSettings *settings, PstXmlSession *session, xmlDoc *document)
{
  g_autoptr (GPtrArray) children = pst_settings_list_children (settings, &pst_xml_namespace_info);
  PstXPath *xpath = pst_xpath_new (session, document);

  for (guint i = 0; i < children->len; i++)
    pst_xpath_add_namespace (xpath, pst_settings_get_text (children->pdata[i], "Prefix"),
                             pst_settings_get_text (children->pdata[i], "Uri"));
  return xpath;
}

void
pst_xml_source_warn_of_no_match (PstSettings *settings, xmlDoc *document)
{
  const xmlNs *name_space = xmlDocGetRootElement (document)->ns;

  if (name_space != NULL && name_space->prefix == NULL)
    pst_settings_report (settings, PST_SEVERITY_WARNING, "XPath",
                         _ ("no node matches; the document is in the namespace \"%s\", so each "
                            "name needs a prefix that a <namespace> gives it"),
                         name_space->href);
  else
    pst_settings_report (settings, PST_SEVERITY_WARNING, "XPath", _ ("no node matches"));
}
