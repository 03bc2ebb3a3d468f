/* The example packages. They write beside themselves, so users open a copy. Any thread. */

#pragma once

#include <gio/gio.h>

typedef struct
{
  const char *file_name; /* NULL ends the table */
  const char *title;     /* the package's name */
  const char *summary;   /* to be translated */
} PstExample;

/* In the order in which to meet them. */
extern const PstExample pst_examples[];

/* Copies them and their data to $XDG_DATA_HOME/penstock/examples, never over a file that is there,
 * and returns the path of the copy of the one with that file name. */
char *pst_examples_copy (const char *name, GError **error);
