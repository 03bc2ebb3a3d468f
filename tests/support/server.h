/* A PostgreSQL and a MariaDB server of the test program's own, on loopback, with their data in a
 * temporary folder. However the program ends, they end with it and the folder is removed. */

#pragma once

#include <glib.h>

/* May do anything on either server, given the password. */
#define SERVER_USER "penstock"
#define SERVER_PASSWORD "s3cr;et 'x=y"

typedef enum
{
  SERVER_POSTGRESQL,
  SERVER_MARIADB,
  N_SERVERS,
} Server;

/* Points the client libraries' variables and configuration files into the temporary folder, so
 * that no default leads to another server. Call it before there are threads. */
void servers_isolate (void);

/* Does nothing if the server runs. After server_kill(), it comes back with its data and port.
 * Main thread only: a server ends with the thread that started it. */
void server_start (Server server);

/* Without a shutdown, as in a crash. Any thread may call it. */
void server_kill (Server server);

/* Stops its main process, or lets that go on. Thaw it before asserting anything. */
void server_set_frozen (Server server, gboolean is_frozen);

gboolean server_is_running (Server server);
guint server_get_port (Server server);
