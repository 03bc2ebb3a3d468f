/* Lets a program open packages of another format wherever one is named, without the engine knowing
 * that format. */

#pragma once

#include "package/pst-document.h"

typedef struct
{
  gboolean (*claims) (const char *path, gpointer data);

  /* Any thread. Fails as pst_document_load() does. The document's path is @path. With
   * @is_part, another package names it. */
  PstDocument *(*load) (const char *path, gboolean is_part, gpointer data, GError **error);
  gpointer data;
} PstDocumentLoader;

/* For the whole process, before it has threads. */
void pst_document_loader_install (PstDocumentLoader loader);

/* Through the loader if that claims @path, else pst_document_load(). What it returns is to be
 * validated, run or drawn, but not saved. */
PstDocument *pst_document_open (const char *path, GError **error);

/* The same for a child package or a shared one. */
PstDocument *pst_document_open_part (const char *path, GError **error);

/* What a loader has to say of a document, of PstProblem. Each validation and run repeats it; runs
 * leave out the notes. (transfer full) @remarks */
void pst_document_take_remarks (PstDocument *document, GPtrArray *remarks);

/* NULL unless a loader made the document. */
const GPtrArray *pst_document_get_remarks (PstDocument *document);
