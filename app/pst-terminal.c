#include "config.h"

#include "pst-terminal.h"

#include <string.h>

#define REPLACEMENT_CHARACTER 0xFFFD

static gunichar
neutralise (gunichar character)
{
  gboolean reorders_text =
    (character >= 0x202A && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);

  return g_unichar_iscntrl (character) || reorders_text ? REPLACEMENT_CHARACTER : character;
}

void
pst_print_line (FILE *stream, const char *format, ...)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *text = NULL;
  g_autofree char *valid = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  valid = g_utf8_make_valid (text, -1);
  for (const char *cursor = valid; *cursor != '\0'; cursor = g_utf8_next_char (cursor))
    if (*cursor == '\n' || *cursor == '\t')
      g_string_append_c (line, *cursor);
    else
      g_string_append_unichar (line, neutralise (g_utf8_get_char (cursor)));
  g_string_append_c (line, '\n');
  /* Where both streams go to one file, a message must not land inside an earlier result. */
  if (stream == stderr)
    fflush (stdout);
  fputs (line->str, stream);
}

void
pst_print_problem (FILE *stream, const char *package_path, const PstProblem *problem)
{
  g_autofree char *place = pst_problem_dup_place (problem);
  g_autoptr (GString) prefix = g_string_new (problem->file != NULL ? problem->file : package_path);

  if (problem->line > 0)
    g_string_append_printf (prefix, ":%u", problem->line);
  g_string_append_printf (prefix, ": %s: ", pst_severity_get_label (problem->severity));
  if (pst_append_cells (prefix, place, G_MAXUINT) > 0)
    g_string_append (prefix, ": ");
  pst_print_line (stream, "%s%s", prefix->str, problem->message);
}

guint
pst_append_cells (GString *out, const char *text, guint n_cells)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  guint n_used = 0;

  for (const char *cursor = valid; *cursor != '\0'; cursor = g_utf8_next_char (cursor))
    {
      gunichar character = neutralise (g_utf8_get_char (cursor));
      guint width = g_unichar_iszerowidth (character) ? 0 : 1 + g_unichar_iswide (character);

      if (n_used + width > n_cells)
        break;
      n_used += width;
      g_string_append_unichar (out, character);
    }
  return n_used;
}
