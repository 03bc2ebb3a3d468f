#include "config.h"

#include "support/server.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glob.h>
#include <grp.h>
#include <libgen.h>
#include <netinet/in.h>
#include <pwd.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <libpq-fe.h>
#include <mysql.h>

#define PATIENCE_US (120 * G_USEC_PER_SEC)

/* Under the names that Debian registers. */
#define ODBC_DRIVERS                                                                               \
  "[PostgreSQL Unicode]\nDriver=psqlodbcw.so\n"                                                    \
  "[MariaDB Unicode]\nDriver=libmaodbc.so\nThreading=0\n"                                          \
  "[FreeTDS]\nDriver=libtdsodbc.so\n"

typedef struct
{
  const char *name;
  int kill_signal; /* ends all its processes at once */
  void (*create) (void);
  GPid (*spawn) (guint port);
  gboolean (*answers) (guint port);
} Kind;

typedef struct
{
  GPid pid; /* 0 unless it runs */
  guint port;
} Instance;

static Instance instances[N_SERVERS];
static char *folder;

/* This program and every server hold this pipe open; the janitor waits for its end. */
static int lifeline = -1;

/* Who the servers run as. PostgreSQL refuses to be root. */
static uid_t server_uid;
static gid_t server_gid;

static char *
path_in_folder (const char *name)
{
  return g_build_filename (folder, name, NULL);
}

static void
write_file (const char *name, const char *text)
{
  g_autofree char *path = path_in_folder (name);

  g_assert_true (g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  g_assert_no_errno (chown (path, server_uid, server_gid));
}

static void
fail_with_log (const char *program)
{
  g_autofree char *path = path_in_folder ("log");
  g_autofree char *log = NULL;

  g_file_get_contents (path, &log, NULL, NULL);
  g_error ("%s did not start:\n%s", program, log);
}

static void
become_server_cb (gpointer kill_signal)
{
  if (geteuid () != server_uid
      && (setgroups (0, NULL) != 0 || setgid (server_gid) != 0 || setuid (server_uid) != 0))
    _exit (126);
  /* Last, because a change of user forgets it. */
  prctl (PR_SET_PDEATHSIG, GPOINTER_TO_INT (kill_signal));
}

/* Runs a command in the folder, with @input or else the lifeline as its standard input. */
static GPid
spawn (const char *command, int kill_signal, const char *input)
{
  g_autofree char *log_path = path_in_folder ("log");
  g_autofree char *input_path = input != NULL ? path_in_folder (input) : NULL;
  g_autofree char *home = g_strconcat ("HOME=", folder, NULL);
  g_autofree char *temporary = g_strconcat ("TMPDIR=", folder, NULL);
  const char *environment[] = { "PATH=/usr/bin:/bin", "LC_ALL=C.UTF-8", home, temporary, NULL };
  int log = open (log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  int source = input != NULL ? open (input_path, O_RDONLY | O_CLOEXEC) : dup (lifeline);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) arguments = NULL;
  GPid pid = 0;

  g_assert_true (g_shell_parse_argv (command, NULL, &arguments, NULL));
  g_spawn_async_with_fds (folder, arguments, (char **) environment, G_SPAWN_DO_NOT_REAP_CHILD,
                          become_server_cb, GINT_TO_POINTER (kill_signal), &pid, source, log, log,
                          &error);
  g_assert_no_error (error);
  close (log);
  close (source);
  return pid;
}

static void
run (const char *command, const char *input)
{
  int status = 0;

  g_assert_no_errno (waitpid (spawn (command, SIGKILL, input), &status, 0));
  if (status != 0)
    fail_with_log (command);
}

/* Debian keeps each version's programs apart, off the PATH. */
static char *
find_postgresql (const char *program)
{
  glob_t found;
  char *path;

  if (glob ("/usr/lib/postgresql/*/bin/initdb", 0, NULL, &found) != 0)
    g_error ("PostgreSQL's server is not installed: run ./dev test");
  path = g_strdup_printf ("%s/%s", dirname (found.gl_pathv[found.gl_pathc - 1]), program);
  globfree (&found);
  return path;
}

static void
create_postgresql (void)
{
  g_autofree char *program = find_postgresql ("initdb");
  g_autofree char *command =
    g_strconcat (program,
                 " -D postgresql -U " SERVER_USER " --pwfile=password -A md5"
                 " -E UTF8 --locale=C.UTF-8 --no-sync --wal-segsize=1",
                 NULL);

  /* MD5, because SCRAM spends milliseconds on each connection by design. */
  write_file ("password", SERVER_PASSWORD "\n");
  run (command, NULL);
}

static GPid
spawn_postgresql (guint port)
{
  g_autofree char *program = find_postgresql ("postgres");
  g_autofree char *command = g_strdup_printf (
    "%s -D postgresql -h 127.0.0.1 -p %u -k '' -c max_prepared_transactions=16 -c fsync=off"
    " -c full_page_writes=off -c autovacuum=off -c jit=off -c shared_buffers=32MB -c timezone=UTC"
    " -c max_wal_size=1GB -c wal_level=minimal -c max_wal_senders=0",
    program, port);

  return spawn (command, SIGQUIT, NULL);
}

static gboolean
postgresql_answers (guint port)
{
  g_autofree char *address =
    g_strdup_printf ("host=127.0.0.1 port=%u dbname=postgres user=" SERVER_USER, port);

  return PQping (address) == PQPING_OK;
}

#define MARIADB_COMMAND                                                                            \
  "/usr/sbin/mariadbd --no-defaults --datadir=%s/mariadb --innodb-log-file-size=16M"               \
  " --innodb-buffer-pool-size=32M --innodb-doublewrite=0 --innodb-flush-method=nosync"             \
  " --innodb-use-native-aio=0 --innodb-stats-persistent=0 --debug-no-sync"                         \
  " --character-set-server=utf8mb4 --key-buffer-size=1M --aria-pagecache-buffer-size=4M"

static void
create_mariadb (void)
{
  g_autofree char *command = g_strdup_printf (MARIADB_COMMAND " --bootstrap", folder);
  g_autofree char *data = path_in_folder ("mariadb");
  g_autofree char *tables = NULL;
  g_autofree char *script = NULL;

  /* mariadb-install-db would spend seconds on help texts and views that no test reads. */
  if (!g_file_get_contents ("/usr/share/mysql/mysql_system_tables.sql", &tables, NULL, NULL))
    g_error ("MariaDB's server is not installed: run ./dev test");
  script = g_strconcat ("CREATE DATABASE mysql;\nUSE mysql;\n", tables, NULL);
  write_file ("bootstrap.sql", script);
  write_file ("account.sql", "GRANT ALL ON *.* TO " SERVER_USER "@'127.0.0.1'"
                             " IDENTIFIED BY \"" SERVER_PASSWORD "\" WITH GRANT OPTION;\n");
  g_assert_no_errno (mkdir (data, 0700));
  g_assert_no_errno (chown (data, server_uid, server_gid));
  run (command, "bootstrap.sql");
}

static GPid
spawn_mariadb (guint port)
{
  g_autofree char *command = g_strdup_printf (
    MARIADB_COMMAND " --bind-address=127.0.0.1 --port=%u --socket=%s/mariadb.socket"
                    " --skip-name-resolve --init-file=%s/account.sql --max-allowed-packet=256M",
    folder, port, folder, folder);

  return spawn (command, SIGKILL, NULL);
}

static gboolean
mariadb_answers (guint port)
{
  MYSQL *client = mysql_init (NULL);
  gboolean answers =
    mysql_real_connect (client, "127.0.0.1", SERVER_USER, SERVER_PASSWORD, NULL, port, NULL, 0)
    != NULL;

  mysql_close (client);
  return answers;
}

static const Kind kinds[N_SERVERS] = {
  { "PostgreSQL", SIGQUIT, create_postgresql, spawn_postgresql, postgresql_answers },
  { "MariaDB", SIGKILL, create_mariadb, spawn_mariadb, mariadb_answers },
};

static void
leave_process_group_cb (gpointer unused)
{
  setsid ();
}

static void
start_janitor (void)
{
  const char *arguments[] = { "/bin/sh", "-c", "cat; rm -rf -- \"$0\"", folder, NULL };
  int ends[2];

  g_assert_true (g_unix_open_pipe (ends, FD_CLOEXEC, NULL));
  g_assert_true (g_spawn_async_with_fds (
    NULL, (char **) arguments, NULL, G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
    leave_process_group_cb, NULL, NULL, ends[0], -1, -1, NULL));
  close (ends[0]);
  lifeline = ends[1];
}

static void
isolate_environment (void)
{
  static const char *const prefixes[] = { "PG", "ODBC", "MYSQL", "MARIADB", "TDS", "FREETDS" };
  static const char *const folders[] = { "ODBCSYSINI", "PGHOST", "PGSYSCONFDIR", "MARIADB_HOME" };
  static const char *const files[] = { "ODBCINI", "PGPASSFILE", "PGSERVICEFILE", "FREETDSCONF",
                                       "MYSQL_UNIX_PORT" };
  g_auto (GStrv) names = g_listenv ();
  g_autofree char *empty = path_in_folder ("odbc.ini");

  for (char **name = names; *name != NULL; name++)
    for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
      if (g_str_has_prefix (*name, prefixes[i]))
        g_unsetenv (*name);
  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    g_setenv (folders[i], folder, TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    g_setenv (files[i], empty, TRUE);
  g_setenv ("PGGSSENCMODE", "disable", TRUE);
  write_file ("odbc.ini", "");
  write_file ("odbcinst.ini", ODBC_DRIVERS);
}

void
servers_isolate (void)
{
  const struct passwd *nobody;

  if (folder != NULL)
    return;
  nobody = geteuid () == 0 ? getpwnam ("nobody") : NULL;
  server_uid = nobody != NULL ? nobody->pw_uid : geteuid ();
  server_gid = nobody != NULL ? nobody->pw_gid : getegid ();
  folder = g_dir_make_tmp ("penstock-servers-XXXXXX", NULL);
  g_assert_nonnull (folder);
  g_assert_no_errno (chown (folder, server_uid, server_gid));
  start_janitor ();
  isolate_environment ();
  /* A client library may write to a server that a test has killed. */
  signal (SIGPIPE, SIG_IGN);
}

/* The socket stays bound, though it never listens, so that the port is given to nobody else even
 * while the server is down. The server can bind it too, as both allow its reuse. */
static guint
reserve_port (void)
{
  struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = { htonl (INADDR_LOOPBACK) } };
  socklen_t size = sizeof address;
  int holder = socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

  g_assert_no_errno (setsockopt (holder, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof (int)));
  g_assert_no_errno (bind (holder, (struct sockaddr *) &address, size));
  g_assert_no_errno (getsockname (holder, (struct sockaddr *) &address, &size));
  return ntohs (address.sin_port);
}

void
server_start (Server server)
{
  const Kind *kind = &kinds[server];
  Instance *self = &instances[server];
  gint64 deadline = g_get_monotonic_time () + PATIENCE_US;

  g_assert_nonnull (folder);
  if (self->pid != 0)
    return;
  if (self->port == 0)
    {
      kind->create ();
      self->port = reserve_port ();
    }
  self->pid = kind->spawn (self->port);
  while (!kind->answers (self->port))
    {
      if (waitpid (self->pid, NULL, WNOHANG) != 0 || g_get_monotonic_time () > deadline)
        fail_with_log (kind->name);
      g_usleep (10000);
    }
}

void
server_kill (Server server)
{
  Instance *self = &instances[server];

  g_assert_cmpint (self->pid, >, 0);
  g_assert_no_errno (kill (self->pid, kinds[server].kill_signal));
  g_assert_no_errno (waitpid (self->pid, NULL, 0));
  self->pid = 0;
}

void
server_set_frozen (Server server, gboolean is_frozen)
{
  g_assert_cmpint (instances[server].pid, >, 0);
  g_assert_no_errno (kill (instances[server].pid, is_frozen ? SIGSTOP : SIGCONT));
  if (is_frozen)
    g_assert_no_errno (waitpid (instances[server].pid, NULL, WUNTRACED));
}

gboolean
server_is_running (Server server)
{
  return instances[server].pid != 0;
}

guint
server_get_port (Server server)
{
  return instances[server].port;
}
