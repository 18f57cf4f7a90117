# Both hooks run the `skillmap` on the PATH.
- id: skillmap-check
  name: skillmap check
  description: Lint the skills among the staged files
  entry: skillmap check
  language: system
  require_serial: true
- id: skillmap-manifest
  name: skillmap generate --check
  description: Fail if the committed manifest is stale
  entry: skillmap generate --check
  language: system
  pass_filenames: false
  always_run: true
