package run

import (
	"context"
	"maps"
	"slices"

	"skillrun/engine"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run/journal"
)

// reportingActions make a report of the answers so far. They ask no model, change nothing and post nothing.
var reportingActions = []string{"review.evidence", "review.doubts", "review.report", "review.batch"}

// reviewSoFar returns what a paused review or batch has, marked as incomplete. It replays the plan, unseen, with each
// unfinished task as a failure, which the skill reports as it does any other. Other results have no way to say what they lack.
func (s *Session) reviewSoFar(ctx context.Context) (value any, ok bool) {
	typeName := ir.Root(s.Target.Plan).Type.Name
	if typeName != "review.Report" && typeName != "review.Batch" {
		return nil, false
	}
	runner, err := newUncheckedRunner(s.Request, Options{Isolated: s.Isolated}) // it gives the actions the run's denials
	if err != nil {
		return nil, false
	}
	defer runner.Close()
	_ = s.Stored.SaveEntryNow() // commits what is batched; a failure shows in the first read
	stored := &journal.SoFar{Run: s.Stored, MayDo: func(task *engine.Task) bool {
		return task.Action != nil && slices.Contains(reportingActions, task.Action.Name)
	}}
	options := s.EngineOptions()
	options.Runner, options.Journal, options.Scratch = runner, stored, s.Stored.Folder()
	result, _ := engine.Run(ctx, s.Target.Plan, options) // the run has just taken these options
	report, ok := result.Value.(map[string]any)
	if !ok || !stored.Answered.Load() {
		return nil, false
	}
	// A report does not count all that may be left to do, such as comparing the groups' findings.
	report = maps.Clone(report)
	if failed, isBatch := report["failed"].([]any); !isBatch {
		report["complete"] = false
	} else if len(failed) == 0 {
		report["failed"] = []any{map[string]any{"target": s.Arguments, "error": journal.ErrUnfinished.Error()}}
	}
	return report, true
}
