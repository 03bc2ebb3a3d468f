/* How the lines of a file end, so that an append can go on in the same way. */

#pragma once

#include "formats/pst-publisher.h"
#include "formats/pst-text-output.h"

/* "\n", "\r\n" or "\r": what ends the file, or else its first line. One inside @quote, which may be
 * empty, does not count. NULL without a line end, or an ordinary file that can be read. */
const char *pst_file_find_line_end (const char *path, const PstEncoder *encoder, const char *quote);

/* pst-publisher.c. Where the start of the absolute @path can be read, as earlier parts of @self
 * (nullable) have left it. Unlike pst_publisher_locate(), it copies nothing. (transfer full) */
char *pst_publisher_locate_start (const PstPublisher *self, const char *path);
