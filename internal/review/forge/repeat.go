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
	nearLines     = 3   // the lines on each side that count as near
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
	return hashSetOf(slices.Concat(f.lines[max(line-1-nearLines, 0):line-1], f.lines[line:min(line+nearLines, len(f.lines))]))
}

// find returns the line that a fingerprint's code is on now, or 0 if it is gone.
func (f sourceFile) find(fp fingerprint) int {
	lines := f.linesByCode[fp.code]
	if fp.of == 0 || len(lines) == 0 {
		return 0
	}
	if len(lines) == fp.of && fp.nth >= 0 && fp.nth < fp.of {
		return lines[fp.nth]
	}
	fit := func(line int) float64 { return f.around(line).similarity(fp.around) }
	if best := slices.MaxFunc(lines, func(a, b int) int { return cmp.Compare(fit(a), fit(b)) }); fit(best) >= minSimilarity {
		return best
	}
	return 0
}

func fingerprintOf(f review.Finding, file sourceFile) fingerprint {
	words := strings.FieldsFunc(strings.ToLower(f.Title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	fp := fingerprint{path: hash(f.Path), code: hash(cmp.Or(withoutSpace(f.Quote), f.Title)), title: hashSetOf(words), critical: f.Severity == "critical"}
	if f.Line >= 1 && f.Line <= len(file.lines) {
		fp.code, fp.around = hash(withoutSpace(file.lines[f.Line-1])), file.around(f.Line)
		fp.nth, fp.of = slices.Index(file.linesByCode[fp.code], f.Line), len(file.linesByCode[fp.code])
	}
	return fp
}

// withoutRepeats drops the findings that have been posted. Each fingerprint drops only the finding
// that fits it best, so a second defect on a line that has a comment is still new.
// So is one that has become critical.
func withoutRepeats(findings []draftFinding, posted []fingerprint, files map[string]sourceFile) (fresh []draftFinding) {
	inFile := map[uint64][]int{}
	for i, e := range findings {
		inFile[e.fingerprint.path] = append(inFile[e.fingerprint.path], i)
	}
	type pair struct {
		finding, posted int
		score           float64
	}
	var pairs []pair
	for j, fp := range posted {
		candidates := inFile[fp.path]
		if len(candidates) == 0 {
			continue
		}
		line := files[findings[candidates[0]].Path].find(fp)
		for _, i := range candidates {
			if score := matchScore(findings[i], fp, line); score > 0 {
				pairs = append(pairs, pair{i, j, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	repeated, used := map[int]bool{}, map[int]bool{}
	for _, p := range pairs {
		if !repeated[p.finding] && !used[p.posted] {
			repeated[p.finding], used[p.posted] = true, true
		}
	}
	for i, e := range findings {
		if !repeated[i] {
			fresh = append(fresh, e)
		}
	}
	return fresh
}

// matchScore scores how surely e is the finding that fp was posted for, and is 0 if it
// cannot be. Line is where fp's code stands now.
func matchScore(e draftFinding, fp fingerprint, line int) float64 {
	title := e.fingerprint.title.similarity(fp.title)
	noLine := e.fingerprint.of == 0 || fp.of == 0
	switch {
	case e.fingerprint.critical && !fp.critical:
		return 0
	case e.fingerprint == fp:
		return 3
	case noLine && e.fingerprint.code == fp.code, line > 0 && line == e.Line:
		return 1 + title
	case title > minSimilarity && (noLine || line > 0 && max(line-e.Line, e.Line-line) <= nearLines):
		return title
	}
	return 0
}
