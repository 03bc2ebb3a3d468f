/* SSIS's control flow, imported by the real program and then run against SQLite. */

#include "config.h"

#include <sqlite3.h>

#include "cli-support.h"
#include "connections/odbc/pst-odbc-translation.h"
#include "dtsx/pst-dtsx.h"
#include "package/pst-layout.h"
#include "package/pst-sheet.h"
#include "ssis-package.h"

#define LOCAL_DATABASE "--connection", scenario_printf ("DB=sqlite:%s", scenario_path ("test.db"))

static int
collect_row_cb (void *text, int n_columns, char **values, char **names)
{
  g_string_append_printf (text, "%s;", values[0]);
  return 0;
}

static const char *
query (const char *sql)
{
  g_autoptr (GString) text = g_string_new (NULL);
  sqlite3 *database;

  g_assert_cmpint (sqlite3_open (scenario_path ("test.db"), &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, sql, collect_row_cb, text, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
  return scenario_printf ("%s", text->str);
}

static void
start (const char *dtsx)
{
  enter_scratch_folder ();
  scenario_write ("p.dtsx", dtsx);
  query ("CREATE TABLE IF NOT EXISTS seen (value)");
}

/* The package with single blanks for all white space, and then the notes. */
static const char *
import (void)
{
  g_auto (Outcome) outcome = penstock ("import", "p.dtsx", "-o", "p.penstock", "--force");
  g_auto (GStrv) words = g_regex_split_simple ("\\s+", scenario_read ("p.penstock") ?: "", 0, 0);
  g_autofree char *text = g_strjoinv (" ", words);

  g_assert_cmpint (outcome.code, ==, 0);
  assert_holds (outcome.out, " p.dtsx");
  return scenario_printf ("%s\n%s", text, outcome.err);
}

static void
assert_run (const char *package, const char *expected)
{
  query ("DELETE FROM seen");
  expect (0, "succeeded", "run", package, LOCAL_DATABASE);
  g_assert_cmpstr (query ("SELECT value FROM seen ORDER BY rowid"), ==, expected);
}

/* clang-format off */

static void
test_constraints (void)
{
  const char *text;

  start (DTSX ("DTS:MaxErrorCount='0'",
    DTS_DATABASE ("") DTS_VARIABLE ("N", "3", "2") DTS_VARIABLE ("No", "8", "no")
    DTS_RECORD ("Join", "User::N") DTS_RECORD ("Never", "User::No") DTS_SQL ("Bad", "nonsense", "", "")
    DTS_ASSIGN ("Handle", "@N := @N * 21")
    DTS_AFTER ("Bad", "Never", "DTS:LogicalAnd='True'")
    DTS_AFTER ("Bad", "Handle", "DTS:EvalOp='1' DTS:Expression='@N == 2' DTS:LogicalAnd='True'")
    DTS_AFTER ("Never", "Join", "") DTS_AFTER ("Handle", "Join", "DTS:Expression='stale'")));
  text = import ();
  assert_holds (text, "<after task=\"Bad\" on=\"completion\">@[User::N] == 2</after>");
  g_assert_true (strstr (text, "name=\"Bad\"") < strstr (text, "name=\"Join\""));
  g_assert_null (strstr (text, "warning"));
  assert_run ("p.penstock", "42;");
}

static void
test_old_format (void)
{
#define P(key, value) "<DTS:Property DTS:Name='" key "'>" value "</DTS:Property>"
#define ID(digit) "{00000000-0000-0000-0000-00000000000" digit "}"
#define CONTROL(top, more, key, value) "&lt;ddscontrol left='0' top='" top "' width='3598' height='1164' " more ">&lt;layoutobject>" \
  "&lt;ddsxmlobj>&lt;property name='" key "' value='" value "'/>&lt;/ddsxmlobj>&lt;/layoutobject>&lt;/ddscontrol>"
#define SEQUENCE(name, digit) "<DTS:Executable DTS:ExecutableType='STOCK:SEQUENCE'>" P ("ObjectName", name) P ("DTSID", ID (digit)) \
  P ("Disabled", "0") P ("MaxErrorCount", "1") P ("ISOLevel", "1048576") P ("TransactionOption", "1") "</DTS:Executable>"
  const char *text;

  start ("<DTS:Executable " DTS_NAMESPACE " DTS:ExecutableType='SSIS.Package.2'>" P ("PackageFormatVersion", "3")
    P ("ObjectName", "Old") P ("MaxConcurrentExecutables", "3") P ("CheckpointFileName", "")
    SEQUENCE ("In/Out", "1") SEQUENCE ("B", "2")
    "<DTS:PrecedenceConstraint>" P ("Value", "1") P ("EvalOp", "2") P ("LogicalAnd", "-1")
    "<DTS:Executable IDREF='" ID ("1") "' DTS:IsFrom='-1'/><DTS:Executable IDREF='" ID ("2") "' DTS:IsFrom='0'/></DTS:PrecedenceConstraint>"
    "<DTS:PackageVariable>" P ("PackageVariableValue", "&lt;dds>" CONTROL ("9000", "", "LogicalObject", ID ("1"))
      CONTROL ("0", "", "LogicalObject", ID ("2")) CONTROL ("20000", "isannotation='1'", "Text", "Mind the gap") "&lt;/dds>")
    "</DTS:PackageVariable></DTS:Executable>");
  text = import ();
  assert_holds (text, "MaxConcurrentExecutables=\"3\"");
  assert_holds (text, "<after task=\"In-Out\" on=\"failure\"/>");
  assert_holds (text, "<node path=\"B\" x=\"40\" y=\"40\"/>");
  assert_holds (text, "Mind the gap</note>");
  g_assert_null (strstr (text, "warning"));
}

static void
test_enumerators (void)
{
#define ITEM(text, number) "<FEIEItem><FEIEItemValue Type='8' Value='" text "'/><FEIEItemValue Type='3' Value='" number "'/></FEIEItem>"
  start (DTSX ("DTS:MaxConcurrentExecutables='1'",
    DTS_DATABASE ("") DTS_VARIABLE ("X", "8", "") DTS_VARIABLE ("N", "3", "0") DTS_VARIABLE ("Rows", "13", "")
    DTS_VARIABLE ("Folder", "8", ".") DTS_VARIABLE ("Lines", "8", "u&#10;v")
    DTS_FOREACH ("Files", DTS_COMPUTED ("Directory", "@[User::Folder]") DTS_DATA ("<ForEachFileEnumeratorProperties>"
      "<FEFEProperty Folder='C:\\old'/><FEFEProperty FileSpec='*.CSV'/><FEFEProperty FileNameRetrievalType='2'/>"
      "<FEFEProperty Recurse='0'/></ForEachFileEnumeratorProperties>"), DTS_MAPPING ("0", "User::X") DTS_RECORD ("A", "User::X"))
    DTS_FOREACH ("Items", DTS_DATA ("<FEIEItems>" ITEM ("a|b", "1") ITEM ("c", "2") "</FEIEItems>"),
      DTS_MAPPING ("0", "User::X") DTS_MAPPING ("1", "User::N") DTS_RECORD ("A", "User::X") DTS_RECORD ("B", "User::N"))
    DTS_SQL ("List", "SELECT 1 AS a, 7 AS b UNION ALL SELECT 2, 8", "ResultType='ResultSetType_Rowset'", "<ResultBinding ResultName='0' DtsVariableName='User::Rows'/>")
    DTS_FOREACH ("Rows", DTS_DATA ("<FEEADO EnumType='EnumerateRowsInFirstTable' VarName='User::Rows'/>"), DTS_MAPPING ("1", "User::N") DTS_RECORD ("A", "User::N"))
    DTS_FOREACH ("Nodes", DTS_DATA ("<FEENODELIST EnumerationType='ElementCollection' OuterXPathString='//r' InnerXPathString='*' "
      "SourceDocument='&lt;d>&lt;r>&lt;a>p&lt;/a>&lt;b>q&lt;/b>&lt;/r>&lt;/d>'/>"), DTS_MAPPING ("1", "User::X") DTS_RECORD ("A", "User::X"))
    DTS_FOREACH ("Values", DTS_DATA ("<FEEFVE VariableName='User::Lines'/>"), DTS_MAPPING ("0", "User::X") DTS_RECORD ("A", "User::X"))
    DTS_TASK ("Count", "STOCK:FORLOOP", "DTS:InitExpression='@N = 0' DTS:EvalExpression='@N &lt; 2' DTS:AssignExpression='@N = @N + 1'", DTS_RECORD ("A", "User::N"))
    DTS_AFTER ("Files", "Items", "") DTS_AFTER ("Items", "List", "") DTS_AFTER ("List", "Rows", "") DTS_AFTER ("Rows", "Nodes", "")
    DTS_AFTER ("Nodes", "Values", "") DTS_AFTER ("Values", "Count", "")));
  g_assert_null (strstr (import (), "warning"));
  assert_run ("p.penstock", "in;a|b;1;c;2;7;8;q;u;v;0;1;");
}

static void
test_schema_rowsets (void)
{
#define TABLES "c8b52229-5cf3-11ce-ade5-00aa0044773d"
  prepare ("<package format='1'>" FLOW ("name='F'", SOURCE "<excel-destination name='Out' from='In' Path='b.xlsx' Sheet='North'/>") "</package>");
  expect (0, "", "run", "p.penstock");
  start (DTSX ("", DTS_DATABASE ("") DTS_VARIABLE ("X", "8", "")
    DTS_CONNECTION ("Book", "ADO.NET:OLEDB", "Data Source=b.xlsx;Extended Properties=Excel 12.0", "")
    DTS_FOREACH ("Sheets", DTS_DATA ("<FEESchemaRowset Connection='Book' Schema='" TABLES "'><Restriction Index='3' Value='TABLE'/></FEESchemaRowset>"), DTS_MAPPING ("2", "User::X") DTS_RECORD ("A", "User::X"))));
  import ();
  assert_run ("p.penstock", "North$;");

  start (DTSX ("", DTS_DATABASE ("") DTS_TASK ("First", "STOCK:SEQUENCE", "", "") DTS_AFTER ("First", "Tables", "")
    DTS_FOREACH ("Tables", DTS_DATA ("<FEESchemaRowset Connection='DB' Schema='" TABLES "'><Restriction Index='0' Value=''/>"
      "<Restriction Index='1' Value='sales'/><Restriction Index='3' Value='TABLE'/></FEESchemaRowset>"), "")));
  assert_holds (import (), "after=\"First\" Connection=\"DB\" Recordset=\"Tables\"> <sql>SELECT * FROM INFORMATION_SCHEMA.TABLES");
  assert_holds (import (), "WHERE TABLE_SCHEMA = ? AND TABLE_TYPE = ? ORDER BY 1, 2, 3</sql> <parameter>\"sales\"</parameter> <parameter>\"BASE TABLE\"<");
  expect (0, "", "validate", "p.penstock");
}

static void
test_sql_parameters (void)
{
#define ADO DTS_CONNECTION ("DB", "ADO.NET:System.Data.SqlClient.SqlConnection, System.Data", "Data Source=db;Integrated Security=True", "")
#define TWO DTS_VARIABLE ("A", "3", "1") DTS_VARIABLE ("B", "3", "5")
  start (DTSX ("", DTS_DATABASE ("") TWO DTS_SQL ("S", "INSERT INTO seen VALUES (? - ?)", "", DTS_INPUT ("1", "User::A") DTS_INPUT ("0", "User::B"))));
  assert_run ("p.dtsx", "4;");

  start (DTSX ("", DTS_DATABASE ("") DTS_CONNECTION ("Script", "FILE", "s.sql", "") DTS_SQL ("S", "Script", "SqlStmtSourceType='FileConnection'", "")));
  scenario_write ("s.sql", "INSERT INTO seen VALUES (1)\r\nGO\r\nINSERT INTO seen VALUES (2)");
  assert_run ("p.dtsx", "1;2;");

  start (DTSX ("", ADO TWO DTS_SQL ("S", "INSERT INTO seen VALUES (@b * @B + @a || &apos;@a&apos;)", "", DTS_INPUT ("@a", "User::A") DTS_INPUT ("@b", "User::B"))));
  assert_holds (import (), "VALUES (? * ? + ? || '@a')");

  start (DTSX ("", ADO TWO DTS_SQL ("S", "EXEC p @a = @a", "", DTS_INPUT ("@a", "User::A"))
    DTS_SQL ("T", "dbo.p", "IsStoredProc='True'", DTS_INPUT ("a", "User::A")
      "<ParameterBinding ParameterName='r' DtsVariableName='User::B' ParameterDirection='ReturnValue'/>")));
  assert_holds (import (), "<sql>EXEC p @a = ?</sql>");
  assert_holds (import (), "<sql>EXEC ? = dbo.p @a = ?</sql> <parameter Variable=\"User::B\"/>");
}

static void
test_variables (void)
{
  const char *text;

  start (DTSX ("", DTS_DATABASE ("") DTS_VARIABLE ("When", "7", "8/20/2022 12:42:12 AM") DTS_VARIABLE ("Yes", "11", "-1")
    DTS_VARIABLE ("Real", "5", "3.") DTS_VARIABLE ("Odd", "3", "many")
    "<DTS:Variable DTS:Namespace='Audit' DTS:ObjectName='Yes' DTS:Description='Kept -- here' DTS:EvaluateAsExpression='True' "
    "DTS:Expression='(DT_WSTR, \"4\") YEAR (@When) + \"@When\" + @[System::PackageID]'><DTS:VariableValue DTS:DataType='8'>stale</DTS:VariableValue></DTS:Variable>"
    DTS_RECORD ("A", "Audit::Yes")));
  text = import ();
  assert_holds (text, "value=\"2022-08-20 00:42:12\"");
  assert_holds (text, "value=\"true\"");
  assert_holds (text, "<!-- Kept - - here -->");
  assert_holds (text, "the value \"many\" is no int32");
  assert_run ("p.penstock", "2022@When{00000000-0000-0000-0000-0000000000FF};");
}

static void
test_event_handlers (void)
{
  start (DTSX ("", DTS_DATABASE ("")
    DTS_TASK ("Bad", "Microsoft.ExecuteSQLTask", "DTS:DTSID='{00000000-0000-0000-0000-000000000001}'",
      "<DTS:EventHandler DTS:EventName='OnWarning'/><DTS:EventHandler DTS:EventName='OnError'>"
      "<DTS:Variable DTS:Namespace='System' DTS:ObjectName='Propagate'><DTS:VariableValue DTS:DataType='11'>0</DTS:VariableValue></DTS:Variable>"
      DTS_RECORD ("Tell", "System::SourceID") "</DTS:EventHandler>" DTS_DATA ("<SqlTaskData Connection='DB' SqlStatementSource='nonsense'/>"))));
  g_assert_null (strstr (import (), "OnWarning"));
  assert_run ("p.penstock", "{00000000-0000-0000-0000-000000000001};");
}

static void
test_files_and_programs (void)
{
  start (DTSX ("", DTS_DATABASE ("") DTS_VARIABLE ("To", "8", "moved.csv") DTS_VARIABLE ("Said", "8", "")
    DTS_CONNECTION ("From", "FILE", "C:\\in.csv", "")
    DTS_TASK ("Load", "Microsoft.BulkInsertTask", "", DTS_DATA ("<BulkInsertTaskData SourceConnectionName='From' DestinationConnectionName='DB' "
      "DestinationTableName='[dbo].[t]' FieldTerminator='Comma {,}' FirstRow='2' LastRow='3' FireTriggers='True' KeepNulls='True' KeepIdentity='True'/>"))
    DTS_TASK ("Move", "Microsoft.FileSystemTask", "", DTS_DATA ("<FileSystemData TaskOperationType='RenameFile' TaskSourcePath='From' "
      "TaskDestinationPath='User::To' TaskIsDestinationVariable='True'/>"))
    DTS_TASK ("Say", "Microsoft.ExecuteProcess", "", DTS_DATA ("<ExecuteProcessData Executable='printf' "
      "Arguments='[%s] a\\b \"c \"\"d\" \\\"e \"\" $HOME' StandardOutputVariable='User::Said'/>"))
    DTS_RECORD ("Tell", "User::Said") DTS_AFTER ("Load", "Move", "") DTS_AFTER ("Say", "Tell", "")));
  query ("CREATE TABLE t (id INTEGER, name TEXT)");
  import ();
  expect (0, "", "run", "p.penstock", LOCAL_DATABASE, "--connection", "From=in.csv");
  assert_file ("moved.csv", ROWS);
  g_assert_cmpstr (query ("SELECT name FROM t"), ==, "a;b;");
  g_assert_cmpstr (query ("SELECT value FROM seen"), ==, "[a\\b][c \"d][\"e][][$HOME];");
}

static void
test_other_tasks (void)
{
  const char *text;

  start (DTSX ("DTS:CheckpointFileName='c.xml' DTS:CheckpointUsage='1' DTS:TransactionOption='0'",
    DTS_CONNECTION ("Mail", "SMTP", "SmtpServer=mail.invalid;EnableSsl=False;", "") DTS_CONNECTION ("Files", "FTP", "files.invalid:2121", "")
    DTS_CONNECTION ("Log", "FILE", "log.csv", "") DTS_VARIABLE ("X", "8", "inbox")
    "<DTS:LogProvider DTS:ConfigString='Log' DTS:CreationName='Microsoft.LogProviderTextFile' DTS:DTSID='{00000000-0000-0000-0000-000000000001}'/>"
    "<DTS:LoggingOptions DTS:FilterKind='0' DTS:LoggingMode='1'><DTS:Property DTS:Name='EventFilter'>2,7,OnError,10,Diagnostic</DTS:Property>"
    "<DTS:SelectedLogProvider DTS:InstanceID='{00000000-0000-0000-0000-000000000001}'/></DTS:LoggingOptions>"
    DTS_TASK ("Tell", "Microsoft.SendMailTask", "", DTS_COMPUTED ("Subject", "@X") DTS_DATA ("<SendMailTaskData SMTPServer='Mail' From='a@example.org' "
      "To='b@example.org' Priority='High' MessageSource='Hello'><Attachment FileName='in.csv'/></SendMailTaskData>"))
    DTS_TASK ("Fetch", "Microsoft.FtpTask", "", DTS_DATA ("<FtpData ConnectionName='Files' TaskOperationType='Receive' TaskLocalPath='User::X' "
      "TaskIsLocalPathVar='True' TaskRemotePath='User::X' TaskIsRemotePathVar='True' TaskOverwriteDest='True'/>"))
    DTS_TASK ("Query", "Microsoft.XMLTask", "", DTS_DATA ("<XMLTaskData OperationType='XPATH' Source='&lt;a/>' SecondOperand='count(/a)' "
      "XPathOperation='Evaluation' SaveOperationResult='True' DestinationType='Variable' Destination='User::X'/>"))));
  text = import ();
  assert_holds (text, "SaveCheckpoints=\"false\"");
  assert_holds (text, "LogEvents=\"OnError\"");
  assert_holds (text, "<text-log PathConnection=\"Log\"/>");
  assert_holds (text, "Url=\"smtp://mail.invalid\" Encryption=\"none\"");
  assert_holds (text, "Priority=\"high\"> <bind property=\"Subject\">@[User::X]</bind> <attachment Path=\"in.csv\"/>");
  assert_holds (text, "<bind property=\"LocalPath\">(@[User::X]) + \"/\"</bind>");
  assert_holds (text, "<bind property=\"RemotePath\">@[User::X]</bind>");
  assert_holds (text, "XPath=\"count(/a)\" DestinationVariable=\"User::X\"");
  g_assert_null (strstr (text, "warning"));
  expect (0, "", "validate", "p.penstock");
}

static void
test_file_connections (void)
{
#define ELSEWHERE "--connection", "Script=s.sql", "--connection", "Log=log.csv", "--connection", "Document=d.xml", "--connection", "Schema=d.dtd"
  start (DTSX ("", DTS_DATABASE ("") DTS_CONNECTION ("Script", "FILE", "C:\\s.sql", DTS_COMPUTED ("ConnectionString", "\"none.sql\""))
    DTS_CONNECTION ("Log", "FILE", "C:\\log.csv", "") DTS_CONNECTION ("Child", "FILE", "C:\\Child.dtsx", "")
    DTS_CONNECTION ("Document", "FILE", "C:\\d.xml", "") DTS_CONNECTION ("Schema", "FILE", "C:\\d.dtd", "")
    "<DTS:LogProvider DTS:ConfigString='Log' DTS:CreationName='Microsoft.LogProviderTextFile' DTS:DTSID='{00000000-0000-0000-0000-000000000001}'/>"
    "<DTS:LoggingOptions DTS:LoggingMode='1'><DTS:SelectedLogProvider DTS:InstanceID='{00000000-0000-0000-0000-000000000001}'/></DTS:LoggingOptions>"
    DTS_SQL ("S", "Script", "SqlStmtSourceType='FileConnection' CodePage='1251'", "")
    DTS_TASK ("Run", "Microsoft.ExecutePackageTask", "", DTS_DATA ("<ExecutePackageTask><Connection>Child</Connection></ExecutePackageTask>"))
    DTS_TASK ("Check", "Microsoft.XMLTask", "", DTS_DATA ("<XMLTaskData OperationType='Validate' SourceType='FileConnection' Source='Document' "
      "SecondOperandType='FileConnection' SecondOperand='Schema' ValidationType='DTD' FailOpOnValidationFail='True'/>"))));
  scenario_write ("s.sql", "INSERT INTO seen VALUES ('\xC4\xE0')");
  scenario_write ("d.dtd", "<!ELEMENT a EMPTY>");
  scenario_write ("d.xml", "<a/>");
  scenario_write ("child.dtsx", DTSX ("", ""));
  scenario_write ("other.dtsx", DTSX ("", DTS_TASK ("Bad", "STOCK:SEQUENCE", "DTS:ForceExecutionResult='1' DTS:FailPackageOnFailure='True'", "")));
  assert_holds (import (), "<file-connection name=\"Child\" Path=\"child.penstock\"/>");
  expect (0, "", "run", "p.dtsx", LOCAL_DATABASE, ELSEWHERE);
  g_assert_cmpstr (query ("SELECT value FROM seen"), ==, "Да;");
  assert_holds (scenario_read ("log.csv"), "PackageEnd");
  expect (1, "Bad", "run", "p.dtsx", LOCAL_DATABASE, ELSEWHERE, "--connection", "Child=other.dtsx");
  scenario_write ("d.xml", "<b/>");
  expect (1, "Check", "run", "p.dtsx", LOCAL_DATABASE, ELSEWHERE);
}

static void
test_lent_parts_are_exported (void)
{
  enter_scratch_folder ();
  scenario_write ("p.penstock", scenario_printf ("<package format='1'><file-connection name='C' Path='%s'/>"
    "<execute-package name='E' PathConnection='C'/></package>", scenario_path ("parts/c.penstock")));
  g_assert_no_errno (g_mkdir ("parts", 0777));
  scenario_write ("parts/c.penstock", "<package format='1'><sqlite-connection name='D' Path='d.db'/><file-connection name='S' Path='s.sql'/>"
    "<execute-sql name='Q' Connection='D' SqlFileConnection='S'/></package>");
  scenario_write ("parts/s.sql", "SELECT 1");
  expect (0, "", "export", "p.penstock", "-o", "job");
  assert_file ("job/package/parts/s.sql", "SELECT 1");
  g_assert_null (strstr (scenario_read ("job/README.txt"), scenario_path ("parts")));
}

static void
test_configurations (void)
{
#define VALUE_OF(name) "\\Package.Variables[User::" name "].Properties[Value]"
#define SHOW DTS_VARIABLE ("All", "8", "") DTS_ASSIGN ("Join", "@All = @A + @B + @C + (DT_WSTR, 9) @D") DTS_RECORD ("Tell", "User::All") DTS_AFTER ("Join", "Tell", "")
  start (DTSX ("DTS:EnableConfig='True'", DTS_DATABASE ("") SHOW
    DTS_VARIABLE ("A", "8", "a") DTS_VARIABLE ("B", "8", "b") DTS_VARIABLE ("C", "8", "c") DTS_VARIABLE ("D", "3", "4")
    DTS_CONFIGURATION ("1", "C:\\config\\P.dtsConfig", "") DTS_CONFIGURATION ("2", "IMPORT_TEST_B", VALUE_OF ("B"))
    DTS_CONFIGURATION ("0", "Given", VALUE_OF ("C")) DTS_CONFIGURATION ("5", "IMPORT_TEST_UNSET", "") DTS_CONFIGURATION ("9", "IMPORT_TEST_TABLE", "")
    DTS_CONFIGURATION ("7", "\"DB\";\"[SSIS Configurations]\";\"mine\";", "")));
  scenario_write ("p.dtsconfig", "<DTSConfiguration><Configuration Path='" VALUE_OF ("A") "'><ConfiguredValue>file,</ConfiguredValue></Configuration>"
    "<Configuration Path='\\Package.Connections[DB].Properties[ServerName]'><ConfiguredValue>live,1444</ConfiguredValue></Configuration>"
    "<Configuration Path='\\Package\\Gone.Disable'><ConfiguredValue>0</ConfiguredValue></Configuration></DTSConfiguration>");
  query ("CREATE TABLE [SSIS Configurations] (ConfigurationFilter, ConfiguredValue, PackagePath);"
         "INSERT INTO [SSIS Configurations] VALUES ('mine', '7', '" VALUE_OF ("D") "'), ('other', '8', '" VALUE_OF ("D") "')");
  assert_holds (import (), "ConnectionString=\"Server=live;Port=1444;Database=sales;Integrated Security=SSPI\"");
  assert_holds (import (), "the configured value for \\Package\\Gone.Disable was not carried over");
  assert_holds (import (), "IMPORT_TEST_UNSET, which says where a configuration is, is not set");
  assert_run ("p.penstock", "file,bc7;");
  g_setenv ("IMPORT_TEST_TABLE", "\"DB\";\"[SSIS Configurations]\";\"other\";", TRUE);
  assert_run ("p.dtsx", "file,bc7;");
  g_assert_null (strstr (import (), "\"C9\" was not carried over"));
  assert_holds (import (), "<execute-sql name=\"C9\"");

  g_setenv ("IMPORT_TEST_B", "environment,", TRUE);
  scenario_write ("parent.dtsx", DTSX ("", DTS_VARIABLE ("Given", "8", "parent,") DTS_TASK ("Child", "Microsoft.ExecutePackageTask", "",
    DTS_DATA ("<ExecutePackageTask><UseProjectReference>True</UseProjectReference><PackageName>P.dtsx</PackageName></ExecutePackageTask>"))));
  expect (0, "", "import", "parent.dtsx", "-o", "parent.penstock");
  query ("DELETE FROM seen");
  {
    g_auto (GStrv) halves = g_regex_split_simple ("<odbc-connection[^>]*>", scenario_read ("p.penstock"), 0, 0);
    g_autofree char *local = g_strjoinv ("<sqlite-connection name='DB' Path='test.db'/>", halves);

    scenario_write ("p.penstock", local);
  }
  expect (0, "", "run", "parent.penstock");
  g_assert_cmpstr (query ("SELECT value FROM seen"), ==, "file,environment,parent,7;");
}

static void
test_secrets (void)
{
  const char *text;

  start (DTSX ("DTS:EnableConfig='True'",
    DTS_CONNECTION ("Shop DB", "OLEDB", "Data Source=db;User ID=etl;Password=\"hunter;2\";Provider=SQLOLEDB", "")
    DTS_CONNECTION ("Computed", "OLEDB", "Data Source=db", DTS_COMPUTED ("ConnectionString", "\"Data Source=db;PWD=hunter2;\" + @Text") DTS_COMPUTED ("Password", "\"hunter2\""))
    DTS_CONNECTION ("Blob", "AzureStorage", "AccountName=a;AccountKey=hunter2==", "")
    DTS_CONNECTION ("Web", "HTTP", "https://etl:hunter2@web.invalid/", "")
    "<DTS:PackageParameter DTS:ObjectName='Key' DTS:DataType='8' DTS:Sensitive='True'><DTS:Property DTS:Name='ParameterValue'>hunter2</DTS:Property></DTS:PackageParameter>"
    DTS_VARIABLE ("FtpPassword", "8", "hunter2") DTS_VARIABLE ("Text", "8", "Server=a;Password=hunter2;Database=b") DTS_VARIABLE ("Later_pwd", "8", "")
    DTS_CONFIGURATION ("1", "p.dtsConfig", "") DTS_VARIABLE ("Word", "8", "hunter2")
    DTS_CONNECTION ("Fed", "OLEDB", "Data Source=db", DTS_COMPUTED ("Password", "@[User::Word]"))
    DTS_TASK ("Run", "Microsoft.ExecuteProcess", "", DTS_DATA ("<ExecuteProcessData Executable='bcp' Arguments='t -U etl -Phunter2 --password hunter2 -c'/>"))
    DTS_TASK ("Built", "Microsoft.ExecuteProcess", "", DTS_COMPUTED ("Arguments", "\"-U etl -P hunter2 -S \" + @Text + \" --password \\\"hunter2\\\" -P \" + @Word")
      DTS_DATA ("<ExecuteProcessData Executable='sqlcmd'/>"))
    DTS_VARIABLE ("Sql", "8", "UPDATE users SET password = NULL WHERE secret = 1") DTS_VARIABLE ("Far", "8", "SELECT 1 FROM OPENROWSET ('Server=a;Pwd=hunter2;')")
    DTS_TASK ("Code", "Microsoft.ScriptTask", "DTS:ProxyPassword='hunter2'", DTS_DATA ("<ScriptProject><ProjectItem Name='ScriptMain.cs'>"
      "string password = \"hunter2\"; Open (\"Pwd=\" + password + \";\");</ProjectItem><Secret>hunter2</Secret></ScriptProject>"))));
  scenario_write ("p.dtsConfig", "<DTSConfiguration><Configuration Path='" VALUE_OF ("Later_pwd") "'><ConfiguredValue>hunter2</ConfiguredValue></Configuration>"
    "<Configuration Path='\\Package.Connections[Shop DB].Properties[Password]'><ConfiguredValue>hunter2</ConfiguredValue></Configuration></DTSConfiguration>");
  text = import ();
  if (strstr (text, "hunter") != NULL)
    g_error ("a secret is in:\n%s", text);
  assert_holds (text, "ConnectionString=\"Server=db;UID=etl\" Dialect=\"sql-server\" PasswordVariable=\"SHOP_DB_PASSWORD\"");
  assert_holds (text, "value=\"Server=a;Database=b\"");
  assert_holds (text, "UPDATE users SET password = NULL WHERE secret = 1");
  assert_holds (text, "\"-U etl -S \" + @[User::Text] + \" -P \" + @[User::Word]");
  assert_holds (text, "Sensitive=\"true\" EnvironmentVariable=\"FTPPASSWORD\"");
  assert_holds (text, "Open (\"Pwd=\" + password + \";\");");
}

static void
test_passwords_in_sql (void)
{
  const char *text;

  start (DTSX ("", DTS_DATABASE ("")
    DTS_VARIABLE ("Later", "8", "ALTER ROLE etl PASSWORD &apos;hunter2&apos;")
    DTS_SQL ("Link", "INSERT INTO seen VALUES (&apos;Server=a;Pwd=hunter2;UID=b&apos;)", "", "")));
  text = import ();
  g_assert_null (strstr (text, "hunter"));
  assert_holds (text, "now read from the environment variable LINK_PASSWORD");
  assert_holds (text, "Server=a;Pwd=\" + REPLACE(@[$Package::Link_Password], \"'\", \"''\") + \";UID=b");
  expect (1, "LINK_PASSWORD", "run", "p.penstock", LOCAL_DATABASE);
  g_setenv ("LINK_PASSWORD", "it's", TRUE);
  assert_run ("p.penstock", "Server=a;Pwd=it's;UID=b;");
  g_unsetenv ("LINK_PASSWORD");
}

static void
test_nothing_is_dropped (void)
{
  const char *text;

  start (DTSX ("DTS:Novelty='0'", "<DTS:Gadget DTS:Size='3'/>"
    DTS_TASK ("S", "STOCK:SEQUENCE", "DTS:ISOLevel='16' DTS:MaxErrorCount='lots'", DTS_COMPUTED ("Colour", "1 + 1"))
    DTS_FOREACH ("Blobs", DTS_DATA ("<FEECloudEnumerator Container='box'/>"), DTS_TASK ("Inner", "Acme.Task, Acme", "", DTS_DATA ("<Acme Speed='9'/>")))));
  text = import ();
  assert_holds (text, "the property Novelty is \"0\"");
  assert_holds (text, "the element <Gadget> was not carried over");
  assert_holds (text, "S: the property ISOLevel is \"16\"");
  assert_holds (text, "S: the property MaxErrorCount is \"lots\"");
  assert_holds (text, "the expression that computes Colour was not carried over: 1 + 1");
  assert_holds (text, "Container: box");
  assert_holds (text, "Blobs/Inner: Acme.Task became a placeholder");
  expect (1, "placeholder", "import", "p.dtsx", "--strict");
  expect (1, "could not be imported", "run", "p.penstock");
}

static void
write_project (void)
{
  enter_scratch_folder ();
  g_assert_no_errno (g_mkdir_with_parents ("ssis/bin", 0777));
  scenario_write ("ssis/DB.conmgr", DTS_DATABASE (DTS_COMPUTED ("InitialCatalog", "@[$Project::Name]")));
  scenario_write ("ssis/Project.params", "<SSIS:Parameters xmlns:SSIS='s'><SSIS:Parameter SSIS:Name='Name'><SSIS:Properties>"
    "<SSIS:Property SSIS:Name='Value'>north</SSIS:Property><SSIS:Property SSIS:Name='DataType'>18</SSIS:Property>"
    "</SSIS:Properties></SSIS:Parameter></SSIS:Parameters>");
  scenario_write ("ssis/My Child.dtsx", DTSX ("", "<DTS:PackageParameter DTS:ObjectName='Name' DTS:DataType='3'/>"
    DTS_RECORD ("A", "$Project::Name") DTS_RECORD ("B", "$Package::Name") DTS_AFTER ("A", "B", "")));
  scenario_write ("ssis/Main.dtsx", DTSX ("", DTS_VARIABLE ("N", "3", "6") DTS_TASK ("Child", "Microsoft.ExecutePackageTask", "",
    DTS_DATA ("<ExecutePackageTask><UseProjectReference>True</UseProjectReference><PackageName>My Child.dtsx</PackageName><ParameterAssignment>"
      "<ParameterName>Name</ParameterName><BindedVariableOrParameterName>User::N</BindedVariableOrParameterName></ParameterAssignment></ExecutePackageTask>"))));
  scenario_write ("ssis/Code.dtsx", DTSX ("", DTS_TASK ("A", "Microsoft.ScriptTask", "", "") DTS_TASK ("B", "Microsoft.ScriptTask", "", "")));
  scenario_write ("ssis/bin/Copy.dtsx", "not XML");
  query ("CREATE TABLE seen (value)");
}

#define PLACED(tag, id, corner, more) "&lt;" tag "Layout Id='" id "' TopLeft='" corner "' Size='120,42' " more "/>"
static const char laid_out[] = DTSX ("",
  DTS_ASSIGN ("A", "1") DTS_ASSIGN ("B", "1") DTS_ASSIGN ("C", "1") DTS_ASSIGN ("Lost", "1") DTS_TASK ("Shut", "STOCK:SEQUENCE", "", DTS_ASSIGN ("D", "1"))
  "<DTS:DesignTimeProperties> &lt;Objects>" PLACED ("Node", "A", "135.5,5", "") PLACED ("Node", "B", "5.5,5", "") PLACED ("Node", "C", "5.5,6E1", "")
  PLACED ("Node", "Lost", "NaN,NaN", "") PLACED ("Container", "Shut", "5,400", "IsExpanded='False'")
  PLACED ("Annotation", "1", "600,5", "Text='Read me' ParentId='Package'") PLACED ("Annotation", "2", "5,5", "Text='Inside' ParentId='Shut'")
  PLACED ("Group", "3", "5,5", "") "&lt;/Objects></DTS:DesignTimeProperties>");

/* clang-format on */

static void
start_stored (const char *name)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "dtsx", "packages", name, NULL);
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  start (text);
  scenario_write ("orders.csv", "item,count\r\nnut,-3\r\nBolt,\r\nnut,9\r\naxle,2\r\n");
  g_assert_null (strstr (import (), "warning"));
}

/* These whole packages are also the seeds of the importer's fuzzer. */
static void
test_stored_packages (void)
{
  start_stored ("control-8.dtsx");
  assert_run ("p.penstock", "1;4;9;14;");
  start_stored ("flow-3.dtsx");
  assert_run ("p.penstock", "nut;Bolt;axle;");
  start_stored ("flow-8.dtsx");
  expect (0, "", "run", "p.penstock");
  assert_file ("large.csv", "item,twice\r\nnut,6\r\nnut,18\r\n");
}

/* As the designer writes one when a whole connection is ticked. */
static void
test_configured_file_format (void)
{
  static const char *const values[][2] = { { "RowDelimiter", "" },
                                           { "Format", "Delimited" },
                                           { "Unicode", "0" },
                                           { "TextQualifier", "_x0027_" } };
  const char *entries = "";

  start_stored ("flow-8.dtsx");
  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    entries =
      scenario_printf ("%s<Configuration Path='\\Package.Connections[Large].Properties[%s]'>"
                       "<ConfiguredValue>%s</ConfiguredValue></Configuration>",
                       entries, values[i][0], values[i][1]);
  scenario_write ("c.dtsConfig",
                  scenario_printf ("<DTSConfiguration>%s</DTSConfiguration>", entries));
  {
    g_auto (Outcome) outcome =
      penstock ("import", "p.dtsx", "-o", "c.penstock", "--config", "c.dtsConfig");

    g_assert_null (strstr (outcome.err, "warning"));
  }
  assert_holds (scenario_read ("c.penstock"), "TextQualifier=\"'\"");
  expect (0, "", "run", "c.penstock");
  assert_holds (scenario_read ("large.csv"), "'18'\r\n");
}

static void
test_set_format_reaches_every_user (void)
{
  start_stored ("flow-8.dtsx");

  const char *text = scenario_read ("p.dtsx");
  const char *flow = strstr (text, "<DTS:Executable DTS:refId=\"Package\\Each file\\Load\"");
  const char *end = strstr (flow, "</DTS:Executables>");
  g_autoptr (GString) again = g_string_new_len (flow, end - flow);

  g_string_replace (again, "Load\"", "Again\"", 0);
  g_string_append (again, "</DTS:Executables><DTS:PrecedenceConstraints><DTS:PrecedenceConstraint "
                          "DTS:From='Package\\Each file\\Load' DTS:To='Package\\Each file\\Again'/>"
                          "</DTS:PrecedenceConstraints>");
  scenario_write ("p.dtsx", scenario_printf ("%.*s%s%s", (int) (end - text), text, again->str,
                                             end + strlen ("</DTS:Executables>")));
  scenario_write ("orders.csv", "Title\r\nitem,count\r\nnut,9\r\n");
  expect (0, "2 read, 2 written", "dtexec", "/F", "p.dtsx", "/Set",
          "\\Package.Connections[Orders].Properties[HeaderRowsToSkip];1");
  assert_file ("large.csv", "item,twice\r\nnut,18\r\n");
}

static void
test_configuration_in_a_mapped_folder (void)
{
  start (DTSX ("DTS:EnableConfig='True'",
               DTS_DATABASE ("") DTS_VARIABLE ("A", "8", "design") DTS_RECORD ("Tell", "User::A")
                 DTS_CONFIGURATION ("1", "D:\\Jobs\\Live.dtsConfig", "")));
  g_assert_no_errno (g_mkdir ("jobs", 0777));
  scenario_write (
    "jobs/live.dtsconfig",
    "<DTSConfiguration><Configuration Path='" VALUE_OF (
      "A") "'><ConfiguredValue>live</ConfiguredValue></Configuration></DTSConfiguration>");
  assert_holds (import (), "was not found");
  g_setenv ("PENSTOCK_FOLDERS", "D:\\Jobs=jobs", TRUE);
  assert_run ("p.dtsx", "live;");
  g_unsetenv ("PENSTOCK_FOLDERS");
}

static void
test_folder (void)
{
  g_auto (Outcome) outcome = { 0 };

  write_project ();
  outcome = penstock ("import", "ssis", "-o", "new", "--strict");
  g_assert_cmpint (outcome.code, ==, 1);
  assert_holds (outcome.out, "1       2  Script Task  (all that blocks 1 package)");
  assert_holds (outcome.out, "Converted: 2. With placeholders: 1. Failed: 0.");
  assert_holds (scenario_read ("new/project.penstock"),
                "\";Initial Catalog=\" + @[$Package::Name]");
  g_assert_null (strstr (scenario_read ("new/My Child.penstock"), "odbc-connection"));
  assert_run ("new/My Child.penstock", "north;0;");
  assert_run ("ssis/My Child.dtsx", "north;0;");
  expect (0, "", "validate", "new/Main.penstock");

  scenario_write ("new/Main.penstock", "mine");
  g_assert_no_errno (g_remove ("new/Code.penstock"));
  expect (1, "exists already", "import", "ssis", "-o", "new");
  assert_file ("new/Main.penstock", "mine");
  assert_file ("new/Code.penstock", NULL);
  scenario_write ("ssis/Broken.dtsx", "<a>");
  expect (5, "Broken.dtsx, line 1", "import", "ssis", "-o", "new", "--force");
  assert_holds (scenario_read ("new/Main.penstock"), "My Child.penstock");
}

static void
test_report_in_one_stream (void)
{
  g_auto (Outcome) outcome = { 0 };

  write_project ();
  outcome =
    call ((const char *const[]){ "/bin/sh", "-c", "\"$PENSTOCK_PROGRAM\" import ssis 2>&1", NULL });
  g_assert_true (
    g_str_has_suffix (outcome.out, "Failed: 0.\nNothing was written; -o says where to.\n"));
}

static void
test_archive (void)
{
  const char *script = "import os, zipfile\n"
                       "with zipfile.ZipFile('p.ispac', 'w') as z:\n"
                       "  z.writestr('..%2Fout.dtsx', 'x')\n"
                       "  for n in os.listdir('ssis'): z.write('ssis/' + n, n.replace(' ', '%20'))";
  g_auto (Outcome) zipped = { 0 };

  write_project ();
  zipped = call ((const char *const[]){ "python3", "-c", script, NULL });
  g_assert_cmpint (zipped.code, ==, 0);
  expect (0, "", "import", "p.ispac", "-o", "new");
  assert_run ("new/My Child.penstock", "north;0;");
  scenario_write ("p.ispac", "no archive");
  expect (5, "p.ispac", "import", "p.ispac");
}

static void
test_bad_input (void)
{
  g_autoptr (GString) deep = g_string_new (NULL);
  g_autofree char *wide = NULL;
  gsize size_bytes;

  start ("<!DOCTYPE a [<!ENTITY e SYSTEM 'in.csv'>]><Executable>&e;</Executable>");
  expect (5, "DOCTYPE", "import", "p.dtsx");
  scenario_write ("p.dtsx", "");
  expect (5, "p.dtsx", "import", "p.dtsx");
  scenario_write ("p.dtsx", "<EncryptedData/>");
  expect (5, "encrypted as a whole", "import", "p.dtsx");
  for (guint i = 0; i < 20000; i++)
    g_string_append (deep, i < 10000 ? "<Executable>" : "</Executable>");
  scenario_write ("p.dtsx", deep->str);
  expect (5, "nested more than 256", "import", "p.dtsx");
  expect (4, "does not exist", "import", "none.dtsx");

  wide = g_convert (DTSX ("", DTS_VARIABLE ("Größe", "8", "é")), -1, "UTF-16", "UTF-8", NULL,
                    &size_bytes, NULL);
  g_assert_true (g_file_set_contents ("p.dtsx", wide, (gssize) size_bytes, NULL));
  assert_holds (import (), "name=\"Größe\" value=\"é\"");
  expect (1, "over an SSIS file", "import", "p.dtsx", "-o", "p.dtsx", "--force");
}

static PstPoint
get_position (PstElement *package, const char *name)
{
  PstPoint position;

  g_assert_true (pst_layout_get_position (pst_element_find_node (package, name), &position));
  return position;
}

static void
test_layout (void)
{
  g_autoptr (PstDtsxImport) imported = NULL;
  PstElement *package;

  start (laid_out);
  imported = pst_dtsx_import ("p.dtsx", NULL, NULL);
  package = pst_document_get_root (pst_dtsx_import_get_document (imported));
  g_assert_cmpint (get_position (package, "A").y, ==, get_position (package, "B").y);
  g_assert_cmpint (get_position (package, "C").x, ==, get_position (package, "B").x);
  g_assert_cmpint (get_position (package, "A").x, >,
                   get_position (package, "B").x + PST_NODE_WIDTH);
  g_assert_cmpint (get_position (package, "C").y, >,
                   get_position (package, "B").y + PST_NODE_HEIGHT);
  g_assert_false (
    pst_layout_get_position (pst_element_find_node (package, "Lost"), &(PstPoint){ 0 }));
  assert_holds (import (), "collapsed=\"true\"");
  assert_holds (import (), ">Read me</note>");
  assert_holds (import (), "the frames of groups");
  assert_holds (import (), ">Inside</note>");
}

static void
test_connection_strings (void)
{
  static const char *const cases[][3] = {
    { "sql-server", "Data Source=.\\SQL1;Initial Catalog=a;Provider=X;Initial Catalog=\"b;c\"",
      "Server=localhost\\SQL1;Database={b;c}" },
    { "sql-server", "Server=a;Port=1;Data Source=tcp:b", "Server=b" },
    { "generic", "Data Source=ORA;User ID=etl;Extended Properties=\"A=1;PWD=x\"",
      "DSN=ORA;UID=etl;A=1" },
    { "mariadb", "Server=db; odd ;UID=etl", "Server=db; odd ;UID=etl" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *translated = pst_odbc_translate (cases[i][1], cases[i][0], FALSE);

      g_assert_cmpstr (translated, ==, cases[i][2]);
    }
}

typedef struct
{
  guint n_packages;
  guint n_convertible; /* the index names nothing in them that has to be a placeholder */
  guint n_strict;
} Sweep;

/* Apart from placeholders, only what the original lacks may be wrong. */
static void
sweep_package (Sweep *sweep, const char *path, const char *kinds)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PstDtsxImport) imported = pst_dtsx_import (path, NULL, &error);
  g_autoptr (PstValidation) validation = NULL;
  const GPtrArray *problems;

  g_assert_no_error (error);
  sweep->n_packages++;
  if (g_regex_match_simple ("Script|party|Azure|AS [EP]|Maintenance|Transfer|CDC|DQS|Mining", kinds,
                            G_REGEX_CASELESS, 0))
    return;
  sweep->n_convertible++;
  sweep->n_strict += pst_dtsx_import_count (imported, PST_DTSX_NOTE_PLACEHOLDER) == 0;
  if (pst_dtsx_import_count (imported, PST_DTSX_NOTE_BROKEN)
        + pst_dtsx_import_count (imported, PST_DTSX_NOTE_PLACEHOLDER)
      > 0)
    return;
  validation = pst_validation_new (pst_snapshot_new (pst_dtsx_import_get_document (imported)));
  problems = pst_validation_get_problems (validation);
  for (guint i = 0; i < problems->len; i++)
    {
      const PstProblem *problem = problems->pdata[i];

      if (problem->severity == PST_SEVERITY_ERROR
          && strstr (problem->message, ".penstock does not exist") == NULL)
        g_test_fail_printf ("%s: %s: %s", path, problem->task ?: "", problem->message);
    }
}

static void
test_public_packages (void)
{
  g_autofree char *folder = g_test_build_filename (G_TEST_DIST, "..", "..", "shared", "dtsx", NULL);
  g_autofree char *index = NULL;
  g_auto (GStrv) lines = NULL;
  Sweep sweep = { 0 };

  if (!g_file_get_contents (scenario_printf ("%s/index.tsv", folder), &index, NULL, NULL))
    {
      g_test_skip ("there are no packages in ../shared/dtsx");
      return;
    }
  lines = g_strsplit (index, "\n", -1);
  for (guint i = 1; i + 1 < g_strv_length (lines); i += g_test_slow () ? 1 : 5)
    {
      g_auto (GStrv) fields = g_strsplit (lines[i], "\t", -1);
      g_autoptr (GString) owner = g_string_new (fields[0]);

      g_string_replace (owner, "/", "__", 0);
      sweep_package (&sweep, scenario_printf ("%s/packages/%s/%s", folder, owner->str, fields[2]),
                     fields[5]);
    }
  g_test_message ("%u packages; of %u convertible ones, %u need no placeholder", sweep.n_packages,
                  sweep.n_convertible, sweep.n_strict);
  g_assert_cmpuint (sweep.n_strict * 100, >=, sweep.n_convertible * 97);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/import/constraints", test_constraints);
  g_test_add_func ("/import/old-format", test_old_format);
  g_test_add_func ("/import/enumerators", test_enumerators);
  g_test_add_func ("/import/schema-rowsets", test_schema_rowsets);
  g_test_add_func ("/import/sql-parameters", test_sql_parameters);
  g_test_add_func ("/import/variables", test_variables);
  g_test_add_func ("/import/event-handlers", test_event_handlers);
  g_test_add_func ("/import/files-and-programs", test_files_and_programs);
  g_test_add_func ("/import/other-tasks", test_other_tasks);
  g_test_add_func ("/import/file-connections", test_file_connections);
  g_test_add_func ("/import/lent-parts-are-exported", test_lent_parts_are_exported);
  g_test_add_func ("/import/configurations", test_configurations);
  g_test_add_func ("/import/secrets", test_secrets);
  g_test_add_func ("/import/passwords-in-sql", test_passwords_in_sql);
  g_test_add_func ("/import/nothing-is-dropped", test_nothing_is_dropped);
  g_test_add_func ("/import/stored-packages", test_stored_packages);
  g_test_add_func ("/import/configured-file-format", test_configured_file_format);
  g_test_add_func ("/import/set-format-reaches-every-user", test_set_format_reaches_every_user);
  g_test_add_func ("/import/configuration-in-a-mapped-folder",
                   test_configuration_in_a_mapped_folder);
  g_test_add_func ("/import/folder", test_folder);
  g_test_add_func ("/import/report-in-one-stream", test_report_in_one_stream);
  g_test_add_func ("/import/archive", test_archive);
  g_test_add_func ("/import/bad-input", test_bad_input);
  g_test_add_func ("/import/layout", test_layout);
  g_test_add_func ("/import/connection-strings", test_connection_strings);
  g_test_add_func ("/import/public-packages", test_public_packages);
  return g_test_run ();
}
