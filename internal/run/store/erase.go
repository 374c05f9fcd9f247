package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// checkpointTimeout is how long eraseDeleted waits for other processes to finish what they are reading.
const checkpointTimeout = 5 * time.Second

// eraseDeleted leaves nothing in the database's files but its live rows. SQLite keeps the bytes of a
// deleted or replaced row in the gaps of its pages and in its log, so both are written anew.
func (s *Store) eraseDeleted() error {
	return s.withWriter(func(ctx context.Context, conn *sql.Conn) error {
		// A checkpoint holds up every writer while it waits for a reader, so each try is short.
		defer conn.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", lockTimeout.Milliseconds())) //nolint:errcheck // it sets a number
		if _, err := conn.ExecContext(ctx, "VACUUM; PRAGMA busy_timeout = 100"); err != nil {
			return err
		}
		for deadline := time.Now().Add(checkpointTimeout); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
			var busy bool
			if err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(truncate)").Scan(&busy, new(int), new(int)); err != nil || !busy {
				return err
			}
		}
		return explainf("another process keeps reading the run store %s; let it finish, or end it", s.dir)
	})
}
