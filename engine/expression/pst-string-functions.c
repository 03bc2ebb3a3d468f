/* Concatenation and the functions that measure, cut or rewrite text. Positions count UTF-16 units,
 * which in ASCII are bytes. A cut is a view of its argument. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "data/pst-char-map.h"
#include "data/pst-short-copy.h"
#include "expression/pst-compiler.h"
#include "expression/pst-function-kernels.h"
#include "expression/pst-text-kernels.h"
#include "expression/pst-type-rules.h"

typedef gint8 Bytes __attribute__ ((vector_size (PST_SHORT_TEXT_SIZE)));

/* The size of all the texts of the operands, and whether each of them is short. */
PST_VECTORISED gsize
measure_operands (const PstStepCall *call, gboolean *are_short)
{
  const gsize n_rows = call->n_rows;
  gsize total = 0;
  gsize excess = 0;

  for (guint i = 0; i < call->step->n_operands; i++)
    {
      const PstText *texts = call->operands[i].vector.texts;
      const gsize n_texts = call->operands[i].mask != 0 ? n_rows : 1;

      total += texts[0].size * (n_rows - n_texts);
      for (gsize row = 0; row < n_texts; row++)
        {
          total += texts[row].size;
          excess |= PST_SHORT_TEXT_SIZE - texts[row].size;
        }
    }
  *are_short = (gssize) excess >= 0;
  return total;
}

static char *
reserve_with_slack (const PstStepCall *call, gsize size_bytes)
{
  return pst_arena_alloc (pst_step_call_get_arena (call),
                          size_bytes + 2 * (gsize) PST_SHORT_TEXT_SIZE);
}

PST_ALWAYS_INLINE void
concatenate_parts (
  PstStepCall *call, const PstOperand *parts, guint count, gboolean are_short, char *end)
{
  const gsize n_rows = call->n_rows;
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < n_rows; row++)
    {
      const char *start = end;

#pragma GCC unroll 3
      for (guint i = 0; i < count; i++)
        {
          const PstText text = pst_operand_get_text (&parts[i], row);

          if (are_short)
            end = (char *) pst_copy_short (end, text.data, PST_SHORT_TEXT_SIZE) + text.size;
          else
            end = pst_text_append (end, text);
        }
      out[row] = (PstText){ start, end - start };
    }
}

/* Row by row, since one may be too long, and all together more than the buffer is allowed. */
static void
concatenate_large (PstStepCall *call)
{
  PstTextWriter writer = PST_TEXT_WRITER_INIT (call);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      gsize size = 0;

      out[row] = PST_EMPTY_TEXT;
      for (guint i = 0; i < call->step->n_operands; i++)
        size += pst_step_call_get_text (call, i, row).size;
      if (size > PST_MAX_MADE_TEXT_SIZE)
        pst_step_call_fault (call, row, PST_FAULT_OVERFLOW,
                             _ ("the text that + makes is over the limit of %d MiB"),
                             PST_MAX_MADE_TEXT_MIB);
      else if (pst_faults_allow_text (call->frame->evaluation->faults, size))
        {
          char *end = pst_text_writer_reserve (&writer, size);

          for (guint i = 0; i < call->step->n_operands; i++)
            end = pst_text_append (end, pst_step_call_get_text (call, i, row));
          out[row] = pst_text_writer_finish (&writer, end);
        }
    }
}

static void
concatenate (PstStepCall *call)
{
  const guint count = call->step->n_operands;
  /* A copy that the text being written cannot alias, so it stays in registers. */
  const PstOperand few[] = { call->operands[0], call->operands[1], call->operands[count - 1] };
  gboolean are_short;
  gsize total = measure_operands (call, &are_short);
  char *room;

  if (total > PST_MAX_GROWN_TEXT_SIZE)
    {
      concatenate_large (call);
      return;
    }
  room = reserve_with_slack (call, total);
  if (!are_short)
    concatenate_parts (call, call->operands, count, FALSE, room);
  else if (count == 2)
    concatenate_parts (call, few, 2, TRUE, room);
  else if (count == 3)
    concatenate_parts (call, few, 3, TRUE, room);
  else
    concatenate_parts (call, call->operands, count, TRUE, room);
}

PstStep *
pst_compile_concatenation (PstCompiler *self, PstStep *const *parts, guint count)
{
  PstStep model = { concatenate, parts[0]->type, .cost = MIN (count, PST_CHEAP_COST) + 5 };
  guint64 length = 0;

  if (!pst_type_is_blob (&model.type))
    model.type = pst_type_of (PST_TYPE_STRING);
  for (guint i = 0; i < count; i++)
    length += parts[i]->type.length > 0 ? parts[i]->type.length : G_MAXUINT32;
  model.type.length = length <= G_MAXINT32 ? (guint32) length : 0;
  return pst_compiler_add (self, &model, parts, count);
}

void
pst_kernel_len (PstStepCall *call)
{
  const PstText *texts = call->operands[0].vector.texts;
  const gboolean is_binary = call->operands[0].type->kind == PST_TYPE_BINARY;
  const gsize n_rows = call->n_rows;
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  for (gsize row = 0; row < n_rows; row++)
    out[row] = (gint64) (is_binary ? texts[row].size : pst_text_get_length (texts[row]));
}

static gsize
write_upper (gunichar character, char *out)
{
  return g_unichar_to_utf8 (g_unichar_toupper (character), out);
}

static gsize
write_lower (gunichar character, char *out)
{
  return g_unichar_to_utf8 (g_unichar_tolower (character), out);
}

/* Each character maps to one, so "ß" stays and the length in units is kept. */
static char *
change_any_case (PstText text, gboolean to_upper, char *out)
{
  static PstCharMap upper, lower;

  return pst_char_map_apply (to_upper ? &upper : &lower, to_upper ? write_upper : write_lower, text,
                             out);
}

/* Changes the 26 letters from @first on, and returns the bytes as they were. */
static inline PstWords
change_ascii_case (PstWords words, gint8 first, char *out)
{
  Bytes bytes = (Bytes) words;

  bytes ^= (bytes >= first) & (bytes <= (gint8) (first + 25)) & 0x20;
  memcpy (out, &bytes, sizeof bytes);
  return words;
}

void
pst_kernel_change_case (PstStepCall *call)
{
  const gint8 first = (gint8) call->step->variant;
  const PstText *texts = call->operands[0].vector.texts;
  const gsize n_rows = call->n_rows;
  PstTextWriter writer = PST_TEXT_WRITER_INIT (call);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);
  gboolean are_short;
  char *end = reserve_with_slack (call, measure_operands (call, &are_short));

  for (gsize row = 0; row < n_rows; row++)
    {
      const PstText text = texts[row];
      PstWords seen = change_ascii_case (pst_words_load (text.data), first, end);

      for (gsize done = sizeof seen; G_UNLIKELY (done < text.size); done += sizeof seen)
        seen |= change_ascii_case (pst_words_load (text.data + done), first, end + done);
      out[row] = (PstText){ end, text.size };
      end += text.size;
      /* What was seen includes bytes after the text. Another case can take more bytes. */
      if (G_UNLIKELY (!pst_words_are_ascii (seen)) && !pst_text_is_ascii (text))
        out[row] = pst_text_writer_finish (
          &writer, change_any_case (pst_step_call_get_text (call, 0, row), first == 'a',
                                    pst_text_writer_reserve (&writer, 2 * text.size)));
    }
}

static void
reverse_text (PstText text, char *out)
{
  if (pst_text_is_ascii (text))
    for (gsize done = 0; done < text.size; done += sizeof (guint64))
      pst_word_store (out + done, GUINT64_SWAP_LE_BE (pst_word_load (text.data + text.size - done
                                                                     - sizeof (guint64))));
  else
    for (gsize done = 0, size; done < text.size; done += size)
      {
        size = (guint8) g_utf8_skip[(guint8) text.data[done]];
        memcpy (out + text.size - done - size, text.data + done, size);
      }
}

void
pst_kernel_reverse (PstStepCall *call)
{
  PstTextWriter writer = PST_TEXT_WRITER_INIT (call);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstText text = pst_step_call_get_text (call, 0, row);
      char *start = pst_text_writer_reserve (&writer, text.size);

      reverse_text (text, start);
      out[row] = pst_text_writer_finish (&writer, start + text.size);
    }
}

void
pst_kernel_trim (PstStepCall *call)
{
  const PstTrim trim = call->step->variant;
  const PstText *texts = call->operands[0].vector.texts;
  const gsize n_rows = call->n_rows;
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < n_rows; row++)
    {
      PstText text = texts[row];

      while ((trim & PST_TRIM_END) && (text.data + text.size)[-1] == ' ' && text.size > 0)
        text.size--;
      while ((trim & PST_TRIM_START) && text.data[0] == ' ' && text.size > 0)
        text = (PstText){ text.data + 1, text.size - 1 };
      out[row] = text;
    }
}

/* Moves past @n_units. Returns TRUE if that ends in the middle of the character now in front. */
static gboolean
skip_units (PstText *text, gsize n_units)
{
  PstText skipped = pst_text_cut_to_units (*text, n_units);

  *text = (PstText){ text->data + skipped.size, text->size - skipped.size };
  return text->size > 0 && (guint8) text->data[0] >= 0xF0
         && pst_text_count_units (skipped) < n_units;
}

static PstText
slice_any (const PstStepCall *call, PstText text, gsize n_skipped, gsize n_units)
{
  const gsize half_size = strlen (PST_HALF_CHARACTER);
  gboolean starts_in_half = n_skipped > 0 && skip_units (&text, n_skipped) && n_units > 0;
  gboolean ends_in_half;
  PstText rest;
  char *copy;

  if (starts_in_half)
    skip_units (&text, 2);
  rest = text;
  ends_in_half = skip_units (&rest, n_units - starts_in_half);
  text.size -= rest.size;
  if (!starts_in_half && !ends_in_half)
    return text;
  copy = pst_arena_alloc (pst_step_call_get_arena (call), text.size + 2 * half_size);
  memcpy (
    mempcpy (mempcpy (copy, PST_HALF_CHARACTER, starts_in_half * half_size), text.data, text.size),
    PST_HALF_CHARACTER, ends_in_half * half_size);
  return (PstText){ copy, text.size + (starts_in_half + ends_in_half) * half_size };
}

static inline PstText
slice (const PstStepCall *call, PstText text, gsize n_skipped, gsize n_units)
{
  gsize start = MIN (n_skipped, text.size);
  gsize end = MIN (n_skipped + n_units, text.size);

  if (G_LIKELY (pst_text_is_ascii ((PstText){ text.data, end })))
    return (PstText){ text.data + start, end - start };
  return slice_any (call, text, n_skipped, n_units);
}

static inline PstText
slice_end (const PstStepCall *call, PstText text, gsize n_units)
{
  PstText end = { text.data + text.size - MIN (n_units, text.size), MIN (n_units, text.size) };
  gsize length;

  if (G_LIKELY (pst_text_is_ascii (end)))
    return end;
  length = pst_text_count_units (text);
  return length <= n_units ? text : slice_any (call, text, length - n_units, n_units);
}

/* The usual cut: constant, and within the first word of the text. */
static gboolean
slice_first_word (PstStepCall *call, gint64 position, gint64 length)
{
  const PstText *texts = call->operands[0].vector.texts;
  const gsize n_rows = call->n_rows;
  PstText *out = call->result.texts;
  guint64 high_bits;

  if (position < 1 || length < 1 || length > (gint64) sizeof high_bits - (position - 1))
    return FALSE;
  high_bits = PST_HIGH_BITS >> 8 * (sizeof high_bits - (position - 1) - length);
  for (gsize row = 0; row < n_rows; row++)
    {
      const PstText text = texts[row];
      const gsize start = MIN ((gsize) position - 1, text.size);

      out[row] = (PstText){ text.data + start, MIN ((gsize) length, text.size - start) };
      if (G_UNLIKELY ((pst_word_load (text.data) & high_bits) != 0))
        out[row] = slice (call, text, position - 1, length);
    }
  return TRUE;
}

PST_ALWAYS_INLINE void
slice_rows (PstStepCall *call, gboolean has_position, gboolean from_end)
{
  const PstOperand texts = call->operands[0];
  const PstOperand positions = call->operands[1];
  const PstOperand lengths = call->operands[1 + has_position];
  const gsize n_rows = call->n_rows;
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  if (!from_end && (positions.mask | lengths.mask) == 0
      && slice_first_word (call, has_position ? positions.vector.integers[0] : 1,
                           lengths.vector.integers[0]))
    return;
  for (gsize row = 0; row < n_rows; row++)
    {
      PstText text = pst_operand_get_text (&texts, row);
      gint64 position = has_position ? pst_operand_get_integer (&positions, row) : 1;
      gint64 length = pst_operand_get_integer (&lengths, row);

      if (G_LIKELY (position >= 1 && length >= 0))
        {
          out[row] =
            from_end ? slice_end (call, text, length) : slice (call, text, position - 1, length);
          continue;
        }
      out[row] = PST_EMPTY_TEXT;
      if (position < 1)
        pst_step_call_reject_argument (call, row, 1,
                                       _ ("the position of SUBSTRING must be 1 or more"));
      else
        pst_step_call_reject_argument (
          call, row, 1 + has_position,
          _ ("the length of LEFT, RIGHT or SUBSTRING must be 0 or more"));
    }
}

void
pst_kernel_left (PstStepCall *call)
{
  slice_rows (call, FALSE, FALSE);
}

void
pst_kernel_right (PstStepCall *call)
{
  slice_rows (call, FALSE, TRUE);
}

void
pst_kernel_substring (PstStepCall *call)
{
  slice_rows (call, TRUE, FALSE);
}

void
pst_kernel_replicate (PstStepCall *call)
{
  PstTextWriter writer = PST_TEXT_WRITER_INIT (call);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstText text = pst_step_call_get_text (call, 0, row);
      gint64 count = pst_operand_get_integer (&call->operands[1], row);
      gsize size;

      out[row] = PST_EMPTY_TEXT;
      if (count < 0)
        pst_step_call_reject_argument (call, row, 1,
                                       _ ("the count of REPLICATE must be 0 or more"));
      else if (__builtin_mul_overflow (text.size, count, &size)
               || (size > PST_MAX_GROWN_TEXT_SIZE && count > 1))
        pst_step_call_fault (call, row, PST_FAULT_OVERFLOW,
                             _ ("%s repeated %s times is over the limit of %d MiB"),
                             pst_step_call_spell (call, 0, row), pst_step_call_spell (call, 1, row),
                             PST_MAX_GROWN_TEXT_MIB);
      else if (pst_faults_allow_text (call->frame->evaluation->faults, size))
        {
          char *start = pst_text_writer_reserve (&writer, size);

          for (char *end = start; end < start + size;)
            end = pst_text_append (end, text);
          out[row] = pst_text_writer_finish (&writer, start + size);
        }
    }
}

void
pst_kernel_codepoint (PstStepCall *call)
{
  gint64 *out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstText text = pst_step_call_get_text (call, 0, row);
      gunichar first = (guint8) text.data[0];

      if (first >= 0x80 && text.size > 0)
        first = g_utf8_get_char (text.data);
      out[row] = first <= G_MAXUINT16 ? first : 0xD800 + ((first - 0x10000) >> 10);
      if (text.size == 0)
        pst_step_call_set_null (call, row);
    }
}

void
pst_kernel_hex (PstStepCall *call)
{
  const guint64 mask = G_MAXUINT64 >> (64 - 8 * pst_type_get_width (call->operands[0].type));
  const gint64 *in = call->operands[0].vector.integers;
  PstTextWriter writer = PST_TEXT_WRITER_INIT (call);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      guint64 bits = (guint64) in[row] & mask;
      char *end = pst_text_writer_reserve (&writer, 2 * sizeof bits);

      for (int shift = (63 - __builtin_clzll (bits | 1)) & ~3; shift >= 0; shift -= 4)
        *end++ = "0123456789ABCDEF"[bits >> shift & 15];
      out[row] = pst_text_writer_finish (&writer, end);
    }
}
