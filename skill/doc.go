// Package skill finds and reads skills and agent definitions.
//
// Open a [Library] on a workspace, ask it for a [Skill] or an [Agent] by name, and pass that
// to package planner. Files are read as people really write them, and reading never fails
// outright: a definition carries its own [Diagnostics], each with its place in the file.
package skill
