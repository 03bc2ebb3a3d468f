/* Walks a package in the order that it runs, so that a variable is unknown from the first task that
 * stores in it. */

#include "config.h"

#include "controlflow/pst-shared.h"
#include "controlflow/pst-validation.h"

#include <glib/gi18n-lib.h>

#include "controlflow/pst-file-clashes.h"
#include "controlflow/pst-file-rivals.h"
#include "package/pst-binds.h"
#include "package/pst-edits.h"

/* How much of what is wrong with an executable matters now. */
typedef enum
{
  RIGOUR_FULL,
  RIGOUR_DELAYED,
  RIGOUR_DISABLED,
} Rigour;

struct PstValidation
{
  PstSnapshot *snapshot; /* NULL when it is borrowed */
  PstPurpose purpose;
  PstProblemLog *fresh; /* what has not been judged by its rigour yet */
  PstProblemLog *log;
  GPtrArray *containers; /* each after its parent */
  GHashTable *plans;     /* by path */
  GHashTable *own_files;
  GPtrArray *problems;
};

static int
compare_places (gconstpointer a_data, gconstpointer b_data)
{
  const PstProblem *a = *(const PstProblem *const *) a_data;
  const PstProblem *b = *(const PstProblem *const *) b_data;
  int order = g_strcmp0 (a->file, b->file);

  return order != 0 ? order : (a->line > b->line) - (a->line < b->line);
}

static void
keep_problems (PstValidation *self, const PstContainer *container, Rigour rigour)
{
  g_autoptr (GPtrArray) problems = pst_problem_log_steal_problems (self->fresh);

  for (guint i = 0; i < problems->len && rigour != RIGOUR_DISABLED; i++)
    {
      PstProblem *problem = problems->pdata[i];
      g_autofree char *message = problem->message;
      gboolean can_wait = rigour == RIGOUR_DELAYED && !problem->is_as_written;

      problem->message = pst_secrets_mask (container->context.snapshot->secrets, message);
      if (can_wait)
        problem->severity = MIN (problem->severity, PST_SEVERITY_WARNING);
      if (!can_wait || self->purpose == PST_PURPOSE_VALIDATE)
        pst_problem_log_take (self->log, pst_problem_copy (problem));
    }
}

static void
report (PstContainer *container, const PstElement *element, const char *key, const char *message)
{
  PstProblem *problem = pst_problem_new (PST_SEVERITY_ERROR, element, key, message);

  problem->file = g_strdup (container->context.file);
  pst_problem_log_take (container->context.log, problem);
}

static void
check_conditions (PstContainer *parent, const PstExecutable *executable)
{
  gint64 value;

  /* It is needed before the task has variables of its own. */
  if (executable->incoming->len > 1)
    pst_binds_read_integer (&parent->context, executable->element, "LogicalAnd", &value);
  for (guint i = 0; i < executable->incoming->len; i++)
    {
      const PstConstraint *constraint = executable->incoming->pdata[i];
      g_autoptr (GError) error = NULL;
      gboolean needs_either =
        constraint->element != executable->element
        && pst_binds_read_integer (&parent->context, constraint->element, "EvalOp", &value)
        && value != 0;
      gboolean holds;

      if (constraint->condition == NULL && needs_either)
        report (parent, constraint->element, "EvalOp",
                _ ("the constraint has no condition; write one, or remove EvalOp"));
      else if (constraint->condition != NULL
               && !pst_scope_test (parent->context.scope, constraint->condition, &holds, &error))
        report (parent, constraint->element, PST_TEXT_KEY, error->message);
    }
}

static void
check_variable (PstContainer *container, const PstElement *variable)
{
  const char *name = pst_element_get (variable, "name");
  g_autofree char *qualified = g_strconcat (PST_NAMESPACE_USER "::", name, NULL);
  g_autoptr (PstValue) value = NULL;
  g_autoptr (GError) error = NULL;

  if (name == NULL || *name == '\0')
    return;
  value = pst_scope_read (container->context.scope, qualified, &error);
  if (value == NULL)
    report (container, variable, PST_TEXT_KEY, error->message);
}

/* Last, because only now is it known which variables the tasks will change. */
static void
check_declarations (PstContainer *container)
{
  for (guint i = 0; i < pst_element_get_n_children (container->element); i++)
    {
      const PstElement *child = pst_element_get_child (container->element, i);
      const PstElementInfo *info = pst_element_get_info (child);

      if (info == &pst_variable_info)
        check_variable (container, child);
      else if (pst_element_info_is_connection (info))
        pst_settings_free (pst_settings_new (&container->context, child));
    }
}

static void
check_executable (PstValidation *self,
                  PstContainer *container,
                  const PstExecutable *executable,
                  const PstTurn *turn,
                  Rigour rigour)
{
  g_autoptr (GHashTable) writers = pst_writers_new (executable);
  g_autofree gboolean *is_certain = pst_executable_list_certain (executable);

  if (pst_container_get_integer (container, "Disable")
      && !pst_settings_is_provisional (container->settings, "Disable"))
    rigour = RIGOUR_DISABLED;
  /* A package's parameters are needed from the start. */
  else if (executable->info == &pst_package_info)
    keep_problems (self, container, rigour);
  if (pst_container_get_integer (container, "DelayValidation"))
    rigour = MAX (rigour, RIGOUR_DELAYED);

  /* Only the run can tell whether a task that may not run has a rival. */
  if (rigour == RIGOUR_DISABLED || pst_element_find_bind (executable->element, "Disable") != NULL)
    turn = NULL;

  g_ptr_array_add (self->containers, container);
  pst_container_bind (container);
  if (executable->info == &pst_data_flow_info.element)
    {
      g_hash_table_insert (self->plans, pst_element_dup_path (executable->element),
                           container->config);
      pst_flow_check_file_clashes (container->settings, self->own_files);
    }
  pst_turn_claim_files (turn, container);
  for (guint i = 0; i < executable->children->len; i++)
    {
      const PstExecutable *child = executable->children->pdata[i];
      PstTurn inner = { turn, writers, child };

      check_conditions (container, child);
      keep_problems (self, container, rigour);
      check_executable (self, pst_container_new (container, child->element, NULL, self->fresh),
                        child, is_certain[i] ? pst_turn_settle (&inner) : NULL, rigour);
    }
  check_declarations (container);
  keep_problems (self, container, rigour);
}

static void
add_loading_problems (PstValidation *self, const PstPackage *package)
{
  g_autoptr (GPtrArray) problems = pst_problem_log_dup_problems (package->log);

  for (guint i = 0; i < problems->len; i++)
    {
      PstProblem *problem = problems->pdata[i];

      if (problem->severity == PST_SEVERITY_NOTE && self->purpose != PST_PURPOSE_VALIDATE)
        continue;
      problem = pst_problem_copy (problem);
      problem->file = g_strdup (package->file);
      pst_problem_log_take (self->fresh, problem);
    }
  for (guint i = 0; i < package->shared->len; i++)
    add_loading_problems (self, package->shared->pdata[i]);
}

static PstValidation *
validation_new (PstPurpose purpose)
{
  PstValidation *self = g_new0 (PstValidation, 1);

  self->purpose = purpose;
  self->fresh = pst_problem_log_new ();
  self->log = pst_problem_log_new ();
  self->containers = g_ptr_array_new ();
  self->plans = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

static PstValidation *
check_package (PstValidation *self, PstContainer *container, const PstPackage *package)
{
  add_loading_problems (self, package);
  self->own_files = pst_package_list_own_files (package, container);
  check_executable (self, container, package->executable, NULL, RIGOUR_FULL);
  if (container->context.sessions != NULL)
    pst_session_pool_trim (container->context.sessions);
  self->problems = pst_problem_log_dup_problems (self->log);
  g_ptr_array_sort (self->problems, compare_places);
  return self;
}

PstValidation *
pst_validation_new_for (PstSnapshot *snapshot, PstPurpose purpose)
{
  PstValidation *self = validation_new (purpose);

  return check_package (self, pst_container_new_package (snapshot, purpose, self->fresh),
                        snapshot->package);
}

PstValidation *
pst_validation_new_for_child (const PstSettingsContext *caller,
                              PstPackage *package,
                              PstPurpose purpose,
                              const PstArguments *arguments)
{
  PstValidation *self = validation_new (purpose);

  return check_package (
    self, pst_container_new_child_package (caller, package, purpose, arguments, self->fresh),
    package);
}

PstValidation *
pst_validation_new (PstSnapshot *snapshot)
{
  PstValidation *self = pst_validation_new_for (snapshot, PST_PURPOSE_VALIDATE);

  self->snapshot = snapshot;
  return self;
}

void
pst_validation_free (PstValidation *self)
{
  for (guint i = self->containers->len; i-- > 0;)
    pst_container_free (self->containers->pdata[i]);
  g_ptr_array_unref (self->containers);
  g_ptr_array_unref (self->problems);
  g_hash_table_unref (self->plans);
  g_hash_table_unref (self->own_files);
  pst_problem_log_free (self->fresh);
  pst_problem_log_free (self->log);
  g_clear_pointer (&self->snapshot, pst_snapshot_free);
  g_free (self);
}

const GPtrArray *
pst_validation_get_problems (const PstValidation *self)
{
  return self->problems;
}

const PstPlan *
pst_validation_get_plan (const PstValidation *self, const char *task)
{
  return g_hash_table_lookup (self->plans, task);
}

PstScope *
pst_validation_get_scope (const PstValidation *self, guint element_id)
{
  for (guint i = 0; i < self->containers->len; i++)
    {
      const PstContainer *container = self->containers->pdata[i];

      if (pst_element_get_id (container->element) == element_id)
        return container->context.scope;
    }
  return NULL;
}

GPtrArray *
pst_validation_list_shared (const PstValidation *self)
{
  const GPtrArray *shared = self != NULL ? self->snapshot->package->shared : NULL;
  GPtrArray *elements = g_ptr_array_new ();

  for (guint i = 0; shared != NULL && i < shared->len; i++)
    {
      const PstElement *root = ((const PstPackage *) shared->pdata[i])->root;

      for (guint j = 0; j < pst_element_get_n_children (root); j++)
        g_ptr_array_add (elements, pst_element_get_child (root, j));
    }
  return elements;
}
