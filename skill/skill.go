// Package skill finds and parses skills and agent definitions.
//
// It reads files as people really write them: frontmatter is read key by key, and a
// value that YAML refuses is taken as text. Parsing never fails outright. A
// definition carries its own Problems, and every piece of text knows its place in
// the file. What expressions and steps mean is the planner's business.
package skill

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"skillrun/internal/source"
)

// A Skill is a SKILL.md file, or a command file.
type Skill struct {
	ID            string // its folder's or file's name; the command in git/commit.md is git:commit
	Name          string // the frontmatter's, or else the ID
	Description   string
	ArgumentHint  string
	ArgumentNames []string // of its positional arguments, used as $name
	File          Location

	AllowedTools    []source.Text // grants
	DisallowedTools []source.Text
	Model           string
	Fork            bool
	Agent           source.Text
	Cache           bool
	Manual          bool // only a person may start it, never a model

	Frontmatter source.Fields // every key, known or not
	Preamble    source.Text   // the text outside all steps
	Steps       []*source.Step
	Problems    Diagnostics
}

// Plain reports whether the skill has no step blocks, so that one agent runs its text.
func (s *Skill) Plain() bool { return len(s.Steps) == 0 }

// Address is the name under which a Library finds this very skill, whatever shadows it.
// It is empty for a skill without a file.
func (s *Skill) Address() string {
	switch s.File.Origin {
	case "":
		return ""
	case Builtin:
		return builtinPrefix + s.ID
	}
	return s.File.Path()
}

// stem is a file's name without its endings: "x.agent.md" is "x".
func stem(file Location) string {
	name := file.base()
	return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), ".agent")
}

func skillID(file Location) string {
	if isSkillFile(file) {
		return file.Dir().base()
	}
	if dirs, ok := commandPath(file); ok {
		return strings.Join(append(dirs, stem(file)), ":")
	}
	return stem(file)
}

// commandPath returns the folders between a command and its commands folder.
func commandPath(file Location) (dirs []string, ok bool) {
	if isSkillFile(file) {
		return nil, false
	}
	var passed []string
	for dir := file.Dir(); dir.name != "." && dir.inBounds() && !isSettingsFolder(dir.base()); dir = dir.Dir() {
		if dir.base() == "commands" && (!ok || isSettingsFolder(dir.Dir().base())) {
			dirs, ok = slices.Clone(passed), true
		}
		passed = append(passed, dir.base())
	}
	slices.Reverse(dirs)
	return dirs, ok
}

// argumentNames reads a list of names, or of objects that each have one.
func argumentNames(front frontmatter) []string {
	f, _ := front.Get("arguments")
	var names []string
	if items, ok := f.Items(); ok {
		for _, item := range items {
			if keys, ok := item.Fields(); ok && len(keys) > 0 {
				names = append(names, cmp.Or(frontmatter{keys}.word("name").Value, keys[0].Key.Value))
			} else {
				names = append(names, item.Word().Value)
			}
		}
		return names
	}
	if keys, ok := f.Fields(); ok {
		for _, key := range keys {
			names = append(names, key.Key.Value)
		}
		return names
	}
	return source.Values(f.Names())
}

func parseSkill(file Location) *Skill {
	s := &Skill{ID: skillID(file), File: file}
	content := file.load(&s.Problems)
	if content.Blank() && !s.Problems.Failed() {
		s.Problems.Warnf(content, "this file is empty; write what the skill does")
	}
	front, body := splitFrontmatter(content, &s.Problems)
	s.Frontmatter = front.Fields
	s.Preamble, s.Steps = source.ReadSteps(body, &s.Problems)

	if s.Name = front.word("name").Value; s.Name == "" {
		s.Name = s.ID
	}
	if s.Description = front.prose("description"); s.Description == "" {
		s.Description = source.FirstParagraph(body)
	}
	s.ArgumentHint = front.prose("argument-hint")
	s.ArgumentNames = argumentNames(front)
	s.AllowedTools = front.names("allowed-tools")
	s.DisallowedTools = front.disallowedTools(&s.Problems)
	s.Model = front.model()
	s.Agent = front.word("agent")
	s.Fork = strings.EqualFold(front.word("context").Value, "fork")
	s.Cache = front.flag("cache", &s.Problems)
	s.Manual = front.flag("disable-model-invocation", &s.Problems)
	return s
}
