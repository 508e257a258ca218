if get_option('fuzz')
  executable('warpstep-fuzz', 'fuzz/fuzz.c', link_args: '-fsanitize=fuzzer', dependencies: core)
else
  # Keeps the harness compiling, and within reach of the linter.
  static_library('fuzz', 'fuzz/fuzz.c', dependencies: core, build_by_default: false)
endif

check = dependency('check', required: get_option('tests'))
vterm = dependency('vterm', required: get_option('tests'))
if not (check.found() and vterm.found())
  subdir_done()
endif

executable('bench-probe', 'bench/probe.c', dependencies: core)

test_libraries = [core, check, vterm, cc.find_library('util', required: false)]
test_args = [
  '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  '-DWARPSTEP_PATH="@0@"'.format(warpstep.full_path()),
]
support = static_library(
  'support',
  'support/console.c',
  'support/kernel_runner.c',
  'support/support.c',
  'support/timelines.c',
  'support/viewing.c',
  c_args: test_args,
  dependencies: test_libraries,
)

suites = [
  'base/test_expr.c',
  'base/test_input.c',
  'base/test_number.c',
  'base/test_output.c',
  'base/test_table.c',
  'base/test_text.c',
  'capture/test_captures.c',
  'capture/test_measured.c',
  'capture/test_record.c',
  'capture/test_recording.c',
  'capture/test_stamps.c',
  'cli/test_command_line.c',
  'cli/test_docs.c',
  'cli/test_layers.c',
  'cli/test_no_harm.c',
  'figure/test_figure_files.c',
  'formats/test_kernel_files.c',
  'formats/test_ncu.c',
  'formats/test_other_tools.c',
  'formats/test_released.c',
  'gpu/test_map.c',
  'gpu/test_textbook.c',
  'gpu/test_occupancy.c',
  'gpu/test_occupancy_oracle.c',
  'gpu/test_settings.c',
  'lessons/test_course.c',
  'lessons/test_lesson_file.c',
  'model/test_clusters.c',
  'model/test_hopper.c',
  'model/test_invariants.c',
  'model/test_mistakes.c',
  'model/test_pages.c',
  'model/test_pencil.c',
  'model/test_sass_executor.c',
  'model/test_sass_unknown.c',
  'model/test_sass_values.c',
  'model/test_what_ifs.c',
  'model/test_why.c',
  'program/test_cuda_language.c',
  'program/test_cuda_listings.c',
  'program/test_cuda_random.c',
  'program/test_sass_statements.c',
  'sketch/test_sketch.c',
  'sketch/test_steering.c',
  'streams/test_gpu_trace.c',
  'streams/test_stream_model.c',
  'timeline/test_stops.c',
  'timeline/test_timeline.c',
  'timeline/test_trace_read.c',
  'timeline/test_warps_report.c',
  'tui/test_terminal.c',
  'view/test_canvas.c',
  'view/test_explain.c',
  'view/test_interruptions.c',
  'view/test_layout.c',
  'view/test_screens.c',
  'view/test_looks.c',
  'lessons/test_slides.c',
  'view/test_viewer.c',
  'workspace/test_answers.c',
  'workspace/test_sweep.c',
  'workspace/test_workspace.c',
]
foreach source : suites
  program = executable(fs.stem(source), source, c_args: test_args, link_with: support, dependencies: test_libraries)
  test(fs.stem(source), program, depends: warpstep, timeout: 280)
endforeach
