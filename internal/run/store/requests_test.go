package store

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"testing"
	"time"
)

func TestEachRequestGetsItsOwnAnswer(t *testing.T) {
	dir := t.TempDir()
	run, asker := begin(open(t, dir), "run"), open(t, dir)
	stop := run.ServeRequests(func(request json.RawMessage) json.RawMessage { return request })
	answers := make([]json.RawMessage, 8)
	var asking sync.WaitGroup
	for i := range answers {
		asking.Go(func() { answers[i] = must(asker.SendRequest(t.Context(), "run", number(i))) })
	}
	asking.Wait()
	for i, answer := range answers {
		same(t, answer, number(i))
	}
	stop()
	end(t, run)
	_, err := asker.SendRequest(t.Context(), "run", number(0))
	same(t, errors.Is(err, ErrNotTaken), true)
}

func TestAWithdrawnRequestIsNeverTaken(t *testing.T) {
	s := open(t, t.TempDir())
	run := begin(s, "run")
	defer end(t, run)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := s.SendRequest(ctx, "run", raw(`"withdrawn"`))
	same(t, errors.Is(err, ErrNotTaken), true)

	taken := 0
	defer run.ServeRequests(func(json.RawMessage) json.RawMessage { taken++; return number(taken) })()
	same(t, must(s.SendRequest(t.Context(), "run", raw(`"kept"`))), number(1))
}

func TestPruneRemovesTheRequestOfASenderThatDied(t *testing.T) {
	s := open(t, fixture(t, 1, ""))
	must(s.Prune(time.Now()))
	same(t, len(must(query(s, scanText, "SELECT inquiry FROM inquiries"))), 0)
}
