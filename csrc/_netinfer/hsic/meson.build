foreach module : [
  'anneal', 'betweenness', 'candidates', 'centrality', 'closeness', 'common_neighbors', 'degree',
  'degree_delta', 'finder', 'greedy', 'kernel', 'lasting_list', 'leading_nodes', 'local',
  'one_step', 'path_scorer', 'recomputed', 'resolvent', 'row_bounds', 'rows_ahead', 'scorer', 'shortcuts',
  'shortest_path', 'shortlist', 'streaks', 'swap', 'twins',
]
  py.extension_module(module, module + '.pyx', cython_args: cython_args, dependencies: native,
                      subdir: '_netinfer/hsic', install: true)
  py.install_sources(module + '.pyi', subdir: '_netinfer/hsic')
endforeach
py.install_sources('__init__.py', subdir: '_netinfer/hsic')
