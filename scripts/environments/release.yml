# Tools that check a release: the scanner for the packaging tests, and the workflow linter.
channels: [conda-forge, nodefaults]
dependencies:
  - syft=1.44.0
  - actionlint=1.7.12
