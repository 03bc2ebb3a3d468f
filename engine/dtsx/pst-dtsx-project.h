/* The files of an SSIS project, in a folder or in an .ispac archive. */

#pragma once

#include <glib.h>

typedef struct PstDtsxProject PstDtsxProject;

/* @path is a folder, a .dtproj or an .ispac. */
PstDtsxProject *pst_dtsx_project_open (const char *path, GError **error);
void pst_dtsx_project_free (PstDtsxProject *self);

/* The names of the members that end in @suffix, sorted. Case does not matter here or below. */
GPtrArray *pst_dtsx_project_list (PstDtsxProject *self, const char *suffix);

/* The member's name as the project spells it; NULL when there is none. */
const char *pst_dtsx_project_find (PstDtsxProject *self, const char *name);

/* A package's @name may lack its ending. */
GBytes *pst_dtsx_project_read (PstDtsxProject *self, const char *name, GError **error);

/* Where the project's relative paths start. */
const char *pst_dtsx_project_get_folder (const PstDtsxProject *self);

/* Fails with PST_ERROR_NOT_FOUND or PST_ERROR_NOT_LOADABLE. */
GBytes *pst_dtsx_read_file (const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstDtsxProject, pst_dtsx_project_free)
