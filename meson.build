project(
  'netinfer', 'c', 'cython',
  version: '0.1.0',
  meson_version: '>=1.3',
  default_options: ['buildtype=release', 'c_std=c11'],
)

py = import('python').find_installation(pure: false)

subdir('csrc/_netinfer')

# install_subdir excludes by exact path, so every package names its own cache folder.
caches = ['__pycache__']
foreach package : [
  'cli', 'cli/commands', 'completion', 'core', 'datasets', 'decoding', 'decoding/families', 'evaluation', 'io',
  'matching', 'metric', 'nethsic', 'plotting', 'tables',
]
  caches += package / '__pycache__'
endforeach
install_subdir('netinfer', install_dir: py.get_install_dir(), exclude_directories: caches)
