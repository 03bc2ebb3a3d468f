/* What the tests of this folder share. All that is made here lasts until the test ends. */

#pragma once

#include "support/documents.h"
#include "support/scenario.h"

static inline PstDocument *
open_package (const char *xml)
{
  PstDocument *document = parse_at (xml, scenario_path ("test.penstock"));

  g_test_queue_unref (document);
  return document;
}

/* @flow goes into a data flow, and @declarations before it. */
static inline PstDocument *
open_flow (const char *declarations, const char *flow)
{
  return open_package (scenario_printf (
    "<package format='1'>%s<data-flow name='Flow'>%s</data-flow></package>", declarations, flow));
}

static inline const char *
get_xml (PstDocument *document)
{
  char *xml = dup_xml (document);

  g_test_queue_free (xml);
  return xml;
}

/* With ' for ", in both. */
static inline void
assert_xml_has (PstDocument *document, const char *part)
{
  g_autofree char *xml = g_strdelimit (g_strdup (get_xml (document)), "\"", '\'');

  if (strstr (xml, part) == NULL)
    g_error ("no %s in %s", part, xml);
}

static inline PstValidation *
validate (PstDocument *document)
{
  PstValidation *validation = pst_validation_new (pst_snapshot_new (document));

  g_test_queue_destroy ((GDestroyNotify) pst_validation_free, validation);
  return validation;
}

static inline void
run (PstDocument *document)
{
  g_autoptr (PstRun) started = pst_run_start (pst_snapshot_new (document));
  g_autoptr (PstRunProgress) progress = NULL;

  pst_run_wait (started, -1);
  progress = pst_run_sample (started);
  scenario_assert_success (progress);
}
