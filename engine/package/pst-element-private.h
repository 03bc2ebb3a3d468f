/* The inside of an element, for the document and its XML reader and writer.
 *
 * Besides its meaning, an element remembers how the file spelled it, as spans of the text that its
 * document keeps. Copies and new elements have no spans; the writer formats those itself. */

#pragma once

#include "package/pst-element.h"

typedef struct
{
  const char *start; /* NULL: not from the file */
  gsize length;
} PstSpan;

typedef struct
{
  char *key;
  char *value;
  PstSpan opening;  /* from the white space before the key through the opening quote */
  PstSpan spelling; /* between the quotes; dropped when the value changes */
} PstAttribute;

/* What leads up to a tag. */
typedef struct
{
  PstSpan lines;  /* comments, blank lines and text */
  PstSpan indent; /* the last line break and the blanks after it */
} PstLead;

struct PstElement
{
  gatomicrefcount n_references;
  guint id;
  guint line;
  guint index;      /* in the parent's `children`, while it is there */
  guint slot_index; /* and in its `slots` */
  guint name_hash;  /* of the name attribute, so that searching siblings compares few strings */
  char *tag;
  char *text;
  PstElement *parent;
  GArray *attributes;  /* PstAttribute */
  GPtrArray *children; /* lent by `slots`; NULL until there is one */
  GPtrArray *slots;    /* the children and, so that their comments stay, the removed ones */

  GHashTable
    *names; /* of many children: from a name_hash to the only one that has it, or to NULL */
  gboolean has_mixed_tags; /* among its children, now or earlier */

  PstLead lead;
  PstSpan start_tag_end; /* the blanks before ">" or "/>" */
  PstSpan first_line;    /* the rest of the start tag's line */
  PstLead end_lead;
  PstSpan end_tag;       /* absent for <tag/> */
  PstSpan last_line;     /* the rest of the line after the element */
  gboolean had_text;     /* in the file */
  gboolean had_cdata;    /* in the file */
  int n_content_changes; /* edits of its text or list of children that are in force */
};

PstElement *pst_element_new (const char *tag);
void pst_element_append_child (PstElement *self, PstElement *child_to_take);

/* Either index may be -1 for nowhere: an element with only a slot has been removed. */
void pst_element_attach (PstElement *self, PstElement *parent, int child_index, int slot_index);
void pst_element_detach (PstElement *self, PstElement *parent, int *child_index, int *slot_index);

/* Of the children before index @end. */
guint pst_element_count_tagged (const PstElement *self, const char *tag, guint end);

/* -1 when absent. */
int pst_element_find_attribute (const PstElement *self, const char *key);
void pst_element_take_attribute (PstElement *self, guint index, const PstAttribute *attribute);
PstAttribute pst_element_steal_attribute (PstElement *self, guint index);
void pst_attribute_clear (PstAttribute *attribute);
