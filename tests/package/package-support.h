/* What the tests of the document model share. */

#pragma once

#include "support/documents.h"

#define PACKAGE(content) "<package name=\"P\" format=\"1\">" content "</package>"

#define assert_xml(document, expected)                                                             \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *actual_xml = dup_xml (document);                                              \
    g_assert_cmpstr (actual_xml, ==, expected);                                                    \
  }                                                                                                \
  G_STMT_END

static inline PstDocument *
parse (const char *xml)
{
  return parse_at (xml, NULL);
}
