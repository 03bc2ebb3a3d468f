#include "config.h"

#include "components/pst-text-options.h"

#include "data/pst-locale.h"
#include "formats/pst-text-input.h"

const char *const pst_layout_choices[] = { "delimited", "fixed-width", "ragged-right", "by-column",
                                           NULL };
const char *const pst_align_choices[] = { "left", "right", NULL };

gboolean
pst_settings_check_locale (PstSettings *settings)
{
  const char *name = pst_settings_get_text (settings, "Locale");
  g_autoptr (GError) error = NULL;

  if (name != NULL && *name != '\0' && pst_locale_get (name, &error) == NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Locale", "%s", error->message);
  return error == NULL;
}

gboolean
pst_settings_check_encoding (PstSettings *settings)
{
  g_autoptr (GError) error = NULL;

  if (!pst_encoding_check (pst_settings_get_text (settings, "Encoding"), &error))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Encoding", "%s", error->message);
  return error == NULL;
}

gboolean
pst_settings_check_ssis_locale (PstSettings *settings)
{
  if (!pst_settings_spell_like_ssis (settings) && pst_settings_is_set (settings, "Locale"))
    pst_settings_report (settings, PST_SEVERITY_WARNING, "Locale",
                         _ ("Locale has no effect unless Spelling is ssis"));
  return pst_settings_check_locale (settings);
}

gboolean
pst_settings_spell_like_ssis (const PstSettings *settings)
{
  return pst_settings_has (settings, "Spelling")
         && g_str_equal (pst_settings_get_text (settings, "Spelling"), "ssis");
}

const PstNotation *
pst_binder_read_notation (PstBinder *binder,
                          PstSettings *column,
                          const PstType *type,
                          const char *null_text)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  gboolean has_own_locale = column != NULL && pst_settings_is_set (column, "Locale");
  PstNotationOptions options = {
    pst_settings_get_text (has_own_locale ? column : settings, "Locale"),
    column != NULL ? pst_settings_get_text (column, "Format") : NULL, null_text,
    type->kind != PST_TYPE_STRING && pst_settings_spell_like_ssis (settings)
  };
  g_autoptr (GError) error = NULL;
  const PstNotation *notation;

  if ((options.locale == NULL && options.format == NULL && null_text == NULL
       && !options.reads_like_ssis)
      || (has_own_locale && !pst_settings_check_locale (column)))
    return NULL;
  notation = pst_notation_new (type, &options, pst_binder_get_arena (binder), &error);
  if (notation == NULL && options.format != NULL)
    pst_settings_report (column, PST_SEVERITY_ERROR, "Format", "%s", error->message);
  return notation != NULL && (notation->pattern != NULL || notation->n_null_words > 0) ? notation
                                                                                       : NULL;
}

static void
warn_of_idle_widths (PstSettings **columns)
{
  for (; *columns != NULL; columns++)
    if (pst_settings_is_set (*columns, "Width") || pst_settings_is_set (*columns, "Align"))
      {
        pst_settings_report (
          *columns, PST_SEVERITY_WARNING, "Width",
          _ ("Width and Align have no effect unless Layout is fixed-width or ragged-right"));
        return;
      }
}

const PstFixedLayout *
pst_binder_read_fixed_layout (PstBinder *binder,
                              PstSettings **columns,
                              const PstType *types,
                              guint n_columns)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  gint64 choice = pst_settings_get_integer (settings, "Layout");
  PstFixedLayout *layout = pst_binder_new (binder, PstFixedLayout, 1);

  if (choice == PST_LAYOUT_BY_COLUMN)
    return NULL;
  if (choice == PST_LAYOUT_DELIMITED)
    {
      warn_of_idle_widths (columns);
      return NULL;
    }
  if (columns[0] == NULL)
    {
      pst_settings_report (
        settings, PST_SEVERITY_ERROR, "Layout",
        _ ("a file without separators needs its columns listed, each with a Width"));
      return NULL;
    }
  *layout = (PstFixedLayout){ n_columns, pst_binder_new (binder, PstFixedField, n_columns),
                              choice == PST_LAYOUT_RAGGED_RIGHT };
  for (guint i = 0; i < n_columns; i++)
    {
      gboolean has_width = !layout->is_ragged || i + 1 < n_columns;

      layout->fields[i] = (PstFixedField){ (guint) pst_settings_get_integer (columns[i], "Width"),
                                           pst_settings_is_set (columns[i], "Align")
                                             ? pst_settings_get_integer (columns[i], "Align") != 0
                                             : pst_type_is_number (&types[i]),
                                           types[i].kind == PST_TYPE_STRING };
      if (has_width && layout->fields[i].width == 0)
        pst_settings_report (columns[i], PST_SEVERITY_ERROR, "Width",
                             _ ("the column \"%s\" needs a Width"),
                             pst_settings_get_text (columns[i], "name"));
      else if (!has_width && layout->fields[i].width > 0)
        pst_settings_report (columns[i], PST_SEVERITY_WARNING, "Width",
                             _ ("the last column of a ragged-right file runs to the end of the "
                                "line, so its Width has no effect"));
    }
  if (pst_fixed_layout_get_width (layout) > PST_MAX_RECORD_WIDTH)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Layout",
                         _ ("the widths may add up to 1,000,000 characters at most"));
  if (pst_settings_is_set (settings, "Delimiter"))
    pst_settings_report (settings, PST_SEVERITY_WARNING, "Delimiter",
                         _ ("Delimiter has no effect unless Layout is delimited"));
  return pst_settings_is_valid (settings) ? layout : NULL;
}
