#include "config.h"

#include "tasks/pst-sql-results.h"

#include "components/database/pst-database-binding.h"
#include "components/database/pst-exact-conversion.h"
#include "components/destinations/pst-recordset-destination.h"
#include "pst-error.h"
#include "tasks/pst-task-work.h"

#define CHUNK_ROWS 1024
#define CHUNK_BYTES ((gsize) 1 << 20)

/* In the order of OnNoRow's choices. */
typedef enum
{
  NO_ROW_FAIL,
  NO_ROW_KEEP,
  NO_ROW_NULL,
} NoRow;

typedef struct
{
  PstSettings *where;
  const char *key;
  PstValue *value;
} Assignment;

struct PstSqlResults
{
  PstSettings *settings;
  GPtrArray *mappings; /* the settings of each <result> */
  guint *fields;       /* by mapping, once the columns are known */
  GArray *assignments;
  PstRecordsetFill fill; /* without rows unless there is a Recordset */
};

static void
clear_assignment (gpointer data)
{
  pst_value_free (((Assignment *) data)->value);
}

PstSqlResults *
pst_sql_results_new (PstSettings *settings)
{
  PstSqlResults *self = g_new0 (PstSqlResults, 1);

  self->settings = settings;
  self->mappings = pst_settings_list_children (settings, &pst_sql_result_info);
  self->fields = g_new0 (guint, self->mappings->len);
  self->assignments = g_array_new (FALSE, FALSE, sizeof (Assignment));
  g_array_set_clear_func (self->assignments, clear_assignment);
  self->fill.limit_bytes = pst_settings_get_integer (settings, "MaximumRecordsetSize");
  if (pst_settings_is_set (settings, "Recordset"))
    self->fill.rows = pst_recordset_new ();
  return self;
}

void
pst_sql_results_free (PstSqlResults *self)
{
  g_clear_pointer (&self->fill.rows, pst_recordset_unref);
  g_array_unref (self->assignments);
  g_free (self->fields);
  g_ptr_array_unref (self->mappings);
  g_free (self);
}

gboolean
pst_sql_results_want_rows (const PstSettings *settings)
{
  g_autoptr (GPtrArray) mappings = pst_settings_list_children (settings, &pst_sql_result_info);

  return mappings->len > 0 || pst_settings_is_set (settings, "Recordset");
}

static PstValue *
convert (const PstValue *value, const PstType *type, GError **error)
{
  g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
  PstFaults faults = PST_FAULTS_INIT (&arena);
  PstVector vector = pst_vector_new (&arena, pst_type_get_storage (&value->type), 1);
  PstExactConversion conversion;
  PstValue *converted = NULL;

  if (value->is_null)
    return pst_value_new (type, NULL);
  pst_vector_set (&vector, &value->type, 0, value->datum);
  if (pst_exact_conversion_init (&conversion, &value->type, type, error))
    {
      vector = pst_exact_conversion_apply (&conversion, &vector, 1, &arena, &faults);
      if (faults.n_items > 0)
        pst_fail (error, "%s", faults.items[0].reason);
      else
        converted = pst_value_new_from_row (type, &vector, 0);
    }
  pst_exact_conversion_clear (&conversion);
  return converted;
}

gboolean
pst_sql_results_add (
  PstSqlResults *self, PstSettings *where, const char *key, const PstValue *value, GError **error)
{
  PstType type = pst_settings_get_variable_type (where, key);
  Assignment assignment = { where, key, convert (value, &type, error) };

  if (assignment.value == NULL)
    g_prefix_error (error, _ ("the variable %s cannot take the value: "),
                    pst_settings_get_text (where, key));
  else
    g_array_append_val (self->assignments, assignment);
  return assignment.value != NULL;
}

static gboolean
find_field (PstSqlResults *self, const PstTable *result, guint index, GError **error)
{
  const char *field = pst_settings_get_text (self->mappings->pdata[index], "Field");
  guint64 number = index;

  if (field != NULL && pst_table_find_column (result, field, &self->fields[index], NULL))
    return TRUE;
  if (field != NULL && !g_ascii_string_to_unsigned (field, 10, 0, G_MAXUINT, &number, NULL))
    return pst_table_find_column (result, field, &self->fields[index], error);
  self->fields[index] = (guint) number;
  return number < result->n_columns
         || pst_fail (error, _ ("it has no column %u; the last is %u"), (guint) number,
                      result->n_columns - 1);
}

static gboolean
take_columns (PstSqlResults *self, const PstTable *result, guint8 *needed, GError **error)
{
  if (result->n_columns == 0)
    return pst_fail (error, _ ("it gives no rows for a <result> or a Recordset; end with a query"));
  for (guint i = 0; i < self->mappings->len; i++)
    {
      if (!find_field (self, result, i, error))
        return FALSE;
      needed[self->fields[i]] = TRUE;
    }
  for (guint i = 0; self->fill.rows != NULL && i < result->n_columns; i++)
    {
      pst_recordset_add_column (self->fill.rows, result->columns[i].name, &result->columns[i].type);
      needed[i] = TRUE;
    }
  return TRUE;
}

static gboolean
take_first_row (PstSqlResults *self,
                const PstTable *result,
                const PstVector *columns,
                GError **error)
{
  for (guint i = 0; i < self->mappings->len; i++)
    {
      guint field = self->fields[i];
      g_autoptr (PstValue) value =
        pst_value_new_from_row (&result->columns[field].type, &columns[field], 0);

      if (!pst_sql_results_add (self, self->mappings->pdata[i], "Variable", value, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
take_chunk (PstSqlResults *self,
            const PstCursor *cursor,
            const PstChunk *chunk,
            const guint8 *needed,
            guint64 n_before,
            GError **error)
{
  const PstTable *result = cursor->result;
  PstVector *columns = pst_arena_new0 (chunk->arena, PstVector, result->n_columns);
  PstFaults faults = PST_FAULTS_INIT (chunk->arena);

  if (self->mappings->len > 0 && n_before + chunk->n_rows > 1
      && pst_settings_get_integer (self->settings, "OnSeveralRows") == 0)
    return pst_fail (error,
                     _ ("it gave several rows, and a <result> takes one; narrow the query, or "
                        "set OnSeveralRows to first"));
  if (n_before > 0 && self->fill.rows == NULL)
    return TRUE;
  cursor->session->driver->decode (result, chunk, needed, chunk->arena, columns, &faults);
  for (gsize i = 0; i < faults.n_items; i++)
    if (faults.items[i].row == 0 || self->fill.rows != NULL)
      return pst_fail (error, _ ("row %llu, column \"%s\": %s"),
                       (unsigned long long) n_before + faults.items[i].row + 1,
                       result->columns[faults.items[i].subject].name, faults.items[i].reason);
  return (n_before > 0 || take_first_row (self, result, columns, error))
         && (self->fill.rows == NULL
             || pst_recordset_fill_add (&self->fill, columns, chunk->n_rows, error));
}

static gboolean
take_no_row (PstSqlResults *self, GError **error)
{
  NoRow choice = (NoRow) pst_settings_get_integer (self->settings, "OnNoRow");

  if (self->mappings->len > 0 && choice == NO_ROW_FAIL)
    return pst_fail (error, _ ("it gave no row for the <result>; if that is expected, set OnNoRow "
                               "to keep or null"));
  for (guint i = 0; i < self->mappings->len && choice == NO_ROW_NULL; i++)
    pst_sql_results_add (self, self->mappings->pdata[i], "Variable", &(PstValue){ .is_null = TRUE },
                         NULL);
  return TRUE;
}

gboolean
pst_sql_results_read (PstSqlResults *self, PstCursor *cursor, guint64 *n_rows, GError **error)
{
  g_autofree guint8 *needed = g_new0 (guint8, cursor->result->n_columns);

  if (!take_columns (self, cursor->result, needed, error))
    return FALSE;
  /* To the end even when one row will do, or a statement that returns what it changes is cut off.
   */
  for (*n_rows = 0;;)
    {
      g_auto (PstArena) arena = PST_ARENA_INIT (NULL);
      PstChunk chunk = { .arena = &arena };

      if (!pst_cursor_fetch (cursor, CHUNK_ROWS, CHUNK_BYTES, &chunk, error))
        return FALSE;
      if (chunk.n_rows == 0)
        return *n_rows > 0 || take_no_row (self, error);
      if (!take_chunk (self, cursor, &chunk, needed, *n_rows, error))
        return FALSE;
      *n_rows += chunk.n_rows;
    }
}

void
pst_sql_results_store (PstSqlResults *self)
{
  for (guint i = 0; i < self->assignments->len; i++)
    {
      const Assignment *assignment = &g_array_index (self->assignments, Assignment, i);

      pst_settings_assign_variable (assignment->where, assignment->key, assignment->value);
    }
  if (self->fill.rows == NULL)
    return;
  pst_scope_set_recordset (pst_settings_get_scope (self->settings),
                           pst_settings_get_text (self->settings, "Recordset"), self->fill.rows);
}

const PstElementInfo pst_sql_result_info = {
  "result",
  N_ ("Results"),
  N_ ("Stores one column of the last statement's single row in a variable."),
  (const PstPropertyInfo[]){
    { "Field", PST_PROPERTY_TEXT, N_ ("Column"),
      N_ (
        "Its name, or its number counted from 0; unless set, results take the columns in order") },
    { "Variable", PST_PROPERTY_VARIABLE, N_ ("Variable"),
      N_ ("Takes the value, converted to its type exactly or not at all"),
      .flags = PST_PROPERTY_REQUIRED },
    { NULL },
  },
};
