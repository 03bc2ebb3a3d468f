#include "config.h"

#include <errno.h>
#include <fcntl.h>

#include "formats/pst-file-operations.h"
#include "formats/pst-files-private.h"
#include "tasks/pst-task-values.h"

typedef enum
{
  COPY_FILE,
  MOVE_FILE,
  RENAME_FILE,
  COPY_FOLDER,
  MOVE_FOLDER,
  DELETE_FILE, /* from here on, there is no destination */
  DELETE_FOLDER,
  DELETE_FOLDER_CONTENT,
  CREATE_FOLDER,
  SET_ATTRIBUTES,
} Operation;

static const char *const operation_names[] = {
  "copy-file",   "move-file",     "rename-file",           "copy-folder",   "move-folder",
  "delete-file", "delete-folder", "delete-folder-content", "create-folder", "set-attributes",
  NULL,
};

/* A slash or a dot at the end would make a link count as the folder that it leads to. */
static char *
dup_path (const PstSettings *settings, const char *key)
{
  const char *text = pst_settings_get_text (settings, key);
  char *path = g_strdup (text != NULL ? text : "");

  while (strlen (path) > 1 && (g_str_has_suffix (path, "/") || g_str_has_suffix (path, "/.")))
    path[strlen (path) - 1] = '\0';
  return path;
}

static gboolean
parse_permissions (const char *text, guint64 *mode)
{
  return g_ascii_string_to_unsigned (text, 8, 0, 07777, mode, NULL);
}

static void
check_attributes (PstSettings *settings)
{
  const char *permissions = pst_settings_get_text (settings, "Permissions");
  guint64 mode;

  if (permissions == NULL && !pst_settings_is_set (settings, "ReadOnly")
      && !pst_settings_is_provisional (settings, "ReadOnly"))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Permissions",
                         _ ("set ReadOnly, Permissions or both"));
  else if (permissions != NULL && !parse_permissions (permissions, &mode))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Permissions",
                         _ ("\"%s\" is not an octal mode such as 640"), permissions);
}

static gpointer
bind_task (PstSettings *settings)
{
  Operation operation = (Operation) pst_settings_get_integer (settings, "Operation");
  const char *source = pst_settings_get_text (settings, "Source");
  const char *destination = pst_settings_get_text (settings, "Destination");
  const char *folder = pst_settings_get_folder (settings);
  g_autoptr (GError) error = NULL;

  if (!pst_settings_is_valid (settings) || pst_settings_is_provisional (settings, "Operation"))
    return NULL;
  if (operation < DELETE_FILE && (destination == NULL || g_str_equal (destination, folder)))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Destination", _ ("a value is required"));
  else if (operation >= DELETE_FILE && destination != NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Destination",
                         _ ("%s acts on Source alone; remove this"), operation_names[operation]);
  if (operation == SET_ATTRIBUTES)
    check_attributes (settings);
  else if (pst_settings_is_set (settings, "Permissions")
           || pst_settings_is_set (settings, "ReadOnly"))
    pst_settings_report (
      settings, PST_SEVERITY_ERROR, "Operation",
      _ ("only set-attributes applies Permissions and ReadOnly; give them a task of their own"));
  if ((operation == MOVE_FOLDER || operation == DELETE_FOLDER || operation == DELETE_FOLDER_CONTENT)
      && !pst_folder_check_expendable (source, folder, &error))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Source", "%s", error->message);
  return NULL;
}

static gboolean
set_attributes (const PstSettings *settings, const char *path, GError **error)
{
  const char *permissions = pst_settings_get_text (settings, "Permissions");
  g_auto (PstFd) fd = open (path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  struct stat status = { 0 };
  gboolean exists = stat (path, &status) == 0;
  guint64 mode = status.st_mode & 07777;

  if (permissions != NULL)
    parse_permissions (permissions, &mode);
  if (pst_settings_is_set (settings, "ReadOnly"))
    mode = pst_settings_get_integer (settings, "ReadOnly") ? mode & ~0222U : mode | S_IWUSR;
  return (exists && chmod (path, (mode_t) mode) == 0
          && (fd < 0 || fsync (fd) == 0 || errno == EINVAL))
         || pst_fail (error, _ ("cannot change %s: %s"), path, g_strerror (errno));
}

static char *
dup_destination (const PstSettings *settings, Operation operation, const char *source)
{
  g_autofree char *path = dup_path (settings, "Destination");
  g_autofree char *name = g_path_get_basename (source);

  if (operation == MOVE_FILE
      || (operation <= RENAME_FILE
          && (g_str_has_suffix (pst_settings_get_text (settings, "Destination"), "/")
              || g_file_test (path, G_FILE_TEST_IS_DIR))))
    return g_build_filename (path, name, NULL);
  return g_steal_pointer (&path);
}

static gboolean
execute (PstTask *task, GError **error)
{
  PstSettings *settings = pst_task_get_settings (task);
  Operation operation = (Operation) pst_settings_get_integer (settings, "Operation");
  PstFileOperation options = { pst_settings_get_integer (settings, "OverwriteDestination") != 0,
                               pst_task_get_cancellable (task) };
  g_autofree char *source = dup_path (settings, "Source");
  g_autofree char *destination = dup_destination (settings, operation, source);
  struct stat status;
  gboolean is_missing = lstat (source, &status) != 0 && errno == ENOENT;

  pst_task_log (task, PST_EVENT_FILE_SYSTEM_OPERATION, "%s %s%s%s", operation_names[operation],
                source, *destination != '\0' ? " → " : "", destination);
  if (is_missing && operation >= DELETE_FILE && operation <= DELETE_FOLDER_CONTENT)
    {
      pst_settings_report (settings, PST_SEVERITY_NOTE, "Source",
                           _ ("%s does not exist, so there is nothing to delete"), source);
      return TRUE;
    }
  if (operation < DELETE_FILE && pst_task_was_interrupted (task))
    {
      if (is_missing && operation != COPY_FILE && operation != COPY_FOLDER
          && lstat (destination, &status) == 0)
        return TRUE;
      options.replaces_copies = TRUE;
    }
  switch (operation)
    {
    case COPY_FILE:
      return pst_file_copy (&options, source, destination, error);
    case MOVE_FILE:
    case RENAME_FILE:
      return pst_file_move (&options, source, destination, error);
    case COPY_FOLDER:
      return pst_folder_copy (&options, source, destination, error);
    case MOVE_FOLDER:
      return pst_folder_move (&options, source, destination, error);
    case DELETE_FILE:
      return pst_file_delete (source, error);
    case DELETE_FOLDER:
      return pst_folder_delete (&options, source, error);
    case DELETE_FOLDER_CONTENT:
      return pst_folder_empty (&options, source, error);
    case CREATE_FOLDER:
      if (!is_missing && !pst_settings_get_integer (settings, "UseDirectoryIfExists"))
        return pst_fail (error, _ ("%s exists already"), source);
      return pst_folder_create (source, error);
    default:
      return set_attributes (settings, source, error);
    }
}

static const PstPropertyInfo properties[] = {
  PST_TASK_NAME_PROPERTY,
  { "Operation", PST_PROPERTY_CHOICE, N_ ("Operation"), N_ ("What is done with the source"),
    "copy-file", .choices = operation_names },
  { "Source", PST_PROPERTY_FOLDER, N_ ("Source"),
    N_ ("The file or folder to act on, without wildcards"), .flags = PST_PROPERTY_REQUIRED },
  { "SourceConnection", PST_PROPERTY_FILE_CONNECTION, N_ ("Source connection"),
    N_ ("A file connection that gives Source"), .flags = PST_PROPERTY_ADVANCED },
  { "Destination", PST_PROPERTY_FOLDER, N_ ("Destination"),
    N_ ("The new path; for move-file, or with a slash at its end, the folder that the file goes "
        "into") },
  { "DestinationConnection", PST_PROPERTY_FILE_CONNECTION, N_ ("Destination connection"),
    N_ ("A file connection that gives Destination"), .flags = PST_PROPERTY_ADVANCED },
  PST_OVERWRITE_PROPERTY,
  { "UseDirectoryIfExists", PST_PROPERTY_BOOLEAN, N_ ("Accept an existing folder"),
    N_ ("Whether create-folder succeeds when the folder exists"), "true", PST_PROPERTY_ADVANCED },
  { "ReadOnly", PST_PROPERTY_BOOLEAN, N_ ("Read-only"),
    N_ ("For set-attributes: nobody may write it or, if false, its owner may"),
    .flags = PST_PROPERTY_ADVANCED },
  { "Permissions", PST_PROPERTY_TEXT, N_ ("Permissions"),
    N_ ("For set-attributes: an octal mode such as 640"), .flags = PST_PROPERTY_ADVANCED },
  PST_TASK_PROPERTIES,
  { NULL },
};

const PstTaskInfo pst_file_system_info = {
  { "file-system", N_ ("File System"), N_ ("Copies, moves, renames or deletes a file or a folder."),
    properties },
  &(const PstTaskClass){ .bind = bind_task, .execute = execute },
  PST_TASK_HEADING_FILES,
  N_ ("archive directory create remove attributes permissions"),
};
