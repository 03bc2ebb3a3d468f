#include "config.h"

#include "run/pst-progress-lines.h"

#include <glib/gi18n-lib.h>

#include "debug/pst-advice.h"
#include "pst-look.h"
#include "run/pst-report.h"

/* Before this much is done, an estimate of the rest would only jump about. */
#define MIN_FRACTION 0.02

typedef struct
{
  GArray *lines;
  GHashTable *problems; /* arrays of them, by the task or component that they go under */
} Builder;

/* What the cells of one line are made of. Times are since 1970, or 0. */
typedef struct
{
  PstActivity activity;
  double fraction;
  gint64 start_time_us;
  gint64 end_time_us;
  gint64 elapsed_us;
  gint64 latest_us; /* of that, the run that the fraction is of */
  double time_us;
  gboolean has_rows;
  guint64 n_in, n_out, n_rejected;
} Figures;

static const PstComponentProgress *
find_component (GHashTable *by_flow, const PstFlowProgress *flow, const char *name)
{
  GHashTable *by_name = g_hash_table_lookup (by_flow, flow);

  if (!by_name)
    {
      g_hash_table_insert (by_flow, (gpointer) flow,
                           by_name = g_hash_table_new (g_str_hash, g_str_equal));
      for (guint i = 0; i < flow->n_components; i++)
        g_hash_table_insert (by_name, flow->components[i].name, &flow->components[i]);
    }
  return g_hash_table_lookup (by_name, name);
}

static GHashTable *
place_problems (const PstRunProgress *run)
{
  GHashTable *placed = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GHashTable) tasks = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) by_flow =
    g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_hash_table_unref);

  for (guint i = 0; i < run->n_tasks; i++)
    g_hash_table_insert (tasks, run->tasks[i].path, &run->tasks[i]);
  for (guint i = 0; i < run->problems->len; i++)
    {
      PstProblem *problem = run->problems->pdata[i];
      const PstTaskProgress *task =
        problem->task ? g_hash_table_lookup (tasks, problem->task) : NULL;
      gconstpointer component = task && task->flow_total && problem->component
                                  ? find_component (by_flow, task->flow_total, problem->component)
                                  : NULL;
      gpointer place = (gpointer) (component ? component : task);
      GPtrArray *problems = g_hash_table_lookup (placed, place);

      if (!problems)
        g_hash_table_insert (placed, place, problems = g_ptr_array_new ());
      g_ptr_array_add (problems, problem);
    }
  return placed;
}

/* With its problems below it, errors first. */
static void
add_line (Builder *builder, PstProgressLine line)
{
  gconstpointer place = line.component ? (gconstpointer) line.component : line.task;
  const GPtrArray *problems =
    builder->problems ? g_hash_table_lookup (builder->problems, place) : NULL;

  g_array_append_val (builder->lines, line);
  line.kind = PST_LINE_PROBLEM;
  line.depth++;
  for (int severity = PST_SEVERITY_ERROR; problems && severity >= PST_SEVERITY_NOTE; severity--)
    for (guint i = 0; i < problems->len; i++)
      if ((int) (line.problem = problems->pdata[i])->severity == severity)
        g_array_append_val (builder->lines, line);
}

static void
add_task (Builder *builder, const PstTaskProgress *task)
{
  const PstFlowProgress *flow = builder->problems ? task->flow_total : NULL;
  PstProgressLine memory = { PST_LINE_MEMORY, task->depth + 2, task };

  add_line (builder, (PstProgressLine){ PST_LINE_TASK, task->depth + 1, task });
  for (guint i = 0; flow && i < flow->n_components; i++)
    add_line (builder,
              (PstProgressLine){ PST_LINE_COMPONENT, task->depth + 2, task, &flow->components[i] });
  if (flow)
    g_array_append_val (builder->lines, memory);
}

/* An event handler that has had nothing to handle or to say is left out, with all inside it. */
static void
add_tasks (Builder *builder, const PstRunProgress *run)
{
  for (guint i = 0, end; i < run->n_tasks; i = end)
    {
      const PstTaskProgress *task = &run->tasks[i];
      gboolean is_dormant = task->info == &pst_event_handler_info && task->n_runs == 0;

      for (end = i;
           is_dormant && end < run->n_tasks && (end == i || run->tasks[end].depth > task->depth);
           end++)
        is_dormant =
          !builder->problems || !g_hash_table_contains (builder->problems, &run->tasks[end]);
      if (is_dormant)
        continue;
      add_task (builder, task);
      end = i + 1;
    }
}

static gboolean
matches (const PstProgressLine *line, const char *wanted)
{
  g_autofree char *folded = NULL;

  if (line->kind == PST_LINE_PACKAGE || line->kind == PST_LINE_MEMORY)
    return FALSE;
  if (line->problem)
    folded = g_utf8_casefold (line->problem->message, -1);
  else
    folded = g_utf8_casefold (line->component ? line->component->name : line->task->name, -1);
  return strstr (folded, wanted)
         || (line->problem
             && g_ascii_strcasecmp (wanted, pst_severity_get_label (line->problem->severity)) == 0);
}

static void
apply_filter (GArray *array, const char *filter)
{
  PstProgressLine *lines = (PstProgressLine *) array->data;
  g_autofree char *wanted = g_utf8_casefold (filter, -1);
  g_autofree gboolean *is_kept = g_new0 (gboolean, array->len);
  guint n_kept = 0;

  for (guint i = 0, match_depth = G_MAXUINT; i < array->len; i++)
    {
      if (lines[i].depth <= match_depth)
        match_depth = matches (&lines[i], wanted) ? lines[i].depth : G_MAXUINT;
      is_kept[i] = match_depth != G_MAXUINT;
    }
  for (guint i = array->len, kept_depth = 1; i-- > 0;)
    if (is_kept[i] || lines[i].depth < kept_depth)
      {
        is_kept[i] = TRUE;
        kept_depth = lines[i].depth;
      }
  for (guint i = 0; i < array->len; i++)
    if (is_kept[i])
      lines[n_kept++] = lines[i];
  g_array_set_size (array, n_kept);
}

PstProgressLines *
pst_progress_lines_new (const PstRunProgress *run,
                        const char *name,
                        const char *filter,
                        gboolean has_only_tasks)
{
  PstProgressLines *self = g_new0 (PstProgressLines, 1);

  if (!run)
    return self;

  g_autoptr (GHashTable) problems = has_only_tasks ? NULL : place_problems (run);
  Builder builder = { g_array_new (FALSE, FALSE, sizeof (PstProgressLine)), problems };

  add_line (&builder, (PstProgressLine){ PST_LINE_PACKAGE });
  add_tasks (&builder, run);
  if (*filter != '\0')
    apply_filter (builder.lines, filter);
  *self =
    (PstProgressLines){ run, g_strdup (name), pst_run_progress_sum_time (run), builder.lines->len };
  self->lines = (PstProgressLine *) g_array_free (builder.lines, FALSE);
  return self;
}

void
pst_progress_lines_free (PstProgressLines *self)
{
  g_free (self->lines);
  g_free (self->name);
  g_free (self);
}

static char *
dup_memory_title (const PstFlowProgress *flow)
{
  g_autofree char *peak = g_format_size_full (flow->peak_memory_bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *limit = g_format_size_full (flow->memory_limit_bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *n_buffers = pst_format_count (flow->spill.n_buffers_spooled);
  g_autofree char *spooled =
    g_format_size_full (flow->spill.n_bytes_spooled, G_FORMAT_SIZE_IEC_UNITS);

  if (flow->spill.n_buffers_spooled == 0)
    return g_strdup_printf (_ ("Peak memory %s of %s; no buffers spooled"), peak, limit);
  return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE,
                                       "Peak memory %s of %s; %s buffer spooled to disk (%s)",
                                       "Peak memory %s of %s; %s buffers spooled to disk (%s)",
                                       flow->spill.n_buffers_spooled),
                          peak, limit, n_buffers, spooled);
}

static GString *
go_on (GString *title)
{
  return g_string_append (title, " · ");
}

/* A task that runs again keeps its line, so the line says how often it has. */
static char *
dup_task_title (const PstTaskProgress *task)
{
  GString *title = g_string_new (task->name);
  gboolean is_in_pass = task->state == PST_STATE_RUNNING && task->pass_number > 0;

  if (is_in_pass && task->n_all_passes > 0)
    g_string_append_printf (go_on (title), _ ("pass %u of %u"), task->pass_number,
                            task->n_all_passes);
  if (task->n_runs > 1)
    g_string_append_printf (go_on (title),
                            g_dngettext (GETTEXT_PACKAGE, "%u run", "%u runs", task->n_runs),
                            task->n_runs);
  if (task->n_runs > 1 && task->n_failures > 0)
    g_string_append_printf (
      go_on (title), g_dngettext (GETTEXT_PACKAGE, "%u failed", "%u failed", task->n_failures),
      task->n_failures);
  if (task->n_passes > 0 && !is_in_pass)
    g_string_append_printf (go_on (title),
                            g_dngettext (GETTEXT_PACKAGE, "%u pass", "%u passes", task->n_passes),
                            task->n_passes);
  if (task->pass && task->state != PST_STATE_SUCCEEDED)
    g_string_append (go_on (title), task->pass);
  if (task->n_recalled > 0 && task->n_runs == 0)
    g_string_append (go_on (title), _ ("finished in an earlier run"));
  if (task->is_disabled)
    g_string_append (go_on (title), _ ("disabled"));
  return g_string_free (title, FALSE);
}

char *
pst_progress_line_dup_title (const PstProgressLines *self, const PstProgressLine *line)
{
  if (line->kind == PST_LINE_PROBLEM)
    return pst_report_describe (line->problem,
                                !line->component && (!line->task || line->problem->component));
  if (line->kind == PST_LINE_MEMORY)
    return dup_memory_title (line->task->flow_total);
  if (line->kind == PST_LINE_COMPONENT)
    return g_strdup (line->component->name);
  if (line->kind == PST_LINE_TASK)
    return dup_task_title (line->task);
  return self->run->is_without_destinations
           ? g_strdup_printf (_ ("%s · without destinations"), self->name)
           : g_strdup (self->name);
}

PstState
pst_progress_line_get_state (const PstProgressLines *self, const PstProgressLine *line)
{
  if (line->component)
    return line->component->state;
  if (!line->task)
    return self->run->state;
  return line->task->flow && line->task->flow->state == PST_STATE_PAUSED ? PST_STATE_PAUSED
                                                                         : line->task->state;
}

static Figures
figure_package (const PstProgressLines *self)
{
  const PstRunProgress *run = self->run;
  PstRowTotals rows = pst_run_progress_sum_rows (run);

  return (Figures){ run->activity,
                    pst_run_progress_get_fraction (run),
                    run->start_time_us,
                    run->start_time_us + run->elapsed_us,
                    run->elapsed_us,
                    run->elapsed_us,
                    0,
                    rows.n_read > 0,
                    rows.n_read,
                    rows.n_written,
                    rows.n_redirected + rows.n_discarded };
}

static Figures
figure_task (const PstRunProgress *run, const PstTaskProgress *task)
{
  const PstFlowProgress *flow = task->flow_total;
  Figures figures = { task->activity, task->fraction, .elapsed_us = task->elapsed_us,
                      .time_us = (double) task->time_us, .has_rows = flow != NULL };

  if (task->spans->len > 0)
    {
      const PstTimeSpan *last = &g_array_index (task->spans, PstTimeSpan, task->spans->len - 1);

      figures.start_time_us = run->start_time_us + task->start_us;
      figures.end_time_us = run->start_time_us + last->end_us;
      figures.latest_us = last->end_us - last->start_us;
    }
  if (!flow)
    return figures;
  figures.n_in = flow->n_rows_read;
  figures.n_out = flow->n_rows_written;
  for (guint i = 0; i < flow->n_components; i++)
    figures.n_rejected +=
      flow->components[i].n_rows_redirected + flow->components[i].n_rows_discarded;
  return figures;
}

static Figures
figure_component (const PstTaskProgress *task, const PstComponentProgress *component)
{
  const PstTimeSpan *last =
    task->spans->len > 0 ? &g_array_index (task->spans, PstTimeSpan, task->spans->len - 1) : NULL;
  Figures figures = { component->activity,
                      component->fraction,
                      component->start_time_us,
                      component->end_time_us,
                      component->time_us,
                      last ? last->end_us - last->start_us : 0,
                      (double) component->time_us,
                      component->state != PST_STATE_SKIPPED,
                      component->n_rows_in,
                      component->n_rows_written,
                      component->n_rows_redirected + component->n_rows_discarded };

  for (guint i = 0; i < component->n_outputs; i++)
    if (!component->outputs[i].is_error)
      figures.n_out += component->outputs[i].n_rows;
  return figures;
}

static char *
format_clock (gint64 time_us)
{
  g_autoptr (GDateTime) time =
    time_us != 0 ? g_date_time_new_from_unix_local (time_us / G_USEC_PER_SEC) : NULL;

  return time ? g_date_time_format (time, "%H:%M:%S") : NULL;
}

static char *
format_time_left (const Figures *figures)
{
  if (figures->fraction < MIN_FRACTION || figures->fraction >= 1)
    return NULL;

  double left_us = (double) figures->latest_us * (1 - figures->fraction) / figures->fraction;
  int seconds = (int) MIN (left_us / G_USEC_PER_SEC + 1, G_MAXINT / 2);

  /* Translators: the time that is left. */
  return seconds < 100 ? g_strdup_printf (_ ("in %d s"), seconds)
                       : g_strdup_printf (_ ("in %d min"), (seconds + 30) / 60);
}

static char *
format_percentage (double fraction)
{
  return fraction >= 0 ? g_strdup_printf (_ ("%d%%"), (int) (MIN (fraction, 1) * 100)) : NULL;
}

static char *
dup_row_cell (const Figures *figures, PstProgressCell cell)
{
  if (cell == PST_CELL_ROWS_IN)
    return pst_format_count (figures->n_in);
  if (cell == PST_CELL_ROWS_OUT)
    return pst_format_count (figures->n_out);
  if (cell == PST_CELL_REJECTED)
    return pst_format_count (figures->n_rejected);
  return figures->elapsed_us > 0 ? pst_format_roughly ((double) figures->n_in * G_USEC_PER_SEC
                                                       / (double) figures->elapsed_us)
                                 : NULL;
}

char *
pst_progress_line_dup_cell (const PstProgressLines *self,
                            const PstProgressLine *line,
                            PstProgressCell cell)
{
  if (line->kind >= PST_LINE_MEMORY)
    return NULL;

  PstState state = pst_progress_line_get_state (self, line);
  gboolean is_under_way = state == PST_STATE_RUNNING || state == PST_STATE_PAUSED;
  Figures figures = line->component ? figure_component (line->task, line->component)
                    : line->task    ? figure_task (self->run, line->task)
                                    : figure_package (self);

  switch (cell)
    {
    case PST_CELL_STATE:
      return g_strdup (state == PST_STATE_RUNNING ? pst_activity_get_label (figures.activity)
                                                  : pst_state_get_label (state));
    case PST_CELL_PERCENTAGE:
      if (self->run->state == PST_STATE_RUNNING)
        return format_percentage (state == PST_STATE_SUCCEEDED ? 1
                                  : is_under_way               ? figures.fraction
                                                               : -1);
      return format_percentage (
        figures.time_us > 0 ? figures.time_us / MAX (self->all_time_us, 1) + 0.005 : -1);
    case PST_CELL_START:
      return format_clock (figures.start_time_us);
    case PST_CELL_FINISH:
      return is_under_way ? format_time_left (&figures) : format_clock (figures.end_time_us);
    case PST_CELL_ELAPSED:
      return figures.elapsed_us > 0 ? pst_format_duration (figures.elapsed_us) : NULL;
    default:
      return figures.has_rows ? dup_row_cell (&figures, cell) : NULL;
    }
}

const char *
pst_progress_lines_get_heading (const PstProgressLines *self, PstProgressCell cell)
{
  static const char *const headings[PST_N_CELLS] = {
    N_ ("State"),   N_ ("Done"),     N_ ("Start"),    N_ ("Finish"), N_ ("Time"),
    N_ ("Rows In"), N_ ("Rows Out"), N_ ("Rejected"), N_ ("Rows/s"),
  };

  return cell == PST_CELL_PERCENTAGE && self->run && self->run->state != PST_STATE_RUNNING
           ? _ ("Share")
           : _ (headings[cell]);
}

char *
pst_progress_lines_to_text (const PstProgressLines *self)
{
  GString *text = g_string_new (_ ("Name"));

  for (PstProgressCell cell = 0; cell < PST_N_CELLS; cell++)
    g_string_append_printf (text, "\t%s", pst_progress_lines_get_heading (self, cell));
  for (guint i = 0; i < self->n_lines; i++)
    {
      const PstProgressLine *line = &self->lines[i];
      g_autofree char *title = pst_progress_line_dup_title (self, line);

      g_string_append_printf (text, "\n%*s", (int) line->depth * 2, "");
      if (line->problem)
        g_string_append_printf (text, "%s: ", pst_severity_get_label (line->problem->severity));
      for (const char *byte = title; *byte != '\0'; byte++)
        g_string_append_c (text, g_ascii_iscntrl (*byte) ? ' ' : *byte);
      for (PstProgressCell cell = 0; line->kind < PST_LINE_MEMORY && cell < PST_N_CELLS; cell++)
        {
          g_autofree char *value = pst_progress_line_dup_cell (self, line, cell);

          g_string_append_printf (text, "\t%s", value ? value : "");
        }
    }
  return g_string_free (g_string_append_c (text, '\n'), FALSE);
}

/* Only the package's own tasks count, each alike. */
double
pst_run_progress_get_fraction (const PstRunProgress *self)
{
  guint n_counted = 0;
  double sum = 0;

  for (guint i = 0; i < self->n_tasks; i++)
    {
      const PstTaskProgress *task = &self->tasks[i];

      if (task->parent != PST_NO_PARENT || task->info == &pst_event_handler_info
          || task->is_disabled)
        continue;
      n_counted++;
      sum += task->state >= PST_STATE_SUCCEEDED ? 1 : MAX (task->fraction, 0);
    }
  return sum / MAX (n_counted, 1);
}

char *
pst_format_roughly (double number)
{
  /* Translators: thousands, millions and billions, after a number. */
  static const char *const suffixes[] = { N_ ("k"), N_ ("M"), N_ ("G") };
  guint n_steps = 0;

  for (; number >= 999.5 && n_steps < G_N_ELEMENTS (suffixes); n_steps++)
    number /= 1000;
  return g_strdup_printf (
    "%.*f%s", n_steps > 0 && number<9.95, number, n_steps> 0 ? _ (suffixes[n_steps - 1]) : "");
}
