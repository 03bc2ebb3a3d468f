#include "config.h"

#include "controlflow/pst-container.h"

#include "controlflow/pst-later-writes.h"
#include "controlflow/pst-transaction-check.h"
#include "data/pst-format.h"
#include "logging/pst-log.h"
#include "package/pst-scope-family.h"
#include "tasks/pst-task.h"

static PstContainer *
container_new (const PstElement *element, const PstSettingsContext *context)
{
  const PstTaskInfo *task = pst_element_info_get_task (pst_element_get_info (element));
  PstContainer *self = g_new0 (PstContainer, 1);

  self->element = element;
  self->task_class = task != NULL ? task->task_class : NULL;
  self->context = *context;
  self->is_parent_in_transaction = context->is_in_transaction;
  pst_declare_start (context->scope);
  pst_declare_variables (context, element);
  if (context->sessions != NULL && pst_session_pool_get_reach (context->sessions) == PST_REACH_RUN)
    self->context.sessions = self->view = pst_session_pool_new_view (context->sessions);
  if (!pst_scope_is_for_run (context->scope))
    pst_expect_writes_of_handlers (context, element);
  pst_container_place_in_transaction (self);
  self->settings = pst_settings_new (&self->context, element);
  if (!pst_scope_is_for_run (context->scope))
    pst_expect_writes_of_passes (context, element);
  return self;
}

static void
clear_shared (gpointer data)
{
  pst_scope_free (((PstSharedSettings *) data)->scope);
}

static GArray *
declare_shared (const PstSettingsContext *outer, const PstPackage *package, PstPurpose purpose)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (PstSharedSettings));

  g_array_set_clear_func (list, clear_shared);
  for (guint i = 0; i < package->shared->len; i++)
    {
      const PstPackage *shared = package->shared->pdata[i];
      PstSharedSettings entry = { shared->root, shared->file, shared->folder,
                                  pst_scope_new_child (outer->scope) };
      PstSettingsContext context = *outer;

      context.file = entry.file;
      context.scope = entry.scope;
      pst_declare_parameters (&context, shared->root, purpose, &(PstArguments){ 0 });
      pst_declare_shared (outer->scope, entry.scope);
      g_array_append_val (list, entry);
    }
  return list;
}

static PstContainer *
package_new (PstSettingsContext context,
             const PstPackage *package,
             PstPurpose purpose,
             const PstArguments *arguments)
{
  const PstSnapshot *snapshot = context.snapshot;
  PstContainer *self;
  GArray *shared;

  context.folder = package->folder;
  context.file = package->file;
  context.scope = arguments->shares_variables
                    ? pst_scope_new_sharing (context.scope, purpose == PST_PURPOSE_RUN)
                    : pst_scope_new_root (purpose == PST_PURPOSE_RUN, snapshot->secrets);
  pst_declare_run (context.scope, package->name, snapshot->execution_id, snapshot->start_time_us);
  context.shared = shared = declare_shared (&context, package, purpose);
  pst_declare_parameters (&context, package->root, purpose, arguments);
  self = container_new (package->root, &context);
  self->shared = shared;
  return self;
}

static PstEvent
get_handled_event (const PstElement *handler)
{
  return (PstEvent) pst_element_get_integer (handler, "name");
}

static void
free_variable_value (gpointer data)
{
  PstVariableValue *variable = data;

  g_free (variable->name);
  pst_value_free (variable->value);
  g_free (variable);
}

static PstValue *
read_masked (PstContainer *self, const char *name)
{
  PstSecrets *secrets = self->context.snapshot->secrets;
  g_autoptr (PstValue) value = pst_scope_read (self->context.scope, name, NULL);
  g_autofree char *text = value != NULL ? pst_value_to_string (value) : NULL;

  if ((pst_scope_get_flags (self->context.scope, name) & PST_VARIABLE_SENSITIVE)
      || (text != NULL && pst_secrets_occur_in (secrets, text)))
    return pst_value_new_string (PST_SECRET_MASK);
  return g_steal_pointer (&value);
}

PstContainer *
pst_container_new_package (PstSnapshot *snapshot, PstPurpose purpose, PstProblemLog *log)
{
  PstSettingsContext context = { .overrides = snapshot->overrides,
                                 .log = log,
                                 .cancellable = snapshot->cancellable,
                                 .file_guard = snapshot->file_guard,
                                 .snapshot = snapshot };
  PstReach reach = snapshot->may_connect ? PST_REACH_SERVERS : PST_REACH_FILES;
  PstContainer *self;

  pst_package_prepare (snapshot->package, snapshot);
  if (purpose != PST_PURPOSE_PREPARE)
    context.sessions = pst_session_pool_new (purpose == PST_PURPOSE_RUN ? PST_REACH_RUN : reach,
                                             snapshot->cancellable);
  self = package_new (context, snapshot->package, purpose, &(PstArguments){ 0 });
  self->owned_sessions = context.sessions;
  return self;
}

PstContainer *
pst_container_new_child_package (const PstSettingsContext *caller,
                                 PstPackage *package,
                                 PstPurpose purpose,
                                 const PstArguments *arguments,
                                 PstProblemLog *log)
{
  PstSettingsContext context = *caller;

  context.log = log;
  if (purpose == PST_PURPOSE_PREPARE)
    context.sessions = NULL;
  return package_new (context, package, purpose, arguments);
}

PstContainer *
pst_container_new (const PstContainer *parent,
                   const PstElement *element,
                   const PstEventDetails *details,
                   PstProblemLog *log)
{
  PstSettingsContext context = parent->context;

  context.log = log;
  context.scope = pst_scope_new_child (context.scope);
  if (!pst_element_has_tag (element, pst_event_handler_info.tag))
    pst_declare_task (context.scope, pst_element_get (element, "name"));
  else if (details != NULL)
    pst_declare_event (context.scope, details);
  else
    pst_declare_event (context.scope, &(PstEventDetails){ get_handled_event (element) });
  return container_new (element, &context);
}

PstContainer *
pst_container_new_for_element (PstSnapshot *snapshot,
                               const PstElement *element,
                               PstPurpose purpose,
                               PstProblemLog *log)
{
  PstContainer *parent;
  PstContainer *self;

  if (pst_element_get_parent (element) == NULL)
    return pst_container_new_package (snapshot, purpose, log);
  parent = pst_container_new_for_element (snapshot, pst_element_get_parent (element), purpose, log);
  if (!pst_element_info_is_executable (pst_element_get_info (element)))
    return parent;
  self = pst_container_new (parent, element, NULL, log);
  self->owned_parent = parent;
  return self;
}

void
pst_container_free (PstContainer *self)
{
  if (self->config != NULL && self->task_class->free_config != NULL)
    self->task_class->free_config (self->config);
  pst_settings_free (self->settings);
  g_clear_pointer (&self->shared, g_array_unref);
  pst_scope_free (self->context.scope);
  g_clear_pointer (&self->view, pst_session_pool_free);
  g_clear_pointer (&self->owned_sessions, pst_session_pool_free);
  g_clear_pointer (&self->writers, g_ptr_array_unref);
  g_clear_pointer (&self->owned_parent, pst_container_free);
  g_free (self);
}

void
pst_container_refresh (PstContainer *self)
{
  pst_settings_free (self->settings);
  pst_container_place_in_transaction (self);
  self->settings = pst_settings_new (&self->context, self->element);
}

void
pst_container_bind (PstContainer *self)
{
  pst_log_check_settings (self->settings);
  if (self->task_class != NULL && self->task_class->bind != NULL)
    self->config = self->task_class->bind (self->settings);
  pst_container_check_transaction (self);
}

gint64
pst_container_get_integer (const PstContainer *self, const char *key)
{
  if (!pst_settings_has (self->settings, key))
    return 0;
  return pst_settings_get_integer (self->settings, key);
}

GPtrArray *
pst_container_dup_variables (PstContainer *self)
{
  GPtrArray *variables = g_ptr_array_new_with_free_func (free_variable_value);

  for (guint i = 0; i < pst_scope_get_n_variables (self->context.scope); i++)
    {
      const char *name = pst_scope_get_variable_name (self->context.scope, i);
      PstVariableValue *variable;

      if (g_str_has_prefix (name, PST_NAMESPACE_SYSTEM "::"))
        continue;
      variable = g_new (PstVariableValue, 1);
      variable->name = g_strdup (name);
      variable->value = read_masked (self, name);
      g_ptr_array_add (variables, variable);
    }
  return variables;
}
