package forge

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"skillrun/internal/review"
)

const (
	neighbours    = 3   // the lines on each side that count as near
	minSimilarity = 0.5 // from this similarity on, two hash sets stand for the same thing
)

// A fingerprint lets a later review recognise a finding. Line numbers move and titles
// are worded anew, so it goes by the code on the finding's line.
type fingerprint struct {
	path, code uint64  // hashes
	nth, of    int     // it is on the nth of so many lines with this code; of is 0 if it has no line
	around     hashSet // of the lines near it
	title      hashSet // of its words
	critical   bool
}

// A hashSet is a set of strings that is small enough for a marker: each string's hash sets one of its bits.
type hashSet uint64

func hashSetOf(items []string) (s hashSet) {
	for _, item := range items {
		if item = withoutSpace(item); item != "" {
			s |= 1 << (hash(item) % 64)
		}
	}
	return s
}

// similarity is the share that two sets have in common, from 0 to 1.
func (s hashSet) similarity(other hashSet) float64 {
	if s == other {
		return 1
	}
	return 2 * float64(bits.OnesCount64(uint64(s&other))) / float64(bits.OnesCount64(uint64(s))+bits.OnesCount64(uint64(other)))
}

func (f sourceFile) around(line int) hashSet {
	return hashSetOf(slices.Concat(f.lines[max(line-1-neighbours, 0):line-1], f.lines[line:min(line+neighbours, len(f.lines))]))
}

// find returns the line that a fingerprint's code is on now, or 0 if it is gone.
func (f sourceFile) find(m fingerprint) int {
	lines := f.linesByCode[m.code]
	if m.of == 0 || len(lines) == 0 {
		return 0
	}
	if len(lines) == m.of && m.nth >= 0 && m.nth < m.of {
		return lines[m.nth]
	}
	fit := func(line int) float64 { return f.around(line).similarity(m.around) }
	if best := slices.MaxFunc(lines, func(a, b int) int { return cmp.Compare(fit(a), fit(b)) }); fit(best) >= minSimilarity {
		return best
	}
	return 0
}

func fingerprintOf(f review.Finding, file sourceFile) fingerprint {
	words := strings.FieldsFunc(strings.ToLower(f.Title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	m := fingerprint{path: hash(f.Path), code: hash(cmp.Or(withoutSpace(f.Quote), f.Title)), title: hashSetOf(words), critical: f.Severity == "critical"}
	if f.Line >= 1 && f.Line <= len(file.lines) {
		m.code, m.around = hash(withoutSpace(file.lines[f.Line-1])), file.around(f.Line)
		m.nth, m.of = slices.Index(file.linesByCode[m.code], f.Line), len(file.linesByCode[m.code])
	}
	return m
}

// withoutRepeats drops the findings that have been posted. Each fingerprint drops only the finding
// that fits it best, so a second defect on a line that has a comment is still new.
// So is one that has become critical.
func withoutRepeats(entries []draftFinding, posted []fingerprint, files map[string]sourceFile) (fresh []draftFinding) {
	inFile := map[uint64][]int{}
	for i, e := range entries {
		inFile[e.fingerprint.path] = append(inFile[e.fingerprint.path], i)
	}
	type pair struct {
		entry, mark int
		score       float64
	}
	var pairs []pair
	for j, m := range posted {
		candidates := inFile[m.path]
		if len(candidates) == 0 {
			continue
		}
		line := files[entries[candidates[0]].Path].find(m)
		for _, i := range candidates {
			if score := matchScore(entries[i], m, line); score > 0 {
				pairs = append(pairs, pair{i, j, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	repeated, used := map[int]bool{}, map[int]bool{}
	for _, p := range pairs {
		if !repeated[p.entry] && !used[p.mark] {
			repeated[p.entry], used[p.mark] = true, true
		}
	}
	for i, e := range entries {
		if !repeated[i] {
			fresh = append(fresh, e)
		}
	}
	return fresh
}

// matchScore scores how surely e is the finding that m was posted for, and is 0 if it
// cannot be. Line is where m's code stands now.
func matchScore(e draftFinding, m fingerprint, line int) float64 {
	title := e.fingerprint.title.similarity(m.title)
	placeless := e.fingerprint.of == 0 || m.of == 0
	switch {
	case e.fingerprint.critical && !m.critical:
		return 0
	case e.fingerprint == m:
		return 3
	case placeless && e.fingerprint.code == m.code, line > 0 && line == e.Line:
		return 1 + title
	case title > minSimilarity && (placeless || line > 0 && max(line-e.Line, e.Line-line) <= neighbours):
		return title
	}
	return 0
}
