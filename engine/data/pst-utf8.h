/* Checks of text as it enters. NUL counts as a character. */

#pragma once

#include "data/pst-vector.h"

gboolean pst_text_is_utf8 (PstText text);

/* How many of the bytes, from the start, are valid. Far slower, so it is for finding a fault. */
gsize pst_text_count_valid_bytes (PstText text);
