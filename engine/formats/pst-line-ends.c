#include "config.h"

#include "formats/pst-line-ends.h"

#include "formats/pst-byte-input.h"

#define BLOCK_BYTES 4096
#define MAX_BLOCKS 256

/* In the file's encoding. */
typedef struct
{
  PstText line_feed, carriage_return, quote;
} Marks;

static gboolean
is_at (const char *at, PstText mark)
{
  return mark.size > 0 && memcmp (at, mark.data, mark.size) == 0;
}

/* The one that ends with the character @at, which has another before it. */
static const char *
name_end (const Marks *marks, const char *at)
{
  gboolean follows_return = is_at (at - marks->line_feed.size, marks->carriage_return);

  if (is_at (at, marks->line_feed))
    return follows_return ? "\r\n" : "\n";
  return is_at (at, marks->carriage_return) ? "\r" : NULL;
}

static const char *
find_last (PstByteInput *input, const Marks *marks)
{
  gsize width = marks->line_feed.size;
  guint64 size = pst_byte_input_get_size (input);
  g_autofree char *end = g_malloc (2 * width);

  if (!pst_byte_input_is_seekable (input) || size < 2 * width
      || pst_byte_input_read_at (input, size - 2 * width, end, 2 * width, FALSE, NULL)
           != (gssize) (2 * width))
    return NULL;
  return name_end (marks, end + width);
}

static const char *
find_first (PstByteInput *input, const Marks *marks)
{
  gsize width = marks->line_feed.size;
  char block[BLOCK_BYTES];
  gboolean is_quoted = FALSE, follows_return = FALSE;
  gssize size;

  for (guint i = 0;
       i < MAX_BLOCKS && (size = pst_byte_input_read (input, block, sizeof block, NULL)) > 0; i++)
    for (const char *at = block; at + width <= block + size; at += width)
      {
        if (follows_return)
          return is_at (at, marks->line_feed) ? "\r\n" : "\r";
        is_quoted ^= is_at (at, marks->quote);
        if (!is_quoted && is_at (at, marks->line_feed))
          return "\n";
        follows_return = !is_quoted && is_at (at, marks->carriage_return);
      }
  return follows_return ? "\r" : NULL;
}

const char *
pst_file_find_line_end (const char *path, const PstEncoder *encoder, const char *quote)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  g_autoptr (PstByteInput) input =
    g_file_test (path, G_FILE_TEST_IS_REGULAR) ? pst_byte_input_open (path, NULL, NULL) : NULL;
  Marks marks;
  const char *last;

  if (input == NULL || !pst_encoder_encode (encoder, (PstText){ "\n", 1 }, &arena, &marks.line_feed)
      || !pst_encoder_encode (encoder, (PstText){ "\r", 1 }, &arena, &marks.carriage_return)
      || !pst_encoder_encode (encoder, (PstText){ quote, strlen (quote) }, &arena, &marks.quote)
      || marks.line_feed.size == 0 || marks.carriage_return.size != marks.line_feed.size)
    return NULL;
  if (marks.quote.size != marks.line_feed.size)
    marks.quote = PST_EMPTY_TEXT;
  last = find_last (input, &marks);
  return last != NULL ? last : find_first (input, &marks);
}
