injector = shared_module(
  'inject',
  'inject.c',
  include_directories: root_include,
  dependencies: dependency('glib-2.0').partial_dependency(compile_args: true), # for clang-tidy
  override_options: ['b_sanitize=none', test_options[0]],
)

test(
  'sweep',
  find_program('python3'),
  args: [files('sweep.py'), penstock_program, injector],
  suite: ['engine', 'faults'],
  env: test_environment,
  protocol: 'tap',
  timeout: 300,
)

test(
  'full-disk',
  find_program('python3'),
  args: [files('full_disk.py'), penstock_program],
  suite: ['engine', 'faults'],
  env: test_environment,
  protocol: 'tap',
  timeout: 300,
)
