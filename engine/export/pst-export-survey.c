/* Finds what a package and its children name: files, variables, programs and libraries. It goes by
 * descriptors, and by validation for the values of bound properties. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "controlflow/pst-validation.h"
#include "data/pst-format.h"
#include "export/pst-export-private.h"
#include "export/pst-export-values.h"
#include "export/pst-installation.h"
#include "package/pst-edits.h"
#include "pst-error.h"
#include "pst-strings.h"

/* Linked folders can give one file names without end. */
#define MAX_PACKAGES 2000
#define EXTERNAL_FOLDER "external"

/* A package, as one task runs it. */
typedef struct
{
  PstPackage *package; /* lent */
  PstDocument *document;
  char *folder_site;
  PstArguments arguments;
  gboolean is_settable; /* --set reaches it */
} Visit;

typedef struct
{
  PstExport *export;
  PstSurvey *survey;
  PstSnapshot *snapshot;
  GPtrArray *visits;
  GPtrArray *packages; /* of PstPackage, apart from the snapshot's */
  GHashTable *by_site; /* the first Visit of each */
  GHashTable *callers; /* the ids of the elements whose package has been visited */

  const Visit *visit;
  PstValidation *validation;
} Surveyor;

/* One property of one element, with the value that a run would give it. */
typedef struct
{
  const PstElement *element;
  const PstPropertyInfo *property;
  PstScope *scope;
  char *text; /* nullable */
  char *user;
  gboolean is_computed;
  gboolean is_unknown;
  const PstElement *borrower; /* nullable: the task to which this file connection lends its path */
} Setting;

static void
setting_clear (Setting *self)
{
  g_free (self->text);
  g_free (self->user);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Setting, setting_clear)

static void
free_visit (gpointer data)
{
  Visit *visit = data;

  g_free (visit->folder_site);
  g_clear_pointer (&visit->arguments.values, g_hash_table_unref);
  g_free (visit);
}

static void
free_reference (gpointer data)
{
  PstFileReference *reference = data;

  g_free (reference->path);
  g_free (reference->site);
  g_free (reference->user);
  g_free (reference->connection);
  g_clear_object (&reference->document);
  g_free (reference);
}

static PstFileReference *
add_reference (Surveyor *self, PstRole role, const char *path, const char *site, const char *user)
{
  PstFileReference *reference = g_new (PstFileReference, 1);

  *reference = (PstFileReference){ role, g_strdup (path), g_strdup (site), g_strdup (user) };
  g_ptr_array_add (self->survey->references, reference);
  return reference;
}

static Visit *
add_visit (Surveyor *self, PstPackage *package, PstDocument *document, const char *site)
{
  Visit *visit = g_new (Visit, 1);

  *visit = (Visit){ package, document, g_path_get_dirname (site) };
  g_ptr_array_add (self->visits, visit);
  if (!g_hash_table_contains (self->by_site, site))
    {
      add_reference (self, PST_ROLE_PACKAGE, pst_document_get_path (document), site, "")->document =
        g_object_ref (document);
      g_hash_table_insert (self->by_site, g_strdup (site), visit);
    }
  return visit;
}

static Visit *
plan_visit (Surveyor *self, const char *path, const char *site, GError **error)
{
  const Visit *earlier = g_hash_table_lookup (self->by_site, site);
  g_autoptr (PstDocument) document = NULL;
  PstPackage *package;

  if (earlier != NULL)
    return add_visit (self, earlier->package, earlier->document, site);
  if (self->packages->len == MAX_PACKAGES)
    pst_fail (error, _ ("an export holds no more than %d packages"), MAX_PACKAGES);
  else if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
    pst_fail (error, _ ("%s is not an ordinary file"), path);
  else
    document = pst_export_load_package (path, error);
  if (document == NULL)
    return NULL;
  package = pst_package_new (document);
  package->file = g_strdup (pst_document_get_path (document));
  g_ptr_array_add (self->packages, package);
  return add_visit (self, package, document, site);
}

static char *
dup_user (const Surveyor *self, const PstElement *element)
{
  g_autoptr (PstProblem) problem = pst_problem_new (PST_SEVERITY_NOTE, element, NULL, "");
  g_autofree char *place = pst_problem_dup_place (problem);
  const PstPackage *package = self->visit->package;

  if (*place == '\0')
    return g_strdup (package->name);
  return package->file == NULL ? g_strdup (place) : g_strconcat (package->name, ": ", place, NULL);
}

static void
resolve (const Surveyor *self, Setting *setting)
{
  const char *key = setting->property->key;
  const char *given = pst_overrides_get (self->snapshot->overrides, setting->element, key);
  const PstElement *binding = given == NULL ? pst_element_find_bind (setting->element, key) : NULL;
  const char *bind = binding != NULL ? pst_element_get (binding, PST_TEXT_KEY) : NULL;
  g_autoptr (PstValue) value = bind != NULL ? pst_export_evaluate (setting->scope, bind) : NULL;

  setting->user = dup_user (self, setting->element);
  setting->is_computed = given != NULL || bind != NULL;
  if (bind == NULL)
    setting->text = g_strdup (given != NULL ? given : pst_element_get (setting->element, key));
  else if (value != NULL && !value->is_null)
    setting->text = pst_value_to_string (value);
  /* What was made from a secret is not to be listed. */
  if (bind != NULL && setting->text != NULL
      && pst_secrets_occur_in (self->snapshot->secrets, setting->text))
    g_clear_pointer (&setting->text, g_free);
  setting->is_unknown = bind != NULL && setting->text == NULL;
}

static PstRole
get_role (const Setting *setting)
{
  const PstPropertyInfo *property = setting->property;

  if (property->kind == PST_PROPERTY_PACKAGE_FILE)
    return PST_ROLE_PACKAGE;
  if (pst_element_get_info (setting->element) == &pst_parameter_file_info)
    return PST_ROLE_PARAMETERS;
  if (property->flags & (PST_PROPERTY_PART | PST_PROPERTY_PROGRAM))
    return PST_ROLE_PART;
  if (property->flags & PST_PROPERTY_SECRET_FILE)
    return PST_ROLE_SECRET;
  return property->kind == PST_PROPERTY_OUTPUT_FILE ? PST_ROLE_OUTPUT : PST_ROLE_INPUT;
}

/* What an absolute path names goes along too, unless it is data or the path is computed. */
static char *
dup_site (const Surveyor *self, const Setting *setting, gboolean is_carried)
{
  const char *home = self->survey->home;
  g_autofree char *site = g_canonicalize_filename (setting->text, self->visit->folder_site);
  g_autofree char *way = pst_path_dup_relative (site, home);

  if (!g_path_is_absolute (setting->text))
    return g_steal_pointer (&site);
  if (!is_carried || setting->is_computed)
    return NULL;
  return g_str_has_prefix (way, "../") ? g_build_filename (home, EXTERNAL_FOLDER, site, NULL)
                                       : g_steal_pointer (&site);
}

/* In the export's copy of the package. The folders that a path only passes through are not there.
 */
static void
repoint (const Surveyor *self, const Setting *setting, const char *site)
{
  PstDocument *document = self->visit->document;
  g_autofree char *way = pst_path_dup_relative (site, self->visit->folder_site);
  g_autofree char *program = g_strconcat ("./", way, NULL);

  if (!setting->is_computed && !g_str_equal (setting->text, way)
      && !g_str_equal (setting->text, program))
    pst_document_set (
      document, pst_document_find_by_id (document, pst_element_get_id (setting->element)),
      setting->property->key, setting->property->flags & PST_PROPERTY_PROGRAM ? program : way);
}

static gboolean
note_package (
  Surveyor *self, const Setting *setting, const char *path, const char *site, GError **error)
{
  gboolean is_shared = pst_element_get_info (setting->element) == &pst_shared_info;
  const PstElement *caller = setting->borrower ?: setting->element;
  Visit *visit;

  if (!g_hash_table_add (self->callers,
                         g_strdup_printf ("%u %s", pst_element_get_id (caller), site)))
    return TRUE;
  visit = plan_visit (self, path, site, error);
  if (visit == NULL)
    return FALSE;
  visit->arguments = pst_export_find_arguments (caller, setting->scope);
  visit->is_settable = is_shared && self->visit->is_settable;
  return TRUE;
}

static gboolean
note_file (Surveyor *self, const Setting *setting, GError **error)
{
  PstRole role = get_role (setting);
  gboolean is_carried = role <= PST_ROLE_PARAMETERS;
  g_autofree char *site = dup_site (self, setting, is_carried);
  g_autofree char *path = pst_path_dup_from (self->visit->package->folder, setting->text);
  PstFileReference *reference;

  if (is_carried && site != NULL)
    repoint (self, setting, site);
  if (role == PST_ROLE_PACKAGE && site != NULL && g_file_test (path, G_FILE_TEST_EXISTS))
    return note_package (self, setting, path, site, error);
  if (role == PST_ROLE_PACKAGE)
    {
      self->export->loads = ~0;
      role = PST_ROLE_PART;
    }
  reference = add_reference (self, role, path, site, setting->user);
  reference->may_be_missing =
    pst_export_is_deferred (setting->element) || pst_export_is_true (setting->element, "Optional");
  if (pst_element_get_info (setting->element) == &pst_file_connection_info)
    reference->connection = g_strdup (pst_element_get (setting->element, "name"));
  return TRUE;
}

static void
note_unknown (Surveyor *self, const Setting *setting)
{
  const PstPropertyInfo *property = setting->property;

  if (property->kind == PST_PROPERTY_PACKAGE_FILE)
    self->export->loads = ~0;
  if (property->kind == PST_PROPERTY_PACKAGE_FILE || (property->flags & PST_PROPERTY_PART))
    pst_export_warn (self->export,
                     _ ("%s: %s is known only when the package runs, so the files that it may name "
                        "are exported only if they are included besides"),
                     setting->user, property->key);
  else if (property->flags & (PST_PROPERTY_ENVIRONMENT | PST_PROPERTY_PROGRAM))
    pst_export_warn (
      self->export,
      _ ("%s: %s is known only when the package runs, so what it names is not listed"),
      setting->user, property->key);
}

static void
require (Surveyor *self, PstRequirementKind kind, const Setting *setting)
{
  const PstElement *element = setting->element;
  gboolean is_parameter = pst_element_get_info (element) == &pst_parameter_info;
  gboolean has_both =
    pst_element_get (element, is_parameter ? "EnvironmentVariable" : "PasswordVariable") != NULL
    && pst_element_get (element, "KeyringEntry") != NULL;
  PstRequirement requirement = { kind, setting->text, setting->user };

  requirement.is_secret =
    kind != PST_REQUIRES_PROGRAM && (!is_parameter || pst_export_is_true (element, "Sensitive"));
  /* A server seldom has a keyring, so the variable is what it needs. */
  if (kind == PST_REQUIRES_KEYRING_ENTRY)
    requirement.is_optional = has_both;
  else if (is_parameter && !has_both)
    requirement.is_optional =
      pst_element_get (element, "value") != NULL && !pst_export_is_true (element, "Required");
  pst_export_require (self->export, &requirement);
}

static gboolean note_setting (Surveyor *self, Setting *setting, GError **error);

/* Seen by itself, a file connection was taken to name data. */
static void
forget_data (Surveyor *self, const PstElement *connection)
{
  g_autofree char *user = dup_user (self, connection);
  GPtrArray *references = self->survey->references;

  for (guint i = references->len; i-- > 0;)
    {
      const PstFileReference *reference = references->pdata[i];

      if (reference->role == PST_ROLE_INPUT && reference->connection != NULL
          && g_str_equal (reference->user, user))
        g_ptr_array_remove_index (references, i);
    }
}

/* A child package or a script goes along even when a connection names it. */
static gboolean
note_lent_part (Surveyor *self, const Setting *use, PstPropertyInfo path, GError **error)
{
  const PstElement *connection =
    pst_element_find_child (self->visit->package->root, pst_file_connection_info.tag, use->text);
  g_auto (Setting) setting = { connection, &path, use->scope, .borrower = use->element };

  if (connection == NULL)
    {
      note_unknown (self, &(Setting){ use->element, &path, .user = use->user });
      return TRUE;
    }
  path.key = "Path";
  forget_data (self, connection);
  return note_setting (self, &setting, error);
}

static gboolean
note_connection_use (Surveyor *self, const Setting *setting, GError **error)
{
  const PstPropertyInfo *path =
    g_str_equal (setting->property->key, "Connection")
      ? pst_element_info_find_property (pst_element_get_info (setting->element), "Path")
      : setting->property - 1;
  gboolean writes = path != NULL && path->kind == PST_PROPERTY_OUTPUT_FILE;

  if (path != NULL
      && (path->kind == PST_PROPERTY_PACKAGE_FILE || (path->flags & PST_PROPERTY_PART)))
    return note_lent_part (self, setting, *path, error);
  g_hash_table_add (writes ? self->survey->written : self->survey->read, g_strdup (setting->text));
  return TRUE;
}

static gboolean
note_setting (Surveyor *self, Setting *setting, GError **error)
{
  const PstPropertyInfo *property = setting->property;
  const char *written = pst_element_get (setting->element, property->key);
  g_auto (PstPropertyValue) parsed = { 0 };

  resolve (self, setting);
  /* Validation overlooks a password that a <bind> overrides. */
  if ((property->flags & PST_PROPERTY_NO_PASSWORD) && written != NULL
      && !pst_property_parse (property, written, &parsed, error))
    return FALSE;
  if ((property->flags & PST_PROPERTY_KEYRING) && (setting->text != NULL || setting->is_unknown))
    self->export->loads |= PST_LOADS_KEYRING;
  if (setting->is_unknown)
    note_unknown (self, setting);
  if (setting->text == NULL || *setting->text == '\0' || g_str_equal (setting->text, "-"))
    return TRUE;

  if (property->flags & PST_PROPERTY_ENVIRONMENT)
    require (self, PST_REQUIRES_VARIABLE, setting);
  else if (property->flags & PST_PROPERTY_KEYRING)
    require (self, PST_REQUIRES_KEYRING_ENTRY, setting);
  else if ((property->flags & PST_PROPERTY_PROGRAM)
           && (g_path_is_absolute (setting->text) || strchr (setting->text, '/') == NULL))
    require (self, PST_REQUIRES_PROGRAM, setting);
  else if (property->kind == PST_PROPERTY_FILE_CONNECTION)
    return note_connection_use (self, setting, error);
  else if (pst_property_is_file (property) || (property->flags & PST_PROPERTY_PROGRAM))
    return note_file (self, setting, error);
  return TRUE;
}

static gboolean
matters (const PstPropertyInfo *property)
{
  return pst_property_is_file (property) || property->kind == PST_PROPERTY_FILE_CONNECTION
         || (property->flags
             & (PST_PROPERTY_NO_PASSWORD | PST_PROPERTY_ENVIRONMENT | PST_PROPERTY_KEYRING
                | PST_PROPERTY_PROGRAM));
}

static gboolean
may_hold_lua (const PstElementInfo *info)
{
  for (guint i = 0; info->children != NULL && info->children[i] != NULL; i++)
    {
      const PstPropertyInfo *text =
        pst_element_info_find_property (info->children[i], PST_TEXT_KEY);

      if (text != NULL && text->kind == PST_PROPERTY_LUA)
        return TRUE;
    }
  return FALSE;
}

static void
note_parameter (Surveyor *self, const PstElement *parameter, const char *user)
{
  char *name = (char *) pst_element_get (parameter, "name");
  gboolean is_sensitive = pst_export_is_true (parameter, "Sensitive");
  gboolean is_given = pst_overrides_get (self->snapshot->overrides, parameter, "value") != NULL;
  gboolean has_source = pst_element_get (parameter, "EnvironmentVariable") != NULL
                        || pst_element_get (parameter, "KeyringEntry") != NULL;

  if (is_sensitive)
    g_hash_table_add (self->survey->sensitive, g_strdup (name));
  if (self->visit->is_settable && !has_source
      && (is_sensitive || (pst_export_is_true (parameter, "Required") && !is_given)))
    pst_export_require (
      self->export, &(PstRequirement){ PST_REQUIRES_PARAMETER, name, (char *) user, is_sensitive });
}

static void
note_element (Surveyor *self, const PstElement *element, const PstElementInfo *info)
{
  g_autofree char *user = NULL;
  char *name = (char *) pst_element_get (element, "name");

  self->export->loads |= info->loads | (may_hold_lua (info) ? PST_LOADS_LUA : 0);
  if (name == NULL || (info != &pst_parameter_info && !pst_element_info_is_connection (info)))
    return;
  user = dup_user (self, element);
  if (self->visit->is_settable)
    g_array_append_vals (self->export->settable,
                         &(PstSettable){ pst_element_copy (element), info,
                                         self->visit->package->file != NULL,
                                         pst_export_is_true (element, "Required"),
                                         pst_export_is_true (element, "Sensitive") },
                         1);
  if (info == &pst_parameter_info)
    note_parameter (self, element, user);
  if (info->loads & PST_LOADS_ODBC)
    pst_export_require (self->export, &(PstRequirement){ PST_REQUIRES_ODBC_DRIVER, name, user });
  if ((info->loads & PST_LOADS_CURL) && pst_element_get (element, "CaFile") == NULL)
    pst_export_require (
      self->export,
      &(PstRequirement){ PST_REQUIRES_CERTIFICATES, "/etc/ssl/certs/ca-certificates.crt", user });
}

static gboolean
walk (Surveyor *self, const PstElement *element, PstScope *outer, GError **error)
{
  const PstElementInfo *info = pst_element_get_info (element);
  PstScope *own = pst_element_info_is_executable (info)
                    ? pst_validation_get_scope (self->validation, pst_element_get_id (element))
                    : NULL;
  PstScope *scope = own != NULL ? own : outer;

  if (info == NULL)
    return TRUE;
  if (pst_export_is_true (element, "Sensitive") && pst_element_get (element, "value") != NULL)
    return pst_fail (error, _ ("%s, line %u, has the value of a sensitive parameter; remove it"),
                     pst_document_get_path (self->visit->document), pst_element_get_line (element));
  note_element (self, element, info);
  for (guint i = 0; info->properties != NULL && info->properties[i].key != NULL; i++)
    {
      g_auto (Setting) setting = { element, &info->properties[i], scope };

      if (matters (setting.property) && !note_setting (self, &setting, error))
        {
          g_prefix_error (error, "%s: ", setting.user);
          return FALSE;
        }
    }
  for (guint i = 0; i < pst_element_get_n_children (element); i++)
    if (!walk (self, pst_element_get_child (element, i), scope, error))
      return FALSE;
  return TRUE;
}

/* The package that was asked for answers for its children, except for faults in their
 * connections and declarations, which may be secrets. */
static gboolean
check_problems (const Surveyor *self, GError **error)
{
  const GPtrArray *problems = pst_validation_get_problems (self->validation);
  gboolean is_first = self->visit == self->visits->pdata[0];

  for (guint i = 0; i < problems->len; i++)
    {
      const PstProblem *problem = problems->pdata[i];
      g_autofree char *place = pst_problem_dup_place (problem);

      if (problem->severity == PST_SEVERITY_ERROR
          && (is_first || (problem->is_as_written && problem->task == NULL)))
        return pst_fail (error, _ ("%s, line %u, has an error that validation reports: %s%s%s"),
                         problem->file != NULL ? problem->file
                                               : pst_document_get_path (self->export->document),
                         problem->line, place, *place != '\0' ? ": " : "", problem->message);
    }
  return TRUE;
}

static gboolean
make_visit (Surveyor *self, const Visit *visit, GError **error)
{
  g_autoptr (PstProblemLog) log = pst_problem_log_new ();
  /* With sessions, so that the keyring is left alone for its children too. */
  PstSettingsContext caller = { .overrides = self->snapshot->overrides,
                                .log = log,
                                .cancellable = self->snapshot->cancellable,
                                .sessions = pst_session_pool_new (PST_REACH_FILES,
                                                                  self->snapshot->cancellable),
                                .snapshot = self->snapshot };
  gboolean is_done;

  pst_package_prepare (visit->package, self->snapshot);
  self->visit = visit;
  self->validation =
    pst_validation_new_for_child (&caller, visit->package, PST_PURPOSE_VALIDATE, &visit->arguments);
  is_done = check_problems (self, error) && walk (self, visit->package->root, NULL, error);
  g_clear_pointer (&self->validation, pst_validation_free);
  pst_session_pool_free (caller.sessions);
  return is_done && !g_cancellable_set_error_if_cancelled (self->export->cancellable, error);
}

static gboolean
note_includes (Surveyor *self, GError **error)
{
  const char *const *includes = self->export->options->includes;
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; includes != NULL && includes[i] != NULL; i++)
    if (!pst_export_list_files (self->export, includes[i], files, error))
      return FALSE;
  for (guint i = 0; i < files->len; i++)
    {
      const char *path = files->pdata[i];
      g_autofree char *site = g_canonicalize_filename (path, NULL);

      if (!g_str_has_suffix (path, ".penstock") && !pst_path_has_suffix (path, ".dtsx"))
        add_reference (self, PST_ROLE_PART, path, site, "");
      else if (!g_hash_table_contains (self->by_site, site)
               && plan_visit (self, path, site, error) == NULL)
        return FALSE;
    }
  return TRUE;
}

gboolean
pst_export_survey (PstExport *export, PstSurvey *survey, GError **error)
{
  g_autofree char *site = g_canonicalize_filename (pst_document_get_path (export->document), NULL);
  g_autoptr (GBytes) xml = pst_document_serialize (export->document);
  g_autoptr (PstDocument) copy =
    pst_document_parse (xml, pst_document_get_path (export->document), error);
  g_autoptr (PstSnapshot) snapshot = copy != NULL ? pst_snapshot_new (copy) : NULL;
  g_autoptr (GPtrArray) visits = g_ptr_array_new_with_free_func (free_visit);
  g_autoptr (GPtrArray) packages =
    g_ptr_array_new_with_free_func ((GDestroyNotify) pst_package_free);
  g_autoptr (GHashTable) by_site = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) callers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Surveyor self = { export, survey, snapshot, visits, packages, by_site, callers };
  gboolean is_done;

  if (snapshot == NULL)
    return FALSE;
  *survey = (PstSurvey){ g_path_get_dirname (site), g_ptr_array_new_with_free_func (free_reference),
                         g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                         g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  export->title = pst_export_dup_line (pst_snapshot_get_name (snapshot));
  add_visit (&self, snapshot->package, copy, site)->is_settable = TRUE;
  is_done = note_includes (&self, error);
  for (guint i = 0; is_done && i < visits->len; i++)
    is_done = make_visit (&self, visits->pdata[i], error);
  return is_done;
}

void
pst_survey_clear (PstSurvey *self)
{
  g_free (self->home);
  g_clear_pointer (&self->references, g_ptr_array_unref);
  g_clear_pointer (&self->sensitive, g_hash_table_unref);
  g_clear_pointer (&self->read, g_hash_table_unref);
  g_clear_pointer (&self->written, g_hash_table_unref);
}
