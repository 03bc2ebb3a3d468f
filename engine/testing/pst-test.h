/* Runs one test of a package. It writes nothing, and unless allowed contacts no server. */

#pragma once

#include "testing/pst-test-file.h"

typedef enum
{
  PST_VERDICT_PASSED,
  PST_VERDICT_FAILED, /* the package did not do what was expected */
  PST_VERDICT_BROKEN, /* the test could not be run as it is written */
} PstTestVerdict;

typedef struct
{
  char *file;
  char *name;
  PstTestVerdict verdict;
  GString *details; /* lines that say why it did not pass, with secrets masked */
  gint64 elapsed_us;
  GError *error; /* nullable: the test file or its package could not be loaded */
} PstTestResult;

/* @test is a <test> of @file. Blocks. */
PstTestResult *pst_test_run (const PstTestFile *file, const PstElement *test, gboolean may_connect);

/* Stands for the tests of a file that could not be loaded. */
PstTestResult *pst_test_result_new_unloaded (const char *path, const GError *error);
void pst_test_result_free (PstTestResult *self);

/* The rows that the first <expect> of a test in preview mode finds, as a PstRowTable. The package
 * seems to start after @delay. */
struct PstRowTable *
pst_test_observe (const PstTestFile *file, const PstElement *test, GTimeSpan delay, GError **error);

/* pst-junit.c. @results are of PstTestResult, with those of a file together. */
char *pst_test_results_to_junit (const GPtrArray *results);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstTestResult, pst_test_result_free)
