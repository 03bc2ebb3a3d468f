#include "config.h"

#include "debug/pst-breakpoint-list.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "pst-error.h"

struct _PstBreakpointList
{
  GObject parent_instance;

  PstWorkspace *workspace; /* which owns this */
  PstDocument *document;
  PstElement *saved_root;  /* a copy of the package as its file has it; NULL without a file */
  GPtrArray *kept;         /* also those whose place has gone */
  GPtrArray *present;      /* copies */
  gboolean is_store_newer; /* of a later format, and so not ours to change */
};

static guint changed_signal;

G_DEFINE_FINAL_TYPE (PstBreakpointList, pst_breakpoint_list, G_TYPE_OBJECT)

static GPtrArray *
breakpoints_new (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) pst_breakpoint_free);
}

static char *
dup_store_path (PstBreakpointList *self)
{
  g_autofree char *digest =
    g_compute_checksum_for_string (G_CHECKSUM_SHA256, pst_document_get_path (self->document), -1);

  return g_build_filename (g_get_user_state_dir (), "penstock", "breakpoints", digest, NULL);
}

static void
complain (PstBreakpointList *self, const GError *error)
{
  g_autofree char *message =
    g_strdup_printf (_ ("Breakpoints could not be remembered: %s"), error->message);

  pst_workspace_tell (self->workspace, message);
}

/* Private, since a condition may quote data. Not synced: waiting for the disk would stall the
 * window. */
static void
store (PstBreakpointList *self)
{
  if (!self->saved_root || self->is_store_newer)
    return;

  g_autofree char *path = dup_store_path (self);
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *text = pst_breakpoints_serialize (self->kept, self->saved_root);
  g_autoptr (GError) error = NULL;

  if (self->kept->len == 0)
    {
      g_unlink (path);
      return;
    }
  g_mkdir_with_parents (folder, 0700);
  if (!g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error))
    complain (self, error);
}

static GPtrArray *
load (PstBreakpointList *self)
{
  g_autofree char *path = self->saved_root ? dup_store_path (self) : NULL;
  g_autofree char *text = NULL;
  g_autoptr (GError) error = NULL;

  if (!path || !g_file_get_contents (path, &text, NULL, NULL))
    return breakpoints_new ();

  GPtrArray *breakpoints = pst_breakpoints_parse (text, self->document, &error);

  self->is_store_newer = g_error_matches (error, PST_ERROR, PST_ERROR_NOT_LOADABLE);
  if (!breakpoints)
    complain (self, error);
  return breakpoints ? breakpoints : breakpoints_new ();
}

static void
announce (PstBreakpointList *self)
{
  g_autoptr (GPtrArray) earlier = self->present;

  self->present = breakpoints_new ();
  for (guint i = 0; i < self->kept->len; i++)
    if (pst_debug_place_of_breakpoint (self->kept->pdata[i], self->document).element)
      g_ptr_array_add (self->present, pst_breakpoint_copy (self->kept->pdata[i]));
  if (earlier->len > 0 || self->present->len > 0)
    g_signal_emit (self, changed_signal, 0);
}

static void
copy_root (PstBreakpointList *self)
{
  g_clear_pointer (&self->saved_root, pst_element_unref);
  if (pst_document_get_path (self->document))
    self->saved_root = pst_element_copy (pst_document_get_root (self->document));
}

static void
saved_cb (PstBreakpointList *self, const GParamSpec *spec)
{
  if (g_str_equal (spec->name, "modified") && pst_document_get_modified (self->document))
    return;
  copy_root (self);
  if (self->kept->len > 0)
    store (self);
}

static void
adopt (PstBreakpointList *self, PstDocument *document)
{
  if (self->document)
    g_signal_handlers_disconnect_by_data (self->document, self);
  g_set_object (&self->document, document);
  g_signal_connect_object (document, "notify::modified", G_CALLBACK (saved_cb), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (document, "notify::path", G_CALLBACK (saved_cb), self,
                           G_CONNECT_SWAPPED);
  copy_root (self);
  g_clear_pointer (&self->kept, g_ptr_array_unref);
  self->kept = load (self);
}

static void
changed_cb (PstBreakpointList *self)
{
  if (self->document != pst_workspace_get_document (self->workspace))
    adopt (self, pst_workspace_get_document (self->workspace));
  announce (self);
}

static void
publish (PstBreakpointList *self)
{
  store (self);
  announce (self);
}

static guint
find_index (PstBreakpointList *self, guint id)
{
  guint index = 0;

  while (index < self->kept->len && ((PstBreakpoint *) self->kept->pdata[index])->id != id)
    index++;
  return index;
}

static void
duplicate (PstBreakpointList *self, const PstElement *original, const PstElement *copy)
{
  for (guint i = 0; i < self->kept->len; i++)
    {
      const PstBreakpoint *each = self->kept->pdata[i];
      const char *output = each->element_id == pst_element_get_id (original)
                             ? pst_breakpoint_get_output (each, original)
                             : NULL;

      if (each->element_id == pst_element_get_id (original)
          && (output || each->kind == PST_BREAK_TASK))
        g_ptr_array_add (self->kept, pst_breakpoint_copy_to (each, copy, output));
    }
  for (guint i = 0; i < pst_element_get_n_children (original); i++)
    {
      const PstElement *child = pst_element_get_child (original, i);
      const char *name = pst_element_get (child, "name");
      const PstElement *twin =
        name ? pst_element_find_child (copy, pst_element_get_tag (child), name) : NULL;

      if (twin)
        duplicate (self, child, twin);
    }
}

static void
pst_breakpoint_list_finalize (GObject *object)
{
  PstBreakpointList *self = PST_BREAKPOINT_LIST (object);

  g_clear_pointer (&self->saved_root, pst_element_unref);
  g_object_unref (self->document);
  g_ptr_array_unref (self->kept);
  g_ptr_array_unref (self->present);
  G_OBJECT_CLASS (pst_breakpoint_list_parent_class)->finalize (object);
}

static void
pst_breakpoint_list_class_init (PstBreakpointListClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pst_breakpoint_list_finalize;
  changed_signal = g_signal_new ("changed", PST_TYPE_BREAKPOINT_LIST, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
pst_breakpoint_list_init (PstBreakpointList *self)
{
  self->present = breakpoints_new ();
}

PstBreakpointList *
pst_breakpoint_list_get (PstWorkspace *workspace)
{
  PstBreakpointList *self = g_object_get_data (G_OBJECT (workspace), "pst-breakpoint-list");

  if (self)
    return self;
  self = g_object_new (PST_TYPE_BREAKPOINT_LIST, NULL);
  self->workspace = workspace;
  g_object_set_data_full (G_OBJECT (workspace), "pst-breakpoint-list", self, g_object_unref);
  pst_workspace_listen (workspace, "changed", G_CALLBACK (changed_cb), self);
  changed_cb (self);
  return self;
}

GPtrArray *
pst_breakpoint_list_get_all (PstBreakpointList *self)
{
  return self->present;
}

const PstBreakpoint *
pst_breakpoint_list_find (PstBreakpointList *self, PstDebugPlace place, gboolean is_viewer)
{
  for (guint i = 0; place.element && i < self->present->len; i++)
    {
      const PstBreakpoint *breakpoint = self->present->pdata[i];
      PstDebugPlace own = pst_debug_place_of_breakpoint (breakpoint, self->document);

      if (own.element == place.element && g_strcmp0 (own.output, place.output) == 0
          && (breakpoint->kind == PST_BREAK_VIEWER) == is_viewer)
        return breakpoint;
    }
  return NULL;
}

void
pst_breakpoint_list_take (PstBreakpointList *self, PstBreakpoint *breakpoint)
{
  guint index = find_index (self, breakpoint->id);

  if (index < self->kept->len)
    g_ptr_array_remove_index (self->kept, index);
  g_ptr_array_insert (self->kept, (int) index, breakpoint);
  publish (self);
}

void
pst_breakpoint_list_remove (PstBreakpointList *self, guint id)
{
  guint index = find_index (self, id);

  if (index < self->kept->len)
    g_ptr_array_remove_index (self->kept, index);
  publish (self);
}

void
pst_breakpoint_list_clear (PstBreakpointList *self)
{
  g_ptr_array_set_size (self->kept, 0);
  publish (self);
}

void
pst_breakpoint_list_follow_move (PstBreakpointList *self,
                                 const PstElement *original,
                                 const PstElement *copy)
{
  duplicate (self, original, copy);
  announce (self);
}
