/* A row as the sorter holds it: bytes without pointers, the same in memory and on disk.
 *
 *   header    a PstTuple
 *   key       bytes that sort as the row does; no key is the start of another
 *   arrival   a number that no other row has, each half of it written like an integer key
 *   payload   the row's position and the columns that are used later
 *
 * So two tuples always differ before either's arrival ends. They compare a word at a time without
 * a look at their sizes, and any way of sorting them is stable. */

#pragma once

#include "data/pst-vector.h"

/* Bytes are copied in steps of this many, so as many must be free after what is written. */
#define PST_TUPLE_SLACK 32

/* An integer in a key starts with this plus the number of bytes that follow. */
#define PST_KEY_ZERO 0x80

typedef struct __attribute__ ((packed))
{
  guint32 size_bytes : 31; /* of the whole tuple */
  guint32 has_blobs : 1;
  guint32 key_bytes;
  guint8 key[];
} PstTuple;

typedef struct
{
  guint64 word; /* a part of the key, while it is being sorted */
  const PstTuple *tuple;
} PstTupleEntry;

static inline guint64
pst_tuple_load (const void *from)
{
  guint64 word;

  memcpy (&word, from, sizeof word);
  return GUINT64_FROM_LE (word);
}

static inline void
pst_tuple_store (void *to, guint64 word)
{
  word = GUINT64_TO_LE (word);
  memcpy (to, &word, sizeof word);
}

/* Returns the end of the copy. */
static inline guint8 *
pst_tuple_copy_bytes (guint8 *to, const void *from, gsize size_bytes)
{
  gsize done = 0;

  do
    memcpy (to + done, (const guint8 *) from + done, PST_TUPLE_SLACK);
  while ((done += PST_TUPLE_SLACK) < size_bytes);
  return to + size_bytes;
}

static inline guint64
pst_tuple_get_word (const PstTuple *self, gsize depth)
{
  return GUINT64_SWAP_LE_BE (pst_tuple_load (self->key + depth));
}

static inline const guint8 *
pst_tuple_get_payload (const PstTuple *self)
{
  const guint8 *arrival = self->key + self->key_bytes;

  arrival += 1 + (*arrival - PST_KEY_ZERO);
  return arrival + 1 + (*arrival - PST_KEY_ZERO);
}

/* For two different tuples whose keys agree before @depth. */
static inline gboolean
pst_tuple_precedes_from (const PstTuple *a, const PstTuple *b, gsize depth)
{
  while (pst_tuple_get_word (a, depth) == pst_tuple_get_word (b, depth))
    depth += sizeof (guint64);
  return pst_tuple_get_word (a, depth) < pst_tuple_get_word (b, depth);
}

static inline gboolean
pst_tuple_precedes (const PstTuple *a, const PstTuple *b)
{
  return pst_tuple_precedes_from (a, b, 0);
}

static inline gboolean
pst_tuple_has_same_key (const PstTuple *a, const PstTuple *b)
{
  return a->key_bytes == b->key_bytes && memcmp (a->key, b->key, a->key_bytes) == 0;
}
