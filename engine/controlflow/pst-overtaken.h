/* A loop's pass that finished in an earlier run, although one before it is done only now, has
 * stored values that lack that pass's part. These tell from the package what can be done about it.
 * A variable's name is "User::x". */

#pragma once

#include "controlflow/pst-schedule.h"
#include "package/pst-settings-private.h"

/* The one assignment by which a finished @executable can have stored in @variable, if it can be
 * carried out again from the scope of the loop. @is_pass is for one pass of it. (nullable) */
const char *pst_executable_find_assignment (const PstExecutable *executable,
                                            gboolean is_pass,
                                            const char *variable,
                                            PstOverrides *overrides);

/* Whether it, or anything inside it, may make the value of @variable from the one before. */
gboolean pst_executable_may_accumulate (const PstExecutable *executable,
                                        const char *variable,
                                        PstOverrides *overrides);

gboolean pst_assignment_reads (const char *assignment, const char *variable);
