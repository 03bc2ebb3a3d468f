/* Using a .dtsx as it is: it is imported each time, and nothing is written. */

#pragma once

#include "dtsx/pst-dtsx.h"
#include "package/pst-folder-map.h"

/* Makes pst_document_open() take .dtsx files, and so Execute Package too. With a @project
 * (nullable; borrowed for good), those in its folder are its members. */
void pst_dtsx_install_loader (const char *project);

/* Later imports look for configuration files in a copy of @folders, before PENSTOCK_FOLDERS. Call
 * it while nothing is being imported. */
void pst_dtsx_use_folders (PstFolderMap *folders);

/* What the loader does, for a caller that goes on to resolve property paths. The document has the
 * original's path and line numbers, and the notes as its remarks.
 *
 * A package that runs others shares its project's connections and parameters with them, so that a
 * value given to one reaches all. @shared is then set to an import of those. */
PstDtsxImport *pst_dtsx_import_in_place (const char *path, PstDtsxImport **shared, GError **error);
