// Review-quality measures skillrun's code review against AACR-Bench. See docs/quality.md.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"skillrun/internal/author/quality"
	"skillrun/internal/harness/settings"
	"skillrun/internal/run"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitPartial     = 3
	exitInterrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := execute(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

type options struct {
	quality.Evaluator
	data, state, only string
	json              bool
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var o options
	flags := flag.NewFlagSet("review-quality", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&o.data, "data", "", "the benchmark's dataset/positive_samples.json, as a `FILE` (required)")
	flags.StringVar(&o.Clones, "clones", "", "the `DIR` that holds each repository as OWNER/NAME or NAME (required)")
	flags.StringVar(&o.state, "state", "", "the `DIR` that keeps the model's answers, so that none is paid for twice (required)")
	flags.StringVar(&o.Model, "model", "", "the model that reviews, as `PROFILE/NAME` (required)")
	flags.StringVar(&o.Judge, "judge", "", "the model that compares findings with comments, as `PROFILE/NAME` (default the one that reviews)")
	flags.StringVar(&o.BaseURL, "base-url", "", "any OpenAI-compatible `URL`, for both models")
	flags.StringVar(&o.only, "only", "", "evaluate only the requests whose URL holds `TEXT`")
	flags.IntVar(&o.Jobs, "jobs", 2, "evaluate `N` requests at a time")
	flags.BoolVar(&o.json, "json", false, "print the counts of each request as JSON")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return exitUsage
	}

	logger := log.New(stderr, "review-quality: ", 0)
	samples, err := o.samples(flags.Args())
	if err != nil {
		logger.Print(term.Clean(err.Error()))
		return exitUsage
	}
	o.Done = func(done quality.SampleResult) {
		if len(done.Failures) > 0 {
			logger.Print("could not score ", done.URL)
		} else {
			logger.Print("scored ", done.URL)
		}
	}
	results, err := o.evaluate(ctx, samples, stdout)
	switch {
	case err != nil && ctx.Err() != nil:
		logger.Print("interrupted; run the same command to go on")
		return exitInterrupted
	case err != nil:
		logger.Print(term.Clean(err.Error()))
		return exitFailed
	case results.Scored == 0:
		return exitFailed
	case results.Scored < len(samples):
		return exitPartial
	}
	return 0
}

// samples checks the options, and returns the samples that they choose.
func (o *options) samples(operands []string) ([]quality.Sample, error) {
	if len(operands) > 0 || slices.Contains([]string{o.data, o.Clones, o.state, o.Model}, "") {
		return nil, errors.New("usage: review-quality --data FILE --clones DIR --state DIR --model PROFILE/NAME; --help says more")
	}
	if o.Jobs < 1 {
		return nil, fmt.Errorf("--jobs takes a number from 1 up, not %d", o.Jobs)
	}
	if info, err := os.Stat(o.Clones); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("--clones names the folder of clones, and %s is none", o.Clones)
	}
	samples, err := quality.Load(o.data)
	if err != nil {
		return nil, err
	}
	if samples = slices.DeleteFunc(samples, func(s quality.Sample) bool { return !strings.Contains(s.URL, o.only) }); len(samples) == 0 {
		return nil, fmt.Errorf("%s has no request whose URL holds %q", o.data, o.only)
	}
	return samples, nil
}

func (o *options) evaluate(ctx context.Context, samples []quality.Sample, stdout io.Writer) (results quality.Results, err error) {
	o.Judge, o.Env = cmp.Or(o.Judge, o.Model), run.NewEnv("", settings.Locate(os.Getenv))
	if o.Store, err = store.Open(o.state); err != nil {
		return results, err
	}
	defer o.Store.Close()
	if results, err = o.Evaluate(ctx, samples); err != nil {
		return results, err
	}
	if o.json {
		return results, json.NewEncoder(stdout).Encode(results)
	}
	_, err = fmt.Fprint(stdout, results)
	return results, err
}
