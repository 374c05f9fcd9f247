package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"skillrun/internal/author/quality"
	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/sys/git/gittest"
)

const shopURL = "https://example.invalid/acme/shop/pull/1"

// A bench is a clone with a change of 16 files, its sample, and an endpoint with scripted answers.
type bench struct {
	t        *testing.T
	dir, url string
	samples  []quality.Sample

	mu       sync.Mutex
	answered map[string]int // by role
	// trouble may answer in place of the script.
	trouble func(role string, r scripted.Request) (scripted.Answer, bool)
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, dir: t.TempDir(), answered: map[string]int{}}
	t.Setenv("SKILLRUN_HOME", b.dir)
	t.Setenv("SKILLRUN_API_KEY", "")
	r := gittest.New(t)
	base := r.Commit("base")
	for i := range 16 {
		r.Write(fmt.Sprintf("d%d/f%d.go", i/8, i%8), "open()\n\n\nlock()\n\n\nsend()\n")
	}
	b.samples = []quality.Sample{{URL: shopURL, Base: base, Head: r.Commit("change"), Comments: []quality.Comment{
		{Note: "It is never closed.", Path: "d0/f0.go", From: 1, To: 2},
		{Note: "A poor name.", Path: "d0/f0.go", From: 4, To: 4},
		{Note: "Nobody finds this.", Path: "d1/f0.go", From: 1, To: 1},
	}}}
	r.Git("clone", "--quiet", ".", filepath.Join(b.dir, "acme", "shop"))
	server, err := scripted.Start(b.answer)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	b.url = server.URL
	return b
}

func (b *bench) answer(_ context.Context, r scripted.Request) scripted.Answer {
	submit := func(format string, args ...any) scripted.Answer {
		return scripted.Call("submit_result", fmt.Sprintf(format, args...))
	}
	finding := func(line int, quote, title string) string {
		return fmt.Sprintf(`{"path":"d0/f0.go","line":%d,"quote":%q,"title":%q,"severity":"warning","detail":"Scripted.","cross_file":false}`, line, quote, title)
	}
	var role string
	var answer scripted.Answer
	switch task := r.User(); {
	case r.Model == "judge":
		if r.Offers("Read") {
			b.t.Error("the judge can read files")
		}
		role, answer = "judge", submit(`{"same":%v}`, strings.Contains(task, "never closed"))
	case strings.Contains(task, "Try to refute"):
		role, answer = "skeptic", submit(`{"reason":"Scripted.","refuted":%v}`, strings.Contains(task, "False alarm"))
	case r.Turn() == 0:
		role, answer = "reviewer", scripted.Call("Read", `{"file_path":"d0/f0.go"}`)
	case strings.HasPrefix(r.System(), "You are a code reviewer."):
		role, answer = "reviewer", submit(`{"findings":[%s]}`, finding(4, "lock()", "Deadlock"))
	case strings.Contains(task, "=== d0/f0.go"):
		role, answer = "reviewer", submit(`{"findings":[%s,%s,%s]}`, finding(1, "open()", "Leak"), finding(4, "lock()", "Deadlock"), finding(7, "send()", "False alarm"))
	default:
		role, answer = "reviewer", submit(`{"findings":[]}`)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.trouble != nil {
		if other, ok := b.trouble(role, r); ok {
			return other
		}
	}
	b.answered[role]++
	return answer
}

// calls returns the scripted answers given so far, and sets the trouble from now on.
func (b *bench) calls(trouble func(string, scripted.Request) (scripted.Answer, bool)) map[string]int {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trouble = trouble
	return maps.Clone(b.answered)
}

func (b *bench) run(ctx context.Context, wantCode int, more ...string) string {
	b.t.Helper()
	data := filepath.Join(b.dir, "samples.json")
	encoded, _ := json.Marshal(b.samples)
	if err := os.WriteFile(data, encoded, 0o600); err != nil {
		b.t.Fatal(err)
	}
	var stdout, stderr strings.Builder
	args := []string{"--data", data, "--clones", b.dir, "--state", filepath.Join(b.dir, "state"), "--model", "scripted", "--judge", "judge", "--base-url", b.url}
	if code := execute(ctx, append(args, more...), &stdout, &stderr); code != wantCode {
		b.t.Fatalf("exit %d, want %d\n%s%s", code, wantCode, &stdout, &stderr)
	}
	if stdout.Len() == 0 {
		return stderr.String()
	}
	return stdout.String()
}

// wantWhole checks the figures, and that each call was made once in all.
func (b *bench) wantWhole() quality.Results {
	b.t.Helper()
	var got quality.Results
	if err := json.Unmarshal([]byte(b.run(b.t.Context(), 0, "--json")), &got); err != nil {
		b.t.Fatal(err)
	}
	want := map[string]quality.Score{
		"defaults":    {Findings: 2, Comments: 3, LineMatches: 2, Matches: 1},
		"not grouped": {Findings: 2, Comments: 3, LineMatches: 2, Matches: 1},
		"no skeptic":  {Findings: 3, Comments: 3, LineMatches: 2, Matches: 1},
		"plain agent": {Findings: 1, Comments: 3, LineMatches: 1},
	}
	if diff := cmp.Diff(want, got.Totals, cmpopts.IgnoreFields(quality.Score{}, "InputTokens", "OutputTokens")); diff != "" {
		b.t.Error(diff)
	}
	if diff := cmp.Diff(map[string]int{"reviewer": 12, "skeptic": 6, "judge": 2}, b.calls(nil)); diff != "" {
		b.t.Error(diff)
	}
	return got
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

func TestASecondEvaluationIsFreeAndTheSame(t *testing.T) {
	b := newBench(t)
	first := b.wantWhole()
	if diff := cmp.Diff(first, b.wantWhole()); diff != "" {
		t.Error(diff)
	}
	if with, without := first.Totals["defaults"].InputTokens, first.Totals["no skeptic"].InputTokens; without == 0 || with <= without {
		t.Errorf("%d tokens with the skeptic, and %d without", with, without)
	}
}

func TestAnInterruptedEvaluationGoesOn(t *testing.T) {
	want := newBench(t).wantWhole()
	b := newBench(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	b.calls(func(_ string, r scripted.Request) (scripted.Answer, bool) {
		midway := strings.HasPrefix(r.System(), "You are a code reviewer.") && r.Turn() == 1
		if midway {
			interrupt()
		}
		return scripted.Answer{Status: 503}, midway
	})
	wantText(t, b.run(ctx, exitInterrupted), "run the same command")
	b.calls(nil)
	if diff := cmp.Diff(want, b.wantWhole()); diff != "" {
		t.Error(diff)
	}
}

func TestAFailureIsNamedAndTriedAgain(t *testing.T) {
	for failing, want := range map[string]string{"reviewer": "the review failed", "skeptic": "the review failed", "judge": "the judge failed"} {
		t.Run(failing, func(t *testing.T) {
			b := newBench(t)
			b.calls(func(role string, _ scripted.Request) (scripted.Answer, bool) {
				return scripted.Answer{Error: "scripted refusal"}, role == failing
			})
			got := b.run(t.Context(), exitFailed)
			wantText(t, got, "Scored 0 of 1", shopURL+": defaults: "+want, "scripted refusal")
			if strings.Contains(got, "precision") {
				t.Errorf("there are figures:\n%s", got)
			}
			b.calls(nil)
			b.wantWhole()
		})
	}
}

func TestAWrongKeyStopsEverything(t *testing.T) {
	b := newBench(t)
	b.calls(func(string, scripted.Request) (scripted.Answer, bool) {
		return scripted.Answer{Status: 401, Error: "scripted bad key"}, true
	})
	if got := b.run(t.Context(), exitFailed); strings.Contains(got, "Scored") || !strings.Contains(got, "scripted bad key") {
		t.Error(got)
	}
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	b := newBench(t)
	good, lost := b.samples[0], strings.Repeat("a", 40)
	b.samples = append(b.samples,
		quality.Sample{URL: "https://example.invalid/acme/other/pull/2", Base: good.Base, Head: good.Head},
		quality.Sample{URL: shopURL + "3", Base: good.Base, Head: lost},
		quality.Sample{URL: shopURL + "4", Base: good.Head, Head: good.Base},
	)
	wantText(t, b.run(t.Context(), exitPartial), "Scored 1 of 4", "precision", "Not scored, in any setting: 3",
		"pull/2: there is no clone at", "git fetch origin "+lost, "pull/14: defaults: the change was not reviewed")
}

func TestBadInput(t *testing.T) {
	b := newBench(t)
	wantText(t, b.run(t.Context(), exitUsage, "--model="), "usage:")
	wantText(t, b.run(t.Context(), exitUsage, "--jobs=0"), "from 1 up")
	wantText(t, b.run(t.Context(), exitUsage, "--only=nothing"), "has no request")
	wantText(t, b.run(t.Context(), exitUsage, "--clones=missing"), "missing is none")
	wantText(t, b.run(t.Context(), exitUsage, "--data=main.go"), "is not a list of samples")
	b.samples = append(b.samples, b.samples[0])
	wantText(t, b.run(t.Context(), exitUsage), "sample 2 repeats")
	b.samples[1].Head = "main"
	wantText(t, b.run(t.Context(), exitUsage), "sample 2 needs full commit ids")
	b.samples[1].URL = "https://example.invalid/a/../pull/1"
	wantText(t, b.run(t.Context(), exitUsage), "sample 2 needs a githubPrUrl")
}
