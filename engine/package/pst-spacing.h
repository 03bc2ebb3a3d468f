/* The spaced form of a package file, which git can merge.
 *
 * Git refuses two changes unless an unchanged line lies between them. So in this form a blank line
 * surrounds each task, component, declaration and layout entry, and the first line of a node holds
 * only its name. New nodes go to different places instead of all to the end. A file is spaced when
 * a blank line follows <package> and another precedes </package>. */

#pragma once

#include "package/pst-document.h"

gboolean pst_package_is_spaced (const PstElement *root);

/* The package in the spaced form, with its comments. The second also gives every node a position.
 */
GBytes *pst_xml_write_spaced (const PstElement *root);
GBytes *pst_document_serialize_spaced (PstDocument *document);

/* In a spaced package, stores the position of every node below @element that has none. Otherwise
 * two branches would each store them later, on the same lines. */
void pst_spacing_pin (PstDocument *document, const PstElement *element);

/* Moves a node that is not from the file to where another branch is least likely to add one: after
 * the node that leads to it, or else to a place that its name picks. Does nothing in a package that
 * is not spaced, or that has no file and so no branches. */
void pst_spacing_place (PstDocument *document, PstElement *node);

/* Where in <layout> the entry of @node belongs: beside that of its neighbour, so that nodes which
 * were added at different places have their entries at different places too. -1 unless the package
 * is spaced and there is such a neighbour. */
int
pst_spacing_find_entry_index (GHashTable *entries, const PstElement *root, const PstElement *node);
