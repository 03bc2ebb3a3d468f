/* `claim` takes the next stretch of a file. All that a format leaves for later, and converting the
 * values, happens on every core. */

#include "config.h"

#include "components/sources/pst-row-source.h"

#include "components/sources/pst-row-findings.h"
#include "dataflow/pst-dispositions.h"
#include "dataflow/pst-share.h"
#include "formats/pst-delimited-columns.h"
#include "pst-error.h"

#define MIN_PIECE_BYTES 256
#define MAX_PIECE_BYTES ((gsize) 512 << 10)
#define PIECE_BYTES_PER_ROW 64
#define TILE_ROWS 128 /* parsed and converted together, in the nearest cache */

enum
{
  OUTPUT,
  ERROR_OUTPUT
};

PstRowSource *
pst_row_source_new (PstBinder *binder, const PstRowFormat *format, const char *source_key)
{
  PstRowSource *self = pst_binder_new (binder, PstRowSource, 1);

  self->format = format;
  self->path = pst_settings_get_input_path (pst_binder_get_settings (binder)) ?: "Text";
  self->declared = pst_binder_list_children (binder, "column", &self->n_columns);
  self->names = pst_binder_new (binder, const char *, self->n_columns + 1);
  self->sources = pst_binder_new (binder, const char *, self->n_columns + 1);
  self->types = pst_binder_new (binder, PstType, self->n_columns);
  for (guint i = 0; i < self->n_columns; i++)
    {
      PstSettings *column = self->declared[i];

      self->names[i] = pst_settings_get_text (column, "name");
      self->sources[i] = pst_settings_is_set (column, source_key)
                           ? pst_settings_get_text (column, source_key)
                           : self->names[i];
      self->types[i] = pst_settings_get_type (column, "type");
    }
  return self;
}

static gboolean
must_be_mentioned (const PstSettings *column)
{
  return column != NULL && pst_settings_has (column, "IsOptional")
         && !pst_settings_get_integer (column, "IsOptional");
}

gconstpointer
pst_row_source_bind (PstRowSource *self, PstBinder *binder)
{
  PstSettings *settings = pst_binder_get_settings (binder);

  if (self->n_columns == 0)
    pst_settings_report_coded (settings, PST_SEVERITY_ERROR, PST_PROBLEM_SOURCE_COLUMNS, NULL,
                               _ ("it declares no columns; add a <column> for each value to read"));
  if (!pst_settings_check_locale (settings) || !pst_settings_is_valid (settings)
      || (self->declared != NULL
          && !pst_sort_claim_bind (binder, OUTPUT, self->declared, self->n_columns)))
    return NULL;
  self->validates_metadata = pst_settings_get_integer (settings, "ValidateExternalMetadata") != 0;
  self->notations = pst_binder_new (binder, const PstNotation *, self->n_columns);
  self->is_checked = pst_binder_new (binder, gboolean, self->n_columns);
  self->is_expected = pst_binder_new (binder, gboolean, self->n_columns);
  for (guint i = 0; i < self->n_columns; i++)
    {
      PstSettings *column = self->declared != NULL ? self->declared[i] : NULL;

      self->notations[i] = pst_binder_read_notation (binder, column, &self->types[i],
                                                     pst_settings_get_text (settings, "NullText"));
      self->is_expected[i] = self->validates_metadata && must_be_mentioned (column);
      self->is_checked[i] =
        pst_binder_check_is_handled (binder, pst_binder_add_check (binder, column, self->names[i]));
      pst_binder_append (binder, OUTPUT,
                         pst_binder_make_column (binder, column != NULL ? column : settings,
                                                 self->names[i], &self->types[i]));
    }
  self->has_file_name = pst_binder_add_file_columns (binder, &self->record_check);
  self->rejects_columns =
    self->format->parse == NULL && pst_settings_get_integer (settings, "ErrorRows") != 0;
  for (guint i = 0; self->rejects_columns && i < self->n_columns; i++)
    pst_binder_append (
      binder, ERROR_OUTPUT,
      pst_binder_make_column (binder, NULL, self->names[i], &(PstType){ PST_TYPE_STRING }));
  return pst_settings_is_valid (settings) ? self : NULL;
}

static gboolean
is_converted (const PstCall *call, guint column)
{
  return ((const PstRowSource *) call->config)->is_checked[column]
         || pst_call_get_output_needs (call, OUTPUT)[column];
}

gboolean
pst_row_source_open (PstCall *call)
{
  const PstRowSource *self = call->config;
  const PstShare *share = pst_call_get_share (call);
  PstRowSourceShared *shared = call->shared;

  shared->files = pst_settings_list_input_files (pst_call_get_settings (call), &call->error);
  if (shared->files == NULL)
    return FALSE;
  for (guint i = 0; i < shared->files->n_files; i++)
    shared->first_origin = pst_call_add_origin (call, shared->files->paths[i]) - i;
  shared->next_path = share != NULL ? share->start.file : 0;
  shared->end_path = pst_share_get_end_file (share, shared->files->n_files);
  shared->request =
    (PstRowRequest){ self->options,
                     self->validates_metadata ? NULL : pst_call_get_output_needs (call, OUTPUT),
                     !self->validates_metadata, call->cancellable };
  shared->is_mentioned = pst_arena_new0 (call->arena, _Atomic gboolean, self->n_columns);
  return TRUE;
}

static gboolean
is_at_end (const PstRowSourceShared *shared)
{
  return shared->reader == NULL && shared->next_path >= shared->end_path;
}

/* A misspelt path would otherwise give a column of NULLs. */
gboolean
pst_row_source_check_findings (gconstpointer config, const guint8 *findings, GError **error)
{
  const PstRowSource *self = config;

  for (guint i = 0; i < self->n_columns; i++)
    if (findings[i] == PST_FINDING_ABSENT)
      {
        g_set_error (error, PST_ERROR, PST_ERROR_NO_COLUMN,
                     _ ("no row of %s has \"%s\"; check the spelling and case of the column's "
                        "source, or set its IsOptional"),
                     self->path, self->sources[i]);
        return FALSE;
      }
  return TRUE;
}

gboolean
pst_row_source_succeed (PstCall *call)
{
  const PstRowSource *self = call->config;
  const PstShare *share = pst_call_get_share (call);
  PstRowSourceShared *shared = call->shared;
  guint8 *findings =
    share != NULL ? share->findings : pst_arena_alloc0 (call->arena, self->n_columns);

  for (guint i = 0; i < self->n_columns && shared->has_rows && is_at_end (shared); i++)
    if (self->is_expected[i] && is_converted (call, i))
      findings[i] = shared->is_mentioned[i] ? PST_FINDING_PRESENT : PST_FINDING_ABSENT;
  return share != NULL || pst_row_source_check_findings (self, findings, &call->error);
}

void
pst_row_source_close (PstCall *call)
{
  PstRowSourceShared *shared = call->shared;

  g_clear_pointer (&shared->reader, ((const PstRowSource *) call->config)->format->free);
  g_clear_pointer (&shared->files, pst_input_files_free);
  g_clear_error (&shared->pending);
}

PstOutcome
pst_row_source_claim (PstCall *call)
{
  const PstRowFormat *format = ((const PstRowSource *) call->config)->format;
  PstRowSourceShared *shared = call->shared;
  PstRowSourcePiece *piece = call->piece;
  gsize wanted_bytes = MIN (call->max_rows * PIECE_BYTES_PER_ROW, call->max_bytes);

  if (shared->pending != NULL)
    {
      call->error = g_error_copy (shared->pending);
      return PST_OUTCOME_FAILED;
    }
  if (is_at_end (shared))
    return PST_OUTCOME_END;
  if (shared->reader == NULL)
    shared->reader =
      format->open (&shared->request, shared->files->locations[shared->next_path++], &call->error);
  if (shared->reader == NULL)
    return PST_OUTCOME_FAILED;
  *piece =
    (PstRowSourcePiece){ { call->arena, CLAMP (wanted_bytes, MIN_PIECE_BYTES, MAX_PIECE_BYTES),
                           .fraction = -1 },
                         shared->next_path - 1 };
  if (format->read (shared->reader, &piece->rows, &shared->pending) && piece->rows.is_last)
    g_clear_pointer (&shared->reader, format->free);
  return PST_OUTCOME_DONE;
}

gboolean
pst_row_source_prepare (PstCall *call)
{
  pst_text_rows_split_lines (&((PstRowSourcePiece *) call->piece)->rows);
  return TRUE;
}

gboolean
pst_row_source_confirm (PstCall *call)
{
  PstRowSourceShared *shared = call->shared;
  PstRowSourcePiece *piece = call->piece;
  double fraction = piece->rows.is_last ? 1 : piece->rows.fraction;

  piece->n_lines_before = shared->n_lines;
  shared->n_lines = piece->rows.is_last ? 0 : shared->n_lines + piece->rows.n_lines;
  pst_call_count (call, PST_COUNT_SKIPPED, piece->rows.n_skipped);
  if (fraction >= 0)
    pst_call_set_fraction (call, (piece->file + fraction) / shared->files->n_files);
  return TRUE;
}

static void
parse_tile (PstCall *call, PstTextRow *rows, gsize n_rows, PstTextCell *cells)
{
  const PstRowSource *self = call->config;

  memset (cells, 0, n_rows * self->n_columns * sizeof *cells);
  for (gsize row = 0; row < n_rows; row++)
    rows[row].cells = cells + row * self->n_columns;
  self->format->parse (self->options, rows, n_rows, call->arena);
}

static void
report_problems (PstCall *call, PstTextRow *rows, gsize first, gsize end, PstFaults *faults)
{
  const PstRowSource *self = call->config;
  gboolean has_rows = FALSE;

  faults->subject = self->record_check;
  for (gsize row = first; row < end; row++)
    if (rows[row].problem != NULL)
      {
        pst_faults_add (faults, row, PST_FAULT_MALFORMED_RECORD, "%s", rows[row].problem);
        memset (rows[row].cells, 0, self->n_columns * sizeof (PstTextCell));
      }
    else
      has_rows = TRUE;
  if (has_rows && !((PstRowSourceShared *) call->shared)->has_rows)
    ((PstRowSourceShared *) call->shared)->has_rows = TRUE;
}

static void
convert_rows (PstCall *call, PstTextRow *rows, PstBuffer *buffer, PstFaults *faults)
{
  const PstRowSource *self = call->config;
  PstRowSourceShared *shared = call->shared;
  gsize n_rows = buffer->n_rows;
  PstTextCell *cells =
    pst_arena_new (call->arena, PstTextCell, MIN (n_rows, TILE_ROWS) * self->n_columns);
  PstHush *hushes = pst_arena_new (call->arena, PstHush, self->n_columns);

  for (guint i = 0; i < self->n_columns; i++)
    if (is_converted (call, i))
      {
        buffer->columns[i] =
          pst_vector_new (call->arena, pst_type_get_storage (&self->types[i]), n_rows);
        hushes[i] = pst_call_get_hush (call, i);
      }
  for (gsize first = 0, end; first < n_rows; first = end)
    {
      end = MIN (first + TILE_ROWS, n_rows);
      if (self->format->parse != NULL)
        parse_tile (call, rows + first, end - first, cells);
      report_problems (call, rows, first, end, faults);
      for (guint i = 0; i < self->n_columns; i++)
        if (is_converted (call, i)
            && pst_cell_column_fill (&(PstCellColumn){ &self->types[i], i, &buffer->columns[i],
                                                       n_rows, faults, self->notations[i],
                                                       &hushes[i] },
                                     rows, first, end)
            && !shared->is_mentioned[i])
          shared->is_mentioned[i] = TRUE;
    }
}

static void
add_file_name (PstCall *call, PstBuffer *buffer)
{
  const PstInputFiles *files = ((PstRowSourceShared *) call->shared)->files;
  g_autofree char *path =
    g_filename_display_name (files->paths[((PstRowSourcePiece *) call->piece)->file]);
  PstText name = { pst_arena_copy (call->arena, path, strlen (path)), strlen (path) };
  PstVector *vector = &buffer->columns[buffer->n_columns - 1];

  *vector = pst_vector_new (call->arena, PST_STORAGE_TEXT, buffer->n_rows);
  for (gsize row = 0; row < buffer->n_rows; row++)
    vector->texts[row] = name;
}

/* A row that has no text of its own is shown as a line of CSV. */
static PstText
describe_row (const PstTextRow *row, guint n_cells, PstArena *arena)
{
  g_autoptr (GString) line = NULL;

  if (row->text.data != NULL)
    return pst_text_escape_invalid (row->text, arena);
  line = g_string_new (NULL);
  for (const PstTextCell *cell = row->cells; cell < row->cells + n_cells; cell++)
    {
      g_autoptr (GString) value = g_string_new_len (cell->data, cell->size);

      g_string_append (line, cell > row->cells ? "," : "");
      if (strpbrk (value->str, ",\"\r\n") != NULL)
        {
          g_string_replace (value, "\"", "\"\"", 0);
          g_string_append_c (g_string_prepend_c (value, '"'), '"');
        }
      g_string_append_len (line, value->str, (gssize) value->len);
    }
  return (PstText){ pst_arena_copy (arena, line->str, line->len), line->len };
}

static PstVector
collect_texts (const PstTextRow *rows, gsize n_rows, guint column, PstArena *arena)
{
  PstVector vector = pst_vector_new (arena, PST_STORAGE_TEXT, n_rows);

  for (gsize row = 0; row < n_rows; row++)
    if (rows[row].cells[column].kind <= PST_TEXT_CELL_NULL
        || rows[row].cells[column].kind == PST_TEXT_CELL_ERROR)
      pst_vector_set_null (&vector, arena, n_rows, row);
    else
      vector.texts[row] = pst_text_cell_get_text (&rows[row].cells[column]);
  return vector;
}

static const guint8 *
settle (PstCall *call, const PstTextRow *rows, const PstBuffer *buffer, const PstFaults *faults)
{
  const PstRowSource *self = call->config;
  guint n_texts = self->rejects_columns ? self->n_columns : 0;
  PstBuffer *shown;
  PstText *texts;

  if (faults->n_items == 0)
    return NULL;
  shown = pst_buffer_derive (call->region, buffer, 1 + n_texts);
  for (guint i = 0; i < n_texts; i++)
    shown->columns[1 + i] = collect_texts (rows, buffer->n_rows, i, call->arena);
  shown->columns[0] = pst_vector_new (call->arena, PST_STORAGE_TEXT, buffer->n_rows);
  texts = memset (shown->columns[0].texts, 0, buffer->n_rows * sizeof *texts);
  for (gsize i = 0; i < faults->n_items; i++)
    if (texts[faults->items[i].row].data == NULL)
      texts[faults->items[i].row] =
        describe_row (&rows[faults->items[i].row], self->n_columns, call->arena);
  return pst_call_settle (call, faults, shown);
}

PstOutcome
pst_row_source_produce (PstCall *call)
{
  const PstRowSource *self = call->config;
  PstRowSourcePiece *piece = call->piece;
  gsize n_rows = MIN (call->max_rows, piece->rows.n_rows - piece->next_row);
  guint origin = ((PstRowSourceShared *) call->shared)->first_origin + piece->file;
  PstFaults faults = PST_FAULTS_INIT (call->arena);
  PstTextRow *rows;
  PstBuffer *buffer;
  guint64 *positions;

  if (n_rows == 0)
    return PST_OUTCOME_DONE;
  rows = piece->rows.rows + piece->next_row;
  buffer = pst_buffer_new (call->region, self->n_columns + self->has_file_name, n_rows);
  buffer->positions = positions = pst_arena_new (call->arena, guint64, n_rows);
  for (gsize row = 0; row < n_rows; row++)
    positions[row] = PST_POSITION (origin, piece->n_lines_before + rows[row].line);
  convert_rows (call, rows, buffer, &faults);
  if (self->has_file_name)
    add_file_name (call, buffer);
  pst_call_count (call, PST_COUNT_IN, n_rows);
  pst_call_emit_kept (call, OUTPUT, buffer, settle (call, rows, buffer, &faults));
  piece->next_row += n_rows;
  return piece->next_row < piece->rows.n_rows ? PST_OUTCOME_MORE : PST_OUTCOME_DONE;
}
