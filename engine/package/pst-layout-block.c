/* Reads and writes the <layout> block. Its lines are sorted by path, or in a spaced package follow
 * the order of the nodes, so that two people who each add a node seldom touch the same. */

#include "config.h"

#include <string.h>

#include "package/pst-layout-private.h"
#include "package/pst-sheet.h"
#include "package/pst-spacing.h"

#define MAX_COORDINATE 1000000 /* exact in a float, and far from overflowing in sums */

static PstElement *
find_block (const PstElement *element)
{
  guint n_children;

  while (pst_element_get_parent (element) != NULL)
    element = pst_element_get_parent (element);
  /* It is nearly always the last of what may be thousands. */
  n_children = pst_element_get_n_children (element);
  if (n_children > 0
      && pst_element_has_tag (pst_element_get_child (element, n_children - 1), "layout"))
    return pst_element_get_child (element, n_children - 1);
  return pst_element_find_child (element, "layout", NULL);
}

/* The path of a child of @parent called @name; NULL when a name on the way is missing. */
static char *
dup_child_path (const PstElement *parent, const char *name)
{
  g_autoptr (GString) path = g_string_new (name);

  for (; name != NULL && pst_element_get_parent (parent) != NULL;
       parent = pst_element_get_parent (parent))
    {
      name = pst_element_get (parent, "name");
      g_string_prepend_c (path, '/');
      g_string_prepend (path, name != NULL ? name : "");
    }
  return name != NULL ? g_string_free (g_steal_pointer (&path), FALSE) : NULL;
}

static char *
dup_path (const PstElement *element)
{
  return dup_child_path (pst_element_get_parent (element), pst_element_get (element, "name"));
}

static const char *
get_entry_path (const PstElement *entry)
{
  const char *path = pst_element_get (entry, "path");

  return path != NULL ? path : "";
}

static guint
count_entries (const PstElement *block)
{
  return block != NULL ? pst_element_get_n_children (block) : 0;
}

GHashTable *
pst_layout_index_entries (const PstElement *element)
{
  const PstElement *block = find_block (element);
  GHashTable *entries = g_hash_table_new (g_str_hash, g_str_equal);

  /* Where a merge has left a path twice, the first counts. */
  for (guint i = count_entries (block); i > 0; i--)
    {
      PstElement *entry = pst_element_get_child (block, i - 1);

      if (pst_element_has_tag (entry, "node"))
        g_hash_table_replace (entries, (char *) get_entry_path (entry), entry);
    }
  return entries;
}

static gboolean
read_coordinate (const PstElement *entry, const char *key, int *coordinate)
{
  const char *text = pst_element_get (entry, key);
  gint64 value = 0;

  if (text == NULL
      || !g_ascii_string_to_signed (text, 10, -MAX_COORDINATE, MAX_COORDINATE, &value, NULL))
    return FALSE;
  *coordinate = (int) value;
  return TRUE;
}

static void
read_entry (const PstElement *entry, PstPlacement *placement)
{
  placement->is_automatic = !read_coordinate (entry, "x", &placement->position.x)
                            || !read_coordinate (entry, "y", &placement->position.y);
  placement->is_collapsed = g_strcmp0 (pst_element_get (entry, "collapsed"), "true") == 0;
}

void
pst_layout_take_entry (GHashTable *entries, PstPlacement *placement)
{
  g_autofree char *path = dup_path (placement->element);
  gpointer entry = NULL;

  placement->is_automatic = TRUE;
  if (path != NULL && g_hash_table_steal_extended (entries, path, NULL, &entry))
    read_entry (entry, placement);
}

gboolean
pst_layout_get_position (const PstElement *node, PstPoint *position)
{
  g_autoptr (GHashTable) entries = pst_layout_index_entries (node);
  PstPlacement placement = { (PstElement *) node };

  pst_layout_take_entry (entries, &placement);
  *position = placement.position;
  return !placement.is_automatic;
}

static guint
find_sorted_index (const PstElement *block, const char *path)
{
  guint low = 0;
  guint high = count_entries (block);

  while (low < high)
    {
      guint middle = (low + high) / 2;

      if (strcmp (get_entry_path (pst_element_get_child (block, middle)), path) <= 0)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* With an @index of -1, by the order of the paths. */
static PstElement *
insert_entry (PstDocument *document, const char *tag, const char *path, int index)
{
  PstElement *root = pst_document_get_root (document);
  PstElement *block = find_block (root);
  PstElement *entry;

  if (index < 0)
    index = (int) find_sorted_index (block, path);
  if (block == NULL)
    block = pst_document_insert (document, root, -1, "layout");
  entry = pst_document_insert (document, block, index, tag);
  pst_document_set (document, entry, "path", *path != '\0' ? path : NULL);
  return entry;
}

static void
remove_entry (PstDocument *document, PstElement *entry)
{
  PstElement *block = pst_element_get_parent (entry);

  pst_document_remove (document, entry);
  if (count_entries (block) == 0)
    pst_document_remove (document, block);
}

static void
write_coordinate (PstDocument *document, PstElement *entry, const char *key, int coordinate)
{
  g_autofree char *text =
    g_strdup_printf ("%d", CLAMP (coordinate, -MAX_COORDINATE, MAX_COORDINATE));

  pst_document_set (document, entry, key, text);
}

static void
write_position (PstDocument *document, PstElement *entry, PstPoint position)
{
  write_coordinate (document, entry, "x", position.x);
  write_coordinate (document, entry, "y", position.y);
}

/* NULL for a node that is not the first of its name, for which the path stands. */
static PstElement *
ensure_entry (PstDocument *document, GHashTable *entries, const PstElement *node)
{
  g_autofree char *path = dup_path (node);
  PstElement *entry;

  if (path == NULL
      || pst_element_find_node (pst_element_get_parent (node), pst_element_get (node, "name"))
           != node)
    return NULL;
  entry = g_hash_table_lookup (entries, path);
  if (entry != NULL)
    return entry;
  entry =
    insert_entry (document, "node", path,
                  pst_spacing_find_entry_index (entries, pst_document_get_root (document), node));
  g_hash_table_replace (entries, (char *) get_entry_path (entry), entry);
  return entry;
}

void
pst_layout_store (PstDocument *document, GHashTable *entries, const PstPlacement *placement)
{
  PstElement *entry = pst_element_is_note (placement->element)
                        ? placement->element
                        : ensure_entry (document, entries, placement->element);

  if (entry != NULL)
    write_position (document, entry, placement->position);
}

void
pst_layout_drop_position (PstDocument *document, GHashTable *entries, const PstElement *node)
{
  g_autofree char *path = dup_path (node);
  gpointer entry = NULL;

  if (path == NULL || !g_hash_table_steal_extended (entries, path, NULL, &entry))
    return;
  if (pst_element_get (entry, "collapsed") == NULL)
    {
      remove_entry (document, entry);
      return;
    }
  pst_document_set (document, entry, "x", NULL);
  pst_document_set (document, entry, "y", NULL);
}

void
pst_layout_set_collapsed (PstDocument *document, PstElement *frame, gboolean is_collapsed)
{
  g_autoptr (GHashTable) entries = NULL;
  PstElement *entry;

  pst_document_begin_edit (document);
  pst_layout_pin (document, pst_element_get_parent (frame));
  entries = pst_layout_index_entries (frame);
  entry = ensure_entry (document, entries, frame);
  if (entry != NULL)
    pst_document_set (document, entry, "collapsed", is_collapsed ? "true" : NULL);
  if (!is_collapsed)
    pst_layout_make_room (document, frame);
  pst_document_end_edit (document);
}

static gboolean
is_within (const char *path, const char *outer)
{
  gsize length = strlen (outer);

  return strncmp (path, outer, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

/* Those of @path and of all inside it. */
static GPtrArray *
list_entries_within (const PstElement *element, const char *path)
{
  const PstElement *block = find_block (element);
  GPtrArray *entries = g_ptr_array_new ();

  for (guint i = 0; path != NULL && *path != '\0' && i < count_entries (block); i++)
    if (is_within (get_entry_path (pst_element_get_child (block, i)), path))
      g_ptr_array_add (entries, pst_element_get_child (block, i));
  return entries;
}

static void
remove_entries_within (PstDocument *document, const char *path)
{
  g_autoptr (GPtrArray) entries = list_entries_within (pst_document_get_root (document), path);

  for (guint i = 0; i < entries->len; i++)
    remove_entry (document, entries->pdata[i]);
}

void
pst_layout_forget (PstDocument *document, PstElement *const *elements, guint n_elements)
{
  pst_document_begin_edit (document);
  for (guint i = 0; i < n_elements; i++)
    {
      g_autofree char *path = dup_path (elements[i]);

      if (pst_element_is_note (elements[i]))
        remove_entry (document, elements[i]);
      else
        remove_entries_within (document, path);
    }
  pst_document_end_edit (document);
}

void
pst_layout_rename (PstDocument *document, const PstElement *element, const char *name)
{
  g_autofree char *old_path = dup_path (element);
  g_autofree char *new_path = dup_child_path (pst_element_get_parent (element), name);
  g_autoptr (GPtrArray) entries = NULL;

  if (old_path == NULL || new_path == NULL)
    return;

  /* Something that once had the new name may have left its position behind. */
  remove_entries_within (document, new_path);
  entries = list_entries_within (element, old_path);
  for (guint i = 0; i < entries->len; i++)
    {
      g_autofree char *path =
        g_strconcat (new_path, get_entry_path (entries->pdata[i]) + strlen (old_path), NULL);

      pst_document_set (document, entries->pdata[i], "path", path);
    }
}

void
pst_layout_copy (PstDocument *document, const PstElement *original, const PstElement *copy)
{
  static const char *const keys[] = { "x", "y", "collapsed", PST_TEXT_KEY };
  g_autofree char *old_path = dup_path (original);
  g_autofree char *new_path = dup_path (copy);
  g_autoptr (GPtrArray) entries = NULL;

  if (old_path == NULL || new_path == NULL)
    return;
  remove_entries_within (document, new_path);
  entries = list_entries_within (original, old_path);
  for (guint i = 0; i < entries->len; i++)
    {
      const PstElement *entry = entries->pdata[i];
      g_autofree char *path =
        g_strconcat (new_path, get_entry_path (entry) + strlen (old_path), NULL);
      PstElement *added = insert_entry (document, pst_element_get_tag (entry), path, -1);

      for (guint j = 0; j < G_N_ELEMENTS (keys); j++)
        pst_document_set (document, added, keys[j], pst_element_get (entry, keys[j]));
    }
}

gboolean
pst_element_is_note (const PstElement *element)
{
  return pst_element_has_tag (element, "note")
         && pst_element_has_tag (pst_element_get_parent (element), "layout");
}

GArray *
pst_layout_list_notes (const PstElement *sheet)
{
  const PstElement *block = find_block (sheet);
  g_autofree char *path = pst_element_dup_path (sheet);
  GArray *notes = g_array_new (FALSE, FALSE, sizeof (PstPlacement));

  for (guint i = 0; i < count_entries (block); i++)
    {
      PstPlacement note = { pst_element_get_child (block, i) };

      if (!pst_element_is_note (note.element) || !g_str_equal (get_entry_path (note.element), path))
        continue;
      read_entry (note.element, &note);
      g_array_append_val (notes, note);
    }
  return notes;
}

PstElement *
pst_layout_add_note (PstDocument *document,
                     const PstElement *sheet,
                     PstPoint position,
                     const char *text)
{
  g_autofree char *path = pst_element_dup_path (sheet);
  PstElement *note;

  pst_document_begin_edit (document);
  note = insert_entry (document, "note", path, -1);
  write_position (document, note, position);
  pst_document_set (document, note, PST_TEXT_KEY, text);
  pst_document_end_edit (document);
  return note;
}
