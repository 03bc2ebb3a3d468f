/* Keeps a spreadsheet from running text as a formula. */

#pragma once

#include "data/pst-vector.h"

/* @text itself, or a copy with an apostrophe before whatever would start a formula. */
PstText pst_escape_formulas (PstText text, PstArena *arena);

/* The same for the first @n_rows of a vector of strings. */
PstVector pst_vector_escape_formulas (const PstVector *vector, gsize n_rows, PstArena *arena);
