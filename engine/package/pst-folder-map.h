/* Where the folders of a Windows machine are on this one. Every path that a package names, however
 * it was made, passes through here. Any thread may use a map. */

#pragma once

#include "package/pst-overrides.h"
#include "package/pst-settings.h"

typedef struct PstFolderMap PstFolderMap;

extern const PstElementInfo pst_folder_map_info;

/* Whether it starts with a drive letter or a server's name. */
gboolean pst_path_is_windows (const char *path);

PstFolderMap *pst_folder_map_new (void);
PstFolderMap *pst_folder_map_copy (PstFolderMap *self);
void pst_folder_map_free (PstFolderMap *self);

/* The one that a run and its child packages share. */
PstFolderMap *pst_overrides_get_folders (PstOverrides *self);

/* Of two entries for one folder, that from the later of these counts. */
typedef enum
{
  PST_MAPPED_BY_PACKAGE,
  PST_MAPPED_BY_ITS_FILE,
  PST_MAPPED_BY_GIVEN_FILE,
  PST_MAPPED_BY_OPTION,
} PstMappedBy;

/* A relative @local starts at @folder. */
gboolean pst_folder_map_add (PstFolderMap *self,
                             const char *windows,
                             const char *local,
                             const char *folder,
                             PstMappedBy origin,
                             GError **error);

#define PST_FOLDERS_VARIABLE "PENSTOCK_FOLDERS"

/* The entries of that environment variable, each for pst_pair_assign(). */
char **pst_folder_map_list_environment (void);

/* @path as @element's package means it, made absolute from @folder. Fails for a Windows path that
 * no entry covers. */
char *pst_folder_map_resolve (PstFolderMap *self,
                              const PstElement *element,
                              const char *folder,
                              const char *path,
                              GError **error);

/* The same, for a path that is no property: one in a row, say. */
char *pst_settings_resolve_path (const PstSettings *settings,
                                 const char *folder,
                                 const char *path,
                                 GError **error);

/* The absolute @path as the package's expressions expect it: under PathStyle="windows", and in a
 * mapped folder, as it was on Windows. */
char *pst_settings_dup_shown_path (const PstSettings *settings, const char *path);
