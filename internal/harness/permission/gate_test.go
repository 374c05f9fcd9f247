package permission

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"mvdan.cc/sh/v3/shell"

	"skillrun/internal/sys/paths"
)

// permits checks a request. If a refusal suggests a flag, that flag as a shell would pass it must do.
func permits(t *testing.T, policy Policy, request Request, scope Scope) bool {
	t.Helper()
	err := NewGate(policy).Check(t.Context(), request, scope)
	refusal, ok := errors.AsType[*Refusal](err)
	if err != nil && !ok {
		t.Fatal(err)
	}
	if ok && refusal.flag() != "" {
		args, err := shell.Fields(refusal.flag(), nil)
		if err != nil || len(args) != 2 {
			t.Fatalf("%s is read as %q, %v", refusal.flag(), args, err)
		}
		policy.Allow = slices.Concat(policy.Allow, rules(t, args[1]))
		if err := NewGate(policy).Check(t.Context(), request, scope); err != nil {
			t.Errorf("with %s: %v", refusal.flag(), err)
		}
	}
	return err == nil
}

func TestRules(t *testing.T) {
	dir, home := paths.Real(t.TempDir()), paths.Real(t.TempDir())
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, c := range []struct {
		allow, deny, limit, request string
		want                        bool
	}{
		{"", "", "", "Read a", true},
		{"", "", "", "Agent explore", true},
		{"", "", "", "TodoWrite", true},
		{"", "", "", "Write a", false},
		{"", "", "", "Edit app/[id]/a (1).ts", false},
		{"", "", "", "Edit a)", false},
		{"*", "", "", "Hooks", false},
		{"Hooks", "", "", "Hooks", true},
		{"Edit(src/**)", "", "", "Write src/a/b.go", true},
		{"Edit(src/**)", "", "", "Edit lib/src/a", false},
		{"Edit(src/**)", "", "", "Edit src/../a", false},
		{"Edit(src/**)", "", "", "Edit src2/a", false},
		{"Edit(src/**)", "", "", "Edit SRC/a", false},
		{"Edit(/src)", "", "", "Edit src/a", true},
		{"Edit(*.md)", "", "", "Edit docs/a.md", true},
		{"Edit(./*.md)", "", "", "Edit docs/a.md", false},
		{"Write", "", "", "Edit a", false},
		{"Edit", "Write(go.mod)", "", "Edit go.mod", false},
		{"Edit", "Edit(src/gen/)", "", "Write SRC/gen/a", false},
		{"", "Read(.env)", "", "Read a/.env", false},
		{"", "Read(.env)", "", "Grep .ENV", false},
		{"", "Read(.env)", "", "Read " + filepath.Join(home, ".env"), false},
		{"", "Read(.env)", "", "Grep", true},
		{"", "Read(.env)", "", "Read .env.example", true},
		{"", "Read(~/keys/**)", "", "Read " + filepath.Join(home, "keys", "a"), false},
		{"", "Read(~/)", "", "Read " + filepath.Join(home, "keys", "a"), false},
		{"Edit(//)", "", "", "Write " + filepath.Join(home, "a"), true},
		{"", "Read(/" + filepath.ToSlash(dir) + "/a)", "", "Read a", false},
		{"", "Read(" + filepath.ToSlash(dir) + "/a)", "", "Read a", false},
		{"", "Grep", "", "Grep", false},
		{"", "Grep", "", "Read a", true},
		{"", "Agent(Explore)", "", "Agent explore", false},
		{"", "Skill(ship *)", "", "Skill ship", false},
		{"", "Skill(ship *)", "", "Skill shipment", true},
		{"WebFetch(domain:go.dev)", "", "", "WebFetch https://GO.dev.:8/a", true},
		{"WebFetch(domain:go.dev)", "", "", "WebFetch https://go.dev@b.test/go.dev", false},
		{"WebFetch(domain:go.dev)", "", "", "WebFetch https://pkg.go.dev", false},
		{"WebFetch(domain:*.go.dev)", "", "", "WebFetch https://pkg.go.dev", true},
		{"WebFetch(domain:*.go.dev)", "", "", "WebFetch http://[::1]/", false},
		{"mcp__db", "", "", "mcp__db__ask", true},
		{"mcp__db", "", "", "mcp__db__*", true},
		{"mcp__db", "", "", "mcp__db2__ask", false},
		{"mcp__db__ask", "", "", "mcp__db__*", false},
		{"mcp__db", "mcp__db__drop", "", "mcp__db__*", true},
		{"mcp__db", "mcp__db__drop", "", "mcp__db__drop", false},
		{"Bash", "", "Read Bash(ls *)", "Bash ls -l", true},
		{"", "", "Bash(ls *)", "Bash ls -l", false},
		{"Bash", "", "Bash(ls *)", "Bash pwd", false},
		{"Bash Edit", "", "Bash(ls *)", "Bash ls > a", false},
		{"Bash", "", "Bash(ls *) Bash", "Bash pwd", true},
		{"Bash", "", "Agent", "Bash pwd", true},
		{"", "", "Agent(a, b)", "Agent b", true},
		{"", "", "Agent(a, b)", "Agent c", false},
		{"", "", "Read(src/**) Grep", "Grep a", true},
		{"", "", "Read(src/**) Grep", "Read a", false},
	} {
		tool, subject, _ := strings.Cut(c.request, " ")
		request, allow, deny, limits := Request{Tool: tool, Subject: subject}, rules(t, c.allow), rules(t, c.deny), [][]Rule{nil, rules(t, c.limit)}
		byPerson := permits(t, Policy{Allow: allow, Deny: deny, Workspace: dir}, request, Scope{Limits: limits})
		bySkill := permits(t, Policy{Workspace: dir}, request, Scope{Grants: allow, Denials: deny, Limits: limits})
		if byPerson != c.want || bySkill != c.want {
			t.Errorf("%+v: got %v from the policy, and %v from the scope", c, byPerson, bySkill)
		}
	}
}

func TestARuleMayUseAnotherName(t *testing.T) {
	if permits(t, Policy{Deny: rules(t, "Agent(general)")}, Request{Tool: "Agent", Subject: "general-purpose", Aliases: []string{"general"}}, Scope{}) {
		t.Error("the agent passes under its id")
	}
}

func TestDenies(t *testing.T) {
	gate, scope := NewGate(Policy{Deny: rules(t, "mcp__a Bash(rm *)")}), Scope{Denials: rules(t, "Edit")}
	for tool, want := range map[string]bool{"mcp__a__b": true, "Write": true, "Bash": false, "mcp__b__a": false} {
		if gate.Denies(tool, scope) != want {
			t.Errorf("all of %s is denied: want %v", tool, want)
		}
	}
}

func TestANoHoldsForOneCall(t *testing.T) {
	answers := []Answer{No, Once}
	gate := NewGate(Policy{Ask: func(context.Context, Question) (Answer, error) {
		answer := answers[0]
		answers = answers[1:]
		return answer, nil
	}})
	for _, want := range []bool{false, true} {
		if err := gate.Check(t.Context(), Request{Tool: Hooks}, Scope{}); (err == nil) != want {
			t.Errorf("got %v, want it to pass: %v", err, want)
		}
	}
}

func TestYes(t *testing.T) {
	request := Request{Tool: "Bash", Subject: "make"}
	if !permits(t, Policy{Yes: true}, request, Scope{}) {
		t.Error("--yes did not grant")
	}
	for _, scope := range []Scope{{AlwaysAsk: true}, {Denials: rules(t, "Bash")}, {Limits: [][]Rule{rules(t, "Bash(ls)")}}} {
		if permits(t, Policy{Yes: true}, request, scope) {
			t.Errorf("--yes won over %+v", scope)
		}
	}
}

func TestConcurrentRequestsShareAnAnswer(t *testing.T) {
	for answer, want := range map[Answer]struct{ asked, passed int }{No: {1, 0}, Once: {5, 5}, Always: {1, 5}} {
		synctest.Test(t, func(t *testing.T) {
			asked, replied, passed := 0, make(chan struct{}), make(chan bool, 5)
			gate := NewGate(Policy{Ask: func(context.Context, Question) (Answer, error) {
				asked++
				<-replied
				return answer, nil
			}})
			var wg sync.WaitGroup
			for range 5 {
				wg.Go(func() {
					if gate.Check(t.Context(), Request{Tool: "Bash", Subject: "go test ./a"}, Scope{}) == nil {
						passed <- true
					}
				})
			}
			synctest.Wait()
			close(replied)
			wg.Wait()
			if asked != want.asked || len(passed) != want.passed {
				t.Errorf("answer %d: asked %d times and %d passed, want %+v", answer, asked, len(passed), want)
			}
			asked = 0
			_ = gate.Check(t.Context(), Request{Tool: "Bash", Subject: "go test ./b"}, Scope{})
			if (asked == 0) != (answer == Always) {
				t.Errorf("answer %d: a like request asked %d times", answer, asked)
			}
		})
	}
}

func TestAFailedQuestionGrantsNothing(t *testing.T) {
	closed := errors.New("the terminal is gone")
	gate := NewGate(Policy{Ask: func(context.Context, Question) (Answer, error) { return Always, closed }})
	for range 2 {
		if err := gate.Check(t.Context(), Request{Tool: Hooks}, Scope{}); !errors.Is(err, closed) {
			t.Errorf("got %v", err)
		}
	}
}
