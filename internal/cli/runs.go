package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"time"

	"skillrun/engine"
	"skillrun/internal/run/journal"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
	"skillrun/internal/view/timeline"
)

func runsCommand() command {
	return command{
		name: "runs", arguments: "runs", summary: "list past runs, newest first",
		examples: "skillrun runs\nskillrun runs --json",
		flags:    sharedFlags(resultFormats, "json"), run: withStore(runs),
	}
}

type pastRun struct {
	Run       string       `json:"run"`
	Skill     string       `json:"skill"`
	Status    string       `json:"status"`
	Arguments string       `json:"arguments"`
	Workspace string       `json:"workspace"`
	Started   time.Time    `json:"started"`
	Usage     engine.Usage `json:"usage"`
}

func runs(_ context.Context, inv *invocation, s *store.Store) error {
	if err := inv.noOperands(); err != nil {
		return err
	}
	infos, err := s.Runs()
	if err != nil {
		return err
	}
	past, rows := []pastRun{}, [][]string{{"RUN", "STATUS", "CALLS", "SKILL"}}
	for _, info := range infos {
		r, _ := readRequest(info) // a damaged run is listed too
		var usage engine.Usage
		if status := engine.Status(info.Status); status == engine.Interrupted || status == timeline.Running {
			// A total is stored only when a process ends in good order.
			_ = journal.Replay(s, info.ID, func(e engine.Event) { usage.Add(e.Usage) })
		} else {
			_ = json.Unmarshal(info.Usage, &usage)
		}
		past = append(past, pastRun{info.ID, info.Skill, info.Status, r.Arguments, info.Workspace, info.Started, usage})
		rows = append(rows, []string{info.ID, info.Status, strconv.Itoa(usage.Calls), term.Shorten(term.Line(info.Skill+" "+r.Arguments), 36)})
	}
	switch {
	case inv.flags.Bool("json"):
		err = term.WriteJSON(inv.out, past)
	case len(past) == 0:
		_, err = fmt.Fprintln(inv.out, "There are no runs yet.")
	default:
		_, err = io.WriteString(inv.out, term.Table(rows))
	}
	return failure(err)
}
