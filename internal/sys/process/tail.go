package process

import (
	"sync"
	"unicode/utf8"
)

// A Tail keeps the last Size bytes of what a process prints. It is safe for concurrent use.
type Tail struct {
	Size int

	mu   sync.Mutex
	text []byte
}

func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	if len(t.text) > 4*t.Size {
		t.text = append(t.text[:0], t.text[len(t.text)-2*t.Size:]...)
	}
	return len(p), nil
}

// String starts with "…" and a whole character if something was dropped.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.text) <= t.Size {
		return string(t.text)
	}
	end := t.text[len(t.text)-t.Size:]
	for len(end) > 0 && !utf8.RuneStart(end[0]) {
		end = end[1:]
	}
	return "…" + string(end)
}
