engine_sources += files(
  'pst-tuple-keys.c',
  'pst-tuple-merge.c',
  'pst-tuple-radix.c',
  'pst-tuple-rows.c',
  'pst-tuple-run.c',
  'pst-repeat-filter.c',
  'pst-sorter.c',
)
