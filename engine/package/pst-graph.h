/* The ports and paths of a data flow, read from its elements. The planner and the canvas both use
 * this, so they agree on what is connected. */

#pragma once

#include "package/pst-descriptor.h"

typedef struct
{
  const char *name;
  gboolean is_main;
  gboolean is_error;
} PstPort;

typedef struct
{
  PstElement *holder; /* the component, or its <input> child */
  const PstInputInfo *input;
  const char *from; /* as written: "Component" or "Component/Output" */
} PstLink;

/* Arrays of PstPort and of PstLink, in the order that operators number their outputs and inputs.
 * Their strings are lent by the element. An input that is not connected has no link. */
GArray *pst_component_list_outputs (const PstElement *component);
GArray *pst_component_list_links (const PstElement *component);

/* The first component of that name, or NULL. */
PstElement *pst_flow_find_component (const PstElement *flow, const char *name);

/* The component of @flow that @from names, and the index of the output. The error says what is
 * missing and suggests the nearest name. */
PstElement *
pst_flow_resolve_link (const PstElement *flow, const char *from, guint *output, GError **error);

/* Whether @element is a child of a data flow that stands on its canvas, of a known kind or not. */
gboolean pst_element_is_component (const PstElement *element);

/* The first child with that name for which @is_wanted holds, or NULL. */
PstElement *pst_element_find_named (const PstElement *parent,
                                    const char *name,
                                    gboolean (*is_wanted) (const PstElement *));
