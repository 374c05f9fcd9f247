package temporal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"

	"skillrun/internal/run/sharedfs"
	"skillrun/internal/run/store"
)

// Prune removes only this store's runs from the shared folder, as another client's may be open in another namespace.
func (c *connection) Prune(ctx context.Context, runs *store.Store, before time.Time) (pruned store.Pruned, err error) {
	infos, err := runs.Runs()
	if err != nil {
		return pruned, err
	}
	var keep []string
	closed := map[string]sharedfs.Folder{}
	for _, info := range infos {
		if !info.Started.Before(before) {
			continue
		}
		last, open, err := c.lookUp(ctx, runs, info.ID)
		if err != nil {
			return pruned, err
		}
		if open {
			keep = append(keep, info.ID)
		} else if last.Shared != "" {
			closed[info.ID] = runFolder(sharedfs.Folder(last.Shared), info.ID)
		}
	}

	pruned, err = runs.Prune(before, keep...)
	left, unread := runs.Runs()
	if unread != nil {
		return pruned, errors.Join(err, unread)
	}
	for _, info := range left {
		delete(closed, info.ID)
	}
	for _, dir := range closed {
		err = errors.Join(err, pruned.Remove(string(dir)))
	}
	return pruned, errors.Join(err, pruneCache(cacheFolder(c.shared), before, &pruned))
}

// lookUp returns a stored run's workflowRef, if it ran on workers, and whether its workflow may be open.
func (c *connection) lookUp(ctx context.Context, runs *store.Store, run string) (last workflowRef, open bool, err error) {
	entries, err := runs.Entries(run)
	i := slices.IndexFunc(entries, func(e store.Entry) bool { return e.Key == workflowRefKey })
	if err != nil || i < 0 {
		return last, false, err
	}
	if last, err = decodeWorkflowRef(run, entries[i]); err != nil {
		return last, false, err
	}
	status, err := c.status(ctx, run)
	elsewhere := status == enums.WORKFLOW_EXECUTION_STATUS_UNSPECIFIED && !last.Followed && last.Server != c.server
	return last, elsewhere || status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, err
}

func pruneCache(cache sharedfs.Folder, before time.Time, pruned *store.Pruned) error {
	calls, err := os.ReadDir(string(cache))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, call := range calls {
		if info, err := call.Info(); err == nil && info.ModTime().Before(before) {
			if err := pruned.Remove(cache.Path(call.Name())); err != nil {
				return err
			}
			pruned.Calls++
		}
	}
	return nil
}
