package report

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"skillrun/engine"
	"skillrun/internal/text/golden"
	"skillrun/internal/text/term"
)

// troubledRun has two items that finish in reverse and fail alike, and a step that passes on its second attempt.
func troubledRun() []engine.Event {
	step := func(kind engine.EventKind, path string, order ...int) engine.Event {
		return engine.Event{Kind: kind, Path: path, Order: order, Title: "Work", Step: "prompt"}
	}
	ended := func(status engine.Status, message, path string, order ...int) engine.Event {
		e := step(engine.StepFinished, path, order...)
		e.Status, e.Message, e.Cause = status, message, path
		return e
	}
	events := []engine.Event{
		step(engine.StepStarted, "late", 1),
		step(engine.StepStarted, "each[1]", 0, 1),
		step(engine.StepStarted, "each[0]", 0, 0),
		ended(engine.Failed, "no\x1b luck\nat all", "each[1]", 0, 1),
		ended(engine.Failed, "no\x1b luck\nat all", "each[0]", 0, 0),
		{Kind: engine.Retried, Path: "late", Count: 1, Message: "too slow"},
		{Kind: engine.ModelCalled, Usage: engine.Usage{Calls: 1, InputTokens: 1200, OutputTokens: 1}},
		ended(engine.OK, "", "late", 1),
		ended(engine.Skipped, "", "never", 2),
		{Kind: engine.Warned, Path: "late", Message: "Mind this."},
		{Kind: engine.Noticed, Message: "Enough."},
	}
	for i := range events {
		events[i].Time = time.Unix(int64(i), 0)
	}
	return events
}

func TestRecordListsStepsInTheSkillsOrder(t *testing.T) {
	record := NewRecord("id", "name")
	for _, e := range troubledRun() {
		record.Observe(e)
	}
	record.Close(engine.Result{Status: engine.Partial}, plainResult{value: "done"})
	want := &Record{
		Run: "id", Skill: "name", Status: engine.Partial, Result: "done",
		Steps: []*StepRecord{
			{Path: "each[0]", Status: engine.Failed, MS: 2000, Error: "no\x1b luck\nat all"},
			{Path: "each[1]", Status: engine.Failed, MS: 2000, Error: "no\x1b luck\nat all"},
			{Path: "late", Status: engine.OK, MS: 7000},
			{Path: "never", Status: engine.Skipped},
		},
		Usage:    engine.Usage{Calls: 1, InputTokens: 1200, OutputTokens: 1},
		Messages: []string{"Enough."}, Warnings: []string{"Mind this."},
	}
	if diff := cmp.Diff(want, record, cmpopts.IgnoreUnexported(Record{}, StepRecord{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestProgress(t *testing.T) {
	for name, quiet := range map[string]bool{"progress.txt": false, "progress-quiet.txt": true} {
		var b strings.Builder
		progress := NewProgress(&b, term.Style{}, quiet)
		for _, e := range troubledRun() {
			progress.Observe(e)
		}
		progress.Close(engine.Result{Status: engine.Failed, Err: &engine.StepError{Path: "each[1]", Err: errors.New("no\x1b luck\nat all")}})
		golden.Match(t, name, regexp.MustCompile(`after [\d.ms]+`).ReplaceAllString(b.String(), "after TIME"))
	}
}

func TestResultFormats(t *testing.T) {
	for _, c := range []struct {
		value        any
		format, want string
	}{
		{"line", "text", "line\n"},
		{"line\n", "markdown", "line\n"},
		{"", "text", ""},
		{"line", "json", "\"line\"\n"},
		{[]any{1}, "text", "[\n  1\n]\n"},
	} {
		var b strings.Builder
		if err := (plainResult{value: c.value}).Write(&b, c.format); err != nil || b.String() != c.want {
			t.Errorf("%#v as %s is %q, %v; want %q", c.value, c.format, b.String(), err, c.want)
		}
	}
}

func progressOf(prepare func(*Progress), events ...engine.Event) (*Progress, string) {
	var b strings.Builder
	progress := NewProgress(&b, term.Style{}, false)
	prepare(progress)
	for _, e := range events {
		progress.Observe(e)
	}
	return progress, b.String()
}

func TestAnAttemptAfterARecalledOneIsNotKept(t *testing.T) {
	progress, got := progressOf(func(*Progress) {},
		engine.Event{Kind: engine.StepStarted, Path: "a", Title: "A", Step: "prompt"},
		engine.Event{Kind: engine.Recalled, Path: "a!1"},
		engine.Event{Kind: engine.Recalled, Path: "a"},
		engine.Event{Kind: engine.Retried, Path: "a", Count: 1, Message: "no"},
		engine.Event{Kind: engine.StepFinished, Path: "a", Title: "A", Status: engine.OK},
	)
	if !strings.HasSuffix(got, "✓ A  a  0.0s\n") || len(progress.tasks) > 0 {
		t.Errorf("it still holds %v, after\n%s", progress.tasks, got)
	}
}

func TestProgressLeavesOutAPath(t *testing.T) {
	_, got := progressOf(func(p *Progress) { p.PathPrefix = "turn2" },
		engine.Event{Kind: engine.Warned, Path: "turn2", Message: "mine"},
		engine.Event{Kind: engine.Warned, Path: "turn2/1.explore", Message: "a delegate's"},
		engine.Event{Kind: engine.StepFinished, Path: "turn2", Cause: "turn2", Status: engine.Failed, Message: "no"},
	)
	if want := "warning: mine\nwarning: 1.explore: a delegate's\n✗ no\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
