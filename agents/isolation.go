package agents

import (
	"cmp"
	"fmt"

	"skillrun/internal/harness/permission"
	"skillrun/internal/sys/shell"
)

const whyIsolated = "`isolation: worktree` asks for a copy of the workspace, which skillrun cannot make, so this agent may not write"

// setReadonly decides whether the execution may change anything. What restricts its callers restricts it too.
func (e *execution) setReadonly(isolated bool) {
	caller := cmp.Or(e.caller, &execution{})
	isolated = isolated || e.agent.Isolated
	e.isolated = isolated || caller.isolated
	e.readonly = e.isolated || caller.readonly || e.job.Readonly || e.agent.Readonly || e.job.Prompt != nil && e.job.Prompt.At != ""
	if isolated && e.job.Writes {
		e.warn(fmt.Sprintf("%s and its delegates are read-only: `isolation: worktree` asks for a copy of the workspace, which skillrun cannot make. "+
			"Without `isolation` it works in the workspace itself", e.agent.ID))
	}
}

// checkIsolation refuses what an isolated agent could change the workspace with: an edit, and a command
// on a system that cannot keep it from writing.
func (e *execution) checkIsolation(request permission.Request) error {
	if e.isolated && (e.gate.Edits(request, e.scope) || request.Tool == "Bash" && !shell.EnforcesReadonly()) {
		return permission.RefuseForNow(request, whyIsolated)
	}
	return nil
}
