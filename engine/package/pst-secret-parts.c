#include "config.h"

#include "package/pst-secret-parts.h"

#include "expression/pst-expression-texts.h"
#include "package/pst-scope-private.h"

/* Masking anything shorter would garble every message. */
#define MIN_PART_BYTES 4

static gboolean
is_plain_value (const PstScope *scope, const char *text)
{
  for (; scope != NULL; scope = scope->parent)
    for (guint i = 0; i < scope->variables->len; i++)
      {
        const Variable *variable = scope->variables->pdata[i];
        const PstValue *value = variable->value;

        if (!(variable->flags & PST_VARIABLE_SENSITIVE) && !value->is_null
            && value->type.kind == PST_TYPE_STRING && g_str_equal (value->datum.text.data, text))
          return TRUE;
      }
  return FALSE;
}

void
pst_scope_expect_pieces (PstScope *self, const char *code)
{
  if (self->root->secrets != NULL)
    pst_secrets_expect_pieces (self->root->secrets, code);
}

void
pst_secret_watch_end (PstSecretWatch *self)
{
  GError *error = self->error != NULL ? *self->error : NULL;
  g_autofree char *message = NULL;
  const char *first, *last;

  if (error == NULL || self->root->n_secret_reads == self->n_secret_reads)
    return;
  /* Further lines show the expression as it is written. */
  first = strchr (error->message, '"');
  last = memrchr (error->message, '"', strcspn (error->message, "\n"));
  if (last == NULL || first == last)
    return;
  message = error->message;
  error->message =
    g_strdup_printf ("%.*s\"" PST_SECRET_MASK "%s", (int) (first - message), message, last);
}

PstExpression *
pst_scope_compile (PstScope *self,
                   const char *text,
                   const PstNames *names,
                   PstConventions conventions,
                   GError **error)
{
  LOCK (self);
  g_auto (PstSecretWatch) watch = pst_secret_watch_begin (self, error);
  PstExpression *expression = pst_expression_compile_with (text, names, conventions, error);
  g_auto (GStrv) parts = NULL;

  if (expression == NULL || self->root->secrets == NULL
      || self->root->n_secret_reads == watch.n_secret_reads)
    return expression;
  parts = pst_expression_list_texts (expression);
  for (char **part = parts; *part != NULL; part++)
    if (strlen (*part) >= MIN_PART_BYTES && strstr (text, *part) == NULL
        && !is_plain_value (self, *part))
      pst_secrets_add (self->root->secrets, *part);
  return expression;
}
