#include "config.h"

#include "window/pst-window-state.h"

#define FORMAT 1
#define GROUP "Window"
#define USUAL_WIDTH 1280
#define USUAL_HEIGHT 720
#define LEAST_BOARD_WIDTH 480
#define LEAST_BOARD_HEIGHT 300

static const struct
{
  const char *group;
  int usual_size; /* in a window of the usual size */
} panes[PST_N_PANES] = {
  [PST_PANE_SIDE] = { "Side Pane", 216 },
  [PST_PANE_INSPECTOR] = { "Inspector", 330 },
  [PST_PANE_PANEL] = { "Panel", 190 },
};

static char *
dup_path (void)
{
  return g_build_filename (g_get_user_state_dir (), "penstock", "window.ini", NULL);
}

static GdkRectangle
measure_screen (void)
{
  g_autoptr (GdkMonitor) monitor =
    g_list_model_get_item (gdk_display_get_monitors (gdk_display_get_default ()), 0);
  GdkRectangle screen = { .width = USUAL_WIDTH, .height = USUAL_HEIGHT };

  if (monitor)
    gdk_monitor_get_geometry (monitor, &screen);
  return screen;
}

static int
get_size (GKeyFile *file, const char *group, const char *key, int otherwise)
{
  int size = g_key_file_get_integer (file, group, key, NULL);

  return size > 0 ? size : otherwise;
}

static GKeyFile *
read_file (void)
{
  g_autofree char *path = dup_path ();
  g_autoptr (GKeyFile) file = g_key_file_new ();

  if (g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL)
      && g_key_file_get_integer (file, GROUP, "format", NULL) == FORMAT)
    return g_steal_pointer (&file);
  return g_key_file_new ();
}

static gboolean
is_newer (const char *path)
{
  g_autoptr (GKeyFile) file = g_key_file_new ();

  return g_key_file_load_from_file (file, path, G_KEY_FILE_NONE, NULL)
         && g_key_file_get_integer (file, GROUP, "format", NULL) > FORMAT;
}

static PstPaneState
read_pane (GKeyFile *file, guint index, const PstWindowState *window)
{
  gboolean is_below = index == PST_PANE_PANEL;
  int usual = panes[index].usual_size;
  int spare = is_below ? window->height - USUAL_HEIGHT : window->width - USUAL_WIDTH;
  int size =
    get_size (file, panes[index].group, "size", usual + MAX (spare, 0) / (is_below ? 3 : 8));
  int most =
    is_below ? window->height - LEAST_BOARD_HEIGHT : (window->width - LEAST_BOARD_WIDTH) / 2;

  return (PstPaneState){ !g_key_file_get_boolean (file, panes[index].group, "hidden", NULL),
                         MIN (size, most) };
}

PstWindowState
pst_window_state_load (void)
{
  g_autoptr (GKeyFile) file = read_file ();
  GdkRectangle screen = measure_screen ();
  /* At first, four fifths of a large screen and all of a small one. */
  int width =
    get_size (file, GROUP, "width", CLAMP (screen.width * 4 / 5, USUAL_WIDTH, 2 * USUAL_WIDTH));
  int height = get_size (file, GROUP, "height", MAX (screen.height * 4 / 5, USUAL_HEIGHT));
  PstWindowState state = { MIN (width, screen.width), MIN (height, screen.height),
                           g_key_file_get_boolean (file, GROUP, "maximized", NULL) };
  PstWindowState full = { screen.width, screen.height };

  for (guint i = 0; i < PST_N_PANES; i++)
    state.panes[i] = read_pane (file, i, state.is_maximized ? &full : &state);
  return state;
}

void
pst_window_state_save (const PstWindowState *state)
{
  g_autofree char *path = dup_path ();
  g_autofree char *folder = g_path_get_dirname (path);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GError) error = NULL;

  if (is_newer (path))
    return;
  g_key_file_set_integer (file, GROUP, "format", FORMAT);
  g_key_file_set_integer (file, GROUP, "width", state->width);
  g_key_file_set_integer (file, GROUP, "height", state->height);
  g_key_file_set_boolean (file, GROUP, "maximized", state->is_maximized);
  for (guint i = 0; i < PST_N_PANES; i++)
    {
      g_key_file_set_boolean (file, panes[i].group, "hidden", !state->panes[i].is_shown);
      g_key_file_set_integer (file, panes[i].group, "size", state->panes[i].size);
    }
  g_mkdir_with_parents (folder, 0700);
  if (!g_key_file_save_to_file (file, path, &error))
    g_message ("%s", error->message);
}
