package mcpserver

import (
	"fmt"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"skillrun/engine"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

// maxFailures keeps a wide loop that failed from filling the caller's context.
const maxFailures = 10

// A RunResult is how a call's run ended.
type RunResult struct {
	Record *report.Record
	Text   string // the result, as the command line prints it
	Advice string // how to go on with a run that did not succeed
}

// recordSummary is a run's record without the steps that went well.
type recordSummary struct {
	*report.Record
	Steps      []*report.StepRecord `json:"steps,omitempty"`
	Shortfalls []*report.StepRecord `json:"shortfalls,omitempty"`
	Advice     string               `json:"advice,omitempty"`
}

// result gives the skill's result and then notes on the run. If the run was not ok, the notes come first.
func (run RunResult) result() *sdk.CallToolResult {
	r := run.Record
	failed := slices.DeleteFunc(slices.Clone(r.Steps), func(step *report.StepRecord) bool { return step.Status != engine.Failed })
	listed := failed[:min(len(failed), maxFailures)]
	notes := []string{fmt.Sprintf("Run %s of %s ended with the status %s.", r.Run, r.Skill, r.Status), r.Error}
	for _, step := range listed {
		if step.Error != "" && !strings.Contains(r.Error, step.Error) {
			notes = append(notes, fmt.Sprintf("%s failed: %s", step.Path, step.Error))
		}
	}
	if len(failed) > len(listed) {
		notes = append(notes, fmt.Sprintf("`skillrun show %s` lists all %d steps that failed.", r.Run, len(failed)))
	}
	short := r.Shortfalls[:min(len(r.Shortfalls), maxFailures)]
	for _, step := range short {
		notes = append(notes, fmt.Sprintf("%s fell short: %s", step.Path, step.Error))
	}
	if len(r.Shortfalls) > len(short) {
		notes = append(notes, fmt.Sprintf("`skillrun show %s` lists all %d steps that fell short.", r.Run, len(r.Shortfalls)))
	}
	notes = append(notes, r.Messages...)
	for _, warning := range r.Warnings {
		notes = append(notes, "Warning: "+warning)
	}
	notes = slices.DeleteFunc(append(notes, run.Advice), func(note string) bool { return note == "" })

	result := &sdk.CallToolResult{IsError: r.Status != engine.OK, StructuredContent: recordSummary{r, listed, short, run.Advice}}
	if run.Text != "" {
		result.Content = append(result.Content, &sdk.TextContent{Text: run.Text})
	}
	result.Content = append(result.Content, &sdk.TextContent{Text: term.Clean(strings.Join(notes, "\n"))})
	if result.IsError {
		slices.Reverse(result.Content)
	}
	return result
}

// errorResult is the result of a call for which nothing ran.
func errorResult(err error) *sdk.CallToolResult {
	return &sdk.CallToolResult{IsError: true, Content: []sdk.Content{&sdk.TextContent{Text: "Nothing ran: " + term.Clean(err.Error())}}}
}
