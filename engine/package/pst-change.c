/* The changes that edits are made of, and where new attributes and elements belong. */

#include "config.h"

#include <string.h>

#include "package/pst-change-private.h"
#include "package/pst-descriptor.h"
#include "package/pst-xml-private.h"

typedef enum
{
  CHANGE_ATTRIBUTE,
  CHANGE_TEXT,
  CHANGE_PLACE,
} ChangeKind;

struct PstChange
{
  ChangeKind kind;
  gboolean is_applied;
  PstElement *element;
  PstElement *parent;     /* PLACE */
  int index;              /* of the attribute, or among the children */
  int slot_index;         /* PLACE */
  PstAttribute attribute; /* a NULL value is absent; TEXT uses only the value */
};

static PstChange *
change_new (ChangeKind kind, PstElement *element, PstElement *parent)
{
  PstChange *self = g_new0 (PstChange, 1);

  self->kind = kind;
  self->element = pst_element_ref (element);
  self->parent = parent != NULL ? pst_element_ref (parent) : NULL;
  return self;
}

/* Structure first, then properties as the descriptor lists them, then what is unknown. */
static guint
rank_attribute (const PstElement *element, const char *key)
{
  static const char *const first[] = { "name", "format", "after", "path", "x", "y" };
  const PstComponentInfo *component = pst_registry_find_component (element->tag);
  const PstElementInfo *info = pst_element_get_info (element);
  const PstInputInfo *input = component != NULL ? component->inputs : NULL;
  const PstPropertyInfo *property = info != NULL ? info->properties : NULL;
  guint rank = 0;

  for (; rank < G_N_ELEMENTS (first); rank++)
    if (strcmp (first[rank], key) == 0)
      return rank;
  for (; input != NULL && input->key != NULL; input++, rank++)
    if (strcmp (input->key, key) == 0)
      return rank;
  for (; property != NULL && property->key != NULL; property++, rank++)
    if (strcmp (property->key, key) == 0)
      return rank;
  return G_MAXUINT;
}

static int
choose_attribute_index (const PstElement *element, const char *key)
{
  guint index = element->attributes->len;
  guint rank = index > 0 ? rank_attribute (element, key) : 0;

  while (index > 0
         && rank_attribute (element, pst_element_get_attribute_key (element, index - 1)) > rank)
    index--;
  return (int) index;
}

PstChange *
pst_change_new_value (PstElement *element, const char *key, const char *value)
{
  gboolean is_text = strcmp (key, PST_TEXT_KEY) == 0;
  gboolean is_absent = value == NULL || (is_text && pst_xml_is_blank (value));
  g_autofree char *stored = is_absent ? NULL : pst_xml_dup_storable (value);
  PstChange *self;

  if (g_strcmp0 (pst_element_get (element, key), stored) == 0)
    return NULL;

  self = change_new (is_text ? CHANGE_TEXT : CHANGE_ATTRIBUTE, element, NULL);
  self->attribute = (PstAttribute){ g_strdup (key), g_steal_pointer (&stored) };
  self->index = pst_element_find_attribute (element, key);
  if (self->index >= 0)
    self->attribute.opening =
      g_array_index (element->attributes, PstAttribute, self->index).opening;
  else if (!is_text)
    self->index = choose_attribute_index (element, key);
  return self;
}

PstChange *
pst_change_new_removal (PstElement *element)
{
  PstChange *self = change_new (CHANGE_PLACE, element, element->parent);

  self->index = -1;
  self->slot_index = element->lead.indent.start != NULL ? (int) element->slot_index : -1;
  return self;
}

/* The highest index that @element may have: nothing goes after a package's final <layout>. */
static guint
find_last_index (const PstElement *element, const PstElement *parent)
{
  guint n_children = pst_element_get_n_children (parent);
  guint last = element->parent != NULL ? n_children - 1 : n_children;
  const PstElement *final = n_children > 0 ? pst_element_get_child (parent, n_children - 1) : NULL;

  if (parent->parent == NULL && final != element && pst_element_has_tag (final, "layout"))
    return last - 1;
  return last;
}

PstChange *
pst_change_new_placement (PstElement *element, PstElement *parent, guint index)
{
  gboolean is_move = element->parent != NULL;
  guint old_index = is_move ? pst_element_get_index (element) : G_MAXUINT;
  guint last_index = find_last_index (element, parent);
  PstChange *self;

  if (index > last_index || (parent->parent == NULL && pst_element_has_tag (element, "layout")))
    index = last_index;
  if (index == old_index)
    return NULL;

  /* The new indexes count without the element itself. */
  self = change_new (CHANGE_PLACE, element, parent);
  self->index = (int) index;
  if (index > old_index)
    self->slot_index = (int) pst_element_get_child (parent, index)->slot_index;
  else if (index > 0)
    self->slot_index = (int) pst_element_get_child (parent, index - 1)->slot_index + 1;
  return self;
}

static void
swap_attribute (PstChange *self)
{
  PstAttribute other;

  if (pst_element_find_attribute (self->element, self->attribute.key) >= 0)
    other = pst_element_steal_attribute (self->element, self->index);
  else
    other = (PstAttribute){ g_strdup (self->attribute.key) };

  if (self->attribute.value != NULL)
    pst_element_take_attribute (self->element, self->index, &self->attribute);
  else
    pst_attribute_clear (&self->attribute);
  self->attribute = other;
}

static void
swap_text (PstChange *self)
{
  char *other = self->element->text;

  self->element->text = self->attribute.value;
  self->attribute.value = other;
  self->element->n_content_changes += self->is_applied ? 1 : -1;
}

static void
swap_place (PstChange *self)
{
  int index = self->index;
  int slot_index = self->slot_index;

  pst_element_detach (self->element, self->parent, &self->index, &self->slot_index);
  pst_element_attach (self->element, self->parent, index, slot_index);
  self->parent->n_content_changes += self->is_applied ? 1 : -1;
}

void
pst_change_toggle (PstChange *self)
{
  self->is_applied = !self->is_applied;
  if (self->kind == CHANGE_ATTRIBUTE)
    swap_attribute (self);
  else if (self->kind == CHANGE_TEXT)
    swap_text (self);
  else
    swap_place (self);
}

void
pst_change_free (PstChange *self)
{
  pst_attribute_clear (&self->attribute);
  g_clear_pointer (&self->parent, pst_element_unref);
  pst_element_unref (self->element);
  g_free (self);
}
