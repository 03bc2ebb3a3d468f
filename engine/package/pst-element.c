/* The element tree. Nothing here records history: the document does that. */

#include "config.h"

#include <stdatomic.h>
#include <string.h>

#include "package/pst-element-private.h"

#define MIN_INDEXED_CHILDREN 32

static PstElement *
allocate (const char *tag, guint id)
{
  PstElement *self = g_new0 (PstElement, 1);

  g_atomic_ref_count_init (&self->n_references);
  self->id = id;
  self->tag = g_strdup (tag);
  self->attributes = g_array_new (FALSE, FALSE, sizeof (PstAttribute));
  return self;
}

static PstAttribute *
attribute_at (const PstElement *self, guint index)
{
  return &g_array_index (self->attributes, PstAttribute, index);
}

PstElement *
pst_element_new (const char *tag)
{
  static atomic_uint last_id;

  return allocate (tag, atomic_fetch_add (&last_id, 1) + 1);
}

PstElement *
pst_element_ref (PstElement *self)
{
  g_atomic_ref_count_inc (&self->n_references);
  return self;
}

void
pst_element_unref (PstElement *self)
{
  if (!g_atomic_ref_count_dec (&self->n_references))
    return;

  for (guint i = 0; self->slots != NULL && i < self->slots->len; i++)
    {
      PstElement *child = self->slots->pdata[i];

      child->parent = NULL;
      pst_element_unref (child);
    }
  for (guint i = 0; i < self->attributes->len; i++)
    pst_attribute_clear (attribute_at (self, i));
  g_clear_pointer (&self->slots, g_ptr_array_unref);
  g_clear_pointer (&self->children, g_ptr_array_unref);
  g_clear_pointer (&self->names, g_hash_table_unref);
  g_array_unref (self->attributes);
  g_free (self->tag);
  g_free (self->text);
  g_free (self);
}

PstElement *
pst_element_copy (const PstElement *self)
{
  PstElement *copy = allocate (self->tag, self->id);

  copy->line = self->line;
  copy->text = g_strdup (self->text);
  for (guint i = 0; i < self->attributes->len; i++)
    {
      const PstAttribute *original = attribute_at (self, i);
      PstAttribute attribute = { g_strdup (original->key), g_strdup (original->value) };

      pst_element_take_attribute (copy, i, &attribute);
    }
  for (guint i = 0; i < pst_element_get_n_children (self); i++)
    pst_element_append_child (copy, pst_element_copy (self->children->pdata[i]));
  return copy;
}

guint
pst_element_get_id (const PstElement *self)
{
  return self->id;
}

const char *
pst_element_get_tag (const PstElement *self)
{
  return self->tag;
}

gboolean
pst_element_has_tag (const PstElement *self, const char *tag)
{
  return self != NULL && g_strcmp0 (self->tag, tag) == 0;
}

guint
pst_element_get_line (const PstElement *self)
{
  return self->line;
}

int
pst_element_find_attribute (const PstElement *self, const char *key)
{
  for (guint i = 0; i < self->attributes->len; i++)
    if (strcmp (attribute_at (self, i)->key, key) == 0)
      return (int) i;
  return -1;
}

const char *
pst_element_get (const PstElement *self, const char *key)
{
  int index = pst_element_find_attribute (self, key);

  if (index >= 0)
    return attribute_at (self, index)->value;
  return strcmp (key, PST_TEXT_KEY) == 0 ? self->text : NULL;
}

guint
pst_element_get_n_attributes (const PstElement *self)
{
  return self->attributes->len;
}

const char *
pst_element_get_attribute_key (const PstElement *self, guint index)
{
  g_return_val_if_fail (index < self->attributes->len, NULL);

  return attribute_at (self, index)->key;
}

PstElement *
pst_element_get_parent (const PstElement *self)
{
  return self->parent;
}

guint
pst_element_get_n_children (const PstElement *self)
{
  return self->children != NULL ? self->children->len : 0;
}

PstElement *
pst_element_get_child (const PstElement *self, guint index)
{
  g_return_val_if_fail (index < pst_element_get_n_children (self), NULL);

  return self->children->pdata[index];
}

guint
pst_element_get_index (const PstElement *self)
{
  return self->parent != NULL ? self->index : 0;
}

guint
pst_element_count_tagged (const PstElement *self, const char *tag, guint end)
{
  guint count = 0;

  if (end > 0 && !self->has_mixed_tags)
    return pst_element_has_tag (self->children->pdata[0], tag) ? end : 0;
  for (guint i = 0; i < end; i++)
    count += pst_element_has_tag (self->children->pdata[i], tag);
  return count;
}

PstElement *
pst_element_find_child (const PstElement *self, const char *tag, const char *name)
{
  guint hash = name != NULL ? g_str_hash (name) : 0;
  guint first = 0;
  guint end = pst_element_get_n_children (self);
  gpointer only = NULL;

  if (name != NULL && self->names != NULL
      && !g_hash_table_lookup_extended (self->names, GUINT_TO_POINTER (hash), NULL, &only))
    return NULL;
  if (only != NULL)
    {
      first = pst_element_get_index (only);
      end = first + 1;
    }
  for (guint i = first; i < end; i++)
    {
      PstElement *child = self->children->pdata[i];

      if (name != NULL
          && (child->name_hash != hash || g_strcmp0 (pst_element_get (child, "name"), name) != 0))
        continue;
      if (tag == NULL || strcmp (child->tag, tag) == 0)
        return child;
    }
  return NULL;
}

static void
index_name (PstElement *child)
{
  GHashTable *names = child->parent != NULL ? child->parent->names : NULL;
  gpointer key = GUINT_TO_POINTER (child->name_hash);

  if (names != NULL)
    g_hash_table_insert (names, key, g_hash_table_contains (names, key) ? NULL : child);
}

/* A name that has once been shared goes on being searched for among all the children. */
static void
forget_name (const PstElement *child)
{
  GHashTable *names = child->parent != NULL ? child->parent->names : NULL;
  gpointer key = GUINT_TO_POINTER (child->name_hash);

  if (names != NULL && g_hash_table_lookup (names, key) == child)
    g_hash_table_remove (names, key);
}

static void
renumber_children (const PstElement *self, guint first)
{
  for (guint i = first; i < self->children->len; i++)
    ((PstElement *) self->children->pdata[i])->index = i;
}

static void
renumber_slots (const PstElement *self, guint first)
{
  for (guint i = first; i < self->slots->len; i++)
    ((PstElement *) self->slots->pdata[i])->slot_index = i;
}

static void
insert_child (PstElement *self, PstElement *child, guint index)
{
  if (self->children->len > 0 && !pst_element_has_tag (self->children->pdata[0], child->tag))
    self->has_mixed_tags = TRUE;
  g_ptr_array_insert (self->children, (int) index, child);
  renumber_children (self, index);
  child->parent = self;
  index_name (child);
  if (self->names == NULL && self->children->len == MIN_INDEXED_CHILDREN)
    {
      self->names = g_hash_table_new (NULL, NULL);
      for (guint i = 0; i < self->children->len; i++)
        index_name (self->children->pdata[i]);
    }
}

void
pst_element_attach (PstElement *self, PstElement *parent, int child_index, int slot_index)
{
  if (parent->slots == NULL)
    {
      parent->slots = g_ptr_array_new ();
      parent->children = g_ptr_array_new ();
    }
  if (slot_index >= 0)
    {
      g_ptr_array_insert (parent->slots, slot_index, pst_element_ref (self));
      renumber_slots (parent, (guint) slot_index);
    }
  if (child_index >= 0)
    insert_child (parent, self, (guint) child_index);
}

void
pst_element_append_child (PstElement *self, PstElement *child_to_take)
{
  g_autoptr (PstElement) child = child_to_take;

  pst_element_attach (child, self, (int) pst_element_get_n_children (self),
                      self->slots != NULL ? (int) self->slots->len : 0);
}

/* Returns @index, or -1 if @element is not there. */
static int
remove_from (GPtrArray *elements, const PstElement *element, guint index)
{
  if (elements == NULL || index >= elements->len || elements->pdata[index] != element)
    return -1;
  g_ptr_array_remove_index (elements, index);
  return (int) index;
}

void
pst_element_detach (PstElement *self, PstElement *parent, int *child_index, int *slot_index)
{
  forget_name (self);
  self->parent = NULL;
  *child_index = remove_from (parent->children, self, self->index);
  *slot_index = remove_from (parent->slots, self, self->slot_index);
  if (*child_index >= 0)
    renumber_children (parent, self->index);
  if (*slot_index >= 0)
    {
      renumber_slots (parent, self->slot_index);
      pst_element_unref (self);
    }
}

void
pst_element_take_attribute (PstElement *self, guint index, const PstAttribute *attribute)
{
  g_array_insert_vals (self->attributes, index, attribute, 1);
  if (strcmp (attribute->key, "name") != 0)
    return;
  forget_name (self);
  self->name_hash = g_str_hash (attribute->value);
  index_name (self);
}

PstAttribute
pst_element_steal_attribute (PstElement *self, guint index)
{
  PstAttribute attribute = *attribute_at (self, index);

  g_array_remove_index (self->attributes, index);
  return attribute;
}

void
pst_attribute_clear (PstAttribute *attribute)
{
  g_clear_pointer (&attribute->key, g_free);
  g_clear_pointer (&attribute->value, g_free);
}
