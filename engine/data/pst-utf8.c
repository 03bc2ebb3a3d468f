#include "config.h"

#include "data/pst-utf8.h"

#include <stdbool.h>

/* simdjson::validate_utf8, whose header is C++. GLib's check takes a byte at a time. */
bool simdjson_validate_utf8 (const char *data,
                             size_t size) __asm__("_ZN8simdjson13validate_utf8EPKcm");

gboolean
pst_text_is_utf8 (PstText text)
{
  return simdjson_validate_utf8 (text.data, text.size);
}

gsize
pst_text_count_valid_bytes (PstText text)
{
  const char *end = text.data + text.size;
  const char *at = text.data;

  while (!g_utf8_validate_len (at, end - at, &at) && *at == '\0')
    at++;
  return at - text.data;
}
