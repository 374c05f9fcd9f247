// Package run starts, stores and resumes runs. The command line, chat, the MCP server, workers and
// the quality harness all go through it, and it knows neither flags nor a terminal.
//
// A run goes one way:
//
//	workspace, err := env.Open(ctx, dir, nil)        // finds the skills and agents
//	target, err := workspace.CompileSkill(name)
//	session, err := NewSession(target.NewRequest(), options) // checks all that it can
//	err = session.Begin(runs)                        // or Resume; with neither, the run is not stored
//	result, err := session.Run(ctx, observe)
//
// To resume, [Env.Restore] gives the request back. An [Executor] does the tasks: this
// process unless another is given, such as that of package remote.
package run
