/* Finds the destinations that would destroy a file which the package keeps for itself, or whose
 * file a wildcard in their own flow would read back in the next run. */

#pragma once

#include "controlflow/pst-container.h"

/* The real paths of @package's own file, checkpoint, logs and SQLite databases. @root is its
 * container. */
GHashTable *pst_package_list_own_files (const PstPackage *package, const PstContainer *root);

/* Reports to the settings of @flow's components. */
void pst_flow_check_file_clashes (PstSettings *flow, GHashTable *own_files);

/* The real path of the output file @key. NULL for a stream, and until it is known. */
char *pst_settings_dup_real_output (const PstSettings *settings, const char *key);
