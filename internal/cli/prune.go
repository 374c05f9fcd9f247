package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"skillrun/internal/run/remote"
	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
)

func pruneCommand(shared *options) command {
	return command{
		name: "prune", usage: "prune [AGE | all]", summary: "remove old runs, with their cached calls",
		examples: "skillrun prune       those older than 30 days\nskillrun prune 12h   those older than that\nskillrun prune all   all that are not running",
		flags:    shared.flags("json"), run: withStore(prune),
	}
}

// prune deletes the old runs, and then the revisions that only they needed.
func prune(ctx context.Context, a *app, s *store.Store) error {
	asked := cmp.Or(strings.Join(a.operands, ""), "30d")
	age, err := parseAge(asked)
	if err != nil {
		return err
	}
	before := time.Now().Add(-age)
	pruned, err := a.pruneRuns(ctx, s, before)
	if err = errors.Join(err, a.env.PruneRevisions(s, before, &pruned)); err != nil {
		return failure(err)
	}
	text := fmt.Sprintf("Removed %s and %s, and freed %.1f MiB.", term.Count(pruned.Runs, "run"), term.Count(pruned.Calls, "cached call"), float64(pruned.Bytes)/(1<<20))
	if pruned.Runs+pruned.Calls == 0 && age > 0 {
		text = fmt.Sprintf("No run is older than %s. `%s prune all` removes the newer ones too.", asked, a.program.Name)
	}
	return a.output(map[string]int64{"runs": int64(pruned.Runs), "calls": int64(pruned.Calls), "bytes": pruned.Bytes}, plainLines(text))
}

// pruneRuns leaves the runs that a cluster did, unless it has the cluster.
// Their workflows may be open, and nothing else leads to their shared files.
func (a *app) pruneRuns(ctx context.Context, s *store.Store, before time.Time) (store.Pruned, error) {
	if a.cluster != nil {
		return a.cluster.Prune(ctx, s, before)
	}
	infos, err := s.Runs()
	if err != nil {
		return store.Pruned{}, err
	}
	var keep []string
	for _, info := range infos {
		if info.Started.Before(before) && remote.IsRemote(s, info.ID) {
			keep = append(keep, info.ID)
		}
	}
	if keep != nil {
		a.warn(fmt.Sprintf("left %s of %s; `%[2]s prune` removes those, with their files in the shared folder", term.Count(len(keep), "run"), clusterProgram))
	}
	return s.Prune(before, keep...)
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
