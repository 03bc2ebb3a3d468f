/* The grid's geometry and scrolling. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "preview/pst-profile-look.h"
#include "preview/pst-row-grid-private.h"
#include "pst-look.h"

#define N_MEASURED_ROWS 30
#define MAX_MEASURED_CHARACTERS 40
#define MAX_TOLD_BYTES 600

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY,
};

G_DEFINE_FINAL_TYPE_WITH_CODE (PstRowGrid,
                               pst_row_grid,
                               GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

static const PstColumn *
get_column (PstRowGrid *self, int column)
{
  return pst_row_table_get_schema (self->table)->columns[column];
}

static double
get_offset (PstRowGrid *self, GtkOrientation orientation)
{
  return (double) (gint64) gtk_adjustment_get_value (self->adjustments[orientation]);
}

static void
configure (GtkAdjustment *adjustment, double whole, double in_view, double step)
{
  in_view = MAX (in_view, 0);
  whole = MAX (whole, in_view);
  gtk_adjustment_configure (adjustment,
                            MIN (gtk_adjustment_get_value (adjustment), whole - in_view), 0, whole,
                            step, in_view, in_view);
}

static void
pst_row_grid_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PstRowGrid *self = PST_ROW_GRID (widget);

  configure (self->adjustments[GTK_ORIENTATION_HORIZONTAL], self->edges[self->n_columns],
             width - self->gutter_width, PST_MIN_COLUMN_WIDTH);
  configure (self->adjustments[GTK_ORIENTATION_VERTICAL], (double) self->n_rows * self->row_height,
             height - self->heading_height, self->row_height);
  if (self->popover)
    gtk_popover_present (GTK_POPOVER (self->popover));
}

/* Counted rather than laid out, which for a thousand columns would take too long. */
static int
count_in_cell (PstRowGrid *self, gssize row, int column)
{
  g_autofree char *text =
    pst_row_table_dup_text (self->table, row, column, MAX_MEASURED_CHARACTERS);

  return text ? (int) MIN (g_utf8_strlen (text, -1), MAX_MEASURED_CHARACTERS) : 0;
}

static int
count_characters (PstRowGrid *self, int column)
{
  g_autofree char *type = pst_type_to_string (&get_column (self, column)->type);
  /* The name is bold and the type small. */
  glong most =
    g_utf8_strlen (get_column (self, column)->name, -1) * 9 / 8 + (glong) strlen (type) * 3 / 4 + 2;

  for (gssize row = 0; row < MIN (self->n_rows, N_MEASURED_ROWS); row++)
    {
      int count = count_in_cell (self, row, column);

      most = MAX (most, count);
    }
  return (int) CLAMP (most, 7, MAX_MEASURED_CHARACTERS);
}

static int
get_column_width (int n_characters, int ten_digits)
{
  return n_characters * ten_digits / 10 + 2 * PST_CELL_PADDING + 2;
}

/* Keys and line numbers grow longer, so the first rows alone would cut off the later ones. */
static void
widen_for_last_row (PstRowGrid *self, int ten_digits)
{
  int growth = 0;

  for (int i = 0; i < self->n_columns; i++)
    {
      int width = self->edges[i + 1] + growth - self->edges[i];
      int needed = get_column_width (count_in_cell (self, self->n_rows - 1, i), ten_digits);

      growth += MAX (needed - width, 0);
      self->edges[i + 1] += growth;
    }
}

static void
measure_table (PstRowGrid *self, gboolean keeps_widths)
{
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0000000000");
  g_autofree char *last_number = pst_format_count (MAX (self->n_rows_before + self->n_rows, 10));
  int ten_digits, line_height;

  pango_layout_get_pixel_size (layout, &ten_digits, &line_height);
  self->row_height = line_height + 5;
  self->heading_height = line_height + 8 + (self->profiles ? PST_HEADING_BARS_HEIGHT + 3 : 0);
  self->gutter_width =
    (int) g_utf8_strlen (last_number, -1) * ten_digits / 10 + 2 * PST_CELL_PADDING;
  if (!keeps_widths)
    {
      self->has_own_widths = FALSE;
      self->edges = g_renew (int, self->edges, self->n_columns + 1);
      for (int i = 0; i < self->n_columns; i++)
        self->edges[i + 1] =
          self->edges[i] + get_column_width (count_characters (self, i), ten_digits);
    }
  if (self->n_rows > 0 && !self->has_own_widths)
    widen_for_last_row (self, ten_digits);
}

static void
pst_row_grid_root (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (pst_row_grid_parent_class)->root (widget);
  measure_table (PST_ROW_GRID (widget), FALSE);
}

static char *
dup_tooltip (PstRowGrid *self, PstCell cell)
{
  const PstColumn *column = get_column (self, cell.column);

  if (cell.row < 0)
    return pst_column_describe (column, self->profiles ? self->profiles->pdata[cell.column] : NULL);

  g_autofree char *text =
    pst_row_table_dup_text (self->table, cell.row, cell.column, MAX_TOLD_BYTES);
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), text);
  int width;

  pango_layout_get_pixel_size (layout, &width, NULL);
  return width > self->edges[cell.column + 1] - self->edges[cell.column] - 2 * PST_CELL_PADDING
             || pango_layout_get_line_count (layout) > 1
           ? g_steal_pointer (&text)
           : NULL;
}

static gboolean
pst_row_grid_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_key, GtkTooltip *tooltip)
{
  PstRowGrid *self = PST_ROW_GRID (widget);
  PstCell cell = pst_row_grid_find_cell (self, x, y);
  graphene_rect_t area = pst_row_grid_locate (self, cell.row, MAX (cell.column, 0));
  g_autofree char *text =
    cell.column >= 0 && graphene_rect_contains_point (&area, &GRAPHENE_POINT_INIT (x, y))
      ? dup_tooltip (self, cell)
      : NULL;

  if (self->popover && gtk_widget_get_visible (self->popover))
    return FALSE;
  gtk_tooltip_set_text (tooltip, text);
  gtk_tooltip_set_tip_area (tooltip,
                            &(GdkRectangle){ (int) area.origin.x, (int) area.origin.y,
                                             (int) area.size.width, (int) area.size.height });
  return text != NULL;
}

static void
set_adjustment (PstRowGrid *self, GtkOrientation orientation, GtkAdjustment *adjustment)
{
  g_autoptr (GtkAdjustment) earlier = self->adjustments[orientation];

  if (earlier)
    g_signal_handlers_disconnect_by_data (earlier, self);
  self->adjustments[orientation] =
    g_object_ref_sink (adjustment ? adjustment : gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  g_signal_connect_object (self->adjustments[orientation], "value-changed",
                           G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}

static void
pst_row_grid_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id <= PROP_VADJUSTMENT)
    set_adjustment (PST_ROW_GRID (object), id - PROP_HADJUSTMENT, g_value_get_object (value));
}

static void
pst_row_grid_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id <= PROP_VADJUSTMENT)
    g_value_set_object (value, PST_ROW_GRID (object)->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
pst_row_grid_dispose (GObject *object)
{
  g_clear_pointer (&PST_ROW_GRID (object)->popover, gtk_widget_unparent);
  G_OBJECT_CLASS (pst_row_grid_parent_class)->dispose (object);
}

static void
pst_row_grid_finalize (GObject *object)
{
  PstRowGrid *self = PST_ROW_GRID (object);

  g_clear_pointer (&self->table, pst_row_table_unref);
  g_clear_pointer (&self->profiles, g_ptr_array_unref);
  g_object_unref (self->adjustments[GTK_ORIENTATION_HORIZONTAL]);
  g_object_unref (self->adjustments[GTK_ORIENTATION_VERTICAL]);
  g_object_unref (self->menu);
  g_free (self->edges);
  G_OBJECT_CLASS (pst_row_grid_parent_class)->finalize (object);
}

static void
pst_row_grid_class_init (PstRowGridClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = pst_row_grid_set_property;
  object_class->get_property = pst_row_grid_get_property;
  object_class->dispose = pst_row_grid_dispose;
  object_class->finalize = pst_row_grid_finalize;
  widget_class->root = pst_row_grid_root;
  widget_class->size_allocate = pst_row_grid_size_allocate;
  widget_class->snapshot = pst_row_grid_snapshot;
  widget_class->query_tooltip = pst_row_grid_query_tooltip;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  g_signal_new ("column-picked", PST_TYPE_ROW_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                G_TYPE_NONE, 1, G_TYPE_INT);
  g_signal_new ("message", PST_TYPE_ROW_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                1, G_TYPE_STRING);
  gtk_widget_class_set_css_name (widget_class, "rowgrid");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GRID);
  pst_row_grid_install_actions (widget_class);
}

static void
pst_row_grid_init (PstRowGrid *self)
{
  self->edges = g_new0 (int, 1);
  self->row_height = 1;
  self->marked_row = -1;
  self->picked_column = self->resized_column = -1;
  set_adjustment (self, GTK_ORIENTATION_HORIZONTAL, NULL);
  set_adjustment (self, GTK_ORIENTATION_VERTICAL, NULL);
  pst_row_grid_add_controllers (self);
}

PstRowGrid *
pst_row_grid_new (const char *label)
{
  PstRowGrid *self = g_object_new (PST_TYPE_ROW_GRID, "focusable", TRUE, "has-tooltip", TRUE,
                                   "overflow", GTK_OVERFLOW_HIDDEN, NULL);

  pst_widget_set_label (GTK_WIDGET (self), label);
  return self;
}

static gboolean
has_same_columns (PstRowGrid *self, const PstRowTable *table)
{
  const PstSchema *schema = table ? pst_row_table_get_schema (table) : NULL;

  if (!schema || self->n_rows == 0 || (int) schema->n_columns != self->n_columns)
    return FALSE;
  for (int i = 0; i < self->n_columns; i++)
    if (!g_str_equal (schema->columns[i]->name, get_column (self, i)->name)
        || !pst_type_equal (&schema->columns[i]->type, &get_column (self, i)->type))
      return FALSE;
  return TRUE;
}

void
pst_row_grid_set_table (PstRowGrid *self, PstRowTable *table, GPtrArray *profiles)
{
  gboolean is_alike = has_same_columns (self, table);
  g_autoptr (PstRowTable) earlier_table = self->table;
  g_autoptr (GPtrArray) earlier_profiles = self->profiles;

  self->table = table ? pst_row_table_ref (table) : NULL;
  self->profiles = profiles ? g_ptr_array_ref (profiles) : NULL;
  self->n_rows = table ? (gssize) pst_row_table_get_n_rows (table) : 0;
  self->n_columns = table ? (int) pst_row_table_get_schema (table)->n_columns : 0;
  self->resized_column = -1;
  if (!is_alike)
    {
      self->picked_column = -1;
      gtk_adjustment_set_value (self->adjustments[GTK_ORIENTATION_VERTICAL], 0);
    }
  if (!is_alike || MAX (self->anchor.row, self->cursor.row) >= self->n_rows)
    self->anchor = self->cursor = (PstCell){ 0, MAX (self->picked_column, 0) };
  measure_table (self, is_alike);
  gtk_accessible_update_relation (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_RELATION_ROW_COUNT,
                                  (int) self->n_rows, GTK_ACCESSIBLE_RELATION_COL_COUNT,
                                  self->n_columns, -1);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

PstRowTable *
pst_row_grid_get_table (PstRowGrid *self)
{
  return self->table;
}

void
pst_row_grid_mark (PstRowGrid *self, guint64 first_number, gssize row)
{
  self->n_rows_before = first_number - 1;
  self->marked_row = row;
  measure_table (self, TRUE);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

void
pst_row_grid_extend_menu (PstRowGrid *self, GMenuModel *section)
{
  g_menu_append_section (self->menu, NULL, section);
}

PstCell
pst_row_grid_find_cell (PstRowGrid *self, double x, double y)
{
  double table_x = x - self->gutter_width + get_offset (self, GTK_ORIENTATION_HORIZONTAL);
  double table_y = y - self->heading_height + get_offset (self, GTK_ORIENTATION_VERTICAL);
  PstCell cell = { MIN ((gssize) (table_y / self->row_height), self->n_rows - 1), -1 };

  if (y < self->heading_height)
    cell.row = -1;
  while (x >= self->gutter_width && cell.column + 1 < self->n_columns
         && self->edges[cell.column + 1] <= table_x)
    cell.column++;
  return cell;
}

graphene_rect_t
pst_row_grid_locate (PstRowGrid *self, gssize row, guint column)
{
  int start = self->edges[MIN ((int) column, self->n_columns)];
  int end = self->edges[MIN ((int) column + 1, self->n_columns)];
  double y = self->heading_height + (double) row * self->row_height
             - get_offset (self, GTK_ORIENTATION_VERTICAL);

  return GRAPHENE_RECT_INIT (
    self->gutter_width + start - get_offset (self, GTK_ORIENTATION_HORIZONTAL), row < 0 ? 0 : y,
    end - start, row < 0 ? self->heading_height : self->row_height);
}

void
pst_row_grid_resize_column (PstRowGrid *self, int column, int width)
{
  int growth =
    CLAMP (width, PST_MIN_COLUMN_WIDTH, 4000) - (self->edges[column + 1] - self->edges[column]);

  self->has_own_widths = TRUE;
  for (int i = column + 1; i <= self->n_columns; i++)
    self->edges[i] += growth;
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

/* The cells are drawn, so this is all that a screen reader learns of them. */
static void
describe_cursor (PstRowGrid *self)
{
  g_autofree char *value =
    pst_row_table_dup_text (self->table, self->cursor.row, self->cursor.column, MAX_TOLD_BYTES);
  g_autofree char *text =
    g_strdup_printf (_ ("Row %ld, %s: %s"), (long) self->n_rows_before + self->cursor.row + 1,
                     get_column (self, self->cursor.column)->name, pst_value_get_shown (value));

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text,
                                  -1);
}

void
pst_row_grid_move_cursor (PstRowGrid *self, PstCell cell, gboolean extends)
{
  if (self->n_columns == 0)
    return;
  self->cursor.row = MAX (MIN (cell.row, self->n_rows - 1), 0);
  self->cursor.column = CLAMP (cell.column, 0, self->n_columns - 1);
  if (!extends)
    self->anchor = self->cursor;
  gtk_adjustment_clamp_page (self->adjustments[GTK_ORIENTATION_HORIZONTAL],
                             self->edges[self->cursor.column],
                             self->edges[self->cursor.column + 1]);
  gtk_adjustment_clamp_page (self->adjustments[GTK_ORIENTATION_VERTICAL],
                             (double) self->cursor.row * self->row_height,
                             (double) (self->cursor.row + 1) * self->row_height);
  if (self->n_rows > 0)
    describe_cursor (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
pst_row_grid_go_to (PstRowGrid *self, gsize row, guint column)
{
  pst_row_grid_move_cursor (self, (PstCell){ (gssize) row, (int) column }, FALSE);
}

guint
pst_row_grid_get_column (PstRowGrid *self)
{
  return self->cursor.column;
}

gboolean
pst_row_grid_get_selection (PstRowGrid *self, PstCellRange *range)
{
  *range = (PstCellRange){ MIN (self->anchor.row, self->cursor.row),
                           MAX (self->anchor.row, self->cursor.row),
                           MIN (self->anchor.column, self->cursor.column),
                           MAX (self->anchor.column, self->cursor.column) };
  return self->n_rows > 0 && self->n_columns > 0;
}
