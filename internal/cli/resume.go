package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"skillrun/engine"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/view/timeline"
)

func resumeCommand() command {
	flags := sharedFlags(resultFormats, "answer", "model", "base-url", "concurrency", "max-calls", "max-tokens", "max-cost",
		"allow", "deny", "yes", "pass-env", "format", "json", "quiet")
	for _, name := range []string{"model", "base-url"} {
		findFlag(flags, name).(*cli.StringFlag).EnvVars = nil // see choose
	}
	return command{
		name: "resume", arguments: "resume RUN [flags]", summary: "go on with a run, and keep all that it finished",
		examples: "skillrun resume last\nskillrun resume last --answer deploy=yes\nskillrun resume last --max-calls 5000",
		flags:    flags, run: withStore(resume),
	}
}

func resume(ctx context.Context, inv *invocation, runs *store.Store) error {
	info, err := inv.find(runs)
	if err != nil {
		return err
	}
	r, err := inv.resumedRequest(ctx, info)
	if err != nil {
		return err
	}
	s := inv.newSitting(r)
	if err := s.prepare(); err != nil {
		return err
	}
	if err := journal.Replay(runs, info.ID, func(e engine.Event) { s.usage.Add(e.Usage) }); err != nil {
		return err
	}
	run, err := journal.Reopen(runs, info)
	if err != nil {
		return err
	}
	s.id = info.ID
	s.keepIn(run, true)
	s.stored.Revise(s.storedRequest())
	if s.link == nil { // on a cluster, the run went on while nobody watched
		journal.Append(s.stored, engine.Event{Kind: timeline.Resumed, Time: time.Now()})
	}
	_, err = s.carryOut(ctx)
	return err
}

// resumedRequest is a stored run's request, with the flags laid over it.
func (inv *invocation) resumedRequest(ctx context.Context, info store.Info) (request, error) {
	if inv.flags.IsSet("args") || inv.flags.IsSet("set") {
		return request{}, errors.New("a resume keeps the run's arguments and inputs; for others, start a new run")
	}
	kept, err := inv.restore(ctx, info)
	if err != nil {
		return request{}, err
	}
	r := kept.request
	if err := inv.amend(&r); err != nil {
		return r, err
	}
	if r.Format == githubFormat {
		inv.guard() // it may be the stored one
	}
	r.Model = inv.choose(kept, "model", modelVariable, kept.Model)
	r.BaseURL = inv.choose(kept, "base-url", urlVariable, kept.BaseURL)
	if kept.PrivateURL && r.BaseURL == "" && !inv.flags.IsSet("base-url") {
		return r, fmt.Errorf("the base URL of run %s may have held a key, and was not stored; give --base-url again", info.ID)
	}
	return r, nil
}

// choose returns the model or the base URL for a resume. A run moves to another only
// by the flag, or by the variable that it came from, so that no code is sent astray.
func (inv *invocation) choose(kept keptRequest, flag, variable, stored string) string {
	switch {
	case inv.flags.IsSet(flag):
		return inv.flags.String(flag)
	case kept.FromEnvironment[variable]:
		return cmp.Or(os.Getenv(variable), stored)
	}
	if value := os.Getenv(variable); value != "" && value != stored {
		inv.warn(fmt.Sprintf("%s is not used, as a resume keeps what the run was given; to change that, give --%s", variable, flag))
	}
	return stored
}
