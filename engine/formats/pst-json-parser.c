/* The NUL after a record is valid nowhere in JSON, so no step needs to look for the end. Every step
 * returns where it stopped, or NULL after a fault. */

#include "config.h"

#include "formats/pst-json-parser.h"

#include <glib/gi18n-lib.h>

#include "data/pst-digits.h"
#include "data/pst-utf8.h"
#include "formats/pst-delimited-scanner.h"

#ifdef __SSE2__
#include <emmintrin.h>

#include "data/pst-escapes.h"
#endif

#define MAX_LEARNT_NODES 2000
#define UNICODE_ESCAPE_SIZE 6

typedef struct
{
  PstJsonTree *tree;
  PstArena *arena;
  PstTextCell *cells;
  gsize *visits; /* by node: the number of the last row that had it */
  gsize row_number;
  const char *fault; /* untranslated */
  const char *fault_at;
} Parser;

static const char *parse_container (Parser *self, const char *at, PstJsonNode *node, guint depth);

static const char *
refuse (Parser *self, const char *at, const char *fault)
{
  self->fault = fault;
  self->fault_at = at;
  return NULL;
}

PST_ALWAYS_INLINE const char *
skip_space (const char *at)
{
  while (G_UNLIKELY ((guint8) *at <= ' ')
         && (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r'))
    at++;
  return at;
}

/* The next quote, backslash or control character. */
PST_ALWAYS_INLINE const char *
find_special (const char *at, guint *beyond_ascii)
{
#ifdef __SSE2__
  for (;; at += sizeof (__m128i))
    {
      __m128i bytes = _mm_loadu_si128 ((const __m128i *) at);
      guint marks = (guint) _mm_movemask_epi8 (
        _mm_or_si128 (_mm_or_si128 (_mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('"')),
                                    _mm_cmpeq_epi8 (bytes, _mm_set1_epi8 ('\\'))),
                      _mm_cmpeq_epi8 (_mm_min_epu8 (bytes, _mm_set1_epi8 (' ' - 1)), bytes)));

      *beyond_ascii |= (guint) _mm_movemask_epi8 (bytes) & (marks ^ (marks - 1));
      if (marks != 0)
        return at + __builtin_ctz (marks);
    }
#else
  for (; *at != '"' && *at != '\\' && (guint8) *at >= ' '; at++)
    *beyond_ascii |= *at & 0x80;
  return at;
#endif
}

static const char *
read_escape (const char *at, gunichar *character)
{
  static const char letters[] = "\"\\/bfnrt";
  const char *letter = at[1] != '\0' ? strchr (letters, at[1]) : NULL;
  int unit = pst_escape_read_unit (at, "\\u"), low;

  if (letter != NULL)
    {
      *character = (gunichar) "\"\\/\b\f\n\r\t"[letter - letters];
      return at + 2;
    }
  *character = (gunichar) unit;
  if (!U16_IS_SURROGATE (unit))
    return unit >= 0 ? at + UNICODE_ESCAPE_SIZE : NULL;
  low = pst_escape_read_unit (at + UNICODE_ESCAPE_SIZE, "\\u");
  if (!U16_IS_LEAD (unit) || !U16_IS_TRAIL (low))
    return NULL;
  *character = U16_GET_SUPPLEMENTARY (unit, low);
  return at + 2 * UNICODE_ESCAPE_SIZE;
}

static PstText
unescape (PstText raw, PstArena *arena)
{
  char *start = pst_arena_alloc (arena, raw.size), *out = start;

  for (const char *at = raw.data; at != NULL && at < raw.data + raw.size;)
    {
      gunichar character;

      if (*at != '\\')
        *out++ = *at++;
      else if ((at = read_escape (at, &character)) != NULL)
        out += g_unichar_to_utf8 (character, out);
    }
  return (PstText){ start, out - start };
}

G_GNUC_NO_INLINE static const char *
parse_unusual_string (Parser *self, const char *start, PstText *text)
{
  gboolean has_escapes = FALSE;
  guint beyond_ascii = 0;
  const char *at;
  PstText raw;

  for (at = find_special (start, &beyond_ascii); *at != '"'; at = find_special (at, &beyond_ascii))
    {
      const char *escape = at;
      gunichar character;

      if (*at != '\\')
        return refuse (self, start - 1,
                       N_ ("a string is not closed, or holds a control character unescaped"));
      has_escapes = TRUE;
      if ((at = read_escape (at, &character)) == NULL)
        return refuse (self, escape, N_ ("an escape does not stand for a character"));
    }
  raw = (PstText){ start, at - start };
  if (beyond_ascii != 0 && !pst_text_is_utf8 (raw))
    return refuse (
      self, start - 1,
      N_ ("a string has bytes that are not valid text; set Encoding to the file's own"));
  if (text != NULL)
    *text = has_escapes ? unescape (raw, self->arena) : raw;
  return at + 1;
}

/* @text is nullable. */
PST_ALWAYS_INLINE const char *
parse_string (Parser *self, const char *at, PstText *text)
{
  guint beyond_ascii = 0;
  const char *end = find_special (at + 1, &beyond_ascii);

  if (G_UNLIKELY (*end != '"' || beyond_ascii != 0))
    return parse_unusual_string (self, at + 1, text);
  if (text != NULL)
    *text = (PstText){ at + 1, end - at - 1 };
  return end + 1;
}

PST_ALWAYS_INLINE const char *
skip_digits (const char *at)
{
  for (;; at += sizeof (guint64))
    {
      guint64 values = pst_word_load (at) ^ PST_EACH_BYTE ('0');
      guint64 marks = ((values + PST_EACH_BYTE (0x80 - 10)) | values) & PST_EACH_BYTE (0x80);

      if (marks != 0)
        return at + __builtin_ctzll (marks) / 8;
    }
}

PST_ALWAYS_INLINE const char *
parse_number (Parser *self, const char *start)
{
  const char *digits = start + (*start == '-');
  const char *at = skip_digits (digits);
  gboolean is_valid = at > digits && (*digits != '0' || at == digits + 1);

  if (*at == '.')
    {
      at = skip_digits (digits = at + 1);
      is_valid &= at > digits;
    }
  if (G_UNLIKELY ((*at | ' ') == 'e'))
    {
      at = skip_digits (digits = at + 1 + (at[1] == '+' || at[1] == '-'));
      is_valid &= at > digits;
    }
  return is_valid ? at : refuse (self, start, N_ ("a value was expected"));
}

PST_ALWAYS_INLINE const char *
parse_word (Parser *self, const char *at, const char *word)
{
  return memcmp (at, word, strlen (word)) == 0 ? at + strlen (word)
                                               : refuse (self, at, N_ ("a value was expected"));
}

static void
fail_columns (Parser *self, const PstJsonNode *node, PstTextCell error)
{
  if (node->column != PST_JSON_NO_COLUMN)
    self->cells[node->column] = error;
  for (const PstJsonNode *child = node->first_child; child != NULL; child = child->next)
    fail_columns (self, child, error);
}

/* Paths that go on from @node need it to be an object or an array, or null. */
G_GNUC_NO_INLINE static void
check_shape (Parser *self, const PstJsonNode *node, PstText value)
{
  for (const PstJsonNode *child = node->first_child; child != NULL; child = child->next)
    if (*value.data == 'n')
      fail_columns (self, child, (PstTextCell){ .kind = PST_TEXT_CELL_NULL });
    else if (*value.data != (child->key.data != NULL ? '{' : '['))
      {
        g_autofree char *path = pst_json_node_dup_path (node);
        g_autofree char *shown = pst_text_quote (value);

        fail_columns (self, child,
                      pst_text_cell_fail (self->arena,
                                          child->key.data != NULL
                                            ? _ ("%s should be an object, but is %s")
                                            : _ ("%s should be an array, but is %s"),
                                          path, shown));
      }
}

G_GNUC_NO_INLINE static void
report_repeat (Parser *self, const PstJsonNode *node)
{
  g_autofree char *path = pst_json_node_dup_path (node);

  fail_columns (self, node,
                pst_text_cell_fail (self->arena, _ ("the key %s appears more than once"), path));
}

static void
learn (PstJsonNode *node, const char *value)
{
  node->has_plain_value |= *value != '{' && *value != 'n';
  node->has_objects |= *value == '[' && *skip_space (value + 1) == '{';
}

/* @node is NULL for a value that no path leads to. */
PST_ALWAYS_INLINE const char *
parse_value (Parser *self, const char *at, PstJsonNode *node, guint depth)
{
  PstTextCellKind kind = PST_TEXT_CELL_NUMBER;
  PstText text = { 0 };
  const char *end;

  if (node != NULL && G_UNLIKELY (self->tree->is_learning))
    learn (node, at);
  if (*at == '"')
    {
      kind = PST_TEXT_CELL_STRING;
      end = parse_string (self, at, node != NULL ? &text : NULL);
    }
  else if (*at <= '9')
    end = parse_number (self, at);
  else if (*at == '{' || *at == '[')
    {
      kind = PST_TEXT_CELL_NESTED;
      end = parse_container (self, at, node, depth + 1);
    }
  else if (*at == 'n')
    {
      kind = PST_TEXT_CELL_NULL;
      end = parse_word (self, at, "null");
    }
  else
    {
      kind = PST_TEXT_CELL_BOOLEAN;
      end = *at == 't' ? parse_word (self, at, "true") : parse_word (self, at, "false");
    }
  if (end == NULL || node == NULL || self->tree->is_learning)
    return end;
  if (kind != PST_TEXT_CELL_STRING && kind != PST_TEXT_CELL_NULL)
    text = (PstText){ at, end - at };
  if (node->column != PST_JSON_NO_COLUMN)
    self->cells[node->column] = (PstTextCell){ text.data, (guint32) text.size, kind };
  if (node->first_child != NULL && (*at != '{' || node->has_elements))
    check_shape (self, node, (PstText){ at, end - at });
  if (G_UNLIKELY (self->visits[node->id] == self->row_number))
    report_repeat (self, node);
  self->visits[node->id] = self->row_number;
  return end;
}

/* Whether the text at @at is @node's key, as most keys are when records have one order. */
PST_ALWAYS_INLINE gboolean
is_key_of (const PstJsonNode *node, const char *at)
{
  const char *key = node->quoted.data;
  gsize size = node->quoted.size;

  for (; size > sizeof (guint64); size -= 8, at += 8, key += 8)
    if (pst_word_load (at) != pst_word_load (key))
      return FALSE;
  return size > 0 && (pst_word_load (at) ^ pst_word_load (key)) << (64 - 8 * size) == 0;
}

static const char *
parse_key (Parser *self, const char *at, PstJsonNode *parent, PstJsonNode **child)
{
  PstText key = PST_EMPTY_TEXT;

  *child = NULL;
  if (*at != '"')
    return refuse (self, at, N_ ("a key in double quotes was expected"));
  at = parse_string (self, at, &key);
  if (at == NULL || parent == NULL)
    return at;
  *child = pst_json_tree_find (self->tree, parent, key, 0);
  if (*child == NULL && self->tree->is_learning && self->tree->n_nodes < MAX_LEARNT_NODES)
    *child = pst_json_tree_add_key (self->tree, parent, key);
  return at;
}

static const char *
parse_object (Parser *self, const char *at, PstJsonNode *node, guint depth)
{
  PstJsonNode *expected = node != NULL ? node->first_child : NULL;

  for (;; at = skip_space (at + 1))
    {
      PstJsonNode *child = expected;

      if (child != NULL && is_key_of (child, at))
        at += child->quoted.size;
      else if ((at = parse_key (self, at, node, &child)) == NULL)
        return NULL;
      if (child != NULL)
        expected = child->next;
      at = skip_space (at);
      if (*at != ':')
        return refuse (self, at, N_ ("a colon was expected"));
      if ((at = parse_value (self, skip_space (at + 1), child, depth)) == NULL)
        return NULL;
      at = skip_space (at);
      if (*at != ',')
        return *at == '}' ? at + 1 : refuse (self, at, N_ ("a comma or } was expected"));
    }
}

static const char *
parse_array (Parser *self, const char *at, PstJsonNode *node, guint depth)
{
  for (guint index = 0;; at = skip_space (at + 1), index++)
    {
      PstJsonNode *child = node != NULL && node->has_elements
                             ? pst_json_tree_find (self->tree, node, (PstText){ 0 }, index)
                             : NULL;

      if ((at = parse_value (self, at, child, depth)) == NULL)
        return NULL;
      at = skip_space (at);
      if (*at != ',')
        return *at == ']' ? at + 1 : refuse (self, at, N_ ("a comma or ] was expected"));
    }
}

static const char *
parse_container (Parser *self, const char *at, PstJsonNode *node, guint depth)
{
  const char *first = skip_space (at + 1);

  G_STATIC_ASSERT (PST_MAX_NESTING == 256);
  if (depth > PST_MAX_NESTING)
    return refuse (self, at, N_ ("it is nested more than 256 deep"));
  if (*first == (*at == '{' ? '}' : ']'))
    return first + 1;
  return *at == '{' ? parse_object (self, first, node, depth)
                    : parse_array (self, first, node, depth);
}

static const char *
explain (const Parser *self, PstText record)
{
  PstText rest = { self->fault_at, record.data + record.size - self->fault_at };
  g_autofree char *shown = pst_text_quote (rest);

  if (rest.size == 0)
    return pst_arena_printf (self->arena,
                             _ ("the record is not valid JSON at its end: %s; if records span "
                                "lines, set Layout to document"),
                             _ (self->fault));
  return pst_arena_printf (self->arena, _ ("the record is not valid JSON at %s: %s"), shown,
                           _ (self->fault));
}

void
pst_json_parse_rows (const PstJsonTree *tree, PstTextRow *rows, gsize n_rows, PstArena *arena)
{
  g_autofree gsize *visits = g_new0 (gsize, tree->n_nodes);
  Parser self = { (PstJsonTree *) tree, arena, .visits = visits };

  for (PstTextRow *row = rows; row < rows + n_rows; row++)
    {
      const char *end;

      self.cells = row->cells;
      self.row_number++;
      end = parse_value (&self, skip_space (row->text.data), tree->root, 0);
      if (end != NULL && (end = skip_space (end)) != row->text.data + row->text.size)
        end = refuse (&self, end, N_ ("more follows the value"));
      if (end == NULL)
        row->problem = explain (&self, row->text);
      for (guint i = 0; tree->has_twins && i < tree->n_columns; i++)
        row->cells[i] = row->cells[tree->ends[i]->column];
    }
}

PstText
pst_json_unquote (PstText text, PstArena *arena)
{
  PstText value = { 0 };

  parse_string (&(Parser){ .arena = arena }, text.data, &value);
  return value;
}
