- id: creak
  name: creak (new or worse)
  description: Stops a commit or push that adds a warning, or makes one materially larger.
  entry: creak check --staged
  language: python
  types: [java]
  # On a push, pre-commit omits the files that are not checked out, and there may be no others.
  always_run: true
  require_serial: true

- id: creak-all
  name: creak (whole files)
  description: Stops a commit while any of its Java files has a warning, old or new.
  entry: creak check
  language: python
  types: [java]
  require_serial: true
