# List the recipes.
default:
    @just --list

# Build bin/skillrun, or bin/skillrun-temporal.
build program="skillrun":
    CGO_ENABLED=0 go build -buildvcs=true -trimpath -o bin/ ./cmd/{{ program }}

# Run the tests.
test *flags:
    go test {{ flags }} ./...

# Kill a run at 200 seeded points, and resume it each time.
crash:
    go test ./cmd/skillrun -run Crashes -crashes 200 -timeout 20m

# Run the linters.
lint:
    go vet ./...
    golangci-lint run ./...
    cd internal/bench && go vet ./... && golangci-lint run ./...

# Format the code.
fmt:
    golangci-lint fmt ./...

# Time skillrun beside hand-written Go and eino, on all workloads or the named ones.
bench *workloads:
    cd internal/bench && go run . {{ workloads }}

# Start a Temporal server, test against it, and time one worker and two.
temporal:
    .ci/with-temporal go test ./cmd/skillrun ./internal/run/temporal -run 'Temporal|OnServer|Replay'
    .ci/with-temporal go test ./cmd/skillrun -run '^$' -bench Temporal -benchtime 3x

# Build static archives and their checksums in dist, for skillrun or skillrun-temporal.
dist program="skillrun" systems="linux darwin windows" processors="amd64 arm64":
    #!/usr/bin/env bash
    set -euo pipefail
    stage=$(mktemp -d)
    trap 'rm -rf "$stage"' EXIT
    mkdir -p dist
    export CGO_ENABLED=0 GOOS GOARCH
    for GOOS in {{ systems }}; do
      for GOARCH in {{ processors }}; do
        binary="$stage/{{ program }}$(go env GOEXE)"
        go build -buildvcs=true -trimpath -ldflags='-s -w' -o "$binary" ./cmd/{{ program }}
        go list -deps -f '{{{{with .Module}}{{{{if not .Main}}{{{{.Path}} {{{{.Dir}}{{{{end}}{{{{end}}' ./cmd/{{ program }} | sort -u |
          cat <(echo "Go $(go env GOROOT)") - | while read -r module folder; do
            printf '\n==== %s\n\n' "$module"
            find "$folder/" -maxdepth 1 -type f \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) | sort | while read -r file; do cat "$file"; done
          done > "$stage/THIRD-PARTY-LICENSES"
        name="{{ program }}-$GOOS-$GOARCH"
        if [ "$GOOS" = windows ]; then format=zip; else format=tar.gz; fi
        git archive --prefix="$name/" --add-file="$binary" --add-file="$stage/THIRD-PARTY-LICENSES" -o "dist/$name.$format" HEAD README.md CHANGELOG.md LICENSE docs
        echo "dist/$name.$format"
      done
    done
    cd dist && shasum -a 256 skillrun*-* > checksums.txt

# Do all that CI does.
ci:
    .ci/run
