package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"skillrun/engine"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/text/suggest"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
	"skillrun/internal/view/webpage"
)

func showCommand() command {
	html := &cli.StringFlag{Name: "html", Usage: "write the run as one web page to `FILE`; - is stdout", TakesFile: true}
	return command{
		name: "show", arguments: "show [RUN [PATH]] [flags]", summary: "show a past run, or one of its steps",
		examples: "skillrun show last\nskillrun show last 'reviews[0].found'\nskillrun show last --html run.html\nskillrun show last --format markdown -q > review.md",
		flags:    append([]cli.Flag{html}, sharedFlags(resultFormats, "format", "json", "quiet")...), run: withStore(show),
	}
}

func show(_ context.Context, inv *invocation, runs *store.Store) error {
	format, err := inv.format()
	if err == nil {
		err = inv.checkShow(runs)
	}
	if err != nil {
		return err
	}
	info, err := inv.findRun(runs, append(inv.operands, "last")[0])
	if err != nil {
		if len(inv.operands) == 1 && inv.lastHasStep(runs, inv.operands[0]) {
			return fmt.Errorf("%s is a step, so name its run first: skillrun show last %s", inv.operands[0], shellWord(inv.operands[0]))
		}
		return err
	}
	past, err := readRun(runs, info)
	switch {
	case err != nil:
		return err
	case inv.flags.IsSet("html"):
		return inv.showPage(runs, past)
	case len(inv.operands) == 2:
		return inv.showStep(runs, past, inv.operands[1], format)
	}
	return inv.showRun(past, format)
}

func (inv *invocation) lastHasStep(runs *store.Store, path string) bool {
	info, err := inv.findRun(runs, "last")
	if err != nil {
		return false
	}
	past, err := readRun(runs, info)
	return err == nil && past.Trace.Step(path) != nil
}

func (inv *invocation) checkShow(runs *store.Store) error {
	file := inv.flags.String("html")
	switch {
	case len(inv.operands) > 2:
		return errors.New("name one run and at most one of its steps, as in `skillrun show last 'reviews[0]'`")
	case !inv.flags.IsSet("html"):
	case len(inv.operands) == 2 || inv.flags.Bool("json") || inv.flags.IsSet("format"):
		return errors.New("--html writes the whole run as a page, and takes no step, --json or --format")
	case file == "":
		return errors.New("--html takes a file, as in `skillrun show last --html run.html`")
	case len(inv.operands) == 0 && file != "-" && filepath.Ext(file) == "":
		if _, err := runs.Find(file); err == nil || file == "last" {
			return fmt.Errorf("--html takes a file, and %s is a run; try `skillrun show %[1]s --html run.html`", file)
		}
	}
	return nil
}

// A storedRun is a run as it is read back.
type storedRun struct {
	*report.Story
	hasResult  bool
	resultType string
}

func readRun(runs *store.Store, info store.Info) (past storedRun, err error) {
	kept, err := readRequest(info)
	if err != nil {
		return past, err
	}
	story := report.NewStory(info.ID, info.Skill, &kept.Graph)
	story.Arguments, story.Started = kept.Arguments, info.Started
	if err := journal.Replay(runs, info.ID, story.Observe); err != nil {
		return past, err
	}
	var stored storedResult
	result := engine.Result{Status: engine.Status(info.Status), HasValue: info.Result != nil}
	if result.HasValue {
		if err := json.Unmarshal(info.Result, &stored); err != nil {
			return past, fmt.Errorf("the result of run %s is damaged: %w", info.ID, err)
		}
	}
	if info.Error != "" {
		result.Err = errors.New(info.Error)
	}
	past = storedRun{story, result.HasValue, stored.Type}
	story.Close(result, renderers.Result(stored.Value.Value, past.resultType))
	return past, nil
}

func (inv *invocation) showRun(past storedRun, format string) (err error) {
	if err := renderers.CheckFormat(format, past.resultType); err != nil && past.hasResult {
		return err
	}
	if inv.flags.Bool("json") {
		return failure(term.WriteJSON(inv.out, past.Record))
	}
	// With a format, or quiet, the result stands alone, as a run prints it.
	if !inv.flags.IsSet("format") && !inv.flags.Bool("quiet") {
		_, err = io.WriteString(inv.out, past.Text(term.StyleFor(inv.out)))
	} else if !past.hasResult {
		return failure(fmt.Errorf("run %s is %s, and has no result", past.Run, past.Status))
	}
	if err == nil && past.hasResult {
		err = past.Shown.Write(inv.out, format)
	}
	return failure(err)
}

func (inv *invocation) showStep(runs *store.Store, past storedRun, path, format string) (err error) {
	if format != "text" && format != "json" {
		return fmt.Errorf("a step is shown as text or as JSON, and --format %s is for a run's result", format)
	}
	step := past.Trace.Step(path)
	if step == nil {
		return unknownStep(past, path)
	}
	if past.Results, err = journal.Results(runs, past.Run, func(each string) bool { return each == path }); err != nil {
		return err
	}
	if told := past.Tell(step); inv.flags.Bool("json") || format == "json" {
		err = term.WriteJSON(inv.out, told)
	} else {
		_, err = io.WriteString(inv.out, told.Text(term.StyleFor(inv.out)))
	}
	return failure(err)
}

// unknownStep offers the first step whose id or path in the plan is meant, or else the nearest spelling.
func unknownStep(past storedRun, path string) error {
	var paths []string
	for _, step := range past.Trace.Steps {
		if inPlan := step.PlanPath(); inPlan == path || filepath.Ext(inPlan) == "."+path {
			return fmt.Errorf("run %s has no step %q; did you mean %q?", past.Run, path, step.Path)
		}
		paths = append(paths, step.Path)
	}
	return fmt.Errorf("run %s has no step %q%s", past.Run, path, suggest.Cure(path, paths))
}

func (inv *invocation) showPage(runs *store.Store, past storedRun) (err error) {
	if past.Results, err = journal.Results(runs, past.Run, func(string) bool { return true }); err != nil {
		return err
	}
	var written bytes.Buffer
	if err := webpage.Write(&written, past.Story); err != nil {
		return failure(err)
	}
	file := inv.flags.String("html")
	if file == "-" {
		_, err = written.WriteTo(inv.out)
		return failure(err)
	}
	if err := os.WriteFile(file, written.Bytes(), 0o666); err != nil {
		return failure(fmt.Errorf("cannot write the page: %w", err))
	}
	if !inv.flags.Bool("quiet") {
		fmt.Fprintf(inv.err, "Wrote %s. It holds the run's prompts, and all that its agents read.\n", term.Line(file))
	}
	return nil
}
