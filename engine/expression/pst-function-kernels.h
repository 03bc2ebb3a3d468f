/* The kernels that the function table names. */

#pragma once

#include "expression/pst-step.h"

typedef enum
{
  PST_TRIM_START = 1,
  PST_TRIM_END,
  PST_TRIM_BOTH,
} PstTrim;

typedef enum
{
  PST_MATH_ABS,
  PST_MATH_CEILING,
  PST_MATH_FLOOR,
  PST_MATH_ROUND,
  PST_MATH_SQUARE,
  PST_MATH_SQRT,
  PST_MATH_EXP,
  PST_MATH_LN,
  PST_MATH_LOG,
  PST_MATH_POWER,
} PstMath;

typedef enum
{
  PST_PART_YEAR,
  PST_PART_QUARTER,
  PST_PART_MONTH,
  PST_PART_DAY_OF_YEAR,
  PST_PART_DAY,
  PST_PART_WEEK,
  PST_PART_WEEKDAY,
  PST_PART_HOUR,
  PST_PART_MINUTE,
  PST_PART_SECOND,
  PST_PART_MILLISECOND,
  PST_N_PARTS,
} PstDatePart;

gboolean pst_date_part_find (PstText name, PstDatePart *part);

/* The variant of pst_kernel_change_case() is the first letter that it changes, 'a' or 'A'. */
PstKernel pst_kernel_len, pst_kernel_change_case, pst_kernel_reverse, pst_kernel_trim,
  pst_kernel_left, pst_kernel_right, pst_kernel_substring, pst_kernel_replicate,
  pst_kernel_codepoint, pst_kernel_hex;

PstKernel pst_kernel_findstring, pst_kernel_replace, pst_kernel_token, pst_kernel_tokencount;

/* pst_kernel_reshape() is ABS to ROUND, which keep their type; pst_kernel_math() is the rest. */
PstKernel pst_kernel_reshape, pst_kernel_math, pst_kernel_sign;

/* Dates arrive as date or timestamp. The variant of pst_kernel_now() says whether it is local. */
PstKernel pst_kernel_now, pst_kernel_calendar_part, pst_kernel_datepart, pst_kernel_dateadd,
  pst_kernel_datediff;

/* Faults the row, unless it is NULL already. @rule says what the function accepts. */
void pst_step_call_reject_argument (PstStepCall *call, gsize row, guint operand, const char *rule);
