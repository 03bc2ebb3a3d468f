#include "config.h"

#include "pst-strings.h"

#include <string.h>

int
pst_strings_compare (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

const char *
pst_string_skip_byte_order_mark (const char *text)
{
  return g_str_has_prefix (text, PST_BYTE_ORDER_MARK) ? text + strlen (PST_BYTE_ORDER_MARK) : text;
}

void
pst_string_append_markup (GString *out, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_markup_vprintf_escaped (format, arguments);
  va_end (arguments);
  g_string_append (out, text);
}

char *
pst_path_dup_from (const char *folder, const char *path)
{
  g_autofree char *working = NULL;

  if (g_path_is_absolute (path))
    return g_strdup (path);
  if (folder == NULL)
    folder = working = g_get_current_dir ();
  return g_build_filename (folder, path, NULL);
}

gboolean
pst_path_has_suffix (const char *path, const char *suffix)
{
  gsize length = strlen (path);

  return length >= strlen (suffix)
         && g_ascii_strcasecmp (path + length - strlen (suffix), suffix) == 0;
}

const char *
pst_file_name_cut_extension (char *name)
{
  char *dot = strrchr (name, '.');

  if (dot == NULL || dot == name)
    return "";
  *dot = '\0';
  return dot + 1;
}
