package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"skillrun/internal/sys/git"
)

const (
	nearLines     = 3   // the lines on each side that count as near
	minSimilarity = 0.5 // from this similarity on, two hash sets stand for the same thing

	fingerprintFormat = "%x.%x.%d.%d.%x.%x.%t.%x"
)

// A fingerprint lets a later review recognise a finding. Line numbers move and titles
// are worded anew, so it goes by the code on the finding's line.
type fingerprint struct {
	path, code uint64  // hashes
	nth, of    int     // it is on the nth of so many lines with this code; of is 0 if it has no line
	around     hashSet // of the lines near it
	title      hashSet // of its words
	critical   bool
	exact      uint64 // the hash of the lines near it, or 0 if that is not known
}

func (fp fingerprint) String() string {
	return fmt.Sprintf(fingerprintFormat, fp.path, fp.code, fp.nth, fp.of, fp.around, fp.title, fp.critical, fp.exact)
}

func parseFingerprint(text string) (fp fingerprint, ok bool) {
	n, _ := fmt.Sscanf(text, fingerprintFormat, &fp.path, &fp.code, &fp.nth, &fp.of, &fp.around, &fp.title, &fp.critical, &fp.exact)
	return fp, n >= 7 // Comments that were posted before there were ids lack the last field.
}

func fingerprintOf(f Finding, file codeFile) fingerprint {
	words := strings.FieldsFunc(strings.ToLower(f.Title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	fp := fingerprint{path: hash(f.Path), code: hash(cmp.Or(withoutSpace(f.Quote), f.Title)), title: hashSetOf(words), critical: f.Severity == "critical"}
	if f.Line >= 1 && f.Line <= len(file.lines) {
		fp.code, fp.around = hash(withoutSpace(file.lines[f.Line-1])), file.around(f.Line)
		fp.exact = file.exact(f.Line)
		fp.nth, fp.of = slices.Index(file.linesByCode[fp.code], f.Line), len(file.linesByCode[fp.code])
	}
	return fp
}

// newID returns an id that is not taken, and takes it. It depends on the code alone, unless another defect there has that id.
func (fp fingerprint) newID(taken map[string]bool) string {
	for seed := fmt.Sprint(fp.path, fp.code, fp.nth); ; seed += fmt.Sprint(" ", fp.title) {
		if id := fmt.Sprintf("%08x", hash(seed)>>32); !taken[id] {
			taken[id] = true
			return id
		}
	}
}

func hash(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}

func withoutSpace(code string) string { return strings.Join(strings.Fields(code), "") }

// A hashSet is a set of strings that is small enough for a fingerprint: each string's hash sets one of its bits.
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

// A codeFile is a file of the revision that was reviewed.
type codeFile struct {
	lines       []string
	sets        []hashSet        // of each line alone
	linesByCode map[uint64][]int // the numbers of the lines, by the hash of their code
}

func newCodeFile(text string) codeFile {
	f := codeFile{lines: strings.Split(text, "\n"), linesByCode: map[uint64][]int{}}
	for i, line := range f.lines {
		code := hash(withoutSpace(line))
		f.linesByCode[code] = append(f.linesByCode[code], i+1)
		f.sets = append(f.sets, hashSetOf([]string{line}))
	}
	return f
}

func (f codeFile) around(line int) (s hashSet) {
	for n := max(line-nearLines, 1); n <= min(line+nearLines, len(f.lines)); n++ {
		if n != line {
			s |= f.sets[n-1]
		}
	}
	return s
}

// exact changes with any of the lines near one, which around may not.
func (f codeFile) exact(line int) uint64 {
	return hash(withoutSpace(strings.Join(f.lines[max(line-1-nearLines, 0):min(line+nearLines, len(f.lines))], ""))) >> 32
}

// find returns the line that a fingerprint's code is on now, or 0 if it is gone.
func (f codeFile) find(fp fingerprint) int {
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

// Code is some files of the revision that was reviewed, by their paths. It tells which findings are earlier ones.
type Code map[string]codeFile

// ReadCode returns the files with these paths, without those that cannot be read. Their findings then go by their quotes.
func ReadCode(ctx context.Context, dir, revision string, paths []string) Code {
	files := Code{}
	if len(paths) == 0 {
		return files
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return files
	}
	defer repo.Close()
	head, _ := listTree(ctx, repo, revision)
	for _, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if entry, exists := head.Find(path); exists && entry.Kind == git.Regular {
			if text, _ := head.read(ctx, entry); text != "" {
				files[path] = newCodeFile(text)
			}
		}
	}
	return files
}

// An Identity is what a finding is known by, from one review to the next.
type Identity struct {
	ID          string `json:"id,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"` // by which a later review recognises it
}

// IdentityOf returns the identity of the finding with a fingerprint, if that is one. It has the id
// that a review would give it beside those that are taken, and takes that.
func IdentityOf(fingerprint string, taken map[string]bool) (Identity, bool) {
	fp, ok := parseFingerprint(fingerprint)
	if !ok {
		return Identity{}, false
	}
	return Identity{fp.newID(taken), fingerprint}, true
}

// In reports whether the finding is in the file with that path.
func (i Identity) In(path string) bool {
	fp, _ := parseFingerprint(i.Fingerprint)
	return fp.path == hash(path)
}

// Critical reports whether the finding was critical when its fingerprint was taken.
func (i Identity) Critical() bool {
	fp, _ := parseFingerprint(i.Fingerprint)
	return fp.critical
}
