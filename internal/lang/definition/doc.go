// Package definition finds and reads the files that define skills and agents.
//
// A [Library] finds a [Skill] or an [Agent] by name. Files are read as people really write them,
// in the formats of Claude Code, Snow CLI and AggRoot, and reading never fails outright: a
// definition carries its own diagnostics. Go programs reach a small part of this through package skill.
package definition
