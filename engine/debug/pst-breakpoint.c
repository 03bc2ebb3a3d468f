#include "config.h"

#include "debug/pst-breakpoint.h"

#include <glib/gi18n-lib.h>
#include <stdatomic.h>

#include "package/pst-descriptor.h"
#include "pst-error.h"

#define FORMAT 1
#define HEAD_GROUP "Breakpoints"

static const char *const kind_names[] = { "task",      "buffer", "row", "match",
                                          "error-row", "viewer", NULL };
static const char *const rule_names[] = { "always", "equal", "at-least", "multiple", NULL };

static const char *const when_names[PST_N_WHENS] = {
  [PST_WHEN_PRE_EXECUTE] = "pre-execute",
  [PST_WHEN_POST_EXECUTE] = "post-execute",
  [PST_WHEN_ERROR] = "error",
  [PST_WHEN_WARNING] = "warning",
  [PST_WHEN_INFORMATION] = "information",
  [PST_WHEN_TASK_FAILED] = "task-failed",
  [PST_WHEN_PROGRESS] = "progress",
  [PST_WHEN_QUERY_CANCEL] = "query-cancel",
  [PST_WHEN_VARIABLE_CHANGED] = "variable-changed",
  [PST_WHEN_CUSTOM_EVENT] = "custom-event",
  [PST_WHEN_PASS] = "pass",
};

static const char *const when_labels[PST_N_WHENS] = {
  [PST_WHEN_PRE_EXECUTE] = N_ ("Before it runs"),
  [PST_WHEN_POST_EXECUTE] = N_ ("After it has run"),
  [PST_WHEN_ERROR] = N_ ("On an error"),
  [PST_WHEN_WARNING] = N_ ("On a warning"),
  [PST_WHEN_INFORMATION] = N_ ("On a note"),
  [PST_WHEN_TASK_FAILED] = N_ ("When a task has failed"),
  [PST_WHEN_PROGRESS] = N_ ("On progress"),
  [PST_WHEN_QUERY_CANCEL] = N_ ("When it asks whether to cancel"),
  [PST_WHEN_VARIABLE_CHANGED] = N_ ("When a variable raises its event"),
  [PST_WHEN_CUSTOM_EVENT] = N_ ("On a task's own event"),
  [PST_WHEN_PASS] = N_ ("Before each pass of the loop"),
};

/* Through tasks and components alone, since a variable may share a name with one. */
static PstElement *
find_by_path (PstElement *element, char **names)
{
  for (guint i = 0; *names != NULL && i < pst_element_get_n_children (element); i++)
    {
      PstElement *child = pst_element_get_child (element, i);
      const PstElementInfo *info = pst_element_get_info (child);

      if (g_strcmp0 (pst_element_get (child, "name"), *names) == 0
          && (pst_element_info_is_executable (info)
              || pst_element_info_get_component (info) != NULL))
        return find_by_path (child, names + 1);
    }
  return *names == NULL ? element : NULL;
}

static const PstElement *
find_by_id (const PstElement *element, guint id)
{
  const PstElement *found = pst_element_get_id (element) == id ? element : NULL;

  for (guint i = 0; found == NULL && i < pst_element_get_n_children (element); i++)
    found = find_by_id (pst_element_get_child (element, i), id);
  return found;
}

static guint
find_output_id (const PstElement *element, const char *output)
{
  const PstComponentInfo *info =
    output != NULL ? pst_element_info_get_component (pst_element_get_info (element)) : NULL;
  const PstElement *maker = info != NULL && info->output_tag != NULL
                              ? pst_element_find_child (element, info->output_tag, output)
                              : NULL;

  return maker != NULL ? pst_element_get_id (maker) : 0;
}

static guint
read_choice (GKeyFile *file, const char *group, const char *key, const char *const *names)
{
  g_autofree char *text = g_key_file_get_string (file, group, key, NULL);

  for (guint i = 0; names[i] != NULL; i++)
    if (g_strcmp0 (names[i], text) == 0)
      return i;
  return 0;
}

static guint
read_whens (GKeyFile *file, const char *group)
{
  g_auto (GStrv) names = g_key_file_get_string_list (file, group, "Whens", NULL, NULL);
  guint whens = 0;

  for (guint when = 0; names != NULL && when < PST_N_WHENS; when++)
    if (g_strv_contains ((const char *const *) names, when_names[when]))
      whens |= 1U << when;
  return whens;
}

static void
write_whens (GKeyFile *file, const char *group, guint whens)
{
  const char *names[PST_N_WHENS] = { NULL };
  gsize n_names = 0;

  for (guint when = 0; when < PST_N_WHENS; when++)
    if (whens & 1U << when)
      names[n_names++] = when_names[when];
  g_key_file_set_string_list (file, group, "Whens", names, n_names);
}

static PstBreakpoint *
read_breakpoint (GKeyFile *file, const char *group, PstDocument *document)
{
  g_autofree char *path = g_key_file_get_string (file, group, "Path", NULL);
  g_autofree char *output = g_key_file_get_string (file, group, "Output", NULL);
  g_auto (GStrv) names = path != NULL ? g_strsplit (path, "/", -1) : NULL;
  PstElement *element =
    names != NULL ? find_by_path (pst_document_get_root (document), names) : NULL;
  PstBreakKind kind = read_choice (file, group, "Kind", kind_names);
  PstBreakpoint *self;

  if (element == NULL || (kind == PST_BREAK_TASK) != (output == NULL))
    return NULL;
  self = pst_breakpoint_new (kind, element, output);
  self->whens = read_whens (file, group);
  self->row = g_key_file_get_uint64 (file, group, "Row", NULL);
  self->expression = g_key_file_get_string (file, group, "Expression", NULL);
  self->rule = read_choice (file, group, "Rule", rule_names);
  self->hit_count = g_key_file_get_uint64 (file, group, "HitCount", NULL);
  self->is_disabled = g_key_file_get_boolean (file, group, "Disabled", NULL);
  self->shows_unused_columns = g_key_file_get_boolean (file, group, "UnusedColumns", NULL);
  return self;
}

static void
write_breakpoint (GKeyFile *file,
                  const char *group,
                  const PstBreakpoint *self,
                  const PstElement *element)
{
  g_autofree char *path = pst_element_dup_path (element);
  const char *output = pst_breakpoint_get_output (self, element);

  g_key_file_set_string (file, group, "Path", path);
  if (output != NULL)
    g_key_file_set_string (file, group, "Output", output);
  g_key_file_set_string (file, group, "Kind", kind_names[self->kind]);
  write_whens (file, group, self->whens);
  g_key_file_set_uint64 (file, group, "Row", self->row);
  if (self->expression != NULL)
    g_key_file_set_string (file, group, "Expression", self->expression);
  g_key_file_set_string (file, group, "Rule", rule_names[self->rule]);
  g_key_file_set_uint64 (file, group, "HitCount", self->hit_count);
  g_key_file_set_boolean (file, group, "Disabled", self->is_disabled);
  g_key_file_set_boolean (file, group, "UnusedColumns", self->shows_unused_columns);
}

PstBreakpoint *
pst_breakpoint_new (PstBreakKind kind, const PstElement *element, const char *output)
{
  PstBreakpoint usual = { .kind = kind,
                          .whens = 1 << PST_WHEN_PRE_EXECUTE,
                          .row = 1,
                          .hit_count = 1,
                          .shows_unused_columns = kind != PST_BREAK_MATCH };

  return pst_breakpoint_copy_to (&usual, element, output);
}

PstBreakpoint *
pst_breakpoint_copy_to (const PstBreakpoint *self, const PstElement *element, const char *output)
{
  static atomic_uint n_made;
  PstBreakpoint placed = *self;

  placed.id = ++n_made;
  placed.element_id = pst_element_get_id (element);
  placed.output = (char *) output;
  placed.output_id = find_output_id (element, output);
  return pst_breakpoint_copy (&placed);
}

PstBreakpoint *
pst_breakpoint_copy (const PstBreakpoint *self)
{
  PstBreakpoint *copy = g_memdup2 (self, sizeof *self);

  copy->output = g_strdup (self->output);
  copy->expression = g_strdup (self->expression);
  return copy;
}

void
pst_breakpoint_free (PstBreakpoint *self)
{
  g_free (self->output);
  g_free (self->expression);
  g_free (self);
}

const char *
pst_breakpoint_get_output (const PstBreakpoint *self, const PstElement *component)
{
  const PstElement *maker;

  if (self->output_id == 0)
    return self->output;
  maker = find_by_id (component, self->output_id);
  return maker != NULL ? pst_element_get (maker, "name") : NULL;
}

PstExpression *
pst_breakpoint_compile_condition (const char *text, const PstNames *names, GError **error)
{
  g_autoptr (PstExpression) condition =
    pst_expression_compile (text != NULL ? text : "", names, error);

  if (condition == NULL || pst_expression_get_type (condition)->kind == PST_TYPE_BOOL)
    return g_steal_pointer (&condition);
  pst_fail (error, _ ("a condition must be true or false; compare with == or the like"));
  return NULL;
}

gboolean
pst_breakpoint_stops_at (const PstBreakpoint *self, guint64 nth)
{
  switch (self->rule)
    {
    case PST_HIT_EQUAL:
      return nth == self->hit_count;
    case PST_HIT_AT_LEAST:
      return nth >= self->hit_count;
    case PST_HIT_MULTIPLE:
      return nth % MAX (self->hit_count, 1) == 0;
    default:
      return TRUE;
    }
}

const char *
pst_when_get_label (PstWhen when)
{
  return _ (when_labels[when]);
}

char *
pst_breakpoints_serialize (const GPtrArray *breakpoints, const PstElement *package)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();

  g_key_file_set_integer (file, HEAD_GROUP, "Format", FORMAT);
  for (guint i = 0; i < breakpoints->len; i++)
    {
      const PstBreakpoint *breakpoint = breakpoints->pdata[i];
      const PstElement *element = find_by_id (package, breakpoint->element_id);
      g_autofree char *group = g_strdup_printf ("%u", i + 1);

      if (element != NULL)
        write_breakpoint (file, group, breakpoint, element);
    }
  return g_key_file_to_data (file, NULL, NULL);
}

GPtrArray *
pst_breakpoints_parse (const char *text, PstDocument *document, GError **error)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_auto (GStrv) groups = NULL;
  GPtrArray *breakpoints;

  if (!g_key_file_load_from_data (file, text, strlen (text), G_KEY_FILE_NONE, error))
    return NULL;
  if (g_key_file_get_integer (file, HEAD_GROUP, "Format", NULL) > FORMAT)
    {
      g_set_error_literal (error, PST_ERROR, PST_ERROR_NOT_LOADABLE,
                           _ ("the breakpoints were stored by a newer Penstock"));
      return NULL;
    }
  groups = g_key_file_get_groups (file, NULL);
  breakpoints = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_breakpoint_free);
  for (char **group = groups; *group != NULL; group++)
    {
      PstBreakpoint *breakpoint = read_breakpoint (file, *group, document);

      if (breakpoint != NULL)
        g_ptr_array_add (breakpoints, breakpoint);
    }
  return breakpoints;
}
