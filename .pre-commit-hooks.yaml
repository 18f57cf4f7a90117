# Both hooks run the `skillmap` on the PATH.
- id: skillmap-check
  name: skillmap check
  description: Lint the skills among the staged files
  # `--` lets a file's name start with `-`. Put your own `args` before it, as in `[--strict, --]`.
  entry: skillmap check
  args: [--]
  # A check that passes still has warnings to show.
  verbose: true
  language: system
  require_serial: true
- id: skillmap-manifest
  name: skillmap generate --check
  description: Fail if the committed manifest is stale
  entry: skillmap generate --check
  language: system
  pass_filenames: false
  always_run: true
