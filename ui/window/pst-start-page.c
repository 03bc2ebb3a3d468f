#include "config.h"

#include "window/pst-start-page.h"

#include <glib/gi18n-lib.h>

#include "pst-look.h"
#include "window/pst-examples.h"
#include "window/pst-recent.h"

#define MAX_RECENT 6

struct _PstStartPage
{
  AdwBin parent_instance;

  GtkWidget *new_button;
  GtkListBox *recent;
  GtkListBox *examples;
};

/* What a row says and opens. */
typedef struct
{
  gboolean is_example;
  char *title;
  char *detail;
  char *target;
} Entry;

G_DEFINE_FINAL_TYPE (PstStartPage, pst_start_page, ADW_TYPE_BIN)

static void
entry_clear (Entry *entry)
{
  g_free (entry->title);
  g_free (entry->detail);
  g_free (entry->target);
}

static void
add_recent (GArray *entries, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  Entry entry = { FALSE, g_filename_display_basename (path), g_filename_display_name (folder),
                  g_filename_to_uri (path, NULL, NULL) };

  g_array_append_val (entries, entry);
}

static void
add_example (GArray *entries, const PstExample *example)
{
  Entry entry = { TRUE, g_strdup (example->title), g_strdup (_ (example->summary)),
                  g_strdup (example->file_name) };

  g_array_append_val (entries, entry);
}

/* A recent file may be on a slow share. */
static void
list_thread (GTask *task, gpointer source, gpointer recent, GCancellable *cancellable)
{
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (entries, (GDestroyNotify) entry_clear);
  for (char **path = recent; *path && entries->len < MAX_RECENT; path++)
    if (g_file_test (*path, G_FILE_TEST_IS_REGULAR))
      add_recent (entries, *path);
  for (const PstExample *example = pst_examples; example->file_name; example++)
    add_example (entries, example);
  g_task_return_pointer (task, entries, (GDestroyNotify) g_array_unref);
}

static GtkWidget *
row_new (const Entry *entry)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2);
  GtkWidget *detail = pst_label_new_line (entry->detail, "subtitle");
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "tooltip-text",
                                 entry->is_example ? NULL : entry->detail, NULL);

  if (!entry->is_example)
    gtk_label_set_ellipsize (GTK_LABEL (detail), PANGO_ELLIPSIZE_START);
  gtk_box_append (GTK_BOX (box), pst_label_new_line (entry->title, NULL));
  gtk_box_append (GTK_BOX (box), detail);
  pst_widget_set_label (row, entry->title);
  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "s", entry->target);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row),
                                  entry->is_example ? "win.open-example" : "win.open-uri");
  return row;
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autoptr (PstStartPage) self = data;
  g_autoptr (GArray) entries = g_task_propagate_pointer (G_TASK (result), NULL);

  for (guint i = 0; i < entries->len && gtk_widget_get_root (GTK_WIDGET (self)); i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      gtk_list_box_append (entry->is_example ? self->examples : self->recent, row_new (entry));
    }
}

static gboolean
pst_start_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (PST_START_PAGE (widget)->new_button);
}

static void
pst_start_page_class_init (PstStartPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->grab_focus = pst_start_page_grab_focus;
  gtk_widget_class_set_css_name (widget_class, "startpage");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PST_RESOURCES "/window/pst-start-page.ui");
  gtk_widget_class_bind_template_child (widget_class, PstStartPage, new_button);
  gtk_widget_class_bind_template_child (widget_class, PstStartPage, recent);
  gtk_widget_class_bind_template_child (widget_class, PstStartPage, examples);
}

static void
pst_start_page_init (PstStartPage *self)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, listed_cb, g_object_ref (self));

  gtk_widget_init_template (GTK_WIDGET (self));
  g_task_set_task_data (task, pst_recent_list (4 * MAX_RECENT), (GDestroyNotify) g_strfreev);
  g_task_run_in_thread (task, list_thread);
}
