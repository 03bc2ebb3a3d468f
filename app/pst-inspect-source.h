/* `penstock inspect` for a file that is not flat text: what the designer makes of it when it is
 * dropped on the canvas. */

#pragma once

#include "pst-command.h"

/* Goes by the name alone. */
gboolean pst_file_is_for_flat_source (const char *path);

/* Prints the source that reads @path, with the properties and columns that it suggests. */
PstExit pst_inspect_through_source (const char *path, gboolean as_json);

/* A line for each of @details, which are strings, after its name and all lined up. */
void pst_inspect_print_columns (const char *const *names, const GPtrArray *details);
