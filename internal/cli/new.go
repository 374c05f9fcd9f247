package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/examples"
	"skillrun/internal/author/scaffold"
	"skillrun/internal/author/skilltest"
	"skillrun/internal/text/suggest"
	"skillrun/internal/text/term"
	"skillrun/skill"
)

func newCommand() command {
	return command{
		name: "new", arguments: "new NAME [flags]", summary: "start a skill, with a test that passes",
		examples: "skillrun new release-notes\nskillrun new team-review --from code-review\nskillrun new standup --user",
		flags: append([]cli.Flag{
			&choiceFlag{&cli.StringFlag{Name: "from", Usage: "copy the bundled skill `NAME`, with its agents and cases"}, bundledSkills()},
			&cli.BoolFlag{Name: "user", Usage: "make it your own, for every project"},
		}, sharedFlags(resultFormats, "C", "json")...),
		run: newSkill,
	}
}

func bundledSkills() []string {
	names, _ := fs.Glob(examples.Skills, "*/SKILL.md") // the pattern is sound
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "/SKILL.md")
	}
	return names
}

func newSkill(_ context.Context, inv *invocation) error {
	if len(inv.operands) != 1 {
		return errors.New("give the new skill one name, as in `skillrun new release-notes`")
	}
	if inv.workspace.revision != nil {
		return errors.New("a new skill goes in the working tree; leave out --skills-from")
	}
	name, root, origin := inv.operands[0], skilltest.ProjectRoot(inv.workspace.library), skill.Project
	if inv.flags.Bool("user") {
		root, origin = inv.home, skill.User
		if root == "" {
			return errors.New("there is no home folder for your own skills; set HOME, or leave out --user")
		}
	}
	from, err := inv.template()
	if err == nil {
		err = inv.checkSkillName(name, origin)
	}
	if err != nil {
		return err
	}
	dir := filepath.Join(root, ".skillrun", "skills", name)
	files, err := scaffold.Create(dir, from)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; choose another name", inv.workspace.library.Locate(dir))
	} else if err != nil {
		return failure(fmt.Errorf("cannot make the skill: %w", err))
	}
	if inv.flags.Bool("json") {
		return failure(term.WriteJSON(inv.out, struct {
			Skill string   `json:"skill"`
			Files []string `json:"files"`
		}{name, files}))
	}
	var b strings.Builder
	for _, file := range files {
		fmt.Fprintln(&b, "Created", term.Line(inv.workspace.library.Locate(file).String()))
	}
	b.WriteString("\nNext:\n" + term.Table([][]string{
		{"  skillrun test " + name, "run its cases, with no model"},
		{"  skillrun plan " + name, "see what a run would do"},
		{"  skillrun " + name + " --model ollama/qwen3:8b", "run it"},
	}))
	_, err = fmt.Fprint(inv.out, b.String())
	return failure(err)
}

// template returns the files that the new skill starts from.
func (inv *invocation) template() (fs.FS, error) {
	if !inv.flags.IsSet("from") {
		return scaffold.Starter(), nil
	}
	name := strings.TrimPrefix(inv.flags.String("from"), "builtin:")
	if !slices.Contains(bundledSkills(), name) {
		return nil, fmt.Errorf("there is no bundled skill %q%s", name, suggest.Cure(name, bundledSkills()))
	}
	return fs.Sub(examples.Skills, name)
}

// checkSkillName refuses a name that would not lead to the new skill, or would hide another by accident.
func (inv *invocation) checkSkillName(name string, origin skill.Origin) error {
	if err := scaffold.CheckName(name); err != nil {
		return err
	}
	if _, words := commandAt([]string{name}, commands()); words > 0 || name == "help" {
		return fmt.Errorf("`skillrun %s` is a command, so it would not run the skill; choose another name", name)
	}
	for _, s := range inv.workspace.library.Skills() {
		switch {
		case !strings.EqualFold(s.ID, name):
		case s.File.Origin == skill.Builtin && strings.TrimPrefix(inv.flags.String("from"), "builtin:") != name:
			return fmt.Errorf("%s is a bundled skill; choose another name, or add --from %[1]s to put a copy in its place", name)
		case s.File.Origin == origin || s.File.Origin == skill.Project:
			return fmt.Errorf("there is a skill %s already, in %s; choose another name", name, s.File)
		}
	}
	return nil
}
