#include "config.h"

#include "support/database-flow.h"

#include <fcntl.h>
#include <glib/gstdio.h>

#include "support/documents.h"

PstSnapshot *
package_new (const char *children)
{
  const char *xml = scenario_printf ("<package name='Test' format='1'>%s</package>", children);
  g_autoptr (PstDocument) document = parse_at (xml, scenario_path ("test.penstock"));

  return pst_snapshot_new (document);
}

const char *
package_of (const Database *db, const char *flow_attributes, const char *flow)
{
  return scenario_printf ("%s<data-flow name='Flow' %s>%s</data-flow>",
                          database_connection (db, ""), flow_attributes, flow);
}

const PstRunProgress *
package_await (PstRun *run)
{
  PstRunProgress *progress;

  g_assert_true (pst_run_wait (run, 60000));
  progress = pst_run_sample (run);
  pst_run_free (run);
  g_test_queue_destroy ((GDestroyNotify) pst_run_progress_free, progress);
  return progress;
}

const PstRunProgress *
package_run (const char *children)
{
  return package_await (pst_run_start (package_new (children)));
}

const GPtrArray *
package_validate (const char *children, gboolean connects)
{
  PstSnapshot *snapshot = package_new (children);
  PstValidation *validation;

  if (connects)
    pst_snapshot_allow_connecting (snapshot);
  validation = pst_validation_new (snapshot);
  g_test_queue_destroy ((GDestroyNotify) pst_validation_free, validation);
  return pst_validation_get_problems (validation);
}

void
assert_failed (const PstRunProgress *run, const char *pattern)
{
  scenario_assert_problem (run->problems, PST_SEVERITY_ERROR, pattern);
  g_assert_cmpint (run->state, ==, PST_STATE_FAILED);
}

const char *
load_from (const char *from, const char *attributes)
{
  return scenario_printf (
    "<database-destination name='Load' from='%s' Connection='Db' Table='t' %s/>", from, attributes);
}

const char *
load_of (const char *csv, const char *columns, const char *attributes)
{
  scenario_write ("in.csv", csv);
  return scenario_printf ("%s%s", scenario_source ("in", "", columns),
                          load_from ("in", attributes));
}

const PstRunProgress *
load_run (const Database *db, const char *csv, const char *columns, const char *attributes)
{
  return package_run (package_of (db, "", load_of (csv, columns, attributes)));
}

const char *
numbered_rows (guint n_rows, guint bad_every)
{
  g_autoptr (GString) csv = g_string_new ("id,v\n");

  for (guint id = 1; id <= n_rows; id++)
    g_string_append_printf (csv, "%u,%d\n", id,
                            bad_every > 0 && id % bad_every == 0 ? -1 : (int) id);
  return scenario_printf ("%s", csv->str);
}

static gboolean
has_written (PstRun *run)
{
  g_autoptr (PstRunProgress) progress = pst_run_sample (run);

  if (progress->state != PST_STATE_RUNNING)
    scenario_assert_success (progress);
  return pst_run_progress_sum_rows (progress).n_written > 0;
}

OpenLoad
open_load_start (const Database *db, const char *attributes)
{
  const char *path = scenario_path ("pipe.csv");
  const char *flow =
    scenario_printf ("%s%s", scenario_source ("pipe", "", "id:int32 v:int32"),
                     load_from ("pipe", scenario_printf ("RowsPerBatch='20' %s", attributes)));
  OpenLoad self = { NULL };

  g_remove (path);
  g_assert_no_errno (mkfifo (path, 0600));
  self.pipe = open (path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
  g_assert_cmpint (write (self.pipe, "id,v,padding\n", 13), ==, 13);
  self.run = pst_run_start (package_new (package_of (db, "EngineThreads='2'", flow)));
  /* Long lines fill the source's blocks with few rows. */
  while (!has_written (self.run))
    {
      g_autofree char *line = g_strdup_printf ("%u,1,%04000d\n", 1000 + self.n_rows, 0);

      if (write (self.pipe, line, strlen (line)) > 0)
        self.n_rows++;
      else
        pst_run_wait (self.run, 1);
    }
  return self;
}

const PstRunProgress *
open_load_end (OpenLoad *self)
{
  close (self->pipe);
  return package_await (self->run);
}
