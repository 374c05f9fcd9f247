package definition

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"skillrun/internal/lang/syntax"
)

// A Skill is a SKILL.md file, or a command file.
type Skill struct {
	ID            string // its folder's or file's name; the command in git/commit.md is git:commit
	Name          string // the frontmatter's, or else the ID
	Description   string
	WhenToUse     string
	Paths         []string // patterns of the files that it is meant for
	ArgumentHint  string
	ArgumentNames []string // of its positional arguments, used as $name
	File          Location

	Model  string
	Effort string
	Fork   bool // its frontmatter says context: fork
	Cache  bool // its runs may reuse the model calls of other runs
	Manual bool // only a person may start it, never a model

	Hooks string // the YAML under its hooks key
	Lacks string // a tool that it needs and that we do not have

	Problems syntax.Diagnostics // of the file itself; compiling finds the rest

	// What the planner reads, each piece with its place in the file.
	Frontmatter     syntax.Fields // every key, known or not
	AllowedTools    []syntax.Text // grants
	DisallowedTools []syntax.Text
	Agent           syntax.Text
	Preamble        syntax.Text // the text outside all steps
	Steps           []*syntax.Step

	source string
}

// Plain reports whether the skill has no step blocks, so that one agent runs its text.
func (s *Skill) Plain() bool { return len(s.Steps) == 0 }

// Says reports whether the skill's file itself holds a text, which then did not come from its arguments.
func (s *Skill) Says(text string) bool { return strings.Contains(s.source, text) }

// Mentions reports whether the skill's file itself has a whole path after an @.
func (s *Skill) Mentions(path string) bool {
	found, _ := regexp.MatchString("@"+regexp.QuoteMeta(path)+`\.*([^\pL\pN_./~$-]|$)`, s.source)
	return found
}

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

// Folders lists those that come with the skill, and that its agents may read: its own, and its
// plugin's. A command or another loose file has no folder of its own.
func (s *Skill) Folders() []Location {
	var folders []Location
	if s.File.Origin != "" && isSkillFile(s.File) {
		folders = append(folders, s.File.Dir())
	}
	if plugin, ok := s.File.Plugin(); ok {
		folders = append(folders, plugin)
	}
	return folders
}

// Revised returns the skill as it would be if its file held another text. It has the
// same place, and so sees the same agents, skills and schemas. Nothing is written.
func (s *Skill) Revised(text string) *Skill {
	file := s.File
	file.unsaved = &text
	revised := parseSkill(file)
	revised.File = s.File
	return revised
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
	if !syntax.ShortEnough(f.Raw, front.problems) {
		return nil
	}
	var names []string
	if items, ok := f.Items(); ok {
		for _, item := range items {
			if keys, ok := item.Fields(); ok && len(keys) > 0 {
				names = append(names, cmp.Or(frontmatter{Fields: keys}.word("name").Value, keys[0].Key.Value))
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
	return syntax.Values(f.Names())
}

func parseSkill(file Location) *Skill {
	s := &Skill{ID: skillID(file), File: file}
	problems := syntax.AddingTo(&s.Problems)
	content := file.load(problems)
	if content.Blank() && !s.Problems.Failed() {
		problems.Warnf(content, "this file is empty; write what the skill does")
	}
	s.source = content.Value
	front, body := splitFrontmatter(content, problems)
	s.Frontmatter, s.Agent = front.Fields, front.word("agent")
	s.Preamble, s.Steps = syntax.ReadSteps(body, problems)
	s.AllowedTools, s.DisallowedTools = front.names("allowed-tools"), front.disallowedTools()

	s.Name = cmp.Or(front.word("name").Value, s.ID)
	s.Description = front.description(body)
	s.ArgumentHint = front.prose("argument-hint")
	s.ArgumentNames = argumentNames(front)
	s.Model, s.Effort = front.model(), front.effort()
	s.Fork = strings.EqualFold(front.word("context").Value, "fork")
	s.Cache = front.flag("cache")
	s.Manual = front.flag("disable-model-invocation")
	s.Hooks = front.raw("hooks")
	s.WhenToUse, s.Paths = front.prose("when_to_use"), syntax.Values(front.names("paths"))
	front.warnOfIgnored(body)
	if tool, at := s.findMissingTool(); tool != "" && s.Plain() {
		s.Lacks = tool
		problems.Warnf(at, "this skill cannot work here, as it needs the %s tool", tool)
	}
	return s
}
