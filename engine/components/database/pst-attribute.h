/* The kinds of attribute that a slowly changing dimension has. */

#pragma once

#include "components/pst-components.h"

/* A change of a later kind outweighs one of an earlier. */
typedef enum
{
  PST_CHANGE_CHANGING,
  PST_CHANGE_HISTORICAL,
  PST_CHANGE_FIXED,
  PST_N_CHANGES,
} PstAttributeChange;

/* clang-format off */
#define PST_ATTRIBUTE_PROPERTIES \
  { "column", PST_PROPERTY_COLUMN, N_ ("Column"), N_ ("The input column"), \
    .flags = PST_PROPERTY_REQUIRED }, \
  { "ColumnType", PST_PROPERTY_CHOICE, N_ ("Change type"), \
    N_ ("Whether a new value overwrites the old (changing, type 1), makes a new version (historical, type 2), or is wrong (fixed)"), \
    "changing", .choices = (const char *const[]){ "changing", "historical", "fixed", NULL } }

#define PST_UPDATE_HISTORY_PROPERTY \
  { "UpdateChangingAttributeHistory", PST_PROPERTY_BOOLEAN, N_ ("Overwrite old versions"), \
    N_ ("Whether a changing attribute is overwritten in expired versions too"), "false" }
/* clang-format on */
