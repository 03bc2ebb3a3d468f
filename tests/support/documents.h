/* Packages from strings and back. */

#pragma once

#include <string.h>

#include "package/pst-document.h"

/* @path is nullable. */
static inline PstDocument *
parse_at (const char *xml, const char *path)
{
  g_autoptr (GBytes) bytes = g_bytes_new (xml, strlen (xml));
  g_autoptr (GError) error = NULL;
  PstDocument *document = pst_document_parse (bytes, path, &error);

  g_assert_no_error (error);
  return document;
}

static inline char *
dup_xml (PstDocument *document)
{
  g_autoptr (GBytes) bytes = pst_document_serialize (document);

  return g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
}

/* The element at a path of names, such as "Flow/Source". */
static inline PstElement *
at (PstDocument *document, const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  PstElement *element = pst_document_get_root (document);

  for (char **name = names; *name != NULL; name++)
    {
      element = pst_element_find_child (element, NULL, *name);
      g_assert_nonnull (element);
    }
  return element;
}
