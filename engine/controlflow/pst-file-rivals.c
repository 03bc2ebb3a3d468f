#include "config.h"

#include "controlflow/pst-file-rivals.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>

#include "controlflow/pst-file-clashes.h"

typedef struct
{
  const PstExecutable *task; /* of the pass: the writer, or a container around it */
  const PstElement *element;
} Writer;

/* The latest are enough: a task that waits for them waits for all that they waited for. */
typedef struct
{
  Writer replacer, appender;
} Writers;

static pthread_mutex_t writers_lock = PTHREAD_MUTEX_INITIALIZER;

/* Tasks are in an order in which each comes after those that it waits for. */
static gboolean
are_ordered (const PstExecutable *a, const PstExecutable *b)
{
  const PstExecutable *first = a->index < b->index ? a : b;
  const PstExecutable *last = first == a ? b : a;
  g_autofree gboolean *is_seen = g_new0 (gboolean, last->index - first->index + 1);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();

  for (g_ptr_array_add (open, (gpointer) last); open->len > 0;)
    {
      const PstExecutable *task = g_ptr_array_remove_index (open, open->len - 1);

      if (task == first)
        return TRUE;
      for (guint i = 0; i < task->incoming->len; i++)
        {
          PstExecutable *source = ((const PstConstraint *) task->incoming->pdata[i])->source;

          if (source->index < first->index || is_seen[source->index - first->index])
            continue;
          is_seen[source->index - first->index] = TRUE;
          g_ptr_array_add (open, source);
        }
    }
  return FALSE;
}

static const PstElement *
get_if_rival (const Writer *earlier, const PstExecutable *task)
{
  return earlier->task != NULL && !are_ordered (earlier->task, task) ? earlier->element : NULL;
}

/* Gives the rivals of each kind, or leaves them NULL. */
static void
claim (const PstTurn *turn,
       const char *path,
       const PstElement *element,
       gboolean appends,
       const PstElement **replacer,
       const PstElement **appender)
{
  pthread_mutex_lock (&writers_lock);
  for (; turn != NULL; turn = turn->outer)
    {
      Writers *writers = g_hash_table_lookup (turn->writers, path);

      if (writers == NULL)
        g_hash_table_insert (turn->writers, g_strdup (path), writers = g_new0 (Writers, 1));
      if (*replacer == NULL)
        *replacer = get_if_rival (&writers->replacer, turn->task);
      if (*appender == NULL && !appends)
        *appender = get_if_rival (&writers->appender, turn->task);
      /* One that is refused writes nothing. */
      if (appends || *replacer == NULL)
        *(appends ? &writers->appender : &writers->replacer) = (Writer){ turn->task, element };
    }
  pthread_mutex_unlock (&writers_lock);
}

static void
claim_file (const PstTurn *turn, PstSettings *writer, const char *key)
{
  g_autofree char *path = pst_settings_dup_real_output (writer, key);
  gboolean appends =
    pst_element_info_find_property (pst_settings_get_info (writer), "Overwrite") != NULL
    && (!pst_settings_get_integer (writer, "Overwrite")
        || pst_settings_is_provisional (writer, "Overwrite"));
  const PstElement *replacer = NULL, *appender = NULL;
  g_autofree char *rival = NULL;

  if (path != NULL)
    claim (turn, path, pst_settings_get_element (writer), appends, &replacer, &appender);
  if (replacer == NULL && appender == NULL)
    return;
  rival = pst_element_dup_path (replacer != NULL ? replacer : appender);
  if (replacer != NULL && !appends)
    pst_settings_report (writer, PST_SEVERITY_ERROR, key,
                         _ ("\"%s\" replaces this file too, and neither task waits for the other, "
                            "so one output would be lost; run one after the other, or name "
                            "another file"),
                         rival);
  else
    pst_settings_report (writer, PST_SEVERITY_WARNING, key,
                         _ ("\"%s\" writes this file too, and neither task waits for the other, so "
                            "the one that replaces it may undo the append; run one after the "
                            "other"),
                         rival);
}

static void
claim_files (const PstTurn *turn, PstSettings *settings)
{
  const PstElementInfo *info = pst_settings_get_info (settings);

  for (const PstPropertyInfo *property = info != NULL ? info->properties : NULL;
       property != NULL && property->key != NULL; property++)
    if (property->kind == PST_PROPERTY_OUTPUT_FILE)
      claim_file (turn, settings, property->key);
}

void
pst_turn_claim_files (const PstTurn *self, const PstContainer *task)
{
  if (self == NULL || pst_element_info_holds_tasks (pst_settings_get_info (task->settings))
      || !pst_settings_is_valid (task->settings))
    return;
  claim_files (self, task->settings);
  for (guint i = 0; i < pst_settings_get_n_children (task->settings); i++)
    claim_files (self, pst_settings_get_child (task->settings, i));
}

static gboolean
follows_directly (const PstExecutable *task)
{
  for (guint i = 0; i < task->incoming->len; i++)
    if (((const PstConstraint *) task->incoming->pdata[i])->source->index + 1 == task->index)
      return TRUE;
  return FALSE;
}

GHashTable *
pst_writers_new (const PstExecutable *container)
{
  for (guint i = 1; i < container->n_tasks; i++)
    if (!follows_directly (container->children->pdata[i]))
      return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return NULL;
}

gboolean *
pst_executable_list_certain (const PstExecutable *container)
{
  gboolean *is_certain = g_new0 (gboolean, container->children->len);

  for (guint i = 0; i < container->n_tasks; i++)
    {
      const GPtrArray *incoming = ((const PstExecutable *) container->children->pdata[i])->incoming;

      is_certain[i] = TRUE;
      for (guint k = 0; k < incoming->len; k++)
        {
          const PstConstraint *constraint = incoming->pdata[k];

          is_certain[i] &= constraint->condition == NULL && constraint->on != PST_ON_FAILURE
                           && is_certain[constraint->source->index];
        }
    }
  return is_certain;
}
