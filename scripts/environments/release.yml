# What checks a release: the scanner of the packaging tests, and the linter of the workflows.
channels: [conda-forge, nodefaults]
dependencies:
  - syft=1.44.0
  - actionlint=1.7.12
