package store

import (
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"skillrun/internal/harness/worktree"
)

// Pruned counts what Prune removed.
type Pruned struct {
	Runs, Calls int
	Bytes       int64 // of the database and of the runs' folders
}

// Prune removes the runs that last began, resumed or ended before a time, with their folders
// and the calls that no other run made or used, and leaves none of their bytes. It leaves a run
// that is running, and those with the ids in keep. With an error it still counts what was removed.
func (s *Store) Prune(before time.Time, keep ...string) (pruned Pruned, err error) {
	// Seconds, because nanoseconds overflow for a time that is centuries away.
	ids, err := query(s, scanText, "SELECT id FROM runs WHERE touched / 1000000000 <= ?", before.Unix())
	if err != nil {
		return pruned, err
	}
	for _, id := range slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(keep, id) }) {
		if err := s.remove(id, before, &pruned); err != nil && !errors.Is(err, ErrBusy) {
			return pruned, s.explain(err)
		}
	}
	s.removeChildLocks()
	if err = s.shrink(&pruned); err == nil {
		err = s.eraseDeleted()
	}
	if err != nil {
		return pruned, explainf("what was pruned can still be read from the store's files, until you prune again: %w", s.explain(err))
	}
	return pruned, nil
}

// remove holds the run's lock, so that it cannot be resumed while half of it is gone.
func (s *Store) remove(id string, before time.Time, pruned *Pruned) error {
	lock, err := s.lock(id)
	if err != nil {
		return err
	}
	defer lock.Close()

	var run, touched int64
	err = s.db.QueryRow("SELECT number, touched FROM runs WHERE id = ?", id).Scan(&run, &touched)
	switch {
	case errors.Is(err, sql.ErrNoRows): // another prune came first
	case err != nil || !time.Unix(0, touched).Before(before):
		return err
	default:
		// The folder goes first: while the run is stored, a later prune can try again.
		worktree.Abandon(s.Folder(id))
		if err := errors.Join(pruned.Remove(s.Folder(id)), pruned.Remove(worktree.Folder(s.Folder(id)))); err != nil {
			return err
		}
		if err := s.removeRows(run, pruned); err != nil {
			return err
		}
	}
	// Windows cannot remove a file that is open. Whoever locks it next finds no run, and one
	// that stays behind is empty.
	lock.Close()
	os.Remove(lock.Path())
	return nil
}

// Remove removes a file or a folder of a run, and counts its bytes.
func (p *Pruned) Remove(folder string) error {
	var size int64
	// The walk only counts, and opens folders that a tool left read-only. RemoveAll reports trouble.
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		} else if info, err := entry.Info(); err == nil {
			size += info.Size()
		}
		return nil
	})
	if err := os.RemoveAll(folder); err != nil {
		return explainf("cannot remove a run's folder: %w; remove %s yourself, and prune again", err, folder)
	}
	p.Bytes += size
	return nil
}

func (s *Store) removeRows(run int64, pruned *Pruned) error {
	var calls int64
	err := s.transact(survivesKill, func(tx *sql.Tx) error {
		result, err := tx.Exec(`
			DELETE FROM calls WHERE number IN (SELECT call FROM uses WHERE run = ?1)
			AND NOT EXISTS (SELECT 1 FROM uses WHERE call = number AND run != ?1)`, run)
		if err != nil {
			return err
		}
		if calls, err = result.RowsAffected(); err != nil {
			return err
		}
		_, err = tx.Exec(`
			DELETE FROM uses WHERE run = ?1;
			DELETE FROM journal WHERE run = ?1;
			DELETE FROM events WHERE run = ?1;
			DELETE FROM runs WHERE number = ?1`, run)
		return err
	})
	if err == nil {
		pruned.Runs++
		pruned.Calls += int(calls)
	}
	return err
}

// shrink gives free pages back to the system, some at a time so that other processes get their
// turn. On a full disk that makes room for eraseDeleted, which copies what is left.
func (s *Store) shrink(pruned *Pruned) error {
	const size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
	for {
		var was, is int64
		err := s.transact(survivesKill, func(tx *sql.Tx) error {
			if err := tx.QueryRow(size).Scan(&was); err != nil {
				return err
			}
			if _, err := tx.Exec("PRAGMA incremental_vacuum(2048)"); err != nil {
				return err
			}
			return tx.QueryRow(size).Scan(&is)
		})
		if err != nil || is == was {
			return err
		}
		pruned.Bytes += was - is
	}
}
