//go:build unix

package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"skillrun/internal/harness/model/scripted"
)

const (
	keyDown = "\x1b[B"
	keyUp   = "\x1b[A"
	ctrlC   = "\x03"
	ctrlD   = "\x04"
)

var watchedSkills = strings.ReplaceAll(`
-- wide/SKILL.md --
---
description: Asks about each item
inputs: {n: 3}
---
## 逐个总结
~~~yaml step
id: sums
for: i in 1..inputs.n
agent: explore
on_error: continue
~~~
总结第{{ i }}个文件，并且说明它在整个项目的架构之中所起的作用以及相关的依赖关系

## Join
~~~yaml step
value: join(sums, " ")
~~~
-- quick/SKILL.md --
---
description: Has a value
---
## Add
~~~yaml step
value: 1 + 1
~~~
-- ship/SKILL.md --
---
description: Ships after two questions
---
## Place
~~~yaml step
ask: Where to?
output: staging | live
~~~

## Note
~~~yaml step
ask: Any note?
output: string
~~~

## Ship
~~~yaml step
value: place + " " + note
~~~
`, "~~~", "```")

// heldUntil answers with the newest message once a channel is closed.
func heldUntil(released <-chan struct{}) func(context.Context, scripted.Request) scripted.Answer {
	return func(ctx context.Context, r scripted.Request) scripted.Answer {
		select {
		case <-released:
		case <-ctx.Done():
		}
		if r.Turn() == 0 {
			return scripted.Answer{Text: "plain"}
		}
		return scripted.Answer{Text: "heard"}
	}
}

func TestLiveViewOfAThousandItems(t *testing.T) {
	t.Parallel()
	r := newRig(t, watchedSkills)
	r.serve(func(ctx context.Context, request scripted.Request) scripted.Answer {
		switch {
		case strings.Contains(request.User(), "第2个"):
			return scripted.Answer{Error: "不行\x1b[2J"}
		case regexp.MustCompile(`第\d个`).MatchString(request.User()):
			return scripted.Answer{Text: "done"}
		}
		return heldUntil(nil)(ctx, request)
	})
	c := r.terminal("skillrun ./wide --n 1000")
	c.await(`逐个总结  ─+ 9/1,000  1 failed.*\n(  . \[\d+\] 总结第\d+个文件.*…  thinking.*\n){8}  · 983 queued\n· Join`)
	c.await(`^wide  \d+s · 8 calls · .* tokens +>> steers · ctrl\+c stops$`)

	c.resize(44, 14)
	c.await(`^  · \d more at work, 983 queued\n· Join`)
	c.resize(100, 30)
	c.await(`相关的依赖关系  thinking.*\n  · 983 queued\n· Join`)
	c.shows(1, `^wide `)

	c.press(ctrlC)
	c.exits(130)
	c.shows(1, `^✗ sums\[1\]:`)
	c.shows(0, `thinking`)
	c.shows(1, `^· 逐个总结  9/1,000  1 failed  not finished.*\nInterrupted after .*\nTo go on: skillrun resume \S+$`)
	if strings.Contains(c.written(), "\x1b[2J") {
		t.Error("a model's escape sequence reached the terminal")
	}
}

func TestLiveViewRestoresTheTerminal(t *testing.T) {
	for name, end := range map[string]func(*terminal){
		"two Ctrl-C": func(c *terminal) { c.press(ctrlC + ctrlC) },
		"SIGTERM":    func(c *terminal) { c.signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, watchedSkills)
			r.serve(heldUntil(nil))
			c := r.terminal("skillrun ./wide", "NO_COLOR=1")
			c.await(`thinking`)
			end(c)
			c.exits(130)
			c.await(`^To go on: skillrun resume`)
			if colour := regexp.MustCompile(`\x1b\[[0-9;]*[1-9][0-9;]*m`).FindString(c.written()); colour != "" {
				t.Errorf("wrote %q under NO_COLOR", colour)
			}
		})
	}
}

func TestPlainLinesAtATerminal(t *testing.T) {
	for _, test := range []struct{ line, env string }{
		{"skillrun ./wide", "TERM=dumb"},
		{"skillrun ./wide </dev/null", "NO_COLOR=1"},
	} {
		t.Run(test.env, func(t *testing.T) {
			t.Parallel()
			r, released := newRig(t, watchedSkills), make(chan struct{})
			r.serve(heldUntil(released))
			c := r.terminal(test.line, test.env)
			c.await(`^· 逐个总结  sums\[2\]  3$`)
			close(released)
			c.exits(0)
			if strings.Contains(c.written(), "\x1b") {
				t.Errorf("wrote an escape sequence: %q", c.written())
			}
		})
	}
}

func TestShortRunLeavesItsSteps(t *testing.T) {
	t.Parallel()
	c := newRig(t, watchedSkills).terminal("skillrun ./quick")
	c.exits(0)
	c.shows(1, `\A✓ Add\nDone in .*\n\n2$`)
}

func TestQuestionsInTheLiveView(t *testing.T) {
	t.Parallel()
	r := newRig(t, watchedSkills)
	c := r.terminal("skillrun ./ship >result")
	c.await(`^Where to\?\nstaging\|live>\n  staging\n  live$`)
	c.press("\r") // chooses nothing
	c.await(`^That is none of the answers.\nstaging\|live>$`)
	c.press(keyDown + keyDown + "\r")
	c.await(`^staging\|live> live\nAny note\?\n>$`)
	c.press("小心点\x7f\r")
	c.exits(0)
	if result, _ := os.ReadFile(filepath.Join(r.dir, "result")); string(result) != "live 小心\n" {
		t.Errorf("stdout has %q", result)
	}

	c = r.terminal("skillrun ./ship")
	c.await(`^staging\|live>$`)
	c.press(ctrlD)
	c.exits(5)
	c.await(`--answer`)
}

func TestPermissionQuestionWaitsForAHalfTypedMessage(t *testing.T) {
	t.Parallel()
	r, released := newRig(t, ""), make(chan struct{})
	r.serve(func(ctx context.Context, request scripted.Request) scripted.Answer {
		if heldUntil(released)(ctx, request); request.Turn() == 0 {
			return scripted.Call("Bash", `{"command": "touch 你好"}`)
		}
		return scripted.Answer{Text: request.Last().Content}
	})
	c := r.terminal("skillrun agent general --args go")
	c.await(`thinking`)
	c.press(">>y")
	c.await(`^>> general-purpose: y$`)
	close(released)
	c.await(`a question waits`)
	c.press("\x1b")
	c.await(`^yes\|no\|always>$`)
	c.await(`general-purpose  Bash touch 你好`)
	c.press("n\r")
	c.exits(0)
	c.shows(1, `^yes\|no\|always> no$`)
	c.await(`^Error: .*said no`)
}

func TestSteeringFromTheLiveView(t *testing.T) {
	t.Parallel()
	r, released := newRig(t, watchedSkills), make(chan struct{})
	r.serve(heldUntil(released))
	c := r.terminal("skillrun ./wide")
	c.await(`(thinking.*\n.*){3}`)
	c.press("stray>>")
	c.await(`^❯ \[ \] sums\[0\]  explore: 总结第1个.*\n.*sums\[1\].*\n.*sums\[2\]`)
	c.press(" " + keyUp + " \r只看测试\r")
	c.await(`^>> sums\[0\]: 只看测试\n>> sums\[2\]: 只看测试$`)
	close(released)
	c.exits(0)
	c.shows(2, `got your message: 只看测试$`)
	c.shows(1, `^heard plain heard$`)
}

func TestADelegateGetsAMessageOnce(t *testing.T) {
	t.Parallel()
	r, released := newRig(t, ""), make(chan struct{})
	r.serve(func(ctx context.Context, request scripted.Request) scripted.Answer {
		if request.User() == "go" && request.Turn() == 0 {
			return scripted.Call("Agent", `{"description": "look", "prompt": "Look.", "subagent_type": "explore"}`)
		}
		return heldUntil(released)(ctx, request)
	})
	c := r.terminal("skillrun agent general --args go")
	c.await(`delegating.*\n.*thinking`)
	c.press(">> ")
	c.await(`^❯ \[x\] general-purpose .*\n  \[x\] general-purpose/1.explore `)
	c.press(keyDown + " hurry\r")
	c.await(`^>> general-purpose/1.explore: hurry$`)
	close(released)
	c.exits(0)
	c.shows(1, `explore: got your message: hurry$`)
}

func TestChatAtATerminal(t *testing.T) {
	t.Parallel()
	r, released := newRig(t, watchedSkills), make(chan struct{})
	r.serve(func(ctx context.Context, request scripted.Request) scripted.Answer {
		var said []string
		for _, m := range request.Messages {
			if m.Role == "user" {
				said = append(said, m.Content)
			}
		}
		switch last := request.Last().Content; last {
		case "hang":
			<-ctx.Done()
		case "wait":
			heldUntil(released)(ctx, request)
		case "a\n\tb\n!":
			return scripted.Answer{Text: strings.Repeat("row\n", 60)}
		}
		return scripted.Answer{Text: "heard " + strings.Join(said, " + ")}
	})
	c := r.terminal("skillrun chat")
	c.await(`^general-purpose> a message`)
	c.press("#finds")
	c.await(`^general-purpose> #finds\n❯ explore `)
	c.press("\r你好\r")
	c.await(`^general-purpose> #explore 你好\n\nheard 你好\n\nexplore>$`)

	c.press("hang\r")
	c.await(`thinking`)
	c.press(ctrlC)
	c.await(`^Stopped.\n\nexplore>$`)
	c.press(keyUp + keyUp + "\r")
	c.await(`^heard 你好 \+ hang \+ 你好\n\nexplore>$`)

	c.press("/agents pl\r")
	c.await(`^explore> /agents plan\n\nplan>$`)
	c.press("#explore\r")
	c.await(`^plan> #explore\n\nexplore>$`)

	c.press("/clear\rwait\r")
	c.await(`thinking`)
	c.press(">> 快点\rafter\r")
	c.await(`1 message next`)
	c.await(`^>> explore: 快点$`)
	close(released)
	c.await(`^快点\n\nexplore> after\n\nheard wait\n\n快点 \+ after\n\nexplore>$`)

	c.press("\x1b[200~a\r\tb\r\x1b[201~!")
	c.await(`^explore> \[paste 1: 2 lines\]!$`)
	c.press("\r")
	c.await(`^row\n\nexplore>$`)
	c.shows(60, `^row$`)
	c.press(ctrlD)
	c.exits(0)
}

func TestExitLeavesAChatWithoutAskingTheModel(t *testing.T) {
	t.Parallel()
	r := newRig(t, "")
	r.serve(func(context.Context, scripted.Request) scripted.Answer {
		t.Error("the model was asked")
		return scripted.Answer{Text: "Goodbye."}
	})
	c := r.terminal("skillrun chat", "TERM=dumb")
	c.await(`^general-purpose>$`)
	c.press("exit\r")
	c.exits(0)
}

func TestCtrlCEndsOnlyTheTurnOfAPlainChat(t *testing.T) {
	t.Parallel()
	r, asked := newRig(t, ""), make(chan struct{})
	r.serve(func(ctx context.Context, request scripted.Request) scripted.Answer {
		if request.Last().Content == "hang" {
			close(asked)
			<-ctx.Done()
		}
		return scripted.Answer{Text: "heard " + request.Last().Content}
	})
	c := r.terminal("skillrun chat", "TERM=dumb")
	c.await(`^general-purpose>$`)
	c.press("hang\r")
	<-asked
	c.signal(syscall.SIGINT)
	c.await(`Stopped.\n\ngeneral-purpose>$`)
	c.signal(syscall.SIGINT)
	c.await(`^general-purpose>\n\ngeneral-purpose>$`)
	c.press("more\r")
	c.await(`^heard more$`)
	c.signal(syscall.SIGTERM)
	c.exits(130)
}
