package journal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"skillrun/engine"
	"skillrun/internal/run/store"
)

// storeEvents stores the events of a run and of its resumes, checks that they come back whole, and counts their bytes.
func storeEvents(t *testing.T, sessions ...[]engine.Event) (size int) {
	s := &fixture{T: t}
	runs, err := store.Open(t.TempDir())
	s.check(err)
	defer runs.Close()
	run, err := runs.Begin(store.Info{ID: "run"})
	s.check(err)
	for _, events := range sessions {
		log := NewLog(run)
		for _, e := range events {
			log.Append(e)
		}
	}
	s.check(run.End("ok", "", nil, nil))
	want := slices.Concat(sessions...)
	s.check(Replay(runs, "run", func(e engine.Event) {
		if got := encode(e); string(got) != string(encode(want[0])) {
			t.Fatalf("got %s\nwant %s", got, encode(want[0]))
		}
		want = want[1:]
	}))
	s.same("the events that were lost", len(want), 0)
	for encoded, err := range runs.Events("run") {
		s.check(err)
		size += len(encoded)
	}
	return size
}

func TestAConversationIsStoredOnce(t *testing.T) {
	stored := func(rounds int) int {
		var events []engine.Event
		var messages []engine.Message
		for round := range rounds {
			messages = append(messages, engine.Message{Role: "user", Text: fmt.Sprint("Go ", round)})
			events = append(events, engine.Event{Kind: engine.Prompted, Count: 1, Messages: messages})
			messages = append(messages, engine.Message{Role: "assistant", Text: strings.Repeat("x", 500)})
		}
		return storeEvents(t, events)
	}
	if short, long := stored(10), stored(100); long > 12*short {
		t.Errorf("10 rounds take %d bytes, and 100 take %d", short, long)
	}
}

func TestConversationsThatStartAlikeComeBackWhole(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	kinds := []engine.Message{
		{Role: "user", Text: "a"},
		{Role: "assistant", Text: "a"},
		{Role: "user", Text: "b"},
		{Role: "user", Text: "a", CallID: "1"},
		{Role: "assistant", Text: "a", Calls: []engine.ToolCall{{ID: "1"}}},
	}
	sessions := make([][]engine.Event, 3)
	for i := range 900 {
		e := engine.Event{Kind: engine.Prompted, Count: 1 + r.IntN(2)}
		for range r.IntN(6) {
			e.Messages = append(e.Messages, kinds[r.IntN(len(kinds))])
		}
		sessions[i%3] = append(sessions[i%3], e)
	}
	storeEvents(t, sessions...)
}
