/* Package configurations. A file's values are written into the package; the environment, a parent
 * package and a table go on giving theirs to each run. */

#include "config.h"

#include <string.h>

#include "dtsx/pst-dtsx-loader.h"
#include "dtsx/pst-dtsx-private.h"
#include "package/pst-descriptor.h"
#include "package/pst-folder-map.h"
#include "package/pst-pairs.h"
#include "pst-error.h"

typedef enum
{
  PARENT_VARIABLE,
  XML_FILE,
  ENVIRONMENT,
  REGISTRY,
  INDIRECT_PARENT_VARIABLE, /* an environment variable holds the string, here and below */
  INDIRECT_XML_FILE,
  INDIRECT_REGISTRY,
  TABLE,
  RESERVED,
  INDIRECT_TABLE,
} Kind;

static void G_GNUC_PRINTF (3, 4)
  warn (PstDtsxImport *self, PstDtsxNode *node, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  pst_dtsx_note (self, node, PST_SEVERITY_WARNING, PST_DTSX_NOTE_PROPERTY, _ ("Configuration"),
                 "%s", message);
}

/* A flat file's format, for one, is in each component that uses its connection. */
static void
apply_to_others (PstDtsxImport *self, PstDtsxAddress address, const char *value)
{
  PstDtsxTarget target;

  for (guint i = 1; pst_dtsx_find_further_target (self, address, value, i, &target); i++)
    {
      if (target.element != NULL)
        pst_dtsx_set (self, target.element, target.key, target.value);
      g_free (target.value);
    }
}

static void
apply_value (PstDtsxImport *self, PstDtsxNode *node, const char *path, const char *value)
{
  PstDtsxAddress address = { 0 };
  PstDtsxTarget target = { 0 };
  gboolean is_found = pst_dtsx_follow_path (self, path, &address);

  if (is_found
      && (g_str_equal (address.key, "Name") || g_str_equal (address.key, "Description")
          || g_str_equal (address.key, "ProtectionLevel")
          || g_str_equal (address.key, "IncludeInDebugDump")))
    return;
  if (is_found
      && (pst_dtsx_is_secret_name (address.key)
          || (address.node->element != NULL
              && pst_element_get (address.node->element, "Sensitive") != NULL)))
    pst_dtsx_note (self, address.node, PST_SEVERITY_WARNING, PST_DTSX_NOTE_SECRET,
                   _ ("Secret value"),
                   _ ("the secret that a configuration has for %s was not copied"), path);
  else if (!is_found
           || !pst_dtsx_find_target (self, address,
                                     pst_dtsx_strip_secrets (self, address.node, value), &target))
    {
      if (!is_found || target.element != NULL || !pst_dtsx_restates (address, value))
        warn (self, node, _ ("the configured value for %s was not carried over"), path);
    }
  else if (target.element != NULL)
    {
      pst_dtsx_set (self, target.element, target.key, target.value);
      apply_to_others (self, address, pst_dtsx_strip_secrets (self, address.node, value));
    }
  g_free (target.value);
}

static gboolean
apply_file (PstDtsxImport *self, PstDtsxNode *node, const char *path, GError **error)
{
  g_autofree char *shown = g_filename_display_name (path);
  g_autoptr (GBytes) xml =
    g_file_test (path, G_FILE_TEST_IS_REGULAR) ? pst_dtsx_read_file (path, error) : NULL;
  PstDtsxNode *root =
    xml != NULL ? pst_dtsx_forest_parse (self->forest, xml, FALSE, shown, error) : NULL;

  if (root == NULL && *error == NULL)
    pst_fail (error, _ ("The configuration file %s does not exist."), shown);
  if (root == NULL)
    return FALSE;
  if (!g_str_equal (root->tag, "DTSConfiguration"))
    return pst_fail (error, _ ("%s is not an SSIS configuration file."), shown);
  PST_DTSX_FOREACH (entry, root, "Configuration")
    {
      const PstDtsxNode *value = pst_dtsx_first (entry, "ConfiguredValue");

      apply_value (self, node, pst_dtsx_get_or (entry, "Path", ""),
                   value != NULL ? value->text : "");
    }
  if (!self->options.is_in_place)
    pst_dtsx_note (
      self, node, PST_SEVERITY_NOTE, PST_DTSX_NOTE_DIFFERENCE, _ ("Configuration file"),
      _ ("the values of %s were written into the package; to vary them, use a parameter file"),
      shown);
  return TRUE;
}

static PstFolderMap *given_folders;

void
pst_dtsx_use_folders (PstFolderMap *folders)
{
  g_clear_pointer (&given_folders, pst_folder_map_free);
  given_folders = pst_folder_map_copy (folders);
}

static gboolean
add_folder_cb (gpointer map, const char *windows, const char *local, GError **error)
{
  g_autofree char *here = g_get_current_dir ();

  return pst_folder_map_add (map, windows, local, here, PST_MAPPED_BY_PACKAGE, error);
}

/* NULL for a Windows path that neither the command line nor the environment covers. */
static char *
dup_local_path (PstDtsxImport *self, const char *written)
{
  g_auto (GStrv) pairs = pst_folder_map_list_environment ();
  PstFolderMap *folders =
    given_folders != NULL ? pst_folder_map_copy (given_folders) : pst_folder_map_new ();
  char *path;

  for (char **pair = pairs; *pair != NULL; pair++)
    pst_pair_assign (PST_FOLDERS_VARIABLE, *pair, add_folder_cb, folders, NULL);
  path = pst_folder_map_resolve (folders, self->package, self->folder, written, NULL);
  pst_folder_map_free (folders);
  return path;
}

/* The file is also looked for beside the package. */
static void
import_file (PstDtsxImport *self, PstDtsxNode *node, const char *written)
{
  g_autofree char *path = dup_local_path (self, written);
  gboolean exists = path != NULL && g_file_test (path, G_FILE_TEST_EXISTS);
  const char *sibling = pst_dtsx_project_find (self->project, pst_dtsx_get_file_name (written));
  g_autofree char *beside = g_build_filename (self->folder, sibling, NULL);
  g_autoptr (GError) error = NULL;

  if (sibling == NULL && !exists)
    warn (self, node,
          _ ("the configuration file %s was not found, so the package's own values stand; put it "
             "beside the package, or name its folder in PENSTOCK_FOLDERS"),
          written);
  else if (!apply_file (self, node, exists ? path : beside, &error))
    warn (self, node, "%s", error->message);
}

static gboolean
is_variable (PstDtsxAddress address)
{
  return address.node->element != NULL && g_str_equal (address.key, "Value")
         && pst_element_info_is_declaration (pst_element_get_info (address.node->element));
}

/* Adds a declaration that starts with the property's own value, and binds the property to it. NULL
 * if the property cannot be bound, or has an expression, which wins in SSIS. */
static PstElement *
expose (PstDtsxImport *self, PstDtsxAddress address, const char *tag)
{
  PstDtsxConnection *connection = pst_dtsx_get_connection_of (self, address.node);
  gboolean is_database = connection != NULL && connection->kind == PST_DTSX_CONNECTION_DATABASE;
  const char *value = pst_dtsx_peek (pst_dtsx_get_payload (address.node), address.key)
                        ?: pst_dtsx_peek (address.node, address.key);
  const char *name = pst_dtsx_printf (self, "%s_%s", pst_dtsx_get_name (address.node), address.key);
  const GArray *mappings = pst_dtsx_find_mappings (self, address.node, address.key);
  const PstDtsxMapping *first =
    mappings != NULL ? &g_array_index (mappings, PstDtsxMapping, 0) : NULL;
  PstElement *declaration;
  const char *expression;

  PST_DTSX_FOREACH (other, address.node, "PropertyExpression")
    if (g_str_equal (pst_dtsx_get_or (other, "Name", ""), address.key))
      return NULL;
  if (first != NULL && first->element != NULL && first->choices == NULL
      && first->convert_expression == NULL)
    value = pst_element_get (first->element, first->key) ?: value;
  if (value == NULL && is_database)
    value = pst_dtsx_get_database_part (self, connection, address.key);
  declaration = pst_dtsx_declare (self, self->package, tag, name);
  pst_dtsx_set (self, declaration, "value",
                pst_dtsx_strip_secrets (self, address.node, value ?: ""));
  expression = pst_dtsx_printf (self, "@[%s]", pst_dtsx_spell_variable (self, declaration));
  if ((is_database && pst_dtsx_bind_database (self, connection, address.key, expression))
      || pst_dtsx_bind_property (self, address.node, address.key, expression))
    return declaration;
  pst_document_remove (self->draft, declaration);
  return NULL;
}

static gboolean
import_environment (PstDtsxImport *self, PstDtsxAddress address, const char *name)
{
  PstElement *element = address.node->element;

  if (is_variable (address))
    return pst_dtsx_feed_from_environment (self, address.node, name,
                                           pst_element_get (element, "Sensitive") != NULL);
  if (pst_dtsx_is_secret_name (address.key)
      && pst_dtsx_get_connection_of (self, address.node) != NULL
      && pst_element_info_find_property (pst_element_get_info (element), "PasswordVariable")
           != NULL)
    {
      pst_dtsx_set (self, element, "PasswordVariable", name);
      return TRUE;
    }
  element = expose (self, address, "parameter");
  if (element != NULL)
    pst_dtsx_set (self, element, "EnvironmentVariable", name);
  return element != NULL;
}

static gboolean
import_parent_variable (PstDtsxImport *self, PstDtsxAddress address, const char *name)
{
  PstElement *element =
    is_variable (address) ? address.node->element : expose (self, address, "variable");

  if (pst_element_has_tag (element, "recordset")
      && g_str_has_suffix (name, pst_element_get (element, "name")))
    pst_dtsx_set_boolean (self, element, "Inherited", TRUE);
  else if (pst_element_has_tag (element, "variable")
           && pst_element_get (element, PST_TEXT_KEY) == NULL)
    pst_dtsx_set (self, element, "ParentVariable", name);
  else
    return FALSE;
  return TRUE;
}

/* The column of a table's query that gives @variable the row for either spelling of its path. */
static void
add_table_column (PstDtsxImport *self,
                  PstElement *task,
                  GString *sql,
                  PstElement *variable,
                  const char *path,
                  const char *key)
{
  const char *name = pst_dtsx_spell_variable (self, variable);
  g_autoptr (GString) quoted = g_string_new (path);

  g_string_replace (quoted, "'", "''", 0);
  g_string_append_printf (sql,
                          "%s\n  COALESCE (MAX (CASE WHEN PackagePath IN ('%s.Properties[%s]', "
                          "'%s.%s') THEN ConfiguredValue END), ?)",
                          sql->len > 0 ? "," : "SELECT", quoted->str, key, quoted->str, key);
  pst_dtsx_set (self, pst_dtsx_add (self, task, "parameter"), PST_TEXT_KEY,
                pst_dtsx_printf (self,
                                 g_strcmp0 (pst_element_get (variable, "type"), "DT_DATE") == 0
                                   ? "(DT_WSTR, 30) (DT_DBTIMESTAMP) @[%s]"
                                   : "(DT_WSTR, 4000) @[%s]",
                                 name));
  pst_dtsx_set (self, pst_dtsx_add (self, task, "result"), "Variable", name);
}

static void
add_table_columns (PstDtsxImport *self,
                   PstElement *task,
                   GString *sql,
                   const PstDtsxConnection *source)
{
  PST_DTSX_FOREACH (node, self->root, "Variable")
    if (pst_element_has_tag (node->element, "variable")
        && pst_element_get (node->element, PST_TEXT_KEY) == NULL)
      {
        pst_dtsx_set (self, node->element, "ReadOnly", NULL);
        add_table_column (self, task, sql, node->element,
                          pst_dtsx_printf (self, "\\Package.Variables[%s::%s]",
                                           pst_dtsx_get_or (node, "Namespace", "User"),
                                           pst_dtsx_get_name (node)),
                          "Value");
      }
  for (guint i = 0; i < self->connections->len; i++)
    {
      PstDtsxConnection *connection = self->connections->pdata[i];
      const char *key = pst_dtsx_printf (self, "%p:table", (void *) connection);
      PstElement *variable = g_hash_table_lookup (self->stand_ins, key);

      if (connection == source || !connection->is_used || connection->is_of_project
          || (variable == NULL
              && pst_element_find_child (connection->element, "bind", NULL) != NULL))
        continue;
      variable =
        variable
          ?: expose (self, (PstDtsxAddress){ connection->node, "ConnectionString" }, "variable");
      if (variable == NULL)
        continue;
      g_hash_table_insert (self->stand_ins, (char *) key, variable);
      add_table_column (
        self, task, sql, variable,
        pst_dtsx_printf (self, "\\Package.Connections[%s]", pst_dtsx_get_name (connection->node)),
        "ConnectionString");
    }
}

/* Makes @task run before the package's own tasks, and after earlier ones like it. */
static void
run_first (PstDtsxImport *self, PstElement *task)
{
  const PstElement *earlier = g_hash_table_lookup (self->stand_ins, "table");
  const char *earlier_name = earlier != NULL ? pst_element_get (earlier, "name") : NULL;

  for (guint i = 0; i < pst_element_get_n_children (self->package); i++)
    {
      PstElement *other = pst_element_get_child (self->package, i);

      if (other != task && other != earlier
          && pst_element_info_get_task (pst_element_get_info (other)) != NULL
          && g_strcmp0 (pst_element_get (other, "after"), earlier_name) == 0
          && pst_element_find_child (other, "after", NULL) == NULL)
        pst_dtsx_set (self, other, "after", pst_element_get (task, "name"));
    }
  pst_dtsx_set (self, task, "after", earlier_name);
  g_hash_table_insert (self->stand_ins, (char *) "table", task);
}

/* Which paths the table holds is not known here, so the task asks for all that it can take. The
 * @string is "connection";"table";"filter"; */
static gboolean
import_table (PstDtsxImport *self, PstDtsxNode *node, const char *string)
{
  g_auto (GStrv) parts = g_regex_split_simple ("^\"|\";\"|\";?$", string, 0, 0);
  PstDtsxConnection *source =
    g_strv_length (parts) >= 4 ? pst_dtsx_find_connection (self, parts[1]) : NULL;
  g_autoptr (GString) sql = g_string_new (NULL);
  PstElement *task;

  if (source == NULL || source->kind != PST_DTSX_CONNECTION_DATABASE)
    return FALSE;
  task = pst_dtsx_add (self, self->package, "execute-sql");
  pst_dtsx_set (self, task, "name",
                pst_dtsx_make_name (self, self->package, pst_dtsx_get_name (node)));
  pst_dtsx_set (self, task, "Connection", source->name);
  add_table_columns (self, task, sql, source);
  if (sql->len == 0)
    {
      pst_document_remove (self->draft, task);
      return FALSE;
    }
  g_string_append_printf (sql, "\nFROM %s WHERE ConfigurationFilter = ?", parts[2]);
  pst_dtsx_set (self, pst_dtsx_add (self, task, "parameter"), PST_TEXT_KEY,
                pst_dtsx_quote (self, parts[3]));
  pst_dtsx_set (self, pst_document_insert (self->draft, task, 0, "sql"), PST_TEXT_KEY, sql->str);
  run_first (self, task);
  warn (self, node,
        _ ("the task \"%s\" reads the package's variables and connection strings from %s; rows for "
           "other properties have no effect"),
        pst_element_get (task, "name"), parts[2]);
  return TRUE;
}

static gboolean
import_targeted (PstDtsxImport *self, PstDtsxNode *node, Kind kind, const char *string)
{
  PstDtsxAddress address;

  if (!pst_dtsx_follow_path (self, pst_dtsx_get_or (node, "ConfigurationVariable", ""), &address)
      || address.node->element == NULL)
    return FALSE;
  if (kind == PARENT_VARIABLE || kind == INDIRECT_PARENT_VARIABLE)
    return import_parent_variable (self, address, string);
  if (kind == ENVIRONMENT)
    return import_environment (self, address, string);
  string = pst_dtsx_make_environment_name (self, string, NULL);
  warn (self, node, _ ("there is no registry here, so \"%s\" reads the environment variable %s"),
        pst_dtsx_get_name (node), string);
  return import_environment (self, address, string);
}

static void
import_configuration (PstDtsxImport *self, PstDtsxNode *node)
{
  gint64 kind = pst_dtsx_get_integer (node, "ConfigurationType", PARENT_VARIABLE);
  const char *string = pst_dtsx_get_or (node, "ConfigurationString", "");

  pst_dtsx_ignore (node, "ConfigurationVariable", NULL);
  if (kind == INDIRECT_PARENT_VARIABLE || kind == INDIRECT_XML_FILE || kind == INDIRECT_TABLE)
    {
      if (g_getenv (string) == NULL)
        {
          warn (self, node,
                _ ("the environment variable %s, which says where a configuration is, is not set, "
                   "so the package's own values stand"),
                string);
          return;
        }
      string = pst_dtsx_keep (self, g_utf8_make_valid (g_getenv (string), -1));
    }
  if (kind == XML_FILE || kind == INDIRECT_XML_FILE)
    import_file (self, node, string);
  else if (kind < 0 || kind == RESERVED || kind > INDIRECT_TABLE
           || !(kind >= TABLE ? import_table (self, node, string)
                              : import_targeted (self, node, (Kind) kind, string)))
    warn (self, node, _ ("the configuration \"%s\" was not carried over"),
          pst_dtsx_get_name (node));
}

gboolean
pst_dtsx_import_configurations (PstDtsxImport *self, GError **error)
{
  gboolean are_enabled = pst_dtsx_get_boolean (self->root, "EnableConfig", FALSE);
  g_autoptr (GError) cause = NULL;

  PST_DTSX_FOREACH (node, self->root, "Configuration")
    if (are_enabled)
      import_configuration (self, node);
    else
      {
        pst_dtsx_skip (node);
        pst_dtsx_note (
          self, node, PST_SEVERITY_NOTE, PST_DTSX_NOTE_DIFFERENCE, _ ("Configuration turned off"),
          _ ("the configuration \"%s\" is turned off in the original, and was left out"),
          pst_dtsx_get_name (node));
      }
  for (const char *const *path = self->options.config_files; path != NULL && *path != NULL; path++)
    if (!apply_file (self, NULL, *path, &cause))
      {
        g_set_error_literal (error, PST_ERROR, PST_ERROR_NOT_LOADABLE, cause->message);
        return FALSE;
      }
  return TRUE;
}
