package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// State returns the HEAD and the refs of the clone at dir, which with their history are all that [Repo.Borrow] takes from it.
func State(ctx context.Context, dir string) (string, error) {
	return hardened(dir).Run(ctx, "show-ref", "--head")
}

// Borrow makes a new, empty repository a copy of the clone at dir, which it only reads. The copy has the clone's refs and
// HEAD, uses its objects in place, and has no remote. HEAD is checked out if the clone has a checkout, or if checkOut is set.
func (r *Repo) Borrow(ctx context.Context, dir string, checkOut bool) (err error) {
	source := hardened(dir)
	do := func(step func() (string, error)) (out string) {
		if err == nil {
			out, err = step()
		}
		return out
	}
	run := func(g runner, args ...string) string {
		return do(func() (string, error) { return g.Run(ctx, args...) })
	}
	path := func(name string) string { return do(func() (string, error) { return source.path(ctx, name) }) }
	write := func(name, content string) {
		do(func() (string, error) {
			return "", os.WriteFile(filepath.Join(r.dir, ".git", name), []byte(content), 0o666)
		})
	}

	write("objects/info/alternates", path("objects")+"\n")
	if boundary, readErr := os.ReadFile(path("shallow")); readErr == nil {
		write("shallow", string(boundary))
	}
	// One file holds all refs, as a clone may have many thousands.
	if refs := run(source, "for-each-ref", "--format=%(objectname) %(refname)"); refs != "" {
		write("packed-refs", refs+"\n")
	}
	for _, name := range []string{"HEAD", "refs/remotes/origin/HEAD"} {
		if target := do(func() (string, error) { return source.query(ctx, "symbolic-ref", "--quiet", name) }); target != "" {
			run(r.runner, "symbolic-ref", name, target)
		} else if name == "HEAD" {
			write(name, run(source, "rev-parse", name)+"\n")
		}
	}
	if _, noIndex := os.Stat(path("index")); checkOut || !errors.Is(noIndex, fs.ErrNotExist) {
		run(r.runner, "read-tree", "--reset", "-u", "HEAD")
	}
	if err != nil {
		return fmt.Errorf("cannot copy %s: %w", dir, err)
	}
	return nil
}
