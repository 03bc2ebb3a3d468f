/* The property paths of configurations and of dtexec. Names may hold dots and brackets, so each
 * step takes the longest name that the text goes on with. */

#include "config.h"

#include <string.h>

#include "dtsx/pst-dtsx-private.h"
#include "package/pst-descriptor.h"
#include "pst-error.h"

/* The child of @node that *@at names, followed by one of @stops or the end. Moves past the name. */
static PstDtsxNode *
take_child (PstDtsxNode *node, const char *tag, const char **at, const char *stops)
{
  PstDtsxNode *found = NULL;
  gsize longest = 0;

  PST_DTSX_FOREACH (child, node, tag)
    {
      const char *name = pst_dtsx_peek (child, "EventName") ?: pst_dtsx_get_name (child);
      gsize length = strlen (name);

      if (length > longest && g_ascii_strncasecmp (*at, name, length) == 0
          && strchr (stops, (*at)[length]) != NULL)
        {
          found = child;
          longest = length;
        }
    }
  *at += longest;
  return found;
}

static gboolean
take (const char **at, const char *word)
{
  if (g_ascii_strncasecmp (*at, word, strlen (word)) != 0)
    return FALSE;
  *at += strlen (word);
  return TRUE;
}

PstDtsxAddress
pst_dtsx_follow_key (PstDtsxImport *self, PstDtsxNode *node, const char *key)
{
  static const char *const tags[] = { "component", "output", "input", "outputColumn",
                                      "inputColumn" };
  PstDtsxNode *inner = *key == '[' ? pst_dtsx_get_payload (node) : NULL;
  const char *at = key + 1;

  if (inner == NULL || !g_str_has_suffix (key, "]"))
    return (PstDtsxAddress){ node, key };
  for (guint i = 0; i < G_N_ELEMENTS (tags); i++)
    {
      const char *after = at;
      PstDtsxNode *child = take_child (inner, tags[i], &after, "]");

      if (child != NULL && take (&after, "].["))
        {
          node = inner = child;
          at = after;
        }
    }
  return (PstDtsxAddress){ node, pst_dtsx_keep (self, g_strndup (at, strlen (at) - 1)) };
}

/* The text up to the bracket that ends a step, past which *@at moves. */
static const char *
take_bracketed (PstDtsxImport *self, const char **at)
{
  const char *start = *at;
  const char *end = strstr (start, "].") ?: start + strlen (start) - g_str_has_suffix (start, "]");

  *at = end + (*end != '\0');
  return pst_dtsx_keep (self, g_strndup (start, end - start));
}

static PstDtsxNode *
find_connection (PstDtsxImport *self, const char *reference)
{
  for (guint i = 0; self->result != NULL && i < self->connections->len; i++)
    {
      const PstDtsxConnection *connection = self->connections->pdata[i];

      /* After the import, one that the package does not use cannot be brought in any more. */
      if (connection->element == NULL
          && g_str_equal (pst_dtsx_get_name (connection->node), reference))
        return connection->node;
    }
  return (pst_dtsx_find_connection (self, reference) ?: &(PstDtsxConnection){ 0 })->node;
}

/* NULL when there is no such step; @node itself when the property's name is next. */
static PstDtsxNode *
take_step (PstDtsxImport *self, PstDtsxNode *node, const char **at)
{
  if (take (at, "\\"))
    return take_child (node, "Executable", at, "\\.");
  if (take (at, ".Variables[") || take (at, ".Parameters["))
    return pst_dtsx_find_declaration (self, node, take_bracketed (self, at));
  if (take (at, ".Connections["))
    return find_connection (self, take_bracketed (self, at));
  if (take (at, ".ForEachEnumerator"))
    return pst_dtsx_first (node, "ForEachEnumerator");
  if (take (at, ".EventHandlers["))
    node = take_child (node, "EventHandler", at, "]");
  else if (take (at, ".LogProviders["))
    node = take_child (node, "LogProvider", at, "]");
  else
    return node;
  return take (at, "]") ? node : NULL;
}

gboolean
pst_dtsx_follow_path (PstDtsxImport *self, const char *path, PstDtsxAddress *address)
{
  const char *at = path + (*path == '\\');
  PstDtsxNode *node = self->root;

  if (*path != '\\' && !g_str_has_prefix (path, "Package."))
    {
      *address = (PstDtsxAddress){ pst_dtsx_find_declaration (self, node, path), "Value" };
      return address->node != NULL;
    }
  at += strcspn (at, "\\.");
  for (const char *before = NULL; node != NULL && at != before;)
    {
      before = at;
      node = take_step (self, node, &at);
    }
  if (node == NULL)
    return FALSE;
  if (take (&at, ".Properties[") && g_str_has_suffix (at, "]"))
    *address =
      pst_dtsx_follow_key (self, node, pst_dtsx_keep (self, g_strndup (at, strlen (at) - 1)));
  else
    *address = (PstDtsxAddress){ node, take (&at, ".") ? at : "Value" };
  return TRUE;
}

static gboolean
is_declaration (const PstDtsxNode *node)
{
  return g_str_equal (node->tag, "Variable") || g_str_has_suffix (node->tag, "Parameter");
}

/* A configuration often lists all of an object's properties, most of them as the package has them.
 * One that the file leaves out is empty or zero. */
gboolean
pst_dtsx_restates (PstDtsxAddress address, const char *value)
{
  const char *stored = pst_dtsx_peek (pst_dtsx_get_payload (address.node), address.key)
                         ?: pst_dtsx_peek (address.node, address.key);
  gboolean flag, stored_flag = FALSE;

  return g_str_equal (stored ?: "", value)
         || (pst_dtsx_parse_boolean (value, &flag)
             && (stored == NULL || pst_dtsx_parse_boolean (stored, &stored_flag))
             && flag == stored_flag);
}

gboolean
pst_dtsx_find_target (PstDtsxImport *self,
                      PstDtsxAddress address,
                      const char *value,
                      PstDtsxTarget *target)
{
  PstDtsxConnection *connection = pst_dtsx_get_connection_of (self, address.node);
  const GArray *mappings = pst_dtsx_find_mappings (self, address.node, address.key);
  PstElement *element = address.node->element;
  const char *ours = NULL;

  *target = (PstDtsxTarget){ 0 };
  if (element == NULL && (connection != NULL || is_declaration (address.node)))
    return TRUE; /* the project's, and not used here */
  /* An empty RowDelimiter leaves it to the last column's delimiter. */
  if (*value == '\0' && g_ascii_strcasecmp (address.key, "RowDelimiter") == 0)
    return TRUE;
  if (is_declaration (address.node) && g_ascii_strcasecmp (address.key, "Value") == 0)
    {
      if (pst_element_get (element, PST_TEXT_KEY) != NULL)
        return TRUE; /* its expression wins */
      *target = (PstDtsxTarget){ element, "value" };
      if (!pst_element_has_tag (element, "recordset"))
        ours = pst_dtsx_convert_literal (self, pst_element_get (element, "type"), value);
    }
  else if (connection != NULL && connection->kind == PST_DTSX_CONNECTION_DATABASE
           && (ours = pst_dtsx_change_database (self, connection, address.key, value)) != NULL)
    *target = (PstDtsxTarget){ element, "ConnectionString" };
  else if (mappings != NULL)
    {
      const PstDtsxMapping *mapping = &g_array_index (mappings, PstDtsxMapping, 0);

      if (mapping->element == NULL)
        return TRUE;
      *target = (PstDtsxTarget){ mapping->element, mapping->key };
      ours = pst_dtsx_convert_value (self, mapping, value);
    }
  target->value = g_strdup (ours);
  return ours != NULL;
}

gboolean
pst_dtsx_find_further_target (PstDtsxImport *self,
                              PstDtsxAddress address,
                              const char *value,
                              guint number,
                              PstDtsxTarget *target)
{
  const GArray *mappings = pst_dtsx_find_mappings (self, address.node, address.key);
  const PstDtsxMapping *mapping;

  if (mappings == NULL || number >= mappings->len)
    return FALSE;
  mapping = &g_array_index (mappings, PstDtsxMapping, number);
  *target = (PstDtsxTarget){ mapping->element, mapping->key };
  if (mapping->element != NULL)
    target->value = g_strdup (pst_dtsx_convert_value (self, mapping, value));
  return TRUE;
}

gboolean
pst_dtsx_import_resolve (PstDtsxImport *self,
                         const char *ssis_path,
                         const char *value,
                         PstDtsxTarget *target,
                         GError **error)
{
  PstDtsxAddress address;

  *target = (PstDtsxTarget){ 0 };
  if (!g_utf8_validate (ssis_path, -1, NULL) || !g_utf8_validate (value, -1, NULL))
    return pst_fail (error, _ ("the value is not valid UTF-8"));
  if (!pst_dtsx_follow_path (self, ssis_path, &address))
    {
      target->element =
        g_hash_table_lookup (self->finished, g_hash_table_lookup (self->stand_ins, ssis_path));
      if (target->element == NULL)
        return pst_fail (error, _ ("the package has nothing at %s"), ssis_path);
      *target = (PstDtsxTarget){ target->element, "value", g_strdup (value) };
      return TRUE;
    }
  if (pst_dtsx_find_target (self, address, value, target))
    {
      target->element = g_hash_table_lookup (self->finished, target->element);
      return TRUE;
    }
  if (target->element != NULL)
    return pst_fail (error, _ ("%s cannot take that value"), ssis_path);
  if (pst_dtsx_is_secret_name (address.key))
    return pst_fail (error,
                     _ ("%s is a secret; give it through the environment variable that the "
                        "connection's PasswordVariable names"),
                     ssis_path);
  return pst_fail (error, _ ("nothing in the imported package stands for %s"), ssis_path);
}

gboolean
pst_dtsx_import_resolve_further (PstDtsxImport *self,
                                 const char *ssis_path,
                                 const char *value,
                                 guint number,
                                 PstDtsxTarget *target)
{
  PstDtsxAddress address;

  if (!pst_dtsx_follow_path (self, ssis_path, &address)
      || !pst_dtsx_find_further_target (self, address, value, number, target))
    return FALSE;
  target->element =
    target->value != NULL ? g_hash_table_lookup (self->finished, target->element) : NULL;
  return TRUE;
}
