#include "config.h"

#include "inspector/pst-property-row.h"

#include <glib/gi18n-lib.h>

#include "editors/pst-field.h"
#include "editors/pst-pages.h"
#include "package/pst-edits.h"
#include "package/pst-property.h"
#include "pst-look.h"

#define COMPACT_LABEL_WIDTH 84

struct _PstPropertyRow
{
  GtkWidget parent_instance;

  PstWorkspace *workspace;
  PstElement *element;
  const PstPropertyInfo *property;
  gboolean had_bind;

  GtkWidget *field;
  GtkToggleButton *bind_button;
  GtkWidget *reset_button;
  GtkWidget *bind_field; /* made when first wanted */
  GtkWidget *problem;
};

G_DEFINE_FINAL_TYPE (PstPropertyRow, pst_property_row, GTK_TYPE_WIDGET)

static gboolean
is_about_row (PstPropertyRow *self, const PstProblem *problem, const PstElement *bind)
{
  if (problem->element_id != pst_element_get_id (self->element))
    return bind && problem->element_id == pst_element_get_id (bind);
  if (self->property)
    return g_strcmp0 (problem->key, self->property->key) == 0;

  const PstElementInfo *info = pst_element_get_info (self->element);
  return !problem->key || !info
         || !(g_str_equal (problem->key, "name")
              || pst_element_info_find_property (info, problem->key));
}

static void
validated_cb (PstPropertyRow *self)
{
  const GPtrArray *all = pst_workspace_get_problems (self->workspace, self->element);
  const PstElement *bind =
    self->property ? pst_element_find_bind (self->element, self->property->key) : NULL;
  g_autoptr (GPtrArray) problems = g_ptr_array_new ();

  for (guint i = 0; all && i < all->len; i++)
    if (is_about_row (self, all->pdata[i], bind))
      g_ptr_array_add (problems, all->pdata[i]);

  pst_label_show_problems (self->problem, problems);
  if (!self->property)
    gtk_widget_set_visible (GTK_WIDGET (self), problems->len > 0);
}

static void
bind_toggled_cb (PstPropertyRow *self)
{
  gboolean is_active = gtk_toggle_button_get_active (self->bind_button);

  if (!self->bind_field)
    {
      self->bind_field = pst_field_new (self->workspace, self->element, self->property, TRUE);
      gtk_widget_insert_before (self->bind_field, GTK_WIDGET (self), self->problem);
    }
  gtk_widget_set_visible (self->bind_field, is_active);
}

static void
bind_clicked_cb (PstPropertyRow *self)
{
  if (gtk_toggle_button_get_active (self->bind_button))
    {
      gtk_widget_grab_focus (self->bind_field);
      return;
    }
  pst_workspace_commit (self->workspace);
  pst_edit_set_bind (pst_workspace_get_document (self->workspace), self->element,
                     self->property->key, NULL);
}

static void
changed_cb (PstPropertyRow *self)
{
  gboolean has_bind = pst_element_find_bind (self->element, self->property->key) != NULL;
  gboolean is_typing =
    self->bind_field && gtk_widget_get_focus_child (GTK_WIDGET (self)) == self->bind_field;

  gtk_widget_set_sensitive (self->field, !has_bind);
  if (has_bind != self->had_bind && !is_typing)
    gtk_toggle_button_set_active (self->bind_button, has_bind);
  self->had_bind = has_bind;
}

static void
add_bind_button (PstPropertyRow *self, GtkBox *line)
{
  const char *label = _ ("Compute with an Expression");
  GtkWidget *button =
    g_object_new (GTK_TYPE_TOGGLE_BUTTON, "icon-name", "pst-expression-symbolic", "tooltip-text",
                  label, "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  self->bind_button = GTK_TOGGLE_BUTTON (button);
  gtk_widget_add_css_class (button, "bind");
  pst_widget_set_label (button, label);
  gtk_box_append (line, button);
  g_signal_connect_swapped (button, "toggled", G_CALLBACK (bind_toggled_cb), self);
  g_signal_connect_data (button, "clicked", G_CALLBACK (bind_clicked_cb), self, NULL,
                         G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  pst_workspace_listen (self->workspace, "changed", G_CALLBACK (changed_cb), self);
  changed_cb (self);
}

static void
show_reset_cb (PstPropertyRow *self)
{
  gboolean is_set = pst_element_is_set (self->element, self->property);

  /* It keeps its room, so that nothing moves under the pointer. */
  gtk_widget_set_child_visible (self->reset_button, is_set);
  gtk_widget_queue_allocate (gtk_widget_get_parent (self->reset_button));
  pst_widget_set_css_class (GTK_WIDGET (self), "set", is_set);
}

static void
reset_cb (PstPropertyRow *self)
{
  PstDocument *document = pst_workspace_get_document (self->workspace);

  pst_workspace_commit (self->workspace);
  pst_document_begin_edit (document);
  pst_edit_set_bind (document, self->element, self->property->key, NULL);
  pst_slot_set (&(PstSlot){ self->element, self->property }, document, NULL, NULL);
  pst_document_end_edit (document);
  gtk_widget_grab_focus (self->field);
}

static void
add_reset_button (PstPropertyRow *self, GtkBox *line, GtkWidget *label)
{
  const char *default_text = self->property->default_text;
  g_autofree char *name =
    default_text ? g_strdup_printf (_ ("Reset to %s"), default_text) : g_strdup (_ ("Reset"));

  self->reset_button = pst_icon_button_new ("edit-undo-symbolic", name);
  g_object_set (self->reset_button, "name", "reset", "has-frame", FALSE, "valign", GTK_ALIGN_CENTER,
                NULL);
  gtk_widget_add_css_class (self->reset_button, "bind");
  gtk_box_insert_child_after (line, self->reset_button, label);
  g_signal_connect_swapped (self->reset_button, "clicked", G_CALLBACK (reset_cb), self);
  pst_workspace_listen (self->workspace, "changed", G_CALLBACK (show_reset_cb), self);
  show_reset_cb (self);
}

static void
add (PstPropertyRow *self, GtkWidget *child)
{
  gtk_widget_insert_before (child, GTK_WIDGET (self), self->problem);
}

static gboolean
can_bind (PstPropertyRow *self)
{
  if (!pst_property_is_bindable (self->property))
    return FALSE;

  g_autoptr (GPtrArray) allowed =
    pst_element_info_list_children (pst_element_get_info (self->element));
  return g_ptr_array_find (allowed, &pst_bind_info, NULL);
}

static void
build (PstPropertyRow *self, gboolean is_compact)
{
  const PstPropertyInfo *property = self->property;
  GtkBox *line = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6));
  GtkWidget *label = pst_label_new_paragraph (_ (property->label), "property-label");

  gtk_label_set_width_chars (GTK_LABEL (label), 8);
  self->field = pst_field_new (self->workspace, self->element, property, FALSE);

  PstFieldSize size = pst_field_get_size (PST_FIELD (self->field));
  gboolean is_inline = size == PST_FIELD_SMALL || (is_compact && size == PST_FIELD_LINE);

  gtk_box_append (line, label);
  add (self, GTK_WIDGET (line));
  if (is_inline)
    gtk_box_append (line, self->field);
  else
    add (self, self->field);
  if (is_inline && size == PST_FIELD_LINE)
    g_object_set (label, "hexpand", FALSE, "width-request", COMPACT_LABEL_WIDTH, "max-width-chars",
                  12, NULL);

  /* Messages, the manual and --set call it by its key. */
  if (pst_property_is_bindable (property) && !is_compact)
    gtk_widget_set_tooltip_text (label, property->key);
  if (!is_compact && !(property->flags & PST_PROPERTY_REQUIRED))
    add_reset_button (self, line, label);
  if (can_bind (self))
    add_bind_button (self, line);
  if (property->help && is_compact)
    gtk_widget_set_tooltip_text (GTK_WIDGET (self), _ (property->help));
  else if (property->help)
    gtk_widget_set_parent (pst_label_new_paragraph (_ (property->help), "help"), GTK_WIDGET (self));
}

static void
pst_property_row_dispose (GObject *object)
{
  PstPropertyRow *self = PST_PROPERTY_ROW (object);

  pst_widget_unparent_children (GTK_WIDGET (self));
  g_clear_pointer (&self->element, pst_element_unref);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (pst_property_row_parent_class)->dispose (object);
}

static void
pst_property_row_class_init (PstPropertyRowClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = pst_property_row_dispose;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "property");
}

static void
pst_property_row_init (PstPropertyRow *self)
{
  pst_widget_stack_vertically (GTK_WIDGET (self), 3);
  self->problem = pst_label_new_paragraph (NULL, "problem");
  gtk_widget_set_parent (self->problem, GTK_WIDGET (self));
}

GtkWidget *
pst_property_row_new (PstWorkspace *workspace,
                      PstElement *element,
                      const PstPropertyInfo *property,
                      gboolean is_compact)
{
  PstPropertyRow *self = g_object_new (PST_TYPE_PROPERTY_ROW, NULL);

  self->workspace = g_object_ref (workspace);
  self->element = pst_element_ref (element);
  self->property = property;
  if (property)
    build (self, is_compact);
  else
    gtk_widget_add_css_class (GTK_WIDGET (self), "notice");
  pst_workspace_listen (workspace, "validated", G_CALLBACK (validated_cb), self);
  validated_cb (self);
  return GTK_WIDGET (self);
}

gboolean
pst_property_row_reveal (PstPropertyRow *self, const PstElement *element, const char *key)
{
  if (!self->property)
    return FALSE;

  const PstElement *bind = pst_element_find_bind (self->element, self->property->key);
  if (element != bind && (element != self->element || g_strcmp0 (key, self->property->key) != 0))
    return FALSE;
  gtk_widget_grab_focus (bind && self->bind_field ? self->bind_field : self->field);
  pst_widget_scroll_into_view (GTK_WIDGET (self));
  return TRUE;
}
