#include "config.h"

#include "preview/pst-highlight.h"

#include "package/pst-column-graph.h"

struct _PstHighlight
{
  GObject parent_instance;

  PstWorkspace *workspace; /* which owns this */
  guint flow_id;
  char *maker;
  char *name;
  PstLineage *lineage;
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (PstHighlight, pst_highlight, G_TYPE_OBJECT)

static void
trace (PstHighlight *self)
{
  const PstElement *flow = pst_workspace_get_flow (self->workspace);
  g_autoptr (PstLineage) earlier = g_steal_pointer (&self->lineage);

  if (self->maker && flow && pst_element_get_id (flow) == self->flow_id)
    self->lineage = pst_lineage_new (flow, self->maker, self->name);
  if (!self->lineage)
    g_clear_pointer (&self->maker, g_free);
  if (earlier || self->lineage)
    g_signal_emit (self, changed_signal, 0);
}

static void
selection_changed_cb (PstHighlight *self)
{
  pst_highlight_select (self, NULL, NULL);
}

static void
pst_highlight_finalize (GObject *object)
{
  PstHighlight *self = PST_HIGHLIGHT (object);

  g_clear_pointer (&self->lineage, pst_lineage_free);
  g_free (self->maker);
  g_free (self->name);
  G_OBJECT_CLASS (pst_highlight_parent_class)->finalize (object);
}

static void
pst_highlight_class_init (PstHighlightClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pst_highlight_finalize;
  changed_signal = g_signal_new ("changed", PST_TYPE_HIGHLIGHT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
pst_highlight_init (PstHighlight *self)
{
}

PstHighlight *
pst_highlight_get (PstWorkspace *workspace)
{
  PstHighlight *self = g_object_get_data (G_OBJECT (workspace), "pst-highlight");

  if (self)
    return self;
  self = g_object_new (PST_TYPE_HIGHLIGHT, NULL);
  self->workspace = workspace;
  g_object_set_data_full (G_OBJECT (workspace), "pst-highlight", self, g_object_unref);
  pst_workspace_listen (workspace, "changed", G_CALLBACK (trace), self);
  pst_workspace_listen (workspace, "selection-changed", G_CALLBACK (selection_changed_cb), self);
  return self;
}

void
pst_highlight_select (PstHighlight *self, const char *maker, const char *name)
{
  const PstElement *flow = pst_workspace_get_flow (self->workspace);

  if (g_strcmp0 (maker, self->maker) == 0 && (!maker || g_strcmp0 (name, self->name) == 0))
    return;
  g_free (self->maker);
  g_free (self->name);
  self->maker = g_strdup (maker);
  self->name = g_strdup (name);
  self->flow_id = flow ? pst_element_get_id (flow) : 0;
  trace (self);
}

void
pst_highlight_select_for (PstHighlight *self, const PstElement *child)
{
  const PstElement *flow = pst_workspace_get_flow (self->workspace);
  g_autoptr (PstColumnGraph) graph = flow ? pst_column_graph_new (flow, child) : NULL;
  const PstGraphColumn *found = NULL;

  for (guint i = 0; graph && !found && i < graph->columns->len; i++)
    if (((PstGraphColumn *) graph->columns->pdata[i])->namer == child)
      found = graph->columns->pdata[i];
  for (guint i = 0; graph && !found && i < graph->uses->len; i++)
    if (((PstColumnUse *) graph->uses->pdata[i])->element == child)
      found = ((PstColumnUse *) graph->uses->pdata[i])->column;
  pst_highlight_select (self, found && found->name ? found->maker->name : NULL,
                        found ? found->name : NULL);
}

const PstLineage *
pst_highlight_get_lineage (PstHighlight *self)
{
  return self->lineage;
}
