/* One package file as a validation or a run knows it: the one that was asked for, a child, or one
 * that is shared. */

#pragma once

#include <sys/stat.h>

#include "controlflow/pst-run.h"
#include "controlflow/pst-schedule.h"

typedef struct
{
  PstElement *root;
  char *name;
  char *folder;
  char *path;                /* NULL until it is saved */
  char *file;                /* NULL for the one that was asked for */
  struct stat identity;      /* of that file, when it was loaded */
  PstProblemLog *log;        /* what scheduling and preparing found */
  PstExecutable *executable; /* once scheduled */
  GPtrArray *shared;         /* of PstPackage, lent by the snapshot; once prepared */
  gboolean is_prepared;
  _Atomic gboolean is_checked; /* a child, by a validation of its parent */
} PstPackage;

PstPackage *pst_package_new (PstDocument *document);
void pst_package_free (PstPackage *self);

/* Reads no file. Before any other thread knows the package. */
void pst_package_schedule (PstPackage *self);

/* Schedules it, and reads its shared and parameter files, unless that has been done. */
void pst_package_prepare (PstPackage *self, PstSnapshot *snapshot);

/* Prepared, and lent by @snapshot. The file is read again only when it has changed. */
PstPackage *pst_package_load (PstSnapshot *snapshot, const char *path, GError **error);

/* pst-trial.c: overrides the properties that the snapshot's trial is about. */
void pst_package_apply_trial (const PstPackage *self, PstSnapshot *snapshot);
