/* What a domain says of a value: first its lists, then the nearest listed value, then its rules. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "cleansing/pst-knowledge-base.h"
#include "pst-error.h"

/* Enough to see past a value's own synonyms to a rival that is as near. */
#define N_MATCHES 4

static const char *
quote (PstText text, PstArena *arena)
{
  g_autofree char *quoted = pst_text_quote (text);

  return pst_arena_copy (arena, quoted, strlen (quoted));
}

static gboolean
have_same_digits (PstText a, PstText b)
{
  for (gsize i = 0, j = 0;; i++, j++)
    {
      while (i < a.size && !g_ascii_isdigit (a.data[i]))
        i++;
      while (j < b.size && !g_ascii_isdigit (b.data[j]))
        j++;
      if (i == a.size || j == b.size)
        return i == a.size && j == b.size;
      if (a.data[i] != b.data[j])
        return FALSE;
    }
}

static PstDomainVerdict
judge_listed (const PstSpelling *listed, PstText *text, PstArena *arena)
{
  const char *reason;

  if (pst_texts_are_equal (*text, listed->value))
    return (PstDomainVerdict){ PST_STATUS_CORRECT, NULL, 1 };
  reason = pst_arena_printf (
    arena, listed->spelling.data == listed->value.data ? "%s is written %s" : "%s stands for %s",
    quote (*text, arena), quote (listed->value, arena));
  *text = listed->value;
  return (PstDomainVerdict){ PST_STATUS_CORRECTED, reason, 1 };
}

/* A near miss is not corrected when another value is as near, or when a digit would change: "Size
 * 12" is more likely a new value than a misspelling of "Size 10". */
static PstDomainVerdict
judge_near (const PstDomain *self,
            const PstFuzzyMatch *matches,
            guint n_matches,
            PstText *text,
            PstArena *arena)
{
  const PstSpelling *best = matches->entry->data;
  const char *own = quote (*text, arena), *value = quote (best->value, arena);
  PstDomainVerdict verdict = { PST_STATUS_SUGGESTED, NULL, matches->similarity };

  for (guint i = 1; i < n_matches && matches[i].similarity == matches->similarity; i++)
    {
      PstText other = ((const PstSpelling *) matches[i].entry->data)->value;

      if (pst_texts_are_equal (other, best->value))
        continue;
      verdict.reason =
        pst_arena_printf (arena, "%s may be %s or %s", own, value, quote (other, arena));
      return verdict;
    }
  if (matches->similarity < self->correction_minimum || !have_same_digits (*text, best->spelling))
    {
      verdict.reason = pst_arena_printf (arena, "%s may be %s", own, value);
      return verdict;
    }
  verdict.status = PST_STATUS_CORRECTED;
  verdict.reason = pst_arena_printf (arena, "%s is taken as a misspelling of %s", own, value);
  *text = best->value;
  return verdict;
}

static PstDomainVerdict
judge_unlisted (const PstDomain *self, PstText *text, PstArena *arena)
{
  PstText trimmed = pst_trim_white_space (*text);

  if (self->has_values)
    return (PstDomainVerdict){ self->is_closed ? PST_STATUS_INVALID : PST_STATUS_NEW,
                               pst_arena_printf (arena, "%s is not a listed value",
                                                 quote (*text, arena)) };
  if (trimmed.size == text->size)
    return (PstDomainVerdict){ PST_STATUS_CORRECT, NULL, 1 };
  return judge_listed (&(PstSpelling){ trimmed, trimmed }, text, arena);
}

static PstDomainVerdict
judge (const PstDomain *self, PstFuzzySearch *search, PstText key, PstText *text, PstArena *arena)
{
  const PstFuzzyEntry *listed = pst_text_set_find (&self->index.keys, key);
  const PstFuzzyMatch *matches = NULL;
  guint n_matches = 0;

  if (listed != NULL)
    return judge_listed (listed->data, text, arena);
  if (pst_text_set_find (&self->invalid, key) != NULL)
    return (PstDomainVerdict){
      PST_STATUS_INVALID, pst_arena_printf (arena, "%s is listed as invalid", quote (*text, arena))
    };
  if (self->has_values && key.size > 0)
    {
      pst_fuzzy_search_set_key (search, key);
      matches = pst_fuzzy_search_run (search, &n_matches);
    }
  return n_matches > 0 ? judge_near (self, matches, n_matches, text, arena)
                       : judge_unlisted (self, text, arena);
}

/* Marks the rows that break @rule, among those that @is_checked marks. A condition that fails or is
 * NULL is broken. */
static guint8 *
find_breaches (const PstDomainRule *rule,
               const PstVector *values,
               const guint8 *is_checked,
               gsize n_rows,
               PstArena *arena,
               GError **error)
{
  guint8 *is_broken = pst_arena_alloc0 (arena, n_rows);
  PstFaults faults = PST_FAULTS_INIT (arena);
  PstVector results = { 0 };

  if (rule->expression != NULL)
    results = pst_expression_evaluate (rule->expression, values, n_rows, arena, &faults);
  for (gsize row = 0; row < n_rows; row++)
    {
      g_autoptr (GError) failure = NULL;

      if (!is_checked[row])
        continue;
      if (rule->expression != NULL)
        is_broken[row] = pst_vector_is_null (&results, row) || !results.integers[row];
      else
        is_broken[row] =
          !g_regex_match_full (rule->pattern, values->texts[row].data,
                               (gssize) values->texts[row].size, 0, 0, NULL, &failure);
      if (failure != NULL)
        {
          pst_fail (error, _ ("the pattern \"%s\" cannot be tried on %s, so simplify it: %s"),
                    rule->name, quote (values->texts[row], arena), failure->message);
          return NULL;
        }
    }
  return is_broken;
}

PstDomainVerdict *
pst_domain_apply (const PstDomain *self,
                  PstVector *values,
                  gsize n_rows,
                  PstArena *arena,
                  GCancellable *cancellable,
                  GError **error)
{
  const PstText *originals = values->texts;
  const PstText *keys = pst_fuzzy_make_keys (&self->matching, NULL, values, n_rows, arena);
  PstFuzzySearch *search = pst_fuzzy_search_new (&self->index, N_MATCHES, arena);
  PstDomainVerdict *verdicts = pst_arena_new (arena, PstDomainVerdict, n_rows);
  guint8 *is_checked = pst_arena_alloc0 (arena, n_rows);

  values->texts =
    memcpy (pst_arena_new (arena, PstText, n_rows), originals, n_rows * sizeof (PstText));
  for (gsize row = 0; row < n_rows; row++)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      if (!pst_vector_is_null (values, row) && pst_trim_white_space (originals[row]).size > 0)
        {
          verdicts[row] = judge (self, search, keys[row], &values->texts[row], arena);
          is_checked[row] = verdicts[row].status != PST_STATUS_INVALID;
        }
      else if (self->is_required)
        verdicts[row] = (PstDomainVerdict){ PST_STATUS_INVALID, "a value is required" };
      else
        verdicts[row] = (PstDomainVerdict){ PST_STATUS_CORRECT, NULL, 1 };
    }
  for (guint i = 0; i < self->rules->len; i++)
    {
      const PstDomainRule *rule = &g_array_index (self->rules, PstDomainRule, i);
      const guint8 *is_broken = find_breaches (rule, values, is_checked, n_rows, arena, error);

      if (is_broken == NULL)
        return NULL;
      for (gsize row = 0; row < n_rows; row++)
        if (is_broken[row])
          {
            verdicts[row] = (PstDomainVerdict){
              PST_STATUS_INVALID, pst_arena_printf (arena, "%s breaks the rule \"%s\"",
                                                    quote (values->texts[row], arena), rule->name)
            };
            values->texts[row] = originals[row];
            is_checked[row] = FALSE;
          }
    }
  return verdicts;
}
