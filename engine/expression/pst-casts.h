/* Conversions, by the family of types that they involve. A step's variant is its PstConversion. */

#pragma once

#include "data/pst-calendar.h"
#include "data/pst-format.h"
#include "expression/pst-compiler.h"
#include "expression/pst-type-rules.h"

#define PST_TICKS_PER_MILLISECOND (PST_TICKS_PER_SECOND / 1000)
#define PST_END_OF_TIME ((PST_LAST_DAY + 1) * PST_TICKS_PER_DAY)
#define PST_SPELLING_MAX_SIZE ((gsize) 2 * PST_FORMAT_MAX_SIZE)

/* As pst_format(), in the spelling of a cast to text. */
char *pst_spell (const PstType *type, PstDatum datum, char *out);

/* Between bool and the numbers. */
PstStep *
pst_convert_number (PstCompiler *self, PstStep *operand, const PstType *to, PstConversion how);

/* Between dates and times, or between one and a number. */
PstStep *
pst_convert_time (PstCompiler *self, PstStep *operand, const PstType *to, PstConversion how);

/* From or to binary, other than as hexadecimal text; and from text to text. */
PstStep *
pst_convert_bytes (PstCompiler *self, PstStep *operand, const PstType *to, PstConversion how);

PstKernel pst_kernel_parse, pst_kernel_spell;

/* A kernel that only renames the type cannot fault and costs nothing. */
PstStep *
pst_add_conversion (PstCompiler *self, PstStep *operand, const PstStep *model, PstConversion how);

/* For an overflow or a truncation of the row of operand 0. */
void pst_step_call_fault_conversion (PstStepCall *call, gsize row, PstFaultKind kind);

/* The first tick that a timestamp type can hold. */
gint64 pst_type_get_earliest (const PstType *type);

/* In ticks; the same throughout an evaluation. */
gint64 pst_step_call_get_now (const PstStepCall *call, gboolean is_local);
