package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"skillrun/internal/harness/model/scripted"
)

// useProfile points a profile at the rig's server, with more settings after that.
func (r *rig) useProfile(name, more string) {
	r.check(os.MkdirAll(r.store(), 0o700))
	settings := fmt.Sprintf("profiles:\n  %s:\n    base_url: %s\n%s", name, r.url, more)
	r.check(os.WriteFile(filepath.Join(r.store(), "settings.yaml"), []byte(settings), 0o600))
	r.url = ""
}

func TestAReviewLeavesRoomInAKnownContext(t *testing.T) {
	t.Parallel()
	const lines, contextTokens = 3000, 16384
	var code strings.Builder
	for i := range lines {
		fmt.Fprintf(&code, "var Value%d = %[1]d\n", i)
	}
	r := newRig(t, "-- big.go --\n"+code.String())
	for _, args := range []string{"init -q", "-c user.name=T -c user.email=t@example.com commit -q --allow-empty -m Begin"} {
		git := exec.CommandContext(t.Context(), "git", strings.Fields(args)...)
		git.Dir, git.Env = r.dir, r.command().Env
		r.check(git.Run())
	}
	var seen atomic.Int64
	r.serve(func(_ context.Context, request scripted.Request) scripted.Answer {
		if size := len(request.System()) + len(request.User()); size > 2*contextTokens {
			t.Errorf("a request has %d bytes", size)
		}
		seen.Add(int64(strings.Count(request.User(), "+var Value")))
		return scripted.Call("submit_result", `{"findings":[]}`)
	})
	r.useProfile("small", fmt.Sprintf("    context: %d\n", contextTokens))
	if r.finish("code-review", "--args", "uncommitted", "--model", "small/m"); seen.Load() != lines {
		t.Errorf("the reviewers saw %d lines, want each of %d once", seen.Load(), lines)
	}
}

func TestLlamaServerReportsItsCache(t *testing.T) {
	for _, program := range []string{"llama-server", "python3"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("%s is not on the PATH", program)
		}
	}
	r := newRig(t, "-- note.txt --\nA note.\n-- look/SKILL.md --\n---\ndescription: Looks at a note\n---\n"+
		"## Look\n```yaml step\ntools: Read\nmax_turns: 2\noutput:\n  seen: bool\n```\n"+strings.Repeat("Look. ", 200))
	model := filepath.Join(r.home, "scripted.gguf")
	r.check(exec.CommandContext(t.Context(), "python3", filepath.Join(testdata, "llama", "construct.py"), model,
		`Read {"file_path":"note.txt"}`, `submit_result {"seen":true}`).Run())
	r.startLlama(model)
	r.useProfile("llamacpp", "prices:\n  m: {input: 1, output: 1}\n")

	// The second turn is the last, and still begins as the first did.
	printed, _ := r.command("./look", "--model", "llamacpp/m").CombinedOutput()
	listed, _ := r.command("runs").Output()
	for _, text := range []string{string(printed), string(listed)} {
		if !regexp.MustCompile(`\b4\d%`).MatchString(text) || !strings.Contains(text, "$0.00") {
			t.Errorf("want a cost, and nearly half of the tokens cached, in:\n%s", text)
		}
	}
}
