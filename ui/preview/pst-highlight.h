/* The column that the user has picked in a workspace, and its lineage. Whoever shows columns
 * selects one here; whoever draws the flow listens. It ends when the selection changes,
 * another sheet comes on show or the column goes.
 *
 * Signal: "changed". */

#pragma once

#include "preview/pst-lineage.h"
#include "pst-workspace.h"

#define PST_TYPE_HIGHLIGHT (pst_highlight_get_type ())
G_DECLARE_FINAL_TYPE (PstHighlight, pst_highlight, PST, HIGHLIGHT, GObject)

/* Each workspace has one. (transfer none) */
PstHighlight *pst_highlight_get (PstWorkspace *workspace);

/* A column of the flow on show, by the component that makes it and its name, as in a PstColumn. A
 * NULL @maker ends the highlight. */
void pst_highlight_select (PstHighlight *self, const char *maker, const char *name);

/* The column that a child of a component makes, or else the first that it names. */
void pst_highlight_select_for (PstHighlight *self, const PstElement *child);

/* NULL when nothing is highlighted. Valid until "changed". */
const PstLineage *pst_highlight_get_lineage (PstHighlight *self);
