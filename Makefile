TOOLS := $(CURDIR)/bin
PORT ?= 16900
TAGS := slurm,recorded
EXAMPLE_MODULES := $(patsubst %/go.mod,%,$(wildcard examples/*/go.mod))
MODULES := . hack/tools bench $(EXAMPLE_MODULES)
BASELINE := bench/stock/stock.gen.go
SEED ?= 1
CORPUS ?= $(CURDIR)/bench/corpus/$(SEED)
BENCH_LAB := SLURM_LAB_NODES=2000 SLURM_LAB_CONF="$$(cat bench/record/slurm.conf)" hack/slurm-lab with $(PORT)

# each runs a command in every one of some directories.
each = set -e; for dir in $(1); do (cd $$dir && echo "-- $$dir" && $(2)); done

.PHONY: test test-race test-slurm test-faults test-releases test-modules test-recorded test-install test-cross
.PHONY: lint generate check-generated bench bench-slurm

test:
	go test ./...

test-race:
	go test -race ./...

test-slurm:
	hack/slurm-lab with $(PORT) go test -tags slurm -count=1 -p 1 -timeout 40m ./internal/conformance/... ./examples/...

test-faults:
	hack/slurm-lab with $(PORT) go test -tags slurm -count=1 -timeout 20m ./internal/faultmatrix

test-releases:
	hack/test-releases

test-modules:
	$(call each,$(EXAMPLE_MODULES),go test ./...)
	assets=$$(hack/envtest $(TOOLS)) && KUBEBUILDER_ASSETS=$$assets hack/slurm-lab with $(PORT) \
		sh -c '$(call each,$(EXAMPLE_MODULES),go test -tags slurm -count=1 ./...)'

test-recorded:
	go test -tags recorded -count=1 -run Recorded ./client

test-install:
	hack/test-install

test-cross:
	set -e; for target in linux/arm64 darwin/arm64 windows/amd64; do \
		CGO_ENABLED=0 GOOS=$${target%/*} GOARCH=$${target#*/} go build ./...; done

lint: $(TOOLS)/golangci-lint $(BASELINE)
	$(call each,$(MODULES),$(TOOLS)/golangci-lint run --build-tags $(TAGS) ./... && go vet -tags $(TAGS) ./...)

generate: $(TOOLS)/oapi-codegen $(TOOLS)/deepcopy-gen
	go -C hack/tools build -o $(TOOLS)/ ./overlay
	$(TOOLS)/overlay openapi/v0.0.44.json openapi/sendable.yaml openapi/corrections.yaml > openapi/overlay.yaml
	$(TOOLS)/oapi-codegen -config openapi/codegen-models.yaml openapi/v0.0.44.json
	$(TOOLS)/oapi-codegen -config openapi/codegen-client.yaml openapi/v0.0.44.json
	$(TOOLS)/deepcopy-gen --logtostderr=false --stderrthreshold=ERROR --log_file=/dev/null --output-file zz_generated.deepcopy.go ./api/v0044 ./types ./resources ./jobtemplate
	go -C examples/operator generate ./...

check-generated: generate $(BASELINE)
	hack/generate-versions
	$(call each,$(MODULES),go mod tidy -diff)
	@test -z "$$(git status --porcelain -- '*.gen.go' '*/zz_*' openapi examples/operator/config | tee /dev/stderr)"

bench: $(BASELINE) $(CORPUS)/jobs.json
	go -C bench run . -corpus $(CORPUS) -run '$(RUN)'
	go test -run '^$$' -bench . -benchmem ./...

bench-slurm: $(BASELINE)
	$(BENCH_LAB) sh -c 'go -C bench run ./record -corpus $(CORPUS) -seed $(SEED) && go -C bench run . -slurm'
	hack/slurm-lab with $(PORT) go test -tags slurm -run '^$$' -bench . -benchtime 20x -timeout 40m ./internal/conformance

$(CORPUS)/jobs.json:
	$(BENCH_LAB) go -C bench run ./record -corpus $(CORPUS) -seed $(SEED)

$(BASELINE): $(TOOLS)/oapi-codegen openapi/v0.0.44.json bench/stock/config.yaml
	cd bench && $(TOOLS)/oapi-codegen -config stock/config.yaml ../openapi/v0.0.44.json

$(TOOLS)/%: hack/tools/go.mod
	go -C hack/tools build -o $@ $$(go -C hack/tools list tool | grep '/$*$$')
