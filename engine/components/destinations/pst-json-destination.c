#include "config.h"

#include "components/destinations/pst-appending.h"
#include "components/destinations/pst-written-columns.h"
#include "components/pst-file-options.h"
#include "formats/pst-json-reader.h"
#include "formats/pst-json-writer.h"

typedef struct
{
  PstByteOutputOptions output;
  PstWrittenColumns written;
  const PstJsonWriter *writer;
  gboolean is_lines;
  PstText before, after; /* the array of a document */
} Config;

typedef struct
{
  PstByteOutput *output;
  gboolean has_rows;
} Shared;

static void
bind_document (PstBinder *binder, Config *config, const char *path)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  g_autoptr (GError) error = NULL;

  if (config->output.appends && !pst_settings_is_provisional (settings, "Path"))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Overwrite",
                         _ ("rows cannot be added to a JSON document; set Layout to lines"));
  if (!pst_json_wrap (path, &config->before, &config->after, pst_binder_get_arena (binder), &error))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "RecordPath", "%s", error->message);
}

static PstText
choose_line_end (const PstSettings *settings, const Config *config)
{
  const char *found = pst_settings_find_line_end (settings, &config->output,
                                                  &(PstEncoder){ NULL, PST_EMPTY_TEXT }, "");

  return g_strcmp0 (found, "\r\n") == 0 ? (PstText){ "\r\n", 2 } : (PstText){ "\n", 1 };
}

static gconstpointer
bind_destination (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  Config *config = pst_binder_new (binder, Config, 1);
  const PstWrittenColumns *written = &config->written;
  const char *path = pst_settings_get_text (settings, "RecordPath");
  gboolean has_path = path != NULL && *path != '\0';
  g_autoptr (GError) error = NULL;

  if (!pst_written_columns_bind (&config->written, binder))
    return NULL;
  config->output = pst_settings_get_output_options (settings);
  config->is_lines =
    pst_json_layout_is_lines (pst_settings_get_integer (settings, "Layout"),
                              config->output.path != NULL ? config->output.path : "");
  if (!config->is_lines)
    bind_document (binder, config, has_path ? path : "$");
  else if (has_path)
    pst_settings_report (
      settings, PST_SEVERITY_ERROR, "RecordPath",
      _ ("JSON Lines has no array to put at RecordPath; set Layout to document"));
  else
    config->output.line_end = choose_line_end (settings, config);
  config->writer = pst_json_writer_new (written->names, written->types, written->n_columns,
                                        config->is_lines ? "" : ",\n", config->output.line_end.data,
                                        pst_binder_get_arena (binder), &error);
  if (config->writer == NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL, "%s", error->message);
  return pst_settings_is_valid (settings) ? config : NULL;
}

static gboolean
write_string (PstCall *call, const char *text)
{
  return pst_byte_output_write (((Shared *) call->shared)->output, text, strlen (text),
                                &call->error);
}

static gboolean
open_destination (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;

  shared->output = pst_byte_output_open (pst_call_get_publisher (call), &config->output,
                                         call->cancellable, &call->error);
  return shared->output != NULL
         && (config->is_lines
             || write_string (call, pst_arena_printf (call->arena, "%s[", config->before.data)));
}

static PstOutcome
format_rows (PstCall *call)
{
  const Config *config = call->config;
  PstText *text = call->staged = pst_arena_new (call->arena, PstText, 1);

  *text = pst_json_writer_format (
    config->writer, pst_written_columns_pick (&config->written, call->inputs[0], call->arena),
    call->inputs[0]->n_rows, call->arena);
  return PST_OUTCOME_DONE;
}

static PstOutcome
write_rows (PstCall *call)
{
  Shared *shared = call->shared;
  const PstText *text = call->staged;
  gsize n_commas =
    !((const Config *) call->config)->is_lines && !shared->has_rows && text->size > 0;

  shared->has_rows |= text->size > 0;
  if (!pst_byte_output_write (shared->output, text->data + n_commas, text->size - n_commas,
                              &call->error))
    return PST_OUTCOME_FAILED;
  pst_call_count (call, PST_COUNT_WRITTEN, call->inputs[0]->n_rows);
  if (pst_byte_output_is_direct (shared->output))
    pst_call_count (call, PST_COUNT_SENT, call->inputs[0]->n_rows);
  return PST_OUTCOME_DONE;
}

static gboolean
finish_file (PstCall *call)
{
  const Config *config = call->config;

  return (config->is_lines
          || write_string (call, pst_arena_printf (call->arena, "\n]%s\n", config->after.data)))
         && pst_byte_output_finish (((Shared *) call->shared)->output, &call->error);
}

static void
close_destination (PstCall *call)
{
  g_clear_pointer (&((Shared *) call->shared)->output, pst_byte_output_free);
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
    { "name", PST_PROPERTY_COLUMN, N_ ("Column"), N_ ("The input column"),
      .flags = PST_PROPERTY_REQUIRED },
    { "target", PST_PROPERTY_TEXT, N_ ("Path"),
      N_ ("Where it goes in a record, such as customer.phones[0]; unless set, its name") },
    { NULL },
  },
};

static const PstPropertyInfo properties[] = {
  PST_OUTPUT_FILE_PROPERTIES,
  { "Layout", PST_PROPERTY_CHOICE, N_ ("Layout"),
    N_ ("One array, or a record on each line; auto writes lines to .jsonl and .ndjson files"),
    "auto", .choices = (const char *const[]){ "auto", "document", "lines", NULL },
    .group = N_ ("Format") },
  { "RecordPath", PST_PROPERTY_TEXT, N_ ("Records at"),
    N_ ("Where a document has its array, such as data.orders; unless set, at the top") },
  PST_COMPRESSION_PROPERTY,
  { NULL },
};

const PstComponentInfo pst_json_destination_info = {
  { "json-destination", N_ ("JSON Destination"), N_ ("Writes rows to a JSON or JSON Lines file."),
    properties, (const PstElementInfo *const[]){ &column_info, NULL } },
  PST_CATEGORY_DESTINATION,
  "pst-json-destination-symbolic",
  N_ ("jsonl ndjson nested write output export save"),
  pst_one_input,
  .operator_class = &operator_class,
};
