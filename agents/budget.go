package agents

import (
	"fmt"
	"sync"

	"skillrun/engine"
	"skillrun/internal/harness/model"
	"skillrun/internal/harness/replay"
	"skillrun/internal/harness/settings"
)

// A Budget pauses a run when it is spent. A field that is 0 sets no limit. Calls are counted
// exactly, each once however often its request is repeated, and a cached one is free. Tokens
// and cost may overshoot by what is in flight.
type Budget struct {
	Calls  int
	Tokens int
	Cost   float64 // in dollars
}

// NoCalls is the Calls of a Budget that allows none.
const NoCalls = -1

// A meter counts what a run has spent.
type meter struct {
	budget Budget

	mu    sync.Mutex
	spent replay.Spent
	lost  error // of the ledger
}

// account changes what is spent, in the ledger if there is one. Once that has failed, the budget cannot be held to.
func (m *meter) account(ledger replay.Ledger, change func(*replay.Spent)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if ledger == nil {
		change(&m.spent)
	} else if m.lost == nil {
		m.lost = ledger(change)
	}
	return m.lost
}

// admit counts one more call in, if there is budget for it.
func (m *meter) admit(ledger replay.Ledger) error {
	limit := ""
	err := m.account(ledger, func(spent *replay.Spent) {
		if limit = m.budget.reached(*spent); limit == "" {
			spent.Calls++
		}
	})
	switch {
	case err != nil:
		return engine.Fatal(fmt.Errorf("cannot keep count of the budget: %w", err))
	case limit != "":
		return fmt.Errorf("%w: the budget of %s is spent", engine.ErrPaused, limit)
	}
	return nil
}

// reached names the limit that allows no more, or returns "".
func (b Budget) reached(spent replay.Spent) string {
	switch {
	case spent.Calls >= b.Calls && b.Calls == 1:
		return "1 model call (--max-calls)"
	case spent.Calls >= b.Calls && b.Calls != 0:
		return fmt.Sprintf("%d model calls (--max-calls)", max(b.Calls, 0))
	case b.Tokens > 0 && spent.Tokens >= b.Tokens:
		return fmt.Sprintf("%d tokens (--max-tokens)", b.Tokens)
	case b.Cost > 0 && spent.Cost >= b.Cost:
		return fmt.Sprintf("$%g (--max-cost)", b.Cost)
	}
	return ""
}

func (m *meter) charge(ledger replay.Ledger, used model.Usage, price settings.Price) {
	_ = m.account(ledger, func(spent *replay.Spent) { // the next call is told of a failure
		spent.Tokens += used.InputTokens + used.OutputTokens
		spent.Cost += cost(used, price)
	})
}

func cost(used model.Usage, price settings.Price) float64 {
	fresh := used.InputTokens - used.CachedTokens
	return (float64(fresh)*price.Input + float64(used.CachedTokens)*price.Cached + float64(used.OutputTokens)*price.Output) / 1e6
}
