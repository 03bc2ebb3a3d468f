#include "config.h"

#include "run/pst-fix-button.h"

#include <glib/gi18n-lib.h>

#include "package/pst-fixes.h"
#include "package/pst-folder-map.h"
#include "preview/pst-fixing.h"

struct _PstFixButton
{
  AdwBin parent_instance;

  PstWorkspace *workspace;
  PstProblem *problem;
  gboolean is_stale; /* what it shows has not been checked for this problem */
  gboolean is_queued;
  GtkWidget *scroller; /* while mapped, if it is in one */
};

G_DEFINE_FINAL_TYPE (PstFixButton, pst_fix_button, ADW_TYPE_BIN)

static GQueue queue;

/* Its fix is not an edit but a dialog, since only the user knows where the folder is. */
static gboolean
is_about_windows_path (PstFixButton *self)
{
  const PstProblem *problem = self->problem;
  const PstElement *element =
    pst_document_find_by_id (pst_workspace_get_document (self->workspace), problem->element_id);
  const char *value =
    element && problem->key && !problem->file ? pst_element_get (element, problem->key) : NULL;

  return problem->code == PST_PROBLEM_OTHER && value && pst_path_is_windows (value);
}

static void
clicked_cb (PstFixButton *self)
{
  g_autoptr (PstProblem) problem = pst_problem_copy (self->problem);

  if (is_about_windows_path (self))
    gtk_widget_activate_action (GTK_WIDGET (self), "win.map-folders", NULL);
  else
    pst_workspace_fix (self->workspace, problem);
}

static void
show_label (PstFixButton *self, const char *label)
{
  GtkWidget *button = adw_bin_get_child (ADW_BIN (self));

  if (label && !button)
    {
      button = g_object_new (GTK_TYPE_BUTTON, "valign", GTK_ALIGN_START, NULL);
      g_signal_connect_swapped (button, "clicked", G_CALLBACK (clicked_cb), self);
    }
  if (label)
    gtk_button_set_label (GTK_BUTTON (button), label);
  adw_bin_set_child (ADW_BIN (self), label ? button : NULL);
}

static gboolean
is_in_view (PstFixButton *self)
{
  graphene_rect_t bounds;

  if (!self->scroller)
    return gtk_widget_get_mapped (GTK_WIDGET (self));
  return gtk_widget_compute_bounds (GTK_WIDGET (self), self->scroller, &bounds)
         && bounds.origin.y + bounds.size.height > 0
         && bounds.origin.y < (float) gtk_widget_get_height (self->scroller);
}

static gboolean
find_next_cb (gpointer data)
{
  g_autoptr (PstFixButton) self = g_queue_pop_head (&queue);

  self->is_queued = FALSE;
  if (self->is_stale && is_in_view (self))
    {
      g_autofree char *label =
        is_about_windows_path (self)
          ? g_strdup (_ ("Windows Folders…"))
          : pst_fix_dup_label (pst_workspace_get_document (self->workspace), self->problem);

      self->is_stale = FALSE;
      show_label (self, label);
    }
  return !g_queue_is_empty (&queue);
}

static void
enqueue (PstFixButton *self)
{
  if (!self->is_stale || self->is_queued)
    return;
  if (g_queue_is_empty (&queue))
    g_idle_add_full (G_PRIORITY_LOW, find_next_cb, NULL, NULL);
  self->is_queued = TRUE;
  g_queue_push_tail (&queue, g_object_ref (self));
}

/* The queue is looked at after the frame, when the row has its place. */
static gboolean
tick_cb (GtkWidget *self, GdkFrameClock *clock, gpointer data)
{
  enqueue (PST_FIX_BUTTON (self));
  return G_SOURCE_REMOVE;
}

static void
look_again (PstFixButton *self)
{
  if (self->is_stale && gtk_widget_get_mapped (GTK_WIDGET (self)))
    gtk_widget_add_tick_callback (GTK_WIDGET (self), tick_cb, NULL, NULL);
}

static GtkAdjustment *
get_adjustment (PstFixButton *self)
{
  return gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (self->scroller));
}

static void
pst_fix_button_map (GtkWidget *widget)
{
  PstFixButton *self = PST_FIX_BUTTON (widget);

  GTK_WIDGET_CLASS (pst_fix_button_parent_class)->map (widget);
  self->scroller = gtk_widget_get_ancestor (widget, GTK_TYPE_SCROLLED_WINDOW);
  if (self->scroller)
    {
      g_signal_connect_swapped (get_adjustment (self), "changed", G_CALLBACK (look_again), self);
      g_signal_connect_swapped (get_adjustment (self), "value-changed", G_CALLBACK (look_again),
                                self);
    }
  look_again (self);
}

static void
pst_fix_button_unmap (GtkWidget *widget)
{
  PstFixButton *self = PST_FIX_BUTTON (widget);

  if (self->scroller)
    g_signal_handlers_disconnect_by_data (get_adjustment (self), self);
  self->scroller = NULL;
  GTK_WIDGET_CLASS (pst_fix_button_parent_class)->unmap (widget);
}

static void
pst_fix_button_finalize (GObject *object)
{
  PstFixButton *self = PST_FIX_BUTTON (object);

  g_clear_pointer (&self->problem, pst_problem_free);
  g_clear_object (&self->workspace);
  G_OBJECT_CLASS (pst_fix_button_parent_class)->finalize (object);
}

static void
pst_fix_button_class_init (PstFixButtonClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pst_fix_button_finalize;
  GTK_WIDGET_CLASS (klass)->map = pst_fix_button_map;
  GTK_WIDGET_CLASS (klass)->unmap = pst_fix_button_unmap;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "fix");
}

static void
pst_fix_button_init (PstFixButton *self)
{
}

void
pst_fix_button_set_problem (PstFixButton *self, PstWorkspace *workspace, const PstProblem *problem)
{
  g_autoptr (PstProblem) old = g_steal_pointer (&self->problem);

  self->is_stale = problem && (problem->code != PST_PROBLEM_OTHER || problem->key);
  /* A problem that an edit left as it was keeps its button meanwhile, which would else flicker. */
  if (!self->is_stale || !old || old->element_id != problem->element_id
      || !g_str_equal (old->message, problem->message))
    show_label (self, NULL);
  if (self->is_stale)
    self->problem = pst_problem_copy (problem);
  g_set_object (&self->workspace, workspace);
  look_again (self);
}
