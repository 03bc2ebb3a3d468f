/* Running a .dtsx as it is, and the command lines of SSIS's dtexec. */

#include "config.h"

#include "cli-support.h"

/* clang-format off */
#define DTS "xmlns:DTS='www.microsoft.com/SqlServer/Dts' "
#define DTSX(head, tasks) \
  "<DTS:Executable " DTS "DTS:refId='Package' DTS:ObjectName='Old' " \
  "DTS:ExecutableType='Microsoft.Package'>\n" \
  "<DTS:Property DTS:Name='PackageFormatVersion'>8</DTS:Property>" head "<DTS:Executables>\n" \
  tasks "</DTS:Executables></DTS:Executable>"
#define TASK(name, kind, attributes, payload) \
  "<DTS:Executable DTS:refId='Package\\" name "' DTS:ObjectName='" name "' " attributes \
  " DTS:ExecutableType='" kind "'><DTS:ObjectData>" payload "</DTS:ObjectData></DTS:Executable>"
#define MAKE_FOLDER(name, attributes) \
  TASK (name, "Microsoft.FileSystemTask", "", \
        "<FileSystemData TaskOperationType='CreateDirectory' " attributes "/>")
#define VARIABLE(attributes) \
  "<DTS:Variables><DTS:Variable DTS:Namespace='User' DTS:ObjectName='Folder' " attributes ">" \
  "<DTS:VariableValue DTS:DataType='8'>plain</DTS:VariableValue></DTS:Variable></DTS:Variables>"
#define FROM_VARIABLE "TaskSourcePath='User::Folder' TaskIsSourceVariable='True'"
#define GUID "{0A0A0A0A-0000-0000-0000-00000000000A}"
#define CONNECTION(kind, string) \
  "<DTS:ConnectionManager " DTS "DTS:CreationName='" kind "' DTS:DTSID='" GUID "' " \
  "DTS:ObjectName='Place'><DTS:ObjectData><DTS:ConnectionManager DTS:ConnectionString='" string \
  "'/></DTS:ObjectData></DTS:ConnectionManager>"
#define CONNECTIONS(connection) "<DTS:ConnectionManagers>" connection "</DTS:ConnectionManagers>"
#define SCRIPT(attributes) \
  TASK ("Code", "Microsoft.ScriptTask", attributes, "<ScriptProject Language='CSharp'/>")

static const char by_variable[] = DTSX (VARIABLE (""), MAKE_FOLDER ("Make", FROM_VARIABLE));
static const char by_configuration[] =
  DTSX ("<DTS:Property DTS:Name='EnableConfig'>True</DTS:Property><DTS:Configurations>"
        "<DTS:Configuration DTS:ObjectName='C' DTS:ConfigurationType='1' "
        "DTS:ConfigurationString='D:\\Jobs\\live.dtsConfig'/></DTS:Configurations>" VARIABLE (""),
        MAKE_FOLDER ("Make", FROM_VARIABLE));
static const char by_connection[] =
  DTSX (CONNECTIONS (CONNECTION ("FILE", "C:\\Data\\made")),
           MAKE_FOLDER ("Make", "TaskSourcePath='" GUID "'"));
static const char create_table[] = TASK (
  "Create", "Microsoft.ExecuteSQLTask", "",
  "<SQLTask:SqlTaskData xmlns:SQLTask='www.microsoft.com/sqlserver/dts/tasks/sqltask' "
  "SQLTask:Connection='" GUID "' SQLTask:SqlStatementSource='CREATE TABLE t (a int)'/>");
static const char parent[] = DTSX (
  "", TASK ("Call", "Microsoft.ExecutePackageTask", "",
            "<ExecutePackageTask><UseProjectReference>True</UseProjectReference>"
            "<PackageName>Child.dtsx</PackageName></ExecutePackageTask>"));
static const char child[] = DTSX (
  VARIABLE ("DTS:EvaluateAsExpression='True' DTS:Expression='@[$Project::Root]'"),
  MAKE_FOLDER ("Make", FROM_VARIABLE));
static const char project_parameters[] =
  "<SSIS:Parameters xmlns:SSIS='www.microsoft.com/SqlServer/SSIS'><SSIS:Parameter SSIS:Name='Root'>"
  "<SSIS:Properties><SSIS:Property SSIS:Name='Value'>designed</SSIS:Property>"
  "<SSIS:Property SSIS:Name='DataType'>18</SSIS:Property></SSIS:Properties></SSIS:Parameter>"
  "</SSIS:Parameters>";

static const char native[] =
  "<package format='1'><parameter name='Suffix' value='.csv'/><variable name='Name' value='out'/>"
  "<file-connection name='Input' Path='in.csv'/><sequence name='All'>"
  FLOW ("name='Load'", "<flat-file-source name='In' Connection='Input'>" COLUMNS "</flat-file-source>"
        WRITE_BOUND ("In", "@[User::Name] + @[$Package::Suffix]")) "</sequence></package>";
/* clang-format on */

#define SET_FOLDER(value) "\\Package.Variables[User::Folder].Properties[Value];" value
#define assert_made(name) g_assert_true (g_file_test (name, G_FILE_TEST_EXISTS))
#define assert_not_made(name) g_assert_false (g_file_test (name, G_FILE_TEST_EXISTS))

static void
prepare_old (const char *xml)
{
  enter_scratch_folder ();
  scenario_write ("Old.dtsx", xml);
}

static void
test_run_as_it_is (void)
{
  prepare_old (by_variable);
  expect (0, "succeeded", "run", "Old.dtsx", "--set", "Folder=given");
  assert_made ("given");
  assert_not_made ("Old.penstock");
  assert_file ("Old.dtsx", by_variable);
  expect (6, "names a package", "run", "Old.dtsx", "--report", "Other.dtsx");
}

static void
test_nothing_is_swallowed (void)
{
  prepare_old (DTSX (VARIABLE (""), SCRIPT ("") MAKE_FOLDER ("Make", FROM_VARIABLE)));
  expect (1, "Old.dtsx:3: error: Code: it could not be imported", "run", "Old.dtsx");
  assert_not_made ("plain");
  prepare_old (DTSX (VARIABLE (""), SCRIPT ("DTS:Disabled='True'")
                                      MAKE_FOLDER ("Make", FROM_VARIABLE " Flavour='odd'")));
  expect (0, "Flavour", "run", "Old.dtsx");
  assert_made ("plain");
  expect (1, "", "dtexec", "/F", "Old.dtsx", "/WarnAsError");
}

static void
test_project_values_reach_children (void)
{
  prepare_old (parent);
  scenario_write ("Child.dtsx", child);
  scenario_write ("Project.params", project_parameters);
  expect (0, "succeeded", "run", "Old.dtsx");
  assert_made ("designed");
  expect (0, "succeeded", "run", "Old.dtsx", "--set", "Root=one");
  assert_made ("one");
  expect (0, "succeeded", "dtexec", "/Proj", ".", "/Pack", "old", "/Par",
          "$Project::Root(String);two");
  assert_made ("two");
  expect (0, "succeeded", "dtexec", "/F", "Child.dtsx", "/Set",
          "\\Package.Variables[$Project::Root];three");
  assert_made ("three");
  expect (4, "no package Nephew", "dtexec", "/Project", ".", "/Package", "Nephew");
}

static void
test_quoting (void)
{
  static const char *const cases[][2] = {
    { SET_FOLDER ("a;b"), "a;b" },
    { "\"\\package.variables[folder].value\";\"c \"\"d\"\"\"", "c \"d\"" },
    { "\"\\Package.Variables[Folder].Value;e f\"", "e f" },
    { "$Sensitive::" SET_FOLDER ("g"), "g" },
  };

  prepare_old (by_variable);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      expect (0, "succeeded", "dtexec", "-fI", scenario_path ("Old.dtsx"), "/SET", cases[i][0]);
      assert_made (cases[i][1]);
    }
  scenario_write ("job.txt",
                  "/Rem \"at night\"\r\n/FILE \"\\\"Old.dtsx\\\"\" /CHECKPOINTING OFF /X86\r\n"
                  "/SET \"\\Package.Variables[Folder].Value\";\"h i\" /M \" -1 \"");
  expect (0, "succeeded", "dtexec", "/Com", "job.txt");
  assert_made ("h i");
}

static void
test_the_last_value_wins (void)
{
  prepare_old (by_variable);
  scenario_write ("a.dtsConfig",
                  "<DTSConfiguration><Configuration Path='\\Package.Variables[User::Folder]."
                  "Properties[Value]'><ConfiguredValue>configured</ConfiguredValue></Configuration>"
                  "<Configuration Path='\\Package\\Gone.Disable'/></DTSConfiguration>");
  expect (0, "Gone.Disable is passed over", "dtexec", "/F", "Old.dtsx", "/Conf", "a.dtsConfig",
          "/Set", "Folder;last");
  assert_made ("last");
  assert_not_made ("configured");
  expect (0, "succeeded", "dtexec", "/F", "Old.dtsx", "/Set", "Folder;first", "/Conf",
          "a.dtsConfig");
  assert_made ("configured");
  assert_not_made ("first");
}

static void
test_folders_hold_configurations (void)
{
  static const char *const lines[][5] = {
    { "dtexec", "/F", "Old.dtsx", "/Folder", "D:\\Jobs;jobs" },
    { "run", "Old.dtsx", "--folder", "D:\\Jobs=jobs", "--" },
    { "run", "Old.dtsx", "--parameters", "live.parameters", "--" },
    { "run", "p.penstock", "--folder", "D:\\Jobs=jobs", "--" },
  };

  prepare_old (by_configuration);
  g_assert_no_errno (g_mkdir ("jobs", 0777));
  scenario_write ("jobs/live.dtsConfig",
                  "<DTSConfiguration><Configuration Path='\\Package.Variables[User::Folder].Value'>"
                  "<ConfiguredValue>live</ConfiguredValue></Configuration></DTSConfiguration>");
  scenario_write ("live.parameters", "[folders]\nD:\\Jobs = jobs\n");
  scenario_write ("p.penstock",
                  "<package format='1'><execute-package name='C' Path='Old.dtsx'/></package>");
  for (guint i = 0; i < G_N_ELEMENTS (lines); i++)
    {
      expect (0, "succeeded", lines[i][0], lines[i][1], lines[i][2], lines[i][3], lines[i][4]);
      g_assert_no_errno (g_rmdir ("live"));
    }
  assert_not_made ("plain");
}

static void
test_connections (void)
{
  prepare_old (by_connection);
  expect (0, "succeeded", "dtexec", "/F", "Old.dtsx", "/Conn",
          scenario_printf ("place;%s", scenario_path ("named")));
  assert_made ("named");
  expect (0, "succeeded", "dtexec", "/F", "Old.dtsx", "/Conn",
          scenario_printf ("%s;\"by id\"", GUID));
  assert_made ("by id");
  expect (4, "PENSTOCK_FOLDERS", "dtexec", "/F", "C:\\Data\\Old.dtsx");
  expect (0, "succeeded", "dtexec", "/F", "c:\\data\\old.dtsx", "/Folder", "C:\\Data;.");
  assert_made ("made");
  prepare_old (scenario_printf (
    DTSX (CONNECTIONS (CONNECTION ("OLEDB", "Data Source=x;Provider=SQLNCLI11.1;")), "%s"),
    create_table));
  expect (0, "succeeded", "dtexec", "/F", "Old.dtsx", "/Conn", "Place;sqlite:new.db");
  assert_made ("new.db");
}

static void
test_passwords_stay_unseen (void)
{
  static const char *const values[] = {
    "\\Package.Connections[Place].Properties[ConnectionString];"
    "Data Source=y;Password=\"hunter;2\";User ID=etl;Provider=SQLNCLI11.1",
    "\\Package.Connections[Place].Properties[Password];hunter;2",
  };

  prepare_old (
    DTSX (CONNECTIONS (CONNECTION ("OLEDB", "Data Source=x;User ID=a;Provider=SQLOLEDB")), ""));
  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    {
      g_auto (Outcome) outcome =
        penstock ("dtexec", "/F", "Old.dtsx", "/Set", values[i], "/Rep", "V");

      g_assert_cmpint (outcome.code, ==, 0);
      g_assert_null (strstr (outcome.err, "hunter"));
      g_assert_null (strstr (outcome.err, "not copied"));
    }
}

static void
test_own_packages (void)
{
  prepare (native);
  scenario_write ("other.csv", "id,name\n9,z\n");
  expect (0, "succeeded", "dtexec", "/File", "p.penstock", "/Par", "Suffix;.txt", "/Set",
          "\\Package\\All.Variables[User::name].Value;x", "/Conn", "Input;other.csv", "/Set",
          "\\Package\\All\\Load.Properties[[Out].[Delimiter]];|", "/L",
          "DTS.LogProviderTextFile.1;log.csv");
  assert_file ("x.txt", "id|name\n9|z\n");
  assert_holds (scenario_read ("log.csv"), "PackageEnd");
  expect (0, "succeeded", "dtexec", "/F", "p.penstock", "/Set",
          "\\Package\\All\\Load.Disable;True");
  expect (0, "", "dtexec", "/F", "p.penstock", "/Va");
  assert_file ("out.csv", "earlier\n");
  assert_file ("p.penstock", native);
}

static void
test_checkpoints (void)
{
  prepare ("<package format='1'>" COPY ("name='First'", "first.csv")
             FLOW ("name='Second' after='First' DelayValidation='true'",
                   "<flat-file-source name='In' Path='late.csv'>" COLUMNS
                   "</flat-file-source>" WRITE ("In", "out.csv")) "</package>");
  expect (1, "state", "dtexec", "/F", "p.penstock", "/CheckF", "state", "/CheckP");
  assert_not_made ("first.csv");
  expect (1, "late.csv", "dtexec", "/F", "p.penstock", "/Res", "ifpossible", "/CheckP", "on",
          "/CheckF", scenario_path ("state"));
  scenario_write ("late.csv", ROWS);
  expect (0, "\"First\" was skipped", "dtexec", "/F", "p.penstock", "/CheckF", "state", "/Restart");
  assert_file ("out.csv", ROWS);
}

static void
test_reporting (void)
{
  prepare (native);
  expect (0, "PipelineExecutionTrees", "dtexec", "/F", "p.penstock", "/Rep", "ed");
  expect (0, "OnPreExecute", "dtexec", "/F", "p.penstock", "/Cons", "NM;I;OnPreExecute");

  g_auto (Outcome) quiet =
    penstock ("dtexec", "/F", "p.penstock", "/Conn", "Input;no", "/Rep", "N");
  g_assert_cmpint (quiet.code, ==, 1);
  g_assert_cmpstr (quiet.err, ==, "");
}

static void
test_refusals (void)
{
  prepare (native);
  scenario_write ("torn.dtsx", "<DTS");
  scenario_write ("loop.txt", "/Com loop.txt");
  expect (4, "does not exist", "dtexec", "/F", "/no/such.dtsx");
  expect (5, "torn.dtsx", "dtexec", "/F", "torn.dtsx");
  expect (6, "either with /File", "dtexec");
  expect (6, "/File needs a value", "dtexec", "/F", "/Va");
  expect (6, "/Validate", "dtexec", "/F", "p.penstock", "/Valdate");
  expect (6, "not fetched from a server", "dtexec", "/SQ", "pkg");
  expect (6, "semicolon", "dtexec", "/F", "p.penstock", "/Set", "\\Package.Variables[Name]");
  expect (6, "nothing at this path", "dtexec", "/F", "p.penstock", "/Set",
          "\\Package\\No.Disable;1");
  expect (6, "/MaxConcurrent", "dtexec", "/F", "p.penstock", "/M", "many");
  expect (6, "EWICDP", "dtexec", "/F", "p.penstock", "/Rep", "NV");
  expect (6, "names itself", "dtexec", "/Com", "loop.txt");
  assert_file ("out.csv", "earlier\n");
}

static void
test_called_dtexec (void)
{
  prepare (native);
  g_assert_no_errno (symlink (g_getenv ("PENSTOCK_PROGRAM"), "dtexec"));

  g_auto (Outcome) outcome = call ((const char *[]){ "./dtexec", "/f", "p.penstock", NULL });
  g_assert_cmpint (outcome.code, ==, 0);
  assert_file ("out.csv", ROWS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/dtexec/folders-hold-configurations", test_folders_hold_configurations);
  g_test_add_func ("/dtsx/run-as-it-is", test_run_as_it_is);
  g_test_add_func ("/dtsx/nothing-is-swallowed", test_nothing_is_swallowed);
  g_test_add_func ("/dtsx/project-values-reach-children", test_project_values_reach_children);
  g_test_add_func ("/dtexec/quoting", test_quoting);
  g_test_add_func ("/dtexec/the-last-value-wins", test_the_last_value_wins);
  g_test_add_func ("/dtexec/connections", test_connections);
  g_test_add_func ("/dtexec/passwords-stay-unseen", test_passwords_stay_unseen);
  g_test_add_func ("/dtexec/own-packages", test_own_packages);
  g_test_add_func ("/dtexec/checkpoints", test_checkpoints);
  g_test_add_func ("/dtexec/reporting", test_reporting);
  g_test_add_func ("/dtexec/refusals", test_refusals);
  g_test_add_func ("/dtexec/called-dtexec", test_called_dtexec);
  return g_test_run ();
}
