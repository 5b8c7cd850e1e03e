# A server is a top-level folder with a main.go.
SERVERS := $(patsubst %/main.go,%,$(wildcard */main.go))

MCP_SERVER ?= filesystem
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
ENGINE ?= $(shell for e in docker podman; do $$e info >/dev/null 2>&1 && echo $$e && break; done)
IMAGE ?= mcps/$(MCP_SERVER)
TAG ?= latest
# More arguments for the engine's build, such as --build-arg MCP_MODEL=off.
BUILD_FLAGS ?=
PLATFORMS ?= linux/amd64,linux/arm64
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST ?= dist
# For server.json and the images' label: the namespace in the MCP registry, and where the bundles will be downloaded from.
NAMESPACE ?= local.mcps
RELEASE_URL ?=
PACKAGES ?= ./...
SOAK_CALLS ?= 5000
FUZZTIME ?= 3s
BENCH ?= .

LDFLAGS = -s -w -X github.com/mcps/mcps/internal/mcp/serve.version=$(VERSION)
DOCKERFILE = $(firstword $(wildcard $(MCP_SERVER)/Dockerfile) Dockerfile)
# A server whose folder has a file named image needs the programs that it lists; the others need no system at all.
STAGE = $(if $(wildcard $(MCP_SERVER)/Dockerfile $(MCP_SERVER)/image),,--target minimal)
IMAGE_ARGS = -f $(DOCKERFILE) $(STAGE) --build-arg MCP_SERVER=$(MCP_SERVER) --build-arg VERSION=$(VERSION) \
	--build-arg NAMESPACE=$(NAMESPACE) -t $(IMAGE):$(TAG) $(BUILD_FLAGS)
NPM_SETS := $(patsubst %/package.json,%/node_modules,$(wildcard internal/testing/npm/*/package.json))
TEST_MODELS = all-MiniLM-L6-v2 paraphrase-multilingual-MiniLM-L12-v2
TEST_CHAT_MODEL = SmolLM2-135M-Instruct
EVAL_SERVERS = filesystem shell memory todo homeassistant codemogger duckduckgo gateway
PROGRAM_SETS := $(notdir $(patsubst %/,%,$(wildcard internal/testing/programs/*/)))

.PHONY: help build go-build all install setup image binary-from-image build-multiarch push test go-test test-deps \
	generate fuzz soak dist bench eval lint vet cross fmt dev ci-local clean servers image-args FORCE

help: ## List the targets.
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-16s %s\n", $$1, $$2 }' Makefile
	@echo; echo "Choose a server with MCP_SERVER=: $(SERVERS)"

build: ## Build one server's binary, and its image if a container engine answers.
	@engine='$(ENGINE)'; if [ -n "$$engine" ]; then $(MAKE) --no-print-directory binary-from-image ENGINE="$$engine"; \
	else $(MAKE) --no-print-directory go-build && echo "Built bin/$(MCP_SERVER); no container engine answers, so no image was built."; fi

# The image's binary is used if it runs on this system, so that the server is compiled once.
binary-from-image: image
	@mkdir -p bin; rm -f bin/$(MCP_SERVER); container=$$($(ENGINE) create $(IMAGE):$(TAG)) || exit; \
	$(ENGINE) cp $$container:/usr/local/bin/mcp-$(MCP_SERVER) bin/$(MCP_SERVER); $(ENGINE) rm -v $$container >/dev/null; \
	bin/$(MCP_SERVER) --version 2>/dev/null || $(MAKE) --no-print-directory go-build

go-build: bin/$(MCP_SERVER) ## Build one server's binary in bin/.

all: $(SERVERS:%=bin/%) ## Build every binary in bin/.

# A server is built with cgo only if its folder has a file named cgo.
bin/%: FORCE
	@test -f $*/main.go || { echo "There is no server named $*. Choose from: $(SERVERS)" >&2; exit 1; }
	$(if $(wildcard $*/cgo),,CGO_ENABLED=0) go build -trimpath -ldflags '$(LDFLAGS)' -o $@ ./$*

install: all ## Install every binary as mcp-<server> in PREFIX/bin (~/.local/bin).
	mkdir -p '$(DESTDIR)$(PREFIX)/bin'
	for s in $(SERVERS); do install -m 755 bin/$$s '$(DESTDIR)$(PREFIX)/bin/mcp-'$$s || exit; done
ifneq ($(filter filesystem duckduckgo,$(SERVERS)),)
	rm -rf '$(DESTDIR)$(PREFIX)/share/mcps/pdf-engine'
	CGO_ENABLED=0 go run -trimpath ./internal/ship/pdfengine '$(DESTDIR)$(PREFIX)/share/mcps'
endif

# Without SERVERS on the command line, setup takes MCP_SERVER: no model wants every tool.
CHOSEN = $(if $(filter command line,$(origin SERVERS)),$(subst $(COMMA), ,$(SERVERS)),$(MCP_SERVER))
COMMA := ,

setup: ## Build and install SERVERS, connect them to CLIENT, and try each. CONFIG_FLAGS go to config.
	@test -n '$(CLIENT)' || { echo "Name a client, as in: make setup CLIENT=claude-code SERVERS='filesystem memory'" >&2; exit 1; }
	@$(MAKE) --no-print-directory -s install SERVERS='$(CHOSEN)'
ifneq ($(filter --docker,$(CONFIG_FLAGS)),)
	@for s in $(CHOSEN); do $(MAKE) --no-print-directory image MCP_SERVER=$$s || exit; done
endif
	@for s in $(CHOSEN); do '$(PREFIX)/bin/mcp-'$$s config '$(CLIENT)' --write $(CONFIG_FLAGS) || exit; done
	@for s in $(CHOSEN); do echo; echo "$$s:"; '$(PREFIX)/bin/mcp-'$$s doctor --call || failed=1; done; test -z "$$failed"

dist: ## Build archives, .mcpb bundles and server.json files for TARGETS, with checksums, in dist/.
	NAMESPACE='$(NAMESPACE)' RELEASE_URL='$(RELEASE_URL)' internal/ship/dist '$(DIST)' '$(VERSION)' '$(LDFLAGS)' '$(TARGETS)' $(SERVERS)

image: ## Build one server's image, as IMAGE:TAG.
	@test -f $(MCP_SERVER)/main.go || { echo "There is no server named $(MCP_SERVER). Choose from: $(SERVERS)" >&2; exit 1; }
	$(or $(ENGINE),docker) build $(IMAGE_ARGS) .

build-multiarch: ## Build one server's image for PLATFORMS.
	docker buildx build --platform $(PLATFORMS) $(IMAGE_ARGS) .

push: ## Push IMAGE:TAG.
	$(or $(ENGINE),docker) push $(IMAGE):$(TAG)

test: ## Run the tests, and name those that lack a component.
	@log=$$(mktemp); TEST_SKIP_LOG=$$log go test -count=1 -timeout 30m $(GOTESTFLAGS) $(PACKAGES); status=$$?; \
	sort -u $$log; rm -f $$log; exit $$status

go-test: test ## The same as test.

test-deps: $(NPM_SETS) ## Install the npm, PyPI and conda-forge packages, and the models, that some tests use.
	internal/testing/programs/install $(filter-out bench-%,$(PROGRAM_SETS))
	for m in $(TEST_MODELS); do MCP_MODEL_DIR=$${XDG_CACHE_HOME:-$$HOME/.cache}/mcps-test/models go run ./memory model pull $$m || exit; done
	cache=$${XDG_CACHE_HOME:-$$HOME/.cache}/mcps-test; file=$$cache/gguf/$(TEST_CHAT_MODEL)-Q4_0.gguf; \
	test -f "$$file" || "$$cache/llama/bin/python" internal/testing/programs/llama/pull.py HuggingFaceTB/$(TEST_CHAT_MODEL) Q4_0 "$$file"

# Not npm ci, which refuses a lock file that lacks the optional packages of other systems.
%/node_modules: %/package.json %/package-lock.json
	cd $* && npm install --no-save --no-audit --no-fund && touch node_modules

generate: ## Rewrite the snapshots and the generated parts of the docs.
	TEST_UPDATE=1 go test -p 1 -count=1 -run 'Catalogue' $(PACKAGES)

fuzz: ## Run each fuzz target for FUZZTIME.
	@grep -rHo --include='*_test.go' --exclude-dir=node_modules '^func Fuzz[A-Za-z0-9_]*' . | sed 's/:func / /' | \
	while read -r file target; do \
		go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 5x "$$(dirname $$file)" </dev/null || exit; \
	done

soak: ## Send each server SOAK_CALLS generated calls; SOAK_SEED chooses others.
	TEST_SOAK_CALLS=$(SOAK_CALLS) TEST_SOAK_SEED=$(SOAK_SEED) go test -count=1 -run Soak -timeout 2h $(PACKAGES)

bench: test-deps ## Measure the servers beside their peers.
	internal/testing/programs/install $(filter bench-%,$(PROGRAM_SETS))
	go test -p 1 -run '^$$' -bench '$(BENCH)' -timeout 2h $(PACKAGES)

eval: $(EVAL_SERVERS:%=bin/%) ## Score a real model on everyday tasks; EVALFLAGS=-help lists the choices.
	go build -o bin/eval ./sub-agent/internal/eval
	bin/eval $(EVALFLAGS)

lint: ## Run golangci-lint.
	golangci-lint run $(PACKAGES)

vet: ## Run go vet.
	go vet $(PACKAGES)

cross: ## Check that the code compiles for macOS and Windows.
	for os in darwin windows; do CGO_ENABLED=0 GOOS=$$os go build $(patsubst %,./%,$(filter-out cua,$(SERVERS))) || exit; done

fmt: ## Format the code.
	gofmt -w $(SERVERS) internal

dev: fmt vet test go-build ## Format, vet, test and build.

ci-local: lint vet all test ## Lint, vet, build and test with what is installed.

clean: ## Remove what was built.
	rm -rf bin dist

servers:
	@echo $(SERVERS)

image-args:
	@echo $(IMAGE_ARGS)
