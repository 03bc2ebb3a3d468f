#include "config.h"

#include "script/pst-lua.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "pst-error.h"
#include "pst-strings.h"
#include "script/pst-lua-decimal.h"

#define STEPS_PER_CHECK 10000
#define MAX_HELD 4
#define CHUNK "script"

struct PstLua
{
  lua_State *state;
  gpointer owner;
  gsize used_bytes;
  gsize limit_bytes;
  gboolean has_system_access;
  atomic_bool is_stopped;
  GBytes *code; /* while it is being loaded */
  gboolean runs;
  struct
  {
    gpointer data;
    GDestroyNotify destroy;
  } held[MAX_HELD];
};

/* Lua runs no hook in a finalizer, or in the message handler of a hook's error, so neither could be
 * stopped. Compiled chunks are not checked, and can corrupt memory, as can __concat in 5.4.4. */
static const char sandbox[] =
  "local is_stopped, has_system_access, message, refusal = ...\n"
  "local load, xpcall, setmetatable, rawget, type, error =\n"
  "  load, xpcall, setmetatable, rawget, type, error\n"
  "function _G.load (chunk, name, _, ...) return load (chunk, name, 't', ...) end\n"
  "function _G.xpcall (body, handler, ...)\n"
  "  return xpcall (body, function (e) return is_stopped () and e or handler (e) end, ...)\n"
  "end\n"
  "function _G.setmetatable (t, meta)\n"
  "  if type (meta) == 'table' and (rawget (meta, '__gc') ~= nil or rawget (meta, '__concat')) "
  "then\n"
  "    error (refusal, 0)\n"
  "  end\n"
  "  return setmetatable (t, meta)\n"
  "end\n"
  "os.exit, os.setlocale, print, warn = nil\n"
  "if not has_system_access then\n"
  "  local function refuse () error (message, 0) end\n"
  "  for name in pairs (io) do io[name] = refuse end\n"
  "  io.stdin, io.stdout, io.stderr = nil\n"
  "  os.execute, os.getenv, os.remove, os.rename = refuse, refuse, refuse, refuse\n"
  "  os.tmpname, dofile, loadfile = refuse, refuse, refuse\n"
  "end\n";

static PstLua *
get_self (lua_State *state)
{
  void *self;

  lua_getallocf (state, &self);
  return self;
}

static void *
allocate_cb (void *data, void *block, size_t old_size, size_t size)
{
  PstLua *self = data;
  gsize others_bytes = self->used_bytes - (block != NULL ? old_size : 0);
  void *moved = NULL;

  if (size == 0)
    free (block);
  else if (size > self->limit_bytes - others_bytes || (moved = realloc (block, size)) == NULL)
    return NULL;
  self->used_bytes = others_bytes + size;
  return moved;
}

/* From then on at every step, so that whatever has caught the error fails too. */
static void
check_cb (lua_State *state, lua_Debug *unused)
{
  if (!get_self (state)->is_stopped)
    return;
  lua_sethook (state, check_cb, LUA_MASKCOUNT, 1);
  pst_lua_fail (state, "%s", _ ("the script was stopped"));
}

static int
is_stopped_cb (lua_State *state)
{
  lua_pushboolean (state, get_self (state)->is_stopped);
  return 1;
}

static int
set_up_cb (lua_State *state)
{
  const luaL_Reg libraries[] = {
    { LUA_GNAME, luaopen_base },       { LUA_COLIBNAME, luaopen_coroutine },
    { LUA_TABLIBNAME, luaopen_table }, { LUA_STRLIBNAME, luaopen_string },
    { LUA_MATHLIBNAME, luaopen_math }, { LUA_UTF8LIBNAME, luaopen_utf8 },
    { LUA_OSLIBNAME, luaopen_os },     { LUA_IOLIBNAME, luaopen_io },
  };

  for (guint i = 0; i < G_N_ELEMENTS (libraries); i++)
    luaL_requiref (state, libraries[i].name, libraries[i].func, TRUE);
  lua_settop (state, 0);
  pst_lua_open_decimal (state);
  if (luaL_loadbufferx (state, sandbox, sizeof sandbox - 1, "=sandbox", "t") != LUA_OK)
    lua_error (state);
  lua_pushcfunction (state, is_stopped_cb);
  lua_pushboolean (state, get_self (state)->has_system_access);
  lua_pushstring (state, _ ("files, programs and the environment need AllowSystemAccess"));
  lua_pushstring (state, _ ("a metatable may not have __gc or __concat"));
  lua_call (state, 4, 0);
  return 0;
}

/* Errors of our functions, and error (value), have no place yet. */
static int
locate_cb (lua_State *state)
{
  const char *message = luaL_tolstring (state, 1, NULL);
  lua_Debug frame;

  for (int level = 1; !g_str_has_prefix (message, CHUNK ":") && lua_getstack (state, level, &frame);
       level++)
    if (lua_getinfo (state, "Sl", &frame) && g_str_equal (frame.source, "=" CHUNK))
      message = lua_pushfstring (state, CHUNK ":%d: %s", frame.currentline, message);
  return 1;
}

static gboolean
explain (const char *raw, GError **error)
{
  g_autofree char *message = g_utf8_make_valid (raw != NULL ? raw : "?", -1);
  char *rest = message;
  guint64 line = 0;

  if (g_str_has_prefix (message, CHUNK ":"))
    line = g_ascii_strtoull (message + strlen (CHUNK ":"), &rest, 10);
  if (line == 0 || !g_str_has_prefix (rest, ": "))
    return pst_fail (error, "%s", message);
  return pst_fail (error, _ ("line %u of the script: %s"), (guint) line, rest + 2);
}

gboolean
pst_lua_call (PstLua *self, lua_CFunction function, GError **error)
{
  int status;

  lua_pushcfunction (self->state, locate_cb);
  lua_pushcfunction (self->state, function);
  status = lua_pcall (self->state, 0, 0, 1);
  if (status == LUA_ERRMEM)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE,
                         _ ("the script needs more memory than its MemoryLimit"));
  else if (status != LUA_OK)
    explain (lua_tostring (self->state, -1), error);
  lua_settop (self->state, 0);
  return status == LUA_OK;
}

static int
load_cb (lua_State *state)
{
  PstLua *self = get_self (state);
  gsize size;
  const char *code = g_bytes_get_data (self->code, &size);
  gsize mark = size >= 3 && memcmp (code, PST_BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;

  if (luaL_loadbufferx (state, size > 0 ? code + mark : "", size - mark, "=" CHUNK, "t") != LUA_OK)
    lua_error (state);
  if (self->runs)
    lua_call (state, 0, 0);
  return 0;
}

gboolean
pst_lua_load (PstLua *self, GBytes *code, gboolean runs, GError **error)
{
  self->code = code;
  self->runs = runs;
  return pst_lua_call (self, load_cb, error);
}

PstLua *
pst_lua_new (gsize limit_bytes, gboolean has_system_access, gpointer owner, GError **error)
{
  g_autoptr (PstLua) self = NULL;

  if (!pst_lua_load_library (error))
    return NULL;
  self = g_new0 (PstLua, 1);
  self->owner = owner;
  self->limit_bytes = limit_bytes;
  self->has_system_access = has_system_access;
  self->state = lua_newstate (allocate_cb, self);
  if (self->state == NULL)
    {
      pst_fail (error, _ ("the script needs more memory than its MemoryLimit"));
      return NULL;
    }
  lua_sethook (self->state, check_cb, LUA_MASKCOUNT, STEPS_PER_CHECK);
  return pst_lua_call (self, set_up_cb, error) ? g_steal_pointer (&self) : NULL;
}

void
pst_lua_free (PstLua *self)
{
  if (self->state != NULL)
    lua_close (self->state);
  for (guint i = 0; i < MAX_HELD; i++)
    if (self->held[i].data != NULL)
      self->held[i].destroy (self->held[i].data);
  g_free (self);
}

void
pst_lua_stop (PstLua *self)
{
  self->is_stopped = TRUE;
}

gpointer
pst_lua_get_owner (lua_State *state)
{
  return get_self (state)->owner;
}

gpointer
pst_lua_hold (lua_State *state, gpointer data, GDestroyNotify destroy)
{
  PstLua *self = get_self (state);
  guint i = 0;

  while (self->held[i].destroy != NULL && self->held[i].destroy != destroy)
    {
      i++;
      g_assert (i < MAX_HELD);
    }
  if (self->held[i].data != NULL)
    destroy (self->held[i].data);
  self->held[i].destroy = destroy;
  return self->held[i].data = data;
}

void
pst_lua_charge (lua_State *state, gsize size_bytes)
{
  PstLua *self = get_self (state);

  if (size_bytes > self->limit_bytes - self->used_bytes)
    lua_gc (state, LUA_GCCOLLECT);
  if (size_bytes > self->limit_bytes - self->used_bytes)
    pst_lua_fail (state, "%s", _ ("the script needs more memory than its MemoryLimit"));
  self->used_bytes += size_bytes;
}

void
pst_lua_fail (lua_State *state, const char *format, ...)
{
  va_list arguments;
  char *message;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  lua_pushstring (state, pst_lua_hold (state, message, g_free));
  lua_error (state);
  abort ();
}

void
pst_lua_raise (lua_State *state, GError *error)
{
  pst_lua_hold (state, error, (GDestroyNotify) g_error_free);
  pst_lua_fail (state, "%s", error->message);
}
