#include "config.h"

#include "formats/pst-formulas.h"

#include <string.h>

static gboolean
is_among (char c, const char *set)
{
  return c != '\0' && strchr (set, c) != NULL;
}

/* A number with a sign is taken for that number. */
static gboolean
starts_formula (const char *at, const char *end)
{
  while (at < end && is_among (*at, " \t\r\n\""))
    at++;
  if (at == end || !is_among (*at, "+-"))
    return at < end && is_among (*at, "=@");
  do
    at++;
  while (at < end && is_among (*at, "0123456789.,"));
  return at < end;
}

/* In many countries a spreadsheet also starts a cell after each semicolon. */
PstText
pst_escape_formulas (PstText text, PstArena *arena)
{
  const char *end = text.data + text.size;
  char *copy;
  char *out;

  if (text.size == 0
      || (!starts_formula (text.data, end) && memchr (text.data, ';', text.size) == NULL))
    return text;
  out = copy = pst_arena_alloc (arena, 2 * text.size);
  for (const char *at = text.data; at < end; at++)
    {
      if ((at == text.data || at[-1] == ';') && starts_formula (at, end))
        *out++ = '\'';
      *out++ = *at;
    }
  return (PstText){ copy, (gsize) (out - copy) };
}

PstVector
pst_vector_escape_formulas (const PstVector *vector, gsize n_rows, PstArena *arena)
{
  PstVector escaped = *vector;
  PstText *texts = pst_arena_new (arena, PstText, n_rows);

  for (gsize row = 0; row < n_rows; row++)
    texts[row] = pst_vector_is_null (vector, row) ? PST_EMPTY_TEXT
                                                  : pst_escape_formulas (vector->texts[row], arena);
  escaped.texts = texts;
  return escaped;
}
