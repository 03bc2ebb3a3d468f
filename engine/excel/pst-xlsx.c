/* Office Open XML. The shared strings are held; the sheet streams by. Elements go by their local
 * names, which the strict and the transitional form share. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "data/pst-escapes.h"
#include "excel/pst-sheet-range.h"
#include "excel/pst-workbook-private.h"
#include "excel/pst-zip.h"
#include "pst-error.h"
#include "xml/pst-xml-stream.h"

#define NO_NUMBER G_MAXUINT64

typedef struct
{
  char *id, *type, *part;
} Link;

typedef struct
{
  PstWorkbook *book;
  PstZipReader *zip;
  PstXmlStream *stream;
  GArray *links;     /* of the workbook */
  GArray *new_links; /* being read, */
  char *folder;      /* from this one */
  char *name;        /* of the range that is being read */
  GString *text;
  gboolean is_collecting, is_in_list, is_phonetic;

  PstSheetCell cell;
  guint next_row, next_column;
  char type; /* the first letter of the cell's, but S for a shared string */
  gboolean has_formula, has_value;
} Xlsx;

/* Quicker than a call, for names that mostly differ in their first letters. */
static inline gboolean
is (const char *name, const char *other)
{
  return name[0] == other[0] && name[1] == other[1]
         && (name[1] == '\0' || g_str_equal (name, other));
}

static char *
dup_attribute (const PstXmlTag *tag, const char *name)
{
  PstText text = pst_xml_tag_get (tag, name);

  return g_strndup (text.data != NULL ? text.data : "", text.size);
}

static guint64
read_number (PstText text)
{
  guint64 number = 0;

  for (gsize i = 0; i < text.size && number != NO_NUMBER; i++)
    number = g_ascii_isdigit (text.data[i]) && number <= G_MAXUINT32
               ? number * 10 + (guint) (text.data[i] - '0')
               : NO_NUMBER;
  return text.size > 0 ? number : NO_NUMBER;
}

static void
unescape (GString *text)
{
  char *out = strstr (text->str, "_x");

  if (out == NULL)
    return;
  for (const char *at = out; *at != '\0';)
    {
      gunichar character;
      gsize size = pst_escape_read_microsoft (at, &character);

      if (size == 0)
        *out++ = *at++;
      else
        {
          out += g_unichar_to_utf8 (character, out);
          at += size;
        }
    }
  g_string_truncate (text, out - text->str);
}

static void
text_cb (gpointer data, const char *text, gsize size)
{
  Xlsx *self = data;

  if (self->is_collecting)
    pst_xml_stream_collect (self->stream, self->text, text, size);
}

static gboolean
start_part (Xlsx *self, const char *part, const PstXmlHandlers *handlers, GError **error)
{
  g_autofree char *name = g_strdup_printf ("%s (%s)", self->book->path, part);

  g_clear_pointer (&self->stream, pst_xml_stream_free);
  self->stream =
    pst_xml_stream_new (name, (PstXmlReadFunc) pst_zip_reader_read, self->zip, handlers, self);
  return pst_zip_reader_select (self->zip, part, error);
}

/* A NULL @part is one that the workbook does without. */
static gboolean
read_part (Xlsx *self, const char *part, PstXmlHandlers handlers, GError **error)
{
  gboolean is_read = part == NULL || start_part (self, part, &handlers, error);

  while (part != NULL && is_read && !pst_xml_stream_is_at_end (self->stream))
    is_read = pst_xml_stream_step (self->stream, error);
  return is_read;
}

static void
clear_link (gpointer data)
{
  g_free (((Link *) data)->id);
  g_free (((Link *) data)->type);
  g_free (((Link *) data)->part);
}

static void
start_link_cb (gpointer data, const PstXmlTag *tag, guint depth)
{
  Xlsx *self = data;
  g_autofree char *target = dup_attribute (tag, "Target");
  g_autofree char *part = g_canonicalize_filename (target, self->folder);
  Link link = { dup_attribute (tag, "Id"), dup_attribute (tag, "Type"), g_strdup (part + 1) };

  g_array_append_val (self->new_links, link);
}

/* The other parts that @part refers to. */
static GArray *
read_links (Xlsx *self, const char *part, GError **error)
{
  const char *base = strrchr (part, '/') != NULL ? strrchr (part, '/') + 1 : part;
  g_autofree char *folder = g_strdup_printf ("/%.*s", (int) (base - part), part);
  g_autofree char *name = g_strdup_printf ("%s_rels/%s.rels", folder + 1, base);
  g_autoptr (GArray) links = g_array_new (FALSE, FALSE, sizeof (Link));

  g_array_set_clear_func (links, clear_link);
  self->new_links = links;
  self->folder = folder;
  return read_part (self, pst_zip_reader_has (self->zip, name) ? name : NULL,
                    (PstXmlHandlers){ start_link_cb }, error)
           ? g_steal_pointer (&links)
           : NULL;
}

/* @id is nullable. */
static const char *
find_part (const GArray *links, const char *type, const char *id)
{
  for (guint i = 0; i < links->len; i++)
    {
      const Link *link = &g_array_index (links, Link, i);

      if (g_str_has_suffix (link->type, type) && (id == NULL || g_str_equal (link->id, id)))
        return link->part;
    }
  return NULL;
}

static void
start_book_cb (gpointer data, const PstXmlTag *tag, guint depth)
{
  Xlsx *self = data;

  if (is (tag->name.local, "workbookPr") && depth == 2)
    {
      PstText value = pst_xml_tag_get (tag, "date1904");

      self->book->counts_from_1904 = value.size > 0 && (*value.data == '1' || *value.data == 't');
    }
  else if (is (tag->name.local, "sheet"))
    {
      g_autofree char *id = dup_attribute (tag, "id");
      g_autofree char *state = dup_attribute (tag, "state");
      const char *part = find_part (self->links, "/worksheet", id);

      if (part != NULL)
        g_array_append_vals (self->book->sheets,
                             &(PstSheetEntry){ dup_attribute (tag, "name"), g_strdup (part), 0,
                                               strstr (state, "idden") != NULL },
                             1);
    }
  else if (is (tag->name.local, "definedName") && self->name == NULL)
    {
      self->name = dup_attribute (tag, "name");
      self->is_collecting = TRUE;
      g_string_truncate (self->text, 0);
    }
}

/* Sheets may each give one name a meaning of their own, and it then has none here. */
static void
add_name (Xlsx *self, const char *name, const char *meaning)
{
  char *key = g_utf8_casefold (name, -1);

  g_hash_table_insert (self->book->names, key,
                       g_strdup (g_hash_table_contains (self->book->names, key) ? "" : meaning));
}

static void
end_book_cb (gpointer data, const char *name, guint depth)
{
  Xlsx *self = data;

  if (self->name != NULL)
    add_name (self, self->name, self->text->str);
  g_clear_pointer (&self->name, g_free);
  self->is_collecting = FALSE;
}

static void
start_style_cb (gpointer data, const PstXmlTag *tag, guint depth)
{
  Xlsx *self = data;
  guint id = (guint) read_number (pst_xml_tag_get (tag, "numFmtId"));

  if (depth == 2)
    self->is_in_list = is (tag->name.local, "cellXfs");
  else if (depth == 3 && self->is_in_list)
    pst_workbook_add_style (self->book, id);
  else if (depth == 3 && is (tag->name.local, "numFmt"))
    {
      g_autofree char *code = dup_attribute (tag, "formatCode");

      pst_workbook_add_format (self->book, id, code);
    }
}

/* A string's text is in its <t> elements, but for those that spell out how it sounds. */
static void
start_string_cb (gpointer data, const PstXmlTag *tag, guint depth)
{
  Xlsx *self = data;

  self->is_phonetic |= is (tag->name.local, "rPh");
  self->is_collecting = is (tag->name.local, "t") && !self->is_phonetic;
}

static void
end_string_cb (gpointer data, const char *name, guint depth)
{
  Xlsx *self = data;

  self->is_collecting = FALSE;
  self->is_phonetic &= !is (name, "rPh");
  if (!is (name, "si"))
    return;
  unescape (self->text);
  g_string_append_len (self->book->strings, self->text->str, (gssize) self->text->len);
  pst_workbook_end_string (self->book);
  g_string_truncate (self->text, 0);
}

/* A row or a cell without an address follows the one before it. */
static void
place (Xlsx *self, const PstXmlTag *tag)
{
  PstText address = pst_xml_tag_get (tag, "r");

  if ((address.size > 0
       && pst_sheet_read_address (address, &self->cell.row, &self->cell.column) != address.size)
      || self->cell.row >= PST_SHEET_ROWS || self->cell.column >= PST_SHEET_COLUMNS)
    pst_xml_stream_fail (self->stream, _ ("a cell lies outside the sheet"));
}

static void
start_cell (Xlsx *self, const PstXmlTag *tag)
{
  PstText type = pst_xml_tag_get (tag, "t");
  PstText style = pst_xml_tag_get (tag, "s");

  self->cell.column = self->next_column;
  place (self, tag);
  self->next_column = self->cell.column + 1;
  self->cell.kind = pst_workbook_get_style (self->book, style.size > 0 ? read_number (style) : 0);
  self->type = type.size == 0 ? 'n' : type.size == 1 && *type.data == 's' ? 'S' : *type.data;
  self->has_formula = self->has_value = FALSE;
  g_string_truncate (self->text, 0);
}

static void
start_sheet_cb (gpointer data, const PstXmlTag *tag, guint depth)
{
  Xlsx *self = data;
  const char *name = tag->name.local;

  if (depth == 2)
    self->is_in_list = is (name, "sheetData");
  if (!self->is_in_list)
    return;
  if (is (name, "c"))
    start_cell (self, tag);
  else if (is (name, "v"))
    self->has_value = self->is_collecting = TRUE;
  else if (is (name, "row"))
    {
      self->cell.row = self->next_row;
      self->cell.column = self->next_column = 0;
      place (self, tag);
      self->next_row = self->cell.row + 1;
    }
  else
    {
      self->has_formula |= is (name, "f");
      self->has_value |= is (name, "is");
      start_string_cb (self, tag, depth);
    }
}

static void
end_cell (Xlsx *self)
{
  PstSheetCell *cell = &self->cell;
  gboolean is_text = self->type == 's' || self->type == 'i';

  if (is_text)
    unescape (self->text);
  cell->text = (PstText){ self->text->str, self->text->len };
  if (is_text ? !self->has_value : cell->text.size == 0)
    {
      if (!self->has_formula)
        return;
      cell->kind = PST_SHEET_UNCALCULATED;
    }
  else if (self->type != 'n')
    cell->kind = self->type == 'b'   ? PST_SHEET_BOOLEAN
                 : self->type == 'e' ? PST_SHEET_ERROR
                                     : PST_SHEET_STRING;
  if (self->type == 'S' && cell->kind == PST_SHEET_STRING)
    cell->text = pst_workbook_get_string (self->book, read_number (cell->text));
  if (cell->text.data == NULL)
    pst_xml_stream_fail (self->stream, _ ("a cell refers to a string that the workbook lacks"));
  else
    self->book->take_cell (self->book->data, cell);
}

static void
end_sheet_cb (gpointer data, const char *name, guint depth)
{
  Xlsx *self = data;

  self->is_collecting = FALSE;
  self->is_phonetic &= !is (name, "rPh");
  if (self->is_in_list && is (name, "c"))
    end_cell (self);
}

static gboolean
select_sheet (PstWorkbook *book, const PstSheetEntry *sheet, GError **error)
{
  Xlsx *self = book->state;

  g_string_truncate (self->text, 0);
  return read_part (self, find_part (self->links, "/styles", NULL),
                    (PstXmlHandlers){ start_style_cb }, error)
         && read_part (self, find_part (self->links, "/sharedStrings", NULL),
                       (PstXmlHandlers){ start_string_cb, end_string_cb, text_cb }, error)
         && start_part (self, sheet->part,
                        &(PstXmlHandlers){ start_sheet_cb, end_sheet_cb, text_cb }, error);
}

static gboolean
step (PstWorkbook *book, GError **error)
{
  Xlsx *self = book->state;

  if (!pst_xml_stream_step (self->stream, error))
    return FALSE;
  book->is_at_end = pst_xml_stream_is_at_end (self->stream);
  book->fraction = pst_zip_reader_get_fraction (self->zip);
  return TRUE;
}

static void
free_state (gpointer data)
{
  Xlsx *self = data;

  g_clear_pointer (&self->stream, pst_xml_stream_free);
  g_clear_pointer (&self->zip, pst_zip_reader_free);
  g_clear_pointer (&self->links, g_array_unref);
  g_string_free (self->text, TRUE);
  g_free (self->name);
  g_free (self);
}

gboolean
pst_xlsx_open (PstWorkbook *book, guint64 max_bytes, GCancellable *cancellable, GError **error)
{
  Xlsx *self = book->state = g_new (Xlsx, 1);
  g_autoptr (GArray) top = NULL;
  const char *part;

  *self = (Xlsx){ book, pst_zip_reader_open (book->path, max_bytes, cancellable, error),
                  .text = g_string_new (NULL) };
  book->free_state = free_state;
  book->select = select_sheet;
  book->step = step;
  if (self->zip == NULL || (top = read_links (self, "", error)) == NULL)
    return FALSE;
  part = find_part (top, "/officeDocument", NULL);
  if (part == NULL || g_str_has_suffix (part, ".bin"))
    return pst_fail (error,
                     _ ("%s is a ZIP archive of another kind, such as .ods or .xlsb; save it as "
                        ".xlsx"),
                     book->path);
  self->links = read_links (self, part, error);
  return self->links != NULL
         && read_part (self, part, (PstXmlHandlers){ start_book_cb, end_book_cb, text_cb }, error);
}
