#include "config.h"

#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>

#include "formats/pst-inspect.h"
#include "pst-command.h"
#include "pst-inspect-source.h"
#include "pst-terminal.h"

static void
set_optional (JsonObject *object, const char *key, const char *text)
{
  if (text != NULL)
    json_object_set_string_member (object, key, text);
}

/* Empty for a file without separators. */
static char *
dup_delimiter (const PstInspection *found)
{
  return pst_dialect_is_lines (&found->dialect) ? g_strdup ("")
                                                : pst_dialect_dup_delimiter (&found->dialect);
}

static JsonArray *
columns_to_json (const PstInspection *found)
{
  JsonArray *columns = json_array_new ();

  for (guint i = 0; i < found->n_columns; i++)
    {
      g_autofree char *type = pst_type_to_string (&found->types[i]);
      JsonObject *column = json_object_new ();

      json_object_set_string_member (column, "name", found->names[i]);
      json_object_set_string_member (column, "type", type);
      set_optional (column, "format", found->columns[i].format);
      set_optional (column, "locale", found->columns[i].locale);
      set_optional (column, "null_text", found->columns[i].null_text);
      if (found->columns[i].width > 0)
        json_object_set_int_member (column, "width", found->columns[i].width);
      if (found->columns[i].has_unsure_dates)
        json_object_set_boolean_member (column, "ambiguous_dates", TRUE);
      json_array_add_object_element (columns, column);
    }
  return columns;
}

static void
print_json (const PstInspection *found)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  g_autoptr (GString) text = NULL;
  g_autofree char *generated = NULL;
  g_autofree char *delimiter = dup_delimiter (found);

  json_object_set_string_member (object, "delimiter", delimiter);
  json_object_set_string_member (object, "quote", (char[]){ found->dialect.quote, '\0' });
  json_object_set_string_member (object, "encoding", found->encoding);
  json_object_set_int_member (object, "lines_to_skip", (gint64) found->n_lines_to_skip);
  json_object_set_boolean_member (object, "header", found->has_header);
  json_object_set_int_member (object, "rows_to_skip", found->n_rows_to_skip);
  json_object_set_int_member (object, "footer_rows", found->n_footer_rows);
  json_object_set_string_member (object, "locale", found->locale);
  json_object_set_string_member (object, "binding", found->binds_by_name ? "name" : "position");
  json_object_set_int_member (object, "rows_sampled", (gint64) found->n_rows_sampled);
  json_object_set_array_member (object, "columns", columns_to_json (found));
  generated = json_to_string (root, TRUE);
  text = g_string_new (generated);
  /* The one control character that json-glib 1.6 leaves bare, and a delimiter that we find. */
  g_string_replace (text, "\x1F", "\\u001f", 0);
  puts (text->str);
}

static char *
describe_characters (const char *text)
{
  if (*text == '\0')
    return g_strdup (C_ ("quote character", "none"));
  if (g_str_equal (text, "\t"))
    return g_strdup (C_ ("delimiter", "tab"));
  if (g_str_equal (text, " "))
    return g_strdup (C_ ("delimiter", "blank"));
  return text[1] == '\0' && !g_ascii_isprint (*text) ? g_strdup_printf ("U+%04X", *text)
                                                     : g_strdup (text);
}

/* Its type, and its other properties as a package writes them. */
static char *
describe_column (const PstInspection *found, guint index)
{
  const PstInspectedColumn *column = &found->columns[index];
  const char *const properties[][2] = { { "Format", column->format },
                                        { "Locale", column->locale },
                                        { "NullText", column->null_text } };
  g_autofree char *type = pst_type_to_string (&found->types[index]);
  GString *text = g_string_new (type);

  for (gsize i = 0; i < G_N_ELEMENTS (properties); i++)
    if (properties[i][1] != NULL)
      g_string_append_printf (text, "  %s=\"%s\"", properties[i][0], properties[i][1]);
  if (column->width > 0)
    g_string_append_printf (text, "  Width=\"%u\"", column->width);
  if (column->has_unsure_dates)
    g_string_append_printf (text, "  %s",
                            _ ("(dates with the day or the month first; a Format says which)"));
  return g_string_free (text, FALSE);
}

static void
print_text (const PstInspection *found)
{
  g_autofree char *plain_delimiter = dup_delimiter (found);
  g_autofree char *delimiter = describe_characters (plain_delimiter);
  g_autofree char *quote = describe_characters ((char[]){ found->dialect.quote, '\0' });
  g_autoptr (GPtrArray) details = g_ptr_array_new_with_free_func (g_free);

  pst_print_line (stdout,
                  _ ("Encoding:       %s\nDelimiter:      %s\nQuote:          %s\nLocale:         "
                     "%s\nLines to skip:  %lu\nHeader:         %s\nRows to skip:   %u\nFooter "
                     "rows:    %u\nRows sampled:   %lu\n"),
                  found->encoding, delimiter, quote,
                  found->locale != NULL ? found->locale : C_ ("locale", "none"),
                  (gulong) found->n_lines_to_skip, found->has_header ? _ ("yes") : _ ("no"),
                  found->n_rows_to_skip, found->n_footer_rows, (gulong) found->n_rows_sampled);
  for (guint i = 0; i < found->n_columns; i++)
    g_ptr_array_add (details, describe_column (found, i));
  pst_inspect_print_columns ((const char *const *) found->names, details);
}

static PstExit
inspect_command (const PstCommand *self, char **arguments)
{
  gboolean as_json = FALSE;
  PstInspectHints hints = { 0 };
  const GOptionEntry entries[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &as_json, N_ ("Print the result as JSON"), NULL },
    { "fixed-width", 0, 0, G_OPTION_ARG_NONE, &hints.has_widths,
      N_ ("Look for aligned columns instead of a separator"), NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autofree char *path = pst_command_parse (self, entries, arguments);
  g_autoptr (PstInspection) found = NULL;
  g_autoptr (GError) error = NULL;

  if (path == NULL)
    return PST_EXIT_USAGE;
  if (!hints.has_widths && !pst_file_is_for_flat_source (path))
    return pst_inspect_through_source (path, as_json);
  found = pst_inspect_file (path, &hints, &error);
  if (found == NULL)
    return pst_command_fail (PST_EXIT_FAILURE, "%s", error->message);
  if (as_json)
    print_json (found);
  else
    print_text (found);
  return PST_EXIT_SUCCESS;
}

const PstCommand pst_inspect_command = {
  .name = "inspect",
  .operand = N_ ("FILE"),
  .summary = N_ ("Suggest the dialect and column types of a data file"),
  .run = inspect_command,
};
