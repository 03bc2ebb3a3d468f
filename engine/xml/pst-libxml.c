#include "config.h"

#include "xml/pst-libxml.h"

#include <glib/gi18n-lib.h>
#include <pthread.h>

/* The parser's list has at most five pointers for an attribute, and doubles when it is full. */
#define MOST_ROOM_PER_ATTRIBUTE 10
#define SPARE_ATTRIBUTES 16

void
pst_libxml_init (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;

  pthread_once (&once, xmlInitParser);
}

gboolean
pst_libxml_is_crowded (const xmlParserCtxt *parser, guint n_attributes, guint limit)
{
  return n_attributes + (guint) parser->nsNr / 2 > limit
         || (guint) parser->maxatts / MOST_ROOM_PER_ATTRIBUTE > limit + SPARE_ATTRIBUTES;
}

char *
pst_libxml_explain_crowd (guint limit)
{
  return g_strdup_printf (_ ("an element has more than %u attributes"), limit);
}

int
pst_libxml_feed (void *feed, char *out, int size_bytes)
{
  PstLibxmlFeed *self = feed;
  gsize size = MIN (self->rest_bytes, (gsize) size_bytes);

  if (size == 0
      || (self->parser != NULL
          && pst_libxml_is_crowded (self->parser, 0, PST_MAX_DOCUMENT_ATTRIBUTES)))
    return 0;
  memcpy (out, self->rest, size);
  self->rest += size;
  self->rest_bytes -= size;
  return (int) size;
}
