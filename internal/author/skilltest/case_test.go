package skilltest

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/tools/txtar"

	"skillrun/agents"
	"skillrun/internal/lang/handle"
	"skillrun/planner"
	"skillrun/skill"
)

// FuzzReadCase runs nothing. A case either expects something or has an error.
func FuzzReadCase(f *testing.F) {
	archive, err := txtar.ParseFile("testdata/passing.txtar")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range archive.Files[1:] {
		f.Add(file.Data)
	}
	dir := f.TempDir()
	library, err := skill.NewLibrary(skill.Places{Workspace: dir, Agents: agents.Builtin})
	if err != nil {
		f.Fatal(err)
	}
	write := func(t testing.TB, name string, content []byte) {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write(f, "s.md", archive.Files[0].Data)
	s, err := library.Skill("s.md", nil)
	if err != nil {
		f.Fatal(err)
	}
	plan, problems := planner.Compile(s, library, nil)
	if plan == nil {
		f.Fatal(problems)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		write(t, "case.yaml", content)
		c := readCase(handle.Unwrap(library).Locate("case.yaml"), &workspace{plan: plan})
		if c.problems.Failed() {
			return
		}
		if _, hasStatus := c.keys["status"]; !hasStatus && c.expectations == nil {
			t.Error("it expects nothing, and is accepted")
		}
	})
}
