#include "config.h"

#include "formats/pst-delimited-header.h"

#include <glib/gi18n-lib.h>

#include "formats/pst-delimited-footer.h"
#include "formats/pst-top-lines.h"
#include "package/pst-problem.h"
#include "pst-error.h"
#include "pst-limits.h"

#define MAX_TITLE_LINES 100

static const char *const usual_delimiters[] = { ",", ";", "\t", "|", NULL };

/* One way to read the sample. */
typedef struct
{
  PstRecords records;
  gsize record;
  guint n_found;
} Reading;

static char *
dup_name (const PstRecords *records, gsize record, gsize field, PstArena *arena)
{
  PstText text = pst_records_get_field (records, record, field, arena, NULL);
  g_autofree char *valid = g_utf8_make_valid (text.data, (gssize) text.size);
  g_auto (GStrv) parts = g_strsplit (valid, "\u00A0", -1);

  return g_strstrip (g_strjoinv (" ", parts));
}

static char *
fold_name (const char *name)
{
  g_autofree char *folded = NULL;

  /* Far quicker, which shows when there are thousands of small files. */
  if (g_str_is_ascii (name))
    return g_strstrip (g_ascii_strdown (name, -1));
  folded = g_utf8_casefold (name, -1);
  return g_strstrip (g_utf8_normalize (folded, -1, G_NORMALIZE_DEFAULT));
}

static gboolean
is_required (const PstHeaderRequest *request, guint column)
{
  return request->required == NULL || request->required[column];
}

static guint
count_found (const PstRecords *records, gsize record, GHashTable *wanted, PstArena *arena)
{
  g_autoptr (GHashTable) found = g_hash_table_new (NULL, NULL);

  if (pst_records_count_fields (records, record) > PST_MAX_COLUMNS)
    return 0;
  for (gsize field = 0; field < pst_records_count_fields (records, record); field++)
    {
      g_autofree char *name = dup_name (records, record, field, arena);
      g_autofree char *folded = fold_name (name);
      gpointer key = g_hash_table_lookup (wanted, folded);

      if (key != NULL)
        g_hash_table_add (found, key);
    }
  return g_hash_table_size (found);
}

/* The line and separator that show the most of the declared names; the earliest line on a tie. */
static Reading
find_by_name (const PstTopLines *sample,
              const PstHeaderRequest *request,
              const char *const *delimiters)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Reading best = { 0 };

  for (guint column = 0; column < request->n_columns; column++)
    g_hash_table_add (wanted, fold_name (request->names[column]));
  for (const char *const *delimiter = delimiters; *delimiter != NULL; delimiter++)
    {
      gboolean is_complete = best.n_found == g_hash_table_size (wanted);
      gsize n_candidates = is_complete ? best.record : MAX_TITLE_LINES;
      PstRecords records;

      if (n_candidates == 0)
        break;
      records = pst_top_lines_scan (sample, *delimiter, request);
      if (delimiter == delimiters)
        best.records = records;
      for (gsize record = 0; record < MIN (records.n_records, n_candidates); record++)
        {
          guint n_found = count_found (&records, record, wanted, sample->arena);

          if (n_found > best.n_found || (n_found == best.n_found && record < best.record))
            best = (Reading){ records, record, n_found };
          if (n_found == g_hash_table_size (wanted))
            break;
        }
    }
  return best;
}

/* The first line with something on it, split by the first separator that fits. */
static Reading
find_by_position (const PstTopLines *sample,
                  const PstHeaderRequest *request,
                  const char *const *delimiters)
{
  Reading best = { 0 };

  for (const char *const *delimiter = delimiters; *delimiter != NULL; delimiter++)
    {
      Reading reading = { pst_top_lines_scan (sample, *delimiter, request) };

      while (reading.record + 1 < reading.records.n_records
             && pst_records_is_blank (&reading.records, reading.record))
        reading.record++;
      if (reading.records.n_records > 0)
        reading.n_found = pst_records_count_fields (&reading.records, reading.record);
      if (reading.n_found == request->n_columns)
        return reading;
      if (reading.n_found > best.n_found || delimiter == delimiters)
        best = reading;
    }
  return best;
}

static gboolean
fail_for_missing (const PstTopLines *sample,
                  const Reading *reading,
                  const PstHeader *header,
                  const char *name,
                  GError **error)
{
  guint64 line = sample->n_lines_before + reading->records.lines[reading->record] + 1;
  const char *nearest = pst_find_nearest_name (name, header->names);
  g_autofree char *shown =
    pst_text_quote (pst_records_get_raw (&reading->records, reading->record));

  if (reading->n_found == 0)
    return pst_fail (
      error,
      _ ("%s has no header line with the column \"%s\"; it starts with %s. Check the names and "
         "Delimiter, or set ColumnNamesInFirstDataRow to false if it has no header"),
      sample->path, name, shown);
  if (nearest != NULL)
    return pst_fail (error,
                     _ ("%s, line %lu: the header has no column \"%s\"; did you mean \"%s\"?"),
                     sample->path, (gulong) line, name, nearest);
  return pst_fail (error, _ ("%s, line %lu: the header has no column \"%s\"; it is %s"),
                   sample->path, (gulong) line, name, shown);
}

/* Maps each name to its field plus one, or to PST_NO_FIELD when several have it. */
static GHashTable *
index_names (const PstHeader *header, char *(*make_key) (const char *) )
{
  GHashTable *fields = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint field = 0; field < header->n_named_fields; field++)
    {
      char *key = make_key (header->names[field]);

      g_hash_table_insert (
        fields, key,
        GUINT_TO_POINTER (g_hash_table_contains (fields, key) ? PST_NO_FIELD : field + 1));
    }
  return fields;
}

static gboolean
bind_by_name (PstHeader *self,
              const PstTopLines *sample,
              const Reading *reading,
              const PstHeaderRequest *request,
              GError **error)
{
  g_autoptr (GHashTable) exact = index_names (self, g_strdup);
  g_autoptr (GHashTable) loose = index_names (self, fold_name);

  for (guint column = 0; column < request->n_columns; column++)
    {
      const char *name = request->names[column];
      g_autofree char *folded = fold_name (name);
      guint found = GPOINTER_TO_UINT (g_hash_table_lookup (exact, name));

      if (found == 0)
        found = GPOINTER_TO_UINT (g_hash_table_lookup (loose, folded));
      if (found == PST_NO_FIELD)
        return pst_fail (error,
                         _ ("%s has several columns named \"%s\"; declare them all, each with a "
                            "name of its own, and set Binding to position"),
                         sample->path, name);
      if (found == 0 && (is_required (request, column) || reading->n_found == 0))
        return fail_for_missing (sample, reading, self, name, error);
      self->fields[column] = found > 0 ? found - 1 : PST_NO_FIELD;
    }
  return TRUE;
}

/* A separator at the end of a line is taken for decoration only when every row near the top agrees:
 * on one row alone it is more likely a value that slipped into the next column. */
static void
allow_trailing_separator (PstHeader *self, const PstRecords *records, gsize first_row)
{
  gsize n_rows = 0;
  gsize n_bare = 0;
  gsize n_trailing = 0;

  for (gsize record = first_row; record < records->n_records; record++)
    {
      gsize n_fields = pst_records_count_fields (records, record);

      if (pst_records_is_blank (records, record) || n_fields < self->n_named_fields
          || pst_records_is_totals (records, record))
        continue;
      n_rows++;
      n_bare += n_fields == self->n_named_fields;
      n_trailing +=
        n_fields == self->n_named_fields + 1 && pst_records_ends_with_separator (records, record);
    }
  if (n_rows > 0 && n_bare == n_rows)
    self->n_fields = self->n_named_fields;
  else if (n_rows > 1 && n_trailing == n_rows)
    self->n_fields = self->n_named_fields + 1;
  else
    self->n_named_fields = self->n_fields;
}

static void
name_fields (PstHeader *self,
             const Reading *reading,
             const PstHeaderRequest *request,
             PstArena *arena)
{
  const PstRecords *records = &reading->records;
  gboolean is_declared = request->n_columns > 0 && !(request->has_header && request->binds_by_name);

  self->n_fields = is_declared || records->n_records == 0
                     ? request->n_columns
                     : pst_records_count_fields (records, reading->record);
  self->n_named_fields = self->n_fields;
  if (!is_declared && request->has_header
      && pst_records_ends_with_separator (records, reading->record))
    self->n_named_fields--;
  allow_trailing_separator (self, records,
                            reading->record + request->has_header + request->n_rows_to_skip);

  self->names = pst_arena_new0 (arena, const char *, self->n_named_fields + 1);
  for (guint field = 0; field < self->n_named_fields; field++)
    {
      g_autofree char *name = request->has_header && !is_declared
                                ? dup_name (records, reading->record, field, arena)
                                : NULL;

      self->names[field] = name != NULL && *name != '\0'
                             ? pst_arena_copy (arena, name, strlen (name))
                             : pst_arena_printf (arena, "Column %u", field + 1);
    }
}

static gboolean
check_width (const PstTopLines *sample, const Reading *reading, GError **error)
{
  const PstRecords *records = &reading->records;

  return records->n_records == 0
         || pst_records_count_fields (records, reading->record) <= PST_MAX_COLUMNS
         || pst_fail (error,
                      _ ("%s, line %lu: there are more than %d fields, which is the limit; check "
                         "Delimiter and the file's line ends"),
                      sample->path,
                      (gulong) (sample->n_lines_before + records->lines[reading->record] + 1),
                      PST_MAX_COLUMNS);
}

static gboolean
check_header_line (const PstTopLines *sample, const Reading *reading, GError **error)
{
  const PstRecords *records = &reading->records;
  gulong line;

  if (records->n_records == 0 && sample->size_bytes == 0 && sample->n_lines_before > 0)
    return pst_fail (
      error, _ ("%s has no header line after the lines that are skipped; check HeaderRowsToSkip"),
      sample->path);
  if (records->n_records == 0 && sample->size_bytes == 0)
    return pst_fail (error, _ ("%s is empty, so it has no header line"), sample->path);
  if (records->n_records == 0)
    return pst_fail (error, _ ("%s: a quote in the header line is never closed"), sample->path);
  line = sample->n_lines_before + records->lines[reading->record] + 1;
  if (records->flags[reading->record] & PST_RECORD_BAD_ENCODING)
    return pst_fail (error,
                     _ ("%s, line %lu: the header has bytes that are not valid text; set Encoding "
                        "to the file's own, such as windows-1252"),
                     sample->path, line);
  if (records->flags[reading->record] & PST_RECORD_BAD_QUOTE)
    return pst_fail (error,
                     _ ("%s, line %lu: a quoted name in the header does not end at a separator; "
                        "check Delimiter and TextQualifier"),
                     sample->path, line);
  return TRUE;
}

static gsize
count_filled (const PstRecords *records, gsize record)
{
  gsize count = 0;

  for (gsize field = 0; field < pst_records_count_fields (records, record); field++)
    count += !pst_records_is_field_blank (records, record, field);
  return count;
}

/* With no names to look for, a title would become the header, and the header a row. */
static gboolean
check_is_no_title (const PstTopLines *sample,
                   const Reading *reading,
                   const PstHeaderRequest *request,
                   const char *const *delimiters,
                   GError **error)
{
  if (count_filled (&reading->records, reading->record) > 1)
    return TRUE;
  for (const char *const *delimiter = delimiters; *delimiter != NULL; delimiter++)
    {
      PstRecords records = pst_top_lines_scan (sample, *delimiter, request);
      gsize next = reading->record + 1;

      while (next < MIN (records.n_records, MAX_TITLE_LINES) && count_filled (&records, next) <= 1)
        next++;
      if (next + 1 < records.n_records && count_filled (&records, next) > 1
          && count_filled (&records, next) == pst_records_count_fields (&records, next)
          && pst_records_count_fields (&records, next + 1)
               == pst_records_count_fields (&records, next))
        return pst_fail (error,
                         _ ("%s seems to have a title, and its header on line %lu; declare the "
                            "columns or set HeaderRowsToSkip, or else set Binding to position"),
                         sample->path, (gulong) (sample->n_lines_before + records.lines[next] + 1));
    }
  return TRUE;
}

/* The same, for columns that are declared and bound by position. */
static gboolean
check_header_has_names (const PstTopLines *sample,
                        const Reading *reading,
                        const PstHeaderRequest *request,
                        GError **error)
{
  const PstRecords *records = &reading->records;

  if (request->n_columns < 2 || request->n_rows_to_skip > 0
      || count_filled (records, reading->record) != 1
      || pst_records_count_fields (records, reading->record) < 2
      || pst_records_is_field_blank (records, reading->record, 0))
    return TRUE;
  return pst_fail (
    error,
    _ ("%s, line %lu: this seems to be a title rather than the header; set HeaderRowsToSkip, and "
       "if no header follows, ColumnNamesInFirstDataRow to false"),
    sample->path, (gulong) (sample->n_lines_before + records->lines[reading->record] + 1));
}

static gboolean
splits_evenly (const PstRecords *records, gsize n_fields)
{
  for (gsize record = 0; record < records->n_records; record++)
    if (!pst_records_is_blank (records, record)
        && (pst_records_count_fields (records, record) != n_fields
            || (records->flags[record] & PST_RECORD_BAD_QUOTE)))
      return FALSE;
  return TRUE;
}

/* Without names to go by, 1;2,5 is two fields under either separator. */
static gboolean
check_has_no_rival (const PstTopLines *sample,
                    const Reading *reading,
                    const PstHeaderRequest *request,
                    const char *const *delimiters,
                    GError **error)
{
  char chosen = reading->records.dialect.delimiter;

  if (reading->n_found < 2 || delimiters[1] == NULL
      || !splits_evenly (&reading->records, reading->n_found))
    return TRUE;
  for (const char *const *delimiter = delimiters; *delimiter != NULL; delimiter++)
    {
      PstRecords records;
      gsize n_fields = request->n_columns;

      if (**delimiter == chosen || memchr (sample->data, **delimiter, sample->size_bytes) == NULL)
        continue;
      records = pst_top_lines_scan (sample, *delimiter, request);
      if (reading->record >= records.n_records || pst_records_is_blank (&records, reading->record))
        continue;
      if (n_fields == 0)
        n_fields = pst_records_count_fields (&records, reading->record);
      if (n_fields > 1 && splits_evenly (&records, n_fields))
        {
          g_autofree char *first = pst_text_quote ((PstText){ &chosen, 1 });
          g_autofree char *second = pst_text_quote ((PstText){ *delimiter, 1 });

          return pst_fail (error, _ ("both %s and %s could be the separator of %s; set Delimiter"),
                           first, second, sample->path);
        }
    }
  return TRUE;
}

static gboolean
read_delimited (PstHeader *self,
                PstTopLines *sample,
                Reading *reading,
                const PstHeaderRequest *request,
                PstArena *arena,
                GError **error)
{
  gboolean wants_names = request->has_header && request->binds_by_name;
  gboolean by_name = wants_names && request->n_columns > 0;
  g_autofree char *noted = pst_top_lines_take_separator (sample);
  g_autofree char *set = pst_dialect_dup_delimiter (&request->dialect);
  const char *given[] = { *set != '\0' ? set : noted, NULL };
  const char *const *delimiters = given[0] != NULL ? given : usual_delimiters;

  *reading = (by_name ? find_by_name : find_by_position) (sample, request, delimiters);
  if (!check_width (sample, reading, error)
      || (request->has_header && !check_header_line (sample, reading, error)))
    return FALSE;
  if (wants_names && !by_name && !check_is_no_title (sample, reading, request, delimiters, error))
    return FALSE;
  if (request->has_header && !wants_names
      && !check_header_has_names (sample, reading, request, error))
    return FALSE;
  if (!by_name && (request->n_columns > 0 || !request->has_header)
      && !check_has_no_rival (sample, reading, request, delimiters, error))
    return FALSE;
  name_fields (self, reading, request, arena);
  return !by_name || bind_by_name (self, sample, reading, request, error);
}

/* The first column whose name is not above it, or n_columns. A name may be cut to the width. */
static guint
find_misnamed (const PstRecords *split,
               gsize record,
               const PstHeaderRequest *request,
               PstArena *arena)
{
  for (guint column = 0; column < request->n_columns; column++)
    {
      g_autofree char *name = dup_name (split, record, column, arena);
      g_autofree char *found = fold_name (name);
      g_autofree char *wanted = fold_name (request->names[column]);
      guint width = request->fixed->fields[column].width;
      g_autofree char *cut = g_utf8_substring (wanted, 0, MIN (width, g_utf8_strlen (wanted, -1)));

      if (!g_str_equal (found, wanted) && (width == 0 || !g_str_equal (found, g_strchomp (cut))))
        return column;
    }
  return request->n_columns;
}

static gboolean
read_fixed (PstHeader *self,
            const PstTopLines *sample,
            Reading *reading,
            const PstHeaderRequest *request,
            GError **error)
{
  PstRecords split;

  *reading = (Reading){ pst_records_scan (PST_LINES_DIALECT, sample->data, sample->size_bytes,
                                          sample->is_whole, sample->arena) };
  self->n_fields = self->n_named_fields = request->n_columns;
  if (!request->has_header || !request->binds_by_name || reading->records.n_records == 0)
    return !request->has_header || check_header_line (sample, reading, error);
  split = pst_fixed_layout_split (request->fixed, &reading->records, sample->arena);
  for (gsize record = 0;
       record < MIN (split.n_records, MAX_TITLE_LINES) && reading->n_found < request->n_columns;
       record++)
    {
      guint n_found = find_misnamed (&split, record, request, sample->arena);

      if (n_found > reading->n_found)
        *reading = (Reading){ reading->records, record, n_found };
    }
  return reading->n_found == request->n_columns
         || pst_fail (error,
                      _ ("%s has no header line with \"%s\" above that column. Check the names and "
                         "widths; or set ColumnNamesInFirstDataRow to false if it has no header, "
                         "or Binding to position if its names differ"),
                      sample->path, request->names[reading->n_found]);
}

static void
find_rows (PstHeader *self,
           const PstTopLines *sample,
           const Reading *reading,
           const PstHeaderRequest *request)
{
  const PstRecords *records = &reading->records;
  gsize after_header = request->has_header ? reading->record + 1 : 0;
  gsize first_row = MIN (after_header + request->n_rows_to_skip, records->n_records);
  gsize header_bytes = records->starts[records->fields[first_row]];

  self->dialect = records->dialect;
  self->data_offset = sample->offset + MIN (header_bytes, sample->size_bytes);
  self->data_line = sample->n_lines_before + records->lines[first_row] + 1;
  self->n_lines_skipped = sample->n_lines_before
                          + (request->has_header ? records->lines[reading->record] : 0) + first_row
                          - after_header;
  self->record_bytes = records->n_records > first_row
                         ? (records->size_bytes - header_bytes) / (records->n_records - first_row)
                         : MAX (sample->size_bytes, 1);
}

gboolean
pst_header_read (PstHeader *self,
                 PstTextInput *input,
                 const PstHeaderRequest *request,
                 PstArena *arena,
                 GError **error)
{
  g_auto (PstArena) scratch = PST_ARENA_INIT (arena->budget);
  PstTopLines sample = { pst_text_input_get_path (input), &scratch };
  guint64 n_below = request->n_rows_to_skip > 0 ? MAX_TITLE_LINES + request->n_rows_to_skip : 0;
  Reading reading;

  if (request->by_column != NULL)
    return pst_header_read_by_column (self, input, request, arena, error);
  if (!pst_top_lines_read (&sample, input, request->n_lines_to_skip, 1 + n_below, error))
    return FALSE;
  *self = (PstHeader){ .fields = pst_arena_new (arena, guint, request->n_columns),
                       .n_footer_rows = request->n_footer_rows };
  for (guint column = 0; column < request->n_columns; column++)
    self->fields[column] = column;
  if (!(request->fixed != NULL ? read_fixed (self, &sample, &reading, request, error)
                               : read_delimited (self, &sample, &reading, request, arena, error)))
    return FALSE;
  find_rows (self, &sample, &reading, request);
  return TRUE;
}

void
pst_names_make_unique (char **names)
{
  g_autoptr (GHashTable) n_uses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  while (*names != NULL)
    {
      char *key = g_utf8_casefold (*names, -1);
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (n_uses, key)) + 1;
      g_autofree char *taken = count > 1 ? *names : NULL;

      g_hash_table_insert (n_uses, key, GUINT_TO_POINTER (count));
      if (taken != NULL)
        *names = g_strdup_printf ("%s_%u", taken, count);
      else
        names++;
    }
}
