#include "config.h"

#include "data/pst-utf8.h"

#include "data/pst-cxx-calls.h"

gboolean
pst_text_is_utf8 (PstText text)
{
  return pst_validate_utf8 (text.data, text.size);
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
