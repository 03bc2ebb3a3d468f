#include "config.h"

#include "components/pst-text-options.h"
#include "components/sources/pst-flat-file-private.h"
#include "components/sources/pst-sort-claim.h"
#include "formats/pst-delimited-footer.h"

static gboolean
read_dialect (PstSettings *settings, PstTextDialect *dialect)
{
  const char *delimiter = pst_settings_get_text (settings, "Delimiter");
  const char *quote = pst_settings_get_text (settings, "TextQualifier");

  dialect->quote = *quote;
  dialect->skips_space = pst_settings_get_integer (settings, "SkipSpaceAfterDelimiter") != 0;
  if (delimiter != NULL && !pst_dialect_set_delimiter (dialect, delimiter))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Delimiter",
                         _ ("Delimiter is at most 15 bytes long, and holds no line end"));
  else if (strlen (quote) > 1 || strpbrk (quote, "\r\n") != NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "TextQualifier",
                         _ ("TextQualifier must be one ASCII character other than a line end"));
  else if (delimiter != NULL && strpbrk (delimiter, quote) != NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "TextQualifier",
                         _ ("TextQualifier and Delimiter must differ"));
  else
    return TRUE;
  return FALSE;
}

static gboolean
read_settings (PstSettings *settings, PstFlatConfig *config)
{
  PstHeaderRequest *request = &config->request;

  config->path = pst_settings_get_input_path (settings);
  config->encoding = pst_settings_get_text (settings, "Encoding");
  config->skips_empty_rows = pst_settings_get_integer (settings, "SkipEmptyRows") != 0;
  config->validates_metadata = pst_settings_get_integer (settings, "ValidateExternalMetadata") != 0;
  config->retains_nulls = pst_settings_get_integer (settings, "RetainNulls") != 0;
  config->keeps_controls = pst_settings_spell_like_ssis (settings);
  request->has_header = pst_settings_get_integer (settings, "ColumnNamesInFirstDataRow") != 0;
  request->binds_by_name =
    request->by_column == NULL && g_str_equal (pst_settings_get_text (settings, "Binding"), "name");
  request->finds_spaces = !pst_settings_is_set (settings, "SkipSpaceAfterDelimiter");
  request->n_lines_to_skip = pst_settings_get_integer (settings, "HeaderRowsToSkip");
  request->n_rows_to_skip = (guint) pst_settings_get_integer (settings, "DataRowsToSkip");
  request->n_footer_rows = pst_settings_is_set (settings, "FooterRows")
                             ? pst_settings_get_integer (settings, "FooterRows")
                             : PST_FOOTER_UNKNOWN;
  config->has_line_ends = pst_settings_get_integer (settings, "HasLineEnds") != 0;
  if (config->has_line_ends
      || g_str_equal (pst_settings_get_text (settings, "Layout"), "fixed-width"))
    return pst_settings_check_encoding (settings) && pst_settings_check_locale (settings)
           && (request->by_column != NULL || read_dialect (settings, &request->dialect));
  pst_settings_report (settings, PST_SEVERITY_ERROR, "HasLineEnds",
                       _ ("only a fixed-width file can do without line ends; set Layout"));
  return FALSE;
}

PstTextInput *
pst_flat_file_open_input (const PstFlatConfig *config,
                          const char *path,
                          GCancellable *cancellable,
                          GError **error)
{
  PstTextInput *input = pst_text_input_open (path, config->encoding, cancellable, error);

  if (input != NULL && !config->has_line_ends)
    pst_text_input_break_lines (input, pst_fixed_layout_get_width (config->request.fixed));
  if (input != NULL && config->keeps_controls)
    pst_text_input_keep_controls (input);
  return input;
}

static gboolean
discover_columns (PstBinder *binder, PstFlatConfig *config)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  g_autoptr (GError) error = NULL;
  GCancellable *cancellable = pst_settings_get_cancellable (settings);
  char **names;

  if (!pst_settings_is_for_run (settings))
    {
      pst_settings_report_coded (
        settings, PST_SEVERITY_NOTE, PST_PROBLEM_SOURCE_COLUMNS, NULL,
        _ ("it declares no columns, so all of the file's are read as text, and "
           "what follows is checked when it runs"));
      return FALSE;
    }
  config->found = pst_binder_own (binder, pst_settings_list_input_files (settings, &error),
                                  (GDestroyNotify) pst_input_files_free);
  if (config->found != NULL)
    config->input = pst_binder_own (
      binder, pst_flat_file_open_input (config, config->found->locations[0], cancellable, &error),
      (GDestroyNotify) pst_text_input_free);
  if (config->input == NULL
      || !pst_header_read (&config->header, config->input, &config->request,
                           pst_binder_get_arena (binder), &error))
    {
      pst_settings_report (settings, PST_SEVERITY_ERROR, "Path", "%s", error->message);
      return FALSE;
    }
  names = pst_binder_own (binder, g_strdupv ((char **) config->header.names),
                          (GDestroyNotify) g_strfreev);
  pst_names_make_unique (names);
  config->header.names = (const char **) names;
  config->n_columns = config->header.n_named_fields;
  return TRUE;
}

/* Only a warning, since an earlier task may yet write the file anew. A run finds out for itself. */
static void
compare_with_header (PstSettings *settings, const PstFlatConfig *config)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  g_autoptr (PstTextInput) input = NULL;
  g_autoptr (GError) error = NULL;
  PstHeader header;

  if (!config->request.has_header || !config->request.binds_by_name || !config->validates_metadata
      || config->path == NULL || pst_settings_is_provisional (settings, "Path")
      || g_str_has_prefix (config->path, "/dev/std")
      || !g_file_test (config->path, G_FILE_TEST_IS_REGULAR))
    return;
  input = pst_flat_file_open_input (config, config->path, NULL, NULL);
  if (input != NULL && !pst_header_read (&header, input, &config->request, &arena, &error))
    pst_settings_report_coded (settings, PST_SEVERITY_WARNING, PST_PROBLEM_SOURCE_COLUMNS, NULL,
                               "%s", error->message);
}

static const char *
get_null_text (PstBinder *binder, PstSettings *column)
{
  gboolean has_own = column != NULL && pst_settings_is_set (column, "NullText");

  return pst_settings_get_text (has_own ? column : pst_binder_get_settings (binder), "NullText");
}

/* @column is NULL when they are not declared. Returns its name in the file. */
static const char *
bind_column (
  PstBinder *binder, PstFlatConfig *config, guint index, PstSettings *column, const PstType *type)
{
  const char *name =
    column != NULL ? pst_settings_get_text (column, "name") : config->header.names[index];
  const char *header = column != NULL && pst_settings_is_set (column, "header")
                         ? pst_settings_get_text (column, "header")
                         : name;

  config->readers[index] =
    (PstFieldReader){ *type, .subject = index,
                      .notation = pst_binder_read_notation (binder, column, type,
                                                            get_null_text (binder, column)) };
  config->is_checked[index] =
    pst_binder_check_is_handled (binder, pst_binder_add_check (binder, column, header));
  pst_binder_append (
    binder, PST_FLAT_OUTPUT,
    pst_binder_make_column (binder, column != NULL ? column : pst_binder_get_settings (binder),
                            name, type));
  return header;
}

gconstpointer
pst_flat_file_bind (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  PstFlatConfig *config = pst_binder_new (binder, PstFlatConfig, 1);
  PstSettings **declared = pst_binder_list_children (binder, "column", &config->n_columns);
  PstType *types = pst_binder_new (binder, PstType, config->n_columns);
  PstType text_type = pst_type_of (PST_TYPE_STRING);
  const char **names;

  for (guint i = 0; i < config->n_columns; i++)
    types[i] = pst_settings_get_type (declared[i], "type");
  config->request.n_columns = config->n_columns;
  config->request.fixed = pst_binder_read_fixed_layout (binder, declared, types, config->n_columns);
  config->request.by_column = pst_binder_read_column_layout (binder, declared);
  if ((config->request.fixed == NULL && config->request.by_column == NULL
       && pst_settings_get_integer (settings, "Layout") != 0)
      || !read_settings (settings, config)
      || !pst_sort_claim_bind (binder, PST_FLAT_OUTPUT, declared, config->n_columns)
      || (config->n_columns == 0 && !discover_columns (binder, config)))
    return NULL;
  config->request.names = names = pst_binder_new (binder, const char *, config->n_columns);
  config->readers = pst_binder_new (binder, PstFieldReader, config->n_columns);
  config->is_checked = pst_binder_new (binder, gboolean, config->n_columns);
  for (guint i = 0; i < config->n_columns; i++)
    names[i] = config->input == NULL ? bind_column (binder, config, i, declared[i], &types[i])
                                     : bind_column (binder, config, i, NULL, &text_type);
  if (!pst_settings_is_for_run (settings) && pst_settings_get_sessions (settings) != NULL)
    compare_with_header (settings, config);
  config->has_file_name = pst_binder_add_file_columns (binder, &config->record_check);
  return config;
}
