package eval

// significance is the usual level: a difference that chance gives more often than this is within chance.
const significance = 0.05

// A Comparison sets the working version against the other arm. It pairs the trials of one case and number, and
// leaves out the pairs of which either is unscored, and the expectations that only the working version could meet.
type Comparison struct {
	Passes  Difference   `json:"passes"`
	Defects *Difference  `json:"defects,omitempty"` // those found
	Better  []CaseChange `json:"better"`
	Worse   []CaseChange `json:"worse"`
}

// A CaseChange is a case that the arms differ in: by the defects found, or if those are as many, by its passes.
type CaseChange struct {
	Case    string `json:"case"`
	Measure string `json:"measure"` // "defects" or "passes"
	Difference
}

// A Difference is one count in both arms.
type Difference struct {
	Working int `json:"working"`
	Against int `json:"against"`
	Pairs   int `json:"pairs"`
	// P is how often chance alone gives a difference this large, either way.
	P            float64 `json:"p"`
	WithinChance bool    `json:"within_chance"`
}

// A pair is one count in two trials.
type pair struct{ working, against int }

func compare(working, against ArmReport) *Comparison {
	c := &Comparison{Better: []CaseChange{}, Worse: []CaseChange{}}
	var allPasses, allFound []pair
	for i, other := range against.Cases {
		var passes, found []pair
		for n, b := range other.Results {
			if a := working.Cases[i].Results[n]; a.scored() && b.scored() {
				passes = append(passes, pair{count(a.passes(other.LeftOut)), count(b.passes(nil))})
				if a.Review != nil && len(a.Review.Defects) > 0 {
					found = append(found, pair{a.Review.found(), b.Review.found()})
				}
			}
		}
		allPasses, allFound = append(allPasses, passes...), append(allFound, found...)
		change := CaseChange{other.Name, "defects", differenceOf(found)}
		if change.Working == change.Against {
			change = CaseChange{other.Name, "passes", differenceOf(passes)}
		}
		if change.Working > change.Against {
			c.Better = append(c.Better, change)
		} else if change.Working < change.Against {
			c.Worse = append(c.Worse, change)
		}
	}
	if c.Passes = differenceOf(allPasses); allFound != nil {
		c.Defects = new(differenceOf(allFound))
	}
	return c
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// differenceOf does the exact paired permutation test, which for passes is the sign test. If the
// arms were alike, each pair's difference would as likely have had the other sign.
func differenceOf(pairs []pair) Difference {
	d := Difference{Pairs: len(pairs)}
	chances := []float64{1} // by how much of the differences' sizes falls to the working version
	for _, p := range pairs {
		d.Working, d.Against = d.Working+p.working, d.Against+p.against
		size := abs(p.working - p.against)
		next := make([]float64, len(chances)+size)
		for share, chance := range chances {
			next[share] += chance / 2
			next[share+size] += chance / 2
		}
		chances = next
	}
	for share, chance := range chances {
		if abs(2*share-(len(chances)-1)) >= abs(d.Working-d.Against) {
			d.P = min(1, d.P+chance)
		}
	}
	d.WithinChance = d.P > significance
	return d
}

func abs(n int) int { return max(n, -n) }
