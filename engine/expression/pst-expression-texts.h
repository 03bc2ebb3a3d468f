#pragma once

#include "expression/pst-expression.h"

/* Its constant strings: literals, variables, and the parts that were computed from those when it
 * was compiled. (transfer full) */
char **pst_expression_list_texts (const PstExpression *self);
