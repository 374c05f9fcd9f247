package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"skillrun/engine"
	"skillrun/internal/cli"
	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/sys/git"
)

// BenchmarkBatch reviews 50 ranges. Its x-ideal is the time taken, over what the
// model's latency and the concurrency limit allow; it should stay under 1.25.
func BenchmarkBatch(b *testing.B) {
	const ranges, latency, limit = 50, time.Second, engine.DefaultConcurrency
	dir, ctx := b.TempDir(), b.Context()
	for _, variable := range []string{"HOME", "USERPROFILE", "SKILLRUN_HOME"} {
		b.Setenv(variable, b.TempDir())
	}
	b.Setenv("SKILLRUN_API_KEY", "")
	check := func(_ any, err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	repo, err := git.Init(ctx, dir)
	check(repo, err)
	defer repo.Close()
	var targets []string
	for i := range ranges + 1 {
		check(nil, os.WriteFile(filepath.Join(dir, fmt.Sprintf("f%d.go", i)), fmt.Appendf(nil, "package p\n\nvar V%d = 1\n", i), 0o666))
		check(repo.Run(ctx, "add", "--all"))
		check(repo.Run(ctx, "commit", "--message", "Change"))
		targets = append(targets, fmt.Sprintf("HEAD~%d..HEAD~%d", i+1, i))
	}
	var calls atomic.Int64
	server, err := scripted.Start(func(context.Context, scripted.Request) scripted.Answer {
		calls.Add(1)
		time.Sleep(latency)
		return scripted.Call("submit_result", `{"findings": []}`)
	})
	check(server, err)
	defer server.Close()

	line := []string{"batch-review", "-C", dir, "--args", strings.Join(targets[:ranges], " "), "--base-url", server.URL, "--model", "scripted", "--no-cache", "-q"}
	for b.Loop() {
		var stderr strings.Builder
		if code := (cli.Program{Name: "skillrun"}).Execute(ctx, line, strings.NewReader(""), io.Discard, &stderr); code != 0 || calls.Swap(0) != ranges {
			b.Fatalf("exit %d, or not one call for each range:\n%s", code, &stderr)
		}
	}
	ideal := (ranges + limit - 1) / limit * latency
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/ideal.Seconds(), "x-ideal")
}
