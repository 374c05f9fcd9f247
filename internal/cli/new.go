package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"skillrun/examples"
	"skillrun/internal/author/scaffold"
	"skillrun/internal/author/skilltest"
	"skillrun/internal/lang/definition"
	"skillrun/internal/text/suggest"
	"skillrun/internal/text/term"
)

type newOptions struct {
	from optional[string]
	user bool
}

func newCommand(shared *options) command {
	o := &newOptions{}
	return command{
		name: "new", usage: "new NAME [flags]", summary: "start a skill, with a test that passes",
		examples: "skillrun new release-notes\nskillrun new team-review --from code-review\nskillrun new standup --user",
		flags: flags{
			o.from.flag("from", "copy the bundled skill `NAME`, with its agents and cases").oneOf(bundledSkills()),
			newFlag(&o.user, "user", "make it your own, for every project"),
		}.plus(shared.flags("C", "skills-from", "json")),
		run: o.run,
	}
}

var bundledSkills = sync.OnceValue(func() []string {
	names, _ := fs.Glob(examples.Skills, "*/SKILL.md") // the pattern is sound
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, "/SKILL.md")
	}
	return names
})

func (o *newOptions) run(_ context.Context, a *app) error {
	if len(a.operands) != 1 {
		return errors.New("give the new skill one name, as in `skillrun new release-notes`")
	}
	if a.workspace.Revision != nil {
		return errors.New("a new skill goes in the working tree; leave out --skills-from")
	}
	name, root, origin := a.operands[0], skilltest.ProjectRoot(a.workspace.Library), definition.Project
	if o.user {
		root, origin = a.env.Home, definition.User
		if root == "" {
			return errors.New("there is no home folder for your own skills; set HOME, or leave out --user")
		}
	}
	from, err := o.template()
	if err == nil {
		err = o.checkName(a.workspace.Library, name, origin)
	}
	if err != nil {
		return err
	}
	dir := filepath.Join(root, ".skillrun", "skills", name)
	files, err := scaffold.Create(dir, from)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; choose another name", a.workspace.Library.Locate(dir))
	} else if err != nil {
		return failure(fmt.Errorf("cannot make the skill: %w", err))
	}
	var b strings.Builder
	for _, file := range files {
		fmt.Fprintln(&b, "Created", term.Line(a.workspace.Library.Locate(file).String()))
	}
	b.WriteString("\nNext:\n" + term.Table([][]string{
		{"  skillrun test " + name, "run its cases, with no model"},
		{"  skillrun plan " + name, "see what a run would do"},
		{"  skillrun " + name + " --model ollama/qwen3:8b", "run it"},
	}))
	return a.output(struct {
		Skill string   `json:"skill"`
		Files []string `json:"files"`
	}{name, files}, b.String())
}

// template returns the files that the new skill starts from.
func (o *newOptions) template() (fs.FS, error) {
	if !o.from.given {
		return scaffold.Starter, nil
	}
	name := strings.TrimPrefix(o.from.value, "builtin:")
	if !slices.Contains(bundledSkills(), name) {
		return nil, fmt.Errorf("there is no bundled skill %q%s", name, suggest.Cure(name, bundledSkills()))
	}
	return fs.Sub(examples.Skills, name)
}

// checkName refuses a name that would not lead to the new skill, or would hide another by accident.
func (o *newOptions) checkName(library *definition.Library, name string, origin definition.Origin) error {
	if err := scaffold.CheckName(name); err != nil {
		return err
	}
	if isCommand(name) {
		return fmt.Errorf("`skillrun %s` is a command, so it would not run the skill; choose another name", name)
	}
	for _, s := range library.Skills() {
		switch {
		case !strings.EqualFold(s.ID, name):
		case s.File.Origin == definition.Builtin && strings.TrimPrefix(o.from.value, "builtin:") != name:
			return fmt.Errorf("%s is a bundled skill; choose another name, or add --from %[1]s to put a copy in its place", name)
		case s.File.Origin == origin || s.File.Origin == definition.Project:
			return fmt.Errorf("there is a skill %s already, in %s; choose another name", name, s.File)
		}
	}
	return nil
}
