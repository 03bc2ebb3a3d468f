/* From lineage ids to the names of columns. */

#include "config.h"

#include "data/pst-ssis-types.h"
#include "dtsx/pipeline/pst-dtsx-flow-private.h"
#include "expression/pst-code-page.h"

#define USUAL_CODE_PAGE 1252

/* The numbers are those of connection managers. */
static const struct
{
  const char *word;
  int number;
  const char *type;
} types[] = {
  { "bool", 11, "bool" },
  { "i1", 16, "int8" },
  { "i2", 2, "int16" },
  { "i4", 3, "int32" },
  { "i8", 20, "int64" },
  { "ui1", 17, "uint8" },
  { "ui2", 18, "uint16" },
  { "ui4", 19, "uint32" },
  { "ui8", 21, "uint64" },
  { "r4", 4, "float32" },
  { "r8", 5, "float64" },
  { "cy", 6, "currency" },
  { "numeric", 131, "decimal(38,0)" },
  { "decimal", 14, "DT_DECIMAL(0)" },
  { "str", 129, "string" },
  { "wstr", 130, "string" },
  { "text", 302, "DT_TEXT(1252)" },
  { "nText", 303, "DT_NTEXT" },
  { "bytes", 128, "binary" },
  { "image", 301, "DT_IMAGE" },
  { "guid", 72, "guid" },
  { "date", 7, "DT_DATE" },
  { "dateTime", 7, "DT_DATE" },
  { "dbDate", 133, "date" },
  { "dbTime", 134, "DT_DBTIME" },
  { "dbTime2", 145, "time(7)" },
  { "dbTimeStamp", 135, "DT_DBTIMESTAMP" },
  { "dbTimeStamp2", 304, "timestamp(7)" },
  { "dbTimeStampOffset", 146, "timestamptz(7)" },
  { "fileTime", 64, "DT_FILETIME" },
};

static gboolean
make_type (const char *data_type, gint64 length, gint64 precision, gint64 scale, PstType *type)
{
  const char *word = g_str_has_prefix (data_type, "DT_") ? data_type + strlen ("DT_") : data_type;
  gint64 number = g_ascii_strtoll (word, NULL, 10);
  gsize i = 0;

  *type = pst_type_of (PST_TYPE_STRING);
  while (i < G_N_ELEMENTS (types) && g_ascii_strcasecmp (types[i].word, word) != 0
         && types[i].number != number)
    i++;
  if (i == G_N_ELEMENTS (types) || !pst_type_parse (types[i].type, type, NULL))
    return FALSE;
  if (type->ssis == PST_SSIS_DECIMAL)
    type->scale = (guint8) CLAMP (scale, 0, type->precision - 1);
  else if (type->ssis != PST_SSIS_USUAL)
    return TRUE;
  else if (pst_type_get_storage (type) == PST_STORAGE_TEXT)
    type->length = (guint32) CLAMP (length, 0, G_MAXINT16);
  else if (type->kind == PST_TYPE_DECIMAL)
    {
      type->precision = precision > 0 ? MIN (precision, PST_MAX_PRECISION) : PST_MAX_PRECISION;
      type->scale = (guint8) CLAMP (scale, 0, type->precision);
    }
  else if (pst_type_is_temporal (type) && type->kind != PST_TYPE_DATE)
    type->scale = (guint8) CLAMP (scale, 0, PST_MAX_TIME_SCALE);
  return TRUE;
}

gboolean
pst_dtsx_read_type (PstDtsxNode *node, PstType *type)
{
  gint64 code_page = pst_dtsx_get_integer (node, "codePage", USUAL_CODE_PAGE);
  gboolean is_known = make_type (
    pst_dtsx_get_or (node, "dataType", ""), pst_dtsx_get_integer (node, "length", 0),
    pst_dtsx_get_integer (node, "precision", 0), pst_dtsx_get_integer (node, "scale", 0), type);

  if (type->ssis == PST_SSIS_TEXT && code_page > 0 && code_page <= G_MAXUINT16
      && pst_code_page_exists ((guint) code_page))
    type->code_page = (guint16) code_page;
  return is_known;
}

void
pst_dtsx_set_type (PstDtsxImport *import, PstElement *element, const PstType *type)
{
  g_autofree char *text = pst_type_to_ssis_string (type);

  pst_dtsx_set (import, element, "type", text);
}

const char *
pst_dtsx_unwrap_id (PstDtsxImport *import, const char *text)
{
  if (text == NULL)
    return "";
  if (!g_str_has_prefix (text, "#{") || !g_str_has_suffix (text, "}"))
    return text + (*text == '#');
  return pst_dtsx_keep (import, g_strndup (text + strlen ("#{"), strlen (text) - strlen ("#{}")));
}

PstDtsxNode *
pst_dtsx_follow (PstDtsxComponent *self, PstDtsxNode *node, const char *key)
{
  return g_hash_table_lookup (self->flow->nodes,
                              pst_dtsx_unwrap_id (self->import, pst_dtsx_get (node, key)));
}

static const char *
get_lineage_id (PstDtsxNode *column)
{
  return pst_dtsx_get_or (column, "lineageId", pst_dtsx_get_id (column));
}

gboolean
pst_dtsx_column_is_used (const PstDtsxComponent *self, PstDtsxNode *node)
{
  return node != NULL && g_hash_table_contains (self->flow->used, get_lineage_id (node));
}

void
pst_dtsx_output_reset (PstDtsxOutput *output)
{
  g_ptr_array_set_size (output->columns, 0);
  g_ptr_array_set_size (output->order, 0);
  g_hash_table_remove_all (output->lineage);
}

void
pst_dtsx_output_pass (PstDtsxOutput *output, const PstDtsxInput *input)
{
  GHashTableIter iter;
  gpointer id, column;

  g_ptr_array_extend (output->columns, input->rows->columns, NULL, NULL);
  if (output->order->len == 0)
    {
      g_ptr_array_extend (output->order, input->rows->order, NULL, NULL);
      output->lacks_order = input->rows->lacks_order;
    }
  g_hash_table_iter_init (&iter, input->rows->lineage);
  while (g_hash_table_iter_next (&iter, &id, &column))
    g_hash_table_insert (output->lineage, id, column);
}

void
pst_dtsx_output_read_order (PstDtsxOutput *output)
{
  gboolean is_sorted = pst_dtsx_get_boolean (output->node, "isSorted", FALSE);
  g_autoptr (GHashTable) by_position = g_hash_table_new (NULL, NULL);
  gpointer id;

  PST_DTSX_FOREACH (column, output->node, "outputColumn")
    {
      gint64 position = pst_dtsx_get_integer (column, "sortKeyPosition", 0);

      pst_dtsx_ignore (column, "comparisonFlags", NULL);
      if (position > -G_MAXINT && position < G_MAXINT)
        g_hash_table_insert (by_position, GINT_TO_POINTER (ABS (position)),
                             (gpointer) get_lineage_id (column));
    }
  if (!is_sorted || !g_hash_table_contains (by_position, GINT_TO_POINTER (1)))
    return;
  g_ptr_array_set_size (output->order, 0);
  while ((id = g_hash_table_lookup (by_position, GINT_TO_POINTER (output->order->len + 1))) != NULL)
    g_ptr_array_add (output->order, id);
}

void
pst_dtsx_output_tie (PstDtsxOutput *output, PstDtsxNode *node, const PstColumn *column)
{
  if (column != NULL && node != NULL)
    g_hash_table_insert (output->lineage, (gpointer) get_lineage_id (node), (gpointer) column);
}

static PstColumn *
new_column (PstDtsxComponent *self, const PstElement *maker, const char *name, const PstType *type)
{
  PstColumn *column = pst_arena_new (&self->flow->arena, PstColumn, 1);

  *column = (PstColumn){ name, pst_element_get (maker, "name"), *type };
  return column;
}

const PstColumn *
pst_dtsx_output_make_column (PstDtsxComponent *self,
                             PstDtsxOutput *output,
                             const PstElement *element,
                             PstDtsxNode *node,
                             const char *name,
                             const PstType *type)
{
  PstColumn *column = new_column (self, element, name, type);

  g_ptr_array_add (output->columns, column);
  pst_dtsx_output_tie (output, node, column);
  return column;
}

static gboolean
has_made (const PstDtsxComponent *self, const PstDtsxOutput *output, const char *name)
{
  const char *component = pst_element_get (self->element, "name");

  for (guint i = 0; i < output->columns->len; i++)
    {
      const PstColumn *column = output->columns->pdata[i];

      if (g_str_equal (column->name, name) && g_str_equal (column->component, component))
        return TRUE;
    }
  return FALSE;
}

/* An expression has no way to write a bracket in a name. */
static const char *
choose_name (PstDtsxComponent *self, const PstDtsxOutput *output, const char *wanted)
{
  const char *name;

  if (*wanted == '\0')
    wanted = "Column";
  if (strpbrk (wanted, "[]") != NULL)
    wanted = pst_dtsx_keep (self->import,
                            g_strdelimit (g_strdelimit (g_strdup (wanted), "[", '('), "]", ')'));
  name = wanted;
  for (guint number = 2; has_made (self, output, name); number++)
    name = pst_dtsx_printf (self->import, "%s %u", wanted, number);
  return name;
}

const PstColumn *
pst_dtsx_output_add_column (PstDtsxComponent *self, PstDtsxOutput *output, PstDtsxNode *node)
{
  PstType type;

  if (!pst_dtsx_read_type (node, &type))
    pst_dtsx_component_note (self, PST_DTSX_NOTE_PROPERTY, "dataType",
                             _ ("the column \"%s\" has the unknown type \"%s\", and is a string"),
                             pst_dtsx_get_name (node), pst_dtsx_get_or (node, "dataType", ""));
  return pst_dtsx_output_make_column (self, output, self->element, node,
                                      choose_name (self, output, pst_dtsx_get_name (node)), &type);
}

static void
claim_order (PstDtsxComponent *self, PstElement *child, PstDtsxNode *node, const PstType *type)
{
  pst_dtsx_set (self->import, child, "SortKeyPosition", pst_dtsx_get (node, "sortKeyPosition"));
  if (type->kind != PST_TYPE_STRING)
    return;
  pst_dtsx_set (self->import, child, "Collation", pst_dtsx_component_get_collation (self));
  pst_dtsx_copy_comparison (self, node, "comparisonFlags", child);
}

PstElement *
pst_dtsx_output_declare_column (PstDtsxComponent *self,
                                PstDtsxOutput *output,
                                PstElement *element,
                                PstDtsxNode *node)
{
  const PstColumn *column = pst_dtsx_output_add_column (self, output, node);
  PstElement *child = pst_dtsx_add (self->import, element, "column");

  ((PstColumn *) column)->component =
    pst_element_get (pst_element_has_tag (element, "output") ? self->element : element, "name");
  pst_dtsx_set (self->import, child, "name", column->name);
  pst_dtsx_set_type (self->import, child, &column->type);
  pst_dtsx_copy_dispositions (self, node, child);
  if (g_ptr_array_find (output->order, get_lineage_id (node), NULL))
    {
      if (!pst_element_has_tag (element, "output"))
        pst_dtsx_set_boolean (self->import, element, "IsSorted", TRUE);
      claim_order (self, child, node, &column->type);
    }
  return child;
}

void
pst_dtsx_output_replace_column (PstDtsxComponent *self, PstDtsxOutput *output, PstDtsxNode *node)
{
  const PstColumn *old = pst_dtsx_input_find_column (self->input, node);
  guint index;

  if (old == NULL || !g_ptr_array_find (output->columns, old, &index))
    return;
  output->columns->pdata[index] = new_column (self, self->element, old->name, &old->type);
  pst_dtsx_output_tie (output, node, output->columns->pdata[index]);
}

const PstColumn *
pst_dtsx_input_find_id (const PstDtsxInput *input, const char *id)
{
  return id != NULL ? g_hash_table_lookup (input->rows->lineage, id) : NULL;
}

const PstColumn *
pst_dtsx_input_find_column (const PstDtsxInput *input, PstDtsxNode *node)
{
  return pst_dtsx_input_find_id (input, pst_dtsx_get (node, "lineageId"));
}

const char *
pst_dtsx_input_spell (PstDtsxComponent *self, const PstDtsxInput *input, const PstColumn *column)
{
  const PstSchema schema = { input->rows->columns->len,
                             (const PstColumn **) input->rows->columns->pdata };
  guint index;

  if (!g_ptr_array_find (input->rows->columns, column, &index))
    return column->name;
  return pst_dtsx_keep (self->import, pst_schema_dup_reference (&schema, index));
}

const char *
pst_dtsx_get_ssis_column_name (PstDtsxComponent *self, PstDtsxNode *node)
{
  const char *name = pst_dtsx_get_name (pst_dtsx_follow (self, node, "lineageId"));

  if (*name == '\0')
    name = pst_dtsx_get_name (node);
  return *name != '\0' ? name : pst_dtsx_get_or (node, "cachedName", "");
}

const char *
pst_dtsx_name_missing_column (PstDtsxComponent *self, const char *id)
{
  const char *name = strrchr (id, '\\') != NULL ? strrchr (id, '\\') + 1 : id;
  gboolean has_rows = FALSE;

  PST_DTSX_FOREACH (input, self->node, "input")
    {
      has_rows |= !((PstDtsxInput *) input->data)->rows->is_dead;
      PST_DTSX_FOREACH (column, input, "inputColumn")
        if (g_strcmp0 (pst_dtsx_peek (column, "lineageId"), id) == 0
            && *pst_dtsx_get_ssis_column_name (self, column) != '\0')
          name = pst_dtsx_get_ssis_column_name (self, column);
    }
  name = pst_dtsx_keep (self->import, g_strdelimit (g_strdup (name), "[]", ' '));
  if (!has_rows)
    return name;
  pst_dtsx_component_note (self, PST_DTSX_NOTE_BROKEN, "lineageId",
                           _ ("in the original it reads a column, \"%s\", that its input lacks"),
                           name);
  /* SSIS refuses it even where the input has another column of that name. */
  return g_str_has_suffix (name, ":invalid") ? name
                                             : pst_dtsx_printf (self->import, "%s:invalid", name);
}

/* Some properties have the id of the input's own entry for the column instead. */
static const char *
read_lineage_id (PstDtsxComponent *self, PstDtsxNode *node, const char *key)
{
  const char *id = pst_dtsx_unwrap_id (self->import, pst_dtsx_get (node, key));
  PstDtsxNode *named = g_hash_table_lookup (self->flow->nodes, id);

  return named != NULL && g_str_equal (named->tag, "inputColumn") ? get_lineage_id (named) : id;
}

const PstColumn *
pst_dtsx_input_find_named (PstDtsxComponent *self,
                           const PstDtsxInput *input,
                           PstDtsxNode *node,
                           const char *key)
{
  return pst_dtsx_input_find_id (input, read_lineage_id (self, node, key));
}

const char *
pst_dtsx_input_name_lineage (PstDtsxComponent *self, const PstDtsxInput *input, const char *id)
{
  const PstColumn *column = pst_dtsx_input_find_id (input, id);

  return column != NULL ? pst_dtsx_input_spell (self, input, column)
                        : pst_dtsx_name_missing_column (self, id);
}

const char *
pst_dtsx_input_name_id (PstDtsxComponent *self,
                        const PstDtsxInput *input,
                        PstDtsxNode *node,
                        const char *key)
{
  return pst_dtsx_input_name_lineage (self, input, read_lineage_id (self, node, key));
}

const char *
pst_dtsx_input_name_column (PstDtsxComponent *self, const PstDtsxInput *input, PstDtsxNode *node)
{
  return pst_dtsx_input_name_id (self, input, node, "lineageId");
}
