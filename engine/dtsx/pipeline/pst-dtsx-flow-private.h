/* What the parts of the data-flow importer share, and converters do not need. */

#pragma once

#include "data/pst-arena.h"
#include "dtsx/pipeline/pst-dtsx-component.h"

struct PstDtsxFlow
{
  PstDtsxImport *import;
  PstElement *element;
  PstArena arena;
  GPtrArray *arrays; /* these two own what they list */
  GPtrArray *tables;
  GHashTable *nodes;   /* by id or refId */
  GHashTable *numbers; /* by node: the id that SSIS gives it when it loads the package */
  GHashTable *used;    /* the lineage ids that some input lists */
};

typedef struct
{
  const char *title;
  PstDtsxConverter *convert; /* NULL: it has no counterpart */
  const char *class_names;   /* with blanks between: GUIDs, and type names without their prefixes */

  /* The same for properties that together tell it from the kinds after it, anywhere inside it.
   * "<" stands for having an input. */
  const char *signature;
  int error_shift; /* from our ErrorCode for a bad value to its own */
} PstDtsxKind;

/* NULL unless it is one of Microsoft's. */
const PstDtsxKind *pst_dtsx_find_kind (PstDtsxNode *component);

/* What to call a component of no known kind. */
const char *pst_dtsx_describe_class (PstDtsxImport *import, PstDtsxNode *component);

/* Its refId or id; never NULL. */
const char *pst_dtsx_get_id (const PstDtsxNode *node);

/* Without #{ }. Never NULL. */
const char *pst_dtsx_unwrap_id (PstDtsxImport *import, const char *text);

/* The input whose rows stay in @output, or NULL. */
PstDtsxInput *pst_dtsx_component_find_passed_input (PstDtsxComponent *self,
                                                    const PstDtsxOutput *output);

/* Forgets the columns that a converter gave it. */
void pst_dtsx_output_reset (PstDtsxOutput *output);

/* Takes the order from isSorted and sortKeyPosition, if the output has them. */
void pst_dtsx_output_read_order (PstDtsxOutput *output);

/* After a converter: adds the error columns, and moves common dispositions up. */
void pst_dtsx_component_finish_errors (PstDtsxComponent *self, int error_shift);

/* Adds to @element an <input> for each path that ends at the component. */
void pst_dtsx_component_list_inputs (PstDtsxComponent *self);

void pst_dtsx_component_make_placeholder (PstDtsxComponent *self);

/* How an expression names @column, which @rows has. */
const char *pst_dtsx_spell_in_expression (PstDtsxComponent *self,
                                          const PstDtsxOutput *rows,
                                          const PstColumn *column);

/* As pst_dtsx_input_name_column(), for a bare lineage id. */
const char *
pst_dtsx_input_name_lineage (PstDtsxComponent *self, const PstDtsxInput *input, const char *id);

/* A name for the column that the dangling @id meant, which no path has. It is noted. */
const char *pst_dtsx_name_missing_column (PstDtsxComponent *self, const char *id);
