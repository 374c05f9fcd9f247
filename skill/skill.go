// Package skill finds and parses skills and agent definitions.
//
// It reads files as people really write them: frontmatter is read key by key, and a
// value that YAML refuses is taken as text. Parsing never fails outright. A
// definition carries its own Problems, and every piece of text knows its place in
// the file. What expressions and steps mean is the planner's business.
package skill

import (
	"path"
	"strings"
)

// A Skill is a SKILL.md file, or a command file.
type Skill struct {
	ID            string // its folder's or file's name
	Name          string // the frontmatter's, or else the ID
	Description   string
	ArgumentHint  string
	ArgumentNames []string // of its positional arguments, used as $name
	File          Location

	AllowedTools    []Text // grants
	DisallowedTools []Text
	Model           string
	Fork            bool
	Agent           Text
	Cache           bool
	Manual          bool // only a person may start it, never a model

	Frontmatter Fields // every key, known or not
	Preamble    Text   // the text outside all steps
	Steps       []*Step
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

func isSkillFile(file Location) bool { return strings.EqualFold(file.base(), "SKILL.md") }

func isMarkdown(file Location) bool {
	return strings.EqualFold(path.Ext(file.name), ".md") && !strings.HasPrefix(strings.ToLower(file.base()), "readme.")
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
	return stem(file)
}

func parseSkill(file Location) *Skill {
	s := &Skill{ID: skillID(file), File: file}
	front, body := splitFrontmatter(file.load(&s.Problems), &s.Problems)
	outline := parseOutline(body, &s.Problems)
	s.Frontmatter = front
	s.Preamble, s.Steps = outline.steps()

	if s.Name = front.word("name").Value; s.Name == "" {
		s.Name = s.ID
	}
	if s.Description = front.prose("description"); s.Description == "" {
		s.Description = outline.firstParagraph()
	}
	s.ArgumentHint = front.prose("argument-hint")
	s.AllowedTools = front.names("allowed-tools")
	s.DisallowedTools = front.names("disallowed-tools")
	s.Model = front.word("model").Value
	s.Agent = front.word("agent")
	s.Fork = strings.EqualFold(front.word("context").Value, "fork")
	s.Cache = front.flag("cache", &s.Problems)
	return s
}
