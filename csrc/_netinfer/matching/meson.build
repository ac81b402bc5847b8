foreach module : [
  'ascent', 'auction', 'bidders', 'blossoms', 'duals', 'edges', 'fixing', 'forest', 'graph',
  'nesting', 'ports', 'rows', 'scan', 'schedule', 'selection', 'tree',
]
  py.extension_module(module, module + '.pyx', cython_args: cython_args, dependencies: native,
                      subdir: '_netinfer/matching', install: true)
  py.install_sources(module + '.pyi', subdir: '_netinfer/matching')
endforeach
py.install_sources('__init__.py', subdir: '_netinfer/matching')
