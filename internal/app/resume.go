package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"skillrun/engine"
	"skillrun/internal/graph"
	"skillrun/internal/journal"
	"skillrun/internal/report"
	"skillrun/internal/store"
	"skillrun/internal/trace"
)

func resumeCommand() command {
	flags := sharedFlags(report.Formats, "answer", "model", "base-url", "concurrency", "max-calls", "max-tokens", "max-cost",
		"allow", "deny", "yes", "format", "json", "quiet")
	for _, name := range []string{"model", "base-url"} {
		findFlag(flags, name).(*cli.StringFlag).EnvVars = nil // see choose
	}
	return command{
		name: "resume", arguments: "resume RUN [flags]", summary: "go on with a run, and keep all that it finished",
		examples: "skillrun resume last\nskillrun resume last --answer deploy=yes\nskillrun resume last --max-calls 5000",
		flags:    flags, run: withStore(resume),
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
		err = journal.Replay(runs, info.ID, func(e engine.Event) { s.usage.Add(e.Usage) })
	}
	if err == nil {
		s.stored, err = journal.Reopen(runs, info)
	}
	if err != nil {
		return err
	}
	s.id, s.resumed = info.ID, true
	s.stored.Revise(s.storedRequest())
	if s.program.link == nil { // on a cluster, the run went on while nobody watched
		journal.Append(s.stored, engine.Event{Kind: trace.Resumed, Time: time.Now()})
	}
	return s.carryOut()
}

// The variables that stand for --model and --base-url.
const (
	modelVariable = "SKILLRUN_MODEL"
	urlVariable   = "SKILLRUN_BASE_URL"
)

// A keptRequest is a request as it is stored.
type keptRequest struct {
	request
	// Given holds the arguments and the inputs once more, to the byte: a task that differs would be done again.
	Given journal.Exact `json:"given"`
	// FromEnvironment has the variables that the model and the base URL came from.
	FromEnvironment map[string]bool `json:"from_environment"`
	// Graph lets the run be shown when its skill has changed or gone.
	Graph graph.Graph `json:"graph"`
}

func (s *sitting) storedRequest() json.RawMessage {
	k := keptRequest{request: s.request, FromEnvironment: map[string]bool{}, Graph: *graph.New(s.plan, s.request.Inputs)}
	k.Fingerprints = journal.Fingerprints(s.plan, s.library)
	k.Given.Value, k.Inputs = map[string]any{"arguments": k.Arguments, "inputs": k.Inputs}, nil
	for variable, value := range map[string]string{modelVariable: k.Model, urlVariable: k.BaseURL} {
		k.FromEnvironment[variable] = value != "" && value == os.Getenv(variable)
	}
	if k.PrivateURL = strings.ContainsAny(k.BaseURL, "@?#"); k.PrivateURL {
		k.BaseURL = ""
	}
	encoded, _ := json.Marshal(k) // it is plain data
	return encoded
}

// restore compiles a stored run's skill again, in its own workspace, and returns its request.
func (inv *invocation) restore(info store.Info) (r request, err error) {
	if inv.IsSet("args") || inv.IsSet("set") {
		return r, fmt.Errorf("a resume keeps the run's arguments and inputs; for others, start a new run")
	}
	var kept keptRequest
	if err := json.Unmarshal(info.Request, &kept); err != nil {
		return r, fmt.Errorf("the record of run %s is damaged; start a new run: %w", info.ID, err)
	}
	given, _ := kept.Given.Value.(map[string]any)
	r = kept.request
	r.Arguments, _ = given["arguments"].(string)
	r.Inputs, _ = given["inputs"].(map[string]any)
	if _, err := os.Stat(info.Workspace); err != nil {
		return r, fmt.Errorf("run %s worked in %s, which is gone; put it back, or start a new run", info.ID, info.Workspace)
	}
	if err := inv.openAt(inv.Context.Context, info.Workspace, r.SkillsFrom); err != nil {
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
	r.Model, r.BaseURL = inv.choose(kept, "model", modelVariable, kept.Model), inv.choose(kept, "base-url", urlVariable, kept.BaseURL)
	if kept.PrivateURL && r.BaseURL == "" && !inv.IsSet("base-url") {
		return r, fmt.Errorf("the base URL of run %s may have held a key, and was not stored; give --base-url again", info.ID)
	}
	return r, nil
}

// choose returns the model or the base URL for a resume. A run moves to another only
// by the flag, or by the variable that it came from, so that no code is sent astray.
func (inv *invocation) choose(kept keptRequest, flag, variable, stored string) string {
	switch {
	case inv.IsSet(flag):
		return inv.String(flag)
	case kept.FromEnvironment[variable]:
		return cmp.Or(os.Getenv(variable), stored)
	}
	if value := os.Getenv(variable); value != "" && value != stored {
		inv.warn(fmt.Sprintf("%s is not used, as a resume keeps what the run was given; to change that, give --%s", variable, flag))
	}
	return stored
}
