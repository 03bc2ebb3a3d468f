#include "config.h"

#include "data/pst-utf8.h"
#include "formats/pst-delimited-scanner.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define BLOCK_BYTES 64
/* Room is checked once a stretch, so that the loop over blocks need not. */
#define STRETCH_BYTES 2048
#define NOWHERE G_MAXSIZE

/* One bit for each byte of a block. */
typedef struct
{
  guint64 delimiters, quotes, line_feeds, returns, non_ascii;
} Block;

/* A block with bytes beyond ASCII. */
typedef struct
{
  gsize offset;
  guint64 bits;
} Span;

typedef struct
{
  PstRecords records;
  PstArena *arena;
  gsize end;
  gsize n_fields, n_lines, n_spans;
  gsize field_capacity, record_capacity;
  Span *non_ascii_spans;
  guint n_quoted_blocks; /* in the latest stretch */

  /* What a block inherits from the one before. */
  guint64 in_quotes; /* all ones or all zeros */
  guint64 after_separator;
  guint64 after_closing_quote;
  gsize delimiter_end; /* of the latest one that has a tail */
} Scan;

/* What comes after the text. */
typedef enum
{
  SEQUEL_UNKNOWN,
  SEQUEL_NO_CLOSING_QUOTE,
  SEQUEL_NONE,
} Sequel;

typedef guint (*FirstBitFunc) (guint64 bits);
typedef Block (*ClassifyFunc) (const char *bytes, PstTextDialect dialect);
typedef gsize (*StretchFunc) (Scan *scan, gsize from, gsize to);

#ifdef __x86_64__
static inline Block
classify_portable (const char *bytes, PstTextDialect dialect)
{
  Block block = { 0 };

  for (guint shift = 0; shift < BLOCK_BYTES; shift += 16)
    {
      __m128i some = _mm_loadu_si128 ((const __m128i *) (bytes + shift));

#define FIND(byte)                                                                                 \
  ((guint64) _mm_movemask_epi8 (_mm_cmpeq_epi8 (some, _mm_set1_epi8 (byte))) << shift)
      block.delimiters |= FIND (dialect.delimiter);
      block.quotes |= FIND (dialect.quote);
      block.line_feeds |= FIND ('\n');
      block.returns |= FIND ('\r');
      block.non_ascii |= (guint64) _mm_movemask_epi8 (some) << shift;
#undef FIND
    }
  return block;
}

#define WITH_AVX2 __attribute__ ((target ("avx2,bmi,bmi2,lzcnt,popcnt")))

WITH_AVX2 static inline guint64
get_top_bits (__m256i low, __m256i high)
{
  return (guint32) _mm256_movemask_epi8 (low)
         | (guint64) (guint32) _mm256_movemask_epi8 (high) << 32;
}

WITH_AVX2 static inline guint64
find_byte (__m256i low, __m256i high, char byte)
{
  __m256i wanted = _mm256_set1_epi8 (byte);

  return get_top_bits (_mm256_cmpeq_epi8 (low, wanted), _mm256_cmpeq_epi8 (high, wanted));
}

WITH_AVX2 static inline guint
find_first_bit_avx2 (guint64 bits)
{
  return (guint) _tzcnt_u64 (bits);
}

WITH_AVX2 static inline Block
classify_avx2 (const char *bytes, PstTextDialect dialect)
{
  __m256i low = _mm256_loadu_si256 ((const __m256i *) bytes);
  __m256i high = _mm256_loadu_si256 ((const __m256i *) (bytes + 32));

  return (Block){ find_byte (low, high, dialect.delimiter), find_byte (low, high, dialect.quote),
                  find_byte (low, high, '\n'), find_byte (low, high, '\r'),
                  get_top_bits (low, high) };
}
#else
static inline Block
classify_portable (const char *bytes, PstTextDialect dialect)
{
  Block block = { 0 };

  for (guint i = 0; i < BLOCK_BYTES; i++)
    {
      block.delimiters |= (guint64) (bytes[i] == dialect.delimiter) << i;
      block.quotes |= (guint64) (bytes[i] == dialect.quote) << i;
      block.line_feeds |= (guint64) (bytes[i] == '\n') << i;
      block.returns |= (guint64) (bytes[i] == '\r') << i;
      block.non_ascii |= (guint64) ((guint8) bytes[i] >> 7) << i;
    }
  return block;
}
#endif

static inline guint
count_bits (guint64 bits)
{
  return (guint) __builtin_popcountll (bits);
}

/* Meaningless but harmless for no bits. */
static inline guint
find_first_bit (guint64 bits)
{
  return (guint) __builtin_ctzll (bits | G_GUINT64_CONSTANT (1) << 63);
}

static inline guint64
up_to_first_bit (guint64 bits)
{
  return bits ^ (bits - 1);
}

static inline guint64
prefix_xor (guint64 bits)
{
  for (guint shift = 1; shift < BLOCK_BYTES; shift *= 2)
    bits ^= bits << shift;
  return bits;
}

/* Returns the bytes inside quotes. @junk gets the bytes that wrongly follow a closing quote. */
static inline guint64
follow_quotes (Scan *scan,
               guint64 quotes,
               guint64 separators,
               guint64 after_spaces,
               guint64 line_ends,
               guint64 *junk)
{
  guint64 inside, after_closing, strays;

  /* Quotes alternate, except for those in the middle of an unquoted field: drop them one by one. */
  do
    {
      inside = prefix_xor (quotes) ^ scan->in_quotes;
      after_closing = (quotes & ~inside) << 1 | scan->after_closing_quote;
      strays =
        quotes & inside & ~(after_closing | separators << 1 | scan->after_separator | after_spaces);
      quotes ^= strays & -strays;
    }
  while (G_UNLIKELY (strays != 0));

  for (guint64 doubled = quotes & after_closing; doubled != 0; doubled &= doubled - 1)
    scan->records.flags[scan->records.n_records
                        + count_bits (line_ends & ~inside & up_to_first_bit (doubled))] =
      PST_RECORD_DOUBLED_QUOTES;
  *junk = after_closing & ~(quotes | separators);
  scan->after_closing_quote = (quotes & ~inside) >> 63;
  scan->in_quotes = -(inside >> 63);
  return inside;
}

/* Keeps the bits of @starts at which a whole delimiter stands that overlaps no earlier one. The end
 * of the text may cut it short. Returns where a field starts after such a delimiter. */
static inline guint64
match_delimiter_tails (Scan *scan, gsize offset, guint64 *starts)
{
  const PstTextDialect *dialect = &scan->records.dialect;
  const char *data = scan->records.data;
  gsize tail_size = strlen (dialect->delimiter_tail);
  guint64 field_starts = 0;

  for (guint64 rest = *starts;; rest &= rest - 1)
    {
      gsize at = offset + find_first_bit (rest);
      gsize end = scan->delimiter_end;

      end += end > 0 && dialect->skips_space && data[end] == ' ';
      if (end > 0 && end - offset < BLOCK_BYTES)
        field_starts |= G_GUINT64_CONSTANT (1) << (end - offset);
      if (rest == 0)
        return field_starts;
      if (at >= scan->delimiter_end && at < scan->end
          && memcmp (data + at + 1, dialect->delimiter_tail, MIN (tail_size, scan->end - at - 1))
               == 0)
        scan->delimiter_end = at + 1 + tail_size;
      else
        *starts ^= rest & -rest;
    }
}

/* Writing more entries than there are bits costs less than the branch that would avoid it. The
 * stores are volatile to keep the compiler from packing them into vectors, which is slower. */
static inline guint64
write_starts (
  volatile guint32 *out, guint count, guint64 separators, gsize offset, FirstBitFunc first_bit)
{
#pragma GCC unroll 16
  for (guint i = 0; i < count; i++)
    {
      out[i] = (guint32) offset + 1 + first_bit (separators);
      separators &= separators - 1;
    }
  return separators;
}

static inline void
record_block (Scan *scan,
              gsize offset,
              guint64 separators,
              guint64 record_ends,
              guint64 line_ends,
              FirstBitFunc first_bit)
{
  PstRecords *records = &scan->records;

  guint32 *starts = records->starts + scan->n_fields + 1;
  gsize record = records->n_records + 1;

  for (guint64 rest = write_starts (starts, 10, separators, offset, first_bit); rest != 0;
       starts += 6)
    rest = write_starts (starts + 10, 6, rest, offset, first_bit);

  records->n_records += count_bits (record_ends);
  do
    {
      guint64 so_far = up_to_first_bit (record_ends);

      records->fields[record] = (guint32) scan->n_fields + count_bits (separators & so_far);
      records->lines[record++] = (guint32) scan->n_lines + count_bits (line_ends & so_far);
      record_ends &= record_ends - 1;
    }
  while (record_ends != 0);
  scan->n_fields += count_bits (separators);
  scan->n_lines += count_bits (line_ends);
}

/* Returns the offset of the first byte that wrongly follows a closing quote, or NOWHERE. */
static inline gsize
scan_stretch (Scan *state,
              gsize from,
              gsize to,
              ClassifyFunc classify,
              FirstBitFunc first_bit,
              gboolean has_tail)
{
  Scan scan = *state;
  const char *data = scan.records.data;
  guint64 quote_mask = scan.records.dialect.quote != '\0' ? G_MAXUINT64 : 0;
  /* Where many blocks have quotes, looking in all of them costs less than guessing wrong. */
  guint64 expects_quotes = scan.n_quoted_blocks > STRETCH_BYTES / BLOCK_BYTES / 4;
  gsize junk_offset = NOWHERE;

  scan.n_quoted_blocks = 0;

  for (gsize offset = from; offset < to; offset += BLOCK_BYTES)
    {
      Block block = classify (data + offset, scan.records.dialect);
      guint64 after_tails = has_tail ? match_delimiter_tails (&scan, offset, &block.delimiters) : 0;
      guint64 valid =
        G_LIKELY (to - offset >= BLOCK_BYTES) ? G_MAXUINT64 : ~(G_MAXUINT64 << (to - offset));
      /* The next byte may be padding, but not after a return: see scan_records(). */
      guint64 before_feeds =
        block.line_feeds >> 1 | (guint64) (data[offset + BLOCK_BYTES] == '\n') << 63;
      guint64 line_ends = block.line_feeds | (block.returns & ~before_feeds);
      guint64 breaks = block.delimiters | block.line_feeds | block.returns;
      guint64 quotes = block.quotes & quote_mask & valid;
      guint64 outside = valid;

      if ((quotes | scan.in_quotes | scan.after_closing_quote | expects_quotes) != 0)
        {
          guint64 after_spaces = after_tails;
          guint64 junk;

          scan.n_quoted_blocks += quotes != 0;

          if (!has_tail && G_UNLIKELY (scan.records.dialect.skips_space))
            after_spaces = classify (data + offset - 2, scan.records.dialect).delimiters
                           & classify (data + offset - 1, (PstTextDialect){ ' ' }).delimiters
                           & (offset > 0 ? G_MAXUINT64 : G_MAXUINT64 << 2);
          outside &= ~follow_quotes (&scan, quotes, breaks, after_spaces, line_ends, &junk);
          if (G_UNLIKELY (junk & valid))
            {
              junk_offset = offset + find_first_bit (junk);
              outside &= up_to_first_bit (junk);
              to = offset;
            }
        }
      scan.after_separator = breaks >> 63;
      record_block (&scan, offset, (block.delimiters | line_ends) & outside, line_ends & outside,
                    line_ends, first_bit);

      block.non_ascii &= valid;
      scan.non_ascii_spans[scan.n_spans] = (Span){ offset, block.non_ascii };
      scan.n_spans += block.non_ascii != 0;
    }
  *state = scan;
  return junk_offset;
}

__attribute__ ((flatten)) static gsize
scan_stretch_portable (Scan *scan, gsize from, gsize to)
{
  return scan_stretch (scan, from, to, classify_portable, find_first_bit, FALSE);
}

__attribute__ ((flatten)) static gsize
scan_stretch_with_tails (Scan *scan, gsize from, gsize to)
{
  return scan_stretch (scan, from, to, classify_portable, find_first_bit, TRUE);
}

#ifdef __x86_64__
WITH_AVX2 __attribute__ ((flatten)) static gsize
scan_stretch_avx2 (Scan *scan, gsize from, gsize to)
{
  return scan_stretch (scan, from, to, classify_avx2, find_first_bit_avx2, FALSE);
}
#endif

static gpointer
enlarge (PstArena *arena, gconstpointer array, gsize used_bytes, gsize size_bytes)
{
  gpointer larger = pst_arena_alloc (arena, size_bytes);

  return array != NULL ? memcpy (larger, array, used_bytes) : larger;
}

/* The density so far predicts the whole, so an array is seldom enlarged twice. */
static gsize
predict_capacity (gsize used, gsize needed, gsize offset, gsize end)
{
  gsize to_come = offset > 0 ? used * (end - offset) / offset : 0;

  return needed + MAX (to_come * 9 / 8, used / 2);
}

static void
make_room (Scan *scan, gsize offset, gsize stretch_bytes)
{
  PstRecords *records = &scan->records;
  gsize n_fields = scan->n_fields + 1;
  gsize n_records = records->n_records + 1;
  gsize more = stretch_bytes + BLOCK_BYTES;

  if (n_fields + more > scan->field_capacity)
    {
      scan->field_capacity = predict_capacity (n_fields, n_fields + more, offset, scan->end);
      records->starts = enlarge (scan->arena, records->starts, n_fields * sizeof (guint32),
                                 scan->field_capacity * sizeof (guint32));
    }
  if (n_records + more > scan->record_capacity)
    {
      gsize capacity = predict_capacity (n_records, n_records + more, offset, scan->end);

      records->fields = enlarge (scan->arena, records->fields, n_records * sizeof (guint32),
                                 capacity * sizeof (guint32));
      records->lines = enlarge (scan->arena, records->lines, n_records * sizeof (guint32),
                                capacity * sizeof (guint32));
      records->flags = enlarge (scan->arena, records->flags, scan->record_capacity, capacity);
      memset (records->flags + scan->record_capacity, 0, capacity - scan->record_capacity);
      scan->record_capacity = capacity;
    }
}

static gboolean
ends_line (const char *at)
{
  return *at == '\n' || (*at == '\r' && at[1] != '\n');
}

/* Ends the record whose last field so far is badly quoted. Returns where the next one starts, or
 * NOWHERE when that is beyond the text. */
static gsize
end_broken_record (Scan *scan)
{
  PstRecords *records = &scan->records;
  gsize record = records->n_records;
  gsize end = records->starts[scan->n_fields];
  PstText raw;

  while (end < scan->end && !ends_line (records->data + end))
    end++;
  if (end++ == scan->end)
    return NOWHERE;

  scan->n_lines = records->lines[record];
  for (gsize at = records->starts[records->fields[record]]; at < end; at++)
    scan->n_lines += ends_line (records->data + at);
  scan->n_fields = records->fields[record] + 1;
  records->starts[scan->n_fields] = (guint32) end;
  records->fields[record + 1] = (guint32) scan->n_fields;
  records->lines[record + 1] = (guint32) scan->n_lines;
  records->n_records++;

  /* Forget what the abandoned block said about the text after it. */
  memset (records->flags + record, 0, BLOCK_BYTES);
  records->flags[record] = PST_RECORD_BAD_QUOTE;
  raw = pst_records_get_raw (records, record);
  if (!pst_text_is_utf8 (raw))
    records->flags[record] |= PST_RECORD_BAD_ENCODING;
  while (scan->n_spans > 0 && scan->non_ascii_spans[scan->n_spans - 1].offset >= end)
    scan->n_spans--;
  scan->in_quotes = scan->after_closing_quote = 0;
  scan->after_separator = 1;
  scan->delimiter_end = 0;
  return end;
}

static void
mark_bad_encoding (const Scan *scan)
{
  const PstRecords *records = &scan->records;
  gsize record = 0;
  gsize at = 0;

  /* One span takes as long as a dozen blocks do when all are checked at once. */
  if (scan->n_spans * 12 * BLOCK_BYTES > records->size_bytes
      && pst_text_is_utf8 ((PstText){ records->data, records->size_bytes }))
    return;
  for (gsize i = 0; i < scan->n_spans; i++)
    {
      Span span = scan->non_ascii_spans[i];
      gsize end =
        MIN (span.offset + BLOCK_BYTES - __builtin_clzll (span.bits), records->size_bytes);

      at = MAX (at, span.offset + find_first_bit (span.bits));
      while (at < end && end < records->size_bytes && (records->data[end] & 0xC0) == 0x80)
        end++;
      while (at < end
             && (at += pst_text_count_valid_bytes ((PstText){ records->data + at, end - at }))
                  < end)
        {
          while (records->starts[records->fields[record + 1]] <= at)
            record++;
          records->flags[record] |= PST_RECORD_BAD_ENCODING;
          at = records->starts[records->fields[record + 1]];
        }
    }
}

static PstRecords
scan_records (PstTextDialect dialect,
              char *data,
              gsize size_bytes,
              Sequel sequel,
              PstArena *arena,
              StretchFunc stretch)
{
  Scan scan = { .records = { dialect, data }, .arena = arena, .after_separator = 1 };
  gsize span_capacity = 0;
  gsize offset = 0;

  g_assert (size_bytes <= PST_MAX_SCAN_BYTES);
  if (dialect.delimiter_tail[0] != '\0')
    stretch = scan_stretch_with_tails;
  if (size_bytes > 0 && sequel == SEQUEL_NONE && data[size_bytes - 1] != '\n')
    data[size_bytes++] = '\n';
  else if (size_bytes > 0 && data[size_bytes - 1] == '\r')
    size_bytes--; /* a line feed may follow in the next piece */
  scan.end = size_bytes;
  make_room (&scan, 0, MIN (size_bytes, STRETCH_BYTES));
  scan.records.starts[0] = scan.records.fields[0] = scan.records.lines[0] = 0;

  while (offset < size_bytes)
    {
      gsize to = MIN (offset + STRETCH_BYTES, size_bytes);
      gboolean is_broken;

      make_room (&scan, offset, to - offset);
      if (scan.n_spans + STRETCH_BYTES / BLOCK_BYTES >= span_capacity)
        {
          span_capacity = 2 * scan.n_spans + (size_bytes + STRETCH_BYTES) / BLOCK_BYTES + 1;
          scan.non_ascii_spans = enlarge (arena, scan.non_ascii_spans, scan.n_spans * sizeof (Span),
                                          span_capacity * sizeof (Span));
        }
      is_broken = stretch (&scan, offset, to) != NOWHERE;
      if (!is_broken && to == size_bytes && scan.in_quotes != 0 && sequel != SEQUEL_UNKNOWN)
        {
          is_broken = TRUE;
          /* That was known of this field only. */
          if (sequel == SEQUEL_NO_CLOSING_QUOTE)
            sequel = SEQUEL_UNKNOWN;
        }
      offset = is_broken ? end_broken_record (&scan) : to;
    }
  scan.records.size_bytes = scan.records.starts[scan.records.fields[scan.records.n_records]];
  scan.records.ends_in_quotes = offset != NOWHERE && scan.in_quotes != 0;
  mark_bad_encoding (&scan);
  return scan.records;
}

static StretchFunc
choose_stretch (void)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("bmi2"))
    return scan_stretch_avx2;
#endif
  return scan_stretch_portable;
}

PstRecords
pst_records_scan (
  PstTextDialect dialect, char *data, gsize size_bytes, gboolean is_last, PstArena *arena)
{
  return scan_records (dialect, data, size_bytes, is_last ? SEQUEL_NONE : SEQUEL_UNKNOWN, arena,
                       choose_stretch ());
}

PstRecords
pst_records_scan_unclosed (PstTextDialect dialect, char *data, gsize size_bytes, PstArena *arena)
{
  return scan_records (dialect, data, size_bytes, SEQUEL_NO_CLOSING_QUOTE, arena,
                       choose_stretch ());
}

PstRecords
pst_records_scan_portable (
  PstTextDialect dialect, char *data, gsize size_bytes, gboolean is_last, PstArena *arena)
{
  return scan_records (dialect, data, size_bytes, is_last ? SEQUEL_NONE : SEQUEL_UNKNOWN, arena,
                       scan_stretch_portable);
}
