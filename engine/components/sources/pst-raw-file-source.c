/* The file is opened when binding and stays open, so the rows are those of the columns bound. */

#include "config.h"

#include <math.h>

#include "components/pst-components.h"
#include "components/sources/pst-sort-claim.h"
#include "connections/pst-transaction-input.h"
#include "dataflow/pst-queue.h"
#include "dataflow/pst-share.h"
#include "formats/pst-raw-file.h"
#include "package/pst-suggestion.h"
#include "pst-error.h"

typedef struct
{
  const char *path;
  PstRawReader *reader; /* NULL only in validation */
  guint n_columns;
  guint *sources; /* columns of the file */
} Config;

typedef struct
{
  guint origin;
  guint8 *needs; /* by column of the file */
} Shared;

typedef struct
{
  PstQueuePiece rows; /* first, for pst_queue_produce() */
  PstRawGroup group;
} Piece;

/* An earlier task may yet write the file, so in validation nothing about it is an error. */
static PstSeverity
get_severity (const PstSettings *settings)
{
  return pst_settings_is_for_run (settings) ? PST_SEVERITY_ERROR : PST_SEVERITY_WARNING;
}

static PstRawReader *
open_reader (PstBinder *binder, const char *path, gboolean has_columns)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  gboolean is_run = pst_settings_is_for_run (settings);
  g_autoptr (GError) error = NULL;
  g_autofree char *located = NULL;
  PstRawReader *reader = NULL;

  if (!pst_settings_is_provisional (settings, "Path")
      && (located = pst_settings_locate_input (settings, path, &error)) != NULL)
    reader = pst_binder_own (binder, pst_raw_reader_open (located, &error),
                             (GDestroyNotify) pst_raw_reader_free);
  if (error != NULL && (is_run || error->code != PST_ERROR_NOT_FOUND))
    pst_settings_report (settings, get_severity (settings), "Path", "%s", error->message);
  if (reader == NULL && !is_run && !has_columns)
    pst_settings_report (settings, PST_SEVERITY_NOTE, NULL,
                         _ ("it declares no columns and its file cannot be read yet, so what "
                            "follows is checked when it runs"));
  return reader;
}

static const PstRawColumn *
find_declared (const PstRawLayout *layout, GHashTable *by_name, PstSettings *declared)
{
  const char *name =
    pst_settings_get_text (declared, pst_settings_is_set (declared, "header") ? "header" : "name");
  PstType type = pst_settings_get_type (declared, "type");
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *wanted = pst_type_to_string (&type);
  const PstRawColumn *column = g_hash_table_lookup (by_name, name);

  if (column != NULL)
    {
      g_autofree char *found = pst_type_to_string (&column->type);

      if (g_str_equal (found, wanted))
        return column;
      pst_settings_report (
        declared, get_severity (declared), "type",
        _ ("the column \"%s\" is %s in the file, not %s; declare it so, and convert it afterwards"),
        name, found, wanted);
      return NULL;
    }
  for (guint i = 0; i < layout->n_columns; i++)
    g_string_append_printf (names, "%s\"%s\"", i > 0 ? ", " : "", layout->columns[i].name);
  pst_settings_report_coded (declared, get_severity (declared), PST_PROBLEM_SOURCE_COLUMNS, "name",
                             _ ("the file has no column \"%s\"; it has %s"), name, names->str);
  return NULL;
}

static void
bind_declared (PstBinder *binder,
               Config *config,
               const PstRawLayout *layout,
               PstSettings **declared)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = layout != NULL ? layout->n_columns : 0; i-- > 0;)
    g_hash_table_insert (by_name, (gpointer) layout->columns[i].name,
                         (gpointer) &layout->columns[i]);
  for (guint i = 0; i < config->n_columns; i++)
    {
      const PstRawColumn *found =
        layout != NULL ? find_declared (layout, by_name, declared[i]) : NULL;
      PstType type = found != NULL ? found->type : pst_settings_get_type (declared[i], "type");

      config->sources[i] = found != NULL ? (guint) (found - layout->columns) : G_MAXUINT;
      pst_binder_append (binder, 0,
                         pst_binder_make_column (binder, declared[i],
                                                 pst_settings_get_text (declared[i], "name"),
                                                 &type));
    }
}

static gconstpointer
bind_source (PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);
  Config *config = pst_binder_new (binder, Config, 1);
  guint n_declared;
  PstSettings **declared = pst_binder_list_children (binder, "column", &n_declared);
  const PstRawLayout *layout;

  config->path = pst_settings_get_text (settings, "Path");
  config->reader = open_reader (binder, config->path, n_declared > 0);
  layout = config->reader != NULL ? pst_raw_reader_get_layout (config->reader) : NULL;
  if (layout == NULL && n_declared == 0)
    return NULL;
  config->n_columns = n_declared > 0 ? n_declared : layout->n_columns;
  config->sources = pst_binder_new (binder, guint, config->n_columns);
  if (n_declared > 0)
    bind_declared (binder, config, layout, declared);
  for (guint i = 0; n_declared == 0 && i < config->n_columns; i++)
    {
      config->sources[i] = i;
      pst_binder_append (
        binder, 0,
        pst_binder_make_column (binder, NULL, layout->columns[i].name, &layout->columns[i].type));
    }
  if (pst_sort_claim_bind (binder, 0, declared, n_declared) && layout != NULL
      && !pst_settings_get_integer (settings, "IsSorted"))
    {
      PstOrder order = pst_order_select (&layout->order, config->sources, config->n_columns,
                                         pst_binder_get_arena (binder));

      if (order.n_keys > 0)
        pst_binder_claim_order (binder, 0, order);
    }
  return pst_settings_is_valid (settings) ? config : NULL;
}

static gboolean
open_source (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;

  shared->origin = pst_call_add_origin (call, config->path);
  shared->needs =
    pst_arena_alloc0 (call->arena, pst_raw_reader_get_layout (config->reader)->n_columns);
  for (guint i = 0; i < config->n_columns; i++)
    shared->needs[config->sources[i]] |= pst_call_get_output_needs (call, 0)[i];
  pst_call_set_fraction (call, 0);
  return TRUE;
}

/* A group of rows is for the shard in whose part of the file it ends. */
static gboolean
is_of_another_shard (const PstShare *share, const PstRawGroup *group)
{
  return share != NULL && group->n_rows > 0
         && CLAMP (ceil (group->fraction * share->n_shards), 1, share->n_shards)
              != share->index + 1;
}

static PstOutcome
claim (PstCall *call)
{
  PstRawGroup *group = &((Piece *) call->piece)->group;

  do
    if (!pst_raw_reader_next (((const Config *) call->config)->reader, group, call->arena,
                              &call->error))
      return PST_OUTCOME_FAILED;
  while (is_of_another_shard (pst_call_get_share (call), group));
  pst_call_set_fraction (call, group->fraction);
  return group->n_rows > 0 ? PST_OUTCOME_DONE : PST_OUTCOME_END;
}

static gboolean
prepare (PstCall *call)
{
  const Config *config = call->config;
  const Shared *shared = call->shared;
  Piece *piece = call->piece;
  const PstBuffer *stored =
    pst_raw_reader_read (config->reader, &piece->group, shared->needs, call->region, &call->error);
  guint64 first_position = PST_POSITION (shared->origin, piece->group.first_row + 1);
  PstBuffer *buffer;
  guint64 *positions;

  if (stored == NULL)
    return FALSE;
  piece->rows.buffer = buffer = pst_buffer_new (call->region, config->n_columns, stored->n_rows);
  for (guint i = 0; i < config->n_columns; i++)
    buffer->columns[i] = stored->columns[config->sources[i]];
  buffer->positions = positions = pst_arena_new (call->arena, guint64, buffer->n_rows);
  for (gsize row = 0; row < buffer->n_rows; row++)
    positions[row] = first_position + row;
  pst_call_count (call, PST_COUNT_IN, buffer->n_rows);
  return TRUE;
}

static PstSuggestion *
suggest (const PstSettings *settings, GError **error)
{
  g_autoptr (PstRawReader) reader =
    pst_raw_reader_open (pst_settings_get_text (settings, "Path"), error);
  const PstRawLayout *layout;
  PstSuggestion *suggestion;

  if (reader == NULL)
    return NULL;
  layout = pst_raw_reader_get_layout (reader);
  suggestion = pst_suggestion_new ();
  pst_suggestion_set (suggestion, "IsSorted", NULL);
  for (guint i = 0; i < layout->n_columns; i++)
    {
      g_autofree char *type = pst_type_to_string (&layout->columns[i].type);

      pst_suggestion_add_child (suggestion, "column", "name", layout->columns[i].name, "type", type,
                                NULL);
    }
  return suggestion;
}

static const PstOperatorClass operator_class = {
  .shared_size = sizeof (Shared),
  .piece_size = sizeof (Piece),
  .bind = bind_source,
  .open = open_source,
  .claim = claim,
  .prepare = prepare,
  .produce = pst_queue_produce,
};

static const PstElementInfo column_info = {
  "column",
  N_ ("Columns"),
  N_ ("A column to read, which the file must have. With none listed, every column is read."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Name"), N_ ("Exactly as in the file, unless it has a header"),
      .flags = PST_PROPERTY_REQUIRED },
    { "type", PST_PROPERTY_TYPE, N_ ("Type"), N_ ("The type that it has in the file"), "string" },
    { "header", PST_PROPERTY_TEXT, N_ ("Header"), N_ ("Its name in the file, if that differs"),
      .flags = PST_PROPERTY_ADVANCED },
    PST_COLUMN_SORT_CLAIM_PROPERTIES,
    { NULL },
  },
};

static const PstPropertyInfo properties[] = {
  { "Path", PST_PROPERTY_INPUT_FILE, N_ ("File"), N_ ("The raw file to read") },
  PST_CONNECTION_PROPERTY,
  PST_SORT_CLAIM_PROPERTIES,
  { NULL },
};

const PstComponentInfo pst_raw_file_source_info = {
  { "raw-file-source", N_ ("Raw File Source"),
    N_ ("Reads the rows, types and order that a Raw File Destination stored."), properties,
    (const PstElementInfo *const[]){ &column_info, NULL } },
  PST_CATEGORY_SOURCE,
  "pst-raw-file-source-symbolic",
  N_ ("binary native staging columnar read"),
  .outputs = pst_one_output,
  .operator_class = &operator_class,
  .suggest = suggest,
};
