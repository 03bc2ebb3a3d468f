installed_folders = configuration_data()
installed_folders.set_quoted('BINDIR', get_option('prefix') / get_option('bindir'))
installed_folders.set_quoted('DATADIR', get_option('prefix') / get_option('datadir'))
configure_file(output: 'pst-installed-folders.h', configuration: installed_folders)

# The files that the targets with shards write, as C strings.
templates = configuration_data()
foreach name : [
  'Containerfile',
  'kubernetes-job.yaml',
  'kubernetes-step.sh',
  'kubernetes-submit.sh',
  'kubernetes-volume.yaml',
  'spark-job.py',
]
  text = import('fs').read('templates' / name).replace('\\', '\\\\').replace('"', '\\"').replace('\n', '\\n')
  templates.set('TEMPLATE_' + name.underscorify().to_upper(), f'"@text@"')
endforeach
configure_file(output: 'pst-export-templates.h', configuration: templates)

engine_sources += files(
  'pst-export-archive.c',
  'pst-export-folder.c',
  'pst-export-parts.c',
  'pst-export-readme.c',
  'pst-export-runtime.c',
  'pst-export-secrets.c',
  'pst-export-shards.c',
  'pst-export-starter.c',
  'pst-export-survey.c',
  'pst-export-systemd.c',
  'pst-export-targets.c',
  'pst-export-values.c',
  'pst-export.c',
  'pst-installation.c',
)
