package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
)

// trialSkill has one step, which can only answer through a tool.
const trialSkill = "## Try\n\n```yaml step\ntools: []\noutput:\n  word: string\n```\n\nCall the tool submit_result with the word \"ready\".\n"

// A trial is what one request showed of a model.
type trial struct {
	Model      string        `json:"model"`
	Status     engine.Status `json:"status"` // ok, failed, or partial if it works but counts no tokens
	Answered   bool          `json:"answered"`
	CallsTools bool          `json:"calls_tools"`
	Usage      engine.Usage  `json:"usage"`
	MS         int64         `json:"ms"`
	Problem    string        `json:"problem,omitempty"` // with its cure
}

// tryModel runs trialSkill, in an empty workspace so that nothing of the user's project is sent. The run is not stored.
func (a *app) tryModel(ctx context.Context, name string) error {
	dir, err := os.MkdirTemp("", "skillrun-try-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s, err := a.newTrialSession(ctx, dir, name)
	if err != nil {
		return err
	}
	t, began := trial{Model: name}, time.Now()
	progress := report.NewProgress(a.err, term.StyleFor(a.err), a.opts.quiet)
	progress.HideSteps, progress.PathPrefix = true, "try"
	result, err := s.Run(ctx, func(e engine.Event) {
		if e.Kind == engine.ModelCalled && len(e.Messages) > 0 {
			t.Answered = true
			t.CallsTools = t.CallsTools || slices.ContainsFunc(e.Messages, func(m engine.Message) bool { return len(m.Calls) > 0 })
		} else if e.Kind != engine.StepFinished { // the trial reports a failure itself
			progress.Observe(e)
		}
	})
	if err != nil {
		return err
	}
	t.MS = time.Since(began).Milliseconds()
	t.judge(result.Result)
	if err := a.output(t, t.format(term.StyleFor(a.out))); err != nil {
		return err
	}
	return exitError{code: exitCodes[t.Status]}
}

func (a *app) newTrialSession(ctx context.Context, dir, name string) (*userSession, error) {
	file := filepath.Join(dir, "SKILL.md")
	if err := os.WriteFile(file, []byte(trialSkill), 0o600); err != nil {
		return nil, err
	}
	w, err := a.env.Open(ctx, dir, nil)
	if err != nil {
		return nil, err
	}
	target, err := w.CompileSkill(file)
	if err != nil {
		return nil, err
	}
	r, err := a.newRequest(target, nil)
	if err != nil {
		return nil, err
	}
	r.Model, r.Budget.Calls = name, 1 // a repair would be a second request
	return a.newSession(r)
}

// judge sets the status and the problem from how the run ended.
func (t *trial) judge(result engine.Result) {
	t.Status, t.Usage = engine.Failed, result.Usage
	if step, ok := errors.AsType[*engine.StepError](result.Err); ok {
		result.Err = step.Err
	}
	switch {
	case result.Status == engine.Interrupted:
		t.Status, t.Problem = engine.Interrupted, "the request was interrupted"
	case !t.Answered:
		t.Problem = fmt.Sprint(result.Err)
	case !t.CallsTools:
		t.Problem = "it wrote text where it was asked to call a tool: use a model that calls tools, and check that its server has them turned on"
	case result.Status != engine.OK:
		t.Problem = "its call had the wrong name or arguments: use a more capable model, and check its server's chat template"
	case t.Usage.InputTokens == 0:
		t.Status, t.Problem = engine.Partial, "it reports no tokens, so costs stay unknown and a cut prompt goes unnoticed: limit its runs with --max-calls"
	default:
		t.Status = engine.OK
	}
}

func (t *trial) format(style term.Style) string {
	var b strings.Builder
	line := func(mark, text string) { b.WriteString(report.Message(style, mark, text)) }
	if t.Answered {
		line(style.Green("✓"), fmt.Sprintf("%s answered in %d ms", t.Model, t.MS))
	}
	if t.CallsTools {
		line(style.Green("✓"), "it calls tools")
	}
	switch t.Status {
	case engine.OK:
		line(style.Green("✓"), fmt.Sprintf("it reports tokens: %d in, %d out", t.Usage.InputTokens, t.Usage.OutputTokens))
	case engine.Partial:
		line(style.Yellow("!"), t.Problem)
	default:
		line(style.Red("✗"), t.Problem)
	}
	return b.String()
}
