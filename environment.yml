# What `make lab` and `make test` install into .env.
name: hnfalab
channels:
  - conda-forge
dependencies:
  - go-nocgo=1.26
  - python=3.12
  - jupyterlab=4.6
  - papermill
  # For the tests, and for rebuilding the extension.
  - beautifulsoup4
  - git
  - jupyter_console
  - jupyter_kernel_test=0.7
  - nbclient
  - nodejs=24
  - pexpect
  - playwright=1.60
  - playwright-python=1.58
  - psutil
  - pytest
