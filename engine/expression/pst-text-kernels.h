/* What the kernels over text share. All of it relies on the padding around every text. */

#pragma once

#include "data/pst-short-copy.h"
#include "expression/pst-step.h"

/* U+FFFD stands for half of a surrogate pair, which UTF-8 cannot hold. It too is one unit long. */
#define PST_HALF_CHARACTER "\xEF\xBF\xBD"

/* The longest text that REPLICATE or REPLACE may make out of a shorter one. */
#define PST_MAX_GROWN_TEXT_MIB 64
#define PST_MAX_GROWN_TEXT_SIZE ((gsize) PST_MAX_GROWN_TEXT_MIB << 20)

/* The longest that + or REPLACE may make at all, however many of them take a step each. */
#define PST_MAX_MADE_TEXT_MIB 512
#define PST_MAX_MADE_TEXT_SIZE ((gsize) PST_MAX_MADE_TEXT_MIB << 20)

#define PST_SHORT_TEXT_SIZE 16
#define PST_HIGH_BITS G_GUINT64_CONSTANT (0x8080808080808080)

/* Sixteen bytes that the compiler keeps in one register. */
typedef guint64 PstWords __attribute__ ((vector_size (PST_SHORT_TEXT_SIZE)));

typedef struct
{
  const PstStepCall *call;
  char *at;
  gsize room;
} PstTextWriter;

#define PST_TEXT_WRITER_INIT(owner) ((PstTextWriter){ .call = (owner) })

static inline PstWords
pst_words_load (const void *data)
{
  PstWords words;

  memcpy (&words, data, sizeof words);
  return words;
}

/* The first sixteen bytes of @text, with zeros after its end. */
static inline PstWords
pst_text_load_short (PstText text)
{
  static const guint64 ones[4] = { G_MAXUINT64, G_MAXUINT64, 0, 0 };

  return pst_words_load (text.data)
         & pst_words_load ((const char *) ones + PST_SHORT_TEXT_SIZE
                           - MIN (text.size, PST_SHORT_TEXT_SIZE));
}

static inline gboolean
pst_words_are_ascii (PstWords words)
{
  return ((words[0] | words[1]) & PST_HIGH_BITS) == 0;
}

static inline gboolean
pst_text_is_ascii (PstText text)
{
  PstWords seen = { 0, 0 };

  for (; G_UNLIKELY (text.size > PST_SHORT_TEXT_SIZE); text.size -= PST_SHORT_TEXT_SIZE)
    {
      seen |= pst_words_load (text.data);
      text.data += PST_SHORT_TEXT_SIZE;
    }
  return pst_words_are_ascii (seen | pst_text_load_short (text));
}

static inline gsize
pst_text_get_length (PstText text)
{
  return pst_text_is_ascii (text) ? text.size : pst_text_count_units (text);
}

/* Room for @size bytes, and for the scribbling of pst_text_append() after them. */
static inline char *
pst_text_writer_reserve (PstTextWriter *self, gsize size)
{
  size += 2 * (gsize) PST_SHORT_TEXT_SIZE;
  if (G_UNLIKELY (self->at == NULL || self->room < size))
    {
      self->room = size + MIN (self->call->n_rows * PST_SHORT_TEXT_SIZE, 60000);
      self->at = pst_arena_alloc (pst_step_call_get_arena (self->call), self->room);
    }
  return self->at;
}

/* The text from where room was reserved up to @end. */
static inline PstText
pst_text_writer_finish (PstTextWriter *self, char *end)
{
  PstText text = { self->at, end - self->at };

  self->room -= text.size;
  self->at = end;
  return text;
}

static inline char *
pst_text_append (char *out, PstText text)
{
  if (G_LIKELY (text.size <= PST_SHORT_TEXT_SIZE))
    pst_copy_short (out, text.data, PST_SHORT_TEXT_SIZE);
  else if (text.size <= 2 * (gsize) PST_SHORT_TEXT_SIZE)
    memcpy (out, text.data, 2 * (gsize) PST_SHORT_TEXT_SIZE);
  else
    memcpy (out, text.data, text.size);
  return out + text.size;
}

/* The row's text; for a row that is NULL, the empty text, which costs nothing and cannot fault. */
static inline PstText
pst_step_call_get_text (const PstStepCall *call, guint operand, gsize row)
{
  return pst_step_call_is_null (call, row) ? PST_EMPTY_TEXT
                                           : pst_operand_get_text (&call->operands[operand], row);
}
