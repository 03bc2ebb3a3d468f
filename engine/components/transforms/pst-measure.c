#include "config.h"

#include "components/transforms/pst-measure.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "data/pst-exact-sum.h"

#define MIN_AVERAGE_SCALE 6
#define WORDS(Type) ((guint) (sizeof (Type) / sizeof (guint64)))

/* Every state starts with a word that is zero until it has seen a value. */
typedef struct
{
  guint64 count;
  PstPackedInt128 total;
  gint64 n_wraps; /* only where values are wide: a total may leave 128 bits and come back */
} WholeSum;

typedef struct
{
  guint64 count;
  PstExactSum total;
} FloatSum;

typedef struct
{
  guint64 words[2]; /* as in a key */
  guint64 capacity;
} KeptText;

typedef struct
{
  guint64 place; /* of the row, inverted; for narrow extremes, which cannot tie, just not zero */
  union
  {
    gint64 integer;
    PstPackedInt128 wide;
    KeptText texts[2]; /* the value, then its key if there is a collation */
  };
} Chosen;

static gboolean
is_wide (const PstType *type)
{
  return pst_type_get_storage (type) >= PST_STORAGE_WIDE;
}

static PstType
get_sum_type (PstMeasureKind kind, const PstType *source)
{
  if (pst_type_is_float (source) || (kind == PST_MEASURE_AVERAGE && pst_type_is_integer (source)))
    return pst_type_of (PST_TYPE_FLOAT64);
  if (pst_type_is_integer (source))
    return pst_type_of (source->kind == PST_TYPE_UINT64 ? PST_TYPE_UINT64 : PST_TYPE_INT64);
  return pst_type_decimal (PST_MAX_PRECISION, kind == PST_MEASURE_AVERAGE
                                                ? MAX (source->scale, MIN_AVERAGE_SCALE)
                                                : source->scale);
}

static guint
count_texts (const PstMeasure *self)
{
  if (self->kind < PST_MEASURE_MINIMUM || pst_type_get_storage (&self->type) != PST_STORAGE_TEXT)
    return 0;
  return self->collation != NULL && self->kind != PST_MEASURE_FIRST ? 2 : 1;
}

gboolean
pst_measure_init (PstMeasure *self, PstMeasureKind kind)
{
  const PstType *source_type = &self->source_type;

  self->kind = kind;
  self->type = pst_type_of (PST_TYPE_INT64);
  self->n_words = 1;
  if (kind == PST_MEASURE_SUM || kind == PST_MEASURE_AVERAGE)
    {
      self->type = get_sum_type (kind, source_type);
      self->n_words = pst_type_is_float (source_type) ? WORDS (FloatSum)
                                                      : WORDS (WholeSum) - !is_wide (source_type);
      return pst_type_is_number (source_type);
    }
  if (kind >= PST_MEASURE_MINIMUM)
    {
      self->type = *source_type;
      self->n_words = 1
                      + (count_texts (self) > 0  ? count_texts (self) * WORDS (KeptText)
                         : is_wide (source_type) ? 2
                                                 : 1);
    }
  return TRUE;
}

guint
pst_measure_list_texts (const PstMeasure *self, guint *offsets)
{
  for (guint i = 0; i < count_texts (self); i++)
    offsets[i] = self->offset + 1 + i * WORDS (KeptText);
  return count_texts (self);
}

PstMeasureInput
pst_measure_read (
  const PstMeasure *self, const PstBuffer *buffer, gsize first_row, gsize n_rows, PstArena *arena)
{
  PstMeasureInput input = { 0 };

  if (self->kind != PST_MEASURE_COUNT_ALL || self->takes_states)
    input.values = pst_vector_slice (&buffer->columns[self->source], first_row);
  if (self->kind >= PST_MEASURE_COUNT_DISTINCT && !self->takes_states)
    input.keys = pst_collation_make_keys (self->collation, &input.values, arena, n_rows);
  return input;
}

/* Runs the statement after it for each row that is not NULL, with `row` and `state` set. */
#define FOR_EACH_VALUE(State)                                                                      \
  for (gsize i = 0, row = 0; i < batch.n_rows; i++)                                                \
    for (__typeof__ (State) *state = (State *) (batch.states + batch.entries[i] * batch.stride);   \
         state != NULL && (row = batch.rows[i], !pst_vector_is_null (&values, row)); state = NULL)

typedef struct
{
  guint64 *states;
  gsize stride;
  const guint32 *rows;
  const guint32 *entries;
  gsize n_rows;
} Batch;

static inline PstInt128
get_whole (PstVector values, gboolean is_unsigned, gsize row)
{
  if (values.storage == PST_STORAGE_WIDE)
    return values.wides[row];
  return is_unsigned ? (PstInt128) (guint64) values.integers[row] : values.integers[row];
}

static inline void
add_to_total (WholeSum *sum, PstInt128 value)
{
  PstInt128 total;

  if (__builtin_add_overflow (sum->total, value, &total))
    sum->n_wraps += value < 0 ? -1 : 1;
  sum->total = total;
}

static void
add_wholes (const PstMeasure *self, PstVector values, Batch batch)
{
  gboolean is_unsigned = self->source_type.kind == PST_TYPE_UINT64;

  if (!is_wide (&self->source_type) && !is_unsigned && values.storage == PST_STORAGE_INTEGER)
    {
      FOR_EACH_VALUE (WholeSum)
        {
          state->count++;
          state->total += values.integers[row];
        }
      return;
    }
  FOR_EACH_VALUE (WholeSum)
    {
      add_to_total (state, get_whole (values, is_unsigned, row));
      state->count++;
    }
}

/* Orders every 64-bit type as a signed integer, with -0 below 0. It is its own inverse. */
static inline gint64
make_comparable (gint64 bits, gint64 flip_always, gint64 flip_if_negative)
{
  return bits ^ flip_always ^ (bits >> 63 & flip_if_negative);
}

static void
choose_narrow (const PstMeasure *self, PstVector values, Batch batch)
{
  gint64 flip_always = (self->source_type.kind == PST_TYPE_UINT64 ? G_MININT64 : 0)
                       ^ -(gint64) (self->kind == PST_MEASURE_MINIMUM);
  gint64 flip_if_negative = values.storage == PST_STORAGE_REAL ? G_MAXINT64 : 0;

  FOR_EACH_VALUE (Chosen)
    {
      gint64 value =
        values.storage == PST_STORAGE_WIDE ? (gint64) values.wides[row] : values.integers[row];

      /* Without a branch, since in small groups either way is as likely. */
      gint64 wins =
        -(gint64) ((state->place == 0)
                   | (make_comparable (value, flip_always, flip_if_negative)
                      > make_comparable (state->integer, flip_always, flip_if_negative)));

      state->integer ^= (state->integer ^ value) & wins;
      state->place = 1;
    }
}

/* @which is 0 for the value, and for what it is compared by, the last of its texts. */
static PstDatum
get_chosen (const PstMeasure *self, const Chosen *state, guint which)
{
  if (pst_type_get_storage (&self->type) == PST_STORAGE_TEXT)
    return (PstDatum){ .text = pst_key_get_text (state->texts[which].words) };
  return (PstDatum){ .wide = is_wide (&self->type) ? state->wide : state->integer };
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int
compare_wide (const PstType *type, PstDatum a, PstDatum b)
{
  int order;

  if (type->kind == PST_TYPE_GUID)
    return COMPARE ((PstUint128) a.wide, (PstUint128) b.wide);
  if (type->kind == PST_TYPE_TIMESTAMPTZ)
    return COMPARE (pst_instant_get_utc_ticks (a.wide), pst_instant_get_utc_ticks (b.wide));
  if (type->kind == PST_TYPE_DECIMAL)
    return COMPARE (a.wide, b.wide);
  order = memcmp (a.text.data, b.text.data, MIN (a.text.size, b.text.size));
  return order != 0 ? order : COMPARE (a.text.size, b.text.size);
}

static void
keep_text (KeptText *kept, PstText text, PstArena *arena)
{
  char *room = (char *) pst_key_get_text (kept->words).data;

  if (text.size >= kept->capacity)
    {
      kept->capacity = MAX (text.size + 1, kept->capacity * 3 / 2);
      room = pst_arena_alloc (arena, kept->capacity);
    }
  pst_key_set_long_text (kept->words, (PstText){ memcpy (room, text.data, text.size), text.size });
}

/* Keeps a wide value if it is better, or as good and from an earlier row. */
static void
offer (const PstMeasure *self,
       Chosen *state,
       PstDatum value,
       PstDatum key,
       guint64 place,
       PstArena *arena)
{
  guint n_texts = count_texts (self);
  int order = state->place != 0 && self->kind != PST_MEASURE_FIRST
                ? compare_wide (&self->type, key, get_chosen (self, state, n_texts > 1))
                : 0;

  if (order != 0 ? (order < 0) != (self->kind == PST_MEASURE_MINIMUM) : place < state->place)
    return;
  state->place = place;
  if (n_texts == 0)
    state->wide = value.wide;
  for (guint i = 0; i < n_texts; i++)
    keep_text (&state->texts[i], i == 0 ? value.text : key.text, arena);
}

static void
choose_wide (const PstMeasure *self,
             const PstMeasureInput *input,
             Batch batch,
             guint64 sequence,
             PstArena *arena)
{
  PstVector values = input->values;
  gboolean has_keys = count_texts (self) > 1;

  /* Among many groups each kept text is a cache miss, and this lets those overlap. */
  if (count_texts (self) > 0 && self->kind != PST_MEASURE_FIRST)
    FOR_EACH_VALUE (Chosen)
      {
        __builtin_prefetch (pst_key_get_text (state->texts[has_keys].words).data);
      }
  FOR_EACH_VALUE (Chosen)
    {
      PstDatum value = pst_vector_get (&values, &self->type, row);

      offer (self, state, value, has_keys ? (PstDatum){ .text = input->keys.texts[row] } : value,
             ~(sequence + row), arena);
    }
}

static void
take_states (const PstMeasure *self, PstVector values, Batch batch)
{
  PstMeasure bare = *self;
  guint64 other[WORDS (FloatSum)];

  bare.offset = 0;
  FOR_EACH_VALUE (guint64)
    {
      if (values.texts[row].size == self->n_words * sizeof *other)
        pst_measure_merge (&bare, state,
                           memcpy (other, values.texts[row].data, values.texts[row].size), NULL);
    }
}

void
pst_measure_update (const PstMeasure *self,
                    const PstMeasureInput *input,
                    const PstFound *found,
                    guint64 sequence)
{
  PstKeyTable *table = found->table;
  Batch batch = { table->entries + self->offset, table->entry_words, found->rows, found->entries,
                  found->n_rows };
  PstVector values = input->values;

  if (self->kind == PST_MEASURE_COUNT_DISTINCT)
    return;
  if (self->takes_states)
    take_states (self, values, batch);
  else if (self->kind <= PST_MEASURE_COUNT_ALL)
    {
      FOR_EACH_VALUE (guint64)
        {
          ++*state;
        }
    }
  else if (self->kind <= PST_MEASURE_AVERAGE && values.storage == PST_STORAGE_REAL)
    {
      FOR_EACH_VALUE (FloatSum)
        {
          state->count++;
          pst_exact_sum_add (&state->total, values.reals[row]);
        }
    }
  else if (self->kind <= PST_MEASURE_AVERAGE)
    add_wholes (self, values, batch);
  else if (is_wide (&self->type))
    choose_wide (self, input, batch, sequence, &table->text_memory);
  else
    choose_narrow (self, values, batch);
}

static void
merge_chosen (const PstMeasure *self, Chosen *state, const Chosen *other, PstArena *arena)
{
  const guint32 zero = 0;

  if (is_wide (&self->type))
    offer (self, state, get_chosen (self, other, 0),
           get_chosen (self, other, count_texts (self) > 1), other->place, arena);
  else
    choose_narrow (
      self, (PstVector){ pst_type_get_storage (&self->type), .data = (gpointer) &other->integer },
      (Batch){ (guint64 *) state, 0, &zero, &zero, 1 });
}

void
pst_measure_merge (const PstMeasure *self, guint64 *entry, const guint64 *other, PstArena *arena)
{
  guint64 *state = entry + self->offset;

  other += self->offset;
  if (*other == 0)
    return;
  if (self->kind >= PST_MEASURE_MINIMUM)
    {
      merge_chosen (self, (Chosen *) state, (const Chosen *) other, arena);
      return;
    }
  *state += *other;
  if (self->kind < PST_MEASURE_SUM)
    return;
  if (pst_type_is_float (&self->source_type))
    pst_exact_sum_merge (&((FloatSum *) state)->total, ((const FloatSum *) other)->total);
  else
    add_to_total ((WholeSum *) state, ((const WholeSum *) other)->total);
  if (is_wide (&self->source_type))
    ((WholeSum *) state)->n_wraps += ((const WholeSum *) other)->n_wraps;
}

/* Rounds half away from zero, in steps that cannot overflow unless the result does. */
static gboolean
average_decimal (PstInt128 total, guint64 count, guint n_more_digits, PstInt128 *result)
{
  PstInt128 factor = pst_power_of_ten (n_more_digits);
  PstInt128 rest = total % count * factor;

  return !__builtin_mul_overflow (total / count, factor, result)
         && !__builtin_add_overflow (
           *result, (2 * rest + (rest < 0 ? -(PstInt128) count : count)) / (2 * (PstInt128) count),
           result);
}

static gboolean
finish_sum (const PstMeasure *self, const guint64 *state, PstDatum *result)
{
  const WholeSum *sum = (const WholeSum *) state;
  guint64 divisor = self->kind == PST_MEASURE_AVERAGE ? *state : 1;
  PstInt128 minimum, maximum;

  if (pst_type_is_float (&self->source_type))
    {
      result->real = pst_exact_sum_divide (&((const FloatSum *) state)->total, divisor);
      return isfinite (result->real);
    }
  if (pst_type_is_float (&self->type))
    {
      result->real = sum->total >> 53 == sum->total >> 127
                       ? (double) sum->total / (double) divisor
                       : (double) ((long double) sum->total / (long double) divisor);
      return TRUE;
    }
  result->wide = sum->total;
  if ((is_wide (&self->source_type) && sum->n_wraps != 0)
      || (self->kind == PST_MEASURE_AVERAGE
          && !average_decimal (sum->total, divisor, self->type.scale - self->source_type.scale,
                               &result->wide)))
    return FALSE;
  pst_type_get_range (&self->type, &minimum, &maximum);
  return result->wide >= minimum && result->wide <= maximum;
}

static PstVector
give_states (const PstMeasure *self, const guint64 *const *entries, gsize n_rows, PstArena *arena)
{
  PstVector vector = pst_vector_new (arena, PST_STORAGE_TEXT, n_rows);
  gsize size_bytes = self->n_words * sizeof (guint64);

  for (gsize row = 0; row < n_rows; row++)
    vector.texts[row] =
      (PstText){ pst_arena_copy (arena, entries[row] + self->offset, size_bytes), size_bytes };
  return vector;
}

PstVector
pst_measure_finish (const PstMeasure *self,
                    const guint64 *const *entries,
                    gsize n_rows,
                    PstArena *arena,
                    PstFaults *faults)
{
  g_autofree char *type_name = pst_type_to_string (&self->type);
  PstVector vector;

  if (self->gives_state)
    return give_states (self, entries, n_rows, arena);
  vector = pst_vector_new (arena, pst_type_get_storage (&self->type), n_rows);
  for (gsize row = 0; row < n_rows; row++)
    {
      const guint64 *state = entries[row] + self->offset;
      PstDatum result = { .wide = *state };

      if (self->kind > PST_MEASURE_COUNT_DISTINCT && *state == 0)
        {
          pst_vector_set_null (&vector, arena, n_rows, row);
          continue;
        }
      if (self->kind >= PST_MEASURE_MINIMUM)
        result = get_chosen (self, (const Chosen *) state, 0);
      else if (self->kind >= PST_MEASURE_SUM && !finish_sum (self, state, &result))
        pst_faults_add (
          faults, row, PST_FAULT_OVERFLOW,
          _ ("the total is too large for %s; convert the source column to a wider type first"),
          type_name);
      pst_vector_set (&vector, &self->type, row, result);
    }
  return self->type.kind == PST_TYPE_DECIMAL ? pst_vector_narrow (&vector, arena, n_rows) : vector;
}
