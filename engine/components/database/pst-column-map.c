#include "config.h"

#include "components/database/pst-column-map.h"

#include "components/database/pst-database-binding.h"
#include "formats/pst-ssis-spelling.h"
#include "pst-error.h"

/* Returns the type that is left to convert. */
static const PstType *
respell (PstColumnMap *self, guint index, const PstType *from, const char *locale)
{
  static const PstType text = { PST_TYPE_STRING };
  const PstType *to = &self->columns[index].type;

  if (from->kind == PST_TYPE_STRING && pst_type_get_storage (to) != PST_STORAGE_TEXT)
    self->readers[index] = pst_notation_new (
      to, &(PstNotationOptions){ locale, .reads_like_ssis = TRUE }, &self->arena, NULL);
  else if (to->kind == PST_TYPE_STRING && pst_type_get_storage (from) != PST_STORAGE_TEXT)
    self->spellers[index] = pst_locale_get (locale, NULL);
  return self->readers[index] != NULL ? to : self->spellers[index] != NULL ? &text : from;
}

static gboolean
add_column (PstColumnMap *self,
            guint written,
            const PstType *type,
            const PstTableColumn *column,
            PstColumnRules rules,
            GError **error)
{
  guint index = self->n_columns++;

  if (column->is_computed)
    return pst_fail (error, _ ("the database computes its column \"%s\"; leave that out"),
                     column->name);
  self->written[index] = written;
  self->columns[index] =
    (PstLoadColumn){ column, column->loose_kinds & (1U << type->kind) ? *type : column->type,
                     !rules.keeps_nulls && column->default_sql != NULL };
  self->has_identity |= column->is_identity;
  if (rules.ssis_locale != NULL)
    type = respell (self, index, type, rules.ssis_locale);
  if (pst_exact_conversion_init (&self->conversions[index], type, &self->columns[index].type,
                                 error))
    return TRUE;
  g_prefix_error (error, _ ("column \"%s\": "), column->name);
  return FALSE;
}

static gboolean
fail_to_find (GError **error, const GError *cause)
{
  return pst_fail (error,
                   _ ("%s (with <column name target> children, choose what to load, and where)"),
                   cause->message);
}

static gboolean
check_left_out (const PstTable *table, const gboolean *is_loaded, GError **error)
{
  for (guint i = 0; i < table->n_columns; i++)
    {
      const PstTableColumn *column = &table->columns[i];

      if (!is_loaded[i] && column->refuses_null && column->default_sql == NULL
          && !column->is_identity && !column->is_computed)
        return pst_fail (error,
                         _ ("its column \"%s\" needs a value, but no input column goes there"),
                         column->name);
    }
  return TRUE;
}

PstColumnMap *
pst_column_map_new (const PstWrittenColumns *written,
                    const PstTable *table,
                    PstColumnRules rules,
                    GError **error)
{
  g_autoptr (PstColumnMap) self = g_new0 (PstColumnMap, 1);
  g_autoptr (GHashTable) columns = pst_table_index_columns (table);
  g_autofree gboolean *is_loaded = g_new0 (gboolean, table->n_columns);
  g_autoptr (GError) cause = NULL;

  self->columns = g_new0 (PstLoadColumn, written->n_columns);
  self->written = g_new0 (guint, written->n_columns);
  self->conversions = g_new0 (PstExactConversion, written->n_columns);
  self->readers = pst_arena_new0 (&self->arena, const PstNotation *, written->n_columns);
  self->spellers = pst_arena_new0 (&self->arena, const PstLocale *, written->n_columns);
  for (guint i = 0, found = 0; i < written->n_columns; i++)
    {
      if (!pst_table_find_indexed_column (table, columns, written->names[i], &found, &cause))
        fail_to_find (error, cause);
      else if (is_loaded[found]++)
        pst_fail (error, _ ("two input columns go to its column \"%s\""),
                  table->columns[found].name);
      else if ((table->columns[found].is_identity && !rules.keeps_identity)
               || add_column (self, i, &written->types[i], &table->columns[found], rules, error))
        continue;
      return NULL;
    }
  if (self->n_columns == 0)
    pst_fail (error, _ ("without KeepIdentity, no column is left to load"));
  else if (check_left_out (table, is_loaded, error))
    return g_steal_pointer (&self);
  return NULL;
}

void
pst_column_map_free (PstColumnMap *self)
{
  for (guint i = 0; i < self->n_columns; i++)
    pst_exact_conversion_clear (&self->conversions[i]);
  pst_arena_clear (&self->arena);
  g_free (self->conversions);
  g_free (self->written);
  g_free (self->columns);
  g_free (self);
}

PstVector *
pst_column_map_apply (const PstColumnMap *self,
                      const PstWrittenColumns *written,
                      const PstBuffer *input,
                      PstArena *arena,
                      PstFaults *faults)
{
  PstVector *columns = pst_arena_new (arena, PstVector, self->n_columns);

  for (guint i = 0; i < self->n_columns; i++)
    {
      PstVector values = input->columns[written->sources[self->written[i]]];

      faults->subject = self->written[i];
      if (self->readers[i] != NULL)
        values = pst_notation_read (self->readers[i], &values, input->n_rows, arena, faults,
                                    (PstHush){ FALSE });
      else if (self->spellers[i] != NULL)
        values = pst_ssis_spell (&written->types[self->written[i]], self->spellers[i], &values,
                                 input->n_rows, arena);
      columns[i] =
        pst_exact_conversion_apply (&self->conversions[i], &values, input->n_rows, arena, faults);
    }
  return columns;
}

char *
pst_written_columns_spell_table (const PstWrittenColumns *written,
                                 const PstDialect *dialect,
                                 const PstTableName *name,
                                 GError **error)
{
  g_autoptr (GString) sql = g_string_new (NULL);

  pst_sql_append (sql, dialect, "CREATE TABLE %T (", name);
  for (guint i = 0; i < written->n_columns; i++)
    {
      g_autofree char *type =
        dialect->spell_type != NULL ? dialect->spell_type (&written->types[i]) : NULL;

      if (type == NULL)
        {
          type = pst_type_to_string (&written->types[i]);
          pst_fail (error,
                    _ ("%s has no type for the column \"%s\", which is %s; convert it, or "
                       "create the table beforehand"),
                    dialect->title, written->names[i], type);
          return NULL;
        }
      pst_sql_append (sql, dialect, "%s%N %s", i > 0 ? ", " : "", written->names[i], type);
    }
  g_string_append_c (sql, ')');
  if (dialect->table_options != NULL)
    g_string_append_printf (sql, " %s", dialect->table_options);
  return g_string_free (g_steal_pointer (&sql), FALSE);
}
