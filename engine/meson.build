engine_dependencies = [
  dependency('gio-2.0', version: '>= 2.74'),
  dependency('icu-i18n'),
  dependency('json-glib-1.0'),
  dependency('libarchive').partial_dependency(compile_args: true),
  dependency('libcurl', version: '>= 7.87').partial_dependency(compile_args: true),
  dependency('libisal').partial_dependency(compile_args: true),
  dependency('libpq', version: '>= 14').partial_dependency(compile_args: true, includes: true),
  dependency('libsecret-1').partial_dependency(compile_args: true),
  dependency('libxml-2.0', version: '>= 2.9.11'),
  dependency('libxxhash'),
  dependency('libzstd').partial_dependency(compile_args: true),
  dependency('odbc').partial_dependency(compile_args: true),
  dependency('sqlite3', version: '>= 3.37'),
  dependency('threads'),
  dependency('uchardet'),
  cc.find_library('m'),
  cc.find_library('simdjson'),
  cc.find_library('stdc++'),
]

engine_sources = files('pst-error.c', 'pst-language.c', 'pst-strings.c')
subdir('data')
subdir('expression')
subdir('package')
subdir('formats')
subdir('dataflow')
subdir('connections')
subdir('database')
subdir('staging')
subdir('sorting')
subdir('cleansing')
subdir('components')
subdir('logging')
subdir('controlflow')
subdir('shard')
subdir('network')
subdir('script')
subdir('xml')
subdir('excel')
subdir('models')
subdir('tasks')
subdir('debug')
subdir('preview')
subdir('profiling')
subdir('export')
subdir('dtsx')
subdir('review')
subdir('testing')

engine_includes = [root_include, include_directories('.')]
engine_library = static_library(
  'penstock-engine',
  engine_sources,
  c_pch: 'pch/pst-engine-pch.h',
  include_directories: engine_includes,
  dependencies: engine_dependencies,
)
engine = declare_dependency(
  link_with: engine_library,
  include_directories: engine_includes,
  dependencies: engine_dependencies,
)
