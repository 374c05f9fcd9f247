package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"
)

// pollInterval is how often a run looks for the requests of other processes. A sender, which does not wait for long, looks more often.
const pollInterval = 100 * time.Millisecond

// The errors of a request that got no answer.
var (
	ErrNotTaken   = errors.New("the run did not take the inquiry, and never will")
	ErrUnanswered = errors.New("the run took the inquiry, and did not answer")
)

// SendRequest asks the process that holds a run, and waits until it answers, the run ends or ctx does.
func (s *Store) SendRequest(ctx context.Context, id string, request json.RawMessage) (json.RawMessage, error) {
	var number int64
	err := s.writeRow("INSERT INTO inquiries (run, inquiry) SELECT number, ?2 FROM runs WHERE id = ?1 RETURNING number", []any{id, string(request)}, &number)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, unknownRun(id)
	} else if err != nil {
		return nil, s.explain(err)
	}
	for s.isPending(id, number) && ctx.Err() == nil {
		time.Sleep(pollInterval / 10)
	}

	// Removing the row settles it: the run has either taken it by now, or cannot any more.
	var taken bool
	var answer []byte
	switch err := s.writeRow("DELETE FROM inquiries WHERE number = ? RETURNING taken, answer", []any{number}, &taken, &answer); {
	case err != nil:
		return nil, s.explain(err)
	case !taken:
		return nil, ErrNotTaken
	case answer == nil:
		return nil, ErrUnanswered
	}
	return answer, nil
}

// isPending reports whether a request has no answer yet, and can still get one.
func (s *Store) isPending(id string, number int64) bool {
	owned, _ := s.owned(id)
	return owned && s.db.QueryRow("SELECT 1 FROM inquiries WHERE number = ? AND answer IS NULL", number).Scan(new(int)) == nil
}

// ServeRequests answers the requests of other processes, one at a time and in order, until stop returns.
func (r *Run) ServeRequests(answer func(request json.RawMessage) json.RawMessage) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for {
			select {
			case stopped <- struct{}{}:
				return
			case <-time.After(pollInterval):
				// A sender learns of a failure from the answer that does not come.
				for r.serveNext(answer) == nil {
					continue
				}
			}
		}
	}()
	return func() { <-stopped }
}

// serveNext only reads while there is no request. Whatever the run wrote before an answer is committed before it.
func (r *Run) serveNext(answer func(json.RawMessage) json.RawMessage) error {
	var number int64
	if err := r.store.db.QueryRow("SELECT number FROM inquiries WHERE run = ? AND NOT taken ORDER BY number", r.number).Scan(&number); err != nil {
		return err
	}
	var request []byte
	if err := r.store.writeRow("UPDATE inquiries SET taken = 1 WHERE number = ? RETURNING inquiry", []any{number}, &request); err != nil {
		return err
	}
	var b batch
	b.add("UPDATE inquiries SET answer = ? WHERE number = ?", string(answer(request)), number)
	_ = r.flush() // a run that cannot store its events can still say so
	return r.store.commit(b)
}
