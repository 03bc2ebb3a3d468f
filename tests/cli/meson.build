cli_environment = test_environment
cli_environment.set('PENSTOCK_PROGRAM', penstock_program.full_path())

foreach name : [
  'adapters',
  'commands',
  'destinations',
  'dtexec',
  'export',
  'import',
  'limits',
  'process',
  'review',
  'shards',
  'stored-formats',
  'testing',
]
  test(
    name,
    executable(f'test-cli-@name@', f'test-@name@.c', dependencies: test_support),
    depends: penstock_program,
    suite: ['engine', 'cli'],
    env: cli_environment,
    protocol: 'tap',
    timeout: 300,
  )
endforeach

test('loads', find_program('python3'), args: files('loads.py'), suite: 'cli', protocol: 'tap')
