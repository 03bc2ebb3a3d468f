#include "config.h"

#include "package/pst-secrets.h"

#include <pthread.h>

#include "package/pst-secret-parts.h"

/* A shorter start of a secret says little, and may be there by chance. */
#define MIN_CUT_BYTES 12
#define MIN_WORD_BYTES 3

/* What quoting, escaping and splitting add to a text, or take from it. */
#define LOOSE_CHARACTERS "\"'\\ \t\r\n"

struct PstSecrets
{
  pthread_mutex_t lock;
  GPtrArray *texts;
  GHashTable *words; /* in lower case; masked only where they stand alone */
};

/* The length of the longest secret that @text starts with. */
static gsize
measure_secret (const PstSecrets *self, const char *text)
{
  gsize longest = 0;

  for (guint i = 0; i < self->texts->len; i++)
    {
      const char *secret = self->texts->pdata[i];
      gsize size = 0;

      while (secret[size] != '\0' && secret[size] == text[size])
        size++;
      if (secret[size] == '\0' || size >= MIN_CUT_BYTES)
        longest = MAX (longest, size);
    }
  while (longest > 0 && (text[longest] & 0xC0) == 0x80)
    longest++;
  return longest;
}

static const char *
skip_loose (const char *text)
{
  for (;;)
    if (text[0] == '\\' && text[1] != '\0' && strchr ("nrt", text[1]) != NULL)
      text += 2;
    else if (*text != '\0' && strchr (LOOSE_CHARACTERS, *text) != NULL)
      text++;
    else
      return text;
}

/* Moves both past their first character if that differs in no more than its case. */
static gboolean
pass_alike (const char **a, const char **b)
{
  gunichar of_a = g_utf8_get_char_validated (*a, -1), of_b = g_utf8_get_char_validated (*b, -1);

  if (of_a == 0 || !g_unichar_validate (of_a) || !g_unichar_validate (of_b)
      || g_unichar_tolower (of_a) != g_unichar_tolower (of_b))
    return FALSE;
  *a = g_utf8_next_char (*a);
  *b = g_utf8_next_char (*b);
  return TRUE;
}

/* Like measure_secret(), for one in another case, quoted, split, or cut where a quotation ends. */
static gsize
measure_changed_secret (const PstSecrets *self, const char *text)
{
  gsize longest = 0;

  for (guint i = 0; i < self->texts->len; i++)
    {
      const char *secret = skip_loose (self->texts->pdata[i]), *at = text, *end = text;

      for (; pass_alike (&secret, &at); secret = skip_loose (secret), at = skip_loose (at))
        end = at;
      if (*secret == '\0' || end - text >= MIN_CUT_BYTES || g_str_has_prefix (at, "…"))
        longest = MAX (longest, (gsize) (end - text));
    }
  return longest;
}

static gboolean
is_in_word (char byte)
{
  return g_ascii_isalnum (byte) || (guchar) byte >= 0x80;
}

static gsize
measure_word (const char *text)
{
  gsize size = 0;

  while (is_in_word (text[size]))
    size++;
  return size;
}

static gsize
measure_secret_word (const PstSecrets *self, const char *text)
{
  g_autofree char *word = g_hash_table_size (self->words) > 0
                            ? g_ascii_strdown (text, (gssize) measure_word (text))
                            : NULL;

  return word != NULL && g_hash_table_contains (self->words, word) ? strlen (word) : 0;
}

PstSecrets *
pst_secrets_new (void)
{
  PstSecrets *self = g_new0 (PstSecrets, 1);

  pthread_mutex_init (&self->lock, NULL);
  self->texts = g_ptr_array_new_with_free_func (g_free);
  self->words = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
pst_secrets_free (PstSecrets *self)
{
  g_ptr_array_unref (self->texts);
  g_hash_table_unref (self->words);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

void
pst_secrets_add (PstSecrets *self, const char *text)
{
  pthread_mutex_lock (&self->lock);
  if (*text != '\0' && !g_ptr_array_find_with_equal_func (self->texts, text, g_str_equal, NULL))
    g_ptr_array_add (self->texts, g_strdup (text));
  pthread_mutex_unlock (&self->lock);
}

gboolean
pst_secrets_occur_in (PstSecrets *self, const char *text)
{
  gboolean occurs = FALSE;

  pthread_mutex_lock (&self->lock);
  for (; self->texts->len > 0 && *text != '\0' && !occurs; text++)
    occurs = measure_secret (self, text) > 0;
  pthread_mutex_unlock (&self->lock);
  return occurs;
}

static void
add_words (PstSecrets *self, const char *secret)
{
  for (gsize size; *secret != '\0'; secret += MAX (size, 1))
    if ((size = measure_word (secret)) >= MIN_WORD_BYTES)
      g_hash_table_add (self->words, g_ascii_strdown (secret, (gssize) size));
}

void
pst_secrets_expect_pieces (PstSecrets *self, const char *code)
{
  pthread_mutex_lock (&self->lock);
  for (guint i = 0; i < self->texts->len; i++)
    if (strstr (code, self->texts->pdata[i]) != NULL)
      add_words (self, self->texts->pdata[i]);
  pthread_mutex_unlock (&self->lock);
}

char *
pst_secrets_mask (PstSecrets *self, const char *text)
{
  GString *masked = g_string_new (NULL);

  pthread_mutex_lock (&self->lock);
  for (const char *start = text; *text != '\0';)
    {
      gsize exact = measure_secret (self, text);
      gsize changed = measure_changed_secret (self, text);
      gsize size = MAX (exact, changed);

      if (size == 0 && (text == start || !is_in_word (text[-1])))
        size = measure_secret_word (self, text);

      if (size > 0)
        g_string_append (masked, PST_SECRET_MASK);
      else
        g_string_append_c (masked, *text);
      text += MAX (size, 1);
    }
  pthread_mutex_unlock (&self->lock);
  return g_string_free (masked, FALSE);
}
