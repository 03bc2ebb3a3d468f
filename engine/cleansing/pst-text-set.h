/* Distinct texts in the order of their arrival, each at the head of a struct that is its owner's.
 * Entries never move. One thread at a time adds; any number may find while none does. */

#pragma once

#include "data/pst-vector.h"

typedef struct
{
  PstArena arena; /* also for whatever else the owner wants to keep */
  GPtrArray *entries;

  /*< private >*/
  GHashTable *table;
  gsize entry_bytes;
  gsize charged_bytes; /* for what GLib allocates */
} PstTextSet;

/* An entry is a struct of @entry_bytes that starts with a PstText. */
void pst_text_set_init (PstTextSet *self, gsize entry_bytes, PstBudget *budget);
void pst_text_set_clear (PstTextSet *self);

/* A new entry is zeroed beyond its copy of @text. */
gpointer pst_text_set_add (PstTextSet *self, PstText text);
gpointer pst_text_set_find (const PstTextSet *self, PstText text);

/* Fails, saying what to change, when it and @more_bytes are over the limit of its budget. */
gboolean pst_text_set_check_fits (const PstTextSet *self, gsize more_bytes, GError **error);
