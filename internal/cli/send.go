package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/harness/steering"
	"skillrun/internal/lang/ir"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
)

func sendCommand(shared *options) command {
	return command{
		name: "send", usage: "send RUN [STEP TEXT]", summary: "write to running sub-agents, or list them",
		examples: "skillrun send last                                  who is running?\n" +
			"skillrun send last 'reviews[1]' 'Skip the tests.'   to one item\n" +
			"skillrun send last reviews 'Only security counts.'  to all of them\n" +
			"skillrun send last api,docs 'Wrap up now.'          to several steps",
		flags: shared.flags("json"), run: withStore(send),
	}
}

// sendTimeout is how long a run may take to answer. One that is suspended never does.
const sendTimeout = 10 * time.Second

// errNotRunning is wrapped by the error for a run that has no process.
var errNotRunning = errors.New("no agent is running")

func send(ctx context.Context, a *app, runs *store.Store) error {
	words := a.operands
	info, err := a.runOperand(runs)
	if err != nil {
		return err
	} else if len(words) == 1 {
		return a.listRunning(ctx, runs, info)
	}
	text := strings.Join(words[2:], " ")
	paths := strings.FieldsFunc(words[1], func(r rune) bool { return r == ',' || r == ' ' })
	if strings.TrimSpace(text) == "" || len(paths) == 0 {
		return fmt.Errorf("give a step and a message, as in `skillrun send %s STEP TEXT`; `skillrun send %[1]s` lists the steps", words[0])
	}

	receipt, err := a.deliver(ctx, runs, info, paths, text)
	if err != nil {
		return failure(err)
	} else if receipt.Error != "" {
		return failure(errors.New("not sent: " + receipt.Error))
	}
	var sent []string
	for _, path := range receipt.Reached {
		sent = append(sent, "Sent to "+path)
	}
	if err := a.output(map[string]any{"run": info.ID, "reached": append([]string{}, receipt.Reached...)}, plainLines(sent...)); err != nil {
		return err
	}
	missed := slices.DeleteFunc(paths, func(step string) bool {
		return slices.ContainsFunc(receipt.Reached, func(path string) bool { return ir.Under(path, step) })
	})
	if len(missed) == 0 {
		return nil
	}
	return failure(a.whyMissed(ctx, runs, info, missed))
}

// deliver is journal.Send, with errors that say what became of the message.
func (a *app) deliver(ctx context.Context, runs *store.Store, info store.Info, paths []string, text string) (journal.Receipt, error) {
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	receipt, err := journal.Send(ctx, runs, info.ID, paths, text)
	if errors.Is(err, store.ErrUnanswered) && paths != nil {
		return receipt, fmt.Errorf("run %s stopped while it took the message, which may or may not have arrived; `skillrun show %[1]s STEP` tells after a resume", info.ID)
	} else if !errors.Is(err, store.ErrNotTaken) && !errors.Is(err, store.ErrUnanswered) {
		return receipt, err
	}
	if info, err = runs.Find(info.ID); err != nil { // it may have ended meanwhile
		return receipt, err
	}
	switch engine.Status(info.Status) {
	case "running":
		err = fmt.Errorf("run %s does not answer; if its process is suspended, let it go on and try again", info.ID)
	case engine.Paused, engine.Interrupted:
		err = fmt.Errorf("run %s is %s, so %w; `skillrun resume %[1]s` goes on with it", info.ID, info.Status, errNotRunning)
	default:
		err = fmt.Errorf("run %s has finished (%s), so %w", info.ID, info.Status, errNotRunning)
	}
	if paths != nil {
		err = fmt.Errorf("not sent: %w", err)
	}
	return receipt, err
}

func (a *app) listRunning(ctx context.Context, runs *store.Store, info store.Info) error {
	receipt, err := a.deliver(ctx, runs, info, nil, "")
	if err != nil && !errors.Is(err, errNotRunning) {
		return failure(err)
	}
	running := append([]steering.Recipient{}, receipt.Running...) // never null in JSON
	if len(running) == 0 {
		return a.output(running, fmt.Sprintln(cmp.Or(err, fmt.Errorf("run %s has no agent at work right now", info.ID))))
	}
	rows := [][]string{{"STEP", "AGENT"}}
	for _, r := range running {
		rows = append(rows, []string{term.Line(r.Path), term.Line(cmp.Or(r.Agent, "-"))})
	}
	return a.output(running, term.Table(rows))
}
