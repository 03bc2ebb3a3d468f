#include "config.h"

#include "controlflow/pst-run-report.h"

#include <json-glib/json-glib.h>

#include "data/pst-format.h"
#include "debug/pst-advice.h"

static void
add_text (JsonBuilder *json, const char *member, const char *text)
{
  g_autofree char *valid = text != NULL ? g_utf8_make_valid (text, -1) : NULL;

  if (member != NULL)
    json_builder_set_member_name (json, member);
  if (valid != NULL)
    json_builder_add_string_value (json, valid);
  else
    json_builder_add_null_value (json);
}

static void
add_count (JsonBuilder *json, const char *member, guint64 count)
{
  json_builder_add_int_value (json_builder_set_member_name (json, member), (gint64) count);
}

static void
add_boolean (JsonBuilder *json, const char *member, gboolean truth)
{
  json_builder_add_boolean_value (json_builder_set_member_name (json, member), truth);
}

static void
add_fraction (JsonBuilder *json, double fraction)
{
  if (fraction >= 0)
    json_builder_add_double_value (json_builder_set_member_name (json, "fraction"), fraction);
  else
    add_text (json, "fraction", NULL);
}

static void
add_time (JsonBuilder *json, const char *member, gint64 time_us)
{
  g_autoptr (GDateTime) epoch = g_date_time_new_from_unix_utc (0);
  g_autoptr (GDateTime) time = g_date_time_add (epoch, time_us);
  g_autofree char *text = g_date_time_format (time, "%Y-%m-%dT%H:%M:%S.%fZ");

  add_text (json, member, text);
}

static void
begin_array (JsonBuilder *json, const char *member)
{
  json_builder_begin_array (json_builder_set_member_name (json, member));
}

/* What a JSON number could not hold exactly is a string. */
static void
add_variable (JsonBuilder *json, const char *name, const PstValue *value)
{
  g_autofree char *text = value != NULL ? pst_value_to_string (value) : NULL;

  if (text != NULL && value->type.kind == PST_TYPE_BOOL)
    add_boolean (json, name, value->datum.integer != 0);
  else if (text != NULL && pst_type_is_integer (&value->type)
           && (value->datum.integer >= 0 || !pst_type_is_unsigned (&value->type)))
    json_builder_add_int_value (json_builder_set_member_name (json, name), value->datum.integer);
  else
    add_text (json, name, text);
}

static void
add_variables (JsonBuilder *json, const GPtrArray *variables)
{
  json_builder_begin_object (json_builder_set_member_name (json, "variables"));
  for (guint i = 0; variables != NULL && i < variables->len; i++)
    {
      const PstVariableValue *variable = variables->pdata[i];

      add_variable (json, variable->name, variable->value);
    }
  json_builder_end_object (json);
}

static void
add_place (JsonBuilder *json, const PstProblem *problem)
{
  add_text (json, "task", problem->task);
  add_text (json, "component", problem->component);
  add_text (json, "property", problem->key);
}

static void
add_advice (JsonBuilder *json, const GPtrArray *all)
{
  begin_array (json, "advice");
  for (guint i = 0; all != NULL && i < all->len; i++)
    {
      const PstAdvice *advice = all->pdata[i];

      add_text (json_builder_begin_object (json), "kind", pst_advice_kind_get_name (advice->kind));
      add_place (json, advice->problem);
      add_count (json, "time_us", advice->time_us);
      add_text (json, "message", advice->problem->message);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

static void
add_readings (JsonBuilder *json, const GArray *readings)
{
  begin_array (json, "samples");
  for (guint i = 0; readings != NULL && i < readings->len; i++)
    {
      const PstReading *reading = &g_array_index (readings, PstReading, i);

      add_count (json_builder_begin_object (json), "time_us", reading->time_us);
      add_count (json, "rows_read", reading->n_rows_read);
      add_count (json, "rows_written", reading->n_rows_written);
      add_count (json, "memory_bytes", reading->memory_bytes);
      add_count (json, "buffers_spooled", reading->n_buffers_spooled);
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

static void
add_spans (JsonBuilder *json, const GArray *spans)
{
  begin_array (json, "timeline");
  for (guint i = 0; i < spans->len; i++)
    {
      const PstTimeSpan *span = &g_array_index (spans, PstTimeSpan, i);

      add_count (json_builder_begin_object (json), "start_us", span->start_us);
      add_count (json, "end_us", span->end_us);
      add_count (json, "runs", span->n_runs);
      add_text (json, "state", pst_state_get_name (span->state));
      json_builder_end_object (json);
    }
  json_builder_end_array (json);
}

/* Counted from the start of @run. The clock may have been set back meanwhile. */
static void
add_moment (JsonBuilder *json, const char *member, gint64 time_us, const PstRunProgress *run)
{
  if (time_us != 0)
    add_count (json, member, MAX (time_us - run->start_time_us, 0));
  else
    add_text (json, member, NULL);
}

static void
add_problem (JsonBuilder *json, const PstProblem *problem)
{
  json_builder_begin_object (json);
  add_text (json, "severity", pst_severity_get_name (problem->severity));
  add_text (json, "file", problem->file);
  add_place (json, problem);
  if (problem->line > 0)
    add_count (json, "line", problem->line);
  else
    add_text (json, "line", NULL);
  add_text (json, "message", problem->message);
  json_builder_end_object (json);
}

static void
add_output (JsonBuilder *json, const PstOutputProgress *output)
{
  json_builder_begin_object (json);
  add_text (json, "name", output->name);
  add_boolean (json, "is_error", output->is_error);
  add_boolean (json, "is_connected", output->is_connected);
  add_count (json, "rows", output->n_rows);
  add_count (json, "buffers", output->n_buffers);
  json_builder_end_object (json);
}

static void
add_totals (JsonBuilder *json, const char *first_member, PstRowTotals rows)
{
  add_count (json, first_member, rows.n_read);
  add_count (json, "rows_written", rows.n_written);
  add_count (json, "rows_redirected", rows.n_redirected);
  add_count (json, "rows_discarded", rows.n_discarded);
  add_count (json, "rows_ignored", rows.n_ignored);
  add_count (json, "rows_skipped", rows.n_skipped);
}

static void
add_component (JsonBuilder *json, const PstComponentProgress *component, const PstRunProgress *run)
{
  json_builder_begin_object (json);
  add_text (json, "name", component->name);
  add_text (json, "kind", component->tag);
  add_text (json, "state", pst_state_get_name (component->state));
  add_totals (json, "rows_in",
              (PstRowTotals){ component->n_rows_in, component->n_rows_written,
                              component->n_rows_redirected, component->n_rows_discarded,
                              component->n_rows_ignored, component->n_rows_skipped });
  add_count (json, "busy_us", component->busy_us);
  add_count (json, "time_us", component->time_us);
  add_count (json, "wait_us", component->wait_us);
  add_moment (json, "start_us", component->start_time_us, run);
  add_moment (json, "end_us", component->end_time_us, run);
  add_count (json, "peak_held_bytes", component->peak_held_bytes);
  add_fraction (json, component->fraction);
  begin_array (json, "outputs");
  for (guint i = 0; i < component->n_outputs; i++)
    add_output (json, &component->outputs[i]);
  json_builder_end_object (json_builder_end_array (json));
}

static void
add_tree (JsonBuilder *json, const PstTreeProgress *tree)
{
  begin_array (json_builder_begin_object (json), "components");
  for (guint i = 0; tree->components[i] != NULL; i++)
    add_text (json, NULL, tree->components[i]);
  json_builder_end_array (json);
  add_count (json, "row_width_bytes", tree->row_width_bytes);
  add_count (json, "rows_per_buffer", tree->rows_per_buffer);
  add_count (json, "buffer_size_bytes", tree->buffer_size_bytes);
  json_builder_end_object (json);
}

static void
add_flow (JsonBuilder *json, const PstFlowProgress *flow, const PstRunProgress *run)
{
  add_count (json, "rows_read", flow->n_rows_read);
  add_count (json, "rows_written", flow->n_rows_written);
  add_fraction (json, flow->fraction);
  add_count (json, "threads", flow->n_threads);
  add_count (json, "memory_bytes", flow->memory_bytes);
  add_count (json, "peak_memory_bytes", flow->peak_memory_bytes);
  add_count (json, "memory_limit_bytes", flow->memory_limit_bytes);
  add_count (json, "buffers_in_use", flow->n_buffers_in_use);
  add_count (json, "peak_buffers_in_use", flow->peak_buffers_in_use);
  add_count (json, "buffers_spooled", flow->spill.n_buffers_spooled);
  add_count (json, "bytes_spooled", flow->spill.n_bytes_spooled);
  add_count (json, "blob_bytes_read", flow->spill.n_blob_bytes_read);
  add_count (json, "blob_bytes_written", flow->spill.n_blob_bytes_written);
  add_count (json, "blob_files", flow->spill.n_blob_files);
  begin_array (json, "components");
  for (guint i = 0; i < flow->n_components; i++)
    add_component (json, &flow->components[i], run);
  begin_array (json_builder_end_array (json), "trees");
  for (guint i = 0; i < flow->n_trees; i++)
    add_tree (json, &flow->trees[i]);
  json_builder_end_array (json);
}

static void
add_task (JsonBuilder *json, const PstTaskProgress *task, const PstRunProgress *run)
{
  static const PstFlowProgress never_started = { .fraction = -1 };

  json_builder_begin_object (json);
  add_text (json, "name", task->name);
  add_text (json, "path", task->path);
  add_text (json, "kind", task->info->tag);
  add_text (json, "state", pst_state_get_name (task->state));
  add_count (json, "runs", task->n_runs);
  add_count (json, "failures", task->n_failures);
  add_count (json, "passes", task->n_passes);
  add_count (json, "runs_finished_earlier", task->n_recalled);
  add_count (json, "passes_finished_earlier", task->n_recalled_passes);
  add_count (json, "start_us", task->start_us);
  add_count (json, "elapsed_us", task->elapsed_us);
  add_count (json, "time_us", task->time_us);
  add_spans (json, task->spans);
  add_variables (json, task->variables);
  if (task->flow_total != NULL || task->info == &pst_data_flow_info.element)
    add_flow (json, task->flow_total != NULL ? task->flow_total : &never_started, run);
  json_builder_end_object (json);
}

char *
pst_run_report_to_json (const char *name, const char *path, const PstRunProgress *progress)
{
  g_autoptr (JsonBuilder) json = json_builder_new ();
  g_autoptr (JsonNode) root = NULL;
  g_autofree char *text = NULL;

  json_builder_begin_object (json);
  add_count (json, "format", PST_REPORT_FORMAT);
  add_text (json, "package", name);
  add_text (json, "path", path);
  add_text (json, "state", pst_state_get_name (progress->state));
  add_time (json, "start_time", progress->start_time_us);
  add_time (json, "end_time", progress->start_time_us + progress->elapsed_us);
  add_count (json, "elapsed_us", progress->elapsed_us);
  add_totals (json, "rows_read", pst_run_progress_sum_rows (progress));
  add_variables (json, progress->variables);
  begin_array (json, "problems");
  for (guint i = 0; i < progress->problems->len; i++)
    add_problem (json, progress->problems->pdata[i]);
  begin_array (json_builder_end_array (json), "tasks");
  for (guint i = 0; i < progress->n_tasks; i++)
    add_task (json, &progress->tasks[i], progress);
  add_boolean (json_builder_end_array (json), "without_destinations",
               progress->is_without_destinations);
  add_advice (json, progress->advice);
  add_readings (json, progress->readings);
  json_builder_end_object (json);

  root = json_builder_get_root (json);
  text = json_to_string (root, TRUE);
  return g_strconcat (text, "\n", NULL);
}

char *
pst_run_report_refusal_to_json (const char *path, const GError *error)
{
  g_autoptr (GPtrArray) problems =
    g_ptr_array_new_with_free_func ((GDestroyNotify) pst_problem_free);
  PstRunProgress progress = { .state = PST_STATE_FAILED,
                              .start_time_us = g_get_real_time (),
                              .problems = problems };

  g_ptr_array_add (problems, pst_problem_new (PST_SEVERITY_ERROR, NULL, NULL, error->message));
  return pst_run_report_to_json (NULL, path, &progress);
}
