package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

type quarantineKey struct{}

// Quarantine returns a context in which the repositories that are opened keep their
// snapshots in a temporary folder, and so stay as they are. A fetch still adds to them,
// as it may also move a shallow clone's boundary.
func Quarantine(ctx context.Context) (_ context.Context, remove func(), _ error) {
	dir, err := os.MkdirTemp("", "skillrun-objects-")
	return context.WithValue(ctx, quarantineKey{}, dir), func() { os.RemoveAll(dir) }, err
}

// quarantined returns a runner that writes its objects to the context's quarantine, if there is one.
func (g runner) quarantined(ctx context.Context) (runner, error) {
	dir, ok := ctx.Value(quarantineKey{}).(string)
	if !ok {
		return g, nil
	}
	objects, err := g.path(ctx, "objects")
	if err == nil {
		err = os.MkdirAll(filepath.Join(dir, "info"), 0o700)
	}
	if err != nil {
		return g, err
	}
	// Appended, since several steps may open the repository at once.
	alternates, err := os.OpenFile(filepath.Join(dir, "info", "alternates"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return g, err
	}
	_, err = alternates.WriteString(objects + "\n")
	g.objects = dir
	return g, errors.Join(err, alternates.Close())
}
