package app

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"skillrun/engine"
	"skillrun/internal/report"
	"skillrun/internal/store"
	"skillrun/internal/term"
)

func runsCommand() command {
	return command{
		name: "runs", arguments: "runs", summary: "list past runs, newest first",
		examples: "skillrun runs\nskillrun runs --json",
		flags:    sharedFlags(report.Formats, "json"), run: withStore(runs),
	}
}

func pruneCommand() command {
	return command{
		name: "prune", arguments: "prune [AGE | all]", summary: "remove old runs, with their cached calls",
		examples: "skillrun prune       those older than 30 days\nskillrun prune 12h   those older than that\nskillrun prune all   all that are not running",
		flags:    sharedFlags(report.Formats, "json"), run: withStore(prune),
	}
}

func (inv *invocation) openStore() (*store.Store, error) {
	if inv.folders.Data == "" {
		return nil, errors.New("there is no home folder for the run store; set SKILLRUN_HOME")
	}
	return store.Open(inv.folders.Data)
}

func withStore(run func(*invocation, *store.Store) error) func(*invocation) error {
	return func(inv *invocation) error {
		s, err := inv.openStore()
		if err != nil {
			return err
		}
		defer s.Close()
		return run(inv, s)
	}
}

// find returns the run that the first operand names.
func (inv *invocation) find(s *store.Store) (store.Info, error) {
	if len(inv.operands) != 1 {
		return store.Info{}, fmt.Errorf("name one run, as in `skillrun %s last`; `skillrun runs` lists them", inv.Command.Name)
	}
	return s.Find(inv.operands[0])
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

func runs(inv *invocation, s *store.Store) error {
	if err := inv.noOperands(); err != nil {
		return err
	}
	infos, err := s.Runs()
	if err != nil {
		return err
	}
	past, rows := []pastRun{}, [][]string{{"RUN", "STATUS", "CALLS", "SKILL"}}
	for _, info := range infos {
		var r request
		var usage engine.Usage
		_, _ = json.Unmarshal(info.Request, &r), json.Unmarshal(info.Usage, &usage) // a run that died has no usage
		past = append(past, pastRun{info.ID, info.Skill, info.Status, r.Arguments, info.Workspace, info.Started, usage})
		calls := strconv.Itoa(usage.Calls)
		if info.Usage == nil {
			calls = "-"
		}
		rows = append(rows, []string{info.ID, info.Status, calls, term.Shorten(term.Line(info.Skill+" "+r.Arguments), 36)})
	}
	switch {
	case inv.Bool("json"):
		err = term.WriteJSON(inv.out, past)
	case len(past) == 0:
		_, err = fmt.Fprintln(inv.out, "There are no runs yet.")
	default:
		_, err = io.WriteString(inv.out, term.Table(rows))
	}
	return failure(err)
}

func prune(inv *invocation, s *store.Store) error {
	age, err := parseAge(cmp.Or(strings.Join(inv.operands, ""), "30d"))
	if err != nil {
		return err
	}
	pruned, err := s.Prune(time.Now().Add(-age))
	if err != nil {
		return failure(err)
	}
	if inv.Bool("json") {
		return failure(term.WriteJSON(inv.out, map[string]int64{"runs": int64(pruned.Runs), "calls": int64(pruned.Calls), "bytes": pruned.Bytes}))
	}
	_, err = fmt.Fprintf(inv.out, "Removed %s and %s, which took %.1f MiB.\n",
		term.Count(pruned.Runs, "run"), term.Count(pruned.Calls, "cached call"), float64(pruned.Bytes)/(1<<20))
	return failure(err)
}

func parseAge(text string) (time.Duration, error) {
	if text == "all" {
		return 0, nil
	}
	age, err := time.ParseDuration(text)
	if days, ok := strings.CutSuffix(text, "d"); ok {
		var n uint64
		n, err = strconv.ParseUint(days, 10, 16)
		age = time.Duration(n) * 24 * time.Hour
	}
	if err != nil || age < 0 {
		return 0, fmt.Errorf("prune takes an age such as 30d or 12h, or all, and not %q", text)
	}
	return age, nil
}
