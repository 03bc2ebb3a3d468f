#include "config.h"

#include "controlflow/pst-overtaken.h"
#include "controlflow/pst-run-private.h"
#include "pst-error.h"

/* Sets a recordset's name apart from any variable's, which has a namespace. */
#define RECORDSET_PREFIX "Rows::"

/* Each maps a depth and a name to the latest write. Under the run's `writes_lock`. */
struct PstWrites
{
  GHashTable *all;
  GHashTable *of_pass;
  GHashTable *of_earlier_passes;
};

static GHashTable *
new_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_variant_unref);
}

PstWrites *
pst_writes_new (void)
{
  PstWrites *self = g_new (PstWrites, 1);

  *self = (PstWrites){ new_table (), new_table (), new_table () };
  return self;
}

void
pst_writes_free (PstWrites *self)
{
  g_hash_table_unref (self->all);
  g_hash_table_unref (self->of_pass);
  g_hash_table_unref (self->of_earlier_passes);
  g_free (self);
}

static guint64
get_stamp (GVariant *write)
{
  guint64 stamp;

  g_variant_get_child (write, 2, "t", &stamp);
  return stamp;
}

static char *
dup_key (const PstTask *owner, const char *name)
{
  return g_strdup_printf ("%u %s", owner->memory.depth, name);
}

/* Under the lock. */
static void
note (PstTask *writer, const PstTask *owner, const char *name, GVariant *write)
{
  for (PstTask *task = writer; task != NULL; task = pst_task_get_waiter (task))
    {
      PstWrites *writes = task->memory.writes;

      if (writes != NULL && task->memory.checkpoint == owner->memory.checkpoint)
        {
          g_hash_table_insert (writes->all, dup_key (owner, name), g_variant_ref (write));
          g_hash_table_insert (writes->of_pass, dup_key (owner, name), g_variant_ref (write));
        }
      if (task == owner)
        break;
    }
}

static void
written_cb (gpointer data, const PstScopeWrite *change)
{
  PstTask *self = data;
  PstRun *run = self->run;
  const PstTask *owner = self;
  g_autofree char *name =
    g_strconcat (change->rows != NULL ? RECORDSET_PREFIX : "", change->name, NULL);
  g_autoptr (GVariant) write = NULL;
  GVariant *stored = NULL;

  /* A child package with a checkpoint of its own answers for what it stores in its parent. */
  while (owner != NULL && owner->container->context.scope != change->scope
         && !owner->memory.owns_checkpoint)
    owner = owner->parent;
  if (owner == NULL || owner->memory.writes == NULL)
    return;
  if (change->rows != NULL)
    stored = pst_stored_rows_from_recordset (change->rows, run->snapshot->secrets);
  else if (!change->is_secret)
    stored = pst_stored_rows_from_value (change->value, run->snapshot->secrets);
  pthread_mutex_lock (&run->writes_lock);
  run->n_writes = MAX (run->n_writes, pst_checkpoint_get_last_stamp (owner->memory.checkpoint)) + 1;
  write =
    g_variant_ref_sink (g_variant_new ("(ust@*)", owner->memory.depth, name, run->n_writes,
                                       stored != NULL ? stored : pst_stored_rows_new_secret ()));
  note (self, owner, name, write);
  pthread_mutex_unlock (&run->writes_lock);
}

void
pst_task_watch_writes (PstTask *self)
{
  pst_scope_observe (self->container->context.scope, written_cb, self);
}

void
pst_task_clear_pass_writes (PstTask *self)
{
  pthread_mutex_lock (&self->run->writes_lock);
  g_hash_table_remove_all (self->memory.writes->of_pass);
  pthread_mutex_unlock (&self->run->writes_lock);
}

void
pst_task_end_pass_writes (PstTask *self)
{
  PstWrites *writes = self->memory.writes;
  GHashTableIter iter;
  gpointer key, write;

  pthread_mutex_lock (&self->run->writes_lock);
  g_hash_table_iter_init (&iter, writes->of_pass);
  while (g_hash_table_iter_next (&iter, &key, &write))
    g_hash_table_insert (writes->of_earlier_passes, g_strdup (key), g_variant_ref (write));
  pthread_mutex_unlock (&self->run->writes_lock);
}

GVariant *
pst_task_list_writes (const PstTask *self, gboolean of_pass, gboolean *has_secret)
{
  g_auto (GVariantBuilder) list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE (PST_WRITES_TYPE));
  GHashTableIter iter;
  gpointer write;
  GVariant *result;

  *has_secret = FALSE;
  pthread_mutex_lock (&self->run->writes_lock);
  g_hash_table_iter_init (&iter, of_pass ? self->memory.writes->of_pass : self->memory.writes->all);
  while (g_hash_table_iter_next (&iter, NULL, &write))
    {
      g_autoptr (GVariant) stored = g_variant_get_child_value (write, 3);
      guint depth;

      g_variant_get_child (write, 0, "u", &depth);
      if (!of_pass && depth >= self->memory.depth)
        continue;
      *has_secret |= pst_stored_rows_are_secret (stored);
      g_variant_builder_add_value (&list, write);
    }
  result = g_variant_builder_end (&list);
  pthread_mutex_unlock (&self->run->writes_lock);
  return result;
}

/* Whether an earlier pass of a loop around it has stored in the same variable since @write. */
static gboolean
is_overtaken (const PstTask *self, const PstTask *owner, const char *name, GVariant *write)
{
  g_autofree char *key = dup_key (owner, name);
  gboolean is_so = FALSE;

  pthread_mutex_lock (&self->run->writes_lock);
  for (const PstTask *loop = self; loop != owner->parent && !is_so; loop = loop->parent)
    {
      GVariant *other = loop->memory.writes != NULL
                          ? g_hash_table_lookup (loop->memory.writes->of_earlier_passes, key)
                          : NULL;

      is_so = other != NULL && get_stamp (other) > get_stamp (write);
    }
  pthread_mutex_unlock (&self->run->writes_lock);
  return is_so;
}

static gboolean
handlers_may_accumulate (const PstTask *self, const char *name)
{
  for (; self != NULL; self = self->parent)
    for (guint i = self->executable->n_tasks; i < self->executable->children->len; i++)
      if (pst_executable_may_accumulate (self->executable->children->pdata[i], name,
                                         self->run->snapshot->overrides))
        return TRUE;
  return FALSE;
}

/* Of a variable that was stored again afterwards, only the last value is known. */
static gboolean
reads_any (const char *assignment, GVariant *const *writes, guint n_writes)
{
  for (guint i = 0; i < n_writes; i++)
    {
      const char *name;

      g_variant_get_child (writes[i], 1, "&s", &name);
      if (pst_assignment_reads (assignment, name))
        return TRUE;
    }
  return FALSE;
}

/* Computes an overtaken value again where that is possible. Otherwise it is left to be restored,
 * unless it builds on the value before it. @later are the writes that followed it. */
static gboolean
catch_up (PstTask *self,
          const char *name,
          GVariant *const *later,
          guint n_later,
          gboolean *is_done,
          GError **error)
{
  PstOverrides *overrides = self->run->snapshot->overrides;
  gboolean is_pass = self->container != NULL;
  PstScope *scope = (is_pass ? self : self->parent)->container->context.scope;
  const char *assignment =
    pst_executable_find_assignment (self->executable, is_pass, name, overrides);
  gboolean is_handled = handlers_may_accumulate (self, name);

  *is_done = assignment != NULL && !is_handled && !reads_any (assignment, later, n_later);
  if (*is_done)
    return pst_scope_run_assignment (scope, assignment, error);
  return !(is_handled || pst_executable_may_accumulate (self->executable, name, overrides))
         || pst_fail (error,
                      _ ("a later pass made %s from a value that lacked the pass which has run "
                         "again, and it cannot be computed anew; to start from the beginning, and "
                         "repeat what was finished, delete the checkpoint"),
                      name);
}

/* Tasks that ran side by side may be recalled in another order than that in which they stored. */
static gboolean
note_if_latest (
  PstTask *self, const PstTask *owner, const char *name, GVariant *write, gboolean is_forced)
{
  g_autofree char *key = dup_key (owner, name);
  GVariant *latest;
  gboolean is_latest;

  pthread_mutex_lock (&self->run->writes_lock);
  latest = g_hash_table_lookup (owner->memory.writes->all, key);
  is_latest = is_forced || latest == NULL || get_stamp (latest) <= get_stamp (write)
              || get_stamp (latest) > pst_checkpoint_get_last_stamp (owner->memory.checkpoint);
  if (is_latest)
    note (self, owner, name, write);
  pthread_mutex_unlock (&self->run->writes_lock);
  return is_latest;
}

static gboolean
restore (PstScope *scope, const char *name, GVariant *stored, GError **error)
{
  PstScopeWrite write = { scope, name };
  g_autoptr (PstRecordset) rows = NULL;
  g_autoptr (PstValue) value = NULL;
  PstType type;

  if (g_str_has_prefix (name, RECORDSET_PREFIX))
    {
      write.name += strlen (RECORDSET_PREFIX);
      if (pst_scope_check_recordset (scope, write.name, error))
        write.rows = rows = pst_stored_rows_to_recordset (stored, error);
    }
  else if (pst_scope_claim (scope, name, &type, error))
    write.value = value = pst_stored_rows_to_value (stored, &type, error);
  if (rows != NULL || value != NULL)
    pst_scope_restore (&write);
  return rows != NULL || value != NULL;
}

/* The first of @writes. */
static gboolean
replay (PstTask *self, GVariant *const *writes, guint n_writes, GError **error)
{
  GVariant *write = writes[0];
  gboolean is_late, is_done = FALSE;
  const PstTask *owner = self;
  g_autoptr (GVariant) stored = NULL;
  g_autofree char *name = NULL;
  guint depth;

  g_variant_get (write, "(ust@*)", &depth, &name, NULL, &stored);
  while (owner->memory.depth > depth)
    owner = owner->parent;
  if (owner->container == NULL)
    return TRUE;
  is_late = !g_str_has_prefix (name, RECORDSET_PREFIX) && is_overtaken (self, owner, name, write);
  if (is_late && !catch_up (self, name, writes + 1, n_writes - 1, &is_done, error))
    return FALSE;
  if (is_done || !note_if_latest (self, owner, name, write, is_late))
    return TRUE;
  if (!pst_stored_rows_are_secret (stored))
    return restore (owner->container->context.scope, name, stored, error);
  pst_settings_report (owner->container->settings, PST_SEVERITY_WARNING, NULL,
                       _ ("a finished task had stored a secret in %s, which a checkpoint does not "
                          "keep"),
                       name);
  return TRUE;
}

static int
compare_stamps (gconstpointer a_data, gconstpointer b_data)
{
  guint64 a = get_stamp (*(GVariant *const *) a_data), b = get_stamp (*(GVariant *const *) b_data);

  return (a > b) - (a < b);
}

gboolean
pst_task_replay_writes (PstTask *self, GVariant *writes, GError **error)
{
  g_autoptr (GPtrArray) list = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref);

  for (gsize i = 0; i < g_variant_n_children (writes); i++)
    g_ptr_array_add (list, g_variant_get_child_value (writes, i));
  g_ptr_array_sort (list, compare_stamps);
  for (guint i = 0; i < list->len; i++)
    if (!replay (self, (GVariant **) list->pdata + i, list->len - i, error))
      {
        g_prefix_error (error, _ ("cannot restore a variable from the checkpoint: "));
        return FALSE;
      }
  return TRUE;
}
