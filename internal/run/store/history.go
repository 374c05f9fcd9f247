package store

import (
	"bytes"
	"cmp"
	"database/sql"
	"encoding/json"
	"errors"
	"iter"
	"strings"
	"time"
)

// The store gives these statuses itself. All others come from its callers.
const (
	running     = "running"
	interrupted = "interrupted"
)

// Info describes a stored run.
type Info struct {
	ID, Skill, Workspace string
	// Status is "running", "interrupted" if its process died, or what End was given.
	Status, Error  string
	Started, Ended time.Time
	// Request is whatever a resume needs.
	Request, Result, Usage json.RawMessage
}

type runRow struct {
	Info
	touched int64
}

const (
	selectColumns = "SELECT touched, id, skill, workspace, status, error, started, ended, request, usage, "
	selectRuns    = selectColumns + "result FROM runs"
)

func scanRun(row scanner) (r runRow, err error) {
	var started int64
	var ended sql.NullInt64
	err = row.Scan(&r.touched, &r.ID, &r.Skill, &r.Workspace, &r.Status, &r.Error, &started, &ended,
		(*[]byte)(&r.Request), (*[]byte)(&r.Usage), (*[]byte)(&r.Result))
	r.Started = time.Unix(0, started)
	if ended.Valid {
		r.Ended = time.Unix(0, ended.Int64)
	}
	return r, err
}

// runNumber returns the number by which the other tables know a run.
func (s *Store) runNumber(id string) (number int64, err error) {
	err = s.db.QueryRow("SELECT number FROM runs WHERE id = ?", id).Scan(&number)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, unknownRun(id)
	}
	return number, s.explain(err)
}

// Runs returns all runs, the newest first, without their results, which may be large.
func (s *Store) Runs() ([]Info, error) {
	return s.list(selectColumns + "NULL FROM runs ORDER BY started DESC, number DESC")
}

// Latest returns the ID and the Workspace of each workspace's newest run, the newest first.
func (s *Store) Latest() ([]Info, error) {
	scan := func(row scanner) (run Info, err error) {
		err = row.Scan(&run.ID, &run.Workspace, new(int64))
		return run, err
	}
	return query(s, scan, "SELECT id, workspace, max(started) FROM runs GROUP BY workspace ORDER BY 3 DESC")
}

// Find returns the run that name means: its id, or a start or an end that only its id has.
func (s *Store) Find(name string) (Info, error) {
	const maxShown = 5
	runs, err := s.list(selectRuns+` WHERE number IN (SELECT number FROM runs
			WHERE ?1 != '' AND ?1 IN (substr(id, 1, length(?1)), substr(id, -length(?1))))
		ORDER BY id = ?1 DESC, started DESC LIMIT ?2`, name, maxShown+1)
	switch {
	case len(runs) == 0:
		return Info{}, cmp.Or(err, unknownRun(name))
	case len(runs) == 1, runs[0].ID == name:
		return runs[0], nil
	}
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	if len(ids) > maxShown {
		ids[maxShown] = "…"
	}
	return Info{}, explainf("%q fits more than one run (%s); give more of the id", name, strings.Join(ids, ", "))
}

func (s *Store) list(text string, args ...any) ([]Info, error) {
	rows, err := query(s, scanRun, text, args...)
	if err != nil {
		return nil, err
	}
	runs := make([]Info, len(rows))
	for i, r := range rows {
		if runs[i], err = s.withLiveStatus(r); err != nil {
			return nil, s.explain(err)
		}
	}
	return runs, nil
}

// withLiveStatus tells a run that is running from one whose process died.
func (s *Store) withLiveStatus(r runRow) (Info, error) {
	if r.Status != running {
		return r.Info, nil
	}
	if owned, err := s.owned(r.ID); owned || err != nil {
		return r.Info, err
	}
	// It may have ended properly since it was read.
	again, err := scanRun(s.db.QueryRow(selectRuns+" WHERE id = ? AND (touched != ? OR status != ?)", r.ID, r.touched, running))
	if errors.Is(err, sql.ErrNoRows) {
		r.Status = interrupted
		return r.Info, nil
	}
	return again.Info, err
}

// Events yields a run's events in order, across resumes. An error comes last.
func (s *Store) Events(id string) iter.Seq2[json.RawMessage, error] {
	return func(yield func(json.RawMessage, error) bool) {
		if open, ok := s.openRuns.Load(id); ok {
			_ = open.(*Run).flush() // what was stored before a failure can still be read
		}
		run, err := s.runNumber(id)
		if err != nil {
			yield(nil, err)
			return
		}
		// Reading by pages keeps a slow consumer, such as a pager, from holding the database.
		const pageSize = 16
		var after int64
		scan := func(row scanner) (lines []byte, err error) {
			err = row.Scan(&after, &lines)
			return lines, err
		}
		for {
			page, err := query(s, scan, "SELECT number, event FROM events WHERE run = ? AND number > ? ORDER BY number LIMIT ?", run, after, pageSize)
			if err != nil {
				yield(nil, err)
			}
			for _, lines := range page {
				for line := range bytes.Lines(lines) {
					if !yield(bytes.TrimSpace(line), nil) {
						return
					}
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}
