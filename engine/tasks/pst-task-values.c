#include "config.h"

#include "tasks/pst-task-values.h"

#include "data/pst-format.h"
#include "data/pst-parse.h"

void
pst_task_check_one_of (PstSettings *settings, gboolean is_required, const char *const *keys)
{
  g_autofree char *names = g_strjoinv (", ", (char **) keys);
  guint n_given = 0;

  for (const char *const *key = keys; *key != NULL; key++)
    if ((pst_settings_is_set (settings, *key) || pst_settings_is_provisional (settings, *key))
        && ++n_given > 1)
      pst_settings_report (settings, PST_SEVERITY_ERROR, *key, _ ("set only one of these: %s"),
                           names);
  if (n_given == 0 && is_required && pst_settings_is_valid (settings))
    pst_settings_report (settings, PST_SEVERITY_ERROR, keys[0],
                         keys[1] != NULL ? _ ("set one of these: %s") : _ ("%s needs a value"),
                         names);
}

gint64
pst_task_get_deadline (const PstSettings *settings)
{
  gint64 limit_s = pst_settings_get_integer (settings, "TimeOut");

  return limit_s > 0 ? g_get_monotonic_time () + limit_s * G_USEC_PER_SEC : G_MAXINT64;
}

gboolean
pst_task_explain_time_out (const PstSettings *settings, GError **error)
{
  if (!g_error_matches (*error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    return FALSE;
  g_clear_error (error);
  return pst_fail (error, _ ("it was stopped after %s s; raise TimeOut if it needs longer"),
                   pst_settings_get_text (settings, "TimeOut"));
}

GBytes *
pst_task_read_variable (const PstSettings *settings, const char *key, GError **error)
{
  const char *name = pst_settings_get_text (settings, key);
  g_autoptr (PstValue) value = pst_scope_read (pst_settings_get_scope (settings), name, error);
  char *text;

  if (value == NULL)
    return NULL;
  if (value->is_null)
    {
      pst_fail (error, _ ("the variable %s is NULL"), name);
      return NULL;
    }
  if (pst_type_get_storage (&value->type) == PST_STORAGE_TEXT)
    return g_bytes_new (value->datum.text.data, value->datum.text.size);
  text = pst_value_to_string (value);
  return g_bytes_new_take (text, strlen (text));
}

static PstValue *
decode (const GString *bytes, const char *charset, const PstType *type, GError **error)
{
  gsize size = 0;
  g_autofree char *text =
    g_convert (bytes->str, (gssize) bytes->len, "UTF-8", charset, NULL, &size, NULL);

  if (text == NULL || strlen (text) != size)
    {
      pst_fail (error, _ ("it is not text in %s; use a binary variable or a file"), charset);
      return NULL;
    }
  return pst_value_parse (type, text, error);
}

gboolean
pst_task_store_bytes (const PstSettings *settings,
                      const char *key,
                      const GString *bytes,
                      const char *charset,
                      GError **error)
{
  const char *name = pst_settings_get_text (settings, key);
  PstType type = pst_settings_get_variable_type (settings, key);
  PstType binary = pst_type_of (PST_TYPE_BINARY);
  g_autoptr (PstValue) value = NULL;

  if (name == NULL)
    return TRUE;
  if (type.kind == PST_TYPE_BINARY)
    value = pst_value_new (&binary, &(PstDatum){ .text = { bytes->str, bytes->len } });
  else
    value = decode (bytes, charset != NULL ? charset : "UTF-8", &type, error);
  if (value == NULL)
    g_prefix_error (error, _ ("%s cannot take the value: "), name);
  return value != NULL && pst_scope_store (pst_settings_get_scope (settings), name, value, error);
}

gboolean
pst_task_store_integer (const PstSettings *settings, const char *key, gint64 n, GError **error)
{
  const char *name = pst_settings_get_text (settings, key);
  PstType type = pst_type_of (PST_TYPE_INT64);
  g_autoptr (PstValue) value = pst_value_new (&type, &(PstDatum){ .integer = n });

  return name == NULL || pst_scope_store (pst_settings_get_scope (settings), name, value, error);
}

GInputStream *
pst_task_open_input (PstTask *task, const char *path, GError **error)
{
  g_autofree char *located = pst_task_locate_input (task, path, error);
  g_autoptr (GFile) file = NULL;

  if (located == NULL)
    return NULL;
  if (g_file_test (located, G_FILE_TEST_EXISTS) && !g_file_test (located, G_FILE_TEST_IS_REGULAR))
    {
      pst_fail (error, _ ("%s is not an ordinary file"), path);
      return NULL;
    }
  file = g_vfs_get_file_for_path (g_vfs_get_local (), located);
  return G_INPUT_STREAM (g_file_read (file, pst_task_get_cancellable (task), error));
}

gboolean
pst_task_check_output (const PstSettings *settings, const char *path, GError **error)
{
  return pst_settings_get_integer (settings, "OverwriteDestination")
         || !g_file_test (path, G_FILE_TEST_IS_REGULAR)
         || pst_fail (error, _ ("%s exists already; set OverwriteDestination to replace it"), path);
}

PstOutputFile *
pst_task_open_output (PstTask *task, const char *path, GError **error)
{
  if (!pst_task_check_output (pst_task_get_settings (task), path, error))
    return NULL;
  return pst_publisher_open (pst_task_get_publisher (task), path, FALSE, error);
}
