package planner_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"skillrun/internal/lang/ir"
	"skillrun/planner"
	"skillrun/skill"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type finding struct {
	Path     string `json:"path"`
	Severity string `json:"severity" choices:"critical|warning"`
}

type request struct {
	Title    string    `json:"title"`
	Limit    int       `json:"limit,omitempty"`
	Labels   []string  `json:"labels,omitempty"`
	Findings []finding `json:"findings,omitempty"`
	Extra    any       `json:"extra,omitempty"`
}

func vocabulary() *planner.Vocabulary {
	v := &planner.Vocabulary{}
	echo := func(_ context.Context, r request) (request, error) { return r, nil }
	planner.AddAction(v, "notes.echo", echo)
	planner.AddAction(v, "notes.save", echo).Writes = true
	planner.AddShape[finding](v, "finding")
	v.AddFunction("isSevere", func(severity string) bool { return severity == "critical" }, []string{"critical", "warning"})
	return v
}

// workspace writes the files of an archive into a repository of their own.
func workspace(t testing.TB, archive string) *skill.Library {
	t.Helper()
	root := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive+"\n-- .git/HEAD --\n")), root); err != nil {
		t.Fatal(err)
	}
	library, err := skill.NewLibrary(skill.Places{Workspace: root})
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func compileFile(t testing.TB, library *skill.Library, path string) (*planner.Plan, skill.Diagnostics) {
	t.Helper()
	s, err := library.Skill("./"+path, nil)
	if err != nil {
		t.Fatal(err)
	}
	return planner.Compile(s, library, vocabulary())
}

// compile takes the text of a skill, which more files may follow as in an archive.
func compile(t testing.TB, text string) (*planner.Plan, skill.Diagnostics) {
	t.Helper()
	return compileFile(t, workspace(t, "-- main.md --\n"+text), "main.md")
}

func mustCompile(t testing.TB, text string) *planner.Plan {
	t.Helper()
	plan, problems := compile(t, text)
	if plan == nil {
		t.Fatal(problems)
	}
	return plan
}

// step writes a step under a heading such as "## Name".
func step(heading string, keys ...string) string {
	return heading + "\n```step\n" + strings.Join(keys, "\n") + "\n```\n"
}

func TestTheSkillInTheManualCompiles(t *testing.T) {
	page, err := os.ReadFile("../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	_, text, _ := strings.Cut(string(page), "````markdown")
	text, _, _ = strings.Cut(text, "````")
	plan, problems := compile(t, strings.TrimSpace(text)+"\n-- .claude/agents/explore.md --\n---\nname: explore\ndescription: Looks around\n---\nLook.")
	if problems != nil || ir.SkillOf(plan).Plain() {
		t.Errorf("want steps and no problems, got %v", problems)
	}
}

func TestALoopIsNoBarrierForAFailThatIsSwitchedOff(t *testing.T) {
	loop := ir.Root(mustCompile(t, "---\ninputs:\n  strict: false\n---\n"+step("## Each", "for: x in 1..3")+
		step("### Enough", "when: x > 1", "stop: enough")+step("### Refuse", "when: inputs.strict", "fail: no"))).Steps[0]
	for _, strict := range []bool{false, true} {
		if got := loop.Interrupts(map[string]any{"strict": strict}); got != strict {
			t.Errorf("with strict %v, Interrupts is %v", strict, got)
		}
	}
}

// TestGolden compiles the first file of each archive in testdata, and compares
// its diagnostics and the outline of its plan with the last.
func TestGolden(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			plan, problems := compileFile(t, workspace(t, string(txtar.Format(archive))), archive.Files[0].Name)
			var got strings.Builder
			for _, d := range problems {
				d.File = filepath.ToSlash(d.File)
				fmt.Fprintf(&got, "%s\n    %s\n    %s^\n", d, d.Source, strings.Repeat(" ", d.Column-1))
			}
			if plan != nil {
				inputs, _ := plan.Bind(nil)
				outline(&got, ir.Root(plan), inputs, "")
			}
			want := &archive.Files[len(archive.Files)-1]
			if *update {
				want.Data = []byte(got.String())
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(want.Data), got.String()); diff != "" {
				t.Errorf("(-want +got; -update rewrites it)\n%s", diff)
			}
		})
	}
}

func outline(w *strings.Builder, s *ir.Step, inputs map[string]any, indent string) {
	fmt.Fprintf(w, "%s%s: %s → %s", indent, s.ID, s.Kind, s.Type)
	note := func(applies bool, format string, args ...any) {
		if applies {
			fmt.Fprintf(w, "; "+format, args...)
		}
	}
	note(s.After != nil, "after %v", s.After)
	note(s.Finally != nil, "finally %v", s.Finally)
	note(s.For != nil && s.For.Chained, "chained")
	if s.Until != nil {
		note(true, "rests on %v", s.Until.Evidence)
	}
	note(s.Readonly, "readonly")
	note(s.Retry != nil, "retries")
	note(s.Interrupts(inputs), "interrupts")
	note(s.Writes(inputs) != "", "writes, as %s", s.Writes(inputs))
	if s.Agent != nil {
		note(s.Agent.Fork, "fork")
		for _, name := range slices.Sorted(maps.Keys(s.Agent.Roles)) {
			note(true, "%s%v", name, s.Agent.Roles[name].Tools)
		}
	}
	w.WriteString("\n")
	for _, inner := range s.Steps {
		outline(w, inner, inputs, indent+"  ")
	}
}
