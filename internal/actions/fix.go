package actions

import (
	"context"
	"errors"
	"os"

	"skillrun/internal/harness/settings"
	"skillrun/internal/review"
	"skillrun/internal/review/stored"
	"skillrun/internal/run/store"
	"skillrun/planner"
)

type loadInput struct {
	Words []string `json:"words,omitempty"`
}

// addFixing registers what fix-review uses.
func addFixing(v *planner.Vocabulary, workspace string) {
	planner.AddAction(v, "review.load", func(ctx context.Context, in loadInput) (stored.Chosen, error) {
		data := settings.Locate(os.Getenv).Data
		if data == "" {
			return stored.Chosen{}, errors.New("there is no home folder with stored reviews; set SKILLRUN_HOME")
		}
		runs, err := store.Open(data)
		if err != nil {
			return stored.Chosen{}, err
		}
		defer runs.Close()
		return stored.Choose(ctx, runs, workspace, in.Words)
	})
	planner.AddShape[review.Fixes](v, "fixes")
	v.AddFunction("groupFindings", review.GroupFindings)
}
