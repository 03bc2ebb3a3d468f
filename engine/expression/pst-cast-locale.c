/* What an expression does differently under conventions (pst-conventions.h): casts to text, and the
 * order of strings. */

#include "config.h"

#include "data/pst-notation.h"
#include "expression/pst-casts.h"
#include "formats/pst-ssis-spelling.h"

static void
spell_in_locale (PstStepCall *call)
{
  const PstOperand *in = call->operands;
  const gsize limit = call->step->type.length > 0 ? call->step->type.length : G_MAXSIZE;
  PstVector texts = pst_ssis_spell (in->type, call->step->data, &in->vector, call->n_rows,
                                    pst_step_call_get_arena (call));
  PstText *out = pst_step_call_allocate (call, PST_STORAGE_TEXT);

  for (gsize row = 0; row < call->n_rows; row++)
    {
      out[row] = (PstText){ texts.texts[row].data, MIN (texts.texts[row].size, limit) };
      if (texts.texts[row].size > limit)
        pst_step_call_fault_conversion (
          call, row, pst_type_is_number (in->type) ? PST_FAULT_OVERFLOW : PST_FAULT_TRUNCATION);
    }
}

/* The other types are spelt alike in every locale, and quickly. */
static gboolean
is_spelt_differently (const PstType *type, const PstLocale *locale)
{
  return type->ssis == PST_SSIS_DATE || type->ssis == PST_SSIS_DECIMAL
         || type->kind == PST_TYPE_CURRENCY || pst_type_is_float (type)
         || (type->kind == PST_TYPE_DECIMAL && locale->point != '.');
}

void
pst_localize_cast (PstCompiler *self, const PstType *from, PstStep *model)
{
  const PstNotationOptions options = { self->conventions.locale, .reads_like_ssis = TRUE };
  const PstLocale *locale = options.locale != NULL ? pst_locale_get (options.locale, NULL) : NULL;

  if (locale == NULL)
    return;
  if (from->kind != PST_TYPE_STRING && is_spelt_differently (from, locale))
    {
      model->kernel = spell_in_locale;
      model->data = locale;
    }
  else if (from->kind == PST_TYPE_STRING
           && (pst_type_is_number (&model->type) || pst_type_is_temporal (&model->type)))
    model->data = pst_notation_new (&model->type, &options, self->arena, NULL);
}

static void
make_keys (PstStepCall *call)
{
  PstVector keys = pst_collation_make_keys (call->step->data, &call->operands[0].vector,
                                            pst_step_call_get_arena (call), call->n_rows);

  memcpy (pst_step_call_allocate (call, PST_STORAGE_TEXT), keys.texts,
          call->n_rows * sizeof (PstText));
}

PstStep *
pst_compile_collated (PstCompiler *self, PstStep *string)
{
  PstStep model = { make_keys, pst_type_of (PST_TYPE_BINARY), .cost = 100,
                    .data = self->conventions.collation };

  return model.data != NULL ? pst_compiler_add (self, &model, &string, 1) : string;
}
