/* The properties of the by-column Layout, which a source and a destination share. */

#include "config.h"

#include "components/pst-text-options.h"

static void
warn_if_set (PstSettings *settings, const char *const *keys)
{
  for (; *keys != NULL; keys++)
    if (pst_settings_has (settings, *keys) && pst_settings_is_set (settings, *keys))
      pst_settings_report (settings, PST_SEVERITY_WARNING, *keys,
                           _ ("%s has no effect unless Layout is by-column"), *keys);
}

static void
warn_of_idle_properties (PstSettings *settings, PstSettings **columns)
{
  warn_if_set (settings, (const char *const[]){ "AlwaysCheckForRowDelimiters", "EscapeQualifier",
                                                "WidthUnit", NULL });
  if (pst_settings_has (settings, "HeaderRowDelimiter"))
    warn_if_set (settings, (const char *const[]){ "RowDelimiter", "HeaderRowDelimiter", NULL });
  for (; *columns != NULL; columns++)
    warn_if_set (*columns, (const char *const[]){ "Delimiter", "TextQualified", NULL });
}

/* An unset property is @fallback. */
static PstText
read_mark (PstBinder *binder, PstSettings *settings, const char *key, const char *fallback)
{
  const char *text =
    pst_settings_has (settings, key) ? pst_settings_get_text (settings, key) : NULL;

  if (text == NULL)
    text = fallback;
  if (strlen (text) > PST_MAX_DELIMITER_BYTES)
    pst_settings_report (settings, PST_SEVERITY_ERROR, key, _ ("%s is at most 15 bytes long"), key);
  return (PstText){ pst_arena_copy (pst_binder_get_arena (binder), text, strlen (text)),
                    strlen (text) };
}

static PstLaidColumn
read_column (PstBinder *binder, PstSettings *column, const char *usual_delimiter)
{
  guint width = (guint) pst_settings_get_integer (column, "Width");
  PstLaidColumn laid = { width,
                         read_mark (binder, column, "Delimiter", width > 0 ? "" : usual_delimiter),
                         pst_settings_get_integer (column, "TextQualified") != 0,
                         pst_settings_get_integer (column, "Align") != 0 };

  if ((laid.width > 0) == (laid.delimiter.size > 0))
    pst_settings_report (column, PST_SEVERITY_ERROR, "Delimiter",
                         _ ("a column needs either a Width or a delimiter that is not empty"));
  return laid;
}

const PstColumnLayout *
pst_binder_read_column_layout (PstBinder *binder, PstSettings **columns)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  PstColumnLayout *layout = pst_binder_new (binder, PstColumnLayout, 1);
  PstText delimiter, row_end;
  guint64 width = 0;

  if (pst_settings_get_integer (settings, "Layout") != PST_LAYOUT_BY_COLUMN)
    {
      warn_of_idle_properties (settings, columns);
      return NULL;
    }
  delimiter = read_mark (binder, settings, "Delimiter", ",");
  row_end = read_mark (binder, settings, "RowDelimiter", "\r\n");
  layout->n_columns = g_strv_length ((char **) columns);
  layout->columns = pst_binder_new (binder, PstLaidColumn, layout->n_columns);
  for (guint i = 0; i < layout->n_columns; i++)
    {
      layout->columns[i] =
        read_column (binder, columns[i], columns[i + 1] != NULL ? delimiter.data : row_end.data);
      width += layout->columns[i].width;
    }
  layout->qualifier = read_mark (binder, settings, "TextQualifier", "");
  layout->header_end = read_mark (binder, settings, "HeaderRowDelimiter", "\r\n");
  layout->checks_rows = pst_settings_has (settings, "AlwaysCheckForRowDelimiters")
                        && pst_settings_get_integer (settings, "AlwaysCheckForRowDelimiters");
  layout->escapes = pst_settings_has (settings, "EscapeQualifier")
                    && pst_settings_get_integer (settings, "EscapeQualifier");
  layout->counts_bytes = pst_settings_get_integer (settings, "WidthUnit") != 0;
  if (layout->counts_bytes && pst_settings_is_for_run (settings))
    layout->sizes = pst_encoding_measure_characters (pst_settings_get_text (settings, "Encoding"),
                                                     pst_binder_get_arena (binder));
  if (layout->n_columns == 0)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Layout",
                         _ ("the by-column Layout needs its columns listed"));
  if (layout->header_end.size == 0)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "HeaderRowDelimiter",
                         _ ("this must not be empty"));
  if (width > PST_MAX_RECORD_WIDTH)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Layout",
                         _ ("the widths may add up to 1,000,000 characters at most"));
  return pst_settings_is_valid (settings) ? layout : NULL;
}
