/* Reads the top of a delimited file: which separator it has, where its rows start, and which
 * field holds each column. */

#pragma once

#include "formats/pst-column-layout.h"
#include "formats/pst-fixed-width.h"
#include "formats/pst-text-input.h"

#define PST_NO_FIELD G_MAXUINT

typedef struct
{
  PstTextDialect dialect; /* a NUL delimiter is to be worked out */
  gboolean has_header;
  gboolean binds_by_name;
  gboolean finds_spaces; /* whether the dialect skips spaces is to be worked out */
  guint64 n_lines_to_skip;
  guint n_columns; /* 0 takes whatever the file has */
  const char *const *names;
  const guint8 *required;           /* nullable; 0 for a column that the file may lack */
  guint n_rows_to_skip;             /* below the header */
  gint64 n_footer_rows;             /* or PST_FOOTER_UNKNOWN */
  const PstFixedLayout *fixed;      /* nullable; has a field for each column */
  const PstColumnLayout *by_column; /* nullable; replaces the dialect */
} PstHeaderRequest;

typedef struct
{
  PstTextDialect dialect;
  guint64 data_offset;
  guint64 data_line;       /* of the first row, from 1 */
  guint64 n_lines_skipped; /* above and below the header */
  guint n_fields;          /* that every record has */
  guint n_named_fields;    /* any after these come from a trailing separator, and must be empty */
  const char **names;      /* of the named fields; made up where the file has none */
  guint *fields;           /* for each requested column; may be PST_NO_FIELD */
  gsize record_bytes;      /* on average, near the top */
  gint64 n_footer_rows;    /* as requested */
  const PstColumnLayout *by_column; /* nullable: the request's, as it suits this file */
} PstHeader;

gboolean pst_header_read (PstHeader *self,
                          PstTextInput *input,
                          const PstHeaderRequest *request,
                          PstArena *arena,
                          GError **error);

/* Between the two files that read headers. */
gboolean pst_header_read_by_column (PstHeader *self,
                                    PstTextInput *input,
                                    const PstHeaderRequest *request,
                                    PstArena *arena,
                                    GError **error);
gboolean pst_header_check_is_text (const char *path, PstText top, GError **error);

/* Numbers each name that repeats an earlier one, whatever its case. @names ends with NULL. */
void pst_names_make_unique (char **names);
