engine_sources += files(
  'pst-diff.c',
  'pst-line-diff.c',
  'pst-outline-pairs.c',
  'pst-outline.c',
  'pst-xsd.c',
)
