# `make lab` and `make test` need only make and one of micromamba, mamba or
# conda. What they install goes into .env, and the linters into .tools.

CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda || echo "$${MAMBA_EXE:-$$CONDA_EXE}")
BIN := .env/bin

export PATH := $(CURDIR)/$(BIN):$(PATH)
export JUPYTER_PREFER_ENV_PATH := 1
export PYTHONNOUSERSITE := 1
unexport GOROOT PYTHONHOME PYTHONPATH

.PHONY: lab test install race lint extension notebooks clean
.NOTPARALLEL:

# Open the first tutorial. LABFLAGS go to JupyterLab.
lab: install
	$(BIN)/jupyter lab $(if $(filter 0,$(shell id -u)),--allow-root) $(LABFLAGS) notebooks/01-first-fit.ipynb

test: install
	$(BIN)/go test ./...
	$(BIN)/pytest $(PYTESTFLAGS)

install: .env/ready
	$(BIN)/go build -o $(BIN)/hnfalab .
	$(BIN)/hnfalab install --prefix .env

# The race detector needs the system's C compiler.
race: .env/ready
	CGO_ENABLED=1 CC=cc $(BIN)/go test -race -timeout 30m ./...

lint: .env/ready .tools/ready kernel/extension/node_modules/ready
	.tools/bin/golangci-lint run
	.tools/bin/ruff check
	.tools/bin/ruff format --diff --quiet
	cd kernel/extension && npx tsc --noEmit && npx eslint && npx prettier --check src style *.*js

# Rebuild kernel/extension/built, which is committed.
extension: kernel/extension/node_modules/ready
	cd kernel/extension && rm -rf lib && npx tsc && jupyter-builder build --core-package-file core.json .

# Refresh the committed outputs of the tutorials, or of those named in NOTEBOOKS.
notebooks: install
	$(BIN)/python tests/tutorials.py $(NOTEBOOKS)

clean:
	rm -rf .env .tools kernel/extension/node_modules kernel/extension/lib

# `env create` differs among the three tools and their versions, above all in
# whether it adds the user's own channels. `create` does not.
define create-environment
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first: https://conda-forge.org/download" >&2; exit 1; }
	rm -rf $(@D)
	"$(CONDA)" create --yes --prefix "$(CURDIR)/$(@D)" --override-channels --channel conda-forge \
		$(shell sed -n '/^dependencies:/,$$s/^  - //p' $<)
endef

.env/ready: environment.yml
	$(create-environment)
	$(BIN)/jupyter labextension disable --level=sys_prefix @jupyterlab/apputils-extension:announcements
	touch $@

.tools/ready: .ci/linters.yml
	$(create-environment)
	touch $@

kernel/extension/node_modules/ready: kernel/extension/package-lock.json | .env/ready
	cd kernel/extension && npm ci --no-audit --no-fund
	touch $@
