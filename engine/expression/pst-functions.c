/* The function table, and the checks of arguments that it drives. */

#include "config.h"

#include "expression/pst-functions.h"

#include <glib/gi18n-lib.h>

#include "expression/pst-casts.h"
#include "expression/pst-function-kernels.h"

typedef enum
{
  RESULT_BOOL,
  RESULT_INT32,
  RESULT_UINT16,
  RESULT_FLOAT64,
  RESULT_TIMESTAMP,
  RESULT_STRING,
  RESULT_SUBSTRING, /* no longer than the first argument */
  RESULT_SAME,      /* as the first argument */
} Result;

typedef struct
{
  PstFunctionInfo info;
  /* A letter for each: s string, b string or BLOB, i integer made int64, x integer as it is,
   * n number, g signed number, r number made float64, d date, p date part, a anything. */
  const char *arguments;
  Result result;
  PstKernel *kernel;
  guint variant;
  guint8 cost;
  gboolean can_fault;
} Function;

static void
is_null (PstStepCall *call)
{
  const PstVector in = call->operands[0].vector;
  const gsize n_rows = call->n_rows;
  gint64 *restrict out = pst_step_call_allocate (call, PST_STORAGE_INTEGER);

  call->result.nulls = NULL;
  for (gsize row = 0; row < n_rows; row++)
    out[row] = pst_vector_is_null (&in, row);
}

/* clang-format off */
static const Function functions[] = {
  { { "ABS", "number", N_("The number without its sign") },
    "n", RESULT_SAME, pst_kernel_reshape, PST_MATH_ABS, 1, TRUE },
  { { "CEILING", "number", N_("The nearest whole number that is not smaller") },
    "n", RESULT_SAME, pst_kernel_reshape, PST_MATH_CEILING, 3, TRUE },
  { { "CODEPOINT", "text", N_("The first UTF-16 unit of the text") },
    "s", RESULT_UINT16, pst_kernel_codepoint, 0, 2, FALSE },
  { { "DATEADD", "part, count, date", N_("The date moved by a number of years, days or other parts") },
    "pid", RESULT_TIMESTAMP, pst_kernel_dateadd, 0, 8, TRUE },
  { { "DATEDIFF", "part, start, end", N_("How many boundaries of a part lie between two dates") },
    "pdd", RESULT_INT32, pst_kernel_datediff, 0, 5, TRUE },
  { { "DATEPART", "part, date", N_("One part of a date, such as its quarter or hour") },
    "pd", RESULT_INT32, pst_kernel_datepart, 0, 5, FALSE },
  { { "DAY", "date", N_("The day of the month") },
    "d", RESULT_INT32, pst_kernel_calendar_part, PST_PART_DAY, 2, FALSE },
  { { "EXP", "number", N_("e raised to the number") },
    "r", RESULT_FLOAT64, pst_kernel_math, PST_MATH_EXP, 10, TRUE },
  { { "FINDSTRING", "text, sought, occurrence", N_("The position of an occurrence, or 0") },
    "ssi", RESULT_INT32, pst_kernel_findstring, 0, 10, TRUE },
  { { "FLOOR", "number", N_("The nearest whole number that is not greater") },
    "n", RESULT_SAME, pst_kernel_reshape, PST_MATH_FLOOR, 3, TRUE },
  { { "GETDATE", "", N_("The local date and time") },
    "", RESULT_TIMESTAMP, pst_kernel_now, TRUE, 0, FALSE },
  { { "GETUTCDATE", "", N_("The date and time in UTC") },
    "", RESULT_TIMESTAMP, pst_kernel_now, FALSE, 0, FALSE },
  { { "HEX", "integer", N_("The integer in hexadecimal digits") },
    "x", RESULT_STRING, pst_kernel_hex, 0, 8, FALSE },
  { { "ISNULL", "value", N_("Whether the value is NULL") },
    "a", RESULT_BOOL, is_null, 0, 1, FALSE },
  { { "LEFT", "text, length", N_("The start of the text") },
    "si", RESULT_SUBSTRING, pst_kernel_left, 0, 2, TRUE },
  { { "LEN", "text", N_("The length of the text") },
    "b", RESULT_INT32, pst_kernel_len, 0, 2, FALSE },
  { { "LN", "number", N_("The natural logarithm") },
    "r", RESULT_FLOAT64, pst_kernel_math, PST_MATH_LN, 10, TRUE },
  { { "LOG", "number", N_("The logarithm to base 10") },
    "r", RESULT_FLOAT64, pst_kernel_math, PST_MATH_LOG, 10, TRUE },
  { { "LOWER", "text", N_("The text in small letters") },
    "s", RESULT_SUBSTRING, pst_kernel_change_case, 'A', 7, FALSE },
  { { "LTRIM", "text", N_("The text without the spaces at its start") },
    "s", RESULT_SUBSTRING, pst_kernel_trim, PST_TRIM_START, 2, FALSE },
  { { "MONTH", "date", N_("The month, from 1 to 12") },
    "d", RESULT_INT32, pst_kernel_calendar_part, PST_PART_MONTH, 2, FALSE },
  { { "NULL", "type", N_("A NULL of the type") },
    "", RESULT_SAME, NULL, 0, 0, FALSE },
  { { "POWER", "number, exponent", N_("The number raised to the exponent") },
    "rr", RESULT_FLOAT64, pst_kernel_math, PST_MATH_POWER, 20, TRUE },
  { { "REPLACE", "text, sought, replacement", N_("The text with every match replaced") },
    "sss", RESULT_STRING, pst_kernel_replace, 0, 20, TRUE },
  { { "REPLACENULL", "value, replacement", N_("The value, or the replacement where it is NULL") },
    "aa", RESULT_SAME, NULL, 0, 0, FALSE },
  { { "REPLICATE", "text, count", N_("The text repeated") },
    "si", RESULT_STRING, pst_kernel_replicate, 0, 10, TRUE },
  { { "REVERSE", "text", N_("The text backwards") },
    "s", RESULT_SUBSTRING, pst_kernel_reverse, 0, 10, FALSE },
  { { "RIGHT", "text, length", N_("The end of the text") },
    "si", RESULT_SUBSTRING, pst_kernel_right, 0, 2, TRUE },
  { { "ROUND", "number, digits", N_("The number rounded to some digits after the point") },
    "ni", RESULT_SAME, pst_kernel_reshape, PST_MATH_ROUND, 4, TRUE },
  { { "RTRIM", "text", N_("The text without the spaces at its end") },
    "s", RESULT_SUBSTRING, pst_kernel_trim, PST_TRIM_END, 2, FALSE },
  { { "SIGN", "number", N_("-1, 0 or 1, as the number is negative, zero or positive") },
    "g", RESULT_INT32, pst_kernel_sign, 0, 1, FALSE },
  { { "SQRT", "number", N_("The square root") },
    "r", RESULT_FLOAT64, pst_kernel_math, PST_MATH_SQRT, 3, TRUE },
  { { "SQUARE", "number", N_("The number times itself") },
    "r", RESULT_FLOAT64, pst_kernel_math, PST_MATH_SQUARE, 1, TRUE },
  { { "SUBSTRING", "text, position, length", N_("A part of the text; the first position is 1") },
    "sii", RESULT_SUBSTRING, pst_kernel_substring, 0, 2, TRUE },
  { { "TOKEN", "text, delimiters, occurrence", N_("One of the pieces between delimiters") },
    "ssi", RESULT_SUBSTRING, pst_kernel_token, 0, 15, TRUE },
  { { "TOKENCOUNT", "text, delimiters", N_("How many pieces lie between delimiters") },
    "ss", RESULT_INT32, pst_kernel_tokencount, 0, 15, TRUE },
  { { "TRIM", "text", N_("The text without the spaces at either end") },
    "s", RESULT_SUBSTRING, pst_kernel_trim, PST_TRIM_BOTH, 2, FALSE },
  { { "UPPER", "text", N_("The text in capital letters") },
    "s", RESULT_SUBSTRING, pst_kernel_change_case, 'a', 7, FALSE },
  { { "YEAR", "date", N_("The year") },
    "d", RESULT_INT32, pst_kernel_calendar_part, PST_PART_YEAR, 2, FALSE },
};
/* clang-format on */

const PstFunctionInfo *
pst_function_info_get (guint index)
{
  return index < G_N_ELEMENTS (functions) ? &functions[index].info : NULL;
}

void
pst_step_call_reject_argument (PstStepCall *call, gsize row, guint operand, const char *rule)
{
  if (!pst_step_call_is_null (call, row))
    pst_step_call_fault (call, row, PST_FAULT_ARGUMENT, _ ("%s, but it is %s"), rule,
                         pst_step_call_spell (call, operand, row));
}

/* Returns NULL, or what the letter asks for. */
static const char *
check_argument (char letter, const PstType *type)
{
  if (strchr ("spb", letter) != NULL && !pst_type_is_string (type)
      && !(letter == 'b' && pst_type_is_blob (type)))
    return _ ("it must be a string; cast it with (DT_WSTR, length)");
  if (strchr ("ix", letter) != NULL && !pst_type_is_integer (type))
    return _ ("it must be an integer; cast it with (DT_I4)");
  if (strchr ("nr", letter) != NULL && !pst_type_is_number (type))
    return _ ("it must be a number");
  if (letter == 'g' && (!pst_type_is_number (type) || pst_type_is_unsigned (type)))
    return _ ("it must be a signed number");
  if (letter == 'd' && !pst_type_is_temporal (type))
    return _ ("it must be a date; cast it with (DT_DBTIMESTAMP)");
  return NULL;
}

static PstStep *
convert_argument (PstCompiler *self, char letter, PstStep *argument)
{
  PstType type = argument->type;

  if (letter == 'i')
    type = pst_type_of (PST_TYPE_INT64);
  else if (letter == 'r')
    type = pst_type_of (PST_TYPE_FLOAT64);
  else if (letter == 'd' && (type.kind == PST_TYPE_TIME || type.kind == PST_TYPE_TIMESTAMPTZ))
    type = pst_type_of (PST_TYPE_TIMESTAMP);
  else if (letter == 'b' && (type.ssis == PST_SSIS_TEXT || type.ssis == PST_SSIS_NTEXT))
    type = pst_ssis_type_to_type (PST_DT_IMAGE);
  return pst_compile_conversion (self, argument, &type, PST_CONVERSION_IMPLICIT);
}

static gboolean
read_date_part (PstCompiler *self, const PstStep *argument, PstStep *model)
{
  PstDatePart part = PST_PART_DAY;
  PstDatum name;
  gboolean is_known = !argument->reads_columns && pst_compiler_peek (self, argument, &name)
                      && pst_date_part_find (name.text, &part);

  /* A variable may yet get a value that suits. */
  if (!argument->is_constant && !argument->reads_columns && self->names->variables_are_provisional)
    is_known = TRUE;
  if (!is_known)
    pst_compiler_fail (self, _ ("the date part must be the same for all rows, and one of year, "
                                "quarter, month, dayofyear, day, week, weekday, hour, minute, "
                                "second and millisecond, or a short form of one"));
  model->variant = part;
  return is_known;
}

static gboolean
is_constant_from (PstCompiler *self, const PstStep *step, gint64 minimum, gint64 *value)
{
  PstDatum datum;

  if (!step->is_constant || !pst_compiler_peek (self, step, &datum))
    return FALSE;
  *value = datum.integer;
  return datum.integer >= minimum;
}

/* LEFT, RIGHT and SUBSTRING with good constants cannot fault, and their length is known. */
static void
refine_slice (PstCompiler *self, PstStep *model, PstStep **arguments, guint count)
{
  gint64 position;
  gint64 length;

  if (!is_constant_from (self, arguments[count - 1], 0, &length))
    return;
  if (length <= G_MAXINT32 && (model->type.length == 0 || length < model->type.length))
    model->type.length = (guint32) MAX (length, 1);
  model->can_fault = count == 3 && !is_constant_from (self, arguments[1], 1, &position);
}

static PstType
get_result_type (const Function *function, PstStep **arguments)
{
  static const PstSsisType simple[] = { PST_DT_BOOL,        PST_DT_I4,   PST_DT_UI2, PST_DT_R8,
                                        PST_DT_DBTIMESTAMP, PST_DT_WSTR, PST_DT_WSTR };
  PstType type;

  if (function->result != RESULT_SAME)
    {
      type = pst_ssis_type_to_type (simple[function->result]);
      type.length = function->result == RESULT_SUBSTRING ? arguments[0]->type.length : 0;
      return type;
    }
  /* Rounding 9.9 up takes one more digit. */
  type = arguments[0]->type;
  if (pst_ssis_type_of (&type) == PST_DT_NUMERIC && type.scale > 0
      && function->variant != PST_MATH_ABS)
    type.precision = MIN (type.precision + 1, PST_MAX_PRECISION);
  return type;
}

/* A limit of SSIS, kept so that a package that validates here validates there. */
static gboolean
is_refused_literal (const PstStep *argument)
{
  PstSsisType ssis = pst_ssis_type_of (&argument->type);

  return argument->is_cast_literal
         && (ssis == PST_DT_DBTIMESTAMP2 || ssis == PST_DT_DBTIMESTAMPOFFSET);
}

static PstStep *
compile_function (PstCompiler *self, const Function *function, PstStep **arguments, guint count)
{
  PstKernel *kernel = function->kernel;
  const guint has_part = function->arguments[0] == 'p';
  PstStep model = { kernel,
                    get_result_type (function, arguments),
                    function->variant,
                    .cost = function->cost,
                    .can_fault = function->can_fault,
                    .reads_clock = kernel == pst_kernel_now };

  if (kernel == NULL)
    return pst_compile_replace_null (self, arguments[0], arguments[1]);
  if (kernel == pst_kernel_calendar_part && is_refused_literal (arguments[0]))
    return pst_compiler_fail (
      self,
      _ ("%s does not take a literal of this type; cast it to DT_DBTIMESTAMP, or use DATEPART"),
      function->info.name);
  if (has_part && !read_date_part (self, arguments[0], &model))
    return NULL;
  for (guint i = 0; i < count; i++)
    arguments[i] = convert_argument (self, function->arguments[i], arguments[i]);
  if (kernel == pst_kernel_left || kernel == pst_kernel_right || kernel == pst_kernel_substring)
    refine_slice (self, &model, arguments, count);
  return pst_compiler_add (self, &model, has_part ? arguments + 1 : arguments, count - has_part);
}

PstStep *
pst_compile_call (PstCompiler *self, const char *name, PstStep **arguments, guint count)
{
  const Function *function = functions;
  const PstFunctionInfo *info;

  while (g_ascii_strcasecmp (name, function->info.name) != 0)
    if (++function == functions + G_N_ELEMENTS (functions))
      {
        g_autofree char *quoted = pst_text_quote ((PstText){ name, strlen (name) });

        return pst_compiler_fail (self, _ ("there is no function %s"), quoted);
      }
  info = &function->info;
  if (count != strlen (function->arguments))
    return pst_compiler_fail (self, _ ("the number of arguments is wrong; write %s(%s)"),
                              info->name, info->parameters);
  for (guint i = 0; i < count; i++)
    {
      const char *complaint = check_argument (function->arguments[i], &arguments[i]->type);

      if (complaint != NULL)
        return pst_compiler_fail (self, _ ("argument %u of %s(%s) is %s, but %s"), i + 1,
                                  info->name, info->parameters,
                                  pst_compiler_spell_type (self, &arguments[i]->type), complaint);
    }
  return compile_function (self, function, arguments, count);
}
