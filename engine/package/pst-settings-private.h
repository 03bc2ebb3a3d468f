/* Making settings, which only whoever validates or runs a package does. */

#pragma once

#include "package/pst-overrides.h"
#include "package/pst-property.h"
#include "package/pst-settings.h"

typedef struct PstSnapshot PstSnapshot;

/* A package whose connections another one uses. */
typedef struct
{
  const PstElement *root;
  const char *file;
  const char *folder;
  PstScope *scope;
} PstSharedSettings;

/* All of it is borrowed for as long as the settings live. */
typedef struct
{
  const char *folder; /* where relative paths start */
  PstOverrides *overrides;
  PstScope *scope;
  PstProblemLog *log;
  GCancellable *cancellable; /* nullable */
  PstSessionPool *sessions;  /* nullable */
  PstFileGuard file_guard;
  const char *file;      /* NULL in the package that was asked for */
  const GArray *shared;  /* of PstSharedSettings; nullable */
  PstSnapshot *snapshot; /* nullable */
  gboolean is_in_transaction;
  GPtrArray *transaction_writers; /* the databases that it has been found to write */
} PstSettingsContext;

/* Checks @element, which has a descriptor, and all inside it, except for executables, connections
 * and declarations: those get settings of their own, each in its scope. */
PstSettings *pst_settings_new (const PstSettingsContext *context, const PstElement *element);
void pst_settings_free (PstSettings *self);
const PstSettingsContext *pst_settings_get_context (const PstSettings *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstSettings, pst_settings_free)

/* For the files that make settings. */

/* Reports an error, naming the column or the like and any key that a problem's place leaves out. */
void pst_settings_refuse (PstSettings *self, const char *key, const char *message);

/* Reports unknown attributes and children, stray text, and names that are missing or clash. */
void pst_settings_check_structure (PstSettings *self);

/* Reports an error about a child that has no settings. */
void pst_settings_refuse_child (PstSettings *self,
                                const PstElement *child,
                                const char *key,
                                const char *message);
