package toolname

import (
	"slices"
	"strings"
	"testing"
)

func TestResolve(t *testing.T) {
	for rule, want := range map[string]string{
		"read": "Read", "Shell": "Bash", "Task(explore)": "Agent", "ace-search": "Glob Grep", "edit/editFiles": "Edit Write",
		"filesystem": "Edit Read Write", "filesystem-*": "Edit Read Write", "mcp__a__b": "mcp__a__b",
		"*": strings.Join(Known, " ") + " mcp__*",
		"":  "", "WebSearch": "", "websearch": "WebFetch", "file": "", "Bash(": "", "Bash()": "", "Bash(git diff": "", "[Read": "",
	} {
		if got := strings.Join(Resolve(rule), " "); got != want {
			t.Errorf("Resolve(%q) = %q, want %q", rule, got, want)
		}
	}
}

func TestList(t *testing.T) {
	for _, c := range []struct{ written, disallowed, want []string }{
		{[]string{"Read", "filesystem-read", "ghost", "Shell(git *)"}, nil, []string{"Read", "ghost", "Bash(git *)"}},
		{[]string{"WebSearch", "ghost", "ghost(x)", "Bash("}, []string{"ghost"}, []string{"WebSearch"}},
		{[]string{"filesystem", "Bash(ls)"}, []string{"edit/editFiles", "Shell"}, []string{"Read"}},
		{[]string{"Bash"}, []string{"Bash(rm *)", "GitPush"}, []string{"Bash"}},
		{[]string{"GitDiff", "git", "github"}, nil, []string{"Bash(git diff *)", "Bash(git *)", "github"}},
		{[]string{"Bash(*)", "Edit"}, []string{"Edit(*)"}, []string{"Bash"}},
		{[]string{"mcp__a__x", "mcp__b__x", "mcp__ab__x"}, []string{"mcp__a", "mcp__b__*"}, []string{"mcp__ab__x"}},
		{[]string{"Read", "mcp__a__x", "ghost"}, []string{All}, nil},
	} {
		if got := List(c.written, c.disallowed); !slices.Equal(got, c.want) {
			t.Errorf("List(%q, %q) = %q, want %q", c.written, c.disallowed, got, c.want)
		}
	}
}

func TestNeedsGrant(t *testing.T) {
	names := append(slices.Clone(Known), "mcp__a__b", "ghost")
	if got, want := strings.Join(slices.DeleteFunc(names, NeedsGrant), " "), "Agent AskUserQuestion Glob Grep Read Skill TodoWrite"; got != want {
		t.Errorf("%s need no grant, want %s", got, want)
	}
}

func TestWriting(t *testing.T) {
	list := []string{"Read", "Edit(src/**)", "Write", "Bash", "mcp__a__b"}
	if got, want := Without(list, Edits), []string{"Read", "Bash", "mcp__a__b"}; !slices.Equal(got, want) {
		t.Errorf("Without(%q, Edits) = %q, want %q", list, got, want)
	}
	for name, want := range map[string]bool{"Read": false, "WebFetch": false, "Edit": true, "Bash": true, "mcp__a__b": true} {
		if Writes(name) != want {
			t.Errorf("Writes(%q) = %v", name, !want)
		}
	}
}
