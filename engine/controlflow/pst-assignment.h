/* Giving a package values from outside. */

#pragma once

#include "controlflow/pst-package.h"
#include "package/pst-folder-map.h"
#include "package/pst-overrides.h"

typedef struct
{
  const PstPackage *package; /* whose shared files are loaded */
  PstOverrides *overrides;
  gboolean is_weak;
} PstAssigner;

gboolean
pst_assigner_set (const PstAssigner *self, const char *name, const char *value, GError **error);
gboolean pst_assigner_set_connection (const PstAssigner *self,
                                      const char *name,
                                      const char *value,
                                      GError **error);

gboolean pst_assigner_map_folder (const PstAssigner *self,
                                  const char *windows,
                                  const char *local,
                                  GError **error);

/* Says where a Windows folder is on this machine, whatever the package says. */
gboolean
pst_snapshot_map_folder (PstSnapshot *self, const char *windows, const char *local, GError **error);

PstFolderMap *pst_snapshot_get_folders (PstSnapshot *self);

/* docs/variables.md describes the format. */
gboolean pst_assigner_read_file (const PstAssigner *self, const char *path, GError **error);
