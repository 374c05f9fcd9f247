package actions

import (
	"context"

	"skillrun/internal/lang/handle"
	"skillrun/internal/review"
	"skillrun/planner"
)

// addVerifying registers what code-review uses to check its findings and to join those of one cause.
func addVerifying(v *planner.Vocabulary, workspace string) {
	gather := func(ctx context.Context, in review.EvidenceInput) (review.Evidence, error) {
		return review.GatherEvidence(ctx, workspace, in)
	}
	handle.Unwrap(planner.AddAction(v, "review.evidence", gather)).Recheck = rechecker(workspace, review.RecheckEvidence)
	v.AddFunction("showFindings", review.ShowFindings)
	v.AddFunction("applyVerdicts", review.ApplyVerdicts)
	v.AddFunction("linkedFindings", review.LinkedFindings)
}
