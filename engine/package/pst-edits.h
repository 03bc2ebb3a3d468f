/* What a person does to a package, as opposed to its XML: each operation keeps links, names and
 * layout consistent and is one undo step. One that fails changes nothing. Errors are
 * PST_ERROR_INVALID, worded for the person. Outputs are indexes into pst_component_list_outputs().
 */

#pragma once

#include "package/pst-document.h"
#include "package/pst-layout.h"
#include "package/pst-sheet.h"

/* @base, or "@base 2" and so on: a name that no child of @parent has. */
char *pst_edit_dup_unique_name (const PstElement *parent, const char *base);

/* Named after its title. Without a @position (nullable) it is placed automatically.
 * (transfer none) */
PstElement *pst_edit_add_node (PstDocument *document,
                               PstElement *parent,
                               const PstElementInfo *info,
                               const PstPoint *position);
PstElement *pst_edit_add_component (PstDocument *document,
                                    PstElement *flow,
                                    const PstComponentInfo *info,
                                    const PstPoint *position);

/* A source for the file at @path, which is stored as it is given: of the kind that its extension
 * suggests, and named after it. (transfer none) */
PstElement *pst_edit_add_file_source (PstDocument *document,
                                      PstElement *flow,
                                      const char *path,
                                      const PstPoint *position);

/* Removes nodes and notes of one sheet, with their positions and the arrows that leave them. */
void pst_edit_remove_nodes (PstDocument *document, PstElement *const *elements, guint n_elements);

/* Removes components of one flow, with their positions and the paths that leave them. */
void pst_edit_remove_components (PstDocument *document,
                                 PstElement *const *components,
                                 guint n_components);

/* Refuses a port that does not exist, a cycle, and an input that this very path occupies already.
 * A single input with another path is not refused: connecting replaces that path. A NULL @input
 * means the first free one, else the first. */
gboolean pst_edit_can_connect (const PstElement *source,
                               guint output,
                               const PstElement *target,
                               const PstInputInfo *input,
                               GError **error);
gboolean pst_edit_connect (PstDocument *document,
                           PstElement *source,
                           guint output,
                           PstElement *target,
                           const PstInputInfo *input,
                           GError **error);

/* Sets to "redirect" the properties without which no row would reach that output, and returns their
 * keys, ending with NULL; free only the array. What the person has chosen already stays: nothing is
 * set when one of them redirects, here or on a child, and never one that has a value. */
const char **pst_edit_open_output (PstDocument *document, PstElement *component, guint output);

/* Needs only the link's holder and input. Other links that were listed before stay valid, so
 * several can be disconnected in a row. */
void pst_edit_disconnect (PstDocument *document, const PstLink *link);

/* Makes @target wait for @source to succeed. Refuses a cycle, a constraint that exists, and tasks
 * of different containers. */
gboolean
pst_edit_can_constrain (const PstElement *source, const PstElement *target, GError **error);
gboolean
pst_edit_constrain (PstDocument *document, PstElement *source, PstElement *target, GError **error);

/* The constraint's <after>, which takes the place of an after= if need be. (transfer none) */
PstElement *pst_edit_expand_constraint (PstDocument *document, const PstArrow *arrow);
void pst_edit_remove_arrow (PstDocument *document, const PstArrow *arrow);

/* Leads @arrow through @node, at which no arrow may end yet, and lowers what is in its way. */
gboolean pst_edit_can_insert (const PstElement *node, const PstArrow *arrow);
gboolean pst_edit_insert (PstDocument *document, PstElement *node, const PstArrow *arrow);

/* The one that @owner has for @event, or else a new one. (transfer none) */
PstElement *pst_edit_add_handler (PstDocument *document, PstElement *owner, const char *event);
void pst_edit_remove_handler (PstDocument *document, PstElement *handler);

/* Moves @tasks, of PstPlacement, to those positions in @parent. Constraints between them stay, the
 * others go, and a name that is taken gets a number. Returns the tasks, which are new elements; or
 * NULL if @parent is inside one of them. */
GPtrArray *pst_edit_move_tasks (PstDocument *document, const GArray *tasks, PstElement *parent);

/* @nodes, of PstPlacement, and all that they need, as the XML of a package. They are nodes and
 * notes of one sheet, and none is inside another. */
char *pst_edit_dup_clip (const GArray *nodes);

/* Adds what @xml holds to @parent, with its top left at @corner, and to the package the connections
 * and declarations that it lacks. Returns the new nodes and notes. */
GPtrArray *pst_edit_paste (
  PstDocument *document, PstElement *parent, const char *xml, PstPoint corner, GError **error);

/* For a task, a component, a connection, a declaration, or a child that makes an output or a
 * column: every use follows, and a name that would clash is refused. White space around it is
 * dropped. Any other element just gets the name. */
gboolean
pst_edit_rename (PstDocument *document, PstElement *element, const char *name, GError **error);

/* After the others of its kind, with a name and a type if it needs them. (transfer none) */
PstElement *
pst_edit_add_child (PstDocument *document, PstElement *parent, const PstElementInfo *info);

/* Removes any child of a component; if it makes an output, the paths from that go too. */
void pst_edit_remove_child (PstDocument *document, PstElement *child);

/* (transfer none) */
PstElement *pst_edit_add_data_flow (PstDocument *document);

/* The <bind> of @element's property @key, or NULL. Its text is the expression. */
PstElement *pst_element_find_bind (const PstElement *element, const char *key);

/* A NULL or blank @expression removes the <bind>. */
void pst_edit_set_bind (PstDocument *document,
                        PstElement *element,
                        const char *key,
                        const char *expression);
