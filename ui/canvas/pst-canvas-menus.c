/* The context menu, made for whatever is selected. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "canvas/pst-canvas-private.h"

typedef enum
{
  ON_GROUND = 1 << 0,
  ON_COMPONENT = 1 << 1,
  ON_TASK = 1 << 2,
  ON_FLOW = 1 << 3,
  ON_OPEN_FRAME = 1 << 4,
  ON_CLOSED_FRAME = 1 << 5,
  ON_NOTE = 1 << 6,
  ON_SEVERAL = 1 << 7,
  ON_PATH = 1 << 8,
  ON_CONSTRAINT = 1 << 9,
  ON_EXECUTABLE = ON_TASK | ON_FLOW | ON_OPEN_FRAME | ON_CLOSED_FRAME,
  ON_NODE = ON_COMPONENT | ON_EXECUTABLE,
  ON_BOXES = ON_NODE | ON_NOTE | ON_SEVERAL,
} Subject;

typedef struct
{
  const char *label; /* NULL starts a section */
  const char *action;
  Subject subjects;
  const char *keys;
} Item;

static const Item items[] = {
  { NULL },
  { N_ ("_Open"), "canvas.open", ON_FLOW, "Return" },
  { N_ ("C_ollapse"), "canvas.open", ON_OPEN_FRAME, "Return" },
  { N_ ("E_xpand"), "canvas.open", ON_CLOSED_FRAME, "Return" },
  { N_ ("_Edit"), "canvas.open", ON_NOTE | ON_COMPONENT | ON_TASK, "Return" },
  { N_ ("Pre_view"), "win.preview", ON_COMPONENT | ON_PATH },
  { N_ ("_Rename"), "win.rename", ON_NODE, "F2" },
  { N_ ("Event _Handlers"), "canvas.handlers", ON_EXECUTABLE },
  { N_ ("D_isabled"), "canvas.disabled", ON_NODE | ON_SEVERAL, "<Control>e" },
  { N_ ("On _Success"), "canvas.outcome::success", ON_CONSTRAINT },
  { N_ ("On _Failure"), "canvas.outcome::failure", ON_CONSTRAINT },
  { N_ ("On _Completion"), "canvas.outcome::completion", ON_CONSTRAINT },
  { NULL },
  { N_ ("_Edit Condition…"), "canvas.open", ON_CONSTRAINT, "Return" },
  { N_ ("_Any One Constraint Is Enough"), "canvas.any", ON_CONSTRAINT },
  { NULL },
  { N_ ("_Breakpoint"), "win.breakpoint", ON_EXECUTABLE | ON_PATH, "F9" },
  { N_ ("Breakpoint Settin_gs…"), "win.edit-breakpoint", ON_EXECUTABLE | ON_PATH, "<Control>b" },
  { N_ ("Vie_wer"), "win.viewer", ON_PATH, "<Control><Shift>b" },
  { N_ ("Run A_lone"), "win.run-alone", ON_EXECUTABLE, "<Control><Shift>F5" },
  { NULL },
  { N_ ("_Add…"), "canvas.add(true)", ON_GROUND, "<Control>i" },
  { N_ ("Add _Note…"), "canvas.add-note(true)", ON_GROUND, "<Control>m" },
  { N_ ("_Insert…"), "canvas.add(true)", ON_PATH | ON_CONSTRAINT, "<Control>i" },
  { N_ ("_Add Next Step…"), "canvas.add(false)", ON_NODE, "<Control>i" },
  { N_ ("Co_nnect To…"), "canvas.connect", ON_NODE, "<Control>l" },
  { N_ ("Co_nnect"), "canvas.connect", ON_SEVERAL, "<Control>l" },
  { NULL },
  { N_ ("Cu_t"), "canvas.cut", ON_BOXES, "<Control>x" },
  { N_ ("_Copy"), "canvas.copy", ON_BOXES, "<Control>c" },
  { N_ ("_Paste"), "canvas.paste(true)", ON_GROUND | ON_OPEN_FRAME, "<Control>v" },
  { N_ ("D_uplicate"), "canvas.duplicate", ON_BOXES, "<Control>d" },
  { N_ ("_Delete"), "canvas.delete", ON_BOXES | ON_PATH | ON_CONSTRAINT, "Delete" },
  { NULL },
  { N_ ("_Select All"), "canvas.select-all", ON_GROUND, "<Control>a" },
  { N_ ("A_rrange Automatically"), "canvas.arrange", ON_GROUND, "<Control><Shift>l" },
  { N_ ("Zoom to _Fit"), "canvas.zoom-fit", ON_GROUND, "<Control>9" },
};

static const Item alignments[] = {
  { NULL },
  { N_ ("_Left Edges"), "canvas.align((false, 0))", ON_SEVERAL },
  { N_ ("_Centres"), "canvas.align((false, 1))", ON_SEVERAL },
  { N_ ("_Right Edges"), "canvas.align((false, 2))", ON_SEVERAL },
  { NULL },
  { N_ ("_Tops"), "canvas.align((true, 0))", ON_SEVERAL },
  { N_ ("_Middles"), "canvas.align((true, 1))", ON_SEVERAL },
  { N_ ("_Bottoms"), "canvas.align((true, 2))", ON_SEVERAL },
  { NULL },
  { N_ ("Even Gaps _Across"), "canvas.align((false, 3))", ON_SEVERAL },
  { N_ ("Even Gaps _Down"), "canvas.align((true, 3))", ON_SEVERAL },
};

static Subject
find_subject (PstCanvas *self)
{
  g_autoptr (GPtrArray) selection = pst_canvas_list_selection (self);
  const PstDrawnPath *path = pst_canvas_get_selected_path (self);
  const PstBox *box = pst_canvas_get_selected_box (self);

  if (path)
    return path->source->kind == PST_BOX_COMPONENT ? ON_PATH : ON_CONSTRAINT;
  if (!box)
    return selection->len > 0 ? ON_SEVERAL : ON_GROUND;
  if (box->kind == PST_BOX_FRAME)
    return box->is_collapsed ? ON_CLOSED_FRAME : ON_OPEN_FRAME;
  if (box->kind == PST_BOX_TASK)
    return pst_element_is_data_flow (box->element) ? ON_FLOW : ON_TASK;
  return box->kind == PST_BOX_NOTE ? ON_NOTE : ON_COMPONENT;
}

static GMenu *
menu_new (const Item *all, guint n_items, Subject subject)
{
  GMenu *menu = g_menu_new ();
  g_autoptr (GMenu) section = NULL;

  for (const Item *each = all; each < all + n_items; each++)
    {
      if (!each->label)
        g_clear_object (&section);
      if (!(each->subjects & subject))
        continue;

      g_autoptr (GMenuItem) item = g_menu_item_new (_ (each->label), each->action);

      if (!section)
        {
          section = g_menu_new ();
          g_menu_append_section (menu, NULL, G_MENU_MODEL (section));
        }
      if (each->keys)
        g_menu_item_set_attribute (item, "accel", "s", each->keys);
      g_menu_append_item (section, item);
    }
  return menu;
}

void
pst_canvas_show_menu (PstCanvas *self, graphene_point_t spot)
{
  Subject subject = find_subject (self);
  g_autoptr (GMenu) menu = menu_new (items, G_N_ELEMENTS (items), subject);
  g_autoptr (GMenu) align = menu_new (alignments, G_N_ELEMENTS (alignments), subject);

  if (subject == ON_SEVERAL)
    g_menu_prepend_submenu (menu, _ ("A_lign"), G_MENU_MODEL (align));
  if (self->menu)
    gtk_widget_unparent (GTK_WIDGET (self->menu));
  self->menu = g_object_new (GTK_TYPE_POPOVER_MENU, "has-arrow", FALSE, "halign", GTK_ALIGN_START,
                             "menu-model", menu, NULL);
  pst_canvas_pop_up (self, self->menu, spot);
}
