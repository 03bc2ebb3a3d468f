/* A NULL is the byte 0, below the first byte of any value. A descending key has every bit flipped.
 *
 *   integer   a byte for its sign and length, then only the bytes that it needs
 *   real      1, then its bits, arranged to rise with its value
 *   UTF-8     each byte plus 2, for which UTF-8 has room, then 1
 *   bytes     1, then the bytes with 255 after every 0, then 0 twice */

#include "config.h"

#include "sorting/pst-tuple-keys.h"

#define ARRIVAL_BYTES (2 + sizeof (guint64))
#define SIGN_BIT (G_GUINT64_CONSTANT (1) << 63)

typedef guint8 Bytes __attribute__ ((vector_size (16)));

static gboolean
is_utf8 (const PstSortKey *key, const PstSchema *schema)
{
  return key->collation == NULL && schema->columns[key->column]->type.kind == PST_TYPE_STRING;
}

void
pst_tuple_keys_measure (
  const PstOrder *order, const PstSchema *schema, const PstVector *keys, gsize *sizes, gsize n_rows)
{
  gsize fixed_bytes = ARRIVAL_BYTES;

  for (guint i = 0; i < order->n_keys; i++)
    if (keys[i].storage == PST_STORAGE_TEXT)
      {
        guint shift = is_utf8 (&order->keys[i], schema) ? 0 : 1;
        const PstText *texts = keys[i].texts;

        for (gsize row = 0; row < n_rows; row++)
          sizes[row] += texts[row].size << shift;
        fixed_bytes += 3;
      }
    else
      fixed_bytes += 1 + pst_storage_get_size (keys[i].storage);
  for (gsize row = 0; row < n_rows; row++)
    sizes[row] += fixed_bytes;
}

static inline guint
count_bytes (guint64 magnitude)
{
  return (guint) (71 - __builtin_clzll (magnitude | 1)) / 8;
}

/* The lowest @n_bytes of @bits, the highest of them first. */
static inline guint8 *
write_bits (guint8 *out, guint64 bits, guint n_bytes)
{
  pst_tuple_store (out, GUINT64_SWAP_LE_BE (bits << (64 - 8 * n_bytes)));
  return out + n_bytes;
}

static inline guint8 *
write_integer (guint8 *out, gint64 value, guint64 flip)
{
  guint64 sign = (guint64) (value >> 63);
  guint n_bytes = count_bytes (value ^ sign);

  *out = (guint8) ((PST_KEY_ZERO + n_bytes) ^ sign ^ flip);
  return write_bits (out + 1, value ^ flip, n_bytes);
}

/* The same bytes as for an integer, if it is one: a decimal column comes in both storages. */
static inline guint8 *
write_wide (guint8 *out, PstInt128 value, guint64 flip)
{
  guint64 high = (guint64) (value >> 64);
  guint64 sign = (guint64) (value >> 127);
  guint n_high_bytes = count_bytes (high ^ sign);

  if (value == (gint64) value)
    return write_integer (out, (gint64) value, flip);
  *out = (guint8) ((PST_KEY_ZERO + 8 + n_high_bytes) ^ sign ^ flip);
  return write_bits (write_bits (out + 1, high ^ flip, n_high_bytes), (guint64) value ^ flip, 8);
}

static inline guint8 *
write_real (guint8 *out, double value, guint64 flip)
{
  guint64 bits = 0;

  if (value != 0)
    memcpy (&bits, &value, sizeof bits);
  bits = (bits & SIGN_BIT) != 0 ? ~bits : bits | SIGN_BIT;
  *out = (guint8) (1 ^ flip);
  return write_bits (out + 1, bits ^ flip, 8);
}

static inline guint8 *
write_raised (guint8 *out, PstText text, guint8 raise, guint8 flip)
{
  for (gsize done = 0; done < text.size; done += sizeof (Bytes))
    {
      Bytes bytes;

      memcpy (&bytes, text.data + done, sizeof bytes);
      bytes = (bytes + raise) ^ flip;
      memcpy (out + done, &bytes, sizeof bytes);
    }
  return out + text.size;
}

static inline guint8 *
write_utf8 (guint8 *out, PstText text, guint8 flip)
{
  out = write_raised (out, text, 2, flip);
  *out = 1 ^ flip;
  return out + 1;
}

static inline guint8 *
write_bytes (guint8 *out, PstText text, guint8 flip)
{
  const char *zero;

  *out++ = 1 ^ flip;
  while ((zero = memchr (text.data, 0, text.size)) != NULL)
    {
      gsize size = (gsize) (zero + 1 - text.data);

      out = write_raised (out, (PstText){ text.data, size }, 0, flip);
      *out++ = 255 ^ flip;
      text = (PstText){ zero + 1, text.size - size };
    }
  out = write_raised (out, text, 0, flip);
  out[0] = out[1] = flip;
  return out + 2;
}

static void
write_key (PstVector key, gboolean key_is_utf8, guint64 flip, guint8 **ends, gsize n_rows)
{
  for (gsize row = 0; row < n_rows; row++)
    if (pst_vector_is_null (&key, row))
      *ends[row]++ = (guint8) flip;
    else if (key.storage == PST_STORAGE_INTEGER)
      ends[row] = write_integer (ends[row], key.integers[row], flip);
    else if (key_is_utf8)
      ends[row] = write_utf8 (ends[row], key.texts[row], (guint8) flip);
    else if (key.storage == PST_STORAGE_TEXT)
      ends[row] = write_bytes (ends[row], key.texts[row], (guint8) flip);
    else if (key.storage == PST_STORAGE_REAL)
      ends[row] = write_real (ends[row], key.reals[row], flip);
    else
      ends[row] = write_wide (ends[row], key.wides[row], flip);
}

void
pst_tuple_keys_write (const PstOrder *order,
                      const PstSchema *schema,
                      const PstVector *keys,
                      gsize first_row,
                      guint8 **ends,
                      gsize n_rows)
{
  for (guint i = 0; i < order->n_keys; i++)
    write_key (pst_vector_slice (&keys[i], first_row), is_utf8 (&order->keys[i], schema),
               order->keys[i].is_descending ? G_MAXUINT64 : 0, ends, n_rows);
}

void
pst_tuple_keys_write_arrivals (guint64 first_arrival, guint8 **ends, gsize n_rows)
{
  guint8 high[2 * sizeof (guint64)];
  gsize high_bytes = write_integer (high, (gint64) (first_arrival >> 32), 0) - high;
  guint64 high_word = pst_tuple_load (high);

  for (gsize row = 0; row < n_rows; row++)
    {
      guint8 *end = ends[row];

      pst_tuple_store (end, high_word);
      ends[row] = write_integer (end + high_bytes, (gint64) ((guint32) first_arrival + row), 0);
    }
}

guint
pst_tuple_keys_count_readable (const PstOrder *order, const PstSchema *schema)
{
  for (guint i = 0; i < order->n_keys; i++)
    {
      const PstType *type = &schema->columns[order->keys[i].column]->type;

      if (pst_type_get_storage (type) != PST_STORAGE_INTEGER || type->kind == PST_TYPE_UINT64)
        return i;
    }
  return order->n_keys;
}

void
pst_tuple_keys_read (const PstSortKey *key, const guint8 **starts, gint64 *values, gsize n_rows)
{
  const guint64 flip = key->is_descending ? G_MAXUINT64 : 0;

  for (gsize row = 0; row < n_rows; row++)
    {
      const guint8 first = (guint8) (*starts[row] ^ flip);
      const guint64 sign = first < PST_KEY_ZERO ? G_MAXUINT64 : 0;
      const guint n_bytes = first == 0 ? 0 : (guint8) (first ^ sign) - PST_KEY_ZERO;
      const guint64 bits = GUINT64_SWAP_LE_BE (pst_tuple_load (starts[row] + 1)) ^ flip ^ sign;

      values[row] = n_bytes == 0 ? 0 : (gint64) (bits >> (64 - 8 * n_bytes) ^ sign);
      starts[row] += 1 + n_bytes;
    }
}
