#include "config.h"

#include "formats/pst-formulas.h"
#include "logging/pst-log-entry.h"

#include <time.h>

/* Whatever would end a line, command a terminal, or reorder the text around it. */
static gboolean
needs_escape (gunichar character)
{
  return g_unichar_iscntrl (character) || (character >= 0x2028 && character <= 0x202E)
         || (character >= 0x2066 && character <= 0x2069);
}

/* The escapes are JSON's. A quotation mark is written as @quote. */
static void
append_escaped (GString *line, const char *text, const char *quote)
{
  static const char plain[] = "\n\r\t\\";
  static const char letters[] = "nrt\\";
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at))
    {
      const char *found = strchr (plain, *at);
      gunichar character = g_utf8_get_char (at);

      if (found != NULL)
        g_string_append_c (g_string_append_c (line, '\\'), letters[found - plain]);
      else if (character == '"')
        g_string_append (line, quote);
      else if (needs_escape (character))
        g_string_append_printf (line, "\\u%04x", character);
      else
        g_string_append_unichar (line, character);
    }
}

static void
append_time (GString *line, gint64 time_us)
{
  time_t seconds = time_us / G_USEC_PER_SEC;
  char text[sizeof "YYYY-MM-DDTHH:MM:SS"] = "";
  struct tm parts;

  strftime (text, sizeof text, "%FT%T", gmtime_r (&seconds, &parts));
  g_string_append_printf (line, "%s.%06dZ", text, (int) (time_us % G_USEC_PER_SEC));
}

static void
append_cell (GString *line, const char *text)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  PstText safe = pst_escape_formulas ((PstText){ text, strlen (text) }, &arena);
  g_autofree char *cell = g_strndup (safe.data, safe.size);
  gboolean is_quoted = strpbrk (text, ",\";") != NULL;

  g_string_append (line, is_quoted ? ",\"" : ",");
  append_escaped (line, cell, "\"\"");
  g_string_append (line, is_quoted ? "\"" : "");
}

static void
append_member (GString *line, const char *name, const char *text)
{
  g_string_append_printf (line, ",\"%s\":\"", name);
  append_escaped (line, text, "\\\"");
  g_string_append_c (line, '"');
}

gsize
pst_log_entry_get_size (const PstLogEntry *self)
{
  return sizeof *self + strlen (self->execution_id) + strlen (self->package) + strlen (self->source)
         + strlen (self->message) + 4;
}

PstLogEntry *
pst_log_entry_copy (const PstLogEntry *self)
{
  PstLogEntry *copy = g_malloc (pst_log_entry_get_size (self));
  const char **texts[] = { &copy->execution_id, &copy->package, &copy->source, &copy->message };
  char *end = (char *) (copy + 1);

  *copy = *self;
  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      const char *text = *texts[i];

      *texts[i] = end;
      end = g_stpcpy (end, text) + 1;
    }
  return copy;
}

char *
pst_log_entry_to_line (const PstLogEntry *self)
{
  GString *line = g_string_new (NULL);

  append_time (line, self->time_us);
  g_string_append_printf (line, " %s ", pst_event_get_name (self->event));
  append_escaped (line, *self->source != '\0' ? self->source : self->package, "\"");
  if (*self->message != '\0')
    append_escaped (g_string_append (line, ": "), self->message, "\"");
  else if (self->event == PST_EVENT_ON_PROGRESS)
    g_string_append_printf (line, ": %d%%", self->code);
  return g_string_free (line, FALSE);
}

char *
pst_log_entry_to_csv (const PstLogEntry *self)
{
  GString *line = g_string_new (G_STRINGIFY (PST_LOG_FORMAT) ",");

  append_time (line, self->time_us);
  append_cell (line, pst_event_get_name (self->event));
  append_cell (line, self->package);
  append_cell (line, self->source);
  g_string_append_printf (line, ",%d", self->code);
  append_cell (line, self->message);
  append_cell (line, self->execution_id);
  g_string_append_printf (line, ",%" G_GUINT64_FORMAT, self->number);
  append_cell (line, g_get_host_name ());
  append_cell (line, g_get_user_name ());
  return g_string_free (line, FALSE);
}

char *
pst_log_entry_to_json (const PstLogEntry *self)
{
  GString *line = g_string_new (PST_LOG_JSON_START "\"");

  append_time (line, self->time_us);
  g_string_append_c (line, '"');
  append_member (line, "event", pst_event_get_name (self->event));
  append_member (line, "package", self->package);
  append_member (line, "source", self->source);
  g_string_append_printf (line, ",\"code\":%d", self->code);
  append_member (line, "message", self->message);
  append_member (line, "execution_id", self->execution_id);
  g_string_append_printf (line, ",\"entry\":%" G_GUINT64_FORMAT, self->number);
  append_member (line, "computer", g_get_host_name ());
  append_member (line, "operator", g_get_user_name ());
  return g_string_free (g_string_append_c (line, '}'), FALSE);
}
