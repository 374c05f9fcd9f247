package review

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"skillrun/internal/sys/git"
)

const (
	nearLines     = 3   // the lines on each side that count as near
	minSimilarity = 0.5 // from this similarity on, two hash sets stand for the same thing

	fingerprintFormat = "%x.%x.%d.%d.%x.%x.%t"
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

func (fp fingerprint) String() string {
	return fmt.Sprintf(fingerprintFormat, fp.path, fp.code, fp.nth, fp.of, fp.around, fp.title, fp.critical)
}

func fingerprintOf(f Finding, file codeFile) fingerprint {
	words := strings.FieldsFunc(strings.ToLower(f.Title), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	fp := fingerprint{path: hash(f.Path), code: hash(cmp.Or(withoutSpace(f.Quote), f.Title)), title: hashSetOf(words), critical: f.Severity == "critical"}
	if f.Line >= 1 && f.Line <= len(file.lines) {
		fp.code, fp.around = hash(withoutSpace(file.lines[f.Line-1])), file.around(f.Line)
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

// A codeFile is a file of the revision that was reviewed.
type codeFile struct {
	lines       []string
	linesByCode map[uint64][]int // the numbers of the lines, by the hash of their code
}

func newCodeFile(text string) codeFile {
	f := codeFile{lines: strings.Split(text, "\n"), linesByCode: map[uint64][]int{}}
	for i, line := range f.lines {
		code := hash(withoutSpace(line))
		f.linesByCode[code] = append(f.linesByCode[code], i+1)
	}
	return f
}

func (f codeFile) around(line int) hashSet {
	return hashSetOf(slices.Concat(f.lines[max(line-1-nearLines, 0):line-1], f.lines[line:min(line+nearLines, len(f.lines))]))
}

// readCode returns the files with these paths, without those that cannot be read. Their findings then go by their quotes.
func readCode(ctx context.Context, dir, revision string, paths []string) map[string]codeFile {
	files := map[string]codeFile{}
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

// identify gives each finding of a report its identity.
func identify(ctx context.Context, dir string, r *Report) {
	var paths []string
	for _, f := range r.Findings {
		paths = append(paths, f.Path)
	}
	for _, f := range r.Refuted {
		paths = append(paths, f.Path)
	}
	files, taken := readCode(ctx, dir, r.Head, paths), map[string]bool{}
	identity := func(f Finding) Identity {
		fp := fingerprintOf(f, files[f.Path])
		return Identity{fp.newID(taken), fp.String()}
	}
	for i, f := range r.Findings {
		r.Findings[i].Identity = identity(f.Finding)
	}
	for i, f := range r.Refuted {
		r.Refuted[i].Identity = identity(f.Finding)
	}
}
