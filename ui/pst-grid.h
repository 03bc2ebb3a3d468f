/* A table whose owner keeps the data. It has widgets for the rows on show and no others, however
 * many rows there are, and fills them again as it scrolls; so cells can be real controls. */

#pragma once

#include <gtk/gtk.h>

#define PST_TYPE_GRID (pst_grid_get_type ())
G_DECLARE_FINAL_TYPE (PstGrid, pst_grid, PST, GRID, GtkWidget)

#define PST_TYPE_GRID_ROW (pst_grid_row_get_type ())
G_DECLARE_FINAL_TYPE (PstGridRow, pst_grid_row, PST, GRID_ROW, GtkWidget)

#define PST_NO_ROW GTK_INVALID_LIST_POSITION

typedef struct
{
  void (*create) (gpointer owner, PstGridRow *row); /* adds the cells */
  void (*fill) (gpointer owner, PstGridRow *row, guint position);

  /* Both are nullable. The user moved to the row; and pressed Enter or clicked twice on it. */
  void (*selected) (gpointer owner, guint position);
  void (*activated) (gpointer owner, guint position);

  int row_height;
  guint max_rows; /* above 0, the table is as tall as its rows up to this many */
  gboolean activates_on_click;
  gboolean is_dense; /* its cells are only text, which needs little room around it */
} PstGridKind;

/* Borrows @kind and @owner. @label is the accessible name. */
PstGrid *pst_grid_new (const PstGridKind *kind, gpointer owner, const char *label);
void pst_grid_refresh (PstGrid *self, guint n_rows);

/* Makes all rows anew, when their cells have changed. */
void pst_grid_rebuild (PstGrid *self);

/* A row of labels above the others, with the same widths as their cells. */
GtkLabel *pst_grid_add_heading (PstGrid *self, const char *title, int width);

/* Scrolls to the row, which may be PST_NO_ROW, and does not call `selected`. */
void pst_grid_select (PstGrid *self, guint position);
guint pst_grid_get_selected (PstGrid *self);

/* The widgets of that row; NULL unless it is on show. */
PstGridRow *pst_grid_get_row (PstGrid *self, guint position);

/* The row that @widget is in. PST_NO_ROW while that is being filled, so that a control's handler
 * can tell the user's changes from the owner's. */
guint pst_grid_locate (gpointer widget);

/* A positive @width is in pixels; negative ones are shares of what those leave. Returns @cell. */
gpointer pst_grid_row_add (PstGridRow *self, GtkWidget *cell, int width);
gpointer pst_grid_row_get (PstGridRow *self, guint index);

/* Hides a cell or heading of a fixed width while the cells that share the rest are short of room.
 */
void pst_grid_cell_make_dispensable (gpointer cell);

/* Gives the whole row to its first cell, and hides the others. */
void pst_grid_row_set_spanning (PstGridRow *self, gboolean is_spanning);

/* For cells that are one line of text, which is nullable. */
void pst_grid_row_add_text (PstGridRow *self, const char *css_class, int width);
void pst_grid_row_set_text (PstGridRow *self, guint index, const char *text);

/* For cells that are a check box with a name. @toggled gets @owner and the check box. */
void pst_grid_row_add_tick (PstGridRow *self, GCallback toggled, gpointer owner, int width);
void pst_grid_row_set_tick (PstGridRow *self, guint index, const char *text, gboolean is_ticked);
