package definition

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"skillrun/internal/lang/syntax"
)

// files maps paths to contents. A content of "-> target" is a link.
type files map[string]string

var builtins = fstest.MapFS{
	"explore.md":         {Data: []byte("---\naliases: agent_explore\ndescription: Finds\ntools: Read\n---\nYou explore.")},
	"general-purpose.md": {Data: []byte("---\naliases: general, agent_general\n---\nYou do anything.")},
}

func write(t testing.TB, tree files) string {
	t.Helper()
	top := t.TempDir()
	for name, content := range tree {
		path := filepath.Join(top, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, isLink := strings.CutPrefix(content, "-> "); !isLink {
			must(t, os.WriteFile(path, []byte(content), 0o644))
		} else if err := os.Symlink(target, path); err != nil {
			t.Skipf("this system makes no links: %v", err)
		}
	}
	return top
}

// placesOf writes a tree in which "repo" is the workspace and a repository, and "home" the user's home.
func placesOf(t testing.TB, tree files) Places {
	t.Helper()
	top := write(t, tree)
	must(t, os.MkdirAll(filepath.Join(top, "repo", ".git"), 0o755))
	return Places{
		Workspace: filepath.Join(top, "repo"), Home: filepath.Join(top, "home"),
		Skills: fstest.MapFS{"review/SKILL.md": {Data: []byte("bundled")}}, Agents: builtins,
	}
}

func open(t testing.TB, places Places) *Library {
	t.Helper()
	l, err := NewLibrary(places)
	must(t, err)
	return l
}

func library(t testing.TB, tree files) *Library {
	t.Helper()
	return open(t, placesOf(t, tree))
}

func inMemory(name, content string) Location {
	return embedded(fstest.MapFS{name: {Data: []byte(content)}}).Join(name)
}

func skillFrom(content string) *Skill { return parseSkill(inMemory("folder/SKILL.md", content)) }

func front(keys string) string { return "---\n" + keys + "\n---\nBody.\n" }

func mustSkill(t testing.TB, l *Library, name string, caller *Skill) *Skill {
	t.Helper()
	s, err := l.Skill(name, caller)
	must(t, err)
	return s
}

func mustAgent(t testing.TB, l *Library, name string, from *Skill) *Agent {
	t.Helper()
	a, err := l.Agent(name, from)
	must(t, err)
	return a
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(Agent{}), cmpopts.IgnoreFields(Agent{}, "File", "Problems")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t testing.TB, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(filepath.ToSlash(err.Error()), part) {
		t.Errorf("got the error %v, want one with %q", err, part)
	}
}

// wantProblems compares each problem with a part of "file:line:column: severity: message".
func wantProblems(t testing.TB, problems syntax.Diagnostics, parts ...string) {
	t.Helper()
	if len(problems) != len(parts) {
		t.Fatalf("got the problems:\n%v\nwant %q", problems, parts)
	}
	for i, part := range parts {
		wantError(t, problems[i:i+1], part)
	}
}

func position(at syntax.Text) string {
	d := at.Place()
	return fmt.Sprintf("%d:%d", d.Line, d.Column)
}

func skillIDs(skills []*Skill) (ids []string) {
	for _, s := range skills {
		ids = append(ids, s.ID)
	}
	return ids
}

func agentIDs(agents []*Agent) (ids []string) {
	for _, a := range agents {
		ids = append(ids, a.ID)
	}
	return ids
}
