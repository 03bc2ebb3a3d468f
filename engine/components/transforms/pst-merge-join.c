/* A piece is a span of left rows with every right row that is a partner of one of them, or that
 * comes before them and has none. The last key of a right buffer may go on in the next, so its
 * rows are gathered in a run, and the left rows of that key make pieces with the run. */

#include "config.h"

#include "components/transforms/pst-equal-run.h"

typedef struct
{
  PstSortedKeys sorted;
  PstJoinColumns columns;
  guint n_input_columns[PST_N_SIDES];
} Config;

typedef struct
{
  PstSortedPair pair;
  guint32 n_matched; /* right rows, at the front of the rest, that have had a partner already */
  PstEqualRun *run;  /* nullable: the one that left rows are meeting */
  GPtrArray *runs;   /* all that are not yet freed */

  /* How many left rows fill about a buffer. A piece of more buffers would hold up the next. */
  atomic_uint n_left_rows_per_piece;
  atomic_uint_fast64_t n_alone[PST_N_SIDES];
} Shared;

typedef struct
{
  PstRowSpan left;
  PstRowSpan right;
  guint32 n_paired;  /* right rows, from right.first on, that the first left row has met */
  guint32 n_matched; /* the same for earlier left rows */
  guint32 *sizes[PST_N_SIDES]; /* bytes of text by row; NULL when no buffer can get too large */
  PstEqualRun *run;            /* instead of `right`, when it is too large for that */
  guint next_part;
  guint32 n_left_rows;
} Piece;

static gconstpointer
bind_join (PstBinder *binder)
{
  Config *config = pst_binder_new (binder, Config, 1);

  if (!pst_sorted_keys_bind (&config->sorted, binder))
    return NULL;
  pst_join_columns_bind (&config->columns, binder, &config->sorted.keys);
  for (guint side = 0; side < PST_N_SIDES; side++)
    config->n_input_columns[side] = pst_binder_get_input (binder, side)->n_columns;
  pst_join_columns_keep_order (&config->columns, binder, &config->sorted.keys);
  return pst_settings_is_valid (pst_binder_get_settings (binder)) ? config : NULL;
}

static gboolean
open_join (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;

  for (guint side = 0; side < PST_N_SIDES; side++)
    pst_sorted_pair_open (
      call, side, config->n_input_columns[side],
      pst_join_columns_list_needs (&config->columns, call, side, config->n_input_columns[side]));
  shared->runs = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_equal_run_free);
  shared->n_left_rows_per_piece = G_MAXINT32;
  return TRUE;
}

static gboolean
succeed (PstCall *call)
{
  const Shared *shared = call->shared;

  pst_join_columns_report (&((const Config *) call->config)->columns, call,
                           shared->n_alone[PST_LEFT], shared->n_alone[PST_RIGHT]);
  return TRUE;
}

static void
close_join (PstCall *call)
{
  g_ptr_array_unref (((Shared *) call->shared)->runs);
  pst_sorted_pair_close (call);
}

static PstOutcome
push (PstCall *call)
{
  for (guint side = 0; side < PST_N_SIDES; side++)
    if (call->inputs[side] != NULL)
      pst_sorted_pair_stage (call, side, call->inputs[side]);
  return PST_OUTCOME_DONE;
}

static inline gboolean
can_match (const Config *config, const PstRowSpan *span, guint32 row)
{
  for (guint i = 0; i < config->sorted.order.n_keys && !config->columns.nulls_match; i++)
    if (pst_vector_is_null (&span->keys[i], row))
      return FALSE;
  return TRUE;
}

/* 0 for partners. Of rows that tie but cannot match, the left ones come first. */
static inline int
compare (const Config *config,
         const PstRowSpan *left,
         guint32 left_row,
         const PstRowSpan *right,
         guint32 right_row)
{
  int order =
    pst_order_compare (&config->sorted.order, left->keys, left_row, right->keys, right_row);

  return order != 0 || can_match (config, left, left_row) ? order : -1;
}

static PstRowSpan
limit_left (const PstCall *call, gsize n_rows)
{
  PstRowSpan left = ((const Shared *) call->shared)->pair.rest[PST_LEFT];

  left.end = MIN (left.end, left.first + CLAMP (n_rows, 1, call->max_rows));
  return left;
}

static PstOutcome
gather_run (PstCall *call)
{
  Shared *shared = call->shared;
  const PstRowSpan *rest = &shared->pair.rest[PST_RIGHT];
  PstEqualRun *run = shared->run;
  PstOutcome outcome = pst_sorted_pair_fill (call, PST_RIGHT);
  PstRowSpan equal;

  if (outcome != PST_OUTCOME_DONE)
    return outcome;
  equal =
    pst_sorted_pair_take (call, PST_RIGHT,
                          pst_span_search (rest, &((const Config *) call->config)->sorted.order,
                                           &run->key, run->key.first, FALSE));
  run->is_complete = pst_span_is_empty (&equal) || !pst_span_is_empty (rest);
  return pst_equal_run_add (run, call, &equal, shared->pair.needs[PST_RIGHT]) ? PST_OUTCOME_DONE
                                                                              : PST_OUTCOME_FAILED;
}

static PstOutcome
cut_for_run (PstCall *call)
{
  Shared *shared = call->shared;
  Piece *piece = call->piece;
  PstEqualRun *run = shared->run;
  PstOutcome outcome = pst_sorted_pair_fill (call, PST_LEFT);
  PstRowSpan left = limit_left (call, call->max_rows / run->n_rows);

  if (outcome != PST_OUTCOME_DONE)
    return outcome;
  piece->left =
    pst_sorted_pair_take (call, PST_LEFT,
                          pst_span_search (&left, &((const Config *) call->config)->sorted.order,
                                           &run->key, run->key.first, FALSE));
  if (pst_span_is_empty (&piece->left))
    {
      g_clear_pointer (&run->region, pst_region_unref);
      shared->run = NULL;
    }
  else
    {
      piece->run = run;
      run->n_users++;
    }
  return PST_OUTCOME_DONE;
}

/* The first left row has the last key of the right buffer, so what comes before has no partner. */
static gboolean
start_run (PstCall *call)
{
  Shared *shared = call->shared;
  const PstRowSpan *right = &shared->pair.rest[PST_RIGHT];
  guint32 first = pst_span_search (right, &((const Config *) call->config)->sorted.order, right,
                                   right->end - 1, TRUE);
  PstRowSpan equal;

  ((Piece *) call->piece)->right =
    pst_sorted_pair_take (call, PST_RIGHT, MIN (first, right->end - 1));
  equal = pst_sorted_pair_take (call, PST_RIGHT, right->end);
  shared->run = pst_equal_run_new (&equal);
  g_ptr_array_add (shared->runs, shared->run);
  return pst_equal_run_add (shared->run, call, &equal, shared->pair.needs[PST_RIGHT]);
}

/* The first left row comes before the last key of the right buffer. */
static void
cut_both (PstCall *call)
{
  const Config *config = call->config;
  const PstOrder *order = &config->sorted.order;
  Shared *shared = call->shared;
  Piece *piece = call->piece;
  PstRowSpan left = limit_left (call, shared->n_left_rows_per_piece);
  PstRowSpan right = shared->pair.rest[PST_RIGHT];

  left.first++;
  left.end = pst_span_search (&left, order, &right, right.end - 1,
                              can_match (config, &right, right.end - 1));
  piece->left = pst_sorted_pair_take (call, PST_LEFT, left.end);
  piece->right = right;
  pst_region_keep (call->region, right.buffer->region);

  /* The partners of the last left row stay, since the next may have its key. */
  right.first = pst_span_search (&right, order, &left, left.end - 1, TRUE);
  piece->right.end = can_match (config, &left, left.end - 1)
                       ? pst_span_search (&right, order, &left, left.end - 1, FALSE)
                       : right.first;
  shared->pair.rest[PST_RIGHT].first = right.first;
  shared->n_matched = piece->right.end - right.first;
}

static PstOutcome
cut (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;
  const PstRowSpan *left = &shared->pair.rest[PST_LEFT];
  PstRowSpan *right = &shared->pair.rest[PST_RIGHT];
  PstOutcome outcome = pst_sorted_pair_fill_both (call);
  int order;

  if (outcome != PST_OUTCOME_DONE)
    return outcome;
  if (pst_span_is_empty (right))
    {
      ((Piece *) call->piece)->left =
        pst_sorted_pair_take (call, PST_LEFT, limit_left (call, call->max_rows).end);
      return PST_OUTCOME_DONE;
    }
  order = pst_span_is_empty (left) ? 1 : compare (config, left, left->first, right, right->end - 1);
  if (order > 0 || compare (config, left, left->first, right, right->first) > 0)
    right->first += shared->n_matched;
  shared->n_matched = 0;
  if (order > 0 || pst_span_is_empty (right))
    ((Piece *) call->piece)->right = pst_sorted_pair_take (call, PST_RIGHT, right->end);
  else if (order < 0)
    cut_both (call);
  else if (!start_run (call))
    return PST_OUTCOME_FAILED;
  return PST_OUTCOME_DONE;
}

/* Each step is a piece, even one without rows, since only a claim that succeeds lets more in. */
static PstOutcome
claim (PstCall *call)
{
  Shared *shared = call->shared;

  for (guint i = shared->runs->len; i-- > 0;)
    if (shared->runs->pdata[i] != shared->run
        && ((PstEqualRun *) shared->runs->pdata[i])->n_users == 0)
      g_ptr_array_remove_index_fast (shared->runs, i);
  if (shared->run == NULL)
    return cut (call);
  return shared->run->is_complete ? cut_for_run (call) : gather_run (call);
}

/* Adds the bytes of text that the output takes from each row to @sizes (nullable), and returns a
 * bound on them. */
static gsize
measure_text (const PstCall *call, guint side, const PstRowSpan *span, guint32 *sizes)
{
  const PstSortedPair *pair = call->shared;
  gsize bound = 0;

  for (guint i = 0; i < pair->n_columns[side] && span->buffer != NULL; i++)
    {
      const PstVector *vector = &span->buffer->columns[i];
      gsize longest = 0;

      if (!pair->needs[side][i] || vector->storage != PST_STORAGE_TEXT)
        continue;
      for (guint32 row = span->first; row < span->end; row++)
        longest = MAX (longest, vector->texts[row].size);
      for (guint32 row = span->first; sizes != NULL && row < span->end; row++)
        sizes[row] = MIN (sizes[row] + vector->texts[row].size, G_MAXINT32);
      bound += longest;
    }
  return bound;
}

/* Text that is repeated costs nothing here, but does wherever it is written out. */
static void
measure_piece (PstCall *call, Piece *piece)
{
  const PstRowSpan *spans[] = { &piece->left, &piece->right };
  gsize bound = measure_text (call, PST_LEFT, &piece->left, NULL)
                + measure_text (call, PST_RIGHT, &piece->right, NULL);

  for (guint side = 0; side < PST_N_SIDES && bound > call->max_bytes / call->max_rows; side++)
    {
      piece->sizes[side] = pst_arena_new0 (call->arena, guint32, spans[side]->end);
      measure_text (call, side, spans[side], piece->sizes[side]);
    }
}

static gboolean
load_right (PstCall *call, const PstEqualRun *run, guint *next_part, PstRowSpan *right)
{
  const PstBuffer *buffer = pst_equal_run_load (run, call, next_part);

  if (buffer != NULL)
    *right = pst_span_of (buffer, ((const Config *) call->config)->sorted.order.n_keys);
  return buffer != NULL;
}

static gboolean
prepare (PstCall *call)
{
  Piece *piece = call->piece;

  piece->n_left_rows = piece->run == NULL ? piece->left.end - piece->left.first : 0;
  if (piece->run != NULL && !pst_equal_run_is_small (piece->run, call))
    return TRUE;
  if (piece->run != NULL)
    {
      if (!load_right (call, piece->run, &piece->next_part, &piece->right))
        return FALSE;
      ((PstEqualRun *) g_steal_pointer (&piece->run))->n_users--;
    }
  measure_piece (call, piece);
  return TRUE;
}

/* The rows of one output buffer. */
typedef struct
{
  guint32 *rows[PST_N_SIDES];
  gsize n_rows;
  gsize max_rows;
  gssize spare_bytes;
  guint64 n_alone[PST_N_SIDES];
} Pairs;

static Pairs
make_pairs (PstCall *call, const Piece *piece)
{
  gsize room = MIN (call->max_rows, (gsize) (piece->left.end - piece->left.first + 1)
                                      * (piece->right.end - piece->right.first + 1));

  return (Pairs){ { pst_arena_new (call->arena, guint32, room),
                    pst_arena_new (call->arena, guint32, room) },
                  0,
                  room,
                  (gssize) call->max_bytes };
}

/* FALSE when the buffer is full. */
G_ALWAYS_INLINE static inline gboolean
add_pair (Pairs *pairs, const Piece *piece, guint32 left_row, guint32 right_row)
{
  if (pairs->n_rows == pairs->max_rows)
    return FALSE;
  pairs->rows[PST_LEFT][pairs->n_rows] = left_row;
  pairs->rows[PST_RIGHT][pairs->n_rows++] = right_row;
  if (G_LIKELY (piece->sizes[PST_LEFT] == NULL))
    return TRUE;
  pairs->spare_bytes -= left_row != PST_JOIN_NONE ? piece->sizes[PST_LEFT][left_row] : 0;
  pairs->spare_bytes -= right_row != PST_JOIN_NONE ? piece->sizes[PST_RIGHT][right_row] : 0;
  if (pairs->spare_bytes <= 0)
    pairs->max_rows = pairs->n_rows;
  return TRUE;
}

G_ALWAYS_INLINE static inline int
compare_first (const Config *config, const Piece *piece, guint32 right_row, gboolean is_by_integer)
{
  if (right_row == piece->right.end)
    return -1;
  if (is_by_integer)
    return PST_COMPARE (piece->left.keys->integers[piece->left.first],
                        piece->right.keys->integers[right_row]);
  return compare (config, &piece->left, piece->left.first, &piece->right, right_row);
}

G_ALWAYS_INLINE static inline gboolean
pass_right_row (PstJoinType type, Piece *piece, Pairs *pairs)
{
  if (piece->n_matched > 0)
    {
      piece->right.first += piece->n_matched;
      piece->n_matched = 0;
      return TRUE;
    }
  if (type == PST_JOIN_FULL && !add_pair (pairs, piece, PST_JOIN_NONE, piece->right.first))
    return FALSE;
  pairs->n_alone[PST_RIGHT]++;
  piece->right.first++;
  return TRUE;
}

G_ALWAYS_INLINE static inline gboolean
pass_left_row (PstJoinType type, Piece *piece, Pairs *pairs)
{
  if (piece->n_paired > 0)
    piece->n_matched = piece->n_paired;
  else if (type == PST_JOIN_INNER || add_pair (pairs, piece, piece->left.first, PST_JOIN_NONE))
    pairs->n_alone[PST_LEFT]++;
  else
    return FALSE;
  piece->n_paired = 0;
  piece->left.first++;
  return TRUE;
}

/* Goes on until the piece is used up or the buffer is full. */
G_ALWAYS_INLINE static inline void
pair_rows (const Config *config, Piece *piece, Pairs *pairs, gboolean is_by_integer)
{
  PstJoinType type = config->columns.type;

  while (!pst_span_is_empty (&piece->left))
    {
      guint32 right_row = piece->right.first + piece->n_paired;
      int order = compare_first (config, piece, right_row, is_by_integer);

      if (order == 0)
        {
          if (!add_pair (pairs, piece, piece->left.first, right_row))
            return;
          piece->n_paired++;
        }
      else if (order > 0 && piece->n_paired == 0 ? !pass_right_row (type, piece, pairs)
                                                 : !pass_left_row (type, piece, pairs))
        return;
    }
  while (!pst_span_is_empty (&piece->right) && pass_right_row (type, piece, pairs))
    continue;
}

static void
emit (PstCall *call, const Piece *piece, Pairs pairs)
{
  const PstJoinPicks picks[] = { { piece->left.buffer, pairs.rows[PST_LEFT] },
                                 { piece->right.buffer, pairs.rows[PST_RIGHT] } };

  for (guint side = 0; side < PST_N_SIDES; side++)
    ((Shared *) call->shared)->n_alone[side] += pairs.n_alone[side];
  if (pairs.n_rows > 0)
    pst_call_emit (call, 0,
                   pst_join_columns_assemble (&((const Config *) call->config)->columns, call,
                                              picks, pairs.n_rows));
}

/* Each left row in turn meets the whole run, a load at a time. `n_paired` counts within the load.
 */
static PstOutcome
produce_from_run (PstCall *call)
{
  Piece *piece = call->piece;
  Piece one = { piece->left };
  guint next_part = piece->next_part;
  Pairs pairs;

  one.left.end = one.left.first + 1;
  if (!load_right (call, piece->run, &next_part, &one.right))
    return PST_OUTCOME_FAILED;
  measure_piece (call, &one);
  pairs = make_pairs (call, &one);
  while (piece->n_paired < one.right.end
         && add_pair (&pairs, &one, one.left.first, piece->n_paired))
    piece->n_paired++;
  emit (call, &one, pairs);
  if (piece->n_paired < one.right.end)
    return PST_OUTCOME_MORE;
  piece->n_paired = 0;
  piece->next_part = next_part % piece->run->parts->len;
  piece->left.first += piece->next_part == 0;
  if (!pst_span_is_empty (&piece->left))
    return PST_OUTCOME_MORE;
  piece->run->n_users--;
  return PST_OUTCOME_DONE;
}

/* Aims a little under the number of left rows that would fill a buffer at this piece's rate. */
static void
adjust_pieces (PstCall *call, Piece *piece, gsize n_rows)
{
  gsize n_done = piece->n_left_rows - (piece->left.end - piece->left.first);
  gsize n_fitting =
    pst_span_is_empty (&piece->left) ? n_done * call->max_rows / MAX (n_rows, 1) : n_done;

  ((Shared *) call->shared)->n_left_rows_per_piece =
    n_fitting >= call->max_rows ? call->max_rows : n_fitting - n_fitting / 8;
  piece->n_left_rows = 0;
}

static PstOutcome
produce (PstCall *call)
{
  const Config *config = call->config;
  Piece *piece = call->piece;
  Piece at = *piece; /* a copy can stay in registers */
  Pairs pairs;

  if (piece->run != NULL)
    return produce_from_run (call);
  pairs = make_pairs (call, piece);
  if (!pst_span_is_empty (&at.left) && !pst_span_is_empty (&at.right)
      && pst_order_is_by_integer (&config->sorted.order, at.left.keys)
      && pst_order_is_by_integer (&config->sorted.order, at.right.keys))
    pair_rows (config, &at, &pairs, TRUE);
  else
    pair_rows (config, &at, &pairs, FALSE);
  *piece = at;
  emit (call, piece, pairs);
  if (piece->n_left_rows > 0)
    adjust_pieces (call, piece, pairs.n_rows);
  return pst_span_is_empty (&at.left) && pst_span_is_empty (&at.right) ? PST_OUTCOME_DONE
                                                                       : PST_OUTCOME_MORE;
}

static const PstOperatorClass operator_class = {
  .shared_size = sizeof (Shared),
  .piece_size = sizeof (Piece),
  .bind = bind_join,
  .open = open_join,
  .succeed = succeed,
  .close = close_join,
  .push = push,
  .push_in_order = pst_sorted_pair_push_in_order,
  .finish = pst_sorted_pair_finish,
  .claim = claim,
  .prepare = prepare,
  .produce = produce,
};

static const PstElementInfo key_info = {
  "key",
  N_ ("Keys"),
  N_ ("A pair of columns that must be equal. The keys are the first sort keys of both inputs; with "
      "none listed, as many of those as have the same names."),
  (const PstPropertyInfo[]){ PST_JOIN_KEY_PROPERTIES, { NULL } },
};

const PstComponentInfo pst_merge_join_info = {
  { "merge-join", N_ ("Merge Join"),
    N_ ("Joins two sorted paths on their sort keys, in little memory however many rows they have."),
    (const PstPropertyInfo[]){ PST_JOIN_PROPERTIES, { NULL } },
    (const PstElementInfo *const[]){ &key_info, &pst_joined_column_info, NULL } },
  PST_CATEGORY_TRANSFORM,
  "pst-merge-join-symbolic",
  N_ ("sorted inner left outer full match"),
  pst_left_and_right,
  pst_one_output,
  .operator_class = &operator_class,
  .heading = PST_HEADING_COMBINE,
  .blocking = PST_BLOCKING_PARTLY,
};
