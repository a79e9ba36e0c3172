TOOLS := $(CURDIR)/bin
PORT ?= 16900
TAGS := slurm,recorded

.PHONY: test test-slurm test-recorded test-operator test-install lint generate check-generated

test: ## Unit tests, and the conformance suite on the fake
	go test -race ./...

test-slurm: ## The conformance suite on a real cluster; needs root and Debian
	hack/slurm-lab with $(PORT) go test -tags slurm -count=1 -p 1 -timeout 40m ./internal/conformance/... ./examples/...

test-recorded: ## Replies recorded from Slurm 25.11, read from $SLURM_RECORDED_DIR
	go test -tags recorded -count=1 -run Recorded ./client

test-operator: $(TOOLS)/golangci-lint ## examples/operator on the fakes, then on real Slurm and kube-apiserver; also needs micromamba
	cd examples/operator && go mod tidy -diff && go generate ./... && $(TOOLS)/golangci-lint run --build-tags slurm ./...
	@test -z "$$(git status --porcelain -- 'examples/operator/config/*' 'examples/operator/*/zz_*' | tee /dev/stderr)"
	assets=$$(hack/envtest $(TOOLS)) && KUBEBUILDER_ASSETS=$$assets hack/slurm-lab with $(PORT) go -C examples/operator test -tags slurm -count=1 ./...

test-install: ## go install of an example, through a git URL and from a module zip
	hack/test-install

lint: $(TOOLS)/golangci-lint
	$(TOOLS)/golangci-lint run --build-tags $(TAGS) ./...
	cd hack/tools && $(TOOLS)/golangci-lint run ./...
	go vet -tags $(TAGS) ./...
	go -C hack/tools vet ./...

generate: $(TOOLS)/oapi-codegen $(TOOLS)/deepcopy-gen
	go -C hack/tools build -o $(TOOLS)/ ./overlay
	$(TOOLS)/overlay openapi/v0.0.44.json openapi/sendable.yaml openapi/corrections.yaml > openapi/overlay.yaml
	$(TOOLS)/oapi-codegen -config openapi/codegen-models.yaml openapi/v0.0.44.json
	$(TOOLS)/oapi-codegen -config openapi/codegen-client.yaml openapi/v0.0.44.json
	$(TOOLS)/deepcopy-gen --logtostderr=false --stderrthreshold=ERROR --log_file=/dev/null --output-file zz_generated.deepcopy.go ./api/v0044 ./types ./resources ./jobtemplate

check-generated: generate
	go mod tidy -diff
	@test -z "$$(git status --porcelain -- api types openapi resources jobtemplate | tee /dev/stderr)"

$(TOOLS)/%: hack/tools/go.mod
	go -C hack/tools build -o $@ $$(go -C hack/tools list tool | grep '/$*$$')
