/* A piece is a span of each input such that no later row of either comes before any of its own. */

#include "config.h"

#include "components/transforms/pst-alignment.h"
#include "components/transforms/pst-sorted-pair.h"

typedef struct
{
  PstSortedKeys sorted;
  const PstAlignment *alignment;
} Config;

typedef struct
{
  PstRowSpan spans[PST_N_SIDES];
} Piece;

static void
declare_order (PstBinder *binder, const Config *config)
{
  PstSortKey *keys = pst_binder_new (binder, PstSortKey, config->sorted.order.n_keys);
  guint n_keys = 0;

  for (; n_keys < config->sorted.order.n_keys; n_keys++)
    {
      keys[n_keys] = config->sorted.order.keys[n_keys];
      if (!pst_alignment_find (config->alignment, config->sorted.keys.keys[n_keys].columns,
                               &keys[n_keys].column))
        break;
    }
  pst_binder_set_order (binder, 0, (PstOrder){ n_keys, keys });
}

static gconstpointer
bind_merge (PstBinder *binder)
{
  Config *config = pst_binder_new (binder, Config, 1);

  if (!pst_sorted_keys_bind (&config->sorted, binder))
    return NULL;
  config->alignment = pst_alignment_bind (binder);
  if (config->alignment == NULL)
    return NULL;
  declare_order (binder, config);
  return config;
}

static gboolean
open_merge (PstCall *call)
{
  guint n_columns = pst_alignment_get_n_columns (((const Config *) call->config)->alignment);

  for (guint side = 0; side < PST_N_SIDES; side++)
    pst_sorted_pair_open (call, side, n_columns, pst_call_get_output_needs (call, 0));
  return TRUE;
}

static PstOutcome
push (PstCall *call)
{
  for (guint side = 0; side < PST_N_SIDES; side++)
    if (call->inputs[side] != NULL)
      pst_sorted_pair_stage (
        call, side, pst_alignment_apply (((const Config *) call->config)->alignment, call, side));
  return PST_OUTCOME_DONE;
}

static PstOutcome
claim (PstCall *call)
{
  const PstOrder *order = &((const Config *) call->config)->sorted.order;
  const PstRowSpan *rest = ((PstSortedPair *) call->shared)->rest;
  PstOutcome outcome = pst_sorted_pair_fill_both (call);
  PstRowSpan left = rest[PST_LEFT];
  PstRowSpan right = rest[PST_RIGHT];
  gboolean has_both = !pst_span_is_empty (&left) && !pst_span_is_empty (&right);
  gsize n_rows_each = has_both ? (call->max_rows + 1) / 2 : call->max_rows;

  if (outcome != PST_OUTCOME_DONE)
    return outcome;
  left.end = MIN (left.end, left.first + n_rows_each);
  right.end = MIN (right.end, right.first + n_rows_each);
  if (has_both
      && pst_order_compare (order, left.keys, left.end - 1, right.keys, right.end - 1) <= 0)
    right.end = pst_span_search (&right, order, &left, left.end - 1, TRUE);
  else if (has_both)
    left.end = pst_span_search (&left, order, &right, right.end - 1, FALSE);
  *(Piece *) call->piece = (Piece){ { pst_sorted_pair_take (call, PST_LEFT, left.end),
                                      pst_sorted_pair_take (call, PST_RIGHT, right.end) } };
  return PST_OUTCOME_DONE;
}

/* Gives each row of the spans its row in the output. */
static void
place_rows (const PstOrder *order,
            const PstRowSpan *left,
            const PstRowSpan *right,
            guint32 *const *places)
{
  gboolean is_by_integer =
    pst_order_is_by_integer (order, left->keys) && pst_order_is_by_integer (order, right->keys);
  guint32 n_left = left->end - left->first;
  guint32 n_right = right->end - right->first;
  guint32 i = 0, j = 0;

  while (i < n_left && j < n_right)
    {
      gboolean takes_left =
        is_by_integer
          ? left->keys->integers[left->first + i] <= right->keys->integers[right->first + j]
          : pst_order_compare (order, left->keys, left->first + i, right->keys, right->first + j)
              <= 0;

      /* Without a branch: the row that is not taken is placed again later. */
      places[PST_LEFT][i] = places[PST_RIGHT][j] = i + j;
      i += takes_left;
      j += !takes_left;
    }
  for (; i < n_left; i++)
    places[PST_LEFT][i] = i + j;
  for (; j < n_right; j++)
    places[PST_RIGHT][j] = i + j;
}

static PstOutcome
produce (PstCall *call)
{
  const PstRowSpan *spans = ((Piece *) call->piece)->spans;
  const PstBuffer *parts[PST_N_SIDES];
  guint32 *places[PST_N_SIDES];
  guint n_parts = 0;

  for (guint side = 0; side < PST_N_SIDES; side++)
    if (!pst_span_is_empty (&spans[side]))
      {
        PstBuffer *part = pst_buffer_rerank (call->region, spans[side].buffer, spans[side].first,
                                             spans[side].end - spans[side].first);

        part->n_columns = ((PstSortedPair *) call->shared)->n_columns[side];
        places[n_parts] = pst_arena_new (call->arena, guint32, part->n_rows);
        parts[n_parts++] = part;
      }
  if (n_parts == PST_N_SIDES)
    {
      place_rows (&((const Config *) call->config)->sorted.order, &spans[PST_LEFT],
                  &spans[PST_RIGHT], places);
      parts[0] = pst_buffer_combine (call->region, parts, n_parts, places);
    }
  if (n_parts > 0)
    pst_call_emit (call, 0, parts[0]);
  return PST_OUTCOME_DONE;
}

static const PstOperatorClass operator_class = {
  .shared_size = sizeof (PstSortedPair),
  .piece_size = sizeof (Piece),
  .bind = bind_merge,
  .open = open_merge,
  .close = pst_sorted_pair_close,
  .push = push,
  .push_in_order = pst_sorted_pair_push_in_order,
  .finish = pst_sorted_pair_finish,
  .claim = claim,
  .produce = produce,
};

static const PstElementInfo key_info = {
  "key",
  N_ ("Keys"),
  N_ ("A pair of columns by which the inputs are sorted; needed only where their names differ."),
  (const PstPropertyInfo[]){ PST_JOIN_KEY_PROPERTIES, { NULL } },
};

const PstComponentInfo pst_merge_info = {
  { "merge", N_ ("Merge"),
    N_ ("Puts the rows of two sorted paths on one that is sorted too, matching columns by name."),
    (const PstPropertyInfo[]){ PST_ALLOW_MISSING_COLUMNS_PROPERTY, { NULL } },
    (const PstElementInfo *const[]){ &pst_aligned_column_info, &key_info, NULL } },
  PST_CATEGORY_TRANSFORM,
  "pst-merge-symbolic",
  N_ ("interleave sorted union combine"),
  pst_left_and_right,
  pst_one_output,
  .operator_class = &operator_class,
  .heading = PST_HEADING_COMBINE,
  .blocking = PST_BLOCKING_PARTLY,
};
