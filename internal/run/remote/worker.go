package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/run"
	"skillrun/internal/run/store"
	"skillrun/internal/sys/secret"
	"skillrun/planner"
)

// A SessionSpec is all that a worker needs to take part in a session. It holds no key. Its field names are stored.
type SessionSpec struct {
	Run, Workspace string
	Request        json.RawMessage
	// BaseURL is without the parts that may hold a key. Private says that it had some.
	BaseURL  string
	Private  bool
	Budget   agents.Budget
	Attended bool
}

// A Worker is a process that does the tasks of runs.
type Worker struct {
	Tasks int // at a time
	// Open is as Opener.Open.
	Open func(ctx context.Context, spec SessionSpec, ask run.AskFunc, shared string) (Opened, error)
	Log  io.Writer
}

// Opened is a session on a worker.
type Opened struct {
	Plan    *planner.Plan
	Options engine.Options
	Runner  *agents.Runner // which must be closed
	NoCache bool
}

// An Opener opens sessions on a worker, with the little that the worker may add to them.
type Opener struct {
	Env           run.Env
	BaseURL       string
	Deny, PassEnv []string
}

// Open compiles a session's skill as a resume does, and refuses one that has changed or cannot run here.
// Its agents put their questions to ask, and may not write to the folder shared.
func (o Opener) Open(ctx context.Context, spec SessionSpec, ask run.AskFunc, shared string) (Opened, error) {
	baseURL, err := spec.chooseURL(o.BaseURL)
	if err != nil {
		return Opened{}, err
	}
	r, err := o.Env.Reload().Restore(ctx, store.Info{ID: spec.Run, Workspace: spec.Workspace, Request: spec.Request})
	if err != nil {
		return Opened{}, err
	}
	r.BaseURL, r.Budget = baseURL, spec.Budget
	r.Deny, r.PassEnv = append(r.Deny, o.Deny...), append(r.PassEnv, o.PassEnv...)
	runner, err := run.NewRunner(r.Request, run.Options{Ask: ask, Attended: spec.Attended, Protected: []string{shared}})
	return Opened{r.Target.Plan, r.EngineOptions(), runner, r.NoCache}, err
}

// chooseURL returns the base URL that a worker uses for a session, given its own. A worker's key
// goes only to the worker's own URL, and a client's never leaves the client.
func (s SessionSpec) chooseURL(own string) (string, error) {
	switch {
	case s.BaseURL == "" && !s.Private:
		return "", nil
	case own != "" && strings.TrimRight(secret.PublicURL(own), "/") == strings.TrimRight(s.BaseURL, "/"):
		return own, nil
	case s.Private:
		return "", errors.New("the base URL may hold a key, so it is not sent to workers; start them with the same --base-url")
	case os.Getenv("SKILLRUN_API_KEY") != "":
		return "", fmt.Errorf("its SKILLRUN_API_KEY is not for %s; if it should be, start the workers with that --base-url", s.BaseURL)
	}
	return s.BaseURL, nil
}
