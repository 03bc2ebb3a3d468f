#include "config.h"

#include "pst-grid.h"

#include <math.h>

#include "pst-look.h"

#define CELL_SPACING 6
#define ROWS_PER_NOTCH 3
#define MIN_SHARED_WIDTH 180

struct _PstGridRow
{
  GtkWidget parent_instance;

  GPtrArray *cells;
  GArray *widths;
  guint32 dispensable; /* a bit for each such cell */
  guint position;
  gboolean is_filling;
  gboolean is_spanning;
};

struct _PstGrid
{
  GtkWidget parent_instance;

  const PstGridKind *kind;
  gpointer owner;
  guint n_rows;
  guint selected;
  gboolean must_show_selected;
  int row_height; /* the kind's, unless a row needs more */

  GPtrArray *pool;    /* of PstGridRow, in no order; those not on show have no position */
  PstGridRow *header; /* nullable */
  GtkAdjustment *adjustment;
  GtkWidget *scrollbar;
};

G_DEFINE_FINAL_TYPE (PstGridRow, pst_grid_row, GTK_TYPE_WIDGET)
G_DEFINE_FINAL_TYPE (PstGrid, pst_grid, GTK_TYPE_WIDGET)

static int
get_minimum (gpointer widget, GtkOrientation orientation)
{
  int minimum = 0;

  gtk_widget_measure (widget, orientation, -1, &minimum, NULL, NULL, NULL);
  return minimum;
}

static void
place (gpointer widget, int x, int y, int width, int height)
{
  GtkAllocation area = { x, y, MAX (width, get_minimum (widget, GTK_ORIENTATION_HORIZONTAL)),
                         MAX (height, get_minimum (widget, GTK_ORIENTATION_VERTICAL)) };

  gtk_widget_size_allocate (widget, &area, -1);
}

static void
pst_grid_row_measure (GtkWidget *widget,
                      GtkOrientation orientation,
                      int for_size,
                      int *minimum,
                      int *natural,
                      int *minimum_baseline,
                      int *natural_baseline)
{
  const GPtrArray *cells = PST_GRID_ROW (widget)->cells;

  *minimum = 0;
  for (guint i = 0; orientation == GTK_ORIENTATION_VERTICAL && i < cells->len; i++)
    *minimum = MAX (*minimum, get_minimum (cells->pdata[i], orientation));
  *natural = *minimum;
}

static gboolean
has_bit (guint32 bits, guint index)
{
  return index < 32 && (bits >> index & 1) != 0;
}

/* What the cells of a fixed width leave of @width, without those that have a bit in @left_out. */
static int
measure_spare (PstGridRow *self, int width, guint32 left_out)
{
  int spare = width + CELL_SPACING;

  for (guint i = 0; i < self->cells->len; i++)
    if (!has_bit (left_out, i))
      spare -= MAX (g_array_index (self->widths, int, i), 0) + CELL_SPACING;
  return MAX (spare, 0);
}

static void
pst_grid_row_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PstGridRow *self = PST_GRID_ROW (widget);
  const int *widths = (const int *) self->widths->data;
  guint32 left_out = measure_spare (self, width, 0) < MIN_SHARED_WIDTH ? self->dispensable : 0;
  int spare = measure_spare (self, width, left_out);
  int n_shares = 0;

  for (guint i = 0; i < self->cells->len; i++)
    n_shares -= MIN (widths[i], 0);
  for (int i = 0, x = 0; i < (int) self->cells->len; i++)
    {
      int cell_width = widths[i] > 0 ? widths[i] : spare * -widths[i] / MAX (n_shares, 1);

      gtk_widget_set_child_visible (self->cells->pdata[i], !has_bit (left_out, i));
      if (has_bit (left_out, i))
        continue;
      if (gtk_widget_should_layout (self->cells->pdata[i]))
        place (self->cells->pdata[i], x, 0, self->is_spanning ? width : cell_width, height);
      x += cell_width + CELL_SPACING;
    }
}

static void
pst_grid_row_dispose (GObject *object)
{
  PstGridRow *self = PST_GRID_ROW (object);

  self->is_filling = TRUE;
  pst_widget_unparent_children (GTK_WIDGET (self));
  g_clear_pointer (&self->cells, g_ptr_array_unref);
  g_clear_pointer (&self->widths, g_array_unref);
  G_OBJECT_CLASS (pst_grid_row_parent_class)->dispose (object);
}

static void
pst_grid_row_class_init (PstGridRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pst_grid_row_dispose;
  widget_class->measure = pst_grid_row_measure;
  widget_class->size_allocate = pst_grid_row_size_allocate;
  gtk_widget_class_set_css_name (widget_class, "gridrow");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST_ITEM);
}

static void
pst_grid_row_init (PstGridRow *self)
{
  self->cells = g_ptr_array_new ();
  self->widths = g_array_new (FALSE, FALSE, sizeof (int));
  self->position = PST_NO_ROW;
}

gpointer
pst_grid_row_add (PstGridRow *self, GtkWidget *cell, int width)
{
  g_ptr_array_add (self->cells, cell);
  g_array_append_val (self->widths, width);
  gtk_widget_set_valign (cell, GTK_ALIGN_CENTER);
  gtk_widget_set_parent (cell, GTK_WIDGET (self));
  return cell;
}

gpointer
pst_grid_row_get (PstGridRow *self, guint index)
{
  return index < self->cells->len ? self->cells->pdata[index] : NULL;
}

void
pst_grid_cell_make_dispensable (gpointer cell)
{
  PstGridRow *row = PST_GRID_ROW (gtk_widget_get_parent (cell));
  guint index = 0;

  g_ptr_array_find (row->cells, cell, &index);
  g_return_if_fail (index < 32);
  row->dispensable |= 1U << index;
}

void
pst_grid_row_set_spanning (PstGridRow *self, gboolean is_spanning)
{
  self->is_spanning = is_spanning;
  for (guint i = 1; i < self->cells->len; i++)
    gtk_widget_set_visible (self->cells->pdata[i], !is_spanning);
}

void
pst_grid_row_add_text (PstGridRow *self, const char *css_class, int width)
{
  pst_grid_row_add (self, pst_label_new_line (NULL, css_class), width);
}

void
pst_grid_row_set_text (PstGridRow *self, guint index, const char *text)
{
  gtk_label_set_text (self->cells->pdata[index], text ? text : "");
}

void
pst_grid_row_add_tick (PstGridRow *self, GCallback toggled, gpointer owner, int width)
{
  GtkWidget *tick =
    g_object_new (GTK_TYPE_CHECK_BUTTON, "child", pst_label_new_line (NULL, NULL), NULL);

  g_signal_connect_swapped (tick, "toggled", toggled, owner);
  pst_grid_row_add (self, tick, width);
}

void
pst_grid_row_set_tick (PstGridRow *self, guint index, const char *text, gboolean is_ticked)
{
  GtkCheckButton *tick = self->cells->pdata[index];

  gtk_label_set_text (GTK_LABEL (gtk_check_button_get_child (tick)), text);
  gtk_check_button_set_active (tick, is_ticked);
  pst_widget_set_label (GTK_WIDGET (tick), text);
}

static void
mark_selection (PstGrid *self, PstGridRow *row)
{
  gboolean is_selected = row->position == self->selected && row->position != PST_NO_ROW;

  pst_widget_set_css_class (GTK_WIDGET (row), "selected", is_selected);
  gtk_accessible_update_state (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_STATE_SELECTED, is_selected,
                               -1);
}

static void
fill (PstGrid *self, PstGridRow *row, guint position)
{
  row->is_filling = TRUE;
  row->position = position;
  if (position != PST_NO_ROW)
    self->kind->fill (self->owner, row, position);
  gtk_widget_set_child_visible (GTK_WIDGET (row), position != PST_NO_ROW);
  mark_selection (self, row);
  row->is_filling = FALSE;
}

static void
choose (PstGrid *self, guint position)
{
  if (position == self->selected || position >= self->n_rows)
    return;
  pst_grid_select (self, position);
  if (self->kind->selected)
    self->kind->selected (self->owner, position);
}

static void
row_entered_cb (PstGridRow *row)
{
  if (!row->is_filling)
    choose (PST_GRID (gtk_widget_get_parent (GTK_WIDGET (row))), row->position);
}

static void
row_pressed_cb (PstGridRow *row, int n_presses)
{
  PstGrid *self = PST_GRID (gtk_widget_get_parent (GTK_WIDGET (row)));
  guint position = row->position;

  if (!gtk_widget_get_focus_child (GTK_WIDGET (row)))
    gtk_widget_grab_focus (GTK_WIDGET (self));
  choose (self, position);
  if (self->kind->activated && position < self->n_rows
      && (n_presses == 2 || self->kind->activates_on_click))
    self->kind->activated (self->owner, position);
}

static PstGridRow *
add_row (PstGrid *self)
{
  PstGridRow *row = g_object_new (PST_TYPE_GRID_ROW, NULL);
  GtkEventController *focus = gtk_event_controller_focus_new ();
  GtkEventController *click = GTK_EVENT_CONTROLLER (gtk_gesture_click_new ());

  gtk_event_controller_set_propagation_phase (click, GTK_PHASE_CAPTURE);
  gtk_event_controller_set_propagation_limit (click, GTK_LIMIT_SAME_NATIVE);
  g_signal_connect_swapped (focus, "enter", G_CALLBACK (row_entered_cb), row);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (row_pressed_cb), row);
  gtk_widget_add_controller (GTK_WIDGET (row), focus);
  gtk_widget_add_controller (GTK_WIDGET (row), click);
  gtk_widget_set_child_visible (GTK_WIDGET (row), FALSE);
  gtk_widget_set_parent (GTK_WIDGET (row), GTK_WIDGET (self));
  self->kind->create (self->owner, row);
  g_ptr_array_add (self->pool, row);
  return row;
}

/* Rows that stay on show keep their widgets, and with them the focus and any typing. */
static void
show_rows (PstGrid *self)
{
  guint first = (guint) gtk_adjustment_get_value (self->adjustment);
  guint n_shown = (guint) gtk_adjustment_get_page_size (self->adjustment) + 1;
  guint end = MIN (first + n_shown, self->n_rows);
  guint next = 0;

  for (guint i = 0; i < self->pool->len; i++)
    {
      PstGridRow *row = self->pool->pdata[i];

      if (row->position == PST_NO_ROW || (row->position >= first && row->position < end))
        continue;
      if (gtk_widget_get_focus_child (GTK_WIDGET (self)) == GTK_WIDGET (row))
        gtk_widget_grab_focus (GTK_WIDGET (self));
      row->position = PST_NO_ROW;
    }
  for (guint position = first; position < MIN (end, self->n_rows); position++)
    {
      if (pst_grid_get_row (self, position))
        continue;
      while (next < self->pool->len
             && PST_GRID_ROW (self->pool->pdata[next])->position != PST_NO_ROW)
        next++;
      fill (self, next < self->pool->len ? PST_GRID_ROW (self->pool->pdata[next]) : add_row (self),
            position);
    }
  for (guint i = 0; i < self->pool->len; i++)
    if (PST_GRID_ROW (self->pool->pdata[i])->position == PST_NO_ROW)
      fill (self, self->pool->pdata[i], PST_NO_ROW);
}

/* The adjustment counts in rows, and its page is those that fit whole. */
static void
configure (PstGrid *self, guint n_fitting)
{
  double first = round (gtk_adjustment_get_value (self->adjustment));

  if (self->must_show_selected && self->selected < self->n_rows && n_fitting > 0)
    first = CLAMP (first, (double) self->selected + 1 - n_fitting, self->selected);
  g_signal_handlers_block_matched (self->adjustment, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self);
  gtk_adjustment_configure (self->adjustment, first, 0, MAX (self->n_rows, n_fitting), 1, n_fitting,
                            n_fitting);
  g_signal_handlers_unblock_matched (self->adjustment, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self);
  if (n_fitting > 0)
    show_rows (self);
}

static void
update (PstGrid *self)
{
  configure (self, (guint) gtk_adjustment_get_page_size (self->adjustment));
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static gboolean
scroll_cb (PstGrid *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  double before = gtk_adjustment_get_value (self->adjustment);

  gtk_adjustment_set_value (self->adjustment, before + dy * ROWS_PER_NOTCH);
  return gtk_adjustment_get_value (self->adjustment) != before;
}

/* The focus goes along, to the same cell of the other row. */
static void
move (PstGrid *self, gint64 step)
{
  PstGridRow *from = pst_grid_get_row (self, self->selected);
  GtkWidget *cell = from ? gtk_widget_get_focus_child (GTK_WIDGET (from)) : NULL;
  guint index = 0;

  if (cell)
    g_ptr_array_find (from->cells, cell, &index);
  choose (self, self->selected == PST_NO_ROW
                  ? 0
                  : CLAMP (self->selected + step, 0, (gint64) self->n_rows - 1));

  PstGridRow *to = pst_grid_get_row (self, self->selected);
  if (cell && to && !gtk_widget_grab_focus (to->cells->pdata[index]))
    gtk_widget_grab_focus (GTK_WIDGET (self));
}

static gboolean
key_cb (PstGrid *self, guint keyval, guint keycode, GdkModifierType state)
{
  gint64 page = (gint64) gtk_adjustment_get_page_size (self->adjustment);
  gboolean has_focus = gtk_widget_is_focus (GTK_WIDGET (self));

  if (self->n_rows == 0 || (state & (GDK_CONTROL_MASK | GDK_ALT_MASK)))
    return FALSE;
  if (keyval == GDK_KEY_Up || keyval == GDK_KEY_Down)
    move (self, keyval == GDK_KEY_Up ? -1 : 1);
  else if (keyval == GDK_KEY_Page_Up || keyval == GDK_KEY_Page_Down)
    move (self, keyval == GDK_KEY_Page_Up ? -page : page);
  else if (has_focus && (keyval == GDK_KEY_Home || keyval == GDK_KEY_End))
    move (self, keyval == GDK_KEY_Home ? -(gint64) self->n_rows : self->n_rows);
  else if (has_focus && keyval == GDK_KEY_Return && self->kind->activated
           && self->selected < self->n_rows)
    self->kind->activated (self->owner, self->selected);
  else
    return FALSE;
  return TRUE;
}

static int
get_header_height (PstGrid *self)
{
  return self->header ? get_minimum (self->header, GTK_ORIENTATION_VERTICAL) : 0;
}

static void
pst_grid_measure (GtkWidget *widget,
                  GtkOrientation orientation,
                  int for_size,
                  int *minimum,
                  int *natural,
                  int *minimum_baseline,
                  int *natural_baseline)
{
  PstGrid *self = PST_GRID (widget);
  guint n_rows = self->kind->max_rows > 0 ? MIN (self->n_rows, self->kind->max_rows) : 2;

  *minimum = orientation == GTK_ORIENTATION_VERTICAL
               ? get_header_height (self) + (int) n_rows * self->row_height
               : 0;
  *natural = *minimum;
}

static void
pst_grid_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PstGrid *self = PST_GRID (widget);
  int top = get_header_height (self);
  guint n_fitting = MAX ((height - top) / self->row_height, 1);
  gboolean scrolls = self->n_rows > n_fitting;

  configure (self, n_fitting);
  self->must_show_selected = FALSE;
  gtk_widget_set_child_visible (self->scrollbar, scrolls);
  if (scrolls)
    {
      width -= get_minimum (self->scrollbar, GTK_ORIENTATION_HORIZONTAL);
      place (self->scrollbar, width, top, 0, height - top);
    }
  if (self->header)
    place (self->header, 0, 0, width, top);

  guint first = (guint) gtk_adjustment_get_value (self->adjustment);
  for (guint i = 0; i < self->pool->len; i++)
    {
      PstGridRow *row = self->pool->pdata[i];

      if (row->position != PST_NO_ROW)
        place (row, 0, top + (int) (row->position - first) * self->row_height, width,
               self->row_height);
    }
}

/* Larger text needs taller rows. */
static void
pst_grid_root (GtkWidget *widget)
{
  PstGrid *self = PST_GRID (widget);
  g_autoptr (PangoLayout) layout = NULL;
  int text_height = 0;

  GTK_WIDGET_CLASS (pst_grid_parent_class)->root (widget);
  layout = gtk_widget_create_pango_layout (widget, "X");
  pango_layout_get_pixel_size (layout, NULL, &text_height);
  self->row_height =
    MAX (self->kind->row_height, text_height + (self->kind->is_dense ? 2 : 2 * CELL_SPACING - 4));
}

static void
pst_grid_dispose (GObject *object)
{
  PstGrid *self = PST_GRID (object);

  self->n_rows = 0;
  if (self->adjustment)
    g_signal_handlers_disconnect_by_data (self->adjustment, self);
  pst_widget_unparent_children (GTK_WIDGET (self));
  g_clear_object (&self->adjustment);
  g_clear_pointer (&self->pool, g_ptr_array_unref);
  G_OBJECT_CLASS (pst_grid_parent_class)->dispose (object);
}

static void
pst_grid_class_init (PstGridClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = pst_grid_dispose;
  widget_class->measure = pst_grid_measure;
  widget_class->size_allocate = pst_grid_size_allocate;
  widget_class->root = pst_grid_root;
  gtk_widget_class_set_css_name (widget_class, "datagrid");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST);
}

static void
pst_grid_init (PstGrid *self)
{
  GtkEventController *scroll = gtk_event_controller_scroll_new (
    GTK_EVENT_CONTROLLER_SCROLL_VERTICAL | GTK_EVENT_CONTROLLER_SCROLL_DISCRETE);
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->selected = PST_NO_ROW;
  self->pool = g_ptr_array_new ();
  self->adjustment = g_object_ref_sink (gtk_adjustment_new (0, 0, 0, 1, 0, 0));
  self->scrollbar = gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, self->adjustment);
  gtk_widget_set_parent (self->scrollbar, GTK_WIDGET (self));
  g_signal_connect_swapped (self->adjustment, "value-changed", G_CALLBACK (update), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (scroll_cb), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (key_cb), self);
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  gtk_widget_add_controller (GTK_WIDGET (self), scroll);
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  g_object_set (self, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, "hexpand", TRUE, NULL);
}

PstGrid *
pst_grid_new (const PstGridKind *kind, gpointer owner, const char *label)
{
  PstGrid *self = g_object_new (PST_TYPE_GRID, "vexpand", kind->max_rows == 0, NULL);

  self->kind = kind;
  self->owner = owner;
  self->row_height = kind->row_height;
  pst_widget_set_label (GTK_WIDGET (self), label);
  return self;
}

void
pst_grid_refresh (PstGrid *self, guint n_rows)
{
  if (self->kind->max_rows > 0 && n_rows != self->n_rows)
    gtk_widget_queue_resize (GTK_WIDGET (self));
  self->n_rows = n_rows;
  if (self->selected >= n_rows)
    self->selected = PST_NO_ROW;
  for (guint i = 0; i < self->pool->len; i++)
    {
      PstGridRow *row = self->pool->pdata[i];

      if (row->position < n_rows)
        fill (self, row, row->position);
    }
  update (self);
}

void
pst_grid_rebuild (PstGrid *self)
{
  if (gtk_widget_get_focus_child (GTK_WIDGET (self)))
    gtk_widget_grab_focus (GTK_WIDGET (self));
  while (self->pool->len > 0)
    gtk_widget_unparent (g_ptr_array_steal_index (self->pool, self->pool->len - 1));
  if (self->header)
    gtk_widget_unparent (GTK_WIDGET (g_steal_pointer (&self->header)));
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

GtkLabel *
pst_grid_add_heading (PstGrid *self, const char *title, int width)
{
  if (!self->header)
    {
      self->header = g_object_new (PST_TYPE_GRID_ROW, NULL);
      gtk_widget_add_css_class (GTK_WIDGET (self->header), "header");
      gtk_widget_set_parent (GTK_WIDGET (self->header), GTK_WIDGET (self));
    }
  return pst_grid_row_add (self->header, pst_label_new_line (title, NULL), width);
}

void
pst_grid_select (PstGrid *self, guint position)
{
  if (position == self->selected)
    return;
  self->selected = position;
  self->must_show_selected = TRUE;
  update (self);
  for (guint i = 0; i < self->pool->len; i++)
    mark_selection (self, self->pool->pdata[i]);
}

guint
pst_grid_get_selected (PstGrid *self)
{
  return self->selected;
}

PstGridRow *
pst_grid_get_row (PstGrid *self, guint position)
{
  for (guint i = 0; position != PST_NO_ROW && i < self->pool->len; i++)
    if (PST_GRID_ROW (self->pool->pdata[i])->position == position)
      return self->pool->pdata[i];
  return NULL;
}

guint
pst_grid_locate (gpointer widget)
{
  PstGridRow *row = PST_GRID_ROW (gtk_widget_get_ancestor (widget, PST_TYPE_GRID_ROW));

  return row && !row->is_filling ? row->position : PST_NO_ROW;
}
