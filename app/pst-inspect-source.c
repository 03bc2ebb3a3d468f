#include "config.h"

#include "pst-inspect-source.h"

#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>

#include "controlflow/pst-run.h"
#include "package/pst-edits.h"
#include "package/pst-suggestion.h"
#include "pst-terminal.h"

#define MAX_NAME_CELLS 200

static PstElement *
add_source (PstDocument *document, const char *path)
{
  g_autofree char *absolute = g_canonicalize_filename (path, NULL);

  return pst_edit_add_file_source (document, pst_edit_add_data_flow (document), absolute,
                                   &(PstPoint){ 0, 0 });
}

static void
add_attributes (JsonObject *object, const PstElement *element)
{
  for (guint i = 0; i < pst_element_get_n_attributes (element); i++)
    {
      const char *key = pst_element_get_attribute_key (element, i);

      json_object_set_string_member (object, key, pst_element_get (element, key));
    }
}

static void
print_json (const PstElement *source)
{
  g_autoptr (JsonObject) object = json_object_new ();
  g_autoptr (JsonNode) root = json_node_init_object (json_node_alloc (), object);
  JsonArray *array = json_array_new ();
  g_autofree char *text = NULL;

  json_object_set_string_member (object, "source", pst_element_get_tag (source));
  add_attributes (object, source);
  for (guint i = 0; i < pst_element_get_n_children (source); i++)
    {
      JsonObject *column = json_object_new ();

      add_attributes (column, pst_element_get_child (source, i));
      json_array_add_object_element (array, column);
    }
  json_object_set_array_member (object, "columns", array);
  text = json_to_string (root, TRUE);
  puts (text);
}

/* As a package writes them, after the type if there is one. */
static char *
describe_properties (const PstElement *element)
{
  GString *text = g_string_new (pst_element_get (element, "type"));

  for (guint i = 0; i < pst_element_get_n_attributes (element); i++)
    {
      const char *key = pst_element_get_attribute_key (element, i);

      if (!g_str_equal (key, "name") && !g_str_equal (key, "type"))
        g_string_append_printf (text, "  %s=\"%s\"", key, pst_element_get (element, key));
    }
  return g_string_free (text, FALSE);
}

static void
print_text (const PstElement *source)
{
  g_autofree char *properties = describe_properties (source);
  g_autofree const char **names = g_new0 (const char *, pst_element_get_n_children (source) + 1);
  g_autoptr (GPtrArray) details = g_ptr_array_new_with_free_func (g_free);

  pst_print_line (stdout, "%s%s\n", _ (pst_element_get_info (source)->title), properties);
  for (guint i = 0; i < pst_element_get_n_children (source); i++)
    {
      names[i] = pst_element_get_label (pst_element_get_child (source, i));
      g_ptr_array_add (details, describe_properties (pst_element_get_child (source, i)));
    }
  pst_inspect_print_columns (names, details);
}

void
pst_inspect_print_columns (const char *const *names, const GPtrArray *details)
{
  g_autoptr (GString) name = g_string_new (NULL);
  guint widest = 0;

  for (guint i = 0; i < details->len; i++)
    {
      guint n_cells = pst_append_cells (g_string_truncate (name, 0), names[i], MAX_NAME_CELLS);

      widest = MAX (widest, n_cells);
    }
  for (guint i = 0; i < details->len; i++)
    {
      guint n_cells = pst_append_cells (g_string_truncate (name, 0), names[i], MAX_NAME_CELLS);

      pst_print_line (stdout, "%s%*s  %s", name->str, (int) (widest - n_cells), "",
                      (const char *) details->pdata[i]);
    }
}

gboolean
pst_file_is_for_flat_source (const char *path)
{
  g_autoptr (PstDocument) document = pst_document_new ();

  return pst_element_has_tag (add_source (document, path), "flat-file-source");
}

PstExit
pst_inspect_through_source (const char *path, gboolean as_json)
{
  g_autoptr (PstDocument) document = pst_document_new ();
  PstElement *source = add_source (document, path);
  g_autoptr (PstSnapshot) snapshot = pst_snapshot_new (document);
  g_autoptr (PstSuggestion) suggestion = NULL;
  g_autoptr (GError) error = NULL;

  if (pst_element_get (source, "Path") != NULL)
    suggestion = pst_snapshot_suggest (snapshot, pst_element_get_id (source), &error);
  if (error != NULL)
    return pst_command_fail (PST_EXIT_FAILURE, "%s", error->message);
  if (suggestion == NULL)
    return pst_command_fail (PST_EXIT_FAILURE,
                             _ ("%s cannot be inspected; read it with the component \"%s\""), path,
                             _ (pst_element_get_info (source)->title));
  pst_suggestion_apply (suggestion, document, source);
  pst_document_set (document, source, "name", NULL);
  pst_document_set (document, source, "Path", NULL);
  (as_json ? print_json : print_text) (source);
  return PST_EXIT_SUCCESS;
}
