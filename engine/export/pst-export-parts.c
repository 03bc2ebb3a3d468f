/* Decides which of the files that a package names go into package/, and where. The others become
 * requirements. */

#include "config.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "export/pst-export-private.h"
#include "export/pst-installation.h"
#include "formats/pst-byte-input.h"
#include "formats/pst-whole-file.h"
#include "package/pst-secret-text.h"
#include "pst-error.h"
#include "pst-strings.h"
#include "xml/pst-libxml.h"

#define PARTS_FOLDER "package"
#define MAX_INCLUDED_FILES 10000
#define MAX_CODE_MIB 64

typedef struct
{
  char *path;
  char *site;
  PstDocument *document; /* nullable, and lent */
  gboolean is_data;
} Part;

typedef struct
{
  PstExport *export;
  const PstSurvey *survey;
  GPtrArray *parts;
  GHashTable *by_site;
  GPtrArray *absent; /* of PstFileReference */
  char *root;        /* the site that becomes package/ */
  PstSecrets *secrets;
} Packer;

static void
free_part (gpointer data)
{
  Part *part = data;

  g_free (part->path);
  g_free (part->site);
  g_free (part);
}

static gboolean
is_same_file (const char *a, const char *b)
{
  struct stat of_a;
  struct stat of_b;

  return stat (a, &of_a) == 0 && stat (b, &of_b) == 0 && of_a.st_dev == of_b.st_dev
         && of_a.st_ino == of_b.st_ino;
}

static gboolean
is_within (const char *site, const char *folder)
{
  gsize size = g_str_equal (folder, "/") ? 0 : strlen (folder);

  return strncmp (site, folder, size) == 0 && (site[size] == '/' || site[size] == '\0');
}

/* However a file comes to be exported, it is treated as what the package says it is. */
static gboolean
has_role (const Packer *self, const char *path, PstRole role)
{
  for (guint i = 0; i < self->survey->references->len; i++)
    {
      const PstFileReference *reference = self->survey->references->pdata[i];

      if (reference->role == role
          && (g_str_equal (reference->path, path) || is_same_file (reference->path, path)))
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_written (const Packer *self, const PstFileReference *reference)
{
  return has_role (self, reference->path, PST_ROLE_OUTPUT)
         || (reference->connection != NULL
             && g_hash_table_contains (self->survey->written, reference->connection));
}

static void
make_room (Packer *self, const char *site)
{
  while (!is_within (site, self->root))
    {
      g_autofree char *inner = self->root;

      self->root = g_path_get_dirname (inner);
    }
}

static char *
dup_place (const Packer *self, const char *site)
{
  g_autofree char *way = pst_path_dup_relative (site, self->root);

  return g_str_equal (way, ".") ? g_strdup (PARTS_FOLDER)
                                : g_build_filename (PARTS_FOLDER, way, NULL);
}

static gboolean
add_part (Packer *self, const char *path, const char *site, PstDocument *document, GError **error)
{
  const Part *other = g_hash_table_lookup (self->by_site, site);
  Part *part;

  if (other != NULL)
    return g_str_equal (other->path, path) || is_same_file (other->path, path)
           || pst_fail (error, _ ("%s and %s would have the same place in the export; move one"),
                        other->path, path);
  if (has_role (self, path, PST_ROLE_SECRET))
    return TRUE;
  part = g_new (Part, 1);
  *part = (Part){ g_strdup (path), g_strdup (site), document };
  g_ptr_array_add (self->parts, part);
  g_hash_table_insert (self->by_site, part->site, part);
  make_room (self, site);
  return TRUE;
}

gboolean
pst_export_list_files (PstExport *self, const char *path, GPtrArray *files, GError **error)
{
  g_autoptr (GPtrArray) entries = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) folder = NULL;

  if (g_file_test (path, G_FILE_TEST_IS_REGULAR))
    {
      g_ptr_array_add (files, g_strdup (path));
      return TRUE;
    }
  folder = g_dir_open (path, 0, error);
  if (folder == NULL)
    return FALSE;
  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    if (*name != '.')
      g_ptr_array_add (entries, g_build_filename (path, name, NULL));
  g_ptr_array_sort (entries, pst_strings_compare);
  for (guint i = 0; i < entries->len; i++)
    {
      const char *entry = entries->pdata[i];
      gboolean is_folder =
        g_file_test (entry, G_FILE_TEST_IS_DIR) && !g_file_test (entry, G_FILE_TEST_IS_SYMLINK);

      if (!is_folder && !g_file_test (entry, G_FILE_TEST_IS_REGULAR))
        pst_export_warn (self, _ ("%s is left out, since it is not an ordinary file or folder"),
                         entry);
      else if (!pst_export_list_files (self, entry, files, error))
        return FALSE;
    }
  return TRUE;
}

/* What @node includes, if it is such a line of a schema or a stylesheet. */
static xmlChar *
dup_included (xmlNode *node)
{
  const char *space =
    node->type == XML_ELEMENT_NODE && node->ns != NULL ? (const char *) node->ns->href : NULL;

  if (g_strcmp0 (space, "http://www.w3.org/2001/XMLSchema") == 0)
    return xmlGetNoNsProp (node, BAD_CAST "schemaLocation");
  if (g_strcmp0 (space, "http://www.w3.org/1999/XSL/Transform") == 0)
    return xmlGetNoNsProp (node, BAD_CAST "href");
  return NULL;
}

static gboolean
add_included (Packer *self, const Part *part, const char *uri, GError **error)
{
  g_autofree char *way = g_uri_unescape_string (uri, NULL);
  g_autofree char *folder = g_path_get_dirname (part->path);
  g_autofree char *folder_site = g_path_get_dirname (part->site);
  g_autofree char *path = way != NULL ? g_build_filename (folder, way, NULL) : NULL;
  g_autofree char *site = way != NULL ? g_canonicalize_filename (way, folder_site) : NULL;

  if (self->parts->len < MAX_INCLUDED_FILES && way != NULL && !g_path_is_absolute (way)
      && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return add_part (self, path, site, NULL, error);
  pst_export_warn (self->export, _ ("%s includes %s, which is not exported"), part->path, uri);
  return TRUE;
}

static gboolean
add_all_included (Packer *self, const Part *part, GError **error)
{
  pst_libxml_init ();

  xmlDoc *document =
    xmlReadFile (part->path, NULL, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
  xmlNode *root = document != NULL ? xmlDocGetRootElement (document) : NULL;
  gboolean is_done = TRUE;

  for (xmlNode *node = root != NULL ? root->children : NULL; node != NULL && is_done;
       node = node->next)
    {
      xmlChar *uri = dup_included (node);

      is_done = uri == NULL || add_included (self, part, (const char *) uri, error);
      xmlFree (uri);
    }
  xmlFreeDoc (document);
  return is_done;
}

/* A part, with all that it includes, and all that those include. */
static gboolean
take_part (Packer *self, const PstFileReference *reference, GError **error)
{
  guint first = self->parts->len;

  if (reference->site != NULL && g_file_test (reference->path, G_FILE_TEST_IS_REGULAR))
    {
      if (!add_part (self, reference->path, reference->site, NULL, error))
        return FALSE;
    }
  else if (reference->site != NULL && !reference->may_be_missing && !is_written (self, reference))
    return pst_fail (error,
                     _ ("%s: there is no file %s to export; if an earlier task makes it, set "
                        "DelayValidation on the task that reads it"),
                     reference->user, reference->path);
  else if (reference->role != PST_ROLE_PARAMETERS)
    g_ptr_array_add (self->absent, (gpointer) reference);
  for (guint i = first; i < self->parts->len; i++)
    if (!add_all_included (self, self->parts->pdata[i], error))
      return FALSE;
  return TRUE;
}

/* A file, the files of a pattern, or those of a folder other than the package's own. */
static gboolean
list_data (Packer *self, const PstFileReference *reference, GPtrArray *files, GError **error)
{
  g_auto (GStrv) matches = pst_input_expand_wildcards (reference->site, NULL, NULL);
  /* What SQLite has committed may still be in here. */
  g_autofree char *log = g_strconcat (reference->site, "-wal", NULL);

  for (guint i = 0; matches != NULL && matches[i] != NULL; i++)
    if (g_file_test (matches[i], G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)
        && !is_within (self->survey->home, matches[i])
        && !pst_export_list_files (self->export, matches[i], files, error))
      return FALSE;
  if (files->len > 0 && g_file_test (log, G_FILE_TEST_IS_REGULAR))
    g_ptr_array_add (files, g_steal_pointer (&log));
  return TRUE;
}

static gboolean
take_data (Packer *self, const PstFileReference *reference, GError **error)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);
  gboolean is_read = reference->connection == NULL
                     || g_hash_table_contains (self->survey->read, reference->connection)
                     || !g_hash_table_contains (self->survey->written, reference->connection);
  guint n_earlier = self->parts->len;

  if (self->export->options->has_data && is_read && reference->site != NULL
      && !list_data (self, reference, files, error))
    return FALSE;
  for (guint i = 0; i < files->len; i++)
    if (!add_part (self, files->pdata[i], files->pdata[i], NULL, error))
      return FALSE;
  for (guint i = n_earlier; i < self->parts->len; i++)
    ((Part *) self->parts->pdata[i])->is_data = TRUE;
  if (files->len == 0)
    g_ptr_array_add (self->absent, (gpointer) reference);
  return TRUE;
}

static gboolean
take (Packer *self, const PstFileReference *reference, GError **error)
{
  if (reference->site != NULL)
    make_room (self, reference->site);
  switch (reference->role)
    {
    case PST_ROLE_PART:
    case PST_ROLE_PARAMETERS:
      return take_part (self, reference, error);
    case PST_ROLE_INPUT:
      return take_data (self, reference, error);
    case PST_ROLE_SECRET:
      g_ptr_array_add (self->absent, (gpointer) reference);
      return TRUE;
    default:
      return TRUE;
    }
}

static gboolean
sets_secret (const Packer *self, const char *line)
{
  g_autofree char *name = g_strstrip (g_strndup (line, strcspn (line, "=")));
  const char *colon = strrchr (name, ':');

  return g_hash_table_contains (self->survey->sensitive, colon != NULL ? colon + 1 : name);
}

static gboolean
looks_secret (const char *text)
{
  g_autofree char *redacted = pst_redact (text);

  return !g_str_equal (redacted, text);
}

/* No connection takes a password in its string, so such a line is of no use to a run. */
static gboolean
sets_password (const char *section, const char *line)
{
  return g_str_equal (section, "[connections]") && looks_secret (line + strcspn (line, "="));
}

/* Without its comments too, since that is where an old password is left. */
static GBytes *
read_without_secrets (const Packer *self, const char *path, GError **error)
{
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  const char *section = "";
  GString *kept;

  if (!g_file_get_contents (path, &text, NULL, error))
    return NULL;
  lines = g_strsplit_set (pst_string_skip_byte_order_mark (text), "\r\n", -1);
  kept = g_string_new (NULL);
  for (guint i = 0; lines[i] != NULL; i++)
    {
      const char *line = g_strstrip (lines[i]);

      if (*line == '\0' || *line == '#')
        continue;
      if (*line == '[')
        section = line;
      if (sets_secret (self, line) && strchr (line, '=') != NULL)
        pst_export_know_secret (self->secrets,
                                strchr (line, '=') + strspn (strchr (line, '='), "= \t"));
      if (!sets_secret (self, line) && !sets_password (section, line))
        g_string_append_printf (kept, "%s\n", line);
      else
        pst_export_warn (self->export, _ ("the secret %.*s is left out of the copy of %s"),
                         (int) strcspn (line, "= \t"), line, path);
    }
  return g_string_free_to_bytes (kept);
}

/* The first parameter, variable or header with a value that its name calls secret. */
static const PstElement *
find_named_secret (const PstElement *element)
{
  const char *value = pst_element_get (element, "value");
  const PstElement *found = NULL;

  if (value != NULL && *value != '\0'
      && pst_name_suggests_secret (pst_element_get (element, "name")))
    return element;
  for (guint i = 0; found == NULL && i < pst_element_get_n_children (element); i++)
    found = find_named_secret (pst_element_get_child (element, i));
  return found;
}

/* What only looks like a secret may be none, and the package needs it, so it stays. */
static void
warn_of_secrets (const Packer *self, const Part *part, GBytes *bytes)
{
  const PstElement *named =
    part->document != NULL ? find_named_secret (pst_document_get_root (part->document)) : NULL;
  g_autofree char *text = g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  g_autofree char *name = g_filename_display_basename (part->path);

  if (named != NULL)
    pst_export_warn (
      self->export,
      _ ("%s: \"%s\" is exported with its value; if that is a secret, use a sensitive parameter"),
      name, pst_element_get (named, "name"));
  if (looks_secret (valid))
    pst_export_warn (self->export,
                     _ ("%s seems to hold a password or a token, and is exported with it; if it "
                        "does, use a sensitive parameter"),
                     name);
}

static gboolean
is_parameter_file (const Packer *self, const Part *part)
{
  return g_str_has_suffix (part->path, ".parameters")
         || has_role (self, part->path, PST_ROLE_PARAMETERS);
}

static gboolean
pack (const Packer *self, const Part *part, GError **error)
{
  g_autofree char *place = dup_place (self, part->site);
  PstExportFile *file = pst_export_add_copy (self->export, place, part->path);

  file->is_data = part->is_data;
  if (part->document != NULL)
    file->bytes = pst_document_serialize (part->document);
  else if (is_parameter_file (self, part))
    file->bytes = read_without_secrets (self, part->path, error);
  else
    return TRUE;
  g_clear_pointer (&file->source, g_free);
  if (file->bytes != NULL)
    warn_of_secrets (self, part, file->bytes);
  return file->bytes != NULL;
}

/* After packing, when the parameter files have told their secrets. */
static gboolean
check_code (const Packer *self, const Part *part, GError **error)
{
  g_autoptr (GBytes) bytes = NULL;
  const char *text;

  if (part->document != NULL)
    return pst_export_check_element (self->secrets, pst_document_get_root (part->document),
                                     part->path, error);
  if (is_parameter_file (self, part) || !has_role (self, part->path, PST_ROLE_PART))
    return TRUE;
  /* Copying tells of a file that cannot be read, and a larger one is a program or a model. */
  bytes = pst_whole_file_read (part->path, MAX_CODE_MIB, NULL);
  text = bytes != NULL ? g_bytes_get_data (bytes, NULL) : NULL;
  return text == NULL || pst_export_check_code (self->secrets, text, part->path, 1, error);
}

static void
require (const Packer *self, const PstFileReference *reference)
{
  gboolean is_secret = reference->role == PST_ROLE_SECRET;
  const char *site = reference->site;
  g_autofree char *name = site != NULL ? dup_place (self, site) : g_strdup (reference->path);

  if (is_written (self, reference)
      || (site != NULL
          && (g_hash_table_contains (self->by_site, site) || is_within (self->survey->home, site))))
    return;
  pst_export_require (self->export,
                      &(PstRequirement){ is_secret ? PST_REQUIRES_SECRET_FILE : PST_REQUIRES_DATA,
                                         name, reference->user, is_secret });
}

static gboolean
pack_all (Packer *self, GError **error)
{
  const GPtrArray *references = self->survey->references;

  /* These first, since it is the edited copy that counts wherever else the file comes up. */
  for (guint i = 0; i < references->len; i++)
    {
      const PstFileReference *reference = references->pdata[i];

      if (reference->document != NULL
          && !add_part (self, reference->path, reference->site, reference->document, error))
        return FALSE;
    }
  for (guint i = 0; i < references->len; i++)
    if (!take (self, references->pdata[i], error))
      return FALSE;
  for (guint i = 0; i < self->parts->len; i++)
    if (!pack (self, self->parts->pdata[i], error))
      return FALSE;
  pst_export_know_environment (self->export, self->secrets);
  for (guint i = 0; i < self->parts->len; i++)
    if (!check_code (self, self->parts->pdata[i], error))
      return FALSE;
  for (guint i = 0; i < self->absent->len; i++)
    require (self, self->absent->pdata[i]);
  self->export->package_place = dup_place (self, ((PstFileReference *) references->pdata[0])->site);
  return TRUE;
}

gboolean
pst_export_add_parts (PstExport *export, const PstSurvey *survey, GError **error)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func (free_part);
  g_autoptr (GHashTable) by_site = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) absent = g_ptr_array_new ();
  Packer self = {
    export, survey, parts, by_site, absent, g_strdup (survey->home), pst_secrets_new ()
  };
  gboolean is_done = pack_all (&self, error);

  g_free (self.root);
  pst_secrets_free (self.secrets);
  return is_done;
}
