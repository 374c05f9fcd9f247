package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"sync"
	"time"
)

// pollInterval is how often a run looks for inquiries. An asker, who does not wait for long, looks more often.
const pollInterval = 100 * time.Millisecond

// The errors of an inquiry that got no answer.
var (
	ErrNotTaken   = errors.New("the run did not take the inquiry, and never will")
	ErrUnanswered = errors.New("the run took the inquiry, and did not answer")
)

// Inquire asks the process that holds a run, and waits until it answers, the run ends or ctx does.
func (s *Store) Inquire(ctx context.Context, id string, inquiry json.RawMessage) (json.RawMessage, error) {
	var number int64
	err := s.transact(survivesKill, func(tx *sql.Tx) error {
		return tx.QueryRow("INSERT INTO inquiries (run, inquiry) SELECT number, ?2 FROM runs WHERE id = ?1 RETURNING number", id, string(inquiry)).Scan(&number)
	})
	if errors.Is(err, sql.ErrNoRows) {
		return nil, unknownRun(id)
	} else if err != nil {
		return nil, s.explain(err)
	}
	for s.awaits(id, number) && ctx.Err() == nil {
		time.Sleep(pollInterval / 10)
	}

	// Removing the row settles it: the run has either taken it by now, or cannot any more.
	var taken bool
	var answer []byte
	err = s.transact(survivesKill, func(tx *sql.Tx) error {
		return tx.QueryRow("DELETE FROM inquiries WHERE number = ? RETURNING taken, answer", number).Scan(&taken, &answer)
	})
	switch {
	case err != nil:
		return nil, s.explain(err)
	case !taken:
		return nil, ErrNotTaken
	case answer == nil:
		return nil, ErrUnanswered
	}
	return answer, nil
}

// awaits reports whether an inquiry has no answer yet, and can still get one.
func (s *Store) awaits(id string, number int64) bool {
	owned, _ := s.owned(id)
	return owned && s.db.QueryRow("SELECT 1 FROM inquiries WHERE number = ? AND answer IS NULL", number).Scan(new(int)) == nil
}

// Answer answers the run's inquiries, one at a time and in order, until stop returns.
func (r *Run) Answer(answer func(inquiry json.RawMessage) json.RawMessage) (stop func()) {
	stopped := make(chan struct{})
	var answering sync.WaitGroup
	answering.Go(func() {
		for ticks := time.Tick(pollInterval); ; {
			select {
			case <-stopped:
				return
			case <-ticks:
				// An asker learns of a failure from the answer that does not come.
				for r.answerNext(answer) == nil {
					continue
				}
			}
		}
	})
	return func() {
		close(stopped)
		answering.Wait()
	}
}

// answerNext only reads while there is no inquiry. Whatever the run wrote before an answer is committed before it.
func (r *Run) answerNext(answer func(json.RawMessage) json.RawMessage) error {
	var number int64
	if err := r.store.db.QueryRow("SELECT number FROM inquiries WHERE run = ? AND NOT taken ORDER BY number", r.number).Scan(&number); err != nil {
		return err
	}
	var inquiry []byte
	err := r.store.transact(survivesKill, func(tx *sql.Tx) error {
		return tx.QueryRow("UPDATE inquiries SET taken = 1 WHERE number = ? RETURNING inquiry", number).Scan(&inquiry)
	})
	if err != nil {
		return err
	}
	var b batch
	b.add("UPDATE inquiries SET answer = ? WHERE number = ?", string(answer(inquiry)), number)
	_ = r.flush() // a run that cannot store its events can still say so
	return r.store.commit(b)
}
