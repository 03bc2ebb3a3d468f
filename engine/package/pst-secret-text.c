#include "config.h"

#include "package/pst-secret-text.h"

#include <string.h>

#include "package/pst-secrets.h"

/* In quotes or braces, also those that an expression escapes, and then up to a separator: an
 * expression may go on to add the secret itself. */
#define QUOTED "(?:N?'(?:[^'\\n]|'')*+'?|\\\\?\"(?:[^\"\\n]|\"\")*+\"?|\\{(?:[^}\\n]|\\}\\})*+\\}?)"
#define VALUE "(?:" QUOTED "|[^;&\\n])[^;&\\n]*+"

/* Each pattern ends with the secret; \K leaves out what leads to it. */
static const char *const patterns[] = {
  PST_LIKELY_SECRET "[\"'\\]]*+[ \\t]*+(?:=(?!=)|:(?!:)|%3D)[ \\t]*+\\K" VALUE,
  "(?:PASSWORD|IDENTIFIED\\s++(?:WITH\\s++\\S++\\s++)?BY)\\s++\\K(?:E?" QUOTED ")",
  "IDENTIFIED\\s++BY\\s++\\K[^\\s;]++",
  "--" PST_LIKELY_SECRET "[ \\t]++\\K\\S++",
  "://[^/@:\\s]*+:\\K\\S*(?=@)",
  "\\bBearer[ \\t]++\\K[^\\s\"']++",
  "[?&](?:key|sig|signature)=\\K[^&\\s\"']++",
};

gboolean
pst_connection_string_holds_password (const char *text)
{
  g_autofree char *unescaped = g_uri_unescape_string (text, NULL);
  g_autofree char *all = g_strjoin (" ", text, unescaped, NULL);

  return g_regex_match_simple ("(" PST_PASSWORD_WORDS ")\\s*=|://[^/@]*:([^/@]*|[^?@]*)@", all,
                               G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

gboolean
pst_text_may_hold_secret (const char *text)
{
  static const char *const hints[] = {
    "pass", "pwd", "secret", "key", "token", "signature", "://"
  };

  for (guint i = 0; i < G_N_ELEMENTS (hints); i++)
    if (strcasestr (text, hints[i]) != NULL)
      return TRUE;
  return FALSE;
}

gboolean
pst_name_suggests_secret (const char *name)
{
  return name != NULL && g_regex_match_simple (PST_LIKELY_SECRET, name, G_REGEX_CASELESS, 0);
}

static gpointer
compile_patterns (gpointer data)
{
  g_autoptr (GString) all = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (patterns); i++)
    g_string_append_printf (all, "%s%s", i > 0 ? "|" : "", patterns[i]);
  return g_regex_new (all->str, G_REGEX_CASELESS, 0, NULL);
}

char *
pst_redact (const char *text)
{
  static GOnce once = G_ONCE_INIT;
  char *redacted = g_regex_replace_literal (g_once (&once, compile_patterns, NULL), text, -1, 0,
                                            PST_SECRET_MASK, 0, NULL);

  /* Text that is too much for the matcher is hidden whole. */
  return redacted != NULL ? redacted : g_strdup (PST_SECRET_MASK);
}
