/* Writes a small SSIS package of one data flow, imports it and runs it.
 *
 * Ids are opaque, so they are short here. Component C has the input "C.in" and the output "C.out",
 * and its column x the id "C.x". Properties are written "Key=value|Key=value". */

#pragma once

#include <sqlite3.h>

#include "dtsx/pst-dtsx.h"
#include "support/job.h"

#define JOIN(...) join ((const char *const[]){ __VA_ARGS__, NULL })
#define F scenario_printf

static const char *connections = "";
static const char *package_extras = "";

static inline const char *
join (const char *const *parts)
{
  g_autofree char *text = g_strjoinv ("", (char **) parts);

  return F ("%s", text);
}

static inline const char *
properties (const char *list)
{
  g_autoptr (GString) xml = g_string_new (NULL);
  g_auto (GStrv) pairs = g_strsplit (list, "|", -1);

  for (char **pair = pairs; *pair != NULL; pair++)
    {
      int length = (int) strcspn (*pair, "=");
      g_autofree char *value = g_markup_escape_text (*pair + length + 1, -1);

      g_string_append_printf (xml, "<property name='%.*s'>%s</property>", length, *pair, value);
    }
  return F ("<properties>%s</properties>", xml->str);
}

/* @type is like "i4", "wstr,20" or "numeric,9,2". */
static inline const char *
type_attributes (const char *type)
{
  g_auto (GStrv) parts = g_strsplit (type, ",", -1);

  if (parts[1] != NULL && parts[2] != NULL)
    return F ("dataType='%s' precision='%s' scale='%s'", parts[0], parts[1], parts[2]);
  return F ("dataType='%s' length='%s'", parts[0], parts[1] != NULL ? parts[1] : "0");
}

/* Its name is what follows the last point of @id. */
static inline const char *
out_column (const char *id, const char *type, const char *attributes, const char *list)
{
  return F ("<outputColumn refId='%s' lineageId='%s' name='%s' %s %s>%s</outputColumn>", id, id,
            strrchr (id, '.') + 1, type_attributes (type), attributes, properties (list));
}

static inline const char *
in_column (const char *lineage, const char *attributes, const char *list)
{
  static guint n_made;

  return F ("<inputColumn lineageId='%s' %s %s>%s</inputColumn>", lineage, attributes,
            strstr (attributes, "refId") == NULL ? F ("refId='in%u'", n_made++) : "",
            properties (list));
}

static inline const char *
input (const char *id, const char *attributes, const char *columns)
{
  return F ("<input refId='%s' name='Eingabe' %s><inputColumns>%s</inputColumns></input>", id,
            attributes, columns);
}

static inline const char *
output (const char *id, const char *attributes, const char *list, const char *columns)
{
  return F ("<output refId='%s' name='%s' %s>%s<outputColumns>%s</outputColumns></output>", id,
            strrchr (id, '.') + 1, attributes, properties (list), columns);
}

static inline const char *
passing (const char *name)
{
  return F ("synchronousInputId='%s.in'", name);
}

static inline const char *
error_output (const char *name)
{
  return output (F ("%s.error", name), F ("isErrorOut='true' %s", passing (name)), "",
                 JOIN (out_column (F ("%s.ErrorCode", name), "i4", "specialFlags='1'", ""),
                       out_column (F ("%s.ErrorColumn", name), "i4", "specialFlags='2'", "")));
}

/* @connection is nullable. */
static inline const char *
component (const char *name,
           const char *class_name,
           const char *connection,
           const char *list,
           const char *inputs,
           const char *outputs)
{
  const char *used = connection == NULL
                       ? ""
                       : F ("<connections><connection refId='%s.connection' "
                            "connectionManagerID='Package.ConnectionManagers[%s]'/></connections>",
                            name, connection);

  return F (
    "<component refId='%s' name='%s' "
    "componentClassID='Microsoft.%s'>%s%s<inputs>%s</inputs><outputs>%s</outputs></component>",
    name, name, class_name, properties (list), used, inputs, outputs);
}

/* One input, one synchronous output and an error output. */
static inline const char *
row_transform (const char *name, const char *class_name, const char *read, const char *made)
{
  return component (
    name, class_name, NULL, "", input (F ("%s.in", name), "", read),
    JOIN (output (F ("%s.out", name), passing (name), "", made), error_output (name)));
}

static inline const char *
path (const char *start, const char *end)
{
  return F ("<path startId='%s' endId='%s'/>", start, end);
}

static inline void
add_connection (const char *name, const char *kind, const char *attributes, const char *content)
{
  connections = F ("%s<DTS:ConnectionManager DTS:refId='Package.ConnectionManagers[%s]' "
                   "DTS:ObjectName='%s' DTS:CreationName='%s'>"
                   "<DTS:ObjectData><DTS:ConnectionManager "
                   "%s>%s</DTS:ConnectionManager></DTS:ObjectData></DTS:ConnectionManager>",
                   connections, name, name, kind, attributes, content);
}

/* A file "@name.csv" with semicolons between its fields, and no header. */
static inline void
add_file (const char *name, guint n_fields)
{
  const char *fields = "";

  for (guint i = 0; i < n_fields; i++)
    fields = F ("%s<DTS:FlatFileColumn DTS:ColumnType='Delimited' DTS:ColumnDelimiter='%s' "
                "DTS:DataType='130' DTS:MaximumWidth='99' DTS:ObjectName='f%u'/>",
                fields, i + 1 < n_fields ? "_x003B_" : "_x000A_", i);
  add_connection (
    name, "FLATFILE",
    F ("DTS:Format='Delimited' DTS:CodePage='65001' DTS:ConnectionString='%s.csv'", name),
    F ("<DTS:FlatFileColumns>%s</DTS:FlatFileColumns>", fields));
}

static inline const char *
field (const char *name, guint index)
{
  return F ("<externalMetadataColumn refId='%s#%u' name='f%u' dataType='wstr'/>", name, index,
            index);
}

/* @columns is like "id:i4:1 name:wstr,20", where the third part is a sortKeyPosition. */
static inline const char *
source (const char *name, const char *columns, const char *rows)
{
  g_auto (GStrv) list = g_strsplit (columns, " ", -1);
  const char *made = "", *fields = "", *sorted = "";

  scenario_write (F ("%s.csv", name), rows);
  add_file (name, g_strv_length (list));
  for (guint i = 0; list[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (list[i], ":", -1);

      sorted = parts[2] != NULL ? "isSorted='true'" : sorted;
      made = JOIN (made, out_column (F ("%s.%s", name, parts[0]), parts[1],
                                     F ("externalMetadataColumnId='%s#%u' sortKeyPosition='%s'",
                                        name, i, parts[2] != NULL ? parts[2] : "0"),
                                     ""));
      fields = JOIN (fields, field (name, i));
    }
  return component (name, "FlatFileSource", name, "RetainNulls=true", "",
                    F ("<output refId='%s.out' %s>%s%s</output>", name, sorted, made, fields));
}

/* Writes the columns with those @ids, which have commas between them, to "@name.csv". */
static inline const char *
sink (const char *name, const char *from, const char *ids)
{
  g_auto (GStrv) list = g_strsplit (ids, ",", -1);
  const char *read = "", *fields = "";

  add_file (name, g_strv_length (list));
  for (guint i = 0; list[i] != NULL; i++)
    {
      read = JOIN (read, in_column (list[i], F ("externalMetadataColumnId='%s#%u'", name, i), ""));
      fields = JOIN (fields, field (name, i));
    }
  return JOIN (component (name, "FlatFileDestination", name, "Overwrite=true",
                          F ("<input refId='%s.in'>%s%s</input>", name, read, fields), ""),
               path (from, F ("%s.in", name)));
}

/* The connection Db, which a run repoints to the SQLite database that @sql makes. */
static inline void
add_database (const char *sql)
{
  sqlite3 *database = NULL;

  g_assert_cmpint (sqlite3_open (scenario_path ("db.sqlite"), &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, sql, NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
  add_connection (
    "Db", "OLEDB",
    "DTS:ConnectionString='Data Source=nowhere;Provider=SQLNCLI11.1;Integrated Security=SSPI;'",
    "");
}

static inline const char *
data_flow (const char *name, const char *attributes, const char *content)
{
  return F (
    "<DTS:Executable DTS:refId='Package\\%s' DTS:ObjectName='%s' "
    "DTS:ExecutableType='Microsoft.Pipeline' DTS:DTSID='{00000000-0000-0000-0000-00000000000F}'>"
    "<DTS:ObjectData><pipeline %s>%s</pipeline></DTS:ObjectData></DTS:Executable>",
    name, name, attributes, content);
}

static inline PstDtsxImport *
import_tasks (guint locale_id, const char *tasks)
{
  g_autoptr (GError) error = NULL;
  PstDtsxImport *import;

  scenario_write (
    "test.dtsx",
    F ("<DTS:Executable xmlns:DTS='www.microsoft.com/SqlServer/Dts' DTS:refId='Package' "
       "DTS:ExecutableType='Microsoft.Package' DTS:ObjectName='Test' DTS:LocaleID='%u' "
       "DTS:DTSID='{00000000-0000-0000-0000-00000000000A}'>"
       "<DTS:Property "
       "DTS:Name='PackageFormatVersion'>8</DTS:Property><DTS:ConnectionManagers>%s</"
       "DTS:ConnectionManagers>%s<DTS:Executables>%s</DTS:Executables></DTS:Executable>",
       locale_id, connections, package_extras, tasks));
  connections = package_extras = "";
  import = pst_dtsx_import (scenario_path ("test.dtsx"), NULL, &error);
  g_assert_no_error (error);
  g_test_queue_destroy ((GDestroyNotify) pst_dtsx_import_free, import);
  return import;
}

static inline PstDtsxImport *
import_flow (const char *content)
{
  return import_tasks (1033, data_flow ("Flow", "", content));
}

static inline const GPtrArray *
validate (PstDtsxImport *import)
{
  PstValidation *validation =
    pst_validation_new (pst_snapshot_new (pst_dtsx_import_get_document (import)));

  g_test_queue_destroy ((GDestroyNotify) pst_validation_free, validation);
  return pst_validation_get_problems (validation);
}

static inline const PstRunProgress *
try_run (PstDtsxImport *import)
{
  PstSnapshot *snapshot = pst_snapshot_new (pst_dtsx_import_get_document (import));

  if (g_file_test (scenario_path ("db.sqlite"), G_FILE_TEST_EXISTS))
    g_assert_true (pst_snapshot_set_connection (
      snapshot, "Db", F ("sqlite:%s", scenario_path ("db.sqlite")), NULL));
  return job_finish (pst_run_start (snapshot));
}

/* All of it was converted, and it validates without its database and then succeeds. */
static inline const PstRunProgress *
run (PstDtsxImport *import)
{
  const GPtrArray *notes = pst_dtsx_import_get_notes (import);
  const GPtrArray *problems = validate (import);
  const PstRunProgress *progress;

  for (guint i = 0; i < notes->len; i++)
    if (((PstDtsxNote *) notes->pdata[i])->kind != PST_DTSX_NOTE_DIFFERENCE
        && g_str_has_prefix (((PstDtsxNote *) notes->pdata[i])->path, "Flow"))
      g_assert_cmpstr (((PstDtsxNote *) notes->pdata[i])->message, ==, NULL);
  for (guint i = 0; i < problems->len; i++)
    if (((PstProblem *) problems->pdata[i])->severity == PST_SEVERITY_ERROR)
      g_assert_cmpstr (((PstProblem *) problems->pdata[i])->message, ==, NULL);
  progress = try_run (import);
  scenario_assert_success (progress);
  return progress;
}

static inline void
assert_note (PstDtsxImport *import, PstDtsxNoteKind kind, const char *pattern)
{
  const GPtrArray *notes = pst_dtsx_import_get_notes (import);

  for (guint i = 0; i < notes->len; i++)
    if (((PstDtsxNote *) notes->pdata[i])->kind == kind
        && g_pattern_match_simple (pattern, ((PstDtsxNote *) notes->pdata[i])->message))
      return;
  g_assert_cmpstr (pattern, ==, NULL);
}

/* An element of the imported data flow. */
static inline PstElement *
find (PstDtsxImport *import, const char *name)
{
  PstElement *flow = pst_element_find_child (
    pst_document_get_root (pst_dtsx_import_get_document (import)), "data-flow", NULL);
  PstElement *element = name != NULL ? pst_element_find_child (flow, NULL, name) : flow;

  g_assert_nonnull (element);
  return element;
}

static inline const char *
people (void)
{
  return source ("S", "id:i4 name:wstr,20", "1;Ann\n2;bob\n3;\n");
}

static inline const char *
derived (const char *id, const char *type, const char *expression)
{
  return out_column (id, type, "", F ("Expression=%s|FriendlyExpression=stale", expression));
}

static inline const char *
fan_out (const char *name, const char *class_name)
{
  return component (name, class_name, NULL, "", input (F ("%s.in", name), "", ""),
                    JOIN (output (F ("%s.a", name), passing (name), "", ""),
                          output (F ("%s.b", name), passing (name), "", ""),
                          output (F ("%s.spare", name), "dangling='true'", "", "")));
}

#define assert_rows(name, expected) g_assert_cmpstr (scenario_read (name ".csv"), ==, expected)
