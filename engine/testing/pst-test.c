#include "config.h"

#include "testing/pst-test.h"

#include <glib/gi18n-lib.h>

#include "controlflow/pst-snapshot-private.h"
#include "data/pst-format.h"
#include "data/pst-parse.h"
#include "debug/pst-port-names.h"
#include "package/pst-graph.h"
#include "package/pst-package-file.h"
#include "preview/pst-preview.h"
#include "pst-error.h"
#include "testing/pst-stand-ins.h"
#include "testing/pst-test-compare.h"

typedef struct
{
  const PstElement *element;
  PstNamedPort port;
  PstTestRows *rows;
  GPtrArray *tables; /* lent by the stand-ins */
} Expectation;

typedef struct
{
  const PstTestFile *file;
  const PstElement *test;
  PstSnapshot *snapshot; /* the run's, once there is one */
  PstStandIns *stand_ins;
  GArray *expectations;
  GPtrArray *errors; /* the package's, as lines */
  PstRun *run;
  PstRunProgress *progress; /* both NULL in preview mode */
  gboolean has_failed;
} Session;

typedef gboolean (*Step) (Session *self, const PstElement *element, GError **error);

static void
clear_expectation (gpointer data)
{
  pst_test_rows_free (((Expectation *) data)->rows);
}

static void
session_clear (Session *self)
{
  g_clear_pointer (&self->progress, pst_run_progress_free);
  if (self->run != NULL)
    pst_run_free (self->run);
  else
    g_clear_pointer (&self->snapshot, pst_snapshot_free);
  g_clear_pointer (&self->stand_ins, pst_stand_ins_free);
  g_clear_pointer (&self->expectations, g_array_unref);
  g_clear_pointer (&self->errors, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Session, session_clear)

static gboolean
says (const PstElement *element, const char *key, const char *value)
{
  return g_strcmp0 (pst_element_get (element, key), value) == 0;
}

static gboolean
blame (const Session *self, const PstElement *element, GError **error)
{
  g_autofree char *place =
    g_strdup_printf (_ ("%s, line %u: %s"), self->file->name, pst_element_get_line (element), "");

  g_prefix_error (error, "%s", place);
  return FALSE;
}

/* What the file says for all its tests comes first, so that a test's own replaces it. */
static gboolean
take_each (Session *self, const char *tag, Step step, GError **error)
{
  const PstElement *parents[] = { self->file->root, self->test };

  for (guint i = 0; i < G_N_ELEMENTS (parents); i++)
    for (guint j = 0; j < pst_element_get_n_children (parents[i]); j++)
      {
        const PstElement *child = pst_element_get_child (parents[i], j);

        if (pst_element_has_tag (child, tag) && !step (self, child, error))
          return FALSE;
      }
  return TRUE;
}

static gboolean
take_value (Session *self, const PstElement *set, GError **error)
{
  return pst_snapshot_set (self->snapshot, pst_element_get (set, "name"),
                           pst_element_get (set, "value"), error)
         || blame (self, set, error);
}

static PstTestRows *
read_rows (const Session *self, const PstElement *element, GError **error)
{
  const char *name = pst_element_get (element, "file");
  g_autofree char *path = name != NULL ? pst_test_file_dup_path (self->file, name) : NULL;
  g_autofree char *text = NULL;
  gsize size = 0;

  if (name == NULL)
    return pst_test_rows_parse_indented (pst_element_get (element, PST_TEXT_KEY), self->file->name,
                                         pst_element_get_line (element), error);
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    pst_fail (error, _ ("there is no file %s"), path);
  else if (g_file_get_contents (path, &text, &size, error))
    {
      if (size <= G_MAXINT32 / 2 && g_utf8_validate_len (text, size, NULL))
        return pst_test_rows_parse (text, name, error);
      pst_fail (error, _ ("%s must be UTF-8 text of less than 1 GiB"), path);
    }
  blame (self, element, error);
  return NULL;
}

static gboolean
find_port (Session *self, const PstElement *element, PstNamedPort *port, GError **error)
{
  const char *child = pst_element_get (element, "package");
  g_autofree char *path = child != NULL ? pst_test_file_dup_path (self->file, child) : NULL;
  const PstPackage *package =
    path != NULL ? pst_package_load (self->snapshot, path, error) : self->snapshot->package;

  return (package != NULL
          && pst_package_find_port (package->root, pst_element_get (element, "name"), port, error))
         || blame (self, element, error);
}

/* Whether it matches its one input against a table, a query or a cache file. */
static gboolean
has_own_reference (const PstElement *component, const PstComponentInfo *info)
{
  g_autoptr (GArray) links = pst_component_list_links (component);

  return info->category == PST_CATEGORY_TRANSFORM && links->len < 2
         && pst_element_info_find_property (&info->element, "AllowChanges") != NULL;
}

static gboolean
take_fixture (Session *self, const PstElement *source, GError **error)
{
  const PstComponentInfo *info;
  PstNamedPort port;
  PstTestRows *rows;

  if (!find_port (self, source, &port, error))
    return FALSE;
  info = pst_element_info_get_component (pst_element_get_info (port.component));
  if (has_own_reference (port.component, info))
    port.output = PST_OUTPUT_REFERENCE;
  else if (info->category != PST_CATEGORY_SOURCE)
    return pst_fail (error,
                     _ ("\"%s\" reads nothing itself; name a source, or a component that has a "
                        "table or a cache file as its reference"),
                     pst_element_get (source, "name"))
           || blame (self, source, error);
  rows = read_rows (self, source, error);
  if (rows != NULL)
    pst_stand_ins_add_fixture (self->stand_ins, port.component, port.output, rows);
  return rows != NULL;
}

static gboolean
take_expectation (Session *self, const PstElement *expect, GError **error)
{
  Expectation expectation = { expect };

  if (!find_port (self, expect, &expectation.port, error)
      || (expectation.rows = read_rows (self, expect, error)) == NULL)
    return FALSE;
  expectation.tables = pst_stand_ins_add_capture (self->stand_ins, expectation.port.component,
                                                  expectation.port.output);
  g_array_append_val (self->expectations, expectation);
  return TRUE;
}

static gboolean
refuse_in_preview (Session *self, const PstElement *element, GError **error)
{
  return pst_fail (error, _ ("a test in preview mode runs no task, so it can only have <expect> of "
                             "its own package's rows, or <expect-failure>"))
         || blame (self, element, error);
}

static gboolean
check_mode (Session *self, GError **error)
{
  if (!says (self->test, "mode", "preview"))
    return TRUE;
  if (self->expectations->len == 0 || pst_element_get (self->test, "task") != NULL)
    return refuse_in_preview (self, self->test, error);
  return take_each (self, "expect-variable", refuse_in_preview, error);
}

/* The trial comes after the values, so that no <set> can enable a task that it disables. */
static gboolean
set_up (Session *self, PstDocument *document, gboolean may_connect, GError **error)
{
  const char *task = pst_element_get (self->test, "task");
  PstTrial trial = { .is_without_destinations = TRUE };

  self->snapshot = pst_snapshot_new (document);
  self->errors = g_ptr_array_new_with_free_func (g_free);
  self->expectations = g_array_new (FALSE, FALSE, sizeof (Expectation));
  g_array_set_clear_func (self->expectations, clear_expectation);
  if (!take_each (self, "set", take_value, error))
    return FALSE;
  self->stand_ins = pst_stand_ins_new (self->snapshot, may_connect);
  if ((task != NULL
       && !pst_snapshot_find_task (self->snapshot, task, &trial.only_element_id, error))
      || !pst_snapshot_set_trial (self->snapshot, &trial, error))
    return blame (self, self->test, error);
  return take_each (self, "source", take_fixture, error)
         && take_each (self, "expect", take_expectation, error) && check_mode (self, error);
}

static void
note_error (Session *self, const PstProblem *problem)
{
  g_autofree char *place = pst_problem_dup_place (problem);

  if (problem->severity == PST_SEVERITY_ERROR)
    g_ptr_array_add (self->errors, *place != '\0'
                                     ? g_strdup_printf ("%s: %s", place, problem->message)
                                     : g_strdup (problem->message));
}

static void
preview (Session *self, const Expectation *expectation)
{
  const PstNamedPort *port = &expectation->port;
  PstPreviewRequest request = pst_preview_request_for_output (port->component, port->output);
  g_autoptr (PstPreview) result = NULL;

  if (port->output == PST_OUTPUT_WRITTEN)
    pst_preview_request_for_input (&request, port->component, 0);

  /* The stand-ins decide on servers, since they know what has a fixture. */
  request =
    (PstPreviewRequest){ request.component_id, request.output, G_MAXSIZE, .may_connect = TRUE };
  result = pst_preview_new (self->snapshot, &request, NULL);
  if (result->problem != NULL)
    note_error (self, result->problem);
  else if (result->has_more)
    g_ptr_array_add (self->errors, g_strdup (_ ("there are too many rows to compare")));
  else
    g_ptr_array_add (expectation->tables, pst_row_table_ref (result->rows));
  self->has_failed = self->errors->len > 0;
}

static void
execute (Session *self)
{
  if (says (self->test, "mode", "preview"))
    {
      for (guint i = 0; i < self->expectations->len; i++)
        preview (self, &g_array_index (self->expectations, Expectation, i));
      return;
    }
  self->run = pst_run_start (self->snapshot);
  pst_run_wait (self->run, -1);
  self->progress = pst_run_sample (self->run);
  self->has_failed = self->progress->state != PST_STATE_SUCCEEDED;
  for (guint i = 0; i < self->progress->problems->len; i++)
    note_error (self, self->progress->problems->pdata[i]);
}

static void G_GNUC_PRINTF (2, 3) add_line (GString *details, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_string_append_vprintf (details, format, arguments);
  va_end (arguments);
  g_string_append_c (details, '\n');
}

static void
add_errors (const Session *self, GString *details)
{
  for (guint i = 0; i < self->errors->len; i++)
    add_line (details, "  %s", (const char *) self->errors->pdata[i]);
}

static gboolean
has_error_with (const Session *self, const char *part)
{
  gboolean is_mentioned = *part == '\0';

  for (guint i = 0; i < self->errors->len; i++)
    is_mentioned |= strstr (self->errors->pdata[i], part) != NULL;
  return is_mentioned;
}

static gboolean
has_started (const Session *self)
{
  gboolean has = self->progress == NULL;

  for (guint i = 0; !has && i < self->progress->n_tasks; i++)
    has = self->progress->tasks[i].n_runs > 0;
  return has;
}

/* A package that does not even validate would pass every test that expects just any failure. */
static gboolean
judge_failure (const Session *self, const PstElement *failure, GString *details)
{
  const char *text = pst_element_get (failure, PST_TEXT_KEY);
  g_autofree char *part = g_strstrip (g_strdup (text != NULL ? text : ""));

  if (!self->has_failed)
    add_line (details, "%s", _ ("the package was expected to fail, but it succeeded"));
  else if (!has_error_with (self, part))
    add_line (details, _ ("the package failed, but no error says \"%s\":"), part);
  else if (*part == '\0' && !has_started (self))
    add_line (details, "%s",
              _ ("the package failed before any task ran; if that is meant, quote the error in "
                 "<expect-failure>:"));
  else
    return TRUE;
  return FALSE;
}

/* Whether the package ended as expected, so that its rows are worth comparing. */
static gboolean
judge_ending (const Session *self, GString *details)
{
  gboolean is_right = TRUE;

  if (self->has_failed && pst_element_find_child (self->test, "expect-failure", NULL) == NULL)
    {
      add_line (details, "%s", _ ("the package failed:"));
      is_right = FALSE;
    }
  for (guint i = 0; is_right && i < pst_element_get_n_children (self->test); i++)
    if (pst_element_has_tag (pst_element_get_child (self->test, i), "expect-failure"))
      is_right = judge_failure (self, pst_element_get_child (self->test, i), details);
  if (!is_right)
    add_errors (self, details);
  return is_right;
}

/* A header alone matches a flow that never ran, which is right only where the test says so. */
static void
judge_rows (const Session *self, const Expectation *expectation, GString *details)
{
  const char *name = pst_element_get (expectation->element, "name");
  gboolean is_to_be_skipped = says (expectation->element, "flow", "skipped");
  gboolean has_run = expectation->tables->len > 0;
  g_autofree char *difference =
    pst_test_compare (expectation->rows, expectation->tables,
                      (PstComparison){ says (expectation->element, "order", "any"),
                                       says (expectation->element, "columns", "listed") });

  if (difference != NULL)
    add_line (details, "%s: %s", name, difference);
  if (difference != NULL && !has_run)
    add_line (details, "  %s", _ ("its data flow did not run, or did not succeed"));
  else if (!has_run && !is_to_be_skipped && !self->has_failed)
    add_line (details,
              _ ("%s: its data flow did not run, or did not succeed; if that is meant, set "
                 "flow=\"skipped\""),
              name);
  else if (has_run && is_to_be_skipped)
    add_line (details, _ ("%s: its data flow ran, but was expected to be skipped"), name);
}

static char *
dup_shown (const char *text)
{
  return text != NULL ? g_strdup_printf ("\"%s\"", text) : g_strdup ("NULL");
}

static void
judge_value (const char *name, const PstValue *value, const char *text, GString *details)
{
  g_autoptr (PstValue) wanted =
    text != NULL && value != NULL ? pst_value_parse (&value->type, text, NULL) : NULL;
  g_autofree char *usual = wanted != NULL ? pst_value_to_string (wanted) : g_strdup (text);
  g_autofree char *actual = value != NULL ? pst_value_to_string (value) : NULL;
  g_autofree char *shown_actual = dup_shown (actual);
  g_autofree char *shown_wanted = dup_shown (usual);

  if (value == NULL)
    add_line (details, _ ("the expression of the variable %s fails"), name);
  else if (g_strcmp0 (usual, actual) != 0)
    add_line (details, _ ("the variable %s is %s, not %s"), name, shown_actual, shown_wanted);
}

static void
judge_variable (const Session *self, const PstElement *expect, GString *details)
{
  const char *name = pst_element_get (expect, "name");
  g_autofree char *qualified = g_strconcat (PST_NAMESPACE_USER "::", name, NULL);
  const GPtrArray *variables = self->progress->variables;

  for (guint i = 0; variables != NULL && i < variables->len; i++)
    {
      const PstVariableValue *variable = variables->pdata[i];

      if (g_str_equal (variable->name, name) || g_str_equal (variable->name, qualified))
        {
          judge_value (name, variable->value, pst_element_get (expect, "value"), details);
          return;
        }
    }
  add_line (details, _ ("the package itself declares no variable %s"), name);
}

/* A variable or a table that such a task would have filled is a likely cause of a failure. */
static void
list_skipped_tasks (const Session *self, GString *details)
{
  g_autoptr (GString) paths = g_string_new (NULL);

  for (guint i = 0; self->progress != NULL && i < self->progress->n_tasks; i++)
    if (self->progress->tasks[i].is_disabled)
      g_string_append_printf (paths, "%s%s", paths->len > 0 ? ", " : "",
                              self->progress->tasks[i].path);
  if (paths->len > 0)
    add_line (details, _ ("tasks that the test left out: %s"), paths->str);
}

static PstTestVerdict
judge (const Session *self, GString *details)
{
  if (self->errors->len > 0 && pst_stand_ins_have_refused (self->stand_ins))
    {
      add_line (details, "%s", _ ("the package cannot run in this test:"));
      add_errors (self, details);
      return PST_VERDICT_BROKEN;
    }
  if (judge_ending (self, details))
    {
      for (guint i = 0; i < self->expectations->len; i++)
        judge_rows (self, &g_array_index (self->expectations, Expectation, i), details);
      for (guint i = 0; i < pst_element_get_n_children (self->test); i++)
        if (pst_element_has_tag (pst_element_get_child (self->test, i), "expect-variable"))
          judge_variable (self, pst_element_get_child (self->test, i), details);
    }
  if (details->len == 0)
    return PST_VERDICT_PASSED;
  list_skipped_tasks (self, details);
  return PST_VERDICT_FAILED;
}

static PstTestResult *
result_new (const char *path, const char *name)
{
  PstTestResult *self = g_new (PstTestResult, 1);

  *self = (PstTestResult){ g_filename_display_name (path), g_strdup (name), PST_VERDICT_BROKEN,
                           g_string_new (NULL) };
  return self;
}

PstTestResult *
pst_test_run (const PstTestFile *file, const PstElement *test, gboolean may_connect)
{
  gint64 start_us = g_get_monotonic_time ();
  PstTestResult *result = result_new (file->path, pst_element_get (test, "name"));
  g_autoptr (PstDocument) document = pst_document_load (file->package_path, &result->error);
  g_auto (Session) self = { file, test };
  g_autoptr (GError) error = NULL;
  g_autofree char *masked = NULL;

  if (document == NULL)
    {
      add_line (result->details, "%s", result->error->message);
      return result;
    }
  if (set_up (&self, document, may_connect, &error))
    {
      execute (&self);
      result->verdict = judge (&self, result->details);
    }
  else
    add_line (result->details, "%s", error->message);
  masked = pst_secrets_mask (self.snapshot->secrets, result->details->str);
  g_string_assign (result->details, masked);
  result->elapsed_us = g_get_monotonic_time () - start_us;
  return result;
}

PstRowTable *
pst_test_observe (const PstTestFile *file, const PstElement *test, GTimeSpan delay, GError **error)
{
  g_autoptr (PstDocument) document = pst_document_load (file->package_path, error);
  g_auto (Session) self = { file, test };

  if (document == NULL || !set_up (&self, document, FALSE, error))
    return NULL;
  self.snapshot->start_time_us += delay;
  execute (&self);
  if (!self.has_failed)
    return pst_row_table_ref (g_array_index (self.expectations, Expectation, 0).tables->pdata[0]);
  pst_fail (error, "%s", (const char *) self.errors->pdata[0]);
  return NULL;
}

PstTestResult *
pst_test_result_new_unloaded (const char *path, const GError *error)
{
  PstTestResult *self = result_new (path, _ ("the file"));

  self->error = g_error_copy (error);
  add_line (self->details, "%s", error->message);
  return self;
}

void
pst_test_result_free (PstTestResult *self)
{
  g_free (self->file);
  g_free (self->name);
  g_string_free (self->details, TRUE);
  g_clear_error (&self->error);
  g_free (self);
}
