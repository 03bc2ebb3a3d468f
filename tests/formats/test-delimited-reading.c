/* The vector scanner and the reader's pieces, against a byte-at-a-time reading of the same rules.
 */

#include "config.h"

#include "formats/pst-delimited-reader.h"
#include "support/scenario.h"

static const PstTextDialect dialect = { ',', '"' };

static gsize
measure_line_end (const char *at)
{
  return at[0] == '\r' ? 1 + (at[1] == '\n') : at[0] == '\n';
}

/* Appends the field at @at, and returns its end, or NULL when it is badly quoted. */
static const char *
read_field (const char *at, GString *out)
{
  if (*at != '"')
    {
      g_string_append_len (out, at, (gssize) strcspn (at, ",\r\n"));
      return at + strcspn (at, ",\r\n");
    }
  for (at++; *at != '\0' && (*at != '"' || *++at == '"'); at++)
    g_string_append_c (out, *at);
  return *at != '\0' && strchr (",\r\n", *at) != NULL ? at : NULL;
}

/* One line for each record: its line number, then its fields or, when broken, its text. */
static char *
read_simply (const char *original)
{
  g_autofree char *text = g_strconcat (
    original, *original == '\0' || g_str_has_suffix (original, "\n") ? "" : "\n", NULL);
  GString *out = g_string_new (NULL);
  guint line = 1;

  for (const char *start = text; *start != '\0';)
    {
      g_autoptr (GString) fields = g_string_new (NULL);
      const char *field = start;
      const char *end;

      while ((end = read_field (field, fields)) != NULL && *end == ',')
        {
          g_string_append_c (fields, '|');
          field = end + 1;
        }
      if (end == NULL)
        {
          end = field + strcspn (field, "\r\n");
          g_string_printf (fields, "broken %.*s", (int) (end - start), start);
        }
      g_string_append_printf (out, "%u%s: %s\n", line,
                              g_utf8_validate_len (start, end - start, NULL) ? "" : " invalid",
                              fields->str);
      for (end += measure_line_end (end); start < end; start += MAX (measure_line_end (start), 1))
        line += measure_line_end (start) > 0;
    }
  return g_string_free (out, FALSE);
}

static void
describe (const PstRecords *records, guint64 first_line, PstArena *arena, GString *out)
{
  for (gsize record = 0; record < records->n_records; record++)
    {
      PstText raw = pst_records_get_raw (records, record);

      g_string_append_printf (out, "%u%s: ", (guint) first_line + records->lines[record],
                              records->flags[record] & PST_RECORD_BAD_ENCODING ? " invalid" : "");
      if (records->flags[record] & PST_RECORD_BAD_QUOTE)
        g_string_append_printf (out, "broken %.*s", (int) raw.size, raw.data);
      else
        for (gsize field = 0; field < pst_records_count_fields (records, record); field++)
          {
            PstText text = pst_records_get_field (records, record, field, arena, NULL);

            /* Readers copy a field to undouble its quotes only in the records that are marked. */
            g_assert_true ((text.data >= raw.data && text.data <= raw.data + raw.size)
                           || (records->flags[record] & PST_RECORD_DOUBLED_QUOTES));
            g_string_append_printf (out, "%s%.*s", field > 0 ? "|" : "", (int) text.size,
                                    text.data);
          }
      g_string_append_c (out, '\n');
    }
}

static char *
make_text (GRand *random)
{
  static const char *const parts[] = { "a",
                                       "word",
                                       ",",
                                       ",",
                                       "\n",
                                       ",\"x,\ny\",",
                                       "é",
                                       ",\"\"\"\"\n",
                                       "\r\n",
                                       "東京",
                                       "some much longer text that helps to cross a block",
                                       "\r",
                                       "\"",
                                       "\"\"",
                                       "\xE9" };
  int n_kinds = g_rand_int_range (random, 5, G_N_ELEMENTS (parts) + 1);
  GString *text = g_string_new (NULL);

  for (int n_left = g_rand_int_range (random, 0, 1 << g_rand_int_range (random, 1, 12)); n_left > 0;
       n_left--)
    g_string_append (text, parts[g_rand_int_range (random, 0, n_kinds)]);
  return g_string_free (text, FALSE);
}

/* The scanner reads whole blocks, so also what happens to lie after the text. */
static char *
copy_before_junk (const char *text, GRand *random, PstArena *arena)
{
  static const char junk[] = ",\"\r\n a\x80\xC3\xFF";
  gsize size = strlen (text) + 128;
  char *copy = pst_arena_alloc (arena, size);

  for (char *at = stpcpy (copy, text); at < copy + size; at++)
    *at = junk[g_rand_int_range (random, 0, sizeof junk)];
  return copy;
}

static void
test_scanners_agree_with_the_rules (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint round = 0; round < (g_test_slow () ? 100000 : 3000); round++)
    {
      g_autofree char *text = make_text (random);
      g_autofree char *expected = read_simply (text);
      g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
      g_autoptr (GString) out = g_string_new (NULL);
      PstRecords records = (round % 2 ? pst_records_scan : pst_records_scan_portable) (
        dialect, copy_before_junk (text, random, &arena), strlen (text), TRUE, &arena);

      describe (&records, 1, &arena, out);
      g_assert_cmpstr (out->str, ==, expected);
    }
}

static char *
read_in_pieces (PstTextDialect wanted,
                gint64 n_footer_rows,
                const char *encoding,
                gsize piece_bytes)
{
  const PstHeader header = { wanted, .data_line = 1, .n_fields = 2, .record_bytes = 8,
                             .n_footer_rows = n_footer_rows };
  g_autoptr (PstTextInput) input =
    pst_text_input_open (scenario_path ("in.csv"), encoding, NULL, NULL);
  g_autoptr (PstDelimitedReader) reader = pst_delimited_reader_new (input, &header, piece_bytes);
  GString *out = g_string_new (NULL);

  while (!pst_delimited_reader_is_at_end (reader))
    {
      g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
      PstDelimitedPiece piece;

      g_assert_true (pst_delimited_reader_claim (reader, &piece, &arena, NULL));
      g_assert_true (pst_delimited_reader_scan (reader, &piece, &arena, NULL));
      g_assert_true (pst_delimited_reader_confirm (reader, &piece, &arena, NULL));
      describe (&piece.earlier, piece.earlier_first_line, &arena, out);
      describe (&piece.records, piece.first_line, &arena, out);
    }
  return g_string_free (out, FALSE);
}

static void
test_pieces_do_not_change_the_records (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (guint round = 0; round < (g_test_slow () ? 20000 : 600); round++)
    {
      g_autofree char *text = make_text (random);
      g_autofree char *expected = read_simply (text);
      /* Another name for UTF-8 goes through the decoder, as a pipe's text goes in sequence. */
      const char *encoding = round % 4 == 0 && g_utf8_validate (text, -1, NULL) ? "UTF8" : "UTF-8";
      g_autofree char *found = NULL;

      scenario_write ("in.csv", text);
      found = read_in_pieces (dialect, 0, encoding,
                              g_rand_int_range (random, 1 + (int) strlen (text) / 200, 300));
      g_assert_cmpstr (found, ==, expected);
    }
}

static char *
replace_commas (const char *text, const char *delimiter)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", -1);

  return g_strjoinv (delimiter, parts);
}

static void
test_long_delimiters_read_like_commas (void)
{
  static const char *const delimiters[] = { "~~", "~;~", "¦", "<-=-=-=-=-=-=->" };
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  for (guint round = 0; round < (g_test_slow () ? 20000 : 400); round++)
    {
      const char *delimiter = delimiters[round % G_N_ELEMENTS (delimiters)];
      g_autofree char *text = make_text (random);
      g_autofree char *simple = read_simply (text);
      g_autofree char *expected = replace_commas (simple, delimiter);
      g_autofree char *respelt = replace_commas (text, delimiter);
      g_autofree char *found = NULL;
      PstTextDialect wanted = dialect;

      g_assert_true (pst_dialect_set_delimiter (&wanted, delimiter));
      scenario_write ("in.csv", respelt);
      found = read_in_pieces (wanted, 0, "UTF-8",
                              g_rand_int_range (random, 1 + (int) strlen (respelt) / 200, 400));
      g_assert_cmpstr (found, ==, expected);
    }
}

static void
test_pieces_do_not_change_the_footer (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);

  for (guint round = 0; round < (g_test_slow () ? 20000 : 300); round++)
    {
      g_autofree char *text = make_text (random);
      gint64 n_rows = g_rand_int_range (random, 1, 6);
      g_autofree char *whole = NULL;
      g_autofree char *found = NULL;

      scenario_write ("in.csv", text);
      whole = read_in_pieces (dialect, n_rows, "UTF-8", strlen (text) + 1);
      found = read_in_pieces (dialect, n_rows, "UTF-8",
                              g_rand_int_range (random, 1 + (int) strlen (text) / 200, 300));
      g_assert_cmpstr (found, ==, whole);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/delimited/scanners-agree-with-the-rules", test_scanners_agree_with_the_rules);
  g_test_add_func ("/delimited/pieces-do-not-change-the-records",
                   test_pieces_do_not_change_the_records);
  g_test_add_func ("/delimited/long-delimiters-read-like-commas",
                   test_long_delimiters_read_like_commas);
  g_test_add_func ("/delimited/pieces-do-not-change-the-footer",
                   test_pieces_do_not_change_the_footer);
  return g_test_run ();
}
