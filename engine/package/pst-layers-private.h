/* Arranges a directed graph in layers, from top to bottom. It knows nothing of packages. */

#pragma once

#include "package/pst-layout.h"

#define PST_COLUMN_GAP 40
#define PST_LAYER_GAP 64
#define PST_LAYOUT_MARGIN 40

typedef struct
{
  guint source;
  guint target;
  guint output; /* a source's targets start out in this order, from the left */
} PstLayerEdge;

/* A position from 0,0 for each node, of which only the size counts. @edges, of PstLayerEdge, may
 * hold cycles. */
PstPoint *pst_layers_arrange (const PstPlacement *sized, guint n_nodes, const GArray *edges);

int pst_round_up_to_grid (int length);
