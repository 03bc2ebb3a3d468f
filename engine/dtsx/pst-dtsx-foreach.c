/* The Foreach Loop, which is one of several containers here, by its enumerator. */

#include "config.h"

#include <string.h>

#include "dtsx/pst-dtsx-tasks.h"
#include "pst-strings.h"

typedef struct
{
  const PstDtsxTask *task;
  PstDtsxImport *import;
  PstDtsxNode *enumerator;
  PstDtsxNode *data;
} Loop;

/* @fields (nullable) are ours for SSIS's indexes; a NULL one is none that we have. */
static void
import_mappings (const Loop *loop, const char *const *fields, guint n_fields)
{
  PstElement *element = loop->task->node->element;

  PST_DTSX_FOREACH (node, loop->task->node, "ForEachVariableMapping")
    {
      gint64 index = pst_dtsx_get_integer (node, "ValueIndex", 0);
      PstElement *mapping = element;

      if (fields != NULL && index >= 0 && (index >= n_fields || fields[index] == NULL))
        continue; /* its VariableName is then reported */
      if (index > 0 || fields != NULL || pst_element_get (element, "Variable") != NULL)
        {
          mapping = pst_dtsx_add (loop->import, element, "mapping");
          pst_dtsx_set (loop->import, mapping, "Field",
                        fields != NULL
                          ? fields[MAX (index, 0)]
                          : pst_dtsx_printf (loop->import, "%" G_GINT64_FORMAT, MAX (index, 0)));
        }
      pst_dtsx_copy_variable (loop->task, node, "VariableName", mapping, "Variable");
    }
}

/* On Windows, *.* also matches a name without a dot, and *.xls a short name for .xlsx. */
static const char *
convert_pattern (PstDtsxImport *self, const char *pattern)
{
  if (pst_path_has_suffix (pattern, "*.xls"))
    return pst_dtsx_printf (self, "%s;%s?", pattern, pattern);
  return *pattern == '\0' || g_str_equal (pattern, "*.*") ? "*" : pattern;
}

static const char *
keep_expression (PstDtsxImport *self, const char *expression)
{
  return expression;
}

static const char *
import_files (const Loop *loop)
{
  static const PstDtsxChoice parts[] = {
    { "0", "path" }, { "1", "name" }, { "2", "stem" }, { NULL }
  };
  PstDtsxImport *self = loop->import;
  PstElement *element = pst_dtsx_begin_task (loop->task, "foreach-file");

  PST_DTSX_FOREACH (setting, loop->data, "FEFEProperty")
    {
      if (pst_dtsx_peek (setting, "Folder") != NULL)
        pst_dtsx_copy (self, setting, "Folder", element, "Folder");
      if (pst_dtsx_peek (setting, "Recurse") != NULL)
        pst_dtsx_copy (self, setting, "Recurse", element, "Recurse");
      if (pst_dtsx_peek (setting, "FileNameRetrievalType") != NULL)
        pst_dtsx_copy_choice (self, setting, "FileNameRetrievalType", element, "Retrieve", parts);
      if (pst_dtsx_peek (setting, "FileSpec") != NULL)
        pst_dtsx_set (self, element, "Pattern",
                      convert_pattern (self, pst_dtsx_get (setting, "FileSpec")));
    }
  pst_dtsx_map (self, loop->enumerator, "Directory", (PstDtsxMapping){ element, "Folder" });
  pst_dtsx_map (self, loop->enumerator, "FileSpec",
                (PstDtsxMapping){ element, "Pattern", NULL, convert_pattern, keep_expression });
  pst_dtsx_map (self, loop->enumerator, "FileNameRetrieval",
                (PstDtsxMapping){ element, "Retrieve", parts });
  import_mappings (loop, NULL, 0);
  return NULL;
}

static const char *
import_rows (const Loop *loop)
{
  PstElement *element;

  if (g_str_equal (pst_dtsx_get_or (loop->data, "EnumType", ""), "EnumerateTables"))
    return _ ("a recordset here is one table, so there are no tables to go through");
  element = pst_dtsx_begin_task (loop->task, "foreach-row");
  pst_dtsx_set (
    loop->import, element, "Recordset",
    pst_dtsx_variable (loop->import, loop->task->node, pst_dtsx_get (loop->data, "VarName")));
  import_mappings (loop, NULL, 0);
  return NULL;
}

static gboolean
holds (PstDtsxNode *items, char character)
{
  PST_DTSX_FOREACH (item, items, "FEIEItem")
    PST_DTSX_FOREACH (value, item, "FEIEItemValue")
      if (strchr (pst_dtsx_get_or (value, "Value", ""), character) != NULL)
        return TRUE;
  return FALSE;
}

static const char *
import_items (const Loop *loop)
{
  PstDtsxImport *self = loop->import;
  const char *separator = "|;,~^`\t";
  PstElement *element;

  while (*separator != '\0' && holds (loop->data, *separator))
    separator++;
  if (*separator == '\0')
    return _ ("its items hold every character that could separate their fields");
  element = pst_dtsx_begin_task (loop->task, "foreach-item");
  PST_DTSX_FOREACH (item, loop->data, "FEIEItem")
    {
      g_autoptr (GString) text = g_string_new (NULL);

      PST_DTSX_FOREACH (value, item, "FEIEItemValue")
        {
          const char *type =
            pst_dtsx_get_variable_type (pst_dtsx_get_integer (value, "Type", 8), FALSE);
          const char *written = pst_dtsx_get_or (value, "Value", "");

          g_string_append (text, pst_dtsx_convert_literal (self, type, written) ?: written);
          if (pst_dtsx_next (value) == NULL)
            break;
          g_string_append_c (text, *separator);
          pst_dtsx_set (self, element, "FieldSeparator", (char[]){ *separator, '\0' });
        }
      pst_dtsx_set (self, pst_dtsx_add (self, element, "item"), "Value", text->str);
    }
  import_mappings (loop, NULL, 0);
  return NULL;
}

/* What a script put in an Object is a recordset here. */
static const char *
import_variable (const Loop *loop)
{
  const char *reference = pst_dtsx_get (loop->data, "VariableName");
  gboolean is_text = pst_element_has_tag (
    pst_dtsx_find_variable (loop->import, loop->task->node, reference), "variable");
  PstElement *element = pst_dtsx_begin_task (loop->task, is_text ? "foreach-value" : "foreach-row");

  pst_dtsx_set (loop->import, element, is_text ? "SourceVariable" : "Recordset",
                pst_dtsx_variable (loop->import, loop->task->node, reference));
  import_mappings (loop, NULL, 0);
  return NULL;
}

static gboolean
is_direct (const Loop *loop, const char *key)
{
  return g_str_equal (pst_dtsx_get_or (loop->data, key, "DirectInput"), "DirectInput");
}

/* With an inner XPath, each index is one of the nodes that it finds from the outer one. */
static void
import_inner_mappings (const Loop *loop)
{
  const char *inner = pst_dtsx_get_or (loop->data, "InnerXPathString", "*");
  const char *fields[256];

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    fields[i] = pst_dtsx_printf (loop->import, "(%s)[%u]", inner, i + 1);
  import_mappings (loop, fields, G_N_ELEMENTS (fields));
}

static const char *
import_nodes (const Loop *loop)
{
  PstDtsxImport *self = loop->import;
  const char *mode = pst_dtsx_get_or (loop->data, "EnumerationType", "NodeText");
  const char *source = pst_dtsx_get_or (loop->data, "SourceDocument", "");
  const char *source_kind = pst_dtsx_get_or (loop->data, "SourceType", "DirectInput");
  const char *path_kind = pst_dtsx_get_or (loop->data, "OuterXPathSourceType", "DirectInput");
  gboolean has_inner = g_str_equal (mode, "ElementCollection");
  PstElement *element;

  if (g_str_equal (path_kind, "FileConnection")
      || (has_inner && !is_direct (loop, "InnerXPathSourceType")))
    return _ ("its XPath is in a file, or its inner XPath in a variable");
  element = pst_dtsx_begin_task (loop->task, "foreach-node");
  if (g_str_equal (source_kind, "FileConnection"))
    pst_dtsx_use_file (self, loop->task->node, source, element, "Source");
  else
    pst_dtsx_set (self, element, "SourceVariable",
                  is_direct (loop, "SourceType")
                    ? pst_dtsx_hold_text (loop->task, "Document", source)
                    : pst_dtsx_scalar_variable (self, loop->task->node, source));
  if (is_direct (loop, "OuterXPathSourceType"))
    pst_dtsx_copy (self, loop->data, "OuterXPathString", element, "XPath");
  else
    pst_dtsx_set_task_path (loop->task, "XPath", pst_dtsx_get (loop->data, "OuterXPathString"),
                            TRUE);
  if (has_inner)
    pst_dtsx_expect (loop->data, "InnerElementType", "NodeText");
  else
    pst_dtsx_ignore (loop->data, "InnerXPathSourceType", "InnerXPathString", "InnerElementType",
                     NULL);
  if (has_inner)
    import_inner_mappings (loop);
  else
    {
      pst_dtsx_set (self, element, "Retrieve", g_str_equal (mode, "NodeText") ? "text" : "xml");
      import_mappings (loop, NULL, 0);
    }
  return NULL;
}

/* The places of the restrictions on tables, which are also those of the columns that they test. */
static const char *const restricted[] = { "TABLE_CATALOG", "TABLE_SCHEMA", "TABLE_NAME",
                                          "TABLE_TYPE" };

enum
{
  TABLE_TYPE = 3,
};

/* Adds to @query a <parameter> for each restriction. Returns the conditions, with their WHERE. */
static const char *
import_restrictions (const Loop *loop, PstElement *query)
{
  PstDtsxImport *self = loop->import;
  const char *conditions = "";

  PST_DTSX_FOREACH (node, loop->data, "Restriction")
    {
      gint64 index = pst_dtsx_get_integer (node, "Index", 0);
      const char *value = pst_dtsx_get_or (node, "Value", NULL);

      if (value == NULL)
        continue;
      if (index == TABLE_TYPE && g_ascii_strcasecmp (value, "TABLE") == 0)
        value = "BASE TABLE";
      conditions = pst_dtsx_printf (self, "%s %s %s = ?", conditions,
                                    *conditions == '\0' ? "WHERE" : "AND", restricted[index]);
      pst_dtsx_set (self, pst_dtsx_add (self, query, "parameter"), PST_TEXT_KEY,
                    strstr (value, "::") != NULL
                      ? pst_dtsx_read_variable (self, loop->task->node, value)
                      : pst_dtsx_quote (self, value));
    }
  return conditions;
}

/* The standard's views have a schema rowset's columns, in its order. A task before the loop reads
 * one; as the node's data, it takes the constraints that lead to the loop. */
static void
import_catalog (const Loop *loop, const PstDtsxConnection *connection, const char *view)
{
  PstDtsxImport *self = loop->import;
  const PstDtsxTask *task = loop->task;
  PstElement *element = pst_dtsx_begin_task (task, "foreach-row");
  const char *name = pst_dtsx_make_name (
    self, task->parent, pst_dtsx_printf (self, "List for %s", pst_element_get (element, "name")));
  const char *rows =
    pst_element_get (pst_dtsx_declare (self, task->parent, "recordset", "Tables"), "name");
  PstElement *query = pst_dtsx_add (self, task->parent, "execute-sql");
  PstElement *sql = pst_dtsx_add (self, query, "sql");

  pst_dtsx_set (self, query, "name", name);
  pst_dtsx_set (self, query, "Connection", connection->name);
  pst_dtsx_set (self, query, "Recordset", rows);
  pst_dtsx_set_boolean (self, query, "Disable",
                        pst_dtsx_get_boolean (task->node, "Disabled", FALSE));
  pst_dtsx_set (self, sql, PST_TEXT_KEY,
                pst_dtsx_printf (self, "SELECT * FROM INFORMATION_SCHEMA.%s%s ORDER BY 1, 2, 3",
                                 view, import_restrictions (loop, query)));
  pst_dtsx_set (self, element, "Recordset", rows);
  pst_dtsx_set (self, element, "after", name);
  task->node->data = query;
  import_mappings (loop, NULL, 0);
}

/* Whether each restriction in force is among the first @n_allowed, or asks for tables of those. */
static gboolean
allows_restrictions (const Loop *loop, guint n_allowed, gboolean is_tables)
{
  PST_DTSX_FOREACH (node, loop->data, "Restriction")
    {
      guint64 index = (guint64) pst_dtsx_get_integer (node, "Index", 0);
      const char *value = pst_dtsx_get_or (node, "Value", NULL);

      if (value != NULL && index >= n_allowed
          && !(is_tables && index == TABLE_TYPE && g_ascii_strcasecmp (value, "TABLE") == 0))
        return FALSE;
    }
  return TRUE;
}

/* A schema rowset is named by OLE DB's GUID for it. */
static const char *
import_schema (const Loop *loop)
{
  static const char *const sheet_fields[] = { NULL, NULL, "table" };
  const char *schema = pst_dtsx_normalize_guid (loop->import, pst_dtsx_get (loop->data, "Schema"));
  PstDtsxConnection *connection =
    pst_dtsx_find_connection (loop->import, pst_dtsx_get (loop->data, "Connection"));
  gboolean is_tables = g_strcmp0 (schema, "C8B52229-5CF3-11CE-ADE5-00AA0044773D") == 0;
  gboolean is_views = g_strcmp0 (schema, "C8B5222D-5CF3-11CE-ADE5-00AA0044773D") == 0;
  gboolean has_workbook = connection != NULL && connection->kind == PST_DTSX_CONNECTION_EXCEL;

  if (!is_tables && (!is_views || has_workbook))
    return _ ("of the schema rowsets, only tables and views are converted");
  if (connection == NULL || (!has_workbook && connection->kind != PST_DTSX_CONNECTION_DATABASE)
      || !allows_restrictions (loop, has_workbook ? 0 : TABLE_TYPE + is_tables, is_tables))
    return _ (
      "its schema rowset has no database or workbook, or a restriction that cannot be kept");
  if (has_workbook)
    {
      pst_dtsx_set (loop->import, pst_dtsx_begin_task (loop->task, "foreach-sheet"), "Connection",
                    connection->name);
      import_mappings (loop, sheet_fields, G_N_ELEMENTS (sheet_fields));
    }
  else
    import_catalog (loop, connection, is_tables ? "TABLES" : "VIEWS");
  return NULL;
}

const char *
pst_dtsx_import_foreach (const PstDtsxTask *task)
{
  static const struct
  {
    const char *tag;
    const char *(*import) (const Loop *loop);
  } kinds[] = {
    { "ForEachFileEnumeratorProperties", import_files },
    { "FEEADO", import_rows },
    { "FEIEItems", import_items },
    { "FEEFVE", import_variable },
    { "FEENODELIST", import_nodes },
    { "FEESchemaRowset", import_schema },
  };
  PstDtsxNode *enumerator = pst_dtsx_first (task->node, "ForEachEnumerator");
  Loop loop = { task, task->import, enumerator, pst_dtsx_get_payload (enumerator) };
  const char *reason = _ ("Penstock has no such enumerator");

  if (loop.data == NULL)
    {
      reason = import_files (&loop);
      pst_dtsx_note (task->import, task->node, PST_SEVERITY_WARNING, PST_DTSX_NOTE_BROKEN,
                     _ ("Unfinished task"), _ ("the original does not say what to go through"));
    }
  for (guint i = 0; loop.data != NULL && i < G_N_ELEMENTS (kinds); i++)
    if (g_str_equal (kinds[i].tag, loop.data->tag))
      reason = kinds[i].import (&loop);
  if (reason == NULL)
    pst_dtsx_import_property_expressions (task->import, enumerator);
  return reason;
}
