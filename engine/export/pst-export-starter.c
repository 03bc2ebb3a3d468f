/* The script that runs an export, and the parameter file that it reads. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "export/pst-export-private.h"
#include "package/pst-property.h"

/* Only the shell's own commands, unless it is started through a link. */
#define SCRIPT                                                                                     \
  "#!/bin/sh\n"                                                                                    \
  "# Runs the package. It takes the options of `penstock run`; README.txt says more.\n"            \
  "self=$0\n"                                                                                      \
  "[ ! -h \"$self\" ] || self=$(readlink -f -- \"$self\") || exit 1\n"                             \
  "case $self in */*) here=${self%%/*}/ ;; *) here=. ;; esac\n"                                    \
  "here=$(CDPATH='' cd -P -- \"$here\" && pwd) || exit 1\n"                                        \
  "exec \"${here%%/}/" PST_EXPORT_LAUNCHER "\" run \"${here%%/}\"/%s \\\n"                         \
  "  --parameters \"${here%%/}/" PST_EXPORT_PARAMETERS "\" \"$@\"\n"

static void
add_comment (GString *text, const char *comment)
{
  g_autofree char *line = pst_export_dup_line (comment);

  g_string_append_printf (text, "# %s\n", line);
}

/* A line that does nothing until its # is removed. A value that no line can hold is left out. */
static void
add_assignment (GString *text, const char *name, const char *value)
{
  g_autofree char *shown_name = pst_export_dup_line (name);
  g_autofree char *shown = pst_export_dup_line (value != NULL ? value : "");
  g_autofree char *trimmed = g_strstrip (g_strdup (shown));

  if (g_strcmp0 (shown, value) != 0 || *shown == '\0')
    g_string_append_printf (text, "#%s =\n", shown_name);
  else if (*shown == '"' || *shown == '#' || strstr (shown, " #") != NULL
           || !g_str_equal (shown, trimmed))
    g_string_append_printf (text, "#%s = \"%s\"\n", shown_name, shown);
  else
    g_string_append_printf (text, "#%s = %s\n", shown_name, shown);
}

/* The bare name, unless that would be taken for something else. */
static char *
dup_parameter_name (const PstExport *self, const PstElement *parameter, gboolean is_shared)
{
  const PstElement *root = pst_document_get_root (self->document);
  const char *name = pst_element_get (parameter, "name");

  if (is_shared)
    return g_strconcat ("$Project::", name, NULL);
  if (*name == '#' || pst_element_find_child (root, pst_variable_info.tag, name) != NULL)
    return g_strconcat ("$Package::", name, NULL);
  return g_strdup (name);
}

static void
add_parameter (const PstExport *self, GString *text, const PstSettable *settable)
{
  const PstElement *parameter = settable->element;
  const char *type = pst_element_get (parameter, "type");
  const char *variable = pst_element_get (parameter, "EnvironmentVariable");
  g_autofree char *name = dup_parameter_name (self, parameter, settable->is_shared);
  g_autofree char *about = g_strdup_printf (_ ("Type: %s."), type != NULL ? type : "string");
  g_autofree char *source =
    variable != NULL ? g_strdup_printf (_ ("The environment variable %s gives it too."), variable)
                     : NULL;

  g_string_append_c (text, '\n');
  add_comment (text, about);
  if (settable->is_required)
    add_comment (text, _ ("Every run needs it."));
  if (source != NULL)
    add_comment (text, source);
  if (settable->is_sensitive)
    add_comment (text,
                 _ ("A secret: before you write it here, keep others from reading this file."));
  add_assignment (text, name, pst_element_get (parameter, "value"));
}

/* What --connection replaces is the first property after the name. */
static void
add_connection (GString *text, const PstElement *connection, const PstElementInfo *info)
{
  const PstPropertyInfo *address = &info->properties[1];

  if (pst_property_is_file (address) || (address->flags & PST_PROPERTY_NO_PASSWORD))
    add_assignment (text, pst_element_get (connection, "name"),
                    pst_element_get (connection, address->key));
}

static char *
dup_parameter_file (const PstExport *self)
{
  GString *text = g_string_new ("[format 1]\n");
  g_autoptr (GString) connections = g_string_new (NULL);

  add_comment (text,
               _ ("Every run reads this file. To set a value, remove the # before its name."));
  add_comment (text, _ ("A relative path starts at the folder that has the package."));
  for (guint i = 0; i < self->settable->len; i++)
    {
      const PstSettable *settable = &g_array_index (self->settable, PstSettable, i);

      if (settable->info == &pst_parameter_info)
        add_parameter (self, text, settable);
      else
        add_connection (connections, settable->element, settable->info);
    }
  if (connections->len > 0)
    g_string_append_printf (text, "\n[connections]\n%s", connections->str);
  return g_string_free (text, FALSE);
}

void
pst_export_add_starter (PstExport *self)
{
  g_autofree char *package = g_shell_quote (self->package_place);
  g_autofree char *script = g_strdup_printf (SCRIPT, package);
  g_autofree char *parameters = dup_parameter_file (self);

  pst_export_add_text (self, "run", script, TRUE);
  pst_export_add_text (self, PST_EXPORT_PARAMETERS, parameters, FALSE);
}
