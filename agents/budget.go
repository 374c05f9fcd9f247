package agents

import (
	"fmt"
	"sync"

	"skillrun/engine"
	"skillrun/internal/model"
	"skillrun/internal/settings"
)

// A Budget pauses a run when it is spent. Calls are counted exactly, each once however often
// its request is repeated, and 0 allows none. Tokens and cost may overshoot by what is in
// flight, and are without limit at 0. A cached call is free.
type Budget struct {
	Calls  int
	Tokens int
	Cost   float64 // in dollars
}

// A meter counts what a run has spent.
type meter struct {
	budget *Budget

	mu     sync.Mutex
	calls  int
	tokens int
	cost   float64
}

// admit counts one more call in, if there is budget for it.
func (m *meter) admit() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	spent := ""
	switch b := m.budget; {
	case b == nil:
	case m.calls >= b.Calls && b.Calls == 1:
		spent = "1 model call (--max-calls)"
	case m.calls >= b.Calls:
		spent = fmt.Sprintf("%d model calls (--max-calls)", b.Calls)
	case b.Tokens > 0 && m.tokens >= b.Tokens:
		spent = fmt.Sprintf("%d tokens (--max-tokens)", b.Tokens)
	case b.Cost > 0 && m.cost >= b.Cost:
		spent = fmt.Sprintf("$%g (--max-cost)", b.Cost)
	}
	if spent != "" {
		return fmt.Errorf("%w: the budget of %s is spent", engine.ErrPaused, spent)
	}
	m.calls++
	return nil
}

func (m *meter) charge(used model.Usage, price settings.Price) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.tokens, m.cost = m.tokens+used.InputTokens+used.OutputTokens, m.cost+cost(used, price)
}

func cost(used model.Usage, price settings.Price) float64 {
	fresh := used.InputTokens - used.CachedTokens
	return (float64(fresh)*price.Input + float64(used.CachedTokens)*price.Cached + float64(used.OutputTokens)*price.Output) / 1e6
}
