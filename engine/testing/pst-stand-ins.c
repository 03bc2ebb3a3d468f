#include "config.h"

#include "testing/pst-stand-ins.h"

#include "components/destinations/pst-written-columns.h"
#include "controlflow/pst-snapshot-private.h"
#include "data/pst-format.h"
#include "dataflow/pst-plan-private.h"
#include "preview/pst-effects.h"
#include "preview/pst-row-table.h"

typedef struct
{
  const PstElement *component;
  guint output;
  gpointer rows; /* a fixture's PstTestRows, or a capture's array of PstRowTable */
} Port;

struct PstStandIns
{
  gboolean may_connect;
  GArray *fixtures;
  GArray *captures;
  pthread_mutex_t lock; /* guards the captured tables: a handler's flow can run twice at once */
  _Atomic gboolean has_refused;
};

/* The config of a node that captures rows. */
typedef struct
{
  PstStandIns *owner;
  GPtrArray *tables;
  gboolean is_written;
  PstWrittenColumns columns;
  PstSchema schema;
} Sink;

/* Their side effect is on variables and recordsets, so they run. */
static const char *const inward_tags[] = { "row-count",          "recordset-destination",
                                           "script-source",      "script-transform",
                                           "script-destination", NULL };

/* They write, and give their input's rows on. */
static const char *const passing_tags[] = { "database-command", "export-column", "cache-transform",
                                            NULL };

static void
clear_fixture (gpointer data)
{
  pst_test_rows_free (((Port *) data)->rows);
}

static void
clear_capture (gpointer data)
{
  g_ptr_array_unref (((Port *) data)->rows);
}

PstStandIns *
pst_stand_ins_new (PstSnapshot *snapshot, gboolean may_connect)
{
  PstStandIns *self = g_new0 (PstStandIns, 1);

  self->may_connect = may_connect;
  self->fixtures = g_array_new (FALSE, FALSE, sizeof (Port));
  self->captures = g_array_new (FALSE, FALSE, sizeof (Port));
  g_array_set_clear_func (self->fixtures, clear_fixture);
  g_array_set_clear_func (self->captures, clear_capture);
  pthread_mutex_init (&self->lock, NULL);
  snapshot->stand_ins = self;
  for (guint i = 0; i < snapshot->others->len; i++)
    pst_stand_ins_prepare (snapshot, snapshot->others->pdata[i]);
  return self;
}

void
pst_stand_ins_free (PstStandIns *self)
{
  g_array_unref (self->fixtures);
  g_array_unref (self->captures);
  pthread_mutex_destroy (&self->lock);
  g_free (self);
}

void
pst_stand_ins_add_fixture (PstStandIns *self,
                           const PstElement *component,
                           guint output,
                           PstTestRows *rows)
{
  g_array_prepend_vals (self->fixtures, &(Port){ component, output, rows }, 1);
}

GPtrArray *
pst_stand_ins_add_capture (PstStandIns *self, const PstElement *component, guint output)
{
  GPtrArray *tables = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_row_table_unref);

  g_array_append_vals (self->captures, &(Port){ component, output, tables }, 1);
  return tables;
}

gboolean
pst_stand_ins_have_refused (const PstStandIns *self)
{
  return self->has_refused;
}

static gboolean
has_system_access (const PstSettings *settings)
{
  return pst_settings_has (settings, "AllowSystemAccess")
         && pst_settings_get_integer (settings, "AllowSystemAccess");
}

/* Nothing that needs the secret runs, so neither the keyring nor the environment is asked. */
static void
blank_secret (PstOverrides *overrides, const PstElement *parameter)
{
  const char *type_name = pst_element_get (parameter, "type");
  const char *written = pst_element_get (parameter, "value");
  PstType type = pst_type_of (PST_TYPE_STRING);
  g_autoptr (PstValue) value = NULL;
  g_autofree char *blank = NULL;

  if (!pst_element_get_integer (parameter, "Sensitive")
      && pst_element_get (parameter, "KeyringEntry") == NULL)
    return;
  if (type_name != NULL && !pst_type_parse (type_name, &type, NULL))
    return;
  value = pst_value_new (&type, &(PstDatum){ .wide = 0 });
  blank = pst_value_to_string (value);
  pst_overrides_set (overrides, parameter, "value", written != NULL ? written : blank, TRUE);
}

static void
override (const PstStandIns *self, PstOverrides *overrides, const PstElement *element)
{
  static const char *const calm[][2] = { { "TransactionOption", "Supported" },
                                         { "RetryDelay", "0" },
                                         { "RetainSameConnection", "false" } };
  const PstElementInfo *info = pst_element_get_info (element);

  if (info == NULL)
    return;
  for (guint i = 0; i < G_N_ELEMENTS (calm); i++)
    if (pst_element_info_find_property (info, calm[i][0]) != NULL
        && g_strcmp0 (pst_overrides_get (overrides, element, calm[i][0]), calm[i][1]) != 0)
      pst_overrides_set (overrides, element, calm[i][0], calm[i][1], FALSE);
  if (info == &pst_parameter_info && !self->may_connect)
    blank_secret (overrides, element);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    override (self, overrides, pst_element_get_child (element, i));
}

void
pst_stand_ins_prepare (PstSnapshot *snapshot, const PstPackage *package)
{
  if (snapshot->stand_ins != NULL)
    override (snapshot->stand_ins, snapshot->overrides, package->root);
}

static PstStandIns *
find_stand_ins (const PstSettings *settings)
{
  const PstSnapshot *snapshot = pst_settings_get_context (settings)->snapshot;

  return snapshot != NULL ? snapshot->stand_ins : NULL;
}

const PstTestRows *
pst_binder_get_fixture (const PstBinder *binder, guint output)
{
  const PstSettings *settings = pst_binder_get_settings (binder);
  const PstStandIns *self = find_stand_ins (settings);

  for (guint i = 0; self != NULL && i < self->fixtures->len; i++)
    {
      const Port *fixture = &g_array_index (self->fixtures, Port, i);

      if (fixture->component == pst_settings_get_element (settings) && fixture->output == output)
        return fixture->rows;
    }
  return NULL;
}

gconstpointer
pst_binder_refuse_test (PstBinder *binder, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  find_stand_ins (binder->node->settings)->has_refused = TRUE;
  pst_settings_report (binder->node->settings, PST_SEVERITY_ERROR, NULL, "%s", message);
  return NULL;
}

static PstOutcome
pass_rows_on (PstCall *call)
{
  pst_call_emit (call, 0, call->inputs[0]);
  return PST_OUTCOME_DONE;
}

/* All that leads to it works as usual, so a bad value that it would have written still fails. */
static gconstpointer
bind_idle (PstBinder *binder, gboolean passes)
{
  static const PstOperatorClass passing_class = { .push = pass_rows_on };
  static const PstOperatorClass counting_class = { 0 };
  PstWrittenColumns *columns = pst_binder_new (binder, PstWrittenColumns, 1);

  pst_binder_set_operator (binder, passes ? &passing_class : &counting_class);
  if (!passes)
    return pst_written_columns_bind (columns, binder) ? columns : NULL;
  pst_binder_pass (binder, 0, 0);
  pst_binder_set_side_effects (binder);
  for (guint i = 0; i < pst_binder_get_input (binder, 0)->n_columns; i++)
    pst_binder_use (binder, NULL, 0, i);
  return columns;
}

static gboolean
reads_stream (const PstSettings *settings)
{
  const PstPropertyInfo *property =
    pst_element_info_find_property (pst_settings_get_info (settings), "Path");
  const char *path = property != NULL && property->kind == PST_PROPERTY_INPUT_FILE
                       ? pst_settings_get_text (settings, "Path")
                       : NULL;

  return path != NULL
         && (g_str_has_suffix (path, "/-") || g_str_has_prefix (path, "/dev/std")
             || pst_path_is_stream (path));
}

/* For a component that has no fixture. */
static gboolean
check_reading (const PstStandIns *self, PstBinder *binder)
{
  const PstSettings *settings = binder->node->settings;
  const char *server = self->may_connect ? NULL : pst_component_find_server (settings);

  if (server != NULL)
    pst_binder_refuse_test (binder,
                            _ ("it reads from the database server of \"%s\"; give it a <source> in "
                               "the test, or use --connect"),
                            server);
  else if (pst_component_has_writing_query (settings))
    pst_binder_refuse_test (
      binder, _ ("AllowChanges lets its query write; give it a <source> in the test"));
  else if (reads_stream (settings))
    pst_binder_refuse_test (binder,
                            _ ("it reads a pipe or a device; give it a <source> in the test"));
  else
    return TRUE;
  return FALSE;
}

static gboolean
has_output_fixture (const PstBinder *binder)
{
  for (guint i = 0; i < binder->node->n_outputs; i++)
    if (pst_binder_get_fixture (binder, i) != NULL)
      return TRUE;
  return FALSE;
}

gconstpointer
pst_stand_ins_bind (PstBinder *binder)
{
  const PstNode *node = binder->node;
  const PstStandIns *self = find_stand_ins (node->settings);
  gboolean is_inward;
  gconstpointer config;

  if (self == NULL || node->info == NULL)
    return node->operator_class->bind (binder);
  is_inward =
    g_strv_contains (inward_tags, node->info->element.tag) && !has_system_access (node->settings);
  if (has_output_fixture (binder))
    return pst_fixture_bind_source (binder);
  if (node->n_inputs > 0 && g_strv_contains (passing_tags, node->info->element.tag))
    return bind_idle (binder, TRUE);
  if (node->n_inputs > 0 && node->info->category == PST_CATEGORY_DESTINATION && !is_inward)
    return bind_idle (binder, FALSE);
  if (pst_binder_get_fixture (binder, PST_OUTPUT_REFERENCE) == NULL
      && !check_reading (self, binder))
    return NULL;
  config = node->operator_class->bind (binder);
  if (node->has_side_effects && !is_inward)
    return pst_binder_refuse_test (
      binder, _ ("it can change things outside the package, so a test does not run it"));
  return config;
}

static gconstpointer
bind_sink (PstBinder *binder)
{
  Sink *sink = (Sink *) binder->node->config;
  const PstSchema *input = pst_binder_get_input (binder, 0);
  PstColumn *columns;

  binder->node->config = NULL;
  sink->schema = *input;
  pst_binder_set_side_effects (binder);
  for (guint i = 0; !sink->is_written && i < input->n_columns; i++)
    pst_binder_use (binder, NULL, 0, i);
  if (!sink->is_written)
    return sink;
  if (!pst_written_columns_bind (&sink->columns, binder))
    return NULL;
  columns = pst_binder_new (binder, PstColumn, sink->columns.n_columns);
  sink->schema = (PstSchema){ sink->columns.n_columns,
                              pst_binder_new (binder, const PstColumn *, sink->columns.n_columns) };
  for (guint i = 0; i < sink->columns.n_columns; i++)
    {
      columns[i] =
        (PstColumn){ sink->columns.names[i], binder->node->name, sink->columns.types[i] };
      sink->schema.columns[i] = &columns[i];
    }
  return sink;
}

static gboolean
open_sink (PstCall *call)
{
  *(PstRowTable **) call->shared = pst_row_table_new (&((const Sink *) call->config)->schema);
  return TRUE;
}

static PstOutcome
take_rows (PstCall *call)
{
  const Sink *sink = call->config;
  const PstBuffer *rows = call->inputs[0];

  pst_row_table_append (
    *(PstRowTable **) call->shared,
    sink->is_written ? pst_written_columns_pick (&sink->columns, rows, call->arena) : rows->columns,
    rows->n_rows);
  return PST_OUTCOME_DONE;
}

/* As a destination's rows do, they count only if the flow succeeds. */
static gboolean
keep_rows (PstCall *call)
{
  const Sink *sink = call->config;

  pthread_mutex_lock (&sink->owner->lock);
  g_ptr_array_add (sink->tables, pst_row_table_ref (*(PstRowTable **) call->shared));
  pthread_mutex_unlock (&sink->owner->lock);
  return TRUE;
}

static void
close_sink (PstCall *call)
{
  g_clear_pointer ((PstRowTable **) call->shared, pst_row_table_unref);
}

static void
add_sink (PstStandIns *self, PstPlan *plan, const PstNode *node, const Port *capture)
{
  static const PstOperatorClass sink_class = { .shared_size = sizeof (PstRowTable *),
                                               .bind = bind_sink,
                                               .open = open_sink,
                                               .push_in_order = take_rows,
                                               .succeed = keep_rows,
                                               .close = close_sink };
  PstNode *added = pst_plan_make_node (plan, node->settings, 1, 0);
  Sink *sink = pst_arena_new (&plan->arena, Sink, 1);

  *sink = (Sink){ self, capture->rows, capture->output == PST_OUTPUT_WRITTEN };
  added->operator_class = &sink_class;
  added->config = sink;
  added->inputs[0].path = sink->is_written ? node->inputs[0].path : &node->outputs[capture->output];
  pst_plan_bind_node (plan, added);
}

void
pst_stand_ins_add_sinks (PstPlan *plan)
{
  PstStandIns *self = find_stand_ins (plan->settings);

  for (guint i = 0; self != NULL && i < self->captures->len; i++)
    {
      const Port *capture = &g_array_index (self->captures, Port, i);
      const PstNode *node =
        g_hash_table_lookup (plan->nodes_by_name, pst_element_get (capture->component, "name"));

      if (node != NULL && node->config != NULL
          && pst_settings_get_element (node->settings) == capture->component)
        add_sink (self, plan, node, capture);
    }
}
