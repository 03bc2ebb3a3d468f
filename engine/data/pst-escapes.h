/* Escapes that spell a character by its UTF-16 units, each as four hexadecimal digits. */

#pragma once

#include <glib.h>
#include <unicode/utf16.h>

/* The unit that @text starts with, after the two characters of @prefix; or -1. */
static inline int
pst_escape_read_unit (const char *text, const char *prefix)
{
  int unit = 0;

  if (text[0] != prefix[0] || text[1] != prefix[1])
    return -1;
  for (guint i = 2; i < 6; i++)
    {
      if (!g_ascii_isxdigit (text[i]))
        return -1;
      unit = unit << 4 | g_ascii_xdigit_value (text[i]);
    }
  return unit;
}

/* Microsoft's programs write what XML cannot hold as _xHHHH_. Returns how many bytes of @text
 * stand for @character, or 0 unless it starts with a whole one. */
gsize pst_escape_read_microsoft (const char *text, gunichar *character);
