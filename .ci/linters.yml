# What `make lint` installs into .tools.
name: hnfalab-linters
channels:
  - conda-forge
dependencies:
  - golangci-lint=2.12.2
  - ruff=0.16.9
