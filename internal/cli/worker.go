package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"skillrun/agents"
	"skillrun/engine"
	"skillrun/internal/run/store"
	"skillrun/internal/sys/secret"
	"skillrun/planner"
)

// An Order is all that a worker needs to take part in a sitting. It holds no key.
type Order struct {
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
	// Open compiles an order's skill, and refuses one that has changed or cannot run here.
	// Its agents put their questions to ask, and may not write to the folder shared.
	Open func(ctx context.Context, order Order, ask AskFunc, shared string) (Opened, error)
	Log  io.Writer
}

// An AskFunc is as Ask in agents.Config.
type AskFunc = func(ctx context.Context, path string, question *engine.Question) (any, error)

// Opened is an Order on a worker.
type Opened struct {
	Plan    *planner.Plan
	Options engine.Options
	Runner  *agents.Runner // which must be closed
	NoCache bool
}

const defaultTasks = 32

func workerCommand(cluster Cluster) command {
	tasks := &cli.IntFlag{Name: "tasks", Usage: "do at most `N` tasks at a time", Value: defaultTasks}
	return command{
		name: "worker", arguments: "worker [flags]", summary: "do the tasks of runs, until it is stopped",
		examples: "skillrun worker --shared /mnt/skillrun --tasks 64",
		flags:    slices.Concat([]cli.Flag{tasks}, cluster.Flags(), sharedFlags(resultFormats, "base-url", "deny", "pass-env")),
		run: func(ctx context.Context, inv *invocation) error {
			if err := inv.noOperands(); err != nil {
				return err
			}
			if inv.flags.Int("tasks") < 1 {
				return fmt.Errorf("--tasks takes a number from 1 up, not %d", inv.flags.Int("tasks"))
			}
			for _, name := range []string{"model", "concurrency", "max-calls", "max-tokens", "max-cost", "no-cache", "allow", "yes", "answer"} {
				if inv.typed(name) {
					return fmt.Errorf("--%s belongs to a run, and not to a worker; give it where the run is started", name)
				}
			}
			if _, err := inv.passEnv(); err != nil {
				return err
			}
			connection, err := cluster.Connect(inv.flags, inv.folders.Data)
			if err != nil {
				return err
			}
			defer connection.Close()
			return connection.Work(ctx, Worker{Tasks: inv.flags.Int("tasks"), Open: inv.openOrder, Log: inv.err})
		},
	}
}

func (s *sitting) order() Order {
	return Order{
		Run: s.id, Workspace: s.config.Library.Workspace(), Request: s.storedRequest(),
		BaseURL: secret.PublicURL(s.request.BaseURL), Private: mayHoldKey(s.request.BaseURL),
		Budget: s.config.Budget, Attended: s.person.present && !s.flags.Bool("detach"),
	}
}

// openOrder takes an order up as a resume does a stored run. Of the worker's flags, only --base-url, --deny and --pass-env count.
func (inv *invocation) openOrder(ctx context.Context, order Order, ask AskFunc, shared string) (Opened, error) {
	baseURL, err := order.chooseURL(inv.flags.String("base-url"))
	if err != nil {
		return Opened{}, err
	}
	kept, err := inv.restore(ctx, store.Info{ID: order.Run, Workspace: order.Workspace, Request: order.Request})
	if err != nil {
		return Opened{}, err
	}
	r := kept.request
	r.BaseURL, r.Budget = baseURL, order.Budget
	r.Deny = append(r.Deny, inv.flags.StringSlice("deny")...)
	passed, _ := inv.passEnv() // it was checked when the worker started
	r.PassEnv = append(r.PassEnv, passed...)
	s := inv.newSitting(r)
	s.config.Ask, s.config.Attended, s.config.Protected = ask, order.Attended, append(s.config.Protected, shared)
	if err := s.prepare(); err != nil {
		return Opened{}, err
	}
	return Opened{s.plan, s.options(), s.runner, r.NoCache}, nil
}

// chooseURL returns the base URL that a worker uses for an order, given its own. A worker's key
// goes only to the worker's own URL, and a client's never leaves the client.
func (o Order) chooseURL(own string) (string, error) {
	switch {
	case o.BaseURL == "" && !o.Private:
		return "", nil
	case own != "" && strings.TrimRight(secret.PublicURL(own), "/") == strings.TrimRight(o.BaseURL, "/"):
		return own, nil
	case o.Private:
		return "", errors.New("the base URL may hold a key, so it is not sent to workers; start them with the same --base-url")
	case os.Getenv("SKILLRUN_API_KEY") != "":
		return "", fmt.Errorf("its SKILLRUN_API_KEY is not for %s; if it should be, start the workers with that --base-url", o.BaseURL)
	}
	return o.BaseURL, nil
}

func mayHoldKey(address string) bool { return secret.PublicURL(address) != address }
