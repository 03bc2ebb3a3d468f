/* Chores on C strings and paths that GLib leaves out. */

#pragma once

#include <glib.h>

#define PST_BYTE_ORDER_MARK "\uFEFF"

/* Orders an array of strings by their bytes, for g_ptr_array_sort() and qsort(). */
int pst_strings_compare (gconstpointer a, gconstpointer b);

const char *pst_string_skip_byte_order_mark (const char *text);

/* Escapes the arguments, but not @format. */
void pst_string_append_markup (GString *out, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* A relative @path starts at @folder or, with NULL, at the working folder. Unlike
 * g_canonicalize_filename() it keeps "..", which after a symbolic link only the kernel can follow.
 */
char *pst_path_dup_from (const char *folder, const char *path);

/* Ignores the case of ASCII letters, as Windows does. */
gboolean pst_path_has_suffix (const char *path, const char *suffix);

/* Ends @name at its last dot, unless that starts it. Returns what followed the dot, or "". */
const char *pst_file_name_cut_extension (char *name);
