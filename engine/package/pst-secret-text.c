#include "config.h"

#include "package/pst-secret-text.h"

#include <pthread.h>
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

/* In code, `password = x` is mostly about a column or a variable, so each of these has a context
 * that leaves no doubt. A literal may be inside another, with doubled quotes; one that a quote or a
 * placeholder follows at once is being put together from a value that is not written here. */
#define NOT_COMPUTED "(?![\\s'\";,)]|[$%:]?[({]|%[sL]'|\\*\\*\\*)"
#define LITERAL                                                                                    \
  "\\s*+[NE]?(?:''\\K" NOT_COMPUTED "[^'\\n]++(?='')|'\\K" NOT_COMPUTED "(?:[^'\\n]|'')++(?='))"
#define SETTING "(?:" PST_PASSWORD_WORDS ")\\s*+=\\s*+"
#define SETTING_VALUE(ends) "\\K" NOT_COMPUTED "(?![?@]|%s)[^'\"\\n" ends "]++"

/* clang-format off */
static const char *const code_patterns[] = {
  "\\b(?:WITH|BY|ENCRYPTED|LOGIN|(?:USER|ROLE)\\s++\\S++(?:\\s++[A-Z]++)*?|OPTIONS\\s*+\\((?:[^()]*?,)?)"
    "\\s*+\\bPASSWORD(?:\\s*+=)?" LITERAL,
  "\\bIDENTIFIED\\s++(?:WITH\\s++\\S++\\s++)?BY" LITERAL,
  "\\bUSER\\s++\\S++\\s++IDENTIFIED\\s++BY\\s++\"?\\K(?![NE]?')\\w[^\\s;\"']*+",
  "',\\s*+SECRET\\s*+=" LITERAL,
  "@\\w*?" PST_SURE_SECRET "(?:\\s++\\w++\\s*+(?:\\(\\w++\\))?)?\\s*+=" LITERAL,
  "\\bOPENROWSET\\s*+\\(\\s*+'[^']*+'\\s*+,\\s*+'[^']*+'\\s*+;\\s*+'[^']*+'\\s*+;" LITERAL,
  "\\blocal\\s++\\w*?" PST_SURE_SECRET "\\s*+=\\s*+[\"']\\K" NOT_COMPUTED "[^\"'\\n]++",
  "\\w=[^;'\"\\n]*+;[ \\t]*+" SETTING SETTING_VALUE (";"),
  "\\w=[^\\s;,'\"]++ ++(?:" PST_PASSWORD_WORDS ")=" SETTING_VALUE ("\\s"),
  "['\"]" SETTING SETTING_VALUE (";\\s") "(?=[; ]++[\\w ]++=)",
  "://[^/@:\\s'\"]++:" SETTING_VALUE ("/@\\s") "(?=@)",
};
/* clang-format on */

static GRegex *
compile (const char *const *alternatives, guint n_alternatives, GRegexCompileFlags flags)
{
  g_autoptr (GString) all = g_string_new (NULL);

  for (guint i = 0; i < n_alternatives; i++)
    g_string_append_printf (all, "%s%s", i > 0 ? "|" : "", alternatives[i]);
  return g_regex_new (all->str, G_REGEX_CASELESS | flags, 0, NULL);
}

gboolean
pst_code_find_password (const char *code, gsize *start, gsize *end)
{
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static GRegex *regex;
  g_autoptr (GMatchInfo) match = NULL;
  int from;
  int to;

  if (!pst_text_may_hold_secret (code))
    return FALSE;
  pthread_mutex_lock (&lock);
  regex = regex ?: compile (code_patterns, G_N_ELEMENTS (code_patterns), G_REGEX_RAW);
  pthread_mutex_unlock (&lock);
  if (!g_regex_match_full (regex, code, -1, (int) *start, 0, &match, NULL)
      || !g_match_info_fetch_pos (match, 0, &from, &to))
    return FALSE;
  *start = (gsize) from;
  *end = (gsize) to;
  return TRUE;
}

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
  static const char *const hints[] = { "pass",      "pwd", "secret",     "key",       "token",
                                       "signature", "://", "identified", "openrowset" };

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
  return compile (patterns, G_N_ELEMENTS (patterns), 0);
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
