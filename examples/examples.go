// Package examples holds the skills that are bundled with skillrun, and the Go parts that they use.
package examples

import (
	"context"
	"embed"
	"os"
	"regexp"
	"slices"

	"skillrun/internal/forge"
	"skillrun/internal/review"
	"skillrun/planner"
)

// Skills holds the bundled skills, a folder each, for skill.Places.
//
//go:embed */*
var Skills embed.FS

// Vocabulary returns the built-in actions, functions and shapes, at work in a
// workspace. A program may add its own to it.
func Vocabulary(workspace string) *planner.Vocabulary {
	type target struct {
		Target string `json:"target,omitempty"`
	}
	type words struct {
		Words []string `json:"words"`
	}
	type posting struct {
		Review review.Report `json:"review"`
	}
	v, forges := &planner.Vocabulary{}, forge.New(workspace, os.Getenv)
	planner.AddAction(v, "git.change", func(ctx context.Context, in target) (review.Change, error) {
		return forges.Collect(ctx, in.Target)
	})
	planner.AddAction(v, "forge.targets", func(ctx context.Context, in words) ([]string, error) {
		return forges.Targets(ctx, in.Words)
	})
	planner.AddAction(v, "review.post", func(ctx context.Context, in posting) (forge.Posted, error) {
		return forges.Post(ctx, in.Review)
	}).Acts = true
	planner.AddAction(v, "review.report", func(ctx context.Context, in review.Reviews) (review.Report, error) {
		return review.Merge(ctx, workspace, in)
	})
	planner.AddAction(v, "review.batch", func(_ context.Context, in review.Outcomes) (review.Batch, error) { return review.Rank(in), nil })
	addDrafting(v, workspace)
	planner.AddShape[review.Finding](v, "finding")
	v.AddFunction("groupFiles", review.GroupFiles)
	v.AddFunction("showDiff", review.ShowDiff)
	v.AddFunction("guidelinesFor", review.GuidelinesFor)
	v.AddFunction("otherFiles", review.OtherFiles)
	v.AddFunction("anchorFindings", review.AnchorFindings)
	severities := []string{"critical", "warning", "suggestion"}
	v.AddFunction("atLeast", review.AtLeast, severities, append(severities, "none"))
	return v
}

// request is a target that starts with the number or the URL of a pull or merge request.
var request = regexp.MustCompile(`^\s*["']?([#!]?\d+([\s"']|$)|\S*://)`)

// NeedsNetwork reports whether a built-in action would ask a forge, given this `with`.
func NeedsNetwork(action string, with any) bool {
	keys, _ := with.(map[string]any)
	switch action {
	case "git.change":
		target, _ := keys["target"].(string)
		return request.MatchString(target)
	case "forge.targets":
		words, _ := keys["words"].([]any)
		return slices.Contains(words, "open")
	}
	return action == "review.post"
}
