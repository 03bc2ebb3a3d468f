/* What the readers of JSON, XML and workbooks have in common: each finds the rows of a file and
 * the text of each wanted value. Converting that text is the same for all of them. */

#pragma once

#include <gio/gio.h>

#include "data/pst-hush.h"
#include "data/pst-notation.h"

#define PST_MAX_ROW_MIB 256
#define PST_MAX_ROW_BYTES ((gsize) PST_MAX_ROW_MIB << 20)
#define PST_MAX_NESTING 256

typedef enum
{
  PST_TEXT_CELL_ABSENT, /* NULL, because the row does not mention it */
  PST_TEXT_CELL_NULL,
  PST_TEXT_CELL_UNTYPED, /* text in a format that has nothing else */
  PST_TEXT_CELL_STRING,
  PST_TEXT_CELL_MOMENT, /* a date or a time that the format knows as one */
  PST_TEXT_CELL_NUMBER,
  PST_TEXT_CELL_BOOLEAN,
  PST_TEXT_CELL_NESTED, /* has parts of its own, so only a string can hold it */
  PST_TEXT_CELL_ERROR,  /* the text is the reason */
} PstTextCellKind;

typedef struct
{
  const char *data; /* valid UTF-8 in an arena */
  guint32 size;
  PstTextCellKind kind;
} PstTextCell;

typedef struct
{
  PstText text;        /* for a format that parses its rows later; a NUL follows it */
  guint64 line;        /* from 1 */
  PstTextCell *cells;  /* one for each wanted value */
  const char *problem; /* nullable: why the row has no cells to speak of */
} PstTextRow;

/* The rows of one stretch of a file. All of it lies in `arena`. */
typedef struct
{
  PstArena *arena;
  gsize wanted_bytes; /* about how much of the file to take */

  PstTextRow *rows;
  gsize n_rows;
  gsize capacity;
  guint64 n_skipped;
  gboolean is_last;
  double fraction; /* of the file, or -1 */

  /* Instead of rows: whole lines, for pst_text_rows_split_lines() to number from 1. */
  char *lines;
  gsize lines_size;
  guint64 n_lines;
} PstTextRows;

typedef struct
{
  gconstpointer options;  /* the format's own, which say what is wanted */
  const guint8 *required; /* nullable; 0 for a value that the file may lack */
  gboolean is_lenient;    /* the file need not have what is asked for */
  GCancellable *cancellable;
} PstRowRequest;

typedef struct
{
  gpointer (*open) (const PstRowRequest *request, const char *path, GError **error);
  void (*free) (gpointer reader);

  /* One thread at a time. After a failure, the rows that it has added are still good. */
  gboolean (*read) (gpointer reader, PstTextRows *rows, GError **error);

  /* Nullable. Fills the zeroed cells, or the problem, of each row from its text. Any thread. */
  void (*parse) (gconstpointer options, PstTextRow *rows, gsize n_rows, PstArena *arena);
} PstRowFormat;

/* With @n_cells cells, all absent. It moves when another is added. */
PstTextRow *pst_text_rows_add (PstTextRows *self, guint64 line, guint n_cells);

/* Makes a row of each of `lines` that is not blank. */
void pst_text_rows_split_lines (PstTextRows *self);

PstTextCell pst_text_cell_copy (PstTextCellKind kind, PstText text, PstArena *arena);
PstTextCell pst_text_cell_fail (PstArena *arena, const char *format, ...) G_GNUC_PRINTF (2, 3);

static inline PstText
pst_text_cell_get_text (const PstTextCell *self)
{
  return (PstText){ self->data, self->size };
}

/* One cell of every row on its way into a vector. */
typedef struct
{
  const PstType *type;
  guint cell; /* also the subject of its faults */
  PstVector *vector;
  gsize n_rows; /* of the vector */
  PstFaults *faults;
  const PstNotation *notation; /* nullable; for the cells that are text in the file */
  PstHush *hush;
} PstCellColumn;

/* Converts @rows[@first] up to @rows[@end] into the same rows of the vector. Returns whether any of
 * them mentions the value. */
gboolean
pst_cell_column_fill (const PstCellColumn *self, const PstTextRow *rows, gsize first, gsize end);
