/* Reads the grammar by precedence climbing and has each construct compiled as it is recognised.
 * Chains of operators and of `? :` are read in loops; only nesting recurses, and that is bounded.
 */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "expression/pst-lexer.h"
#include "expression/pst-type-rules.h"

#define MAX_DEPTH 200

typedef struct
{
  PstCompiler *compiler;
  PstToken token; /* the next one to use */
  guint depth;
  /* NULL(DT_STR, ...) may be only the whole expression or the operand of a cast. */
  const PstStep *bare_null;
  gsize bare_null_offset;
  GHashTable *variables; /* the step of each, as it was first compiled */
} Parser;

static const guint8 precedences[PST_N_OPERATORS] = {
  [PST_OPERATOR_OR] = 1,
  [PST_OPERATOR_AND] = 2,
  [PST_OPERATOR_BIT_OR] = 3,
  [PST_OPERATOR_BIT_XOR] = 4,
  [PST_OPERATOR_BIT_AND] = 5,
  [PST_OPERATOR_EQUAL] = 6,
  [PST_OPERATOR_NOT_EQUAL] = 6,
  [PST_OPERATOR_LESS] = 7,
  [PST_OPERATOR_GREATER] = 7,
  [PST_OPERATOR_LESS_OR_EQUAL] = 7,
  [PST_OPERATOR_GREATER_OR_EQUAL] = 7,
  [PST_OPERATOR_ADD] = 8,
  [PST_OPERATOR_SUBTRACT] = 8,
  [PST_OPERATOR_MULTIPLY] = 9,
  [PST_OPERATOR_DIVIDE] = 9,
  [PST_OPERATOR_REMAINDER] = 9,
};

static PstStep *parse_expression (Parser *self);
static PstStep *parse_unary (Parser *self);

static PstToken
advance (Parser *self)
{
  PstToken used = self->token;

  self->token = pst_token_read (self->compiler, used.end);
  return used;
}

static PstCompiler *
compiler_at (Parser *self, gsize offset)
{
  self->compiler->offset = offset;
  return self->compiler;
}

static gboolean
accept (Parser *self, char punctuation)
{
  if (self->token.punctuation != punctuation)
    return FALSE;
  advance (self);
  return TRUE;
}

static gboolean
is_word (const PstToken *token, const char *word)
{
  return token->kind == PST_TOKEN_WORD && g_ascii_strcasecmp (token->name, word) == 0;
}

static gboolean
is_name (const PstToken *token)
{
  return token->kind == PST_TOKEN_WORD || token->kind == PST_TOKEN_QUOTED_NAME;
}

static gboolean
is_operator (const PstToken *token, PstOperator operation)
{
  return token->kind == PST_TOKEN_OPERATOR && token->operation == operation;
}

/* Habits from SQL get a better answer than @complaint. */
static PstStep *
fail_here (Parser *self, const char *complaint)
{
  if (self->token.punctuation == '=')
    complaint = _ ("write == to compare, and no blank inside >=, <= or !=");
  else if (is_word (&self->token, "AND") || is_word (&self->token, "OR"))
    complaint = _ ("write && for \"and\", and || for \"or\"");
  return pst_compiler_fail (compiler_at (self, self->token.offset), "%s", complaint);
}

static gboolean
expect_closing (Parser *self)
{
  return accept (self, ')')
         || fail_here (self, _ ("a closing parenthesis is missing here")) != NULL;
}

static PstStep *
fail_type_form (Parser *self, PstSsisType ssis)
{
  g_autoptr (GString) form = g_string_new (pst_ssis_type_get_name (ssis));

  for (const char *at = pst_ssis_type_get_parameters (ssis); *at != '\0'; at++)
    g_string_append_printf (form, ", %s",
                            *at == 'l'   ? _ ("length")
                            : *at == 'c' ? _ ("code page")
                            : *at == 'p' ? _ ("precision")
                                         : _ ("scale"));
  return pst_compiler_fail (compiler_at (self, self->token.offset), _ ("this type is written (%s)"),
                            form->str);
}

static gboolean
parse_type_parameter (Parser *self, char parameter, PstType *type)
{
  gsize offset = self->token.offset;
  PstStep *step = parse_expression (self);
  const char *complaint = _ ("the parameter of a type is an integer that no column is part of");
  PstDatum datum;

  if (step == NULL)
    return FALSE;
  if (pst_type_is_integer (&step->type) && !step->reads_columns)
    {
      if (pst_compiler_peek (self->compiler, step, &datum))
        complaint = pst_type_set_parameter (type, parameter, datum.integer);
      /* A variable may yet get a value that suits. */
      if (!step->is_constant && self->compiler->names->variables_are_provisional)
        complaint = NULL;
    }
  if (complaint != NULL)
    pst_compiler_fail (compiler_at (self, offset), "%s", complaint);
  return complaint == NULL;
}

/* From the type's name to the closing parenthesis. */
static gboolean
parse_type (Parser *self, PstType *type)
{
  const char *parameter;
  PstSsisType ssis;

  if (self->token.kind != PST_TOKEN_WORD || !pst_ssis_type_find (self->token.name, &ssis))
    return fail_here (self, _ ("a type such as DT_I4 or DT_WSTR is needed here")) != NULL;
  advance (self);
  *type = pst_ssis_type_to_type (ssis);
  for (parameter = pst_ssis_type_get_parameters (ssis); *parameter != '\0' && accept (self, ',');
       parameter++)
    if (!parse_type_parameter (self, *parameter, type))
      return FALSE;
  return (*parameter == '\0' && accept (self, ')')) || fail_type_form (self, ssis) != NULL;
}

static PstStep *
parse_null (Parser *self, gsize offset)
{
  PstStep *step;
  PstType type;

  if (!parse_type (self, &type))
    return NULL;
  step = pst_compiler_add_constant (self->compiler, &type, NULL);
  if (type.ssis == PST_SSIS_STR && self->bare_null == NULL)
    {
      self->bare_null = step;
      self->bare_null_offset = offset;
    }
  return step;
}

static PstStep *
parse_call (Parser *self, const PstToken *name)
{
  g_autoptr (GPtrArray) arguments = g_ptr_array_new ();

  if (g_ascii_strcasecmp (name->name, "NULL") == 0)
    return parse_null (self, name->offset);
  if (self->token.punctuation != ')')
    do
      g_ptr_array_add (arguments, parse_expression (self));
    while (accept (self, ','));
  if (self->compiler->error != NULL || !expect_closing (self))
    return NULL;
  return pst_compile_call (compiler_at (self, name->offset), name->name,
                           (PstStep **) arguments->pdata, arguments->len);
}

static PstStep *
parse_column (Parser *self, const PstToken *first)
{
  const PstNames *names = self->compiler->names;
  g_autoptr (GError) error = NULL;
  const char *component = NULL;
  const char *name = first->name;
  PstType type;
  guint index;

  if (accept (self, '.'))
    {
      if (!is_name (&self->token))
        return fail_here (self, _ ("a column's name is missing here"));
      component = name;
      name = advance (self).name;
    }
  compiler_at (self, first->offset);
  if (names->find_column != NULL
      && names->find_column (names->column_data, component, name, &index, &type, &error))
    return pst_compiler_add_column (self->compiler, index, &type);
  if (is_word (first, "NULL"))
    return pst_compiler_fail (
      self->compiler, _ ("NULL needs a type, as in NULL(DT_I4); to test for it, use ISNULL()"));
  if (first->kind == PST_TOKEN_WORD && strncmp (name, "DT_", 3) == 0)
    return pst_compiler_fail (self->compiler, _ ("%s is neither a column nor a cast"), name);
  if (error != NULL)
    return pst_compiler_fail (self->compiler, "%s", error->message);
  return pst_compiler_fail (
    self->compiler,
    _ ("there are no columns here; put @ before a variable, and double quotes around text"));
}

static PstStep *
compile_variable (PstCompiler *compiler, const char *name)
{
  const PstNames *names = compiler->names;
  g_autoptr (GError) error = NULL;
  g_autoptr (PstValue) value = NULL;
  PstStep *step;

  if (names->find_variable != NULL)
    value = names->find_variable (names->variable_data, name, &error);
  if (error != NULL)
    return pst_compiler_fail (compiler, "%s", error->message);
  if (value == NULL)
    return pst_compiler_fail (compiler, _ ("there are no variables here"));
  step = pst_compiler_add_constant (compiler, &value->type, value->is_null ? NULL : &value->datum);
  step->is_constant = !names->variables_are_provisional;
  return step;
}

/* However often a large variable is named, its value is copied once. */
static PstStep *
parse_variable (Parser *self, const PstToken *token)
{
  PstCompiler *compiler = compiler_at (self, token->offset);
  PstStep *model = g_hash_table_lookup (self->variables, token->name);
  PstStep *step;

  if (model == NULL && (model = compile_variable (compiler, token->name)) == NULL)
    return NULL;
  g_hash_table_insert (self->variables, (gpointer) token->name, model);
  step = pst_arena_new (compiler->arena, PstStep, 1);
  *step = *model;
  step->first = step;
  return step;
}

static PstStep *
parse_primary (Parser *self)
{
  PstToken token = self->token;
  PstType boolean = pst_type_of (PST_TYPE_BOOL);

  if (token.kind != PST_TOKEN_LITERAL && token.kind != PST_TOKEN_VARIABLE && !is_name (&token))
    return fail_here (self, _ ("a value is missing here"));
  advance (self);
  if (token.kind == PST_TOKEN_LITERAL)
    return token.literal;
  if (token.kind == PST_TOKEN_VARIABLE)
    return parse_variable (self, &token);
  if (is_word (&token, "TRUE") || is_word (&token, "FALSE"))
    return pst_compiler_add_constant (self->compiler, &boolean,
                                      &(PstDatum){ .integer = is_word (&token, "TRUE") });
  return accept (self, '(') ? parse_call (self, &token) : parse_column (self, &token);
}

static PstStep *
parse_cast (Parser *self, gsize offset)
{
  const PstStep *literal;
  PstStep *step;
  PstType type;

  if (!parse_type (self, &type))
    return NULL;
  literal = self->token.literal;
  step = parse_unary (self);
  if (step == NULL)
    return NULL;
  if (step == self->bare_null)
    self->bare_null = NULL;
  literal = literal == step ? literal : NULL;
  step = pst_compile_cast (compiler_at (self, offset), step, &type);
  if (step != NULL)
    step->is_cast_literal = literal != NULL;
  return step;
}

static PstStep *
parse_prefixed (Parser *self)
{
  PstToken token = self->token;
  PstSsisType ssis;
  PstStep *step;

  if (is_operator (&token, PST_OPERATOR_SUBTRACT) || is_operator (&token, PST_OPERATOR_NOT)
      || is_operator (&token, PST_OPERATOR_BIT_NOT))
    {
      advance (self);
      step = parse_unary (self);
      if (step == NULL)
        return NULL;
      return pst_compile_unary (compiler_at (self, token.offset), token.operation, step);
    }
  if (!accept (self, '('))
    return parse_primary (self);
  if (self->token.kind == PST_TOKEN_WORD && pst_ssis_type_find (self->token.name, &ssis))
    return parse_cast (self, token.offset);
  step = parse_expression (self);
  return step != NULL && expect_closing (self) ? step : NULL;
}

static PstStep *
parse_nested (Parser *self, PstStep *(*parse) (Parser *) )
{
  PstStep *step;

  if (self->depth == MAX_DEPTH)
    return pst_compiler_fail (
      compiler_at (self, self->token.offset),
      _ ("the expression is nested more than %d deep; compute a part of it separately"), MAX_DEPTH);
  self->depth++;
  step = parse (self);
  self->depth--;
  return step;
}

static PstStep *
parse_unary (Parser *self)
{
  return parse_nested (self, parse_prefixed);
}

static PstStep *parse_binary (Parser *self, guint lowest);

/* All of `a + b + c`, so that it is copied once. */
static PstStep *
parse_concatenation (Parser *self, PstStep *first)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  gsize start = self->token.offset;

  g_ptr_array_add (parts, first);
  while (is_operator (&self->token, PST_OPERATOR_ADD))
    {
      gsize offset = advance (self).offset;
      PstStep *part = parse_binary (self, precedences[PST_OPERATOR_ADD] + 1);
      PstType common;

      if (part == NULL)
        return NULL;
      if (!pst_type_find_common (&first->type, &part->type, &common))
        return pst_compiler_fail_operands (compiler_at (self, offset), "+", &first->type,
                                           &part->type);
      g_ptr_array_add (parts, part);
    }
  return pst_compile_concatenation (compiler_at (self, start), (PstStep **) parts->pdata,
                                    parts->len);
}

static PstStep *
parse_operation (Parser *self, PstStep *left)
{
  PstToken token = advance (self);
  PstStep *right = parse_binary (self, precedences[token.operation] + 1);
  PstCompiler *compiler = compiler_at (self, token.offset);

  if (right == NULL)
    return NULL;
  if (token.operation >= PST_OPERATOR_AND)
    return pst_compile_logic (compiler, token.operation, left, right);
  if (token.operation >= PST_OPERATOR_EQUAL)
    return pst_compile_comparison (compiler, token.operation, left, right);
  return pst_compile_arithmetic (compiler, token.operation, left, right);
}

static PstStep *
parse_binary (Parser *self, guint lowest)
{
  PstStep *step = parse_unary (self);

  while (step != NULL && self->token.kind == PST_TOKEN_OPERATOR
         && precedences[self->token.operation] >= lowest)
    if (self->token.operation == PST_OPERATOR_ADD
        && (step->type.kind == PST_TYPE_STRING || pst_type_is_blob (&step->type)))
      step = parse_concatenation (self, step);
    else
      step = parse_operation (self, step);
  return step;
}

static PstStep *
parse_choice (Parser *self, PstStep *step)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new ();
  g_autoptr (GArray) offsets = g_array_new (FALSE, FALSE, sizeof (gsize));

  while (self->token.punctuation == '?')
    {
      gsize offset = advance (self).offset;

      g_array_append_val (offsets, offset);
      g_ptr_array_add (parts, step);
      step = parse_nested (self, parse_expression);
      if (step == NULL)
        return NULL;
      g_ptr_array_add (parts, step);
      if (!accept (self, ':'))
        return fail_here (self, _ ("a colon and the value for a false condition are missing here"));
      step = parse_binary (self, 1);
      if (step == NULL)
        return NULL;
    }
  g_ptr_array_add (parts, step);
  return pst_compile_choice (self->compiler, (PstStep **) parts->pdata, parts->len,
                             (const gsize *) offsets->data);
}

static PstStep *
parse_expression (Parser *self)
{
  PstStep *step = parse_binary (self, 1);

  return step != NULL && self->token.punctuation == '?' ? parse_choice (self, step) : step;
}

static gboolean
parse_assigned_variable (Parser *self, const char **variable)
{
  if (self->token.kind == PST_TOKEN_VARIABLE)
    {
      *variable = advance (self).name;
      if (accept (self, '='))
        return TRUE;
    }
  pst_compiler_fail (compiler_at (self, self->token.offset),
                     _ ("an assignment is written @variable = expression"));
  return FALSE;
}

PstStep *
pst_compiler_parse (PstCompiler *self, const char **variable)
{
  g_autoptr (GHashTable) variables = g_hash_table_new (g_str_hash, g_str_equal);
  Parser parser = { .compiler = self, .token = pst_token_read (self, 0), .variables = variables };
  PstStep *root;

  if (variable != NULL && !parse_assigned_variable (&parser, variable))
    return NULL;
  root = parse_expression (&parser);
  if (root == NULL || self->error != NULL)
    return NULL;
  if (parser.token.kind != PST_TOKEN_END)
    return fail_here (&parser, parser.token.punctuation == ')'
                                 ? _ ("this parenthesis closes nothing")
                                 : _ ("an operator is missing here"));
  if (parser.bare_null != NULL && parser.bare_null != root)
    return pst_compiler_fail (compiler_at (&parser, parser.bare_null_offset),
                              _ ("NULL(DT_STR, ...) cannot be an operand; use NULL(DT_WSTR, ...)"));
  if (root->certain_fault != NULL)
    return pst_compiler_fail (compiler_at (&parser, root->fault_offset), "%s", root->certain_fault);
  return root;
}
