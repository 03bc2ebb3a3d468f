/* A data flow cut in two. Every step binds and prunes all of it alike, and then lets the nodes of
 * the other side stand idle. */

#pragma once

#include "dataflow/pst-flow-private.h"
#include "shard/pst-handover.h"
#include "shard/pst-shard-private.h"

typedef enum
{
  PST_SIDE_WHOLE,     /* it has all of its rows, in whichever step needs them */
  PST_SIDE_DIVIDED,   /* each shard has some of its rows */
  PST_SIDE_HANDOVER,  /* between that and the next */
  PST_SIDE_COMBINING, /* an Aggregate of divided rows */
  PST_SIDE_LAST,
} PstSide;

/* What is known of a node. */
typedef struct
{
  PstSide side;
  gboolean is_reference; /* another component matches divided rows against its rows */
  gboolean is_in_shards;
  gboolean is_in_last;
  PstShare share;
  PstCounter digest; /* of a reference from a database; in the last step, the first shard's */

  /* In the last step, summed over the shards. */
  PstCounter n_combined; /* rows that went into an Aggregate */
  guint n_unended;       /* files that ended inside a row */
} PstShardPlacement;

/* A handover, and the names of its files in a shard's folder, without the flow's prefix. */
typedef struct
{
  PstHandover *config;
  const char **names; /* ends with NULL */
} PstHandoverFiles;

typedef struct
{
  PstDivider divider;
  PstShard *shard;
  guint number; /* among the division's flows */
  PstPlan *plan;
  GHashTable *placements; /* by node */
  GHashTable *handed;     /* by a handover's tree: the tree that its rows left */
  GArray *handovers;      /* of PstHandoverFiles */
  guint n_bound;          /* the nodes that all steps have, with the same indexes */
} PstDividedFlow;

/* pst-shard-sides.c */
PstShardPlacement *pst_divided_flow_get (PstDividedFlow *self, const PstNode *node);
void pst_divided_flow_find_references (PstDividedFlow *self, const GPtrArray *nodes);
PstSide pst_divided_flow_choose_side (PstDividedFlow *self, const PstNode *node);
void pst_divided_flow_refuse (PstDividedFlow *self,
                              const PstNode *node,
                              const char *key,
                              const char *reason);
gboolean pst_node_is (const PstNode *node, const char *tag);

/* pst-file-cuts.c. Of PST_CUTS_TYPE, for a source of files. (transfer floating) */
GVariant *pst_file_cuts_survey (const PstNode *source, guint n_shards, GError **error);
void pst_file_cuts_apply (GVariant *cuts, PstShare *share);

/* pst-key-ranges.c. Likewise for a Database Source. The first needs no database. */
gboolean pst_key_ranges_check (const PstSettings *source, GError **error);
GVariant *pst_key_ranges_survey (const PstNode *source, guint n_shards, GError **error);
gboolean pst_key_ranges_apply (
  GVariant *cuts, const PstNode *source, PstPlan *plan, PstShare *share, GError **error);

/* pst-shard-tables.c. The config is NULL unless a shard is to take a digest of the node's rows. */
extern const PstOperatorClass pst_digest_class;
gconstpointer pst_digest_config_new (PstDividedFlow *self, const PstNode *node);

/* In the last step, with what the shard of that @index has found. */
gboolean
pst_digest_compare (PstShardPlacement *placement, guint index, guint64 digest, GError **error);
void
pst_key_ranges_check_count (GVariant *cuts, const PstNode *source, guint index, guint64 n_read);
