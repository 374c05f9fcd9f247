package quality

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/sync/errgroup"

	"skillrun/examples"
	"skillrun/internal/harness/model"
	"skillrun/internal/review"
	"skillrun/internal/run"
	"skillrun/internal/run/store"
)

//go:embed skills
var embedded embed.FS

var ownSkills, _ = fs.Sub(embedded, "skills") // the name is valid

// settings are the ways to review that are compared. Each has its name as its label.
var settings = []job{
	{label: "defaults", skills: examples.Skills, skill: "code-review"},
	{label: "not grouped", skills: examples.Skills, skill: "code-review", inputs: map[string]any{"split_above": 1_000_000}},
	{label: "no skeptic", skills: examples.Skills, skill: "code-review", inputs: map[string]any{"verify": false}},
	{label: "plain agent", skills: ownSkills, skill: "plain"},
}

// An Evaluator reviews samples in every setting and scores the findings.
type Evaluator struct {
	Clones       string // holds each repository as OWNER/NAME or NAME
	Model, Judge string
	BaseURL      string
	Env          run.Env // for the model profiles in its settings
	Store        *store.Store
	Jobs         int                // samples at a time
	Done         func(SampleResult) // is called after each sample, from any goroutine
}

// A SampleResult is what became of one sample.
type SampleResult struct {
	URL      string           `json:"url"`
	Scores   map[string]Score `json:"scores"`   // by setting
	Failures []string         `json:"failures"` // with any, it counts in no total
}

// Evaluate returns an error only if no sample could go on: it was interrupted, or the model cannot be used.
func (e *Evaluator) Evaluate(ctx context.Context, samples []Sample) (Results, error) {
	for _, name := range []string{e.Model, e.Judge} {
		if _, err := e.newSession(ctx, job{skills: ownSkills, skill: "judge", workspace: e.Clones, model: name}); err != nil {
			return Results{}, err
		}
	}
	outcomes := make([]SampleResult, len(samples))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.Jobs)
	for i, sample := range samples {
		group.Go(func() (err error) {
			if outcomes[i], err = e.evaluate(ctx, sample); err == nil {
				e.Done(outcomes[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return Results{}, err
	}
	return total(e.Model, e.Judge, outcomes), nil
}

func (e *Evaluator) evaluate(ctx context.Context, sample Sample) (SampleResult, error) {
	outcome := SampleResult{URL: sample.URL, Scores: map[string]Score{}, Failures: []string{}}
	clone, err := sample.clone(ctx, e.Clones)
	if err != nil {
		outcome.Failures = append(outcome.Failures, err.Error())
		return outcome, ctx.Err()
	}
	for _, s := range settings {
		switch score, err := e.score(ctx, sample, clone, s); {
		case ctx.Err() != nil || errors.Is(err, model.ErrFatal):
			return outcome, cmp.Or(ctx.Err(), err)
		case err != nil:
			outcome.Failures = append(outcome.Failures, s.label+": "+err.Error())
		default:
			outcome.Scores[s.label] = score
		}
	}
	return outcome, nil
}

func (e *Evaluator) score(ctx context.Context, sample Sample, clone string, j job) (Score, error) {
	j.label = sample.URL + " " + sample.target() + " " + j.label
	j.workspace, j.model, j.arguments = clone, e.Model, sample.target()
	var report review.Report
	usage, err := e.runJob(ctx, j, &report)
	if err != nil {
		return Score{}, fmt.Errorf("the review failed: %w", err)
	}
	if !report.Complete || len(report.FilesWith("reviewed")) == 0 {
		return Score{}, errors.New("the change was not reviewed: " + report.Summary)
	}
	near := nearPairs(report.Findings, sample.Comments)
	agreed, err := e.judge(ctx, j.label, near, report.Findings, sample.Comments)
	if err != nil {
		return Score{}, fmt.Errorf("the judge failed: %w", err)
	}
	return Score{
		Findings: len(report.Findings), Comments: len(sample.Comments),
		LineMatches: countMatches(near), Matches: countMatches(agreed),
		InputTokens: usage.InputTokens, OutputTokens: usage.OutputTokens,
	}, nil
}

// judge returns the pairs whose two texts raise one problem.
func (e *Evaluator) judge(ctx context.Context, label string, pairs []pair, findings []review.TracedFinding, comments []Comment) (agreed []pair, err error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	var texts []map[string]string
	for _, p := range pairs {
		f := findings[p.finding]
		texts = append(texts, map[string]string{"finding": f.Title + "\n\n" + f.Detail, "reference": comments[p.comment].Note})
	}
	arguments, _ := json.Marshal(texts) // plain data
	var verdicts []struct{ Same bool }
	if _, err := e.runJob(ctx, job{label: label, skills: ownSkills, skill: "judge", workspace: e.Clones, model: e.Judge, arguments: string(arguments), shared: true}, &verdicts); err != nil {
		return nil, err
	}
	for i, verdict := range verdicts {
		if verdict.Same {
			agreed = append(agreed, pairs[i])
		}
	}
	return agreed, nil
}
