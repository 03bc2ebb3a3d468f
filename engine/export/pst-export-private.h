#pragma once

#include "export/pst-export.h"
#include "package/pst-descriptor.h"
#include "package/pst-secrets.h"

#define PST_EXPORT_FORMAT 1
#define PST_EXPORT_PARAMETERS "run.parameters"
#define PST_EXPORT_LAUNCHER "runtime/penstock"

/* It has either a source or bytes. */
typedef struct
{
  char *place;
  char *source;
  GBytes *bytes;
  guint mode;
  gboolean is_data; /* which runs may change or move */
} PstExportFile;

/* A parameter or connection that a run can set. */
typedef struct
{
  PstElement *element; /* a copy, without its parents */
  const PstElementInfo *info;
  gboolean is_shared;
  gboolean is_required;
  gboolean is_sensitive;
} PstSettable;

struct PstExport
{
  const PstExportOptions *options;
  GCancellable *cancellable; /* nullable */
  PstDocument *document;
  char *title;
  char *name;
  char *package_place;
  GPtrArray *files; /* of PstExportFile */
  GPtrArray *requirements;
  GPtrArray *warnings;
  GString *instructions;
  GArray *settable; /* of PstSettable */
  PstLoads loads;
};

/* A file that a package names, or that was asked for besides. */
typedef enum
{
  /* These are exported. */
  PST_ROLE_PACKAGE,
  PST_ROLE_PART,
  PST_ROLE_PARAMETERS,

  PST_ROLE_SECRET,
  PST_ROLE_INPUT,
  PST_ROLE_OUTPUT,
} PstRole;

/* The files under package/ keep their places relative to each other. Until it is known how far up
 * their common folder is, each has a site: an absolute path, without "." and "..", in a tree where
 * the package is where it really is. */
typedef struct
{
  PstRole role;
  char *path;
  char *site; /* NULL for a path that stays the machine's */
  char *user;
  char *connection;      /* the name of the file connection that has it; nullable */
  PstDocument *document; /* of a PACKAGE, with its paths as the export has them */
  gboolean may_be_missing;
} PstFileReference;

typedef struct
{
  char *home;            /* the site of the package's folder */
  GPtrArray *references; /* the package itself first */
  GHashTable *sensitive; /* the names of such parameters */

  /* Names of file connections. */
  GHashTable *read;
  GHashTable *written;
} PstSurvey;

/* pst-export-secrets.c. @value is nullable, and @code starts on @line of the file at @path. */
void pst_export_know_secret (PstSecrets *known, const char *value);
void pst_export_know_environment (const PstExport *self, PstSecrets *known);
gboolean pst_export_check_code (
  PstSecrets *known, const char *code, const char *path, guint line, GError **error);
gboolean pst_export_check_element (PstSecrets *known,
                                   const PstElement *element,
                                   const char *path,
                                   GError **error);

/* pst-export.c */
PstExportFile *pst_export_add_copy (PstExport *self, const char *place, const char *source);
void pst_export_require (PstExport *self, const PstRequirement *requirement);
void pst_export_warn (PstExport *self, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Hands the contents of @file to @write, block by block. */
typedef gboolean (*PstBlockWriter) (gpointer data,
                                    const char *block,
                                    gsize size_bytes,
                                    GError **error);
gboolean pst_export_read_file (
  PstExport *self, const PstExportFile *file, PstBlockWriter write, gpointer data, GError **error);

/* Valid UTF-8 without control characters, for a comment. */
char *pst_export_dup_line (const char *text);

/* Sets an error that names @path and errno, and returns FALSE. */
gboolean pst_export_fail_on (const char *path, GError **error);

/* pst-export-survey.c: fills in @survey, and what @export requires apart from files. */
gboolean pst_export_survey (PstExport *export, PstSurvey *survey, GError **error);
void pst_survey_clear (PstSurvey *self);

/* pst-export-parts.c */
gboolean pst_export_add_parts (PstExport *export, const PstSurvey *survey, GError **error);

/* Adds @path to @files or, if it is a folder, the ordinary files in it that are not hidden. */
gboolean
pst_export_list_files (PstExport *self, const char *path, GPtrArray *files, GError **error);

/* Each in the file of its name. */
gboolean pst_export_add_runtime (PstExport *self, GError **error);
void pst_export_add_starter (PstExport *self);
void pst_export_add_readme (PstExport *self);
gboolean pst_export_add_systemd (PstExport *self, GError **error);
gboolean pst_export_add_spark (PstExport *self, GError **error);
gboolean pst_export_add_kubernetes (PstExport *self, GError **error);
gboolean pst_export_check_schedule (const char *schedule, GError **error);

/* pst-export-archive.c: writes to @fd what is to become @path. */
gboolean pst_export_fill_archive (PstExport *export, int fd, const char *path, GError **error);
gboolean pst_export_names_archive (const char *path);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PstSurvey, pst_survey_clear)
