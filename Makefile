# `make lab` and `make test` need only make and one of micromamba, mamba or
# conda. What they install goes into .env, and the linters into .tools.

CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda || echo "$${MAMBA_EXE:-$$CONDA_EXE}")
BIN := .env/bin

export PATH := $(CURDIR)/$(BIN):$(PATH)
export JUPYTER_PREFER_ENV_PATH := 1
export PYTHONNOUSERSITE := 1
unexport GOROOT PYTHONHOME PYTHONPATH

.PHONY: lab test install cross race lint extension notebooks bench clean
.NOTPARALLEL:

# Open the first tutorial. LABFLAGS go to JupyterLab.
lab: install
	$(BIN)/jupyter lab $(if $(filter 0,$(shell id -u)),--allow-root) $(LABFLAGS) notebooks/01-first-fit.ipynb

test: install
	$(BIN)/go test -timeout 30m ./...
	$(BIN)/pytest $(PYTESTFLAGS)

install: .env/ready
	$(BIN)/go build -o $(BIN)/hnfalab .
	$(BIN)/hnfalab install --prefix .env
	ln -sf ../../../kernel/export/jupyter_config.py .env/etc/jupyter/

# Build and vet for Macs, on which the tests are not run.
cross: .env/ready
	GOOS=darwin GOARCH=arm64 $(BIN)/go build ./...
	GOOS=darwin GOARCH=arm64 $(BIN)/go vet ./...

# The race detector needs the system's C compiler. Most tests of package hnfa are about statistics and
# would take it half an hour, so there it runs those that between them use every kind of thread.
RACE := CGO_ENABLED=1 CC=cc $(BIN)/go test -race -short -timeout 30m
race: .env/ready
	$(RACE) $$($(BIN)/go list ./... | grep -v '/hnfa$$')
	$(RACE) -run 'SeedAlone|InterruptKeeps|PossibleValues|InputsHold|SavedFitWithTime|EveryUse' ./hnfa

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

# Print the benchmarks as Markdown. Those on real tables need SHARED, a directory that
# holds data/ and peers/. PEERS_PYTHON names a Python to use in place of that in .peers.
BENCH := $(BIN)/go run ./hnfa/internal/bench
bench: install $(if $(PEERS_PYTHON),,.peers/ready)
	$(BENCH) bars -ranks
	$(BENCH) patterns
	$(BENCH) pooled
	$(BENCH) outliers
	$(BENCH) kernels
	$(BENCH) scaling
	$(BENCH) latency
	$(BENCH) million
	$(BENCH) images -threads 1 $(PEERS_PYTHON:%=-python %)
	$(BENCH) nuts $(PEERS_PYTHON:%=-python %)
ifdef SHARED
	$(BENCH) sweep -shared "$(SHARED)" $(PEERS_PYTHON:%=-python %)
	$(BENCH) peers -shared "$(SHARED)" $(PEERS_PYTHON:%=-python %)
	$(BENCH) regression -data "$(SHARED)/data"
	$(BENCH) mixed -data "$(SHARED)/data"
	$(BENCH) tables -sample -data "$(SHARED)/data"
	$(BENCH) simulation -data "$(SHARED)/data"
	$(BENCH) mixing -data "$(SHARED)/data"
	$(BENCH) mixing -time rows -tables macro,industries,exrates,foetal_ecg -data "$(SHARED)/data"
	$(BENCH) time -data "$(SHARED)/data"
endif

clean:
	rm -rf .env .tools .peers kernel/extension/node_modules kernel/extension/lib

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

.peers/ready: hnfa/internal/bench/peers.yml
	$(create-environment)
	touch $@

kernel/extension/node_modules/ready: kernel/extension/package-lock.json | .env/ready
	cd kernel/extension && npm ci --no-audit --no-fund
	touch $@
