package agents

import (
	"cmp"
	"fmt"

	"skillrun/internal/harness/permission"
	"skillrun/internal/sys/shell"
)

const whyIsolated = "`isolation: worktree` asks for a copy of the workspace, which skillrun cannot make, so this agent may not write"

// restrain settles whether the worker may change anything. Its callers' restraints hold for it too.
func (w *worker) restrain(isolated bool) {
	caller := cmp.Or(w.caller, &worker{})
	isolated = isolated || w.agent.Isolated
	w.isolated = isolated || caller.isolated
	w.readonly = w.isolated || caller.readonly || w.job.Readonly || w.agent.Readonly || w.job.Prompt != nil && w.job.Prompt.At != ""
	if isolated && w.job.Writes {
		w.warn(fmt.Sprintf("%s and its delegates are read-only: `isolation: worktree` asks for a copy of the workspace, which skillrun cannot make. "+
			"Without `isolation` it works in the workspace itself", w.agent.ID))
	}
}

// checkIsolation refuses what an isolated agent could change the workspace with: an edit, and a command
// on a system that cannot hold it to reading.
func (w *worker) checkIsolation(request permission.Request) error {
	if w.isolated && (w.gate.Edits(request, w.scope) || request.Tool == "Bash" && !shell.EnforcesReadonly()) {
		return permission.Hold(request, whyIsolated)
	}
	return nil
}
