/* Each task, component, connection or declaration that differs gets a heading with its path, and
 * under it the properties and parts that do. */

#include "config.h"

#include "review/pst-diff.h"

#include <glib/gi18n-lib.h>

#include "package/pst-secret-text.h"
#include "package/pst-secrets.h"
#include "review/pst-line-diff.h"
#include "review/pst-outline.h"

#define N_CONTEXT_LINES 2

/* What belongs to the heading at depth 0 is at 1. */
typedef struct
{
  GString *out;
  guint depth;
} Place;

static Place
go_deeper (Place place)
{
  return (Place){ place.out, place.depth + 1 };
}

static void G_GNUC_PRINTF (3, 4) put (Place place, char sign, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  /* A name could hold a line break, and so pass for another line of the report. */
  g_string_append_printf (place.out, "%c %*s%s\n", sign, (int) (4 * place.depth), "",
                          g_strdelimit (text, "\r\n", ' '));
}

static char *
dup_heading (const PstOutline *self)
{
  g_autofree char *path = NULL;

  if (self->name == NULL)
    return g_strdup (self->tag);
  path = self->is_entity ? pst_element_dup_path (self->element) : pst_redact (self->name);
  return g_strdup_printf ("%s \"%s\"", self->tag, path);
}

static const char *
get_label (const PstOutline *owner, const char *key)
{
  const PstPropertyInfo *property =
    owner->info != NULL ? pst_element_info_find_property (owner->info, key) : NULL;

  if (!g_str_equal (key, PST_TEXT_KEY))
    return key;
  return property != NULL ? _ (property->label) : _ ("Text");
}

static gboolean
has_lines (const PstFact *fact)
{
  return fact != NULL && fact->shown != NULL && strchr (fact->shown, '\n') != NULL;
}

/* @fact is nullable. */
static char *
dup_value (const PstOutline *owner, const char *key, const PstFact *fact)
{
  const PstPropertyInfo *property =
    owner->info != NULL ? pst_element_info_find_property (owner->info, key) : NULL;
  g_autofree char *text = NULL;

  if (fact == NULL && property != NULL && property->default_text != NULL)
    return g_strdup_printf (_ ("%s (default)"),
                            *property->default_text != '\0' ? property->default_text : "\"\"");
  if (fact == NULL)
    return g_strdup (_ ("(none)"));
  if (fact->shown == NULL)
    return g_strdup (PST_SECRET_MASK);
  text = pst_redact (fact->shown);
  if (*text == '\0' || g_ascii_isspace (*text) || g_ascii_isspace (text[strlen (text) - 1]))
    return g_strdup_printf ("\"%s\"", text);
  return g_steal_pointer (&text);
}

static char **
split_lines (const PstFact *fact, gboolean redacts)
{
  const char *text = fact != NULL && fact->shown != NULL ? fact->shown : "";
  g_autofree char *shown = redacts ? pst_redact (text) : g_strdup (text);

  return g_strsplit (shown, "\n", -1);
}

static const char *
get_line (char **lines, guint n_lines, guint index)
{
  return index < n_lines ? lines[index] : PST_SECRET_MASK;
}

static gboolean
is_near_change (const GArray *pairs, guint index)
{
  for (guint i = index - MIN (index, N_CONTEXT_LINES);
       i <= index + N_CONTEXT_LINES && i < pairs->len; i++)
    if (g_array_index (pairs, PstLinePair, i).old_index == PST_NO_LINE
        || g_array_index (pairs, PstLinePair, i).new_index == PST_NO_LINE)
      return TRUE;
  return FALSE;
}

/* The true lines are compared, so that a changed password shows as a changed line. */
static void
put_lines (Place place, const PstFact *old, const PstFact *new)
{
  g_auto (GStrv) old_lines = split_lines (old, FALSE);
  g_auto (GStrv) new_lines = split_lines (new, FALSE);
  g_auto (GStrv) old_shown = split_lines (old, TRUE);
  g_auto (GStrv) new_shown = split_lines (new, TRUE);
  g_autoptr (GArray) pairs = pst_line_diff (old_lines, new_lines);
  guint n_old = g_strv_length (old_shown);
  guint n_new = g_strv_length (new_shown);

  for (guint i = 0; i < pairs->len; i++)
    {
      PstLinePair pair = g_array_index (pairs, PstLinePair, i);

      if (pair.new_index == PST_NO_LINE)
        put (place, '-', "%s", get_line (old_shown, n_old, pair.old_index));
      else if (is_near_change (pairs, i))
        put (place, pair.old_index == PST_NO_LINE ? '+' : ' ', "%s",
             get_line (new_shown, n_new, pair.new_index));
      else if (i == 0 || is_near_change (pairs, i - 1))
        put (place, ' ', "...");
    }
}

/* @sign is ~ unless the owner itself was added or removed. */
static void
put_fact (Place place, char sign, const PstOutline *owner, const PstFact *old, const PstFact *new)
{
  const char *key = new != NULL ? new->key : old->key;
  const char *label = get_label (owner, key);
  gboolean is_hidden = (old != NULL && old->shown == NULL) || (new != NULL &&new->shown == NULL);
  g_autofree char *before = dup_value (owner, key, old);
  g_autofree char *after = dup_value (owner, key, new);

  if (is_hidden && sign == '~')
    put (place, sign, _ ("%s: changed; it may hold a secret, so it is not shown"), label);
  else if (has_lines (old) || has_lines (new))
    {
      put (place, sign, "%s:", label);
      put_lines (go_deeper (place), old, new);
    }
  else if (sign != '~')
    put (place, sign, "%s: %s", label, new != NULL ? after : before);
  else if ((old != NULL && old->target != NULL) || (new != NULL &&new->target != NULL))
    put (place, sign, _ ("%s: rewired, %s -> %s"), label, before, after);
  else
    put (place, sign, "%s: %s -> %s", label, before, after);
}

/* All of something that was added or removed, apart from what has a heading of its own. */
static void
put_whole (Place place, char sign, const PstOutline *self)
{
  g_autofree char *heading = dup_heading (self);

  if (self->is_entity || self->parent == NULL)
    put (place, sign, sign == '+' ? _ ("%s: added") : _ ("%s: removed"), heading);
  else
    put (place, sign, "%s", heading);
  for (guint i = 0; i < self->facts->len; i++)
    {
      const PstFact *fact = self->facts->pdata[i];

      if (g_strcmp0 (fact->key, self->name_key) != 0)
        put_fact (go_deeper (place), sign, self, sign == '-' ? fact : NULL,
                  sign == '+' ? fact : NULL);
    }
  for (guint i = 0; i < self->children->len; i++)
    if (!((const PstOutline *) self->children->pdata[i])->is_entity)
      put_whole (go_deeper (place), sign, self->children->pdata[i]);
}

static void
put_changed_facts (Place place, const PstOutline *old, const PstOutline *new)
{
  for (guint i = 0; i < new->facts->len; i++)
    {
      const PstFact *fact = new->facts->pdata[i];

      if (!pst_facts_are_equal (pst_outline_find_fact (old, fact->key), fact))
        put_fact (place, '~', new, pst_outline_find_fact (old, fact->key), fact);
    }
  for (guint i = 0; i < old->facts->len; i++)
    {
      PstFact fact = *(const PstFact *) old->facts->pdata[i];

      /* The value that went when the parameter was marked as a secret was one. */
      if (new->is_secret && g_ascii_strcasecmp (fact.key, "value") == 0)
        fact.shown = NULL;
      if (pst_outline_find_fact (new, fact.key) == NULL)
        put_fact (place, '~', new, &fact, NULL);
    }
}

/* The parts with that tag that both packages have, by name or else by their place in the old one.
 */
static char *
dup_order (const PstOutline *self, const char *tag, gboolean is_old)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < self->children->len; i++)
    {
      const PstOutline *child = self->children->pdata[i];
      const PstOutline *named = is_old ? child->partner : child;
      const PstOutline *old = is_old ? child : child->partner;

      if (child->partner == NULL || !g_str_equal (child->tag, tag))
        continue;
      g_string_append (names, names->len > 0 ? ", " : "");
      if (named->name != NULL)
        g_string_append (names, named->name);
      else
        g_string_append_printf (names, "#%u", pst_element_get_index (old->element) + 1);
    }
  return g_string_free (names, FALSE);
}

/* The order of columns, keys, cases and parameters is part of what a component does. */
static void
put_changed_orders (Place place, const PstOutline *old, const PstOutline *new)
{
  g_autoptr (GHashTable) tags = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < new->children->len; i++)
    {
      const PstOutline *child = new->children->pdata[i];
      g_autofree char *before = NULL;
      g_autofree char *after = NULL;

      if (child->is_entity || child->info == &pst_after_info
          || !g_hash_table_add (tags, (gpointer) child->tag))
        continue;
      before = dup_order (old, child->tag, TRUE);
      after = dup_order (new, child->tag, FALSE);
      if (!g_str_equal (before, after))
        put (place, '~', _ ("order of each %s: %s -> %s"), child->tag, before, after);
    }
}

/* Only if something differs. */
static void
put_changes (Place place, const PstOutline *old, const PstOutline *new)
{
  g_autoptr (GString) body = g_string_new (NULL);
  g_autofree char *heading = dup_heading (new);
  g_autofree char *old_path = new->is_entity ? pst_element_dup_path (old->element) : NULL;
  Place inside = { body, place.depth + 1 };
  gboolean is_renamed = g_strcmp0 (old->name, new->name) != 0 && new->info != &pst_after_info;

  put_changed_facts (inside, old, new);
  for (guint i = 0; i < old->children->len; i++)
    {
      const PstOutline *child = old->children->pdata[i];

      if (!child->is_entity && child->partner == NULL)
        put_whole (inside, '-', child);
    }
  for (guint i = 0; i < new->children->len; i++)
    {
      const PstOutline *child = new->children->pdata[i];

      if (!child->is_entity && child->partner == NULL)
        put_whole (inside, '+', child);
      else if (!child->is_entity)
        put_changes (inside, child->partner, child);
    }
  put_changed_orders (inside, old, new);

  if (new->parent != NULL &&new->parent->partner != old->parent)
    put (place, '~', _ ("%s: moved from \"%s\""), heading, old_path);
  else if (is_renamed)
    put (place, '~', _ ("%s: renamed from \"%s\""), heading, old->name != NULL ? old->name : "");
  else if (body->len > 0)
    put (place, '~', "%s", heading);
  g_string_append (place.out, body->str);
}

static void
put_removed (Place place, const PstOutline *old)
{
  if (old->partner == NULL)
    put_whole (place, '-', old);
  for (guint i = 0; i < old->children->len; i++)
    if (((const PstOutline *) old->children->pdata[i])->is_entity)
      put_removed (place, old->children->pdata[i]);
}

static void
put_present (Place place, const PstOutline *new)
{
  if (new->partner == NULL)
    put_whole (place, '+', new);
  else
    put_changes (place, new->partner, new);
  for (guint i = 0; i < new->children->len; i++)
    if (((const PstOutline *) new->children->pdata[i])->is_entity)
      put_present (place, new->children->pdata[i]);
}

char *
pst_diff_packages (const PstElement *old_root, const PstElement *new_root)
{
  g_autoptr (PstOutline) old = old_root != NULL ? pst_outline_new (old_root) : NULL;
  g_autoptr (PstOutline) new = new_root != NULL ? pst_outline_new (new_root) : NULL;
  Place place = { g_string_new (NULL) };

  if (old != NULL && new != NULL)
    pst_outline_pair (old, new);
  if (old != NULL)
    put_removed (place, old);
  if (new != NULL)
    put_present (place, new);
  return g_string_free (place.out, FALSE);
}
