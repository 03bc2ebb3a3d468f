engine_tests += {
  'dtsx': [
    'references',
    'transforms',
  ],
}
