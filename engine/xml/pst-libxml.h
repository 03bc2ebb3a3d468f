/* What every user of libxml2's parser needs. */

#pragma once

#include <glib.h>
#include <libxml/parser.h>

/* What a structured error handler is given. */
#if LIBXML_VERSION >= 21200
typedef const xmlError PstXmlError;
#else
typedef xmlError PstXmlError;
#endif

/* Comes before any other call. Left to itself, libxml2 sets up its locks on first use, unlocked. */
void pst_libxml_init (void);

/* libxml2 compares each attribute of a tag with every other before any handler hears of the tag, so
 * one with too many has to be stopped while it is being read. Namespace declarations count for as
 * long as they are in force. */
#define PST_MAX_DOCUMENT_ATTRIBUTES 256 /* in a package, ours or SSIS's */
#define PST_MAX_DATA_ATTRIBUTES 10000

/* Whether the tag that is being read is known to have more than @limit. A start handler gives
 * @n_attributes and gets the exact answer; before that, give 0. */
gboolean pst_libxml_is_crowded (const xmlParserCtxt *parser, guint n_attributes, guint limit);
char *pst_libxml_explain_crowd (guint limit);

/* A package in memory, which pst_libxml_feed() hands to @parser in small parts, and cuts off in a
 * crowded tag. */
typedef struct
{
  const xmlParserCtxt *parser;
  const char *rest;
  gsize rest_bytes;
} PstLibxmlFeed;

int pst_libxml_feed (void *feed, char *out, int size_bytes);
