#include "config.h"

#include "package/pst-property.h"

#include <glib/gi18n-lib.h>
#include <string.h>

#include "package/pst-problem.h"
#include "package/pst-secret-text.h"
#include "pst-error.h"

/* Each character of the first is written as a backslash and the one below it. */
static const char escaped_characters[] = "\t\r\n\\";
static const char escape_letters[] = "trn\\";

#define N_BINARY_UNITS 4
static const struct
{
  const char *name;
  gint64 size_bytes;
} units[] = {
  { "TiB", 1LL << 40 },
  { "GiB", 1 << 30 },
  { "MiB", 1 << 20 },
  { "KiB", 1 << 10 },
  { "TB", 1000000000000 },
  { "GB", 1000000000 },
  { "MB", 1000000 },
  { "kB", 1000 },
  { "B", 1 },
  { "bytes", 1 },
  { "", 1 },
};

static char *
format_size (gint64 size_bytes)
{
  for (guint i = 0; i < N_BINARY_UNITS && size_bytes != 0; i++)
    if (size_bytes % units[i].size_bytes == 0)
      return g_strdup_printf ("%" G_GINT64_FORMAT " %s", size_bytes / units[i].size_bytes,
                              units[i].name);
  return g_strdup_printf ("%" G_GINT64_FORMAT, size_bytes);
}

static gboolean
check_range (const PstPropertyInfo *info, const char *text, PstInt128 number, GError **error)
{
  g_autofree char *least = NULL;
  g_autofree char *most = NULL;

  if (number >= info->minimum && number <= info->maximum)
    return TRUE;
  least = pst_property_format (info, &(PstPropertyValue){ .integer = info->minimum });
  most = pst_property_format (info, &(PstPropertyValue){ .integer = info->maximum });
  if (number < info->minimum && info->maximum == G_MAXINT64)
    return pst_fail (error, _ ("\"%s\" is too small; the least is %s"), text, least);
  return pst_fail (error, _ ("\"%s\" is out of range; use %s to %s"), text, least, most);
}

/* Moves past the digits. A number too long for any property stays that way without overflowing. */
static guint
read_digits (const char **cursor, PstInt128 *number)
{
  guint n_digits = 0;

  for (; g_ascii_isdigit (**cursor); (*cursor)++, n_digits++)
    *number = MIN (*number * 10 + (**cursor - '0'), (PstInt128) 1 << 80);
  return n_digits;
}

static gboolean
parse_integer (const PstPropertyInfo *info, const char *text, gint64 *integer, GError **error)
{
  const char *cursor = text + (*text == '-' || *text == '+');
  PstInt128 number = 0;

  if (read_digits (&cursor, &number) == 0 || *cursor != '\0')
    return pst_fail (error, _ ("\"%s\" is not a whole number"), text);
  number = *text == '-' ? -number : number;
  *integer = (gint64) number;
  return check_range (info, text, number, error);
}

static gboolean
parse_size (const PstPropertyInfo *info, const char *text, gint64 *size_bytes, GError **error)
{
  const char *cursor = text;
  PstInt128 number = 0;
  gboolean has_digits = read_digits (&cursor, &number) > 0;
  guint scale = 0;

  if (*cursor == '.')
    {
      cursor++;
      scale = read_digits (&cursor, &number);
    }
  cursor += strspn (cursor, " ");
  for (guint i = 0; i < G_N_ELEMENTS (units) && has_digits && scale <= 4; i++)
    if (g_ascii_strcasecmp (cursor, units[i].name) == 0)
      {
        number = number * units[i].size_bytes / pst_power_of_ten (scale);
        *size_bytes = (gint64) number;
        return check_range (info, text, number, error);
      }
  return pst_fail (error,
                   _ ("\"%s\" is not a size; write a number of bytes, or one with KiB, MiB or GiB, "
                      "such as \"10 MiB\""),
                   text);
}

static gboolean
parse_boolean (const char *text, gint64 *truth, GError **error)
{
  *truth = g_ascii_strcasecmp (text, "true") == 0 || g_str_equal (text, "1");
  if (*truth || g_ascii_strcasecmp (text, "false") == 0 || g_str_equal (text, "0"))
    return TRUE;
  return pst_fail (error, _ ("\"%s\" is neither true nor false"), text);
}

static gboolean
parse_choice (const PstPropertyInfo *info, const char *text, gint64 *index, GError **error)
{
  g_autofree char *choices = NULL;

  for (*index = 0; info->choices[*index] != NULL; (*index)++)
    if (g_ascii_strcasecmp (text, info->choices[*index]) == 0)
      return TRUE;
  choices = g_strjoinv (", ", (char **) info->choices);
  return pst_fail_with_hint (error, text, info->choices,
                             _ ("\"%s\" is not one of the choices (%s)"), text, choices);
}

static char *
resolve_escapes (const char *text, GError **error)
{
  g_autoptr (GString) resolved = g_string_new (NULL);

  for (const char *cursor = text; *cursor != '\0'; cursor++)
    {
      const char *letter;

      if (*cursor != '\\' || cursor[1] == '\0')
        {
          g_string_append_c (resolved, *cursor);
          continue;
        }
      if (cursor[1] == 'x' && g_ascii_isxdigit (cursor[2]) && g_ascii_isxdigit (cursor[3])
          && g_ascii_xdigit_value (cursor[2]) < 8 && (cursor[2] != '0' || cursor[3] != '0'))
        {
          g_string_append_c (resolved, (char) (16 * g_ascii_xdigit_value (cursor[2])
                                               + g_ascii_xdigit_value (cursor[3])));
          cursor += 3;
          continue;
        }
      letter = strchr (escape_letters, *++cursor);
      if (letter == NULL)
        {
          pst_fail (error,
                    _ ("\"%s\" has an unknown escape; the escapes are \\t, \\r, \\n, \\\\ and "
                       "\\x01 to \\x7F"),
                    text);
          return NULL;
        }
      g_string_append_c (resolved, escaped_characters[letter - escape_letters]);
    }
  return g_string_free (g_steal_pointer (&resolved), FALSE);
}

static char *
add_escapes (const char *text)
{
  GString *escaped = g_string_new (NULL);

  for (const char *cursor = text; *cursor != '\0'; cursor++)
    {
      const char *special = strchr (escaped_characters, *cursor);

      if (special != NULL)
        g_string_append_printf (escaped, "\\%c", escape_letters[special - escaped_characters]);
      else if (g_ascii_iscntrl (*cursor))
        g_string_append_printf (escaped, "\\x%02X", (guint) *cursor);
      else
        g_string_append_c (escaped, *cursor);
    }
  return g_string_free (escaped, FALSE);
}

/* Fills in everything but the text. */
static gboolean
parse_meaning (const PstPropertyInfo *info,
               const char *text,
               PstPropertyValue *value,
               GError **error)
{
  g_autofree char *trimmed = g_strstrip (g_strdup (text));

  if ((info->flags & PST_PROPERTY_NO_PASSWORD) && pst_connection_string_holds_password (text))
    return pst_fail (error, _ ("a password does not belong in a connection string; remove it, and "
                               "set PasswordVariable or KeyringEntry"));
  switch (info->kind)
    {
    case PST_PROPERTY_BOOLEAN:
      return parse_boolean (trimmed, &value->integer, error);
    case PST_PROPERTY_INTEGER:
      return parse_integer (info, trimmed, &value->integer, error);
    case PST_PROPERTY_SIZE:
      return parse_size (info, trimmed, &value->integer, error);
    case PST_PROPERTY_CHOICE:
      return parse_choice (info, trimmed, &value->integer, error);
    case PST_PROPERTY_TYPE:
      return pst_type_parse (text, &value->type, error);
    case PST_PROPERTY_INPUT_FILE:
    case PST_PROPERTY_OUTPUT_FILE:
    case PST_PROPERTY_PACKAGE_FILE:
      if (g_str_has_suffix (text, "/"))
        return pst_fail (error, _ ("\"%s\" is a folder; add the name of a file"), text);
      return *text != '\0' || pst_fail (error, _ ("the path is empty; name a file"));
    default:
      return *text != '\0' || !(info->flags & PST_PROPERTY_REQUIRED)
             || pst_fail (error, _ ("this must not be empty"));
    }
}

void
pst_property_value_clear (PstPropertyValue *self)
{
  g_free (self->text);
  *self = (PstPropertyValue){ 0 };
}

gboolean
pst_property_parse (const PstPropertyInfo *info,
                    const char *text,
                    PstPropertyValue *value,
                    GError **error)
{
  PstPropertyValue parsed = { 0 };

  if (!parse_meaning (info, text, &parsed, error))
    return FALSE;
  if (info->kind == PST_PROPERTY_CHARACTERS)
    parsed.text = resolve_escapes (text, error);
  else
    parsed.text =
      g_strdup (info->kind == PST_PROPERTY_CHOICE ? info->choices[parsed.integer] : text);
  if (parsed.text == NULL)
    return FALSE;
  *value = parsed;
  return TRUE;
}

char *
pst_property_format (const PstPropertyInfo *info, const PstPropertyValue *value)
{
  switch (info->kind)
    {
    case PST_PROPERTY_BOOLEAN:
      return g_strdup (value->integer ? "true" : "false");
    case PST_PROPERTY_INTEGER:
      return g_strdup_printf ("%" G_GINT64_FORMAT, value->integer);
    case PST_PROPERTY_SIZE:
      return format_size (value->integer);
    case PST_PROPERTY_CHOICE:
      return g_strdup (info->choices[value->integer]);
    case PST_PROPERTY_TYPE:
      return pst_type_to_string (&value->type);
    case PST_PROPERTY_CHARACTERS:
      return add_escapes (value->text);
    default:
      return g_strdup (value->text);
    }
}

gint64
pst_element_get_integer (const PstElement *element, const char *key)
{
  const PstPropertyInfo *info =
    pst_element_info_find_property (pst_element_get_info (element), key);
  const char *text = pst_element_get (element, key);
  g_auto (PstPropertyValue) value = { 0 };

  if ((text == NULL || !pst_property_parse (info, text, &value, NULL))
      && info->default_text != NULL)
    pst_property_parse (info, info->default_text, &value, NULL);
  return value.integer;
}

gboolean
pst_property_is_bindable (const PstPropertyInfo *info)
{
  return g_ascii_isupper (info->key[0]) && !(info->flags & PST_PROPERTY_FIXED);
}

gboolean
pst_property_is_file (const PstPropertyInfo *info)
{
  return info->kind == PST_PROPERTY_INPUT_FILE || info->kind == PST_PROPERTY_OUTPUT_FILE
         || info->kind == PST_PROPERTY_FOLDER || info->kind == PST_PROPERTY_PACKAGE_FILE;
}
