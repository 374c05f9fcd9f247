package review

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"skillrun/internal/review/hunk"
	"skillrun/internal/sys/git"
)

const (
	// minEvidenceBudget is in bytes as they are shown. Evidence may also take a third as much as the group's diffs.
	minEvidenceBudget = 4 << 10
	// maxCitations is how many of one finding's citations are followed.
	maxCitations = 12
)

// extents are tried in order, until the evidence fits its budget.
var extents = []extent{{function: 60, margin: 12}, {function: 30, margin: 8}, {margin: 5}, {margin: 2}}

// EvidenceInput is the input of the review.evidence action.
type EvidenceInput struct {
	Group
	Findings []struct {
		Finding
		Reason string `json:"reason,omitempty"`
	} `json:"findings"`
}

// Evidence is the code that a second reader of some findings needs.
type Evidence struct {
	Text string `json:"text"`
	Quoted
}

// Evidence is the review.evidence action: the diff around each finding, and the lines that its detail and its
// reason cite. What cannot be read, or may not reach a model, is left out: that is no reason to lose the findings.
func (v *Surveyor) Evidence(ctx context.Context, in EvidenceInput) (Evidence, error) {
	s := &surroundings{}
	if repo, err := git.Open(ctx, v.Dir); err == nil {
		defer repo.Close()
		if opened, err := v.open(ctx, repo, in.Group); err == nil {
			s = opened
		}
	}
	cited := citedLines(in, s.head.Listing)
	texts := s.readCited(ctx, slices.Sorted(maps.Keys(cited)))
	evidence := Evidence{Quoted: Quoted{Sources: []string{}, Base: in.Base, Head: in.Head}}
	var files []citedFile
	for _, path := range slices.Sorted(maps.Keys(cited)) {
		file, own := namedFile(Change{Files: in.Files}, path)
		if own || texts[path] != "" {
			lang, _ := languageOf(path)
			file.Path = path
			files = append(files, citedFile{file, outlineOf(texts[path], lang), cited[path]})
			evidence.Sources = append(evidence.Sources, path)
		}
	}
	budget := 0
	for _, f := range in.Files {
		budget += diffWeight(f.Diff) / 3
	}
	for _, r := range extents {
		if evidence.Text = showCited(files, r); len(evidence.Text) <= max(budget, minEvidenceBudget) {
			break
		}
	}
	return evidence, ctx.Err()
}

// RecheckEvidence takes the code out of evidence that was gathered earlier, if one of its sources may no longer reach a model.
func RecheckEvidence(ctx context.Context, dir string, e Evidence) (Evidence, error) {
	allowed, err := e.stillAllowed(ctx, dir)
	if !allowed {
		e.Text, e.Sources = "", []string{}
	}
	return e, err
}

// citedLines returns the lines that the findings stand on or refer to, by the paths of their files.
func citedLines(in EvidenceInput, head git.Listing) map[string][]citation {
	var own, every []string
	for _, f := range in.Files {
		own = append(own, f.Path)
	}
	for _, e := range head {
		every = append(every, e.Path)
	}
	cited := map[string][]citation{}
	for _, f := range in.Findings {
		place := citation{f.Path, f.Line, max(f.Line, f.EndLine)}
		if file, changed := namedFile(Change{Files: in.Files}, f.Path); changed && f.Line == 0 {
			line := removalLine(f.Finding, file)
			place = citation{file.Path, line, line}
		}
		others := citationsIn(f.Detail+"\n"+f.Reason, f.Path)
		for _, c := range append([]citation{place}, others[:min(len(others), maxCitations)]...) {
			path := cmp.Or(fullPath(c.path, append([]string{f.Path}, f.RelatedFiles...)), fullPath(c.path, own), fullPath(c.path, every))
			if path != "" && c.first > 0 {
				cited[path] = append(cited[path], c)
			}
		}
	}
	return cited
}

// fullPath returns the one of paths that a name stands for, which may lack its first folders, or "" if there is no such one.
func fullPath(name string, paths []string) (found string) {
	if slices.Contains(paths, name) {
		return name
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "/"+name) && path != found {
			if found != "" {
				return ""
			}
			found = path
		}
	}
	return found
}

// removalLine returns the line of the new side at which a finding's quote was removed, or else the first changed one.
func removalLine(f Finding, file File) (line int) {
	quote := strings.TrimSpace(f.Quote)
	for l := range hunk.Lines(file.Diff) {
		if code := strings.TrimSpace(l.Text); l.Removed() && code != "" && quote != "" && (strings.HasPrefix(quote, code) || strings.Contains(code, quote)) {
			return l.New
		}
		if line == 0 && (l.Added() || l.Removed()) {
			line = l.New
		}
	}
	return line
}

// readCited returns the new text of those files that may reach a model.
func (s *surroundings) readCited(ctx context.Context, paths []string) map[string]string {
	var deltas []git.Delta
	for _, path := range paths {
		if e, found := s.head.Find(path); found && e.Kind == git.Regular {
			old, _ := s.base.Find(path)
			deltas = append(deltas, git.Delta{Old: old, New: e})
		}
	}
	if len(deltas) == 0 {
		return nil
	}
	deltas, err := s.withhold(ctx, deltas, git.Snapshot{}, true)
	if err != nil {
		return nil
	}
	texts := map[string]string{}
	for _, d := range deltas {
		texts[d.New.Path], _ = s.readOther(ctx, d.New)
	}
	return texts
}
