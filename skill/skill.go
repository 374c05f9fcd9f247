// Package skill finds and reads skills and agent definitions.
package skill

import (
	"skillrun/internal/lang/definition"
	"skillrun/internal/lang/syntax"
)

// These are going away: inside this module, use packages definition and syntax.
type (
	Skill       = definition.Skill
	Agent       = definition.Agent
	Library     = definition.Library
	Location    = definition.Location
	Places      = definition.Places
	Revision    = definition.Revision
	Origin      = definition.Origin
	Diagnostic  = syntax.Diagnostic
	Diagnostics = syntax.Diagnostics
	Severity    = syntax.Severity
)

const (
	Project = definition.Project
	User    = definition.User
	Builtin = definition.Builtin
	Error   = syntax.Error
	Warning = syntax.Warning
)

var (
	ErrNoSkill  = definition.ErrNoSkill
	NewLibrary  = definition.NewLibrary
	Material    = definition.Material
	ParseAgents = definition.ParseAgents
)
