VERSION    ?= 0.1.0
CLI        ?= terraform
PACKAGES   ?= ./...
TESTFLAGS  ?=
TAGS       ?= $(if $(filter kind,$(CLUSTER)),realnodes)
WORKLOAD   ?= apps
OBJECTS    ?= 1 30
LATENCY    ?= 0
RUNS       ?= 3
CONTENDERS ?=
PLATFORMS  ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64 windows_amd64 windows_arm64
BIN_DIR    ?= $(HOME)/.local/bin
PLUGIN_DIR ?= $(HOME)/.terraform.d/plugins
MIRROR_DIR ?= $(HOME)/.local/share/kubemorph/mirror

PROVIDERS    := kubernetes helm kubectl
PROGRAMS     := kubemorph $(addprefix terraform-provider-,$(PROVIDERS))
PLATFORM      = $(shell go env GOOS)_$(shell go env GOARCH)
TOOL         := go run ./test-infra/cmd/tool
WITH_CLUSTER := go run ./test-infra/cmd/with-cluster

.PHONY: help demo test test-race test-matrix bench build install mirror dist docs docs-check lint tools

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)
	@echo
	@echo '  demo and test start a throwaway cluster on loopback. CLUSTER=kind makes it a kind cluster;'
	@echo '  TEST_KUBECONFIG=FILE uses an existing one, where they create and delete cluster-wide objects.'
	@echo '  TAGS=realnodes adds the tests that need nodes which run pods; CLUSTER=kind implies it.'
	@echo '  TERRAFORM_VERSION, TOFU_VERSION, KUBERNETES_VERSION and ETCD_VERSION choose conda-forge versions.'

demo: ## Apply, plan again and destroy examples/quickstart (CLI=tofu for OpenTofu)
	$(WITH_CLUSTER) scripts/demo.sh $(CLI)

test: ## Run the tests (narrow them with PACKAGES=./morph TESTFLAGS='-run Name -v')
	$(WITH_CLUSTER) go test -count=1 -timeout=30m -parallel=4 -tags '$(TAGS)' $(PACKAGES) $(TESTFLAGS)

# The CLI-driven packages run the provider in another process, where the detector does not reach.
test-race: ## Run the in-process tests with the race detector
	$(MAKE) test TESTFLAGS='-race $(TESTFLAGS)' PACKAGES="$$(go list ./... | grep -vE '/(e2e|test-infra/typed|test-infra/helm|test-infra/kubectl|test-infra/switchover|test-infra/manual|differential|wide|rollouts|releases|cli|bench)$$' | tr '\n' ' ')"

test-matrix: ## Run the end-to-end tests on old and new CLIs and Kubernetes releases
	scripts/matrix.sh

bench: export TEST_PROGRAMS = $(CURDIR)/bin
bench: build ## Time plan, apply, second plan and destroy beside the providers that ours replace (options: docs/performance.md)
	$(WITH_CLUSTER) go test -run '^$$' -bench . -benchtime $(RUNS)x -timeout 60m ./test-infra/bench $(TESTFLAGS) \
		-workload '$(WORKLOAD)' -objects '$(OBJECTS)' -latency '$(LATENCY)ms' -contenders '$(CONTENDERS)'

build: ## Build the three providers and kubemorph into bin/
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/ . ./cmd/...

# Each CLI puts its own host before a short source address, and both search PLUGIN_DIR's default.
install: build ## Install all four programs into BIN_DIR, and the providers where init finds them as kubemorph/NAME
	@set -e; for host in registry.terraform.io registry.opentofu.org; do for name in $(PROVIDERS); do \
		folder="$(PLUGIN_DIR)/$$host/kubemorph/$$name/$(VERSION)/$(PLATFORM)"; \
		mkdir -p "$$folder"; \
		install "bin/terraform-provider-$$name" "$$folder/terraform-provider-$${name}_v$(VERSION)"; \
	done; done
	@mkdir -p '$(BIN_DIR)'
	@install $(addprefix bin/,$(PROGRAMS)) '$(BIN_DIR)'
	@echo 'Installed kubemorph and its providers in $(BIN_DIR). In a root module, run: kubemorph switch'
	@echo 'Installed $(addprefix kubemorph/,$(PROVIDERS)) $(VERSION) in $(PLUGIN_DIR).'
	@echo 'Where an earlier build was in use under those names, remove its entry from .terraform.lock.hcl and run init again.'

mirror: build ## Offer the providers under the originals' names in one mirror for all roots (AS_VERSION, HELM_AS_VERSION, KUBECTL_AS_VERSION, MIRROR_DIR)
	@scripts/mirror.sh '$(MIRROR_DIR)' bin/terraform-provider-kubernetes '$(AS_VERSION)' bin/terraform-provider-helm '$(HELM_AS_VERSION)' \
		$(foreach version,$(KUBECTL_AS_VERSION),bin/terraform-provider-kubectl '$(version)')

dist: ## Build into dist/ an archive of all four programs for each platform, and the registries' files as a filesystem mirror
	rm -rf dist
	go run ./release -version '$(VERSION)' -platforms '$(PLATFORMS)'

docs: build ## Render the reference pages from the schemas
	scripts/docs.sh write

docs-check: build ## Fail if the reference pages are out of date
	scripts/docs.sh check

# golangci-lint's cache is keyed by content but holds absolute paths. Shared between two checkouts, it
# gives findings under the other's paths, which no exclusion matches. So each checkout has its own.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/.tools/golangci-lint-cache
lint: ## Run go vet, lint-headers and golangci-lint, on the tests too, and actionlint
	go vet -tags realnodes $(PACKAGES)
	go run ./test-infra/cmd/lint-headers
	linter=$$($(TOOL) golangci-lint) && "$$linter" run $(PACKAGES)
	linter=$$($(TOOL) actionlint) && "$$linter" .github/workflows/*.yml

tools: ## Install the test and lint programs now, not on first use
	$(TOOL)
