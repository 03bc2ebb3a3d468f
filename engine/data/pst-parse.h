/* Text to values, the same in every locale: for files, Data Conversion, --set and variables. */

#pragma once

#include "data/pst-faults.h"
#include "data/pst-value.h"

/* @text is padded and, unless @type is binary, valid UTF-8. Blanks around anything but a string
 * are allowed. After PST_FAULT_TRUNCATION @datum holds the cut value. @arena is for binary, which
 * is written in hexadecimal. */
PstFaultKind pst_parse (const PstType *type, PstText text, PstArena *arena, PstDatum *datum);

/* Not for binary, which needs an arena. */
gboolean pst_parses_as (PstTypeKind kind, PstText text);

/* Why pst_parse() gave @fault: the value, the likely cause and what to change. */
char *pst_parse_explain (const PstType *type, PstText text, PstFaultKind fault);

/* For text that a person typed. A truncation is an error here. */
PstValue *pst_value_parse (const PstType *type, const char *text, GError **error);

/* @text without the blanks that pst_parse() allows around a value. */
PstText pst_text_trim (PstText text);

/* Whether @text is one of the words that files write for a missing value, such as NULL or N/A. */
gboolean pst_text_is_null_word (PstText text);
