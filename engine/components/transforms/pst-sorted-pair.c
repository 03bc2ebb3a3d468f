#include "config.h"

#include "components/transforms/pst-sorted-pair.h"

static const PstOrder *
get_order (const PstBinder *binder, guint side)
{
  return &pst_binder_get_input (binder, side)->order;
}

static const char *
get_key_name (const PstBinder *binder, guint side, guint position)
{
  return pst_binder_get_input (binder, side)
    ->columns[get_order (binder, side)->keys[position].column]
    ->name;
}

static const char *
describe_order (PstBinder *binder, guint side)
{
  return pst_binder_own (
    binder, pst_order_describe (get_order (binder, side), pst_binder_get_input (binder, side)),
    g_free);
}

static gboolean
check_sorted (PstBinder *binder, guint side)
{
  if (get_order (binder, side)->n_keys > 0)
    return TRUE;
  pst_settings_report_coded (
    pst_binder_get_settings (binder), PST_SEVERITY_ERROR, PST_PROBLEM_UNSORTED_INPUT,
    pst_left_and_right[side].key,
    _ ("the rows from \"%s\" are not known to be sorted; add a Sort before this component, or if "
       "they are sorted already, set IsSorted and SortKeyPosition on their source"),
    pst_binder_get_input_name (binder, side));
  return FALSE;
}

static gboolean
fail_with_orders (PstBinder *binder, const char *problem)
{
  pst_settings_report (
    pst_binder_get_settings (binder), PST_SEVERITY_ERROR, NULL,
    _ ("%s: the rows from \"%s\" are sorted by %s, and those from \"%s\" by %s; add a Sort, or "
       "correct the sort keys"),
    problem, pst_binder_get_input_name (binder, PST_LEFT), describe_order (binder, PST_LEFT),
    pst_binder_get_input_name (binder, PST_RIGHT), describe_order (binder, PST_RIGHT));
  return FALSE;
}

static guint
count_shared_positions (const PstBinder *binder)
{
  return MIN (get_order (binder, PST_LEFT)->n_keys, get_order (binder, PST_RIGHT)->n_keys);
}

static gboolean
bind_common_keys (PstJoinKeys *keys, PstBinder *binder)
{
  guint n_positions = count_shared_positions (binder);

  keys->keys = pst_binder_new (binder, PstJoinKey, n_positions);
  for (guint i = 0;
       i < n_positions
       && g_str_equal (get_key_name (binder, PST_LEFT, i), get_key_name (binder, PST_RIGHT, i));
       i++)
    if (!pst_join_key_bind (&keys->keys[keys->n_keys++], binder, pst_binder_get_settings (binder),
                            get_order (binder, PST_LEFT)->keys[i].column,
                            get_order (binder, PST_RIGHT)->keys[i].column))
      return FALSE;
  return keys->n_keys > 0
         || fail_with_orders (
           binder,
           _ ("the first sort keys must have the same name, or in a join be listed as a key"));
}

/* Brings the key that is both inputs' sort key at @position to that place. */
static gboolean
place_key (PstJoinKeys *keys, const PstBinder *binder, guint position)
{
  for (guint i = position; i < keys->n_keys && position < count_shared_positions (binder); i++)
    {
      PstJoinKey key = keys->keys[i];

      if (key.columns[PST_LEFT] == get_order (binder, PST_LEFT)->keys[position].column
          && key.columns[PST_RIGHT] == get_order (binder, PST_RIGHT)->keys[position].column)
        {
          keys->keys[i] = keys->keys[position];
          keys->keys[position] = key;
          return TRUE;
        }
    }
  return FALSE;
}

gboolean
pst_sorted_keys_bind (PstSortedKeys *self, PstBinder *binder)
{
  gboolean left_is_sorted = check_sorted (binder, PST_LEFT);

  pst_binder_start_tree (binder);
  pst_binder_hold_rows (binder);
  if (!check_sorted (binder, PST_RIGHT) || !left_is_sorted
      || !pst_join_keys_bind (&self->keys, binder)
      || (self->keys.n_keys == 0 && !bind_common_keys (&self->keys, binder)))
    return FALSE;
  self->order = (PstOrder){ self->keys.n_keys, get_order (binder, PST_LEFT)->keys };
  for (guint i = 0; i < self->keys.n_keys; i++)
    {
      const PstSortKey *left, *right;

      if (!place_key (&self->keys, binder, i))
        return fail_with_orders (binder, _ ("the keys must be the first sort keys of both inputs"));
      left = &get_order (binder, PST_LEFT)->keys[i];
      right = &get_order (binder, PST_RIGHT)->keys[i];
      if (left->is_descending != right->is_descending)
        return fail_with_orders (binder, _ ("the inputs are sorted in opposite directions"));
      if (!pst_collation_equal (left->collation, right->collation))
        return fail_with_orders (binder, _ ("the inputs compare strings differently"));
      self->keys.keys[i].collation = left->collation;
    }
  return TRUE;
}

guint32
pst_span_search (const PstRowSpan *self,
                 const PstOrder *order,
                 const PstRowSpan *other,
                 guint32 row,
                 gboolean stops_at_tie)
{
  guint32 low = self->first;
  guint32 high = self->end;

  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (pst_order_compare (order, self->keys, middle, other->keys, row) < (stops_at_tie ? 0 : 1))
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static guint
count_keys (const PstCall *call)
{
  return ((const PstSortedKeys *) call->config)->keys.n_keys;
}

void
pst_sorted_pair_open (PstCall *call, guint side, guint n_columns, const guint8 *needs)
{
  PstSortedPair *self = call->shared;

  self->queues[side] = pst_queue_new ();
  self->n_columns[side] = n_columns;
  self->needs[side] = pst_arena_alloc (call->arena, n_columns + count_keys (call));
  memset (mempcpy (self->needs[side], needs, n_columns), TRUE, count_keys (call));
}

static void
let_go (PstRowSpan *rest)
{
  if (rest->buffer != NULL)
    pst_region_unref (rest->buffer->region);
  *rest = (PstRowSpan){ NULL };
}

void
pst_sorted_pair_close (PstCall *call)
{
  PstSortedPair *self = call->shared;

  for (guint side = 0; side < PST_N_SIDES; side++)
    {
      let_go (&self->rest[side]);
      pst_queue_free (self->queues[side]);
    }
}

void
pst_sorted_pair_stage (PstCall *call, guint side, const PstBuffer *rows)
{
  const PstJoinKeys *keys = &((const PstSortedKeys *) call->config)->keys;
  guint n_columns = ((const PstSortedPair *) call->shared)->n_columns[side];
  PstBuffer *keyed = pst_buffer_derive (call->region, rows, n_columns + keys->n_keys);

  memcpy (keyed->columns + n_columns,
          pst_join_keys_evaluate (keys, side, call->inputs[side], call->arena),
          keys->n_keys * sizeof (PstVector));
  if (call->staged == NULL)
    call->staged = pst_arena_new0 (call->arena, const PstBuffer *, PST_N_SIDES);
  ((const PstBuffer **) call->staged)[side] = keyed;
}

/* When both sides come from one tree, one of them may be taken now and the other in a later call.
 */
PstOutcome
pst_sorted_pair_push_in_order (PstCall *call)
{
  const PstSortedPair *self = call->shared;
  const PstBuffer **staged = call->staged;
  gboolean took_some = FALSE;

  for (guint side = 0; side < PST_N_SIDES; side++)
    if (staged[side] != NULL)
      {
        PstOutcome outcome =
          pst_queue_push (self->queues[side], call, staged[side], self->needs[side]);

        if (outcome == PST_OUTCOME_FAILED)
          return outcome;
        took_some |= outcome == PST_OUTCOME_DONE;
        staged[side] = outcome == PST_OUTCOME_DONE ? NULL : staged[side];
      }
  if (staged[PST_LEFT] == NULL && staged[PST_RIGHT] == NULL)
    return PST_OUTCOME_DONE;
  if (took_some)
    pst_stage_wake (call->stage);
  return PST_OUTCOME_FULL;
}

gboolean
pst_sorted_pair_finish (PstCall *call, guint side)
{
  pst_queue_close (((PstSortedPair *) call->shared)->queues[side]);
  return TRUE;
}

PstOutcome
pst_sorted_pair_fill (PstCall *call, guint side)
{
  PstSortedPair *self = call->shared;
  const PstBuffer *buffer;
  PstOutcome outcome;

  if (!pst_span_is_empty (&self->rest[side]))
    return PST_OUTCOME_DONE;
  let_go (&self->rest[side]);
  outcome = pst_queue_pop (self->queues[side], call, &buffer);
  if (outcome != PST_OUTCOME_DONE)
    return outcome == PST_OUTCOME_END ? PST_OUTCOME_DONE : outcome;
  pst_region_ref (buffer->region);
  self->rest[side] = pst_span_of (buffer, count_keys (call));
  return PST_OUTCOME_DONE;
}

PstOutcome
pst_sorted_pair_fill_both (PstCall *call)
{
  const PstRowSpan *rest = ((const PstSortedPair *) call->shared)->rest;
  PstOutcome outcome = pst_sorted_pair_fill (call, PST_LEFT);

  if (outcome == PST_OUTCOME_DONE)
    outcome = pst_sorted_pair_fill (call, PST_RIGHT);
  if (outcome == PST_OUTCOME_DONE && pst_span_is_empty (&rest[PST_LEFT])
      && pst_span_is_empty (&rest[PST_RIGHT]))
    return PST_OUTCOME_END;
  return outcome;
}

PstRowSpan
pst_sorted_pair_take (PstCall *call, guint side, guint32 end)
{
  PstRowSpan *rest = &((PstSortedPair *) call->shared)->rest[side];
  PstRowSpan taken = { rest->buffer, rest->keys, rest->first, end };

  if (pst_span_is_empty (&taken))
    return (PstRowSpan){ NULL };
  pst_region_keep (call->region, rest->buffer->region);
  rest->first = end;
  return taken;
}
