/* Suggests how to read a delimited file, from a bounded sample of its start and its end. This is
 * for design time: a run never guesses a type. */

#pragma once

#include "formats/pst-delimited-scanner.h"

/* What the user has settled. Zero leaves a point to the inspection. */
typedef struct
{
  const char *encoding;
  const char *delimiter;
  gboolean has_widths; /* it has no separators */
} PstInspectHints;

/* Each text is NULL when the column needs none. */
typedef struct
{
  const char *locale; /* where it is not the file's */
  char *format;
  char *null_text;
  gboolean has_unsure_dates; /* left as text, since either of day and month could come first */
  guint width;               /* 0 in a delimited file, and for the last column */
} PstInspectedColumn;

typedef struct
{
  char *encoding;
  PstTextDialect dialect;  /* PST_LINES_DIALECT for a ragged-right file */
  const char *locale;      /* nullable */
  guint64 n_lines_to_skip; /* titles and comments at the top */
  guint n_rows_to_skip;    /* below the header */
  guint n_footer_rows;
  gboolean has_header;
  gboolean binds_by_name; /* FALSE without a header, or when a name had to be changed */
  guint n_columns;
  char **names; /* unique and not blank; ends with NULL */
  PstType *types;
  PstInspectedColumn *columns;
  guint64 n_rows_sampled;
} PstInspection;

/* Of the files that @path matches, it looks at the first. @hints is nullable. Any thread. */
PstInspection *pst_inspect_file (const char *path, const PstInspectHints *hints, GError **error);
void pst_inspection_free (PstInspection *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstInspection, pst_inspection_free)
