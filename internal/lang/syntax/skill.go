package syntax

import "skillrun/internal/text/plaintext"

// A Skill is what the planner reads of a skill's file, each piece with its place.
type Skill struct {
	Frontmatter     Fields // every key, known or not
	AllowedTools    []Text // grants
	DisallowedTools []Text
	Agent           Text
	Preamble        Text // the text outside all steps
	Steps           []*Step
}

func (s *Skill) open() *Skill { return s }

// Of returns what was read of a *skill.Skill.
func Of(skill interface{ open() *Skill }) *Skill { return skill.open() }

// A File is a skill.Location.
type File interface {
	String() string
	Read() (string, error)
}

// Read returns a file's text, which has the file's name even if there is an error.
// Bytes that are not UTF-8 become escapes.
func Read(file File) (Text, error) {
	content, err := file.Read()
	text := NewText(file.String(), plaintext.Escape(content))
	text.file.escaped = len(text.Value) != len(content)
	return text, err
}
