/* What <bind> reaches, and the properties that are needed apart from the rest of their element. */

#pragma once

#include "package/pst-settings-private.h"

/* Sets @error to why the property @key of @info, or with NULL any of them, cannot be bound. */
void pst_binds_explain_refusal (const PstElementInfo *info, const char *key, GError **error);

/* Whether the value names variables in which the task will store. */
gboolean pst_property_names_targets (const PstPropertyInfo *property);

/* The BOOLEAN or CHOICE @key as it stands now. FALSE when its <bind> fails, which is reported to
 * the context's log, or reads what only the run will know. */
gboolean pst_binds_read_integer (const PstSettingsContext *context,
                                 const PstElement *element,
                                 const char *key,
                                 gint64 *value);

/* pst-settings-resolve.c: settings in which only @key has a value. */
PstSettings *pst_settings_new_for_key (const PstSettingsContext *context,
                                       const PstElement *element,
                                       const char *key);
