package eval

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPassesGetTheSignTestsValues(t *testing.T) {
	for _, c := range []struct {
		ahead, behind, tied int
		p                   float64
	}{{0, 0, 5, 1}, {3, 0, 0, 0.25}, {5, 0, 9, 0.0625}, {0, 6, 0, 0.03125}, {9, 1, 2, 22.0 / 1024}, {4, 4, 0, 1}} {
		d := differenceOf(slices.Concat(slices.Repeat([]pair{{1, 0}}, c.ahead), slices.Repeat([]pair{{0, 1}}, c.behind), slices.Repeat([]pair{{1, 1}}, c.tied)))
		if d.P != c.p || d.WithinChance != (c.p > 0.05) {
			t.Errorf("%+v: got %+v", c, d)
		}
	}
}

func TestPIsTheShareOfAllSwapsWithAsLargeADifference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		pairs := make([]pair, random.IntN(9))
		for i := range pairs {
			pairs[i] = pair{random.IntN(6), random.IntN(5)}
		}
		d, asLarge := differenceOf(pairs), 0
		for swaps := range 1 << len(pairs) {
			sum := 0
			for i, p := range pairs {
				sum += (p.working - p.against) * (1 - 2*(swaps>>i&1))
			}
			asLarge += count(abs(sum) >= abs(d.Working-d.Against))
		}
		if want := float64(asLarge) / float64(int(1)<<len(pairs)); math.Abs(d.P-want) > 1e-12 {
			t.Fatalf("%v: p is %v, want %v", pairs, d.P, want)
		}
	}
}
