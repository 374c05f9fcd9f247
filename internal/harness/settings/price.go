package settings

import (
	"cmp"

	"skillrun/internal/harness/model"
	"skillrun/internal/text/lazy"
)

// A Price is in dollars for a million tokens. It is known only if the user has given it.
type Price struct {
	Input, Cached, CacheWrite, Output float64
	Known                             bool
}

// Of returns what some tokens cost, in dollars.
func (p Price) Of(used model.Usage) float64 {
	fresh := max(0, used.InputTokens-used.CachedTokens-used.CacheWriteTokens)
	return (float64(fresh)*p.Input + float64(used.CachedTokens)*p.Cached + float64(used.CacheWriteTokens)*p.CacheWrite + float64(used.OutputTokens)*p.Output) / 1e6
}

// A listedPrice is an entry of `prices`. What it leaves out is nil.
type listedPrice struct{ input, cached, cacheWrite, output *float64 }

func (s *Settings) readPrice(v value) {
	var p listedPrice
	problems := len(v.problems)
	into := func(field **float64) func(value) { return func(v value) { *field = new(v.dollars()) } }
	v.read(fields{"input": into(&p.input), "cached": into(&p.cached), "cache_write": into(&p.cacheWrite), "output": into(&p.output)})
	if p.input != nil && p.output != nil {
		s.prices[fold(v.key)] = p
	} else if len(v.problems) == problems {
		v.report("the price of %s needs both input and output", v.key)
	}
}

// readsForATenth matches the models whose makers charge a tenth of the input's price to read from the cache.
var readsForATenth = lazy.Regexp(`(?i)claude|\bgpt-[5-9]`)

// at returns the price of an endpoint's model. Where a discount is not known there is none, so that a limit on cost errs on the safe side.
// Only the providers that charge a quarter more for a write report any.
func (p listedPrice) at(e model.Endpoint) Price {
	if p.input == nil {
		return Price{}
	}
	cached := *p.input
	if readsForATenth().MatchString(e.Model) {
		cached /= 10
	}
	return Price{Input: *p.input, Cached: *cmp.Or(p.cached, &cached), CacheWrite: *cmp.Or(p.cacheWrite, new(*p.input*1.25)), Output: *p.output, Known: true}
}
