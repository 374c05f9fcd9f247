package review

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"skillrun/internal/hunk"
)

// AnchorFindings trusts each finding's quote over its line number: the finding
// moves to the nearest line on the new side of its file's diff that holds the
// quote, or to line 0 if none does. Duplicates merge; the order is kept.
func AnchorFindings(findings []Finding, change Change) []Finding {
	anchored := make([]TracedFinding, len(findings))
	for i, f := range findings {
		line := 0
		if file, ok := namedFile(change, f.Path); ok {
			f.Path, line = file.Path, nearestQuote(f, file.Diff)
		}
		anchored[i].Finding = movedFinding(f, line)
	}
	result := []Finding{}
	for _, f := range mergeDuplicates(anchored) {
		result = append(result, f.Finding)
	}
	return result
}

// miscount is how far from its stated line a quote is looked for first, so that
// the findings of a file in many parts do not each cost a reading of all of it.
const miscount = 1000

func nearestQuote(f Finding, diff string) int {
	quote := readQuote(f.Quote)
	lines := quote.find(diffCode(diff, func(l hunk.Line) bool {
		return l.OnNewSide() && f.Line-miscount <= l.New && l.New <= f.Line+miscount
	}))
	if len(lines) == 0 {
		lines = quote.findOrOpening(diffCode(diff, hunk.Line.OnNewSide))
	}
	if len(lines) == 0 {
		return 0
	}
	distance := func(line int) int { return max(line-f.Line, f.Line-line) }
	return slices.MinFunc(lines, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
}

// movedFinding returns f at another line, spanning as many lines as before. It
// loses its suggestion unless the lines that this replaces are still certain.
func movedFinding(f Finding, line int) Finding {
	if !spanSurvives(f, line) {
		f.Suggestion = ""
	}
	if line > 0 && f.Line > 0 && f.EndLine >= f.Line {
		f.EndLine += line - f.Line
	} else {
		f.EndLine = 0
	}
	f.Line = line
	return f
}

// spanSurvives reports whether the lines that f covers are still certain once it starts
// at line. Without an end line, that takes a quote of one line at most.
func spanSurvives(f Finding, line int) bool {
	if f.EndLine == 0 {
		readings := readQuote(f.Quote)
		return len(readings) == 0 || len(readings[len(readings)-1]) == 1
	}
	// A quote from inside the span may mean that the span was right as it stood.
	inside := f.Line < line && line <= f.EndLine
	return f.Line > 0 && (f.EndLine == f.Line || f.EndLine > f.Line && line > 0 && !inside)
}

// namedFile returns the changed file that a model means by name.
func namedFile(change Change, name string) (File, bool) {
	for _, spelling := range pathSpellings(name) {
		i := slices.IndexFunc(change.Files, func(f File) bool { return f.Path == spelling })
		if i < 0 && spelling != "" {
			i = slices.IndexFunc(change.Files, func(f File) bool { return f.OldPath == spelling })
		}
		if i >= 0 {
			return change.Files[i], true
		}
	}
	return File{}, false
}

// pathSpellings returns the paths that name may stand for, the most literal first.
func pathSpellings(name string) []string {
	plain := strings.TrimSpace(name)
	if unquoted, err := strconv.Unquote(plain); err == nil {
		plain = unquoted
	}
	plain = strings.TrimPrefix(path.Clean(plain), "/")
	return slices.Compact([]string{name, plain, strings.TrimPrefix(plain, "a/"), strings.TrimPrefix(plain, "b/")})
}
