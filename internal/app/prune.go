package app

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"skillrun/internal/report"
	"skillrun/internal/store"
	"skillrun/internal/term"
)

func pruneCommand() command {
	return command{
		name: "prune", arguments: "prune [AGE | all]", summary: "remove old runs, with their cached calls",
		examples: "skillrun prune       those older than 30 days\nskillrun prune 12h   those older than that\nskillrun prune all   all that are not running",
		flags:    sharedFlags(report.Formats, "json"), run: withStore(prune),
	}
}

func prune(ctx context.Context, inv *invocation, s *store.Store) error {
	asked := cmp.Or(strings.Join(inv.operands, ""), "30d")
	age, err := parseAge(asked)
	if err != nil {
		return err
	}
	var pruned store.Pruned
	if before := time.Now().Add(-age); inv.link == nil {
		pruned, err = s.Prune(before)
	} else {
		pruned, err = inv.link.Prune(ctx, s, before)
	}
	if err != nil {
		return failure(err)
	}
	if inv.flags.Bool("json") {
		return failure(term.WriteJSON(inv.out, map[string]int64{"runs": int64(pruned.Runs), "calls": int64(pruned.Calls), "bytes": pruned.Bytes}))
	}
	if pruned.Runs+pruned.Calls == 0 && age > 0 {
		_, err = fmt.Fprintf(inv.out, "No run is older than %s. `%s prune all` removes the newer ones too.\n", asked, inv.program.Name)
		return failure(err)
	}
	_, err = fmt.Fprintf(inv.out, "Removed %s and %s, and freed %.1f MiB.\n",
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
