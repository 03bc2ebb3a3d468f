/* A package's elements, their history and their file. History is a list of steps, of which the
 * first `n_done` are in force. Each state has a serial number, and the package is modified
 * whenever that differs from the one last saved. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <libxml/tree.h>
#include <stdatomic.h>
#include <string.h>

#include "package/pst-change-private.h"
#include "package/pst-document.h"
#include "package/pst-xml-private.h"

typedef struct
{
  GPtrArray *changes;
  guint serial; /* of the state that it leads to */
} Step;

typedef struct
{
  char *path;
  GBytes *contents;
  guint serial;
  atomic_bool is_writing; /* hands the rest over in a way that ThreadSanitizer can see */
} Save;

struct _PstDocument
{
  GObject parent_instance;

  GString *source; /* what the elements' spans point into */
  PstElement *root;
  GHashTable *elements_by_id; /* built when asked for, dropped by any change */
  char *path;

  GArray *steps;
  guint n_done;
  GPtrArray *open_changes; /* of the edit in progress; NULL until it changes something */
  guint edit_depth;
  guint last_serial;
  guint saved_serial;
  guint announced; /* the boolean properties as observers last heard them, a bit each */
  GQueue saves;    /* GTask; one at a time, so that an older save never lands on a newer */
};

enum
{
  PROP_PATH = 1,
  PROP_MODIFIED,
  PROP_CAN_UNDO,
  PROP_CAN_REDO,
  N_PROPS
};

G_DEFINE_FINAL_TYPE (PstDocument, pst_document, G_TYPE_OBJECT)

static GParamSpec *properties[N_PROPS];
static guint changed_signal;

static void start_next_save (PstDocument *self);

static void
step_clear (gpointer data)
{
  g_ptr_array_unref (((Step *) data)->changes);
}

static void
save_free (gpointer data)
{
  Save *save = data;

  g_free (save->path);
  g_bytes_unref (save->contents);
  g_free (save);
}

static guint
get_serial (PstDocument *self)
{
  return self->n_done > 0 ? g_array_index (self->steps, Step, self->n_done - 1).serial : 0;
}

static gboolean
get_flag (PstDocument *self, guint property)
{
  if (property == PROP_MODIFIED)
    return pst_document_get_modified (self);
  return property == PROP_CAN_UNDO ? pst_document_can_undo (self) : pst_document_can_redo (self);
}

static void
notify_flags (PstDocument *self)
{
  for (guint property = PROP_MODIFIED; property < N_PROPS; property++)
    if (get_flag (self, property) != ((self->announced & (1U << property)) != 0))
      {
        self->announced ^= 1U << property;
        g_object_notify_by_pspec (G_OBJECT (self), properties[property]);
      }
}

static void
announce_change (PstDocument *self)
{
  notify_flags (self);
  g_signal_emit (self, changed_signal, 0);
}

static void
toggle (PstDocument *self, PstChange *change)
{
  g_clear_pointer (&self->elements_by_id, g_hash_table_unref);
  pst_change_toggle (change);
}

static void
take_change (PstDocument *self, PstChange *change)
{
  if (change == NULL)
    return;

  pst_document_begin_edit (self);
  if (self->open_changes == NULL)
    self->open_changes = g_ptr_array_new_with_free_func ((GDestroyNotify) pst_change_free);
  g_ptr_array_add (self->open_changes, change);
  toggle (self, change);
  pst_document_end_edit (self);
}

static void
index_elements (GHashTable *elements_by_id, PstElement *element)
{
  g_hash_table_insert (elements_by_id, &element->id, element);
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    index_elements (elements_by_id, pst_element_get_child (element, i));
}

static PstDocument *
document_new_taking (GString *source, const char *path, GError **error)
{
  g_autoptr (PstDocument) self = g_object_new (PST_TYPE_DOCUMENT, NULL);
  g_autofree char *name = path != NULL ? g_filename_display_name (path) : NULL;

  self->source = source;
  self->path = path != NULL ? g_canonicalize_filename (path, NULL) : NULL;
  self->root =
    pst_xml_read (source->str, source->len, name != NULL ? name : _ ("Unsaved package"), error);
  return self->root != NULL ? g_steal_pointer (&self) : NULL;
}

static void
write_in_thread (GTask *task, gpointer source, gpointer task_data, GCancellable *cancellable)
{
  Save *save = task_data;
  GError *error = NULL;
  gboolean is_written = save->is_writing
                        && !g_cancellable_set_error_if_cancelled (cancellable, &error)
                        && pst_package_file_write (save->path, save->contents, &error);

  save->is_writing = FALSE;
  if (is_written)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
written_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  PstDocument *self = user_data;
  g_autoptr (GTask) task = g_queue_pop_head (&self->saves);
  const Save *save = g_task_get_task_data (task);
  GError *error = NULL;

  g_return_if_fail (!save->is_writing);
  start_next_save (self);
  if (!g_task_propagate_boolean (G_TASK (result), &error))
    {
      g_task_return_error (task, error);
      return;
    }

  self->saved_serial = save->serial;
  if (g_strcmp0 (self->path, save->path) != 0)
    {
      g_free (self->path);
      self->path = g_strdup (save->path);
      g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PATH]);
    }
  notify_flags (self);
  g_task_return_boolean (task, TRUE);
}

/* The queued task keeps the document alive. The worker's task holds no reference to it, since it
 * may be released on the worker's thread. */
static void
start_next_save (PstDocument *self)
{
  GTask *queued = g_queue_peek_head (&self->saves);
  g_autoptr (GTask) writing = NULL;

  if (queued == NULL)
    return;
  writing = g_task_new (NULL, g_task_get_cancellable (queued), written_cb, self);
  g_task_set_check_cancellable (writing, FALSE);
  g_task_set_task_data (writing, g_task_get_task_data (queued), NULL);
  ((Save *) g_task_get_task_data (queued))->is_writing = TRUE;
  g_task_run_in_thread (writing, write_in_thread);
}

static void
pst_document_get_property (GObject *object, guint property, GValue *value, GParamSpec *pspec)
{
  PstDocument *self = PST_DOCUMENT (object);

  if (property == PROP_PATH)
    g_value_set_string (value, self->path);
  else
    g_value_set_boolean (value, get_flag (self, property));
}

static void
pst_document_finalize (GObject *object)
{
  PstDocument *self = PST_DOCUMENT (object);

  g_clear_pointer (&self->elements_by_id, g_hash_table_unref);
  g_clear_pointer (&self->open_changes, g_ptr_array_unref);
  g_array_unref (self->steps);
  g_clear_pointer (&self->root, pst_element_unref);
  g_string_free (self->source, TRUE);
  g_free (self->path);

  G_OBJECT_CLASS (pst_document_parent_class)->finalize (object);
}

static void
pst_document_class_init (PstDocumentClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->get_property = pst_document_get_property;
  object_class->finalize = pst_document_finalize;

  properties[PROP_PATH] = g_param_spec_string ("path", NULL, NULL, NULL, flags);
  properties[PROP_MODIFIED] = g_param_spec_boolean ("modified", NULL, NULL, FALSE, flags);
  properties[PROP_CAN_UNDO] = g_param_spec_boolean ("can-undo", NULL, NULL, FALSE, flags);
  properties[PROP_CAN_REDO] = g_param_spec_boolean ("can-redo", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  changed_signal = g_signal_new ("changed", PST_TYPE_DOCUMENT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void
pst_document_init (PstDocument *self)
{
  self->steps = g_array_new (FALSE, FALSE, sizeof (Step));
  g_array_set_clear_func (self->steps, step_clear);
}

PstDocument *
pst_document_new (void)
{
  g_autofree char *xml = g_strdup_printf ("<package format=\"%d\">\n\n"
                                          "  <data-flow name=\"Data Flow\"/>\n\n"
                                          "</package>\n",
                                          PST_FORMAT_VERSION);

  return document_new_taking (g_string_new (xml), NULL, NULL);
}

PstDocument *
pst_document_load (const char *path, GError **error)
{
  GString *source;

  g_return_val_if_fail (path != NULL, NULL);

  source = pst_package_file_read (path, error);
  return source != NULL ? document_new_taking (source, path, error) : NULL;
}

PstDocument *
pst_document_parse (GBytes *xml, const char *path, GError **error)
{
  gsize length = 0;
  const char *text = g_bytes_get_data (xml, &length);

  return document_new_taking (g_string_new_len (text, (gssize) length), path, error);
}

GBytes *
pst_document_serialize (PstDocument *self)
{
  return pst_xml_write (self->root);
}

void
pst_document_save_async (PstDocument *self,
                         const char *path,
                         GCancellable *cancellable,
                         GAsyncReadyCallback callback,
                         gpointer user_data)
{
  GTask *task;
  Save *save;

  g_return_if_fail (path != NULL);
  g_return_if_fail (self->open_changes == NULL);

  save = g_new (Save, 1);
  *save = (Save){ g_canonicalize_filename (path, NULL), pst_document_serialize (self),
                  get_serial (self) };
  task = g_task_new (self, cancellable, callback, user_data);
  g_task_set_check_cancellable (task, FALSE);
  g_task_set_task_data (task, save, save_free);
  g_queue_push_tail (&self->saves, task);
  if (self->saves.length == 1)
    start_next_save (self);
}

gboolean
pst_document_save_finish (PstDocument *self, GAsyncResult *result, GError **error)
{
  g_return_val_if_fail (g_task_is_valid (result, self), FALSE);

  return g_task_propagate_boolean (G_TASK (result), error);
}

PstElement *
pst_document_get_root (PstDocument *self)
{
  return self->root;
}

PstElement *
pst_document_find_by_id (PstDocument *self, guint id)
{
  if (self->elements_by_id == NULL)
    {
      self->elements_by_id = g_hash_table_new (g_int_hash, g_int_equal);
      index_elements (self->elements_by_id, self->root);
    }
  return g_hash_table_lookup (self->elements_by_id, &id);
}

const char *
pst_document_get_path (PstDocument *self)
{
  return self->path;
}

char *
pst_document_dup_folder (PstDocument *self)
{
  return self->path != NULL ? g_path_get_dirname (self->path) : g_get_current_dir ();
}

gboolean
pst_document_get_modified (PstDocument *self)
{
  return self->open_changes != NULL || get_serial (self) != self->saved_serial;
}

void
pst_document_mark_modified (PstDocument *self)
{
  self->saved_serial = ++self->last_serial;
  notify_flags (self);
}

void
pst_document_begin_edit (PstDocument *self)
{
  self->edit_depth++;
}

void
pst_document_end_edit (PstDocument *self)
{
  Step step;

  g_return_if_fail (self->edit_depth > 0);

  if (--self->edit_depth > 0 || self->open_changes == NULL)
    return;
  step = (Step){ g_steal_pointer (&self->open_changes), ++self->last_serial };
  g_array_set_size (self->steps, self->n_done++);
  g_array_append_val (self->steps, step);
  announce_change (self);
}

void
pst_document_set (PstDocument *self, PstElement *element, const char *key, const char *value)
{
  g_return_if_fail (element != NULL && key != NULL);
  g_return_if_fail (strcmp (key, PST_TEXT_KEY) == 0 || xmlValidateName (BAD_CAST key, 0) == 0);

  take_change (self, pst_change_new_value (element, key, value));
}

PstElement *
pst_document_insert (PstDocument *self, PstElement *parent, int index, const char *tag)
{
  g_autoptr (PstElement) element = NULL;

  g_return_val_if_fail (parent != NULL && xmlValidateName (BAD_CAST tag, 0) == 0, NULL);

  element = pst_element_new (tag);
  take_change (self, pst_change_new_placement (element, parent, (guint) index));
  return element;
}

void
pst_document_remove (PstDocument *self, PstElement *element)
{
  g_return_if_fail (element != NULL && element->parent != NULL);

  take_change (self, pst_change_new_removal (element));
}

void
pst_document_reorder (PstDocument *self, PstElement *element, guint index)
{
  g_return_if_fail (element != NULL && element->parent != NULL);

  take_change (self, pst_change_new_placement (element, element->parent, index));
}

gboolean
pst_document_can_undo (PstDocument *self)
{
  return self->n_done > 0;
}

gboolean
pst_document_can_redo (PstDocument *self)
{
  return self->n_done < self->steps->len;
}

void
pst_document_undo (PstDocument *self)
{
  const GPtrArray *changes;

  g_return_if_fail (self->open_changes == NULL);

  if (!pst_document_can_undo (self))
    return;
  changes = g_array_index (self->steps, Step, --self->n_done).changes;
  for (guint i = changes->len; i > 0; i--)
    toggle (self, changes->pdata[i - 1]);
  announce_change (self);
}

void
pst_document_redo (PstDocument *self)
{
  const GPtrArray *changes;

  g_return_if_fail (self->open_changes == NULL);

  if (!pst_document_can_redo (self))
    return;
  changes = g_array_index (self->steps, Step, self->n_done++).changes;
  for (guint i = 0; i < changes->len; i++)
    toggle (self, changes->pdata[i]);
  announce_change (self);
}
