#include "config.h"

#include "preview/pst-file-source-editor.h"

#include <glib/gi18n-lib.h>

#include "inspector/pst-child-list.h"
#include "inspector/pst-property-row.h"
#include "preview/pst-fixing.h"
#include "preview/pst-preview-view.h"
#include "pst-look.h"

#define SIDE_WIDTH 340
#define TEXT_HEIGHT 150

struct _PstFileSourceEditor
{
  GtkWidget parent_instance;

  PstWorkspace *workspace;
  PstElement *source;
  GtkStack *pages;
  GtkWidget *columns;
  GtkTextBuffer *text;
  GtkWidget *text_section; /* hidden for a workbook */
  GtkLabel *rows_title;
  PstPreviewView *view;
};

G_DEFINE_FINAL_TYPE (PstFileSourceEditor, pst_file_source_editor, GTK_TYPE_WIDGET)

/* Numbered, so that the lines to skip can be counted, and with tabs made visible. */
static void
append_line (GtkTextBuffer *buffer, guint number, const char *line)
{
  g_autofree char *margin = g_strdup_printf ("%s%3u  ", number > 1 ? "\n" : "", number);
  g_autoptr (GString) shown = g_string_new (line);
  GtkTextIter end;

  g_string_replace (shown, "\t", "→", 0);
  gtk_text_buffer_get_end_iter (buffer, &end);
  gtk_text_buffer_insert_with_tags_by_name (buffer, &end, margin, -1, "number", NULL);
  gtk_text_buffer_insert (buffer, &end, shown->str, -1);
}

static void
previewed_cb (PstFileSourceEditor *self)
{
  const PstPreview *preview = pst_preview_view_get_preview (self->view);
  GtkTextIter start;

  if (pst_preview_view_is_busy (self->view))
    return;
  gtk_widget_set_visible (self->text_section, !preview || preview->lines || !preview->rows);
  gtk_text_buffer_set_text (self->text, "", 0);
  for (guint i = 0; preview && preview->lines && preview->lines[i]; i++)
    append_line (self->text, i + 1, preview->lines[i]);
  gtk_text_buffer_get_start_iter (self->text, &start);
  gtk_text_buffer_place_cursor (self->text, &start);
  gtk_label_set_text (self->rows_title, preview && preview->is_undeclared
                                          ? _ ("Rows, as Text Without the Declared Columns")
                                          : _ ("Rows"));
}

static void
column_picked_cb (PstFileSourceEditor *self, int index)
{
  const PstRowTable *rows = pst_preview_view_get_preview (self->view)->rows;
  PstElement *child = index >= 0 ? pst_element_find_child (
                        self->source, NULL, pst_row_table_get_schema (rows)->columns[index]->name)
                                 : NULL;

  if (!child)
    return;
  gtk_stack_set_visible_child_name (self->pages, "columns");
  pst_child_list_reveal (PST_CHILD_LIST (self->columns), child);
}

static void
detect_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PstFileSourceEditor *self = PST_FILE_SOURCE_EDITOR (widget);

  pst_workspace_commit (self->workspace);
  pst_workspace_suggest (self->workspace, self->source);
}

static void
refresh_columns_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PstFileSourceEditor *self = PST_FILE_SOURCE_EDITOR (widget);

  pst_workspace_commit (self->workspace);
  pst_workspace_refresh_columns (self->workspace, self->source);
}

static GtkWidget *
scrolled_new (GtkWidget *child)
{
  return g_object_new (GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "child",
                       child, NULL);
}

/* The properties before the claim of order are those that say how the file is read. */
static GtkWidget *
format_page_new (PstFileSourceEditor *self)
{
  GtkBox *box = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 8,
                              "margin-end", 10, NULL);

  gtk_widget_add_css_class (GTK_WIDGET (box), "wide-labels");
  for (const PstPropertyInfo *each = pst_element_get_info (self->source)->properties;
       each->key && each->hint != PST_HINT_SORT_CLAIM; each++)
    gtk_box_append (box, pst_property_row_new (self->workspace, self->source, each, TRUE));
  return scrolled_new (GTK_WIDGET (box));
}

static GtkWidget *
button_new (const char *label, const char *tooltip, const char *action)
{
  return g_object_new (GTK_TYPE_BUTTON, "label", label, "use-underline", TRUE, "tooltip-text",
                       tooltip, "action-name", action, NULL);
}

static GtkWidget *
side_new (PstFileSourceEditor *self)
{
  GtkBox *side = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 8,
                               "width-request", SIDE_WIDTH, "hexpand", FALSE, NULL);
  GtkBox *buttons = g_object_new (GTK_TYPE_BOX, "homogeneous", TRUE, "spacing", 6, NULL);

  self->pages = g_object_new (GTK_TYPE_STACK, "vexpand", TRUE, NULL);
  self->columns = pst_child_list_new (self->workspace, self->source,
                                      pst_element_get_info (self->source)->children[0]);
  gtk_stack_add_titled (self->pages, format_page_new (self), "format", _ ("Format"));
  gtk_stack_add_titled (self->pages, scrolled_new (self->columns), "columns",
                        _ ("Names and Types"));
  gtk_box_append (buttons, button_new (_ ("_Detect All"),
                                       _ ("Work out the format, the columns and their types anew"),
                                       "source.detect"));
  gtk_box_append (buttons, button_new (_ ("_Refresh Columns"),
                                       _ ("Add the file's new columns and remove those that have "
                                          "gone, keeping your names and types"),
                                       "source.refresh-columns"));
  gtk_box_append (side, g_object_new (GTK_TYPE_STACK_SWITCHER, "stack", self->pages, NULL));
  gtk_box_append (side, GTK_WIDGET (self->pages));
  gtk_box_append (side, GTK_WIDGET (buttons));
  return GTK_WIDGET (side);
}

static GtkWidget *
section_new (GtkWidget *title, GtkWidget *content)
{
  GtkBox *section = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 4));

  gtk_widget_set_vexpand (content, TRUE);
  gtk_widget_set_overflow (content, GTK_OVERFLOW_HIDDEN);
  gtk_widget_add_css_class (content, "sheet");
  gtk_box_append (section, title);
  gtk_box_append (section, content);
  return GTK_WIDGET (section);
}

static GtkWidget *
previews_new (PstFileSourceEditor *self)
{
  GtkWidget *text = g_object_new (GTK_TYPE_TEXT_VIEW, "editable", FALSE, "monospace", TRUE,
                                  "top-margin", 4, "accepts-tab", FALSE, NULL);

  self->text = gtk_text_view_get_buffer (GTK_TEXT_VIEW (text));
  gtk_text_buffer_create_tag (self->text, "number", "foreground", "gray", NULL);
  pst_widget_set_label (text, _ ("The top of the file"));
  self->text_section = section_new (pst_label_new_line (_ ("File"), "heading"),
                                    g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", text, NULL));
  self->rows_title = GTK_LABEL (pst_label_new_line (_ ("Rows"), "heading"));
  self->view = pst_preview_view_new (self->workspace);
  g_signal_connect_object (self->view, "changed", G_CALLBACK (previewed_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->view, "column-picked", G_CALLBACK (column_picked_cb), self);
  return g_object_new (GTK_TYPE_PANED, "orientation", GTK_ORIENTATION_VERTICAL, "wide-handle", TRUE,
                       "hexpand", TRUE, "position", TEXT_HEIGHT, "wide-handle", TRUE,
                       "shrink-start-child", FALSE, "shrink-end-child", FALSE, "start-child",
                       self->text_section, "end-child",
                       section_new (GTK_WIDGET (self->rows_title), GTK_WIDGET (self->view)), NULL);
}

static void
pst_file_source_editor_dispose (GObject *object)
{
  PstFileSourceEditor *self = PST_FILE_SOURCE_EDITOR (object);

  pst_widget_unparent_children (GTK_WIDGET (self));
  g_clear_pointer (&self->source, pst_element_unref);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (pst_file_source_editor_parent_class)->dispose (object);
}

static void
pst_file_source_editor_class_init (PstFileSourceEditorClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pst_file_source_editor_dispose;
  gtk_widget_class_set_css_name (widget_class, "filesource");
  gtk_widget_class_set_layout_manager_type (widget_class, GTK_TYPE_BOX_LAYOUT);
  gtk_widget_class_install_action (widget_class, "source.detect", NULL, detect_action);
  gtk_widget_class_install_action (widget_class, "source.refresh-columns", NULL,
                                   refresh_columns_action);
}

static void
pst_file_source_editor_init (PstFileSourceEditor *self)
{
}

GtkWidget *
pst_file_source_editor_new (PstWorkspace *workspace, PstElement *source)
{
  PstFileSourceEditor *self = g_object_new (PST_TYPE_FILE_SOURCE_EDITOR, NULL);
  PstPreviewRequest request = pst_preview_request_for_output (source, 0);

  self->workspace = g_object_ref (workspace);
  self->source = pst_element_ref (source);
  gtk_widget_set_parent (side_new (self), GTK_WIDGET (self));
  gtk_widget_set_parent (previews_new (self), GTK_WIDGET (self));
  request.wants_text = TRUE;
  pst_preview_view_follow (self->view, &request, NULL);
  return GTK_WIDGET (self);
}
