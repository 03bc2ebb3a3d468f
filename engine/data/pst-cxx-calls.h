/* Functions of C++ libraries that no C library matches for speed, under the names that the
 * platform's ABI gives them. ICU loads the standard library in any case. */

#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct
{
  const char *end;
  int error; /* 0, or an errno */
} PstCharsResult;

typedef enum
{
  PST_CHARS_SCIENTIFIC = 1,
  PST_CHARS_GENERAL = 3,
} PstCharsFormat;

/* clang-format off */

/* std::from_chars: the nearest float, in any locale. */
PstCharsResult pst_double_from_chars (const char *start, const char *end, double *value, PstCharsFormat format)
  __asm__ ("_ZSt10from_charsPKcS0_RdSt12chars_format");
PstCharsResult pst_float_from_chars (const char *start, const char *end, float *value, PstCharsFormat format)
  __asm__ ("_ZSt10from_charsPKcS0_RfSt12chars_format");

/* std::to_chars: the shortest text that reads back the same. */
PstCharsResult pst_double_to_chars (char *start, char *end, double value, PstCharsFormat format)
  __asm__ ("_ZSt8to_charsPcS_dSt12chars_format");
PstCharsResult pst_float_to_chars (char *start, char *end, float value, PstCharsFormat format)
  __asm__ ("_ZSt8to_charsPcS_fSt12chars_format");

/* simdjson::validate_utf8 */
bool pst_validate_utf8 (const char *data, size_t size)
  __asm__ ("_ZN8simdjson13validate_utf8EPKcm");

/* clang-format on */
