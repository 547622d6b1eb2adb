PREFIX  ?= /usr/local
# Real agent clients for `make e2e`: names separated by commas, or all.
CLIENTS ?= claude-code
# Pinned tools and clients are kept outside the checkout, so that every clone shares them.
export SSG_DEV_CACHE ?= $(HOME)/.cache/ssg-dev
# As for the binary, so that the build, the tests and the linters compile each package once.
export CGO_ENABLED := 0

COMMIT  := $(or $(shell git rev-parse --short=12 HEAD 2>/dev/null),unknown)
VERSION := $(patsubst v%,%,$(or $(shell git describe --tags --match 'v*' --dirty 2>/dev/null),0.0.0-g$(COMMIT)))
STAMP   := -X ssg/internal/version.Release=$(VERSION) -X ssg/internal/version.Commit=$(COMMIT)

GOLANGCI_VERSION := v2.15.0
APIDIFF_VERSION  := v0.0.0-20261211212107-2c960c75c82f
PEER_VERSION     := 2.4.5
CONDA_PACKAGES   := actionlint=1.7.12 goreleaser=2.11.2 mypy=2.3.0 ruff=0.16.9 shellcheck=0.11.0
NPM_PACKAGES     := eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1 typescript@6.0.3 typescript-eslint@8.77.0 @types/node@20.19.43

digest   = $(firstword $(shell echo '$(1)' | cksum))
GOLANGCI := $(SSG_DEV_CACHE)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint
APIDIFF  := $(SSG_DEV_CACHE)/apidiff-$(APIDIFF_VERSION)/apidiff
CONDA    := $(SSG_DEV_CACHE)/conda-$(call digest,$(CONDA_PACKAGES))
NPM      := $(SSG_DEV_CACHE)/npm-$(call digest,$(NPM_PACKAGES))
PEER     := $(SSG_DEV_CACHE)/cc-safety-net-$(PEER_VERSION)

# Without micromamba, the programs in CONDA_PACKAGES are taken from PATH.
ifneq ($(shell command -v micromamba),)
conda-tools := $(CONDA)/installed
from-conda  := PATH="$(CONDA)/bin:$$PATH"
endif

sources = $(wildcard $(shell git ls-files --cached --others --exclude-standard $(1)))
# Tests build the binary themselves, where Go's test cache cannot see a change.
go-test = go test -count=1
parallel = $(shell echo $$((2 * $$(getconf _NPROCESSORS_ONLN))))

.PHONY: build install test demo bench e2e e2e-day e2e-firefox e2e-shipping e2e-builds e2e-windows e2e-release dist clean lint lint-go lint-api vet lint-shell lint-js lint-python lint-workflows

build:
	go build -trimpath -ldflags '$(STAMP)' -o bin/ssg ./cmd/ssg

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/ssg "$(DESTDIR)$(PREFIX)/bin/ssg"

# Many tests wait for a process, the disk or a time-out, so more run at once than there are cores.
test:
	$(go-test) -timeout 30m -parallel $(parallel) ./...

demo: build
	@sh fixtures/demo.sh "$(CURDIR)/bin"

bench: $(PEER)/installed
	SSG_BENCH_PEER=$(PEER)/node_modules/.bin/cc-safety-net $(go-test) ./fixtures/bench -bench . -benchtime 5s

e2e:
	SSG_E2E_CLIENTS=$(CLIENTS) $(go-test) -tags e2e -timeout 90m -skip '^Test(Windows|Release|Day|Shipping|DashboardInFirefox)' ./fixtures/e2e

e2e-day:
	$(go-test) -tags e2e -timeout 30m -run '^TestDay' ./fixtures/e2e

e2e-firefox:
	$(go-test) -tags e2e -timeout 30m -run '^TestDashboardInFirefox' ./fixtures/e2e

e2e-builds:
	$(go-test) -tags e2e -timeout 30m -run '^TestBuild' ./fixtures/layers

e2e-shipping:
	$(go-test) -tags e2e -run '^TestShipping' ./fixtures/e2e

e2e-windows:
	$(go-test) -tags e2e -run '^TestWindows' ./fixtures/e2e

e2e-release: dist
	$(go-test) -tags e2e -run '^TestRelease' ./fixtures/e2e

dist: build $(conda-tools)
	rm -rf bin/share
	mkdir -p bin/share/completions bin/share/man
	for shell in bash zsh fish; do bin/ssg completion $$shell >bin/share/completions/ssg.$$shell || exit; done
	bin/ssg completion powershell >bin/share/completions/ssg.ps1
	go run -tags man ./cmd/ssg bin/share/man
	gzip -9n bin/share/man/*
	$(from-conda) VERSION=$(VERSION) STAMP='$(STAMP)' goreleaser release --snapshot --clean --config .ci/goreleaser.yml

clean:
	rm -rf bin dist

lint: lint-go lint-api vet lint-shell lint-js lint-python lint-workflows

lint-go: $(GOLANGCI)
	$(GOLANGCI) run --allow-serial-runners

# apidiff exits with 0 whatever it finds.
lint-api: $(APIDIFF)
	broken=$$(GOOS=linux $(APIDIFF) -m -incompatible .ci/released-api.zip ssg) && echo "$$broken" && test -z "$$broken"

vet:
	GOOS=darwin go vet -tags e2e ./...
	GOOS=windows go vet -tags e2e ./...

lint-shell: $(conda-tools)
	$(from-conda) shellcheck $(sort $(call sources,'*.sh') $(shell git grep -lE '^#!/.*(/| )(ba)?sh$$' -- ':!*.go' ':!*.txtar' ':!*.md'))

scripts = $(call sources,'*.js' '*.cjs' '*.mjs' '*.ts')
lint-js: $(NPM)/installed
	NODE_PATH=$(NPM)/node_modules $(NPM)/node_modules/.bin/eslint --config .ci/eslint.config.cjs --max-warnings 0 $(scripts)
	$(NPM)/node_modules/.bin/tsc --noEmit --strict --allowJs --checkJs --skipLibCheck --target es2023 --module preserve \
		--moduleDetection force --types node --typeRoots $(NPM)/node_modules/@types $(filter-out .ci/%,$(scripts))

lint-python: $(conda-tools)
	$(from-conda) ruff check --no-cache --target-version py38 --select E,F,W,B,I,UP --line-length 140 $(call sources,'*.py')
	$(from-conda) mypy --strict --cache-dir $(SSG_DEV_CACHE)/mypy $(call sources,'*.py')

lint-workflows: $(conda-tools)
	$(from-conda) actionlint

$(GOLANGCI):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)

$(APIDIFF):
	GOBIN=$(@D) go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

# Two clones that fill one directory at the same time would break it for good.
once = mkdir -p $(SSG_DEV_CACHE) && $(if $(shell command -v flock),flock $(@D).lock) sh -c 'test -e $@ || { rm -rf $(@D) && $(1) && touch $@; }'
npm-install = npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund --no-package-lock

$(CONDA)/installed:
	$(call once,micromamba create --yes --quiet --prefix $(@D) --channel conda-forge $(CONDA_PACKAGES))

$(NPM)/installed:
	$(call once,$(npm-install) $(NPM_PACKAGES))

$(PEER)/installed:
	$(call once,$(npm-install) cc-safety-net@$(PEER_VERSION))
