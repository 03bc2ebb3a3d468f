/* What a diagram shows beyond the document: what the planner found, and how a run is going. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "debug/pst-advice.h"
#include "diagram/pst-diagram.h"
#include "package/pst-placeholders.h"

static char *
dup_order (const PstSchema *schema)
{
  if (!schema || schema->order.n_keys == 0)
    return NULL;

  GString *text = g_string_new (NULL);

  for (guint i = 0; i < schema->order.n_keys; i++)
    g_string_append_printf (text, "%s%s %s", i > 0 ? ", " : "",
                            schema->order.keys[i].is_descending ? "↓" : "↑",
                            schema->columns[schema->order.keys[i].column]->name);
  return g_string_free (text, FALSE);
}

void
pst_diagram_show_plan (PstDiagram *self, const PstPlan *plan)
{
  g_autoptr (GPtrArray) trees = g_ptr_array_new ();

  for (guint i = 0; i < self->paths->len; i++)
    {
      PstDrawnPath *path = &g_array_index (self->paths, PstDrawnPath, i);
      const char *name = pst_element_get_label (path->arrow.source);
      gconstpointer tree = plan ? pst_plan_get_output_tree (plan, name, path->arrow.output) : NULL;
      guint index = trees->len;

      g_free (path->order);
      path->order =
        plan ? dup_order (pst_plan_get_output_schema (plan, name, path->arrow.output)) : NULL;
      if (tree && !g_ptr_array_find (trees, tree, &index))
        g_ptr_array_add (trees, (gpointer) tree);
      path->tree = tree ? index + 1 : 0;
    }
}

static char *
dup_counted (const char *format, guint64 count)
{
  g_autofree char *number = g_strdup_printf ("%'" G_GUINT64_FORMAT, count);
  g_autoptr (GString) text = g_string_new (format);

  g_string_replace (text, "%s", number, 1);
  return g_string_free (g_steal_pointer (&text), FALSE);
}

static char *
dup_row_count (guint64 n_rows)
{
  return dup_counted (g_dngettext (GETTEXT_PACKAGE, "%s row", "%s rows", n_rows), n_rows);
}

/* By name, since the package may have been edited after the run began. */
static char *
dup_path_count (const PstDrawnPath *path, const PstComponentProgress *source)
{
  const char *name = g_array_index (path->source->outputs, PstPort, path->arrow.output).name;

  for (guint i = 0; source && i < source->n_outputs; i++)
    if (source->outputs[i].is_connected && g_strcmp0 (source->outputs[i].name, name) == 0)
      return dup_row_count (source->outputs[i].n_rows);
  return NULL;
}

static char *
dup_task_status (const PstTaskProgress *task)
{
  if (task->state == PST_STATE_RUNNING && task->pass && task->n_all_passes > 0)
    return g_strdup_printf (_ ("%u of %u: %s"), task->pass_number, task->n_all_passes, task->pass);
  if (task->state == PST_STATE_RUNNING && task->pass)
    return g_strdup (task->pass);
  if (task->n_passes > 0)
    return dup_counted (g_dngettext (GETTEXT_PACKAGE, "%s pass", "%s passes", task->n_passes),
                        task->n_passes);
  return task->flow_total ? dup_row_count (task->flow_total->n_rows_written) : NULL;
}

/* What a run that has ended says of where its time went. */
typedef struct
{
  double all_time_us; /* 0 until then */
  const PstProblem *bottleneck;
} Shares;

/* After a failure they would only draw the eye away from what failed. */
static Shares
get_shares (const PstRunProgress *progress)
{
  const PstAdvice *bottleneck = progress && progress->state != PST_STATE_FAILED
                                  ? pst_run_progress_get_bottleneck (progress)
                                  : NULL;

  return bottleneck ? (Shares){ pst_run_progress_sum_time (progress), bottleneck->problem }
                    : (Shares){ 0 };
}

/* (transfer full) @news, which is nullable */
static void
show_status (PstBox *box, char *news, const Shares *shares, gint64 time_us, gboolean is_bottleneck)
{
  g_free (box->status);
  box->status = news;
  box->share = shares->all_time_us > 0 ? MIN ((double) time_us / shares->all_time_us, 1) : 0;
  box->is_bottleneck = is_bottleneck;
  if (box->share <= 0)
    return;

  g_autofree char *detail = news ? news : pst_format_duration (time_us);

  /* Translators: a share of a run's time, then that time or a count. */
  box->status = g_strdup_printf (_ ("%d%% · %s"), (int) (box->share * 100 + 0.5),
                                 is_bottleneck ? _ ("Bottleneck") : detail);
}

/* With what is inside it, on a sheet that does not show that. */
static gboolean
holds_bottleneck (const PstBox *box, const PstTaskProgress *task, const Shares *shares)
{
  const char *path = shares->bottleneck ? shares->bottleneck->task : NULL;

  return path && g_str_has_prefix (path, task->path)
         && (path[strlen (task->path)] == '\0'
             || (path[strlen (task->path)] == '/' && !pst_box_is_open_frame (box)));
}

static void
show_components (PstDiagram *self, const PstFlowProgress *flow, const Shares *shares)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; flow && i < flow->n_components; i++)
    g_hash_table_insert (by_name, flow->components[i].name, &flow->components[i]);
  for (guint i = 0; i < self->boxes->len; i++)
    {
      PstBox *box = self->boxes->pdata[i];
      const PstComponentProgress *component =
        g_hash_table_lookup (by_name, pst_element_get_label (box->element));

      box->has_state = component != NULL && box->kind == PST_BOX_COMPONENT;
      box->state = component ? component->state : PST_STATE_WAITING;
      show_status (box, NULL, shares, box->has_state ? component->time_us : 0,
                   box->has_state && shares->bottleneck
                     && shares->bottleneck->element_id == component->element_id);
    }
  for (guint i = 0; i < self->paths->len; i++)
    {
      PstDrawnPath *path = &g_array_index (self->paths, PstDrawnPath, i);

      g_free (path->count);
      path->count = dup_path_count (
        path, g_hash_table_lookup (by_name, pst_element_get_label (path->arrow.source)));
    }
}

static const PstTaskProgress *
find_task (GHashTable *tasks, const PstElement *element)
{
  return g_hash_table_lookup (tasks, GUINT_TO_POINTER (pst_element_get_id (element)));
}

void
pst_diagram_show_progress (PstDiagram *self, const PstRunProgress *progress)
{
  if (self->boxes->len == 0)
    return;

  const PstBox *first = self->boxes->pdata[0];
  g_autoptr (GHashTable) tasks = g_hash_table_new (NULL, NULL);
  Shares shares = get_shares (progress);

  for (guint i = 0; progress && i < progress->n_tasks; i++)
    g_hash_table_insert (tasks, GUINT_TO_POINTER (progress->tasks[i].element_id),
                         &progress->tasks[i]);

  if (first->kind == PST_BOX_COMPONENT)
    {
      const PstTaskProgress *task = find_task (tasks, pst_element_get_parent (first->element));

      show_components (self, task ? task->flow_total : NULL, &shares);
      return;
    }
  for (guint i = 0; i < self->boxes->len; i++)
    {
      PstBox *box = self->boxes->pdata[i];
      const PstTaskProgress *task = find_task (tasks, box->element);

      box->has_state = task != NULL;
      box->state = task ? task->state : PST_STATE_WAITING;
      show_status (box, task ? dup_task_status (task) : NULL, &shares, task ? task->time_us : 0,
                   task && holds_bottleneck (box, task, &shares));
    }
}

static void
add_line (GString *text, const char *line)
{
  if (line)
    g_string_append_printf (text, "%s%s", text->len > 0 ? "\n" : "", line);
}

static void
add_debug_lines (GString *text, PstDebugMarks marks)
{
  add_line (text, marks & PST_DEBUG_MARK_STOP ? _ ("The run is stopped here.") : NULL);
  add_line (text, marks & PST_DEBUG_MARK_BREAKPOINT ? _ ("Has a breakpoint.") : NULL);
  add_line (text, marks & PST_DEBUG_MARK_VIEWER ? _ ("Has a viewer.") : NULL);
  add_line (text,
            marks & PST_DEBUG_MARK_DISABLED ? _ ("Has a disabled breakpoint or viewer.") : NULL);
}

char *
pst_box_describe (const PstBox *self)
{
  static const char *const by_blocking[] = {
    [PST_BLOCKING_NONE] = N_ ("Streams: rows pass as they come."),
    [PST_BLOCKING_PARTLY] = N_ ("Partly blocks: some rows must wait for others."),
    [PST_BLOCKING_FULLY] = N_ ("Blocks: no row leaves until all have arrived."),
  };
  GString *text = g_string_new (self->subtitle);

  if (self->component && !pst_element_info_is_placeholder (&self->component->element))
    add_line (text, _ (by_blocking[self->component->blocking]));
  if (pst_element_is_disabled (self->element))
    add_line (text, _ ("Disabled."));
  else if (self->is_disabled)
    add_line (text, _ ("Does not run, because it depends on something that is disabled."));
  if (self->has_handlers)
    add_line (text, _ ("Has event handlers."));
  add_line (text, self->has_state ? pst_state_get_label (self->state) : NULL);
  add_line (text, self->status);
  add_debug_lines (text, self->debug_marks);
  return g_string_free (text, FALSE);
}

char *
pst_drawn_path_describe (const PstDrawnPath *self)
{
  const char *output = g_array_index (self->source->outputs, PstPort, self->arrow.output).name;
  GString *text = g_string_new (pst_element_get_label (self->arrow.source));

  if (self->source->outputs->len > 1)
    g_string_append_printf (text, "/%s", output);
  g_string_append_printf (text, " → %s", pst_element_get_label (self->arrow.target));
  if (self->source->kind != PST_BOX_COMPONENT)
    add_line (text, self->caption ? self->caption : _ ("Success"));
  if (pst_element_is_constraint (self->arrow.holder))
    add_line (text, pst_element_get (self->arrow.holder, PST_TEXT_KEY));
  add_line (text, self->is_dotted ? _ ("Any one constraint is enough.") : NULL);
  add_line (text, self->count);
  add_debug_lines (text, self->debug_marks);
  if (self->order)
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("Sorted by %s"), self->order);
  if (self->tree > 0)
    g_string_append_printf (g_string_append_c (text, '\n'), _ ("Execution tree %u"), self->tree);
  return g_string_free (text, FALSE);
}
