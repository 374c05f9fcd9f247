package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"skillrun/internal/run/store"
	"skillrun/internal/text/term"
)

func pruneCommand() command {
	return command{
		name: "prune", arguments: "prune [AGE | all]", summary: "remove old runs, with their cached calls",
		examples: "skillrun prune       those older than 30 days\nskillrun prune 12h   those older than that\nskillrun prune all   all that are not running",
		flags:    sharedFlags(resultFormats, "json"), run: withStore(prune),
	}
}

func prune(ctx context.Context, inv *invocation, s *store.Store) error {
	asked := cmp.Or(strings.Join(inv.operands, ""), "30d")
	age, err := parseAge(asked)
	if err != nil {
		return err
	}
	var pruned store.Pruned
	before := time.Now().Add(-age)
	if inv.link == nil {
		pruned, err = inv.pruneLocal(s, before)
	} else {
		pruned, err = inv.link.Prune(ctx, s, before)
	}
	if err = errors.Join(err, inv.pruneRevisions(s, before, &pruned)); err != nil {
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

// pruneLocal leaves the runs that a cluster did. Their workflows may be open, and nothing else leads to their shared files.
func (inv *invocation) pruneLocal(s *store.Store, before time.Time) (store.Pruned, error) {
	infos, err := s.Runs()
	if err != nil {
		return store.Pruned{}, err
	}
	spared := 0
	for _, info := range infos {
		if !info.Started.Before(before) || !wasHandedOver(s, info.ID) {
			continue
		}
		spared++
		if release, err := s.Spare(info.ID); err == nil {
			defer release()
		} else if !errors.Is(err, store.ErrBusy) {
			return store.Pruned{}, err
		}
	}
	if spared > 0 {
		inv.warn(fmt.Sprintf("left %s of %s; `%[2]s prune` removes those, with their files in the shared folder", term.Count(spared, "run"), clusterProgram))
	}
	return s.Prune(before)
}

// pruneRevisions removes the copies of --skills-from that were last used before a time, unless a stored run names one.
func (inv *invocation) pruneRevisions(s *store.Store, before time.Time, pruned *store.Pruned) error {
	parent := filepath.Join(inv.folders.Data, revisionsFolder)
	copies, err := os.ReadDir(parent)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	left, err := s.Runs()
	if err != nil {
		return err
	}
	for _, folder := range copies {
		names := func(run store.Info) bool { return bytes.Contains(run.Request, []byte(folder.Name())) }
		if info, err := folder.Info(); err != nil || !info.ModTime().Before(before) || slices.ContainsFunc(left, names) {
			continue
		}
		// It loses its name first, so that half of it is never taken for the whole.
		gone := filepath.Join(parent, "gone-"+folder.Name())
		if err := os.Rename(filepath.Join(parent, folder.Name()), gone); err != nil {
			return err
		}
		if err := pruned.Remove(gone); err != nil {
			return err
		}
	}
	return nil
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
