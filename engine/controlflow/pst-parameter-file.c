/* Reads NAME=VALUE lines. No message quotes a line, which may hold a secret. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "controlflow/pst-assignment.h"
#include "formats/pst-whole-file.h"
#include "pst-error.h"
#include "pst-strings.h"

#define MAX_FILE_MIB 16

typedef enum
{
  SECTION_VALUES,
  SECTION_CONNECTIONS,
  SECTION_FOLDERS,
  N_SECTIONS
} Section;

typedef struct
{
  const PstAssigner *assigner;
  Section section;
  GHashTable *names[N_SECTIONS]; /* so far */
} Reader;

static gboolean
read_heading (Reader *self, const char *line, GError **error)
{
  self->section = g_str_equal (line, "[connections]") ? SECTION_CONNECTIONS
                  : g_str_equal (line, "[folders]")   ? SECTION_FOLDERS
                                                      : SECTION_VALUES;
  if (self->section != SECTION_VALUES || g_str_equal (line, "[values]")
      || g_str_equal (line, "[format 1]"))
    return TRUE;
  if (g_str_has_prefix (line, "[format "))
    return pst_fail (error, _ ("the file needs a newer Penstock"));
  return pst_fail (error, _ ("a heading is [values], [connections] or [folders]"));
}

/* Also of no-break spaces, which come with text pasted from a web page. */
static char *
strip (char *text)
{
  char *end = text + strlen (text);

  while (g_unichar_isspace (g_utf8_get_char (text)))
    text = g_utf8_next_char (text);
  while (end > text && g_unichar_isspace (g_utf8_get_char (g_utf8_prev_char (end))))
    end = g_utf8_prev_char (end);
  *end = '\0';
  return text;
}

/* Quotes keep the blanks around a value, and say that a # in it starts no comment. */
static const char *
read_value (char *text, GError **error)
{
  char *value = strip (text);
  gsize size = strlen (value);

  if (size >= 2 && value[0] == '"' && value[size - 1] == '"')
    {
      value[size - 1] = '\0';
      return value + 1;
    }
  if (strstr (text, " #") == NULL && strstr (text, "\t#") == NULL)
    return value;
  pst_fail (error, _ ("a comment needs a line of its own; if the # is part of the value, put that "
                      "in double quotes"));
  return NULL;
}

static gboolean
read_line (Reader *self, char *text, GError **error)
{
  char *line = strip (text);
  char *equals = strchr (line, '=');
  const char *value;

  if (*line == '\0' || *line == '#')
    return TRUE;
  if (*line == '[' && equals == NULL)
    return read_heading (self, line, error);
  if (equals == NULL || equals == line)
    return pst_fail (error, _ ("a line is NAME=VALUE, or a comment that starts with #"));
  *equals = '\0';
  value = read_value (equals + 1, error);
  if (value == NULL)
    return FALSE;
  if (!g_hash_table_add (self->names[self->section], strip (line)))
    return pst_fail (error, _ ("%s is set twice; remove one line"), line);
  if (self->section == SECTION_FOLDERS)
    return pst_assigner_map_folder (self->assigner, line, value, error);
  if (self->section == SECTION_CONNECTIONS)
    return pst_assigner_set_connection (self->assigner, line, value, error);
  return pst_assigner_set (self->assigner, line, value, error);
}

static char *
read_text (const char *path, GError **error)
{
  g_autoptr (GBytes) bytes = pst_whole_file_read (path, MAX_FILE_MIB, error);
  g_autofree char *name = g_filename_display_name (path);
  gsize size_bytes = 0;
  const char *text = bytes != NULL ? g_bytes_get_data (bytes, &size_bytes) : NULL;

  if (bytes == NULL)
    return NULL;
  if (!g_utf8_validate_len (text, size_bytes, NULL))
    pst_fail (error, _ ("%s is not UTF-8 text; save it as UTF-8"), name);
  else
    return g_strndup (text, size_bytes);
  return NULL;
}

gboolean
pst_assigner_read_file (const PstAssigner *self, const char *path, GError **error)
{
  g_autofree char *text = read_text (path, error);
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GHashTable) values = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) connections = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) folders = g_hash_table_new (g_str_hash, g_str_equal);
  Reader reader = { self, SECTION_VALUES, { values, connections, folders } };
  g_auto (GStrv) lines = NULL;

  if (text == NULL)
    return FALSE;
  lines = g_regex_split_simple ("\r\n|\r|\n", pst_string_skip_byte_order_mark (text), 0, 0);
  for (guint i = 0; lines[i] != NULL; i++)
    if (!read_line (&reader, lines[i], error))
      {
        g_prefix_error (error, _ ("%s, line %u: "), name, i + 1);
        return FALSE;
      }
  return TRUE;
}
