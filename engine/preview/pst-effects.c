#include "config.h"

#include "preview/pst-effects.h"

#include <sys/stat.h>

const char *
pst_component_find_server (const PstSettings *component)
{
  const PstPropertyInfo *property = pst_settings_get_info (component)->properties;

  for (; pst_settings_is_valid (component) && property != NULL && property->key != NULL; property++)
    if (property->kind == PST_PROPERTY_DATABASE
        && pst_settings_get_text (component, property->key) != NULL
        && pst_settings_get_info (pst_settings_get_connection (component, property->key))
             != &pst_sqlite_connection_info)
      return pst_settings_get_text (component, property->key);
  return NULL;
}

gboolean
pst_component_has_writing_query (const PstSettings *component)
{
  return pst_settings_has (component, "AllowChanges")
         && pst_settings_get_integer (component, "AllowChanges") != 0;
}

gboolean
pst_path_is_stream (const char *path)
{
  struct stat status;

  return stat (path, &status) == 0 && !S_ISREG (status.st_mode) && !S_ISDIR (status.st_mode);
}
