# Any file may be a feature list, so both hooks see every file and featlint picks the configs.
# `verbose` shows warnings on a commit that passes; `require_serial` lints each config once.
# `always_run` covers a commit that only deletes files, for which pre-commit has none to pass.
- id: featlint
  name: featlint
  description: Lint the feature sets that a commit affects, in an environment of its own.
  entry: featlint hook
  language: python
  verbose: true
  require_serial: true
  always_run: true

- id: featlint-system
  name: featlint
  description: The same with the featlint on your PATH, which sees your own packages and models.
  entry: featlint hook
  language: system
  verbose: true
  require_serial: true
  always_run: true
