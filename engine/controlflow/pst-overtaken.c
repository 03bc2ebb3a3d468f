#include "config.h"

#include "controlflow/pst-overtaken.h"

#include "controlflow/pst-later-writes.h"
#include "package/pst-edits.h"
#include "tasks/pst-tasks.h"

typedef struct
{
  const char *variable;
  gboolean is_found;
} Search;

static void
compare_cb (gpointer data, const char *name)
{
  Search *search = data;

  search->is_found |= name == NULL
                      || g_str_equal (pst_variable_get_bare_name (name),
                                      pst_variable_get_bare_name (search->variable));
}

static gboolean
may_write (const PstElement *element, const char *variable, PstOverrides *overrides)
{
  Search search = { variable };

  pst_element_list_writes (element, overrides, compare_cb, &search);
  return search.is_found;
}

/* Of an Expression task; NULL if only the run knows it. */
static const char *
get_assignment (const PstElement *element, PstOverrides *overrides)
{
  const char *given = pst_overrides_get (overrides, element, "Expression");

  if (given != NULL || pst_element_find_bind (element, "Expression") != NULL)
    return given;
  return pst_element_get (element, "Expression");
}

static gboolean
declares_variables (const PstElement *element)
{
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    if (pst_element_get_info (pst_element_get_child (element, i)) == &pst_variable_info)
      return TRUE;
  return FALSE;
}

/* A Script task, or a flow with a Script component. */
static gboolean
has_writing_script (const PstElement *element, const char *variable, PstOverrides *overrides)
{
  const PstElementInfo *info = pst_element_get_info (element);

  if (info != NULL && pst_element_info_find_property (info, "ReadWriteVariables") != NULL)
    return may_write (element, variable, overrides);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    if (has_writing_script (pst_element_get_child (element, i), variable, overrides))
      return TRUE;
  return FALSE;
}

/* The time, or the task's own name, would be another now. */
static gboolean
is_repeatable (const char *assignment)
{
  return assignment != NULL
         && !g_regex_match_simple ("GET(UTC)?DATE\\s*\\(|System::", assignment, G_REGEX_CASELESS,
                                   0);
}

const char *
pst_executable_find_assignment (const PstExecutable *executable,
                                gboolean is_pass,
                                const char *variable,
                                PstOverrides *overrides)
{
  const PstElement *element = executable->element;
  const PstExecutable *writer = NULL;
  guint n_writers = 0;

  if (!is_pass
      && (declares_variables (element) || pst_element_get_integer (element, "RetryCount") > 0))
    return NULL;
  for (guint i = 0; i < executable->children->len; i++)
    if (may_write (((const PstExecutable *) executable->children->pdata[i])->element, variable,
                   overrides)
        && n_writers++ == 0)
      writer = executable->children->pdata[i];
  if (executable->info == &pst_expression_task_info.element)
    return n_writers == 0 && may_write (executable->element, variable, overrides)
               && is_repeatable (get_assignment (element, overrides))
             ? get_assignment (element, overrides)
             : NULL;
  if (n_writers != 1 || !(is_pass || executable->info == &pst_sequence_info.element))
    return NULL;
  return pst_executable_find_assignment (writer, FALSE, variable, overrides);
}

gboolean
pst_executable_may_accumulate (const PstExecutable *executable,
                               const char *variable,
                               PstOverrides *overrides)
{
  const PstTaskInfo *task = pst_element_info_get_task (executable->info);
  const char *assignment;

  if (!may_write (executable->element, variable, overrides))
    return FALSE;
  for (guint i = 0; i < executable->children->len; i++)
    if (pst_executable_may_accumulate (executable->children->pdata[i], variable, overrides))
      return TRUE;
  if (task != &pst_expression_task_info)
    return task == &pst_execute_package_info
           || has_writing_script (executable->element, variable, overrides);
  assignment = get_assignment (executable->element, overrides);
  return assignment == NULL || pst_assignment_reads (assignment, variable);
}

gboolean
pst_assignment_reads (const char *assignment, const char *variable)
{
  g_autofree char *name = g_regex_escape_string (pst_variable_get_bare_name (variable), -1);
  g_autofree char *pattern = g_strdup_printf ("@\\[?(\\w+::)?%s(?!\\w)", name);

  return g_regex_match_simple (pattern, assignment + strcspn (assignment, "="), 0, 0);
}
