/* The parts of a small SSIS package in format 8. Single quotes stand in the XML. */

#pragma once

#define DTS_NAMESPACE "xmlns:DTS='www.microsoft.com/SqlServer/Dts'"
#define DTSX(attributes, content)                                                                  \
  "<DTS:Executable " DTS_NAMESPACE                                                                 \
  " DTS:refId='Package' DTS:ExecutableType='Microsoft.Package' DTS:ObjectName='P' "                \
  "DTS:DTSID='{00000000-0000-0000-0000-0000000000FF}' " attributes                                 \
  "><DTS:Property DTS:Name='PackageFormatVersion'>8</DTS:Property>" content "</DTS:Executable>"
#define DTS_VARIABLE(name, code, value)                                                            \
  "<DTS:Variable DTS:Namespace='User' DTS:ObjectName='" name                                       \
  "'><DTS:VariableValue DTS:DataType='" code "'>" value "</DTS:VariableValue></DTS:Variable>"
#define DTS_COMPUTED(key, expression)                                                              \
  "<DTS:PropertyExpression DTS:Name='" key "'>" expression "</DTS:PropertyExpression>"
#define DTS_DATA(content) "<DTS:ObjectData>" content "</DTS:ObjectData>"
#define DTS_CONNECTION(name, kind, string, more)                                                   \
  "<DTS:ConnectionManager " DTS_NAMESPACE " DTS:ObjectName='" name "' DTS:CreationName='" kind     \
  "'>" more DTS_DATA ("<DTS:ConnectionManager DTS:ConnectionString='" string                       \
                      "'/>") "</DTS:ConnectionManager>"
#define DTS_DATABASE(more)                                                                         \
  DTS_CONNECTION (                                                                                 \
    "DB", "OLEDB",                                                                                 \
    "Data Source=db;Initial Catalog=sales;Provider=SQLNCLI11.1;Integrated Security=SSPI;", more)
#define DTS_TASK(name, type, attributes, content)                                                  \
  "<DTS:Executable DTS:refId='" name "' DTS:ObjectName='" name "' DTS:ExecutableType='" type       \
  "' " attributes ">" content "</DTS:Executable>"
#define DTS_SQL(name, sql, attributes, bindings)                                                   \
  DTS_TASK (name, "Microsoft.ExecuteSQLTask", "",                                                  \
            DTS_DATA ("<SqlTaskData Connection='DB' SqlStatementSource='" sql "' " attributes      \
                      ">" bindings "</SqlTaskData>"))
#define DTS_INPUT(marker, variable)                                                                \
  "<ParameterBinding ParameterName='" marker "' DtsVariableName='" variable                        \
  "' ParameterDirection='Input' DataType='3'/>"
#define DTS_ASSIGN(name, expression)                                                               \
  DTS_TASK (name, "Microsoft.ExpressionTask", "",                                                  \
            DTS_DATA ("<ExpressionTask Expression='" expression "'/>"))
#define DTS_AFTER(from, to, attributes)                                                            \
  "<DTS:PrecedenceConstraint DTS:From='" from "' DTS:To='" to "' " attributes "/>"
#define DTS_FOREACH(name, enumerator, content)                                                     \
  DTS_TASK (name, "STOCK:FOREACHLOOP", "",                                                         \
            "<DTS:ForEachEnumerator>" enumerator "</DTS:ForEachEnumerator>" content)
#define DTS_MAPPING(index, variable)                                                               \
  "<DTS:ForEachVariableMapping DTS:ValueIndex='" index "' DTS:VariableName='" variable "'/>"
#define DTS_CONFIGURATION(type, string, path)                                                      \
  "<DTS:Configuration DTS:ObjectName='C" type "' DTS:ConfigurationType='" type                     \
  "' DTS:ConfigurationString='" string "' DTS:ConfigurationVariable='" path "'/>"

/* Adds the variable's value to the table `seen`. */
#define DTS_RECORD(name, variable)                                                                 \
  DTS_SQL (name, "INSERT INTO seen VALUES (?)", "", DTS_INPUT ("0", variable))
