/* Conversions that work on bytes: text to a length or a code page, and anything from or to
 * binary. Numbers and GUIDs are laid out as on Windows. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "expression/pst-casts.h"
#include "expression/pst-code-page.h"
#include "expression/pst-text-kernels.h"

#define GUID_SIZE 16

static gsize
get_limit (const PstType *type)
{
  return type->length > 0 ? type->length : G_MAXSIZE;
}

static void
fit_to_code_page (PstStepCall *call, gsize row, PstCodePage *page)
{
  PstText *text = &call->result.texts[row];
  gboolean is_cut;
  PstText bytes;
  gboolean is_faithful = pst_code_page_encode (page, *text, get_limit (&call->step->type),
                                               pst_step_call_get_arena (call), &bytes, &is_cut);

  if (is_cut || !is_faithful)
    pst_code_page_decode (page, bytes, pst_step_call_get_arena (call), text);
  if (!is_faithful)
    pst_step_call_fault (
      call, row, PST_FAULT_TRUNCATION,
      _ ("%s has a character that code page %u lacks; use DT_WSTR or code page 65001"),
      pst_step_call_spell (call, 0, row), page->number);
  else if (is_cut)
    pst_step_call_fault_conversion (call, row, PST_FAULT_TRUNCATION);
}

/* Text to text, or binary to binary. */
static void
fit (PstStepCall *call)
{
  const PstType *type = &call->step->type;
  const gsize limit = get_limit (type);
  const gboolean is_encoded = pst_type_has_code_page (type);
  g_auto (PstCodePage) page = pst_code_page_of (type);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstText text = out[row] = pst_step_call_get_text (call, 0, row);

      if (text.size <= limit && (!is_encoded || pst_text_is_ascii (text)))
        continue;
      if (is_encoded)
        {
          fit_to_code_page (call, row, &page);
          continue;
        }
      out[row].size =
        type->kind == PST_TYPE_BINARY ? limit : pst_text_cut_to_units (text, limit).size;
      if (out[row].size < text.size)
        pst_step_call_fault_conversion (call, row, PST_FAULT_TRUNCATION);
    }
}

static void
encode (PstStepCall *call)
{
  g_auto (PstCodePage) page = pst_code_page_of (call->operands[0].type);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);
  gboolean is_cut;

  for (gsize row = 0; row < call->n_rows; row++)
    if (!pst_code_page_encode (&page, pst_step_call_get_text (call, 0, row),
                               get_limit (&call->step->type), pst_step_call_get_arena (call),
                               &out[row], &is_cut)
        || is_cut)
      pst_step_call_fault_conversion (call, row, PST_FAULT_TRUNCATION);
}

static void
decode (PstStepCall *call)
{
  g_auto (PstCodePage) page = pst_code_page_of (&call->step->type);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++)
    if (!pst_code_page_decode (&page, pst_step_call_get_text (call, 0, row),
                               pst_step_call_get_arena (call), &out[row]))
      pst_step_call_fault (call, row, PST_FAULT_ENCODING,
                           _ ("the bytes %s are not text in code page %u"),
                           pst_step_call_spell (call, 0, row), page.number);
}

/* How far up the value the byte at @index lies. A GUID's first three groups are little-endian. */
static guint
get_bit_position (const PstType *type, gsize index)
{
  static const guint8 guid_bytes[GUID_SIZE] = {
    12, 13, 14, 15, 10, 11, 8, 9, 7, 6, 5, 4, 3, 2, 1, 0
  };

  return 8 * (type->kind == PST_TYPE_GUID ? guid_bytes[index] : (guint) index);
}

static void
write_bytes (PstStepCall *call)
{
  const PstOperand *in = call->operands;
  const gsize width = pst_type_get_width (in->type);
  const gsize size = MIN (width, get_limit (&call->step->type));
  char *bytes = pst_arena_alloc (pst_step_call_get_arena (call), size * call->n_rows);
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++, bytes += size)
    {
      for (gsize i = 0; i < size; i++)
        bytes[i] = (char) (pst_operand_get_exact (in, row) >> get_bit_position (in->type, i));
      out[row] = (PstText){ bytes, size };
      if (size < width && !pst_step_call_is_null (call, row))
        pst_step_call_fault_conversion (call, row, PST_FAULT_TRUNCATION);
    }
}

static gboolean
read_value (const PstType *type, PstText bytes, PstDatum *datum)
{
  PstUint128 bits = 0;
  guint32 low;
  float single;

  if (bytes.size > pst_type_get_width (type)
      || (!pst_type_is_integer (type) && bytes.size != pst_type_get_width (type)))
    return FALSE;
  for (gsize i = 0; i < bytes.size; i++)
    bits |= (PstUint128) (guint8) bytes.data[i] << get_bit_position (type, i);
  low = (guint32) bits;
  memcpy (&single, &low, sizeof single);
  if (type->kind == PST_TYPE_GUID)
    datum->wide = (PstInt128) bits;
  else if (type->kind == PST_TYPE_FLOAT32)
    datum->real = isfinite (single) ? single : 0;
  else
    datum->integer = type->kind == PST_TYPE_INT32 ? (gint32) low : (gint64) bits;
  return type->kind != PST_TYPE_FLOAT32 || isfinite (single);
}

static void
read_bytes (PstStepCall *call)
{
  const PstType *type = &call->step->type;

  pst_step_call_allocate (call, pst_type_get_storage (type));
  for (gsize row = 0; row < call->n_rows; row++)
    {
      PstDatum datum = { .wide = 0 };
      gboolean is_valid = read_value (type, pst_step_call_get_text (call, 0, row), &datum);

      pst_vector_set (&call->result, type, row, datum);
      if (!is_valid && !pst_step_call_is_null (call, row))
        pst_step_call_fault (call, row, PST_FAULT_CONVERSION,
                             _ ("the bytes %s are not a value of %s; check their number"),
                             pst_step_call_spell (call, 0, row), pst_step_call_spell_type (call));
    }
}

PstStep *
pst_convert_bytes (PstCompiler *self, PstStep *operand, const PstType *to, PstConversion how)
{
  const PstType *from = &operand->type;
  PstStep model = { fit, *to, .cost = 2, .can_fault = TRUE };

  if (from->kind == to->kind)
    {
      if (get_limit (from) <= get_limit (to) && !pst_type_has_code_page (to))
        model.kernel = pst_kernel_identity;
    }
  else if (to->kind == PST_TYPE_BINARY)
    model.kernel = from->kind == PST_TYPE_STRING ? encode : write_bytes;
  else if (to->kind != PST_TYPE_STRING)
    model.kernel = read_bytes;
  else
    {
      model.kernel = decode;
      model.type.length = 0;
      return pst_compile_conversion (self, pst_add_conversion (self, operand, &model, how), to,
                                     how);
    }
  return pst_add_conversion (self, operand, &model, how);
}
