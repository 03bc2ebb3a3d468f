#include "config.h"

#include "script/pst-script-settings.h"

#include "connections/pst-transaction-input.h"
#include "formats/pst-whole-file.h"
#include "pst-error.h"
#include "script/pst-lua.h"
#include "tasks/pst-task-values.h"

#define MAX_FILE_MIB 64

const PstElementInfo pst_lua_info = {
  "lua",
  N_ ("Code"),
  N_ ("The script itself."),
  (const PstPropertyInfo[]){
    { PST_TEXT_KEY, PST_PROPERTY_LUA, N_ ("Lua"), N_ ("Lua 5.4"), .flags = PST_PROPERTY_REQUIRED },
    { NULL },
  },
};

char **
pst_script_dup_names (const PstSettings *settings, const char *key)
{
  g_auto (GStrv) parts = g_strsplit (pst_settings_get_text (settings, key), ",", -1);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (char **part = parts; *part != NULL; part++)
    if (*g_strstrip (*part) != '\0')
      g_strv_builder_add (names, *part);
  return g_strv_builder_end (names);
}

static void
check_names (PstSettings *settings, const char *key, gboolean are_variables)
{
  PstScope *scope = pst_settings_get_scope (settings);
  g_auto (GStrv) names = pst_script_dup_names (settings, key);

  for (char **name = names; *name != NULL; name++)
    {
      g_autoptr (GError) error = NULL;
      PstType type;

      if (are_variables ? !pst_scope_claim (scope, *name, &type, &error)
                        : !pst_scope_check_recordset (scope, *name, &error))
        pst_settings_report (settings, PST_SEVERITY_ERROR, key, "%s", error->message);
    }
}

gsize
pst_script_get_limit (const PstSettings *settings)
{
  return (gsize) pst_settings_get_integer (settings, "MemoryLimit");
}

/* Lua would take any bytes, and its strings would then equal none of the data's. */
static gboolean
is_utf8 (GBytes *text)
{
  return g_utf8_validate_len (g_bytes_get_data (text, NULL), g_bytes_get_size (text), NULL);
}

static GBytes *
read_file (PstSettings *settings)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *path = NULL;
  GBytes *text;

  if (pst_settings_is_provisional (settings, "Path"))
    return NULL;
  path = pst_settings_locate_input (settings, pst_settings_get_text (settings, "Path"), &error);
  text = path != NULL ? pst_whole_file_read (path, MAX_FILE_MIB, &error) : NULL;
  if (text != NULL && is_utf8 (text))
    return text;
  if (text != NULL)
    {
      g_autofree char *name = g_filename_display_name (path);

      pst_fail (&error, _ ("%s is not UTF-8 text; save it as UTF-8"), name);
      g_bytes_unref (text);
    }
  /* An earlier task may still make it. */
  pst_settings_report (
    settings, pst_settings_is_for_run (settings) ? PST_SEVERITY_ERROR : PST_SEVERITY_WARNING,
    "Path", "%s", error->message);
  return NULL;
}

static void
check_syntax (PstSettings *holder, const char *key, GBytes *code, gsize limit_bytes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PstLua) lua = pst_lua_new (limit_bytes, FALSE, NULL, &error);

  if (lua == NULL || !pst_lua_load (lua, code, FALSE, &error))
    pst_settings_report (holder, PST_SEVERITY_ERROR, key, "%s", error->message);
}

GBytes *
pst_script_bind (PstSettings *settings)
{
  g_autoptr (GPtrArray) children = pst_settings_list_children (settings, &pst_lua_info);
  gboolean has_path = pst_settings_is_set (settings, "Path");
  PstSettings *holder = children->len > 0 ? children->pdata[0] : settings;
  const char *text = children->len > 0 ? pst_settings_get_text (holder, PST_TEXT_KEY) : NULL;
  GBytes *code = NULL;

  check_names (settings, "ReadWriteVariables", TRUE);
  check_names (settings, "ReadWriteRecordsets", FALSE);
  if (children->len + has_path != 1)
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL,
                         _ ("a script needs either one <lua> or a Path"));
  else if (has_path)
    code = read_file (settings);
  else if (text != NULL)
    code = g_bytes_new (text, strlen (text));
  if (code != NULL && !pst_settings_is_for_run (settings))
    check_syntax (holder, has_path ? "Path" : PST_TEXT_KEY, code, pst_script_get_limit (settings));
  return code;
}

gboolean
pst_script_has_system_access (const PstSettings *settings)
{
  return pst_settings_get_integer (settings, "AllowSystemAccess") != 0
         && !pst_settings_is_provisional (settings, "AllowSystemAccess");
}
