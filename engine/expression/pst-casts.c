/* Chooses the family of a conversion. */

#include "config.h"

#include "expression/pst-casts.h"

#include <glib/gi18n-lib.h>

#define TEXT_CONVERSION_COST 10

PstStep *
pst_add_conversion (PstCompiler *self, PstStep *operand, const PstStep *model, PstConversion how)
{
  PstStep step = *model;

  step.variant = how;
  if (step.kernel == pst_kernel_identity)
    step.can_fault = FALSE;
  else
    step.cost = MAX (step.cost, 1);
  return pst_compiler_add (self, &step, &operand, 1);
}

static void
explain_conversion (PstStepCall *call, gsize row, PstFaultKind kind)
{
  const PstType *type = &call->step->type;
  const char *value = pst_step_call_spell (call, 0, row);
  const char *name = type->ssis == PST_SSIS_USUAL || type->length > 0
                       ? pst_step_call_spell_type (call)
                       : pst_ssis_type_get_name (pst_ssis_type_of (type));

  if (pst_type_get_storage (type) == PST_STORAGE_TEXT)
    pst_step_call_fault_aloud (call, row, kind, _ ("%s is too long for %s; allow a greater length"),
                               value, name);
  else if (kind == PST_FAULT_OVERFLOW)
    pst_step_call_fault_aloud (call, row, kind,
                               _ ("%s is outside the range of %s; use a wider type"), value, name);
  else if (call->step->variant == PST_CONVERSION_CAST)
    pst_step_call_fault_aloud (call, row, kind,
                               _ ("%s would lose digits as %s; use a greater scale"), value, name);
  else
    pst_step_call_fault_aloud (
      call, row, kind,
      _ ("%s would lose digits as %s; use a type that keeps them, or drop them with "
         "a cast or ROUND"),
      value, name);
}

void
pst_step_call_fault_conversion (PstStepCall *call, gsize row, PstFaultKind kind)
{
  if (!pst_step_call_fault_hushed (call, row, kind))
    explain_conversion (call, row, kind);
}

PstStep *
pst_compile_conversion (PstCompiler *self, PstStep *operand, const PstType *type, PstConversion how)
{
  const PstType *from = &operand->type;
  gboolean from_string = from->kind == PST_TYPE_STRING;
  gboolean to_string = type->kind == PST_TYPE_STRING;
  gboolean has_binary = from->kind == PST_TYPE_BINARY || type->kind == PST_TYPE_BINARY;
  gboolean has_blob = pst_type_is_blob (from) || pst_type_is_blob (type);

  if (pst_type_equal (from, type))
    return operand;
  if (from_string != to_string && !(has_binary && has_blob))
    {
      PstStep model = { from_string ? pst_kernel_parse : pst_kernel_spell, *type,
                        .cost = TEXT_CONVERSION_COST,
                        .can_fault = from_string || type->length > 0 };

      if (how == PST_CONVERSION_CAST)
        pst_localize_cast (self, from, &model);
      return pst_add_conversion (self, operand, &model, how);
    }
  if (from_string || has_binary)
    return pst_convert_bytes (self, operand, type, how);
  if (pst_type_is_temporal (from) || pst_type_is_temporal (type))
    return pst_convert_time (self, operand, type, how);
  return pst_convert_number (self, operand, type, how);
}

PstStep *
pst_compile_cast (PstCompiler *self, PstStep *operand, const PstType *type)
{
  const PstType *from = &operand->type;
  /* A DT_STR column is Unicode once it is inside an expression. */
  gboolean is_entering = operand->kernel == pst_kernel_column && from->ssis == PST_SSIS_STR;

  if (!pst_type_can_cast (from, type))
    return pst_compiler_fail (self, _ ("%s cannot be cast to %s"),
                              pst_compiler_spell_type (self, from),
                              pst_compiler_spell_type (self, type));
  if (pst_type_has_code_page (from) && pst_type_has_code_page (type)
      && from->code_page != type->code_page && !is_entering)
    return pst_compiler_fail (self,
                              _ ("code page %u cannot be cast to %u; cast to Unicode in between"),
                              from->code_page, type->code_page);
  return pst_compile_conversion (self, operand, type, PST_CONVERSION_CAST);
}
