#include "config.h"

#include "expression/pst-lexer.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "data/pst-escapes.h"
#include "expression/pst-text-kernels.h"

#define DIGITS "0123456789"
#define HEX_DIGITS DIGITS "abcdefABCDEF"

static gboolean
starts_word (gunichar character)
{
  return character == '_' || g_unichar_isalpha (character);
}

static const char *
skip_word (const char *at)
{
  for (;; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (!starts_word (character) && !g_unichar_isdigit (character)
          && !g_unichar_ismark (character) && character != '@' && character != '$'
          && character != '#')
        return at;
    }
}

static PstStep *
make_integer (PstCompiler *compiler, const char *digits, guint base, const char *suffix)
{
  gboolean is_unsigned = strchr (suffix, 'u') != NULL;
  gboolean is_long = strchr (suffix, 'l') != NULL;
  PstType type = pst_type_of ((is_unsigned ? PST_TYPE_UINT32 : PST_TYPE_INT32) + (is_long ? 1 : 0));
  PstInt128 minimum;
  PstInt128 maximum;
  guint64 value;

  if (strlen (suffix) != (gsize) is_unsigned + is_long)
    return pst_compiler_fail (compiler, _ ("an integer can be followed only by U, L or UL"));
  pst_type_get_range (&type, &minimum, &maximum);
  if (g_ascii_string_to_unsigned (digits, base, 0, (guint64) maximum, &value, NULL))
    return pst_compiler_add_constant (compiler, &type, &(PstDatum){ .integer = (gint64) value });
  return pst_compiler_fail (
    compiler,
    is_long ? _ ("this number is too large for %s; end it with a point to make it a decimal")
            : _ ("this number is too large for %s; add L to make it 64 bits wide"),
    pst_compiler_spell_type (compiler, &type));
}

static PstStep *
make_decimal (PstCompiler *compiler, const char *digits)
{
  gsize precision = strlen (digits) - 1;
  PstInt128 value = 0;
  PstType type;

  for (; *digits == '0' && precision > PST_MAX_PRECISION; digits++)
    precision--;
  if (precision > PST_MAX_PRECISION)
    return pst_compiler_fail (compiler, _ ("a decimal has at most 38 digits"));
  for (const char *at = digits; *at != '\0'; at++)
    if (*at != '.')
      value = value * 10 + (*at - '0');
  type = pst_type_decimal (precision, strlen (strchr (digits, '.')) - 1);
  return pst_compiler_add_constant (compiler, &type, &(PstDatum){ .wide = value });
}

static PstStep *
make_float (PstCompiler *compiler, const char *digits, const char *suffix)
{
  PstType type = pst_type_of (*suffix == 'f' ? PST_TYPE_FLOAT32 : PST_TYPE_FLOAT64);
  double value = g_ascii_strtod (digits, NULL);

  if (*suffix != '\0' && !g_str_equal (suffix, "f") && !g_str_equal (suffix, "l"))
    return pst_compiler_fail (compiler, _ ("a fraction can be followed only by F or L"));
  if (type.kind == PST_TYPE_FLOAT32)
    value = (float) value;
  if (!isfinite (value))
    return pst_compiler_fail (compiler, _ ("this number is too large for %s"),
                              pst_compiler_spell_type (compiler, &type));
  return pst_compiler_add_constant (compiler, &type, &(PstDatum){ .real = value });
}

static const char *
skip_exponent (const char *at)
{
  const char *digits;

  if (*at != 'e' && *at != 'E')
    return at;
  digits = at + 1 + (at[1] == '+' || at[1] == '-');
  return g_ascii_isdigit (*digits) ? digits + strspn (digits, DIGITS) : at;
}

static const char *
read_number (PstCompiler *compiler, const char *at, PstToken *token)
{
  gboolean is_hex = at[0] == '0' && (at[1] == 'x' || at[1] == 'X') && g_ascii_isxdigit (at[2]);
  const char *start = is_hex ? at + 2 : at;
  const char *whole_end = start + strspn (start, is_hex ? HEX_DIGITS : DIGITS);
  const char *fraction_end =
    !is_hex && *whole_end == '.' ? whole_end + 1 + strspn (whole_end + 1, DIGITS) : whole_end;
  const char *digits_end = skip_exponent (fraction_end);
  const char *end = skip_word (digits_end);
  g_autofree char *digits = g_strndup (start, digits_end - start);
  g_autofree char *suffix = g_ascii_strdown (digits_end, end - digits_end);

  if (digits_end == whole_end)
    token->literal = make_integer (compiler, digits, is_hex ? 16 : 10, suffix);
  else if (end == fraction_end)
    token->literal = make_decimal (compiler, digits);
  else
    token->literal = make_float (compiler, digits, suffix);
  token->kind = PST_TOKEN_LITERAL;
  return end;
}

/* Returns NULL if the escape is not valid. */
static const char *
read_escape (const char *at, GString *text)
{
  static const char letters[] = "abfnrtv\"\\";
  const char *letter = at[1] != '\0' ? strchr (letters, at[1]) : NULL;
  int unit = pst_escape_read_unit (at, "\\x"), trail;

  if (letter != NULL)
    {
      g_string_append_c (text, "\a\b\f\n\r\t\v\"\\"[letter - letters]);
      return at + 2;
    }
  if (unit <= 0)
    return NULL;
  at += 6;
  trail = pst_escape_read_unit (at, "\\x");
  if (U16_IS_LEAD (unit) && U16_IS_TRAIL (trail))
    {
      unit = U16_GET_SUPPLEMENTARY (unit, trail);
      at += 6;
    }
  if (g_unichar_validate (unit))
    g_string_append_unichar (text, unit);
  else
    g_string_append (text, PST_HALF_CHARACTER);
  return at;
}

static const char *
read_string (PstCompiler *compiler, const char *at, PstToken *token)
{
  g_autoptr (GString) text = g_string_new (NULL);
  PstType type = pst_type_of (PST_TYPE_STRING);
  PstDatum datum;

  for (at++; *at != '"';)
    if (*at == '\0')
      {
        pst_compiler_fail (compiler, _ ("this string has no closing quote"));
        return at;
      }
    else if (*at != '\\')
      g_string_append_c (text, *at++);
    else
      {
        const char *escape = at;

        at = read_escape (escape, text);
        if (at != NULL)
          continue;
        compiler->offset = escape - compiler->text;
        pst_compiler_fail (compiler, _ ("this is not an escape; write \\\\ for a backslash, or \\x "
                                        "and four hexadecimal digits other than 0000"));
        return escape;
      }
  datum.text = (PstText){ text->str, text->len };
  type.length = MAX (1, pst_text_count_units (datum.text));
  token->kind = PST_TOKEN_LITERAL;
  token->literal = pst_compiler_add_constant (compiler, &type, &datum);
  return at + 1;
}

static const char *
take_name (PstCompiler *compiler, const char *start, const char *end, PstToken *token)
{
  token->name = pst_arena_copy (compiler->arena, start, end - start);
  return end;
}

static const char *
read_name (PstCompiler *compiler, const char *at, PstTokenKind kind, PstToken *token)
{
  const char *end = *at == '[' ? strchr (at, ']') : skip_word (at);

  token->kind = kind;
  if (end == NULL)
    pst_compiler_fail (compiler, _ ("this name has no closing bracket"));
  else if (*at == '[' ? end == at + 1 : !starts_word (g_utf8_get_char (at)))
    pst_compiler_fail (compiler, _ ("a name is missing here"));
  else if (*at == '[')
    return take_name (compiler, at + 1, end, token) + 1;
  else
    return take_name (compiler, at, end, token);
  return at;
}

/* How SSIS refers to a column by its lineage. Whoever finds columns is given it as written. */
static const char *
read_lineage (PstCompiler *compiler, const char *at, PstToken *token)
{
  const char *brace = at[1] == '{' ? strchr (at, '}') : NULL;
  const char *end = brace != NULL ? brace + 1 : at + 1 + strspn (at + 1, DIGITS);

  if (end == at + 1)
    pst_compiler_fail (compiler, _ ("a name that starts with # needs brackets around it"));
  token->kind = PST_TOKEN_QUOTED_NAME;
  return take_name (compiler, at, end, token);
}

static const char *
read_symbol (PstCompiler *compiler, const char *at, PstToken *token)
{
  gsize longest = 0;

  for (PstOperator operation = 0; operation < PST_N_OPERATORS; operation++)
    {
      const char *symbol = pst_operator_get_symbol (operation);

      if (strlen (symbol) > longest && strncmp (at, symbol, strlen (symbol)) == 0)
        {
          longest = strlen (symbol);
          token->operation = operation;
        }
    }
  token->kind = longest > 0 ? PST_TOKEN_OPERATOR : PST_TOKEN_PUNCTUATION;
  if (at[0] == '<' && at[1] == '>')
    pst_compiler_fail (compiler, _ ("write != for \"not equal\""));
  else if (longest > 0)
    return at + longest;
  else if (strchr ("(),?:.=", *at) != NULL)
    token->punctuation = *at;
  else if (*at == '\'')
    pst_compiler_fail (compiler, _ ("strings go in double quotes"));
  else
    pst_compiler_fail (compiler, _ ("this character cannot be used here"));
  return g_utf8_next_char (at);
}

static const char *
read_token (PstCompiler *compiler, const char *at, PstToken *token)
{
  if (*at == '\0')
    return at;
  if (g_ascii_isdigit (at[*at == '.']))
    return read_number (compiler, at, token);
  if (*at == '"')
    return read_string (compiler, at, token);
  if (*at == '@')
    return read_name (compiler, at + 1, PST_TOKEN_VARIABLE, token);
  if (*at == '[')
    return read_name (compiler, at, PST_TOKEN_QUOTED_NAME, token);
  if (*at == '#')
    return read_lineage (compiler, at, token);
  if (starts_word (g_utf8_get_char (at)))
    return read_name (compiler, at, PST_TOKEN_WORD, token);
  return read_symbol (compiler, at, token);
}

PstToken
pst_token_read (PstCompiler *compiler, gsize offset)
{
  const char *at = compiler->text + offset;
  PstToken token = { .kind = PST_TOKEN_END };

  while (g_unichar_isspace (g_utf8_get_char (at)))
    at = g_utf8_next_char (at);
  token.offset = compiler->offset = at - compiler->text;
  token.end = read_token (compiler, at, &token) - compiler->text;
  if (compiler->error != NULL)
    return (PstToken){ .kind = PST_TOKEN_INVALID, .offset = token.offset, .end = token.offset };
  return token;
}
