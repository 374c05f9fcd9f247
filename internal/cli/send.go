package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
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
		name: "send", arguments: "send RUN [STEP TEXT]", summary: "write to running sub-agents, or list them",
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
	if len(words) == 0 {
		return errors.New("name a run, as in `skillrun send last`; `skillrun runs` lists them")
	}
	info, err := a.reachableRun(runs, words[0])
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

	receipt, err := a.inquire(ctx, runs, info, paths, text)
	if err != nil {
		return failure(err)
	} else if receipt.Error != "" {
		return failure(errors.New("not sent: " + receipt.Error))
	}
	if err := a.writeReached(info.ID, receipt.Reached); err != nil {
		return failure(err)
	}
	missed := slices.DeleteFunc(paths, func(step string) bool {
		return slices.ContainsFunc(receipt.Reached, func(path string) bool { return ir.Under(path, step) })
	})
	if len(missed) == 0 {
		return nil
	}
	return failure(a.whyMissed(ctx, runs, info, missed))
}

// inquire is journal.Send, with errors that say what became of the message.
func (a *app) inquire(ctx context.Context, runs *store.Store, info store.Info, paths []string, text string) (journal.Receipt, error) {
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
	receipt, err := a.inquire(ctx, runs, info, nil, "")
	if err != nil && !errors.Is(err, errNotRunning) {
		return failure(err)
	}
	if a.opts.json {
		return a.writeJSON(append([]steering.Recipient{}, receipt.Running...))
	}
	if len(receipt.Running) == 0 {
		_, err = fmt.Fprintln(a.out, cmp.Or(err, fmt.Errorf("run %s has no agent at work right now", info.ID)))
		return failure(err)
	}
	rows := [][]string{{"STEP", "AGENT"}}
	for _, r := range receipt.Running {
		rows = append(rows, []string{term.Line(r.Path), term.Line(cmp.Or(r.Agent, "-"))})
	}
	return a.write(term.Table(rows))
}

func (a *app) writeReached(run string, reached []string) error {
	if a.opts.json {
		return term.WriteJSON(a.out, map[string]any{"run": run, "reached": append([]string{}, reached...)})
	}
	var lines strings.Builder
	for _, path := range reached {
		fmt.Fprintf(&lines, "Sent to %s\n", term.Line(path))
	}
	_, err := io.WriteString(a.out, lines.String())
	return err
}
