package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"skillrun/internal/harness/model/scripted"
)

// The page's program is built as a module of its own, from the modules that this one has downloaded.
func TestTheEmbeddingPageIsAProgram(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	root, err := filepath.Abs("../..")
	r.check(err)
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	r.check(err)
	r.save("go.sum", string(sums))
	var shown string
	for _, f := range r.readPage("../../docs/embedding.md").fences {
		if f.title != "" {
			r.save(f.title, strings.Replace(f.text, "../skillrun", strconv.Quote(root), 1))
		} else if f.language == "text" {
			shown = f.text
		}
	}

	program := filepath.Join(r.home, "notes.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-mod=mod", "-buildvcs=false", "-o", program)
	build.Dir, build.Env = r.dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off", "GOTOOLCHAIN=local")
	if printed, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}

	r.serve(func(_ context.Context, request scripted.Request) scripted.Answer {
		if !strings.Contains(request.User(), "main.go") {
			return scripted.Answer{Error: "the prompt lacks the command's output"}
		}
		return scripted.Answer{Text: "A scripted note."}
	})
	run := exec.CommandContext(t.Context(), program)
	run.Dir, run.Env = r.dir, r.command().Env
	if printed, err := run.CombinedOutput(); err != nil || string(printed) != shown+"A scripted note.\n" {
		t.Errorf("the program ended with %v, and printed:\n%s", err, printed)
	}
}
