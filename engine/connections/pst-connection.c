#include "config.h"

#include "connections/pst-connection.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "connections/pst-keyring.h"
#include "package/pst-addresses.h"
#include "package/pst-settings-private.h"
#include "pst-error.h"

#define DEFAULT_CONNECT_TIMEOUT_S 15

static const PstDialect *
find_dialect (const char *id)
{
  const PstDialect *const dialects[] = { &pst_sql_server_dialect, &pst_mariadb_dialect,
                                         &pst_postgresql_dialect, &pst_generic_dialect };

  for (guint i = 0; i < G_N_ELEMENTS (dialects); i++)
    if (g_strcmp0 (dialects[i]->id, id) == 0)
      return dialects[i];
  return NULL;
}

/* What the package says about the old database is left behind, unless the run says it again. */
static const char *
get_unless_foreign (const PstConnection *self, const PstSettings *settings, const char *key)
{
  if (!pst_settings_has (settings, key)
      || (self->is_foreign
          && pst_overrides_get (pst_settings_get_context (settings)->overrides,
                                pst_settings_get_element (settings), key)
               == NULL))
    return NULL;
  return pst_settings_get_text (settings, key);
}

static void
read_login (PstConnection *self, const PstSettings *settings)
{
  const char *variable;

  self->options.connect_timeout_s = DEFAULT_CONNECT_TIMEOUT_S;
  if (pst_settings_get_info (settings) == &pst_sqlite_connection_info)
    return;
  variable = pst_settings_get_text (settings, "PasswordVariable");
  self->options.connect_timeout_s = pst_settings_get_integer (settings, "ConnectTimeout");
  self->password_variable = variable != NULL && g_getenv (variable) != NULL
                              ? variable
                              : get_unless_foreign (self, settings, "PasswordVariable");
  self->keyring_entry = get_unless_foreign (self, settings, "KeyringEntry");
}

PstConnection
pst_connection_from_settings (const PstSettings *settings)
{
  const PstElementInfo *info = pst_settings_get_info (settings);
  const char *address_key = info == &pst_sqlite_connection_info ? "Path" : "ConnectionString";
  const char *address = pst_settings_get_text (settings, address_key);
  const PstElementInfo *asked = address != NULL ? pst_address_get_kind (address, &address) : NULL;
  const PstElementInfo *kind = asked != NULL ? asked : info;
  PstConnection self = {
    .name = pst_settings_get_text (settings, "name"),
    .is_file = kind == &pst_sqlite_connection_info,
    .options.address = address,
    .options.lock_timeout_s = pst_settings_get_integer (settings, "LockTimeout"),
    .command_timeout_s = pst_settings_get_integer (settings, "CommandTimeout"),
    .insists_on_lock_timeout = pst_settings_is_set (settings, "LockTimeout"),
    .is_retained = pst_settings_get_integer (settings, "RetainSameConnection") != 0,
    .is_provisional = pst_settings_is_provisional (settings, address_key),
    .is_foreign = kind != info || asked == &pst_odbc_connection_info,
  };

  self.has_foreign_sql =
    self.is_foreign && info == &pst_odbc_connection_info
    && g_strcmp0 (pst_element_get (pst_settings_get_element (settings), "Dialect"),
                  pst_sql_server_dialect.id)
         == 0;
  self.driver = self.is_file ? &pst_sqlite_driver : &pst_postgresql_driver;
  self.dialect = self.driver->dialect;
  if (!self.is_file)
    read_login (&self, settings);
  if (kind == &pst_odbc_connection_info)
    {
      self.driver = &pst_odbc_driver;
      self.options.dialect = get_unless_foreign (&self, settings, "Dialect");
      self.dialect = find_dialect (self.options.dialect);
    }
  return self;
}

char *
pst_connection_dup_key (const PstConnection *self)
{
  const char *address = self->options.address;
  g_autofree char *real = self->is_file ? realpath (address, NULL) : NULL;

  if (self->is_file && real == NULL)
    real = g_canonicalize_filename (address, NULL);
  return g_strdup_printf ("%p %s", (const void *) self->driver, real != NULL ? real : address);
}

char *
pst_connection_dup_session_key (const PstConnection *self)
{
  g_autofree char *key = pst_connection_dup_key (self);

  return g_strdup_printf ("%s\n%p %d %u %u %u\n%s\n%s", key, (const void *) self->dialect,
                          self->is_retained, self->command_timeout_s, self->options.lock_timeout_s,
                          self->options.connect_timeout_s,
                          self->keyring_entry != NULL ? self->keyring_entry : "",
                          self->password_variable != NULL ? self->password_variable : "");
}

static gboolean
make_folder (const PstConnection *self, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (self->options.address);
  g_autofree char *shown = g_filename_display_name (folder);

  return g_mkdir_with_parents (folder, 0777) == 0
         || pst_fail (error, _ ("cannot create the folder %s: %s"), shown, g_strerror (errno));
}

PstSession *
pst_connection_open (const PstConnection *self,
                     gboolean is_read_only,
                     GCancellable *cancellable,
                     GError **error)
{
  PstSessionOptions options = self->options;
  g_autofree char *password = NULL;
  PstSession *session;

  if (!pst_password_find (self->password_variable, self->keyring_entry, cancellable, &password,
                          error)
      || (self->is_file && !is_read_only && !make_folder (self, error)))
    return NULL;
  options.password = password;
  options.is_read_only = is_read_only;
  session = pst_session_open (self->driver, &options, cancellable, error);
  if (session != NULL && session->dialect == &pst_generic_dialect && self->insists_on_lock_timeout)
    {
      pst_fail (
        error,
        _ ("ODBC cannot set LockTimeout on this kind of database; use CommandTimeout instead"));
      g_clear_pointer (&session, pst_session_close);
    }
  if (session != NULL)
    pst_session_watch (session, cancellable, self->command_timeout_s);
  return session;
}

gboolean
pst_connection_check_exists (const PstConnection *self, GError **error)
{
  g_autofree char *shown = NULL;

  if (!self->is_file || g_file_test (self->options.address, G_FILE_TEST_EXISTS))
    return TRUE;
  shown = g_filename_display_name (self->options.address);
  g_set_error (error, PST_DATABASE_ERROR, PST_DATABASE_ERROR_NO_TABLE,
               _ ("the database %s does not exist"), shown);
  return FALSE;
}

gboolean
pst_connection_blame (const PstConnection *self, const char *table, GError **error)
{
  if (table != NULL)
    g_prefix_error (error, _ ("connection \"%s\", table \"%s\": "), self->name, table);
  else
    g_prefix_error (error, _ ("connection \"%s\": "), self->name);
  return FALSE;
}
