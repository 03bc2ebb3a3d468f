#include "config.h"

#include "controlflow/pst-transaction-check.h"

#include <glib/gi18n-lib.h>

#include "connections/pst-branch.h"
#include "dataflow/pst-plan-private.h"
#include "package/pst-binds.h"
#include "tasks/pst-task.h"

typedef struct
{
  PstConnection connection; /* only its name, dialect and kind */
  char *key;
} Writer;

static void
free_writer (gpointer data)
{
  Writer *self = data;

  g_free ((char *) self->connection.name);
  g_free (self->key);
  g_free (self);
}

/* Its settings will report what is wrong. */
static PstTransactionOption
read_option (const PstContainer *self)
{
  g_autoptr (PstProblemLog) unseen = pst_problem_log_new ();
  PstSettingsContext context = self->context;
  const char *key = "TransactionOption";
  gint64 option = PST_OPTION_SUPPORTED;

  context.log = unseen;
  if (pst_element_info_find_property (pst_element_get_info (self->element), key) != NULL
      && !pst_binds_read_integer (&context, self->element, key, &option))
    return PST_OPTION_UNKNOWN;
  return (PstTransactionOption) option;
}

void
pst_container_place_in_transaction (PstContainer *self)
{
  PstSettingsContext *context = &self->context;
  PstTransactionOption option = self->transaction_option = read_option (self);

  context->is_in_transaction = self->is_parent_in_transaction;
  /* Whether a handler finds a transaction open, only the run can tell. */
  if (option == PST_OPTION_NOT_SUPPORTED || option == PST_OPTION_UNKNOWN
      || pst_element_get_info (self->element) == &pst_event_handler_info)
    context->is_in_transaction = FALSE;
  if (option != PST_OPTION_REQUIRED || context->is_in_transaction)
    return;
  context->is_in_transaction = TRUE;
  if (self->writers == NULL)
    self->writers = g_ptr_array_new_with_free_func (free_writer);
  context->transaction_writers = self->writers;
}

gboolean
pst_container_is_undoable (const PstContainer *self)
{
  const PstTaskClass *task_class = self->task_class;

  if (task_class == NULL || task_class->runs_package || task_class->is_harmless
      || pst_element_info_get_task (pst_element_get_info (self->element))->is_container)
    return TRUE;
  return task_class->is_undoable_with != NULL ? task_class->is_undoable_with (self->settings)
                                              : task_class->is_undoable;
}

static gboolean
find_connection (const PstSettings *settings, PstConnection *connection)
{
  const PstPropertyInfo *info = pst_settings_get_info (settings)->properties;

  for (; info != NULL && info->key != NULL; info++)
    if (info->kind == PST_PROPERTY_DATABASE
        && pst_settings_get_connection (settings, info->key) != NULL
        && pst_settings_is_valid (pst_settings_get_connection (settings, info->key)))
      {
        *connection =
          pst_connection_from_settings (pst_settings_get_connection (settings, info->key));
        connection->is_provisional |= pst_settings_is_provisional (settings, info->key);
        return TRUE;
      }
  return FALSE;
}

static gboolean
node_writes (const PstNode *node)
{
  return node->has_side_effects || node->info->category == PST_CATEGORY_DESTINATION;
}

GArray *
pst_plan_list_claims (const PstPlan *plan)
{
  GArray *claims = g_array_new (FALSE, FALSE, sizeof (PstClaim));

  for (guint i = 0; i < plan->nodes->len; i++)
    {
      const PstNode *node = plan->nodes->pdata[i];
      PstClaim claim;

      if (node->info == NULL || !node->runs || !find_connection (node->settings, &claim.connection))
        continue;
      claim.writes = node_writes (node);
      g_array_append_val (claims, claim);
    }
  return claims;
}

static gint64
get_integer (const PstSettings *settings, const char *key)
{
  return pst_settings_has (settings, key) ? pst_settings_get_integer (settings, key) : 0;
}

static void
refuse (PstSettings *settings, const char *key)
{
  pst_settings_report (settings, PST_SEVERITY_ERROR, key,
                       _ ("with %s the load commits by itself, so it cannot be part of a "
                          "transaction; remove that, or set the task's TransactionOption to "
                          "NotSupported"),
                       key);
}

static void
check_load (PstSettings *settings, const PstDialect *dialect)
{
  gint64 commit_size = get_integer (settings, "MaximumInsertCommitSize");

  if (commit_size > 0 && commit_size != G_MAXINT32)
    refuse (settings, "MaximumInsertCommitSize");
  if (get_integer (settings, "Sessions") > 1)
    refuse (settings, "Sessions");
  if (dialect != NULL && dialect->ddl_commits && get_integer (settings, "Staging") != 0)
    refuse (settings, "Staging");
}

static void
check_writer (GPtrArray *writers, PstSettings *settings)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *key = NULL;
  PstConnection connection;
  Writer *writer;

  if (!find_connection (settings, &connection))
    return;
  check_load (settings, connection.dialect);
  if (pst_settings_is_for_run (settings) || connection.is_provisional)
    return;
  key = pst_connection_dup_key (&connection);
  for (guint i = 0; i < writers->len && error == NULL; i++)
    {
      writer = writers->pdata[i];
      if (g_str_equal (writer->key, key))
        return;
      pst_branch_check_pair (&writer->connection, &connection, &error);
    }
  if (error != NULL)
    {
      pst_settings_report (settings, PST_SEVERITY_ERROR, NULL, "%s", error->message);
      return;
    }
  writer = g_new (Writer, 1);
  *writer = (Writer){ { g_strdup (connection.name), .dialect = connection.dialect,
                        .is_file = connection.is_file },
                      g_steal_pointer (&key) };
  g_ptr_array_add (writers, writer);
}

void
pst_container_check_transaction (PstContainer *self)
{
  GPtrArray *writers = self->context.transaction_writers;
  const PstPlan *plan = self->config;

  if (pst_settings_is_set (self->settings, "IsolationLevel") && self->writers == NULL
      && self->transaction_option != PST_OPTION_UNKNOWN
      && !pst_settings_is_for_run (self->settings))
    pst_settings_report (self->settings, PST_SEVERITY_WARNING, "IsolationLevel",
                         _ ("IsolationLevel has no effect here, where no transaction starts"));
  if (!self->context.is_in_transaction || self->task_class == NULL
      || pst_container_get_integer (self, "Disable"))
    return;
  if (!pst_container_is_undoable (self))
    pst_settings_report (self->settings, PST_SEVERITY_ERROR, "TransactionOption",
                         _ ("a rollback could not undo this task; move it out of the transaction, "
                            "or set its TransactionOption to NotSupported"));
  else if (self->task_class->only_reads == NULL || !self->task_class->only_reads (self->settings))
    check_writer (writers, self->settings);
  if (pst_element_get_info (self->element) != &pst_data_flow_info.element || plan == NULL)
    return;
  for (guint i = 0; i < plan->nodes->len; i++)
    {
      const PstNode *node = plan->nodes->pdata[i];

      if (node->info != NULL && node_writes (node))
        check_writer (writers, node->settings);
    }
}
