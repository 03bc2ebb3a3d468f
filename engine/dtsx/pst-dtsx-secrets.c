/* Tells what in an SSIS file is a secret, so that none reaches the package or a note. */

#include "config.h"

#include "dtsx/pst-dtsx-private.h"
#include "package/pst-edits.h"
#include "package/pst-secret-text.h"

/* A quote that is followed by + or & ends a string in code, and starts no value. */
#define QUOTED "(?:\"(?!\\s*[+&;,)])[^\"\\n]*\"|'[^'\\n]*'|\\{[^}\\n]*\\})"

#define URL_PASSWORD "(://[^/:@\\s]+):[^/@\\s]+(?=@)"

gboolean
pst_dtsx_is_secret_name (const char *name)
{
  return pst_text_may_hold_secret (name)
         && g_regex_match_simple (PST_SURE_SECRET "\\d*$", name, G_REGEX_CASELESS, 0);
}

gboolean
pst_dtsx_is_secret_node (const PstDtsxNode *node)
{
  gboolean is_secret = FALSE;

  if (node == NULL)
    return FALSE;
  pst_dtsx_parse_boolean (pst_dtsx_peek (node, "Sensitive"), &is_secret);
  return is_secret || pst_dtsx_peek (node, "Encrypted") != NULL
         || g_str_equal (node->tag, "EncryptedData") || pst_dtsx_is_secret_name (node->tag);
}

static const char *
replace (PstDtsxImport *self, const char *text, const char *pattern, const char *replacement)
{
  g_autoptr (GRegex) regex =
    pst_text_may_hold_secret (text) ? g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL) : NULL;
  g_autofree char *valid = regex != NULL ? g_utf8_make_valid (text, -1) : NULL;

  if (regex == NULL)
    return text;
  return pst_dtsx_keep (self, g_regex_replace (regex, valid, -1, 0, replacement, 0, NULL)) ?: "";
}

/* With their quotes, so that the statement fails rather than sets an empty password. */
static const char *
cut_passwords (PstDtsxImport *self, const char *code)
{
  GString *clean = g_string_new (code);
  gsize end;

  for (gsize start = 0; pst_code_find_password (clean->str, &start, &end);)
    {
      for (; clean->str[start - 1] == '\'' && clean->str[end] == '\''; end++)
        start--;
      g_string_erase (clean, (gssize) start, (gssize) (end - start));
    }
  return pst_dtsx_keep (self, g_string_free (clean, FALSE));
}

const char *
pst_dtsx_scrub (PstDtsxImport *self, const char *text)
{
  const char *masked = replace (
    self, text,
    "(" PST_SURE_SECRET "(?: As String)?\\s*=\\s*@?)" QUOTED "|(" PST_SURE_SECRET "=)[^;\"'\\n&]+"
    "|(://[^/:@\\s]+:)[^/@\\s]+(?=@)|(Credential\\s*\\([^,()]*,\\s*)\"[^\"\\n]*\"",
    "\\1\\2\\3\\4***");

  return cut_passwords (self, masked);
}

static const char *
note_change (PstDtsxImport *self, PstDtsxNode *node, const char *text, const char *clean)
{
  if (!g_str_equal (clean, text))
    pst_dtsx_note (
      self, node, PST_SEVERITY_WARNING, PST_DTSX_NOTE_SECRET, _ ("Secret in plain text"),
      _ ("a password or key that was written out here was removed; give it through the "
         "connection's PasswordVariable, or a sensitive parameter"));
  return clean;
}

const char *
pst_dtsx_strip_arguments (PstDtsxImport *self, PstDtsxNode *node, const char *text)
{
  g_autoptr (GRegex) option = g_regex_new ("(?<=^|\\s)[-/]P\\s*(\"[^\"]*\"|[^\\s\"]+)", 0, 0, NULL);
  const char *clean = text;

  if (g_regex_match_simple ("(^|\\s)[-/]U", text, 0, 0))
    clean = pst_dtsx_keep (self, g_regex_replace_literal (option, text, -1, 0, "", 0, NULL)) ?: "";
  clean = replace (self, clean,
                   "(?<=^|\\s)[-/]+\\w*" PST_SURE_SECRET "[=:\\s]\\s*(\"[^\"]*\"|[^\\s\"]+)", "");
  return pst_dtsx_strip_secrets (self, node, note_change (self, node, text, clean));
}

/* In a literal, a value stands bare or between escaped quotes. One that is computed is left. */
const char *
pst_dtsx_strip_computed_arguments (PstDtsxImport *self, PstDtsxNode *node, const char *expression)
{
  const char *option = g_regex_match_simple ("[\\s\"][-/]U", expression, 0, 0)
                         ? "[-/]P\\s*|(?i)[-/]+\\w*" PST_SURE_SECRET "[=:\\s]\\s*"
                         : "(?i)[-/]+\\w*" PST_SURE_SECRET "[=:\\s]\\s*";
  g_autofree char *pattern =
    g_strdup_printf ("(?<=[\\s\"])(?:%s)(?:\\\\\"[^\"]*\\\\\"|[^\\s\"\\\\]+)", option);
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  char *clean = g_regex_replace_literal (regex, expression, -1, 0, "", 0, NULL);

  return note_change (self, node, expression, pst_dtsx_keep (self, clean) ?: "");
}

/* In SQL, `password = ...` is about a column, and only a connection string inside it is not. */
const char *
pst_dtsx_strip_secrets (PstDtsxImport *self, PstDtsxNode *node, const char *text)
{
  gboolean is_sql = pst_text_may_hold_secret (text)
                    && g_regex_match_simple ("(^|\\s|\\\\n)(SELECT|WHERE|UPDATE\\s+\\S+\\s+SET)\\s",
                                             text, G_REGEX_CASELESS, 0);
  const char *clean =
    replace (self, text,
             is_sql ? "(?<=;)\\s*" PST_SURE_SECRET "\\s*=[^;'\"\\n]+;?|" URL_PASSWORD
                    : "(?:(?<=^|[;\"])\\s*[\\w :]*?|-*\\b\\w*?)" PST_SURE_SECRET
                      "\\s*=\\s*(?:" QUOTED "|[^;\"\\s][^;\"\\n]*);?|" URL_PASSWORD,
             "\\1");

  return note_change (self, node, text, cut_passwords (self, clean));
}

static const char *
ask_for_password (PstDtsxImport *self, PstDtsxNode *node)
{
  PstElement *parameter = pst_dtsx_declare (
    self, self->package, "parameter",
    pst_dtsx_printf (self, "%s_Password", pst_element_get (node->element, "name")));
  const char *variable =
    pst_dtsx_make_environment_name (self, pst_element_get (parameter, "name"), NULL);

  pst_dtsx_set_boolean (self, parameter, "Sensitive", TRUE);
  pst_dtsx_set (self, parameter, "EnvironmentVariable", variable);
  pst_dtsx_note (
    self, node, PST_SEVERITY_WARNING, PST_DTSX_NOTE_SECRET, _ ("Secret in plain text"),
    _ ("a password that was written in the SQL is now read from the environment variable %s"),
    variable);
  return pst_dtsx_spell_variable (self, parameter);
}

/* An expression for @sql, with a parameter in place of each password. */
static const char *
compute_sql (PstDtsxImport *self, PstDtsxNode *node, const char *sql)
{
  GString *expression = g_string_new (NULL);
  gsize done = 0;

  for (gsize start = 0, end; pst_code_find_password (sql, &start, &end); start = done = end)
    g_string_append_printf (
      expression, "%s + REPLACE(@[%s], \"'\", \"''\") + ",
      pst_dtsx_quote (self, pst_dtsx_keep (self, g_strndup (sql + done, start - done))),
      ask_for_password (self, node));
  g_string_append (expression, pst_dtsx_quote (self, sql + done));
  return pst_dtsx_keep (self, g_string_free (expression, FALSE));
}

static void
move_passwords (PstDtsxImport *self, PstDtsxNode *node, PstElement *holder, const char *key)
{
  const char *sql = holder != NULL ? pst_element_get (holder, key) : NULL;
  const PstElementInfo *info = pst_element_get_info (node->element);

  if (sql == NULL || !pst_code_find_password (sql, &(gsize){ 0 }, &(gsize){ 0 }))
    return;
  if (pst_element_has_tag (holder, "row-query")
      || pst_element_info_find_property (info, "SqlCommand") == NULL
      || pst_element_find_bind (node->element, "SqlCommand") != NULL)
    {
      pst_dtsx_set (self, holder, key, note_change (self, node, sql, cut_passwords (self, sql)));
      return;
    }
  pst_dtsx_bind (self, node->element, "SqlCommand", compute_sql (self, node, sql));
  if (holder == node->element)
    pst_dtsx_set (self, holder, key, NULL);
  else
    pst_document_remove (self->draft, holder);
}

void
pst_dtsx_move_sql_passwords (PstDtsxImport *self)
{
  for (guint i = 0; i < self->named->len; i++)
    {
      PstDtsxNode *node = self->named->pdata[i];

      if (node->element == NULL)
        continue;
      move_passwords (self, node, node->element, "SqlCommand");
      move_passwords (self, node, pst_element_find_child (node->element, "sql", NULL),
                      PST_TEXT_KEY);
      move_passwords (self, node, pst_element_find_child (node->element, "row-query", NULL),
                      PST_TEXT_KEY);
    }
}

const char *
pst_dtsx_make_environment_name (PstDtsxImport *self, const char *name, const char *suffix)
{
  g_autofree char *whole = g_strjoin ("_", name, suffix, NULL);
  g_autofree char *ascii = g_str_to_ascii (whole, "C");
  GString *result = g_string_new (g_ascii_isdigit (*ascii) ? "_" : NULL);

  for (const char *at = ascii; *at != '\0'; at++)
    if (g_ascii_isalnum (*at))
      g_string_append_c (result, g_ascii_toupper (*at));
    else if (result->len == 0 || result->str[result->len - 1] != '_')
      g_string_append_c (result, '_');
  return pst_dtsx_keep (self, g_string_free (result, FALSE));
}
