/* Descriptor rows of text files that loads into a database have too. */

#pragma once

#include "package/pst-settings.h"

/* Whether it has a Spelling, and that is SSIS's. */
gboolean pst_settings_spell_like_ssis (const PstSettings *settings);

/* Reports what is wrong. */
gboolean pst_settings_check_locale (PstSettings *settings);

/* The same, for a Locale that only the Spelling of SSIS uses. */
gboolean pst_settings_check_ssis_locale (PstSettings *settings);

/* clang-format off */
#define PST_SPELLING_PROPERTY \
  { "Spelling", PST_PROPERTY_CHOICE, N_ ("Spelling"), \
    N_ ("Whether values without a Format are spelt the plain way, or as in SSIS"), "plain", \
    PST_PROPERTY_ADVANCED, .choices = (const char *const[]){ "plain", "ssis", NULL } }
#define PST_LOCALE_PROPERTY \
  { "Locale", PST_PROPERTY_TEXT, N_ ("Locale"), \
    N_ ("Whose way of writing numbers and dates the text has, such as de-DE or en-US; unless set, a decimal point and the year first") }
#define PST_TEXT_BODY_PROPERTIES \
  { "DataRowsToSkip", PST_PROPERTY_INTEGER, N_ ("Rows to skip"), \
    N_ ("Rows just below the header to pass over, such as one of units"), "0", \
    PST_PROPERTY_ADVANCED, 0, 100000 }, \
  { "FooterRows", PST_PROPERTY_INTEGER, N_ ("Footer rows"), \
    N_ ("Rows at the end to leave out, such as totals, not counting blank ones; unless set, a row " \
        "of totals there is an error"), \
    NULL, PST_PROPERTY_ADVANCED, 0, 100000 }, \
  { "NullText", PST_PROPERTY_TEXT, N_ ("Words for NULL"), \
    N_ ("What else than an empty field means NULL, with semicolons between, as in NULL;N/A"), \
    .flags = PST_PROPERTY_ADVANCED }
#define PST_COLUMN_NOTATION_PROPERTIES \
  { "Format", PST_PROPERTY_TEXT, N_ ("Format"), \
    N_ ("How its values are spelt, such as dd.MM.yyyy, #,##0.00 or Yes;No"), \
    .flags = PST_PROPERTY_ADVANCED }, \
  { "Locale", PST_PROPERTY_TEXT, N_ ("Locale"), N_ ("Overrides the component's Locale"), \
    .flags = PST_PROPERTY_ADVANCED }
/* clang-format on */
