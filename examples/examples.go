// Package examples holds the skills that are bundled with skillrun, and the Go parts that they use.
package examples

import (
	"embed"
	"os"

	"skillrun/agents"
	"skillrun/internal/actions"
	"skillrun/internal/lang/definition"
	"skillrun/planner"
)

// Skills holds the bundled skills, a folder each, for skill.Places.
//
//go:embed */*
var Skills embed.FS

// Vocabulary returns the built-in actions, functions and shapes, at work in a
// workspace. A program may add its own to it.
func Vocabulary(workspace string) *planner.Vocabulary {
	home, _ := os.UserHomeDir() // without one there are no personal skills
	return actions.Vocabulary(definition.Places{Workspace: workspace, Home: home, Skills: Skills, Agents: agents.Builtin}, actions.Options{})
}
