/* Gives a fixture's rows in place of a source's. The outputs have the columns that the source's
 * have, and a value that does not fit its column goes by the source's OnError and OnTruncation. */

#include "config.h"

#include "components/sources/pst-sort-claim.h"
#include "data/pst-parse.h"
#include "dataflow/pst-plan-private.h"
#include "testing/pst-stand-ins.h"

#define NO_FIELD G_MAXUINT

/* A header's field, which is NAME or NAME:TYPE. */
typedef struct
{
  const char *name;
  PstType type;
  gboolean has_type;
} Heading;

/* The rows of one output. */
typedef struct
{
  const PstTestRows *rows; /* nullable */
  Heading *headings;
  const PstPath *path;
} Feed;

typedef struct
{
  guint n_feeds;
  Feed *feeds;         /* by output */
  guint main;          /* whose columns have checks, numbered like them */
  gboolean *is_always; /* by those columns: its faults change which rows go on */
  gboolean has_record; /* the error output shows a bad row as one text */
} Config;

typedef struct
{
  guint output;
  gsize first_row;
  gsize n_rows;
} Piece;

typedef struct
{
  Piece next;
  guint *origins; /* by output */
} Shared;

static Heading
read_heading (PstArena *arena, const char *text)
{
  const char *colon = strrchr (text, ':');
  Heading heading = { text };

  heading.has_type =
    colon != NULL && colon != text && pst_type_parse (colon + 1, &heading.type, NULL);
  if (heading.has_type)
    heading.name = pst_arena_copy (arena, text, colon - text);
  else
    heading.type = pst_type_of (PST_TYPE_STRING);
  return heading;
}

static Feed
make_feed (PstBinder *binder, const PstTestRows *rows, guint output)
{
  guint n_columns = rows != NULL ? rows->n_columns : 0;
  Feed feed = { rows, pst_binder_new (binder, Heading, n_columns), &binder->node->outputs[output] };

  for (guint i = 0; i < n_columns; i++)
    feed.headings[i] = read_heading (pst_binder_get_arena (binder), rows->names[i]);
  return feed;
}

static guint
find_field (const Feed *feed, const char *name)
{
  for (guint i = 0; feed->rows != NULL && i < feed->rows->n_columns; i++)
    if (g_str_equal (feed->headings[i].name, name))
      return i;
  return NO_FIELD;
}

static void
add_column (
  PstBinder *binder, Config *config, PstSettings *where, const char *name, const PstType *type)
{
  guint check = pst_binder_add_check (binder, where, name);

  config->is_always[check] = pst_binder_check_is_handled (binder, check);
  pst_binder_append (binder, config->main, pst_binder_make_column (binder, where, name, type));
}

/* Those that the source declares, or else those of the fixture. */
static void
add_main_columns (PstBinder *binder, Config *config, PstSettings **declared, guint n_declared)
{
  const Feed *feed = &config->feeds[config->main];
  const char *file_column =
    pst_settings_find_text (pst_binder_get_settings (binder), "FileNameColumnName");
  guint n_own = n_declared == 0 && feed->rows != NULL ? feed->rows->n_columns : 0;
  PstType text_type = pst_type_of (PST_TYPE_STRING);

  config->is_always = pst_binder_new (binder, gboolean, n_declared + n_own + 1);
  for (guint i = 0; i < n_declared; i++)
    {
      const char *name = pst_settings_get_text (declared[i], "name");
      guint field = find_field (feed, name);
      PstType type = text_type;

      if (field != NO_FIELD && feed->headings[field].has_type
          && !pst_settings_is_set (declared[i], "type"))
        type = feed->headings[field].type;
      else if (pst_settings_get_text (declared[i], "type") != NULL)
        type = pst_settings_get_type (declared[i], "type");
      add_column (binder, config, declared[i], name, &type);
    }
  for (guint i = 0; i < n_own; i++)
    add_column (binder, config, NULL, feed->headings[i].name, &feed->headings[i].type);
  if (file_column != NULL && (n_declared > 0 || find_field (feed, file_column) == NO_FIELD))
    add_column (binder, config, NULL, file_column, &text_type);
}

/* A script's further outputs come first, each made by an <output>. */
static void
add_other_columns (PstBinder *binder, const Config *config, guint output)
{
  PstPath *path = &binder->node->outputs[output];
  guint n_makers;
  PstSettings **makers = pst_binder_list_children (binder, "output", &n_makers);
  guint n_own = output < n_makers ? pst_settings_get_n_children (makers[output]) : 0;
  PstType type = pst_type_of (PST_TYPE_STRING);

  for (guint i = 0; i < n_own; i++)
    {
      PstSettings *column = pst_settings_get_child (makers[output], i);

      type = pst_settings_get_type (column, "type");
      pst_binder_append (
        binder, output,
        pst_binder_make_column (binder, NULL, pst_settings_get_text (column, "name"), &type));
    }
  if (path->is_error && config->has_record)
    pst_binder_append (binder, output, pst_binder_make_column (binder, NULL, "Record", &type));
  else if (n_own == 0)
    g_ptr_array_extend (path->columns, config->feeds[config->main].path->columns, NULL, NULL);
}

/* A misspelt heading would otherwise leave its column NULL, unseen. */
static gboolean
check_headings (PstBinder *binder, const Feed *feed)
{
  static const char *const error_names[] = { "ErrorCode", "ErrorColumn", "ErrorReason",
                                             "ErrorFile", "ErrorLine",   NULL };
  const GPtrArray *columns = feed->path->columns;
  const char **names = pst_binder_new (binder, const char *, columns->len + 1);

  for (guint i = 0; i < columns->len; i++)
    names[i] = ((const PstColumn *) columns->pdata[i])->name;
  for (guint i = 0; feed->rows != NULL && i < feed->rows->n_columns; i++)
    {
      const char *name = feed->headings[i].name;
      g_autoptr (GError) error = NULL;

      if (g_strv_contains (names, name)
          || (feed->path->is_error && g_strv_contains (error_names, name)))
        continue;
      pst_fail_with_hint (&error, name, names,
                          _ ("its fixture has a column \"%s\", which it does not declare"), name);
      pst_binder_refuse_test (binder, "%s", error->message);
      return FALSE;
    }
  return TRUE;
}

gconstpointer
pst_fixture_bind_source (PstBinder *binder)
{
  const PstNode *node = binder->node;
  const PstElementInfo *info = &node->info->element;
  Config *config = pst_binder_new (binder, Config, 1);
  guint n_declared;
  PstSettings **declared = pst_binder_list_children (binder, "column", &n_declared);

  pst_binder_set_operator (binder, &pst_fixture_class);
  pst_binder_list_children (binder, "output", &config->main);
  config->has_record = pst_element_info_find_property (info, "FileNameColumnName") != NULL;
  config->n_feeds = node->n_outputs;
  config->feeds = pst_binder_new (binder, Feed, node->n_outputs);
  for (guint i = 0; i < node->n_outputs; i++)
    config->feeds[i] = make_feed (binder, pst_binder_get_fixture (binder, i), i);
  if (n_declared == 0 && config->feeds[config->main].rows == NULL)
    return pst_binder_refuse_test (
      binder, _ ("it declares no columns, so its main output needs a fixture too"));
  add_main_columns (binder, config, declared, n_declared);
  for (guint i = 0; i < node->n_outputs; i++)
    {
      if (i != config->main)
        add_other_columns (binder, config, i);
      if (!check_headings (binder, &config->feeds[i]))
        return NULL;
    }
  if (pst_element_info_find_property (info, "IsSorted") != NULL
      && !pst_sort_claim_bind (binder, config->main, declared, n_declared))
    return NULL;
  return config;
}

gconstpointer
pst_fixture_bind_reference (PstBinder *binder, const char *const *names)
{
  Config *config = pst_binder_new (binder, Config, 1);
  Feed *feed = config->feeds = pst_binder_new (binder, Feed, 1);
  guint n_columns;

  pst_binder_set_operator (binder, &pst_fixture_class);
  *feed = make_feed (binder, pst_binder_get_fixture (binder, PST_OUTPUT_REFERENCE), 0);
  g_assert (feed->rows != NULL);
  n_columns = names != NULL ? g_strv_length ((char **) names) : feed->rows->n_columns;
  config->n_feeds = 1;
  config->is_always = pst_binder_new (binder, gboolean, n_columns);
  for (guint i = 0; i < n_columns; i++)
    {
      guint field = names != NULL ? NO_FIELD : i;

      /* A database finds a column whatever its case. */
      for (guint j = 0; names != NULL && j < feed->rows->n_columns; j++)
        if (field == NO_FIELD && g_ascii_strcasecmp (feed->headings[j].name, names[i]) == 0)
          field = j;
      if (field == NO_FIELD)
        return pst_binder_refuse_test (binder, _ ("its fixture needs a column \"%s\""), names[i]);
      add_column (binder, config, NULL, feed->headings[field].name, &feed->headings[field].type);
    }
  return config;
}

static gconstpointer
bind_whole_reference (PstBinder *binder)
{
  return pst_fixture_bind_reference (binder, NULL);
}

static gboolean
open_fixture (PstCall *call)
{
  const Config *config = call->config;
  Shared *shared = call->shared;

  shared->origins = pst_arena_new0 (call->arena, guint, config->n_feeds);
  for (guint i = 0; i < config->n_feeds; i++)
    if (config->feeds[i].rows != NULL)
      shared->origins[i] = pst_call_add_origin (call, config->feeds[i].rows->file);
  return TRUE;
}

static PstOutcome
claim (PstCall *call)
{
  const Config *config = call->config;
  Piece *next = &((Shared *) call->shared)->next;

  for (; next->output < config->n_feeds; *next = (Piece){ next->output + 1 })
    {
      const PstTestRows *rows = config->feeds[next->output].rows;

      if (rows == NULL || next->first_row == rows->n_rows)
        continue;
      next->n_rows = MIN (call->max_rows, rows->n_rows - next->first_row);
      *(Piece *) call->piece = *next;
      next->first_row += next->n_rows;
      return PST_OUTCOME_DONE;
    }
  return PST_OUTCOME_END;
}

static PstVector
convert (const PstCall *call, const Feed *feed, const PstColumn *column, PstFaults *faults)
{
  const Piece *piece = call->piece;
  guint field = find_field (feed, column->name);
  PstVector vector =
    pst_vector_new (call->arena, pst_type_get_storage (&column->type), piece->n_rows);

  for (gsize row = 0; row < piece->n_rows; row++)
    {
      const char *cell =
        field != NO_FIELD ? pst_test_rows_get (feed->rows, piece->first_row + row, field) : NULL;
      PstText text = cell != NULL ? (PstText){ cell, strlen (cell) } : PST_EMPTY_TEXT;
      PstDatum datum = { 0 };
      PstFaultKind fault =
        cell != NULL ? pst_parse (&column->type, text, call->arena, &datum) : PST_FAULT_NONE;
      g_autofree char *reason =
        fault != PST_FAULT_NONE ? pst_parse_explain (&column->type, text, fault) : NULL;

      if (reason != NULL)
        pst_faults_add (faults, row, fault, "%s", reason);
      if (cell != NULL && (fault == PST_FAULT_NONE || fault == PST_FAULT_TRUNCATION))
        pst_vector_set (&vector, &column->type, row, datum);
      else
        pst_vector_set_null (&vector, call->arena, piece->n_rows, row);
    }
  return vector;
}

static const PstBuffer *
list_records (const PstCall *call, const PstTestRows *rows, const PstBuffer *buffer)
{
  PstBuffer *records = pst_buffer_derive (call->region, buffer, 1);
  g_autoptr (GString) line = g_string_new (NULL);

  records->columns[0] = pst_vector_new (call->arena, PST_STORAGE_TEXT, buffer->n_rows);
  for (gsize row = 0; row < buffer->n_rows; row++)
    {
      g_string_truncate (line, 0);
      for (guint i = 0; i < rows->n_columns; i++)
        pst_test_rows_append_field (
          line, i, pst_test_rows_get (rows, ((const Piece *) call->piece)->first_row + row, i));
      records->columns[0].texts[row] =
        (PstText){ pst_arena_copy (call->arena, line->str, line->len), line->len };
    }
  return records;
}

static PstOutcome
produce (PstCall *call)
{
  const Config *config = call->config;
  const Piece *piece = call->piece;
  const Feed *feed = &config->feeds[piece->output];
  const PstSchema *schema = &feed->path->schema;
  gboolean is_main = piece->output == config->main;
  PstBuffer *buffer = pst_buffer_new (call->region, schema->n_columns, piece->n_rows);
  guint64 *positions = pst_arena_new (call->arena, guint64, piece->n_rows);
  PstFaults faults = PST_FAULTS_INIT (call->arena);
  const guint8 *keep = NULL;

  for (gsize row = 0; row < piece->n_rows; row++)
    positions[row] = PST_POSITION (((Shared *) call->shared)->origins[piece->output],
                                   feed->rows->lines[piece->first_row + row]);
  buffer->positions = positions;
  for (guint i = 0; i < schema->n_columns; i++)
    {
      gsize n_earlier = faults.n_items;

      faults.subject = i;
      buffer->columns[i] = convert (call, feed, schema->columns[i], &faults);

      /* As in a real source, a column that nothing uses fails nothing. */
      if (is_main && !config->is_always[i] && !pst_call_get_output_needs (call, piece->output)[i])
        faults.n_items = n_earlier;
    }
  pst_call_count (call, PST_COUNT_IN, piece->n_rows);
  if (faults.n_items > 0 && !is_main)
    pst_call_fail_row (call, buffer, faults.items->row,
                       schema->columns[faults.items->subject]->name, faults.items->reason);
  else if (faults.n_items > 0)
    keep = pst_call_settle (call, &faults,
                            config->has_record ? list_records (call, feed->rows, buffer) : buffer);
  pst_call_emit_kept (call, piece->output, buffer, keep);
  return PST_OUTCOME_DONE;
}

const PstOperatorClass pst_fixture_class = { .shared_size = sizeof (Shared),
                                             .piece_size = sizeof (Piece),
                                             .bind = bind_whole_reference,
                                             .open = open_fixture,
                                             .claim = claim,
                                             .produce = produce };
