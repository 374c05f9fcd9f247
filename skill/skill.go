// Package skill finds and reads skills and agent definitions.
//
// Open a [Library] on a workspace, ask it for a [Skill] or an [Agent] by name, and pass that
// to package planner. Files are read as people really write them, and reading never fails
// outright: a definition carries its own [Diagnostics], each with its place in the file.
package skill

import (
	"io/fs"

	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/handle"
	"skillrun/internal/lang/syntax"
)

// Places says where a Library looks. Only Workspace is required.
type Places struct {
	Workspace string // searched up to its repository's root
	Home      string // the user's home folder
	Skills    fs.FS  // bundled skills, a folder each
	Agents    fs.FS  // built-in agents, a Markdown file each
}

// A Library finds skills and agents by name. It reads a file when it is first
// needed, and once. It is safe for concurrent use.
type Library struct {
	library //nolint:unused // Package handle reaches it.
}

// A Skill is a SKILL.md file, or a command file. Get it from a Library; changing its fields has no effect.
type Skill struct {
	ID          string // its folder's or file's name; the command in git/commit.md is git:commit
	Name        string // the frontmatter's, or else the ID
	Description string
	Problems    Diagnostics // of the file itself; compiling finds the rest

	skill //nolint:unused // Package handle reaches it.
}

// An Agent is the definition of a sub-agent. Get it from a Library; changing its fields has no effect.
type Agent struct {
	ID          string
	Name        string // for display
	Description string
	Problems    Diagnostics

	agent //nolint:unused // Package handle reaches it.
}

//nolint:unused // The types above embed them.
type (
	library = handle.To[definition.Library]
	skill   = handle.To[definition.Skill]
	agent   = handle.To[definition.Agent]
)

// ErrNoSkill is wrapped by the error for a name that no skill has.
var ErrNoSkill = definition.ErrNoSkill

// NewLibrary returns a library of the given places.
func NewLibrary(places Places) (*Library, error) {
	l, err := definition.NewLibrary(definition.Places{Workspace: places.Workspace, Home: places.Home, Skills: places.Skills, Agents: places.Agents})
	return handle.Wrap[Library](l), err
}

// Skill finds a skill by name or path. With a caller, which may be nil, the search
// starts beside that skill, and paths are relative to it.
func (l *Library) Skill(name string, caller *Skill) (*Skill, error) {
	found, err := handle.Unwrap(l).Skill(name, handle.Unwrap(caller))
	if err != nil {
		return nil, err
	}
	return skillOf(found), nil
}

// Skills returns every skill, broken ones too, in order of precedence: the first with an ID shadows the others.
func (l *Library) Skills() (skills []*Skill) {
	for _, found := range handle.Unwrap(l).Skills() {
		skills = append(skills, skillOf(found))
	}
	return skills
}

func skillOf(found *definition.Skill) *Skill {
	s := handle.Wrap[Skill](found)
	s.ID, s.Name, s.Description, s.Problems = found.ID, found.Name, found.Description, found.Problems
	return s
}

// Agent finds an agent by its ID, or else by another of its names, as the given skill
// sees them; that may be nil. If only a broken definition has the name, the error is its Diagnostics.
func (l *Library) Agent(name string, from *Skill) (*Agent, error) {
	found, err := handle.Unwrap(l).Agent(name, handle.Unwrap(from))
	if err != nil {
		return nil, err
	}
	return agentOf(found), nil
}

// Agents returns every agent that a skill sees, broken ones too, in order of
// precedence: the first valid one with an ID shadows the others. The skill may be nil.
func (l *Library) Agents(from *Skill) (agents []*Agent) {
	for _, found := range handle.Unwrap(l).Agents(handle.Unwrap(from)) {
		agents = append(agents, agentOf(found))
	}
	return agents
}

func agentOf(found *definition.Agent) *Agent {
	a := handle.Wrap[Agent](found)
	a.ID, a.Name, a.Description, a.Problems = found.ID, found.Name, found.Description, found.Problems
	return a
}

// A Diagnostic is a problem at a place in a file. It has these members:
//
//	File         string
//	Line, Column int    // from 1; columns count characters
//	Severity     Severity
//	Message      string
//	Source       string // the line itself
//
//	String() string // "file:line:column: severity: message"
type Diagnostic = syntax.Diagnostic

// Diagnostics is a slice of [Diagnostic], and the error of whatever they stop. It has these methods:
//
//	Failed() bool        // whether any of them is an error
//	Sorted() Diagnostics // in reading order, each once
//	Error() string       // one a line
type Diagnostics = syntax.Diagnostics

// Severity is a string that says whether a Diagnostic stops a definition from being used.
type Severity = syntax.Severity

// The severities.
const (
	Error   Severity = syntax.Error
	Warning Severity = syntax.Warning
)
