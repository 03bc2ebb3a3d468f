/* Validation meets the tasks once and in order, but a loop's later tasks, and event handlers, may
 * store in a variable before an earlier task reads it. These make such variables unknown in time.
 */

#pragma once

#include "package/pst-settings-private.h"

/* Calls @function with each variable that @element, or anything inside it, may store in, as the
 * package spells it. NULL stands for any. */
typedef void (*PstWriteFunc) (gpointer data, const char *name);
void pst_element_list_writes (const PstElement *element,
                              PstOverrides *overrides,
                              PstWriteFunc function,
                              gpointer data);

/* @context is @element's own. */
void pst_expect_writes_of_handlers (const PstSettingsContext *context, const PstElement *element);
void pst_expect_writes_of_passes (const PstSettingsContext *context, const PstElement *element);

/* The part of @name after its namespace, if it has one. */
const char *pst_variable_get_bare_name (const char *name);
