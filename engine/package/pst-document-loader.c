#include "config.h"

#include "package/pst-document-loader.h"

#define REMARKS "pst-remarks"

static PstDocumentLoader installed;

void
pst_document_loader_install (PstDocumentLoader loader)
{
  installed = loader;
}

static PstDocument *
open_document (const char *path, gboolean is_part, GError **error)
{
  if (installed.claims != NULL && installed.claims (path, installed.data))
    return installed.load (path, is_part, installed.data, error);
  return pst_document_load (path, error);
}

PstDocument *
pst_document_open (const char *path, GError **error)
{
  return open_document (path, FALSE, error);
}

PstDocument *
pst_document_open_part (const char *path, GError **error)
{
  return open_document (path, TRUE, error);
}

void
pst_document_take_remarks (PstDocument *document, GPtrArray *remarks)
{
  g_object_set_data_full (G_OBJECT (document), REMARKS, remarks,
                          (GDestroyNotify) g_ptr_array_unref);
}

const GPtrArray *
pst_document_get_remarks (PstDocument *document)
{
  return g_object_get_data (G_OBJECT (document), REMARKS);
}
