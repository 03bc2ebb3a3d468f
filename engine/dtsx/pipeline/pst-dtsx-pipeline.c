/* Joins a data flow's components by its paths, and converts them upstream first. */

#include "config.h"

#include "dtsx/pipeline/pst-dtsx-pipeline.h"

#include "dtsx/pipeline/pst-dtsx-flow-private.h"
#include "package/pst-folder-map.h"

#define SSIS_ENGINE_THREADS 10
#define SSIS_FIRST_NUMBER 2

typedef struct
{
  PstDtsxComponent component;
  GPtrArray *followers; /* of Step, one for each path that leaves it */
  guint n_awaited;      /* paths from components that are not converted yet */
  gboolean is_done;
} Step;

static GPtrArray *
new_array (PstDtsxFlow *self)
{
  GPtrArray *array = g_ptr_array_new ();

  g_ptr_array_add (self->arrays, array);
  return array;
}

static GHashTable *
new_table (PstDtsxFlow *self, GHashFunc hash, GEqualFunc equal)
{
  GHashTable *table = g_hash_table_new (hash, equal);

  g_ptr_array_add (self->tables, table);
  return table;
}

static PstDtsxOutput *
new_output (PstDtsxFlow *self, PstDtsxNode *node)
{
  PstDtsxOutput *output = pst_arena_new (&self->arena, PstDtsxOutput, 1);

  *output = (PstDtsxOutput){ node,
                             NULL,
                             new_array (self),
                             new_table (self, g_str_hash, g_str_equal),
                             new_array (self),
                             pst_dtsx_get_boolean (node, "isErrorOut", FALSE),
                             .is_dead = node == NULL };
  return output;
}

const char *
pst_dtsx_get_id (const PstDtsxNode *node)
{
  const char *id = pst_dtsx_peek (node, "refId");

  if (id == NULL)
    id = pst_dtsx_peek (node, "id");
  return id != NULL ? id : "";
}

/* Files with refIds hold no numbers. SSIS counts each part, and then its properties, as it reads
 * them. Returns the next number. */
static guint
index_parts (PstDtsxFlow *self, PstDtsxNode *parent, guint number)
{
  for (PstDtsxNode *node = parent->first_child; node != NULL; node = node->next_sibling)
    {
      if (*pst_dtsx_get_id (node) != '\0')
        {
          g_hash_table_insert (self->nodes, (gpointer) pst_dtsx_get_id (node), node);
          g_hash_table_insert (self->numbers, node, GUINT_TO_POINTER (number++));
        }
      for (guint i = 0; i < node->n_settings; i++)
        number += node->settings[i].node != NULL;
      if (g_str_equal (node->tag, "inputColumn") && pst_dtsx_peek (node, "lineageId") != NULL)
        g_hash_table_add (self->used, (gpointer) pst_dtsx_peek (node, "lineageId"));
      /* In formats 2 and 3 a pasted column may keep a lineage id other than its id. */
      if (g_str_equal (node->tag, "outputColumn") && pst_dtsx_peek (node, "lineageId") != NULL)
        g_hash_table_insert (self->nodes, (gpointer) pst_dtsx_peek (node, "lineageId"), node);
      number = index_parts (self, node, number);
    }
  return number;
}

static PstDtsxInput *
new_input (PstDtsxFlow *self, PstDtsxNode *node)
{
  PstDtsxInput *input = pst_arena_new (&self->arena, PstDtsxInput, 1);

  *input = (PstDtsxInput){ node, new_output (self, NULL) };
  return input;
}

/* Each input and output node gets its struct as `data`, and the component's node the step. */
static Step *
new_step (PstDtsxFlow *self, PstDtsxNode *node)
{
  Step *step = pst_arena_new0 (&self->arena, Step, 1);
  PstDtsxComponent *component = &step->component;

  *component = (PstDtsxComponent){ self->import,
                                   self,
                                   node,
                                   .inputs = new_array (self),
                                   .outputs = new_array (self),
                                   .errors = new_array (self) };
  step->followers = new_array (self);
  node->data = step;
  PST_DTSX_FOREACH (input, node, "input")
    input->data = new_input (self, input);
  PST_DTSX_FOREACH (output, node, "output")
    output->data = new_output (self, output);
  return step;
}

static PstDtsxNode *
find_end (PstDtsxFlow *self, PstDtsxNode *path, const char *key, const char *tag)
{
  PstDtsxNode *node = g_hash_table_lookup (self->nodes, pst_dtsx_get_or (path, key, ""));

  return node != NULL && node->data != NULL && g_str_equal (node->tag, tag) ? node : NULL;
}

static void
connect_path (PstDtsxFlow *self, PstDtsxNode *path)
{
  PstDtsxNode *start = find_end (self, path, "startId", "output");
  PstDtsxNode *end = find_end (self, path, "endId", "input");
  Step *follower;

  pst_dtsx_skip (path);
  if (start == NULL || end == NULL || ((PstDtsxInput *) end->data)->rows->node != NULL)
    {
      pst_dtsx_note (self->import, path, PST_SEVERITY_WARNING, PST_DTSX_NOTE_BROKEN, "Path",
                     _ ("the path \"%s\" does not join an output to a free input"),
                     pst_dtsx_get_name (path));
      return;
    }
  follower = pst_dtsx_get_owner (end)->data;
  follower->n_awaited++;
  g_ptr_array_add (((Step *) pst_dtsx_get_owner (start)->data)->followers, follower);
  ((PstDtsxInput *) end->data)->rows = start->data;
  ((PstDtsxOutput *) start->data)->is_connected = TRUE;
}

static void
list_ports (PstDtsxComponent *self)
{
  PST_DTSX_FOREACH (node, self->node, "input")
    if (!pst_dtsx_get_boolean (node, "dangling", FALSE)
        || ((PstDtsxInput *) node->data)->rows->node != NULL)
      g_ptr_array_add (self->inputs, node->data);
  PST_DTSX_FOREACH (node, self->node, "output")
    {
      PstDtsxOutput *output = node->data;

      if (!pst_dtsx_get_boolean (node, "dangling", FALSE) || output->is_connected)
        g_ptr_array_add (output->is_error ? self->errors : self->outputs, output);
    }
  self->input = self->inputs->len > 0 ? self->inputs->pdata[0] : new_input (self->flow, NULL);
  self->output = self->outputs->len > 0 ? self->outputs->pdata[0] : new_output (self->flow, NULL);
  self->error = self->errors->len > 0 ? self->errors->pdata[0] : new_output (self->flow, NULL);
}

static gboolean
is_dead (PstDtsxComponent *self)
{
  for (guint i = 0; i < self->inputs->len; i++)
    if (!((PstDtsxInput *) self->inputs->pdata[i])->rows->is_dead)
      return FALSE;
  return pst_dtsx_first (self->node, "input") != NULL;
}

/* What describes the structure, or repeats what stands upstream. */
static void
dismiss_structure (PstDtsxNode *node)
{
  static const char *const dispositions[] = { "errorRowDisposition", "truncationRowDisposition" };

  node->is_visited |= *pst_dtsx_get_id (node) != '\0' || g_str_has_suffix (node->tag, "Columns")
                      || g_str_equal (node->tag, "connections");
  pst_dtsx_ignore (node, "refId", "id", "name", "description", "lineageId", "hasSideEffects",
                   "dangling", "isErrorOut", "exclusionGroup", "synchronousInputId", "usageType",
                   "deleteOutputOnPathDetached", "errorOrTruncationOperation", "specialFlags",
                   "externalMetadataColumnId", "mappedColumnId", "isUsed", "dataType", "length",
                   "precision", "scale", "codePage", "cachedName", "cachedDataType", "cachedLength",
                   "cachedPrecision", "cachedScale", "cachedCodepage", "cachedSortKeyPosition",
                   "cachedComparisonFlags", "connectionManagerID", "connectionManagerRefId", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (dispositions); i++)
    if (g_strcmp0 (pst_dtsx_peek (node, dispositions[i]), "NotUsed") == 0
        || g_strcmp0 (pst_dtsx_peek (node, dispositions[i]), "FailComponent") == 0)
      pst_dtsx_get (node, dispositions[i]);
  for (PstDtsxNode *child = node->first_child; child != NULL; child = child->next_sibling)
    dismiss_structure (child);
}

static void
convert (PstDtsxComponent *self)
{
  const PstDtsxKind *kind = pst_dtsx_find_kind (self->node);
  gboolean has_no_rows;

  list_ports (self);
  has_no_rows = is_dead (self);
  PST_DTSX_FOREACH (output, self->node, "output")
    ((PstDtsxOutput *) output->data)->is_dead = has_no_rows;
  self->kind = kind != NULL ? kind->title : pst_dtsx_describe_class (self->import, self->node);
  if (kind != NULL && kind->convert != NULL && kind->convert (self))
    pst_dtsx_component_finish_errors (self, kind->error_shift);
  else
    pst_dtsx_component_make_placeholder (self);
  if (has_no_rows)
    {
      pst_dtsx_set (self->import, self->element, "Disable", "true");
      pst_dtsx_note (self->import, self->node, PST_SEVERITY_NOTE, PST_DTSX_NOTE_DIFFERENCE,
                     "Unconnected component",
                     _ ("no source leads to it, so it is disabled; SSIS leaves it out of a run"));
    }
  pst_dtsx_ignore (self->node, "componentClassID", "contactInfo", "usesDispositions", "version",
                   "pipelineVersion", "validateExternalMetadata", "localeId",
                   "UserComponentTypeName", NULL);
  dismiss_structure (self->node);
}

/* Depth first, so that a branch stays together in the file. */
static void
convert_from (Step *first)
{
  g_autoptr (GPtrArray) ready = g_ptr_array_new ();

  g_ptr_array_add (ready, first);
  while (ready->len > 0)
    {
      Step *step = g_ptr_array_steal_index (ready, ready->len - 1);

      step->is_done = TRUE;
      convert (&step->component);
      for (guint i = step->followers->len; i-- > 0;)
        {
          Step *follower = step->followers->pdata[i];

          if (--follower->n_awaited == 0 && !follower->is_done)
            g_ptr_array_add (ready, follower);
        }
    }
}

static void
convert_components (PstDtsxFlow *self, PstDtsxNode *pipeline)
{
  PST_DTSX_FOREACH (node, pipeline, "component")
    if (!((Step *) node->data)->is_done && ((Step *) node->data)->n_awaited == 0)
      convert_from (node->data);
  PST_DTSX_FOREACH (node, pipeline, "component")
    if (!((Step *) node->data)->is_done)
      {
        pst_dtsx_note (self->import, pipeline, PST_SEVERITY_WARNING, PST_DTSX_NOTE_BROKEN, "Path",
                       _ ("the paths that lead to \"%s\" form a cycle, so one was left out"),
                       pst_dtsx_get_name (node));
        convert_from (node->data);
      }
}

/* A folder of the Windows machine is only reported, since the usual one here does as well. */
static void
copy_spill_folders (PstDtsxImport *import,
                    PstDtsxNode *pipeline,
                    const char *ssis_key,
                    PstElement *flow,
                    const char *key)
{
  if (pst_dtsx_peek (pipeline, ssis_key) != NULL
      && !pst_path_is_windows (pst_dtsx_peek (pipeline, ssis_key)))
    pst_dtsx_copy (import, pipeline, ssis_key, flow, key);
}

static void
copy_buffer_settings (PstDtsxImport *import, PstDtsxNode *pipeline, PstElement *flow)
{
  gint64 n_threads = pst_dtsx_get_integer (pipeline, "engineThreads", SSIS_ENGINE_THREADS);

  /* Formats 2 and 3 write out the defaults, which are ours too. */
  if (g_strcmp0 (pst_dtsx_peek (pipeline, "defaultBufferSize"), "10485760") == 0)
    pst_dtsx_ignore (pipeline, "defaultBufferSize", NULL);
  else
    pst_dtsx_copy (import, pipeline, "defaultBufferSize", flow, "DefaultBufferSize");
  pst_dtsx_copy (import, pipeline, "defaultBufferMaxRows", flow, "DefaultBufferMaxRows");
  pst_dtsx_copy (import, pipeline, "autoAdjustBufferSize", flow, "AutoAdjustBufferSize");
  pst_dtsx_copy (import, pipeline, "runInOptimizedMode", flow, "RunInOptimizedMode");
  copy_spill_folders (import, pipeline, "bufferTempStoragePath", flow, "BufferTempStoragePath");
  copy_spill_folders (import, pipeline, "BLOBTempStoragePath", flow, "BLOBTempStoragePath");
  if (n_threads != SSIS_ENGINE_THREADS)
    pst_dtsx_set_integer (import, flow, "EngineThreads", CLAMP (n_threads, 1, 256));
  pst_dtsx_ignore (pipeline, "version", "id", "name", "description", NULL);
}

void
pst_dtsx_import_pipeline (PstDtsxImport *import, PstDtsxNode *pipeline, PstElement *flow)
{
  g_autoptr (GPtrArray) arrays =
    g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) tables =
    g_ptr_array_new_with_free_func ((GDestroyNotify) g_hash_table_unref);
  PstDtsxFlow self = { import, flow, PST_ARENA_INIT (NULL), arrays, tables };

  if (pipeline == NULL)
    return;
  self.nodes = new_table (&self, g_str_hash, g_str_equal);
  self.used = new_table (&self, g_str_hash, g_str_equal);
  self.numbers = new_table (&self, NULL, NULL);
  copy_buffer_settings (import, pipeline, flow);
  index_parts (&self, pipeline, SSIS_FIRST_NUMBER);
  PST_DTSX_FOREACH (node, pipeline, "component")
    new_step (&self, node);
  PST_DTSX_FOREACH (path, pipeline, "path")
    connect_path (&self, path);
  convert_components (&self, pipeline);
  pst_arena_clear (&self.arena);
}
