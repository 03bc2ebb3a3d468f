#include "config.h"

#include "preview/pst-raw-text.h"

#include "formats/pst-delimited-columns.h"
#include "formats/pst-text-input.h"
#include "preview/pst-row-table.h"

#define MAX_BYTES ((gsize) 256 << 10)
#define MAX_LINES 100
#define MAX_LINE_BYTES 400

static const char *
get_text (const PstSettings *source, const char *key)
{
  return pst_settings_has (source, key) ? pst_settings_get_text (source, key) : NULL;
}

static char **
split_lines (const char *at, const char *end, PstArena *arena)
{
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();
  PstType type = pst_type_of (PST_TYPE_STRING);

  for (guint n_lines = 0; at < end && n_lines < MAX_LINES; n_lines++)
    {
      PstText line = { at, 0 };
      g_autofree char *shown = NULL;

      while (at < end && *at != '\n' && *at != '\r')
        at++;
      line.size = at - line.data;
      line = pst_text_escape_invalid (line, arena);
      shown = pst_vector_dup_text (&(PstVector){ PST_STORAGE_TEXT, .texts = &line }, &type, 0,
                                   MAX_LINE_BYTES);
      g_strv_builder_add (lines, shown);
      at += at + 1 < end && at[0] == '\r' && at[1] == '\n' ? 2 : 1;
    }
  return g_strv_builder_end (lines);
}

char **
pst_raw_text_read (const PstSettings *source)
{
  const char *path = get_text (source, "Path");
  const char *stated = get_text (source, "Encoding");
  const char *encoding = stated != NULL ? stated : "UTF-8";
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  char *data = pst_arena_alloc (&arena, MAX_BYTES);
  g_autoptr (PstTextInput) input = NULL;
  gssize size_bytes = -1;

  if (path != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR)
      && pst_encoding_check (encoding, NULL))
    input = pst_text_input_open (path, encoding, pst_settings_get_cancellable (source), NULL);
  if (input != NULL)
    size_bytes = pst_text_input_read (input, 0, data, MAX_BYTES, NULL);
  if (stated == NULL && size_bytes > 0 && memchr (data, '\0', (gsize) size_bytes) != NULL)
    return NULL;
  return size_bytes >= 0 ? split_lines (data, data + size_bytes, &arena) : NULL;
}
