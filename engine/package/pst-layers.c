/* Layered drawing: each node goes below all that feed it, then sweeps down and up pull it towards
 * its neighbours, which also undoes most crossings. Groups that are not connected stand side by
 * side. The result depends only on the graph and its order, and costs O(n log n). */

#include "config.h"

#include <math.h>

#include "package/pst-layers-private.h"

#define N_SWEEPS 9 /* odd: ending downwards leaves chains straight */
#define MAX_WAYPOINTS 8
#define LANE_WIDTH 60

typedef enum
{
  ABOVE,
  BELOW,
} Side;

typedef struct
{
  GPtrArray *neighbours[2]; /* by Side */
  guint layer;
  guint n_waiting; /* nodes above that have no layer yet */
  gboolean has_layer;
  gboolean is_grouped;
  PstSize size;
  double x; /* of its middle */
  int y;
} Node;

/* Neighbours in a layer that press on each other, and so move as one. */
typedef struct
{
  double sum; /* over its nodes, of x less where the node would be in a packed layer */
  guint n_nodes;
} Cluster;

static Node *
add_node (GPtrArray *nodes)
{
  Node *node = g_new0 (Node, 1);

  node->neighbours[ABOVE] = g_ptr_array_new ();
  node->neighbours[BELOW] = g_ptr_array_new ();
  g_ptr_array_add (nodes, node);
  return node;
}

static void
node_free (gpointer data)
{
  Node *node = data;

  g_ptr_array_unref (node->neighbours[ABOVE]);
  g_ptr_array_unref (node->neighbours[BELOW]);
  g_free (node);
}

static void
join (Node *upper, Node *lower)
{
  g_ptr_array_add (upper->neighbours[BELOW], lower);
  g_ptr_array_add (lower->neighbours[ABOVE], upper);
}

/* Gives @start its layer, and then every node that waited for nothing else. */
static void
settle_from (Node *start)
{
  g_autoptr (GPtrArray) ready = g_ptr_array_new ();

  g_ptr_array_add (ready, start);
  while (ready->len > 0)
    {
      Node *node = g_ptr_array_steal_index (ready, ready->len - 1);

      node->has_layer = TRUE;
      for (guint i = 0; i < node->neighbours[BELOW]->len; i++)
        {
          Node *lower = node->neighbours[BELOW]->pdata[i];

          if (lower->has_layer)
            continue;
          lower->layer = MAX (lower->layer, node->layer + 1);
          if (--lower->n_waiting == 0)
            g_ptr_array_add (ready, lower);
        }
    }
}

/* A source belongs just above its first use, not at the very top. */
static void
lower_source (Node *node)
{
  guint first_use = G_MAXUINT;

  if (node->neighbours[ABOVE]->len > 0 || node->neighbours[BELOW]->len == 0)
    return;
  for (guint i = 0; i < node->neighbours[BELOW]->len; i++)
    first_use = MIN (first_use, ((Node *) node->neighbours[BELOW]->pdata[i])->layer);
  node->layer = first_use - 1;
}

static void
assign_layers (GPtrArray *nodes, const GArray *edges)
{
  Node **node = (Node **) nodes->pdata;

  for (guint i = 0; i < edges->len; i++)
    {
      const PstLayerEdge *edge = &g_array_index (edges, PstLayerEdge, i);

      join (node[edge->source], node[edge->target]);
      node[edge->target]->n_waiting++;
    }
  for (guint i = 0; i < nodes->len; i++)
    if (node[i]->neighbours[ABOVE]->len == 0)
      settle_from (node[i]);

  /* What is left waits on a cycle. */
  for (guint i = 0; i < nodes->len; i++)
    if (!node[i]->has_layer)
      settle_from (node[i]);

  for (guint i = 0; i < nodes->len; i++)
    {
      lower_source (node[i]);
      g_ptr_array_set_size (node[i]->neighbours[ABOVE], 0);
      g_ptr_array_set_size (node[i]->neighbours[BELOW], 0);
    }
}

/* An edge that skips layers gets an unseen node in each, which keeps a lane free for it. Very long
 * edges go without, or their number could grow with the square of the graph. */
static void
join_through_waypoints (GPtrArray *nodes, const PstLayerEdge *edge)
{
  Node *upper = nodes->pdata[edge->source];
  Node *lower = nodes->pdata[edge->target];

  if (lower->layer <= upper->layer)
    return;
  while (lower->layer - upper->layer > 1 && lower->layer - upper->layer <= MAX_WAYPOINTS + 1)
    {
      Node *waypoint = add_node (nodes);

      waypoint->size.width = LANE_WIDTH;
      waypoint->layer = upper->layer + 1;
      join (upper, waypoint);
      upper = waypoint;
    }
  join (upper, lower);
}

static int
compare_outputs (gconstpointer a, gconstpointer b)
{
  return (int) ((const PstLayerEdge *) a)->output - (int) ((const PstLayerEdge *) b)->output;
}

static int
compare_layers (gconstpointer a, gconstpointer b)
{
  return (int) (*(Node *const *) a)->layer - (int) (*(Node *const *) b)->layer;
}

static int
compare_x (gconstpointer a, gconstpointer b, gpointer user_data)
{
  double difference = (*(Node *const *) a)->x - (*(Node *const *) b)->x;

  return (difference > 0) - (difference < 0);
}

/* All that is connected to @start, by layer, and within one in depth-first order, in which a tree
 * has no crossings. */
static GPtrArray *
collect_group (Node *start)
{
  GPtrArray *group = g_ptr_array_new ();
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  g_ptr_array_add (stack, start);
  while (stack->len > 0)
    {
      Node *node = g_ptr_array_steal_index (stack, stack->len - 1);

      if (node->is_grouped)
        continue;
      node->is_grouped = TRUE;
      g_ptr_array_add (group, node);
      for (Side side = ABOVE; side <= BELOW; side++)
        for (guint i = node->neighbours[side]->len; i > 0; i--)
          g_ptr_array_add (stack, node->neighbours[side]->pdata[i - 1]);
    }
  g_ptr_array_sort (group, compare_layers);
  return group;
}

static double
get_offset (const Cluster *cluster)
{
  return cluster->sum / cluster->n_nodes;
}

/* Moves the sorted nodes as little as will leave a gap between each two. */
static void
spread (Node **layer, guint n_nodes)
{
  g_autofree Cluster *clusters = g_new (Cluster, n_nodes);
  g_autofree double *packed = g_new (double, n_nodes);
  double left = 0;
  guint n_clusters = 0;
  guint place = 0;

  for (guint i = 0; i < n_nodes; i++)
    {
      packed[i] = left + layer[i]->size.width / 2.0;
      left += layer[i]->size.width + PST_COLUMN_GAP;

      Cluster cluster = { layer[i]->x - packed[i], 1 };

      while (n_clusters > 0 && get_offset (&clusters[n_clusters - 1]) > get_offset (&cluster))
        {
          n_clusters--;
          cluster.sum += clusters[n_clusters].sum;
          cluster.n_nodes += clusters[n_clusters].n_nodes;
        }
      clusters[n_clusters++] = cluster;
    }
  for (guint i = 0; i < n_clusters; i++)
    for (guint end = place + clusters[i].n_nodes; place < end; place++)
      layer[place]->x = get_offset (&clusters[i]) + packed[place];
}

static void
pull_layer (Node **layer, guint n_nodes, Side side)
{
  for (guint i = 0; i < n_nodes; i++)
    {
      const GPtrArray *neighbours = layer[i]->neighbours[side];
      double sum = 0;

      for (guint j = 0; j < neighbours->len; j++)
        sum += ((Node *) neighbours->pdata[j])->x;
      if (neighbours->len > 0)
        layer[i]->x = sum / neighbours->len;
    }
  g_qsort_with_data (layer, (int) n_nodes, sizeof (gpointer), compare_x, NULL);
  spread (layer, n_nodes);
}

/* Returns the first free x to the right of the group. */
static double
arrange_group (GPtrArray *group, double left)
{
  Node **node = (Node **) group->pdata;
  g_autofree guint *starts = g_new (guint, group->len + 1);
  guint n_layers = 0;
  double least = INFINITY;
  double most = -INFINITY;
  int top = 0;
  int bottom = -PST_LAYER_GAP;

  for (guint i = 0; i < group->len; i++)
    {
      if (i == 0 || node[i]->layer != node[i - 1]->layer)
        {
          starts[n_layers++] = i;
          top = pst_round_up_to_grid (bottom + PST_LAYER_GAP);
        }
      node[i]->x = (double) (i - starts[n_layers - 1]) * (PST_NODE_WIDTH + PST_COLUMN_GAP);
      node[i]->y = top;
      bottom = MAX (bottom, top + node[i]->size.height);
    }
  starts[n_layers] = group->len;

  for (guint sweep = 0; sweep < N_SWEEPS; sweep++)
    for (guint i = 0; i < n_layers; i++)
      {
        Side side = sweep % 2 == 0 ? ABOVE : BELOW;
        guint layer = side == ABOVE ? i : n_layers - 1 - i;

        pull_layer (node + starts[layer], starts[layer + 1] - starts[layer], side);
      }

  for (guint i = 0; i < group->len; i++)
    {
      least = MIN (least, node[i]->x - node[i]->size.width / 2.0);
      most = MAX (most, node[i]->x + node[i]->size.width / 2.0);
    }
  for (guint i = 0; i < group->len; i++)
    node[i]->x += left - least;
  return left + most - least + 2 * PST_COLUMN_GAP;
}

PstPoint *
pst_layers_arrange (const PstPlacement *sized, guint n_nodes, const GArray *edges)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new_with_free_func (node_free);
  g_autoptr (GArray) sorted = g_array_copy ((GArray *) edges);
  PstPoint *positions = g_new (PstPoint, n_nodes);
  double left = 0;

  for (guint i = 0; i < n_nodes; i++)
    add_node (nodes)->size = sized[i].size;
  assign_layers (nodes, edges);
  g_array_sort (sorted, compare_outputs);
  for (guint i = 0; i < sorted->len; i++)
    join_through_waypoints (nodes, &g_array_index (sorted, PstLayerEdge, i));

  for (guint i = 0; i < n_nodes; i++)
    {
      Node *node = nodes->pdata[i];
      g_autoptr (GPtrArray) group = node->is_grouped ? NULL : collect_group (node);

      if (group != NULL)
        left = arrange_group (group, left);
      positions[i].x =
        (int) lround ((node->x - node->size.width / 2.0) / PST_GRID_STEP) * PST_GRID_STEP;
      positions[i].y = node->y;
    }
  return positions;
}

int
pst_round_up_to_grid (int length)
{
  return (int) ceil ((double) length / PST_GRID_STEP) * PST_GRID_STEP;
}
