#include "config.h"

#include "components/pst-text-options.h"
#include "components/transforms/pst-projection.h"
#include "dataflow/pst-expression-options.h"

static gboolean
project (PstBinder *binder, PstSettings *child, PstProjected *column)
{
  const PstSchema *input = pst_binder_get_input (binder, 0);
  const PstType *wanted = NULL;
  PstType declared;
  guint twin;

  column->expression = pst_binder_compile (binder, child);
  if (pst_settings_get_integer (child, "replace"))
    {
      if (!pst_binder_find_column (binder, 0, child, "name", &column->index))
        return FALSE;
      column->name = input->columns[column->index]->name;
      wanted = &input->columns[column->index]->type;
    }
  else if (pst_schema_find (input, NULL, column->name, &twin, NULL))
    pst_settings_report_coded (
      child, PST_SEVERITY_WARNING, PST_PROBLEM_SECOND_COLUMN, "name",
      _ ("this adds a second column named \"%s\"; to change the first, set replace"), column->name);
  if (pst_settings_is_set (child, "type"))
    {
      declared = pst_settings_get_type (child, "type");
      wanted = &declared;
    }
  return column->expression != NULL
         && (wanted == NULL || pst_projected_convert (column, binder, child, wanted));
}

static gconstpointer
bind_derived_column (PstBinder *binder)
{
  return pst_settings_check_ssis_locale (pst_binder_get_settings (binder))
           ? pst_projection_bind (binder, project)
           : NULL;
}

static const PstElementInfo column_info = {
  "column",
  N_ ("Columns"),
  N_ ("A column to compute."),
  (const PstPropertyInfo[]){
    PST_COLUMN_NAME_PROPERTY,
    { PST_TEXT_KEY, PST_PROPERTY_EXPRESSION, N_ ("Expression"),
      N_ ("Its value, from the input's columns as they arrived"), .flags = PST_PROPERTY_REQUIRED },
    { "type", PST_PROPERTY_TYPE, N_ ("Type"),
      N_ ("What the value is converted to; unless set, the expression's own type, or that of the "
          "column replaced") },
    { "replace", PST_PROPERTY_BOOLEAN, N_ ("Replace"),
      N_ ("Whether it takes the place of the input column of that name"), "false" },
    PST_CHILD_DISPOSITION_PROPERTIES,
    PST_COMPUTED_EXPRESSION_PROPERTY,
    { NULL },
  },
};

const PstComponentInfo pst_derived_column_info = {
  { "derived-column", N_ ("Derived Column"),
    N_ ("Adds or replaces columns with the values of expressions."),
    (const PstPropertyInfo[]){ PST_CONVENTION_PROPERTIES, PST_DISPOSITION_PROPERTIES, { NULL } },
    (const PstElementInfo *const[]){ &column_info, NULL } },
  PST_CATEGORY_TRANSFORM,
  "pst-derived-column-symbolic",
  N_ ("expression formula calculate compute"),
  pst_one_input,
  pst_output_and_error,
  .operator_class =
    &(const PstOperatorClass){ .bind = bind_derived_column, .push = pst_projection_push },
  .heading = PST_HEADING_COLUMNS,
};
