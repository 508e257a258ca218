project(
  'warpstep',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release'],
)

cc = meson.get_compiler('c')
fs = import('fs')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_DARWIN_C_SOURCE',
  '-DNCURSES_WIDECHAR=1',
  '-DWARPSTEP_VERSION="@0@"'.format(meson.project_version()),
  '-DWARPSTEP_LIBDIR="@0@"'.format(get_option('libdir')),
  language: 'c',
)
strict_args = ['-Wconversion']

subdir('traces')
subdir('src')
warpstep = executable('warpstep', 'src/cli/main.c', c_args: strict_args, dependencies: core, install: true)

datadir = get_option('datadir')
generated = [
  ['warpstep.1', ['manual'], get_option('mandir') / 'man1'],
  ['_warpstep', ['completions', 'zsh'], datadir / 'zsh/site-functions'],
  ['warpstep.bash', ['completions', 'bash'], datadir / 'bash-completion/completions'],
]
foreach file : generated
  custom_target(output: file[0], command: [warpstep, file[1], '-o', '@OUTPUT@'], install: true, install_dir: file[2])
endforeach
install_subdir('traces', exclude_files: ['meson.build', 'h100/pipeline-default/b552a69f44359eb1.cubin', 'h100/pipeline-overlap/b552a69f44359eb1.cubin'],
  install_dir: datadir / 'warpstep')
install_subdir('docs', install_dir: datadir / 'doc/warpstep')
install_data('README.md', install_dir: datadir / 'doc/warpstep')

subdir('tests')
