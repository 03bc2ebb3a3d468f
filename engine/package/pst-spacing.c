#include "config.h"

#include "package/pst-spacing.h"

#include "package/pst-layout-private.h"
#include "package/pst-sheet.h"

static void
pin_all (PstDocument *document, const PstElement *element)
{
  const PstElementInfo *info = pst_element_get_info (element);

  if (!pst_element_info_is_executable (info))
    return;
  if (pst_element_info_holds_tasks (info) || pst_element_is_data_flow (element))
    pst_layout_pin (document, element);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    pin_all (document, pst_element_get_child (element, i));
}

void
pst_spacing_pin (PstDocument *document, const PstElement *element)
{
  if (pst_package_is_spaced (pst_document_get_root (document)))
    pin_all (document, element);
}

GBytes *
pst_document_serialize_spaced (PstDocument *document)
{
  g_autoptr (GBytes) spaced = pst_xml_write_spaced (pst_document_get_root (document));
  g_autoptr (PstDocument) copy = pst_document_parse (spaced, NULL, NULL);

  /* The blank lines have taken it past the limit on size. */
  if (copy == NULL)
    return g_steal_pointer (&spaced);
  pin_all (copy, pst_document_get_root (copy));
  return pst_document_serialize (copy);
}

static void
move_before (PstDocument *document, PstElement *element, guint index)
{
  pst_document_reorder (document, element, index - (pst_element_get_index (element) < index));
}

static void
move_beside (PstDocument *document, PstElement *element, const PstElement *other, gboolean is_after)
{
  if (element != other)
    move_before (document, element, pst_element_get_index (other) + is_after);
}

static GPtrArray *
list_other_nodes (const PstElement *node)
{
  const PstElement *parent = pst_element_get_parent (node);
  GPtrArray *nodes = g_ptr_array_new ();

  for (guint i = 0; i < pst_element_get_n_children (parent); i++)
    if (pst_element_get_child (parent, i) != node
        && pst_element_is_node (pst_element_get_child (parent, i)))
      g_ptr_array_add (nodes, pst_element_get_child (parent, i));
  return nodes;
}

static PstElement *
find_entry (GHashTable *entries, const PstElement *node)
{
  g_autofree char *path = pst_element_dup_path (node);

  return pst_element_is_node (node) ? g_hash_table_lookup (entries, path) : NULL;
}

static void
place_entry (PstDocument *document, const PstElement *node)
{
  g_autoptr (GHashTable) entries = pst_layout_index_entries (node);
  PstElement *entry = find_entry (entries, node);
  int index = pst_spacing_find_entry_index (entries, pst_document_get_root (document), node);

  if (entry != NULL && index >= 0)
    move_before (document, entry, (guint) index);
}

void
pst_spacing_place (PstDocument *document, PstElement *node)
{
  g_autoptr (GPtrArray) others = NULL;
  g_autoptr (GArray) arrows = NULL;

  guint gap;

  if (pst_document_get_path (document) == NULL || pst_element_get_line (node) > 0
      || !pst_element_is_node (node) || !pst_package_is_spaced (pst_document_get_root (document)))
    return;
  others = list_other_nodes (node);
  arrows = pst_element_list_arrows (node);
  gap = g_str_hash (pst_element_get_label (node)) % (others->len + 1);
  pst_document_begin_edit (document);
  if (arrows->len > 0)
    move_beside (document, node, g_array_index (arrows, PstArrow, 0).source, TRUE);
  else if (others->len > 0)
    move_beside (document, node, others->pdata[MAX (gap, 1) - 1], gap > 0);
  place_entry (document, node);
  pst_document_end_edit (document);
}

int
pst_spacing_find_entry_index (GHashTable *entries, const PstElement *root, const PstElement *node)
{
  const PstElement *parent = pst_element_get_parent (node);
  guint index = pst_element_get_index (node);
  const PstElement *earlier = NULL;
  const PstElement *later = NULL;

  if (!pst_package_is_spaced (root))
    return -1;
  for (guint i = index; i > 0 && earlier == NULL; i--)
    earlier = find_entry (entries, pst_element_get_child (parent, i - 1));
  for (guint i = index + 1;
       i < pst_element_get_n_children (parent) && earlier == NULL && later == NULL; i++)
    later = find_entry (entries, pst_element_get_child (parent, i));
  if (later != NULL)
    return (int) pst_element_get_index (later);
  if (earlier == NULL)
    earlier = find_entry (entries, parent);
  return earlier != NULL ? (int) pst_element_get_index (earlier) + 1 : -1;
}
