#include "config.h"

#include "run/pst-progress-table.h"

#include <glib/gi18n-lib.h>

#include "debug/pst-advice.h"
#include "pst-grid.h"
#include "pst-look.h"

#define ROW_HEIGHT 20
#define INDENT 10
#define MAX_INDENTS 6
#define BAR_HEIGHT 12
#define N_TICKS 4

struct _PstProgressTable
{
  AdwBin parent_instance;

  gboolean is_timeline;
  PstProgressLines *lines;
  PstGrid *grid;
  GtkLabel *headings[PST_N_CELLS];
};

/* In the order of PstProgressCell. */
static const int cell_widths[PST_N_CELLS] = { 84, 38, 54, 54, 48, 74, 74, 56, 46 };
static guint selected_signal;
static guint chosen_signal;

G_DEFINE_FINAL_TYPE (PstProgressTable, pst_progress_table, ADW_TYPE_BIN)

static void
draw_span (GtkWidget *bar, cairo_t *cr, const PstTimeSpan *span, double pixels_per_us, double alpha)
{
  static const char *const colors[] = {
    [PST_STATE_WAITING] = "path_color",    [PST_STATE_RUNNING] = "accent_bg_color",
    [PST_STATE_PAUSED] = "warning_color",  [PST_STATE_SUCCEEDED] = "success_bg_color",
    [PST_STATE_FAILED] = "error_bg_color", [PST_STATE_CANCELLED] = "path_color",
    [PST_STATE_SKIPPED] = "path_color",
  };
  GdkRGBA color = pst_widget_lookup_color (bar, colors[span->state]);
  double width = (double) (span->end_us - span->start_us) * pixels_per_us;

  /* A gap parts runs that follow each other, where there is room for one. */
  cairo_rectangle (cr, (double) span->start_us * pixels_per_us,
                   (gtk_widget_get_height (bar) - BAR_HEIGHT) / 2.0,
                   width > 3 ? width - 1 : MAX (width, 1), BAR_HEIGHT);
  cairo_set_source_rgba (cr, color.red, color.green, color.blue, alpha);
  cairo_fill (cr);
}

static void
draw_bar_cb (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const PstProgressLines *lines = PST_PROGRESS_TABLE (data)->lines;
  GtkWidget *bar = GTK_WIDGET (area);
  guint position = pst_grid_locate (bar);
  GdkRGBA rule = pst_widget_lookup_color (bar, "view_fg_color");

  if (position >= lines->n_lines)
    return;

  const PstTaskProgress *task = lines->lines[position].task;
  double pixels_per_us = (width - 1) / (double) MAX (lines->run->elapsed_us, 1);
  gboolean holds_others = position + 1 < lines->n_lines
                          && lines->lines[position + 1].depth > lines->lines[position].depth;

  for (int i = 0; i <= N_TICKS; i++)
    {
      int x = (width - 1) * i / N_TICKS;

      cairo_rectangle (cr, x, 0, 1, height);
    }
  cairo_set_source_rgba (cr, rule.red, rule.green, rule.blue, 0.12);
  cairo_fill (cr);
  if (!task)
    draw_span (bar, cr, &(PstTimeSpan){ 0, lines->run->elapsed_us, 1, lines->run->state },
               pixels_per_us, 0.45);
  for (guint i = 0; task && i < task->spans->len; i++)
    draw_span (bar, cr, &g_array_index (task->spans, PstTimeSpan, i), pixels_per_us,
               holds_others ? 0.45 : 1);
}

static void
style_cell (GtkLabel *label, PstProgressCell cell)
{
  gtk_label_set_xalign (label, cell == PST_CELL_STATE ? 0 : 1);
  if (cell == PST_CELL_START)
    pst_grid_cell_make_dispensable (label);
}

static void
create_cb (gpointer owner, PstGridRow *row)
{
  PstProgressTable *self = owner;
  GtkBox *name = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4));

  gtk_box_append (name, g_object_new (GTK_TYPE_IMAGE, "pixel-size", 14, NULL));
  gtk_box_append (name, pst_label_new_line (NULL, NULL));
  pst_grid_row_add (row, GTK_WIDGET (name), self->is_timeline ? -2 : -1);
  if (self->is_timeline)
    {
      GtkDrawingArea *bar = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", ROW_HEIGHT,
                                          "accessible-role", GTK_ACCESSIBLE_ROLE_IMG, NULL);

      gtk_drawing_area_set_draw_func (bar, draw_bar_cb, self, NULL);
      pst_grid_row_add_text (row, "numeric", cell_widths[PST_CELL_ELAPSED]);
      gtk_label_set_xalign (pst_grid_row_get (row, 1), 1);
      pst_grid_row_add (row, GTK_WIDGET (bar), -N_TICKS);
    }
  for (PstProgressCell cell = 0; !self->is_timeline && cell < PST_N_CELLS; cell++)
    {
      pst_grid_row_add_text (row, "numeric", cell_widths[cell]);
      style_cell (pst_grid_row_get (row, cell + 1), cell);
    }
}

/* (transfer full) @text, which is nullable */
static void
take_text (gpointer label, char *text)
{
  if (g_strcmp0 (gtk_label_get_text (label), text ? text : "") != 0)
    gtk_label_set_text (label, text ? text : "");
  g_free (text);
}

static gboolean
query_tooltip_cb (GtkWidget *grid, int x, int y, gboolean is_keyboard, GtkTooltip *tooltip)
{
  GtkWidget *label = gtk_widget_pick (grid, x, y, GTK_PICK_DEFAULT);

  if (!GTK_IS_LABEL (label)
      || !pango_layout_is_ellipsized (gtk_label_get_layout (GTK_LABEL (label))))
    return FALSE;
  gtk_tooltip_set_text (tooltip, gtk_label_get_text (GTK_LABEL (label)));
  return TRUE;
}

static void
fill_timeline (PstProgressTable *self, PstGridRow *row, const PstProgressLine *line)
{
  g_autofree char *start = pst_format_duration (line->task ? line->task->start_us : 0);
  g_autofree char *label = g_strdup_printf (_ ("Started after %s"), start);

  take_text (pst_grid_row_get (row, 1),
             pst_progress_line_dup_cell (self->lines, line, PST_CELL_ELAPSED));
  pst_widget_set_label (pst_grid_row_get (row, 2),
                        !line->task || line->task->n_runs > 0 ? label : _ ("Not started"));
  gtk_widget_queue_draw (pst_grid_row_get (row, 2));
}

static void
fill_cb (gpointer owner, PstGridRow *row, guint position)
{
  PstProgressTable *self = owner;
  const PstProgressLine *line = &self->lines->lines[position];
  GtkWidget *icon = gtk_widget_get_first_child (pst_grid_row_get (row, 0));
  gboolean has_cells = line->kind < PST_LINE_MEMORY;
  char *title = pst_progress_line_dup_title (self->lines, line);

  gtk_widget_set_margin_start (icon, (int) MIN (line->depth, MAX_INDENTS) * INDENT);
  if (has_cells)
    pst_image_show_state (GTK_IMAGE (icon), pst_progress_line_get_state (self->lines, line));
  else
    pst_image_show_severity (GTK_IMAGE (icon),
                             line->problem ? line->problem->severity : PST_SEVERITY_NOTE);
  take_text (gtk_widget_get_next_sibling (icon), g_strdelimit (title, "\r\n", ' '));
  pst_grid_row_set_spanning (row, !has_cells);
  if (self->is_timeline)
    fill_timeline (self, row, line);
  for (PstProgressCell cell = 0; !self->is_timeline && cell < PST_N_CELLS; cell++)
    take_text (pst_grid_row_get (row, cell + 1),
               pst_progress_line_dup_cell (self->lines, line, cell));
}

static void
chosen_cb (gpointer owner, guint position)
{
  g_signal_emit (owner, chosen_signal, 0, &PST_PROGRESS_TABLE (owner)->lines->lines[position]);
}

static void
selected_cb (gpointer owner, guint position)
{
  g_signal_emit (owner, selected_signal, 0);
}

static void
add_headings (PstProgressTable *self)
{
  pst_grid_add_heading (self->grid, _ ("Name"), self->is_timeline ? -2 : -1);
  if (self->is_timeline)
    gtk_label_set_xalign (
      pst_grid_add_heading (self->grid, _ ("Time"), cell_widths[PST_CELL_ELAPSED]), 1);
  for (guint i = 0; i < (self->is_timeline ? N_TICKS : PST_N_CELLS); i++)
    {
      self->headings[i] =
        pst_grid_add_heading (self->grid, NULL, self->is_timeline ? -1 : cell_widths[i]);
      if (self->is_timeline)
        gtk_label_set_xalign (self->headings[i], 1);
      else
        style_cell (self->headings[i], i);
    }
}

static void
pst_progress_table_finalize (GObject *object)
{
  g_clear_pointer (&PST_PROGRESS_TABLE (object)->lines, pst_progress_lines_free);
  G_OBJECT_CLASS (pst_progress_table_parent_class)->finalize (object);
}

static void
pst_progress_table_class_init (PstProgressTableClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pst_progress_table_finalize;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "progresstable");
  selected_signal = g_signal_new ("selected", PST_TYPE_PROGRESS_TABLE, G_SIGNAL_RUN_LAST, 0, NULL,
                                  NULL, NULL, G_TYPE_NONE, 0);
  chosen_signal = g_signal_new ("chosen", PST_TYPE_PROGRESS_TABLE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
pst_progress_table_init (PstProgressTable *self)
{
  self->lines = pst_progress_lines_new (NULL, NULL, "", FALSE);
}

PstProgressTable *
pst_progress_table_new (gboolean is_timeline)
{
  static const PstGridKind kind = { create_cb,       fill_cb,    selected_cb,
                                    chosen_cb,       ROW_HEIGHT, .activates_on_click = TRUE,
                                    .is_dense = TRUE };
  PstProgressTable *self = g_object_new (PST_TYPE_PROGRESS_TABLE, NULL);

  self->is_timeline = is_timeline;
  self->grid = pst_grid_new (&kind, self, is_timeline ? _ ("Timeline") : _ ("Steps"));
  add_headings (self);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self->grid), TRUE);
  g_signal_connect (self->grid, "query-tooltip", G_CALLBACK (query_tooltip_cb), NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->grid));
  return self;
}

void
pst_progress_table_take_lines (PstProgressTable *self, PstProgressLines *lines)
{
  pst_progress_lines_free (self->lines);
  self->lines = lines;
  if (!lines->run)
    pst_grid_select (self->grid, PST_NO_ROW);
  for (guint i = 0; lines->run && i < (self->is_timeline ? N_TICKS : PST_N_CELLS); i++)
    take_text (self->headings[i],
               self->is_timeline ? pst_format_duration (lines->run->elapsed_us * (i + 1) / N_TICKS)
                                 : g_strdup (pst_progress_lines_get_heading (lines, i)));
  pst_grid_refresh (self->grid, lines->n_lines);
}

const PstProgressLine *
pst_progress_table_get_selected (PstProgressTable *self)
{
  guint position = pst_grid_get_selected (self->grid);

  return position < self->lines->n_lines ? &self->lines->lines[position] : NULL;
}
