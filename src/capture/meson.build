install_subdir('../../include/warpstep', install_dir: get_option('includedir'))

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: get_option('samples').enabled())
toolkit = nvcc.found() ? fs.parent(fs.parent(nvcc.full_path())) : '/usr/local/cuda'

capture = get_option('capture').require(host_machine.system() == 'linux', error_message: 'it needs Linux')
cuda_includes = []
cuda_folders = []
# conda keeps the toolkit's own files under targets/.
target = toolkit / 'targets' / (host_machine.cpu_family() == 'aarch64' ? 'sbsa-linux' : 'x86_64-linux')
foreach root : [target, toolkit, toolkit / 'extras/CUPTI']
  if root != '/usr' and fs.is_dir(root / 'include')
    cuda_includes += ['-isystem', root / 'include']
    cuda_folders += [root / 'lib64', root / 'lib']
  endif
endforeach
cupti = cc.find_library('cupti', dirs: cuda_folders, required: capture)
driver = cc.find_library('cuda', dirs: [target / 'lib/stubs', toolkit / 'lib64/stubs', toolkit / 'lib/stubs'], required: capture)

# cuKernelGetParamInfo came with CUDA 12.4.
if (cupti.found() and driver.found()
    and cc.has_header_symbol('cupti.h', 'cuKernelGetParamInfo', args: cuda_includes, required: capture))
  shared_module(
    'warpstep-capture',
    'activity.c', 'allocations.c', 'arguments.c', 'backup.c', 'calls.c', 'flusher.c', 'graphs.c', 'helper.c',
    'inject.c', 'measure.c', 'memory_calls.c', 'modules.c', 'rerun.c', 'sink.c',
    '../formats/kernel/cubin.c', '../formats/recording/stamps_write.c', '../gpu/dim3.c', '../program/stamp/stamps.c',
    '../base/buffer.c', '../formats/csv/row.c', '../base/error.c', '../base/intern.c', '../base/alloc.c',
    '../base/number.c', '../host/output_file.c', '../host/interruption.c', '../base/path.c', '../base/text.c', '../base/unicode.c',
    include_directories: include_directories('..'),
    c_args: strict_args + cuda_includes,
    link_args: ['-Wl,--no-undefined'],
    dependencies: [cupti, driver, cc.find_library('csv'), cc.find_library('m'), cc.find_library('unistring'),
                   dependency('threads'), dependency('zlib')],
    gnu_symbol_visibility: 'hidden',
    # It is loaded into programs that have no sanitizer.
    override_options: ['b_sanitize=none'],
    install: true,
    install_dir: get_option('libdir') / 'warpstep',
    install_rpath: ':'.join(cuda_folders),
  )
endif

if nvcc.found() and not get_option('samples').disabled()
  foreach sample : ['banks', 'chase', 'diverge', 'malloc', 'mapping', 'matmul', 'pipeline', 'straggler', 'stride']
    custom_target(
      input: '../../traces/h100' / sample + '.cu',
      output: sample,
      depfile: sample + '.d',
      command: [nvcc, '-arch=native', '-I', meson.project_source_root() / 'include', '-MD', '-MF', '@DEPFILE@',
                '@INPUT@', '-o', '@OUTPUT@'],
      build_by_default: true,
    )
  endforeach
endif
