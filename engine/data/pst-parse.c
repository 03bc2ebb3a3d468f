#include "config.h"

#include "data/pst-parse-private.h"

#include "pst-error.h"

/* The index of the word that @text is in any case, or -1. */
static int
find_word (PstText text, const char *const *words, int n_words)
{
  for (int i = 0; i < n_words; i++)
    if (strlen (words[i]) == text.size && g_ascii_strncasecmp (words[i], text.data, text.size) == 0)
      return i;
  return -1;
}

static PstFaultKind
parse_bool (PstText text, PstDatum *datum)
{
  static const char *const words[] = { "false", "true", "0", "1", "no", "yes", "f", "t", "n", "y" };
  int index = find_word (text, words, G_N_ELEMENTS (words));

  datum->integer = index & 1;
  return index < 0 ? PST_FAULT_CONVERSION : PST_FAULT_NONE;
}

/* Without a branch, since digits and letters mix at random. Sets bits of @wrong for a non-digit. */
static inline guint
read_hex_digit (char digit, guint *wrong)
{
  *wrong |= ~g_ascii_table[(guchar) digit] & G_ASCII_XDIGIT;
  return (digit & 15U) + 9 * ((guchar) digit >> 6);
}

static PstFaultKind
parse_guid (PstText text, PstDatum *datum)
{
  guint64 halves[2] = { 0 };
  guint wrong = 0;
  gboolean hyphens;

  if (text.size >= 2 && text.data[0] == '{' && text.data[text.size - 1] == '}')
    text = (PstText){ text.data + 1, text.size - 2 };
  hyphens = text.size == 36;
  if (!hyphens && text.size != 32)
    return PST_FAULT_CONVERSION;
#pragma GCC unroll 32
  for (guint digit = 0; digit < 32; digit++)
    {
      if (hyphens && digit >= 8 && digit <= 20 && digit % 4 == 0)
        wrong |= *text.data++ != '-';
      halves[digit / 16] = halves[digit / 16] << 4 | read_hex_digit (*text.data++, &wrong);
    }
  if (wrong != 0)
    return PST_FAULT_CONVERSION;
  datum->wide = (PstInt128) ((PstUint128) halves[0] << 64 | halves[1]);
  return PST_FAULT_NONE;
}

static PstFaultKind
parse_binary (const PstType *type, PstText text, PstArena *arena, PstDatum *datum)
{
  guint wrong = 0;
  gsize size;
  char *bytes;

  if (text.size >= 2 && text.data[0] == '0' && g_ascii_tolower (text.data[1]) == 'x')
    text = (PstText){ text.data + 2, text.size - 2 };
  if (text.size % 2 != 0)
    return PST_FAULT_CONVERSION;
  size = text.size / 2;
  bytes = pst_arena_alloc (arena, size);
  for (gsize i = 0; i < size; i++)
    bytes[i] = (char) (read_hex_digit (text.data[2 * i], &wrong) << 4
                       | read_hex_digit (text.data[2 * i + 1], &wrong));
  if (wrong != 0)
    return PST_FAULT_CONVERSION;
  datum->text = (PstText){ bytes, type->length > 0 ? MIN (size, type->length) : size };
  return datum->text.size < size ? PST_FAULT_TRUNCATION : PST_FAULT_NONE;
}

static PstFaultKind
parse_string (const PstType *type, PstText text, PstDatum *datum)
{
  datum->text = text;
  if (type->length > 0 && text.size > type->length)
    datum->text = pst_text_cut_to_units (text, type->length);
  return datum->text.size < text.size ? PST_FAULT_TRUNCATION : PST_FAULT_NONE;
}

PstText
pst_text_trim (PstText text)
{
  while (text.size > 0 && g_ascii_isspace (text.data[text.size - 1]))
    text.size--;
  while (text.size > 0 && g_ascii_isspace (text.data[0]))
    text = (PstText){ text.data + 1, text.size - 1 };
  return text;
}

gboolean
pst_text_is_null_word (PstText text)
{
  static const char *const words[] = { "null", "(null)", "\\N",  "none", "nil",
                                       "na",   "n/a",    "#n/a", "-",    "?" };

  return find_word (pst_text_trim (text), words, G_N_ELEMENTS (words)) >= 0;
}

PstFaultKind
pst_parse (const PstType *type, PstText text, PstArena *arena, PstDatum *datum)
{
  if (type->kind == PST_TYPE_STRING)
    return parse_string (type, text, datum);
  text = pst_text_trim (text);
  if (pst_type_is_float (type))
    return pst_parse_float (type, text, datum);
  if (pst_type_is_number (type))
    return pst_parse_exact_number (type, text, datum);
  if (pst_type_is_temporal (type))
    return pst_parse_temporal (type, text, datum);
  if (type->kind == PST_TYPE_BINARY)
    return parse_binary (type, text, arena, datum);
  return type->kind == PST_TYPE_BOOL ? parse_bool (text, datum) : parse_guid (text, datum);
}

PstValue *
pst_value_parse (const PstType *type, const char *text, GError **error)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  PstText padded = { pst_arena_copy (&arena, text, strlen (text)), strlen (text) };
  g_autofree char *reason = NULL;
  PstFaultKind fault = PST_FAULT_ENCODING;
  PstDatum datum = { 0 };

  if (g_utf8_validate (text, -1, NULL))
    fault = pst_parse (type, padded, &arena, &datum);
  if (fault == PST_FAULT_NONE)
    return pst_value_new (type, &datum);
  reason = pst_parse_explain (type, padded, fault);
  g_set_error_literal (error, PST_ERROR, PST_ERROR_INVALID, reason);
  return NULL;
}

gboolean
pst_parses_as (PstTypeKind kind, PstText text)
{
  PstType type = pst_type_of (kind);
  PstDatum datum;

  return pst_parse (&type, text, NULL, &datum) == PST_FAULT_NONE;
}
