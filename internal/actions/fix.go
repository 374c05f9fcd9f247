package actions

import (
	"context"
	"errors"

	"skillrun/internal/review"
	"skillrun/planner"
)

type loadInput struct {
	Words []string `json:"words,omitempty"`
}

// addFixing registers what fix-review uses.
func addFixing(v *planner.Vocabulary, o Options) {
	planner.AddAction(v, "review.load", func(ctx context.Context, in loadInput) (review.Chosen, error) {
		if o.LoadReview == nil {
			return review.Chosen{}, errors.New("only a run of the skillrun command has stored reviews; in a case, give this step an answer")
		}
		return o.LoadReview(ctx, in.Words)
	})
	planner.AddShape[review.Fixes](v, "fixes")
	v.AddFunction("groupFindings", review.GroupFindings)
}
