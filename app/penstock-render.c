/* What `penstock render` runs. It needs no display. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "diagram/pst-picture.h"
#include "dtsx/pst-dtsx-loader.h"
#include "export/pst-installation.h"
#include "package/pst-document-loader.h"
#include "pst-command.h"

static void
add_sheets (GPtrArray *sheets, const PstElement *element)
{
  if (pst_element_is_data_flow (element) || pst_element_is_handler (element)
      || pst_element_is_frame (element))
    g_ptr_array_add (sheets, (gpointer) element);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    add_sheets (sheets, pst_element_get_child (element, i));
}

static const PstElement *
find_sheet (const PstElement *root, const char *wanted, GError **error)
{
  g_autoptr (GPtrArray) sheets = g_ptr_array_new ();
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  if (wanted == NULL)
    return pst_package_get_first_sheet (root);
  if (g_str_equal (wanted, "/"))
    return root;
  add_sheets (sheets, root);
  for (guint i = 0; i < sheets->len; i++)
    {
      g_ptr_array_add (paths, pst_element_dup_path (sheets->pdata[i]));
      if (g_str_equal (paths->pdata[i], wanted))
        return sheets->pdata[i];
    }
  pst_fail_with_hint (error, wanted, (const char *const *) paths->pdata,
                      _ ("there is no data flow, container or event handler \"%s\""), wanted);
  return NULL;
}

static PstPicture *
draw (PstDocument *document, const PstElement *sheet, gboolean is_dark, gboolean shows_trees)
{
  g_autoptr (PstInk) ink = pst_ink_new (NULL, is_dark);
  g_autoptr (PstDiagram) diagram = pst_diagram_new (sheet, ink);

  diagram->shows_trees = shows_trees;
  if (pst_element_is_data_flow (sheet))
    {
      g_autoptr (PstValidation) validation = pst_validation_new (pst_snapshot_new (document));
      g_autofree char *path = pst_element_dup_path (sheet);

      pst_diagram_show_plan (diagram, pst_validation_get_plan (validation, path));
    }
  return pst_picture_new (diagram, ink);
}

static PstExit
render (char **arguments)
{
  g_autofree char *output = NULL;
  g_autofree char *task = NULL;
  gboolean is_dark = FALSE;
  gboolean shows_trees = FALSE;
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_ ("Write this .svg or .png file"),
      N_ ("FILE") },
    { "task", 0, 0, G_OPTION_ARG_FILENAME, &task,
      N_ ("Draw this data flow, container or event handler; / is the control flow"), N_ ("PATH") },
    { "trees", 0, 0, G_OPTION_ARG_NONE, &shows_trees, N_ ("Colour paths by execution tree") },
    { "dark", 0, 0, G_OPTION_ARG_NONE, &is_dark, N_ ("Use the dark style") },
    G_OPTION_ENTRY_NULL
  };
  g_autofree char *path = pst_command_parse (&pst_render_command, entries, arguments);
  g_autoptr (GError) error = NULL;

  if (path == NULL)
    return PST_EXIT_USAGE;
  if (output == NULL)
    return pst_command_fail (PST_EXIT_USAGE, _ ("name the picture to write, as in -o flow.svg"));
  if (!pst_picture_check_path (output, &error))
    return pst_command_fail (PST_EXIT_USAGE, "%s: %s", output, error->message);

  g_autoptr (PstDocument) document = pst_document_open (path, &error);
  const PstElement *sheet =
    document != NULL ? find_sheet (pst_document_get_root (document), task, &error) : NULL;

  if (sheet == NULL)
    return pst_command_fail (document != NULL ? PST_EXIT_USAGE : pst_command_get_exit_for (error),
                             "%s", error->message);

  g_autoptr (PstPicture) picture = draw (document, sheet, is_dark, shows_trees);

  if (!pst_picture_save (picture, output, &error))
    return pst_command_fail (PST_EXIT_FAILURE, "%s", error->message);
  return PST_EXIT_SUCCESS;
}

int
main (int argc, char **argv)
{
  pst_installation_init ();
  pst_dtsx_install_loader (NULL);
  return render (argv);
}
