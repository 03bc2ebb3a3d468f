#include "config.h"

#include "components/destinations/pst-appending.h"
#include "components/destinations/pst-written-columns.h"
#include "components/pst-file-options.h"
#include "components/pst-text-options.h"
#include "dataflow/pst-share.h"
#include "formats/pst-delimited-writer.h"
#include "formats/pst-ssis-spelling.h"
#include "formats/pst-text-output.h"
#include "pst-error.h"
#include "pst-strings.h"

typedef struct
{
  PstByteOutputOptions file;
  PstWrittenColumns written;      /* checks are numbered like them */
  const PstNotation **notations;  /* NULL for a column that is spelt the plain way */
  const PstLocale **ssis_locales; /* not NULL for one that is spelt as in SSIS instead */
  PstType *types;                 /* once spelt, a column is a string */
  PstEncoder encoder;
  PstText line_end, null_text;
  PstText repeated_header; /* written like rows, so that an append has it too */

  /* It has one of the three. */
  const PstColumnLayout *by_column;
  PstDelimitedWriter *writer;
  const PstFixedLayout *fixed;
} Config;

typedef struct
{
  PstByteOutput *output;
} Shared;

typedef struct
{
  PstText bytes;
  gsize n_rows;
} Staged;

static PstText
copy_text (PstBinder *binder, const char *text)
{
  return (PstText){ pst_arena_copy (pst_binder_get_arena (binder), text, strlen (text)),
                    strlen (text) };
}

static void
check_separators (PstSettings *settings, const PstDelimitedOutput *options)
{
  const char *key = NULL;

  if (*options->delimiter == '\0' || strpbrk (options->delimiter, options->line_end) != NULL)
    key = "Delimiter";
  else if (*options->line_end == '\0')
    key = "RowDelimiter";
  else if (strlen (options->quote) > 1 || strpbrk (options->quote, options->delimiter) != NULL
           || strpbrk (options->quote, options->line_end) != NULL)
    key = "TextQualifier";
  if (key != NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, key,
                         _ ("Delimiter and RowDelimiter cannot be empty, TextQualifier is at most "
                            "one ASCII character, and no two of them may share a character"));
  else if (options->quote_all_text && *options->quote == '\0')
    pst_settings_report (settings, PST_SEVERITY_ERROR, "QuoteAllText",
                         _ ("QuoteAllText needs a TextQualifier"));
  else if (strstr (options->null_text, options->delimiter) != NULL
           || strstr (options->null_text, options->line_end) != NULL
           || strpbrk (options->null_text, options->quote) != NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "NullText",
                         _ ("NullText cannot hold a separator or a quote"));
}

/* Then only a value can have a character that the encoding lacks. */
static void
check_encodable (PstBinder *binder, const Config *config)
{
  static const char *const keys[] = { "Delimiter", "RowDelimiter", "TextQualifier", "NullText" };
  PstSettings *settings = pst_binder_get_settings (binder);
  PstText bytes;

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    if (pst_settings_get_text (settings, keys[i]) != NULL
        && !pst_encoder_encode (&config->encoder,
                                copy_text (binder, pst_settings_get_text (settings, keys[i])),
                                pst_binder_get_arena (binder), &bytes))
      pst_settings_report (settings, PST_SEVERITY_ERROR, keys[i],
                           _ ("%s has a character that %s cannot hold"), keys[i],
                           config->encoder.encoding);
}

/* NULL unless the column is spelt as in SSIS, where the plain way is right for whole numbers. */
static const PstLocale *
find_ssis_locale (PstSettings *settings, PstSettings *column, const PstType *type)
{
  const char *name = pst_settings_get_text (
    column != NULL && pst_settings_is_set (column, "Locale") ? column : settings, "Locale");
  const PstLocale *locale = name != NULL && *name != '\0' ? pst_locale_get (name, NULL) : NULL;

  if (pst_type_get_storage (type) == PST_STORAGE_TEXT || pst_type_is_integer (type))
    return NULL;
  return locale != NULL ? locale : &pst_neutral_locale;
}

/* Returns which columns are spelt. */
static const gboolean *
bind_columns (PstBinder *binder, Config *config)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  const PstWrittenColumns *written = &config->written;
  guint n_listed;
  PstSettings **listed = pst_binder_list_children (binder, "column", &n_listed);
  gboolean *is_spelt = pst_binder_new (binder, gboolean, written->n_columns);

  config->notations = pst_binder_new (binder, const PstNotation *, written->n_columns);
  config->ssis_locales = pst_binder_new (binder, const PstLocale *, written->n_columns);
  config->types = pst_binder_new (binder, PstType, written->n_columns);
  for (guint i = 0; i < written->n_columns; i++)
    {
      PstSettings *column = n_listed > 0 ? listed[i] : NULL;

      pst_binder_add_check (binder, column, written->names[i]);
      if (!pst_settings_spell_like_ssis (settings)
          || (column != NULL && pst_settings_is_set (column, "Format")))
        config->notations[i] = pst_binder_read_notation (binder, column, &written->types[i], NULL);
      else if (column == NULL || pst_settings_check_locale (column))
        config->ssis_locales[i] = find_ssis_locale (settings, column, &written->types[i]);
      is_spelt[i] = config->notations[i] != NULL || config->ssis_locales[i] != NULL;
      config->types[i] = is_spelt[i] ? pst_type_of (PST_TYPE_STRING) : written->types[i];
    }
  config->fixed = pst_binder_read_fixed_layout (binder, listed, written->types, written->n_columns);
  config->by_column = pst_binder_read_column_layout (binder, listed);
  return is_spelt;
}

/* Names are cut to their widths, as the source expects. */
static PstText
format_laid_header (PstBinder *binder, const Config *config)
{
  PstArena *arena = pst_binder_get_arena (binder);
  guint n_columns = config->written.n_columns;
  PstFixedLayout layout = { n_columns, pst_binder_new (binder, PstFixedField, n_columns) };
  PstType *types = pst_binder_new (binder, PstType, n_columns);
  PstVector *names = pst_binder_new (binder, PstVector, n_columns);

  for (guint i = 0; i < n_columns; i++)
    {
      types[i] = pst_type_of (PST_TYPE_STRING);
      names[i] = pst_vector_new (arena, PST_STORAGE_TEXT, 1);
      names[i].texts[0] = copy_text (binder, config->written.names[i]);
    }
  if (config->by_column != NULL)
    return pst_column_layout_join (config->by_column, types, names, 1, PST_EMPTY_TEXT, arena,
                                   &PST_FAULTS_INIT (arena));
  layout.is_ragged = config->fixed->is_ragged;
  for (guint i = 0; i < n_columns; i++)
    {
      layout.fields[i] = config->fixed->fields[i];
      layout.fields[i].is_text = TRUE;
    }
  return pst_fixed_layout_join (&layout, types, names, 1, PST_EMPTY_TEXT, config->line_end, arena,
                                &PST_FAULTS_INIT (arena));
}

/* The Header text, as whole lines, and then @names. */
static PstText
add_header_text (PstBinder *binder, const Config *config, PstText names)
{
  const char *text = pst_settings_get_text (pst_binder_get_settings (binder), "Header");
  gsize size;
  char *joined;

  if (text == NULL || *text == '\0')
    return names;
  joined = pst_arena_printf (pst_binder_get_arena (binder), "%s%s%.*s", text,
                             strchr ("\r\n", text[strlen (text) - 1]) != NULL
                                 || g_str_has_suffix (text, config->line_end.data)
                               ? ""
                               : config->line_end.data,
                             (int) names.size, names.data);
  size = strlen (joined);
  return (PstText){ joined, size };
}

static void
bind_header (PstBinder *binder, Config *config)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  PstArena *arena = pst_binder_get_arena (binder);
  PstText mark = config->encoder.own_mark;
  PstText names = PST_EMPTY_TEXT;
  char *header;

  if (pst_settings_get_integer (settings, "ColumnNamesInFirstDataRow"))
    {
      names = config->writer == NULL
                ? format_laid_header (binder, config)
                : pst_delimited_writer_format_header (config->writer, config->written.names, arena);
      if (names.size == 0)
        pst_settings_report (
          settings, PST_SEVERITY_ERROR, "TextQualifier",
          _ ("a column's name holds a separator, so the header needs a TextQualifier"));
    }
  if (!pst_encoder_encode (&config->encoder, add_header_text (binder, config, names), arena,
                           &names))
    pst_settings_report (
      settings, PST_SEVERITY_ERROR, "Encoding",
      _ ("a column's name has a character that %s cannot hold; give the column another header"),
      config->encoder.encoding);
  if (mark.size == 0 && pst_settings_get_integer (settings, "ByteOrderMark")
      && !pst_encoder_encode (&config->encoder, copy_text (binder, PST_BYTE_ORDER_MARK), arena,
                              &mark))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "ByteOrderMark",
                         _ ("%s has no byte order mark"), config->encoder.encoding);
  config->repeated_header = PST_EMPTY_TEXT;
  if (pst_settings_get_integer (settings, "RepeatHeader"))
    {
      config->repeated_header = names;
      names = PST_EMPTY_TEXT;
    }
  header = pst_arena_alloc (arena, mark.size + names.size);
  memcpy (mempcpy (header, mark.data, mark.size), names.data, names.size);
  config->file.header = (PstText){ header, mark.size + names.size };
  pst_encoder_encode (&config->encoder, config->line_end, arena, &config->file.line_end);
}

/* The by-column layout has a delimiter for each column, and writes just those, as SSIS does. */
static void
continue_line_ends (PstSettings *settings, const Config *config, PstDelimitedOutput *options)
{
  const char *line_end = NULL;

  if (!pst_settings_is_set (settings, "RowDelimiter") && config->by_column == NULL)
    line_end = pst_settings_find_line_end (settings, &config->file, &config->encoder,
                                           config->fixed == NULL ? options->quote : "");
  if (line_end == NULL)
    return;
  options->line_end = line_end;
  if (config->fixed == NULL && pst_settings_is_valid (settings))
    check_separators (settings, options);
}

static gconstpointer
bind_destination (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  Config *config = pst_binder_new (binder, Config, 1);
  const char *null_text = pst_settings_get_text (settings, "NullText");
  PstDelimitedOutput options = { pst_settings_get_text (settings, "Delimiter"),
                                 pst_settings_get_text (settings, "TextQualifier"),
                                 pst_settings_get_text (settings, "RowDelimiter"),
                                 pst_settings_get_integer (settings, "QuoteAllText") != 0,
                                 null_text != NULL ? null_text : "",
                                 .escapes_formulas =
                                   pst_settings_get_integer (settings, "EscapeFormulas") != 0 };

  if (pst_settings_get_integer (settings, "Layout") == 0)
    check_separators (settings, &options);
  else if (options.escapes_formulas)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "EscapeFormulas",
                         _ ("formulas are escaped only when Layout is delimited"));
  else if (*options.line_end == '\0'
           && g_str_equal (pst_settings_get_text (settings, "Layout"), "ragged-right"))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "RowDelimiter",
                         _ ("a ragged-right file needs a RowDelimiter"));
  if (!pst_written_columns_bind (&config->written, binder)
      || !pst_settings_check_encoding (settings) || !pst_settings_check_locale (settings))
    return NULL;
  config->file = pst_settings_get_output_options (settings);
  config->encoder =
    pst_encoder_make (pst_settings_get_text (settings, "Encoding"), pst_binder_get_arena (binder));
  config->encoder.keeps_controls = pst_settings_spell_like_ssis (settings);
  config->null_text = copy_text (binder, options.null_text);
  options.is_spelt = bind_columns (binder, config);
  continue_line_ends (settings, config, &options);
  config->line_end = copy_text (binder, options.line_end);
  check_encodable (binder, config);
  if (!pst_settings_is_valid (settings))
    return NULL;
  if (config->fixed == NULL && config->by_column == NULL)
    config->writer = pst_binder_own (
      binder, pst_delimited_writer_new (&options, config->types, config->written.n_columns),
      (GDestroyNotify) pst_delimited_writer_free);
  bind_header (binder, config);
  return pst_settings_is_valid (settings) ? config : NULL;
}

static gboolean
open_destination (PstCall *call)
{
  PstText header = ((const Config *) call->config)->repeated_header;
  const PstShare *share = pst_call_get_share (call);
  PstByteOutputOptions file = ((const Config *) call->config)->file;
  Shared *shared = call->shared;

  if (share != NULL && share->part != NULL)
    {
      header = PST_EMPTY_TEXT;
      file = (PstByteOutputOptions){ share->part, .header = header, .line_end = PST_EMPTY_TEXT };
    }
  shared->output =
    pst_byte_output_open (pst_call_get_publisher (call), &file, call->cancellable, &call->error);
  return shared->output != NULL
         && (header.size == 0
             || pst_byte_output_write (shared->output, header.data, header.size, &call->error));
}

static gboolean
finish_file (PstCall *call)
{
  const PstShare *share = pst_call_get_share (call);
  PstByteOutput *output = ((Shared *) call->shared)->output;

  for (const char *const *part = share != NULL ? share->parts : NULL; part != NULL && *part != NULL;
       part++)
    if (!pst_byte_output_copy (output, *part, call->cancellable, &call->error))
      return FALSE;
  return pst_byte_output_finish (output, &call->error);
}

static void
close_destination (PstCall *call)
{
  g_clear_pointer (&((Shared *) call->shared)->output, pst_byte_output_free);
}

static gboolean
encode_rows (const Config *config, const PstVector *columns, Staged *staged, PstFaults *faults)
{
  PstText text =
    config->by_column != NULL
      ? pst_column_layout_join (config->by_column, config->types, columns, staged->n_rows,
                                config->null_text, faults->arena, faults)
    : config->fixed != NULL
      ? pst_fixed_layout_join (config->fixed, config->types, columns, staged->n_rows,
                               config->null_text, config->line_end, faults->arena, faults)
      : pst_delimited_writer_format (config->writer, columns, staged->n_rows, faults->arena,
                                     faults);

  return pst_encoder_encode (&config->encoder, text, faults->arena, &staged->bytes);
}

/* Leaves the rows that @keep (nullable) marks, with NULL for each value that could not be written.
 */
static void
remove_faults (const Config *config,
               PstVector *columns,
               Staged *staged,
               const PstFaults *faults,
               const guint8 *keep)
{
  guint32 *rows = pst_arena_new (faults->arena, guint32, staged->n_rows);
  guint32 *places = pst_arena_new (faults->arena, guint32, staged->n_rows);
  gsize n_kept = 0;

  for (gsize row = 0; row < staged->n_rows; row++)
    {
      rows[n_kept] = (guint32) row;
      places[row] = (guint32) n_kept;
      n_kept += keep == NULL || keep[row];
    }
  for (guint i = 0; i < config->written.n_columns; i++)
    columns[i] = pst_vector_gather (&columns[i], faults->arena, rows, n_kept);
  for (const PstFault *fault = faults->items; fault < faults->items + faults->n_items; fault++)
    if (fault->kind != PST_FAULT_TRUNCATION && (keep == NULL || keep[fault->row]))
      pst_vector_set_null (&columns[fault->subject], faults->arena, n_kept, places[fault->row]);
  staged->n_rows = n_kept;
}

/* A buffer with a bad row is rare, and is simply formatted a second time without it. */
static PstOutcome
format_rows (PstCall *call)
{
  const Config *config = call->config;
  const PstBuffer *input = call->inputs[0];
  PstVector *columns = pst_written_columns_pick (&config->written, input, call->arena);
  PstFaults faults = PST_FAULTS_INIT (call->arena);
  Staged *staged = call->staged = pst_arena_new (call->arena, Staged, 1);
  gboolean is_encoded;

  staged->n_rows = input->n_rows;
  for (faults.subject = 0; faults.subject < config->written.n_columns; faults.subject++)
    if (config->notations[faults.subject] != NULL)
      columns[faults.subject] =
        pst_notation_write (config->notations[faults.subject], &columns[faults.subject],
                            input->n_rows, call->arena, &faults);
    else if (config->ssis_locales[faults.subject] != NULL)
      columns[faults.subject] = pst_ssis_spell (
        &config->written.types[faults.subject], config->ssis_locales[faults.subject],
        &columns[faults.subject], input->n_rows, call->arena);
  is_encoded = encode_rows (config, columns, staged, &faults);
  if (is_encoded && faults.n_items == 0)
    return PST_OUTCOME_DONE;
  for (faults.subject = 0; faults.subject < config->written.n_columns; faults.subject++)
    if (config->encoder.encoding != NULL && config->types[faults.subject].kind == PST_TYPE_STRING)
      pst_encoder_check (&config->encoder, &columns[faults.subject], input->n_rows, &faults);
  remove_faults (config, columns, staged, &faults, pst_call_settle (call, &faults, input));
  if (encode_rows (config, columns, staged, &PST_FAULTS_INIT (call->arena)))
    return PST_OUTCOME_DONE;
  pst_fail (&call->error,
            _ ("%s cannot hold the digits and signs of these columns; set Encoding to UTF-8"),
            config->encoder.encoding);
  return PST_OUTCOME_FAILED;
}

static PstOutcome
write_rows (PstCall *call)
{
  const Staged *staged = call->staged;
  PstByteOutput *output = ((Shared *) call->shared)->output;

  if (!pst_byte_output_write (output, staged->bytes.data, staged->bytes.size, &call->error))
    return PST_OUTCOME_FAILED;
  pst_call_count (call, PST_COUNT_WRITTEN, staged->n_rows);
  if (pst_byte_output_is_direct (output))
    pst_call_count (call, PST_COUNT_SENT, staged->n_rows);
  return PST_OUTCOME_DONE;
}

static const PstOperatorClass operator_class = {
  .shared_size = sizeof (Shared),
  .bind = bind_destination,
  .open = open_destination,
  .succeed = finish_file,
  .close = close_destination,
  .push = format_rows,
  .push_in_order = write_rows,
};

static const PstElementInfo column_info = {
  "column",
  N_ ("Columns"),
  N_ ("A column to write. With none listed, every column is written."),
  (const PstPropertyInfo[]){
    PST_OPTIONALLY_WRITTEN_COLUMN_PROPERTIES,
    PST_COLUMN_NOTATION_PROPERTIES,
    PST_COLUMN_WIDTH_PROPERTIES,
    PST_LAID_COLUMN_PROPERTIES,
    PST_CHILD_DISPOSITION_PROPERTIES,
    { NULL },
  },

};

static const PstPropertyInfo properties[] = {
  PST_OUTPUT_FILE_PROPERTIES,
  { "ColumnNamesInFirstDataRow", PST_PROPERTY_BOOLEAN, N_ ("Write a header"),
    N_ ("Whether a line of column names comes first"), "true", .group = N_ ("Format") },
  { "Header", PST_PROPERTY_LINES, N_ ("Text above"),
    N_ ("Lines to write at the top, above any column names"), .flags = PST_PROPERTY_ADVANCED },
  { "RepeatHeader", PST_PROPERTY_BOOLEAN, N_ ("Repeat the header"),
    N_ ("Whether rows that are added to a file have the header above them again"), "false",
    PST_PROPERTY_ADVANCED },
  { "Delimiter", PST_PROPERTY_CHARACTERS, N_ ("Separator"), N_ ("What stands between fields"),
    "," },
  { "RowDelimiter", PST_PROPERTY_CHARACTERS, N_ ("Line end"),
    N_ ("What ends a row; Windows programs expect \\r\\n"), "\\n", PST_PROPERTY_ADVANCED },
  { "TextQualifier", PST_PROPERTY_CHARACTERS, N_ ("Quote"),
    N_ ("The character around values that need it; when empty, such a value is an error"), "\"",
    PST_PROPERTY_ADVANCED },
  { "QuoteAllText", PST_PROPERTY_BOOLEAN, N_ ("Quote all text"),
    N_ ("Whether every string is quoted, needed or not"), "false", PST_PROPERTY_ADVANCED },
  { "EscapeFormulas", PST_PROPERTY_BOOLEAN, N_ ("Escape formulas"),
    N_ ("Whether an apostrophe goes before text that a spreadsheet would run as a formula"),
    "false", PST_PROPERTY_ADVANCED },
  { "Encoding", PST_PROPERTY_TEXT, N_ ("Encoding"),
    N_ ("How the file stores text, such as UTF-8, UTF-16 or windows-1252"), "UTF-8",
    PST_PROPERTY_ADVANCED },
  { "ByteOrderMark", PST_PROPERTY_BOOLEAN, N_ ("Byte order mark"),
    N_ ("Whether the file starts with the mark by which Excel knows UTF-8; UTF-16 always does"),
    "false", PST_PROPERTY_ADVANCED },
  PST_LOCALE_PROPERTY,
  PST_SPELLING_PROPERTY,
  { "NullText", PST_PROPERTY_TEXT, N_ ("Word for NULL"),
    N_ ("What is written for NULL in place of an empty field"), .flags = PST_PROPERTY_ADVANCED },
  PST_LAYOUT_PROPERTY,
  { "EscapeQualifier", PST_PROPERTY_BOOLEAN, N_ ("Double quotes"),
    N_ ("In the by-column Layout: whether a quote inside a value is doubled"), "true",
    PST_PROPERTY_ADVANCED },
  PST_WIDTH_UNIT_PROPERTY,
  PST_COMPRESSION_PROPERTY,
  PST_DISPOSITION_PROPERTIES,
  { NULL },
};

const PstComponentInfo pst_flat_file_destination_info = {
  { "flat-file-destination", N_ ("Flat File Destination"),
    N_ ("Writes rows to a CSV or other delimited or fixed-width text file."), properties,
    (const PstElementInfo *const[]){ &column_info, NULL } },
  PST_CATEGORY_DESTINATION,
  "pst-flat-file-destination-symbolic",
  N_ ("csv tsv text fixed width gzip zstd write output export save"),
  pst_one_input,
  (const PstOutputInfo[]){ { "Error", .is_error = TRUE }, { NULL } },
  .operator_class = &operator_class,
};
