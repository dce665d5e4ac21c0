version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - durationcheck
    - errorlint
    - gocritic
    - modernize
    - nolintlint
    - unconvert
    - usetesting
    - wastedassign
  settings:
    gocritic:
      disabled-checks:
        - appendAssign
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    paths:
      - node_modules

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
