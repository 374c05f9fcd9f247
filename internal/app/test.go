package app

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/engine"
	"skillrun/internal/report"
	"skillrun/internal/skilltest"
	"skillrun/internal/suggest"
	"skillrun/internal/term"
	"skillrun/skill"
)

func testCommand() command {
	return command{
		name: "test", arguments: "test [SKILL…] [flags]", summary: "run a skill's own tests, on scripted answers",
		examples: "skillrun test                        the cases of the project's skills\n" +
			"skillrun test notes --case empty     one case of one skill\n" +
			"skillrun test builtin:code-review    those of a bundled skill\n" +
			"skillrun test --save last            save the newest run as a case",
		flags: append([]cli.Flag{
			&cli.StringFlag{Name: "case", Usage: "run only the case `NAME`; with --save, the new case's name"},
			&cli.StringFlag{Name: "save", Usage: "save a past `RUN` as a case"},
		}, sharedFlags(report.Formats, "C", "json")...),
		run: testSkills,
	}
}

type tested struct {
	Scripted bool               `json:"scripted"`
	Passed   int                `json:"passed"`
	Failed   int                `json:"failed"`
	Broken   int                `json:"broken"`
	Skills   []skilltest.Report `json:"skills"`
}

func testSkills(inv *invocation) error {
	if inv.IsSet("args") || inv.IsSet("set") {
		return errors.New("a case gives its own arguments and inputs; write them under `args` and `inputs` in its file")
	}
	if inv.IsSet("save") {
		return withStore(saveCase)(inv)
	}
	suites, err := inv.suites()
	if err == nil && inv.IsSet("case") {
		suites, err = onlyCase(suites, inv.String("case"))
	}
	if err != nil {
		return err
	}
	all, code := tested{Scripted: true}, 0
	counts := map[skilltest.Verdict]*int{skilltest.Passed: &all.Passed, skilltest.Failed: &all.Failed, skilltest.Broken: &all.Broken}
	for _, suite := range suites {
		r, err := suite.Run(inv.Context.Context)
		if inv.Context.Context.Err() != nil {
			return exitError{exitCodes[engine.Interrupted], errors.New("interrupted")}
		} else if err != nil {
			return err
		}
		for _, c := range r.Cases {
			*counts[c.Status]++
		}
		if all.Skills = append(all.Skills, r); all.Broken > 0 || r.Diagnostics.Failed() {
			code = exitUsage
		} else if all.Failed > 0 {
			code = max(code, exitFailed)
		}
		if !inv.Bool("json") {
			fmt.Fprintln(inv.out, r.Text(term.StyleFor(inv.out)))
		}
	}
	if inv.Bool("json") {
		err = term.WriteJSON(inv.out, all)
	} else {
		_, err = io.WriteString(inv.out, all.summary())
	}
	if err != nil {
		return failure(err)
	}
	return exitError{code: code}
}

func (t tested) summary() string {
	text := term.Count(t.Passed, "case") + " passed"
	if t.Failed > 0 {
		text += fmt.Sprintf(", %d failed", t.Failed)
	}
	if t.Broken > 0 {
		text += fmt.Sprintf(", %d broken", t.Broken)
	}
	return text + ". The answers are scripted: no model was asked.\n"
}

// suites returns the skills that the operands name, or else those of the project that have cases.
func (inv *invocation) suites() (suites []*skilltest.Suite, err error) {
	if len(inv.operands) == 0 {
		return inv.suitesUnder(".", inv.library.Skills())
	}
	for _, name := range inv.operands {
		found, err := inv.suitesNamed(name)
		if err != nil {
			return nil, err
		}
		suites = append(suites, found...)
	}
	return suites, nil
}

// suitesNamed takes a skill, the file of a case, or a folder of skills.
func (inv *invocation) suitesNamed(name string) ([]*skilltest.Suite, error) {
	if skilltest.IsCaseFile(name) {
		suite, err := skilltest.OfFile(name, inv.library)
		return []*skilltest.Suite{suite}, err
	}
	s, err := inv.library.Skill(name, nil)
	if err != nil {
		if _, noFolder := inv.library.Locate(name).Entries(); noFolder == nil {
			return inv.suitesUnder(name, nil)
		}
		return nil, err
	}
	suite := skilltest.Of(s, inv.library)
	if suite.Cases == nil {
		return nil, fmt.Errorf("%s has no cases; write one as %s, or save a run with `skillrun test %[1]s --save last`", name, suite.Folder().Join("NAME.yaml"))
	}
	suite.Untrusted = s.File.Origin == skill.Project && slices.Contains(bundledSkills(), strings.ToLower(name))
	return []*skilltest.Suite{suite}, nil
}

// suitesUnder returns the skills in a folder, and among some others, for which the project has cases.
func (inv *invocation) suitesUnder(dir string, others []*skill.Skill) (suites []*skilltest.Suite, err error) {
	skills, _, err := inv.library.Under(dir)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, s := range append(skills, others...) {
		suite := skilltest.Of(s, inv.library)
		count := len(suite.Cases)
		suite.Cases = slices.DeleteFunc(suite.Cases, func(file skill.Location) bool {
			taken := seen[file.Path()]
			seen[file.Path()] = true
			return taken || i >= len(skills) && file.Origin != skill.Project
		})
		if suite.Partial = len(suite.Cases) < count; len(suite.Cases) > 0 {
			suites = append(suites, suite)
		}
	}
	if suites == nil {
		return nil, errors.New("no skill here has cases; they are the files tests/NAME.yaml beside a SKILL.md, and `skillrun new NAME` makes a skill with one")
	}
	return suites, nil
}

func onlyCase(suites []*skilltest.Suite, name string) (kept []*skilltest.Suite, err error) {
	var names []string
	for _, suite := range suites {
		suite.Cases = slices.DeleteFunc(suite.Cases, func(file skill.Location) bool {
			names = append(names, skilltest.Name(file))
			return !strings.EqualFold(skilltest.Name(file), name)
		})
		if suite.Partial = true; len(suite.Cases) > 0 {
			kept = append(kept, suite)
		}
	}
	if kept == nil {
		return nil, fmt.Errorf("there is no case %q%s", name, suggest.Cure(name, names))
	}
	return kept, nil
}
