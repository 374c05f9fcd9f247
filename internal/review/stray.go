package review

import (
	"context"

	"skillrun/internal/git"
	"skillrun/internal/hunk"
)

// pinStrays looks beyond the diff for the quotes of findings at line 0, and gives each
// its line if there is no doubt. If the repository cannot be read they stay as they are,
// and the report says that their lines were not found: that is no reason to lose the review.
func pinStrays(ctx context.Context, dir string, change Change, findings []TracedFinding) {
	var strays []*Finding
	for i := range findings {
		if f := &findings[i].Finding; f.Line <= 0 {
			*f = movedFinding(*f, 0)
			strays = append(strays, f)
		}
	}
	if len(strays) == 0 {
		return
	}
	repo, err := git.Open(ctx, dir)
	if err != nil {
		return
	}
	defer repo.Close()
	head, err := listTree(ctx, repo, change.Head)
	if err != nil {
		return
	}
	search := straySearch{head: head, change: change}
	for _, f := range change.Files {
		search.added = append(search.added, diffCode(f.Diff, hunk.Line.Added))
	}
	for _, f := range strays {
		if path, line := search.locate(ctx, *f); line > 0 {
			f.Path, f.Line = path, line
		}
	}
}

type straySearch struct {
	head   tree
	change Change
	added  [][]codeLine // for each of the change's files
}

// locate returns the one line of the named file that holds f's quote or, if that
// file has none, the one added line of the change that does. Otherwise the line is 0.
func (s straySearch) locate(ctx context.Context, f Finding) (path string, line int) {
	quote := readQuote(f.Quote)
	if file, ok := namedFile(s.change, f.Path); ok {
		if len(quote.find(diffCode(file.Diff, hunk.Line.Removed))) > 0 {
			return "", 0 // It is about removed code; the same text elsewhere is other code.
		}
		f.Path = file.Path
	}
	if entry, ok := s.namedEntry(f.Path); ok {
		text, err := s.head.read(ctx, entry)
		switch lines := quote.find(fileCode(text)); {
		case len(lines) == 1:
			return entry.Path, lines[0]
		case len(lines) > 1, err != nil, entry.Huge():
			return "", 0 // It is in this file more than once, or may be there unseen.
		}
	}
	for i, added := range s.added {
		for _, number := range quote.find(added) {
			if line > 0 {
				return "", 0
			}
			path, line = s.change.Files[i].Path, number
		}
	}
	return path, line
}

func (s straySearch) namedEntry(name string) (git.Entry, bool) {
	for _, path := range pathSpellings(name) {
		if entry, ok := s.head.entry(path); ok {
			return entry, true
		}
	}
	return git.Entry{}, false
}
