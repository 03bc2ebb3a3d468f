test_environment = environment({
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'fatal-warnings',
  'LC_ALL': 'C.UTF-8',
  'XDG_STATE_HOME': meson.current_build_dir() / 'state',
})

# The time goes into the product's code, so optimising a test only slows the build.
test_options = ['optimization=0']
# A hundred programs each link the whole engine, which gold does in half the time.
test_link_arguments = cc.get_supported_link_arguments('-fuse-ld=gold')

test_support = declare_dependency(
  link_with: static_library('test-support', 'support/job.c', 'support/scenario.c', 'support/suggested.c', dependencies: engine),
  include_directories: include_directories('.'),
  dependencies: engine,
)

# Each folder names its programs: 'arena' in data/ is built from data/test-arena.c.
engine_tests = {}
subdir('data')
subdir('expression')
subdir('package')
subdir('formats')
subdir('dataflow')
subdir('components')
subdir('controlflow')
subdir('tasks')
subdir('preview')
subdir('dtsx')
subdir('cli')
subdir('databases')
subdir('fuzz')
subdir('faults')

foreach folder, names : engine_tests + database_tests
  support = folder in database_tests ? database_support : test_support
  foreach name : names
    test(
      name,
      executable(
        f'test-@folder@-@name@',
        folder / f'test-@name@.c',
        dependencies: support,
        override_options: test_options,
        link_args: test_link_arguments,
      ),
      suite: ['engine', folder],
      env: test_environment,
      protocol: 'tap',
      timeout: 300,
    )
  endforeach
endforeach

# Fails when a transform, task, function or cast has no row in the benchmark.
test('bench-breadth', find_program('python3'), args: ['-B', files('bench/breadth.py')], suite: 'bench')

test(
  'manual',
  find_program('python3'),
  args: ['-B', files('docs/check_manual.py'), penstock_program],
  suite: 'docs',
  env: test_environment,
  timeout: 300,
)

if get_option('designer')
  subdir('ui')
endif
