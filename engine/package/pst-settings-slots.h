/* The inside of PstSettings, for the three files that implement it. */

#pragma once

#include "package/pst-settings-private.h"

typedef struct
{
  PstPropertyValue value;  /* a VARIABLE keeps the variable's type in it */
  const PstElement *bind;  /* nullable */
  PstSettings *connection; /* of a DATABASE */
  gboolean is_given;       /* even if wrongly */
  gboolean is_set;
  gboolean is_provisional;
} PstSettingSlot;

struct PstSettings
{
  PstSettingsContext context;
  const PstElement *element;
  const PstElementInfo *info;
  PstSettings *parent;
  GPtrArray *children;
  PstSettingSlot *slots; /* one for each property of `info` */
  guint n_slots;
  gboolean is_valid;
};

/* pst-settings.c */

/* NULL for a key (nullable) that the descriptor lacks, where the second asserts. */
PstSettingSlot *pst_settings_find_slot (const PstSettings *self, const char *key);
PstSettingSlot *pst_settings_get_slot (const PstSettings *self, const char *key);

/* Its ancestors too. */
void pst_settings_invalidate (PstSettings *self);

/* pst-settings-resolve.c */

/* Its faults make @parent (nullable) invalid too. */
PstSettings *pst_settings_new_within (const PstSettingsContext *context,
                                      const PstElement *element,
                                      PstSettings *parent);

/* pst-settings-connections.c */

/* Such a property, as SourceConnection, may give the one before it its path. */
gboolean pst_property_lends_path (const PstPropertyInfo *property);

/* Once every slot has its value. */
void pst_settings_find_connections (PstSettings *self);
void pst_settings_take_paths (PstSettings *self);
