package store

import (
	"database/sql"
	"fmt"
)

// migrations[n] takes a store from version n to n+1. One that has been released is never
// edited: add another, and a fixture of the new version in testdata.
var migrations = []string{`
CREATE TABLE runs (
	number    INTEGER PRIMARY KEY,
	id        TEXT NOT NULL UNIQUE,
	skill     TEXT NOT NULL,
	workspace TEXT NOT NULL,
	status    TEXT NOT NULL,
	error     TEXT NOT NULL DEFAULT '',
	started   INTEGER NOT NULL, -- times are Unix nanoseconds
	ended     INTEGER,
	touched   INTEGER NOT NULL, -- when it last began, resumed or ended
	usage     TEXT,
	request   TEXT,
	result    TEXT
) STRICT;
CREATE INDEX runs_by_start ON runs (started);

CREATE TABLE events (
	number INTEGER PRIMARY KEY,
	run    INTEGER NOT NULL,
	event  TEXT NOT NULL -- one or more, a line each
) STRICT;
CREATE INDEX events_by_run ON events (run);

CREATE TABLE journal (
	run   INTEGER NOT NULL,
	key   TEXT NOT NULL,
	path  TEXT NOT NULL,
	state TEXT NOT NULL,
	value TEXT,
	PRIMARY KEY (run, key)
) STRICT;

CREATE TABLE calls (
	number INTEGER PRIMARY KEY,
	key    TEXT NOT NULL,
	reply  TEXT -- NULL once spoiled
) STRICT;
CREATE INDEX calls_by_key ON calls (key);

-- The tasks that made a call or were served it. A call lasts as long as it has one.
CREATE TABLE uses (
	call INTEGER NOT NULL,
	run  INTEGER NOT NULL,
	task TEXT NOT NULL,
	PRIMARY KEY (call, run, task)
) STRICT, WITHOUT ROWID;
CREATE INDEX uses_by_task ON uses (run, task);

-- What other processes ask of a running run. The asker removes its row.
CREATE TABLE inquiries (
	number  INTEGER PRIMARY KEY AUTOINCREMENT,
	run     INTEGER NOT NULL,
	inquiry TEXT NOT NULL,
	taken   INTEGER NOT NULL DEFAULT 0,
	answer  TEXT
) STRICT;
CREATE TRIGGER prune_inquiries AFTER DELETE ON runs BEGIN DELETE FROM inquiries WHERE run = old.number; END;
`}

// migrate brings the store to the last version, in one transaction.
func (s *Store) migrate(steps []string) error {
	var version uint32
	if err := s.db.QueryRow("SELECT user_version & 0xffffffff FROM pragma_user_version").Scan(&version); err != nil {
		return err
	}
	switch latest := uint32(len(steps)); {
	case version == latest:
		return nil
	case version > latest:
		return explainf("the run store %s was written by a newer skillrun (its version is %d, and this one reads up to %d); "+
			"upgrade skillrun, or %s", s.dir, version, latest, useOtherFolder)
	case version == 0:
		if _, err := s.db.Exec("PRAGMA auto_vacuum = incremental; PRAGMA journal_mode = wal"); err != nil {
			return err
		}
	}
	return s.transact(survivesPowerLoss, func(tx *sql.Tx) error {
		for _, step := range steps[version:] {
			if _, err := tx.Exec(step); err != nil {
				return err
			}
		}
		_, err := tx.Exec(fmt.Sprint("PRAGMA user_version = ", len(steps)))
		return err
	})
}
