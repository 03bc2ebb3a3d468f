/* What a converter works with: one component of an SSIS data flow, whose upstream components have
 * been converted already.
 *
 * SSIS refers to a column by its lineage id and Penstock by its name. So each output keeps the
 * columns that the engine will find on it, and which of them each id stands for. A converter
 * begins its element, adds the columns that it makes, and asks for the names of those that it
 * reads. Links, error outputs and what all components have in common are done for it. Everything
 * here lasts until the data flow has been imported. */

#pragma once

#include <glib/gi18n-lib.h>

#include "data/pst-schema.h"
#include "dtsx/pst-dtsx-context.h"

typedef struct PstDtsxFlow PstDtsxFlow;

typedef struct
{
  PstDtsxNode *node;   /* the <output> */
  const char *link;    /* what `from` says; NULL until its component has begun */
  GPtrArray *columns;  /* of PstColumn */
  GHashTable *lineage; /* from an id to one of the columns */
  GPtrArray *order;    /* the ids of the sort keys; empty unless it is sorted */
  gboolean is_error;
  gboolean is_connected;
  gboolean is_dead;     /* no source leads to it */
  gboolean lacks_order; /* SSIS calls the rows sorted, but they may not be */
} PstDtsxOutput;

typedef struct
{
  PstDtsxNode *node;         /* the <input> */
  const PstDtsxOutput *rows; /* without a link or columns when no path ends here */
} PstDtsxInput;

typedef struct
{
  PstDtsxImport *import;
  PstDtsxFlow *flow;
  PstDtsxNode *node;
  const char *kind;    /* in English: "OLE DB Source" */
  PstElement *element; /* once it has begun */

  /* In file order, without the spare ones that Union All and Multicast keep. */
  GPtrArray *inputs;  /* of PstDtsxInput */
  GPtrArray *outputs; /* of PstDtsxOutput, without the error outputs */
  GPtrArray *errors;  /* likewise */

  /* The first of each. Never NULL: where there is none, an empty one without a node. */
  PstDtsxInput *input;
  PstDtsxOutput *output;
  PstDtsxOutput *error;

  const char *refusal;
} PstDtsxComponent;

/* FALSE, through pst_dtsx_component_refuse(), makes it a placeholder. */
typedef gboolean PstDtsxConverter (PstDtsxComponent *self);

/* Adds the element and links its inputs. An output that is synchronous in SSIS starts with the
 * columns of its input, and any other with none. All are linked to as the main output or as Error.
 */
PstElement *pst_dtsx_component_begin (PstDtsxComponent *self, const char *tag);

/* Returns FALSE. @reason is a sentence. An element that was begun is taken back. */
gboolean pst_dtsx_component_refuse (PstDtsxComponent *self, const char *reason);

/* Adds a child to the component's element. */
PstElement *pst_dtsx_component_add (PstDtsxComponent *self, const char *tag);

/* Adds to the flow a component that the original lacks, named after this one and @purpose. */
PstElement *
pst_dtsx_component_add_helper (PstDtsxComponent *self, const char *tag, const char *purpose);

/* That of its first <connection>. NULL, which is noted, when it has none or that is missing. */
PstDtsxConnection *pst_dtsx_component_get_connection (PstDtsxComponent *self,
                                                      PstDtsxConnectionKind expected);

/* The language tag of the locale in force, such as "en-US". Never NULL. */
const char *pst_dtsx_component_get_locale (PstDtsxComponent *self);

/* Notes about the component. @key is the SSIS property that the note is about. */
void pst_dtsx_component_note (PstDtsxComponent *self,
                              PstDtsxNoteKind kind,
                              const char *key,
                              const char *format,
                              ...) G_GNUC_PRINTF (4, 5);

/* Paths from @output will start at the output @name of @element, or at its main one for NULL. */
void pst_dtsx_output_link (PstDtsxComponent *self,
                           PstDtsxOutput *output,
                           const PstElement *element,
                           const char *name);

/* Columns. */

/* From dataType, length, precision and scale. dataType is a word such as wstr, a name such as
 * DT_WSTR, or a connection manager's number. FALSE, with a string type, for an unknown one. */
gboolean pst_dtsx_read_type (PstDtsxNode *node, PstType *type);
void pst_dtsx_set_type (PstDtsxImport *import, PstElement *element, const PstType *type);

/* Adds to @output the column that the component makes for the <outputColumn> @node, and ties its
 * lineage id to it. Its name is the node's, unless that is taken or unusable. */
const PstColumn *
pst_dtsx_output_add_column (PstDtsxComponent *self, PstDtsxOutput *output, PstDtsxNode *node);

/* For a source: does that, and adds to @element a <column> with the name, type, dispositions and,
 * if the output is sorted, the sort key. It also sets IsSorted and the collation on @element. */
PstElement *pst_dtsx_output_declare_column (PstDtsxComponent *self,
                                            PstDtsxOutput *output,
                                            PstElement *element,
                                            PstDtsxNode *node);

/* Adds a column that @element makes. @node (nullable) is the <outputColumn> that means it. */
const PstColumn *pst_dtsx_output_make_column (PstDtsxComponent *self,
                                              PstDtsxOutput *output,
                                              const PstElement *element,
                                              PstDtsxNode *node,
                                              const char *name,
                                              const PstType *type);

/* The id of the <outputColumn> @node stands for @column (nullable), which @output has already. */
void pst_dtsx_output_tie (PstDtsxOutput *output, PstDtsxNode *node, const PstColumn *column);

/* Gives @output all the columns of @input, as a synchronous one has them from the start. */
void pst_dtsx_output_pass (PstDtsxOutput *output, const PstDtsxInput *input);

/* The component puts a column of the same name in the place of the <inputColumn> @node's. */
void
pst_dtsx_output_replace_column (PstDtsxComponent *self, PstDtsxOutput *output, PstDtsxNode *node);

/* What the <inputColumn> @node stands for. NULL when its reference dangles. */
const PstColumn *pst_dtsx_input_find_column (const PstDtsxInput *input, PstDtsxNode *node);

/* How a property names it: "total", or "[Orders].[total]" where another has its name. One that
 * dangles is noted, and gets a name that validation refuses. Never NULL. */
const char *
pst_dtsx_input_name_column (PstDtsxComponent *self, const PstDtsxInput *input, PstDtsxNode *node);

/* The same for the lineage id in the property @key of @node, with or without #{ }. */
const char *pst_dtsx_input_name_id (PstDtsxComponent *self,
                                    const PstDtsxInput *input,
                                    PstDtsxNode *node,
                                    const char *key);
const PstColumn *pst_dtsx_input_find_named (PstDtsxComponent *self,
                                            const PstDtsxInput *input,
                                            PstDtsxNode *node,
                                            const char *key);
const PstColumn *pst_dtsx_input_find_id (const PstDtsxInput *input, const char *id);
const char *
pst_dtsx_input_spell (PstDtsxComponent *self, const PstDtsxInput *input, const PstColumn *column);

/* The name that SSIS shows for the <inputColumn> @node, which a Sort may have changed. */
const char *pst_dtsx_get_ssis_column_name (PstDtsxComponent *self, PstDtsxNode *node);

/* Whether any component reads the <outputColumn> @node (nullable). */
gboolean pst_dtsx_column_is_used (const PstDtsxComponent *self, PstDtsxNode *node);

/* The part of the flow whose id is in the setting @key of @node, such as the
 * <externalMetadataColumn> of externalMetadataColumnId. NULL when there is none. */
PstDtsxNode *pst_dtsx_follow (PstDtsxComponent *self, PstDtsxNode *node, const char *key);

/* The property Expression of @node, with names in place of ids. */
const char *pst_dtsx_component_read_expression (PstDtsxComponent *self, PstDtsxNode *node);

/* Settings. */

/* Sets OnError and OnTruncation of @element, the component's or a child, from @node, which is a
 * column, an input or an output. Rows that SSIS redirects to nowhere are discarded. What all the
 * <column> children agree on later moves up to the component. */
void pst_dtsx_copy_dispositions (PstDtsxComponent *self, PstDtsxNode *node, PstElement *element);

/* Sets the comparison options of @element from the Windows flags in @key of @node. */
void pst_dtsx_copy_comparison (PstDtsxComponent *self,
                               PstDtsxNode *node,
                               const char *key,
                               PstElement *element);

/* The Collation under which strings are in the order that SSIS gives them. */
const char *pst_dtsx_component_get_collation (PstDtsxComponent *self);
