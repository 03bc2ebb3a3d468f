penstock_program = executable(
  'penstock',
  'penstock.c',
  'pst-command.c',
  'pst-diff-command.c',
  'pst-dtexec-command.c',
  'pst-dtexec-line.c',
  'pst-dtexec-paths.c',
  'pst-dtexec-values.c',
  'pst-eval-command.c',
  'pst-export-command.c',
  'pst-format-command.c',
  'pst-import-command.c',
  'pst-inspect-command.c',
  'pst-inspect-source.c',
  'pst-interrupts.c',
  'pst-live-view.c',
  'pst-render-command.c',
  'pst-run-command.c',
  'pst-schema-command.c',
  'pst-shard-options.c',
  'pst-terminal.c',
  'pst-test-command.c',
  'pst-trial-options.c',
  'pst-validate-command.c',
  dependencies: engine,
  install: true,
)

custom_target(
  output: 'penstock.xsd',
  command: [penstock_program, 'schema'],
  capture: true,
  install: true,
  install_dir: get_option('datadir') / meson.project_name(),
)

if get_option('designer')
  designer_program = executable(
    'penstock-designer',
    'penstock-designer.c',
    dependencies: ui,
    install: true,
    install_tag: 'designer',
  )
  render_program = executable(
    'penstock-render',
    'penstock-render.c',
    'pst-command.c',
    'pst-render-command.c',
    'pst-terminal.c',
    icon_resources[0],
    dependencies: diagram,
    install: true,
    install_tag: 'designer',
  )
endif
