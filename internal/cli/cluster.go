package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"skillrun/internal/run/store"
)

// A Cluster does a program's runs on other machines.
type Cluster interface {
	// Flags say where it is.
	Flags() []cli.Flag
	// Connect reaches it. Data is the folder of the user's run store.
	Connect(flags *cli.Context, data string) (Connection, error)
}

// A Connection is an open line to a Cluster.
type Connection interface {
	// Drive has a run done, or follows it if it is under way, as engine.Run would.
	Drive(ctx context.Context, h Handover) (Outcome, error)
	// Running reports whether a run is under way, or waits for an answer.
	Running(ctx context.Context, run string) (bool, error)
	// Cancel interrupts a run, and waits until it has stopped.
	Cancel(ctx context.Context, run string) error
	// Prune is that of the store, and also removes what the workers have kept. It leaves a run that is under way.
	Prune(ctx context.Context, runs *store.Store, before time.Time) (store.Pruned, error)
	// Work does the tasks of runs until ctx ends.
	Work(ctx context.Context, w Worker) error
	Close()
}

// clusterProgram is the binary that has a Cluster.
const clusterProgram = "skillrun-temporal"

// commands returns the program's commands. A run is only ever continued where it began.
func (p Program) commands() []command {
	var all []command
	for _, c := range commands() {
		switch {
		case p.Cluster == nil:
			if c.name == "resume" || c.name == "send" {
				c.run = onlyLocal(c.run)
			}
		case c.name == "run" || c.name == "agent" || c.name == "resume":
			detach := &cli.BoolFlag{Name: "detach", Usage: "print the run's id and leave it to the workers"}
			c.flags, c.run = slices.Concat(c.flags, p.Cluster.Flags(), []cli.Flag{detach}), connected(c.run)
		case c.name == "completion":
			c.examples = strings.Replace(c.examples, "skillrun.fish", clusterProgram+".fish", 1)
		case c.name == "prune":
			c.flags, c.run = slices.Concat(c.flags, p.Cluster.Flags()), connected(c.run)
		case slices.Contains([]string{"chat", "demo", "mcp", "send", "test"}, c.name):
			c.summary, c.run = "not on workers; use skillrun", func(context.Context, *invocation) error {
				return fmt.Errorf("`%s` works only for runs on one machine, which are skillrun's and not %s's", c.name, clusterProgram)
			}
		}
		all = append(all, c)
	}
	if p.Cluster != nil {
		all = append(all, under("On the cluster", cancelCommand(p.Cluster), workerCommand(p.Cluster))...)
	}
	return all
}

func onlyLocal(run action) action {
	return func(ctx context.Context, inv *invocation) error {
		if p, err := inv.past(); err == nil && p.handedOver { // the command words its own errors
			return fmt.Errorf("run %s is one of %s's, whose agents take no messages; `%[2]s resume %[1]s` goes on with it", p.ID, clusterProgram)
		}
		return run(ctx, inv)
	}
}

// connected reaches the cluster before a command stores anything.
func connected(run action) action {
	return func(ctx context.Context, inv *invocation) (err error) {
		if err := inv.checkInputNames(); err != nil {
			return err
		}
		link := &link{}
		if inv.command.name == "resume" {
			if link.past, err = inv.pastOnCluster(); err != nil {
				return err
			}
		}
		if link.Connection, err = inv.program.Cluster.Connect(inv.flags, inv.folders.Data); err != nil {
			return err
		}
		defer link.Close()
		if err := inv.checkAmendments(ctx, link); err != nil {
			return err
		}
		inv.link = link
		return run(ctx, inv)
	}
}

// A link is a command's connection, and for a resume the run as it was before.
type link struct {
	Connection
	past *past
}

// checkInputNames keeps a flag that was meant for the skill from sending the run elsewhere.
func (inv *invocation) checkInputNames() error {
	if inv.skill == nil {
		return nil
	}
	for _, input := range inv.skill.plan.Inputs {
		name := flagName(input.Name)
		if flag, ok := findFlag(inv.program.Cluster.Flags(), name).(*cli.StringFlag); ok && inv.typed(name) {
			return fmt.Errorf("--%s could mean the skill's input or the cluster's setting; write --set %s=VALUE for the one, or set %s for the other",
				name, input.Name, flag.EnvVars[0])
		}
	}
	return nil
}

// typed reports whether a flag is on the command line, and not only in the environment.
func (inv *invocation) typed(name string) bool {
	return slices.ContainsFunc(inv.flags.Lineage()[1].Args().Slice(), func(word string) bool { return strings.HasPrefix(word, "--"+name+"=") })
}

// checkAmendments refuses the flags that a run under way would never hear of.
func (inv *invocation) checkAmendments(ctx context.Context, l *link) error {
	amends := []string{"model", "base-url", "concurrency", "max-calls", "max-tokens", "max-cost", "no-cache", "allow", "deny", "yes", "pass-env"}
	i := slices.IndexFunc(amends, func(flag string) bool {
		return inv.flags.IsSet(flag) && (flag != "base-url" || !mayHoldKey(inv.flags.String(flag))) // a resume must be given such a URL again
	})
	if l.past == nil || i < 0 {
		return nil
	}
	running, err := l.Running(ctx, l.past.ID)
	if running {
		return fmt.Errorf("run %s is still under way, so --%s cannot change; leave it out, or first stop the run with `%s cancel %[1]s`",
			l.past.ID, amends[i], clusterProgram)
	}
	return err
}

func (inv *invocation) pastOnCluster() (*past, error) {
	p, err := inv.past()
	if err == nil && !p.handedOver {
		err = fmt.Errorf("run %s was done on this machine, and not by workers; `skillrun resume %[1]s` goes on with it", p.ID)
	}
	return p, err
}

// past reads the run that the first operand names.
func (inv *invocation) past() (*past, error) {
	if len(inv.operands) == 0 {
		return nil, errors.New("name a run, as in `" + inv.program.Name + " " + inv.command.name + " last`; `skillrun runs` lists them")
	}
	runs, err := inv.openStore()
	if err != nil {
		return nil, err
	}
	defer runs.Close()
	info, err := inv.findRun(runs, inv.operands[0])
	if err != nil {
		return nil, err
	}
	return readPast(runs, info)
}
