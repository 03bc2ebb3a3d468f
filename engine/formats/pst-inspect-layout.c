/* Finds a file's dialect and its header.
 *
 * The sample is scanned in every likely dialect. The right one gives rows of one length, and cells
 * that look like whole values; a wrong one leaves separators and halves of quotes in them. */

#include "config.h"

#include <pthread.h>

#include "data/pst-parse.h"
#include "formats/pst-inspect-private.h"

#define MAX_RECORDS 200
#define MAX_FIELDS 64 /* of each record, whose looks are judged */
#define MAX_TITLE_RECORDS 100
#define MAX_VALUE_SIZE 48
#define ONE_COLUMN_WEIGHT 0.4
#define LONG_DELIMITER_WEIGHT 0.97
#define LONG_DELIMITER_MARKS "|~^:;#@!*$%&,\t"
#define MAX_RUN_BYTES 4
#define RUN_SAMPLE_BYTES 8192

/* Blanks and colons are so common inside values that they must do much better than the others. */
typedef struct
{
  const char *delimiter;
  double weight;
} Candidate;

static const Candidate usual_delimiters[] = {
  { ",", 1 },   { ";", 1 },   { "\t", 1 },  { "|", 0.95 }, { "\x1F", 1 }, { "\x01", 1 },
  { "^", 0.7 }, { "~", 0.7 }, { "¦", 0.9 }, { "§", 0.7 },  { ":", 0.33 }, { " ", 0.3 },
};

/* The records of the sample in one dialect. */
typedef struct
{
  PstRecords records;
  gsize n_records; /* that are looked at */
  gsize n_fields;  /* that most of them have */
  PstArena *arena;
} Table;

static GRegex *value_pattern;

static void
compile_value_pattern (void)
{
  value_pattern = g_regex_new (
    "^(?:[-+]?\\p{Sc}? ?(?:\\d*[.,]?\\d+|\\d{1,3}(?:,\\d{3})+\\.\\d+|\\d{1,3}(?:\\.\\d{3})+,\\d+)"
    "(?:e[-+]?\\d+)? ?[%\\p{Sc}]?"
    "|(?:\\d{1,4}[-/.]\\d{1,2}[-/.]\\d{1,4})?"
    "(?:[ T]?\\d{1,2}:\\d\\d(?::\\d\\d(?:\\.\\d+)?)? ?(?:[ap]m|z|[-+]\\d\\d:?\\d*)?)?"
    "|true|false)$",
    G_REGEX_CASELESS, 0, NULL);
}

/* A number, date or time in any country's spelling, whether or not we could convert it. */
static gboolean
looks_like_value (PstText text)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, compile_value_pattern);
  return text.size > 0 && text.size <= MAX_VALUE_SIZE
         && g_utf8_validate_len (text.data, text.size, NULL)
         && g_regex_match_full (value_pattern, text.data, (gssize) text.size, 0, 0, NULL, NULL);
}

static PstText
get_cell (const Table *table, gsize record, gsize field)
{
  return pst_text_trim (pst_records_get_field (&table->records, record, field, table->arena, NULL));
}

static gsize
count_fields (const Table *table, gsize record)
{
  return pst_records_count_fields (&table->records, record);
}

static gboolean
is_broken (const Table *table, gsize record)
{
  return (table->records.flags[record] & PST_RECORD_BAD_QUOTE) != 0;
}

static gboolean
is_regular (const Table *table, gsize record)
{
  return !is_broken (table, record) && count_fields (table, record) == table->n_fields;
}

static gboolean
is_empty_line (const Table *table, gsize record)
{
  return pst_records_get_raw (&table->records, record).size == 0;
}

static gboolean
is_comment (const Table *table, gsize record)
{
  PstText raw = pst_records_get_raw (&table->records, record);

  return raw.size > 0 && raw.data[0] == '#';
}

/* Rows with several fields count for more, since titles and notes have one. */
static gsize
find_usual_length (const Table *table)
{
  gsize best = 1, most_votes = 0;

  for (gsize record = 0; record < table->n_records; record++)
    {
      gsize n_fields = count_fields (table, record), votes = 0;

      for (gsize other = record; other < table->n_records; other++)
        if (count_fields (table, other) == n_fields && !is_broken (table, other)
            && !is_empty_line (table, other))
          votes += is_comment (table, other) ? 1 : 4 * MIN (n_fields, 2);
      if (votes > most_votes)
        {
          best = n_fields;
          most_votes = votes;
        }
    }
  return best;
}

static Table
scan_table (PstSample sample, PstTextDialect dialect, PstArena *arena)
{
  Table table = { pst_records_scan (dialect, sample.data, sample.size_bytes, sample.reaches_end,
                                    arena),
                  .arena = arena };

  table.n_records = MIN (table.records.n_records, MAX_RECORDS);
  table.n_fields = find_usual_length (&table);
  return table;
}

/* Several items with bars between them, all words or all numbers, are a usual way to put a list in
 * one cell. The columns of a row are seldom so alike. */
static gboolean
looks_like_list (PstText text)
{
  gsize n_items = 1;

  for (gsize i = 0; i + 1 < text.size; i++)
    {
      if (text.data[i] == ',' || text.data[i] == ';' || text.data[i] == '\t')
        return FALSE;
      if (text.data[i] == '|'
          && g_ascii_isdigit (text.data[i + 1]) != g_ascii_isdigit (text.data[0]))
        return FALSE;
      n_items += text.data[i] == '|';
    }
  return n_items > 3;
}

/* From 1, for a cell that is surely whole, down towards 0. */
static double
score_text (PstText text)
{
  const char first = text.data[0], last = text.data[text.size - 1];
  gboolean has_letter = FALSE, has_blank = FALSE;
  double separators = 1;
  int n_open_brackets = 0;

  for (gsize i = 0; i < text.size; i++)
    {
      char c = text.data[i];
      gboolean as_in_prose = i + 1 < text.size && text.data[i + 1] == ' ';

      has_letter |= g_ascii_isalpha (c) || (guint8) c >= 0x80;
      has_blank |= c == ' ';
      n_open_brackets += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
      if (c == '\t' || c == '\x1F' || c == '\x01')
        separators = MIN (separators, 0.2);
      else if (c == ',' || c == ';' || c == '|' || c == '"')
        separators = MIN (separators, as_in_prose ? 0.7 : 0.45);
    }
  return 0.85 * separators * (n_open_brackets != 0 ? 0.5 : 1) * (has_blank && !has_letter ? 0.5 : 1)
         * (first == '"' || last == '"' || first == '\'' || last == '\'' ? 0.5 : 1);
}

static double
score_record (const Table *table, gsize record)
{
  gsize n_fields = MIN (count_fields (table, record), MAX_FIELDS);
  double sum = 0;

  for (gsize field = 0; field < n_fields; field++)
    {
      gboolean is_quoted;
      PstText text = pst_text_trim (
        pst_records_get_field (&table->records, record, field, table->arena, &is_quoted));

      sum += is_quoted || looks_like_value (text) || looks_like_list (text) ? 1
             : text.size == 0                                               ? 0.8
                                                                            : score_text (text);
    }
  return sum / (double) n_fields;
}

/* A row of another length still speaks for the delimiter a little, if it has it at all. */
static double
score_table (const Table *table, double delimiter_weight)
{
  double sum = 0, total = 0;

  for (gsize record = 0; record < table->n_records; record++)
    {
      double weight = is_comment (table, record) ? 0.1 : total == 0 ? 2 : 1;

      if (is_empty_line (table, record))
        continue;
      total += weight;
      if (is_regular (table, record))
        sum += weight * score_record (table, record);
      else if (!is_broken (table, record) && count_fields (table, record) > 1
               && table->n_fields > 1)
        sum += weight * score_record (table, record) / 2;
    }
  return total == 0 ? 0
                    : sum / total * (table->n_fields > 1 ? delimiter_weight : ONE_COLUMN_WEIGHT);
}

/* The commonest run of marks such as || or ~|~, or NULL. Empty cells make runs of the usual
 * separators, so those alone do not count. */
static char *
find_long_delimiter (PstSample sample)
{
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *text = g_strndup (sample.data, MIN (sample.size_bytes, RUN_SAMPLE_BYTES));
  const char *best = NULL;
  gsize best_size = 0, size;
  guint most = 1;

  for (const char *run = text; (run = strpbrk (run, LONG_DELIMITER_MARKS)) != NULL; run += size)
    {
      char *key;
      guint count;

      size = strspn (run, LONG_DELIMITER_MARKS);
      if (size < 2 || size > MAX_RUN_BYTES || strspn (run, ",;\t") == size)
        continue;
      key = g_strndup (run, size);
      count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, key)) + 1;
      g_hash_table_insert (counts, key, GUINT_TO_POINTER (count));
      if (count > most)
        {
          best = run;
          best_size = size;
          most = count;
        }
    }
  return g_strndup (best, best_size);
}

typedef struct
{
  PstTextDialect dialect;
  double score;
} Choice;

/* On a tie the more usual dialect, which is tried first, stays. */
static void
try_delimiter (PstSample sample, Candidate candidate, Choice *best)
{
  static const char quotes[] = { '"', '\'', '\0' };
  static const double quote_weights[] = { 1, 0.97, 0.8 };

  /* Without it in the sample, a dialect reads it as one column, as a comma may not have. */
  if (best->score >= 0 && *candidate.delimiter != ';' && *candidate.delimiter != '\t'
      && memmem (sample.data, sample.size_bytes, candidate.delimiter, strlen (candidate.delimiter))
           == NULL)
    return;
  for (gsize k = 0; k < G_N_ELEMENTS (quotes); k++)
    {
      g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
      Choice choice = { { .quote = quotes[k] } };
      Table table;

      if (!pst_dialect_set_delimiter (&choice.dialect, candidate.delimiter)
          || (quotes[k] != '\0' && strchr (candidate.delimiter, quotes[k]) != NULL)
          || (k > 0 && memchr (sample.data, k == 1 ? '\'' : '"', sample.size_bytes) == NULL))
        continue;
      table = scan_table (sample, choice.dialect, &arena);
      choice.score = score_table (&table, candidate.weight) * quote_weights[k];
      if (choice.score > best->score)
        *best = choice;
    }
}

static PstTextDialect
find_dialect (PstSample sample, const PstInspectHints *hints)
{
  g_autofree char *long_delimiter = find_long_delimiter (sample);
  Choice best = { { ',', '"' }, -1 };

  if (hints->delimiter != NULL)
    {
      try_delimiter (sample, (Candidate){ hints->delimiter, 1 }, &best);
      return best.dialect;
    }
  for (gsize i = 0; i < G_N_ELEMENTS (usual_delimiters); i++)
    try_delimiter (sample, usual_delimiters[i], &best);
  if (long_delimiter != NULL)
    try_delimiter (sample, (Candidate){ long_delimiter, LONG_DELIMITER_WEIGHT }, &best);
  return best.dialect;
}

/* Skipping a row of data would lose it, so a title has few cells and no number among them. */
static gboolean
is_title (const Table *table, gsize record)
{
  gsize n_filled = 0;

  if (pst_records_is_blank (&table->records, record)
      || (is_comment (table, record) && !is_regular (table, record)))
    return TRUE;
  if (is_broken (table, record))
    return FALSE;
  for (gsize field = 0; field < count_fields (table, record); field++)
    {
      if (looks_like_value (get_cell (table, record, field)))
        return FALSE;
      n_filled += get_cell (table, record, field).size > 0;
    }
  if (record == 0 && n_filled == 1 && g_ascii_strncasecmp (table->records.data, "sep=", 4) == 0)
    return TRUE;
  return is_regular (table, record) ? n_filled == 1 && table->n_fields > 2
                                    : 2 * n_filled <= table->n_fields;
}

/* As in "country,2019,2020,2021". */
static gboolean
ends_with_years (const Table *table, gsize record)
{
  gsize n_fields = count_fields (table, record);
  PstType type = pst_type_of (PST_TYPE_INT16);
  PstDatum last, before;

  return n_fields > 2
         && pst_parse (&type, get_cell (table, record, n_fields - 1), NULL, &last) == PST_FAULT_NONE
         && pst_parse (&type, get_cell (table, record, n_fields - 2), NULL, &before)
              == PST_FAULT_NONE
         && ABS (last.integer - before.integer) == 1 && last.integer > 1900 && last.integer < 2100;
}

/* Positive when the cell looks like the name of what is below it, negative when like more of it. */
static int
vote_on_header (const Table *table, gsize first, gsize field)
{
  PstText top = get_cell (table, first, field);
  gsize n_filled = 0, n_values = 0;
  gboolean recurs = FALSE;

  if (top.size == 0 || pst_text_is_null_word (top))
    return 0;
  if (looks_like_value (top))
    return -1;
  for (gsize record = first + 1; record < table->n_records; record++)
    {
      PstText cell = is_regular (table, record) ? get_cell (table, record, field) : PST_EMPTY_TEXT;

      n_filled += cell.size > 0 && !pst_text_is_null_word (cell);
      n_values += looks_like_value (cell);
      recurs |= pst_texts_are_equal (cell, top);
    }
  return 2 * n_values > n_filled ? (int) table->n_fields : -(recurs && table->n_fields > 1);
}

/* Most files have a header, so only evidence says otherwise. */
static gboolean
is_header (const Table *table, gsize record)
{
  gsize n_fields = MIN (count_fields (table, record), table->n_fields);
  gint64 votes = 0;

  if (is_broken (table, record))
    return FALSE;
  for (gsize field = 0; field < n_fields; field++)
    votes += vote_on_header (table, record, field);
  return votes >= 0 || ends_with_years (table, record);
}

static gsize
count_titles (const Table *table)
{
  gsize count = 0;

  while (count < table->n_records && is_title (table, count))
    if (++count == MIN (table->n_records, MAX_TITLE_RECORDS))
      return 0;
  /* Above a row that is not a header, a row of the usual length is data with empty cells. */
  if (count > 0 && !is_header (table, count))
    for (gsize record = 0; record < count; record++)
      if (is_regular (table, record) && !pst_records_is_blank (&table->records, record))
        return record;
  return count;
}

gboolean
pst_inspect_is_header (const PstRecords *records, PstArena *arena)
{
  return records->n_records == 0
         || is_header (&(Table){ *records, MIN (records->n_records, MAX_RECORDS),
                                 pst_records_count_fields (records, 0), arena },
                       0);
}

void
pst_inspect_layout (PstInspection *self, PstSample sample, const PstInspectHints *hints)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  Table table;
  gsize first;

  self->dialect = find_dialect (sample, hints);
  table = scan_table (sample, self->dialect, &arena);
  first = count_titles (&table);
  self->n_lines_to_skip = first > 0 ? table.records.lines[first] : 0;
  self->has_header = first >= table.n_records || is_header (&table, first);
}
