#include "config.h"

#include "package/pst-scope-private.h"

#include <glib/gi18n-lib.h>

#include "data/pst-format.h"
#include "package/pst-problem.h"
#include "pst-error.h"

/* Each computed variable that reads another nests a compiler on the stack. */
#define MAX_DEPTH 32
#define MIN_INDEXED_VARIABLES 32
#define MAX_ASSIGNED_MIB 256

static void
free_variable (gpointer data)
{
  Variable *variable = data;

  g_free (variable->name);
  g_free (variable->expression);
  pst_value_free (variable->value);
  g_free (variable);
}

static gboolean
is_seen (const Variable *variable, gboolean is_from_child)
{
  return !is_from_child || g_str_has_prefix (variable->name, PST_NAMESPACE_USER "::");
}

/* Looks for a near name in every namespace, since the slip may be in either half. */
static void
explain_unknown (const PstScope *self, const char *name, GError **error)
{
  g_autoptr (GPtrArray) bare_names = g_ptr_array_new ();
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  const char *separator = strstr (name, "::");
  const char *nearest;
  guint index;

  for (gboolean is_from_child = FALSE; self != NULL;
       is_from_child |= self->is_package, self = self->parent)
    for (guint i = 0; i < self->variables->len; i++)
      {
        const Variable *variable = self->variables->pdata[i];

        if (!is_seen (variable, is_from_child))
          continue;
        g_ptr_array_add (bare_names, (gpointer) variable->bare_name);
        g_ptr_array_add (names, variable->name);
      }
  g_ptr_array_add (bare_names, NULL);
  nearest = pst_find_nearest_name (separator != NULL ? separator + 2 : name,
                                   (const char *const *) bare_names->pdata);
  if (nearest != NULL && g_ptr_array_find (bare_names, nearest, &index))
    pst_fail (error, _ ("there is no variable or parameter \"%s\"; did you mean \"%s\"?"), name,
              (const char *) names->pdata[index]);
  else
    pst_fail (error, _ ("there is no variable or parameter \"%s\""), name);
}

/* Those of the scope's own variables that may be called @name. */
static const GPtrArray *
get_candidates (const PstScope *self, const char *name)
{
  static const GPtrArray none = { NULL };
  const GPtrArray *found;

  if (self->namesakes == NULL)
    return self->variables;
  found = g_hash_table_lookup (self->namesakes, name);
  return found != NULL ? found : &none;
}

static void
add_namesake (PstScope *self, const char *name, Variable *variable)
{
  if (!g_hash_table_contains (self->namesakes, name))
    g_hash_table_insert (self->namesakes, (gpointer) name, g_ptr_array_new ());
  g_ptr_array_add (g_hash_table_lookup (self->namesakes, name), variable);
}

static void
add_variable (PstScope *self, Variable *variable)
{
  guint first_new = self->namesakes != NULL ? self->variables->len : 0;

  g_ptr_array_add (self->variables, variable);
  if (self->variables->len == MIN_INDEXED_VARIABLES)
    self->namesakes =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_ptr_array_unref);
  for (guint i = first_new; self->namesakes != NULL && i < self->variables->len; i++)
    {
      Variable *each = self->variables->pdata[i];

      add_namesake (self, each->name, each);
      add_namesake (self, each->bare_name, each);
    }
}

static Variable *
find_variable (const PstScope *self, const char *name, GError **error)
{
  gboolean is_from_child = FALSE;

  for (const PstScope *scope = self; scope != NULL; scope = scope->parent)
    {
      const GPtrArray *candidates = get_candidates (scope, name);
      Variable *found = NULL;

      for (guint i = 0; i < candidates->len; i++)
        {
          Variable *variable = candidates->pdata[i];

          if ((!g_str_equal (variable->name, name) && !g_str_equal (variable->bare_name, name))
              || !is_seen (variable, is_from_child))
            continue;
          if (found != NULL)
            {
              pst_fail (error, _ ("\"%s\" could be %s or %s; write the one that you mean in full"),
                        name, found->name, variable->name);
              return NULL;
            }
          found = variable;
        }
      if (found != NULL)
        return found;
      is_from_child |= scope->is_package;
    }
  explain_unknown (self, name, error);
  return NULL;
}

static void
take_value (Variable *variable, PstValue *value)
{
  pst_value_free (variable->value);
  variable->value = value;
}

static gboolean
compute (Variable *variable, GError **error)
{
  PstScope *root = variable->scope->root;
  g_autoptr (GError) failure = NULL;
  gboolean is_provisional;
  guint64 n_secret_reads = root->n_secret_reads;
  PstValue *value;

  /* Once for each outermost evaluation, or variables that each read the next twice take for ever.
   */
  if (root->depth > 0 && variable->computed_in == root->n_evaluations)
    return TRUE;
  if (variable->is_being_computed)
    return pst_fail (error, _ ("%s depends on itself; break the cycle"), variable->name);
  if (root->depth >= MAX_DEPTH)
    return pst_fail (error, _ ("computed variables read one another more than %d deep"), MAX_DEPTH);

  variable->is_being_computed = TRUE;
  value = pst_scope_evaluate (variable->scope, variable->expression, &variable->value->type,
                              &is_provisional, &failure);
  variable->is_being_computed = FALSE;
  if (value == NULL && !is_provisional)
    return pst_fail (error, _ ("in the expression of %s: %s"), variable->name, failure->message);
  if (value != NULL)
    take_value (variable, value);
  variable->computed_in = root->n_evaluations;
  variable->flags = PST_VARIABLE_READ_ONLY | (is_provisional ? PST_VARIABLE_UNKNOWN : 0)
                    | (root->n_secret_reads != n_secret_reads ? PST_VARIABLE_SENSITIVE : 0);
  return TRUE;
}

static PstValue *
find_variable_cb (gpointer data, const char *name, GError **error)
{
  return pst_scope_read (data, name, error);
}

static PstValue *
find_only_value_cb (gpointer value, const char *name, GError **error)
{
  return pst_value_copy (value);
}

static void
keep_secret (const PstScope *self, const PstValue *value)
{
  PstSecrets *secrets = self->root->secrets;

  if (secrets != NULL && value != NULL && !value->is_null && value->type.kind == PST_TYPE_STRING
      && !pst_secrets_occur_in (secrets, value->datum.text.data))
    pst_secrets_add (secrets, value->datum.text.data);
}

static gboolean
values_are_equal (const PstValue *a, const PstValue *b)
{
  g_autofree char *a_text = pst_value_to_string (a);
  g_autofree char *b_text = pst_value_to_string (b);

  return g_strcmp0 (a_text, b_text) == 0;
}

static Variable *
claim (PstScope *self, const char *name, GError **error)
{
  Variable *variable = find_variable (self, name, error);

  if (variable == NULL)
    return NULL;
  if (variable->expression != NULL)
    pst_fail (error, _ ("%s is computed by its expression, so nothing can be stored in it"),
              variable->name);
  else if (variable->flags & PST_VARIABLE_READ_ONLY)
    pst_fail (error, _ ("%s is read-only; name a variable that can change"), variable->name);
  else
    {
      variable->flags |= PST_VARIABLE_UNKNOWN;
      return variable;
    }
  return NULL;
}

void
pst_scope_put (PstScope *self, Variable *variable, PstValue *value, gboolean is_secret)
{
  pst_scope_note_variable (self, variable);
  if (variable->flags & PST_VARIABLE_WATCHED)
    variable->has_changed |= !values_are_equal (variable->value, value);
  variable->flags &= ~PST_VARIABLE_SENSITIVE;
  if (is_secret)
    {
      variable->flags |= PST_VARIABLE_SENSITIVE;
      keep_secret (variable->scope, value);
    }
  take_value (variable, value);
  if (self->observer != NULL)
    self->observer (self->observer_data,
                    &(PstScopeWrite){ variable->scope, variable->name, value, NULL, is_secret });
}

/* The nearest that declares it, and its name there. */
static PstScope *
find_recordset (PstScope *self, const char **name)
{
  if (g_str_has_prefix (*name, PST_NAMESPACE_USER "::"))
    *name += strlen (PST_NAMESPACE_USER "::");
  while (self != NULL
         && (self->recordsets == NULL || !g_hash_table_contains (self->recordsets, *name)))
    self = self->parent;
  return self;
}

PstScope *
pst_scope_new_root (gboolean is_for_run, PstSecrets *secrets)
{
  PstScope *self = g_new0 (PstScope, 1);

  self->root = self;
  self->variables = g_ptr_array_new_with_free_func (free_variable);
  self->lock = (pthread_mutex_t) PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  self->secrets = secrets;
  self->is_for_run = is_for_run;
  self->is_package = TRUE;
  return self;
}

PstScope *
pst_scope_new_child (PstScope *parent)
{
  PstScope *self = pst_scope_new_root (parent->is_for_run, NULL);

  self->is_package = FALSE;
  self->parent = parent;
  self->root = parent->root;
  return self;
}

void
pst_scope_free (PstScope *self)
{
  g_clear_pointer (&self->undo, g_array_unref);
  g_clear_pointer (&self->namesakes, g_hash_table_unref);
  g_ptr_array_unref (self->variables);
  g_clear_pointer (&self->recordsets, g_hash_table_unref);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

PstScope *
pst_scope_get_parent (PstScope *self)
{
  return self->is_package ? NULL : self->parent;
}

PstScope *
pst_scope_get_root (PstScope *self)
{
  while (!self->is_package)
    self = self->parent;
  return self;
}

gboolean
pst_scope_is_for_run (const PstScope *self)
{
  return self->is_for_run;
}

gboolean
pst_scope_declare (PstScope *self,
                   const char *name_space,
                   const char *name,
                   PstValue *value,
                   const char *expression,
                   PstVariableFlags flags)
{
  LOCK (self);
  Variable *variable = g_new0 (Variable, 1);
  const GPtrArray *candidates;

  variable->name = g_strconcat (name_space, "::", name, NULL);
  variable->bare_name = variable->name + strlen (name_space) + 2;
  variable->scope = self;
  variable->value = value;
  variable->expression = g_strdup (expression);
  variable->flags = flags;
  candidates = get_candidates (self, variable->name);
  for (guint i = 0; i < candidates->len; i++)
    if (g_str_equal (((const Variable *) candidates->pdata[i])->name, variable->name))
      {
        free_variable (variable);
        return FALSE;
      }
  add_variable (self, variable);
  return TRUE;
}

guint
pst_scope_get_n_variables (const PstScope *self)
{
  return self->variables->len;
}

const char *
pst_scope_get_variable_name (const PstScope *self, guint index)
{
  return ((const Variable *) self->variables->pdata[index])->name;
}

PstValue *
pst_scope_read (PstScope *self, const char *name, GError **error)
{
  LOCK (self);
  Variable *variable = find_variable (self, name, error);

  if (variable == NULL || (variable->expression != NULL && !compute (variable, error)))
    return NULL;
  if ((variable->flags & PST_VARIABLE_UNKNOWN) && !self->is_for_run)
    self->root->n_unknown_reads++;
  if (variable->flags & PST_VARIABLE_SENSITIVE)
    self->root->n_secret_reads++;
  return pst_value_copy (variable->value);
}

gboolean
pst_scope_get_type (PstScope *self, const char *name, PstType *type, GError **error)
{
  LOCK (self);
  const Variable *variable = find_variable (self, name, error);

  if (variable != NULL)
    *type = variable->value->type;
  return variable != NULL;
}

PstVariableFlags
pst_scope_get_flags (PstScope *self, const char *name)
{
  LOCK (self);
  const Variable *variable = find_variable (self, name, NULL);

  return variable != NULL ? variable->flags : 0;
}

PstNames
pst_scope_get_names (PstScope *self)
{
  return (PstNames){ .find_variable = find_variable_cb,
                     .variable_data = self,
                     .variables_are_provisional = !self->is_for_run };
}

PstValue *
pst_scope_evaluate (
  PstScope *self, const char *text, const PstType *type, gboolean *is_provisional, GError **error)
{
  LOCK (self);
  PstScope *root = self->root;
  guint64 n_unknown_reads = root->n_unknown_reads;
  g_auto (PstSecretWatch) watch = pst_secret_watch_begin (self, error);
  PstValue *value;
  PstNames names = pst_scope_get_names (self);
  g_autoptr (PstExpression) expression = NULL;

  root->n_evaluations += root->depth++ == 0;
  expression = pst_expression_compile (text, &names, error);
  root->depth--;

  *is_provisional = FALSE;
  if (expression == NULL || (type != NULL && !pst_expression_convert (expression, type, error)))
    return NULL;
  *is_provisional = root->n_unknown_reads != n_unknown_reads;
  value = pst_expression_evaluate_value (expression, error);
  if (root->n_secret_reads != watch.n_secret_reads)
    keep_secret (self, value);
  return value;
}

gboolean
pst_scope_claim (PstScope *self, const char *name, PstType *type, GError **error)
{
  LOCK (self);
  const Variable *variable = claim (self, name, error);

  if (variable != NULL)
    *type = variable->value->type;
  return variable != NULL;
}

void
pst_scope_assign (PstScope *self, const char *name, const PstValue *value)
{
  LOCK (self);
  Variable *variable = find_variable (self, name, NULL);

  g_return_if_fail (variable != NULL);
  pst_scope_put (self, variable, pst_value_copy (value), FALSE);
}

gboolean
pst_scope_store (PstScope *self, const char *name, const PstValue *value, GError **error)
{
  LOCK (self);
  Variable *variable = claim (self, name, error);
  PstValue *converted;

  if (variable == NULL)
    return FALSE;
  converted = pst_value_convert (value, &variable->value->type, error);
  if (converted != NULL)
    pst_scope_put (self, variable, converted, FALSE);
  else
    g_prefix_error (error, _ ("%s cannot take the value: "), variable->name);
  return converted != NULL;
}

/* A loop that adds to a text without end must fail before it has filled the memory. */
static gboolean
check_size (const Variable *variable, const PstValue *value, GError **error)
{
  return value->is_null
         || (value->type.kind != PST_TYPE_STRING && value->type.kind != PST_TYPE_BINARY)
         || value->datum.text.size <= (gsize) MAX_ASSIGNED_MIB << 20
         || pst_fail (error, _ ("the value for %s is larger than the limit of %d MiB"),
                      variable->name, MAX_ASSIGNED_MIB);
}

gboolean
pst_scope_run_assignment (PstScope *self, const char *text, GError **error)
{
  LOCK (self);
  g_auto (PstSecretWatch) watch = pst_secret_watch_begin (self, error);
  PstNames names = pst_scope_get_names (self);
  g_autofree char *name = NULL;
  g_autoptr (PstExpression) expression =
    pst_expression_compile_assignment (text, &names, &name, error);
  Variable *variable = expression != NULL ? claim (self, name, error) : NULL;
  PstValue *value;

  if (variable == NULL || !pst_expression_convert (expression, &variable->value->type, error))
    return FALSE;
  if (!self->is_for_run)
    return TRUE;
  value = pst_expression_evaluate_value (expression, error);
  if (value != NULL && !check_size (variable, value, error))
    g_clear_pointer (&value, pst_value_free);
  if (value != NULL)
    pst_scope_put (self, variable, value, self->root->n_secret_reads != watch.n_secret_reads);
  return value != NULL;
}

gboolean
pst_scope_test (PstScope *self, const char *text, gboolean *holds, GError **error)
{
  LOCK (self);
  g_auto (PstSecretWatch) watch = pst_secret_watch_begin (self, error);
  PstNames names = pst_scope_get_names (self);
  g_autoptr (PstExpression) expression = pst_expression_compile (text, &names, error);
  g_autoptr (PstValue) value = NULL;

  *holds = FALSE;
  if (expression == NULL)
    return FALSE;
  if (pst_expression_get_type (expression)->kind != PST_TYPE_BOOL)
    return pst_fail (error, _ ("a condition must be true or false; compare with == or the like"));
  if (!self->is_for_run)
    return TRUE;
  value = pst_expression_evaluate_value (expression, error);
  if (value == NULL)
    return FALSE;
  if (value->is_null)
    return pst_fail (error, _ ("the condition is NULL; give it a value with REPLACENULL"));
  *holds = value->datum.integer != 0;
  return TRUE;
}

const char *
pst_scope_take_change (PstScope *self)
{
  LOCK (self);

  for (guint i = 0; i < self->variables->len; i++)
    {
      Variable *variable = self->variables->pdata[i];

      if (variable->has_changed)
        {
          variable->has_changed = FALSE;
          return variable->name;
        }
    }
  return NULL;
}

gboolean
pst_scope_declare_recordset (PstScope *self, const char *name)
{
  LOCK (self);

  if (self->recordsets == NULL)
    self->recordsets =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) pst_recordset_unref);
  return g_hash_table_insert (self->recordsets, g_strdup (name), pst_recordset_new ());
}

gboolean
pst_scope_check_recordset (PstScope *self, const char *name, GError **error)
{
  LOCK (self);

  return find_recordset (self, &name) != NULL
         || pst_fail (error, _ ("there is no recordset \"%s\"; declare it with <recordset>"), name);
}

PstRecordset *
pst_scope_ref_recordset (PstScope *self, const char *name)
{
  LOCK (self);
  const PstScope *owner = find_recordset (self, &name);

  g_return_val_if_fail (owner != NULL, NULL);
  return pst_recordset_ref (g_hash_table_lookup (owner->recordsets, name));
}

void
pst_scope_set_recordset (PstScope *self, const char *name, PstRecordset *rows)
{
  LOCK (self);
  PstScopeWrite write = { .name = name, .rows = rows };

  write.scope = find_recordset (self, &write.name);
  g_return_if_fail (write.scope != NULL);
  pst_scope_note_recordset (self, write.name);
  pst_scope_restore (&write);
  if (self->observer != NULL)
    self->observer (self->observer_data, &write);
}

void
pst_scope_observe (PstScope *self, PstScopeObserver observer, gpointer data)
{
  self->observer = observer;
  self->observer_data = data;
}

void
pst_scope_restore (const PstScopeWrite *write)
{
  LOCK (write->scope);
  const char *name = write->name;
  Variable *variable;

  if (write->rows != NULL)
    {
      const PstScope *owner = find_recordset (write->scope, &name);

      g_hash_table_insert (owner->recordsets, g_strdup (name), pst_recordset_ref (write->rows));
      return;
    }
  variable = find_variable (write->scope, name, NULL);
  variable->flags &= ~PST_VARIABLE_SENSITIVE;
  take_value (variable, pst_value_copy (write->value));
}

PstValue *
pst_value_convert (const PstValue *value, const PstType *type, GError **error)
{
  PstNames names = { .find_variable = find_only_value_cb, .variable_data = (gpointer) value };
  g_autoptr (PstExpression) expression = NULL;

  if (value->is_null)
    return pst_value_new (type, NULL);
  expression = pst_expression_compile ("@value", &names, error);
  if (expression == NULL || !pst_expression_convert (expression, type, error))
    return NULL;
  return pst_expression_evaluate_value (expression, error);
}
