package timeline_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"skillrun/engine"
	"skillrun/internal/view/timeline"
)

// traceOf folds lines of the form "SECOND WHAT PATH [TEXT]". Steps are prompts, in the order in which they first appear.
func traceOf(t *testing.T, status engine.Status, script string) *timeline.Trace {
	t.Helper()
	traced, places := timeline.New(), map[string]int{}
	at := func(second int) time.Time { return time.Unix(int64(1000+second), 0) }
	for line := range strings.SplitSeq(strings.ReplaceAll(script, "\n", ";"), ";") {
		words := append(strings.Fields(line), "", "")
		if words[0] == "" {
			continue
		}
		second, err := strconv.Atoi(words[0])
		if err != nil {
			t.Fatal(err)
		}
		what, path, text := words[1], words[2], words[3]
		if places[path] == 0 {
			places[path] = len(places) + 1
		}
		e := engine.Event{Time: at(second), Kind: engine.EventKind(what), Path: path, Message: text, Step: "prompt", Order: []int{places[path]}}
		switch what {
		case "start", "loop":
			e.Kind, e.Loop = engine.StepStarted, what == "loop"
		case "ok", "failed", "blocked", "skipped":
			e.Kind, e.Status = engine.StepFinished, engine.Status(what)
		case "ask":
			e.Kind, e.Count, e.Messages = engine.Prompted, 1, []engine.Message{{Role: "user", Text: text}}
		case "more":
			e.Kind, e.Count, e.Messages = engine.Prompted, 2, []engine.Message{{Role: "user", Text: text}}
		case "reply":
			e.Kind, e.Messages, e.Usage.Calls = engine.ModelCalled, []engine.Message{{Role: "assistant", Text: text}}, 1
		}
		traced.Observe(e)
	}
	traced.Close(status, at(100))
	return traced
}

func TestCriticalPath(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"the slower of two branches", "0 start a; 0 start b; 1 ok a; 1 start c; 2 ok c; 5 ok b; 5 start d; 6 ok d", "b d"},
		{"a chain that outlasts one long step", "0 start a; 0 start b; 3 ok a; 3 start c; 5 ok b; 7 ok c", "a c"},
		{"through a skipped step", "0 start a; 0 start b; 1 ok b; 2 ok a; 2 skipped gate; 2 start c; 3 ok c", "a c"},
		{"a serial loop", "0 loop l; 0 start l[0]; 1 ok l[0]; 1 start l[1]; 3 ok l[1]; 3 ok l", "l[0] l[1]"},
		{"a parallel loop", "0 loop l; 0 start l[0]; 0 start l[1]; 1 ok l[1]; 3 ok l[0]; 3 ok l", "l[0]"},
		{"rounds", "0 loop r; 0 start r#1; 2 ok r#1; 2 start r#2; 3 ok r#2; 3 ok r", "r#1 r#2"},
		{
			"the slowest delegate of each turn",
			"0 start a; 1 start a/1.x; 1 start a/2.x; 2 ok a/2.x; 4 ok a/1.x; 5 start a/3.x; 6 ok a/3.x; 7 ok a", "a a/1.x a/3.x",
		},
		{"no delegate of a step that is not on it", "0 start a; 0 start b; 1 start a/1.x; 2 ok a/1.x; 3 ok a; 4 ok b", "b"},
		{
			"recalled steps count where they really ran",
			"0 start a; 0 start b; 1 ok a; 4 ok b; 4 blocked c\n50 resumed; 50 start a; 50 start b; 50 recalled b; 50 ok b; 50 recalled a; 50 ok a; 50 start c; 52 ok c", "b c",
		},
		{
			"a step that a resume goes on with follows itself",
			"0 start a; 0 start b; 1 ok a; 1 start c; 3 blocked c; 4 blocked b\n50 resumed; 50 start a; 50 recalled a; 50 ok a; 50 start b; 50 start c; 51 ok b; 55 ok c", "a c",
		},
		{"a killed run", "0 start a; 0 start b; 1 ok b; 1 start c; 2 ask c", "b c"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var path []string
			for _, s := range traceOf(t, engine.Interrupted, c.script).Steps {
				if s.Critical {
					path = append(path, s.Path)
				}
			}
			if got := strings.Join(path, " "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestTime(t *testing.T) {
	for _, c := range []struct {
		name         string
		status       engine.Status
		script, want string
	}{
		{"queued until the first request", engine.OK, "0 start a; 3 ask a; 5 reply a; 5 ok a", "5s: a ok 5s 3s"},
		{"queued again for a retry", engine.OK, "0 start a; 1 ask a; 2 retried a no; 4 ask a; 5 ok a", "5s: a ok 5s 3s"},
		{"under way until now", timeline.Running, "0 loop l; 0 start l[0]; 1 ask l[0]", "1m40s: l running 1m40s 0s, l[0] running 1m40s 1s"},
		{"killed at the last event", engine.Interrupted, "0 start a; 2 ask a", "2s: a blocked 2s 2s"},
		{
			"without the time before a resume", engine.OK,
			"0 loop l; 0 start l[0]; 0 ask l[0]; 2 ok l[0]; 2 ok l; 2 start b; 2 ask b; 3 blocked b\n" +
				"60 resumed; 60 loop l; 60 start l[0]; 60 recalled l[0]; 60 ok l[0]; 60 ok l; 60 start b; 60 ask b; 64 ok b",
			"7s: l ok 2s 0s, l[0] ok 2s 0s, b ok 5s 0s",
		},
		{"an event that is out of order", engine.OK, "10 start a; 10 ask a; 2 reply a; 11 ok a", "1s: a ok 1s 0s"},
	} {
		t.Run(c.name, func(t *testing.T) {
			traced := traceOf(t, c.status, c.script)
			var steps []string
			for _, s := range traced.Steps {
				all, queued := s.Time()
				steps = append(steps, fmt.Sprint(s.Path, " ", s.Status, " ", all, queued))
			}
			if got := fmt.Sprint(traced.Elapsed, ": ", strings.Join(steps, ", ")); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAttempts(t *testing.T) {
	for _, c := range []struct {
		name, script string
		want         []string
	}{
		{"a retry", "0 start a; 0 ask a q; 1 reply a x; 1 retried a bad; 1 ask a q; 2 reply a y; 2 ok a", []string{"user:q assistant:x bad", "user:q assistant:y "}},
		{
			"a replay is the same attempt",
			"0 start a; 0 ask a q; 1 reply a x; 1 more a r\n9 resumed; 9 start a; 9 ask a q; 9 reply a x; 9 more a r; 10 reply a y; 10 ok a",
			[]string{"user:q assistant:x user:r assistant:y "},
		},
		{
			"starting over is another",
			"0 start a; 0 ask a q; 1 reply a x\n9 resumed; 9 start a; 9 ask a q; 10 reply a y; 10 ok a",
			[]string{"user:q assistant:x ", "user:q assistant:y "},
		},
		{
			"recalled attempts are not counted again",
			"0 start a; 0 ask a q; 1 retried a bad; 1 ask a q; 2 reply a y; 2 ok a\n9 resumed; 9 start a; 9 recalled a; 9 retried a bad; 9 recalled a; 9 ok a",
			[]string{"user:q bad", "user:q assistant:y "},
		},
		{"a replay with no resume", "0 start a; 0 ask a q; 5 ask a q; 6 reply a y; 6 ok a", []string{"user:q assistant:y "}},
		{"a message from the person", "0 start a; 0 ask a hi; 1 reply a x; 1 steered a hi; 1 more a hi; 2 ok a", []string{"user:hi assistant:x person:hi "}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var got []string
			for _, a := range traceOf(t, engine.OK, c.script).Step("a").Attempts {
				var said strings.Builder
				for _, m := range a.Messages {
					said.WriteString(m.Role + ":" + m.Text + " ")
				}
				got = append(got, said.String()+a.Error)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
