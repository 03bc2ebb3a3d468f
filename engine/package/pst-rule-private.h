/* What the rules of pst-column-rules.c are written with. A NULL column is one that was not found,
 * and is passed over. */

#pragma once

#include "package/pst-column-graph-private.h"

enum
{
  PST_RULE_LEFT,
  PST_RULE_RIGHT
};

typedef struct
{
  PstColumnGraph *graph;
  PstGraphNode *node;
  const PstGraphPath *input; /* the first */
  PstGraphPath *output;      /* the first */
} PstRuleContext;

#define FOR_EACH_CHILD(child, self, parent, tag)                                                   \
  for (PstElement **next_ = pst_rule_list_ended (self, parent, tag), *(child);                     \
       ((child) = *next_++) != NULL;)

GPtrArray *
pst_rule_list_children (const PstRuleContext *self, const PstElement *parent, const char *tag);

PstElement **
pst_rule_list_ended (const PstRuleContext *self, const PstElement *parent, const char *tag);

/* As written, or else the default. */
const char *pst_rule_get_text (const PstElement *element, const char *key);

gint64 pst_rule_get_integer (const PstElement *element, const char *key);

PstGraphColumn *
pst_rule_get_used (const PstRuleContext *self, const PstElement *element, const char *key);

void pst_rule_append (GPtrArray *columns, PstGraphColumn *column);

void pst_rule_pass (PstGraphPath *output, const PstGraphPath *input);

/* A column that the property @key of @namer names, from the columns that @namer uses. */
PstGraphColumn *
pst_rule_make_named (const PstRuleContext *self, PstElement *namer, const char *key);

/* A column that is made from @original and takes its name. */
PstGraphColumn *pst_rule_make_namesake (const PstRuleContext *self, PstGraphColumn *original);

PstGraphColumn *pst_rule_make_fixed (const PstRuleContext *self, const char *name);

void
pst_rule_put_in_place (PstGraphPath *path, const PstGraphColumn *replaced, PstGraphColumn *column);

void pst_rule_add_alias (const PstRuleContext *self, PstColumnAlias alias);

/* pst-column-rules-combining.c */
void pst_rule_read_join (const PstRuleContext *self);
void pst_rule_read_aligned_columns (const PstRuleContext *self);
