#include "config.h"

#include <glib/gi18n-lib.h>

#include "debug/pst-debug-part.h"
#include "debug/pst-debug-views.h"
#include "pst-look.h"
#include "pst-rows.h"

#define PST_TYPE_STOP_VIEW (pst_stop_view_get_type ())
G_DECLARE_FINAL_TYPE (PstStopView, pst_stop_view, PST, STOP_VIEW, PstDebugPart)

typedef struct
{
  PstStop *stop;
  guint frame; /* from 1; 0 is the stop itself */
} Line;

struct _PstStopView
{
  PstDebugPart parent_instance;

  GArray *lines;
  PstRows *rows;
};

G_DEFINE_FINAL_TYPE (PstStopView, pst_stop_view, PST_TYPE_DEBUG_PART)

static void
clear_line (gpointer line)
{
  pst_stop_unref (((Line *) line)->stop);
}

static GtkWidget *
row_new (void)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *label = pst_label_new_paragraph (NULL, NULL);

  g_object_set (label, "ellipsize", PANGO_ELLIPSIZE_END, "lines", 3, NULL);
  gtk_box_append (GTK_BOX (row), gtk_image_new ());
  gtk_box_append (GTK_BOX (row), label);
  return row;
}

static void
fill_row (gpointer owner, GtkWidget *row, guint position)
{
  const Line *line = &g_array_index (PST_STOP_VIEW (owner)->lines, Line, position);
  const PstStackFrame *frame = line->stop->stack->pdata[MAX (line->frame, 1) - 1];
  gboolean is_chosen =
    line->stop == pst_debug_session_get_stop (pst_debug_part_get_session (owner));
  GtkWidget *image = gtk_widget_get_first_child (row);
  g_autofree char *text =
    g_strjoin (" · ", frame->name, line->frame > 0 ? frame->pass : line->stop->reason, NULL);
  g_autofree char *valid = g_utf8_make_valid (text, -1); /* a pass may be a file name */

  gtk_widget_set_visible (image, line->frame > 0);
  if (line->frame > 0)
    pst_image_show_element (GTK_IMAGE (image), frame->info);
  gtk_label_set_text (GTK_LABEL (gtk_widget_get_last_child (row)), valid);
  gtk_widget_set_tooltip_text (row, valid);
  pst_widget_set_css_class (row, "stop", line->frame == 0);
  pst_widget_set_css_class (row, "chosen", line->frame == 0 && is_chosen);
}

static void
row_chosen (gpointer owner, guint position)
{
  Line line = g_array_index (PST_STOP_VIEW (owner)->lines, Line, position);
  g_autoptr (PstStop) stop = pst_stop_ref (line.stop);

  if (g_ptr_array_find ((GPtrArray *) pst_runner_get_stops (pst_debug_part_get_runner (owner)),
                        stop, NULL))
    pst_debug_session_choose (pst_debug_part_get_session (owner), stop, line.frame);
}

static void
pst_stop_view_refresh (PstDebugPart *part)
{
  PstStopView *self = PST_STOP_VIEW (part);
  PstDebugSession *session = pst_debug_part_get_session (self);
  const GPtrArray *stops = pst_runner_get_stops (pst_debug_part_get_runner (self));
  const PstStop *chosen = pst_debug_session_get_stop (session);

  if (pst_debug_session_is_stepping (session))
    return;
  g_array_set_size (self->lines, 0);
  for (guint i = 0; i < stops->len; i++)
    {
      PstStop *stop = stops->pdata[i];

      for (guint frame = 0; frame <= (stop == chosen ? stop->stack->len : 0); frame++)
        g_array_append_vals (self->lines, &(Line){ pst_stop_ref (stop), frame }, 1);
    }
  pst_rows_refresh (self->rows, self->lines->len);
}

static void
pst_stop_view_finalize (GObject *object)
{
  g_array_unref (PST_STOP_VIEW (object)->lines);
  G_OBJECT_CLASS (pst_stop_view_parent_class)->finalize (object);
}

static void
pst_stop_view_class_init (PstStopViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pst_stop_view_finalize;
  PST_DEBUG_PART_CLASS (klass)->refresh = pst_stop_view_refresh;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "stops");
}

static void
pst_stop_view_init (PstStopView *self)
{
  static const PstRowsKind kind = { row_new, fill_row, row_chosen };

  self->lines = g_array_new (FALSE, FALSE, sizeof (Line));
  g_array_set_clear_func (self->lines, clear_line);
  self->rows = pst_rows_new (&kind, self);
  gtk_widget_set_vexpand (GTK_WIDGET (self->rows), TRUE);
  pst_widget_set_label (GTK_WIDGET (self->rows), _ ("Stops"));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->rows));
}

GtkWidget *
pst_stop_view_new (PstDebugSession *session)
{
  GtkWidget *self = pst_debug_part_new (PST_TYPE_STOP_VIEW, session);

  pst_debug_part_follow (self, session, "changed");
  return self;
}
