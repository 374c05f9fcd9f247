package store

import (
	"database/sql"
	"encoding/json"
	"errors"
)

// State is how far a piece of work got.
type State string

// The states of an Entry.
const (
	Started State = "started"
	Done    State = "done"
	Failed  State = "failed"
)

// An Entry of the journal is what a resume knows about one piece of work.
type Entry struct {
	Key   string // a hash of the work
	Path  string // of its step
	State State
	Value json.RawMessage
}

// SaveEntry replaces the journal's entry with the same key. It is batched.
func (r *Run) SaveEntry(e Entry) {
	r.queue(func(b *batch) { r.addEntry(b, e) })
}

// SaveEntryNow is SaveEntry for what must not be lost, such as the start and end of work that must not be done twice.
// When it returns nil, the entries and all writes before them are on the disk, and survive a loss of power.
func (r *Run) SaveEntryNow(entries ...Entry) error {
	return r.commitNow(func(b *batch) {
		for _, e := range entries {
			r.addEntry(b, e)
		}
		b.durability = survivesPowerLoss
	})
}

func (r *Run) addEntry(b *batch, e Entry) {
	b.add("REPLACE INTO journal (run, key, path, state, value) VALUES (?, ?, ?, ?, ?)",
		r.number, e.Key, e.Path, string(e.State), column(e.Value))
}

// Entry returns the journal's entry with that key. After a failed write it returns that error.
func (r *Run) Entry(key string) (Entry, bool, error) {
	if err := r.Err(); err != nil {
		return Entry{}, false, err
	}
	e, err := scanEntry(r.store.db.QueryRow(selectEntries+" AND key = ?", r.number, key))
	if errors.Is(err, sql.ErrNoRows) {
		return Entry{}, false, nil
	}
	return e, err == nil, r.store.explain(err)
}

// DeleteEntries removes the entries that match. It is for the start of a resume, before other writes.
func (r *Run) DeleteEntries(match func(Entry) bool) error {
	if err := r.flush(); err != nil {
		return err
	}
	var keys []string
	err := r.store.eachRow(func(row scanner) error {
		e, err := scanEntry(row)
		if err == nil && match(e) {
			keys = append(keys, e.Key)
		}
		return err
	}, selectEntries, r.number)
	if err != nil {
		return err
	}
	return r.commitNow(func(b *batch) {
		for _, key := range keys {
			b.add("DELETE FROM journal WHERE run = ? AND key = ?", r.number, key)
		}
	})
}

// Entries returns the journal of a run, the newest entry last, without locking the run.
func (s *Store) Entries(id string) ([]Entry, error) {
	run, err := s.runNumber(id)
	if err != nil {
		return nil, err
	}
	return query(s, scanEntry, selectEntries+" ORDER BY rowid", run)
}

const selectEntries = "SELECT key, path, state, value FROM journal WHERE run = ?"

func scanEntry(row scanner) (e Entry, err error) {
	err = row.Scan(&e.Key, &e.Path, &e.State, (*[]byte)(&e.Value))
	return e, err
}
