/* A diagram, and for each of its boxes an empty widget of the same place and size. Screen readers
 * see only widgets, so these carry the names and take the keyboard; the canvas does the drawing. */

#pragma once

#include <gtk/gtk.h>

#include "diagram/pst-diagram.h"

#define PST_TYPE_NODE (pst_node_get_type ())
G_DECLARE_FINAL_TYPE (PstNode, pst_node, PST, NODE, GtkWidget)

#define PST_TYPE_SCENE (pst_scene_get_type ())
G_DECLARE_FINAL_TYPE (PstScene, pst_scene, PST, SCENE, GtkWidget)

PstScene *pst_scene_new (void);

/* Keeps the nodes of the elements that it showed before. */
void pst_scene_take_diagram (PstScene *self, PstDiagram *diagram);
PstDiagram *pst_scene_get_diagram (PstScene *self);

/* Of PstNode, in the order of the boxes, and of PstDrawnPath. */
const GPtrArray *pst_scene_get_nodes (PstScene *self);
GArray *pst_scene_get_paths (PstScene *self);
PstNode *pst_scene_find_node (PstScene *self, const PstElement *element);

/* Gives the keyboard to the node of @box or, if that is NULL, to one that stands for a path. */
void pst_scene_focus (PstScene *self, const PstBox *box, const char *description);

/* In the coordinates of the scene. */
PstElement *pst_node_get_element (PstNode *self);
graphene_rect_t pst_node_get_bounds (PstNode *self);
graphene_point_t pst_node_locate_input (PstNode *self, guint input);
graphene_point_t pst_node_locate_output (PstNode *self, guint output);
