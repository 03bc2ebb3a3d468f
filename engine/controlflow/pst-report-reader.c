/* A member that is missing or null reads as nothing, since earlier versions wrote fewer. One of the
 * wrong kind makes the whole report damaged: reading goes on, and the first such error is kept. */

#include "config.h"

#include "controlflow/pst-report-reader.h"

#include <glib/gi18n-lib.h>
#include <json-glib/json-glib.h>

#include "controlflow/pst-record.h"
#include "controlflow/pst-run-report.h"
#include "debug/pst-advice.h"
#include "pst-error.h"

#define MAX_REPORT_MIB 32
#define MAX_NESTING 32
#define MAX_TIME_US ((gint64) 1 << 45) /* over a year, and no sum of a report's times overflows */

typedef struct
{
  PstRunProgress *run;
  GError *error;
} Reader;

static void
refuse (Reader *self, const char *member)
{
  if (self->error == NULL)
    pst_fail (&self->error, _ ("the report is damaged: \"%s\" has an impossible value"), member);
}

static JsonNode *
find (Reader *self, JsonObject *object, const char *member, GType type)
{
  JsonNode *node = json_object_get_member (object, member);

  if (node == NULL || JSON_NODE_HOLDS_NULL (node))
    return NULL;
  if (json_node_get_value_type (node) == type
      || (type == G_TYPE_DOUBLE && json_node_get_value_type (node) == G_TYPE_INT64))
    return node;
  refuse (self, member);
  return NULL;
}

static gint64
read_integer (Reader *self, JsonObject *object, const char *member, gint64 maximum)
{
  JsonNode *node = find (self, object, member, G_TYPE_INT64);
  gint64 value = node != NULL ? json_node_get_int (node) : 0;

  if (value >= 0 && value <= maximum)
    return value;
  refuse (self, member);
  return 0;
}

static guint64
read_count (Reader *self, JsonObject *object, const char *member)
{
  return read_integer (self, object, member, G_MAXINT64);
}

static guint
read_small (Reader *self, JsonObject *object, const char *member)
{
  return read_integer (self, object, member, G_MAXUINT);
}

static gint64
read_time (Reader *self, JsonObject *object, const char *member)
{
  return read_integer (self, object, member, MAX_TIME_US);
}

/* Since 1970, or 0. */
static gint64
read_moment (Reader *self, JsonObject *object, const char *member)
{
  return find (self, object, member, G_TYPE_INT64) != NULL
           ? self->run->start_time_us + read_time (self, object, member)
           : 0;
}

static gboolean
read_boolean (Reader *self, JsonObject *object, const char *member)
{
  JsonNode *node = find (self, object, member, G_TYPE_BOOLEAN);

  return node != NULL && json_node_get_boolean (node);
}

static double
read_fraction (Reader *self, JsonObject *object)
{
  JsonNode *node = find (self, object, "fraction", G_TYPE_DOUBLE);

  return node != NULL ? CLAMP (json_node_get_double (node), 0, 1) : -1;
}

/* An escape can spell half of a character. */
static char *
dup_text (Reader *self, JsonObject *object, const char *member)
{
  JsonNode *node = find (self, object, member, G_TYPE_STRING);

  return node != NULL ? g_utf8_make_valid (json_node_get_string (node), -1) : NULL;
}

static char *
dup_required (Reader *self, JsonObject *object, const char *member)
{
  char *text = dup_text (self, object, member);

  if (text != NULL)
    return text;
  refuse (self, member);
  return g_strdup ("");
}

/* Of JsonObject, which it lends. */
static GPtrArray *
list_objects (Reader *self, JsonObject *object, const char *member)
{
  JsonNode *node = find (self, object, member, JSON_TYPE_ARRAY);
  JsonArray *array = node != NULL ? json_node_get_array (node) : NULL;
  GPtrArray *objects = g_ptr_array_new ();

  for (guint i = 0; array != NULL && i < json_array_get_length (array) && self->error == NULL; i++)
    if (JSON_NODE_HOLDS_OBJECT (json_array_get_element (array, i)))
      g_ptr_array_add (objects, json_array_get_object_element (array, i));
    else
      refuse (self, member);
  return objects;
}

static PstState
read_state (Reader *self, JsonObject *object)
{
  g_autofree char *name = dup_required (self, object, "state");

  for (PstState state = 0; state <= PST_STATE_SKIPPED; state++)
    if (g_str_equal (name, pst_state_get_name (state)))
      return state;
  refuse (self, "state");
  return PST_STATE_FAILED;
}

static PstProblem *
read_problem (Reader *self, JsonObject *object)
{
  g_autofree char *severity = dup_text (self, object, "severity");
  g_autofree char *key = dup_text (self, object, "property");
  g_autofree char *message = dup_required (self, object, "message");
  PstProblem *problem = pst_problem_new (PST_SEVERITY_NOTE, NULL, key, message);

  for (PstSeverity each = PST_SEVERITY_NOTE; each <= PST_SEVERITY_ERROR; each++)
    if (g_strcmp0 (severity, pst_severity_get_name (each)) == 0)
      problem->severity = each;
  problem->file = dup_text (self, object, "file");
  problem->task = dup_text (self, object, "task");
  problem->component = dup_text (self, object, "component");
  problem->line = read_small (self, object, "line");
  return problem;
}

static PstComponentProgress
read_component (Reader *self, JsonObject *object)
{
  g_autoptr (GPtrArray) outputs = list_objects (self, object, "outputs");
  g_autofree char *tag = dup_required (self, object, "kind");
  const PstComponentInfo *info = pst_registry_find_component (tag);
  PstComponentProgress component = {
    .name = dup_required (self, object, "name"),
    .tag = info != NULL ? info->element.tag : "",
    .state = read_state (self, object),
    .n_rows_in = read_count (self, object, "rows_in"),
    .n_rows_written = read_count (self, object, "rows_written"),
    .n_rows_redirected = read_count (self, object, "rows_redirected"),
    .n_rows_discarded = read_count (self, object, "rows_discarded"),
    .n_rows_ignored = read_count (self, object, "rows_ignored"),
    .n_rows_skipped = read_count (self, object, "rows_skipped"),
    .busy_us = read_integer (self, object, "busy_us", G_MAXINT64),
    .fraction = read_fraction (self, object),
    .n_outputs = outputs->len,
    .outputs = g_new (PstOutputProgress, outputs->len),
    .start_time_us = read_moment (self, object, "start_us"),
    .end_time_us = read_moment (self, object, "end_us"),
    .time_us = read_time (self, object, "time_us"),
    .wait_us = read_time (self, object, "wait_us"),
    .peak_held_bytes = read_count (self, object, "peak_held_bytes"),
  };

  if (!json_object_has_member (object, "time_us"))
    component.time_us = MIN (component.busy_us, MAX_TIME_US);
  for (guint i = 0; i < outputs->len; i++)
    component.outputs[i] = (PstOutputProgress){
      dup_required (self, outputs->pdata[i], "name"),
      read_boolean (self, outputs->pdata[i], "is_error"),
      read_boolean (self, outputs->pdata[i], "is_connected"),
      read_count (self, outputs->pdata[i], "rows"),
      read_count (self, outputs->pdata[i], "buffers"),
    };
  return component;
}

/* NULL unless the task is a flow that started. */
static PstFlowProgress *
read_flow (Reader *self, JsonObject *object, PstState state)
{
  g_autoptr (GPtrArray) components = list_objects (self, object, "components");
  PstFlowProgress *flow;

  if (components->len == 0)
    return NULL;
  flow = g_new (PstFlowProgress, 1);
  *flow = (PstFlowProgress){
    .state = state,
    .n_components = components->len,
    .components = g_new (PstComponentProgress, components->len),
    .n_threads = read_small (self, object, "threads"),
    .n_rows_read = read_count (self, object, "rows_read"),
    .n_rows_written = read_count (self, object, "rows_written"),
    .fraction = read_fraction (self, object),
    .peak_memory_bytes = read_count (self, object, "peak_memory_bytes"),
    .memory_limit_bytes = read_count (self, object, "memory_limit_bytes"),
    .spill = { read_count (self, object, "buffers_spooled"),
               read_count (self, object, "bytes_spooled") },
  };
  for (guint i = 0; i < components->len; i++)
    {
      flow->components[i] = read_component (self, components->pdata[i]);
      flow->time_us = MIN (flow->time_us + flow->components[i].time_us, MAX_TIME_US);
    }
  return flow;
}

static GArray *
read_spans (Reader *self, JsonObject *object, const PstTaskProgress *task)
{
  g_autoptr (GPtrArray) objects = list_objects (self, object, "timeline");
  GArray *spans = g_array_new (FALSE, FALSE, sizeof (PstTimeSpan));
  PstTimeSpan span = { task->start_us, task->start_us + task->elapsed_us, task->n_runs,
                       task->state };

  if (objects->len == 0 && task->n_runs > 0)
    g_array_append_val (spans, span);
  for (guint i = 0; i < objects->len; i++)
    {
      span = (PstTimeSpan){ read_time (self, objects->pdata[i], "start_us"),
                            read_time (self, objects->pdata[i], "end_us"),
                            read_small (self, objects->pdata[i], "runs"),
                            read_state (self, objects->pdata[i]) };
      g_array_append_val (spans, span);
    }
  return spans;
}

static const PstElementInfo *
read_kind (Reader *self, JsonObject *object)
{
  static const PstElementInfo unknown = { "", "" };
  g_autofree char *tag = dup_required (self, object, "kind");
  const PstTaskInfo *info = pst_registry_find_task (tag);

  if (info != NULL)
    return &info->element;
  return g_str_equal (tag, pst_event_handler_info.tag) ? &pst_event_handler_info : &unknown;
}

/* Each task comes after its parent, whose path begins its own. */
static guint
find_parent (const PstRunProgress *run, const char *path)
{
  guint index = run->n_tasks > 0 ? run->n_tasks - 1 : PST_NO_PARENT;

  while (index != PST_NO_PARENT
         && !(g_str_has_prefix (path, run->tasks[index].path)
              && path[strlen (run->tasks[index].path)] == '/'))
    index = run->tasks[index].parent;
  return index;
}

static void
read_task (Reader *self, JsonObject *object)
{
  PstTaskProgress task = {
    .name = dup_required (self, object, "name"),
    .path = dup_required (self, object, "path"),
    .info = read_kind (self, object),
    .state = read_state (self, object),
    .n_runs = read_small (self, object, "runs"),
    .n_failures = read_small (self, object, "failures"),
    .n_passes = read_small (self, object, "passes"),
    .start_us = read_time (self, object, "start_us"),
    .elapsed_us = read_time (self, object, "elapsed_us"),
    .n_recalled = read_small (self, object, "runs_finished_earlier"),
    .n_recalled_passes = read_small (self, object, "passes_finished_earlier"),
    .fraction = read_fraction (self, object),
    .time_us = read_time (self, object, "time_us"),
  };
  PstFlowProgress *flow = read_flow (self, object, task.state);

  if (!json_object_has_member (object, "time_us"))
    task.time_us = flow != NULL ? flow->time_us : task.elapsed_us;
  task.parent = find_parent (self->run, task.path);
  task.depth = task.parent != PST_NO_PARENT ? self->run->tasks[task.parent].depth + 1 : 0;
  task.spans = read_spans (self, object, &task);
  pst_run_progress_add_task (self->run, &task, flow);
}

static GArray *
read_readings (Reader *self, JsonObject *root)
{
  g_autoptr (GPtrArray) objects = list_objects (self, root, "samples");
  GArray *readings = g_array_new (FALSE, FALSE, sizeof (PstReading));

  for (guint i = 0; i < objects->len; i++)
    {
      PstReading reading = { read_time (self, objects->pdata[i], "time_us"),
                             read_count (self, objects->pdata[i], "rows_read"),
                             read_count (self, objects->pdata[i], "rows_written"),
                             read_count (self, objects->pdata[i], "memory_bytes"),
                             read_count (self, objects->pdata[i], "buffers_spooled") };

      g_array_append_val (readings, reading);
    }
  return readings;
}

static GPtrArray *
read_advice (Reader *self, JsonObject *root)
{
  g_autoptr (GPtrArray) objects = list_objects (self, root, "advice");
  GPtrArray *advice = pst_advice_array_new ();

  for (guint i = 0; i < objects->len; i++)
    {
      g_autofree char *name = dup_required (self, objects->pdata[i], "kind");
      PstAdviceKind kind = 0;

      while (kind < PST_ADVICE_OTHER && !g_str_equal (name, pst_advice_kind_get_name (kind)))
        kind++;
      pst_advice_array_add (advice, kind, read_time (self, objects->pdata[i], "time_us"),
                            read_problem (self, objects->pdata[i]));
    }
  return advice;
}

/* The first reports have only elapsed times, which for a container is not that of its tasks. */
static void
sum_containers (PstRunProgress *run)
{
  for (guint i = 0; i < run->n_tasks; i++)
    if (run->tasks[i].parent != PST_NO_PARENT)
      run->tasks[run->tasks[i].parent].time_us = 0;
  for (guint i = run->n_tasks; i-- > 0;)
    if (run->tasks[i].parent != PST_NO_PARENT)
      {
        gint64 *time_us = &run->tasks[run->tasks[i].parent].time_us;

        *time_us = MIN (*time_us + run->tasks[i].time_us, MAX_TIME_US);
      }
}

static void
read_run (Reader *self, JsonObject *root)
{
  g_autoptr (GPtrArray) problems = list_objects (self, root, "problems");
  g_autoptr (GPtrArray) tasks = list_objects (self, root, "tasks");
  g_autofree char *start_text = dup_required (self, root, "start_time");
  g_autoptr (GTimeZone) utc = g_time_zone_new_utc ();
  g_autoptr (GDateTime) start = g_date_time_new_from_iso8601 (start_text, utc);
  PstRunProgress *run = self->run;

  if (start == NULL)
    refuse (self, "start_time");
  else
    run->start_time_us =
      g_date_time_to_unix (start) * G_USEC_PER_SEC + g_date_time_get_microsecond (start);
  run->state = read_state (self, root);
  run->elapsed_us = read_time (self, root, "elapsed_us");
  run->is_without_destinations = read_boolean (self, root, "without_destinations");
  run->problems = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_problem_free);
  for (guint i = 0; i < problems->len; i++)
    g_ptr_array_add (run->problems, read_problem (self, problems->pdata[i]));
  for (guint i = 0; i < tasks->len && self->error == NULL; i++)
    read_task (self, tasks->pdata[i]);
  run->readings = read_readings (self, root);
  if (json_object_has_member (root, "advice"))
    run->advice = read_advice (self, root);
  else
    {
      sum_containers (run);
      run->advice = pst_advice_list (run);
    }
}

/* The parser recurses without a limit. It takes comments and single quotes, which could hide
 * brackets from this count and which no report has. */
static gboolean
is_plain_and_shallow (const char *text, gsize length)
{
  gboolean is_in_string = FALSE;
  guint depth = 0;

  for (gsize i = 0; i < length && depth <= MAX_NESTING; i++)
    if (is_in_string && text[i] == '\\')
      i++;
    else if (text[i] == '"')
      is_in_string = !is_in_string;
    else if (!is_in_string && (text[i] == '[' || text[i] == '{'))
      depth++;
    else if (!is_in_string && (text[i] == ']' || text[i] == '}'))
      depth--;
    else if (!is_in_string && strchr ("'/#", text[i]) != NULL)
      return FALSE;
  return depth <= MAX_NESTING;
}

static JsonNode *
parse_file (const char *path, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInfo) info =
    g_file_query_info (file, "standard::type,standard::size", 0, NULL, error);
  g_autoptr (JsonParser) parser = json_parser_new ();

  g_autofree char *text = NULL;
  gsize length;

  if (info == NULL)
    return NULL;
  if (g_file_info_get_file_type (info) != G_FILE_TYPE_REGULAR)
    pst_fail (error, _ ("it is not an ordinary file"));
  else if (g_file_info_get_size (info) > (goffset) MAX_REPORT_MIB << 20)
    pst_fail (error, _ ("it is larger than %d MiB, the most that a report may be"), MAX_REPORT_MIB);
  else if (!g_file_get_contents (path, &text, &length, error))
    return NULL;
  else if (length == 0 || !is_plain_and_shallow (text, length))
    pst_fail (error, _ ("it is not the report of a run, which penstock run --report writes"));
  else if (!json_parser_load_from_data (parser, text, (gssize) length, NULL))
    pst_fail (error, _ ("it is damaged, cut short or not a report: it is not valid JSON"));
  else
    return json_parser_get_root (parser) != NULL ? json_parser_steal_root (parser)
                                                 : json_node_new (JSON_NODE_NULL);
  return NULL;
}

PstSavedRun *
pst_saved_run_read (const char *path, GError **error)
{
  g_autoptr (PstSavedRun) self = g_new0 (PstSavedRun, 1);
  Reader reader = { self->progress = pst_run_progress_new () };
  g_autoptr (JsonNode) node = parse_file (path, error);
  JsonObject *root;
  gint64 format;

  if (node == NULL)
    return NULL;
  root = JSON_NODE_HOLDS_OBJECT (node) ? json_node_get_object (node) : NULL;
  format = root != NULL ? read_integer (&reader, root, "format", G_MAXINT) : 0;
  g_clear_error (&reader.error);
  if (format > PST_REPORT_FORMAT)
    pst_fail (&reader.error,
              _ ("the report has format %d and this Penstock reads up to %d; open it with a newer "
                 "one"),
              (int) format, PST_REPORT_FORMAT);
  else if (format == 0 || !json_object_has_member (root, "tasks"))
    pst_fail (&reader.error,
              _ ("it is not the report of a run, which penstock run --report writes"));
  else
    {
      self->name = dup_text (&reader, root, "package");
      self->path = dup_text (&reader, root, "path");
      read_run (&reader, root);
    }
  if (reader.error == NULL)
    return g_steal_pointer (&self);
  g_propagate_error (error, reader.error);
  return NULL;
}

void
pst_saved_run_free (PstSavedRun *self)
{
  pst_run_progress_free (self->progress);
  g_free (self->name);
  g_free (self->path);
  g_free (self);
}
