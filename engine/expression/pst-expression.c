#include "config.h"

#include "expression/pst-expression.h"

#include <glib/gi18n-lib.h>

#include "data/pst-format.h"
#include "expression/pst-casts.h"
#include "expression/pst-conventions.h"
#include "expression/pst-expression-hush.h"
#include "expression/pst-expression-texts.h"
#include "pst-error.h"

/* Compiled, an expression can take some hundred times its size. */
#define MAX_TEXT_BYTES (1 << 20)

struct PstExpression
{
  PstArena arena;
  GArray *columns;
  PstStep *root;
  _Atomic gint64 *clock_us; /* set by the first evaluation that asks for the time */
};

static PstExpression *
expression_new (void)
{
  PstExpression *self = g_new0 (PstExpression, 1);

  self->columns = g_array_new (FALSE, FALSE, sizeof (guint));
  self->clock_us = pst_arena_new0 (&self->arena, _Atomic gint64, 1);
  return self;
}

static PstCompiler
make_compiler (PstExpression *self, const char *text, const PstNames *names)
{
  static const PstNames no_names = { 0 };

  return (PstCompiler){ .text = text,
                        .names = names != NULL ? names : &no_names,
                        .arena = &self->arena,
                        .columns = self->columns };
}

static PstExpression *
compile (const char *text,
         const PstNames *names,
         PstConventions conventions,
         const char **variable,
         glong *error_position,
         GError **error)
{
  g_autoptr (PstExpression) self = expression_new ();
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  PstCompiler compiler = make_compiler (self, valid, names);
  const char *valid_end;

  compiler.conventions = conventions;
  if (strlen (text) > MAX_TEXT_BYTES)
    pst_compiler_fail (&compiler, _ ("the expression is longer than the limit of 1 MiB; divide it "
                                     "among several columns or variables"));
  else if (g_utf8_validate (text, -1, &valid_end))
    self->root = pst_compiler_parse (&compiler, variable);
  else
    {
      compiler.offset = valid_end - text;
      pst_compiler_fail (&compiler, _ ("the expression is not valid UTF-8"));
    }
  if (compiler.error == NULL)
    return g_steal_pointer (&self);
  if (error_position != NULL)
    *error_position = compiler.error_position;
  g_propagate_error (error, compiler.error);
  return NULL;
}

PstExpression *
pst_expression_compile_draft (const char *text,
                              const PstNames *names,
                              gboolean is_assignment,
                              glong *error_position,
                              GError **error)
{
  const char *variable = NULL;

  return compile (text, names, (PstConventions){ NULL }, is_assignment ? &variable : NULL,
                  error_position, error);
}

PstExpression *
pst_expression_compile (const char *text, const PstNames *names, GError **error)
{
  return pst_expression_compile_with (text, names, (PstConventions){ NULL }, error);
}

PstExpression *
pst_expression_compile_with (const char *text,
                             const PstNames *names,
                             PstConventions conventions,
                             GError **error)
{
  g_return_val_if_fail (text != NULL, NULL);

  return compile (text, names, conventions, NULL, NULL, error);
}

PstExpression *
pst_expression_compile_assignment (const char *text,
                                   const PstNames *names,
                                   char **variable,
                                   GError **error)
{
  const char *name = NULL;
  PstExpression *self;

  g_return_val_if_fail (text != NULL, NULL);

  self = compile (text, names, (PstConventions){ NULL }, &name, NULL, error);
  *variable = self != NULL ? g_strdup (name) : NULL;
  return self;
}

PstExpression *
pst_expression_new_column (guint index, const PstType *type)
{
  PstExpression *self = expression_new ();
  PstCompiler compiler = make_compiler (self, "", NULL);

  self->root = pst_compiler_add_column (&compiler, index, type);
  return self;
}

void
pst_expression_free (PstExpression *self)
{
  if (self == NULL)
    return;
  pst_arena_clear (&self->arena);
  g_array_unref (self->columns);
  g_free (self);
}

gboolean
pst_expression_convert (PstExpression *self, const PstType *type, GError **error)
{
  PstCompiler compiler = make_compiler (self, "", NULL);

  if (!pst_type_can_convert (&self->root->type, type))
    {
      g_autofree char *from = pst_type_to_string (&self->root->type);
      g_autofree char *to = pst_type_to_string (type);

      g_set_error (error, PST_ERROR, PST_ERROR_INVALID, _ ("%s cannot be converted to %s"), from,
                   to);
      return FALSE;
    }
  self->root = pst_compile_conversion (&compiler, self->root, type, PST_CONVERSION_DECLARED);
  return TRUE;
}

gboolean
pst_expression_cast (PstExpression *self,
                     const PstType *type,
                     PstConventions conventions,
                     GError **error)
{
  PstCompiler compiler = make_compiler (self, "", NULL);

  compiler.conventions = conventions;
  if (!pst_type_can_cast (&self->root->type, type))
    return pst_expression_convert (self, type, error);
  self->root = pst_compile_conversion (&compiler, self->root, type, PST_CONVERSION_CAST);
  return TRUE;
}

static gboolean
find_expression_column (gpointer data,
                        const char *component,
                        const char *name,
                        guint *index,
                        PstType *type,
                        GError **error)
{
  const PstSchema *schema = data;

  if (!pst_schema_find (schema, component, name, index, error))
    return FALSE;
  *type = schema->columns[*index]->type;
  return TRUE;
}

void
pst_names_set_schema (PstNames *self, const PstSchema *schema)
{
  self->find_column = find_expression_column;
  self->column_data = (gpointer) schema;
}

const PstType *
pst_expression_get_type (const PstExpression *self)
{
  return &self->root->type;
}

const guint *
pst_expression_get_columns (const PstExpression *self, guint *n_columns)
{
  *n_columns = self->columns->len;
  return (const guint *) self->columns->data;
}

gboolean
pst_expression_can_fault (const PstExpression *self)
{
  return self->root->can_fault;
}

/* Steps treat a row that failed as NULL and carry on, so ISNULL() or || may have given it a value
 * and a later step another fault. Takes both back. */
static void
settle_errors (PstVector *result, gsize n_rows, PstArena *arena, PstFaults *faults, gsize first)
{
  guint8 *failed = pst_arena_alloc0 (arena, n_rows);
  gsize n_kept = first;

  for (gsize i = first; i < faults->n_items; i++)
    {
      PstFault fault = faults->items[i];

      if (failed[fault.row])
        continue;
      failed[fault.row] = fault.kind != PST_FAULT_TRUNCATION;
      faults->items[n_kept++] = fault;
    }
  faults->n_items = n_kept;
  if (result->nulls != NULL)
    for (gsize row = 0; row < n_rows; row++)
      failed[row] |= result->nulls[row];
  result->nulls = failed;
}

static PstVector
evaluate (const PstExpression *self, PstEvaluation *evaluation, gsize n_rows)
{
  const PstFrame frame = { evaluation, NULL, n_rows };
  const gsize n_earlier = evaluation->faults->n_items;
  PstOperand operand = pst_step_evaluate (self->root, &frame);
  PstVector result = pst_frame_broadcast (&frame, &operand);

  if (evaluation->faults->n_items > n_earlier)
    settle_errors (&result, n_rows, evaluation->arena, evaluation->faults, n_earlier);
  return result;
}

PstVector
pst_expression_evaluate_hushed (const PstExpression *self,
                                const PstVector *columns,
                                gsize n_rows,
                                PstArena *arena,
                                PstFaults *faults,
                                PstHush hush)
{
  if (n_rows == 0)
    return pst_vector_new (arena, pst_type_get_storage (&self->root->type), 0);
  return evaluate (self, &(PstEvaluation){ columns, arena, faults, self->clock_us, .hush = hush },
                   n_rows);
}

PstVector
pst_expression_evaluate (const PstExpression *self,
                         const PstVector *columns,
                         gsize n_rows,
                         PstArena *arena,
                         PstFaults *faults)
{
  return pst_expression_evaluate_hushed (self, columns, n_rows, arena, faults, (PstHush){ FALSE });
}

PstValue *
pst_expression_evaluate_value (const PstExpression *self, GError **error)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  PstFaults faults = PST_FAULTS_INIT (&arena);
  _Atomic gint64 clock_us = 0;
  PstVector result;

  g_return_val_if_fail (!self->root->reads_columns, NULL);

  result = evaluate (self, &(PstEvaluation){ NULL, &arena, &faults, &clock_us }, 1);
  if (faults.n_items == 0)
    return pst_value_new_from_row (&self->root->type, &result, 0);
  g_set_error_literal (error, PST_ERROR, PST_ERROR_INVALID, faults.items[0].reason);
  return NULL;
}

char *
pst_expression_spell_value (const PstValue *value)
{
  char text[PST_SPELLING_MAX_SIZE];

  if (value->is_null)
    return g_strdup ("NULL");
  if (value->type.kind == PST_TYPE_DECIMAL
      || pst_type_get_storage (&value->type) == PST_STORAGE_TEXT)
    return pst_value_to_string (value);
  return g_strndup (text, pst_spell (&value->type, value->datum, text) - text);
}

char **
pst_expression_list_texts (const PstExpression *self)
{
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GPtrArray *texts = g_ptr_array_new ();

  for (g_ptr_array_add (open, self->root); open->len > 0;)
    {
      const PstStep *step = g_ptr_array_remove_index (open, open->len - 1);

      for (guint i = 0; i < step->n_operands; i++)
        if (g_hash_table_add (seen, step->operands[i]))
          g_ptr_array_add (open, step->operands[i]);
      if (step->kernel == pst_kernel_constant && step->type.kind == PST_TYPE_STRING
          && !pst_vector_is_null (&step->constant, 0))
        g_ptr_array_add (texts,
                         g_strndup (step->constant.texts[0].data, step->constant.texts[0].size));
    }
  g_ptr_array_add (texts, NULL);
  return (char **) g_ptr_array_free (texts, FALSE);
}
