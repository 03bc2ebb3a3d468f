/* Rows to delimited UTF-8 text. NULL is an empty field, the empty string is "", and other values
 * are quoted only where they hold a separator or a quote. */

#pragma once

#include "data/pst-faults.h"
#include "data/pst-vector.h"

typedef struct
{
  const char *delimiter; /* not empty */
  const char *quote;     /* one character, or empty for none */
  const char *line_end;  /* not empty */
  gboolean quote_all_text;
  const char *null_text;    /* nullable: written for NULL; a string that is the same is quoted */
  const gboolean *is_spelt; /* nullable; by column: its strings are numbers or dates, not text */
  gboolean escapes_formulas;
} PstDelimitedOutput;

typedef struct PstDelimitedWriter PstDelimitedWriter;

/* Copies its arguments. It never changes afterwards, so any thread may use it. */
PstDelimitedWriter *
pst_delimited_writer_new (const PstDelimitedOutput *options, const PstType *types, guint n_columns);
void pst_delimited_writer_free (PstDelimitedWriter *self);

/* Without a quote, a value that holds a separator cannot be written: its row is left out, with a
 * fault whose subject is the index of the column. */
PstText pst_delimited_writer_format (const PstDelimitedWriter *self,
                                     const PstVector *columns,
                                     gsize n_rows,
                                     PstArena *arena,
                                     PstFaults *faults);

/* The line of the column names. Empty if, without a quote, a name holds a separator. */
PstText pst_delimited_writer_format_header (const PstDelimitedWriter *self,
                                            const char *const *names,
                                            PstArena *arena);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstDelimitedWriter, pst_delimited_writer_free)
