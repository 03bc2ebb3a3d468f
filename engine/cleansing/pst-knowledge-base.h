/* A knowledge-base file, as docs/cleansing.md describes it. It never changes once it is read. */

#pragma once

#include "cleansing/pst-fuzzy-index.h"
#include "expression/pst-expression.h"

#define PST_KNOWLEDGE_BASE_FORMAT 1

/* A value, a synonym or an invalid value. */
typedef struct
{
  PstText spelling;
  PstText value; /* what it stands for; has no data when it is invalid */
  guint line;
} PstSpelling;

/* It has an expression over one string column, or else a pattern. */
typedef struct
{
  const char *name;
  PstExpression *expression;
  GRegex *pattern;
} PstDomainRule;

typedef struct
{
  const char *name;
  PstFuzzyRules matching; /* its minimum is that of a suggestion */
  double correction_minimum;
  gboolean is_closed;
  gboolean is_required;
  gboolean has_values;
  PstFuzzyIndex index; /* of values and synonyms; an entry's data is a PstSpelling */
  PstTextSet invalid;  /* of keys */
  GArray *rules;       /* of PstDomainRule */
} PstDomain;

typedef struct PstKnowledgeBase PstKnowledgeBase;

/* Rules see the variables of @names. Fails with PST_ERROR_NOT_FOUND if there is no such file. */
PstKnowledgeBase *pst_knowledge_base_read (const char *path,
                                           const PstNames *names,
                                           PstBudget *budget,
                                           GCancellable *cancellable,
                                           GError **error);
void pst_knowledge_base_free (PstKnowledgeBase *self);
const PstDomain *
pst_knowledge_base_find (const PstKnowledgeBase *self, const char *name, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstKnowledgeBase, pst_knowledge_base_free)

/* From best to worst. */
typedef enum
{
  PST_STATUS_CORRECT,
  PST_STATUS_CORRECTED,
  PST_STATUS_NEW,
  PST_STATUS_SUGGESTED,
  PST_STATUS_INVALID,
} PstCleansingStatus;

typedef struct
{
  PstCleansingStatus status;
  const char *reason; /* NULL when it is correct */
  double confidence;
} PstDomainVerdict;

/* Judges the strings of @values, and replaces that vector with one of the corrected values. NULL
 * when it is cancelled, or a pattern cannot be tried. */
PstDomainVerdict *pst_domain_apply (const PstDomain *self,
                                    PstVector *values,
                                    gsize n_rows,
                                    PstArena *arena,
                                    GCancellable *cancellable,
                                    GError **error);
