#pragma once

#include "formats/pst-byte-output.h"
#include "formats/pst-text-output.h"
#include "package/pst-settings.h"

/* See pst_file_find_line_end(). NULL too unless this is a run that appends to the @file. */
const char *pst_settings_find_line_end (const PstSettings *settings,
                                        const PstByteOutputOptions *file,
                                        const PstEncoder *encoder,
                                        const char *quote);
