package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Hunks diffs the two blobs of each delta as text, and calls each with the
// delta's index and its unified hunks, from the first "@@" on. A delta whose
// sides differ at most in line endings may get no call. The hunks are valid
// during the call only, and an error from it ends the work. A blob whose id
// is in decoded is diffed as the text given there.
func (r *Repo) Hunks(ctx context.Context, deltas []Delta, decoded map[string]string, each func(i int, hunks []byte) error) error {
	if len(deltas) == 0 {
		return nil
	}
	dir, err := os.MkdirTemp("", "skillrun-diff-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	g, err := r.scratchRepository(ctx, dir)
	if err != nil {
		return err
	}

	// Naming each blob by its index leaves no path to quote, no rename to
	// find again and no change of type to split in two.
	var listings [2]strings.Builder
	for i, d := range deltas {
		for side, id := range [2]string{d.Old.ID, d.New.ID} {
			if text, ok := decoded[id]; ok {
				if id, err = g.store(ctx, text); err != nil {
					return err
				}
			}
			if id != "" {
				fmt.Fprintf(&listings[side], "100644 blob %s\t%d\n", id, i)
			}
		}
	}
	args := []string{"diff-tree", "--patch", "--text", "--ignore-cr-at-eol"}
	for side := range listings {
		tree, err := g.withInput(listings[side].String()).Run(ctx, "mktree")
		if err != nil {
			return err
		}
		args = append(args, tree)
	}
	return g.splitPatch(ctx, args, each)
}

// scratchRepository makes dir a bare repository that has r's objects and nothing else:
// no settings and no attributes, the user's included, that could shape a diff.
func (r *Repo) scratchRepository(ctx context.Context, dir string) (runner, error) {
	about, err := r.Run(ctx, "rev-parse", "--show-object-format", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return runner{}, err
	}
	format, objects, _ := strings.Cut(about, "\n")
	g := hardened(dir)
	g.env = append(g.env, "GIT_DIR=.", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1")
	g.settings = append(g.settings, setting{"core.attributesfile", os.DevNull})
	if _, err := g.Run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return runner{}, err
	}
	return g, os.WriteFile(filepath.Join(dir, "objects", "info", "alternates"), []byte(objects+"\n"), 0o600)
}

// splitPatch runs a diff of files that are named by their indexes, and passes on each one's hunks.
func (g runner) splitPatch(ctx context.Context, args []string, each func(int, []byte) error) error {
	var index int
	var hunks []byte
	flush := func() error {
		if len(hunks) == 0 {
			return nil
		}
		return each(index, hunks)
	}
	err := g.stream(ctx, args, '\n', func(line string) error {
		switch {
		case strings.HasPrefix(line, "diff --git "): // every line of content starts with a marker, so none is taken for this
			if err := flush(); err != nil {
				return err
			}
			hunks = hunks[:0]
			if _, err := fmt.Sscanf(line, "diff --git a/%d", &index); err != nil {
				return fmt.Errorf("git diff-tree printed %q", line)
			}
		case len(hunks) > 0 || strings.HasPrefix(line, "@@"):
			hunks = append(append(hunks, line...), '\n')
		}
		return nil
	})
	if err != nil {
		return err
	}
	return flush()
}
