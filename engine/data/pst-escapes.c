#include "config.h"

#include "data/pst-escapes.h"

#define ESCAPE_BYTES (sizeof "_xHHHH_" - 1)

static int
read_unit (const char *text)
{
  int unit = pst_escape_read_unit (text, "_x");

  return unit >= 0 && text[ESCAPE_BYTES - 1] == '_' ? unit : -1;
}

gsize
pst_escape_read_microsoft (const char *text, gunichar *character)
{
  int unit = read_unit (text);
  int trail = U16_IS_LEAD (unit) ? read_unit (text + ESCAPE_BYTES) : -1;

  if (U16_IS_TRAIL (trail))
    {
      *character = U16_GET_SUPPLEMENTARY (unit, trail);
      return 2 * ESCAPE_BYTES;
    }
  *character = (gunichar) unit;
  return unit >= 0 && !U16_IS_SURROGATE (unit) ? ESCAPE_BYTES : 0;
}
