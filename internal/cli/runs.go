package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"skillrun/engine"
	"skillrun/internal/run"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
	"skillrun/internal/view/report"
	"skillrun/internal/view/timeline"
)

func runsCommand(shared *options) command {
	return command{
		name: "runs", usage: "runs", summary: "list past runs, newest first",
		examples: "skillrun runs\nskillrun runs --json",
		flags:    shared.flags("json"), noOperands: true, run: withStore(listRuns),
	}
}

type runListing struct {
	Run       string       `json:"run"`
	Skill     string       `json:"skill"`
	Status    string       `json:"status"`
	Arguments string       `json:"arguments"`
	Workspace string       `json:"workspace"`
	Started   time.Time    `json:"started"`
	Usage     engine.Usage `json:"usage"`
}

func listRuns(_ context.Context, a *app, s *store.Store) error {
	infos, err := s.Runs()
	if err != nil {
		return err
	}
	listings, rows := []runListing{}, [][]string{{"RUN", "STATUS", "CALLS", "COST", "CACHED", "SKILL"}}
	for _, info := range infos {
		r, _ := run.ReadRequest(info) // a damaged run is listed too
		var usage engine.Usage
		if status := engine.Status(info.Status); status == engine.Interrupted || status == timeline.Running {
			// A total is stored only when a process ends in good order.
			usage, _ = run.ReadUsage(s, info.ID)
		} else {
			_ = json.Unmarshal(info.Usage, &usage)
		}
		listings = append(listings, runListing{info.ID, info.Skill, info.Status, r.Arguments, info.Workspace, info.Started, usage})
		rows = append(rows, []string{
			info.ID, info.Status, strconv.Itoa(usage.Calls), report.Cost(usage), report.CachedShare(usage),
			term.Shorten(term.Line(info.Skill+" "+r.Arguments), 36),
		})
	}
	if len(listings) == 0 {
		return a.output(listings, "There are no runs yet.\n")
	}
	return a.output(listings, term.Table(withoutEmptyColumns(rows)))
}

// withoutEmptyColumns removes the columns that have nothing but their heading.
func withoutEmptyColumns(rows [][]string) [][]string {
	for column := range slices.Backward(rows[0]) {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			for i, row := range rows {
				rows[i] = slices.Delete(row, column, column+1)
			}
		}
	}
	return rows
}
