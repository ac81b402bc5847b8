cc = meson.get_compiler('c')
cython = find_program(meson.get_compiler('cython').cmd_array()[0])
checked = get_option('checked')

# Without fused multiply-adds, every instruction path rounds alike.
c_args = cc.get_supported_arguments('-ffp-contract=off', '-fno-math-errno', '-fno-trapping-math',
                                    '-fopenmp-simd')
link_args = []
if checked
  sanitizers = ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
  c_args += sanitizers + ['-O1', '-g1', '-fno-omit-frame-pointer']
  link_args += sanitizers
endif

checks = checked ? 'True' : 'False'
cython_args = [
  '-3',
  '--include-dir', meson.project_source_root() / 'csrc',
  '--shared=_netinfer._cython_runtime',
  '-X', 'boundscheck=@0@,initializedcheck=@0@'.format(checks),
  '-X', 'wraparound=False,cdivision=True,auto_pickle=False',
]

native = declare_dependency(
  compile_args: c_args,
  link_args: link_args,
  include_directories: include_directories('.'),
  dependencies: [
    dependency('openmp', language: 'c', required: get_option('openmp')),
    cc.find_library('m', required: false),
  ],
)

# One copy of Cython's memoryview code serves every module.
runtime = custom_target(
  output: '_cython_runtime.c',
  command: [cython, '-3', '--generate-shared=@OUTPUT@'],
)
py.extension_module('_cython_runtime', runtime, subdir: '_netinfer', install: true)
py.install_sources('__init__.py', 'py.typed', subdir: '_netinfer')

foreach package : ['base', 'paths', 'decoding', 'hsic', 'matching', 'learning']
  subdir(package)
endforeach
