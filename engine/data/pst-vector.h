/* The values of one column for a run of rows. A vector owns nothing, does not know its type or
 * length, and is never written once another step can see it. */

#pragma once

#include <string.h>

#include "data/pst-arena.h"
#include "data/pst-type.h"

/* Bytes that lie in an arena, so PST_PADDING more can be read on either side. No NUL ends them. */
typedef struct
{
  const char *data;
  gsize size;
} PstText;

static inline gboolean
pst_texts_are_equal (PstText a, PstText b)
{
  return a.size == b.size && memcmp (a.data, b.data, a.size) == 0;
}

extern const char pst_zero_padding[2 * PST_PADDING];
#define PST_EMPTY_TEXT ((PstText){ pst_zero_padding + PST_PADDING, 0 })

/* One value outside a vector. A decimal is always in `wide` here. */
typedef union
{
  gint64 integer;
  double real;
  PstInt128 wide;
  PstText text;
} PstDatum;

typedef struct
{
  PstStorage storage;
  union
  {
    gpointer data;
    gint64 *integers;
    double *reals;
    PstInt128 *wides;
    PstText *texts;
  };
  /* 1 for a NULL row, else 0; may itself be NULL when no row is. The slot of a NULL row still
   * holds something safe to compute with: any number, or text that can be read. */
  guint8 *nulls;
} PstVector;

static inline gsize
pst_storage_get_size (PstStorage storage)
{
  return storage < PST_STORAGE_WIDE ? 8 : 16;
}

static inline gboolean
pst_vector_is_null (const PstVector *self, gsize row)
{
  return self->nulls != NULL && self->nulls[row];
}

/* Uninitialised values, none of them NULL. */
PstVector pst_vector_new (PstArena *arena, PstStorage storage, gsize n_rows);
PstVector pst_vector_new_nulls (PstArena *arena, PstStorage storage, gsize n_rows);

/* Marks a row of a vector under construction as NULL, and makes its slot safe. */
void pst_vector_set_null (PstVector *self, PstArena *arena, gsize n_rows, gsize row);

PstDatum pst_vector_get (const PstVector *self, const PstType *type, gsize row);

/* A decimal must fit the vector's storage. */
void pst_vector_set (PstVector *self, const PstType *type, gsize row, PstDatum datum);

/* The given rows, in that order. Text is not copied. */
PstVector
pst_vector_gather (const PstVector *self, PstArena *arena, const guint32 *rows, gsize n_rows);

/* The same into @target's memory, which includes `nulls` if @self has them. */
void pst_vector_gather_into (const PstVector *self,
                             PstVector *target,
                             const guint32 *rows,
                             gsize n_rows);

/* Writes row i of @source to row rows[i] of @self, which has @n_rows and the same storage. */
void pst_vector_scatter (PstVector *self,
                         PstArena *arena,
                         gsize n_rows,
                         const PstVector *source,
                         const guint32 *rows,
                         gsize n_source_rows);

/* The rows from @first_row on, sharing memory with @self. */
PstVector pst_vector_slice (const PstVector *self, gsize first_row);

/* Decimals as WIDE, whichever way they are stored. */
PstVector pst_vector_widen (const PstVector *self, PstArena *arena, gsize n_rows);

/* Decimals as INTEGER if all of them fit, which makes what follows faster. */
PstVector pst_vector_narrow (const PstVector *self, PstArena *arena, gsize n_rows);

/* Length as SSIS counts it, in UTF-16 units. */
gsize pst_text_count_units (PstText text);

/* The longest start of @text that has at most @n_units, without splitting a character. */
PstText pst_text_cut_to_units (PstText text, gsize n_units);

/* For messages: in quotes, on one line, valid UTF-8, and shortened when long. */
char *pst_text_quote (PstText text);
