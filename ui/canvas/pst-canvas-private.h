/* Any edit, and so also a commit, replaces the diagram: no box or path outlives one. Points are in
 * the scene's coordinates unless their name says "widget". */

#pragma once

#include <adwaita.h>

#include "canvas/pst-canvas.h"
#include "canvas/pst-chooser.h"
#include "package/pst-edits.h"

typedef enum
{
  PST_DRAG_NONE,
  PST_DRAG_PAN,
  PST_DRAG_MAP,
  PST_DRAG_MOVE,
  PST_DRAG_CONNECT,
  PST_DRAG_BAND,
} PstDragKind;

typedef struct
{
  PstDragKind kind;
  graphene_point_t widget_start;
  graphene_point_t widget_now;
  graphene_point_t start;
  graphene_point_t now;
  gboolean has_moved;
  gboolean extends;        /* Shift or Ctrl was held */
  PstHit origin;           /* what was pressed */
  graphene_point_t offset; /* PAN: the view's at the start. MOVE: how far the boxes have gone */
  const PstBox *column;    /* MOVE: what the pressed box is in line with; nullable */
  const PstBox *row;
  PstCurve draft; /* CONNECT */
  GError *refusal;
  guint scroll_tick; /* while the pointer is beyond an edge */
} PstDrag;

struct _PstCanvas
{
  GtkWidget parent_instance;

  PstWorkspace *workspace;
  PstRunner *runner;
  gint64 revealed_run_us; /* when the last run began whose failure was brought into view */
  GSimpleActionGroup *actions;
  PstInk *ink;
  PstScene *scene;
  PstDiagram *diagram; /* the scene's */
  AdwStatusPage *empty_state;

  guint sheet_id;
  PstView view;
  gboolean is_fitted; /* the view follows the widget's size, until the user takes it over */
  GHashTable *views;  /* sheet id to the PstView that it was left with */
  guint zoom_source;

  GHashTable *selected_notes; /* ids; the workspace knows only of nodes */
  GHashTable *found;          /* ids; nullable */
  PstBox *taker;              /* the frame or node that would take what is dragged; nullable */
  PstDrawnPath *split;        /* the path that it would go into; nullable */
  guint copied_id;            /* of the first thing last copied */

  graphene_point_t widget_pointer;
  gboolean is_space_held;
  double pinch_zoom;
  PstDrag drag;

  /* Popovers, each made when first needed, and where the last one pointed. */
  GtkPopover *menu;
  PstChooser *chooser;
  GtkPopover *note_editor;
  graphene_point_t spot;
  gboolean is_editing_note;
  guint edited_note_id; /* 0 for a new one */
};

/* pst-canvas.c */
PstDocument *pst_canvas_get_document (PstCanvas *self);

/* Within an edit: makes the data flow or event handler that the tab lacks. */
PstElement *pst_canvas_ensure_sheet (PstCanvas *self);

/* Of PstElement: nodes in the order of their selection, then notes. Empty when a path is selected.
 */
GPtrArray *pst_canvas_list_selection (PstCanvas *self);

/* Of PstPlacement: the selected boxes that are not inside another, as they stand in the scene. */
GArray *pst_canvas_list_outermost (PstCanvas *self);

/* NULL unless exactly one is selected. */
PstBox *pst_canvas_get_selected_box (PstCanvas *self);
PstDrawnPath *pst_canvas_get_selected_path (PstCanvas *self);
void pst_canvas_select (PstCanvas *self, PstElement *const *elements, guint n_elements);
void pst_canvas_show_taker (PstCanvas *self, PstBox *taker, PstDrawnPath *split);

/* pst-canvas-view.c */
void pst_canvas_install_view (GtkWidgetClass *klass);
void pst_canvas_add_view_actions (PstCanvas *self);
void pst_canvas_set_view (PstCanvas *self, PstView view);
void pst_canvas_zoom_at (PstCanvas *self, double zoom, graphene_point_t widget_point);
void pst_canvas_zoom_to_fit (PstCanvas *self);
void pst_canvas_switch_view (PstCanvas *self, guint sheet_id);
void pst_canvas_bring_into_view (PstCanvas *self, graphene_rect_t rect);
graphene_rect_t pst_canvas_get_visible_area (PstCanvas *self);
gboolean pst_canvas_is_on_map (PstCanvas *self, graphene_point_t widget_point);
void pst_canvas_pan_by_map (PstCanvas *self, graphene_point_t widget_point);
void pst_canvas_pop_up (PstCanvas *self, GtkPopover *popover, graphene_point_t spot);

/* pst-canvas-gestures.c */
void pst_canvas_add_gestures (PstCanvas *self);
void pst_canvas_cancel_drag (PstCanvas *self);
PstHit pst_canvas_hit (PstCanvas *self, graphene_point_t widget_point);

/* pst-canvas-moving.c */
void pst_canvas_add_moving_actions (PstCanvas *self);
void pst_canvas_shift_selection (PstCanvas *self, float dx, float dy); /* on screen only */
void pst_canvas_update_move (PstCanvas *self);
void pst_canvas_finish_move (PstCanvas *self);

/* The position in @frame (nullable) for something at @corner, on the grid. */
PstPoint pst_frame_relate (const PstBox *frame, graphene_point_t corner);

/* @rect, or the first place below or to the right of it that no other box of @frame takes. */
graphene_point_t pst_canvas_find_room (PstCanvas *self,
                                       const PstBox *frame,
                                       graphene_rect_t rect,
                                       GtkOrientation direction);

/* pst-canvas-adding.c */
void pst_canvas_set_up_adding (PstCanvas *self);
PstDrawnPath *pst_canvas_find_path_near (PstCanvas *self, graphene_point_t point);
gboolean
pst_canvas_can_connect (const PstBox *source, guint output, const PstHit *target, GError **error);
void pst_canvas_connect (PstCanvas *self, const PstBox *source, guint output, const PstHit *target);

/* Offers what may follow that output of @source (nullable), and adds it around @spot. */
void pst_canvas_offer (PstCanvas *self, const PstBox *source, guint output, graphene_point_t spot);

/* The others */
void pst_canvas_add_commands (PstCanvas *self);
void pst_canvas_update_actions (PstCanvas *self);
void pst_canvas_activate (PstCanvas *self, const char *action);
void pst_canvas_add_clipboard_actions (PstCanvas *self);
void pst_canvas_show_menu (PstCanvas *self, graphene_point_t spot);

/* Where a command that was given by a key takes place. */
graphene_point_t pst_canvas_get_keyboard_spot (PstCanvas *self);

/* @note is NULL for a new one at @spot. */
void pst_canvas_edit_note (PstCanvas *self, PstElement *note, graphene_point_t spot);
void pst_canvas_commit_note (PstCanvas *self);
