/* One thread only finds where records end: at a line feed, or in a document by counting brackets
 * outside strings. Parsing them is left to pst-json-parser.c, on every core. */

#include "config.h"

#include "formats/pst-json-reader.h"

#include <glib/gi18n-lib.h>

#include "formats/pst-json-parser.h"
#include "formats/pst-text-input.h"
#include "pst-error.h"
#include "pst-strings.h"

#define BLOCK_BYTES ((gsize) 64 << 10)
#define SAMPLE_BYTES ((gsize) 4 << 20)
#define END (-1)

/* An array or object on the way to the records. */
typedef struct
{
  const PstJsonNode *wanted; /* which of its members leads on; NULL when all are records */
  char closer;
  guint64 n_members;
} Level;

typedef struct
{
  PstRowRequest request;
  PstTextInput *input;
  guint64 offset;
  gboolean is_lines;
  gboolean is_drained;
  GString *text; /* read, and from `at` on not yet taken */
  gsize at;
  guint64 line;
  GArray *levels;
  gboolean has_document, has_found_path;
  GError *error;
} Reader;

gboolean
pst_json_layout_is_lines (PstJsonLayout layout, const char *path)
{
  if (layout != PST_JSON_BY_NAME)
    return layout == PST_JSON_LINES;
  return g_regex_match_simple ("\\.(jsonl|ndjson)(\\.gz|\\.zst)?$", path,
                               G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static gboolean
refuse (Reader *self, guint64 line, const char *reason)
{
  if (self->error == NULL)
    pst_fail (&self->error, _ ("%s, line %lu: %s"), pst_text_input_get_path (self->input),
              (gulong) line, reason);
  return FALSE;
}

static gboolean
refuse_long_record (Reader *self)
{
  return self->error == NULL
         && pst_fail (&self->error,
                      _ ("%s has a record of more than %d MiB; check Layout, or set RecordPath to "
                         "the array of records"),
                      pst_text_input_get_path (self->input), PST_MAX_ROW_MIB);
}

static gsize
read_bytes (Reader *self, char *out, gsize size_bytes)
{
  gssize size = 0;

  if (!self->is_drained && self->error == NULL
      && !g_cancellable_set_error_if_cancelled (self->request.cancellable, &self->error))
    size = pst_text_input_read (self->input, self->offset, out, size_bytes, &self->error);
  self->is_drained = size < (gssize) size_bytes;
  self->offset += MAX (size, 0);
  return MAX (size, 0);
}

/* Drops what has been taken, and returns whether there was more to read. */
static gboolean
refill (Reader *self)
{
  gsize size = g_string_erase (self->text, 0, (gssize) self->at)->len;

  self->at = 0;
  if (size > PST_MAX_ROW_BYTES)
    return refuse_long_record (self);
  g_string_set_size (self->text, size + BLOCK_BYTES);
  g_string_truncate (self->text, size + read_bytes (self, self->text->str + size, BLOCK_BYTES));
  return self->text->len > size;
}

static void
free_reader (gpointer data)
{
  Reader *self = data;

  pst_text_input_free (self->input);
  g_string_free (self->text, TRUE);
  g_array_unref (self->levels);
  g_clear_error (&self->error);
  g_free (self);
}

static gpointer
open_reader (const PstRowRequest *request, const char *path, GError **error)
{
  const PstJsonOptions *options = request->options;
  PstTextInput *input = pst_text_input_open (path, options->encoding, request->cancellable, error);
  char start[sizeof PST_BYTE_ORDER_MARK] = "";
  Reader *self;
  gsize size;

  if (input == NULL)
    return NULL;
  self = g_new (Reader, 1);
  *self = (Reader){ *request, input, .text = g_string_new (NULL), .line = 1,
                    .levels = g_array_new (FALSE, FALSE, sizeof (Level)) };
  self->is_lines =
    options->records->root->first_child == NULL && pst_json_layout_is_lines (options->layout, path);
  size = read_bytes (self, start, strlen (PST_BYTE_ORDER_MARK));
  if (g_str_has_prefix (start, "\xFF\xFE") || g_str_has_prefix (start, "\xFE\xFF"))
    {
      pst_fail (error,
                _ ("%s is not UTF-8 text; if it was saved as Unicode, set Encoding to UTF-16"),
                path);
      free_reader (self);
      return NULL;
    }
  if (!g_str_equal (start, PST_BYTE_ORDER_MARK))
    g_string_append_len (self->text, start, (gssize) size);
  return self;
}

/* Reads straight into the rows' arena. Only the last, unfinished line is kept back. */
static void
read_lines (Reader *self, PstTextRows *rows)
{
  gsize wanted = MAX (rows->wanted_bytes, self->text->len);
  char *lines = pst_arena_alloc (rows->arena, self->text->len + wanted + 1);
  gsize size = self->text->len + read_bytes (self, lines + self->text->len, wanted);
  const char *feed;

  memcpy (lines, self->text->str, self->text->len);
  rows->is_last = self->is_drained && self->error == NULL;
  if (rows->is_last && size > 0 && lines[size - 1] != '\n')
    lines[size++] = '\n';
  feed = memrchr (lines, '\n', size);
  rows->lines = lines;
  rows->lines_size = feed != NULL ? feed + 1 - lines : 0;
  g_string_append_len (g_string_truncate (self->text, 0), lines + rows->lines_size,
                       (gssize) (size - rows->lines_size));
  if (self->text->len > PST_MAX_ROW_BYTES)
    refuse_long_record (self);
}

/* The next byte that is not white space, which it does not take. */
static int
peek (Reader *self)
{
  for (;; self->at++)
    {
      char byte;

      if (self->at == self->text->len && !refill (self))
        return END;
      byte = self->text->str[self->at];
      if (byte != ' ' && byte != '\n' && byte != '\t' && byte != '\r')
        return (guint8) byte;
      self->line += byte == '\n';
    }
}

/* How far a value has been followed. */
typedef struct
{
  guint64 depth;
  gboolean is_in_string, is_escaped;
} Skim;

/* Returns the end of the value, or NULL if it goes on past @end. */
static const char *
skim_text (Skim *skim, const char *at, const char *end, guint64 *line)
{
  static const guint8 matters[256] = {
    [0] = 1, ['\n'] = 1, ['"'] = 1, ['\\'] = 1, ['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1
  };

  for (; at < end; at++)
    {
      if (skim->is_escaped)
        {
          skim->is_escaped = FALSE;
          *line += *at == '\n';
          continue;
        }
      while (!matters[(guint8) *at])
        at++;
      *line += *at == '\n';
      skim->is_escaped = skim->is_in_string && *at == '\\';
      if (*at == '"')
        skim->is_in_string = !skim->is_in_string;
      else if (!skim->is_in_string)
        skim->depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
      if (skim->depth == 0 && !skim->is_in_string)
        return at + 1;
    }
  return NULL;
}

static const char *
skim_word (const char *at, const char *end)
{
  while (at < end && (*at == '\0' || strchr (",]} \t\r\n", *at) == NULL))
    at++;
  return at < end ? at : NULL;
}

/* Takes the value that peek() has found. It is copied to @arena unless that is NULL. */
static gboolean
take_value (Reader *self, PstArena *arena, PstText *value)
{
  int first = peek (self);
  gboolean is_word = first != '"' && first != '[' && first != '{';
  guint64 first_line = self->line;
  Skim skim = { 0 };
  gsize size = 0;

  if (first == END || first == ',' || first == ']' || first == '}')
    return refuse (self, first_line, _ ("the JSON lacks a value here"));
  for (;;)
    {
      const char *start = self->text->str + self->at, *end = self->text->str + self->text->len;
      const char *stop =
        is_word ? skim_word (start + size, end) : skim_text (&skim, start + size, end, &self->line);

      size = (stop != NULL ? stop : end) - start;
      if (stop != NULL)
        break;
      if (arena == NULL)
        {
          self->at += size;
          size = 0;
        }
      if (refill (self))
        continue;
      if (is_word && self->error == NULL)
        break;
      return refuse (self, first_line,
                     _ ("the value that starts here is never closed; the file is cut short, or "
                        "lacks a quote or a bracket"));
    }
  if (arena != NULL)
    *value = (PstText){ pst_arena_copy (arena, self->text->str + self->at, size), size };
  self->at += size;
  return TRUE;
}

static gboolean
take_record (Reader *self, PstTextRows *rows)
{
  guint64 line = (peek (self), self->line);
  PstText text;

  if (!take_value (self, rows->arena, &text))
    return FALSE;
  pst_text_rows_add (rows, line, 0)->text = text;
  return TRUE;
}

static gboolean
enter (Reader *self, const PstJsonNode *wanted, char closer)
{
  self->at++;
  g_array_append_vals (self->levels, &(Level){ wanted, closer }, 1);
  return TRUE;
}

/* Deals with the value that the path has led to as far as @node. */
static gboolean
visit (Reader *self, const PstJsonNode *node, PstTextRows *rows)
{
  const PstJsonNode *wanted = node->first_child;
  int first = peek (self);
  PstText word = PST_EMPTY_TEXT;

  if (wanted == NULL)
    self->has_found_path = TRUE;
  if (first == '[' && (wanted == NULL || wanted->key.data == NULL))
    return enter (self, wanted, ']');
  if (first == '{' && wanted != NULL && wanted->key.data != NULL)
    return enter (self, wanted, '}');
  if (wanted == NULL && (first != 'n' || node->key.data == NULL))
    return take_record (self, rows);
  return (first == 'n' && take_value (self, rows->arena, &word) && g_str_equal (word.data, "null"))
         || refuse (self, self->line, _ ("RecordPath cannot be followed into the value here"));
}

static gboolean
take_key (Reader *self, const PstJsonNode *wanted, gboolean *is_wanted)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  PstText key = { 0 };

  if (peek (self) == '"' && take_value (self, &arena, &key))
    key = pst_json_unquote (key, &arena);
  if (key.data == NULL || peek (self) != ':')
    return refuse (self, self->line, _ ("the JSON lacks a key and a colon here"));
  self->at++;
  *is_wanted = pst_json_node_has_key (wanted, key);
  return TRUE;
}

static gboolean
take_member (Reader *self, PstTextRows *rows)
{
  Level *level = &g_array_index (self->levels, Level, self->levels->len - 1);
  const PstJsonNode *wanted = level->wanted;
  guint64 index = level->n_members++;
  int next = peek (self);
  gboolean is_wanted;

  if (next == level->closer)
    {
      self->has_found_path |= index == 0 && wanted != NULL && wanted->index == PST_JSON_ANY_INDEX;
      self->at++;
      g_array_set_size (self->levels, self->levels->len - 1);
      return TRUE;
    }
  if (next == END)
    return refuse (self, self->line, _ ("the file ends before the JSON does; it may be cut short"));
  if (index > 0 && next != ',')
    return refuse (self, self->line, _ ("the JSON lacks a comma here"));
  self->at += index > 0;
  if (wanted == NULL)
    return take_record (self, rows);
  is_wanted = wanted->index == index || wanted->index == PST_JSON_ANY_INDEX;
  if (level->closer == '}' && !take_key (self, wanted, &is_wanted))
    return FALSE;
  return is_wanted ? visit (self, wanted, rows) : take_value (self, NULL, NULL);
}

static guint64
count_taken (const Reader *self)
{
  return self->offset - (self->text->len - self->at);
}

/* One document may follow another, so JSON Lines can be read this way too. */
static void
read_documents (Reader *self, PstTextRows *rows)
{
  const PstJsonOptions *options = self->request.options;
  guint64 limit = count_taken (self) + rows->wanted_bytes;

  while (self->error == NULL && !rows->is_last && (count_taken (self) < limit || rows->n_rows == 0))
    if (self->levels->len > 0)
      take_member (self, rows);
    else if (peek (self) != END)
      self->has_document = visit (self, options->records->root, rows);
    else
      rows->is_last = TRUE;
  if (rows->is_last && !self->has_document && self->error == NULL)
    pst_fail (&self->error, _ ("%s is empty, which a JSON document cannot be"),
              pst_text_input_get_path (self->input));
  if (rows->is_last && !self->has_found_path && options->records->root->first_child != NULL
      && !self->request.is_lenient && self->error == NULL)
    pst_fail (&self->error, _ ("%s has nothing at RecordPath; check its spelling and case"),
              pst_text_input_get_path (self->input));
}

static gboolean
read_rows (gpointer data, PstTextRows *rows, GError **error)
{
  Reader *self = data;

  (self->is_lines ? read_lines : read_documents) (self, rows);
  rows->fraction = pst_text_input_get_fraction (self->input);
  if (self->error == NULL)
    return TRUE;
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}

static void
parse_rows (gconstpointer options, PstTextRow *rows, gsize n_rows, PstArena *arena)
{
  pst_json_parse_rows (((const PstJsonOptions *) options)->columns, rows, n_rows, arena);
}

const PstRowFormat pst_json_format = { open_reader, free_reader, read_rows, parse_rows };

static const PstJsonNode *
learn_keys (PstTextRow *rows, gsize n_rows, PstArena *arena)
{
  PstJsonTree *tree = pst_json_tree_new (NULL, 0, arena, NULL);

  tree->is_learning = TRUE;
  pst_json_parse_rows (tree, rows, n_rows, arena);
  return tree->root;
}

static const PstJsonNode *
find_objects (const PstJsonNode *node)
{
  const PstJsonNode *found = NULL;

  for (const PstJsonNode *child = node->first_child; child != NULL; child = child->next)
    if (child->has_objects)
      return child;
  for (const PstJsonNode *child = node->first_child; child != NULL && !found; child = child->next)
    found = find_objects (child);
  return found;
}

char *
pst_json_guess_record_path (const char *path, const char *encoding)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  g_autoptr (PstTextInput) input = pst_text_input_open (path, encoding, NULL, NULL);
  char *sample = pst_arena_alloc0 (&arena, SAMPLE_BYTES + 1);
  const PstJsonNode *found;
  const char *start, *end;
  guint64 line = 0;

  if (input == NULL || pst_text_input_read (input, 0, sample, SAMPLE_BYTES, NULL) < 0)
    return NULL;
  start = sample + strspn (sample, PST_BYTE_ORDER_MARK " \t\r\n");
  if (*start != '{')
    return NULL;
  end = skim_text (&(Skim){ 0 }, start, start + strlen (start), &line);
  if (end != NULL && strchr (end, '{') != NULL)
    return NULL;
  found = find_objects (learn_keys (&(PstTextRow){ { start, strlen (start) } }, 1, &arena));
  return found != NULL ? pst_json_node_dup_path (found) : NULL;
}

static void
list_leaves (const PstJsonNode *node, GPtrArray *paths)
{
  if (node->first_child == NULL || (node->has_plain_value && node->parent != NULL))
    {
      g_ptr_array_add (paths, pst_json_node_dup_path (node));
      return;
    }
  for (const PstJsonNode *child = node->first_child; child != NULL; child = child->next)
    list_leaves (child, paths);
}

char **
pst_json_list_paths (const char *path, const PstJsonOptions *options, GError **error)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  Reader *self = open_reader (&(PstRowRequest){ options }, path, error);
  PstTextRows rows = { &arena, SAMPLE_BYTES };
  g_autoptr (GError) fault = NULL;
  const PstJsonNode *root;
  gboolean has_valid_row = FALSE;
  GPtrArray *paths;

  if (self == NULL)
    return NULL;
  read_rows (self, &rows, &fault);
  free_reader (self);
  pst_text_rows_split_lines (&rows);
  root = rows.n_rows > 0 ? learn_keys (rows.rows, rows.n_rows, &arena) : NULL;
  for (gsize i = 0; i < rows.n_rows; i++)
    has_valid_row |= rows.rows[i].problem == NULL;
  if (!has_valid_row)
    {
      pst_fail (error, "%s",
                rows.n_rows > 0 ? rows.rows[0].problem
                : fault != NULL ? fault->message
                                : _ ("the file has no records to take columns from"));
      return NULL;
    }
  paths = g_ptr_array_new ();
  list_leaves (root, paths);
  g_ptr_array_add (paths, NULL);
  return (char **) g_ptr_array_free (paths, FALSE);
}
