/* Finds the fields and records of delimited text, 64 bytes at a time, without changing it.
 *
 * LF, CR LF and a lone CR each end a record. A quote opens only at the start of a field, and
 * inside quotes a doubled one stands for itself. When a quoted field never closes, or something
 * other than a separator follows it, its record is marked and ends at the first line end after the
 * opening quote, so that one broken line does not swallow the good ones below it. */

#pragma once

#include "data/pst-vector.h"

#define PST_MAX_SCAN_BYTES ((gsize) 1 << 30)

#define PST_MAX_DELIMITER_BYTES 15

typedef struct
{
  char delimiter;                               /* its first byte */
  char quote;                                   /* NUL: nothing is quoted */
  gboolean skips_space;                         /* one space after a delimiter is part of it */
  char delimiter_tail[PST_MAX_DELIMITER_BYTES]; /* its other bytes and a NUL */
} PstTextDialect;

/* Every line is one field. */
#define PST_LINES_DIALECT ((PstTextDialect){ '\n' })

static inline gboolean
pst_dialect_is_lines (const PstTextDialect *self)
{
  return self->delimiter == '\n';
}

/* FALSE when @delimiter is too long or holds a line end. The empty one gives a NUL. */
gboolean pst_dialect_set_delimiter (PstTextDialect *self, const char *delimiter);
char *pst_dialect_dup_delimiter (const PstTextDialect *self);

typedef enum
{
  PST_RECORD_DOUBLED_QUOTES = 1 << 0,
  PST_RECORD_BAD_QUOTE = 1 << 1, /* its fields mean nothing */
  PST_RECORD_BAD_ENCODING = 1 << 2,
  PST_RECORD_BAD_LENGTH = 1 << 3, /* the scanner sets neither this nor those below */
  PST_RECORD_TOTALS = 1 << 4,
  PST_RECORD_UNENDED = 1 << 5, /* the file ends before its last column */
} PstRecordFlags;

typedef struct
{
  PstTextDialect dialect;
  const char *data;
  gsize n_records;
  gsize size_bytes; /* of the whole records; the rest of the text starts an unfinished one */
  guint32 *starts;  /* offset of each field, or of the delimiter's tail before it; a field ends one
                       byte before the next one starts */
  guint32 *fields;  /* for each record, and one more: the index of its first field */
  guint32 *lines;   /* for each record, and one more: the line ends before it */
  guint8 *flags;    /* PstRecordFlags */
  gboolean ends_in_quotes; /* the unfinished record stops inside a quoted field */
} PstRecords;

/* @data starts a record, lies in an arena and is at most PST_MAX_SCAN_BYTES long. When
 * @is_last, there must be room to write one byte after it. */
PstRecords pst_records_scan (
  PstTextDialect dialect, char *data, gsize size_bytes, gboolean is_last, PstArena *arena);

/* For text that `ends_in_quotes`, when what follows is known not to close them properly. */
PstRecords
pst_records_scan_unclosed (PstTextDialect dialect, char *data, gsize size_bytes, PstArena *arena);

/* pst_records_scan() without the instructions that only newer processors have. */
PstRecords pst_records_scan_portable (
  PstTextDialect dialect, char *data, gsize size_bytes, gboolean is_last, PstArena *arena);

static inline gsize
pst_records_count_fields (const PstRecords *self, gsize record)
{
  return self->fields[record + 1] - self->fields[record];
}

/* A record as it stands in the text, without its line end. */
PstText pst_records_get_raw (const PstRecords *self, gsize record);

/* A field without its quotes. @is_quoted is optional. */
PstText pst_records_get_field (
  const PstRecords *self, gsize record, gsize field, PstArena *arena, gboolean *is_quoted);

/* Whether a record holds nothing but separators and blanks. */
gboolean pst_records_is_blank (const PstRecords *self, gsize record);
gboolean pst_records_is_field_blank (const PstRecords *self, gsize record, gsize field);

/* Whether a record's last bytes are a separator. */
gboolean pst_records_ends_with_separator (const PstRecords *self, gsize record);
