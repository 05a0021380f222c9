# Needs Go. The lab finds or installs its own servers; see docs/development.md.

GOLANGCI_LINT ?= $(or $(shell command -v golangci-lint),go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2)

ifeq ($(shell command -v go),)
$(error go is not on PATH; install it from https://go.dev/dl/)
endif

.PHONY: build test test-race lint generate bench demo test-controllers test-sdk screenshots dist

build:
	go build -o bin/upgradebot ./cmd/upgradebot

# Many packages start their own API server, so only two run at a time.
test:
	go test -p 2 -timeout 20m $(TESTFLAGS) ./...

# The packages whose tests start no server. For all of them: make test TESTFLAGS='-race -timeout 90m'
SERVERLESS = $(shell go list -test -f '{{.ImportPath}} {{.Deps}}' ./... | \
	grep -v lab/internal/process | sed -n 's/^\([^ ]*\)\.test .*/\1/p')

test-race:
	go test -race -p 2 -timeout 30m $(TESTFLAGS) $(SERVERLESS)

lint:
	go vet ./...
	$(GOLANGCI_LINT) run
	cd lab/controllers && go vet ./... && $(GOLANGCI_LINT) run

generate:
	go generate ./...

# One package at a time, so that no benchmark measures another.
bench:
	go test -p 1 -timeout 2h -run '^$$' -bench '$(or $(BENCH),.)' -benchmem ./...

demo:
	go build -o bin/demo ./lab/demo
	exec bin/demo

# Fixes under OpenShift's real controllers, from a module of its own. Never cached, since it builds the binary itself.
test-controllers:
	go test -C lab/controllers -timeout 20m -count 1 . $(TESTFLAGS)

# Slack's own SDKs as a second client of the local Slack, and as judges of our messages.
test-sdk: export SLACK_SDKS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/upgradebot-lab/slack-sdks
test-sdk:
	lab/slack/sdk/scripts/install.sh "$$SLACK_SDKS"
	go test -tags sdk -p 1 -timeout 20m -count 1 -run SDK $(TESTFLAGS) ./lab/slack/sdk ./bot/internal/slack ./lab/tour

# What the real bot says, at the width of a phone.
screenshots:
	mkdir -p docs/images
	go test -count 1 -run EachKind ./lab/tour -images '$(CURDIR)/docs/images'

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

dist:
	rm -rf dist
	go run ./lab/release -version '$(VERSION)' $(PLATFORMS)
