# List the recipes.
default:
    @just --list

# Build bin/skillrun.
build:
    go build -o bin/skillrun ./cmd/skillrun

# Run the tests, with the race detector.
test *flags:
    go test -race {{ flags }} ./...

# Kill a run at 200 seeded points, and resume it each time.
crash:
    go test ./cmd/skillrun -run Crashes -crashes 200 -timeout 20m

# Run the linters.
lint:
    go vet ./...
    golangci-lint run ./...

# Format the code.
fmt:
    golangci-lint fmt ./...

# Run the benchmarks whose names match.
bench pattern=".":
    go test -run '^$' -bench '{{ pattern }}' -p 1 ./...

# Do all that CI does.
ci:
    .ci/run
