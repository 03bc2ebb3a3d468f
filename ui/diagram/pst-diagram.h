/* One sheet of a package as boxes and paths, all in the sheet's coordinates however deeply they
 * nest. It borrows text from the document, so it is made anew after every edit. No GTK: the canvas
 * and `penstock render` both draw it. */

#pragma once

#include "controlflow/pst-run.h"
#include "diagram/pst-geometry.h"
#include "diagram/pst-ink.h"
#include "package/pst-sheet.h"

#define PST_NOTE_PADDING 10

typedef enum
{
  PST_BOX_COMPONENT,
  PST_BOX_TASK,
  PST_BOX_FRAME,
  PST_BOX_NOTE,
} PstBoxKind;

/* From the bottom up. Paths lie between the first two. */
typedef enum
{
  PST_LAYER_FRAMES,
  PST_LAYER_NODES,
  PST_LAYER_SELECTED,
} PstLayer;

typedef enum
{
  PST_DEBUG_MARK_BREAKPOINT = 1 << 0,
  PST_DEBUG_MARK_DISABLED = 1 << 1, /* a breakpoint or viewer that is */
  PST_DEBUG_MARK_VIEWER = 1 << 2,
  PST_DEBUG_MARK_STOP = 1 << 3,
} PstDebugMarks;

typedef struct PstBox PstBox;
struct PstBox
{
  PstElement *element;
  PstBoxKind kind;
  PstBox *frame; /* that it stands in; nullable */
  graphene_rect_t rect;
  const char *subtitle;
  const char *icon_name;
  PstTone tone;
  const PstComponentInfo *component; /* nullable */
  guint n_inputs;
  GArray *outputs; /* of PstPort */
  guint n_outputs_below;
  gboolean is_collapsed;
  gboolean is_disabled; /* itself, or through its frame or its inputs */
  gboolean has_handlers;
  gboolean has_error_path;

  gboolean is_selected;
  gboolean is_dimmed;
  gboolean is_marked;   /* found, on a column's way, or about to take what is dragged */
  PstSeverity severity; /* of its worst problem */
  PstDebugMarks debug_marks;
  gboolean has_state;
  PstState state;
  double share; /* of the time of a run that has ended */
  gboolean is_bottleneck;
  char *status; /* of a run: stands in for the subtitle; nullable */
};

typedef struct
{
  PstArrow arrow;
  PstBox *source;
  PstBox *target;
  PstTone tone;
  gboolean is_dotted; /* one of several constraints of which any is enough */
  char *caption;      /* a constraint's outcome and "fx"; nullable */

  gboolean is_selected;
  gboolean is_dimmed;
  gboolean is_marked;
  PstDebugMarks debug_marks;
  char *count; /* the rows that have passed; nullable */
  char *order; /* what they are sorted by; nullable */
  guint tree;  /* from 1; 0 when unknown */
} PstDrawnPath;

typedef struct
{
  GPtrArray *boxes; /* in file order, each frame before what it holds, and notes last */
  GArray *paths;
  GHashTable *boxes_by_element;
  gboolean shows_trees;
} PstDiagram;

typedef enum
{
  PST_HIT_NOTHING,
  PST_HIT_BOX,
  PST_HIT_INSIDE, /* a frame's empty ground */
  PST_HIT_EXPANDER,
  PST_HIT_INPUT,
  PST_HIT_OUTPUT,
  PST_HIT_PATH,
} PstHitKind;

typedef struct
{
  PstHitKind kind;
  PstBox *box;
  guint port;
  PstDrawnPath *path;
} PstHit;

/* @sheet is nullable. @ink measures the notes. */
PstDiagram *pst_diagram_new (const PstElement *sheet, PstInk *ink);
void pst_diagram_free (PstDiagram *self);
PstBox *pst_diagram_find_box (const PstDiagram *self, const PstElement *element);

/* The rectangle around all boxes. */
graphene_rect_t pst_diagram_get_extent (const PstDiagram *self);

/* The innermost thing at @point. Ports and paths count from as far as @reach. */
PstHit pst_diagram_hit (const PstDiagram *self, graphene_point_t point, float reach);
PstDrawnPath *
pst_diagram_find_path_at (const PstDiagram *self, graphene_point_t point, float reach);

/* The innermost open frame at @point, or NULL. */
PstBox *
pst_diagram_find_frame_at (const PstDiagram *self, graphene_point_t point, gboolean skips_selected);

/* Each takes NULL to show nothing. */
void pst_diagram_show_plan (PstDiagram *self, const PstPlan *plan);
void pst_diagram_show_progress (PstDiagram *self, const PstRunProgress *progress);

PstLayer pst_box_get_layer (const PstBox *self);
gboolean pst_box_is_open_frame (const PstBox *self);
gboolean pst_box_is_in_selection (const PstBox *self); /* itself, or a frame around it */
graphene_point_t pst_box_locate_input (const PstBox *self, guint input);
graphene_point_t pst_box_locate_output (const PstBox *self, guint output);
graphene_point_t pst_box_locate_expander (const PstBox *self);
PstEdge pst_box_get_output_edge (const PstBox *self, guint output);
PstLabel pst_note_get_label (const PstElement *note);
PstCurve pst_drawn_path_get_curve (const PstDrawnPath *self);

/* In words, for tooltips and screen readers. */
char *pst_box_describe (const PstBox *self);
char *pst_drawn_path_describe (const PstDrawnPath *self);

/* Of a component or task; @info is NULL for an unknown element. The name is interned. */
const char *pst_element_info_get_icon_name (const PstElementInfo *info);
PstTone pst_element_info_get_tone (const PstElementInfo *info);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstDiagram, pst_diagram_free)
