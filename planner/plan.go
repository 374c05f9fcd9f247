// Package planner compiles a skill into a plan that the engine can run.
//
// [Compile] checks everything that can be known before a run: keys, ids, agents,
// shapes, the types of expressions, and where values may stand in a command. All
// problems are reported at once. A [Vocabulary] adds a program's own actions,
// functions and shapes.
package planner

import "skillrun/internal/lang/ir"

// A Plan is a compiled skill. It is immutable, and may be run many times and concurrently.
// It has these members:
//
//	Inputs []Input
//
//	// Bind checks the inputs that a run is given, and adds the defaults of the others. A required
//	// one must be given. Text is read as a command line would have it: "5" will do for an int, and
//	// "a,b" for a list. It never names a file.
//	Bind(given map[string]any) (map[string]any, error)
//
//	// For returns the plan to run with these inputs. It is another one if a step has
//	// `skill: {{ inputs.NAME }}`, and that input is not at its default.
//	For(inputs map[string]any) (*Plan, error)
//
//	// NeedsModel reports whether a run with these inputs can reach a prompt.
//	NeedsModel(inputs map[string]any) bool
type Plan = ir.Plan

// An Input is a named value that a skill is run with. It has these fields:
//
//	Name     string
//	Default  any // of the input's type
//	Help     string
//	Required bool // it must be given, and its Default is never used
type Input = ir.Input
