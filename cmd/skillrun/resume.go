package main

import (
	"encoding/json"
	"fmt"
	"os"

	"skillrun/engine"
	"skillrun/internal/journal"
	"skillrun/internal/report"
	"skillrun/internal/store"
)

func resumeCommand() command {
	return command{
		name: "resume", arguments: "resume RUN [flags]", summary: "go on with a run, and keep all that it finished",
		examples: "skillrun resume last\nskillrun resume last --answer deploy=yes\nskillrun resume last --max-calls 5000",
		flags: sharedFlags(report.Formats, "answer", "model", "base-url", "concurrency", "max-calls", "max-tokens", "max-cost",
			"allow", "deny", "yes", "format", "json", "quiet"),
		run: withStore(resume),
	}
}

func resume(inv *invocation, runs *store.Store) error {
	info, err := inv.find(runs)
	if err != nil {
		return err
	}
	r, err := inv.restore(info)
	if err != nil {
		return err
	}
	s, err := inv.prepare(r)
	if err == nil {
		err = s.check()
	}
	if err == nil {
		err = journal.Replay(runs, info.ID, func(e engine.Event) { s.earlier.Add(e.Usage) })
	}
	if err == nil {
		s.stored, err = journal.Reopen(runs, info)
	}
	if err != nil {
		return err
	}
	s.id, s.resumed = info.ID, true
	s.stored.Revise(s.storedRequest())
	return s.carryOut()
}

// restore compiles a stored run's skill again, in its own workspace, and returns its request.
func (inv *invocation) restore(info store.Info) (r request, err error) {
	if inv.IsSet("args") || inv.IsSet("set") {
		return r, fmt.Errorf("a resume keeps the run's arguments and inputs; for others, start a new run")
	}
	if err := json.Unmarshal(info.Request, &r); err != nil {
		return r, fmt.Errorf("the record of run %s is damaged; start a new run: %w", info.ID, err)
	}
	if _, err := os.Stat(info.Workspace); err != nil {
		return r, fmt.Errorf("run %s worked in %s, which is gone; put it back, or start a new run", info.ID, info.Workspace)
	}
	if err := inv.open(info.Workspace); err != nil {
		return r, err
	}
	if r.Agent != "" {
		err = inv.loadAgent(r.Agent)
	} else {
		err = inv.load(r.Skill)
	}
	if err != nil {
		return r, err
	}
	if file := journal.Changed(r.Fingerprints, journal.Fingerprints(inv.plan, inv.library)); file != "" {
		return r, fmt.Errorf("%s has changed since run %s began, so its results may no longer fit; undo the change, or start a new run", file, info.ID)
	}
	if r.Inputs, err = inv.plan.Bind(r.Inputs); err != nil {
		return r, err
	}
	if err := inv.amend(&r); err != nil {
		return r, err
	}
	if r.PrivateURL && r.BaseURL == "" {
		return r, fmt.Errorf("the base URL of run %s may have held a key, and was not stored; give --base-url again", info.ID)
	}
	r.PrivateURL = false
	return r, nil
}
