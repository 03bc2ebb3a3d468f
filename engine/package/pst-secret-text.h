/* Recognises secrets that somebody has written into text. The lists of words grow from one to the
 * next, as a false alarm costs less: a package is refused, a value is not imported, or a value is
 * only hidden. pst-secrets.h is for secrets whose values a run knows. */

#pragma once

#include <glib.h>

#define PST_PASSWORD_WORDS "password|pwd"
#define PST_CREDENTIAL_WORDS PST_PASSWORD_WORDS "|passwd|passphrase|secret"
#define PST_KEY_KINDS "(?:access|account|api|private|secret)"

/* For caseless patterns: names that leave no doubt, and names that may well be those of secrets. */
#define PST_SURE_SECRET                                                                            \
  "(?:" PST_CREDENTIAL_WORDS "|" PST_KEY_KINDS "_?key"                                             \
  "|(?:access|auth|api|bearer|refresh|sas|security)_?token|accesssignature)"
#define PST_LIKELY_SECRET                                                                          \
  "(?:" PST_CREDENTIAL_WORDS "|" PST_KEY_KINDS "[-_ ]?key"                                         \
  "|token|accesssignature|credentials?|authorization|cookie)"

/* As a keyword, which in a URI may be escaped, or before a URI's host. */
gboolean pst_connection_string_holds_password (const char *text);

/* Finds the first password that is surely written out in SQL or Lua, from the byte @start on. */
gboolean pst_code_find_password (const char *code, gsize *start, gsize *end);

/* FALSE rules out a PST_SURE_SECRET and a URL's password, far more cheaply than a pattern. */
gboolean pst_text_may_hold_secret (const char *text);

/* Whether @name (nullable), of a property, a parameter or a header, suggests a secret value. */
gboolean pst_name_suggests_secret (const char *name);

/* @text with a mask in place of each password or token that can be recognised. Keeps its lines. */
char *pst_redact (const char *text);
