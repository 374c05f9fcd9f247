package anthropictest

import "time"

const (
	minCached = 4096 // tokens; the highest minimum among the current models
	lookBack  = 20   // how many blocks a mark searches for an entry, its own included
	lifetime  = 5 * time.Minute

	writePrice, readPrice = 1.25, 0.1 // times that of uncached input
)

// A Bill counts input tokens by their price.
type Bill struct{ Uncached, Written, Read int }

// Total returns the number of tokens.
func (b Bill) Total() int { return b.Uncached + b.Written + b.Read }

// Share returns the cost as a share of what the same input costs without a cache.
func (b Bill) Share() float64 {
	return (float64(b.Uncached) + writePrice*float64(b.Written) + readPrice*float64(b.Read)) / float64(b.Total())
}

// Bill returns the sum of all answered requests.
func (s *Server) Bill() Bill {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bill
}

func tokens(bytes int) int { return (bytes + 3) / 4 }

// marks returns the places in the prompt of the blocks that are marked. A mark on the request is one on its last block.
func (r *request) marks() (places []int) {
	prompt := r.prompt()
	for i, b := range prompt {
		if b.Mark != nil || r.Mark != nil && i == len(prompt)-1 {
			places = append(places, i)
		}
	}
	return places
}

// lookUp bills a request by the entries that can be read now, and returns those that it writes or renews.
// An entry is written only at a mark, and holds all before it. The tool choice and the effort are part of one that holds messages.
func (s *Server) lookUp(r *request) (bill Bill, entries []string) {
	var keys []string
	var sizes []int
	prefix, total := r.Model, 0
	for _, b := range r.prompt() {
		if b.role == "user" {
			prefix += r.ToolChoice.Type + r.OutputConfig.Effort
		}
		prefix = chain(prefix, b)
		total += tokens(len(b.Text) + len(b.Name) + len(b.Description) + len(b.Schema) + len(b.Input) + len(b.Content.text()))
		keys, sizes = append(keys, prefix), append(sizes, total)
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	cached := 0
	for _, at := range r.marks() {
		if sizes[at] < minCached {
			continue
		}
		cached, entries = sizes[at], append(entries, keys[at])
		for i := at; i > max(at-lookBack, -1); i-- {
			if time.Now().Before(s.cache[keys[i]]) {
				bill.Read, entries = max(bill.Read, sizes[i]), append(entries, keys[i])
				break
			}
		}
	}
	bill.Written, bill.Uncached = cached-bill.Read, total-cached
	return bill, entries
}

func (s *Server) charge(bill Bill, entries []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bill = Bill{s.bill.Uncached + bill.Uncached, s.bill.Written + bill.Written, s.bill.Read + bill.Read}
	for _, key := range entries {
		s.cache[key] = time.Now().Add(lifetime)
	}
}
