#include "config.h"

#include "pst-dtexec-line.h"

#include <glib/gi18n-lib.h>

#include "dtsx/pst-dtsx-loader.h"
#include "package/pst-folder-map.h"
#include "package/pst-problem.h"
#include "pst-error.h"
#include "pst-terminal.h"

#define MAX_COMMAND_FILE_DEPTH 8

typedef enum
{
  TAKES_NOTHING,
  TAKES_MAYBE,
  TAKES_VALUE,
  TAKES_PAIR,
  TAKES_PAIRS,
} Takes;

typedef struct
{
  const char *name;
  guint n_least; /* letters that must be written */
  PstDtexecKind kind;
  Takes takes;
  const char *operand; /* NULL leaves it out of the help */
  const char *text;    /* the help; or why it is idle or refused */
} Spec;

#define NO_SERVER                                                                                  \
  N_ ("packages are not fetched from a server; export the package or its project, and name it "    \
      "with /File, or with /Project and /Package")
#define NO_IDENTITY N_ ("an imported package keeps no version, id or signature to compare")
#define NO_DUMPS N_ ("Penstock writes no dump files")

static const Spec specs[] = {
  { "/File", 1, PST_DTEXEC_FILE, TAKES_VALUE, N_ ("FILE"), N_ ("A .dtsx or .penstock package") },
  { "/Project", 4, PST_DTEXEC_PROJECT, TAKES_VALUE, N_ ("FILE"),
    N_ ("An .ispac file or a project's folder") },
  { "/Package", 4, PST_DTEXEC_PACKAGE, TAKES_VALUE, N_ ("NAME"), N_ ("A package of that project") },
  { "/Set", 3, PST_DTEXEC_SET, TAKES_PAIR, N_ ("PATH;VALUE"),
    N_ ("Set a property, such as \\Package.Variables[User::X].Value") },
  { "/Parameter", 3, PST_DTEXEC_PARAMETER, TAKES_PAIR, N_ ("NAME;VALUE"),
    N_ ("Set a parameter of the package or the project") },
  { "/Connection", 4, PST_DTEXEC_CONNECTION, TAKES_PAIRS, N_ ("NAME;STRING"),
    N_ ("Set a connection's path or connection string") },
  { "/ConfigFile", 4, PST_DTEXEC_CONFIG_FILE, TAKES_VALUE, N_ ("FILE"),
    N_ ("Set what a .dtsConfig file says") },
  { "/Validate", 2, PST_DTEXEC_VALIDATE, TAKES_NOTHING, "", N_ ("Validate without running") },
  { "/WarnAsError", 1, PST_DTEXEC_WARN_AS_ERROR, TAKES_NOTHING, "",
    N_ ("Fail if validation has a warning") },
  { "/MaxConcurrent", 1, PST_DTEXEC_MAX_CONCURRENT, TAKES_VALUE, N_ ("N"),
    N_ ("The most tasks at once; -1 is the processors plus 2") },
  { "/CheckPointing", 6, PST_DTEXEC_CHECKPOINTING, TAKES_MAYBE, "[on|off]",
    N_ ("Resume from the checkpoint and save to it, or do neither") },
  { "/CheckFile", 6, PST_DTEXEC_CHECK_FILE, TAKES_MAYBE, N_ ("[FILE]"),
    N_ ("The checkpoint file") },
  { "/Restart", 3, PST_DTEXEC_RESTART, TAKES_MAYBE, "[deny|force|ifPossible]",
    N_ ("Whether to resume from the checkpoint") },
  { "/Reporting", 3, PST_DTEXEC_REPORTING, TAKES_VALUE, "N|V|EWICDP",
    N_ ("What to print; EWP by default") },
  { "/ConsoleLog", 4, PST_DTEXEC_CONSOLE_LOG, TAKES_MAYBE, N_ ("[I|E;EVENT...]"),
    N_ ("Print log entries: all, only these, or all but these") },
  { "/Logger", 1, PST_DTEXEC_LOGGER, TAKES_PAIR, N_ ("PROVIDER;FILE"),
    N_ ("Also log to a text file, with DTS.LogProviderTextFile") },
  { "/VLog", 4, PST_DTEXEC_VERBOSE_LOG, TAKES_MAYBE, N_ ("[FILE]"),
    N_ ("Log every event, also to this text file") },
  { "/Folder", 2, PST_DTEXEC_FOLDER, TAKES_PAIR, N_ ("WINDOWS;LOCAL"),
    N_ ("Say where a Windows folder is here, as PENSTOCK_FOLDERS does") },
  { "/CommandFile", 3, PST_DTEXEC_COMMAND_FILE, TAKES_VALUE, N_ ("FILE"),
    N_ ("Read more options from a file") },
  { "/Help", 1, PST_DTEXEC_HELP, TAKES_MAYBE },
  { "/?", 1, PST_DTEXEC_HELP, TAKES_MAYBE },
  { "/-help", 5, PST_DTEXEC_HELP },
  { "/Rem", 3, PST_DTEXEC_IDLE, TAKES_MAYBE },
  { "/X86", 3, PST_DTEXEC_IDLE },
  { "/CallerInfo", 2, PST_DTEXEC_IDLE, TAKES_MAYBE },
  { "/Sum", 2, PST_DTEXEC_IDLE },
  { "/Dump", 4, PST_DTEXEC_IDLE, TAKES_VALUE, NULL, NO_DUMPS },
  { "/DumpOnError", 5, PST_DTEXEC_IDLE, TAKES_NOTHING, NULL, NO_DUMPS },
  { "/Decrypt", 2, PST_DTEXEC_IDLE, TAKES_MAYBE, NULL,
    N_ ("Penstock decrypts nothing; passwords come from the environment or the keyring") },
  { "/Dts", 1, PST_DTEXEC_REFUSED, .text = NO_SERVER },
  { "/SQL", 2, PST_DTEXEC_REFUSED, .text = NO_SERVER },
  { "/ISServer", 3, PST_DTEXEC_REFUSED, .text = NO_SERVER },
  { "/Server", 3, PST_DTEXEC_REFUSED, .text = NO_SERVER },
  { "/User", 1, PST_DTEXEC_REFUSED, .text = NO_SERVER },
  { "/Password", 1, PST_DTEXEC_REFUSED, .text = NO_SERVER },
  { "/EnvReference", 3, PST_DTEXEC_REFUSED,
    .text = N_ ("there is no catalog with environments; give their values with /Parameter") },
  { "/VerifyBuild", 7, PST_DTEXEC_REFUSED, .text = NO_IDENTITY },
  { "/VerifyPackageID", 7, PST_DTEXEC_REFUSED, .text = NO_IDENTITY },
  { "/VerifySigned", 7, PST_DTEXEC_REFUSED, .text = NO_IDENTITY },
  { "/VerifyVersionID", 7, PST_DTEXEC_REFUSED, .text = NO_IDENTITY },
};

static gboolean read_arguments (GArray *line, char **arguments, guint depth, GError **error);

/* Only the name of an option is one, so /tmp/a.dtsx and -1 are values. */
static const Spec *
find_spec (const char *argument)
{
  gsize n_letters = argument != NULL && strspn (argument, "/-") > 0 ? strlen (argument + 1) : 0;

  for (guint i = 0; i < G_N_ELEMENTS (specs); i++)
    if (n_letters >= specs[i].n_least
        && g_ascii_strncasecmp (argument + 1, specs[i].name + 1, n_letters) == 0)
      return &specs[i];
  return NULL;
}

/* Reads a text in quotes, within which two stand for one. NULL unless it closes at a semicolon or
 * at the end. */
static char *
take_quoted (const char **cursor)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *at = *cursor;

  if (*at++ != '"')
    return NULL;
  for (; *at != '\0' && (*at != '"' || *++at == '"'); at++)
    g_string_append_c (text, *at);
  if ((*at != ';' && *at != '\0') || at - *cursor < 2 || at[-1] != '"')
    return NULL;
  *cursor = at;
  return g_string_free (g_steal_pointer (&text), FALSE);
}

/* Up to a semicolon that is outside quotes and brackets. */
static char *
take_part (const char **cursor)
{
  char *quoted = take_quoted (cursor);
  const char *start = *cursor;
  int depth = 0;

  if (quoted != NULL)
    return quoted;
  for (; **cursor != '\0' && (**cursor != ';' || depth > 0); ++*cursor)
    depth += (**cursor == '[') - (**cursor == ']');
  return g_strndup (start, *cursor - start);
}

static char *
unquote (const char *text)
{
  const char *cursor = text;
  g_autofree char *quoted = take_quoted (&cursor);

  return quoted != NULL && *cursor == '\0' ? g_steal_pointer (&quoted) : g_strdup (text);
}

static void
clear_option (gpointer data)
{
  PstDtexecOption *option = data;

  g_free (option->name);
  g_free (option->value);
}

/* (transfer full) @name and @value */
static void
add_option (GArray *line, const Spec *spec, char *name, char *value)
{
  PstDtexecOption option = { spec->kind, spec->name };

  if (spec->kind == PST_DTEXEC_IDLE && spec->text != NULL)
    option.remark = _ (spec->text);
  option.name = name;
  option.value = value;
  g_array_append_val (line, option);
}

/* Bash leaves a connection string without the quotes that dtexec wants. One with a = in its first
 * part has semicolons of its own, and so is the last. */
static gboolean
ends_list (const Spec *spec, const char *value)
{
  return spec->takes == TAKES_PAIR || (*value != '"' && value[strcspn (value, "=;")] == '=');
}

static gboolean
add_pairs (GArray *line, const Spec *spec, const char *text, GError **error)
{
  do
    {
      g_autofree char *name = take_part (&text);

      if (*name == '\0' || *text++ != ';')
        return pst_fail (error,
                         _ ("%s takes %s; in a shell, put quotes around it, since a semicolon "
                            "ends the command"),
                         spec->name, _ (spec->operand));
      if (ends_list (spec, text))
        {
          add_option (line, spec, g_steal_pointer (&name), unquote (text));
          return TRUE;
        }
      add_option (line, spec, g_steal_pointer (&name), take_part (&text));
    }
  while (*text != '\0' && *++text != '\0');
  return TRUE;
}

/* A word of a command file. Quotes stay for the option to read, unless the word has \" in it: that
 * is how Windows passes a quote on, and it takes the others away. */
static char *
take_word (const char **cursor)
{
  g_autoptr (GString) bare = g_string_new (NULL);
  const char *start = *cursor;
  const char *at = start;
  gboolean is_quoted = FALSE;
  guint n_escaped = 0;

  for (; *at != '\0' && (is_quoted || !g_ascii_isspace (*at)); at++)
    {
      /* As in "C:\Inbox\". */
      gboolean ends_folder = at[0] == '\\' && at[1] == '"' && is_quoted && n_escaped % 2 == 0
                             && (at[2] == '\0' || g_ascii_isspace (at[2]));

      if (at[0] == '\\' && at[1] == '"' && !ends_folder)
        {
          g_string_append_c (bare, *++at);
          n_escaped++;
        }
      else if (*at == '"')
        is_quoted = !is_quoted;
      else
        g_string_append_c (bare, *at);
    }
  *cursor = at;
  return n_escaped > 0 ? g_strdup (bare->str) : g_strndup (start, at - start);
}

static gboolean
read_command_file (GArray *line, const char *written, guint depth, GError **error)
{
  g_autofree char *path = pst_dtexec_line_dup_path (line, written, error);
  g_autoptr (GPtrArray) words = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *text = NULL;
  gsize size = 0;

  if (path == NULL)
    return FALSE;
  if (depth == MAX_COMMAND_FILE_DEPTH)
    return pst_fail (error, _ ("the command file %s names itself, or too many others"), path);
  if (!g_file_get_contents (path, &text, &size, error))
    return FALSE;
  if (!g_utf8_validate_len (text, size, NULL))
    return pst_fail (error, _ ("the command file %s is not UTF-8; save it as that"), path);
  for (const char *cursor = text + (g_str_has_prefix (text, "\xef\xbb\xbf") ? 3 : 0);
       *cursor != '\0';)
    if (g_ascii_isspace (*cursor))
      cursor++;
    else
      g_ptr_array_add (words, take_word (&cursor));
  g_ptr_array_add (words, NULL);
  return read_arguments (line, (char **) words->pdata, depth + 1, error);
}

static gboolean
refuse_argument (const char *argument, const Spec *previous, GError **error)
{
  const char *names[G_N_ELEMENTS (specs) + 1] = { NULL };
  gboolean is_word = strspn (argument, "/-") > 0 && argument[strcspn (argument, "=;: ")] == '\0'
                     && strchr (argument + 1, '/') == NULL;

  for (guint i = 0; i < G_N_ELEMENTS (specs); i++)
    names[i] = specs[i].name;
  if (is_word)
    return pst_fail_with_hint (error, argument, names, _ ("unknown option %s"), argument);
  if (previous == NULL)
    return pst_fail (error, _ ("the first argument is not an option; name the package with /File"));
  return pst_fail (error,
                   _ ("%s is followed by one argument too many; put quotes around a value that "
                      "holds blanks"),
                   previous->name);
}

static gboolean
read_option (GArray *line, const Spec *spec, const char *text, guint depth, GError **error)
{
  g_autofree char *value = text != NULL ? unquote (text) : NULL;

  if (spec->kind == PST_DTEXEC_REFUSED)
    return pst_fail (error, "%s: %s", spec->name, _ (spec->text));
  if (text == NULL && spec->takes >= TAKES_VALUE)
    return pst_fail (error, _ ("%s needs a value"), spec->name);
  if (spec->takes >= TAKES_PAIR)
    return add_pairs (line, spec, strchr (value, ';') != NULL ? value : text, error);
  if (spec->kind == PST_DTEXEC_COMMAND_FILE)
    return read_command_file (line, value, depth, error);
  add_option (line, spec, NULL, g_steal_pointer (&value));
  return TRUE;
}

static gboolean
is_value (const char *argument)
{
  return argument != NULL && find_spec (argument) == NULL;
}

static gboolean
read_arguments (GArray *line, char **arguments, guint depth, GError **error)
{
  const Spec *previous = NULL;

  while (*arguments != NULL)
    {
      const Spec *spec = find_spec (*arguments);
      g_autofree char *text = NULL;

      if (spec == NULL)
        return refuse_argument (*arguments, previous, error);
      arguments++;
      /* A blank may follow a pair's semicolon. */
      if (spec->takes >= TAKES_PAIR && is_value (arguments[0]) && is_value (arguments[1])
          && g_str_has_suffix (arguments[0], ";"))
        {
          text = g_strconcat (arguments[0], arguments[1], NULL);
          arguments += 2;
        }
      else if (spec->takes != TAKES_NOTHING && is_value (*arguments))
        text = g_strdup (*arguments++);
      if (!read_option (line, spec, text, depth, error))
        return FALSE;
      previous = spec;
    }
  return TRUE;
}

GArray *
pst_dtexec_line_parse (char **arguments, GError **error)
{
  g_autoptr (GArray) line = g_array_new (FALSE, FALSE, sizeof (PstDtexecOption));

  g_array_set_clear_func (line, clear_option);
  return read_arguments (line, arguments, 0, error) ? g_steal_pointer (&line) : NULL;
}

const PstDtexecOption *
pst_dtexec_line_find (const GArray *line, PstDtexecKind kind)
{
  for (guint i = line->len; i-- > 0;)
    if (g_array_index (line, PstDtexecOption, i).kind == kind)
      return &g_array_index (line, PstDtexecOption, i);
  return NULL;
}

gboolean
pst_dtexec_line_map_folders (const GArray *line, PstAssignFunc map, gpointer target, GError **error)
{
  g_auto (GStrv) pairs = pst_folder_map_list_environment ();

  if (!pst_command_assign (PST_FOLDERS_VARIABLE, pairs, map, target, error))
    return FALSE;
  for (guint i = 0; i < line->len; i++)
    {
      const PstDtexecOption *option = &g_array_index (line, PstDtexecOption, i);

      if (option->kind == PST_DTEXEC_FOLDER && !map (target, option->name, option->value, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
add_folder_cb (gpointer map, const char *windows, const char *local, GError **error)
{
  return pst_folder_map_add (map, windows, local, NULL, PST_MAPPED_BY_OPTION, error);
}

gboolean
pst_dtexec_line_share_folders (const GArray *line, GError **error)
{
  PstFolderMap *map = pst_folder_map_new ();
  gboolean is_valid = pst_dtexec_line_map_folders (line, add_folder_cb, map, error);

  pst_dtsx_use_folders (map);
  pst_folder_map_free (map);
  return is_valid;
}

char *
pst_dtexec_line_dup_path (const GArray *line, const char *written, GError **error)
{
  PstFolderMap *map;
  char *path = NULL;

  if (!pst_path_is_windows (written))
    return g_file_test (written, G_FILE_TEST_EXISTS) ? g_strdup (written)
                                                     : g_strdelimit (g_strdup (written), "\\", '/');
  map = pst_folder_map_new ();
  if (pst_dtexec_line_map_folders (line, add_folder_cb, map, error)
      && (path = pst_folder_map_resolve (map, NULL, NULL, written, NULL)) == NULL)
    g_set_error (error, PST_ERROR, PST_ERROR_NOT_FOUND,
                 _ ("%s is a Windows path; say where its folder is on this machine, as in "
                    "PENSTOCK_FOLDERS='D:\\Jobs=/srv/jobs'"),
                 written);
  pst_folder_map_free (map);
  return path;
}

void
pst_dtexec_print_help (void)
{
  pst_print_line (stdout, _ ("Usage:\n  penstock dtexec /File PACKAGE [/OPTION [VALUE]]...\n\n"
                             "Options may start with - and be in any case. What is in brackets in "
                             "a name\nmay be left out.\n"));
  for (const Spec *spec = specs; spec->operand != NULL; spec++)
    {
      const char *rest = spec->name + 1 + spec->n_least;
      g_autofree char *usage = g_strdup_printf (
        "%.*s%s%s%s %s", (int) spec->n_least + 1, spec->name, *rest != '\0' ? "[" : "", rest,
        *rest != '\0' ? "]" : "", *spec->operand != '\0' ? _ (spec->operand) : "");

      pst_print_line (stdout, "  %-35s %s", usage, _ (spec->text));
    }
}
