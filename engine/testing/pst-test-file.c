#include "config.h"

#include "testing/pst-test-file.h"

#include <glib/gi18n-lib.h>
#include <sys/stat.h>

#include "package/pst-package-file.h"
#include "package/pst-problem.h"
#include "pst-error.h"
#include "pst-strings.h"

#define MAX_WORDS 7

typedef struct
{
  const char *tag;
  guint n_required; /* the first of its keys */
  const char *keys[MAX_WORDS];
  const char *children[MAX_WORDS];
  gboolean has_text;
} Shape;

static const Shape shapes[] = {
  { "tests", 2, { "package", "format" }, { "test", "set", "source" } },
  { "test",
    1,
    { "name", "task", "mode" },
    { "set", "source", "expect", "expect-variable", "expect-failure" } },
  { "set", 2, { "name", "value" } },
  { "source", 1, { "name", "file", "package" }, .has_text = TRUE },
  { "expect", 1, { "name", "file", "package", "order", "columns", "flow" }, .has_text = TRUE },
  { "expect-variable", 1, { "name", "value" } },
  { "expect-failure", .has_text = TRUE },
};

static const char *const choices[][3] = {
  { "mode", "run", "preview" },
  { "order", "same", "any" },
  { "columns", "all", "listed" },
  { "flow", "runs", "skipped" },
};

static gboolean
check_attribute (const Shape *shape, const char *key, const char *value, GError **error)
{
  if (!g_strv_contains (shape->keys, key))
    return pst_fail_with_hint (error, key, shape->keys, _ ("<%s> has no property \"%s\""),
                               shape->tag, key);
  for (guint i = 0; i < G_N_ELEMENTS (choices); i++)
    if (g_str_equal (key, choices[i][0]) && !g_str_equal (value, choices[i][1])
        && !g_str_equal (value, choices[i][2]))
      return pst_fail (error, _ ("%s must be %s or %s, not \"%s\""), key, choices[i][1],
                       choices[i][2], value);
  return TRUE;
}

static gboolean
check_own_shape (const Shape *shape, const PstElement *element, GError **error)
{
  gboolean has_text = pst_element_get (element, PST_TEXT_KEY) != NULL;

  for (guint i = 0; i < pst_element_get_n_attributes (element); i++)
    {
      const char *key = pst_element_get_attribute_key (element, i);

      if (!check_attribute (shape, key, pst_element_get (element, key), error))
        return FALSE;
    }
  for (guint i = 0; i < shape->n_required; i++)
    if (pst_element_get (element, shape->keys[i]) == NULL)
      return pst_fail (error, _ ("<%s> needs the attribute \"%s\""), shape->tag, shape->keys[i]);
  if (has_text && !shape->has_text)
    return pst_fail (error, _ ("<%s> takes no text"), shape->tag);
  if (g_strv_contains (shape->keys, "file")
      && has_text == (pst_element_get (element, "file") != NULL))
    return pst_fail (error, _ ("<%s> needs either rows inside it or a file"), shape->tag);
  return TRUE;
}

/* Returns the first element that is wrong, or NULL. */
static const PstElement *
check_shape (const PstElement *element, const Shape *outer, GError **error)
{
  const char *tag = pst_element_get_tag (element);
  const Shape *shape = shapes;
  const PstElement *wrong = NULL;

  if (outer != NULL && !g_strv_contains (outer->children, tag))
    {
      pst_fail_with_hint (error, tag, outer->children, _ ("unknown element <%s> in <%s>"), tag,
                          outer->tag);
      return element;
    }
  while (!g_str_equal (shape->tag, tag))
    shape++;
  if (!check_own_shape (shape, element, error))
    return element;
  for (guint i = 0; i < pst_element_get_n_children (element) && wrong == NULL; i++)
    wrong = check_shape (pst_element_get_child (element, i), shape, error);
  return wrong;
}

static const PstElement *
check_root (const PstElement *root, GError **error)
{
  const char *format = pst_element_get (root, "format");
  const PstElement *wrong = root;

  if (!pst_element_has_tag (root, shapes->tag))
    pst_fail (error, _ ("this is not a test file: it starts with <%s>, not <tests>"),
              pst_element_get_tag (root));
  else if (format != NULL
           && !g_ascii_string_to_unsigned (format, 10, 1, PST_TEST_FORMAT_VERSION, NULL, NULL))
    pst_fail (error, _ ("it has format %s, and this version of Penstock reads up to format %d"),
              format, PST_TEST_FORMAT_VERSION);
  else if ((wrong = check_shape (root, NULL, error)) == NULL
           && pst_element_find_child (root, "test", NULL) == NULL)
    {
      pst_fail (error, _ ("it holds no <test>"));
      wrong = root;
    }
  return wrong;
}

char *
pst_test_file_dup_path (const PstTestFile *self, const char *path)
{
  g_autofree char *folder = g_path_get_dirname (self->path);

  return g_path_is_absolute (path) || g_str_equal (folder, ".")
           ? g_strdup (path)
           : g_build_filename (folder, path, NULL);
}

static PstTestFile *
parse (const char *text, gsize length, const char *path, GError **error)
{
  g_autoptr (PstTestFile) self = g_new0 (PstTestFile, 1);
  g_autoptr (GError) cause = NULL;
  g_autofree char *shown = g_filename_display_name (path);
  const PstElement *wrong;

  self->path = g_strdup (path);
  self->name = g_filename_display_basename (path);
  self->root = pst_xml_read_any (text, length, shown, error);
  if (self->root == NULL)
    return NULL;
  wrong = check_root (self->root, &cause);
  if (wrong != NULL)
    {
      g_set_error (error, PST_ERROR, PST_ERROR_NOT_LOADABLE, _ ("%s, line %u: %s"), shown,
                   pst_element_get_line (wrong), cause->message);
      return NULL;
    }
  self->package_path = pst_test_file_dup_path (self, pst_element_get (self->root, "package"));
  return g_steal_pointer (&self);
}

PstTestFile *
pst_test_file_parse (const char *text, const char *path, GError **error)
{
  return parse (text, strlen (text), path, error);
}

PstTestFile *
pst_test_file_load (const char *path, GError **error)
{
  g_autoptr (GString) text = pst_package_file_read (path, error);

  return text != NULL ? parse (text->str, text->len, path, error) : NULL;
}

void
pst_test_file_free (PstTestFile *self)
{
  g_clear_pointer (&self->root, pst_element_unref);
  g_free (self->path);
  g_free (self->name);
  g_free (self->package_path);
  g_free (self);
}

/* Passes over hidden folders, and links to folders, which could form a circle. */
static void
add_files (GPtrArray *paths, const char *folder, gboolean descends)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL)
    {
      g_autofree char *path =
        g_str_equal (folder, ".") ? g_strdup (name) : g_build_filename (folder, name, NULL);

      if (*name == '.')
        continue;
      if (g_str_has_suffix (name, PST_TEST_EXTENSION) && g_file_test (path, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add (paths, g_steal_pointer (&path));
      else if (descends && !g_file_test (path, G_FILE_TEST_IS_SYMLINK))
        add_files (paths, path, TRUE);
    }
}

/* One that cannot be read may be the package's, and must not be passed over unseen. */
static gboolean
may_belong_to (const char *test_path, const struct stat *package)
{
  g_autoptr (PstTestFile) file = pst_test_file_load (test_path, NULL);
  struct stat named;

  return file == NULL
         || (stat (file->package_path, &named) == 0 && named.st_dev == package->st_dev
             && named.st_ino == package->st_ino);
}

static void
add_files_of_package (GPtrArray *paths, const char *package, const struct stat *status)
{
  g_autofree char *folder = g_path_get_dirname (package);
  g_autofree char *inner =
    g_str_equal (folder, ".") ? g_strdup ("tests") : g_build_filename (folder, "tests", NULL);

  add_files (paths, folder, FALSE);
  add_files (paths, inner, TRUE);
  for (guint i = paths->len; i-- > 0;)
    if (!may_belong_to (paths->pdata[i], status))
      g_ptr_array_remove_index (paths, i);
}

GPtrArray *
pst_test_file_list (const char *path, GError **error)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  struct stat status;

  if (stat (path, &status) != 0)
    {
      g_set_error (error, PST_ERROR, PST_ERROR_NOT_FOUND, _ ("%s does not exist"), path);
      return NULL;
    }
  if (S_ISDIR (status.st_mode))
    add_files (paths, path, TRUE);
  else if (g_str_has_suffix (path, PST_TEST_EXTENSION))
    g_ptr_array_add (paths, g_strdup (path));
  else
    add_files_of_package (paths, path, &status);
  g_ptr_array_sort (paths, pst_strings_compare);
  if (paths->len > 0)
    return g_steal_pointer (&paths);
  g_set_error (
    error, PST_ERROR, PST_ERROR_NOT_FOUND,
    _ ("there are no tests for %s; write a file whose name ends in %s, or save a preview as one"),
    path, PST_TEST_EXTENSION);
  return NULL;
}
