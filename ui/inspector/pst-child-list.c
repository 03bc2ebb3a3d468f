#include "config.h"

#include "inspector/pst-child-list.h"

#include <glib/gi18n-lib.h>

#include "editors/pst-column-list.h"
#include "editors/pst-editor-window.h"
#include "editors/pst-pages.h"
#include "inspector/pst-child-cells.h"
#include "inspector/pst-form.h"
#include "package/pst-edits.h"
#include "preview/pst-highlight.h"
#include "pst-grid.h"
#include "pst-look.h"

struct _PstChildList
{
  GtkWidget parent_instance;

  PstWorkspace *workspace;
  PstElement *parent;
  const PstElementInfo *info;
  gboolean is_wide;
  GPtrArray *children;
  PstElement *selected; /* nullable */
  guint position;       /* of the selected one */

  GtkLabel *title;
  GtkWidget *add_all_button;
  GtkWidget *match_button;
  GtkWidget *edit_button;
  GtkBox *card;
  GtkBox *below; /* holds the form: the card, or in a wide list a box under it */
  GtkWidget *empty;
  PstGrid *grid;
  GtkWidget *form;
};

G_DEFINE_FINAL_TYPE (PstChildList, pst_child_list, GTK_TYPE_WIDGET)

static void
create_cb (gpointer owner, PstGridRow *row)
{
  PstChildList *self = owner;

  if (self->is_wide)
    pst_child_cells_create (row, self->workspace, self->children->pdata[0], self->info);
  else
    pst_child_line_create (row);
}

static void
fill_cb (gpointer owner, PstGridRow *row, guint position)
{
  PstChildList *self = owner;

  if (self->is_wide)
    pst_child_cells_fill (row, self->workspace, self->children->pdata[position], self->info,
                          position);
  else
    pst_child_line_fill (row, self->workspace, self->children->pdata[position], self->info);
}

/* In a wide list the cells are the form, but for an expression. Nullable. */
static GtkWidget *
details_new (PstChildList *self, PstElement *child)
{
  const PstPropertyInfo *expression = pst_info_find_kind (self->info, PST_PROPERTY_EXPRESSION);
  GtkWidget *details = NULL;

  if (child && !self->is_wide)
    details = pst_form_new (self->workspace, child, TRUE);
  else if (child && expression)
    {
      details = gtk_box_new (GTK_ORIENTATION_VERTICAL, 4);
      gtk_box_append (GTK_BOX (details), gtk_label_new (_ (expression->label)));
      gtk_widget_set_halign (gtk_widget_get_first_child (details), GTK_ALIGN_START);
      gtk_box_append (GTK_BOX (details),
                      pst_expression_page_new (self->workspace, &(PstSlot){ child, expression }));
    }
  if (details)
    gtk_widget_add_css_class (details, "details");
  return details;
}

static void
select_child (PstChildList *self, PstElement *child)
{
  GtkWidget *widget = GTK_WIDGET (self);

  if (!g_ptr_array_find (self->children, child, &self->position))
    {
      child = NULL;
      self->position = GTK_INVALID_LIST_POSITION;
    }
  pst_grid_select (self->grid, self->position);
  gtk_widget_action_set_enabled (widget, "children.remove", child != NULL);
  gtk_widget_action_set_enabled (widget, "children.move-up", child && self->position > 0);
  gtk_widget_action_set_enabled (widget, "children.move-down",
                                 child && self->position + 1 < self->children->len);
  if (child == self->selected)
    return;

  /* The form keeps the element alive. */
  self->selected = child;
  pst_box_replace_child (self->below, &self->form, details_new (self, child));
}

static void
selected_cb (gpointer owner, guint position)
{
  PstChildList *self = owner;
  g_autoptr (PstElement) child = pst_element_ref (self->children->pdata[position]);

  pst_workspace_commit (self->workspace);
  select_child (self, child);
  if (pst_element_get_component (child))
    pst_highlight_select_for (pst_highlight_get (self->workspace), child);
  /* Its form may have opened below the inspector's edge. */
  if (!self->is_wide)
    pst_widget_scroll_into_view (GTK_WIDGET (self));
}

static void
refresh (PstChildList *self)
{
  g_clear_pointer (&self->children, g_ptr_array_unref);
  self->children = pst_element_list_children (self->parent, self->info->tag);

  guint n_children = self->children->len;
  g_autofree char *title = g_strdup_printf (_ ("%s (%u)"), _ (self->info->title), n_children);

  gtk_label_set_text (self->title, n_children > 0 ? title : _ (self->info->title));
  gtk_widget_set_visible (self->empty, n_children == 0);
  gtk_widget_set_visible (GTK_WIDGET (self->grid), n_children > 0);
  pst_grid_refresh (self->grid, n_children);
  if (self->is_wide && n_children > 0 && !g_ptr_array_find (self->children, self->selected, NULL))
    select_child (self, self->children->pdata[0]);
  else
    select_child (self, self->selected);
}

static PstElement *
get_last (PstChildList *self)
{
  return self->children->len > 0 ? self->children->pdata[self->children->len - 1] : NULL;
}

/* A new row has its widgets only once it has been laid out. */
static gboolean
focus_row_cb (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  PstChildList *self = PST_CHILD_LIST (widget);
  PstGridRow *row = pst_grid_get_row (self->grid, self->position);

  if (row)
    pst_form_focus_first_field (GTK_WIDGET (row));
  return !row && self->selected && gtk_widget_get_mapped (widget);
}

static void
add_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PstChildList *self = PST_CHILD_LIST (widget);

  pst_workspace_commit (self->workspace);
  select_child (self, pst_edit_add_child (pst_workspace_get_document (self->workspace),
                                          self->parent, self->info));
  if (!self->is_wide)
    pst_form_focus_first_field (self->form);
  else if (focus_row_cb (widget, NULL, NULL))
    gtk_widget_add_tick_callback (widget, focus_row_cb, NULL, NULL);
  pst_widget_scroll_into_view (widget);
}

static void
add_all_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PstChildList *self = PST_CHILD_LIST (widget);
  PstColumnList list = { self->workspace, self->parent, self->info };
  gboolean matches = g_str_equal (action, "children.match");
  g_autoptr (GArray) columns = pst_offers_new ();
  const char *status = pst_offers_list_columns (columns, self->workspace, self->parent,
                                                pst_info_get_subject (self->info), FALSE);

  if (columns->len == 0)
    pst_workspace_tell (self->workspace, status);
  else if (pst_column_list_add (&list, columns, matches) == 0 && matches)
    pst_workspace_tell (self->workspace, _ ("No more columns have matching names."));
}

static void
edit_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PstChildList *self = PST_CHILD_LIST (widget);

  pst_editor_window_open (widget, self->workspace, self->parent, self->info->tag);
}

static void
write_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  if (PST_CHILD_LIST (widget)->form)
    pst_form_focus_first_code (PST_CHILD_LIST (widget)->form);
}

/* Tab would pass through the later rows and select them, so Enter leads to a row's expression. */
static gboolean
grid_key_cb (PstChildList *self, guint keyval)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (widget));

  if ((keyval != GDK_KEY_Return && keyval != GDK_KEY_KP_Enter) || !self->form
      || !(GTK_IS_TEXT (focus) || PST_IS_GRID (focus))
      || gtk_widget_get_native (focus) != gtk_widget_get_native (widget))
    return FALSE;
  pst_workspace_commit (self->workspace);
  return gtk_widget_activate_action (widget, "children.write", NULL);
}

static void
remove_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PstChildList *self = PST_CHILD_LIST (widget);
  guint position = self->position;

  pst_workspace_commit (self->workspace);
  pst_edit_remove_child (pst_workspace_get_document (self->workspace), self->selected);
  select_child (self,
                position < self->children->len ? self->children->pdata[position] : get_last (self));
}

static void
move_action (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PstChildList *self = PST_CHILD_LIST (widget);
  guint neighbour =
    g_str_equal (action, "children.move-up") ? self->position - 1 : self->position + 1;

  pst_workspace_commit (self->workspace);
  pst_document_reorder (pst_workspace_get_document (self->workspace), self->selected,
                        pst_element_get_index (self->children->pdata[neighbour]));
}

static void
pst_child_list_dispose (GObject *object)
{
  PstChildList *self = PST_CHILD_LIST (object);

  pst_widget_unparent_children (GTK_WIDGET (self));
  g_clear_pointer (&self->children, g_ptr_array_unref);
  g_clear_pointer (&self->parent, pst_element_unref);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (pst_child_list_parent_class)->dispose (object);
}

static void
pst_child_list_class_init (PstChildListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pst_child_list_dispose;
  gtk_widget_class_set_css_name (widget_class, "childlist");
  gtk_widget_class_install_action (widget_class, "children.add", NULL, add_action);
  gtk_widget_class_install_action (widget_class, "children.add-all", NULL, add_all_action);
  gtk_widget_class_install_action (widget_class, "children.match", NULL, add_all_action);
  gtk_widget_class_install_action (widget_class, "children.edit", NULL, edit_action);
  gtk_widget_class_install_action (widget_class, "children.write", NULL, write_action);
  gtk_widget_class_install_action (widget_class, "children.remove", NULL, remove_action);
  gtk_widget_class_install_action (widget_class, "children.move-up", NULL, move_action);
  gtk_widget_class_install_action (widget_class, "children.move-down", NULL, move_action);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               PST_RESOURCES "/inspector/pst-child-list.ui");
  gtk_widget_class_bind_template_child (widget_class, PstChildList, title);
  gtk_widget_class_bind_template_child (widget_class, PstChildList, add_all_button);
  gtk_widget_class_bind_template_child (widget_class, PstChildList, card);
  gtk_widget_class_bind_template_child (widget_class, PstChildList, match_button);
  gtk_widget_class_bind_template_child (widget_class, PstChildList, edit_button);
}

static void
pst_child_list_init (PstChildList *self)
{
  pst_widget_stack_vertically (GTK_WIDGET (self), 3);
  gtk_widget_init_template (GTK_WIDGET (self));
}

/* A list with an expression leaves most of the room to that. */
static const PstGridKind *
choose_kind (const PstElementInfo *info, gboolean is_wide)
{
  static const PstGridKind narrow = { create_cb, fill_cb, selected_cb, NULL, 26, 7 };
  static const PstGridKind low = { create_cb, fill_cb, selected_cb, NULL, 36, 4 };
  static const PstGridKind tall = { create_cb, fill_cb, selected_cb, NULL, 36 };

  if (!is_wide)
    return &narrow;
  return pst_info_find_kind (info, PST_PROPERTY_EXPRESSION) ? &low : &tall;
}

static void
widen (PstChildList *self)
{
  GtkEventController *keys = gtk_event_controller_key_new ();

  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (grid_key_cb), self);
  gtk_widget_add_controller (GTK_WIDGET (self->grid), keys);
  self->below = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 0));
  gtk_widget_set_parent (GTK_WIDGET (self->below), GTK_WIDGET (self));
  gtk_widget_set_hexpand (GTK_WIDGET (self), TRUE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "wide");
  gtk_widget_set_visible (self->match_button, pst_info_get_partner (self->info) != NULL);
  pst_child_cells_add_headings (self->grid, self->info);
}

/* A wide list may be all that its window shows, so it says how to begin. */
static GtkWidget *
empty_state_new (const PstElementInfo *info, gboolean is_wide)
{
  GtkWidget *summary = pst_label_new_paragraph (info->summary ? _ (info->summary) : _ ("None yet."),
                                                is_wide ? "dim-label" : "help");

  if (!is_wide)
    return summary;

  GtkWidget *box =
    g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 14, NULL);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", _ ("Add"), "action-name",
                                    "children.add", "halign", GTK_ALIGN_CENTER, NULL);

  g_object_set (summary, "xalign", 0.5, "justify", GTK_JUSTIFY_CENTER, NULL);
  gtk_widget_add_css_class (box, "empty");
  gtk_widget_add_css_class (button, "pill");
  gtk_box_append (GTK_BOX (box), summary);
  gtk_box_append (GTK_BOX (box), button);
  return box;
}

static GtkWidget *
list_new (PstWorkspace *workspace, PstElement *parent, const PstElementInfo *info, gboolean is_wide)
{
  PstChildList *self = g_object_new (PST_TYPE_CHILD_LIST, "name", info->tag, NULL);

  self->workspace = g_object_ref (workspace);
  self->parent = pst_element_ref (parent);
  self->info = info;
  self->empty = empty_state_new (info, is_wide);
  gtk_box_append (self->card, self->empty);
  self->is_wide = is_wide;
  self->below = self->card;
  self->grid = pst_grid_new (choose_kind (info, is_wide), self, _ (info->title));
  gtk_box_append (self->card, GTK_WIDGET (self->grid));
  gtk_widget_set_visible (self->add_all_button,
                          !is_wide && info->properties
                            && info->properties[0].kind == PST_PROPERTY_COLUMN);
  gtk_widget_set_visible (self->edit_button, !is_wide && !pst_element_info_is_declaration (info)
                                               && pst_element_get_parent (parent));
  if (is_wide)
    widen (self);
  pst_workspace_listen (workspace, "changed", G_CALLBACK (refresh), self);
  pst_workspace_listen (workspace, "validated", G_CALLBACK (refresh), self);
  refresh (self);
  if (self->children->len == 1)
    select_child (self, self->children->pdata[0]);
  return GTK_WIDGET (self);
}

GtkWidget *
pst_child_list_new (PstWorkspace *workspace, PstElement *parent, const PstElementInfo *info)
{
  return list_new (workspace, parent, info, FALSE);
}

GtkWidget *
pst_child_list_new_wide (PstWorkspace *workspace, PstElement *parent, const PstElementInfo *info)
{
  return list_new (workspace, parent, info, TRUE);
}

void
pst_child_list_reveal (PstChildList *self, PstElement *element)
{
  while (element && pst_element_get_parent (element) != self->parent)
    element = pst_element_get_parent (element);
  if (!g_ptr_array_find (self->children, element, NULL))
    return;
  select_child (self, element);
  pst_widget_scroll_into_view (GTK_WIDGET (self));
}
