package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"skillrun/internal/harness/model"
	"skillrun/internal/harness/model/scripted"
	"skillrun/internal/harness/steering"
)

const steered = `
-- notes.txt --
A note.
-- wide/SKILL.md --
---
description: Reviews some items
cache: true
inputs:
  items: [0, 1, 2]
---
## Reviews
~~~yaml step
for: n in inputs.items
agent: explore
~~~
Item {{ n }}.

## Summary
~~~yaml step
agent: explore
~~~
Sum up. {{ reviews }}
-- one/SKILL.md --
---
description: Has one agent
inputs:
  turns: 10
---
## Work
~~~yaml step
agent: explore
tools: [Read, Agent]
max_turns: "{{ inputs.turns }}"
retry: 1
~~~
Work.
-- shaped/SKILL.md --
---
description: Has one agent with an output shape
---
## Work
~~~yaml step
agent: explore
output: {count: int}
~~~
Work.
`

// A booth holds each model request until the test has answered it. It tells agents apart by their first words.
type booth struct {
	*rig
	lines sync.Map // of chan turn
}

type turn struct {
	scripted.Request
	ctx    context.Context
	answer chan scripted.Answer
}

func newBooth(t *testing.T, archive string) *booth {
	t.Parallel()
	b := &booth{rig: newRig(t, strings.ReplaceAll(archive, "~~~", "```"))}
	b.serve(func(ctx context.Context, r scripted.Request) (answer scripted.Answer) {
		name, _, _ := strings.Cut(r.User(), ".")
		held := turn{r, ctx, make(chan scripted.Answer, 1)}
		b.line(name) <- held
		select {
		case answer = <-held.answer:
		case <-ctx.Done():
		}
		return answer
	})
	return b
}

func (b *booth) line(name string) chan turn {
	line, _ := b.lines.LoadOrStore(name, make(chan turn, 100))
	return line.(chan turn)
}

func (b *booth) next(name string) (t turn) {
	b.Helper()
	select {
	case t = <-b.line(name):
	case <-time.After(patience):
		b.Fatalf("no request came from %q", name)
	}
	return t
}

func (t turn) say(text string) { t.answer <- scripted.Answer{Text: text} }

func (t turn) read() { t.answer <- scripted.Call("Read", `{"file_path":"notes.txt"}`) }

// sees checks the roles of a request, with the last paragraph of each message from the user after the first.
func (b *booth) sees(t turn, want string) turn {
	b.Helper()
	var got []string
	for i, m := range t.Messages[1:] {
		paragraphs := strings.Split(m.Content, "\n\n")
		if m.Role == model.RoleUser && (i > 0 || len(paragraphs) > 1) {
			got = append(got, "user:"+paragraphs[len(paragraphs)-1])
		} else {
			got = append(got, m.Role)
		}
	}
	b.same(strings.Join(got, " "), want)
	return t
}

func (b *booth) same(got, want any) {
	if b.Helper(); !cmp.Equal(got, want) {
		b.Fatalf("-want +got:\n%s", cmp.Diff(want, got))
	}
}

func (b *booth) holds(text string, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			b.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

type launched struct {
	*exec.Cmd
	out, err strings.Builder
}

func (b *booth) launch(args ...string) *launched {
	l := &launched{Cmd: b.command(args...)}
	l.Stdout, l.Stderr = &l.out, &l.err
	b.check(l.Start())
	return l
}

// ends waits for an exit code, and returns both streams.
func (b *booth) ends(l *launched, code int) string {
	b.Helper()
	_ = l.Wait() // the code says it
	if got := l.ProcessState.ExitCode(); got != code {
		b.Fatalf("%q exited with %d, want %d:\n%s%s", l.Args, got, code, &l.out, &l.err)
	}
	return l.out.String() + l.err.String()
}

func (b *booth) send(code int, args ...string) string {
	b.Helper()
	return b.ends(b.launch(append([]string{"send", "last"}, args...)...), code)
}

func TestAMessageReachesOnlyItsAgent(t *testing.T) {
	b := newBooth(t, steered)
	run := b.launch("./wide")
	first, second, third := b.next("Item 0"), b.next("Item 1"), b.next("Item 2")

	var running []steering.Recipient
	b.check(json.Unmarshal([]byte(b.send(0, "--json")), &running))
	b.same(running, []steering.Recipient{{Path: "reviews[0]", Agent: "explore"}, {Path: "reviews[1]", Agent: "explore"}, {Path: "reviews[2]", Agent: "explore"}})
	b.holds(b.send(0), "reviews[2]  explore")
	b.same(b.send(0, "reviews[1]", "只看安全"), "Sent to reviews[1]\n")
	first.read()
	second.read()
	third.read()
	b.sees(b.next("Item 0"), "user assistant tool").say("a")
	b.sees(b.next("Item 1"), "user assistant tool user:只看安全").say("b")
	third = b.sees(b.next("Item 2"), "user assistant tool")

	for path, why := range map[string]string{
		"summary": "has not started", "reviewz": "did you mean reviews?", "reviews[3]": "has no step reviews[3]", "review": "has no step review;",
	} {
		b.holds(b.send(1, path, "Hello"), "not sent", why)
	}
	b.holds(b.send(2, "reviews", " "), "give a step and a message")
	third.say("c")
	summary := b.next("Sum up")
	b.holds(b.send(1, "reviews[0]", "Hello"), "reviews[0] has already finished")
	b.holds(b.send(1, "reviews,summary", "Be", "brief"), "Sent to summary\n", "not sent: reviews has already finished")
	summary.say("Long")
	b.sees(b.next("Sum up"), "user assistant user:Be brief").say("Short")
	b.holds(b.ends(run, 0), "Short\n")
	b.holds(b.send(1, "summary", "Hello"), "not sent", "has finished (ok)")
	b.same(b.send(0, "--json"), "[]\n")

	// Another run gets the calls from before a message, and none from after it.
	run = b.launch("./wide")
	b.sees(b.next("Item 1"), "user assistant tool").say("b")
	b.holds(b.ends(run, 0), "Long\n")
}

func TestAMessageReachesDelegates(t *testing.T) {
	b := newBooth(t, steered)
	run := b.launch("./one")
	b.next("Work").answer <- scripted.Call("Agent", `{"description":"look","prompt":"Look.","subagent_type":"explore"}`)
	delegate := b.next("Look")
	b.same(b.send(0, "work/1", "Yours"), "Sent to work/1.explore\n")
	b.same(b.send(0, "work", "Both"), "Sent to work\nSent to work/1.explore\n")
	delegate.read()
	delegate = b.next("Look")
	b.same(delegate.Last().Content, "Yours\n\nBoth")
	delegate.say("Seen")
	b.sees(b.next("Work"), "user assistant tool user:Both").say("Done")
	b.ends(run, 0)
}

func TestAMessageGetsIntoARequestThatWaitsForASlot(t *testing.T) {
	b := newBooth(t, steered)
	run := b.launch("./wide", "--items", "0,1", "--concurrency", "1")
	b.next("Item 0").read()
	second := b.next("Item 1")
	b.send(0, "reviews[0]", "Hurry")
	second.say("b")
	b.sees(b.next("Item 0"), "user assistant tool user:Hurry").say("a")
	b.next("Sum up").say("Done")
	b.ends(run, 0)
}

func TestAnAgentDoesNotEndWithAMessageUnread(t *testing.T) {
	t.Run("a submitted answer", func(t *testing.T) {
		b := newBooth(t, steered)
		run := b.launch("./shaped")
		work := b.next("Work")
		b.send(0, "work", "Count again")
		work.answer <- scripted.Call("submit_result", `{"count":1}`)
		b.sees(b.next("Work"), "user assistant tool user:Count again").answer <- scripted.Call("submit_result", `{"count":2}`)
		b.holds(b.ends(run, 0), `"count": 2`)
	})
	t.Run("the last repair", func(t *testing.T) {
		b := newBooth(t, steered)
		run := b.launch("./shaped")
		for range 3 {
			b.next("Work").say("Many")
		}
		work := b.next("Work")
		b.send(0, "work", "It is 7")
		work.say("Many")
		work = b.next("Work")
		b.holds(work.Last().Content, "not accepted", "It is 7")
		work.answer <- scripted.Call("submit_result", `{"count":7}`)
		b.holds(b.ends(run, 0), `"count": 7`)
	})
	t.Run("the last turn", func(t *testing.T) {
		b := newBooth(t, steered)
		run := b.launch("./one", "--turns", "1")
		work := b.next("Work")
		b.send(0, "work", "Just answer")
		work.read()
		b.sees(b.next("Work"), "user assistant tool user:Just answer").say("Answered")
		b.holds(b.ends(run, 0), "Answered\n")
	})
}

func TestARetryStartsWithTheMessages(t *testing.T) {
	b := newBooth(t, steered)
	run := b.launch("./one")
	work := b.next("Work")
	b.send(0, "work", "Read")
	work.read()
	work = b.sees(b.next("Work"), "user assistant tool user:Read")
	b.send(0, "work", "Unread")
	work.answer <- scripted.Answer{Text: "Half", Finish: "length"}
	work = b.next("Work")
	b.same(work.User(), "Work.\n\nRead\n\nUnread")
	work.say("Done")
	b.holds(b.ends(run, 0), `stopped before it got the message "Unread"`)
}

func TestMessagesSurviveAResume(t *testing.T) {
	for signal, code := range map[os.Signal]int{os.Kill: -1, os.Interrupt: 130} {
		t.Run(signal.String(), func(t *testing.T) {
			if runtime.GOOS == "windows" {
				t.Skip("it has no signals to send")
			}
			b := newBooth(t, steered)
			stop := func(run *launched) {
				b.check(run.Process.Signal(signal))
				b.ends(run, code)
			}
			run := b.launch("./one")
			work := b.next("Work")
			b.send(0, "work", "One")
			work.say("Early")
			b.sees(b.next("Work"), "user assistant user:One").read()
			b.next("Work")
			b.send(0, "work", "Two")
			stop(run)
			b.holds(b.send(1, "work", "Lost"), "not sent", "is interrupted", "skillrun resume")

			// Each resume pays for no call that was answered.
			run = b.launch("resume", "last")
			b.sees(b.next("Work"), "user assistant user:One assistant tool user:Two").read()
			b.next("Work")
			b.send(0, "work", "Three")
			stop(run)
			b.holds(b.ends(b.launch("runs"), 0), "interrupted  3 ") // also the calls of a process that was killed
			run = b.launch("resume", "last")
			b.sees(b.next("Work"), "user assistant user:One assistant tool user:Two assistant tool user:Three").say("Done")
			b.holds(b.ends(run, 0), "Done\n", "1 model call and 3 cache hits")
		})
	}
}
