package report

import (
	"strings"
	"testing"
	"time"

	"skillrun/engine"
	"skillrun/internal/text/term"
)

func TestAKindOfWaitGetsOneLineAMinute(t *testing.T) {
	for quiet, want := range map[bool]string{false: "… a: busy: why\n… b: limited: why\n… c: busy: why\n", true: ""} {
		var b strings.Builder
		progress, start := NewProgress(&b, term.Style{}, quiet), time.Now()
		wait := func(after time.Duration, path, title string) {
			progress.Observe(engine.Event{Kind: engine.Waiting, Time: start.Add(after), Path: path, Title: title, Message: "why"})
		}
		wait(0, "a", "busy")
		wait(time.Second, "b", "busy")
		wait(2*time.Second, "b", "limited")
		wait(3*time.Second, "b", "")
		wait(time.Minute, "c", "busy")
		if b.String() != want {
			t.Errorf("got %q, want %q", &b, want)
		}
	}
}
