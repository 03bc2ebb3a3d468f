/* What is made of a secret on its way, and must be masked like it. */

#pragma once

#include "expression/pst-conventions.h"
#include "package/pst-scope.h"

/* pst-secrets.c. @code is for something that splits it and may quote a piece, such as a database:
 * from now on, each word of the secrets in it is masked. */
void pst_secrets_expect_pieces (PstSecrets *self, const char *code);

/* pst-secret-parts.c. The same, with the secrets of a scope. */
void pst_scope_expect_pieces (PstScope *self, const char *code);

/* As pst_expression_compile_with(), for @names of that scope. What it computes from a secret ahead
 * of the rows is a secret too. */
PstExpression *pst_scope_compile (PstScope *self,
                                  const char *text,
                                  const PstNames *names,
                                  PstConventions conventions,
                                  GError **error);
