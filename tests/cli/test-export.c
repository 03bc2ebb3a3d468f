/* What goes into an export is checked in memory. Only a few cases write one, and run it. */

#include "config.h"

#include <sys/stat.h>

#include "cli-support.h"
#include "connections/pst-library-names.h"
#include "export/pst-export-private.h"
#include "package/pst-secret-text.h"

#define ROOT(content) "<package name='P' format='1'>" content "</package>"
#define CHILD(path) "<execute-package name='Child' Path='" path "'/>"
#define SCRIPT(name, path) "<script name='" name "' Path='" path "'/>"
#define LIST(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define FILE_OF(library) FIRST (library)
#define FIRST(file, package) file
#define XSLT(content)                                                                              \
  "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'>" content        \
  "</xsl:stylesheet>"
#define SECRET "hunter2-s3cret"

static PstExportOptions options;

static void
write_deep (const char *name, const char *text)
{
  g_autofree char *folder = g_path_get_dirname (scenario_path (name));

  g_assert_no_errno (g_mkdir_with_parents (folder, 0755));
  scenario_write (name, text);
}

static void
begin (void)
{
  enter_scratch_folder ();
  options = (PstExportOptions){ .runner = g_getenv ("PENSTOCK_PROGRAM") };
}

static PstExport *
try_export (const char *name, const char *xml, GError **error)
{
  g_autoptr (PstDocument) document = NULL;

  write_deep (name, xml);
  document = pst_document_load (scenario_path (name), NULL);
  return pst_export_new (document, &options, NULL, error);
}

static PstExport *
make_export (const char *name, const char *xml)
{
  g_autoptr (GError) error = NULL;
  PstExport *export = try_export (name, xml, &error);

  g_assert_no_error (error);
  return export;
}

static void
assert_refused (const char *xml, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (try_export ("p.penstock", xml, &error));
  assert_holds (error->message, part);
  g_assert_null (strstr (error->message, SECRET));
}

static const PstExportFile *
find (const PstExport *export, const char *place)
{
  for (guint i = 0; i < export->files->len; i++)
    if (g_str_equal (((PstExportFile *) export->files->pdata[i])->place, place))
      return export->files->pdata[i];
  return NULL;
}

static const char *
text_of (const PstExport *export, const char *place)
{
  GBytes *bytes = find (export, place)->bytes;
  const char *data = g_bytes_get_data (bytes, NULL);

  return scenario_printf ("%.*s", (int) g_bytes_get_size (bytes), data != NULL ? data : "");
}

static gboolean
has_library (const PstExport *export, const char *name)
{
  return find (export, scenario_printf ("runtime/lib/%s", name)) != NULL;
}

/* The files under package/, in their order. */
static void
assert_parts (const PstExport *export, const char *expected)
{
  g_autoptr (GString) parts = g_string_new (NULL);

  for (guint i = 0; i < export->files->len; i++)
    {
      const char *place = ((PstExportFile *) export->files->pdata[i])->place;

      if (g_str_has_prefix (place, "package/"))
        g_string_append_printf (parts, " %s", place + strlen ("package/"));
    }
  g_assert_cmpstr (parts->str + 1, ==, expected);
}

static void
assert_required (const PstExport *export, PstRequirementKind kind, const char *expected)
{
  g_autofree char *names = pst_export_dup_required_names (export, kind);

  g_assert_cmpstr (names, ==, expected);
}

/* The standard output of a program that must succeed. */
static const char *
output_of (const char *const *arguments)
{
  g_auto (Outcome) outcome = call (arguments);

  if (outcome.code != 0)
    g_error ("%s: %s%s", arguments[0], outcome.out, outcome.err);
  return scenario_printf ("%s", outcome.out);
}

static void
test_parts_keep_their_places (void)
{
  const char *xml =
    ROOT ("<!-- kept --><shared Path='../project.penstock'/>"
          "<parameter name='Tag' value='a #1'/><parameter name='Step' value='one'/>"
          "<execute-package name='Child' Path='steps/child.penstock'>"
          "<argument parameter='Code'>@[$Package::Step] + \".lua\"</argument>"
          "</execute-package>"
          "<execute-process name='Tool' Executable='./tool'/>"
          "<execute-process name='Sort' Executable='sort'/>" COPY ("name='F'", "out.csv"));

  begin ();
  write_deep ("project.penstock", ROOT ("<sqlite-connection name='Db' Path='a.db'/>"));
  write_deep ("job/steps/child.penstock",
              ROOT ("<parameter name='Code' value='unused.lua'/><script name='S'>"
                    "<bind property='Path'>@[$Package::Code]</bind></script>"
                    "<execute-package name='Again' Path='child.penstock' Disable='true'>"
                    "<argument parameter='Code'>@[$Package::Code]</argument></execute-package>"));
  write_deep ("job/steps/one.lua", "return");
  write_deep ("job/tool", "#!/bin/sh");
  write_deep ("job/in.csv", ROWS);
  g_assert_no_errno (chmod ("job/tool", 0750));

  g_autoptr (PstExport) export = make_export ("job/p.penstock", xml);

  assert_parts (export, "job/p.penstock project.penstock job/steps/child.penstock job/tool "
                        "job/steps/one.lua");
  g_assert_cmpstr (text_of (export, "package/job/p.penstock"), ==, xml);
  g_assert_cmpuint (find (export, "package/job/tool")->mode, ==, 0750);
  assert_required (export, PST_REQUIRES_DATA, "package/job/in.csv, package/a.db");
  assert_required (export, PST_REQUIRES_PROGRAM, "sort");
  assert_holds (text_of (export, "run.parameters"), "#Step = one\n\n[connections]\n#Db = a.db\n");
  assert_holds (text_of (export, "run.parameters"), "#Tag = \"a #1\"\n");
  g_assert_cmpuint (export->warnings->len, ==, 0);
}

static void
test_absolute_parts_are_repointed (void)
{
  begin ();
  write_deep ("far/a.lua", "return");
  write_deep ("job/b.lua", "return");

  g_autoptr (PstExport) export = make_export (
    "job/p.penstock", scenario_printf (ROOT (SCRIPT ("A", "%s") SCRIPT ("B", "%s")),
                                       scenario_path ("far/a.lua"), scenario_path ("job/b.lua")));
  g_autofree char *far = g_canonicalize_filename (scenario_path ("far/a.lua"), NULL);

  assert_parts (export, scenario_printf ("p.penstock external%s b.lua", far));
  g_assert_cmpstr (text_of (export, "package/p.penstock"), ==,
                   scenario_printf (ROOT (SCRIPT ("A", "external%s") SCRIPT ("B", "b.lua")), far));
  g_assert_false (pst_document_get_modified (pst_export_get_document (export)));
}

static void
test_data_and_includes (void)
{
  const char *xml = ROOT (
    "<file-connection name='Result' Path='old.csv'/>"
    "<variable name='File'/><foreach-file name='Each' Folder='steps' Variable='File'>"
    "<execute-package name='Step'><bind property='Path'>@File</bind></execute-package>"
    "</foreach-file>" FLOW ("name='F'",
                            "<flat-file-source name='In' Path='i*.csv'/>"
                            "<flat-file-destination name='O' from='In' Connection='Result'/>"));

  begin ();
  write_deep ("steps/a.penstock", ROOT (SCRIPT ("S", "../code.lua")));
  write_deep ("steps/.env", SECRET);
  write_deep ("code.lua", "return");
  write_deep ("old.csv", "stale");

  g_autoptr (PstExport) bare = make_export ("p.penstock", xml);

  assert_parts (bare, "p.penstock");
  assert_required (bare, PST_REQUIRES_DATA, "package/steps, package/i*.csv");
  assert_holds (text_of (bare, "README.txt"),
                "Each/Step: Path is known only when the package runs");
  g_assert_true (has_library (bare, FILE_OF (PST_LIBRARY_POSTGRESQL)));

  options.has_data = TRUE;
  options.includes = LIST (scenario_path ("steps"));
  g_autoptr (PstExport) full = make_export ("p.penstock", xml);

  assert_parts (full, "p.penstock steps/a.penstock in.csv code.lua");
  assert_required (full, PST_REQUIRES_DATA, NULL);
}

static void
test_holds_no_secret (void)
{
  begin ();
  write_deep ("keys/id", SECRET);
  write_deep ("keys/hosts", "public");
  write_deep ("local.conf", "# Key = " SECRET "\r\n$Package::Key = " SECRET "\r\nDay = 5\r\n");
  options.includes = LIST (scenario_path ("keys"), scenario_path ("local.conf"));

  g_autoptr (PstExport) export = make_export (
    "p.penstock",
    ROOT (
      "<parameter-file Path='local.conf'/><parameter name='Day'/>"
      "<parameter name='Key' Sensitive='true'/>"
      "<parameter name='Token' Sensitive='true' EnvironmentVariable='EXPORT_TOKEN'/>"
      "<parameter name='Region' value='north' EnvironmentVariable='EXPORT_REGION'/>"
      "<file-connection name='F'><bind property='Path'>@Token + \".csv\"</bind></file-connection>"
      "<ftp-connection name='S' Url='sftp://files.invalid' User='u' PrivateKeyFile='keys/id' "
      "PasswordVariable='EXPORT_PHRASE' KeyringEntry='phrase'/>"));

  assert_parts (export, "p.penstock keys/hosts local.conf");
  for (guint i = 0; i < export->files->len; i++)
    {
      const PstExportFile *file = export->files->pdata[i];

      g_assert_true (file->bytes == NULL || strstr (text_of (export, file->place), SECRET) == NULL);
    }
  g_assert_cmpstr (text_of (export, "package/local.conf"), ==, "Day = 5\n");
  assert_required (export, PST_REQUIRES_VARIABLE, "EXPORT_TOKEN, EXPORT_REGION, EXPORT_PHRASE");
  assert_required (export, PST_REQUIRES_PARAMETER, "Key");
  assert_required (export, PST_REQUIRES_SECRET_FILE, "package/keys/id");
  assert_holds (text_of (export, "README.txt"), "EXPORT_TOKEN (for Token)\n"
                                                "  EXPORT_REGION (optional, for Region)\n");
  scenario_write ("report.json", text_of (export, "export.json"));
  assert_report ("$.environment[*].is_secret", "[true,false,true]");
}

static void
test_unmarked_secrets (void)
{
  begin ();
  write_deep ("live.parameters",
              "Day = 5\n[connections]\nShop = host=a password=" SECRET "\nFile = a.csv\n");
  options.includes = LIST (scenario_path ("live.parameters"));

  g_autoptr (PstExport) export = make_export (
    "p.penstock", ROOT ("<!-- password=old --><parameter name='ApiToken' value='abc'/>"));

  g_assert_cmpstr (text_of (export, "package/live.parameters"), ==,
                   "Day = 5\n[connections]\nFile = a.csv\n");
  assert_holds (text_of (export, "README.txt"), "\"ApiToken\" is exported with its value");
  assert_holds (text_of (export, "README.txt"), "p.penstock seems to hold a password");
}

static void
test_passwords_in_code (void)
{
  static const char *const found[] = {
    "CREATE LOGIN a WITH PASSWORD = N'" SECRET "'",
    "alter role a superuser password '" SECRET "'",
    "EXEC ('CREATE LOGIN a WITH PASSWORD = ''" SECRET "''')",
    "CREATE USER MAPPING FOR a SERVER b OPTIONS (user 'c', password '" SECRET "')",
    "CREATE USER 'a'@'b' IDENTIFIED BY '" SECRET "'",
    "CREATE USER a IDENTIFIED BY " SECRET ";",
    "CREATE CREDENTIAL a WITH IDENTITY = 'b', SECRET = '" SECRET "'",
    "DECLARE @DbPassword varchar(20) = '" SECRET "'",
    "SELECT * FROM OPENROWSET ('SQLOLEDB', 'a'; 'b'; '" SECRET "', 'c')",
    "SELECT dblink ('host=a password=" SECRET " user=b')",
    "SELECT dblink ('password=" SECRET " user=b')",
    "open ('Server=a; Pwd=" SECRET "')",
    "get ('https://a:" SECRET "@b.invalid/')",
    "local api_key = \"" SECRET "\"",
  };
  static const char *const clean[] = {
    "UPDATE a SET b=1, password=c WHERE d=1 AND password=?",
    "SELECT 'Enter a user password ' || a || 'b' ORDER BY password",
    "EXEC ('CREATE LOGIN a WITH PASSWORD = ''' + @p + '''')",
    "\"ALTER ROLE a PASSWORD '\" + @p + \"'\"",
    "DECLARE @pwd varchar(9) = '' SELECT 'a'",
    "open ('Server=a;Pwd=' .. p .. ';b=c')",
    "format ('https://%s:%s@a', b, c)",
    "local password = variables.Word",
  };

  for (guint i = 0; i < G_N_ELEMENTS (found); i++)
    {
      gsize start = 0;
      gsize end = 0;

      g_assert_true (pst_code_find_password (found[i], &start, &end));
      g_assert_cmpstr (scenario_printf ("%.*s", (int) (end - start), found[i] + start), ==, SECRET);
    }
  for (guint i = 0; i < G_N_ELEMENTS (clean); i++)
    if (pst_code_find_password (clean[i], &(gsize){ 0 }, &(gsize){ 0 }))
      g_error ("a password was found in %s", clean[i]);
  begin ();
  assert_refused (
    ROOT ("<sqlite-connection name='D' Path='d'/><execute-sql name='X' Connection='D'>"
          "<sql>\nALTER ROLE a PASSWORD 'b'</sql></execute-sql>"),
    "line 2, has a password");
  write_deep ("code.lua", "\n\nlog ('" SECRET "')");
  assert_refused (
    ROOT ("<parameter name='T' Sensitive='true' EnvironmentVariable='EXPORT_TOKEN'/>" SCRIPT (
      "S", "code.lua")),
    "code.lua, line 3, has a password");
}

static void
test_refusals (void)
{
  begin ();
  write_deep ("off.penstock", "<package format='1'><parameter name='K' "
                              "Sensitive='true' value='" SECRET "'/></package>");
  write_deep ("old.dtsx", "<a/>");
  assert_refused (ROOT ("<execute-package name='C' Path='off.penstock' Disable='true'/>"),
                  "has the value of a sensitive parameter");
  assert_refused (ROOT ("<odbc-connection name='D' ConnectionString='DSN=a;PWD=" SECRET "'>"
                        "<bind property='ConnectionString'>\"DSN=b\"</bind></odbc-connection>"),
                  "a password does not belong");
  assert_refused (ROOT (COPY ("name='F' EngineThreads='0'", "out.csv")), "F.EngineThreads");
  assert_refused (ROOT (CHILD ("missing.penstock")), "missing.penstock");
  assert_refused (ROOT ("<execute-package name='C' Path='old.dtsx' Disable='true'/>"),
                  "convert it with \"penstock import\"");
  assert_refused (ROOT ("<xml name='X' Source='a.xml' Schema='missing.xsd'/>"),
                  "X: there is no file");

  scenario_write ("p.penstock", ROOT (""));
  expect (6, "name the folder or archive", "export", "p.penstock");
  expect (6, "there is no target \"cron\"", "export", "p.penstock", "-o", "x", "--target", "cron");
  expect (6, "is not a schedule", "export", "p.penstock", "-o", "x", "--target", "systemd",
          "--schedule", "daily\nUnit=other.service");
  expect (4, "none.penstock", "export", "none.penstock", "-o", "x");
  g_assert_false (g_file_test ("x", G_FILE_TEST_EXISTS));
}

static void
test_only_the_libraries_needed (void)
{
  static const char *const cases[][2] = {
    { "<postgresql-connection name='D' ConnectionString='dbname=a'/>",
      FILE_OF (PST_LIBRARY_POSTGRESQL) },
    { "<odbc-connection name='D' ConnectionString='DSN=a'/>", FILE_OF (PST_LIBRARY_ODBC) },
    { "<http-connection name='W' Url='https://web.invalid'/>", FILE_OF (PST_LIBRARY_CURL) },
    { "<parameter name='K' KeyringEntry='k'/>", FILE_OF (PST_LIBRARY_KEYRING) },
    { "<foreach-sheet name='L' Path='a.xlsx'/>", FILE_OF (PST_LIBRARY_ARCHIVE) },
    { SCRIPT ("S", "a.lua"), FILE_OF (PST_LIBRARY_LUA) },
    { FLOW ("name='F'", SOURCE "<excel-destination name='O' from='In' Path='o.xlsx'/>"),
      FILE_OF (PST_LIBRARY_ARCHIVE) },
  };

  begin ();
  write_deep ("a.lua", "return");
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (PstExport) export =
        make_export ("p.penstock", scenario_printf (ROOT ("%s"), cases[i][0]));

      for (guint j = 0; j < G_N_ELEMENTS (cases); j++)
        g_assert_cmpint (has_library (export, cases[j][1]), ==,
                         g_str_equal (cases[i][1], cases[j][1]));
      g_assert_false (has_library (export, "libgtk-4.so.1"));
    }
}

/* The runtime is taken out, since these are about the writing. */
static PstExport *
make_small_export (const char *name, const char *xml)
{
  PstExport *export = make_export (name, xml);

  for (guint i = export->files->len; i-- > 0;)
    if (g_str_has_prefix (((PstExportFile *) export->files->pdata[i])->place, "runtime/"))
      g_ptr_array_remove_index (export->files, i);
  return export;
}

static void
assert_not_written (PstExport *export, const char *path, const char *part)
{
  const char *before = output_of (LIST ("ls", "-AR"));
  g_autoptr (GError) error = NULL;

  g_assert_false (pst_export_write (export, path, &error));
  assert_holds (error->message, part);
  g_assert_cmpstr (output_of (LIST ("ls", "-AR")), ==, before);
}

static void
test_all_or_nothing (void)
{
  begin ();
  write_deep ("a.lua", "return");
  write_deep ("theirs/notes", "kept");
  write_deep ("theirs.zip", "kept");
  g_assert_no_errno (mkdir ("empty", 0700));

  g_autoptr (PstExport) export = make_small_export ("p.penstock", ROOT (SCRIPT ("S", "a.lua")));

  assert_not_written (export, "theirs", "exists already");
  assert_not_written (export, "theirs/notes", "exists already");
  assert_not_written (export, "theirs.zip", "exists already");
  assert_file ("theirs.zip", "kept");

  g_assert_true (pst_export_write (export, "empty/", NULL));
  assert_file ("empty/package/a.lua", "return");
  g_assert_true (pst_export_write (export, "new/größe.tar.gz", NULL));
  output_of (LIST ("tar", "-xf", "new/größe.tar.gz"));
  assert_file ("größe/package/a.lua", "return");
  g_assert_true (g_file_test ("größe/run", G_FILE_TEST_IS_EXECUTABLE));

  export->cancellable = g_cancellable_new ();
  g_cancellable_cancel (export->cancellable);
  assert_not_written (export, "late", "cancelled");
  g_cancellable_reset (export->cancellable);
  g_assert_no_errno (unlink ("a.lua"));
  assert_not_written (export, "late", "a.lua");
  assert_not_written (export, "late.tar", "a.lua");
}

static void
test_systemd (void)
{
  g_autofree char *analyzer = g_find_program_in_path ("systemd-analyze");

  begin ();
  options.targets = LIST ("systemd");
  options.schedule = "Mon..Fri 02:30";

  g_autoptr (PstExport) export = make_small_export (
    "1 Über $(x).penstock", "<package format='1' name='100%n&#10;ExecStart=/bin/false \\'/>");

  assert_holds (text_of (export, "penstock-package-1-uber-x.service"),
                "\nDescription=Penstock package \"100%%n ExecStart=/bin/false \\\"\n");
  assert_holds (text_of (export, "penstock-package-1-uber-x.timer"), "=Mon..Fri 02:30\n");
  if (analyzer == NULL)
    {
      g_test_message ("systemd-analyze is not installed, so the units are not verified");
      return;
    }
  g_assert_true (pst_export_write (export, "some place", NULL));

  g_auto (Outcome) outcome =
    call (LIST (analyzer, "verify", "some place/penstock-package-1-uber-x.service",
                "some place/penstock-package-1-uber-x.timer"));

  g_assert_null (strstr (outcome.err, "penstock-"));
  g_assert_cmpint (outcome.code, ==, 0);
}

/* The root has the export and a shell, and not even /proc or /dev. The shell's own C library is
 * all that the runner could find outside the export. */
static void
run_in_minimal_root (void)
{
  g_auto (Outcome) probe = call (LIST ("sh", "-c", "unshare -r --root=/ true"));

  if (probe.code != 0)
    {
      g_test_message ("no root of its own can be made here");
      return;
    }
  output_of (LIST ("sh", "-ec",
                   "mkdir root root/bin; mv moved* root/job; cp /bin/sh root/bin;"
                   "cp --parents $(ldd /bin/sh | grep -o '/[^ ]*') root;"
                   "rm -r root/job/package/out"));
  output_of (LIST ("env", "-i", "PATH=/usr/bin:/bin", "unshare", "-r", "--root=root", "/job/run"));
  assert_file ("root/job/package/out/from parameters.txt", "<ok> /job/package");
  assert_file ("root/job/package/out/rows.csv", "id,name\n1,\x80\n");
}

static void
test_runs_elsewhere (void)
{
  const char *name = "job/it's $(a) `b` \"c\".penstock";
  const char *moved = "moved $(a) 'b'";

  begin ();
  write_deep (name, ROOT ("<parameter name='Name' value='default'/><variable name='Said'/>" FLOW (
                      "name='F'", SOURCE
                      "<multicast name='M' from='In'/>"
                      "<excel-destination name='X' from='M' Path='out/a.xlsx'/>"
                      "<flat-file-destination name='Z' from='M' Path='out/a.csv.gz'/>"
                      "<flat-file-destination name='O' from='M' Path='out/rows.csv' "
                      "Encoding='windows-1252'/>") "<xml name='X' OperationType='xslt' "
                                                   "Source='a.xml' Stylesheet='a.xsl' "
                                                   "DestinationVariable='Said'/>"
                                                   "<script name='S' after='X' Path='a.lua'/>"
                                                   "<execute-process name='Say' after='S' "
                                                   "Executable='./say'><argument>"
                                                   "<bind property='Value'>@Said</bind></argument>"
                                                   "<bind property='StandardOutputFile'>\"out/\" + "
                                                   "@Name + \".txt\"</bind></execute-process>"));
  write_deep ("job/in.csv", "id,name\n1,€\n");
  write_deep ("job/a.xml", "<a/>");
  write_deep ("job/a.xsl", XSLT ("<xsl:include href='more/b%20c.xsl'/>"));
  write_deep ("job/more/b c.xsl",
              XSLT ("<xsl:output method='text'/><xsl:template match='/'>&lt;ok></xsl:template>"));
  write_deep ("job/a.lua", "local x = 1");
  /* What a package starts must not be sent to the export's libraries. */
  write_deep ("job/say", "#!/bin/sh\nprintf '%s %s' \"$1$GCONV_PATH$LD_LIBRARY_PATH"
                         "$GIO_MODULE_DIR$PENSTOCK_RUNTIME\" \"$PWD\"");
  g_assert_no_errno (chmod ("job/say", 0755));
  assert_holds (output_of (ARGUMENTS ("export", name, "-o", "export", "--with-data")),
                "Exported \"P\" to export.");
  output_of (LIST ("rm", "-r", "job"));
  output_of (
    LIST ("sed", "-i", "s/^#Name = default$/Name = from parameters/", "export/run.parameters"));
  g_assert_no_errno (rename ("export", moved));
  g_assert_cmpint (symlink (scenario_printf ("%s/run", moved), "link"), ==, 0);

  /* The sanitizers are not made for a program that is started through its loader. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return;
#endif
  output_of (LIST ("env", "-i", "./link", "--set", "Name=a b"));
  assert_holds (scenario_read (scenario_printf ("%s/package/out/a b.txt", moved)), "<ok> /");
  assert_file (scenario_printf ("%s/package/out/rows.csv", moved), "id,name\n1,\x80\n");
  run_in_minimal_root ();
}

int
main (int argc, char **argv)
{
  g_setenv ("EXPORT_TOKEN", SECRET, TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/export/passwords-in-code", test_passwords_in_code);
  g_test_add_func ("/export/parts-keep-their-places", test_parts_keep_their_places);
  g_test_add_func ("/export/absolute-parts-are-repointed", test_absolute_parts_are_repointed);
  g_test_add_func ("/export/data-and-includes", test_data_and_includes);
  g_test_add_func ("/export/holds-no-secret", test_holds_no_secret);
  g_test_add_func ("/export/unmarked-secrets", test_unmarked_secrets);
  g_test_add_func ("/export/refusals", test_refusals);
  g_test_add_func ("/export/only-the-libraries-needed", test_only_the_libraries_needed);
  g_test_add_func ("/export/all-or-nothing", test_all_or_nothing);
  g_test_add_func ("/export/systemd", test_systemd);
  g_test_add_func ("/export/runs-elsewhere", test_runs_elsewhere);
  return g_test_run ();
}
