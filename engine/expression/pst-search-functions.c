/* The functions that look for one text in another. In UTF-8, matching bytes match characters. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "expression/pst-function-kernels.h"
#include "expression/pst-text-kernels.h"

/* Up to here, setting up memmem() costs more than it saves. */
#define MAX_SCANNED_SIZE 64

typedef struct
{
  PstText characters;
  gboolean are_ascii;
  guint8 starts[256]; /* whether one of them starts with this byte */
} Delimiters;

/* The first match that starts at or after @at and ends by @end, or NULL. @sought is not empty. */
static inline const char *
find (const char *at, const char *end, PstText sought)
{
  const guint64 first = PST_EACH_BYTE (sought.data[0]);

  if (end - at > MAX_SCANNED_SIZE)
    return memmem (at, end - at, sought.data, sought.size);
  for (; end - at >= (gssize) sought.size; at += sizeof (guint64))
    {
      guint64 word = pst_word_load (at) ^ first;

      /* The top bit of each byte that is zero. */
      for (word = ~(((word & ~PST_HIGH_BITS) + ~PST_HIGH_BITS) | word) & PST_HIGH_BITS; word != 0;
           word &= word - 1)
        {
          const char *match = at + __builtin_ctzll (word) / 8;

          if (end - match < (gssize) sought.size)
            return NULL;
          if (sought.size == 1
              || (match[1] == sought.data[1] && memcmp (match, sought.data, sought.size) == 0))
            return match;
        }
    }
  return NULL;
}

void
pst_kernel_findstring (PstStepCall *call)
{
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstText text = pst_step_call_get_text (call, 0, row);
      PstText sought = pst_operand_get_text (&call->operands[1], row);
      gint64 occurrence = pst_operand_get_integer (&call->operands[2], row);
      const char *match = sought.size > 0 ? find (text.data, text.data + text.size, sought) : NULL;

      for (gint64 seen = 1; seen < occurrence && match != NULL; seen++)
        match = find (match + 1, text.data + text.size, sought);
      out[row] = match != NULL
                   ? (gint64) pst_text_get_length ((PstText){ text.data, match - text.data }) + 1
                   : 0;
      if (occurrence < 1)
        pst_step_call_reject_argument (call, row, 2,
                                       _ ("the occurrence of FINDSTRING must be 1 or more"));
    }
}

static gsize
get_replaced_size (PstText text, const char *match, PstText sought, PstText replacement)
{
  gsize size = text.size;

  if (replacement.size > sought.size)
    for (; match != NULL; match = find (match + sought.size, text.data + text.size, sought))
      size += replacement.size - sought.size;
  return size;
}

void
pst_kernel_replace (PstStepCall *call)
{
  PstTextWriter writer = PST_TEXT_WRITER_INIT (call);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstText text = out[row] = pst_step_call_get_text (call, 0, row);
      PstText sought = pst_operand_get_text (&call->operands[1], row);
      PstText replacement = pst_operand_get_text (&call->operands[2], row);
      const char *at = text.data;
      const char *text_end = at + text.size;
      const char *match = sought.size > 0 ? find (at, text_end, sought) : NULL;
      gsize size;
      char *end;

      if (match == NULL)
        continue;
      size = get_replaced_size (text, match, sought, replacement);
      if (size > PST_MAX_GROWN_TEXT_SIZE
          && (size / 2 > text.size || size > MAX (text.size, PST_MAX_MADE_TEXT_SIZE)))
        {
          pst_step_call_fault (
            call, row, PST_FAULT_OVERFLOW, _ ("replacing %s in %s goes over the limit of %d MiB"),
            pst_step_call_spell (call, 1, row), pst_step_call_spell (call, 0, row),
            size / 2 > text.size ? PST_MAX_GROWN_TEXT_MIB : PST_MAX_MADE_TEXT_MIB);
          continue;
        }
      if (!pst_faults_allow_text (call->frame->evaluation->faults, size - text.size))
        continue;
      for (end = pst_text_writer_reserve (&writer, size); match != NULL;
           match = find (at, text_end, sought))
        {
          end = pst_text_append (pst_text_append (end, (PstText){ at, match - at }), replacement);
          at = match + sought.size;
        }
      out[row] =
        pst_text_writer_finish (&writer, pst_text_append (end, (PstText){ at, text_end - at }));
    }
}

/* Returns FALSE if the row is NULL, or has become so. */
static inline gboolean
load_delimiters (PstStepCall *call, gsize row, Delimiters *self)
{
  PstText characters = pst_step_call_get_text (call, 1, row);

  if (characters.size == 0)
    {
      pst_step_call_reject_argument (call, row, 1,
                                     _ ("the list of delimiters must have at least one character"));
      return FALSE;
    }
  if (characters.size == self->characters.size && characters.data == self->characters.data)
    return TRUE;
  *self = (Delimiters){ characters, pst_text_is_ascii (characters) };
  for (gsize i = 0; i < characters.size; i += g_utf8_skip[(guint8) characters.data[i]])
    self->starts[(guint8) characters.data[i]] = TRUE;
  return TRUE;
}

/* The size of the delimiter that starts at @at, or 0. */
static inline gsize
match_delimiter (const Delimiters *self, const char *at)
{
  gsize size;

  if (!self->starts[(guint8) *at] || (guint8) *at < 0x80)
    return self->starts[(guint8) *at];
  size = g_utf8_next_char (at) - at;
  return memmem (self->characters.data, self->characters.size, at, size) != NULL ? size : 0;
}

/* Removes the next token from @text. It is empty only when there are no more. */
static inline PstText
take_token (const Delimiters *self, PstText *text)
{
  const char *end = text->data + text->size;
  const char *start = text->data;
  const char *at;
  gsize size;

  while (start < end && (size = match_delimiter (self, start)) > 0)
    start += size;
  for (at = start; at < end && match_delimiter (self, at) == 0;)
    at++;
  *text = (PstText){ at, end - at };
  return (PstText){ start, at - start };
}

void
pst_kernel_token (PstStepCall *call)
{
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);
  Delimiters delimiters = { PST_EMPTY_TEXT };

  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstText text = pst_step_call_get_text (call, 0, row);
      gint64 occurrence = pst_operand_get_integer (&call->operands[2], row);

      out[row] = PST_EMPTY_TEXT;
      if (occurrence < 1)
        pst_step_call_reject_argument (call, row, 2,
                                       _ ("the occurrence of TOKEN must be 1 or more"));
      if (!load_delimiters (call, row, &delimiters))
        continue;
      do
        out[row] = take_token (&delimiters, &text);
      while (--occurrence > 0 && out[row].size > 0);
    }
}

static inline gint64
count_tokens (const Delimiters *self, PstText text)
{
  guint follows_delimiter = 1;
  gint64 count = text.size == 0;

  if (!self->are_ascii)
    while (take_token (self, &text).size > 0)
      count++;
  for (gsize i = 0; i < text.size; i++)
    {
      guint is_delimiter = self->starts[(guint8) text.data[i]];

      count += follows_delimiter & ~is_delimiter;
      follows_delimiter = is_delimiter;
    }
  return count;
}

void
pst_kernel_tokencount (PstStepCall *call)
{
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);
  Delimiters delimiters = { PST_EMPTY_TEXT };

  for (gsize row = 0; row < call->n_rows; row++)
    out[row] = load_delimiters (call, row, &delimiters)
                 ? count_tokens (&delimiters, pst_step_call_get_text (call, 0, row))
                 : 0;
}
