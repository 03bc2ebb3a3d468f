/* Columns and sort keys as a raw file spells them, and the values that each type allows. */

#include "config.h"

#include "data/pst-calendar.h"
#include "expression/pst-code-page.h"
#include "formats/pst-raw-private.h"

#define MAX_OFFSET_MINUTES (14 * 60)
#define TICKS_PER_MINUTE (60 * PST_TICKS_PER_SECOND)
#define LAST_TICK ((PST_LAST_DAY + 1) * PST_TICKS_PER_DAY - 1)
#define LEAST_ENTRY_BYTES 16
#define ALL_COLLATION_FLAGS 7

/* Files keep these numbers, and are written in the byte order of the machine. */
G_STATIC_ASSERT (G_BYTE_ORDER == G_LITTLE_ENDIAN);
G_STATIC_ASSERT (PST_SSIS_STR == 1 && PST_SSIS_DECIMAL == 5 && PST_SSIS_FILETIME == 9);
G_STATIC_ASSERT (PST_COLLATION_IGNORE_CASE == 1 && PST_COLLATION_IGNORE_PADDING == 4);

static void
append_number (GByteArray *out, guint32 number)
{
  g_byte_array_append (out, (const guint8 *) &number, sizeof number);
}

static void
append_text (GByteArray *out, const char *text)
{
  append_number (out, strlen (text));
  g_byte_array_append (out, (const guint8 *) text, strlen (text));
}

void
pst_raw_append_columns (GByteArray *out, const PstRawLayout *layout)
{
  append_number (out, layout->n_columns);
  for (guint i = 0; i < layout->n_columns; i++)
    {
      const PstRawColumn *column = &layout->columns[i];
      g_autofree char *type = pst_type_to_string (&column->type);

      append_text (out, column->name);
      append_text (out, type);
      append_number (out, column->type.ssis);
      append_number (out, column->type.code_page);
      append_number (out, column->key_position);
    }
}

void
pst_raw_append_order (GByteArray *out, const PstOrder *order)
{
  append_number (out, order->n_keys);
  for (guint i = 0; i < order->n_keys; i++)
    {
      const PstSortKey *key = &order->keys[i];
      const char *locale = pst_collation_get_locale (key->collation);

      append_number (out, key->column);
      append_number (out, key->is_descending != FALSE);
      append_number (out, pst_collation_get_flags (key->collation));
      append_text (out, locale != NULL ? locale : "");
    }
}

/* Once something is wrong, all that follows reads as zero or empty. */
typedef struct
{
  PstText rest;
  PstArena *arena;
  gboolean is_sound;
} Parser;

static guint32
take_number (Parser *self, gsize maximum)
{
  guint32 number = 0;

  self->is_sound &= self->rest.size >= sizeof number;
  if (!self->is_sound)
    return 0;
  memcpy (&number, self->rest.data, sizeof number);
  self->rest = (PstText){ self->rest.data + sizeof number, self->rest.size - sizeof number };
  self->is_sound = number <= maximum;
  return self->is_sound ? number : 0;
}

static const char *
take_text (Parser *self)
{
  gsize size = take_number (self, G_MAXUINT32);
  const char *start = self->rest.data;

  self->is_sound &= size <= self->rest.size && g_utf8_validate_len (start, size, NULL);
  if (!self->is_sound)
    return "";
  self->rest = (PstText){ start + size, self->rest.size - size };
  return pst_arena_copy (self->arena, start, size);
}

static gboolean
has_fitting_ssis_kind (const PstType *type)
{
  static const PstTypeKind kinds[] = {
    [PST_SSIS_STR] = PST_TYPE_STRING,         [PST_SSIS_TEXT] = PST_TYPE_STRING,
    [PST_SSIS_NTEXT] = PST_TYPE_STRING,       [PST_SSIS_IMAGE] = PST_TYPE_BINARY,
    [PST_SSIS_DECIMAL] = PST_TYPE_DECIMAL,    [PST_SSIS_DBTIME] = PST_TYPE_TIME,
    [PST_SSIS_DATE] = PST_TYPE_TIMESTAMP,     [PST_SSIS_DBTIMESTAMP] = PST_TYPE_TIMESTAMP,
    [PST_SSIS_FILETIME] = PST_TYPE_TIMESTAMP,
  };

  if (type->code_page != 0 && !pst_code_page_exists (type->code_page))
    return FALSE;
  return type->ssis == PST_SSIS_USUAL || kinds[type->ssis] == type->kind;
}

gboolean
pst_raw_parse_columns (PstText bytes, PstRawLayout *layout, PstArena *arena)
{
  Parser parser = { bytes, arena, TRUE };
  guint n_columns = take_number (&parser, bytes.size / LEAST_ENTRY_BYTES);
  PstRawColumn *columns = pst_arena_new0 (arena, PstRawColumn, n_columns);

  for (PstRawColumn *column = columns; parser.is_sound && column < columns + n_columns; column++)
    {
      column->name = take_text (&parser);
      if (!pst_type_parse (take_text (&parser), &column->type, NULL))
        return FALSE;
      column->type.ssis = take_number (&parser, PST_SSIS_FILETIME);
      column->type.code_page = take_number (&parser, G_MAXUINT16);
      column->key_position = take_number (&parser, n_columns);
      parser.is_sound &= has_fitting_ssis_kind (&column->type);
    }
  *layout = (PstRawLayout){ n_columns, columns };
  return parser.is_sound && parser.rest.size == 0 && n_columns > 0;
}

gboolean
pst_raw_parse_order (PstText bytes, PstRawLayout *layout, PstArena *arena, GPtrArray *collations)
{
  Parser parser = { bytes, arena, TRUE };
  guint n_keys = take_number (&parser, bytes.size / LEAST_ENTRY_BYTES);
  PstSortKey *keys = pst_arena_new (arena, PstSortKey, n_keys);

  layout->order = (PstOrder){ n_keys, keys };
  for (guint i = 0; parser.is_sound && i < n_keys; i++)
    {
      guint column = take_number (&parser, layout->n_columns - 1);
      gboolean is_descending = take_number (&parser, TRUE) != 0;
      gboolean is_string = layout->columns[column].type.kind == PST_TYPE_STRING;
      guint flags = take_number (&parser, is_string ? ALL_COLLATION_FLAGS : 0);
      const char *locale = take_text (&parser);
      PstCollation *collation = NULL;

      parser.is_sound &= is_string || *locale == '\0';
      /* A locale that this machine lacks costs the order from here on, not the rows. */
      if (!pst_collation_open (*locale != '\0' ? locale : NULL, flags, &collation, NULL))
        layout->order.n_keys = MIN (layout->order.n_keys, i);
      if (collation != NULL)
        g_ptr_array_add (collations, collation);
      keys[i] = (PstSortKey){ column, is_descending, collation };
    }
  return parser.is_sound && parser.rest.size == 0;
}

static gint64
get_tick_step (const PstType *type)
{
  gboolean is_cut =
    type->kind != PST_TYPE_DATE && pst_type_is_temporal (type) && type->ssis == PST_SSIS_USUAL;

  return is_cut ? (gint64) pst_power_of_ten (PST_MAX_TIME_SCALE - type->scale) : 1;
}

static void
get_range (const PstType *type, PstInt128 *minimum, PstInt128 *maximum)
{
  *minimum = 0;
  *maximum = type->kind == PST_TYPE_BOOL   ? 1
             : type->kind == PST_TYPE_DATE ? PST_LAST_DAY
             : type->kind == PST_TYPE_TIME ? PST_TICKS_PER_DAY - 1
                                           : LAST_TICK;
  if (pst_type_is_number (type))
    pst_type_get_range (type, minimum, maximum);
}

static gboolean
integers_fit (const gint64 *values, const PstType *type, gsize n_rows)
{
  gint64 step = get_tick_step (type);
  PstInt128 minimum, maximum;
  guint64 least, greatest, signs = 0;
  gboolean fits = TRUE;

  get_range (type, &minimum, &maximum);
  if (maximum >= G_MAXINT64)
    return TRUE;
  least = (guint64) minimum;
  greatest = (guint64) maximum;
  /* Every range is under 2^63 wide, so a sign bit shows a value outside it. This vectorises. */
  for (gsize row = 0; row < n_rows; row++)
    signs |= ((guint64) values[row] - least) | (greatest - (guint64) values[row]);
  for (gsize row = 0; step > 1 && row < n_rows; row++)
    fits &= values[row] % step == 0;
  return fits && signs >> 63 == 0;
}

static gboolean
instant_fits (PstInt128 instant, gint64 step)
{
  gint64 ticks = pst_instant_get_utc_ticks (instant);
  int offset = pst_instant_get_offset_minutes (instant);

  return instant == pst_instant_pack (ticks, offset) && offset >= -MAX_OFFSET_MINUTES
         && offset <= MAX_OFFSET_MINUTES && ticks >= MAX (0, -offset * TICKS_PER_MINUTE)
         && ticks <= LAST_TICK - MAX (0, offset * TICKS_PER_MINUTE) && ticks % step == 0;
}

static gboolean
wides_fit (const PstInt128 *values, const PstType *type, gsize n_rows)
{
  gint64 step = get_tick_step (type);
  PstInt128 minimum, maximum;
  gboolean fits = TRUE;

  get_range (type, &minimum, &maximum);
  for (gsize row = 0; type->kind == PST_TYPE_DECIMAL && row < n_rows; row++)
    fits &= values[row] >= minimum && values[row] <= maximum;
  for (gsize row = 0; type->kind == PST_TYPE_TIMESTAMPTZ && row < n_rows; row++)
    fits &= instant_fits (values[row], step);
  return fits;
}

static gboolean
reals_fit (const double *values, const PstType *type, gsize n_rows)
{
  const guint64 exponent_one = G_GUINT64_CONSTANT (1) << 52;
  guint64 carries = 0;
  gboolean fits = TRUE;

  /* Only the exponent of an infinity or a NaN carries into the sign, and this loop vectorises. */
  for (gsize row = 0; row < n_rows; row++)
    carries |= (((const guint64 *) values)[row] & G_MAXINT64) + exponent_one;
  for (gsize row = 0; type->kind == PST_TYPE_FLOAT32 && row < n_rows; row++)
    fits &= (float) values[row] == values[row];
  return fits && carries <= G_MAXINT64;
}

static gboolean
texts_fit (const PstText *values, const PstType *type, gsize n_rows)
{
  for (gsize row = 0; type->length > 0 && row < n_rows; row++)
    if (values[row].size > type->length
        && (type->kind == PST_TYPE_BINARY || pst_text_count_units (values[row]) > type->length))
      return FALSE;
  return TRUE;
}

gboolean
pst_raw_values_fit (const PstVector *values, const PstType *type, gsize n_rows)
{
  if (values->storage != pst_type_get_storage (type)
      && (type->kind != PST_TYPE_DECIMAL || values->storage != PST_STORAGE_INTEGER))
    return FALSE;
  switch (values->storage)
    {
    case PST_STORAGE_INTEGER:
      return integers_fit (values->integers, type, n_rows);
    case PST_STORAGE_REAL:
      return reals_fit (values->reals, type, n_rows);
    case PST_STORAGE_WIDE:
      return wides_fit (values->wides, type, n_rows);
    default:
      return texts_fit (values->texts, type, n_rows);
    }
}
